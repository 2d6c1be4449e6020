use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use serde::Serialize;

use super::CliError;
use super::progress_bar::ProgressBar;
use crate::i18n::numbers::format_count;
use crate::level::Tick;
use crate::sim::{Scenario, World};
use crate::solver::{self, GameValue};
use crate::validation;

#[derive(clap::Args)]
pub struct SolveArgs {
    level: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[serde(tag = "winner", rename_all = "lowercase")]
enum JsonSummary {
    Chasers {
        ticks: Tick,
    },
    Prey {
        #[serde(skip_serializing_if = "Option::is_none")]
        exit_ticks: Option<Tick>,
    },
}

impl SolveArgs {
    pub(super) fn execute(self) -> Result<(), CliError> {
        let loaded_file = super::load_runnable_level(&self.level)?;
        let diagnostics = loaded_file
            .locate_issues(validation::check_solvability(&loaded_file.level), &self.level);
        diagnostics.iter().for_each(|(_, diagnostic)| super::print_message(diagnostic));
        if !diagnostics.is_empty() {
            return Err(CliError::Reported);
        }

        let progress_bar = ProgressBar::new();
        let solved_game = solver::solve(&loaded_file.level, &mut |fraction| {
            progress_bar.set_progress(fraction.into());
            ControlFlow::Continue(())
        });
        drop(progress_bar);
        let initial_world = World::initial(&Scenario::new(loaded_file.level));
        let value = solved_game
            .map_err(|error| CliError::Job(error.to_string()))?
            .evaluate_world(&initial_world);
        let value = value.ok_or_else(|| CliError::Job("an actor starts in a wall".into()))?;

        let mut writer = io::stdout().lock();
        if self.json {
            let summary = match value {
                GameValue::Caught(ticks) => JsonSummary::Chasers { ticks },
                _ => JsonSummary::Prey { exit_ticks: value.ticks() },
            };
            serde_json::to_writer(&mut writer, &summary).map_err(io::Error::from)?;
            return Ok(writeln!(writer)?);
        }
        let format_ticks = |ticks: Tick| format_count(ticks as f64, "tick");
        let message = match value {
            GameValue::Caught(ticks) => format!("the chasers win in {}", format_ticks(ticks)),
            GameValue::Exit(ticks) => {
                format!("the prey reaches an exit in {}", format_ticks(ticks))
            }
            GameValue::Endless => value.to_string(),
        };
        Ok(writeln!(writer, "With perfect play, {message}.")?)
    }
}
