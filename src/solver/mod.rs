//! Perfect play for one prey and up to three chasers, by retrograde analysis.
//!
//! `game` extracts the relevant parts of a level, `schedule` orders the steps, `retrograde` fills a
//! `tablebase` for every position on the `cell_graph`, and a [`SolvedGame`] probes it for a [`GameState`].

mod cache;
mod cell_graph;
mod game;
mod probe;
mod retrograde;
mod schedule;
mod tablebase;
mod value;

use std::ops::ControlFlow;
use std::sync::Arc;

pub use game::Side;
pub use probe::{GameState, MoveEvaluations, PieceStatus, SolvedGame};
pub use value::GameValue;

use crate::level::{FieldPath, Level};
use game::{Game, MEMORY_LIMIT};

/// Receives the fraction of positions that are resolved, from 0 to 1, and may cancel. Positions in
/// which the prey is safe are never resolved, so the fraction can jump at the end.
pub type ProgressCallback<'a> = dyn FnMut(f32) -> ControlFlow<()> + 'a;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SolveError {
    /// A setting that the solver does not model. `message` names it, and says what to change.
    #[error("the solver does not cover {message}")]
    UnsupportedSetting { field_path: FieldPath, message: String },
    /// `fits` is the side of the largest open square map within the limit, for the same actors.
    #[error(
        "the solver does not cover a map of {cells} free cells: for these actors its tables are \
         too large for the limit of {} MB; an open map of {fits} × {fits} would fit",
        MEMORY_LIMIT >> 20
    )]
    TooLarge { cells: usize, fits: usize },
    #[error("solving was cancelled")]
    Cancelled,
}

/// Solves a valid level. The result is cached for any level with the same map and the same kinds of
/// actor, regardless of their start positions and behaviours.
pub fn solve(
    level: &Level,
    progress: &mut ProgressCallback,
) -> Result<Arc<SolvedGame>, SolveError> {
    let (game, ids) = Game::from_level(level).map_err(|mut errors| errors.swap_remove(0))?;
    Ok(Arc::new(SolvedGame::new(cache::get_or_solve(game, progress)?, ids)))
}

/// Returns every reason for which [`solve`] would reject `level`. This is fast, and solves nothing.
pub fn list_solve_errors(level: &Level) -> Vec<SolveError> {
    Game::from_level(level).err().unwrap_or_default()
}

/// A [`ProgressCallback`] that does nothing and never cancels.
pub fn ignore_progress(_: f32) -> ControlFlow<()> {
    ControlFlow::Continue(())
}
