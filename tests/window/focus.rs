//! Keyboard focus: typed values and keys reach the intended control, and edits lose no data.

use chaselab::format;
use chaselab::level::{Cell, Point};
use egui::{Event, Key, Modifiers, PointerButton, Pos2};

use crate::driver::{self, CTRL, GuiDriver, TempDirectory};

const CAT_AND_MOUSE: &str = r#"(map: ["......", "......"], actors: [
    (name: "Cat", at: (0, 0), motion: Free, speed: 0.25, behaviour: Direct, chases: "Mouse"),
    (name: "Mouse", at: (5, 1), motion: Free, speed: 0.1, spacing: 200, behaviour: Flee)])"#;

const STEALTH: &str = r#"(rules: (ticks_per_second: 1), map: ["..........", "..........", ".........."], actors: [
    (name: "You", at: (0, 0), behaviour: Keys),
    (name: "Guard", at: (7, 2), behaviour: Patrol(route: [(7, 2), (9, 2), (9, 1)]))])"#;

fn open_level_text(text: &str) -> (GuiDriver, TempDirectory) {
    let directory = TempDirectory::with_file("level.ron", text);
    (GuiDriver::open_file(directory.path("level.ron")), directory)
}

fn build_click(position: Pos2) -> [Event; 3] {
    let button_event =
        |is_pressed| driver::create_button_event(PointerButton::Primary, position, is_pressed);
    [Event::PointerMoved(position), button_event(true), button_event(false)]
}

/// Selects Mouse, and focuses the field `name` with its text selected.
fn focus_field(gui: &mut GuiDriver, name: &str) {
    gui.click_control("Select Mouse");
    gui.click_control("Name and start");
    gui.click_control(name);
    gui.press_shortcut(CTRL, Key::A);
}

#[test]
fn typed_value_is_committed_to_its_actor_on_any_focus_loss() {
    type BlurAction = fn(&mut GuiDriver, &TempDirectory);
    let blur_actions: [BlurAction; 9] = [
        |gui, _| gui.click_control("Select Cat"),
        |gui, _| {
            gui.run_frame(build_click(gui.find_control("Select Cat").rect().center()));
            gui.wait_until_idle();
        },
        |gui, _| gui.click_cell((0, 0)),
        |gui, _| gui.click_control("Level settings"),
        |gui, _| gui.click_control("Name and start"),
        |gui, _| gui.press_key(Key::Tab),
        |gui, _| gui.press_key(Key::F5),
        |gui, directory| {
            gui.drop_file(directory.path("level.ron"));
            gui.click_control("Cancel");
        },
        |gui, _| {
            gui.close_window();
            gui.click_control("Cancel");
        },
    ];
    for (index, blur) in blur_actions.into_iter().enumerate() {
        for (name, text, expected) in
            [("Speed", "0.9", ("Mouse", 0.9)), ("Name", "Jo", ("Jo", 0.1))]
        {
            let (mut gui, directory) = open_level_text(CAT_AND_MOUSE);
            focus_field(&mut gui, name);
            gui.type_text(text);
            blur(&mut gui, &directory);
            let actors = gui.level().actors.iter();
            let actual: Vec<_> = actors.map(|actor| (actor.name.as_str(), actor.speed)).collect();
            assert_eq!(actual, [("Cat", 0.25), expected], "{name}, case {index}");
        }
    }
}

#[test]
fn text_typed_in_the_same_frame_as_a_shortcut_is_saved() {
    let (mut gui, directory) = open_level_text(CAT_AND_MOUSE);
    focus_field(&mut gui, "Speed");
    let save_event = Event::Key {
        key: Key::S,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: CTRL,
    };
    gui.run_frame([Event::Text("0.9".into()), save_event]);
    gui.wait_until_idle();
    assert_eq!(
        format::parse_level(&directory.read_file("level.ron")).unwrap().actors[1].speed,
        0.9
    );
}

