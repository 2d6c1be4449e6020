//! The banner above the map, which displays the outcome of the chase or a hint.

use egui::accesskit::Role;
use egui::{Align2, Color32, Rect, Response, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2};
use lucide_icons::Icon;

use crate::geometry::Direction;
use crate::gui::command::{Command, PlaybackAction, ViewAction};
use crate::gui::pages::SidePage;
use crate::gui::playback::PlaybackState;
use crate::gui::theme::{self, ThemeColours};
use crate::gui::{App, widgets};
use crate::sim::GameResult;
use crate::solver::SolveError;
use crate::timeline::{Divergence, Outcome, PlaybackSnapshot};

/// The marker beside a banner's text.
#[derive(Clone, Copy)]
enum Indicator {
    Dot(Color32),
    /// A lost game differs from a won one in shape as well as in colour.
    Cross(Color32),
}

pub fn show(app: &mut App, ui: &mut Ui, bounds: Rect) {
    let colours = theme::get_colours(ui);
    let mut available_rect = bounds.shrink(9.0);
    let status =
        || describe_status(app, colours).map(|(text, colour)| (text, Indicator::Dot(colour)));
    if let Some((text, indicator)) = describe_game_result(app, colours).or_else(status) {
        let response = show_pill(
            ui,
            &mut available_rect,
            "banner",
            &text,
            indicator,
            app.snapshot().is_none(),
        );
        if response.clicked() && app.playback.analysis().solved_game.is_some() {
            app.playback.restart_solving();
        } else if response.clicked() {
            app.run_command(Command::View(ViewAction::Issues));
        }
    }
    if let Some(text) = describe_comparison(app) {
        let dot = Indicator::Dot(theme::to_color32(colours.scene.comparison_colour(0)));
        if show_pill(
            ui,
            &mut available_rect,
            "rivals",
            &format!("{text}  ·  click to remove"),
            dot,
            true,
        )
        .clicked()
        {
            app.run_command(Command::Playback(PlaybackAction::Pin));
        }
    }
}

/// Draws `text` and `indicator` at the top of `available_rect`, then moves that top edge below
/// them.
fn show_pill(
    ui: &Ui,
    available_rect: &mut Rect,
    id: &str,
    text: &str,
    indicator: Indicator,
    is_button: bool,
) -> Response {
    let colours = theme::get_colours(ui);
    let text = widgets::quote_code_spans(text);
    let mut job = egui::text::LayoutJob::simple(
        widgets::make_coordinates_non_breaking(&text),
        theme::make_regular_font(13.5),
        colours.text,
        available_rect.width() - 46.0,
    );
    job.wrap.max_rows = 3;
    let galley = ui.painter().layout_job(job);
    let pill_rect = Align2::CENTER_TOP
        .align_size_within_rect(galley.size() + vec2(46.0, 12.0), *available_rect);
    let fill = if ui.visuals().dark_mode { colours.surface } else { colours.panel };
    ui.painter().rect(pill_rect, 14, fill, Stroke::new(1.0, colours.border), StrokeKind::Inside);
    let centre = pill_rect.left_center() + vec2(18.0, 0.0);
    match indicator {
        Indicator::Dot(colour) => _ = ui.painter().circle_filled(centre, 4.0, colour),
        Indicator::Cross(colour) => widgets::paint_icon(ui, Icon::CircleX, centre, 16.0, colour),
    }
    ui.painter().galley(pill_rect.min + vec2(30.0, 6.0), galley, colours.text);
    available_rect.min.y = pill_rect.bottom() + 4.0;

    let response = ui.interact(
        pill_rect,
        ui.scope_id().with(id),
        if is_button { Sense::CLICK } else { Sense::hover() },
    );
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
    response
}

/// Describes the comparison runs on the map, unless a lesson or a page already does.
fn describe_comparison(app: &App) -> Option<String> {
    let has_ranking = if app.is_presenting {
        app.is_comparing()
    } else {
        matches!(app.page, SidePage::Comparison)
    };
    let snapshot = app.snapshot().filter(|_| app.lesson.is_none() && !has_ranking)?;
    match &snapshot.comparisons[..] {
        [] => None,
        [pinned] if pinned.is_pinned && pinned.divergence == Divergence::Identical => {
            Some("Pinned, and no different yet".into())
        }
        [pinned] if pinned.is_pinned => {
            let summary = pinned
                .frames
                .summary
                .as_ref()
                .filter(|summary| app.is_preview_enabled() || summary.tick <= snapshot.tick);
            Some(summary.map_or("Pinned".into(), |summary| format!("Pinned: {}", summary.sentence)))
        }
        comparisons => Some(format!(
            "Racing against {}",
            comparisons
                .iter()
                .map(|comparison| comparison.label.as_str())
                .collect::<Vec<_>>()
                .join(", ")
        )),
    }
}

