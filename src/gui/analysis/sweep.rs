//! The parameter sweep page: a plot of mean and standard deviation, a table of runs, and CSV
//! export.

use std::ops::ControlFlow;

use egui::accesskit::Role;
use egui::{Label, RichText, Sense, Ui, WidgetInfo};
use egui_extras::{Column, TableBuilder};
use egui_plot::{AxisHints, FilledArea, Line, Plot, Points};

use super::{AxisForm, StreamingJob, lock_results};
use crate::analysis::{
    GroupStatistics, ParameterSweep, RunningStatistics, SweepRow, SweepStatistics,
};
use crate::format::files;
use crate::gui::cache::MemoCell;
use crate::gui::files::FileDialogOptions;
use crate::gui::jobs::JobKind;
use crate::gui::{App, theme, widgets};
use crate::i18n::numbers::{self, format_count};
use crate::level::{Level, NumericProperty};

/// Maximum number of rows in the table. The plot and the CSV cover every run.
const MAX_ROWS: usize = 20_000;
const MAX_POINTS: usize = 500;

#[derive(Default)]
pub struct SweepPage {
    axes: Option<Vec<AxisForm>>,
    seeds: String,
    plots_catches: bool,
    /// The sweep that the form describes, cached until the form changes.
    cached_sweep: MemoCell<FormKey, Result<ParameterSweep, String>>,
    job: Option<(ParameterSweep, StreamingJob<SweepResults>)>,
    /// Whether the results are still valid for the open level, cached by its revision.
    validity_cache: MemoCell<u64, bool>,
}

/// The level's revision, the axes and the seeds.
type FormKey = (u64, Vec<AxisForm>, String);

struct SweepResults {
    rows: Vec<SweepRow>,
    statistics: SweepStatistics,
    completed_count: u64,
}

pub fn show(app: &mut App, ui: &mut Ui) {
    let level = app.level().clone();
    let recording = app.files.input_log().cloned();
    super::show_recording_note(app, ui);
    let actor = app.find_analysed_actor().map(|index| &level.actors[index]);
    let page = &mut app.analysis.sweep;
    let revision = app.document.revision();
    let axes = page.axes.get_or_insert_with(|| {
        actor
            .map(|actor| AxisForm::new(&level, actor, NumericProperty::Interval))
            .into_iter()
            .collect()
    });
    widgets::note(
        ui,
        "Runs the level once for every combination of values: a range such as 1..8, steps such as 0.5..2:0.25, or a list.",
    );
    for (index, axis) in axes.iter_mut().enumerate() {
        axis.show_row(ui, &format!("Vary {}", index + 1), &level);
    }
    widgets::labelled_row(ui, "Seeds", |ui| {
        ui.add(widgets::text_input(&mut page.seeds, "the level's own, or 1..100"))
            .accessible_name("Seeds");
    });
    let form_key = (revision, axes.clone(), page.seeds.clone());
    let sweep = page
        .cached_sweep
        .get_or_compute(form_key, || build_sweep(&level, axes, &page.seeds))
        .clone();

    let mut is_run_clicked = false;
    let mut is_save_clicked = false;
    ui.horizontal(|ui| {
        if widgets::link(ui, "Add a field").clicked() {
            axes.extend(actor.map(|actor| {
                AxisForm::new(
                    &level,
                    actor,
                    if axes.is_empty() {
                        NumericProperty::Interval
                    } else {
                        NumericProperty::Speed
                    },
                )
            }));
        }
        if axes.len() > 1 && widgets::link(ui, "Drop the last").clicked() {
            axes.pop();
        }
        widgets::align_right(ui, |ui| match (&page.job, &sweep) {
            (Some((_, results)), _) if results.is_running() => {
                let is_cancelled = ui.button("Cancel the sweep").clicked();
                if is_cancelled {
                    results.handle.cancel();
                }
            }
            (_, Ok(sweep)) => {
                is_run_clicked = widgets::primary_button(
                    ui,
                    &format!("Do {}", format_count(sweep.run_count() as f64, "run")),
                )
                .clicked();
                is_save_clicked = ui.button("Save as CSV…").clicked();
            }
            _ => {}
        });
    });
    match sweep {
        Ok(sweep) if is_run_clicked => start_sweep(app, sweep.with_input_log(recording.clone())),
        Ok(sweep) if is_save_clicked => export_csv(app, sweep.with_input_log(recording.clone())),
        Ok(_) => {}
        Err(error) => widgets::message_label(ui, theme::get_colours(ui).warning, &error),
    }

    let page = &mut app.analysis.sweep;
    let Some((sweep, results)) = &page.job else { return };
    let results = results.lock();
    if !page.validity_cache.get_or_compute(revision, || sweep.is_valid_for(&level)) {
        let warning = "The level has been edited since these runs, so they may now end otherwise.";
        widgets::message_label(ui, theme::get_colours(ui).warning, warning);
    }
    if sweep.input_log() != recording.as_ref() {
        let warning =
            "The recorded play has changed since these runs, so they may now end otherwise.";
        widgets::message_label(ui, theme::get_colours(ui).warning, warning);
    }
    widgets::segmented_control(
        ui,
        &mut page.plots_catches,
        &[(false, "Tick of the catch"), (true, "Number of catches")],
    );
    show_plot(ui, sweep, &results.statistics, page.plots_catches);
    let truncation_note = if results.completed_count > MAX_ROWS as u64 {
        format!(", the first {MAX_ROWS} listed")
    } else {
        String::new()
    };
    widgets::note(
        ui,
        format!(
            "{} of {} runs{truncation_note}. Click one to play it.",
            results.completed_count,
            sweep.run_count()
        ),
    );
    let variant =
        show_table(ui, sweep, &results.rows).map(|index| sweep.apply_combination(index, &level));
    drop(results);
    variant.into_iter().for_each(|variant| app.play_variant(variant));
}

