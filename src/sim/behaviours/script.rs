//! Runs the user's script to get the move direction.

use super::{Observation, chase_nearest, evade_nearest};
use crate::i18n::numbers::format_point;
use crate::level::{Actor, Point};
use crate::script::{ScriptActor, ScriptEnvironment, ScriptInput, limits};
use crate::sim::explanation::Annotation;
use crate::sim::{DecisionContext, MoveIntent};

pub fn decide_move(context: &mut DecisionContext, source: &str) -> Option<MoveIntent> {
    let is_idle = context.actor.idle.script().is_some_and(|idle| std::ptr::eq(idle, source));
    let with_target =
        |context: &mut DecisionContext, target| run_script(context, source, Some(target));
    match (context.compiled_actor.links.target_group, context.compiled_actor.links.is_chased()) {
        (Some(_), _) if !is_idle => chase_nearest(context, with_target),
        (None, true) if !is_idle => evade_nearest(context, with_target),
        _ => Some(run_script(context, source, None)),
    }
}

fn run_script(
    context: &mut DecisionContext,
    source: &str,
    target: Option<Observation>,
) -> MoveIntent {
    let scenario = context.scenario();
    // The first error ends the run, so skip the remaining scripts: many infinite loops would be
    // slow to time out.
    let Some(script) = scenario.script(source).filter(|_| !context.has_failed()) else {
        context.recorder.set_default_reason(|| "a script has stopped the run".into());
        return MoveIntent::Stay;
    };
    let observation = Observation {
        position: context.position,
        facing: context.facing,
        ..context.observe_actor(context.id)
    };
    let input = ScriptInput {
        me: to_script_actor(observation, context.actor),
        target: target.map(|target| to_script_actor(target, scenario.actor(target.id))),
        tick: context.tick,
    };
    let mut state = context.behaviour_state().map(|state| state.script.clone()).unwrap_or_default();
    let mut environment = ScriptEnvironment {
        map: context.map.clone(),
        rng: context.rng_mut().clone(),
        output: context.recorder.explanation().map(|_| Vec::new()),
    };
    let result = match script {
        Ok(script) => script.evaluate(input, &mut state, &mut environment),
        Err(error) => Err(error.clone()),
    };
    let actor_count = scenario.scripted_actor_count;
    let max_bytes = limits::MAX_TOTAL_MEMORY_BYTES / actor_count;
    if result.is_ok() && state.estimate_bytes() > max_bytes {
        let message = format!(
            "its `memory` has grown past the limit of {max_bytes} bytes for each of {actor_count} \
             scripted actors"
        );
        return context.fail_run(None, message);
    }

    *context.rng_mut() = environment.rng;
    for text in environment.output.into_iter().flatten() {
        context.recorder.add_line("Says", || text);
    }
    if !state.is_empty() {
        context.recorder.add_line("Memory", || state.to_string());
    }
    if !state.is_empty() || context.behaviour_state().is_some() {
        context.behaviour_state_mut().script = state;
    }
    match result {
        Ok(Some(direction)) if direction != Point::ZERO => {
            let position = context.position;
            context.recorder.add_line("Script", || format!("asks for {}", format_point(direction)));
            context
                .recorder
                .annotate(|| Annotation::Arrow(position, direction.clamp_length_max(3.0)));
            MoveIntent::Direction(direction)
        }
        Ok(_) => {
            context.recorder.set_default_reason(|| "its script gives no direction".into());
            MoveIntent::Stay
        }
        Err(error) => context.fail_run(Some(error.line), error.message),
    }
}

fn to_script_actor(
    Observation { position, velocity, facing, .. }: Observation,
    actor: &Actor,
) -> ScriptActor {
    ScriptActor { position, velocity, facing, speed: actor.speed_per_tick() }
}
