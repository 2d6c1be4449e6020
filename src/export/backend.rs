//! Converts each shape to backend drawing calls, in pixels from the page's top-left corner.

use image::RgbaImage;
use resvg::tiny_skia::{Path, PathBuilder, Rect, Transform};

use super::Renderer;
use crate::level::{Cell, CellRect, Point};
use crate::scene::{Fill, ImageSource, RgbaColour, Shape, StrokeStyle, Viewport, tiles};

/// Images occupy the unit square from (0, 0) to (1, 1), which `transform` maps to the page.
pub trait RenderBackend {
    fn fill_path(&mut self, path: &Path, colour: RgbaColour, antialiasing: Antialiasing);
    fn draw_dot(&mut self, centre: [f32; 2], radius: f32, colour: RgbaColour);
    /// Uses round caps and joins. `stroke.width` is in pixels.
    fn stroke_path(&mut self, path: &Path, stroke: StrokeStyle);
    fn draw_image(
        &mut self,
        image_source: &ImageSource,
        transform: Transform,
        scale_mode: ScaleMode,
        opacity: f32,
    );
    /// Fills `path` with a repeating image, whose first tile is positioned by `transform`.
    fn fill_pattern(&mut self, path: &Path, image_source: &ImageSource, transform: Transform);
    fn draw_pixels(&mut self, image: RgbaImage, transform: Transform);
    /// `baseline_centre` is the midpoint of the text's baseline.
    fn draw_text(&mut self, text: &str, baseline_centre: [f32; 2], size: f32, colour: RgbaColour);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Antialiasing {
    Enabled,
    /// Snaps edges to whole pixels, so that adjacent cells have no seam.
    Disabled,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ScaleMode {
    Stretch,
    PreserveAspect,
}

/// Returns the page's width and height in pixels.
pub fn compute_page_size(viewport: &Viewport) -> [u32; 2] {
    const MAX_SIDE: f64 = 8192.0;
    ((viewport.max - viewport.min) * viewport.scale)
        .to_array()
        .map(|side| side.round().clamp(1.0, MAX_SIDE) as u32)
}

pub fn draw_shapes(
    renderer: &Renderer,
    viewport: Viewport,
    shapes: &[Shape],
    backend: &mut impl RenderBackend,
) {
    let mut emitter = ShapeEmitter { renderer, viewport, backend };
    for shape in shapes {
        // A shape with no extent has no path, and there is nothing to draw.
        _ = emitter.emit_shape(shape);
    }
}

struct ShapeEmitter<'a, P> {
    renderer: &'a Renderer,
    viewport: Viewport,
    backend: &'a mut P,
}

impl<P: RenderBackend> ShapeEmitter<'_, P> {
    fn emit_shape(&mut self, shape: &Shape) -> Option<()> {
        match shape {
            Shape::Background { rect, fill: Fill::Image(image_source) } => {
                self.backend.draw_image(
                    image_source,
                    self.compute_transform(*rect),
                    ScaleMode::Stretch,
                    1.0,
                );
            }
            Shape::Background { rect, fill: Fill::Colour(colour) } => {
                self.backend.fill_path(
                    &self.build_rects_path(&[*rect])?,
                    *colour,
                    Antialiasing::Disabled,
                );
            }
            Shape::Cells { rects, fill: Fill::Colour(colour) } => {
                self.backend.fill_path(
                    &self.build_rects_path(rects)?,
                    *colour,
                    Antialiasing::Disabled,
                );
            }
            Shape::Cells { rects, fill: Fill::Image(image_source) } => {
                let first = rects.first()?.min;
                self.backend.fill_pattern(
                    &self.build_rects_path(rects)?,
                    image_source,
                    self.compute_transform(CellRect::from_corners(first, first)),
                );
            }
            Shape::ColouredRects(shades) => {
                for (rect, colour) in shades {
                    self.backend.fill_path(
                        &self.build_rects_path(&[*rect])?,
                        *colour,
                        Antialiasing::Disabled,
                    );
                }
            }
            Shape::DownsampledMap { map, colours } => {
                let visible = self.viewport.cell_rect().intersect(map.bounds());
                let rect = CellRect { min: visible.min / 64 * 64, ..visible };
                let block_size = tiles::choose_block_size(self.viewport.scale);
                let image = tiles::downsample_map(map, rect, block_size, *colours);
                let covered = Cell::new(image.width() as i32, image.height() as i32) * block_size;
                self.backend.draw_pixels(
                    image,
                    self.compute_transform(CellRect::from_min_size(rect.min, covered)),
                );
            }
            Shape::Line { points, stroke } => self.draw_path(
                &self.build_polyline(points)?,
                RgbaColour::TRANSPARENT,
                Some(*stroke),
            ),
            Shape::TriangleFan { points, fill } => {
                self.draw_path(&self.build_polyline(points)?, *fill, None)
            }
            Shape::Circle { centre, radius, fill, stroke } => {
                self.draw_path(&self.build_circle(*centre, *radius)?, *fill, *stroke);
            }
            Shape::Rectangle { min, max, corner_radius, fill, stroke } => {
                self.draw_path(
                    &self.build_rounded_rect(*min, *max, *corner_radius)?,
                    *fill,
                    *stroke,
                );
            }
            Shape::Dots(dots) => {
                for &(centre, radius, colour) in dots {
                    self.backend.draw_dot(
                        self.to_pixel_position(centre),
                        self.to_pixel_length(radius),
                        colour,
                    );
                }
            }
            Shape::Sprite { image: image_source, position, size, axes, opacity } => {
                let [x, y] = self.to_pixel_position(*position - (axes[0] + axes[1]) * *size / 2.0);
                let [[a, b], [c, d]] = axes.map(|axis| {
                    axis.to_array().map(|component| self.to_pixel_length(component * size))
                });
                let transform = Transform::from_row(a, b, c, d, x, y);
                self.backend.draw_image(
                    image_source,
                    transform,
                    ScaleMode::PreserveAspect,
                    *opacity,
                );
            }
            Shape::Label { text, position, size, colour, background } => {
                if *background != RgbaColour::TRANSPARENT {
                    let width = f64::from(self.renderer.get_text_outline(text).width);
                    let half_size = Point::new(width / 2.0 + 0.4, 0.7) * *size;
                    self.draw_path(
                        &self.build_rounded_rect(
                            position - half_size,
                            position + half_size,
                            size / 3.0,
                        )?,
                        *background,
                        None,
                    );
                }
                // Half of Inter's cap height.
                let baseline_centre = self.to_pixel_position(position + Point::Y * size * 0.364);
                self.backend.draw_text(text, baseline_centre, self.to_pixel_length(*size), *colour);
            }
        }
        Some(())
    }

