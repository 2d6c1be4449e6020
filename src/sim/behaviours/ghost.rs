//! The arcade ghosts. All four take the step nearest to an aim cell; only that cell differs.

use super::{Observation, grid_step};
use crate::geometry::{Connectivity, Direction};
use crate::i18n::numbers::{format_number, format_point};
use crate::level::{Behaviour, Cell, GhostKind, round_to_cell};
use crate::sim::explanation::Annotation;
use crate::sim::scenario::GroupSide;
use crate::sim::{DecisionContext, MoveIntent};

/// Below this distance to the target, in cells, Clyde aims at the bottom-left corner.
const CLYDE_RETREAT_DISTANCE: f64 = 8.0;

pub fn decide_move(
    context: &mut DecisionContext,
    target: Observation,
    ghost: GhostKind,
) -> MoveIntent {
    let aim_cell = compute_aim_cell(context, target, ghost);
    context.recorder.annotate(|| Annotation::Aim(aim_cell.as_dvec2(), "aim"));
    grid_step::chase_by_steps(context, target, |context| choose_step(context, aim_cell))
}

fn compute_aim_cell(context: &mut DecisionContext, target: Observation, ghost: GhostKind) -> Cell {
    let prey_cell = round_to_cell(target.position);
    let format_cell = |cell: Cell| format_point(cell.as_dvec2());
    let facing = Connectivity::Eight
        .find_closest_direction(target.facing)
        .map_or(Cell::ZERO, Direction::offset);
    let aim_cell = match ghost {
        GhostKind::Blinky => prey_cell,
        GhostKind::Pinky => {
            context.recorder.add_line("Ahead", || {
                format!("{} + 4 × {}", format_cell(prey_cell), format_cell(facing))
            });
            prey_cell + 4 * facing
        }
        GhostKind::Inky => {
            let pivot = prey_cell + 2 * facing;
            let blinky_cell = find_blinky_cell(context);
            context.recorder.add_line("Ahead", || {
                format!("{} + 2 × {}", format_cell(prey_cell), format_cell(facing))
            });
            context.recorder.add_line("Mirror", || {
                format!("2 × {} − {}", format_cell(pivot), format_cell(blinky_cell))
            });
            context.recorder.annotate(|| {
                Annotation::Arrow(blinky_cell.as_dvec2(), 2.0 * (pivot - blinky_cell).as_dvec2())
            });
            2 * pivot - blinky_cell
        }
        GhostKind::Clyde => {
            let distance = (prey_cell - context.cell()).as_dvec2().length();
            let is_chasing = distance >= CLYDE_RETREAT_DISTANCE;
            let mode_text = if is_chasing { "≥ 8: he hunts" } else { "< 8: to his corner" };
            context.recorder.add_line("Gap", || format!("{} {mode_text}", format_number(distance)));
            context
                .recorder
                .annotate(|| Annotation::Circle(prey_cell.as_dvec2(), CLYDE_RETREAT_DISTANCE));
            if is_chasing { prey_cell } else { Cell::new(0, context.map.size().y - 1) }
        }
    };
    context.recorder.add_line("Aim", || format_cell(aim_cell));
    aim_cell
}

/// Returns the cell of the nearest Blinky with the same target group, or the actor's own cell if
/// there is none.
fn find_blinky_cell(context: &mut DecisionContext) -> Cell {
    let scenario = context.scenario();
    let proximity = context.proximity;
    let is_blinky = |id, _| scenario.actor(id).behaviour == Behaviour::Ghost(GhostKind::Blinky);
    let chaser_set = context
        .compiled_actor
        .links
        .target_group
        .map(|target_group| (target_group, GroupSide::Chasers));
    let blinky_id = chaser_set.and_then(|actor_set| {
        proximity.find_nearest(actor_set, context.position, f64::INFINITY, is_blinky)
    });
    if blinky_id.is_none() {
        context.recorder.add_line("Blinky", || "none, so it stands in".into());
    }
    round_to_cell(blinky_id.map_or(context.position, |id| proximity.actor_state(id).position))
}

fn choose_step(context: &mut DecisionContext, aim_cell: Cell) -> Option<Direction> {
    let map = context.map;
    let current_cell = context.cell();
    let connectivity = context.connectivity();
    let reverse = connectivity.find_closest_direction(context.facing)?.opposite();
    let is_allowed = |step: &Direction| {
        *step != reverse
            && connectivity.directions().contains(step)
            && step.is_open(map, current_cell)
    };
    let squared_distance =
        |step: Direction| (aim_cell - current_cell - step.offset()).length_squared();
    context.recorder.score_neighbours(connectivity, |step| {
        is_allowed(&step).then(|| format_number(f64::from(squared_distance(step)).sqrt()))
    });

    // Ties are broken in the order up, left, down, right.
    let anticlockwise = (0..8).map(|eighths| Direction::North.rotated(-eighths));
    let forward_step = anticlockwise.filter(is_allowed).min_by_key(|&step| squared_distance(step));
    let step = forward_step.or(reverse.is_open(map, current_cell).then_some(reverse));
    context.recorder.set_default_reason(|| {
        match (forward_step, step) {
            (Some(_), _) => "the step nearest its aim, without turning back",
            (None, Some(_)) => "a dead end makes it turn back",
            (None, None) => "walls close it in",
        }
        .into()
    });
    step
}
