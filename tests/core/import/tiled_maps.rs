//! Tiled's XML and JSON.

use std::io::Write;

use base64::Engine;
use chaselab::format::import::ImportPrompt;
use chaselab::level::{Behaviour, PatrolMode};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use serde_json::json;

use super::*;

/// Returns a TMX map of `width` × `height` tiles, each 16 × 8 pixels, that contains `body`.
pub fn format_tmx(width: u32, height: u32, body: &str) -> String {
    format!(
        r#"<?xml version="1.0"?><map version="1.10" orientation="orthogonal" width="{width}"
        height="{height}" tilewidth="16" tileheight="8">{body}</map>"#
    )
}

fn format_csv_layer(name: &str, csv: &str) -> String {
    format!(r#"<layer name="{name}"><data encoding="csv">{csv}</data></layer>"#)
}

pub fn encode_layer_data(bytes: &[u8], compression: &str) -> String {
    let bytes = match compression {
        "zlib" => {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(bytes).and_then(|()| encoder.finish())
        }
        "gzip" => {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(bytes).and_then(|()| encoder.finish())
        }
        "zstd" => zstd::encode_all(bytes, 0),
        _ => Ok(bytes.to_vec()),
    };
    base64::engine::general_purpose::STANDARD.encode(bytes.unwrap())
}

#[test]
fn every_encoding_gives_the_same_walls() {
    // Flip flags do not affect whether a GID is empty.
    let gids = [1_u32, 0, 0x8000_0002, 0, 256, 0x4000_0000];
    let bytes: Vec<u8> = gids.iter().flat_map(|gid| gid.to_le_bytes()).collect();
    let elements =
        gids.map(|gid| if gid == 0 { "<tile/>".into() } else { format!("<tile gid='{gid}'/>") });
    let build_tmj = |layer| json!({"width": 3, "height": 2, "tilewidth": 8, "tileheight": 8, "layers": [layer]});
    let mut files = vec![
        (
            "a.tmx",
            format_tmx(
                3,
                2,
                &format_csv_layer("A", &gids.map(|gid| gid.to_string()).join(",\r\n")),
            ),
        ),
        (
            "a.tmx",
            format_tmx(3, 2, &format!("<layer><data>{}</data></layer>", elements.join("\n"))),
        ),
        ("a.json", build_tmj(json!({"type": "tilelayer", "data": gids})).to_string()),
    ];
    for compression in ["", "zlib", "gzip", "zstd"] {
        let data = encode_layer_data(&bytes, compression);
        let xml = format!("<data encoding='base64' compression='{compression}'>\n {data}\n</data>");
        files.push(("a.tmx", format_tmx(3, 2, &format!("<layer>{xml}</layer>"))));
        let layer = json!({"type": "tilelayer", "encoding": "base64", "compression": compression, "data": data});
        files.push(("a.tmj", build_tmj(layer).to_string()));
    }
    for (name, text) in files {
        assert_eq!(list_rows(&import_file(name, &text).level), ["#.#", ".#."], "{text}");
    }
}

#[test]
fn wall_layer_must_be_chosen_unless_name_identifies_it() {
    let build_map = |last_layer_name| {
        let inner =
            [format_csv_layer("Top", "0,1"), format_csv_layer(last_layer_name, "1,0")].concat();
        format_tmx(
            2,
            1,
            &format!("{}<group name='G'>{inner}</group>", format_csv_layer("Ground", "1,1")),
        )
    };
    let result = import_file("a.tmx", build_map("Collisions"));
    assert_eq!(list_rows(&result.level), ["#."]);
    assert_eq!(result.warnings[0], "layer \"Ground\": not the wall layer");

    let text = build_map("Top");
    let import_with = |import_options| import_files(&[("a.tmx", text.as_bytes())], &import_options);
    let options = ["Ground", "G/Top", "G/Top 2"].map(String::from).to_vec();
    assert_eq!(
        import_with(ImportOptions::default()),
        Err(ImportError::SelectionRequired { prompt: ImportPrompt::Layer, options })
    );
    assert_eq!(list_rows(&import_with(select_layer("top")).unwrap().level), [".#"]);
    assert_eq!(list_rows(&import_with(select_layer("G/Top 2")).unwrap().level), ["#."]);
    assert_contains_all(
        &import_with(select_layer("Roof")).unwrap_err().to_string(),
        &["\"Roof\"", "\"Ground\""],
    );
}

const WALLS: &str = "0,0,0,0,0,0, 0,0,1,0,0,0, 0,0,0,0,0,0, 0,0,0,0,0,0";

fn build_tmx_with_objects() -> String {
    let objects = r#"<group offsetx="16"><objectgroup name="Things">
        <object name="Ann &amp; Bo" class="Player" x="-8" y="4"><point/></object>
        <object type="Guard" gid="1" x="48" y="8" width="16" height="8"/>
        <object x="56" y="4"><polyline points="0,0 -32,8 0,24"/></object>
        <object name="Zombie" x="16" y="8" width="16" height="8"/>
        <object name="Exit" x="-16" y="24" width="32" height="8"/>
        <object name="Coin" x="0" y="0"><text>Worth 3</text></object>
        <object name="Coin" x="0" y="0"/>
        <object name="Cat route" x="72" y="4" rotation="90"><polygon points="0,0 8,0 8,16"/></object>
        </objectgroup></group>"#;
    format_tmx(
        6,
        4,
        &format!(
            "<tileset firstgid='1' source='gone.tsx'/>{}{objects}",
            format_csv_layer("A", WALLS)
        ),
    )
}

fn build_tmj_with_objects() -> String {
    let to_json_points = |points: [[i32; 2]; 3]| points.map(|[x, y]| json!({"x": x, "y": y}));
    let objects = json!([
        {"name": "Ann & Bo", "class": "Player", "x": -8, "y": 4, "point": true},
        {"type": "Guard", "gid": 1, "x": 48, "y": 8, "width": 16, "height": 8.0},
        {"x": 56, "y": 4, "polyline": to_json_points([[0, 0], [-32, 8], [0, 24]])},
        {"name": "Zombie", "x": 16, "y": 8, "width": 16, "height": 8},
        {"name": "Exit", "x": -16, "y": 24, "width": 32, "height": 8},
        {"name": "Coin", "x": 0, "y": 0, "text": {"text": "Worth 3"}},
        {"name": "Coin", "x": 0, "y": 0, "properties": [{"name": "worth", "value": 3}]},
        {"name": "Cat route", "x": 72, "y": 4, "rotation": 90, "polygon": to_json_points([[0, 0], [8, 0], [8, 16]])},
    ]);
    let data: Vec<u32> = WALLS.split(',').map(|gid| gid.trim().parse().unwrap()).collect();
    let object_layer =
        json!({"type": "objectgroup", "class": "Cast", "name": "Things", "objects": objects});
    json!({
        "type": "map", "orientation": "orthogonal", "width": 6, "height": 4,
        "tilewidth": 16, "tileheight": 8, "tilesets": [{"firstgid": 1, "source": "gone.tsx"}],
        "layers": [
            {"type": "tilelayer", "name": "A", "data": data},
            {"type": "group", "offsetx": 16, "layers": [object_layer]},
        ],
    })
    .to_string()
}

#[test]
fn objects_become_actors_routes_and_exits() {
    let ImportResult { level, warnings } = import_file("a.tmx", build_tmx_with_objects());
    assert_eq!(list_rows(&level), ["......", "..#...", "......", "EE...."]);
    assert_eq!(
        list_actor_cells(&level),
        [("Ann & Bo", 0, 0), ("Guard", 4, 0), ("Cat route", 5, 0)]
    );
    let guard = find_actor(&level, "Guard");
    assert_eq!(guard.chases.as_deref(), Some("Ann & Bo"));
    let patrol = |route, repeat| Behaviour::Patrol { route: to_points(route), repeat };
    assert_eq!(guard.idle, patrol(&[(4, 0), (4, 3)], PatrolMode::BackAndForth));
    assert_eq!(
        find_actor(&level, "Cat route").behaviour,
        patrol(&[(5, 0), (5, 1), (4, 1)], PatrolMode::Loop)
    );
    assert_eq!(
        warnings,
        [
            "the tileset \"gone.tsx\": missing",
            "the point (2, 1) of the route of Guard: not on the floor",
            "Zombie at (2, 1): inside a wall",
            "2 × Coin: no part in a chase",
        ]
    );
}

#[test]
fn path_named_after_player_does_not_add_player() {
    let text = build_tmx_with_objects().replace("Cat route", "Player path");
    let level = import_file("a.tmx", text).level;
    assert_eq!(find_actor(&level, "Guard").chases.as_deref(), Some("Ann & Bo"));
    assert_eq!(find_actor(&level, "Player path").team, None);
}

#[test]
fn json_and_xml_give_the_same_level() {
    assert_eq!(
        import_file("a.tmj", build_tmj_with_objects()),
        import_file("a.tmx", build_tmx_with_objects())
    );
}

#[test]
fn objects_inherit_class_and_alignment_from_templates_and_tilesets() {
    let map = format_tmx(
        4,
        4,
        r#"<tileset firstgid="1" source="set/cast.tsj"/><objectgroup>
        <object gid="3" x="16" y="8" width="16" height="8"/>
        <object template="self.tx" x="50" y="25"/>
        <object template="gone.tx" x="1" y="1"/></objectgroup>"#,
    );
    let tileset = json!({"objectalignment": "topleft", "tilecount": 4e9, "image": "gone.png", "tiles": [{"id": 2, "type": "Hero"}]}).to_string();
    let template = "<template><object type='Monster' template='self.tx'/></template>";
    let files = [
        ("a.tmx", map.as_bytes()),
        ("set/cast.tsj", tileset.as_bytes()),
        ("self.tx", template.as_bytes()),
    ];
    let ImportResult { level, warnings } = import_files(&files, &ImportOptions::default()).unwrap();
    assert_eq!(list_actor_cells(&level), [("Hero", 1, 1), ("Monster", 3, 3), ("Object", 0, 0)]);
    assert_eq!(warnings, ["the template \"gone.tx\": missing"]);
}

pub fn format_chunked_tmx(chunk_origins: &[(i64, i64)], extra_xml: &str) -> String {
    let format_chunk =
        |(x, y): &(i64, i64)| format!("<chunk x='{x}' y='{y}' width='2' height='1'>1,0</chunk>");
    let chunks: String = chunk_origins.iter().map(format_chunk).collect();
    format_tmx(9, 9, &format!("<layer><data encoding='csv'>{chunks}</data></layer>{extra_xml}"))
}

#[test]
fn infinite_map_is_cropped_to_its_chunks() {
    let object = "<objectgroup><object name='Player' x='-8' y='-4'/></objectgroup>";
    let level = import_file("a.tmx", format_chunked_tmx(&[(-2, -1), (0, 0)], object)).level;
    assert_eq!(list_rows(&level), ["#...", "..#."]);
    assert_eq!(list_actor_cells(&level), [("Player", 1, 0)]);
}

#[test]
fn isometric_objects_are_measured_in_tile_heights() {
    let map = format_tmx(4, 4, "<objectgroup><object name='A' x='20' y='12'/></objectgroup>");
    assert_eq!(
        list_actor_cells(&import_file("a.tmx", map.replace("orthogonal", "isometric")).level),
        [("A", 2, 1)]
    );
    assert_contains_all(
        &expect_import_error("a.tmx", map.replace("orthogonal", "hexagonal")),
        &["hexagonal"],
    );
}

#[test]
fn invalid_map_is_rejected_with_cause() {
    let error_for =
        |csv| expect_import_error("a.tmx", format_tmx(2, 1, &format_csv_layer("A", csv)));
    assert_contains_all(&error_for("1"), &["\"A\"", "only 1 tiles for 2 cells"]);
    assert_contains_all(&error_for("1,1,1"), &["more tiles"]);
    assert_contains_all(&error_for("1,x"), &["\"x\""]);
    assert_contains_all(&expect_import_error("a.tmx", "<map>\n<layer>"), &[":2:", "ends too soon"]);
    assert_contains_all(&expect_import_error("a.tmx", "<tileset/>"), &["<map>"]);
    assert_contains_all(
        &expect_import_error("a.tmj", "{\n\"layers\": 3}"),
        &[":2:", "list of layers"],
    );
}

#[test]
fn tiled_formats_handle_corruption() {
    assert_handles_corruption("a.tmx", &build_tmx_with_objects());
    assert_handles_corruption("a.tmj", &build_tmj_with_objects());
    assert_handles_corruption("a.tmx", &format_chunked_tmx(&[(-2, -1), (0, 0)], ""));
}
