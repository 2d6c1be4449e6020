//! The display list and its viewport. Widths and font sizes are passed in screen points, so they
//! are independent of zoom.

use super::{ColourScheme, DashStyle, ImageSource, RgbaColour, Shape, StrokeStyle};
use crate::level::{Cell, CellRect, Point, round_to_cell};

/// The visible region of the world, and its scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub min: Point,
    pub max: Point,
    /// Screen points per cell.
    pub scale: f64,
    /// The multiplier for line widths and font sizes, as for a projector.
    pub ui_scale: f64,
}

impl Viewport {
    /// Space for the rulers, in screen points.
    pub const MARGIN: f64 = 30.0;

    /// Returns the largest scale at which a map of `map_size` and its rulers fit `screen_size`.
    pub fn compute_fit_scale(map_size: Cell, screen_size: Point) -> f64 {
        ((screen_size - 2.0 * Self::MARGIN).max(screen_size / 2.0) / map_size.as_dvec2())
            .min_element()
            .max(1e-3)
    }

    pub fn from_centre(centre: Point, scale: f64, screen_size: Point) -> Self {
        let half_size = screen_size / scale / 2.0;
        Self { min: centre - half_size, max: centre + half_size, scale, ui_scale: 1.0 }
    }

    /// Converts a length from screen points to cells, applying `ui_scale`.
    pub fn points_to_cells(&self, points: f64) -> f64 {
        points * self.ui_scale / self.scale
    }

    /// Converts a length from cells to screen points before `ui_scale`.
    pub fn cells_to_points(&self, cells: f64) -> f64 {
        cells / self.points_to_cells(1.0)
    }

    pub fn cell_rect(&self) -> CellRect {
        CellRect { min: round_to_cell(self.min), max: round_to_cell(self.max) }
    }

    pub fn is_visible(&self, position: Point, radius: f64) -> bool {
        (position + radius).cmpge(self.min).all() && (position - radius).cmple(self.max).all()
    }

    /// Clips a segment to the viewport, extended by 8 screen points.
    fn clip_segment(&self, from: Point, to: Point) -> Option<[Point; 2]> {
        let min = self.min - self.points_to_cells(8.0);
        let max = self.max + self.points_to_cells(8.0);
        let displacement = to - from;
        let mut t_enter = 0.0_f64;
        let mut t_exit = 1.0_f64;
        for axis in 0..2 {
            let [a, b] = [min, max].map(|edge| (edge[axis] - from[axis]) / displacement[axis]);
            t_enter = t_enter.max(a.min(b));
            t_exit = t_exit.min(a.max(b));
        }
        let point_at =
            |fraction: f64| if fraction == 1.0 { to } else { from + displacement * fraction };
        (t_enter <= t_exit).then(|| [point_at(t_enter), point_at(t_exit)])
    }
}

pub struct DisplayList {
    pub viewport: Viewport,
    pub colour_scheme: ColourScheme,
    /// From back to front.
    pub shapes: Vec<Shape>,
    /// The centre and half size of each tag drawn so far.
    tag_bounds: Vec<[Point; 2]>,
}

impl DisplayList {
    pub fn new(viewport: Viewport, colour_scheme: ColourScheme) -> Self {
        Self { viewport, colour_scheme, shapes: Vec::new(), tag_bounds: Vec::new() }
    }

    pub fn create_stroke(&self, width: f64, colour: RgbaColour) -> StrokeStyle {
        StrokeStyle { width: self.viewport.points_to_cells(width), colour, dash: DashStyle::Solid }
    }

    /// Draws `path`, clipped to the viewport and without vertices too close together to see.
    pub fn draw_polyline(&mut self, path: impl IntoIterator<Item = Point>, stroke: StrokeStyle) {
        let mut path = path.into_iter().peekable();
        let Some(mut from) = path.next() else { return };
        let mut points: Vec<Point> = Vec::new();
        while let Some(to) = path.next() {
            if path.peek().is_some()
                && from.distance_squared(to) < (2.5 / self.viewport.scale).powi(2)
            {
                continue;
            }
            if let Some([start, end]) =
                self.viewport.clip_segment(from, to).filter(|[start, end]| start != end)
            {
                if points.last() != Some(&start) {
                    self.push_line(std::mem::replace(&mut points, vec![start]), stroke);
                }
                match points[..] {
                    [.., a, b]
                        if (b - a).perp_dot(end - b).abs() < 1e-12
                            && (b - a).dot(end - b) > 0.0 =>
                    {
                        points.pop();
                    }
                    // Split at turns of over 90°, where the join would be drawn as a spike.
                    [.., a, b] if (b - a).dot(end - b) < 0.0 => {
                        self.push_line(std::mem::replace(&mut points, vec![b]), stroke)
                    }
                    _ => {}
                }
                points.push(end);
            }
            from = to;
        }
        self.push_line(points, stroke);
    }

