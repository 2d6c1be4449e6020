//! An LRU cache of distance fields.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::DistanceField;
use super::canonical_ordering::Cost;
use crate::geometry::Connectivity;
use crate::level::{Cell, Map};

const MAX_BYTES: usize = 128 << 20;
const MAX_FIELDS: usize = 64;
/// The number of ticks for which an unused field stays cached.
pub const MAX_IDLE_TICKS: u8 = 4;

/// Returns how many fields of `map` one cache may hold.
pub fn compute_max_field_count(map: &Map) -> usize {
    let bytes = map.size().element_product() as usize * size_of::<Cost>();
    (MAX_BYTES / bytes).clamp(2, MAX_FIELDS)
}

struct CacheEntry {
    key: (Cell, Connectivity),
    idle_ticks: u8,
    field: Arc<OnceLock<Arc<DistanceField>>>,
}

/// The least recently used entry comes first.
#[derive(Default)]
pub struct DistanceFieldCache(Mutex<Vec<CacheEntry>>);

impl DistanceFieldCache {
    pub fn get(&self, map: &Map, goal: Cell, connectivity: Connectivity) -> Arc<DistanceField> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (goal, connectivity);
        let field = match entries.iter().rposition(|entry| entry.key == key) {
            Some(index) => entries.remove(index).field,
            None => Arc::default(),
        };
        if entries.len() >= compute_max_field_count(map) {
            entries.remove(0);
        }
        entries.push(CacheEntry { key, idle_ticks: 0, field: field.clone() });
        // Release the lock, so that only callers that request this same field wait for it.
        drop(entries);
        field.get_or_init(|| Arc::new(DistanceField::new(map, goal, connectivity))).clone()
    }

    pub fn evict_idle_entries(&mut self) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).retain_mut(|entry| {
            entry.idle_ticks += 1;
            entry.idle_ticks <= MAX_IDLE_TICKS
        });
    }
}
