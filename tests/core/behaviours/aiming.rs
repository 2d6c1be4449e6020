//! Aim-based pursuit. `time_step` is the duration of one tick, in the time unit of the formulas.

use std::f64::consts::TAU;

use chaselab::level::{Actor, Behaviour, Cell, Level, Map, MovementModel, Point};
use chaselab::sim::PlayerInput;
use chaselab::timeline::Simulation;

use super::{
    assert_converges, assert_near, build_chase_level, build_chaser, build_level, measure_catch_time,
};
use crate::support::{
    build_input_log, build_open_rows, parse_level_from_rows, replay_level, run_level,
};

const CENTRE: Point = Point::splat(100.0);

fn build_open_map() -> Map {
    Map::new(Cell::splat(200))
}

fn with_free_motion(actor: Actor, speed: f64, contact_distance: f64) -> Actor {
    Actor { motion: MovementModel::Free, speed, radius: contact_distance / 2.0, ..actor }
}

/// Builds a level whose target starts 10 cells east of the chaser and moves at speed 1 with heading
/// `theta`. `v` is the chaser's speed.
fn build_crossing_level(
    behaviour: Behaviour,
    v: f64,
    theta: f64,
    contact_distance: f64,
    time_step: f64,
) -> Level {
    let position = CENTRE + Point::X * 10.0;
    let target =
        Actor { heading: theta, behaviour: Behaviour::Straight, ..Actor::new("Target", position) };
    let chaser = build_chaser(CENTRE, MovementModel::Free, behaviour);
    build_level(
        build_open_map(),
        [
            with_free_motion(chaser, v * time_step, contact_distance),
            with_free_motion(target, time_step, contact_distance),
        ],
    )
}

fn measure_scaled_catch_time(level: Level, time_step: f64) -> f64 {
    measure_catch_time(level, (100.0 / time_step) as u64).unwrap() * time_step
}

fn simulate_positions(level: Level, tick_count: f64) -> [Point; 2] {
    let mut simulation = Simulation::new(level);
    simulation.run_to_end(Some(tick_count as u64));
    [0, 1].map(|index| simulation.world().actor_states[index].position)
}

#[test]
fn direct_catch_time_matches_bouguers_formula() {
    let d = 10.0;
    let v = 2.0;
    let rho = 0.05;
    for theta in [0.0_f64, 45.0, 90.0, 135.0] {
        let expected = d * (v + libm::cos(theta.to_radians())) / (v * v - 1.0) - rho / (v - 1.0);
        assert_converges(expected, 0.003, |time_step| {
            measure_scaled_catch_time(
                build_crossing_level(Behaviour::Direct, v, theta, rho, time_step),
                time_step,
            )
        });
    }
    let head_on_time =
        measure_scaled_catch_time(build_crossing_level(Behaviour::Direct, v, 180.0, rho, 0.1), 0.1);
    assert_near(head_on_time, (d - rho) / (v + 1.0), 1e-7);
}

#[test]
fn direct_at_equal_speeds_converges_to_constant_distance() {
    for theta in [60.0_f64, 90.0, 120.0] {
        assert_converges(5.0 * (1.0 + libm::cos(theta.to_radians())), 0.002, |time_step| {
            let [a, b] = simulate_positions(
                build_crossing_level(Behaviour::Direct, 1.0, theta, 0.01, time_step),
                60.0 / time_step,
            );
            a.distance(b)
        });
    }
}

