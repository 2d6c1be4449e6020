//! Orbits a point clockwise. Every move aims at a point on the circle, so errors do not accumulate.

use std::f64::consts::FRAC_PI_2;

use crate::geometry::{DISTANCE_EPSILON, Direction};
use crate::i18n::numbers::{format_degrees, format_number, format_point};
use crate::level::Point;
use crate::sim::explanation::Annotation;
use crate::sim::{DecisionContext, MoveIntent};

pub fn decide_move(context: &mut DecisionContext, centre: Point) -> MoveIntent {
    let radius = context.scenario().actor(context.id).at.distance(centre);
    context.recorder.add_line("Circle", || {
        format!("radius {} round {}", format_number(radius), format_point(centre))
    });
    context.recorder.annotate(|| Annotation::Circle(centre, radius));
    if radius < DISTANCE_EPSILON {
        context
            .recorder
            .set_default_reason(|| "it started on the centre, so its circle is a point".into());
        return MoveIntent::Stay;
    }
    let outward = (context.position - centre).normalize_or(context.facing);
    if context.actor.motion.is_grid() {
        return choose_orbit_step(context, centre, radius, outward);
    }
    let angle = (context.actor.speed / radius).min(FRAC_PI_2);
    let next_position = centre + outward.rotate(Point::from_angle(angle)) * radius;
    context.recorder.add_line("Arc", || {
        format!("{} on, to {}", format_degrees(angle.to_degrees()), format_point(next_position))
    });
    context.recorder.set_default_reason(|| "the next point of its circle".into());
    if context.actor.accel.is_some() {
        // `MoveIntent::Arrive` would brake for a point that the actor only passes through.
        return MoveIntent::Throttled(
            next_position - context.position,
            (next_position.distance(context.position) / context.actor.speed).min(1.0),
        );
    }
    MoveIntent::Arrive(next_position)
}

fn choose_orbit_step(
    context: &mut DecisionContext,
    centre: Point,
    radius: f64,
    outward: Point,
) -> MoveIntent {
    let position = context.position;
    let connectivity = context.connectivity();
    let is_clockwise = |step: &Direction| outward.perp_dot(step.unit_vector()) > DISTANCE_EPSILON;
    let radial_error =
        |step: Direction| ((position + step.offset().as_dvec2()).distance(centre) - radius).abs();
    context.recorder.score_neighbours(connectivity, |step| {
        is_clockwise(&step).then(|| format_number(radial_error(step)))
    });
    context
        .recorder
        .set_default_reason(|| "the clockwise step that ends nearest its circle".into());
    let clockwise = connectivity.directions().iter().copied().filter(is_clockwise);
    let best = clockwise.min_by(|a, b| radial_error(*a).total_cmp(&radial_error(*b)));
    best.map_or(MoveIntent::Stay, |step| MoveIntent::Direction(step.offset().as_dvec2()))
}
