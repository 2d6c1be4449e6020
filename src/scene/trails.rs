//! Draws the actors' past and future paths, and the comparison runs.

use std::sync::Arc;

use super::actors::{self, MAX_DETAILED_ACTORS};
use super::{
    ActorSnapshot, DisplayList, ImageSource, RgbaColour, SceneInput, Shape, StrokeStyle,
    get_actor_colour,
};
use crate::level::{Overlay, Point, Tick};
use crate::sim::{ActorId, Trajectory};
use crate::timeline::{ComparisonSnapshot, Frame, FrameWindow, PlaybackSnapshot};

/// Above this number of visible actors, only selected actors have trails.
const MAX_TRAILS: usize = 300;

pub(super) fn draw(
    display_list: &mut DisplayList,
    input: &SceneInput,
    playback: &PlaybackSnapshot,
    snapshots: &[ActorSnapshot],
) {
    for (index, comparison) in playback.comparisons.iter().enumerate() {
        let frames = &comparison.frames;
        let colour = display_list.colour_scheme.comparison_colour(index);
        let tick_fraction = input.tick_fraction_for(playback, frames);
        let other_snapshots: Vec<ActorSnapshot> =
            actors::interpolate_actors(frames, tick_fraction).take(MAX_TRAILS).collect();
        let varied_actor = find_varied_actor(comparison, &other_snapshots, snapshots);
        let mut label = Some(format_comparison_tag(comparison, varied_actor, tick_fraction));
        for snapshot in &other_snapshots {
            let main_snapshot = snapshots
                .get(snapshot.index)
                .filter(|main_snapshot| main_snapshot.actor.name == snapshot.actor.name);
            // An actor with the same configuration and position in both runs is drawn once.
            if main_snapshot.is_some_and(|main_snapshot| {
                main_snapshot.actor == snapshot.actor && main_snapshot.position == snapshot.position
            }) {
                continue;
            }
            draw_paths(
                display_list,
                input,
                frames,
                tick_fraction,
                snapshot,
                colour.with_opacity(0.8),
            );
            let image = ImageSource::from_actor(snapshot.actor).with_colour(colour.to_colour());
            let opacity = if snapshot.is_inactive { 0.25 } else { 0.75 };
            display_list.draw_sprite(
                image,
                snapshot.position,
                snapshot.sprite_size(&display_list.viewport, other_snapshots.len()),
                snapshot.facing,
                opacity,
            );
            let is_tagged = varied_actor
                .map_or(snapshot.actor.chases.is_some(), |id| id.index() == snapshot.index);
            if let Some(label) = label.take_if(|_| is_tagged && playback.tick > 0) {
                let offset_y = display_list.viewport.cells_to_points(
                    snapshot.selection_radius(&display_list.viewport, other_snapshots.len()),
                ) + 10.0;
                display_list.draw_offset_tag(label, snapshot.position, -offset_y, colour);
            }
        }
    }

    let viewport = display_list.viewport;
    let is_visible = |snapshot: &&ActorSnapshot| {
        snapshots.len() <= MAX_DETAILED_ACTORS || viewport.is_visible(snapshot.position, 4.0)
    };
    let exceeds_limit = snapshots.iter().filter(is_visible).nth(MAX_TRAILS).is_some();
    let selected = input.selected.iter().filter_map(|&index| snapshots.get(index));
    let with_trails: Vec<&ActorSnapshot> = if exceeds_limit {
        selected.filter(is_visible).take(MAX_TRAILS).collect()
    } else {
        snapshots.iter().filter(is_visible).collect()
    };
    for snapshot in with_trails {
        let opacity = if snapshot.actor.chases.is_some() { 0.85 } else { 0.55 };
        let colour = display_list
            .colour_scheme
            .line_colour(get_actor_colour(snapshot.actor))
            .with_opacity(opacity);
        draw_paths(
            display_list,
            input,
            &playback.frames,
            input.tick_fraction_for(playback, &playback.frames),
            snapshot,
            colour,
        );
    }
}

/// Returns the chaser whose behaviour a behaviour comparison has replaced in this run.
fn find_varied_actor(
    comparison: &ComparisonSnapshot,
    other_snapshots: &[ActorSnapshot],
    main_snapshots: &[ActorSnapshot],
) -> Option<ActorId> {
    let mut pairs = other_snapshots.iter().zip(main_snapshots).filter(|_| !comparison.is_pinned);
    let (varied_actor, _) = pairs.find(|(a, b)| a.actor.behaviour != b.actor.behaviour)?;
    Some(ActorId::new(varied_actor.index))
}

