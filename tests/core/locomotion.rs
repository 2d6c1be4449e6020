//! Locomotion: speed, timing, turn order and wall collisions.

use chaselab::geometry::Direction;
use chaselab::level::{Cell, Level, Point, TurnMode};
use chaselab::sim::PlayerInput;

use crate::support::{
    build_input_log, build_open_rows, measure_clearance, parse_level_from_rows, replay_level,
    run_level,
};

/// Builds a level with one actor, named "A", that has `fields`.
fn build_single_actor_level(rows: &str, fields: &str) -> Level {
    parse_level_from_rows(rows, &format!(r#"(name: "A", {fields})"#))
}

fn simulate_x_positions(level: &Level, max_ticks: u64) -> Vec<f64> {
    run_level(level, max_ticks).path("A").iter().map(|position| position.x).collect()
}

fn simulate_first_step(rows: &str, fields: &str) -> (i32, i32) {
    let path = run_level(&build_single_actor_level(rows, fields), 1).path("A");
    (path[1] - path[0]).as_ivec2().into()
}

#[test]
fn actor_moves_on_tick_after_delay_and_then_every_interval() {
    for motion in ["Grid4", "Grid8", "Free"] {
        let fields =
            format!("at: (0, 0), motion: {motion}, interval: 3, delay: 2, behaviour: Straight");
        assert_eq!(
            simulate_x_positions(&build_single_actor_level(".....", &fields), 9),
            [0, 0, 0, 1, 1, 1, 2, 2, 2, 3].map(f64::from)
        );
    }
}

#[test]
fn fractional_grid_steps_accumulate_exactly() {
    for (numerator, denominator) in
        [(1, 10), (3, 10), (7, 10), (1, 3), (2, 3), (1, 7), (5, 2), (1, 100)]
    {
        let speed = f64::from(numerator) / f64::from(denominator);
        let level = build_single_actor_level(
            &build_open_rows(2600, 1),
            &format!("at: (0, 0), speed: {speed}, behaviour: Straight"),
        );
        let expected: Vec<f64> =
            (0..=1000).map(|move_count| f64::from(move_count * numerator / denominator)).collect();
        assert_eq!(simulate_x_positions(&level, 1000), expected, "speed {speed}");
    }
}

#[test]
fn actor_with_speed_zero_does_not_move() {
    for motion in ["Grid8", "Free"] {
        let fields = format!("at: (1, 0), motion: {motion}, speed: 0, behaviour: Straight");
        assert_eq!(simulate_x_positions(&build_single_actor_level("...", &fields), 3), [1.0; 4]);
    }
}

#[test]
fn headings_are_degrees_clockwise_from_east() {
    let level = build_single_actor_level(
        &build_open_rows(9, 9),
        "at: (1, 1), heading: 30, motion: Free, speed: 2, behaviour: Straight",
    );
    let final_state = run_level(&level, 2).final_state("A");
    assert!(final_state.position.distance(Point::new(1.0 + 2.0 * 3_f64.sqrt(), 3.0)) < 1e-12);
    assert_eq!(final_state.heading(), 30.0);
    assert_eq!(
        simulate_first_step(
            &build_open_rows(3, 3),
            "at: (1, 1), heading: -90, behaviour: Straight"
        ),
        (0, -1)
    );
}

#[test]
fn grid4_ties_resolve_anticlockwise() {
    for (heading, step) in [(45, (1, 0)), (135, (0, 1)), (225, (-1, 0)), (315, (0, -1))] {
        let fields = format!("at: (1, 1), motion: Grid4, heading: {heading}, behaviour: Straight");
        assert_eq!(simulate_first_step(&build_open_rows(3, 3), &fields), step);
    }
}

#[test]
fn fast_grid_actor_decides_each_step_separately() {
    let level = parse_level_from_rows(
        &build_open_rows(9, 9),
        r#"(name: "A", at: (0, 0), motion: Grid4, speed: 4, behaviour: Direct, chases: "B"),
           (name: "B", at: (8, 7))"#,
    );
    // East twice (the second on a tie), then south, then east.
    assert_eq!(run_level(&level, 1).final_state("A").position, Point::new(3.0, 1.0));
}

#[test]
fn turn_mode_determines_whether_earlier_moves_are_visible() {
    let target = r#"(name: "B", at: (0, 2), speed: 2, behaviour: Straight)"#;
    let chaser = r#"(name: "A", at: (0, 0), behaviour: Direct, chases: "B")"#;
    for (turn_mode, actors, x) in [
        (TurnMode::Together, [target, chaser], 0.0),
        (TurnMode::Together, [chaser, target], 0.0),
        (TurnMode::InOrder, [chaser, target], 0.0),
        (TurnMode::InOrder, [target, chaser], 1.0),
    ] {
        let mut level = parse_level_from_rows(&build_open_rows(5, 5), &actors.join(","));
        level.rules.turns = turn_mode;
        assert_eq!(
            run_level(&level, 1).final_state("A").position,
            Point::new(x, 1.0),
            "{turn_mode:?} {actors:?}"
        );
    }
}

#[test]
fn diagonal_step_requires_both_side_cells_free() {
    let fields = "at: (0, 0), heading: 45, at_wall: Stop, behaviour: Straight";
    assert_eq!(simulate_first_step(".. ..", fields), (1, 1));
    for rows in [".# ..", ".. #.", ".# #.", ".% ..", ".. .#"] {
        assert_eq!(simulate_first_step(rows, fields), (0, 0), "{rows}");
    }
}

#[test]
fn sliding_grid_actor_takes_closest_free_step_under_90_degrees() {
    let slide = |rows, motion, heading| {
        simulate_first_step(
            rows,
            &format!("at: (1, 1), motion: {motion}, heading: {heading}, behaviour: Straight"),
        )
    };
    assert_eq!(slide("... ... ..#", "Grid8", 45), (0, 1), "a tie goes clockwise");
    assert_eq!(slide("... ... ..#", "Grid8", 40), (1, 0));
    assert_eq!(slide("... ... .#.", "Grid8", 45), (1, 0));
    assert_eq!(slide("... ..# ...", "Grid8", 0), (0, 0), "90° is too far");
    assert_eq!(slide("... ..# ...", "Grid4", 0), (0, 0));
    assert_eq!(slide("... ..# ...", "Grid4", 350), (0, -1));
    assert_eq!(slide("... ..# .#.", "Grid8", 45), (0, 0));
}

#[test]
fn blocked_actor_turns_to_intended_direction() {
    for motion in ["Grid4", "Grid8", "Free"] {
        let level = parse_level_from_rows(
            ". # .",
            &format!(
                r#"(name: "A", at: (0, 0), motion: {motion}, radius: 0.5, behaviour: Direct, chases: "B"),
                   (name: "B", at: (0, 2))"#
            ),
        );
        let final_state = run_level(&level, 1).final_state("A");
        assert_eq!((final_state.position, final_state.heading()), (Point::ZERO, 90.0), "{motion}");
    }
}

#[test]
fn keyboard_grid_actor_never_slides_and_buffers_tap_for_next_move() {
    let held = PlayerInput { held: Some(Direction::SouthEast), ..PlayerInput::default() };
    let level = build_single_actor_level(".. .#", "at: (0, 0), behaviour: Keys");
    assert_eq!(
        replay_level(&level, &build_input_log([held]), 1).final_state("A").position,
        Point::ZERO
    );

    let tap = PlayerInput { tap: Some(Direction::East), ..PlayerInput::default() };
    let level = build_single_actor_level("....", "at: (0, 0), interval: 3, behaviour: Keys");
    let path = replay_level(&level, &build_input_log([PlayerInput::default(), tap]), 8).path("A");
    assert_eq!(
        path.iter().map(|position| position.x as i32).collect::<Vec<_>>(),
        [0, 0, 0, 0, 1, 1, 1, 1, 1]
    );
}

#[test]
fn free_actor_slides_or_stops_at_wall() {
    let final_position = |at_wall| {
        let fields = format!(
            "at: (0, 0), heading: 45, motion: Free, speed: 4, at_wall: {at_wall}, behaviour: Straight"
        );
        run_level(&build_single_actor_level("......... ......... #########", &fields), 2)
            .final_state("A")
            .position
    };
    assert!(final_position("Slide").distance(Point::new(8.0 / 2_f64.sqrt(), 1.1)) < 1e-9);
    assert!(final_position("Stop").distance(Point::new(1.1, 1.1)) < 1e-9);
}

#[test]
fn bounce_reverses_and_moves_in_same_turn() {
    let expected = [0, 1, 2, 3, 2, 1, 0, 1].map(f64::from);
    assert_eq!(
        simulate_x_positions(&build_single_actor_level("....", "at: (0, 0), behaviour: Bounce"), 7),
        expected
    );
    let free_level = build_single_actor_level(
        "....",
        "at: (0, 0), motion: Free, radius: 0.5, speed: 2, behaviour: Bounce",
    );
    assert_eq!(simulate_x_positions(&free_level, 4), [0, 2, 2, 0, 2].map(f64::from));
}

#[test]
fn pointer_behaviour_stops_on_pointer() {
    let pointer = Point::new(3.0, 1.0);
    let input_log =
        build_input_log([PlayerInput { pointer: Some(pointer), ..PlayerInput::default() }; 30]);
    for motion in ["Grid4", "Grid8", "Free"] {
        for speed in [0.3, 1.0, 10.0] {
            let fields =
                format!("at: (0, 0), motion: {motion}, speed: {speed}, behaviour: Pointer");
            let path = replay_level(
                &build_single_actor_level(&build_open_rows(6, 3), &fields),
                &input_log,
                30,
            )
            .path("A");
            assert_eq!(path[20..], [pointer; 11], "{motion} at {speed}");
        }
    }
}

#[test]
fn actor_neither_tunnels_through_thin_wall_nor_sticks_at_any_speed() {
    let straight_wall_rows = "....#.... ".repeat(9);
    let build_row = |y| (0..9).map(move |x| if x + y == 8 { '#' } else { '.' }).chain([' ']);
    let diagonal_wall_rows: String = (0..9).flat_map(build_row).collect();
    for (rows, wall_normal) in
        [(&straight_wall_rows, Point::new(2.0, 0.0)), (&diagonal_wall_rows, Point::ONE)]
    {
        for (motion, radius) in [("Grid4", 0.4), ("Grid8", 0.4), ("Free", 0.4), ("Free", 1e-9)] {
            for (speed, heading) in [(5, 0), (5, 45), (17, 20), (100, 0), (100, 45), (100, 61)] {
                for behaviour in ["Straight", "Bounce"] {
                    let fields = format!(
                        "at: (1, 2), motion: {motion}, radius: {radius}, speed: {speed}, \
                         heading: {heading}, behaviour: {behaviour}"
                    );
                    let run = run_level(&build_single_actor_level(rows, &fields), 12);
                    assert!(
                        run.path("A").iter().all(|position| position.dot(wall_normal) < 8.0),
                        "{fields}"
                    );
                    let distance = run.last_world().distances_travelled[0];
                    assert!(
                        behaviour != "Bounce" || distance > f64::from(speed) * 11.9,
                        "{fields}"
                    );
                }
            }
        }
    }
}

#[test]
fn free_actor_never_overlaps_l_shaped_wall_when_passing_it() {
    for speed in [0.05, 0.37, 1.0, 3.0] {
        let level = parse_level_from_rows(
            "...... .####. ....#. ....#. ......",
            &format!(
                r#"(name: "A", at: (3, 2), motion: Free, speed: {speed}, behaviour: ShortestPath, chases: "B"),
                   (name: "B", at: (5, 0))"#
            ),
        );
        let run = run_level(&level, 400);
        assert_eq!(run.catches().len(), 1, "at {speed}");
        assert!(
            run.path("A")
                .iter()
                .all(|&position| measure_clearance(&level.map, position) > 0.4 - 1e-6)
        );
    }
}

#[test]
fn free_actor_entering_gap_of_own_width_does_not_overlap_walls() {
    for heading in 270..450 {
        let fields = format!(
            "at: (0.45, 0.999), motion: Free, radius: 0.5, heading: {heading}, behaviour: Straight"
        );
        let level = build_single_actor_level(".### .... .###", &fields);
        let path = run_level(&level, 3).path("A");
        assert!(
            path.iter().all(|&position| measure_clearance(&level.map, position) > 0.5 - 1e-8),
            "{heading}°"
        );
    }
}

#[test]
fn actors_with_same_settings_keep_own_start_positions() {
    let orbit = "motion: Free, behaviour: Orbit(around: (5, 5))";
    let actors = format!(r#"(name: "A", at: (7, 5), {orbit}), (name: "B", at: (9, 5), {orbit})"#);
    let run = run_level(&parse_level_from_rows(&build_open_rows(11, 11), &actors), 9);
    for (name, radius) in [("A", 2.0), ("B", 4.0)] {
        assert!((run.final_state(name).position.distance(Point::splat(5.0)) - radius).abs() < 1e-9);
    }
}

#[test]
fn map_boundary_blocks_movement() {
    for direction in Direction::ALL {
        let fields = format!("at: (0, 0), heading: {}, behaviour: Straight", direction.degrees());
        assert_eq!(Cell::from(simulate_first_step(".", &fields)), Cell::ZERO);
    }
    let free_level = build_single_actor_level(
        "...",
        "at: (0, 0), motion: Free, speed: 100, behaviour: Straight",
    );
    assert!((simulate_x_positions(&free_level, 1)[1] - 2.1).abs() < 1e-9);
}
