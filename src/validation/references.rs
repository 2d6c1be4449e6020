//! Validates actor names and the references between actors.

use rustc_hash::FxHashSet;

use super::IssueCollector;
use crate::level::limits::MAX_NAME_BYTES;
use crate::level::{Actor, ActorField, FieldPath, Level, suggest_similar_name};

/// Each suggestion for a misspelt name scans all names.
const MAX_SUGGESTIONS: usize = 10;

pub fn check_references(level: &Level, issues: &mut IssueCollector) {
    let teams: FxHashSet<&str> =
        level.actors.iter().filter_map(|actor| actor.team.as_deref()).collect();
    let chased_names: FxHashSet<&str> =
        level.actors.iter().filter_map(|actor| actor.chases.as_deref()).collect();
    let mut names = FxHashSet::default();
    for (index, Actor { name, .. }) in level.actors.iter().enumerate() {
        let message = if name.trim().is_empty() {
            "an actor has no name; give it one".into()
        } else if !names.insert(name.as_str()) {
            format!("two actors are called {name:?}; rename one")
        } else if teams.contains(name.as_str()) {
            format!("{name:?} is the name of both an actor and a team; rename one")
        } else if name.len() > MAX_NAME_BYTES {
            format!(
                "an actor's name is longer than the limit of {MAX_NAME_BYTES} bytes; shorten it"
            )
        } else {
            continue;
        };
        issues.add_error(FieldPath::Actor(index, ActorField::Name), || message);
    }

    let mut warned_teams = FxHashSet::default();
    let mut suggestion_budget = 0..MAX_SUGGESTIONS;
    for (index, actor) in level.actors.iter().enumerate() {
        let name = &actor.name;
        match actor.chases.as_deref() {
            Some(target) if target == name => {
                let message = format!("{name} chases itself; name another actor or a team");
                issues.add_error(FieldPath::Actor(index, ActorField::Chases), || message);
            }
            Some(target) if !names.contains(target) && !teams.contains(target) => {
                let suggestion = suggestion_budget.next().and_then(|_| {
                    suggest_similar_name(target, level.actors.iter().flat_map(Actor::aliases))
                });
                let fix = suggestion.unwrap_or_else(|| "name one that is in the level".into());
                let message =
                    format!("{name} chases {target:?}, but no actor or team has that name; {fix}");
                issues.add_error(FieldPath::Actor(index, ActorField::Chases), || message);
            }
            _ => {}
        }
        // A team gets only one warning.
        if actor.behaviour.is_evading()
            && !actor.aliases().any(|alias| chased_names.contains(alias))
            && actor.team.as_ref().is_none_or(|team| warned_teams.insert(team))
        {
            let message = format!("{name} flees, but nobody chases it; give it a chaser");
            issues.add_warning(FieldPath::Actor(index, ActorField::Behaviour), || message);
        }
    }
}
