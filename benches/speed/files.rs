//! Opening and saving the largest levels, and rejecting an invalid one.

use chaselab::format::files;
use chaselab::level::{Actor, Cell, Level, Map, Point, Tile, limits};
use chaselab::util::RandomStream;
use chaselab::validation;

use crate::crowd::CrowdConfig;
use crate::measure::{measure_median, measure_once, print_timing};

pub fn run_benchmarks() {
    let mut rng = RandomStream::new(1, "files");
    let random_tile =
        |cell: Cell| if cell.y > 0 && rng.next_f64() < 0.25 { Tile::Wall } else { Tile::Floor };
    let mut large_map_level =
        Level::new(Map::from_fn(Cell::splat(limits::MAX_MAP_SIZE), random_tile));
    let chaser = Actor { chases: Some("B".into()), ..Actor::new("A", Point::ZERO) };
    large_map_level.actors.extend([chaser, Actor::new("B", Point::X)]);

    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let many_actors_level = CrowdConfig::with_open_map(1544, limits::MAX_ACTORS).build_level();
    for (label, level) in [("4096 × 4096", large_map_level), ("100,000 actors", many_actors_level)]
    {
        print_timing(
            &format!("{label}: save"),
            measure_median(3, || files::save_level(&path, &level).unwrap()),
        );
        print_timing(
            &format!("{label}: open"),
            measure_median(3, || validation::load_file(&path).unwrap()),
        );
        let loaded_file = validation::load_file(&path).unwrap();
        assert!(loaded_file.level == level);
        print_timing(
            &format!("{label}: list its problems"),
            measure_median(3, || loaded_file.collect_diagnostics(&path)),
        );

        let (prefix, _) = loaded_file.text.rsplit_once("    ],").unwrap();
        std::fs::write(&path, format!("{prefix}(name: 7)])")).unwrap();
        let load_invalid_file = || validation::load_file(&path).err().unwrap();
        print_timing(
            &format!("{label}: refuse a mistake in its last line"),
            measure_once(load_invalid_file),
        );
    }
}
