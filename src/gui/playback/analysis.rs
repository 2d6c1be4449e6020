//! The worker's analysis of a level: analytic solutions and the solved game.

use std::sync::Arc;

use crate::analysis::theory::{self, AnalyticSolution};
use crate::level::Level;
use crate::solver::{SolveError, SolvedGame};

#[derive(Clone, Default)]
pub struct LevelAnalysis {
    pub analytic_solutions: Arc<[AnalyticSolution]>,
    /// The simulated value of each analytic solution's prediction. Empty until the Theory overlay
    /// is enabled and editing pauses.
    pub measurements: Arc<[Option<String>]>,
    /// `None` unless it was requested or an actor needs it.
    pub solved_game: Option<Result<Arc<SolvedGame>, SolveError>>,
    /// False while the displayed snapshot still belongs to an earlier revision.
    pub matches_snapshot: bool,
}

impl LevelAnalysis {
    /// `level` must have no validation errors.
    pub fn from_level(level: &Level) -> Self {
        Self {
            analytic_solutions: theory::find_analytic_solutions(level).into(),
            matches_snapshot: true,
            ..Self::default()
        }
    }

    pub fn measure_predictions(&mut self, level: &Level) {
        self.measurements = self
            .analytic_solutions
            .iter()
            .map(|solution| solution.prediction.format_measurement(level))
            .collect();
    }

    /// Formats each analytic solution's formula, then its predicted and measured values.
    pub fn format_lines(&self) -> impl Iterator<Item = String> {
        self.analytic_solutions.iter().enumerate().map(|(index, solution)| {
            let measurement_text = self
                .measurements
                .get(index)
                .cloned()
                .flatten()
                .map(|measurement| format!("  Measured: {measurement}."))
                .unwrap_or_default();
            format!(
                "{}: {}\nPredicted: {}.{measurement_text}",
                solution.title,
                solution.formula,
                solution.prediction.format_description()
            )
        })
    }
}
