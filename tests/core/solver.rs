//! Perfect play, compared with published results, a naive minimax and the simulation.

mod minimax;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use chaselab::analysis::{Cancelled, ParameterSweep};
use chaselab::export::{ExportFormat, ExportRequest, Renderer};
use chaselab::geometry::Direction;
use chaselab::level::{Actor, Behaviour, Cell, Level, Map, MovementModel, Tick, Tile, TurnMode};
use chaselab::sim::{ActorId, Engine, PlayerInput, Scenario, World};
use chaselab::solver::{self, GameValue, SolveError, SolvedGame};
use chaselab::timeline::{Outcome, Simulation};
use chaselab::util::RandomStream;
use chaselab::{format, validation};

use crate::support::{
    TempDirectory, build_open_rows, load_builtin_level, parse_level_from_rows, run_level,
};

const ROBBER: &str = "Robber";

/// Builds a level with `cop_count` cops followed by the robber. All use `Perfect` and start at (0,
/// 0).
fn build_cops_and_robber_level(map: Map, cop_count: usize, motion: MovementModel) -> Level {
    let build_actor = |name: String, chases: Option<String>| Actor {
        motion,
        behaviour: Behaviour::Perfect,
        chases,
        ..Actor::new(name, Default::default())
    };
    let mut level = Level::new(map);
    level.rules.turns = TurnMode::InOrder;
    level.actors.extend(
        (0..cop_count).map(|index| build_actor(format!("Cop {index}"), Some(ROBBER.into()))),
    );
    level.actors.push_back(build_actor(ROBBER.into(), None));
    level
}

fn build_in_order_level(rows: &str, actors: &str) -> Level {
    let rows: Vec<&str> = rows.split_whitespace().collect();
    let text = format!("Level(rules: (turns: InOrder), map: {rows:?}, actors: [{actors}])");
    format::parse_level(&text).unwrap()
}

fn solve_level(level: &Level) -> Arc<SolvedGame> {
    solver::solve(level, &mut solver::ignore_progress).unwrap()
}

fn build_initial_world(level: &Level) -> World {
    World::initial(&Scenario::new(level.clone()))
}

/// Returns the game values of the cops' best and worst start configurations, when the robber then
/// chooses its best start.
fn compute_best_and_worst_values(
    map: Map,
    cop_count: usize,
    motion: MovementModel,
) -> (GameValue, GameValue) {
    let free_cells: Vec<Cell> = map.find_cells(Tile::Floor).collect();
    let level = build_cops_and_robber_level(map, cop_count, motion);
    let solved_game = solve_level(&level);
    let mut world = build_initial_world(&level);
    let values: Vec<GameValue> = (0..free_cells.len().pow(cop_count as u32))
        .map(|configuration| {
            for cop in 0..cop_count {
                world.actor_states[cop].position = free_cells
                    [configuration / free_cells.len().pow(cop as u32) % free_cells.len()]
                .as_dvec2();
            }
            let cells = solved_game.evaluate_cells(&world, solved_game.prey()).unwrap();
            cells.into_iter().map(|(_, value)| value).max().unwrap()
        })
        .collect();
    (*values.iter().min().unwrap(), *values.iter().max().unwrap())
}

fn build_empty_map(width: i32, height: i32) -> Map {
    Map::new(Cell::new(width, height))
}

#[test]
fn solver_matches_published_results_for_one_and_two_cops_on_grid4() {
    for (m, n) in [(2, 2), (2, 5), (3, 3), (4, 7), (5, 5), (3, 10), (8, 8)] {
        assert_eq!(
            compute_best_and_worst_values(build_empty_map(m, n), 1, MovementModel::Grid4).0,
            GameValue::Endless
        );
        let (best, worst) =
            compute_best_and_worst_values(build_empty_map(m, n), 2, MovementModel::Grid4);
        assert_eq!(best, GameValue::Caught(((m + n) / 2 - 1) as Tick), "{m} × {n}");
        assert!((m, n) != (8, 8) || worst == GameValue::Caught(14));
    }
}

