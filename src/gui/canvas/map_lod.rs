//! Draws a large map from a pyramid of texture tiles, which are created when they become visible
//! and patched after edits.

use std::time::{Duration, Instant};

use egui::{Color32, Painter, Pos2, Rect, TextureFilter, TextureHandle, TextureOptions, pos2};
use rustc_hash::FxHashMap;

use super::camera::Camera;
use crate::gui::textures::to_colour_image;
use crate::level::{Cell, CellRect, Map};
use crate::scene::{RgbaColour, tiles};

/// The side length of a tile, in pixels.
const TILE_SIZE_PIXELS: i32 = 128;
/// The maximum side length of a tile, in cells, so that creating one takes a small fraction of a
/// frame.
const MAX_TILE_SPAN: i32 = 512;
const MAX_CACHED_TILES: usize = 1024;
/// Tiles that are not created or patched within this time are deferred to the next frame.
const FRAME_BUDGET: Duration = Duration::from_micros(1500);

const TEXTURE_OPTIONS: TextureOptions =
    TextureOptions { magnification: TextureFilter::Nearest, ..TextureOptions::LINEAR };

struct TextureTile {
    texture: TextureHandle,
    /// The chunks that have changed since the texture was rendered.
    dirty_chunks: Vec<CellRect>,
}

#[derive(Default)]
pub struct MapLodCache {
    cached_source: Option<(Map, [RgbaColour; 3])>,
    /// Keyed by the block size (cells per pixel side) and the tile's first cell.
    tiles: FxHashMap<(i32, Cell), TextureTile>,
}

impl MapLodCache {
    pub fn paint(
        &mut self,
        painter: &Painter,
        camera: &Camera,
        map: &Map,
        colours: [RgbaColour; 3],
    ) {
        self.invalidate_changed_chunks(map, colours);
        let deadline = Instant::now() + FRAME_BUDGET;
        let block_size =
            tiles::choose_block_size(camera.scale * f64::from(painter.pixels_per_point()));
        let visible_rect = camera.viewport().cell_rect().intersect(map.bounds());
        let tile_span = compute_tile_span(block_size);
        for tile_index in
            (CellRect { min: visible_rect.min / tile_span, max: visible_rect.max / tile_span })
                .cells()
                .filter(|_| !visible_rect.is_empty())
        {
            let rect = CellRect::from_min_size(tile_index * tile_span, Cell::splat(tile_span))
                .intersect(map.bounds());
            let render_pixels =
                |rect| to_colour_image(&tiles::downsample_map(map, rect, block_size, colours));
            let has_time = || Instant::now() < deadline;
            let tile = match self.tiles.get_mut(&(block_size, rect.min)) {
                Some(tile) => {
                    while let Some(chunk) = tile.dirty_chunks.pop_if(|_| has_time()) {
                        let corner = (chunk.min - rect.min) / block_size;
                        tile.texture.set_partial(
                            [corner.x as usize, corner.y as usize],
                            render_pixels(chunk),
                            TEXTURE_OPTIONS,
                        );
                    }
                    Some(tile)
                }
                None if has_time() => {
                    let texture =
                        painter.ctx().load_texture("map", render_pixels(rect), TEXTURE_OPTIONS);
                    Some(
                        self.tiles
                            .entry((block_size, rect.min))
                            .or_insert(TextureTile { texture, dirty_chunks: Vec::new() }),
                    )
                }
                None => None,
            };
            if tile.is_none_or(|tile| !tile.dirty_chunks.is_empty()) {
                painter.ctx().request_repaint();
            }
            self.paint_finest_tile(
                &painter.with_clip_rect(camera.to_screen_rect(tiles::compute_corners(rect))),
                camera,
                rect.min,
                block_size,
            );
        }
    }

    /// Paints the tile that contains `first_cell` at `block_size` or, until that exists, a coarser
    /// one.
    fn paint_finest_tile(
        &self,
        painter: &Painter,
        camera: &Camera,
        first_cell: Cell,
        block_size: i32,
    ) {
        let found = (0..7).map(|lod| block_size << lod).find_map(|block_size| {
            let corner = first_cell / compute_tile_span(block_size) * compute_tile_span(block_size);
            Some((block_size, corner, &self.tiles.get(&(block_size, corner))?.texture))
        });
        if let Some((block_size, corner, texture)) = found {
            let size = Cell::new(texture.resolution()[0] as i32, texture.resolution()[1] as i32)
                * block_size;
            let rect = camera
                .to_screen_rect(tiles::compute_corners(CellRect::from_min_size(corner, size)));
            painter.image(
                texture.id(),
                rect,
                Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
                Color32::WHITE,
            );
        }
    }

    fn invalidate_changed_chunks(&mut self, map: &Map, colours: [RgbaColour; 3]) {
        let previous = self.cached_source.replace((map.clone(), colours));
        let previous = previous.filter(|(old_map, old_colours)| {
            old_map.size() == map.size() && *old_colours == colours
        });
        let Some((old_map, _)) = previous.filter(|_| self.tiles.len() < MAX_CACHED_TILES) else {
            return self.tiles.clear();
        };
        for chunk in map.find_changed_chunks(&old_map) {
            for block_size in (0..7).map(|lod| 1 << lod) {
                let corner =
                    chunk.min / compute_tile_span(block_size) * compute_tile_span(block_size);
                if let Some(tile) = self
                    .tiles
                    .get_mut(&(block_size, corner))
                    .filter(|tile| tile.dirty_chunks.last() != Some(&chunk))
                {
                    tile.dirty_chunks.push(chunk);
                }
            }
        }
        // Off-screen tiles are not patched. Evict those with so many dirty chunks that recreating
        // them is faster.
        self.tiles.retain(|(block_size, _), tile| {
            tile.dirty_chunks.len() as i32
                <= 2 * (compute_tile_span(*block_size) / Map::CHUNK_SIZE).pow(2)
        });
    }
}

/// Returns the side length, in cells, of a tile with `block_size` cells per pixel side.
fn compute_tile_span(block_size: i32) -> i32 {
    (TILE_SIZE_PIXELS * block_size).min(MAX_TILE_SPAN)
}
