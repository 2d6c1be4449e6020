//! Rewinding, live input, comparison runs and breakpoints. No sequence of playback commands may
//! change a run.

use std::sync::Arc;

use chaselab::format;
use chaselab::geometry::Direction;
use chaselab::level::{Actor, Behaviour, Cell, Level, Map, MovementModel, Point, Tick};
use chaselab::sim::{ActorId, PlayerInput, Scenario};
use chaselab::timeline::{
    Breakpoint, Divergence, InputLog, LiveInput, Outcome, Playback, PlaybackCommand,
    PlaybackSnapshot, Replay, RunCache, Simulation,
};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::{
    any_input, any_level, build_input_log, build_open_rows, build_proptest_config,
    load_builtin_level, parse_level_from_rows, replay_level, run_level,
};

fn finish_pending_work(playback: &mut Playback) {
    playback.complete_seek(&mut || true);
    playback.precompute_results(&mut || true);
}

fn load_playback(level: &Level) -> Playback {
    let mut playback = Playback::default();
    playback.apply_command(PlaybackCommand::Load(Some(level.clone())));
    finish_pending_work(&mut playback);
    playback
}

fn apply_and_snapshot(playback: &mut Playback, command: PlaybackCommand) -> PlaybackSnapshot {
    playback.apply_command(command);
    finish_pending_work(playback);
    playback.build_snapshot().unwrap()
}

fn play_without_input(ticks: Tick) -> PlaybackCommand {
    PlaybackCommand::Play(ticks, LiveInput::default())
}

fn play_with_key(ticks: Tick, direction: Direction) -> PlaybackCommand {
    let input = PlayerInput { held: Some(direction), ..PlayerInput::default() };
    PlaybackCommand::Play(ticks, LiveInput { input, overrides_log: true })
}

fn assert_playback_modes_agree(level: &Level, recording: &InputLog, ticks: Tick) {
    let reference = replay_level(level, recording, ticks).state_hashes();
    let last_tick = reference.len() as Tick - 1;

    let text = format::to_ron(&Replay::new(level.clone(), recording, ticks)).unwrap();
    let (parsed_level, input) = format::from_ron::<Replay>(&text).unwrap().into_parts();
    assert_eq!(replay_level(&parsed_level, &input, ticks).state_hashes(), reference, "reloaded");

    let mut simulation =
        Simulation::with_input_log(Arc::new(Scenario::new(level.clone())), recording.clone());
    for (tick, expected) in reference.iter().enumerate().skip(1) {
        simulation.watched_actor = Some(ActorId::new(tick % level.actors.len()));
        simulation.step();
        assert_eq!(simulation.world().compute_state_hash(), *expected, "explained, at tick {tick}");
    }

    // A distant seek evicts the nearby frames, so each iteration re-simulates from a keyframe.
    let mut run_cache = RunCache::new(simulation.scenario().clone(), recording.clone());
    run_cache.seek(last_tick, &mut || true);
    for tick in (0..=last_tick).rev() {
        run_cache.seek(Tick::MAX, &mut || false);
        let frame = run_cache.seek(tick, &mut || true).unwrap();
        assert_eq!(frame.world.compute_state_hash(), reference[tick as usize], "rewound to {tick}");
    }
}

#[test]
fn builtin_levels_are_identical_when_rewound_reloaded_or_explained() {
    let build_input = |tick: usize| PlayerInput {
        held: Some(Direction::ALL[tick / 5 % 8]),
        pointer: Some(Point::new(tick as f64 / 9.0, 4.0)),
        fire: true,
        ..PlayerInput::default()
    };
    for builtin in format::builtin_levels::ALL {
        assert_playback_modes_agree(
            &builtin.parse_level().unwrap(),
            &build_input_log((0..50).map(build_input)),
            70,
        );
    }
}

/// Formats the contents of `snapshot` as a string for comparison.
fn format_snapshot(snapshot: &PlaybackSnapshot) -> String {
    let windows = std::iter::once(&snapshot.frames)
        .chain(snapshot.comparisons.iter().map(|comparison| &comparison.frames));
    let windows: Vec<_> = windows
        .map(|window| {
            let frames = window.past.iter().chain([&window.current]).chain(&window.future);
            let frames: Vec<_> =
                frames.map(|frame| (frame.tick(), frame.world.compute_state_hash())).collect();
            (
                frames,
                &window.metrics.events,
                &window.metrics.samples,
                &window.summary,
                &window.input_log,
            )
        })
        .collect();
    let divergences: Vec<_> =
        snapshot.comparisons.iter().map(|comparison| comparison.divergence).collect();
    format!(
        "{:?}",
        (snapshot.tick, &snapshot.pause_reason, &snapshot.explanation, windows, divergences)
    )
}

