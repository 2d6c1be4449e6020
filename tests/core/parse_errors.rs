//! The diagnostics that `chaselab check` prints for a hand-written level.

use crate::support::TempDirectory;

const VALID_LEVEL: &str = r#"Level(
    version: 1,
    rules: (turns: InOrder),
    looks: {"background": "reef"},
    map: [
        "......",
        "..#...",
        "......",
    ],
    actors: [
        (name: "Shark", at: (5, 2), interval: 5, behaviour: Direct, chases: "Nemo"),
        (name: "Nemo", at: (0, 1), behaviour: Bounce),
    ],
)
"#;

/// For each of `cases`, substitutes the replacement for `original` in `VALID_LEVEL`. The first
/// output line must report the position of `▶` and contain the expected message.
#[track_caller]
fn assert_diagnostics(severity: &str, original: &str, cases: &[(&str, &str)]) {
    assert!(VALID_LEVEL.contains(original));
    for (replacement, expected) in cases {
        let text = VALID_LEVEL.replacen(original, replacement, 1);
        let prefix = text.split('▶').next().unwrap();
        let line = prefix.split('\n').count();
        let column = prefix.rsplit('\n').next().unwrap().chars().count() + 1;
        let output = TempDirectory::with_file("a.ron", text.replace('▶', ""))
            .run_chaselab(&["check", "a.ron"]);
        let first_line = output.stdout.lines().next().unwrap_or_default();
        let expected_prefix = format!("a.ron:{line}:{column}: {severity}: ");
        assert!(
            first_line.starts_with(&expected_prefix) && first_line.contains(expected),
            "{replacement}: {expected_prefix}\n{first_line}"
        );
        assert_eq!(output.exit_code, Some((severity == "error").into()));
    }
}

#[test]
fn check_suggests_a_correction_for_a_misspelt_name() {
    assert_diagnostics(
        "error",
        "behaviour: Direct",
        &[
            ("▶behavior: Direct", "did you mean `behaviour`?"),
            ("▶color: \"#ff0000\"", "did you mean `colour`?"),
            ("▶target: \"Nemo\"", "did you mean `chases`?"),
            ("▶flavour: 3", "unknown field `flavour`"),
            ("behaviour: ▶direct", "did you mean `Direct`?"),
            ("behaviour: ▶shortest_path", "did you mean `ShortestPath`?"),
            ("behaviour: Search(▶astar)", "did you mean `AStar`?"),
            ("motion: ▶Hover", "use one of Grid4, Grid8, Free"),
            ("gun: (▶evry: 3)", "did you mean `every`?"),
            ("▶interval: 6", "given twice"),
        ],
    );
    assert_diagnostics(
        "error",
        "\"Nemo\"",
        &[("▶\"nemo\"", "did you mean `Nemo`?"), ("▶\"Shark\"", "itself")],
    );
    assert_diagnostics(
        "error",
        "\"background\"",
        &[
            ("▶\"floor\"", "use \"background\", \"wall\""),
            ("\"wall\": \"stone\", ▶\"wall\"", "given twice"),
        ],
    );
}

#[test]
fn check_gives_an_example_for_a_value_of_the_wrong_type() {
    assert_diagnostics(
        "error",
        "interval: 5",
        &[
            ("interval: ▶5.5", "a whole number"),
            ("interval: ▶-1", "0 or more"),
            ("interval: ▶\"5\"", "a whole number"),
            ("interval: ▶five", "found five"),
            ("interval ▶= 5", "a colon"),
            ("interval:▶", "`interval: 5`"),
            ("▶\"interval\": 5", "no quotes"),
            ("speed: 0,▶5", "decimals take a point"),
            ("speed: 2 ▶cells", "`speed: 0.5`"),
            ("speed: ▶fast", "a number"),
            ("heading: ▶−90", "plain minus"),
            ("colour: ▶\"red\"", "\"#ff8800\""),
            ("colour: ▶red", "`colour: \"#ff8800\"`"),
            ("motion: ▶\"Free\"", "`motion: Free`"),
            ("gun: ▶true", "`gun: (every: 20"),
            ("look: ▶\"art\\shark.png\"", "write paths with /"),
            ("idle: Patrol(▶[(1, 1)])", "`idle: Patrol(route: [(1, 1), (5, 1)])`"),
            ("idle: Arrive(▶3)", "`idle: Arrive(within: 3)`"),
            ("idle: Still▶()", "`idle: Still`"),
        ],
    );
    assert_diagnostics(
        "error",
        "(5, 2)",
        &[("▶[5, 2]", "`at: (3, 4)`"), ("(5▶)", "`at: (3, 4)`"), ("(▶x: 5, y: 2)", "a number")],
    );
    assert_diagnostics("error", ", at: (0, 1), behaviour: Bounce", &[("▶", "add `at: (3, 4)`")]);
}

