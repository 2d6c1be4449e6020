//! How a path finder selects one of several targets.

use chaselab::geometry::{Connectivity, raycast};
use chaselab::level::{
    Actor, Behaviour, CatchResponse, Cell, Level, Map, MovementModel, Tile, TurnMode, round_to_cell,
};
use chaselab::sim::{ActorId, Explanation, World};
use chaselab::timeline::Outcome;

use super::progress::{PATH_FINDERS, check_seeds, generate_map, pick_random};
use super::{build_chaser, build_level, explain_decision};
use crate::support::{parse_level_from_rows, run_level};

#[test]
fn path_finder_catches_both_targets_of_a_zigzag() {
    for behaviour in PATH_FINDERS {
        for motion in ["Grid4", "Grid8", "Free"] {
            let actors = format!(
                r#"(name: "Cat", at: (3, 2), motion: {motion}, behaviour: {behaviour}, chases: "Mice"),
                (name: "A", team: "Mice", at: (7, 0)), (name: "B", team: "Mice", at: (0, 4))"#
            );
            let run = run_level(
                &parse_level_from_rows("........ .####### ........ #######. ........", &actors),
                1000,
            );
            assert_eq!(run.outcome, Outcome::Caught, "{behaviour} {motion}");
        }
    }
}

#[test]
fn path_finder_prefers_reachable_target_to_nearer_unreachable_one() {
    for behaviour in PATH_FINDERS {
        let actors = format!(
            r#"(name: "Cat", at: (4, 1), behaviour: {behaviour}, chases: "Mice"),
            (name: "Caged", team: "Mice", at: (1, 1)), (name: "Loose", team: "Mice", at: (9, 1))"#
        );
        let run =
            run_level(&parse_level_from_rows("###....... #.#....... ###.......", &actors), 99);
        assert_eq!(run.event_lines(), ["5: Cat catches Loose"], "{behaviour}");
        assert_eq!(run.outcome, Outcome::Endless { period: 1 }, "{behaviour}");
    }
}

/// Returns the visible target with the lowest path cost, computed with the `pathfinding` crate's
/// Dijkstra.
fn find_expected_target<'a>(level: &'a Level, world: &World, index: usize) -> Option<&'a str> {
    let actor = &level.actors[index];
    let state = world.actor_states[index];
    let start = round_to_cell(state.position);
    let costs = pathfinding::prelude::dijkstra_all(&start, |&cell| {
        let directions = Connectivity::from(actor.motion).open_directions(&world.map, cell);
        directions
            .map(move |direction| (cell + direction.offset(), (direction.length() * 1e12) as u64))
    });
    let candidates =
        level.actors.iter().zip(&world.actor_states).filter(|(target, target_state)| {
            target.team.is_some()
                && target.name != actor.name
                && target_state.is_active()
                && actor.sight.is_none_or(|sight| {
                    state.position.distance(target_state.position) <= sight
                        && raycast::has_line_of_sight(
                            &world.map,
                            state.position,
                            target_state.position,
                        )
                })
        });
    let reachable = candidates.filter_map(|(target, target_state)| {
        let cell = round_to_cell(target_state.position);
        Some((if cell == start { 0 } else { costs.get(&cell)?.1 }, &*target.name))
    });
    reachable.min_by_key(|&(cost, _)| cost).map(|(_, name)| name)
}

fn read_chosen_target(explanation: &Explanation) -> Option<&str> {
    let (_, text) = explanation.lines.iter().find(|line| line.0 == "Target")?;
    Some(text.split_once(", which has the cheapest path")?.0)
}

