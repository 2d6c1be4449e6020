//! The graph of a map's free cells, grouped into 8 × 8 bitboards of one word each.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::geometry::{Connectivity, Direction};
use crate::level::{Cell, Map, Tile};

/// The side length of a bitboard, in cells.
pub const BITBOARD_SIZE: usize = 8;

/// A free cell.
pub struct CellNode {
    pub cell: Cell,
    pub is_exit: bool,
    pub bitboard: usize,
    /// Its bit mask in the bitboard's word.
    pub bit: u64,
    /// The direction and destination node of each open step, for 4- and 8-connectivity.
    edges: [SmallVec<[(Direction, u32); 8]>; 2],
}

impl CellNode {
    #[inline]
    pub fn edges(&self, connectivity: Connectivity) -> impl Iterator<Item = (Direction, usize)> {
        self.edges[connectivity as usize].iter().map(|&(direction, to)| (direction, to as usize))
    }
}

#[derive(Default)]
pub struct Bitboard {
    pub free: u64,
    pub exits: u64,
    /// The cells from which each step is open, clockwise from east.
    open: [u64; 8],
    /// The index of the bitboard in each direction. Where there is none, no step is open and the
    /// index is arbitrary.
    pub neighbours: [usize; 8],
}

impl Bitboard {
    /// Returns the cells with an open step into a set. `word_of` returns the set's word for any
    /// bitboard, and `own_word` is its word for this one.
    #[inline]
    pub fn compute_predecessors(
        &self,
        own_word: u64,
        connectivity: Connectivity,
        word_of: impl Fn(usize) -> u64,
    ) -> u64 {
        const LEFT: u64 = 0x0101_0101_0101_0101;
        const RIGHT: u64 = LEFT << 7;
        let east = |centre: u64, neighbour: u64| (centre >> 1 & !RIGHT) | (neighbour << 7 & RIGHT);
        let west = |centre: u64, neighbour: u64| (centre << 1 & !LEFT) | (neighbour >> 7 & LEFT);
        let south = |centre: u64, neighbour: u64| centre >> 8 | neighbour << 56;
        let north = |centre: u64, neighbour: u64| centre << 8 | neighbour >> 56;
        let word = |direction: Direction| word_of(self.neighbours[direction as usize]);
        let open = |direction: Direction| self.open[direction as usize];

        use Direction::*;
        let above = word(North);
        let below = word(South);
        let right = east(own_word, word(East));
        let left = west(own_word, word(West));
        let straight = (right & open(East))
            | (left & open(West))
            | (south(own_word, below) & open(South))
            | (north(own_word, above) & open(North));
        if connectivity == Connectivity::Four {
            return straight;
        }
        straight
            | (south(right, east(below, word(SouthEast))) & open(SouthEast))
            | (south(left, west(below, word(SouthWest))) & open(SouthWest))
            | (north(right, east(above, word(NorthEast))) & open(NorthEast))
            | (north(left, west(above, word(NorthWest))) & open(NorthWest))
    }
}

pub struct CellGraph {
    pub nodes: Vec<CellNode>,
    /// Only the bitboards that have a free cell.
    pub bitboards: Vec<Bitboard>,
    node_indices: FxHashMap<Cell, usize>,
}

impl CellGraph {
    /// Returns the node count and bitboard count of `map`, without building the graph.
    pub fn count_elements(map: &Map) -> (usize, usize) {
        let mut node_count = 0;
        let mut bitboard_count = 0;
        for top in (0..map.size().y).step_by(BITBOARD_SIZE) {
            for column in 0..=(map.size().x - 1) / Map::CHUNK_SIZE {
                let mut free_columns = 0;
                for y in top..top + BITBOARD_SIZE as i32 {
                    let free = map.read_free_mask(column, y);
                    node_count += free.count_ones() as usize;
                    free_columns |= free;
                }
                bitboard_count +=
                    free_columns.to_le_bytes().iter().filter(|&&row| row != 0).count();
            }
        }
        (node_count, bitboard_count)
    }

    pub fn new(map: &Map) -> Self {
        let cells = || map.find_cells(Tile::Floor).chain(map.find_cells(Tile::Exit));
        let node_indices: FxHashMap<Cell, usize> = cells().zip(0..).collect();
        let mut bitboard_indices = FxHashMap::<Cell, usize>::default();
        for cell in cells() {
            let next = bitboard_indices.len();
            bitboard_indices.entry(cell / BITBOARD_SIZE as i32).or_insert(next);
        }

        let mut bitboards: Vec<Bitboard> =
            bitboard_indices.values().map(|_| Bitboard::default()).collect();
        let build_node = |cell: Cell| {
            let block = cell / BITBOARD_SIZE as i32;
            let local_cell = cell % BITBOARD_SIZE as i32;
            let index = bitboard_indices[&block];
            let bit = 1 << (local_cell.y * BITBOARD_SIZE as i32 + local_cell.x);
            let bitboard = &mut bitboards[index];
            let is_exit = map.tile(cell) == Tile::Exit;
            bitboard.free |= bit;
            bitboard.exits |= if is_exit { bit } else { 0 };
            bitboard.neighbours = Direction::ALL.map(|direction| {
                bitboard_indices
                    .get(&(block + direction.offset()))
                    .map_or(index, |&neighbour| neighbour)
            });
            Connectivity::Eight
                .open_directions(map, cell)
                .for_each(|direction| bitboard.open[direction as usize] |= bit);
            let build_edge = |direction: Direction| {
                (direction, node_indices[&(cell + direction.offset())] as u32)
            };
            let edges = [Connectivity::Four, Connectivity::Eight].map(|connectivity| {
                connectivity.open_directions(map, cell).map(build_edge).collect()
            });
            CellNode { cell, is_exit, bitboard: index, bit, edges }
        };
        Self { nodes: cells().map(build_node).collect(), bitboards, node_indices }
    }

    pub fn find_node(&self, cell: Cell) -> Option<usize> {
        self.node_indices.get(&cell).copied()
    }

    /// Returns the number of steps from the nearest of `sources` to every node.
    pub fn compute_distances(&self, sources: &[usize], connectivity: Connectivity) -> Vec<u32> {
        let mut distances = vec![u32::MAX; self.nodes.len()];
        sources.iter().for_each(|&source| distances[source] = 0);
        let mut queue: std::collections::VecDeque<usize> = sources.iter().copied().collect();
        while let Some(from) = queue.pop_front() {
            for (_, to) in self.nodes[from].edges(connectivity) {
                if distances[to] == u32::MAX {
                    distances[to] = distances[from] + 1;
                    queue.push_back(to);
                }
            }
        }
        distances
    }
}
