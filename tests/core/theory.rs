//! Analytic solutions, compared with textbook values and simulations, and their absence when a
//! precondition fails.

use chaselab::analysis::theory::{
    AnalyticSolution, PlotPrimitive, PredictedQuantity, find_analytic_solutions,
};
use chaselab::level::{
    Actor, Behaviour, CatchResponse, Cell, Level, Map, MovementModel, Point, Tile, TurnMode,
};
use chaselab::util::RandomStream;

use crate::behaviours::{assert_near, build_chaser, build_level};
use crate::support::{load_builtin_level, run_level};

const START: Point = Point::splat(50.0);

/// Builds a level with chaser speed `v` and target speed `u`. The target starts 10 cells east of
/// the chaser and heads south.
fn build_pursuit_pair(
    chaser_behaviour: Behaviour,
    v: f64,
    target_behaviour: Behaviour,
    u: f64,
) -> Level {
    let target = Actor::new("Target", START + Point::X * 10.0);
    let target = Actor {
        motion: MovementModel::Free,
        heading: 90.0,
        speed: u,
        behaviour: target_behaviour,
        ..target
    };
    build_level(
        Map::new(Cell::splat(101)),
        [Actor { speed: v, ..build_chaser(START, MovementModel::Free, chaser_behaviour) }, target],
    )
}

fn build_pursuit_level() -> Level {
    build_pursuit_pair(Behaviour::Direct, 0.2, Behaviour::Straight, 0.1)
}

#[track_caller]
fn get_single_solution(level: &Level) -> AnalyticSolution {
    let [solution] = find_analytic_solutions(level).try_into().unwrap();
    solution
}

fn get_curve(solution: &AnalyticSolution) -> &[Point] {
    let PlotPrimitive::Curve(points) = &solution.primitives[0] else { panic!("{solution:?}") };
    points
}

/// Returns the relative error of the simulation against the prediction, with every speed multiplied
/// by `speed_factor`.
#[track_caller]
fn compute_relative_error(level: &Level, speed_factor: f64) -> f64 {
    let mut level = level.clone();
    level.actors.iter_mut().for_each(|actor| actor.speed *= speed_factor);
    let prediction = get_single_solution(&level).prediction;
    (prediction.measure_value(&level).unwrap() / prediction.value - 1.0).abs()
}

#[test]
fn pursuit_curve_matches_bouguers_formula() {
    let solution = get_single_solution(&build_pursuit_level());
    // At half the chaser's speed, y = d(2/3 + s³/3 − s), where s² is the fraction of d that remains
    // along x.
    for point in get_curve(&solution).iter().map(|point| point - START) {
        let s = (1.0 - point.x / 10.0).sqrt();
        assert_near(point.y, 10.0 * (2.0 / 3.0 + s * s * s / 3.0 - s), 1e-6);
    }
    assert_eq!(
        solution.formula,
        "T = d(v + u cos θ)/(v² − u²) = 10(0.2 + 0.1 cos 90°)/(0.2² − 0.1²) = 66.67, \
         less the time to close the last 0.8"
    );
    assert_near(solution.prediction.value, 200.0 / 3.0 - 0.8 / 0.1, 0.2);
}

#[test]
fn apollonius_circle_has_the_expected_centre_and_radius() {
    let solution = get_single_solution(&build_pursuit_pair(
        Behaviour::Intercept,
        0.2,
        Behaviour::Straight,
        0.1,
    ));
    let Some(&PlotPrimitive::Circle(centre, radius)) = solution.primitives.last() else { panic!() };
    assert_near(centre.distance(START + Point::X * 40.0 / 3.0), 0.0, 1e-9);
    assert_near(radius, 20.0 / 3.0, 1e-9);
    assert_near(solution.prediction.value, 9.2 / 0.03_f64.sqrt(), 1e-9);
}

#[test]
fn prediction_is_formatted_as_text() {
    let level = build_pursuit_pair(Behaviour::Direct, 0.3, Behaviour::Flee, 0.1);
    let prediction = get_single_solution(&level).prediction;
    assert_eq!(prediction.format_description(), "Chaser catches Target after 46 ticks");
    assert_eq!(prediction.format_measurement(&level).unwrap(), "46 ticks (0%)");

    let describe_prediction = |level| get_single_solution(&level).prediction.format_description();
    let equal_speed_level = build_pursuit_pair(Behaviour::Direct, 0.1, Behaviour::Straight, 0.1);
    assert_eq!(describe_prediction(equal_speed_level), "Chaser settles 5 cells behind Target");
    let dog_level = load_builtin_level("behaviours/dog-and-duck");
    assert_eq!(describe_prediction(dog_level), "Dog settles on a circle of radius 5 cells");
}

#[test]
fn builtin_levels_converge_to_their_analytic_solutions() {
    let levels = [
        ("pursuit-curve", "Pursuit curve"),
        ("apollonius", "Apollonius circle"),
        ("flight", "Straight flight"),
        ("four-mice", "Mice problem"),
        ("dog-and-duck", "Limit circle"),
    ];
    for (file, title) in levels {
        let level = load_builtin_level(&format!("behaviours/{file}"));
        assert_eq!(get_single_solution(&level).title, title);
        let coarse_error = compute_relative_error(&level, 1.0);
        let fine_error = compute_relative_error(&level, 0.1);
        assert!(
            coarse_error < 0.02 && fine_error <= (coarse_error / 5.0).max(1e-4),
            "{file}: {coarse_error}, {fine_error}"
        );
    }
    assert_eq!(find_analytic_solutions(&load_builtin_level("behaviours/aiming")).len(), 2);
}