fn build_command(level: &Level, (kind, ticks, input): (u8, Tick, PlayerInput)) -> PlaybackCommand {
    match kind {
        0 | 1 => PlaybackCommand::Seek(ticks),
        2 => PlaybackCommand::StepBack(ticks / 4),
        3 | 4 => PlaybackCommand::Play(ticks / 4, LiveInput { input, overrides_log: input.fire }),
        5 => PlaybackCommand::SeekToEnd,
        6 => PlaybackCommand::WatchActor(Some(ActorId::new(ticks as usize % level.actors.len()))),
        7 => PlaybackCommand::PinRun,
        8 => PlaybackCommand::SetPreview(input.fire),
        9 => PlaybackCommand::SetBreakpoints(vec![Breakpoint::Catch, Breakpoint::Tick(ticks)]),
        _ => {
            let mut edited = level.clone();
            edited.actors[0].delay = ticks as u32 / 8;
            PlaybackCommand::Load(Some(edited))
        }
    }
}

proptest! {
    #![proptest_config(build_proptest_config(64))]

    #[test]
    fn random_levels_are_identical_when_rewound_reloaded_or_explained(
        level in any_level(),
        inputs in vec(any_input(), 30),
    ) {
        assert_playback_modes_agree(&level, &build_input_log(inputs), 40);
    }

    #[test]
    fn snapshot_matches_the_reference_run_after_any_commands_and_interruptions(
        mut level in any_level(),
        command_specs in vec((0..11_u8, 0..70_u64, any_input()), 10),
        polls_per_interruption in 1..9_u32,
        has_player in any::<bool>(),
    ) {
        level.rules.max_ticks = 50;
        if has_player {
            level.actors[0].behaviour = Behaviour::Keys;
        }
        let mut uninterrupted = load_playback(&level);
        let mut interrupted = load_playback(&level);
        for spec in command_specs {
            let snapshot = apply_and_snapshot(&mut uninterrupted, build_command(&level, spec));
            interrupted.apply_command(build_command(&level, spec));
            let mut poll_count = 0;
            let mut should_continue = || {
                poll_count += 1;
                poll_count % (polls_per_interruption + 1) != 0
            };
            while !(interrupted.complete_seek(&mut should_continue) && interrupted.precompute_results(&mut should_continue)) {}
            prop_assert_eq!(format_snapshot(&interrupted.build_snapshot().unwrap()), format_snapshot(&snapshot));

            let window = snapshot.frames;
            let reference = replay_level(&window.scenario.level, &window.input_log, window.last_known_tick.max(snapshot.tick));
            prop_assert_eq!(window.past.len() as Tick, window.current.tick());
            prop_assert_eq!(window.current.tick(), snapshot.tick.min(reference.last_world().tick));
            for (frame, world) in window.past.iter().chain([&window.current]).chain(&window.future).zip(&reference.worlds) {
                prop_assert_eq!(&frame.world, world);
            }
            prop_assert!(window.metrics.events.iter().eq(&reference.events));
        }
    }
}

#[test]
fn rewind_and_replay_restore_the_same_state_with_respawns() {
    let mut playback = load_playback(&load_builtin_level("ball"));
    let first_frame = apply_and_snapshot(&mut playback, play_without_input(50)).frames.current;
    assert!(first_frame.world.catch_count > 1);
    assert_eq!(apply_and_snapshot(&mut playback, PlaybackCommand::StepBack(20)).tick, 30);
    assert_eq!(
        apply_and_snapshot(&mut playback, play_without_input(20)).frames.current.world,
        first_frame.world
    );
    playback.apply_command(play_without_input(1_000_000));
    assert_eq!(
        apply_and_snapshot(&mut playback, PlaybackCommand::Restart(InputLog::default())).tick,
        0
    );
}

