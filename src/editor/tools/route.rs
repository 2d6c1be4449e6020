//! The route tool: draws a patrol route, and drags its points or an orbit's centre.

use super::{Gesture, HitTarget, PointerState};
use crate::editor::{Document, Selection};
use crate::level::{Actor, Behaviour, Cell, PatrolMode, Point};

const HISTORY_LABEL: &str = "Change route";

struct ControlPointGesture {
    actor_index: usize,
    point_index: usize,
}

pub(super) fn begin_point_drag(actor_index: usize, point_index: usize) -> Box<dyn Gesture> {
    Box::new(ControlPointGesture { actor_index, point_index })
}

/// `route_actor` is [`super::ToolController::route_actor`].
pub(super) fn begin_gesture(
    document: &mut Document,
    pointer: PointerState,
    route_actor: Option<usize>,
) -> Option<Box<dyn Gesture>> {
    if route_actor.is_some() {
        document.set_selection(Selection::from_actors(route_actor));
    }
    match (pointer.hit_target, document.selection().single_actor()) {
        (Some(HitTarget::ControlPoint(index, point_index)), _) if pointer.is_secondary => {
            document.edit(HISTORY_LABEL, |level, _| {
                level
                    .actors
                    .get_mut(index)
                    .into_iter()
                    .for_each(|actor| remove_point(actor, point_index))
            });
            None
        }
        _ if pointer.is_secondary => None,
        (Some(HitTarget::ControlPoint(index, point_index)), _) => {
            Some(begin_point_drag(index, point_index))
        }
        (Some(HitTarget::Actor(index)), selected)
            if selected != Some(index) && route_actor.is_none() =>
        {
            document.set_selection(Selection::from_actors([index]));
            None
        }
        (_, Some(index)) if document.level().map.contains(pointer.cell()) => {
            let mut point_index = None;
            document.update_transaction(HISTORY_LABEL, |level, _| {
                let actor = level.actors.get_mut(index);
                point_index = actor.map(|actor| {
                    let inserted = (!pointer.shift).then(|| insert_point(actor, pointer.position));
                    inserted.flatten().unwrap_or_else(|| {
                        append_point(actor, pointer.position, route_actor.is_some())
                    })
                })
            });
            Some(begin_point_drag(index, point_index?))
        }
        _ => None,
    }
}

/// Inserts `point` into the segment of the actor's route that it lies on, if any, and returns its
/// control point index.
fn insert_point(actor: &mut Actor, point: Point) -> Option<usize> {
    /// The largest distance from a segment that counts as on it, in cells.
    const TOLERANCE: f64 = 0.3;
    let is_on_segment = |ends: &[Point]| {
        let segment = ends[1] - ends[0];
        let fraction = (point - ends[0]).dot(segment) / segment.length_squared();
        fraction > 0.0
            && fraction < 1.0
            && point.distance(ends[0].lerp(ends[1], fraction)) <= TOLERANCE
    };
    let mut first_index = 0;
    for behaviour in [&mut actor.behaviour, &mut actor.idle] {
        if let Behaviour::Patrol { route, .. } = behaviour
            && let Some(index) = route.windows(2).position(is_on_segment)
        {
            route.insert(index + 1, point);
            return Some(first_index + index + 1);
        }
        first_index += behaviour.control_points().len();
    }
    None
}

/// Appends `point` to the actor's route and returns its control point index. An actor that chases,
/// flees or has a script keeps that behaviour and gets the patrol as its idle behaviour, unless
/// `replaces_behaviour`.
fn append_point(actor: &mut Actor, point: Point, replaces_behaviour: bool) -> usize {
    let uses_idle = !replaces_behaviour && actor.behaviour.is_reactive();
    let behaviour = if uses_idle { &mut actor.idle } else { &mut actor.behaviour };
    match &mut *behaviour {
        Behaviour::Patrol { route, .. } => route.push(point),
        other => {
            // An ordinary patrol returns to the start position. A challenge's route need not.
            let route = if replaces_behaviour { vec![point] } else { vec![actor.at, point] };
            *other = Behaviour::Patrol { route, repeat: PatrolMode::Loop };
        }
    }
    behaviour.control_points().len() - 1
}

fn remove_point(actor: &mut Actor, point_index: usize) {
    let (behaviour, point_index) =
        match point_index.checked_sub(actor.behaviour.control_points().len()) {
            None => (&mut actor.behaviour, point_index),
            Some(point_index) => (&mut actor.idle, point_index),
        };
    if let Behaviour::Patrol { route, .. } = behaviour
        && point_index < route.len()
    {
        route.remove(point_index);
        if route.is_empty() {
            *behaviour = Behaviour::Still;
        }
    }
}

impl Gesture for ControlPointGesture {
    fn drag(&mut self, document: &mut Document, pointer: PointerState) {
        let to = pointer.cell().clamp(Cell::ZERO, document.level().map.size() - 1).as_dvec2();
        let current = document
            .level()
            .actors
            .get(self.actor_index)
            .and_then(|actor| actor.control_points().nth(self.point_index));
        if current.is_some_and(|&current| current != to) {
            document.update_transaction(HISTORY_LABEL, |level, _| {
                level.actors[self.actor_index]
                    .control_points_mut()
                    .skip(self.point_index)
                    .take(1)
                    .for_each(|point| *point = to);
            });
        }
    }

    fn hint(&self) -> String {
        "Move the point".into()
    }
}
