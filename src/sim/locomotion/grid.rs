//! Locomotion of a body that steps from cell to cell.

use crate::geometry::{Connectivity, DISTANCE_EPSILON, Direction, angle};
use crate::i18n::numbers::{format_degrees, format_number};
use crate::level::schedule::speed_to_fixed_point;
use crate::level::{Point, WallResponse, round_to_cell};
use crate::sim::explanation::Annotation;
use crate::sim::{DecisionContext, MoveIntent, behaviours, list_key_steps};

pub fn move_actor(context: &mut DecisionContext) {
    let step_count = accumulate_steps(context, context.actor.speed);
    let mut last_step = None;
    let mut is_overshooting = false;
    for step_index in 0..step_count {
        if step_index > 0 {
            context.recorder.begin_decision(step_index as usize);
        }
        // Stopping at the target's previous position would never catch even a slower prey.
        is_overshooting |=
            context.target_position.is_some_and(|target| round_to_cell(target) == context.cell());
        last_step = match last_step {
            Some(step) if is_overshooting => continue_overshoot(context, step),
            None if is_overshooting => None,
            _ => {
                let intent = behaviours::decide_move(context);
                intent_to_step(context, intent)
            }
        };
        if let Some(step) = last_step {
            context.recorder.set_chosen_step(step);
            context.position += step.offset().as_dvec2();
            context.facing = step.unit_vector();
        }
        context
            .trajectory
            .push_segment(context.position, f64::from(step_index + 1) / f64::from(step_count));
    }
    super::record_move_end(context, "Steps");
}

/// Adds `speed` to the remainder of earlier moves, and returns the number of whole steps.
fn accumulate_steps(context: &mut DecisionContext, speed: f64) -> u32 {
    let remainder = context.controller.step_remainder;
    let whole_step = speed_to_fixed_point(1.0);
    let total = remainder + speed_to_fixed_point(speed);
    if total != whole_step || remainder != 0 {
        let [remainder, total] = [remainder, total].map(|units| units as f64 / whole_step as f64);
        context.recorder.add_line("Steps", || {
            format!(
                "{} saved + {} = {}",
                format_number(remainder),
                format_number(speed),
                format_number(total)
            )
        });
    }
    if total < whole_step {
        context.recorder.set_default_reason(|| "it has not yet saved up a whole step".into());
    }
    context.controller.accumulate_steps(speed)
}

fn continue_overshoot(context: &mut DecisionContext, step: Direction) -> Option<Direction> {
    context
        .recorder
        .add_line("Overrun", || format!("it reached where its target was, so goes on {step}"));
    step.is_open(context.map, context.cell()).then_some(step)
}

fn intent_to_step(context: &mut DecisionContext, intent: MoveIntent) -> Option<Direction> {
    match intent {
        MoveIntent::Stay => None,
        MoveIntent::Face(direction) => {
            super::face_direction(context, direction);
            None
        }
        MoveIntent::Direction(direction) => find_closest_open_step(context, direction),
        MoveIntent::Throttled(direction, fraction) => {
            let step_fraction = &mut context.behaviour_state_mut().step_fraction.0;
            *step_fraction += fraction;
            if *step_fraction < 1.0 - DISTANCE_EPSILON {
                context
                    .recorder
                    .override_reason(|| "at this pace it has not yet saved up a whole step".into());
                return None;
            }
            *step_fraction -= 1.0;
            find_closest_open_step(context, direction)
        }
        MoveIntent::Arrive(point) | MoveIntent::Waypoint(point) => {
            find_closest_open_step(context, round_to_cell(point).as_dvec2() - context.position)
        }
        MoveIntent::ExactStep(key) => {
            find_first_open_step(context, list_key_steps(key, context.connectivity()))
        }
        MoveIntent::Reflect => {
            let forward = context.connectivity().find_closest_direction(context.facing)?;
            let step = find_first_open_step(context, [forward, forward.opposite()]);
            if step == Some(forward.opposite()) {
                context
                    .recorder
                    .override_reason(|| format!("a wall lies to the {forward}, so it turns back"));
            }
            step
        }
    }
}

