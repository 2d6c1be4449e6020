//! Movement behaviours, and the steering limits of free actors.

use std::collections::HashSet;
use std::f64::consts::TAU;

use chaselab::geometry::{Direction, angle};
use chaselab::level::{Point, round_to_cell};
use chaselab::sim::PlayerInput;
use chaselab::timeline::{Outcome, Simulation};

use super::assert_near;
use crate::support::{
    build_input_log, build_open_rows, parse_level_from_rows, replay_level, run_level,
};

fn simulate_path(rows: &str, fields: &str, max_ticks: u64) -> Vec<Point> {
    run_level(&parse_level_from_rows(rows, &format!(r#"(name: "A", {fields})"#)), max_ticks)
        .path("A")
}

#[test]
fn patrol_follows_repeat_mode() {
    let format_x_positions = |repeat: &str| {
        let route = format!("Patrol(route: [(1, 0), (3, 0), (2, 0)], repeat: {repeat})");
        let path = simulate_path(".....", &format!("at: (0, 0), behaviour: {route}"), 10);
        path.iter().map(|position| position.x.to_string()).collect::<String>()
    };
    assert_eq!(format_x_positions("Loop"), "01232123212");
    assert_eq!(format_x_positions("BackAndForth"), "01232321232");
    assert_eq!(format_x_positions("Once"), "01232222222");
}

#[test]
fn patrol_avoids_walls_with_every_movement_model() {
    let rows = "........... .....#..... .....#..... .....#..... .....#.....";
    let motions = ["Grid4", "Grid8", "Free", "Free, turn_rate: 30", "Free, accel: 0.05"];
    for motion in motions {
        let route = "behaviour: Patrol(route: [(9, 3), (1, 3)])";
        let path =
            simulate_path(rows, &format!("at: (1, 3), speed: 0.3, motion: {motion}, {route}"), 600);
        let end_positions =
            path.iter().filter(|position| position.y > 2.0 && (position.x - 5.0).abs() > 3.0);
        let mut sides: Vec<bool> = end_positions.map(|position| position.x > 5.0).collect();
        sides.dedup();
        assert!(sides.len() >= 8, "{motion} crossed {} times", sides.len());
    }
}

#[test]
fn orbit_is_clockwise_and_does_not_drift() {
    let centre = Point::splat(10.0);
    let orbit = "behaviour: Orbit(around: (10, 10))";
    for (motion, tolerance) in [("Free", 1e-9), ("Grid8", 0.5), ("Grid4", 0.75)] {
        let fields = format!("at: (17, 10), speed: 0.7, motion: {motion}, {orbit}");
        let path = simulate_path(&build_open_rows(21, 21), &fields, 5000);
        path.iter().for_each(|position| assert_near(position.distance(centre), 7.0, tolerance));
        let angles = path
            .windows(2)
            .map(|pair| angle::compute_signed_angle(pair[0] - centre, pair[1] - centre));
        assert!(angles.clone().all(|degrees| degrees >= 0.0));
        let lap_count = angles.sum::<f64>() / 360.0;
        let expected = 5000.0 * 0.7 / (TAU * 7.0);
        assert_near(lap_count, expected, if motion == "Free" { 1e-6 } else { 0.25 * expected });
    }
}

#[test]
fn wander_displacement_grows_as_square_root_of_time() {
    let actors = (0..500)
        .map(|i| format!(r#"(name: "{i}", at: (50, 50), motion: Grid4, behaviour: Wander),"#));
    let mut simulation = Simulation::new(parse_level_from_rows(
        &build_open_rows(101, 101),
        &actors.collect::<String>(),
    ));
    simulation.run_to_end(Some(100));
    let squared_distances = simulation
        .world()
        .actor_states
        .iter()
        .map(|state| state.position.distance_squared(Point::splat(50.0)));
    // The mean squared displacement equals the step count, with a standard error of 100/√500.
    assert_near(squared_distances.sum::<f64>() / 500.0, 100.0, 14.0);
}

#[test]
fn wander_with_free_motion_limits_turns_and_visits_every_cell() {
    let actor = r#"(name: "A", at: (4, 4), motion: Free, speed: 0.25, behaviour: Wander)"#;
    let mut level = parse_level_from_rows(&build_open_rows(9, 9), actor);
    let run = run_level(&level, 6000);
    let id = run.scenario.find_actor("A").unwrap();
    for pair in run.worlds.windows(2).filter(|pair| !pair[0].actor_states[id].is_at_wall) {
        assert!(
            angle::compute_signed_angle(
                pair[0].actor_states[id].facing,
                pair[1].actor_states[id].facing
            )
            .abs()
                <= 20.0
        );
    }
    assert_eq!(run.path("A").into_iter().map(round_to_cell).collect::<HashSet<_>>().len(), 81);
    level.rules.seed = 1;
    assert_ne!(run_level(&level, 9).path("A"), run.path("A")[..10]);
}

#[test]
fn turn_rate_produces_turning_circle() {
    // The target is inside the turning circle, so the chaser orbits it indefinitely.
    let actors = r#"(name: "C", at: (10, 5), motion: Free, speed: 0.5, turn_rate: 6,
        behaviour: Direct, chases: "T"), (name: "T", at: (10, 10))"#;
    let run = run_level(&parse_level_from_rows(&build_open_rows(21, 21), actors), 120);
    let path = run.path("C");
    assert_eq!(run.catches(), []);
    assert_near(path[0].distance(path[30]), 0.5 / libm::sin(3.0_f64.to_radians()), 1e-9);
    assert_near(path[0].distance(path[60]), 0.0, 1e-9);
}

#[test]
fn free_actor_steered_into_gap_of_own_width_does_not_overlap_walls() {
    let actor = r#"(name: "A", at: (0, 0), motion: Free, radius: 0.5, behaviour: Keys)"#;
    let keys = [Direction::SouthEast, Direction::South, Direction::South];
    let input_log =
        build_input_log(keys.map(|key| PlayerInput { held: Some(key), ..PlayerInput::default() }));
    let final_position = replay_level(&parse_level_from_rows("... #.# #.#", actor), &input_log, 3)
        .final_state("A")
        .position;
    assert!(final_position.y > 0.5);
    assert_near(final_position.x, 1.0, 1e-8);
}

#[test]
fn accel_increases_speed_linearly() {
    let fields = "at: (0, 0), motion: Free, accel: 0.25, behaviour: Straight";
    let x_positions: Vec<f64> =
        simulate_path(".........", fields, 6).iter().map(|position| position.x).collect();
    assert_eq!(x_positions, [0.0, 0.25, 0.75, 1.5, 2.5, 3.5, 4.5]);
}

#[test]
fn spacing_is_maintained_between_teammates() {
    let measure_min_distance = |spacing: f64| {
        let format_chaser = |i: i32| {
            format!(
                r#"(name: "{i}", team: "Dogs", at: (1, {}), motion: Free, speed: 0.2,
                spacing: {spacing}, behaviour: Direct, chases: "T"),"#,
                1 + 3 * i
            )
        };
        let actors = (0..5).map(format_chaser).collect::<String>() + r#"(name: "T", at: (28, 7))"#;
        let run = run_level(&parse_level_from_rows(&build_open_rows(30, 15), &actors), 400);
        assert_eq!(run.outcome, Outcome::Caught);
        let distances = run.worlds.iter().map(|world| &world.actor_states).flat_map(|states| {
            (0..5).flat_map(move |a| {
                (0..a).map(move |b| states[a].position.distance(states[b].position))
            })
        });
        distances.fold(f64::INFINITY, f64::min)
    };
    assert!(measure_min_distance(0.0) < 0.5);
    let min_distance = measure_min_distance(2.0);
    assert!((2.0..2.1).contains(&min_distance), "{min_distance}");
}
