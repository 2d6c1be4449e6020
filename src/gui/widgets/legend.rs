//! Heat map legends.

use egui::{Align2, Mesh, Rect, Sense, Ui, vec2};

use crate::gui::theme;
use crate::scene::RgbaColour;

/// The colour gradient from earliest to latest, with a label at each end.
pub fn colour_scale(ui: &mut Ui, min_label: &str, max_label: &str) {
    const STEP_COUNT: u8 = 48;
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 28.0), Sense::hover());
    let mut mesh = Mesh::default();
    let width = rect.width() / f32::from(STEP_COUNT);
    for step in 0..STEP_COUNT {
        let segment_rect =
            Rect::from_min_size(rect.min + vec2(f32::from(step) * width, 0.0), vec2(width, 10.0));
        mesh.add_colored_rect(
            segment_rect,
            theme::to_color32(RgbaColour::from_gradient(
                f64::from(step) / f64::from(STEP_COUNT - 1),
            )),
        );
    }
    ui.painter().add(mesh);
    for (text, alignment) in [(min_label, Align2::LEFT_BOTTOM), (max_label, Align2::RIGHT_BOTTOM)] {
        ui.painter().text(
            alignment.pos_in_rect(&rect),
            alignment,
            text,
            theme::make_regular_font(11.5),
            theme::get_colours(ui).weak_text,
        );
    }
}

/// Swatches for the colours that are not on the scale, each with its label.
pub fn colour_key(ui: &mut Ui, entries: &[(RgbaColour, &str)]) {
    ui.horizontal_wrapped(|ui| {
        for &(colour, text) in entries {
            let (swatch, _) = ui.allocate_exact_size(vec2(12.0, 12.0), Sense::hover());
            ui.painter().rect(
                swatch,
                3,
                theme::to_color32(colour),
                (1.0, theme::get_colours(ui).weak_text),
                egui::StrokeKind::Inside,
            );
            ui.label(egui::RichText::new(text).small().weak());
            ui.add_space(4.0);
        }
    });
}
