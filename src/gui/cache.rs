//! A single-entry cache for values that are too slow to compute in every frame.

/// Caches one value until it is requested with a different key.
pub struct MemoCell<K, V>(Option<(K, V)>);

impl<K, V> Default for MemoCell<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: PartialEq, V> MemoCell<K, V> {
    pub fn get_or_compute(&mut self, key: K, compute: impl FnOnce() -> V) -> &V {
        self.0.take_if(|(cached_key, _)| *cached_key != key);
        &self.0.get_or_insert_with(|| (key, compute())).1
    }
}
