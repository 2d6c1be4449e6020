//! Runs `chaselab import` as a subprocess.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::tiled_maps::format_tmx;
use super::*;

const BINARY: &str = env!("CARGO_BIN_EXE_chaselab");

/// Runs `command` in `directory`, and returns its exit code and stderr.
fn run_command(command: &mut Command, directory: &Path) -> (Option<i32>, String) {
    let output = command.current_dir(directory).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn import_lists_options_then_converts_and_preserves_source() {
    let directory = tempfile::tempdir().unwrap();
    let format_layer =
        |name, csv| format!("<layer name='{name}'><data encoding='csv'>{csv}</data></layer>");
    let source =
        format_tmx(2, 1, &[format_layer("Low", "1,1"), format_layer("High up", "0,1")].concat());
    fs::write(directory.path().join("a.tmx"), &source).unwrap();
    let run_import = |extra_arguments: &[&str]| {
        run_command(
            Command::new(BINARY).args(["import", "a.tmx", "-o"]).args(extra_arguments),
            directory.path(),
        )
    };
    let read_output_level = || {
        fs::read_to_string(directory.path().join("a.ron")).map(|text| parse_level(&text).unwrap())
    };

    let (exit_code, stderr) = run_import(&["a.ron"]);
    assert_contains_all(&stderr, &["--layer \"Low\"", "--layer \"High up\""]);
    assert!(exit_code == Some(2) && read_output_level().is_err());

    let (exit_code, stderr) = run_import(&["a.ron", "--layer", "High up"]);
    assert_contains_all(&stderr, &["left out layer \"Low\""]);
    assert_eq!((exit_code, list_rows(&read_output_level().unwrap())), (Some(0), vec![".#".into()]));

    assert_eq!(run_import(&["./a.tmx", "--layer", "Low"]).0, Some(1));
    assert_eq!(fs::read_to_string(directory.path().join("a.tmx")).unwrap(), source);
}

#[cfg(unix)]
mod memory_limited {
    use super::super::tiled_maps::{encode_layer_data, format_chunked_tmx};
    use super::*;

    /// Imports `content` with limits of 400 MB of address space and 20 seconds of CPU time.
    fn import_with_limits(name: &str, content: impl AsRef<[u8]>) -> (Option<i32>, String) {
        let directory = tempfile::tempdir().unwrap();
        fs::write(directory.path().join(name), content).unwrap();
        let script = r#"ulimit -v 400000; ulimit -t 20; exec "$0" import "$1" -o out.ron"#;
        run_command(Command::new("sh").args(["-c", script, BINARY, name]), directory.path())
    }

    #[track_caller]
    fn assert_rejected(name: &str, content: impl AsRef<[u8]>, cause: &str) {
        let (exit_code, stderr) = import_with_limits(name, content);
        assert_contains_all(&stderr, &[name, cause]);
        assert_eq!(exit_code, Some(1));
    }

    fn format_base64_layer(compression: &str, data: &str) -> String {
        format!("<layer><data encoding='base64' compression='{compression}'>{data}</data></layer>")
    }

    /// Returns `megabytes` MiB of zeros as base64-encoded Zstandard. The format allows concatenated
    /// frames.
    fn compress_zeros(megabytes: usize) -> String {
        encode_layer_data(
            &zstd::encode_all(&vec![0; 1 << 20][..], 0).unwrap().repeat(megabytes),
            "",
        )
    }

    #[test]
    fn largest_map_is_imported() {
        assert_eq!(
            import_with_limits(
                "a.tmx",
                format_tmx(4096, 4096, &format_base64_layer("zstd", &compress_zeros(64)))
            )
            .0,
            Some(0)
        );
    }

    #[test]
    fn layer_decompression_is_bounded_by_layer_size() {
        let bomb = format_base64_layer("zstd", &compress_zeros(20_000));
        assert_rejected("a.tmx", format_tmx(8, 8, &bomb), "more tiles");
        assert_rejected("a.tmx", format_tmx(70_000, 70_000, &bomb), "limit of 4096");
        for compression in ["zlib", "gzip"] {
            let data = encode_layer_data(&vec![0; 1 << 20], compression);
            assert_rejected(
                "a.tmx",
                format_tmx(8, 8, &format_base64_layer(compression, &data)),
                "more tiles",
            );
            assert_rejected(
                "a.tmx",
                format_tmx(999, 999, &format_base64_layer(compression, &data[..400])),
                "layer",
            );
        }
        let chunk =
            format!("<chunk x='0' y='0' width='4096' height='4096'>{}</chunk>", compress_zeros(64));
        assert_rejected(
            "a.tmx",
            format_tmx(8, 8, &format_base64_layer("zstd", &chunk.repeat(500))),
            "overlap",
        );
    }

    #[test]
    fn oversized_maps_are_rejected() {
        assert_rejected(
            "a.tmx",
            format_chunked_tmx(&[(0, 0), (9_000_000, 9_000_000)], ""),
            "limit of 4096",
        );
        assert_rejected(
            "a.tmx",
            format_chunked_tmx(&[(i32::MIN.into(), 0), (i32::MAX.into(), 0)], ""),
            "limit",
        );
        assert_rejected("a.tmx", format_tmx(8, 8, &"<group/>".repeat(2_000_000)), "limit");
        assert_rejected(
            "a.tmj",
            format!(r#"{{"layers": [{}{{}}]}}"#, "{},".repeat(4_000_000)),
            "limit",
        );
        assert_rejected("a.map", "type octile\nheight 99999\nwidth 99999\nmap\n", "limit of 4096");
        assert_rejected("a.txt", "#\n".repeat(8_000_000), "limit of 4096");
        assert_rejected("a.csv", "0,".repeat(8_000_000), "limit of 4096");
        assert_rejected(
            "a.lay",
            format!("%{}\n", "G".repeat(4000)).repeat(4000),
            "limit of 100000",
        );
        assert_rejected("a.txt", vec![b'#'; (64 << 20) + 1], "limit of 64 MiB");
        let layer = r#"{"__identifier": "A", "__type": "Tiles", "__cWid": 99999, "__cHei": 99999, "__gridSize": 1}"#;
        assert_rejected(
            "a.ldtkl",
            format!(r#"{{"identifier": "A", "layerInstances": [{layer}]}}"#),
            "limit of 4096",
        );
    }

    #[test]
    fn deep_nesting_is_rejected() {
        const DEPTH: usize = 200_000;
        assert_rejected("a.tmx", format_tmx(8, 8, &"<group>".repeat(DEPTH)), "nests deeper");
        assert_rejected("a.tmx", format_tmx(8, 8, &"<properties>".repeat(DEPTH)), "nests deeper");
        assert_rejected("a.tmj", r#"{"layers": ["#.repeat(DEPTH), "nests deeper");
        let field = r#"{"layerInstances": [{"entityInstances": [{"fieldInstances": [{"__value": "#;
        assert_rejected("a.ldtkl", format!("{field}{}", "[".repeat(DEPTH)), "recursion limit");
        assert_rejected("a.ldtk", format!(r#"{{"defs": {}"#, "[".repeat(DEPTH)), "ends too soon");
        assert_rejected(
            "a.svg",
            format_svg(&["<g>".repeat(DEPTH), "</g>".repeat(DEPTH)].concat()),
            "too deeply",
        );
    }

    fn format_svg(body: &str) -> String {
        format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'>{body}</svg>")
    }

    /// Encodes a 1 × 1 image whose header declares `side` × `side` pixels.
    fn encode_image_with_false_size(format: image::ImageFormat, side: u16) -> Vec<u8> {
        let mut bytes = std::io::Cursor::new(Vec::new());
        image::RgbImage::new(1, 1).write_to(&mut bytes, format).unwrap();
        let mut bytes = bytes.into_inner();
        let [high, low] = side.to_be_bytes();
        if format == image::ImageFormat::Png {
            bytes[16..24].copy_from_slice(&[0, 0, high, low, 0, 0, high, low]);
            let mut crc = flate2::Crc::new();
            crc.update(&bytes[12..29]);
            bytes[29..33].copy_from_slice(&crc.sum().to_be_bytes());
        } else {
            let frame_offset = bytes.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
            bytes[frame_offset + 5..frame_offset + 9].copy_from_slice(&[high, low, high, low]);
        }
        bytes
    }

    #[test]
    fn image_bombs_are_rejected() {
        let png = encode_image_with_false_size(image::ImageFormat::Png, 60_000);
        assert_rejected("a.png", &png, "limit");
        assert_rejected(
            "a.jpg",
            encode_image_with_false_size(image::ImageFormat::Jpeg, 60_000),
            "limit",
        );
        assert_rejected(
            "a.png",
            encode_image_with_false_size(image::ImageFormat::Png, 4000),
            "damaged",
        );

        let format_tenfold_group =
            |n| format!("<g id='g{}'>{}</g>", n + 1, format!("<use href='#g{n}'/>").repeat(10));
        let copies: String = (0..12).map(format_tenfold_group).collect();
        assert_rejected(
            "a.svg",
            format_svg(&format!("<rect id='g0' width='1' height='1'/>{copies}")),
            "too many",
        );
        let pattern = "<pattern id='p' width='2000' height='2000' patternUnits='userSpaceOnUse'>\
            <rect width='5' height='5'/></pattern><rect width='9' height='9' fill='url(#p)'/>";
        assert_rejected("a.svg", format_svg(pattern), "limit");
        // An image embedded in an SVG is ignored.
        let inner = format!(
            "<image width='9' height='9' href='data:image/png;base64,{}'/>",
            encode_layer_data(&png, "")
        );
        assert_eq!(import_with_limits("a.svg", format_svg(&inner)).0, Some(0));
    }
}
