//! The catch map page: the catch tick for every start cell, or for every pair of values of two
//! parameters.

use std::ops::ControlFlow;
use std::sync::Arc;

use egui::accesskit::Role;
use egui::{Align2, Mesh, Rect, Sense, Ui, WidgetInfo, pos2, vec2};

use super::{AxisForm, StreamingJob, lock_results};
use crate::analysis::{CatchMap, CellOutcome, Progress};
use crate::gui::jobs::JobKind;
use crate::gui::{App, theme, widgets};
use crate::level::{Cell, CellRect, NumericProperty};
use crate::scene::heat_map::{self, HeatMap};
use crate::timeline::InputLog;

#[derive(Clone, PartialEq)]
enum CatchMapSpec {
    StartCells(usize),
    TwoParameters([AxisForm; 2]),
}

#[derive(Default)]
pub struct CatchMapPage {
    axes: Option<[AxisForm; 2]>,
    varies_two_parameters: bool,
    /// The document revision and the specification that the map was computed for.
    cache_key: Option<(u64, CatchMapSpec)>,
    /// The recorded input that its runs replay.
    recording: Option<InputLog>,
    map: Option<Result<StreamingJob<Arc<CatchMap>>, String>>,
}

/// Returns the map unless the level or the recorded play has changed since it was started.
fn get_current_map(app: &App) -> Option<Arc<CatchMap>> {
    let page = &app.analysis.catch_map;
    let (revision, _) = page.cache_key.as_ref()?;
    if *revision != app.document.revision() || page.recording.as_ref() != app.files.input_log() {
        return None;
    }
    Some(page.map.as_ref()?.as_ref().ok()?.lock().clone())
}

pub(super) fn get_heat_map(app: &App) -> Option<Arc<dyn HeatMap>> {
    Some(get_current_map(app).filter(|map| map.varies_start_position())?)
}

impl App {
    /// Applies the values of `cell` to the open level, and plays that run.
    pub(in crate::gui) fn play_catch_map_cell(&mut self, cell: Cell, is_on_canvas: bool) -> bool {
        let map = get_current_map(self).filter(|map| map.varies_start_position() == is_on_canvas);
        let Some(map) = map else { return false };
        if let Ok(level) = map.apply_combination(cell, self.level()) {
            self.play_variant(Ok(level));
            // Only the varied parameters have changed, so the map is still valid.
            if let Some((revision, _)) = &mut self.analysis.catch_map.cache_key {
                *revision = self.document.revision();
            }
        }
        true
    }

    fn start_catch_map(
        &mut self,
        spec: &CatchMapSpec,
    ) -> Result<StreamingJob<Arc<CatchMap>>, String> {
        let level = self.level();
        let map = match spec {
            CatchMapSpec::StartCells(actor_index) => {
                CatchMap::from_start_positions(level, *actor_index)?
            }
            CatchMapSpec::TwoParameters([x_axis, y_axis]) => CatchMap::from_axes(
                level,
                x_axis.to_sweep_axis(level)?,
                y_axis.to_sweep_axis(level)?,
            )?,
        };
        let map = map.with_input_log(self.files.input_log().cloned());
        Ok(self.spawn_streaming_job(
            JobKind::ComputingCatchMap,
            Arc::new(map.clone()),
            move |shared_map, on_progress| {
                // Results computed before a cancellation are valid, and stay displayed.
                _ = map.run_all(on_progress, |results| {
                    Arc::make_mut(&mut lock_results(shared_map)).insert_outcomes(&results);
                    ControlFlow::Continue(())
                });
            },
        ))
    }
}

pub fn show(app: &mut App, ui: &mut Ui) {
    widgets::segmented_control(
        ui,
        &mut app.analysis.catch_map.varies_two_parameters,
        &[(false, "Every start"), (true, "Two settings")],
    );
    let level = app.level().clone();
    let spec = if app.analysis.catch_map.varies_two_parameters {
        let default_axes =
            app.find_analysed_actor().map(|index| &level.actors[index]).map(|actor| {
                [NumericProperty::Speed, NumericProperty::Interval]
                    .map(|property| AxisForm::new(&level, actor, property))
            });
        let page = &mut app.analysis.catch_map;
        page.axes = page.axes.take().or(default_axes);
        page.axes.as_mut().map(|axes| {
            axes.iter_mut()
                .zip(["Across", "Down"])
                .for_each(|(axis, label)| axis.show_row(ui, label, &level));
            CatchMapSpec::TwoParameters(axes.clone())
        })
    } else {
        super::show_actor_row(app, ui, "Start of").map(CatchMapSpec::StartCells)
    };
    let Some(spec) = spec else { return };
    let cache_key = Some((app.document.revision(), spec.clone()));
    let recording = app.files.input_log().cloned();
    let has_recording_changed = app.analysis.catch_map.recording != recording;
    // A game in progress changes the recording at every tick.
    if has_recording_changed && app.playback.is_playing() {
        widgets::note(ui, "The recorded play is changing. Pause to map its catches.");
        return;
    }
    super::show_recording_note(app, ui);
    if has_recording_changed || app.analysis.catch_map.cache_key != cache_key {
        app.analysis.catch_map.recording = recording;
        app.analysis.catch_map.map = Some(app.start_catch_map(&spec));
        app.analysis.catch_map.cache_key = cache_key;
    }
    if let Some(Err(error)) = &app.analysis.catch_map.map {
        widgets::message_label(ui, theme::get_colours(ui).warning, error);
    }
    let Some(map) = get_current_map(app) else { return };
    ui.add_space(4.0);
    let clicked = (!map.varies_start_position()).then(|| show_chart(ui, &map)).flatten();
    show_legend(ui, &map);
    let Progress { completed: done, total } = map.progress();
    if done < total {
        widgets::note(
            ui,
            format!("{done} of {total} runs. The other cells have a neighbour's colour."),
        );
    }
    widgets::note(ui, "Click a cell to play that run. Undo brings back the level as it was.");
    clicked.map(|cell| app.play_catch_map_cell(cell, false));
}

