//! Checks that an edited level contains only the changes that a challenge allows.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::i18n::numbers::{format_count, format_number, format_point};
use crate::level::{Actor, AllowedEdit, Behaviour, Cell, Level, Map, Tile, round_to_cell};
use crate::pathfinding::Pathfinder;

/// Returns an error unless `edited` is a valid answer: within `allowed_edit`, and with no chaser
/// disconnected from its prey.
pub fn validate_edit(
    original: &Level,
    edited: &Level,
    allowed_edit: &AllowedEdit,
) -> Result<(), String> {
    check_differences(original, edited, allowed_edit)?;
    if matches!(allowed_edit, AllowedEdit::Walls(_)) {
        check_connectivity(original, edited)
    } else {
        Ok(())
    }
}

/// Returns an error for the first difference between the levels, apart from `work`, that
/// `allowed_edit` does not allow.
pub(super) fn check_differences(
    original: &Level,
    edited: &Level,
    allowed_edit: &AllowedEdit,
) -> Result<(), String> {
    // No rest pattern, so that a new field of `Level` cannot be forgotten here.
    let Level { version: _, name, notes, rules, looks, map: _, actors: _, lesson, work: _ } =
        edited;
    if let Some(field) = find_differing_field(&original.rules, rules) {
        return Err(format!("the rule `{field}` cannot be changed"));
    }
    check_actor_edits(original, edited, allowed_edit)?;
    check_map_edits(&original.map, &edited.map, allowed_edit)?;
    let fields = [
        ("name", *name == original.name),
        ("notes", *notes == original.notes),
        ("pictures", *looks == original.looks),
        ("lesson", *lesson == original.lesson),
    ];
    match fields.into_iter().find(|(_, is_equal)| !is_equal) {
        Some((field, _)) => Err(format!("the level's {field} cannot be changed")),
        None => Ok(()),
    }
}

fn check_actor_edits(
    original: &Level,
    edited: &Level,
    allowed_edit: &AllowedEdit,
) -> Result<(), String> {
    // A brush stroke leaves the list shared, however long it is.
    if original.actors.ptr_eq(&edited.actors) {
        return Ok(());
    }
    let collect_names = |level: &Level| -> Vec<String> {
        level.actors.iter().map(|actor| actor.name.clone()).collect()
    };
    let before = collect_names(original);
    let after = collect_names(edited);
    if before != after {
        let find_missing = |source_names: &[String], other_names: &[String]| {
            let other_names: FxHashSet<&String> = other_names.iter().collect();
            source_names.iter().find(|name| !other_names.contains(name)).cloned()
        };
        return Err(match (find_missing(&before, &after), find_missing(&after, &before)) {
            (Some(name), _) => format!("{name} cannot be removed or renamed"),
            (_, Some(name)) => format!("{name} cannot be added"),
            _ => "the actors' order of turns cannot be changed".into(),
        });
    }
    for (before, after) in original.actors.iter().zip(&edited.actors) {
        let mut allowed = before.clone();
        if allowed_edit.actor() == Some(&before.name) {
            apply_allowed_edit(&mut allowed, after, allowed_edit)?;
        }
        if let Some(field) = find_differing_field(&allowed, after) {
            let field = if field == "at" { "start" } else { &field };
            return Err(format!("{}'s {field} cannot be changed", before.name));
        }
    }
    Ok(())
}

/// Copies the field that `allowed_edit` names from `edited` to `allowed`.
fn apply_allowed_edit(
    allowed: &mut Actor,
    edited: &Actor,
    allowed_edit: &AllowedEdit,
) -> Result<(), String> {
    let name = &edited.name;
    let behaviour = &edited.behaviour;
    let is_behaviour_changed = *behaviour != allowed.behaviour;
    match *allowed_edit {
        AllowedEdit::Walls(_) | AllowedEdit::Erase(_) => {}
        AllowedEdit::Start(_) => allowed.at = edited.at,
        AllowedEdit::Script(_) if is_behaviour_changed && behaviour.script().is_none() => {
            return Err(format!("{name} must use a script, not {behaviour}"));
        }
        // Removing a route's last point leaves `Still`.
        AllowedEdit::Route(_)
            if is_behaviour_changed
                && !matches!(behaviour, Behaviour::Patrol { .. } | Behaviour::Still) =>
        {
            return Err(format!("{name} must follow a route, not {behaviour}"));
        }
        AllowedEdit::Behaviour(_) if is_behaviour_changed && behaviour.is_player() => {
            return Err(format!("{name} must decide for itself; pick another behaviour"));
        }
        AllowedEdit::Behaviour(_) | AllowedEdit::Script(_) | AllowedEdit::Route(_) => {
            allowed.behaviour = behaviour.clone();
        }
        AllowedEdit::Number { dial: property, .. }
            if property.get(edited) == property.get(allowed) => {}
        AllowedEdit::Number { dial: property, from: min, to: max, .. } => {
            let value = property.get(edited).filter(|value| (min..=max).contains(value));
            let format_range_error = || {
                format!(
                    "{name}'s {property} must be from {} to {}",
                    format_number(min),
                    format_number(max)
                )
            };
            property.set(allowed, value.ok_or_else(format_range_error)?);
        }
    }
    Ok(())
}

