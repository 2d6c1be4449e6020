//! TrailMax (Moldenhauer and Sturtevant): among the cells that the actor reaches before its
//! chasers, moves to the one that they reach last. `safe_region` computes those cells, and
//! `sim::dodge` checks the resulting move.

use std::sync::Arc;

use super::{Observation, grid_step};
use crate::geometry::Direction;
use crate::i18n::numbers::{format_count, format_number, format_point};
use crate::level::schedule::compute_move_length;
use crate::level::{Actor, Cell, Point, Tick, round_to_cell};
use crate::pathfinding::safe_region::{self, Agent, CLOSE_RANGE, MAX_CHASERS};
use crate::sim::explanation::Annotation;
use crate::sim::scenario::compute_contact_distance;
use crate::sim::world::HashableFloat;
use crate::sim::{ActorId, DecisionContext, MoveIntent};

/// The maximum lookahead into a chaser's schedule, in ticks.
const MAX_IDLE_TICKS: usize = 100;

/// A chaser's ID and its start position in the safe-region search.
type Chaser = (ActorId, HashableFloat<Point>);

/// An escape path, and the inputs that it was planned from.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct EscapePlan {
    path: Arc<[Cell]>,
    chasers: Arc<[Chaser]>,
    bricks_broken: u32,
}

impl EscapePlan {
    pub fn estimate_memory_bytes(&self) -> usize {
        size_of_val(&*self.path) + size_of_val(&*self.chasers)
    }
}

pub fn decide_move(context: &mut DecisionContext, _nearest: Observation) -> MoveIntent {
    if let Some(intent) = context.dodge_intent {
        context.behaviour_state_mut().escape_plan = None;
        context.behaviour_state_mut().next_cell = None;
        context
            .recorder
            .add_line("Dodge", || "its planned move would come within a chaser's reach".into());
        context
            .recorder
            .set_default_reason(|| "no other move keeps further from its chasers".into());
        return intent;
    }
    grid_step::move_by_steps(context, |context| {
        let current_cell = context.cell();
        let chasers = list_connected_chasers(context);
        if chasers.is_empty() {
            context.recorder.add_line("No path", || "its chasers are walled off".into());
            context.recorder.set_default_reason(|| "no chaser can get to it".into());
            return None;
        }
        let cached_plan = context
            .behaviour_state_mut()
            .escape_plan
            .take()
            .filter(|plan| is_plan_valid(context, plan, &chasers));
        if cached_plan.is_some() {
            context.recorder.add_line("Plan", || "kept, as no chaser has moved".into());
        }
        let escape_plan = cached_plan.unwrap_or_else(|| plan_escape(context, chasers));
        let remaining_path: Vec<Cell> =
            escape_plan.path.iter().copied().skip_while(|&cell| cell != current_cell).collect();
        context.behaviour_state_mut().escape_plan = Some(escape_plan);

        let safest_cell = remaining_path.last()?.as_dvec2();
        context.recorder.add_line("Refuge", || {
            format!(
                "{}, {} away",
                format_point(safest_cell),
                format_count((remaining_path.len() - 1) as f64, "step")
            )
        });
        context.recorder.annotate(|| {
            Annotation::Path(remaining_path.iter().map(|cell| cell.as_dvec2()).collect())
        });
        context.recorder.annotate(|| Annotation::Aim(safest_cell, "refuge"));
        let verb = if remaining_path.len() > 1 { "runs for" } else { "is in" };
        context
            .recorder
            .set_default_reason(|| format!("it {verb} the safe cell that its chasers reach last"));
        Direction::from_signs(*remaining_path.get(1)? - current_cell)
    })
}

/// Returns the visible chasers that have a path to the actor, at most `MAX_CHASERS`.
fn list_connected_chasers(context: &DecisionContext) -> Arc<[Chaser]> {
    let current_cell = context.cell();
    let mut threats = context.list_threats();
    threats.retain(|chaser| {
        context.pathfinder.is_connected(current_cell, round_to_cell(chaser.position))
    });
    if threats.len() > MAX_CHASERS {
        threats.sort_by_key(|chaser| round_to_cell(chaser.position).distance_squared(current_cell));
        threats.truncate(MAX_CHASERS);
    }
    // Rounding a distant chaser's position to its cell keeps the plan valid until it leaves that
    // cell.
    let round_if_distant = |position: Point| {
        if position.distance(context.position) <= CLOSE_RANGE {
            position
        } else {
            round_to_cell(position).as_dvec2()
        }
    };
    threats
        .iter()
        .map(|chaser| (chaser.id, HashableFloat(round_if_distant(chaser.position))))
        .collect()
}

/// A plan expires in its last cell, because a better cell may be reachable from there.
fn is_plan_valid(context: &DecisionContext, escape_plan: &EscapePlan, chasers: &[Chaser]) -> bool {
    let start_cells = &escape_plan.path[..(escape_plan.path.len() - 1).max(1)];
    *escape_plan.chasers == *chasers
        && escape_plan.bricks_broken == context.bricks_broken
        && start_cells.contains(&context.cell())
}

/// Returns the speed to plan with. A body with `accel` brakes at the corners of a path, so it counts
/// only on the speed that it reaches from rest in `RUN_UP_CELLS`.
fn estimate_speed_per_tick(actor: &Actor) -> f64 {
    const RUN_UP_CELLS: f64 = 2.0;
    let accel = actor.effective_accel();
    let speed =
        accel.map_or(actor.speed, |accel| actor.speed.min((2.0 * accel * RUN_UP_CELLS).sqrt()));
    speed / f64::from(actor.interval)
}

fn plan_escape(context: &mut DecisionContext, chasers: Arc<[Chaser]>) -> EscapePlan {
    let to_agent = |&(id, HashableFloat(position)): &Chaser| {
        let actor = context.scenario().actor(id);
        let contact_distance = compute_contact_distance(context.actor, actor);
        // Between grid bodies, assume that a chaser can step immediately. With a positive
        // `contact_distance` that would leave no safe cell next to a slow chaser, so read the
        // chaser's schedule.
        let is_idle =
            |&tick: &Tick| contact_distance > 0.0 && compute_move_length(actor, tick) == 0.0;
        let upcoming_ticks = (context.find_next_turn_tick(id)..).take(MAX_IDLE_TICKS);
        Agent {
            position,
            motion: actor.motion,
            speed_per_tick: actor.speed_per_tick(),
            interval: actor.interval,
            idle_ticks: upcoming_ticks.take_while(is_idle).count() as u32,
            contact_distance,
        }
    };
    let chaser_agents: Vec<Agent> = chasers.iter().map(to_agent).collect();
    let evader = Agent {
        speed_per_tick: estimate_speed_per_tick(context.actor),
        ..to_agent(&(context.id, HashableFloat(context.position)))
    };
    let safe_region = safe_region::compute_safe_region(context.map, evader, &chaser_agents);
    context.recorder.add_line("Safe", || {
        format!(
            "{} that it reaches first",
            format_count(safe_region.safe_cells.len() as f64, "cell")
        )
    });
    context.recorder.add_line("Chasers", || {
        let qualifier = if safe_region.is_truncated { "at least " } else { "" };
        format!("need {qualifier}{} ticks to its refuge", format_number(safe_region.time))
    });
    context.recorder.annotate(|| Annotation::Values(safe_region.safe_cells));
    EscapePlan { path: safe_region.path.into(), chasers, bricks_broken: context.bricks_broken }
}
