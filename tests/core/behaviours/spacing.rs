//! Teammates with `spacing` can pass each other.

use chaselab::level::{
    Actor, Behaviour, CatchResponse, Cell, Level, Map, MovementModel, PatrolMode, Point, Tile,
    TurnMode, WallResponse,
};
use chaselab::timeline::{Outcome, Simulation};
use chaselab::util::RandomStream;

use super::build_level;
use super::progress::{PATH_FINDERS, check_seeds, pick_random};
use crate::support::{RecordedRun, build_open_rows, parse_level_from_rows, run_level};

const ROOM_WIDTH: i32 = 8;

fn run_head_on_patrols(rows: &str, y: i32) -> RecordedRun {
    let shared_fields = r#"team: "Guards", motion: Free, speed: 0.2, spacing: 1"#;
    let actors = format!(
        r#"(name: "A", at: (0, {y}), {shared_fields}, behaviour: Patrol(route: [(10, {y}), (0, {y})])),
        (name: "B", at: (10, {y}), {shared_fields}, behaviour: Patrol(route: [(0, {y}), (10, {y})]))"#
    );
    run_level(&parse_level_from_rows(rows, &actors), 100)
}

fn have_swapped_ends(run: &RecordedRun) -> bool {
    run.path("A").iter().any(|position| position.x > 9.5)
        && run.path("B").iter().any(|position| position.x < 0.5)
}

#[test]
fn head_on_patrols_pass_on_open_map_and_keep_their_spacing() {
    let run = run_head_on_patrols(&build_open_rows(11, 7), 3);
    assert!(have_swapped_ends(&run));
    for world in &run.worlds {
        assert!(
            world.actor_states[0].position.distance(world.actor_states[1].position) >= 1.0 - 1e-9
        );
    }
}

#[test]
fn head_on_patrols_pass_in_a_corridor() {
    assert!(have_swapped_ends(&run_head_on_patrols(&build_open_rows(11, 1), 0)));
}

#[test]
fn head_on_patrols_pass_on_a_route_twice_as_long_as_their_spacing() {
    for limits in ["", "turn_rate: 10,", "turn_rate: 30,", "turn_rate: 90, accel: 0.05,"] {
        let fields = format!(r#"team: "Guards", motion: Free, speed: 0.2, spacing: 3, {limits}"#);
        let actors = format!(
            r#"(name: "A", at: (0, 0), {fields} behaviour: Patrol(route: [(6, 0), (0, 0)])),
            (name: "B", at: (6, 0), heading: 180, {fields} behaviour: Patrol(route: [(0, 0), (6, 0)]))"#
        );
        let run = run_level(&parse_level_from_rows(&build_open_rows(7, 1), &actors), 400);
        assert!(run.path("A").iter().any(|position| position.x > 5.5), "{limits}");
        assert!(run.path("B").iter().any(|position| position.x < 0.5), "{limits}");
    }
}

fn run_pack(rows: &str, target: &str) -> RecordedRun {
    let format_chaser = |y: i32| {
        format!(
            r#"(name: "{y}", team: "Dogs", at: (0, {y}), motion: Free, speed: 0.2, spacing: 1.5,
            behaviour: Direct, chases: "T"),"#
        )
    };
    let chasers: String = [0, 2, 4, 6].map(format_chaser).concat();
    run_level(
        &parse_level_from_rows(
            rows,
            &format!(r#"{chasers} (name: "T", at: {target}, when_caught: Stay)"#),
        ),
        600,
    )
}

#[test]
fn pack_keeps_its_spacing_where_pushing_gains_nothing() {
    let around_target = run_pack(&build_open_rows(14, 7), "(9, 3)");
    let against_wall = run_pack(&".......#...... ".repeat(7), "(12, 3)");
    for run in [around_target, against_wall] {
        for world in &run.worlds {
            for (a, b) in (0..4).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let distance =
                    world.actor_states[a].position.distance(world.actor_states[b].position);
                assert!(distance > 1.3, "{distance} at tick {}", world.tick);
            }
        }
    }
}

