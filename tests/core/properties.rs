//! Property tests: invariants that hold for every level.

use chaselab::level::{
    Actor, Behaviour, CatchResponse, Cell, Level, Map, MovementModel, Point, Tile, TurnMode,
};
use chaselab::sim::{ActorId, ActorStatus, PlayerInput};
use chaselab::timeline::{Frame, Simulation};
use chaselab::util::RandomStream;
use chaselab::{format, validation};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::{
    any_input, any_level, any_level_with, build_input_log, build_proptest_config,
    measure_clearance, replay_level, run_level,
};

/// Calls `visit` after each tick, with the simulation and the previous frame.
fn for_each_tick(
    level: &Level,
    inputs: &[PlayerInput],
    mut visit: impl FnMut(&Simulation, &Frame),
) {
    let mut simulation = Simulation::new(level.clone());
    simulation.input_log = build_input_log(inputs.iter().copied());
    while !simulation.is_finished(Some(inputs.len() as u64)) {
        let previous = simulation.current_frame.clone();
        simulation.step();
        visit(&simulation, &previous);
    }
}

fn sample_times(count: u32) -> impl Iterator<Item = f64> {
    (0..=count).map(move |index| f64::from(index) / f64::from(count))
}

fn compute_contact_distance(a: &Actor, b: &Actor) -> f64 {
    if a.motion.is_grid() && b.motion.is_grid() { 0.0 } else { a.radius + b.radius }
}

/// Generates a level with enough actors for the broad phase to index them spatially.
fn any_crowded_level() -> impl Strategy<Value = Level> {
    any_level_with(vec![Behaviour::Direct, Behaviour::Flee, Behaviour::Bounce], 90..130)
}

