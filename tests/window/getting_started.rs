//! A new user's first workflow, by mouse and by keyboard alone.

use chaselab::level::{Cell, Point, Tile};
use egui::{Key, Modifiers};

use crate::driver::{CTRL, GuiDriver, TempDirectory};

#[test]
fn app_opens_shark_chase_and_previews_its_result() {
    let gui = GuiDriver::new();
    gui.assert_text("Shark catches Nemo at tick 31");
    assert_eq!(gui.tick(), 0);
    assert!(!gui.app().is_modified());
}

#[test]
fn new_level_is_drawn_played_saved_and_reopened() {
    let mut gui = GuiDriver::with_blank_level();
    gui.click_control("Brush");
    gui.drag_between_cells((9, 3), (9, 11));
    gui.click_control("Place a target");
    gui.click_cell((17, 7));
    gui.click_control("Place a path finder");
    gui.click_cell((2, 7));
    gui.set_field("Speed", "2");
    gui.set_field("Interval", "3");
    let chaser = gui.find_actor("Path finder");
    assert_eq!((chaser.speed, chaser.interval), (2.0, 3));
    assert_eq!(chaser.chases.as_deref(), Some("Target"));
    let walls: Vec<Cell> = gui.level().map.find_cells(Tile::Wall).collect();
    assert_eq!(walls, (3..=11).map(|y| Cell::new(9, y)).collect::<Vec<_>>());
    assert_eq!(gui.title, "Untitled • – Chaselab");
    let drawn_level = gui.level().clone();

    gui.click_control("Play");
    gui.wait_until("it plays", |gui| gui.tick() >= 4);
    gui.click_control("Pause");
    let paused_tick = gui.tick();
    gui.advance_clock(0.5);
    assert_eq!(gui.tick(), paused_tick);
    gui.click_control("Step");
    assert_eq!(gui.tick(), paused_tick + 1);
    gui.click_control("Play");
    gui.wait_until("it ends", |gui| gui.snapshot().is_over);
    // The path around the wall is 15 steps, one per column, so the chaser arrives on its eighth
    // move.
    assert_eq!((gui.tick(), gui.actor_position("Path finder")), (22, Point::new(17.0, 7.0)));
    gui.assert_text("Path finder catches Target at tick 22");
    assert_eq!(*gui.level(), drawn_level);

    let directory = TempDirectory::new();
    gui.press_shortcut(CTRL, Key::S);
    gui.choose_file(&directory.path("first"));
    assert_eq!(gui.title, "first – Chaselab");
    assert_eq!(directory.run_chaselab(&["run", "first.ron", "--json"]).parse_json()["ticks"], 22);

    gui.run_command("New");
    assert!(gui.level().actors.is_empty());
    gui.click_control("File");
    gui.click_control("Open recent");
    gui.click_control("first.ron");
    assert_eq!(*gui.level(), drawn_level);
}

#[test]
fn keyboard_alone_draws_plays_and_saves_a_level() {
    use Key::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Enter};
    let mut gui = GuiDriver::with_blank_level();
    // The first arrow key shows the cursor, which is clamped to the map's edges.
    (0..5).for_each(|_| gui.press_shortcut(Modifiers::SHIFT, ArrowLeft));
    (0..5).for_each(|_| gui.press_shortcut(Modifiers::SHIFT, ArrowUp));
    gui.assert_text("cell (0, 0)");
    gui.press_keys([Key::Num1, Enter, ArrowDown, Key::L, Enter, ArrowRight, ArrowRight, Enter]);
    assert_eq!(gui.level().map.format_row(1), "###.................");
    gui.press_keys([ArrowUp, ArrowRight, Key::Num5, Enter]);
    gui.press_keys([Key::V, ArrowRight]);
    assert_eq!(gui.find_actor("Target").at, Point::new(4.0, 0.0));

    gui.press_key(Key::N);
    gui.tab_to_control("Interval");
    gui.enter_text("3");
    assert_eq!(gui.find_actor("Chaser").interval, 3);
    gui.press_key(Key::Space);
    gui.wait_until("it ends", |gui| gui.snapshot().is_over);
    assert_eq!(gui.tick(), 10);

    let directory = TempDirectory::new();
    gui.press_shortcut(CTRL, Key::S);
    gui.choose_file(&directory.path("typed.ron"));
    assert_eq!(directory.run_chaselab(&["run", "typed.ron", "--json"]).parse_json()["ticks"], 10);
}

#[test]
fn invalid_level_reports_error_and_plays_once_fixed() {
    let mut gui = GuiDriver::new();
    gui.press_keys([Key::Period, Key::Period, Key::B]);
    gui.click_cell((7, 7));
    gui.assert_text("Cannot play");
    gui.press_keys([Key::Space, Key::Period, Key::End, Key::F8]);
    gui.assert_text("1 error");
    gui.press_shortcut(CTRL, Key::Z);
    gui.assert_text("no problems");
    assert_eq!(gui.tick(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn missing_display_error_suggests_a_fix() {
    let directory = TempDirectory::new();
    let mut command = directory.build_command(&[]);
    let output = command.env_clear().env("XDG_DATA_HOME", directory.path("data")).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{message}");
    assert!(message.contains("set DISPLAY") && message.contains("chaselab run"), "{message}");
}
