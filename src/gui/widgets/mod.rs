//! Widgets shared by the panels. Each has an accessible name and shows keyboard focus.

mod inputs;
mod legend;
mod pickers;
mod table;
mod typography;

use std::sync::Arc;

use egui::accesskit::Role;
use egui::{
    Align, Align2, Button, Color32, FontId, Frame, Galley, Label, Layout, Margin, Response,
    RichText, ScrollArea, Sense, Stroke, StrokeKind, Ui, UiBuilder, Vec2, WidgetInfo, vec2,
};
use lucide_icons::Icon;

use super::theme::{self, CORNER_RADIUS, PANEL_PADDING, ROW_HEIGHT, get_colours};
pub use inputs::*;
pub use legend::*;
pub use pickers::*;
pub use table::*;
pub use typography::{make_coordinates_non_breaking, quote_code_spans};

/// A small heading in capitals.
pub fn heading(ui: &mut Ui, text: &str) -> Response {
    let text = RichText::new(text.to_uppercase())
        .font(theme::make_bold_font(11.0))
        .color(get_colours(ui).weak_text);
    ui.add(Label::new(text).truncate())
}

/// Help text in the secondary text colour.
pub fn note(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(
        Label::new(
            RichText::new(text)
                .font(theme::make_regular_font(12.0))
                .color(get_colours(ui).weak_text),
        )
        .wrap(),
    )
}

/// An error or warning message.
pub fn message_label(ui: &mut Ui, colour: Color32, text: &str) {
    ui.colored_label(colour, quote_code_spans(text));
}

pub fn icon(icon: Icon, size: f32) -> RichText {
    RichText::new(char::from(icon)).font(theme::make_icon_font(size))
}

pub fn paint_icon(ui: &Ui, icon: Icon, centre: egui::Pos2, size: f32, colour: Color32) {
    ui.painter().text(
        centre,
        Align2::CENTER_CENTER,
        char::from(icon),
        theme::make_icon_font(size),
        colour,
    );
}

/// Lays out `text` on one line, truncated to `width`.
pub fn layout_truncated_line(
    ui: &Ui,
    text: &str,
    font: FontId,
    colour: Color32,
    width: f32,
) -> Arc<Galley> {
    let mut job = egui::text::LayoutJob::simple_singleline(text.into(), font, colour);
    job.wrap = egui::text::TextWrapping::truncate_at_width(width.max(8.0));
    ui.painter().layout_job(job)
}

/// A section of a panel, with the standard margins.
pub fn section<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = Frame::new().inner_margin(Margin::symmetric(PANEL_PADDING, 11));
    frame
        .show(ui, |ui| {
            ui.set_width(ui.available_width());
            contents(ui)
        })
        .inner
}

pub fn card<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = Frame::new().fill(get_colours(ui).surface).corner_radius(8).inner_margin(11);
    frame
        .show(ui, |ui| {
            ui.set_width(ui.available_width());
            contents(ui)
        })
        .inner
}

/// A horizontal line across the full width of a panel.
pub fn separator(ui: &mut Ui) {
    ui.painter().hline(
        ui.max_rect().x_range(),
        ui.cursor().top(),
        Stroke::new(1.0, get_colours(ui).border),
    );
}

/// The visual style of a [`blank_button`].
#[derive(Clone, Copy, PartialEq)]
pub enum ButtonStyle {
    Normal,
    /// No fill until it is hovered.
    Flat,
    /// The selected button in a group of flat buttons.
    Selected,
    Outlined,
    Filled,
}

impl ButtonStyle {
    pub fn if_selected(self, is_selected: bool) -> Self {
        if is_selected { self } else { Self::Normal }
    }
}

/// A blank button for the caller to paint on. Returns its response and foreground colour.
pub fn blank_button(
    ui: &mut Ui,
    size: Vec2,
    name: &str,
    style: ButtonStyle,
    rounding: f32,
) -> (Response, Color32) {
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    let is_selected =
        matches!(style, ButtonStyle::Selected | ButtonStyle::Outlined | ButtonStyle::Filled);
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), is_selected, name));
    let colours = get_colours(ui);
    let fill = match (style, response.hovered()) {
        (ButtonStyle::Filled, hovered) => {
            colours.accent.lerp_to_gamma(Color32::WHITE, if hovered { 0.12 } else { 0.0 })
        }
        (_, true) => colours.hovered,
        (ButtonStyle::Flat, false) => Color32::TRANSPARENT,
        (ButtonStyle::Selected, false) if !ui.visuals().dark_mode => colours.panel,
        _ => colours.surface,
    };
    let border = match style {
        _ if response.has_focus() => Stroke::new(2.0, colours.text),
        ButtonStyle::Outlined => Stroke::new(1.5, colours.accent),
        _ => Stroke::NONE,
    };
    ui.painter().rect(rect, rounding, fill, border, StrokeKind::Inside);
    (response, if style == ButtonStyle::Filled { colours.on_accent } else { colours.text })
}

pub fn icon_button(
    ui: &mut Ui,
    icon: Icon,
    name: &str,
    size: Vec2,
    style: ButtonStyle,
) -> Response {
    let (response, colour) = blank_button(ui, size, name, style, f32::from(CORNER_RADIUS) + 1.0);
    paint_icon(
        ui,
        icon,
        response.rect.center(),
        (size.min_elem() * 0.52).max(14.0).round(),
        colour,
    );
    response
}

