//! Conversion between a challenge's answer or solution and the edited level that it represents.

use super::constraints::{check_differences, find_changed_cells};
use crate::level::{AllowedEdit, Challenge, ChallengeSolution, Level, Tile, round_to_cell};

/// Returns `original` with the reference solution of `challenge` applied.
pub fn apply_challenge_solution(original: &Level, challenge: &Challenge) -> Result<Level, String> {
    let solution = challenge.solution.as_ref().ok_or("this challenge has no solution on record")?;
    solution.apply(original, &challenge.change)
}

impl ChallengeSolution {
    /// Returns `original` with the field that `allowed_edit` names set to this value.
    pub fn apply(&self, original: &Level, allowed_edit: &AllowedEdit) -> Result<Level, String> {
        let mut level = original.clone();
        let index = allowed_edit.actor().map(|name| level.resolve_actor_name(name)).transpose()?;
        let actor = index.and_then(|index| level.actors.get_mut(index));
        match (allowed_edit, self, actor) {
            (AllowedEdit::Walls(_), Self::Cells(cells), _) => {
                cells
                    .iter()
                    .for_each(|&position| level.map.set(round_to_cell(position), Tile::Wall));
            }
            (AllowedEdit::Erase(_), Self::Cells(cells), _) => {
                cells
                    .iter()
                    .for_each(|&position| level.map.set(round_to_cell(position), Tile::Floor));
            }
            (
                AllowedEdit::Behaviour(_) | AllowedEdit::Script(_) | AllowedEdit::Route(_),
                Self::Behaviour(behaviour),
                Some(actor),
            ) => actor.behaviour = behaviour.clone(),
            (AllowedEdit::Start(_), Self::Start(position), Some(actor)) => actor.at = *position,
            (AllowedEdit::Number { dial: property, .. }, Self::Number(value), Some(actor)) => {
                property.set(actor, *value);
            }
            (allowed_edit, ..) => {
                let kind = match allowed_edit {
                    AllowedEdit::Walls(_) | AllowedEdit::Erase(_) => "Cells",
                    AllowedEdit::Behaviour(_) | AllowedEdit::Script(_) | AllowedEdit::Route(_) => {
                        "Behaviour"
                    }
                    AllowedEdit::Start(_) => "Start",
                    AllowedEdit::Number { .. } => "Number",
                };
                return Err(format!("it is of the wrong kind for this change; use `{kind}`"));
            }
        }
        Ok(level)
    }

    /// The inverse of [`Self::apply`]. Fails if `edited` differs in a way that `allowed_edit`
    /// forbids.
    pub fn from_edited_level(
        original: &Level,
        edited: &Level,
        allowed_edit: &AllowedEdit,
    ) -> Result<Self, String> {
        check_differences(original, edited, allowed_edit)?;
        let Some(name) = allowed_edit.actor() else {
            let cells = find_changed_cells(&original.map, &edited.map);
            return Ok(Self::Cells(cells.map(|cell| cell.as_dvec2()).collect()));
        };
        let actor = &edited.actors[edited.resolve_actor_name(name)?];
        Ok(match allowed_edit {
            AllowedEdit::Start(_) => Self::Start(actor.at),
            AllowedEdit::Number { dial: property, .. } => Self::Number(
                property.get(actor).ok_or_else(|| format!("{name} has no {property}"))?,
            ),
            _ => Self::Behaviour(actor.behaviour.clone()),
        })
    }
}
