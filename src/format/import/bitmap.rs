//! Reads an image as a map, in which dark pixels are walls.

use std::path::Path;

use image::Rgba;

use super::imported_map::ImportedMap;
use crate::format::{Diagnostic, image_loader};
use crate::level::{Cell, Map, Tile, limits};
use crate::util::bits::gcd;

/// The longer side of an imported SVG, in cells. An image up to this size always has one pixel per
/// cell.
const SMALL_IMAGE_SIDE: i32 = 256;

pub fn read_bitmap(path: &Path) -> Result<ImportedMap, Diagnostic> {
    let max_side =
        if super::extension(path) == "svg" { SMALL_IMAGE_SIDE } else { limits::MAX_MAP_SIZE };
    let pixels = image_loader::load_image(path, max_side as u32)?;
    let size = Cell::new(pixels.width() as i32, pixels.height() as i32);
    let map = Map::from_fn(size, |cell| classify_pixel(pixels[(cell.x as u32, cell.y as u32)]));
    let block_size =
        if size.max_element() > SMALL_IMAGE_SIDE { detect_block_size(&map) } else { 1 };
    if block_size == 1 {
        return Ok(ImportedMap::new(map));
    }
    let mut imported_map =
        ImportedMap::new(Map::from_fn(size / block_size, |cell| map.tile(cell * block_size)));
    imported_map
        .warnings
        .push(format!("the scale: each square of {block_size} × {block_size} pixels is one cell"));
    Ok(imported_map)
}

/// Returns a wall if the pixel, composited over white, is nearer black than white.
fn classify_pixel(Rgba([red, green, blue, alpha]): Rgba<u8>) -> Tile {
    let luminance =
        (2126 * u32::from(red) + 7152 * u32::from(green) + 722 * u32::from(blue)) / 10_000;
    if 2 * (255 - luminance) * u32::from(alpha) > 255 * 255 { Tile::Wall } else { Tile::Floor }
}

/// Returns the integer scale factor of an upscaled grid, or 1.
fn detect_block_size(map: &Map) -> i32 {
    let mut side = gcd(map.size().x as u64, map.size().y as u64);
    let mut is_uniform = true;
    for cell in map.bounds().cells() {
        for (coordinate, previous_cell) in [(cell.x, cell - Cell::X), (cell.y, cell - Cell::Y)] {
            if coordinate > 0 && map.is_solid(cell) != map.is_solid(previous_cell) {
                side = gcd(side, coordinate as u64);
                is_uniform = false;
            }
        }
        if side == 1 {
            break;
        }
    }
    if is_uniform { 1 } else { side as i32 }
}
