//! The displayed text of questions and challenges.

use std::fmt;

use crate::i18n::numbers::{format_count, format_number};
use crate::level::{AllowedEdit, Challenge, ChallengeGoal, Question};

/// "Where will the first catch happen?"
impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CatchCell => write!(f, "Where will the first catch happen?"),
            Self::Place { of: actor_name, tick } => {
                write!(f, "Where will {actor_name} be at tick {tick}?")
            }
            Self::Aim { of: actor_name, tick } => {
                write!(f, "Which cell does {actor_name} aim at, at tick {tick}?")
            }
            Self::CatchTick => write!(f, "At which tick will the first catch happen?"),
            Self::Gap { from, to, tick } => {
                write!(f, "How many cells will {from} be from {to} at tick {tick}?")
            }
            Self::Travelled { by: actor_name } => {
                write!(f, "How many cells will {actor_name} travel in all?")
            }
            Self::Opened { by: actor_name } => {
                write!(f, "How many cells will {actor_name}'s search open?")
            }
            Self::Ending => write!(f, "How will it end?"),
            Self::FirstCatcher => write!(f, "Who will make the first catch?"),
            Self::FirstCaught => write!(f, "Who will be caught first?"),
            Self::Fastest { chaser, .. } => {
                write!(f, "With which behaviour will {chaser} win soonest?")
            }
        }
    }
}

/// "Keep Nemo free for 100 ticks. You may add up to 5 walls, but leave a way through."
impl fmt::Display for Challenge {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.goal, self.change)
    }
}

impl fmt::Display for ChallengeGoal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Survive { who: actor_name, ticks } => {
                write!(f, "Keep {actor_name} free for {}.", format_count(*ticks as f64, "tick"))
            }
            Self::Catch { who: actor_name, by: deadline } => {
                write!(f, "Catch {actor_name} by tick {deadline}.")
            }
            Self::Escape { who: actor_name } => write!(f, "Get {actor_name} to an exit."),
        }
    }
}

impl fmt::Display for AllowedEdit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let format_wall_limit = |max_count: u32| match max_count {
            1 => "1 wall".into(),
            _ => format!("up to {max_count} walls"),
        };
        match self {
            Self::Walls(max_count) => {
                write!(f, "You may add {}, but leave a way through.", format_wall_limit(*max_count))
            }
            Self::Erase(max_count) => write!(f, "You may erase {}.", format_wall_limit(*max_count)),
            Self::Behaviour(actor_name) => {
                write!(f, "You may change only {actor_name}'s behaviour.")
            }
            Self::Script(actor_name) => write!(f, "You may change only {actor_name}'s script."),
            Self::Route(actor_name) => write!(f, "You may change only {actor_name}'s route."),
            Self::Start(actor_name) => write!(f, "You may change only where {actor_name} starts."),
            Self::Number { of: actor_name, dial: property, from: min, to: max } => {
                let property = property.to_string().replace('_', " ");
                let min = format_number(*min);
                let max = format_number(*max);
                write!(f, "You may change only {actor_name}'s {property}, within {min} to {max}.")
            }
        }
    }
}
