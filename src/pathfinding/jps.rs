//! Jump point search: A* that scans along trunks and branches, and queues only jump points.

use super::bit_grid::BitGrid;
use super::canonical_ordering::{CanonicalOrdering, Cost, STRAIGHT_COST, compute_step_cost};
use super::dead_ends::DeadEnds;
use super::open_list::{JpsNode, NO_NODE, NodeId, OpenList};
use super::path::Path;
use super::scan::ScanGrids;
use crate::geometry::{Connectivity, Direction};
use crate::level::{Cell, Map};
use crate::util::bits::iter_set_bits;

/// How much a trunk scan may add to the path cost before the rest of it is deferred. Without this
/// limit, a short query on an empty map would scan the whole map.
const MAX_TRUNK_DETOUR: Cost = 8 * STRAIGHT_COST;

/// A map preprocessed for jump point search.
pub struct JpsGrid {
    scan_grids: ScanGrids,
    dead_ends: DeadEnds,
}

impl JpsGrid {
    pub fn new(map: &Map) -> Self {
        let mut rows = BitGrid::new(map);
        let dead_ends = DeadEnds::fill(&mut rows);
        Self { scan_grids: ScanGrids::new(rows), dead_ends }
    }

    /// Returns a shortest path between two free cells.
    pub fn find_path(
        &self,
        from: Cell,
        to: Cell,
        connectivity: Connectivity,
        open_list: &mut OpenList,
    ) -> Option<Path> {
        let [start_path, goal_path] =
            self.dead_ends.trace_exit_paths(&self.scan_grids.rows, [from, to]);
        let start = *start_path.last()?;
        let goal = *goal_path.last()?;
        let ordering = CanonicalOrdering::new(connectivity, goal - start);
        let direct_cost = ordering.estimate_cost(goal - start);
        let middle =
            JpsQuery { scan_grids: &self.scan_grids, open_list, ordering, goal, direct_cost }
                .run(start)?;
        Some(Path::from_cells(
            start_path.into_iter().chain(middle).chain(goal_path.into_iter().rev()),
        ))
    }
}

struct JpsQuery<'a> {
    scan_grids: &'a ScanGrids,
    open_list: &'a mut OpenList,
    ordering: CanonicalOrdering,
    goal: Cell,
    /// The cost from the start to the goal, ignoring walls.
    direct_cost: Cost,
}

impl JpsQuery<'_> {
    /// Returns the cells where the path may turn.
    fn run(mut self, start: Cell) -> Option<Vec<Cell>> {
        let rows = &self.scan_grids.rows;
        let successors = self.ordering.successor_table();
        self.open_list.reset(rows.len());
        self.relax_node(JpsNode {
            cell: start,
            cost: 0,
            direction: Direction::East,
            parent: NO_NODE,
        });
        let goal = rows.to_index(self.goal);
        let mut limit = Cost::MAX;
        while let Some(id) = self.open_list.pop_below(limit) {
            let node = self.open_list.get(id);
            if self.compute_detour(node) < limit {
                let neighbours = rows.read_neighbours(rows.to_index(node.cell));
                let direction_mask = match node.parent {
                    NO_NODE => self.ordering.compute_legal_mask(neighbours),
                    _ => successors[node.direction as usize][usize::from(neighbours.0)],
                };
                for direction_index in iter_set_bits(direction_mask.into()) {
                    self.explore_direction(JpsNode {
                        direction: Direction::ALL[direction_index],
                        parent: id,
                        ..node
                    });
                }
                limit = self.open_list.get(self.open_list.best_node(goal)).cost - self.direct_cost;
            }
        }
        self.reconstruct_path(self.open_list.best_node(goal))
    }

    #[inline(always)]
    fn explore_direction(&mut self, mut node: JpsNode) {
        let Some(branches) = self.ordering.branch_directions(node.direction) else {
            self.scan_branch(node);
            return;
        };
        let rows = &self.scan_grids.rows;
        let limit = self.compute_detour(node) + MAX_TRUNK_DETOUR;
        loop {
            (node.cell, node.cost) = (
                node.cell + node.direction.offset(),
                node.cost + compute_step_cost(node.direction),
            );
            if node.cell == self.goal || self.compute_detour(node) > limit {
                return self.relax_node(node);
            }
            let sides_free = self.scan_branch(JpsNode { direction: branches[0], ..node })
                & self.scan_branch(JpsNode { direction: branches[1], ..node });
            let ahead =
                rows.to_index(node.cell).wrapping_add_signed(rows.index_offset(node.direction));
            if !rows.is_free(ahead) || node.direction.is_diagonal() && !sides_free {
                return;
            }
        }
    }

    /// Relaxes the goal or the first jump point on a straight line. Returns false if the first cell
    /// is solid.
    #[inline(always)]
    fn scan_branch(&mut self, from: JpsNode) -> bool {
        let offset = from.direction.offset();
        let to_goal = self.goal - from.cell;
        let (mut step_count, mut is_jump_point) =
            self.scan_grids.scan_to_jump_point(from.cell, offset, usize::MAX);
        if offset.perp_dot(to_goal) == 0 && (1..=step_count).contains(&offset.dot(to_goal)) {
            step_count = offset.dot(to_goal);
            is_jump_point = true;
        }
        if is_jump_point {
            let cell = from.cell + offset * step_count;
            let cost = from.cost + step_count as Cost * STRAIGHT_COST;
            self.relax_node(JpsNode { cell, cost, ..from });
        }
        step_count > 0
    }

    #[inline(always)]
    fn relax_node(&mut self, node: JpsNode) {
        let index = self.scan_grids.rows.to_index(node.cell);
        if node.cost < self.open_list.get(self.open_list.best_node(index)).cost {
            self.open_list.push(index, node, self.compute_detour(node));
        }
    }

    /// Returns A*'s `f` minus `direct_cost`: a lower bound on the extra cost of a path through
    /// `node`.
    #[inline]
    fn compute_detour(&self, node: JpsNode) -> Cost {
        node.cost + self.ordering.estimate_cost(self.goal - node.cell) - self.direct_cost
    }

    fn reconstruct_path(&self, mut id: NodeId) -> Option<Vec<Cell>> {
        let mut cells = Vec::with_capacity(64);
        while id != NO_NODE {
            let JpsNode { cell, parent, .. } = self.open_list.get(id);
            if let Some(&next) = cells.last() {
                cells.push(cell + self.ordering.compute_trunk_offset(next - cell));
            }
            cells.push(cell);
            id = parent;
        }
        cells.reverse();
        (!cells.is_empty()).then_some(cells)
    }
}
