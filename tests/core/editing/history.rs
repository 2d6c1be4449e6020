//! Undo and redo.

use chaselab::editor::actors::{self, ReorderDirection};
use chaselab::editor::rasterise::FillMode;
use chaselab::editor::tools::{BrushSettings, PointerState, Tool};
use chaselab::editor::transform::{self, SelectionTransform};
use chaselab::editor::{ActorPreset, Selection};
use chaselab::format;
use chaselab::level::{Actor, Cell, Level, Map, Tile, limits, round_to_cell};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use strum::VariantArray;

use super::{CellCoordinates, EditorFixture, build_cat_and_mouse_editor, to_point};
use crate::support::{any_level, build_proptest_config};

#[derive(Clone, Debug)]
enum Gesture {
    Drag {
        tool: Tool,
        brush: BrushSettings,
        held_input: PointerState,
        path: Vec<CellCoordinates>,
        is_cancelled: bool,
    },
    SelectAll,
    SetTarget(CellCoordinates),
    Move(CellCoordinates),
    Transform(SelectionTransform),
    Reorder(ReorderDirection),
    Rename,
    Delete,
    Duplicate(Option<CellCoordinates>),
    Resize(CellCoordinates, CellCoordinates),
}

fn any_gesture() -> impl Strategy<Value = Gesture> {
    use Tool::*;
    let any_cell = || (-1..12, -1..10);
    let rarely_true = || proptest::bool::weighted(0.15);
    let tools = [Select, Brush, Eraser, Line, Rectangle, Ellipse, Fill, Pick, Route, Area, Area];
    let tool = prop_oneof![4 => select(tools.to_vec()), 1 => select(ActorPreset::VARIANTS).prop_map(Place)];
    let fill_mode = select(vec![FillMode::Outline, FillMode::Filled]);
    let brush =
        (select(&Tile::VARIANTS[1..]), 1..4, fill_mode, [rarely_true(), rarely_true()]).prop_map(
            |(tile, size, fill_mode, mirror)| BrushSettings { tile, size, fill_mode, mirror },
        );
    let held_input =
        [rarely_true(), rarely_true(), rarely_true()].prop_map(|[shift, alt, erases]| {
            PointerState { shift, alt, is_secondary: erases, ..PointerState::default() }
        });
    let drag = (tool, brush, held_input, vec(any_cell(), 1..4), rarely_true()).prop_map(
        |(tool, brush, held_input, path, is_cancelled)| Gesture::Drag {
            tool,
            brush,
            held_input,
            path,
            is_cancelled,
        },
    );
    prop_oneof![
        12 => drag,
        1 => Just(Gesture::SelectAll),
        1 => any_cell().prop_map(Gesture::SetTarget),
        2 => (-5..6, -5..6).prop_map(Gesture::Move),
        2 => select(vec![SelectionTransform::RotateClockwise, SelectionTransform::FlipHorizontal, SelectionTransform::FlipVertical]).prop_map(Gesture::Transform),
        1 => select(vec![ReorderDirection::Earlier, ReorderDirection::Later]).prop_map(Gesture::Reorder),
        1 => Just(Gesture::Rename),
        1 => Just(Gesture::Delete),
        2 => proptest::option::of(any_cell()).prop_map(Gesture::Duplicate),
        1 => ((1..70, 1..14), (0..3, 0..3)).prop_map(|(size, anchor)| Gesture::Resize(size, anchor)),
    ]
}

impl EditorFixture {
    fn apply_gesture(&mut self, gesture: Gesture) {
        let first_selected = self.document.selection().actors.first().copied().unwrap_or(0);
        match gesture {
            Gesture::Drag { tool, brush, held_input, path, is_cancelled } => {
                self.tool_controller.brush = brush;
                self.held_input = held_input;
                self.select_tool(tool).press(path[0]);
                path.into_iter().for_each(|cell| self.move_to(cell));
                if is_cancelled {
                    self.tool_controller.cancel(&mut self.document);
                }
                self.release();
            }
            Gesture::SelectAll => {
                self.document.set_selection(Selection::from_actors(0..self.level().actors.len()))
            }
            Gesture::SetTarget(to) => self.drag_ring(first_selected, to),
            Gesture::Move(offset) => self.move_selection(offset),
            Gesture::Transform(transform) => self.transform_selection(transform),
            Gesture::Reorder(direction) => self.reorder_selection(direction),
            Gesture::Rename => {
                let name = format!("Name{}", self.document.revision());
                self.apply_edit(|level, _| actors::rename_actor(level, first_selected, &name));
            }
            Gesture::Delete => self.apply_edit(transform::delete_selection),
            Gesture::Duplicate(cell) => {
                self.copy_selection().into_iter().for_each(|text| _ = self.try_paste(&text, cell))
            }
            Gesture::Resize(size, anchor) => self.apply_edit(|level, selection| {
                transform::resize_map(level, size.into(), anchor.into());
                selection.rect = None;
            }),
        }
    }

