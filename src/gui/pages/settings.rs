//! The level's name, rules, appearances and size.

use egui::{Ui, Vec2};
use strum::VariantArray;

use super::{SidePage, appearance};
use crate::editor::transform::{self, ClippedCounts};
use crate::gui::cache::MemoCell;
use crate::gui::widgets::{self, ButtonStyle, labelled_row, number_input};
use crate::gui::{App, theme};
use crate::i18n::numbers::format_count;
use crate::level::{Cell, CellRect, Level, MapLayer, Tick, TurnMode, limits};

pub struct ResizeForm {
    size: Cell,
    anchor: Cell,
    /// What the resize would clip, cached by size, anchor and revision.
    clipped_counts: MemoCell<(Cell, Cell, u64), ClippedCounts>,
}

impl ResizeForm {
    pub fn new(level: &Level) -> Self {
        Self { size: level.map.size(), anchor: Cell::ZERO, clipped_counts: MemoCell::default() }
    }

    /// Returns the resized map's bounds in the current map's coordinates, or `None` if the size is
    /// unchanged.
    pub fn preview_rect(&self, level: &Level) -> Option<CellRect> {
        let offset = transform::compute_resize_offset(level.map.size(), self.size, self.anchor);
        (self.size != level.map.size()).then(|| CellRect::from_min_size(-offset, self.size))
    }
}

pub fn show(app: &mut App, ui: &mut Ui) {
    let Level { mut name, mut notes, mut rules, .. } = app.level().clone();
    if labelled_row(ui, "Name", |ui| {
        ui.add(widgets::text_input(&mut name, "Untitled")).accessible_name("Level name").changed()
    }) {
        app.document.update_transaction("Rename level", |level, _| level.name = name);
    }
    if widgets::multiline_text_input(ui, "Notes", &mut notes, "Notes, shown under the map")
        .changed()
    {
        app.document.update_transaction("Edit notes", |level, _| level.notes = notes);
    }

    ui.add_space(6.0);
    widgets::heading(ui, "Rules");
    let mut changed = labelled_row(ui, "Turns", |ui| {
        widgets::segmented_control(
            ui,
            &mut rules.turns,
            &[(TurnMode::Together, "Together"), (TurnMode::InOrder, "In order")],
        )
    });
    widgets::note(
        ui,
        match rules.turns {
            TurnMode::Together => "All decide from the start of the tick, then all move.",
            TurnMode::InOrder => "Down the list, each seeing the moves before its own.",
        },
    );
    changed |= labelled_row(ui, "Seed", |ui| {
        number_input(
            ui,
            "Seed",
            &mut rules.seed,
            0..=u32::MAX.into(),
            ui.available_width(),
            |seed| seed.to_string(),
        )
    });
    changed |= labelled_row(ui, "Time limit", |ui| {
        number_input(
            ui,
            "Time limit",
            &mut rules.max_ticks,
            1..=Tick::from(u32::MAX),
            ui.available_width(),
            |ticks| format_count(ticks, "tick"),
        )
    });
    let formatter = |rate| format!("{} a second", format_count(rate, "tick"));
    if labelled_row(ui, "Plays at", |ui| {
        number_input(
            ui,
            "Plays at",
            &mut rules.ticks_per_second,
            0.5..=10_000.0,
            ui.available_width(),
            formatter,
        )
    }) {
        app.playback.rate = rules.ticks_per_second;
        changed = true;
    }
    if changed {
        app.document.update_transaction("Change rules", |level, _| level.rules = rules);
    }

    ui.add_space(6.0);
    widgets::heading(ui, "Size");
    show_resize_form(app, ui);
    ui.add_space(6.0);
    widgets::heading(ui, "Pictures");
    MapLayer::VARIANTS.iter().for_each(|&surface| appearance::show_for_layer(app, ui, surface));
}

/// Shows width and height inputs side by side. Returns whether `size` changed.
pub fn show_size_inputs(ui: &mut Ui, size: &mut Cell) -> bool {
    let width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0;
    number_input(ui, "Width", &mut size.x, 1..=limits::MAX_MAP_SIZE, width, |cells| {
        format!("{cells} wide")
    }) | number_input(ui, "Height", &mut size.y, 1..=limits::MAX_MAP_SIZE, width, |cells| {
        format!("{cells} high")
    })
}

fn show_resize_form(app: &mut App, ui: &mut Ui) {
    let SidePage::Settings(form) = &mut app.page else { return };
    labelled_row(ui, "Cells", |ui| show_size_inputs(ui, &mut form.size));
    let ResizeForm { size, anchor, .. } = *form;
    if size == app.document.level().map.size() {
        return;
    }
    labelled_row(ui, "Keep", |ui| show_anchor_grid(ui, &mut form.anchor));

    let key = (size, anchor, app.document.revision());
    let count_clipped = || transform::resize_map(&mut app.document.level().clone(), size, anchor);
    let ClippedCounts { cell_count: cells, point_count: points } =
        *form.clipped_counts.get_or_compute(key, count_clipped);
    let warning = theme::get_colours(ui).warning;
    if cells > 0 {
        ui.colored_label(
            warning,
            format!("{} will be cut off.", format_count(cells as f64, "painted cell")),
        );
    }
    if points > 0 {
        ui.colored_label(
            warning,
            format!("Actors and route points left outside ({points}) will be moved to the edge."),
        );
    }
    let (is_resized, is_cancelled) = ui
        .horizontal(|ui| {
            (widgets::primary_button(ui, "Resize").clicked(), ui.button("Keep the size").clicked())
        })
        .inner;
    if is_cancelled {
        *form = ResizeForm::new(app.document.level());
    }
    if is_resized {
        app.document.edit("Resize", |level, selection| {
            transform::resize_map(level, size, anchor);
            selection.rect = None;
        });
        app.canvas.camera.is_fitted = true;
    }
}

fn show_anchor_grid(ui: &mut Ui, anchor: &mut Cell) {
    egui::Grid::new("anchor").spacing([3.0, 3.0]).min_col_width(0.0).min_row_height(0.0).show(
        ui,
        |ui| {
            for cell in CellRect::from_min_size(Cell::ZERO, Cell::splat(3)).cells() {
                let name = format!(
                    "Keep the {} {}",
                    ["top", "middle", "bottom"][cell.y as usize],
                    ["left", "centre", "right"][cell.x as usize]
                );
                let (response, _) = widgets::blank_button(
                    ui,
                    Vec2::splat(22.0),
                    &name,
                    ButtonStyle::Filled.if_selected(cell == *anchor),
                    4.0,
                );
                if response.on_hover_text(name).clicked() {
                    *anchor = cell;
                }
                if cell.x == 2 {
                    ui.end_row();
                }
            }
        },
    );
}
