//! Collects validation issues in bounded memory.

use super::{Severity, ValidationIssue};
use crate::level::{FieldPath, limits};

/// The most problems of one severity that are listed: one for each actor. The rest are counted.
pub const MAX_LISTED_ISSUES: usize = limits::MAX_ACTORS;

#[derive(Default)]
pub struct IssueCollector {
    errors: SeverityGroup,
    warnings: SeverityGroup,
}

#[derive(Default)]
struct SeverityGroup {
    listed: Vec<ValidationIssue>,
    /// The field path of the first omitted issue, and the number of omitted issues.
    omitted: Option<(FieldPath, usize)>,
}

impl IssueCollector {
    pub fn add_error(&mut self, field_path: FieldPath, format_message: impl FnOnce() -> String) {
        self.add_issue(Severity::Error, field_path, format_message);
    }

    pub fn add_warning(&mut self, field_path: FieldPath, format_message: impl FnOnce() -> String) {
        self.add_issue(Severity::Warning, field_path, format_message);
    }

    /// `format_message` is called only if the issue is listed.
    pub fn add_issue(
        &mut self,
        severity: Severity,
        field_path: FieldPath,
        format_message: impl FnOnce() -> String,
    ) {
        let group = match severity {
            Severity::Error => &mut self.errors,
            Severity::Warning => &mut self.warnings,
        };
        if group.listed.len() < MAX_LISTED_ISSUES {
            group.listed.push(ValidationIssue::new(severity, field_path, format_message()));
        } else {
            let (_, omitted_count) = group.omitted.get_or_insert((field_path, 0));
            *omitted_count += 1;
        }
    }

    pub fn first_error(&self) -> Option<&ValidationIssue> {
        self.errors.listed.first()
    }

    /// The errors in the order in which they were added.
    pub fn into_errors(self) -> Vec<ValidationIssue> {
        self.errors.into_list(Severity::Error).collect()
    }

    /// Sorts the issues by actor index. Those without an actor come first.
    pub fn sort_by_actor(&mut self) {
        self.errors.listed.sort_by_key(ValidationIssue::actor_index);
        self.warnings.listed.sort_by_key(ValidationIssue::actor_index);
    }

    /// The errors and then the warnings.
    pub fn into_list(self) -> Vec<ValidationIssue> {
        let warnings = self.warnings.into_list(Severity::Warning);
        self.errors.into_list(Severity::Error).chain(warnings).collect()
    }
}

impl Extend<ValidationIssue> for IssueCollector {
    fn extend<I: IntoIterator<Item = ValidationIssue>>(&mut self, issues: I) {
        for ValidationIssue { severity, field_path, message } in issues {
            self.add_issue(severity, field_path, || message);
        }
    }
}

impl SeverityGroup {
    /// Yields the listed issues, and then one that counts the omitted ones.
    fn into_list(self, severity: Severity) -> impl Iterator<Item = ValidationIssue> {
        let summary = self.omitted.map(|(field_path, count)| {
            let message = format!(
                "and {count} more, past the limit of {MAX_LISTED_ISSUES} listed {severity}s"
            );
            ValidationIssue::new(severity, field_path, message)
        });
        self.listed.into_iter().chain(summary)
    }
}
