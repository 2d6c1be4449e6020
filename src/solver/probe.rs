//! Tablebase lookups: the value of a world, of each move in it and of each cell.

use std::fmt;
use std::sync::Arc;

use super::GameValue;
use super::game::{MAX_CHASERS, PREY, Side};
use super::schedule::{Schedule, ScheduledPly};
use super::tablebase::Tablebase;
use crate::geometry::Direction;
use crate::level::{ActorId, Cell, Point, Tick, round_to_cell};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceStatus {
    Active,
    Caught,
    Escaped,
}

/// The part of a run's state that determines the value of a position.
pub trait GameState {
    fn tick(&self) -> Tick;

    /// Returns the position and status of actor `id`, or `None` if there is no such actor.
    fn find_piece(&self, id: ActorId) -> Option<(Point, PieceStatus)>;
}

/// Perfect play for one level. Every value counts its ticks from the queried world. A query returns
/// `None` for an actor that is not a piece, or for a world of another level.
pub struct SolvedGame {
    tablebase: Arc<Tablebase>,
    /// The actor ID of each piece.
    ids: Vec<ActorId>,
}

/// The values of an actor's options for one step.
#[derive(Clone, Debug, PartialEq)]
pub struct MoveEvaluations {
    /// The tick on which it takes the step.
    pub tick: Tick,
    pub from: Cell,
    /// Waiting, which is `None`, and then each open step.
    pub moves: Vec<(Option<Direction>, GameValue)>,
    /// The move that `Perfect` chooses.
    pub best: (Option<Direction>, GameValue),
}

impl MoveEvaluations {
    pub fn find_value(&self, step: Option<Direction>) -> Option<GameValue> {
        self.moves.iter().find(|evaluation| evaluation.0 == step).map(|evaluation| evaluation.1)
    }
}

#[derive(Clone, Copy)]
struct Position {
    /// The graph node of each piece.
    nodes: [usize; MAX_CHASERS + 1],
    /// The ply that comes next.
    next_ply: ScheduledPly,
    /// The tick of the latest ply.
    tick: Tick,
    /// The tick that values count from.
    origin: Tick,
}

impl SolvedGame {
    pub(super) fn new(tablebase: Arc<Tablebase>, ids: Vec<ActorId>) -> Self {
        Self { tablebase, ids }
    }

    pub fn prey(&self) -> ActorId {
        self.ids[PREY]
    }

    pub fn side(&self, id: ActorId) -> Option<Side> {
        self.find_piece(id).map(Side::from_piece)
    }

    pub fn evaluate_world(&self, world: &impl GameState) -> Option<GameValue> {
        match world.find_piece(self.prey())?.1 {
            PieceStatus::Active => Some(self.evaluate_position(&self.build_position(world)?)),
            PieceStatus::Escaped => Some(GameValue::Exit(0)),
            PieceStatus::Caught => Some(GameValue::Caught(0)),
        }
    }

    /// Returns the value of `world` with actor `id` moved to each free cell, and the others
    /// unchanged.
    pub fn evaluate_cells(
        &self,
        world: &impl GameState,
        id: ActorId,
    ) -> Option<Vec<(Cell, GameValue)>> {
        let piece = self.find_piece(id)?;
        let mut position = self.build_position(world)?;
        let evaluate_cell = |(node, cell)| {
            position.nodes[piece] = node;
            (cell, self.evaluate_position(&position))
        };
        let cells = self.tablebase.graph.nodes.iter().map(|node| node.cell);
        Some(cells.enumerate().map(evaluate_cell).collect())
    }

    /// Evaluates the next step of actor `id`, after the actors before it in turn order have stepped
    /// as `Perfect` does. Returns `None` if the chase is over by then.
    pub fn evaluate_moves(&self, world: &impl GameState, id: ActorId) -> Option<MoveEvaluations> {
        self.evaluate_moves_after(world, id, Vec::new())
    }

    /// As [`Self::evaluate_moves`], but each actor first takes its steps in `chosen_steps`, in
    /// their order.
    pub fn evaluate_moves_after(
        &self,
        world: &impl GameState,
        id: ActorId,
        mut chosen_steps: Vec<(ActorId, Option<Direction>)>,
    ) -> Option<MoveEvaluations> {
        let piece = self.find_piece(id)?;
        let mut position = self.build_position(world)?;
        for _ in &self.schedule().plies {
            let evaluations = self.evaluate_position_moves(&position)?;
            let mover = self.moving_piece(&position);
            let step = match chosen_steps.iter().position(|chosen| chosen.0 == self.ids[mover]) {
                Some(index) => chosen_steps.remove(index).1,
                None if mover == piece => return Some(evaluations),
                None => evaluations.best.0,
            };
            position = self.list_successors(&position).find(|successor| successor.0 == step)?.1;
        }
        None
    }

    /// Evaluates step `step_index`, counted from 0, of the move of actor `id` on `tick`.
    pub(crate) fn evaluate_step(
        &self,
        tick: Tick,
        id: ActorId,
        step_index: usize,
        position_of: impl Fn(ActorId) -> Option<Point>,
    ) -> Option<MoveEvaluations> {
        let next_ply = self.schedule().find_piece_ply(self.find_piece(id)?, tick, step_index)?;
        self.evaluate_position_moves(&Position {
            nodes: self.locate_pieces(position_of)?,
            next_ply,
            tick,
            origin: tick - 1,
        })
    }

