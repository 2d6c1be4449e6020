//! Turn-based play: the simulation waits until each player has entered every step of its move.

use std::sync::Arc;

use super::{PlaybackController, PlaybackState};
use crate::geometry::Direction;
use crate::level::schedule::count_steps;
use crate::level::{Behaviour, Cell, round_to_cell};
use crate::sim::{ActorId, PlayerInput, Scenario, World, list_key_steps};
use crate::timeline::{Frame, PlaybackCommand};

/// A step that has been entered for the next tick, and can still be undone.
#[derive(Clone, Copy, Default)]
pub(super) struct PendingStep {
    /// `None` is a wait.
    key: Option<Direction>,
    fires: bool,
}

/// The part of a player's move that has been entered so far.
pub struct PendingMove {
    pub player: ActorId,
    /// The player's cell, and then its cell after each step.
    pub cells: Vec<Cell>,
    /// The steps that the keys resolve to, given the walls. `None` is a wait.
    pub steps: Vec<Option<Direction>>,
    /// The total number of steps in the move.
    pub step_count: usize,
}

/// Lists the steps that the tick after `world` requires, in order, each as its player's index among
/// the players and its actor ID.
fn list_step_slots(scenario: &Scenario, world: &World) -> Vec<(usize, ActorId)> {
    let count_choices = |id: ActorId| {
        let actor = scenario.actor(id);
        let has_steps = actor.motion.is_grid() && actor.speed > 0.0;
        let step_count = if has_steps { count_steps(actor, world.tick + 1) } else { 1 };
        step_count.min(if actor.has_behaviour(&Behaviour::Keys) {
            PlayerInput::MAX_DISTINCT_STEPS
        } else {
            1
        })
    };
    let players = scenario.players.iter().copied().enumerate().take(PlayerInput::MAX_PLAYERS);
    players
        .filter(|&(_, id)| world.is_due(id))
        .flat_map(|slot| std::iter::repeat_n(slot, count_choices(slot.1)))
        .collect()
}

impl PlaybackController {
    fn list_next_tick_slots(&self) -> Vec<(usize, ActorId)> {
        let snapshot = self.snapshot().filter(|snapshot| self.is_turn_based && !snapshot.is_over);
        snapshot
            .map(|snapshot| {
                list_step_slots(&snapshot.frames.scenario, &snapshot.frames.current.world)
            })
            .unwrap_or_default()
    }

    /// The player whose step the simulation is waiting for, with its index among the players.
    pub fn awaited_player(&self) -> Option<(usize, ActorId)> {
        let slot = self.list_next_tick_slots().get(self.pending_steps.len()).copied();
        slot.filter(|_| self.state == PlaybackState::Forward)
    }

    pub fn is_awaiting_player(&self) -> bool {
        self.awaited_player().is_some()
    }

    /// Lists the moves entered so far for the next tick. The awaited player's is the last.
    pub fn list_pending_moves(&self) -> Vec<PendingMove> {
        let Some(snapshot) = self.snapshot().filter(|_| self.is_awaiting_player()) else {
            return Vec::new();
        };
        let scenario = &snapshot.frames.scenario;
        let world = &snapshot.frames.current.world;
        let mut pending_steps = self.pending_steps.iter();
        let mut moves = Vec::new();
        for slots in self.list_next_tick_slots().chunk_by(PartialEq::eq) {
            let player = slots[0].1;
            let step_count = slots.len();
            let mut cell = round_to_cell(world.actor_states[player].position);
            let mut cells = vec![cell];
            let mut steps = Vec::new();
            for pending in pending_steps.by_ref().take(step_count) {
                let candidate_steps = pending
                    .key
                    .map(|key| list_key_steps(key, scenario.actor(player).motion.into()));
                let step = candidate_steps
                    .into_iter()
                    .flatten()
                    .find(|step| step.is_open(&world.map, cell));
                cell += step.map_or(Cell::ZERO, Direction::offset);
                cells.push(cell);
                steps.push(step);
            }
            let is_awaited = steps.len() < step_count;
            moves.push(PendingMove { player, cells, steps, step_count });
            if is_awaited {
                break;
            }
        }
        moves
    }

    /// The cell from which the awaited player takes its next step.
    pub fn find_step_origin(&self) -> Option<Cell> {
        self.list_pending_moves().pop()?.cells.pop()
    }

    /// Adds a step in `direction` for the awaited player. `None` is a wait.
    pub fn push_step(&mut self, direction: Option<Direction>) {
        if self.is_awaiting_player() {
            self.pending_steps.push(PendingStep { key: direction, fires: false });
        }
    }

    /// Plays a tick if every player has moved. Returns whether it did.
    pub(super) fn try_play_turn(&mut self) -> bool {
        let PlayerInput { held, tap, fire, .. } = self.live_input.input;
        // A step is registered when its keys are released, so that two arrow keys can form a
        // diagonal.
        if held.is_none() && (tap.is_some() || fire) && self.is_awaiting_player() {
            self.pending_steps.push(PendingStep { key: tap, fires: fire });
            self.live_input.input.tap = None;
            self.live_input.input.fire = false;
        }
        let is_ready = !self.is_awaiting_player();
        self.phase = if is_ready { 0.0 } else { 1.0 };
        if is_ready {
            let pending_tap = self.live_input.input.tap.take();
            self.live_input.input.held = None;
            self.live_input.overrides_log = true;
            self.play_ticks(1);
            self.live_input.input.tap = pending_tap;
        }
        is_ready
    }

    /// Moves the pending steps into the input. A step that has not been entered is a wait.
    pub(super) fn commit_pending_steps(&mut self) {
        let mut pending_steps = std::mem::take(&mut self.pending_steps).into_iter();
        for slots in self.list_next_tick_slots().chunk_by(PartialEq::eq) {
            let steps: Vec<_> =
                slots.iter().map(|_| pending_steps.next().unwrap_or_default()).collect();
            let keys: Vec<_> = steps.iter().map(|step| step.key).collect();
            self.live_input.input.set_move(slots[0].0, &keys);
            self.live_input.input.fire |= steps.iter().any(|step| step.fires);
        }
    }

    /// Removes the latest pending step or, if there is none, seeks to just before the last move.
    pub fn undo_step(&mut self) {
        self.live_input.input.clear_presses();
        if self.pending_steps.pop().is_some() {
            return;
        }
        let Some(frames) = self.snapshot().map(|snapshot| &snapshot.frames) else { return };
        let awaited_input =
            |frame: &&Arc<Frame>| !list_step_slots(&frames.scenario, &frame.world).is_empty();
        self.send_command(PlaybackCommand::Seek(
            frames.past.iter().rfind(awaited_input).map_or(0, |frame| frame.tick()),
        ));
    }
}
