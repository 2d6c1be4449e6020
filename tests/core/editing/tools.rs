//! Each tool, from press to release.

use chaselab::editor::ActorPreset;
use chaselab::editor::rasterise::FillMode;
use chaselab::editor::tools::{Tool, ToolPreview};
use chaselab::level::{Behaviour, Cell, Point, Tile};
use strum::VariantArray;

use super::{EditorFixture, build_cat_and_mouse_editor};
use crate::support::{build_open_rows, parse_level_from_rows, run_level};

const TILE_TOOLS: [Tool; 5] = [Tool::Brush, Tool::Line, Tool::Rectangle, Tool::Ellipse, Tool::Fill];

#[test]
fn brush_interpolates_pointer_jump_in_one_history_entry() {
    let mut editor = EditorFixture::blank(24, 10);
    editor.select_tool(Tool::Brush).drag((0, 0), (20, 7));
    let mut walls: Vec<Cell> = editor.level().map.find_cells(Tile::Wall).collect();
    walls.sort_by_key(|cell| (cell.x, cell.y));
    assert_eq!((walls[0], walls[walls.len() - 1]), (Cell::ZERO, Cell::new(20, 7)));
    assert!(walls.windows(2).all(|pair| (pair[1] - pair[0]).abs().max_element() == 1));
    assert!(walls.iter().all(|cell| (f64::from(cell.y) - f64::from(cell.x) * 0.35).abs() < 1.0));
    assert_eq!(editor.document.history_labels().collect::<Vec<_>>(), ["Open", "Paint wall"]);
    editor.document.undo();
    assert_eq!(editor.level().map.count_tiles(Tile::Wall), 0);
}

#[test]
fn brush_applies_size_tile_and_mirror_settings() {
    let mut editor = EditorFixture::blank(7, 4);
    editor.tool_controller.brush.size = 3;
    editor.tool_controller.brush.tile = Tile::Brick;
    editor.select_tool(Tool::Brush).click((3, 1));
    assert_eq!(editor.rows(), "..%%%.. ..%%%.. ..%%%.. .......");

    let mut editor = EditorFixture::blank(7, 4);
    editor.tool_controller.brush.mirror = [true, true];
    editor.select_tool(Tool::Brush).drag((0, 0), (1, 0));
    assert_eq!(editor.rows(), "##...## ....... ....... ##...##");
}

#[test]
fn brush_shift_click_draws_line_from_last_point() {
    let mut editor = EditorFixture::blank(5, 2);
    editor.select_tool(Tool::Brush).click((0, 1));
    editor.held_input.shift = true;
    editor.click((3, 1));
    assert_eq!(editor.rows(), "..... ####.");
}

#[test]
fn stroke_may_begin_and_end_outside_map() {
    let mut editor = EditorFixture::blank(4, 3);
    editor.select_tool(Tool::Brush).drag((-8000, 1), (8000, 1));
    assert_eq!(editor.rows(), ".... #### ....");
    for tool in TILE_TOOLS {
        editor.select_tool(tool).drag((-9, -9), (-3, -2));
    }
    assert_eq!(editor.history_position(), 1);
}

#[test]
fn shape_tool_commits_only_final_shape() {
    let draw = |tool, fill_mode, to| {
        let mut editor = EditorFixture::blank(5, 5);
        editor.tool_controller.brush.fill_mode = fill_mode;
        editor.select_tool(tool).press((0, 0));
        editor.move_to((1, 4));
        assert!(editor.level().map.count_tiles(Tile::Wall) >= 5, "it shows before it is released");
        editor.move_to(to);
        editor.release();
        assert_eq!(editor.history_position(), 1);
        editor.rows()
    };
    assert_eq!(draw(Tool::Line, FillMode::Outline, (3, 0)), "####. ..... ..... ..... .....");
    assert_eq!(draw(Tool::Rectangle, FillMode::Outline, (3, 2)), "####. #..#. ####. ..... .....");
    assert_eq!(draw(Tool::Rectangle, FillMode::Filled, (3, 2)), "####. ####. ####. ..... .....");
    assert_eq!(draw(Tool::Ellipse, FillMode::Filled, (4, 4)), ".###. ##### ##### ##### .###.");
}

