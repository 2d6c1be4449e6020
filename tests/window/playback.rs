//! Playback, player input and rewinding.

use chaselab::level::{Point, Tick};
use chaselab::sim::ActorId;
use chaselab::timeline::Divergence;
use egui::{Key, PointerButton};

use crate::driver::{self, CTRL, GuiDriver, TempDirectory};

impl GuiDriver {
    /// Asserts that every active actor's displayed position exactly equals that in the CLI trace of
    /// `file`.
    #[track_caller]
    fn assert_matches_trace(&self, directory: &TempDirectory, file: &str) {
        let frames = &self.snapshot().frames;
        let tick = self.tick().to_string();
        let trace = directory
            .run_chaselab(&["run", file, "--ticks", &tick, "--trace", "-"])
            .expect_success();
        let rows = trace.lines().map(|row| row.split(',').collect::<Vec<_>>());
        let expected = rows.filter(|row| row[0] == tick && row[5] == "active").map(|row| {
            (row[1].to_owned(), Point::new(row[2].parse().unwrap(), row[3].parse().unwrap()))
        });
        let states = frames
            .current
            .world
            .actor_states
            .iter()
            .enumerate()
            .filter(|(_, state)| state.is_active());
        let actual = states.map(|(index, state)| {
            (frames.scenario.name(ActorId::new(index)).into(), state.position)
        });
        let actual: Vec<(String, Point)> = actual.collect();
        assert!(!actual.is_empty());
        assert_eq!(actual, expected.collect::<Vec<_>>(), "at tick {tick}");
    }

    fn set_tick_breakpoint(&mut self, tick: Tick) {
        self.run_command("Pause when…");
        self.click_control("A tick is reached");
        self.set_field("Pause at tick", &tick.to_string());
        self.press_key(Key::Escape);
    }

    /// Holds `key` until `tick_count` more ticks have been played.
    fn hold_key(&mut self, key: Key, tick_count: Tick) {
        let target_tick = self.tick() + tick_count;
        self.send_events([driver::create_key_event(key, true)]);
        self.wait_until("the ticks pass", |gui| gui.tick() >= target_tick);
        self.send_events([driver::create_key_event(key, false)]);
    }
}

#[test]
fn playback_matches_cli_trace_at_any_speed_with_overlays_on_or_off() {
    let directory = TempDirectory::with_file("ball.ron", include_str!("../../levels/ball.ron"));
    for (speed_steps, toggles_overlays) in [(3, false), (7, true), (10, false), (20, true)] {
        let mut gui = GuiDriver::open_file(directory.path("ball.ron"));
        let level = gui.level().clone();
        gui.press_keys(std::iter::repeat_n(Key::CloseBracket, speed_steps));
        for overlay in
            ["Grid", "Trails", "Arrows", "Preview", "Why"].iter().filter(|_| toggles_overlays)
        {
            gui.click_control(overlay);
        }
        gui.set_tick_breakpoint(90);
        gui.press_key(Key::Space);
        gui.wait_until("it pauses", |gui| gui.contains_text("Paused"));
        assert!(gui.tick() == 90 && gui.snapshot().frames.current.world.catch_count > 2);
        gui.assert_matches_trace(&directory, "ball.ron");
        assert!(*gui.level() == level && !gui.app().is_modified());
    }
}

#[test]
fn tick_rate_is_independent_of_frame_rate() {
    for frame_count in [4, 50] {
        let mut gui = GuiDriver::new();
        gui.press_key(Key::Space);
        (0..frame_count).for_each(|_| gui.advance_clock(1.7 / f64::from(frame_count)));
        // The first tick starts immediately, followed by five per second.
        assert_eq!(gui.tick(), 9, "in {frame_count} frames");
    }
}

#[test]
fn shooting_bricks_does_not_change_the_level() {
    let mut gui = GuiDriver::open_builtin_level("tanks");
    let level = gui.level().clone();
    gui.press_key(Key::Space);
    gui.hold_key(Key::Enter, 20);
    assert!(gui.snapshot().frames.current.world.bricks_broken > 0);
    assert!(*gui.level() == level && !gui.app().is_modified());
}

