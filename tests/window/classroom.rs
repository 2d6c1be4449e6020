//! Classroom features: lessons, analyses, scripts, the solver and exports.

use chaselab::format::builtin_levels::{self, LevelCategory};
use chaselab::level::{Behaviour, Cell, Point, Tile};
use egui::Key;

use crate::driver::{CTRL, GuiDriver, TempDirectory};

fn advance_lesson(gui: &mut GuiDriver) {
    gui.press_key(Key::PageDown);
    gui.wait_until("the step has run", |gui| !gui.contains_text("Pause\n"));
}

#[test]
fn gallery_opens_lesson_at_first_step() {
    let mut gui = GuiDriver::new();
    gui.press_key(Key::F2);
    gui.click_control("The compass chase");
    gui.assert_text("STEP 1 OF 6");
    assert!(!gui.app().is_modified());
}

#[test]
fn page_down_completes_every_lesson_and_each_solution_meets_its_challenge() {
    for lesson in
        builtin_levels::ALL.iter().filter(|level| level.category == LevelCategory::Lessons)
    {
        let mut gui = GuiDriver::open_builtin_level(lesson.file);
        let level = lesson.parse_level().unwrap();
        gui.press_key(Key::F5);
        gui.press_keys([Key::CloseBracket; 16]);
        for (number, step) in (1..).zip(&level.lesson) {
            gui.assert_text(&format!("STEP {number} OF {}", level.lesson.len()));
            gui.assert_text(&step.say);
            if step.ask.is_some() {
                let answer = chaselab::lesson::compute_answer_key(&level, step).unwrap();
                assert!(
                    !gui.contains_text(&answer.message),
                    "{} gives step {number} away",
                    lesson.file
                );
                advance_lesson(&mut gui);
                gui.assert_text(&answer.message);
            }
            if let Some(challenge) = &step.challenge {
                advance_lesson(&mut gui);
                let result = chaselab::lesson::grade_challenge(&level, gui.level(), challenge);
                assert!(result.is_met(), "{}: {}", lesson.file, result.format_message());
                gui.assert_text(&result.format_solution_message());
            }
            advance_lesson(&mut gui);
        }
        gui.press_key(Key::Escape);
        gui.click_control("Close the lesson");
        assert!(*gui.level() == level && !gui.app().is_modified(), "{}", lesson.file);
    }
}

#[test]
fn response_is_graded_against_the_run() {
    let mut gui = GuiDriver::open_builtin_level("lessons/compass");
    advance_lesson(&mut gui);
    advance_lesson(&mut gui);
    // From (1, 1) towards (10, 5): south-east at 24°, east at 21°, south-east at 23°.
    gui.click_cell((4, 3));
    advance_lesson(&mut gui);
    gui.assert_text("Right");
    assert_eq!(gui.actor_position("Shark"), Point::new(4.0, 3.0));
}

#[test]
fn presentation_mode_allows_only_challenge_edits() {
    let mut gui = GuiDriver::new();
    gui.press_keys([Key::F5, Key::B, Key::Delete, Key::X]);
    gui.drag_between_cells((7, 7), (2, 5));
    assert!(!gui.app().is_modified());
    gui.press_keys([Key::PageDown, Key::PageDown, Key::PageUp]);
    assert_eq!(gui.tick(), 1);

    let mut gui = GuiDriver::open_builtin_level("lessons/pillar");
    gui.press_key(Key::F5);
    (0..4).for_each(|_| advance_lesson(&mut gui));
    gui.click_cell((3, 3));
    assert_eq!(gui.level().map.tile(Cell::new(3, 3)), Tile::Wall);
}

