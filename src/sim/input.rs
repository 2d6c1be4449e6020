//! Player input.

use serde::{Deserialize, Serialize};

use super::ActorId;
use crate::geometry::{Connectivity, Direction};
use crate::level::Point;
use crate::level::serde_helpers::{is_default, optional_point};

/// The player input of one tick. It applies to every player actor in the level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[serde(rename = "Input")]
pub struct PlayerInput {
    /// The direction of the keys that are down.
    #[serde(skip_serializing_if = "is_default")]
    pub held: Option<Direction>,
    /// A direction pressed since the last tick, even if it has been released.
    #[serde(skip_serializing_if = "is_default")]
    pub tap: Option<Direction>,
    /// In turn-based play, a separate direction for each of the first `MAX_PLAYERS` players. It
    /// applies to every step of the move that `later_steps` does not specify.
    #[serde(skip_serializing_if = "is_default")]
    pub steps: [Option<Direction>; Self::MAX_PLAYERS],
    /// For the same players, the steps of the move after the first. The last one repeats.
    #[serde(skip_serializing_if = "is_default")]
    pub later_steps: [StepList; Self::MAX_PLAYERS],
    #[serde(skip_serializing_if = "is_default")]
    pub fire: bool,
    #[serde(skip_serializing_if = "is_default", with = "optional_point")]
    pub pointer: Option<Point>,
}

impl PlayerInput {
    /// Enough for the prey and all the chasers of a solved game.
    pub const MAX_PLAYERS: usize = 4;
    /// The maximum number of steps in one move that can have separate directions.
    pub const MAX_DISTINCT_STEPS: usize = 1 + StepList::CAPACITY;

    /// Returns the direction that was pressed for `player`.
    pub fn find_tap(&self, player: ActorId, players: &[ActorId]) -> Option<Direction> {
        find_player_index(player, players).and_then(|index| self.steps[index]).or(self.tap)
    }

    /// Returns the turn-based input for step `step_index` of a move, unless that is the first step.
    /// `Some(None)` is a wait.
    pub(super) fn find_later_step(
        &self,
        player: ActorId,
        players: &[ActorId],
        step_index: usize,
    ) -> Option<Option<Direction>> {
        let player_index = find_player_index(player, players).filter(|_| step_index > 0)?;
        let listed = self.later_steps[player_index].iter().take(step_index).last();
        listed.or(self.steps[player_index].map(Some))
    }

    /// Sets the first [`Self::MAX_DISTINCT_STEPS`] steps of a player's move. `None` is a wait.
    pub fn set_move(&mut self, player_index: usize, mut steps: &[Option<Direction>]) {
        // The last step repeats, so a uniform move needs no `later_steps`.
        while let [.., previous, last] = steps
            && previous == last
        {
            steps = &steps[..steps.len() - 1];
        }
        self.steps[player_index] = steps.first().copied().flatten();
        self.later_steps[player_index] = StepList::from_steps(steps.get(1..).unwrap_or_default());
    }

    /// Clears the one-shot inputs. `held` persists across ticks.
    pub fn clear_presses(&mut self) {
        (self.tap, self.steps, self.later_steps) = Default::default();
    }
}

fn find_player_index(player: ActorId, players: &[ActorId]) -> Option<usize> {
    players.iter().take(PlayerInput::MAX_PLAYERS).position(|&id| id == player)
}

/// Returns the steps that `key` maps to for a grid body, in order of preference.
pub fn list_key_steps(key: Direction, connectivity: Connectivity) -> [Direction; 2] {
    // A diagonal is two keys, and a 4-way body follows whichever is open.
    if key.is_diagonal() && connectivity == Connectivity::Four {
        [key.rotated(-1), key.rotated(1)]
    } else {
        [key, key]
    }
}

/// Directions and waits, packed four bits each because a recording holds millions of inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Option<Direction>>", into = "Vec<Option<Direction>>")]
pub struct StepList(u64);

impl StepList {
    const CAPACITY: usize = 16;
    /// Code 0 ends the list, and codes 1 to 8 are the directions.
    const WAIT_CODE: u64 = 9;

    fn from_steps(steps: &[Option<Direction>]) -> Self {
        let encode =
            |step: &Option<Direction>| step.map_or(Self::WAIT_CODE, |step| step as u64 + 1);
        let codes = steps.iter().take(Self::CAPACITY).map(encode);
        Self(codes.rev().fold(0, |bits, code| bits << 4 | code))
    }

    fn iter(self) -> impl Iterator<Item = Option<Direction>> {
        (0..Self::CAPACITY)
            .map(move |index| (self.0 >> (4 * index) & 0xf) as usize)
            .take_while(|&code| code != 0)
            .map(|code| Direction::ALL.get(code - 1).copied())
    }
}

impl TryFrom<Vec<Option<Direction>>> for StepList {
    type Error = String;

    fn try_from(steps: Vec<Option<Direction>>) -> Result<Self, String> {
        let step_count = steps.len();
        let capacity = Self::CAPACITY;
        if step_count > capacity {
            return Err(format!("`later_steps` lists {step_count} steps; the limit is {capacity}"));
        }
        Ok(Self::from_steps(&steps))
    }
}

impl From<StepList> for Vec<Option<Direction>> {
    fn from(steps: StepList) -> Self {
        steps.iter().collect()
    }
}
