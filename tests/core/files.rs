//! Loading and saving level files, and their limits.

use std::fs;

use chaselab::format::{self, SourceMap, files};
use chaselab::level::{Actor, Cell, Level, Map, Point};
use chaselab::timeline::Replay;
use chaselab::validation;

use crate::support::{
    TempDirectory, build_open_rows, load_builtin_level, parse_level, parse_level_from_rows,
};

fn load_level(directory: &TempDirectory, name: &str) -> Level {
    validation::load_file(&directory.path(name)).unwrap().level
}

#[test]
fn level_requires_only_map_and_actor_names_and_positions() {
    let minimal = parse_level(r#"(map: [".."], actors: [(name: "A", at: (1, 0))])"#);
    let explicit = parse_level(
        r#"Level(version: 1, name: "", notes: "", looks: {}, map: [".."],
           rules: (turns: Together, seed: 0, max_ticks: 10000),
           actors: [(name: "A", at: (1.0, 0.0), heading: 0, motion: Grid8, speed: 1, interval: 1.0,
               delay: 0, radius: 0.4, at_wall: Slide, behaviour: Still, view: 360, idle: Still,
               spacing: 0, when_caught: Remove)])"#,
    );
    assert_eq!(minimal, explicit);
    let expected = "Level(\n    version: 2,\n    map: [\n        \"..\",\n    ],\n    actors: [\n        (name: \"A\", at: (1, 0)),\n    ],\n)\n";
    assert_eq!(format::to_ron(&explicit).unwrap(), expected);
}

#[test]
fn load_accepts_bom_utf16_and_any_line_ending() {
    let text = format::builtin_levels::ALL[0].text.trim_end().replace('\n', "\r\n");
    let with_bom = format!("\u{feff}{text}");
    let utf16 = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let commented = format!("// A note\r\n{text} // and another");
    let cr_only = commented.replace('\n', "");
    for bytes in [with_bom.into_bytes(), utf16, commented.into_bytes(), cr_only.into_bytes()] {
        assert_eq!(
            load_level(&TempDirectory::with_file("a.ron", bytes), "a.ron"),
            load_builtin_level("shark")
        );
    }
}

#[test]
fn integer_fields_accept_decimal_point() {
    let replay = r#"Replay(version: 1, ticks: 5, input: [(5, (fire: true))], level: (
        rules: (seed: 5, max_ticks: 5), map: [".."],
        actors: [(name: "A", at: (0, 0), interval: 5, delay: 5, gun: (every: 5))],
        lesson: [
            (run: Tick(5), ask: Place(of: "A", tick: 5)),
            (ask: Aim(of: "A", tick: 5), challenge: (goal: Survive(who: "A", ticks: 5), change: Walls(5))),
            (ask: Gap(from: "A", to: "A", tick: 5), challenge: (goal: Catch(who: "A", by: 5), change: Erase(5))),
        ]))"#;
    let parse_replay = |text: &str| format::from_ron::<Replay>(text).unwrap().into_parts();
    assert_eq!(parse_replay(&replay.replace('5', "5.0")), parse_replay(replay));
}

