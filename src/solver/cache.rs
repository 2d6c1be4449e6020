//! An LRU cache of tablebases.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

use super::game::{Game, MEMORY_LIMIT};
use super::tablebase::Tablebase;
use super::{ProgressCallback, SolveError, retrograde};

/// Excludes the newest tablebase, which is cached regardless of its size.
const MAX_BYTES: usize = MEMORY_LIMIT / 4;
const MAX_TABLEBASES: usize = 256;

/// Newest first.
static TABLEBASES: Mutex<Vec<Arc<Tablebase>>> = Mutex::new(Vec::new());
/// One game is solved at a time, so that threads neither repeat the work nor multiply its memory.
static SOLVER_LOCK: Mutex<()> = Mutex::new(());

fn lock_cache() -> MutexGuard<'static, Vec<Arc<Tablebase>>> {
    TABLEBASES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn find_cached(game: &Game) -> Option<Arc<Tablebase>> {
    let mut tablebases = lock_cache();
    let index = tablebases.iter().position(|tablebase| tablebase.game == *game)?;
    tablebases[..=index].rotate_right(1);
    tablebases.first().cloned()
}

pub fn get_or_solve(
    game: Game,
    progress: &mut ProgressCallback,
) -> Result<Arc<Tablebase>, SolveError> {
    let _guard = loop {
        let lock_result = SOLVER_LOCK.try_lock();
        if let Some(tablebase) = find_cached(&game) {
            return Ok(tablebase);
        }
        match lock_result {
            Ok(guard) => break guard,
            Err(TryLockError::Poisoned(poisoned)) => break poisoned.into_inner(),
            Err(_) if progress(0.0).is_break() => return Err(SolveError::Cancelled),
            Err(_) => std::thread::sleep(Duration::from_millis(1)),
        }
    };
    evict_tablebases();
    let tablebase = Arc::new(retrograde::solve(game, progress)?);
    lock_cache().insert(0, tablebase.clone());
    Ok(tablebase)
}

fn evict_tablebases() {
    let mut tablebases = lock_cache();
    let mut bytes = 0;
    tablebases.truncate(MAX_TABLEBASES - 1);
    tablebases.retain(|tablebase| {
        let fits = bytes + tablebase.memory_bytes() <= MAX_BYTES;
        bytes += if fits { tablebase.memory_bytes() } else { 0 };
        fits
    });
}
