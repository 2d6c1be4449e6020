//! Shortest paths and distance fields, compared with the `pathfinding` crate.

#[path = "../../tests/core/pathfinder/scenarios.rs"]
mod scenarios;

use std::hint::black_box;
use std::time::Duration;

use chaselab::geometry::{Connectivity, Direction};
use chaselab::level::{Cell, Map, Tile};
use chaselab::pathfinding::{DistanceField, Pathfinder};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::Rng as _;
use rayon::prelude::*;
use scenarios::{MovingAiScenario, PathQuery};

use crate::measure::{find_external_data, measure_median, measure_once, print_timing};

pub fn run_benchmarks() {
    if let Some(directory) = find_external_data("movingai") {
        let scenarios = scenarios::read_scenarios(&directory);
        compare_with_peer(&scenarios, "query", "astar", measure_queries);
        compare_with_peer(&scenarios, "field", "dijkstra_all", measure_distance_fields);
        for MovingAiScenario { name, map, queries } in &scenarios {
            bench_preprocessing(name, map, queries[0].from);
        }
        scenarios
            .iter()
            .filter(|scenario| scenario.name.starts_with("Berlin"))
            .for_each(bench_chasers);
    }
    bench_largest_maps();
}

/// Checks every published path length. The reference A* takes several minutes.
pub fn check_published_lengths() {
    let Some(directory) = find_external_data("movingai") else { return };
    for MovingAiScenario { name, map, queries } in scenarios::read_scenarios(&directory) {
        let pathfinder = Pathfinder::new(&map);
        let all_queries = queries.par_iter();
        let label = format!("{name}: all {} lengths right", queries.len());
        print_timing(
            &label,
            measure_once(|| {
                all_queries.clone().for_each(|query| query.check_pathfinder(&pathfinder))
            }),
        );
        print_timing(
            "  and by textbook A*",
            measure_once(|| all_queries.for_each(|query| query.check_incremental_search(&map))),
        );
    }
}

/// The most favourable setup for the `pathfinding` crate: cells and costs are integers, legal steps
/// are precomputed, and listing successors does not allocate.
struct PeerGraph {
    width: u32,
    open_masks: Vec<u8>,
}

impl PeerGraph {
    /// Their ratio is √2 to nine significant figures.
    const COSTS: [u32; 2] = [33_461, 47_321];

    fn new(map: &Map) -> Self {
        let compute_mask = |cell| {
            Connectivity::Eight
                .open_directions(map, cell)
                .map(|direction| 1 << direction as u8)
                .sum::<u8>()
        };
        Self {
            width: map.size().x as u32,
            open_masks: map.bounds().cells().map(compute_mask).collect(),
        }
    }

    fn cell_index(&self, cell: Cell) -> u32 {
        cell.y as u32 * self.width + cell.x as u32
    }

    fn successors(&self, from: u32) -> impl Iterator<Item = (u32, u32)> {
        let open_mask = self.open_masks[from as usize];
        (0..8).filter(move |direction| open_mask >> direction & 1 == 1).map(move |direction| {
            let offset = Direction::ALL[direction].offset();
            (
                from.wrapping_add_signed(offset.y * self.width as i32 + offset.x),
                Self::COSTS[direction & 1],
            )
        })
    }

    fn run_query(&self, query: &PathQuery) {
        let goal = self.cell_index(query.to);
        let [straight, diagonal] = Self::COSTS;
        let heuristic = |&node: &u32| {
            let x = (node % self.width).abs_diff(query.to.x as u32);
            let y = (node / self.width).abs_diff(query.to.y as u32);
            x.max(y) * straight + x.min(y) * (diagonal - straight)
        };
        let start = self.cell_index(query.from);
        let result = pathfinding::prelude::astar(
            &start,
            |&node| self.successors(node),
            heuristic,
            |&node| node == goal,
        );
        query.assert_length(f64::from(result.unwrap().1) / f64::from(straight));
    }
}

fn compare_with_peer(
    scenarios: &[MovingAiScenario],
    label: &str,
    peer_name: &str,
    measure_times: fn(&MovingAiScenario) -> [Duration; 2],
) {
    let mut product = 1.0;
    for scenario in scenarios {
        let [our_time, peer_time] = measure_times(scenario);
        let ratio = peer_time.div_duration_f64(our_time);
        print_timing(
            &format!("{}: {label}, {ratio:.1}× {peer_name} at {peer_time:.2?}", scenario.name),
            our_time,
        );
        product *= ratio;
    }
    let mean = product.powf(1.0 / scenarios.len() as f64);
    println!("{label}: geometric mean {mean:.1}× {peer_name}\n");
}

/// Returns the mean query time of each implementation. They alternate, and each query's minimum
/// time is used.
fn measure_interleaved(
    queries: &[&PathQuery],
    implementations: [&dyn Fn(&PathQuery); 2],
) -> [Duration; 2] {
    let mut best_times = implementations.map(|_| vec![Duration::MAX; queries.len()]);
    for _ in 0..3 {
        for (implementation, best_times) in implementations.iter().zip(&mut best_times) {
            for (query, best_time) in queries.iter().zip(best_times) {
                *best_time = measure_once(|| implementation(query)).min(*best_time);
            }
        }
    }
    best_times.map(|times| times.iter().sum::<Duration>() / queries.len() as u32)
}

