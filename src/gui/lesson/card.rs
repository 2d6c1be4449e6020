//! The lesson card: the step's text, its question or challenge, and the navigation buttons.

use egui::{Label, RichText, ScrollArea, Ui, vec2};
use lucide_icons::Icon;

use crate::editor::{LessonMode, Selection, assign_behaviour};
use crate::gui::command::{AnalysisAction, Command};
use crate::gui::widgets::{self, ButtonStyle};
use crate::gui::{App, theme};
use crate::i18n::numbers::{self, format_count};
use crate::lesson::{ChallengeStatus, ExpectedAnswer, PupilResponse};
use crate::level::{AllowedEdit, Behaviour, Challenge, LessonStep};

/// Shows the card above the canvas. A minimum height keeps the map from moving between most steps.
pub fn show_card(app: &mut App, ui: &mut Ui) {
    show_navigation(app, ui);
    let max_height = ui.content_rect().height() * 0.27;
    ScrollArea::vertical()
        .auto_shrink([false, true])
        .max_height(max_height)
        .min_scrolled_height(max_height)
        .show(ui, |ui| {
            ui.set_min_height(92.0);
            show_body(app, ui);
        });
}

/// Shows the Back button, the step number and the Next button.
pub fn show_navigation(app: &mut App, ui: &mut Ui) {
    let (Some(lesson), Some(step)) = (&app.lesson, app.current_step()) else { return };
    let index = lesson.index;
    let step_count = app.level().lesson.len();
    let next_label = match () {
        _ if step.ask.is_some() && !lesson.is_revealed => Some("Reveal"),
        _ if app.is_solution_next() => Some("Solution"),
        _ => (index + 1 < step_count).then_some("Next"),
    };
    ui.horizontal(|ui| {
        widgets::heading(ui, &format!("Step {} of {step_count}", index + 1));
        if !app.is_presenting {
            show_answered_steps(app, ui);
        }
        widgets::align_right(ui, |ui| {
            if !app.is_presenting
                && widgets::small_button(ui, Icon::X, "Close the lesson").clicked()
            {
                app.close_lesson();
            }
            if let Some(next_label) = next_label {
                if widgets::primary_button(ui, next_label).on_hover_text("Page Down").clicked() {
                    app.advance_lesson(true);
                }
            } else if widgets::primary_button(ui, "More lessons").clicked() {
                app.run_command(Command::Analysis(AnalysisAction::Gallery));
            }
            if ui
                .add_enabled(index > 0, egui::Button::new("Back"))
                .on_hover_text("Page Up")
                .clicked()
            {
                app.advance_lesson(false);
            }
            // On a narrow card, the close button alone does this.
            if !app.is_presenting && ui.available_width() > 100.0 {
                let link = widgets::link(ui, "Edit the level");
                let tooltip = "Closes the lesson. Until then, only its challenges change anything.";
                if link.on_hover_text(tooltip).clicked() {
                    app.close_lesson();
                }
            }
        });
    });
}

/// Shows links to the steps that have a saved answer, so that answers in a reopened file are easy
/// to find.
fn show_answered_steps(app: &mut App, ui: &mut Ui) {
    const MAX_LINKS: usize = 8;
    let step_count = app.level().lesson.len();
    let steps = app.document.work().answers.keys().filter(|step| step.index() < step_count);
    let steps: Vec<_> = steps.take(MAX_LINKS).copied().collect();
    if !steps.is_empty() {
        widgets::note(ui, "Your answers:");
    }
    for step in steps {
        let link = widgets::link(ui, &step.to_string());
        if link.accessible_name(format!("Answer to step {step}")).clicked() {
            app.go_to_step(step.index());
        }
    }
}

pub fn show_body(app: &mut App, ui: &mut Ui) {
    let Some(step) = app.current_step().cloned() else { return };
    let font_size = if app.is_presenting { 16.0 } else { 14.5 };
    ui.add(
        Label::new(
            RichText::new(widgets::make_coordinates_non_breaking(&step.say))
                .font(theme::make_regular_font(font_size)),
        )
        .wrap(),
    );
    if step.ask.is_some() {
        show_question(app, ui, &step, font_size);
    }
    if let Some(challenge) = &step.challenge {
        show_prompt(ui, &challenge.to_string(), font_size);
        show_attempt(app, ui, challenge);
    }
}

