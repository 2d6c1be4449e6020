//! `Evade` (TrailMax). Its survival time as a fraction of the optimum is tested with the solver.

use std::sync::Arc;

use chaselab::format;
use chaselab::geometry::Connectivity;
use chaselab::level::{Actor, Behaviour, Cell, Level, Map, MovementModel, Point, TurnMode};
use chaselab::sim::explanation::Annotation;
use chaselab::sim::{Engine, PlayerInput, Scenario, TickReport};
use chaselab::timeline::Outcome;
use chaselab::util::RandomStream;

use super::{build_chase_level, explain_decision, generate_random_map};
use crate::support::{build_open_rows, parse_level_from_rows, run_level};

#[test]
fn evade_targets_safe_cell_that_chaser_reaches_last() {
    for (seed, speed) in (0..150).flat_map(|seed| [(seed, 1), (seed, 2)]) {
        let (map, from, to) = generate_random_map(seed);
        let motion = [MovementModel::Grid4, MovementModel::Grid8][seed as usize % 2];
        let neighbours = |cell: Cell| {
            Connectivity::from(motion)
                .open_directions(&map, cell)
                .map(move |direction| cell + direction.offset())
        };
        let reached =
            pathfinding::prelude::dijkstra_all(&from, |&cell| neighbours(cell).map(|to| (to, 1)));
        let step_count = |cell: Cell| if cell == from { 0 } else { reached[&cell].1 };
        if !reached.contains_key(&to) {
            continue;
        }
        // For each `move_count`, computes every cell that the evader can occupy without being
        // caught.
        let mut safe_cells = vec![to];
        let mut max_step_count = 0;
        for move_count in 1.. {
            let Some(frontier_max) = safe_cells.iter().map(|&cell| step_count(cell)).max() else {
                break;
            };
            max_step_count = max_step_count.max(frontier_max);
            safe_cells = safe_cells
                .into_iter()
                .flat_map(neighbours)
                .filter(|&cell| step_count(cell) > speed * move_count)
                .collect();
            safe_cells.sort_by_key(|cell| (cell.x, cell.y));
            safe_cells.dedup();
        }

        let mut level = build_chase_level(&map, from, to, motion, Behaviour::ShortestPath);
        level.actors[0].speed = f64::from(speed);
        level.actors[1] = Actor { motion, behaviour: Behaviour::Evade, ..level.actors[1].clone() };
        let run = run_level(&level, 0);
        let extract_refuge = |annotation| {
            if let Annotation::Aim(position, _) = annotation {
                Some(position.as_ivec2())
            } else {
                None
            }
        };
        let annotations = explain_decision(&run, run.last_world(), "Target").annotations;
        assert_eq!(
            annotations.into_iter().find_map(extract_refuge).map(step_count),
            Some(max_step_count),
            "seed {seed}"
        );
    }
}

#[test]
fn evade_avoids_dead_end_that_flee_enters() {
    let rows = "....... .###.## .###.## .....##";
    for motion in ["Grid4", "Grid8", "Free"] {
        let count_catches = |behaviour: &str| {
            let actors = format!(
                r#"(name: "T", at: (4, 0), motion: {motion}, behaviour: {behaviour}),
                (name: "C", at: (0, 0), motion: Grid4, behaviour: ShortestPath, chases: "T")"#
            );
            run_level(&parse_level_from_rows(rows, &actors), 200).catches().len()
        };
        assert_eq!((count_catches("Flee"), count_catches("Evade")), (1, 0), "{motion}");
    }
}

#[test]
fn evade_considers_every_chaser() {
    let actors = r#"(name: "T", at: (3, 0), behaviour: Evade),
        (name: "Slow", at: (0, 0), chases: "T"), (name: "Fast", at: (12, 0), speed: 2, chases: "T")"#;
    // Both chasers need 4 ticks to reach x = 4.
    let run = run_level(&parse_level_from_rows(".............", actors), 5);
    assert_eq!(run.final_state("T").position, Point::new(4.0, 0.0));
    assert!(explain_decision(&run, run.last_world(), "T").to_string().contains("kept"));
}

#[test]
fn evade_flees_chaser_beyond_search_horizon() {
    let actors = r#"(name: "T", at: (400, 400), behaviour: Evade),
        (name: "C", at: (5, 5), behaviour: Direct, chases: "T")"#;
    let final_position = run_level(&parse_level_from_rows(&build_open_rows(600, 600), actors), 10)
        .final_state("T")
        .position;
    assert_eq!(final_position.max_element(), 410.0);
}

const MOTIONS: [MovementModel; 3] =
    [MovementModel::Grid4, MovementModel::Grid8, MovementModel::Free];

fn pick_random<T: Clone>(rng: &mut RandomStream, options: &[T]) -> T {
    options[rng.next_index(options.len())].clone()
}

#[test]
fn evade_avoids_five_times_slower_chaser_with_any_movement_models() {
    for (chaser, evader) in MOTIONS.into_iter().flat_map(|a| MOTIONS.map(|b| (a, b))) {
        for turn_mode in [TurnMode::Together, TurnMode::InOrder] {
            let actors = format!(
                r#"(name: "T", at: (0, 1), motion: {evader:?}, behaviour: Evade),
                (name: "C", at: (1, 1), motion: {chaser:?}, speed: 0.2, behaviour: Direct, chases: "T")"#
            );
            let mut level = parse_level_from_rows(&build_open_rows(5, 4), &actors);
            level.rules.turns = turn_mode;
            if !(chaser.is_grid() && evader.is_grid()) {
                assert_eq!(
                    run_level(&level, 500).event_lines(),
                    [""; 0],
                    "{chaser:?}, {evader:?}, {turn_mode:?}"
                );
            }
        }
    }
}

