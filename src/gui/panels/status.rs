//! The status bar: the tool hint, job progress and the cell under the pointer.

use egui::{Label, ProgressBar, RichText, Ui};

use crate::gui::command::{Command, ViewAction};
use crate::gui::{App, theme, widgets};
use crate::i18n::numbers::format_count;
use crate::timeline::PlaybackCommand;

pub fn show(app: &mut App, ui: &mut Ui) {
    let colours = theme::get_colours(ui);
    let small_text = |text: String| {
        RichText::new(text).font(theme::make_regular_font(12.0)).color(colours.weak_text)
    };
    ui.spacing_mut().interact_size.y = 18.0;
    widgets::align_right(ui, |ui| {
        let issues = app.playback.issues();
        let error_count = issues.partition_point(|issue| issue.is_error());
        let (text, colour) = match (error_count, issues.len()) {
            (_, 0) => ("no problems".into(), colours.weak_text),
            (0, warning_count) => (format_count(warning_count as f64, "warning"), colours.warning),
            (error_count, _) => (format_count(error_count as f64, "error"), colours.error),
        };
        if ui
            .link(small_text(text).color(colour))
            .on_hover_text("Show the list of problems")
            .clicked()
        {
            app.run_command(Command::View(ViewAction::Issues));
        }
        let size = app.level().map.size();
        let cell =
            app.canvas.focused_cell().map(|cell| format!("cell ({}, {})   ·   ", cell.x, cell.y));
        ui.label(small_text(format!("{}{} × {}   · ", cell.unwrap_or_default(), size.x, size.y)));

        for job in app.jobs.iter() {
            if let Some(label) = job.kind.label()
                && show_progress(ui, label, job.handle.progress(), job.kind.is_cancellable())
            {
                job.handle.cancel();
            }
        }
        if let Some(fraction) = app.playback.solver_progress()
            && show_progress(ui, "Solving", Some(fraction), true)
        {
            app.playback.cancel_solving();
            app.remove_perfect_from_comparison();
        }
        if let Some((current_tick, target_tick)) = app.playback.seek_progress()
            && show_progress(
                ui,
                &format!("Running to tick {target_tick}"),
                Some(current_tick as f32 / target_tick.max(1) as f32),
                true,
            )
        {
            app.playback.send_command(PlaybackCommand::Pause);
        }

        let hint = if app.playback.is_awaiting_player() {
            "Turn by turn  ·  T goes back to playing by the clock".into()
        } else if app.is_controlling_player() && app.playback.is_over() {
            "The game is over  ·  Space shows it again  ·  Reset starts a new one".into()
        } else if app.is_controlling_player() && !app.tool_controller.has_gesture() {
            "Arrows or WASD steer  ·  Enter fires a gun  ·  Space plays or pauses".into()
        } else if app.tool_controller.has_gesture() || app.canvas.cursor.is_none() {
            format!("{}  ·  Space plays", app.tool_controller.hint(&app.document))
        } else {
            "Arrows move the cursor, Shift by five  ·  Enter uses the tool there  ·  Esc leaves"
                .into()
        };
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.add(Label::new(small_text(hint)).truncate())
        });
    });
}

/// Shows one job's progress. Returns whether Cancel was clicked.
fn show_progress(ui: &mut Ui, label: &str, fraction: Option<f32>, can_be_cancelled: bool) -> bool {
    ui.request_repaint_after_secs(0.1);
    ui.add_space(10.0);
    let is_cancelled = can_be_cancelled && widgets::link(ui, "Cancel").clicked();
    if let Some(fraction) = fraction {
        let bar = ProgressBar::new(fraction)
            .desired_width(90.0)
            .desired_height(6.0)
            .fill(theme::get_colours(ui).accent);
        ui.add(bar).accessible_name(label);
    }
    ui.label(RichText::new(format!("{label}…")).font(theme::make_regular_font(12.0)));
    is_cancelled
}
