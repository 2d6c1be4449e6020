//! Moving, rotating, flipping, deleting, renaming, reordering and resizing.

use chaselab::editor::actors::{self, ReorderDirection};
use chaselab::editor::tools::Tool;
use chaselab::editor::transform::{self, ClippedCounts, SelectionTransform};
use chaselab::level::{Cell, LessonStep, Map, Tile};

use super::{CellCoordinates, EditorFixture, build_cat_and_mouse_editor, to_point};
use crate::support::{build_open_rows, parse_level_from_rows, run_level};

impl EditorFixture {
    pub(super) fn transform_selection(&mut self, transform: SelectionTransform) {
        self.apply_edit(|level, selection| {
            _ = transform::transform_selection(level, selection, transform)
        });
    }

    pub(super) fn move_selection(&mut self, offset: CellCoordinates) {
        self.apply_edit(|level, selection| {
            transform::translate_selection(level, selection, to_point(offset))
        });
    }

    pub(super) fn reorder_selection(&mut self, direction: ReorderDirection) {
        self.apply_edit(|level, selection| {
            selection.actors = actors::reorder_actors(level, &selection.actors, direction)
        });
    }
}

#[test]
fn area_drag_moves_its_actors() {
    let mut editor = EditorFixture::new(parse_level_from_rows(
        "#%... E.... .....",
        r#"(name: "A", at: (1, 1))"#,
    ));
    editor.select_tool(Tool::Area).drag((0, 0), (1, 1));
    editor.drag((0, 0), (9, 9));
    assert_eq!((editor.rows().as_str(), editor.cell_of("A")), ("..... ...#% ...E.", (4, 2)));
    assert_eq!(editor.history_position(), 1);
}

#[test]
fn area_move_preserves_tiles_that_it_crosses() {
    let mut editor = EditorFixture::new(parse_level_from_rows("#.E..%. ..E....", ""));
    editor.select_tool(Tool::Area).drag((0, 0), (0, 1));
    (0..6).for_each(|_| editor.move_selection((1, 0)));
    assert_eq!(editor.rows(), "..E..%# ..E....");
}

#[test]
fn area_move_includes_tiles_painted_inside_it() {
    let mut editor = EditorFixture::new(parse_level_from_rows("#... ....", ""));
    editor.select_tool(Tool::Area).drag((0, 0), (0, 1));
    editor.move_selection((1, 0));
    editor.select_tool(Tool::Brush).click((1, 1));
    editor.move_selection((1, 0));
    assert_eq!(editor.rows(), "..#. ..#.");
}

#[test]
fn transform_applies_to_tiles_actors_and_headings() {
    let transform_with = |transform| {
        let actor = r#"(name: "A", at: (2, 0), heading: 30, behaviour: Patrol(route: [(1, 1)]))"#;
        let mut editor = EditorFixture::new(parse_level_from_rows("#%. E.. ...", actor));
        editor.select_tool(Tool::Area).drag((0, 0), (2, 2));
        editor.transform_selection(transform);
        (editor.rows(), editor.cell_of("A"), editor.actor("A").heading)
    };
    assert_eq!(
        transform_with(SelectionTransform::FlipHorizontal),
        (".%# ..E ...".into(), (0, 0), 150.0)
    );
    assert_eq!(
        transform_with(SelectionTransform::FlipVertical),
        ("... E.. #%.".into(), (2, 2), 330.0)
    );
    assert_eq!(
        transform_with(SelectionTransform::RotateClockwise),
        (".E# ..% ...".into(), (2, 2), 120.0)
    );
}