#[test]
fn evade_is_never_caught_on_open_map_by_much_slower_chaser() {
    let mut failures = Vec::new();
    for seed in 0..300 {
        let mut rng = RandomStream::new(seed, "open ground");
        let size = Cell::new(6 + rng.next_index(5) as i32, 6 + rng.next_index(5) as i32);
        let mut pick_cell = || {
            Cell::new(
                rng.next_index(size.x as usize) as i32,
                rng.next_index(size.y as usize) as i32,
            )
        };
        let from = pick_cell();
        let to = pick_cell();
        let motion = pick_random(&mut rng, &MOTIONS);
        let behaviours = [Behaviour::Direct, Behaviour::ShortestPath, Behaviour::Lead];
        let mut level = build_chase_level(
            &Map::new(size),
            from,
            to,
            motion,
            pick_random(&mut rng, &behaviours),
        );
        level.rules.turns = pick_random(&mut rng, &[TurnMode::Together, TurnMode::InOrder]);
        let speed = pick_random(&mut rng, &[0.5, 1.0, 1.0, 1.5, 2.0]);
        level.actors[0].speed = speed / 5.0;
        level.actors[1].speed = speed;
        level.actors[1].behaviour = Behaviour::Evade;
        level.actors[1].motion =
            if motion.is_grid() { MovementModel::Free } else { pick_random(&mut rng, &MOTIONS) };
        for actor in level.actors.iter_mut() {
            actor.radius = pick_random(&mut rng, &[0.1, 0.4, 0.4, 0.5]);
        }
        if from.distance_squared(to) >= 4 && !run_level(&level, 200).catches().is_empty() {
            failures.push(format::to_ron(&level).unwrap());
        }
    }
    assert!(failures.is_empty(), "{}", failures.concat());
}

/// Returns whether the evader is caught in a tick in which it would not have been caught with
/// `Behaviour::Still`.
fn is_caught_by_own_move(level: &Level) -> bool {
    let run = run_level(level, 60);
    let [.., before, after] = &run.worlds[..] else { return false };
    let mut stationary_level = level.clone();
    stationary_level.actors[1].behaviour = Behaviour::Still;
    let mut world = before.clone();
    let mut engine = Engine::new(Arc::new(Scenario::new(stationary_level)));
    engine.step(&mut world, &PlayerInput::default(), &mut TickReport::default());
    after.catch_count > 0 && world.catch_count == 0
}

#[test]
fn evade_is_never_caught_when_not_moving_is_safe() {
    let mut failures = Vec::new();
    for seed in 0..1000 {
        let mut rng = RandomStream::new(seed, "bodies");
        let (map, from, to) = generate_random_map(seed);
        let behaviour = pick_random(&mut rng, &[Behaviour::Direct, Behaviour::ShortestPath]);
        let mut level = build_chase_level(&map, from, to, MovementModel::Free, behaviour);
        level.rules.turns = pick_random(&mut rng, &[TurnMode::Together, TurnMode::InOrder]);
        level.actors[1].behaviour = Behaviour::Evade;
        for actor in level.actors.iter_mut() {
            actor.motion = pick_random(&mut rng, &MOTIONS);
            actor.speed = pick_random(&mut rng, &[0.2, 0.5, 1.0, 1.0, 1.5, 2.0, 3.0]);
            actor.interval = pick_random(&mut rng, &[1, 1, 1, 2]);
            actor.radius = pick_random(&mut rng, &[0.1, 0.4, 0.4, 0.5]);
        }
        if level.actors[1].motion == MovementModel::Free {
            level.actors[1].turn_rate = pick_random(&mut rng, &[None, None, Some(30.0)]);
        }
        if is_caught_by_own_move(&level) {
            failures.push(format::to_ron(&level).unwrap());
        }
    }
    assert!(failures.is_empty(), "{}", failures.concat());
}

#[test]
fn evader_with_accel_does_not_move_into_a_slow_chaser() {
    for accel in [0.05, 0.1, 0.2] {
        for start in ["(4, 7)", "(9, 2)", "(6, 6)", "(10, 10)"] {
            let actors = format!(
                r#"(name: "C", at: (1, 4), speed: 0.2, behaviour: Direct, chases: "E"),
                (name: "E", at: {start}, motion: Free, accel: {accel}, behaviour: Evade)"#
            );
            let run = run_level(&parse_level_from_rows(&build_open_rows(12, 12), &actors), 200);
            // It can still be cornered, but its last whole move does not close the distance.
            if run.outcome == Outcome::Caught {
                let [before, after] = [3, 2].map(|back| &run.worlds[run.worlds.len() - back]);
                let displacement = after.actor_states[1].position - before.actor_states[1].position;
                let offset = after.actor_states[0].position - before.actor_states[1].position;
                assert!(
                    displacement.dot(offset.normalize_or_zero()) <= 0.05,
                    "{accel} from {start}"
                );
            }
        }
    }
}
