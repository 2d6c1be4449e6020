//! The analysis pages of the right-hand panel, and canvas export.

pub mod catch_map;
pub mod comparison;
mod export;
pub mod script_editor;
pub mod solver;
pub mod sweep;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use egui::Ui;

use super::cache::MemoCell;
use super::jobs::{JobHandle, JobKind};
use super::pages::SidePage;
use super::{App, widgets};
use crate::analysis::{ActorProperty, Parameter, SweepAxis};
use crate::editor::Selection;
use crate::level::{Actor, Behaviour, Level, NumericProperty, Overlay};
use crate::scene::HeatMap;
use crate::timeline::InputLog;

/// The settings and results of each analysis page, retained while another page is displayed.
#[derive(Default)]
pub struct AnalysisState {
    pub comparison: comparison::ComparisonPage,
    /// The behaviours that can be compared, cached by revision and chaser index.
    suitable_behaviours: MemoCell<(u64, usize), Vec<Behaviour>>,
    catch_map: catch_map::CatchMapPage,
    sweep: sweep::SweepPage,
    solver_heat_map: solver::HeatMapCache,
}

/// Results that a job writes incrementally while the UI displays them. Dropping this cancels the
/// job.
struct StreamingJob<T> {
    results: Arc<Mutex<T>>,
    handle: Arc<JobHandle>,
}

impl<T> StreamingJob<T> {
    fn lock(&self) -> MutexGuard<'_, T> {
        lock_results(&self.results)
    }

    /// The job holds a reference to `results` until it ends.
    fn is_running(&self) -> bool {
        Arc::strong_count(&self.results) > 1
    }
}

impl<T> Drop for StreamingJob<T> {
    fn drop(&mut self) {
        self.handle.cancel();
    }
}

fn lock_results<T>(results: &Mutex<T>) -> MutexGuard<'_, T> {
    results.lock().unwrap_or_else(PoisonError::into_inner)
}

impl App {
    fn spawn_streaming_job<T: Send + 'static>(
        &mut self,
        kind: JobKind,
        initial_results: T,
        work: impl FnOnce(&Mutex<T>, crate::analysis::ProgressCallback) + Send + 'static,
    ) -> StreamingJob<T> {
        let results = Arc::new(Mutex::new(initial_results));
        let shared_results = results.clone();
        let handle = self.spawn_job(
            kind,
            move |handle| {
                work(&shared_results, &|progress| handle.report_progress(progress.fraction()))
            },
            |_, ()| {},
        );
        StreamingJob { results, handle }
    }

    /// Replaces the open level with `variant` and plays it, or reports why it cannot run.
    fn play_variant(&mut self, variant: Result<Level, String>) {
        match variant {
            Ok(variant) => {
                self.document.edit("Try another run", |level, _| *level = variant);
                if self.report_refusal() {
                    return;
                }
                // Playing past the end of the recording, or in turn-based mode, would overwrite the
                // recorded input.
                let recorded_end = self.files.input_log().map(InputLog::end_tick);
                if recorded_end.is_some() {
                    self.playback.is_turn_based = false;
                }
                self.playback.play_from_start(recorded_end);
            }
            Err(error) => {
                self.notifications.push_warning(format!("That run cannot be played: {error}."))
            }
        }
    }

    /// Returns the index of the actor to analyse: the selected one, otherwise the first chaser.
    fn find_analysed_actor(&self) -> Option<usize> {
        let actors = &self.level().actors;
        let find_default = || {
            actors
                .iter()
                .position(|actor| actor.chases.is_some())
                .or((!actors.is_empty()).then_some(0))
        };
        self.document
            .selection()
            .single_actor()
            .filter(|&index| index < actors.len())
            .or_else(find_default)
    }

    /// While this page is open, the level is solved even if no actor has the Perfect behaviour.
    pub(super) fn is_solver_page_open(&self) -> bool {
        matches!(self.page, SidePage::Solver)
    }

    /// Returns the heat map to draw over the map, if any.
    pub(super) fn get_heat_map(&mut self) -> Option<Arc<dyn HeatMap>> {
        match self.page {
            SidePage::CatchMap => catch_map::get_heat_map(self),
            _ if self.is_solver_page_open() || self.overlays.contains(&Overlay::Theory) => {
                solver::get_heat_map(self)
            }
            _ => None,
        }
    }
}

/// Shows a note if the runs replay a recording, because they then stop at its end.
fn show_recording_note(app: &App, ui: &mut Ui) {
    if let Some(recording) = app.files.input_log() {
        let end = recording.end_tick();
        widgets::note(ui, format!("Every run follows the recorded play, and stops at tick {end}."));
    }
}

/// Shows a picker for the actor to analyse. Picking an actor selects it.
fn show_actor_row(app: &mut App, ui: &mut Ui, label: &str) -> Option<usize> {
    let current = app.find_analysed_actor();
    show_filtered_actor_row(app, ui, label, current, |_| true)
}

/// Like [`show_actor_row`], but lists only the actors for which `is_offered` returns `true`.
fn show_filtered_actor_row(
    app: &mut App,
    ui: &mut Ui,
    label: &str,
    current: Option<usize>,
    is_offered: fn(&Actor) -> bool,
) -> Option<usize> {
    let Some(index) = current else {
        widgets::note(ui, "Place a chaser and a target first.");
        return None;
    };
    let level = app.level();
    let names = level.actors.iter().filter(|actor| is_offered(actor)).map(|actor| &actor.name);
    let selected = widgets::labelled_row(ui, label, |ui| {
        widgets::name_picker(ui, label, Some(&level.actors[index].name), None, names)
    });
    let Some(selected) = selected.flatten().and_then(|name| level.find_actor_index(&name)) else {
        return Some(index);
    };
    app.document.set_selection(Selection::from_actors([selected]));
    Some(selected)
}

/// A parameter to vary, and its unparsed values.
#[derive(Clone, PartialEq)]
struct AxisForm {
    parameter: Parameter,
    values: String,
}

impl AxisForm {
    /// Creates an axis for `property` of `actor`, with example values.
    fn new(level: &Level, actor: &Actor, property: NumericProperty) -> Self {
        let parameter = Parameter::Actor(actor.name.clone(), ActorProperty::Dial(property));
        Self { values: parameter.example_values(level), parameter }
    }

    fn to_sweep_axis(&self, level: &Level) -> Result<SweepAxis, String> {
        SweepAxis::new(level, self.parameter.clone(), &self.values)
    }

    fn show_row(&mut self, ui: &mut Ui, label: &str, level: &Level) {
        let list_parameters = || {
            let mut parameters: Vec<Parameter> =
                level.actors.iter().take(12).flat_map(Parameter::list_for_actor).collect();
            // Sort the rule parameters last, so that `dedup` leaves one of each.
            parameters.sort_by_key(|parameter| {
                (parameter == &Parameter::Turns, parameter == &Parameter::MaxTicks)
            });
            parameters.dedup();
            parameters
        };
        if widgets::labelled_row(ui, label, |ui| {
            widgets::combo_box(
                ui,
                label,
                &mut self.parameter,
                std::iter::once_with(list_parameters).flatten(),
                Parameter::to_string,
            )
        }) {
            self.values = self.parameter.example_values(level);
        }
        widgets::labelled_row(ui, "", |ui| {
            ui.add(widgets::text_input(&mut self.values, "1..8 or 0.5..2:0.25 or 1,2,4"))
                .accessible_name(format!("{label} values"));
        });
    }
}
