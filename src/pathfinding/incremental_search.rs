//! Steppable A*, Dijkstra, breadth-first and greedy search. They share one loop, and differ only in
//! the priority of a cell.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Mutex;

use super::Path;
use super::sparse_grid::SparseGrid;
use crate::geometry::direction::StepCount;
use crate::geometry::{Connectivity, Direction};
use crate::level::{Cell, Map, SearchAlgorithm};

/// A cell that a search has discovered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchNode {
    pub cell: Cell,
    /// The length of the best known path from the start.
    pub g: f64,
    /// The heuristic: the remaining distance, ignoring walls.
    pub h: f64,
    /// The priority: the cell with the lowest value is expanded next.
    pub f: f64,
}

#[derive(Clone, Copy, Debug)]
struct NodeRecord {
    /// The step from the parent cell.
    incoming_direction: Option<Direction>,
    path_steps: StepCount,
    is_expanded: bool,
}

/// Ordered by `f`, then by the tie-break, then by row and column.
type QueueKey = (u64, u64, i32, i32);

#[derive(Clone, Debug)]
pub struct IncrementalSearch {
    map: Map,
    goal: Cell,
    connectivity: Connectivity,
    algorithm: SearchAlgorithm,
    records: SparseGrid<NodeRecord>,
    discovered_count: u64,
    queue: BinaryHeap<Reverse<QueueKey>>,
    visited: Vec<SearchNode>,
}

impl IncrementalSearch {
    pub fn new(
        map: &Map,
        from: Cell,
        to: Cell,
        connectivity: Connectivity,
        algorithm: SearchAlgorithm,
    ) -> Self {
        // The goal may lie outside the map. It is clamped so that sums cannot overflow.
        let goal = to.clamp(Cell::splat(-1 << 24), Cell::splat(1 << 24));
        let records = SparseGrid::new(map.size());
        let (discovered_count, queue, visited) = Default::default();
        let mut search = Self {
            map: map.clone(),
            goal,
            connectivity,
            algorithm,
            records,
            discovered_count,
            queue,
            visited,
        };
        if !map.is_solid(from) {
            search.relax_cell(from, None, StepCount::default());
        }
        search
    }

    /// Pops the best cell from the frontier and relaxes its neighbours. Returns `None` once the
    /// goal has been expanded or the frontier is empty.
    pub fn expand_next(&mut self) -> Option<SearchNode> {
        if self.visited.last().is_some_and(|node| node.cell == self.goal) {
            return None;
        }
        let (cell, path_steps) = self.pop_best()?;
        for &direction in self.connectivity.directions() {
            let offset = direction.offset();
            let is_expanded =
                self.records.get(cell + offset).is_some_and(|record| record.is_expanded);
            if !is_expanded && direction.is_open(&self.map, cell) {
                self.relax_cell(
                    cell + offset,
                    Some(direction),
                    path_steps + StepCount::from_offset(offset, self.connectivity),
                );
            }
        }
        self.visited.push(self.build_node(cell, path_steps));
        self.visited.last().copied()
    }

    /// Runs the search to its end. Returns the path to the goal and the number of expansions.
    pub fn finish(mut self) -> Option<(Path, usize)> {
        /// A search of the largest map takes about 400 MB, so only one at a time may grow past
        /// `SMALL_EXPANSION_COUNT`. Memory use then does not depend on the number of threads.
        static LARGE_SEARCH: Mutex<()> = Mutex::new(());
        const SMALL_EXPANSION_COUNT: usize = 1 << 20;
        let mut expansion_count = 0;
        let mut guard = None;
        while let Some(node) = self.expand_next() {
            expansion_count += 1;
            if node.cell == self.goal {
                break;
            }
            self.visited.clear();
            if expansion_count == SMALL_EXPANSION_COUNT {
                guard = Some(LARGE_SEARCH.lock());
            }
        }
        let path = self.reconstruct_path(self.goal);
        drop((self, guard));
        Some((path?, expansion_count))
    }

    /// The cells discovered but not yet expanded, in priority order.
    pub fn frontier(&self) -> Vec<SearchNode> {
        let mut keys: Vec<QueueKey> = self.queue.iter().map(|key| key.0).collect();
        keys.sort_unstable();
        let current = keys.into_iter().filter_map(|(f, _, y, x)| {
            let cell = Cell::new(x, y);
            let record = self.records.get(cell).filter(|record| !record.is_expanded)?;
            Some(self.build_node(cell, record.path_steps)).filter(|node| node.f.to_bits() == f)
        });
        current.collect()
    }

    pub fn algorithm(&self) -> SearchAlgorithm {
        self.algorithm
    }

    /// The cells expanded, in order.
    pub fn visited(&self) -> &[SearchNode] {
        &self.visited
    }

    /// Returns the best known path to a visited or frontier cell.
    pub fn reconstruct_path(&self, cell: Cell) -> Option<Path> {
        self.records.get(cell)?;
        let reversed_cells = std::iter::successors(Some(cell), |&cell| {
            Some(cell - self.records.get(cell)?.incoming_direction?.offset())
        });
        let mut path = Path::from_cells(reversed_cells);
        path.corners.reverse();
        Some(path)
    }

    #[inline]
    fn build_node(&self, cell: Cell, path_steps: StepCount) -> SearchNode {
        let remaining_steps = StepCount::from_offset(self.goal - cell, self.connectivity);
        let f = match self.algorithm {
            SearchAlgorithm::AStar => (path_steps + remaining_steps).length(),
            SearchAlgorithm::Dijkstra => path_steps.length(),
            SearchAlgorithm::BreadthFirst => f64::from(path_steps.straight + path_steps.diagonal),
            SearchAlgorithm::BestFirst => remaining_steps.length(),
        };
        SearchNode { cell, g: path_steps.length(), h: remaining_steps.length(), f }
    }

    /// Adds `cell` to the frontier, unless it is already known with an equal or better priority.
    fn relax_cell(
        &mut self,
        cell: Cell,
        incoming_direction: Option<Direction>,
        path_steps: StepCount,
    ) {
        let node = self.build_node(cell, path_steps);
        let old = self.records.get(cell);
        if old.is_some_and(|old| self.build_node(cell, old.path_steps).f <= node.f) {
            return;
        }
        // Lengths are non-negative, so their bit patterns sort in numeric order.
        let tie_break = match self.algorithm {
            SearchAlgorithm::AStar | SearchAlgorithm::BestFirst => node.h.to_bits(),
            SearchAlgorithm::Dijkstra | SearchAlgorithm::BreadthFirst => self.discovered_count,
        };
        *self.records.get_mut(cell) =
            Some(NodeRecord { incoming_direction, path_steps, is_expanded: false });
        self.discovered_count += u64::from(old.is_none());
        self.queue.push(Reverse((node.f.to_bits(), tie_break, cell.y, cell.x)));
    }

    /// A cell is queued again whenever a better path to it is found, so stale entries are skipped.
    fn pop_best(&mut self) -> Option<(Cell, StepCount)> {
        loop {
            let Reverse((.., y, x)) = self.queue.pop()?;
            let record = self.records.get_mut(Cell::new(x, y)).as_mut()?;
            if !std::mem::replace(&mut record.is_expanded, true) {
                return Some((Cell::new(x, y), record.path_steps));
            }
        }
    }
}