#[test]
fn solver_finds_one_cop_wins_in_half_the_longer_side_on_grid8() {
    for (m, n) in [(2, 2), (7, 7), (4, 9), (17, 12), (530, 1), (2, 521)] {
        let best = compute_best_and_worst_values(build_empty_map(m, n), 1, MovementModel::Grid8).0;
        assert_eq!(best, GameValue::Caught((m.max(n) / 2) as Tick), "{m} × {n}");
    }
}

#[test]
fn builtin_perfect_level_needs_both_cops() {
    let mut level = load_builtin_level("behaviours/perfect");
    assert!(matches!(simulate_game_value(&level), GameValue::Caught(_)));
    level.actors.remove(0);
    assert!(matches!(Simulation::new(level).run_to_end(None), Outcome::Endless { .. }));
}

#[test]
fn solver_finds_one_wall_cell_defeats_one_cop_but_not_two() {
    let mut map = build_empty_map(7, 7);
    map.set(Cell::new(3, 3), Tile::Wall);
    assert_eq!(
        compute_best_and_worst_values(map.clone(), 1, MovementModel::Grid8).0,
        GameValue::Endless
    );
    assert_eq!(compute_best_and_worst_values(map, 2, MovementModel::Grid8).0, GameValue::Caught(3));
}

#[test]
fn solver_finds_an_escape_past_a_stationary_chaser_but_not_a_perfect_one() {
    let build_level = |minotaur: &str| {
        build_in_order_level(
            "....E .#.#. .###. ..... .....",
            &format!(
                r#"(name: "Theseus", at: (0, 0), motion: Grid4, behaviour: Perfect),
                   (name: "Minotaur", at: (2, 1), motion: Grid4, {minotaur}, chases: "Theseus")"#
            ),
        )
    };
    let solve_start =
        |level: &Level| solve_level(level).evaluate_world(&build_initial_world(level)).unwrap();
    assert!(matches!(solve_start(&build_level("speed: 2")), GameValue::Caught(_)));
    assert_eq!(solve_start(&build_level("speed: 0")), GameValue::Exit(4));
}

/// Generates a small solvable level with random actors. The map is padded with walls so that it
/// spans several of the solver's bitboards.
fn generate_level(seed: u64) -> Level {
    let rng = &mut RandomStream::new(seed, "solver");
    let cop_count = [1, 1, 1, 2, 2, 3][rng.next_index(6)];
    let size = [Cell::new(5, 4), Cell::new(4, 3), Cell::new(3, 2)][cop_count - 1];
    let origin = Cell::new(6, 7);
    let exit_fraction = [0.0, 0.1][rng.next_index(2)];
    let map = Map::from_fn(origin + size, |cell| match rng.next_f64() {
        _ if cell == origin => Tile::Floor,
        _ if cell.cmplt(origin).any() => Tile::Wall,
        sample if sample < 0.15 => [Tile::Wall, Tile::Brick][rng.next_index(2)],
        sample if sample < 0.15 + exit_fraction => Tile::Exit,
        _ => Tile::Floor,
    });
    let free_cells: Vec<Cell> = map.find_cells(Tile::Floor).collect();
    let mut level = build_cops_and_robber_level(map, cop_count, MovementModel::Grid4);
    let has_default_timing = rng.next_index(3) == 0;
    for actor in level.actors.iter_mut() {
        actor.at = free_cells[rng.next_index(free_cells.len())].as_dvec2();
        actor.motion = [MovementModel::Grid4, MovementModel::Grid8][rng.next_index(2)];
        if !has_default_timing {
            actor.speed = [1.0, 1.0, 2.0, 3.0, 0.5, 1.5][rng.next_index(6)];
            actor.interval = [1, 1, 2, 3][rng.next_index(4)];
            actor.delay = [0, 0, 1, 4][rng.next_index(4)];
        }
    }
    if rng.next_index(12) == 0 {
        level.actors[cop_count].speed = 0.0;
    }
    level.actors.swap(cop_count, rng.next_index(cop_count + 1));
    level
        .actors
        .insert(rng.next_index(cop_count + 2), Actor::new("Bystander", free_cells[0].as_dvec2()));
    assert_eq!(validation::find_errors(&level), []);
    level
}

