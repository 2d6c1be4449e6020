//! Parses the values of a swept parameter or of the seed. Ranges are never expanded in memory.

use std::ops::RangeInclusive;
use std::str::FromStr;

use super::sweep::MAX_RUNS;
use super::{ActorProperty, Parameter, ParameterValue};
use crate::format::from_ron;
use crate::level::{Cell, Level, Map, Point};

/// A parameter and the sequence of values that it takes.
#[derive(Clone, Debug, PartialEq)]
pub struct SweepAxis {
    pub parameter: Parameter,
    specs: Vec<ValueSpec>,
}

/// One comma-separated item of a value list.
#[derive(Clone, Debug, PartialEq)]
enum ValueSpec {
    Single(ParameterValue),
    /// In units of `1 / scale`, so that decimal steps accumulate no rounding error.
    Range {
        from: f64,
        step: f64,
        scale: f64,
        count: u64,
    },
    /// Every non-solid cell, with the cumulative count of such cells at the end of each row.
    OpenCells {
        map: Map,
        cumulative_counts: Vec<u64>,
    },
}

impl SweepAxis {
    /// Parses text such as `Shark.interval=1..8`.
    pub fn parse(level: &Level, text: &str) -> Result<Self, String> {
        // An actor name or a script may contain `=`, so try each split.
        let mut splits =
            text.match_indices('=').map(|(index, _)| (&text[..index], &text[index + 1..]));
        let parameter = |(parameter, values): (&str, _)| {
            Ok((Parameter::parse(level, parameter.trim())?, values))
        };
        let first_split =
            splits.next().ok_or("give the values after `=`, as in `Shark.interval=1..8`")?;
        let (parameter, values) = parameter(first_split)
            .or_else(|error: String| splits.find_map(|split| parameter(split).ok()).ok_or(error))?;
        Self::new(level, parameter, values)
    }

    /// Parses `values` such as `1..8`, `0.5..2:0.25`, `Direct,Intercept`, `(1, 2),(3, 4)` or `all`.
    pub fn new(level: &Level, parameter: Parameter, values: &str) -> Result<Self, String> {
        let parse_spec = |text| match (&parameter, text) {
            (_, "") => {
                Err(format!("a value is missing; try `{}`", parameter.example_values(level)))
            }
            (Parameter::Actor(_, ActorProperty::At), "all") => {
                Ok(ValueSpec::from_open_cells(&level.map))
            }
            _ => ValueSpec::parse(text),
        };
        let specs: Vec<ValueSpec> =
            split_top_level(values).map(parse_spec).collect::<Result<_, _>>()?;
        for spec in &specs {
            for index in [0, 1, spec.count().saturating_sub(1)] {
                spec.get(index)
                    .map_or(Ok(()), |value| parameter.set_value(&mut level.clone(), &value))?;
            }
        }
        let axis = Self { parameter, specs };
        if axis.count() == 0 { Err("the map has no floor to start on".into()) } else { Ok(axis) }
    }

    pub fn count(&self) -> u64 {
        self.specs.iter().map(ValueSpec::count).sum()
    }

    pub fn get(&self, mut index: u64) -> Option<ParameterValue> {
        self.specs.iter().find_map(|spec| {
            let value = spec.get(index);
            index = index.saturating_sub(spec.count());
            value
        })
    }
}

impl ValueSpec {
    fn parse(text: &str) -> Result<Self, String> {
        let starts_as_number = text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
        if let Some((from, rest)) = text.split_once("..").filter(|_| starts_as_number) {
            let (to, step) = rest.split_once(':').unwrap_or((rest, "1"));
            return Self::parse_range([from, to.trim_start_matches('='), step]);
        }
        Ok(Self::Single(if let Ok(number) = parse_number(text) {
            ParameterValue::Number(number)
        } else if let Ok(coordinates) = from_ron::<(f64, f64)>(text) {
            ParameterValue::Position(Point::from(coordinates))
        } else {
            ParameterValue::Text(from_ron(text).unwrap_or_else(|_| text.into()))
        }))
    }