#[test]
fn four_rotations_or_two_flips_restore_any_shape_among_other_tiles() {
    let tiles = [Tile::Floor, Tile::Wall, Tile::Floor, Tile::Brick, Tile::Exit];
    for (transform, repeat_count) in [
        (SelectionTransform::RotateClockwise, 4),
        (SelectionTransform::FlipHorizontal, 2),
        (SelectionTransform::FlipVertical, 2),
    ] {
        for corner in [(4, 3), (5, 3), (5, 4), (6, 3), (4, 5)] {
            let mut level = build_cat_and_mouse_editor().level().clone();
            let tile_at = |cell: Cell| tiles[(cell.x * cell.y + cell.x) as usize % tiles.len()];
            level.map = Map::from_fn(Cell::new(10, 8), tile_at);
            let mut editor = EditorFixture::new(level);
            let before = editor.to_ron();
            editor.select_tool(Tool::Area).drag((2, 2), corner);
            for _ in 1..repeat_count {
                editor.transform_selection(transform);
                assert_ne!(editor.to_ron(), before);
            }
            editor.transform_selection(transform);
            assert_eq!(editor.to_ron(), before, "{transform:?} to {corner:?}");
        }
    }
}

#[test]
fn four_rotations_restore_shape_clamped_at_edge_or_corner() {
    let shapes = [((2, 0), (6, 0)), ((0, 0), (3, 1)), ((9, 1), (9, 6)), ((5, 7), (9, 7))];
    for (from, to) in shapes {
        let mut editor = EditorFixture::blank(10, 8);
        editor.select_tool(Tool::Brush).click(from);
        let before = editor.to_ron();
        editor.select_tool(Tool::Area).drag(from, to);
        (0..4).for_each(|_| editor.transform_selection(SelectionTransform::RotateClockwise));
        assert_eq!((editor.to_ron(), editor.history_position()), (before, 5), "{from:?} to {to:?}");
    }
}

