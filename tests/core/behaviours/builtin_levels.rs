//! The built-in levels behave as their `notes` describe.

use chaselab::format::builtin_levels::{ALL, LevelCategory};
use chaselab::level::{Behaviour, Level};
use chaselab::timeline::Outcome;
use chaselab::{format, validation};

use super::explain_decision;
use crate::support::{RecordedRun, load_builtin_level, parse_level, run_level};

fn load_behaviour_level(file: &str) -> Level {
    load_builtin_level(&format!("behaviours/{file}"))
}

fn list_catchers(run: &RecordedRun) -> Vec<String> {
    let headlines = run.catches().into_iter().map(|catch| catch.format_headline(&run.scenario));
    headlines.map(|headline| headline.split(" catches").next().unwrap().into()).collect()
}

#[test]
fn builtin_levels_cover_every_behaviour() {
    let actors = ALL.iter().flat_map(|builtin| parse_level(builtin.text).actors);
    let used_behaviours: Vec<String> =
        actors.flat_map(|actor| [actor.behaviour.to_string(), actor.idle.to_string()]).collect();
    for behaviour in Behaviour::list_defaults() {
        assert!(used_behaviours.contains(&behaviour.to_string()), "no level shows {behaviour}");
    }
}

#[test]
fn behaviour_levels_are_canonical_valid_and_fit_projector() {
    for builtin in ALL.iter().filter(|builtin| builtin.category == LevelCategory::Behaviours) {
        let level = parse_level(builtin.text);
        assert_eq!(format::to_ron(&level).unwrap(), builtin.text);
        assert_eq!(validation::find_issues(&level, ".".as_ref()), [], "{}", builtin.file);
        let size = level.map.size();
        assert!((12..=32).contains(&size.x) && size.y <= size.x && !level.notes.is_empty());
    }
}

#[test]
fn aiming_level_catch_order_follows_aim_quality() {
    let mut order = list_catchers(&run_level(&load_behaviour_level("aiming"), 999));
    // `Intercept` aims for the centres to coincide, so with radii this large `Lead` may make
    // contact first.
    order[..2].sort();
    assert_eq!(order, ["Intercept", "Lead", "Navigate", "Direct", "Aim once"]);
}

#[test]
fn grid_lines_level_has_three_distinct_paths_with_simultaneous_catches() {
    let run = run_level(&load_behaviour_level("grid-lines"), 99);
    let [signs, direct, line] = ["Signs", "Direct", "Line"].map(|name| run.path(name));
    assert!(signs != direct && direct != line && line != signs);
    assert_eq!(run.catches().len(), 3);
}

#[test]
fn four_searches_level_gives_best_first_longer_path() {
    let run = run_level(&load_behaviour_level("four-searches"), 99);
    let [a_star, dijkstra, _, best_first, _] = run.last_world().distances_travelled[..] else {
        panic!()
    };
    assert!((a_star - dijkstra).abs() < 1e-9 && best_first > a_star + 2.0);
}

#[test]
fn turning_circles_level_needs_higher_turn_rate_for_third_catch() {
    let mut level = load_behaviour_level("turning-circles");
    assert_eq!(list_catchers(&run_level(&level, 600)), ["Nimble", "Steady"]);
    level.actors[2].turn_rate = Some(5.0);
    assert_eq!(list_catchers(&run_level(&level, 600)), ["Nimble", "Stiff", "Steady"]);
}

#[test]
fn flee_or_evade_level_is_survived_only_by_evade() {
    let run = run_level(&load_behaviour_level("flee-or-evade"), 200);
    assert_eq!(list_catchers(&run), ["Rex"]);
    assert!(matches!(run.outcome, Outcome::Endless { .. }));
}

#[test]
fn pack_level_ends_in_catch_only_with_team() {
    let mut level = load_behaviour_level("pack");
    assert_eq!(run_level(&level, 300).outcome, Outcome::Caught);
    level.actors.iter_mut().for_each(|actor| actor.team = None);
    assert_eq!(run_level(&level, 300).catches(), []);
}

#[test]
fn guard_level_loses_target_and_resumes_patrol() {
    let run = run_level(&load_behaviour_level("guard"), 600);
    let activity_at = |world| {
        let lines = explain_decision(&run, world, "Guard").lines;
        lines
            .iter()
            .map(|line| line.0)
            .find(|label| ["Route", "Memory"].contains(label))
            .unwrap_or("Chase")
    };
    let mut activities: Vec<&str> = run.worlds.iter().map(activity_at).collect();
    activities.dedup();
    assert_eq!(activities[..4], ["Route", "Chase", "Memory", "Route"]);
}

#[test]
fn minotaur_level_requires_detour() {
    let mut level = load_behaviour_level("minotaur");
    let escape_moves = super::navigation::find_escape_moves(level.clone()).unwrap();
    level.actors[1].behaviour = Behaviour::Still;
    assert!(escape_moves.len() >= super::navigation::find_escape_moves(level).unwrap().len() + 6);
}
