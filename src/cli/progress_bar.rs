//! The progress of a long job, on a terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Clears its line when dropped. Prints nothing if standard error is a file or a pipe.
pub struct ProgressBar {
    is_visible: bool,
    percent: AtomicU64,
}

impl ProgressBar {
    pub fn new() -> Self {
        Self { is_visible: io::stderr().is_terminal(), percent: AtomicU64::new(0) }
    }

    /// Displays the completed `fraction`. Always returns `true`, which means "continue" to a
    /// progress callback's caller.
    pub fn set_progress(&self, fraction: f64) -> bool {
        let percent = (fraction * 100.0) as u64;
        let has_advanced = self.is_visible && self.percent.load(Relaxed) < percent;
        if has_advanced && self.percent.fetch_max(percent, Relaxed) < percent {
            _ = write!(io::stderr(), "\r{percent}%");
        }
        true
    }
}

impl Drop for ProgressBar {
    fn drop(&mut self) {
        if self.percent.load(Relaxed) > 0 {
            _ = write!(io::stderr(), "\r    \r");
        }
    }
}