#[test]
fn authored_lesson_is_saved_with_the_level() {
    let mut gui = GuiDriver::new();
    let directory = TempDirectory::new();
    gui.run_command("Write a lesson");
    gui.click_control("Add a step");
    gui.click_control("What it says");
    gui.type_text("Can so slow a shark win?");
    gui.click_control("Ask");
    gui.click_control("when the catch is");
    gui.click_control("Try it");
    gui.set_field("Your guess", "31");
    gui.click_control("Reveal");
    gui.wait_until("the answer is given", |gui| gui.contains_text("Right"));
    gui.save_as(&directory.path("lesson.ron"));
    assert!(
        directory
            .read_file("lesson.ron")
            .contains(r#"(say: "Can so slow a shark win?", ask: CatchTick)"#)
    );
}

#[test]
fn comparison_runs_each_behaviour_in_lockstep() {
    let mut gui = GuiDriver::open_builtin_level("behaviours/pursuit-curve");
    gui.run_command("Race");
    gui.click_control("Add an entrant");
    gui.click_control("Intercept");
    gui.press_key(Key::End);
    let snapshot = gui.snapshot();
    // Interception catches the target earlier than pure pursuit.
    assert!(
        snapshot.is_over
            && snapshot.comparisons[0].frames.current.tick() < snapshot.frames.current.tick()
    );
    gui.assert_text("Distance");
    assert!(!gui.app().is_modified());
}

#[test]
fn catch_map_click_plays_that_run() {
    let mut gui = GuiDriver::new();
    gui.run_command("Catch map");
    gui.click_cell((0, 4));
    gui.wait_until("the run ends", |gui| gui.snapshot().is_over);
    // The recorded table has a catch at tick 16 for this start and an interval of 5.
    assert_eq!((gui.find_actor("Shark").at, gui.tick()), (Point::new(0.0, 4.0), 16));
    gui.click_control("Two settings");
    gui.assert_text("Across values");
}

#[test]
fn sweep_page_saves_same_csv_as_cli() {
    let mut gui = GuiDriver::new();
    let directory = TempDirectory::with_file("shark.ron", builtin_levels::ALL[0].text);
    gui.run_command("Sweep");
    gui.set_field("Vary 1 values", "1..nine");
    assert!(!gui.contains_text("Do 8 runs"));
    gui.set_field("Vary 1 values", "1..8");
    gui.click_control("Do 8 runs");
    gui.assert_text("8 of 8 runs");
    gui.click_control("Save as CSV…");
    gui.choose_file(&directory.path("window.csv"));
    directory
        .run_chaselab(&["sweep", "shark.ron", "--vary", "Shark.interval=1..8", "-o", "line.csv"])
        .expect_success();
    assert_eq!(directory.read_file("window.csv"), directory.read_file("line.csv"));
}

#[test]
fn infinite_script_loop_is_reported_and_gui_stays_responsive() {
    let mut gui = GuiDriver::new();
    gui.run_command("Write a script");
    gui.click_control("Direct");
    gui.assert_text("Shark catches Nemo at tick 31");
    gui.click_control("Script");
    gui.press_shortcut(CTRL, Key::A);
    gui.type_text("loop {}");
    gui.assert_text("Shark's script stops the run at tick 1");
    gui.press_shortcut(CTRL, Key::A);
    gui.type_text("say(\"up we go\"); [0, -1]");
    gui.assert_text("up we go");
    assert!(matches!(gui.find_actor("Shark").behaviour, Behaviour::Script(_)));
}

#[test]
fn solver_game_moves_two_chasers_in_turn_and_undoes_a_move() {
    let level = r#"(rules: (turns: InOrder), map: [".....", ".....", ".....", ".....", "....."], actors: [
        (name: "A", at: (0, 0), motion: Grid4, behaviour: Direct, chases: "Robber"),
        (name: "B", at: (1, 0), behaviour: Direct, chases: "Robber"),
        (name: "Robber", at: (4, 4), motion: Grid4, behaviour: Flee)])"#;
    let directory = TempDirectory::with_file("cops.ron", level);
    let mut gui = GuiDriver::open_file(directory.path("cops.ron"));
    gui.run_command("Perfect play");
    gui.assert_text("the chasers win in");
    gui.click_control("As the chasers");
    gui.wait_until("it is A's move", |gui| gui.contains_text("Move A:"));
    gui.press_key(Key::ArrowDown);
    gui.assert_text("Move B:");
    assert_eq!(gui.tick(), 0);
    gui.click_cell((2, 1));
    gui.wait_until("the tick is played", |gui| gui.tick() == 1);
    assert_eq!(
        [gui.actor_position("A"), gui.actor_position("B")],
        [Point::new(0.0, 1.0), Point::new(2.0, 1.0)]
    );
    gui.press_key(Key::Comma);
    assert_eq!(gui.tick(), 0);
    gui.assert_text("Move A:");
}

