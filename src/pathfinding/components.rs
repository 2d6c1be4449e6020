//! Connected components of the free cells. A diagonal step needs both side cells free, so they are
//! the same for 4- and 8-connectivity.
//!
//! Spans of free cells are merged into local components within each strip of rows, and those are
//! merged across the strips. After an edit, only its strip and the merges between strips are
//! recomputed.

use std::sync::{Arc, OnceLock};

use crate::level::{Cell, CellRect, Map};
use crate::util::bits::iter_set_bits;

const STRIP_HEIGHT: i32 = Map::CHUNK_SIZE;

/// An inclusive range of adjacent free cells in a row.
#[derive(Clone, Copy)]
struct RowSpan {
    left: i16,
    right: i16,
    local_component: u32,
}

struct Strip {
    spans: Vec<RowSpan>,
    /// The start index in `spans` of each row, then the end index of the last.
    row_starts: Vec<usize>,
    /// The bounds of each local component.
    local_bounds: Vec<CellRect>,
}

impl Strip {
    fn new(map: &Map, top: i32) -> Self {
        let mut strip = Self { spans: Vec::new(), row_starts: vec![0], local_bounds: Vec::new() };
        let mut sets = UnionFind::default();
        let mut edges = Vec::new();
        for y in top..map.size().y.min(top + STRIP_HEIGHT) {
            let mut carry = 0;
            for column in 0..=map.size().x / 64 {
                let free = map.read_free_mask(column, y);
                edges.extend(
                    iter_set_bits(free ^ (free << 1 | carry))
                        .map(|bit| (column * 64) as i16 + bit as i16),
                );
                carry = free >> 63;
            }
            for &[left, end] in edges.as_chunks().0 {
                let right = end - 1;
                let to_cell = |x: i16| Cell::new(x.into(), y);
                let local_component =
                    sets.add(CellRect { min: to_cell(left), max: to_cell(right) });
                strip.spans.push(RowSpan { left, right, local_component });
            }
            edges.clear();
            strip.row_starts.push(strip.spans.len());
            if y > top {
                for_each_overlap(strip.row(y - 1), strip.row(y), |a, b| sets.union(a, b));
            }
        }
        let labels;
        (labels, strip.local_bounds) = sets.finish();
        strip
            .spans
            .iter_mut()
            .zip(labels)
            .for_each(|(span, local_component)| span.local_component = local_component);
        strip
    }

    #[inline]
    fn row(&self, y: i32) -> &[RowSpan] {
        let row = (y % STRIP_HEIGHT) as usize;
        &self.spans[self.row_starts[row]..self.row_starts[row + 1]]
    }
}

/// Calls `visit` with the local components of each pair of overlapping spans in two adjacent rows.
fn for_each_overlap(above: &[RowSpan], below: &[RowSpan], mut visit: impl FnMut(u32, u32)) {
    let mut i = 0;
    let mut j = 0;
    while let (Some(a), Some(b)) = (above.get(i), below.get(j)) {
        if a.left.max(b.left) <= a.right.min(b.right) {
            visit(a.local_component, b.local_component);
        }
        i += usize::from(a.right <= b.right);
        j += usize::from(b.right <= a.right);
    }
}

/// Union-find over rectangles. Each member's parent is an earlier member of its set, and a root is
/// its own parent.
#[derive(Default)]
struct UnionFind {
    parents: Vec<u32>,
    rects: Vec<CellRect>,
}

impl UnionFind {
    fn add(&mut self, rect: CellRect) -> u32 {
        let member = self.parents.len() as u32;
        self.parents.push(member);
        self.rects.push(rect);
        member
    }

    fn union(&mut self, a: u32, b: u32) {
        let a = self.find_root(a);
        let b = self.find_root(b);
        self.parents[a.max(b) as usize] = a.min(b);
    }