#[test]
fn typed_name_persists_across_window_focus_loss() {
    let (mut gui, _directory) = open_level_text(CAT_AND_MOUSE);
    focus_field(&mut gui, "Name");
    gui.type_text("Jo");
    for is_focused in [false, true] {
        gui.harness.input_mut().focused = is_focused;
        gui.send_events([Event::WindowFocused(is_focused)]);
    }
    gui.press_key(Key::Enter);
    assert_eq!(gui.level().actors[1].name, "Jo");
}

#[test]
fn unedited_number_field_keeps_out_of_range_value() {
    let (mut gui, _directory) = open_level_text(CAT_AND_MOUSE);
    gui.click_control("Select Mouse");
    gui.click_control("Steering");
    gui.click_control("Spacing");
    gui.press_key(Key::Enter);
    assert!(!gui.app().is_modified());
}

#[test]
fn new_lesson_step_takes_the_focus_even_from_keys_in_the_same_frame() {
    let mut gui = GuiDriver::new();
    gui.run_command("Write a lesson");
    let click_events = build_click(gui.find_control("Add a step").rect().center());
    let typing_events = [
        driver::create_key_event(Key::X, true),
        Event::Text("x".into()),
        driver::create_key_event(Key::X, false),
    ];
    gui.run_frame(click_events.into_iter().chain(typing_events));
    gui.wait_until_idle();
    assert_eq!(gui.level().lesson[0].say, "x");
    assert_eq!(gui.level().actors, GuiDriver::new().level().actors);
}

#[test]
fn no_key_edits_the_level_or_changes_the_tool_while_a_game_runs() {
    let (mut gui, _directory) = open_level_text(STEALTH);
    gui.click_control("Select Guard");
    gui.press_shortcut(CTRL, Key::C);
    gui.press_key(Key::D);
    let plain_keys = [Key::X, Key::Y, Key::Z, Key::Delete, Key::Backspace];
    gui.press_keys(plain_keys);
    gui.press_keys([Key::E, Key::Num1, Key::Num8]);
    for key in [Key::D, Key::X, Key::V, Key::G] {
        gui.press_shortcut(CTRL, key);
    }
    gui.press_shortcut(Modifiers::ALT, Key::ArrowUp);
    for _ in 0..60 {
        gui.press_keys([Key::Tab, Key::ArrowRight]);
    }
    gui.assert_text("Pause\n");
    gui.click_cell((4, 1));
    assert!(!gui.app().is_modified());

    gui.click_control("Select Guard");
    gui.wait_until("a tick is played", |gui| gui.tick() > 0);
    gui.press_key(Key::Space);
    gui.press_keys(plain_keys);
    gui.assert_text("edits nothing once a game has begun");
    assert!(!gui.app().is_modified());
    gui.press_keys([Key::Home, Key::X]);
    assert_eq!(gui.find_actor("Guard").at, Point::new(9.0, 2.0));
}

#[test]
fn paste_that_is_larger_than_the_map_offers_to_grow_it() {
    let rows = format!("\"{}#\",", ".".repeat(29)).repeat(20);
    let text = format!(r#"(map: [{rows}], actors: [(name: "A", at: (28, 19))])"#);
    let (mut gui, _directory) = open_level_text(&text);
    let original = gui.level().clone();
    gui.press_key(Key::M);
    for key in [Key::A, Key::C, Key::N, Key::V] {
        gui.press_shortcut(CTRL, key);
    }
    gui.assert_text("this needs 30 × 20");
    gui.click_control("Cancel");
    assert!(!gui.app().is_modified());
    gui.press_shortcut(CTRL, Key::V);
    gui.click_control("Grow the map");
    assert_eq!(*gui.level(), original);

    gui.press_key(Key::Z);
    gui.click_control("Grow the map");
    assert_eq!((gui.level().map.size(), gui.wall_cells().len()), (Cell::splat(30), 20));
    gui.press_shortcut(CTRL, Key::Z);
    gui.press_shortcut(CTRL, Key::Z);
    assert!(!gui.app().is_modified());
}
