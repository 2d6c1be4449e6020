//! Reading, writing and importing level files.

pub mod asset_paths;
pub mod builtin_levels;
pub mod csv;
mod diagnostic;
mod file_kind;
pub mod files;
pub mod guard;
pub mod image_loader;
pub mod images;
pub mod import;
mod lexer;
mod parse_error;
pub mod platform;
pub mod recovery;
mod ron;
mod source_map;

pub use diagnostic::{Diagnostic, SourcePosition};
pub use file_kind::FileKind;
pub(crate) use lexer::measure_block_comment;
pub use ron::{RonDocument, from_ron, parse_level, to_ron, to_ron_line};
pub use source_map::SourceMap;
