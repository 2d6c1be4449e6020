//! Tests of everything but the window, through the library and the command line.

// A helper that fails should fail its test.
#![allow(clippy::unwrap_used)]

mod analysis;
mod architecture;
mod behaviours;
mod classics;
mod cli;
mod comparisons;
mod contact;
mod editing;
mod export;
mod files;
mod generate;
mod guns;
mod import;
mod lesson;
mod limits;
mod locomotion;
mod map;
mod outputs;
mod overload;
mod parse_errors;
mod pathfinder;
mod players;
mod properties;
mod reachability;
mod released_files;
mod replays;
mod respawn;
mod script;
mod snapshots;
mod solver;
mod summary;
mod support;
mod theory;
mod timeline;
