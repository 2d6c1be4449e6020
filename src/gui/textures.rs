//! A GPU texture cache. Each image is rasterised at about its displayed size.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use egui::{ColorImage, Context, Rect, TextureHandle, TextureOptions, TextureWrapMode, Ui};
use image::RgbaImage;
use rustc_hash::FxHashMap;

use crate::scene::ImageSource;

/// More than any level displays at once, unless every actor has its own colour.
const MAX_CACHED_TEXTURES: usize = 2048;

/// Whether an image is drawn once, or repeated once per cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum WrapMode {
    Clamp,
    Repeat,
}

/// Unset while the image is loading. Holds `None` if loading failed.
type TextureSlot = Arc<OnceLock<Option<TextureHandle>>>;

#[derive(Default)]
pub struct TextureCache {
    slots: FxHashMap<(ImageSource, u32, WrapMode), TextureSlot>,
    /// The base directory of relative image paths.
    asset_directory: PathBuf,
    disc: Option<TextureHandle>,
}

impl TextureCache {
    pub fn set_asset_directory(&mut self, asset_directory: &Path) {
        if self.asset_directory != asset_directory {
            self.asset_directory = asset_directory.into();
            self.invalidate_files();
        }
    }

    /// Evicts the images that came from files, so that they are reloaded when next displayed.
    pub fn invalidate_files(&mut self) {
        self.slots.retain(|(source, ..), _| matches!(source, ImageSource::Sprite(..)));
    }

    /// Returns the texture for `source`, or `None` while its file is loading or if loading failed.
    pub fn get_or_load(
        &mut self,
        ctx: &Context,
        source: &ImageSource,
        size_in_points: f32,
        wrap: WrapMode,
    ) -> Option<TextureHandle> {
        let desired_size = ((size_in_points * ctx.pixels_per_point()).max(16.0) as u32)
            .min(2048)
            .next_power_of_two();
        let (size_in_pixels, is_file) = match source {
            ImageSource::Sprite(..) => (desired_size.min(512), false),
            ImageSource::File(..) => (if desired_size > 256 { 2048 } else { 256 }, true),
        };
        let key = (source.clone(), size_in_pixels, wrap);
        if let Some(cached_slot) = self.slots.get(&key) {
            return cached_slot.get()?.clone();
        }
        if self.slots.len() >= MAX_CACHED_TEXTURES {
            self.slots.clear();
        }
        let slot = self.slots.entry(key).or_default().clone();
        let ctx = ctx.clone();
        let source = source.clone();
        let asset_directory = self.asset_directory.clone();
        let target_slot = slot.clone();
        let load = move || {
            let wrap_mode = if wrap == WrapMode::Clamp {
                TextureWrapMode::ClampToEdge
            } else {
                TextureWrapMode::Repeat
            };
            let mipmap_mode = is_file.then_some(egui::TextureFilter::Linear);
            let options = TextureOptions { wrap_mode, mipmap_mode, ..TextureOptions::LINEAR };
            let texture = source
                .load_pixels(&asset_directory, size_in_pixels)
                .ok()
                .map(|pixels| ctx.load_texture("picture", to_colour_image(&pixels), options));
            target_slot.get_or_init(|| texture);
            if is_file {
                ctx.request_repaint();
            }
        };
        if is_file {
            rayon::spawn(load)
        } else {
            load()
        }
        slot.get()?.clone()
    }

    /// Returns a white disc texture, for tinting.
    pub fn get_or_create_disc(&mut self, ctx: &Context) -> egui::TextureId {
        let draw = || {
            let coverage = |x: u32, y: u32| {
                (7.5 - egui::vec2(x as f32 - 7.5, y as f32 - 7.5).length()).clamp(0.0, 1.0)
            };
            let pixels = RgbaImage::from_fn(16, 16, |x, y| {
                image::Rgba([255, 255, 255, (coverage(x, y) * 255.0) as u8])
            });
            let options =
                TextureOptions::LINEAR.with_mipmap_mode(Some(egui::TextureFilter::Linear));
            ctx.load_texture("disc", to_colour_image(&pixels), options)
        };
        self.disc.get_or_insert_with(draw).id()
    }

    /// Paints `source` unrotated, scaled to fit the square `rect`.
    pub fn paint_image(&mut self, ui: &Ui, source: &ImageSource, rect: Rect) {
        if let Some(texture) = self.get_or_load(ui, source, rect.width(), WrapMode::Clamp) {
            let size =
                texture.resolution_vec2() * rect.width() / texture.resolution_vec2().max_elem();
            egui::Image::new(&texture).paint_at(ui, Rect::from_center_size(rect.center(), size));
        }
    }
}

pub fn to_colour_image(pixels: &RgbaImage) -> ColorImage {
    ColorImage::from_rgba_unmultiplied([pixels.width() as usize, pixels.height() as usize], pixels)
}
