//! Draws the actors, with their bullets, target arrows, routes and sight cones.

use rustc_hash::FxHashMap;

use super::display_list::sample_arc;
use super::{DisplayList, ImageSource, SceneInput, Shape, Viewport, get_actor_colour};
use crate::geometry::{angle, raycast};
use crate::level::{Actor, Behaviour, Map, Overlay, PatrolMode, Point, Tile};
use crate::sim::{ActorId, ActorStatus, EventKind};
use crate::timeline::FrameWindow;

/// Above this actor count, arrows and sight cones are drawn only for selected actors.
pub(super) const MAX_DETAILED_ACTORS: usize = 60;
/// Above this number of visible actors, they are drawn as dots.
const MAX_SPRITES: usize = 1500;

/// An actor's displayed state, interpolated within a tick.
#[derive(Clone, Copy)]
pub struct ActorSnapshot<'a> {
    pub index: usize,
    pub actor: &'a Actor,
    /// An actor with the same appearance. Many actors share a few archetypes, which are much faster
    /// to read.
    pub archetype: &'a Actor,
    pub position: Point,
    pub facing: Point,
    /// Whether it has been caught or has escaped.
    pub is_inactive: bool,
}

impl<'a> ActorSnapshot<'a> {
    pub fn at_start(index: usize, actor: &'a Actor) -> Self {
        Self {
            index,
            actor,
            archetype: actor,
            position: actor.at,
            facing: angle::to_unit_vector(actor.heading),
            is_inactive: false,
        }
    }

    /// The sprite's side length in cells. A small `actor_count` raises the minimum size, so that
    /// every actor is visible.
    pub fn sprite_size(&self, viewport: &Viewport, actor_count: usize) -> f64 {
        let min_size = match actor_count {
            ..=12 => (viewport.cells_to_points(1.0) * 1.1).clamp(20.0, 32.0),
            13..=MAX_DETAILED_ACTORS => 18.0,
            _ => 4.0,
        };
        (self.archetype.radius.min(0.5) * 2.15).max(viewport.points_to_cells(min_size))
    }

    /// The radius of the selection ring, which is dragged to set the actor's target.
    pub fn selection_radius(&self, viewport: &Viewport, actor_count: usize) -> f64 {
        self.sprite_size(viewport, actor_count) * 0.55 + viewport.points_to_cells(3.0)
    }
}

/// Returns a snapshot of every actor, in turn order.
pub fn iter_actor_snapshots<'a>(
    input: &SceneInput<'a>,
) -> impl Iterator<Item = ActorSnapshot<'a>> + use<'a> {
    let (actor_count, get_snapshot) = create_snapshot_getter(input);
    (0..actor_count).map(get_snapshot)
}

/// Returns the snapshot of the actor at `index` in the turn order.
pub fn get_actor_snapshot<'a>(input: &SceneInput<'a>, index: usize) -> Option<ActorSnapshot<'a>> {
    let (actor_count, get_snapshot) = create_snapshot_getter(input);
    (index < actor_count).then(|| get_snapshot(index))
}

/// Returns the actor count and a function from actor index to snapshot.
fn create_snapshot_getter<'a>(
    input: &SceneInput<'a>,
) -> (usize, impl Fn(usize) -> ActorSnapshot<'a> + use<'a>) {
    let actors = &input.level.actors;
    let playhead = input
        .playback
        .map(|playback| (&playback.frames, input.tick_fraction_for(playback, &playback.frames)));
    let get_snapshot = move |index| match playhead {
        Some((frames, tick_fraction)) => {
            interpolate_actor(frames, tick_fraction, ActorId::new(index))
        }
        None => ActorSnapshot::at_start(index, &actors[index]),
    };
    (
        playhead.map_or(actors.len(), |(frames, _)| frames.scenario.compiled_actors.len()),
        get_snapshot,
    )
}

pub(super) fn interpolate_actors(
    frames: &FrameWindow,
    tick_fraction: f64,
) -> impl Iterator<Item = ActorSnapshot<'_>> {
    frames.scenario.ids().map(move |id| interpolate_actor(frames, tick_fraction, id))
}

