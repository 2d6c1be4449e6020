//! Invariants of every behaviour with every movement model that it supports.

use chaselab::geometry::shape_cast;
use chaselab::level::{Actor, Behaviour, BehaviourCategory, MovementModel, Point, Tile};
use chaselab::sim::{Engine, PlayerInput, TickReport};
use chaselab::validation;
use proptest::prelude::*;

use super::explain_decision;
use crate::support::{
    any_input, any_level, build_input_log, build_proptest_config, parse_level_from_rows,
    replay_level, run_level,
};

/// Returns every pair of behaviour and movement model. `Patrol` and `Orbit` use `control_points`.
fn list_behaviour_motion_pairs(
    control_points: [Point; 2],
) -> impl Iterator<Item = (Behaviour, MovementModel)> {
    let behaviours = Behaviour::list_defaults().into_iter().map(move |mut behaviour| {
        match &mut behaviour {
            Behaviour::Patrol { route, .. } => *route = control_points.into(),
            Behaviour::Orbit { around } => *around = control_points[0],
            _ => {}
        }
        behaviour
    });
    behaviours.flat_map(|behaviour| {
        [MovementModel::Grid4, MovementModel::Grid8, MovementModel::Free]
            .map(|motion| (behaviour.clone(), motion))
    })
}

proptest! {
    #![proptest_config(build_proptest_config(24))]

    #[test]
    fn simulation_is_valid_and_deterministic(
        mut level in any_level(),
        inputs in proptest::collection::vec(any_input(), 25),
    ) {
        let floor_positions: Vec<Point> = level.map.find_cells(Tile::Floor).map(|cell| cell.as_dvec2()).collect();
        level.actors[0].chases = Some("A1".into());
        level.actors[1].chases = Some("A0".into());
        for (behaviour, motion) in list_behaviour_motion_pairs([floor_positions[floor_positions.len() / 2], floor_positions[0]]) {
            level.actors[0] = Actor { behaviour: behaviour.clone(), motion, ..level.actors[0].clone() };
            if !validation::find_errors(&level).is_empty() {
                continue;
            }
            let run = replay_level(&level, &build_input_log(inputs.clone()), 25);
            for world in &run.worlds {
                for (state, actor) in world.actor_states.iter().zip(&level.actors) {
                    prop_assert!(state.velocity.is_finite() && state.facing.is_normalized(), "{behaviour}");
                    prop_assert!(state.position.is_finite(), "{behaviour}");
                    let wall_overlap = shape_cast::find_overlap(&world.map, state.position, actor.radius - 1e-6);
                    prop_assert!(!state.is_active() || wall_overlap.is_none(), "{behaviour} {motion:?}");
                }
            }
            // Each tick gives the same result in reverse order, with explanation enabled and with
            // different cache contents.
            let mut engine = Engine::new(run.scenario.clone());
            let id = run.scenario.find_actor("A0");
            for (pair, input) in run.worlds.windows(2).zip(&inputs).rev() {
                let mut world = pair[0].clone();
                engine.step_with_explanation(&mut world, input, &mut TickReport::default(), id);
                prop_assert!(world == pair[1], "{behaviour} {motion:?}");
                prop_assert_eq!(world.compute_state_hash(), pair[1].compute_state_hash());
                let explanation = engine.explain_move(&pair[0], input, id.unwrap()).unwrap();
                let text = explanation.to_string();
                prop_assert!(!explanation.action.is_empty() && !explanation.reason.is_empty(), "{behaviour}: {text}");
                prop_assert!(!text.contains("NaN") && !text.contains(" inf"), "{behaviour}: {text}");
            }
        }
    }
}

const ROOM_ROWS: &str = "......... ......... ....#.... ....#.... ......... .........";

#[test]
fn explanation_is_complete_for_every_behaviour() {
    let actors = r#"(name: "A", at: (1, 3), chases: "B"),
        (name: "B", at: (8, 1), heading: 90, behaviour: Bounce, chases: "A")"#;
    let mut explained = std::collections::HashSet::new();
    for (behaviour, motion) in
        list_behaviour_motion_pairs([Point::new(2.0, 2.0), Point::new(7.0, 4.0)])
    {
        let mut level = parse_level_from_rows(ROOM_ROWS, actors);
        level.actors[0] = Actor { behaviour: behaviour.clone(), motion, ..level.actors[0].clone() };
        if !validation::find_errors(&level).is_empty() {
            continue;
        }
        let run = run_level(&level, 0);
        let explanation = explain_decision(&run, run.last_world(), "A");
        assert!(
            !explanation.action.is_empty() && !explanation.reason.is_empty(),
            "{behaviour}: {explanation}"
        );
        if !matches!(behaviour.category(), BehaviourCategory::Moving | BehaviourCategory::Player) {
            let has_digit =
                |text: &String| text.contains(|character: char| character.is_ascii_digit());
            assert!(
                explanation.lines.iter().any(|line| has_digit(&line.1)),
                "{behaviour}: {explanation}"
            );
            assert!(
                explanation.annotations.len() >= 2,
                "{behaviour} draws only {:?}",
                explanation.annotations
            );
        }
        explained.insert(behaviour.to_string());
    }
    assert!(explained.len() >= 30, "{explained:?}");
}

#[test]
fn explanation_reports_missing_or_removed_target() {
    let actors = r#"(name: "A", at: (0, 0), motion: Free), (name: "B", at: (8, 5)),
        (name: "Rival", at: (8, 5), chases: "B")"#;
    for behaviour in Behaviour::list_defaults().into_iter().filter(Behaviour::is_chasing) {
        for (chases, cause) in [(None, "chase nobody"), (Some("B".into()), "B is not on the map")] {
            let mut level = parse_level_from_rows(ROOM_ROWS, actors);
            level.actors[0] =
                Actor { behaviour: behaviour.clone(), chases, ..level.actors[0].clone() };
            let run = run_level(&level, 0);
            let id = run.scenario.find_actor("A").unwrap();
            let explanation = Engine::new(run.scenario.clone()).explain_move(
                run.last_world(),
                &PlayerInput::default(),
                id,
            );
            let text = explanation.unwrap().to_string();
            assert!(
                text.contains(cause) && text.contains("Stays at (0, 0)"),
                "{behaviour}: {text}"
            );
        }
    }
}
