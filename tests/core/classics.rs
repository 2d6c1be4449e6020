//! Tests the four classic chases against tables recorded from the original, and against their
//! documented behaviour.

use std::collections::{HashSet, VecDeque};

use chaselab::geometry::{Connectivity, Direction};
use chaselab::level::{Behaviour, Cell, Level, Map, Point, Tile, round_to_cell};
use chaselab::sim::{EventKind, PlayerInput};
use chaselab::timeline::Outcome;
use chaselab::util::RandomStream;

use crate::support::{
    build_input_log, build_open_rows, load_builtin_level, parse_level_from_rows, replay_level,
    run_level,
};

/// Sentinel for the tick and cell coordinates when no catch occurs.
const NEVER: i32 = -1;

fn parse_csv_table<const COLUMNS: usize>(text: &str) -> Vec<[i32; COLUMNS]> {
    let parse_number =
        |text: &str| if matches!(text, "never" | "") { NEVER } else { text.parse().unwrap() };
    let parse_row = |row: &str| row.split(',').map(parse_number).collect::<Vec<_>>();
    text.lines().skip(1).map(|row| parse_row(row).try_into().unwrap()).collect()
}

fn to_point(x: i32, y: i32) -> Point {
    Cell::new(x, y).as_dvec2()
}

fn hold_key(key: Direction) -> PlayerInput {
    PlayerInput { held: Some(key), ..PlayerInput::default() }
}

#[test]
fn grid_steps_match_compass_tables() {
    for (motion, text) in [
        ("Grid8", include_str!("../data/classics/compass8.csv")),
        ("Grid4", include_str!("../data/classics/compass4.csv")),
    ] {
        let mut level = parse_level_from_rows(
            &build_open_rows(41, 41),
            &format!(
                r#"(name: "C", at: (20, 20), motion: {motion}, behaviour: Direct, chases: "T"),
                   (name: "T", at: (0, 0), when_caught: Stay)"#
            ),
        );
        let rows = parse_csv_table(text);
        assert_eq!(rows.len(), 41 * 41);
        for [dx, dy, x, y] in rows {
            level.actors[1].at = to_point(20 + dx, 20 + dy);
            let step = run_level(&level, 1).final_state("C").position - 20.0;
            let expected = if (dx, dy) == (0, 0) { Point::ZERO } else { to_point(x, y) };
            assert_eq!(step, expected, "{motion} towards ({dx}, {dy})");
        }
    }
}

#[test]
fn shark_level_matches_reference_trace() {
    let run = run_level(&load_builtin_level("shark"), 100);
    let rows = parse_csv_table(include_str!("../data/classics/shark-trace.csv"));
    let positions_in_column =
        |x: usize| rows.iter().map(move |row: &[i32; 5]| to_point(row[x], row[x + 1]));
    assert_eq!(run.path("Nemo"), positions_in_column(1).collect::<Vec<_>>());
    assert_eq!(run.path("Shark"), positions_in_column(3).collect::<Vec<_>>());
    assert_eq!(run.event_lines(), ["31: Shark catches Nemo"]);
}

#[test]
fn first_contact_matches_for_every_start_and_interval() {
    let mut level = load_builtin_level("shark");
    let rows = parse_csv_table(include_str!("../data/classics/shark-starts.csv"));
    assert_eq!(rows.len(), 64 * 8);
    for [shark_x, shark_y, interval, tick, x, y] in rows {
        level.actors[0].at = to_point(shark_x, shark_y);
        level.actors[0].interval = interval as u32;
        let run = run_level(&level, 1000);
        let (actual_tick, position) = match run.outcome {
            Outcome::Endless { .. } => (NEVER, to_point(NEVER, NEVER)),
            _ => (run.catches()[0].tick as i32, run.catches()[0].position),
        };
        let case = format!("from ({shark_x}, {shark_y}) at interval {interval}");
        assert_eq!((actual_tick, position), (tick, to_point(x, y)), "{case}");
    }
}

#[test]
fn ball_level_chaser_moves_straight_to_target_indefinitely() {
    let run = run_level(&load_builtin_level("ball"), 3000);
    assert_eq!(run.outcome, Outcome::TimeUp);
    let white = run.path("White");
    let red = run.path("Red");
    for tick in 1..white.len() {
        let step = white[tick] - white[tick - 1];
        let to_target = red[tick - 1] - white[tick - 1];
        let expected = to_target * (0.5_f64.min(to_target.length() - 0.8) / to_target.length());
        assert!(step.distance(expected) < 1e-6, "tick {tick}: {step} for {expected}");
    }
    let cells: HashSet<Cell> = red.iter().map(|&position| round_to_cell(position)).collect();
    assert!(cells.len() > 80, "it reappeared in only {} cells", cells.len());
}

#[test]
fn cursor_level_chaser_has_constant_speed_and_stops_without_jitter() {
    let pointer_positions = [Point::new(15.3, 3.7), Point::new(2.25, 9.5)];
    let inputs = pointer_positions.map(|position| {
        vec![PlayerInput { pointer: Some(position), ..PlayerInput::default() }; 200]
    });
    let run = replay_level(&load_builtin_level("cursor"), &build_input_log(inputs.concat()), 400);
    let dot = run.actor_states("Dot");
    let cursor = run.path("Cursor");
    for (start, pointer_position) in [0, 200].into_iter().zip(pointer_positions) {
        assert!(
            cursor[start + 1..=start + 200].iter().all(|&position| position == pointer_position)
        );
        for tick in start + 2..start + 60 {
            assert!((dot[tick].position.distance(dot[tick - 1].position) - 0.15).abs() < 1e-12);
        }
        let resting_state = dot[start + 120];
        assert!((resting_state.position.distance(pointer_position) - 0.75).abs() < 1e-6);
        assert!(dot[start + 120..=start + 200].iter().all(|&state| state == resting_state));
    }
    assert_eq!(run.catches().len(), 2);
}

