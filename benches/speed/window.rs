//! Full GUI frames, up to and including tessellation.
//!
//! A frame's time is the CPU time of the UI thread. The simulation runs on its own thread.

use std::time::{Duration, Instant};

use chaselab::format::{builtin_levels, files};
use chaselab::gui::{App, Platform};
use chaselab::level::{Cell, Level, Point, Tile};
use cpu_time::ThreadTime;
use eframe::App as _;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, ViewportId, vec2};

use crate::crowd::CrowdConfig;
use crate::editing::{build_largest_maps, build_max_actor_level};
use crate::measure::print_timing;

const WINDOW_SIZE: egui::Vec2 = vec2(1440.0, 900.0);
const FRAME_DURATION: Duration = Duration::from_micros(16_667);

pub fn bench_builtin_levels() {
    let start = ThreadTime::now();
    let mut gui = GuiBench::new(None);
    gui.run_frame([]);
    print_timing("start, and the first frame", start.elapsed());
    gui.wait_until_idle();
    println!("{:<72} {:>10}", "an idle window asks for a repaint", gui.needs_repaint);

    for builtin in builtin_levels::ALL {
        let level = builtin.parse_level().unwrap();
        // A lesson hides the preview.
        let immediate_count = GuiBench::with_level(&Level { lesson: Vec::new(), ..level.clone() })
            .count_immediate_previews();
        let mut gui = GuiBench::with_level(&level);
        gui.run_frame(create_key_events(Key::Space));
        gui.bench_frames(
            &format!("play {} ({immediate_count} of 10 previews at once)", builtin.file),
            |_| vec![],
        );
    }
}

pub fn bench_largest_maps() {
    for (name, map, centre_cell) in build_largest_maps() {
        let mut gui = GuiBench::with_level(&Level::new(map));
        gui.run_frame([Key::B, Key::Num9].into_iter().flat_map(create_key_events));
        for scale in [0.15, 1.0, 3.0, 5.0, 24.0] {
            println!("4096 × 4096, {name}, {scale} points a cell");
            let centre = gui.app.to_screen_position(centre_cell.as_dvec2());
            gui.run_frame([Event::PointerMoved(centre), Event::Zoom(scale / gui.scale())]);
            gui.wait_until_idle();
            let circle_path =
                |frame_index: usize| centre + 150.0 * egui::Vec2::angled(frame_index as f32 * 0.1);
            gui.bench_drag("  brush", PointerButton::Primary, circle_path);
            gui.bench_drag("  pan", PointerButton::Middle, circle_path);
            gui.bench_frames("  zoom", |frame_index| {
                vec![Event::Zoom(if frame_index < 30 { 1.03 } else { 1.0 / 1.03 })]
            });
            gui.run_frame(create_shortcut_events(Modifiers::COMMAND, Key::Z));
        }
        let position = gui.app.to_screen_position(centre_cell.as_dvec2());
        gui.run_frame(create_key_events(Key::F).into_iter().chain([Event::PointerMoved(position)]));
        let click = [true, false]
            .map(|is_pressed| create_button_event(PointerButton::Primary, position, is_pressed));
        print_timing("  the frame of a fill", gui.run_frame(click));
        assert!(gui.app.level().map.count_tiles(Tile::Brick) > 1_000_000);
        print_timing(
            "  the frame of its undo",
            gui.run_frame(create_shortcut_events(Modifiers::COMMAND, Key::Z)),
        );
        // Paint a stroke, so that a rotation changes even the open map.
        gui.run_frame(create_key_events(Key::B));
        gui.bench_drag("  brush", PointerButton::Primary, |frame_index| {
            position + vec2(frame_index as f32, 0.0)
        });
        gui.run_frame(create_shortcut_events(Modifiers::COMMAND, Key::A));
        for (label, key) in
            [("a rotation", Key::Z), ("a flip", Key::X), ("a deletion", Key::Delete)]
        {
            gui.bench_edit(&format!("  the frame of {label} of it all"), create_key_events(key));
        }
    }
}

