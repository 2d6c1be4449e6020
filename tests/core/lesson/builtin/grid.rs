//! Checks the grid lessons against small reference models of their rules and the recorded shark
//! chase.

use chaselab::level::{Actor, Cell, Map, Tile};
use pathfinding::prelude::{bfs, dijkstra_all};

use super::{LessonClaims, spell_count};

/// In the ghosts' tie-breaking order.
const STEP_OFFSETS: [Cell; 4] = [Cell::NEG_Y, Cell::NEG_X, Cell::Y, Cell::X];

fn get_start_cell(actor: &Actor) -> Cell {
    actor.at.as_ivec2()
}

fn iter_neighbours(map: &Map, cell: Cell) -> impl Iterator<Item = Cell> {
    STEP_OFFSETS.into_iter().map(move |step| cell + step).filter(|&next| !map.is_solid(next))
}

/// Returns each cell reachable from `from`, with its distance in 4-connected steps.
fn compute_distances(map: &Map, from: Cell) -> Vec<(Cell, i32)> {
    let successors =
        |&cell: &[i32; 2]| iter_neighbours(map, cell.into()).map(|next| (next.to_array(), 1));
    let reached = dijkstra_all(&from.to_array(), successors).into_iter();
    reached.map(|(cell, (_, steps))| (cell.into(), steps)).chain([(from, 0)]).collect()
}

fn compute_path_length(map: &Map, from: Cell, to: Cell) -> i32 {
    compute_distances(map, from).into_iter().find(|(cell, _)| *cell == to).unwrap().1
}

fn compute_manhattan_distance(from: Cell, to: Cell) -> i32 {
    (to - from).abs().element_sum()
}

fn find_exit(map: &Map) -> Cell {
    map.find_cells(Tile::Exit).next().unwrap()
}

pub fn check_compass(claims: &mut LessonClaims) {
    let [shark, fish] = claims.clone_actors().each_ref().map(get_start_cell);
    let compute_bearing = |offset: Cell| libm::atan2(offset.y.into(), offset.x.into()).to_degrees();
    let offset = fish - shark;
    let direction_count = 8;
    let sector_degrees = 360.0 / f64::from(direction_count);
    claims.assert_phrase(format!("one of the {direction_count} compass directions"));
    claims.assert_phrase(format!("{} cells across and {} cells down", offset.x, offset.y));
    claims.assert_phrase(format!("an angle of {:.0}° below east", compute_bearing(offset)));
    assert!(compute_bearing(offset) > sector_degrees / 2.0);
    claims.assert_phrase(format!("south-east ({sector_degrees}°)"));
    let step_from = |position: Cell| {
        position
            + if compute_bearing(fish - position) > sector_degrees / 2.0 {
                Cell::ONE
            } else {
                Cell::X
            }
    };
    claims.assert_cell_answer(step_from(step_from(step_from(shark))));
    let chebyshev_distance = offset.max_element();
    claims.assert_integer_answer(chebyshev_distance);
    claims.assert_phrase(format!(
        "closes the larger gap by {}",
        chebyshev_distance - (fish - step_from(shark)).max_element()
    ));
    claims.assert_phrase(format!("{chebyshev_distance} cells, {chebyshev_distance} ticks"));
}

pub fn check_intervals(claims: &mut LessonClaims) {
    let [shark, nemo] = claims.clone_actors();
    let table = include_str!("../../../data/classics/shark-starts.csv");
    let find_recorded_tick = |interval: u32| {
        let row_prefix = format!("{},{},{interval},", shark.at.x, shark.at.y);
        let row = table.lines().find_map(|line| line.strip_prefix(&row_prefix)).unwrap();
        row.split(',').next().unwrap().parse::<i32>().unwrap()
    };
    let interval = shark.interval;
    claims.assert_phrase(format!(
        "interval of {interval}: it moves on ticks 1, {}, {}",
        1 + interval,
        1 + 2 * interval
    ));
    let round_trip = 2 * (claims.level.map.size().x - 1);
    claims.assert_cell_answer(Cell::new(round_trip - 10, get_start_cell(&nemo).y));
    claims.assert_integer_answer(find_recorded_tick(interval));
    let trace = include_str!("../../../data/classics/shark-trace.csv");
    let columns: Vec<&str> = trace.lines().next().unwrap().split(',').collect();
    let y_column = columns.iter().position(|&column| column == "shark_y").unwrap();
    let mut rows = trace.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>());
    let arrival_tick = rows.find(|row| row[y_column] == nemo.at.y.to_string()).unwrap()[0];
    claims.assert_phrase(format!(
        "needed {} moves",
        arrival_tick.parse::<u32>().unwrap().div_ceil(interval)
    ));
    claims.assert_phrase(format!("An interval of 8 wins at tick {}", find_recorded_tick(8)));
    claims.assert_phrase(format!("an interval of 7 takes until tick {}", find_recorded_tick(7)));
    claims.assert_phrase(format!("round trip is {round_trip} ticks"));
    claims.assert_phrase(format!("the same {} places", spell_count(round_trip as usize / 7)));
    assert!(table.contains(",7,never"));
}

