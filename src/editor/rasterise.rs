//! Rasterises drawing tools' shapes to spans: non-overlapping rectangles one row high, in row-major
//! order. Spans may extend outside the map; [`crate::level::Map::fill`] clips them.

use crate::level::{Cell, CellRect};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FillMode {
    /// A 4-connected outline, so that no actor can pass through it diagonally.
    #[default]
    Outline,
    Filled,
}

/// Bresenham's line, including both end points. Swapping `a` and `b` gives the same cells.
pub fn rasterise_line(a: Cell, b: Cell) -> Vec<CellRect> {
    let (mut cell, end) = if (a.y, a.x) <= (b.y, b.x) { (a, b) } else { (b, a) };
    let dx = i64::from(cell.x.abs_diff(end.x));
    let dy = i64::from(cell.y.abs_diff(end.y));
    let step_x = if cell.x < end.x { 1 } else { -1 };
    let mut error = dx - dy;
    let mut spans = Vec::new();
    let mut span_start = cell;
    while cell != end {
        let span_end = cell;
        let doubled_error = 2 * error;
        if doubled_error >= -dy {
            cell.x += step_x;
            error -= dy;
        }
        if doubled_error <= dx {
            cell.y += 1;
            error += dx;
            spans.push(CellRect::from_corners(span_start, span_end));
            span_start = cell;
        }
    }
    spans.push(CellRect::from_corners(span_start, end));
    spans
}

pub fn rasterise_rectangle(rect: CellRect, fill_mode: FillMode) -> Vec<CellRect> {
    rasterise_convex(rect, fill_mode, |_| 0)
}

/// Returns the cells whose centres lie in the ellipse, extended to touch all four sides of `rect`.
pub fn rasterise_ellipse(rect: CellRect, fill_mode: FillMode) -> Vec<CellRect> {
    let width = rect.size().x as u128;
    let height = rect.size().y as u128;
    rasterise_convex(rect, fill_mode, |row| {
        // Measured in half cells from the centre, so that all values are integers.
        let y_offset = (2 * row as u128 + 1).abs_diff(height);
        let half_width = (width.pow(2) * (height.pow(2) - y_offset.pow(2)) / height.pow(2)).isqrt();
        if y_offset <= 1 { 0 } else { ((width - half_width).min(width - 1) / 2) as i32 }
    })
}

/// Rasterises a shape that is inset from the left and right sides of `rect` by `inset(row)` cells.
fn rasterise_convex(
    rect: CellRect,
    fill_mode: FillMode,
    inset: impl Fn(i32) -> i32,
) -> Vec<CellRect> {
    let row_count = if rect.is_empty() { 0 } else { rect.size().y };
    let mut spans = Vec::new();
    for row in 0..row_count {
        let y = rect.min.y + row;
        let span_ends = |inset| (rect.min.x + inset, rect.max.x - inset);
        let (left, right) = span_ends(inset(row));
        // The interior is the cells whose eight neighbours are all in the shape.
        let interior = (fill_mode == FillMode::Outline && 0 < row && row < row_count - 1)
            .then(|| span_ends(inset(row - 1).max(inset(row + 1)) + 1))
            .filter(|(first, last)| first <= last);
        match interior {
            Some((first, last)) => {
                spans.extend([create_span(left, first - 1, y), create_span(last + 1, right, y)])
            }
            None => spans.push(create_span(left, right, y)),
        }
    }
    spans
}

/// Dilates `spans` by a square of side `brush_size`. An even size extends one cell further right
/// and down.
pub fn dilate_spans(spans: &[CellRect], brush_size: i32) -> Vec<CellRect> {
    let size = brush_size.max(1);
    let mut rows = Vec::new();
    for rect in spans.iter().filter(|rect| !rect.is_empty()) {
        let min = rect.min - (size - 1) / 2;
        let max = rect.max + size / 2;
        rows.extend((min.y..=max.y).map(|y| create_span(min.x, max.x, y)));
    }
    rows.sort_unstable_by_key(|span| (span.min.y, span.min.x));
    rows.dedup_by(|next, previous| {
        let should_merge = next.min.y == previous.min.y && next.min.x <= previous.max.x + 1;
        if should_merge {
            previous.max = previous.max.max(next.max);
        }
        should_merge
    });
    rows
}

fn create_span(left: i32, right: i32, y: i32) -> CellRect {
    CellRect { min: Cell::new(left, y), max: Cell::new(right, y) }
}
