//! Inputs at and just past each limit, and huge inputs under a memory cap.

use std::path::Path;

use chaselab::format::import::{ImportOptions, import_map};
use chaselab::format::{self, SourcePosition};
use chaselab::level::{
    Behaviour, ChallengeSolution, LessonStep, Level, PatrolMode, Point, StepNumber,
};
use chaselab::timeline::{Outcome, Simulation};
use chaselab::validation::{self, MAX_LISTED_ISSUES};

use crate::support::{TempDirectory, parse_level_from_rows, run_level};

fn format_level(fields: &str) -> String {
    format!(r#"(map: ["...."], {fields})"#)
}

fn join_lines(count: usize, format_line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| format_line(index) + "\n").collect()
}

/// Asserts that a list accepts `max_count` elements and no more. `format_fields(count)` returns a
/// level's fields with a list of `count` elements, one per line from line 2.
#[track_caller]
fn assert_list_limit(max_count: usize, plural: &str, format_fields: impl Fn(usize) -> String) {
    format::parse_level(&format_level(&format_fields(max_count))).unwrap();
    let error = format::parse_level(&format_level(&format_fields(max_count + 5))).unwrap_err();
    assert!(error.message.contains(&format!("limit of {max_count} {plural}")), "{error}");
    assert_eq!(error.position.unwrap().line, max_count + 2);
}

#[test]
fn parse_stops_at_the_first_element_past_a_limit() {
    assert_list_limit(10_000, "lesson steps", |count| {
        format!("lesson: [\n{}]", "(),\n".repeat(count))
    });
    assert_list_limit(100, "behaviours", |count| {
        format!("lesson: [(ask: Fastest(chaser: \"A\", among: [\n{}]))]", "Line,\n".repeat(count))
    });
    assert_list_limit(100, "overlays", |count| {
        format!("lesson: [(overlays: [\n{}])]", "Why,\n".repeat(count))
    });
    assert_list_limit(10_000, "answers", |count| {
        let answers = join_lines(count, |index| format!("{}: Number(1),", index + 1));
        format!("work: (answers: {{\n{answers}}})")
    });
}

