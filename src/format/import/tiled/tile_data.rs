//! Decodes a tile layer's data, never beyond the layer's declared size.

use std::io::{self, BufReader, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::element::Element;
use crate::format::Diagnostic;
use crate::format::import::imported_map::validate_size;
use crate::level::{Cell, CellRect, Map, Tile, limits};

/// The top four bits of a global tile ID (GID) are flip and rotation flags.
const TILE_ID_MASK: u32 = u32::MAX >> 4;

/// Returns the bounds of `map` or, if it is infinite, the bounding rectangle of its chunks.
pub fn compute_bounds(map: &tiled::Map, layers: &[&Element]) -> Result<CellRect, Diagnostic> {
    let chunks = layers.iter().flat_map(|layer| &layer.children);
    let rects: Vec<CellRect> = chunks
        .map(parse_chunk_rect)
        .collect::<Result<_, _>>()
        .map_err(|cause| Diagnostic::new(format!("a layer {cause}")))?;
    match rects.into_iter().reduce(CellRect::union) {
        Some(bounding_rect) => {
            validate_size(bounding_rect.size().x.into(), bounding_rect.size().y.into())
                .map(|_| bounding_rect)
        }
        None => Ok(CellRect::from_min_size(
            Cell::ZERO,
            validate_size(map.width.into(), map.height.into())?,
        )),
    }
}

fn parse_chunk_rect(chunk: &Element) -> Result<CellRect, String> {
    // Small enough that no sum of coordinates and sizes overflows.
    const MAX_COORDINATE: u32 = 1 << 28;
    let parse_pair = |x, y| {
        let parse_number = |key| {
            chunk.attribute(key)?.parse().ok().filter(|n: &i32| n.unsigned_abs() < MAX_COORDINATE)
        };
        parse_number(x).zip(parse_number(y)).map(Cell::from)
    };
    let rect = parse_pair("x", "y")
        .zip(parse_pair("width", "height"))
        .map(|(origin, size)| CellRect::from_min_size(origin, size));
    rect.filter(|rect| !rect.is_empty())
        .ok_or_else(|| "has a chunk whose place or size is missing or past the limit".into())
}

/// Returns a map with a wall wherever `layer` has a tile. An error message continues the phrase
/// "the layer".
pub fn decode_walls(layer: &Element, bounds: CellRect) -> Result<Map, String> {
    let size = bounds.size();
    let mut tiles = vec![Tile::Floor; size.element_product() as usize];
    let mut decode_element = |element: &Element, rect: CellRect| {
        let mut cells = rect.cells().map(|cell| cell - bounds.min);
        let mut tile_count = 0;
        let expected = rect.size().element_product();
        for gid in decode_gids(layer, &element.data)? {
            let gid = gid?;
            let cell =
                cells.next().ok_or_else(|| format!("has more tiles than its {expected} cells"))?;
            if gid & TILE_ID_MASK != 0 {
                tiles[(cell.y * size.x + cell.x) as usize] = Tile::Wall;
            }
            tile_count += 1;
        }
        if tile_count < expected {
            return Err(format!(
                "has only {tile_count} tiles for {expected} cells; is the file whole?"
            ));
        }
        Ok(())
    };
    // An empty layer of an infinite map has neither chunks nor data.
    if layer.children.is_empty() && !layer.data.is_empty() {
        decode_element(layer, bounds)?;
    }
    let mut remaining_cells = limits::MAX_MAP_SIZE * limits::MAX_MAP_SIZE;
    for chunk in &layer.children {
        let rect = parse_chunk_rect(chunk)?;
        remaining_cells -= rect.size().element_product();
        if remaining_cells < 0 {
            return Err("has chunks that overlap, with more cells in all than the limit".into());
        }
        decode_element(chunk, rect)?;
    }
    Ok(Map::from_fn(size, |cell| tiles[(cell.y * size.x + cell.x) as usize]))
}

type Gids<'a> = Box<dyn Iterator<Item = Result<u32, String>> + 'a>;

/// Lazily decodes the GID of each cell.
fn decode_gids<'a>(layer: &Element, data: &'a str) -> Result<Gids<'a>, String> {
    match layer.attribute("encoding").unwrap_or("csv") {
        "csv" => Ok(Box::new(data.trim().split_terminator(',').map(|field| {
            field.trim().parse().map_err(|_| {
                format!(
                    "has {:?} for a tile's number",
                    crate::format::import::entities::sanitise_label(field)
                )
            })
        }))),
        "base64" => {
            let mut bytes = BufReader::new(decompress_data(
                data,
                layer.attribute("compression").unwrap_or(""),
            )?);
            Ok(Box::new(std::iter::from_fn(move || {
                read_gid(&mut bytes).map_err(format_decode_error).transpose()
            })))
        }
        other => Err(format!("has the encoding {other:?}; save it as CSV or Base64")),
    }
}

fn read_gid(bytes: &mut impl io::BufRead) -> io::Result<Option<u32>> {
    if bytes.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut gid = [0; 4];
    bytes.read_exact(&mut gid).map(|()| Some(u32::from_le_bytes(gid)))
}

fn decompress_data(base64: &str, compression: &str) -> Result<Box<dyn Read>, String> {
    let encoded: String = base64.split_whitespace().collect();
    let compressed = io::Cursor::new(STANDARD.decode(encoded).map_err(format_decode_error)?);
    Ok(match compression {
        "" => Box::new(compressed),
        "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(compressed)),
        "gzip" => Box::new(flate2::bufread::GzDecoder::new(compressed)),
        "zstd" => Box::new(zstd::Decoder::with_buffer(compressed).map_err(format_decode_error)?),
        other => return Err(format!("has the compression {other:?}; use zlib, gzip or zstd")),
    })
}

fn format_decode_error(cause: impl std::fmt::Display) -> String {
    format!("is damaged: {cause}")
}
