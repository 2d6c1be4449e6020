//! Timing helpers and their output format.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub fn measure_once<T>(operation: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(operation());
    start.elapsed()
}

pub fn measure_median<T>(run_count: usize, mut operation: impl FnMut() -> T) -> Duration {
    let mut times: Vec<Duration> = (0..run_count).map(|_| measure_once(&mut operation)).collect();
    times.sort();
    times[run_count / 2]
}

pub fn print_timing(label: &str, time: Duration) {
    println!("{label:<72} {time:>10.2?}");
}

/// Returns `directory` under `CHASELAB_TEST_DATA`. If that is unset, prints why its benchmarks are
/// skipped.
pub fn find_external_data(directory: &str) -> Option<PathBuf> {
    let root = std::env::var_os("CHASELAB_TEST_DATA");
    if root.is_none() {
        println!(
            "skipped: CHASELAB_TEST_DATA does not name a directory that contains {directory}/"
        );
    }
    Some(PathBuf::from(root?).join(directory))
}

/// Returns the memory statistic `key`, such as `VmRSS`, of a process, if `/proc` provides it.
pub fn read_memory_megabytes(process_id: u32, key: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process_id}/status")).ok()?;
    let line = status.lines().find(|line| line.starts_with(key))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? * 1024.0 / 1e6)
}
