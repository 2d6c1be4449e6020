//! The run summary: the outcome, and the reason when there is no catch.

mod claims;

use chaselab::level::Level;
use chaselab::timeline::{Outcome, Simulation};

use crate::support::parse_level_from_rows;

#[test]
fn summary_does_not_call_a_chaser_stuck_before_it_reaches_the_wall() {
    let summarise_run = |ticks| {
        let actors = r#"(name: "C", at: (0, 0), motion: Free, speed: 0.2, behaviour: Direct,
            chases: "P"), (name: "P", at: (12, 0))"#;
        let mut simulation =
            Simulation::new(parse_level_from_rows("..........#.. .............", actors));
        simulation.run_to_end(Some(ticks));
        simulation.build_summary().sentence
    };
    assert_eq!(summarise_run(5), "No catch in 5 ticks");
    assert_eq!(summarise_run(46), "No catch in 46 ticks: C is stuck behind a wall at (9.1, 0)");
}

#[test]
fn run_without_a_chase_ends_at_the_tick_limit() {
    let mut simulation = Simulation::new(parse_level_from_rows(
        "...",
        r#"(name: "A", at: (0, 0), behaviour: Bounce)"#,
    ));
    assert_eq!((simulation.run_to_end(None), simulation.world().tick), (Outcome::TimeUp, 10_000));
}

#[test]
fn summary_gives_the_reason_for_no_catch() {
    let summarise_run = |rows: &str, chaser: &str, prey: &str| {
        let actors = format!(
            r#"(name: "C", at: (0, 1), chases: "P", {chaser}), (name: "P", at: (4, 1), {prey})"#
        );
        let mut simulation = Simulation::new(parse_level_from_rows(rows, &actors));
        simulation.run_to_end(None);
        simulation.build_summary().sentence
    };
    let pillar = "..... ..#.. .....";
    let wall = "..#.. ..#.. ..#..";
    let direct = "behaviour: Direct";
    assert_eq!(
        summarise_run(pillar, direct, ""),
        "Never caught: C is stuck behind a wall at (1, 1), and the state repeats every tick"
    );
    assert!(
        summarise_run(pillar, "motion: Free, behaviour: Direct", "")
            .contains("stuck behind a wall at (1.1, 1)")
    );
    assert!(summarise_run(wall, direct, "").contains("P is walled off from C"));
    assert_eq!(
        summarise_run(wall, direct, "behaviour: Keys"),
        "No catch in 10000 ticks: P is walled off from C"
    );
    let bouncing = "heading: 90, behaviour: Bounce";
    assert_eq!(
        summarise_run(pillar, "", bouncing),
        "Never caught: the state repeats every 4 ticks"
    );
    assert_eq!(summarise_run("..... ..... ....E", "", bouncing), "P escapes at tick 1, in (4, 2)");
}

#[test]
fn summary_of_an_endless_run_reports_speed_or_sight_if_no_wall_blocks() {
    let summarise_run = |chaser: &str, prey: &str| {
        let actors = format!(
            r#"(name: "C", at: (0, 0), motion: Grid4, behaviour: ShortestPath, chases: "P", {chaser}),
               (name: "P", at: (4, 4), motion: Grid4, {prey})"#
        );
        let mut simulation =
            Simulation::new(parse_level_from_rows("..... .###. .###. .###. .....", &actors));
        simulation.run_to_end(None);
        simulation.build_summary().sentence
    };
    // On a ring, a robber as fast as the cop is never caught.
    for (chaser, prey, reason) in [
        ("", "behaviour: Evade", "Never caught: C is no faster than P, and"),
        ("interval: 2", "behaviour: Evade", "Never caught: C is slower than P, and"),
        ("sight: 3", "", "Never caught: C cannot see P, and"),
    ] {
        assert!(summarise_run(chaser, prey).starts_with(reason), "{}", summarise_run(chaser, prey));
    }
}

#[test]
fn summary_names_every_chaser_of_a_tied_catch() {
    let format_chaser =
        |name, x| format!(r#"(name: "{name}", at: ({x}, 0), behaviour: Direct, chases: "P")"#);
    let actors =
        format!(r#"{}, {}, (name: "P", at: (2, 0))"#, format_chaser("A", 0), format_chaser("B", 4));
    let mut simulation = Simulation::new(parse_level_from_rows(".....", &actors));
    simulation.run_to_end(None);
    assert_eq!(simulation.build_summary().sentence, "A and B catch P at tick 2, in (2, 0)");
}

fn run_to_sentence(level: Level) -> String {
    let mut simulation = Simulation::new(level);
    simulation.run_to_end(None);
    simulation.build_summary().sentence
}

#[test]
fn summary_does_not_call_a_moving_chaser_stuck() {
    let actors = r#"(name: "C", at: (2, 0), behaviour: Direct, chases: "T"),
        (name: "T", at: (0, 1), behaviour: Evade)"#;
    let sentence = run_to_sentence(parse_level_from_rows(".... .#.. ....", actors));
    assert!(sentence.starts_with("Never caught: C is no faster than T, and"), "{sentence}");
}

#[test]
fn summary_treats_speeds_that_differ_by_rounding_as_equal() {
    let actors = r#"(name: "C", at: (0, 0), motion: Grid4, speed: 0.3, interval: 3,
            behaviour: ShortestPath, chases: "P"),
        (name: "P", at: (4, 4), motion: Grid4, speed: 0.1, behaviour: Patrol(route: [(4, 4), (0, 4), (0, 0), (4, 0)]))"#;
    let mut level = parse_level_from_rows("..... .###. .###. .###. .....", actors);
    level.actors[0].at = (4.0, 2.0).into();
    let sentence = run_to_sentence(level);
    assert!(sentence.contains("C is no faster than P"), "{sentence}");
}

#[test]
fn summary_prefers_a_reachable_prey_to_a_nearer_unreachable_one() {
    let actors = r#"(name: "C", at: (2, 0), behaviour: Direct, sight: 1, chases: "prey"),
        (name: "Sealed", team: "prey", at: (0, 0)), (name: "Far", team: "prey", at: (6, 0))"#;
    let sentence = run_to_sentence(parse_level_from_rows(".#.....", actors));
    assert!(sentence.starts_with("Never caught: C cannot see Far"), "{sentence}");
}

#[test]
fn summary_names_a_prey_with_no_cell_to_respawn_in() {
    let actors = r#"(name: "C", at: (0, 0), chases: "P"),
        (name: "P", at: (0, 0), when_caught: Respawn)"#;
    assert_eq!(
        run_to_sentence(parse_level_from_rows(".#..", actors)),
        "Nothing more after 1 catch: P has no free cell to respawn in, and the state repeats every tick"
    );
}

#[test]
fn catch_sentence_does_not_tie_catches_in_different_cells() {
    let actors = r#"(name: "A", at: (0, 0), behaviour: Direct, chases: "P"),
        (name: "P", at: (1, 0), behaviour: Straight, when_caught: Stay),
        (name: "B", at: (3, 0), behaviour: Direct, chases: "P")"#;
    let mut level = parse_level_from_rows("....", actors);
    level.rules.turns = chaselab::level::TurnMode::InOrder;
    let mut simulation = Simulation::new(level);
    simulation.step();
    let report = &simulation.current_frame.report;
    let sentences: Vec<_> =
        report.catches().map(|catch| report.describe_event(catch, simulation.scenario())).collect();
    assert_eq!(sentences, ["A catches P at tick 1, in (1, 0)", "B catches P at tick 1, in (2, 0)"]);
}
