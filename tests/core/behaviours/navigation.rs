//! Pursuit around walls.

use std::collections::{HashMap, HashSet, VecDeque};

use chaselab::geometry::{Connectivity, Direction};
use chaselab::level::{Actor, Behaviour, Cell, Level, Map, MovementModel, Point, SearchAlgorithm};
use chaselab::scene::SearchSnapshot;
use chaselab::sim::explanation::Annotation;
use chaselab::sim::{Explanation, PlayerInput};
use chaselab::timeline::{Outcome, Simulation};

use super::{
    assert_near, build_chase_level, explain_decision, generate_random_map, measure_catch_time,
};
use crate::pathfinder::scenarios;
use crate::support::{
    build_open_rows, get_test_data_directory, load_builtin_level, parse_level_from_rows, run_level,
};

const GRID_MOTIONS: [MovementModel; 2] = [MovementModel::Grid4, MovementModel::Grid8];

/// Returns the exact distance to `goal` from every cell that can reach it, computed with the
/// `pathfinding` crate.
fn compute_distances(map: &Map, goal: Cell, connectivity: Connectivity) -> HashMap<Cell, f64> {
    let reached = pathfinding::prelude::dijkstra_all(&goal, |&cell| {
        connectivity
            .open_directions(map, cell)
            .map(move |direction| (cell + direction.offset(), (direction.length() * 1e12) as u64))
    });
    reached
        .into_iter()
        .map(|(cell, entry)| (cell, entry.1 as f64 / 1e12))
        .chain([(goal, 0.0)])
        .collect()
}

/// Returns the distance that the chaser travels, or `None` if the run does not end in a catch.
fn measure_path_length(level: Level) -> Option<f64> {
    let mut simulation = Simulation::new(level);
    (simulation.run_to_end(None) == Outcome::Caught)
        .then(|| simulation.world().distances_travelled[0])
}

fn explain_first_decision(level: &Level, name: &str) -> Explanation {
    let run = run_level(level, 0);
    explain_decision(&run, run.last_world(), name)
}

fn find_explanation_line<'a>(explanation: &'a Explanation, label: &str) -> Option<&'a str> {
    explanation.lines.iter().find(|line| line.0 == label).map(|line| &*line.1)
}

fn collect_cell_values(explanation: Explanation) -> Vec<(Cell, f64)> {
    let values =
        |annotation| if let Annotation::Values(values) = annotation { values } else { Vec::new() };
    explanation.annotations.into_iter().flat_map(values).collect()
}

#[test]
fn searches_find_shortest_path_and_a_star_expands_fewest_nodes() {
    let mut detour_count = 0;
    for (seed, motion) in (0..100).flat_map(|seed| GRID_MOTIONS.map(|motion| (seed, motion))) {
        let (map, from, to) = generate_random_map(seed);
        let level_with = |behaviour| build_chase_level(&map, from, to, motion, behaviour);
        let Some(&shortest_length) = compute_distances(&map, to, motion.into()).get(&from) else {
            continue;
        };
        let [a_star, dijkstra] =
            [SearchAlgorithm::AStar, SearchAlgorithm::Dijkstra].map(Behaviour::Search);
        for behaviour in [&Behaviour::ShortestPath, &a_star, &dijkstra] {
            assert_near(
                measure_path_length(level_with(behaviour.clone())).unwrap(),
                shortest_length,
                1e-6,
            );
        }
        let count_expansions = |behaviour| -> u32 {
            let explanation = explain_first_decision(&level_with(behaviour), "Chaser");
            find_explanation_line(&explanation, "Search")
                .unwrap()
                .split(' ')
                .nth(1)
                .unwrap()
                .parse()
                .unwrap()
        };
        assert!(count_expansions(a_star) <= count_expansions(dijkstra));

        let neighbours = |&cell: &Cell| {
            Connectivity::from(motion)
                .open_directions(&map, cell)
                .map(move |direction| cell + direction.offset())
        };
        let min_step_count =
            pathfinding::prelude::bfs(&from, neighbours, |&cell| cell == to).unwrap().len() - 1;
        let breadth_first = level_with(Behaviour::Search(SearchAlgorithm::BreadthFirst));
        assert_near(measure_catch_time(breadth_first, 999).unwrap(), min_step_count as f64, 1e-6);
        let greedy_length =
            measure_path_length(level_with(Behaviour::Search(SearchAlgorithm::BestFirst))).unwrap();
        detour_count += usize::from(greedy_length > shortest_length + 1e-6);
    }
    assert!(detour_count > 0);
}

