//! The GUI test driver: simulates input and queries the accessibility tree.
//!
//! Every action waits for the background work that it starts, then checks that each control has an
//! accessible name. The application's clock barely advances, except in [`GuiDriver::advance_clock`]
//! and [`GuiDriver::wait_until`], so results do not depend on the speed of the machine.

// Each test module uses only part of the driver.
#![allow(dead_code)]

#[path = "../core/support/program.rs"]
mod program;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use chaselab::gui::{App, Platform};
use chaselab::level::{Actor, Level, Point, Tick};
use chaselab::timeline::PlaybackSnapshot;
use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, ViewportCommand, ViewportId};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, HarnessBuilder, Node};
pub use program::TempDirectory;

/// Ctrl, as Linux and Windows report it.
pub const CTRL: Modifiers = Modifiers::CTRL.plus(Modifiers::COMMAND);
const TIMEOUT: Duration = Duration::from_secs(90);
const STEP_SECONDS: f32 = 1e-4;
const FRAME_SECONDS: f64 = 1.0 / 60.0;

pub struct GuiDriver {
    pub harness: Harness<'static, App>,
    pub clipboard: String,
    pub title: String,
    pub is_closed: bool,
}

impl GuiDriver {
    /// Starts the application with its default level, the shark chase.
    pub fn new() -> Self {
        Self::start_app(Self::create_harness_builder(), Platform::default(), None)
    }

    /// Starts the application with a new, empty level of 20 × 15.
    pub fn with_blank_level() -> Self {
        let mut gui = Self::new();
        gui.press_shortcut(CTRL, Key::N);
        gui
    }

    pub fn open_file(file: impl Into<PathBuf>) -> Self {
        Self::start_app(Self::create_harness_builder(), Platform::default(), Some(file.into()))
    }

    /// Opens `file` from `levels/`. The test must not overwrite it.
    pub fn open_builtin_level(file: &str) -> Self {
        Self::open_file(format!("{}/levels/{file}.ron", env!("CARGO_MANIFEST_DIR")))
    }

    pub fn create_harness_builder() -> HarnessBuilder<App> {
        Harness::builder().with_size([1440.0, 900.0]).with_step_dt(STEP_SECONDS)
    }

    pub fn start_app(
        builder: HarnessBuilder<App>,
        platform: Platform,
        file: Option<PathBuf>,
    ) -> Self {
        let harness = builder.build_eframe(|context| App::new(context, platform, file));
        let mut gui =
            Self { harness, clipboard: String::new(), title: String::new(), is_closed: false };
        gui.wait_until_idle();
        gui
    }

    pub fn app(&self) -> &App {
        self.harness.state()
    }

    pub fn level(&self) -> &Level {
        self.app().level()
    }

    #[track_caller]
    pub fn find_actor(&self, name: &str) -> &Actor {
        &self.level().actors[self.level().resolve_actor_name(name).unwrap()]
    }

    #[track_caller]
    pub fn snapshot(&self) -> &PlaybackSnapshot {
        self.app().snapshot().expect("the level can run")
    }

    #[track_caller]
    pub fn tick(&self) -> Tick {
        self.snapshot().tick
    }

    /// Returns the position of actor `name` at the displayed tick.
    #[track_caller]
    pub fn actor_position(&self, name: &str) -> Point {
        let frames = &self.snapshot().frames;
        frames.current.world.actor_states[frames.scenario.find_actor(name).unwrap()].position
    }

    /// Returns every label and value in the accessibility tree, one per line.
    pub fn accessible_text(&self) -> String {
        let nodes = self.harness.root().children_recursive().map(|node| node.accesskit_node());
        let texts = nodes.flat_map(|node| [node.label(), node.value()]).flatten();
        texts.collect::<Vec<_>>().join("\n").replace('\u{a0}', " ")
    }

    pub fn contains_text(&self, expected: &str) -> bool {
        self.accessible_text().contains(expected)
    }

    #[track_caller]
    pub fn assert_text(&self, expected: &str) {
        assert!(
            self.contains_text(expected),
            "the window does not say {expected:?}:\n{}",
            self.accessible_text()
        );
    }

    /// Returns the frontmost control labelled `name`.
    #[track_caller]
    pub fn find_control<'a>(&'a self, name: &'a str) -> Node<'a> {
        let is_control =
            |node: &Node| !matches!(node.accesskit_node().role(), Role::Label | Role::TextRun);
        let Some(node) = self.harness.query_all_by_label(name).rfind(is_control) else {
            panic!("no control is called {name:?}:\n{}", self.accessible_text())
        };
        node
    }

