//! Editor gizmos drawn over the scene: hover previews, the selection, the cursor and error markers.

use crate::editor::tools::{HitTarget, PointerState, Tool, ToolPreview};
use crate::geometry::Connectivity;
use crate::gui::App;
use crate::gui::pages::SidePage;
use crate::level::{CellRect, Tile, round_to_cell};
use crate::scene::{self, ActorSnapshot, DisplayList, ImageSource, RgbaColour, Shape, tiles};

pub fn draw_gizmos(app: &App, display_list: &mut DisplayList, hover: Option<PointerState>) {
    let colour_scheme = display_list.colour_scheme;
    let level = app.level();
    let scene_input = app.build_scene_input();
    let actor_count = level.actors.len();
    let get_snapshot = |index: usize| scene::get_actor_snapshot(&scene_input, index);

    let errors = app.playback.issues().iter().filter(|issue| issue.is_error()).take(100);
    for actor in errors
        .filter_map(|issue| level.actors.get(issue.actor_index()?))
        .filter(|actor| actor.at.is_finite())
    {
        display_list.draw_circle(
            actor.at,
            display_list.viewport.points_to_cells(16.0).max(0.6),
            display_list.create_stroke(2.5, colour_scheme.catch),
        );
    }
    if app.playback.tick_fraction() >= 1.0 {
        draw_pending_moves(app, display_list);
    }
    let (response_cell, expected_position) =
        app.lesson.as_ref().map(|lesson| lesson.marker_positions()).unwrap_or_default();
    if let Some(cell) = response_cell {
        display_list.draw_cell_outline(
            CellRect::from_corners(cell, cell),
            0.04,
            colour_scheme.theory.with_opacity(0.2),
            display_list.create_stroke(2.5, colour_scheme.theory),
        );
        display_list.draw_text("?", cell.as_dvec2(), 16.0, colour_scheme.theory);
    }
    if let Some(cell) = expected_position.filter(|_| !app.playback.is_playing()).map(round_to_cell)
    {
        display_list.draw_cell_outline(
            CellRect::from_corners(cell, cell),
            0.0,
            RgbaColour::TRANSPARENT,
            display_list.create_stroke(3.0, colour_scheme.exit),
        );
    }
    if !app.can_edit() || app.page.holds_transaction() {
        return;
    }
    if let SidePage::Settings(resize_form) = &app.page
        && let Some(rect) = resize_form.preview_rect(level)
    {
        display_list.draw_cell_outline(
            rect,
            0.0,
            RgbaColour::TRANSPARENT,
            display_list.create_stroke(2.5, colour_scheme.theory),
        );
    }
    if let Some(rect) = app.document.selection().rect {
        display_list.draw_cell_outline(
            rect,
            0.0,
            colour_scheme.accent.with_opacity(0.12),
            display_list.create_stroke(1.5, colour_scheme.accent),
        );
    }

    match app.tool_controller.preview(&app.document, hover) {
        Some(ToolPreview::Cells(rects, tile)) => {
            let colour = if tile == Tile::Floor {
                colour_scheme.catch.with_opacity(0.35)
            } else {
                tiles::get_tile_colour(&colour_scheme, tile).with_opacity(0.45)
            };
            let clipped_rects = rects.into_iter().map(|rect| rect.intersect(level.map.bounds()));
            let clipped_rects: Vec<CellRect> =
                clipped_rects.filter(|rect| !rect.is_empty()).collect();
            display_list.shapes.push(Shape::ColouredRects(
                clipped_rects.iter().map(|&rect| (rect, colour)).collect(),
            ));
            // Without an outline, a small preview under the pointer would look like existing tiles.
            for &rect in clipped_rects.iter().filter(|_| clipped_rects.len() <= 4) {
                display_list.draw_cell_outline(
                    rect,
                    0.0,
                    RgbaColour::TRANSPARENT,
                    display_list.create_stroke(1.5, colour_scheme.accent),
                );
            }
        }
        Some(ToolPreview::Actor(actor)) => {
            let snapshot = ActorSnapshot::at_start(actor_count, &actor);
            display_list.draw_sprite(
                ImageSource::from_actor(&actor),
                snapshot.position,
                snapshot.sprite_size(&display_list.viewport, 1),
                snapshot.facing,
                0.55,
            );
        }
        Some(ToolPreview::Link(chaser, to)) => {
            get_snapshot(chaser).inspect(|chaser| {
                display_list.draw_arrow(
                    chaser.position,
                    to,
                    display_list.create_stroke(2.5, colour_scheme.accent),
                )
            });
        }
        Some(ToolPreview::SelectionRect(rect)) => display_list.draw_cell_outline(
            rect,
            0.0,
            colour_scheme.accent.with_opacity(0.12),
            display_list.create_stroke(1.2, colour_scheme.accent),
        ),
        None => {}
    }
    let can_grab =
        matches!(app.tool_controller.tool(), Tool::Select | Tool::Route | Tool::Place(_));
    let highlight = match hover
        .and_then(|pointer| pointer.hit_target)
        .filter(|_| can_grab && !app.playback.is_playing())
    {
        Some(HitTarget::Actor(index)) => get_snapshot(index).map(|snapshot| {
            (snapshot, display_list.create_stroke(1.5, colour_scheme.text.with_opacity(0.45)))
        }),
        Some(HitTarget::SelectionRing(index)) => get_snapshot(index)
            .map(|snapshot| (snapshot, display_list.create_stroke(4.0, colour_scheme.accent))),
        _ => None,
    };
    if let Some((snapshot, stroke)) = highlight {
        display_list.draw_circle(
            snapshot.position,
            snapshot.selection_radius(&display_list.viewport, actor_count),
            stroke,
        );
    }
    if let Some(cell) = app.canvas.cursor {
        display_list.draw_cell_outline(
            CellRect::from_corners(cell, cell),
            0.0,
            RgbaColour::TRANSPARENT,
            display_list.create_stroke(2.5, colour_scheme.theory),
        );
    }
}

/// In turn-based mode, draws the steps entered so far and the cells that the next step can enter.
fn draw_pending_moves(app: &App, display_list: &mut DisplayList) {
    let Some(frames) = app.snapshot().map(|snapshot| &snapshot.frames) else { return };
    let colour = display_list.colour_scheme.theory;
    for pending in app.playback.list_pending_moves() {
        for step in pending.cells.windows(2) {
            let from = step[0].as_dvec2();
            let to = step[1].as_dvec2();
            if from == to {
                display_list.draw_circle(
                    from,
                    0.46,
                    display_list.create_stroke(2.5, colour).dashed(),
                );
            } else {
                display_list.draw_arrow(from, to, display_list.create_stroke(2.5, colour));
            }
        }
    }
    let (Some((_, player)), Some(origin)) =
        (app.playback.awaited_player(), app.playback.find_step_origin())
    else {
        return;
    };
    for direction in Connectivity::from(frames.scenario.actor(player).motion)
        .open_directions(&frames.current.world.map, origin)
    {
        let cell = origin + direction.offset();
        display_list.draw_cell_outline(
            CellRect::from_corners(cell, cell),
            0.08,
            RgbaColour::TRANSPARENT,
            display_list.create_stroke(2.0, colour.with_opacity(0.8)),
        );
    }
}
