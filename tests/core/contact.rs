//! Catching, escaping, respawning, and when a run ends.

use chaselab::geometry::Direction;
use chaselab::level::{Level, Point, TurnMode, round_to_cell};
use chaselab::sim::{ActorStatus, PlayerInput};
use chaselab::timeline::{Outcome, Simulation};

use crate::support::{
    build_input_log, build_open_rows, parse_level_from_rows, replay_level, run_level,
};

/// Builds a level in which "C", with `chaser_fields`, chases "P", with `prey_fields`.
fn build_pair_level(rows: &str, chaser_fields: &str, prey_fields: &str) -> Level {
    parse_level_from_rows(
        rows,
        &format!(r#"(name: "C", chases: "P", {chaser_fields}), (name: "P", {prey_fields})"#),
    )
}

fn with_turns_in_order(mut level: Level) -> Level {
    level.rules.turns = TurnMode::InOrder;
    level
}

fn measure_catch_times(level: &Level, max_ticks: u64) -> Vec<f64> {
    run_level(level, max_ticks).catches().iter().map(|catch| catch.time).collect()
}

#[track_caller]
fn assert_caught_at(level: &Level, expected_time: f64) {
    let times = measure_catch_times(level, 1000);
    assert!(
        times.len() == 1 && (times[0] - expected_time).abs() < 1e-6,
        "{times:?} for {expected_time}"
    );
}

#[test]
fn head_on_approach_is_catch_at_odd_and_even_distances() {
    for distance in 1..9 {
        let prey = format!("at: ({distance}, 0), heading: 180, behaviour: Straight");
        let level =
            build_pair_level(&build_open_rows(9, 1), "at: (0, 0), behaviour: Straight", &prey);
        assert_caught_at(&level, f64::from(distance) / 2.0);
        assert_caught_at(&with_turns_in_order(level), (f64::from(distance) / 2.0).ceil());
    }
}

#[test]
fn grid_actors_touch_only_at_same_position() {
    let diagonal = "at: (0, 0), heading: 45, behaviour: Straight";
    let crossing =
        build_pair_level(".. ..", diagonal, "at: (1, 0), heading: 135, behaviour: Straight");
    assert_caught_at(&crossing, 0.5);
    assert_eq!(
        run_level(&crossing, 1).final_state("C").position,
        Point::ONE,
        "it finishes its step"
    );
    assert_eq!(measure_catch_times(&with_turns_in_order(crossing), 1), [0.0; 0]);

    let east = "at: (0, 0), radius: 0.5, behaviour: Straight";
    for passing in ["at: (1, 0), heading: 90", "at: (1, 0)", "at: (4, 1), heading: 180"] {
        let level = build_pair_level(
            &build_open_rows(5, 2),
            east,
            &format!("{passing}, radius: 0.5, behaviour: Straight"),
        );
        assert_eq!(measure_catch_times(&level, 3), [0.0; 0], "{passing}");
    }
}

#[test]
fn pair_with_free_actor_touches_at_sum_of_radii() {
    for (chaser_motion, prey_motion) in [("Free", "Free"), ("Free", "Grid8"), ("Grid4", "Free")] {
        let chaser = format!("at: (0, 0), motion: {chaser_motion}, radius: 0.3, behaviour: Direct");
        let level = build_pair_level(
            &build_open_rows(9, 1),
            &chaser,
            &format!("at: (5, 0), motion: {prey_motion}, radius: 0.15"),
        );
        assert_caught_at(&level, 4.55);
        let final_x = run_level(&level, 9).final_state("C").position.x;
        assert!((final_x - if chaser_motion == "Free" { 4.55 } else { 5.0 }).abs() < 1e-9);
    }
}

#[test]
fn fast_actor_does_not_tunnel_through_other_actor() {
    for motion in ["Grid4", "Free"] {
        let fast =
            format!("at: (0, 0), motion: {motion}, radius: 0.01, speed: 100, behaviour: Straight");
        let still = "at: (37, 0), radius: 0.01";
        let expected_time = if motion == "Free" { 0.3698 } else { 0.37 };
        for level in [
            build_pair_level(&build_open_rows(200, 1), &fast, still),
            build_pair_level(&build_open_rows(200, 1), still, &fast),
        ] {
            assert_caught_at(&level, expected_time);
            assert_caught_at(&with_turns_in_order(level), 1.0);
        }
    }
}

#[test]
fn contact_at_tick_0_counts() {
    let run =
        run_level(&build_pair_level("..", "at: (0, 0), delay: 5", "at: (0.5, 0), motion: Free"), 9);
    assert_eq!(run.event_lines(), ["0: C catches P"]);
    assert_eq!((run.outcome, run.last_world().tick), (Outcome::Caught, 0));
}

#[test]
fn chaser_arrives_and_stays_without_nan() {
    for motion in ["Grid4", "Grid8", "Free"] {
        for behaviour in ["Direct", "AimOnce", "ShortestPath"] {
            for (speed, distance) in [(10.0, 3), (1.0, 0), (0.3, 1)] {
                let chaser =
                    format!("at: (0, 0), motion: {motion}, speed: {speed}, behaviour: {behaviour}");
                let level = build_pair_level(
                    &build_open_rows(20, 1),
                    &chaser,
                    &format!("at: ({distance}, 0), when_caught: Stay"),
                );
                for level in [level.clone(), with_turns_in_order(level)] {
                    let run = run_level(&level, 20);
                    let expected_x =
                        (f64::from(distance) - if motion == "Free" { 0.8 } else { 0.0 }).max(0.0);
                    let is_resting =
                        |position: &Point| position.distance(Point::new(expected_x, 0.0)) < 1e-9;
                    assert!(run.path("C")[4..].iter().all(is_resting), "{chaser}");
                    assert_eq!(run.catches().len(), 1, "{chaser}");
                    assert!(!run.to_trace_csv().contains("NaN"));
                }
            }
        }
    }
}

#[test]
fn chaser_does_not_stop_at_previous_target_position() {
    let free = "motion: Free, radius: 0.01";
    let level = build_pair_level(
        &build_open_rows(100, 1),
        &format!("at: (0, 0), {free}, behaviour: Direct"),
        &format!("at: (3, 0), {free}, speed: 0.9, behaviour: Flee"),
    );
    assert_caught_at(&level, (3.0 - 0.02) / (1.0 - 0.9));
    let grid_level = build_pair_level(
        &build_open_rows(30, 1),
        "at: (0, 0), speed: 3, behaviour: Direct",
        "at: (4, 0), speed: 2, behaviour: Flee",
    );
    assert_caught_at(&grid_level, 4.0);
}

#[test]
fn move_ended_by_contact_faces_travel_direction() {
    // C would step east and then south, but its first step contacts Q, which is not the nearest
    // target.
    let level = parse_level_from_rows(
        &build_open_rows(4, 4),
        r#"(name: "C", at: (0, 0), motion: Grid4, speed: 2, behaviour: Direct, chases: "fish"),
           (name: "P", team: "fish", at: (1, 1)),
           (name: "Q", team: "fish", at: (3, 0), heading: 180, speed: 4, behaviour: Straight)"#,
    );
    let run = run_level(&level, 1);
    assert_eq!(run.event_lines(), ["1: C catches Q"]);
    assert_eq!((run.final_state("C").position, run.final_state("C").heading()), (Point::X, 0.0));
}

#[test]
fn contact_with_staying_prey_counts_once_per_new_contact() {
    let level = build_pair_level(
        "....",
        "at: (1, 0)",
        "at: (0, 0), interval: 2, behaviour: Bounce, when_caught: Stay",
    );
    assert_eq!(measure_catch_times(&level, 14), [1.0, 9.0, 13.0]);
    assert_eq!(measure_catch_times(&with_turns_in_order(level), 14), [1.0, 9.0, 13.0]);
}

#[test]
fn chaser_waits_during_contact_but_player_does_not() {
    let prey = "at: (0.5, 0), motion: Free, speed: 0.125, behaviour: Straight, when_caught: Stay";
    let level = build_pair_level(
        &build_open_rows(9, 1),
        "at: (0, 0), motion: Free, speed: 0.1, behaviour: Direct",
        prey,
    );
    assert_eq!(
        run_level(&level, 4).path("C").iter().map(|position| position.x).collect::<Vec<_>>(),
        [0.0, 0.0, 0.0, 0.0, 0.1]
    );

    let input_log =
        build_input_log([PlayerInput { held: Some(Direction::East), ..PlayerInput::default() }; 2]);
    let level =
        build_pair_level("....", "at: (0, 0), behaviour: Keys", "at: (0, 0), when_caught: Stay");
    assert_eq!(replay_level(&level, &input_log, 2).final_state("C").position.x, 2.0);
}

#[test]
fn contact_is_blocked_by_wall_or_diagonal_seam() {
    let large = "motion: Free, radius: 0.5, speed: 3";
    for (rows, prey_position) in [(".#.", "(2, 0)"), (".# #.", "(1, 1)")] {
        let chaser = format!("at: (0, 0), {large}, behaviour: Direct");
        let prey = format!(r#"at: {prey_position}, {large}, behaviour: Direct, chases: "C""#);
        assert_eq!(measure_catch_times(&build_pair_level(rows, &chaser, &prey), 9), [0.0; 0]);
    }
}

#[test]
fn unrelated_actors_pass_through_each_other() {
    let level = parse_level_from_rows(
        ".....",
        r#"(name: "A", at: (0, 0), behaviour: Straight), (name: "B", at: (4, 0), heading: 180, behaviour: Straight)"#,
    );
    let run = run_level(&level, 4);
    assert_eq!(
        (run.final_state("A").position.x, run.final_state("B").position.x, run.events.len()),
        (4.0, 0.0, 0)
    );
}

#[test]
fn team_is_chased_nearest_first_with_ties_to_first_listed() {
    let level = parse_level_from_rows(
        &build_open_rows(13, 1),
        r#"(name: "Far", team: "fish", at: (12, 0)), (name: "Left", team: "fish", at: (2, 0)),
           (name: "Right", team: "fish", at: (6, 0)),
           (name: "C", team: "fish", at: (4, 0), behaviour: Direct, chases: "fish")"#,
    );
    let run = run_level(&level, 99);
    assert_eq!(run.event_lines(), ["2: C catches Left", "6: C catches Right", "12: C catches Far"]);
    assert_eq!((run.outcome, run.last_world().tick), (Outcome::Caught, 12));
}

#[test]
fn evader_flees_nearest_chaser_by_name_or_team() {
    let level = parse_level_from_rows(
        &build_open_rows(11, 1),
        r#"(name: "P", team: "fish", at: (5, 0), behaviour: Flee), (name: "Bystander", at: (4, 0)),
           (name: "ByName", at: (1, 0), chases: "P"), (name: "ByTeam", at: (8, 0), chases: "fish")"#,
    );
    assert_eq!(run_level(&level, 2).path("P"), [5.0, 4.0, 5.0].map(|x| Point::new(x, 0.0)));
}

#[test]
fn actor_removed_earlier_in_tick_cannot_catch() {
    let level = parse_level_from_rows(
        &build_open_rows(20, 1),
        r#"(name: "Fly", at: (9, 0), motion: Free),
           (name: "Bird", at: (3, 0), motion: Free, speed: 6, behaviour: Direct, chases: "Fly"),
           (name: "Cat", at: (0, 0), motion: Free, speed: 12, behaviour: Direct, chases: "Bird")"#,
    );
    let run = run_level(&level, 9);
    assert_eq!(run.event_lines(), ["1: Cat catches Bird"]);
    assert!((run.final_state("Bird").position.x - 5.2).abs() < 1e-9);
    assert_eq!(run.outcome, Outcome::Caught);
}

#[test]
fn cyclic_pursuit_catches_are_simultaneous() {
    let format_mouse = |(index, position)| {
        let next = (index + 1) % 4;
        format!(
            r#"(name: "{index}", at: {position}, motion: Free, speed: 0.01, behaviour: Direct, chases: "{next}"),"#
        )
    };
    let mice: String = ["(0, 0)", "(9, 0)", "(9, 9)", "(0, 9)"]
        .into_iter()
        .enumerate()
        .map(format_mouse)
        .collect();
    let times = measure_catch_times(&parse_level_from_rows(&build_open_rows(10, 10), &mice), 2000);
    assert_eq!(times.len(), 4);
    assert!(times.iter().all(|time| (time / ((9.0 - 0.8) / 0.01) - 1.0).abs() < 0.005));
}

#[test]
fn prey_escapes_when_its_centre_enters_exit() {
    let prey = "at: (2, 0), motion: Free, speed: 50, behaviour: Straight";
    let run = run_level(&build_pair_level(".....E......", "at: (0, 0)", prey), 9);
    assert_eq!(
        (run.outcome, run.final_state("P").status),
        (Outcome::Escaped, ActorStatus::Escaped)
    );
    assert!((run.events[0].time - 0.05).abs() < 1e-9 && run.final_state("P").position.x == 4.5);

    assert_eq!(
        run_level(&build_pair_level(".E", "at: (0, 0)", "at: (1, 0)"), 9).event_lines(),
        ["0: P escapes"]
    );
    let exit_on_path_level =
        build_pair_level(".E..", "at: (0, 0), behaviour: Direct", "at: (3, 0)");
    assert_eq!(run_level(&exit_on_path_level, 9).event_lines(), ["3: C catches P"]);
}

#[test]
fn catch_takes_priority_over_simultaneous_escape() {
    let level = build_pair_level(
        "..E..",
        "at: (4, 0), behaviour: Direct",
        "at: (0, 0), behaviour: Straight",
    );
    assert_eq!(run_level(&level, 9).event_lines(), ["2: C catches P"]);
    let level = build_pair_level(
        "..E..",
        "at: (2.3, 0), motion: Free",
        "at: (0, 0), motion: Free, behaviour: Straight",
    );
    assert_eq!(run_level(&level, 9).event_lines(), ["2: C catches P"]);
}

#[test]
fn run_continues_while_prey_remains_and_any_escape_sets_outcome() {
    let level = parse_level_from_rows(
        ".......E",
        r#"(name: "C", at: (0, 0), behaviour: Direct, chases: "fish"),
           (name: "Slow", team: "fish", at: (4, 0)), (name: "Quick", team: "fish", at: (5, 0), behaviour: Flee)"#,
    );
    let run = run_level(&level, 99);
    assert_eq!(run.event_lines(), ["2: Quick escapes", "4: C catches Slow"]);
    assert_eq!((run.outcome, run.last_world().tick), (Outcome::Escaped, 4));
}

#[test]
fn level_without_prey_runs_to_max_ticks() {
    let mut level = parse_level_from_rows("..E", r#"(name: "A", at: (0, 0), behaviour: Bounce)"#);
    level.rules.max_ticks = 50;
    let mut simulation = Simulation::new(level);
    simulation.run_to_end(None);
    assert_eq!((simulation.world().tick, simulation.world().escape_count), (50, 0));
}

#[test]
fn respawn_is_uniform_over_unoccupied_floor_cells() {
    let mut level = build_pair_level(
        "...#.#. .E...%.",
        "at: (0.5, 0), motion: Free",
        "at: (0, 0), when_caught: Respawn",
    );
    let mut counts = std::collections::BTreeMap::<(i32, i32), u32>::new();
    for seed in 0..2000 {
        level.rules.seed = seed;
        *counts
            .entry(round_to_cell(run_level(&level, 0).final_state("P").position).into())
            .or_default() += 1;
    }
    assert!(counts.keys().eq(&[(0, 1), (2, 0), (2, 1), (3, 1), (4, 0), (4, 1)]), "{counts:?}");
    // Four standard deviations of a binomial count with n = 2000 and p = 1/6.
    assert!(counts.values().all(|&count| count.abs_diff(333) < 67), "{counts:?}");
}

#[test]
fn respawn_waits_for_free_cell() {
    let level = parse_level_from_rows(
        "..E",
        r#"(name: "C", at: (0, 0), chases: "P"), (name: "P", at: (0, 0), when_caught: Respawn),
           (name: "Lodger", at: (1, 0), delay: 4, behaviour: Straight)"#,
    );
    let run = run_level(&level, 9);
    assert_eq!(run.event_lines(), ["0: C catches P", "5: P respawns"]);
    assert_eq!(run.final_state("P").position, Point::X);
}

#[test]
fn simultaneous_respawns_use_different_cells() {
    let mut level = parse_level_from_rows(
        "...",
        r#"(name: "C", at: (0, 0), chases: "fish"),
           (name: "P", team: "fish", at: (0, 0), when_caught: Respawn),
           (name: "Q", team: "fish", at: (0, 0), when_caught: Respawn)"#,
    );
    for seed in 0..20 {
        level.rules.seed = seed;
        let run = run_level(&level, 0);
        assert_eq!(run.final_state("P").position.x + run.final_state("Q").position.x, 3.0);
    }
}

#[test]
fn random_stream_is_per_actor_and_keyed_by_name() {
    let rows = build_open_rows(30, 30);
    let format_pair = |name: &str| {
        format!(
            r#"(name: "C", at: (0, 0), chases: "{name}"), (name: "{name}", at: (0, 0), when_caught: Respawn)"#
        )
    };
    let respawn_position = |actors: String, name| {
        run_level(&parse_level_from_rows(&rows, &actors), 0).final_state(name).position
    };
    let other_pair =
        r#"(name: "D", at: (9, 9), chases: "Q"), (name: "Q", at: (9, 9), when_caught: Respawn)"#;
    assert_eq!(
        respawn_position(format_pair("P"), "P"),
        respawn_position(format!("{other_pair}, {}", format_pair("P")), "P")
    );
    assert_ne!(respawn_position(format_pair("P"), "P"), respawn_position(format_pair("R"), "R"));
}
