//! A validated level with its names resolved, and its actors grouped by chase relation.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::geometry::DISTANCE_EPSILON;
use crate::level::{
    Actor, ActorId, Behaviour, ChaseGraph, ChaseGroup, ChaseLinks, GroupId, Level, MovementModel,
    Tile,
};
use crate::script::{CompileResult, Script};
use crate::solver::{self, SolveError, SolvedGame};

/// A set of actors that are queried together.
#[derive(Debug)]
pub struct ActorSet {
    /// In turn order.
    pub ids: Vec<ActorId>,
    /// The maximum over the set of the displacement per tick, the radius and the sight range.
    pub max_displacement: f64,
    pub max_radius: f64,
    pub max_sight_range: f64,
}

impl ActorSet {
    fn new(ids: Vec<ActorId>, compiled_actors: &[CompiledActor]) -> Self {
        let find_max = |measure: fn(&Actor) -> f64| {
            ids.iter().map(|id| measure(&compiled_actors[id.index()].actor)).fold(0.0, f64::max)
        };
        Self {
            max_displacement: find_max(compute_max_displacement),
            max_radius: find_max(|actor| actor.radius),
            max_sight_range: find_max(compute_sight_range),
            ids,
        }
    }
}

/// Returns the sight range of `actor`, in cells. It is infinite if `sight` is not set.
#[inline]
pub fn compute_sight_range(actor: &Actor) -> f64 {
    actor.sight.map_or(f64::INFINITY, |range| range + DISTANCE_EPSILON)
}

/// Returns the maximum distance that `actor` moves in one tick.
pub fn compute_max_displacement(actor: &Actor) -> f64 {
    match actor.motion {
        MovementModel::Free => actor.speed,
        MovementModel::Grid4 => actor.speed.ceil(),
        MovementModel::Grid8 => actor.speed.ceil() * std::f64::consts::SQRT_2,
    }
}

/// A team, or a single actor that is chased by name.
#[derive(Debug)]
pub struct ActorGroup {
    pub members: ActorSet,
    pub chasers: ActorSet,
    /// The number of `chasers` whose behaviour is `ShortestPath`.
    pub shortest_path_chaser_count: usize,
}

/// Selects one of a group's two actor sets.
#[derive(Clone, Copy, Debug)]
pub enum GroupSide {
    Members,
    Chasers,
}

impl GroupSide {
    #[inline]
    pub fn select_set(self, group: &ActorGroup) -> &ActorSet {
        match self {
            Self::Members => &group.members,
            Self::Chasers => &group.chasers,
        }
    }
}

/// An actor with its references to other actors resolved.
#[derive(Debug)]
pub struct CompiledActor {
    pub actor: Actor,
    pub links: ChaseLinks,
}

impl CompiledActor {
    /// Returns whether the two actors differ only in `name`, `at` and `heading`.
    fn has_same_archetype(&self, other: &Self) -> bool {
        let Actor { ref name, at, heading, .. } = other.actor;
        self.links == other.links
            && Actor { name: name.clone(), at, heading, ..self.actor.clone() } == other.actor
    }
}

/// The data that is immutable during a run.
#[derive(Debug)]
pub struct Scenario {
    pub level: Level,
    pub compiled_actors: Vec<CompiledActor>,
    pub groups: Vec<ActorGroup>,
    /// Every actor that has a chaser.
    pub prey: Vec<ActorId>,
    pub players: Vec<ActorId>,
    pub has_exits: bool,
    pub has_guns: bool,
    /// The number of actors whose behaviour or idle behaviour is a script.
    pub scripted_actor_count: usize,
    archetype_ids: Vec<ActorId>,
    scripts: FxHashMap<String, CompileResult>,
    solved_game: OnceLock<Result<Arc<SolvedGame>, SolveError>>,
}