#[inline]
fn interpolate_actor(frames: &FrameWindow, tick_fraction: f64, id: ActorId) -> ActorSnapshot<'_> {
    let state = &frames.current.world.actor_states[id];
    let actor = frames.scenario.actor(id);
    let exact = ActorSnapshot {
        index: id.index(),
        actor,
        archetype: &frames.scenario.archetype(id).actor,
        position: state.position,
        facing: state.facing,
        is_inactive: !state.is_active(),
    };
    let Some(previous) = frames.past.last().filter(|_| tick_fraction < 1.0) else { return exact };
    let previous = &previous.world.actor_states[id];
    // An actor rotates during the first third of its move. A reversal is instant, not interpolated.
    let blended_facing = previous.facing.lerp(state.facing, (tick_fraction * 3.0).min(1.0));
    let facing = if previous.facing.dot(state.facing) < -0.9 {
        state.facing
    } else {
        blended_facing.normalize_or(state.facing)
    };
    ActorSnapshot {
        position: frames.current.report.moves[id].trajectory.position_at(tick_fraction),
        facing,
        is_inactive: !previous.is_active(),
        ..exact
    }
}

pub(super) fn draw(
    display_list: &mut DisplayList,
    input: &SceneInput,
    snapshots: &[ActorSnapshot],
) {
    let actor_count = snapshots.len();
    let detailed: Vec<&ActorSnapshot> = if actor_count <= MAX_DETAILED_ACTORS {
        snapshots.iter().collect()
    } else {
        input
            .selected
            .iter()
            .take(MAX_DETAILED_ACTORS)
            .filter_map(|&index| snapshots.get(index))
            .collect()
    };
    for snapshot in &detailed {
        draw_control_points(display_list, snapshot.actor, input.selected.contains(&snapshot.index));
        // Sight cones for a whole flock would hide the map.
        let is_relevant =
            snapshot.actor.chases.is_some() || input.selected.contains(&snapshot.index);
        if is_relevant && !snapshot.is_inactive && !snapshot.actor.has_unlimited_vision() {
            draw_sight_cone(display_list, input.map(), snapshot);
        }
    }
    // Arrows and names would cover the scores of a search.
    let has_scores =
        input.search.is_some() && input.has_overlay(Overlay::Why) && display_list.can_label_cells();
    if input.has_overlay(Overlay::Arrows) && !has_scores {
        draw_target_arrows(display_list, input, snapshots, &detailed);
    }
    // Edits change an actor's start position, so it is drawn too.
    for snapshot in detailed.iter().filter(|snapshot| {
        snapshot.position != snapshot.actor.at
            && (actor_count <= 8 || input.selected.contains(&snapshot.index))
    }) {
        let start = ActorSnapshot::at_start(snapshot.index, snapshot.actor);
        display_list.draw_sprite(
            ImageSource::from_actor(start.actor),
            start.position,
            start.sprite_size(&display_list.viewport, actor_count),
            start.facing,
            0.22,
        );
    }

    draw_bodies(display_list, input, snapshots);
    if let Some(playback) = input.playback {
        draw_bullets(
            display_list,
            &playback.frames,
            input.tick_fraction_for(playback, &playback.frames),
        );
    }

    let stroke = display_list.create_stroke(1.6, display_list.colour_scheme.text);
    let is_visible =
        |snapshot: &&ActorSnapshot| display_list.viewport.is_visible(snapshot.position, 1.0);
    let selected: Vec<_> = input
        .selected
        .iter()
        .filter_map(|&index| snapshots.get(index))
        .filter(is_visible)
        .take(2000)
        .collect();
    for snapshot in selected {
        display_list.draw_circle(
            snapshot.position,
            snapshot.selection_radius(&display_list.viewport, actor_count),
            stroke,
        );
    }
    let shows_name = |snapshot: &&&ActorSnapshot| {
        !snapshot.is_inactive
            && !has_scores
            && (actor_count <= 12 || input.selected.contains(&snapshot.index))
    };
    for snapshot in detailed.iter().filter(shows_name) {
        let offset_y = display_list
            .viewport
            .cells_to_points(snapshot.selection_radius(&display_list.viewport, actor_count))
            + 11.0;
        display_list.draw_offset_tag(
            &snapshot.actor.name,
            snapshot.position,
            offset_y,
            display_list.colour_scheme.text,
        );
    }
}

