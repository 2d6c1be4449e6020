//! Compares the map's word-parallel operations with cell-by-cell reference implementations.

use chaselab::level::{Cell, CellRect, Map, Tile};
use chaselab::util::RandomStream;
use proptest::prelude::*;

use crate::support::{any_cell, build_proptest_config};

/// Generates maps whose width and height fall on, next to and between chunk boundaries.
fn any_map() -> impl Strategy<Value = Map> {
    let any_side_length = || prop_oneof![1..150, 63..66, Just(128)];
    (any_side_length(), any_side_length(), any::<u64>()).prop_map(|(width, height, seed)| {
        let mut rng = RandomStream::new(seed, "map");
        let tiles = [Tile::Floor, Tile::Wall, Tile::Brick, Tile::Exit];
        Map::from_fn(Cell::new(width, height), |_| tiles[rng.next_index(tiles.len())])
    })
}

fn get_tile_or_floor(map: &Map, cell: Cell) -> Tile {
    if map.contains(cell) { map.tile(cell) } else { Tile::Floor }
}

proptest! {
    #![proptest_config(build_proptest_config(64))]

    #[test]
    fn flip_and_transpose_move_every_cell(map in any_map()) {
        let size = map.size();
        let last = map.size() - 1;
        let flipped_x = Map::from_fn(size, |cell| map.tile(cell.with_x(last.x - cell.x)));
        let flipped_y = Map::from_fn(size, |cell| map.tile(cell.with_y(last.y - cell.y)));
        let transposed = Map::from_fn(Cell::new(size.y, size.x), |cell| map.tile(Cell::new(cell.y, cell.x)));
        prop_assert_eq!(map.flipped_horizontally(), flipped_x);
        prop_assert_eq!(map.flipped_vertically(), flipped_y);
        prop_assert_eq!(map.transposed(), transposed);
    }

    #[test]
    fn crop_and_fill_affect_only_their_rect(
        map in any_map(), a in any_cell(-80..160), b in any_cell(-80..160),
    ) {
        let rect = CellRect::from_corners(a, b);
        let cropped = Map::from_fn(rect.size(), |cell| get_tile_or_floor(&map, rect.min + cell));
        prop_assert_eq!(map.cropped(rect), cropped);

        let mut filled = map.clone();
        filled.fill(rect, Tile::Exit);
        let expected_tile = |cell| if rect.contains(cell) { Tile::Exit } else { map.tile(cell) };
        prop_assert_eq!(filled, Map::from_fn(map.size(), expected_tile));
    }

    #[test]
    fn stamp_treats_floor_as_transparent(
        map in any_map(), stamp in any_map(), origin in any_cell(-80..160),
    ) {
        let mut stamped = map.clone();
        stamped.blit(&stamp, origin);
        let expected_tile = |cell| match get_tile_or_floor(&stamp, cell - origin) {
            Tile::Floor => map.tile(cell),
            tile => tile,
        };
        prop_assert_eq!(stamped, Map::from_fn(map.size(), expected_tile));
    }
}
