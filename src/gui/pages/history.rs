//! The undo history. Clicking an entry undoes or redoes up to it.

use egui::{ScrollArea, Ui};

use crate::gui::{App, theme, widgets};

pub fn show(app: &mut App, ui: &mut Ui) {
    let position = app.document.history_index();
    let entry_count = app.document.history_labels().len();
    let mut clicked_index = None;
    ui.spacing_mut().item_spacing.y = 1.0;
    ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show_rows(
        ui,
        theme::ROW_HEIGHT,
        entry_count,
        |ui, rows| {
            for (index, label) in
                app.document.history_labels().enumerate().skip(rows.start).take(rows.len())
            {
                if widgets::list_row(
                    ui,
                    label,
                    if index > position { "undone" } else { "" },
                    index == position,
                )
                .clicked()
                {
                    clicked_index = Some(index);
                }
            }
        },
    );
    if let Some(index) = clicked_index {
        app.document.seek_history(index);
    }
}
