//! One room in each partition of a coarse grid, with corridors between adjacent rooms.

use super::dense_grid::DenseGrid;
use super::spanning_tree;
use crate::level::{Cell, CellRect, Map, Tile, limits};
use crate::util::RandomStream;

pub fn generate_map(
    size: Cell,
    max_room_size: i32,
    loop_fraction: f64,
    rng: &mut RandomStream,
) -> Map {
    let max_room_size = max_room_size.clamp(2, limits::MAX_MAP_SIZE);
    // Each partition reserves its first row and column for wall. The map's last row and column are
    // also wall.
    let usable_size = size - 1;
    let partition_count = (usable_size / (max_room_size + 1)).max(Cell::ONE);
    let mut grid = DenseGrid::new(size, Tile::Wall);
    let mut anchors = DenseGrid::new(partition_count, Cell::ZERO);
    for partition in anchors.bounds().cells() {
        let bounds = CellRect {
            min: usable_size * partition / partition_count + 1,
            max: usable_size * (partition + 1) / partition_count - 1,
        };
        let max_size = bounds.size().min(Cell::splat(max_room_size));
        let room_size = sample_cell(CellRect { min: (max_size + 1) / 2, max: max_size }, rng);
        let corner =
            sample_cell(CellRect { min: bounds.min, max: bounds.max + 1 - room_size }, rng);
        let room = CellRect::from_min_size(corner, room_size);
        grid.fill(room, Tile::Floor);
        anchors[partition] = sample_cell(room, rng);
    }
    spanning_tree::generate_edges(partition_count, loop_fraction, rng, |a, b| {
        let bend = Cell::new(anchors[a].x, anchors[b].y);
        grid.fill(CellRect::from_corners(anchors[a], bend), Tile::Floor);
        grid.fill(CellRect::from_corners(bend, anchors[b]), Tile::Floor);
    });
    grid.to_map()
}

fn sample_cell(rect: CellRect, rng: &mut RandomStream) -> Cell {
    let mut sample_below = |count: i32| rng.next_index(count as usize) as i32;
    rect.min + Cell::new(sample_below(rect.size().x), sample_below(rect.size().y))
}
