//! Parameter sweep: one run for every combination of parameter values and seed.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::parallel::{self, CostedResult};
use super::{Cancelled, Parameter, ParameterValue, ProgressCallback, SeedRanges, SweepAxis};
use crate::format::csv::SWEEP_RESULT_COLUMNS;
use crate::level::{Level, Point, Tick};
use crate::sim::Scenario;
use crate::timeline::{InputLog, Outcome, Simulation};
use crate::validation;

pub(super) const MAX_RUNS: u64 = 100_000_000;

/// The first axis changes slowest, and the seed fastest.
#[derive(Clone, Debug)]
pub struct ParameterSweep {
    level: Level,
    input_log: Option<InputLog>,
    axes: Vec<SweepAxis>,
    seeds: SeedRanges,
    run_count: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SweepRow {
    /// The index of the combination, for [`ParameterSweep::apply_combination`].
    pub index: u64,
    /// One value per axis.
    pub values: Vec<ParameterValue>,
    pub seed: u64,
    /// The result of the run, or the reason why this combination is not a runnable level.
    pub result: Result<RunResult, String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RunResult {
    pub outcome: Outcome,
    pub tick_count: Tick,
    pub catch_count: u64,
    /// The position of the last catch in the final tick, if there is one.
    pub catch_position: Option<Point>,
}

impl ParameterSweep {
    /// Uses the level's own seed if `seeds` is `None`.
    pub fn new(
        level: &Level,
        axes: Vec<SweepAxis>,
        seeds: Option<SeedRanges>,
    ) -> Result<Self, String> {
        let seeds = seeds.unwrap_or_else(|| SeedRanges::from_seed(level.rules.seed));
        let mut column_names = Vec::new();
        for column in axes.iter().flat_map(|axis| axis.parameter.column_names()) {
            if column_names.contains(&column) {
                return Err(format!("{column} is varied twice; give all its values at once"));
            }
            column_names.push(column);
        }
        for (index, later) in axes.iter().map(|axis| &axis.parameter).enumerate() {
            let is_overwritten = |earlier: &&SweepAxis| {
                let mut values = (0..earlier.count()).filter_map(|index| earlier.get(index));
                later.overwrites(&earlier.parameter, level)
                    && !values.all(|value| later.refines(&earlier.parameter, &value))
            };
            if let Some(SweepAxis { parameter: earlier, .. }) =
                axes[..index].iter().find(is_overwritten)
            {
                return Err(format!("{later} would overwrite {earlier}; vary only one of them"));
            }
        }
        let counts = || axes.iter().map(SweepAxis::count).chain([seeds.count()]);
        let run_count = counts().fold(1, u64::saturating_mul);
        if run_count > MAX_RUNS {
            let factors: Vec<String> =
                counts().filter(|&count| count > 1).map(|count| count.to_string()).collect();
            return Err(format!(
                "{} runs are more than the limit of {MAX_RUNS}; use fewer values or seeds",
                factors.join(" × ")
            ));
        }
        Ok(Self { level: level.clone(), input_log: None, axes, seeds, run_count })
    }

    /// Every run follows `input_log` and stops at its end, as a replay does.
    pub fn with_input_log(self, input_log: Option<InputLog>) -> Self {
        Self { input_log, ..self }
    }

    pub fn input_log(&self) -> Option<&InputLog> {
        self.input_log.as_ref()
    }

    pub fn run_count(&self) -> u64 {
        self.run_count
    }

    pub fn axes(&self) -> &[SweepAxis] {
        &self.axes
    }

    /// Returns the header row of the result table.
    pub fn column_names(&self) -> Vec<String> {
        let parameter_columns =
            self.axes.iter().map(|axis| &axis.parameter).flat_map(Parameter::column_names);
        parameter_columns.chain(SWEEP_RESULT_COLUMNS.map(String::from)).collect()
    }

    /// Returns `level` with the values and seed of run `index`, or the reason why it cannot run.
    pub fn apply_combination(&self, index: u64, level: &Level) -> Result<Level, String> {
        let (values, seed) = self.decode_index(index);
        self.prepare_level(level.clone(), &values, seed)
    }

    /// Returns whether `level` differs from the swept level only in the varied parameters.
    pub fn is_valid_for(&self, level: &Level) -> bool {
        let (values, seed) = self.decode_index(0);
        self.apply_values(strip_level(level), &values, seed)
            == self.apply_values(self.build_base_level(), &values, seed)
    }

    /// Passes the rows to `on_batch` in order. `on_batch` can cancel the sweep by returning
    /// `Break`.
    pub fn run_all(
        &self,
        on_progress: ProgressCallback,
        on_batch: impl FnMut(Vec<SweepRow>) -> ControlFlow<()>,
    ) -> Result<(), Cancelled> {
        let base_level = self.build_base_level();
        let run_job = |index, should_continue: &dyn Fn() -> bool| {
            self.compute_row(&base_level, index, |_| false, should_continue)
        };
        parallel::map_ordered(0..self.run_count, self.run_count, on_progress, run_job, on_batch)
    }

    pub(super) fn build_base_level(&self) -> Level {
        strip_level(&self.level)
    }

    /// Simulates run `index` to its end, or until `is_won` makes its outcome `Caught`. Returns
    /// `None` if interrupted.
    pub(super) fn compute_row(
        &self,
        base_level: &Level,
        index: u64,
        is_won: impl Fn(&Simulation) -> bool,
        should_continue: &dyn Fn() -> bool,
    ) -> Option<CostedResult<SweepRow>> {
        /// The approximate cost of setting up a run, in ticks.
        const SETUP_COST_TICKS: Tick = 20;
        let (values, seed) = self.decode_index(index);
        let result = match self.prepare_level(base_level.clone(), &values, seed) {
            Ok(level) => Ok(simulate_level(level, self.input_log(), is_won, should_continue)?),
            Err(reason) => Err(reason),
        };
        let tick_count = SETUP_COST_TICKS + result.as_ref().map_or(0, |result| result.tick_count);
        Some((
            SweepRow { index, values, seed, result },
            tick_count * base_level.actors.len() as u64,
        ))
    }

    fn decode_index(&self, mut index: u64) -> (Vec<ParameterValue>, u64) {
        let mut next_digit = |count: u64| {
            let digit = index % count;
            index /= count;
            digit
        };
        let seed = self.seeds.get(next_digit(self.seeds.count())).unwrap_or_default();
        let mut values: Vec<ParameterValue> =
            self.axes.iter().rev().filter_map(|axis| axis.get(next_digit(axis.count()))).collect();
        values.reverse();
        (values, seed)
    }

    fn prepare_level(
        &self,
        level: Level,
        values: &[ParameterValue],
        seed: u64,
    ) -> Result<Level, String> {
        let level = self.apply_values(level, values, seed)?;
        validation::check_runnable(&level).map(|()| level)
    }

    fn apply_values(
        &self,
        mut level: Level,
        values: &[ParameterValue],
        seed: u64,
    ) -> Result<Level, String> {
        level.rules.seed = seed;
        for (axis, value) in self.axes.iter().zip(values) {
            axis.parameter.set_value(&mut level, value)?;
        }
        Ok(level)
    }
}

/// Returns `level` without its text and images, which affect no result and would be cloned for
/// every run.
fn strip_level(level: &Level) -> Level {
    Level { rules: level.rules, actors: level.actors.clone(), ..Level::new(level.map.clone()) }
}

fn simulate_level(
    level: Level,
    input_log: Option<&InputLog>,
    is_won: impl Fn(&Simulation) -> bool,
    should_continue: &dyn Fn() -> bool,
) -> Option<RunResult> {
    let tick_limit = input_log.map(InputLog::end_tick);
    let scenario = Arc::new(Scenario::new(level));
    scenario.solve_if_needed(should_continue).then_some(())?;
    let mut simulation =
        Simulation::with_input_log(scenario, input_log.cloned().unwrap_or_default());
    while !simulation.is_finished(tick_limit) && !is_won(&simulation) {
        if simulation.current_frame.tick() % 16 == 15 && !should_continue() {
            return None;
        }
        simulation.step();
    }
    let outcome = match simulation.outcome() {
        Outcome::TimeUp | Outcome::Endless { .. } if is_won(&simulation) => Outcome::Caught,
        outcome => outcome,
    };
    Some(RunResult {
        outcome,
        tick_count: simulation.current_frame.tick(),
        catch_count: simulation.world().catch_count,
        catch_position: simulation
            .current_frame
            .report
            .catches()
            .last()
            .map(|catch| catch.position),
    })
}
