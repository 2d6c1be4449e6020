//! TrailMax: finds the cells that an evader reaches before its chasers, by interleaving their
//! Dijkstra searches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::geometry::{Connectivity, DISTANCE_EPSILON, Direction, raycast};
use crate::level::{Cell, Map, MovementModel, Point, round_to_cell};

/// On a large map the search stops after this many cells.
const MAX_EXPANSIONS: usize = 20_000;
/// A lower bound on speed, so that the evader also keeps away from a stationary chaser.
const MIN_SPEED: f64 = 1e-3;
/// Bodies whose distance exceeds their contact distance by no more than this are in contact.
const CONTACT_TOLERANCE: f64 = 1e-6;
/// An evader considers only this many of the nearest chasers.
pub const MAX_CHASERS: usize = 32;
/// Within this many cells, a chaser's exact position matters. Beyond, its cell is enough.
pub const CLOSE_RANGE: f64 = 4.0;

#[derive(Clone, Copy, Debug)]
pub struct Agent {
    pub position: Point,
    pub motion: MovementModel,
    /// Steps per tick for a grid body, or cells per tick for a free body.
    pub speed_per_tick: f64,
    /// Ticks from one move to the next.
    pub interval: u32,
    /// Ticks for which it is guaranteed to be stationary before its next move.
    pub idle_ticks: u32,
    /// The distance at which it touches the evader: 0 if both are on the grid.
    pub contact_distance: f64,
}

pub struct SafeRegion {
    /// Each cell that the evader reaches first, with the chasers' arrival time in ticks.
    pub safe_cells: Vec<(Cell, f64)>,
    /// The cells from the evader's cell to the safe cell that the chasers reach last.
    pub path: Vec<Cell>,
    /// The chasers' arrival time at the end of `path`, in ticks.
    pub time: f64,
    /// Whether `MAX_EXPANSIONS` was reached. The remaining times are estimates that ignore walls.
    pub is_truncated: bool,
}

pub fn compute_safe_region(map: &Map, evader: Agent, chasers: &[Agent]) -> SafeRegion {
    let mut evader_front = DijkstraFront::new(evader);
    evader_front.relax_cell(evader.cell(), 0.0);
    let mut fronts = build_chaser_fronts(map, evader, chasers);
    let close_chasers: Vec<&Agent> =
        chasers.iter().filter(|chaser| chaser.is_obstacle_to(evader)).collect();
    // A step between two safe cells can still graze a chaser.
    let is_clear = |from: Cell, direction: Direction, time: f64| {
        let start = if from == evader.cell() { evader.position } else { from.as_dvec2() };
        let segment = [start, (from + direction.offset()).as_dvec2()];
        let times = [time, time + evader.compute_step_ticks(direction)];
        !close_chasers.iter().any(|chaser| chaser.can_intercept(map, segment, times))
    };
    let mut chaser_times = FxHashMap::<Cell, f64>::default();
    // The evader's cells in order of arrival, and how many of them the chasers have not reached
    // yet.
    let mut evader_cells = Vec::new();
    let mut pending_count = 0;
    let mut evader_times = FxHashMap::<Cell, f64>::default();

    let mut budget = 0..MAX_EXPANSIONS;
    while (pending_count > 0 || evader_front.next_time().is_finite()) && budget.next().is_some() {
        let earliest = fronts.iter_mut().min_by(|a, b| a.next_time().total_cmp(&b.next_time()));
        // Ties go to the chasers.
        let earliest = earliest
            .filter(|front| front.next_time() <= evader_front.next_time() + DISTANCE_EPSILON);
        if let Some(front) = earliest.filter(|_| !evader_cells.is_empty()) {
            let Some((cell, time)) = front.pop() else { break };
            front.expand_cell(map, cell, time, |_| true);
            chaser_times.entry(cell).or_insert_with(|| {
                pending_count -= usize::from(evader_times.contains_key(&cell));
                time
            });
        } else if let Some((cell, time)) =
            evader_front.pop().filter(|entry| !chaser_times.contains_key(&entry.0))
        {
            evader_front.expand_cell(map, cell, time, |direction| is_clear(cell, direction, time));
            evader_times.insert(cell, time);
            evader_cells.push(cell);
            pending_count += 1;
        }
    }

    let front_time = fronts.iter().map(DijkstraFront::next_time).fold(f64::INFINITY, f64::min);
    let lower_bound = |cell: Cell| {
        let times = chasers.iter().map(|chaser| chaser.estimate_contact_ticks(cell, evader));
        times.fold(f64::INFINITY, f64::min).max(front_time.min(f64::MAX))
    };
    let threat_time =
        |cell: Cell| chaser_times.get(&cell).copied().unwrap_or_else(|| lower_bound(cell));
    let safe_cells: Vec<(Cell, f64)> =
        evader_cells.into_iter().map(|cell| (cell, threat_time(cell))).collect();
    // Ties between goals go to the nearest, and ties between paths to the one furthest from the
    // chasers.
    let safest =
        safe_cells.iter().copied().reduce(|a, b| if b.1 > a.1 + DISTANCE_EPSILON { b } else { a });
    let (goal, time) = safest.unwrap_or((evader.cell(), 0.0));
    let predecessor = |&cell: &Cell| {
        let is_predecessor = |&direction: &Direction| {
            let neighbour_time = evader_times.get(&(cell + direction.offset()));
            let cell_time = evader_times[&cell];
            neighbour_time.is_some_and(|&time| {
                time + evader.compute_step_ticks(direction) <= cell_time + DISTANCE_EPSILON
                    && is_clear(cell + direction.offset(), direction.opposite(), time)
            })
        };
        let directions =
            Connectivity::from(evader.motion).open_directions(map, cell).filter(is_predecessor);
        directions
            .map(|direction| cell + direction.offset())
            .max_by(|a, b| threat_time(*a).total_cmp(&threat_time(*b)))
    };
    let mut path: Vec<Cell> = std::iter::successors(Some(goal), predecessor).collect();
    path.reverse();
    SafeRegion { safe_cells, path, time, is_truncated: pending_count > 0 }
}

