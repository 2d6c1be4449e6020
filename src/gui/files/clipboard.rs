//! Copying an image. egui's own command only logs a failure, so this goes to `arboard` directly.

use image::RgbaImage;

use crate::gui::App;

/// Puts an image on a clipboard, or returns the cause of the failure.
pub type ImageClipboard = Box<dyn FnMut(&RgbaImage) -> Result<(), String>>;

/// Connects on first use and stays connected, because on Linux the copying process serves the data.
pub fn create_system_clipboard() -> ImageClipboard {
    let mut connection = None;
    Box::new(move |image| {
        let clipboard = connection.take().map_or_else(arboard::Clipboard::new, Ok);
        let data = arboard::ImageData {
            width: image.width() as usize,
            height: image.height() as usize,
            bytes: image.as_raw().into(),
        };
        clipboard
            .and_then(|clipboard| connection.insert(clipboard).set_image(data))
            .map_err(|error| error.to_string())
    })
}

impl App {
    /// Until this is called, copying an image fails.
    pub fn set_image_clipboard(&mut self, clipboard: ImageClipboard) {
        self.files.image_clipboard = Some(clipboard);
    }

    pub(in crate::gui) fn copy_image(&mut self, image: &RgbaImage) -> Result<(), String> {
        let clipboard = self.files.image_clipboard.as_mut().ok_or("there is no clipboard")?;
        clipboard(image)
    }
}