#[test]
fn live_input_is_replayed_and_branches_after_a_rewind() {
    let mut playback = load_playback(&parse_level_from_rows(
        &build_open_rows(20, 20),
        r#"(name: "You", at: (0, 0), behaviour: Keys)"#,
    ));
    let mut get_position_after = |command| {
        <(i32, i32)>::from(
            apply_and_snapshot(&mut playback, command).frames.current.world.actor_states[0]
                .position
                .as_ivec2(),
        )
    };
    assert_eq!(get_position_after(play_with_key(6, Direction::East)), (6, 0));
    assert_eq!(get_position_after(play_with_key(4, Direction::South)), (6, 4));
    assert_eq!(get_position_after(PlaybackCommand::Seek(0)), (0, 0));
    assert_eq!(get_position_after(play_without_input(10)), (6, 4));
    assert_eq!(get_position_after(PlaybackCommand::Seek(3)), (3, 0));
    assert_eq!(get_position_after(play_with_key(2, Direction::South)), (3, 2));
    assert_eq!(get_position_after(PlaybackCommand::Seek(10)), (3, 2), "the old future is gone");
    assert_eq!(get_position_after(PlaybackCommand::Seek(4)), (3, 1));
    assert_eq!(get_position_after(PlaybackCommand::Restart(InputLog::default())), (0, 0));
    assert_eq!(get_position_after(play_without_input(5)), (0, 0));
}

#[test]
fn branch_has_the_summary_of_its_own_reference_run() {
    let mut level = parse_level_from_rows(
        &build_open_rows(30, 1),
        r#"(name: "You", at: (0, 0), behaviour: Keys, chases: "B"), (name: "B", at: (20, 0))"#,
    );
    level.rules.max_ticks = 10;
    let mut playback = load_playback(&level);
    let mut get_outcome_after = |command| {
        apply_and_snapshot(&mut playback, command)
            .frames
            .summary
            .map(|summary| (summary.outcome, summary.tick))
    };
    assert_eq!(
        get_outcome_after(play_with_key(99, Direction::East)),
        Some((Outcome::Caught, 20)),
        "Play goes past the limit"
    );
    get_outcome_after(PlaybackCommand::Seek(15));
    assert_eq!(get_outcome_after(play_with_key(2, Direction::West)), Some((Outcome::TimeUp, 10)));
}

#[test]
fn edit_resimulates_to_the_current_tick() {
    let (shark, mut edited) = (load_builtin_level("shark"), load_builtin_level("shark"));
    let mut playback = load_playback(&shark);
    apply_and_snapshot(&mut playback, PlaybackCommand::Seek(20));
    edited.actors[0].interval = 7;
    let snapshot = apply_and_snapshot(&mut playback, PlaybackCommand::Load(Some(edited.clone())));
    assert_eq!(&snapshot.frames.current.world, run_level(&edited, 20).last_world());

    edited.actors[0].at = Point::ZERO;
    assert_eq!(
        apply_and_snapshot(&mut playback, PlaybackCommand::Load(Some(edited))).tick,
        1,
        "it ends sooner"
    );
    playback.apply_command(PlaybackCommand::Load(None));
    finish_pending_work(&mut playback);
    assert!(playback.build_snapshot().is_none());
    assert_eq!(apply_and_snapshot(&mut playback, PlaybackCommand::Load(Some(shark))).tick, 20);
}

#[test]
fn preview_computes_the_ending_without_playback_unless_hidden() {
    let mut playback = load_playback(&load_builtin_level("shark"));
    assert!(playback.build_snapshot().unwrap().frames.summary.is_none());
    let PlaybackSnapshot { tick, frames: window, .. } =
        apply_and_snapshot(&mut playback, PlaybackCommand::SetPreview(true));
    assert_eq!((tick, window.future.len()), (0, 31));
    let summary = window.summary.unwrap();
    assert_eq!(summary.sentence, "Shark catches Nemo at tick 31, in (3, 1)");
    assert!((summary.distances_travelled[0] - (1.0 + 5.0 * 2_f64.sqrt() + 1.0)).abs() < 1e-9);
    let get_distance =
        |tick: usize| window.metrics.samples[tick].actor_samples[0].unwrap().distance;
    assert_eq!(
        (get_distance(0), get_distance(30), get_distance(31)),
        (Some(85_f64.sqrt()), Some(2.0), Some(0.0))
    );
    let end = apply_and_snapshot(&mut playback, PlaybackCommand::SeekToEnd);
    assert!(end.tick == 31 && end.is_over);
}

