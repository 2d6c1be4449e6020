//! The raster backend.

use std::sync::{Arc, PoisonError};

use image::RgbaImage;
use resvg::tiny_skia::{
    Color, ColorU8, FillRule, FilterQuality, IntSize, LineCap, LineJoin, Paint, Path, PathBuilder,
    Pattern, Pixmap, Rect, SpreadMode, Stroke, StrokeDash, Transform,
};

use super::Renderer;
use super::backend::{self, Antialiasing, RenderBackend, ScaleMode};
use crate::scene::{DisplayList, ImageSource, RgbaColour, Shape, StrokeStyle, Viewport};

/// The map rendered on an otherwise empty page. It is the slowest layer, and it rarely changes
/// between frames.
pub struct CachedBackground {
    shapes: Vec<Shape>,
    viewport: Viewport,
    background: RgbaColour,
    pixmap: Option<Pixmap>,
}

pub fn render_image(
    renderer: &Renderer,
    display_list: &DisplayList,
    background: RgbaColour,
) -> RgbaImage {
    let viewport = display_list.viewport;
    let [width, height] = backend::compute_page_size(&viewport);
    let draw_shapes = |pixmap, shapes: &[Shape]| {
        let mut backend = RasterBackend { renderer, pixmap };
        backend::draw_shapes(renderer, viewport, shapes, &mut backend);
        backend.pixmap
    };
    let is_map_layer = |shape: &&Shape| {
        matches!(
            shape,
            Shape::Background { .. } | Shape::Cells { .. } | Shape::DownsampledMap { .. }
        )
    };
    let (shapes, foreground) =
        display_list.shapes.split_at(display_list.shapes.iter().take_while(is_map_layer).count());
    let lock_cache = || renderer.background_cache.lock().unwrap_or_else(PoisonError::into_inner);
    let cached = lock_cache().clone();
    let cached = cached.filter(|cached| {
        (&cached.shapes[..], cached.viewport, cached.background) == (shapes, viewport, background)
    });
    let layer = cached.unwrap_or_else(|| {
        let pixmap = Pixmap::new(width, height).map(|mut pixmap| {
            pixmap.fill(to_skia_colour(background));
            draw_shapes(pixmap, shapes)
        });
        let layer =
            Arc::new(CachedBackground { shapes: shapes.into(), viewport, background, pixmap });
        lock_cache().insert(layer).clone()
    });
    let pixmap = layer.pixmap.clone().map(|pixmap| draw_shapes(pixmap, foreground));
    let is_opaque = background.0[3] == u8::MAX;
    let pixels = pixmap.map(if is_opaque { Pixmap::take } else { Pixmap::take_demultiplied });
    pixels.and_then(|pixels| RgbaImage::from_raw(width, height, pixels)).unwrap_or_default()
}

struct RasterBackend<'a> {
    renderer: &'a Renderer,
    pixmap: Pixmap,
}

impl RasterBackend<'_> {
    /// Loads `image_source` at the pixel size that it covers under `transform`, multiplied by
    /// `oversampling`.
    fn load_image(
        &self,
        image_source: &ImageSource,
        transform: Transform,
        oversampling: f32,
    ) -> Arc<Option<Pixmap>> {
        const MAX_SIDE: f32 = 4096.0;
        let side =
            libm::hypotf(transform.sx, transform.ky).max(libm::hypotf(transform.kx, transform.sy));
        let side = (side * oversampling).round().clamp(1.0, MAX_SIDE) as u32;
        let load_pixels = || {
            to_premultiplied_pixmap(
                image_source.load_pixels(&self.renderer.asset_directory, side).ok()?,
            )
        };
        self.renderer.image_cache.get_or_insert_with((image_source.clone(), side), load_pixels)
    }

    fn paint(&mut self, path: &Path, paint: &Paint, transform: Transform) {
        self.pixmap.fill_path(path, paint, FillRule::Winding, transform, None);
    }

    fn draw_pixmap(
        &mut self,
        source: &Pixmap,
        transform: Transform,
        quality: FilterQuality,
        opacity: f32,
    ) {
        let Some(square) = Rect::from_xywh(0.0, 0.0, 1.0, 1.0) else { return };
        let shader = Pattern::new(
            source.as_ref(),
            SpreadMode::Pad,
            quality,
            opacity,
            compute_unit_transform(source),
        );
        let paint = Paint { shader, anti_alias: transform.has_skew(), ..Paint::default() };
        self.paint(&PathBuilder::from_rect(square), &paint, transform);
    }
}

