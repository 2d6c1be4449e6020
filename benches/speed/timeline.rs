//! Rewinding and previewing through `Playback`, as the GUI does, including trails and explanations.

use std::time::Duration;

use chaselab::format::builtin_levels;
use chaselab::level::{Level, Tick};
use chaselab::sim::ActorId;
use chaselab::timeline::{Playback, PlaybackCommand};
use chaselab::util::RandomStream;

use crate::crowd::CrowdConfig;
use crate::measure::{measure_median, measure_once, print_timing, read_memory_megabytes};

pub fn run_benchmarks() {
    bench_rewinding();
    bench_previews();
    bench_memory(
        "22 actors, 1,000,000 ticks",
        CrowdConfig::with_open_map(40, 22).build_level(),
        1_000_000,
    );
    bench_memory(
        "11,000 actors, 2,000 ticks",
        CrowdConfig::with_open_map(512, 11_000).build_level(),
        2000,
    );
    bench_memory(
        "100,000 actors, 100 ticks",
        CrowdConfig::with_open_map(1544, 100_000).build_level(),
        100,
    );
}

fn complete_pending_work(playback: &mut Playback) {
    playback.complete_seek(&mut || true);
    playback.precompute_results(&mut || true);
}

fn load_playback(level: Level) -> Playback {
    let mut playback = Playback::default();
    playback.apply_command(PlaybackCommand::WatchActor(Some(ActorId::new(0))));
    playback.apply_command(PlaybackCommand::Load(Some(level)));
    complete_pending_work(&mut playback);
    playback
}

/// Returns the time from sending `command` until a snapshot is available.
fn measure_latency(playback: &mut Playback, command: PlaybackCommand) -> Duration {
    measure_once(|| {
        playback.apply_command(command);
        assert!(playback.complete_seek(&mut || true));
        playback.build_snapshot().unwrap()
    })
}

fn print_percentiles(label: &str, mut times: Vec<Duration>) {
    times.sort();
    for (percentile_name, percentile) in [("median", 50), ("99th percentile", 99), ("worst", 100)] {
        print_timing(
            &format!("{label}, {percentile_name}"),
            times[(times.len() - 1) * percentile / 100],
        );
    }
}

fn bench_rewinding() {
    const TICK_COUNT: Tick = 100_000;
    let mut playback = load_playback(CrowdConfig::with_open_map(40, 22).build_level());
    print_timing(
        "22 actors: play 100,000 ticks",
        measure_latency(&mut playback, PlaybackCommand::Seek(TICK_COUNT)),
    );
    print_percentiles(
        "  a step back",
        (0..3000).map(|_| measure_latency(&mut playback, PlaybackCommand::StepBack(1))).collect(),
    );
    let mut rng = RandomStream::new(1, "seeks");
    let measure_seek = |_| {
        measure_latency(
            &mut playback,
            PlaybackCommand::Seek(rng.next_index(TICK_COUNT as usize) as Tick),
        )
    };
    print_percentiles("  a seek", (0..200).map(measure_seek).collect());
}

/// Measures the time from an edit until the preview paths and the summary are known.
fn bench_previews() {
    let measure_preview = |builtin: &builtin_levels::BuiltinLevel| {
        let level = builtin.parse_level().unwrap();
        let mut playback = load_playback(level.clone());
        playback.apply_command(PlaybackCommand::SetPreview(true));
        let reload_level = || {
            playback.apply_command(PlaybackCommand::Load(Some(level.clone())));
            complete_pending_work(&mut playback);
            playback.build_snapshot().unwrap().frames.summary.unwrap()
        };
        (measure_median(3, reload_level), builtin.file)
    };
    let mut times: Vec<_> = builtin_levels::ALL.iter().map(measure_preview).collect();
    times.sort();
    print_timing(
        &format!("preview after an edit, median of {} levels", times.len()),
        times[times.len() / 2].0,
    );
    for (time, file) in times.into_iter().rev().take(6) {
        print_timing(&format!("  {file}"), time);
    }
}

fn bench_memory(label: &str, level: Level, tick_count: Tick) {
    let mut playback = load_playback(level);
    playback.apply_command(PlaybackCommand::SetPreview(true));
    for tick in [tick_count, tick_count / 2] {
        measure_latency(&mut playback, PlaybackCommand::Seek(tick));
    }
    let mut ticks_ahead = 0..200;
    playback.precompute_results(&mut || ticks_ahead.next().is_some());
    if let Some(resident_megabytes) = read_memory_megabytes(std::process::id(), "VmRSS") {
        let cache_megabytes = playback.estimate_memory_bytes() as f64 / 1e6;
        println!(
            "{label}: history {cache_megabytes:.0} MB, in a process of {resident_megabytes:.0} MB"
        );
    }
}
