//! Snapshots of what the program outputs for every built-in level and generator.
//!
//! They guard against unintended change and prove nothing. After an intended change, review the
//! differences and accept them with `INSTA_UPDATE=always cargo test --test core snapshots`.

use std::fmt::Write;

use chaselab::editor::generate::Generator;
use chaselab::format::{self, builtin_levels};
use chaselab::level::Cell;

use crate::support::TempDirectory;

/// Bounds the size of a game's or an endless chase's output.
const TICK_LIMIT: &str = "300";
const MAX_EXPLAINED_ACTORS: usize = 8;
const QUOTED_LINE_COUNT: usize = 8;

/// Stands for an output that is too long to store.
fn compute_digest(text: &str) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(text.as_bytes());
    format!("{} bytes, CRC-32 {:08x}", text.len(), crc.sum())
}

#[test]
fn builtin_level_outputs_are_unchanged() {
    for builtin in builtin_levels::ALL {
        let level = builtin.parse_level().unwrap();
        let directory = TempDirectory::with_file("level.ron", builtin.text);
        let run_program = |command, options: &[&str]| {
            directory.run_chaselab(&[&[command, "level.ron"], options].concat()).expect_success()
        };
        let mut snapshot = format!("verdict: {}", run_program("run", &[]));
        let selected = &level.actors[0].name;
        run_program("export", &["-o", "level.svg", "--tick", "5", "--select", selected]);
        for (label, output) in [
            ("saved", format::to_ron(&level).unwrap()),
            ("json", run_program("run", &["--json"])),
            ("trace", run_program("run", &["--trace", "-", "--ticks", TICK_LIMIT])),
            ("svg", directory.read_file("level.svg")),
        ] {
            writeln!(snapshot, "{label}: {}", compute_digest(&output)).unwrap();
        }
        for actor in level.actors.iter().take(MAX_EXPLAINED_ACTORS) {
            let text = run_program("run", &["--explain", &actor.name, "--ticks", TICK_LIMIT]);
            writeln!(snapshot, "\nexplanation of {}: {}", actor.name, compute_digest(&text))
                .unwrap();
            for line in text.lines().take(QUOTED_LINE_COUNT) {
                writeln!(snapshot, "{line}").unwrap();
            }
        }
        insta::assert_snapshot!(builtin.file.replace('/', "-"), snapshot);
    }
}

#[test]
fn generated_maps_are_unchanged() {
    let mut snapshot = String::new();
    for generator in Generator::DEFAULTS {
        for seed in [1, 2] {
            let map = generator.generate(Cell::new(41, 15), seed);
            writeln!(snapshot, "{}, seed {seed}", generator.name()).unwrap();
            for y in 0..map.size().y {
                writeln!(snapshot, "{}", map.format_row(y)).unwrap();
            }
        }
    }
    insta::assert_snapshot!("generated-maps", snapshot);
}
