//! Path finders reach their target with any locomotion settings.

use chaselab::level::{
    Actor, Behaviour, Cell, Level, Map, MovementModel, PatrolMode, Point, SearchAlgorithm, Tile,
    TurnMode, WallResponse,
};
use chaselab::pathfinding::Pathfinder;
use chaselab::timeline::{Outcome, Simulation};
use chaselab::util::RandomStream;
use chaselab::validation;

use super::{build_chase_level, build_chaser, build_level, explain_decision};
use crate::support::{parse_level_from_rows, run_level};

pub const PATH_FINDERS: [Behaviour; 7] = [
    Behaviour::ShortestPath,
    Behaviour::Search(SearchAlgorithm::AStar),
    Behaviour::Search(SearchAlgorithm::Dijkstra),
    Behaviour::Search(SearchAlgorithm::BreadthFirst),
    Behaviour::Search(SearchAlgorithm::BestFirst),
    Behaviour::Learner,
    Behaviour::Scent,
];

/// Asserts that `check_case` holds for each seed. `CHASELAB_CASE_FACTOR` multiplies `case_count`.
#[track_caller]
pub fn check_seeds(
    case_count: u64,
    check_case: impl Fn(&mut RandomStream) -> Result<(), Box<Level>>,
) {
    let factor = std::env::var("CHASELAB_CASE_FACTOR").map_or(1, |text| text.parse().unwrap());
    let failures: Vec<String> = (0..case_count * factor)
        .filter_map(|seed| {
            let level = check_case(&mut RandomStream::new(seed, "progress")).err()?;
            Some(format!("seed {seed}: {}", chaselab::format::to_ron(&*level).unwrap()))
        })
        .collect();
    assert!(
        failures.is_empty(),
        "{} failures: {}",
        failures.len(),
        failures[..failures.len().min(3)].join("\n")
    );
}

pub fn pick_random<T: Clone>(rng: &mut RandomStream, values: &[T]) -> T {
    values[rng.next_index(values.len())].clone()
}

/// Returns a maze or a map with random walls, and the shuffled cells of a connected component of at
/// least 8 cells.
pub fn generate_map(rng: &mut RandomStream) -> (Map, Vec<Cell>) {
    loop {
        let size = Cell::new(3 + rng.next_index(18) as i32, 3 + rng.next_index(14) as i32);
        let density = pick_random(rng, &[0.0, 0.15, 0.25, 0.35]);
        let is_maze = rng.next_index(3) == 0;
        // A binary-tree maze: each even cell opens to its east or to its south.
        let opens_east: Vec<bool> =
            (0..size.element_product()).map(|_| rng.next_index(2) == 0).collect();
        let is_east = |x: i32, y: i32| {
            y + 2 >= size.y || (x + 2 < size.x && opens_east[(y * size.x + x) as usize])
        };
        let map = Map::from_fn(size, |Cell { x, y }| {
            let is_floor = match (x % 2, y % 2) {
                _ if !is_maze => rng.next_f64() >= density,
                (0, 0) => true,
                (1, 0) => is_east(x - 1, y),
                (0, 1) => !is_east(x, y - 1),
                _ => false,
            };
            if is_floor { Tile::Floor } else { Tile::Wall }
        });
        let pathfinder = Pathfinder::new(&map);
        let origin = Cell::new(rng.next_index(size.x as usize) as i32, 0);
        let mut cells: Vec<Cell> = map
            .find_cells(Tile::Floor)
            .filter(|&cell| pathfinder.is_connected(origin, cell))
            .collect();
        for index in (1..cells.len()).rev() {
            cells.swap(index, rng.next_index(index + 1));
        }
        if cells.len() >= 8 {
            return (map, cells);
        }
    }
}

