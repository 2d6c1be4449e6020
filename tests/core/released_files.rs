//! Files that a release stored open whole, and play as they did in that release.

use std::fs;
use std::path::{Path, PathBuf};

use chaselab::format::{self, recovery};
use chaselab::level::Point;

use crate::support::{TempDirectory, load_builtin_level};

fn locate_fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/version-1").join(name)
}

#[test]
fn version_1_level_is_saved_with_only_its_version_changed() {
    let text = fs::read_to_string(locate_fixture("level.ron")).unwrap();
    let saved = format::to_ron(&format::parse_level(&text).unwrap()).unwrap();
    assert_eq!(saved, text.replacen("version: 1,", "version: 2,", 1));
}

#[test]
fn version_1_level_and_replay_give_their_released_traces() {
    for name in ["level", "replay"] {
        let path = locate_fixture(&format!("{name}.ron"));
        let output =
            TempDirectory::new().run_chaselab(&["run", path.to_str().unwrap(), "--trace", "-"]);
        assert_eq!(output.stderr, "");
        let expected = fs::read_to_string(locate_fixture(&format!("{name}-trace.csv"))).unwrap();
        assert_eq!(output.expect_success(), expected, "{name}");
    }
}

#[test]
fn version_1_recovery_directory_is_offered_back() {
    let root = TempDirectory::new();
    fs::create_dir(root.path("window-1")).unwrap();
    for name in ["lock", "level.ron", "whereabouts.ron"] {
        let source = locate_fixture("recovery").join(name);
        fs::copy(source, root.path("window-1").join(name)).unwrap();
    }
    let recovered = recovery::find_recovered_documents(&root.path(""));
    let mut expected = load_builtin_level("shark");
    expected.actors[0].at = Point::new(6.0, 7.0);
    assert_eq!(recovered.len(), 1);
    assert_eq!(recovered[0].level, expected);
    assert_eq!(recovered[0].location.asset_directory, Path::new("/"));
}