    fn push_line(&mut self, points: Vec<Point>, stroke: StrokeStyle) {
        if points.len() > 1 {
            self.shapes.push(Shape::Line { points, stroke });
        }
    }

    pub fn draw_arrow(&mut self, from: Point, to: Point, stroke: StrokeStyle) {
        let Some(direction) = (to - from).try_normalize() else { return };
        let head_length =
            (stroke.width * 2.0 + self.viewport.points_to_cells(5.0)).min(from.distance(to));
        let head_base = to - direction * head_length;
        self.draw_polyline([from, head_base], stroke);
        let half_base = direction.perp() * head_length * 0.5;
        self.shapes.push(Shape::TriangleFan {
            points: vec![to, head_base + half_base, head_base - half_base],
            fill: stroke.colour,
        });
    }

    pub fn draw_circle(&mut self, centre: Point, radius: f64, stroke: StrokeStyle) {
        if stroke.dash == DashStyle::Solid && radius * self.viewport.scale < 400.0 {
            self.shapes.push(Shape::Circle {
                centre,
                radius,
                fill: RgbaColour::TRANSPARENT,
                stroke: Some(stroke),
            });
        } else {
            self.draw_polyline(sample_arc(centre, radius, 0.0, 360.0), stroke);
        }
    }

    pub fn fill_circle(&mut self, centre: Point, radius: f64, fill: RgbaColour) {
        self.shapes.push(Shape::Circle { centre, radius, fill, stroke: None });
    }

    pub fn draw_cross(&mut self, centre: Point, half_size: f64, stroke: StrokeStyle) {
        for diagonal in [Point::ONE, Point::new(1.0, -1.0)] {
            self.draw_polyline(
                [centre - diagonal * half_size, centre + diagonal * half_size],
                stroke,
            );
        }
    }

    /// Draws the outline of `rect`, `inset` cells inside its edge.
    pub fn draw_cell_outline(
        &mut self,
        rect: CellRect,
        inset: f64,
        fill: RgbaColour,
        stroke: StrokeStyle,
    ) {
        let min = rect.min.as_dvec2() - 0.5 + inset;
        let max = rect.max.as_dvec2() + 0.5 - inset;
        self.shapes.push(Shape::Rectangle {
            min,
            max,
            corner_radius: inset * 2.0,
            fill,
            stroke: Some(stroke),
        });
    }

    pub fn draw_sprite(
        &mut self,
        image: ImageSource,
        position: Point,
        size: f64,
        facing: Point,
        opacity: f32,
    ) {
        if self.viewport.is_visible(position, size) {
            self.shapes.push(Shape::Sprite {
                axes: image.compute_axes(facing),
                image,
                position,
                size,
                opacity,
            });
        }
    }

    pub fn draw_text(
        &mut self,
        text: impl Into<String>,
        position: Point,
        font_size: f64,
        colour: RgbaColour,
    ) {
        self.push_label(text.into(), position, font_size, colour, RgbaColour::TRANSPARENT);
    }

    /// Draws a tag `offset_y` screen points below `point`, or above if negative. It moves further
    /// to avoid other tags.
    pub fn draw_offset_tag(
        &mut self,
        text: impl Into<String>,
        point: Point,
        offset_y: f64,
        colour: RgbaColour,
    ) {
        let text = text.into();
        let half_size = Point::new(text.chars().count() as f64 * 3.4 + 6.0, 9.0)
            * self.viewport.points_to_cells(1.0);
        let mut position = point + Point::Y * self.viewport.points_to_cells(offset_y);
        let overlaps = |position: Point, [other, other_half_size]: &[Point; 2]| {
            (position - *other).abs().cmplt((half_size + *other_half_size) * 0.99).all()
        };
        while let Some([other, _]) = self.tag_bounds.iter().find(|tag| overlaps(position, tag)) {
            position.y = other.y + (2.0 * half_size.y).copysign(offset_y);
        }
        // The tag is drawn only if `point` is visible, and is clamped horizontally to the viewport.
        if self.viewport.is_visible(point, 0.0) {
            position.x = position
                .x
                .min(self.viewport.max.x - half_size.x)
                .max(self.viewport.min.x + half_size.x);
            self.tag_bounds.push([position, half_size]);
            self.draw_tag(text, position, colour);
        }
    }