#[test]
fn playback_keys_step_seek_and_play_backwards() {
    let mut gui = GuiDriver::new();
    for (key, tick) in [(Key::Period, 1), (Key::End, 31), (Key::Period, 31), (Key::Comma, 30)] {
        gui.press_key(key);
        assert_eq!(gui.tick(), tick);
    }
    gui.set_field("Tick", "6");
    assert_eq!(gui.tick(), 6);
    gui.press_key(Key::J);
    gui.wait_until("it is back at the start", |gui| {
        gui.tick() == 0 && !gui.contains_text("Pause\n")
    });
    gui.press_keys([Key::End, Key::Space]);
    assert!(gui.tick() <= 1, "Play at the end starts again");
}

#[test]
fn reset_is_immediate_at_slowest_speed() {
    let mut gui = GuiDriver::new();
    gui.press_keys([Key::OpenBracket; 6]);
    gui.assert_text("0.5 ticks/s");
    gui.press_key(Key::Space);
    assert_eq!(gui.tick(), 1);
    gui.press_shortcut(CTRL, Key::R);
    assert_eq!((gui.tick(), gui.actor_position("Shark")), (0, Point::splat(7.0)));
}

#[test]
fn run_with_player_input_rewinds_branches_and_saves_as_replay() {
    let mut gui = GuiDriver::open_builtin_level("maze");
    gui.press_key(Key::Space);
    gui.hold_key(Key::ArrowRight, 6);
    gui.press_key(Key::Space);
    assert_eq!(gui.actor_position("Hero"), Point::new(5.0, 1.0), "the hedge stops it");
    let end_tick = gui.tick();
    let original_hash = gui.snapshot().frames.current.world.compute_state_hash();

    // A key that is pressed while paused applies only to that tick.
    gui.press_keys([Key::ArrowDown, Key::Home, Key::Space]);
    gui.wait_until("it is played again", |gui| gui.tick() >= end_tick);
    assert_eq!(gui.snapshot().frames.current.world.compute_state_hash(), original_hash);

    gui.press_keys([Key::Home, Key::Space]);
    gui.hold_key(Key::S, 7);
    gui.press_key(Key::Space);
    assert_eq!(gui.actor_position("Hero"), Point::new(1.0, 5.0));

    let directory = TempDirectory::new();
    gui.run_command("Save this run as a replay…");
    gui.choose_file(&directory.path("run"));
    gui.assert_matches_trace(&directory, "run.ron");
    let mut replay_gui = GuiDriver::open_file(directory.path("run.ron"));
    replay_gui.set_field("Tick", &gui.tick().to_string());
    assert_eq!(replay_gui.snapshot().frames.current.world, gui.snapshot().frames.current.world);
    assert!(!gui.app().is_modified());
}

#[test]
fn key_tap_between_ticks_moves_one_step() {
    let mut gui = GuiDriver::open_builtin_level("maze");
    gui.press_keys([Key::Space, Key::ArrowRight]);
    gui.wait_until("some ticks pass", |gui| gui.tick() >= 5);
    assert_eq!(gui.actor_position("Hero"), Point::new(2.0, 1.0));
}

#[test]
fn window_focus_loss_releases_held_key() {
    let mut gui = GuiDriver::open_builtin_level("maze");
    gui.press_key(Key::Space);
    gui.send_events([driver::create_key_event(Key::ArrowRight, true)]);
    gui.wait_until("it moves", |gui| gui.actor_position("Hero").x > 1.0);
    gui.harness.input_mut().focused = false;
    gui.send_events([egui::Event::WindowFocused(false)]);
    gui.wait_until("some ticks pass", |gui| gui.tick() >= 8);
    assert_eq!(gui.actor_position("Hero"), Point::new(2.0, 1.0));
}

#[test]
fn turn_based_play_waits_for_each_move_and_undoes_one() {
    let mut gui = GuiDriver::open_builtin_level("maze");
    gui.press_key(Key::T);
    for _ in 0..2 {
        gui.press_key(Key::ArrowRight);
        (0..3).for_each(|_| gui.advance_clock(0.4));
    }
    assert_eq!((gui.tick(), gui.actor_position("Hero")), (2, Point::new(3.0, 1.0)));
    gui.press_key(Key::Comma);
    gui.advance_clock(0.4);
    assert_eq!((gui.tick(), gui.actor_position("Hero")), (1, Point::new(2.0, 1.0)));
}

