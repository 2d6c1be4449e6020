//! The replay file: a recorded run and its ending.

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{InputLog, Outcome, Simulation};
use crate::format::RonDocument;
use crate::level::{FormatVersion, Level, Tick, Work, bounded, limits, serde_helpers};
use crate::sim::{ActorStatus, PlayerInput, Scenario};

/// A recorded run as a file. It embeds its level, so later changes to the original do not affect
/// it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replay {
    version: FormatVersion,
    level: Level,
    #[serde(deserialize_with = "serde_helpers::deserialize_integer")]
    ticks: Tick,
    /// Absent from version 1 files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ending: Option<ReplayEnding>,
    /// Each entry applies from its tick until the next entry.
    #[serde(with = "bounded")]
    input: Vec<Change>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Change(#[serde(deserialize_with = "serde_helpers::deserialize_integer")] Tick, PlayerInput);

impl bounded::Element for Change {
    const MAX_COUNT: usize = limits::MAX_INPUT_ENTRIES;
    const PLURAL: &'static str = "input entries";
}

impl RonDocument for Replay {
    const HEADER: &'static str = "Replay";
}

impl Replay {
    /// Plays the run to record its ending. `level` must be free of errors.
    pub fn new(level: Level, input_log: &InputLog, ticks: Tick) -> Self {
        let Ok(replay) = Self::try_new(level, input_log, ticks, |_| Ok::<_, Infallible>(()));
        replay
    }

    /// As [`Self::new`], but calls `on_tick` at every tick and stops at its first error.
    pub fn try_new<E: Send>(
        level: Level,
        input_log: &InputLog,
        ticks: Tick,
        on_tick: impl FnMut(Tick) -> Result<(), E> + Send,
    ) -> Result<Self, E> {
        // A replay is shared with others, and a pupil's answers do not affect its run.
        let level = Level { work: Work::default(), ..level };
        let mut input_log = input_log.clone();
        input_log.record_input(ticks, input_log.input_at(ticks));
        let ending = Some(ReplayEnding::simulate(&level, &input_log, on_tick)?);
        let input = input_log.changes.into_iter().map(|(tick, input)| Change(tick, input));
        Ok(Self { version: FormatVersion, level, ticks, ending, input: input.collect() })
    }

    pub fn ending(&self) -> Option<ReplayEnding> {
        self.ending
    }

    pub fn into_parts(self) -> (Level, InputLog) {
        let changes = self.input.into_iter().map(|Change(tick, input)| (tick, input)).collect();
        (self.level, InputLog { changes, end_tick: self.ticks })
    }
}

/// How a replay ended. Every field is defined by the run's trace and result, so it is the same on
/// every platform and in every release that plays the run the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReplayEnding {
    outcome: ReplayOutcome,
    #[serde(deserialize_with = "serde_helpers::deserialize_integer")]
    tick: Tick,
    #[serde(deserialize_with = "serde_helpers::deserialize_integer")]
    catches: u64,
    #[serde(deserialize_with = "serde_helpers::deserialize_integer")]
    escapes: u64,
    /// See [`EndingRecorder::record_tick`].
    #[serde(deserialize_with = "serde_helpers::deserialize_integer")]
    checksum: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum ReplayOutcome {
    Caught,
    Escaped,
    TimeUp,
    Failed,
}

impl ReplayEnding {
    /// Simulates `input_log` to its end. Calls `on_tick` at every tick and stops at its first
    /// error.
    pub fn simulate<E: Send>(
        level: &Level,
        input_log: &InputLog,
        mut on_tick: impl FnMut(Tick) -> Result<(), E> + Send,
    ) -> Result<Self, E> {
        let mut simulation =
            Simulation::with_input_log(Arc::new(Scenario::new(level.clone())), input_log.clone());
        let mut recorder = EndingRecorder::default();
        simulation.run_with_callback(Some(input_log.end_tick()), |simulation| {
            recorder.record_tick(simulation);
            on_tick(simulation.current_frame.tick())
        })?;
        Ok(recorder.finish(&simulation))
    }

    /// Compares this recorded ending with the `actual` one.
    pub fn find_mismatch(self, actual: Self) -> Option<ReplayMismatch> {
        (self != actual).then_some(ReplayMismatch { recorded: self, actual })
    }
}

impl fmt::Display for ReplayEnding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { outcome, tick, catches, escapes, .. } = self;
        write!(formatter, "`{outcome}` at tick {tick} (catches: {catches}, escapes: {escapes})")
    }
}

/// A replay that does not play as it was recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReplayMismatch {
    recorded: ReplayEnding,
    actual: ReplayEnding,
}

impl fmt::Display for ReplayMismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { recorded, actual } = *self;
        write!(formatter, "the replay plays differently from when it was saved: ")?;
        if recorded == (ReplayEnding { checksum: recorded.checksum, ..actual }) {
            write!(formatter, "it still ends {actual}, but the actors' paths differ")?;
        } else {
            write!(formatter, "it ended {recorded}, and now ends {actual}")?;
        }
        write!(formatter, "; the file was edited, or saved by another version of Chaselab")
    }
}

/// Computes a [`ReplayEnding`] while a run is played.
#[derive(Default)]
pub struct EndingRecorder {
    crc: flate2::Crc,
    buffer: Vec<u8>,
}

impl EndingRecorder {
    /// Must be called at every tick from 0, in order. Adds to a CRC-32 the x and y of each active
    /// actor in millionths of a cell, as little-endian `i64`, or a zero byte for any other actor.
    pub fn record_tick(&mut self, simulation: &Simulation) {
        self.buffer.clear();
        for state in &simulation.world().actor_states {
            if state.status != ActorStatus::Active {
                self.buffer.push(0);
                continue;
            }
            for coordinate in state.position.to_array() {
                self.buffer.extend(((coordinate * 1e6).round() as i64).to_le_bytes());
            }
        }
        self.crc.update(&self.buffer);
    }

    pub fn finish(self, simulation: &Simulation) -> ReplayEnding {
        let outcome = match simulation.outcome() {
            Outcome::Caught => ReplayOutcome::Caught,
            Outcome::Escaped => ReplayOutcome::Escaped,
            // How soon a cycle is detected depends on internal state, which a release may change.
            Outcome::TimeUp | Outcome::Endless { .. } => ReplayOutcome::TimeUp,
            Outcome::Failed => ReplayOutcome::Failed,
        };
        let world = simulation.world();
        ReplayEnding {
            outcome,
            tick: world.tick,
            catches: world.catch_count,
            escapes: world.escape_count,
            checksum: self.crc.sum(),
        }
    }
}
