//! A level with its undo history.
//!
//! Each history entry holds a whole level. Levels share structure, so an entry costs memory in
//! proportion to what it changed, and undo is exact without inverse operations.

mod lesson;

use std::collections::BTreeSet;

pub use lesson::{LessonCursor, LessonMode, Refusal};

use super::transform::{ClampOffset, FloatingSelection};
use crate::level::{CellRect, Level, Work};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// Indices into `Level::actors`.
    pub actors: BTreeSet<usize>,
    pub rect: Option<CellRect>,
    /// Set once the tiles of `rect` have been moved or pasted. It preserves the tiles beneath them.
    pub floating: Option<FloatingSelection>,
    pub clamp_offset: Option<ClampOffset>,
}

impl Selection {
    pub fn from_actors(actors: impl IntoIterator<Item = usize>) -> Self {
        Self { actors: actors.into_iter().collect(), ..Self::default() }
    }

    pub fn with_rect(self, rect: Option<CellRect>) -> Self {
        Self { rect, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.actors.is_empty() && self.rect.is_none()
    }

    /// Returns the selected actor's index, if exactly one is selected.
    pub fn single_actor(&self) -> Option<usize> {
        self.actors.first().copied().filter(|_| self.actors.len() == 1)
    }
}

/// Identifies the stored level of a history entry. Entries that differ only in rehearsal answers
/// share an ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RevisionId(u64);

struct HistoryEntry {
    id: RevisionId,
    label: String,
    level: Level,
    rehearsal_work: Work,
    /// The lesson step at which the edit was made. Undo and redo return to it.
    cursor: Option<LessonCursor>,
    selection_before: Selection,
    selection_after: Selection,
}

pub struct Document {
    /// The first entry is the level as it was opened.
    entries: Vec<HistoryEntry>,
    history_index: usize,
    /// The open transaction. It becomes one history entry, or none if it is cancelled.
    transaction: Option<HistoryEntry>,
    selection: Selection,
    saved_id: Option<RevisionId>,
    revision: u64,
    /// While the lesson is open: its cursor, and the level that is displayed at that step.
    lesson: Option<(LessonCursor, Level)>,
    refusal: Option<Refusal>,
}

impl Document {
    /// Creates an unmodified document, for a level that is saved on disk or built in.
    pub fn new(level: Level) -> Self {
        let id = RevisionId(0);
        let empty_selection = Selection::default;
        let first_entry = HistoryEntry {
            id,
            label: "Open".into(),
            level,
            rehearsal_work: Work::default(),
            cursor: None,
            selection_before: empty_selection(),
            selection_after: empty_selection(),
        };
        Self {
            entries: vec![first_entry],
            history_index: 0,
            transaction: None,
            selection: empty_selection(),
            saved_id: Some(id),
            revision: 0,
            lesson: None,
            refusal: None,
        }
    }

    fn current_entry(&self) -> &HistoryEntry {
        self.transaction.as_ref().unwrap_or(&self.entries[self.history_index])
    }

    /// The level that is displayed and simulated. In a lesson it has an answer applied.
    pub fn level(&self) -> &Level {
        self.lesson.as_ref().map_or(self.stored_level(), |(_, derived)| derived)
    }

    /// The level that is saved, with the pupil's work.
    pub fn stored_level(&self) -> &Level {
        &self.current_entry().level
    }

    /// The stored level without the open transaction.
    pub fn committed_level(&self) -> &Level {
        &self.entries[self.history_index].level
    }

    /// Increases whenever the stored or the displayed level changes.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    pub fn set_selection(&mut self, selection: Selection) {
        self.selection = selection;
    }

    pub fn revision_id(&self) -> RevisionId {
        self.current_entry().id
    }

    pub fn is_modified(&self) -> bool {
        self.saved_id != Some(self.revision_id())
    }

    /// Records which revision is on disk, if any.
    pub fn mark_saved(&mut self, revision_id: Option<RevisionId>) {
        self.saved_id = revision_id;
    }

    /// Applies `change` as one history entry.
    pub fn edit(&mut self, label: &str, change: impl FnOnce(&mut Level, &mut Selection)) {
        self.commit();
        self.update_transaction(label, change);
        self.commit();
    }

    /// As [`Self::edit`], but joins the latest history entry if that is the same unsaved edit of the
    /// same selection, so that a series of nudges is undone at once.
    pub fn edit_merging(&mut self, label: &str, change: impl FnOnce(&mut Level, &mut Selection)) {
        self.commit();
        let index = self.history_index;
        let latest = &self.entries[index];
        let can_merge = latest.label == label
            && index + 1 == self.entries.len()
            && latest.selection_after == self.selection
            && latest.cursor == self.lesson()
            && self.is_modified();
        self.edit(label, change);
        if can_merge && self.history_index > index {
            let merged = self.entries.remove(index);
            self.entries[index].selection_before = merged.selection_before;
            self.history_index = index;
        }
    }

    /// Replaces the stored level as one history entry, even while the lesson is open.
    pub fn replace_level(&mut self, label: &str, level: Level) {
        self.edit_entry(label, |entry, selection| {
            let valid_indices =
                selection.actors.iter().copied().filter(|&index| index < level.actors.len());
            *selection = Selection::from_actors(valid_indices);
            entry.level = level;
        });
    }

