//! The editor for an actor's script.

use egui::text::LayoutJob;
use egui::{Align2, FontId, Label, RichText, TextBuffer, TextEdit, TextFormat, Ui, pos2};

use crate::editor::assign_behaviour;
use crate::gui::panels::explanation;
use crate::gui::theme::{self, ThemeColours};
use crate::gui::{App, widgets};
use crate::level::Behaviour;
use crate::script::{self, REFERENCE, TEMPLATES, TokenKind};

const GUTTER_WIDTH: i8 = 30;

pub fn show(app: &mut App, ui: &mut Ui) {
    let index = if app.is_presenting {
        app.find_analysed_actor()
    } else {
        super::show_actor_row(app, ui, "Script of")
    };
    let Some(index) = index else { return };
    let set_script = |app: &mut App, source: String| {
        app.document.update_transaction("Edit the script", |level, _| {
            assign_behaviour(level, index, &Behaviour::Script(source), |actor| &mut actor.behaviour)
        });
    };
    let template = ui.horizontal_wrapped(|ui| {
        ui.weak("Start from");
        TEMPLATES.iter().filter(|(name, _)| ui.button(*name).clicked()).last()
    });
    if let Some((_, source)) = template.inner {
        app.document.commit();
        set_script(app, (*source).into());
    }
    let Some(mut source) = app.level().actors[index].behaviour.script().map(String::from) else {
        widgets::note(
            ui,
            "A script is a behaviour that you write yourself. Pick one to start from, then change it and watch the path follow.",
        );
        return;
    };

    let runtime_error = app
        .snapshot()
        .and_then(|snapshot| snapshot.frames.summary.as_ref()?.error.clone())
        .filter(|runtime_error| runtime_error.actor.index() == index);
    let diagnostic = match (script::check_source(&source), runtime_error) {
        (Err(error), _) => {
            Some((Some(error.line), format!("Line {}: {}", error.line, error.message)))
        }
        (_, Some(runtime_error)) => Some((
            runtime_error.line,
            format!("At tick {}: {}", runtime_error.tick, runtime_error.message),
        )),
        _ => None,
    };
    let error_line = diagnostic.as_ref().and_then(|(line, _)| *line);
    let response = ui.push_id(index, |ui| show_editor(ui, &mut source, error_line)).inner;
    if template.inner.is_some() {
        response.request_focus();
    }
    if response.changed() {
        set_script(app, source);
    }
    match diagnostic {
        Some((_, message)) => widgets::message_label(ui, theme::get_colours(ui).error, &message),
        None => _ = widgets::note(ui, "The last line is the direction to go in, as [x, y]."),
    }
    widgets::collapsing_section(ui, "Reference", |ui| {
        for (code, description) in REFERENCE {
            ui.add(
                Label::new(RichText::new(*code).monospace().color(theme::get_colours(ui).accent))
                    .wrap(),
            );
            ui.add_space(-5.0);
            widgets::note(ui, *description);
        }
    });
    if app.document.selection().single_actor().is_none() {
        app.document.set_selection(crate::editor::Selection::from_actors([index]));
    }
    explanation::show(app, ui);
}

fn show_editor(ui: &mut Ui, source: &mut String, error_line: Option<usize>) -> egui::Response {
    let colours = theme::get_colours(ui);
    let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
        ui.painter().layout_job(build_highlighted_layout(text.as_str(), width, colours))
    };
    let margin = egui::Margin { left: GUTTER_WIDTH, right: 6, top: 6, bottom: 6 };
    let edit = TextEdit::multiline(source)
        .id_salt("script")
        .code_editor()
        .desired_rows(10)
        .desired_width(f32::INFINITY)
        .margin(margin);
    let output = edit.layouter(&mut layouter).show(ui);

    let editor_rect = output.response.response.rect;
    let mut line_number = 1;
    let mut is_line_start = true;
    for row in &output.galley.rows {
        let y_range = row.rect().translate(output.galley_pos.to_vec2()).y_range();
        let is_error_line = error_line == Some(line_number);
        if is_error_line {
            ui.painter().rect_filled(
                egui::Rect::from_x_y_ranges(editor_rect.x_range(), y_range),
                0,
                colours.error.gamma_multiply(0.18),
            );
        }
        if is_line_start {
            let position =
                pos2(editor_rect.left() + f32::from(GUTTER_WIDTH) - 9.0, y_range.center());
            let colour = if is_error_line { colours.error } else { colours.weak_text };
            ui.painter().text(
                position,
                Align2::RIGHT_CENTER,
                line_number,
                FontId::monospace(10.5),
                colour,
            );
        }
        is_line_start = row.ends_with_newline;
        line_number += usize::from(is_line_start);
    }
    output.response.response.accessible_name("Script")
}

fn build_highlighted_layout(source: &str, width: f32, colours: &ThemeColours) -> LayoutJob {
    let mut job = LayoutJob::default();
    job.wrap.max_width = width;
    for (range, kind) in script::tokenise(source) {
        let colour = match kind {
            TokenKind::Comment => colours.weak_text,
            TokenKind::Keyword => theme::to_color32(colours.scene.comparison_colour(0)),
            TokenKind::Builtin => colours.accent,
            TokenKind::Number => colours.warning,
            TokenKind::StringLiteral => colours.success,
            TokenKind::Whitespace | TokenKind::Identifier | TokenKind::Symbol => colours.text,
        };
        job.append(&source[range], 0.0, TextFormat::simple(FontId::monospace(12.5), colour));
    }
    job
}