#[test]
fn cursor_chaser_follows_pointer_stops_and_replays() {
    let mut gui = GuiDriver::open_builtin_level("cursor");
    gui.click_control("Play");
    gui.hover_cell((10, 8));
    gui.wait_until("it arrives", |gui| gui.snapshot().frames.current.world.catch_count > 0);
    let rest_position = gui.actor_position("Dot");
    assert_eq!(gui.actor_position("Cursor"), Point::new(10.0, 8.0));
    assert!((rest_position.distance(Point::new(10.0, 8.0)) - 0.75).abs() < 1e-6);
    gui.advance_clock(0.3);
    assert_eq!(gui.actor_position("Dot"), rest_position);
    gui.hover_cell((20, 2));
    gui.advance_clock(0.3);
    gui.press_key(Key::Space);

    let directory = TempDirectory::new();
    gui.run_command("Save this run as a replay…");
    gui.choose_file(&directory.path("run.ron"));
    gui.assert_matches_trace(&directory, "run.ron");
}

#[test]
fn timeline_drag_and_event_list_click_seek() {
    let mut gui = GuiDriver::new();
    let timeline_rect = gui.find_control("Timeline").rect().shrink(1.0);
    gui.drag_along_path(
        PointerButton::Primary,
        &[timeline_rect.left_center(), timeline_rect.right_center()],
    );
    assert_eq!(gui.tick(), 31);
    gui.drag_along_path(
        PointerButton::Primary,
        &[timeline_rect.right_center(), timeline_rect.center()],
    );
    assert!((15..=16).contains(&gui.tick()), "{}", gui.tick());

    gui.click_control("Events and results");
    let frames = &gui.snapshot().frames;
    let catch_label = frames.metrics.events[0].format_sentence(&frames.scenario);
    gui.click_control(&catch_label);
    assert_eq!((gui.tick(), gui.actor_position("Shark")), (31, Point::new(3.0, 1.0)));
}

#[test]
fn playback_pauses_at_each_breakpoint_kind() {
    let level = r#"Level(map: ["........#..."], actors: [
        (name: "A", at: (0, 0), behaviour: Direct, chases: "B"),
        (name: "B", at: (5, 0), when_caught: Stay),
        (name: "C", at: (1, 0), behaviour: Straight)])"#;
    let directory = TempDirectory::with_file("corridor.ron", level);
    let breakpoints = [
        ("Anyone is caught", 5),
        ("A chaser comes close", 4),
        ("Anyone meets a wall", 7),
        ("An actor enters a cell", 2),
    ];
    for (breakpoint, tick) in breakpoints {
        let mut gui = GuiDriver::open_file(directory.path("corridor.ron"));
        gui.press_keys([Key::CloseBracket; 8]);
        gui.click_control("Pause when…");
        gui.click_control(breakpoint);
        gui.click_cell((3, 0));
        gui.click_control("Play");
        gui.wait_until("it pauses", |gui| gui.contains_text("Paused"));
        assert_eq!(gui.tick(), tick, "{breakpoint}");
    }
}

#[test]
fn breakpoint_on_deleted_actor_is_ignored() {
    let mut gui = GuiDriver::new();
    gui.click_control("Pause when…");
    gui.click_control("An actor enters a cell");
    gui.click_control("Who");
    gui.click_control("Nemo");
    gui.press_key(Key::Escape);
    gui.click_control("Select Nemo");
    gui.press_keys([Key::Delete, Key::Space]);
    gui.wait_until("it plays on", |gui| gui.tick() >= 3);
}

#[test]
fn edit_while_paused_reruns_to_same_tick_and_compares_with_pinned_run() {
    let mut gui = GuiDriver::new();
    gui.set_field("Tick", "8");
    gui.press_key(Key::K);
    gui.set_field("Interval", "4");
    assert_eq!(gui.tick(), 8);
    // The shark's second move is at tick 6 in the pinned run, and at tick 5 in the edited run.
    assert_eq!(gui.snapshot().comparisons[0].divergence, Divergence::DiffersAt(5));
    let directory = TempDirectory::new();
    gui.save_as(&directory.path("quicker.ron"));
    gui.assert_matches_trace(&directory, "quicker.ron");
    gui.press_key(Key::K);
    assert!(gui.snapshot().comparisons.is_empty());
}

#[test]
fn hidden_preview_reveals_no_result() {
    let mut gui = GuiDriver::new();
    gui.press_key(Key::H);
    gui.click_control("Events and results");
    assert!(
        !gui.contains_text("31") && !gui.contains_text("catches Nemo"),
        "{}",
        gui.accessible_text()
    );
    gui.press_key(Key::End);
    gui.assert_text("Shark catches Nemo at tick 31");
}

