//! Lesson state: the displayed step, and the pupil's response to it.

pub mod card;
pub mod editor;

use egui::Key;

use super::App;
use super::command::{Command, PlaybackAction};
use super::jobs::JobKind;
use super::pages::SidePage;
use crate::editor::tools::Tool;
use crate::editor::{LessonCursor, LessonMode, Selection};
use crate::lesson::{
    self, AnswerKey, ChallengeResult, ExpectedAnswer, PupilResponse, StepViewState,
};
use crate::level::{AllowedEdit, Cell, LessonStep, Overlay, Point};
use crate::timeline::PlaybackCommand;

/// The UI state of one step. The pupil's challenge answers are stored in the document.
#[derive(Default)]
pub struct LessonState {
    index: usize,
    mode: LessonMode,
    /// The answer key of this step's question, and the document revision that it was computed for.
    answer_key: Option<(u64, Result<AnswerKey, String>)>,
    response: Option<PupilResponse>,
    /// The characters typed so far for a numeric response.
    typed_text: String,
    is_revealed: bool,
    challenge_result: Option<(ChallengeResultKey, ChallengeResult)>,
    is_job_running: bool,
}

/// The inputs that a `ChallengeResult` was computed for.
#[derive(Clone, Copy, PartialEq)]
struct ChallengeResultKey {
    revision: u64,
    is_solution: bool,
}

impl LessonState {
    fn answer_key(&self) -> Option<&AnswerKey> {
        self.answer_key.as_ref()?.1.as_ref().ok()
    }

    /// Returns the cell of the pupil's response and, once revealed, the expected position.
    pub fn marker_positions(&self) -> (Option<Cell>, Option<Point>) {
        let response =
            if let Some(PupilResponse::Cell(cell)) = self.response { Some(cell) } else { None };
        let expected =
            self.answer_key().filter(|_| self.is_revealed).map(|answer_key| &answer_key.expected);
        (
            response,
            if let Some(ExpectedAnswer::Cell(position)) = expected {
                Some(*position)
            } else {
                None
            },
        )
    }
}

impl App {
    fn current_step(&self) -> Option<&LessonStep> {
        self.level().lesson.get(self.lesson.as_ref()?.index)
    }

    fn shows_solution(&self) -> bool {
        self.document.lesson().is_some_and(|cursor| cursor.shows_solution)
    }

    /// In presentation mode, the level is editable only during a challenge.
    pub(super) fn can_edit(&self) -> bool {
        !self.is_presenting || self.document.challenge().is_some()
    }

    /// The catch map and script pages change the level even in presentation mode, so they allow
    /// undo.
    pub(super) fn can_undo(&self) -> bool {
        self.can_edit() || matches!(self.page, SidePage::CatchMap | SidePage::Script)
    }

    /// Leaves the lesson, which makes the level itself editable.
    pub(super) fn close_lesson(&mut self) {
        self.tool_controller.release(&mut self.document);
        self.document.close_lesson();
        self.sync_lesson();
    }

    /// Handles a presentation remote's two buttons: moves through the lesson or, without one, steps
    /// the simulation.
    pub(super) fn advance_lesson(&mut self, is_forward: bool) {
        let Some(lesson) = &self.lesson else {
            return self.run_command(Command::Playback(if is_forward {
                PlaybackAction::Step
            } else {
                PlaybackAction::StepBack
            }));
        };
        let index = lesson.index;
        if !is_forward {
            self.go_to_step(index.saturating_sub(1));
        } else if let Some(tick) = self.playback.auto_pause_tick().filter(|_| lesson.is_revealed) {
            // A press during the reveal's playback seeks to its end, so that the answer is not
            // skipped.
            self.playback.pause_and_seek(PlaybackCommand::Seek(tick));
        } else if self.current_step().is_some_and(|step| step.ask.is_some()) && !lesson.is_revealed
        {
            self.reveal_answer();
        } else if self.is_solution_next() {
            self.show_solution();
        } else {
            self.go_to_step(index + 1);
        }
    }

    /// Returns whether Next shows the solution. A presentation remote cannot solve a challenge.
    fn is_solution_next(&self) -> bool {
        let challenge_result =
            self.lesson.as_ref().and_then(|lesson| lesson.challenge_result.as_ref());
        self.is_presenting
            && !self.shows_solution()
            && self.document.challenge().is_some_and(|challenge| challenge.solution.is_some())
            && challenge_result.is_some_and(|(_, challenge_result)| !challenge_result.is_met())
    }

