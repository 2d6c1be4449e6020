//! A respawn preserves the actor's schedule and its connected component.

use std::collections::BTreeSet;

use chaselab::level::{Cell, Level, Tick, TurnMode, round_to_cell};
use chaselab::sim::{ActorId, ActorStatus, EventKind, PlayerInput};
use chaselab::timeline::Simulation;
use pathfinding::prelude::bfs_reach;
use proptest::prelude::*;

use crate::support::{
    any_level, build_input_log, build_open_rows, build_proptest_config, parse_level_from_rows,
    replay_level, run_level,
};

/// Returns the ticks up to `last_tick` on which the actor at `index` takes a step.
fn list_step_ticks(level: Level, index: usize, last_tick: Tick) -> Vec<Tick> {
    let mut simulation = Simulation::new(level);
    let has_stepped = |_: &Tick| {
        simulation.step();
        simulation.current_frame.report.moves[index].trajectory.has_segments()
    };
    (1..=last_tick).filter(has_stepped).collect()
}

#[test]
fn respawn_keeps_the_interval_and_the_fractional_steps() {
    for (schedule, expected) in [("delay: 2, interval: 5", [3, 8, 13]), ("speed: 0.25", [4, 8, 12])]
    {
        for turn_mode in [TurnMode::Together, TurnMode::InOrder] {
            let actors = format!(
                r#"(name: "C", at: (0, 0), behaviour: Direct, delay: 1, interval: 1000, chases: "T"),
                (name: "T", at: (1, 0), behaviour: Bounce, {schedule}, when_caught: Respawn)"#
            );
            let mut level = parse_level_from_rows(&build_open_rows(20, 1), &actors);
            level.rules.turns = turn_mode;
            assert_eq!(run_level(&level, 2).event_lines(), ["2: C catches T", "2: T respawns"]);
            assert_eq!(list_step_ticks(level, 1, 14), expected, "{schedule}, {turn_mode:?}");
        }
    }
}

/// T is caught on the only floor cell, at tick 0, and respawns when C steps off it on tick 4.
fn build_waiting_level(settings: &str, turn_mode: TurnMode) -> Level {
    let actors = format!(
        r#"(name: "C", at: (0, 0), behaviour: Straight, delay: 3, interval: 1000, chases: "T"),
        (name: "T", at: (0, 0), heading: 180, when_caught: Respawn, {settings})"#
    );
    let mut level = parse_level_from_rows(".E", &actors);
    level.rules.turns = turn_mode;
    level
}

#[test]
fn respawn_after_a_wait_keeps_the_schedule() {
    for turn_mode in [TurnMode::Together, TurnMode::InOrder] {
        for (schedule, expected) in [("interval: 5", [6, 11]), ("speed: 0.2", [5, 10])] {
            let level = build_waiting_level(schedule, turn_mode);
            assert_eq!(run_level(&level, 4).event_lines(), ["0: C catches T", "4: T respawns"]);
            assert_eq!(list_step_ticks(level, 1, 12), expected, "{schedule}, {turn_mode:?}");
        }
    }
}

#[test]
fn gun_reloads_while_its_owner_waits_to_respawn() {
    for turn_mode in [TurnMode::Together, TurnMode::InOrder] {
        // C catches T on tick 2, and leaves the only floor cell on tick 5.
        let actors = r#"(name: "C", at: (0, 0), behaviour: Straight, delay: 1, interval: 3, chases: "T"),
            (name: "T", at: (1, 0), heading: 90, behaviour: Keys, gun: (every: 7), when_caught: Respawn)"#;
        let mut level = parse_level_from_rows("E.E", actors);
        level.rules.turns = turn_mode;
        let recorded = replay_level(
            &level,
            &build_input_log([PlayerInput { fire: true, ..PlayerInput::default() }; 9]),
            9,
        );
        assert_eq!(
            recorded.event_lines(),
            ["1: T fires", "2: C catches T", "5: T respawns", "8: T fires"]
        );
    }
}

#[test]
fn respawn_never_picks_an_unreachable_cell() {
    for rows in ["......#.", "......%."] {
        let actors = r#"(name: "C", at: (0, 0), behaviour: ShortestPath, chases: "T"),
            (name: "T", at: (3, 0), when_caught: Respawn)"#;
        let recorded = run_level(&parse_level_from_rows(rows, actors), 300);
        assert!(recorded.path("T").iter().all(|position| position.x < 6.0));
        // No catch takes more than the five steps of the corridor.
        assert!(recorded.catches().len() >= 60);
    }
}

#[test]
fn respawn_reaches_every_cell_of_a_small_room_on_a_large_map() {
    let rows = format!("...#{0} ####{0} {1}", ".".repeat(196), build_open_rows(200, 198));
    let actors =
        r#"(name: "C", at: (1, 0), chases: "T"), (name: "T", at: (1, 0), when_caught: Respawn)"#;
    let mut level = parse_level_from_rows(&rows, actors);
    let get_respawn_cell = |seed| {
        level.rules.seed = seed;
        round_to_cell(run_level(&level, 0).final_state("T").position).into()
    };
    assert_eq!(
        (0..20).map(get_respawn_cell).collect::<BTreeSet<(i32, i32)>>(),
        [(0, 0), (2, 0)].into()
    );
}

#[test]
fn respawn_component_grows_in_the_tick_in_which_a_brick_breaks() {
    let actors = r#"(name: "C", at: (0, 0), chases: "T"), (name: "T", at: (0, 0), when_caught: Respawn),
        (name: "Gunner", at: (2, 0), heading: 180, behaviour: Keys, gun: ())"#;
    let fire = build_input_log([
        PlayerInput::default(),
        PlayerInput { fire: true, ..PlayerInput::default() },
    ]);
    let event_lines = replay_level(&parse_level_from_rows(".%.", actors), &fire, 3).event_lines();
    assert_eq!(
        event_lines,
        ["0: C catches T", "2: Gunner fires", "2: Gunner breaks a brick", "2: T respawns"]
    );
}

proptest! {
    #![proptest_config(build_proptest_config(300))]

    #[test]
    fn respawn_keeps_component_and_schedule_on_random_levels(level in any_level()) {
        let mut simulation = Simulation::new(level);
        let mut catch_cells = vec![Cell::ZERO; simulation.world().actor_states.len()];
        while !simulation.is_finished(Some(40)) {
            let world = simulation.world();
            let scenario = simulation.scenario();
            for event in &simulation.current_frame.report.events {
                if event.is_catch() {
                    catch_cells[event.actor.index()] = round_to_cell(event.position);
                } else if event.kind == EventKind::Respawned {
                    let neighbours = |&cell: &Cell| {
                        let offsets = [Cell::X, Cell::Y, Cell::NEG_X, Cell::NEG_Y];
                        offsets.map(|offset| cell + offset).into_iter().filter(|&to| !world.map.is_solid(to))
                    };
                    let mut component = bfs_reach(catch_cells[event.actor.index()], neighbours);
                    prop_assert!(component.any(|cell| cell == round_to_cell(event.position)));
                }
            }
            let is_active = |&id: &ActorId| world.actor_states[id].status == ActorStatus::Active;
            for id in scenario.ids().filter(is_active) {
                let actor = scenario.actor(id);
                let elapsed = world.tick.checked_sub(actor.delay.into());
                let expected = elapsed.is_some_and(|ticks| ticks % u64::from(actor.interval) == 0);
                prop_assert_eq!(world.is_due(id), expected);
            }
            simulation.step();
        }
    }
}