#[test]
fn play_at_end_of_game_replays_it() {
    let level = r#"(map: ["........"], actors: [(name: "Me", at: (4, 0), behaviour: Keys),
        (name: "Cat", at: (0, 0), speed: 0.5, behaviour: Direct, chases: "Me")])"#;
    let directory = TempDirectory::with_file("game.ron", level);
    let mut gui = GuiDriver::open_file(directory.path("game.ron"));
    gui.press_keys([Key::Space, Key::ArrowRight]);
    for _ in 0..2 {
        gui.wait_until("it ends", |gui| gui.snapshot().is_over && !gui.contains_text("Pause\n"));
        // Five cells, at one cell per two ticks.
        assert_eq!((gui.tick(), gui.actor_position("Me")), (10, Point::new(5.0, 0.0)));
        gui.press_key(Key::Space);
    }
}

#[test]
fn breakpoint_tracks_its_actor_after_turn_order_change() {
    let mut gui = GuiDriver::new();
    gui.click_control("Pause when…");
    gui.click_control("An actor enters a cell");
    gui.click_control("Who");
    gui.click_control("Nemo");
    gui.click_cell((3, 1));
    gui.press_key(Key::Escape);
    gui.press_shortcut(egui::Modifiers::ALT, Key::ArrowDown);
    assert_eq!(gui.level().find_actor_index("Nemo"), Some(0));
    gui.press_key(Key::Space);
    gui.wait_until("it stops", |gui| !gui.contains_text("Pause\n"));
    assert_eq!(gui.tick(), 3);
}

#[test]
fn player_movement_keys_never_edit_the_level() {
    let mut gui = GuiDriver::open_builtin_level("maze");
    let level = gui.level().clone();
    gui.click_control("Select Ghost");
    gui.press_key(Key::D);
    gui.wait_until("the hero is caught", |gui| gui.snapshot().is_over);
    gui.advance_clock(1.0);
    let end_tick = gui.tick();
    gui.press_keys([Key::ArrowLeft, Key::A, Key::Enter]);
    assert_eq!(gui.tick(), end_tick);
    // An arrow key is still held, and auto-repeats, while the game is reset.
    gui.send_events([driver::create_key_event(Key::ArrowLeft, true)]);
    gui.press_shortcut(CTRL, Key::R);
    gui.send_events([
        driver::create_key_event(Key::ArrowLeft, true),
        driver::create_key_event(Key::ArrowLeft, false),
    ]);
    assert!(*gui.level() == level && gui.tick() == 0);
    gui.press_key(Key::ArrowLeft);
    assert_eq!(gui.find_actor("Ghost").at, Point::new(16.0, 7.0));
}

/// Opens `level` from a file, which exists until the returned directory is dropped.
fn open_level(level: &str) -> (GuiDriver, TempDirectory) {
    let directory = TempDirectory::with_file("game.ron", level);
    (GuiDriver::open_file(directory.path("game.ron")), directory)
}

fn start_turn_based_game(speed: f64) -> (GuiDriver, TempDirectory) {
    let (mut gui, directory) = open_level(&format!(
        r#"(map: [".....", ".....", "....E"],
            actors: [(name: "Me", at: (0, 0), speed: {speed}, behaviour: Keys)])"#
    ));
    gui.press_key(Key::T);
    gui.wait_until("a step is asked for", |gui| gui.contains_text("Move Me"));
    (gui, directory)
}

impl GuiDriver {
    /// Returns whether the last frame painted exactly `expected`, which may not be in the
    /// accessibility tree.
    fn has_painted_text(&self, expected: &str) -> bool {
        self.harness.output().shapes.iter().any(|clipped| {
            matches!(&clipped.shape, egui::Shape::Text(text) if text.galley.text() == expected)
        })
    }

    /// Presses `key`, and waits until the banner contains `expected` at `tick`.
    fn enter_step(&mut self, key: Key, tick: Tick, expected: &str) {
        self.press_key(key);
        self.wait_until(expected, |gui| gui.tick() == tick && gui.contains_text(expected));
    }
}