/// The tag gives the tick of the first catch by `varied_actor` or, if that is `None`, the tick at
/// which the run ended.
fn format_comparison_tag(
    comparison: &ComparisonSnapshot,
    varied_actor: Option<ActorId>,
    tick_fraction: f64,
) -> String {
    let label = &comparison.label;
    let frame = &comparison.frames.current;
    let has_passed =
        |tick: Tick| tick < frame.tick() || (tick == frame.tick() && tick_fraction >= 1.0);
    let has_ended = frame.world.is_over && has_passed(frame.tick());
    match varied_actor.map(|id| comparison.frames.first_catches.get(id)) {
        Some(Some(catch)) if has_passed(catch.tick) => format!("{label}, tick {}", catch.tick),
        Some(None) if has_ended => format!("{label}, no catch"),
        None if has_ended => format!("{label}, tick {}", frame.tick()),
        _ => label.clone(),
    }
}

fn draw_paths(
    display_list: &mut DisplayList,
    input: &SceneInput,
    frames: &FrameWindow,
    tick_fraction: f64,
    snapshot: &ActorSnapshot,
    colour: RgbaColour,
) {
    let id = ActorId::new(snapshot.index);
    let actor_count = frames.scenario.compiled_actors.len();
    // Long enough for a whole pursuit curve, and short enough to limit clutter.
    let max_length = f64::from(input.level.map.size().element_sum())
        * if actor_count <= 12 { 1.6 } else { 0.25 };
    let width = if actor_count <= 12 { 3.0 } else { 1.5 };
    let current = get_trajectory(&frames.current, id);

    if input.has_overlay(Overlay::Trails) {
        let passed_points = current
            .segments_with_starts()
            .filter(|(start, _)| start.end_time < tick_fraction)
            .map(|(start, _)| start.to);
        let mut points = vec![snapshot.position];
        if tick_fraction < 1.0 || current.end() == snapshot.position {
            points.extend(passed_points.collect::<Vec<_>>().into_iter().rev());
            let earlier = frames.past.iter().rev().map(|frame| get_trajectory(frame, id));
            extend_path(
                &mut points,
                max_length,
                earlier.map(|trajectory| (trajectory.end(), iter_vertices(trajectory).rev())),
            );
        }
        draw_fading_line(display_list, &points, display_list.create_stroke(width, colour));
        if snapshot.actor.motion.is_grid()
            && snapshot.actor.chases.is_some()
            && display_list.viewport.scale >= 24.0
            && actor_count <= 12
        {
            let dots = points
                .iter()
                .skip(1)
                .take(40)
                .map(|&position| (position, display_list.viewport.points_to_cells(4.2), colour))
                .collect();
            display_list.shapes.push(Shape::Dots(dots));
        }
    }
    if input.has_overlay(Overlay::Preview) && actor_count <= MAX_DETAILED_ACTORS {
        let mut points = vec![snapshot.position];
        points.extend(
            current
                .segments()
                .filter(|segment| segment.end_time > tick_fraction)
                .map(|segment| segment.to),
        );
        let has_catch = |frame: &&Arc<Frame>| frame.report.catches().next().is_some();
        // The preview stops at the next catch, to limit clutter.
        let frames_until_catch = frames
            .future
            .iter()
            .position(|frame| has_catch(&frame))
            .map_or(usize::MAX, |index| index + 1);
        let later =
            frames.future.iter().take(frames_until_catch).map(|frame| get_trajectory(frame, id));
        extend_path(
            &mut points,
            max_length,
            later.map(|trajectory| (trajectory.from, iter_vertices(trajectory))),
        );
        display_list.draw_polyline(points, display_list.create_stroke(2.2, colour).dotted());
    }
}

fn get_trajectory(frame: &Frame, id: ActorId) -> &Trajectory {
    &frame.report.moves[id].trajectory
}

fn iter_vertices(trajectory: &Trajectory) -> impl DoubleEndedIterator<Item = Point> {
    std::iter::once(trajectory.from).chain(trajectory.segments().map(|segment| segment.to))
}

/// Appends `trajectories` to `points` until `remaining_length` is used up or one is discontinuous,
/// as at a respawn.
fn extend_path(
    points: &mut Vec<Point>,
    mut remaining_length: f64,
    trajectories: impl Iterator<Item = (Point, impl Iterator<Item = Point>)>,
) {
    points.dedup();
    for (joint, vertices) in trajectories {
        let Some(mut last) =
            points.last().copied().filter(|&last| last == joint && remaining_length > 0.0)
        else {
            return;
        };
        for vertex in vertices {
            if vertex != last {
                remaining_length -= last.distance(vertex);
                points.push(vertex);
                last = vertex;
            }
        }
    }
}

/// Draws `points`, ordered from the actor backwards. A long path fades towards its far end.
fn draw_fading_line(display_list: &mut DisplayList, points: &[Point], stroke: StrokeStyle) {
    const BAND_COUNT: usize = 4;
    let band_length = points.len().div_ceil(BAND_COUNT).max(8);
    for (index, start) in (0..points.len()).step_by(band_length).enumerate() {
        let part = &points[start..(start + band_length + 1).min(points.len())];
        display_list.draw_polyline(
            part.iter().copied(),
            StrokeStyle { colour: stroke.colour.with_opacity(1.0 - 0.17 * index as f64), ..stroke },
        );
    }
}
