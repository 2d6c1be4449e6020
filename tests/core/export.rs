//! Decodes exported files and checks their contents.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use chaselab::analysis::Cancelled;
use chaselab::export::{ExportError, ExportFormat, ExportRequest, ImageSize, Renderer};
use chaselab::format::{self, image_loader};
use chaselab::level::{Level, Overlay, Overlays, Point};
use chaselab::scene::{ColourScheme, DisplayList, RgbaColour, Shape};
use image::{Rgba, RgbaImage};
use resvg::usvg::roxmltree::Document;

use crate::support::{TempDirectory, build_open_rows, load_builtin_level, parse_level_from_rows};

const SHARK_LEVEL_TEXT: &str = include_str!("../../levels/shark.ron");

fn create_renderer() -> Renderer {
    Renderer::new(Path::new("."))
}

fn export_bytes(request: &ExportRequest, format: ExportFormat) -> Vec<u8> {
    request.render_bytes(format, &create_renderer(), &|_| true).unwrap()
}

fn decode_png(png: &[u8]) -> RgbaImage {
    image::load_from_memory(png).unwrap().into_rgba8()
}

fn sample_colour(image: &RgbaImage, display_list: &DisplayList, x: f64, y: f64) -> RgbaColour {
    let pixel = (Point::new(x, y) - display_list.viewport.min) * display_list.viewport.scale;
    RgbaColour(image[(pixel.x as u32, pixel.y as u32)].0)
}

/// Returns the fraction of pixels in which an RGB channel of `a` and `b` differs by more than 48.
fn measure_difference(a: &RgbaImage, b: &RgbaImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let differs = |(a, b): &(&Rgba<u8>, &Rgba<u8>)| (0..3).any(|i| a[i].abs_diff(b[i]) > 48);
    a.pixels().zip(b.pixels()).filter(differs).count() as f64 / f64::from(a.width() * a.height())
}

fn extract_svg_texts(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    let text_nodes = document.descendants().filter(|node| node.has_tag_name("text"));
    text_nodes.map(|node| node.text().unwrap_or_default().to_owned()).collect()
}

/// Returns every frame of `gif`, composited over the previous frames.
fn decode_gif_frames(gif: &[u8]) -> Vec<RgbaImage> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(gif).unwrap();
    let mut canvas = RgbaImage::new(decoder.width().into(), decoder.height().into());
    let composite_frame = |frame: gif::Frame| {
        let width = frame.width.into();
        let height = frame.height.into();
        let patch = RgbaImage::from_raw(width, height, frame.buffer.into_owned()).unwrap();
        image::imageops::overlay(&mut canvas, &patch, frame.left.into(), frame.top.into());
        canvas.clone()
    };
    decoder.into_iter().map(Result::unwrap).map(composite_frame).collect()
}

#[test]
fn png_has_expected_colours_in_either_theme_and_at_any_size() {
    let actor = r##"(name: "A", at: (0, 0), look: "dot", colour: "#00c000", behaviour: Straight)"##;
    for (colour_scheme, size, dimensions) in [
        (ColourScheme::LIGHT, ImageSize::Exact(500, 400), (500, 400)),
        (ColourScheme::DARK, ImageSize::Exact(1700, 900), (1700, 900)),
    ] {
        let default_request = ExportRequest::new(parse_level_from_rows("..... .#... .....", actor));
        let request = ExportRequest {
            colour_scheme,
            size,
            tick: Some(3),
            overlays: Overlays::new(),
            ..default_request
        };
        let image = decode_png(&export_bytes(&request, ExportFormat::Png));
        let display_list = request.build_display_list(&|_| true).unwrap();
        assert_eq!(image.dimensions(), dimensions);
        assert_eq!(RgbaColour(image[(1, 1)].0), colour_scheme.background);
        assert_eq!(sample_colour(&image, &display_list, 1.45, 1.45), colour_scheme.wall);
        assert_eq!(sample_colour(&image, &display_list, 1.55, 1.55), colour_scheme.floor);
        assert_eq!(sample_colour(&image, &display_list, 2.0, 0.0), colour_scheme.floor);
        let RgbaColour([red, green, blue, _]) = sample_colour(&image, &display_list, 2.9, 0.1);
        assert!(green > 150 && red < 90 && blue < 90, "{red} {green} {blue}");
    }
}

