//! Resolves the contacts of the planned moves in time order: catches, escapes, bullet hits and wall
//! impacts.
//!
//! Every trajectory is known in full, so `detect` can compute the time of impact of each pair. This
//! module resolves the earliest contact. If that truncates a trajectory, the contacts of that actor
//! are detected again.

mod detect;
mod overload;
mod partings;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use self::overload::ExceededLimit;
use self::partings::Partings;
use super::broad_phase::BroadPhase;
use super::bullets::BulletSystem;
use super::{ActorId, ActorStatus, Event, EventKind, Scenario, TickReport, Trajectory, World};
use crate::geometry::Direction;
use crate::i18n::numbers::{format_number, format_point};
use crate::level::{CatchResponse, Cell, Point, Tile, TurnMode};

/// Contacts within this time of each other are simultaneous, and a contact lasts until the distance
/// grows by this much.
pub const CONTACT_EPSILON: f64 = 1e-6;

pub fn is_simultaneous(a: f64, b: f64) -> bool {
    (a - b).abs() <= CONTACT_EPSILON
}

/// The actors that move in one resolution pass.
#[derive(Clone, Copy, PartialEq)]
pub enum MovingSet {
    All,
    /// One actor and its bullets. All others are stationary.
    Only(ActorId),
}

impl MovingSet {
    /// Returns the indexes of the moving actors in the turn order.
    pub fn index_range(self, scenario: &Scenario) -> Range<usize> {
        match self {
            Self::All => 0..scenario.compiled_actors.len(),
            Self::Only(id) => id.index()..id.index() + 1,
        }
    }
}

/// Simultaneous contacts are resolved in variant order, so a catch precedes an escape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum ContactKind {
    Separate { chaser: ActorId, prey: ActorId },
    Touch { chaser: ActorId, prey: ActorId },
    BulletHit { bullet: usize, prey: ActorId },
    WallImpact { bullet: usize, cell: [i32; 2] },
    Exit { prey: ActorId },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PendingContact {
    /// The bit pattern of an `f64` time. It sorts like the time, which is never negative.
    time_bits: u64,
    kind: ContactKind,
    /// The trajectories' truncation count at detection. A further truncation invalidates the
    /// contact.
    truncation_count: u32,
}

impl PendingContact {
    fn time(&self) -> f64 {
        f64::from_bits(self.time_bits)
    }
}

pub type ContactQueue = BinaryHeap<Reverse<PendingContact>>;

/// Removes and visits every contact up to `end_time`, in no particular order.
fn pop_until(queue: &mut ContactQueue, end_time: f64, mut visit: impl FnMut(PendingContact)) {
    // After this many pops, one pass over the whole heap costs no more than they did.
    let max_pop_count = 1 + queue.len() / 32;
    for _ in 0..max_pop_count {
        let Some(&Reverse(next)) = queue.peek().filter(|next| next.0.time() <= end_time) else {
            return;
        };
        queue.pop();
        visit(next);
    }
    queue.retain(|&Reverse(next)| {
        let is_later = next.time() > end_time;
        if !is_later {
            visit(next);
        }
        is_later
    });
}

pub struct ContactResolver<'a> {
    pub scenario: &'a Scenario,
    pub broad_phase: &'a BroadPhase,
    pub bullet_system: &'a BulletSystem,
    pub world: &'a mut World,
    pub report: &'a mut TickReport,
    pub moving_set: MovingSet,
}

