//! The SVG backend.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::RgbaImage;
use resvg::tiny_skia::{Path, PathSegment, Transform};
use rustc_hash::FxHashMap;

use super::Renderer;
use super::backend::{self, Antialiasing, RenderBackend, ScaleMode};
use super::glyphs::escape_xml;
use crate::format::image_loader;
use crate::scene::{DisplayList, ImageSource, RgbaColour, StrokeStyle};

pub fn render_document(
    renderer: &Renderer,
    display_list: &DisplayList,
    background: RgbaColour,
) -> String {
    let [width, height] = backend::compute_page_size(&display_list.viewport);
    let mut backend =
        SvgBackend { renderer, defs: Vec::new(), body: Vec::new(), ids: FxHashMap::default() };
    backend::draw_shapes(renderer, display_list.viewport, &display_list.shapes, &mut backend);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<defs>
{defs}
</defs>
<rect width="{width}" height="{height}" {background}/>
<g stroke-linecap="round" stroke-linejoin="round" text-anchor="middle" font-family="Inter, 'Inter Variable', Helvetica, Arial, sans-serif">
{body}
</g>
</svg>
"#,
        defs = backend.defs.join("\n"),
        background = format_colour_attributes("fill", background),
        body = backend.body.join("\n"),
    )
}

struct SvgBackend<'a> {
    renderer: &'a Renderer,
    defs: Vec<String>,
    body: Vec<String>,
    ids: FxHashMap<(ImageSource, ScaleMode), usize>,
}

