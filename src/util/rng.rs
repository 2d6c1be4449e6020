use std::hash::{Hash, Hasher};

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

/// A seeded random number stream. Saved levels depend on its exact output, so the mapping from the
/// generator to a range is implemented here, not by a library that may change it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RandomStream(Pcg32);

impl RandomStream {
    /// Streams with different keys are independent.
    pub fn new(seed: u64, key: &str) -> Self {
        let fnv1a = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let key = key.bytes().fold(0xcbf2_9ce4_8422_2325, fnv1a);
        // PCG streams with similar initial states are correlated, so the state is mixed first.
        let state = Pcg32::new(seed, key).next_u64();
        Self(Pcg32::new(state, key))
    }

    /// Returns a uniform value in `[0, 1)`.
    pub fn next_f64(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Returns a uniform value in `0..count`.
    pub fn next_index(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next_u64()) * count as u128) >> 64) as usize
    }
}

impl Hash for RandomStream {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.state().hash(hasher);
    }
}