fn measure_queries(scenario: &MovingAiScenario) -> [Duration; 2] {
    let pathfinder = Pathfinder::new(&scenario.map);
    let peer = PeerGraph::new(&scenario.map);
    let queries: Vec<_> = scenario.sample_queries(100).collect();
    measure_interleaved(
        &queries,
        [&|query| query.check_pathfinder(&pathfinder), &|query| peer.run_query(query)],
    )
}

fn measure_distance_fields(scenario: &MovingAiScenario) -> [Duration; 2] {
    let peer = PeerGraph::new(&scenario.map);
    let run_ours = |query: &PathQuery| {
        let field = DistanceField::new(&scenario.map, query.to, Connectivity::Eight);
        query.assert_length(field.distance(query.from).unwrap());
    };
    let run_peer = |query: &PathQuery| {
        black_box(pathfinding::prelude::dijkstra_all(&peer.cell_index(query.to), |&node| {
            peer.successors(node)
        }));
    };
    measure_interleaved(&scenario.sample_queries(10).collect::<Vec<_>>(), [&run_ours, &run_peer])
}

/// A zero-length path query measures only the preprocessing.
fn bench_preprocessing(name: &str, map: &Map, free_cell: Cell) {
    let preprocess = |pathfinder: &Pathfinder| {
        pathfinder.find_path(free_cell, free_cell, Connectivity::Eight).unwrap()
    };
    print_timing(
        &format!("{name}: regions"),
        measure_median(5, || Pathfinder::new(map).is_connected(free_cell, free_cell)),
    );
    print_timing("  all preparation", measure_median(5, || preprocess(&Pathfinder::new(map))));
    let (mut map, mut pathfinder) = (map.clone(), Pathfinder::new(map));
    preprocess(&pathfinder);
    let edit_and_preprocess = || {
        let cell = map.size() / 2 + 1;
        map.set(cell, if map.is_solid(cell) { Tile::Floor } else { Tile::Wall });
        pathfinder.update(&map);
        preprocess(&pathfinder)
    };
    print_timing("  again after an edit", measure_median(5, edit_and_preprocess));
}

/// Measures the pathfinding work of one tick, on one thread.
fn bench_chasers(scenario: &MovingAiScenario) {
    let name = &scenario.name;
    let mut pathfinder = Pathfinder::new(&scenario.map);
    let mut goals = scenario.sample_queries(41).map(|query| query.to);
    let shared_field_time = measure_median(41, || {
        pathfinder.update(&scenario.map);
        let goal = goals.next().unwrap();
        let chasers = scenario.sample_queries(1000).take(1000);
        chasers
            .filter_map(|chaser| {
                pathfinder.distance_field(goal, Connectivity::Eight).find_next_step(chaser.from)
            })
            .count()
    });
    print_timing(&format!("{name}: 1,000 chasers share a fresh field"), shared_field_time);
    let mut start_indices = 0..;
    let separate_query_time = measure_median(21, || {
        let queries = scenario.queries.iter().skip(start_indices.next().unwrap());
        queries
            .step_by(scenario.queries.len() / 50)
            .take(50)
            .for_each(|query| query.check_pathfinder(&pathfinder));
    });
    print_timing(&format!("{name}: 50 chasers make a fresh query each"), separate_query_time);
}

fn bench_largest_maps() {
    let size = Cell::splat(4096);
    let mut rng = Pcg64Mcg::new(1);
    let mut generate_random_map = |percent| {
        let is_border = |cell: Cell| cell.min_element() == 0 || cell.max_element() == 4095;
        Map::from_fn(size, |cell| match rng.next_u32() % 100 < percent && !is_border(cell) {
            true => Tile::Wall,
            false => Tile::Floor,
        })
    };
    let maps = [
        ("open", generate_random_map(0)),
        ("1% walls", generate_random_map(1)),
        ("25% walls", generate_random_map(25)),
    ];
    // Each room opens to the north or to the west, which makes a maze without loops.
    let mut maze =
        Map::from_fn(
            size,
            |cell| if (cell.x | cell.y) & 1 == 0 { Tile::Floor } else { Tile::Wall },
        );
    for room in maze.clone().find_cells(Tile::Floor) {
        let opens_west = room.y == 0 || room.x > 0 && rng.next_u32() & 1 == 0;
        maze.set(room - if opens_west { Cell::X } else { Cell::Y }, Tile::Floor);
    }
    for (name, map) in maps.into_iter().chain([("maze", maze)]) {
        bench_preprocessing(&format!("4096 × 4096, {name}"), &map, Cell::ZERO);
        let pathfinder = Pathfinder::new(&map);
        for (label, goal) in [("short", Cell::new(20, 10)), ("long", Cell::new(4000, 2500))] {
            let goal = pathfinder.find_closest_reachable(Cell::ZERO, goal);
            print_timing(
                &format!("  {label} query"),
                measure_median(3, || pathfinder.find_path(Cell::ZERO, goal, Connectivity::Eight)),
            );
        }
        print_timing(
            "  closest reachable",
            measure_median(3, || pathfinder.find_closest_reachable(Cell::ZERO, size + 9)),
        );
        print_timing(
            "  field",
            measure_once(|| DistanceField::new(&map, Cell::ZERO, Connectivity::Eight)),
        );
    }
}
