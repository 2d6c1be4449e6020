//! Breakpoints: conditions that pause playback.

use super::Frame;
use crate::geometry::{DISTANCE_EPSILON, UniformGrid, raycast};
use crate::i18n::numbers::{format_count, format_point};
use crate::level::{Cell, Point, Tick, TurnMode, round_to_cell};
use crate::sim::{ActorId, Scenario, Trajectory};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Breakpoint {
    Catch,
    /// A chaser's distance to a target falls below this value.
    DistanceBelow(f64),
    WallHit,
    Tick(Tick),
    /// This actor, or any actor if `None`, enters the cell.
    CellEntered(Option<ActorId>, Cell),
}

impl Breakpoint {
    /// Returns a description if the condition became true in the tick from `before` to `after`. A
    /// condition that was already true does not count, so playback can resume from a pause.
    pub fn check_condition(
        &self,
        scenario: &Scenario,
        before: &Frame,
        after: &Frame,
    ) -> Option<String> {
        let moves = &after.report.moves;
        match *self {
            Self::Catch => {
                after.report.catches().next().map(|event| event.format_headline(scenario))
            }
            Self::Tick(tick) => (after.tick() == tick).then(|| format!("tick {tick} is reached")),
            Self::WallHit => {
                // Continued contact with the same wall is not a new hit.
                let hits_wall = |&id: &ActorId| {
                    moves[id].has_hit_wall && !before.world.actor_states[id].is_at_wall
                };
                scenario
                    .ids()
                    .find(hits_wall)
                    .map(|id| format!("{} meets a wall", scenario.name(id)))
            }
            Self::DistanceBelow(threshold) => {
                let [chaser, prey] = find_closing_pair(scenario, before, after, threshold)?
                    .map(|id| scenario.name(id));
                Some(format!("{chaser} comes within {} of {prey}", format_count(threshold, "cell")))
            }
            Self::CellEntered(actor_filter, cell) => {
                let enters_cell = |&id: &ActorId| {
                    let trajectory = &moves[id].trajectory;
                    let passes_through = trajectory
                        .segments_with_starts()
                        .any(|(start, segment)| crosses_cell(start.to, segment.to, cell));
                    round_to_cell(trajectory.from) != cell
                        && (passes_through
                            || round_to_cell(after.world.actor_states[id].position) == cell)
                };
                let id = scenario
                    .ids()
                    .filter(|&id| actor_filter.is_none_or(|actor_filter| actor_filter == id))
                    .find(enters_cell)?;
                Some(format!("{} enters {}", scenario.name(id), format_point(cell.as_dvec2())))
            }
        }
    }
}

/// Returns a chaser and a target whose distance falls below `threshold` at any time during the
/// tick.
fn find_closing_pair(
    scenario: &Scenario,
    before: &Frame,
    after: &Frame,
    threshold: f64,
) -> Option<[ActorId; 2]> {
    let position_of = |id: ActorId| before.world.actor_states[id].active_position();
    let intersect = |from, displacement| {
        raycast::find_circle_entry(from, displacement, threshold - 2.0 * DISTANCE_EPSILON)
    };
    let crosses_threshold = |a: ActorId, b: ActorId| {
        let [first, second] = [a.min(b), a.max(b)].map(|id| &after.report.moves[id].trajectory);
        let come_within_threshold =
            |a: &Trajectory, b: &Trajectory| a.find_first_hit(b, 0.0, intersect).is_some();
        first.from.distance(second.from) >= threshold
            && match scenario.level.rules.turns {
                TurnMode::Together => come_within_threshold(first, second),
                TurnMode::InOrder => {
                    come_within_threshold(first, &Trajectory::stationary(second.from))
                        || come_within_threshold(&Trajectory::stationary(first.end()), second)
                }
            }
    };
    let mut target_grid = UniformGrid::default();
    scenario.groups.iter().find_map(|group| {
        target_grid.rebuild(&group.members.ids, position_of);
        let search_radius =
            threshold + group.members.max_displacement + group.chasers.max_displacement;
        group.chasers.ids.iter().filter_map(|&id| Some((position_of(id)?, id))).find_map(
            |(position, chaser)| {
                let mut found_pair = None;
                target_grid.for_each_near(position, search_radius, |_, prey| {
                    found_pair = found_pair
                        .or_else(|| crosses_threshold(chaser, prey).then_some([chaser, prey]));
                });
                found_pair
            },
        )
    })
}

fn crosses_cell(from: Point, to: Point, cell: Cell) -> bool {
    raycast::traverse_cells(from, to).any(|crossing| crossing.cell == cell)
}
