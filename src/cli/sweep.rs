use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use super::CliError;
use super::output::{OverwriteArgs, create_level_guard};
use super::progress_bar::ProgressBar;
use crate::analysis::{self, Progress, SeedRanges, SweepAxis};

#[derive(clap::Args)]
pub struct SweepArgs {
    /// A level, or a saved replay, whose input every run then follows
    level: PathBuf,
    /// A field and its values: Shark.interval=1..8, Shark.speed=0.5..2:0.25, Shark.at=all,
    /// Shark.behaviour=Direct,Intercept or rules.turns=Together,InOrder
    #[arg(long, value_name = "FIELD=VALUES", required_unless_present = "seeds")]
    vary: Vec<String>,
    /// Run every combination with each of these seeds, like 1..100 [default: the level's]
    #[arg(long, value_name = "RANGE")]
    seeds: Option<SeedRanges>,
    /// The CSV file to write; `-` is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    overwrite: OverwriteArgs,
}

impl SweepArgs {
    pub(super) fn execute(self) -> Result<(), CliError> {
        let loaded_file = super::load_runnable_level(&self.level)?;
        super::report_replay_mismatch(&loaded_file, &self.level);
        let level = loaded_file.level;
        drop(loaded_file.text);
        let parse_axis = |text: &String| {
            SweepAxis::parse(&level, text)
                .map_err(|error| CliError::Usage(format!("--vary {text}: {error}")))
        };
        let axes = self.vary.iter().map(parse_axis).collect::<Result<_, _>>()?;
        let sweep = analysis::ParameterSweep::new(&level, axes, self.seeds.clone())
            .map_err(CliError::Usage)?
            .with_input_log(loaded_file.input_log);

        let to_stdout = self.output == Path::new("-");
        let writer = self
            .overwrite
            .create_csv_output(&create_level_guard(&self.level, &level), &self.output)?;
        // Rows printed to the terminal already indicate progress.
        let progress_bar = (!to_stdout || !io::stdout().is_terminal()).then(ProgressBar::new);
        let on_progress = |progress: Progress| {
            progress_bar.as_ref().is_none_or(|bar| bar.set_progress(progress.fraction()))
        };
        let mut invalid_count = 0;
        let mut first_reason = None;
        sweep.write_csv(writer, &on_progress, |row| {
            if let Err(reason) = row.result {
                invalid_count += 1;
                first_reason.get_or_insert(reason);
            }
        })?;
        drop(progress_bar);

        let Some(reason) = first_reason else { return Ok(()) };
        let run_count = sweep.run_count();
        super::print_message(&format!(
            "{invalid_count} of {run_count} rows are `invalid`. In the first, {reason}"
        ));
        if invalid_count == run_count { Err(CliError::Reported) } else { Ok(()) }
    }
}