#[test]
fn cyclic_pursuit_catch_time_matches_formula() {
    let side = 10.0;
    let rho = 0.8;
    for n in [3, 4, 6] {
        let central_angle = TAU / f64::from(n);
        let expected = (side - rho) / (1.0 - libm::cos(central_angle));
        assert_converges(expected, 0.005 * expected, |time_step| {
            let build_mouse = |i: i32| {
                let offset = Point::from_angle(central_angle * f64::from(i)) * side / 2.0;
                let mouse =
                    Actor::new(i.to_string(), CENTRE + offset / libm::sin(central_angle / 2.0));
                let chases = Some(((i + 1) % n).to_string());
                with_free_motion(
                    Actor { behaviour: Behaviour::Direct, chases, ..mouse },
                    time_step,
                    rho,
                )
            };
            measure_scaled_catch_time(
                build_level(build_open_map(), (0..n).map(build_mouse)),
                time_step,
            )
        });
    }
}

#[test]
fn circular_pursuit_converges_to_limit_circle() {
    let radius = 5.0;
    let k = 0.6;
    let final_positions = |time_step: f64| {
        let duck = Actor::new("Target", CENTRE + Point::X * radius);
        let duck = Actor { behaviour: Behaviour::Orbit { around: CENTRE }, ..duck };
        let dog = build_chaser(CENTRE, MovementModel::Free, Behaviour::Direct);
        simulate_positions(
            build_level(
                build_open_map(),
                [with_free_motion(dog, k * time_step, 0.1), with_free_motion(duck, time_step, 0.1)],
            ),
            200.0 / time_step,
        )
    };
    assert_near(final_positions(0.01)[0].distance(CENTRE), k * radius, 1e-4);
    assert_converges(radius * (1.0 - k * k).sqrt(), 0.001, |time_step| {
        let [dog, duck] = final_positions(time_step);
        dog.distance(duck)
    });
}

#[test]
fn aim_once_always_catches_stationary_target() {
    for speed in [0.03, 0.7, 1.0, 9.9, 100.0] {
        for to in [Point::new(160.3, 71.9), Point::new(99.0, 100.5), Point::new(3.0, 190.0)] {
            let chaser = with_free_motion(
                build_chaser(CENTRE, MovementModel::Free, Behaviour::AimOnce),
                speed,
                0.02,
            );
            let level = build_level(
                build_open_map(),
                [chaser, with_free_motion(Actor::new("Target", to), 1.0, 0.02)],
            );
            assert_near(
                measure_catch_time(level, 9000).unwrap(),
                (to.distance(CENTRE) - 0.02) / speed,
                1e-5,
            );
        }
    }
}

fn list_offsets() -> impl Iterator<Item = Cell> {
    (-20..=20)
        .flat_map(|y| (-20..=20).map(move |x| Cell::new(x, y)))
        .filter(|&offset| offset != Cell::ZERO)
}

/// Returns the chaser's positions, relative to its start, on the path to a stationary target at
/// `offset`.
fn trace_relative_path(behaviour: Behaviour, motion: MovementModel, offset: Cell) -> Vec<Point> {
    let start = Cell::splat(20);
    let level =
        build_chase_level(&Map::new(Cell::splat(41)), start, start + offset, motion, behaviour);
    run_level(&level, 100)
        .path("Chaser")
        .iter()
        .map(|position| position - start.as_dvec2())
        .collect()
}

#[test]
fn signs_matches_direct_step_count_with_different_steps() {
    let mut difference_count = 0;
    for offset in list_offsets() {
        let signs = trace_relative_path(Behaviour::Signs, MovementModel::Grid8, offset);
        assert_eq!(signs.len() as i32 - 1, offset.abs().max_element());
        difference_count += usize::from(
            signs[1] != trace_relative_path(Behaviour::Direct, MovementModel::Grid8, offset)[1],
        );
    }
    assert_eq!(difference_count, 616);
}

#[test]
fn line_stays_within_tolerance_of_exact_line() {
    for offset in list_offsets() {
        let size = offset.abs();
        // The minimum error of a `Grid4` actor is 1/√2, at the corners of a rasterised diagonal.
        let cases = [
            (MovementModel::Grid8, size.max_element(), 0.5),
            (MovementModel::Grid4, size.element_sum(), 0.7072),
        ];
        for (motion, step_count, tolerance) in cases {
            let path = trace_relative_path(Behaviour::Line, motion, offset);
            assert_eq!(path.len() as i32 - 1, step_count, "{offset}");
            let direction = offset.as_dvec2().normalize_or_zero();
            assert!(
                path.iter().all(|position| direction.perp_dot(*position).abs() <= tolerance),
                "{path:?}"
            );
        }
    }
}