#[test]
#[ignore = "needs CHASELAB_TEST_DATA"]
fn path_lengths_match_moving_ai_benchmarks() {
    for scenario in scenarios::read_scenarios(&get_test_data_directory("movingai")) {
        for query in scenario.sample_queries(10) {
            for behaviour in [Behaviour::ShortestPath, Behaviour::Search(SearchAlgorithm::AStar)] {
                let level = build_chase_level(
                    &scenario.map,
                    query.from,
                    query.to,
                    MovementModel::Grid8,
                    behaviour,
                );
                query.assert_length(measure_path_length(level).unwrap());
            }
        }
    }
}

#[test]
fn path_is_computed_once_and_cached() {
    for behaviour in ["ShortestPath", "Search(AStar)"] {
        let actors = format!(
            r#"(name: "C", at: (0, 2), behaviour: {behaviour}, chases: "T"), (name: "T", at: (6, 2))"#
        );
        let run = run_level(&parse_level_from_rows("....... ...#... ...#...", &actors), 4);
        let is_recomputed = |world| {
            find_explanation_line(&explain_decision(&run, world, "C"), "Path")
                .unwrap()
                .starts_with("found")
        };
        let recomputed: Vec<bool> = run.worlds.iter().map(is_recomputed).collect();
        assert_eq!(recomputed, [true, false, false, false, false]);
    }
}

#[test]
fn path_is_recomputed_when_brick_breaks() {
    let rows = "......... .#######. .#######. .#######. ....%....";
    for behaviour in ["ShortestPath", "Search(AStar)", "Scent"] {
        let actors = format!(
            r#"(name: "C", at: (0, 4), motion: Grid4, behaviour: {behaviour}, chases: "T"),
            (name: "T", at: (8, 4)), (name: "Mark", at: (5, 4)),
            (name: "Gun", at: (2, 4), chases: "Mark", gun: (every: 99, speed: 1))"#
        );
        // The chaser is two steps along the longer path when the brick breaks, and then reverses.
        assert_eq!(
            run_level(&parse_level_from_rows(rows, &actors), 99).event_lines().last().unwrap(),
            "12: C catches T"
        );
    }
}

#[test]
fn path_finder_of_any_radius_reaches_target_without_wall_contact() {
    let path_finders = [
        Behaviour::ShortestPath,
        Behaviour::Search(SearchAlgorithm::AStar),
        Behaviour::Learner,
        Behaviour::Scent,
    ];
    for seed in 0..40 {
        let (map, from, to) = generate_random_map(seed);
        let Some(&shortest_length) = compute_distances(&map, to, Connectivity::Eight).get(&from)
        else {
            continue;
        };
        for (behaviour, radius) in
            path_finders.iter().flat_map(|behaviour| [(behaviour, 0.05), (behaviour, 0.5)])
        {
            let mut level =
                build_chase_level(&map, from, to, MovementModel::Free, behaviour.clone());
            level.actors[0].radius = radius;
            level.actors[0].speed = 0.7;
            let run = run_level(&level, 2000);
            let id = run.scenario.find_actor("Chaser").unwrap();
            assert_eq!(run.outcome, Outcome::Caught, "{behaviour}, seed {seed}");
            assert!(
                run.worlds.iter().all(|world| !world.actor_states[id].is_at_wall),
                "{behaviour}, seed {seed}"
            );
            if path_finders[..2].contains(behaviour) {
                assert!(
                    run.last_world().distances_travelled[id] <= shortest_length,
                    "{behaviour}, seed {seed}"
                );
            }
        }
    }
}

#[test]
fn unreachable_target_is_explained_and_state_repeats() {
    for behaviour in ["ShortestPath", "Search(Dijkstra)", "Learner", "Scent"] {
        for motion in ["Grid4", "Grid8", "Free"] {
            let actors = format!(
                r#"(name: "C", at: (0, 0), motion: {motion}, behaviour: {behaviour}, chases: "T"),
                (name: "T", at: (6, 2))"#
            );
            let level = parse_level_from_rows("....#.. .##.#.. ....#..", &actors);
            let run = run_level(&level, 40);
            assert_eq!(run.outcome, Outcome::Endless { period: 1 }, "{behaviour} {motion}");
            assert!(explain_decision(&run, run.last_world(), "C").to_string().contains("wall"));
            assert!(behaviour == "Scent" || run.final_state("C").position == Point::new(3.0, 2.0));
        }
    }
}

#[test]
fn learner_escapes_local_minimum_that_traps_direct() {
    let run = run_level(&load_builtin_level("behaviours/u-trap"), 300);
    let catchers: Vec<String> =
        run.catches().iter().map(|catch| catch.format_headline(&run.scenario)).collect();
    assert_eq!(catchers, ["Shortest path catches Ball", "Learner catches Ball"]);
    assert!(run.path("Learner").contains(&run.final_state("Direct").position));
    assert_eq!(run.outcome, Outcome::Endless { period: 1 });
}