/// A small icon button with a tooltip.
pub fn small_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    icon_button(ui, icon, name, Vec2::splat(24.0), ButtonStyle::Flat).on_hover_text(name)
}

/// The default button of a dialog or page.
pub fn primary_button(ui: &mut Ui, text: &str) -> Response {
    let colours = get_colours(ui);
    ui.add(
        Button::new(RichText::new(text).font(theme::make_bold_font(13.0)).color(colours.on_accent))
            .fill(colours.accent),
    )
}

pub fn link(ui: &mut Ui, text: &str) -> Response {
    ui.link(RichText::new(text).font(theme::make_regular_font(12.0)))
}

/// A clickable list row, with `text` on the left and `secondary_text` on the right.
pub fn list_row(ui: &mut Ui, text: &str, secondary_text: &str, is_current: bool) -> Response {
    let style = if is_current { ButtonStyle::Outlined } else { ButtonStyle::Flat };
    let (response, colour) =
        blank_button(ui, vec2(ui.available_width(), ROW_HEIGHT), text, style, CORNER_RADIUS.into());
    let rect = response.rect.shrink2(vec2(8.0, 0.0));
    let secondary_text = layout_truncated_line(
        ui,
        secondary_text,
        theme::make_regular_font(12.0),
        get_colours(ui).weak_text,
        rect.width() * 0.6,
    );
    let text = layout_truncated_line(
        ui,
        text,
        theme::make_regular_font(13.0),
        colour,
        rect.width() - secondary_text.size().x - 10.0,
    );
    for (galley, align) in [(text, Align2::LEFT_CENTER), (secondary_text, Align2::RIGHT_CENTER)] {
        ui.painter().galley(align.align_size_within_rect(galley.size(), rect).min, galley, colour);
    }
    response
}

pub fn compute_label_width(ui: &Ui) -> f32 {
    (ui.available_width() * 0.29).round().min(88.0)
}

/// A label at the left, and a control in the rest of the row.
pub fn labelled_row<R>(ui: &mut Ui, label: &str, control: impl FnOnce(&mut Ui) -> R) -> R {
    ui.horizontal(|ui| {
        let width = compute_label_width(ui);
        ui.allocate_ui_with_layout(
            vec2(width, ROW_HEIGHT),
            Layout::left_to_right(Align::Center),
            |ui| {
                ui.set_min_width(width);
                ui.add(
                    Label::new(RichText::new(label).color(get_colours(ui).weak_text)).truncate(),
                );
            },
        );
        control(ui)
    })
    .inner
}

/// A form section that is initially collapsed.
pub fn collapsing_section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let id = egui::Id::unique(("fold", title));
    let (response, _) =
        blank_button(ui, vec2(ui.available_width(), 21.0), title, ButtonStyle::Flat, 4.0);
    let is_open = ui.data(|data| data.get_temp(id)).unwrap_or(false) != response.clicked();
    ui.data_mut(|data| data.insert_temp(id, is_open));
    let left = response.rect.left_center();
    let colour = if is_open { get_colours(ui).text } else { get_colours(ui).weak_text };
    paint_icon(
        ui,
        if is_open { Icon::ChevronDown } else { Icon::ChevronRight },
        left + vec2(6.0, 0.0),
        15.0,
        colour,
    );
    ui.painter().text(
        left + vec2(18.0, 0.0),
        Align2::LEFT_CENTER,
        title,
        theme::make_regular_font(13.0),
        colour,
    );
    if is_open {
        contents(ui);
    }
    if response.clicked() && is_open {
        // Scroll as much of the section into view as fits, starting at its title.
        let bottom =
            ui.cursor().top().min(response.rect.top() + ui.clip_rect().height() - ROW_HEIGHT);
        ui.scroll_to_rect(response.rect.with_max_y(bottom), None);
    }
}

/// A scrollable section that fills the rest of a panel. While content is hidden below, a button
/// scrolls down to it.
pub fn scrollable_section(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    let id = ui.scope_id().with(name);
    let mut scroll_area = ScrollArea::vertical().id_salt(name);
    if let Some(offset) = ui.data_mut(|data| data.remove_temp(id)) {
        scroll_area = scroll_area.vertical_scroll_offset(offset);
    }
    let output = scroll_area.auto_shrink(false).show(ui, |ui| section(ui, contents));
    let visible_rect = output.inner_rect;
    let offset = output.state.clamped_offset().y;
    let hidden_height = output.content_size.y - visible_rect.height() - offset;
    if hidden_height < f32::from(PANEL_PADDING) {
        return;
    }
    let rect =
        Align2::CENTER_BOTTOM.align_size_within_rect(vec2(44.0, 17.0), visible_rect.shrink(2.0));
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect).id_salt(name));
    let button =
        icon_button(ui, Icon::ChevronDown, "More below", rect.size(), ButtonStyle::Outlined);
    if button.on_hover_text("More below").clicked() {
        ui.data_mut(|data| {
            data.insert_temp(id, offset + hidden_height.min(visible_rect.height() - ROW_HEIGHT))
        });
    }
}

/// Lays out from the right-hand end of the row.
pub fn align_right<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), contents).inner
}
