//! Finds why a chaser does not catch its prey, by simulating some more ticks.

use super::{Outcome, Simulation};
use crate::geometry::{DISTANCE_EPSILON, raycast};
use crate::i18n::numbers::format_point;
use crate::level::{Point, TurnMode, round_to_cell};
use crate::pathfinding::Pathfinder;
use crate::sim::{ActorId, ActorStatus, Scenario, TickReport, World, can_see};

const MAX_SAMPLED_CHASERS: usize = 8;
const MAX_ACTOR_TICKS: usize = 20_000;
/// The number of extra ticks simulated for a run with no detected cycle.
const LOOKAHEAD_TICKS: usize = 64;
/// A free body that slides to a stop moves less than this, which is below the printed precision.
const MAX_STUCK_DISTANCE: f64 = 1e-4;

/// Observations of a chaser and its nearest prey during the extra ticks.
struct PursuitStatistics {
    chaser: ActorId,
    prey: ActorId,
    has_hit_wall: bool,
    /// The distance in cells that the chaser travelled.
    distance: f64,
    has_seen_prey: bool,
    has_prey_moved: bool,
}

impl Simulation {
    /// Returns the first identifiable cause, if the run stops at the current tick without ending.
    pub(super) fn find_stall_cause(&mut self) -> Option<String> {
        let scenario = self.scenario().clone();
        let mut future_world = self.world().clone();
        let (tick_count, is_endless) = match self.outcome() {
            Outcome::Endless { period } => (period as usize, true),
            Outcome::TimeUp => (LOOKAHEAD_TICKS, false),
            Outcome::Caught | Outcome::Escaped | Outcome::Failed => return None,
        };
        let world = &self.current_frame.world;
        let pathfinder = self.engine.sync_pathfinder(&world.map);
        let is_active_chaser = |&id: &ActorId| {
            scenario.compiled_actors[id].links.target_group.is_some()
                && world.actor_states[id].is_active()
        };
        let chasers = scenario.ids().filter(is_active_chaser).take(MAX_SAMPLED_CHASERS);
        let mut pursuits: Vec<_> = chasers
            .filter_map(|id| PursuitStatistics::for_chaser(&scenario, world, pathfinder, id))
            .collect();

        let tick_budget = MAX_ACTOR_TICKS / scenario.compiled_actors.len().max(1);
        let mut report = TickReport::default();
        for _ in 0..tick_count.min(tick_budget) {
            let input = self.input_log.input_at(future_world.tick + 1);
            let previous_states = future_world.actor_states.clone();
            self.engine.step(&mut future_world, &input, &mut report);
            for pursuit in &mut pursuits {
                pursuit.record_tick(
                    &scenario,
                    previous_states[pursuit.chaser].facing,
                    &future_world,
                    &report,
                );
            }
        }
        if future_world.catch_count > world.catch_count {
            return None;
        }

        // Concluding that something never happens requires the whole cycle, or the whole lookahead.
        let is_complete = tick_count <= tick_budget && future_world.error.is_none();
        // Use the future map: a brick that is about to be shot does not disconnect the actors.
        let pathfinder = self.engine.sync_pathfinder(&future_world.map);
        let cell_of = |id: ActorId| round_to_cell(world.actor_states[id].position);
        let wall_cause =
            pursuits.iter().find_map(|pursuit @ &PursuitStatistics { chaser, prey, .. }| {
                if pathfinder.is_connected(cell_of(chaser), cell_of(prey)) {
                    return pursuit
                        .describe_blocking_wall(&scenario, world)
                        .filter(|_| is_complete);
                }
                Some(format!(
                    "{} is walled off from {}",
                    scenario.name(prey),
                    scenario.name(chaser)
                ))
            });
        let find_disadvantage = || {
            let mut proven_pursuits = pursuits.iter().filter(|_| is_endless && is_complete);
            proven_pursuits.find_map(|pursuit| pursuit.describe_disadvantage(&scenario))
        };
        let find_blocked_respawn = || {
            let is_waiting = |id: ActorId| world.actor_states[id].status == ActorStatus::Respawning;
            let prey = scenario.prey.iter().find(|&&id| is_endless && is_waiting(id))?;
            Some(format!("{} has no free cell to respawn in", scenario.name(*prey)))
        };
        wall_cause.or_else(find_disadvantage).or_else(find_blocked_respawn)
    }
}

