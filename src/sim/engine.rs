//! The phases of a tick: decide, move, resolve contacts, respawn.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::broad_phase::BroadPhase;
use super::bullets::BulletSystem;
use super::contact::{ContactQueue, ContactResolver, MovingSet};
use super::diffusion_cache::DiffusionCache;
use super::query::ProximityQuery;
use super::respawn::SpawnFinder;
use super::tick_context::TickContext;
use super::world::ControllerState;
use super::{
    ActorId, ActorMove, ActorState, EventKind, Explanation, PlayerInput, Scenario, SimulationError,
    TickReport, World,
};
use crate::level::{BehaviourCategory, Map, TurnMode};
use crate::pathfinding::Pathfinder;

/// The minimum number of actors per parallel task, unless they run path searches.
const MIN_ACTORS_PER_THREAD: usize = 1000;

/// Simulates one level. It holds caches and scratch buffers but no simulation state, so it can step
/// any world of that level, in any order.
pub struct Engine {
    scenario: Arc<Scenario>,
    pathfinder: Pathfinder,
    diffusion_cache: DiffusionCache,
    broad_phase: BroadPhase,
    spawn_finder: SpawnFinder,
    bullet_system: BulletSystem,
    contact_queue: ContactQueue,
    error: OnceLock<SimulationError>,
    /// Whether the decision phase is expensive enough to run in parallel.
    is_parallel: bool,
}

