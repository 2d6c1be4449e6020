//! Generating and flood-filling the largest map.

use chaselab::editor::flood_fill;
use chaselab::editor::generate::{Generator, spawn};
use chaselab::level::{Actor, Cell, Level, Map, Point, Tile, limits};

use crate::measure::{measure_median, print_timing};

pub fn run_benchmarks() {
    let size = Cell::splat(limits::MAX_MAP_SIZE);
    bench_flood_fill("an empty map", &Map::new(size));
    for generator in [Generator::Maze { loop_fraction: 0.0 }].into_iter().chain(Generator::DEFAULTS)
    {
        print_timing(
            &format!("generate {generator:?}, 4096 × 4096"),
            measure_median(3, || generator.generate(size, 1)),
        );
        bench_flood_fill("it", &generator.generate(size, 1));
    }
    let level = Level::new(Map::new(size));
    let actor = Actor::new("Fish", Point::ZERO);
    print_timing(
        "scatter 100,000 actors",
        measure_median(3, || spawn::spawn_scattered(&level, &actor, limits::MAX_ACTORS, 1)),
    );
}

fn bench_flood_fill(label: &str, map: &Map) {
    let centre = map.find_cells(Tile::Floor).find(|cell| cell.min_element() > 2000).unwrap();
    print_timing(
        &format!("  flood {label}"),
        measure_median(5, || flood_fill::find_region(map, centre)),
    );
    let flood_and_paint = || {
        let mut painted = map.clone();
        painted.fill_masked(&flood_fill::find_region(map, centre), Tile::Brick);
        painted
    };
    print_timing(&format!("  flood {label} and paint"), measure_median(5, flood_and_paint));
}
