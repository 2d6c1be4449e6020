//! The ticks on which an actor moves, and its step count. Both depend only on its settings and the
//! tick.

use super::{Actor, Tick};

/// The fixed-point scale of a step, so that ten moves at speed 0.1 sum to exactly one step. The
/// factor 63 also makes thirds, sevenths and ninths exact.
const UNITS_PER_STEP: f64 = 63e9;

/// Converts `speed`, in steps per move, to fixed-point units.
pub fn speed_to_fixed_point(speed: f64) -> u64 {
    (speed * UNITS_PER_STEP + 0.5) as u64
}

/// Returns the number of moves before `tick`, if `actor` moves on `tick`.
fn find_move_index(actor: &Actor, tick: Tick) -> Option<u64> {
    let interval = Tick::from(actor.interval.max(1));
    let elapsed = tick.checked_sub(Tick::from(actor.delay) + 1)?;
    elapsed.is_multiple_of(interval).then_some(elapsed / interval)
}

/// The steps that a grid body takes on `tick`, unless it has paused in contact with its prey.
pub fn count_steps(actor: &Actor, tick: Tick) -> usize {
    let total_steps = |move_count: u64| {
        u128::from(move_count) * u128::from(speed_to_fixed_point(actor.speed))
            / u128::from(speed_to_fixed_point(1.0))
    };
    find_move_index(actor, tick)
        .map_or(0, |index| (total_steps(index + 1) - total_steps(index)) as usize)
}

/// Returns the longest move that `actor` can make on `tick`: steps for a grid body, or cells for a
/// free body.
pub fn compute_move_length(actor: &Actor, tick: Tick) -> f64 {
    if actor.motion.is_grid() {
        return count_steps(actor, tick) as f64;
    }
    find_move_index(actor, tick).map_or(0.0, |_| actor.speed)
}