    /// Asserts the invariants that every gesture must preserve.
    fn assert_invariants(&self) {
        let level = self.level();
        let selection = self.document.selection();
        assert!(selection.actors.iter().all(|&index| index < level.actors.len()));
        assert!(selection.rect.is_none_or(|rect| rect.intersect(level.map.bounds()) == rect));
        for (index, actor) in level.actors.iter().enumerate() {
            assert_eq!(actors::find_name_error(level, index, &actor.name), None);
            let is_known = |name| level.actors.iter().any(|other| other.matches_name(name));
            assert!(actor.chases.as_deref().is_none_or(is_known), "{actor:?}");
            let mut points = actor.control_points().chain([&actor.at]);
            assert!(points.all(|&point| level.map.contains(round_to_cell(point))), "{actor:?}");
            assert!(!actor.motion.is_grid() || actor.at == actor.at.round(), "{actor:?}");
        }
        assert_eq!(format::parse_level(&self.to_ron()).as_ref(), Ok(level));
    }
}

proptest! {
    #![proptest_config(build_proptest_config(300))]

    #[test]
    fn undo_and_redo_restore_every_state_of_any_gesture_sequence(
        level in any_level(),
        gestures in vec(any_gesture(), 1..30),
    ) {
        let mut editor = EditorFixture::new(level);
        let mut states = vec![editor.to_ron()];
        for gesture in gestures {
            editor.apply_gesture(gesture);
            editor.assert_invariants();
            if Some(&editor.to_ron()) != states.last() {
                states.push(editor.to_ron());
            }
            prop_assert_eq!(editor.history_position() + 1, states.len(), "one step for each change");
        }
        for state in states.iter().rev().skip(1) {
            editor.document.undo();
            prop_assert_eq!(&editor.to_ron(), state);
            editor.assert_invariants();
        }
        prop_assert!(!editor.document.is_modified() && editor.document.undo_label().is_none());
        for state in &states[1..] {
            editor.document.redo();
            prop_assert_eq!(&editor.to_ron(), state);
            editor.assert_invariants();
        }
    }
}

#[test]
fn modified_flag_tracks_saved_revision() {
    let mut editor = build_cat_and_mouse_editor();
    editor.select_tool(Tool::Brush).click((0, 0));
    editor.document.mark_saved(Some(editor.document.revision_id()));
    editor.click((0, 0));
    assert!(!editor.document.is_modified(), "painting a wall on a wall changes nothing");
    editor.document.undo();
    assert!(editor.document.is_modified());
    editor.document.redo();
    assert!(!editor.document.is_modified());
    editor.document.undo();
    editor.click((9, 7));
    assert!(editor.document.is_modified(), "as many steps, but other ones");
    assert_eq!(editor.document.redo_label(), None);
}

#[test]
fn small_edit_of_largest_level_uses_little_memory() {
    let size = Cell::splat(limits::MAX_MAP_SIZE);
    let stripes = |cell: Cell| if cell.y % 2 == 1 { Tile::Wall } else { Tile::Floor };
    let mut level = Level::new(Map::from_fn(size, stripes));
    let build_actor =
        |index: i32| Actor::new(index.to_string(), to_point((index % 4000, index / 4000 * 2)));
    level.actors.extend((0..limits::MAX_ACTORS as i32).map(build_actor));
    let mut editor = EditorFixture::new(level.clone());
    let full_map_bytes = level.map.count_unshared_bytes(&Map::new(size));

    editor.select_tool(Tool::Brush).drag((100, 3000), (300, 3000));
    assert!(editor.level().actors.ptr_eq(&level.actors));
    editor.select_tool(Tool::Area).drag((500, 500), (520, 520));
    editor.move_selection((1, 1));
    assert!(editor.level().map.count_unshared_bytes(&level.map) < full_map_bytes / 50);

    editor.select_actors(&["50000"]);
    editor.move_selection((0, 2));
    editor.apply_edit(|level, _| actors::rename_actor(level, 7, "Seven"));
    let pairs = editor.level().actors.iter().zip(&level.actors);
    let copied_count = pairs.filter(|(edited, original)| !std::ptr::eq(*edited, *original)).count();
    assert!(
        (2..=limits::MAX_ACTORS / 100).contains(&copied_count),
        "{copied_count} actors were copied"
    );
}
