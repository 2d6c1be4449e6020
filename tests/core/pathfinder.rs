//! Paths, distance fields and connected components, compared with the `pathfinding` crate and
//! published path lengths.

pub mod scenarios;

use std::collections::HashMap;
use std::f64::consts::SQRT_2;
use std::sync::Arc;

use chaselab::geometry::Connectivity;
use chaselab::level::{Cell, CellRect, Map, SearchAlgorithm, Tile};
use chaselab::pathfinding::{DistanceField, IncrementalSearch, Path, Pathfinder};
use proptest::prelude::*;
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::SeedableRng as _;

use scenarios::compute_path_length;

use crate::support::{build_proptest_config, get_test_data_directory};

const CONNECTIVITIES: [Connectivity; 2] = [Connectivity::Four, Connectivity::Eight];

struct MapGenerator(Pcg64Mcg);

impl MapGenerator {
    fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    fn next_below(&mut self, end: i32) -> i32 {
        (self.0.next_u32() % end as u32) as i32
    }

    fn next_cell(&mut self, size: Cell) -> Cell {
        Cell::new(self.next_below(size.x), self.next_below(size.y))
    }

    fn fill_random_rect(&mut self, map: &mut Map) {
        let max_size = Cell::new(
            [1, 3, 40][self.next_below(3) as usize],
            [1, 3, 40][self.next_below(3) as usize],
        );
        let rect =
            CellRect::from_min_size(self.next_cell(map.size()), self.next_cell(max_size) + 1);
        map.fill(
            rect,
            [Tile::Wall, Tile::Brick, Tile::Floor, Tile::Exit][self.next_below(4) as usize],
        );
    }

    /// Generates a maze without cycles by depth-first search.
    fn generate_maze(&mut self, size: Cell) -> Map {
        let mut map = Map::from_fn(size, |_| Tile::Wall);
        let mut stack = vec![Cell::ZERO];
        while let Some(&node) = stack.last() {
            map.set(node, Tile::Floor);
            let neighbours = Connectivity::Four
                .directions()
                .iter()
                .map(|direction| node + 2 * direction.offset());
            let unvisited: Vec<_> =
                neighbours.filter(|&cell| map.contains(cell) && map.is_solid(cell)).collect();
            if unvisited.is_empty() {
                stack.pop();
            } else {
                let next = unvisited[self.next_below(unvisited.len() as i32) as usize];
                map.set((node + next) / 2, Tile::Floor);
                stack.push(next);
            }
        }
        map
    }

    /// Generates random walls or a maze, then adds rectangles. The sizes fall on and around chunk
    /// boundaries.
    fn generate_map(&mut self) -> Map {
        let mut next_side_length =
            || [1, 2, 7, 12, 20, 33, 62, 63, 64, 65, 128, 140][self.next_below(12) as usize];
        let size = Cell::new(next_side_length(), next_side_length());
        let wall_percent = [0, 0, 1, 5, 15, 25, 35, 45][self.next_below(8) as usize];
        let mut map = Map::from_fn(size, |_| {
            if self.next_below(100) < wall_percent { Tile::Wall } else { Tile::Floor }
        });
        if self.next_below(4) == 0 {
            map = self.generate_maze(size);
        }
        let max_block_count = [1, 4, size.element_sum() / 3 + 1][self.next_below(3) as usize];
        for _ in 0..self.next_below(max_block_count) {
            self.fill_random_rect(&mut map);
        }
        map
    }
}

/// Returns the shortest distance from `goal` to every reachable cell, by Dijkstra's algorithm.
fn compute_reference_distances(
    map: &Map,
    goal: Cell,
    connectivity: Connectivity,
) -> HashMap<Cell, f64> {
    const COST_SCALE: f64 = 1e13;
    if map.is_solid(goal) {
        return HashMap::new();
    }
    let reached = pathfinding::prelude::dijkstra_all(&goal, |&cell| {
        connectivity.open_directions(map, cell).map(move |direction| {
            (cell + direction.offset(), (direction.length() * COST_SCALE) as u64)
        })
    });
    let distances = reached.into_iter().map(|(cell, (_, cost))| (cell, cost as f64 / COST_SCALE));
    distances.chain([(goal, 0.0)]).collect()
}

