//! Validates a parsed level, and a pupil's edits to it.

mod actor;
mod appearances;
mod behaviour;
mod constraints;
mod issues;
mod lesson;
mod load;
mod reachability;
mod references;
mod solution;

use std::path::Path;

pub use behaviour::check_solvability;
pub use constraints::{count_changed_cells, validate_edit};
use issues::IssueCollector;
pub use issues::MAX_LISTED_ISSUES;
pub use load::{LoadedFile, load_file};
pub use solution::apply_challenge_solution;

use crate::i18n::numbers::abbreviate_message;
use crate::level::{FieldPath, Level, bounded};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// The level cannot run.
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ValidationIssue {
    pub severity: Severity,
    pub field_path: FieldPath,
    /// The cause and the likely fix.
    pub message: String,
}

impl ValidationIssue {
    fn new(severity: Severity, field_path: FieldPath, message: String) -> Self {
        Self { severity, field_path, message: abbreviate_message(message) }
    }

    pub fn error(field_path: FieldPath, message: String) -> Self {
        Self::new(Severity::Error, field_path, message)
    }

    pub fn warning(field_path: FieldPath, message: String) -> Self {
        Self::new(Severity::Warning, field_path, message)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The index of the actor that the issue concerns.
    pub fn actor_index(&self) -> Option<usize> {
        match self.field_path {
            FieldPath::Actor(index, _) => Some(index),
            _ => None,
        }
    }
}

/// Returns the errors that prevent `level` from running. Reads no file and searches no map.
pub fn find_errors(level: &Level) -> Vec<ValidationIssue> {
    check_level_data(level).into_errors()
}

/// Returns the message of the first error that [`find_errors`] would return.
pub fn check_runnable(level: &Level) -> Result<(), String> {
    fail_on_first_error(&check_level_data(level))
}

/// Like [`check_runnable`], for a level that was runnable until the behaviour of the actor at
/// `actor_index` changed. Skips all other actors, which matters in large levels.
pub fn recheck_actor(level: &Level, actor_index: usize) -> Result<(), String> {
    let mut issues = IssueCollector::default();
    if let Some(actor) = level.actors.get(actor_index) {
        actor::check_actor(level, actor_index, actor, &mut issues);
        behaviour::check_behaviours(level, std::iter::once((actor_index, actor)), &mut issues);
    }
    fail_on_first_error(&issues)
}

fn fail_on_first_error(issues: &IssueCollector) -> Result<(), String> {
    issues.first_error().map_or(Ok(()), |issue| Err(issue.message.clone()))
}

/// Returns all issues, errors first. Past [`MAX_LISTED_ISSUES`] of one severity, one more entry
/// counts the rest. Image paths are relative to `asset_directory`.
pub fn find_issues(level: &Level, asset_directory: &Path) -> Vec<ValidationIssue> {
    let mut issues = check_level_data(level);
    appearances::check_appearances(level, asset_directory, &mut issues);
    let mut lesson_issues = Vec::new();
    lesson::check_lesson(level, &mut lesson_issues);
    issues.extend(lesson_issues);
    issues.sort_by_actor();
    reachability::check_reachability(level, &mut issues);
    issues.into_list()
}

fn check_level_data(level: &Level) -> IssueCollector {
    let mut issues = IssueCollector::default();
    if level.actors.is_empty() {
        issues.add_warning(FieldPath::Actors, || {
            "there are no actors; place a target and a chaser".into()
        });
    }
    if let Err(error) = bounded::check_limits(&level.actors) {
        issues.add_error(FieldPath::Actors, || error.to_string());
    }
    let tick_rate = level.rules.ticks_per_second;
    if !tick_rate.is_finite() || tick_rate <= 0.0 {
        issues.add_error(FieldPath::TicksPerSecond, || {
            format!("ticks_per_second is {tick_rate}; it must be above 0")
        });
    }
    for (index, actor) in level.actors.iter().enumerate() {
        actor::check_actor(level, index, actor, &mut issues);
    }
    references::check_references(level, &mut issues);
    behaviour::check_behaviours(level, level.actors.iter().enumerate(), &mut issues);
    issues
}
