//! Sweeps, catch maps and behaviour comparisons.

use std::collections::BTreeSet;
use std::io::Read;
use std::ops::ControlFlow::Continue;
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use chaselab::analysis::comparison::{self, ComparisonResult};
use chaselab::analysis::{
    Cancelled, CatchMap, CellOutcome, Parameter, ParameterSweep, SweepAxis, SweepRow,
    SweepStatistics,
};
use chaselab::format;
use chaselab::level::{Behaviour, Cell, Level};
use chaselab::timeline::{Outcome, Simulation};

use crate::support::{TempDirectory, build_open_rows, load_builtin_level, parse_level_from_rows};

const SHARK: &str = include_str!("../../levels/shark.ron");

fn build_sweep(level: &Level, axes: &[&str], seeds: Option<&str>) -> ParameterSweep {
    let axes = axes.iter().map(|text| SweepAxis::parse(level, text).unwrap()).collect();
    ParameterSweep::new(level, axes, seeds.map(|text| text.parse().unwrap())).unwrap()
}

fn collect_rows(sweep: &ParameterSweep) -> Vec<SweepRow> {
    let mut all_rows = Vec::new();
    let store_rows = |rows| {
        all_rows.extend(rows);
        Continue(())
    };
    sweep.run_all(&|_| true, store_rows).unwrap();
    all_rows
}

fn compute_catch_map(mut map: CatchMap) -> CatchMap {
    let worker = map.clone();
    let store_results = |results: Vec<_>| {
        map.insert_outcomes(&results);
        Continue(())
    };
    worker.run_all(&|_| true, store_results).unwrap();
    map
}