    /// Returns the label of the control that has the keyboard focus.
    pub fn focused_label(&self) -> Option<String> {
        self.harness.root().children_recursive().find(Node::is_focused)?.accesskit_node().label()
    }

    /// Runs one frame with `events`, and handles its platform and viewport commands. Does not wait.
    pub fn run_frame(&mut self, events: impl IntoIterator<Item = Event>) {
        self.harness.input_mut().events.extend(events);
        let is_close_requested = self.harness.input().viewport().close_requested();
        self.harness.step();
        let output = self.harness.output();
        for command in &output.platform_output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                self.clipboard = text.clone();
            }
        }
        let commands = output.viewport_output[&ViewportId::ROOT].commands.clone();
        if is_close_requested && !commands.contains(&ViewportCommand::CancelClose) {
            eframe::App::on_exit(self.harness.state_mut(), None);
            self.is_closed = true;
        }
        for command in commands {
            match command {
                ViewportCommand::Title(title) => self.title = title,
                ViewportCommand::Close => self.request_close(),
                ViewportCommand::RequestPaste => {
                    self.harness.input_mut().events.push(Event::Paste(self.clipboard.clone()))
                }
                _ => {}
            }
        }
    }

    /// Waits until no background work is pending.
    #[track_caller]
    pub fn wait_until_idle(&mut self) {
        let deadline = Instant::now() + TIMEOUT;
        let mut idle_frame_count = 0;
        while idle_frame_count < 3 && !self.is_closed {
            assert!(
                Instant::now() < deadline,
                "the window never rests:\n{}",
                self.accessible_text()
            );
            self.run_frame([]);
            idle_frame_count = if self.app().is_idle() { idle_frame_count + 1 } else { 0 };
            if idle_frame_count == 0 {
                std::thread::sleep(Duration::from_millis(15));
            }
        }
        self.harness.check_accessibility();
    }

    /// Advances the application's clock by `seconds` (at most 0.5) in one frame.
    #[track_caller]
    pub fn advance_clock(&mut self, seconds: f64) {
        self.harness.input_mut().time = Some(self.harness.ctx.time() + seconds);
        self.run_frame([]);
        self.harness.input_mut().time = None;
        self.wait_until_idle();
    }

    /// Advances the clock until `condition` is true. Panics after `TIMEOUT`.
    #[track_caller]
    pub fn wait_until(&mut self, description: &str, condition: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + TIMEOUT;
        while !condition(self) {
            assert!(
                Instant::now() < deadline,
                "never came true: {description}\n{}",
                self.accessible_text()
            );
            self.advance_clock(6.0 * FRAME_SECONDS);
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// Sends each event in a separate frame.
    #[track_caller]
    pub fn send_events(&mut self, events: impl IntoIterator<Item = Event>) {
        events.into_iter().for_each(|event| self.run_frame([event]));
        self.wait_until_idle();
    }

    #[track_caller]
    pub fn click_control(&mut self, name: &str) {
        self.find_control(name).scroll_to_me();
        (0..3).for_each(|_| self.run_frame([]));
        assert!(!self.find_control(name).accesskit_node().is_disabled(), "{name} is disabled");
        self.drag_along_path(PointerButton::Primary, &[self.find_control(name).rect().center()]);
    }

    pub fn cell_to_screen(&self, (x, y): (i32, i32)) -> Pos2 {
        self.app().to_screen_position(Point::new(x.into(), y.into()))
    }

    #[track_caller]
    pub fn hover_cell(&mut self, cell: (i32, i32)) {
        self.send_events([Event::PointerMoved(self.cell_to_screen(cell))]);
    }

    #[track_caller]
    pub fn click_cell(&mut self, cell: (i32, i32)) {
        self.drag_along_path(PointerButton::Primary, &[self.cell_to_screen(cell)]);
    }

    #[track_caller]
    pub fn drag_between_cells(&mut self, from: (i32, i32), to: (i32, i32)) {
        self.drag_along_path(
            PointerButton::Primary,
            &[self.cell_to_screen(from), self.cell_to_screen(to)],
        );
    }

    /// Presses `button` at the first point of `path` and releases it at the last.
    #[track_caller]
    pub fn drag_along_path(&mut self, button: PointerButton, path: &[Pos2]) {
        let mut events: Vec<Event> = path.iter().copied().map(Event::PointerMoved).collect();
        events.insert(1, create_button_event(button, path[0], true));
        events.push(create_button_event(button, path[path.len() - 1], false));
        self.send_events(events);
    }

    #[track_caller]
    pub fn press_key(&mut self, key: Key) {
        self.press_shortcut(Modifiers::NONE, key);
    }

    #[track_caller]
    pub fn press_keys(&mut self, keys: impl IntoIterator<Item = Key>) {
        keys.into_iter().for_each(|key| self.press_key(key));
    }

    #[track_caller]
    pub fn press_shortcut(&mut self, modifiers: Modifiers, key: Key) {
        self.press_physical_key(modifiers, key, key);
    }

    /// Presses the key at the US-layout position `physical_key`, which the active layout maps to
    /// `key`.
    #[track_caller]
    pub fn press_physical_key(&mut self, modifiers: Modifiers, key: Key, physical_key: Key) {
        let create_event = |pressed| Event::Key {
            key,
            physical_key: Some(physical_key),
            pressed,
            repeat: false,
            modifiers,
        };
        let press_event = match key {
            Key::C if modifiers == CTRL => Event::Copy,
            Key::X if modifiers == CTRL => Event::Cut,
            Key::V if modifiers == CTRL => Event::Paste(self.clipboard.clone()),
            _ => create_event(true),
        };
        self.run_frame([Event::ModifiersChanged(modifiers), press_event]);
        self.run_frame([create_event(false), Event::ModifiersChanged(Modifiers::NONE)]);
        self.wait_until_idle();
    }

    #[track_caller]
    pub fn tab_to_control(&mut self, name: &str) {
        for _ in 0..200 {
            if self.focused_label().as_deref() == Some(name) {
                return;
            }
            self.press_key(Key::Tab);
        }
        panic!("Tab never reaches {name:?}");
    }

    #[track_caller]
    pub fn type_text(&mut self, text: &str) {
        self.send_events([Event::Text(text.into())]);
    }

    /// Replaces the contents of the focused field with `text`, and presses Enter.
    #[track_caller]
    pub fn enter_text(&mut self, text: &str) {
        self.press_shortcut(CTRL, Key::A);
        self.type_text(text);
        self.press_key(Key::Enter);
    }

    /// Enters `text` in the text or number field labelled `name`.
    #[track_caller]
    pub fn set_field(&mut self, name: &str, text: &str) {
        self.click_control(name);
        self.enter_text(text);
    }

    /// Runs the command with the full `label` through the command palette.
    #[track_caller]
    pub fn run_command(&mut self, label: &str) {
        self.press_shortcut(CTRL, Key::K);
        self.type_text(label);
        assert!(!self.contains_text("No command that can be used"), "{label:?} cannot be run now");
        self.press_key(Key::Enter);
    }

    /// Enters `path` in the fallback file dialog.
    #[track_caller]
    pub fn choose_file(&mut self, path: &Path) {
        assert_eq!(
            self.focused_label().as_deref(),
            Some("File name"),
            "{}",
            self.accessible_text()
        );
        self.enter_text(path.to_str().unwrap());
    }

    #[track_caller]
    pub fn save_as(&mut self, path: &Path) {
        self.press_shortcut(CTRL | Modifiers::SHIFT, Key::S);
        self.choose_file(path);
    }

    #[track_caller]
    pub fn drop_file(&mut self, path: impl Into<PathBuf>) {
        self.harness.input_mut().dropped_files.push(Arc::new(MockDroppedFile(path.into())));
        self.wait_until_idle();
    }

    /// Simulates the close button of the title bar.
    #[track_caller]
    pub fn close_window(&mut self) {
        self.request_close();
        self.wait_until_idle();
    }

    /// As [`Self::close_window`], but does not wait.
    pub fn request_close(&mut self) {
        let viewport = self.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default();
        viewport.events.push(egui::ViewportEvent::Close);
    }
}

pub fn create_button_event(button: PointerButton, pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE }
}

/// Returns a single press or release event, for simulating a held key.
pub fn create_key_event(key: Key, pressed: bool) -> Event {
    Event::Key { key, physical_key: Some(key), pressed, repeat: false, modifiers: Modifiers::NONE }
}

#[derive(Debug)]
struct MockDroppedFile(PathBuf);

impl egui::DroppedFile for MockDroppedFile {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}
