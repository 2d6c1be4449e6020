//! Checking and opening the file that a subcommand writes.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::CliError;
use crate::format::guard::{OutputConflict, OutputGuard};
use crate::format::{Diagnostic, FileKind, files, import};
use crate::level::Level;

/// Extensions that imply a format other than CSV, in addition to the importable ones.
const NON_CSV_EXTENSIONS: &[&str] =
    &["ron", "gif", "pdf", "xls", "xlsx", "ods", "xml", "html", "jsonl", "parquet", "gz", "zip"];

#[derive(Clone, Copy, clap::Args)]
pub struct OverwriteArgs {
    /// Let the output replace a level, a replay or another tool's map
    #[arg(long)]
    force: bool,
}

impl OverwriteArgs {
    pub(super) fn check_output(self, guard: &OutputGuard, output: &Path) -> Result<(), CliError> {
        let message = match guard.find_conflict(output) {
            None => return Ok(()),
            Some(OutputConflict::Protected(_)) if self.force => return Ok(()),
            Some(OutputConflict::Protected(kind)) => {
                format!("the output would replace {kind}; choose another name, or add --force")
            }
            Some(OutputConflict::Input(input)) => {
                format!(
                    "the output would replace the input {}; choose another name",
                    input.display()
                )
            }
            Some(OutputConflict::Image(image)) => format!(
                "the output would replace {}, an image that the level uses; choose another name",
                image.display()
            ),
        };
        Err(Diagnostic::new(message).with_file(output).into())
    }

    /// Opens `output` for streaming CSV. `-` is standard output.
    pub(super) fn create_csv_output(
        self,
        guard: &OutputGuard,
        output: &Path,
    ) -> Result<Box<dyn Write + Send>, CliError> {
        if output == Path::new("-") {
            return Ok(Box::new(io::stdout()));
        }
        self.check_output(guard, output)?;
        // The extension is not checked if the existing file is a result table, or is overwritten
        // with `--force`.
        let is_name_accepted =
            FileKind::from_path(output).is_some_and(|kind| self.force || kind == FileKind::Table);
        if !is_name_accepted && has_non_csv_extension(output) {
            let file = output.display();
            return Err(CliError::Usage(format!(
                "{file}: the output is CSV; end the name with .csv"
            )));
        }
        let file =
            File::create(output).map_err(|error| files::describe_write_error(&error, output));
        Ok(Box::new(file?))
    }
}

/// Guards the file at `path` and the images of `level`, which was read from it.
pub fn create_level_guard(path: &Path, level: &Level) -> OutputGuard {
    OutputGuard::new([path.to_owned()]).with_images(level, files::get_parent_directory(path))
}

fn has_non_csv_extension(output: &Path) -> bool {
    match files::get_extension(output).as_str() {
        "csv" | "txt" => false,
        extension => import::is_importable(output) || NON_CSV_EXTENSIONS.contains(&extension),
    }
}
