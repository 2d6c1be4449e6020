//! Replay mismatches, and analyses that use recorded input.

use egui::Key;

use crate::driver::{CTRL, GuiDriver, TempDirectory};

/// The player walks east, and escapes at tick 4 unless the cat is faster.
const CORRIDOR: &str = r#"Replay(version: 1, ticks: 6, input: [(1, (held: East))], level: (
    rules: (max_ticks: 50), map: [".......E"], actors: [
        (name: "Cat", at: (0, 0), behaviour: Direct, chases: "You"),
        (name: "You", at: (3, 0), behaviour: Keys)]))"#;
const STALE_MESSAGE: &str = "The recorded play has changed";

fn open_corridor() -> (GuiDriver, TempDirectory) {
    let directory = TempDirectory::with_file("run.ron", CORRIDOR);
    (GuiDriver::open_file(directory.path("run.ron")), directory)
}

#[test]
fn replay_that_plays_differently_is_reported_on_opening() {
    let (mut gui, directory) = open_corridor();
    gui.run_command("Save this run as a replay…");
    gui.choose_file(&directory.path("saved.ron"));
    gui.drop_file(directory.path("saved.ron"));
    assert!(!gui.contains_text("plays differently"));
    directory.write_file("edited.ron", directory.read_file("saved.ron").replace("East", "West"));
    gui.drop_file(directory.path("edited.ron"));
    gui.assert_text("plays differently");
}

#[test]
fn sweep_follows_recorded_play_and_a_row_plays_the_same_run() {
    let (mut gui, directory) = open_corridor();
    gui.run_command("Sweep");
    gui.click_control("Vary 1");
    gui.click_control("You.interval");
    gui.set_field("Vary 1 values", "1,2");
    gui.click_control("Do 2 runs");
    gui.assert_text("escaped");
    gui.click_control("Save as CSV…");
    gui.choose_file(&directory.path("window.csv"));
    let expected = directory
        .run_chaselab(&["sweep", "run.ron", "--vary", "You.interval=1,2"])
        .expect_success();
    assert_eq!(directory.read_file("window.csv"), expected);

    gui.click_control("Run 1");
    gui.wait_until("the run ends", |gui| gui.snapshot().is_over);
    assert_eq!((gui.tick(), gui.snapshot().frames.current.world.escape_count), (4, 1));
    assert!(!gui.contains_text(STALE_MESSAGE));
    gui.press_shortcut(CTRL, Key::R);
    gui.assert_text(STALE_MESSAGE);
}

#[test]
fn sweep_row_stops_at_the_end_of_the_recording() {
    let directory = TempDirectory::with_file("run.ron", CORRIDOR.replace("ticks: 6", "ticks: 2"));
    let mut gui = GuiDriver::open_file(directory.path("run.ron"));
    gui.run_command("Sweep");
    gui.click_control("Do 8 runs");
    gui.assert_text("time_up");
    gui.click_control("Run 2");
    (0..6).for_each(|_| gui.advance_clock(0.4));
    assert_eq!((gui.tick(), gui.snapshot().frames.input_log.end_tick()), (2, 2));
}

#[test]
fn sweep_ignores_a_run_without_player_input() {
    let (mut gui, _directory) = open_corridor();
    gui.press_shortcut(CTRL, Key::R);
    gui.press_key(Key::Period);
    assert_eq!(gui.snapshot().frames.input_log.end_tick(), 1);
    gui.run_command("Sweep");
    gui.click_control("Do 8 runs");
    assert!(
        gui.contains_text("caught")
            && !gui.contains_text("time_up")
            && !gui.contains_text("recorded play")
    );
}

#[test]
fn catch_map_is_recomputed_when_the_input_log_changes() {
    let (mut gui, directory) = open_corridor();
    let count_escapes = |gui: &mut GuiDriver, file: &str| {
        gui.run_command("Export an SVG picture");
        gui.choose_file(&directory.path(file));
        directory.read_file(file).matches(">out<").count()
    };
    gui.run_command("Catch map");
    gui.assert_text("stops at tick 6");
    // The cat never gains on the player from the three cells behind it.
    assert_eq!(count_escapes(&mut gui, "played.svg"), 3);
    gui.press_shortcut(CTRL, Key::R);
    assert_eq!(count_escapes(&mut gui, "standing.svg"), 0);
}
