//! The overlay toggles and the level's notes, laid out around the map so as to maximise its scale.

use std::sync::Arc;

use egui::{Align, Align2, Color32, Galley, Rect, Stroke, StrokeKind, Ui, UiBuilder, vec2};
use strum::{EnumMessage, VariantArray};

use super::camera::to_point;
use crate::gui::command::Command;
use crate::gui::theme::ThemeColours;
use crate::gui::widgets::{self, ButtonStyle};
use crate::gui::{App, theme};
use crate::level::{Cell, Overlay};
use crate::scene::Viewport;

const TOGGLE_SIZE: egui::Vec2 = vec2(74.0, 24.0);
const SPACING: f32 = 5.0;
/// The height reserved for the banner.
const BANNER_HEIGHT: f32 = 40.0;
const MIN_BANNER_WIDTH: f32 = 480.0;

pub struct CanvasLayout {
    /// The space that remains for the map.
    pub map_rect: Rect,
    /// The banner's bounds, which do not overlap the toggles.
    pub banner_rect: Rect,
    toggles_rect: Rect,
    notes: Option<(Rect, Arc<Galley>)>,
}

impl CanvasLayout {
    pub fn new(app: &App, ui: &Ui, bounds: Rect, map_size: Cell) -> Self {
        let toggle_count = Overlay::VARIANTS.len() as f32;
        let notes = app.build_footnote(theme::get_colours(ui)).map(|(text, colour)| {
            let mut job = egui::text::LayoutJob::simple(
                text,
                theme::make_regular_font(12.5),
                colour,
                bounds.width() - 40.0,
            );
            job.halign = Align::Center;
            job.wrap.max_rows = 6;
            ui.painter().layout_job(job)
        });
        let notes = notes.map(|galley| {
            (
                Align2::CENTER_BOTTOM.align_size_within_rect(galley.size(), bounds.shrink(9.0)),
                galley,
            )
        });
        let notes_top = notes.as_ref().map_or(bounds.bottom(), |(rect, _)| rect.top());
        // A pinned run has its own line under the banner.
        let is_pinned = app.snapshot().is_some_and(|snapshot| {
            snapshot.comparisons.iter().any(|comparison| comparison.is_pinned)
        });
        let body = bounds
            .with_min_y(bounds.top() + if is_pinned { BANNER_HEIGHT * 1.8 } else { BANNER_HEIGHT })
            .with_max_y(notes_top + 12.0);

        let column = Rect::from_min_size(
            bounds.min + vec2(13.0, 13.0),
            vec2(TOGGLE_SIZE.x, toggle_count * (TOGGLE_SIZE.y + SPACING)),
        );
        let row_size = vec2(
            (toggle_count * (TOGGLE_SIZE.x + SPACING) - SPACING).min(bounds.width() - 16.0),
            TOGGLE_SIZE.y,
        );
        let row = Align2::CENTER_BOTTOM
            .align_size_within_rect(row_size, bounds.with_max_y(notes_top - 8.0));
        let beside_column = body.shrink2(vec2(column.right() - bounds.left(), 0.0));
        let candidates = [
            (column, beside_column),
            (column, beside_column.with_max_x(body.right())),
            (row, body.with_max_y(row.top() + 2.0)),
        ];
        // Candidates are compared as if the notes had one line, so that the toggles do not move
        // when the notes change.
        let compute_scale = |map_rect: Rect| {
            Viewport::compute_fit_scale(
                map_size,
                to_point(map_rect.size() + vec2(0.0, bounds.bottom() - notes_top - 25.0)),
            )
        };
        let best = candidates.into_iter().reduce(|best, next| {
            if compute_scale(next.1) > compute_scale(best.1) * 1.04 { next } else { best }
        });
        let (toggles_rect, map_rect) = best.unwrap_or((row, body));
        // An off-centre banner is better than one that wraps over the map.
        let banner_rect = match toggles_rect == column {
            true if beside_column.width() < MIN_BANNER_WIDTH => {
                bounds.with_min_x(beside_column.left())
            }
            true => bounds.with_min_x(beside_column.left()).with_max_x(beside_column.right()),
            false => bounds,
        };
        Self { map_rect, banner_rect, toggles_rect, notes }
    }
}

pub fn show(app: &mut App, ui: &mut Ui, layout: &CanvasLayout) {
    let colours = theme::get_colours(ui);
    if let Some((rect, galley)) = &layout.notes {
        // When zoomed in, the map extends under the notes, so they need a background.
        ui.painter().rect_filled(
            rect.expand2(vec2(8.0, 3.0)),
            8,
            theme::to_color32(colours.scene.background.with_opacity(0.85)),
        );
        ui.painter().galley(rect.center_top(), galley.clone(), colours.weak_text);
        ui.interact(*rect, ui.scope_id().with("notes"), egui::Sense::hover()).widget_info(|| {
            egui::WidgetInfo::labeled(egui::accesskit::Role::Label, true, galley.text())
        });
    }
    let is_row = layout.toggles_rect.width() > layout.toggles_rect.height();
    let direction = if is_row {
        egui::Layout::left_to_right(Align::Min)
    } else {
        egui::Layout::top_down(Align::Min)
    };
    let width = if is_row {
        (layout.toggles_rect.width() + SPACING) / Overlay::VARIANTS.len() as f32 - SPACING
    } else {
        TOGGLE_SIZE.x
    };
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(layout.toggles_rect).layout(direction));
    ui.spacing_mut().item_spacing = vec2(SPACING, SPACING);
    for &overlay in Overlay::VARIANTS {
        let command = Command::Overlay(overlay);
        let name = <&str>::from(overlay);
        let is_checked = app.is_checked(command);
        let toggle_rect = Rect::from_min_size(ui.cursor().min, vec2(width, TOGGLE_SIZE.y));
        ui.painter().rect_filled(toggle_rect, 12, theme::to_color32(colours.scene.background));
        let (response, colour) = widgets::blank_button(
            ui,
            toggle_rect.size(),
            name,
            if is_checked { ButtonStyle::Selected } else { ButtonStyle::Flat },
            12.0,
        );
        ui.painter().rect_stroke(
            toggle_rect,
            12,
            Stroke::new(1.0, colours.border),
            StrokeKind::Inside,
        );
        let colour = if is_checked { colour } else { colours.weak_text };
        ui.painter().text(
            toggle_rect.center(),
            Align2::CENTER_CENTER,
            name,
            theme::make_regular_font(12.0),
            colour,
        );
        if response.on_hover_text(overlay.get_documentation().unwrap_or_default()).clicked() {
            app.run_command(command);
        }
    }
}

impl App {
    /// Returns the formulas if the Theory overlay is enabled, and otherwise the level's notes.
    fn build_footnote(&self, colours: &ThemeColours) -> Option<(String, Color32)> {
        if self.overlays.contains(&Overlay::Theory) && self.snapshot().is_some() {
            let formulas = self.playback.analysis().format_lines().take(2);
            let best_play = self.describe_perfect_play();
            let legend = best_play.as_ref().and_then(|_| self.describe_heat_map());
            let lines: Vec<String> = formulas.chain(best_play).chain(legend).collect();
            return Some(if lines.is_empty() {
                (
                    "No formula fits this level. Study › Perfect play may solve it.".into(),
                    colours.weak_text,
                )
            } else {
                (lines.join("\n"), theme::to_color32(colours.scene.theory))
            });
        }
        let notes = self.level().notes.trim();
        (!notes.is_empty() && self.lesson.is_none()).then(|| (notes.into(), colours.weak_text))
    }
}
