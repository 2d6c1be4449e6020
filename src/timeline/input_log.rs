//! The player's input, tick by tick.

use crate::level::Tick;
use crate::sim::PlayerInput;

/// Stores only input changes, so a held key needs no further entries.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputLog {
    pub(super) changes: imbl::OrdMap<Tick, PlayerInput>,
    /// The last recorded tick. Later ticks have the default input.
    pub(super) end_tick: Tick,
}

impl InputLog {
    pub fn end_tick(&self) -> Tick {
        self.end_tick
    }

    /// Returns whether any tick has non-default input.
    pub fn has_input(&self) -> bool {
        self.changes.values().any(|input| *input != PlayerInput::default())
    }

    pub fn input_at(&self, tick: Tick) -> PlayerInput {
        if tick > self.end_tick {
            return PlayerInput::default();
        }
        self.changes.get_prev(&tick).map(|(_, input)| *input).unwrap_or_default()
    }

    /// Records `input` at `tick`, makes it the last recorded tick and discards later entries.
    pub fn record_input(&mut self, tick: Tick, input: PlayerInput) {
        while let Some(&(later_tick, _)) =
            self.changes.get_max().filter(|(change_tick, _)| *change_tick >= tick)
        {
            self.changes.remove(&later_tick);
        }
        if tick > self.end_tick + 1 {
            self.record_input(self.end_tick + 1, PlayerInput::default());
        }
        self.end_tick = tick;
        if self.input_at(tick) != input {
            self.changes.insert(tick, input);
        }
    }
}
