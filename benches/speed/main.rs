//! `cargo bench` runs every topic; `cargo bench -- paths` runs those named.

// A benchmark whose setup fails should panic.
#![allow(clippy::unwrap_used)]

mod crowd;
mod drawing;
mod editing;
mod feature_matrix;
mod files;
mod measure;
mod paths;
mod script;
mod solver;
mod study;
mod timeline;
#[cfg(feature = "gui")]
mod window;

const TOPICS: &[(&str, fn())] = &[
    ("behaviours", feature_matrix::bench_behaviours),
    ("commands", feature_matrix::bench_commands),
    ("overlays", feature_matrix::bench_overlays),
    ("crowd", crowd::run_benchmarks),
    ("crowd-variants", crowd::bench_variants),
    ("crowd-scaling", crowd::bench_scaling),
    ("drawing", drawing::run_benchmarks),
    ("editing", editing::run_benchmarks),
    ("files", files::run_benchmarks),
    ("paths", paths::run_benchmarks),
    ("script", script::run_benchmarks),
    ("solver", solver::run_benchmarks),
    ("published-lengths", paths::check_published_lengths),
    ("study", study::run_benchmarks),
    ("timeline", timeline::run_benchmarks),
    #[cfg(feature = "gui")]
    ("window", window::bench_builtin_levels),
    #[cfg(feature = "gui")]
    ("window-map", window::bench_largest_maps),
    #[cfg(feature = "gui")]
    ("window-crowd", window::bench_crowds),
];

fn main() {
    let requested_topics: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (name, run_topic) in TOPICS {
        if requested_topics.is_empty() || requested_topics.iter().any(|topic| topic == name) {
            println!("\n# {name}");
            run_topic();
        }
    }
}