    /// Draws `text` on a background, so that it is legible over any content.
    pub fn draw_tag(&mut self, text: impl Into<String>, position: Point, colour: RgbaColour) {
        let background = if self.colour_scheme.floor.is_light() {
            self.colour_scheme.floor
        } else {
            self.colour_scheme.background
        };
        self.push_label(text.into(), position, 12.0, colour, background.with_opacity(0.78));
    }

    /// Moves the tags in front of all other shapes.
    pub fn raise_tags(&mut self) {
        let is_tag = |shape: &mut Shape| matches!(shape, Shape::Label { background, .. } if *background != RgbaColour::TRANSPARENT);
        let tags: Vec<Shape> = self.shapes.extract_if(.., is_tag).collect();
        self.shapes.extend(tags);
    }

    fn push_label(
        &mut self,
        text: String,
        position: Point,
        font_size: f64,
        colour: RgbaColour,
        background: RgbaColour,
    ) {
        if self.viewport.is_visible(position, self.viewport.points_to_cells(60.0)) {
            self.shapes.push(Shape::Label {
                text,
                position,
                size: self.viewport.points_to_cells(font_size),
                colour,
                background,
            });
        }
    }

    /// Colours the visible cells of `rect`. At small scales, one cell is sampled per block.
    pub fn shade_cells(&mut self, rect: CellRect, get_colour: impl Fn(Cell) -> Option<RgbaColour>) {
        const MAX_BLOCKS: f64 = 16_000.0;
        let rect = rect.intersect(self.viewport.cell_rect());
        let block_size =
            (rect.size().as_dvec2().element_product() / MAX_BLOCKS).sqrt().ceil().max(1.0) as i32;
        let blocks = CellRect { min: rect.min / block_size, max: rect.max / block_size }
            .cells()
            .filter(|_| !rect.is_empty());
        let blocks = blocks.map(|block_position| {
            CellRect::from_min_size(block_position * block_size, Cell::splat(block_size))
                .intersect(rect)
        });
        self.shapes.push(Shape::ColouredRects(
            blocks.filter_map(|block| Some((block, get_colour(block.min)?))).collect(),
        ));
    }

    /// Returns whether cells are large enough to contain text.
    pub fn can_label_cells(&self) -> bool {
        self.viewport.scale >= 24.0
    }

    /// Draws a short label in each visible cell of `rect`, at the largest font size that fits the
    /// longest.
    pub fn label_cells(
        &mut self,
        rect: CellRect,
        get_label: impl Fn(Cell) -> Option<(String, RgbaColour)>,
    ) {
        if !self.can_label_cells() {
            return;
        }
        let cells = rect.intersect(self.viewport.cell_rect()).cells();
        let texts: Vec<_> = cells.filter_map(|cell| Some((cell, get_label(cell)?))).collect();
        let max_length = texts.iter().map(|(_, (text, _))| text.chars().count()).max().unwrap_or(1);
        let font_size =
            self.viewport.cells_to_points((1.36 / max_length as f64).clamp(0.28, 0.5)).min(18.0);
        for (cell, (text, colour)) in texts {
            self.draw_text(text, cell.as_dvec2(), font_size, colour);
        }
    }
}

/// Returns points along a circle, clockwise from `start_degrees` through `sweep_degrees`.
pub fn sample_arc(
    centre: Point,
    radius: f64,
    start_degrees: f64,
    sweep_degrees: f64,
) -> impl Iterator<Item = Point> {
    let step_count = (sweep_degrees / 2.0).ceil().max(1.0);
    (0..=step_count as u32).map(move |step| {
        centre
            + Point::from_angle(
                (start_degrees + sweep_degrees * f64::from(step) / step_count).to_radians(),
            ) * radius
    })
}
