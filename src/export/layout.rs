//! Positions the map and the caption on a page of a given size.

use std::str::FromStr;

use crate::level::{Cell, Point};
use crate::scene::{DisplayList, RgbaColour, Shape, Viewport};

/// A larger page is rendered at a higher pixel density, so that its text stays legible.
const MAX_PAGE_POINTS: f64 = 800.0;
const CAPTION_FONT_SIZE: f64 = 15.0;
const CAPTION_HEIGHT: f64 = 18.0;

/// An image size in pixels, parsed from `800` or `800x600`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageSize {
    /// The longer side. The other follows the map's aspect ratio.
    LongestSide(u32),
    Exact(u32, u32),
}

impl ImageSize {
    pub const SIDE_RANGE: std::ops::RangeInclusive<u32> = 64..=4096;
}

impl FromStr for ImageSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse_side = |text: &str| {
            let (min, max) = Self::SIDE_RANGE.into_inner();
            let side = text.trim().parse().ok().filter(|side| Self::SIDE_RANGE.contains(side));
            side.ok_or_else(|| format!("give {min} to {max} pixels, like `800` or `800x600`"))
        };
        match text.split_once(['x', 'X', '×']) {
            Some((width, height)) => Ok(Self::Exact(parse_side(width)?, parse_side(height)?)),
            None => parse_side(text).map(Self::LongestSide),
        }
    }
}

#[derive(Clone, Copy)]
pub struct PageLayout {
    /// In screen points: draw with this viewport, then call [`Self::scale_to_pixels`].
    pub viewport: Viewport,
    pixels_per_point: f64,
    caption_position: Point,
}

impl PageLayout {
    pub fn new(map_size: Cell, size: ImageSize, has_caption: bool) -> Self {
        let clamp_side = |pixels: u32| {
            f64::from(pixels.clamp(*ImageSize::SIDE_RANGE.start(), *ImageSize::SIDE_RANGE.end()))
        };
        let mut pixels = match size {
            ImageSize::LongestSide(longest) => Point::splat(clamp_side(longest)),
            ImageSize::Exact(width, height) => Point::new(clamp_side(width), clamp_side(height)),
        };
        let pixels_per_point = (pixels.max_element() / MAX_PAGE_POINTS).max(1.0);
        let caption_space = Point::Y * if has_caption { CAPTION_HEIGHT } else { 0.0 };
        let scale =
            Viewport::compute_fit_scale(map_size, pixels / pixels_per_point - caption_space);
        let map_extent = map_size.as_dvec2() * scale;
        if matches!(size, ImageSize::LongestSide(_)) {
            // A minimum width, so that the caption fits under a narrow map.
            let required_size =
                (map_extent + 2.0 * Viewport::MARGIN + caption_space).max(Point::X * 360.0);
            pixels = pixels.min((required_size * pixels_per_point).round());
        }
        let centre = (map_size - 1).as_dvec2() / 2.0;
        let caption_offset = (map_extent.y + Viewport::MARGIN + CAPTION_HEIGHT) / 2.0;
        Self {
            viewport: Viewport::from_centre(
                centre + caption_space / 2.0 / scale,
                scale,
                pixels / pixels_per_point,
            ),
            pixels_per_point,
            caption_position: centre + Point::Y * caption_offset / scale,
        }
    }

    /// Draws `title` and `note`. `title` is truncated if both do not fit.
    pub fn draw_caption(
        &self,
        display_list: &mut DisplayList,
        title: &str,
        note: &str,
        colour: RgbaColour,
    ) {
        let size = self.viewport.points_to_cells(CAPTION_FONT_SIZE);
        let mut remaining_width =
            (self.viewport.max.x - self.viewport.min.x) / size - 0.55 * note.len() as f64 - 3.0;
        let fits = |character: &char| {
            remaining_width -= if character.len_utf8() < 3 { 0.55 } else { 1.0 };
            remaining_width >= 0.0
        };
        let text = match title.chars().take_while(fits).collect::<String>() {
            prefix if prefix.trim().is_empty() => note.into(),
            prefix if prefix == title => format!("{title} · {note}"),
            prefix => format!("{prefix}… · {note}"),
        };
        display_list.shapes.push(Shape::Label {
            text,
            position: self.caption_position,
            size,
            colour,
            background: RgbaColour::TRANSPARENT,
        });
    }

    pub fn scale_to_pixels(&self, display_list: &mut DisplayList) {
        display_list.viewport.scale *= self.pixels_per_point;
    }
}
