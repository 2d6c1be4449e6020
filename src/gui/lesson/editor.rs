//! The lesson editor: the list of steps, and a form for the selected step.

use std::mem::discriminant;

use egui::Ui;
use lucide_icons::Icon;
use strum::VariantArray;

use crate::editor::{LessonMode, StepListEdit};
use crate::gui::App;
use crate::gui::pages::SidePage;
use crate::gui::widgets::{self, labelled_row};
use crate::i18n::numbers;
use crate::level::{
    AllowedEdit, Behaviour, Challenge, ChallengeGoal, LessonStep, Level, NumericProperty, Overlay,
    Question, StopCondition, Tick,
};

pub fn show(app: &mut App, ui: &mut Ui) {
    let SidePage::Lesson(mut selected_index) = app.page else { return };
    let level = app.level().clone();
    let steps = &level.lesson;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (index, step) in steps.iter().enumerate() {
            let kind = if step.challenge.is_some() {
                "challenge"
            } else if step.ask.is_some() {
                "question"
            } else {
                ""
            };
            if widgets::list_row(
                ui,
                &format!(
                    "{}. {}",
                    index + 1,
                    if step.say.is_empty() {
                        "(no text yet)".into()
                    } else {
                        step.say.replace('\n', " ")
                    }
                ),
                kind,
                index == selected_index,
            )
            .clicked()
            {
                selected_index = index;
            }
        }
    });
    if steps.is_empty() {
        widgets::note(
            ui,
            "A lesson is a list of steps, saved with the level. Each says something, and may run the chase, ask the class to predict, or set a challenge.",
        );
    }
    selected_index = selected_index.min(steps.len().saturating_sub(1));
    let action = ui.horizontal(|ui| show_toolbar(ui, steps.len(), selected_index)).inner;
    if let Some(ToolbarAction::Edit(edit)) = action {
        app.document.edit("Change the lesson's steps", |level, _| edit.apply(level));
        if let StepListEdit::Insert(index) | StepListEdit::Swap(_, index) = edit {
            selected_index = index;
        }
    }
    if let Some(mut step) = app.level().lesson.get(selected_index).cloned() {
        let is_new = matches!(action, Some(ToolbarAction::Edit(StepListEdit::Insert(_))));
        let tick = app.playback.tick();
        ui.push_id(selected_index, |ui| {
            StepForm { ui, level: &level, tick }.show_step(&mut step, is_new)
        });
        if step != app.level().lesson[selected_index] {
            app.document.update_transaction("Edit the lesson", |level, _| {
                level.lesson[selected_index] = step
            });
        }
    }
    app.page = SidePage::Lesson(selected_index);
    if let Some(ToolbarAction::Rehearse) = action {
        app.open_step(selected_index, LessonMode::Rehearsal);
    }
}

#[derive(Clone, Copy)]
enum ToolbarAction {
    Edit(StepListEdit),
    Rehearse,
}

fn show_toolbar(ui: &mut Ui, step_count: usize, selected_index: usize) -> Option<ToolbarAction> {
    let mut action = None;
    if ui.button("Add a step").clicked() {
        action =
            Some(ToolbarAction::Edit(StepListEdit::Insert((selected_index + 1).min(step_count))));
    }
    if step_count == 0 {
        return action;
    }
    for (icon, name, other_index) in [
        (Icon::ArrowUp, "Move the step up", selected_index.saturating_sub(1)),
        (Icon::ArrowDown, "Move the step down", selected_index + 1),
    ] {
        if widgets::small_button(ui, icon, name).clicked() && other_index < step_count {
            action = Some(ToolbarAction::Edit(StepListEdit::Swap(selected_index, other_index)));
        }
    }
    if widgets::small_button(ui, Icon::Trash2, "Delete the step").clicked() {
        action = Some(ToolbarAction::Edit(StepListEdit::Remove(selected_index)));
    }
    if widgets::align_right(ui, |ui| widgets::primary_button(ui, "Try it")).clicked() {
        action = Some(ToolbarAction::Rehearse);
    }
    action
}

struct StepForm<'a> {
    ui: &'a mut Ui,
    level: &'a Level,
    /// The displayed tick, which is the default for new questions.
    tick: Tick,
}