#[track_caller]
fn assert_distance_eq(actual: Option<f64>, expected: Option<&f64>) {
    let is_equal = match (actual, expected) {
        (Some(actual), Some(expected)) => (actual - expected).abs() < 1e-8,
        (actual, expected) => actual.is_none() && expected.is_none(),
    };
    assert!(is_equal, "{actual:?} is not {expected:?}");
}

/// Returns every cell of `path`, including both endpoints.
fn list_path_cells(path: &Path) -> Vec<Cell> {
    let mut cells = vec![path.corners[0]];
    for segment in path.corners.windows(2) {
        let offset = segment[1] - segment[0];
        cells.extend(
            (1..=offset.abs().max_element()).map(|steps| segment[0] + offset.signum() * steps),
        );
    }
    cells
}

#[track_caller]
fn assert_path_valid(map: &Map, path: &Path, from: Cell, to: Cell, connectivity: Connectivity) {
    let cells = list_path_cells(path);
    assert_eq!((cells.first(), cells.last()), (Some(&from), Some(&to)));
    assert!(path.corners.iter().all(|corner| cells.contains(corner)));
    let step_lengths = cells.windows(2).map(|pair| {
        let step = connectivity
            .open_directions(map, pair[0])
            .find(|direction| pair[0] + direction.offset() == pair[1]);
        step.expect("every step is legal").length()
    });
    assert_distance_eq(Some(compute_path_length(path)), Some(&step_lengths.sum()));
}

fn run_search(
    map: &Map,
    from: Cell,
    to: Cell,
    connectivity: Connectivity,
    algorithm: SearchAlgorithm,
) -> IncrementalSearch {
    let mut search = IncrementalSearch::new(map, from, to, connectivity, algorithm);
    while search.expand_next().is_some() {}
    search
}

proptest! {
    #![proptest_config(build_proptest_config(300))]

    #[test]
    fn paths_are_valid_and_shortest(seed: u64) {
        let mut generator = MapGenerator::new(seed);
        let map = generator.generate_map();
        let pathfinder = Pathfinder::new(&map);
        for connectivity in CONNECTIVITIES {
            let to = generator.next_cell(map.size());
            let expected_distances = compute_reference_distances(&map, to, connectivity);
            for _ in 0..30 {
                let from = generator.next_cell(map.size() + 2) - 1;
                assert_eq!(pathfinder.is_connected(from, to), expected_distances.contains_key(&from));
                let path = pathfinder.find_path(from, to, connectivity);
                assert_distance_eq(path.as_ref().map(compute_path_length), expected_distances.get(&from));
                path.inspect(|path| assert_path_valid(&map, path, from, to, connectivity));
            }
        }
    }

    #[test]
    fn distance_field_has_exact_distances_and_descending_steps(seed: u64) {
        let mut generator = MapGenerator::new(seed);
        let map = generator.generate_map();
        for connectivity in CONNECTIVITIES {
            let goal = generator.next_cell(map.size() + 1);
            let field = DistanceField::new(&map, goal, connectivity);
            let expected_distances = compute_reference_distances(&map, goal, connectivity);
            for cell in map.bounds().expanded(2).cells() {
                assert_distance_eq(field.distance(cell), expected_distances.get(&cell));
                let step = field.find_next_step(cell);
                assert_eq!(step.is_some(), cell != goal && expected_distances.contains_key(&cell));
                if let Some(step) = step {
                    assert!(connectivity.open_directions(&map, cell).any(|direction| direction == step));
                    assert_distance_eq(Some(expected_distances[&(cell + step.offset())] + step.length()), expected_distances.get(&cell));
                }
            }
        }
    }

    #[test]
    fn closest_reachable_cell_breaks_ties_in_row_major_order(seed: u64) {
        let mut generator = MapGenerator::new(seed);
        let map = generator.generate_map();
        let pathfinder = Pathfinder::new(&map);
        let from = generator.next_cell(map.size());
        let reachable = compute_reference_distances(&map, from, Connectivity::Four);
        for margin in [0, 0, 0, 0, 1, 5, 300, 1_000_000_000] {
            let goal = generator.next_cell(map.size() + 2 * margin) - margin;
            let compute_squared_offsets = |cell: Cell| (cell - goal).to_array().map(|component| i64::from(component).pow(2));
            let nearest = reachable.keys().min_by_key(|&&cell| (compute_squared_offsets(cell)[0] + compute_squared_offsets(cell)[1], cell.y, cell.x));
            assert_eq!(pathfinder.find_closest_reachable(from, goal), *nearest.unwrap_or(&from));
        }
    }
}