/// Returns "Chaser" at `cell`, with a random path finder and random locomotion settings.
pub fn generate_chaser(rng: &mut RandomStream, cell: Cell) -> Actor {
    let motion = pick_random(
        rng,
        &[
            MovementModel::Grid4,
            MovementModel::Grid8,
            MovementModel::Free,
            MovementModel::Free,
            MovementModel::Free,
        ],
    );
    let mut actor = build_chaser(cell.as_dvec2(), motion, pick_random(rng, &PATH_FINDERS));
    actor.heading = rng.next_index(24) as f64 * 15.0;
    actor.speed = pick_random(rng, &[0.07, 0.3, 0.7, 1.0, 1.0, 1.5, 3.0, 100.0]);
    actor.interval = pick_random(rng, &[1, 1, 1, 2]);
    actor.radius = pick_random(rng, &[0.01, 0.25, 0.4, 0.4, 0.5]);
    actor.at_wall = pick_random(rng, &[WallResponse::Slide, WallResponse::Stop]);
    if motion == MovementModel::Free {
        let turn_rate = pick_random(rng, &[0.5, 3.0, 10.0, 20.0, 45.0, 90.0, 179.0, 1000.0]);
        let accel = pick_random(rng, &[0.001, 0.02, 0.1, 0.5, 2.0, 1000.0]);
        actor.turn_rate = (rng.next_index(2) == 0).then_some(turn_rate);
        actor.accel = (rng.next_index(2) == 0).then_some(accel);
    }
    actor
}

/// Returns `level` as the error unless all its targets are caught.
pub fn expect_all_caught(level: Level) -> Result<(), Box<Level>> {
    assert_eq!(validation::find_errors(&level), []);
    let outcome = Simulation::new(level.clone()).run_to_end(Some(100_000));
    if outcome == Outcome::Caught { Ok(()) } else { Err(level.into()) }
}

#[test]
fn path_finder_with_accel_or_turn_rate_rounds_a_corner() {
    for behaviour in PATH_FINDERS {
        for limit in ["accel: 0.5", "turn_rate: 20", "accel: 0.5, turn_rate: 20, at_wall: Stop"] {
            let actors = format!(
                r#"(name: "C", at: (1, 2), motion: Free, {limit}, behaviour: {behaviour}, chases: "T"),
                (name: "T", at: (0, 1))"#
            );
            let run = run_level(&parse_level_from_rows("#. .. #.", &actors), 150);
            assert_eq!(run.outcome, Outcome::Caught, "{behaviour}, {limit}");
        }
    }
}

#[test]
fn path_finder_with_any_locomotion_catches_stationary_target() {
    check_seeds(400, |rng| {
        let (map, cells) = generate_map(rng);
        let actors = [generate_chaser(rng, cells[0]), Actor::new("Target", cells[1].as_dvec2())];
        expect_all_caught(build_level(map, actors))
    });
}

#[test]
fn path_finder_catches_a_target_off_the_centre_of_its_cell() {
    check_seeds(300, |rng| {
        let (map, cells) = generate_map(rng);
        let mut chaser = generate_chaser(rng, cells[0]);
        let offset = (Point::new(rng.next_f64(), rng.next_f64()) - 0.5) * 0.78;
        let position = cells[1].as_dvec2() + offset;
        // A free actor of any radius can touch this target. A grid actor can touch it during an
        // unblocked step.
        let target =
            Actor { motion: MovementModel::Free, radius: 0.11, ..Actor::new("Target", position) };
        if chaser.motion.is_grid() {
            chaser.radius = 0.45;
        }
        expect_all_caught(build_level(map, [chaser, target]))
    });
}

#[test]
fn path_finder_catches_every_stationary_target() {
    check_seeds(400, |rng| {
        let (map, cells) = generate_map(rng);
        let target_count = 2 + rng.next_index(4);
        let targets = cells[1..=target_count].iter().map(|cell| Actor {
            team: Some("Target".into()),
            ..Actor::new(cell.to_string(), cell.as_dvec2())
        });
        let mut chaser = generate_chaser(rng, cells[0]);
        chaser.team = pick_random(rng, &[None, Some("Pack".into())]);
        if chaser.team.is_some() && !chaser.motion.is_grid() {
            chaser.spacing = pick_random(rng, &[0.0, 1.0]);
        }
        let mut level = build_level(map, std::iter::once(chaser).chain(targets));
        level.rules.turns = pick_random(rng, &[TurnMode::Together, TurnMode::InOrder]);
        expect_all_caught(level)
    });
}