impl PursuitStatistics {
    /// Pairs `chaser` with the nearest prey that it can reach or, if there is none, the nearest.
    fn for_chaser(
        scenario: &Scenario,
        world: &World,
        pathfinder: &Pathfinder,
        chaser: ActorId,
    ) -> Option<Self> {
        let from = world.actor_states[chaser].position;
        let sort_key = |id: ActorId| {
            let to = world.actor_states[id].position;
            (
                !pathfinder.is_connected(round_to_cell(from), round_to_cell(to)),
                from.distance_squared(to).to_bits(),
            )
        };
        let is_target =
            |&id: &ActorId| scenario.is_chaser_of(chaser, id) && world.actor_states[id].is_active();
        Some(Self {
            chaser,
            prey: scenario.prey.iter().copied().filter(is_target).min_by_key(|&id| sort_key(id))?,
            has_hit_wall: false,
            distance: 0.0,
            has_seen_prey: false,
            has_prey_moved: false,
        })
    }

    /// `start_facing` is the chaser's facing before the tick that `report` describes.
    fn record_tick(
        &mut self,
        scenario: &Scenario,
        start_facing: Point,
        world: &World,
        report: &TickReport,
    ) {
        let chaser_move = &report.moves[self.chaser];
        let prey_trajectory = &report.moves[self.prey].trajectory;
        self.has_hit_wall |= chaser_move.has_hit_wall;
        self.distance += chaser_move.trajectory.length();
        self.has_prey_moved |= prey_trajectory.length() > 0.0;

        // Visibility is tested before each step, against the prey's position during the chaser's
        // turn.
        let has_prey_turn_passed =
            scenario.level.rules.turns == TurnMode::InOrder && self.prey < self.chaser;
        let prey_position =
            if has_prey_turn_passed { prey_trajectory.end() } else { prey_trajectory.from };
        let trajectory = &chaser_move.trajectory;
        let step_samples = trajectory.segments_with_starts().map(|(start, segment)| {
            (segment.to, (segment.to - start.to).normalize_or(chaser_move.facing), prey_position)
        });
        let endpoint_samples = [
            (trajectory.from, start_facing, prey_position),
            (trajectory.end(), chaser_move.facing, prey_trajectory.end()),
        ];
        self.has_seen_prey |= step_samples.chain(endpoint_samples).any(|(position, facing, to)| {
            can_see(&world.map, scenario.actor(self.chaser), position, facing, to)
        });
    }

    /// A chaser is stuck if it hits a wall, has no line of sight to its prey, and does not move.
    fn describe_blocking_wall(&self, scenario: &Scenario, world: &World) -> Option<String> {
        let [from, to] = [self.chaser, self.prey].map(|id| world.actor_states[id].position);
        let is_stuck = self.has_hit_wall
            && self.distance <= MAX_STUCK_DISTANCE
            && scenario.actor(self.chaser).behaviour.is_reactive()
            && !raycast::has_line_of_sight(&world.map, from, to);
        let name = scenario.name(self.chaser);
        is_stuck.then(|| format!("{name} is stuck behind a wall at {}", format_point(from)))
    }

    fn describe_disadvantage(&self, scenario: &Scenario) -> Option<String> {
        let [chaser, prey] = [self.chaser, self.prey].map(|id| scenario.actor(id));
        // Speeds are comparable only with the same movement model. The tolerance is needed because
        // 0.3 / 3 != 0.1.
        let is_comparable =
            self.has_prey_moved && chaser.gun.is_none() && chaser.motion == prey.motion;
        let speed_ratio = chaser.speed_per_tick() / prey.speed_per_tick();
        let relation = match () {
            _ if !chaser.behaviour.is_reactive() => return None,
            _ if !self.has_seen_prey => "cannot see",
            _ if is_comparable && speed_ratio < 1.0 - DISTANCE_EPSILON => "is slower than",
            _ if is_comparable && speed_ratio <= 1.0 + DISTANCE_EPSILON => "is no faster than",
            _ => return None,
        };
        Some(format!("{} {relation} {}", chaser.name, prey.name))
    }
}