pub fn bench_crowds() {
    let mut level = CrowdConfig::with_open_map(300, 10_000).build_level();
    level.rules.ticks_per_second = 60.0;
    let mut gui = GuiBench::with_level(&level);
    gui.run_frame(
        create_key_events(Key::Space)
            .into_iter()
            .chain([Event::PointerMoved(WINDOW_SIZE.to_pos2() / 2.0)]),
    );
    for zoom in [1.0, 4.0, 2.0, 2.0] {
        gui.run_frame([Event::Zoom(zoom)]);
        gui.bench_frames(
            &format!("10,000 actors play, {:.0} points a cell", gui.scale()),
            |_| vec![],
        );
    }
    assert!(gui.app.snapshot().unwrap().tick > 0);

    let mut gui = GuiBench::with_level(&build_max_actor_level());
    let panel_position = |y| Pos2::new(WINDOW_SIZE.x - 160.0, y);
    gui.run_frame([Event::PointerMoved(panel_position(300.0))]);
    gui.bench_frames("100,000 actors: scroll the table", |_| {
        let unit = egui::MouseWheelUnit::Line;
        let phase = egui::TouchPhase::Move;
        let source = egui::MouseWheelSource::Wheel;
        let modifiers = Modifiers::NONE;
        vec![Event::MouseWheel { unit, delta: vec2(0.0, -9.0), phase, source, modifiers }]
    });
    gui.run_frame([Event::PointerMoved(panel_position(92.0))]);
    gui.run_frame([true, false].map(|is_pressed| {
        create_button_event(PointerButton::Primary, panel_position(92.0), is_pressed)
    }));
    assert!(gui.ctx.text_edit_focused(), "the search box has moved");
    gui.bench_frames("100,000 actors: type in the search box", |frame_index| {
        match frame_index % 6 {
            0..3 => vec![Event::Text("7".into())],
            _ => create_key_events(Key::Backspace).into(),
        }
    });
    gui.run_frame(create_key_events(Key::Escape));
    gui.bench_frames("100,000 actors: move the pointer over the map", |frame_index| {
        vec![Event::PointerMoved(WINDOW_SIZE.to_pos2() / 2.0 + vec2(frame_index as f32, 0.0))]
    });
    gui.run_frame(create_key_events(Key::N));
    gui.bench_edit("100,000 actors: move one", create_key_events(Key::ArrowDown));
    gui.bench_edit(
        "100,000 actors: duplicate one",
        create_shortcut_events(Modifiers::COMMAND, Key::D),
    );
    gui.bench_edit("100,000 actors: delete one", create_key_events(Key::Delete));
    gui.run_frame(create_shortcut_events(Modifiers::COMMAND, Key::A));
    gui.bench_frames("100,000 actors: all selected", |_| vec![]);
    gui.bench_edit("100,000 actors: flip them all", create_key_events(Key::Y));
    gui.bench_edit("100,000 actors: delete them all", create_key_events(Key::Delete));
}

struct GuiBench {
    ctx: egui::Context,
    app: App,
    needs_repaint: bool,
}

impl GuiBench {
    fn new(file: Option<std::path::PathBuf>) -> Self {
        let ctx = egui::Context::default();
        let app = App::new(
            &eframe::CreationContext::_new_kittest(ctx.clone()),
            Platform::default(),
            file,
        );
        Self { ctx, app, needs_repaint: true }
    }