#[test]
fn svg_matches_png_for_every_builtin_level() {
    for builtin in format::builtin_levels::ALL {
        let default_request = ExportRequest::new(builtin.parse_level().unwrap());
        let request = ExportRequest {
            tick: Some(6),
            selected: Some(0),
            size: ImageSize::LongestSide(400),
            ..default_request
        };
        let svg = String::from_utf8(export_bytes(&request, ExportFormat::Svg)).unwrap();
        let png_image = decode_png(&export_bytes(&request, ExportFormat::Png));
        let svg_image =
            image_loader::rasterise_svg(&svg, png_image.width().max(png_image.height())).unwrap();
        let difference = measure_difference(&png_image, &svg_image);
        assert!(difference < 0.02, "{}: {difference}", builtin.file);
    }
}

#[test]
fn svg_escapes_names() {
    let name = "<b a='\"'>&amp;]]>鲨鱼";
    let mut level = parse_level_from_rows("....", &format!("(name: {name:?}, at: (0, 0))"));
    level.name = "</text><script>\u{1}".into();
    let request =
        ExportRequest { tick: Some(2), overlays: Overlays::new(), ..ExportRequest::new(level) };
    let svg = String::from_utf8(export_bytes(&request, ExportFormat::Svg)).unwrap();
    assert_eq!(extract_svg_texts(&svg), [name, "</text><script>  · tick 2"]);
}

#[test]
fn png_renders_text() {
    let render_with_name = |name: &str| {
        let level = Level { name: name.into(), ..parse_level_from_rows("...", "") };
        decode_png(&export_bytes(
            &ExportRequest { tick: Some(0), ..ExportRequest::new(level) },
            ExportFormat::Png,
        ))
    };
    assert!(measure_difference(&render_with_name("Акула"), &render_with_name("Ålfisk")) > 0.0005);
}

#[test]
fn custom_image_is_embedded_and_missing_image_has_placeholder() {
    let actors =
        r#"(name: "A", at: (0, 0), look: "me.png"), (name: "B", at: (2, 0), look: "no.png")"#;
    let directory = TempDirectory::new();
    let red = Rgba([250, 0, 0, 255]);
    RgbaImage::from_pixel(40, 10, red).save(directory.path("me.png")).unwrap();
    let display_list =
        ExportRequest { tick: Some(0), ..ExportRequest::new(parse_level_from_rows("...", actors)) }
            .build_display_list(&|_| true)
            .unwrap();
    let renderer = Renderer::new(&directory.path(""));
    let svg = image_loader::rasterise_svg(
        &renderer.render_svg(&display_list, RgbaColour::TRANSPARENT),
        800,
    )
    .unwrap();
    for image in [renderer.render_image(&display_list, RgbaColour::TRANSPARENT), svg] {
        assert_eq!(sample_colour(&image, &display_list, 0.35, 0.0), RgbaColour(red.0));
        assert_eq!(
            sample_colour(&image, &display_list, 0.0, -0.2),
            ColourScheme::LIGHT.floor,
            "it keeps its shape"
        );
        assert_ne!(sample_colour(&image, &display_list, 2.0, 0.0), ColourScheme::LIGHT.floor);
        assert_eq!(image[(0, 0)][3], 0);
    }
}

