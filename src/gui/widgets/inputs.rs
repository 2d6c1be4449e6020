//! Input widgets. Most return whether the user changed the value.

use std::ops::RangeInclusive;

use egui::{
    Align2, Color32, ComboBox, DragValue, Key, Margin, Rect, Response, Sense, Stroke, StrokeKind,
    TextEdit, Ui, WidgetInfo, pos2, vec2,
};
use lucide_icons::Icon;

use super::{ButtonStyle, blank_button, paint_icon};
use crate::gui::theme::{self, CORNER_RADIUS, ROW_HEIGHT, get_colours};
use crate::i18n::numbers;
use crate::level::Point;

/// A row of mutually exclusive buttons, one per entry of `choices`.
pub fn segmented_control<T: PartialEq + Copy>(
    ui: &mut Ui,
    value: &mut T,
    choices: &[(T, &str)],
) -> bool {
    let rect = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), ROW_HEIGHT));
    ui.painter().rect(
        rect,
        CORNER_RADIUS,
        get_colours(ui).surface,
        Stroke::new(1.0, get_colours(ui).border),
        StrokeKind::Inside,
    );
    let padded_length = |text: &str| text.chars().count() as f32 + 4.0;
    let char_width =
        rect.width() / choices.iter().map(|(_, text)| padded_length(text)).sum::<f32>();
    let mut changed = false;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for &(choice, text) in choices {
            let style = if *value == choice { ButtonStyle::Filled } else { ButtonStyle::Flat };
            let (response, colour) = blank_button(
                ui,
                vec2((padded_length(text) * char_width).floor(), ROW_HEIGHT),
                text,
                style,
                CORNER_RADIUS.into(),
            );
            ui.painter().text(
                response.rect.center(),
                Align2::CENTER_CENTER,
                text,
                theme::make_regular_font(12.5),
                colour,
            );
            if response.clicked() {
                *value = choice;
                changed = true;
            }
        }
    });
    changed
}

/// A checkbox. Its border has more contrast than a button's, because the box contains no text.
pub fn checkbox(ui: &mut Ui, is_checked: &mut bool, label: &str) -> Response {
    let border_colour = get_colours(ui).weak_text;
    let output = ui.scope(|ui| {
        let widgets = &mut ui.visuals_mut().widgets;
        for state in [&mut widgets.inactive, &mut widgets.hovered] {
            state.bg_stroke.color = border_colour;
        }
        ui.checkbox(is_checked, label)
    });
    output.inner
}

/// A slider from 0 to 1. Arrow keys change `fraction` by `step`.
pub fn slider(ui: &mut Ui, name: &str, fraction: &mut f64, width: f32, step: f64) -> Response {
    let (rect, mut response) =
        ui.allocate_exact_size(vec2(width, ROW_HEIGHT), Sense::click_and_drag());
    let track = rect.shrink2(vec2(7.0, 0.0));
    let colours = get_colours(ui);
    let previous_fraction = *fraction;
    if let Some(pointer) = response.interact_pointer_pos() {
        *fraction = f64::from((pointer.x - track.left()) / track.width()).clamp(0.0, 1.0);
    } else if response.has_focus() {
        let filter = egui::EventFilter { horizontal_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        let presses = ui.input(|input| {
            input.num_presses(Key::ArrowRight) as f64 - input.num_presses(Key::ArrowLeft) as f64
        });
        *fraction = (*fraction + presses * step).clamp(0.0, 1.0);
    }
    if *fraction != previous_fraction {
        response.mark_changed();
    }
    response.widget_info(|| WidgetInfo::slider(ui.is_enabled(), *fraction, name));

    let thumb_centre = pos2(track.left() + track.width() * *fraction as f32, rect.center().y);
    let track_background = Rect::from_center_size(rect.center(), vec2(rect.width(), 4.0));
    ui.painter().rect_filled(track_background, 2, colours.hovered);
    ui.painter().rect_filled(track_background.with_max_x(thumb_centre.x), 2, colours.accent);
    let border = if response.has_focus() {
        Stroke::new(2.5, colours.accent)
    } else {
        Stroke::new(1.0, colours.weak_text)
    };
    ui.painter().circle(thumb_centre, 7.0, Color32::from_rgb(236, 240, 246), border);
    response
}

/// A slider that snaps to `preset_values`.
pub fn stepped_slider(
    ui: &mut Ui,
    name: &str,
    value: &mut f64,
    preset_values: &[f64],
    width: f32,
) -> bool {
    let last_index = (preset_values.len() - 1) as f64;
    let mut fraction = preset_values
        .partition_point(|preset_value| preset_value < value)
        .min(preset_values.len() - 1) as f64
        / last_index;
    let changed = slider(ui, name, &mut fraction, width, 1.0 / last_index).changed();
    let selected = preset_values[(fraction * last_index).round() as usize];
    changed && std::mem::replace(value, selected) != selected
}

/// A number that can be dragged or typed, displayed through `formatter`: "every 5 ticks".
pub fn number_input<T: egui::emath::Numeric>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    range: RangeInclusive<T>,
    width: f32,
    formatter: impl Fn(f64) -> String,
) -> bool {
    let speed = if T::INTEGRAL { 0.15 } else { (value.to_f64().abs() * 0.01).clamp(0.01, 1.0) };
    // Losing focus without an edit must not clamp a value that the file allows and `range` does
    // not.
    let unedited_text = value.to_f64().to_string();
    let parse = |text: &str| parse_first_number(text).filter(|_| text != unedited_text);
    let input = DragValue::new(value)
        .range(range)
        .clamp_existing_to_range(false)
        .speed(speed)
        .update_while_editing(false);
    let response = ui.add_sized(vec2(width, ROW_HEIGHT), |ui: &mut Ui| {
        let is_typing = ui.memory(|memory| memory.has_focus(ui.next_auto_id()));
        let format = |value: f64, _| if is_typing { value.to_string() } else { formatter(value) };
        ui.add(input.custom_formatter(format).custom_parser(parse))
    });
    response.accessible_name(name).changed()
}

