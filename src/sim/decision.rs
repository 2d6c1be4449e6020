//! One actor's decision context, and the movement intent that a behaviour returns.

use std::sync::OnceLock;

use super::behaviours::BehaviourState;
use super::diffusion_cache::DiffusionCache;
use super::explanation::ExplanationRecorder;
use super::query::ProximityQuery;
use super::world::ControllerState;
use super::{
    ActorId, CompiledActor, PlayerInput, Scenario, SimulationError, Trajectory, dodge, gun,
    locomotion,
};
use crate::geometry::{Connectivity, Direction};
use crate::i18n::numbers::format_count;
use crate::level::{Actor, Behaviour, Cell, Map, Point, Tick, round_to_cell};
use crate::pathfinding::Pathfinder;
use crate::util::RandomStream;

/// The movement that a behaviour requests. Locomotion converts it into a valid move.
#[derive(Clone, Copy, Debug, PartialEq)]
// A 128-bit tag aligns the point for vector registers. A large level copies millions of intents.
#[repr(u128)]
pub enum MoveIntent {
    Stay,
    /// Rotate to this direction without moving.
    Face(Point),
    /// Move in this direction at full speed. The vector's length is ignored.
    Direction(Point),
    /// Move in this direction at this fraction of full speed.
    Throttled(Point, f64),
    /// Move to this point, and stop on it.
    Arrive(Point),
    /// Move to this point, then decide again for the remainder of the move.
    Waypoint(Point),
    /// Take exactly this step, or none.
    ExactStep(Direction),
    /// Keep the heading, and reflect off walls.
    Reflect,
}

/// The inputs of one decision. A behaviour can mutate only its own actor's state through it.
pub struct DecisionContext<'a> {
    pub id: ActorId,
    /// The archetype's settings, which other actors may share. [`Scenario::actor`] has this actor's
    /// own name and start position.
    pub actor: &'a Actor,
    pub compiled_actor: &'a CompiledActor,
    /// The current position, which changes during the move.
    pub position: Point,
    pub facing: Point,
    /// The tick that is being simulated.
    pub tick: Tick,
    pub map: &'a Map,
    pub bricks_broken: u32,
    pub pathfinder: &'a Pathfinder,
    pub input: &'a PlayerInput,
    pub proximity: ProximityQuery<'a>,
    pub recorder: ExplanationRecorder,
    pub(super) diffusion_cache: &'a DiffusionCache,
    /// The first error of this tick.
    pub(super) error: &'a OnceLock<SimulationError>,
    pub(super) controller: &'a mut ControllerState,
    /// Written directly into the tick report.
    pub(super) trajectory: &'a mut Trajectory,
    pub(super) has_hit_wall: bool,
    /// Whether a wall collision has changed the move since the last decision.
    pub(super) is_at_wall: bool,
    /// The target's position at the latest decision.
    pub(super) target_position: Option<Point>,
    /// The intent that replaces an evader's plan while `dodge` evaluates an alternative move.
    pub(super) dodge_intent: Option<MoveIntent>,
}

pub(super) struct DecisionResult {
    pub is_due: bool,
    pub has_fired: bool,
}

impl<'a> DecisionContext<'a> {
    pub fn scenario(&self) -> &'a Scenario {
        self.proximity.scenario
    }

    pub fn cell(&self) -> Cell {
        round_to_cell(self.position)
    }

    pub fn connectivity(&self) -> Connectivity {
        self.actor.motion.into()
    }

    pub fn rng_mut(&mut self) -> &mut RandomStream {
        &mut self.controller.rng
    }

    pub fn behaviour_state_mut(&mut self) -> &mut BehaviourState {
        self.controller.behaviour_state.get_or_insert_default()
    }

    /// Returns the behaviour state, without allocating one for an actor that has none.
    pub fn behaviour_state(&self) -> Option<&BehaviourState> {
        self.controller.behaviour_state.as_deref()
    }

    /// Ends the run after this tick.
    pub(super) fn fail_run(&mut self, line: Option<usize>, message: String) -> MoveIntent {
        self.recorder.override_reason(|| message.clone());
        _ = self.error.set(SimulationError { actor: self.id, tick: self.tick, line, message });
        MoveIntent::Stay
    }

    pub(super) fn has_failed(&self) -> bool {
        self.error.get().is_some()
    }

    /// Fires if possible, and moves if a move is due. `touched_prey` is a prey that is still in
    /// contact with the actor.
    #[inline(always)]
    pub(super) fn run_turn(&mut self, touched_prey: Option<ActorId>) -> DecisionResult {
        let actor = self.actor;
        if actor.is_player()
            && let Some(tap) = self.input.find_tap(self.id, &self.scenario().players)
        {
            self.behaviour_state_mut().tap = Some(tap);
        }
        let has_fired = actor.gun.is_some_and(|gun| gun::try_fire(self, gun));
        let remaining_ticks = self.advance_move_timer();
        let is_due = remaining_ticks == 0;
        match touched_prey.filter(|_| !actor.is_player()) {
            _ if !is_due => {
                self.recorder.set_action(|| describe_wait(actor, self.tick, remaining_ticks));
                self.recorder.set_default_reason(|| {
                    format!("its next move is on tick {}", self.tick + Tick::from(remaining_ticks))
                });
            }
            Some(prey) => self.wait_in_contact(prey),
            None if matches!(actor.behaviour, Behaviour::Evade)
                || matches!(actor.idle, Behaviour::Evade) =>
            {
                dodge::move_clear_of_chasers(self);
            }
            None => locomotion::move_actor(self),
        }
        DecisionResult { is_due, has_fired }
    }

    /// Returns the ticks until the next move. An actor that moves on every tick does not load its
    /// controller state.
    #[inline(always)]
    fn advance_move_timer(&mut self) -> u32 {
        let actor = self.actor;
        if actor.interval <= 1 && actor.delay == 0 {
            return 0;
        }
        self.recorder.add_line("Turn", || describe_schedule(actor));
        self.controller.advance_move_timer(actor)
    }

    pub(super) fn record_wall_hit(&mut self) {
        self.has_hit_wall = true;
        self.is_at_wall = true;
    }

    fn wait_in_contact(&mut self, prey: ActorId) {
        if let Some(state) = &mut self.controller.behaviour_state {
            state.momentum = Default::default();
        }
        if self.actor.gun.is_some() {
            let offset = self.proximity.actor_state(prey).position - self.position;
            locomotion::face_direction(self, offset);
        }
        let name = self.scenario().name(prey);
        self.recorder.set_action(|| "Waits".into());
        self.recorder.set_default_reason(|| format!("it is still touching {name}"));
    }
}

fn describe_schedule(actor: &Actor) -> String {
    let move_tick = |index: u64| u64::from(actor.delay) + 1 + index * u64::from(actor.interval);
    format!(
        "moves on ticks {}, {}, {}, {}, …",
        move_tick(0),
        move_tick(1),
        move_tick(2),
        move_tick(3)
    )
}

fn describe_wait(actor: &Actor, tick: Tick, remaining_ticks: u32) -> String {
    if tick <= Tick::from(actor.delay) {
        format!("Waiting, {tick} of a delay of {}", format_count(actor.delay.into(), "tick"))
    } else {
        format!("Waiting, {} of {}", actor.interval - remaining_ticks, actor.interval)
    }
}
