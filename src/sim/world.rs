//! The mutable state of a run.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::behaviours::BehaviourState;
use super::scenario::ActorSet;
use super::{ActorId, Scenario, SimulationError};
use crate::geometry::angle;
use crate::level::{Actor, Behaviour, Map, Point, Tick};
use crate::solver::{GameState, PieceStatus};
use crate::util::RandomStream;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ActorStatus {
    Active,
    /// Caught, and waiting for a free cell to respawn in.
    Respawning,
    Caught,
    Escaped,
}

/// The result of a game for its players.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameResult {
    Won,
    Lost,
}

/// The state of an actor that other actors can read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ActorState {
    pub position: Point,
    /// A unit vector.
    pub facing: Point,
    /// In cells per tick: the latest move's displacement divided by the actor's `interval`.
    pub velocity: Point,
    pub respawn_count: u32,
    pub status: ActorStatus,
    /// Whether a wall collision changed the latest move.
    pub is_at_wall: bool,
}

impl Hash for ActorState {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { position, facing, velocity, respawn_count, status, is_at_wall } = *self;
        (HashableFloat(position), HashableFloat(facing), HashableFloat(velocity)).hash(hasher);
        (respawn_count, status, is_at_wall).hash(hasher);
    }
}

impl ActorState {
    /// Returns the state of `actor` at tick 0.
    pub fn initial(actor: &Actor) -> Self {
        let facing = angle::to_unit_vector(actor.heading);
        let is_stationary = actor.behaviour == Behaviour::Still || actor.behaviour.is_player();
        let speed_per_tick = if is_stationary { 0.0 } else { actor.speed_per_tick() };
        Self {
            position: actor.at,
            facing,
            velocity: facing * speed_per_tick,
            respawn_count: 0,
            status: ActorStatus::Active,
            is_at_wall: false,
        }
    }

    #[inline]
    pub fn is_active(&self) -> bool {
        self.status == ActorStatus::Active
    }

    /// Returns the position, if the actor is active.
    #[inline]
    pub fn active_position(&self) -> Option<Point> {
        self.is_active().then_some(self.position)
    }

    /// Returns whether the actor is active or respawning.
    pub fn is_in_play(&self) -> bool {
        matches!(self.status, ActorStatus::Active | ActorStatus::Respawning)
    }

    pub fn heading(&self) -> f64 {
        angle::compute_bearing(self.facing)
    }
}

/// Per-actor state that other actors cannot read. Timers are relative countdowns, so cycle
/// detection can compare states from different ticks.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct ControllerState {
    /// Ticks to wait before the next move.
    pub move_cooldown: u32,
    /// Ticks until the gun can fire.
    pub fire_cooldown: u32,
    /// The fraction of a grid step left over from earlier moves, in fixed point.
    pub step_remainder: u64,
    pub rng: RandomStream,
    /// Allocated on first use, because most behaviours are stateless.
    pub behaviour_state: Option<Box<BehaviourState>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bullet {
    pub owner: ActorId,
    pub position: Point,
    pub direction: Point,
    /// The remaining range, in cells.
    pub range: f64,
}

impl Hash for Bullet {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { owner, position, direction, range } = *self;
        (owner, HashableFloat(position), HashableFloat(direction), HashableFloat(range))
            .hash(hasher);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct World {
    pub tick: Tick,
    /// The level's map, without the bricks that have been broken.
    pub map: Map,
    pub bricks_broken: u32,
    pub actor_states: Vec<ActorState>,
    pub bullets: Vec<Bullet>,
    /// Set when a catch or an escape leaves no actor in play with a chaser in play, or on an error.
    pub is_over: bool,
    pub error: Option<Arc<SimulationError>>,
    /// The distance that each actor has moved, in cells. This field and the next two are
    /// statistics: no behaviour reads them.
    pub distances_travelled: Vec<f64>,
    pub catch_count: u64,
    pub escape_count: u64,
    pub(super) controllers: Vec<ControllerState>,
    /// The chaser and prey pairs that are still in contact.
    pub(super) active_contacts: BTreeSet<(ActorId, ActorId)>,
}

/// The part of a [`World`] that determines its future.
#[derive(PartialEq, Hash)]
struct WorldState<'a> {
    bricks_broken: &'a u32,
    actor_states: &'a [ActorState],
    bullets: &'a [Bullet],
    controllers: &'a [ControllerState],
    active_contacts: &'a BTreeSet<(ActorId, ActorId)>,
}

impl World {
    /// Returns the initial world, before the contacts of tick 0 are resolved.
    pub fn initial(scenario: &Scenario) -> Self {
        let actors = || scenario.compiled_actors.iter().map(|compiled_actor| &compiled_actor.actor);
        let create_controller = |actor: &Actor| ControllerState {
            move_cooldown: actor.delay,
            fire_cooldown: 0,
            step_remainder: 0,
            rng: RandomStream::new(scenario.level.rules.seed, &actor.name),
            behaviour_state: None,
        };
        Self {
            tick: 0,
            map: scenario.level.map.clone(),
            bricks_broken: 0,
            actor_states: actors().map(ActorState::initial).collect(),
            bullets: Vec::new(),
            is_over: false,
            error: None,
            distances_travelled: vec![0.0; scenario.compiled_actors.len()],
            catch_count: 0,
            escape_count: 0,
            controllers: actors().map(create_controller).collect(),
            active_contacts: BTreeSet::new(),
        }
    }

