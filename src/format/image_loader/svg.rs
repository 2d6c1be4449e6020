//! Rasterises an SVG within fixed resource limits.

use std::sync::{Arc, LazyLock};

use image::{ImageFormat, RgbaImage};
use resvg::{tiny_skia, usvg};

use super::expansion::estimate_expanded_bytes;
use super::{MAX_PIXELS, check_size, create_decoder, fit_size};
use crate::format::{Diagnostic, SourcePosition};

const MAX_SVG_BYTES: usize = 16 << 20;
/// The size limit after `use` elements are copied and text is converted to outlines.
const MAX_EXPANDED_BYTES: usize = 64 << 20;
/// Each nesting level uses stack, and may allocate a pixel layer.
const MAX_SVG_DEPTH: u32 = 64;

/// Draws an SVG with its longer side `longest_side` pixels long. It reads no other file.
pub fn rasterise_svg(svg: &str, longest_side: u32) -> Result<RgbaImage, Diagnostic> {
    let tree = parse_svg(svg)?;
    let size = tree.size();
    let (width, height) = fit_size(size.width().into(), size.height().into(), longest_side);
    check_size(width, height)?;
    let build_size_error = || Diagnostic::new("the picture is too large to draw");
    let scale_x = width as f32 / size.width();
    let scale_y = height as f32 / size.height();
    if has_oversized_pattern(tree.root(), scale_x.max(scale_y)) {
        return Err(Diagnostic::new("a pattern in the SVG is over the limit; save it as a PNG"));
    }
    let mut pixmap = tiny_skia::Pixmap::new(width, height).ok_or_else(build_size_error)?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale_x, scale_y), &mut pixmap.as_mut());
    RgbaImage::from_raw(width, height, pixmap.take_demultiplied()).ok_or_else(build_size_error)
}

fn parse_svg(svg: &str) -> Result<usvg::Tree, Diagnostic> {
    if estimate_expanded_length(svg) > MAX_SVG_BYTES {
        let limit = MAX_SVG_BYTES >> 20;
        return Err(Diagnostic::new(format!(
            "the SVG unpacks to over the limit of {limit} MiB; save it as a PNG"
        )));
    }
    let image_href_resolver = usvg::ImageHrefResolver {
        resolve_data: Box::new(|_, bytes, _| resolve_embedded_image(bytes)),
        resolve_string: Box::new(|_, _| None),
    };
    let options = usvg::Options {
        image_href_resolver,
        max_depth: MAX_SVG_DEPTH,
        fontdb: Arc::clone(&FONTS),
        ..usvg::Options::default()
    };
    let xml_options = usvg::roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = usvg::roxmltree::Document::parse_with_options(svg, xml_options)
        .map_err(|error| describe_error(usvg::Error::ParsingFailed(error)))?;
    if estimate_expanded_bytes(&document, MAX_SVG_DEPTH) > MAX_EXPANDED_BYTES {
        let limit = MAX_EXPANDED_BYTES >> 20;
        return Err(Diagnostic::new(format!(
            "the SVG has too many characters or `use` copies, which expand to over the limit of \
             {limit} MiB; save it as a PNG"
        )));
    }
    usvg::Tree::from_xmltree(&document, &options).map_err(describe_error)
}

fn describe_error(error: usvg::Error) -> Diagnostic {
    match error {
        usvg::Error::ParsingFailed(usvg::roxmltree::Error::NodesLimitReached) => Diagnostic::new(
            "the SVG has too many parts, or nests them too deeply; save it as a PNG",
        ),
        usvg::Error::ParsingFailed(cause) => {
            let position =
                SourcePosition { line: cause.pos().row as usize, column: cause.pos().col as usize };
            Diagnostic::new(format!("the SVG is damaged: {cause}")).with_position(position)
        }
        other => Diagnostic::new(format!("the SVG cannot be drawn: {other}")),
    }
}

/// Returns an upper bound on the length of `xml` after entity expansion. Drawing programs declare a
/// few short entities; one that refers to another could grow without bound.
fn estimate_expanded_length(xml: &str) -> usize {
    let values = xml.match_indices("<!ENTITY").map(|(start, _)| {
        let quoted = xml[start..].trim_start_matches(|symbol| !matches!(symbol, '"' | '\''));
        let value = quoted.chars().next().and_then(|quote| quoted.split(quote).nth(1));
        value.filter(|value| !value.contains(['&', '<'])).map_or(usize::MAX, str::len)
    });
    const MAX_ENTITIES: usize = 256;
    let lengths: Vec<usize> = values.take(MAX_ENTITIES + 1).collect();
    let longest =
        if lengths.len() > MAX_ENTITIES { Some(&usize::MAX) } else { lengths.iter().max() };
    longest
        .map_or(0, |longest| longest.saturating_mul(xml.matches('&').count()))
        .saturating_add(xml.len())
}

