//! Draws the explanation overlay from the annotations that an actor's behaviour recorded.

use rustc_hash::FxHashMap;

use super::display_list::sample_arc;
use super::{DisplayList, RgbaColour, SceneInput, Shape, StrokeStyle};
use crate::i18n::numbers::{format_count, format_number, format_point};
use crate::level::{Cell, CellRect, Map, Point, SearchAlgorithm};
use crate::pathfinding::SearchNode;
use crate::sim::Explanation;
use crate::sim::explanation::Annotation;
use crate::timeline::PlaybackSnapshot;

/// The state of an incremental search after a given number of expansions.
pub struct SearchSnapshot {
    pub algorithm: SearchAlgorithm,
    /// In the order of expansion.
    pub visited: Vec<SearchNode>,
    pub frontier: Vec<SearchNode>,
    /// The path to the most recently expanded cell.
    pub path: Vec<Cell>,
}

impl SearchSnapshot {
    /// Returns `None` if `explanation` contains no search.
    pub fn from_explanation(
        explanation: &Explanation,
        map: &Map,
        expansions: usize,
    ) -> Option<Self> {
        let mut search = explanation.create_search(map)?;
        let latest = std::iter::from_fn(|| search.expand_next()).take(expansions).last();
        let path =
            latest.and_then(|node| search.reconstruct_path(node.cell)).map(|path| path.corners);
        Some(Self {
            algorithm: search.algorithm(),
            visited: search.visited().to_vec(),
            frontier: search.frontier(),
            path: path.unwrap_or_default(),
        })
    }

    /// Describes the latest expansion, with the terms of this algorithm's priority.
    pub fn describe_latest(&self) -> Option<String> {
        let node = self.visited.last()?;
        let [g, h, f] = [node.g, node.h, node.f].map(format_number);
        let terms = match self.algorithm {
            SearchAlgorithm::AStar => format!("gone g = {g}, left h = {h}, so f = {f}"),
            SearchAlgorithm::Dijkstra => format!("gone g = {g}"),
            SearchAlgorithm::BreadthFirst => {
                format!("{} from the start", format_count(node.f, "step"))
            }
            SearchAlgorithm::BestFirst => format!("left h = {h}"),
        };
        Some(format!("{}: {terms}", format_point(node.cell.as_dvec2())))
    }
}

pub(super) fn draw(
    display_list: &mut DisplayList,
    input: &SceneInput,
    playback: &PlaybackSnapshot,
) {
    let Some((_, explanation)) = &playback.explanation else { return };
    let accent = display_list.colour_scheme.accent;
    let text_colour = display_list.colour_scheme.text;
    let map_bounds = input.map().bounds();
    if let Some(search) = input.search {
        draw_search(display_list, search);
    }
    // The decision uses the state at the end of the tick, so only background annotations are drawn
    // during interpolation.
    let is_exact = input.tick_fraction >= 1.0;
    for annotation in &explanation.annotations {
        match *annotation {
            Annotation::Values(ref values) => self::draw_values(display_list, map_bounds, values),
            Annotation::Distances(ref field) => {
                // Bands of equal distance show the field's shape at any size.
                let band_width = (f64::from(map_bounds.size().max_element()) / 2.0).max(12.0);
                display_list.shade_cells(map_bounds, |cell| {
                    Some(
                        RgbaColour::from_gradient((field.distance(cell)? / band_width).fract())
                            .with_opacity(0.35),
                    )
                });
                display_list.label_cells(map_bounds, |cell| {
                    Some((format_cell_number(field.distance(cell)?), text_colour.with_opacity(0.8)))
                });
            }
            Annotation::Path(ref points) if input.search.is_none() => {
                display_list.draw_polyline(
                    points.iter().copied(),
                    display_list.create_stroke(6.0, accent.with_opacity(0.3)),
                );
            }
            Annotation::Aim(position, label) => {
                let radius = display_list.viewport.points_to_cells(7.0);
                let stroke = display_list.create_stroke(1.8, display_list.colour_scheme.theory);
                display_list.draw_circle(position, radius, stroke);
                for axis in [Point::X, Point::Y] {
                    display_list.draw_polyline(
                        [position - axis * radius * 1.6, position + axis * radius * 1.6],
                        stroke,
                    );
                }
                display_list.draw_offset_tag(label, position, -24.0, stroke.colour);
            }
            _ if !is_exact => {}
            // The line would obscure the scores.
            Annotation::SightLine(..) if input.search.is_some() => {}
            Annotation::SightLine(from, to) => display_list.draw_polyline(
                [from, to],
                display_list.create_stroke(1.3, text_colour.with_opacity(0.65)).dashed(),
            ),
            Annotation::Arrow(from, displacement) => {
                let min_length = display_list.viewport.points_to_cells(46.0).max(0.9);
                display_list.draw_arrow(
                    from,
                    from + displacement.normalize_or_zero() * displacement.length().max(min_length),
                    display_list.create_stroke(2.4, accent),
                );
            }
            Annotation::Sector { position, centre_angle, width, radius } => {
                let points = std::iter::once(position).chain(sample_arc(
                    position,
                    radius,
                    centre_angle - width / 2.0,
                    width,
                ));
                let [min, max] = super::tiles::compute_corners(map_bounds);
                let points = points.map(|point| point.clamp(min, max)).collect();
                display_list
                    .shapes
                    .push(Shape::TriangleFan { points, fill: accent.with_opacity(0.14) });
            }
            Annotation::NextCell(cell) => display_list.draw_cell_outline(
                CellRect::from_corners(cell, cell),
                0.05,
                RgbaColour::TRANSPARENT,
                display_list.create_stroke(2.0, accent),
            ),
            Annotation::Circle(centre, radius) => display_list.draw_circle(
                centre,
                radius,
                display_list.create_stroke(1.3, accent.with_opacity(0.7)).dashed(),
            ),
            Annotation::Path(_) | Annotation::Search { .. } => {}
        }
    }
}

