//! Parameter sweeps, catch maps and exports.

use std::ops::ControlFlow::Continue;
use std::path::Path;

use chaselab::analysis::{CatchMap, CellOutcome, ParameterSweep, SweepAxis};
use chaselab::export::{ExportFormat, ExportRequest, ImageSize, Renderer};
use chaselab::format::{self, builtin_levels};
use chaselab::level::{Level, Tick};

use crate::measure::{measure_median, print_timing};

pub fn run_benchmarks() {
    let shark = builtin_levels::ALL[0].parse_level().unwrap();
    bench_sweeps(&shark);
    bench_catch_maps();
    bench_exports(&shark);
}

fn bench_sweeps(shark: &Level) {
    let axes = ["Shark.at=all", "Shark.interval=1..8"];
    print_timing(
        "512 runs of the shark, as CSV (target 20 ms)",
        measure_median(21, || run_sweep(shark, &axes, "0")),
    );
    bench_thread_scaling("51,200 runs of the shark", || run_sweep(shark, &axes, "1..100"));
    let long_level = build_open_level("speed: 0.02", 500);
    bench_thread_scaling("2,000 runs of 500 ticks", || {
        run_sweep(&long_level, &["Cat.interval=1..4"], "1..500")
    });
}

fn run_sweep(level: &Level, axes: &[&str], seeds: &str) {
    let axes = axes.iter().map(|axis_text| SweepAxis::parse(level, axis_text).unwrap()).collect();
    let sweep = ParameterSweep::new(level, axes, Some(seeds.parse().unwrap())).unwrap();
    sweep.write_csv(std::io::sink(), &|_| true, drop).unwrap();
}

fn bench_thread_scaling(label: &str, operation: impl Fn() + Sync) {
    let [one_thread_time, two_thread_time] = [1, 2].map(|thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        let time = measure_median(5, || pool.install(&operation));
        print_timing(&format!("{label} on {thread_count} of the cores"), time);
        time
    });
    println!(
        "two cores are {:.2} times as fast as one (target 1.8)",
        one_thread_time.div_duration_f64(two_thread_time)
    );
}

/// The wandering prey's state never repeats, so cycle detection ends no run early.
fn build_open_level(chaser_fields: &str, max_ticks: Tick) -> Level {
    let rows = vec![".".repeat(64); 64];
    let actors = format!(
        r#"(name: "Cat", at: (0, 0), behaviour: Direct, chases: "Mouse", {chaser_fields}),
           (name: "Mouse", at: (32, 32), behaviour: Wander)"#
    );
    let rules = format!("(max_ticks: {max_ticks})");
    format::parse_level(&format!("Level(rules: {rules}, map: {rows:?}, actors: [{actors}])"))
        .unwrap()
}

fn bench_catch_maps() {
    for chaser_fields in ["interval: 2", "speed: 0.02"] {
        let map = CatchMap::from_start_positions(&build_open_level(chaser_fields, 500), 0).unwrap();
        let mut total_ticks = 0;
        let time = measure_median(3, || {
            total_ticks = 0;
            map.run_all(&|_| true, |results| {
                let run_length = |&(_, outcome): &_| {
                    if let CellOutcome::Caught(tick) = outcome { tick } else { 500 }
                };
                total_ticks += results.iter().map(run_length).sum::<Tick>();
                Continue(())
            })
        });
        print_timing(
            &format!("64 × 64 catch map, {} ticks a run (target 0.5 s)", total_ticks / 4096),
            time,
        );
    }
}

fn bench_exports(shark: &Level) {
    let mut slow_level = shark.clone();
    slow_level.actors[0].delay = 170;
    slow_level.rules.ticks_per_second = 25.0;
    let request = ExportRequest {
        tick: Some(199),
        size: ImageSize::Exact(640, 640),
        ..ExportRequest::new(slow_level)
    };
    let render = |request: &ExportRequest, format| {
        request.render_bytes(format, &Renderer::new(Path::new(".")), &|_| true).unwrap()
    };
    let mut gif = Vec::new();
    let time = measure_median(3, || gif = render(&request, ExportFormat::Gif));
    let frame_count = gif::Decoder::new(&gif[..]).unwrap().into_iter().count();
    print_timing(
        &format!("{frame_count}-frame 640 × 640 GIF of {} kB (target 3 s)", gif.len() / 1000),
        time,
    );
    print_timing(
        "800-pixel PNG",
        measure_median(5, || render(&ExportRequest::new(shark.clone()), ExportFormat::Png)),
    );

    let small_request =
        ExportRequest { size: ImageSize::Exact(240, 160), ..ExportRequest::new(shark.clone()) };
    let render_thumbnail = || {
        Renderer::new(Path::new(".")).render_image(
            &small_request.build_display_list(&|_| true).unwrap(),
            small_request.colour_scheme.background,
        )
    };
    print_timing("240 × 160 thumbnail", measure_median(9, render_thumbnail));
}