    fn show_solution(&mut self) {
        self.tool_controller.release(&mut self.document);
        if let Err(error) = self.document.show_solution() {
            self.notifications.push_warning(format!("The solution cannot be shown: {error}."));
        }
    }

    /// Reapplies the open step's view state, and clears its response.
    pub(super) fn restart_step(&mut self) {
        if let Some(cursor) = self.document.lesson() {
            self.enter_step(cursor);
        }
    }

    pub(super) fn go_to_step(&mut self, index: usize) {
        let mode = self.document.lesson().map(|cursor| cursor.mode).unwrap_or_default();
        self.open_step(index, mode);
    }

    fn open_step(&mut self, index: usize, mode: LessonMode) {
        if index < self.level().lesson.len() {
            self.discard_preview();
            self.document.open_lesson_step(index, mode);
            self.restart_step();
        }
    }

    /// Synchronises with the document, whose lesson also opens, closes and changes step on undo and
    /// redo.
    fn sync_lesson(&mut self) {
        let displayed = self.lesson.as_ref().map(|lesson| (lesson.index, lesson.mode));
        match (self.document.lesson(), displayed) {
            (Some(cursor), _) if displayed != Some((cursor.index, cursor.mode)) => {
                self.enter_step(cursor);
            }
            (None, Some((index, mode))) => {
                self.lesson = None;
                self.notifications.clear_refusals();
                self.playback.send_command(PlaybackCommand::SetComparisons(Vec::new()));
                self.overlays = Overlay::default_set();
                if mode == LessonMode::Rehearsal {
                    self.open_page(SidePage::Lesson(index));
                }
            }
            _ => {}
        }
    }

    fn enter_step(&mut self, LessonCursor { index, mode, .. }: LessonCursor) {
        let level = self.stored_level().clone();
        let is_next = self.lesson.as_ref().is_some_and(|lesson| index == lesson.index + 1);
        self.lesson = Some(LessonState { index, mode, ..LessonState::default() });
        self.notifications.clear_refusals();
        let challenge = lesson::find_displayed_challenge(&level.lesson, index);
        if matches!(self.page, SidePage::Lesson(_))
            || (challenge.is_none() && matches!(self.page, SidePage::Script))
        {
            self.open_page(SidePage::default());
        }
        if !self.tool_controller.tool().is_usable(&self.document) {
            self.select_tool(Tool::Select);
        }
        // A step that only comments on a challenge leaves the pupil's playback state unchanged.
        if is_next && challenge.is_some_and(|(challenge_index, _)| challenge_index < index) {
            return;
        }
        // Hide the preview, which would reveal the answer while the view state is computed.
        self.overlays.remove(&Overlay::Preview);
        self.spawn_step_job(
            move || lesson::compute_view_state(&level, index),
            move |app, view_state| app.apply_step_view_state(view_state, is_next),
        );
    }

