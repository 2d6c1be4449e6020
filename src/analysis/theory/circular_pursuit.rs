//! Circular pursuit (Hathaway's dog and duck problem): `Direct` from the centre of a circle,
//! chasing a faster target on it.

use std::f64::consts::TAU;

use super::{
    AnalyticSolution, PlotPrimitive, PredictedQuantity, Prediction, PursuitPair, clearance,
    sample_curve,
};
use crate::i18n::numbers::format_number;
use crate::level::{Behaviour, Point, Tick};

/// The chaser has converged to its limit circle after travelling this multiple of the target's
/// orbit radius.
const CONVERGENCE_DISTANCE_FACTOR: f64 = 20.0;
/// It overshoots the limit circle by less than this fraction of the distance between the circles.
const MAX_OVERSHOOT: f64 = 0.5;

pub fn solve_analytically(pair: &PursuitPair) -> Option<AnalyticSolution> {
    let PursuitPair { map, chaser, target } = *pair;
    let Behaviour::Orbit { around: centre } = target.behaviour else { return None };
    let radius = target.at.distance(centre);
    let k = chaser.speed / target.speed;
    let limit_radius = k * radius;
    let distance = radius * (1.0 - k * k).sqrt();
    let max_radius = limit_radius + MAX_OVERSHOOT * (radius - limit_radius);
    let is_applicable = chaser.behaviour == Behaviour::Direct
        && chaser.at.distance(centre) < 0.01
        && k < 1.0
        && target.speed < radius
        && distance * (1.0 - MAX_OVERSHOOT / 2.0) > pair.contact_distance()
        && clearance::is_prey_curve_clear(
            map,
            target,
            &sample_curve(|fraction| centre + Point::from_angle(TAU * fraction) * radius),
        )
        && clearance::is_disc_clear(map, centre, max_radius + chaser.radius);
    let convergence_tick = (CONVERGENCE_DISTANCE_FACTOR * radius / chaser.speed) as Tick;
    let [v, u, outer_radius, inner_radius, distance] =
        [chaser.speed, target.speed, radius, limit_radius, distance].map(format_number);
    is_applicable.then(|| AnalyticSolution {
        title: "Limit circle".into(),
        formula: format!("r = Rv/u = {outer_radius} × {v}/{u} = {inner_radius}, at a gap of √(R² − r²) = {distance}"),
        primitives: vec![PlotPrimitive::Circle(centre, limit_radius)],
        prediction: Prediction::new(&[chaser, target], PredictedQuantity::Radius { centre, convergence_tick }, limit_radius),
    })
}
