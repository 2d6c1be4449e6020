//! Bouguer's pursuit curve: `Direct` chasing a target that moves in a straight line.

use super::{
    AnalyticSolution, PlotPrimitive, PredictedQuantity, Prediction, PursuitPair, clearance,
    sample_curve,
};
use crate::geometry::DISTANCE_EPSILON;
use crate::i18n::numbers::{format_degrees, format_number};
use crate::level::{Behaviour, Point, Tick};

/// At equal speeds, the solution applies if the distance comes within this fraction of its limit
/// inside the map.
const CONVERGENCE_TOLERANCE: f64 = 0.01;

pub fn solve_analytically(pair: &PursuitPair) -> Option<AnalyticSolution> {
    let PursuitPair { map, chaser, target } = *pair;
    let velocity = pair.target_velocity().filter(|_| chaser.behaviour == Behaviour::Direct)?;
    let v = chaser.speed;
    let u = target.speed;
    let rho = pair.contact_distance();
    let curve = (v >= u).then(|| Curve::new(pair.offset(), velocity / u, v, u))?;
    let Curve { d, cos_theta, .. } = curve;
    let limit = if v == u { d * (1.0 + cos_theta) / 2.0 } else { 0.0 };
    let is_caught = limit < rho - DISTANCE_EPSILON;

    let end = if is_caught {
        bisect_threshold(|q| curve.compute_offset(q).length() <= rho)?
    } else {
        // The last whole tick before the target hits a wall.
        let ticks = (clearance::measure_clear_distance(map, target, velocity / u) / u
            - DISTANCE_EPSILON)
            .floor();
        bisect_threshold(|q| curve.compute_time(q) >= ticks)?
    };
    let time = curve.compute_time(end);
    let path = sample_curve(|fraction| {
        let q = bisect_threshold(|q| curve.compute_time(q) >= time * fraction).unwrap_or(end);
        target.at + velocity * curve.compute_time(q) - curve.compute_offset(q)
    });
    let target_end = target.at + velocity * time;
    let is_clear = clearance::is_curve_clear(map, chaser, &path)
        && clearance::is_prey_curve_clear(map, target, &[target.at, target_end]);
    if !is_clear
        || !(is_caught
            || curve.compute_offset(end).length() <= limit * (1.0 + CONVERGENCE_TOLERANCE))
    {
        return None;
    }

    let mut primitives = vec![PlotPrimitive::Curve(path)];
    primitives.extend(is_caught.then(|| PlotPrimitive::Point(target_end, "catch".into())));
    let (quantity, value) = match is_caught {
        true => (PredictedQuantity::CatchTime, time),
        false => (PredictedQuantity::Distance { convergence_tick: time.round() as Tick }, limit),
    };
    let prediction = Prediction::new(&[chaser, target], quantity, value);
    Some(AnalyticSolution {
        title: "Pursuit curve".into(),
        formula: curve.format_formula(rho),
        primitives,
        prediction,
    })
}

/// The exact solution, as a function of q = ln(tan ½θ / tan ½φ), which grows from 0 without bound.
/// φ is the angle between the target's velocity and the line of sight, and θ is its initial value.
#[derive(Clone, Copy)]
struct Curve {
    d: f64,
    /// Of the initial angle θ.
    cos_theta: f64,
    forward: Point,
    /// The component of the initial offset perpendicular to the target's velocity.
    lateral: Point,
    v: f64,
    u: f64,
}

impl Curve {
    fn new(offset: Point, forward: Point, v: f64, u: f64) -> Self {
        let d = offset.length();
        let along = offset.dot(forward);
        Self { d, cos_theta: along / d, forward, lateral: offset - forward * along, v, u }
    }

    /// Returns d cos² ½θ and d sin² ½θ, each with its decay rate in q.
    fn compute_terms(self) -> [(f64, f64); 2] {
        [-1.0, 1.0]
            .map(|sign| (self.d * (1.0 - sign * self.cos_theta) / 2.0, self.v / self.u + sign))
    }

    /// Returns the offset from the chaser to the target.
    fn compute_offset(self, q: f64) -> Point {
        let [cos_term, sin_term] =
            self.compute_terms().map(|(amplitude, rate)| amplitude * libm::exp(-rate * q));
        self.forward * (cos_term - sin_term) + self.lateral * libm::exp(-self.v / self.u * q)
    }

    fn compute_time(self, q: f64) -> f64 {
        let integral = |(amplitude, rate): (f64, f64)| {
            amplitude * if rate == 0.0 { q } else { -libm::expm1(-rate * q) / rate }
        };
        self.compute_terms().map(integral).iter().sum::<f64>() / self.u
    }

    fn format_formula(self, rho: f64) -> String {
        let Self { d, cos_theta, v, u, .. } = self;
        let [d_text, v_text, u_text, rho] = [d, v, u, rho].map(format_number);
        let theta = format_degrees(libm::acos(cos_theta.clamp(-1.0, 1.0)).to_degrees());
        if v == u {
            let limit = format_number(d * (1.0 + cos_theta) / 2.0);
            return format!(
                "gap → d(1 + cos θ)/2 = {d_text}(1 + cos {theta})/2 = {limit}; they touch at {rho}"
            );
        }
        format!(
            "T = d(v + u cos θ)/(v² − u²) = {d_text}({v_text} + {u_text} cos {theta})/\
             ({v_text}² − {u_text}²) = {}, less the time to close the last {rho}",
            format_number(d * (v + u * cos_theta) / (v * v - u * u))
        )
    }
}

/// Returns the smallest q for which the monotonic `predicate` is true.
fn bisect_threshold(predicate: impl Fn(f64) -> bool) -> Option<f64> {
    let mut low = 0.0;
    let mut high = (0..40).map(|n| (1_u64 << n) as f64).find(|&q| predicate(q))?;
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        *(if predicate(middle) { &mut high } else { &mut low }) = middle;
    }
    Some(high)
}
