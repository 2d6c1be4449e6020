//! Cyclic pursuit (the mice problem): each vertex of a regular polygon chases the next with
//! `Direct`.

use std::f64::consts::TAU;

use super::{
    AnalyticSolution, PlotPrimitive, PredictedQuantity, Prediction, clearance, sample_curve,
};
use crate::i18n::numbers::{format_degrees, format_number};
use crate::level::{Actor, Behaviour, Map, Point};

/// A polygon whose vertices were entered to two decimals still counts as regular.
const TOLERANCE: f64 = 0.015;

pub fn solve_analytically(map: &Map, actors: &[&Actor]) -> Option<AnalyticSolution> {
    let &[first, second, ..] = actors else { return None };
    let count = actors.len() as f64;
    let centre = actors.iter().map(|actor| actor.at).sum::<Point>() / count;
    let winding = (first.at - centre).perp_dot(second.at - centre).signum();
    let exterior_angle = TAU / count;
    let v = first.speed;
    let rho = 2.0 * first.radius;
    let rotate_about_centre = |position: Point, angle: f64| {
        (position - centre).rotate(Point::from_angle(winding * angle))
    };
    let is_regular = (0..).zip(actors).all(|(index, actor)| {
        (&actor.behaviour, actor.speed, actor.radius) == (&Behaviour::Direct, v, first.radius)
            && rotate_about_centre(first.at, exterior_angle * f64::from(index))
                .distance(actor.at - centre)
                < TOLERANCE
    });
    let side_length = first.at.distance(second.at);
    if !is_regular || side_length <= rho {
        return None;
    }

    // Each follows a logarithmic spiral: the polygon shrinks by a fixed fraction per degree of
    // rotation.
    let spiral = |actor: &&Actor| {
        let path = sample_curve(|fraction| {
            let log_scale = fraction * libm::log(side_length / rho);
            centre
                + rotate_about_centre(actor.at, log_scale / libm::tan(exterior_angle / 2.0))
                    * libm::exp(-log_scale)
        });
        clearance::is_prey_curve_clear(map, actor, &path).then_some(PlotPrimitive::Curve(path))
    };
    let mut primitives = actors.iter().map(spiral).collect::<Option<Vec<_>>>()?;
    primitives.push(PlotPrimitive::Point(centre, "meeting".into()));
    let time = (side_length - rho) / (v * (1.0 - libm::cos(exterior_angle)));
    let [side_length, rho, v] = [side_length, rho, v].map(format_number);
    Some(AnalyticSolution {
        title: "Mice problem".into(),
        formula: format!(
            "T = (L − ρ)/(v(1 − cos 360°/n)) = ({side_length} − {rho})/({v}(1 − cos {})) = {}",
            format_degrees(360.0 / count),
            format_number(time)
        ),
        primitives,
        prediction: Prediction::new(actors, PredictedQuantity::CatchTime, time),
    })
}