#[test]
fn solver_matches_a_naive_minimax_that_uses_the_engine() {
    let mut outcome_counts = [0; 3];
    for seed in 0..120 {
        let level = generate_level(seed);
        let solved_game = solve_level(&level);
        let mut reference = minimax::Minimax::new(&level);
        let mut world = build_initial_world(&level);
        let first_chaser = level.actors.iter().position(|actor| actor.chases.is_some());
        let first_chaser = ActorId::new(first_chaser.unwrap());
        for tick in [0, 1, 5, 14] {
            world.tick = tick;
            for id in [solved_game.prey(), first_chaser] {
                for (cell, value) in solved_game.evaluate_cells(&world, id).unwrap() {
                    let mut moved = world.clone();
                    moved.actor_states[id].position = cell.as_dvec2();
                    let is_within_horizon =
                        value.ticks().is_some_and(|ticks| tick + ticks <= minimax::HORIZON);
                    let value_within_horizon =
                        if is_within_horizon { value } else { GameValue::Endless };
                    assert_eq!(
                        value_within_horizon,
                        reference.evaluate_world(&moved),
                        "tick {tick}, {id:?} {cell} {level:?}"
                    );
                    outcome_counts[(value.cmp(&GameValue::Endless) as i32 + 1) as usize] += 1;
                }
            }
        }
    }
    assert!(outcome_counts.iter().all(|&count| count > 300), "{outcome_counts:?}");
}

/// Runs `level` and converts its outcome to a `GameValue`.
fn simulate_game_value(level: &Level) -> GameValue {
    let mut simulation = Simulation::new(level.clone());
    match simulation.run_to_end(Some(300)) {
        Outcome::Caught => GameValue::Caught(simulation.world().tick),
        Outcome::Escaped => GameValue::Exit(simulation.world().tick),
        Outcome::Failed => panic!("{}", simulation.build_summary().sentence),
        _ => GameValue::Endless,
    }
}

#[test]
fn perfect_play_lasts_exactly_the_solved_number_of_ticks() {
    for seed in 0..400 {
        let level = generate_level(seed);
        let solved_game = solve_level(&level);
        let value = solved_game.evaluate_world(&build_initial_world(&level)).unwrap();
        assert_eq!(simulate_game_value(&level), value, "{level:?}");
        for world in run_level(&level, 30).worlds {
            let remaining = solved_game.evaluate_world(&world).unwrap();
            assert_eq!(
                remaining.ticks(),
                value.ticks().map(|ticks| ticks - world.tick),
                "{level:?}"
            );
        }
    }
}

#[test]
fn solved_value_bounds_every_other_behaviour() {
    for seed in 0..200 {
        let level = generate_level(seed);
        let value = solve_level(&level).evaluate_world(&build_initial_world(&level)).unwrap();
        let simulate_with = |is_prey: bool, behaviour: Behaviour| {
            let mut level = level.clone();
            let actors =
                level.actors.iter_mut().filter(|actor| actor.behaviour == Behaviour::Perfect);
            for actor in actors.filter(|actor| (actor.name == ROBBER) == is_prey) {
                actor.behaviour = behaviour.clone();
            }
            simulate_game_value(&level)
        };
        for prey_behaviour in [Behaviour::Wander, Behaviour::Flee, Behaviour::Evade] {
            assert!(simulate_with(true, prey_behaviour) <= value, "{level:?}");
        }
        for chaser_behaviour in [Behaviour::Wander, Behaviour::Direct, Behaviour::ShortestPath] {
            assert!(simulate_with(false, chaser_behaviour) >= value, "{level:?}");
        }
    }
}

