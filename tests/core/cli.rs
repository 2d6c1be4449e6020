//! Black-box tests of `chaselab run` and `chaselab check`.

use std::process::Stdio;

use chaselab::format;
use chaselab::level::{Level, Point};
use chaselab::sim::PlayerInput;
use chaselab::timeline::Replay;
use serde_json::json;

use crate::support::{
    TempDirectory, build_input_log, load_builtin_level, parse_level_from_rows, replay_level,
};

fn write_temp_level(level: &Level) -> TempDirectory {
    TempDirectory::with_file("a.ron", format::to_ron(level).unwrap())
}

fn run_level_command(level: &Level, options: &[&str]) -> crate::support::ProcessOutput {
    write_temp_level(level).run_chaselab(&[&["run", "a.ron"], options].concat())
}

/// Builds a level in which B, with `fields`, is in a corridor of `length` cells that A cannot
/// reach.
fn build_unreachable_target_level(length: usize, fields: &str) -> Level {
    let actors =
        format!(r#"(name: "A", at: (0, 0), chases: "B"), (name: "B", at: (2, 0), {fields})"#);
    parse_level_from_rows(&format!(".#{}", ".".repeat(length)), &actors)
}

#[test]
fn run_prints_outcome_as_text_or_json() {
    let shark = load_builtin_level("shark");
    assert_eq!(
        run_level_command(&shark, &[]).expect_success(),
        "Shark catches Nemo at tick 31, in (3, 1).\n"
    );
    let result = run_level_command(&shark, &["--json"]).parse_json();
    assert_eq!((&result["outcome"], &result["ticks"]), (&json!("caught"), &json!(31)));
    let catch =
        json!({"tick": 31, "time": 31.0, "by": "Shark", "caught": "Nemo", "at": [3.0, 1.0]});
    assert_eq!(result["catches"], json!([catch]));
    for ticks in [0, 30] {
        let result =
            run_level_command(&shark, &["--json", "--ticks", &ticks.to_string()]).parse_json();
        assert_eq!((&result["outcome"], &result["ticks"]), (&json!("time_up"), &json!(ticks)));
    }
}

#[test]
fn trace_has_row_per_actor_and_tick_until_removal() {
    let level = parse_level_from_rows(
        "....E",
        r#"(name: "C", at: (0, 0), motion: Free, speed: 0.5, radius: 0.25, behaviour: Direct, chases: "t"),
           (name: "P", team: "t", at: (1.5, 0), motion: Free, radius: 0.25),
           (name: "Q", team: "t", at: (3, 0), behaviour: Straight)"#,
    );
    let expected = "tick,actor,x,y,heading,state\n0,C,0,0,0,active\n0,P,1.5,0,0,active\n0,Q,3,0,0,active\n\
                    1,C,0.5,0,0,active\n1,P,1.5,0,0,active\n1,Q,4,0,0,escaped\n2,C,1,0,0,active\n2,P,1.5,0,0,caught\n";
    assert_eq!(
        run_level_command(&level, &["--trace", "-", "--json", "--explain", "C"]).expect_success(),
        expected
    );
    let directory = write_temp_level(&level);
    assert_eq!(
        directory.run_chaselab(&["run", "a.ron", "--trace", "t.csv", "--json"]).parse_json()["outcome"],
        "escaped"
    );
    assert_eq!(directory.read_file("t.csv"), expected);
}

#[test]
fn trace_keeps_full_precision_and_escapes_names() {
    let mut level = parse_level_from_rows(
        ".",
        r#"(name: "=1+1", at: (0, 0), motion: Free), (name: "<b>&\",", at: (0, 0))"#,
    );
    level.actors[0].at.x = 0.1 / 3.0;
    let trace = run_level_command(&level, &["--trace", "-", "--ticks", "0"]).expect_success();
    let rows: Vec<_> = csv::Reader::from_reader(trace.as_bytes()).records().flatten().collect();
    assert_eq!((&rows[0][1], &rows[1][1]), ("'=1+1", "<b>&\","));
    assert_eq!(rows[0][2].parse(), Ok(0.1 / 3.0));
}

#[test]
fn trace_does_not_overwrite_level_file() {
    let directory = write_temp_level(&load_builtin_level("shark"));
    assert_eq!(directory.run_chaselab(&["run", "a.ron", "--trace", "./a.ron"]).exit_code, Some(1));
    assert_eq!(directory.read_file("a.ron"), format::builtin_levels::ALL[0].text);
}

#[test]
fn explain_prints_a_decision_for_every_tick() {
    let text =
        run_level_command(&load_builtin_level("shark"), &["--explain", "Shark"]).expect_success();
    assert_eq!(text.matches("Tick ").count(), 31);
    assert_eq!(text.matches("Waiting, 3 of 5").count(), 6);
    assert!(
        text.contains("(0, 1) − (7, 7) = (−7, −6)") && text.contains("Steps to (6, 6)"),
        "{text}"
    );
    let unknown_actor_output =
        run_level_command(&load_builtin_level("shark"), &["--explain", "shark"]);
    assert!(
        unknown_actor_output.exit_code == Some(2)
            && unknown_actor_output.stderr.contains("did you mean `Shark`?")
    );
}

#[test]
fn seed_option_overrides_level_seed() {
    let mut ball = load_builtin_level("ball");
    let run_trace = |level: &Level, extra_options: &[&str]| {
        run_level_command(level, &[&["--trace", "-", "--ticks", "99"], extra_options].concat())
            .expect_success()
    };
    let default_trace = run_trace(&ball, &[]);
    let seeded_trace = run_trace(&ball, &["--seed", "5"]);
    ball.rules.seed = 5;
    assert!(seeded_trace == run_trace(&ball, &[]) && seeded_trace != default_trace);
}

#[test]
fn endless_outcome_reports_smallest_period() {
    for (length, fields, period) in [
        (1, "", 1),
        (4, "behaviour: Bounce", 6),
        (4, "behaviour: Bounce, interval: 5, delay: 40", 30),
        (4, "behaviour: Bounce, speed: 0.1", 60),
        (4, "behaviour: Bounce, speed: 2", 3),
    ] {
        let result =
            run_level_command(&build_unreachable_target_level(length, fields), &["--json"])
                .parse_json();
        assert_eq!(
            (&result["outcome"], &result["period"]),
            (&json!("endless"), &json!(period)),
            "{fields}"
        );
        assert!(result["ticks"].as_u64().unwrap() < 200);
    }
}

#[test]
fn endless_ends_a_run_early_only_without_ticks_and_never_with_a_player_or_catches() {
    let result = run_level_command(
        &build_unreachable_target_level(4, "behaviour: Bounce"),
        &["--json", "--ticks", "500"],
    )
    .parse_json();
    assert_eq!((&result["outcome"], &result["ticks"]), (&json!("endless"), &json!(500)));
    let repeated_catch_level = parse_level_from_rows(
        "...",
        r#"(name: "A", at: (0, 0), chases: "B"), (name: "B", at: (2, 0), behaviour: Bounce, when_caught: Stay)"#,
    );
    for level in [build_unreachable_target_level(4, "behaviour: Keys"), repeated_catch_level] {
        let result = run_level_command(&level, &["--json"]).parse_json();
        assert_eq!((&result["outcome"], &result["ticks"]), (&json!("time_up"), &json!(10_000)));
        assert_eq!(result.get("period"), None);
    }
}

#[test]
fn saved_replay_reproduces_recorded_run() {
    let input_at = |tick| PlayerInput {
        pointer: Some(Point::new(f64::from(tick) / 7.0, 3.1)),
        ..PlayerInput::default()
    };
    let level = load_builtin_level("cursor");
    let input_log = build_input_log((0..60).map(input_at));
    let text = format::to_ron(&Replay::new(level.clone(), &input_log, 50)).unwrap();
    let directory = TempDirectory::with_file("a.ron", format!("// My best run\n{text}"));
    assert_eq!(
        directory.run_chaselab(&["run", "a.ron", "--trace", "-"]).expect_success(),
        replay_level(&level, &input_log, 50).to_trace_csv()
    );

    directory.write_file("a.ron", text.replacen("version: 2", "version: 3", 1));
    assert!(directory.run_chaselab(&["run", "a.ron"]).stderr.contains("version 3"));
    directory.write_file("a.ron", text.replace("speed: 0.15", "speed: 500"));
    let line = 1 + text.lines().position(|line| line.contains("speed: 0.15")).unwrap();
    assert!(
        directory.run_chaselab(&["check", "a.ron"]).stdout.starts_with(&format!("a.ron:{line}:"))
    );
}

#[test]
fn errors_stop_a_run_and_warnings_do_not() {
    let output = run_level_command(&build_unreachable_target_level(1, ""), &["--json"]);
    assert!(output.stderr.contains("warning: B is walled off"), "{output:?}");
    output.parse_json();

    let directory =
        TempDirectory::with_file("a.ron", r##"(map: ["#"], actors: [(name: "A", at: (0, 0))])"##);
    directory.write_file("b.ron", "(map: 3)");
    for (file, expected_prefix) in [
        ("a.ron", "a.ron:1:39: error: "),
        ("b.ron", "b.ron:1:7: error: "),
        ("c.ron", "c.ron: error: "),
    ] {
        let output = directory.run_chaselab(&["run", file, "--trace", "t.csv"]);
        assert!(
            output.exit_code == Some(1)
                && output.stdout.is_empty()
                && output.stderr.starts_with(expected_prefix),
            "{output:?}"
        );
    }
    assert_eq!(directory.list_files(), ["a.ron", "b.ron"]);
}

#[test]
fn bad_usage_exits_with_2() {
    let directory = write_temp_level(&load_builtin_level("shark"));
    for arguments in
        [&["run"][..], &["check"], &["run", "a.ron", "--ticks", "x"], &["run", "a.ron", "--fast"]]
    {
        let output = directory.run_chaselab(arguments);
        assert!(output.exit_code == Some(2) && output.stdout.is_empty(), "{output:?}");
    }
}

#[test]
fn check_lists_every_issue_of_every_file() {
    let directory = write_temp_level(&load_builtin_level("shark"));
    directory.write_file(
        "b.ron",
        r#"(map: ["."], actors: [(name: "A", at: (5, 0), speed: -1, chases: "B")])"#,
    );
    let output = directory.run_chaselab(&["check", "c.ron", "b.ron", "a.ron"]);
    let files: Vec<&str> = output.stdout.lines().map(|line| &line[..5]).collect();
    assert_eq!(
        (output.exit_code, files),
        (Some(1), vec!["c.ron", "b.ron", "b.ron", "b.ron", "a.ron"])
    );
}

#[test]
fn closed_pipe_exits_silently_and_check_keeps_exit_code() {
    let directory = write_temp_level(&load_builtin_level("ball"));
    directory.write_file("bad.ron", "Level(");
    for (arguments, expected_code) in [
        (&["run", "a.ron", "--trace", "-"][..], 0),
        (&["run", "a.ron", "--explain", "White"], 0),
        (&["run", "a.ron", "--json"], 0),
        (&["check", "a.ron"], 0),
        (&["check", "a.ron", "bad.ron"], 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = directory
            .build_command(arguments)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), output.stderr.len()),
            (Some(expected_code), 0),
            "{arguments:?}"
        );
    }
}
