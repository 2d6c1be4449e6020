//! Lists with a maximum length, for `#[serde(with = "bounded")]`.
//!
//! Deserialisation stops at the first element past a limit, so a file cannot exhaust the memory.
//! Serialisation applies the same limits, so no file is written that cannot be read back.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::limits::{MAX_ACTORS, MAX_BEHAVIOURS, MAX_LESSON_STEPS, MAX_OVERLAYS, MAX_POINTS};
use super::{Actor, Behaviour, ChallengeSolution, LessonStep, Overlay, Question};

/// An element of a bounded list.
pub trait Element {
    const MAX_COUNT: usize;
    /// The plural noun for error messages.
    const PLURAL: &'static str;

    /// The points that it contributes to the list's total, which [`MAX_POINTS`] limits.
    fn count_points(&self) -> usize {
        0
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum LimitError {
    #[error("more than the limit of {max_count} {plural}; remove some")]
    Elements { max_count: usize, plural: &'static str },
    #[error("the {plural} have more than the limit of {MAX_POINTS} points in total; remove some")]
    Points { plural: &'static str },
}

/// The running totals of one list.
#[derive(Default)]
pub struct Totals {
    element_count: usize,
    point_count: usize,
}

impl Totals {
    pub fn add_element<T: Element>(&mut self, element: &T) -> Result<(), LimitError> {
        self.element_count += 1;
        self.point_count += element.count_points();
        if self.element_count > T::MAX_COUNT {
            Err(LimitError::Elements { max_count: T::MAX_COUNT, plural: T::PLURAL })
        } else if self.point_count > MAX_POINTS {
            Err(LimitError::Points { plural: T::PLURAL })
        } else {
            Ok(())
        }
    }
}

pub fn check_limits<'a, T: Element + 'a>(
    list: impl IntoIterator<Item = &'a T>,
) -> Result<(), LimitError> {
    let mut totals = Totals::default();
    list.into_iter().try_for_each(|element| totals.add_element(element))
}

pub fn serialize<'a, S: Serializer, T: Element + Serialize + 'a>(
    list: impl IntoIterator<Item = &'a T> + Copy,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    check_limits(list).map_err(ser::Error::custom)?;
    serializer.collect_seq(list)
}

pub fn deserialize<'de, D, List>(deserializer: D) -> Result<List, D::Error>
where
    D: Deserializer<'de>,
    List: IntoIterator<Item: Element + Deserialize<'de>> + FromIterator<List::Item>,
{
    deserializer.deserialize_seq(ListVisitor(PhantomData))
}

struct ListVisitor<List>(PhantomData<List>);

impl<'de, List> Visitor<'de> for ListVisitor<List>
where
    List: IntoIterator<Item: Element + Deserialize<'de>> + FromIterator<List::Item>,
{
    type Value = List;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "a list of {}", List::Item::PLURAL)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<List, A::Error> {
        let mut totals = Totals::default();
        let mut read_element = || {
            let element: Option<List::Item> = elements.next_element()?;
            if let Some(element) = &element {
                totals.add_element(element).map_err(de::Error::custom)?;
            }
            Ok(element)
        };
        // A list may poll its source after the end, which `elements` does not allow.
        std::iter::from_fn(|| read_element().transpose()).fuse().collect()
    }
}

impl Element for Actor {
    const MAX_COUNT: usize = MAX_ACTORS;
    const PLURAL: &'static str = "actors";

    fn count_points(&self) -> usize {
        self.behaviour.count_points() + self.idle.count_points()
    }
}

impl Element for Behaviour {
    const MAX_COUNT: usize = MAX_BEHAVIOURS;
    const PLURAL: &'static str = "behaviours";

    fn count_points(&self) -> usize {
        self.control_points().len()
    }
}

impl Element for Overlay {
    const MAX_COUNT: usize = MAX_OVERLAYS;
    const PLURAL: &'static str = "overlays";
}

impl Element for LessonStep {
    const MAX_COUNT: usize = MAX_LESSON_STEPS;
    const PLURAL: &'static str = "lesson steps";

    fn count_points(&self) -> usize {
        let solution = self.challenge.as_ref().and_then(|challenge| challenge.solution.as_ref());
        let question_point_count = match &self.ask {
            Some(Question::Fastest { among, .. }) => among.iter().map(Element::count_points).sum(),
            _ => 0,
        };
        question_point_count + solution.map_or(0, Element::count_points)
    }
}

impl Element for ChallengeSolution {
    const MAX_COUNT: usize = MAX_LESSON_STEPS;
    const PLURAL: &'static str = "answers";

    fn count_points(&self) -> usize {
        match self {
            Self::Cells(cells) => cells.len(),
            Self::Behaviour(behaviour) => behaviour.count_points(),
            Self::Start(_) | Self::Number(_) => 0,
        }
    }
}
