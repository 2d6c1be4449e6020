//! The winner of every position, and its depth in active ticks.
//!
//! A *configuration* is the nodes of all the chasers. A set of positions has one word for each
//! configuration and bitboard, with one bit for each prey cell.

use super::cell_graph::CellGraph;
use super::game::{Game, PREY, Side};

/// The outcomes of every position at one ply, as bit planes. So 64 positions are written at once,
/// and a short game needs few planes.
#[derive(Default)]
pub struct DepthPlanes {
    /// Plane 0 is set if the prey wins. The others encode the depth plus 1. A plane that is all
    /// zero is empty.
    planes: Vec<Vec<u64>>,
}

impl DepthPlanes {
    /// Returns the planes in which to set a position's bit, to record that `winner` wins it in
    /// `depth` active ticks.
    pub fn select_planes(
        &mut self,
        winner: Side,
        depth: usize,
        word_count: usize,
    ) -> Vec<&mut [u64]> {
        let code = (depth + 1) << 1 | usize::from(winner == Side::Prey);
        let length = self.planes.len().max(code.ilog2() as usize + 1);
        self.planes.resize(length, Vec::new());
        let selected = self.planes.iter_mut().enumerate().filter(|(bit, _)| code >> bit & 1 == 1);
        selected
            .map(|(_, plane)| {
                if plane.is_empty() {
                    *plane = vec![0; word_count];
                }
                plane.as_mut_slice()
            })
            .collect()
    }

    fn read_outcome(&self, word: usize, bit: u64) -> Option<(Side, usize)> {
        let is_set = |plane: &Vec<u64>| plane.get(word).is_some_and(|word| word & bit != 0);
        let code =
            self.planes.iter().rfold(0, |code, plane| code << 1 | usize::from(is_set(plane)));
        let winner = if code & 1 == 1 { Side::Prey } else { Side::Chasers };
        Some((winner, (code >> 1).checked_sub(1)?))
    }
}

pub struct Tablebase {
    pub game: Game,
    pub graph: CellGraph,
    /// One for each ply. It is empty for a ply that is not stored.
    pub depth_planes: Vec<DepthPlanes>,
}

impl Tablebase {
    /// Returns the winner from a stored `ply` with the pieces on `nodes`, and the number of active
    /// ticks after this one. Returns `None` if the chase never ends.
    pub fn probe_position(&self, ply: usize, nodes: &[usize]) -> Option<(Side, usize)> {
        let CellGraph { nodes: graph_nodes, bitboards, .. } = &self.graph;
        let configuration = nodes[1..]
            .iter()
            .rfold(0, |configuration, node| configuration * graph_nodes.len() + node);
        let prey = &graph_nodes[nodes[PREY]];
        self.depth_planes[ply]
            .read_outcome(configuration * bitboards.len() + prey.bitboard, prey.bit)
    }

    pub fn memory_bytes(&self) -> usize {
        let planes = self.depth_planes.iter().flat_map(|depth_planes| &depth_planes.planes);
        size_of_val(&*self.graph.nodes) + planes.map(|plane| size_of_val(&**plane)).sum::<usize>()
    }
}
