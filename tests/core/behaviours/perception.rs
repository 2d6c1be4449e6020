//! Sight, the last seen position, and idle behaviour.

use chaselab::level::{Actor, Behaviour, MovementModel, Point, round_to_cell};
use chaselab::sim::explanation::Annotation;
use chaselab::util::RandomStream;

use super::{build_chaser, build_level, explain_decision, generate_random_map};
use crate::support::{RecordedRun, build_open_rows, parse_level_from_rows, run_level};

fn can_see(run: &RecordedRun, tick: usize, name: &str) -> bool {
    let annotations = explain_decision(run, &run.worlds[tick], name).annotations;
    annotations.iter().any(|annotation| matches!(annotation, Annotation::SightLine(..)))
}

fn is_target_visible(rows: &str, observer_fields: &str, position: &str) -> bool {
    let actors = format!(
        r#"(name: "G", {observer_fields}, behaviour: Direct, chases: "T"), (name: "T", at: {position})"#
    );
    can_see(&run_level(&parse_level_from_rows(rows, &actors), 0), 0, "G")
}

#[test]
fn sight_is_limited_by_range_and_view_angle() {
    let is_visible = |position| {
        is_target_visible(
            &build_open_rows(13, 13),
            "at: (6, 6), heading: 90, sight: 5, view: 90",
            position,
        )
    };
    assert!(is_visible("(6, 11)") && is_visible("(9, 10)") && is_visible("(3, 9)"));
    assert!(!is_visible("(6, 12)") && !is_visible("(10, 9)") && !is_visible("(6, 5)"));
}

#[test]
fn sight_is_blocked_by_walls_bricks_and_diagonal_seams() {
    let is_visible = |rows| is_target_visible(rows, "at: (0, 0), sight: 9", "(2, 2)");
    assert!(is_visible("... ... ...") && is_visible(".#. ... ..."));
    assert!(!is_visible("... .#. ...") && !is_visible("... .%. ...") && !is_visible(".#. #.. ..."));
}

#[test]
fn sight_is_symmetric() {
    let mut visible_count = 0;
    for seed in 0..1500 {
        let (map, from, to) = generate_random_map(seed);
        let mut rng = RandomStream::new(seed, "nudge");
        let mut random_offset =
            || Point::new(rng.next_index(3) as f64 - 1.0, rng.next_index(3) as f64 - 1.0) / 4.0;
        let with_sight = |actor: Actor| Actor {
            motion: MovementModel::Free,
            radius: 0.1,
            sight: Some(12.0),
            ..actor
        };
        let chaser =
            build_chaser(from.as_dvec2() + random_offset(), MovementModel::Free, Behaviour::Direct);
        let prey = Actor {
            behaviour: Behaviour::Flee,
            ..Actor::new("Target", to.as_dvec2() + random_offset())
        };
        let run = run_level(&build_level(map, [with_sight(chaser), with_sight(prey)]), 0);
        assert_eq!(can_see(&run, 0, "Chaser"), can_see(&run, 0, "Target"), "seed {seed}");
        visible_count += u32::from(can_see(&run, 0, "Chaser"));
    }
    assert!((200..1300).contains(&visible_count), "{visible_count}");
}

#[test]
fn guard_chases_searches_last_seen_position_and_resumes_patrol() {
    let rows = "............ #########.## #########.## ..........##";
    for motion in ["Grid4", "Grid8", "Free"] {
        let actors = format!(
            r#"(name: "Guard", at: (0, 0), motion: {motion}, speed: 0.5, sight: 6, view: 40,
                behaviour: Direct, chases: "Thief", idle: Patrol(route: [(4, 0), (0, 0)])),
            (name: "Thief", at: (9, 0), delay: 10, behaviour: Patrol(route: [(0, 3)], repeat: Once))"#
        );
        let run = run_level(&parse_level_from_rows(rows, &actors), 80);
        let activity_at = |world| {
            let lines = explain_decision(&run, world, "Guard").lines;
            lines
                .iter()
                .map(|line| line.0)
                .find(|label| ["Route", "Offset", "Memory"].contains(label))
        };
        let mut activities: Vec<&str> = run.worlds.iter().filter_map(activity_at).collect();
        activities.dedup();
        assert_eq!(activities, ["Route", "Offset", "Memory", "Route"], "{motion}");

        let path = run.path("Guard");
        let search_tick = path.iter().position(|position| round_to_cell(*position).x == 9).unwrap();
        assert!(path[search_tick..].contains(&Point::ZERO), "{motion}");
    }
}

#[test]
fn evader_idles_until_it_sees_chaser() {
    let actors = r#"(name: "Fish", at: (9, 0), heading: 180, sight: 3, behaviour: Flee, idle: Straight),
        (name: "Shark", at: (2, 0), chases: "Fish")"#;
    let path = run_level(&parse_level_from_rows("..........", actors), 5).path("Fish");
    assert_eq!(
        path.iter().map(|position| position.x).collect::<Vec<_>>(),
        [9., 8., 7., 6., 5., 6.]
    );
}
