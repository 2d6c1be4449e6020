//! Decodes users' images and built-in sprites to pixels with straight alpha.

mod expansion;
mod svg;

use std::io::Cursor;
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage};

pub(crate) use svg::FONTS;
pub use svg::rasterise_svg;

use super::{Diagnostic, files};

/// Enough for a phone's photograph.
const MAX_PIXELS: u64 = 64_000_000;
const MAX_DECODED_BYTES: u64 = 256 << 20;

/// Decodes a PNG, JPEG or SVG, with its EXIF orientation applied and neither side over
/// `longest_side`. A PNG or JPEG is never upscaled.
pub fn load_image(path: &Path, longest_side: u32) -> Result<RgbaImage, Diagnostic> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
        rasterise_svg(&files::read_text(path)?, longest_side)
    } else {
        decode_image(&files::read_bytes(path)?).map(|image| downscale_image(image, longest_side))
    }
    .map_err(|error| error.with_file(path))
}

fn decode_image(bytes: &[u8]) -> Result<DynamicImage, Diagnostic> {
    let mut decoder = create_decoder(bytes)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(describe_decode_error)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// Reads only the header, and rejects an image over `MAX_PIXELS` or `MAX_DECODED_BYTES`.
fn create_decoder(bytes: &[u8]) -> Result<impl ImageDecoder, Diagnostic> {
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let format = format
        .ok_or_else(|| Diagnostic::new("this is not a PNG, JPEG or SVG; save it as one of them"))?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(describe_decode_error)?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        return Err(build_memory_error());
    }
    Ok(decoder)
}

fn check_size(width: u32, height: u32) -> Result<(), Diagnostic> {
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Diagnostic::new(format!(
            "the picture is {width} × {height} pixels, over the limit of {} million; scale it down",
            MAX_PIXELS / 1_000_000
        )));
    }
    Ok(())
}

fn build_memory_error() -> Diagnostic {
    let limit = MAX_DECODED_BYTES >> 20;
    Diagnostic::new(format!("the picture unpacks to over the limit of {limit} MiB; scale it down"))
}

fn describe_decode_error(error: ImageError) -> Diagnostic {
    match error {
        ImageError::Limits(_) => build_memory_error(),
        other => Diagnostic::new(format!("the picture is damaged: {other}")),
    }
}

fn downscale_image(image: DynamicImage, longest_side: u32) -> RgbaImage {
    if image.width().max(image.height()) <= longest_side {
        return image.into_rgba8();
    }
    let (width, height) = fit_size(image.width().into(), image.height().into(), longest_side);
    if !image.has_alpha() {
        return image.thumbnail_exact(width, height).into_rgba8();
    }
    // Premultiply by alpha, or the colour of transparent pixels would bleed into the edges.
    let mut large = image.into_rgba8();
    for image::Rgba([colour @ .., alpha]) in large.pixels_mut() {
        *colour =
            colour.map(|channel| ((u32::from(channel) * u32::from(*alpha) + 127) / 255) as u8);
    }
    let mut small = image::imageops::thumbnail(&large, width, height);
    for image::Rgba([colour @ .., alpha]) in small.pixels_mut() {
        let alpha = u32::from(*alpha).max(1);
        *colour =
            colour.map(|channel| ((u32::from(channel) * 255 + alpha / 2) / alpha).min(255) as u8);
    }
    small
}

/// Scales `width` and `height` proportionally, so that the larger equals `longest_side`.
fn fit_size(width: f64, height: f64, longest_side: u32) -> (u32, u32) {
    let scale_side =
        |side: f64| (side / width.max(height) * f64::from(longest_side)).round() as u32;
    (scale_side(width).max(1), scale_side(height).max(1))
}

#[cfg(test)]
mod tests {
    use image::codecs::jpeg::JpegEncoder;
    use image::{ImageEncoder, Rgba};

    use super::*;

    #[test]
    fn downscale_preserves_aspect_ratio_and_ignores_transparent_pixels() {
        let stripes = [Rgba([255, 0, 0, 255]), Rgba([0, 255, 0, 0])];
        let large = RgbaImage::from_fn(16, 8, |x, _| stripes[x as usize % 2]);
        assert_eq!(downscale_image(large.clone().into(), 100), large);
        let small = downscale_image(large.into(), 4);
        assert_eq!((small.dimensions(), small[(1, 1)]), ((4, 2), Rgba([255, 0, 0, 128])));
    }

    #[test]
    fn decode_applies_exif_orientation() {
        let dark_left = image::GrayImage::from_fn(32, 16, |x, _| [255 * u8::from(x >= 16)].into());
        // One EXIF entry: orientation 6, a quarter turn clockwise.
        let exif = b"MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
        let mut jpeg = Vec::new();
        let mut encoder = JpegEncoder::new(&mut jpeg);
        encoder.set_exif_metadata(exif.to_vec()).unwrap();
        dark_left.write_with_encoder(encoder).unwrap();
        let upright = decode_image(&jpeg).unwrap().into_luma8();
        assert_eq!(upright.dimensions(), (16, 32));
        assert!(upright[(8, 4)][0] < 30 && upright[(8, 28)][0] > 225);
    }

    #[test]
    fn decode_rejects_corrupt_image() {
        assert!(decode_image(b"GIF89a").unwrap_err().message.contains("not a PNG"));
        assert!(decode_image(b"\x89PNG\r\n\x1a\n\0\0").unwrap_err().message.contains("damaged"));
    }
}
