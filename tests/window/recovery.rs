//! Autosave and crash recovery.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use chaselab::gui::Platform;
use egui::Key;

use crate::driver::{CTRL, GuiDriver, TempDirectory};

const RESTORE_PROMPT: &str = "closed with unsaved changes";
/// The environment variable that gives the child process its recovery directory.
const CHILD_RECOVERY_ROOT_VARIABLE: &str = "CHASELAB_TEST_DOOMED";

fn start_with_recovery(root: &Path, file: Option<PathBuf>) -> GuiDriver {
    GuiDriver::start_app(
        GuiDriver::create_harness_builder(),
        Platform { recovery_directory: Some(root.into()), ..Platform::default() },
        file,
    )
}

/// Returns the text of every autosaved level under `root`.
fn read_recovery_copies(root: &Path) -> Vec<String> {
    let entries = root.read_dir().into_iter().flatten().flatten();
    entries
        .filter_map(|entry| std::fs::read_to_string(entry.path().join("level.ron")).ok())
        .collect()
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !condition() {
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// This test re-executes itself as the child process that is killed.
#[test]
fn untitled_level_is_recovered_after_its_process_is_killed() {
    if let Some(root) = std::env::var_os(CHILD_RECOVERY_ROOT_VARIABLE) {
        let mut gui = start_with_recovery(root.as_ref(), None);
        gui.press_shortcut(CTRL, Key::N);
        gui.paint_wall((3, 4));
        // Blocks until the parent closes stdin, so the child exits by itself only if the parent has
        // exited.
        _ = std::io::read_to_string(std::io::stdin());
        return;
    }
    let directory = TempDirectory::new();
    let root = directory.path("recovery");
    let mut child = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env(CHILD_RECOVERY_ROOT_VARIABLE, &root)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| read_recovery_copies(&root).concat().contains('#'));
    assert!(
        !start_with_recovery(&root, None).contains_text(RESTORE_PROMPT),
        "its process is still alive"
    );
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());

    let mut gui = start_with_recovery(&root, None);
    gui.assert_text(RESTORE_PROMPT);
    assert!(
        !start_with_recovery(&root, None).contains_text(RESTORE_PROMPT),
        "one window offers it at a time"
    );
    gui.click_control("Restore");
    assert!(gui.wall_cells() == [(3, 4)] && gui.app().is_modified());
    gui.save_as(&directory.path("rescued.ron"));
    gui.close_window();
    assert_eq!(root.read_dir().unwrap().count(), 0);
}

#[test]
fn recovery_copies_of_two_windows_are_independent() {
    let directory = TempDirectory::new();
    let root = directory.path("recovery");
    let mut first = start_with_recovery(&root, None);
    let mut second = start_with_recovery(&root, None);
    first.paint_wall((0, 4));
    second.paint_wall((7, 4));
    wait_until(|| read_recovery_copies(&root).len() == 2);
    first.close_window();
    first.click_control("Don't save");
    assert!(first.is_closed);
    assert!(matches!(&read_recovery_copies(&root)[..], [copy] if copy.contains("\".......#\"")));
    second.press_shortcut(CTRL, Key::Z);
    wait_until(|| read_recovery_copies(&root).is_empty());
}

#[test]
fn restore_prompt_persists_until_answered_and_restores_to_same_file() {
    let directory = TempDirectory::with_file("reef.ron", include_str!("../../levels/shark.ron"));
    let root = directory.path("recovery");
    let exit_with_unsaved_changes = || {
        let mut gui = start_with_recovery(&root, Some(directory.path("reef.ron")));
        gui.paint_wall((2, 2));
        // Exits with no prompt, as at a logout.
        eframe::App::on_exit(gui.harness.state_mut(), None);
    };
    // A process that another test is spawning briefly inherits this process's locks, so retry.
    let start_with_restore_prompt = || {
        let attempts = (0..20).map(|_| start_with_recovery(&root, None));
        attempts.into_iter().find(|gui| gui.contains_text(RESTORE_PROMPT)).unwrap()
    };
    exit_with_unsaved_changes();
    start_with_restore_prompt().click_control("Discard");
    assert!(read_recovery_copies(&root).is_empty());

    exit_with_unsaved_changes();
    start_with_restore_prompt().click_control("Dismiss");
    let mut gui = start_with_restore_prompt();
    gui.assert_text("reef.ron");
    gui.click_control("Restore");
    gui.save_file();
    gui.click_control("Replace");
    assert!(directory.read_file("reef.ron").contains("..#....."));
}

/// The recovery directory is written as version 1 wrote it.
#[test]
fn save_after_restore_warns_of_comments() {
    let commented = "// Ask the class first.\nLevel(version: 1, map: [\"...\"])";
    let directory = TempDirectory::with_file("reef.ron", commented);
    std::fs::create_dir_all(directory.path("recovery/window-1")).unwrap();
    directory.write_file("recovery/window-1/lock", "");
    directory.write_file("recovery/window-1/level.ron", r#"Level(version: 1, map: [".#."])"#);
    let location =
        format!("(file: {:?}, folder: {:?})", directory.path("reef.ron"), directory.path(""));
    directory.write_file("recovery/window-1/whereabouts.ron", location);

    let mut gui = start_with_recovery(&directory.path("recovery"), None);
    gui.click_control("Restore");
    gui.save_file();
    gui.click_control("Replace");
    gui.assert_text("This file has comments");
    assert_eq!(directory.read_file("reef.ron"), commented);
    gui.click_control("Save without comments");
    assert!(directory.read_file("reef.ron").contains(".#."));
}

#[test]
fn autosave_failure_is_reported() {
    let directory = TempDirectory::with_file("recovery", "a file, where a folder should be");
    let mut gui = start_with_recovery(&directory.path("recovery"), None);
    gui.paint_wall((2, 2));
    gui.wait_until("it warns", |gui| gui.contains_text("cannot be kept against a crash"));
}
