//! The order of steps. A *ply* is one step of one piece, and an *active tick* is a tick with at
//! least one ply.
//!
//! Speeds, intervals and delays produce a sequence of active ticks that is periodic after a prefix.

use std::ops::Range;

use super::SolveError;
use crate::level::schedule::{count_steps, speed_to_fixed_point};
use crate::level::{ActorField, ActorId, FieldPath, Level, Tick};
use crate::util::bits::gcd;

/// The maximum length of the prefix plus one period.
const MAX_TICKS: Tick = 1000;
const MAX_PLIES: usize = 2000;
/// The tablebase stores one ply in this many. The others are evaluated by searching ahead to a
/// stored ply.
const STORAGE_INTERVAL: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Ply {
    pub piece: usize,
    pub active_tick: usize,
    pub is_stored: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ActiveTick {
    pub tick: Tick,
    pub plies: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    pub plies: Vec<Ply>,
    pub active_ticks: Vec<ActiveTick>,
    /// The index of the active tick that follows the last.
    cycle_start: usize,
    /// The length of one cycle, in ticks.
    period: Tick,
}

/// An occurrence of a ply on one tick of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScheduledPly {
    pub ply: usize,
    pub tick: Tick,
}

impl Schedule {
    /// `ids` holds the actor ID of each piece.
    pub fn new(level: &Level, ids: &[ActorId]) -> Result<Self, SolveError> {
        let mut turn_order: Vec<(ActorId, usize)> = ids.iter().copied().zip(0..).collect();
        turn_order.sort_unstable();
        let mut prefix_ticks = 0;
        let mut period = 1;
        for &(id, _) in &turn_order {
            let actor = &level.actors[id.index()];
            let interval = Tick::from(actor.interval.max(1));
            let move_period = speed_to_fixed_point(1.0)
                / gcd(speed_to_fixed_point(actor.speed), speed_to_fixed_point(1.0));
            let delay = (Tick::from(actor.delay) + 1).saturating_sub(interval);
            for (field, field_period, field_delay) in [
                (ActorField::Interval, interval, 0),
                (ActorField::Speed, interval.saturating_mul(move_period), 0),
                (ActorField::Delay, 1, delay),
            ] {
                period = (period / gcd(period, field_period)).saturating_mul(field_period);
                prefix_ticks = field_delay.max(prefix_ticks);
                if period.saturating_add(prefix_ticks) > MAX_TICKS {
                    let message = format!(
                        "{}'s {field}: the turns must repeat within \
                         {MAX_TICKS} ticks; choose a smaller or rounder number",
                        actor.name
                    );
                    return Err(SolveError::UnsupportedSetting {
                        field_path: FieldPath::Actor(id.index(), field),
                        message,
                    });
                }
            }
        }

        let mut plies = Vec::new();
        let mut active_ticks = Vec::new();
        for tick in 1..=prefix_ticks + period {
            let first = plies.len();
            for &(id, piece) in &turn_order {
                let step_count = count_steps(&level.actors[id.index()], tick).min(MAX_PLIES);
                let ply = Ply { piece, active_tick: active_ticks.len(), is_stored: false };
                plies.extend(std::iter::repeat_n(ply, step_count));
            }
            if plies.len() > MAX_PLIES {
                return Err(build_actors_error(format!(
                    "turns that take over {MAX_PLIES} steps to repeat; \
                     lower the speeds, intervals or delays"
                )));
            }
            if plies.len() > first {
                active_ticks.push(ActiveTick { tick, plies: first..plies.len() });
            }
        }
        let Some(cycle_start) =
            active_ticks.iter().position(|active_tick| active_tick.tick > prefix_ticks)
        else {
            return Err(build_actors_error("a level in which nobody has a speed above 0".into()));
        };
        let (prefix, cycle) = plies.split_at_mut(active_ticks[cycle_start].plies.start);
        for part in [prefix, cycle] {
            part.iter_mut().step_by(STORAGE_INTERVAL).for_each(|ply| ply.is_stored = true);
        }
        Ok(Self { plies, active_ticks, cycle_start, period })
    }

    /// The index of the ply that follows the last.
    pub fn cycle_start_ply(&self) -> usize {
        self.active_ticks[self.cycle_start].plies.start
    }

    /// Returns whether an iteration of `retrograde` overwrites the cycle's first layer before the
    /// last ply has read it.
    pub fn needs_snapshot(&self) -> bool {
        self.cycle_start + 1 < self.active_ticks.len()
            || self.cycle_start_ply() + 1 == self.plies.len()
    }

    /// Returns the first ply after the end of `tick`.
    pub fn find_first_ply_after(&self, tick: Tick) -> ScheduledPly {
        let last = self.active_ticks[self.active_ticks.len() - 1].tick;
        let cycle_count = (tick + 1).saturating_sub(last).div_ceil(self.period);
        let skipped_ticks = cycle_count * self.period;
        let active_ticks = &self.active_ticks[if cycle_count > 0 { self.cycle_start } else { 0 }..];
        let active_tick = &active_ticks
            [active_ticks.partition_point(|active_tick| active_tick.tick + skipped_ticks <= tick)];
        ScheduledPly { ply: active_tick.plies.start, tick: active_tick.tick + skipped_ticks }
    }

    pub fn find_next_ply(&self, current: ScheduledPly) -> ScheduledPly {
        if current.ply + 1 < self.active_tick(current).plies.end {
            ScheduledPly { ply: current.ply + 1, ..current }
        } else {
            self.find_first_ply_after(current.tick)
        }
    }

    /// Returns step `step_index`, counted from 0, of `piece` on `tick`, which must be above 0.
    pub fn find_piece_ply(
        &self,
        piece: usize,
        tick: Tick,
        step_index: usize,
    ) -> Option<ScheduledPly> {
        let first = self.find_first_ply_after(tick.checked_sub(1)?);
        let mut plies =
            self.active_tick(first).plies.clone().filter(|&ply| self.plies[ply].piece == piece);
        Some(ScheduledPly { ply: plies.nth(step_index).filter(|_| first.tick == tick)?, tick })
    }

    /// Returns the tick that is `active_tick_count` active ticks after `current`.
    pub fn compute_future_tick(&self, current: ScheduledPly, active_tick_count: usize) -> Tick {
        let active_tick = self.plies[current.ply].active_tick + active_tick_count;
        let cycle_length = self.active_ticks.len() - self.cycle_start;
        let cycle_count = active_tick.saturating_sub(self.cycle_start) / cycle_length;
        let future_tick = self.active_ticks[active_tick - cycle_count * cycle_length].tick
            + cycle_count as Tick * self.period;
        current.tick + future_tick - self.active_tick(current).tick
    }

    fn active_tick(&self, current: ScheduledPly) -> &ActiveTick {
        &self.active_ticks[self.plies[current.ply].active_tick]
    }
}

fn build_actors_error(message: String) -> SolveError {
    SolveError::UnsupportedSetting { field_path: FieldPath::Actors, message }
}