#[test]
fn map_with_subpixel_cells_is_rendered() {
    let rows = ("#".repeat(300) + ".".repeat(700).as_str() + " ").repeat(500);
    let display_list =
        ExportRequest { tick: Some(0), ..ExportRequest::new(parse_level_from_rows(&rows, "")) }
            .build_display_list(&|_| true)
            .unwrap();
    let background = ColourScheme::LIGHT.background;
    let svg =
        image_loader::rasterise_svg(&create_renderer().render_svg(&display_list, background), 800)
            .unwrap();
    for image in [create_renderer().render_image(&display_list, background), svg] {
        assert_eq!(sample_colour(&image, &display_list, 295.0, 495.0), ColourScheme::LIGHT.wall);
        assert_eq!(sample_colour(&image, &display_list, 305.0, 495.0), ColourScheme::LIGHT.floor);
    }
}

#[test]
fn gif_frames_match_png_exports() {
    let request = ExportRequest {
        size: ImageSize::LongestSide(240),
        ..ExportRequest::new(load_builtin_level("shark"))
    };
    let frames = decode_gif_frames(&export_bytes(&request, ExportFormat::Gif));
    assert_eq!((frames.len() - 1) % 31, 0);
    let render_png_at = |tick| {
        decode_png(&export_bytes(
            &ExportRequest { tick: Some(tick), ..request.clone() },
            ExportFormat::Png,
        ))
    };
    for tick in [0, 1, 17, 31] {
        let frame = &frames[(frames.len() - 1) / 31 * tick as usize];
        assert!(measure_difference(frame, &render_png_at(tick)) < 0.001, "tick {tick}");
        assert!(measure_difference(frame, &render_png_at(10)) > 0.003, "tick {tick}");
    }
}

#[test]
fn long_export_is_downsampled_and_cancellable() {
    let level = parse_level_from_rows(
        &build_open_rows(7, 2),
        r#"(name: "A", at: (0, 0), behaviour: Bounce)"#,
    );
    let request = ExportRequest { size: ImageSize::LongestSide(64), ..ExportRequest::new(level) };
    assert!(
        (250..=301).contains(&decode_gif_frames(&export_bytes(&request, ExportFormat::Gif)).len())
    );
    for format in [ExportFormat::Gif, ExportFormat::Csv] {
        let result =
            request.render_bytes(format, &create_renderer(), &|progress| progress.completed < 20);
        assert_eq!(result, Err(ExportError::Cancelled(Cancelled)));
    }
}