#[test]
fn area_rotates_about_its_centre_unless_route_would_leave_map() {
    let rotate_with_waypoint = |waypoint: (i32, i32)| {
        let actor = format!(r#"(name: "A", at: (4, 3), behaviour: Patrol(route: [{waypoint:?}]))"#);
        let mut editor = EditorFixture::new(parse_level_from_rows(&build_open_rows(11, 7), &actor));
        let before = editor.to_ron();
        editor.select_tool(Tool::Area).drag((3, 2), (5, 4));
        editor.transform_selection(SelectionTransform::RotateClockwise);
        let cells = (editor.cell_of("A"), editor.route_of("A")[0]);
        (0..3).for_each(|_| editor.transform_selection(SelectionTransform::RotateClockwise));
        assert_eq!(editor.to_ron(), before);
        cells
    };
    assert_eq!(rotate_with_waypoint((7, 3)), ((4, 3), (4, 6)));
    assert_eq!(rotate_with_waypoint((9, 3)), ((4, 1), (4, 6)));
}

#[test]
fn rotation_that_does_not_fit_map_changes_nothing() {
    let mut editor = EditorFixture::new(parse_level_from_rows("#%E# ....", ""));
    editor.select_tool(Tool::Area).drag((0, 0), (3, 0));
    editor.transform_selection(SelectionTransform::RotateClockwise);
    assert_eq!(editor.history_position(), 0);
}

#[test]
fn deleting_target_leaves_runnable_level_and_undo_restores_reference() {
    let mut editor = build_cat_and_mouse_editor();
    editor.select_actors(&["Mouse"]);
    editor.apply_edit(transform::delete_selection);
    assert_eq!((editor.names(), editor.target_of("Cat")), (vec!["Cat"], None));
    assert_eq!(run_level(editor.level(), 5).final_state("Cat").position, to_point((1, 1)));
    editor.document.undo();
    assert_eq!(
        (editor.target_of("Cat"), editor.document.selection().single_actor()),
        (Some("Mouse"), Some(1))
    );
}

#[test]
fn rename_updates_target_and_lesson_references() {
    let mut level = build_cat_and_mouse_editor().level().clone();
    level.lesson.push(LessonStep {
        say: "Look.".into(),
        select: Some("Mouse".into()),
        ..LessonStep::default()
    });
    let mut editor = EditorFixture::new(level);
    editor.apply_edit(|level, _| actors::rename_actor(level, 1, "鲨鱼"));
    assert_eq!(editor.target_of("Cat"), Some("鲨鱼"));
    assert_eq!(editor.level().lesson[0].select.as_deref(), Some("鲨鱼"));
    assert_eq!(editor.list_issues(), [""; 0]);
    editor.document.undo();
    assert_eq!(editor.target_of("Cat"), Some("Mouse"));
    for invalid_name in ["", "Cat"] {
        assert!(actors::find_name_error(editor.level(), 1, invalid_name).is_some());
    }
}

#[test]
fn team_reference_persists_while_team_has_member() {
    let actors = r#"(name: "Cat", at: (0, 0), behaviour: Direct, chases: "mice"),
        (name: "A", team: "mice", at: (2, 0)), (name: "B", team: "mice", at: (3, 0))"#;
    let mut editor = EditorFixture::new(parse_level_from_rows("....", actors));
    editor.apply_edit(|level, _| actors::set_team(level, &[1, 2].into(), Some("rats")));
    for (deleted_name, expected_target) in [("A", Some("rats")), ("B", None)] {
        editor.select_actors(&[deleted_name]);
        editor.apply_edit(transform::delete_selection);
        assert_eq!(editor.target_of("Cat"), expected_target);
    }
}

#[test]
fn reorder_changes_turn_order_and_keeps_selection() {
    let actors = ["A", "B", "C", "D"].map(|name| format!("(name: {name:?}, at: (0, 0))"));
    let mut editor = EditorFixture::new(parse_level_from_rows(".", &actors.join(",")));
    editor.select_actors(&["B", "D"]);
    for expected_order in ["BADC", "BDAC", "BDAC"] {
        editor.reorder_selection(ReorderDirection::Earlier);
        assert_eq!(editor.names().concat(), expected_order);
    }
    editor.reorder_selection(ReorderDirection::Later);
    assert_eq!((editor.names().concat().as_str(), editor.history_position()), ("ABDC", 3));
}

#[test]
fn resize_anchor_determines_fixed_part_of_map() {
    let resize_to = |size: CellCoordinates, anchor: CellCoordinates| {
        let mut editor =
            EditorFixture::new(parse_level_from_rows("#.% E..", r#"(name: "A", at: (1, 1))"#));
        editor.apply_edit(|level, _| _ = transform::resize_map(level, size.into(), anchor.into()));
        (editor.rows(), editor.cell_of("A"))
    };
    assert_eq!(resize_to((5, 2), (0, 0)), ("#.%.. E....".into(), (1, 1)));
    assert_eq!(resize_to((5, 2), (1, 1)), (".#.%. .E...".into(), (2, 1)));
    assert_eq!(resize_to((4, 3), (2, 2)), (".... .#.% .E..".into(), (2, 2)));
    assert_eq!(resize_to((2, 2), (2, 0)), (".% ..".into(), (0, 1)));
}

#[test]
fn resize_reports_clipped_content_and_is_undoable() {
    let actor = r#"(name: "A", at: (0, 3), behaviour: Patrol(route: [(0, 0), (2, 3)]))"#;
    let mut editor =
        EditorFixture::new(parse_level_from_rows(&(build_open_rows(4, 3) + "...#"), actor));
    let before = editor.to_ron();
    let mut resize = |size: CellCoordinates| {
        let mut clipped_counts = None;
        editor.apply_edit(|level, _| {
            clipped_counts = Some(transform::resize_map(level, size.into(), Cell::ZERO))
        });
        (clipped_counts.unwrap(), editor.cell_of("A"), editor.route_of("A"))
    };
    assert_eq!(resize((70, 4)), (ClippedCounts::default(), (0, 3), vec![(0, 0), (2, 3)]));
    assert_eq!(
        resize((4, 3)),
        (ClippedCounts { cell_count: 1, point_count: 2 }, (0, 2), vec![(0, 0), (2, 2)])
    );
    editor.document.seek_history(0);
    assert_eq!(editor.to_ron(), before);
}

#[test]
fn replace_map_moves_actors_out_of_walls() {
    let mut editor = build_cat_and_mouse_editor();
    let maze = parse_level_from_rows("##### ##.## ##.## ##..# #####", "").map;
    editor.apply_edit(|level, _| transform::replace_map(level, maze));
    assert_eq!((editor.cell_of("Cat"), editor.cell_of("Mouse")), ((2, 1), (3, 3)));
}
