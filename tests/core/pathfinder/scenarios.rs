//! Moving AI's maps and their published shortest path lengths. Also used by the benchmark.

use std::fs;
use std::path::Path;

use chaselab::format::import::{ImportOptions, import_map};
use chaselab::geometry::Connectivity;
use chaselab::level::{Cell, Map, SearchAlgorithm};
use chaselab::pathfinding::{self, IncrementalSearch, Pathfinder};

pub struct MovingAiScenario {
    pub name: String,
    pub map: Map,
    /// Sorted by ascending length.
    pub queries: Vec<PathQuery>,
}

pub struct PathQuery {
    pub from: Cell,
    pub to: Cell,
    length: f64,
}

/// Reads every map in `directory` with its queries, sorted by name.
pub fn read_scenarios(directory: &Path) -> Vec<MovingAiScenario> {
    let mut files: Vec<_> =
        fs::read_dir(directory).unwrap().map(|file| file.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "map"));
    files.sort();
    assert!(!files.is_empty(), "no maps in {}", directory.display());
    let read_scenario = |file: &Path| {
        let text = fs::read_to_string(file.with_extension("map.scen")).unwrap();
        MovingAiScenario {
            name: file.file_stem().unwrap().display().to_string(),
            map: import_map(file, &ImportOptions::default()).unwrap().level.map,
            queries: text.lines().skip(1).filter_map(PathQuery::parse).collect(),
        }
    };
    files.iter().map(|file| read_scenario(file)).collect()
}

impl MovingAiScenario {
    /// Returns about `count` evenly spaced queries.
    pub fn sample_queries(&self, count: usize) -> impl Iterator<Item = &PathQuery> {
        self.queries.iter().step_by((self.queries.len() / count).max(1))
    }
}

impl PathQuery {
    fn parse(line: &str) -> Option<Self> {
        let numbers = line.split_whitespace().skip(4).map(|word| word.parse().unwrap());
        let [x, y, to_x, to_y, length]: [f64; 5] = numbers.collect::<Vec<_>>().try_into().ok()?;
        let to_cell = |x, y| Cell::new(x as i32, y as i32);
        Some(Self { from: to_cell(x, y), to: to_cell(to_x, to_y), length })
    }

    /// Asserts that `length` matches the published length, which has six significant figures.
    #[track_caller]
    pub fn assert_length(&self, length: f64) {
        let Self { from, to, length: published } = self;
        let error = (length - published).abs();
        assert!(error <= 5e-6 * published, "{from} to {to}: {length}, not {published}");
    }

    pub fn check_pathfinder(&self, pathfinder: &Pathfinder) {
        self.assert_length(compute_path_length(
            &pathfinder.find_path(self.from, self.to, Connectivity::Eight).unwrap(),
        ));
    }

    pub fn check_incremental_search(&self, map: &Map) {
        let mut search = IncrementalSearch::new(
            map,
            self.from,
            self.to,
            Connectivity::Eight,
            SearchAlgorithm::AStar,
        );
        while search.expand_next().is_some() {}
        self.assert_length(compute_path_length(&search.reconstruct_path(self.to).unwrap()));
    }
}

pub fn compute_path_length(path: &pathfinding::Path) -> f64 {
    path.corners.windows(2).map(|segment| (segment[1] - segment[0]).as_dvec2().length()).sum()
}
