//! Loads a level or a replay, and maps its validation issues to source positions.

use std::path::Path;

use super::{Severity, ValidationIssue};
use crate::format::{self, Diagnostic, SourceMap, files};
use crate::level::Level;
use crate::timeline::{InputLog, Replay, ReplayEnding};

/// Bounds the time that [`LoadedFile::verify_ending`] takes, whatever length a replay declares.
const MAX_VERIFIED_ACTOR_TICKS: u64 = 5_000_000;

pub struct LoadedFile {
    pub level: Level,
    /// The player's input, if the file is a replay.
    pub input_log: Option<InputLog>,
    /// How the replay ended when it was saved, if the file records it.
    pub ending: Option<ReplayEnding>,
    pub text: String,
}

pub fn load_file(path: &Path) -> Result<LoadedFile, Diagnostic> {
    let text = files::read_text(path)?;
    let add_path = |error: Diagnostic| error.with_file(path);
    if !SourceMap::is_replay(&text) {
        let level = format::parse_level(&text).map_err(add_path)?;
        return Ok(LoadedFile { level, input_log: None, ending: None, text });
    }
    let replay: Replay = format::from_ron(&text).map_err(add_path)?;
    let ending = replay.ending();
    let (level, input_log) = replay.into_parts();
    Ok(LoadedFile { level, input_log: Some(input_log), ending, text })
}

impl LoadedFile {
    /// Simulates a replay that records its ending, and returns a warning unless the actual ending
    /// matches.
    pub fn verify_ending(&self) -> Option<String> {
        let recorded = self.ending?;
        let input_log = self.input_log.as_ref()?;
        super::check_runnable(&self.level).ok()?;
        let max_tick = MAX_VERIFIED_ACTOR_TICKS / self.level.actors.len().max(1) as u64;
        let check_tick = |tick| if tick > max_tick { Err(()) } else { Ok(()) };
        match ReplayEnding::simulate(&self.level, input_log, check_tick) {
            Ok(actual) => Some(recorded.find_mismatch(actual)?.to_string()),
            Err(()) => Some(format!(
                "the replay goes on past tick {max_tick}, so its recorded ending was not verified; \
                 `chaselab run` verifies a replay of any length"
            )),
        }
    }

    /// Returns every validation issue, as `file:line:column: severity: message`.
    pub fn collect_diagnostics(&self, path: &Path) -> Vec<(Severity, Diagnostic)> {
        self.locate_issues(super::find_issues(&self.level, files::get_parent_directory(path)), path)
    }

    /// Converts `issues` to diagnostics with source positions in the file at `path`.
    pub fn locate_issues(
        &self,
        issues: Vec<ValidationIssue>,
        path: &Path,
    ) -> Vec<(Severity, Diagnostic)> {
        let source_map = SourceMap::from_text(if issues.is_empty() { "" } else { &self.text });
        let locate_issue = |issue: ValidationIssue| {
            let message = format!("{}: {}", issue.severity, issue.message);
            let position = source_map.locate_field(issue.field_path);
            (issue.severity, Diagnostic { file: Some(path.to_owned()), position, message })
        };
        issues.into_iter().map(locate_issue).collect()
    }
}
