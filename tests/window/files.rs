//! Opening, saving and closing without data loss.

use std::fs;

use chaselab::format;
use chaselab::gui::Platform;
use chaselab::level::{Appearance, Level};
use egui::{Event, Key};

use crate::driver::{CTRL, GuiDriver, TempDirectory};

const SHARK: &str = include_str!("../../levels/shark.ron");
const COMMENTED: &str = "// Ask the class first.\nLevel(map: [\"....\", \"....\"])";

fn open_level_text(text: &str) -> (GuiDriver, TempDirectory) {
    let directory = TempDirectory::with_file("level.ron", text);
    (GuiDriver::open_file(directory.path("level.ron")), directory)
}

fn read_saved_level(directory: &TempDirectory, name: &str) -> Level {
    format::parse_level(&directory.read_file(name)).unwrap()
}

impl GuiDriver {
    pub fn save_file(&mut self) {
        self.press_shortcut(CTRL, Key::S);
    }
}

#[test]
fn save_of_unchanged_level_is_byte_identical_even_after_paint_and_undo() {
    for text in [SHARK, COMMENTED] {
        let (mut gui, directory) = open_level_text(text);
        gui.save_file();
        assert_eq!(directory.read_file("level.ron"), text);
        gui.paint_wall((2, 0));
        gui.press_shortcut(CTRL, Key::Z);
        gui.save_file();
        assert_eq!(directory.read_file("level.ron"), text);
        assert_eq!(directory.list_files(), ["level.ron"]);
    }
}

#[test]
fn save_twice_in_one_frame_shows_no_prompt_and_later_edit_stays_unsaved() {
    let (mut gui, directory) = open_level_text(SHARK);
    gui.paint_wall((2, 2));
    let shortcut_event =
        |key| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: CTRL };
    gui.run_frame([shortcut_event(Key::S), shortcut_event(Key::S)]);
    gui.wait_until_idle();
    assert_eq!(read_saved_level(&directory, "level.ron"), *gui.level());
    assert!(
        !gui.app().is_modified() && !gui.contains_text("Replace") && !gui.contains_text("on disk")
    );

    gui.run_frame([shortcut_event(Key::S), shortcut_event(Key::Z)]);
    gui.wait_until_idle();
    assert!(gui.app().is_modified());
    assert_eq!(directory.list_files(), ["level.ron"]);
}

#[test]
fn save_includes_uncommitted_field_text() {
    let (mut gui, directory) = open_level_text(SHARK);
    gui.click_control("Interval");
    gui.type_text("7");
    gui.save_file();
    assert_eq!(read_saved_level(&directory, "level.ron").actors[0].interval, 7);
    assert!(!gui.app().is_modified());
}

