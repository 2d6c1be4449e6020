//! The help dialog, which lists the shortcuts.

use egui::{Label, RichText, ScrollArea, Ui};

use crate::gui::command::{Command, MenuGroup};
use crate::gui::{theme, widgets};

const GESTURES: [(&str, &str); 10] = [
    ("Erase", "Right drag"),
    ("Line from the last point", "Shift+click"),
    ("Pan", "Middle or Space+drag"),
    ("Zoom at the pointer", "Wheel"),
    ("Give a chaser its target", "Drag its ring"),
    ("Move the selection or cursor", "Arrows"),
    ("Use the tool at the cursor", "Enter"),
    ("Steer and fire", "Arrows, WASD, Enter"),
    ("Next or previous step", "Page Down, Page Up"),
    ("Cancel, or back out", "Esc"),
];

/// Returns whether the dialog stays open.
pub fn show(ui: &mut Ui) -> bool {
    let is_closed = super::show_title(ui, &format!("Chaselab {}", env!("CARGO_PKG_VERSION")));
    ui.label(
        "Place a target, place a chaser, and press Play. Select an actor to see why it moves.",
    );
    ScrollArea::vertical()
        .max_height(ui.content_rect().height() - 170.0)
        .min_scrolled_height(2000.0)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing = egui::vec2(28.0, 2.0);
            ui.spacing_mut().interact_size.y = 16.0;
            ui.columns_const(|[left, middle, right]| {
                show_command_group(left, MenuGroup::File);
                show_command_group(left, MenuGroup::Edit);
                show_command_group(left, MenuGroup::Lessons);
                show_command_group(middle, MenuGroup::Run);
                show_command_group(middle, MenuGroup::View);
                show_command_group(right, MenuGroup::Tools);
                show_shortcut_table(
                    right,
                    "Mouse and arrows",
                    GESTURES
                        .into_iter()
                        .map(|(description, shortcut)| (description.into(), shortcut.into())),
                );
            });
        });
    !is_closed
}

fn show_command_group(ui: &mut Ui, group: MenuGroup) {
    let rows: Vec<_> = Command::all()
        .filter(|command| command.group() == group)
        .map(|command| (command.spec().label, command.format_shortcut(ui)))
        .collect();
    show_shortcut_table(
        ui,
        group.name(),
        rows.into_iter().filter(|(_, shortcut)| !shortcut.is_empty()),
    );
}

fn show_shortcut_table(ui: &mut Ui, title: &str, rows: impl Iterator<Item = (String, String)>) {
    ui.add_space(10.0);
    widgets::heading(ui, title);
    for (description, shortcut) in rows {
        egui::Sides::new().spacing(6.0).shrink_left().truncate().show(
            ui,
            |ui| {
                ui.add(
                    Label::new(
                        RichText::new(description.trim_end_matches('…'))
                            .font(theme::make_regular_font(12.0)),
                    )
                    .truncate(),
                )
            },
            |ui| {
                ui.label(
                    RichText::new(shortcut)
                        .font(theme::make_regular_font(12.0))
                        .color(theme::get_colours(ui).weak_text),
                )
            },
        );
    }
}