fn build_sweep(level: &Level, axes: &[AxisForm], seeds: &str) -> Result<ParameterSweep, String> {
    let sweep_axes = axes.iter().map(|axis| axis.to_sweep_axis(level)).collect::<Result<_, _>>()?;
    ParameterSweep::new(
        level,
        sweep_axes,
        Some(seeds.trim()).filter(|seeds| !seeds.is_empty()).map(str::parse).transpose()?,
    )
}

fn start_sweep(app: &mut App, sweep: ParameterSweep) {
    let results = SweepResults {
        rows: Vec::new(),
        statistics: SweepStatistics::new(&sweep),
        completed_count: 0,
    };
    let job_sweep = sweep.clone();
    let results =
        app.spawn_streaming_job(JobKind::Sweeping, results, move |results, on_progress| {
            // Rows computed before a cancellation are complete, and stay displayed.
            _ = job_sweep.run_all(on_progress, |rows| {
                let results = &mut *lock_results(results);
                rows.iter().for_each(|row| results.statistics.add_row(row));
                results.completed_count += rows.len() as u64;
                results.rows.extend(rows.into_iter().take(MAX_ROWS - results.rows.len()));
                ControlFlow::Continue(())
            });
        });
    let page = &mut app.analysis.sweep;
    page.job = Some((sweep, results));
    page.validity_cache = MemoCell::default();
}

/// Reruns `sweep`, because the displayed table retains only the first `MAX_ROWS` rows.
fn export_csv(app: &mut App, sweep: ParameterSweep) {
    let dialog_options = FileDialogOptions::for_save(
        "Save the sweep",
        "CSV table",
        "csv",
        &format!("{}-sweep", app.suggest_file_stem()),
    );
    app.write_output_file(dialog_options, move |path, job| {
        files::write_atomic_with(path, |file| {
            sweep.write_csv(file, &|progress| job.report_progress(progress.fraction()), drop)
        })
    });
}

