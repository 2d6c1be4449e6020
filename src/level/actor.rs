use serde::{Deserialize, Serialize};

use super::serde_helpers::{
    defaults, deserialize_integer, is_default, point, serialize_number, serialize_optional_number,
};
use super::{Appearance, Behaviour, Colour, Point};

defaults! {
    speed: f64 = 1.0;
    interval: u32 = 1;
    radius: f64 = 0.4;
    view: f64 = 360.0;
}

/// The configuration and initial state of anything that moves, chases or is chased.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Actor {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub team: Option<String>,
    #[serde(with = "point")]
    pub at: Point,
    #[serde(default, skip_serializing_if = "is_default", serialize_with = "serialize_number")]
    pub heading: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub look: Option<Appearance>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub colour: Option<Colour>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub motion: MovementModel,
    /// Cells per move.
    #[serde(default = "speed::default", skip_serializing_if = "speed::is_default")]
    #[serde(serialize_with = "serialize_number")]
    pub speed: f64,
    /// Ticks from one move to the next.
    #[serde(default = "interval::default", skip_serializing_if = "interval::is_default")]
    #[serde(deserialize_with = "deserialize_integer")]
    pub interval: u32,
    /// Ticks before the first move.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "deserialize_integer")]
    pub delay: u32,
    #[serde(default = "radius::default", skip_serializing_if = "radius::is_default")]
    pub radius: f64,
    /// The maximum turn of a free body, in degrees per move.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        serialize_with = "serialize_optional_number"
    )]
    pub turn_rate: Option<f64>,
    /// The maximum change in a free body's velocity per move.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        serialize_with = "serialize_optional_number"
    )]
    pub accel: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub at_wall: WallResponse,
    #[serde(default, skip_serializing_if = "is_default")]
    pub behaviour: Behaviour,
    /// The name of an actor or of a team.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chases: Option<String>,
    /// The vision range. With no `sight` and a full `view`, it perceives every actor.
    #[serde(
        default,
        skip_serializing_if = "is_default",
        serialize_with = "serialize_optional_number"
    )]
    pub sight: Option<f64>,
    /// The field of view, in degrees.
    #[serde(default = "view::default", skip_serializing_if = "view::is_default")]
    #[serde(serialize_with = "serialize_number")]
    pub view: f64,
    /// The behaviour that applies when it has no target or threat.
    #[serde(default, skip_serializing_if = "is_default")]
    pub idle: Behaviour,
    /// The separation that a free body keeps from its teammates.
    #[serde(default, skip_serializing_if = "is_default", serialize_with = "serialize_number")]
    pub spacing: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub when_caught: CatchResponse,
    #[serde(default, skip_serializing_if = "is_default")]
    pub gun: Option<Gun>,
}

impl Actor {
    /// Creates an actor with default settings.
    pub fn new(name: impl Into<String>, position: Point) -> Self {
        Self {
            name: name.into(),
            team: None,
            at: position,
            heading: 0.0,
            look: None,
            colour: None,
            motion: MovementModel::default(),
            speed: speed::default(),
            interval: interval::default(),
            delay: 0,
            radius: radius::default(),
            turn_rate: None,
            accel: None,
            at_wall: WallResponse::default(),
            behaviour: Behaviour::default(),
            chases: None,
            sight: None,
            view: view::default(),
            idle: Behaviour::default(),
            spacing: 0.0,
            when_caught: CatchResponse::default(),
            gun: None,
        }
    }

    /// Its maximum speed, in cells per tick.
    pub fn speed_per_tick(&self) -> f64 {
        self.speed / f64::from(self.interval)
    }

    /// Returns whether `behaviour` is its main or idle behaviour.
    pub fn has_behaviour(&self, behaviour: &Behaviour) -> bool {
        self.behaviour == *behaviour || self.idle == *behaviour
    }

    /// The names by which it can be chased: its own, and its team's.
    pub fn aliases(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.name.as_str()).chain(self.team.as_deref())
    }

    /// Returns whether `chases: name` includes this actor.
    pub fn matches_name(&self, name: &str) -> bool {
        self.name == name || self.team.as_deref() == Some(name)
    }

    pub fn has_unlimited_vision(&self) -> bool {
        self.sight.is_none() && self.view >= view::default()
    }

    /// Returns whether it has a target, or a behaviour that requires one.
    pub fn is_chaser(&self) -> bool {
        self.chases.is_some() || self.behaviour.is_chasing()
    }

    pub fn is_player(&self) -> bool {
        self.behaviour.is_player() || self.idle.is_player()
    }

    /// The waypoints and orbit centres of its behaviours.
    pub fn control_points(&self) -> impl Iterator<Item = &Point> {
        self.behaviour.control_points().iter().chain(self.idle.control_points())
    }

    pub fn control_points_mut(&mut self) -> impl Iterator<Item = &mut Point> {
        self.behaviour.control_points_mut().iter_mut().chain(self.idle.control_points_mut())
    }

    /// Returns `accel`, or `None` for a grid body, which ignores it.
    pub fn effective_accel(&self) -> Option<f64> {
        self.accel.filter(|_| !self.motion.is_grid())
    }
}

/// How a movement intent is converted to a move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename = "Motion")]
pub enum MovementModel {
    Grid4,
    #[default]
    Grid8,
    Free,
}

impl MovementModel {
    pub fn is_grid(self) -> bool {
        self != Self::Free
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "AtWall")]
pub enum WallResponse {
    /// Keeps the component of its move that is parallel to the wall.
    #[default]
    Slide,
    /// Moves up to the wall and stops.
    Stop,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "WhenCaught")]
pub enum CatchResponse {
    #[default]
    Remove,
    /// Respawns at the end of the tick, in a random empty floor cell.
    Respawn,
    /// Remains active. Each new contact counts once.
    Stay,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gun {
    /// Ticks from one shot to the next.
    #[serde(deserialize_with = "deserialize_integer")]
    pub every: u32,
    /// Bullet speed, in cells per tick.
    #[serde(serialize_with = "serialize_number")]
    pub speed: f64,
    /// The total distance that a bullet travels, in cells.
    #[serde(serialize_with = "serialize_number")]
    pub range: f64,
}

impl Default for Gun {
    fn default() -> Self {
        Self { every: 20, speed: 2.0, range: 30.0 }
    }
}