pub fn check_u_trap(claims: &mut LessonClaims) {
    let [dog, ball] = claims.clone_actors().each_ref().map(get_start_cell);
    let map = claims.level.map.clone();
    let manhattan_distance = compute_manhattan_distance(dog, ball);
    let path_length = compute_path_length(&map, dog, ball);
    claims.assert_phrase(format!("only {manhattan_distance} cells away"));
    // The dog is in the ball's row, so every step round the hedge increases the distance to the
    // ball.
    assert!(dog.y == ball.y && path_length > manhattan_distance);
    claims.assert_choice_answer("It goes on and on");
    claims.assert_choice_answer("ShortestPath");
    let detour_length = (path_length - manhattan_distance) / 2;
    claims.assert_phrase(format!(
        "takes {path_length} steps: {manhattan_distance} across, {detour_length} to get clear"
    ));
    claims.assert_phrase(format!("{detour_length} to come back"));
}

pub fn check_a_star(claims: &mut LessonClaims) {
    let [dog, mouse, ball] = claims.clone_actors().each_ref().map(get_start_cell);
    let map = claims.level.map.clone();
    let cells = compute_distances(&map, dog);
    let path_length = compute_path_length(&map, dog, ball);
    assert_eq!(dog, mouse);
    claims.assert_integer_answer(path_length);
    claims.assert_phrase(format!("has {} free cells", cells.len()));
    // A search expands every cell whose score is below the path length, and none whose score is
    // above it.
    let compute_expansion_range = |heuristic: &dyn Fn(Cell) -> i32| {
        let count_up_to = |max_score| {
            cells.iter().filter(|&&(cell, g)| g + heuristic(cell) <= max_score).count() as f64
        };
        count_up_to(path_length - 1) + 1.0..=count_up_to(path_length)
    };
    let dijkstra_range = compute_expansion_range(&|_| 0);
    let a_star_range = compute_expansion_range(&|cell| compute_manhattan_distance(cell, ball));
    assert!(a_star_range.end() < dijkstra_range.start(), "A* does less work");
    claims.assert_number_answer(dijkstra_range);
    claims.assert_number_answer(a_star_range);
    let remaining_distance = compute_manhattan_distance(dog + Cell::X, ball);
    claims.assert_phrase(format!(
        "The cell ahead of the dog scores 1 + {remaining_distance} = {}",
        1 + remaining_distance
    ));
    claims.assert_phrase(format!("creep up to {path_length}"));
    claims.assert_choice_answer("A tie");
}

pub fn check_ghosts(claims: &mut LessonClaims) {
    // As in the arcade game.
    const PINKY_OFFSET: i32 = 4;
    const INKY_OFFSET: i32 = 2;
    const CLYDE_DISTANCE: i32 = 8;
    let actors = claims.clone_actors::<5>();
    let map = claims.level.map.clone();
    claims.assert_phrase(format!("The {} ghosts", spell_count(actors.len() - 1)));
    claims.assert_phrase(format!("{} aims", spell_count(actors.len() - 1)));
    claims.assert_phrase(format!("Pinky aims {PINKY_OFFSET} cells ahead"));
    claims.assert_phrase(format!("the cell {INKY_OFFSET} ahead"));
    claims.assert_phrase(format!("from {CLYDE_DISTANCE} cells or more"));

    // Each actor's position and facing direction. The mouse is last.
    let mut states = actors
        .each_ref()
        .map(|actor| (get_start_cell(actor), STEP_OFFSETS[3 - actor.heading as usize / 90]));
    let compute_targets = |[(blinky, _), _, _, (clyde, _), (mouse, facing)]: [(Cell, Cell); 5]| {
        let is_chasing = clyde.distance_squared(mouse) >= CLYDE_DISTANCE * CLYDE_DISTANCE;
        let clyde = if is_chasing { mouse } else { Cell::new(0, map.size().y - 1) };
        [mouse, mouse + PINKY_OFFSET * facing, 2 * (mouse + INKY_OFFSET * facing) - blinky, clyde]
    };
    compute_targets(states)[1..].iter().for_each(|&target| claims.assert_cell_answer(target));

    let mut route = actors[4].control_points().map(|point| point.as_ivec2()).peekable();
    let catchers = loop {
        let previous = states;
        for ((position, facing), target) in states.iter_mut().zip(compute_targets(previous)) {
            let successors =
                iter_neighbours(&map, *position).filter(|&next| next != *position - *facing);
            let next = successors.min_by_key(|next| next.distance_squared(target));
            *facing = next.map_or(-*facing, |next| next - *position);
            *position += *facing;
        }
        route.next_if_eq(&previous[4].0);
        let direction = (route.peek().unwrap() - previous[4].0).signum();
        states[4] = (previous[4].0 + direction, direction);
        let has_swapped =
            |ghost: usize| (states[ghost].0, previous[ghost].0) == (previous[4].0, states[4].0);
        let catchers: Vec<_> =
            (0..4).filter(|&ghost| states[ghost].0 == states[4].0 || has_swapped(ghost)).collect();
        if !catchers.is_empty() {
            break catchers;
        }
    };
    assert_eq!(catchers.len(), 1);
    claims.assert_choice_answer(&actors[catchers[0]].name);
}

