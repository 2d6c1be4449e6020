//! Path following, shared by every behaviour that navigates around walls.

use std::sync::Arc;

use super::{Observation, recovery, waypoint};
use crate::geometry::{Direction, shape_cast};
use crate::i18n::numbers::{format_count, format_number, format_point};
use crate::level::{Cell, Point, SearchAlgorithm, WallResponse, round_to_cell};
use crate::pathfinding::{IncrementalSearch, Path};
use crate::sim::explanation::Annotation;
use crate::sim::{DecisionContext, MoveIntent};

#[derive(Clone, Copy, PartialEq)]
pub enum PathStrategy {
    /// Search once, and cache the path while it is valid.
    Search,
    /// Like `Search`, with an incremental search that can be visualised.
    Incremental(SearchAlgorithm),
    /// Descend a distance field that many chasers share.
    DistanceField,
}

/// A path that is being followed.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct CachedPath {
    path: Arc<Path>,
    /// The index of the corner that the actor is moving to.
    next_index: usize,
    /// The world's count when the path was found. A broken brick may open a shorter path.
    bricks_broken: u32,
    /// The algorithm of the incremental search that found the path, and the number of cells that it
    /// expanded.
    search: Option<(SearchAlgorithm, usize)>,
}

impl CachedPath {
    pub fn estimate_memory_bytes(&self) -> usize {
        size_of_val(&*self.path.corners)
    }
}

/// Returns whether the actor is as close to `point` as the walls allow.
pub fn has_arrived(context: &DecisionContext, point: Point) -> bool {
    waypoint::is_at_point(context, find_stop_position(context, point))
}

/// Moves to the fixed `point` and stops on it.
pub fn move_to_point(context: &mut DecisionContext, point: Point) -> MoveIntent {
    recovery::decide_with_recovery(context, point, None, |context| {
        plan_move_to_point(context, point)
    })
}

fn plan_move_to_point(context: &mut DecisionContext, point: Point) -> MoveIntent {
    let destination = find_stop_position(context, point);
    record_if_unreachable(context, point, round_to_cell(destination));
    if is_directly_reachable(context, destination) {
        return waypoint::arrive_at(context, destination);
    }
    match move_towards_cell(context, round_to_cell(destination), PathStrategy::Search) {
        MoveIntent::Waypoint(corner) if corner == destination => {
            waypoint::arrive_at(context, destination)
        }
        MoveIntent::Waypoint(corner) => waypoint::approach_corner(context, corner),
        intent => intent,
    }
}

/// Pursues `target`, without stopping at its previous position.
pub fn pursue_target(
    context: &mut DecisionContext,
    target: Observation,
    strategy: PathStrategy,
) -> MoveIntent {
    let goal = find_closest_reachable_cell(context, target.position);
    if goal != round_to_cell(target.position) {
        if waypoint::is_at_point(context, goal.as_dvec2()) {
            recovery::reset_monitor(context);
            context.recorder.set_default_reason(|| "it can get no closer".into());
            return MoveIntent::Face(target.position - context.position);
        }
        if is_directly_reachable(context, goal.as_dvec2()) {
            return waypoint::arrive_at(context, goal.as_dvec2());
        }
    } else if is_directly_reachable(context, target.position) {
        return approach_target(context, target);
    }
    move_towards_cell(context, goal, strategy)
}

/// Moves straight to a `target` that needs no path. A stationary target can be offset from the
/// cell's centre towards a wall, at which a grid body would stop indefinitely; in that case takes
/// the best unblocked step.
pub fn approach_target(context: &DecisionContext, target: Observation) -> MoveIntent {
    let actor = context.actor;
    let offset = target.position - context.position;
    let has_stopped =
        actor.motion.is_grid() && actor.at_wall == WallResponse::Stop && context.is_at_wall;
    if has_stopped && target.velocity == Point::ZERO {
        let is_blocked = |step: Direction| !step.is_open(context.map, context.cell());
        let alignment = |step: &Direction| step.unit_vector().dot(offset);
        let forward_steps = context
            .connectivity()
            .open_directions(context.map, context.cell())
            .filter(|step| alignment(step) > 0.0);
        if context.connectivity().find_closest_direction(offset).is_some_and(is_blocked)
            && let Some(step) = forward_steps.max_by(|a, b| alignment(a).total_cmp(&alignment(b)))
        {
            return MoveIntent::Direction(step.offset().as_dvec2());
        }
    }
    MoveIntent::Direction(offset)
}