/// The renderer rasterises a pattern's whole tile, even if little of it is visible.
fn has_oversized_pattern(group: &usvg::Group, scale: f32) -> bool {
    let get_max_scale =
        |transform: usvg::Transform| transform.get_scale().0.max(transform.get_scale().1);
    group.children().iter().any(|node| {
        let node_scale = scale * get_max_scale(node.abs_transform());
        let usvg::Node::Path(path) = node else {
            let mut found =
                matches!(node, usvg::Node::Group(child_group) if has_oversized_pattern(child_group, scale));
            node.subroots(|root| found |= has_oversized_pattern(root, node_scale));
            return found;
        };
        let paints = [path.fill().map(usvg::Fill::paint), path.stroke().map(usvg::Stroke::paint)];
        paints.into_iter().flatten().any(|paint| {
            let usvg::Paint::Pattern(pattern) = paint else { return false };
            let scale = node_scale * get_max_scale(pattern.transform());
            let pixel_count = pattern.rect().width() * pattern.rect().height() * scale * scale;
            pixel_count > MAX_PIXELS as f32 || has_oversized_pattern(pattern.root(), scale)
        })
    })
}

/// An image embedded in an SVG has the same limits as any other.
fn resolve_embedded_image(bytes: Arc<Vec<u8>>) -> Option<usvg::ImageKind> {
    create_decoder(&bytes).ok()?;
    match image::guess_format(&bytes).ok()? {
        ImageFormat::Png => Some(usvg::ImageKind::PNG(bytes)),
        _ => Some(usvg::ImageKind::JPEG(bytes)),
    }
}

/// All text falls back to the built-in font, so an image renders identically on every computer.
pub(crate) static FONTS: LazyLock<Arc<usvg::fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = usvg::fontdb::Database::new();
    let inter = Arc::new(damascene_fonts_inter::INTER_VARIABLE);
    fonts.load_font_source(usvg::fontdb::Source::Binary(inter));
    let family = fonts.faces().find_map(|face| face.families.first().cloned());
    fonts.set_serif_family(family.map(|(name, _)| name).unwrap_or_default());
    Arc::new(fonts)
});

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    fn wrap_in_svg(body: &str) -> String {
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10">{body}</svg>"#)
    }

    #[test]
    fn rasterise_uses_requested_size_and_straight_alpha() {
        let half = wrap_in_svg(r#"<rect width="10" height="10" fill="red" opacity="0.5"/>"#);
        let image = rasterise_svg(&half, 64).unwrap();
        assert_eq!(image.dimensions(), (64, 32));
        assert_eq!((image[(8, 8)], image[(40, 8)]), (Rgba([255, 0, 0, 128]), Rgba([0; 4])));
    }

    #[test]
    fn rasterise_renders_text() {
        let image =
            rasterise_svg(&wrap_in_svg(r#"<text y="9" font-family="Nowhere">M</text>"#), 64)
                .unwrap();
        assert!(image.pixels().any(|pixel| pixel[3] == 255));
    }

    #[test]
    fn rasterise_reads_no_external_file() {
        let directory = tempfile::tempdir().unwrap();
        let image_path = directory.path().join("other.png");
        RgbaImage::from_pixel(4, 4, Rgba([255; 4])).save(&image_path).unwrap();
        let link = wrap_in_svg(&format!(
            r#"<image href="{}" width="20" height="10"/>"#,
            image_path.display()
        ));
        assert!(rasterise_svg(&link, 20).unwrap().pixels().all(|pixel| pixel[3] == 0));
    }

    #[test]
    fn rasterise_rejects_excessive_nesting_and_entity_expansion() {
        let deep = wrap_in_svg(&["<g>".repeat(100_000), "</g>".repeat(100_000)].concat());
        assert!(rasterise_svg(&deep, 8).unwrap_err().message.contains("too deeply"));
        let with_entity = |length: usize, reference_count: usize| {
            let text = wrap_in_svg(&format!("<desc>{}</desc>", "&a;".repeat(reference_count)));
            rasterise_svg(
                &format!("<!DOCTYPE svg [<!ENTITY a '{}'>]>{text}", "x".repeat(length)),
                8,
            )
        };
        assert!(with_entity(40, 10).is_ok());
        assert!(with_entity(100_000, 100_000).unwrap_err().message.contains("limit"));
    }

    #[test]
    fn rasterise_reports_position_of_syntax_error() {
        assert_eq!(
            rasterise_svg("<svg>\n<</svg>", 8).unwrap_err().position.map(|position| position.line),
            Some(2)
        );
    }
}
