//! A uniform grid for proximity queries.

use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::round_to_cell_fast;
use crate::level::{Cell, CellRect, Point};

/// Points are visited in batches of this size, because a loop of nearly constant length is rarely
/// mispredicted.
const BATCH_SIZE: usize = 4;
const POINTS_PER_BUCKET: f64 = 1.6;
const POINTS_PER_TASK: usize = 2048;
/// A point is prefetched this many iterations before it is copied.
const PREFETCH_DISTANCE: usize = 24;

/// Points sorted into a uniform grid of buckets.
#[derive(Debug)]
pub struct UniformGrid<T> {
    /// The bounding box of the points. `bounds_min` is the centre of the first bucket.
    bounds_min: Point,
    bounds_max: Point,
    bucket_size: f64,
    inverse_bucket_size: f64,
    /// The column and row of the last bucket.
    last_bucket: Cell,
    column_count: usize,
    /// The start index in `sorted` of each bucket in row-major order, then the end index of the
    /// last.
    bucket_starts: Vec<u32>,
    /// Padded with one extra batch, so that a full batch can be read from any index.
    sorted: Vec<(Point, T)>,
    /// Scratch buffers: each item's position and bucket index, and the item indices sorted by
    /// bucket.
    positions: Vec<Point>,
    bucket_indices: Vec<u32>,
    order: Vec<u32>,
}

impl<T> Default for UniformGrid<T> {
    fn default() -> Self {
        let (
            bounds_min,
            bounds_max,
            last_bucket,
            bucket_starts,
            sorted,
            positions,
            bucket_indices,
            order,
        ) = Default::default();
        Self {
            bounds_min,
            bounds_max,
            bucket_size: 1.0,
            inverse_bucket_size: 1.0,
            last_bucket,
            column_count: 1,
            bucket_starts,
            sorted,
            positions,
            bucket_indices,
            order,
        }
    }
}

impl<T: Copy + Send + Sync> UniformGrid<T> {
    /// Rebuilds the grid from the `items` for which `position_of` returns a position, reusing the
    /// allocations.
    pub fn rebuild(&mut self, items: &[T], position_of: impl Fn(T) -> Option<Point> + Sync) {
        self.positions.resize(items.len(), Point::NAN);
        let chunks =
            self.positions.par_chunks_mut(POINTS_PER_TASK).zip(items.par_chunks(POINTS_PER_TASK));
        let identity = || (Point::INFINITY, Point::NEG_INFINITY, 0);
        let merge = |a: (Point, Point, usize), b: (Point, Point, usize)| {
            (a.0.min(b.0), a.1.max(b.1), a.2 + b.2)
        };
        let gather = |(positions, items): (&mut [Point], &[T])| {
            let bounds = positions.iter_mut().zip(items).filter_map(|(slot, &item)| {
                let position = position_of(item);
                *slot = position.unwrap_or(Point::NAN);
                position.map(|position| (position, position, 1))
            });
            bounds.fold(identity(), merge)
        };
        let (bounds_min, bounds_max, count) = chunks.map(gather).reduce(identity, merge);
        if count == 0 {
            return self.sorted.clear();
        }
        self.compute_layout(bounds_min, bounds_max, count);
        self.sort_indices();
        self.gather_points(items, count);
    }

    fn compute_layout(&mut self, bounds_min: Point, bounds_max: Point, count: usize) {
        let extent = bounds_max - bounds_min;
        let bucket_count = count as f64 / POINTS_PER_BUCKET;
        self.bounds_min = bounds_min;
        self.bounds_max = bounds_max;
        self.bucket_size = (extent.element_product() / bucket_count)
            .sqrt()
            .max(extent.max_element() / bucket_count)
            .max(0.25);
        self.inverse_bucket_size = self.bucket_size.recip();
        self.last_bucket = round_to_cell_fast(self.to_bucket_space(bounds_max));
        self.column_count = self.last_bucket.x as usize + 1;
    }

