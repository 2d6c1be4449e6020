//! One module per behaviour. Each reads a [`DecisionContext`] and returns a [`MoveIntent`].

mod aim_once;
mod arrive;
mod bounce;
mod cheapest;
mod direct;
mod evade;
mod flee;
mod ghost;
mod grid_step;
mod intercept;
mod keys;
mod lead;
mod learner;
mod line;
mod minotaur;
mod navigate;
mod orbit;
mod path_following;
mod patrol;
mod perfect;
mod pointer;
mod recovery;
mod scent;
mod script;
mod search;
mod shortest_path;
mod signs;
mod state;
mod still;
mod straight;
mod targeting;
mod wander;
mod waypoint;

pub(crate) use intercept::{compute_apollonius_circle, compute_intercept_time};
pub(super) use recovery::{is_recovering, reset_monitor};
pub use state::BehaviourState;
use targeting::TargetPolicy;

use super::explanation::Annotation;
use super::perception::Observation;
use super::world::HashableFloat;
use super::{ActorId, DecisionContext, MoveIntent};
use crate::i18n::numbers::format_point;
use crate::level::{Behaviour, Point};

/// Returns the intent of the actor's behaviour, or of its idle behaviour if it has no target or
/// threat.
#[inline(always)]
pub(super) fn decide_move(context: &mut DecisionContext) -> MoveIntent {
    let actor = context.actor;
    // Unlike `unwrap_or_else`, this lets the intent stay in registers.
    let intent =
        *run_behaviour(&actor.behaviour, context).get_or_insert_with(|| decide_idle_move(context));
    context.is_at_wall = false;
    intent
}

#[inline(never)]
fn decide_idle_move(context: &mut DecisionContext) -> MoveIntent {
    let actor = context.actor;
    context.recorder.add_line("Idle", || actor.idle.to_string());
    if actor.idle == Behaviour::Still {
        let verb = if actor.behaviour.is_evading() { "flee" } else { "chase" };
        context.recorder.set_default_reason(|| format!("it has nobody to {verb}"));
    }
    run_behaviour(&actor.idle, context).unwrap_or(MoveIntent::Stay)
}

#[inline(always)]
fn run_behaviour(behaviour: &Behaviour, context: &mut DecisionContext) -> Option<MoveIntent> {
    match behaviour {
        Behaviour::Still => Some(still::decide_move(context)),
        Behaviour::Straight => Some(straight::decide_move(context)),
        Behaviour::Bounce => Some(bounce::decide_move(context)),
        Behaviour::Patrol { route, repeat } => Some(patrol::decide_move(context, route, *repeat)),
        Behaviour::Orbit { around } => Some(orbit::decide_move(context, *around)),
        Behaviour::Wander => Some(wander::decide_move(context)),
        Behaviour::Keys => Some(keys::decide_move(context)),
        Behaviour::Pointer => Some(pointer::decide_move(context)),
        Behaviour::Direct => chase_nearest(context, direct::decide_move),
        Behaviour::AimOnce => chase_nearest(context, aim_once::decide_move),
        Behaviour::Signs => chase_nearest(context, signs::decide_move),
        Behaviour::Line => chase_nearest(context, line::decide_move),
        Behaviour::Lead => chase_nearest(context, lead::decide_move),
        Behaviour::Intercept => chase_nearest(context, intercept::decide_move),
        Behaviour::Navigate { gain } => {
            chase_nearest(context, |context, target| navigate::decide_move(context, target, *gain))
        }
        Behaviour::Arrive { within } => {
            chase_nearest(context, |context, target| arrive::decide_move(context, target, *within))
        }
        Behaviour::ShortestPath => {
            chase_by_path(context, TargetPolicy::CheapestPath, shortest_path::decide_move)
        }
        Behaviour::Search(algorithm) => {
            chase_by_path(context, TargetPolicy::CheapestPath, |context, target| {
                search::decide_move(context, target, *algorithm)
            })
        }
        Behaviour::Learner => {
            chase_by_path(context, TargetPolicy::NearestReachable, learner::decide_move)
        }
        Behaviour::Scent => chase_by_path(context, TargetPolicy::Scent, scent::decide_move),
        Behaviour::Ghost(ghost) => {
            chase_nearest(context, |context, target| ghost::decide_move(context, target, *ghost))
        }
        Behaviour::Minotaur => chase_nearest(context, minotaur::decide_move),
        Behaviour::Flee => evade_nearest(context, flee::decide_move),
        Behaviour::Evade => evade_nearest(context, evade::decide_move),
        Behaviour::Perfect => perfect::decide_move(context),
        Behaviour::Script(source) => script::decide_move(context, source),
    }
}

