//! Checks every claim in a run summary's sentence against the actor states and events of the run.

use std::collections::BTreeMap;

use chaselab::i18n::numbers::format_point;
use chaselab::level::{
    Actor, Behaviour, CatchResponse, Cell, CellRect, Level, Map, MovementModel, Point, Tile,
    TurnMode, WallResponse, round_to_cell,
};
use chaselab::sim::{ActorId, ActorStatus, EventKind};
use chaselab::timeline::Simulation;
use chaselab::util::RandomStream;
use chaselab::validation;
use pathfinding::prelude::bfs_reach;

use crate::support::{RecordedRun, run_level};

const MAX_TICKS: u64 = 150;

fn pick_random<T: Clone>(rng: &mut RandomStream, options: &[T]) -> T {
    options[rng.next_index(options.len())].clone()
}

/// Generates a level with one or two chasers and one or two prey on a small map with random walls.
fn generate_level(seed: u64) -> Level {
    use Behaviour::*;
    let rng = &mut RandomStream::new(seed, "verdict");
    let size = Cell::new(4 + rng.next_index(5) as i32, 3 + rng.next_index(5) as i32);
    let wall_fraction = pick_random(rng, &[0.1, 0.2, 0.3]);
    let mut level = Level::new(Map::from_fn(size, |cell| match rng.next_f64() {
        _ if cell == Cell::ZERO => Tile::Floor,
        sample if sample < wall_fraction => Tile::Wall,
        sample if sample > 0.995 => Tile::Exit,
        _ => Tile::Floor,
    }));
    level.rules.max_ticks = MAX_TICKS;
    level.rules.turns = pick_random(rng, &[TurnMode::Together, TurnMode::InOrder]);
    let mut floor: Vec<Cell> = level.map.find_cells(Tile::Floor).collect();
    if rng.next_index(20) == 0 {
        // Every actor starts in one enclosed cell.
        level.map.set(Cell::X, Tile::Wall);
        level.map.set(Cell::Y, Tile::Wall);
        floor.truncate(1);
    }
    let motion =
        pick_random(rng, &[MovementModel::Grid4, MovementModel::Grid8, MovementModel::Free]);
    let has_chase = rng.next_index(30) > 0;
    let name_lists = [&["C", "P"][..], &["P", "C"], &["C", "P", "Q"], &["C", "D", "P"]];
    for &name in pick_random(rng, &name_lists) {
        let mut actor = Actor::new(name, pick_random(rng, &floor).as_dvec2());
        actor.motion = motion;
        actor.speed = pick_random(rng, &[0.5, 1.0, 1.0, 1.0, 2.0]);
        actor.interval = pick_random(rng, &[1, 1, 1, 2]);
        if matches!(name, "C" | "D") {
            actor.chases = has_chase.then(|| "prey".into());
            actor.behaviour = pick_random(rng, &[Direct, Direct, Signs, ShortestPath]);
            actor.at_wall =
                pick_random(rng, &[WallResponse::Slide, WallResponse::Slide, WallResponse::Stop]);
            actor.sight = pick_random(rng, &[None, None, None, Some(2.5)]);
            actor.idle = pick_random(rng, &[Still, Bounce]);
        } else {
            use CatchResponse::*;
            actor.team = Some("prey".into());
            actor.behaviour = pick_random(rng, &[Still, Bounce, Wander, Flee, Evade, Evade]);
            actor.when_caught = pick_random(rng, &[Remove, Remove, Remove, Stay, Respawn]);
        }
        level.actors.push_back(actor);
    }
    level
}

fn list_component(map: &Map, from: Point) -> Vec<Cell> {
    let offsets = [Cell::X, Cell::Y, Cell::NEG_X, Cell::NEG_Y];
    let neighbours = |&cell: &Cell| {
        offsets.map(|offset| cell + offset).into_iter().filter(|&to| !map.is_solid(to))
    };
    bfs_reach(round_to_cell(from), neighbours).collect()
}

