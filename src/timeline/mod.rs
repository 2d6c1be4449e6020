//! Runs over time: simulation to the end, input recording, and seeking to any tick.

mod breakpoint;
mod comparison;
mod cycle_detection;
mod first_catch;
mod input_log;
mod keyframes;
mod metrics;
mod playback;
mod replay;
mod run_cache;
mod simulation;
mod stall_cause;
mod summary;
pub mod trace_csv;

pub use breakpoint::Breakpoint;
pub use comparison::{ComparisonSnapshot, Divergence};
pub use first_catch::{FirstCatch, FirstCatches};
pub use input_log::InputLog;
pub use keyframes::Frame;
pub use metrics::{ActorSample, RunMetrics, TickSample};
pub use playback::{LiveInput, Playback, PlaybackCommand, PlaybackSnapshot};
pub use replay::{EndingRecorder, Replay, ReplayEnding, ReplayMismatch};
pub use run_cache::{FrameWindow, RunCache};
pub use simulation::{Outcome, Simulation};
pub use summary::RunSummary;
