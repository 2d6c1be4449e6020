//! The shared inputs of a tick, from which each actor's `DecisionContext` is built.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::decision::DecisionResult;
use super::diffusion_cache::DiffusionCache;
use super::explanation::ExplanationRecorder;
use super::query::ProximityQuery;
use super::world::ControllerState;
use super::{ActorId, ActorMove, ActorStatus, DecisionContext, PlayerInput, SimulationError};
use crate::level::{Map, Tick};
use crate::pathfinding::Pathfinder;

/// The read-only part of the world that is available to every actor's decision.
pub struct TickContext<'a> {
    pub proximity: ProximityQuery<'a>,
    pub tick: Tick,
    pub map: &'a Map,
    pub bricks_broken: u32,
    pub active_contacts: &'a BTreeSet<(ActorId, ActorId)>,
    pub pathfinder: &'a Pathfinder,
    pub error: &'a OnceLock<SimulationError>,
    pub diffusion_cache: &'a DiffusionCache,
    pub input: &'a PlayerInput,
    pub explained_actor: Option<ActorId>,
}

impl TickContext<'_> {
    #[inline]
    pub fn run_turn(
        &self,
        id: ActorId,
        controller: &mut ControllerState,
        actor_move: &mut ActorMove,
    ) {
        let state = self.proximity.actor_state(id);
        let compiled_actor = self.proximity.scenario.archetype(id);
        let mut recorder = if self.explained_actor == Some(id) {
            ExplanationRecorder::enabled()
        } else {
            ExplanationRecorder::default()
        };
        if !state.is_active() {
            if state.status == ActorStatus::Respawning {
                controller.skip_turn(&compiled_actor.actor);
            }
            recorder.set_action(|| "Does nothing".into());
            recorder.set_default_reason(|| describe_inactive_status(state.status).into());
            *actor_move = ActorMove { recorder, ..ActorMove::stationary(state) };
            return;
        }
        let active_contact =
            self.active_contacts.range((id, ActorId::new(0))..).next().filter(|pair| pair.0 == id);
        actor_move.trajectory.reset(state.position);
        let mut context = DecisionContext {
            id,
            actor: &compiled_actor.actor,
            compiled_actor,
            position: state.position,
            facing: state.facing,
            tick: self.tick,
            map: self.map,
            bricks_broken: self.bricks_broken,
            pathfinder: self.pathfinder,
            error: self.error,
            diffusion_cache: self.diffusion_cache,
            input: self.input,
            proximity: self.proximity,
            recorder,
            controller,
            trajectory: &mut actor_move.trajectory,
            has_hit_wall: false,
            is_at_wall: state.is_at_wall,
            target_position: None,
            dodge_intent: None,
        };
        let DecisionResult { is_due, has_fired } =
            context.run_turn(active_contact.map(|pair| pair.1));
        actor_move.facing = context.facing;
        actor_move.has_hit_wall = context.has_hit_wall;
        actor_move.recorder = context.recorder;
        actor_move.ends_at_wall = context.is_at_wall;
        actor_move.is_due = is_due;
        actor_move.has_fired = has_fired;
        actor_move.truncation_count = 0;
    }
}

fn describe_inactive_status(status: ActorStatus) -> &'static str {
    match status {
        ActorStatus::Respawning => "it was caught, and waits for a free cell to respawn in",
        ActorStatus::Escaped => "it has escaped",
        ActorStatus::Caught | ActorStatus::Active => "it has been caught",
    }
}