#[test]
fn evade_lasts_95_percent_as_long_as_perfect_play_against_a_chaser_of_double_speed() {
    let maps = [
        build_open_rows(9, 9),
        "......... .##.#.##. .#.....#. ...###... .#.....#. .##.#.##. .........".into(),
        "....#.... ....#.... ......... ##.###.## ....#.... ......... ....#....".into(),
        "........... .####.####. .#.......#. .#.#####.#. ...#...#... .###.#.###. .....#....."
            .into(),
    ];
    let mut ratios = Vec::new();
    for (rows, motion) in
        maps.iter().flat_map(|rows| [(rows, MovementModel::Grid4), (rows, MovementModel::Grid8)])
    {
        let mut level = build_cops_and_robber_level(parse_level_from_rows(rows, "").map, 1, motion);
        level.actors[0].speed = 2.0;
        level.actors[1].behaviour = Behaviour::Evade;
        let free_cells: Vec<Cell> = level.map.find_cells(Tile::Floor).collect();
        let solved_game = solve_level(&level);
        let mut rng = RandomStream::new(0, "starts");
        let mut actual_ticks = 0;
        let mut optimal_ticks = 0;
        for _ in 0..150 {
            for actor in level.actors.iter_mut() {
                actor.at = free_cells[rng.next_index(free_cells.len())].as_dvec2();
            }
            optimal_ticks +=
                solved_game.evaluate_world(&build_initial_world(&level)).unwrap().ticks().unwrap();
            actual_ticks += simulate_game_value(&level).ticks().unwrap();
        }
        ratios.push(actual_ticks as f64 / optimal_ticks as f64);
    }
    assert!(ratios.iter().all(|&ratio| ratio >= 0.95), "{ratios:.3?}");
}

/// Builds a corridor in which the robber can only delay the catch, by running to cell 5.
fn build_corridor_level(robber_behaviour: &str) -> Level {
    build_in_order_level(
        "......",
        &format!(
            r#"(name: "Cop", at: (0, 0), motion: Grid4, behaviour: Perfect, chases: "Robber"),
               (name: "Robber", at: (2, 0), motion: Grid4, behaviour: {robber_behaviour})"#
        ),
    )
}

#[test]
fn move_values_are_available_to_a_player_and_in_the_explanation() {
    use Direction::{East, West};
    use GameValue::Caught;
    let level = build_corridor_level("Keys");
    let cop = ActorId::new(0);
    let robber = ActorId::new(1);
    let mut engine = Engine::new(Arc::new(Scenario::new(level.clone())));
    let solved_game = solve_level(&level);
    let (world, _) = engine.start_run();

    let cop_moves = solved_game.evaluate_moves(&world, cop).unwrap();
    assert_eq!(cop_moves.moves, [(None, Caught(6)), (Some(East), Caught(5))]);
    let robber_moves = solved_game.evaluate_moves(&world, robber).unwrap();
    assert_eq!(
        robber_moves.moves,
        [(None, Caught(2)), (Some(East), Caught(5)), (Some(West), Caught(1))]
    );
    assert_eq!((robber_moves.tick, robber_moves.best), (1, (Some(East), Caught(5))));

    let explanation =
        engine.explain_move(&world, &PlayerInput::default(), cop).unwrap().to_string();
    assert!(
        explanation.contains("the chasers win in 5")
            && explanation.contains("east 5, south barred"),
        "{explanation}"
    );
}

fn is_solved(level: &Level) -> bool {
    solver::solve(level, &mut |_| ControlFlow::Break(())).is_ok()
}

