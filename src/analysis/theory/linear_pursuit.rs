//! Pursuit along a straight line, of a target that is stationary or flees.

use super::{
    AnalyticSolution, PlotPrimitive, PredictedQuantity, Prediction, PursuitPair, clearance,
    preconditions,
};
use crate::i18n::numbers::format_number;
use crate::level::Behaviour::{AimOnce, Direct, Flee, Intercept, Lead};

pub fn solve_analytically(pair: &PursuitPair) -> Option<AnalyticSolution> {
    let PursuitPair { map, chaser, target } = *pair;
    let u = match chaser.behaviour {
        Direct | AimOnce | Lead | Intercept if preconditions::is_stationary(target) => 0.0,
        Direct if target.behaviour == Flee => target.speed,
        _ => return None,
    };
    let d = pair.offset().length();
    let rho = pair.contact_distance();
    let v = chaser.speed;
    let time = (v > u).then(|| (d - rho) / (v - u))?;

    let direction = pair.offset() / d;
    let chaser_path = vec![chaser.at, chaser.at + direction * v * time];
    let end = target.at + direction * u * time;
    if !(clearance::is_curve_clear(map, chaser, &[chaser.at, end])
        && clearance::is_prey_curve_clear(map, target, &[target.at, end]))
    {
        return None;
    }
    let [d, rho, v, u] = [d, rho, v, u].map(format_number);
    Some(AnalyticSolution {
        title: "Straight flight".into(),
        formula: format!(
            "T = (d − ρ)/(v − u) = ({d} − {rho})/({v} − {u}) = {}",
            format_number(time)
        ),
        primitives: vec![
            PlotPrimitive::Curve(chaser_path),
            PlotPrimitive::Point(end, "catch".into()),
        ],
        prediction: Prediction::new(&[chaser, target], PredictedQuantity::CatchTime, time),
    })
}
