//! Markers for the catches and escapes of the current tick, and for the next one.

use super::{DisplayList, SceneInput, Shape};
use crate::level::{Overlay, Point};
use crate::sim::{ActorId, Event};
use crate::timeline::{Divergence, PlaybackSnapshot};

const MAX_MARKERS: usize = 8;

pub(super) fn draw(
    display_list: &mut DisplayList,
    input: &SceneInput,
    playback: &PlaybackSnapshot,
) {
    let frames = &playback.frames;
    let is_decisive = |event: &&Event| event.is_decisive();
    let future_events =
        frames.metrics.events.skip(frames.metrics.count_events_until(frames.current.tick()));
    let next_event = future_events
        .iter()
        .take(500)
        .find(is_decisive)
        .filter(|_| input.has_overlay(Overlay::Preview));
    let current_events = frames.current.report.events.iter().filter(is_decisive).take(MAX_MARKERS);

    let mut marker_positions: Vec<Point> = Vec::new();
    for event in current_events
        .filter(|_| input.tick_fraction >= 1.0 || input.has_overlay(Overlay::Preview))
        .chain(next_event)
    {
        // Events within 30 screen points share one marker.
        if marker_positions.iter().any(|position| {
            position.distance(event.position) < display_list.viewport.points_to_cells(30.0)
        }) {
            continue;
        }
        marker_positions.push(event.position);
        let (colour, label) = if event.is_catch() {
            (display_list.colour_scheme.catch, "catch")
        } else {
            (display_list.colour_scheme.exit, "escape")
        };
        let radius = display_list
            .viewport
            .points_to_cells((display_list.viewport.scale * 0.2).clamp(8.0, 15.0));
        let stroke = display_list.create_stroke(2.0, colour);
        let mut outer_radius = radius;
        // A filled marker would hide prey that is already at the event's position.
        let is_at_event =
            frames.current.world.actor_states[event.actor].position.distance(event.position) < 0.3;
        if (event.tick > frames.current.tick() && !is_at_event)
            || (event.tick == frames.current.tick() && input.tick_fraction < 1.0)
        {
            let fill = display_list.colour_scheme.background.with_opacity(0.6);
            display_list.shapes.push(Shape::Circle {
                centre: event.position,
                radius,
                fill,
                stroke: Some(stroke),
            });
            if event.is_catch() {
                display_list.draw_cross(event.position, radius * 0.36, stroke);
            }
        } else {
            outer_radius = (frames.scenario.actor(event.actor).radius * 1.5)
                .max(display_list.viewport.points_to_cells(21.0));
            display_list.draw_circle(
                event.position,
                outer_radius,
                if event.tick > frames.current.tick() {
                    stroke.dashed()
                } else {
                    display_list.create_stroke(3.0, colour)
                },
            );
        }
        if marker_positions.len() == 1
            && frames.scenario.compiled_actors.len() <= super::actors::MAX_DETAILED_ACTORS
        {
            // Comparison runs' tags are drawn above, so this one goes below to stay distinct from
            // them.
            let sign = if playback.comparisons.is_empty() { -1.0 } else { 1.0 };
            let offset_y = (display_list.viewport.cells_to_points(outer_radius) + 16.0) * sign;
            display_list.draw_offset_tag(
                format!("{label}, tick {}", event.tick),
                event.position,
                offset_y,
                display_list.colour_scheme.text,
            );
        }
    }

    for (index, comparison) in
        playback.comparisons.iter().enumerate().filter(|(_, comparison)| comparison.is_pinned)
    {
        let Divergence::DiffersAt(tick) = comparison.divergence else { continue };
        if tick > playback.tick && !input.has_overlay(Overlay::Preview) {
            continue;
        }
        if let Some(position) = find_divergence_position(playback, index, tick) {
            let colour = display_list.colour_scheme.comparison_colour(index);
            display_list.draw_circle(
                position,
                display_list.viewport.points_to_cells(9.0),
                display_list.create_stroke(2.0, colour),
            );
            display_list.draw_offset_tag(
                format!("differs from tick {tick}"),
                position,
                -24.0,
                colour,
            );
        }
    }
}

/// Returns the start position, at `tick`, of the first actor whose position differs between the two
/// runs.
fn find_divergence_position(
    playback: &PlaybackSnapshot,
    comparison_index: usize,
    tick: u64,
) -> Option<Point> {
    let main_frames = &playback.frames;
    let other_frames = &playback.comparisons[comparison_index].frames;
    let [main_frame, other_frame] = [main_frames, other_frames].map(|frames| frames.frame_at(tick));
    let main_frame = main_frame?;
    let other_frame = other_frame?;
    let differs = |&id: &ActorId| {
        let other_id = other_frames.scenario.find_actor(main_frames.scenario.name(id));
        other_id.is_some_and(|other_id| {
            main_frame.world.actor_states[id].position
                != other_frame.world.actor_states[other_id].position
        })
    };
    let id = main_frames.scenario.ids().take(super::actors::MAX_DETAILED_ACTORS).find(differs)?;
    Some(main_frame.report.moves[id].trajectory.from)
}