/// Returns the cell of `point` or, if that is unreachable, the closest reachable cell.
pub fn find_closest_reachable_cell(context: &mut DecisionContext, point: Point) -> Cell {
    let closest = context.pathfinder.find_closest_reachable(context.cell(), round_to_cell(point));
    record_if_unreachable(context, point, closest);
    closest
}

/// Returns `point` if the actor can occupy it, or else the centre of the closest reachable cell.
fn find_stop_position(context: &DecisionContext, point: Point) -> Point {
    let cell = context.pathfinder.find_closest_reachable(context.cell(), round_to_cell(point));
    let is_clear = cell == round_to_cell(point)
        && shape_cast::find_overlap(context.map, point, context.actor.radius).is_none();
    if is_clear && !context.actor.motion.is_grid() { point } else { cell.as_dvec2() }
}

fn record_if_unreachable(context: &mut DecisionContext, requested: Point, closest: Cell) {
    if closest != round_to_cell(requested) {
        let closest = closest.as_dvec2();
        context.recorder.add_line("No path", || {
            format!(
                "{} is walled off; the closest cell is {}",
                format_point(requested),
                format_point(closest)
            )
        });
    }
}

/// Returns whether `point` needs no path: it is in the actor's cell, or a free body has a
/// collision-free line to it.
fn is_directly_reachable(context: &mut DecisionContext, point: Point) -> bool {
    let is_direct = context.cell() == round_to_cell(point)
        || (!context.actor.motion.is_grid() && is_line_clear(context, point));
    if is_direct {
        let position = context.position;
        context.recorder.add_line("Path", || {
            format!("straight, {}", format_count(position.distance(point), "cell"))
        });
        context.recorder.annotate(|| Annotation::Path(vec![position, point]));
    }
    is_direct
}

/// Returns whether the body can move straight to `point` without a collision.
pub fn is_line_clear(context: &DecisionContext, point: Point) -> bool {
    shape_cast::is_path_clear(context.map, context.position, point, context.actor.radius)
}

fn move_towards_cell(
    context: &mut DecisionContext,
    goal: Cell,
    strategy: PathStrategy,
) -> MoveIntent {
    let (intent, reason) = match strategy {
        PathStrategy::Search => {
            (follow_cached_path(context, goal, None), "the next part of a shortest path")
        }
        PathStrategy::Incremental(algorithm) => (
            follow_cached_path(context, goal, Some(algorithm)),
            "the next part of the path that it found",
        ),
        PathStrategy::DistanceField => {
            (descend_field(context, goal), "the steepest way down the distance field")
        }
    };
    context.recorder.set_default_reason(|| reason.into());
    intent.unwrap_or(MoveIntent::Stay)
}

fn follow_cached_path(
    context: &mut DecisionContext,
    goal: Cell,
    search_algorithm: Option<SearchAlgorithm>,
) -> Option<MoveIntent> {
    let valid_path = context.behaviour_state_mut().cached_path.take().filter(|cached_path| {
        cached_path.search.map(|(algorithm, _)| algorithm) == search_algorithm
            && is_path_valid(context, cached_path, goal)
    });
    let verb = if valid_path.is_some() { "kept" } else { "found" };
    let mut cached_path = valid_path.or_else(|| find_path(context, goal, search_algorithm))?;
    if let Some((algorithm, expanded_count)) = cached_path.search {
        let from = cached_path.path.corners[0];
        let connectivity = context.connectivity();
        context.recorder.add_line("Search", || {
            format!("expanded {}", format_count(expanded_count as f64, "cell"))
        });
        context.recorder.annotate(|| Annotation::Search {
            from,
            to: goal,
            connectivity,
            algorithm,
        });
    }
    cached_path.next_index +=
        count_passed_corners(context, &cached_path.path.corners[cached_path.next_index..]);
    let position = context.position;
    let remaining_corners = &cached_path.path.corners[cached_path.next_index..];
    let points = || {
        std::iter::once(position).chain(remaining_corners.iter().map(|corner| corner.as_dvec2()))
    };
    context.recorder.add_line("Path", || {
        let length = points().zip(points().skip(1)).map(|(a, b)| a.distance(b)).sum();
        format!("{verb}: {} to {}", format_count(length, "cell"), format_point(goal.as_dvec2()))
    });
    context.recorder.annotate(|| Annotation::Path(points().collect()));
    let intent = move_towards_corner(context, *remaining_corners.first()?);
    context.behaviour_state_mut().cached_path = Some(cached_path);
    Some(intent)
}

