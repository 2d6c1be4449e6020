//! The trace of an actor's decision, recorded by the code that makes it.

use std::fmt;
use std::sync::Arc;

use crate::geometry::{Connectivity, Direction};
use crate::level::{Cell, Map, Point, SearchAlgorithm};
use crate::pathfinding::{DistanceField, IncrementalSearch};

/// The explanation of one actor's move in one tick.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// Pairs of label and text, in the order of computation.
    pub lines: Vec<(&'static str, String)>,
    /// The neighbours of a grid body, as scored for its first step.
    pub candidates: Vec<Candidate>,
    pub chosen_step: Option<Direction>,
    /// The action: "Steps to (4, 3)".
    pub action: String,
    /// The reason for the action: "the free neighbour closest to the bearing".
    pub reason: String,
    pub annotations: Vec<Annotation>,
    /// Set after the first few decisions of a long move; only the result is recorded from then on.
    is_muted: bool,
}

impl Explanation {
    /// Returns the recorded incremental search, if any, restarted on `map`.
    pub fn create_search(&self, map: &Map) -> Option<IncrementalSearch> {
        self.annotations.iter().find_map(|annotation| match *annotation {
            Annotation::Search { from, to, connectivity, algorithm } => {
                Some(IncrementalSearch::new(map, from, to, connectivity, algorithm))
            }
            _ => None,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub direction: Direction,
    /// `None` if a wall or the behaviour excludes this direction.
    pub score: Option<String>,
}

/// A part of the explanation that the canvas can draw.
#[derive(Clone)]
pub enum Annotation {
    /// From the actor to the observed actor.
    SightLine(Point, Point),
    /// An aim point and its label.
    Aim(Point, &'static str),
    /// An origin and an offset.
    Arrow(Point, Point),
    /// The range of bearings that map to one grid step, in degrees.
    Sector {
        position: Point,
        centre_angle: f64,
        width: f64,
        radius: f64,
    },
    /// The cell that the actor steps to.
    NextCell(Cell),
    Path(Vec<Point>),
    Circle(Point, f64),
    /// A value per cell, such as scent concentration.
    Values(Vec<(Cell, f64)>),
    Distances(Arc<DistanceField>),
    /// The parameters of a search that can be replayed one expansion at a time.
    Search {
        from: Cell,
        to: Cell,
        connectivity: Connectivity,
        algorithm: SearchAlgorithm,
    },
}

impl fmt::Debug for Annotation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", std::mem::discriminant(self))
    }
}

/// Records an explanation lazily. Every value is passed as a closure, which runs only if recording
/// is enabled.
#[derive(Clone, Debug, Default)]
pub struct ExplanationRecorder(Option<Box<Explanation>>);

impl ExplanationRecorder {
    pub fn enabled() -> Self {
        Self(Some(Box::default()))
    }

    pub fn explanation(&self) -> Option<&Explanation> {
        self.0.as_deref()
    }

    #[inline(always)]
    fn update(&mut self, update: impl FnOnce(&mut Explanation)) {
        if let Some(explanation) = &mut self.0 {
            std::hint::cold_path();
            if !explanation.is_muted {
                update(explanation);
            }
        }
    }

    #[inline(always)]
    pub fn add_line(&mut self, label: &'static str, text: impl FnOnce() -> String) {
        // Unless inlined, the closure's captures would be copied even when recording is disabled.
        self.update(
            #[inline(always)]
            move |explanation| explanation.lines.push((label, text())),
        );
    }

    #[inline]
    pub fn annotate(&mut self, mark: impl FnOnce() -> Annotation) {
        self.update(|explanation| explanation.annotations.push(mark()));
    }

    /// Scores each neighbour. The first call wins, so a behaviour's scores take precedence over
    /// those of locomotion.
    #[inline]
    pub fn score_neighbours(
        &mut self,
        connectivity: Connectivity,
        score: impl Fn(Direction) -> Option<String>,
    ) {
        self.update(|explanation| {
            if explanation.candidates.is_empty() && explanation.chosen_step.is_none() {
                let candidate = |&direction| Candidate { direction, score: score(direction) };
                explanation.candidates = connectivity.directions().iter().map(candidate).collect();
            }
        });
    }

    #[inline]
    pub(super) fn set_chosen_step(&mut self, direction: Direction) {
        self.update(|explanation| _ = explanation.chosen_step.get_or_insert(direction));
    }

    /// Sets the reason unless one is set, so a behaviour's reason takes precedence over that of
    /// locomotion.
    #[inline]
    pub fn set_default_reason(&mut self, reason: impl FnOnce() -> String) {
        self.update(|explanation| {
            if explanation.reason.is_empty() {
                explanation.reason = reason();
            }
        });
    }

    /// Replaces any earlier reason, for example after a wall collision.
    #[inline]
    pub(super) fn override_reason(&mut self, reason: impl FnOnce() -> String) {
        self.update(|explanation| explanation.reason = reason());
    }

    /// Begins a further decision within one move. `decision_index` is zero-based.
    #[inline]
    pub(super) fn begin_decision(&mut self, decision_index: usize) {
        const MAX_RECORDED_DECISIONS: usize = 3;
        self.update(|explanation| {
            explanation.is_muted = decision_index >= MAX_RECORDED_DECISIONS;
            let text = if explanation.is_muted { "and so on" } else { "it decides again" };
            explanation.lines.push(("Then", text.into()));
        });
    }

    #[inline]
    pub(super) fn set_action(&mut self, action: impl FnOnce() -> String) {
        if let Some(explanation) = &mut self.0 {
            explanation.is_muted = false;
            explanation.action = action();
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (label, text) in &self.lines {
            writeln!(f, "  {label:<10} {text}")?;
        }
        if !self.candidates.is_empty() {
            let scored = self.candidates.iter().map(|Candidate { direction, score }| {
                format!("{direction} {}", score.as_deref().unwrap_or("barred"))
            });
            writeln!(f, "  {:<10} {}", "Candidates", scored.collect::<Vec<_>>().join(", "))?;
        }
        write!(f, "  {}: {}.", self.action, self.reason)
    }
}
