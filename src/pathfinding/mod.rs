//! Shortest paths. A diagonal step costs √2 and needs both side cells free.
//!
//! [`IncrementalSearch`] is the textbook algorithm, steppable for display. [`Pathfinder`] and
//! [`DistanceField`] compute the same lengths faster, with a canonical ordering of steps on a bit
//! grid.

mod bit_grid;
mod canonical_ordering;
mod components;
mod dead_ends;
pub mod diffusion;
mod distance_field;
mod field_cache;
mod goals;
mod incremental_search;
mod jps;
mod open_list;
mod path;
pub mod safe_region;
mod scan;
mod sparse_grid;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use canonical_ordering::{Cost, convert_to_cells, estimate_cost};
use components::{ConnectedComponents, StripCache};
pub use distance_field::DistanceField;
use field_cache::DistanceFieldCache;
pub use goals::GoalSet;
use goals::GoalSetCache;
pub use incremental_search::{IncrementalSearch, SearchNode};
use jps::JpsGrid;
use open_list::OpenList;
pub use path::Path;

use crate::geometry::Connectivity;
use crate::level::{Cell, CellRect, Map};

/// A search takes about as long per node as a field does for this many cells.
const WORK_PER_NODE: usize = 32;

pub struct PathMeasurement {
    pub cost: Cost,
    /// The effort of finding it, in the unit of [`GoalSet::add_work`].
    pub work: usize,
}

/// Path queries on one map, with lazily built caches. A result depends only on the map and the
/// query, so it is the same after a rewind.
pub struct Pathfinder {
    map: Map,
    strips: StripCache,
    components: OnceLock<ConnectedComponents>,
    jps_grid: OnceLock<JpsGrid>,
    fields: DistanceFieldCache,
    goal_sets: GoalSetCache,
    open_list_pool: Mutex<Vec<OpenList>>,
}

impl Pathfinder {
    pub fn new(map: &Map) -> Self {
        let (components, jps_grid, fields, goal_sets, open_list_pool) = Default::default();
        Self {
            map: map.clone(),
            strips: StripCache::new(map),
            components,
            jps_grid,
            fields,
            goal_sets,
            open_list_pool,
        }
    }

    /// Call once per tick. Invalidates the caches if `map` has changed, and evicts idle fields.
    pub fn update(&mut self, map: &Map) {
        if map.size() != self.map.size() {
            *self = Self::new(map);
        }
        for chunk in map.find_changed_chunks(&self.map) {
            self.strips.invalidate_chunk(chunk);
            (self.components, self.jps_grid, self.fields, self.goal_sets) = Default::default();
        }
        self.map.sync_from(map);
        self.fields.evict_idle_entries();
        self.goal_sets.evict_idle_entries();
    }

    /// Returns false if either cell is solid.
    pub fn is_connected(&self, a: Cell, b: Cell) -> bool {
        self.find_component(a).is_some_and(|component| self.find_component(b) == Some(component))
    }

    /// Returns the ID of the connected component of `cell`, or `None` if it is solid.
    pub fn find_component(&self, cell: Cell) -> Option<u32> {
        self.components().find_component(cell)
    }

    /// Returns the cell nearest `goal` that is reachable from `from`. Ties go to the first in
    /// row-major order. Returns `from` if it is solid.
    pub fn find_closest_reachable(&self, from: Cell, goal: Cell) -> Cell {
        let components = self.components();
        match components.find_component(from) {
            None => from,
            component if component == components.find_component(goal) => goal,
            Some(component) => components.find_closest_cell(component, goal),
        }
    }

    /// Returns a shortest path, if the cells are connected.
    pub fn find_path(&self, from: Cell, to: Cell, connectivity: Connectivity) -> Option<Path> {
        self.search_path(from, to, connectivity).map(|(path, _)| path)
    }

    /// Returns the exact cost of a shortest path, if the cells are connected.
    pub fn measure_path(
        &self,
        from: Cell,
        to: Cell,
        connectivity: Connectivity,
    ) -> Option<PathMeasurement> {
        let bounds = CellRect::from_corners(from, to);
        if self.map.is_clear(bounds) {
            let work = bounds.size().y as usize;
            return Some(PathMeasurement { cost: estimate_cost(to - from, connectivity), work });
        }
        let (Path { corners }, node_count) = self.search_path(from, to, connectivity)?;
        let cost = corners
            .windows(2)
            .map(|segment| estimate_cost(segment[1] - segment[0], connectivity))
            .sum();
        Some(PathMeasurement { cost, work: WORK_PER_NODE * (node_count + corners.len()) })
    }

    /// Returns the goals that all callers with this `key` share in this tick. The first of them
    /// lists the cells. `None` if too many sets are in use.
    pub fn goal_set(
        &self,
        key: usize,
        connectivity: Connectivity,
        list_cells: impl FnOnce() -> Vec<Option<Cell>>,
    ) -> Option<Arc<GoalSet>> {
        self.goal_sets.get(&self.map, key, connectivity, list_cells)
    }

    /// Returns a shortest path, and the number of nodes that the search generated.
    fn search_path(
        &self,
        from: Cell,
        to: Cell,
        connectivity: Connectivity,
    ) -> Option<(Path, usize)> {
        if !self.is_connected(from, to) {
            return None;
        }
        let jps_grid = self.jps_grid.get_or_init(|| JpsGrid::new(&self.map));
        let lock_pool = || self.open_list_pool.lock().unwrap_or_else(PoisonError::into_inner);
        let mut open_list = lock_pool().pop().unwrap_or_default();
        let path = jps_grid.find_path(from, to, connectivity, &mut open_list);
        let node_count = open_list.node_count();
        if open_list.is_reusable() {
            lock_pool().push(open_list);
        }
        Some((path?, node_count))
    }

    /// Returns the cached field for `goal`. It is computed once, even if several threads request
    /// it.
    pub fn distance_field(&self, goal: Cell, connectivity: Connectivity) -> Arc<DistanceField> {
        self.fields.get(&self.map, goal, connectivity)
    }

    fn components(&self) -> &ConnectedComponents {
        self.components.get_or_init(|| ConnectedComponents::new(&self.map, &self.strips))
    }
}
