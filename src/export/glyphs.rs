//! Converts text to glyph outlines, using Inter with the system fonts as fallback.

use std::sync::{Arc, LazyLock};

use resvg::tiny_skia::{Path, PathBuilder, Transform};
use resvg::usvg::{self, FontResolver, Group, Node, fontdb};

use crate::format::image_loader::FONTS;

/// Scanning the system fonts is slow, so it is deferred until a character needs a fallback.
static ALL_FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::clone(&FONTS);
    fonts.load_system_fonts();
    Arc::new(fonts)
});

/// One line of text at font size 1, with the centre of its baseline at the origin.
#[derive(Default)]
pub struct TextOutline {
    pub outline: Option<Path>,
    pub width: f32,
}

impl TextOutline {
    pub fn from_text(text: &str) -> Self {
        /// Inter's glyphs vary with optical size, and labels are about this size.
        const FONT_SIZE: f32 = 14.0;
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"><text font-size="{FONT_SIZE}" font-family="serif" text-anchor="middle">{}</text></svg>"#,
            escape_xml(text)
        );
        let select_default = FontResolver::default_fallback_selector();
        let font_resolver = FontResolver {
            select_fallback: Box::new(move |character, excluded_fonts, fonts| {
                *fonts = ALL_FONTS.clone();
                select_default(character, excluded_fonts, fonts)
            }),
            ..FontResolver::default()
        };
        let options = usvg::Options { fontdb: FONTS.clone(), font_resolver, ..Default::default() };
        let Ok(tree) = usvg::Tree::from_str(&svg, &options) else { return Self::default() };
        let mut outline = PathBuilder::new();
        collect_paths(
            tree.root(),
            Transform::from_scale(FONT_SIZE.recip(), FONT_SIZE.recip()),
            &mut outline,
        );
        let width = tree.root().bounding_box().map_or(0.0, |bounds| bounds.width() / FONT_SIZE);
        Self { outline: outline.finish(), width }
    }
}

fn collect_paths(group: &Group, parent_transform: Transform, outline: &mut PathBuilder) {
    let transform = parent_transform.pre_concat(group.transform());
    for node in group.children() {
        match node {
            Node::Group(group) => collect_paths(group, transform, outline),
            Node::Text(text) => collect_paths(text.flattened(), transform, outline),
            Node::Path(path) => {
                if let Some(path) = path.data().clone().transform(transform) {
                    outline.push_path(&path);
                }
            }
            Node::Image(_) => {}
        }
    }
}

/// Escapes `text` for XML. Control characters, which XML cannot represent, become spaces.
pub fn escape_xml(text: &str) -> String {
    let is_invalid =
        |character: char| character.is_control() || "\u{fffe}\u{ffff}".contains(character);
    quick_xml::escape::escape(&text.replace(is_invalid, " ")).into_owned()
}
