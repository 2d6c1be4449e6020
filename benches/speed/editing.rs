//! Editing gestures and their undo, on the largest map and with the maximum number of actors.

use std::path::Path;

use chaselab::analysis::comparison;
use chaselab::editor::generate::Generator;
use chaselab::editor::rasterise::FillMode;
use chaselab::editor::tools::{PointerState, Tool, ToolController};
use chaselab::editor::transform::{self, SelectionTransform};
use chaselab::editor::{ActorPreset, Clip, Document, Selection, actors};
use chaselab::level::{Behaviour, Cell, Level, Map, Point, Tile, limits};

use crate::measure::{measure_once, print_timing};

/// Returns the largest maps, each with a floor cell near its centre.
pub fn build_largest_maps() -> [(&'static str, Map, Cell); 3] {
    let size = Cell::splat(limits::MAX_MAP_SIZE);
    let maps = [
        ("open", Map::new(size)),
        ("maze", Generator::Maze { loop_fraction: 0.0 }.generate(size, 1)),
        ("random walls", Generator::Scatter { wall_fraction: 0.3 }.generate(size, 1)),
    ];
    maps.map(|(name, map)| {
        let centre = map.find_cells(Tile::Floor).find(|cell| cell.min_element() > 2047).unwrap();
        (name, map, centre)
    })
}

pub fn build_max_actor_level() -> Level {
    let mut level = Level::new(Map::new(Cell::splat(1024)));
    ActorPreset::Target.spawn_scattered(&mut level, limits::MAX_ACTORS - 10, 1);
    level
}

pub fn run_benchmarks() {
    for (name, map, centre) in build_largest_maps() {
        println!("4096 × 4096, {name}");
        let level = Level::new(map);
        let far_corner = Point::splat(4095.0);
        let bench_tool = |label, tool, from: Point, to: Point| {
            let mut tools = ToolController::default();
            tools.brush.tile = Tile::Brick;
            tools.brush.fill_mode = FillMode::Filled;
            bench_undo_step(label, &level, Selection::default(), |document| {
                tools.set_tool(document, tool);
                tools.press(document, PointerState { position: from, ..PointerState::default() });
                tools.drag(document, PointerState { position: to, ..PointerState::default() });
                tools.release(document);
            });
        };
        let centre = centre.as_dvec2();
        bench_tool("a stroke of 20 cells", Tool::Brush, centre, centre + 20.0);
        bench_tool("a stroke from corner to corner", Tool::Brush, Point::ZERO, far_corner);
        bench_tool("a solid ellipse over it all", Tool::Ellipse, Point::ZERO, far_corner);
        bench_tool("fill", Tool::Fill, centre, centre);
        let selection = Selection::default().with_rect(Some(level.map.bounds()));
        bench_edit("rotate it all", &level, selection, |level, selection| {
            transform::transform_selection(level, selection, SelectionTransform::RotateClockwise)
                .unwrap()
        });
    }

    println!("100,000 actors");
    let level = build_max_actor_level();
    let select_one = || Selection::from_actors([5]);
    let select_all = || Selection::from_actors(0..level.actors.len());
    let nudge = |level: &mut _, selection: &mut _| {
        transform::translate_selection(level, selection, Point::X)
    };
    bench_edit("place one", &level, select_one(), |level, _| {
        _ = ActorPreset::Chaser.add_actor(level, Cell::ZERO)
    });
    bench_edit("move one", &level, select_one(), nudge);
    bench_edit("rename one", &level, select_one(), |level, _| {
        actors::rename_actor(level, 5, "Five")
    });
    bench_edit("delete one", &level, select_one(), transform::delete_selection);
    bench_edit("duplicate one", &level, select_one(), |level, selection| {
        let directory = Path::new(".");
        Clip::copy(level, selection, directory)
            .unwrap()
            .paste(level, selection, None, directory)
            .unwrap();
    });
    let list_applicable =
        || comparison::filter_applicable_behaviours(&level, 5, Behaviour::list_defaults());
    print_timing("  list the behaviours that may enter a race", measure_once(list_applicable));
    bench_edit("flip them all", &level, select_all(), |level, selection| {
        transform::transform_selection(level, selection, SelectionTransform::FlipVertical).unwrap()
    });
    bench_edit("delete them all", &level, select_all(), transform::delete_selection);
}

fn bench_edit(
    label: &str,
    level: &Level,
    selection: Selection,
    change: impl FnOnce(&mut Level, &mut Selection),
) {
    bench_undo_step(label, level, selection, |document| document.edit(label, change));
}

fn bench_undo_step(
    label: &str,
    level: &Level,
    selection: Selection,
    apply_edit: impl FnOnce(&mut Document),
) {
    let mut document = Document::new(level.clone());
    document.set_selection(selection);
    let time = measure_once(|| apply_edit(&mut document));
    let retained_kilobytes = document.level().map.count_unshared_bytes(&level.map) / 1000;
    let undo_time = measure_once(|| document.undo());
    print_timing(
        &format!("  {label} (undone in {undo_time:.1?}; keeps {retained_kilobytes} kB of map)"),
        time,
    );
}
