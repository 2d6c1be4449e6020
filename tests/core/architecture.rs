//! The order of the top-level modules, as the table in `docs/architecture.md` gives it.

use std::fs;
use std::path::{Path, PathBuf};

const ARCHITECTURE: &str = include_str!("../../docs/architecture.md");

fn list_documented_modules() -> Vec<&'static str> {
    let rows = ARCHITECTURE.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("/` |"));
    rows.map(|(module, _)| module).filter(|&module| module != "src").collect()
}

fn list_source_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { list_source_files(&path) } else { vec![path] })
        .collect()
}

#[test]
fn modules_import_only_those_above_them() {
    let modules = list_documented_modules();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut import_count = 0;
    for path in list_source_files(&root) {
        let module = path.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap();
        if matches!(module, "lib.rs" | "main.rs") {
            continue;
        }
        let rank = modules.iter().position(|&documented| documented == module);
        let allowed = &modules[..=rank.unwrap_or_else(|| panic!("`{module}` is not documented"))];
        let source = fs::read_to_string(&path).unwrap();
        for line in source.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for suffix in line.split("crate::").skip(1) {
                let imported = suffix.split([':', ';', ')']).next().unwrap();
                assert!(allowed.contains(&imported), "{}: {line}", path.display());
                import_count += 1;
            }
        }
    }
    assert!(import_count > modules.len());
}
