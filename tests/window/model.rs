//! Model-based test: random GUI sessions, compared with a reference model of the user's edits.

use std::collections::{BTreeMap, BTreeSet};

use chaselab::format;
use chaselab::gui::Platform;
use chaselab::level::{Cell, ChallengeSolution, Level, StepNumber, Tile};
use chaselab::util::RandomStream;
use egui::Key;

use crate::driver::{CTRL, GuiDriver, TempDirectory};

const LESSON_LEVEL: &str = r#"(map: [".......", ".......", ".......", "......."], actors: [
    (name: "Cat", at: (0, 0), behaviour: Direct, chases: "Mouse"),
    (name: "Mouse", at: (6, 0))], lesson: [
    (say: "Text.", select: "Cat"),
    (say: "Walls.", challenge: (goal: Survive(who: "Mouse", ticks: 50), change: Walls(2), solution: Cells([(3, 0)]))),
    (say: "Comment."),
    (say: "Speed.", challenge: (goal: Catch(who: "Mouse", by: 1), change: Number(of: "Cat", dial: Speed, from: 0, to: 4), solution: Number(4)))])"#;
const WALL_STEP: usize = 1;
const COMMENT_STEP: usize = 2;
const SPEED_STEP: usize = 3;
/// Answers are painted on one row and the level's own walls on another.
const ANSWER_ROW: i32 = 2;
const LEVEL_ROW: i32 = 3;

/// The expected contents of a saved file.
#[derive(Clone, Debug, Default, PartialEq)]
struct Contents {
    level_walls: BTreeSet<i32>,
    mouse_delay: Option<u32>,
    answer_walls: BTreeSet<i32>,
    answer_speed: Option<u32>,
}

impl Contents {
    fn build_level(&self) -> Level {
        let mut level = format::parse_level(LESSON_LEVEL).unwrap();
        for &x in &self.level_walls {
            level.map.set(Cell::new(x, LEVEL_ROW), Tile::Wall);
        }
        level.actors[1].delay = self.mouse_delay.unwrap_or(0);
        let cells = self.answer_walls.iter().map(|&x| Cell::new(x, ANSWER_ROW).as_dvec2());
        let answers = [
            (WALL_STEP, (cells.len() > 0).then(|| ChallengeSolution::Cells(cells.collect()))),
            (SPEED_STEP, self.answer_speed.map(|speed| ChallengeSolution::Number(speed.into()))),
        ];
        let with_step_number = |(index, answer): (usize, Option<ChallengeSolution>)| {
            Some((StepNumber::from_index(index), answer?))
        };
        level.work.answers = answers.into_iter().filter_map(with_step_number).collect();
        level
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Paint,
    Erase,
    TypeSpeed,
    TypeDelay,
    Next,
    Back,
    ShowSolution,
    Present,
    ToggleLesson,
    Undo,
    Save,
    SaveAndReopen,
    DiscardAndReopen,
    CrashAndRestore,
}

struct Session {
    gui: GuiDriver,
    directory: TempDirectory,
    contents: Contents,
    saved: Contents,
    /// The contents before each edit, and the step at which it was made.
    undo_stack: Vec<(Contents, Option<usize>)>,
    /// `None` while the level itself is edited.
    step: Option<usize>,
    shows_solution: bool,
}

fn open_window(directory: &TempDirectory) -> GuiDriver {
    let platform =
        Platform { recovery_directory: Some(directory.path("recovery")), ..Platform::default() };
    GuiDriver::start_app(
        GuiDriver::create_harness_builder(),
        platform,
        Some(directory.path("level.ron")),
    )
}

impl Session {
    fn new() -> Self {
        let directory = TempDirectory::with_file("level.ron", LESSON_LEVEL);
        Self {
            gui: open_window(&directory),
            directory,
            contents: Contents::default(),
            saved: Contents::default(),
            undo_stack: Vec::new(),
            step: Some(0),
            shows_solution: false,
        }
    }

    fn can_answer(&self, step: usize) -> bool {
        self.step == Some(step) && !self.shows_solution
    }

    fn record_edit(&mut self, edit: impl FnOnce(&mut Contents)) {
        let before = self.contents.clone();
        edit(&mut self.contents);
        if self.contents != before {
            self.undo_stack.push((before, self.step));
        }
    }

    fn move_to_step(&mut self, step: usize) {
        self.shows_solution &= step == COMMENT_STEP && self.step == Some(WALL_STEP);
        self.step = Some(step);
    }

    fn reopen_file(&mut self) {
        self.gui = open_window(&self.directory);
        self.undo_stack.clear();
        self.step = Some(0);
        self.shows_solution = false;
    }