#[test]
fn check_reports_the_position_of_missing_punctuation() {
    assert_diagnostics(
        "error",
        "\"Nemo\"),",
        &[
            ("\"Nemo\")▶", "a comma is missing"),
            ("▶\"Nemo),", "not closed"),
            ("▶\"Nemo”),", "not closed"),
            ("▶“Nemo”),", "plain double quotes"),
            ("▶'Nemo'),", "plain double quotes"),
            ("▶Nemo),", "in double quotes"),
            ("\"Nemo\")▶),", "the `[` on line 10 is still open"),
        ],
    );
    assert_diagnostics(
        "error",
        "\"Nemo\"),\n        ",
        &[("\"Nemo\",\n▶", "the `(` on line 11 is still open")],
    );
    assert_diagnostics(
        "error",
        "],\n    actors",
        &[("▶actors", "the `[` on line 5 is still open")],
    );
    assert_diagnostics(
        "error",
        "version: 1,",
        &[("▶# mine", "comments start with //"), ("▶\u{a0}", "non-breaking")],
    );
    assert_diagnostics(
        "error",
        VALID_LEVEL,
        &[
            ("▶", "the file is empty"),
            ("Level▶(map: [\".\"],", "close it with `)`"),
            ("▶{\"map\": [\".\"]}", "expected `Level(`"),
            ("Level(map: [\".\"])▶)", "remove it"),
        ],
    );
}

#[test]
fn check_reports_a_map_error_in_its_row() {
    assert_diagnostics(
        "error",
        "\"..#...\",",
        &[
            ("\"..▶X...\",", "'X' in map cell (2, 1)"),
            ("\"..#▶ ..\",", "use . for floor"),
            ("\"..#.▶é.\",", "'é'"),
            ("▶\"..#..\",", "has 5 cells but the first row has 6"),
            ("▶\"..#...,", "not closed"),
            ("\"..#...\"▶", "a comma is missing"),
        ],
    );
}

#[test]
fn check_reports_a_newer_version_before_unknown_fields() {
    let expected = "version 3, and this Chaselab reads up to version 2";
    assert_diagnostics(
        "error",
        "version: 1",
        &[("version: ▶3", expected), ("fog: 3, version: ▶3", expected)],
    );
}

#[test]
fn check_names_the_range_of_an_out_of_range_value() {
    assert_diagnostics(
        "error",
        "interval: 5",
        &[
            ("interval: ▶0", "1 or more"),
            ("speed: ▶100.5", "limit of 100"),
            ("speed: ▶-1", "from 0"),
            ("speed: ▶NaN", "from 0"),
            ("heading: ▶inf", "finite"),
            ("radius: ▶0", "above 0 and at most 0.5"),
            ("radius: ▶0.6", "above 0 and at most 0.5"),
            ("gun: ▶(speed: 101)", "at most 100"),
            ("gun: ▶(every: 0)", "1 or more"),
        ],
    );
    assert_diagnostics(
        "error",
        "(5, 2)",
        &[
            ("▶(6, 2)", "from (0, 0) to (5, 2)"),
            ("▶(2, 1)", "inside the wall"),
            ("▶(4.5, 2)", "use whole numbers"),
            ("▶(2.7, 1), motion: Free", "overlaps the wall in (2, 1)"),
        ],
    );
    assert_diagnostics(
        "error",
        "name: \"Nemo\"",
        &[
            ("name: \"Nemo\", at: (0, 0)), (name: ▶\"Nemo\"", "rename one"),
            ("name: ▶\"Nemo\", team: \"Nemo\"", "both an actor and a team"),
        ],
    );
}

#[test]
fn check_succeeds_with_warnings() {
    assert_diagnostics(
        "warning",
        "interval: 5",
        &[
            ("look: ▶\"eel.png\"", "\"eel.png\" is missing"),
            ("look: ▶\"Shark\"", "did you mean `shark`?"),
            ("look: ▶\"#f00\"", "\"#ff8800\""),
        ],
    );
    assert_diagnostics(
        "warning",
        VALID_LEVEL,
        &[
            ("(map: [\".\"], actors: ▶[])", "no actors"),
            (
                r#"(map: [".#."], actors: [(name: "A", at: (0, 0), chases: ▶"B"), (name: "B", at: (2, 0))])"#,
                "walled off",
            ),
            (
                r#"(map: ["..#."], actors: [(name: "A", team: "T", at: (0, 0), chases: "T"),
                    (name: "B", team: "T", at: (1, 0)), (name: "C", team: "T", at: (3, 0), chases: ▶"T")])"#,
                "T is walled off from C",
            ),
        ],
    );
}
