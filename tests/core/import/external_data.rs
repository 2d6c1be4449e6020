//! Imports files written by the original tools, and compares each with an independent decoding.

use std::fs;
use std::path::{Path, PathBuf};

use chaselab::level::{Behaviour, Cell, Tile};
use serde_json::Value;

use super::*;
use crate::support::get_test_data_directory;

fn list_data_files(subdirectory: &str, extension: &str, expected_count: usize) -> Vec<PathBuf> {
    let paths = fs::read_dir(get_test_data_directory(subdirectory))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let matching_paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|actual| actual == extension)).collect();
    assert_eq!(matching_paths.len(), expected_count);
    matching_paths
}

fn import_valid_level(path: &Path, options: &ImportOptions) -> Level {
    let level = import_map(path, options).unwrap().level;
    assert_valid_level(&level);
    level
}

#[test]
#[ignore = "needs CHASELAB_TEST_DATA"]
fn moving_ai_maps_match_their_text() {
    for path in list_data_files("movingai", "map", 7) {
        let text = fs::read_to_string(&path).unwrap().replace(['@', 'T'], "#");
        assert_eq!(
            list_rows(&import_valid_level(&path, &ImportOptions::default())),
            text.lines().skip(4).collect::<Vec<_>>()
        );
    }
}

#[test]
#[ignore = "needs CHASELAB_TEST_DATA"]
fn tiled_layers_match_tiled_crate_decoding() {
    for path in list_data_files("tiled", "tmx", 4) {
        let reference = tiled::Loader::new().load_tmx_map(&path).unwrap();
        let origin = if reference.infinite() { Cell::new(-32, 0) } else { Cell::ZERO };
        for tiled_layer in reference.layers() {
            let Some(tiles) = tiled_layer.as_tile_layer() else { continue };
            let map = import_valid_level(&path, &select_layer(&tiled_layer.name)).map;
            let padded_cells = map.bounds().expanded(64).cells();
            let expected = padded_cells
                .filter(|cell| tiles.get_tile(cell.x + origin.x, cell.y + origin.y).is_some());
            assert!(map.find_cells(Tile::Wall).eq(expected), "{path:?} {}", tiled_layer.name);
            assert!(map.find_cells(Tile::Wall).next().is_some());
        }
    }
}

#[test]
#[ignore = "needs CHASELAB_TEST_DATA"]
fn ldtk_levels_match_their_int_grids() {
    let read_json =
        |path: &Path| serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap();
    for path in list_data_files("ldtk", "ldtk", 3) {
        for ldtk_level in read_json(&path)["levels"].as_array().unwrap() {
            let map = import_valid_level(
                &path,
                &select_level(ldtk_level["identifier"].as_str().unwrap()),
            )
            .map;
            let external_level = ldtk_level["externalRelPath"]
                .as_str()
                .map(|relative_path| read_json(&path.with_file_name(relative_path)));
            let layers =
                external_level.as_ref().unwrap_or(ldtk_level)["layerInstances"].as_array().unwrap();
            let grid = layers.iter().find(|layer| layer["__type"] == "IntGrid").unwrap();
            assert_eq!(grid["__cWid"], map.size().x);
            let solid = map.bounds().cells().map(|cell| i32::from(map.is_solid(cell)));
            assert_eq!(Value::from_iter(solid), grid["intGridCsv"]);
        }
    }
}

#[test]
#[ignore = "needs CHASELAB_TEST_DATA"]
fn ldtk_entities_sample_imports_actors_routes_and_exit() {
    let level = import_valid_level(
        &get_test_data_directory("ldtk").join("Entities.ldtk"),
        &ImportOptions::default(),
    );
    assert_eq!(
        list_actor_cells(&level),
        [("PlayerStart", 4, 22), ("Enemy", 14, 15), ("Enemy 2", 31, 22), ("Enemy 3", 42, 24)]
    );
    assert_eq!(find_actor(&level, "PlayerStart").behaviour, Behaviour::Keys);
    assert_eq!(
        find_actor(&level, "Enemy 2").idle.control_points(),
        to_points(&[(31, 22), (24, 22)])
    );
    assert_eq!(level.map.tile(Cell::new(0, 4)), Tile::Exit);
}