proptest! {
    #![proptest_config(build_proptest_config(100))]

    #[test]
    fn updated_pathfinder_matches_a_rebuilt_one(seed: u64) {
        let mut generator = MapGenerator::new(seed);
        let initial_map = generator.generate_map();
        let mut map = initial_map.clone();
        let mut pathfinder = Pathfinder::new(&initial_map);
        let goal = generator.next_cell(map.size());
        for _ in 0..10 {
            match generator.next_below(10) {
                0 => map = initial_map.clone(),
                1 => map = generator.generate_map(),
                _ => generator.fill_random_rect(&mut map),
            }
            pathfinder.update(&map);
            let rebuilt = Pathfinder::new(&map);
            for connectivity in CONNECTIVITIES.repeat(generator.next_below(8) as usize) {
                let from = generator.next_cell(map.size());
                let to = generator.next_cell(map.size());
                assert_eq!(pathfinder.find_path(from, to, connectivity), rebuilt.find_path(from, to, connectivity));
                assert_eq!(pathfinder.find_closest_reachable(from, to), rebuilt.find_closest_reachable(from, to));
                let [updated_field, rebuilt_field] = [&pathfinder, &rebuilt].map(|pathfinder| pathfinder.distance_field(goal, connectivity));
                assert_eq!((updated_field.distance(to), updated_field.find_next_step(to)), (rebuilt_field.distance(to), rebuilt_field.find_next_step(to)));
            }
        }
    }

    #[test]
    fn incremental_search_meets_the_guarantees_of_each_algorithm(seed: u64) {
        use SearchAlgorithm::*;
        let mut generator = MapGenerator::new(seed);
        let map = generator.generate_map();
        for connectivity in CONNECTIVITIES {
            let from = generator.next_cell(map.size());
            let to = generator.next_cell(map.size());
            let expected_distances = compute_reference_distances(&map, from, connectivity);
            let [a_star, dijkstra, breadth_first, _] = [AStar, Dijkstra, BreadthFirst, BestFirst].map(|algorithm| {
                let search = run_search(&map, from, to, connectivity, algorithm);
                let path = search.reconstruct_path(to);
                assert_eq!(path.is_some(), expected_distances.contains_key(&to));
                path.inspect(|path| assert_path_valid(&map, path, from, to, connectivity));
                search
            });
            for search in [&a_star, &dijkstra] {
                assert_distance_eq(search.reconstruct_path(to).as_ref().map(compute_path_length), expected_distances.get(&to));
                search.visited().iter().for_each(|node| assert_distance_eq(Some(node.g), expected_distances.get(&node.cell)));
                assert!(search.visited().is_sorted_by_key(|node| node.f));
            }
            assert!(a_star.visited().len() <= dijkstra.visited().len());
            if let Some(path) = breadth_first.reconstruct_path(to) {
                let successors = |&cell: &Cell| connectivity.open_directions(&map, cell).map(move |direction| cell + direction.offset());
                let reference_path = pathfinding::prelude::bfs(&from, successors, |&cell| cell == to).unwrap();
                assert_eq!(list_path_cells(&path).len(), reference_path.len());
            }
        }
    }
}

#[test]
fn open_list_has_each_cell_once_and_the_next_node_first() {
    let map = Map::from_fn(Cell::splat(16), |cell| match (cell.x * 7 + cell.y * cell.y) % 5 {
        1 => Tile::Wall,
        _ => Tile::Floor,
    });
    for algorithm in <SearchAlgorithm as strum::IntoEnumIterator>::iter() {
        let mut search = IncrementalSearch::new(
            &map,
            Cell::ZERO,
            Cell::splat(99),
            Connectivity::Eight,
            algorithm,
        );
        loop {
            let open_nodes = search.frontier();
            let discovered =
                map.bounds().cells().filter(|&cell| search.reconstruct_path(cell).is_some());
            assert_eq!(open_nodes.len() + search.visited().len(), discovered.count());
            assert_eq!(search.expand_next().as_ref(), open_nodes.first());
            if open_nodes.is_empty() {
                break;
            }
        }
        assert_eq!(
            search.visited().len(),
            compute_reference_distances(&map, Cell::ZERO, Connectivity::Eight).len()
        );
    }
}

