//! Every behaviour, overlay and subcommand, on small and large levels, to find the slowest.

use std::path::Path;
use std::process::{Command, Stdio};

use chaselab::editor::ActorPreset;
use chaselab::editor::generate::Generator;
use chaselab::format::files;
use chaselab::level::{
    Behaviour, CatchResponse, Cell, Level, MovementModel, Overlay, PatrolMode, Point, Tile,
};
use chaselab::scene::{self, ColourScheme, SceneInput, Viewport};
use chaselab::sim::ActorId;
use chaselab::timeline::{Playback, PlaybackCommand, Simulation};
use chaselab::validation;
use strum::VariantArray;

use crate::measure::{measure_median, measure_once, print_timing};

const TICK_COUNT: u64 = 50;

/// Returns a cave level with one wandering prey and `chaser_count` chasers at random positions.
fn build_cave_level(side_length: i32, chaser_count: usize, behaviour: &Behaviour) -> Level {
    let mut level = Level::new(Generator::DEFAULTS[2].generate(Cell::splat(side_length), 7));
    ActorPreset::Runner.spawn_scattered(&mut level, 1, 1);
    ActorPreset::Chaser.spawn_scattered(&mut level, chaser_count, 2);
    let prey_position = level.actors[0].at;
    for actor in level.actors.iter_mut() {
        let is_prey = actor.chases.is_none();
        actor.when_caught = CatchResponse::Stay;
        actor.behaviour = match behaviour {
            evader if evader.is_evading() => {
                if is_prey {
                    evader.clone()
                } else {
                    Behaviour::ShortestPath
                }
            }
            _ if is_prey => Behaviour::Wander,
            Behaviour::Patrol { .. } => {
                Behaviour::Patrol { route: vec![prey_position, actor.at], repeat: PatrolMode::Loop }
            }
            Behaviour::Orbit { .. } => Behaviour::Orbit { around: prey_position },
            chaser => chaser.clone(),
        };
        if matches!(behaviour, Behaviour::Navigate { .. }) {
            actor.motion = MovementModel::Free;
        }
    }
    level
}

pub fn bench_behaviours() {
    println!(
        "{:<24} {:>16} {:>16} {:>16}",
        "a tick, in caves", "1 on 32 × 32", "1 on 512 × 512", "20 on 512 × 512"
    );
    for behaviour in Behaviour::list_defaults() {
        let times = [(32, 1), (512, 1), (512, 20)].map(|(side_length, chaser_count)| {
            let level = build_cave_level(side_length, chaser_count, &behaviour);
            let mut simulation =
                validation::find_errors(&level).is_empty().then(|| Simulation::new(level))?;
            Some(format!(
                "{:.1?}",
                measure_once(|| simulation.run_to_end(Some(TICK_COUNT))) / TICK_COUNT as u32
            ))
        });
        let [small, large, many] = times.map(|time| time.unwrap_or("–".into()));
        println!("{:<24} {small:>16} {large:>16} {many:>16}", behaviour.to_string());
    }
}

pub fn bench_overlays() {
    for (side_length, chaser_count) in [(32, 3), (512, 1000)] {
        let level = build_cave_level(side_length, chaser_count, &Behaviour::ShortestPath);
        let mut playback = Playback::default();
        for command in [
            PlaybackCommand::Load(Some(level.clone())),
            PlaybackCommand::WatchActor(Some(ActorId::new(1))),
            PlaybackCommand::SetPreview(true),
            PlaybackCommand::Seek(20),
        ] {
            playback.apply_command(command);
        }
        let mut tick_budget = 0..2000;
        _ = playback.complete_seek(&mut || true)
            && playback.precompute_results(&mut || tick_budget.next().is_some());
        let snapshot = playback.build_snapshot();
        let size = level.map.size();
        let viewport_size = Point::splat(800.0);
        let viewport = Viewport::from_centre(
            (size - 1).as_dvec2() / 2.0,
            Viewport::compute_fit_scale(size, viewport_size),
            viewport_size,
        );
        for &overlay in Overlay::VARIANTS {
            let overlays = [overlay].into();
            let scene_input = SceneInput::new(&level, snapshot.as_ref(), &overlays);
            let time = measure_median(21, || {
                scene::build_display_list(&scene_input, viewport, &ColourScheme::DARK)
            });
            print_timing(
                &format!(
                    "shapes of {overlay:?}, {chaser_count} chasers on {side_length} × {side_length}"
                ),
                time,
            );
        }
    }
}

