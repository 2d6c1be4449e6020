//! Persistence of a pupil's answers across saving, quitting, crashing and reopening.

use chaselab::format;
use chaselab::level::{Cell, Level, Work};
use egui::Key;

use crate::driver::{CTRL, GuiDriver, TempDirectory};

const U_TRAP: &str = include_str!("../../levels/lessons/u-trap.ron");
const BEAT_DIRECT: &str = include_str!("../../levels/lessons/beat-direct.ron");

fn open_lesson_copy(lesson: &str, step_number: usize) -> (GuiDriver, TempDirectory) {
    let directory = TempDirectory::with_file("lesson.ron", lesson);
    let mut gui = GuiDriver::open_file(directory.path("lesson.ron"));
    gui.go_to_lesson_step(step_number);
    (gui, directory)
}

#[track_caller]
fn assert_saved(directory: &TempDirectory, lesson: &str, answers: &str) {
    let work: Work = format::from_ron(&format!("(answers: {answers})")).unwrap();
    let expected = Level { work, ..format::parse_level(lesson).unwrap() };
    assert_eq!(format::parse_level(&directory.read_file("lesson.ron")).unwrap(), expected);
}

#[test]
fn saved_answer_stays_in_the_file_when_another_lesson_is_opened() {
    let (mut gui, directory) = open_lesson_copy(U_TRAP, 4);
    gui.click_cell((9, 4));
    gui.save_file();
    gui.press_key(Key::F2);
    gui.click_control("The compass chase");
    gui.assert_text("STEP 1 OF 6");
    assert_saved(&directory, U_TRAP, "{4: Cells([(9, 4)])}");

    let mut gui = GuiDriver::open_file(directory.path("lesson.ron"));
    assert!(gui.level().map.is_solid(Cell::new(9, 4)));
    gui.click_control("Answer to step 4");
    gui.assert_text("You did it!");
    assert!(!gui.app().is_modified());
}

#[test]
fn script_is_saved_on_quit_and_the_next_challenge_builds_on_it() {
    let (mut gui, directory) = open_lesson_copy(BEAT_DIRECT, 4);
    gui.click_control("Script");
    gui.press_shortcut(CTRL, Key::A);
    gui.type_text("[1, 1]");
    gui.press_key(Key::PageDown);
    gui.assert_text("STEP 5 OF 5");
    assert_eq!(gui.find_actor("Dog").behaviour.script(), Some("[1, 1]"));
    gui.press_shortcut(CTRL, Key::Q);
    gui.click_control("Save");
    assert!(gui.is_closed);
    assert_saved(&directory, BEAT_DIRECT, r#"{4: Behaviour(Script("[1, 1]"))}"#);
}

#[test]
fn presented_solution_is_not_saved() {
    let (mut gui, directory) = open_lesson_copy(U_TRAP, 4);
    gui.press_keys([Key::F5, Key::PageDown]);
    gui.assert_text("One solution:");
    gui.press_key(Key::Escape);
    assert!(!gui.app().is_modified());
    gui.save_file();
    assert_eq!(directory.read_file("lesson.ron"), U_TRAP);
}

#[test]
fn lesson_level_is_read_only_until_editing_is_enabled() {
    let (mut gui, directory) = open_lesson_copy(BEAT_DIRECT, 1);
    gui.set_field("Speed", "0.5");
    gui.assert_text("The level cannot be changed at this step");
    gui.press_keys([Key::Delete, Key::ArrowRight, Key::B]);
    gui.click_cell((5, 5));
    gui.go_to_lesson_step(4);
    gui.assert_text("Not yet:");
    assert!(!gui.app().is_modified());

    gui.click_control("Edit the level");
    gui.press_key(Key::Escape);
    gui.set_field("Speed", "0.5");
    gui.save_file();
    assert_eq!(
        format::parse_level(&directory.read_file("lesson.ron")).unwrap().actors[0].speed,
        0.5
    );
}

#[test]
fn clear_my_answers_removes_the_work_and_can_be_undone() {
    let (mut gui, directory) = open_lesson_copy(U_TRAP, 4);
    gui.click_cell((9, 4));
    gui.run_command("Clear my answers");
    gui.save_file();
    assert_saved(&directory, U_TRAP, "{}");
    gui.press_shortcut(CTRL, Key::Z);
    gui.assert_text("You did it!");
}

/// Focuses the script box, and waits until its own undo history holds its text.
fn focus_script_box(gui: &mut GuiDriver) {
    gui.click_control("Script");
    for _ in 0..4 {
        gui.advance_clock(0.5);
    }
}

#[test]
fn undo_in_the_script_box_restores_neither_another_step_nor_a_solution() {
    let (mut gui, directory) = open_lesson_copy(BEAT_DIRECT, 4);
    for (script, next_key) in [("[4, 4]", Key::PageDown), ("[5, 5]", Key::PageUp)] {
        focus_script_box(&mut gui);
        gui.press_shortcut(CTRL, Key::A);
        gui.type_text(script);
        focus_script_box(&mut gui);
        gui.press_key(next_key);
    }
    gui.click_control("Show a solution");
    focus_script_box(&mut gui);
    gui.click_control("Back to my answer");
    focus_script_box(&mut gui);
    gui.type_text(" ");
    assert_ne!(gui.find_actor("Dog").behaviour.script(), Some("[4, 4]"));
    for _ in 0..6 {
        gui.press_shortcut(CTRL, Key::Z);
        assert_eq!(gui.find_actor("Dog").behaviour.script(), Some("[4, 4]"));
    }
    gui.save_file();
    let answers = r#"{4: Behaviour(Script("[4, 4]")), 5: Behaviour(Script("[5, 5]"))}"#;
    assert_saved(&directory, BEAT_DIRECT, answers);
}
