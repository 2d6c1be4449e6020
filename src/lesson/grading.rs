//! Grades a pupil's level against a challenge.

use super::{MAX_LESSON_TICKS, start_simulation};
use crate::i18n::numbers::format_count;
use crate::level::{Challenge, ChallengeGoal, Level, Tick};
use crate::sim::{ActorId, Event};
use crate::timeline::{Outcome, Simulation};
use crate::validation::validate_edit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChallengeStatus {
    Met,
    /// The edits are allowed, but the goal is not reached.
    NotMet,
    /// A forbidden edit was made, or the level cannot run.
    Rejected,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChallengeResult {
    pub status: ChallengeStatus,
    /// What happened, or what is not allowed.
    detail: String,
    /// The tick that decides the result. Playing to it displays the reason.
    pub tick: Tick,
}

impl ChallengeResult {
    pub fn is_met(&self) -> bool {
        self.status == ChallengeStatus::Met
    }

    pub fn format_message(&self) -> String {
        let prefix = match self.status {
            ChallengeStatus::Met => "You did it!",
            ChallengeStatus::NotMet => "Not yet:",
            ChallengeStatus::Rejected => "That does not count:",
        };
        format!("{prefix} {}.", self.detail)
    }

    /// Returns the message for a solution that was revealed to the pupil.
    pub fn format_solution_message(&self) -> String {
        if self.is_met() {
            format!("One solution: {}.", self.detail)
        } else {
            self.format_message()
        }
    }
}

/// Validates `edited` against `original`, and simulates it.
pub fn grade_challenge(original: &Level, edited: &Level, challenge: &Challenge) -> ChallengeResult {
    let try_grade = || {
        validate_edit(original, edited, &challenge.change)?;
        let actor_id = ActorId::new(edited.resolve_actor_name(challenge.goal.actor())?);
        Ok(evaluate_goal(start_simulation(edited)?, actor_id, &challenge.goal))
    };
    try_grade().unwrap_or_else(|detail| ChallengeResult {
        status: ChallengeStatus::Rejected,
        detail,
        tick: 0,
    })
}

fn evaluate_goal(
    mut simulation: Simulation,
    actor_id: ActorId,
    goal: &ChallengeGoal,
) -> ChallengeResult {
    let scenario = simulation.scenario().clone();
    // For a catch goal, the simulation continues past the deadline, to report how late the catch
    // was.
    let tick_limit = match *goal {
        ChallengeGoal::Survive { ticks, .. } => ticks,
        ChallengeGoal::Catch { by, .. } => by.max(scenario.level.rules.max_ticks),
        ChallengeGoal::Escape { .. } => scenario.level.rules.max_ticks,
    };
    let is_decisive = |event: &&Event| event.actor == actor_id && event.is_decisive();
    let decisive_event = loop {
        let decisive_event =
            simulation.current_frame.report.events.iter().find(is_decisive).copied();
        let is_decided = match *goal {
            ChallengeGoal::Survive { .. } => false,
            ChallengeGoal::Catch { by, .. } => {
                simulation.current_frame.tick() >= by && simulation.is_finished(None)
            }
            ChallengeGoal::Escape { .. } => simulation.is_finished(None),
        };
        if decisive_event.is_some()
            || is_decided
            || simulation.is_finished(Some(tick_limit.min(MAX_LESSON_TICKS)))
        {
            break decisive_event;
        }
        simulation.step();
    };

    let name = scenario.name(actor_id);
    let tick = simulation.current_frame.tick();
    let event_message = decisive_event
        .map(|event| simulation.current_frame.report.describe_event(&event, &scenario));
    let is_caught = decisive_event.is_some_and(|event| event.is_catch());
    let (is_met, detail) = match (goal, event_message) {
        (ChallengeGoal::Survive { .. }, Some(event_message)) => (!is_caught, event_message),
        (ChallengeGoal::Escape { .. }, Some(event_message)) => (!is_caught, event_message),
        (ChallengeGoal::Catch { by, .. }, Some(event_message)) if is_caught && tick > *by => (
            false,
            format!("{event_message}, {} too late", format_count((tick - by) as f64, "tick")),
        ),
        (ChallengeGoal::Catch { .. }, Some(event_message)) => (is_caught, event_message),
        (_, None) if simulation.outcome() == Outcome::Failed => {
            (false, simulation.build_summary().sentence)
        }
        (ChallengeGoal::Survive { .. }, None) => {
            (true, format!("{name} is still free at tick {tick}"))
        }
        (ChallengeGoal::Catch { by, .. }, None) => {
            (false, format!("{name} is not caught by tick {by}"))
        }
        (ChallengeGoal::Escape { .. }, None) => (false, format!("{name} does not reach an exit")),
    };
    ChallengeResult {
        status: if is_met { ChallengeStatus::Met } else { ChallengeStatus::NotMet },
        detail,
        tick,
    }
}