    fn schedule(&self) -> &Schedule {
        &self.tablebase.game.schedule
    }

    fn find_piece(&self, id: ActorId) -> Option<usize> {
        self.ids.iter().position(|&other| other == id)
    }

    fn moving_piece(&self, position: &Position) -> usize {
        self.schedule().plies[position.next_ply.ply].piece
    }

    fn locate_pieces(
        &self,
        position_of: impl Fn(ActorId) -> Option<Point>,
    ) -> Option<[usize; MAX_CHASERS + 1]> {
        let mut nodes = [0; _];
        for (node, &id) in nodes.iter_mut().zip(&self.ids) {
            *node = self.tablebase.graph.find_node(round_to_cell(position_of(id)?))?;
        }
        Some(nodes)
    }

    fn build_position(&self, world: &impl GameState) -> Option<Position> {
        let nodes = self.locate_pieces(|id| {
            let (position, status) = world.find_piece(id)?;
            // The tablebase has no position in which a chaser has left the map.
            (id == self.prey() || status != PieceStatus::Escaped).then_some(position)
        })?;
        let next_ply = self.schedule().find_first_ply_after(world.tick());
        let tick = world.tick();
        Some(Position { nodes, next_ply, tick, origin: tick })
    }

    /// Returns the winner if the position is terminal.
    fn find_winner(&self, Position { nodes, .. }: &Position) -> Option<Side> {
        if nodes[1..self.ids.len()].contains(&nodes[PREY]) {
            Some(Side::Chasers)
        } else {
            self.tablebase.graph.nodes[nodes[PREY]].is_exit.then_some(Side::Prey)
        }
    }

    /// Iterates over the successor positions: waiting first, then each open step.
    fn list_successors(
        &self,
        position: &Position,
    ) -> impl Iterator<Item = (Option<Direction>, Position)> + use<'_> {
        let piece = self.moving_piece(position);
        let current_ply = position.next_ply;
        let waited = Position {
            next_ply: self.schedule().find_next_ply(current_ply),
            tick: current_ply.tick,
            ..*position
        };
        let steps =
            self.tablebase.game.list_steps(&self.tablebase.graph, piece, position.nodes[piece]);
        let stepped = steps.map(move |(step, to)| {
            let mut position = waited;
            position.nodes[piece] = to;
            (Some(step), position)
        });
        std::iter::once((None, waited)).chain(stepped)
    }

    fn evaluate_position(&self, position: &Position) -> GameValue {
        let Position { nodes, next_ply, tick, origin } = *position;
        if let Some(winner) = self.find_winner(position) {
            GameValue::from_winner(winner, tick - origin)
        } else if self.schedule().plies[next_ply.ply].is_stored {
            let outcome = self.tablebase.probe_position(next_ply.ply, &nodes[..self.ids.len()]);
            outcome.map_or(GameValue::Endless, |(winner, active_tick_count)| {
                GameValue::from_winner(
                    winner,
                    self.schedule().compute_future_tick(next_ply, active_tick_count) - origin,
                )
            })
        } else {
            let values = self
                .list_successors(position)
                .map(|(_, successor)| self.evaluate_position(&successor));
            select_best_value(values, self.moving_piece(position))
        }
    }

    fn evaluate_position_moves(&self, position: &Position) -> Option<MoveEvaluations> {
        if self.find_winner(position).is_some() {
            return None;
        }
        let graph = &self.tablebase.graph;
        let piece = self.moving_piece(position);
        let successors: Vec<_> = self
            .list_successors(position)
            .map(|(step, successor)| {
                (step, self.evaluate_position(&successor), successor.nodes[piece])
            })
            .collect();
        let value = select_best_value(successors.iter().map(|successor| successor.1), piece);

        // Tie-break: a chaser minimises the distance and the prey maximises it, to exploit an
        // opponent's mistake.
        let (prey, chasers) = position.nodes[..self.ids.len()].split_at(1);
        let (opponents, sign) = if piece == PREY { (chasers, -1) } else { (prey, 1) };
        let distances = graph.compute_distances(opponents, self.tablebase.game.connectivity[piece]);
        let cell = |node: usize| graph.nodes[node].cell;
        let sort_key = |to: usize| {
            let distance_squared =
                opponents.iter().map(|&other| cell(other).distance_squared(cell(to))).min();
            (sign * i64::from(distances[to]), sign * i64::from(distance_squared.unwrap_or(0)))
        };
        let best = successors
            .iter()
            .filter(|successor| successor.1 == value)
            .min_by_key(|successor| sort_key(successor.2))?;
        Some(MoveEvaluations {
            tick: position.next_ply.tick,
            from: cell(position.nodes[piece]),
            moves: successors.iter().map(|&(step, value, _)| (step, value)).collect(),
            best: (best.0, value),
        })
    }
}

fn select_best_value(values: impl Iterator<Item = GameValue>, piece: usize) -> GameValue {
    if piece == PREY { values.max() } else { values.min() }.unwrap_or(GameValue::Endless)
}

impl fmt::Debug for SolvedGame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("SolvedGame").field("ids", &self.ids).finish_non_exhaustive()
    }
}
