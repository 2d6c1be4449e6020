//! Exports a level's run as a file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use strum::VariantArray;

use super::layout::PageLayout;
use super::{ExportError, ImageSize, Renderer, gif};
use crate::analysis::theory;
use crate::analysis::{Cancelled, Progress, ProgressCallback};
use crate::format::images;
use crate::level::{Level, Overlay, Overlays, Tick};
use crate::scene::{self, ColourScheme, DisplayList, HeatMap, SceneInput, SearchSnapshot};
use crate::sim::{ActorId, Scenario, World};
use crate::timeline::trace_csv::TraceWriter;
use crate::timeline::{InputLog, Playback, PlaybackCommand, PlaybackSnapshot, Simulation};
use crate::validation;

/// `Display` gives the file extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum ExportFormat {
    Png,
    Svg,
    /// The run up to the tick, animated.
    Gif,
    /// The trace up to the tick.
    Csv,
}

impl ExportFormat {
    pub fn from_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::VARIANTS
            .iter()
            .copied()
            .find(|format| extension.eq_ignore_ascii_case(format.to_string()))
    }

    pub fn includes_images(self) -> bool {
        self != Self::Csv
    }
}

/// The content and options of an export. It owns its data, so that it can be sent to a thread.
#[derive(Clone, Debug)]
pub struct ExportRequest {
    pub level: Level,
    pub input_log: InputLog,
    /// Comparison runs to draw, each with its label.
    pub comparisons: Vec<(String, Level)>,
    /// A pinned comparison run, drawn instead of `comparisons`.
    pub pinned: Option<(Level, InputLog)>,
    /// `None` selects the run's last tick.
    pub tick: Option<Tick>,
    pub overlays: Overlays,
    /// The index of the actor whose explanation the Why overlay displays.
    pub selected: Option<usize>,
    /// The number of expansions of that actor's search to draw. `None` draws all of them.
    pub expansions: Option<usize>,
    pub heat_map: Option<Arc<dyn HeatMap>>,
    pub colour_scheme: ColourScheme,
    pub size: ImageSize,
    /// Whether the level's name and the tick are drawn under the map.
    pub has_caption: bool,
}

impl ExportRequest {
    /// Creates a request for the last tick, with defaults suitable for printing.
    pub fn new(level: Level) -> Self {
        Self {
            level,
            input_log: InputLog::default(),
            comparisons: Vec::new(),
            pinned: None,
            tick: None,
            overlays: &Overlay::default_set() - &[Overlay::Preview].into(),
            selected: None,
            expansions: None,
            heat_map: None,
            colour_scheme: ColourScheme::LIGHT,
            size: ImageSize::LongestSide(800),
            has_caption: true,
        }
    }

    /// Returns every image file that it may draw, including those of the comparison runs.
    pub fn list_images(&self, asset_directory: &Path) -> BTreeSet<PathBuf> {
        let comparisons = self.comparisons.iter().map(|(_, level)| level);
        let pinned = self.pinned.iter().map(|(level, _)| level);
        let levels = comparisons.chain(pinned).chain([&self.level]);
        levels.flat_map(|level| images::list_images(level, asset_directory)).collect()
    }

    /// Returns the complete file contents in `format`.
    pub fn render_bytes(
        &self,
        format: ExportFormat,
        renderer: &Renderer,
        on_progress: ProgressCallback,
    ) -> Result<Vec<u8>, ExportError> {
        let background = self.colour_scheme.background;
        match format {
            ExportFormat::Png => super::encode_png(
                &renderer.render_image(&self.build_display_list(on_progress)?, background),
            ),
            ExportFormat::Svg => Ok(renderer
                .render_svg(&self.build_display_list(on_progress)?, background)
                .into_bytes()),
            ExportFormat::Gif => gif::encode_gif(self, renderer, on_progress),
            ExportFormat::Csv => self.export_trace(on_progress),
        }
    }

    /// Builds the page at `tick`, for a [`Renderer`].
    pub fn build_display_list(
        &self,
        on_progress: ProgressCallback,
    ) -> Result<DisplayList, ExportError> {
        let should_continue = || on_progress(Progress { completed: 0, total: 1 });
        Ok(self.draw_page(
            &seek_snapshot(&mut self.create_playback(on_progress)?, self.tick, &should_continue)?,
            1.0,
        ))
    }

    /// Validates and returns the level. The solver runs here, where it can be cancelled, and its
    /// result is cached.
    fn prepare_level(&self, on_progress: ProgressCallback) -> Result<Level, ExportError> {
        validation::check_runnable(&self.level).map_err(ExportError::Failed)?;
        let should_continue = || on_progress(Progress { completed: 0, total: 1 });
        let levels = self.comparisons.iter().map(|(_, level)| level).chain([&self.level]);
        let mut unsolved = levels.filter(|level| level.needs_solving());
        let is_ready =
            unsolved.all(|level| Scenario::new(level.clone()).solve_if_needed(&should_continue));
        if is_ready { Ok(self.level.clone()) } else { Err(Cancelled.into()) }
    }