    /// Applies `change` in the transaction named `label`, beginning it if necessary. While the
    /// lesson is open, `change` edits the open challenge's answer or is refused: see
    /// [`Self::take_refusal`].
    pub fn update_transaction(
        &mut self,
        label: &str,
        change: impl FnOnce(&mut Level, &mut Selection),
    ) {
        match self.lesson() {
            Some(cursor) => self.update_answer(cursor, label, change),
            None => {
                self.update_entry(label, |entry, selection| change(&mut entry.level, selection))
            }
        }
    }

    fn edit_entry(&mut self, label: &str, change: impl FnOnce(&mut HistoryEntry, &mut Selection)) {
        self.commit();
        self.update_entry(label, change);
        self.commit();
    }

    fn update_entry(
        &mut self,
        label: &str,
        change: impl FnOnce(&mut HistoryEntry, &mut Selection),
    ) {
        if self.transaction.as_ref().is_some_and(|transaction| transaction.label != label) {
            self.commit();
        }
        self.revision += 1;
        let cursor = self.lesson();
        let committed = &self.entries[self.history_index];
        let transaction = self.transaction.get_or_insert_with(|| HistoryEntry {
            id: committed.id,
            label: label.into(),
            level: committed.level.clone(),
            rehearsal_work: committed.rehearsal_work.clone(),
            cursor: cursor.map(|cursor| LessonCursor { shows_solution: false, ..cursor }),
            selection_before: self.selection.clone(),
            selection_after: Selection::default(),
        });
        change(transaction, &mut self.selection);
        let is_rehearsal = cursor.is_some_and(|cursor| cursor.mode == LessonMode::Rehearsal);
        if !is_rehearsal || transaction.level != committed.level {
            transaction.id = RevisionId(self.revision);
        }
        self.refresh_displayed_level();
    }

    fn refresh_displayed_level(&mut self) {
        if self.lesson.is_some() {
            self.set_cursor(self.lesson());
        }
    }

    /// Rolls back the open transaction if it is named `label`, then applies `change`. Used when,
    /// for example, a shape is dragged to another size.
    pub fn restart_transaction(
        &mut self,
        label: &str,
        change: impl FnOnce(&mut Level, &mut Selection),
    ) {
        if self.transaction.as_ref().is_some_and(|transaction| transaction.label == label) {
            self.cancel();
        }
        self.update_transaction(label, change);
    }

    pub fn has_transaction(&self) -> bool {
        self.transaction.is_some()
    }

    /// Commits the open transaction. One that changed nothing adds no history entry.
    pub fn commit(&mut self) {
        let Some(transaction) = self.transaction.take() else { return };
        let committed = &self.entries[self.history_index];
        if transaction.level != committed.level
            || transaction.rehearsal_work != committed.rehearsal_work
        {
            self.entries.truncate(self.history_index + 1);
            self.entries
                .push(HistoryEntry { selection_after: self.selection.clone(), ..transaction });
            self.history_index += 1;
        }
    }

    pub fn cancel(&mut self) {
        if let Some(transaction) = self.transaction.take() {
            self.selection = transaction.selection_before;
            self.revision += 1;
            self.refresh_displayed_level();
        }
    }

    /// The label of every history entry, including undone ones, oldest first.
    pub fn history_labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.iter().map(|entry| entry.label.as_str())
    }

    /// The index in [`Self::history_labels`] of the last applied entry.
    pub fn history_index(&self) -> usize {
        self.history_index
    }

    pub fn undo_label(&self) -> Option<&str> {
        if self.lesson().is_some_and(|cursor| cursor.shows_solution) {
            return Some("Show a solution");
        }
        (self.history_index > 0 || self.has_transaction())
            .then(|| self.current_entry().label.as_str())
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.entries.get(self.history_index + 1).map(|entry| entry.label.as_str())
    }

    /// While a solution is displayed, this only hides it.
    pub fn undo(&mut self) {
        if self.lesson().is_some_and(|cursor| cursor.shows_solution) {
            return self.hide_solution();
        }
        self.commit();
        self.seek_history(self.history_index.saturating_sub(1));
    }

    pub fn redo(&mut self) {
        self.commit();
        self.seek_history(self.history_index + 1);
    }

    /// Undoes or redoes up to `history_index`, and opens the lesson step where that change is
    /// visible. In `LessonMode::Pupil` it refuses to cross an edit of the level itself.
    pub fn seek_history(&mut self, history_index: usize) {
        self.commit();
        if history_index == self.history_index || history_index >= self.entries.len() {
            return;
        }
        let crossed = &self.entries
            [history_index.min(self.history_index) + 1..=history_index.max(self.history_index)];
        let is_pupil = self.lesson().is_some_and(|cursor| cursor.mode == LessonMode::Pupil);
        if is_pupil && crossed.iter().any(|entry| entry.cursor.is_none()) {
            self.refusal = Some(Refusal::LevelHistory);
            return;
        }
        let (selection, cursor) = if history_index < self.history_index {
            let undone = &self.entries[history_index + 1];
            (&undone.selection_before, undone.cursor)
        } else {
            let redone = &self.entries[history_index];
            (&redone.selection_after, redone.cursor)
        };
        self.selection = selection.clone();
        self.history_index = history_index;
        self.revision += 1;
        self.set_cursor(cursor);
    }
}
