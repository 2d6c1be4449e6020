//! Mouse and keyboard input on the canvas, for any screen size and keyboard layout.

use chaselab::gui::Platform;
use chaselab::level::{Cell, Point, Tile};
use chaselab::util::RandomStream;
use egui::{Event, Key, Modifiers, PointerButton, Rect, vec2};

use crate::driver::{self, CTRL, GuiDriver};

impl GuiDriver {
    pub fn wall_cells(&self) -> Vec<(i32, i32)> {
        self.level().map.find_cells(Tile::Wall).map(Cell::into).collect()
    }

    /// Paints a wall at `cell`, and leaves the brush tool selected.
    pub fn paint_wall(&mut self, cell: (i32, i32)) {
        self.press_key(Key::B);
        self.click_cell(cell);
    }

    fn press_at_cell(&mut self, cell: (i32, i32)) {
        let position = self.cell_to_screen(cell);
        self.send_events([
            Event::PointerMoved(position),
            driver::create_button_event(PointerButton::Primary, position, true),
        ]);
    }
}

#[test]
fn small_screen_maps_clicks_to_cells_and_clips_nothing_at_any_scale() {
    for (pixels_per_point, zoom_steps) in [(1.0, 0), (1.25, 0), (2.0, 0), (1.0, 2), (1.0, 8)] {
        let builder = GuiDriver::create_harness_builder()
            .with_size([1024.0, 768.0])
            .with_pixels_per_point(pixels_per_point);
        let mut gui = GuiDriver::start_app(builder, Platform::default(), None);
        (0..zoom_steps).for_each(|_| gui.press_shortcut(CTRL, Key::Plus));
        assert_eq!(gui.harness.ctx.zoom_factor(), if zoom_steps == 0 { 1.0 } else { 1.25 });
        let window_rect = gui.harness.ctx.content_rect();
        for name in ["File", "Help", "Present", "Brush", "Play", "Timeline", "Theory", "Chases"] {
            assert!(window_rect.contains_rect(gui.find_control(name).rect()), "{name} is clipped");
        }

        gui.press_shortcut(CTRL, Key::N);
        gui.press_key(Key::B);
        let map_rect = gui.find_control("Map").rect();
        let corners = [(0, 0), (19, 0), (0, 14), (19, 14)];
        let cell_size = gui.cell_to_screen((1, 1)) - gui.cell_to_screen((0, 0));
        for corner in corners {
            let cell_rect = Rect::from_center_size(gui.cell_to_screen(corner), cell_size * 0.9);
            assert!(
                map_rect.contains_rect(cell_rect) && cell_size.x >= 10.0,
                "{cell_rect} in {map_rect}"
            );
            for edge in [cell_rect.min, cell_rect.max] {
                gui.drag_along_path(PointerButton::Primary, &[edge]);
            }
        }
        assert_eq!(gui.wall_cells(), corners);
    }
}

#[test]
fn stroke_in_one_frame_follows_every_point_and_is_one_undo_step() {
    let mut gui = GuiDriver::with_blank_level();
    gui.press_key(Key::B);
    gui.hover_cell((1, 1));
    let [a, b, c] = [(1, 1), (3, 1), (3, 3)].map(|cell| gui.cell_to_screen(cell));
    let left_button_event = |position, is_pressed| {
        driver::create_button_event(PointerButton::Primary, position, is_pressed)
    };
    gui.run_frame([
        left_button_event(a, true),
        Event::PointerMoved(b),
        Event::PointerMoved(c),
        left_button_event(c, false),
    ]);
    assert_eq!(gui.wall_cells(), [(1, 1), (2, 1), (3, 1), (3, 2), (3, 3)]);
    gui.press_shortcut(CTRL, Key::Z);
    assert_eq!(gui.wall_cells(), []);
}

