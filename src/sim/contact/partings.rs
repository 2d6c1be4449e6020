//! Breaking a cycle of contacts within one instant.
//!
//! A chaser that stops is forecast again from the time of its contact. That can be just before it
//! parted from other prey in the same instant, so it touches that prey again. Two prey would then
//! alternate for ever.

use rustc_hash::FxHashMap;

use super::{ContactKind, PendingContact};
use crate::sim::ActorId;

/// The latest parting of each chaser and prey.
#[derive(Default)]
pub struct Partings(FxHashMap<(ActorId, ActorId), Parting>);

#[derive(Default)]
struct Parting {
    time: f64,
    /// The time of the latest touch that was resolved after a parting but lies before it.
    earlier_touch_time: Option<f64>,
}

impl Partings {
    /// Records `forecast`. If it is a touch that repeats in a cycle, returns the time of the
    /// parting from which its pair must be forecast instead.
    pub fn detect_cycle(&mut self, forecast: &PendingContact) -> Option<f64> {
        let time = forecast.time();
        match forecast.kind {
            ContactKind::Separate { chaser, prey } => {
                self.0.entry((chaser, prey)).or_default().time = time;
                None
            }
            ContactKind::Touch { chaser, prey } => {
                let parting =
                    self.0.get_mut(&(chaser, prey)).filter(|parting| time < parting.time)?;
                (parting.earlier_touch_time.replace(time) == Some(time)).then_some(parting.time)
            }
            _ => None,
        }
    }
}