/// Parses the first finite number in `text`. Accepts "1,5 cells" as well as "1.5".
fn parse_first_number(text: &str) -> Option<f64> {
    let text = text.replace(',', ".").replace('−', "-");
    let tokens = text.split(|c: char| !c.is_ascii_digit() && !".-e".contains(c));
    tokens.filter_map(|token| token.parse::<f64>().ok()).find(|number| number.is_finite())
}

/// A slider over `preset_values`, and a number input for any other value in `range`.
pub fn slider_with_input<T: egui::emath::Numeric>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    range: RangeInclusive<T>,
    preset_values: &[f64],
    formatter: impl Fn(f64) -> String,
) -> bool {
    const INPUT_WIDTH: f32 = 118.0;
    let mut slider_value = value.to_f64();
    let width = (ui.available_width() - INPUT_WIDTH - ui.spacing().item_spacing.x).max(30.0);
    let has_slider_changed =
        stepped_slider(ui, &format!("{name} slider"), &mut slider_value, preset_values, width);
    if has_slider_changed {
        *value = T::from_f64(slider_value);
    }
    ui.spacing_mut().button_padding.x = 2.0;
    number_input(ui, name, value, range, INPUT_WIDTH, formatter) || has_slider_changed
}

/// The x and y inputs of `point`, side by side.
pub fn point_input(ui: &mut Ui, name: &str, point: &mut Point, max_point: Point) -> bool {
    let width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0;
    let mut changed = false;
    for (axis, axis_name) in ["x", "y"].into_iter().enumerate() {
        let formatter = |value| format!("{axis_name} {}", numbers::format_number(value));
        changed |= number_input(
            ui,
            &format!("{name} {axis_name}"),
            &mut point[axis],
            0.0..=max_point[axis],
            width,
            formatter,
        );
    }
    changed
}

/// A drop-down list that fills the row.
pub fn drop_down<R>(
    ui: &mut Ui,
    name: &str,
    selected_text: &str,
    contents: impl FnOnce(&mut Ui) -> R,
) -> Option<R> {
    let chevron = |ui: &Ui, rect: Rect, _: &egui::style::WidgetVisuals, _| {
        paint_icon(ui, Icon::ChevronDown, rect.center(), 15.0, get_colours(ui).weak_text);
    };
    let combo = ComboBox::from_id_salt(name)
        .width(ui.available_width())
        .selected_text(selected_text)
        .truncate()
        .icon(chevron);
    let output = combo.show_ui(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        contents(ui)
    });
    output.response.accessible_name(name);
    output.inner
}

/// A drop-down list that sets `value` to one of `choices`.
pub fn combo_box<T: PartialEq + Clone>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    choices: impl IntoIterator<Item = T>,
    formatter: impl Fn(&T) -> String,
) -> bool {
    let selected = drop_down(ui, name, &formatter(value), |ui| {
        choices
            .into_iter()
            .filter(|choice| ui.selectable_label(choice == value, formatter(choice)).clicked())
            .last()
    });
    selected.flatten().map(|selected| *value = selected).is_some()
}

pub fn text_input<'a>(text: &'a mut String, hint: &'a str) -> TextEdit<'a> {
    TextEdit::singleline(text)
        .hint_text(hint)
        .margin(Margin::symmetric(8, 0))
        .min_size(vec2(0.0, ROW_HEIGHT))
        .align(Align2::LEFT_CENTER)
        .desired_width(f32::INFINITY)
}

/// A text input that returns its edited text only when it loses focus, unless Esc was pressed.
pub fn deferred_text_input(ui: &mut Ui, name: &str, current: &str, hint: &str) -> Option<String> {
    let id = ui.scope_id().with(name);
    let mut text = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| current.into());
    let response = ui.add(text_input(&mut text, hint).id(id)).accessible_name(name);
    // `Response::has_focus` is also false while another program's window is in front.
    if ui.memory(|memory| memory.has_focus(id)) {
        ui.data_mut(|data| data.insert_temp(id, text));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    let is_committed = response.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape));
    Some(text.trim().to_owned()).filter(|text| is_committed && text != current)
}

pub fn multiline_text_input(ui: &mut Ui, name: &str, text: &mut String, hint: &str) -> Response {
    let input =
        TextEdit::multiline(text).hint_text(hint).desired_rows(3).margin(Margin::symmetric(8, 5));
    ui.add(input.id_salt(name).desired_width(f32::INFINITY)).accessible_name(name)
}