    /// A counting sort: the counts become bucket ends, then starts as the buckets fill backwards.
    fn sort_indices(&mut self) {
        // Items without a position go after the last bucket.
        let overflow_bucket = self.to_index(self.last_bucket) + 1;
        let mut bucket_indices = std::mem::take(&mut self.bucket_indices);
        let bucket_index_of = |&position: &Point| {
            let bucket_index = if position.x.is_nan() {
                overflow_bucket
            } else {
                self.to_index(round_to_cell_fast(self.to_bucket_space(position)))
            };
            bucket_index as u32
        };
        self.positions
            .par_iter()
            .with_min_len(POINTS_PER_TASK)
            .map(bucket_index_of)
            .collect_into_vec(&mut bucket_indices);

        self.bucket_starts.clear();
        self.bucket_starts.resize(overflow_bucket + 1, 0);
        // Zeroing `order` loads it into the cache sequentially, before the scattered writes.
        self.order.clear();
        self.order.resize(bucket_indices.len(), 0);
        let bucket_starts = &mut self.bucket_starts[..];
        let order = &mut self.order[..];
        bucket_indices.iter().for_each(|&bucket_index| bucket_starts[bucket_index as usize] += 1);
        let mut total = 0;
        for start in &mut *bucket_starts {
            total += *start;
            *start = total;
        }
        for (index, &bucket_index) in bucket_indices.iter().enumerate().rev() {
            bucket_starts[bucket_index as usize] -= 1;
            order[bucket_starts[bucket_index as usize] as usize] = index as u32;
        }
        self.bucket_indices = bucket_indices;
    }

    /// Copies the points in the order of the sorted indices. Random reads are much faster than
    /// random writes.
    fn gather_points(&mut self, items: &[T], count: usize) {
        let positions = &self.positions[..];
        self.sorted.resize(count, (Point::NAN, items[0]));
        let chunks = self.sorted.par_chunks_mut(POINTS_PER_TASK);
        chunks.zip(self.order.par_chunks(POINTS_PER_TASK)).for_each(move |(sorted, order)| {
            for (offset, (point, &index)) in sorted.iter_mut().zip(order).enumerate() {
                if let Some(&prefetch_target) = order.get(offset + PREFETCH_DISTANCE) {
                    prefetch_index(positions, prefetch_target as usize);
                    prefetch_index(items, prefetch_target as usize);
                }
                *point = (positions[index as usize], items[index as usize]);
            }
        });
        self.sorted.extend([self.sorted[count - 1]; BATCH_SIZE]);
    }

    pub fn point_count(&self) -> usize {
        self.sorted.len().saturating_sub(BATCH_SIZE)
    }

    /// The side length of a bucket.
    pub fn bucket_size(&self) -> f64 {
        self.bucket_size
    }

    /// The number of rows of tiles, where a tile is `tile_size` × `tile_size` buckets.
    pub fn band_count(&self, tile_size: i32) -> usize {
        if self.sorted.is_empty() { 0 } else { (self.last_bucket.y / tile_size + 1) as usize }
    }

    /// Iterates over the tiles of `band`. Each tile yields one slice of points per bucket row.
    #[inline]
    pub fn tiles(
        &self,
        tile_size: i32,
        band: usize,
    ) -> impl Iterator<Item = impl Iterator<Item = &[(Point, T)]> + Clone> {
        (0..self.last_bucket.x / tile_size + 1).map(move |column| {
            let min = Cell::new(column, band as i32) * tile_size;
            let max = self.clamp_bucket(min + tile_size - 1);
            (min.y..max.y + 1).map(move |y| &self.sorted[self.compute_row_range(min.x, max.x, y)])
        })
    }

    /// Calls `visit` once for every point within `radius` of `centre`, and for some points beyond
    /// it.
    #[inline]
    pub fn for_each_near(&self, centre: Point, radius: f64, mut visit: impl FnMut(Point, T)) {
        if self.sorted.is_empty() {
            return;
        }
        let CellRect { min, max } = self.compute_bucket_rect(centre, Point::splat(radius));
        for y in min.y..max.y + 1 {
            self.sorted[self.compute_row_range(min.x, max.x, y)]
                .iter()
                .for_each(|&(position, item)| visit(position, item));
        }
    }

