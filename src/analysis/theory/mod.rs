//! Closed-form solutions for a level, to compare with the simulation.
//!
//! Each assumes free bodies that move simultaneously, without limits, delays or obstacles. If an
//! assumption fails, no solution is returned.

mod circular_pursuit;
mod clearance;
mod cyclic_pursuit;
mod interception;
mod linear_pursuit;
mod preconditions;
mod prediction;
mod pursuit;

pub use prediction::{PredictedQuantity, Prediction};

use crate::level::{Level, Point, TurnMode};
use preconditions::PursuitPair;

/// With more actors than this, the plots would be indistinguishable.
const MAX_ACTORS: usize = 64;
/// The number of line segments per curve.
const CURVE_SEGMENTS: u32 = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct AnalyticSolution {
    /// "Pursuit curve".
    pub title: String,
    /// The formula, followed by the same formula with the level's values substituted.
    pub formula: String,
    pub primitives: Vec<PlotPrimitive>,
    pub prediction: Prediction,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PlotPrimitive {
    Curve(Vec<Point>),
    /// Centre and radius.
    Circle(Point, f64),
    /// A position and its label.
    Point(Point, String),
}

/// Returns every closed-form solution that applies to `level`, which must be valid.
pub fn find_analytic_solutions(level: &Level) -> Vec<AnalyticSolution> {
    if level.actors.len() > MAX_ACTORS || level.rules.turns != TurnMode::Together {
        return Vec::new();
    }
    let solve_pair = |pair: PursuitPair| {
        let solvers = [
            linear_pursuit::solve_analytically,
            pursuit::solve_analytically,
            interception::solve_analytically,
            circular_pursuit::solve_analytically,
        ];
        solvers.into_iter().find_map(|solver| solver(&pair))
    };
    let cycle_solutions = preconditions::find_pursuit_cycles(level)
        .filter_map(|cycle| cyclic_pursuit::solve_analytically(&level.map, &cycle));
    preconditions::find_pursuit_pairs(level).filter_map(solve_pair).chain(cycle_solutions).collect()
}

/// Samples `point` over `[0, 1]` as a polyline.
fn sample_curve(point: impl Fn(f64) -> Point) -> Vec<Point> {
    (0..=CURVE_SEGMENTS)
        .map(|segment| point(f64::from(segment) / f64::from(CURVE_SEGMENTS)))
        .collect()
}
