//! A predicted quantity, and its measurement by simulation.

use crate::i18n::numbers::{format_count, format_number};
use crate::level::{Actor, Level, Point, Tick};
use crate::sim::{Engine, PlayerInput, Scenario};

/// The maximum number of moves that a measurement simulates, summed over all actors.
const MAX_MOVES: u64 = 200_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    pub chaser: String,
    pub target: String,
    pub quantity: PredictedQuantity,
    /// In ticks or cells.
    pub value: f64,
    /// The actors that affect the prediction.
    actor_names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PredictedQuantity {
    /// When the chaser first touches its target.
    CatchTime,
    /// The limit of their distance, which has nearly converged by `convergence_tick`.
    Distance { convergence_tick: Tick },
    /// The limit of the chaser's distance from `centre`.
    Radius { centre: Point, convergence_tick: Tick },
}

impl Prediction {
    /// `actors[0]` chases `actors[1]`.
    pub(super) fn new(actors: &[&Actor], quantity: PredictedQuantity, value: f64) -> Self {
        let actor_names: Vec<String> = actors.iter().map(|actor| actor.name.clone()).collect();
        Self {
            chaser: actor_names[0].clone(),
            target: actor_names[1].clone(),
            quantity,
            value,
            actor_names,
        }
    }

    /// "Shark catches Nemo after 6.67 ticks".
    pub fn format_description(&self) -> String {
        let Self { chaser, target, .. } = self;
        let value_text = self.format_value(self.value);
        match self.quantity {
            PredictedQuantity::CatchTime => format!("{chaser} catches {target} after {value_text}"),
            PredictedQuantity::Distance { .. } => {
                format!("{chaser} settles {value_text} behind {target}")
            }
            PredictedQuantity::Radius { .. } => {
                format!("{chaser} settles on a circle of radius {value_text}")
            }
        }
    }

    /// Formats `value` with its unit: "6.67 ticks".
    pub fn format_value(&self, value: f64) -> String {
        format_count(
            value,
            if self.quantity == PredictedQuantity::CatchTime { "tick" } else { "cell" },
        )
    }

    /// Formats the measured value and its relative error: "6.7 ticks (+0.5%)".
    pub fn format_measurement(&self, level: &Level) -> Option<String> {
        let measured = self.measure_value(level)?;
        let error = (1000.0 * (measured / self.value - 1.0)).round() / 10.0;
        let sign = if error > 0.0 { "+" } else { "" };
        Some(format!("{} ({sign}{}%)", self.format_value(measured), format_number(error)))
    }

    /// Simulates `level` with only the actors in `actor_names`. Returns `None` if the run exceeds
    /// `MAX_MOVES`, or has a different outcome, as it may with long steps.
    pub fn measure_value(&self, level: &Level) -> Option<f64> {
        let mut level = level.clone();
        level.actors.retain(|actor| self.actor_names.contains(&actor.name));
        let scenario = std::sync::Arc::new(Scenario::new(level));
        let chaser = scenario.find_actor(&self.chaser)?;
        let target = scenario.find_actor(&self.target)?;
        let ticks = match self.quantity {
            PredictedQuantity::CatchTime => (4.0 * self.value + 100.0) as Tick,
            PredictedQuantity::Distance { convergence_tick }
            | PredictedQuantity::Radius { convergence_tick, .. } => convergence_tick,
        };

        let mut engine = Engine::new(scenario);
        let (mut world, mut report) = engine.start_run();
        for _ in 0..ticks.min(MAX_MOVES / self.actor_names.len() as u64) {
            engine.step(&mut world, &PlayerInput::default(), &mut report);
            // In a slightly irregular cycle, the first catch represents all of them.
            if let Some(catch) = report.catches().next() {
                return (self.quantity == PredictedQuantity::CatchTime).then_some(catch.time);
            }
        }
        let from = match self.quantity {
            PredictedQuantity::CatchTime => return None,
            PredictedQuantity::Distance { .. } => world.actor_states[target].position,
            PredictedQuantity::Radius { centre, .. } => centre,
        };
        (world.tick == ticks).then(|| world.actor_states[chaser].position.distance(from))
    }
}
