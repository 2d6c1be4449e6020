//! Proptest strategies for valid levels and player input.

use chaselab::geometry::Direction;
use chaselab::level::{
    Actor, Behaviour, CatchResponse, Cell, Gun, Level, Map, MovementModel, Point, Tile, TurnMode,
    WallResponse,
};
use chaselab::sim::PlayerInput;
use chaselab::validation;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

const TEAMS: [&str; 2] = ["red", "blue"];

/// Generates a small map with 2 to 6 actors, covering every field and every behaviour except
/// `Perfect`.
pub fn any_level() -> impl Strategy<Value = Level> {
    // `Perfect` needs a solvable level, and few random levels are solvable.
    any_level_with(
        Behaviour::list_defaults()
            .into_iter()
            .filter(|behaviour| *behaviour != Behaviour::Perfect)
            .collect(),
        2..7,
    )
}

/// Like [`any_level`], but restricted to `behaviours`, with an actor count in `actor_count_range`.
pub fn any_level_with(
    behaviours: Vec<Behaviour>,
    actor_count_range: std::ops::Range<usize>,
) -> impl Strategy<Value = Level> {
    let actor_spec = (any_actor(behaviours), any::<[Index; 5]>(), usually_some(0..8_usize));
    let turn_mode = select(vec![TurnMode::Together, TurnMode::InOrder]);
    (any_map(actor_count_range.end), vec(actor_spec, actor_count_range), turn_mode, 0..1000_u64)
        .prop_map(|(map, actor_specs, turn_mode, seed)| {
            let mut level = Level::new(map);
            level.rules.turns = turn_mode;
            level.rules.seed = seed;
            add_actors(&mut level, actor_specs);
            level
        })
}

pub fn any_input() -> impl Strategy<Value = PlayerInput> {
    let key = || select(Direction::ALL.to_vec());
    let pointer = (-2.0..16.0, -2.0..16.0).prop_map(|(x, y)| Point::new(x, y));
    (usually_some(key()), rarely_some(key()), any::<bool>(), usually_some(pointer)).prop_map(
        |(held, tap, fire, pointer)| PlayerInput {
            held,
            tap,
            fire,
            pointer,
            ..PlayerInput::default()
        },
    )
}

fn any_map(actor_count: usize) -> impl Strategy<Value = Map> {
    let min_side = actor_count as i32 / 4 + 2;
    let size_ranges = (min_side..min_side + 12, min_side..min_side + 10);
    let density = select(vec![0.0, 0.1, 0.3]);
    (size_ranges, density, rarely_some(Just(())), any::<u64>()).prop_map(
        |(size, density, exits, seed)| {
            let mut rng = chaselab::util::RandomStream::new(seed, "map");
            Map::from_fn(size.into(), |cell| match rng.next_f64() {
                _ if cell == Cell::ZERO => Tile::Floor,
                sample if sample < density * 0.7 => Tile::Wall,
                sample if sample < density => Tile::Brick,
                sample if sample > 0.98 && exits.is_some() => Tile::Exit,
                _ => Tile::Floor,
            })
        },
    )
}

/// Generates the actor fields that depend neither on the map nor on other actors.
fn any_actor(behaviours: Vec<Behaviour>) -> impl Strategy<Value = Actor> {
    let speed =
        prop_oneof![3 => Just(1.0), 4 => 0.05..2.5, 1 => select(vec![0.0, 3.0, 7.5, 100.0])];
    let motion = select(vec![
        MovementModel::Grid4,
        MovementModel::Grid8,
        MovementModel::Free,
        MovementModel::Free,
    ]);
    let heading = prop_oneof![(0..8).prop_map(|eighth| f64::from(eighth * 45)), -360.0..360.0];
    let locomotion =
        (motion, speed, heading, select(vec![0.4, 0.4, 0.5, 0.25, 0.01]), any::<bool>());
    let timing = (rarely_some(2..5_u32), rarely_some(1..6_u32));
    let steering_limits = (rarely_some(0.0..90.0), rarely_some(0.01..1.0), rarely_some(0.5..3.0));
    let idle = select(vec![Behaviour::Still, Behaviour::Bounce, Behaviour::Wander]);
    let controller = (select(behaviours), idle, rarely_some(0.0..9.0), rarely_some(10.0..360.0));
    let gun = (1..12_u32, prop_oneof![4 => 0.2..4.0, 1 => Just(100.0)], 1.0..30.0);
    let catch_response =
        select(vec![CatchResponse::Remove, CatchResponse::Respawn, CatchResponse::Stay]);
    let role = (usually_some(select(TEAMS.to_vec())), catch_response, rarely_some(gun));
    (locomotion, timing, steering_limits, controller, role).prop_map(
        |(locomotion, timing, steering_limits, controller, role)| Actor {
            motion: locomotion.0,
            speed: locomotion.1,
            heading: locomotion.2,
            radius: locomotion.3,
            at_wall: if locomotion.4 { WallResponse::Slide } else { WallResponse::Stop },
            interval: timing.0.unwrap_or(1),
            delay: timing.1.unwrap_or(0),
            turn_rate: steering_limits.0,
            accel: steering_limits.1,
            spacing: steering_limits.2.unwrap_or(0.0),
            behaviour: controller.0,
            idle: controller.1,
            sight: controller.2,
            view: controller.3.unwrap_or(360.0),
            team: role.0.map(Into::into),
            when_caught: role.1,
            gun: role.2.map(|(every, speed, range)| Gun { every, speed, range }),
            ..Actor::new("", Point::ZERO)
        },
    )
}

/// Adds each of `actor_specs` to `level` with a name, a position, control points and an optional
/// target.
fn add_actors(level: &mut Level, actor_specs: Vec<(Actor, [Index; 5], Option<usize>)>) {
    let floor_positions: Vec<Point> =
        level.map.find_cells(Tile::Floor).map(|cell| cell.as_dvec2()).collect();
    let teams: Vec<String> =
        actor_specs.iter().filter_map(|(actor, ..)| actor.team.clone()).collect();
    let actor_count = actor_specs.len();
    for (index, (mut actor, selectors, chases)) in actor_specs.into_iter().enumerate() {
        let positions = selectors.map(|selector| *selector.get(&floor_positions));
        actor.name = format!("A{index}");
        actor.at = positions[0];
        match &mut actor.behaviour {
            Behaviour::Patrol { route, .. } => *route = positions[1..4].to_vec(),
            Behaviour::Orbit { around } => *around = positions[1],
            _ => {}
        }
        actor.chases = chases.map(|kind| match kind {
            0..4 if !teams.is_empty() => selectors[4].get(&teams).clone(),
            _ => format!("A{}", (index + 1 + selectors[4].index(actor_count - 1)) % actor_count),
        });
        level.actors.push_back(actor);
    }
    // Some behaviours are valid only with certain movement models and levels. Fall back to
    // `Direct`.
    for index in
        validation::find_errors(level).iter().filter_map(validation::ValidationIssue::actor_index)
    {
        level.actors[index].behaviour = Behaviour::Direct;
    }
    assert_eq!(validation::find_errors(level), []);
}

fn usually_some<S: Strategy>(strategy: S) -> impl Strategy<Value = Option<S::Value>> {
    proptest::option::weighted(0.75, strategy)
}

fn rarely_some<S: Strategy>(strategy: S) -> impl Strategy<Value = Option<S::Value>> {
    proptest::option::weighted(0.2, strategy)
}

pub fn any_cell(range: std::ops::Range<i32>) -> impl Strategy<Value = Cell> {
    (range.clone(), range).prop_map(Cell::from)
}
