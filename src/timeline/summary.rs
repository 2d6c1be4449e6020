//! The result of a run, and a sentence that explains it.

use std::sync::Arc;

use super::{FirstCatches, Frame, Outcome, Simulation};
use crate::i18n::numbers::format_count;
use crate::level::Tick;
use crate::sim::{Event, SimulationError};

#[derive(Clone, Debug, PartialEq)]
pub struct RunSummary {
    pub outcome: Outcome,
    /// The tick at which the run stopped.
    pub tick: Tick,
    /// "Shark catches Nemo at tick 31, in (3, 1)".
    pub sentence: String,
    /// The catch or escape that ended the run.
    pub decisive_event: Option<Event>,
    /// The error that stopped the run, if an actor's decision failed.
    pub error: Option<Arc<SimulationError>>,
    /// The distance in cells that each actor travelled.
    pub distances_travelled: Arc<[f64]>,
    pub first_catches: FirstCatches,
}

impl Simulation {
    /// Returns the summary of the run, assuming that it stops at the current tick.
    pub fn build_summary(&mut self) -> RunSummary {
        let outcome = self.outcome();
        let stall_cause = self.find_stall_cause();
        let Frame { world, report } = &self.current_frame;
        let scenario = self.scenario();
        let is_decisive = |event: &&Event| event.is_decisive();
        let is_decided = matches!(outcome, Outcome::Caught | Outcome::Escaped);
        let decisive_event =
            report.events.iter().rfind(is_decisive).copied().filter(|_| is_decided);
        let amount = |amount: u64, singular: &str, plural: &str| match amount {
            0 => None,
            1 => Some(format!("1 {singular}")),
            _ => Some(format!("{amount} {plural}")),
        };
        let totals = [
            amount(world.catch_count, "catch", "catches"),
            amount(world.escape_count, "escape", "escapes"),
        ];
        let totals = totals.into_iter().flatten().collect::<Vec<_>>().join(" and ");
        let duration_text = format_count(world.tick as f64, "tick");

        let sentence = match (decisive_event, outcome) {
            _ if let Some(error) = &world.error => error.format_message(scenario),
            (Some(event), _) => {
                let sentence = report.describe_event(&event, scenario);
                let covers_all_events = world.catch_count + world.escape_count
                    == report.list_tied_events(&event).count() as u64;
                if covers_all_events { sentence } else { format!("{sentence}: {totals} in all") }
            }
            _ if scenario.prey.is_empty() && scenario.has_exits && !scenario.players.is_empty() => {
                format!("Nobody is chased, and no player reaches an exit in {duration_text}")
            }
            _ if scenario.prey.is_empty() => {
                format!("Nobody is chased, so it runs to its limit of {duration_text}")
            }
            (None, Outcome::Endless { period }) => {
                let prefix = if totals.is_empty() {
                    "Never caught".into()
                } else {
                    format!("Nothing more after {totals}")
                };
                let period_text =
                    if period == 1 { "tick".into() } else { format!("{period} ticks") };
                match stall_cause {
                    Some(stall_cause) => {
                        format!(
                            "{prefix}: {stall_cause}, and the state repeats every {period_text}"
                        )
                    }
                    None => format!("{prefix}: the state repeats every {period_text}"),
                }
            }
            (None, _) => {
                let totals = if totals.is_empty() { "No catch" } else { &totals };
                format!(
                    "{totals} in {duration_text}{}",
                    stall_cause.map(|cause| format!(": {cause}")).unwrap_or_default()
                )
            }
        };
        RunSummary {
            outcome,
            tick: world.tick,
            sentence,
            decisive_event,
            error: world.error.clone(),
            distances_travelled: world.distances_travelled.as_slice().into(),
            first_catches: self.first_catches.clone(),
        }
    }
}