fn build_cat_and_mouse_level(rows: &str, cat: &str, mouse: &str) -> Level {
    parse_level_from_rows(
        rows,
        &format!(r#"(name: "Cat", chases: "Mouse", {cat}), (name: "Mouse", {mouse})"#),
    )
}

#[test]
fn sweep_of_the_shark_level_matches_the_recorded_table() {
    let recorded: BTreeSet<&str> =
        include_str!("../data/classics/shark-starts.csv").lines().skip(1).collect();
    let axes = ["Shark.at=all", "Shark.interval=1..8"];
    let rows = collect_rows(&build_sweep(&load_builtin_level("shark"), &axes, None));
    let format_row = |row: &SweepRow| {
        let run_result = row.result.clone().unwrap();
        let result = match (run_result.outcome, run_result.catch_position) {
            (Outcome::Caught, Some(position)) => {
                format!("{},{},{}", run_result.tick_count, position.x, position.y)
            }
            (Outcome::Endless { .. }, None) => "never,,".into(),
            other => panic!("{other:?}"),
        };
        format!("{},{result}", row.to_record()[..3].join(","))
    };
    let actual: Vec<String> = rows.iter().map(format_row).collect();
    assert_eq!(actual.len(), 512);
    assert_eq!(actual.iter().map(String::as_str).collect::<BTreeSet<_>>(), recorded);

    let directory = TempDirectory::with_file("shark.ron", SHARK);
    let arguments = ["sweep", "shark.ron", "--vary", axes[0], "--vary", axes[1], "-o", "t.csv"];
    assert_eq!(directory.run_chaselab(&arguments).expect_success(), "");
    let table = directory.read_file("t.csv");
    let mut lines = table.lines();
    assert_eq!(lines.next(), Some("Shark.x,Shark.y,Shark.interval,seed,outcome,ticks,catches"));
    assert_eq!(lines.clone().count(), 512);
    for (written, line) in lines.zip(&actual) {
        let cells: Vec<&str> = line.split(',').collect();
        let result =
            if cells[3] == "never" { "endless".into() } else { format!("caught,{}", cells[3]) };
        assert!(written.starts_with(&format!("{},0,{result},", cells[..3].join(","))), "{written}");
    }
}

#[test]
fn sweep_axis_parses_ranges_and_lists() {
    let level = build_cat_and_mouse_level("..# ...", "at: (0, 0), behaviour: Direct", "at: (2, 1)");
    for (text, expected) in [
        ("Cat.speed=0.1..0.7:0.1", "0.1 0.2 0.3 0.4 0.5 0.6 0.7"),
        ("Cat.speed = 0.5..2", "0.5 1.5"),
        ("Cat.heading=-90..90:90, 45", "-90 0 90 45"),
        ("Cat.sight=None,2..3", "None 2 3"),
        ("Cat.at=all", "(0, 0) (1, 0) (0, 1) (1, 1) (2, 1)"),
        ("Cat.at=(1,0),(0, 1)", "(1, 0) (0, 1)"),
        (
            "Cat.idle=Arrive,Patrol(route: [(0, 0), (1, 1)])",
            "Arrive Patrol(route: [(0, 0), (1, 1)])",
        ),
        ("Cat.chases=\"a,b\",Mouse", "a,b Mouse"),
        ("rules.turns=Together,InOrder", "Together InOrder"),
    ] {
        let axis = SweepAxis::parse(&level, text).unwrap();
        let values = (0..axis.count()).map(|index| axis.get(index).unwrap().to_string());
        assert_eq!(values.collect::<Vec<_>>().join(" "), expected);
    }
}

#[test]
fn sweep_applies_every_listed_parameter_to_the_level() {
    let cat = "at: (0, 0), motion: Free, behaviour: Arrive(), sight: 9, gun: (), team: \"Pets\"";
    let level = build_cat_and_mouse_level(&build_open_rows(4, 4), cat, "at: (3, 3)");
    for parameter in Parameter::list_for_actor(&level.actors[0]) {
        let sweep = build_sweep(
            &level,
            &[&format!("{parameter}={}", parameter.example_values(&level))],
            None,
        );
        let levels: Vec<Level> = (0..sweep.run_count())
            .filter_map(|run_index| sweep.apply_combination(run_index, &level).ok())
            .collect();
        assert!(levels.iter().any(|varied| *varied != level), "{parameter}");
    }
    let by_team =
        build_sweep(&level, &["Pets.gun.every=7"], None).apply_combination(0, &level).unwrap();
    assert_eq!(by_team.actors[0].gun.unwrap().every, 7);
}

#[test]
fn sweep_reports_invalid_arguments_before_writing_output() {
    let directory = TempDirectory::with_file("shark.ron", SHARK);
    for (arguments, expected) in [
        ("--vary Shark.intervall=1..8", "did you mean `interval`?"),
        ("--vary Shrak.interval=1..8", "did you mean `Shark`?"),
        ("--vary Shark.interval", "after `=`"),
        ("--vary Shark.interval=1..3:0.5", "1.5 is not a whole number"),
        ("--vary Shark.interval=8..1", "write `1..8`"),
        ("--vary Shark.speed=1..2:0", "above 0"),
        ("--vary Shark.speed=NaN", "not a number"),
        ("--vary Shark.speed=1,", "a value is missing"),
        ("--vary Shark.speed=0..1:1e-300", "limit of 100000000"),
        ("--vary Shark.behaviour=Direct,Intercep", "did you mean `Intercept`?"),
        ("--vary Shark.at=3", "not a place"),
        ("--vary Shark.at=all --vary Shark.x=1", "varied twice"),
        ("--vary Shark.behaviour=Direct --vary Shark.behaviour.gain=3", "would overwrite"),
        ("--vary Shark.gun.every=1..3 --vary Shark.gun=None", "would overwrite"),
        ("--vary Shark.at=all --seeds 1..99999999", "64 × 99999999 runs"),
        ("--seeds 0..18446744073709551615", "limit of 100000000"),
        ("--vary rules.seed=1", "--seeds"),
    ] {
        let line = format!("sweep shark.ron -o t.csv {arguments}");
        let output = directory.run_chaselab(&line.split(' ').collect::<Vec<_>>());
        assert!(
            output.exit_code == Some(2) && output.stderr.contains(expected),
            "{line}: {output:?}"
        );
        assert_eq!(directory.list_files(), ["shark.ron"]);
    }
    let overwrite_output =
        directory.run_chaselab(&["sweep", "shark.ron", "--seeds", "1", "-o", "shark.ron"]);
    assert_eq!(
        (overwrite_output.exit_code, directory.read_file("shark.ron").as_str()),
        (Some(1), SHARK)
    );
}

#[test]
fn sweep_csv_keeps_invalid_rows_and_escapes_names() {
    let actors =
        r#"(name: "=a.b,c", at: (0, 0), behaviour: Direct, chases: "M"), (name: "M", at: (3, 1))"#;
    let directory = TempDirectory::with_file(
        "l.ron",
        format::to_ron(&parse_level_from_rows(".#.. ....", actors)).unwrap(),
    );
    let output = directory.run_chaselab(&["sweep", "l.ron", "--vary", "=a.b,c.x=1..2"]);
    assert!(output.stderr.contains("1 of 2 rows") && output.stderr.contains("inside the wall"));
    let table = "\"'=a.b,c.x\",seed,outcome,ticks,catches\n1,0,invalid,,\n2,0,caught,1,1\n";
    assert_eq!(output.expect_success(), table);
    assert_eq!(
        directory.run_chaselab(&["sweep", "l.ron", "--vary", "M.interval=0"]).exit_code,
        Some(1)
    );
}

fn build_wander_level() -> Level {
    build_cat_and_mouse_level(
        &build_open_rows(9, 9),
        "at: (0, 0), behaviour: Direct",
        "at: (8, 8), behaviour: Wander",
    )
}

#[test]
fn sweep_rows_match_single_runs_in_order_for_any_thread_count() {
    let sweep = build_sweep(&build_wander_level(), &["Cat.interval=1..3"], Some("1..40"));
    let mut expected = Vec::new();
    for (interval, seed) in (1..=3).flat_map(|interval| (1..=40).map(move |seed| (interval, seed)))
    {
        let mut level = build_wander_level();
        level.actors[0].interval = interval;
        level.rules.seed = seed;
        let mut simulation = Simulation::new(level);
        simulation.run_to_end(None);
        expected.push((seed, simulation.current_frame.tick()));
    }
    for thread_count in [1, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        let rows = pool.install(|| collect_rows(&sweep));
        let actual = rows.into_iter().map(|row| (row.seed, row.result.unwrap().tick_count));
        assert_eq!(actual.collect::<Vec<_>>(), expected);
    }

    let mut statistics = SweepStatistics::new(&sweep);
    collect_rows(&sweep).iter().for_each(|row| statistics.add_row(row));
    assert_eq!(statistics.groups.len(), 3);
    for (group, runs) in statistics.groups.iter().zip(expected.chunks(40)) {
        let tick_values = || runs.iter().map(|&(_, tick_values)| tick_values as f64);
        let mean = tick_values().sum::<f64>() / 40.0;
        let deviation =
            (tick_values().map(|ticks| (ticks - mean).powi(2)).sum::<f64>() / 39.0).sqrt();
        assert!(
            (group.ticks.mean - mean).abs() + (group.ticks.standard_deviation() - deviation).abs()
                < 1e-9
        );
        assert_eq!((group.ticks.count, group.catches.count), (40, 40));
    }
}

#[test]
fn sweep_rejects_a_missing_actor_but_allows_renaming_a_team() {
    let level = parse_level_from_rows("...", r#"(name: "A", team: "Reds", at: (0, 0))"#);
    let other = parse_level_from_rows("...", r#"(name: "B", at: (0, 0))"#);
    for parameter in ["A.speed", "Reds.speed"] {
        let parameter = Parameter::parse(&level, parameter).unwrap();
        assert!(
            SweepAxis::new(&other, parameter, "1..2").unwrap_err().contains("no actor is called")
        );
    }
    let teams = build_sweep(&level, &["Reds.team=Blues,Greens"], None);
    assert_eq!(
        teams.apply_combination(1, &level).unwrap().actors[0].team.as_deref(),
        Some("Greens")
    );
    assert!(teams.apply_combination(1, &other).is_err());
}

#[test]
fn sweep_cancellation_interrupts_a_long_run_and_keeps_earlier_rows() {
    let large_sweep = build_sweep(&build_wander_level(), &[], Some("0..9999999"));
    let mut seeds = Vec::new();
    let store_rows = |rows: Vec<SweepRow>| {
        seeds.extend(rows.iter().map(|row| row.seed));
        Continue(())
    };
    assert_eq!(
        large_sweep.run_all(&|progress| progress.completed < 100, store_rows),
        Err(Cancelled)
    );
    assert!(seeds.len() >= 100 && seeds.iter().copied().eq(0..seeds.len() as u64));

    let mut endless = parse_level_from_rows("...", r#"(name: "A", at: (0, 0), behaviour: Wander)"#);
    endless.rules.max_ticks = u64::MAX;
    let poll_count = AtomicU64::new(0);
    let result = build_sweep(&endless, &[], None)
        .run_all(&|_| poll_count.fetch_add(1, Relaxed) < 9, |_| Continue(()));
    assert_eq!(result, Err(Cancelled));
}

#[test]
fn sweep_exits_without_error_on_a_closed_pipe() {
    let directory = TempDirectory::with_file("shark.ron", SHARK);
    let mut command = directory.build_command(&["sweep", "shark.ron", "--seeds", "1..99999999"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn catch_map_of_a_stationary_target_equals_its_distance() {
    for catch_response in ["Remove", "Respawn", "Stay"] {
        let mouse = format!("at: (3, 4), when_caught: {catch_response}");
        let level = build_cat_and_mouse_level(
            &build_open_rows(13, 7),
            "at: (0, 0), behaviour: Direct, motion: Grid4",
            &mouse,
        );
        let map = compute_catch_map(CatchMap::from_start_positions(&level, 0).unwrap());
        for cell in level.map.bounds().cells() {
            let steps = (cell - Cell::new(3, 4)).abs().element_sum() as u64;
            assert_eq!(map.exact_outcome(cell), Some(CellOutcome::Caught(steps)));
            assert_eq!(map.apply_combination(cell, &level).unwrap().actors[0].at, cell.as_dvec2());
        }
        assert_eq!((map.tick_range(), map.normalise_tick(13)), (Some(0..=13), 1.0));
    }
}

#[test]
fn catch_map_distinguishes_walls_no_catch_and_escapes() {
    let list_outcomes = |level: &Level| {
        let map = compute_catch_map(CatchMap::from_start_positions(level, 0).unwrap());
        map.rect().cells().map(|cell| map.estimate_outcome(cell).unwrap()).collect::<Vec<_>>()
    };
    let cat = "at: (0, 0), behaviour: Direct";
    let expected =
        [CellOutcome::Never, CellOutcome::Invalid, CellOutcome::Caught(1), CellOutcome::Caught(0)];
    assert_eq!(list_outcomes(&build_cat_and_mouse_level(".#..", cat, "at: (3, 0)")), expected);
    assert_eq!(
        list_outcomes(&build_cat_and_mouse_level("....E", cat, "at: (2, 0), behaviour: Straight"))
            [0],
        CellOutcome::Escaped(2)
    );
}

#[test]
fn catch_map_does_not_count_a_catch_on_the_last_tick_as_a_win_while_prey_remain() {
    let mut level = parse_level_from_rows(
        ".........",
        r#"(name: "Cat", at: (0, 0), behaviour: Direct, chases: "Mice"),
           (name: "A", team: "Mice", at: (2, 0)), (name: "B", team: "Mice", at: (8, 0))"#,
    );
    level.rules.max_ticks = 2;
    let map = compute_catch_map(CatchMap::from_start_positions(&level, 0).unwrap());
    assert_eq!(map.exact_outcome(Cell::ZERO), Some(CellOutcome::TimeUp));
    assert_eq!((map.progress().completed, map.progress().total), (9, 9));
}

#[test]
fn sweep_rejects_a_team_parameter_that_overwrites_a_member_parameter() {
    let level = parse_level_from_rows(
        "...",
        r#"(name: "A", team: "T", at: (0, 0)), (name: "B", team: "T", at: (1, 0))"#,
    );
    let plan_sweep = |fields: [&str; 2]| {
        ParameterSweep::new(
            &level,
            fields.map(|text| SweepAxis::parse(&level, text).unwrap()).into(),
            None,
        )
    };
    assert!(plan_sweep(["A.speed=2", "T.speed=3"]).unwrap_err().contains("would overwrite"));
    let varied =
        plan_sweep(["T.speed=3", "A.speed=2"]).unwrap().apply_combination(0, &level).unwrap();
    assert_eq!((varied.actors[0].speed, varied.actors[1].speed), (2.0, 3.0));
}

#[test]
fn sweep_accepts_a_parameter_after_the_value_that_it_belongs_to() {
    let level = build_cat_and_mouse_level(
        "...",
        "at: (0, 0), motion: Free, behaviour: Direct",
        "at: (2, 0)",
    );
    let fields = [
        "Cat.behaviour=Navigate(gain: 3)",
        "Cat.behaviour.gain=5",
        "Cat.gun=(speed: 7)",
        "Cat.gun.every=4",
    ];
    let varied = build_sweep(&level, &fields, None).apply_combination(0, &level).unwrap();
    let cat = &varied.actors[0];
    assert_eq!(cat.behaviour, format::from_ron("Navigate(gain: 5)").unwrap());
    assert_eq!(cat.gun, format::from_ron("(every: 4, speed: 7)").unwrap());
}

#[test]
fn statistics_exclude_failed_runs_and_treat_none_as_non_numeric() {
    let level = build_cat_and_mouse_level("...", "at: (0, 0), behaviour: Direct", "at: (2, 0)");
    let summarise = |text| {
        let sweep = build_sweep(&level, &[text], None);
        let mut statistics = SweepStatistics::new(&sweep);
        collect_rows(&sweep).iter().for_each(|row| statistics.add_row(row));
        statistics
    };
    let groups = summarise(r#"Cat.behaviour=Direct,Script("throw 1")"#).groups;
    assert_eq!((groups[0].catches.count, groups[1].catches.count), (1, 0));
    assert!(summarise("Cat.sight=5,9").is_numeric());
    assert!(!summarise("Cat.sight=5,9,None").is_numeric());
}

#[test]
fn catch_map_covers_every_cell_from_the_first_batch() {
    let level = build_cat_and_mouse_level(
        &build_open_rows(37, 21),
        "at: (0, 0), behaviour: Direct",
        "at: (9, 9)",
    );
    let mut map = CatchMap::from_start_positions(&level, 0).unwrap();
    let worker = map.clone();
    let mut cells = Vec::new();
    let store_results = |results: Vec<(Cell, CellOutcome)>| {
        map.insert_outcomes(&results);
        cells.extend(results.iter().map(|(cell, _)| cell.to_array()));
        assert!(map.rect().cells().all(|cell| map.estimate_outcome(cell).is_some()));
        Continue(())
    };
    worker.run_all(&|_| true, store_results).unwrap();
    assert_eq!(cells[..4], [[0, 0], [32, 0], [16, 0], [0, 16]]);
    assert_eq!((cells.len(), cells.iter().collect::<BTreeSet<_>>().len()), (37 * 21, 37 * 21));
}

#[test]
fn catch_map_of_speed_by_interval_matches_the_formula() {
    let level = build_cat_and_mouse_level(
        &build_open_rows(13, 1),
        "at: (0, 0), behaviour: Direct",
        "at: (12, 0)",
    );
    let [speeds, intervals] =
        ["Cat.speed=1..5", "Cat.interval=1..3"].map(|text| SweepAxis::parse(&level, text).unwrap());
    let map = compute_catch_map(CatchMap::from_axes(&level, speeds, intervals).unwrap());
    assert_eq!(map.rect().size(), Cell::new(5, 3));
    for cell in map.rect().cells() {
        let speed = cell.x as u64 + 1;
        let interval = cell.y as u64 + 1;
        let moves = 12_u64.div_ceil(speed);
        assert_eq!(
            map.estimate_outcome(cell),
            Some(CellOutcome::Caught(1 + (moves - 1) * interval))
        );
    }
}

#[test]
fn comparison_ranks_by_the_analytic_catch_times() {
    // Distance 10, prey moving at right angles, and a chaser twice as fast. One unit of time is 50
    // ticks.
    let motion = "motion: Free, radius: 0.001";
    let cat = format!("at: (0, 0), speed: 0.04, {motion}");
    let mouse = format!("at: (10, 0), heading: 90, speed: 0.02, behaviour: Straight, {motion}");
    let level = build_cat_and_mouse_level(&build_open_rows(12, 12), &cat, &mouse);
    let behaviours = [Behaviour::Still, Behaviour::Direct, Behaviour::Intercept];
    let run_candidate = |(label, level): (String, Level)| {
        let mut simulation = Simulation::new(level);
        simulation.run_to_end(Some(400));
        ComparisonResult::from_summary(&label, &simulation.build_summary(), 0)
    };
    let mut results: Vec<ComparisonResult> =
        comparison::build_comparison_levels(&level, 0, &behaviours)
            .unwrap()
            .into_iter()
            .map(run_candidate)
            .collect();
    comparison::sort_results(&mut results);
    let expected = [("Intercept", 10.0 / 3.0_f64.sqrt()), ("Direct", 20.0 / 3.0)];
    for (result, (label, time)) in results.iter().zip(expected) {
        assert_eq!(result.label, label);
        assert!((result.time.unwrap() / 50.0 / time - 1.0).abs() < 0.01, "{result:?}");
        assert!((result.distance / 2.0 / time - 1.0).abs() < 0.01, "{result:?}");
    }
    assert_eq!(
        (results[2].outcome, results[2].tick, results[2].distance),
        (Outcome::TimeUp, None, 0.0)
    );

    let grid_level = load_builtin_level("shark");
    let candidates = vec![Behaviour::Navigate { gain: 3.0 }, Behaviour::Direct, Behaviour::Flee];
    assert_eq!(
        comparison::filter_applicable_behaviours(&grid_level, 0, candidates),
        [Behaviour::Direct]
    );
}
