//! The recorded ending of a replay, and sweeps and catch maps that use recorded input.

use std::ops::ControlFlow::Continue;

use chaselab::analysis::{CatchMap, CellOutcome};
use chaselab::format;
use chaselab::geometry::Direction;
use chaselab::level::{Cell, Level};
use chaselab::sim::PlayerInput;
use chaselab::timeline::{InputLog, Replay};
use serde_json::json;

use crate::support::{TempDirectory, build_input_log, parse_level_from_rows};

const STEALTH_REPLAY: &str = include_str!("../data/replays/stealth-v1.ron");
const MISMATCH_WARNING: &str = "plays differently";

/// Builds a level and input in which the player reaches the exit at tick 4. The bystander affects
/// only the checksum.
fn build_corridor() -> (Level, InputLog) {
    let actors = r#"(name: "You", at: (3, 0), behaviour: Keys),
        (name: "Cat", at: (0, 0), behaviour: Direct, chases: "You"),
        (name: "Bystander", at: (0, 1), motion: Free, speed: 0.5, behaviour: Straight)"#;
    let east = PlayerInput { held: Some(Direction::East), ..PlayerInput::default() };
    (parse_level_from_rows(".......E ........", actors), build_input_log([east; 6]))
}

fn format_corridor_replay() -> String {
    let (level, input) = build_corridor();
    format::to_ron(&Replay::new(level, &input, 6)).unwrap()
}

/// Returns the output of each subcommand that reads a replay.
fn run_every_command(text: &str) -> Vec<String> {
    let directory = TempDirectory::with_file("a.ron", text);
    let commands: [&[&str]; 4] = [
        &["run", "a.ron"],
        &["check", "a.ron"],
        &["export", "a.ron", "-o", "a.svg"],
        &["sweep", "a.ron", "--seeds", "1"],
    ];
    let run_command = |arguments| {
        let output = directory.run_chaselab(arguments);
        [output.stderr.clone(), output.expect_success()].concat()
    };
    commands.map(run_command).into()
}

/// Computes the CRC-32 of `bytes` bit by bit, from its definition.
fn compute_crc32(bytes: &[u8]) -> u32 {
    let mut crc = u32::MAX;
    for &byte in bytes {
        crc ^= u32::from(byte);
        for _ in 0..8 {
            crc = (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
        }
    }
    !crc
}

#[test]
fn replay_ending_follows_its_documented_definition() {
    let mut bytes = Vec::new();
    for tick in 0..=4_i64 {
        let player = (tick < 4).then_some([(3 + tick) * 1_000_000, 0]);
        for position in [player, Some([tick * 1_000_000, 0]), Some([tick * 500_000, 1_000_000])] {
            match position {
                Some(position) => bytes.extend(position.map(i64::to_le_bytes).concat()),
                None => bytes.push(0),
            }
        }
    }
    let checksum = compute_crc32(&bytes);
    let expected =
        format!("ending:(outcome:Escaped,tick:4,catches:0,escapes:1,checksum:{checksum},)");
    let text: String = format_corridor_replay().split_whitespace().collect();
    assert!(text.contains(&expected), "{expected}\n{text}");
}

#[test]
fn replay_that_plays_as_recorded_or_has_no_ending_gets_no_warning() {
    for (text, expected) in
        [(format_corridor_replay(), Some(json!(true))), (STEALTH_REPLAY.into(), None)]
    {
        for output in run_every_command(&text) {
            assert!(!output.contains("replay"), "{output}");
        }
        let result = TempDirectory::with_file("a.ron", text)
            .run_chaselab(&["run", "a.ron", "--json"])
            .parse_json();
        assert_eq!(result.get("plays_as_recorded"), expected.as_ref());
    }
}

#[test]
fn replay_that_plays_differently_is_reported_by_every_command() {
    for (original, edited, expected) in [
        (
            "held: East",
            "held: West",
            "ended `escaped` at tick 4 (catches: 0, escapes: 1), and now ends `caught`",
        ),
        ("speed: 0.5", "speed: 0.25", "the actors' paths differ"),
        ("ticks: 6", "ticks: 2", "now ends `time_up` at tick 2"),
    ] {
        let text = format_corridor_replay().replace(original, edited);
        for output in run_every_command(&text) {
            assert!(output.contains(MISMATCH_WARNING) && output.contains(expected), "{output}");
        }
        let result = TempDirectory::with_file("a.ron", text)
            .run_chaselab(&["run", "a.ron", "--json"])
            .parse_json();
        assert_eq!(result["plays_as_recorded"], false);
    }
}

#[test]
fn replay_is_not_compared_when_seed_or_ticks_change_the_run() {
    let directory = TempDirectory::with_file(
        "a.ron",
        format_corridor_replay().replace("speed: 0.5", "speed: 0.25"),
    );
    for (flag, value, expected) in [
        ("--seed", "9", false),
        ("--ticks", "2", false),
        ("--seed", "0", true),
        ("--ticks", "6", true),
    ] {
        let output = directory.run_chaselab(&["run", "a.ron", flag, value]);
        assert_eq!(output.stderr.contains(MISMATCH_WARNING), expected, "{flag} {value}");
    }
}

#[test]
fn check_stops_verifying_a_replay_of_unbounded_length() {
    let actors: String =
        (0..1000).map(|index| format!(r#"(name: "A{index}", at: (0, 0)),"#)).collect();
    let text = format!(
        r#"Replay(version: 2, level: (map: ["."], actors: [{actors}]), ticks: 1000000000000, input: [],
           ending: (outcome: TimeUp, tick: 1000000000000, catches: 0, escapes: 0, checksum: 0))"#
    );
    let output =
        TempDirectory::with_file("a.ron", text).run_chaselab(&["check", "a.ron"]).expect_success();
    assert!(output.contains("was not verified"), "{output}");
}

#[test]
fn sweep_of_a_replay_gives_what_run_gives() {
    let directory = TempDirectory::with_file("a.ron", STEALTH_REPLAY);
    let table =
        directory.run_chaselab(&["sweep", "a.ron", "--vary", "Guard 3.speed=1.3"]).expect_success();
    assert!(table.ends_with("\n1.3,0,escaped,45,0\n"), "{table}");

    // At a quarter of its speed the player is still in the corridor when the replay ends.
    let text = format_corridor_replay().replace("behaviour: Direct", "behaviour: Still");
    directory.write_file("a.ron", text);
    let table =
        directory.run_chaselab(&["sweep", "a.ron", "--vary", "You.speed=0.25,1"]).expect_success();
    assert!(table.ends_with("\n0.25,0,time_up,6,0\n1,0,escaped,4,0\n"), "{table}");
}

#[test]
fn catch_map_follows_the_recorded_input() {
    let (level, input) = build_corridor();
    let mut map = CatchMap::from_start_positions(&level, 1).unwrap().with_input_log(Some(input));
    let worker = map.clone();
    let store_results = |results: Vec<_>| {
        map.insert_outcomes(&results);
        Continue(())
    };
    worker.run_all(&|_| true, store_results).unwrap();
    // A cat behind the player never gains on it, and one two cells ahead meets it at once.
    assert_eq!(map.exact_outcome(Cell::new(0, 0)), Some(CellOutcome::Escaped(4)));
    assert_eq!(map.exact_outcome(Cell::new(5, 0)), Some(CellOutcome::Caught(1)));
}
