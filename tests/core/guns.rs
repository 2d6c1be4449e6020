//! Guns, bullets and bricks.

use chaselab::level::{Cell, Level, Tile, TurnMode};
use chaselab::sim::{ActorStatus, EventKind, PlayerInput};
use chaselab::timeline::Outcome;

use crate::support::{
    RecordedRun, build_input_log, build_open_rows, parse_level_from_rows, replay_level, run_level,
};

/// Builds a level in which "G", at (0, 0), shoots at "T". `shooter` and `target` are their RON
/// fields.
fn build_shooter_level(rows: &str, shooter: &str, target: &str) -> Level {
    parse_level_from_rows(
        rows,
        &format!(r#"(name: "G", at: (0, 0), chases: "T", {shooter}), (name: "T", {target})"#),
    )
}

fn list_shot_ticks(run: &RecordedRun) -> Vec<u64> {
    run.events
        .iter()
        .filter(|event| event.kind == EventKind::Fired)
        .map(|event| event.tick)
        .collect()
}

fn fire_once(level: &Level, max_ticks: u64) -> RecordedRun {
    replay_level(
        level,
        &build_input_log([PlayerInput { fire: true, ..PlayerInput::default() }]),
        max_ticks,
    )
}

#[test]
fn gun_starts_loaded_and_bullet_has_zero_radius() {
    let mut level = build_shooter_level(&build_open_rows(12, 1), "gun: ()", "at: (9, 0)");
    let run = run_level(&level, 99);
    assert_eq!(run.event_lines(), ["1: G fires", "5: G shoots T"]);
    assert!((run.catches()[0].time - (9.0 - 0.4) / 2.0).abs() < 1e-9);
    level.rules.turns = TurnMode::InOrder;
    assert_eq!(run_level(&level, 99).catches()[0].time, 5.0);
}

#[test]
fn gun_cooldown_equals_every_field() {
    let run = run_level(
        &build_shooter_level("....", "gun: (every: 4)", "at: (3, 0), when_caught: Stay"),
        14,
    );
    assert_eq!(list_shot_ticks(&run), [1, 5, 9, 13]);
    assert_eq!(run.catches().len(), 4);
}

#[test]
fn gun_fires_only_at_aligned_target_in_range_with_no_wall_between() {
    let fires = |rows, shooter, target| {
        !list_shot_ticks(&run_level(&build_shooter_level(rows, shooter, target), 1)).is_empty()
    };
    assert!(fires("......", "gun: (range: 4.7)", "at: (5, 0)"));
    assert!(!fires("......", "gun: (range: 4.5)", "at: (5, 0)"));
    assert!(!fires("......", "gun: (), heading: 180", "at: (5, 0)"));
    assert!(fires("... ...", "gun: ()", "at: (2, 0.39), motion: Free"));
    assert!(!fires("... ...", "gun: ()", "at: (2, 0.41), motion: Free"));
    assert!(!fires("..#...", "gun: ()", "at: (5, 0)"));
    assert!(fires("..%...", "gun: ()", "at: (5, 0)"));
    assert!(fires("..#...", "gun: ()", "at: (1, 0)"));
    assert!(!fires(".# #.", "gun: (), heading: 45", "at: (1, 1)"));
}

#[test]
fn bullet_breaks_one_brick_without_modifying_level() {
    let level = build_shooter_level(".%%..", "gun: (every: 3, speed: 100)", "at: (4, 0)");
    let run = run_level(&level, 99);
    let break_events = ["1: G fires", "1: G breaks a brick", "4: G fires", "4: G breaks a brick"];
    assert_eq!(run.event_lines(), [&break_events[..], &["7: G fires", "7: G shoots T"]].concat());
    assert_eq!(run.worlds[1].map.format_row(0), "..%..");
    assert_eq!(run.scenario.level.map.tile(Cell::X), Tile::Brick);
}

#[test]
fn bullet_is_removed_at_wall_or_diagonal_seam_at_any_speed() {
    for speed in [0.3, 5.0, 7.5, 100.0] {
        for (rows, heading, position) in
            [("..#..", 0, "(4, 0)"), ("...# ..#. .#.. #...", 45, "(3, 3)")]
        {
            let shooter = format!("behaviour: Keys, heading: {heading}, gun: (speed: {speed})");
            let run =
                fire_once(&build_shooter_level(rows, &shooter, &format!("at: {position}")), 9);
            assert_eq!(run.event_lines(), ["1: G fires"], "{shooter}");
            assert_eq!(run.last_world().bullets, []);
        }
    }
}

#[test]
fn bullet_travels_exactly_its_range() {
    for (range, expected_hits) in [(4.55, 0), (4.65, 1)] {
        let shooter = format!("behaviour: Keys, gun: (range: {range})");
        let run = fire_once(&build_shooter_level("......", &shooter, "at: (5, 0)"), 9);
        assert_eq!((run.catches().len(), run.last_world().bullets.len()), (expected_hits, 0));
    }
}

#[test]
fn bullet_passes_non_targets_and_stops_at_first_target() {
    let level = parse_level_from_rows(
        &build_open_rows(9, 1),
        r#"(name: "G", at: (0, 0), gun: (speed: 100), chases: "foes"), (name: "Bystander", at: (2, 0)),
           (name: "Far", team: "foes", at: (6, 0)), (name: "Near", team: "foes", at: (4, 0))"#,
    );
    assert_eq!(run_level(&level, 9).event_lines(), ["1: G fires", "1: G shoots Near"]);
}

#[test]
fn bullet_hits_crossing_target_only_when_both_coincide() {
    let crossing = "at: (5, 5), heading: 270, speed: 5, motion: Free, behaviour: Straight";
    let count_hits = |speed| {
        let shooter = format!("behaviour: Keys, gun: (speed: {speed})");
        fire_once(&build_shooter_level(&build_open_rows(20, 6), &shooter, crossing), 1)
            .catches()
            .len()
    };
    assert_eq!((count_hits(5), count_hits(10)), (1, 0));
}

#[test]
fn armed_actor_catches_only_by_shooting() {
    let level =
        build_shooter_level("...", "behaviour: Keys, gun: ()", "at: (2, 0), behaviour: Bounce");
    assert_eq!(run_level(&level, 20).event_lines(), [""; 0]);
    assert_eq!(fire_once(&level, 20).event_lines(), ["1: G fires", "1: G shoots T"]);
}

#[test]
fn armed_chaser_shoots_target_after_reaching_it() {
    for motion in ["Grid4", "Free"] {
        let shooter = format!("motion: {motion}, speed: 9, behaviour: Direct, gun: ()");
        let run =
            run_level(&build_shooter_level(&build_open_rows(5, 5), &shooter, "at: (2, 3)"), 9);
        assert_eq!(run.event_lines(), ["2: G fires", "2: G shoots T"]);
    }
}

#[test]
fn duel_ends_with_one_survivor_or_simultaneous_hits() {
    let run_duel = |speed| {
        let other = format!(r#"at: (8, 0), heading: 180, chases: "G", gun: (speed: {speed})"#);
        run_level(&build_shooter_level(&build_open_rows(9, 1), "gun: ()", &other), 99)
    };
    let run = run_duel(1.99);
    assert_eq!((run.outcome, run.final_state("G").status), (Outcome::Caught, ActorStatus::Active));
    assert_eq!(run_duel(2.0).catches().len(), 2);
}

#[test]
fn stationary_bullet_hits_moving_target_when_turns_are_in_order() {
    let target = "at: (6, 0), motion: Free, speed: 3, heading: 180, behaviour: Straight";
    let mut level = build_shooter_level(&build_open_rows(9, 1), "gun: (speed: 1)", target);
    level.rules.turns = TurnMode::InOrder;
    let run = run_level(&level, 9);
    assert_eq!(run.event_lines(), ["1: G fires", "2: G shoots T"]);
    // The bullet is stationary at x = 2, and the target's radius is 0.4.
    assert!((run.catches()[0].position.x - 2.4).abs() < 1e-6);
}

#[test]
fn bullet_hits_actor_that_just_caught_shooter_when_turns_are_in_order() {
    let shooter = "gun: (), motion: Free, behaviour: Straight, when_caught: Stay";
    let mut level =
        build_shooter_level(&build_open_rows(4, 1), shooter, r#"at: (1, 0), chases: "G""#);
    level.rules.turns = TurnMode::InOrder;
    // The actors touch at 0.2 of the move, and the bullet arrives at 0.3.
    assert_eq!(
        run_level(&level, 9).event_lines(),
        ["1: G fires", "1: T catches G", "1: G shoots T"]
    );
}
