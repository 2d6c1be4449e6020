//! Many actors through `timeline::Simulation`, excluding load time, compared with krABMaga.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use chaselab::format::{files, import};
use chaselab::level::{
    Actor, Behaviour, CatchResponse, Cell, CellRect, Gun, Level, Map, MovementModel, Point, Tick,
    Tile, TurnMode,
};
use chaselab::pathfinding::Pathfinder;
use chaselab::timeline::Simulation;
use chaselab::util::RandomStream;

use crate::measure::{find_external_data, measure_once, print_timing, read_memory_megabytes};

const TICK_COUNT: Tick = 200;
const PEER_EXECUTABLE: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/crowd/target/release/crowd-krabmaga");

/// Ten Direct chasers per prey. The prey flee from visible chasers and respawn when caught.
#[derive(Clone)]
pub struct CrowdConfig {
    map: Map,
    actor_count: usize,
    chaser_rect: CellRect,
    prey_rect: CellRect,
    turn_mode: TurnMode,
    gun: Option<Gun>,
    seed: u64,
}

impl CrowdConfig {
    pub fn with_open_map(side_length: i32, actor_count: usize) -> Self {
        let map = Map::new(Cell::splat(side_length));
        let chaser_rect = map.bounds();
        let prey_rect = map.bounds();
        Self {
            map,
            actor_count,
            chaser_rect,
            prey_rect,
            turn_mode: TurnMode::Together,
            gun: None,
            seed: 1,
        }
    }

    pub fn build_level(&self) -> Level {
        let mut level = Level::new(self.map.clone());
        level.rules.turns = self.turn_mode;
        level.rules.seed = self.seed;
        let mut rng = RandomStream::new(self.seed, "crowd");
        level.actors.extend((0..self.actor_count).map(|index| {
            let is_prey = index >= self.actor_count / 11 * 10;
            let rect = if is_prey { self.prey_rect } else { self.chaser_rect };
            let cell = random_floor_cell(&self.map, rect, &mut rng);
            let position =
                cell.as_dvec2() + (Point::new(rng.next_f64(), rng.next_f64()) - 0.5) / 2.0;
            let base_actor = Actor {
                motion: MovementModel::Free,
                radius: 0.25,
                ..Actor::new(index.to_string(), position)
            };
            if is_prey {
                let team = Some("prey".into());
                let when_caught = CatchResponse::Respawn;
                let speed = 0.9;
                let sight = Some(10.0);
                Actor { team, when_caught, speed, sight, behaviour: Behaviour::Flee, ..base_actor }
            } else {
                Actor {
                    behaviour: Behaviour::Direct,
                    chases: Some("prey".into()),
                    gun: self.gun,
                    ..base_actor
                }
            }
        }));
        level
    }

    /// Prints the median time of three runs of `TICK_COUNT` ticks.
    fn run_benchmark(&self, label: &str) {
        let level = self.build_level();
        let mut timings = [(); 3].map(|()| measure_simulation(&level));
        timings.sort();
        self.print_throughput(label, timings[1]);
    }

    fn print_throughput(&self, label: &str, (time, catches): Timing) {
        let rate = (self.actor_count as u64 * TICK_COUNT) as f64 / time.as_secs_f64() / 1e6;
        print_timing(&format!("{label}: {rate:.1} M actor-steps/s, {catches} catches"), time);
    }
}

/// The duration of a run, and its catch count.
type Timing = (Duration, u64);

/// Alternates `first` and `second`, so that system load affects both equally. Returns the pair with
/// the median ratio, and the ratio of the second time to the first as text.
fn measure_interleaved(
    first: impl Fn() -> Timing,
    second: impl Fn() -> Timing,
) -> ([Timing; 2], String) {
    const PAIR_COUNT: usize = 7;
    let ratio = |[first, second]: &[Timing; 2]| second.0.div_duration_f64(first.0);
    let mut pairs = [(); PAIR_COUNT].map(|()| [first(), second()]);
    pairs.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
    let [min_ratio, median_ratio, max_ratio] =
        [0, PAIR_COUNT / 2, PAIR_COUNT - 1].map(|index| ratio(&pairs[index]));
    (pairs[PAIR_COUNT / 2], format!("{median_ratio:.1}× ({min_ratio:.1} to {max_ratio:.1})"))
}

fn random_floor_cell(map: &Map, rect: CellRect, rng: &mut RandomStream) -> Cell {
    let [width, height] = rect.size().to_array().map(|side_length| side_length as usize);
    let random_cell =
        || rect.min + Cell::new(rng.next_index(width) as i32, rng.next_index(height) as i32);
    std::iter::repeat_with(random_cell).find(|&cell| !map.is_solid(cell)).unwrap()
}

fn measure_simulation(level: &Level) -> Timing {
    let mut simulation = Simulation::new(level.clone());
    let time = measure_once(|| simulation.run_to_end(Some(TICK_COUNT)));
    assert_eq!(simulation.world().tick, TICK_COUNT);
    (time, simulation.world().catch_count)
}