fn find_path(
    context: &DecisionContext,
    goal: Cell,
    search_algorithm: Option<SearchAlgorithm>,
) -> Option<CachedPath> {
    let (path, search) = match search_algorithm {
        None => (context.pathfinder.find_path(context.cell(), goal, context.connectivity())?, None),
        Some(algorithm) => {
            let search = IncrementalSearch::new(
                context.map,
                context.cell(),
                goal,
                context.connectivity(),
                algorithm,
            );
            let (path, expansion_count) = search.finish()?;
            (path, Some((algorithm, expansion_count)))
        }
    };
    Some(CachedPath {
        path: Arc::new(path),
        next_index: 0,
        bricks_broken: context.bricks_broken,
        search,
    })
}

fn is_path_valid(context: &DecisionContext, cached_path: &CachedPath, goal: Cell) -> bool {
    let corners = &cached_path.path.corners;
    let previous_corner = corners[cached_path.next_index.saturating_sub(1)];
    let next_corner = corners[cached_path.next_index];
    let is_on_course = if context.actor.motion.is_grid() {
        let progress = context.cell() - previous_corner;
        let segment = next_corner - previous_corner;
        progress.perp_dot(segment) == 0
            && (0..=segment.length_squared()).contains(&progress.dot(segment))
    } else {
        is_line_clear(context, next_corner.as_dvec2())
    };
    is_on_course
        && corners.last() == Some(&goal)
        && cached_path.bricks_broken == context.bricks_broken
}

fn descend_field(context: &mut DecisionContext, goal: Cell) -> Option<MoveIntent> {
    /// The number of cells along the field that a free body checks for a shortcut.
    const LOOKAHEAD_CELLS: usize = 8;
    let field = context.pathfinder.distance_field(goal, context.connectivity());
    let cell = context.cell();
    let map = context.map;
    let connectivity = context.connectivity();
    let descent = || {
        std::iter::successors(Some(cell), |&cell| Some(cell + field.find_next_step(cell)?.offset()))
    };
    context.recorder.add_line("Path", || {
        format!(
            "{} on a shared distance field",
            format_count(field.distance(cell).unwrap_or(0.0), "cell")
        )
    });
    context.recorder.annotate(|| Annotation::Distances(field.clone()));
    context.recorder.annotate(|| Annotation::Path(descent().map(|cell| cell.as_dvec2()).collect()));
    let cost_via = |step: Direction| Some(field.distance(cell + step.offset())? + step.length());
    context.recorder.score_neighbours(connectivity, |step| {
        cost_via(step).filter(|_| step.is_open(map, cell)).map(format_number)
    });
    if context.actor.motion.is_grid() {
        return Some(MoveIntent::Direction(field.find_next_step(cell)?.offset().as_dvec2()));
    }
    let next_cells: Vec<Cell> = descent().take(LOOKAHEAD_CELLS).collect();
    Some(follow_corners(context, &next_cells))
}

/// Returns the intent that follows `corners`, the first of which is the actor's own cell.
fn follow_corners(context: &DecisionContext, corners: &[Cell]) -> MoveIntent {
    corners
        .get(count_passed_corners(context, corners))
        .map_or(MoveIntent::Stay, |&corner| move_towards_corner(context, corner))
}

/// A grid body passes a corner by reaching it. A free body skips a corner once the line to the next
/// one is clear.
fn count_passed_corners(context: &DecisionContext, corners: &[Cell]) -> usize {
    let is_passed = |pair: &&[Cell]| {
        pair[0].as_dvec2() == context.position
            || (!context.actor.motion.is_grid() && is_line_clear(context, pair[1].as_dvec2()))
    };
    corners.windows(2).take_while(is_passed).count()
}

fn move_towards_corner(context: &DecisionContext, corner: Cell) -> MoveIntent {
    if context.actor.motion.is_grid() {
        MoveIntent::Direction((corner - context.cell()).signum().as_dvec2())
    } else {
        MoveIntent::Waypoint(corner.as_dvec2())
    }
}