    fn with_level(level: &Level) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("level.ron");
        files::save_level(&path, level).unwrap();
        let mut gui = Self::new(Some(path));
        while gui.app.snapshot().is_none_or(|snapshot| snapshot.frames.scenario.level != *level) {
            gui.run_frame([]);
            std::thread::sleep(FRAME_DURATION);
        }
        gui.wait_until_idle();
        gui
    }

    fn scale(&self) -> f32 {
        (self.app.to_screen_position(Point::X * 100.0).x
            - self.app.to_screen_position(Point::ZERO).x)
            / 100.0
    }

    fn run_frame(&mut self, events: impl IntoIterator<Item = Event>) -> Duration {
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, WINDOW_SIZE)),
            events: events.into_iter().collect(),
            ..RawInput::default()
        };
        let start = ThreadTime::now();
        let mut frame = eframe::Frame::_new_kittest();
        let mut output = self.ctx.run_ui(input, |ui| {
            self.app.logic(ui, &mut frame);
            self.app.ui(ui, &mut frame);
        });
        output.textures_delta.clear();
        self.needs_repaint =
            output.viewport_output[&ViewportId::ROOT].repaint_delay != Duration::MAX;
        std::hint::black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
        start.elapsed()
    }

    /// Runs frames until the GUI is idle, for at most two seconds. Returns the time of the slowest
    /// frame.
    fn wait_until_idle(&mut self) -> Duration {
        let start = Instant::now();
        let mut worst_time = self.run_frame([]);
        while (self.needs_repaint || !self.app.is_idle()) && start.elapsed().as_secs() < 2 {
            std::thread::sleep(FRAME_DURATION);
            worst_time = worst_time.max(self.run_frame([]));
        }
        worst_time
    }

    /// Measures 60 frames, and prints the median and the worst time.
    fn bench_frames(&mut self, label: &str, events: impl Fn(usize) -> Vec<Event>) {
        let run_paced_frame = |frame_index| {
            std::thread::sleep(FRAME_DURATION / 2);
            self.run_frame(events(frame_index))
        };
        let mut times: Vec<Duration> = (0..60).map(run_paced_frame).collect();
        times.sort();
        print_timing(&format!("{label}, worst {:.1?}", times[59]), times[30]);
    }

    /// Prints the time of the slowest frame from an edit until the GUI is idle again.
    fn bench_edit(&mut self, label: &str, events: [Event; 2]) {
        let before = self.app.level().clone();
        let worst_time = self.run_frame(events).max(self.wait_until_idle());
        assert!(*self.app.level() != before, "{label} did nothing");
        print_timing(label, worst_time);
    }

    fn bench_drag(&mut self, label: &str, button: PointerButton, path: impl Fn(usize) -> Pos2) {
        self.run_frame([Event::PointerMoved(path(0))]);
        self.run_frame([create_button_event(button, path(0), true)]);
        self.bench_frames(label, |frame_index| vec![Event::PointerMoved(path(frame_index))]);
        self.run_frame([Event::PointerMoved(path(0)), create_button_event(button, path(0), false)]);
    }

    /// Returns how many of ten edits update the preview in the same frame.
    fn count_immediate_previews(&mut self) -> usize {
        let level = self.app.level();
        let undo = create_shortcut_events(Modifiers::COMMAND, Key::Z);
        let is_clear =
            |cell: &Cell| level.actors.iter().all(|actor| actor.at.distance(cell.as_dvec2()) > 2.0);
        let cell = level.map.find_cells(Tile::Floor).find(is_clear).unwrap_or_default();
        let position = self.app.to_screen_position(cell.as_dvec2());
        self.run_frame(
            create_key_events(Key::B).into_iter().chain([Event::PointerMoved(position)]),
        );
        let click = [true, false]
            .map(|is_pressed| create_button_event(PointerButton::Primary, position, is_pressed));
        let is_preview_immediate = |events: &[Event; 2]| {
            std::thread::sleep(FRAME_DURATION);
            self.run_frame(events.clone());
            let frames = self.app.snapshot().map(|snapshot| &snapshot.frames);
            frames.is_some_and(|frames| {
                frames.scenario.level == *self.app.level() && !frames.future.is_empty()
            })
        };
        [click, undo]
            .iter()
            .cycle()
            .take(10)
            .map(is_preview_immediate)
            .filter(|&is_immediate| is_immediate)
            .count()
    }
}

fn create_button_event(button: PointerButton, pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE }
}

fn create_shortcut_events(modifiers: Modifiers, key: Key) -> [Event; 2] {
    [true, false].map(|pressed| Event::Key {
        key,
        physical_key: None,
        pressed,
        repeat: false,
        modifiers,
    })
}

fn create_key_events(key: Key) -> [Event; 2] {
    create_shortcut_events(Modifiers::NONE, key)
}