#[test]
fn theory_panel_shows_measured_time_and_hides_inapplicable_prediction() {
    let mut gui = GuiDriver::open_builtin_level("behaviours/pursuit-curve");
    gui.click_control("Theory");
    gui.assert_text("Measured:");
    gui.press_key(Key::B);
    gui.drag_between_cells((0, 8), (23, 8));
    assert!(!gui.contains_text("Predicted:"));
}

#[test]
fn exports_use_the_displayed_tick() {
    let mut gui = GuiDriver::new();
    let directory = TempDirectory::new();
    gui.press_keys([Key::Period; 6]);
    for (command, file) in [
        ("Export a PNG picture", "six.png"),
        ("Export an SVG picture", "six.svg"),
        ("Export an animated GIF", "six.gif"),
        ("Export the trace as CSV", "six.csv"),
    ] {
        gui.run_command(command);
        gui.choose_file(&directory.path(file));
    }
    assert_eq!(image::open(directory.path("six.png")).unwrap().height(), 1600);
    assert!(directory.read_file("six.svg").contains("tick 6"));
    assert!(std::fs::read(directory.path("six.gif")).unwrap().starts_with(b"GIF89a"));
    assert!(
        directory.read_file("six.csv").ends_with("6,Shark,6,5,270,active\n6,Nemo,6,1,0,active\n")
    );
}

#[test]
fn challenge_attempt_is_restored_on_returning_to_its_step() {
    let mut gui = GuiDriver::open_builtin_level("lessons/pillar");
    (0..4).for_each(|_| advance_lesson(&mut gui));
    gui.click_cell((3, 3));
    let has_pillar = |gui: &GuiDriver| gui.level().map.is_solid(Cell::new(3, 3));
    advance_lesson(&mut gui);
    assert!(has_pillar(&gui), "the last step talks about the pillar");
    gui.press_keys([Key::PageUp; 2]);
    assert!(!has_pillar(&gui) && gui.app().is_modified());
    advance_lesson(&mut gui);
    assert!(has_pillar(&gui));
    gui.click_control("Start again");
    assert!(!has_pillar(&gui));
}

#[test]
fn response_is_typed_without_focus_and_rapid_page_down_skips_no_answer() {
    let mut gui = GuiDriver::open_builtin_level("lessons/compass");
    (0..4).for_each(|_| advance_lesson(&mut gui));
    gui.press_keys([Key::Num9, Key::PageDown, Key::PageDown]);
    gui.assert_text("STEP 4 OF 6");
    gui.assert_text("Right");
}

#[test]
fn input_after_rewind_branches_only_at_that_tick() {
    let mut gui = GuiDriver::open_builtin_level("maze");
    gui.press_key(Key::Space);
    gui.press_key(Key::ArrowRight);
    gui.wait_until("it has played a while", |gui| gui.tick() >= 6);
    gui.press_keys([Key::Space, Key::Comma]);
    let tick = gui.tick();
    let start = gui.snapshot().frames.current.world.actor_states[0].position;
    gui.press_key(Key::ArrowRight);
    gui.wait_until("it has played on", |gui| gui.tick() > tick);
    gui.press_keys([Key::Space, Key::Home]);
    gui.set_field("Tick", &(tick + 1).to_string());
    assert_eq!(
        (start.x, gui.snapshot().frames.current.world.actor_states[0].position.x),
        (2.0, 3.0)
    );
}
