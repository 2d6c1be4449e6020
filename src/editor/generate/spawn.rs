//! Spawns copies of a template actor on unoccupied floor, with unique names. Fewer than `count` are
//! returned if the free floor or the level's actor limit is exhausted.

use rustc_hash::FxHashMap;

use crate::geometry::angle;
use crate::level::{
    Actor, Behaviour, Cell, CellRect, Level, Map, NameAllocator, Point, Tile, limits, round_to_cell,
};
use crate::util::RandomStream;

/// Spawns each actor in a distinct free cell, sampled uniformly. For a fixed `seed`, a larger
/// `count` only appends actors.
pub fn spawn_scattered(level: &Level, template: &Actor, count: usize, seed: u64) -> Vec<Actor> {
    let floor = FloorIndex::new(build_occupancy_map(level));
    let mut rng = RandomStream::new(seed, "crowd");
    // A sparse Fisher-Yates shuffle, which stores only the swapped entries.
    let mut swapped = FxHashMap::default();
    let positions = (0..count.min(floor.cell_count)).map(|index| {
        let random_index = index + rng.next_index(floor.cell_count - index);
        let successor = swapped.get(&index).copied().unwrap_or(index);
        floor.nth_cell(swapped.insert(random_index, successor).unwrap_or(random_index)).as_dvec2()
    });
    create_copies(level, template, positions)
}

/// Spawns actors evenly on a circle about the map's centre, clockwise from the top, each facing and
/// chasing the next. `radius` is clamped to fit the map, and an actor whose position is blocked
/// moves to a nearby free cell.
pub fn spawn_ring(level: &Level, template: &Actor, count: usize, radius: f64) -> Vec<Actor> {
    let centre = (level.map.size() - 1).as_dvec2() / 2.0;
    let radius = radius.max(0.0).min(centre.min_element());
    let count = count.min(count_free_actor_slots(level));
    let mut occupancy = build_occupancy_map(level);
    let positions = (0..count).filter_map(|index| {
        let ideal_position =
            centre + radius * angle::to_unit_vector(360.0 * index as f64 / count as f64 - 90.0);
        let bounds = CellRect::from_corners(
            round_to_cell(ideal_position - template.radius),
            round_to_cell(ideal_position + template.radius),
        );
        let is_free = occupancy.tile(round_to_cell(ideal_position)) == Tile::Floor
            && level.map.is_clear(bounds);
        if is_free && !template.motion.is_grid() {
            return Some(ideal_position);
        }
        let cell = find_free_cell_near(&occupancy, ideal_position)?;
        occupancy.set(cell, Tile::Wall);
        Some(cell.as_dvec2())
    });
    let mut actors = create_copies(level, template, positions);
    let count = actors.len();
    for index in (0..count).filter(|_| count > 1) {
        let next = &actors[(index + 1) % count];
        let name = next.name.clone();
        let position = next.at;
        let actor = &mut actors[index];
        (actor.chases, actor.heading) = (Some(name), angle::compute_bearing(position - actor.at));
        if !actor.behaviour.is_chasing() {
            actor.behaviour = Behaviour::Direct;
        }
    }
    actors
}

fn create_copies(
    level: &Level,
    template: &Actor,
    positions: impl Iterator<Item = Point>,
) -> Vec<Actor> {
    let mut name_allocator = NameAllocator::from_actors(&level.actors);
    if let Some(team) = &template.team {
        name_allocator.allocate_name(team);
    }
    let create_copy = |position| Actor {
        name: name_allocator.allocate_name(&template.name),
        at: position,
        ..template.clone()
    };
    positions.take(count_free_actor_slots(level)).map(create_copy).collect()
}

fn count_free_actor_slots(level: &Level) -> usize {
    limits::MAX_ACTORS.saturating_sub(level.actors.len())
}

/// Returns the map with a wall in every cell that an actor occupies.
fn build_occupancy_map(level: &Level) -> Map {
    let mut map = level.map.clone();
    level.actors.iter().for_each(|actor| map.set(round_to_cell(actor.at), Tile::Wall));
    map
}

fn find_free_cell_near(occupancy: &Map, point: Point) -> Option<Cell> {
    const SEARCH_RADIUS: i32 = 4;
    let distance = |cell: &Cell| cell.as_dvec2().distance_squared(point);
    let nearby_cells =
        CellRect::from_min_size(round_to_cell(point), Cell::ONE).expanded(SEARCH_RADIUS).cells();
    nearby_cells
        .filter(|&cell| occupancy.tile(cell) == Tile::Floor)
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// Indexes a map's floor cells in row-major order without storing each cell.
struct FloorIndex {
    map: Map,
    /// For each map word that contains floor: the index of its first floor cell, and its column and
    /// row.
    words: Vec<(usize, Cell)>,
    cell_count: usize,
}

impl FloorIndex {
    fn new(map: Map) -> Self {
        let mut words = Vec::new();
        let mut cell_count = 0;
        let last_word = (map.size() - 1) / Cell::new(Map::CHUNK_SIZE, 1);
        for word_position in CellRect::from_corners(Cell::ZERO, last_word).cells() {
            let word = map.read_tile_mask(Tile::Floor, word_position.x, word_position.y);
            words.extend((word != 0).then_some((cell_count, word_position)));
            cell_count += word.count_ones() as usize;
        }
        Self { map, words, cell_count }
    }

    fn nth_cell(&self, index: usize) -> Cell {
        let (first_index, word_position) =
            self.words[self.words.partition_point(|word| word.0 <= index) - 1];
        let word = self.map.read_tile_mask(Tile::Floor, word_position.x, word_position.y);
        let remaining_bits = (first_index..index).fold(word, |word, _| word & (word - 1));
        Cell::new(
            word_position.x * Map::CHUNK_SIZE + remaining_bits.trailing_zeros() as i32,
            word_position.y,
        )
    }
}
