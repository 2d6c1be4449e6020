//! Computes the answer to a question by simulation, and grades a pupil's response.

use super::{MAX_LESSON_TICKS, has_catch, simulate_to_tick, simulate_until, start_simulation};
use crate::analysis::comparison;
use crate::i18n::numbers::{format_count, format_number, format_point};
use crate::level::{Behaviour, Cell, LessonStep, Level, Point, Question, Tick, round_to_cell};
use crate::sim::explanation::Annotation;
use crate::sim::{ActorId, Event, EventKind, Explanation, PlayerInput, is_simultaneous};
use crate::timeline::{Outcome, Simulation};

const TIE: &str = "A tie";
const NOBODY: &str = "Nobody";

#[derive(Clone, Debug, PartialEq)]
pub struct AnswerKey {
    /// Its variant also determines the kind of response to request.
    pub expected: ExpectedAnswer,
    /// "Shark catches Nemo at tick 31, in (3, 1)."
    pub message: String,
    /// Revealing the answer plays the run to this tick.
    pub tick: Tick,
    /// Labelled levels to display as comparison runs when the answer is revealed. Usually empty.
    pub comparison_levels: Vec<(String, Level)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExpectedAnswer {
    /// An actor with free movement may be anywhere in its cell.
    Cell(Point),
    /// `unit` is "tick" or "cell". Unless `is_integer`, the tolerance is 5%.
    Number {
        value: f64,
        unit: &'static str,
        is_integer: bool,
    },
    Choice {
        options: Vec<String>,
        correct_index: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PupilResponse {
    Cell(Cell),
    Number(f64),
    /// An index into the options.
    Choice(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ResponseGrade {
    pub is_correct: bool,
    /// "Right!", or "Close: 2 ticks too many."
    pub message: String,
}

/// Returns the answer key for the question of `step`, or the reason why it has none.
pub fn compute_answer_key(level: &Level, step: &LessonStep) -> Result<AnswerKey, String> {
    let question = step.ask.as_ref().ok_or("this step asks nothing")?;
    let mut simulation = start_simulation(level)?;
    let resolve_id = |name: &str| level.resolve_actor_name(name).map(ActorId::new);
    let make_integer_answer =
        |value: usize, unit| ExpectedAnswer::Number { value: value as f64, unit, is_integer: true };
    let make_distance_answer =
        |value| ExpectedAnswer::Number { value, unit: "cell", is_integer: false };
    let (expected, message) = match question {
        Question::CatchCell | Question::CatchTick => {
            simulate_until(&mut simulation, has_catch);
            let catch = simulation.current_frame.report.catches().next().copied();
            let catch = catch.ok_or("nobody is caught in this run; ask how it ends instead")?;
            let expected = match question {
                Question::CatchCell => ExpectedAnswer::Cell(catch.position),
                _ => make_integer_answer(catch.tick as usize, "tick"),
            };
            (
                expected,
                simulation.current_frame.report.describe_event(&catch, simulation.scenario()),
            )
        }
        Question::Place { of: actor_name, tick } => {
            simulate_to_required_tick(&mut simulation, *tick)?;
            let position = simulation.world().actor_states[resolve_id(actor_name)?].position;
            (
                ExpectedAnswer::Cell(position),
                format!("At tick {tick}, {actor_name} is at {}", format_point(position)),
            )
        }
        Question::Aim { of: actor_name, tick } => {
            simulate_to_required_tick(&mut simulation, *tick)?;
            let annotations =
                explain_decision(&mut simulation, resolve_id(actor_name)?).annotations;
            let aim = annotations.into_iter().rev().find_map(|annotation| match annotation {
                Annotation::Aim(position, _) => Some(position),
                _ => None,
            });
            let position =
                aim.ok_or_else(|| format!("{actor_name} aims at no point at tick {tick}"))?;
            (
                ExpectedAnswer::Cell(position),
                format!("At tick {tick}, {actor_name} aims at {}", format_point(position)),
            )
        }
        Question::Gap { from, to, tick } => {
            simulate_to_required_tick(&mut simulation, *tick)?;
            let actor_states = &simulation.world().actor_states;
            let distance = actor_states[resolve_id(from)?]
                .position
                .distance(actor_states[resolve_id(to)?].position);
            (
                make_distance_answer(distance),
                format!("At tick {tick}, {from} is {} from {to}", format_count(distance, "cell")),
            )
        }
        Question::Travelled { by: actor_name } => {
            simulate_until(&mut simulation, |_| false);
            let distance = simulation.world().distances_travelled[resolve_id(actor_name)?];
            (
                make_distance_answer(distance),
                format!("{actor_name} travels {}", format_count(distance, "cell")),
            )
        }
        Question::Opened { by: actor_name } => {
            let search = explain_decision(&mut simulation, resolve_id(actor_name)?)
                .create_search(&level.map);
            let mut search =
                search.ok_or_else(|| format!("{actor_name} does not begin with a Search"))?;
            let expanded_count = std::iter::from_fn(|| search.expand_next()).count();
            (
                make_integer_answer(expanded_count, "cell"),
                format!(
                    "{actor_name}'s search opens {}",
                    format_count(expanded_count as f64, "cell")
                ),
            )
        }
        Question::Ending => compute_ending_answer(&mut simulation),
        Question::FirstCatcher => compute_first_catch_answer(&mut simulation, Side::Chaser),
        Question::FirstCaught => compute_first_catch_answer(&mut simulation, Side::Prey),
        Question::Fastest { chaser, among } => {
            return compute_fastest_answer(level, resolve_id(chaser)?.index(), among);
        }
    };
    if let Some(error) = &simulation.world().error {
        return Err(error.format_message(simulation.scenario()));
    }
    Ok(AnswerKey {
        expected,
        message: message + ".",
        tick: simulation.current_frame.tick(),
        comparison_levels: Vec::new(),
    })
}

fn simulate_to_required_tick(simulation: &mut Simulation, tick: Tick) -> Result<(), String> {
    simulate_to_tick(simulation, tick);
    match simulation.current_frame.tick() {
        last_tick if last_tick < tick => {
            Err(format!("the run ends at tick {last_tick}, before tick {tick}"))
        }
        _ => Ok(()),
    }
}

/// Returns the explanation of the next move of actor `id`.
fn explain_decision(simulation: &mut Simulation, id: ActorId) -> Explanation {
    simulation
        .engine
        .explain_move(&simulation.current_frame.world, &PlayerInput::default(), id)
        .unwrap_or_default()
}

fn compute_ending_answer(simulation: &mut Simulation) -> (ExpectedAnswer, String) {
    simulate_until(simulation, |_| false);
    let options = ["With a catch", "With an escape", "It goes on and on"].map(String::from).into();
    let correct_index = match simulation.outcome() {
        Outcome::Caught => 0,
        Outcome::Escaped => 1,
        _ => 2,
    };
    (ExpectedAnswer::Choice { options, correct_index }, simulation.build_summary().sentence)
}

#[derive(Clone, Copy)]
enum Side {
    Chaser,
    Prey,
}

fn compute_first_catch_answer(simulation: &mut Simulation, side: Side) -> (ExpectedAnswer, String) {
    /// More would not fit on a lesson card. The correct option is always included.
    const MAX_OPTIONS: usize = 8;
    simulate_until(simulation, has_catch);
    let scenario = simulation.scenario().clone();
    let get_side_actor = |event: &Event| match (side, event.kind) {
        (Side::Chaser, EventKind::Caught { by }) => by,
        _ => event.actor,
    };
    let first_catch = simulation.current_frame.report.catches().next().copied();
    let is_simultaneous = |event: &&Event| {
        first_catch.is_some_and(|first_catch| is_simultaneous(first_catch.time, event.time))
    };
    let first_ids: Vec<ActorId> = simulation
        .current_frame
        .report
        .catches()
        .filter(is_simultaneous)
        .map(get_side_actor)
        .collect();

    let side_ids = scenario.ids().filter(|&id| match side {
        Side::Chaser => scenario.compiled_actors[id].links.target_group.is_some(),
        Side::Prey => scenario.compiled_actors[id].links.is_chased(),
    });
    let mut ids: Vec<ActorId> = side_ids.take(MAX_OPTIONS).collect();
    ids.extend(first_ids.first().filter(|id| !ids.contains(id)));
    let names = ids.iter().map(|&id| scenario.name(id));
    let options = names.chain([TIE, NOBODY]).map(String::from).collect();
    let (correct_index, message) = match first_catch {
        None => (ids.len() + 1, simulation.build_summary().sentence),
        Some(first_catch) if first_ids.iter().any(|&id| id != get_side_actor(&first_catch)) => {
            let catch_count = first_ids.len();
            let tick = first_catch.tick;
            (
                ids.len(),
                format!("{TIE}: {catch_count} catches come at the same instant, in tick {tick}"),
            )
        }
        Some(first_catch) => {
            let correct_index = ids.iter().position(|&id| id == get_side_actor(&first_catch));
            (
                correct_index.unwrap_or_default(),
                simulation.current_frame.report.describe_event(&first_catch, &scenario),
            )
        }
    };
    (ExpectedAnswer::Choice { options, correct_index }, message)
}

fn compute_fastest_answer(
    level: &Level,
    chaser_index: usize,
    behaviours: &[Behaviour],
) -> Result<AnswerKey, String> {
    let comparison_levels = comparison::build_comparison_levels(level, chaser_index, behaviours)?;
    let mut last_tick = 0;
    let simulate_behaviour = |(label, level): &(String, Level)| {
        let mut simulation = Simulation::new(level.clone());
        simulate_until(&mut simulation, |simulation| {
            simulation.first_catches.get(ActorId::new(chaser_index)).is_some()
        });
        let result = comparison::ComparisonResult::from_summary(
            label,
            &simulation.build_summary(),
            chaser_index,
        );
        last_tick = last_tick.max(result.tick.unwrap_or(0));
        result
    };
    let mut results: Vec<comparison::ComparisonResult> =
        comparison_levels.iter().map(simulate_behaviour).collect();
    let labels = comparison_levels.iter().map(|(label, _)| label.as_str());
    let options: Vec<String> = labels.chain([TIE, NOBODY]).map(String::from).collect();

    comparison::sort_results(&mut results);
    let times: Vec<f64> = results.iter().filter_map(|result| result.time).collect();
    let winner = match times[..] {
        [] => NOBODY,
        [first, second, ..] if is_simultaneous(first, second) => TIE,
        _ => &results[0].label,
    };
    let correct_index = options.iter().position(|option| option == winner).unwrap_or_default();
    let format_result = |result: &comparison::ComparisonResult| match result.time.zip(result.tick) {
        Some((time, tick)) if format_number(time) != tick.to_string() => {
            format!(
                "{} takes {}, and so ends in tick {tick}",
                result.label,
                format_count(time, "tick")
            )
        }
        Some((time, _)) => format!("{} takes {}", result.label, format_count(time, "tick")),
        None => format!("{} makes no catch", result.label),
    };
    let message = results.iter().map(format_result).collect::<Vec<_>>().join("; ") + ".";
    let tick = last_tick.min(MAX_LESSON_TICKS);
    Ok(AnswerKey {
        expected: ExpectedAnswer::Choice { options, correct_index },
        message,
        tick,
        comparison_levels,
    })
}

impl AnswerKey {
    /// Compares `response` with the expected answer.
    pub fn grade_response(&self, response: PupilResponse) -> ResponseGrade {
        let format_miss = |is_close, detail: String| {
            Some(format!("{}: {detail}.", if is_close { "Close" } else { "Not this time" }))
        };
        let miss_message = match (&self.expected, response) {
            (&ExpectedAnswer::Cell(position), PupilResponse::Cell(cell)) => {
                // A point on a border is in the cells on both sides.
                let is_inside = (position - cell.as_dvec2()).abs().max_element() <= 0.5 + 1e-6;
                let cell_distance =
                    (round_to_cell(position).as_dvec2() - cell.as_dvec2()).abs().max_element();
                format_miss(
                    cell_distance <= 1.0,
                    format!("{} away", format_count(cell_distance, "cell")),
                )
                .filter(|_| !is_inside)
            }
            (
                &ExpectedAnswer::Number { value, unit, is_integer },
                PupilResponse::Number(response),
            ) => {
                let error = (response - value).abs();
                let tolerance = if is_integer { 0.0 } else { (value * 0.05).max(0.05) };
                let direction_text = if response > value { "too many" } else { "too few" };
                let detail = match error {
                    error if error.is_finite() => {
                        format!("{} {direction_text}", format_count(error, unit))
                    }
                    _ => format!("it is {}", format_number(value)),
                };
                let is_correct = error <= tolerance;
                format_miss(error <= (value * 0.15).max(1.0), detail).filter(|_| !is_correct)
            }
            (
                &ExpectedAnswer::Choice { correct_index, .. },
                PupilResponse::Choice(chosen_index),
            ) if chosen_index == correct_index => None,
            _ => Some("Not this time.".into()),
        };
        ResponseGrade {
            is_correct: miss_message.is_none(),
            message: miss_message.unwrap_or_else(|| "Right!".into()),
        }
    }
}
