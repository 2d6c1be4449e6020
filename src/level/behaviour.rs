//! The behaviours that a level can specify. They are implemented in `sim::behaviours`.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumMessage, IntoEnumIterator, IntoStaticStr};

use super::Point;
use super::serde_helpers::{defaults, is_default, point, points, serialize_number};

defaults! {
    gain: f64 = 3.0;
    within: f64 = 3.0;
}

/// Where an actor wishes to go. Each variant's comment is the sentence that users read.
#[derive(
    Clone, Debug, Default, PartialEq, Serialize, Deserialize, EnumIter, EnumMessage, IntoStaticStr,
)]
#[serde(deny_unknown_fields)]
pub enum Behaviour {
    /// Stays where it is.
    #[default]
    Still,
    /// Keeps its heading.
    Straight,
    /// Keeps its heading, and turns back at a wall.
    Bounce,
    /// Visits the points of a route, going round walls.
    Patrol {
        #[serde(with = "points")]
        route: Vec<Point>,
        #[serde(default, skip_serializing_if = "is_default")]
        repeat: PatrolMode,
    },
    /// Circles a point clockwise, at its starting distance.
    Orbit {
        #[serde(with = "point")]
        around: Point,
    },
    /// Walks at random.
    Wander,
    /// You steer it with the arrow keys or WASD.
    Keys,
    /// Follows your mouse.
    Pointer,
    /// Heads for where its target is now.
    Direct,
    /// Aims once, and again only on getting there, at a wall or after a catch.
    AimOnce,
    /// Steps by the signs of dx and dy.
    Signs,
    /// Walks a Bresenham line to its target.
    Line,
    /// Aims ahead of its target, further when further away.
    Lead,
    /// Solves for the point where the two can meet.
    Intercept,
    /// Turns in proportion to the turn of its line of sight.
    Navigate {
        #[serde(default = "gain::default", serialize_with = "serialize_number")]
        gain: f64,
    },
    /// Slows down as it gets close.
    Arrive {
        #[serde(default = "within::default", serialize_with = "serialize_number")]
        within: f64,
    },
    /// Takes a shortest way round the walls.
    ShortestPath,
    /// Runs a textbook search that you can watch.
    Search(SearchAlgorithm),
    /// Learns the way out of traps, one step at a time.
    Learner,
    /// Climbs a scent that spreads from its target.
    Scent,
    /// Hunts like an arcade ghost, and never turns back.
    Ghost(GhostKind),
    /// Closes the gap sideways first, then up or down, or waits.
    Minotaur,
    /// Runs straight away from the nearest chaser.
    Flee,
    /// Runs for the safe cell that its chasers reach last.
    Evade,
    /// Plays the best move there is, from a table of every position.
    Perfect,
    /// Follows a rule that you write.
    Script(String),
}

/// The source of a new script. It is equivalent to `Direct`.
pub const DEFAULT_SCRIPT: &str = "// The last value is the direction to go in.
[target.x - me.x, target.y - me.y]
";

/// The groups of the behaviour picker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, strum::Display)]
pub enum BehaviourCategory {
    #[strum(to_string = "Chasing by aim")]
    Aiming,
    #[strum(to_string = "Chasing round walls")]
    WayFinding,
    Evading,
    #[strum(to_string = "Either side")]
    EitherSide,
    #[strum(to_string = "Moving about")]
    Moving,
    Player,
}

impl Behaviour {
    /// Returns every selectable behaviour, with its default parameters.
    pub fn list_defaults() -> Vec<Self> {
        Self::iter()
            .flat_map(|behaviour| match behaviour {
                Self::Navigate { .. } => vec![Self::Navigate { gain: gain::default() }],
                Self::Arrive { .. } => vec![Self::Arrive { within: within::default() }],
                Self::Search(_) => SearchAlgorithm::iter().map(Self::Search).collect(),
                Self::Ghost(_) => GhostKind::iter().map(Self::Ghost).collect(),
                Self::Script(_) => vec![Self::Script(DEFAULT_SCRIPT.into())],
                other => vec![other],
            })
            .collect()
    }

