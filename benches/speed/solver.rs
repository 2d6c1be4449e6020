//! The solver compared with a queue-based baseline, both on one thread. The target is a 4×
//! speed-up.

use std::collections::VecDeque;

use chaselab::geometry::Connectivity;
use chaselab::level::{Actor, Cell, Level, Map, MovementModel, Point, TurnMode};
use chaselab::sim::{Scenario, World};
use chaselab::solver::{self, GameValue};

use crate::measure::{measure_once, print_timing};

pub fn run_benchmarks() {
    // Runs first, so that the peak memory belongs to this case.
    let large_level = build_level(24, 2, MovementModel::Grid4);
    print_timing(
        "Two cops on 24 × 24",
        measure_once(|| solver::solve(&large_level, &mut solver::ignore_progress).unwrap()),
    );
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
        println!("  peak memory of this process: {}", peak.trim());
    }

    for (side_length, chaser_count, movement_model) in [
        (64, 1, MovementModel::Grid8),
        (16, 2, MovementModel::Grid4),
        (16, 2, MovementModel::Grid8),
    ] {
        let level = build_level(side_length, chaser_count, movement_model);
        let mut solved_game = None;
        let mut plies = Vec::new();
        let solver_time =
            measure_once(|| solved_game = solver::solve(&level, &mut solver::ignore_progress).ok());
        let baseline_time = measure_once(|| {
            plies = solve_with_queue(&level.map, chaser_count, movement_model.into())
        });
        let name = format!(
            "{chaser_count} against 1 on {side_length} × {side_length}, {movement_model:?}"
        );
        print_timing(&name, solver_time);
        print_timing("  a plain queue solver", baseline_time);
        println!("  {:.1} times as fast", baseline_time.as_secs_f64() / solver_time.as_secs_f64());

        // With the chasers in cell 0, the index of a position is the prey's cell index.
        let solved_game = solved_game.unwrap();
        let world = World::initial(&Scenario::new(level));
        for (cell, value) in solved_game.evaluate_cells(&world, solved_game.prey()).unwrap() {
            let plies = u64::from(plies[(cell.y * side_length + cell.x) as usize]);
            assert_eq!(value, GameValue::Caught(plies.div_ceil(chaser_count as u64 + 1)));
        }
    }
}

fn build_level(side_length: i32, chaser_count: usize, movement_model: MovementModel) -> Level {
    let create_actor = |name: String, chases| Actor {
        motion: movement_model,
        chases,
        ..Actor::new(name, Point::ZERO)
    };
    let mut level = Level::new(Map::new(Cell::splat(side_length)));
    level.rules.turns = TurnMode::InOrder;
    level.actors.extend(
        (0..chaser_count).map(|index| create_actor(format!("Cop {index}"), Some("Robber".into()))),
    );
    level.actors.push_back(create_actor("Robber".into(), None));
    level
}

/// Textbook retrograde analysis: a queue of won positions, and a count of the prey's remaining
/// moves from each. Returns the plies to a catch from each position with the first chaser to move.
fn solve_with_queue(map: &Map, chaser_count: usize, connectivity: Connectivity) -> Vec<u8> {
    const UNKNOWN: u8 = u8::MAX;
    let cell_index = |cell: Cell| (cell.y * map.size().x + cell.x) as usize;
    let reachable_cells = |cell| {
        connectivity
            .open_directions(map, cell)
            .map(move |direction| cell + direction.offset())
            .chain([cell])
    };
    let neighbours: Vec<Vec<usize>> =
        map.bounds().cells().map(|cell| reachable_cells(cell).map(cell_index).collect()).collect();
    let cell_count = neighbours.len();
    // The prey is the least significant digit of a position index, and moves last.
    let strides: Vec<usize> =
        (1..=chaser_count as u32).chain([0]).map(|digit| cell_count.pow(digit)).collect();
    let position_count = cell_count.pow(chaser_count as u32 + 1);

    let mut plies = vec![vec![UNKNOWN; position_count]; chaser_count + 1];
    let mut remaining_moves: Vec<u8> = neighbours
        .iter()
        .map(|cell_neighbours| cell_neighbours.len() as u8)
        .cycle()
        .take(position_count)
        .collect();
    let mut queue = VecDeque::<(u32, u8)>::new();
    for base_position in (0..position_count).step_by(cell_count) {
        for stride in &strides[..chaser_count] {
            let position = base_position + base_position / stride % cell_count;
            for (mover, plies) in plies.iter_mut().enumerate() {
                if std::mem::replace(&mut plies[position], 0) == UNKNOWN {
                    queue.push_back((position as u32, mover as u8));
                }
            }
        }
    }
    while let Some((position, next_mover)) = queue.pop_front() {
        let position = position as usize;
        let next_mover = usize::from(next_mover);
        let mover = next_mover.checked_sub(1).unwrap_or(chaser_count);
        let depth = plies[next_mover][position] + 1;
        let stride = strides[mover];
        let plies = &mut plies[mover];
        let to = position / stride % cell_count;
        for &from in &neighbours[to] {
            let predecessor = position - to * stride + from * stride;
            if plies[predecessor] != UNKNOWN {
                continue;
            }
            if mover == chaser_count {
                remaining_moves[predecessor] -= 1;
            }
            if mover < chaser_count || remaining_moves[predecessor] == 0 {
                plies[predecessor] = depth;
                queue.push_back((predecessor as u32, mover as u8));
            }
        }
    }
    plies.swap_remove(0)
}