#[test]
fn line_is_recomputed_when_target_moves() {
    let actors = r#"(name: "C", at: (0, 0), behaviour: Line, chases: "T"),
        (name: "T", at: (9, 0), heading: 90, interval: 2, behaviour: Bounce)"#;
    assert_eq!(
        run_level(&parse_level_from_rows(&build_open_rows(10, 12), actors), 12).catches().len(),
        1
    );
}

#[test]
fn lead_catch_time_is_between_direct_and_intercept() {
    let measure_time = |behaviour| {
        measure_scaled_catch_time(build_crossing_level(behaviour, 2.0, 90.0, 0.002, 0.001), 0.001)
    };
    assert_near(measure_time(Behaviour::Direct), 6.67, 0.006);
    assert_near(measure_time(Behaviour::Lead), 5.79, 0.006);
    assert_near(measure_time(Behaviour::Intercept), 5.77, 0.006);
}

#[test]
fn lead_does_not_retreat_from_faster_approaching_target() {
    assert_near(
        measure_scaled_catch_time(build_crossing_level(Behaviour::Lead, 0.5, 180.0, 0.1, 0.1), 0.1),
        9.9 / 1.5,
        1e-6,
    );
}

#[test]
fn intercept_catches_on_apollonius_circle() {
    let rho = 1e-4;
    for (v, theta) in
        (0..24).map(|i| (2.0, f64::from(i) * 15.0)).chain([(1.0, 120.0), (0.8, 150.0)])
    {
        let (sin, cos) = libm::sincos(theta.to_radians());
        let expected = (10.0 - rho) / ((v * v - sin * sin).sqrt() - cos);
        let catch = run_level(&build_crossing_level(Behaviour::Intercept, v, theta, rho, 0.5), 99)
            .catches()[0];
        assert_near(catch.time * 0.5, expected, 1e-6);

        let k = 1.0 / v;
        if k != 1.0 {
            let centre = (CENTRE + Point::X * 10.0 - k * k * CENTRE) / (1.0 - k * k);
            assert_near(catch.position.distance(centre), k * 10.0 / (1.0 - k * k).abs(), 2.0 * rho);
        }
    }
}

#[test]
fn intercept_falls_back_to_direct_when_interception_is_impossible() {
    for (v, theta) in [(1.0, 90.0), (1.0, 30.0), (0.5, 120.0), (0.0, 90.0)] {
        let chaser_path = |behaviour| {
            run_level(&build_crossing_level(behaviour, v, theta, 0.1, 0.5), 40).path("Chaser")
        };
        assert_eq!(
            chaser_path(Behaviour::Intercept),
            chaser_path(Behaviour::Direct),
            "{v} {theta}"
        );
    }
}

#[test]
fn navigate_catch_time_decreases_with_gain() {
    for (gain, expected) in (1..).zip([6.658, 6.095, 5.964, 5.908, 5.876]) {
        let behaviour = Behaviour::Navigate { gain: f64::from(gain) };
        let measure_time = |time_step| {
            measure_scaled_catch_time(
                build_crossing_level(behaviour.clone(), 2.0, 90.0, 0.01, time_step),
                time_step,
            )
        };
        assert_near(measure_time(0.001), expected, 0.002);
        assert!(
            (measure_time(0.001) - expected).abs() < (measure_time(0.1) - expected).abs(),
            "gain {gain}"
        );
    }
}