#[test]
fn path_finder_with_sight_catches_one_of_the_targets_that_it_has_seen() {
    check_seeds(400, |rng| {
        let (map, cells) = generate_map(rng);
        let targets = cells[1..6].iter().map(|cell| Actor {
            team: Some("Target".into()),
            ..Actor::new(cell.to_string(), cell.as_dvec2())
        });
        let mut chaser = generate_chaser(rng, cells[0]);
        chaser.sight = Some(pick_random(rng, &[3.0, 6.0, 30.0]));
        // A grid actor with a speed below 1 does not perceive on the first tick.
        if chaser.motion.is_grid() {
            chaser.speed = chaser.speed.max(1.0);
        }
        chaser.view = pick_random(rng, &[60.0, 150.0, 360.0]);
        let level = build_level(map, std::iter::once(chaser).chain(targets));
        let run = run_level(&level, 0);
        let explanation = explain_decision(&run, run.last_world(), "Chaser");
        let first_target = explanation.lines.iter().find(|line| line.0 == "Target").unwrap();
        let has_seen = !first_target.1.contains("cannot see");
        if !has_seen || super::measure_catch_time(level.clone(), 100_000).is_some() {
            Ok(())
        } else {
            Err(level.into())
        }
    });
}

#[test]
fn patrol_with_any_locomotion_visits_every_waypoint() {
    check_seeds(300, |rng| {
        let (map, cells) = generate_map(rng);
        let route: Vec<Point> = cells[1..4].iter().map(|cell| cell.as_dvec2()).collect();
        let behaviour = Behaviour::Patrol { route: route.clone(), repeat: PatrolMode::Once };
        let patrol = Actor { behaviour, chases: None, ..generate_chaser(rng, cells[0]) };
        let radius = patrol.radius;
        let level = build_level(map, [patrol]);
        let mut simulation = Simulation::new(level.clone());
        let mut remaining = route.iter().peekable();
        while remaining.peek().is_some() && !simulation.is_finished(Some(100_000)) {
            simulation.step();
            let trajectory = &simulation.current_frame.report.moves[0].trajectory;
            // A fast actor passes several waypoints in one move.
            let is_visited = |point: &&Point| {
                let mut samples =
                    (0..=4000).map(|index| trajectory.position_at(f64::from(index) / 4000.0));
                trajectory.from.distance(**point) <= trajectory.length() + 1.0
                    && samples.any(|position| position.distance(**point) <= radius + 0.02)
            };
            while remaining.next_if(is_visited).is_some() {}
        }
        if remaining.peek().is_none() { Ok(()) } else { Err(level.into()) }
    });
}

#[test]
fn actor_with_turn_rate_0_keeps_its_heading() {
    let actors = r#"(name: "C", at: (0, 0), motion: Free, turn_rate: 0, behaviour: ShortestPath, chases: "T"),
        (name: "T", at: (0, 2))"#;
    let run = run_level(&parse_level_from_rows("..... ..... .....", actors), 500);
    assert!(run.actor_states("C").iter().all(|state| state.facing == Point::X));
    let explanation = explain_decision(&run, run.last_world(), "C").to_string();
    assert!(explanation.contains("can turn 0°"), "{explanation}");
}

#[test]
fn scent_reaches_target_from_beyond_diffusion_range() {
    let map = Map::new(Cell::splat(600));
    for (motion, step_count) in [(MovementModel::Grid4, 1198), (MovementModel::Grid8, 599)] {
        let mut simulation = Simulation::new(build_chase_level(
            &map,
            Cell::splat(599),
            Cell::ZERO,
            motion,
            Behaviour::Scent,
        ));
        assert_eq!(
            (simulation.run_to_end(None), simulation.world().tick),
            (Outcome::Caught, step_count)
        );
    }
}

#[test]
fn scent_passes_stationary_teammate_in_only_passage() {
    for motion in ["Grid4", "Grid8", "Free"] {
        let actors = format!(
            r#"(name: "C", team: "Pack", at: (0, 0), motion: {motion}, behaviour: Scent, chases: "T"),
            (name: "Sentry", team: "Pack", at: (2, 1)), (name: "T", at: (4, 2))"#
        );
        assert_eq!(
            run_level(&parse_level_from_rows("..#.. ..... ..#..", &actors), 99).outcome,
            Outcome::Caught
        );
    }
}

#[test]
fn scent_of_an_unseen_target_does_not_hold_it_between_two_cells() {
    let actors = r#"(name: "C", at: (5, 2), motion: Free, behaviour: Scent, chases: "T", sight: 6),
        (name: "E", team: "T", at: (3, 0)), (name: "F", team: "T", at: (2, 6)),
        (name: "A", team: "T", at: (0, 8)), (name: "B", team: "T", at: (3, 8)), (name: "D", team: "T", at: (7, 8))"#;
    let rows = ".#...#.# .###.#.# .#.....# .#####.# .....#.# ####.#.# .......# ######.# ........";
    assert!(super::measure_catch_time(parse_level_from_rows(rows, actors), 500).is_some());
}
