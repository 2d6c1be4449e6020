//! The minimap: an overview of a large map, displayed while the canvas shows only part of it.

use egui::accesskit::Role;
use egui::{Align2, Id, Mesh, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo};

use super::camera::{Camera, to_vec2};
use crate::gui::{App, theme};
use crate::scene::{self, get_actor_colour, tiles};

const MINIMAP_SIZE: f64 = 150.0;
const MAX_DOTS: usize = 1000;

pub fn show(app: &mut App, ui: &Ui, map_rect: Rect) {
    let map = app.build_scene_input().map().clone();
    let viewport = app.canvas.camera.viewport();
    let size = map.size();
    if size.max_element() < 48 || viewport.cell_rect().intersect(map.bounds()) == map.bounds() {
        return;
    }
    let scale = MINIMAP_SIZE / f64::from(size.max_element());
    let minimap_rect = Align2::RIGHT_BOTTOM
        .align_size_within_rect(to_vec2(size.as_dvec2() * scale), map_rect.shrink(12.0));
    let camera = Camera::new_fixed(minimap_rect, (size - 1).as_dvec2() / 2.0, scale);
    let colours = theme::get_colours(ui);
    ui.painter().rect(
        minimap_rect.expand(3.0),
        4,
        theme::to_color32(colours.scene.floor),
        Stroke::new(1.0, colours.weak_text),
        StrokeKind::Outside,
    );

    let painter = ui.painter_at(minimap_rect);
    app.canvas.minimap.paint(&painter, &camera, &map, tiles::get_tile_colours(&colours.scene));
    let mut dots = Mesh::default();
    let sample_interval = app.level().actors.len().div_ceil(MAX_DOTS).max(1);
    let scene_input = app.build_scene_input();
    let sample = (0..)
        .step_by(sample_interval)
        .map_while(|index| scene::get_actor_snapshot(&scene_input, index));
    for snapshot in sample.filter(|snapshot| !snapshot.is_inactive) {
        let dot = Rect::from_center_size(
            camera.to_screen(snapshot.position),
            Vec2::splat(if sample_interval > 1 { 1.5 } else { 3.0 }),
        );
        dots.add_colored_rect(dot, theme::to_color32(get_actor_colour(snapshot.archetype).into()));
    }
    painter.add(dots);
    let visible_rect = camera.to_screen_rect([viewport.min, viewport.max]).expand(1.0);
    painter.rect_stroke(visible_rect, 1, Stroke::new(1.5, colours.text), StrokeKind::Middle);

    let response =
        ui.interact(minimap_rect.expand(3.0), Id::unique("minimap"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Minimap"));
    if let Some(position) = response.interact_pointer_pos() {
        app.canvas.camera.centre_on(camera.to_map(position));
        app.canvas.follows_selection = false;
    }
}