#[test]
fn preview_of_many_actors_does_not_simulate_to_large_max_ticks() {
    let actors =
        (0..1000).map(|index| format!(r#"(name: "A{index}", at: (0, 0), behaviour: Wander)"#));
    let mut level =
        parse_level_from_rows(&build_open_rows(9, 9), &actors.collect::<Vec<_>>().join(","));
    level.rules.max_ticks = 1_000_000;
    let overlays = [Overlay::Preview].into();
    let request = ExportRequest { tick: Some(1), overlays, ..ExportRequest::new(level) };
    // The progress callback is called at least once per tick.
    let call_count = AtomicU64::new(0);
    assert!(request.build_display_list(&|_| call_count.fetch_add(1, Relaxed) < 5000).is_ok());
}

#[test]
fn search_is_rendered_up_to_expansion_count() {
    let actors = r#"(name: "A", at: (0, 0), behaviour: Search(AStar), chases: "B"),
        (name: "B", at: (5, 0))"#;
    let level = parse_level_from_rows(&build_open_rows(6, 1), actors);
    let count_labels = |expansions| {
        let default_request = ExportRequest::new(level.clone());
        let request =
            ExportRequest { tick: Some(0), selected: Some(0), expansions, ..default_request };
        let svg = String::from_utf8(export_bytes(&request, ExportFormat::Svg)).unwrap();
        extract_svg_texts(&svg).iter().filter(|text| text.contains('|')).count()
    };
    // Two expanded cells and one in the open list; then all six cells of the corridor.
    assert_eq!([count_labels(Some(2)), count_labels(None)], [3, 6]);
}

#[test]
fn export_reports_script_error() {
    let level =
        parse_level_from_rows("...", r#"(name: "A", at: (0, 0), behaviour: Script("loop {}"))"#);
    for format in [ExportFormat::Png, ExportFormat::Gif, ExportFormat::Csv] {
        let error = ExportRequest::new(level.clone())
            .render_bytes(format, &create_renderer(), &|_| true)
            .unwrap_err();
        assert!(error.to_string().contains("A's script"), "{error}");
    }
}

#[test]
fn export_command_writes_each_format() {
    let directory = TempDirectory::with_file("shark.ron", SHARK_LEVEL_TEXT);
    let export = |arguments: &str| {
        let command_line = format!("export shark.ron -o {arguments}");
        directory.run_chaselab(&command_line.split(' ').collect::<Vec<_>>())
    };
    export("a.PNG --size 300x200 --theme dark").expect_success();
    let image = decode_png(&std::fs::read(directory.path("a.PNG")).unwrap());
    assert_eq!(
        (image.dimensions(), RgbaColour(image[(0, 0)].0)),
        ((300, 200), ColourScheme::DARK.background)
    );

    export("a.svg --tick 999").expect_success();
    assert!(
        extract_svg_texts(&directory.read_file("a.svg"))
            .contains(&"A shark chases Nemo · tick 31".into())
    );
    export("a.svg --tick 5 --no-caption --overlays").expect_success();
    assert_eq!(extract_svg_texts(&directory.read_file("a.svg")), ["Shark", "Nemo"]);
    let svg_without_overlays = directory.read_file("a.svg");
    export("a.svg --tick 5 --no-caption --overlays why --select Shark").expect_success();
    assert!(
        directory.read_file("a.svg").lines().count() > svg_without_overlays.lines().count() + 2
    );

    export("a.gif --tick 0 --size 64").expect_success();
    assert_eq!(decode_gif_frames(&std::fs::read(directory.path("a.gif")).unwrap()).len(), 1);
    export("a.csv").expect_success();
    let trace = directory.run_chaselab(&["run", "shark.ron", "--trace", "-"]).expect_success();
    assert_eq!(directory.read_file("a.csv"), trace);

    let file_names = directory.list_files();
    for (arguments, expected_code, expected) in [
        ("b.jpg", 2, ".png, .svg, .gif or .csv"),
        ("b.png --size 99999", 2, "64 to 4096"),
        ("b.png --select Shrak", 2, "did you mean `Shark`?"),
        ("b.png --overlays gird", 2, "grid, trails"),
        ("nowhere/b.png", 1, "directory does not exist"),
    ] {
        let output = export(arguments);
        assert!(
            output.exit_code == Some(expected_code) && output.stderr.contains(expected),
            "{output:?}"
        );
    }
    assert_eq!(directory.list_files(), file_names);
}

#[test]
fn arrow_of_a_path_finder_points_at_the_target_that_it_pursues() {
    let actors = r#"(name: "Cat", at: (4, 0), behaviour: ShortestPath, chases: "Mice"),
        (name: "Caged", team: "Mice", at: (0, 0)), (name: "Loose", team: "Mice", at: (19, 0))"#;
    let level = parse_level_from_rows(".#..................", actors);
    let list_arrow_tips = |tick| -> Vec<f64> {
        let overlays = Overlays::from([Overlay::Arrows]);
        let request =
            ExportRequest { tick: Some(tick), overlays, ..ExportRequest::new(level.clone()) };
        let shapes = request.build_display_list(&|_| true).unwrap().shapes.into_iter();
        let find_tip = |shape| match shape {
            Shape::TriangleFan { points, .. } => Some(points[0].x),
            _ => None,
        };
        shapes.filter_map(find_tip).collect()
    };
    assert!(list_arrow_tips(0).iter().all(|&x| x > 4.0));
    assert!(list_arrow_tips(1).iter().any(|&x| x > 17.0));
}
