//! The canvas: draws the level and handles pointer input on it.

mod banner;
mod camera;
mod gizmos;
mod map_lod;
mod minimap;
mod overlay_toggles;
mod pointer;
mod renderer;

use egui::accesskit::Role;
use egui::{Id, Sense, Ui, WidgetInfo};

use super::{App, notifications, theme};
use crate::level::{Cell, Overlay};
use crate::scene::{self, SceneInput, Viewport};
use camera::Camera;
use map_lod::MapLodCache;
use renderer::CanvasRenderer;

#[derive(Default)]
pub struct Canvas {
    pub camera: Camera,
    /// The cell of the keyboard cursor.
    pub cursor: Option<Cell>,
    /// The cell under the pointer.
    pub hovered: Option<Cell>,
    /// The camera follows the selected actor.
    pub follows_selection: bool,
    drag: Option<pointer::DragMode>,
    map_lod: MapLodCache,
    minimap: MapLodCache,
}

impl Canvas {
    pub fn id() -> Id {
        Id::unique("canvas")
    }

    /// The cell of the keyboard cursor or, if there is none, the cell under the pointer.
    pub fn focused_cell(&self) -> Option<Cell> {
        self.cursor.or(self.hovered)
    }

    pub fn zoom(&mut self, factor: f64) {
        self.camera.zoom(factor, self.camera.screen_rect.center());
    }
}

impl App {
    pub(super) fn build_scene_input(&self) -> SceneInput<'_> {
        SceneInput {
            tick_fraction: self.playback.tick_fraction(),
            selected: &self.document.selection().actors,
            search: self.panels.search_stepper.search_snapshot(),
            solutions: &self.playback.analysis().analytic_solutions,
            ..SceneInput::new(self.level(), self.snapshot(), &self.overlays)
        }
    }

    fn viewport(&self) -> Viewport {
        Viewport {
            ui_scale: if self.is_presenting { 1.25 } else { 1.0 },
            ..self.canvas.camera.viewport()
        }
    }
}

pub fn show(app: &mut App, ui: &mut Ui) {
    let bounds = ui.max_rect();
    let colour_scheme = theme::get_colours(ui).scene;
    let painter = ui.painter_at(bounds);
    painter.rect_filled(bounds, 0, theme::to_color32(colour_scheme.background));
    let response = ui.interact(bounds, Canvas::id(), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Map"));

    let map_size = app.level().map.size();
    let layout = overlay_toggles::CanvasLayout::new(app, ui, bounds, map_size);
    app.canvas.camera.update_bounds(bounds, layout.map_rect, map_size);
    let hover = pointer::handle_pointer_input(app, ui, &response);
    // Synchronise again, so that the result of an edit is displayed in the same frame.
    app.sync_worker();
    follow_selected_actor(app);
    app.sync_search_stepper();
    app.textures.set_asset_directory(app.files.asset_directory());

    let mut overlays = app.overlays.clone();
    overlays.retain(|&overlay| overlay != Overlay::Preview || app.is_preview_enabled());
    let heat_map = app.get_heat_map();
    let scene_input = SceneInput {
        overlays: &overlays,
        heat_map: heat_map.as_deref(),
        ..app.build_scene_input()
    };
    let mut display_list = scene::build_display_list(&scene_input, app.viewport(), &colour_scheme);
    gizmos::draw_gizmos(app, &mut display_list, hover);
    display_list.raise_tags();
    let mut renderer = CanvasRenderer {
        painter: &painter,
        camera: &app.canvas.camera,
        textures: &mut app.textures,
        map_lod: &mut app.canvas.map_lod,
    };
    renderer.paint_shapes(&display_list.shapes);

    minimap::show(app, ui, layout.map_rect);
    overlay_toggles::show(app, ui, &layout);
    banner::show(app, ui, layout.banner_rect);
    notifications::show(app, ui, bounds);
}

fn follow_selected_actor(app: &mut App) {
    let followed = app
        .document
        .selection()
        .single_actor()
        .filter(|_| app.canvas.follows_selection && !app.tool_controller.has_gesture());
    let position = followed.and_then(|index| {
        scene::get_actor_snapshot(&app.build_scene_input(), index).map(|snapshot| snapshot.position)
    });
    if let Some(position) = position {
        app.canvas.camera.centre_on(position);
    }
}
