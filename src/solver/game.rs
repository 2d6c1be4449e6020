//! The parts of a level that perfect play depends on, and the settings that the solver does not
//! support.

use super::SolveError;
use super::cell_graph::{BITBOARD_SIZE, CellGraph};
use super::schedule::Schedule;
use crate::geometry::{Connectivity, Direction};
use crate::level::{
    Actor, ActorField, ActorId, Behaviour, CatchResponse, ChaseGraph, FieldPath, Level, Map, Tile,
    TurnMode, round_to_cell,
};

pub const MAX_CHASERS: usize = 3;
/// The memory limit for solving one game, in bytes.
pub const MEMORY_LIMIT: usize = 512 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Chasers,
    Prey,
}

/// Its pieces are numbered with the prey first, then the chasers in turn order.
#[derive(Clone, Debug, PartialEq)]
pub struct Game {
    pub map: Map,
    /// The connectivity of each piece.
    pub connectivity: Vec<Connectivity>,
    /// For each piece, whether it never steps onto an exit. A player that chases would escape by
    /// it, and leaving the board is never better than waiting.
    pub avoids_exits: Vec<bool>,
    pub schedule: Schedule,
}

pub const PREY: usize = 0;

impl Side {
    pub(super) fn from_piece(piece: usize) -> Self {
        if piece == PREY { Self::Prey } else { Self::Chasers }
    }
}

impl Game {
    /// Returns the game and the actor ID of each piece, or at least one error.
    pub fn from_level(level: &Level) -> Result<(Self, Vec<ActorId>), Vec<SolveError>> {
        let graph = ChaseGraph::new(level);
        let prey = graph.list_prey();
        let is_chaser = |&id: &ActorId| {
            prey.first()
                .is_some_and(|&prey| id != prey && graph.links[id].targets(graph.links[prey]))
        };
        let chasers: Vec<ActorId> =
            level.iter_actors().map(|(id, _)| id).filter(is_chaser).take(MAX_CHASERS + 1).collect();
        let errors = list_unsupported_settings(level, &prey, &chasers);
        if !errors.is_empty() {
            return Err(errors);
        }
        let ids = [prey, chasers].concat();
        let actors = || ids.iter().map(|id| &level.actors[id.index()]);
        let has_exits = level.map.find_cells(Tile::Exit).next().is_some();
        let avoids_exits =
            |(piece, actor): (usize, &Actor)| has_exits && piece != PREY && actor.is_player();
        let game = Self {
            avoids_exits: actors().enumerate().map(avoids_exits).collect(),
            map: level.map.clone(),
            connectivity: actors().map(|actor| actor.motion.into()).collect(),
            schedule: Schedule::new(level, &ids).map_err(|error| vec![error])?,
        };
        let (cell_count, bitboard_count) = CellGraph::count_elements(&game.map);
        if game.fits_memory_limit(cell_count, bitboard_count) {
            return Ok((game, ids));
        }
        let square_map_fits =
            |side: &usize| game.fits_memory_limit(side.pow(2), side.div_ceil(BITBOARD_SIZE).pow(2));
        Err(vec![SolveError::TooLarge {
            cells: cell_count,
            fits: (1..).take_while(square_map_fits).count(),
        }])
    }

    pub fn chaser_count(&self) -> usize {
        self.connectivity.len() - 1
    }

    /// Iterates over each step that `piece` can take from `node`, with its destination node.
    #[inline]
    pub fn list_steps<'a>(
        &self,
        graph: &'a CellGraph,
        piece: usize,
        node: usize,
    ) -> impl Iterator<Item = (Direction, usize)> + use<'a> {
        let avoids_exits = self.avoids_exits[piece];
        let steps = graph.nodes[node].edges(self.connectivity[piece]);
        steps.filter(move |&(_, to)| !(avoids_exits && graph.nodes[to].is_exit))
    }

    /// Returns whether the working sets of `retrograde` and its tablebase fit in `MEMORY_LIMIT`.
    /// Assumes that a chase lasts at most 2 × `cell_count` active ticks.
    fn fits_memory_limit(&self, cell_count: usize, bitboard_count: usize) -> bool {
        let schedule = &self.schedule;
        let layer_count = schedule.plies.len() + usize::from(schedule.needs_snapshot());
        let stored_count = schedule.plies.iter().filter(|ply| ply.is_stored).count();
        let plane_count = (cell_count * 2 + schedule.active_ticks.len()).ilog2() as usize + 2;
        let word_count =
            layer_count * (bitboard_count + 1) + stored_count * plane_count * bitboard_count;
        let configuration_count = (cell_count as u128).pow(self.chaser_count() as u32);
        configuration_count * word_count as u128 * 8 <= MEMORY_LIMIT as u128
    }
}

