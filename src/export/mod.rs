//! Headless export: a [`DisplayList`] as SVG or pixels, and a run as PNG, SVG, GIF or CSV.
//!
//! `backend` converts each shape to the drawing primitives that `svg` and `raster` implement.

mod backend;
mod gif;
mod glyphs;
mod layout;
mod quantise;
mod raster;
mod request;
mod svg;

use std::hash::Hash;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use image::RgbaImage;
use resvg::tiny_skia::Pixmap;
use rustc_hash::FxHashMap;

pub use layout::ImageSize;
pub use request::{ExportFormat, ExportRequest};

use crate::analysis::Cancelled;
use crate::scene::{DisplayList, ImageSource, RgbaColour};
use glyphs::TextOutline;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ExportError {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error("{0}")]
    Failed(String),
}

impl ExportError {
    fn from_cause(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }
}

/// Renders display lists. It caches images and text outlines, so reuse one for a series of renders.
pub struct Renderer {
    /// The directory that users' image paths are relative to.
    asset_directory: PathBuf,
    image_cache: SharedCache<(ImageSource, u32), Option<Pixmap>, 256>,
    background_cache: Mutex<Option<Arc<raster::CachedBackground>>>,
    outline_cache: SharedCache<String, TextOutline, 4096>,
}

impl Renderer {
    pub fn new(asset_directory: &Path) -> Self {
        Self {
            asset_directory: asset_directory.into(),
            image_cache: SharedCache::default(),
            background_cache: Mutex::default(),
            outline_cache: SharedCache::default(),
        }
    }

    /// Renders the display list's viewport at one pixel per screen point. `background` may be
    /// transparent.
    pub fn render_image(&self, display_list: &DisplayList, background: RgbaColour) -> RgbaImage {
        raster::render_image(self, display_list, background)
    }

    /// Renders the display list's viewport as a self-contained SVG document.
    pub fn render_svg(&self, display_list: &DisplayList, background: RgbaColour) -> String {
        svg::render_document(self, display_list, background)
    }

    fn get_text_outline(&self, text: &str) -> Arc<TextOutline> {
        self.outline_cache.get_or_insert_with(text.into(), || TextOutline::from_text(text))
    }
}

pub fn encode_png(image: &RgbaImage) -> Result<Vec<u8>, ExportError> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).map_err(ExportError::from_cause)?;
    Ok(bytes.into_inner())
}

/// A thread-safe cache, cleared when it reaches `CAPACITY`.
struct SharedCache<K, V, const CAPACITY: usize>(Mutex<FxHashMap<K, Arc<V>>>);

impl<K, V, const CAPACITY: usize> Default for SharedCache<K, V, CAPACITY> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V, const CAPACITY: usize> SharedCache<K, V, CAPACITY> {
    fn get_or_insert_with(&self, key: K, create: impl FnOnce() -> V) -> Arc<V> {
        let lock_entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = lock_entries().get(&key) {
            return value.clone();
        }
        let value = Arc::new(create());
        let mut entries = lock_entries();
        if entries.len() == CAPACITY {
            entries.clear();
        }
        entries.insert(key, value.clone());
        value
    }
}
