//! Batched nearest-neighbour search between two sets of actors.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::ActorId;
use crate::geometry::UniformGrid;
use crate::level::Point;

pub const MIN_SEARCHES_PER_THREAD: usize = 250;
/// A tile with fewer query points than this does not build a candidate list.
const MIN_QUERIES_PER_TILE: usize = 4;
/// The maximum comparisons with one tile's candidates. Its remaining query points get `Unknown`,
/// and search on demand.
const MAX_COMPARISONS: usize = 1 << 24;

pub type ActorGrid = UniformGrid<ActorId>;
type GridEntry = (Point, ActorId);

/// The nearest actor on the other side of a group. Precomputed in one batch if both sides are
/// large.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum NearestActor {
    #[default]
    Unknown,
    /// No actor is within sight range or contact range.
    OutOfRange,
    Found {
        id: ActorId,
        may_touch: bool,
    },
}

impl NearestActor {
    /// Returns whether contact with any actor on the other side is possible in this tick.
    pub fn may_touch(self) -> bool {
        matches!(self, Self::Unknown | Self::Found { may_touch: true, .. })
    }
}

#[derive(Default)]
pub struct NearestResults {
    by_actor: Vec<NearestActor>,
    /// The results in search order, in bands across the map.
    bands: Vec<Band>,
}

#[derive(Default)]
struct Band {
    results: Vec<(ActorId, NearestActor)>,
    candidates: Vec<GridEntry>,
}

impl NearestResults {
    #[inline]
    pub fn get_result(&self, query_id: ActorId) -> NearestActor {
        self.by_actor.get(query_id.index()).copied().unwrap_or_default()
    }

    /// Processes `query_points` tile by tile. The points in a tile share a candidate list, or at
    /// least search the same buckets consecutively, which is much faster than querying in turn
    /// order.
    pub fn find_nearest(
        &mut self,
        query_points: &ActorGrid,
        targets: &ActorGrid,
        sight_range: f64,
        contact_range: f64,
    ) {
        let limit = DistanceKey::from_range(sight_range.max(contact_range));
        let to_result = |best: DistanceKey| match best == limit {
            true => NearestActor::OutOfRange,
            false => NearestActor::Found {
                id: best.id(),
                may_touch: best.squared_distance() <= contact_range * contact_range,
            },
        };
        // A tile is about the size of one bucket of `targets`.
        let tile_size =
            (targets.bucket_size() / query_points.bucket_size()).round().clamp(2.0, 8.0) as i32;
        self.bands.resize_with(query_points.band_count(tile_size), Band::default);
        let min_band_count =
            self.bands.len() * MIN_SEARCHES_PER_THREAD / query_points.point_count().max(1);
        let bands = self.bands.par_iter_mut().enumerate().with_min_len(min_band_count);
        bands.for_each(|(band_index, Band { results, candidates })| {
            results.clear();
            for rows in query_points.tiles(tile_size, band_index) {
                let has_candidates = collect_candidates(candidates, rows.clone(), targets);
                let mut comparison_count = 0;
                // Consecutive query points with the same position share the result.
                let mut previous = (Point::NAN, NearestActor::Unknown);
                for row in rows {
                    results.extend(row.iter().map(|&(from, query_id)| {
                        if from != previous.0 {
                            let keep_nearer = |best: DistanceKey, &(position, id): &GridEntry| {
                                best.min_with(from, position, id)
                            };
                            let nearest = if !has_candidates {
                                to_result(search_nearest(targets, from, limit))
                            } else if comparison_count < MAX_COMPARISONS {
                                comparison_count += candidates.len();
                                to_result(candidates.iter().fold(limit, keep_nearer))
                            } else {
                                NearestActor::Unknown
                            };
                            previous = (from, nearest);
                        }
                        (query_id, previous.1)
                    }));
                }
            }
        });
    }

    /// Makes the results of the last search available to [`Self::get_result`].
    pub fn publish_results(&mut self, actor_count: usize) {
        self.by_actor.resize(actor_count, NearestActor::Unknown);
        for band in &self.bands {
            band.results.iter().for_each(|&(query_id, nearest)| self.by_actor[query_id] = nearest);
        }
    }
}

#[inline(never)]
fn search_nearest(targets: &ActorGrid, from: Point, limit: DistanceKey) -> DistanceKey {
    targets.fold_nearest(
        from,
        limit,
        |best, position, id| best.min_with(from, position, id),
        DistanceKey::distance,
    )
}