    pub fn category(&self) -> BehaviourCategory {
        use Behaviour::*;
        match self {
            Still | Straight | Bounce | Patrol { .. } | Orbit { .. } | Wander => {
                BehaviourCategory::Moving
            }
            Keys | Pointer => BehaviourCategory::Player,
            Direct | AimOnce | Signs | Line | Lead | Intercept => BehaviourCategory::Aiming,
            Navigate { .. } | Arrive { .. } => BehaviourCategory::Aiming,
            ShortestPath | Search(_) | Learner | Scent | Ghost(_) | Minotaur => {
                BehaviourCategory::WayFinding
            }
            Flee | Evade => BehaviourCategory::Evading,
            Perfect | Script(_) => BehaviourCategory::EitherSide,
        }
    }

    /// A one-sentence description, for the UI.
    pub fn description(&self) -> &'static str {
        match self {
            Self::Search(algorithm) => algorithm.get_documentation(),
            Self::Ghost(ghost) => ghost.get_documentation(),
            other => other.get_documentation(),
        }
        .unwrap_or_default()
    }

    /// Returns whether it requires a target.
    pub fn is_chasing(&self) -> bool {
        matches!(self.category(), BehaviourCategory::Aiming | BehaviourCategory::WayFinding)
    }

    /// Returns whether it requires a threat.
    pub fn is_evading(&self) -> bool {
        self.category() == BehaviourCategory::Evading
    }

    /// Returns whether it reacts to other actors autonomously, so that `sight` and `idle` apply to
    /// it.
    pub fn is_reactive(&self) -> bool {
        !matches!(self.category(), BehaviourCategory::Moving | BehaviourCategory::Player)
    }

    pub fn is_player(&self) -> bool {
        self.category() == BehaviourCategory::Player
    }

    /// Its source, if it is a script.
    pub fn script(&self) -> Option<&str> {
        if let Self::Script(source) = self { Some(source) } else { None }
    }

    pub fn control_points(&self) -> &[Point] {
        match self {
            Self::Patrol { route, .. } => route,
            Self::Orbit { around } => std::slice::from_ref(around),
            _ => &[],
        }
    }

    pub fn control_points_mut(&mut self) -> &mut [Point] {
        match self {
            Self::Patrol { route, .. } => route,
            Self::Orbit { around } => std::slice::from_mut(around),
            _ => &mut [],
        }
    }
}

/// Formats its name as in a level file, without numeric parameters.
impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name: &str = self.into();
        match self {
            Self::Search(algorithm) => write!(f, "{name}({algorithm:?})"),
            Self::Ghost(ghost) => write!(f, "{name}({ghost:?})"),
            _ => f.write_str(name),
        }
    }
}

/// What a patrol does at the end of its route.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "Repeat")]
pub enum PatrolMode {
    #[default]
    Loop,
    BackAndForth,
    Once,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, EnumIter, EnumMessage,
)]
#[serde(rename = "Algorithm")]
pub enum SearchAlgorithm {
    /// A*: opens the cell with the least distance so far plus estimate.
    #[default]
    AStar,
    /// Opens the cell with the least distance so far.
    Dijkstra,
    /// Opens cells in the order found, so it counts steps, not distance.
    BreadthFirst,
    /// Opens the cell that looks nearest, and may take the long way.
    BestFirst,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, EnumIter, EnumMessage,
)]
#[serde(rename = "Ghost")]
pub enum GhostKind {
    /// A ghost that aims at its target's own cell.
    #[default]
    Blinky,
    /// A ghost that aims four cells ahead of its target.
    Pinky,
    /// A ghost that aims at the far side of its target from Blinky.
    Inky,
    /// A ghost that loses its nerve within eight cells.
    Clyde,
}
