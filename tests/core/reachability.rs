//! The warnings of `check` about chasers, targets and exits that walls separate.

use std::collections::BTreeSet;
use std::path::Path;

use chaselab::level::{
    Actor, ActorField, Behaviour, Cell, FieldPath, Level, Map, Tile, round_to_cell,
};
use chaselab::validation;
use proptest::prelude::*;

use crate::support::{TempDirectory, build_proptest_config, parse_level_from_rows};

fn list_warnings(level: &Level) -> Vec<String> {
    validation::find_issues(level, Path::new(".")).into_iter().map(|issue| issue.message).collect()
}

fn run_check(text: &str) -> String {
    TempDirectory::with_file("a.ron", text).run_chaselab(&["check", "a.ron"]).expect_success()
}

#[test]
fn check_warns_of_an_unreachable_target_whose_team_is_reachable() {
    let output = run_check(
        r####"(map: ["###.......", "#.#.......", "###......."], actors: [
(name: "Cat", at: (4, 1), behaviour: ShortestPath, chases: "Mice"),
(name: "Caged", team: "Mice", at: (1, 1)),
(name: "Loose", team: "Mice", at: (9, 1)),
])"####,
    );
    let expected = "a.ron:3:35: warning: Caged at (1, 1) is walled off from all of its chasers; \
                    open a path to it\n";
    assert_eq!(output, expected);
}

#[test]
fn check_warns_of_an_unreachable_exit_at_its_cell_and_of_the_player() {
    let output = run_check(
        r##"(map: [
"..###",
r"..#EE",
], actors: [(name: "You", at: (0, 0), behaviour: Keys)])"##,
    );
    let lines: Vec<&str> = output.lines().collect();
    assert_eq!(lines.len(), 2, "{output}");
    assert!(
        lines[0].starts_with("a.ron:3:6: warning: the exit in (3, 1) is walled off"),
        "{output}"
    );
    assert!(
        lines[1].starts_with("a.ron:4:31: warning: You is walled off from every exit"),
        "{output}"
    );
}

#[test]
fn check_warns_once_of_a_target_that_is_chased_by_name() {
    let level = parse_level_from_rows(
        ".#.",
        r#"(name: "A", at: (0, 0), chases: "B"), (name: "B", at: (2, 0))"#,
    );
    assert_eq!(list_warnings(&level), ["B is walled off from A; open a way between them"]);
}

#[test]
fn check_treats_a_diagonal_gap_as_closed_for_every_movement_model() {
    for motion in ["Grid4", "Grid8", "Free, radius: 0.01"] {
        let player = format!(r#"(name: "You", at: (0, 0), behaviour: Keys, motion: {motion})"#);
        assert_eq!(list_warnings(&parse_level_from_rows(".# #E", &player)).len(), 2, "{motion}");
        assert_eq!(list_warnings(&parse_level_from_rows(".# .E", &player)).len(), 0, "{motion}");
    }
}

#[test]
fn check_treats_a_brick_as_open_only_if_a_gun_can_reach_it() {
    let pair = r#"(name: "A", at: (0, 0), chases: "B"), (name: "B", at: (2, 0))"#;
    let count_warnings = |rows: &str, third_actor: &str| {
        list_warnings(&parse_level_from_rows(
            rows,
            &format!(r#"{pair}, (name: "C", at: (4, 0), {third_actor})"#),
        ))
        .len()
    };
    assert_eq!(count_warnings(".%...", ""), 1);
    assert_eq!(count_warnings(".%...", "behaviour: Keys, gun: ()"), 0);
    assert_eq!(count_warnings(".%.%.", r#"chases: "A", gun: ()"#), 0);
    // This gun has no target and no player, so it never fires.
    assert_eq!(count_warnings(".%...", "gun: ()"), 1);
    assert_eq!(count_warnings(".%.#.", "behaviour: Keys, gun: ()"), 1);
    // The wall separates both chasers from their targets, whether or not they have a gun.
    assert_eq!(count_warnings(".#...", r#"chases: "A", gun: ()"#), 2);
}

#[test]
fn check_does_not_warn_of_an_exit_when_no_actor_can_escape() {
    assert_eq!(list_warnings(&parse_level_from_rows(".#E", r#"(name: "A", at: (0, 0))"#)).len(), 0);
}

/// Returns the cells reachable from `start` by 4-connected steps.
fn flood_fill(map: &Map, start: Cell) -> Vec<Cell> {
    let mut cells = vec![start];
    let mut next_index = 0;
    while let Some(&cell) = cells.get(next_index) {
        next_index += 1;
        for neighbour in [Cell::X, Cell::Y, -Cell::X, -Cell::Y].map(|step| cell + step) {
            if !map.is_solid(neighbour) && !cells.contains(&neighbour) {
                cells.push(neighbour);
            }
        }
    }
    cells
}

proptest! {
    #![proptest_config(build_proptest_config(200))]

    #[test]
    fn check_agrees_with_a_flood_fill(
        tiles in prop::collection::vec(
            prop::sample::select(vec![Tile::Floor, Tile::Floor, Tile::Wall, Tile::Brick, Tile::Exit]),
            36,
        ),
        starts in prop::collection::vec((0..6, 0..6), 6),
    ) {
        let map = Map::from_fn(Cell::splat(6), |cell| tiles[(cell.y * 6 + cell.x) as usize]);
        let mut level = Level::new(map);
        // Actors 0 and 1 chase the team of actors 2 to 4. Actor 5 is a player.
        for (index, &start) in starts.iter().enumerate() {
            level.map.set(start.into(), Tile::Floor);
            let mut actor = Actor::new(format!("A{index}"), Cell::from(start).as_dvec2());
            match index {
                0 | 1 => actor.chases = Some("Prey".into()),
                5 => actor.behaviour = Behaviour::Keys,
                _ => actor.team = Some("Prey".into()),
            }
            level.actors.push_back(actor);
        }
        let components: Vec<_> =
            level.actors.iter().map(|actor| flood_fill(&level.map, round_to_cell(actor.at))).collect();
        let are_connected = |a: usize, b: usize| components[a].contains(&components[b][0]);
        let exits: Vec<Cell> = level.map.find_cells(Tile::Exit).collect();

        let mut expected = Vec::new();
        for chaser in (0..2).filter(|&chaser| !(2..5).any(|prey| are_connected(chaser, prey))) {
            expected.push(FieldPath::Actor(chaser, ActorField::Chases));
        }
        for prey in (2..5).filter(|&prey| !(0..2).any(|chaser| are_connected(chaser, prey))) {
            expected.push(FieldPath::Actor(prey, ActorField::At));
        }
        let mut covered: BTreeSet<_> = components[2..].iter().flatten().map(Cell::to_array).collect();
        for &exit in &exits {
            if !covered.contains(&exit.to_array()) {
                expected.push(FieldPath::Cell(exit));
                covered.extend(flood_fill(&level.map, exit).iter().map(Cell::to_array));
            }
        }
        if !exits.is_empty() && !exits.iter().any(|exit| components[5].contains(exit)) {
            expected.push(FieldPath::Actor(5, ActorField::At));
        }
        let issues = validation::find_issues(&level, Path::new("."));
        prop_assert_eq!(issues.iter().map(|issue| issue.field_path).collect::<Vec<_>>(), expected);
    }
}