/// Fills `candidates` with every target that can be the nearest to one of `query_points`. Returns
/// `false` if a list would be slower than separate searches.
fn collect_candidates<'a>(
    candidates: &mut Vec<GridEntry>,
    query_points: impl Iterator<Item = &'a [GridEntry]> + Clone,
    targets: &ActorGrid,
) -> bool {
    const TOLERANCE: f64 = 1e-6;
    if query_points.clone().map(<[_]>::len).sum::<usize>() < MIN_QUERIES_PER_TILE {
        return false;
    }
    let expand_bounds = |(min_corner, max_corner): (Point, Point), &(position, _): &GridEntry| {
        (min_corner.min(position), max_corner.max(position))
    };
    let (min_corner, max_corner) =
        query_points.flatten().fold((Point::INFINITY, Point::NEG_INFINITY), expand_bounds);
    let centre = min_corner.midpoint(max_corner);
    let half_extent = (max_corner - min_corner) / 2.0;
    let limit = DistanceKey::from_range(2.0 * targets.bucket_size());
    if half_extent.max_element() > targets.bucket_size() {
        return false;
    }
    let keep_nearer = |(best, best_position): (DistanceKey, Point), position, id| {
        let next = best.min_with(centre, position, id);
        (next, select_unpredictable(next == best, best_position, position))
    };
    let (best, best_position) =
        targets.fold_nearest(centre, (limit, centre), keep_nearer, |(best, _)| best.distance());
    if best == limit {
        return false;
    }
    // A target that is nearer than `best_position` anywhere in the bounding box is also nearer in
    // one of its corners.
    candidates.clear();
    targets.for_each_near(
        centre,
        best.distance() + 2.0 * half_extent.length() + TOLERANCE,
        |position, id| {
            let excess = position.distance_squared(centre) - best.squared_distance();
            if excess <= 2.0 * half_extent.dot((position - best_position).abs()) + TOLERANCE {
                candidates.push((position, id));
            }
        },
    );
    true
}

/// A squared distance and an actor ID, packed into one integer that sorts like the pair.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DistanceKey(u128);

impl DistanceKey {
    #[inline]
    pub fn new(squared_distance: f64, id: ActorId) -> Self {
        Self(u128::from(squared_distance.to_bits()) << 64 | id.index() as u128)
    }

    /// Returns a key that is greater than the key of any actor within `range`.
    #[inline]
    pub fn from_range(range: f64) -> Self {
        Self::new(range * range, ActorId::new(u32::MAX as usize))
    }

    /// Returns the lesser of `self` and the key of actor `id` at `position`, without branching.
    #[inline]
    pub fn min_with(self, from: Point, position: Point, id: ActorId) -> Self {
        let other = Self::new(position.distance_squared(from), id);
        select_unpredictable(other < self, other, self)
    }

    #[inline]
    pub fn distance(self) -> f64 {
        self.squared_distance().sqrt()
    }

    #[inline]
    fn squared_distance(self) -> f64 {
        f64::from_bits((self.0 >> 64) as u64)
    }

    #[inline]
    pub fn id(self) -> ActorId {
        ActorId::new(self.0 as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::RandomStream;

    #[test]
    fn find_nearest_matches_brute_force_with_ties_to_lowest_id() {
        let mut rng = RandomStream::new(1, "closest");
        // A resolution of whole cells produces many ties.
        for (target_count, extent, resolution, sight_range) in [
            (40, 60.0, 1.0, f64::INFINITY),
            (300, 4000.0, 1e-9, f64::INFINITY),
            (100, 90.0, 0.5, 4.0),
            (1500, 20.0, 1.0, 9.0),
        ] {
            let mut random_point =
                || (Point::new(rng.next_f64(), rng.next_f64()) * extent / resolution).round();
            let positions: Vec<Point> = (0..3000).map(|_| random_point() * resolution).collect();
            let ids: Vec<ActorId> = (0..positions.len()).map(ActorId::new).collect();
            let (target_ids, query_ids) = ids.split_at(target_count);
            let [query_grid, target_grid] = [query_ids, target_ids].map(|ids| {
                let mut grid = ActorGrid::default();
                grid.rebuild(ids, |id| Some(positions[id]));
                grid
            });
            let mut results = NearestResults::default();
            results.find_nearest(&query_grid, &target_grid, sight_range, 1.0);
            results.publish_results(ids.len());
            for &query_id in query_ids {
                let squared_distance =
                    |&id: &ActorId| positions[id].distance_squared(positions[query_id]);
                let nearest = target_ids
                    .iter()
                    .copied()
                    .min_by(|a, b| squared_distance(a).total_cmp(&squared_distance(b)));
                let expected =
                    nearest.filter(|id| squared_distance(id) <= sight_range * sight_range);
                let to_found =
                    |id| NearestActor::Found { id, may_touch: squared_distance(&id) <= 1.0 };
                assert_eq!(
                    results.get_result(query_id),
                    expected.map_or(NearestActor::OutOfRange, to_found)
                );
            }
        }
    }
}