impl ContactResolver<'_> {
    pub fn resolve_contacts(&mut self, queue: &mut ContactQueue) {
        // Under `InOrder`, an earlier actor of this tick may have exceeded a limit.
        if self.world.error.is_some() {
            return;
        }
        let first_event_index = self.report.events.len();
        self.detect_all(queue);
        if let Err(overload) = self.resolve_queue(queue) {
            queue.clear();
            self.fail_run(overload);
        }
        // One pass for all removed actors. Until here, `is_contact_valid` ignores their pairs.
        let World { active_contacts, actor_states, .. } = &mut *self.world;
        if self.report.events[first_event_index..]
            .iter()
            .any(|event| !actor_states[event.actor].is_active())
        {
            active_contacts.retain(|&(chaser, prey)| {
                actor_states[chaser].is_active() && actor_states[prey].is_active()
            });
        }
    }

    fn resolve_queue(&mut self, queue: &mut ContactQueue) -> Result<(), ExceededLimit> {
        let mut batch = Vec::new();
        let mut stopped = Vec::new();
        let mut popped_count = 0;
        let mut partings = Partings::default();
        self.check_limits(queue.len())?;
        while let Some(Reverse(first)) = queue.pop() {
            popped_count += 1;
            if !self.is_contact_valid(&first) {
                continue;
            }
            // Validate all simultaneous contacts before applying any, so that none invalidates
            // another.
            batch.push(first);
            pop_until(queue, first.time() + CONTACT_EPSILON, |next| {
                popped_count += 1;
                batch.extend(Some(next).filter(|next| self.is_contact_valid(next)));
            });
            self.resolve_batch(&mut batch, &mut partings, queue, &mut stopped);
            stopped.sort_unstable_by_key(|&(id, _)| id);
            stopped.dedup_by_key(|&mut (id, _)| id);
            for (id, time) in stopped.drain(..) {
                self.detect_for_actor(id, time, queue);
                self.check_limits(popped_count + queue.len())?;
            }
        }
        Ok(())
    }

    /// Drains `batch`, and adds to `stopped` the actors whose trajectories it truncates.
    fn resolve_batch(
        &mut self,
        batch: &mut Vec<PendingContact>,
        partings: &mut Partings,
        queue: &mut ContactQueue,
        stopped: &mut Vec<(ActorId, f64)>,
    ) {
        batch.sort_unstable_by_key(|contact| (contact.kind, contact.time_bits));
        batch.dedup_by_key(|contact| contact.kind);
        let first_event_index = self.report.events.len();
        // Exits sort last, so every catch of the batch is recorded before the first exit.
        let mut caught = None::<FxHashSet<ActorId>>;
        for contact in batch.drain(..) {
            if let ContactKind::Exit { prey } = contact.kind {
                let events = self.report.events[first_event_index..].iter();
                let catches = events.filter(|event| event.is_catch()).map(|event| event.actor);
                if caught.get_or_insert_with(|| catches.collect()).contains(&prey) {
                    continue;
                }
            }
            match (partings.detect_cycle(&contact), contact.kind) {
                (Some(parting_time), ContactKind::Touch { chaser, prey }) => {
                    queue.extend(self.detect_pair(chaser, prey, parting_time));
                }
                _ => self.apply_contact(contact, queue, stopped),
            }
        }
    }

    fn is_contact_valid(&self, contact: &PendingContact) -> bool {
        let is_active = |id: ActorId| self.world.actor_states[id].is_active();
        let is_in_flight = |bullet: usize| {
            !self.report.bullet_moves[bullet].is_spent && self.is_owner_in_play(bullet)
        };
        let is_touching = |chaser, prey| self.world.active_contacts.contains(&(chaser, prey));
        contact.truncation_count == self.count_truncations(contact.kind)
            && match contact.kind {
                ContactKind::Separate { chaser, prey } => {
                    is_active(chaser) && is_active(prey) && is_touching(chaser, prey)
                }
                ContactKind::Touch { chaser, prey } => {
                    is_active(chaser) && is_active(prey) && !is_touching(chaser, prey)
                }
                ContactKind::BulletHit { bullet, prey } => is_in_flight(bullet) && is_active(prey),
                ContactKind::WallImpact { bullet, .. } => is_in_flight(bullet),
                ContactKind::Exit { prey } => is_active(prey),
            }
    }

    /// Applies `contact`, and adds to `stopped` any actor whose trajectory it truncates.
    fn apply_contact(
        &mut self,
        contact: PendingContact,
        queue: &mut ContactQueue,
        stopped: &mut Vec<(ActorId, f64)>,
    ) {
        let time = contact.time();
        match contact.kind {
            ContactKind::Separate { chaser, prey } => {
                self.world.active_contacts.remove(&(chaser, prey));
                queue.extend(self.detect_pair(chaser, prey, time));
            }
            ContactKind::Touch { chaser, prey } => {
                let is_armed = self.scenario.archetype(chaser).actor.gun.is_some();
                if !is_armed {
                    self.apply_catch(chaser, prey, time);
                }
                if self.world.actor_states[chaser].is_active() {
                    self.stop_chaser(chaser, prey, time);
                    stopped.push((chaser, time));
                    if self.world.actor_states[prey].is_active() {
                        self.world.active_contacts.insert((chaser, prey));
                    }
                }
            }
            ContactKind::BulletHit { bullet, prey } => {
                self.mark_bullet_spent(bullet, time);
                self.apply_catch(self.report.bullet_moves[bullet].owner, prey, time);
            }
            ContactKind::WallImpact { bullet, cell } => {
                self.apply_wall_impact(bullet, cell.into(), time, queue)
            }
            ContactKind::Exit { prey } => {
                self.record_event(
                    prey,
                    self.trajectory(prey).position_at(time),
                    time,
                    EventKind::Escaped,
                );
                self.remove_actor(prey, ActorStatus::Escaped, time);
            }
        }
    }

    fn apply_catch(&mut self, chaser: ActorId, prey: ActorId, time: f64) {
        self.record_event(
            prey,
            self.trajectory(prey).position_at(time),
            time,
            EventKind::Caught { by: chaser },
        );
        match self.scenario.archetype(prey).actor.when_caught {
            CatchResponse::Remove => self.remove_actor(prey, ActorStatus::Caught, time),
            CatchResponse::Respawn => self.remove_actor(prey, ActorStatus::Respawning, time),
            CatchResponse::Stay => {}
        }
    }

    fn remove_actor(&mut self, id: ActorId, status: ActorStatus, time: f64) {
        self.world.actor_states[id].status = status;
        if self.is_moving(id) {
            let actor_move = &mut self.report.moves[id];
            actor_move.trajectory.truncate_at(time);
            let position = actor_move.trajectory.end();
            let verb = if status == ActorStatus::Escaped { "Escapes" } else { "Is caught" };
            actor_move.recorder.set_action(|| format!("{verb} at {}", format_point(position)));
        }
    }

    /// Truncates the move of `chaser` at `time`. A grid body finishes its current step.
    fn stop_chaser(&mut self, chaser: ActorId, prey: ActorId, time: f64) {
        let scenario = self.scenario;
        let is_moving = self.is_moving(chaser);
        let actor_move = &mut self.report.moves[chaser];
        actor_move.truncation_count += 1;
        if is_moving && actor_move.trajectory.has_segments() {
            if scenario.archetype(chaser).actor.motion.is_grid() {
                actor_move.trajectory.truncate_after_segment(time);
                let step = actor_move
                    .trajectory
                    .segments_with_starts()
                    .map(|(start, segment)| segment.to - start.to)
                    .last();
                let last_direction = step.and_then(|step| Direction::from_signs(step.as_ivec2()));
                actor_move.facing =
                    last_direction.map_or(actor_move.facing, Direction::unit_vector);
            } else {
                actor_move.trajectory.truncate_at(time);
            }
            let position = actor_move.trajectory.end();
            actor_move.recorder.set_action(|| {
                format!("Reaches {} at {}", scenario.name(prey), format_point(position))
            });
            actor_move.recorder.add_line("Contact", || {
                format!("{}% of the way through the tick", format_number(time * 100.0))
            });
        }
    }

    fn apply_wall_impact(
        &mut self,
        bullet: usize,
        cell: Cell,
        time: f64,
        queue: &mut ContactQueue,
    ) {
        let tile = self.world.map.tile(cell);
        if self.report.bullet_moves[bullet].is_spent {
            return;
        }
        if !tile.is_solid() {
            // Another bullet broke the brick first.
            return queue.extend(self.detect_wall_impact(bullet));
        }
        self.mark_bullet_spent(bullet, time);
        if tile == Tile::Brick {
            self.world.map.set(cell, Tile::Floor);
            self.world.bricks_broken += 1;
            self.record_event(
                self.report.bullet_moves[bullet].owner,
                cell.as_dvec2(),
                time,
                EventKind::BrokeBrick,
            );
        }
    }

    fn mark_bullet_spent(&mut self, bullet: usize, time: f64) {
        let is_moving = self.is_moving(self.report.bullet_moves[bullet].owner);
        let bullet_move = &mut self.report.bullet_moves[bullet];
        bullet_move.is_spent = true;
        if is_moving {
            bullet_move.trajectory.truncate_at(time);
        }
    }

    fn record_event(
        &mut self,
        actor: ActorId,
        position: Point,
        time_of_impact: f64,
        kind: EventKind,
    ) {
        let tick = self.world.tick;
        let time = match self.scenario.level.rules.turns {
            TurnMode::Together if tick > 0 => (tick - 1) as f64 + time_of_impact,
            _ => tick as f64,
        };
        self.report.events.push(Event { tick, time, actor, position: position + 0.0, kind });
    }

    fn is_owner_in_play(&self, bullet: usize) -> bool {
        self.world.actor_states[self.report.bullet_moves[bullet].owner].is_in_play()
    }

    #[inline]
    fn is_moving(&self, id: ActorId) -> bool {
        self.moving_set == MovingSet::All || self.moving_set == MovingSet::Only(id)
    }

    #[inline]
    fn trajectory(&self, id: ActorId) -> Cow<'_, Trajectory> {
        if self.is_moving(id) {
            Cow::Borrowed(&self.report.moves[id].trajectory)
        } else {
            Cow::Owned(Trajectory::stationary(self.world.actor_states[id].position))
        }
    }

    fn count_truncations(&self, kind: ContactKind) -> u32 {
        let truncation_count = |id: ActorId| self.report.moves[id].truncation_count;
        match kind {
            ContactKind::Separate { chaser, prey } | ContactKind::Touch { chaser, prey } => {
                truncation_count(chaser) + truncation_count(prey)
            }
            ContactKind::BulletHit { prey, .. } | ContactKind::Exit { prey } => {
                truncation_count(prey)
            }
            ContactKind::WallImpact { .. } => 0,
        }
    }
}