/// Measures each subcommand from process start to exit.
pub fn bench_commands() {
    let directory = tempfile::tempdir().unwrap();
    for (side_length, chaser_count) in [(32, 3), (4096, 10_000)] {
        let level = build_cave_level(side_length, chaser_count, &Behaviour::Direct);
        files::save_level(&directory.path().join("level.ron"), &level).unwrap();
        write_import_files(directory.path(), &level);
        for arguments in [
            "check level.ron",
            "run level.ron --ticks 100",
            "run level.ron --ticks 100 --trace trace.csv",
            "export level.ron --tick 100 -o out.png",
            "export level.ron --tick 100 -o out.svg",
            "export level.ron --tick 100 -o out.gif",
            "sweep level.ron --vary rules.max_ticks=100 --seeds 1..10 -o out.csv",
            "import in.map -o out.ron",
            "import in.txt -o out.ron",
            "import in.lay -o out.ron",
            "import in.png -o out.ron",
            "import in.tmx -o out.ron",
            "import in.tmj -o out.ron",
            "import in.ldtk -o out.ron",
        ] {
            _ = std::fs::remove_file(directory.path().join("out.ron"));
            let mut command = Command::new(env!("CARGO_BIN_EXE_chaselab"));
            command.current_dir(&directory).args(arguments.split(' ')).stdout(Stdio::null());
            let time = measure_once(|| {
                let output = command.output().unwrap();
                assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            });
            print_timing(
                &format!("{side_length} × {side_length}, {chaser_count} chasers: {arguments}"),
                time,
            );
        }
    }
}

fn write_import_files(directory: &Path, level: &Level) {
    let map = &level.map;
    let side_length = level.map.size().x;
    let rows = (0..side_length).map(|y| map.format_row(y)).collect::<Vec<_>>().join("\n");
    let tile_csv = map
        .bounds()
        .cells()
        .map(|cell| if map.is_solid(cell) { "1" } else { "0" })
        .collect::<Vec<_>>()
        .join(",");
    let size = format!(r#""width":{side_length},"height":{side_length}"#);
    let attributes = format!(r#"width="{side_length}" height="{side_length}""#);
    let texts = [
        (
            "map",
            format!(
                "type octile\nheight {side_length}\nwidth {side_length}\nmap\n{}",
                rows.replace('#', "@")
            ),
        ),
        ("lay", rows.replace('#', "%")),
        ("txt", rows),
        (
            "tmx",
            format!(
                r#"<map version="1.10" orientation="orthogonal" {attributes} tilewidth="8" tileheight="8"><layer name="Walls" {attributes}><data encoding="csv">{tile_csv}</data></layer></map>"#
            ),
        ),
        (
            "tmj",
            format!(
                r#"{{"type":"map","orientation":"orthogonal",{size},"tilewidth":8,"tileheight":8,"layers":[{{"type":"tilelayer","name":"Walls",{size},"data":[{tile_csv}]}}]}}"#
            ),
        ),
        (
            "ldtk",
            format!(
                r#"{{"levels":[{{"identifier":"Caves","pxWid":{side_length},"pxHei":{side_length},"layerInstances":[{{"__identifier":"Walls","__type":"IntGrid","__cWid":{side_length},"__cHei":{side_length},"__gridSize":1,"intGridCsv":[{tile_csv}]}}]}}]}}"#
            ),
        ),
    ];
    texts.into_iter().for_each(|(extension, text)| {
        std::fs::write(directory.join("in").with_extension(extension), text).unwrap()
    });
    let pixel_at = |x, y| {
        image::Luma([if map.tile(Cell::new(x as i32, y as i32)) == Tile::Wall {
            0_u8
        } else {
            255
        }])
    };
    image::GrayImage::from_fn(side_length as u32, side_length as u32, pixel_at)
        .save(directory.join("in.png"))
        .unwrap();
}