#[test]
fn pointer_reentry_after_release_outside_window_paints_nothing() {
    let outside = egui::pos2(-50.0, 400.0);
    let release_event = driver::create_button_event(PointerButton::Primary, outside, false);
    for leave_event in [Event::PointerGone, Event::WindowFocused(false), release_event] {
        let mut gui = GuiDriver::with_blank_level();
        gui.press_key(Key::B);
        gui.press_at_cell((0, 7));
        gui.send_events([leave_event.clone(), Event::WindowFocused(true)]);
        gui.hover_cell((9, 9));
        gui.hover_cell((12, 3));
        assert_eq!(gui.wall_cells(), [(0, 7)], "{leave_event:?}");
        gui.click_cell((5, 5));
        assert_eq!(gui.wall_cells(), [(5, 5), (0, 7)], "{leave_event:?}");
    }
}

#[test]
fn escape_cancels_drag_and_right_button_erases() {
    let mut gui = GuiDriver::with_blank_level();
    gui.press_key(Key::R);
    gui.press_at_cell((2, 2));
    gui.hover_cell((4, 4));
    assert_eq!(gui.wall_cells().len(), 8);
    gui.press_key(Key::Escape);
    gui.hover_cell((6, 6));
    gui.send_events([driver::create_button_event(
        PointerButton::Primary,
        gui.cell_to_screen((6, 6)),
        false,
    )]);
    assert!(gui.wall_cells().is_empty() && !gui.app().is_modified());

    gui.drag_between_cells((2, 2), (4, 2));
    gui.drag_along_path(PointerButton::Secondary, &[gui.cell_to_screen((3, 2))]);
    assert_eq!(gui.wall_cells(), [(2, 2), (4, 2)]);
}

#[test]
fn click_on_control_or_closing_a_menu_does_not_paint() {
    let mut gui = GuiDriver::with_blank_level();
    gui.press_key(Key::B);
    gui.press_keys([Key::Plus; 3]);
    gui.click_control("Trails");
    gui.click_control("Edit");
    gui.click_cell((11, 8));
    gui.press_key(Key::F1);
    gui.click_cell((11, 8));
    assert_eq!(gui.wall_cells(), []);
}

#[test]
fn wheel_zooms_at_pointer_and_pan_neither_paints_nor_plays() {
    let mut gui = GuiDriver::new();
    gui.press_key(Key::B);
    let initial_positions = [(2, 5), (3, 5)].map(|cell| gui.cell_to_screen(cell));
    gui.hover_cell((2, 5));
    gui.send_events([Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: vec2(0.0, 5.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: Modifiers::NONE,
    }]);
    gui.advance_clock(0.5);
    assert!(gui.cell_to_screen((2, 5)).distance(initial_positions[0]) < 0.01);
    assert!(gui.cell_to_screen((3, 5)).x > initial_positions[1].x + 0.5);

    let offset = vec2(40.0, -30.0);
    gui.drag_along_path(
        PointerButton::Middle,
        &[initial_positions[0], initial_positions[0] + offset],
    );
    gui.send_events([driver::create_key_event(Key::Space, true)]);
    gui.drag_along_path(
        PointerButton::Primary,
        &[initial_positions[0], initial_positions[0] + offset],
    );
    gui.send_events([driver::create_key_event(Key::Space, false)]);
    assert!(gui.cell_to_screen((2, 5)).distance(initial_positions[0] + offset * 2.0) < 0.01);
    assert!(gui.tick() == 0 && !gui.app().is_modified());
    gui.press_shortcut(CTRL, Key::Num0);
    assert_eq!(gui.cell_to_screen((3, 5)), initial_positions[1]);
}

#[test]
fn drag_moves_actor_and_ring_drag_sets_its_target() {
    let mut gui = GuiDriver::with_blank_level();
    gui.press_key(Key::Num5);
    gui.click_cell((15, 5));
    gui.click_cell((3, 3));
    gui.press_key(Key::V);
    gui.drag_between_cells((3, 3), (5, 8));
    assert_eq!(gui.find_actor("Target 2").at, Point::new(5.0, 8.0));
    let ring = gui.app().to_screen_position(Point::new(5.6, 8.0));
    gui.drag_along_path(PointerButton::Primary, &[ring, gui.cell_to_screen((15, 5))]);
    gui.assert_text("Target 2 catches Target at tick 10");
}