#[test]
fn solver_stops_when_a_sweep_or_export_is_cancelled() {
    let level = build_cops_and_robber_level(build_empty_map(19, 14), 1, MovementModel::Grid8);
    let cancel_after_three_polls = || {
        let poll_count = AtomicU32::new(0);
        move |_| poll_count.fetch_add(1, Relaxed) < 3
    };
    let sweep = ParameterSweep::new(&level, Vec::new(), None).unwrap();
    assert_eq!(
        sweep.run_all(&cancel_after_three_polls(), |_| ControlFlow::Continue(())),
        Err(Cancelled)
    );
    for format in [ExportFormat::Png, ExportFormat::Gif, ExportFormat::Csv] {
        let result = ExportRequest::new(level.clone()).render_bytes(
            format,
            &Renderer::new(".".as_ref()),
            &cancel_after_three_polls(),
        );
        assert_eq!(result, Err(Cancelled.into()));
    }
    assert!(!is_solved(&level));
}

#[test]
fn solver_is_cancellable_and_caches_across_start_positions() {
    let mut level = build_cops_and_robber_level(build_empty_map(13, 11), 1, MovementModel::Grid8);
    let cancelled = solver::solve(&level, &mut |fraction| {
        if fraction > 0.3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert_eq!(cancelled.unwrap_err(), SolveError::Cancelled);
    assert!(!is_solved(&level));

    let mut fractions = Vec::new();
    let mut record_progress = |fraction| {
        fractions.push(fraction);
        ControlFlow::Continue(())
    };
    solver::solve(&level, &mut record_progress).unwrap();
    assert!(fractions.is_sorted() && fractions.last() > Some(&0.99), "{fractions:?}");

    level.actors[0].at.x = 5.0;
    level.actors[1].behaviour = Behaviour::Flee;
    assert!(is_solved(&level));
    level.map.set(Cell::new(9, 9), Tile::Wall);
    assert!(!is_solved(&level));
}

#[test]
fn solver_rejects_an_oversized_map_and_reports_the_maximum_size() {
    for cop_count in 1..=3 {
        let list_solve_errors = |side| {
            solver::list_solve_errors(&build_cops_and_robber_level(
                build_empty_map(side, side),
                cop_count,
                MovementModel::Grid4,
            ))
        };
        let [SolveError::TooLarge { cells: 16_777_216, fits: max_side }] =
            list_solve_errors(4096)[..]
        else {
            panic!("{:?}", list_solve_errors(4096));
        };
        assert!(max_side >= [64, 24, 8][cop_count - 1], "{max_side}");
        assert_eq!(
            (
                list_solve_errors(max_side as i32).len(),
                list_solve_errors(max_side as i32 + 1).len()
            ),
            (0, 1)
        );
    }
}

#[test]
fn check_names_each_setting_that_cannot_be_solved() {
    type Edit = fn(&mut Level);
    let cases: [(Edit, &str); 11] = [
        (|level| level.rules.turns = TurnMode::Together, "turns: InOrder"),
        (|level| level.actors[1].motion = MovementModel::Free, "Robber's free body"),
        (|level| level.actors[0].gun = Some(Default::default()), "Cop's gun"),
        (|level| level.actors[0].sight = Some(3.0), "Cop's limited `sight`"),
        (
            |level| level.actors[1].when_caught = chaselab::level::CatchResponse::Stay,
            "`when_caught`",
        ),
        (|level| level.actors[1].chases = Some("Cop".into()), "Cop and Robber are both chased"),
        (|level| level.actors[0].chases = None, "needs a chase"),
        (|level| level.actors[0].speed = 1.0001, "Cop's speed"),
        (|level| level.actors[1].delay = u32::MAX, "Robber's delay"),
        (|level| level.actors.iter_mut().for_each(|actor| actor.speed = 0.0), "speed above 0"),
        (
            |level| {
                *level = build_cops_and_robber_level(build_empty_map(2, 2), 4, MovementModel::Grid4)
            },
            "Cop 3 is one too many",
        ),
    ];
    for (edit, expected) in cases {
        let mut level = build_corridor_level("Still");
        edit(&mut level);
        let errors = validation::find_errors(&level);
        assert!(errors.len() == 1 && errors[0].message.contains(expected), "{errors:?}");
        assert!(errors[0].message.starts_with("the solver does not cover "), "{errors:?}");
    }
}

#[test]
fn solve_command_prints_the_winner_or_the_error() {
    let run_solve = |level: &Level, flags: &[&str]| {
        let directory = TempDirectory::with_file("a.ron", format::to_ron(level).unwrap());
        directory.run_chaselab(&[&["solve", "a.ron"], flags].concat())
    };
    let mut level = build_corridor_level("Flee");
    assert_eq!(
        run_solve(&level, &["--json"]).expect_success(),
        "{\"winner\":\"chasers\",\"ticks\":5}\n"
    );
    assert_eq!(
        run_solve(&level, &[]).expect_success(),
        "With perfect play, the chasers win in 5 ticks.\n"
    );
    level.map.set(Cell::new(4, 0), Tile::Exit);
    assert_eq!(
        run_solve(&level, &["--json"]).expect_success(),
        "{\"winner\":\"prey\",\"exit_ticks\":2}\n"
    );
    level.map = build_empty_map(6, 6);
    assert_eq!(run_solve(&level, &["--json"]).expect_success(), "{\"winner\":\"prey\"}\n");

    level.actors[0].behaviour = Behaviour::Direct;
    level.actors[0].motion = MovementModel::Free;
    let output = run_solve(&level, &[]);
    assert_eq!((output.exit_code, output.stdout.as_str()), (Some(1), ""));
    assert!(
        output.stderr.starts_with("a.ron:13:") && output.stderr.contains("free body"),
        "{output:?}"
    );
}

#[test]
fn solve_and_check_report_limited_sight_or_a_large_map_as_unsupported() {
    let mut with_sight = build_corridor_level("Flee");
    with_sight.actors[0].sight = Some(3.0);
    for level in
        [with_sight, build_cops_and_robber_level(build_empty_map(60, 60), 3, MovementModel::Grid4)]
    {
        let directory = TempDirectory::with_file("a.ron", format::to_ron(&level).unwrap());
        for command in ["solve", "check"] {
            let output = directory.run_chaselab(&[command, "a.ron"]);
            let text = format!("{}{}", output.stdout, output.stderr);
            assert_eq!(output.exit_code, Some(1));
            assert!(text.contains("the solver does not cover"), "{text}");
        }
    }
}

#[test]
fn solver_keeps_a_chasing_player_off_the_exit_by_which_it_would_leave() {
    let build_level = |cop_x: i32, behaviour: &str| {
        let actors = format!(
            r#"(name: "Cop", at: ({cop_x}, 0), behaviour: {behaviour}, chases: "Robber"),
               (name: "Robber", at: (4, 0), behaviour: Perfect)"#
        );
        build_in_order_level(".E...", &actors)
    };
    let solve_start =
        |level: Level| solve_level(&level).evaluate_world(&build_initial_world(&level));
    // A cop that can cross the exit walks down the corridor.
    assert_eq!(solve_start(build_level(0, "Perfect")), Some(GameValue::Caught(4)));
    assert_eq!(solve_start(build_level(0, "Keys")), Some(GameValue::Exit(3)));
    assert_eq!(solve_start(build_level(2, "Keys")), Some(GameValue::Caught(2)));
    let errors = solver::list_solve_errors(&build_level(1, "Keys"));
    assert!(errors[0].to_string().contains("Cop's start on an exit"), "{errors:?}");
}

#[test]
fn evaluate_moves_after_starts_from_the_steps_already_chosen() {
    let mut level = build_corridor_level("Keys");
    level.actors[1].speed = 2.0;
    let solved_game = solve_level(&level);
    let robber = ActorId::new(1);
    let chosen_steps = vec![(robber, Some(Direction::East))];
    let evaluations = solved_game
        .evaluate_moves_after(&build_initial_world(&level), robber, chosen_steps)
        .unwrap();
    assert_eq!((evaluations.tick, evaluations.from), (1, Cell::new(3, 0)));
}