fn show_prompt(ui: &mut Ui, text: &str, font_size: f32) {
    ui.add(
        Label::new(
            RichText::new(text)
                .font(theme::make_bold_font(font_size))
                .color(theme::get_colours(ui).accent),
        )
        .wrap(),
    );
}

fn show_result(ui: &mut Ui, icon: Icon, colour: egui::Color32, text: &str) {
    ui.horizontal_top(|ui| {
        ui.label(widgets::icon(icon, 17.0).color(colour));
        ui.add(
            Label::new(
                RichText::new(widgets::make_coordinates_non_breaking(&widgets::quote_code_spans(
                    text,
                )))
                .font(theme::make_regular_font(14.0)),
            )
            .wrap(),
        );
    });
}

fn show_question(app: &mut App, ui: &mut Ui, step: &LessonStep, font_size: f32) {
    let colours = theme::get_colours(ui);
    let is_playing = app.playback.is_playing();
    let (Some(lesson), Some(question)) = (&mut app.lesson, &step.ask) else { return };
    show_prompt(ui, &question.to_string(), font_size);
    let answer_key = match &lesson.answer_key {
        Some((_, Ok(answer_key))) => answer_key,
        Some((_, Err(error))) => {
            return show_result(ui, Icon::TriangleAlert, colours.warning, error);
        }
        None => return,
    };
    if lesson.is_revealed {
        // The answer text is displayed only after playback has stopped.
        if !is_playing {
            let grade = lesson.response.map(|response| answer_key.grade_response(response));
            let (icon, colour) = match &grade {
                Some(grade) if grade.is_correct => (Icon::CircleCheck, colours.success),
                Some(_) => (Icon::CircleX, colours.warning),
                None => (Icon::Lightbulb, colours.accent),
            };
            let feedback = grade.map(|grade| format!("{}\n", grade.message)).unwrap_or_default();
            show_result(ui, icon, colour, &format!("{feedback}{}", answer_key.message));
        }
        return;
    }
    match &answer_key.expected {
        ExpectedAnswer::Cell(_) => {
            widgets::note(
                ui,
                match lesson.response {
                    Some(PupilResponse::Cell(cell)) => format!(
                        "Your guess: ({}, {}). Click another cell to change it.",
                        cell.x, cell.y
                    ),
                    _ => "Click a cell on the map to guess.".into(),
                },
            );
        }
        ExpectedAnswer::Number { unit, is_integer: is_whole, .. } => {
            let entered_value = if let Some(PupilResponse::Number(entered_value)) = lesson.response
            {
                Some(entered_value)
            } else {
                None
            };
            let mut value = entered_value.unwrap_or(0.0);
            let formatter = |value| {
                if entered_value.is_some() {
                    format_count(value, unit)
                } else {
                    "Type your guess".into()
                }
            };
            if widgets::number_input(ui, "Your guess", &mut value, 0.0..=1e9, 170.0, formatter) {
                lesson.response =
                    Some(PupilResponse::Number(if *is_whole { value.round() } else { value }));
                lesson.typed_text.clear();
            }
        }
        ExpectedAnswer::Choice { options, .. } => {
            ui.horizontal_wrapped(|ui| {
                for (index, option) in options.iter().enumerate() {
                    let galley = ui.painter().layout_no_wrap(
                        option.clone(),
                        theme::make_regular_font(13.5),
                        egui::Color32::PLACEHOLDER,
                    );
                    let style = ButtonStyle::Filled
                        .if_selected(lesson.response == Some(PupilResponse::Choice(index)));
                    let (response, colour) = widgets::blank_button(
                        ui,
                        galley.size() + vec2(24.0, 12.0),
                        option,
                        style,
                        7.0,
                    );
                    ui.painter().galley(response.rect.min + vec2(12.0, 6.0), galley, colour);
                    if response.clicked() {
                        lesson.response = Some(PupilResponse::Choice(index));
                    }
                }
            });
        }
    }
}

