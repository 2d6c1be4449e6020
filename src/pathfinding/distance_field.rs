//! The distance from every cell to one goal, or to the nearest of several.

use super::bit_grid::BitGrid;
use super::canonical_ordering::{
    CanonicalOrdering, Cost, STRAIGHT_COST, compute_step_cost, convert_to_cells,
};
use super::scan::ScanGrids;
use crate::geometry::{Connectivity, Direction};
use crate::level::{Cell, Map};

const UNREACHABLE: Cost = Cost::MAX;
/// The number of buckets, which limits how far a branch is scanned ahead.
const BUCKET_COUNT: usize = 32;

pub struct DistanceField {
    grid: BitGrid,
    goal: Cell,
    connectivity: Connectivity,
    /// By grid index.
    costs: Vec<Cost>,
}

impl DistanceField {
    /// A solid goal is unreachable from every cell.
    pub fn new(map: &Map, goal: Cell, connectivity: Connectivity) -> Self {
        Self::with_goals(map, &[Some(goal)], connectivity)
    }

    /// Each goal starts at a cost equal to its index. That is far less than the difference between
    /// any two path lengths, so it only breaks ties, in favour of the first goal.
    pub fn with_goals(map: &Map, goals: &[Option<Cell>], connectivity: Connectivity) -> Self {
        let scan_grids = ScanGrids::new(BitGrid::new(map));
        let mut costs = vec![UNREACHABLE; scan_grids.rows.len()];
        let mut sources = Vec::new();
        for (goal_index, goal) in (0..).zip(goals) {
            if let Some(goal) = *goal
                && let Some(index) = scan_grids.rows.find_free_index(goal)
                && costs[index] == UNREACHABLE
            {
                costs[index] = goal_index;
                sources.push(goal);
            }
        }
        // With columns as trunks, branches run along rows, which are contiguous in memory.
        let ordering = CanonicalOrdering::new(connectivity, Cell::Y);
        let buckets = Default::default();
        FieldBuilder {
            scan_grids: &scan_grids,
            ordering,
            costs: &mut costs,
            buckets,
            last_bucket: 0,
        }
        .run(&sources);
        Self {
            grid: scan_grids.rows,
            goal: sources.first().copied().unwrap_or_default(),
            connectivity,
            costs,
        }
    }

    /// Returns the index of the goal with the cheapest path from `from`, if any is reachable.
    pub fn find_goal_index(&self, from: Cell) -> Option<usize> {
        let mut index = self.find_reachable_index(from)?;
        while self.costs[index] >= STRAIGHT_COST {
            let direction = self.list_descents(index).next()?;
            index = index.wrapping_add_signed(self.grid.index_offset(direction));
        }
        Some(self.costs[index] as usize)
    }

    /// Returns `None` if the goal is unreachable from `cell`.
    #[inline]
    pub fn distance(&self, cell: Cell) -> Option<f64> {
        Some(convert_to_cells(self.costs[self.find_reachable_index(cell)?]))
    }

    /// Returns the first step of a shortest path. Ties go to the direction closest to that of the
    /// goal. Returns `None` at the goal, or if it is unreachable.
    pub fn find_next_step(&self, from: Cell) -> Option<Direction> {
        let displacement = (self.goal - from).as_dvec2();
        let descents = self.list_descents(self.find_reachable_index(from)?);
        descents.max_by(|a, b| {
            a.unit_vector().dot(displacement).total_cmp(&b.unit_vector().dot(displacement))
        })
    }

    /// The steps that begin a shortest path from the cell at `index`.
    #[inline]
    fn list_descents(&self, index: usize) -> impl Iterator<Item = Direction> {
        let neighbours = self.grid.read_neighbours(index);
        self.connectivity.directions().iter().copied().filter(move |&direction| {
            let remaining_cost =
                self.costs[index.wrapping_add_signed(self.grid.index_offset(direction))];
            self.costs[index].checked_sub(compute_step_cost(direction)) == Some(remaining_cost)
                && neighbours.is_open(direction)
        })
    }