/// Chasers with the same movement model and speed share a front.
fn build_chaser_fronts(map: &Map, evader: Agent, chasers: &[Agent]) -> Vec<DijkstraFront> {
    let mut fronts: Vec<DijkstraFront> = Vec::new();
    for &chaser in chasers {
        let has_same_movement = |front: &DijkstraFront| {
            (front.agent.motion, front.agent.speed_per_tick)
                == (chaser.motion, chaser.speed_per_tick)
        };
        let index = fronts.iter().position(has_same_movement).unwrap_or_else(|| {
            fronts.push(DijkstraFront::new(chaser));
            fronts.len() - 1
        });
        let cell = chaser.cell();
        fronts[index].relax_cell(cell, chaser.estimate_contact_ticks(cell, evader));
        if !chaser.motion.is_grid() {
            // It need not pass through the centre of its own cell.
            for neighbour in Connectivity::Eight
                .open_directions(map, cell)
                .map(|direction| cell + direction.offset())
            {
                fronts[index]
                    .relax_cell(neighbour, chaser.estimate_contact_ticks(neighbour, evader));
            }
        }
    }
    fronts
}

impl Agent {
    fn cell(self) -> Cell {
        round_to_cell(self.position)
    }

    fn compute_step_ticks(self, direction: Direction) -> f64 {
        let length = if self.motion.is_grid() { 1.0 } else { direction.length() };
        length / self.speed_per_tick.max(MIN_SPEED)
    }

    /// Returns how many ticks earlier it can touch a point than its centre would arrive at its
    /// average speed.
    fn compute_head_start(self, evader: Self) -> f64 {
        let ticks_per_cell = self.compute_step_ticks(Direction::East);
        let can_move = self.speed_per_tick > 0.0;
        let idle_ticks = f64::from(self.idle_ticks);
        if self.motion.is_grid() {
            // However slow a grid body is, a step takes it only one tick.
            let early_step = if can_move { ticks_per_cell - 1.0 - idle_ticks } else { 0.0 };
            // An evader slower than that step needs longer to leave the contact distance.
            let contact_ticks =
                ticks_per_cell.min(evader.compute_step_ticks(Direction::East).max(1.0));
            early_step.max(0.0) + self.contact_distance * contact_ticks
        } else {
            let early_move =
                if can_move { f64::from(self.interval) - 1.0 - idle_ticks } else { 0.0 };
            early_move.max(0.0) + self.contact_distance * ticks_per_cell
        }
    }