impl Engine {
    pub fn new(scenario: Arc<Scenario>) -> Self {
        let is_large_map = scenario.level.map.size().min_element() >= 128;
        let weight = |id| match scenario.actor(id).behaviour.category() {
            BehaviourCategory::WayFinding if is_large_map => 100,
            _ => 1,
        };
        let broad_phase = BroadPhase::new(&scenario);
        Self {
            pathfinder: Pathfinder::new(&scenario.level.map),
            diffusion_cache: DiffusionCache::new(&scenario),
            spawn_finder: SpawnFinder::new(&scenario, &broad_phase),
            broad_phase,
            bullet_system: BulletSystem::default(),
            contact_queue: ContactQueue::new(),
            error: OnceLock::new(),
            // Scripts run sequentially in turn order, so that the first error is deterministic.
            is_parallel: !scenario.has_scripts()
                && scenario.ids().map(weight).sum::<usize>() >= 2 * MIN_ACTORS_PER_THREAD,
            scenario,
        }
    }

    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.scenario
    }

    /// Returns whether ticks run on multiple threads.
    pub fn is_parallel(&self) -> bool {
        self.is_parallel
    }

    /// Updates the pathfinder to `map`, and returns it.
    pub fn sync_pathfinder(&mut self, map: &Map) -> &Pathfinder {
        self.pathfinder.update(map);
        &self.pathfinder
    }

    /// Returns the world and the report of tick 0, with the initial contacts resolved.
    pub fn start_run(&mut self) -> (World, TickReport) {
        let mut world = World::initial(&self.scenario);
        let mut report = TickReport {
            moves: world.actor_states.iter().map(ActorMove::stationary).collect(),
            ..TickReport::default()
        };
        self.broad_phase.rebuild_grids(&self.scenario, &world.actor_states);
        self.pathfinder.update(&world.map);
        self.resolve_contacts(&mut world, &mut report, MovingSet::All);
        self.finish_tick(&mut world, &mut report);
        (world, report)
    }

    /// Simulates one tick. Overwrites `report`, reusing its allocations.
    pub fn step(&mut self, world: &mut World, input: &PlayerInput, report: &mut TickReport) {
        self.step_with_explanation(world, input, report, None);
    }

    /// Simulates one tick, and records the explanation of `explained_actor` in its `ActorMove`.
    pub fn step_with_explanation(
        &mut self,
        world: &mut World,
        input: &PlayerInput,
        report: &mut TickReport,
        explained_actor: Option<ActorId>,
    ) {
        if self.is_parallel {
            // Running inside the pool keeps its threads awake between phases.
            rayon::scope(|_| self.run_tick(world, input, report, explained_actor));
        } else {
            self.run_tick(world, input, report, explained_actor);
        }
    }

    fn run_tick(
        &mut self,
        world: &mut World,
        input: &PlayerInput,
        report: &mut TickReport,
        explained_actor: Option<ActorId>,
    ) {
        let scenario = self.scenario.clone();
        world.tick += 1;
        report.events.clear();
        self.bullet_system.begin_tick(&scenario, world, report);
        self.broad_phase.rebuild_grids(&scenario, &world.actor_states);
        self.diffusion_cache.sync_with_world(&scenario, world);
        self.pathfinder.update(&world.map);
        if report.moves.len() != world.actor_states.len() {
            report.moves = world.actor_states.iter().map(ActorMove::stationary).collect();
        }

        match scenario.level.rules.turns {
            TurnMode::Together => {
                let min_chunk_size = if self.is_parallel { 1 } else { usize::MAX };
                let (tick_context, controllers) =
                    self.create_tick_context(world, input, explained_actor);
                let actors = controllers.par_iter_mut().zip(&mut report.moves).enumerate();
                actors.with_min_len(min_chunk_size).for_each(
                    |(index, (controller, actor_move))| {
                        tick_context.run_turn(ActorId::new(index), controller, actor_move);
                    },
                );
                self.apply_moves(world, report, MovingSet::All);
            }
            TurnMode::InOrder => {
                for id in scenario.ids() {
                    let bricks_broken = world.bricks_broken;
                    let (tick_context, controllers) =
                        self.create_tick_context(world, input, explained_actor);
                    tick_context.run_turn(id, &mut controllers[id], &mut report.moves[id]);
                    self.apply_moves(world, report, MovingSet::Only(id));
                    if world.bricks_broken != bricks_broken {
                        self.pathfinder.update(&world.map);
                    }
                }
            }
        }

        BulletSystem::end_tick(world, report);
        self.finish_tick(world, report);
    }

    /// Updates the totals and `is_over`, stores any error, and respawns caught actors.
    fn finish_tick(&mut self, world: &mut World, report: &mut TickReport) {
        let previous_counts = (world.catch_count, world.escape_count);
        world.catch_count += report.catches().count() as u64;
        world.escape_count +=
            report.events.iter().filter(|event| event.kind == EventKind::Escaped).count() as u64;
        world.is_over |= (world.catch_count, world.escape_count) != previous_counts
            && !world.has_chase(&self.scenario);
        if let Some(error) = self.error.take() {
            world.error = Some(Arc::new(error));
            world.is_over = true;
        }
        self.spawn_finder.respawn_actors(
            &self.scenario,
            &self.broad_phase,
            &mut self.pathfinder,
            world,
            report,
        );
    }

    /// Returns the explanation of the move of actor `id` in the next tick.
    pub fn explain_move(
        &mut self,
        world: &World,
        input: &PlayerInput,
        id: ActorId,
    ) -> Option<Explanation> {
        let mut report = TickReport::default();
        self.step_with_explanation(&mut world.clone(), input, &mut report, Some(id));
        report.moves.get(id.index())?.recorder.explanation().cloned()
    }

    /// Splits `world` into the shared read-only inputs and the mutable per-actor controller states.
    fn create_tick_context<'a>(
        &'a self,
        world: &'a mut World,
        input: &'a PlayerInput,
        explained_actor: Option<ActorId>,
    ) -> (TickContext<'a>, &'a mut Vec<ControllerState>) {
        let tick_context = TickContext {
            proximity: ProximityQuery {
                scenario: &self.scenario,
                actor_states: &world.actor_states,
                broad_phase: &self.broad_phase,
            },
            tick: world.tick,
            map: &world.map,
            bricks_broken: world.bricks_broken,
            active_contacts: &world.active_contacts,
            pathfinder: &self.pathfinder,
            error: &self.error,
            diffusion_cache: &self.diffusion_cache,
            input,
            explained_actor,
        };
        (tick_context, &mut world.controllers)
    }

    fn apply_moves(&mut self, world: &mut World, report: &mut TickReport, moving_set: MovingSet) {
        self.bullet_system.launch_bullets(&self.scenario, moving_set, world, report);
        self.resolve_contacts(world, report, moving_set);
        self.bullet_system.finish_moves(moving_set, world, report);

        let range = moving_set.index_range(&self.scenario);
        let scenario = &*self.scenario;
        let moves = &report.moves[range.clone()];
        let actor_states = &mut world.actor_states[range.clone()];
        let distances_travelled = &mut world.distances_travelled[range.clone()];
        if moves.len() < 2 * MIN_ACTORS_PER_THREAD {
            return commit_positions(
                scenario,
                range.start,
                moves,
                actor_states,
                distances_travelled,
            );
        }
        let chunk_size = MIN_ACTORS_PER_THREAD / 2;
        (
            moves.par_chunks(chunk_size),
            actor_states.par_chunks_mut(chunk_size),
            distances_travelled.par_chunks_mut(chunk_size),
        )
            .into_par_iter()
            .enumerate()
            .for_each(|(chunk_index, (moves, actor_states, distances_travelled))| {
                commit_positions(
                    scenario,
                    range.start + chunk_index * chunk_size,
                    moves,
                    actor_states,
                    distances_travelled,
                );
            });
    }

    fn resolve_contacts(
        &mut self,
        world: &mut World,
        report: &mut TickReport,
        moving_set: MovingSet,
    ) {
        let Self { scenario, broad_phase, bullet_system, contact_queue, .. } = self;
        ContactResolver { scenario, broad_phase, bullet_system, world, report, moving_set }
            .resolve_contacts(contact_queue);
    }
}

/// Writes the end state of each of `moves` to `actor_states`. The slices start at actor
/// `first_index`.
fn commit_positions(
    scenario: &Scenario,
    first_index: usize,
    moves: &[ActorMove],
    actor_states: &mut [ActorState],
    distances_travelled: &mut [f64],
) {
    for (index, ((actor_move, state), distance_travelled)) in
        moves.iter().zip(actor_states).zip(distances_travelled).enumerate()
    {
        if actor_move.is_due {
            state.position = actor_move.trajectory.end() + 0.0;
            state.facing = actor_move.facing;
            let interval = scenario.archetype(ActorId::new(first_index + index)).actor.interval;
            state.velocity = (state.position - actor_move.trajectory.from) / f64::from(interval);
            state.is_at_wall = actor_move.ends_at_wall;
            *distance_travelled += actor_move.trajectory.length();
        }
    }
}
