//! Exports the canvas to a file or to the clipboard.

use std::collections::BTreeSet;
use std::path::Path;

use crate::export::{ExportError, ExportFormat, ExportRequest, ImageSize, Renderer};
use crate::format::{Diagnostic, files};
use crate::gui::files::FileDialogOptions;
use crate::gui::jobs::{JobHandle, JobKind};
use crate::gui::{App, theme};
use crate::level::Tick;
use crate::timeline::{ComparisonSnapshot, Outcome};

impl App {
    fn build_export_request(&mut self, size: ImageSize) -> Option<ExportRequest> {
        let heat_map = self.get_heat_map();
        let snapshot = self.snapshot()?;
        let get_level = |comparison: &ComparisonSnapshot| comparison.frames.scenario.level.clone();
        let pinned = snapshot.comparisons.iter().find(|comparison| comparison.is_pinned);
        Some(ExportRequest {
            input_log: snapshot.frames.input_log.clone(),
            comparisons: snapshot
                .comparisons
                .iter()
                .map(|comparison| (comparison.label.clone(), get_level(comparison)))
                .collect(),
            pinned: pinned
                .map(|comparison| (get_level(comparison), comparison.frames.input_log.clone())),
            expansions: self
                .panels
                .search_stepper
                .search_snapshot()
                .map(|search| search.visited.len()),
            tick: Some(snapshot.tick),
            overlays: self.overlays.clone(),
            selected: self.document.selection().single_actor(),
            colour_scheme: theme::get_colours(&self.ctx).scene,
            heat_map,
            size,
            ..ExportRequest::new(self.level().clone())
        })
    }

    pub(in crate::gui) fn export_canvas(&mut self, format: ExportFormat) {
        let (format_name, longest_side) = match format {
            ExportFormat::Png => ("PNG picture", 1600),
            ExportFormat::Svg => ("SVG picture", 800),
            ExportFormat::Gif => ("Animated GIF", 640),
            ExportFormat::Csv => ("CSV table", 800),
        };
        let Some(mut request) = self.build_export_request(ImageSize::LongestSide(longest_side))
        else {
            return;
        };
        if matches!(format, ExportFormat::Gif | ExportFormat::Csv) {
            // At tick 0 the whole run is exported: up to the player's last move, the end of the
            // run, or the number of ticks that an animation can show without skipping any.
            const DEFAULT_GIF_TICKS: Tick = 300;
            let summary = self.snapshot().and_then(|snapshot| snapshot.frames.summary.as_ref());
            let needs_tick_limit = format == ExportFormat::Gif
                && summary.is_none_or(|summary| summary.outcome == Outcome::TimeUp);
            let end_ticks = [
                request.tick.unwrap_or(0),
                request.input_log.end_tick(),
                if needs_tick_limit { DEFAULT_GIF_TICKS } else { 0 },
            ];
            request.tick = end_ticks.into_iter().find(|&tick| tick > 0);
            // The heat map and the search apply only to the displayed tick.
            request.heat_map = None;
            request.expansions = None;
        }
        let images = if format.includes_images() {
            request.list_images(self.files.asset_directory())
        } else {
            BTreeSet::new()
        };
        let dialog_options = FileDialogOptions::for_save(
            "Export",
            format_name,
            format.into(),
            &self.suggest_file_stem(),
        );
        let renderer = Renderer::new(self.files.asset_directory());
        let write = move |path: &Path, job: &JobHandle| {
            let bytes = request
                .render_bytes(format, &renderer, &|progress| {
                    job.report_progress(progress.fraction())
                })
                .map_err(Diagnostic::new)?;
            files::write_atomic(path, &bytes)
        };
        self.confirm_external_images(
            images,
            Box::new(|app| app.write_output_file(dialog_options, write)),
        );
    }

    pub(in crate::gui) fn copy_canvas_image(&mut self) {
        let Some(request) = self.build_export_request(ImageSize::LongestSide(1200)) else { return };
        let images = request.list_images(self.files.asset_directory());
        self.confirm_external_images(images, Box::new(|app| app.render_to_clipboard(request)));
    }

    fn render_to_clipboard(&mut self, request: ExportRequest) {
        let renderer = Renderer::new(self.files.asset_directory());
        let render = move |job: &JobHandle| {
            let display_list =
                request.build_display_list(&|progress| job.report_progress(progress.fraction()));
            display_list.map(|display_list| {
                renderer.render_image(&display_list, request.colour_scheme.background)
            })
        };
        self.spawn_job(JobKind::Rendering, render, |app, image| {
            match image.and_then(|image| app.copy_image(&image).map_err(ExportError::Failed)) {
                Ok(()) => app.notifications.push_confirmation("The picture is on the clipboard."),
                Err(ExportError::Cancelled(_)) => {}
                Err(error) => {
                    app.notifications.push_warning(format!("The picture was not copied: {error}"))
                }
            }
        });
    }
}