#[test]
fn rectangle_with_shift_is_square_in_any_direction() {
    let mut editor = EditorFixture::blank(4, 4);
    editor.held_input.shift = true;
    editor.select_tool(Tool::Rectangle).drag((3, 3), (1, 2));
    assert_eq!(editor.rows(), ".... .### .#.# .###");
}

#[test]
fn fill_does_not_cross_diagonal() {
    let mut editor = EditorFixture::new(parse_level_from_rows("..#. .#.. #...", ""));
    editor.tool_controller.brush.tile = Tile::Exit;
    editor.select_tool(Tool::Fill).click((0, 0));
    assert_eq!(editor.rows(), "EE#. E#.. #...");
}

#[test]
fn fill_with_both_mirrors_paints_all_four_reflections() {
    let mut editor = EditorFixture::new(parse_level_from_rows("..#.. ##... ..... .....", ""));
    editor.tool_controller.brush.tile = Tile::Exit;
    editor.tool_controller.brush.mirror = [true, true];
    editor.select_tool(Tool::Fill).click((0, 0));
    assert_eq!(editor.rows(), "EE#EE ##... ..... EE.EE");
}

#[test]
fn tool_preview_matches_painted_cells() {
    for tool in TILE_TOOLS {
        let mut editor =
            EditorFixture::new(parse_level_from_rows("...#.... ...#.... ...#....", ""));
        editor.tool_controller.brush.tile = Tile::Exit;
        editor.tool_controller.brush.size = 2;
        editor.tool_controller.brush.mirror = [true, false];
        editor.select_tool(tool);
        let preview =
            editor.tool_controller.preview(&editor.document, Some(editor.pointer_at((1, 1))));
        let Some(ToolPreview::Cells(rects, tile)) = preview else {
            panic!("{tool:?} shows {preview:?}")
        };
        let mut expected = editor.level().map.clone();
        rects.into_iter().for_each(|rect| expected.fill(rect, tile));
        editor.click((1, 1));
        assert_eq!((&editor.level().map, editor.history_position()), (&expected, 1), "{tool:?}");
    }
}

#[test]
fn escape_cancels_any_gesture_and_keeps_redo_history() {
    let other_tools = [Tool::Select, Tool::Route, Tool::Place(ActorPreset::Guard)];
    for tool in TILE_TOOLS.into_iter().chain(other_tools) {
        let mut editor = build_cat_and_mouse_editor();
        editor.select_tool(Tool::Brush).click((9, 7));
        editor.document.undo();
        editor.select_actors(&["Mouse"]);
        let before = (editor.to_ron(), editor.document.selection().clone());
        editor.select_tool(tool).press(if tool == Tool::Select { (4, 2) } else { (6, 6) });
        editor.move_to((8, 4));
        assert_ne!(editor.to_ron(), before.0, "{tool:?}");
        editor.tool_controller.cancel(&mut editor.document);
        editor.move_to((8, 5));
        editor.release();
        assert_eq!((editor.to_ron(), editor.document.selection().clone()), before, "{tool:?}");
        assert!(!editor.document.is_modified());
        assert_eq!(editor.document.redo_label(), Some("Paint wall"));
    }
}

#[test]
fn right_button_erases_with_any_tool() {
    for tool in [Tool::Select, Tool::Brush, Tool::Line, Tool::Area, Tool::Place(ActorPreset::Tank)]
    {
        let mut editor = EditorFixture::new(parse_level_from_rows("#%E# ####", ""));
        editor.held_input.is_secondary = true;
        editor.select_tool(tool).drag((0, 0), (2, 0));
        assert_eq!(editor.rows(), "...# ####", "{tool:?}");
    }
}

#[test]
fn eraser_clears_tiles_and_deletes_only_clicked_actor() {
    let mut editor = build_cat_and_mouse_editor();
    editor.select_tool(Tool::Brush).click((3, 1));
    editor.select_tool(Tool::Eraser).drag((0, 1), (5, 1));
    assert_eq!(
        (editor.level().map.count_tiles(Tile::Wall), editor.names()),
        (0, vec!["Cat", "Mouse"])
    );
    editor.click((1, 1));
    assert_eq!(editor.names(), ["Mouse"]);
}