/// Samples every pair of actors at several times, and asserts that no contact was missed and no
/// catch lacks a contact.
fn assert_contacts_match_brute_force(simulation: &Simulation, previous: &Frame) {
    let scenario = simulation.scenario();
    let Frame { world, report } = &simulation.current_frame;
    // With `InOrder` turns, actors before `mover` have already moved and actors after it have not.
    let get_positions = |a: ActorId, b: ActorId, mover: Option<ActorId>, time: f64| {
        [a, b].map(|id| match mover {
            Some(mover) if id != mover => {
                report.moves[id].trajectory.position_at(f64::from(id < mover))
            }
            _ => report.moves[id].trajectory.position_at(time),
        })
    };
    let is_simultaneous = scenario.level.rules.turns == TurnMode::Together;
    let stays_active = |id: ActorId| {
        let old_state = previous.world.actor_states[id];
        let new_state = world.actor_states[id];
        old_state.is_active()
            && new_state.is_active()
            && old_state.respawn_count == new_state.respawn_count
    };
    for (chaser, prey) in scenario.ids().flat_map(|a| scenario.ids().map(move |b| (a, b))) {
        let chaser_actor = scenario.actor(chaser);
        let prey_actor = scenario.actor(prey);
        let chases = chaser_actor.chases.as_ref().is_some_and(|name| prey_actor.matches_name(name));
        let catch = report
            .catches()
            .find(|event| event.actor == prey && event.find_other_actor(prey) == Some(chaser));
        assert!(catch.is_none() || (chases && chaser != prey));
        if !chases || chaser == prey || chaser_actor.gun.is_some() {
            continue;
        }
        if let Some(catch) = catch.filter(|_| is_simultaneous) {
            let [a, b] = get_positions(chaser, prey, None, catch.time - previous.tick() as f64);
            assert!(
                a.distance(b) < compute_contact_distance(chaser_actor, prey_actor) + 1e-3,
                "{catch:?} at a distance"
            );
        }
        if stays_active(chaser)
            && stays_active(prey)
            && prey_actor.when_caught != CatchResponse::Stay
        {
            let movers = if is_simultaneous { [None; 2] } else { [Some(chaser), Some(prey)] };
            for (mover, time) in
                movers.into_iter().flat_map(|mover| sample_times(12).map(move |t| (mover, t)))
            {
                let [a, b] = get_positions(chaser, prey, mover, time);
                assert!(
                    a.distance(b) > compute_contact_distance(chaser_actor, prey_actor),
                    "{chaser:?} missed {prey:?}"
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(build_proptest_config(200))]

    #[test]
    fn level_serialisation_round_trips_to_the_same_bytes(
        mut level in any_level(),
        (name, notes, actor_name) in (".{0,12}", "(.|\n|\r|\"|\\\\){0,30}", "\\PC{1,8}"),
    ) {
        level.name = name;
        level.notes = notes;
        level.actors[0].name = actor_name;
        let text = format::to_ron(&level).unwrap();
        let parsed = format::parse_level(&text).unwrap();
        prop_assert_eq!(format::to_ron(&parsed).unwrap(), text);
        prop_assert_eq!(parsed, level);
    }

    #[test]
    fn actor_never_overlaps_a_wall_or_exceeds_its_speed(
        level in any_level(),
        inputs in vec(any_input(), 40),
    ) {
        for_each_tick(&level, &inputs, |simulation, _| {
            for (actor, actor_move) in level.actors.iter().zip(&simulation.current_frame.report.moves) {
                let trajectory = &actor_move.trajectory;
                let map = &simulation.world().map;
                assert!(sample_times(24).all(|time| measure_clearance(map, trajectory.position_at(time)) > actor.radius - 1e-6));
                let max_distance = if actor.motion.is_grid() { actor.speed.ceil() * 1.4143 } else { actor.speed };
                assert!(trajectory.length() <= max_distance + 1e-6, "{} went {}", actor.name, trajectory.length());
                assert!((actor_move.facing.length() - 1.0).abs() < 1e-9);
            }
            for (actor, state) in level.actors.iter().zip(&simulation.world().actor_states) {
                let is_on_grid = actor.motion.is_grid() && state.is_active();
                assert!(!is_on_grid || state.position.fract() == Point::ZERO);
            }
        });
    }

    #[test]
    fn contact_detection_matches_brute_force(level in any_level(), inputs in vec(any_input(), 40)) {
        for_each_tick(&level, &inputs, assert_contacts_match_brute_force);
    }

    #[test]
    fn simulation_is_deterministic(level in any_level(), inputs in vec(any_input(), 30)) {
        let inputs = build_input_log(inputs);
        let [first, second] = [(); 2].map(|()| replay_level(&level, &inputs, 40));
        prop_assert_eq!(first.to_trace_csv(), second.to_trace_csv());
        prop_assert_eq!(first.state_hashes(), second.state_hashes());
        prop_assert!(first.events.is_sorted_by(|a, b| a.time <= b.time + 1e-6));
    }

    #[test]
    fn corrupted_file_runs_or_is_rejected_with_a_source_position(
        level in any_level(),
        offset in any::<prop::sample::Index>(),
        (removed_count, inserted) in (0..4_usize, "[-0-9a-z(){}\\[\\]\",:./*#\n é“]{0,2}"),
    ) {
        let mut text = format::to_ron(&level).unwrap();
        let offset = offset.index(text.len() - removed_count);
        text.replace_range(offset..offset + removed_count, &inserted);
        match format::parse_level(&text) {
            Err(error) => prop_assert!(error.position.is_some()),
            Ok(level) if validation::find_errors(&level).is_empty() => {
                prop_assert!(!run_level(&level, 5).to_trace_csv().contains("NaN"));
            }
            Ok(level) => {
                let source_map = format::SourceMap::from_text(&text);
                prop_assert!(validation::find_errors(&level).iter().all(|issue| source_map.locate_field(issue.field_path).is_some()));
            }
        }
    }
}

proptest! {
    #![proptest_config(build_proptest_config(16))]

    #[test]
    fn contact_detection_matches_brute_force_with_many_actors(level in any_crowded_level(), inputs in vec(any_input(), 12)) {
        for_each_tick(&level, &inputs, assert_contacts_match_brute_force);
    }

    #[test]
    fn broad_phase_gives_the_same_run_as_a_linear_scan(
        mut level in any_level_with(vec![Behaviour::Direct, Behaviour::Flee, Behaviour::Lead], 8..20),
        team_count in 1..3_usize,
    ) {
        // One team chases itself, or two chase each other.
        let format_team = |index: usize| Some(format!("team {}", index % team_count));
        let assign_team = |index, actor| Actor { team: format_team(index), chases: format_team(index + 1), ..actor };
        level.actors = (0..).zip(level.actors).map(|(index, actor)| assign_team(index, actor)).collect();
        // Actors that start on an exit escape at tick 0, but make their actor sets large enough to
        // be indexed spatially.
        let original_map = level.map.clone();
        let exit_row = level.map.size().y + 1;
        let get_tile = |cell: Cell| if cell.y == exit_row { Tile::Exit } else { original_map.tile(cell) };
        level.map = Map::from_fn(Cell::new(60, exit_row + 1), get_tile);
        let mut padded = level.clone();
        padded.actors.extend((0..60).map(|index| {
            assign_team(index, Actor::new(format!("extra {index}"), Point::new(index as f64, exit_row.into())))
        }));
        let short = run_level(&level, 60);
        let long = run_level(&padded, 60);
        for (short, long) in short.worlds.iter().zip(&long.worlds) {
            prop_assert_eq!(&short.actor_states[..], &long.actor_states[..level.actors.len()]);
        }
    }

    #[test]
    fn nearest_actor_query_matches_brute_force_with_many_actors(mut level in any_crowded_level()) {
        // With these settings each actor faces directly towards or away from the actor that it
        // selected.
        for actor in level.actors.iter_mut() {
            let Actor { name, at: position, speed, team, chases, behaviour, .. } = actor.clone();
            let when_caught = CatchResponse::Respawn;
            *actor = Actor { speed, team, chases, behaviour, when_caught, ..Actor::new(name, position) };
            actor.motion = MovementModel::Free;
        }
        for_each_tick(&level, &[PlayerInput::default(); 12], assert_actors_face_nearest);
    }
}

fn assert_actors_face_nearest(simulation: &Simulation, previous: &Frame) {
    let scenario = simulation.scenario();
    let report = &simulation.current_frame.report;
    let is_in_order = scenario.level.rules.turns == TurnMode::InOrder;
    let chases = |a: ActorId, b: ActorId| {
        scenario.actor(a).chases.as_ref().is_some_and(|name| scenario.actor(b).matches_name(name))
    };
    // With `InOrder` turns, which actors remain depends on the time of each catch, so a nearest
    // actor with an event in this tick is skipped.
    let has_event =
        |id: ActorId| is_in_order && report.events.iter().any(|event| event.actor == id);
    for id in scenario.ids().filter(|&id| report.moves[id].is_due) {
        let (sign, from) = match scenario.actor(id).behaviour {
            Behaviour::Direct => (1.0, previous.world.actor_states[id].position),
            Behaviour::Flee => (-1.0, previous.world.actor_states[id].position),
            _ => continue,
        };
        let get_offset = |other: ActorId| {
            report.moves[other].trajectory.position_at(f64::from(is_in_order && other < id)) - from
        };
        let nearest = scenario
            .ids()
            .filter(|&other| {
                other != id && previous.world.actor_states[other].status == ActorStatus::Active
            })
            .filter(|&other| if sign > 0.0 { chases(id, other) } else { chases(other, id) })
            .min_by(|&a, &b| {
                get_offset(a).length_squared().total_cmp(&get_offset(b).length_squared())
            });
        if let Some(direction) = nearest
            .filter(|&other| !has_event(other))
            .and_then(|other| get_offset(other).try_normalize())
        {
            assert!(
                report.moves[id].facing.distance(direction * sign) < 1e-9,
                "{id:?} and {nearest:?}"
            );
        }
    }
}

#[test]
fn simulation_is_bit_identical_for_any_thread_count() {
    let mut rng = RandomStream::new(1, "crowd");
    let mut level = Level::new(Map::new(Cell::splat(200)));
    level.actors.extend((0..6000).map(|index| {
        let position = Point::new(rng.next_f64(), rng.next_f64()) * 199.0;
        let actor =
            Actor { motion: MovementModel::Free, ..Actor::new(index.to_string(), position) };
        if index % 6 == 0 {
            let team = Some("prey".into());
            let when_caught = CatchResponse::Respawn;
            Actor { team, when_caught, speed: 0.9, behaviour: Behaviour::Flee, ..actor }
        } else {
            Actor { behaviour: Behaviour::Direct, chases: Some("prey".into()), ..actor }
        }
    }));
    let [single_threaded, multi_threaded] = [1, 3].map(|thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| run_level(&level, 15))
    });
    assert!(single_threaded.catches().len() > 100);
    assert!(
        single_threaded.worlds == multi_threaded.worlds
            && single_threaded.events == multi_threaded.events
    );
}

#[test]
fn builtin_levels_are_in_canonical_form_and_have_no_issues() {
    for builtin in format::builtin_levels::ALL {
        let level = builtin.parse_level().unwrap();
        assert_eq!(format::to_ron(&level).unwrap(), builtin.text, "{}", builtin.file);
        assert_eq!(validation::find_issues(&level, "levels".as_ref()), [], "{}", builtin.file);
    }
}
