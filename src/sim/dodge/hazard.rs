//! The positions that a chaser can reach before the evader's next decision, and a move's clearance
//! from them.

use rustc_hash::FxHashMap;

use crate::geometry::{Connectivity, raycast};
use crate::level::schedule::compute_move_length;
use crate::level::{Cell, Map, MovementModel, Point, TurnMode, round_to_cell};
use crate::pathfinding::safe_region::MAX_CHASERS;
use crate::sim::contact::CONTACT_EPSILON;
use crate::sim::perception::Observation;
use crate::sim::scenario::{compute_contact_distance, compute_max_displacement};
use crate::sim::trajectory::Segment;
use crate::sim::{DecisionContext, Trajectory};

/// Bounds the look-ahead of a body with a tiny `accel`, in moves.
const MAX_COASTING_TIME: f64 = 100.0;

/// A chaser that is near enough to affect this move.
pub struct Hazard {
    position: Point,
    motion: MovementModel,
    contact_distance: f64,
    /// The length of its next move: steps for a grid body, or cells for a free body.
    move_length: f64,
    /// The average speed, in cells per tick.
    speed_per_tick: f64,
    /// The chaser's step count to each cell that its next move can enter. `Some` only if both are
    /// grid bodies, which touch only in the same cell.
    step_counts: Option<FxHashMap<Cell, usize>>,
    is_pursuing: bool,
}

/// The smallest distances, less the contact distance, between a move and the hazards.
#[derive(Clone, Copy)]
pub struct Clearance {
    /// The clearance if no hazard moves. It is 0 for every move that touches none.
    stationary: f64,
    /// The clearance if each hazard makes its worst-case move.
    worst_case: f64,
}

impl Clearance {
    pub fn measure(context: &DecisionContext, hazards: &[Hazard]) -> Self {
        let stationary = hazards.iter().map(|hazard| hazard.measure_stationary(context.trajectory));
        let worst_case = hazards.iter().map(|hazard| hazard.measure_worst_case(context));
        Self {
            stationary: stationary.fold(0.0, f64::min),
            worst_case: worst_case.fold(f64::INFINITY, f64::min),
        }
    }

    /// Compares `stationary` first: a certain contact outweighs any possible contact.
    pub fn is_greater_than(self, other: Self, tolerance: f64) -> bool {
        if (self.stationary - other.stationary).abs() > tolerance {
            return self.stationary > other.stationary;
        }
        self.worst_case > other.worst_case + tolerance
    }
}

impl Hazard {
    /// Returns the nearest visible chasers that can touch the evader in its next move.
    pub fn find_all(context: &DecisionContext) -> Vec<Self> {
        let mut chasers = context.list_threats();
        chasers.retain(|chaser| is_near(context, chaser));
        let distance = |chaser: &Observation| chaser.position.distance_squared(context.position);
        chasers.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        chasers.iter().take(MAX_CHASERS).map(|chaser| Self::new(context, chaser)).collect()
    }

    fn new(context: &DecisionContext, chaser: &Observation) -> Self {
        let actor = &context.scenario().archetype(chaser.id).actor;
        let contact_distance = compute_contact_distance(context.actor, actor);
        let move_length = compute_move_length(actor, context.find_next_turn_tick(chaser.id));
        let step_counts = (contact_distance == 0.0).then(|| {
            compute_step_counts(
                context.map,
                round_to_cell(chaser.position),
                actor.motion.into(),
                move_length as usize,
            )
        });
        Self {
            position: chaser.position,
            motion: actor.motion,
            contact_distance,
            move_length,
            speed_per_tick: actor.speed_per_tick(),
            step_counts,
            is_pursuing: actor.behaviour.is_reactive() && actor.gun.is_none(),
        }
    }

    /// Returns whether the move that the evader has just made must be compared with the
    /// alternatives.
    pub fn requires_alternatives(&self, context: &DecisionContext) -> bool {
        // On the grid the plan is exact except for timing. It is rejected only if it enters the
        // range of a pursuer from outside.
        let is_plan_reliable = self.step_counts.as_ref().is_some_and(|step_counts| {
            !self.is_pursuing || step_counts.contains_key(&round_to_cell(context.trajectory.from))
        });
        !is_plan_reliable && self.measure_worst_case(context) <= 0.0
    }

    fn measure_stationary(&self, trajectory: &Trajectory) -> f64 {
        let measure_segment = |(start, end): (Segment, Segment)| {
            let offset = self.position - start.to;
            let displacement = end.to - start.to;
            let fraction = offset.dot(displacement) / displacement.length_squared().max(1e-18);
            offset.distance(displacement * fraction.clamp(0.0, 1.0))
        };
        let distance =
            trajectory.segments_with_starts().map(measure_segment).fold(f64::INFINITY, f64::min);
        distance - self.contact_distance - CONTACT_EPSILON
    }

