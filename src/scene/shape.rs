use super::{ImageSource, RgbaColour};
use crate::level::{CellRect, Map, Point};

/// A drawing primitive. All lengths are in cells, including line widths and font sizes.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// One fill stretched over the whole map.
    Background {
        rect: CellRect,
        fill: Fill,
    },
    /// Whole cells with no seams between them. An image repeats once per cell.
    Cells {
        rects: Vec<CellRect>,
        fill: Fill,
    },
    /// Cell rectangles, each with its own colour.
    ColouredRects(Vec<(CellRect, RgbaColour)>),
    /// A map at too small a scale to draw cell by cell: see [`super::tiles::downsample_map`].
    DownsampledMap {
        map: Map,
        colours: [RgbaColour; 3],
    },
    Line {
        points: Vec<Point>,
        stroke: StrokeStyle,
    },
    /// A polygon whose every vertex is visible from the first.
    TriangleFan {
        points: Vec<Point>,
        fill: RgbaColour,
    },
    Circle {
        centre: Point,
        radius: f64,
        fill: RgbaColour,
        stroke: Option<StrokeStyle>,
    },
    Rectangle {
        min: Point,
        max: Point,
        corner_radius: f64,
        fill: RgbaColour,
        stroke: Option<StrokeStyle>,
    },
    /// Filled circles: centre, radius and colour.
    Dots(Vec<(Point, f64, RgbaColour)>),
    /// An image fitted into a square, with its x and y axes along `axes`.
    Sprite {
        image: ImageSource,
        position: Point,
        size: f64,
        axes: [Point; 2],
        opacity: f32,
    },
    /// Text centred on `position`, on a rounded rectangle unless `background` is transparent.
    Label {
        text: String,
        position: Point,
        size: f64,
        colour: RgbaColour,
        background: RgbaColour,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fill {
    Colour(RgbaColour),
    Image(ImageSource),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StrokeStyle {
    pub width: f64,
    pub colour: RgbaColour,
    pub dash: DashStyle,
}

impl StrokeStyle {
    pub fn dashed(self) -> Self {
        Self { dash: DashStyle::Dashed, ..self }
    }

    pub fn dotted(self) -> Self {
        Self { dash: DashStyle::Dotted, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DashStyle {
    Solid,
    Dashed,
    /// Round dots whose diameter is the stroke width.
    Dotted,
}

impl DashStyle {
    /// The lengths of a dash and of the gap after it, in stroke widths.
    pub fn pattern(self) -> Option<[f64; 2]> {
        match self {
            Self::Solid => None,
            Self::Dashed => Some([4.0, 3.5]),
            Self::Dotted => Some([0.0, 3.0]),
        }
    }
}
