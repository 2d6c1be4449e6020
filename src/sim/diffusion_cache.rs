//! The scent diffusion fields. Scent spreads much faster than any actor moves, so a field depends
//! only on the positions at the start of a tick, and is a cache, not state.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::{ActorId, CompiledActor, Scenario, World};
use crate::level::{Behaviour, Cell, GroupId, Map, round_to_cell};
use crate::pathfinding::diffusion::{BoundaryCells, DiffusionField};

/// The indexes of a target group and of the followers' team, if any. Followers with the same key
/// share a field.
type CacheKey = (usize, Option<usize>);

struct CacheEntry {
    target_group: GroupId,
    team: Option<GroupId>,
    followers: Vec<ActorId>,
    boundary_cells: BoundaryCells,
    field: OnceLock<DiffusionField>,
}

pub struct DiffusionCache {
    map: Map,
    entries: BTreeMap<CacheKey, CacheEntry>,
}

impl DiffusionCache {
    pub fn new(scenario: &Scenario) -> Self {
        let mut entries = BTreeMap::new();
        for id in scenario.ids() {
            let compiled_actor @ CompiledActor { actor, links } = &scenario.compiled_actors[id];
            if actor.has_behaviour(&Behaviour::Scent)
                && let (Some(key), Some(target_group)) =
                    (compute_cache_key(compiled_actor), links.target_group)
            {
                let (followers, boundary_cells, field) = Default::default();
                let entry =
                    CacheEntry { target_group, team: links.team, followers, boundary_cells, field };
                entries.entry(key).or_insert(entry).followers.push(id);
            }
        }
        Self { map: scenario.level.map.clone(), entries }
    }

    /// Call at the start of a tick. A field stays cached until the map changes or one of its actors
    /// changes cell.
    pub fn sync_with_world(&mut self, scenario: &Scenario, world: &World) {
        if self.entries.is_empty() {
            return;
        }
        let is_same_map = world.map.find_changed_chunks(&self.map).next().is_none();
        self.map.sync_from(&world.map);
        let active_cell = |id: &ActorId| -> Option<Cell> {
            let state = &world.actor_states[*id];
            state.is_active().then(|| round_to_cell(state.position))
        };
        let members = |group: GroupId| scenario.group(group).members.ids.iter();
        for entry in self.entries.values_mut() {
            let boundary_cells = BoundaryCells {
                sources: members(entry.target_group).filter_map(active_cell).collect(),
                sinks: entry.team.into_iter().flat_map(members).filter_map(active_cell).collect(),
                sample_cells: entry.followers.iter().filter_map(active_cell).collect(),
            };
            if !is_same_map || boundary_cells != entry.boundary_cells {
                entry.boundary_cells = boundary_cells;
                entry.field = OnceLock::new();
            }
        }
    }

    /// Returns the shared field that `compiled_actor` follows, computing it on first use.
    pub fn field_for_actor(&self, compiled_actor: &CompiledActor) -> Option<&DiffusionField> {
        let entry = self.entries.get(&compute_cache_key(compiled_actor)?)?;
        Some(entry.field.get_or_init(|| {
            DiffusionField::new(&self.map, &entry.boundary_cells, self.entries.len())
        }))
    }

    /// Returns a field whose only source is `target`, for a member of a team that chases itself.
    /// Such a team cannot share a field, because each member would be its own strongest source.
    /// Returns `None` for any other actor.
    pub fn compute_teammate_field(
        &self,
        compiled_actor: &CompiledActor,
        target: Cell,
        sample_cell: Cell,
    ) -> Option<DiffusionField> {
        let entry = self
            .entries
            .get(&compute_cache_key(compiled_actor)?)
            .filter(|entry| entry.team == Some(entry.target_group))?;
        let boundary_cells = BoundaryCells {
            sources: vec![target],
            sinks: Vec::new(),
            sample_cells: vec![sample_cell],
        };
        Some(DiffusionField::new(
            &self.map,
            &boundary_cells,
            self.entries.len().saturating_mul(entry.followers.len()),
        ))
    }
}

fn compute_cache_key(compiled_actor: &CompiledActor) -> Option<CacheKey> {
    Some((
        compiled_actor.links.target_group?.index(),
        compiled_actor.links.team.map(GroupId::index),
    ))
}