    /// Returns whether any actor in play has a chaser in play.
    pub fn has_chase(&self, scenario: &Scenario) -> bool {
        // Two actors from each side are enough to find a pair of distinct actors.
        let first_two = |actor_set: &ActorSet| {
            let mut remaining =
                actor_set.ids.iter().copied().filter(|&id| self.actor_states[id].is_in_play());
            [remaining.next(), remaining.next()]
        };
        scenario.groups.iter().any(|group| {
            match (first_two(&group.members), first_two(&group.chasers)) {
                ([None, _], _) | (_, [None, _]) => false,
                ([prey, None], [chaser, None]) => prey != chaser,
                _ => true,
            }
        })
    }

    /// The players' result, once the run is over or none of them remains. They win if one of them
    /// has escaped, or is still on the map when the run ends with no escape.
    pub fn compute_game_result(&self, scenario: &Scenario) -> Option<GameResult> {
        let players = || scenario.players.iter().map(|&id| &self.actor_states[id]);
        let is_decided = self.is_over || !players().any(ActorState::is_in_play);
        if scenario.players.is_empty() || self.error.is_some() || !is_decided {
            return None;
        }
        let has_won = |player: &ActorState| {
            player.status == ActorStatus::Escaped || (player.is_active() && self.escape_count == 0)
        };
        Some(if players().any(has_won) { GameResult::Won } else { GameResult::Lost })
    }

    /// Returns whether actor `id` is scheduled to move on the next tick.
    pub fn is_due(&self, id: ActorId) -> bool {
        self.actor_states[id].is_active() && self.controllers[id].move_cooldown == 0
    }

    /// Returns the nearest active target of actor `id` or, if it has no target group, its nearest
    /// active chaser.
    pub fn find_opponent(&self, scenario: &Scenario, id: ActorId) -> Option<ActorId> {
        let compiled_actor = &scenario.compiled_actors[id];
        let prey = compiled_actor
            .links
            .target_group
            .map(|target_group| &scenario.group(target_group).members);
        let chasers = compiled_actor
            .links
            .prey_groups()
            .filter(|_| prey.is_none())
            .map(|group| &scenario.group(group).chasers);
        let others =
            prey.into_iter().chain(chasers).flat_map(|actor_set| actor_set.ids.iter().copied());
        let squared_distance = |other: &ActorId| {
            self.actor_states[*other].position.distance_squared(self.actor_states[id].position)
        };
        others
            .filter(|&other| other != id && self.actor_states[other].is_active())
            .min_by(|a, b| squared_distance(a).total_cmp(&squared_distance(b)))
    }

    /// Returns the member of a team that path finder `id` chose at its latest decision.
    pub fn find_committed_target(&self, id: ActorId) -> Option<ActorId> {
        self.controllers.get(id.index())?.behaviour_state.as_ref()?.committed_target()
    }

    /// Returns whether both worlds evolve identically, ignoring `tick`.
    pub fn is_same_state(&self, other: &Self) -> bool {
        self.state() == other.state()
    }

    /// A hash of what [`Self::is_same_state`] compares.
    pub fn compute_state_hash(&self) -> u64 {
        FxBuildHasher.hash_one(self.state())
    }

    fn state(&self) -> WorldState<'_> {
        // The pattern is exhaustive, so a new field must be classified before this compiles.
        let Self {
            bricks_broken,
            actor_states,
            bullets,
            controllers,
            active_contacts,
            // Bricks are never restored, so within a run their count identifies the map.
            map: _,
            // No decision reads these, but for a script's `tick`: see `Scenario::can_repeat`.
            tick: _,
            is_over: _,
            error: _,
            distances_travelled: _,
            catch_count: _,
            escape_count: _,
        } = self;
        WorldState { bricks_broken, actor_states, bullets, controllers, active_contacts }
    }

    /// Returns the approximate size of a clone, in bytes.
    pub fn estimate_memory_bytes(&self, scenario: &Scenario) -> usize {
        let behaviour_states =
            self.controllers.iter().filter_map(|controller| controller.behaviour_state.as_deref());
        size_of::<Self>()
            + self.actor_states.len()
                * (size_of::<ActorState>() + size_of::<ControllerState>() + size_of::<f64>())
            + behaviour_states.map(BehaviourState::estimate_memory_bytes).sum::<usize>()
            + size_of_val(&*self.bullets)
            + self.active_contacts.len() * 2 * size_of::<(ActorId, ActorId)>()
            + self.map.count_unshared_bytes(&scenario.level.map)
    }
}

impl GameState for World {
    fn tick(&self) -> Tick {
        self.tick
    }

    fn find_piece(&self, id: ActorId) -> Option<(Point, PieceStatus)> {
        let state = self.actor_states.get(id.index())?;
        let status = match state.status {
            ActorStatus::Active => PieceStatus::Active,
            ActorStatus::Caught | ActorStatus::Respawning => PieceStatus::Caught,
            ActorStatus::Escaped => PieceStatus::Escaped,
        };
        Some((state.position, status))
    }
}

/// An `f64` or a `Point` that implements `Hash`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HashableFloat<T>(pub T);

impl Hash for HashableFloat<f64> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        // Adding 0.0 normalises -0.0 to 0.0, which compares equal. The significant bits of a whole
        // number are all in the high half, where a multiplicative hasher would lose them.
        let bits = (self.0 + 0.0).to_bits();
        hasher.write_u64(bits ^ bits >> 32);
    }
}

impl Hash for HashableFloat<Point> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (HashableFloat(self.0.x), HashableFloat(self.0.y)).hash(hasher);
    }
}