#[test]
fn learner_never_overestimates_and_catches_slower_target() {
    let mut checked_count = 0;
    for (seed, motion) in (0..30).flat_map(|seed| GRID_MOTIONS.map(|motion| (seed, motion))) {
        let (map, from, to) = generate_random_map(seed);
        if !compute_distances(&map, to, motion.into()).contains_key(&from) {
            continue;
        }
        let mut level = build_chase_level(&map, from, to, motion, Behaviour::Learner);
        level.actors[1] =
            Actor { behaviour: Behaviour::Wander, interval: 3, ..level.actors[1].clone() };
        let run = run_level(&level, 5000);
        assert_eq!(run.outcome, Outcome::Caught, "seed {seed}");
        for world in run.worlds.iter().filter(|world| !world.is_over).take(200) {
            let exact_distances =
                compute_distances(&map, world.actor_states[1].position.as_ivec2(), motion.into());
            for (cell, h) in collect_cell_values(explain_decision(&run, world, "Chaser")) {
                assert!(h <= exact_distances[&cell] + 1e-6, "seed {seed}: {h} in {cell}");
                checked_count += 1;
            }
        }
    }
    assert!(checked_count > 1000);
}

fn build_corridor_level(length: i32) -> Level {
    let map = Map::new(Cell::new(length, 1));
    build_chase_level(
        &map,
        Cell::new(length - 1, 0),
        Cell::ZERO,
        MovementModel::Grid4,
        Behaviour::Scent,
    )
}

#[test]
fn scent_decays_by_factor_0_268_per_cell_in_corridor() {
    // 4s = s/r + sr gives r = 2 − √3. After 700 cells, the concentration is far below the smallest
    // positive `f64`.
    let logarithms =
        collect_cell_values(explain_first_decision(&build_corridor_level(800), "Chaser"));
    for pair in logarithms[..700].windows(2) {
        assert_near(libm::exp10(pair[1].1 - pair[0].1), 2.0 - 3.0_f64.sqrt(), 1e-6);
    }
}

#[test]
fn scent_reaches_target_in_longest_corridor() {
    assert_eq!(measure_path_length(build_corridor_level(4096)), Some(4095.0));
}

#[test]
fn scent_reaches_any_reachable_target() {
    for (seed, motion) in (0..60).flat_map(|seed| GRID_MOTIONS.map(|motion| (seed, motion))) {
        let (map, from, to) = generate_random_map(seed);
        let is_reachable = compute_distances(&map, to, motion.into()).contains_key(&from);
        for team in [None, Some("Pack".into())] {
            let mut level = build_chase_level(&map, from, to, motion, Behaviour::Scent);
            level.actors[0].team = team;
            assert_eq!(measure_path_length(level).is_some(), is_reachable, "seed {seed}");
        }
    }
}

