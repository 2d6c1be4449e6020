//! Converts imported entities to actors and exits.

use std::collections::BTreeMap;

use crate::level::{
    Actor, Appearance, Behaviour, Cell, CellRect, Colour, GhostKind, Level, Map, MovementModel,
    NameAllocator, PatrolMode, Point, Sprite, Tile, limits,
};

/// Slightly slower than the player, so that the player can escape.
const ENEMY_SPEED: f64 = 0.75;
/// The sight range of a patrolling enemy, in cells.
const PATROL_SIGHT_RANGE: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EntityKind {
    Player,
    Enemy,
    Ghost(GhostKind),
    /// Neither chases nor is chased until the user configures it.
    Neutral,
    Exit,
    /// Has no equivalent in a level, and is not imported.
    Scenery,
}

impl EntityKind {
    /// Returns the kind for the first of `labels` that contains a keyword.
    pub fn from_labels<'a>(labels: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        // In priority order, so that `BossDoor` is a door and `EnemySpawn` an enemy.
        const KEYWORDS: [(EntityKind, &str); 4] = [
            (EntityKind::Exit, "exit goal finish"),
            (
                EntityKind::Scenery,
                "button camera checkpoint chest coin collider collision container decoration door \
                 item key ladder light message obstacle pickup platform portal sign sound switch \
                 teleporter trigger triggerable wall zone",
            ),
            (
                EntityKind::Enemy,
                "boss chaser enemies enemy foe ghost guard hunter minotaur mob monster predator \
                 pursuer shark skeleton slime zombie",
            ),
            (EntityKind::Player, "hero pacman player prey spawn start target"),
        ];
        labels.into_iter().find_map(|label| {
            KEYWORDS
                .iter()
                .find(|(_, keywords)| contains_keyword(label, keywords))
                .map(|(kind, _)| *kind)
        })
    }
}

/// Returns whether `label`, such as `BigWalls_2`, contains one of the space-separated `keywords` or
/// its plural.
pub fn contains_keyword(label: &str, keywords: &str) -> bool {
    let mut normalised = String::new();
    let mut is_after_lowercase = false;
    for character in sanitise_label(label).chars() {
        if is_after_lowercase && character.is_uppercase() {
            normalised.push(' ');
        }
        normalised.push(if character.is_alphabetic() {
            character.to_ascii_lowercase()
        } else {
            ' '
        });
        is_after_lowercase = character.is_lowercase();
    }
    normalised.split_whitespace().any(|label_word| {
        keywords
            .split(' ')
            .any(|keyword| label_word == keyword || label_word.strip_suffix('s') == Some(keyword))
    })
}

pub fn is_route_label(label: &str) -> bool {
    contains_keyword(label, "path patrol route waypoint")
}

/// Returns `label` as one trimmed line of at most `MAX_LABEL_CHARS` characters.
pub fn sanitise_label(label: &str) -> String {
    const MAX_LABEL_CHARS: usize = 60;
    let line =
        label.trim().chars().map(|character| if character.is_control() { ' ' } else { character });
    line.take(MAX_LABEL_CHARS).collect::<String>().trim().to_owned()
}

/// Returns the cell that contains `position`, which is in cells from the map's corner, as in tile
/// editors.
pub fn floor_to_cell(position: Point) -> Cell {
    if position.is_nan() { Cell::MIN } else { position.floor().as_ivec2() }
}

/// A Tiled object, an LDtk entity or an actor symbol in a grid.
#[derive(Clone, Debug)]
pub struct Entity {
    pub name: String,
    pub kind: EntityKind,
    pub position: Cell,
    /// The cells that it covers. An exit fills them.
    pub bounds: CellRect,
    pub route: Vec<Cell>,
    pub repeat: PatrolMode,
    pub motion: MovementModel,
    pub colour: Option<Colour>,
}

impl Entity {
    pub fn new(name: &str, kind: EntityKind, position: Cell) -> Self {
        let name = Some(sanitise_label(name)).filter(|name| !name.is_empty());
        Self {
            name: name.unwrap_or_else(|| "Object".into()),
            kind,
            position,
            bounds: CellRect::from_corners(position, position),
            route: Vec::new(),
            repeat: PatrolMode::BackAndForth,
            motion: MovementModel::default(),
            colour: None,
        }
    }

    /// Sets `bounds` to the cells that the box overlaps. Both corners are in cells from the map's
    /// corner.
    pub fn with_bounds(self, corner: Point, opposite_corner: Point) -> Self {
        const EDGE_EPSILON: f64 = 1e-3;
        let min = floor_to_cell(corner.min(opposite_corner) + EDGE_EPSILON);
        let max = floor_to_cell(corner.max(opposite_corner) - EDGE_EPSILON).max(min);
        Self { bounds: CellRect { min, max }, ..self }
    }

    /// Returns the cells of `map` that it converts to exits. If it covers more than `limits::MAX_MAP_SIZE`
    /// cells, returns only its centre cell, which bounds the import time.
    pub fn get_exit_rect(&self, map: &Map) -> CellRect {
        let rect = self.bounds.intersect(map.bounds());
        if rect.is_empty() {
            // `bounds` may lie so far outside the map that the size of `rect` overflows.
            CellRect::from_min_size(Cell::ZERO, Cell::ZERO)
        } else if rect.size().element_product() > limits::MAX_MAP_SIZE {
            CellRect::from_corners(self.position, self.position)
        } else {
            rect
        }
    }

