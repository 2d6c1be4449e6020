//! Fires bullets and plans their trajectories. `contact` resolves their collisions.

use super::contact::MovingSet;
use super::{
    ActorId, Bullet, BulletMove, Event, EventKind, Scenario, TickReport, Trajectory, World,
};
use crate::geometry::{DISTANCE_EPSILON, SpatialHash};
use crate::level::{CellRect, Tick, TurnMode, round_to_cell};

/// The bullets of one tick, identified by their indexes in `TickReport::bullet_moves`. With
/// `TurnMode::InOrder`, the lookups avoid a scan of every bullet for each actor.
#[derive(Default)]
pub struct BulletSystem {
    /// The indexes of the bullets that the moving actors own.
    pub moving: Vec<usize>,
    by_owner: Vec<(ActorId, usize)>,
    /// Every position at which each bullet has been stationary during this tick.
    stationary: SpatialHash<usize>,
}

impl BulletSystem {
    pub fn begin_tick(&mut self, scenario: &Scenario, world: &World, report: &mut TickReport) {
        report.bullet_moves.clear();
        report.bullet_moves.extend(world.bullets.iter().map(BulletMove::stationary));
        if scenario.has_guns && scenario.level.rules.turns == TurnMode::InOrder {
            self.by_owner.clear();
            self.stationary.clear(2 * world.bullets.len());
            for (index, bullet) in world.bullets.iter().enumerate() {
                self.by_owner.push((bullet.owner, index));
                self.stationary.insert(index, bullet.position);
            }
            self.by_owner.sort_unstable();
        }
    }

    /// Fires the guns of `moving_set`, and plans the trajectories of all their bullets.
    pub fn launch_bullets(
        &mut self,
        scenario: &Scenario,
        moving_set: MovingSet,
        world: &mut World,
        report: &mut TickReport,
    ) {
        if !scenario.has_guns {
            return;
        }
        let existing_count = world.bullets.len();
        for id in moving_set.index_range(scenario).map(ActorId::new) {
            if report.moves[id].has_fired {
                fire_bullet(scenario, id, world, report);
            }
        }
        self.moving.clear();
        match moving_set {
            MovingSet::All => self.moving.extend(0..existing_count),
            MovingSet::Only(id) => {
                let from_first_owned =
                    &self.by_owner[self.by_owner.partition_point(|entry| entry.0 < id)..];
                self.moving.extend(
                    from_first_owned.iter().take_while(|entry| entry.0 == id).map(|entry| entry.1),
                );
            }
        }
        self.moving.extend(existing_count..world.bullets.len());
        self.moving.retain(|&index| !report.bullet_moves[index].is_spent);

        for &index in &self.moving {
            let bullet = &mut world.bullets[index];
            let Some(gun) = scenario.actor(bullet.owner).gun else { continue };
            let distance = gun.speed.min(bullet.range);
            let to = bullet.position + bullet.direction * distance;
            report.bullet_moves[index].trajectory.push_segment(to, distance / gun.speed);
            bullet.range -= distance;
        }
    }

    /// Marks the moving bullets as stationary, or as spent if their range is exhausted.
    pub fn finish_moves(&mut self, moving_set: MovingSet, world: &World, report: &mut TickReport) {
        for index in self.moving.drain(..) {
            let bullet_move = &mut report.bullet_moves[index];
            bullet_move.is_spent |= world.bullets[index].range <= DISTANCE_EPSILON;
            if moving_set != MovingSet::All {
                self.stationary.insert(index, bullet_move.trajectory.end());
            }
        }
    }

    pub fn end_tick(world: &mut World, report: &TickReport) {
        let mut bullet_moves = report.bullet_moves.iter();
        world.bullets.retain_mut(|bullet| {
            let bullet_move = bullet_moves.next().filter(|bullet_move| !bullet_move.is_spent);
            bullet_move
                .inspect(|bullet_move| bullet.position = bullet_move.trajectory.end())
                .is_some()
                && world.actor_states[bullet.owner].is_in_play()
        });
    }

    /// Returns a superset of the stationary bullets that a body on `trajectory` can hit, possibly
    /// with duplicates.
    pub fn query_stationary(&self, trajectory: &Trajectory) -> impl Iterator<Item = usize> {
        let cell = round_to_cell(trajectory.from);
        let segment_rects = trajectory.segments_with_starts().map(|(start, segment)| {
            CellRect::from_corners(round_to_cell(start.to), round_to_cell(segment.to))
        });
        let rects = segment_rects
            .chain((!trajectory.has_segments()).then_some(CellRect::from_corners(cell, cell)));
        // No body's radius extends beyond the adjacent cell.
        rects
            .flat_map(|rect| rect.expanded(1).cells())
            .flat_map(|cell| self.stationary.query_cell(cell))
    }
}

fn fire_bullet(scenario: &Scenario, owner: ActorId, world: &mut World, report: &mut TickReport) {
    let Some(gun) = scenario.actor(owner).gun else { return };
    let position = world.actor_states[owner].position;
    let direction = world.actor_states[owner].facing;
    let tick = world.tick;
    let bullet = Bullet { owner, position, direction, range: gun.range };
    report.bullet_moves.push(BulletMove::stationary(&bullet));
    world.bullets.push(bullet);
    let time = tick - Tick::from(scenario.level.rules.turns == TurnMode::Together);
    report.events.push(Event {
        tick,
        time: time as f64,
        actor: owner,
        position,
        kind: EventKind::Fired,
    });
}
