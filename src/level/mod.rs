//! The level data model. Cloning is cheap, because copies share unmodified data.
//!
//! x grows to the right and y downward. Integer coordinates are cell centres, so cell 3 spans 2.5
//! to 3.5. Angles are degrees, clockwise from east.

mod actor;
mod actor_id;
mod appearance;
mod behaviour;
pub(crate) mod bounded;
mod chase_graph;
mod field_path;
mod lesson;
pub mod limits;
mod map;
mod map_serde;
mod names;
mod overlay;
mod property;
mod rect;
pub(crate) mod schedule;
pub(crate) mod serde_helpers;
mod version;
mod work;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use actor::{Actor, CatchResponse, Gun, MovementModel, WallResponse};
pub use actor_id::ActorId;
pub use appearance::{Appearance, Colour, MapLayer, Sprite};
pub use behaviour::{
    Behaviour, BehaviourCategory, DEFAULT_SCRIPT, GhostKind, PatrolMode, SearchAlgorithm,
};
pub use chase_graph::{ChaseGraph, ChaseGroup, ChaseLinks, GroupId};
pub use field_path::{ActorField, FieldPath, StepField};
pub use lesson::{
    AllowedEdit, Challenge, ChallengeGoal, ChallengeSolution, LessonStep, Question, StopCondition,
};
pub use map::{Map, Tile};
pub use names::{NameAllocator, suggest_or_list_names, suggest_similar_name};
pub use overlay::{Overlay, Overlays};
pub use property::NumericProperty;
pub use rect::CellRect;
use serde_helpers::{defaults, deserialize_integer, is_default};
pub use version::{FormatVersion, VERSION};
pub use work::{StepNumber, Work};

/// A position or an offset, in cells.
pub type Point = glam::DVec2;
/// The column and row of a cell, or a step between cells.
pub type Cell = glam::IVec2;
/// A count of ticks. Tick 0 is the start.
pub type Tick = u64;

/// Returns the cell that contains `point`. A point on a border belongs to the cell to its right or
/// below.
pub fn round_to_cell(point: Point) -> Cell {
    let shifted = point + 0.5;
    let truncated = shifted.as_ivec2();
    // `floor` is a library call on plain x86-64, and this runs for every actor on every tick.
    let needs_decrement = truncated.as_dvec2().cmpgt(shifted);
    truncated.saturating_sub(Cell::new(needs_decrement.x.into(), needs_decrement.y.into()))
}

defaults! {
    max_ticks: Tick = 10_000;
    ticks_per_second: f64 = 5.0;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Level {
    #[serde(default)]
    pub version: FormatVersion,
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: Rules,
    #[serde(
        default,
        skip_serializing_if = "is_default",
        deserialize_with = "serde_helpers::deserialize_appearances"
    )]
    pub looks: BTreeMap<MapLayer, Appearance>,
    pub map: Map,
    /// In turn order.
    #[serde(default, with = "bounded")]
    pub actors: imbl::Vector<Actor>,
    #[serde(default, skip_serializing_if = "is_default", with = "bounded")]
    pub lesson: Vec<LessonStep>,
    /// A pupil's answers to the lesson. They take no part in a run of this level.
    #[serde(default, skip_serializing_if = "is_default")]
    pub work: Work,
}

impl Level {
    /// Creates a level with no actors.
    pub fn new(map: Map) -> Self {
        Self {
            version: FormatVersion,
            name: String::new(),
            notes: String::new(),
            rules: Rules::default(),
            looks: BTreeMap::new(),
            map,
            actors: imbl::Vector::new(),
            lesson: Vec::new(),
            work: Work::default(),
        }
    }

    /// Returns the index of the actor called `name`.
    pub fn find_actor_index(&self, name: &str) -> Option<usize> {
        self.actors.iter().position(|actor| actor.name == name)
    }

    /// Iterates over the actors with their IDs, in turn order.
    pub fn iter_actors(&self) -> impl Iterator<Item = (ActorId, &Actor)> {
        self.actors.iter().enumerate().map(|(index, actor)| (ActorId::new(index), actor))
    }

    /// Returns whether any actor is `Perfect`, so that the level must be solved before it can run.
    pub fn needs_solving(&self) -> bool {
        self.actors.iter().any(|actor| actor.has_behaviour(&Behaviour::Perfect))
    }

    /// As [`Self::find_actor_index`], for user input. The error suggests a similar name.
    pub fn resolve_actor_name(&self, name: &str) -> Result<usize, String> {
        self.find_actor_index(name).ok_or_else(|| {
            let suggestion =
                suggest_similar_name(name, self.actors.iter().map(|actor| actor.name.as_str()));
            let hint = suggestion.as_deref().unwrap_or("see the level's `actors`");
            format!("no actor is called {name:?}; {hint}")
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    #[serde(default, skip_serializing_if = "is_default")]
    pub turns: TurnMode,
    /// The seed of every random stream.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "deserialize_integer")]
    pub seed: u64,
    /// The tick limit for a run that does not otherwise end.
    #[serde(default = "max_ticks::default", skip_serializing_if = "max_ticks::is_default")]
    #[serde(deserialize_with = "deserialize_integer")]
    pub max_ticks: Tick,
    /// The initial playback speed in the GUI. It does not affect the result.
    #[serde(
        default = "ticks_per_second::default",
        skip_serializing_if = "ticks_per_second::is_default"
    )]
    #[serde(serialize_with = "serde_helpers::serialize_number")]
    pub ticks_per_second: f64,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            turns: TurnMode::default(),
            seed: 0,
            max_ticks: max_ticks::default(),
            ticks_per_second: ticks_per_second::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "Turns")]
pub enum TurnMode {
    /// All decide from the state at the start of the tick, then all move.
    #[default]
    Together,
    /// Actors move in list order, and each observes the earlier moves.
    InOrder,
}
