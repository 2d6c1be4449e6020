//! The formats that have no layers.

use std::io::Cursor;
use std::path::Path;

use chaselab::format::import::is_importable;
use chaselab::level::{Behaviour, GhostKind, MovementModel};
use image::{ImageFormat, Rgba, RgbaImage};

use super::*;

const MOVING_AI: &str = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n";
const LAYOUT: &str = "%%%%%%%\n%.3 G2%\n%P%o.4%\n%%%%%%%\n";

#[test]
fn moving_ai_terrain_is_floor_or_wall() {
    for text in [MOVING_AI.to_owned(), MOVING_AI.replace('\n', " \r\n\r\n")] {
        let level = import_file("Cave.MAP", text).level;
        assert_eq!(
            (level.name.as_str(), list_rows(&level)),
            ("Cave", vec!["...#".into(), "###.".into()])
        );
    }
}

#[test]
fn invalid_moving_ai_map_is_rejected_with_source_position() {
    let error_after_replacing =
        |from, to| expect_import_error("a.map", MOVING_AI.replace(from, to));
    assert_contains_all(&error_after_replacing("TW", "T?"), &[":6:3:", "'?'"]);
    assert_contains_all(&error_after_replacing("TW", "T"), &[":6:4:", "3 cells", "4 wide"]);
    assert_contains_all(&error_after_replacing("height 2", "height 3"), &["height of 3", "2 rows"]);
    assert_contains_all(&error_after_replacing("width 4", "width 4097"), &["limit of 4096"]);
    assert_contains_all(&error_after_replacing("width 4", "width four"), &[":3:1:", "`width N`"]);
}

#[test]
fn pacman_layout_imports_player_and_ghosts_in_order() {
    let ImportResult { level, warnings } = import_file("a.lay", LAYOUT);
    assert_eq!(list_rows(&level), ["#######", "#.....#", "#.#...#", "#######"]);
    assert_eq!(
        list_actor_cells(&level),
        [("Pac-Man", 1, 2), ("Blinky", 4, 1), ("Pinky", 5, 1), ("Inky", 2, 1), ("Clyde", 5, 2)]
    );
    assert_eq!(find_actor(&level, "Pac-Man").behaviour, Behaviour::Keys);
    let inky = find_actor(&level, "Inky");
    assert_eq!(inky.behaviour, Behaviour::Ghost(GhostKind::Inky));
    assert_eq!((inky.chases.as_deref(), inky.motion), (Some("Pac-Man"), MovementModel::Grid4));
    assert_eq!(warnings, ["2 × dot: now plain floor", "1 × capsule: now plain floor"]);
}

#[test]
fn ghosts_without_target_wander_and_have_unique_names() {
    let level = import_file("a.lay", "%GGGGG%").level;
    assert_eq!(find_actor(&level, "Blinky 2").behaviour, Behaviour::Wander);
}

#[test]
fn text_grid_imports_identically_in_every_notation() {
    for text in [
        "#..#\n.#.#\n",
        "X  X\r\n X X\r\n\r\n",
        "\u{feff}1001\r0101",
        "█..█\n.█.█",
        "%..%\n.%.%",
        "1 0 0 1\n0 1 0 1",
        "# . . #\n. # . #",
        "12  0  0  7\n 0  3  0  1",
        "1,0,0,1,\n0,1,0,1\n",
        "1,0,0,1\n \n0,1,0,1\n,,,\n",
        "#..#\t\n.#.#",
        "0,-1,-1,5\n-1,0,-1,0\n",
        "1.0;0.0;0.0;1.0\n0.0;1.0;0.0;1.0",
        "\"x\",,,\"x\"\n,\"x\",,\"x\"",
        "x\t\t\tx\n\tx\t\tx",
    ] {
        assert_eq!(list_rows(&import_file("a.txt", text).level), ["#..#", ".#.#"], "{text:?}");
    }
    assert_eq!(list_rows(&import_file("a.tsv", "\t\t\nx\t\t").level), ["...", "#.."]);
}