#[test]
fn cyclic_pursuit_follows_the_predicted_spiral() {
    let mut level = load_builtin_level("behaviours/four-mice");
    level.actors.iter_mut().for_each(|mouse| mouse.speed = 0.01);
    let solution = get_single_solution(&level);
    let recorded = run_level(&level, 2000);
    assert_near(solution.prediction.value, (14.0 - 0.8) / 0.01, 1e-6);
    let path = recorded.path(&solution.prediction.chaser);
    for point in get_curve(&solution) {
        assert!(path.iter().any(|position| position.distance(*point) < 0.03), "{point}");
    }
}

#[test]
fn prediction_matches_the_simulation_on_random_levels() {
    let mut rng = RandomStream::new(1, "theory");
    let mut titles = std::collections::BTreeSet::new();
    for _ in 0..600 {
        let orbit = Behaviour::Orbit { around: START };
        let target_behaviours =
            [Behaviour::Straight, Behaviour::Bounce, Behaviour::Flee, Behaviour::Still, orbit];
        let chaser_behaviours =
            [Behaviour::Direct, Behaviour::Direct, Behaviour::Intercept, Behaviour::Lead];
        let v =
            0.04 * [1.0, 0.2 + 0.8 * rng.next_f64(), 1.0 + 2.0 * rng.next_f64()][rng.next_index(3)];
        let mut level = build_pursuit_pair(
            chaser_behaviours[rng.next_index(4)].clone(),
            v,
            target_behaviours[rng.next_index(5)].clone(),
            0.04,
        );
        level.actors[1].heading = 360.0 * rng.next_f64();
        for _ in 0..rng.next_index(12) {
            let cell = Cell::new(38 + rng.next_index(36) as i32, 35 + rng.next_index(30) as i32);
            if cell.y != 50 {
                level.map.set(cell, [Tile::Wall, Tile::Exit][rng.next_index(2)]);
            }
        }
        for AnalyticSolution { title, prediction, .. } in find_analytic_solutions(&level) {
            let measured = prediction.measure_value(&level).unwrap_or(f64::NAN);
            let error = (measured / prediction.value - 1.0).abs();
            assert!(error < 0.04, "{measured} for {prediction:?} of {:?}", level.actors);
            titles.insert((title, prediction.quantity == PredictedQuantity::CatchTime));
        }
    }
    assert_eq!(titles.len(), 6, "{titles:?}");
}

#[test]
fn analytic_solution_is_absent_when_a_precondition_fails() {
    type Edit = fn(&mut Level);
    let cases: [(&str, Edit); 15] = [
        ("wall before the chaser", |level| level.map.set(Cell::new(53, 50), Tile::Wall)),
        ("wall before the target", |level| level.map.set(Cell::new(60, 53), Tile::Brick)),
        ("exit", |level| level.map.set(Cell::new(60, 53), Tile::Exit)),
        ("edge", |level| level.map = Map::new(Cell::new(101, 54))),
        ("grid", |level| level.actors[0].motion = MovementModel::Grid8),
        ("turn rate", |level| level.actors[0].turn_rate = Some(5.0)),
        ("accel", |level| level.actors[1].accel = Some(0.01)),
        ("delay", |level| level.actors[1].delay = 3),
        ("interval", |level| level.actors[0].interval = 2),
        ("sight", |level| level.actors[0].sight = Some(5.0)),
        ("gun", |level| level.actors[0].gun = Some(Default::default())),
        ("too slow", |level| level.actors[0].speed = 0.05),
        ("in order", |level| level.rules.turns = TurnMode::InOrder),
        ("touching", |level| level.actors[0].at = level.actors[1].at),
        ("crowd", |level| {
            level.actors.extend((0..99).map(|index| Actor::new(index.to_string(), Point::ZERO)))
        }),
    ];
    for chaser_behaviour in [Behaviour::Direct, Behaviour::Intercept] {
        for (name, edit) in cases {
            let mut level =
                build_pursuit_pair(chaser_behaviour.clone(), 0.3, Behaviour::Straight, 0.1);
            get_single_solution(&level);
            edit(&mut level);
            assert_eq!(find_analytic_solutions(&level), [], "{chaser_behaviour}: {name}");
        }
    }

    let mut mice = load_builtin_level("behaviours/four-mice");
    mice.actors[2].at.x -= 1.0;
    assert_eq!(find_analytic_solutions(&mice), []);
}

#[test]
fn analytic_solution_allows_a_second_chaser_only_if_the_target_stays() {
    let mut level = build_pursuit_level();
    level.actors.push_back(Actor { name: "Rival".into(), speed: 0.4, ..level.actors[0].clone() });
    assert_eq!(find_analytic_solutions(&level), []);
    level.actors[1].when_caught = CatchResponse::Stay;
    let solutions = find_analytic_solutions(&level);
    assert_eq!(solutions.len(), 2);
    assert_eq!(solutions[0], get_single_solution(&build_pursuit_level()));
}