fn list_unsupported_settings(
    level: &Level,
    prey: &[ActorId],
    chasers: &[ActorId],
) -> Vec<SolveError> {
    let get_name = |id: ActorId| &level.actors[id.index()].name;
    let mut errors = Vec::new();
    let mut reject =
        |field_path, message| errors.push(SolveError::UnsupportedSetting { field_path, message });
    if level.rules.turns != TurnMode::InOrder {
        let message = "simultaneous moves; set `turns: InOrder`";
        reject(FieldPath::Turns, message.into());
    }
    match (prey, chasers.get(MAX_CHASERS)) {
        ([], _) => {
            reject(
                FieldPath::Actors,
                "a level with no prey: it needs a chase; give a chaser a target".into(),
            );
        }
        (&[first, second, ..], _) => {
            let first = get_name(first);
            let name = get_name(second);
            let message = format!("more than one prey: {first} and {name} are both chased");
            reject(FieldPath::Actor(second.index(), ActorField::Name), message);
        }
        (_, Some(&extra)) => {
            let name = get_name(extra);
            let message = format!("more than {MAX_CHASERS} chasers: {name} is one too many");
            reject(FieldPath::Actor(extra.index(), ActorField::Chases), message);
        }
        (&[prey], None) => {
            for (id, actor) in level.iter_actors() {
                let is_participant = id == prey || chasers.contains(&id);
                for (field, reason) in
                    list_unsupported_fields(actor, &level.map, is_participant, id == prey)
                {
                    let message = format!("{}'s {reason}", actor.name);
                    reject(FieldPath::Actor(id.index(), field), message);
                }
            }
        }
    }
    errors
}

/// Non-participants have no contacts, so they matter only if they can break a brick.
fn list_unsupported_fields(
    actor: &Actor,
    map: &Map,
    is_participant: bool,
    is_prey: bool,
) -> impl Iterator<Item = (ActorField, &'static str)> {
    // The pattern is exhaustive, so a new field must be modelled or rejected before this compiles.
    let &Actor {
        at,
        motion,
        sight,
        view,
        when_caught,
        gun,
        // Modelled.
        name: _,
        team: _,
        chases: _,
        speed: _,
        interval: _,
        delay: _,
        // The solver chooses the steps itself.
        behaviour: _,
        idle: _,
        heading: _,
        at_wall: _,
        // No effect between grid bodies.
        look: _,
        colour: _,
        radius: _,
        turn_rate: _,
        accel: _,
        spacing: _,
    } = actor;
    let is_perfect = actor.has_behaviour(&Behaviour::Perfect);
    let survives_catch = when_caught != CatchResponse::Remove;
    let leaves_at_start =
        !is_prey && actor.is_player() && map.tile(round_to_cell(at)) == Tile::Exit;
    [
        (gun.is_some(), ActorField::Gun, "gun; take it away"),
        (
            is_participant && !motion.is_grid(),
            ActorField::Motion,
            "free body; set `motion` to Grid4 or Grid8",
        ),
        (is_participant && sight.is_some(), ActorField::Sight, "limited `sight`; leave it out"),
        (is_participant && view < 360.0, ActorField::View, "limited `view`; leave it out"),
        (
            is_participant && leaves_at_start,
            ActorField::At,
            "start on an exit, by which a player leaves",
        ),
        (is_prey && survives_catch, ActorField::WhenCaught, "`when_caught`; set it to Remove"),
        (
            !is_participant && is_perfect,
            ActorField::Chases,
            "lack of an opponent; have it chase the prey",
        ),
    ]
    .into_iter()
    .filter_map(|(applies, field, reason)| applies.then_some((field, reason)))
}