    /// Folds points into `best`, outward from `centre`, until all remaining points lie beyond
    /// `search_radius(best)`. A point may be folded more than once.
    #[inline]
    pub fn fold_nearest<B: Copy>(
        &self,
        centre: Point,
        mut best: B,
        fold: impl Fn(B, Point, T) -> B,
        search_radius: impl Fn(B) -> f64,
    ) -> B {
        if self.sorted.is_empty() {
            return best;
        }
        // The four closest buckets are enough for most queries.
        let grid_position = self.to_bucket_space(centre) - 0.5;
        let corner = round_to_cell_fast(grid_position);
        let mut scanned =
            CellRect { min: self.clamp_bucket(corner), max: self.clamp_bucket(corner + 1) };
        best = self.scan_row(scanned, scanned.min.y, best, &fold);
        best = self.scan_row(scanned, scanned.max.y, best, &fold);
        if search_radius(best)
            < (0.999 - (grid_position - corner.as_dvec2()).abs().max_element()) * self.bucket_size
        {
            return best;
        }
        let distance_to_bounds =
            (self.bounds_min - centre).max(centre - self.bounds_max).max(Point::ZERO);
        let cross_axis_distance = Point::new(distance_to_bounds.y, distance_to_bounds.x);
        for growth in (0..).map(|iteration| 1 << iteration) {
            // All remaining candidates lie in this box. It only shrinks, and `scanned` grows
            // towards it.
            let half_extent = (search_radius(best) * search_radius(best)
                - cross_axis_distance * cross_axis_distance)
                .max(Point::ZERO)
                .map(f64::sqrt);
            let required = self.compute_bucket_rect(centre, half_extent);
            if scanned.contains(required.min) && scanned.contains(required.max) {
                break;
            }
            scanned = scanned.expanded(growth).intersect(required);
            best = (scanned.min.y..scanned.max.y + 1)
                .fold(best, |best, y| self.scan_row(scanned, y, best, &fold));
            if scanned == required {
                break;
            }
        }
        best
    }

    /// Folds row `y` of `buckets`, plus the following points that complete the last batch.
    #[inline(always)]
    fn scan_row<B>(
        &self,
        buckets: CellRect,
        y: i32,
        mut best: B,
        fold: impl Fn(B, Point, T) -> B,
    ) -> B {
        let mut range = self.compute_row_range(buckets.min.x, buckets.max.x, y);
        loop {
            for &(position, item) in &self.sorted[range.start..][..BATCH_SIZE] {
                best = fold(best, position, item);
            }
            range.start += BATCH_SIZE;
            if range.is_empty() {
                return best;
            }
        }
    }

    /// Returns the buckets that a box overlaps, with a margin for rounding errors.
    #[inline]
    fn compute_bucket_rect(&self, centre: Point, half_extent: Point) -> CellRect {
        const MAX_HALF_EXTENT: Point = Point::splat(1e6);
        let grid_position = self.to_bucket_space(centre);
        let half_extent =
            (half_extent * self.inverse_bucket_size + 1e-4).clamp(Point::ZERO, MAX_HALF_EXTENT);
        CellRect {
            min: self.clamp_bucket(round_to_cell_fast(grid_position - half_extent)),
            max: self.clamp_bucket(round_to_cell_fast(grid_position + half_extent)),
        }
    }

    /// Returns the range in `sorted` of buckets `left..=right` of row `y`.
    #[inline]
    fn compute_row_range(&self, left: i32, right: i32, y: i32) -> std::ops::Range<usize> {
        let start = |x| self.bucket_starts[self.to_index(Cell::new(x, y))] as usize;
        start(left)..start(right + 1)
    }

    #[inline]
    fn to_bucket_space(&self, position: Point) -> Point {
        (position - self.bounds_min) * self.inverse_bucket_size
    }

    #[inline]
    fn clamp_bucket(&self, bucket: Cell) -> Cell {
        bucket.max(Cell::ZERO).min(self.last_bucket)
    }

    #[inline]
    fn to_index(&self, bucket: Cell) -> usize {
        bucket.y as usize * self.column_count + bucket.x as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::RandomStream;

    #[test]
    fn fold_nearest_matches_brute_force() {
        let mut rng = RandomStream::new(1, "neighbours");
        for extent in [Point::splat(50.0), Point::new(200.0, 0.0), Point::splat(0.1)] {
            let mut random = |extent: Point| Point::new(rng.next_f64(), rng.next_f64()) * extent;
            let points: Vec<Point> = (0..300).map(|_| random(extent) + 40.0).collect();
            let mut grid = UniformGrid::default();
            grid.rebuild(&points, Some);
            for _ in 0..500 {
                let centre = random(Point::splat(150.0));
                let min_distance =
                    |best: f64, position: Point, _| best.min(position.distance_squared(centre));
                let best = grid.fold_nearest(centre, f64::INFINITY, min_distance, f64::sqrt);
                let distances = points.iter().map(|position| position.distance_squared(centre));
                assert_eq!(best, distances.fold(f64::INFINITY, f64::min));
            }
        }
    }
}
