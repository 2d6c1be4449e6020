//! The size of an SVG once its `use` elements are copied and its text becomes outlines.

use resvg::usvg::roxmltree::{Document, Node, NodeId};
use rustc_hash::FxHashMap;

/// About the size of one glyph's outline and layout.
const BYTES_PER_CHARACTER: usize = 2048;

/// Nodes deeper than `max_depth` do not count, since the SVG parser rejects them.
pub fn estimate_expanded_bytes(document: &Document, max_depth: u32) -> usize {
    let mut estimator = Estimator::default();
    for node in document.descendants() {
        if let Some(id) = node.attribute("id") {
            estimator.nodes_by_id.entry(id).or_insert(node);
        }
    }
    estimator.estimate_node(document.root(), max_depth.saturating_mul(2))
}

#[derive(Default)]
struct Estimator<'a> {
    nodes_by_id: FxHashMap<&'a str, Node<'a, 'a>>,
    estimates: FxHashMap<NodeId, usize>,
}

impl<'a> Estimator<'a> {
    fn estimate_node(&mut self, node: Node<'a, 'a>, remaining_depth: u32) -> usize {
        if node.is_text() {
            let is_drawn = node.ancestors().any(|ancestor| ancestor.has_tag_name("text"));
            let text = node.text().filter(|_| is_drawn).unwrap_or_default();
            return text.trim().chars().count().saturating_mul(BYTES_PER_CHARACTER);
        }
        if let Some(&estimate) = self.estimates.get(&node.id()) {
            return estimate;
        }
        let Some(remaining_depth) = remaining_depth.checked_sub(1) else { return 0 };
        // A reference back to this node adds nothing.
        self.estimates.insert(node.id(), 0);
        let mut estimate: usize = node.attributes().map(|attribute| attribute.value().len()).sum();
        for child in node.children().chain(self.find_use_target(node)) {
            estimate = estimate.saturating_add(self.estimate_node(child, remaining_depth));
        }
        self.estimates.insert(node.id(), estimate);
        estimate
    }

    fn find_use_target(&self, node: Node<'a, 'a>) -> Option<Node<'a, 'a>> {
        let href = node.attributes().find(|attribute| attribute.name() == "href")?;
        let id = href.value().trim().strip_prefix('#').filter(|_| node.has_tag_name("use"))?;
        self.nodes_by_id.get(id).copied()
    }
}
