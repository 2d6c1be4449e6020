//! Arrival at a fixed point under `turn_rate`, `accel` or `spacing` limits.

use chaselab::level::{Actor, Behaviour, MovementModel, PatrolMode, Point, WallResponse};
use chaselab::pathfinding::Pathfinder;
use chaselab::sim::PlayerInput;

use super::{assert_near, build_level, explain_decision, generate_random_map};
use crate::support::{
    RecordedRun, build_input_log, build_open_rows, parse_level_from_rows, replay_level, run_level,
};

/// Runs a level with no walls, containing `other_actors` and the free actor "A" at (20, 20), facing
/// east.
fn run_free_actor(fields: &str, other_actors: &str, max_ticks: u64) -> RecordedRun {
    let actors = format!(r#"(name: "A", at: (20, 20), motion: Free, {fields}), {other_actors}"#);
    run_level(&parse_level_from_rows(&build_open_rows(60, 60), &actors), max_ticks)
}

fn format_single_patrol(route: &str) -> String {
    format!("behaviour: Patrol(route: [{route}], repeat: Once)")
}

#[test]
fn accel_limited_actor_brakes_as_late_as_possible_and_stops_on_waypoint() {
    let path =
        run_free_actor(&format!("accel: 0.25, {}", format_single_patrol("(26, 20)")), "", 11)
            .path("A");
    let displacements: Vec<f64> = path.windows(2).map(|pair| pair[1].x - pair[0].x).collect();
    assert_eq!(displacements, [0.25, 0.5, 0.75, 1.0, 1.0, 1.0, 0.75, 0.5, 0.25, 0.0, 0.0]);

    for (accel, distance) in [(0.1, 9.0), (0.003, 17.3), (0.7, 0.9), (5.0, 2.5), (0.1, 0.05)] {
        let route = format_single_patrol(&format!("({}, 20)", 20.0 + distance));
        let path = run_free_actor(&format!("accel: {accel}, {route}"), "", 200).path("A");
        assert_near(path[200].x, 20.0 + distance, 1e-9);
        assert_near(
            path.iter().map(|position| position.x).fold(0.0, f64::max),
            20.0 + distance,
            1e-9,
        );
    }
}

#[test]
fn accel_limited_actor_stops_on_pointer_facing_travel_direction() {
    let level = parse_level_from_rows(
        &build_open_rows(12, 12),
        r#"(name: "A", at: (1, 1), motion: Free, accel: 0.07, behaviour: Pointer)"#,
    );
    let input = PlayerInput { pointer: Some(Point::new(7.3, 9.4)), ..PlayerInput::default() };
    let run = replay_level(&level, &build_input_log([input; 40]), 40);
    assert!(run.path("A").is_sorted_by(|a, b| a.x <= b.x));
    assert_near(run.final_state("A").position.distance(Point::new(7.3, 9.4)), 0.0, 1e-9);
    assert_near(run.final_state("A").facing.distance(Point::new(0.6, 0.8)), 0.0, 1e-6);
}

#[test]
fn orbit_does_not_brake() {
    // This orbit needs a centripetal acceleration of v²/r = 0.025.
    let path =
        run_free_actor("speed: 0.5, accel: 0.05, behaviour: Orbit(around: (20, 30))", "", 300);
    let path = path.path("A");
    assert_near(path[299].distance(path[300]), 0.5, 0.001);
    assert_near(path[300].distance(Point::new(20.0, 30.0)), 10.0, 0.01);
}

#[test]
fn patrol_visits_every_waypoint_of_tight_route_with_any_limits() {
    let limit_fields = [
        "turn_rate: 10",
        "turn_rate: 2, speed: 0.3",
        "turn_rate: 100, speed: 3",
        "accel: 0.02",
        "accel: 0.05, turn_rate: 10",
        "accel: 0.01, turn_rate: 3",
        r#"team: "T", spacing: 4"#,
    ];
    let routes = [
        [(25, 20), (20, 25), (20, 20)],
        [(20, 22), (19, 22), (23, 17)],
        [(17, 20), (35, 21), (34, 19)],
    ];
    for (limits, route) in
        limit_fields.iter().flat_map(|limits| routes.map(|route| (limits, route)))
    {
        let text = route.map(|point| format!("{point:?}")).join(", ");
        let path = run_free_actor(&format!("{limits}, {}", format_single_patrol(&text)), "", 1500)
            .path("A");
        let mut remaining = path.iter();
        for (x, y) in route {
            let point = Point::new(x.into(), y.into());
            assert!(
                remaining.any(|position| position.distance(point) <= 0.4),
                "{limits} misses {point} of {text}"
            );
        }
        assert_eq!(path[1499], path[1500], "{limits} never rests on {text}");
    }
}

#[test]
fn patrol_reaches_waypoint_among_walls_with_any_limits() {
    let limit_cases = [
        (1.0, Some(10.0), None),
        (0.3, Some(4.0), None),
        (1.0, None, Some(0.2)),
        (0.4, Some(15.0), Some(0.02)),
    ];
    for (seed, (speed, turn_rate, accel)) in
        (0..60).flat_map(|seed| limit_cases.map(|limits| (seed, limits)))
    {
        let (map, from, to) = generate_random_map(seed);
        let goal = Pathfinder::new(&map).find_closest_reachable(from, to).as_dvec2();
        let actor = Actor {
            motion: MovementModel::Free,
            at_wall: [WallResponse::Slide, WallResponse::Stop][seed as usize % 2],
            behaviour: Behaviour::Patrol { route: vec![goal], repeat: PatrolMode::Once },
            speed,
            turn_rate,
            accel,
            ..Actor::new("A", from.as_dvec2())
        };
        let path = run_level(&build_level(map, [actor]), 1500).path("A");
        let has_arrived = path.iter().any(|position| position.distance(goal) <= 0.4);
        assert!(has_arrived, "seed {seed}, {turn_rate:?}, {accel:?}");
    }
}

#[test]
fn patrol_yields_waypoint_only_to_teammate_near_it() {
    let final_x = |teammate_position: &str| {
        let fields =
            format!(r#"team: "T", spacing: 4, speed: 0.1, {}"#, format_single_patrol("(30, 20)"));
        run_free_actor(&fields, &format!(r#"(name: "B", team: "T", at: {teammate_position})"#), 200)
            .final_state("A")
            .position
            .x
    };
    assert_near(final_x("(30, 25)"), 30.0, 0.4 + 1e-9);
    assert_near(final_x("(30, 20)"), 26.0, 0.4 + 1e-9);
}

#[test]
fn turn_limited_chaser_reaches_last_seen_position() {
    let fields = r#"turn_rate: 10, sight: 4, behaviour: Direct, chases: "T""#;
    let target = r#"(name: "T", at: (24, 20), speed: 30, behaviour: Straight)"#;
    assert_eq!(run_free_actor(fields, target, 9).final_state("A").position, Point::new(24.0, 20.0));
}

#[test]
fn turn_limited_chaser_keeps_aim_unless_inside_turning_circle() {
    let describe_aim = |target: &str| {
        let fields = r#"turn_rate: 10, behaviour: AimOnce, chases: "T""#;
        let run = run_free_actor(fields, &format!(r#"(name: "T", at: {target})"#), 1);
        let lines = explain_decision(&run, run.last_world(), "A").lines;
        lines.into_iter().find(|line| line.0 == "Aim").unwrap().1
    };
    assert_eq!(describe_aim("(25, 20)"), "keeps (25, 20)");
    // The turning circle has a radius of 1/(2 sin 5°) = 5.74.
    assert!(describe_aim("(20, 31)").starts_with("its aim is inside its turning circle"));
    assert_eq!(describe_aim("(20, 32)"), "keeps (20, 32)");
}