#[test]
fn parse_limits_the_total_of_all_routes() {
    let route = "(0,0),".repeat(100_000);
    let actors = join_lines(21, |index| {
        format!(r#"(name: "{index}", at: (0, 0), idle: Patrol(route: [{route}])),"#)
    });
    let error = format::parse_level(&format_level(&format!("actors: [\n{actors}]"))).unwrap_err();
    assert!(error.message.contains("limit of 2000000 points in total"), "{error}");
    assert_eq!(error.position.unwrap().line, 22);
}

#[test]
fn to_ron_rejects_a_level_that_parse_would_reject() {
    let valid = parse_level_from_rows(".", r#"(name: "A", at: (0, 0))"#);
    let points = vec![Point::ZERO; 2_000_001];
    let mut long_route = valid.clone();
    long_route.actors[0].idle =
        Behaviour::Patrol { route: points.clone(), repeat: PatrolMode::Loop };
    let mut large_answer = valid.clone();
    large_answer.work.answers.insert(StepNumber::from_index(0), ChallengeSolution::Cells(points));
    let long_lesson = Level { lesson: vec![LessonStep::default(); 10_001], ..valid };
    for level in [long_route, large_answer, long_lesson] {
        assert!(format::to_ron(&level).unwrap_err().message.contains("more than the limit"));
    }
}

#[test]
fn parse_names_the_nesting_limit() {
    // With this extension, the parser looks ahead to the end of the text for the closing bracket.
    let prefix = "#![enable(unwrap_variant_newtypes)] (lesson: [(run: Tick(\n";
    let error = format::parse_level(&format!("{prefix}{}", "(".repeat(1000))).unwrap_err();
    assert!(error.message.contains("limit of 128"), "{error}");
    // Four brackets are open at the end of line 1.
    assert_eq!(error.position, Some(SourcePosition { line: 2, column: 129 - 4 }));
}

#[test]
fn error_message_abbreviates_a_huge_value_and_keeps_the_hint() {
    let value = "é".repeat(100_000);
    let format_actor =
        |field: &str| format_level(&format!(r#"actors: [(name: "A", at: (0, 0), {field})]"#));
    let error = format::parse_level(&format_actor(&format!(r#"colour: "{value}""#))).unwrap_err();
    assert!(error.message.len() < 2000 && error.message.ends_with("\"#ff8800\""));
    let level = format::parse_level(&format_actor(&format!(r#"chases: "{value}""#))).unwrap();
    let message = validation::check_runnable(&level).unwrap_err();
    assert!(message.len() < 2000 && message.ends_with("name one that is in the level"));
}

#[test]
fn check_limits_the_length_of_a_name() {
    let mut level =
        parse_level_from_rows(".", &format!(r#"(name: "{}", at: (0, 0))"#, "n".repeat(1024)));
    level.actors[0].name.push('n');
    assert!(validation::check_runnable(&level).unwrap_err().contains("limit of 1024 bytes"));
}

#[test]
fn check_counts_the_issues_past_its_limit_and_still_lists_errors() {
    let mut level =
        parse_level_from_rows(".#", r#"(name: "A", at: (0, 0)), (name: "B", at: (0, 0))"#);
    let route = vec![Point::X; MAX_LISTED_ISSUES + 7];
    level.actors[0].behaviour = Behaviour::Patrol { route, repeat: PatrolMode::Loop };
    level.actors[1].speed = -1.0;
    let issues = validation::find_issues(&level, Path::new("."));
    assert_eq!(issues.len(), 1 + MAX_LISTED_ISSUES + 1);
    assert!(issues[0].is_error() && !issues[1].is_error());
    assert!(issues.last().unwrap().message.starts_with("and 7 more"));
}

#[test]
fn check_limits_the_total_of_distinct_scripts() {
    let actors = join_lines(65, |index| format!(r#"(name: "{index}", at: (0, 0)),"#));
    let mut level = parse_level_from_rows(".", &actors);
    // 64 of these are exactly 4 MiB.
    let build_script =
        |index: usize| Behaviour::Script(format!("//{index:02}{}", " ".repeat(65_532)));
    for (index, actor) in level.actors.iter_mut().enumerate() {
        actor.behaviour = build_script(index % 64);
    }
    assert_eq!(validation::find_errors(&level), []);
    level.actors[64].behaviour = build_script(64);
    let errors = validation::find_errors(&level);
    assert_eq!(errors.len(), 1);
    assert!(errors[0].message.contains("limit of 4 MiB") && errors[0].actor_index() == Some(64));
}

#[test]
fn simulation_fails_on_the_tick_that_exceeds_the_bullet_limit() {
    let shooters = join_lines(50_000, |index| {
        format!(r#"(name: "{index}", at: (0, 0), chases: "T", gun: (every: 1, speed: 0.001)),"#)
    });
    let mut simulation = Simulation::new(parse_level_from_rows(
        "....",
        &format!(r#"{shooters} (name: "T", at: (3, 0))"#),
    ));
    assert_eq!(simulation.run_to_end(Some(100)), Outcome::Failed);
    // 20 ticks of 50,000 bullets reach the limit exactly.
    assert_eq!(simulation.world().tick, 21);
    assert!(simulation.build_summary().sentence.contains("limit of 1000000 bullets"));
}

#[test]
fn simulation_lets_every_uncaught_actor_on_an_exit_escape_simultaneously() {
    let prey = join_lines(1000, |index| {
        format!(r#"(name: "{index}", team: "T", at: ({}, 0), when_caught: Stay),"#, index % 2)
    });
    let simulation = Simulation::new(parse_level_from_rows(
        "EE",
        &format!(r#"{prey} (name: "C", at: (0, 0), chases: "T")"#),
    ));
    assert_eq!((simulation.world().catch_count, simulation.world().escape_count), (500, 500));
}

#[test]
fn run_finishes_a_tick_in_which_one_prey_leaves_as_another_passes() {
    // Halfway through tick 1, Leaving is at the touching distance and Passing is in (2, 2).
    let level = parse_level_from_rows(
        "..... ..... ..... ..... .....",
        r#"(name: "Chaser", at: (2, 2), chases: "T"),
           (name: "Leaving", team: "T", at: (2, 1.8), motion: Free, speed: 2, heading: 90,
               behaviour: Straight, when_caught: Stay),
           (name: "Passing", team: "T", at: (1, 2), speed: 2, behaviour: Straight,
               when_caught: Stay)"#,
    );
    let played = run_level(&level, 1);
    assert_eq!(played.outcome, Outcome::TimeUp);
    assert!(played.event_lines().contains(&"1: Chaser catches Passing".into()));
    assert_eq!(played.final_state("Passing").position, Point::new(3.0, 2.0));
}

#[test]
fn import_limits_the_parts_of_a_tiled_map() {
    let wrap_objects = |objects: String| format!("<objectgroup>{objects}</objectgroup>");
    let points = "0,0 ".repeat(2_000_001);
    for (body, expected) in [
        ("<layer/>".repeat(10_001), "layers than the limit of 10000"),
        (
            format!("<layer x='{}'/>", "0".repeat(4097)),
            "`x` is longer than the limit of 4096 bytes",
        ),
        (
            wrap_objects("<object name='exit' width='64' height='64'/>".repeat(4097)),
            "limit of 16777216 cells in total",
        ),
        ("<tileset/>".repeat(2001), "tilesets than the limit of 2000"),
        (wrap_objects("<object/>".repeat(100_001)), "objects than the limit of 100000"),
        (
            wrap_objects(format!("<object><polyline points='{points}'/></object>")),
            "limit of 2000000 route points",
        ),
    ] {
        let text = format!("<map width='64' height='64' tilewidth='1' tileheight='1'>{body}</map>");
        let directory = TempDirectory::with_file("a.tmx", text);
        let error = import_map(&directory.path("a.tmx"), &ImportOptions::default())
            .unwrap_err()
            .to_string();
        assert!(error.contains(expected), "{error}");
    }
}

/// Runs `chaselab SUBCOMMAND` on `text` with 2 GB of address space, and expects exit status 1.
#[cfg(target_os = "linux")]
#[track_caller]
pub fn assert_rejected_under_memory_cap(subcommand: &str, text: &str, expected: &str) {
    let directory = TempDirectory::with_file("a.ron", text);
    let script = r#"ulimit -v 2000000; exec "$0" "$1" a.ron 2>&1"#;
    let output = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_chaselab"), subcommand])
        .current_dir(directory.path(""))
        .output()
        .unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(stdout.contains(expected), "{stdout}");
    assert_eq!(output.status.code(), Some(1));
}

#[cfg(target_os = "linux")]
#[test]
fn cli_rejects_60_mib_of_any_list_under_a_memory_cap() {
    let route_prefix =
        r#"(map: ["."], actors: [(name: "A", at: (0, 0), behaviour: Patrol(route: ["#;
    for (subcommand, prefix, element, expected) in [
        ("check", "(actors: [", r#"(name:"A",at:(0,0)),"#, "limit of 100000 actors"),
        ("check", "(map: [", r#"".","#, "limit of 4096 × 4096"),
        ("check", "(lesson: [", "(),", "limit of 10000 lesson steps"),
        ("run", route_prefix, "(0,0),", "limit of 2000000 points"),
    ] {
        let text = format!("{prefix}{}", element.repeat((60 << 20) / element.len()));
        assert_rejected_under_memory_cap(subcommand, &text, expected);
    }
}
