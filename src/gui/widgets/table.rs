//! A small table of text.

use egui::{Label, RichText, Ui};
use egui_extras::{Column, TableBuilder};

use crate::gui::theme;

/// The first column takes the remaining width.
pub fn table(
    ui: &mut Ui,
    name: &str,
    headings: &[&str],
    row_count: usize,
    get_row_cells: impl Fn(usize) -> Vec<String>,
) {
    let faint = theme::get_colours(ui).weak_text;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(4.0, 0.0);
        let table = TableBuilder::new(ui)
            .id_salt(name)
            .striped(true)
            .min_scrolled_height(0.0)
            .max_scroll_height(176.0);
        let table = table.cell_layout(egui::Layout::left_to_right(egui::Align::Center));
        let table = table
            .column(Column::remainder().clip(true))
            .columns(Column::exact(62.0).clip(true), headings.len() - 1);
        let table = table.header(20.0, |mut row| {
            headings.iter().for_each(|text| {
                _ = row.col(|ui| {
                    _ = ui.label(
                        RichText::new(*text).font(theme::make_regular_font(11.5)).color(faint),
                    )
                })
            });
        });
        table.body(|body| {
            body.rows(22.0, row_count, |mut row| {
                get_row_cells(row.index())
                    .into_iter()
                    .for_each(|text| _ = row.col(|ui| _ = ui.add(Label::new(text).truncate())));
            });
        });
    });
}