fn draw_bodies(display_list: &mut DisplayList, input: &SceneInput, snapshots: &[ActorSnapshot]) {
    let viewport = display_list.viewport;
    let actor_count = snapshots.len();
    let iter_visible =
        || snapshots.iter().filter(|snapshot| viewport.is_visible(snapshot.position, 1.0));
    if actor_count > MAX_DETAILED_ACTORS
        && (viewport.scale < 9.0 || iter_visible().nth(MAX_SPRITES).is_some())
    {
        let mut dots = Vec::with_capacity(actor_count);
        for group in snapshots.chunk_by(|a, b| std::ptr::eq(a.archetype, b.archetype)) {
            let radius = group[0].sprite_size(&viewport, actor_count) / 2.2;
            let colour =
                display_list.colour_scheme.line_colour(get_actor_colour(group[0].archetype));
            let visible = group.iter().filter(|snapshot| {
                !snapshot.is_inactive && viewport.is_visible(snapshot.position, 1.0)
            });
            dots.extend(visible.map(|snapshot| (snapshot.position, radius, colour)));
        }
        return display_list.shapes.push(Shape::Dots(dots));
    }
    // With few actors, inactive ones are drawn translucent, so that they can still be selected.
    for snapshot in
        iter_visible().filter(|snapshot| snapshot.is_inactive && actor_count <= MAX_DETAILED_ACTORS)
    {
        let escaped = input.playback.is_some_and(|playback| {
            playback.frames.current.world.actor_states[snapshot.index].status
                == ActorStatus::Escaped
        });
        display_list.draw_sprite(
            ImageSource::from_actor(snapshot.actor),
            snapshot.position,
            snapshot.sprite_size(&viewport, actor_count),
            snapshot.facing,
            if escaped { 0.8 } else { 0.4 },
        );
    }
    // Selected actors are drawn on top; otherwise lower indices are on top.
    let is_selected = |snapshot: &&ActorSnapshot| input.selected.contains(&snapshot.index);
    let others = iter_visible().rev().filter(|snapshot| !is_selected(snapshot));
    for snapshot in others
        .chain(iter_visible().rev().filter(is_selected))
        .filter(|snapshot| !snapshot.is_inactive)
    {
        display_list.draw_sprite(
            ImageSource::from_actor(snapshot.archetype),
            snapshot.position,
            snapshot.sprite_size(&viewport, actor_count),
            snapshot.facing,
            1.0,
        );
    }
}

fn draw_bullets(display_list: &mut DisplayList, frames: &FrameWindow, tick_fraction: f64) {
    let report = &frames.current.report;
    let radius = display_list.viewport.points_to_cells(2.5).max(0.09);
    for bullet_move in report.bullet_moves.iter().filter(|bullet_move| {
        !bullet_move.is_spent || tick_fraction < bullet_move.trajectory.duration()
    }) {
        let position = bullet_move.trajectory.position_at(tick_fraction);
        let colour = display_list
            .colour_scheme
            .line_colour(get_actor_colour(frames.scenario.actor(bullet_move.owner)));
        if display_list.viewport.is_visible(position, 1.0) {
            display_list.draw_polyline(
                [position - bullet_move.direction * radius * 5.0, position],
                super::StrokeStyle {
                    width: radius,
                    ..display_list.create_stroke(1.0, colour.with_opacity(0.5))
                },
            );
            display_list.fill_circle(position, radius, display_list.colour_scheme.text);
        }
    }
    for event in report
        .events
        .iter()
        .filter(|event| event.kind == EventKind::BrokeBrick && tick_fraction >= 1.0)
        .take(MAX_DETAILED_ACTORS)
    {
        display_list.draw_cross(
            event.position,
            0.2,
            display_list.create_stroke(2.0, display_list.colour_scheme.brick),
        );
    }
}

fn draw_target_arrows(
    display_list: &mut DisplayList,
    input: &SceneInput,
    snapshots: &[ActorSnapshot],
    detailed: &[&ActorSnapshot],
) {
    let explained = input
        .playback
        .and_then(|playback| playback.explanation.as_ref())
        .filter(|_| input.has_overlay(Overlay::Why));
    let mut targets: FxHashMap<&str, Vec<&ActorSnapshot>> = FxHashMap::default();
    for chaser in detailed.iter().filter(|snapshot| !snapshot.is_inactive) {
        let Some(name) = chaser.actor.chases.as_deref() else { continue };
        // The explanation overlay already indicates this actor's target.
        if explained.is_some_and(|(id, explanation)| {
            *id == ActorId::new(chaser.index) && !explanation.annotations.is_empty()
        }) && input.tick_fraction >= 1.0
        {
            continue;
        }
        let members = targets.entry(name).or_insert_with(|| {
            snapshots
                .iter()
                .filter(|snapshot| !snapshot.is_inactive && snapshot.actor.matches_name(name))
                .collect()
        });
        if let Some(target) = find_pursued_member(input, chaser, members) {
            let [start, end] = [chaser, target]
                .map(|snapshot| snapshot.selection_radius(&display_list.viewport, snapshots.len()));
            let direction = (target.position - chaser.position).normalize_or_zero();
            if chaser.position.distance(target.position) > start + end {
                let stroke = display_list
                    .create_stroke(1.2, display_list.colour_scheme.text.with_opacity(0.4))
                    .dashed();
                display_list.draw_arrow(
                    chaser.position + direction * start,
                    target.position - direction * end,
                    stroke,
                );
            }
        }
    }
}