#[test]
fn validation_warns_for_each_of_many_chasers_with_unreachable_target() {
    let mut level = crate::support::parse_level(r#"(map: [".#."])"#);
    level.actors.extend((0..100_000).map(|index| Actor {
        team: (index % 2 == 0).then(|| "Prey".into()),
        chases: (index % 2 == 1).then(|| "Prey".into()),
        // The first chaser starts in the same cell as the prey.
        ..Actor::new(
            index.to_string(),
            Point::X * if index % 2 == 0 || index == 1 { 0.0 } else { 2.0 },
        )
    }));
    let issues = validation::find_issues(&level, ".".as_ref());
    assert!(
        issues
            .iter()
            .filter_map(validation::ValidationIssue::actor_index)
            .eq((3..100_000).step_by(2))
    );
}

#[test]
fn load_rejects_other_encoding_with_source_position() {
    let directory = TempDirectory::with_file("a.ron", b"Level(\nname: \"caf\xe9\", map: [\".\"])");
    let error = validation::load_file(&directory.path("a.ron")).err().unwrap().to_string();
    assert!(error.contains("a.ron:2:11: ") && error.contains("UTF-8"), "{error}");
}

#[test]
fn has_comments_ignores_slashes_in_strings() {
    assert!(SourceMap::has_comments("Level(map: [\".\"]) // mine"));
    assert!(SourceMap::has_comments("Level(/* mine */ map: [\".\"])"));
    assert!(!SourceMap::has_comments(r##"Level(name: "a \" // b", notes: r#"" /* c"#)"##));
}

#[test]
fn missing_or_unknown_image_is_reported_and_preserved_on_save() {
    let level = parse_level_from_rows(
        "..",
        r#"(name: "A", at: (0, 0), look: "art/eel.png"), (name: "B", at: (1, 0), look: "eel")"#,
    );
    let directory = TempDirectory::new();
    let issues = validation::find_issues(&level, &directory.path(""));
    assert!(issues.len() == 2 && !issues.iter().any(validation::ValidationIssue::is_error));
    assert!(issues[0].message.contains("art/eel.png") && issues[1].message.contains("\"eel\""));
    files::save_level(&directory.path("a.ron"), &level).unwrap();
    assert_eq!(load_level(&directory, "a.ron"), level);
}

#[test]
fn save_preserves_non_ascii_names() {
    let directory = TempDirectory::new();
    let level = parse_level_from_rows(".", r#"(name: "鲨鱼", at: (0, 0))"#);
    files::save_level(&directory.path("Уровень ø.ron"), &level).unwrap();
    assert!(directory.read_file("Уровень ø.ron").contains("\"鲨鱼\""));
    assert_eq!(load_level(&directory, "Уровень ø.ron"), level);
}

#[test]
fn save_replaces_file_and_leaves_no_temporary_file() {
    let directory = TempDirectory::with_file("a.ron", "old");
    for file in ["maze", "shark"] {
        files::save_level(&directory.path("a.ron"), &load_builtin_level(file)).unwrap();
    }
    assert_eq!(directory.read_file("a.ron"), format::builtin_levels::ALL[0].text);
    assert_eq!(directory.list_files(), ["a.ron"]);
}

#[test]
fn failed_save_reports_cause_and_preserves_existing_file() {
    let directory = TempDirectory::with_file("a.ron", "old");
    let save_error = |name, level: &Level| {
        files::save_level(&directory.path(name), level).unwrap_err().to_string()
    };
    let oversized = Level { notes: "x".repeat(65 << 20), ..load_builtin_level("shark") };
    assert!(save_error("a.ron", &oversized).contains("64 MiB"));
    assert!(
        save_error("nowhere/a.ron", &load_builtin_level("shark"))
            .contains("directory does not exist")
    );

    let mut permissions = fs::metadata(directory.path("a.ron")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(directory.path("a.ron"), permissions).unwrap();
    assert!(save_error("a.ron", &load_builtin_level("shark")).contains("read-only"));
    assert_eq!(
        (directory.read_file("a.ron"), directory.list_files()),
        ("old".into(), vec!["a.ron".into()])
    );
}

#[cfg(unix)]
#[test]
fn save_preserves_permissions_and_follows_symbolic_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = TempDirectory::with_file("real.ron", "old");
    let mode_of = |name| fs::metadata(directory.path(name)).unwrap().permissions().mode() & 0o777;
    let default_mode = mode_of("real.ron");
    fs::set_permissions(directory.path("real.ron"), PermissionsExt::from_mode(0o640)).unwrap();
    for (link, target) in [("link.ron", "real.ron"), ("dangling.ron", "new.ron")] {
        symlink(target, directory.path(link)).unwrap();
        files::save_level(&directory.path(link), &load_builtin_level("shark")).unwrap();
        assert!(directory.path(link).is_symlink());
        assert_eq!(load_level(&directory, target), load_builtin_level("shark"));
    }
    assert_eq!((mode_of("real.ron"), mode_of("new.ron")), (0o640, default_mode));
}

#[test]
fn parse_accepts_map_size_up_to_limit() {
    let parse = |width, height| {
        let rows = build_open_rows(width, height);
        format::parse_level(&format!("(map: {:?})", rows.split_whitespace().collect::<Vec<_>>()))
    };
    assert_eq!(parse(4096, 1).unwrap().map.size(), Cell::new(4096, 1));
    assert_eq!(parse(1, 4096).unwrap().map.size(), Cell::new(1, 4096));
    for too_large in [parse(4097, 1), parse(1, 4097)] {
        assert!(too_large.unwrap_err().message.contains("limit of 4096 × 4096"));
    }
}

#[test]
fn parse_stops_at_first_actor_over_limit() {
    let text = format!(
        "(map: [\".\"], actors: [\n{} never read",
        "(name: \"A\", at: (0, 0)),\n".repeat(100_001)
    );
    let error = format::parse_level(&text).unwrap_err();
    assert!(error.message.contains("limit of 100000 actors"), "{error}");
    assert_eq!(error.position.unwrap().line, 100_002);
}

#[test]
fn validation_rejects_actor_count_over_limit() {
    let mut level = Level::new(Map::new(Cell::ONE));
    level.actors.extend((0..100_000).map(|index| Actor::new(index.to_string(), Point::ZERO)));
    assert_eq!(validation::find_errors(&level), []);
    level.actors.push_back(Actor::new("One more", Point::ZERO));
    assert!(validation::find_errors(&level)[0].message.contains("limit of 100000"));
}

#[test]
fn load_rejects_oversized_file_without_reading_it() {
    let directory = TempDirectory::new();
    fs::File::create(directory.path("a.ron")).unwrap().set_len((64 << 20) + 1).unwrap();
    let error = validation::load_file(&directory.path("a.ron")).err().unwrap();
    assert!(error.message.contains("limit of 64 MiB"), "{error}");
}

/// A file size limit (`ulimit -f`) simulates a disk that becomes full during a write.
#[cfg(unix)]
#[test]
fn save_on_full_disk_preserves_existing_file() {
    let directory = TempDirectory::with_file("a.ron", "old");
    directory.write_file("map.txt", format!("{}\n", ".#".repeat(100)).repeat(200));
    let mut command = std::process::Command::new("sh");
    let script = r#"trap '' XFSZ; ulimit -f 8; exec "$0" import map.txt -o a.ron --force"#;
    command.args(["-c", script, env!("CARGO_BIN_EXE_chaselab")]).current_dir(directory.path(""));
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && stderr.contains("a.ron: cannot write"), "{stderr}");
    assert_eq!(directory.read_file("a.ron"), "old");
    assert_eq!(directory.list_files(), ["a.ron", "map.txt"]);
}
