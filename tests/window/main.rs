//! End-to-end GUI tests, driven headlessly by simulated user input.

// A helper that fails should fail its test.
#![allow(clippy::unwrap_used)]

mod analysis;
mod challenges;
mod classroom;
mod driver;
mod files;
mod focus;
mod getting_started;
mod homework;
mod input;
mod model;
mod outputs;
mod playback;
mod recovery;
mod replays;
mod smoke;