#[test]
fn path_on_an_empty_map_has_one_turn() {
    let pathfinder = Pathfinder::new(&Map::new(Cell::splat(300)));
    let path =
        pathfinder.find_path(Cell::new(10, 20), Cell::new(290, 120), Connectivity::Eight).unwrap();
    assert_eq!(path.corners.len(), 3);
    // Exactly 180 steps straight and 100 diagonal, in either order.
    assert!([Cell::new(190, 20), Cell::new(110, 120)].contains(&path.corners[1]));
    assert_distance_eq(Some(compute_path_length(&path)), Some(&(180.0 + 100.0 * SQRT_2)));
}

#[test]
fn four_connected_path_takes_the_longer_axis_first() {
    let map = Map::new(Cell::splat(30));
    for (to, corner) in [(Cell::new(20, 5), Cell::new(20, 0)), (Cell::new(5, 20), Cell::new(0, 20))]
    {
        let path = Pathfinder::new(&map).find_path(Cell::ZERO, to, Connectivity::Four).unwrap();
        assert_eq!(path.corners, [Cell::ZERO, corner, to]);
        let step =
            DistanceField::new(&map, to, Connectivity::Four).find_next_step(Cell::ZERO).unwrap();
        assert_eq!(step.offset(), corner.signum());
    }
}

#[test]
fn distance_field_is_cached_while_in_use_and_then_evicted() {
    let map = Map::new(Cell::splat(200));
    let mut pathfinder = Pathfinder::new(&map);
    let get_field =
        |pathfinder: &Pathfinder| pathfinder.distance_field(Cell::ONE, Connectivity::Eight);
    let fields = std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(|| get_field(&pathfinder)))
            .map(|thread| thread.join().unwrap())
    });
    for _ in 0..20 {
        pathfinder.update(&map);
        assert!(fields.iter().all(|field| Arc::ptr_eq(field, &get_field(&pathfinder))));
    }
    (0..20).for_each(|_| pathfinder.update(&map));
    assert_eq!(Arc::strong_count(&fields[0]), fields.len());

    let first_field = get_field(&pathfinder);
    (2..200).for_each(|x| drop(pathfinder.distance_field(Cell::new(x, 0), Connectivity::Eight)));
    assert_eq!(Arc::strong_count(&first_field), 1);
}

#[test]
fn pathfinder_handles_maximum_map_sides_and_extreme_goals() {
    for size in [Cell::new(4096, 3), Cell::new(3, 4096)] {
        let map = Map::new(size);
        let end = size - 1;
        let pathfinder = Pathfinder::new(&map);
        let length = 4093.0 + 2.0 * SQRT_2;
        assert_distance_eq(
            pathfinder
                .find_path(end, Cell::ZERO, Connectivity::Eight)
                .as_ref()
                .map(compute_path_length),
            Some(&length),
        );
        assert_distance_eq(
            pathfinder.distance_field(Cell::ZERO, Connectivity::Eight).distance(end),
            Some(&length),
        );
        for (goal, closest) in [(Cell::MIN, Cell::ZERO), (Cell::MAX, end)] {
            assert_eq!(pathfinder.find_closest_reachable(Cell::ONE, goal), closest);
            assert_eq!(pathfinder.find_path(Cell::ONE, goal, Connectivity::Four), None);
            assert_eq!(
                pathfinder.distance_field(goal, Connectivity::Four).find_next_step(Cell::ONE),
                None
            );
            let search =
                run_search(&map, Cell::ONE, goal, Connectivity::Four, SearchAlgorithm::AStar);
            assert_eq!(search.visited().len(), 3 * 4096);
        }
    }
}

#[test]
#[ignore = "reads CHASELAB_TEST_DATA"]
fn path_lengths_match_the_moving_ai_benchmark() {
    for scenario in scenarios::read_scenarios(&get_test_data_directory("movingai")) {
        println!("{}", scenario.name);
        let pathfinder = Pathfinder::new(&scenario.map);
        scenario.sample_queries(400).for_each(|query| query.check_pathfinder(&pathfinder));
        scenario.sample_queries(20).for_each(|query| query.check_incremental_search(&scenario.map));
    }
}
