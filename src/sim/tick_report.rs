//! The output of one tick: moves and events.

use rustc_hash::FxHashSet;

use super::contact::is_simultaneous;
use super::explanation::ExplanationRecorder;
use super::{ActorId, ActorState, Bullet, Scenario, Trajectory};
use crate::i18n::numbers::format_point;
use crate::level::{Point, Tick};

/// An upper bound on the distance that an actor moves within `CONTACT_EPSILON` ticks.
const MAX_TIE_DISTANCE: f64 = 1e-3;

#[derive(Clone, Debug, Default)]
pub struct TickReport {
    /// One per actor.
    pub moves: Vec<ActorMove>,
    pub bullet_moves: Vec<BulletMove>,
    /// In time order.
    pub events: Vec<Event>,
}

impl TickReport {
    pub fn catches(&self) -> impl Iterator<Item = &Event> {
        self.events.iter().filter(|event| event.is_catch())
    }

    /// Returns `event`, and any simultaneous catch of the same prey.
    pub fn list_tied_events<'a>(&'a self, event: &'a Event) -> impl Iterator<Item = &'a Event> {
        // Under `InOrder`, all the events of a tick have the same time, so only the position
        // distinguishes them.
        let is_tied = |other: &Event| {
            other.actor == event.actor
                && is_simultaneous(other.time, event.time)
                && other.position.distance(event.position) <= MAX_TIE_DISTANCE
        };
        let events = self.events.iter();
        events.filter(move |&other| {
            other == event || (event.is_catch() && other.is_catch() && is_tied(other))
        })
    }

    /// Like [`Event::format_sentence`], but names every chaser in a tie: "Dog and Mouse catch Ball
    /// at tick 15, …".
    pub fn describe_event(&self, event: &Event, scenario: &Scenario) -> String {
        let catchers =
            self.list_tied_events(event).filter_map(|other| other.find_other_actor(event.actor));
        let mut names: Vec<&str> = catchers.map(|id| scenario.name(id)).collect();
        // Two bullets of one chaser can hit at once.
        let mut seen_names = FxHashSet::default();
        names.retain(|&name| seen_names.insert(name));
        let subject = match names[..] {
            [] | [_] => return event.format_sentence(scenario),
            [first, second] => format!("{first} and {second}"),
            [first, second, third] => format!("{first}, {second} and {third}"),
            [first, ref others @ ..] => format!("{first} and {} others", others.len()),
        };
        format!(
            "{subject} catch {} {}",
            scenario.name(event.actor),
            event.format_time_and_position()
        )
    }

    /// Returns the approximate size of a clone, in bytes.
    pub fn estimate_memory_bytes(&self) -> usize {
        size_of_val(&*self.moves)
            + self
                .moves
                .iter()
                .map(|actor_move| actor_move.trajectory.estimate_heap_bytes())
                .sum::<usize>()
            + size_of_val(&*self.bullet_moves)
            + size_of_val(&*self.events)
    }
}

/// One actor's move in a tick.
#[derive(Clone, Debug)]
pub struct ActorMove {
    pub trajectory: Trajectory,
    pub facing: Point,
    /// Whether the actor was scheduled to move on this tick, even if it stayed still.
    pub is_due: bool,
    /// Whether a wall collision changed the move.
    pub has_hit_wall: bool,
    /// Whether that collision came after the actor's last decision.
    pub(super) ends_at_wall: bool,
    pub has_fired: bool,
    /// The number of times that a contact has truncated the trajectory.
    pub(super) truncation_count: u32,
    pub recorder: ExplanationRecorder,
}

impl ActorMove {
    #[inline]
    pub fn stationary(state: &ActorState) -> Self {
        Self {
            trajectory: Trajectory::stationary(state.position),
            facing: state.facing,
            is_due: false,
            has_hit_wall: false,
            ends_at_wall: state.is_at_wall,
            has_fired: false,
            truncation_count: 0,
            recorder: ExplanationRecorder::default(),
        }
    }
}

/// One bullet's move in a tick.
#[derive(Clone, Debug)]
pub struct BulletMove {
    pub owner: ActorId,
    pub direction: Point,
    pub trajectory: Trajectory,
    /// Whether the bullet is removed at the end of the trajectory.
    pub is_spent: bool,
}

impl BulletMove {
    pub fn stationary(&Bullet { owner, position, direction, .. }: &Bullet) -> Self {
        Self { owner, direction, trajectory: Trajectory::stationary(position), is_spent: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    pub tick: Tick,
    /// In ticks from the start of the run, including the fractional part.
    pub time: f64,
    pub actor: ActorId,
    pub position: Point,
    pub kind: EventKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    Caught { by: ActorId },
    Escaped,
    Respawned,
    Fired,
    BrokeBrick,
}

impl Event {
    pub fn is_catch(&self) -> bool {
        matches!(self.kind, EventKind::Caught { .. })
    }

    /// Returns whether this is a catch or an escape.
    pub fn is_decisive(&self) -> bool {
        self.is_catch() || self.kind == EventKind::Escaped
    }

    /// Returns the other actor, if this is a catch that involves actor `id`.
    pub fn find_other_actor(&self, id: ActorId) -> Option<ActorId> {
        let EventKind::Caught { by } = self.kind else { return None };
        [(by, self.actor), (self.actor, by)]
            .into_iter()
            .find(|pair| pair.0 == id)
            .map(|pair| pair.1)
    }

    /// "Shark catches Nemo".
    pub fn format_headline(&self, scenario: &Scenario) -> String {
        let name = scenario.name(self.actor);
        match self.kind {
            EventKind::Caught { by } if scenario.actor(by).gun.is_some() => {
                format!("{} shoots {name}", scenario.name(by))
            }
            EventKind::Caught { by } => format!("{} catches {name}", scenario.name(by)),
            EventKind::Escaped => format!("{name} escapes"),
            EventKind::Respawned => format!("{name} respawns"),
            EventKind::Fired => format!("{name} fires"),
            EventKind::BrokeBrick => format!("{name} breaks a brick"),
        }
    }

    /// "Shark catches Nemo at tick 31, in (3, 1)".
    pub fn format_sentence(&self, scenario: &Scenario) -> String {
        format!("{} {}", self.format_headline(scenario), self.format_time_and_position())
    }

    fn format_time_and_position(&self) -> String {
        let preposition = if self.position.fract() == Point::ZERO { "in" } else { "at" };
        format!("at tick {}, {preposition} {}", self.tick, format_point(self.position))
    }
}