#[test]
fn failed_save_reports_error_keeps_old_file_and_offers_save_as() {
    let (mut gui, directory) = open_level_text(SHARK);
    let mut permissions = fs::metadata(directory.path("level.ron")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(directory.path("level.ron"), permissions).unwrap();
    gui.paint_wall((2, 2));
    gui.save_file();
    gui.assert_text("read-only");
    assert!(gui.app().is_modified() && directory.read_file("level.ron") == SHARK);

    gui.click_control("Save as…");
    gui.choose_file(&directory.path("no such folder/other.ron"));
    gui.assert_text("directory does not exist");
    gui.click_control("Save as…");
    gui.choose_file(&directory.path("other.ron"));
    assert!(!gui.app().is_modified());
    assert_eq!(read_saved_level(&directory, "other.ron"), *gui.level());
}

#[test]
fn save_as_adds_extension_and_confirms_overwrite() {
    let directory = TempDirectory::with_file("foo.ron", "precious");
    let mut gui = GuiDriver::new();
    gui.save_as(&directory.path("foo"));
    gui.assert_text("Replace foo.ron?");
    gui.press_key(Key::Escape);
    assert_eq!(directory.read_file("foo.ron"), "precious");
    gui.save_as(&directory.path("foo"));
    gui.click_control("Replace");
    assert_eq!(directory.read_file("foo.ron"), SHARK);
    gui.save_as(&directory.path("week 1.2"));
    assert_eq!(directory.list_files(), ["foo.ron", "week 1.2.ron"]);
}

#[test]
fn save_drops_comments_only_after_confirmation() {
    let (mut gui, directory) = open_level_text(COMMENTED);
    gui.paint_wall((1, 1));
    gui.save_file();
    gui.click_control("Cancel");
    assert!(gui.app().is_modified() && directory.read_file("level.ron") == COMMENTED);
    gui.save_file();
    gui.click_control("Save without comments");
    assert_eq!(read_saved_level(&directory, "level.ron"), *gui.level());
}

#[test]
fn save_warns_of_comments_that_another_program_added() {
    let (mut gui, directory) = open_level_text(SHARK);
    gui.paint_wall((2, 2));
    directory.write_file("level.ron", COMMENTED);
    gui.wait_until("it asks", |gui| gui.contains_text("has changed on disk"));
    gui.click_control("Keep mine");
    gui.save_file();
    gui.click_control("Replace");
    assert_eq!(directory.read_file("level.ron"), COMMENTED);
    gui.click_control("Save without comments");
    assert_eq!(read_saved_level(&directory, "level.ron"), *gui.level());
}

#[test]
fn save_as_warns_of_comments_in_the_file_that_it_replaces() {
    let (mut gui, directory) = open_level_text(&format!("// Other comments.\n{SHARK}"));
    directory.write_file("other.ron", COMMENTED);
    gui.save_as(&directory.path("other.ron"));
    gui.assert_text("the name of a level");
    gui.click_control("Replace");
    gui.assert_text("This file has comments");
    gui.click_control("Cancel");
    assert_eq!(directory.read_file("other.ron"), COMMENTED);
}

#[test]
fn external_change_is_reloaded_if_level_is_unmodified() {
    let (mut gui, directory) = open_level_text(SHARK);
    directory.write_file("level.ron", SHARK.replace("interval: 5", "interval: 12"));
    gui.wait_until("it is reloaded", |gui| gui.find_actor("Shark").interval == 12);
    assert!(!gui.app().is_modified());

    directory.write_file("level.ron", SHARK.replace("interval: 5", "intervall: 3"));
    gui.wait_until("the slip is named", |gui| gui.contains_text("intervall"));
    assert_eq!(gui.find_actor("Shark").interval, 12);
    directory.write_file("level.ron", SHARK.replace("interval: 5", "interval: 3"));
    gui.wait_until("it is reloaded", |gui| gui.find_actor("Shark").interval == 3);
    assert!(!gui.app().is_modified() && !gui.contains_text("intervall"));
}

#[test]
fn external_change_prompts_if_level_is_modified() {
    let external_text = SHARK.replace("interval: 5", "interval: 12");
    let create_conflict = || {
        let (mut gui, directory) = open_level_text(SHARK);
        gui.paint_wall((2, 2));
        directory.write_file("level.ron", &external_text);
        gui.wait_until("it asks", |gui| gui.contains_text("has changed on disk"));
        (gui, directory)
    };
    let (mut gui, _directory) = create_conflict();
    gui.click_control("Reload");
    assert_eq!((gui.find_actor("Shark").interval, gui.wall_cells()), (12, vec![]));
    gui.press_shortcut(CTRL, Key::Z);
    assert!(gui.wall_cells() == [(2, 2)] && gui.app().is_modified());

    let (mut gui, directory) = create_conflict();
    gui.click_control("Keep mine");
    gui.press_shortcut(CTRL, Key::Z);
    assert!(gui.app().is_modified(), "the level as it was opened is no longer on disk");
    gui.save_file();
    assert_eq!(directory.read_file("level.ron"), external_text);
    gui.click_control("Replace");
    assert_eq!(directory.read_file("level.ron"), SHARK);
}

#[test]
fn deleted_file_marks_level_as_modified() {
    let (mut gui, directory) = open_level_text(SHARK);
    fs::remove_file(directory.path("level.ron")).unwrap();
    gui.wait_until("it notices", |gui| gui.app().is_modified());
    gui.save_file();
    assert_eq!(directory.read_file("level.ron"), SHARK);
}

#[test]
fn invalid_file_reports_error_and_keeps_open_level() {
    let mut gui = GuiDriver::new();
    gui.paint_wall((2, 2));
    let level = gui.level().clone();
    let invalid_files = [
        ("field.ron", SHARK.replace("interval", "haste"), "field.ron:18:"),
        ("newer.ron", SHARK.replace("version: 2", "version: 99"), "version 99"),
        ("broken.tmx", "<map".into(), "broken.tmx"),
    ];
    for (name, text, expected) in invalid_files {
        gui.drop_file(TempDirectory::with_file(name, text).path(name));
        gui.assert_text(expected);
        gui.click_control("OK");
        assert!(*gui.level() == level && gui.app().is_modified());
    }
}

#[test]
fn level_with_validation_issues_opens_and_saves_with_them_intact() {
    let text =
        SHARK.replace("\"fish\"", "\"gone.png\"").replace("chases: \"Nemo", "chases: \"nemo");
    let (mut gui, directory) = open_level_text(&text);
    gui.press_key(Key::F8);
    gui.assert_text("gone.png");
    gui.assert_text("did you mean");
    gui.paint_wall((2, 0));
    gui.save_file();
    assert_eq!(directory.read_file("level.ron"), text.replacen("........", "..#.....", 1));
}

#[test]
fn replacing_modified_level_prompts_to_save() {
    let directory = TempDirectory::with_file("other.ron", COMMENTED);
    let replace_actions: [&dyn Fn(&mut GuiDriver); 3] = [
        &|gui| gui.press_shortcut(CTRL, Key::N),
        &|gui| gui.drop_file(directory.path("other.ron")),
        &|gui| {
            gui.press_shortcut(CTRL, Key::O);
            gui.choose_file(&directory.path("other.ron"));
        },
    ];
    for replace_level in replace_actions {
        let mut gui = GuiDriver::new();
        gui.paint_wall((2, 2));
        replace_level(&mut gui);
        gui.click_control("Cancel");
        replace_level(&mut gui);
        gui.click_control("Save");
        gui.click_control("Cancel");
        assert_eq!(gui.wall_cells(), [(2, 2)]);
        replace_level(&mut gui);
        gui.click_control("Don't save");
        assert!(gui.level().actors.is_empty() && !gui.app().is_modified());
    }
}

#[test]
fn close_prompts_only_with_unsaved_changes() {
    let mut gui = GuiDriver::new();
    gui.press_key(Key::End);
    gui.close_window();
    assert!(gui.is_closed);

    let (mut gui, directory) = open_level_text(SHARK);
    gui.paint_wall((2, 2));
    gui.close_window();
    gui.press_key(Key::Escape);
    assert!(!gui.is_closed);
    gui.press_shortcut(CTRL, Key::Q);
    gui.click_control("Save");
    assert!(gui.is_closed);
    assert_eq!(read_saved_level(&directory, "level.ron"), *gui.level());
}

#[test]
fn save_never_overwrites_an_imported_map_or_a_replay() {
    let map = "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n";
    let directory = TempDirectory::with_file("arena.map", map);
    let mut gui = GuiDriver::new();
    gui.run_command("Save this run as a replay…");
    gui.choose_file(&directory.path("run.ron"));
    let replay = directory.read_file("run.ron");

    gui.drop_file(directory.path("arena.map"));
    assert_eq!(gui.wall_cells(), [(1, 0)]);
    gui.paint_wall((0, 1));
    gui.save_file();
    gui.choose_file(&directory.path("arena.map"));
    assert_eq!(directory.read_file("arena.map"), map);
    assert_eq!(read_saved_level(&directory, "arena.map.ron"), *gui.level());

    gui.drop_file(directory.path("run.ron"));
    gui.save_file();
    gui.choose_file(&directory.path("run.ron"));
    gui.assert_text("original file");
    assert_eq!(directory.read_file("run.ron"), replay);
}

#[test]
fn save_as_to_another_directory_keeps_image_paths_across_undo_and_reload() {
    let directory =
        TempDirectory::with_file("level.ron", SHARK.replace("\"fish\"", "\"nemo.svg\""));
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle r="1"/></svg>"#;
    directory.write_file("nemo.svg", svg);
    fs::create_dir(directory.path("week 2")).unwrap();
    let read_appearance = |name| read_saved_level(&directory, name).actors[1].look.clone();
    let mut gui = GuiDriver::open_file(directory.path("level.ron"));
    gui.paint_wall((2, 2));
    gui.save_as(&directory.path("week 2/moved.ron"));
    gui.press_shortcut(CTRL, Key::Z);
    gui.save_file();
    assert_eq!(read_appearance("week 2/moved.ron"), Some(Appearance::File("../nemo.svg".into())));

    let slower_text =
        directory.read_file("week 2/moved.ron").replace("interval: 5", "interval: 12");
    directory.write_file("week 2/moved.ron", slower_text);
    gui.wait_until("it is reloaded", |gui| gui.find_actor("Shark").interval == 12);
    assert!(!gui.contains_text("nemo.svg"), "{}", gui.accessible_text());
    gui.save_as(&directory.path("back.ron"));
    assert_eq!(read_appearance("back.ron"), Some(Appearance::File("nemo.svg".into())));
}

#[test]
fn non_latin_names_are_typed_saved_reopened_and_exported() {
    // Chinese glyphs come from the system's fonts, which the harness does not load.
    let create_builder = || GuiDriver::create_harness_builder().allow_missing_glyphs();
    let directory = TempDirectory::new();
    let file = "Уровень ø.ron";
    let mut gui = GuiDriver::start_app(create_builder(), Platform::default(), None);
    gui.click_control("Name and start");
    gui.set_field("Name", "鲨鱼");
    gui.save_as(&directory.path(file));

    let mut gui =
        GuiDriver::start_app(create_builder(), Platform::default(), Some(directory.path(file)));
    gui.assert_text("鲨鱼 catches Nemo at tick 31");
    gui.run_command("Export an SVG picture…");
    gui.press_key(Key::Enter);
    assert!(directory.read_file("Уровень ø.svg").contains("鲨鱼"));
}

#[test]
fn fallback_file_dialog_navigates_directories() {
    let (mut gui, directory) = open_level_text(SHARK);
    fs::create_dir(directory.path("inner")).unwrap();
    directory.write_file("inner/Уровень ø.ron", COMMENTED);
    gui.press_shortcut(CTRL, Key::O);
    gui.enter_text("missing.ron");
    gui.assert_text("There is no file");
    for name in ["inner", "Up one folder", "inner", "Уровень ø.ron", "Open"] {
        gui.click_control(name);
    }
    assert_eq!(gui.title, "Уровень ø – Chaselab");
}