#[test]
fn navigate_is_rotation_invariant() {
    let time_at_heading = |heading: f64| {
        let mut level =
            build_crossing_level(Behaviour::Navigate { gain: 3.0 }, 2.0, heading + 90.0, 0.1, 0.05);
        level.actors[0].heading = heading;
        level.actors[1].at = CENTRE + Point::from_angle(heading.to_radians()) * 10.0;
        measure_scaled_catch_time(level, 0.05)
    };
    for heading in [90.0, 170.0, 180.0, 350.0] {
        assert_near(time_at_heading(heading), time_at_heading(0.0), 1e-6);
    }
}

#[test]
fn accel_limited_actor_decelerates_at_braking_distance() {
    let v = 2.0;
    let a = 0.5;
    let goal = CENTRE + Point::X * 20.0;
    assert_converges(v * v / (2.0 * a), 0.005, |time_step| {
        let actor = Actor { behaviour: Behaviour::Pointer, ..Actor::new("Body", CENTRE) };
        let actor = Actor {
            accel: Some(a * time_step * time_step),
            ..with_free_motion(actor, v * time_step, 0.8)
        };
        let tick_count = (18.0 / time_step) as usize;
        let input = PlayerInput { pointer: Some(goal), ..PlayerInput::default() };
        let run = replay_level(
            &build_level(build_open_map(), [actor]),
            &build_input_log(vec![input; tick_count]),
            tick_count as u64,
        );
        let states = run.actor_states("Body");
        let last_at_full_speed =
            states.iter().rfind(|state| state.velocity.x > v * time_step - 1e-12);
        goal.x - last_at_full_speed.unwrap().position.x
    });
}

#[test]
fn arrive_has_shorter_braking_distance_at_contact_than_direct() {
    let v = 0.2;
    let accel = 0.005;
    let rho = 0.8;
    let braking_distance_at_contact = |behaviour| {
        let chaser =
            Actor { accel: Some(accel), ..build_chaser(CENTRE, MovementModel::Free, behaviour) };
        let target = Actor::new("Target", CENTRE + Point::X * 30.0);
        let states = run_level(
            &build_level(build_open_map(), [with_free_motion(chaser, v, rho), target]),
            999,
        )
        .actor_states("Chaser");
        assert!(states.len() < 999 && states.iter().any(|state| state.velocity.x > v - 1e-9));
        states[states.len() - 2].velocity.length_squared() / (2.0 * accel)
    };
    assert_near(braking_distance_at_contact(Behaviour::Direct), 4.0, 1e-9);
    // The speed is `v` × distance ÷ `within`, so the chaser would stop well before the target's
    // centre.
    let contact_speed = v * rho / 8.0;
    let braking_distance = braking_distance_at_contact(Behaviour::Arrive { within: 8.0 });
    assert_near(braking_distance, contact_speed * contact_speed / (2.0 * accel), 0.005);
}

#[test]
fn arrive_slows_grid_actor() {
    // Steps at distances 4, 3, 2 and 1 take 4 ÷ distance moves each, and the remainders accumulate.
    let arrive = Behaviour::Arrive { within: 4.0 };
    let level = build_chase_level(
        &Map::new(Cell::new(7, 1)),
        Cell::ZERO,
        Cell::new(6, 0),
        MovementModel::Grid8,
        arrive,
    );
    let path: Vec<f64> =
        run_level(&level, 99).path("Chaser").iter().map(|position| position.x).collect();
    assert_eq!(path, [0., 1., 2., 3., 3., 4., 5., 5., 5., 5., 6.]);
}

#[test]
fn flee_catch_time_depends_on_speed_difference() {
    for time_step in [1.0, 0.1] {
        let mut level = build_crossing_level(Behaviour::Direct, 1.5, 123.0, 0.8, time_step);
        level.actors[1].behaviour = Behaviour::Flee;
        assert_near(measure_scaled_catch_time(level, time_step), (10.0 - 0.8) / (1.5 - 1.0), 1e-6);
    }
}