/// Describes the result of a game once its tick is displayed. The simulation can continue after the
/// last player is removed.
fn describe_game_result(app: &App, colours: &ThemeColours) -> Option<(String, Indicator)> {
    let snapshot = app.snapshot()?;
    let frames = &snapshot.frames;
    let world = &snapshot.frames.current.world;
    let is_tick_displayed =
        app.playback.tick_fraction() >= 1.0 || frames.current.tick() < snapshot.tick;
    let displayed_frame =
        frames.past.last().filter(|_| !is_tick_displayed).unwrap_or(&frames.current);
    let result = displayed_frame.world.compute_game_result(&frames.scenario)?;
    let description = if world.is_over && is_tick_displayed {
        frames.summary.as_ref().filter(|summary| summary.tick == world.tick)?.sentence.clone()
    } else if snapshot.pause_reason.is_some() && !app.playback.is_playing() {
        return None;
    } else {
        "no player is left, and the chase goes on".into()
    };
    Some(match result {
        GameResult::Won => (format!("You win: {description}"), Indicator::Dot(colours.success)),
        GameResult::Lost => (format!("You lose: {description}"), Indicator::Cross(colours.error)),
    })
}

fn describe_status(app: &App, colours: &ThemeColours) -> Option<(String, Color32)> {
    if let Some(error) = app.playback.issues().first().filter(|issue| issue.is_error()) {
        return Some((format!("Cannot play: {}", error.message), colours.error));
    }
    let is_cancelled =
        matches!(app.playback.analysis().solved_game, Some(Err(SolveError::Cancelled)));
    if app.snapshot().is_none() && is_cancelled {
        return Some((
            "Solving was cancelled, so Perfect cannot play. Click here to solve again".into(),
            colours.warning,
        ));
    }
    let snapshot = app.snapshot()?;
    let frames = &snapshot.frames;
    let scenario = &snapshot.frames.scenario;
    let summary = frames.summary.as_ref();
    let has_ended = frames.current.world.is_over && app.playback.tick_fraction() >= 1.0;
    let make_hint = |text: &str| Some((text.into(), colours.accent));

    if let Some(cause) =
        snapshot.pause_reason.as_ref().filter(|_| !has_ended && !app.playback.is_playing())
    {
        return Some((format!("Paused: {cause}"), colours.warning));
    }
    let is_exit_game = scenario.has_exits && app.playback.has_player();
    if scenario.prey.is_empty() && snapshot.tick == 0 && !is_exit_game {
        let has_chaser =
            scenario.ids().any(|id| scenario.archetype(id).actor.behaviour.is_chasing());
        return make_hint(match (scenario.compiled_actors.is_empty(), has_chaser) {
            (true, _) => "Place a target and a chaser, then press Play",
            (_, true) => "Now place a target for it to chase",
            (_, false) => "Nobody is chased yet: place a chaser",
        });
    }
    if app.playback.has_player() && !has_ended {
        return make_hint(&format_player_hint(app, snapshot));
    }
    let is_known = |tick| {
        app.is_preview_enabled()
            || has_ended
            || (snapshot.tick >= tick && !frames.current.world.is_over)
    };
    match summary.filter(|summary| is_known(summary.tick)) {
        Some(summary) if summary.error.is_some() => Some((summary.sentence.clone(), colours.error)),
        Some(summary) if summary.decisive_event.is_some() => {
            Some((summary.sentence.clone(), colours.success))
        }
        Some(summary)
            if summary.outcome == Outcome::TimeUp && frames.current.world.catch_count > 0 =>
        {
            Some((format_catch_count(snapshot), colours.success))
        }
        Some(summary) => Some((summary.sentence.clone(), colours.warning)),
        None if frames.current.world.catch_count > 0 => {
            Some((format_catch_count(snapshot), colours.success))
        }
        None if app.is_preview_enabled() => make_hint("Looking ahead…"),
        None if app.lesson.is_some() => None,
        None => make_hint("The outcome is hidden. What do you think will happen?"),
    }
}

fn format_catch_count(snapshot: &PlaybackSnapshot) -> String {
    match snapshot.frames.current.world.catch_count {
        1 => "1 catch so far".into(),
        catches => format!("{catches} catches so far"),
    }
}

fn format_player_hint(app: &App, snapshot: &PlaybackSnapshot) -> String {
    let frames = &snapshot.frames;
    if let Some(pending) = app.playback.list_pending_moves().pop() {
        let name = frames.scenario.name(pending.player);
        let (progress, unit) = match pending.step_count {
            1 => (String::new(), "move"),
            step_count => (format!(", step {} of {step_count}", pending.cells.len()), "step"),
        };
        let describe_step = |step: &Option<Direction>| {
            step.map_or("wait".into(), |direction| direction.to_string())
        };
        let entered_steps =
            match pending.steps.iter().map(describe_step).collect::<Vec<_>>().join(", ") {
                steps if steps.is_empty() => steps,
                steps => format!(" (after {steps})"),
            };
        format!(
            "Move {name}{progress}{entered_steps}: click a cell or use the arrows. Enter waits; the comma \
             takes a {unit} back"
        )
    } else if snapshot.tick == 0 && frames.input_log.end_tick() > 0 && !app.playback.is_playing() {
        "Play shows your recorded moves. Steer as it plays to take over, or Reset to start afresh"
            .into()
    } else if snapshot.tick < frames.input_log.end_tick() {
        "These are your recorded moves. Steer to take over from here".into()
    } else if app.playback.state() == PlaybackState::Forward {
        if frames.current.world.catch_count > 0 {
            format_catch_count(snapshot)
        } else {
            "You are steering".into()
        }
    } else {
        let summary = frames
            .summary
            .as_ref()
            .filter(|summary| app.is_preview_enabled() && summary.decisive_event.is_some());
        summary.map_or("Press Play, then steer".into(), |summary| {
            format!("If you stand still: {}", summary.sentence)
        })
    }
}
