//! Each chaser's first catch, by which a behaviour comparison is ranked.

use super::Frame;
use crate::level::Tick;
use crate::sim::{ActorId, EventKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FirstCatch {
    pub tick: Tick,
    /// In ticks from the start, including the fraction of a tick.
    pub time: f64,
    /// The distance in cells that the chaser had travelled by the end of `tick`.
    pub distance: f64,
}

/// Cheap to clone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FirstCatches(imbl::OrdMap<ActorId, FirstCatch>);

impl FirstCatches {
    pub fn get(&self, chaser: ActorId) -> Option<FirstCatch> {
        self.0.get(&chaser).copied()
    }

    /// Must be called for every tick, in order.
    pub(super) fn record_frame(&mut self, frame: &Frame) {
        for event in &frame.report.events {
            if let EventKind::Caught { by: chaser } = event.kind
                && !self.0.contains_key(&chaser)
            {
                let distance = frame.world.distances_travelled[chaser];
                self.0.insert(chaser, FirstCatch { tick: event.tick, time: event.time, distance });
            }
        }
    }

    pub(super) fn remove_after(&mut self, tick: Tick) {
        let catches = std::mem::take(&mut self.0).into_iter();
        self.0 = catches.filter(|(_, catch)| catch.tick <= tick).collect();
    }
}