    fn measure_worst_case(&self, context: &DecisionContext) -> f64 {
        let is_simultaneous = context.scenario().level.rules.turns == TurnMode::Together;
        // Under `InOrder`, the chaser is stationary during the evader's move, and moves afterwards.
        let travel_by = |time: f64| if is_simultaneous { time * self.move_length } else { 0.0 };
        let trajectory = &*context.trajectory;
        let timed_points = std::iter::once((trajectory.from, 0.0))
            .chain(trajectory.segments().map(|segment| (segment.to, travel_by(segment.end_time))))
            .chain([(trajectory.end(), self.move_length)]);

        if let Some(step_counts) = &self.step_counts {
            let is_in_range = |(position, travel): (Point, f64)| {
                step_counts
                    .get(&round_to_cell(position))
                    .is_some_and(|&steps| steps as f64 <= travel + CONTACT_EPSILON)
            };
            return if timed_points.skip(1).any(is_in_range) { 0.0 } else { f64::INFINITY };
        }
        let momentum = context.behaviour_state().map_or(Point::ZERO, |memory| memory.momentum.0);
        let coasting_time = compute_coasting_time(context, momentum.length());
        let coasting_end = (
            trajectory.end() + momentum * coasting_time,
            self.move_length + self.estimate_travel(context, momentum.length()),
        );
        let timed_points: Vec<_> = timed_points.chain([coasting_end]).collect();
        let clearances = timed_points
            .windows(2)
            .map(|segment| self.measure_segment(context.map, segment[0], segment[1]));
        clearances.fold(f64::INFINITY, f64::min)
    }

    /// Returns how far the chaser can travel while an evader at `speed` reverses its course.
    fn estimate_travel(&self, context: &DecisionContext, speed: f64) -> f64 {
        let travel = self.speed_per_tick * compute_reversal_time(context, speed);
        // A slow grid body takes a whole step at once.
        if self.motion.is_grid() { travel.ceil() } else { travel }
    }

    /// `start` and `end` each hold the evader's position and the chaser's maximum travel distance
    /// at that time.
    fn measure_segment(&self, map: &Map, start: (Point, f64), end: (Point, f64)) -> f64 {
        // The plan accounts for a chaser that must first go around a wall.
        let is_exposed = [start.0, end.0]
            .iter()
            .any(|&position| raycast::has_line_of_sight(map, self.position, position));
        let distance_at = |fraction: f64| {
            let offset = start.0.lerp(end.0, fraction) - self.position;
            let travel = if is_exposed { start.1 + (end.1 - start.1) * fraction } else { 0.0 };
            // Negative inside the chaser's range, so that moving outward still increases the
            // clearance.
            match self.motion {
                MovementModel::Grid8 => {
                    let excess = offset.abs() - travel;
                    excess.max(Point::ZERO).length() + excess.max_element().min(0.0)
                }
                MovementModel::Grid4 | MovementModel::Free => offset.length() - travel,
            }
        };
        minimise_convex(distance_at) - self.contact_distance - CONTACT_EPSILON
    }
}

/// Returns whether a new contact with `chaser` is possible. An ongoing contact counts only once, so
/// it is not a hazard.
fn is_near(context: &DecisionContext, chaser: &Observation) -> bool {
    let actor = &context.scenario().archetype(chaser.id).actor;
    let distance =
        chaser.position.distance(context.position) - compute_contact_distance(context.actor, actor);
    let closing_speed = compute_max_displacement(context.actor) + compute_max_displacement(actor);
    let range = closing_speed * (1.0 + compute_reversal_time(context, context.actor.speed));
    distance > CONTACT_EPSILON && distance <= range + CONTACT_EPSILON
}

/// Returns the number of moves at `speed` that cover the evader's braking distance, or 0 if it has
/// no `accel`.
fn compute_coasting_time(context: &DecisionContext, speed: f64) -> f64 {
    let accel = context.actor.effective_accel();
    accel.map_or(0.0, |accel| (speed / accel / 2.0).min(MAX_COASTING_TIME))
}

/// Returns the number of moves in which an evader at `speed` stops and then retreats by one cell,
/// or 0 if it has no `accel`.
fn compute_reversal_time(context: &DecisionContext, speed: f64) -> f64 {
    let accel = context.actor.effective_accel();
    accel.map_or(0.0, |accel| (speed / accel + (2.0 / accel).sqrt()).min(MAX_COASTING_TIME))
}

/// Returns the step count from `start` to each cell within `max_steps`, by breadth-first search.
fn compute_step_counts(
    map: &Map,
    start: Cell,
    connectivity: Connectivity,
    max_steps: usize,
) -> FxHashMap<Cell, usize> {
    let mut step_counts = FxHashMap::from_iter([(start, 0)]);
    let mut frontier = vec![start];
    for step_count in 1..=max_steps {
        for cell in std::mem::take(&mut frontier) {
            for neighbour in
                connectivity.open_directions(map, cell).map(|step| cell + step.offset())
            {
                step_counts.entry(neighbour).or_insert_with(|| {
                    frontier.push(neighbour);
                    step_count
                });
            }
        }
    }
    step_counts
}

/// The minimum of a convex `function` over `[0, 1]`, by ternary search.
fn minimise_convex(function: impl Fn(f64) -> f64) -> f64 {
    let mut low = 0.0;
    let mut high = 1.0;
    while high - low > 1e-4 {
        let third = (high - low) / 3.0;
        if function(low + third) < function(high - third) {
            high -= third;
        } else {
            low += third;
        }
    }
    function(low).min(function(high))
}
