//! The error that ends a run.

use super::{ActorId, Scenario};
use crate::level::Tick;

/// An error in an actor's turn, which ends the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SimulationError {
    pub actor: ActorId,
    pub tick: Tick,
    /// The 1-based line number in the actor's script.
    pub line: Option<usize>,
    pub message: String,
}

impl SimulationError {
    /// "Shark's script stops the run at tick 3, on line 2: …".
    pub fn format_message(&self, scenario: &Scenario) -> String {
        let name = scenario.name(self.actor);
        let Self { tick, message, .. } = self;
        match self.line {
            Some(line) => {
                format!("{name}'s script stops the run at tick {tick}, on line {line}: {message}")
            }
            None => format!("{name} stops the run at tick {tick}: {message}"),
        }
    }
}
