//! A behaviour comparison ranks each behaviour by the chaser's own first catch.

use std::f64::consts::SQRT_2;

use chaselab::analysis::comparison::{self, ComparisonResult};
use chaselab::lesson::{self, ExpectedAnswer};
use chaselab::level::{Behaviour, LessonStep, Level, Question, SearchAlgorithm};
use chaselab::timeline::Simulation;

use crate::support::{build_open_rows, load_builtin_level, parse_level_from_rows};

const SEARCHES: [Behaviour; 2] =
    [Behaviour::Search(SearchAlgorithm::Dijkstra), Behaviour::Search(SearchAlgorithm::BestFirst)];

fn run_comparison(level: &Level, chaser: usize, behaviours: &[Behaviour]) -> Vec<ComparisonResult> {
    let run_candidate = |(label, level): (String, Level)| {
        let mut simulation = Simulation::new(level);
        simulation.run_to_end(Some(200));
        ComparisonResult::from_summary(&label, &simulation.build_summary(), chaser)
    };
    comparison::build_comparison_levels(level, chaser, behaviours)
        .unwrap()
        .into_iter()
        .map(run_candidate)
        .collect()
}

#[test]
fn comparison_counts_a_catch_of_prey_that_stays() {
    let results = run_comparison(&load_builtin_level("behaviours/four-searches"), 1, &SEARCHES);
    assert_eq!(
        results.iter().map(|result| result.time).collect::<Vec<_>>(),
        [25.0, 34.0].map(Some)
    );
}

#[test]
fn comparison_distance_ends_at_the_first_catch_of_prey_that_respawns() {
    let actors =
        r#"(name: "C", at: (0, 0), chases: "P"), (name: "P", at: (5, 2), when_caught: Respawn)"#;
    let result = &run_comparison(
        &parse_level_from_rows(&build_open_rows(8, 8), actors),
        0,
        &[Behaviour::ShortestPath],
    )[0];
    assert_eq!(result.tick, Some(5));
    assert!((result.distance - (3.0 + 2.0 * SQRT_2)).abs() < 1e-9, "{result:?}");
}

#[test]
fn comparison_ignores_the_catch_of_another_chaser() {
    let actors = r#"(name: "C", at: (0, 0), chases: "P"), (name: "P", at: (3, 0)),
        (name: "Other", at: (9, 0), behaviour: Direct, chases: "P")"#;
    let results = run_comparison(
        &parse_level_from_rows(&build_open_rows(10, 1), actors),
        0,
        &[Behaviour::Still, Behaviour::Direct],
    );
    assert_eq!([results[0].tick, results[1].tick], [None, Some(3)]);
}

#[test]
fn fastest_question_counts_a_catch_in_a_run_that_continues() {
    let question = Question::Fastest { chaser: "Dijkstra".into(), among: SEARCHES.into() };
    let step = LessonStep { ask: Some(question), ..LessonStep::default() };
    let answer =
        lesson::compute_answer_key(&load_builtin_level("behaviours/four-searches"), &step).unwrap();
    assert!(matches!(answer.expected, ExpectedAnswer::Choice { correct_index: 0, .. }));
    assert_eq!(
        answer.message,
        "Search(Dijkstra) takes 25 ticks; Search(BestFirst) takes 34 ticks."
    );
    assert_eq!(answer.tick, 34);
}