/// Calls `decide` with the nearest visible target. If there is none, moves to the last seen
/// position.
#[inline(always)]
fn chase_nearest(
    context: &mut DecisionContext,
    decide: impl FnOnce(&mut DecisionContext, Observation) -> MoveIntent,
) -> Option<MoveIntent> {
    let choice = context.find_target().map(|target| (target, "the nearest"));
    pursue_choice(context, choice, decide)
}

/// Like [`chase_nearest`], for a behaviour that must reach any target to which there is a path.
#[inline(never)]
fn chase_by_path(
    context: &mut DecisionContext,
    policy: TargetPolicy,
    decide: impl FnOnce(&mut DecisionContext, Observation) -> MoveIntent,
) -> Option<MoveIntent> {
    let choice = targeting::select_target(context, policy);
    pursue_choice(context, choice, |context, target| {
        recovery::decide_with_recovery(context, target.position, Some(target.id), |context| {
            // The walk to the last position seen is a shortest path, which `rule` could undo.
            if !context.actor.has_unlimited_vision() && targeting::is_locked(context) {
                context
                    .recorder
                    .add_line("Committed", || "it takes a shortest path, in sight or not".into());
                return shortest_path::decide_move(context, target);
            }
            decide(context, target)
        })
    })
}

/// `choice` is a target and the reason for choosing it.
#[inline(always)]
fn pursue_choice(
    context: &mut DecisionContext,
    choice: Option<(Observation, &'static str)>,
    decide: impl FnOnce(&mut DecisionContext, Observation) -> MoveIntent,
) -> Option<MoveIntent> {
    context.target_position = choice.map(|(target, _)| target.position);
    let Some((target, reason)) = choice else { return move_to_last_seen(context) };
    if !context.actor.has_unlimited_vision() {
        context.behaviour_state_mut().last_seen = Some(HashableFloat(target.position));
    }
    record_observation(context, "Target", target.id, reason);
    Some(decide(context, target))
}

fn move_to_last_seen(context: &mut DecisionContext) -> Option<MoveIntent> {
    let actor = context.actor;
    let is_locked = targeting::is_locked(context);
    context.recorder.add_line("Target", || match &actor.chases {
        _ if is_locked => "it cannot see the one to which it has committed".into(),
        None => "it is set to chase nobody".into(),
        Some(name) if actor.has_unlimited_vision() => format!("{name} is not on the map"),
        Some(name) => format!("it cannot see {name}"),
    });
    let HashableFloat(last_seen) = context.behaviour_state()?.last_seen?;
    // The cached aims will be stale when the target is visible again.
    context.behaviour_state_mut().invalidate_aims();
    if path_following::has_arrived(context, last_seen) {
        context.behaviour_state_mut().last_seen = None;
        recovery::reset_monitor(context);
        return None;
    }
    context.recorder.add_line("Memory", || format!("last seen at {}", format_point(last_seen)));
    context.recorder.annotate(|| Annotation::Aim(last_seen, "last seen"));
    Some(path_following::move_to_point(context, last_seen))
}

/// Calls `decide` with the nearest visible chaser.
#[inline]
fn evade_nearest(
    context: &mut DecisionContext,
    decide: impl FnOnce(&mut DecisionContext, Observation) -> MoveIntent,
) -> Option<MoveIntent> {
    let Some(threat) = context.find_threat() else {
        let has_unlimited_vision = context.actor.has_unlimited_vision();
        context.recorder.add_line("Threat", || {
            if has_unlimited_vision { "nobody chases it" } else { "it sees no chaser" }.into()
        });
        return None;
    };
    record_observation(context, "Threat", threat.id, "the nearest");
    Some(decide(context, threat))
}

#[inline(always)]
fn record_observation(
    context: &mut DecisionContext,
    label: &'static str,
    other: ActorId,
    reason: &str,
) {
    if context.recorder.explanation().is_some() {
        let name = context.scenario().name(other);
        let from = context.position;
        let to = context.proximity.actor_state(other).position;
        if context.actor.chases.as_deref() != Some(name) {
            let scope =
                if context.actor.has_unlimited_vision() { "" } else { " (of those in sight)" };
            context.recorder.add_line(label, || format!("{name}, {reason}{scope}"));
        }
        context.recorder.annotate(|| Annotation::SightLine(from, to));
    }
}

/// Returns `to − from`, and records the subtraction in the explanation.
#[inline]
fn compute_offset(context: &mut DecisionContext, from: Point, to: Point) -> Point {
    context.recorder.add_line("Offset", move || {
        format!("{} − {} = {}", format_point(to), format_point(from), format_point(to - from))
    });
    to - from
}