#[test]
fn chosen_target_has_the_cheapest_path_with_ties_to_the_first_listed() {
    check_seeds(60, |rng| {
        let (map, _) = generate_map(rng);
        let floor_cells: Vec<Cell> = map.find_cells(Tile::Floor).collect();
        // Many chasers share one distance field of the targets; a single chaser searches for each
        // target.
        let chaser_count = pick_random(rng, &[1, 3, 30]);
        let mut actors = Vec::new();
        for index in 0..chaser_count {
            let motion = pick_random(rng, &[MovementModel::Grid4, MovementModel::Grid8]);
            let behaviour = pick_random(rng, &PATH_FINDERS[..5]);
            actors.push(Actor {
                name: format!("C{index}"),
                sight: pick_random(rng, &[None, None, Some(7.0)]),
                ..build_chaser(pick_random(rng, &floor_cells).as_dvec2(), motion, behaviour)
            });
        }
        for index in 0..pick_random(rng, &[2, 5, 40, 120]) {
            actors.push(Actor {
                team: Some("Target".into()),
                behaviour: pick_random(rng, &[Behaviour::Still, Behaviour::Wander]),
                when_caught: pick_random(rng, &[CatchResponse::Remove, CatchResponse::Respawn]),
                ..Actor::new(format!("T{index}"), pick_random(rng, &floor_cells).as_dvec2())
            });
        }
        let mut level = build_level(map, actors);
        level.rules.turns = TurnMode::Together;
        let run = run_level(&level, 4);
        for world in run.worlds.iter().filter(|world| !world.is_over) {
            for index in [0, chaser_count / 2, chaser_count - 1] {
                let explanation =
                    explain_decision(&run, world, run.scenario.name(ActorId::new(index)));
                if read_chosen_target(&explanation) != find_expected_target(&level, world, index) {
                    return Err(level.into());
                }
            }
        }
        Ok(())
    });
}

#[test]
fn chosen_target_is_current_when_turns_are_in_order() {
    check_seeds(60, |rng| {
        let (map, cells) = generate_map(rng);
        let mut actors = Vec::new();
        for index in 0..40 {
            let position = pick_random(rng, &cells).as_dvec2();
            let name = format!("A{index}");
            actors.push(if index % 4 == 1 {
                let behaviour = pick_random(rng, &[Behaviour::Still, Behaviour::Wander]);
                Actor { team: Some("Target".into()), behaviour, ..Actor::new(name, position) }
            } else {
                Actor {
                    name,
                    ..build_chaser(position, MovementModel::Grid8, Behaviour::ShortestPath)
                }
            });
        }
        // "A39" moves last, so it chooses among the targets as they are at the end of the tick.
        let mut level = build_level(map, actors);
        level.rules.turns = TurnMode::InOrder;
        let run = run_level(&level, 3);
        for [before, after] in run.worlds.array_windows() {
            let mut world = after.clone();
            world.actor_states[39] = before.actor_states[39];
            let has_caught = run.events.iter().any(|event| {
                event.tick == after.tick && event.format_headline(&run.scenario).starts_with("A39 ")
            });
            let explanation = explain_decision(&run, before, "A39");
            if !has_caught
                && read_chosen_target(&explanation) != find_expected_target(&level, &world, 39)
            {
                return Err(level.into());
            }
        }
        Ok(())
    });
}

#[test]
fn chosen_target_among_many_behind_a_wall_has_the_cheapest_path() {
    check_seeds(20, |rng| {
        // The nearest targets lie just behind a wall that is open only at its two ends.
        let is_wall = |cell: Cell| cell.x == 10 && (1..20).contains(&cell.y);
        let map =
            Map::from_fn(
                Cell::splat(21),
                |cell| if is_wall(cell) { Tile::Wall } else { Tile::Floor },
            );
        let start = Cell::new(9, 8 + rng.next_index(5) as i32).as_dvec2();
        let motion = pick_random(rng, &[MovementModel::Grid4, MovementModel::Grid8]);
        let targets = (0..60).map(|index| {
            let cell = Cell::new(11 + rng.next_index(6) as i32, 3 + rng.next_index(15) as i32);
            Actor {
                team: Some("Target".into()),
                ..Actor::new(format!("T{index}"), cell.as_dvec2())
            }
        });
        // A member of its own target team shares no distance field, so it searches outward from its
        // position.
        let chaser = Actor {
            team: Some("Target".into()),
            ..build_chaser(start, motion, Behaviour::ShortestPath)
        };
        let level = build_level(map, std::iter::once(chaser).chain(targets));
        let run = run_level(&level, 0);
        let explanation = explain_decision(&run, run.last_world(), "Chaser");
        let expected = find_expected_target(&level, run.last_world(), 0);
        if read_chosen_target(&explanation) == expected { Ok(()) } else { Err(level.into()) }
    });
}