impl SvgBackend<'_> {
    /// Embeds each image once, however often it is used, and returns its ID.
    fn define_image(&mut self, image_source: &ImageSource, scale_mode: ScaleMode) -> usize {
        *self.ids.entry((image_source.clone(), scale_mode)).or_insert_with(|| {
            let (ratio, longest_side) = match scale_mode {
                ScaleMode::Stretch => ("none", 2048),
                ScaleMode::PreserveAspect => ("xMidYMid", 512),
            };
            let id = self.defs.len();
            let attributes = format!(r#"width="1" height="1" preserveAspectRatio="{ratio}""#);
            // A user's SVG is also rasterised, so that none of its scripts or links are embedded.
            let user_image = match image_source {
                ImageSource::File(path, ..) => image_loader::load_image(
                    &self.renderer.asset_directory.join(&**path),
                    longest_side,
                )
                .ok(),
                ImageSource::Sprite(..) => None,
            };
            let markup = user_image
                .map(|image| format_embedded_image(&image, &attributes))
                .unwrap_or_else(|| {
                    let markup =
                        image_source.to_svg().replace(r#" preserveAspectRatio="none""#, "");
                    markup.trim().replacen("<svg", &format!("<svg {attributes}"), 1)
                });
            self.defs.push(format!(r#"<g id="picture{id}">{markup}</g>"#));
            id
        })
    }
}

impl RenderBackend for SvgBackend<'_> {
    fn fill_path(&mut self, path: &Path, colour: RgbaColour, antialiasing: Antialiasing) {
        let rendering = if antialiasing == Antialiasing::Disabled { CRISP_EDGES } else { "" };
        self.body.push(format!(
            r#"<path d="{}" {}{rendering}/>"#,
            format_path_data(path),
            format_colour_attributes("fill", colour)
        ));
    }

    fn draw_dot(&mut self, [x, y]: [f32; 2], radius: f32, colour: RgbaColour) {
        let [x, y, radius] = [x, y, radius].map(round_to_hundredths);
        self.body.push(format!(
            r#"<circle cx="{x}" cy="{y}" r="{radius}" {}/>"#,
            format_colour_attributes("fill", colour)
        ));
    }

    fn stroke_path(&mut self, path: &Path, stroke: StrokeStyle) {
        let dash = stroke.dash.pattern().map(|pattern| {
            let [dash_length, gap_length] =
                pattern.map(|widths| round_to_hundredths((widths * stroke.width) as f32));
            format!(r#" stroke-dasharray="{dash_length} {gap_length}""#)
        });
        self.body.push(format!(
            r#"<path d="{}" fill="none" {} stroke-width="{}"{}/>"#,
            format_path_data(path),
            format_colour_attributes("stroke", stroke.colour),
            round_to_hundredths(stroke.width as f32),
            dash.unwrap_or_default()
        ));
    }

    fn draw_image(
        &mut self,
        image_source: &ImageSource,
        transform: Transform,
        scale_mode: ScaleMode,
        opacity: f32,
    ) {
        let id = self.define_image(image_source, scale_mode);
        let transform = format_matrix(transform);
        let opacity =
            if opacity < 1.0 { format!(r#" opacity="{opacity}""#) } else { String::new() };
        self.body.push(format!(
            r##"<use xlink:href="#picture{id}" transform="{transform}"{opacity}/>"##
        ));
    }

    fn fill_pattern(&mut self, path: &Path, image_source: &ImageSource, transform: Transform) {
        let image_id = self.define_image(image_source, ScaleMode::Stretch);
        let id = self.defs.len();
        let Transform { sx: side, tx: x, ty: y, .. } = transform;
        self.defs.push(format!(
            r##"<pattern id="tiles{id}" patternUnits="userSpaceOnUse" x="{x}" y="{y}" width="{side}" height="{side}"><use xlink:href="#picture{image_id}" transform="scale({side})"/></pattern>"##
        ));
        self.body.push(format!(
            r#"<path d="{}" fill="url(#tiles{id})"{CRISP_EDGES}/>"#,
            format_path_data(path)
        ));
    }

    fn draw_pixels(&mut self, image: RgbaImage, transform: Transform) {
        let attributes = format!(
            r#"width="1" height="1" preserveAspectRatio="none" image-rendering="optimizeSpeed" transform="{}""#,
            format_matrix(transform)
        );
        self.body.push(format_embedded_image(&image, &attributes));
    }

    fn draw_text(&mut self, text: &str, baseline_centre: [f32; 2], size: f32, colour: RgbaColour) {
        let [x, y] = baseline_centre.map(round_to_hundredths);
        let size = round_to_hundredths(size);
        let fill = format_colour_attributes("fill", colour);
        let text = escape_xml(text);
        self.body.push(format!(r#"<text x="{x}" y="{y}" font-size="{size}" {fill}>{text}</text>"#));
    }
}

const CRISP_EDGES: &str = r#" shape-rendering="crispEdges""#;

fn format_embedded_image(image: &RgbaImage, attributes: &str) -> String {
    let data = BASE64_STANDARD.encode(super::encode_png(image).unwrap_or_default());
    format!(r#"<image {attributes} xlink:href="data:image/png;base64,{data}"/>"#)
}

fn format_colour_attributes(attribute: &str, colour: RgbaColour) -> String {
    match colour.0[3] {
        u8::MAX => format!(r#"{attribute}="{}""#, colour.to_colour()),
        alpha => {
            let opacity = round_to_hundredths(f32::from(alpha) / 255.0);
            format!(r#"{attribute}="{}" {attribute}-opacity="{opacity}""#, colour.to_colour())
        }
    }
}

fn format_matrix(Transform { sx, ky, kx, sy, tx, ty }: Transform) -> String {
    format!(
        "matrix({})",
        [sx, ky, kx, sy, tx, ty].map(|value| round_to_hundredths(value).to_string()).join(" ")
    )
}

fn format_path_data(path: &Path) -> String {
    let format_command = |letter: &str, points: &[resvg::tiny_skia::Point]| {
        let points = points.iter().map(|point| {
            format!("{} {}", round_to_hundredths(point.x), round_to_hundredths(point.y))
        });
        format!("{letter}{}", points.collect::<Vec<_>>().join(" "))
    };
    let format_segment = |segment| match segment {
        PathSegment::MoveTo(to) => format_command("M", &[to]),
        PathSegment::LineTo(to) => format_command("L", &[to]),
        PathSegment::QuadTo(control, to) => format_command("Q", &[control, to]),
        PathSegment::CubicTo(first, second, to) => format_command("C", &[first, second, to]),
        PathSegment::Close => format_command("Z", &[]),
    };
    path.segments().map(format_segment).collect()
}

/// Rounds to a hundredth of a pixel.
fn round_to_hundredths(number: f32) -> f32 {
    (number * 100.0).round() / 100.0 + 0.0
}