pub fn check_minotaur(claims: &mut LessonClaims) {
    let [theseus, minotaur] = claims.clone_actors();
    let map = claims.level.map.clone();
    claims.assert_phrase(format!("the Minotaur takes {}", minotaur.speed));
    let move_minotaur = |position: Cell, prey: Cell| {
        (0..minotaur.speed as u32).fold(position, |position, _| {
            let direction = (prey - position).signum();
            let options = [position + direction.with_y(0), position + direction.with_x(0)];
            options
                .into_iter()
                .find(|&next| next != position && !map.is_solid(next))
                .unwrap_or(position)
        })
    };
    let initial_state = (get_start_cell(&theseus), get_start_cell(&minotaur));
    let step_east = |&(prey, position): &(Cell, Cell)| {
        Some((prey + Cell::X, move_minotaur(position, prey + Cell::X)))
    };
    let caught = std::iter::successors(Some(initial_state), step_east)
        .find(|(prey, position)| prey == position);
    claims.assert_cell_answer(caught.unwrap().0);

    let list_safe_successors = |&(prey, position): &(Cell, Cell)| {
        let moves = iter_neighbours(&map, prey).chain([prey]).filter(|&next| next != position);
        let next_states = moves.map(|next| (next, move_minotaur(position, next)));
        next_states
            .filter(|&(next, position)| next != position || next == find_exit(&map))
            .collect::<Vec<_>>()
    };
    let path =
        bfs(&initial_state, list_safe_successors, |&(prey, _)| prey == find_exit(&map)).unwrap();
    claims.assert_phrase(format!("The safe way takes {} steps", path.len() - 1));
    claims.assert_phrase(format!(
        "only {} away",
        compute_path_length(&map, initial_state.0, find_exit(&map))
    ));
}

pub fn check_guard(claims: &mut LessonClaims) {
    let [guard, thief] = claims.clone_actors();
    let map = claims.level.map.clone();
    let sight = guard.sight.unwrap();
    claims.assert_phrase(format!("sees only {sight} cells, in a cone {}° wide", guard.view));
    let ticks_per_step = thief.speed.recip() as i32;
    assert_eq!(ticks_per_step, 2);
    claims.assert_phrase("every second tick".into());
    // The guard has moved one cell per tick by the time the thief enters the corridor.
    let guard = get_start_cell(&guard);
    let thief = get_start_cell(&thief);
    let exit = find_exit(&map);
    let distance = thief.x - guard.x - (thief.y - guard.y) * ticks_per_step;
    assert!(f64::from(distance) <= sight);
    claims.assert_phrase(format!("in the cone, {distance} cells away"));
    assert!(
        compute_path_length(&map, guard, exit + Cell::Y)
            < compute_path_length(&map, thief, exit) * ticks_per_step
    );
    claims.assert_choice_answer("With a catch");
}

pub fn check_first_script(claims: &mut LessonClaims) {
    let [shark, fish] = claims.clone_actors();
    let direction = shark.behaviour.script().unwrap().lines().last().unwrap();
    claims.assert_phrase(format!("The whole script is {direction}"));
    let step = Cell::from(serde_json::from_str::<[i32; 2]>(direction).unwrap());
    claims.assert_cell_answer(get_start_cell(&shark) + 5 * step);
    claims.assert_phrase(format!("is {} - {} = {}", fish.at.x, shark.at.x, fish.at.x - shark.at.x));
}

pub fn check_two_cops(claims: &mut LessonClaims) {
    // The cop number of any 4-connected grid without walls, as verified by the solver tests.
    const COP_NUMBER: usize = 2;
    let [_, partner, _] = claims.clone_actors();
    let map = claims.level.map.clone();
    claims.assert_phrase(format!("One cop or {}", spell_count(COP_NUMBER)));
    claims.assert_phrase(format!("a speed of {}", partner.speed));
    claims.assert_phrase(format!("only {} cells by {}", map.size().x, map.size().y));
    claims.assert_choice_answer("It goes on and on");
    claims.assert_phrase(format!("has {} ways out", iter_neighbours(&map, Cell::ZERO).count()));
    claims.assert_phrase(format!("{} cops are enough", spell_count(COP_NUMBER)));
}

pub fn check_pillar(claims: &mut LessonClaims) {
    let [cop, _] = claims.clone_actors().each_ref().map(get_start_cell);
    let size = claims.level.map.size();
    // The robber can run to the furthest edge. Every move of the cop reduces the distance in both x
    // and y.
    let moves = cop.max(size - 1 - cop).max_element();
    claims.assert_integer_answer(moves);
    claims.assert_phrase(format!("{} cells wide, and after {moves} moves", size.x));
}