fn show_attempt(app: &mut App, ui: &mut Ui, challenge: &Challenge) {
    let colours = theme::get_colours(ui);
    show_edit_control(app, ui, &challenge.change);
    let Some(lesson) = &app.lesson else { return };
    let Some((result_key, result)) = lesson.challenge_result.clone() else { return };
    let is_solution = result_key.is_solution;
    let (icon, colour) = match result.status {
        ChallengeStatus::Met if is_solution => (Icon::Lightbulb, colours.accent),
        ChallengeStatus::Met => (Icon::Trophy, colours.success),
        ChallengeStatus::NotMet => (Icon::CircleDashed, colours.weak_text),
        ChallengeStatus::Rejected => (Icon::Ban, colours.warning),
    };
    let message =
        if is_solution { result.format_solution_message() } else { result.format_message() };
    show_result(ui, icon, colour, &message);

    let can_record = lesson.mode == LessonMode::Rehearsal && result.is_met() && !is_solution;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 14.0;
        ui.spacing_mut().interact_size.y = 18.0;
        // Disabled instead of hidden, so that the following links do not move under the pointer.
        let can_run = result.status != ChallengeStatus::Rejected;
        if ui.add_enabled_ui(can_run, |ui| widgets::link(ui, "Watch it")).inner.clicked() {
            app.playback.play_from_start(Some(result.tick));
        }
        if widgets::link(ui, "Start again").clicked() {
            app.document.remove_answer();
            app.restart_step();
        }
        if app.shows_solution() {
            if widgets::link(ui, "Back to my answer").clicked() {
                app.document.hide_solution();
            }
        } else if challenge.solution.is_some() && widgets::link(ui, "Show a solution").clicked() {
            app.show_solution();
        }
        if can_record && widgets::link(ui, "Keep this as the solution").clicked() {
            app.document.store_solution();
            app.notifications.push_confirmation("This is now the challenge's solution.");
        }
    });
}

/// Shows a control for the one property that `allowed_edit` permits, so that it is also editable in
/// presentation mode.
fn show_edit_control(app: &mut App, ui: &mut Ui, allowed_edit: &AllowedEdit) {
    let Some(index) = allowed_edit.actor().and_then(|name| app.level().find_actor_index(name))
    else {
        return;
    };
    let actor = app.level().actors[index].clone();
    ui.scope(|ui| {
        ui.set_max_width(ui.available_width().min(300.0));
        match allowed_edit {
            AllowedEdit::Number { dial: property, from, to, .. } => {
                let low = from.min(*to);
                let high = from.max(*to);
                let step = if property.is_integer() {
                    ((high - low) / 40.0).ceil().max(1.0)
                } else {
                    10_f64.powf(((high - low) / 10.0).log10().floor())
                };
                let steps = (0..=100)
                    .map(|step_index| ((low + step * f64::from(step_index)) * 1e9).round() / 1e9);
                let preset_values: Vec<f64> = steps
                    .take_while(|&preset_value| preset_value < high)
                    .chain([high, high])
                    .collect();
                let name = property.to_string().replace('_', " ");
                let mut value = property.get(&actor).unwrap_or(high);
                let formatter = |value| format!("{name} {}", numbers::format_number(value));
                if ui
                    .horizontal(|ui| {
                        widgets::slider_with_input(
                            ui,
                            &format!("Challenge {name}"),
                            &mut value,
                            low..=high,
                            &preset_values,
                            formatter,
                        )
                    })
                    .inner
                {
                    app.document.update_transaction(&format!("Set {name}"), |level, _| {
                        property.set(&mut level.actors[index], value)
                    });
                }
            }
            AllowedEdit::Behaviour(_) => {
                let is_offered = |behaviour: &Behaviour| {
                    app.is_behaviour_suitable(index, behaviour) || behaviour.is_evading()
                };
                if let Some(selected) = widgets::behaviour_picker(
                    ui,
                    "Challenge behaviour",
                    &actor.behaviour.to_string(),
                    is_offered,
                ) {
                    app.document.edit("Set behaviour", |level, selection| {
                        assign_behaviour(level, index, &selected, |actor| &mut actor.behaviour);
                        *selection = Selection::from_actors([index]);
                    });
                }
            }
            _ => {}
        }
    });
}
