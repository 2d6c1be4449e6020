//! Validates scripts, and the solvability of levels that use `Perfect`.

use rustc_hash::FxHashMap;

use super::{IssueCollector, ValidationIssue};
use crate::level::{Actor, ActorField, Behaviour, FieldPath, Level};
use crate::script::{self, ScriptError, limits};
use crate::solver::{self, SolveError};

/// Checks `actors`, each paired with its index in `level.actors`.
pub fn check_behaviours<'a>(
    level: &Level,
    actors: impl Iterator<Item = (usize, &'a Actor)>,
    issues: &mut IssueCollector,
) {
    let mut needs_solving = false;
    let mut scripts = ScriptChecker::default();
    for (index, actor) in actors {
        for (field, behaviour) in
            [(ActorField::Behaviour, &actor.behaviour), (ActorField::Idle, &actor.idle)]
        {
            needs_solving |= *behaviour == Behaviour::Perfect;
            if let Some(source) = behaviour.script() {
                scripts.check_script(source, &actor.name, FieldPath::Actor(index, field), issues);
            }
        }
    }
    // Another error, such as a misspelt target, would be reported twice.
    if needs_solving && issues.first_error().is_none() {
        issues.extend(check_solvability(level));
    }
}

/// Compiles each distinct script once, up to a limit on their total size.
#[derive(Default)]
struct ScriptChecker<'a> {
    results: FxHashMap<&'a str, Result<(), ScriptError>>,
    total_bytes: usize,
}

impl<'a> ScriptChecker<'a> {
    fn check_script(
        &mut self,
        source: &'a str,
        actor_name: &str,
        field_path: FieldPath,
        issues: &mut IssueCollector,
    ) {
        if self.total_bytes > limits::MAX_TOTAL_SOURCE_BYTES {
            return;
        }
        let result = self.results.entry(source).or_insert_with(|| {
            // A longer script is rejected without being compiled.
            self.total_bytes += source.len().min(limits::MAX_SOURCE_BYTES);
            script::check_source(source)
        });
        if let Err(error) = result {
            issues.add_error(field_path, || {
                format!("{actor_name}'s script has a mistake at {error}")
            });
        }
        if self.total_bytes > limits::MAX_TOTAL_SOURCE_BYTES {
            let limit = limits::MAX_TOTAL_SOURCE_BYTES >> 20;
            issues.add_error(field_path, || {
                format!(
                    "with {actor_name}'s script, the level's distinct scripts exceed the limit of \
                     {limit} MiB in total; give actors identical scripts, which count once"
                )
            });
        }
    }
}

/// Returns the issues that prevent solving `level`. They are validation errors only if an actor is
/// `Perfect`.
pub fn check_solvability(level: &Level) -> Vec<ValidationIssue> {
    let to_issue = |error: SolveError| {
        let field_path = match error {
            SolveError::UnsupportedSetting { field_path, .. } => field_path,
            SolveError::TooLarge { .. } | SolveError::Cancelled => FieldPath::Map,
        };
        ValidationIssue::error(field_path, error.to_string())
    };
    solver::list_solve_errors(level).into_iter().map(to_issue).collect()
}
