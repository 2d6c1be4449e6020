//! A document's behaviour while its lesson is open.
//!
//! The stored level stays unchanged. The displayed level is derived from it and one answer, and an
//! edit of the displayed level is either converted to a new answer or refused.

use super::{Document, HistoryEntry, Selection};
use crate::lesson::{find_answer, find_displayed_challenge, find_inherited_answer};
use crate::level::{AllowedEdit, Challenge, ChallengeSolution, Level, StepNumber, Work};
use crate::validation;

/// The step of the lesson that is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LessonCursor {
    pub index: usize,
    pub mode: LessonMode,
    /// The challenge's solution is displayed instead of the answer.
    pub shows_solution: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LessonMode {
    /// Answers are stored in the level's `work`.
    #[default]
    Pupil,
    /// The author previews the lesson. Answers can be undone, but are never saved.
    Rehearsal,
}

/// Why an edit was not applied.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("The level cannot be changed at this step of its lesson.")]
    NoChallenge,
    #[error("This is the lesson's solution. Go back to your answer to change it.")]
    SolutionDisplayed,
    #[error("The challenge does not allow that: {0}.")]
    OutsideChallenge(String),
    #[error("That would undo or redo an edit of the level itself, outside the lesson.")]
    LevelHistory,
}

impl HistoryEntry {
    fn work(&self, mode: LessonMode) -> &Work {
        match mode {
            LessonMode::Pupil => &self.level.work,
            LessonMode::Rehearsal => &self.rehearsal_work,
        }
    }

    fn set_answer(&mut self, cursor: LessonCursor, answer: Option<ChallengeSolution>) {
        let work = match cursor.mode {
            LessonMode::Pupil => &mut self.level.work,
            LessonMode::Rehearsal => &mut self.rehearsal_work,
        };
        let number = StepNumber::from_index(cursor.index);
        match answer {
            Some(answer) => work.answers.insert(number, answer),
            None => work.answers.remove(&number),
        };
    }

    /// Returns the original level with `answer` applied. An answer that does not fit `change` is
    /// ignored here, and reported by validation.
    fn apply_answer(&self, answer: Option<(&ChallengeSolution, &AllowedEdit)>) -> Level {
        let original = Level { work: Work::default(), ..self.level.clone() };
        let answered = answer.and_then(|(answer, change)| answer.apply(&original, change).ok());
        answered.unwrap_or(original)
    }

    pub(super) fn derive_level(&self, cursor: LessonCursor) -> Level {
        let steps = &self.level.lesson;
        let answer =
            find_displayed_challenge(steps, cursor.index).and_then(|(index, challenge)| {
                let answer = if cursor.shows_solution {
                    challenge.solution.as_ref()
                } else {
                    find_answer(steps, self.work(cursor.mode), index)
                };
                Some((answer?, &challenge.change))
            });
        self.apply_answer(answer)
    }
}

impl Document {
    /// `None` while the level itself is edited.
    pub fn lesson(&self) -> Option<LessonCursor> {
        self.lesson.as_ref().map(|(cursor, _)| *cursor)
    }

    /// The challenge of the step that is open.
    pub fn challenge(&self) -> Option<&Challenge> {
        self.stored_level().lesson.get(self.lesson()?.index)?.challenge.as_ref()
    }

    /// The answers of the open lesson's mode.
    pub fn work(&self) -> &Work {
        self.current_entry().work(self.lesson().map(|cursor| cursor.mode).unwrap_or_default())
    }

    /// Opens the lesson at step `index`, if it exists. A displayed solution stays displayed for the
    /// later steps that refer to the same challenge.
    pub fn open_lesson_step(&mut self, index: usize, mode: LessonMode) {
        self.commit();
        let steps = &self.stored_level().lesson;
        if index >= steps.len() {
            return;
        }
        let find_challenge_index = |index| Some(find_displayed_challenge(steps, index)?.0);
        let shows_solution = self.lesson().is_some_and(|previous| {
            previous.shows_solution
                && previous.index < index
                && find_challenge_index(previous.index) == find_challenge_index(index)
        });
        self.set_cursor(Some(LessonCursor { index, mode, shows_solution }));
    }

    /// Makes the level itself editable. The work stays in it.
    pub fn close_lesson(&mut self) {
        self.commit();
        self.set_cursor(None);
    }