/// Returns whether the segment from `from` to `to` comes within `margin` of a solid cell, by
/// sampling.
fn touches_wall(map: &Map, from: Point, to: Point, margin: f64) -> bool {
    let offsets =
        || CellRect::from_corners(Cell::NEG_ONE, Cell::ONE).cells().map(|cell| cell.as_dvec2());
    let mut samples = (0..=2000).map(|index| from.lerp(to, f64::from(index) / 2000.0));
    samples
        .any(|point| offsets().any(|offset| map.is_solid(round_to_cell(point + offset * margin))))
}

/// A recorded run that continues past `end_tick`, the tick of the summary.
struct ClaimChecker {
    recorded: RecordedRun,
    end_tick: usize,
}

impl ClaimChecker {
    fn find_actor(&self, name: &str) -> &Actor {
        self.recorded.scenario.actor(self.recorded.scenario.find_actor(name).unwrap())
    }

    fn list_later_positions(&self, name: &str) -> Vec<Point> {
        self.recorded.path(name).split_off(self.end_tick)
    }

    fn count_events(&self, is_counted: impl Fn(EventKind) -> bool) -> usize {
        let events = self.recorded.events.iter().filter(|event| event.tick <= self.end_tick as u64);
        events.filter(|event| is_counted(event.kind)).count()
    }

    fn count_catches(&self) -> usize {
        self.count_events(|kind| matches!(kind, EventKind::Caught { .. }))
    }

    fn format_totals(&self) -> String {
        let escape_count = self.count_events(|kind| kind == EventKind::Escaped);
        let parts = [(self.count_catches(), "catch", "es"), (escape_count, "escape", "s")];
        let parts = parts.into_iter().filter(|part| part.0 > 0).map(|(count, noun, plural)| {
            format!("{count} {noun}{}", if count == 1 { "" } else { plural })
        });
        parts.collect::<Vec<_>>().join(" and ")
    }

    /// Returns the kind of claim that `clause` makes, and whether the recorded run confirms it.
    fn check_clause(&self, clause: &str) -> (&'static str, bool) {
        let Self { recorded, end_tick } = self;
        let map = &recorded.last_world().map;
        let end = &recorded.worlds[*end_tick];
        let has_no_later_events =
            recorded.events.iter().all(|event| event.tick <= *end_tick as u64);
        let compare_speeds = |chaser: &str, prey: &str| {
            let get_speed_per_tick = |actor: &Actor| actor.speed / f64::from(actor.interval);
            get_speed_per_tick(self.find_actor(chaser))
                .total_cmp(&get_speed_per_tick(self.find_actor(prey)))
        };

        if let Some((chaser, position)) = clause.split_once(" is stuck behind a wall at ") {
            let path = self.list_later_positions(chaser);
            let is_stationary = path.iter().take(65).all(|point| point.distance(path[0]) < 1e-3);
            let is_hidden =
                |&id: &ActorId| touches_wall(map, path[0], end.actor_states[id].position, 0.01);
            let is_at_wall = touches_wall(map, path[0], path[0], 0.51);
            let hides_prey = recorded.scenario.prey.iter().any(is_hidden);
            (
                "stuck",
                is_stationary && is_at_wall && hides_prey && position == format_point(path[0]),
            )
        } else if let Some((prey, chaser)) = clause.split_once(" is walled off from ") {
            let component = list_component(map, self.list_later_positions(chaser)[0]);
            ("walled off", !component.contains(&round_to_cell(self.list_later_positions(prey)[0])))
        } else if let Some((chaser, prey)) = clause.split_once(" cannot see ") {
            let range = self.find_actor(chaser).sight;
            let mut pairs =
                self.list_later_positions(chaser).into_iter().zip(self.list_later_positions(prey));
            let is_unseen = |(from, to): (Point, Point)| {
                range.is_some_and(|range| {
                    from.distance(to) > range || touches_wall(map, from, to, 0.01)
                })
            };
            ("cannot see", pairs.all(is_unseen))
        } else if let Some((chaser, prey)) = clause.split_once(" is slower than ") {
            ("slower", compare_speeds(chaser, prey).is_lt())
        } else if let Some((chaser, prey)) = clause.split_once(" is no faster than ") {
            ("no faster", compare_speeds(chaser, prey).is_le())
        } else if let Some(prey) = clause.strip_suffix(" has no free cell to respawn in") {
            let states = recorded.actor_states(prey).split_off(*end_tick);
            ("no free cell", states.iter().all(|state| state.status == ActorStatus::Respawning))
        } else if let Some(period) = clause.strip_prefix("the state repeats every ") {
            let period: usize = period.trim_end_matches(" ticks").parse().unwrap_or(1);
            let worlds = &recorded.worlds[end_tick - period..];
            (
                "repeats",
                worlds.iter().zip(&worlds[period..]).all(|(a, b)| a.actor_states == b.actor_states),
            )
        } else if clause == "Never caught" {
            ("never caught", recorded.catches().is_empty())
        } else if let Some(totals) = clause.strip_prefix("Nothing more after ") {
            ("nothing more", totals == self.format_totals() && has_no_later_events)
        } else if let Some(limit) =
            clause.strip_prefix("Nobody is chased, so it runs to its limit of ")
        {
            let has_chaser =
                recorded.scenario.level.actors.iter().any(|actor| actor.chases.is_some());
            ("nobody is chased", !has_chaser && limit == format!("{end_tick} ticks"))
        } else if let Some(totals) = clause.strip_suffix(" in all") {
            ("total", totals == self.format_totals())
        } else if let Some(totals) = clause.strip_suffix(&format!(" in {end_tick} ticks")) {
            match totals {
                "No catch" => ("no catch", self.count_catches() == 0),
                _ => ("tally", totals == self.format_totals()),
            }
        } else {
            self.check_event(clause)
        }
    }

