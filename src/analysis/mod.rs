//! Batch analysis of one level: parameter sweeps, catch maps and behaviour comparisons.
//!
//! Long operations block the caller, run on all cores and deliver results in a deterministic order.

mod axis;
mod catch_map;
pub mod comparison;
mod parallel;
mod parameter;
mod statistics;
mod sweep;
mod sweep_csv;
pub mod theory;

pub use axis::{SeedRanges, SweepAxis};
pub use catch_map::{CatchMap, CellOutcome};
pub use parameter::{ActorProperty, Parameter, ParameterValue};
pub use statistics::{GroupStatistics, RunningStatistics, SweepStatistics};
pub use sweep::{ParameterSweep, RunResult, SweepRow};

/// The progress of a long job, in runs or frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub completed: u64,
    pub total: u64,
}

impl Progress {
    /// Returns the completed fraction, from 0 to 1.
    pub fn fraction(self) -> f64 {
        self.completed as f64 / self.total.max(1) as f64
    }
}

/// Receives the progress and returns whether to continue. It is called very often and from any
/// thread, so it should do little more than access an atomic.
pub type ProgressCallback<'a> = &'a (dyn Fn(Progress) -> bool + Sync);

/// The [`ProgressCallback`] returned `false`. All results delivered before that are complete and
/// valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;