impl RenderBackend for RasterBackend<'_> {
    fn fill_path(&mut self, path: &Path, colour: RgbaColour, antialiasing: Antialiasing) {
        let paint = Paint {
            anti_alias: antialiasing == Antialiasing::Enabled,
            ..create_solid_paint(colour)
        };
        self.paint(path, &paint, Transform::identity());
    }

    /// Writes pixels directly: filling a path is many times slower, and a level can have thousands
    /// of dots.
    fn draw_dot(&mut self, [x, y]: [f32; 2], radius: f32, colour: RgbaColour) {
        let width = self.pixmap.width();
        let height = self.pixmap.height();
        let pixel_range = |centre: f32, limit: u32| {
            (centre - radius - 0.5) as u32..((centre + radius + 1.5) as u32).min(limit)
        };
        let RgbaColour([red, green, blue, alpha]) = colour;
        let pixels = self.pixmap.data_mut().as_chunks_mut::<4>().0;
        for row in pixel_range(y, height) {
            for column in pixel_range(x, width) {
                let dx = column as f32 + 0.5 - x;
                let dy = row as f32 + 0.5 - y;
                let coverage = (radius + 0.5 - (dx * dx + dy * dy).sqrt()).clamp(0.0, 1.0);
                let opacity = coverage * f32::from(alpha) / 255.0;
                let pixel = &mut pixels[(row * width + column) as usize];
                for (old, new) in pixel.iter_mut().zip([red, green, blue, u8::MAX]) {
                    *old =
                        (f32::from(*old) * (1.0 - opacity) + f32::from(new) * opacity + 0.5) as u8;
                }
            }
        }
    }

    fn stroke_path(&mut self, path: &Path, style: StrokeStyle) {
        let to_dash_lengths =
            |pattern: [f64; 2]| pattern.map(|widths| (widths * style.width) as f32).into();
        let stroke = Stroke {
            width: style.width as f32,
            line_cap: LineCap::Round,
            line_join: LineJoin::Round,
            dash: style
                .dash
                .pattern()
                .and_then(|pattern| StrokeDash::new(to_dash_lengths(pattern), 0.0)),
            ..Stroke::default()
        };
        self.pixmap.stroke_path(
            path,
            &create_solid_paint(style.colour),
            &stroke,
            Transform::identity(),
            None,
        );
    }

    fn draw_image(
        &mut self,
        image_source: &ImageSource,
        transform: Transform,
        scale_mode: ScaleMode,
        opacity: f32,
    ) {
        // A sprite is rotated and not pixel-aligned, so it is oversampled to avoid blur.
        let source = self.load_image(
            image_source,
            transform,
            if scale_mode == ScaleMode::PreserveAspect { 1.5 } else { 1.0 },
        );
        let Some(source) = source.as_ref() else { return };
        let sides = [source.width(), source.height()].map(|side| side as f32);
        let [width, height] = match scale_mode {
            ScaleMode::Stretch => [1.0; 2],
            ScaleMode::PreserveAspect => sides.map(|side| side / sides[0].max(sides[1])),
        };
        let transform = transform.pre_translate((1.0 - width) / 2.0, (1.0 - height) / 2.0);
        self.draw_pixmap(
            source,
            transform.pre_scale(width, height),
            FilterQuality::Bilinear,
            opacity,
        );
    }

    fn fill_pattern(&mut self, path: &Path, image_source: &ImageSource, transform: Transform) {
        let source = self.load_image(image_source, transform, 1.0);
        let Some(source) = source.as_ref() else { return };
        let quality = FilterQuality::Bilinear;
        let transform = transform.pre_concat(compute_unit_transform(source));
        let shader = Pattern::new(source.as_ref(), SpreadMode::Repeat, quality, 1.0, transform);
        let paint = Paint { shader, anti_alias: false, ..Paint::default() };
        self.paint(path, &paint, Transform::identity());
    }

    fn draw_pixels(&mut self, image: RgbaImage, transform: Transform) {
        let is_enlarged = transform.sx >= 2.0 * image.width() as f32;
        let quality = if is_enlarged { FilterQuality::Nearest } else { FilterQuality::Bilinear };
        if let Some(source) = to_premultiplied_pixmap(image) {
            self.draw_pixmap(&source, transform, quality, 1.0);
        }
    }

    fn draw_text(&mut self, text: &str, [x, y]: [f32; 2], size: f32, colour: RgbaColour) {
        if let Some(outline) = &self.renderer.get_text_outline(text).outline {
            self.paint(
                outline,
                &create_solid_paint(colour),
                Transform::from_row(size, 0.0, 0.0, size, x, y.round()),
            );
        }
    }
}

fn compute_unit_transform(source: &Pixmap) -> Transform {
    Transform::from_scale((source.width() as f32).recip(), (source.height() as f32).recip())
}

fn to_skia_colour(RgbaColour([red, green, blue, alpha]): RgbaColour) -> Color {
    Color::from_rgba8(red, green, blue, alpha)
}

fn create_solid_paint(colour: RgbaColour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color(to_skia_colour(colour));
    paint
}

fn to_premultiplied_pixmap(mut image: RgbaImage) -> Option<Pixmap> {
    for image::Rgba(pixel) in image.pixels_mut() {
        let [red, green, blue, alpha] = *pixel;
        let premultiplied = ColorU8::from_rgba(red, green, blue, alpha).premultiply();
        *pixel = [premultiplied.red(), premultiplied.green(), premultiplied.blue(), alpha];
    }
    let size = IntSize::from_wh(image.width(), image.height())?;
    Pixmap::from_vec(image.into_raw(), size)
}
