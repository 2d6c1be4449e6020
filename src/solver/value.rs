use std::cmp::Ordering;
use std::fmt;

use super::Side;
use crate::level::Tick;

/// The outcome of a chase under perfect play. A greater value is better for the prey.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GameValue {
    /// The prey is caught this many ticks from now.
    Caught(Tick),
    /// The prey is never caught, and the chasers keep it from any exit.
    Endless,
    /// The prey reaches an exit this many ticks from now.
    Exit(Tick),
}

impl GameValue {
    /// The ticks until the chase ends, if it does.
    pub fn ticks(self) -> Option<Tick> {
        match self {
            Self::Caught(ticks) | Self::Exit(ticks) => Some(ticks),
            Self::Endless => None,
        }
    }

    /// A label short enough for a cell: "7", "never" or "exit 5".
    pub fn label(self) -> String {
        match self {
            Self::Caught(ticks) => ticks.to_string(),
            Self::Endless => "never".into(),
            Self::Exit(ticks) => format!("exit {ticks}"),
        }
    }

    pub(super) fn from_winner(winner: Side, ticks: Tick) -> Self {
        if winner == Side::Prey { Self::Exit(ticks) } else { Self::Caught(ticks) }
    }
}

impl Ord for GameValue {
    fn cmp(&self, other: &Self) -> Ordering {
        let sort_key = |value: &Self| match *value {
            Self::Caught(ticks) => (0, ticks),
            Self::Endless => (1, 0),
            Self::Exit(ticks) => (2, Tick::MAX - ticks),
        };
        sort_key(self).cmp(&sort_key(other))
    }
}

impl PartialOrd for GameValue {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for GameValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Caught(0) => f.write_str("the prey is caught"),
            Self::Caught(ticks) => write!(f, "the chasers win in {ticks}"),
            Self::Endless => f.write_str("the prey is never caught"),
            Self::Exit(0) => f.write_str("the prey is at an exit"),
            Self::Exit(ticks) => write!(f, "the prey reaches an exit in {ticks}"),
        }
    }
}