    /// Returns the ticks that it needs to touch `evader` at the centre of `to`, ignoring walls.
    fn estimate_contact_ticks(self, to: Cell, evader: Self) -> f64 {
        let length = match self.motion {
            MovementModel::Grid4 => Connectivity::Four.distance(to - self.cell()),
            MovementModel::Grid8 => (to - self.cell()).abs().max_element().into(),
            MovementModel::Free => self.position.distance(to.as_dvec2()),
        };
        length * self.compute_step_ticks(Direction::East) - self.compute_head_start(evader)
    }

    /// Returns whether `evader` must steer round its body. A chaser already in contact cannot catch
    /// it again.
    fn is_obstacle_to(self, evader: Self) -> bool {
        let distance = self.position.distance(evader.position);
        self.contact_distance > 0.0
            && distance > self.contact_distance + CONTACT_TOLERANCE
            && distance <= CLOSE_RANGE
    }

    /// Returns whether it can touch an evader that is at the two ends of `segment` at the two
    /// `times`.
    fn can_intercept(self, map: &Map, segment: [Point; 2], times: [f64; 2]) -> bool {
        let offset = segment[0] - self.position;
        let displacement = segment[1] - segment[0];
        if offset.length() > CLOSE_RANGE {
            return false;
        }
        // The Dijkstra front is exact for a grid body, and for a free body that must go round a
        // wall.
        let is_direct = !self.motion.is_grid()
            && segment.iter().all(|&point| raycast::has_line_of_sight(map, self.position, point));
        let speed_per_tick = if is_direct { self.speed_per_tick } else { 0.0 };
        let radius = self.contact_distance + CONTACT_TOLERANCE + speed_per_tick * times[0];
        let growth = speed_per_tick * (times[1] - times[0]);

        // |offset + displacement·t| = radius + growth·t, as a·t² − 2b·t + c = 0. The first root is
        // c / (b + √(b² − ac)), and the square root is NaN if there is none.
        let a = displacement.length_squared() - growth * growth;
        let b = radius * growth - offset.dot(displacement);
        let c = offset.length_squared() - radius * radius;
        c <= 0.0 || c <= b + (b * b - a * c).sqrt()
    }
}

/// Incremental Dijkstra search that expands one cell at a time.
struct DijkstraFront {
    agent: Agent,
    times: FxHashMap<Cell, f64>,
    /// Ordered by time in millionths of a tick, then by row and column. The last element is the
    /// exact time's bits.
    queue: BinaryHeap<Reverse<(i64, i32, i32, u64)>>,
}

impl DijkstraFront {
    fn new(agent: Agent) -> Self {
        Self { agent, times: FxHashMap::default(), queue: BinaryHeap::new() }
    }

    fn quantise_time(time: f64) -> i64 {
        (time * 1e6) as i64
    }

    fn relax_cell(&mut self, cell: Cell, time: f64) {
        let best = self.times.entry(cell).or_insert(f64::INFINITY);
        if time < *best - 1e-5 {
            *best = time;
            self.queue.push(Reverse((Self::quantise_time(time), cell.y, cell.x, time.to_bits())));
        }
    }

    fn peek(&self) -> Option<(Cell, f64)> {
        let &Reverse((_, y, x, time)) = self.queue.peek()?;
        Some((Cell::new(x, y), f64::from_bits(time)))
    }

    fn next_time(&self) -> f64 {
        self.peek().map_or(f64::INFINITY, |(_, time)| time)
    }

    fn pop(&mut self) -> Option<(Cell, f64)> {
        let earliest = self.peek();
        self.queue.pop();
        // A cell is queued again when a faster path to it is found, which leaves a stale entry.
        while self.peek().is_some_and(|(cell, time)| self.times.get(&cell) != Some(&time)) {
            self.queue.pop();
        }
        earliest
    }

    fn expand_cell(
        &mut self,
        map: &Map,
        cell: Cell,
        time: f64,
        is_clear: impl Fn(Direction) -> bool,
    ) {
        for direction in Connectivity::from(self.agent.motion)
            .open_directions(map, cell)
            .filter(|&direction| is_clear(direction))
        {
            self.relax_cell(
                cell + direction.offset(),
                time + self.agent.compute_step_ticks(direction),
            );
        }
    }
}
