//! Edits of the actor list that keep `chases` references valid.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::level::{Actor, Behaviour, Level, limits};

/// Appends `actors`, up to the actor limit, and returns their index range.
pub fn add_actors(
    level: &mut Level,
    actors: impl IntoIterator<Item = Actor>,
) -> std::ops::Range<usize> {
    let first_index = level.actors.len();
    level.actors.extend(actors.into_iter().take(limits::MAX_ACTORS.saturating_sub(first_index)));
    first_index..level.actors.len()
}

/// Removes the actors at `indices`, and clears each `chases` reference that no longer resolves.
pub fn remove_actors(level: &mut Level, indices: &BTreeSet<usize>) {
    let original_actors = level.actors.clone();
    // Removing a few in place preserves structural sharing with the undo history.
    if indices.len() <= 64 {
        indices
            .iter()
            .rev()
            .filter(|&&index| index < original_actors.len())
            .for_each(|&index| _ = level.actors.remove(index));
    } else {
        let remaining =
            level.actors.iter().enumerate().filter(|(index, _)| !indices.contains(index));
        level.actors = remaining.map(|(_, actor)| actor.clone()).collect();
    }
    let names =
        indices.iter().filter_map(|&index| original_actors.get(index)).flat_map(Actor::aliases);
    retarget_chasers(level, names, None);
}

/// Returns those of `names` that match no actor or team in `level`.
pub(super) fn find_unresolved_names<'a>(
    level: &Level,
    names: impl IntoIterator<Item = &'a str>,
) -> FxHashSet<&'a str> {
    let mut unresolved: FxHashSet<&str> = names.into_iter().collect();
    level.actors.iter().flat_map(Actor::aliases).for_each(|name| _ = unresolved.remove(name));
    unresolved
}

/// Sets `chases` to `new_target` wherever it is one of `names` and no longer resolves.
fn retarget_chasers<'a>(
    level: &mut Level,
    names: impl IntoIterator<Item = &'a str>,
    new_target: Option<&str>,
) {
    let unresolved = find_unresolved_names(level, names);
    let is_dangling = |(_, actor): &(usize, &Actor)| {
        actor.chases.as_deref().is_some_and(|name| unresolved.contains(name))
    };
    let dangling: Vec<usize> =
        level.actors.iter().enumerate().filter(is_dangling).map(|(index, _)| index).collect();
    for index in dangling {
        level.actors[index].chases = new_target.map(Into::into);
    }
}

/// Returns an error message if the actor at `index` cannot be renamed to `name`.
pub fn find_name_error(level: &Level, index: usize, name: &str) -> Option<&'static str> {
    let others = || level.actors.iter().enumerate().filter(|(other, _)| *other != index);
    if name.is_empty() {
        Some("An actor needs a name.")
    } else if others().any(|(_, other)| other.name == name) {
        Some("Another actor has that name.")
    } else if level.actors.iter().any(|actor| actor.team.as_deref() == Some(name)) {
        Some("A team has that name.")
    } else {
        None
    }
}

pub fn rename_actor(level: &mut Level, index: usize, name: &str) {
    let Some(actor) = level.actors.get_mut(index) else { return };
    let old_name = std::mem::replace(&mut actor.name, name.into());
    level.rename_actor_in_lesson(&old_name, name);
    retarget_chasers(level, [old_name.as_str()], Some(name));
}

/// Moves `members` to `team`. If their old team becomes empty, its chasers are retargeted to
/// `team`.
pub fn set_team(level: &mut Level, members: &BTreeSet<usize>, team: Option<&str>) {
    let mut old_teams = Vec::new();
    for &index in members {
        if let Some(actor) = level.actors.get_mut(index) {
            old_teams.extend(std::mem::replace(&mut actor.team, team.map(Into::into)));
        }
    }
    retarget_chasers(level, old_teams.iter().map(String::as_str), team);
}

/// Makes `chaser` chase `target`. A `Still` behaviour becomes `Direct`.
pub fn set_target(level: &mut Level, chaser: usize, target: usize) {
    let name = level.actors.get(target).map(|target| target.name.clone());
    if let Some(actor) = level.actors.get_mut(chaser).filter(|_| chaser != target) {
        actor.chases = name;
        if actor.behaviour == Behaviour::Still {
            actor.behaviour = Behaviour::Direct;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReorderDirection {
    Earlier,
    Later,
}

/// Moves the actors at `indices` by one position in the turn order, and returns their new indices.
pub fn reorder_actors(
    level: &mut Level,
    indices: &BTreeSet<usize>,
    direction: ReorderDirection,
) -> BTreeSet<usize> {
    let mut sorted_indices: Vec<usize> =
        indices.iter().copied().filter(|&index| index < level.actors.len()).collect();
    if direction == ReorderDirection::Later {
        sorted_indices.reverse();
    }
    let mut new_indices = BTreeSet::new();
    for index in sorted_indices {
        let new_index = if direction == ReorderDirection::Later {
            Some(index + 1)
        } else {
            index.checked_sub(1)
        };
        let new_index = new_index
            .filter(|new_index| *new_index < level.actors.len() && !new_indices.contains(new_index))
            .unwrap_or(index);
        level.actors.swap(index, new_index);
        new_indices.insert(new_index);
    }
    new_indices
}
