//! Analyses and exports that are cancelled, or whose level is edited while they are open.

use chaselab::level::{Behaviour, Cell};
use egui::{Event, Key, Modifiers, PointerButton};

use crate::driver::{self, CTRL, GuiDriver, TempDirectory};

impl GuiDriver {
    /// Starts with the shark chase, and `Intercept` as a comparison run.
    fn with_comparison() -> Self {
        let mut gui = Self::new();
        gui.run_command("Race");
        gui.click_control("Add an entrant");
        gui.click_control("Intercept");
        gui
    }

    /// Clicks the control `name` without waiting for background work.
    fn click_without_waiting(&mut self, name: &str) {
        (0..3).for_each(|_| self.run_frame([]));
        let position = self.find_control(name).rect().center();
        self.run_frame([Event::PointerMoved(position)]);
        for is_pressed in [true, false] {
            self.run_frame([driver::create_button_event(
                PointerButton::Primary,
                position,
                is_pressed,
            )]);
        }
    }

    /// Submits `file` in the file dialog, and returns while it is still being written.
    fn start_export(&mut self, directory: &TempDirectory, file: &str) {
        self.press_shortcut(CTRL, Key::A);
        self.type_text(directory.path(file).to_str().unwrap());
        self.run_frame([
            driver::create_key_event(Key::Enter, true),
            driver::create_key_event(Key::Enter, false),
        ]);
    }

    /// The sweep would take minutes to finish.
    fn start_overwriting_with_long_sweep(&mut self, directory: &TempDirectory, file: &str) {
        self.run_command("Sweep");
        self.set_field("Seeds", "1..10000000");
        self.click_control("Save as CSV…");
        self.choose_file(&directory.path(file));
        self.click_without_waiting("Replace");
    }
}