/// Returns the one of `members` that `chaser` pursues. A path finder with a choice need not take
/// the nearest, so its target is known only once it has decided.
fn find_pursued_member<'a>(
    input: &SceneInput,
    chaser: &ActorSnapshot,
    members: &[&'a ActorSnapshot<'a>],
) -> Option<&'a ActorSnapshot<'a>> {
    let mut candidates = members.iter().copied().filter(|member| member.index != chaser.index);
    let chooses_by_path = matches!(
        chaser.actor.behaviour,
        Behaviour::ShortestPath | Behaviour::Search(_) | Behaviour::Learner | Behaviour::Scent
    );
    if chooses_by_path && candidates.clone().nth(1).is_some() {
        let world = &input.playback?.frames.current.world;
        let target = world.find_committed_target(ActorId::new(chaser.index))?;
        return candidates.find(|member| member.index == target.index());
    }
    let distance_squared =
        |member: &ActorSnapshot| member.position.distance_squared(chaser.position);
    candidates.min_by(|a, b| distance_squared(a).total_cmp(&distance_squared(b)))
}

/// Draws routes and orbit centres, with handles if `is_selected`.
fn draw_control_points(display_list: &mut DisplayList, actor: &Actor, is_selected: bool) {
    let colour = display_list
        .colour_scheme
        .line_colour(get_actor_colour(actor))
        .with_opacity(if is_selected { 1.0 } else { 0.45 });
    let stroke = display_list.create_stroke(1.4, colour).dashed();
    for behaviour in [&actor.behaviour, &actor.idle] {
        match behaviour {
            Behaviour::Patrol { route, repeat } => {
                let closing_point =
                    route.first().filter(|_| *repeat == PatrolMode::Loop && route.len() > 2);
                display_list.draw_polyline(route.iter().chain(closing_point).copied(), stroke);
            }
            Behaviour::Orbit { around: centre } => {
                display_list.draw_circle(*centre, centre.distance(actor.at), stroke)
            }
            _ => {}
        }
        for (number, &point) in (1..).zip(behaviour.control_points()) {
            display_list.fill_circle(
                point,
                display_list.viewport.points_to_cells(if is_selected { 8.0 } else { 3.0 }),
                colour,
            );
            if is_selected && matches!(behaviour, Behaviour::Patrol { .. }) {
                display_list.draw_text(
                    format!("{number}"),
                    point,
                    10.0,
                    display_list.colour_scheme.floor,
                );
            }
        }
    }
}

/// Draws the sight cone, occluded by solid tiles.
fn draw_sight_cone(display_list: &mut DisplayList, map: &Map, snapshot: &ActorSnapshot) {
    let ActorSnapshot { actor, position, facing, .. } = *snapshot;
    let range = actor.sight.unwrap_or(f64::INFINITY).min(map.size().as_dvec2().length());
    let view_angle = actor.view.clamp(0.0, 360.0);
    if !(range > 0.0 && view_angle > 0.0 && display_list.viewport.is_visible(position, range)) {
        return;
    }
    let boundary =
        sample_arc(position, range, angle::compute_bearing(facing) - view_angle / 2.0, view_angle)
            .map(|end| {
                position.lerp(
                    end,
                    raycast::cast_ray(map, position, end, Tile::is_solid)
                        .map_or(1.0, |hit| hit.time_of_impact),
                )
            });
    let fill = display_list.colour_scheme.line_colour(get_actor_colour(actor)).with_opacity(0.26);
    display_list.shapes.push(Shape::TriangleFan {
        points: std::iter::once(position).chain(boundary).collect(),
        fill,
    });
}
