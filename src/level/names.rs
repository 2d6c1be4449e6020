//! Unique name allocation, and spelling suggestions.

use std::borrow::Cow;
use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Actor;

/// Returns "did you mean `x`?" if one of `candidates` is similar to `input`.
pub fn suggest_similar_name<'a>(
    input: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    const MIN_SIMILARITY: f64 = 0.8;
    const MAX_LENGTH: usize = 64;
    /// One comparison takes time proportional to the square of the length of `input`.
    const MAX_COST: usize = 1 << 24;
    let input = (input.len() <= MAX_LENGTH).then(|| input.to_lowercase())?;
    candidates
        .into_iter()
        .filter(|name| name.len() <= MAX_LENGTH)
        .take(MAX_COST / input.len().max(1).pow(2))
        .map(|name| (strsim::jaro_winkler(&input, &name.to_lowercase()), name))
        .filter(|(similarity, _)| *similarity >= MIN_SIMILARITY)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, name)| format!("did you mean `{name}`?"))
}

/// As [`suggest_similar_name`], but lists all `candidates` if none is similar.
pub fn suggest_or_list_names(input: &str, candidates: &[&str]) -> String {
    suggest_similar_name(input, candidates.iter().copied())
        .unwrap_or_else(|| format!("use one of {}", candidates.join(", ")))
}

/// Allocates names that no actor or team uses: "Shark", then "Shark 2", "Shark 3".
#[derive(Default)]
pub struct NameAllocator<'a> {
    used_names: FxHashSet<Cow<'a, str>>,
    /// The last numeric suffix that was tried for each stem.
    last_suffixes: FxHashMap<String, u32>,
}

impl<'a> NameAllocator<'a> {
    pub fn from_actors(actors: &'a imbl::Vector<Actor>) -> Self {
        let mut used_names = FxHashSet::with_capacity_and_hasher(actors.len(), Default::default());
        used_names.extend(actors.iter().flat_map(Actor::aliases).map(Cow::Borrowed));
        Self { used_names, last_suffixes: FxHashMap::default() }
    }

    /// Returns `requested` if it is unused, or else its stem with the next unused suffix.
    pub fn allocate_name(&mut self, requested: &str) -> String {
        let numbered = requested.rsplit_once(' ').filter(|(_, last)| last.parse::<u32>().is_ok());
        let stem = numbered.map_or(requested, |(stem, _)| stem);
        let mut name = requested.to_owned();
        if self.used_names.contains(requested) {
            let suffix = self.last_suffixes.entry(stem.to_owned()).or_insert(1);
            while self.used_names.contains(name.as_str()) {
                *suffix += 1;
                name.clear();
                _ = write!(name, "{stem} {suffix}");
            }
        }
        self.used_names.insert(name.clone().into());
        name
    }
}
