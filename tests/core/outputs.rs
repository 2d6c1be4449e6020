//! What an output may replace, and which images an export may include.

use std::fs;

use image::{Rgba, RgbaImage};

use crate::support::{ProcessOutput, TempDirectory};

const SHARK: &str = include_str!("../../levels/shark.ron");
const REPLAY: &str = include_str!("../data/replays/stealth-v1.ron");
const GRID: &str = "#####\n#P.C#\n#####\n";
const RED: Rgba<u8> = Rgba([250, 0, 0, 255]);

/// Every subcommand that writes a file, without its output path, and an extension that it accepts.
const WRITERS: [(&str, &str); 4] = [
    ("run a.ron --trace", "csv"),
    ("sweep a.ron --seeds 1 -o", "csv"),
    ("export a.ron -o", "csv"),
    ("import g.txt -o", "ron"),
];

fn create_directory() -> TempDirectory {
    let directory = TempDirectory::with_file("a.ron", SHARK);
    directory.write_file("g.txt", GRID);
    directory
}

fn run_line(directory: &TempDirectory, line: &str) -> ProcessOutput {
    directory.run_chaselab(&line.split(' ').collect::<Vec<_>>())
}

#[track_caller]
fn assert_rejected(directory: &TempDirectory, line: &str, file: &str, expected_message: &str) {
    let read_state = || (fs::read(directory.path(file)).ok(), directory.list_files());
    let before = read_state();
    let output = run_line(directory, line);
    assert_eq!(output.exit_code, Some(1), "{line}: {output:?}");
    assert!(
        output.stdout.is_empty() && output.stderr.contains(expected_message),
        "{line}: {output:?}"
    );
    assert_eq!(read_state(), before, "{line}");
}

fn write_image(directory: &TempDirectory, name: &str) {
    RgbaImage::from_pixel(4, 4, RED).save(directory.path(name)).unwrap();
}