    fn parse_range(texts: [&str; 3]) -> Result<Self, String> {
        let [from, to, step] =
            [parse_number(texts[0])?, parse_number(texts[1])?, parse_number(texts[2])?];
        if step <= 0.0 {
            return Err(format!("the step is {step}; it must be above 0"));
        }
        if to < from {
            return Err(format!("the range runs backwards; write `{to}..{from}`"));
        }
        let count_decimals = |number: f64| number.to_string().split('.').nth(1).map_or(0, str::len);
        let scale = libm::pow(10.0, count_decimals(from).max(count_decimals(step)).min(15) as f64);
        let count = ((to - from) / step + 1e-9).floor() + 1.0;
        if count > MAX_RUNS as f64 {
            return Err(format!(
                "the range has more values than the limit of {MAX_RUNS} runs; take larger steps"
            ));
        }
        let [from, step] = [from, step].map(|number| (number * scale).round());
        Ok(Self::Range { from, step, scale, count: count as u64 })
    }

    fn from_open_cells(map: &Map) -> Self {
        let cumulative_counts = (0..map.size().y).scan(0, |sum, y| {
            *sum += iter_open_cells(map, y).count() as u64;
            Some(*sum)
        });
        Self::OpenCells { cumulative_counts: cumulative_counts.collect(), map: map.clone() }
    }

    fn count(&self) -> u64 {
        match self {
            Self::Single(_) => 1,
            Self::Range { count, .. } => *count,
            Self::OpenCells { cumulative_counts, .. } => {
                cumulative_counts.last().copied().unwrap_or(0)
            }
        }
    }

    fn get(&self, index: u64) -> Option<ParameterValue> {
        match self {
            _ if index >= self.count() => None,
            Self::Single(value) => Some(value.clone()),
            Self::Range { from, step, scale, .. } => {
                Some(ParameterValue::Number((from + step * index as f64) / scale))
            }
            Self::OpenCells { map, cumulative_counts } => {
                let y = cumulative_counts.partition_point(|&sum| sum <= index);
                let preceding_count = y.checked_sub(1).map_or(0, |y| cumulative_counts[y]);
                let cell =
                    iter_open_cells(map, y as i32).nth((index - preceding_count) as usize)?;
                Some(ParameterValue::Position(cell.as_dvec2()))
            }
        }
    }
}

fn iter_open_cells(map: &Map, y: i32) -> impl Iterator<Item = Cell> {
    (0..map.size().x).map(move |x| Cell::new(x, y)).filter(|&cell| !map.is_solid(cell))
}

fn parse_number(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("`{text}` is not a number; write a range like `0.5..2:0.25`"))
}

/// Splits at the commas that are outside all brackets and quotes.
fn split_top_level(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let mut is_quoted = false;
    let mut is_escaped = false;
    let is_separator = move |character| {
        match character {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = is_quoted,
            '"' => is_quoted = !is_quoted,
            '(' | '[' if !is_quoted => depth += 1,
            ')' | ']' if !is_quoted => depth -= 1,
            ',' => return depth == 0 && !is_quoted,
            _ => {}
        }
        false
    };
    text.split(is_separator).map(str::trim)
}

/// Seed ranges, parsed from `7`, `1..100` or `1,5,10..20`. Seeds are exact over all 64 bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SeedRanges(Vec<RangeInclusive<u64>>);

impl SeedRanges {
    pub fn from_seed(seed: u64) -> Self {
        Self(vec![seed..=seed])
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(range_length).fold(0, u64::saturating_add)
    }

    pub(super) fn get(&self, mut index: u64) -> Option<u64> {
        self.0.iter().find_map(|range| {
            let seed = (index < range_length(range)).then(|| range.start() + index);
            index = index.saturating_sub(range_length(range));
            seed
        })
    }
}

fn range_length(range: &RangeInclusive<u64>) -> u64 {
    (range.end() - range.start()).saturating_add(1)
}

impl FromStr for SeedRanges {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse_seed = |text: &str| {
            let format_error =
                |_| format!("`{text}` is not a seed; use whole numbers, as in `1..100`");
            text.trim().parse::<u64>().map_err(format_error)
        };
        let parse_range = |text: &str| {
            let (from, to) = text.split_once("..").unwrap_or((text, text));
            match (parse_seed(from)?, parse_seed(to.trim_start_matches('='))?) {
                (from, to) if to < from => {
                    Err(format!("the range runs backwards; write `{to}..{from}`"))
                }
                (from, to) => Ok(from..=to),
            }
        };
        text.split(',').map(parse_range).collect::<Result<_, _>>().map(Self)
    }
}