    fn find_root(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    /// Returns the label of each member's set, and the bounds of each set.
    fn finish(self) -> (Vec<u32>, Vec<CellRect>) {
        let mut labels = self.parents;
        let mut bounds = Vec::new();
        for (member, rect) in self.rects.into_iter().enumerate() {
            if labels[member] as usize == member {
                labels[member] = bounds.len() as u32;
                bounds.push(rect);
            } else {
                labels[member] = labels[labels[member] as usize];
                let set_bounds = &mut bounds[labels[member] as usize];
                *set_bounds = set_bounds.union(rect);
            }
        }
        (labels, bounds)
    }
}

/// The strips that have been computed and not modified since.
pub struct StripCache(Vec<OnceLock<Arc<Strip>>>);

impl StripCache {
    pub fn new(map: &Map) -> Self {
        Self(vec![OnceLock::new(); ((map.size().y - 1) / STRIP_HEIGHT + 1) as usize])
    }

    pub fn invalidate_chunk(&mut self, chunk: CellRect) {
        self.0[(chunk.min.y / STRIP_HEIGHT) as usize].take();
    }
}

pub struct ConnectedComponents {
    height: i32,
    /// Each strip, with the index in `labels` of its first local component.
    strips: Vec<(Arc<Strip>, u32)>,
    /// The global component of each local component.
    labels: Vec<u32>,
    bounds: Vec<CellRect>,
}

impl ConnectedComponents {
    pub fn new(map: &Map, cache: &StripCache) -> Self {
        let mut sets = UnionFind::default();
        let mut strips = Vec::<(Arc<Strip>, u32)>::new();
        for (strip, top) in cache.0.iter().zip((0..).step_by(STRIP_HEIGHT as usize)) {
            let strip = strip.get_or_init(|| Arc::new(Strip::new(map, top)));
            let label_offset = sets.parents.len() as u32;
            for &rect in &strip.local_bounds {
                sets.add(rect);
            }
            if let Some((above, above_offset)) = strips.last() {
                for_each_overlap(above.row(top - 1), strip.row(top), |a, b| {
                    sets.union(above_offset + a, label_offset + b)
                });
            }
            strips.push((strip.clone(), label_offset));
        }
        let (labels, bounds) = sets.finish();
        Self { height: map.size().y, strips, labels, bounds }
    }

    /// Returns `None` for a solid cell.
    #[inline]
    pub fn find_component(&self, cell: Cell) -> Option<u32> {
        let (row, labels) = (0..self.height).contains(&cell.y).then(|| self.row(cell.y))?;
        let span = row.get(row.partition_point(|span| i32::from(span.right) < cell.x))?;
        (i32::from(span.left) <= cell.x).then(|| labels[span.local_component as usize])
    }

    /// Returns the cell of `component` nearest `goal`. Ties go to the first in row-major order.
    /// Searches outward from `goal` within the component's bounds, no further than the best
    /// distance so far.
    pub fn find_closest_cell(&self, component: u32, goal: Cell) -> Cell {
        let bounds = self.bounds[component as usize];
        let start = goal.clamp(bounds.min, bounds.max);
        let squared_difference = |a: i32, b: i32| u64::from(a.abs_diff(b)).pow(2);
        let sort_key = |x, y| (squared_difference(x, goal.x) + squared_difference(y, goal.y), y, x);
        let mut best = (u64::MAX, 0, 0);
        for row_distance in 0..bounds.size().y {
            let rows = [start.y - row_distance, start.y + row_distance].into_iter();
            let rows = rows.filter(|y| (bounds.min.y..=bounds.max.y).contains(y));
            if rows.clone().all(|y| sort_key(start.x, y) > best) {
                break;
            }
            for y in rows {
                let (row, labels) = self.row(y);
                // Returns true once no later span of the row can be closer.
                let mut visit_span = |span: &RowSpan| {
                    let x = start.x.clamp(span.left.into(), span.right.into());
                    if labels[span.local_component as usize] == component {
                        best = best.min(sort_key(x, y));
                    }
                    sort_key(x, y) >= best || !bounds.contains(Cell::new(x, y))
                };
                let (left, right) =
                    row.split_at(row.partition_point(|span| i32::from(span.right) < start.x));
                left.iter().rev().any(&mut visit_span);
                right.iter().any(visit_span);
            }
        }
        Cell::new(best.2, best.1)
    }

    /// The spans of row `y`, and the global component of each local component of its strip.
    #[inline]
    fn row(&self, y: i32) -> (&[RowSpan], &[u32]) {
        let (strip, label_offset) = &self.strips[(y / STRIP_HEIGHT) as usize];
        (strip.row(y), &self.labels[*label_offset as usize..])
    }
}
