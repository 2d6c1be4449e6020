//! Validates a lesson. All issues are warnings, since the level runs without its lesson.

use rustc_hash::FxHashSet;

use super::ValidationIssue;
use crate::level::limits::MAX_LESSON_TICKS;
use crate::level::{
    Actor, AllowedEdit, Challenge, ChallengeGoal, ChallengeSolution, FieldPath, LessonStep, Level,
    Question, StepField, StepNumber, StopCondition, Tick, Tile,
};

/// Each suggestion for a misspelt name reads all the names.
const MAX_SUGGESTIONS: usize = 10;
/// The total of [`estimate_cost`] up to which challenges are checked.
const MAX_COST: usize = 2_000_000;

pub fn check_lesson(level: &Level, issues: &mut Vec<ValidationIssue>) {
    for &step in level.work.answers.keys() {
        if level.lesson.get(step.index()).is_none_or(|step| step.challenge.is_none()) {
            issues.push(build_answer_warning(step, "that step sets no challenge"));
        }
    }
    if level.lesson.is_empty() {
        return;
    }
    let names: FxHashSet<&str> = level.actors.iter().map(|actor| actor.name.as_str()).collect();
    let mut suggestions = 0..MAX_SUGGESTIONS;
    let mut total_cost = 0;
    for (index, step) in level.lesson.iter().enumerate() {
        let mut add_warning = |field, message: String| {
            let field_path = FieldPath::Step(index, field);
            issues.push(ValidationIssue::warning(
                field_path,
                format!("lesson step {}: {message}", index + 1),
            ));
        };
        let mut names_are_known = true;
        for (field, name) in step.clone().actor_names_mut() {
            if !names.contains(name.as_str()) {
                names_are_known = false;
                let message = suggestions.next().and_then(|_| level.resolve_actor_name(name).err());
                add_warning(
                    field,
                    message.unwrap_or_else(|| format!("no actor is called {name:?}")),
                );
            }
        }
        if step.say.trim().is_empty() && step.ask.is_none() && step.challenge.is_none() {
            add_warning(StepField::Say, "it says nothing; give it some text".into());
        }
        if matches!(&step.ask, Some(Question::Fastest { among, .. }) if among.len() < 2) {
            add_warning(
                StepField::Ask,
                "a race needs two behaviours or more; add some to `among`".into(),
            );
        }
        for (field, tick) in list_step_ticks(step).filter(|(_, tick)| *tick > MAX_LESSON_TICKS) {
            add_warning(
                field,
                format!("tick {tick} is past a lesson's limit of {MAX_LESSON_TICKS}"),
            );
        }
        let Some(challenge) = step.challenge.as_ref().filter(|_| names_are_known) else { continue };
        if total_cost > MAX_COST {
            let message = "the challenge is not checked: the lesson is past the limit on \
                           challenges for a level of this size";
            add_warning(StepField::Challenge, message.into());
            continue;
        }
        total_cost += estimate_cost(level, challenge);
        if let Some(message) = find_challenge_error(level, challenge) {
            add_warning(StepField::Challenge, message);
        }
        let step_number = StepNumber::from_index(index);
        if let Some(answer) = level.work.answers.get(&step_number)
            && let Err(cause) = check_answer(level, answer, &challenge.change)
        {
            issues.push(build_answer_warning(step_number, &cause));
        }
    }
}

fn build_answer_warning(step: StepNumber, cause: &str) -> ValidationIssue {
    ValidationIssue::warning(
        FieldPath::Work,
        format!("the answer to step {step} does not count: {cause}"),
    )
}

/// Estimates the cost of [`find_challenge_error`], in units of one actor comparison.
fn estimate_cost(level: &Level, challenge: &Challenge) -> usize {
    let actor_cost = |actor: &Actor| 1 + (actor.name.len() + actor.control_points().count()) / 32;
    let needs_regions = matches!(challenge.change, AllowedEdit::Walls(_));
    let region_cost = if needs_regions { level.map.count_tiles(Tile::Wall) / 8 } else { 0 };
    let map_cost = level.map.size().element_product() as usize / 1024 + region_cost;
    level.actors.iter().map(actor_cost).sum::<usize>() + map_cost
}

fn list_step_ticks(step: &LessonStep) -> impl Iterator<Item = (StepField, Tick)> {
    let run_tick = match step.run {
        Some(StopCondition::Tick(tick)) => Some((StepField::Run, tick)),
        _ => None,
    };
    let question_tick = match step.ask {
        Some(
            Question::Place { tick, .. } | Question::Aim { tick, .. } | Question::Gap { tick, .. },
        ) => Some((StepField::Ask, tick)),
        _ => None,
    };
    let goal_tick = match step.challenge.as_ref().map(|challenge| &challenge.goal) {
        Some(
            ChallengeGoal::Survive { ticks: tick, .. } | ChallengeGoal::Catch { by: tick, .. },
        ) => Some((StepField::Challenge, *tick)),
        _ => None,
    };
    [run_tick, question_tick, goal_tick].into_iter().flatten()
}

/// Returns the first error in `challenge` that is detectable without simulation.
fn find_challenge_error(level: &Level, challenge: &Challenge) -> Option<String> {
    let goal_actor = &level.actors[level.find_actor_index(challenge.goal.actor())?];
    let mut chased_names = level.actors.iter().filter_map(|actor| actor.chases.as_deref());
    let can_escape_alone =
        goal_actor.is_player() && matches!(challenge.goal, ChallengeGoal::Escape { .. });
    if !can_escape_alone && !chased_names.any(|name| goal_actor.matches_name(name)) {
        return Some(format!("nobody chases {}; give it a chaser", goal_actor.name));
    }
    if matches!(challenge.goal, ChallengeGoal::Escape { .. })
        && level.map.find_cells(Tile::Exit).next().is_none()
    {
        return Some("the goal is to escape, but the map has no exit; paint one".into());
    }
    if let AllowedEdit::Number { from, to, .. } = challenge.change
        && !(from..=to).contains(&from)
    {
        return Some(format!("no number lies from {from} to {to}; put the smaller first"));
    }
    let error = check_answer(level, challenge.solution.as_ref()?, &challenge.change).err();
    error.map(|reason| format!("the solution is not allowed: {reason}"))
}

fn check_answer(
    level: &Level,
    answer: &ChallengeSolution,
    allowed_edit: &AllowedEdit,
) -> Result<(), String> {
    super::validate_edit(level, &answer.apply(level, allowed_edit)?, allowed_edit)
}
