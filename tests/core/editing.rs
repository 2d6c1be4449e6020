//! Headless editing: tools, selections, the clipboard and the undo history.

mod clipboard;
mod history;
mod lesson_work;
mod tools;
mod transform;

use std::path::Path;

use chaselab::editor::tools::{HitTarget, PointerState, Tool, ToolController};
use chaselab::editor::transform::FitError;
use chaselab::editor::{Clip, Document, Selection};
use chaselab::level::{Actor, Cell, Level, Point, round_to_cell};
use chaselab::{format, validation};

use crate::support::{build_open_rows, parse_level_from_rows};

type CellCoordinates = (i32, i32);

/// A document and a tool controller, driven by simulated pointer input.
struct EditorFixture {
    document: Document,
    tool_controller: ToolController,
    /// The pressed button and modifier keys.
    held_input: PointerState,
}

impl EditorFixture {
    fn new(level: Level) -> Self {
        Self {
            document: Document::new(level),
            tool_controller: ToolController::default(),
            held_input: PointerState::default(),
        }
    }

    fn blank(width: usize, height: usize) -> Self {
        Self::new(parse_level_from_rows(&build_open_rows(width, height), ""))
    }

    fn level(&self) -> &Level {
        self.document.level()
    }

    #[track_caller]
    fn actor(&self, name: &str) -> &Actor {
        &self.level().actors[self.level().resolve_actor_name(name).unwrap()]
    }

    #[track_caller]
    fn target_of(&self, name: &str) -> Option<&str> {
        self.actor(name).chases.as_deref()
    }

    #[track_caller]
    fn route_of(&self, name: &str) -> Vec<CellCoordinates> {
        self.actor(name).control_points().map(|&point| round_to_cell(point).into()).collect()
    }

    #[track_caller]
    fn cell_of(&self, name: &str) -> CellCoordinates {
        round_to_cell(self.actor(name).at).into()
    }

    fn names(&self) -> Vec<&str> {
        self.level().actors.iter().map(|actor| actor.name.as_str()).collect()
    }

    /// Returns the map's rows, separated by spaces.
    fn rows(&self) -> String {
        let map = &self.level().map;
        (0..map.size().y).map(|y| map.format_row(y)).collect::<Vec<_>>().join(" ")
    }

    fn to_ron(&self) -> String {
        format::to_ron(self.level()).unwrap()
    }

    fn history_position(&self) -> usize {
        self.document.history_index()
    }

    fn list_issues(&self) -> Vec<String> {
        let issues = validation::find_issues(self.level(), Path::new("."));
        issues.into_iter().map(|issue| issue.message).collect()
    }

    fn select_tool(&mut self, tool: Tool) -> &mut Self {
        self.tool_controller.set_tool(&mut self.document, tool);
        self
    }

    /// Returns the pointer state at `cell`. The hit target is the actor that starts in `cell`, or
    /// else a control point of the selected actor in `cell`.
    fn pointer_at(&self, cell: CellCoordinates) -> PointerState {
        let actors = &self.level().actors;
        let is_in_cell = |position| round_to_cell(position) == Cell::from(cell);
        let control_point = self.document.selection().single_actor().and_then(|index| {
            Some(HitTarget::ControlPoint(
                index,
                actors[index].control_points().position(|&position| is_in_cell(position))?,
            ))
        });
        let hit_target = actors
            .iter()
            .position(|actor| is_in_cell(actor.at))
            .map(HitTarget::Actor)
            .or(control_point);
        PointerState { position: to_point(cell), hit_target, ..self.held_input }
    }

    fn press(&mut self, cell: CellCoordinates) {
        let pointer = self.pointer_at(cell);
        self.tool_controller.press(&mut self.document, pointer);
    }

    fn move_to(&mut self, cell: CellCoordinates) {
        let pointer = self.pointer_at(cell);
        self.tool_controller.drag(&mut self.document, pointer);
    }

    fn release(&mut self) {
        self.tool_controller.release(&mut self.document);
    }

    fn drag(&mut self, from: CellCoordinates, to: CellCoordinates) {
        self.press(from);
        self.move_to(to);
        self.release();
    }

    fn click(&mut self, cell: CellCoordinates) {
        self.drag(cell, cell);
    }

    fn drag_ring(&mut self, chaser_index: usize, to: CellCoordinates) {
        let pointer = PointerState {
            hit_target: Some(HitTarget::SelectionRing(chaser_index)),
            ..PointerState::default()
        };
        self.select_tool(Tool::Select);
        self.tool_controller.press(&mut self.document, pointer);
        self.move_to(to);
        self.release();
    }

    #[track_caller]
    fn select_actors(&mut self, names: &[&str]) {
        let indices = names.iter().map(|name| self.level().resolve_actor_name(name).unwrap());
        self.document.set_selection(Selection::from_actors(indices));
    }

    fn apply_edit(&mut self, change: impl FnOnce(&mut Level, &mut Selection)) {
        self.document.edit("Edit", change);
    }

    /// Returns the selection serialised as clipboard text.
    fn copy_selection(&self) -> Option<String> {
        let content = Clip::copy(self.level(), self.document.selection(), Path::new("."))?;
        Some(format::to_ron(&content).unwrap())
    }

    fn try_paste(&mut self, text: &str, cell: Option<CellCoordinates>) -> Result<(), FitError> {
        let content: Clip = format::from_ron(text).unwrap();
        let mut result = Ok(());
        self.apply_edit(|level, selection| {
            result = content.paste(level, selection, cell.map(Cell::from), Path::new("."));
        });
        result
    }

    #[track_caller]
    fn paste(&mut self, text: &str, cell: Option<CellCoordinates>) {
        self.try_paste(text, cell).unwrap();
    }
}

fn to_point(cell: CellCoordinates) -> Point {
    Cell::from(cell).as_dvec2()
}

/// Builds a fixture in which "Cat" chases "Mouse", which patrols.
fn build_cat_and_mouse_editor() -> EditorFixture {
    EditorFixture::new(parse_level_from_rows(
        &build_open_rows(10, 8),
        r#"(name: "Cat", at: (1, 1), behaviour: Direct, chases: "Mouse"),
           (name: "Mouse", at: (4, 2), heading: 30, behaviour: Patrol(route: [(4, 3), (2, 3)]))"#,
    ))
}