#[test]
fn scent_chasers_take_different_paths_only_as_team() {
    let max_y = |team: &str| {
        let shared_fields = format!(r#"{team} motion: Grid4, behaviour: Scent, chases: "T""#);
        let actors = format!(
            r#"(name: "A", at: (1, 0), {shared_fields}), (name: "B", at: (0, 0), {shared_fields}), (name: "T", at: (8, 0))"#
        );
        let path = run_level(&parse_level_from_rows("......... .#######. .........", &actors), 99)
            .path("B");
        path.iter().map(|position| position.y).fold(0.0, f64::max)
    };
    assert_eq!((max_y(""), max_y(r#"team: "Pack","#)), (0.0, 2.0));
}

#[test]
fn scent_in_self_chasing_team_leads_to_another_member() {
    let shared_fields = r#"team: "T", chases: "T", motion: Grid4, behaviour: Scent"#;
    let actors = format!(
        r#"(name: "A", at: (0, 0), {shared_fields}), (name: "B", at: (0, 2), {shared_fields})"#
    );
    // The only path between A and B is 10 steps long.
    let run = run_level(&parse_level_from_rows("..... ####. .....", &actors), 99);
    assert_eq!((run.last_world().tick, run.last_world().catch_count), (5, 2));
    assert_eq!(run.final_state("A").position, Point::new(4.0, 1.0));
}

#[test]
fn ghost_aim_depends_on_ghost_kind() {
    let aim_of = |ghost: &str, ghost_position: &str| {
        let actors = format!(
            r#"(name: "P", at: (10, 20), heading: 270), (name: "G", at: {ghost_position}, behaviour: Ghost({ghost}), chases: "P"),
            (name: "Blinky", at: (6, 22), behaviour: Ghost(Blinky), chases: "P")"#
        );
        let annotations =
            explain_first_decision(&parse_level_from_rows(&build_open_rows(28, 31), &actors), "G")
                .annotations;
        annotations.iter().find_map(|annotation| {
            if let Annotation::Aim(position, _) = annotation {
                Some((position.x, position.y))
            } else {
                None
            }
        })
    };
    assert_eq!(aim_of("Blinky", "(1, 1)"), Some((10.0, 20.0)));
    assert_eq!(aim_of("Pinky", "(1, 1)"), Some((10.0, 16.0)));
    assert_eq!(aim_of("Inky", "(1, 1)"), Some((14.0, 14.0)));
    assert_eq!(aim_of("Clyde", "(18, 20)"), Some((10.0, 20.0)));
    assert_eq!(aim_of("Clyde", "(17, 20)"), Some((0.0, 30.0)));
}

#[test]
fn ghosts_break_ties_up_left_down_right_and_reverse_only_in_a_dead_end() {
    let first_step = |rows: &str, heading: u32, target: &str| {
        let actors = format!(
            r#"(name: "G", at: (2, 2), heading: {heading}, motion: Grid4, behaviour: Ghost(Blinky), chases: "P"),
            (name: "P", at: {target})"#
        );
        explain_first_decision(&parse_level_from_rows(rows, &actors), "G").chosen_step.unwrap()
    };
    assert_eq!(first_step(&build_open_rows(5, 5), 270, "(0, 0)"), Direction::North);
    assert_eq!(first_step(&build_open_rows(5, 5), 90, "(0, 4)"), Direction::West);
    assert_eq!(first_step(&build_open_rows(5, 5), 90, "(4, 4)"), Direction::South);
    assert_eq!(first_step("##### ##### ..... ##### #####", 0, "(0, 2)"), Direction::East);
    assert_eq!(first_step("##### ##### ...## ##### #####", 0, "(0, 2)"), Direction::West);
}

/// Returns the player's shortest key sequence to an exit, by breadth-first search over every key in
/// every state.
pub fn find_escape_moves(level: Level) -> Option<String> {
    use Direction::*;
    let Simulation { mut engine, current_frame: now, .. } = Simulation::new(level);
    let mut report = now.report;
    let mut visited = HashSet::new();
    let mut queue = VecDeque::from([(now.world, String::new())]);
    while let Some((before, moves)) = queue.pop_front() {
        let keys = [Some(South), Some(East), Some(North), Some(West), None];
        for (held, letter) in keys.into_iter().zip(["D", "R", "U", "L", "-"]) {
            let mut world = before.clone();
            engine.step(&mut world, &PlayerInput { held, ..PlayerInput::default() }, &mut report);
            if world.escape_count > 0 {
                return Some(moves + letter);
            }
            if world.catch_count == 0
                && visited.insert([0, 1].map(|i| world.actor_states[i].position.as_ivec2()))
            {
                queue.push_back((world, moves.clone() + letter));
            }
        }
    }
    None
}

#[test]
fn minotaur_shortest_escape_is_ten_moves() {
    let actors = r#"(name: "Theseus", at: (0, 0), motion: Grid4, behaviour: Keys),
        (name: "Minotaur", at: (2, 1), motion: Grid4, speed: 2, behaviour: Minotaur, chases: "Theseus")"#;
    let mut level = parse_level_from_rows("....E .#.#. .###. ..... .....", actors);
    level.rules.turns = chaselab::level::TurnMode::InOrder;
    assert_eq!(find_escape_moves(level).unwrap(), "DDDRRRRUUU");
}

#[test]
fn search_description_includes_only_costs_that_algorithm_uses() {
    let map = Map::new(Cell::new(5, 5));
    // The goal is two diagonal steps and a straight one away: 2√2 + 1 = 3.83.
    for (algorithm, expected) in [
        (SearchAlgorithm::AStar, "(3, 2): gone g = 3.83, left h = 0, so f = 3.83"),
        (SearchAlgorithm::Dijkstra, "(3, 2): gone g = 3.83"),
        (SearchAlgorithm::BreadthFirst, "(3, 2): 3 steps from the start"),
        (SearchAlgorithm::BestFirst, "(3, 2): left h = 0"),
    ] {
        let behaviour = Behaviour::Search(algorithm);
        let level =
            build_chase_level(&map, Cell::ZERO, Cell::new(3, 2), MovementModel::Grid8, behaviour);
        let snapshot = SearchSnapshot::from_explanation(
            &explain_first_decision(&level, "Chaser"),
            &map,
            usize::MAX,
        )
        .unwrap();
        assert_eq!(snapshot.describe_latest().unwrap(), expected);
    }
}