#[test]
fn empty_csv_field_is_floor_and_dropped_row_is_reported() {
    for (text, expected) in [
        ("10,10,10\n,,\n10,10,10", ["###", "...", "###"]),
        ("-12,20,1\n,,\n1,1,1", ["###", "...", "###"]),
        ("#,#,#\n#,0,\n#,#,#", ["###", "#..", "###"]),
        ("-10,0,1\n0,0,0\n1,1,1", ["#.#", "...", "###"]),
    ] {
        let ImportResult { level, warnings } = import_file("a.csv", text);
        assert_eq!(
            (list_rows(&level), warnings.len()),
            (expected.map(String::from).into(), 0),
            "{text}"
        );
    }
    let ImportResult { level, warnings } = import_file("a.csv", "1,0\n,\n0,1");
    assert_eq!(list_rows(&level), ["#.", ".#"]);
    assert_contains_all(&warnings[0], &["empty fields", "line 2"]);
}

#[test]
fn text_grid_letters_become_actors_and_exits() {
    let ImportResult { level, warnings } = import_file("a.txt", "P.C#\nP%E");
    assert_eq!(list_rows(&level), ["...#", ".%E."]);
    let behaviours: Vec<_> = level.actors.iter().map(|actor| actor.behaviour.clone()).collect();
    assert_eq!(behaviours, [Behaviour::Keys, Behaviour::Evade, Behaviour::ShortestPath]);
    assert_eq!(find_actor(&level, "Chaser").chases, find_actor(&level, "Player 2").team);
    assert_contains_all(&warnings[0], &["short rows", "line 2"]);
    assert_eq!(list_rows(&import_file("a.txt", "S#G").level), [".#E"]);
}

#[test]
fn non_grid_text_is_rejected() {
    assert_contains_all(&expect_import_error("a.txt", "##\n#q"), &[":2:2:", "'q'", "for wall"]);
    assert_contains_all(&expect_import_error("a.csv", "name,age\n1,2"), &[":1:1:", "\"name\""]);
    assert_contains_all(&expect_import_error("a.csv", "1,0,1\n1,0"), &[":2:", "2 cells"]);
    assert_contains_all(&expect_import_error("a.txt", "\n\n"), &["no cells"]);
    assert_contains_all(&expect_import_error("a.txt", "#\n".repeat(4097)), &["limit of 4096"]);
    assert_contains_all(&expect_import_error("a.docx", "#"), &[".tmx"]);
}

fn encode_png(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn dark_pixels_are_wall_and_transparent_pixels_floor() {
    let pixels = [[0, 0, 0, 255], [255; 4], [0; 4], [0, 0, 255, 255], [255, 255, 0, 255]];
    let image = RgbaImage::from_fn(5, 1, |x, _| Rgba(pixels[x as usize]));
    assert_eq!(list_rows(&import_file("a.png", encode_png(&image)).level), ["#..#."]);
}

#[test]
fn upscaled_image_imports_one_cell_per_block() {
    let pixel_at =
        |x, y| if (x / 100 + y / 100) % 2 == 0 { Rgba([0, 0, 0, 255]) } else { Rgba([255; 4]) };
    let ImportResult { level, warnings } =
        import_file("a.png", encode_png(&RgbaImage::from_fn(300, 200, pixel_at)));
    assert_eq!(list_rows(&level), ["#.#", ".#."]);
    assert_contains_all(&warnings[0], &["100 × 100"]);
}

#[test]
fn level_file_is_not_importable() {
    assert!(is_importable(Path::new("A.TMX")) && !is_importable(Path::new("a.ron")));
}

#[test]
fn plain_formats_handle_corruption() {
    assert_handles_corruption("a.map", MOVING_AI);
    assert_handles_corruption("a.lay", LAYOUT);
    assert_handles_corruption("a.csv", "1,0,P\n0,1,C\n");
}