#[test]
fn turn_based_play_prompts_for_each_step_and_undoes_each() {
    let (mut gui, directory) = start_turn_based_game(2.0);
    gui.assert_text("Move Me, step 1 of 2:");
    gui.enter_step(Key::ArrowDown, 0, "step 2 of 2 (after south)");
    gui.enter_step(Key::Comma, 0, "step 1 of 2:");
    gui.enter_step(Key::ArrowRight, 0, "step 2 of 2 (after east)");
    gui.enter_step(Key::ArrowDown, 1, "step 1 of 2:");
    assert_eq!(gui.actor_position("Me"), Point::new(1.0, 1.0));
    gui.enter_step(Key::ArrowDown, 1, "step 2 of 2 (after south)");
    gui.enter_step(Key::Comma, 1, "step 1 of 2:");
    gui.enter_step(Key::Enter, 1, "step 2 of 2 (after wait)");
    gui.enter_step(Key::ArrowRight, 2, "step 1 of 2:");
    assert_eq!(gui.actor_position("Me"), Point::new(2.0, 1.0));
    gui.enter_step(Key::ArrowRight, 2, "step 2 of 2");
    gui.enter_step(Key::ArrowRight, 3, "step 1 of 2:");
    assert_eq!(gui.actor_position("Me"), Point::new(4.0, 1.0));

    gui.run_command("Save this run as a replay…");
    gui.choose_file(&directory.path("run.ron"));
    gui.assert_matches_trace(&directory, "run.ron");
}

#[test]
fn turn_based_play_prompts_only_for_steps_accumulated_at_fractional_speed() {
    let (mut gui, _directory) = start_turn_based_game(1.5);
    gui.assert_text("Move Me:");
    gui.enter_step(Key::ArrowRight, 1, "step 1 of 2");

    let (mut gui, _directory) = start_turn_based_game(0.5);
    gui.enter_step(Key::ArrowRight, 3, "Move Me:");
    assert_eq!(gui.actor_position("Me"), Point::new(1.0, 0.0));
    gui.enter_step(Key::Comma, 1, "Move Me:");
}

#[test]
fn banner_distinguishes_loss_from_win() {
    let loss_icon = char::from(lucide_icons::Icon::CircleX).to_string();
    for (row, expected, is_loss) in
        [(".....", "You lose: Cat catches Me", true), ("....E", "You win: Me escapes", false)]
    {
        let (mut gui, _directory) = open_level(&format!(
            r#"(map: ["{row}"], actors: [(name: "Me", at: (3, 0), behaviour: Keys),
                (name: "Cat", at: (0, 0), behaviour: Direct, chases: "Me")])"#
        ));
        gui.press_key(Key::D);
        gui.wait_until("the game ends", |gui| gui.contains_text(expected));
        assert_eq!(gui.has_painted_text(&loss_icon), is_loss);
    }
}

#[test]
fn solver_page_reports_limited_sight_as_unsupported() {
    let (mut gui, _directory) = open_level(
        r#"(rules: (turns: InOrder), map: ["....."], actors: [(name: "Mouse", at: (3, 0)),
            (name: "Cat", at: (0, 0), behaviour: Direct, sight: 2, chases: "Mouse")])"#,
    );
    gui.run_command("Perfect play");
    gui.assert_text("the solver does not cover Cat's limited");
    assert!(!gui.contains_text("cannot be solved"));
}

#[test]
fn comparison_page_ranks_catches_of_prey_that_stays() {
    let mut gui = GuiDriver::open_builtin_level("behaviours/four-searches");
    gui.click_control("Select Dijkstra");
    gui.run_command("Race");
    gui.click_control("Add an entrant");
    gui.find_control("Search(BestFirst)").scroll_to_me();
    gui.wait_until_idle();
    gui.click_control("Search(BestFirst)");
    let text = gui.accessible_text();
    assert!(["25", "34"].iter().all(|&time| text.lines().any(|line| line == time)), "{text}");
    assert!(!text.lines().any(|line| line == "never"), "{text}");
    gui.set_field("Tick", "40");
    assert!(gui.has_painted_text("Search(BestFirst), tick 34"));
}

#[test]
fn turn_based_click_is_relative_to_the_pending_step() {
    let (mut gui, _directory) = start_turn_based_game(2.0);
    gui.click_cell((1, 0));
    gui.click_cell((1, 1));
    gui.wait_until("the move is played", |gui| gui.tick() == 1);
    assert_eq!(gui.actor_position("Me"), Point::new(1.0, 1.0));
}
