//! The time series and events of a whole run, for the plots and the event list.

use std::sync::Arc;

use super::Frame;
use crate::level::Tick;
use crate::sim::{ActorId, Event, Scenario};

const MAX_EVENTS: usize = 400_000;
/// Enough for every tick of a run of the default length. Above this, every second sample is
/// dropped.
const MAX_SAMPLES: usize = 12_000;

#[derive(Clone, Debug)]
pub struct TickSample {
    pub tick: Tick,
    pub remaining_actor_count: usize,
    /// One entry per plotted actor; `None` while it is not on the map.
    pub actor_samples: Arc<[Option<ActorSample>]>,
}

#[derive(Clone, Copy, Debug)]
pub struct ActorSample {
    /// The distance in cells to the nearest target or, for an actor with no target, to the nearest
    /// chaser.
    pub distance: Option<f64>,
    /// In cells per tick.
    pub speed: f64,
    pub has_moved: bool,
}

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct RunMetrics {
    pub plotted_actors: Arc<[ActorId]>,
    pub samples: imbl::Vector<TickSample>,
    /// In chronological order.
    pub events: imbl::Vector<Event>,
    /// Ticks between consecutive samples.
    sample_interval: Tick,
}

impl RunMetrics {
    /// Plots `focused_actor` and the first `plotted_count` actors, chasers first.
    pub fn new(scenario: &Scenario, focused_actor: Option<ActorId>) -> Self {
        let plotted_count = if scenario.compiled_actors.len() <= 500 { 12 } else { 1 };
        let is_chaser = |id: &ActorId| scenario.compiled_actors[*id].links.target_group.is_some();
        let ranked_ids =
            scenario.ids().filter(is_chaser).chain(scenario.ids().filter(|id| !is_chaser(id)));
        let mut plotted_actors: Vec<ActorId> = ranked_ids.take(plotted_count).collect();
        plotted_actors.extend(focused_actor.filter(|id| !plotted_actors.contains(id)));
        Self {
            plotted_actors: plotted_actors.into(),
            samples: imbl::Vector::new(),
            events: imbl::Vector::new(),
            sample_interval: 1,
        }
    }

    /// Returns whether `events` has reached `MAX_EVENTS`, so that later events are dropped.
    pub fn is_full(&self) -> bool {
        self.events.len() >= MAX_EVENTS
    }

    /// Must be called for every tick, in order.
    pub fn record_frame(&mut self, scenario: &Scenario, frame: &Frame) {
        let world = &frame.world;
        self.events
            .extend(frame.report.events.iter().copied().take(MAX_EVENTS - self.events.len()));
        if !world.tick.is_multiple_of(self.sample_interval) && !world.is_over {
            return;
        }
        let sample_actor = |&id: &ActorId| {
            let state = &world.actor_states[id];
            // After a catch the prey is inactive, but the final distance to it must still be
            // plotted.
            let catch_opponent =
                frame.report.catches().find_map(|event| event.find_other_actor(id));
            let opponent = catch_opponent.filter(|&opponent| {
                !world.actor_states[opponent].is_active() || !state.is_active()
            });
            let distance = opponent
                .or_else(|| world.find_opponent(scenario, id))
                .map(|opponent| state.position.distance(world.actor_states[opponent].position));
            let has_moved = frame.report.moves[id].trajectory.length() > 0.0;
            let speed = if world.tick == 0 { 0.0 } else { state.velocity.length() };
            (state.is_active() || catch_opponent.is_some()).then_some(ActorSample {
                distance,
                speed,
                has_moved,
            })
        };
        let remaining_actor_count =
            world.actor_states.iter().filter(|state| state.is_in_play()).count();
        self.samples.push_back(TickSample {
            tick: world.tick,
            remaining_actor_count,
            actor_samples: self.plotted_actors.iter().map(sample_actor).collect(),
        });
        if self.samples.len() > MAX_SAMPLES && !world.is_over {
            self.sample_interval *= 2;
            self.samples = self
                .samples
                .iter()
                .filter(|sample| sample.tick.is_multiple_of(self.sample_interval))
                .cloned()
                .collect();
        }
    }

    pub fn remove_after(&mut self, tick: Tick) {
        while self.samples.last().is_some_and(|sample| sample.tick > tick) {
            self.samples.pop_back();
        }
        self.events.truncate(self.count_events_until(tick));
    }

    /// Returns the number of events up to and including `tick`.
    pub fn count_events_until(&self, tick: Tick) -> usize {
        let compare_tick = |event: &Event| {
            if event.tick <= tick { std::cmp::Ordering::Less } else { std::cmp::Ordering::Greater }
        };
        self.events.binary_search_by(compare_tick).unwrap_or_else(|index| index)
    }

    pub fn estimate_memory_bytes(&self) -> usize {
        let sample_bytes =
            size_of::<TickSample>() + self.plotted_actors.len() * size_of::<Option<ActorSample>>();
        self.events.len() * size_of::<Event>() + self.samples.len() * sample_bytes
    }
}