    /// Performs `action` in the window and in the model. Returns false where it does not apply.
    fn perform_action(&mut self, action: Action, value: u32) -> bool {
        let x = value as i32;
        match (action, self.step) {
            (Action::Paint | Action::Erase, _) => {
                let is_paint = action == Action::Paint;
                self.gui.press_key(if is_paint { Key::B } else { Key::E });
                self.gui.click_cell((x, if self.step.is_some() { ANSWER_ROW } else { LEVEL_ROW }));
                let update = |walls: &mut BTreeSet<i32>, limit| {
                    if !is_paint {
                        walls.remove(&x);
                    } else if walls.len() < limit {
                        walls.insert(x);
                    }
                };
                if self.step.is_none() {
                    self.record_edit(|contents| update(&mut contents.level_walls, usize::MAX));
                } else if self.can_answer(WALL_STEP) {
                    self.record_edit(|contents| update(&mut contents.answer_walls, 2));
                }
            }
            (Action::TypeSpeed, Some(_)) => {
                self.type_then_click_elsewhere("Cat", "Speed", value);
                if self.can_answer(SPEED_STEP) && value <= 4 {
                    let speed = Some(value).filter(|&speed| speed != 1);
                    self.record_edit(|contents| contents.answer_speed = speed);
                }
            }
            (Action::TypeDelay, _) => {
                self.type_then_click_elsewhere("Mouse", "Delay", value);
                if self.step.is_none() {
                    let delay = Some(value).filter(|&delay| delay != 0);
                    self.record_edit(|contents| contents.mouse_delay = delay);
                }
            }
            (Action::Next, Some(step)) if step < SPEED_STEP => {
                self.gui.press_key(Key::PageDown);
                self.move_to_step(step + 1);
            }
            (Action::Back, Some(step)) if step > 0 => {
                self.gui.press_key(Key::PageUp);
                self.move_to_step(step - 1);
            }
            (Action::ShowSolution, Some(WALL_STEP | SPEED_STEP)) => {
                let link =
                    if self.shows_solution { "Back to my answer" } else { "Show a solution" };
                self.gui.click_control(link);
                self.shows_solution ^= true;
            }
            // Neither goal can be met, so Page Down reveals the solution.
            (Action::Present, Some(WALL_STEP | SPEED_STEP)) if !self.shows_solution => {
                self.gui.press_keys([Key::F5, Key::PageDown, Key::Delete, Key::Escape]);
                self.shows_solution = true;
            }
            (Action::ToggleLesson, _) => {
                self.gui.run_command("Show this level's lesson");
                self.step = self.step.is_none().then_some(0);
                self.shows_solution = false;
            }
            (Action::Undo, _) => {
                self.gui.press_shortcut(CTRL, Key::Z);
                let is_in_lesson = self.step.is_some();
                if self.shows_solution {
                    self.shows_solution = false;
                } else if let Some(undone) =
                    self.undo_stack.pop_if(|(_, step)| step.is_some() || !is_in_lesson)
                {
                    (self.contents, self.step) = undone;
                }
            }
            (Action::Save, _) => {
                self.gui.save_file();
                self.saved = self.contents.clone();
            }
            (Action::SaveAndReopen, _) => {
                self.quit_app("Save");
                self.saved = self.contents.clone();
                self.reopen_file();
            }
            (Action::DiscardAndReopen, _) => {
                self.quit_app("Don't save");
                self.contents = self.saved.clone();
                self.reopen_file();
            }
            // An exit with no prompt, as at a logout, leaves the recovery copy on disk.
            (Action::CrashAndRestore, _) if self.contents != self.saved => {
                eframe::App::on_exit(self.gui.harness.state_mut(), None);
                self.reopen_file();
                self.gui.click_control("Restore");
                self.gui.press_shortcut(CTRL, Key::S);
                self.gui.click_control("Replace");
                self.saved = self.contents.clone();
            }
            _ => return false,
        }
        true
    }

    fn type_then_click_elsewhere(&mut self, actor: &str, name: &str, value: u32) {
        self.gui.click_control(&format!("Select {actor}"));
        if !self.gui.contains_text("Delay") {
            self.gui.click_control("Name and start");
        }
        self.gui.click_control(name);
        self.gui.press_shortcut(CTRL, Key::A);
        self.gui.type_text(&value.to_string());
        self.gui.click_control(if actor == "Cat" { "Select Mouse" } else { "Select Cat" });
    }

    fn quit_app(&mut self, answer: &str) {
        self.gui.close_window();
        assert!(self.contents == self.saved || !self.gui.is_closed, "quit with no prompt");
        if !self.gui.is_closed {
            self.gui.click_control(answer);
        }
        assert!(self.gui.is_closed);
    }
}

#[test]
fn saved_file_matches_model_after_random_actions() {
    use Action::*;
    let edits = [Paint, Paint, Paint, Erase, TypeSpeed, TypeSpeed, TypeSpeed, TypeDelay, Undo];
    let lesson = [Next, Next, Next, Back, ShowSolution, Present, ToggleLesson];
    let files = [Save, Save, Save, SaveAndReopen, DiscardAndReopen, CrashAndRestore];
    let actions = [&edits[..], &edits, &lesson, &lesson, &files].concat();
    let mut action_counts = BTreeMap::<Action, usize>::new();
    let mut saved_states = Vec::new();
    for seed in 0..8 {
        let mut rng = RandomStream::new(seed, "session");
        let mut session = Session::new();
        // Each session starts at a different step, so that the later steps also receive edits.
        for _ in 0..seed % 4 {
            session.perform_action(Next, 0);
        }
        let mut log = Vec::new();
        while log.len() < 30 {
            let action = actions[rng.next_index(actions.len())];
            let value = rng.next_index(6) as u32;
            if !session.perform_action(action, value) {
                continue;
            }
            log.push((action, value));
            *action_counts.entry(action).or_default() += 1;
            let file = format::parse_level(&session.directory.read_file("level.ron")).unwrap();
            assert_eq!(file, session.saved.build_level(), "seed {seed}: {log:?}");
            let stored = session.gui.app().stored_level();
            assert_eq!(*stored, session.contents.build_level(), "seed {seed}: {log:?}");
            saved_states.push(session.saved.clone());
        }
    }
    assert_eq!(action_counts.len(), BTreeSet::from_iter(actions).len(), "{action_counts:?}");
    assert!(saved_states.iter().any(|saved| !saved.answer_walls.is_empty()));
    assert!(saved_states.iter().any(|saved| saved.answer_speed.is_some()));
    assert!(saved_states.iter().any(|saved| !saved.level_walls.is_empty()));
}
