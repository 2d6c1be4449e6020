//! Pointer input on the canvas, and the cell cursor that is its keyboard equivalent.

use egui::{CursorIcon, Event, Key, PointerButton, Response, Ui};

use crate::editor::Selection;
use crate::editor::tools::{HitTarget, PointerState, Tool};
use crate::gui::App;
use crate::gui::playback::PlaybackState;
use crate::level::{Behaviour, Cell, Point, limits, round_to_cell};
use crate::scene::{self, ActorSnapshot};

/// The action of the held pointer button.
#[derive(Clone, Copy, PartialEq)]
pub enum DragMode {
    Pan,
    Tool(PointerButton),
}

/// Handles this frame's pointer events. Returns the state at the cell cursor if there is one, and
/// otherwise at the pointer.
pub fn handle_pointer_input(app: &mut App, ui: &Ui, response: &Response) -> Option<PointerState> {
    let (events, is_space_down) =
        ui.input(|input| (input.events.clone(), input.key_down(Key::Space)));
    // Every event is processed, so that a fast stroke is traced accurately and a fast click is not
    // lost.
    for event in events {
        match (event, app.canvas.drag) {
            (Event::PointerButton { pos, button, pressed: true, .. }, None)
                if is_on_canvas(ui, response, pos) =>
            {
                app.canvas.cursor = None;
                if button == PointerButton::Middle || is_space_down {
                    app.canvas.drag = Some(DragMode::Pan);
                    app.keyboard.space_toggles_playback = false;
                } else if matches!(button, PointerButton::Primary | PointerButton::Secondary) {
                    handle_press(app, build_pointer_state(app, ui, pos, button), button);
                }
            }
            (Event::PointerMoved(pos), Some(DragMode::Tool(button))) => {
                let pointer = build_pointer_state(app, ui, pos, button);
                app.tool_controller.drag(&mut app.document, pointer);
            }
            (Event::PointerMoved(pos), None)
                if response.rect.contains(pos) && !app.tool_controller.has_gesture() =>
            {
                app.canvas.cursor = None
            }
            (
                Event::PointerButton { pos, button, pressed: false, .. },
                Some(DragMode::Tool(held_button)),
            ) if button == held_button => {
                let pointer = build_pointer_state(app, ui, pos, button);
                app.tool_controller.drag(&mut app.document, pointer);
                end_drag(app);
            }
            // A release outside the window may never be reported.
            (Event::WindowFocused(false) | Event::PointerGone, _) => end_drag(app),
            _ => {}
        }
    }
    if app.canvas.drag == Some(DragMode::Pan) {
        app.canvas.camera.pan(ui.input(|input| input.pointer.delta()));
        app.canvas.follows_selection = false;
    }
    if !ui.input(|input| input.pointer.any_down()) {
        end_drag(app);
    }

    let position = response.hover_pos().or(response.interact_pointer_pos());
    if let Some(position) = position {
        let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
        let factor = f64::from(pinch) * 1.004_f64.powf(scroll.y.into());
        if factor != 1.0 {
            app.canvas.camera.zoom(factor, position);
        }
        app.canvas.camera.pan(egui::vec2(scroll.x, 0.0));
    }
    let hover =
        position.map(|position| build_pointer_state(app, ui, position, PointerButton::Primary));
    app.canvas.hovered =
        hover.map(|pointer| pointer.cell()).filter(|&cell| app.level().map.contains(cell));
    update_player_pointer(app, ui, hover);
    if let Some(pointer) = hover {
        ui.set_cursor_icon(select_cursor_icon(app, pointer, is_space_down));
    }
    app.canvas.cursor.map(|cell| app.pointer_state_at(cell.as_dvec2())).or(hover)
}

