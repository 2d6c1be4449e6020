//! The left panel: tools, tiles and actor presets.

use egui::{Align2, Rect, ScrollArea, Ui, Vec2, vec2};
use lucide_icons::Icon;
use strum::{EnumMessage, VariantArray};

use super::{command_button, format_tooltip};
use crate::editor::ActorPreset;
use crate::editor::rasterise::FillMode;
use crate::editor::tools::Tool;
use crate::gui::command::Command;
use crate::gui::widgets::{self, ButtonStyle};
use crate::gui::{App, theme};
use crate::level::Cell;
use crate::scene::{ImageSource, tiles};

const SPACING: f32 = 5.0;

pub fn show(app: &mut App, ui: &mut Ui) {
    let is_short = ui.available_height() < 660.0;
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        widgets::section(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(SPACING, SPACING);
            let show_heading = |ui: &mut Ui, text, space| {
                ui.add_space(space);
                widgets::heading(ui, text);
                ui.add_space(1.0);
            };
            let section_spacing = if is_short { 5.0 } else { 13.0 };
            show_heading(ui, "Tools", 4.0);
            for row in Command::TOOLS.chunks(5) {
                let side = compute_item_width(ui, 5);
                ui.horizontal(|ui| {
                    row.iter().for_each(|&tool| {
                        _ = command_button(
                            app,
                            ui,
                            Command::Tool(tool),
                            vec2(side, side + 3.0),
                            ButtonStyle::Normal,
                        )
                    })
                });
            }
            show_heading(ui, "Ground", section_spacing);
            ui.add_enabled_ui(Tool::Brush.is_usable(&app.document), |ui| {
                show_tile_buttons(app, ui, if is_short { 48.0 } else { 56.0 });
                show_tool_options(app, ui);
            });
            show_heading(ui, "Place", section_spacing);
            for &preset in ActorPreset::VARIANTS {
                ui.add_enabled_ui(Tool::Place(preset).is_usable(&app.document), |ui| {
                    show_preset_button(app, ui, preset, if is_short { 39.0 } else { 45.0 });
                });
            }
        });
    });
}

/// Returns the width of each item in a row of `item_count` items.
fn compute_item_width(ui: &Ui, item_count: u8) -> f32 {
    ((ui.available_width() + SPACING) / f32::from(item_count) - SPACING).floor()
}

fn show_tile_buttons(app: &mut App, ui: &mut Ui, height: f32) {
    let colours = theme::get_colours(ui);
    let width = compute_item_width(ui, 3);
    ui.horizontal(|ui| {
        for tile in Command::TILES {
            let command = Command::Tile(tile);
            let name = tile.to_string();
            let (response, _) = widgets::blank_button(
                ui,
                vec2(width, height),
                &name,
                ButtonStyle::Outlined.if_selected(app.is_checked(command)),
                7.0,
            );
            let swatch = Align2::CENTER_TOP
                .align_size_within_rect(Vec2::splat(height - 31.0), response.rect.shrink(7.0));
            ui.painter().rect_filled(
                swatch,
                4,
                theme::to_color32(tiles::get_tile_colour(&colours.scene, tile)),
            );
            ui.painter().text(
                response.rect.center_bottom() - vec2(0.0, 11.0),
                Align2::CENTER_CENTER,
                name,
                theme::make_regular_font(11.0),
                colours.weak_text,
            );
            if response.on_hover_text(format_tooltip(ui, command)).clicked() {
                app.run_command(command);
            }
        }
    });
}

/// Shows the active tool's settings. The row is always displayed, so that the layout below it is
/// stable.
fn show_tool_options(app: &mut App, ui: &mut Ui) {
    let tool = app.tool_controller.tool();
    let size = vec2(compute_item_width(ui, 5), theme::ROW_HEIGHT);
    let input_width = size.x * 3.0 + SPACING * 2.0;
    let brush = &mut app.tool_controller.brush;
    ui.horizontal(|ui| {
        if matches!(tool, Tool::Rectangle | Tool::Ellipse) {
            ui.allocate_ui(vec2(input_width, theme::ROW_HEIGHT), |ui| {
                widgets::segmented_control(
                    ui,
                    &mut brush.fill_mode,
                    &[(FillMode::Outline, "Edge"), (FillMode::Filled, "Solid")],
                );
            });
        } else {
            ui.add_enabled_ui(tool.has_size(), |ui| {
                widgets::number_input(
                    ui,
                    "Brush size",
                    &mut brush.size,
                    1..=64,
                    input_width,
                    |size| format!("Size {size}"),
                );
            });
        }
        let mirrors = [
            (Icon::FlipVertical2, "Mirror strokes left to right"),
            (Icon::FlipHorizontal2, "Mirror strokes top to bottom"),
        ];
        for (is_on, (icon, name)) in brush.mirror.iter_mut().zip(mirrors) {
            *is_on ^=
                widgets::icon_button(ui, icon, name, size, ButtonStyle::Filled.if_selected(*is_on))
                    .on_hover_text(name)
                    .clicked();
        }
    });
}

fn show_preset_button(app: &mut App, ui: &mut Ui, preset: ActorPreset, height: f32) {
    let command = Command::Tool(Tool::Place(preset));
    let name = <&str>::from(preset);
    let colours = theme::get_colours(ui);
    let style = ButtonStyle::Outlined.if_selected(app.is_checked(command));
    let (response, colour) = widgets::blank_button(
        ui,
        vec2(ui.available_width(), height),
        &command.spec().label,
        style,
        7.0,
    );
    let left = response.rect.left_center();
    app.textures.paint_image(
        ui,
        &ImageSource::from_actor(&preset.create_actor(Cell::ZERO)),
        Rect::from_center_size(left + vec2(22.0, 0.0), Vec2::splat(28.0)),
    );
    ui.painter().text(
        left + vec2(44.0, -7.5),
        Align2::LEFT_CENTER,
        name,
        theme::make_regular_font(13.0),
        colour,
    );
    let description = preset.get_documentation().unwrap_or_default();
    ui.painter().text(
        left + vec2(44.0, 8.5),
        Align2::LEFT_CENTER,
        description,
        theme::make_regular_font(11.0),
        colours.weak_text,
    );
    if response.on_hover_text(format_tooltip(ui, command)).clicked() {
        app.run_command(command);
    }
}
