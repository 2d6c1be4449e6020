//! Selects the level and the layer to import from a file.

use super::ImportError;
use super::entities::contains_keyword;
use crate::format::Diagnostic;
use crate::level::NameAllocator;

/// The user's selections so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ImportOptions {
    /// The name of the wall layer.
    pub layer: Option<String>,
    pub level: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum ImportPrompt {
    Layer,
    Level,
}

impl ImportPrompt {
    pub fn message(self) -> &'static str {
        match self {
            Self::Layer => "Which layer holds the walls?",
            Self::Level => "Which level do you want?",
        }
    }
}

impl ImportOptions {
    /// Returns these options with `selection` set for `prompt`.
    pub fn with_selection(self, prompt: ImportPrompt, selection: String) -> Self {
        match prompt {
            ImportPrompt::Layer => Self { layer: Some(selection), ..self },
            ImportPrompt::Level => Self { level: Some(selection), ..self },
        }
    }

    /// Returns the index of the wall layer, if there are any layers. `has_values` identifies layers
    /// whose cells hold game data, which scores the same as a wall keyword in the name.
    pub(super) fn select_wall_layer(
        &self,
        names: &[String],
        has_values: impl Fn(usize) -> bool,
    ) -> Result<Option<usize>, ImportError> {
        const WALL_KEYWORDS: &str = "blocked blocking collider collision obstacle solid wall";
        if names.is_empty() && self.layer.is_none() {
            return Ok(None);
        }
        let score_layer = |index: usize| {
            u8::from(has_values(index)) + u8::from(contains_keyword(&names[index], WALL_KEYWORDS))
        };
        let best_score = (0..names.len()).map(score_layer).max();
        let default_index =
            find_single((0..names.len()).filter(|&index| Some(score_layer(index)) == best_score));
        resolve_selection(ImportPrompt::Layer, self.layer.as_deref(), names, default_index)
            .map(Some)
    }

    pub(super) fn select_level(&self, names: &[String]) -> Result<usize, ImportError> {
        resolve_selection(
            ImportPrompt::Level,
            self.level.as_deref(),
            names,
            find_single(0..names.len()),
        )
    }
}

/// Returns the index of `selection` in `names`. A name may be `Group/Name`, and its last component
/// is sufficient if it is unique.
fn resolve_selection(
    prompt: ImportPrompt,
    selection: Option<&str>,
    names: &[String],
    default_index: Option<usize>,
) -> Result<usize, ImportError> {
    if names.is_empty() {
        return Err(Diagnostic::new(format!("the file has no {prompt} to import")).into());
    }
    // Tiled allows duplicate layer names.
    let mut name_allocator = NameAllocator::default();
    let options: Vec<String> =
        names.iter().map(|name| name_allocator.allocate_name(name)).collect();
    let Some(selection) = selection else {
        return default_index.ok_or(ImportError::SelectionRequired { prompt, options });
    };
    let matches_selection = |option: &str| {
        let last_component = option.rsplit('/').next().unwrap_or(option);
        option.eq_ignore_ascii_case(selection) || last_component.eq_ignore_ascii_case(selection)
    };
    let exact_index = options.iter().position(|option| option == selection);
    exact_index
        .or_else(|| {
            find_single((0..options.len()).filter(|&index| matches_selection(&options[index])))
        })
        .ok_or_else(|| {
            let options = format_names(&options);
            Diagnostic::new(format!("{selection:?} names no one {prompt}; choose from {options}"))
                .into()
        })
}

fn find_single(mut indices: impl Iterator<Item = usize>) -> Option<usize> {
    indices.next().filter(|_| indices.next().is_none())
}

pub(super) fn format_names(names: &[String]) -> String {
    names.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ")
}