/// Returns whether a press at `position` is for the map: not on a button over the canvas, and not
/// closing a menu.
fn is_on_canvas(ui: &Ui, response: &Response, position: egui::Pos2) -> bool {
    let is_canvas_event =
        response.is_pointer_button_down_on() || response.hovered() || response.clicked();
    // A button does not sense drags, so egui reports the canvas beneath it as hovered too.
    let is_button = |id| {
        id != response.id && ui.read_response(id).is_some_and(|widget| widget.sense.senses_click())
    };
    let is_covered =
        ui.interaction_snapshot(|snapshot| snapshot.hovered.clone()).into_iter().any(is_button);
    is_canvas_event
        && !is_covered
        && response.rect.contains(position)
        && !egui::Popup::is_any_open(ui)
}

fn build_pointer_state(
    app: &App,
    ui: &Ui,
    position: egui::Pos2,
    button: PointerButton,
) -> PointerState {
    // Clamped so that a shape dragged far off the map stays small enough to draw.
    let max_coordinate = Point::splat(f64::from(limits::MAX_MAP_SIZE) * 2.0);
    let point = app.canvas.camera.to_map(position).clamp(-max_coordinate, max_coordinate);
    let modifiers = ui.input(|input| input.modifiers);
    PointerState {
        shift: modifiers.shift,
        alt: modifiers.alt,
        is_secondary: button == PointerButton::Secondary,
        ..app.pointer_state_at(point)
    }
}

fn handle_press(app: &mut App, pointer: PointerState, button: PointerButton) {
    if app.page.holds_transaction() || app.handle_page_click(pointer) {
        return;
    }
    if !app.can_edit() {
        let actor = if let Some(HitTarget::Actor(index) | HitTarget::SelectionRing(index)) =
            pointer.hit_target
        {
            Some(index)
        } else {
            None
        };
        return app.document.set_selection(Selection::from_actors(actor));
    }
    app.tool_controller.press(&mut app.document, pointer);
    app.canvas.drag = Some(DragMode::Tool(button));
}

fn end_drag(app: &mut App) {
    if let Some(DragMode::Tool(_)) = app.canvas.drag.take() {
        app.tool_controller.release(&mut app.document);
    }
}

/// Passes the mouse position to actors with the `Pointer` behaviour.
fn update_player_pointer(app: &mut App, ui: &Ui, hover: Option<PointerState>) {
    let follows_mouse = |snapshot: &crate::timeline::PlaybackSnapshot| {
        let scenario = &snapshot.frames.scenario;
        scenario
            .players
            .iter()
            .map(|&id| scenario.actor(id))
            .any(|actor| actor.has_behaviour(&Behaviour::Pointer))
    };
    let max_position = (app.level().map.size() - 1).as_dvec2();
    // Rounding to 0.01 cells is finer than mouse precision, and keeps replay files small.
    let quantise_position = |pointer: PointerState| {
        (pointer.position.clamp(Point::splat(-0.25), max_position + 0.25) * 100.0).round() / 100.0
    };
    let pointer =
        hover.filter(|_| app.snapshot().is_some_and(follows_mouse)).map(quantise_position);
    let has_moved = ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO);
    app.playback.live_input.overrides_log |=
        pointer.is_some() && has_moved && app.playback.state() == PlaybackState::Forward;
    app.playback.live_input.input.pointer = pointer;
}

fn select_cursor_icon(app: &App, pointer: PointerState, is_space_down: bool) -> CursorIcon {
    match (app.tool_controller.tool(), pointer.hit_target) {
        _ if app.canvas.drag == Some(DragMode::Pan) => CursorIcon::Grabbing,
        _ if is_space_down => CursorIcon::Grab,
        _ if !app.can_edit() => CursorIcon::Default,
        (Tool::Select | Tool::Place(_), Some(HitTarget::SelectionRing(_))) => CursorIcon::Alias,
        (Tool::Select | Tool::Place(_) | Tool::Route, Some(_)) => CursorIcon::Move,
        (Tool::Select, None) => CursorIcon::Default,
        _ => CursorIcon::Crosshair,
    }
}

impl App {
    fn pointer_state_at(&self, position: Point) -> PointerState {
        PointerState { position, hit_target: self.hit_test(position), ..PointerState::default() }
    }