fn find_first_open_step(
    context: &mut DecisionContext,
    candidates: [Direction; 2],
) -> Option<Direction> {
    let step = candidates.into_iter().find(|step| step.is_open(context.map, context.cell()));
    context.facing = candidates[0].unit_vector();
    if step != Some(candidates[0]) {
        context.record_wall_hit();
    }
    if step.is_none() {
        context.recorder.override_reason(|| format!("a wall blocks the step {}", candidates[0]));
    }
    step
}

fn find_closest_open_step(context: &mut DecisionContext, direction: Point) -> Option<Direction> {
    let connectivity = context.connectivity();
    let map = context.map;
    let cell = context.cell();
    let position = context.position;
    let Some(best) = connectivity.find_closest_direction(direction) else {
        context.recorder.set_default_reason(|| "it is there already".into());
        return None;
    };
    let angle_error =
        |step: Direction| angle::compute_signed_angle(direction, step.unit_vector()).abs();
    if direction != best.offset().as_dvec2()
        || context.target_position == Some(position + direction)
    {
        record_sector(context, direction, best);
        context.recorder.score_neighbours(connectivity, |step| {
            step.is_open(map, cell).then(|| format!("{:.0}°", angle_error(step)))
        });
    }
    context.facing = best.unit_vector();
    if best.is_open(map, cell) {
        context.recorder.set_default_reason(|| "the free neighbour closest to the bearing".into());
        return Some(best);
    }

    context.record_wall_hit();
    context.recorder.add_line("Wall", || format!("the step {best} is blocked"));
    if context.actor.at_wall == WallResponse::Stop {
        context.recorder.override_reason(|| "it stops at walls".into());
        return None;
    }
    // An epsilon bias breaks ties clockwise.
    let alignment = |step: Direction| {
        step.unit_vector().dot(direction)
            + DISTANCE_EPSILON * direction.perp_dot(step.unit_vector())
    };
    let is_forward = |step: &Direction| {
        step.offset().as_dvec2().dot(direction) > DISTANCE_EPSILON * direction.length()
    };
    let slide = connectivity
        .open_directions(map, cell)
        .filter(is_forward)
        .max_by(|a, b| alignment(*a).total_cmp(&alignment(*b)));
    context.recorder.override_reason(|| match slide {
        Some(step)
            if connectivity.open_directions(map, cell).any(|other| {
                other != step && (angle_error(other) - angle_error(step)).abs() < DISTANCE_EPSILON
            }) =>
        {
            format!(
                "it slides {step}, the clockwise one of two steps {} off its wish",
                format_degrees(angle_error(step))
            )
        }
        Some(step) => {
            format!(
                "it slides {step}, the closest free step, {} off its wish",
                format_degrees(angle_error(step))
            )
        }
        None => "walls block every step that leads towards where it wants to go".into(),
    });
    slide
}

fn record_sector(context: &mut DecisionContext, direction: Point, step: Direction) {
    let position = context.position;
    let centre_angle = step.degrees();
    let width = context.connectivity().sector_degrees();
    let format_edge =
        |side: f64| format_degrees((centre_angle + side * width / 2.0).rem_euclid(360.0));
    super::record_bearing(context, direction);
    context
        .recorder
        .add_line("Sector", || format!("{} to {}: {step}", format_edge(-1.0), format_edge(1.0)));
    if context.connectivity() == Connectivity::Four && direction.x.abs() == direction.y.abs() {
        context
            .recorder
            .add_line("Tie", || "between two sectors, the anticlockwise one wins".into());
    }
    context.recorder.annotate(|| Annotation::Sector {
        position,
        centre_angle,
        width,
        radius: direction.length().clamp(1.5, 4.4),
    });
}