/// Shows the map of two parameters. Returns the clicked cell.
fn show_chart(ui: &mut Ui, map: &CatchMap) -> Option<Cell> {
    const MAX_BLOCKS: i32 = 128;
    let size = map.rect().size();
    let faint = theme::get_colours(ui).weak_text;
    let height = (size.y as f32 * 30.0).clamp(90.0, 240.0);
    let (outer_rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), height + 18.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Catch map"));
    let rect = Rect::from_min_max(outer_rect.min + vec2(40.0, 18.0), outer_rect.max);
    let cell_size = rect.size() / vec2(size.x as f32, size.y as f32);
    let to_screen_rect = |cell_rect: CellRect| {
        let to_screen_position =
            |cell: Cell| rect.min + vec2(cell.x as f32, cell.y as f32) * cell_size;
        Rect::from_min_max(to_screen_position(cell_rect.min), to_screen_position(cell_rect.max + 1))
    };
    let get_cell_screen_rect = |cell| to_screen_rect(CellRect::from_corners(cell, cell));

    let block_size = (size + MAX_BLOCKS - 1) / MAX_BLOCKS;
    let mut mesh = Mesh::default();
    for cell_rect in CellRect::from_min_size(Cell::ZERO, (size + block_size - 1) / block_size)
        .cells()
        .map(|block_position| {
            CellRect::from_min_size(block_position * block_size, block_size).intersect(map.rect())
        })
    {
        map.colour(cell_rect.min).inspect(|&colour| {
            mesh.add_colored_rect(to_screen_rect(cell_rect), theme::to_color32(colour))
        });
    }
    ui.painter().add(mesh);
    for cell in map.rect().cells().take_while(|_| cell_size.x >= 22.0 && cell_size.y >= 13.0) {
        if let Some((label, colour)) = map.label(cell).zip(map.colour(cell)) {
            ui.painter().text(
                get_cell_screen_rect(cell).center(),
                Align2::CENTER_CENTER,
                label,
                theme::make_regular_font(10.5),
                theme::to_color32(heat_map::choose_text_colour(
                    colour,
                    &theme::get_colours(ui).scene,
                )),
            );
        }
    }
    let format_axis_value = |axis: usize, index: i32| {
        map.axes()[axis].get(index as u64).map(|value| value.to_string()).unwrap_or_default()
    };
    for x in (0..size.x).step_by((30.0 / cell_size.x).ceil() as usize) {
        let text = widgets::layout_truncated_line(
            ui,
            &format_axis_value(0, x),
            theme::make_regular_font(10.5),
            faint,
            cell_size.x.max(30.0),
        );
        ui.painter().galley(
            pos2(
                get_cell_screen_rect(Cell::new(x, 0)).center().x - text.size().x / 2.0,
                outer_rect.top() + 2.0,
            ),
            text,
            faint,
        );
    }
    for y in (0..size.y).step_by((15.0 / cell_size.y).ceil() as usize) {
        let text = widgets::layout_truncated_line(
            ui,
            &format_axis_value(1, y),
            theme::make_regular_font(10.5),
            faint,
            37.0,
        );
        ui.painter().galley(
            get_cell_screen_rect(Cell::new(0, y)).left_center()
                - text.size() * vec2(1.0, 0.5)
                - vec2(4.0, 0.0),
            text,
            faint,
        );
    }

    let position = (response.hover_pos()? - rect.min) / cell_size;
    let cell = Some(Cell::new(position.x.floor() as i32, position.y.floor() as i32))
        .filter(|&cell| map.rect().contains(cell))?;
    ui.painter().rect_stroke(
        get_cell_screen_rect(cell),
        0,
        (1.5, theme::get_colours(ui).text),
        egui::StrokeKind::Outside,
    );
    let [x_axis, y_axis] = map.axes().map(|axis| axis.parameter.to_string());
    let text = format!(
        "{x_axis} {}, {y_axis} {}: {}",
        format_axis_value(0, cell.x),
        format_axis_value(1, cell.y),
        format_outcome(map.exact_outcome(cell))
    );
    response.on_hover_text_at_pointer(text).clicked().then_some(cell)
}

fn format_outcome(outcome: Option<CellOutcome>) -> String {
    match outcome {
        Some(CellOutcome::Caught(tick)) => format!("caught at tick {tick}"),
        Some(CellOutcome::Escaped(tick)) => format!("escapes at tick {tick}"),
        Some(CellOutcome::Never) => "the chasers never win".into(),
        Some(CellOutcome::TimeUp) => "the chasers do not win within the time limit".into(),
        Some(CellOutcome::Invalid) => "the level cannot run, or a script fails".into(),
        None => "not run yet".into(),
    }
}

fn show_legend(ui: &mut Ui, map: &CatchMap) {
    if let Some(ticks) = map.tick_range() {
        widgets::colour_scale(
            ui,
            &format!("caught at tick {}", ticks.start()),
            &ticks.end().to_string(),
        );
    }
    widgets::colour_key(
        ui,
        &[
            (heat_map::NEVER_COLOUR, "∞  never"),
            (heat_map::ESCAPE_COLOUR, "escapes"),
            (heat_map::TIME_UP_COLOUR, "?  time is up"),
        ],
    );
}
