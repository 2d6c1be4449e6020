//! Finds the actors of a level that satisfy the preconditions of a closed-form solution.

use crate::geometry::{DISTANCE_EPSILON, angle};
use crate::level::{Actor, Behaviour, CatchResponse, Level, Map, Point};

/// One chaser and its only target, not in contact at the start.
pub struct PursuitPair<'a> {
    pub map: &'a Map,
    pub chaser: &'a Actor,
    pub target: &'a Actor,
}

impl PursuitPair<'_> {
    /// From the chaser to the target.
    pub fn offset(&self) -> Point {
        self.target.at - self.chaser.at
    }

    /// The distance at which they touch.
    pub fn contact_distance(&self) -> f64 {
        self.chaser.radius + self.target.radius
    }

    /// The velocity of the target, if it moves in a straight line and ignores the chaser.
    pub fn target_velocity(&self) -> Option<Point> {
        matches!(self.target.behaviour, Behaviour::Straight | Behaviour::Bounce)
            .then(|| angle::to_unit_vector(self.target.heading) * self.target.speed)
            .filter(|_| self.target.speed > 0.0)
    }
}

pub fn is_stationary(actor: &Actor) -> bool {
    (actor.behaviour == Behaviour::Still || actor.speed == 0.0) && actor.spacing == 0.0
}

pub fn find_pursuit_pairs(level: &Level) -> impl Iterator<Item = PursuitPair<'_>> {
    level.actors.iter().filter_map(|chaser| {
        let target = find_only_target(level, chaser)?;
        // Other chasers change nothing for a target that ignores them and survives them.
        let is_isolated = count_chasers(level, target) == 1
            || (target.when_caught == CatchResponse::Stay && !target.behaviour.is_evading());
        let pair = PursuitPair { map: &level.map, chaser, target };
        let is_applicable = is_ideal(chaser)
            && (is_ideal(target) || is_stationary(target))
            && count_chasers(level, chaser) == 0
            && target.chases.is_none()
            && pair.offset().length() > pair.contact_distance() + DISTANCE_EPSILON;
        (is_applicable && is_isolated).then_some(pair)
    })
}

/// Iterates over each cycle of actors in which each chases the next, and the last chases the first.
pub fn find_pursuit_cycles(level: &Level) -> impl Iterator<Item = Vec<&Actor>> {
    level.actors.iter().filter_map(|first| {
        let mut cycle = vec![first];
        loop {
            let next = find_only_target(level, cycle.last()?)?;
            // A cycle is found from each of its members, and reported only from the one whose name
            // sorts first.
            if !is_ideal(next) || count_chasers(level, next) != 1 || next.name < first.name {
                return None;
            }
            if next.name == first.name {
                return Some(cycle);
            }
            cycle.push(next);
        }
    })
}

/// Returns whether `actor` moves as an ideal point: freely, every tick, without limits.
fn is_ideal(actor: &Actor) -> bool {
    !actor.motion.is_grid()
        && actor.speed > 0.0
        && (actor.interval, actor.delay, actor.spacing) == (1, 0, 0.0)
        && (actor.turn_rate, actor.accel, actor.gun) == (None, None, None)
        && actor.has_unlimited_vision()
}

fn is_chasing(chaser: &Actor, prey: &Actor) -> bool {
    chaser.name != prey.name && chaser.chases.as_deref().is_some_and(|name| prey.matches_name(name))
}

fn find_only_target<'a>(level: &'a Level, chaser: &Actor) -> Option<&'a Actor> {
    let mut targets = level.actors.iter().filter(|prey| is_chasing(chaser, prey));
    targets.next().filter(|_| targets.next().is_none())
}

fn count_chasers(level: &Level, prey: &Actor) -> usize {
    level.actors.iter().filter(|chaser| is_chasing(chaser, prey)).count()
}
