//! The events page: each actor's distance travelled and catch times, then the event list.

use egui::{ScrollArea, Ui};
use rustc_hash::FxHashMap;

use crate::gui::panels::timeline;
use crate::gui::{App, theme, widgets};
use crate::i18n::numbers;
use crate::sim::{ActorId, EventKind};
use crate::timeline::{FrameWindow, PlaybackCommand};

/// Maximum number of events that the results table scans per frame.
const MAX_SCANNED_EVENTS: usize = 20_000;

pub fn show(app: &mut App, ui: &mut Ui) {
    let Some(snapshot) = app.playback.snapshot() else {
        widgets::note(ui, "The level cannot run until its errors are mended.");
        return;
    };
    let frame_window = &snapshot.frames;
    let last_visible_tick =
        if app.is_preview_enabled() { frame_window.last_known_tick } else { snapshot.tick };
    widgets::heading(ui, &format!("Up to tick {}", frame_window.current.tick()));
    show_results(ui, frame_window);

    ui.add_space(8.0);
    let event_count = frame_window.metrics.count_events_until(last_visible_tick);
    widgets::heading(
        ui,
        &if frame_window.metrics.is_full() {
            format!("The first {event_count} events")
        } else {
            "Events".into()
        },
    );
    if event_count == 0 {
        widgets::note(ui, "Catches, escapes, respawns and shots are listed here.");
    }
    let mut clicked_tick = None;
    ui.spacing_mut().item_spacing.y = 1.0;
    ScrollArea::vertical().id_salt("events").auto_shrink(false).show_rows(
        ui,
        theme::ROW_HEIGHT,
        event_count,
        |ui, rows| {
            for event in rows.map(|row| &frame_window.metrics.events[row]) {
                let text = format!("    {}", event.format_headline(&frame_window.scenario));
                let tick = format!("tick {}", event.tick);
                let response = widgets::list_row(ui, &text, &tick, event.tick == snapshot.tick)
                    .accessible_name(event.format_sentence(&frame_window.scenario));
                ui.painter().circle_filled(
                    response.rect.left_center() + egui::vec2(12.0, 0.0),
                    4.0,
                    timeline::get_marker_style(event, theme::get_colours(ui)).1,
                );
                clicked_tick = response.clicked().then_some(event.tick).or(clicked_tick);
            }
        },
    );
    if let Some(tick) = clicked_tick {
        app.playback.pause_and_seek(PlaybackCommand::Seek(tick));
    }
}

fn show_results(ui: &mut Ui, frame_window: &FrameWindow) {
    // Each actor's first catch, and the first time it was caught or escaped.
    let mut times: FxHashMap<ActorId, [Option<String>; 2]> = FxHashMap::default();
    for event in frame_window.metrics.events.iter().take(
        frame_window
            .metrics
            .count_events_until(frame_window.current.tick())
            .min(MAX_SCANNED_EVENTS),
    ) {
        let format_time = || numbers::format_number(event.time);
        match event.kind {
            EventKind::Caught { by } => {
                times.entry(by).or_default()[0].get_or_insert_with(format_time);
                times.entry(event.actor).or_default()[1].get_or_insert_with(format_time);
            }
            EventKind::Escaped => {
                _ = times.entry(event.actor).or_default()[1]
                    .get_or_insert_with(|| format!("out {}", format_time()))
            }
            _ => {}
        }
    }
    let format_row = |index: usize| {
        let id = ActorId::new(index);
        let [catch_time, caught_time] =
            times.get(&id).cloned().unwrap_or_default().map(|time| time.unwrap_or("–".into()));
        vec![
            frame_window.scenario.name(id).into(),
            numbers::format_number(frame_window.current.world.distances_travelled[id]),
            catch_time,
            caught_time,
        ]
    };
    widgets::table(
        ui,
        "results",
        &["Actor", "Distance", "Catches at", "Caught at"],
        frame_window.scenario.compiled_actors.len(),
        format_row,
    );
}
