//! Lesson logic. Every answer key and challenge result is computed by simulation.

mod answer;
mod grading;
mod prompts;
mod work;

pub use answer::{AnswerKey, ExpectedAnswer, PupilResponse, ResponseGrade, compute_answer_key};
pub use grading::{ChallengeResult, ChallengeStatus, grade_challenge};
pub use work::{find_answer, find_displayed_challenge, find_inherited_answer};

use crate::level::limits::MAX_LESSON_TICKS;
use crate::level::{Level, Overlay, Overlays, StopCondition, Tick};
use crate::timeline::{Breakpoint, Simulation};
use crate::validation;

/// The view state after a step has run, independent of how the step was reached.
#[derive(Clone, Debug, PartialEq)]
pub struct StepViewState {
    pub overlays: Overlays,
    /// The index of the actor whose explanation is displayed.
    pub selected: Option<usize>,
    pub tick: Tick,
    /// The labelled levels that the latest revealed answer displays as comparison runs.
    pub comparison_levels: Vec<(String, Level)>,
}

/// Returns the view state of the step at `index`. Earlier questions count as revealed, and its own
/// does not.
pub fn compute_view_state(level: &Level, index: usize) -> StepViewState {
    let steps_in_reverse = || level.lesson.iter().take(index.saturating_add(1)).enumerate().rev();
    let overlays = steps_in_reverse().find_map(|(_, step)| step.overlays.clone());
    let selected = steps_in_reverse().find_map(|(_, step)| step.select.as_deref());
    let playback_target = steps_in_reverse().find_map(|(step_index, step)| {
        let revealed = (step_index < index).then(|| compute_answer_key(level, step).ok()).flatten();
        let resolve_run_target = || Some((resolve_stop_tick(level, step.run?).ok()?, Vec::new()));
        revealed.map(|answer| (answer.tick, answer.comparison_levels)).or_else(resolve_run_target)
    });
    let (tick, comparison_levels) = playback_target.unwrap_or_default();

    // The preview would reveal a question's answer, but is needed while editing for a challenge.
    let mut overlays = overlays.unwrap_or_else(Overlay::default_set);
    match level.lesson.get(index) {
        Some(step) if step.ask.is_some() => _ = overlays.remove(&Overlay::Preview),
        Some(step) if step.challenge.is_some() => _ = overlays.insert(Overlay::Preview),
        _ => {}
    }
    StepViewState {
        overlays,
        selected: selected.and_then(|name| level.find_actor_index(name)),
        tick,
        comparison_levels,
    }
}

/// Returns the tick at which `condition` is met, or the run's last tick if it never is.
pub fn resolve_stop_tick(level: &Level, condition: StopCondition) -> Result<Tick, String> {
    let mut simulation = start_simulation(level)?;
    match condition {
        StopCondition::Tick(tick) => simulate_to_tick(&mut simulation, tick),
        StopCondition::End => simulate_until(&mut simulation, |_| false),
        StopCondition::Catch => simulate_until(&mut simulation, has_catch),
        StopCondition::WallHit => simulate_to_breakpoint(&mut simulation, Breakpoint::WallHit),
        StopCondition::GapBelow(distance) => {
            simulate_to_breakpoint(&mut simulation, Breakpoint::DistanceBelow(distance))
        }
    }
    Ok(simulation.current_frame.tick())
}

fn start_simulation(level: &Level) -> Result<Simulation, String> {
    validation::check_runnable(level).map(|()| Simulation::new(level.clone()))
}

fn has_catch(simulation: &Simulation) -> bool {
    simulation.world().catch_count > 0
}

/// Steps `simulation` until `predicate` holds, the run finishes or it reaches a lesson's tick
/// limit.
fn simulate_until(simulation: &mut Simulation, mut predicate: impl FnMut(&Simulation) -> bool) {
    while !predicate(simulation)
        && !simulation.is_finished(None)
        && simulation.current_frame.tick() < MAX_LESSON_TICKS
    {
        simulation.step();
    }
}

fn simulate_to_tick(simulation: &mut Simulation, tick: Tick) {
    simulation.run_to_end(Some(tick.min(MAX_LESSON_TICKS)));
}

fn simulate_to_breakpoint(simulation: &mut Simulation, breakpoint: Breakpoint) {
    let mut previous_frame = simulation.current_frame.clone();
    simulate_until(simulation, |simulation| {
        let previous_frame =
            std::mem::replace(&mut previous_frame, simulation.current_frame.clone());
        simulation.current_frame.tick() > 0
            && breakpoint
                .check_condition(simulation.scenario(), &previous_frame, &simulation.current_frame)
                .is_some()
    });
}
