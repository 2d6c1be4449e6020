//! Warnings about chasers, targets and exits that walls separate.
//!
//! No actor or bullet passes between two solid cells that share a corner, so the connected
//! components are the same for every movement model.

use rustc_hash::{FxHashMap, FxHashSet};

use super::IssueCollector;
use crate::i18n::numbers::format_point;
use crate::level::{Actor, ActorField, Cell, FieldPath, Level, Map, Tile, round_to_cell};
use crate::pathfinding::Pathfinder;
use crate::util::bits::iter_set_bits;

pub fn check_reachability(level: &Level, issues: &mut IssueCollector) {
    let pathfinder = Pathfinder::new(&remove_breakable_bricks(level));
    let checker = ReachabilityChecker::new(level, &pathfinder);
    checker.check_chasers(issues);
    checker.check_targets(issues);
    checker.check_exits(&level.map, &pathfinder, issues);
}

/// Returns the solid cells that remain after every brick that a gun can reach is destroyed.
fn remove_breakable_bricks(level: &Level) -> Map {
    let map = &level.map;
    let can_fire =
        |actor: &&Actor| actor.gun.is_some() && (actor.chases.is_some() || actor.is_player());
    let mut shooters = level.actors.iter().filter(can_fire).peekable();
    if shooters.peek().is_none() || map.find_cells(Tile::Brick).next().is_none() {
        return map.clone();
    }
    let pathfinder = Pathfinder::new(&Map::from_walls(map.size(), |column, y| {
        map.read_tile_mask(Tile::Wall, column, y)
    }));
    let shooter_components: FxHashSet<u32> =
        shooters.filter_map(|actor| pathfinder.find_component(round_to_cell(actor.at))).collect();
    Map::from_walls(map.size(), |column, y| {
        let is_unbreakable = |bit: &usize| {
            let component =
                pathfinder.find_component(Cell::new(column * Map::CHUNK_SIZE + *bit as i32, y));
            component.is_none_or(|component| !shooter_components.contains(&component))
        };
        let bricks =
            iter_set_bits(map.read_tile_mask(Tile::Brick, column, y)).filter(is_unbreakable);
        bricks.fold(map.read_tile_mask(Tile::Wall, column, y), |word, bit| word | 1 << bit)
    })
}

/// An actor with its index and the connected component in which it starts.
struct LocatedActor<'a> {
    index: usize,
    actor: &'a Actor,
    component: u32,
}

/// Where a count of actors applies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    Map,
    Component(u32),
}

/// A count of actors for each chased name and scope.
#[derive(Default)]
struct ActorCounts<'a>(FxHashMap<(&'a str, Scope), usize>);

impl<'a> ActorCounts<'a> {
    fn add_actor(&mut self, name: &'a str, component: u32) {
        for scope in [Scope::Map, Scope::Component(component)] {
            *self.0.entry((name, scope)).or_default() += 1;
        }
    }

    fn get_count(&self, name: &'a str, scope: Scope) -> usize {
        self.0.get(&(name, scope)).copied().unwrap_or(0)
    }
}

struct ReachabilityChecker<'a> {
    /// Excludes actors that start in a wall, which is a separate error.
    actors: Vec<LocatedActor<'a>>,
    chaser_counts: ActorCounts<'a>,
    target_counts: ActorCounts<'a>,
}

impl<'a> ReachabilityChecker<'a> {
    fn new(level: &'a Level, pathfinder: &Pathfinder) -> Self {
        let locate_actor = |(index, actor): (usize, &'a Actor)| {
            Some(LocatedActor {
                index,
                actor,
                component: pathfinder.find_component(round_to_cell(actor.at))?,
            })
        };
        let actors: Vec<_> = level.actors.iter().enumerate().filter_map(locate_actor).collect();
        let mut chaser_counts = ActorCounts::default();
        for LocatedActor { actor, component, .. } in &actors {
            if let Some(name) = &actor.chases {
                chaser_counts.add_actor(name, *component);
            }
        }
        let mut target_counts = ActorCounts::default();
        for LocatedActor { actor, component, .. } in &actors {
            for name in actor.aliases().filter(|name| chaser_counts.get_count(name, Scope::Map) > 0)
            {
                target_counts.add_actor(name, *component);
            }
        }
        Self { actors, chaser_counts, target_counts }
    }

    /// Returns whether `actor` chases another actor in `scope`.
    fn has_target(&self, actor: &'a Actor, scope: Scope) -> bool {
        actor.chases.as_deref().is_some_and(|name| {
            self.target_counts.get_count(name, scope) > usize::from(actor.matches_name(name))
        })
    }

    /// Returns whether another actor in `scope` chases `actor`.
    fn has_chaser(&self, actor: &'a Actor, scope: Scope) -> bool {
        actor.aliases().any(|name| {
            let chases_itself = actor.chases.as_deref() == Some(name);
            self.chaser_counts.get_count(name, scope) > usize::from(chases_itself)
        })
    }

    fn check_chasers(&self, issues: &mut IssueCollector) {
        for &LocatedActor { index, actor, component } in &self.actors {
            let name = &actor.name;
            if let Some(target) = &actor.chases
                && self.has_target(actor, Scope::Map)
                && !self.has_target(actor, Scope::Component(component))
            {
                issues.add_warning(FieldPath::Actor(index, ActorField::Chases), || {
                    format!("{target} is walled off from {name}; open a way between them")
                });
            }
        }
    }

    fn check_targets(&self, issues: &mut IssueCollector) {
        for &LocatedActor { index, actor, component } in &self.actors {
            let name = &actor.name;
            // A chaser that names this actor has its own warning, which already identifies it.
            let is_chased_by_name = self.chaser_counts.get_count(name, Scope::Map) > 0;
            if !is_chased_by_name
                && self.has_chaser(actor, Scope::Map)
                && !self.has_chaser(actor, Scope::Component(component))
            {
                issues.add_warning(FieldPath::Actor(index, ActorField::At), || {
                    let position = format_point(actor.at);
                    format!(
                        "{name} at {position} is walled off from all of its chasers; open a path to it"
                    )
                });
            }
        }
    }

    fn check_exits(&self, map: &Map, pathfinder: &Pathfinder, issues: &mut IssueCollector) {
        let can_escape = |located: &&LocatedActor<'a>| {
            located.actor.is_player() || self.has_chaser(located.actor, Scope::Map)
        };
        let escape_components: FxHashSet<u32> =
            self.actors.iter().filter(can_escape).map(|located| located.component).collect();
        if escape_components.is_empty() {
            return;
        }

        // Indexed by component. A map can have millions, too many for a hash set.
        let mut has_exit = Vec::new();
        for span in map.find_spans(Tile::Exit, map.bounds()) {
            let Some(component) = pathfinder.find_component(span.min) else { continue };
            has_exit.resize(has_exit.len().max(component as usize + 1), false);
            let is_first_exit = !std::mem::replace(&mut has_exit[component as usize], true);
            if is_first_exit && !escape_components.contains(&component) {
                issues.add_warning(FieldPath::Cell(span.min), || {
                    let position = format_point(span.min.as_dvec2());
                    format!(
                        "the exit in {position} is walled off from every player and chased actor; \
                         open a path to it"
                    )
                });
            }
        }
        if has_exit.is_empty() {
            return;
        }
        for &LocatedActor { index, actor, component } in &self.actors {
            if actor.is_player() && has_exit.get(component as usize) != Some(&true) {
                issues.add_warning(FieldPath::Actor(index, ActorField::At), || {
                    format!("{} is walled off from every exit; open a path to one", actor.name)
                });
            }
        }
    }
}
