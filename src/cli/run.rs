use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::CliError;
use super::output::{OverwriteArgs, create_level_guard};
use crate::format::Diagnostic;
use crate::level::Tick;
use crate::sim::{ActorId, Event, EventKind, Scenario};
use crate::timeline::trace_csv::TraceWriter;
use crate::timeline::{self, EndingRecorder, InputLog, Outcome};

/// The maximum numbers of catches and explanations that `--json` buffers until the run ends.
const MAX_JSON_CATCHES: usize = 4_000_000;
const MAX_JSON_EXPLANATIONS: usize = 200_000;

#[derive(clap::Args)]
pub struct RunArgs {
    /// A level, or a saved replay
    level: PathBuf,
    /// Stop at this tick, not at the level's limit, and go on even if the state repeats
    #[arg(long, value_name = "N")]
    ticks: Option<Tick>,
    /// Use this seed in place of the level's
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Write every actor's place at every tick as CSV; `-` prints that and nothing else
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Print this actor's decision for every tick
    #[arg(long, value_name = "ACTOR")]
    explain: Option<String>,
    #[command(flatten)]
    overwrite: OverwriteArgs,
}

#[derive(Serialize)]
struct JsonSummary<'a> {
    outcome: &'static str,
    ticks: Tick,
    #[serde(skip_serializing_if = "Option::is_none")]
    period: Option<Tick>,
    catches: JsonEventList<'a>,
    escapes: JsonEventList<'a>,
    verdict: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    plays_as_recorded: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    explanations: Vec<String>,
}

/// Serialises its events one at a time, without a list of their entries.
struct JsonEventList<'a> {
    scenario: &'a Scenario,
    events: &'a [Event],
}

impl Serialize for JsonEventList<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.events.iter().map(|event| to_json_event(self.scenario, event)))
    }
}

#[derive(Serialize)]
struct JsonEvent<'a> {
    tick: Tick,
    time: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    caught: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    escaped: Option<&'a str>,
    at: [f64; 2],
}

impl RunArgs {
    pub(super) fn execute(self) -> Result<(), CliError> {
        let mut loaded_file = super::load_runnable_level(&self.level)?;
        let seed = self.seed.unwrap_or(loaded_file.level.rules.seed);
        let replay_length = loaded_file.input_log.as_ref().map(InputLog::end_tick);
        let tick_limit = self.ticks.or(replay_length);
        // A different seed or length is deliberately not the recorded run.
        let is_recorded_run = seed == loaded_file.level.rules.seed && tick_limit == replay_length;
        let recorded_ending = loaded_file.ending.filter(|_| is_recorded_run);
        let mut recorder = recorded_ending.map(|_| EndingRecorder::default());
        loaded_file.level.rules.seed = seed;
        let scenario = Arc::new(Scenario::new(loaded_file.level));
        drop(loaded_file.text);
        let mut simulation = timeline::Simulation::with_input_log(
            scenario.clone(),
            loaded_file.input_log.unwrap_or_default(),
        );
        let watched_index =
            self.explain.as_deref().map(|name| scenario.level.resolve_actor_name(name)).transpose();
        simulation.watched_actor = watched_index.map_err(CliError::Usage)?.map(ActorId::new);

        let is_trace_on_stdout = self.trace.as_deref() == Some(Path::new("-"));
        let output = self.trace.as_deref().map(|path| {
            self.overwrite
                .create_csv_output(&create_level_guard(&self.level, &scenario.level), path)
        });
        let mut trace_writer =
            output.transpose()?.map(|writer| TraceWriter::new(writer, &scenario)).transpose()?;
        let writer: Box<dyn Write + Send> =
            if is_trace_on_stdout { Box::new(io::sink()) } else { Box::new(io::stdout()) };
        let mut writer = BufWriter::new(writer);
        let mut catches = Vec::new();
        let mut escapes = Vec::new();
        let mut explanations = Vec::new();
        simulation.run_with_callback(tick_limit, |simulation| {
            let world = &simulation.current_frame.world;
            let report = &simulation.current_frame.report;
            if let Some(recorder) = &mut recorder {
                recorder.record_tick(simulation);
            }
            if let Some(trace_writer) = &mut trace_writer {
                trace_writer.write_tick(&scenario, world)?;
            }
            if let Some(explanation) =
                simulation.watched_actor.and_then(|id| report.moves[id].recorder.explanation())
            {
                let text = format!("Tick {} to {}\n{explanation}", world.tick - 1, world.tick);
                if self.json { explanations.push(text) } else { writeln!(writer, "{text}")? }
            }
            if self.json {
                catches.extend(report.catches());
                escapes
                    .extend(report.events.iter().filter(|event| event.kind == EventKind::Escaped));
                // A failed run reports its simulation error instead.
                if world.error.is_none() {
                    check_json_limit(catches.len(), MAX_JSON_CATCHES, "catches", world.tick)?;
                    check_json_limit(
                        explanations.len(),
                        MAX_JSON_EXPLANATIONS,
                        "explanations",
                        world.tick,
                    )?;
                }
            }
            Ok::<_, CliError>(())
        })?;
        trace_writer.map(TraceWriter::finish).transpose()?;
        let mismatch = recorded_ending
            .zip(recorder)
            .and_then(|(recorded, recorder)| recorded.find_mismatch(recorder.finish(&simulation)));
        if let Some(mismatch) = mismatch {
            super::print_message(&super::format_warning(&self.level, mismatch));
        }

        let run_summary = simulation.build_summary();
        if self.json {
            let summary = JsonSummary {
                outcome: run_summary.outcome.into(),
                ticks: run_summary.tick,
                period: if let Outcome::Endless { period } = run_summary.outcome {
                    Some(period)
                } else {
                    None
                },
                catches: JsonEventList { scenario: &scenario, events: &catches },
                escapes: JsonEventList { scenario: &scenario, events: &escapes },
                verdict: &run_summary.sentence,
                plays_as_recorded: recorded_ending.map(|_| mismatch.is_none()),
                explanations,
            };
            serde_json::to_writer(&mut writer, &summary).map_err(io::Error::from)?;
            writeln!(writer)?;
        } else if run_summary.outcome != Outcome::Failed {
            writeln!(writer, "{}.", run_summary.sentence)?;
        }
        writer.flush()?;
        match run_summary.outcome {
            Outcome::Failed => {
                Err(Diagnostic::new(run_summary.sentence).with_file(&self.level).into())
            }
            _ => Ok(()),
        }
    }
}

fn check_json_limit(
    count: usize,
    max_count: usize,
    plural: &str,
    tick: Tick,
) -> Result<(), CliError> {
    if count > max_count {
        return Err(CliError::Job(format!(
            "by tick {tick} the run has more {plural} than the limit of {max_count} for --json; \
             stop it earlier with --ticks, or leave out --json"
        )));
    }
    Ok(())
}

fn to_json_event<'a>(scenario: &'a Scenario, event: &Event) -> JsonEvent<'a> {
    let name = Some(scenario.name(event.actor));
    let (by, caught, escaped) = match event.kind {
        EventKind::Caught { by } => (Some(scenario.name(by)), name, None),
        _ => (None, None, name),
    };
    JsonEvent { tick: event.tick, time: event.time, by, caught, escaped, at: event.position.into() }
}