    /// Displays the challenge's solution. This changes neither the work nor the history.
    pub fn show_solution(&mut self) -> Result<(), String> {
        self.commit();
        if let (Some(cursor), Some(challenge)) = (self.lesson(), self.challenge()) {
            validation::apply_challenge_solution(self.stored_level(), challenge)?;
            self.set_cursor(Some(LessonCursor { shows_solution: true, ..cursor }));
        }
        Ok(())
    }

    pub fn hide_solution(&mut self) {
        self.set_cursor(
            self.lesson().map(|cursor| LessonCursor { shows_solution: false, ..cursor }),
        );
    }

    /// Removes the answer to the open challenge, as one history entry.
    pub fn remove_answer(&mut self) {
        self.hide_solution();
        if let Some(cursor) = self.lesson() {
            self.edit_entry("Start again", |entry, _| entry.set_answer(cursor, None));
        }
    }

    /// Removes all of the pupil's work, as one history entry.
    pub fn clear_work(&mut self) {
        self.edit_entry("Clear the answers", |entry, _| entry.level.work = Work::default());
    }

    /// Stores the displayed answer in the level, as the open challenge's solution.
    pub fn store_solution(&mut self) {
        let (Some(cursor), Some(challenge)) = (self.lesson(), self.challenge()) else { return };
        let Ok(solution) = ChallengeSolution::from_edited_level(
            self.stored_level(),
            self.level(),
            &challenge.change,
        ) else {
            return;
        };
        self.edit_entry("Keep the solution", |entry, _| {
            if let Some(challenge) = &mut entry.level.lesson[cursor.index].challenge {
                challenge.solution = Some(solution);
            }
        });
    }

    /// Returns and clears the reason for the latest refused edit.
    pub fn take_refusal(&mut self) -> Option<Refusal> {
        self.refusal.take()
    }

    /// Moves the cursor and derives the displayed level. A cursor past the last step, as after a
    /// reload, closes the lesson.
    pub(super) fn set_cursor(&mut self, cursor: Option<LessonCursor>) {
        let entry = self.current_entry();
        let cursor = cursor.filter(|cursor| cursor.index < entry.level.lesson.len());
        let lesson = cursor.map(|cursor| (cursor, entry.derive_level(cursor)));
        if lesson.as_ref().map_or(&entry.level, |(_, level)| level) != self.level() {
            self.revision += 1;
        }
        self.lesson = lesson;
    }

    /// Applies `change` to a copy of the displayed level, and stores the answer that results.
    pub(super) fn update_answer(
        &mut self,
        cursor: LessonCursor,
        label: &str,
        change: impl FnOnce(&mut Level, &mut Selection),
    ) {
        let mut edited = self.level().clone();
        let mut edited_selection = self.selection.clone();
        change(&mut edited, &mut edited_selection);
        if edited == *self.level() {
            self.selection = edited_selection;
            return;
        }
        match self.extract_answer(cursor, &edited) {
            Ok(answer) => self.update_entry(label, |entry, selection| {
                entry.set_answer(cursor, answer);
                *selection = edited_selection;
            }),
            Err(refusal) => self.refusal = Some(refusal),
        }
    }

    /// Returns the answer that gives `edited`, or `None` if the challenge starts as `edited`.
    fn extract_answer(
        &self,
        cursor: LessonCursor,
        edited: &Level,
    ) -> Result<Option<ChallengeSolution>, Refusal> {
        let change = &self.challenge().ok_or(Refusal::NoChallenge)?.change;
        if cursor.shows_solution {
            return Err(Refusal::SolutionDisplayed);
        }
        let entry = self.current_entry();
        let inherited = find_inherited_answer(&entry.level.lesson, self.work(), cursor.index);
        if *edited == entry.apply_answer(inherited.map(|answer| (answer, change))) {
            return Ok(None);
        }
        // An answer that was stored with too many cells can be reduced one cell at a time.
        let count_used_cells =
            || validation::count_changed_cells(&entry.level.map, &self.level().map);
        let change = match *change {
            AllowedEdit::Walls(limit) => AllowedEdit::Walls(limit.max(count_used_cells())),
            AllowedEdit::Erase(limit) => AllowedEdit::Erase(limit.max(count_used_cells())),
            ref other => other.clone(),
        };
        ChallengeSolution::from_edited_level(&entry.level, edited, &change)
            .map(Some)
            .map_err(Refusal::OutsideChallenge)
    }
}
