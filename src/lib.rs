//! Chaselab: a level editor and playground for chases.
//!
//! `docs/architecture.md` shows how the modules fit together.

pub mod analysis;
pub mod cli;
pub mod editor;
pub mod export;
pub mod format;
pub mod geometry;
#[cfg(feature = "gui")]
pub mod gui;
pub mod i18n;
pub mod lesson;
pub mod level;
pub mod pathfinding;
pub mod scene;
pub mod script;
pub mod sim;
pub mod solver;
pub mod timeline;
pub mod util;
pub mod validation;
