//! Bit operations and the seeded random stream.

pub(crate) mod bits;
mod rng;

pub use rng::RandomStream;
