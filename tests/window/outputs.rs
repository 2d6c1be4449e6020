//! The confirmation prompts before an output overwrites a file or includes an image.

use std::cell::RefCell;
use std::fs;
use std::rc::Rc;

use egui::Key;
use image::{Rgba, RgbaImage};

use crate::driver::{GuiDriver, TempDirectory};

const SHARK: &str = include_str!("../../levels/shark.ron");
const IMAGE_PROMPT: &str = "Include pictures from outside";

/// Opens `class/level.ron`, whose fish uses the image at `image_path`.
fn open_with_image(image_path: &str) -> (GuiDriver, TempDirectory) {
    let directory = TempDirectory::new();
    fs::create_dir(directory.path("class")).unwrap();
    directory.write_file("class/level.ron", SHARK.replace("\"fish\"", &format!("{image_path:?}")));
    RgbaImage::from_pixel(4, 4, Rgba([250, 0, 0, 255]))
        .save(directory.path("class").join(image_path))
        .unwrap();
    (GuiDriver::open_file(directory.path("class/level.ron")), directory)
}

/// Installs a mock clipboard, and returns the widths of the images that are copied to it.
fn install_clipboard(gui: &mut GuiDriver) -> Rc<RefCell<Vec<u32>>> {
    let widths = Rc::<RefCell<Vec<u32>>>::default();
    let copied_widths = widths.clone();
    gui.harness.state_mut().set_image_clipboard(Box::new(move |image| {
        copied_widths.borrow_mut().push(image.width());
        Ok(())
    }));
    widths
}

#[test]
fn output_never_replaces_the_open_level_or_its_image() {
    let (mut gui, directory) = open_with_image("nemo.png");
    let read_files = || {
        ["class/level.ron", "class/nemo.png"].map(|name| fs::read(directory.path(name)).unwrap())
    };
    let before = read_files();
    fs::hard_link(directory.path("class/level.ron"), directory.path("level.csv")).unwrap();
    fs::hard_link(directory.path("class/nemo.png"), directory.path("nemo.ron")).unwrap();
    for (command, file, expected) in [
        ("Save this run as a replay…", "class/level.ron", "the level's own file"),
        ("Export the trace as CSV", "level.csv", "the level's own file"),
        ("Export a PNG picture", "class/nemo.png", "The level uses that picture"),
        ("Save as…", "nemo.ron", "The level uses that picture"),
    ] {
        gui.run_command(command);
        gui.choose_file(&directory.path(file));
        gui.assert_text(expected);
        gui.press_key(Key::Escape);
    }
    gui.run_command("Sweep");
    gui.click_control("Save as CSV…");
    gui.choose_file(&directory.path("level.csv"));
    gui.click_control("Choose another name…");
    gui.choose_file(&directory.path("sweep.csv"));
    assert!(directory.read_file("sweep.csv").starts_with("Shark.interval"));
    assert_eq!(read_files(), before);
}

#[test]
fn overwrite_prompt_appears_once_and_names_the_file_kind() {
    let directory = TempDirectory::with_file("other.ron", SHARK);
    directory.write_file("grid.csv", "1,1\n1,0\n");
    let mut gui = GuiDriver::new();
    for (command, file, expected_kind, expected_start) in [
        ("Save this run as a replay…", "other.ron", "a level", "Replay("),
        ("Save as…", "other.ron", "a replay", "Level("),
        ("Export the trace as CSV", "grid.csv", "another tool's map", "tick,"),
    ] {
        gui.run_command(command);
        gui.choose_file(&directory.path(file));
        gui.assert_text(&format!("the name of {expected_kind}"));
        assert!(!directory.read_file(file).starts_with(expected_start));
        gui.click_control("Replace");
        assert!(directory.read_file(file).starts_with(expected_start));
    }
}

#[test]
fn output_never_replaces_an_imported_map() {
    let directory = TempDirectory::with_file("grid.csv", "1,1\n1,0\n");
    let mut gui = GuiDriver::open_file(directory.path("grid.csv"));
    gui.run_command("Export the trace as CSV");
    gui.choose_file(&directory.path("grid.csv"));
    gui.assert_text("original file");
    assert_eq!(directory.read_file("grid.csv"), "1,1\n1,0\n");
}

#[test]
fn export_prompts_for_external_image_until_approved() {
    let (mut gui, directory) = open_with_image("../photo.png");
    let copied_widths = install_clipboard(&mut gui);
    for command in [
        "Export a PNG picture",
        "Export an SVG picture",
        "Export an animated GIF",
        "Copy the picture",
    ] {
        gui.run_command(command);
        gui.assert_text(IMAGE_PROMPT);
        gui.assert_text("photo.png");
        gui.click_control("Cancel");
    }
    assert!(copied_widths.borrow().is_empty());
    gui.run_command("Export the trace as CSV");
    gui.choose_file(&directory.path("trace.csv"));

    gui.run_command("Export an SVG picture");
    gui.click_control("Include them");
    gui.choose_file(&directory.path("out.svg"));
    assert!(directory.read_file("out.svg").contains("data:image/png"));
    gui.run_command("Copy the picture");
    assert_eq!(copied_widths.borrow().len(), 1);

    gui.drop_file(directory.path("class/level.ron"));
    gui.run_command("Copy the picture");
    gui.assert_text(IMAGE_PROMPT);
}

#[test]
fn export_does_not_prompt_for_user_selected_image() {
    let directory = TempDirectory::new();
    RgbaImage::from_pixel(4, 4, Rgba([250, 0, 0, 255])).save(directory.path("me.png")).unwrap();
    let mut gui = GuiDriver::new();
    gui.click_control("Look");
    gui.click_control("Picture");
    gui.click_control("your own PNG, JPEG or SVG…");
    gui.choose_file(&directory.path("me.png"));
    gui.run_command("Export an SVG picture");
    gui.choose_file(&directory.path("out.svg"));
    assert!(directory.read_file("out.svg").contains("data:image/png"));
}

#[test]
fn copy_image_reports_clipboard_result() {
    let mut gui = GuiDriver::new();
    gui.harness.state_mut().set_image_clipboard(Box::new(|_| Err("it is occupied".into())));
    gui.run_command("Copy the picture");
    gui.assert_text("The picture was not copied: it is occupied");
    assert!(!gui.contains_text("is on the clipboard"));

    let copied_widths = install_clipboard(&mut gui);
    gui.run_command("Copy the picture");
    gui.assert_text("is on the clipboard");
    assert_eq!(copied_widths.borrow().len(), 1);
}
