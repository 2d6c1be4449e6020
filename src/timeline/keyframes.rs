//! The cached frames of a run. Any other frame is re-simulated from the latest cached frame before
//! it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::level::Tick;
use crate::sim::{Scenario, TickReport, World};

const MAX_KEYFRAME_BYTES: usize = 64 << 20;
const MAX_NEARBY_BYTES: usize = 48 << 20;

/// A world state, and the report of the tick that produced it.
#[derive(Clone, Debug)]
pub struct Frame {
    pub world: World,
    pub report: TickReport,
}

impl Frame {
    pub fn tick(&self) -> Tick {
        self.world.tick
    }

    fn estimate_memory_bytes(&self, scenario: &Scenario) -> usize {
        /// Overhead of the allocator and the B-tree.
        const OVERHEAD_BYTES: usize = 400;
        OVERHEAD_BYTES
            + self.world.estimate_memory_bytes(scenario)
            + self.report.estimate_memory_bytes()
    }
}

/// Evenly spaced keyframes over the whole run, and every frame near the displayed tick.
pub struct KeyframeCache {
    scenario: Arc<Scenario>,
    keyframes: BTreeMap<Tick, Arc<Frame>>,
    /// Ticks between keyframes. Doubles whenever the keyframes exceed `MAX_KEYFRAME_BYTES`.
    keyframe_interval: Tick,
    nearby_frames: BTreeMap<Tick, Arc<Frame>>,
    centre_tick: Tick,
    /// The size of the largest frame so far.
    max_frame_bytes: usize,
}

impl KeyframeCache {
    pub fn new(scenario: Arc<Scenario>, initial_frame: &Frame) -> Self {
        let keyframes = BTreeMap::new();
        let nearby_frames = BTreeMap::new();
        let mut cache = Self {
            scenario,
            keyframes,
            keyframe_interval: 16,
            nearby_frames,
            centre_tick: 0,
            max_frame_bytes: 1,
        };
        cache.insert_if_needed(initial_frame);
        cache
    }

    /// Returns the ticks around `centre_tick` that are drawn as trails and preview.
    pub fn displayed_ticks(&self) -> RangeInclusive<Tick> {
        const MAX_PATH_POINTS: usize = 20_000;
        self.range_around_centre(
            (MAX_PATH_POINTS / self.scenario.compiled_actors.len().max(1)).clamp(6, 3000),
        )
    }

    /// The cached range is wider than the displayed one, so that stepping back rarely needs
    /// re-simulation.
    fn cached_ticks(&self) -> RangeInclusive<Tick> {
        let displayed_radius = self.displayed_ticks().end() - self.centre_tick;
        self.range_around_centre(displayed_radius as usize + 64)
    }

    fn range_around_centre(&self, radius: usize) -> RangeInclusive<Tick> {
        let radius = radius.min(MAX_NEARBY_BYTES / 2 / self.max_frame_bytes) as Tick;
        self.centre_tick.saturating_sub(radius)..=self.centre_tick.saturating_add(radius)
    }

    pub fn set_centre_tick(&mut self, tick: Tick) {
        self.centre_tick = tick;
        let cached_ticks = self.cached_ticks();
        while let Some(first) =
            self.nearby_frames.first_entry().filter(|entry| entry.key() < cached_ticks.start())
        {
            first.remove();
        }
        while let Some(last) =
            self.nearby_frames.last_entry().filter(|entry| entry.key() > cached_ticks.end())
        {
            last.remove();
        }
    }

    /// Caches a copy of `frame` if it is a keyframe or near `centre_tick`.
    pub fn insert_if_needed(&mut self, frame: &Frame) {
        let tick = frame.tick();
        let is_keyframe =
            tick.is_multiple_of(self.keyframe_interval) && !self.keyframes.contains_key(&tick);
        // The final frame is also a keyframe, because it represents every later tick.
        let is_keyframe = is_keyframe || frame.world.is_over;
        let is_nearby =
            self.cached_ticks().contains(&tick) && !self.nearby_frames.contains_key(&tick);
        if !is_keyframe && !is_nearby {
            return;
        }
        self.max_frame_bytes =
            self.max_frame_bytes.max(frame.estimate_memory_bytes(&self.scenario));
        let frame = Arc::new(frame.clone());
        if is_nearby {
            self.nearby_frames.insert(tick, frame.clone());
        }
        if is_keyframe {
            self.keyframes.insert(tick, frame);
            while self.keyframes.len() > (MAX_KEYFRAME_BYTES / self.max_frame_bytes).max(2) {
                self.keyframe_interval *= 2;
                self.keyframes.retain(|tick, frame| {
                    tick.is_multiple_of(self.keyframe_interval) || frame.world.is_over
                });
            }
        }
    }

    /// Returns the latest cached frame at or before `tick`.
    pub fn find_latest_frame(&self, tick: Tick) -> Option<&Arc<Frame>> {
        let latest =
            [&self.keyframes, &self.nearby_frames].map(|frames| frames.range(..=tick).next_back());
        latest.into_iter().flatten().max_by_key(|(tick, _)| **tick).map(|(_, frame)| frame)
    }

    /// Returns the first tick at or after `start_tick` that is not in `nearby_frames`.
    pub fn find_first_missing_tick(&self, start_tick: Tick) -> Tick {
        let contiguous_frames = self
            .nearby_frames
            .range(start_tick..)
            .zip(start_tick..)
            .take_while(|((tick, _), expected_tick)| *tick == expected_tick);
        start_tick + contiguous_frames.count() as Tick
    }

    /// Returns the contiguous frames before and after `tick` within the displayed range, oldest
    /// first.
    pub fn adjacent_frames(&self, tick: Tick) -> [Vec<Arc<Frame>>; 2] {
        let displayed_ticks = self.displayed_ticks();
        let take_contiguous = |frames: &mut dyn Iterator<Item = (&Tick, &Arc<Frame>)>| -> Vec<_> {
            let frames = frames.zip(1..).take_while(|((frame_tick, _), offset)| {
                frame_tick.abs_diff(tick) == *offset && displayed_ticks.contains(frame_tick)
            });
            frames.map(|((_, frame), _)| frame.clone()).collect()
        };
        let mut before = take_contiguous(&mut self.nearby_frames.range(..tick).rev());
        before.reverse();
        [before, take_contiguous(&mut self.nearby_frames.range(tick + 1..))]
    }

    pub fn remove_after(&mut self, tick: Tick) {
        self.keyframes.split_off(&(tick + 1));
        self.nearby_frames.split_off(&(tick + 1));
    }

    /// Returns an upper bound on the memory held.
    pub fn estimate_memory_bytes(&self) -> usize {
        (self.keyframes.len() + self.nearby_frames.len()) * self.max_frame_bytes
    }
}
