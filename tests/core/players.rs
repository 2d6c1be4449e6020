//! Player-controlled actors: exits, game results and turn-based moves.

use chaselab::format;
use chaselab::geometry::Direction::{self, East, North, South};
use chaselab::level::{Level, Point, TurnMode};
use chaselab::sim::{GameResult, PlayerInput};
use chaselab::timeline::{Outcome, Replay, Simulation};

use crate::support::{
    RecordedRun, TempDirectory, build_input_log, build_open_rows, parse_level_from_rows,
    replay_level,
};

fn hold_east(level: &Level, tick_count: usize) -> RecordedRun {
    let input = PlayerInput {
        held: Some(East),
        pointer: Some(Point::new(9.0, 0.0)),
        ..PlayerInput::default()
    };
    replay_level(level, &build_input_log(vec![input; tick_count]), tick_count as u64)
}

#[test]
fn unchased_player_escapes_at_an_exit() {
    for motion in ["motion: Grid4", "motion: Grid8", "motion: Free"] {
        for behaviour in ["Keys", "Pointer"] {
            for turn_mode in [TurnMode::Together, TurnMode::InOrder] {
                let player =
                    format!(r#"(name: "You", at: (0, 0), {motion}, behaviour: {behaviour})"#);
                let mut level = parse_level_from_rows("...E......", &player);
                level.rules.turns = turn_mode;
                let recorded = hold_east(&level, 9);
                assert_eq!(recorded.event_lines(), ["3: You escapes"], "{player}");
                assert_eq!((recorded.outcome, recorded.last_world().tick), (Outcome::Escaped, 3));
            }
        }
    }
}

#[test]
fn unchased_player_that_never_reaches_the_exit_is_named_in_the_summary() {
    let mut simulation = Simulation::new(parse_level_from_rows(
        "..E",
        r#"(name: "You", at: (0, 0), behaviour: Keys)"#,
    ));
    simulation.run_to_end(Some(5));
    assert_eq!(
        simulation.build_summary().sentence,
        "Nobody is chased, and no player reaches an exit in 5 ticks"
    );
}

#[test]
fn player_escape_ends_the_run_unless_a_chase_remains() {
    let player = r#"(name: "You", at: (1, 0), behaviour: Keys)"#;
    let chasing_player =
        r#"(name: "You", at: (1, 0), behaviour: Keys, chases: "P"), (name: "P", at: (9, 0))"#;
    let dog = r#"(name: "Dog", at: (4, 0), behaviour: Direct, chases: "P")"#;
    let format_friend = |x| format!(r#"(name: "Friend", at: ({x}, 0), behaviour: Keys)"#);
    for (actors, expected, last_tick) in [
        (chasing_player.to_owned(), vec!["2: You escapes"], 2),
        (format!("{chasing_player}, {dog}"), vec!["2: You escapes", "5: Dog catches P"], 5),
        (format!("{player}, {}", format_friend(1)), vec!["2: You escapes", "2: Friend escapes"], 2),
        (format!("{player}, {}", format_friend(0)), vec!["2: You escapes"], 2),
    ] {
        let recorded = hold_east(&parse_level_from_rows("...E......", &actors), 9);
        assert_eq!(recorded.event_lines(), expected);
        assert_eq!((recorded.outcome, recorded.last_world().tick), (Outcome::Escaped, last_tick));
    }
}

#[test]
fn judge_game_follows_the_rule_for_a_win() {
    use GameResult::{Lost, Won};
    let player = r#"(name: "You", at: (0, 0), behaviour: Keys)"#;
    let chasing_player = r#"(name: "You", at: (0, 0), behaviour: Keys, chases: "P")"#;
    let cat = r#"(name: "Cat", at: (4, 0), behaviour: Direct, chases: "You")"#;
    let other_chase = r#"(name: "A", at: (3, 0), chases: "B"), (name: "B", at: (4, 0))"#;
    for (rows, actors, expected) in [
        (".E...", format!("{player}, {cat}"), Some(Won)),
        (".....", format!("{player}, {cat}"), Some(Lost)),
        (".....", format!("{player}, {cat}, {other_chase}"), Some(Lost)),
        (".....", format!(r#"{chasing_player}, (name: "P", at: (3, 0))"#), Some(Won)),
        (
            "....E",
            format!(r#"{chasing_player}, (name: "P", at: (3, 0), behaviour: Flee)"#),
            Some(Lost),
        ),
        (".#...", format!("{player}, {cat}"), None),
        (".....", format!(r#"(name: "You", at: (0, 0)), {cat}"#), None),
    ] {
        let recorded = hold_east(&parse_level_from_rows(rows, &actors), 9);
        assert_eq!(
            recorded.last_world().compute_game_result(&recorded.scenario),
            expected,
            "{rows} {actors}"
        );
    }
}

fn build_player_level(speed: f64) -> Level {
    parse_level_from_rows(
        &build_open_rows(30, 9),
        &format!(r#"(name: "You", at: (0, 4), speed: {speed}, behaviour: Keys)"#),
    )
}

fn build_move(steps: &[Option<Direction>]) -> PlayerInput {
    let mut input = PlayerInput::default();
    input.set_move(0, steps);
    input
}

#[test]
fn steps_entry_applies_to_every_step_and_a_tap_to_one() {
    let steps = PlayerInput { steps: [Some(East), None, None, None], ..PlayerInput::default() };
    let tap = PlayerInput { tap: Some(East), ..PlayerInput::default() };
    for (speed, input, expected) in [
        (2.0, steps, [2.0, 4.0, 6.0]),
        (1.5, steps, [1.0, 3.0, 4.0]),
        (0.5, steps, [0.0, 1.0, 1.0]),
        (2.0, tap, [1.0, 2.0, 3.0]),
    ] {
        let path =
            replay_level(&build_player_level(speed), &build_input_log([input; 3]), 3).path("You");
        assert_eq!(
            path[1..].iter().map(|position| position.x).collect::<Vec<_>>(),
            expected,
            "{speed}"
        );
    }
}

#[test]
fn later_steps_give_each_step_its_own_direction_or_wait() {
    for (steps, expected) in [
        (vec![Some(East), Some(South), Some(South)], (1.0, 6.0)),
        (vec![Some(East), None, None], (1.0, 4.0)),
        (vec![None, Some(North), Some(East)], (1.0, 3.0)),
        (vec![Some(East), None, Some(East)], (2.0, 4.0)),
        (vec![None; 3], (0.0, 4.0)),
    ] {
        let recorded =
            replay_level(&build_player_level(3.0), &build_input_log([build_move(&steps)]), 2);
        assert_eq!(recorded.final_state("You").position, expected.into(), "{steps:?}");
    }
}

#[test]
fn later_steps_survive_a_replay_file_up_to_their_limit() {
    let steps: Vec<_> = [Some(East), None, Some(South), Some(North)].repeat(5);
    let input = build_move(&steps[..PlayerInput::MAX_DISTINCT_STEPS]);
    let text = format::to_ron(&Replay::new(build_player_level(20.0), &build_input_log([input]), 1))
        .unwrap();
    let (level, parsed) = format::from_ron::<Replay>(&text).unwrap().into_parts();
    assert_eq!(parsed.input_at(1), input);
    // Five of the 17 given steps are east, and the last of them repeats three times.
    assert_eq!(replay_level(&level, &parsed, 1).final_state("You").position, Point::new(8.0, 4.0));

    let too_long = text.replace("later_steps: ([", "later_steps: ([West, ");
    let error = format::from_ron::<Replay>(&too_long).unwrap_err().to_string();
    assert!(error.contains("17 steps; the limit is 16"), "{error}");
}

#[test]
fn version_1_replay_takes_both_steps_of_a_move() {
    let text = r#"Replay(version: 1, ticks: 2, input: [(1, (steps: (East, None, None, None)))],
        level: (map: ["....E"], actors: [(name: "You", at: (0, 0), speed: 2, behaviour: Keys)]))"#;
    let output = TempDirectory::with_file("game.ron", text)
        .run_chaselab(&["run", "game.ron"])
        .expect_success();
    assert_eq!(output, "You escapes at tick 2, in (4, 0).\n");
}