pub fn run_benchmarks() {
    for seed in 1..=3 {
        let config = CrowdConfig { seed, ..CrowdConfig::with_open_map(512, 11_000) };
        let label = format!("open 512 × 512, seed {seed}");
        if !Path::new(PEER_EXECUTABLE).exists() {
            config.run_benchmark(&label);
            println!("  to compare, run `cargo build --release` in benches/peers/crowd");
            continue;
        }
        let level = config.build_level();
        let ([our_timing, peer_timing], ratio) =
            measure_interleaved(|| measure_simulation(&level), || measure_peer(seed));
        config.print_throughput(&label, our_timing);
        config.print_throughput(&format!("  krABMaga takes {ratio} as long"), peer_timing);
    }
}

fn measure_peer(seed: u64) -> Timing {
    let output = Command::new(PEER_EXECUTABLE).arg(seed.to_string()).output().unwrap().stdout;
    let output = String::from_utf8(output).unwrap();
    let (seconds, catches) = output.trim().split_once(' ').unwrap();
    (Duration::from_secs_f64(seconds.parse().unwrap()), catches.parse().unwrap())
}

/// The same actors in less uniform configurations.
pub fn bench_variants() {
    let uniform_config = || CrowdConfig::with_open_map(512, 11_000);
    let square_rect =
        |coordinate| CellRect::from_min_size(Cell::splat(coordinate), Cell::splat(40));
    let mut rng = RandomStream::new(1, "walls");
    let random_tile = |_| if rng.next_f64() < 0.1 { Tile::Wall } else { Tile::Floor };
    CrowdConfig { map: Map::from_fn(Cell::splat(512), random_tile), ..uniform_config() }
        .run_benchmark("among walls, one cell in ten");
    CrowdConfig { chaser_rect: square_rect(236), prey_rect: square_rect(236), ..uniform_config() }
        .run_benchmark("all in one clump");
    CrowdConfig { chaser_rect: square_rect(0), prey_rect: square_rect(400), ..uniform_config() }
        .run_benchmark("distant prey");
    CrowdConfig { turn_mode: TurnMode::InOrder, ..uniform_config() }.run_benchmark("in order");
    for turn_mode in [TurnMode::Together, TurnMode::InOrder] {
        let gun = Some(Gun { speed: 2.0, every: 4, range: 30.0 });
        CrowdConfig { turn_mode, gun, ..uniform_config() }
            .run_benchmark(&format!("with guns, {turn_mode:?}"));
    }
    bench_berlin();
}

pub fn bench_scaling() {
    for (label, sizes) in [
        ("actors, from 1,000", [(154, 1000), (488, 10_000)]),
        ("actors, from 10,000", [(488, 10_000), (1544, 100_000)]),
        ("cells", [(488, 10_000), (1544, 10_000)]),
    ] {
        let [small, large] = sizes.map(|(side_length, actor_count)| {
            CrowdConfig::with_open_map(side_length, actor_count).build_level()
        });
        let ([_, (time, _)], ratio) =
            measure_interleaved(|| measure_simulation(&small), || measure_simulation(&large));
        print_timing(&format!("ten times the {label}: {ratio} the time"), time);
        if let Some((memory, base)) = measure_peak_memory(&large).zip(measure_peak_memory(&small)) {
            println!("  `chaselab run` peaks at {memory:.0} MB, {:.1}× as much", memory / base);
        }
    }
}

/// Returns the peak memory in megabytes of the executable while it loads `level` and runs a few
/// ticks.
fn measure_peak_memory(level: &Level) -> Option<f64> {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    files::save_level(&file, level).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_chaselab"));
    command.args(["run", "--trace", "-"]).arg(&file).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut rows = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    rows.find(|row| row.starts_with("10,")).unwrap();
    let peak = read_memory_megabytes(child.id(), "VmHWM");
    drop(rows);
    child.wait().unwrap();
    peak
}

fn bench_berlin() {
    let Some(directory) = find_external_data("movingai") else { return };
    let imported = import::import_map(&directory.join("Berlin_0_512.map"), &Default::default());
    let map = imported.unwrap().level.map;
    let pathfinder = Pathfinder::new(&map);
    let mut rng = RandomStream::new(1, "Berlin");
    // Most street cells are in one component, so the best connected of a few sampled cells belongs
    // to it.
    let cells: Vec<Cell> =
        (0..3000).map(|_| random_floor_cell(&map, map.bounds(), &mut rng)).collect();
    let connected_cells = |origin: Cell| {
        cells.iter().filter(|&&cell| pathfinder.is_connected(origin, cell)).collect::<Vec<_>>()
    };
    let street_cells =
        cells[..9].iter().map(|&origin| connected_cells(origin)).max_by_key(Vec::len).unwrap();

    for (chaser_count, target_count) in [(1000, 1), (50, 50)] {
        let mut level = Level::new(map.clone());
        level.actors.extend(street_cells.iter().take(target_count + chaser_count).enumerate().map(
            |(index, cell)| {
                let actor = Actor::new(index.to_string(), cell.as_dvec2());
                if index < target_count {
                    Actor {
                        behaviour: Behaviour::Wander,
                        when_caught: CatchResponse::Stay,
                        ..actor
                    }
                } else {
                    let chases = Some((index % target_count).to_string());
                    Actor { behaviour: Behaviour::ShortestPath, chases, ..actor }
                }
            },
        ));
        let label = format!(
            "Berlin, {chaser_count} ShortestPath chasers after {target_count} wandering: a tick"
        );
        print_timing(&label, measure_simulation(&level).0 / TICK_COUNT as u32);
    }
}
