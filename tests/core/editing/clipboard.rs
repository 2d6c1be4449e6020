//! Copying and pasting level fragments as text.

use chaselab::editor::tools::Tool;
use chaselab::editor::transform::FitError;
use chaselab::editor::{Clip, Selection};
use chaselab::format;
use chaselab::level::{Actor, Appearance, Cell, Point, limits};

use super::{EditorFixture, build_cat_and_mouse_editor};
use crate::support::{TempDirectory, parse_level_from_rows};

#[test]
fn paste_into_another_level_remaps_targets_and_keeps_route() {
    let mut source = build_cat_and_mouse_editor();
    source.select_actors(&["Cat", "Mouse"]);
    let mut destination = build_cat_and_mouse_editor();
    destination.paste(&source.copy_selection().unwrap(), Some((5, 4)));
    assert_eq!(destination.names(), ["Cat", "Mouse", "Cat 2", "Mouse 2"]);
    assert_eq!(
        (destination.target_of("Cat"), destination.target_of("Cat 2")),
        (Some("Mouse"), Some("Mouse 2"))
    );
    assert_eq!((destination.cell_of("Cat 2"), destination.cell_of("Mouse 2")), ((5, 4), (8, 5)));
    assert_eq!(destination.route_of("Mouse 2"), [(8, 6), (6, 6)]);
    assert_eq!(
        (destination.document.selection(), destination.history_position()),
        (&Selection::from_actors([2, 3]), 1)
    );
}

#[test]
fn pasted_chaser_keeps_target_only_if_it_exists() {
    let mut editor = build_cat_and_mouse_editor();
    editor.select_actors(&["Cat"]);
    let text = editor.copy_selection().unwrap();
    editor.paste(&text, None);
    assert_eq!((editor.cell_of("Cat 2"), editor.target_of("Cat 2")), ((2, 2), Some("Mouse")));
    let mut other_editor = EditorFixture::blank(3, 3);
    other_editor.paste(&text, None);
    assert_eq!(other_editor.target_of("Cat"), None);
}

#[test]
fn pasted_team_is_renamed_on_collision_with_actor_name() {
    let actors = r#"(name: "Cat", at: (0, 0), behaviour: Direct, chases: "Mouse"),
        (name: "A", team: "Mouse", at: (2, 0))"#;
    let mut source = EditorFixture::new(parse_level_from_rows("...", actors));
    source.select_actors(&["Cat", "A"]);
    let mut destination = build_cat_and_mouse_editor();
    destination.paste(&source.copy_selection().unwrap(), Some((5, 5)));
    assert_eq!(destination.list_issues(), [""; 0]);
    assert_eq!(destination.target_of("Cat 2"), destination.actor("A").team.as_deref());
}

#[test]
fn tiles_are_copied_as_rows_and_pasted_unclipped_at_edge() {
    let mut source = EditorFixture::new(parse_level_from_rows(".#% .E.", ""));
    source.select_tool(Tool::Area).drag((1, 0), (2, 1));
    let text = source.copy_selection().unwrap();
    assert!(text.contains("\"#%\"") && text.contains("\"E.\""), "{text}");
    let mut destination = EditorFixture::blank(4, 3);
    destination.paste(&text, Some((3, 2)));
    assert_eq!(destination.rows(), ".... ..#% ..E.");
}

#[test]
fn duplicate_is_dragged_without_modifying_original() {
    let mut editor =
        EditorFixture::new(parse_level_from_rows("###.... #.#.... ###.... .......", ""));
    editor.select_tool(Tool::Area).drag((0, 0), (2, 2));
    editor.paste(&editor.copy_selection().unwrap(), None);
    editor.drag((1, 1), (4, 0));
    assert_eq!(editor.rows(), "###.### #.#.#.# ###.### .......");
}

#[test]
fn paste_larger_than_map_is_rejected_with_required_size() {
    let mut source = build_cat_and_mouse_editor();
    source.select_tool(Tool::Area).drag((0, 0), (9, 7));
    let mut destination = EditorFixture::blank(3, 12);
    let result = destination.try_paste(&source.copy_selection().unwrap(), Some((1, 1)));
    assert_eq!(result, Err(FitError::MapTooSmall { required_size: Cell::new(10, 12) }));
    assert_eq!(destination.history_position(), 0);
}

#[test]
fn route_keeps_its_shape_when_pasted_at_any_edge() {
    let mut editor = build_cat_and_mouse_editor();
    editor.select_actors(&["Mouse"]);
    let text = editor.copy_selection().unwrap();
    for (cell, expected_start, expected_route) in
        [((0, 0), (2, 0), [(2, 1), (0, 1)]), ((4, 4), (4, 3), [(4, 4), (2, 4)])]
    {
        let mut destination = EditorFixture::blank(5, 5);
        destination.paste(&text, Some(cell));
        assert_eq!(
            (destination.cell_of("Mouse"), destination.route_of("Mouse")),
            (expected_start, expected_route.into())
        );
    }
}

#[test]
fn paste_over_actor_limit_is_rejected() {
    let mut level = parse_level_from_rows("..", "");
    level
        .actors
        .extend((1..limits::MAX_ACTORS).map(|index| Actor::new(index.to_string(), Point::ZERO)));
    let mut editor = EditorFixture::new(level);
    editor.select_actors(&["1", "2"]);
    assert_eq!(
        editor.try_paste(&editor.copy_selection().unwrap(), None),
        Err(FitError::ActorLimit)
    );
    assert_eq!(editor.history_position(), 0);
}

#[test]
fn paste_rebases_image_path_to_destination_directory() {
    let directory = TempDirectory::new();
    std::fs::create_dir(directory.path("other")).unwrap();
    let source = parse_level_from_rows("..", r#"(name: "A", at: (0, 0), look: "art/cat.png")"#);
    let content = Clip::copy(&source, &Selection::from_actors([0]), &directory.path("")).unwrap();
    let mut destination = parse_level_from_rows("..", "");
    content
        .paste(&mut destination, &mut Selection::default(), None, &directory.path("other"))
        .unwrap();
    assert_eq!(destination.actors[0].look, Some(Appearance::File("../art/cat.png".into())));
}

#[test]
fn paste_with_extreme_coordinates_is_complete_or_rejected() {
    let mut editor = EditorFixture::blank(3, 3);
    for position in ["(1e300, -1e300)", "(NaN, inf)"] {
        let text =
            format!(r#"Clip(actors: [(name: "A", at: (0, 0)), (name: "A", at: {position})])"#);
        assert_eq!(editor.try_paste(&text, None), Err(FitError::SideLimit));
    }
    let text = r#"Clip(from: (2147483647, -2147483648),
        actors: [(name: "A", at: (0, 0)), (name: "A", at: (-1, 0))])"#;
    editor.paste(text, None);
    assert_eq!((editor.cell_of("A"), editor.cell_of("A 2")), ((2, 0), (1, 0)));
    editor.document.seek_history(0);
    assert_eq!(editor.names(), [""; 0]);
    assert!(format::from_ron::<Clip>("a shopping list").is_err());
}