fn show_plot(
    ui: &mut Ui,
    sweep: &ParameterSweep,
    statistics: &SweepStatistics,
    plots_catches: bool,
) {
    let groups = &statistics.groups;
    let accent = theme::get_colours(ui).accent;
    let is_numeric = statistics.is_numeric();
    let get_numeric_value =
        |group: &GroupStatistics| group.value.as_ref()?.as_number().filter(|_| is_numeric);
    let get_statistics =
        |group: &GroupStatistics| if plots_catches { group.catches } else { group.ticks };
    let plotted_groups = groups
        .iter()
        .enumerate()
        .step_by(groups.len().div_ceil(MAX_POINTS).max(1))
        .filter(|(_, group)| get_statistics(group).count > 0);
    let mut points: Vec<(f64, RunningStatistics)> = plotted_groups
        .map(|(index, group)| {
            (get_numeric_value(group).unwrap_or(index as f64), get_statistics(group))
        })
        .collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));

    if points.is_empty() {
        widgets::note(ui, "No run has ended with a catch, so there is nothing to plot.");
        return;
    }
    let label = sweep.axes().first().map(|axis| axis.parameter.to_string()).unwrap_or_default();
    let plot = Plot::new("sweep")
        .height(170.0)
        .include_y(0.0)
        .allow_scroll(false)
        .allow_zoom(false)
        .allow_drag(false);
    let plot = plot
        .grid_spacing(12.0..=40.0)
        .custom_y_axes(vec![AxisHints::new_y().label_spacing(12.0..=16.0)])
        .custom_x_axes(vec![AxisHints::new_x().label_spacing(24.0..=30.0)])
        .x_axis_formatter(|mark, _| {
            let group = groups
                .get(mark.value as usize)
                .filter(|_| mark.value >= 0.0 && mark.value.fract() == 0.0);
            if is_numeric {
                numbers::format_number(mark.value)
            } else {
                group
                    .and_then(|group| group.value.as_ref())
                    .map(ToString::to_string)
                    .unwrap_or_default()
            }
        });
    let output = plot.grid_color(theme::get_colours(ui).border).show(ui, |plot| {
        let compute_band_edge = |sign: f64| -> Vec<f64> {
            points
                .iter()
                .map(|(_, statistics)| statistics.mean + sign * statistics.standard_deviation())
                .collect()
        };
        let (xs, means): (Vec<f64>, Vec<[f64; 2]>) =
            points.iter().map(|(x, statistics)| (*x, [*x, statistics.mean])).unzip();
        let low = compute_band_edge(-1.0);
        let high = compute_band_edge(1.0);
        if is_numeric && xs.len() > 1 {
            plot.add(FilledArea::new("", &xs, &low, &high).fill_color(accent.gamma_multiply(0.2)));
            plot.line(Line::new("", means.clone()).color(accent).width(2.0));
        } else {
            (0..xs.len()).for_each(|i| {
                plot.line(
                    Line::new("", vec![[xs[i], low[i]], [xs[i], high[i]]]).color(accent).width(2.0),
                )
            });
        }
        plot.points(Points::new("mean", means).color(accent).radius(3.5));
    });
    output.response.accessible_name("Plot of the sweep");
    widgets::note(ui, format!("The mean and one standard deviation, by {label}."));
}

/// Returns the index of the clicked run.
fn show_table(ui: &mut Ui, sweep: &ParameterSweep, rows: &[SweepRow]) -> Option<u64> {
    let columns = sweep.column_names();
    let mut clicked = None;
    let small_label = |text: &str| {
        Label::new(RichText::new(text).font(theme::make_regular_font(11.5))).truncate()
    };
    ui.spacing_mut().item_spacing = egui::vec2(3.0, 0.0);
    let table = TableBuilder::new(ui)
        .id_salt(("sweep", columns.len()))
        .striped(true)
        .sense(Sense::click())
        .min_scrolled_height(200.0)
        .max_scroll_height(260.0);
    let table = table
        .cell_layout(egui::Layout::left_to_right(egui::Align::Center))
        .columns(Column::remainder().clip(true), columns.len());
    let table = table.header(20.0, |mut row| {
        columns.iter().for_each(|name| {
            _ = row.col(|ui| {
                _ = ui.add(small_label(name.rsplit('.').next().unwrap_or(name))).on_hover_text(name)
            })
        })
    });
    table.body(|body| {
        body.rows(20.0, rows.len(), |mut table_row| {
            let row = &rows[table_row.index()];
            row.to_record()
                .iter()
                .take(columns.len())
                .for_each(|text| _ = table_row.col(|ui| _ = ui.add(small_label(text))));
            let response = table_row.response();
            let name = || format!("Run {}", row.index + 1);
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name()));
            clicked = response.clicked().then_some(row.index).or(clicked);
        });
    });
    clicked
}