#[test]
fn preview_ends_at_the_tick_limit_until_playback_approaches_it() {
    let mut level = load_builtin_level("ball");
    level.rules.max_ticks = 200;
    let mut playback = load_playback(&level);
    assert_eq!(
        apply_and_snapshot(&mut playback, PlaybackCommand::SetPreview(true)).frames.future.len(),
        200
    );
    assert!(apply_and_snapshot(&mut playback, PlaybackCommand::Seek(300)).frames.future.len() > 20);
}

#[test]
fn explanation_describes_the_next_tick() {
    let mut playback = load_playback(&load_builtin_level("shark"));
    playback.apply_command(PlaybackCommand::WatchActor(Some(ActorId::new(0))));
    let mut get_action_at = |tick| {
        apply_and_snapshot(&mut playback, PlaybackCommand::Seek(tick))
            .explanation
            .map(|entry| entry.1.action.clone())
    };
    assert_eq!(get_action_at(10).unwrap(), "Steps to (5, 4)");
    assert_eq!(get_action_at(3).unwrap(), "Waiting, 3 of 5");
    assert_eq!(get_action_at(31), None);
}

/// Returns the ticks up to `last_tick` at which `breakpoint` pauses playback, resuming after each
/// pause.
fn collect_pause_ticks(level: &Level, breakpoint: Breakpoint, last_tick: Tick) -> Vec<Tick> {
    let mut playback = load_playback(level);
    playback.apply_command(PlaybackCommand::SetBreakpoints(vec![breakpoint]));
    let mut tick = 0;
    std::iter::from_fn(|| {
        let snapshot = apply_and_snapshot(&mut playback, play_without_input(last_tick - tick));
        tick = snapshot.tick;
        snapshot.pause_reason.map(|_| tick)
    })
    .collect()
}

#[test]
fn breakpoint_pauses_each_time_its_condition_becomes_true() {
    let level = parse_level_from_rows(
        "......",
        r#"(name: "C", at: (4, 0), chases: "P"), (name: "P", at: (0, 0), behaviour: Bounce, when_caught: Stay)"#,
    );
    let chaser = Some(ActorId::new(0));
    let cell = Cell::new(2, 0);
    assert_eq!(collect_pause_ticks(&level, Breakpoint::Catch, 15), [4, 6, 14]);
    assert_eq!(collect_pause_ticks(&level, Breakpoint::DistanceBelow(2.0), 15), [3, 13]);
    assert_eq!(collect_pause_ticks(&level, Breakpoint::WallHit, 15), [6, 11]);
    assert_eq!(collect_pause_ticks(&level, Breakpoint::Tick(7), 15), [7]);
    assert_eq!(collect_pause_ticks(&level, Breakpoint::CellEntered(None, cell), 15), [2, 8, 12]);
    assert_eq!(collect_pause_ticks(&level, Breakpoint::CellEntered(chaser, cell), 15), [0; 0]);
}

#[test]
fn breakpoint_pauses_on_a_condition_that_holds_only_within_a_tick() {
    let level = parse_level_from_rows(
        &build_open_rows(30, 2),
        r#"(name: "C", at: (15, 1), chases: "P"), (name: "P", at: (0, 0), speed: 10, behaviour: Straight)"#,
    );
    assert_eq!(
        collect_pause_ticks(&level, Breakpoint::CellEntered(None, Cell::new(13, 0)), 9),
        [2]
    );
    assert_eq!(collect_pause_ticks(&level, Breakpoint::DistanceBelow(2.0), 9), [2]);
    assert_eq!(
        collect_pause_ticks(&level, Breakpoint::WallHit, 9),
        [3],
        "pressing on is not a new hit"
    );
}

#[test]
fn pinned_run_reports_the_first_divergent_tick() {
    let mut level = load_builtin_level("shark");
    let mut playback = load_playback(&level);
    playback.apply_command(PlaybackCommand::SetPreview(true));
    let pinned = apply_and_snapshot(&mut playback, PlaybackCommand::PinRun).comparisons.remove(0);
    assert_eq!(pinned.divergence, Divergence::Identical);

    // The shark's second move is now on tick 5, not 6.
    level.actors[0].interval = 4;
    playback.apply_command(PlaybackCommand::Load(Some(level)));
    let pinned = apply_and_snapshot(&mut playback, PlaybackCommand::Seek(9)).comparisons.remove(0);
    assert_eq!(pinned.divergence, Divergence::DiffersAt(5));
    assert_eq!(
        &pinned.frames.current.world,
        run_level(&load_builtin_level("shark"), 9).last_world()
    );
}

