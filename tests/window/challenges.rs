//! Answering questions and solving challenges, and the state of the level afterwards.

use chaselab::format::{self, builtin_levels};
use chaselab::level::{AllowedEdit, Cell, Challenge, ChallengeSolution, Point, round_to_cell};
use egui::{Key, PointerButton};

use crate::driver::{CTRL, GuiDriver, TempDirectory};

const PILLAR: &str = include_str!("../../levels/lessons/pillar.ron");

/// The second step asks for a wall that protects the mouse from a cat with the Direct behaviour.
const CORRIDOR: &str = r#"(map: [".....", ".....", "....."], actors: [
    (name: "Cat", at: (0, 0), behaviour: Direct, at_wall: Stop, chases: "Mouse"),
    (name: "Mouse", at: (4, 0))], lesson: [(say: "Look."),
    (say: "Help.", challenge: (goal: Survive(who: "Mouse", ticks: 20), change: Walls(1)))])"#;

impl GuiDriver {
    pub fn go_to_lesson_step(&mut self, number: usize) {
        while !self.contains_text(&format!("STEP {number} OF")) {
            self.press_key(Key::PageDown);
        }
    }

    fn solution(&self, index: usize) -> Option<&ChallengeSolution> {
        self.level().lesson[index].challenge.as_ref().unwrap().solution.as_ref()
    }
}

/// Opens a temporary copy of the lesson, which the test may overwrite.
fn open_pillar_challenge() -> (GuiDriver, TempDirectory) {
    let directory = TempDirectory::with_file("pillar.ron", PILLAR);
    let mut gui = GuiDriver::open_file(directory.path("pillar.ron"));
    gui.go_to_lesson_step(4);
    (gui, directory)
}

#[test]
fn route_challenge_solutions_can_be_clicked_in_presentation_mode() {
    let mut solved_count = 0;
    for file in builtin_levels::ALL {
        for (number, step) in (1..).zip(file.parse_level().unwrap().lesson) {
            let Some(Challenge { change: AllowedEdit::Route(name), solution, .. }) = step.challenge
            else {
                continue;
            };
            let mut gui = GuiDriver::open_builtin_level(file.file);
            gui.press_key(Key::F5);
            gui.go_to_lesson_step(number);
            for point in gui.find_actor(&name).behaviour.control_points().to_vec() {
                gui.drag_along_path(
                    PointerButton::Secondary,
                    &[gui.app().to_screen_position(point)],
                );
            }
            for &mut point in solution.unwrap().points_mut() {
                gui.click_cell(round_to_cell(point).into());
            }
            gui.assert_text("You did it!");
            solved_count += 1;
        }
    }
    assert!(solved_count >= 4);
}

#[test]
fn reload_during_challenge_replaces_original_level() {
    let (mut gui, directory) = open_pillar_challenge();
    directory.write_file("pillar.ron", PILLAR.replace("at: (4, 4)", "at: (5, 6)"));
    gui.wait_until("it is reloaded", |gui| gui.contains_text("was reloaded"));
    gui.press_key(Key::PageUp);
    assert_eq!(gui.find_actor("Robber").at, Point::new(5.0, 6.0));
    assert!(!gui.app().is_modified());
}

#[test]
fn stored_solution_persists_when_shown_and_when_lesson_is_closed() {
    let directory = TempDirectory::with_file("corridor.ron", CORRIDOR);
    let mut gui = GuiDriver::open_file(directory.path("corridor.ron"));
    gui.run_command("Write a lesson");
    gui.click_control("2. Help.");
    gui.click_control("Try it");
    gui.click_cell((2, 0));
    let wall = ChallengeSolution::Cells(vec![Point::new(2.0, 0.0)]);
    for link in ["Keep this as the solution", "Show a solution", "Start again", "Show a solution"] {
        gui.click_control(link);
        assert_eq!(gui.solution(1), Some(&wall), "{link}");
    }
    assert!(gui.level().map.is_solid(Cell::new(2, 0)));
    gui.click_control("Close the lesson");
    assert_eq!((gui.solution(1), gui.wall_cells()), (Some(&wall), vec![]));
    assert!(gui.level().work.answers.is_empty());
    assert!(gui.app().is_modified());
}

#[test]
fn rename_during_challenge_is_rejected() {
    let directory = TempDirectory::with_file("corridor.ron", CORRIDOR);
    let mut gui = GuiDriver::open_file(directory.path("corridor.ron"));
    gui.go_to_lesson_step(2);
    gui.click_control("Select Mouse");
    gui.click_control("Name and start");
    gui.set_field("Name", "Jerry");
    gui.assert_text("Mouse cannot be removed or renamed");
    assert_eq!(*gui.level(), format::parse_level(CORRIDOR).unwrap());
}

#[test]
fn response_accepts_decimal_point_or_comma() {
    for separator_key in [Key::Period, Key::Comma] {
        let mut gui = GuiDriver::open_builtin_level("lessons/four-mice");
        gui.go_to_lesson_step(4);
        let tick = gui.tick();
        gui.press_keys([Key::Num1, Key::Num1, separator_key, Key::Num7, Key::Backspace, Key::Num2]);
        assert_eq!(gui.tick(), tick);
        gui.press_keys([Key::PageDown; 2]);
        // The side of the square, minus the contact distance of 0.8 cells.
        gui.assert_text("Right");
    }
}

#[test]
fn catch_map_click_can_be_undone_in_presentation_mode() {
    let mut gui = GuiDriver::new();
    gui.run_command("Catch map");
    gui.press_key(Key::F5);
    gui.click_cell((0, 4));
    assert_eq!(gui.find_actor("Shark").at, Point::new(0.0, 4.0));
    gui.press_shortcut(CTRL, Key::Z);
    assert!(!gui.app().is_modified());
}

#[test]
fn shown_solution_is_not_an_unsaved_change() {
    let mut gui = GuiDriver::open_builtin_level("lessons/pillar");
    gui.go_to_lesson_step(4);
    gui.click_cell((3, 2));
    gui.press_shortcut(CTRL, Key::N);
    gui.click_control("Cancel");
    gui.press_shortcut(CTRL, Key::Z);
    gui.click_control("Show a solution");
    gui.press_shortcut(CTRL, Key::N);
    assert!(gui.level().actors.is_empty());
}

#[test]
fn shown_solution_displays_no_success_message() {
    let (mut gui, _directory) = open_pillar_challenge();
    gui.click_control("Show a solution");
    gui.assert_text("One solution:");
    assert!(!gui.contains_text("You did it!"));
}