impl StepForm<'_> {
    fn show_step(&mut self, step: &mut LessonStep, is_new: bool) {
        let text_box = widgets::multiline_text_input(
            self.ui,
            "What it says",
            &mut step.say,
            "What this step says",
        );
        if is_new {
            text_box.request_focus();
        }
        let current = step.select.as_deref();
        let none_label = Some("as before");
        if let Some(selected) =
            widgets::actor_picker_row(self.ui, "Explain", current, none_label, self.level)
        {
            step.select = selected;
        }

        let mut sets_overlays = step.overlays.is_some();
        if labelled_row(self.ui, "Overlays", |ui| {
            widgets::segmented_control(
                ui,
                &mut sets_overlays,
                &[(false, "As before"), (true, "These")],
            )
        }) {
            step.overlays = sets_overlays.then(Overlay::default_set);
        }
        if let Some(overlays) = &mut step.overlays {
            self.ui.horizontal_wrapped(|ui| {
                for &overlay in Overlay::VARIANTS {
                    if widgets::checkbox(ui, &mut overlays.contains(&overlay), overlay.into())
                        .changed()
                        && !overlays.remove(&overlay)
                    {
                        overlays.insert(overlay);
                    }
                }
            });
        }
        self.show_stop_condition(&mut step.run);
        self.show_question(&mut step.ask);
        self.show_challenge(&mut step.challenge);
    }

    /// Selects an enum variant from `variants`. `value` keeps its fields if the variant is
    /// unchanged.
    fn show_optional_variant_picker<T: Clone>(
        &mut self,
        label: &str,
        none_label: Option<&str>,
        value: &mut Option<T>,
        variants: &[(&str, T)],
    ) {
        let mut current = value.as_ref().and_then(|value| {
            variants.iter().position(|(_, variant)| discriminant(variant) == discriminant(value))
        });
        let previous_index = current;
        let choices = none_label.map(|_| None).into_iter().chain((0..variants.len()).map(Some));
        let formatter = |choice: &Option<usize>| {
            choice.map_or(none_label.unwrap_or_default(), |index| variants[index].0).into()
        };
        if labelled_row(self.ui, label, |ui| {
            widgets::combo_box(ui, label, &mut current, choices, formatter)
        }) && current != previous_index
        {
            *value = current.map(|index| variants[index].1.clone());
        }
    }

    fn show_variant_picker<T: Clone>(
        &mut self,
        label: &str,
        value: &mut T,
        variants: &[(&str, T)],
    ) {
        let mut selected = Some(value.clone());
        self.show_optional_variant_picker(label, None, &mut selected, variants);
        if let Some(selected) = selected {
            *value = selected;
        }
    }

    fn show_actor_picker(&mut self, label: &str, name: &mut String) {
        if let Some(Some(selected)) =
            widgets::actor_picker_row(self.ui, label, Some(name), None, self.level)
        {
            *name = selected;
        }
    }

    fn show_number_input<T: egui::emath::Numeric>(&mut self, label: &str, value: &mut T) {
        let range = T::from_f64(0.0)..=T::from_f64(100_000.0);
        labelled_row(self.ui, label, |ui| {
            widgets::number_input(
                ui,
                label,
                value,
                range,
                ui.available_width(),
                numbers::format_number,
            )
        });
    }

    /// Returns the names of a chaser and a prey, as defaults for new questions and challenges.
    fn default_actor_names(&self) -> [String; 2] {
        let find_first = |is_chaser: bool| {
            self.level
                .actors
                .iter()
                .find(|actor| actor.chases.is_some() == is_chaser)
                .or(self.level.actors.front())
        };
        [true, false].map(|is_chaser| {
            find_first(is_chaser).map(|actor| actor.name.clone()).unwrap_or_default()
        })
    }

    fn show_stop_condition(&mut self, stop_condition: &mut Option<StopCondition>) {
        let variants = [
            ("a tick", StopCondition::Tick(self.tick)),
            ("the first catch", StopCondition::Catch),
            ("the first wall hit", StopCondition::WallHit),
            ("a small gap", StopCondition::GapBelow(2.0)),
            ("the end", StopCondition::End),
        ];
        self.show_optional_variant_picker(
            "Run to",
            Some("stay where it is"),
            stop_condition,
            &variants,
        );
        match stop_condition {
            Some(StopCondition::Tick(tick)) => self.show_number_input("Tick", tick),
            Some(StopCondition::GapBelow(distance)) => {
                self.show_number_input("Gap below", distance)
            }
            _ => {}
        }
    }

    fn show_question(&mut self, question: &mut Option<Question>) {
        let [chaser, prey] = self.default_actor_names();
        let tick = self.tick;
        let variants = [
            ("where the catch is", Question::CatchCell),
            ("where an actor will be", Question::Place { of: chaser.clone(), tick: tick + 1 }),
            ("where an actor aims", Question::Aim { of: chaser.clone(), tick }),
            ("when the catch is", Question::CatchTick),
            (
                "how large a gap is",
                Question::Gap { from: chaser.clone(), to: prey, tick: tick + 1 },
            ),
            ("how far an actor goes", Question::Travelled { by: chaser.clone() }),
            ("how many cells it opens", Question::Opened { by: chaser.clone() }),
            ("how it ends", Question::Ending),
            ("who catches first", Question::FirstCatcher),
            ("who is caught first", Question::FirstCaught),
            (
                "which behaviour is fastest",
                Question::Fastest { chaser, among: vec![Behaviour::Direct, Behaviour::Intercept] },
            ),
        ];
        self.show_optional_variant_picker("Ask", Some("nothing"), question, &variants);
        match question {
            Some(Question::Place { of, tick } | Question::Aim { of, tick }) => {
                self.show_actor_picker("Actor", of);
                self.show_number_input("At tick", tick);
            }
            Some(Question::Gap { from, to, tick }) => {
                self.show_actor_picker("From", from);
                self.show_actor_picker("To", to);
                self.show_number_input("At tick", tick);
            }
            Some(Question::Travelled { by } | Question::Opened { by }) => {
                self.show_actor_picker("Actor", by)
            }
            Some(Question::Fastest { chaser, among }) => {
                self.show_actor_picker("Chaser", chaser);
                let behaviour_names =
                    among.iter().map(Behaviour::to_string).collect::<Vec<_>>().join(", ");
                if let Some(selected) = labelled_row(self.ui, "Among", |ui| {
                    widgets::behaviour_picker(ui, "Among", &behaviour_names, Behaviour::is_chasing)
                }) {
                    let previous_len = among.len();
                    among.retain(|behaviour| *behaviour != selected);
                    among.extend((among.len() == previous_len).then_some(selected));
                }
                widgets::note(self.ui, "Picking one adds it, or takes it off.");
            }
            _ => {}
        }
    }

    fn show_challenge(&mut self, challenge: &mut Option<Challenge>) {
        let [chaser, prey] = self.default_actor_names();
        let goals = [
            ("keep an actor alive", ChallengeGoal::Survive { who: prey.clone(), ticks: 100 }),
            ("catch an actor", ChallengeGoal::Catch { who: prey.clone(), by: 20 }),
            ("get an actor out", ChallengeGoal::Escape { who: prey }),
        ];
        let mut goal = challenge.as_ref().map(|challenge| challenge.goal.clone());
        self.show_optional_variant_picker("Challenge", Some("none"), &mut goal, &goals);
        let Some(mut goal) = goal else {
            *challenge = None;
            return;
        };
        match &mut goal {
            ChallengeGoal::Survive { who, ticks: tick }
            | ChallengeGoal::Catch { who, by: tick } => {
                self.show_actor_picker("Who", who);
                self.show_number_input("Up to tick", tick);
            }
            ChallengeGoal::Escape { who } => self.show_actor_picker("Who", who),
        }

        let default_edit = if matches!(goal, ChallengeGoal::Catch { .. }) {
            AllowedEdit::Behaviour(chaser.clone())
        } else {
            AllowedEdit::Walls(5)
        };
        let Challenge { goal: stored_goal, change, solution } = challenge
            .get_or_insert(Challenge { goal: goal.clone(), change: default_edit, solution: None });
        let previous_edit = change.clone();
        let allowed_edits = [
            ("adding walls", AllowedEdit::Walls(5)),
            ("erasing walls", AllowedEdit::Erase(1)),
            ("picking a behaviour", AllowedEdit::Behaviour(chaser.clone())),
            ("writing a script", AllowedEdit::Script(chaser.clone())),
            ("drawing a route", AllowedEdit::Route(goal.actor().into())),
            ("moving a start", AllowedEdit::Start(chaser.clone())),
            (
                "setting a number",
                AllowedEdit::Number {
                    of: chaser,
                    dial: NumericProperty::Speed,
                    from: 0.0,
                    to: 2.0,
                },
            ),
        ];
        self.show_variant_picker("By", change, &allowed_edits);
        match change {
            AllowedEdit::Walls(max_count) | AllowedEdit::Erase(max_count) => {
                self.show_number_input("At most", max_count)
            }
            AllowedEdit::Behaviour(actor_name)
            | AllowedEdit::Script(actor_name)
            | AllowedEdit::Route(actor_name)
            | AllowedEdit::Start(actor_name) => self.show_actor_picker("Of", actor_name),
            AllowedEdit::Number { of, dial, from, to } => {
                self.show_actor_picker("Of", of);
                labelled_row(self.ui, "Number", |ui| {
                    widgets::combo_box(
                        ui,
                        "Number",
                        dial,
                        NumericProperty::VARIANTS.iter().copied(),
                        NumericProperty::to_string,
                    )
                });
                self.show_number_input("Least", from);
                self.show_number_input("Most", to);
            }
        }
        *stored_goal = goal;
        solution.take_if(|_| discriminant(&previous_edit) != discriminant(change));
        let hint = if solution.is_some() {
            "A solution is on record."
        } else {
            "Try it and solve it, to put a solution on record."
        };
        widgets::note(self.ui, hint);
    }
}
