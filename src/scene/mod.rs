//! Builds a display list, in cell units, from a level, its state and the overlays.
//!
//! The canvas and every export render the same list, so their output is consistent.

mod actors;
mod colour_scheme;
mod display_list;
mod event_markers;
mod explanation;
pub mod heat_map;
mod shape;
mod sprites;
mod theory;
pub mod tiles;
mod trails;

use std::collections::BTreeSet;

pub use actors::{ActorSnapshot, get_actor_snapshot, iter_actor_snapshots};
pub use colour_scheme::{ColourScheme, RgbaColour};
pub use display_list::{DisplayList, Viewport};
pub use explanation::SearchSnapshot;
pub use heat_map::HeatMap;
pub use shape::{DashStyle, Fill, Shape, StrokeStyle};
pub use sprites::{ImageSource, get_actor_colour, icon_svg};

use crate::analysis::theory::AnalyticSolution;
use crate::level::{Level, Map, Overlay, Overlays};
use crate::timeline::{FrameWindow, PlaybackSnapshot};

/// The inputs of [`build_display_list`].
#[derive(Clone, Copy)]
pub struct SceneInput<'a> {
    pub level: &'a Level,
    /// The run of `level`. If `None`, actors are drawn at their start positions.
    pub playback: Option<&'a PlaybackSnapshot>,
    /// The elapsed fraction of the latest tick, from 0 to 1. At 1 nothing is interpolated.
    pub tick_fraction: f64,
    pub overlays: &'a Overlays,
    pub selected: &'a BTreeSet<usize>,
    /// The explained actor's search, up to the current expansion.
    pub search: Option<&'a SearchSnapshot>,
    /// The analytic solutions that the Theory overlay draws.
    pub solutions: &'a [AnalyticSolution],
    pub heat_map: Option<&'a dyn HeatMap>,
}

impl<'a> SceneInput<'a> {
    /// Creates an input with no interpolation and no selection.
    pub fn new(
        level: &'a Level,
        playback: Option<&'a PlaybackSnapshot>,
        overlays: &'a Overlays,
    ) -> Self {
        static EMPTY_SELECTION: BTreeSet<usize> = BTreeSet::new();
        Self {
            level,
            playback,
            tick_fraction: 1.0,
            overlays,
            selected: &EMPTY_SELECTION,
            search: None,
            solutions: &[],
            heat_map: None,
        }
    }

    fn has_overlay(&self, overlay: Overlay) -> bool {
        self.overlays.contains(&overlay)
    }

    /// Returns 1 for a run that ended before the playback tick, so that its actors stay still.
    fn tick_fraction_for(&self, playback: &PlaybackSnapshot, frames: &FrameWindow) -> f64 {
        if frames.current.tick() == playback.tick { self.tick_fraction } else { 1.0 }
    }

    /// The displayed map. A brick stays until the interpolated bullet reaches it.
    pub fn map(&self) -> &'a Map {
        let Some(frames) = self.playback.map(|playback| &playback.frames) else {
            return &self.level.map;
        };
        let frame =
            frames.past.last().filter(|_| self.tick_fraction < 1.0).unwrap_or(&frames.current);
        if frame.world.bricks_broken > 0 { &frame.world.map } else { &self.level.map }
    }
}

pub fn build_display_list(
    input: &SceneInput,
    viewport: Viewport,
    theme: &ColourScheme,
) -> DisplayList {
    let mut display_list = DisplayList::new(viewport, theme.adapt_to_level(input.level));
    tiles::draw(&mut display_list, input.level, input.map());
    if let Some(heat_map) = input.heat_map {
        heat_map::draw(&mut display_list, input.map().bounds(), heat_map);
    }
    if input.has_overlay(Overlay::Grid) {
        tiles::draw_grid(&mut display_list, input.map());
    }
    let snapshots: Vec<ActorSnapshot> = iter_actor_snapshots(input).collect();
    if let Some(playback) = input.playback {
        if input.has_overlay(Overlay::Why) && input.heat_map.is_none() {
            explanation::draw(&mut display_list, input, playback);
        }
        trails::draw(&mut display_list, input, playback, &snapshots);
    }
    if input.has_overlay(Overlay::Theory) {
        theory::draw(&mut display_list, input.solutions);
    }
    actors::draw(&mut display_list, input, &snapshots);
    if let Some(playback) = input.playback {
        event_markers::draw(&mut display_list, input, playback);
    }
    if input.has_overlay(Overlay::Grid) {
        tiles::draw_rulers(&mut display_list, input.map(), theme);
    }
    display_list.raise_tags();
    display_list
}
