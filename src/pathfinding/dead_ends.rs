//! Dead-end filling, for corridors one cell wide. Each has a single exit, so no search needs to
//! enter it, and a maze without loops needs no search at all.

use super::bit_grid::{BitGrid, WINDOW_BITS};
use crate::geometry::{Connectivity, Direction};
use crate::level::Cell;
use crate::util::bits::iter_set_bits;

pub struct DeadEnds {
    /// By grid index: 0 if the cell is not filled, otherwise the exit direction plus 1.
    exits: Vec<u8>,
}

impl DeadEnds {
    /// Marks the dead ends as solid in `grid`. A diagonal step needs a free 2 × 2 block, which is a
    /// loop, so none is removed.
    pub fn fill(grid: &mut BitGrid) -> Self {
        let mut exits = vec![0; grid.len()];
        for window_start in grid.indices().step_by(WINDOW_BITS) {
            for bit in iter_set_bits(find_dead_end_mask(grid, window_start)) {
                let mut index = window_start + bit;
                while let Some(direction) = find_only_exit(grid, index) {
                    grid.set_solid(index);
                    exits[index] = direction as u8 + 1;
                    index = index.wrapping_add_signed(grid.index_offset(direction));
                }
            }
        }
        Self { exits }
    }

    /// Returns the path outward from each of `endpoints`, until the two meet or both have left
    /// their dead ends. Neither path is empty.
    pub fn trace_exit_paths(&self, grid: &BitGrid, endpoints: [Cell; 2]) -> [Vec<Cell>; 2] {
        let exit =
            |cell| Direction::ALL.get(usize::from(self.exits[grid.to_index(cell)]).wrapping_sub(1));
        let mut heads = endpoints;
        let mut paths = endpoints.map(|end| vec![end]);
        // Doubling `step_budget` lets one path catch up with the other without traversing the whole
        // maze.
        let mut step_budget = 16;
        while heads[0] != heads[1] && heads.iter().any(|&head| exit(head).is_some()) {
            for (side, path) in paths.iter_mut().enumerate() {
                let mut head = heads[side];
                let other = heads[1 - side];
                for _ in 0..step_budget {
                    let Some(direction) = exit(head).filter(|_| head != other) else { break };
                    head += direction.offset();
                    path.push(head);
                }
                heads[side] = head;
                step_budget *= 2;
            }
        }
        let [a, b] = paths.each_ref().map(|path| path.iter().rev());
        let shared_count = a.zip(b).take_while(|(a, b)| a == b).count().saturating_sub(1);
        paths.iter_mut().for_each(|path| path.truncate(path.len() - shared_count));
        paths
    }
}

/// Returns the mask of the free cells of a window that have at most one free neighbour.
fn find_dead_end_mask(grid: &BitGrid, window_start: usize) -> u64 {
    let [north, centre, south] = grid.read_rightward(window_start);
    let [_, west, _] = grid.read_rightward(window_start - 1);
    let east = centre >> 1;
    let multiple_exits = north & south | east & west | (north | south) & (east | west);
    centre & !multiple_exits & ((1 << WINDOW_BITS) - 1)
}

fn find_only_exit(grid: &BitGrid, index: usize) -> Option<Direction> {
    let neighbours = grid.read_neighbours(index);
    let directions = Connectivity::Four.directions();
    let open_mask: u8 = (0..4).map(|i| u8::from(neighbours.is_open(directions[i])) << i).sum();
    open_mask.is_power_of_two().then(|| directions[open_mask.trailing_zeros() as usize])
}
