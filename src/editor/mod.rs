//! The open document and all editing operations. Independent of the GUI.

pub mod actors;
mod clipboard;
mod document;
pub mod flood_fill;
pub mod generate;
mod lesson_steps;
mod preset;
pub mod rasterise;
pub mod tools;
pub mod transform;

pub use clipboard::Clip;
pub use document::{Document, LessonCursor, LessonMode, Refusal, RevisionId, Selection};
pub use lesson_steps::StepListEdit;
pub use preset::{ActorPreset, assign_behaviour};
