//! The tool that adds an actor, and removal of an actor by click.

use super::{Gesture, PointerState};
use crate::editor::{ActorPreset, Document, Selection, transform};
use crate::level::Cell;

struct AddActorGesture {
    preset: ActorPreset,
    last_cell: Option<Cell>,
}

pub(super) fn begin_gesture(preset: ActorPreset) -> Box<dyn Gesture> {
    Box::new(AddActorGesture { preset, last_cell: None })
}

pub(super) fn remove_actor(document: &mut Document, index: usize) -> Option<Box<dyn Gesture>> {
    let label = format!("Delete {}", document.level().actors.get(index)?.name);
    document.edit(&label, |level, selection| {
        *selection = Selection::from_actors([index]);
        transform::delete_selection(level, selection);
    });
    None
}

impl Gesture for AddActorGesture {
    fn drag(&mut self, document: &mut Document, pointer: PointerState) {
        let cell = pointer.cell();
        if !document.level().map.is_solid(cell) && self.last_cell.replace(cell) != Some(cell) {
            let preset = self.preset;
            document.restart_transaction(&self.hint(), |level, selection| {
                *selection = Selection::from_actors(preset.add_actor(level, cell))
            });
        }
    }

    fn hint(&self) -> String {
        format!("Place {}", <&str>::from(self.preset).to_lowercase())
    }
}