#[test]
fn clipboard_moves_actors_between_windows() {
    let mut source = GuiDriver::new();
    let mut destination = GuiDriver::with_blank_level();
    source.press_shortcut(CTRL, Key::A);
    source.press_shortcut(CTRL, Key::X);
    assert!(source.level().actors.is_empty());
    destination.clipboard = source.clipboard;
    destination.hover_cell((4, 4));
    destination.press_shortcut(CTRL, Key::V);
    assert_eq!(destination.find_actor("Nemo").at, Point::splat(4.0));
    destination.click_control("Edit");
    destination.click_control("Paste");
    assert_eq!(destination.find_actor("Shark 2").chases.as_deref(), Some("Nemo 2"));
    destination.clipboard = "a shopping list".into();
    destination.press_shortcut(CTRL, Key::V);
    destination.assert_text("holds nothing");
}

#[test]
fn inspector_sets_field_of_all_selected_actors_in_one_undo_step() {
    let mut gui = GuiDriver::new();
    gui.press_shortcut(CTRL, Key::A);
    gui.set_field("Speed", "0,5");
    let read_fields = |gui: &GuiDriver| {
        gui.level().actors.iter().map(|actor| (actor.speed, actor.interval)).collect::<Vec<_>>()
    };
    assert_eq!(read_fields(&gui), [(0.5, 5), (0.5, 1)]);
    gui.press_shortcut(CTRL, Key::Z);
    assert!(!gui.app().is_modified());
}

#[test]
fn text_field_input_selects_no_tool_and_deletes_no_actor() {
    let mut gui = GuiDriver::new();
    gui.click_control("Name and start");
    gui.click_control("Name");
    gui.press_keys([Key::B, Key::Backspace, Key::Delete, Key::Space, Key::ArrowLeft]);
    gui.enter_text("Bruce");
    assert_eq!((gui.find_actor("Bruce").at, gui.tick()), (Point::splat(7.0), 0));
    gui.click_cell((4, 4));
    assert_eq!(gui.wall_cells(), []);
}

/// The platform reports a Cyrillic key as the Latin key at the same position, with the Cyrillic
/// letter as text.
#[test]
fn tool_keys_and_undo_work_on_russian_layout() {
    let mut gui = GuiDriver::with_blank_level();
    gui.run_frame([
        driver::create_key_event(Key::B, true),
        Event::Text("и".into()),
        driver::create_key_event(Key::B, false),
    ]);
    gui.click_cell((1, 1));
    assert_eq!(gui.wall_cells(), [(1, 1)]);
    gui.press_shortcut(CTRL, Key::Z);
    assert_eq!(gui.wall_cells(), []);
    gui.press_physical_key(Modifiers::NONE, Key::Period, Key::Slash);
    assert_eq!(gui.tick(), 1);
}

#[test]
fn shortcuts_use_logical_keys_on_german_layout() {
    let mut gui = GuiDriver::with_blank_level();
    gui.paint_wall((1, 1));
    gui.press_physical_key(CTRL, Key::Z, Key::Y);
    assert_eq!(gui.wall_cells(), []);
    gui.press_physical_key(CTRL, Key::Y, Key::Z);
    assert_eq!(gui.wall_cells(), [(1, 1)]);
    gui.press_physical_key(Modifiers::ALT, Key::CloseBracket, Key::Num9);
    gui.assert_text("8 ticks/s");
}

#[test]
fn movement_uses_physical_keys_and_tools_logical_keys_on_dvorak_layout() {
    let mut gui = GuiDriver::open_builtin_level("maze");
    gui.press_physical_key(Modifiers::NONE, Key::E, Key::D);
    gui.assert_text("Eraser:");
    gui.press_key(Key::Space);
    gui.press_physical_key(Modifiers::NONE, Key::E, Key::D);
    gui.wait_until("some ticks pass", |gui| gui.tick() >= 4);
    assert_eq!(gui.actor_position("Hero"), Point::new(2.0, 1.0));
}

