//! LDtk projects.

use chaselab::format::import::ImportPrompt;
use chaselab::level::{Behaviour, PatrolMode};
use serde_json::{Value, json};

use super::*;

/// Builds a layer for a level of 64 × 32 pixels.
fn build_ldtk_layer(name: &str, kind: &str, grid_size: i32, content: (&str, Value)) -> Value {
    json!({
        "__identifier": name, "__type": kind, "__gridSize": grid_size,
        "__cWid": 64 / grid_size, "__cHei": 32 / grid_size, content.0: content.1,
    })
}

fn build_ldtk_level(name: &str) -> Value {
    let build_entity = |name, [x, y]: [i32; 2], fields| {
        json!({
            "__identifier": name, "__grid": [x, y], "px": [8 * x + 4, 8 * y + 8],
            "__pivot": [0.5, 1], "width": 8, "height": 8, "fieldInstances": fields,
        })
    };
    let fields = json!([
        {"__identifier": "loot", "__type": "Array<String>", "__value": ["gold", null]},
        {"__identifier": "home", "__type": "Point", "__value": {"cx": 0, "cy": 0}},
        {"__identifier": "beat", "__type": "Array<Point>", "__value": [{"cx": 7, "cy": 3}]},
    ]);
    let entities = json!([
        build_entity("Enemy", [5, 2], fields),
        build_entity("PlayerStart", [1, 1], json!([])),
        build_entity("Enemy", [2, 0], json!([])),
        build_entity("Exit", [0, 3], json!([])),
    ]);
    let layers = [
        build_ldtk_layer("Entities", "Entities", 8, ("entityInstances", entities)),
        build_ldtk_layer("Ground", "IntGrid", 16, ("intGridCsv", json!([0, 1, 2, 0, 0, 0, 0, 0]))),
        build_ldtk_layer("Decor", "Tiles", 16, ("gridTiles", json!([{"px": [48, 0]}]))),
    ];
    json!({"identifier": name, "layerInstances": layers, "externalRelPath": null})
}

fn build_project_json() -> String {
    json!({"levels": [build_ldtk_level("One")], "worlds": []}).to_string()
}

#[test]
fn entities_on_finer_grid_are_mapped_to_wall_grid() {
    let ImportResult { level, warnings } = import_file("a.ldtk", build_project_json());
    assert_eq!(level.name, "One");
    assert_eq!(list_rows(&level), [".##.", "E..."]);
    assert_eq!(list_actor_cells(&level), [("PlayerStart", 0, 0), ("Enemy", 2, 1)]);
    let route = to_points(&[(2, 1), (3, 1)]);
    assert_eq!(
        find_actor(&level, "Enemy").idle,
        Behaviour::Patrol { route, repeat: PatrolMode::BackAndForth }
    );
    assert_eq!(warnings, ["layer \"Decor\": not the wall layer", "Enemy at (1, 0): inside a wall"]);
    assert_eq!(import_file("a.json", build_project_json()).level, level);
    assert_eq!(import_file("a.ldtkl", build_ldtk_level("One").to_string()).level, level);
}

#[test]
fn tile_layer_can_be_wall_layer() {
    let result =
        import_files(&[("a.ldtk", build_project_json().as_bytes())], &select_layer("Decor"));
    assert_eq!(list_rows(&result.unwrap().level), ["...#", "E..."]);
}

#[test]
fn levels_are_found_in_every_world_and_in_external_files() {
    let external_level = |name| json!({"identifier": name, "layerInstances": null, "externalRelPath": format!("a/{name}.ldtkl")});
    let worlds = json!([
        {"identifier": "Land", "levels": [build_ldtk_level("One")]},
        {"identifier": "Sea", "levels": [external_level("One"), external_level("Two")]},
    ]);
    let project = json!({"levels": [], "worlds": worlds}).to_string();
    let second_level = build_ldtk_level("Two").to_string();
    let files = [("a.ldtk", project.as_bytes()), ("a/Two.ldtkl", second_level.as_bytes())];
    let import_with = |import_options| import_files(&files, &import_options);
    let options = ["Land/One", "Sea/One", "Sea/Two"].map(String::from).to_vec();
    assert_eq!(
        import_with(ImportOptions::default()),
        Err(ImportError::SelectionRequired { prompt: ImportPrompt::Level, options })
    );
    assert_eq!(list_rows(&import_with(select_level("Two")).unwrap().level), [".##.", "E..."]);
    assert_contains_all(
        &import_with(select_level("One")).unwrap_err().to_string(),
        &["Land/One", "Sea/One"],
    );
    assert_contains_all(
        &import_with(select_level("Sea/One")).unwrap_err().to_string(),
        &["a/One.ldtkl", "missing"],
    );
}

#[test]
fn invalid_project_is_rejected_with_cause() {
    assert_contains_all(
        &expect_import_error("a.ldtk", build_project_json().replace("[0,1,2,", "[")),
        &["5 values", "8 cells"],
    );
    assert_contains_all(&expect_import_error("a.ldtk", r#"{"levels": []}"#), &["no level"]);
    assert_contains_all(&expect_import_error("a.ldtk", "{\n}"), &[":2:", "`levels`"]);
    assert_handles_corruption("a.ldtk", &build_project_json());
}
