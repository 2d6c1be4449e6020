//! Spawns many actors at once: at random cells, or on a ring with each chasing the next.

use egui::Ui;
use strum::VariantArray;

use super::SidePage;
use super::generate::{show_commit_buttons, show_seed_row};
use crate::editor::generate::spawn;
use crate::editor::{ActorPreset, Selection, actors};
use crate::gui::App;
use crate::gui::widgets::{self, labelled_row, slider_with_input};
use crate::i18n::numbers::format_count;
use crate::level::{Actor, Appearance, Cell, Level, MovementModel, Sprite, limits};

#[derive(Clone, Copy, PartialEq)]
enum Pattern {
    Scattered,
    Ring,
}

#[derive(Clone, Copy, PartialEq)]
struct Settings {
    pattern: Pattern,
    preset: ActorPreset,
    count: usize,
    seed: u64,
    radius: f64,
}

pub struct SpawnPage {
    settings: Settings,
    previewed_settings: Option<Settings>,
}

impl SpawnPage {
    pub fn new(level: &Level) -> Self {
        let radius = f64::from((level.map.size().min_element() - 2).max(2) / 2);
        Self {
            settings: Settings {
                pattern: Pattern::Scattered,
                preset: ActorPreset::Runner,
                count: 8,
                seed: 1,
                radius,
            },
            previewed_settings: None,
        }
    }
}

pub fn show(app: &mut App, ui: &mut Ui) {
    let SidePage::Spawn(SpawnPage { settings, previewed_settings }) = &mut app.page else { return };
    widgets::segmented_control(
        ui,
        &mut settings.pattern,
        &[(Pattern::Scattered, "Scattered"), (Pattern::Ring, "On a ring")],
    );
    let preset_values = [2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 12.0, 20.0, 50.0, 100.0, 1000.0, 10_000.0];
    labelled_row(ui, "How many", |ui| {
        slider_with_input(
            ui,
            "How many",
            &mut settings.count,
            1..=limits::MAX_ACTORS,
            &preset_values,
            |actor_count| format_count(actor_count, "actor"),
        )
    });
    if settings.pattern == Pattern::Ring {
        let preset_values = [2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 20.0, 50.0];
        labelled_row(ui, "Radius", |ui| {
            slider_with_input(
                ui,
                "Ring radius",
                &mut settings.radius,
                0.5..=2048.0,
                &preset_values,
                |radius| format_count(radius, "cell"),
            )
        });
        widgets::note(ui, "Each chases the next, as in the problem of the four mice.");
    } else {
        let presets = ActorPreset::VARIANTS.iter().copied();
        labelled_row(ui, "Kind", |ui| {
            widgets::combo_box(ui, "Kind", &mut settings.preset, presets, |preset| {
                <&str>::from(preset).into()
            })
        });
        show_seed_row(ui, &mut settings.seed);
        widgets::note(
            ui,
            "They form a team, and stay selected, so that you can change them all at once.",
        );
    }
    let settings = *settings;
    if previewed_settings.replace(settings) != Some(settings) {
        app.document.restart_transaction("Add actors", |level, selection| {
            *selection = Selection::from_actors(settings.add_to(level))
        });
    }
    show_commit_buttons(app, ui, true);
}

impl Settings {
    fn add_to(self, level: &mut Level) -> std::ops::Range<usize> {
        if self.pattern == Pattern::Scattered {
            return self.preset.spawn_scattered(level, self.count, self.seed);
        }
        let appearance = Some(Appearance::Sprite(Sprite::Mouse));
        let mouse = Actor {
            name: "Mouse".into(),
            look: appearance,
            motion: MovementModel::Free,
            speed: 0.2,
            ..ActorPreset::Chaser.create_actor(Cell::ZERO)
        };
        let ring = spawn::spawn_ring(level, &mouse, self.count, self.radius);
        actors::add_actors(level, ring)
    }
}