/// Two rooms joined by a one-cell passage, with a team that crosses in one direction or in both.
/// Returns the level and, for each member, whether it goes east.
fn generate_crossing(rng: &mut RandomStream) -> (Level, Vec<bool>) {
    let passage_length = pick_random(rng, &[1, 1, 2, 6]);
    let size = Cell::new(2 * ROOM_WIDTH + passage_length, 9);
    let map = Map::from_fn(size, |cell| {
        let is_wall = (ROOM_WIDTH..size.x - ROOM_WIDTH).contains(&cell.x) && cell.y != 4;
        if is_wall { Tile::Wall } else { Tile::Floor }
    });
    let ends = [("West", Point::new(1.0, 4.0)), ("East", Point::new(f64::from(size.x - 2), 4.0))];
    let mut behaviours = PATH_FINDERS.to_vec();
    behaviours.extend([Behaviour::Still, Behaviour::Still, Behaviour::Direct, Behaviour::Lead]);
    let behaviour = pick_random(rng, &behaviours);
    let mut template = Actor {
        team: Some("Team".into()),
        motion: MovementModel::Free,
        speed: pick_random(rng, &[0.1, 0.2, 0.5, 1.0, 2.0]),
        spacing: pick_random(rng, &[0.5, 1.0, 1.0, 1.5, 2.0, 4.0]),
        radius: pick_random(rng, &[0.2, 0.4, 0.4, 0.5]),
        ..Actor::new("", Point::ZERO)
    };
    // `Direct` and `Lead` reach the passage only by sliding along the wall.
    if !matches!(behaviour, Behaviour::Direct | Behaviour::Lead) {
        template.at_wall = pick_random(rng, &[WallResponse::Slide, WallResponse::Stop]);
        template.turn_rate = pick_random(rng, &[None, None, None, Some(20.0)]);
        template.accel = pick_random(rng, &[None, None, None, Some(0.1)]);
    }
    let is_two_way = rng.next_index(2) == 0;
    let directions: Vec<bool> =
        (0..2 + rng.next_index(11)).map(|index| !is_two_way || index % 2 == 0).collect();
    let mut actors = Vec::new();
    for (index, &goes_east) in directions.iter().enumerate() {
        let depth = 2 + rng.next_index(4) as i32;
        let start =
            Cell::new(if goes_east { depth } else { size.x - 1 - depth }, rng.next_index(9) as i32);
        let (name, end) = ends[usize::from(goes_east)];
        let mut actor = Actor { name: index.to_string(), at: start.as_dvec2(), ..template.clone() };
        if behaviour == Behaviour::Still {
            actor.behaviour = Behaviour::Patrol { route: vec![end], repeat: PatrolMode::Once };
        } else {
            actor.behaviour = behaviour.clone();
            actor.chases = Some(name.into());
        }
        actors.push(actor);
    }
    actors.extend(
        ends.map(|(name, end)| Actor { when_caught: CatchResponse::Stay, ..Actor::new(name, end) }),
    );
    let mut level = build_level(map, actors);
    level.rules.turns = pick_random(rng, &[TurnMode::Together, TurnMode::InOrder]);
    (level, directions)
}

#[test]
fn team_crosses_one_cell_passage_in_either_direction() {
    check_seeds(120, |rng| {
        let (level, directions) = generate_crossing(rng);
        let east_room_x = f64::from(level.map.size().x - ROOM_WIDTH) - 0.5;
        let west_room_x = f64::from(ROOM_WIDTH) - 0.5;
        let mut remaining: Vec<(usize, bool)> = directions.into_iter().enumerate().collect();
        let mut simulation = Simulation::new(level.clone());
        while !remaining.is_empty() && !simulation.is_finished(Some(3000)) {
            simulation.step();
            remaining.retain(|&(index, goes_east)| {
                let x = simulation.world().actor_states[index].position.x;
                if goes_east { x < east_room_x } else { x > west_room_x }
            });
        }
        if remaining.is_empty() { Ok(()) } else { Err(level.into()) }
    });
}

#[test]
fn chasers_on_opposite_sides_of_target_do_not_block_each_other() {
    let shared_fields =
        r#"team: "Dogs", motion: Free, speed: 0.2, spacing: 4, behaviour: Direct, chases: "T""#;
    let actors = format!(
        r#"(name: "A", at: (0, 3), {shared_fields}), (name: "B", at: (10, 3), {shared_fields}), (name: "T", at: (5, 3))"#
    );
    assert_eq!(
        run_level(&parse_level_from_rows(&build_open_rows(11, 7), &actors), 500).outcome,
        Outcome::Caught
    );
}

#[test]
fn teammate_that_touches_the_target_without_chasing_it_does_not_block_the_catch() {
    let actors = r#"(name: "A", team: "C", at: (0, 2), motion: Free, spacing: 2,
            behaviour: ShortestPath, chases: "T"),
        (name: "B", team: "C", at: (4.5, 2), motion: Free), (name: "T", at: (5, 2))"#;
    let run = run_level(&parse_level_from_rows(&build_open_rows(7, 5), actors), 500);
    assert_eq!(run.outcome, Outcome::Caught);
}

#[test]
fn teammates_with_separate_targets_pass_in_a_corridor() {
    for spacing in [1.0, 1.5, 2.0, 3.0, 4.0] {
        for speed in [0.3, 1.0] {
            let body = format!(
                r#"team: "C", motion: Free, speed: {speed}, spacing: {spacing}, behaviour: ShortestPath"#
            );
            let actors = format!(
                r#"(name: "A", at: (1, 0), {body}, chases: "S"), (name: "S", at: (6, 0)),
                (name: "B", at: (7, 0), {body}, chases: "T"), (name: "T", at: (3, 0))"#
            );
            let run = run_level(&parse_level_from_rows(&build_open_rows(9, 1), &actors), 2000);
            assert_eq!(run.outcome, Outcome::Caught, "spacing {spacing}, speed {speed}");
        }
    }
}
