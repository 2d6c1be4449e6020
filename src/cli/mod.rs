//! The command line. Results go to standard output, messages to standard error.

mod check;
mod export;
mod import;
mod output;
mod progress_bar;
mod run;
mod solve;
mod sweep;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::format::Diagnostic;
use crate::validation::{LoadedFile, Severity};

/// Draw a chase, press Play, rewind it, and ask any actor why it moved there.
#[derive(Parser)]
#[command(name = "chaselab", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    /// The level to open in the window [default: the built-in shark chase]
    level: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run a level or a replay with no display, and say how it ended
    Run(run::RunArgs),
    /// List every problem in some levels
    Check(check::CheckArgs),
    /// Draw a run as a picture or an animation, with no display
    Export(export::ExportArgs),
    /// Run a level once for every combination of some values, and write a row for each
    Sweep(sweep::SweepArgs),
    /// Convert another tool's map to a level
    Import(import::ImportArgs),
    /// Say who wins when both sides play perfectly
    Solve(solve::SolveArgs),
}

/// Why a command could not do its job.
#[derive(Debug, thiserror::Error)]
enum CliError {
    #[error(transparent)]
    File(#[from] Diagnostic),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("{0}")]
    Job(String),
    /// The arguments make no sense for this level.
    #[error("{0}")]
    Usage(String),
    /// The causes have been printed already.
    #[error("")]
    Reported,
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let result = match arguments.command {
        Some(Command::Run(args)) => args.execute(),
        Some(Command::Check(args)) => args.execute(),
        Some(Command::Import(args)) => args.execute(),
        Some(Command::Export(args)) => args.execute(),
        Some(Command::Sweep(args)) => args.execute(),
        Some(Command::Solve(args)) => args.execute(),
        None => open_window(arguments.level),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(CliError::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(CliError::Reported) => ExitCode::FAILURE,
        Err(error) => {
            print_message(&error);
            ExitCode::from(if matches!(error, CliError::Usage(_)) { 2 } else { 1 })
        }
    }
}

#[cfg(feature = "gui")]
fn open_window(level: Option<PathBuf>) -> Result<(), CliError> {
    crate::gui::run_window(level).map_err(CliError::Job)
}

#[cfg(not(feature = "gui"))]
fn open_window(_level: Option<PathBuf>) -> Result<(), CliError> {
    Err(CliError::Job(
        "this build has no window; use `chaselab run`, or build with the `gui` feature".into(),
    ))
}

/// Prints `message` to standard error. A write error is ignored, since it cannot be reported.
fn print_message(message: &impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "{message}");
}

/// Prefixes a load error with its severity, to match the format of validation errors.
fn format_load_error(diagnostic: Diagnostic) -> Diagnostic {
    Diagnostic { message: format!("{}: {}", Severity::Error, diagnostic.message), ..diagnostic }
}

fn format_warning(path: &Path, message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("{}: {message}", Severity::Warning)).with_file(path)
}

/// Prints a warning if `loaded_file` is a replay whose actual ending differs from the recorded one.
fn report_replay_mismatch(loaded_file: &LoadedFile, path: &Path) {
    if let Some(message) = loaded_file.verify_ending() {
        print_message(&format_warning(path, message));
    }
}

/// Loads the level at `path` and prints its validation issues. Fails if any is an error.
fn load_runnable_level(path: &Path) -> Result<LoadedFile, CliError> {
    /// A generated level can have the same issue in every actor.
    const MAX_PRINTED_DIAGNOSTICS: usize = 20;
    let loaded_file = crate::validation::load_file(path).map_err(format_load_error)?;
    let diagnostics = loaded_file.collect_diagnostics(path);
    diagnostics
        .iter()
        .take(MAX_PRINTED_DIAGNOSTICS)
        .for_each(|(_, diagnostic)| print_message(diagnostic));
    if diagnostics.len() > MAX_PRINTED_DIAGNOSTICS {
        print_message(&format!(
            "and {} more lines; `chaselab check` prints them",
            diagnostics.len() - MAX_PRINTED_DIAGNOSTICS
        ));
    }
    match diagnostics.first() {
        Some((Severity::Error, _)) => Err(CliError::Reported),
        _ => Ok(loaded_file),
    }
}
