//! Random map generation, previewed on the canvas before it is committed.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

use egui::Ui;
use lucide_icons::Icon;

use super::SidePage;
use super::settings::show_size_inputs;
use crate::editor::generate::Generator;
use crate::editor::{Document, transform};
use crate::gui::App;
use crate::gui::jobs::JobKind;
use crate::gui::widgets::{self, labelled_row, slider_with_input};
use crate::level::{Cell, Level};

#[derive(Clone, Copy, PartialEq)]
struct Settings {
    generator: Generator,
    size: Cell,
    seed: u64,
}

pub struct GeneratePage {
    settings: Settings,
    /// The settings that were last submitted to the generator.
    submitted_settings: Option<Settings>,
    /// Receives the level from the running job. Cancel drops the receiver, so a late result is
    /// discarded.
    pending_result: Option<Receiver<Level>>,
}

impl GeneratePage {
    pub fn new(level: &Level) -> Self {
        // Mazes fit odd sizes.
        let size = level.map.size().max(Cell::new(21, 15));
        Self {
            settings: Settings { generator: Generator::DEFAULTS[0], size, seed: 1 },
            submitted_settings: None,
            pending_result: None,
        }
    }

    /// Previews the generated level if the job has finished.
    fn receive_level(&mut self, document: &mut Document) {
        match self.pending_result.as_ref().map(Receiver::try_recv) {
            None | Some(Err(TryRecvError::Empty)) => return,
            Some(Err(TryRecvError::Disconnected)) => {}
            Some(Ok(generated)) => document
                .restart_transaction("Generate map", |level, selection| {
                    (*level, selection.rect) = (generated, None)
                }),
        }
        self.pending_result = None;
    }
}

pub fn show(app: &mut App, ui: &mut Ui) {
    let SidePage::Generate(page) = &mut app.page else { return };
    let settings = &mut page.settings;
    let mut generator_index = Generator::DEFAULTS
        .iter()
        .position(|generator| generator.name() == settings.generator.name())
        .unwrap_or(0);
    let choices: Vec<(usize, &str)> =
        Generator::DEFAULTS.iter().map(|generator| generator.name()).enumerate().collect();
    if widgets::segmented_control(ui, &mut generator_index, &choices) {
        settings.generator = Generator::DEFAULTS[generator_index];
    }
    widgets::note(ui, settings.generator.description());
    match &mut settings.generator {
        Generator::Maze { loop_fraction: loops } => show_percentage_row(ui, "Loops", loops),
        Generator::Rooms { max_room_size: largest, loop_fraction: loops } => {
            let preset_values = [4.0, 6.0, 8.0, 12.0, 16.0, 24.0];
            labelled_row(ui, "Rooms", |ui| {
                slider_with_input(ui, "Largest room", largest, 2..=200, &preset_values, |side| {
                    format!("up to {side} wide")
                })
            });
            show_percentage_row(ui, "Loops", loops);
        }
        Generator::Caves { wall_fraction: rock, smoothing_passes: smoothing } => {
            show_percentage_row(ui, "Rock", rock);
            let preset_values = [0.0, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0];
            labelled_row(ui, "Smoothing", |ui| {
                slider_with_input(
                    ui,
                    "Smoothing",
                    smoothing,
                    0..=12,
                    &preset_values,
                    |iterations| format!("{iterations} times"),
                )
            });
        }
        Generator::Scatter { wall_fraction: walls } => show_percentage_row(ui, "Walls", walls),
    }
    labelled_row(ui, "Cells", |ui| show_size_inputs(ui, &mut settings.size));
    show_seed_row(ui, &mut settings.seed);

    page.receive_level(&mut app.document);
    let settings = page.settings;
    let is_ready = page.pending_result.is_none() && page.submitted_settings == Some(settings);
    if page.pending_result.is_none() && !is_ready {
        let (sender, receiver) = channel();
        let mut level = app.document.committed_level().clone();
        page.submitted_settings = Some(settings);
        page.pending_result = Some(receiver);
        let work = move |_: &_| {
            let Settings { generator, size, seed } = settings;
            transform::replace_map(&mut level, generator.generate(size, seed));
            _ = sender.send(level);
        };
        app.spawn_job(JobKind::Generating, work, |_, ()| {});
    }
    show_commit_buttons(app, ui, is_ready);
}

fn show_percentage_row(ui: &mut Ui, name: &str, fraction: &mut f64) {
    let preset_values: Vec<f64> = (0..=20).map(|step| f64::from(step) * 5.0).collect();
    let mut percent = (*fraction * 100.0).round();
    if labelled_row(ui, name, |ui| {
        slider_with_input(ui, name, &mut percent, 0.0..=100.0, &preset_values, |percent| {
            format!("{percent:.0}%")
        })
    }) {
        *fraction = percent / 100.0;
    }
}

pub fn show_seed_row(ui: &mut Ui, seed: &mut u64) {
    labelled_row(ui, "Seed", |ui| {
        widgets::number_input(
            ui,
            "Seed",
            seed,
            0..=u32::MAX.into(),
            ui.available_width() - 30.0,
            |seed| seed.to_string(),
        );
        *seed += u64::from(widgets::small_button(ui, Icon::Dices, "Try the next seed").clicked());
    });
}

/// Shows the Keep and Cancel buttons of a page whose edit is an open transaction.
pub fn show_commit_buttons(app: &mut App, ui: &mut Ui, is_ready: bool) {
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        if ui.add_enabled_ui(is_ready, |ui| widgets::primary_button(ui, "Keep")).inner.clicked() {
            app.document.commit();
            app.open_page(SidePage::Actors);
        }
        if ui.button("Cancel").clicked() {
            app.open_page(SidePage::Actors);
        }
    });
}
