//! Shared answers to "which of these goals has the cheapest path from here?".
//!
//! A few such queries are cheapest as separate searches, and many as one multi-source distance
//! field. The field is built once the searches have cost as much as it will. Both give the same
//! answer, so a run does not depend on which is used.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::DistanceField;
use super::field_cache::{MAX_IDLE_TICKS, compute_max_field_count};
use crate::geometry::Connectivity;
use crate::level::{Cell, Map};

pub struct GoalSet {
    /// `None` for a goal that is absent, so that the others keep their indices.
    cells: Vec<Option<Cell>>,
    connectivity: Connectivity,
    /// The cost of the separate searches so far, in cells of a field.
    work: AtomicUsize,
    field: OnceLock<DistanceField>,
}

impl GoalSet {
    pub fn cells(&self) -> &[Option<Cell>] {
        &self.cells
    }

    pub fn add_work(&self, work: usize) {
        self.work.fetch_add(work, Ordering::Relaxed);
    }

    /// Returns the field of all the goals, or `None` while separate searches have cost less.
    pub fn distance_field(&self, map: &Map) -> Option<&DistanceField> {
        let is_due = self.work.load(Ordering::Relaxed) >= map.size().element_product() as usize;
        is_due.then(|| {
            self.field
                .get_or_init(|| DistanceField::with_goals(map, &self.cells, self.connectivity))
        })
    }
}

struct CacheEntry {
    goals: Arc<GoalSet>,
    /// 0 if `goals` has been compared with the caller's cells in this tick.
    idle_ticks: u8,
}

#[derive(Default)]
pub struct GoalSetCache(Mutex<FxHashMap<(usize, Connectivity), CacheEntry>>);

impl GoalSetCache {
    /// Calls `list_cells` at most once a tick for each `key`. Returns `None` if the cache is full.
    pub fn get(
        &self,
        map: &Map,
        key: usize,
        connectivity: Connectivity,
        list_cells: impl FnOnce() -> Vec<Option<Cell>>,
    ) -> Option<Arc<GoalSet>> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = match entries.get(&(key, connectivity)) {
            Some(entry) if entry.idle_ticks == 0 => return Some(entry.goals.clone()),
            None if entries.len() >= compute_max_field_count(map) => return None,
            entry => entry.map(|entry| entry.goals.clone()),
        };
        let cells = list_cells();
        let goals = cached.filter(|goals| goals.cells == cells).unwrap_or_else(|| {
            Arc::new(GoalSet {
                cells,
                connectivity,
                work: AtomicUsize::new(0),
                field: OnceLock::new(),
            })
        });
        entries.insert((key, connectivity), CacheEntry { goals: goals.clone(), idle_ticks: 0 });
        Some(goals)
    }

    pub fn evict_idle_entries(&mut self) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).retain(|_, entry| {
            entry.idle_ticks += 1;
            entry.idle_ticks <= MAX_IDLE_TICKS
        });
    }
}