#[test]
fn sweep_of_renamed_actor_reports_unknown_name() {
    for (page, tab) in [("Sweep", "Vary 1 values"), ("Catch map", "Two settings")] {
        let mut gui = GuiDriver::new();
        gui.run_command(page);
        gui.click_control(tab);
        gui.run_command(page);
        gui.click_control("Name and start");
        gui.set_field("Name", "Bruce");
        gui.run_command(page);
        gui.assert_text(r#"no actor is called "Shark""#);
        assert!(
            !gui.contains_text("Do 8 runs") && !gui.contains_text("Click a cell"),
            "{}",
            gui.accessible_text()
        );
    }
}

#[test]
fn stale_sweep_row_is_played_on_the_current_level() {
    let mut gui = GuiDriver::new();
    gui.run_command("Sweep");
    gui.click_control("Do 8 runs");
    gui.click_control("Run 2");
    assert!(!gui.contains_text("has been edited since"));
    gui.paint_wall((2, 5));
    gui.assert_text("has been edited since");
    gui.click_control("Run 3");
    assert_eq!((gui.find_actor("Shark").interval, gui.wall_cells()), (3, vec![(2, 5)]));
}

#[test]
fn comparison_tracks_its_chaser_across_turn_order_change_and_transient_error() {
    let mut gui = GuiDriver::with_comparison();
    gui.paint_wall((7, 7));
    gui.assert_text("Cannot play");
    gui.press_shortcut(CTRL, Key::Z);
    gui.run_command("Race");
    gui.click_control("Select Shark");
    gui.press_shortcut(Modifiers::ALT, Key::ArrowDown);
    let actors = &gui.snapshot().comparisons[0].frames.scenario.level.actors;
    let behaviours: Vec<_> =
        actors.iter().map(|actor| (actor.name.as_str(), &actor.behaviour)).collect();
    assert_eq!(behaviours, [("Nemo", &Behaviour::Bounce), ("Shark", &Behaviour::Intercept)]);
}

#[test]
fn generated_map_that_arrives_after_cancellation_is_discarded() {
    let mut gui = GuiDriver::new();
    gui.run_command("Generate a map");
    gui.set_field("Width", "4001");
    gui.click_control("Height");
    gui.press_shortcut(CTRL, Key::A);
    gui.type_text("4001");
    gui.run_frame([
        driver::create_key_event(Key::Enter, true),
        driver::create_key_event(Key::Enter, false),
    ]);
    let generate_shortcut = Event::Key {
        key: Key::G,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: CTRL,
    };
    (0..2).for_each(|_| gui.run_frame([]));
    gui.send_events([generate_shortcut.clone(), generate_shortcut]);
    gui.click_control("Keep");
    assert_eq!(gui.level().map.size(), Cell::new(21, 15));
}

#[test]
fn cancelled_csv_export_keeps_old_file_and_is_reported() {
    let mut gui = GuiDriver::new();
    let directory = TempDirectory::with_file("old.csv", "precious");
    gui.start_overwriting_with_long_sweep(&directory, "old.csv");
    gui.click_without_waiting("Cancel");
    gui.wait_until_idle();
    gui.assert_text("old.csv was not written");
    assert!(directory.read_file("old.csv") == "precious" && directory.list_files() == ["old.csv"]);
}

#[test]
fn close_prompts_while_a_file_is_being_written() {
    let mut gui = GuiDriver::new();
    let directory = TempDirectory::with_file("old.csv", "precious");
    gui.start_overwriting_with_long_sweep(&directory, "old.csv");
    gui.request_close();
    gui.run_frame([]);
    assert!(!gui.is_closed);
    gui.click_without_waiting("Close without it");
    gui.wait_until_idle();
    assert!(gui.is_closed);
    assert!(directory.read_file("old.csv") == "precious" && directory.list_files() == ["old.csv"]);
}

#[test]
fn image_export_can_be_cancelled_during_simulation() {
    let level =
        r#"(map: [".....", "....."], actors: [(name: "A", at: (0, 0), behaviour: Wander)])"#;
    let directory = TempDirectory::with_file("long.ron", level);
    let mut gui = GuiDriver::open_file(directory.path("long.ron"));
    gui.press_key(Key::H);
    gui.set_field("Tick", "1000000");
    gui.run_command("Export a PNG picture");
    gui.start_export(&directory, "long.png");
    gui.click_without_waiting("Cancel");
    gui.wait_until_idle();
    assert_eq!(directory.list_files(), ["long.ron"]);
}

#[test]
fn image_export_includes_divergence_marker_of_pinned_run() {
    let mut gui = GuiDriver::new();
    let directory = TempDirectory::new();
    gui.press_key(Key::K);
    gui.set_field("Interval", "4");
    gui.run_command("Export an SVG picture");
    gui.choose_file(&directory.path("pinned.svg"));
    // The shark's second move is at tick 6 in the pinned run, and at tick 5 in the edited run.
    assert!(directory.read_file("pinned.svg").contains("differs from tick 5"));
}

#[test]
fn comparison_tracks_its_chaser_while_prey_is_selected() {
    let mut gui = GuiDriver::with_comparison();
    gui.click_cell((0, 1));
    let actors = &gui.snapshot().comparisons[0].frames.scenario.level.actors;
    let behaviours: Vec<_> = actors.iter().map(|actor| &actor.behaviour).collect();
    assert_eq!(behaviours, [&Behaviour::Intercept, &Behaviour::Bounce]);
}

#[test]
fn comparison_shows_ranking_in_presentation_mode() {
    let mut gui = GuiDriver::with_comparison();
    gui.press_key(Key::F5);
    gui.assert_text("Catch at");
    gui.assert_text("Intercept");
    assert!(!gui.contains_text("Racing against"));
}

#[test]
fn perfect_behaviour_takes_effect_immediately() {
    let mut gui = GuiDriver::with_blank_level();
    for (key, cell) in [(Key::Num1, (2, 2)), (Key::Num6, (9, 9))] {
        gui.press_key(key);
        gui.click_cell(cell);
    }
    gui.click_control("Behaviour");
    gui.click_control("Perfect");
    assert_eq!(gui.find_actor("Runner").behaviour, Behaviour::Perfect);
    gui.assert_text("Chaser catches Runner");
}

#[test]
fn perfect_comparison_entry_shows_solver_progress_and_cancel_removes_it() {
    let start_comparison = |side_length: usize| {
        let map = format!("{:?},", ".".repeat(side_length)).repeat(side_length);
        let text = format!(
            r#"Level(version: 1, rules: (turns: InOrder), map: [{map}], actors: [
                (name: "Cop", at: (0, 0), motion: Grid4, behaviour: Direct, chases: "Robber"),
                (name: "Mate", at: (0, 1), motion: Grid4, behaviour: Direct, chases: "Robber"),
                (name: "Robber", at: (4, 4), motion: Grid4, behaviour: Flee),
            ])"#
        );
        let directory = TempDirectory::with_file("cops.ron", &text);
        let mut gui = GuiDriver::open_file(directory.path("cops.ron"));
        gui.run_command("Race");
        gui.click_control("Add an entrant");
        gui.click_control("Signs");
        gui.click_control("Add an entrant");
        gui.find_control("Perfect").scroll_to_me();
        gui.wait_until_idle();
        gui.click_without_waiting("Perfect");
        (gui, directory)
    };
    let comparison_labels = |gui: &GuiDriver| -> Vec<String> {
        gui.snapshot().comparisons.iter().map(|comparison| comparison.label.clone()).collect()
    };

    let (mut small, _directory) = start_comparison(5);
    small.wait_until_idle();
    assert_eq!(comparison_labels(&small), ["Signs", "Perfect"]);

    let (mut large, _directory) = start_comparison(24);
    large.run_frame([]);
    while !large.contains_text("Solving") {
        assert!(!large.app().is_idle(), "it showed no progress");
        large.run_frame([]);
    }
    large.click_without_waiting("Cancel");
    large.wait_until_idle();
    assert_eq!(comparison_labels(&large), ["Signs"]);
    assert!(!large.contains_text("Take Perfect out"));
}
