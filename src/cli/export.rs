use std::path::{Path, PathBuf};

use strum::VariantArray;

use super::CliError;
use super::output::{OverwriteArgs, create_level_guard};
use super::progress_bar::ProgressBar;
use crate::export::{ExportFormat, ExportRequest, ImageSize, Renderer};
use crate::format::{Diagnostic, files, images};
use crate::level::{Overlay, Tick};
use crate::scene::ColourScheme;
use crate::timeline::InputLog;

#[derive(clap::Args)]
pub struct ExportArgs {
    /// A level, or a saved replay
    level: PathBuf,
    /// A .png or .svg of one tick, or a .gif or .csv of the run up to it
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The tick to show [default: the last]
    #[arg(long, value_name = "N")]
    tick: Option<Tick>,
    /// The longer side in pixels, or both sides, like 800x600
    #[arg(long, value_name = "PIXELS", default_value = "800")]
    size: ImageSize,
    #[arg(long, value_enum, default_value = "light")]
    theme: Theme,
    /// Draw this actor's thinking
    #[arg(long, value_name = "ACTOR")]
    select: Option<String>,
    /// The layers to draw; give the flag alone for none [default: grid,trails,arrows,why]
    #[arg(long, value_name = "LIST", value_delimiter = ',', num_args = 0..=1, value_parser = parse_overlay)]
    overlays: Option<Vec<Overlay>>,
    /// Leave out the level's name and the tick
    #[arg(long)]
    no_caption: bool,
    /// Include images from outside the level's directory
    #[arg(long)]
    external_images: bool,
    #[command(flatten)]
    overwrite: OverwriteArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Theme {
    Light,
    Dark,
}

fn parse_overlay(text: &str) -> Result<Overlay, String> {
    let get_name = |overlay: &Overlay| <&str>::from(overlay).to_lowercase();
    let found =
        Overlay::VARIANTS.iter().find(|overlay| get_name(overlay) == text.trim().to_lowercase());
    let list_names = || Overlay::VARIANTS.iter().map(get_name).collect::<Vec<_>>().join(", ");
    found.copied().ok_or_else(|| format!("use any of {}", list_names()))
}

impl ExportArgs {
    pub(super) fn execute(self) -> Result<(), CliError> {
        let loaded_file = super::load_runnable_level(&self.level)?;
        self.overwrite
            .check_output(&create_level_guard(&self.level, &loaded_file.level), &self.output)?;
        let format = ExportFormat::from_path(&self.output).ok_or_else(|| {
            let file = self.output.display();
            CliError::Usage(format!("{file}: end the name with .png, .svg, .gif or .csv"))
        })?;
        super::report_replay_mismatch(&loaded_file, &self.level);
        let selected =
            self.select.map(|name| loaded_file.level.resolve_actor_name(&name)).transpose();
        let default_request = ExportRequest::new(loaded_file.level);
        let request = ExportRequest {
            tick: self.tick.or(loaded_file.input_log.as_ref().map(InputLog::end_tick)),
            input_log: loaded_file.input_log.unwrap_or_default(),
            selected: selected.map_err(CliError::Usage)?,
            overlays: self
                .overlays
                .map_or(default_request.overlays, |list| list.into_iter().collect()),
            colour_scheme: match self.theme {
                Theme::Light => ColourScheme::LIGHT,
                Theme::Dark => ColourScheme::DARK,
            },
            size: self.size,
            has_caption: !self.no_caption,
            ..default_request
        };
        if format.includes_images() && !self.external_images {
            reject_external_images(&request, &self.level)?;
        }
        let renderer = Renderer::new(files::get_parent_directory(&self.level));
        let progress_bar = ProgressBar::new();
        let bytes = request.render_bytes(format, &renderer, &|progress| {
            progress_bar.set_progress(progress.fraction())
        });
        drop(progress_bar);
        Ok(files::write_atomic(
            &self.output,
            &bytes.map_err(|error| CliError::Job(error.to_string()))?,
        )?)
    }
}

fn reject_external_images(request: &ExportRequest, level_path: &Path) -> Result<(), Diagnostic> {
    let directory = files::get_parent_directory(level_path);
    let external = images::find_external_images(request.list_images(directory), Some(directory));
    if external.is_empty() {
        return Ok(());
    }
    let list: String = external.iter().map(|path| format!("\n  {}", path.display())).collect();
    let message = format!(
        "the export would include images from outside the level's directory; \
         add --external-images to allow these:{list}"
    );
    Err(Diagnostic::new(message).with_file(level_path))
}