/// The test never waits, so keys also arrive during drags and background work.
#[test]
fn undo_reverts_any_random_keys_and_clicks() {
    let plain_keys = "V B E L R O F I P M N X Y Z J K T C G H 1 2 3 4 5 6 7 8 9 0 . , + - \
        Space Enter Escape Delete Home Up Down Left Right PageDown F8";
    let keys = plain_keys.split_whitespace().map(|name| (Modifiers::NONE, name));
    let keys = keys.chain("Z Z Y D A G H L E R 0".split(' ').map(|name| (CTRL, name)));
    let keys: Vec<_> =
        keys.map(|(modifiers, name)| (modifiers, Key::from_name(name).unwrap())).collect();
    for file in ["shark", "tanks", "behaviours/guard", "lessons/u-trap"] {
        let mut gui = GuiDriver::open_builtin_level(file);
        let mut rng = RandomStream::new(1, file);
        let level = gui.level().clone();
        let mut has_changed = false;
        if !level.lesson.is_empty() {
            // Only a challenge can be edited.
            gui.go_to_lesson_step(4);
        }
        let mut random_below = |count| rng.next_index(count);
        for _ in 0..400 {
            let (modifiers, key) = keys[random_below(keys.len())];
            let create_event =
                |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
            let map_rect = gui.find_control("Map").rect();
            let position = map_rect.min
                + map_rect.size() * vec2(random_below(100) as f32, random_below(100) as f32)
                    / 100.0;
            let button = [PointerButton::Primary, PointerButton::Secondary][random_below(5) / 4];
            match random_below(4) {
                0 => gui.run_frame([Event::PointerMoved(position)]),
                1 => gui.run_frame([
                    Event::PointerMoved(position),
                    driver::create_button_event(button, position, random_below(2) == 0),
                ]),
                _ => gui.run_frame([create_event(true), create_event(false)]),
            }
            has_changed |= gui.app().is_modified();
        }
        gui.press_keys([Key::Escape; 6]);
        // Editing shortcuts, including Undo, are disabled while a game runs.
        gui.press_shortcut(CTRL, Key::R);
        for _ in 0..400 {
            if gui.app().is_modified() {
                gui.press_shortcut(CTRL, Key::Z);
            }
        }
        assert!(has_changed && *gui.level() == level, "{file}");
    }
}

#[test]
fn number_row_selects_tools_without_shift_on_an_azerty_layout() {
    let mut gui = GuiDriver::new();
    for (key, physical_key, expected) in
        [(Key::Quote, Key::Num4, "place a tank"), (Key::Minus, Key::Num6, "place a runner")]
    {
        gui.press_physical_key(Modifiers::NONE, key, physical_key);
        gui.assert_text(expected);
    }
}

#[test]
fn series_of_nudges_is_one_undo_step_until_the_selection_changes() {
    let mut gui = GuiDriver::new();
    gui.press_keys([Key::ArrowLeft; 5]);
    gui.press_keys([Key::ArrowUp; 4]);
    gui.press_keys([Key::N, Key::ArrowDown]);
    gui.press_shortcut(CTRL, Key::Z);
    assert_eq!(gui.find_actor("Nemo").at, Point::new(0.0, 1.0));
    assert_eq!(gui.find_actor("Shark").at, Point::new(2.0, 3.0));
    gui.press_shortcut(CTRL, Key::Z);
    assert!(!gui.app().is_modified());
}

#[test]
fn route_click_inserts_on_a_segment_and_appends_elsewhere() {
    let mut gui = GuiDriver::new();
    gui.click_control("Select Nemo");
    gui.press_key(Key::P);
    for cell in [(6, 1), (6, 5), (3, 1), (6, 3), (2, 5)] {
        gui.click_cell(cell);
    }
    let route: Vec<(i32, i32)> =
        gui.find_actor("Nemo").control_points().map(|point| point.as_ivec2().into()).collect();
    assert_eq!(route, [(0, 1), (3, 1), (6, 1), (6, 3), (6, 5), (2, 5)]);
}