    /// Checks a clause such as "C catches P at tick 3, in (1, 2)", "C and D catch P at …" or "P
    /// escapes at …".
    fn check_event(&self, clause: &str) -> (&'static str, bool) {
        let (headline, location) =
            clause.split_once(&format!(" at tick {}, ", self.end_tick)).unwrap();
        let has_event = |headline: String| {
            self.recorded.events.iter().any(|event| {
                event.tick == self.end_tick as u64
                    && event.format_headline(&self.recorded.scenario) == headline
                    && location.ends_with(&format_point(event.position))
            })
        };
        match headline.split_once(" catch ") {
            Some((chasers, prey)) => (
                "tie",
                chasers.split(" and ").all(|name| has_event(format!("{name} catches {prey}"))),
            ),
            None if headline.ends_with("escapes") => ("escape", has_event(headline.into())),
            None => ("catch", has_event(headline.into())),
        }
    }
}

#[test]
fn summary_claims_hold_in_the_trace() {
    let mut claim_counts = BTreeMap::<&str, usize>::new();
    let mut false_claims = Vec::new();
    for seed in 0..2000 {
        let level = generate_level(seed);
        assert_eq!(validation::find_errors(&level), []);
        let mut simulation = Simulation::new(level.clone());
        simulation.run_to_end(None);
        let summary = simulation.build_summary();
        let recorded = run_level(&level, 2 * summary.tick + 70);
        let checker = ClaimChecker { recorded, end_tick: summary.tick as usize };
        for clause in summary.sentence.split(": ").flat_map(|part| part.split(", and ")) {
            let (kind, is_valid) = checker.check_clause(clause);
            if !is_valid {
                false_claims.push(format!("seed {seed}: {clause:?} in {:?}", summary.sentence));
            }
            *claim_counts.entry(kind).or_default() += 1;
        }
    }
    assert!(false_claims.is_empty(), "{false_claims:#?}\n{claim_counts:?}");
    // There are 16 kinds of claim.
    let is_exercised = claim_counts.len() == 16 && claim_counts.values().all(|&count| count >= 3);
    assert!(is_exercised, "{claim_counts:?}");
}