/// Returns the shortest key sequence that moves the first actor to an exit, by breadth-first
/// search.
fn find_winning_keys(level: &Level) -> Option<Vec<PlayerInput>> {
    let mut queue = VecDeque::from([Vec::new()]);
    let mut visited = HashSet::new();
    while let Some(keys) = queue.pop_front() {
        let run = replay_level(level, &build_input_log(keys.clone()), keys.len() as u64);
        let cells: Vec<Cell> = run
            .last_world()
            .actor_states
            .iter()
            .map(|state| round_to_cell(state.position))
            .collect();
        if run.outcome == Outcome::Escaped {
            return Some(keys);
        }
        if run.outcome == Outcome::TimeUp && visited.insert((cells, keys.len() % 2)) {
            let append_key = |&key| [keys.as_slice(), &[hold_key(key)]].concat();
            queue.extend(Connectivity::Four.directions().iter().map(append_key));
        }
    }
    None
}

#[test]
fn maze_level_is_winnable_with_keys_and_lost_without_input() {
    let maze = load_builtin_level("maze");
    let keys = find_winning_keys(&maze).expect("some way out");
    let run = replay_level(&maze, &build_input_log(keys), 1000);
    assert_eq!(maze.map.tile(round_to_cell(run.final_state("Hero").position)), Tile::Exit);
    assert!(run.catches().is_empty());
    assert_eq!(run_level(&maze, 1000).outcome, Outcome::Caught);
}

#[test]
fn maze_level_blocks_step_into_wall() {
    let keys = build_input_log([Direction::North, Direction::West, Direction::East].map(hold_key));
    let path = replay_level(&load_builtin_level("maze"), &keys, 3).path("Hero");
    assert_eq!(path, [to_point(1, 1), to_point(1, 1), to_point(1, 1), to_point(2, 1)]);
}

#[test]
fn tanks_level_walls_block_actors_and_bullets_and_bricks_break() {
    let tanks = load_builtin_level("tanks");
    let mut total_broken_count = 0;
    for seed in 0..30 {
        let mut rng = RandomStream::new(seed, "driver");
        let random_inputs =
            |_| [PlayerInput { fire: true, ..hold_key(Direction::ALL[2 * rng.next_index(4)]) }; 7];
        let run = replay_level(&tanks, &build_input_log((0..60).flat_map(random_inputs)), 420);
        for pair in run.worlds.windows(2) {
            let before = &pair[0];
            let after = &pair[1];
            assert!(
                after
                    .actor_states
                    .iter()
                    .all(|state| !after.map.is_solid(round_to_cell(state.position)))
            );
            for bullet in &after.bullets {
                let range = tanks.actors[bullet.owner.index()].gun.unwrap().range;
                let earlier_position =
                    |tenth| bullet.position - bullet.direction * f64::from(tenth) / 10.0;
                let mut path = (0..=((range - bullet.range) * 10.0) as u32).map(earlier_position);
                assert!(
                    path.all(|position| !after.map.is_solid(round_to_cell(position))),
                    "{bullet:?}"
                );
            }
            assert!(after.map.find_cells(Tile::Wall).eq(before.map.find_cells(Tile::Wall)));
        }
        let count_bricks = |map: &Map| map.find_cells(Tile::Brick).count();
        let broken_count =
            run.events.iter().filter(|event| event.kind == EventKind::BrokeBrick).count();
        assert_eq!(count_bricks(&tanks.map) - count_bricks(&run.last_world().map), broken_count);
        total_broken_count += broken_count;
    }
    assert!(total_broken_count > 30);
}

#[test]
fn tanks_level_enemy_shoots_stationary_player() {
    let event_lines = run_level(&load_builtin_level("tanks"), 1000).event_lines();
    assert!(event_lines.last().unwrap().ends_with("Enemy shoots Hero"), "{event_lines:?}");
}

fn hash_fnv1a(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// A regression snapshot of version 1, not a correctness check: the expected values were recorded
/// from this program. If they change, saved levels and replays change their meaning, and `version`
/// must be incremented. Tie-breaking between equally short paths is unspecified, so `ShortestPath`
/// is replaced with `Direct`.
#[test]
fn version_1_is_pinned() {
    let mut rng = RandomStream::new(7, "Nemo");
    let samples = [rng.next_index(1000), rng.next_index(1000), (rng.next_f64() * 1e15) as usize];
    let trace_hashes = ["shark", "ball", "cursor", "maze", "tanks"].map(|file| {
        let mut level = load_builtin_level(file);
        for actor in
            level.actors.iter_mut().filter(|actor| actor.behaviour == Behaviour::ShortestPath)
        {
            actor.behaviour = Behaviour::Direct;
        }
        let input_at = |tick: usize| PlayerInput {
            fire: true,
            pointer: Some(Point::new((tick * 7 % 23) as f64, (tick / 20) as f64)),
            ..hold_key(Direction::ALL[tick / 9 * 2 % 8])
        };
        hash_fnv1a(
            &replay_level(&level, &build_input_log((0..300).map(input_at)), 300).to_trace_csv(),
        )
    });
    assert_eq!(samples, [562, 56, 542568215153588]);
    assert_eq!(
        trace_hashes,
        [
            15216266742658080297,
            7573593799521549862,
            105876126821723838,
            10515440270987992892,
            8262408717780718166
        ]
    );
}