    fn draw_path(&mut self, path: &Path, fill: RgbaColour, stroke: Option<StrokeStyle>) {
        if fill.0[3] > 0 {
            self.backend.fill_path(path, fill, Antialiasing::Enabled);
        }
        if let Some(stroke) = stroke {
            self.backend.stroke_path(
                path,
                StrokeStyle { width: stroke.width * self.viewport.scale, ..stroke },
            );
        }
    }

    fn to_pixel_position(&self, point: Point) -> [f32; 2] {
        (point - self.viewport.min).to_array().map(|component| self.to_pixel_length(component))
    }

    fn to_pixel_length(&self, cells: f64) -> f32 {
        (cells * self.viewport.scale) as f32
    }

    fn compute_transform(&self, rect: CellRect) -> Transform {
        let [[left, top], [right, bottom]] =
            tiles::compute_corners(rect).map(|position| self.to_pixel_position(position));
        Transform::from_row(right - left, 0.0, 0.0, bottom - top, left, top)
    }

    fn build_rects_path(&self, rects: &[CellRect]) -> Option<Path> {
        let mut path = PathBuilder::new();
        for &rect in rects {
            let [[left, top], [right, bottom]] =
                tiles::compute_corners(rect).map(|position| self.to_pixel_position(position));
            path.push_rect(Rect::from_ltrb(left, top, right, bottom)?);
        }
        path.finish()
    }

    fn build_polyline(&self, points: &[Point]) -> Option<Path> {
        let mut path = PathBuilder::new();
        let mut points = points.iter().map(|&position| self.to_pixel_position(position));
        let [x, y] = points.next()?;
        path.move_to(x, y);
        points.for_each(|[x, y]| path.line_to(x, y));
        path.finish()
    }

    fn build_circle(&self, centre: Point, radius: f64) -> Option<Path> {
        self.build_rounded_rect(centre - radius, centre + radius, radius)
    }

    fn build_rounded_rect(&self, min: Point, max: Point, corner_radius: f64) -> Option<Path> {
        /// The control point distance, as a fraction of the radius, of a cubic Bézier quarter
        /// circle.
        const KAPPA: f64 = 0.5523;
        let corner_radius = corner_radius.min((max - min).min_element() / 2.0).max(0.0);
        let corners = [min, min.with_x(max.x), max, max.with_x(min.x)];
        let mut path = PathBuilder::new();
        for (corner, direction) in
            corners.into_iter().zip([Point::X, Point::Y, -Point::X, -Point::Y])
        {
            let from = corner + direction.perp() * corner_radius;
            let to = corner + direction * corner_radius;
            let [[x, y], [x1, y1], [x2, y2], [x3, y3]] =
                [from, from.lerp(corner, KAPPA), to.lerp(corner, KAPPA), to]
                    .map(|position| self.to_pixel_position(position));
            match path.last_point() {
                None => path.move_to(x, y),
                Some(last) if (last.x - x).abs() + (last.y - y).abs() < 1e-3 => {}
                Some(_) => path.line_to(x, y),
            }
            path.cubic_to(x1, y1, x2, y2, x3, y3);
        }
        path.close();
        path.finish()
    }
}