#[test]
fn pick_tool_selects_tile_under_pointer() {
    let mut editor = EditorFixture::new(parse_level_from_rows("%...", ""));
    editor.select_tool(Tool::Pick).click((0, 0));
    editor.click((2, 0));
    assert_eq!(editor.rows(), "%.%.");
    editor.select_tool(Tool::Pick).click((1, 0));
    editor.click((0, 0));
    assert_eq!(editor.rows(), "..%.");
}

#[test]
fn chaser_and_prey_presets_produce_catch_in_either_order() {
    let (chasers, prey): (Vec<ActorPreset>, Vec<ActorPreset>) = ActorPreset::VARIANTS
        .iter()
        .partition(|preset| preset.create_actor(Cell::ZERO).behaviour.is_chasing());
    for (&chaser, &prey) in chasers.iter().flat_map(|a| prey.iter().map(move |b| (a, b))) {
        for order in [[(chaser, 1), (prey, 5)], [(prey, 5), (chaser, 1)]] {
            let mut editor = EditorFixture::blank(7, 1);
            order
                .into_iter()
                .for_each(|(preset, x)| editor.select_tool(Tool::Place(preset)).click((x, 0)));
            assert_eq!(editor.list_issues(), [""; 0]);
            assert_eq!(run_level(editor.level(), 100).catches().len(), 1, "{order:?}");
        }
    }
}

#[test]
fn actor_tool_assigns_nearest_target_and_rejects_wall_cells() {
    let mut editor = EditorFixture::new(parse_level_from_rows("......#", ""));
    editor.select_tool(Tool::Place(ActorPreset::Target));
    [0, 5, 6, 7].into_iter().for_each(|x| editor.click((x, 0)));
    editor.select_tool(Tool::Place(ActorPreset::Chaser)).click((3, 0));
    assert_eq!(editor.names(), ["Target", "Target 2", "Chaser"]);
    assert_eq!(editor.target_of("Chaser"), Some("Target 2"));
}

#[test]
fn select_tool_supports_click_shift_click_and_marquee() {
    let mut editor = build_cat_and_mouse_editor();
    let selected_indices =
        |editor: &EditorFixture| Vec::from_iter(editor.document.selection().actors.clone());
    editor.click((4, 2));
    assert_eq!(selected_indices(&editor), [1]);
    editor.held_input.shift = true;
    editor.click((1, 1));
    assert_eq!(selected_indices(&editor), [0, 1]);
    editor.click((4, 2));
    assert_eq!(selected_indices(&editor), [0]);
    editor.held_input.shift = false;
    editor.click((9, 7));
    assert!(editor.document.selection().is_empty());
    editor.drag((6, 6), (-3, -3));
    assert_eq!((selected_indices(&editor), editor.history_position()), (vec![0, 1], 0));
}

#[test]
fn drag_moves_actors_and_clamps_to_map() {
    let mut editor = build_cat_and_mouse_editor();
    editor.drag((1, 1), (40, -40));
    assert_eq!((editor.cell_of("Cat"), editor.document.undo_label()), ((9, 0), Some("Move Cat")));
    editor.select_actors(&["Cat", "Mouse"]);
    editor.drag((4, 2), (3, 30));
    assert_eq!((editor.cell_of("Cat"), editor.cell_of("Mouse")), ((8, 4), (3, 6)));
    assert_eq!(editor.route_of("Mouse"), [(3, 7), (1, 7)]);
}

