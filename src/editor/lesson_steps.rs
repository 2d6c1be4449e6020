//! Changes to a lesson's list of steps that keep each answer with its step.

use crate::level::{LessonStep, Level, StepNumber};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepListEdit {
    /// Inserts an empty step at this index.
    Insert(usize),
    /// Removes the step at this index, and its answer.
    Remove(usize),
    Swap(usize, usize),
}

impl StepListEdit {
    /// # Panics
    /// If an index is outside the level's lesson.
    pub fn apply(self, level: &mut Level) {
        match self {
            Self::Insert(index) => level.lesson.insert(index, LessonStep::default()),
            Self::Remove(index) => _ = level.lesson.remove(index),
            Self::Swap(first, second) => level.lesson.swap(first, second),
        }
        let answers = std::mem::take(&mut level.work.answers).into_iter();
        let renumber = |step: StepNumber| self.map_index(step.index()).map(StepNumber::from_index);
        level.work.answers =
            answers.filter_map(|(step, answer)| Some((renumber(step)?, answer))).collect();
    }

    /// The index after this edit of the step that was at `index`.
    fn map_index(self, index: usize) -> Option<usize> {
        match self {
            Self::Insert(inserted) if index >= inserted => Some(index + 1),
            Self::Remove(removed) if index == removed => None,
            Self::Remove(removed) if index > removed => Some(index - 1),
            Self::Swap(first, second) if index == first => Some(second),
            Self::Swap(first, second) if index == second => Some(first),
            _ => Some(index),
        }
    }
}
