use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::CliError;
use crate::format::Diagnostic;
use crate::validation::{self, Severity};

#[derive(clap::Args)]
pub struct CheckArgs {
    #[arg(required = true, value_name = "LEVEL")]
    levels: Vec<PathBuf>,
}

impl CheckArgs {
    pub(super) fn execute(self) -> Result<(), CliError> {
        let mut writer = BufWriter::new(io::stdout().lock());
        let mut write_result = Ok(());
        let mut has_errors = false;
        // The exit status covers every file, even if standard output is closed early.
        for path in &self.levels {
            let diagnostics = match validation::load_file(path) {
                Ok(loaded_file) => {
                    let mut diagnostics = loaded_file.collect_diagnostics(path);
                    if let Some(message) = loaded_file.verify_ending() {
                        diagnostics.push((Severity::Warning, super::format_warning(path, message)));
                    }
                    diagnostics
                }
                Err(error) => vec![(Severity::Error, super::format_load_error(error))],
            };
            has_errors |= diagnostics.iter().any(|(severity, _)| *severity == Severity::Error);
            write_result =
                write_result.and_then(|()| write_diagnostics(&mut writer, path, &diagnostics));
        }
        if has_errors { Err(CliError::Reported) } else { Ok(write_result?) }
    }
}

fn write_diagnostics(
    writer: &mut impl Write,
    path: &Path,
    diagnostics: &[(Severity, Diagnostic)],
) -> io::Result<()> {
    if diagnostics.is_empty() {
        writeln!(writer, "{}: no problems", path.display())?;
    }
    diagnostics.iter().try_for_each(|(_, diagnostic)| writeln!(writer, "{diagnostic}"))?;
    writer.flush()
}
