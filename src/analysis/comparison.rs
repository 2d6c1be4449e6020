//! Behaviour comparison: one run per behaviour of the same chaser.

use crate::format::to_ron_line;
use crate::level::{Behaviour, BehaviourCategory, Level, NameAllocator, Tick};
use crate::sim::ActorId;
use crate::timeline::{FirstCatch, Outcome, RunSummary};
use crate::validation;

/// Returns a labelled level for each behaviour, for `PlaybackCommand::SetComparisons`.
pub fn build_comparison_levels(
    level: &Level,
    chaser_index: usize,
    behaviours: &[Behaviour],
) -> Result<Vec<(String, Level)>, String> {
    const MAX_LABEL_LENGTH: usize = 24;
    let mut labels = NameAllocator::default();
    let build_level = create_level_builder(level, chaser_index)?;
    let build_entry = |behaviour: &Behaviour| {
        let full_label = to_ron_line(behaviour).ok().filter(|text| text.len() <= MAX_LABEL_LENGTH);
        Ok((
            labels.allocate_name(&full_label.unwrap_or_else(|| behaviour.to_string())),
            build_level(behaviour)?,
        ))
    };
    behaviours.iter().map(build_entry).collect()
}

/// Returns the `behaviours` that the chaser can be compared with, for a picker.
pub fn filter_applicable_behaviours(
    level: &Level,
    chaser_index: usize,
    mut behaviours: Vec<Behaviour>,
) -> Vec<Behaviour> {
    let Ok(build_level) = create_level_builder(level, chaser_index) else { return Vec::new() };
    behaviours.retain(|behaviour| {
        (behaviour.is_chasing() || behaviour.category() == BehaviourCategory::EitherSide)
            && build_level(behaviour).is_ok()
    });
    behaviours
}

/// Validates the rest of `level` once. The returned function assigns a behaviour to the chaser and
/// validates only that actor.
fn create_level_builder(
    level: &Level,
    chaser_index: usize,
) -> Result<impl Fn(&Behaviour) -> Result<Level, String>, String> {
    let with_behaviour = move |behaviour: &Behaviour| {
        let mut level = level.clone();
        level.actors.get_mut(chaser_index).ok_or("pick a chaser to race")?.behaviour =
            behaviour.clone();
        Ok::<_, String>(level)
    };
    validation::check_runnable(&with_behaviour(&Behaviour::Still)?)?;
    Ok(move |behaviour: &Behaviour| {
        let level = with_behaviour(behaviour)?;
        validation::recheck_actor(&level, chaser_index).map(|()| level)
    })
}

/// A row of the comparison table.
#[derive(Clone, Debug, PartialEq)]
pub struct ComparisonResult {
    pub label: String,
    /// `Caught` once the chaser has made a catch; otherwise the outcome of the run.
    pub outcome: Outcome,
    /// The tick of the chaser's own first catch, regardless of what happens afterwards.
    pub tick: Option<Tick>,
    /// The time of that catch, including the fraction of a tick.
    pub time: Option<f64>,
    /// The distance in cells that the chaser travelled up to that catch, or else in the whole run.
    pub distance: f64,
}

impl ComparisonResult {
    pub fn from_summary(label: &str, summary: &RunSummary, chaser_index: usize) -> Self {
        if let Some(catch) = summary.first_catches.get(ActorId::new(chaser_index)) {
            return Self::from_catch(label, catch);
        }
        Self {
            label: label.into(),
            outcome: summary.outcome,
            tick: None,
            time: None,
            distance: summary.distances_travelled.get(chaser_index).copied().unwrap_or(0.0),
        }
    }

    pub fn from_catch(label: &str, FirstCatch { tick, time, distance }: FirstCatch) -> Self {
        Self {
            label: label.into(),
            outcome: Outcome::Caught,
            tick: Some(tick),
            time: Some(time),
            distance,
        }
    }
}

/// Sorts by catch time, then by distance. Results with no catch come last.
pub fn sort_results(results: &mut [ComparisonResult]) {
    let catch_time = |result: &ComparisonResult| result.time.unwrap_or(f64::INFINITY);
    results.sort_by(|a, b| {
        catch_time(a).total_cmp(&catch_time(b)).then(a.distance.total_cmp(&b.distance))
    });
}
