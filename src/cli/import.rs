use std::io::{self, Write};
use std::path::PathBuf;

use super::output::OverwriteArgs;
use super::{CliError, print_message};
use crate::format::files;
use crate::format::guard::OutputGuard;
use crate::format::import::{ImportError, ImportOptions, ImportResult, SourceFiles, import_map};

#[derive(clap::Args)]
pub struct ImportArgs {
    /// Tiled (.tmx, .tmj), LDtk (.ldtk, .ldtkl), Moving AI (.map), Pac-Man (.lay), a grid (.txt,
    /// .csv, .tsv), or a picture where dark is wall (.png, .jpg, .svg)
    file: PathBuf,
    /// The .ron file to write
    #[arg(short, long, value_name = "LEVEL")]
    output: PathBuf,
    /// The layer that holds the walls, where that is not obvious
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
    /// The level to take from an LDtk project that has several
    #[arg(long, value_name = "NAME")]
    level: Option<String>,
    #[command(flatten)]
    overwrite: OverwriteArgs,
}

impl ImportArgs {
    fn check_output(&self) -> Result<(), CliError> {
        // Listing the sources reads the map a second time, which is unnecessary if the output does
        // not exist.
        if self.output.exists() {
            let guard = OutputGuard::new(SourceFiles::from_path(&self.file).paths);
            self.overwrite.check_output(&guard, &self.output)?;
        }
        if !matches!(files::get_extension(&self.output).as_str(), "ron" | "") {
            let file = self.output.display();
            return Err(CliError::Usage(format!("{file}: a level is RON; end the name with .ron")));
        }
        Ok(())
    }

    pub(super) fn execute(self) -> Result<(), CliError> {
        self.check_output()?;
        let import_options = ImportOptions { layer: self.layer, level: self.level };
        let ImportResult { level, warnings } =
            import_map(&self.file, &import_options).map_err(|error| match error {
                ImportError::Failed(cause) => CliError::File(cause),
                ImportError::SelectionRequired { prompt, options } => {
                    let flags: String =
                        options.iter().map(|name| format!("\n  --{prompt} {name:?}")).collect();
                    let file = self.file.display();
                    let question = prompt.message();
                    CliError::Usage(format!("{file}: {question} Add one of:{flags}"))
                }
            })?;
        files::save_level(&self.output, &level)?;
        warnings.iter().for_each(|warning| print_message(&format!("left out {warning}")));
        let size = level.map.size();
        let actor_count = level.actors.len();
        let output = self.output.display();
        let plural = if actor_count == 1 { "" } else { "s" };
        writeln!(
            io::stdout(),
            "{output}: {} × {} cells, {actor_count} actor{plural}",
            size.x,
            size.y
        )?;
        Ok(())
    }
}
