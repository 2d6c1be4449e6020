//! Retrograde analysis from the terminal positions.
//!
//! A side wins a position if it is to step and *some* step leads to a position that it wins, or if
//! the other side is to step and *every* step does. Each iteration looks one active tick further
//! ahead. It evaluates 64 prey cells at once, and only near those that the previous iteration
//! changed.

use smallvec::SmallVec;

use super::cell_graph::{Bitboard, CellGraph};
use super::game::{Game, MAX_CHASERS, PREY, Side};
use super::tablebase::{DepthPlanes, Tablebase};
use super::{ProgressCallback, SolveError};
use crate::util::bits::iter_set_bits;

pub fn solve(game: Game, progress: &mut ProgressCallback) -> Result<Tablebase, SolveError> {
    let graph = CellGraph::new(&game.map);
    let mut depth_planes: Vec<DepthPlanes> =
        game.schedule.plies.iter().map(|_| DepthPlanes::default()).collect();
    let position_count = (graph.nodes.len() as f32).powi(game.connectivity.len() as i32);
    let mut resolved_count = 0;
    let mut report_progress = |newly_resolved: u64| {
        resolved_count += newly_resolved;
        let control_flow = progress((resolved_count as f32 / position_count).min(1.0));
        if control_flow.is_continue() { Ok(()) } else { Err(SolveError::Cancelled) }
    };
    report_progress(0)?;
    RetrogradeSearch::new(&game, &graph, Side::Chasers)
        .run(&mut depth_planes, &mut report_progress)?;
    if graph.nodes.iter().any(|node| node.is_exit) {
        RetrogradeSearch::new(&game, &graph, Side::Prey)
            .run(&mut depth_planes, &mut report_progress)?;
    }
    Ok(Tablebase { game, graph, depth_planes })
}

/// The positions at one ply that the side is known to win.
#[derive(Clone, Default)]
struct Layer {
    won: Vec<u64>,
    /// For each chaser configuration, the bitboards that the latest iteration added to. Bitboard n
    /// has bit n mod 64.
    changed: Vec<u64>,
}

/// Finds every position that `winner` wins: the chasers by a catch, or the prey by an exit.
struct RetrogradeSearch<'a> {
    game: &'a Game,
    graph: &'a CellGraph,
    winner: Side,
    /// For each bit of [`Layer::changed`], the bitboards that are at most one step away.
    adjacent_masks: [u64; 64],
}

type ChaserConfiguration = [usize; MAX_CHASERS];

impl<'a> RetrogradeSearch<'a> {
    fn new(game: &'a Game, graph: &'a CellGraph, winner: Side) -> Self {
        let mut adjacent_masks = [0; 64];
        for (index, bitboard) in graph.bitboards.iter().enumerate() {
            for other in bitboard.neighbours.into_iter().chain([index]) {
                adjacent_masks[index % 64] |= 1 << (other % 64);
            }
        }
        Self { game, graph, winner, adjacent_masks }
    }

    /// `report_progress` receives the number of newly resolved positions at the first ply.
    fn run(
        &self,
        depth_planes: &mut [DepthPlanes],
        report_progress: &mut impl FnMut(u64) -> Result<(), SolveError>,
    ) -> Result<(), SolveError> {
        let schedule = &self.game.schedule;
        let mut layers = vec![self.build_terminal_layer(); schedule.plies.len()];
        let mut snapshot = Layer::default();
        for iteration in 0.. {
            if schedule.needs_snapshot() {
                snapshot.won.clone_from(&layers[schedule.cycle_start_ply()].won);
                snapshot.changed.clone_from(&layers[schedule.cycle_start_ply()].changed);
            }
            let mut has_changed = false;
            // In this order, an active tick reads the next one's layer from the previous iteration.
            for ply in
                schedule.active_ticks.iter().flat_map(|active_tick| active_tick.plies.clone().rev())
            {
                let mut layer = std::mem::take(&mut layers[ply]);
                let next = match layers.get(ply + 1) {
                    Some(next) => next,
                    None if schedule.needs_snapshot() => &snapshot,
                    None => &layers[schedule.cycle_start_ply()],
                };
                let mut planes = Vec::new();
                if schedule.plies[ply].is_stored {
                    planes =
                        depth_planes[ply].select_planes(self.winner, iteration, layer.won.len());
                }
                let mut resolved_count = 0;
                self.propagate_wins(
                    schedule.plies[ply].piece,
                    iteration,
                    next,
                    &mut layer,
                    |word, bits| {
                        has_changed = true;
                        planes.iter_mut().for_each(|plane| plane[word] |= bits);
                        resolved_count += if ply == 0 { u64::from(bits.count_ones()) } else { 0 };
                    },
                );
                layers[ply] = layer;
                report_progress(resolved_count)?;
            }
            if !has_changed {
                break;
            }
        }
        Ok(())
    }

