//! Respawns each caught actor in a uniformly random floor cell that touches no actor and is in the
//! connected component in which it was caught.

use rustc_hash::FxHashMap;

use super::broad_phase::BroadPhase;
use super::contact::CONTACT_EPSILON;
use super::scenario::{GroupSide, compute_contact_distance};
use super::{ActorId, ActorStatus, Event, EventKind, Scenario, TickReport, World};
use crate::geometry::SpatialHash;
use crate::level::{Cell, CellRect, GroupId, Map, Point, Tile, round_to_cell};
use crate::pathfinding::Pathfinder;

/// The number of rejection-sampling attempts before the free cells are listed. Both methods are
/// uniform.
const MAX_RANDOM_ATTEMPTS: usize = 32;

/// Finds free cells to respawn in.
pub struct SpawnFinder {
    /// The target group with the most chasers, whose broad-phase grid is reused to find those
    /// chasers.
    indexed_group: Option<GroupId>,
    /// All other actors, and their positions.
    other_actors: Vec<ActorId>,
    occupancy: SpatialHash<ActorId>,
}

impl SpawnFinder {
    pub fn new(scenario: &Scenario, broad_phase: &BroadPhase) -> Self {
        let target_groups = scenario
            .compiled_actors
            .iter()
            .filter_map(|compiled_actor| compiled_actor.links.target_group);
        let indexed_groups = target_groups.filter(|&target_group| {
            broad_phase.get_grid(target_group, GroupSide::Chasers).is_some()
        });
        let indexed_group = indexed_groups
            .max_by_key(|&target_group| scenario.group(target_group).chasers.ids.len());
        let other_actors = scenario.ids().filter(|&id| {
            indexed_group.is_none()
                || scenario.compiled_actors[id].links.target_group != indexed_group
        });
        Self {
            indexed_group,
            other_actors: other_actors.collect(),
            occupancy: SpatialHash::default(),
        }
    }

    pub fn respawn_actors(
        &mut self,
        scenario: &Scenario,
        broad_phase: &BroadPhase,
        pathfinder: &mut Pathfinder,
        world: &mut World,
        report: &mut TickReport,
    ) {
        let is_respawning =
            |&id: &ActorId| world.actor_states[id].status == ActorStatus::Respawning;
        let respawning_ids: Vec<ActorId> =
            scenario.prey.iter().copied().filter(is_respawning).collect();
        if respawning_ids.is_empty() {
            return;
        }
        let World { map, actor_states, controllers, tick, .. } = world;
        let Self { indexed_group, other_actors, occupancy } = self;
        occupancy.clear(other_actors.len() + respawning_ids.len());
        for &id in other_actors.iter().filter(|&&id| actor_states[id].is_active()) {
            occupancy.insert(id, actor_states[id].position);
        }
        let indexed_chasers = indexed_group.and_then(|group| {
            Some((&scenario.group(group).chasers, broad_phase.get_grid(group, GroupSide::Chasers)?))
        });
        // A brick that broke in this tick has already joined the regions on its two sides.
        if report.events.iter().any(|event| event.kind == EventKind::BrokeBrick) {
            pathfinder.update(map);
        }
        let mut floor_by_region = FxHashMap::<Option<u32>, Vec<Cell>>::default();

        for id in respawning_ids {
            let catch_cell = round_to_cell(actor_states[id].position);
            let region = pathfinder.find_component(catch_cell);
            let is_free = |&cell: &Cell| {
                let touches = |other: ActorId| {
                    let distance = actor_states[other].position.distance(cell.as_dvec2());
                    let contact_distance = compute_contact_distance(
                        &scenario.archetype(id).actor,
                        &scenario.archetype(other).actor,
                    );
                    actor_states[other].is_active()
                        && distance <= contact_distance + CONTACT_EPSILON
                };
                let mut neighbourhood = CellRect::from_corners(cell, cell).expanded(1).cells();
                let mut is_free = map.tile(cell) == Tile::Floor
                    && pathfinder.find_component(cell) == region
                    && !neighbourhood.any(|neighbour| occupancy.query_cell(neighbour).any(touches));
                if is_free && let Some((actor_set, grid)) = indexed_chasers {
                    // The grid was built before the chasers moved.
                    let search_radius = actor_set.max_displacement
                        + actor_set.max_radius
                        + scenario.archetype(id).actor.radius
                        + CONTACT_EPSILON;
                    grid.for_each_near(cell.as_dvec2(), search_radius, |_, other| {
                        is_free &= !touches(other)
                    });
                }
                is_free
            };
            // A failed respawn leaves the RNG unchanged, so cycle detection works in a world with
            // no free cell.
            let mut rng = controllers[id].rng.clone();
            let size = map.size();
            let mut sample_cell = || {
                Cell::new(
                    rng.next_index(size.x as usize) as i32,
                    rng.next_index(size.y as usize) as i32,
                )
            };
            let cell =
                (0..MAX_RANDOM_ATTEMPTS).map(|_| sample_cell()).find(is_free).or_else(|| {
                    let floor_cells = floor_by_region
                        .entry(region)
                        .or_insert_with(|| list_connected_floor(map, pathfinder, catch_cell));
                    let free_cells: Vec<Cell> =
                        floor_cells.iter().copied().filter(is_free).collect();
                    free_cells.get(rng.next_index(free_cells.len())).copied()
                });
            let Some(cell) = cell else { continue };

            occupancy.insert(id, cell.as_dvec2());
            let state = &mut actor_states[id];
            let controller = &mut controllers[id];
            controller.rng = rng;
            controller.behaviour_state = None;
            state.position = cell.as_dvec2();
            state.velocity = Point::ZERO;
            state.status = ActorStatus::Active;
            state.respawn_count = state.respawn_count.wrapping_add(1);
            let tick = *tick;
            let kind = EventKind::Respawned;
            report.events.push(Event {
                tick,
                time: tick as f64,
                actor: id,
                position: state.position,
                kind,
            });
        }
    }
}

/// Returns the floor cells connected to `origin`, in row-major order. The cost is proportional to
/// the region's area, not the map's: the search square doubles until its border is outside the
/// region.
fn list_connected_floor(map: &Map, pathfinder: &Pathfinder, origin: Cell) -> Vec<Cell> {
    let is_connected = |cell: Cell| pathfinder.is_connected(origin, cell);
    let mut radius = 1;
    while (-radius..=radius)
        .flat_map(|along| [Cell::new(along, radius), Cell::new(radius, along)])
        .any(|offset| is_connected(origin + offset) || is_connected(origin - offset))
    {
        radius *= 2;
    }
    let spans =
        map.find_spans(Tile::Floor, CellRect::from_corners(origin, origin).expanded(radius));
    spans.filter(|span| is_connected(span.min)).flat_map(CellRect::cells).collect()
}