/// Colours cells by rank, because concentrations span hundreds of orders of magnitude.
fn draw_values(display_list: &mut DisplayList, map_bounds: CellRect, values: &[(Cell, f64)]) {
    let visible = display_list.viewport.cell_rect();
    let mut sorted: Vec<(Cell, f64)> =
        values.iter().copied().filter(|(cell, _)| visible.contains(*cell)).collect();
    sorted.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
    let rank =
        |value: f64| sorted.partition_point(|other| other.1 > value) as f64 / sorted.len() as f64;
    let by_cell: FxHashMap<Cell, f64> = sorted.iter().copied().collect();
    let text_colour = display_list.colour_scheme.text;
    display_list.shade_cells(map_bounds, |cell| {
        Some(RgbaColour::from_gradient(rank(*by_cell.get(&cell)?)).with_opacity(0.4))
    });
    display_list.label_cells(map_bounds, |cell| {
        Some((format_cell_number(*by_cell.get(&cell)?), text_colour))
    });
}

fn draw_search(display_list: &mut DisplayList, search: &SearchSnapshot) {
    let colour_scheme = display_list.colour_scheme;
    let visible = display_list.viewport.cell_rect();
    for (nodes, colour) in [
        (&search.visited, colour_scheme.accent.with_opacity(0.26)),
        (&search.frontier, colour_scheme.theory.with_opacity(0.34)),
    ] {
        let nodes = nodes.iter().filter(|node| visible.contains(node.cell));
        let rects = nodes.map(|node| (CellRect::from_corners(node.cell, node.cell), colour));
        display_list.shapes.push(Shape::ColouredRects(rects.collect()));
    }
    // When scores are drawn, the path is wide enough to contain them.
    let stroke = display_list.create_stroke(5.0, colour_scheme.accent.with_opacity(0.55));
    let wide_stroke =
        StrokeStyle { width: 0.76, colour: colour_scheme.accent.with_opacity(0.4), ..stroke };
    let stroke = if display_list.can_label_cells() { wide_stroke } else { stroke };
    display_list.draw_polyline(search.path.iter().map(|cell| cell.as_dvec2()), stroke);
    draw_scores(display_list, search);
    if let Some(node) = search.visited.last() {
        display_list.draw_cell_outline(
            CellRect::from_corners(node.cell, node.cell),
            0.03,
            RgbaColour::TRANSPARENT,
            display_list.create_stroke(2.5, colour_scheme.theory),
        );
    }
}

/// Draws each cell's priority. For A*, a large cell also displays its `g` and `h` terms.
fn draw_scores(display_list: &mut DisplayList, search: &SearchSnapshot) {
    let text_colour = display_list.colour_scheme.text;
    let visible = display_list.viewport.cell_rect();
    let cell_size = display_list.viewport.cells_to_points(1.0);
    let nodes = search.visited.iter().chain(&search.frontier);
    let nodes = nodes.filter(|node| visible.contains(node.cell));
    if cell_size >= 44.0 && search.algorithm == SearchAlgorithm::AStar {
        for node in nodes {
            let position = node.cell.as_dvec2();
            let terms = [node.g, node.h].map(format_cell_number).join(" | ");
            display_list.draw_text(
                format_cell_number(node.f),
                position + Point::Y * 0.14,
                (cell_size * 0.34).min(20.0),
                text_colour,
            );
            display_list.draw_text(
                terms,
                position - Point::Y * 0.24,
                (cell_size * 0.19).min(13.0),
                text_colour.with_opacity(0.8),
            );
        }
    } else if display_list.can_label_cells() {
        let by_cell: FxHashMap<Cell, f64> = nodes.map(|node| (node.cell, node.f)).collect();
        display_list.label_cells(visible, |cell| {
            Some((format_cell_number(*by_cell.get(&cell)?), text_colour))
        });
    }
}

/// Formats `value` compactly enough to fit a cell.
fn format_cell_number(value: f64) -> String {
    match value.abs() {
        100.0.. => format!("{value:.0}"),
        0.0 | 1.0.. => format_number((value * 10.0).round() / 10.0),
        0.01.. => format!("{value:.2}"),
        _ => format!("{value:.0e}"),
    }
}