impl Scenario {
    /// `level` must have passed validation with no errors.
    pub fn new(level: Level) -> Self {
        let graph = ChaseGraph::new(&level);
        let prey = graph.list_prey();
        let compile_actor =
            |(actor, links): (&Actor, _)| CompiledActor { actor: actor.clone(), links };
        let compiled_actors: Vec<CompiledActor> =
            level.actors.iter().zip(graph.links).map(compile_actor).collect();
        let compile_group = |ChaseGroup { members, chasers }| {
            let uses_shortest_path =
                |&&id: &&ActorId| compiled_actors[id].actor.behaviour == Behaviour::ShortestPath;
            ActorGroup {
                shortest_path_chaser_count: chasers.iter().filter(uses_shortest_path).count(),
                members: ActorSet::new(members, &compiled_actors),
                chasers: ActorSet::new(chasers, &compiled_actors),
            }
        };
        let groups = graph.groups.into_iter().map(compile_group).collect();

        let ids = || (0..compiled_actors.len()).map(ActorId::new);
        let players = ids().filter(|&id| compiled_actors[id].actor.is_player()).collect();
        let has_exits = level.map.find_cells(Tile::Exit).next().is_some();
        let has_guns = level.actors.iter().any(|actor| actor.gun.is_some());
        let is_scripted =
            |actor: &&Actor| actor.behaviour.script().or(actor.idle.script()).is_some();
        let scripted_actor_count = level.actors.iter().filter(is_scripted).count();
        let archetype_ids = assign_archetypes(&compiled_actors);
        let mut scripts = FxHashMap::default();
        let behaviours = level.actors.iter().flat_map(|actor| [&actor.behaviour, &actor.idle]);
        for source in behaviours.filter_map(Behaviour::script) {
            if !scripts.contains_key(source) {
                scripts.insert(source.to_owned(), Script::compile_cached(source));
            }
        }
        Self {
            level,
            compiled_actors,
            groups,
            prey,
            players,
            has_exits,
            has_guns,
            scripted_actor_count,
            archetype_ids,
            scripts,
            solved_game: OnceLock::new(),
        }
    }

    pub fn has_scripts(&self) -> bool {
        !self.scripts.is_empty()
    }

    /// Returns the compilation result of `source`, if it is one of the actors' scripts.
    pub fn script(&self, source: &str) -> Option<&CompileResult> {
        self.scripts.get(source)
    }

    /// Returns the solved game. The first call solves the level, unless it has already been solved.
    pub fn solved_game(&self) -> &Result<Arc<SolvedGame>, SolveError> {
        self.solved_game.get_or_init(|| solver::solve(&self.level, &mut solver::ignore_progress))
    }

    /// Solves the level now if an actor is `Perfect`, since a tick cannot be interrupted. Returns
    /// `false` if `should_continue` cancelled the solver.
    pub fn solve_if_needed(&self, should_continue: &dyn Fn() -> bool) -> bool {
        if !self.level.needs_solving() {
            return true;
        }
        let mut progress = |_| if should_continue() { Continue(()) } else { Break(()) };
        match solver::solve(&self.level, &mut progress) {
            Err(SolveError::Cancelled) => return false,
            solved_game => _ = self.solved_game.set(solved_game),
        }
        true
    }

    /// Returns whether the state alone determines the next state, so that a repeated state implies
    /// an infinite cycle.
    pub fn can_repeat(&self) -> bool {
        self.players.is_empty()
            && !self.scripts.values().flatten().any(|script| script.reads_tick())
    }

    pub fn ids(&self) -> impl Iterator<Item = ActorId> + use<> {
        (0..self.compiled_actors.len()).map(ActorId::new)
    }

    #[inline]
    pub fn actor(&self, id: ActorId) -> &Actor {
        &self.compiled_actors[id].actor
    }

    /// Returns an actor that differs from actor `id` only in `name`, `at` and `heading`. Many
    /// actors share a few archetypes, which stay in the CPU cache.
    #[inline]
    pub fn archetype(&self, id: ActorId) -> &CompiledActor {
        &self.compiled_actors[self.archetype_ids[id]]
    }

    pub fn name(&self, id: ActorId) -> &str {
        &self.actor(id).name
    }

    pub fn find_actor(&self, name: &str) -> Option<ActorId> {
        self.level.find_actor_index(name).map(ActorId::new)
    }

    #[inline]
    pub fn group(&self, id: GroupId) -> &ActorGroup {
        &self.groups[id.index()]
    }

    /// Returns whether `prey` is in the target group of `chaser`.
    pub fn is_chaser_of(&self, chaser: ActorId, prey: ActorId) -> bool {
        chaser != prey
            && self.compiled_actors[chaser].links.targets(self.compiled_actors[prey].links)
    }
}

/// Returns each actor's archetype: a match among the last `MAX_LOOKBACK` archetypes, or else the
/// actor itself.
fn assign_archetypes(compiled_actors: &[CompiledActor]) -> Vec<ActorId> {
    const MAX_LOOKBACK: usize = 4;
    let mut archetype_indexes = Vec::new();
    let assign_archetype = |(index, compiled_actor): (usize, &CompiledActor)| {
        let matching = archetype_indexes.iter().copied().rev().take(MAX_LOOKBACK).find(
            |&candidate: &usize| compiled_actor.has_same_archetype(&compiled_actors[candidate]),
        );
        ActorId::new(matching.unwrap_or_else(|| {
            archetype_indexes.push(index);
            index
        }))
    };
    compiled_actors.iter().enumerate().map(assign_archetype).collect()
}

/// Returns the distance at which `a` and `b` touch. It is 0 for two grid bodies.
#[inline]
pub fn compute_contact_distance(a: &Actor, b: &Actor) -> f64 {
    if a.motion.is_grid() && b.motion.is_grid() { 0.0 } else { a.radius + b.radius }
}