/// Builds a corridor with a player at x = 10. The chaser has speed 6 in the main run and speed 2 in
/// the comparison run.
fn build_player_comparison() -> (Playback, Level) {
    let build_level = |speed: u32| {
        let chaser = format!(r#"name: "C", at: (0, 0), speed: {speed}, behaviour: Direct"#);
        let actors =
            format!(r#"(name: "You", at: (10, 0), behaviour: Keys), ({chaser}, chases: "You")"#);
        parse_level_from_rows(&build_open_rows(30, 1), &actors)
    };
    let mut playback = load_playback(&build_level(6));
    apply_and_snapshot(
        &mut playback,
        PlaybackCommand::SetComparisons(vec![("Slow".into(), build_level(2))]),
    );
    (playback, build_level(2))
}

#[test]
fn live_input_drives_every_comparison_run_until_the_last_one_ends() {
    // The distance of 10 closes by 5 per tick in the main run, and by 1 in the comparison run.
    let get_end_ticks = |snapshot: PlaybackSnapshot| {
        [&snapshot.frames, &snapshot.comparisons[0].frames].map(|window| window.current.tick())
    };
    let (mut playback, slow_level) = build_player_comparison();
    assert_eq!(
        get_end_ticks(apply_and_snapshot(&mut playback, play_with_key(99, Direction::East))),
        [2, 10]
    );
    apply_and_snapshot(&mut playback, PlaybackCommand::Seek(0));
    assert_eq!(
        get_end_ticks(apply_and_snapshot(&mut playback, play_without_input(99))),
        [2, 10],
        "replayed"
    );
    playback.apply_command(PlaybackCommand::SetComparisons(vec![("Again".into(), slow_level)]));
    assert_eq!(
        get_end_ticks(apply_and_snapshot(&mut playback, PlaybackCommand::SeekToEnd)),
        [2, 10],
        "entered later"
    );
}

#[test]
fn restart_clears_the_input_of_comparison_runs_but_not_of_a_pinned_run() {
    let get_final_x = |playback: &mut Playback| {
        apply_and_snapshot(playback, PlaybackCommand::Restart(InputLog::default()));
        apply_and_snapshot(playback, PlaybackCommand::SeekToEnd).comparisons[0]
            .frames
            .current
            .world
            .actor_states[0]
            .position
            .x
    };
    let (mut playback, _) = build_player_comparison();
    apply_and_snapshot(&mut playback, play_with_key(1, Direction::East));
    assert_eq!(get_final_x(&mut playback), 10.0);

    apply_and_snapshot(&mut playback, PlaybackCommand::Seek(0));
    apply_and_snapshot(&mut playback, play_with_key(1, Direction::East));
    apply_and_snapshot(&mut playback, PlaybackCommand::PinRun);
    assert_eq!(get_final_x(&mut playback), 11.0);
}

#[test]
fn run_cache_stays_within_its_memory_limit_and_rewinds_exactly() {
    let mut level = Level::new(Map::new(Cell::splat(100)));
    level.actors.extend((0..5000).map(|index| Actor {
        heading: f64::from(index),
        motion: MovementModel::Free,
        behaviour: Behaviour::Bounce,
        ..Actor::new(index.to_string(), Point::splat(50.0))
    }));
    let mut run_cache = RunCache::new(Arc::new(Scenario::new(level.clone())), InputLog::default());
    // Caching every frame would take 1.2 GB.
    for tick in (0..=1200).step_by(100) {
        run_cache.seek(tick, &mut || true);
        run_cache.fill_frame_window(tick + 10, &mut || true);
        assert!(
            run_cache.estimate_memory_bytes() < 128 << 20,
            "{} bytes at tick {tick}",
            run_cache.estimate_memory_bytes()
        );
    }
    assert!(&run_cache.seek(21, &mut || true).unwrap().world == run_level(&level, 21).last_world());
}