#[test]
fn alt_drag_disables_snapping_only_for_free_actor() {
    for (motion, x) in [("Free", 2.3), ("Grid8", 2.0)] {
        let actor = format!(r#"(name: "A", at: (1, 0), motion: {motion})"#);
        let mut editor = EditorFixture::new(parse_level_from_rows(&build_open_rows(5, 1), &actor));
        editor.held_input.alt = true;
        editor.press((1, 0));
        editor.held_input.position = Point::new(2.31, 0.0);
        editor.tool_controller.drag(&mut editor.document, editor.held_input);
        editor.release();
        assert_eq!(editor.actor("A").at, Point::new(x, 0.0));
    }
}

#[test]
fn ring_drag_sets_target_that_persists_after_undoing_later_paint() {
    let mut editor = EditorFixture::new(parse_level_from_rows(
        &build_open_rows(6, 2),
        r#"(name: "A", at: (0, 0)), (name: "B", at: (5, 0))"#,
    ));
    editor.drag_ring(0, (3, 0));
    editor.drag_ring(0, (0, 0));
    assert_eq!(editor.history_position(), 0, "nobody chases the floor, or itself");
    editor.drag_ring(0, (5, 0));
    editor.select_tool(Tool::Brush).click((2, 1));
    editor.document.undo();
    assert_eq!(editor.level().map.count_tiles(Tile::Wall), 0);
    assert_eq!(run_level(editor.level(), 20).event_lines(), ["5: A catches B"]);
}

#[test]
fn route_tool_adds_moves_and_removes_waypoints() {
    let mut editor = EditorFixture::new(parse_level_from_rows(
        &build_open_rows(6, 6),
        r#"(name: "A", at: (1, 1))"#,
    ));
    editor.select_tool(Tool::Route);
    [(1, 1), (4, 1), (4, 4)].into_iter().for_each(|cell| editor.click(cell));
    assert_eq!(editor.route_of("A"), [(1, 1), (4, 1), (4, 4)]);
    editor.drag((4, 4), (2, 99));
    editor.held_input.is_secondary = true;
    editor.click((4, 1));
    assert_eq!((editor.route_of("A"), editor.history_position()), (vec![(1, 1), (2, 5)], 4));
    assert!(run_level(editor.level(), 10).path("A").contains(&Point::new(2.0, 5.0)));
}

#[test]
fn route_tool_keeps_chaser_behaviour() {
    let mut editor = build_cat_and_mouse_editor();
    editor.select_actors(&["Cat"]);
    editor.select_tool(Tool::Route).click((7, 7));
    assert_eq!(editor.actor("Cat").behaviour, Behaviour::Direct);
    assert_eq!(editor.route_of("Cat"), [(1, 1), (7, 7)]);
}

#[test]
fn wall_over_or_around_actor_keeps_it_and_reports_issue_until_undone() {
    for (tool, from, to) in [(Tool::Brush, (1, 1), (1, 1)), (Tool::Rectangle, (0, 0), (2, 2))] {
        let mut editor = build_cat_and_mouse_editor();
        editor.select_tool(tool).drag(from, to);
        assert_eq!(editor.names(), ["Cat", "Mouse"]);
        let issues = editor.list_issues();
        assert!(
            issues.iter().any(|message| message.contains("Cat") && message.contains("wall")),
            "{issues:?}"
        );
        editor.document.undo();
        assert_eq!(editor.list_issues(), [""; 0]);
    }
}

#[test]
fn scripted_or_perfect_chaser_keeps_behaviour_and_is_not_chosen_as_prey() {
    for behaviour in [Behaviour::Script("[1, 0]".into()), Behaviour::Perfect] {
        let actors = r#"(name: "Dog", at: (1, 1), chases: "Duck"), (name: "Duck", at: (8, 6))"#;
        let mut editor = EditorFixture::new(parse_level_from_rows(&build_open_rows(10, 8), actors));
        editor.apply_edit(|level, _| level.actors[0].behaviour = behaviour.clone());
        editor.select_actors(&["Dog"]);
        editor.select_tool(Tool::Route).click((4, 1));
        assert_eq!(editor.actor("Dog").behaviour, behaviour);
        assert_eq!(editor.route_of("Dog"), [(1, 1), (4, 1)]);

        editor.select_tool(Tool::Place(ActorPreset::Chaser)).click((1, 2));
        editor.apply_edit(|level, _| _ = ActorPreset::Tank.spawn_scattered(level, 1, 0));
        assert_eq!([editor.target_of("Chaser"), editor.target_of("Tank")], [Some("Duck"); 2]);
    }
}