    #[inline]
    fn find_reachable_index(&self, cell: Cell) -> Option<usize> {
        self.grid.find_free_index(cell).filter(|&index| self.costs[index] != UNREACHABLE)
    }
}

/// Dijkstra's algorithm with buckets one step wide. No cell can shorten the path to another in the
/// same bucket, so buckets need no sorting. Branches are scanned ahead, and a shorter path
/// overwrites their costs.
struct FieldBuilder<'a> {
    scan_grids: &'a ScanGrids,
    ordering: CanonicalOrdering,
    costs: &'a mut [Cost],
    /// A circular queue of buckets. Each entry is a cell and its incoming direction.
    buckets: [Vec<([i16; 2], Direction)>; BUCKET_COUNT],
    last_bucket: usize,
}

impl FieldBuilder<'_> {
    fn run(mut self, goals: &[Cell]) {
        let rows = &self.scan_grids.rows;
        let successors = self.ordering.successor_table();
        for &goal in goals {
            self.expand_cell(
                goal,
                self.ordering.compute_legal_mask(rows.read_neighbours(rows.to_index(goal))),
            );
        }
        let mut bucket = 0;
        while bucket < self.last_bucket {
            bucket += 1;
            let mut pending = std::mem::take(&mut self.buckets[bucket % BUCKET_COUNT]);
            for ([x, y], direction) in pending.drain(..) {
                let cell = Cell::new(x.into(), y.into());
                let index = rows.to_index(cell);
                // Skip a stale entry: the cell was expanded from an earlier bucket.
                if (self.costs[index] / STRAIGHT_COST) as usize == bucket {
                    self.expand_cell(
                        cell,
                        successors[direction as usize][usize::from(rows.read_neighbours(index).0)],
                    );
                }
            }
            self.buckets[bucket % BUCKET_COUNT] = pending;
        }
    }

    /// Unrolled, because a copy of `relax_direction` for each direction is 10% faster than a loop.
    #[inline(always)]
    fn expand_cell(&mut self, from: Cell, direction_mask: u8) {
        self.relax_direction(from, Direction::East, direction_mask);
        self.relax_direction(from, Direction::SouthEast, direction_mask);
        self.relax_direction(from, Direction::South, direction_mask);
        self.relax_direction(from, Direction::SouthWest, direction_mask);
        self.relax_direction(from, Direction::West, direction_mask);
        self.relax_direction(from, Direction::NorthWest, direction_mask);
        self.relax_direction(from, Direction::North, direction_mask);
        self.relax_direction(from, Direction::NorthEast, direction_mask);
    }

    /// If `direction` is in `direction_mask`, relaxes one trunk step, or a branch up to its first
    /// jump point.
    #[inline(always)]
    fn relax_direction(&mut self, from: Cell, direction: Direction, direction_mask: u8) {
        if direction_mask >> direction as u8 & 1 == 0 {
            return;
        }
        let (step_count, should_enqueue) = match self.ordering.branch_directions(direction) {
            Some(_) => (1, true),
            None => self.scan_grids.scan_to_jump_point(from, direction.offset(), BUCKET_COUNT - 1),
        };
        let mut index = self.scan_grids.rows.to_index(from);
        let offset = self.scan_grids.rows.index_offset(direction);
        let mut total_cost = self.costs[index];
        for _ in 0..step_count {
            index = index.wrapping_add_signed(offset);
            total_cost += compute_step_cost(direction);
            if self.costs[index] <= total_cost {
                return;
            }
            self.costs[index] = total_cost;
        }
        if should_enqueue {
            let end = from + direction.offset() * step_count;
            let bucket = (total_cost / STRAIGHT_COST) as usize;
            self.buckets[bucket % BUCKET_COUNT].push(([end.x as i16, end.y as i16], direction));
            self.last_bucket = self.last_bucket.max(bucket);
        }
    }
}
