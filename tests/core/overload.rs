//! Limits on simulations, replays, the clipboard and lesson validation.

use std::path::Path;

use chaselab::editor::Clip;
use chaselab::level::Level;
use chaselab::timeline::{Outcome, Replay, Simulation};
use chaselab::{format, validation};

use crate::support::{TempDirectory, parse_level, parse_level_from_rows};

fn format_actors(prefix: &str, count: usize, fields: &str) -> String {
    (0..count).map(|index| format!("(name: \"{prefix}{index}\", {fields}),\n")).collect()
}

/// Returns the text of a level with `count` chasers in (0, 0), and `count` prey with `prey_fields`.
fn format_stacks(count: usize, prey_fields: &str) -> String {
    let chasers = format_actors("C", count, r#"at: (0, 0), chases: "T""#);
    let prey = format_actors("P", count, &format!(r#"team: "T", {prey_fields}"#));
    format!(r#"(map: ["..."], actors: [{chasers}{prey}])"#)
}

#[cfg(target_os = "linux")]
#[test]
fn cli_rejects_too_many_contacts_under_a_memory_cap() {
    for count in [5000, 50_000] {
        let text = format_stacks(count, "at: (0, 0)");
        crate::limits::assert_rejected_under_memory_cap("run", &text, "limit of 4000000 contacts");
    }
}

#[test]
fn simulation_counts_every_pair_of_two_stacks_below_the_contact_limit() {
    let mut simulation = Simulation::new(parse_level(&format_stacks(
        100,
        "at: (2, 0), heading: 180, behaviour: Straight",
    )));
    assert_eq!(simulation.run_to_end(None), Outcome::Caught);
    assert_eq!((simulation.world().tick, simulation.world().catch_count), (2, 100 * 100));
}

#[test]
fn run_json_limits_its_explanations() {
    let directory =
        TempDirectory::with_file("a.ron", r#"(map: ["."], actors: [(name: "A", at: (0, 0))])"#);
    let output =
        directory.run_chaselab(&["run", "a.ron", "--json", "--explain", "A", "--ticks", "200001"]);
    assert!(output.stderr.contains("explanations than the limit of 200000"), "{}", output.stderr);
    assert_eq!((output.exit_code, output.stdout.as_str()), (Some(1), ""));
}

#[test]
fn scripts_share_one_memory_limit() {
    let script = "let a = [0]; for i in 0..10 { a = a + a } memory.a = a;";
    let run_scripts = |count| {
        let fields = format!("at: (0, 0), behaviour: Script({script:?})");
        let mut simulation =
            Simulation::new(parse_level_from_rows(".", &format_actors("A", count, &fields)));
        (simulation.run_to_end(Some(1)), simulation.build_summary().sentence)
    };
    assert_eq!(run_scripts(2).0, Outcome::TimeUp);
    let (outcome, sentence) = run_scripts(16_384);
    assert_eq!(outcome, Outcome::Failed);
    assert!(sentence.contains("limit of 16384 bytes for each of 16384"), "{sentence}");
}

#[test]
fn replay_limits_its_input_entries() {
    let text = format!("Replay(input: [{}", "(1,()),".repeat(2_000_001));
    let error = format::from_ron::<Replay>(&text).unwrap_err();
    assert!(error.message.contains("limit of 2000000 input entries"), "{error}");
}

#[test]
fn clipboard_limits_its_actors() {
    let text = format!("Clip(actors: [{}", format_actors("A", 100_001, "at: (0, 0)"));
    let error = format::from_ron::<Clip>(&text).unwrap_err();
    assert!(error.message.contains("limit of 100000 actors"), "{error}");
}

#[test]
fn check_names_the_challenges_that_it_skips_in_a_huge_level() {
    let step = r#"(challenge: (goal: Survive(who: "P0", ticks: 5), change: Walls(1))),"#;
    let lesson = format::from_ron(&format!("[{}]", step.repeat(1005))).unwrap();
    let level = Level { lesson, ..parse_level(&format_stacks(1000, "at: (2, 0)")) };
    // 1,000 steps of 2,000 actors reach the limit exactly, and the next one passes it.
    let issues = validation::find_issues(&level, Path::new("."));
    assert_eq!(issues.len(), 4);
    assert!(issues[0].message.starts_with("lesson step 1002: the challenge is not checked"));
}

#[test]
fn import_limits_the_levels_and_tags_of_an_ldtk_file() {
    let levels = vec![r#"{"identifier": "L"}"#; 10_001].join(",");
    let tags = vec![r#""""#; 1_000_001].join(",");
    let tagged_level = format!(
        r#"{{"identifier": "L", "layerInstances": [{{"__identifier": "E", "__type": "Entities",
        "__cWid": 1, "__cHei": 1, "__gridSize": 1, "entityInstances": [
        {{"__identifier": "A", "__grid": [0, 0], "px": [0, 0], "__tags": [{tags}]}}]}}]}}"#
    );
    for (levels, expected) in
        [(levels, "limit of 10000 levels"), (tagged_level, "limit of 1000000 tags")]
    {
        let directory = TempDirectory::with_file("a.ldtk", format!(r#"{{"levels": [{levels}]}}"#));
        let output = directory.run_chaselab(&["import", "a.ldtk", "-o", "a.ron"]);
        assert!(output.stderr.contains(expected), "{}", output.stderr);
    }
}

#[test]
fn rasterise_limits_the_expansion_of_text_and_use_elements() {
    let path = format!(r#"<path id="a" d="M0 0{}"/>"#, "L1 1 9 2".repeat(10_000));
    let copies = r##"<use href="#a"/>"##.repeat(1000);
    for body in [format!("<text>{}</text>", "M".repeat(40_000)), path + copies.as_str()] {
        let svg =
            format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">{body}</svg>"#);
        let error = format::image_loader::rasterise_svg(&svg, 16).unwrap_err();
        assert!(error.message.contains("expand to over the limit of 64 MiB"), "{error}");
    }
}
