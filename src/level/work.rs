//! A pupil's answers, stored alongside the unmodified level.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::ChallengeSolution;
use super::bounded::{Totals, check_limits};
use super::serde_helpers::{deserialize_integer, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Work {
    #[serde(skip_serializing_if = "is_default")]
    pub pupil: String,
    #[serde(skip_serializing_if = "is_default")]
    #[serde(serialize_with = "serialize_answers", deserialize_with = "deserialize_answers")]
    pub answers: BTreeMap<StepNumber, ChallengeSolution>,
}

/// The position of a step in its lesson, counted from 1 as it is on screen and in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(transparent)]
pub struct StepNumber(NonZeroUsize);

impl StepNumber {
    pub fn from_index(index: usize) -> Self {
        Self(NonZeroUsize::MIN.saturating_add(index))
    }

    pub fn index(self) -> usize {
        self.0.get() - 1
    }
}

impl fmt::Display for StepNumber {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<'de> Deserialize<'de> for StepNumber {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        NonZeroUsize::new(deserialize_integer(deserializer)?)
            .map(Self)
            .ok_or_else(|| de::Error::custom("there is no step 0; steps are numbered from 1"))
    }
}

fn serialize_answers<S: Serializer>(
    answers: &BTreeMap<StepNumber, ChallengeSolution>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    check_limits(answers.values()).map_err(ser::Error::custom)?;
    answers.serialize(serializer)
}

/// Rejects a duplicate step number, where a plain map would keep the last answer.
fn deserialize_answers<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<StepNumber, ChallengeSolution>, D::Error> {
    struct AnswersVisitor;

    impl<'de> Visitor<'de> for AnswersVisitor {
        type Value = BTreeMap<StepNumber, ChallengeSolution>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("an answer for each step number")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut answers = BTreeMap::new();
            let mut totals = Totals::default();
            while let Some(step) = entries.next_key()? {
                if answers.contains_key(&step) {
                    let message = format!("the answer to step {step} is given twice; remove one");
                    return Err(de::Error::custom(message));
                }
                let answer = entries.next_value()?;
                totals.add_element(&answer).map_err(de::Error::custom)?;
                answers.insert(step, answer);
            }
            Ok(answers)
        }
    }

    deserializer.deserialize_map(AnswersVisitor)
}