#[test]
fn output_replaces_a_level_replay_or_map_only_with_force() {
    let utf16: Vec<u8> =
        format!("\u{feff}{SHARK}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let commented = format!("\u{feff}// {}\n/* <svg */ {SHARK}", "notes ".repeat(50_000));
    let map = "another tool's map";
    let cases: [(&[u8], &str); 17] = [
        (SHARK.as_bytes(), "a level"),
        (commented.as_bytes(), "a level"),
        (&utf16, "a level"),
        (&SHARK.as_bytes()[..20], "a level"),
        (&SHARK.as_bytes()[6..], "a level"),
        (b"(name: \"caf\xe9\", map: [\"..\"])", "a level"),
        (REPLAY.as_bytes(), "a replay"),
        (GRID.as_bytes(), map),
        (b"1,1,1\n1,0,1\n1,1,1\n", map),
        (b",0,1\n0,1.0e+00,0\n", map),
        (b"o---o---o\n|   |   |\no---o---o\n", map),
        (b"%%%%%\n%P.G%\n%%%%%\n", map),
        (b"type octile\nheight 1\nwidth 2\nmap\n.@\n", map),
        (b"<?xml version='1.0'?>\n<map width='2' height='1'><layer", map),
        (b"<tileset name='walls'/>", map),
        (br#"{"height": 1, "layers": [], "type": "map"}"#, map),
        (br#"{"levels": [{"identifier": "Cave", "layerInstances": null}]}"#, map),
    ];
    let directory = create_directory();
    for (contents, expected_kind) in cases {
        for (command, extension) in WRITERS {
            let file = format!("b.{extension}");
            let line = format!("{command} {file}");
            directory.write_file(&file, contents);
            assert_rejected(&directory, &line, &file, &format!("{expected_kind}; "));
            run_line(&directory, &format!("{line} --force")).expect_success();
            assert_ne!(fs::read(directory.path(&file)).unwrap(), contents);
        }
    }
}

#[test]
fn output_guard_falls_back_on_the_extension_of_an_unrecognisable_file() {
    let directory = create_directory();
    for file in ["b.ron", "b.TMX", "b.ldtk"] {
        directory.write_file(file, "<<<<<<< HEAD\nnothing that parses");
        let line = format!("run a.ron --trace {file}");
        assert_rejected(&directory, &line, file, "--force");
        run_line(&directory, &format!("{line} --force")).expect_success();
        assert!(directory.read_file(file).starts_with("tick,actor"));
    }
}

#[test]
fn output_replaces_an_earlier_table_or_image_without_force() {
    let directory = create_directory();
    for contents in ["", "some notes", "x,y\n1,0\n0,1\n1,1\n"] {
        directory.write_file("t.csv", contents);
        run_line(&directory, "run a.ron --trace t.csv").expect_success();
    }
    // Rows of this actor's trace are nearly all digits, like a grid's.
    directory.write_file(
        "n.ron",
        r#"(map: [".."], actors: [(name: "1", at: (0.123456789012345, 0), motion: Free)])"#,
    );
    for line in [
        "run n.ron --trace t.csv",
        "sweep a.ron --vary Shark.at=all -o t.csv",
        "export a.ron -o t.csv",
        "export a.ron --size 64 -o p.png",
        "export a.ron --size 64 -o p.svg",
        "export a.ron --size 64 --tick 1 -o p.gif",
    ] {
        for _ in 0..2 {
            run_line(&directory, line).expect_success();
        }
    }
}

#[cfg(unix)]
#[test]
fn output_guard_follows_links_to_inputs_and_levels() {
    for (command, extension) in WRITERS {
        let directory = create_directory();
        directory.write_file("other.ron", SHARK);
        let input = command.split(' ').nth(1).unwrap();
        for (target, flag, expected) in
            [(input, " --force", "the input"), ("other.ron", "", "a level")]
        {
            let [hard_link, symlink] =
                ["hard", "soft"].map(|kind| format!("{kind}-{target}.{extension}"));
            fs::hard_link(directory.path(target), directory.path(&hard_link)).unwrap();
            std::os::unix::fs::symlink(target, directory.path(&symlink)).unwrap();
            for output in [hard_link, symlink, format!("./{target}")] {
                assert_rejected(&directory, &format!("{command} {output}{flag}"), target, expected);
            }
        }
    }
}

#[test]
fn output_never_replaces_an_image_of_the_level() {
    let text = SHARK.replace("\"shark\"", "\"shark.png\"").replace("\"reef\"", "\"missing.png\"");
    let directory = TempDirectory::with_file("a.ron", text);
    write_image(&directory, "shark.png");
    fs::hard_link(directory.path("shark.png"), directory.path("link.png")).unwrap();
    for (command, _) in &WRITERS[..3] {
        for output in ["shark.png", "link.png", "missing.png"] {
            let line = format!("{command} {output} --force");
            assert_rejected(&directory, &line, "shark.png", "an image that the level uses");
        }
    }
}

#[test]
fn import_never_replaces_a_tileset_template_or_external_level() {
    let directory = TempDirectory::with_file(
        "a.tmx",
        "<map version='1.10' orientation='orthogonal' width='2' height='1' tilewidth='8' tileheight='8'>\
         <tileset firstgid='1' source='tiles.tsx'/><objectgroup><object id='1' template='guard.tx' x='4' y='4'/>\
         </objectgroup></map>",
    );
    directory.write_file("tiles.tsx", "<tileset name='t' tilewidth='8' tileheight='8'/>");
    directory.write_file("guard.tx", "<template><object name='Guard'/></template>");
    directory.write_file("a.ldtk", r#"{"levels": [{"identifier": "A", "layerInstances": null, "externalRelPath": "A.ldtkl"}]}"#);
    directory.write_file(
        "A.ldtkl",
        r#"{"identifier": "A", "layerInstances": [{"__identifier": "Walls", "__type": "IntGrid",
            "__cWid": 2, "__cHei": 1, "__gridSize": 8, "intGridCsv": [1, 0]}]}"#,
    );
    for (map, referenced_file) in
        [("a.tmx", "tiles.tsx"), ("a.tmx", "guard.tx"), ("a.ldtk", "A.ldtkl")]
    {
        let link = format!("{referenced_file}.ron");
        fs::hard_link(directory.path(referenced_file), directory.path(&link)).unwrap();
        for output in [referenced_file, &link] {
            let line = format!("import {map} -o {output} --force");
            assert_rejected(&directory, &line, referenced_file, "the input");
        }
        run_line(&directory, &format!("import {map} -o new.ron --force")).expect_success();
    }
}

#[test]
fn output_extension_that_names_another_format_is_rejected() {
    let directory = create_directory();
    for line in [
        "import g.txt -o b.json",
        "import g.txt -o b.tmx --force",
        "import g.txt -o b.level",
        "run a.ron --trace b.json",
        "run a.ron --trace b.ron",
        "sweep a.ron --seeds 1 -o b.XLSX",
        "sweep a.ron --seeds 1 -o b.tsv --force",
    ] {
        let output = run_line(&directory, line);
        assert!(
            output.exit_code == Some(2) && output.stderr.contains("end the name with"),
            "{output:?}"
        );
        assert_eq!(directory.list_files(), ["a.ron", "g.txt"]);
    }
    for line in ["import g.txt -o b.RON", "run a.ron --trace b.txt", "run a.ron --trace trace"] {
        run_line(&directory, line).expect_success();
    }
}

#[cfg(unix)]
#[test]
fn output_to_a_pipe_is_not_read_by_the_guard() {
    let output = run_line(&create_directory(), "run a.ron --ticks 0 --trace /dev/stdout");
    assert!(output.expect_success().starts_with("tick,actor"));
}

/// Creates `class/a.ron` with the result of `appearance` as its background, and an image outside
/// `class`.
fn create_class_directory(appearance: impl Fn(&TempDirectory) -> String) -> TempDirectory {
    let directory = TempDirectory::new();
    for name in ["class", "class/art", "class-private"] {
        fs::create_dir(directory.path(name)).unwrap();
    }
    write_image(&directory, "class-private/photo.png");
    write_image(&directory, "class/art/own.png");
    let text = format!(
        r#"(looks: {{"background": {:?}}}, map: ["..."], actors: [(name: "A", at: (0, 0))])"#,
        appearance(&directory)
    );
    directory.write_file("class/a.ron", text);
    directory
}

fn export_shows_image(directory: &TempDirectory, flags: &str) -> bool {
    run_line(directory, &format!("export class/a.ron --tick 0 --size 128 -o out.png{flags}"))
        .expect_success();
    image::open(directory.path("out.png")).unwrap().into_rgba8().pixels().any(|pixel| *pixel == RED)
}

#[track_caller]
fn assert_needs_external_images(directory: &TempDirectory) {
    for file in ["out.png", "out.svg", "out.gif"] {
        let line = format!("export class/a.ron --tick 0 --force -o {file}");
        assert_rejected(directory, &line, file, "photo.png");
    }
    run_line(directory, "export class/a.ron --tick 0 -o out.csv").expect_success();
    assert!(export_shows_image(directory, " --external-images"));
}

#[test]
fn export_includes_an_external_image_only_with_the_flag() {
    for appearance in ["../class-private/photo.png", "art/../../class-private/photo.png"] {
        assert_needs_external_images(&create_class_directory(|_| appearance.into()));
    }
    assert_needs_external_images(&create_class_directory(|directory| {
        directory.path("class-private/photo.png").display().to_string()
    }));

    let directory = create_class_directory(|_| "../class-private/photo.png".into());
    let text =
        r#"(map: ["..."], actors: [(name: "A", at: (0, 0), look: "../class-private/photo.png")])"#;
    directory.write_file("class/a.ron", text);
    assert_needs_external_images(&directory);
}

#[cfg(unix)]
#[test]
fn export_treats_a_symbolic_link_out_of_the_directory_as_external() {
    for (appearance, link, target) in [
        ("link.png", "class/link.png", "../class-private/photo.png"),
        ("link/photo.png", "class/link", "../class-private"),
    ] {
        let directory = create_class_directory(|_| appearance.into());
        std::os::unix::fs::symlink(target, directory.path(link)).unwrap();
        assert_needs_external_images(&directory);
    }
}

#[test]
fn export_needs_no_flag_for_an_internal_or_missing_image() {
    for (appearance, expected) in
        [("art/own.png", true), ("../class/art/own.png", true), ("../gone.png", false)]
    {
        assert_eq!(
            export_shows_image(&create_class_directory(|_| appearance.into()), ""),
            expected
        );
    }
}

#[test]
fn export_never_includes_an_image_that_an_svg_refers_to() {
    let directory = create_class_directory(|_| "art/frame.svg".into());
    let photo = directory.path("class-private/photo.png");
    let svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 4">
           <filter id="f"><feImage href="{0}"/></filter><rect width="4" height="4" filter="url(#f)"/>
           <image href="{0}" width="4" height="4"/>
           <image href="../../class-private/photo.png" width="4" height="4"/></svg>"#,
        photo.display()
    );
    directory.write_file("class/art/frame.svg", svg);
    assert!(!export_shows_image(&directory, ""));
    run_line(&directory, "export class/a.ron --tick 0 -o out.svg").expect_success();
    assert!(!directory.read_file("out.svg").contains("photo"));
}
