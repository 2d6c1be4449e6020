//! The selection tool: selects, moves, and sets a chaser's target by dragging.

use super::{Gesture, HitTarget, PointerState, ToolPreview, route};
use crate::editor::{Document, Selection, actors, transform};
use crate::level::{Cell, CellRect, Point, round_to_cell};

pub(super) fn begin_gesture(
    document: &mut Document,
    pointer: PointerState,
    includes_tiles: bool,
) -> Option<Box<dyn Gesture>> {
    let mut selection = document.selection().clone();
    let move_gesture = Box::new(MoveGesture {
        from: pointer.position,
        offset: Point::ZERO,
        excludes_route: false,
    });
    match pointer.hit_target.filter(|_| !includes_tiles) {
        _ if selection.rect.is_some_and(|rect| rect.contains(pointer.cell())) => Some(move_gesture),
        Some(HitTarget::ControlPoint(index, point_index)) => {
            Some(route::begin_point_drag(index, point_index))
        }
        Some(HitTarget::SelectionRing(chaser)) => Some(Box::new(LinkGesture { chaser, pointer })),
        Some(HitTarget::Actor(index)) if pointer.shift => {
            if !selection.actors.remove(&index) {
                selection.actors.insert(index);
            }
            document.set_selection(selection);
            None
        }
        Some(HitTarget::Actor(index)) => {
            if !selection.actors.contains(&index) {
                document.set_selection(Selection::from_actors([index]));
            }
            Some(move_gesture)
        }
        None => {
            let previous_selection = selection;
            Some(Box::new(MarqueeGesture {
                from: pointer.cell(),
                rect: None,
                includes_tiles,
                is_additive: pointer.shift,
                previous_selection,
            }))
        }
    }
}

struct MoveGesture {
    from: Point,
    offset: Point,
    excludes_route: bool,
}

impl Gesture for MoveGesture {
    fn drag(&mut self, document: &mut Document, pointer: PointerState) {
        let level = document.level();
        let selection = document.selection();
        let has_free_movement =
            |&index: &usize| level.actors.get(index).is_some_and(|actor| !actor.motion.is_grid());
        let offset = if pointer.alt
            && selection.rect.is_none()
            && selection.actors.iter().all(has_free_movement)
        {
            ((pointer.position - self.from) * 10.0).round() / 10.0
        } else {
            (pointer.cell() - round_to_cell(self.from)).as_dvec2()
        };
        if std::mem::replace(&mut self.offset, offset) != offset {
            let single_actor = selection
                .single_actor()
                .filter(|_| selection.rect.is_none())
                .and_then(|index| level.actors.get(index));
            self.excludes_route =
                single_actor.is_some_and(|actor| actor.control_points().next().is_some());
            let label = format!("Move {}", single_actor.map_or("selection", |actor| &actor.name));
            document.restart_transaction(&label, |level, selection| {
                transform::translate_selection(level, selection, offset)
            });
        }
    }

    fn hint(&self) -> String {
        let tip = match self.excludes_route {
            true => "Select area (M) moves its route too",
            false => "Alt moves free bodies in tenths",
        };
        format!("Move by ({}, {})  ·  {tip}", self.offset.x, self.offset.y)
    }
}

struct LinkGesture {
    chaser: usize,
    pointer: PointerState,
}

impl Gesture for LinkGesture {
    fn drag(&mut self, _: &mut Document, pointer: PointerState) {
        self.pointer = pointer;
    }

    fn finish(&mut self, document: &mut Document) {
        if let Some(HitTarget::Actor(target)) = self.pointer.hit_target {
            document.edit("Set target", |level, _| actors::set_target(level, self.chaser, target));
        }
    }

    fn preview(&self) -> Option<ToolPreview> {
        Some(ToolPreview::Link(self.chaser, self.pointer.position))
    }

    fn hint(&self) -> String {
        "Release on the actor to chase".into()
    }
}

struct MarqueeGesture {
    from: Cell,
    rect: Option<CellRect>,
    includes_tiles: bool,
    is_additive: bool,
    previous_selection: Selection,
}

impl Gesture for MarqueeGesture {
    fn drag(&mut self, document: &mut Document, pointer: PointerState) {
        let is_click = pointer.cell() == self.from && self.rect.is_none() && !self.includes_tiles;
        let rect = CellRect::from_corners(self.from, pointer.cell())
            .intersect(document.level().map.bounds());
        self.rect = Some(rect).filter(|rect| !is_click && !rect.is_empty());
    }

    fn finish(&mut self, document: &mut Document) {
        let is_inside =
            |position: Point| self.rect.is_some_and(|rect| rect.contains(round_to_cell(position)));
        let actors =
            document.level().actors.iter().enumerate().filter(|(_, actor)| is_inside(actor.at));
        let retained = self.previous_selection.actors.iter().copied().filter(|_| self.is_additive);
        let selection = Selection::from_actors(actors.map(|(index, _)| index).chain(retained));
        document.set_selection(selection.with_rect(self.rect.filter(|_| self.includes_tiles)));
    }

    fn preview(&self) -> Option<ToolPreview> {
        self.rect.map(ToolPreview::SelectionRect)
    }

    fn hint(&self) -> String {
        let size = self.rect.map_or(Cell::ONE, CellRect::size);
        format!("Select {} × {} cells", size.x, size.y)
    }
}