    /// Runs `work` in the background. Its result is discarded if the step or the open file has
    /// changed meanwhile.
    fn spawn_step_job<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
        on_complete: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let get_step_key =
            |app: &App| (app.files.generation(), app.lesson.as_ref().map(|lesson| lesson.index));
        let initial_key = get_step_key(self);
        self.spawn_job(
            JobKind::Background,
            |_| work(),
            move |app, result| {
                if get_step_key(app) == initial_key {
                    on_complete(app, result)
                }
            },
        );
    }

    fn apply_step_view_state(
        &mut self,
        StepViewState { overlays, selected, tick, comparison_levels: comparisons }: StepViewState,
        is_next: bool,
    ) {
        let Some(step) = self.current_step().cloned() else { return };
        self.overlays = overlays;
        self.playback.send_command(PlaybackCommand::SetComparisons(comparisons));
        let allowed_edit = step.challenge.map(|challenge| challenge.change);
        let edited_actor = allowed_edit
            .as_ref()
            .and_then(|allowed_edit| self.level().find_actor_index(allowed_edit.actor()?));
        self.document.set_selection(Selection::from_actors(edited_actor.or(selected)));
        if is_next && step.run.is_some() {
            self.playback.play_until(tick)
        } else {
            self.playback.pause_and_seek(PlaybackCommand::Seek(tick))
        }
        self.tool_controller.brush = Default::default();
        match allowed_edit {
            Some(AllowedEdit::Walls(_)) => self.select_tool(Tool::Brush),
            Some(AllowedEdit::Erase(_)) => self.select_tool(Tool::Eraser),
            Some(AllowedEdit::Route(_)) => self.select_tool(Tool::Route),
            Some(AllowedEdit::Script(_)) => self.open_page(SidePage::Script),
            _ => self.select_tool(Tool::Select),
        }
    }

    fn reveal_answer(&mut self) {
        let Some(lesson) = self.lesson.as_mut().filter(|lesson| lesson.answer_key.is_some()) else {
            return;
        };
        lesson.is_revealed = true;
        if let Some(AnswerKey { tick, comparison_levels: comparisons, .. }) =
            lesson.answer_key().cloned()
        {
            self.playback.send_command(PlaybackCommand::SetComparisons(comparisons));
            self.playback.play_until(tick);
        }
    }

    /// Records `cell` as the response if the question expects a cell. Returns whether the click was
    /// consumed.
    pub(super) fn handle_response_click(&mut self, cell: Cell) -> bool {
        let is_on_map = self.level().map.contains(cell);
        let expects_cell = |lesson: &&mut LessonState| {
            !lesson.is_revealed
                && lesson.answer_key().is_some_and(|answer_key| {
                    matches!(answer_key.expected, ExpectedAnswer::Cell(_))
                })
        };
        let lesson = self
            .lesson
            .as_mut()
            .filter(expects_cell)
            .filter(|_| is_on_map && self.tool_controller.tool() == Tool::Select);
        lesson.map(|lesson| lesson.response = Some(PupilResponse::Cell(cell))).is_some()
    }

    /// Applies `key` to the response if the question expects a number. Returns whether the key was
    /// consumed.
    pub(super) fn handle_response_key(&mut self, key: Key) -> bool {
        let Some(lesson) = self.lesson.as_mut().filter(|lesson| !lesson.is_revealed) else {
            return false;
        };
        let Some(&ExpectedAnswer::Number { is_integer: is_whole, .. }) =
            lesson.answer_key().map(|answer_key| &answer_key.expected)
        else {
            return false;
        };
        let typed_text = &mut lesson.typed_text;
        match key {
            Key::Backspace => _ = typed_text.pop(),
            // An integer cannot start with a decimal separator, so these keys still step the
            // simulation.
            Key::Period | Key::Comma if is_whole && typed_text.is_empty() => return false,
            Key::Period | Key::Comma => {
                typed_text.extend((!typed_text.contains('.')).then_some('.'))
            }
            _ if key.name().parse::<u8>().is_ok() => typed_text.push_str(key.name()),
            _ => return false,
        }
        let number = typed_text.parse::<f64>().ok();
        lesson.response =
            number.map(|value| PupilResponse::Number(if is_whole { value.round() } else { value }));
        true
    }

    /// Updates the answer key, the challenge result and the route tool for the current level.
    pub(super) fn update_lesson(&mut self) {
        self.sync_lesson();
        self.tool_controller.route_actor =
            match self.document.challenge().map(|challenge| &challenge.change) {
                Some(AllowedEdit::Route(name)) => self.level().find_actor_index(name),
                _ => None,
            };
        let Some(step) = self.current_step().cloned() else { return };
        let revision = self.document.revision();
        let result_key = ChallengeResultKey { revision, is_solution: self.shows_solution() };
        let Some(lesson) = self.lesson.as_mut().filter(|lesson| !lesson.is_job_running) else {
            return;
        };
        let needs_answer = step.ask.is_some()
            && lesson
                .answer_key
                .as_ref()
                .is_none_or(|(cached_revision, _)| *cached_revision != revision);
        let is_graded = lesson
            .challenge_result
            .as_ref()
            .is_some_and(|(cached_key, _)| *cached_key == result_key);
        let needs_grading = step.challenge.is_some() && !is_graded;
        if !needs_answer && !needs_grading {
            return;
        }
        lesson.is_job_running = true;
        let original_level = self.document.stored_level().clone();
        let level = self.document.level().clone();
        let work = move || {
            let challenge = step.challenge.as_ref();
            let challenge_result = challenge
                .map(|challenge| lesson::grade_challenge(&original_level, &level, challenge));
            (needs_answer.then(|| lesson::compute_answer_key(&level, &step)), challenge_result)
        };
        self.spawn_step_job(work, move |app, (answer_key, challenge_result)| {
            let Some(lesson) = &mut app.lesson else { return };
            lesson.is_job_running = false;
            lesson.answer_key =
                answer_key.map(|answer_key| (revision, answer_key)).or(lesson.answer_key.take());
            lesson.challenge_result = challenge_result
                .map(|challenge_result| (result_key, challenge_result))
                .or(lesson.challenge_result.take());
        });
    }
}
