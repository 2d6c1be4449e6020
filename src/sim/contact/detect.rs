//! Time-of-impact detection between trajectories, assuming that none is truncated.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::{
    CONTACT_EPSILON, ContactKind, ContactQueue, ContactResolver, MovingSet, PendingContact,
};
use crate::geometry::raycast;
use crate::level::limits::MAX_CONTACTS;
use crate::level::{GroupId, Point, Tile, round_to_cell};
use crate::sim::query::ProximityQuery;
use crate::sim::scenario::{GroupSide, compute_contact_distance};
use crate::sim::{ActorId, Trajectory};

const MIN_PREY_PER_THREAD: usize = 100;

type QueueEntry = Option<Reverse<PendingContact>>;

impl ContactResolver<'_> {
    /// Stops early once `queue` holds more than [`MAX_CONTACTS`] contacts, which fails the run.
    pub(super) fn detect_all(&self, queue: &mut ContactQueue) {
        match self.moving_set {
            MovingSet::All => {
                let prey = self.scenario.prey.par_iter().with_min_len(MIN_PREY_PER_THREAD);
                let total_count = AtomicUsize::new(0);
                let detect = |mut queue: ContactQueue, &id: &ActorId| {
                    let is_full = total_count.load(Ordering::Relaxed) > MAX_CONTACTS;
                    if self.world.actor_states[id].is_active() && !is_full {
                        let previous_count = queue.len();
                        self.detect_for_prey(id, 0.0, &mut queue);
                        if queue.len() > previous_count {
                            total_count.fetch_add(queue.len() - previous_count, Ordering::Relaxed);
                        }
                    }
                    queue
                };
                // The queue has a total order, so the merge order does not matter.
                let merge = |mut merged: ContactQueue, mut other: ContactQueue| {
                    merged.append(&mut other);
                    merged
                };
                queue.extend(prey.fold(ContactQueue::new, detect).reduce(ContactQueue::new, merge));
                for &id in self
                    .scenario
                    .players
                    .iter()
                    .filter(|&&id| self.world.actor_states[id].is_active())
                {
                    queue.extend(self.detect_unchased_exit(id, 0.0));
                }
            }
            MovingSet::Only(id) => self.detect_for_actor(id, 0.0, queue),
        }
        for &bullet in &self.bullet_system.moving {
            if queue.len() > MAX_CONTACTS {
                return;
            }
            let bullet_move = &self.report.bullet_moves[bullet];
            queue.extend(self.detect_wall_impact(bullet));
            if let Some(target_group) =
                self.scenario.compiled_actors[bullet_move.owner].links.target_group
            {
                self.visit_candidates(
                    &bullet_move.trajectory,
                    0.0,
                    target_group,
                    GroupSide::Members,
                    |prey| {
                        queue.extend(self.detect_bullet_hit(bullet, prey, 0.0));
                    },
                );
            }
        }
    }

    /// Queues every contact of actor `id` from `start_time` on.
    pub(super) fn detect_for_actor(&self, id: ActorId, start_time: f64, queue: &mut ContactQueue) {
        let compiled_actor = self.scenario.archetype(id);
        if !self.world.actor_states[id].is_active() {
            return;
        }
        if let Some(target_group) = compiled_actor.links.target_group {
            self.visit_candidates(
                &self.trajectory(id),
                compiled_actor.actor.radius,
                target_group,
                GroupSide::Members,
                |prey| {
                    queue.extend(self.detect_pair(id, prey, start_time));
                },
            );
        }
        queue.extend(self.detect_unchased_exit(id, start_time));
        if compiled_actor.links.is_chased() {
            self.detect_for_prey(id, start_time, queue);
            let detect_hit = |bullet| self.detect_bullet_hit(bullet, id, start_time);
            queue.extend(self.bullet_system.moving.iter().copied().filter_map(detect_hit));
            if self.moving_set != MovingSet::All && !self.report.bullet_moves.is_empty() {
                queue.extend(
                    self.bullet_system
                        .query_stationary(&self.trajectory(id))
                        .filter_map(detect_hit),
                );
            }
        }
    }

    fn detect_for_prey(&self, prey: ActorId, start_time: f64, queue: &mut ContactQueue) {
        let compiled_actor = self.scenario.archetype(prey);
        let is_near =
            |&group: &GroupId| self.proximity().get_cached_nearest_chaser(group, prey).may_touch();
        for group in compiled_actor.links.prey_groups().filter(is_near) {
            self.visit_candidates(
                &self.trajectory(prey),
                compiled_actor.actor.radius,
                group,
                GroupSide::Chasers,
                |chaser| {
                    queue.extend(self.detect_pair(chaser, prey, start_time));
                },
            );
        }
        if self.scenario.has_exits {
            queue.extend(self.detect_exit(prey, start_time));
        }
    }

    /// A player escapes at an exit even if it has no chaser.
    fn detect_unchased_exit(&self, id: ActorId, start_time: f64) -> QueueEntry {
        let compiled_actor = self.scenario.archetype(id);
        let can_escape = self.scenario.has_exits
            && !compiled_actor.links.is_chased()
            && compiled_actor.actor.is_player();
        can_escape.then(|| self.detect_exit(id, start_time))?
    }

    #[inline]
    fn proximity(&self) -> ProximityQuery<'_> {
        ProximityQuery {
            scenario: self.scenario,
            actor_states: &self.world.actor_states,
            broad_phase: self.broad_phase,
        }
    }

    /// Calls `visit` for every actor that can touch a body of `radius` on `trajectory`.
    #[inline]
    fn visit_candidates(
        &self,
        trajectory: &Trajectory,
        radius: f64,
        group: GroupId,
        side: GroupSide,
        visit: impl FnMut(ActorId),
    ) {
        let actor_set = side.select_set(self.scenario.group(group));
        let max_displacement =
            if self.moving_set == MovingSet::All { actor_set.max_displacement } else { 0.0 };
        // The distance from this trajectory's end to the other actor's start is covered by the
        // other actor before the contact, and by this body after it. At constant velocity, the two
        // parts sum to at most the longer of the two whole moves.
        let travel_distance = if trajectory.has_constant_velocity() {
            trajectory.length().max(max_displacement)
        } else {
            trajectory.length() + max_displacement
        };
        self.proximity().visit_within_radius(
            (group, side),
            trajectory.end(),
            travel_distance + radius + actor_set.max_radius + 2.0 * CONTACT_EPSILON,
            visit,
        );
    }

    /// Returns the next contact of `chaser` and `prey` or, if they are in contact, their next
    /// separation.
    #[inline]
    pub(super) fn detect_pair(
        &self,
        chaser: ActorId,
        prey: ActorId,
        start_time: f64,
    ) -> QueueEntry {
        if chaser == prey {
            return None;
        }
        let contact_distance = compute_contact_distance(
            &self.scenario.archetype(chaser).actor,
            &self.scenario.archetype(prey).actor,
        );
        let chaser_trajectory = self.trajectory(chaser);
        let prey_trajectory = self.trajectory(prey);
        if self.world.active_contacts.contains(&(chaser, prey)) {
            let time = chaser_trajectory.find_first_hit(
                &prey_trajectory,
                start_time,
                |offset, displacement| {
                    raycast::find_circle_exit(
                        offset,
                        displacement,
                        contact_distance + CONTACT_EPSILON,
                    )
                },
            );
            self.create_entry(time?, ContactKind::Separate { chaser, prey })
        } else {
            let time = chaser_trajectory.find_first_hit(
                &prey_trajectory,
                start_time,
                |offset, displacement| {
                    raycast::find_circle_entry(offset, displacement, contact_distance)
                },
            );
            self.create_entry(time?, ContactKind::Touch { chaser, prey })
        }
    }

    fn detect_bullet_hit(&self, bullet: usize, prey: ActorId, start_time: f64) -> QueueEntry {
        let bullet_move = &self.report.bullet_moves[bullet];
        if bullet_move.is_spent || !self.scenario.is_chaser_of(bullet_move.owner, prey) {
            return None;
        }
        let radius = self.scenario.actor(prey).radius;
        let intersect = |offset: Point, displacement: Point| {
            raycast::find_circle_entry(offset, displacement, radius)
        };
        let time = if self.is_moving(bullet_move.owner) {
            // A bullet whose range is exhausted cannot hit for the rest of the tick.
            bullet_move
                .trajectory
                .find_first_hit(&self.trajectory(prey), start_time, intersect)
                .filter(|&time| time <= bullet_move.trajectory.duration())
        } else {
            Trajectory::stationary(bullet_move.trajectory.end()).find_first_hit(
                &self.trajectory(prey),
                start_time,
                intersect,
            )
        };
        self.create_entry(time?, ContactKind::BulletHit { bullet, prey })
    }

    pub(super) fn detect_wall_impact(&self, bullet: usize) -> QueueEntry {
        let trajectory = &self.report.bullet_moves[bullet].trajectory;
        let hit =
            raycast::cast_ray(&self.world.map, trajectory.from, trajectory.end(), Tile::is_solid)?;
        self.create_entry(
            hit.time_of_impact * trajectory.duration(),
            ContactKind::WallImpact { bullet, cell: hit.cell.into() },
        )
    }

    /// A free body enters a cell at its border; a grid body, at the end of its step.
    fn detect_exit(&self, prey: ActorId, start_time: f64) -> QueueEntry {
        let map = &self.world.map;
        let trajectory = self.trajectory(prey);
        let is_exit = |tile: Tile| tile == Tile::Exit;
        let is_grid = self.scenario.actor(prey).motion.is_grid();
        let initial_time = is_exit(map.tile(round_to_cell(trajectory.from))).then_some(0.0);
        let entry_times = trajectory.segments_with_starts().filter_map(|(start, segment)| {
            if is_grid {
                return is_exit(map.tile(round_to_cell(segment.to))).then_some(segment.end_time);
            }
            let hit = raycast::cast_ray(map, start.to, segment.to, is_exit)?;
            Some(start.end_time + (segment.end_time - start.end_time) * hit.time_of_impact)
        });
        let time = initial_time.into_iter().chain(entry_times).find(|&time| {
            time >= start_time && (start_time == 0.0 || time > start_time + CONTACT_EPSILON)
        });
        self.create_entry(time?, ContactKind::Exit { prey })
    }

    fn create_entry(&self, time: f64, kind: ContactKind) -> QueueEntry {
        Some(Reverse(PendingContact {
            time_bits: (time.max(0.0) + 0.0).to_bits(),
            kind,
            truncation_count: self.count_truncations(kind),
        }))
    }
}
