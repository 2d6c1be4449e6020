//! The Apollonius circle: `Intercept` chasing a target that moves in a straight line.

use super::{
    AnalyticSolution, PlotPrimitive, PredictedQuantity, Prediction, PursuitPair, clearance,
};
use crate::geometry::angle;
use crate::i18n::numbers::{format_degrees, format_number};
use crate::level::Behaviour;
use crate::sim::behaviours::{compute_apollonius_circle, compute_intercept_time};

pub fn solve_analytically(pair: &PursuitPair) -> Option<AnalyticSolution> {
    let PursuitPair { map, chaser, target } = *pair;
    let velocity = pair.target_velocity().filter(|_| chaser.behaviour == Behaviour::Intercept)?;
    let d = pair.offset().length();
    let rho = pair.contact_distance();
    let v = chaser.speed;
    let u = target.speed;
    let time = compute_intercept_time(pair.offset(), velocity, v)?;
    let meeting_point = target.at + velocity * time;
    if !(clearance::is_curve_clear(map, chaser, &[chaser.at, meeting_point])
        && clearance::is_prey_curve_clear(map, target, &[target.at, meeting_point]))
    {
        return None;
    }

    let circle = compute_apollonius_circle(chaser.at, target.at, u / v);
    let mut primitives = vec![
        PlotPrimitive::Curve(vec![chaser.at, meeting_point]),
        PlotPrimitive::Point(meeting_point, "meeting".into()),
    ];
    primitives.extend(circle.map(|(centre, radius)| PlotPrimitive::Circle(centre, radius)));
    // The distance decreases at a constant rate.
    let contact_time = time * (1.0 - rho / d);
    let theta = format_degrees(angle::compute_signed_angle(velocity, pair.offset()).abs());
    let [d, rho, v, u] = [d, rho, v, u].map(format_number);
    Some(AnalyticSolution {
        title: if circle.is_some() { "Apollonius circle" } else { "Interception" }.into(),
        formula: format!(
            "T = (d − ρ)/(√(v² − u² sin²θ) − u cos θ) = \
             ({d} − {rho})/(√({v}² − {u}² sin²{theta}) − {u} cos {theta}) = {}",
            format_number(contact_time)
        ),
        primitives,
        prediction: Prediction::new(&[chaser, target], PredictedQuantity::CatchTime, contact_time),
    })
}
