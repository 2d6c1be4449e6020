//! Actor presets, which need no further configuration once added to a level.

use std::ops::Range;

use strum::{EnumMessage, IntoStaticStr, VariantArray};

use super::actors;
use super::generate::spawn;
use crate::level::{
    Actor, Appearance, Behaviour, Cell, Gun, Level, MovementModel, NameAllocator, PatrolMode,
    Sprite, TurnMode, round_to_cell,
};

/// Each variant's doc comment is UI text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, IntoStaticStr, VariantArray)]
pub enum ActorPreset {
    /// heads for its target
    Chaser,
    /// goes round walls
    #[strum(to_string = "Path finder")]
    PathFinder,
    /// patrols, sees, chases
    Guard,
    /// drives and shoots
    Tank,
    /// waits to be caught
    Target,
    /// flees its chasers
    Runner,
    /// you steer it
    Player,
}

impl ActorPreset {
    /// Creates the actor at `cell`, without adding it to a level.
    pub fn create_actor(self, cell: Cell) -> Actor {
        let create_base = |sprite, behaviour| Actor {
            look: Some(Appearance::Sprite(sprite)),
            behaviour,
            ..Actor::new(<&str>::from(self), cell.as_dvec2())
        };
        match self {
            Self::Chaser => create_base(Sprite::Shark, Behaviour::Direct),
            Self::PathFinder => create_base(Sprite::Ghost, Behaviour::ShortestPath),
            Self::Guard => Actor {
                sight: Some(6.0),
                view: 100.0,
                ..create_base(Sprite::Guard, Behaviour::ShortestPath)
            },
            Self::Tank => Actor {
                motion: MovementModel::Grid4,
                interval: 2,
                gun: Some(Gun::default()),
                ..create_base(Sprite::Tank, Behaviour::ShortestPath)
            },
            Self::Target => create_base(Sprite::Target, Behaviour::Still),
            Self::Runner => Actor { speed: 0.5, ..create_base(Sprite::Fish, Behaviour::Flee) },
            Self::Player => create_base(Sprite::Player, Behaviour::Keys),
        }
    }

    /// Adds `count` actors as a new team, on free floor. Chasers target the prey's team, if it has
    /// one.
    pub fn spawn_scattered(self, level: &mut Level, count: usize, seed: u64) -> Range<usize> {
        let mut template = self.create_actor(Cell::ZERO);
        let team =
            NameAllocator::from_actors(&level.actors).allocate_name(&format!("{}s", template.name));
        template.team = Some(team.clone());
        if template.behaviour.is_chasing() {
            let prey = level.actors.iter().filter(|actor| !actor.behaviour.is_chasing());
            template.chases = prey
                .min_by_key(|actor| (actor.is_chaser(), actor.team.is_none()))
                .and_then(|actor| actor.aliases().last())
                .map(Into::into);
        } else {
            assign_missing_targets(level, &team);
        }
        let mut actors = spawn::spawn_scattered(level, &template, count, seed);
        actors.iter_mut().for_each(|actor| self.init_idle_behaviour(level, actor));
        actors::add_actors(level, actors)
    }

    fn init_idle_behaviour(self, level: &Level, actor: &mut Actor) {
        if self == Self::Guard {
            actor.idle = create_default_patrol(level, round_to_cell(actor.at));
        }
    }

    /// Adds one actor at `cell`. A chaser targets the nearest prey; prey becomes the target of
    /// every chaser that has none.
    pub fn add_actor(self, level: &mut Level, cell: Cell) -> Option<usize> {
        let mut actor = self.create_actor(cell);
        actor.name = NameAllocator::from_actors(&level.actors).allocate_name(&actor.name);
        self.init_idle_behaviour(level, &mut actor);
        let is_chaser = actor.behaviour.is_chasing();
        let name = actor.name.clone();
        let index = actors::add_actors(level, [actor]).next()?;
        if is_chaser {
            level.actors[index].chases = find_nearest_prey(level, index);
        } else {
            assign_missing_targets(level, &name);
        }
        Some(index)
    }
}

fn assign_missing_targets(level: &mut Level, target: &str) {
    let lacks_target =
        |(_, actor): &(usize, &Actor)| actor.behaviour.is_chasing() && actor.chases.is_none();
    let indices: Vec<usize> =
        level.actors.iter().enumerate().filter(lacks_target).map(|(index, _)| index).collect();
    indices.into_iter().for_each(|index| level.actors[index].chases = Some(target.into()));
}

/// Returns the name of the nearest other actor that has no target. Falls back to one whose
/// behaviour suits either side, such as the player in a duel.
fn find_nearest_prey(level: &Level, chaser: usize) -> Option<String> {
    let origin = level.actors.get(chaser)?.at;
    let others = level
        .actors
        .iter()
        .enumerate()
        .filter(|(index, _)| *index != chaser)
        .map(|(_, actor)| actor);
    let prey = others.filter(|actor| !actor.behaviour.is_chasing());
    let distance_squared = |actor: &Actor| actor.at.distance_squared(origin);
    let nearest = prey.min_by(|a, b| {
        a.is_chaser().cmp(&b.is_chaser()).then(distance_squared(a).total_cmp(&distance_squared(b)))
    });
    nearest.map(|actor| actor.name.clone())
}

/// Returns a short back-and-forth patrol along the longest unobstructed line from `origin`.
fn create_default_patrol(level: &Level, origin: Cell) -> Behaviour {
    let find_end = |step: Cell| {
        (1..=4)
            .map(|count| origin + step * count)
            .take_while(|&cell| !level.map.is_solid(cell))
            .last()
    };
    let ends = [Cell::NEG_Y, Cell::Y, Cell::NEG_X, Cell::X].into_iter().filter_map(find_end);
    let end = ends.max_by_key(|end| end.distance_squared(origin));
    Behaviour::Patrol {
        route: [origin].into_iter().chain(end).map(|cell| cell.as_dvec2()).collect(),
        repeat: PatrolMode::Loop,
    }
}

/// Assigns `template`, chosen in the picker, to the actor at `index`, adapting it to the actor's
/// position and setting what the behaviour requires.
pub fn assign_behaviour(
    level: &mut Level,
    index: usize,
    template: &Behaviour,
    behaviour_field: fn(&mut Actor) -> &mut Behaviour,
) {
    let Some(position) = level.actors.get(index).map(|actor| actor.at) else { return };
    let behaviour = match template {
        Behaviour::Patrol { .. } => create_default_patrol(level, round_to_cell(position)),
        Behaviour::Orbit { .. } => {
            Behaviour::Orbit { around: ((level.map.size() - 1) / 2).as_dvec2() }
        }
        other => other.clone(),
    };
    let lacks_target = behaviour.is_chasing() && level.actors[index].chases.is_none();
    let target = lacks_target.then(|| find_nearest_prey(level, index)).flatten();
    if behaviour == Behaviour::Perfect {
        level.rules.turns = TurnMode::InOrder;
    }
    let actor = &mut level.actors[index];
    actor.chases = actor.chases.take().or(target);
    if matches!(behaviour, Behaviour::Navigate { .. }) {
        actor.motion = MovementModel::Free;
    }
    *behaviour_field(actor) = behaviour;
}