    fn is_hostile(&self) -> bool {
        matches!(self.kind, EntityKind::Enemy | EntityKind::Ghost(_))
    }
}

/// Adds the exits and the actors. The user controls the first player, and enemies chase all
/// players.
pub fn add_actors(level: &mut Level, entities: Vec<Entity>, warnings: &mut Vec<String>) {
    let mut entities = resolve_entities(&mut level.map, entities, warnings);
    entities.sort_by_key(|entity| entity.kind != EntityKind::Player);
    let mut names = NameAllocator::default();
    entities.iter_mut().for_each(|entity| entity.name = names.allocate_name(&entity.name));

    let player_count = entities.iter().filter(|entity| entity.kind == EntityKind::Player).count();
    let team = (player_count > 1).then(|| names.allocate_name("Players"));
    let prey =
        team.clone().or_else(|| entities[..player_count].first().map(|player| player.name.clone()));
    let has_enemies = entities.iter().any(Entity::is_hostile);

    for (index, entity) in entities.into_iter().enumerate() {
        let patrol = (entity.route.len() > 1).then(|| Behaviour::Patrol {
            route: entity.route.iter().map(|cell| cell.as_dvec2()).collect(),
            repeat: entity.repeat,
        });
        let mut actor = Actor::new(&entity.name, entity.position.as_dvec2());
        actor.motion = entity.motion;
        actor.colour = entity.colour;
        if entity.is_hostile() {
            actor.speed = ENEMY_SPEED;
            actor.chases = prey.clone();
            let sprite =
                if entity.kind == EntityKind::Enemy { Sprite::Guard } else { Sprite::Ghost };
            actor.look = Some(Appearance::Sprite(sprite));
        } else if entity.kind == EntityKind::Player {
            actor.team = team.clone();
        }
        actor.behaviour = match (entity.kind, patrol) {
            (EntityKind::Player, _) if index == 0 => Behaviour::Keys,
            (EntityKind::Player, None) if has_enemies => Behaviour::Evade,
            (EntityKind::Ghost(ghost), _) if prey.is_some() => Behaviour::Ghost(ghost),
            (EntityKind::Enemy, None) if prey.is_some() => Behaviour::ShortestPath,
            (EntityKind::Enemy, Some(patrol)) if prey.is_some() => {
                actor.idle = patrol;
                actor.sight = Some(PATROL_SIGHT_RANGE);
                Behaviour::ShortestPath
            }
            (_, Some(patrol)) => patrol,
            (EntityKind::Enemy | EntityKind::Ghost(_), None) => Behaviour::Wander,
            (_, None) => Behaviour::Still,
        };
        level.actors.push_back(actor);
    }
}

/// Writes the exits to `map`, and returns the entities that become actors and have a valid
/// position.
fn resolve_entities(
    map: &mut Map,
    entities: Vec<Entity>,
    warnings: &mut Vec<String>,
) -> Vec<Entity> {
    let mut scenery_counts = BTreeMap::<String, usize>::new();
    let mut valid_entities = Vec::new();
    for mut entity in entities {
        if entity.kind == EntityKind::Scenery {
            *scenery_counts.entry(entity.name).or_default() += 1;
        } else if entity.kind == EntityKind::Exit && apply_exit(map, &entity) {
            continue;
        } else if let Some(reason) = describe_obstruction(map, entity.position) {
            warnings.push(format!("{} at {}: {reason}", entity.name, format_cell(entity.position)));
        } else {
            let blocked_points: Vec<Cell> =
                entity.route.extract_if(.., |cell| map.is_solid(*cell)).collect();
            if let Some((&first, rest)) = blocked_points.split_first() {
                let name = &entity.name;
                let first = format_cell(first);
                let points = match rest.len() {
                    0 => format!("the point {first}"),
                    remaining_count => format!("the point {first} and {remaining_count} more"),
                };
                warnings.push(format!("{points} of the route of {name}: not on the floor"));
            }
            entity.route.dedup();
            valid_entities.push(entity);
        }
    }
    let descriptions = scenery_counts.iter().map(|(name, count)| format!("{count} × {name}"));
    warnings.extend(descriptions.map(|description| format!("{description}: no part in a chase")));
    valid_entities
}

/// Converts the floor cells that `entity` covers to exits. Returns whether it covers any exit
/// afterwards.
fn apply_exit(map: &mut Map, entity: &Entity) -> bool {
    let rect = entity.get_exit_rect(map);
    let floor_spans: Vec<CellRect> = map.find_spans(Tile::Floor, rect).collect();
    for span in floor_spans {
        map.fill(span, Tile::Exit);
    }
    map.find_spans(Tile::Exit, rect).next().is_some()
}

fn describe_obstruction(map: &Map, cell: Cell) -> Option<&'static str> {
    map.is_solid(cell).then(|| if map.contains(cell) { "inside a wall" } else { "outside the map" })
}

fn format_cell(cell: Cell) -> String {
    format!("({}, {})", cell.x, cell.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entity_kind_is_inferred_from_whole_words() {
        for (label, kind) in [
            ("PlayerStart", Some(EntityKind::Player)),
            ("player_2", Some(EntityKind::Player)),
            ("ENEMY_SPAWN", Some(EntityKind::Enemy)),
            ("Guards", Some(EntityKind::Enemy)),
            ("BossDoor", Some(EntityKind::Scenery)),
            ("level exit", Some(EntityKind::Exit)),
            ("Monkey", None),
            ("Automobile", None),
        ] {
            assert_eq!(EntityKind::from_labels([label]), kind, "{label}");
        }
    }
}