    pub(super) fn create_playback(
        &self,
        on_progress: ProgressCallback,
    ) -> Result<Playback, ExportError> {
        let load_commands = |level: &Level, input_log: &InputLog| {
            [
                PlaybackCommand::Restart(input_log.clone()),
                PlaybackCommand::Load(Some(self.limit_preview_ticks(level))),
            ]
        };
        let comparisons = self
            .comparisons
            .iter()
            .map(|(label, level)| (label.clone(), self.limit_preview_ticks(level)));
        let mut commands = Vec::new();
        if let Some((level, input_log)) = &self.pinned {
            commands.extend(
                load_commands(level, input_log).into_iter().chain([PlaybackCommand::PinRun]),
            );
        }
        commands.extend(load_commands(&self.prepare_level(on_progress)?, &self.input_log));
        commands.extend(
            self.pinned.is_none().then(|| PlaybackCommand::SetComparisons(comparisons.collect())),
        );
        commands.push(PlaybackCommand::WatchActor(self.selected.map(ActorId::new)));
        commands.push(PlaybackCommand::SetPreview(self.overlays.contains(&Overlay::Preview)));

        let mut playback = Playback::default();
        commands.into_iter().for_each(|command| playback.apply_command(command));
        Ok(playback)
    }

    /// Returns `level` with `max_ticks` reduced. The preview simulates up to the time limit, which
    /// would be too slow with many actors.
    fn limit_preview_ticks(&self, level: &Level) -> Level {
        const MAX_ACTOR_TICKS: Tick = 500_000;
        let lookahead_ticks = MAX_ACTOR_TICKS / level.actors.len().max(1) as Tick;
        let last_tick = self.tick.map_or(Tick::MAX, |tick| tick.saturating_add(lookahead_ticks));
        let mut level = level.clone();
        level.rules.max_ticks = level.rules.max_ticks.min(last_tick);
        level
    }

    pub(super) fn draw_page(&self, snapshot: &PlaybackSnapshot, tick_fraction: f64) -> DisplayList {
        let layout = PageLayout::new(self.level.map.size(), self.size, self.has_caption);
        let selected: BTreeSet<usize> = self.selected.into_iter().collect();
        let explanation = snapshot.explanation.as_ref().map(|(_, explanation)| explanation);
        let expansions = self.expansions.unwrap_or(usize::MAX);
        let search = explanation.and_then(|explanation| {
            SearchSnapshot::from_explanation(
                explanation,
                &snapshot.frames.current.world.map,
                expansions,
            )
        });
        let shows_theory = self.overlays.contains(&Overlay::Theory);
        let solutions =
            if shows_theory { theory::find_analytic_solutions(&self.level) } else { Vec::new() };
        let input = SceneInput {
            solutions: &solutions,
            heat_map: self.heat_map.as_deref(),
            tick_fraction,
            selected: &selected,
            search: search.as_ref(),
            ..SceneInput::new(&self.level, Some(snapshot), &self.overlays)
        };
        let mut display_list =
            scene::build_display_list(&input, layout.viewport, &self.colour_scheme);
        if self.has_caption {
            let note = format!("tick {}", snapshot.tick);
            layout.draw_caption(
                &mut display_list,
                &self.level.name,
                &note,
                self.colour_scheme.text,
            );
        }
        layout.scale_to_pixels(&mut display_list);
        display_list
    }

    fn export_trace(&self, on_progress: ProgressCallback) -> Result<Vec<u8>, ExportError> {
        /// The file is built in memory. `chaselab run --trace` writes a trace of any length.
        const MAX_ROWS: u64 = 10_000_000;
        let scenario = Arc::new(Scenario::new(self.prepare_level(on_progress)?));
        let mut simulation = Simulation::with_input_log(scenario.clone(), self.input_log.clone());
        let total = self.tick.unwrap_or(self.level.rules.max_ticks);
        let mut bytes = Vec::new();
        let mut writer =
            TraceWriter::new(&mut bytes, &scenario).map_err(ExportError::from_cause)?;
        simulation.run_with_callback(self.tick, |simulation| {
            writer.write_tick(&scenario, simulation.world()).map_err(ExportError::from_cause)?;
            if !on_progress(Progress { completed: simulation.current_frame.tick(), total }) {
                return Err(Cancelled.into());
            }
            if simulation.current_frame.tick() * scenario.compiled_actors.len() as u64 > MAX_ROWS {
                return Err(ExportError::Failed(format!(
                    "the trace is over the limit of {MAX_ROWS} rows; use `chaselab run --trace`"
                )));
            }
            Ok(())
        })?;
        check_simulation_error(&scenario, simulation.world())?;
        writer.finish().map_err(ExportError::from_cause)?;
        Ok(bytes)
    }
}

/// Seeks to `tick`, or to the last tick if `None`, and returns the snapshot.
pub(super) fn seek_snapshot(
    playback: &mut Playback,
    tick: Option<Tick>,
    should_continue: &dyn Fn() -> bool,
) -> Result<PlaybackSnapshot, ExportError> {
    playback.apply_command(tick.map_or(PlaybackCommand::SeekToEnd, PlaybackCommand::Seek));
    let is_complete = should_continue()
        && playback.complete_seek(&mut &should_continue)
        && playback.precompute_results(&mut &should_continue);
    let snapshot = playback.build_snapshot().filter(|_| is_complete).ok_or(Cancelled)?;
    check_simulation_error(&snapshot.frames.scenario, &snapshot.frames.current.world)?;
    Ok(snapshot)
}

/// Returns the world's simulation error, if any. Otherwise a run aborted by a script would appear
/// to have ended normally.
fn check_simulation_error(scenario: &Scenario, world: &World) -> Result<(), ExportError> {
    world
        .error
        .as_ref()
        .map_or(Ok(()), |error| Err(ExportError::Failed(error.format_message(scenario))))
}
