//! A lesson as stored in the level file. Answers are not stored: [`crate::lesson`] computes them by
//! simulation.

use serde::{Deserialize, Deserializer, Serialize};

use super::serde_helpers::{deserialize_integer, is_default, point, points, serialize_number};
use super::{Behaviour, Level, NumericProperty, Overlays, Point, StepField, Tick, bounded};

/// One page of a lesson. Its fields apply in order: the simulation advances to `run`, and then the
/// question is asked. Overlays, selection and tick persist until a later step changes them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[serde(rename = "Step")]
pub struct LessonStep {
    pub say: String,
    #[serde(skip_serializing_if = "is_default", deserialize_with = "deserialize_overlays")]
    pub overlays: Option<Overlays>,
    /// The actor whose explanation is displayed.
    #[serde(skip_serializing_if = "is_default")]
    pub select: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub run: Option<StopCondition>,
    #[serde(skip_serializing_if = "is_default")]
    pub ask: Option<Question>,
    #[serde(skip_serializing_if = "is_default")]
    pub challenge: Option<Challenge>,
}

fn deserialize_overlays<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Overlays>, D::Error> {
    #[derive(Deserialize)]
    #[serde(transparent)]
    struct BoundedOverlays(#[serde(with = "bounded")] Overlays);

    Ok(Option::<BoundedOverlays>::deserialize(deserializer)?.map(|overlays| overlays.0))
}

/// A point in the run at which to stop. An event means its first occurrence since tick 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Until")]
pub enum StopCondition {
    /// `Tick(0)` rewinds.
    Tick(#[serde(deserialize_with = "deserialize_integer")] Tick),
    Catch,
    WallHit,
    /// A chaser comes closer than this to its target.
    GapBelow(#[serde(serialize_with = "serialize_number")] f64),
    End,
}

/// A value for the class to predict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Question {
    /// A cell: where the first catch happens.
    CatchCell,
    /// A cell: where an actor is at a tick.
    Place {
        of: String,
        #[serde(deserialize_with = "deserialize_integer")]
        tick: Tick,
    },
    /// A cell: the point that an actor aims at, as it decides its move after a tick.
    Aim {
        of: String,
        #[serde(deserialize_with = "deserialize_integer")]
        tick: Tick,
    },
    /// A number: the tick of the first catch.
    CatchTick,
    /// A number: the distance between two actors at a tick.
    Gap {
        from: String,
        to: String,
        #[serde(deserialize_with = "deserialize_integer")]
        tick: Tick,
    },
    /// A number: the distance that an actor travels in the whole run.
    Travelled { by: String },
    /// A number: how many cells an actor's first `Search` expands.
    Opened { by: String },
    /// A choice: a catch, an escape or neither.
    Ending,
    /// A choice: who makes the first catch.
    FirstCatcher,
    /// A choice: who is caught first.
    FirstCaught,
    /// A choice: with which behaviour a chaser would win soonest.
    Fastest {
        chaser: String,
        #[serde(with = "bounded")]
        among: Vec<Behaviour>,
    },
}

/// A goal that a pupil achieves by editing the level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Challenge {
    pub goal: ChallengeGoal,
    pub change: AllowedEdit,
    /// A sample solution, for the teacher to reveal.
    #[serde(default, skip_serializing_if = "is_default")]
    pub solution: Option<ChallengeSolution>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Goal")]
pub enum ChallengeGoal {
    /// This actor is not caught, up to and including this tick.
    Survive {
        who: String,
        #[serde(deserialize_with = "deserialize_integer")]
        ticks: Tick,
    },
    /// This actor is caught, at this tick or before.
    Catch {
        who: String,
        #[serde(deserialize_with = "deserialize_integer")]
        by: Tick,
    },
    /// This actor reaches an exit, and has not been caught on the way.
    Escape { who: String },
}

/// The only edit that a pupil may make.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[serde(rename = "Change")]
pub enum AllowedEdit {
    /// Add at most this many walls, leaving each chaser a path to its target.
    Walls(#[serde(deserialize_with = "deserialize_integer")] u32),
    /// Erase at most this many walls.
    Erase(#[serde(deserialize_with = "deserialize_integer")] u32),
    /// Give this actor any behaviour.
    Behaviour(String),
    /// Write this actor's script.
    Script(String),
    /// Draw this actor's route.
    Route(String),
    /// Move this actor's start.
    Start(String),
    /// Set a numeric property of an actor, within `from..=to`.
    Number {
        of: String,
        dial: NumericProperty,
        #[serde(serialize_with = "serialize_number")]
        from: f64,
        #[serde(serialize_with = "serialize_number")]
        to: f64,
    },
}

/// The value for the property that an [`AllowedEdit`] names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Solution")]
pub enum ChallengeSolution {
    /// The walls to add or to erase.
    Cells(#[serde(with = "points")] Vec<Point>),
    /// A behaviour, a script or a route.
    Behaviour(Behaviour),
    Start(#[serde(with = "point")] Point),
    Number(#[serde(serialize_with = "serialize_number")] f64),
}

impl ChallengeSolution {
    /// Every map position that it contains.
    pub fn points_mut(&mut self) -> &mut [Point] {
        match self {
            Self::Cells(cells) => cells,
            Self::Behaviour(behaviour) => behaviour.control_points_mut(),
            Self::Start(position) => std::slice::from_mut(position),
            Self::Number(_) => &mut [],
        }
    }
}

impl AllowedEdit {
    /// The actor that may be changed.
    pub fn actor(&self) -> Option<&str> {
        match self {
            Self::Walls(_) | Self::Erase(_) => None,
            Self::Behaviour(of)
            | Self::Script(of)
            | Self::Route(of)
            | Self::Start(of)
            | Self::Number { of, .. } => Some(of),
        }
    }
}

impl ChallengeGoal {
    pub fn actor(&self) -> &str {
        let (Self::Survive { who, .. } | Self::Catch { who, .. } | Self::Escape { who }) = self;
        who
    }
}

impl LessonStep {
    /// Returns every actor name that the step references, each with its field.
    pub fn actor_names_mut(&mut self) -> Vec<(StepField, &mut String)> {
        let mut names: Vec<_> =
            self.select.iter_mut().map(|name| (StepField::Select, name)).collect();
        match &mut self.ask {
            Some(Question::Gap { from, to, .. }) => {
                names.extend([(StepField::Ask, from), (StepField::Ask, to)])
            }
            Some(
                Question::Place { of: name, .. }
                | Question::Aim { of: name, .. }
                | Question::Travelled { by: name }
                | Question::Opened { by: name }
                | Question::Fastest { chaser: name, .. },
            ) => names.push((StepField::Ask, name)),
            _ => {}
        }
        if let Some(Challenge { goal, change, .. }) = &mut self.challenge {
            let (ChallengeGoal::Survive { who, .. }
            | ChallengeGoal::Catch { who, .. }
            | ChallengeGoal::Escape { who }) = goal;
            names.push((StepField::Challenge, who));
            match change {
                AllowedEdit::Walls(_) | AllowedEdit::Erase(_) => {}
                AllowedEdit::Behaviour(of)
                | AllowedEdit::Script(of)
                | AllowedEdit::Route(of)
                | AllowedEdit::Start(of)
                | AllowedEdit::Number { of, .. } => names.push((StepField::Challenge, of)),
            }
        }
        names
    }
}

impl Level {
    /// Updates the lesson's references from `old_name` to `new_name`. The `say` text is not
    /// changed, because a partly typed name can be an ordinary word such as "A".
    pub fn rename_actor_in_lesson(&mut self, old_name: &str, new_name: &str) {
        let names = self.lesson.iter_mut().flat_map(LessonStep::actor_names_mut);
        names.filter(|(_, name)| *name == old_name).for_each(|(_, name)| new_name.clone_into(name));
    }
}