    /// Iterates over the chasers' nodes in each configuration, in index order.
    fn configurations(&self) -> impl Iterator<Item = ChaserConfiguration> {
        let node_count = self.graph.nodes.len();
        let mut next = ChaserConfiguration::default();
        (0..node_count.pow(self.game.chaser_count() as u32)).map(move |_| {
            let chasers = next;
            for node in &mut next {
                *node += 1;
                if *node < node_count {
                    break;
                }
                *node = 0;
            }
            chasers
        })
    }

    /// Returns the cells of bitboard `index` that contain a chaser.
    #[inline]
    fn compute_occupied_mask(&self, chasers: &ChaserConfiguration, index: usize) -> u64 {
        let nodes = chasers[..self.game.chaser_count()].iter().map(|&node| &self.graph.nodes[node]);
        nodes.filter(|node| node.bitboard == index).fold(0, |bits, node| bits | node.bit)
    }

    fn build_terminal_layer(&self) -> Layer {
        let bitboards = &self.graph.bitboards;
        let changed: Vec<u64> = self.configurations().map(|_| 0).collect();
        let mut won = Vec::with_capacity(changed.len() * bitboards.len());
        for chasers in self.configurations() {
            won.extend(bitboards.iter().enumerate().map(|(index, bitboard)| match self.winner {
                Side::Chasers => self.compute_occupied_mask(&chasers, index),
                Side::Prey => bitboard.exits & !self.compute_occupied_mask(&chasers, index),
            }));
        }
        Layer { won, changed }
    }

    /// Adds to `layer` the positions that are won given `next`, the layer after the step of
    /// `piece`.
    fn propagate_wins(
        &self,
        piece: usize,
        iteration: usize,
        next: &Layer,
        layer: &mut Layer,
        mut on_win: impl FnMut(usize, u64),
    ) {
        let graph = self.graph;
        let connectivity = self.game.connectivity[piece];
        let bitboard_count = self.graph.bitboards.len();
        // Every step leads into a set where no step leads into its complement.
        let complement_mask = if Side::from_piece(piece) == self.winner { 0 } else { u64::MAX };
        let initial_mask =
            if iteration == 0 { u64::MAX >> (64 - bitboard_count.clamp(1, 64)) } else { 0 };
        let stride = graph.nodes.len().pow(piece.saturating_sub(1) as u32);
        let mut successor_offsets = SmallVec::<[usize; 8]>::new();
        for (configuration, chasers) in self.configurations().enumerate() {
            let mut dirty = initial_mask | next.changed[configuration];
            if piece == PREY {
                dirty = iter_set_bits(dirty).fold(0, |mask, bit| mask | self.adjacent_masks[bit]);
            } else {
                let from = chasers[piece - 1];
                successor_offsets.clear();
                for (_, to) in self.game.list_steps(graph, piece, from) {
                    let other = configuration - from * stride + to * stride;
                    dirty |= next.changed[other];
                    successor_offsets.push(other * bitboard_count);
                }
            }

            let offset = configuration * bitboard_count;
            let mut changed = 0;
            let won = &mut layer.won[offset..][..bitboard_count];
            let next_won = &next.won[offset..][..bitboard_count];
            for base in (0..bitboard_count).step_by(64) {
                for index in iter_set_bits(dirty)
                    .map(|bit| base + bit)
                    .take_while(|&index| index < bitboard_count)
                {
                    let bitboard = &graph.bitboards[index];
                    let wait_mask = next_won[index] ^ complement_mask;
                    // The loser may always wait, so it has lost only where waiting loses.
                    let unresolved = self.compute_undecided_mask(&chasers, index, bitboard)
                        & !won[index]
                        & !(wait_mask & complement_mask);
                    if unresolved == 0 {
                        continue;
                    }
                    let step_mask = if piece == PREY {
                        bitboard.compute_predecessors(wait_mask, connectivity, |other| {
                            next_won[other] ^ complement_mask
                        })
                    } else {
                        successor_offsets
                            .iter()
                            .fold(0, |mask, row| mask | (next.won[row + index] ^ complement_mask))
                    };
                    let bits = ((wait_mask | step_mask) ^ complement_mask) & unresolved;
                    if bits != 0 {
                        won[index] |= bits;
                        changed |= 1 << (index % 64);
                        on_win(offset + index, bits);
                    }
                }
            }
            layer.changed[configuration] = changed;
        }
    }

    /// Returns the cells of `bitboard` in which the other side has not won already.
    #[inline]
    fn compute_undecided_mask(
        &self,
        chasers: &ChaserConfiguration,
        index: usize,
        bitboard: &Bitboard,
    ) -> u64 {
        match self.winner {
            Side::Chasers => bitboard.free & !bitboard.exits,
            Side::Prey => bitboard.free & !self.compute_occupied_mask(chasers, index),
        }
    }
}