/// Returns the first field that differs between `a` and `b`. Compares their serialised forms, so
/// that no field can be omitted here.
fn find_differing_field<T: PartialEq + serde::Serialize>(a: &T, b: &T) -> Option<String> {
    if a == b {
        return None;
    }
    let [a, b] = [a, b].map(|value| serde_json::to_value(value).unwrap_or_default());
    let mut fields =
        a.as_object().into_iter().chain(b.as_object()).flat_map(|object| object.keys());
    fields.find(|&field| a.get(field) != b.get(field)).cloned()
}

/// Yields the cells that differ between two maps of equal size.
pub(super) fn find_changed_cells<'a>(
    before: &'a Map,
    after: &'a Map,
) -> impl Iterator<Item = Cell> + 'a {
    let cells = after.find_changed_chunks(before).flat_map(|rect| rect.cells());
    cells.filter(|&cell| before.tile(cell) != after.tile(cell))
}

/// Counts the cells that differ between two maps of one size.
pub fn count_changed_cells(before: &Map, after: &Map) -> u32 {
    find_changed_cells(before, after).count() as u32
}

fn check_map_edits(before: &Map, after: &Map, allowed_edit: &AllowedEdit) -> Result<(), String> {
    if before.size() != after.size() {
        return Err("the map's size cannot be changed".into());
    }
    let mut changed_count = 0;
    for cell in find_changed_cells(before, after) {
        match (allowed_edit, before.tile(cell), after.tile(cell)) {
            (AllowedEdit::Walls(_), Tile::Floor, Tile::Wall)
            | (AllowedEdit::Erase(_), Tile::Wall | Tile::Brick, Tile::Floor) => changed_count += 1,
            (_, old_tile, _) => {
                let old_tile = old_tile.to_string().to_lowercase();
                let position = format_point(cell.as_dvec2());
                return Err(format!("the {old_tile} in {position} cannot be changed"));
            }
        }
    }
    match *allowed_edit {
        AllowedEdit::Walls(max_count) | AllowedEdit::Erase(max_count)
            if changed_count > max_count =>
        {
            Err(format!(
                "that is {}, and the most is {max_count}",
                format_count(changed_count.into(), "wall")
            ))
        }
        _ => Ok(()),
    }
}

/// Rejects an edit that disconnects a chaser from its prey, which would trivially win every
/// challenge.
fn check_connectivity(original: &Level, edited: &Level) -> Result<(), String> {
    let before = Pathfinder::new(&original.map);
    let after = Pathfinder::new(&edited.map);
    // A start inside a wall is an error of the level, and is reported as one.
    let get_components = |actor: &Actor| {
        let cell = round_to_cell(actor.at);
        before.find_component(cell).zip(after.find_component(cell))
    };
    // For each alias and old component: one matching actor, and one that is now in a different
    // component from it.
    let mut samples = FxHashMap::<_, [(u32, &str); 2]>::default();
    for prey in &edited.actors {
        let Some((old_component, new_component)) = get_components(prey) else { continue };
        for name in prey.aliases() {
            let [first, other] =
                samples.entry((name, old_component)).or_insert([(new_component, &prey.name); 2]);
            if other.0 == first.0 {
                *other = (new_component, &prey.name);
            }
        }
    }
    for chaser in &edited.actors {
        if let (Some(name), Some((old_component, new_component))) =
            (chaser.chases.as_deref(), get_components(chaser))
            && let Some(samples) = samples.get(&(name, old_component))
            && let Some((_, prey)) =
                samples.iter().find(|(component, _)| *component != new_component)
        {
            return Err(format!("{prey} is walled off from {}; leave a way open", chaser.name));
        }
    }
    Ok(())
}
