//! The timers that keep an actor on its [`crate::level::schedule`] during a run.

use super::world::ControllerState;
use super::{ActorId, DecisionContext};
use crate::level::schedule::speed_to_fixed_point;
use crate::level::{Actor, Tick, TurnMode};

impl DecisionContext<'_> {
    /// The tick of the first turn of `other` that has not been played yet.
    pub(super) fn find_next_turn_tick(&self, other: ActorId) -> Tick {
        let has_played = self.scenario().level.rules.turns == TurnMode::InOrder && other < self.id;
        self.tick + Tick::from(has_played)
    }
}

impl ControllerState {
    /// Advances the move timer by one tick. Returns the ticks until the next move: 0 for this tick.
    #[inline(always)]
    pub(super) fn advance_move_timer(&mut self, actor: &Actor) -> u32 {
        let remaining = self.move_cooldown;
        self.move_cooldown = remaining.checked_sub(1).unwrap_or(actor.interval.saturating_sub(1));
        remaining
    }

    /// Adds one move at `speed` to the step remainder, and returns the whole steps that result.
    pub(super) fn accumulate_steps(&mut self, speed: f64) -> u32 {
        let total = self.step_remainder + speed_to_fixed_point(speed);
        self.step_remainder = total % speed_to_fixed_point(1.0);
        (total / speed_to_fixed_point(1.0)) as u32
    }

    /// Advances every timer over a turn spent off the map, so that a respawn keeps the schedule.
    pub(super) fn skip_turn(&mut self, actor: &Actor) {
        self.fire_cooldown = self.fire_cooldown.saturating_sub(1);
        let is_due = self.advance_move_timer(actor) == 0;
        if is_due && actor.motion.is_grid() {
            self.accumulate_steps(actor.speed);
        }
    }
}