    /// Returns the hit target at `position`, using the actors' displayed positions.
    fn hit_test(&self, position: Point) -> Option<HitTarget> {
        let viewport = self.viewport();
        let level = self.level();
        let selection = self.document.selection();
        let scene_input = self.build_scene_input();
        let actor_count = level.actors.len();
        let selected =
            selection.single_actor().and_then(|index| Some((index, level.actors.get(index)?)));
        let control_point = selected.and_then(|(index, actor)| {
            let point_index = actor
                .control_points()
                .position(|point| point.distance(position) <= viewport.points_to_cells(11.0));
            Some(HitTarget::ControlPoint(index, point_index?))
        });
        let ring = selected
            .and_then(|(index, _)| scene::get_actor_snapshot(&scene_input, index))
            .filter(|snapshot| {
                let ring_distance = snapshot.position.distance(position)
                    - snapshot.selection_radius(&viewport, actor_count);
                (-viewport.points_to_cells(3.0)..=viewport.points_to_cells(6.0))
                    .contains(&ring_distance)
            });

        let squared_distance =
            |snapshot: &ActorSnapshot| snapshot.position.distance_squared(position);
        // With many actors, this bound rejects nearly all of them without computing their size.
        let max_squared_distance = viewport.points_to_cells(20.0).max(1.0).powi(2);
        let is_hit = |snapshot: &ActorSnapshot| {
            squared_distance(snapshot) <= max_squared_distance
                && squared_distance(snapshot)
                    <= (snapshot.sprite_size(&viewport, actor_count) * 0.55).max(0.5).powi(2)
                && snapshot.index < actor_count
        };
        let nearest_hit = scene::iter_actor_snapshots(&scene_input)
            .filter(is_hit)
            .min_by(|a, b| squared_distance(a).total_cmp(&squared_distance(b)));
        let find_start_hit = || {
            let starts = level
                .actors
                .iter()
                .enumerate()
                .filter(|(_, actor)| round_to_cell(actor.at) == round_to_cell(position));
            starts.map(|(index, _)| index).next()
        };
        let shows_starts = self.playback.tick() > 0 && actor_count <= 8;
        let actor = nearest_hit
            .map(|snapshot| snapshot.index)
            .or_else(|| shows_starts.then(find_start_hit)?)
            .map(HitTarget::Actor);
        let ring = ring.map(|snapshot| HitTarget::SelectionRing(snapshot.index));
        match self.tool_controller.tool() {
            Tool::Route => control_point.or(actor),
            Tool::Select if !self.tool_controller.has_gesture() => ring.or(actor).or(control_point),
            _ => actor,
        }
    }

    pub(in crate::gui) fn move_cursor(&mut self, offset: Cell) {
        let max_cell = self.level().map.size() - 1;
        let start = self.canvas.hovered.unwrap_or_else(|| round_to_cell(self.canvas.camera.centre));
        let cell =
            self.canvas.cursor.map_or(start, |cell| cell + offset).clamp(Cell::ZERO, max_cell);
        self.canvas.cursor = Some(cell);
        self.canvas.camera.scroll_into_view(cell.as_dvec2());
        let pointer = self.pointer_state_at(cell.as_dvec2());
        self.tool_controller.drag(&mut self.document, pointer);
    }

    /// Handles Enter as a click at the cell cursor. A tool with two end points takes one Enter for
    /// each.
    pub(in crate::gui) fn click_at_cursor(&mut self, shift: bool) {
        let Some(cell) = self.canvas.cursor else { return self.move_cursor(Cell::ZERO) };
        let pointer = PointerState { shift, ..self.pointer_state_at(cell.as_dvec2()) };
        if self.tool_controller.has_gesture() {
            return self.tool_controller.release(&mut self.document);
        }
        handle_press(self, pointer, PointerButton::Primary);
        self.canvas.drag = None;
        if !self.tool_controller.tool().has_two_endpoints() {
            self.tool_controller.release(&mut self.document);
        }
    }
}
