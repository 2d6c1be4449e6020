//! Per-actor state of the behaviours and of locomotion.

use super::{
    aim_once, evade, learner, line, navigate, path_following, patrol, recovery, scent, targeting,
};
use crate::geometry::Direction;
use crate::level::{Cell, Point};
use crate::sim::ActorId;
use crate::sim::world::HashableFloat;

/// The state that an actor keeps between moves. It is part of the world, so rewinding restores it.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct BehaviourState {
    /// A free body's velocity in cells per move, if `accel` is set.
    pub momentum: HashableFloat<Point>,
    /// The fraction of a step that a throttled grid body has accumulated.
    pub step_fraction: HashableFloat<f64>,
    /// A measure of how long teammates have blocked the actor: see `locomotion::spacing`.
    pub pressure: HashableFloat<f64>,
    /// The key that was pressed since the last move.
    pub tap: Option<Direction>,
    pub last_seen: Option<HashableFloat<Point>>,
    pub(super) aim: Option<aim_once::AimState>,
    pub(super) patrol: patrol::WaypointIndex,
    pub(super) cached_path: Option<path_following::CachedPath>,
    pub(super) progress_monitor: Option<recovery::ProgressMonitor>,
    pub(super) commitment: Option<targeting::Commitment>,
    pub(super) scent_cycle: Option<scent::CycleDetector>,
    /// The cell whose centre a free body is moving to, under a behaviour that chooses grid steps.
    pub(super) next_cell: Option<Cell>,
    pub(super) line: Option<line::BresenhamLine>,
    pub(super) line_of_sight: Option<navigate::LineOfSightSample>,
    pub(super) heuristic_table: learner::HeuristicTable,
    pub(super) escape_plan: Option<evade::EscapePlan>,
    pub(super) script: crate::script::ScriptState,
}

impl BehaviourState {
    pub(super) fn invalidate_aims(&mut self) {
        self.aim = None;
        self.line = None;
        self.line_of_sight = None;
    }

    /// Returns the approximate size of a clone, in bytes.
    pub fn estimate_memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.cached_path.as_ref().map_or(0, path_following::CachedPath::estimate_memory_bytes)
            + self.heuristic_table.estimate_memory_bytes()
            + self.script.estimate_bytes()
            + self.escape_plan.as_ref().map_or(0, evade::EscapePlan::estimate_memory_bytes)
    }
}

impl BehaviourState {
    /// The member of a team that a path finder chose at its latest decision.
    pub(in crate::sim) fn committed_target(&self) -> Option<ActorId> {
        self.commitment.map(|commitment| commitment.target)
    }
}
