//! Ordered parallel map: runs jobs on all cores, and returns their results in order and in bounded
//! memory.

use std::ops::ControlFlow;

use rayon::prelude::*;

use super::{Cancelled, Progress, ProgressCallback};

/// The target cost of a batch per thread, in actor-ticks: some tens of milliseconds.
const BATCH_COST_PER_THREAD: u64 = 400_000;
const MAX_BATCH_SIZE: usize = 8192;

/// A result and its cost in actor-ticks.
pub type CostedResult<T> = (T, u64);

/// Passes each batch to `on_batch` on the calling thread while the next batch is computed.
/// `run_job` receives a cancellation check to poll, and returns `None` once that returns `false`.
pub fn map_ordered<J: Send, T: Send>(
    mut jobs: impl Iterator<Item = J>,
    total: u64,
    on_progress: ProgressCallback,
    run_job: impl Fn(J, &dyn Fn() -> bool) -> Option<CostedResult<T>> + Sync,
    mut on_batch: impl FnMut(Vec<T>) -> ControlFlow<()>,
) -> Result<(), Cancelled> {
    let thread_count = rayon::current_num_threads();
    let min_batch_size = thread_count * 4;
    let mut batch_size = min_batch_size;
    let mut completed_count = 0;
    let mut ready_results = Vec::new();
    let mut on_batch =
        |batch: Vec<T>| if batch.is_empty() { ControlFlow::Continue(()) } else { on_batch(batch) };
    loop {
        let batch: Vec<J> = jobs.by_ref().take(batch_size).collect();
        let job_count = batch.len();
        let progress = Progress { completed: completed_count, total };
        let should_continue = || on_progress(progress);
        let mut results = Vec::new();
        let flow = rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                // Run lengths vary widely, so small chunks balance the load.
                let chunk_size = (job_count / (thread_count * 32)).max(1);
                let run_job =
                    |job| should_continue().then(|| run_job(job, &should_continue)).flatten();
                batch
                    .into_par_iter()
                    .with_max_len(chunk_size)
                    .map(run_job)
                    .collect_into_vec(&mut results);
            });
            on_batch(ready_results)
        });
        if flow.is_break() {
            return Err(Cancelled);
        }
        if job_count == 0 {
            should_continue();
            return Ok(());
        }
        let mut total_cost = 0;
        let completed_prefix = results.into_iter().map_while(|result| result);
        ready_results = completed_prefix
            .inspect(|(_, cost)| total_cost += cost)
            .map(|(result, _)| result)
            .collect();
        if ready_results.len() < job_count {
            _ = on_batch(ready_results);
            return Err(Cancelled);
        }
        completed_count += job_count as u64;
        let target_batch_size =
            BATCH_COST_PER_THREAD * (thread_count * job_count) as u64 / total_cost.max(1);
        batch_size = (target_batch_size as usize)
            .min(batch_size * 4)
            .min(MAX_BATCH_SIZE)
            .max(min_batch_size);
    }
}
