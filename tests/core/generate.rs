//! Tests shape rasterisation, map generation and actor spawning against naive reference
//! implementations.

use std::collections::HashSet;

use chaselab::editor::flood_fill;
use chaselab::editor::generate::{Generator, spawn};
use chaselab::editor::rasterise::{self, FillMode};
use chaselab::level::{
    Actor, Behaviour, Cell, CellRect, Level, Map, MovementModel, Point, Tile, limits, round_to_cell,
};
use proptest::prelude::*;

use crate::support::{any_cell, build_proptest_config};

const ORTHOGONAL_OFFSETS: [Cell; 4] = [Cell::X, Cell::Y, Cell::NEG_X, Cell::NEG_Y];

/// Returns the cells of `spans`. Asserts that the spans are non-empty, one row high, non-adjacent
/// and in row-major order.
fn collect_span_cells(spans: &[CellRect]) -> HashSet<Cell> {
    assert!(spans.iter().all(|span| span.size().y == 1 && !span.is_empty()));
    assert!(
        spans
            .windows(2)
            .all(|pair| (pair[0].min.y, pair[0].max.x + 1) < (pair[1].min.y, pair[1].min.x))
    );
    spans.iter().flat_map(|span| span.cells()).collect()
}

fn find_reachable_cells(
    start: Cell,
    offsets: &[Cell],
    is_open: impl Fn(Cell) -> bool,
) -> HashSet<Cell> {
    let neighbours = |&cell: &Cell| {
        offsets
            .iter()
            .map(|&offset| cell + offset)
            .filter(|&neighbour| is_open(neighbour))
            .collect::<Vec<_>>()
    };
    pathfinding::prelude::bfs_reach(start, neighbours).collect()
}

fn list_3x3_offsets() -> Vec<Cell> {
    CellRect::from_corners(Cell::NEG_ONE, Cell::ONE).cells().collect()
}

fn count_floor_neighbours(map: &Map, cell: Cell) -> usize {
    ORTHOGONAL_OFFSETS.iter().filter(|&&offset| !map.is_solid(cell + offset)).count()
}

fn assert_floor_connected(generator: Generator, size: Cell, seed: u64) {
    let map = generator.generate(size, seed);
    let floor_cells: Vec<Cell> = map.find_cells(Tile::Floor).collect();
    assert_eq!(map.size(), size);
    assert_eq!(
        find_reachable_cells(floor_cells[0], &ORTHOGONAL_OFFSETS, |cell| !map.is_solid(cell)).len(),
        floor_cells.len(),
        "{map:#?}"
    );
    assert!(
        size.min_element() < 3
            || floor_cells.iter().all(|&cell| map.bounds().expanded(-1).contains(cell))
    );
}

proptest! {
    #![proptest_config(build_proptest_config(128))]

    #[test]
    fn line_is_connected_and_within_half_cell_of_exact_line(a in any_cell(-30..30), b in any_cell(-30..30)) {
        let drawn = collect_span_cells(&rasterise::rasterise_line(a, b));
        let major_axis_length = (b - a).abs().max_element();
        prop_assert_eq!(drawn.len() as i32, major_axis_length + 1);
        prop_assert!(drawn.contains(&a) && drawn.contains(&b));
        prop_assert_eq!(&find_reachable_cells(a, &list_3x3_offsets(), |cell| drawn.contains(&cell)), &drawn);
        prop_assert!(drawn.iter().all(|&cell| 2 * (cell - a).perp_dot(b - a).abs() <= major_axis_length));
        prop_assert_eq!(rasterise::rasterise_line(a, b), rasterise::rasterise_line(b, a));
    }

    #[test]
    fn thick_line_equals_brush_stamped_along_line(b in any_cell(-12..12), size in 1..7) {
        let thin_line = rasterise::rasterise_line(Cell::ZERO, b);
        let stamp = |cell: Cell| CellRect::from_min_size(cell - (size - 1) / 2, Cell::splat(size)).cells();
        let stamped: HashSet<Cell> = collect_span_cells(&thin_line).into_iter().flat_map(stamp).collect();
        prop_assert_eq!(collect_span_cells(&rasterise::dilate_spans(&thin_line, size)), stamped);
    }

    #[test]
    fn flood_fill_matches_breadth_first_search(
        width in prop_oneof![1..200, Just(64), Just(128)], height in 1..30, fraction in 0.0..0.6, seed: u64,
        flips: [bool; 2],
    ) {
        let mut map = Generator::Scatter { wall_fraction: fraction }.generate(Cell::new(width, height), seed);
        map.set(Cell::new(width / 3, 0), Tile::Exit);
        let start = map.size() / 2;
        let reached = find_reachable_cells(start, &ORTHOGONAL_OFFSETS, |cell| map.contains(cell) && map.tile(cell) == map.tile(start));
        let mut expected = map.clone();
        for cell in reached {
            expected.set(Cell::select(flips.into(), map.size() - 1 - cell, cell), Tile::Brick);
        }
        let fill_from = |start| {
            let mut filled_map = map.clone();
            let mut mask = flood_fill::find_region(&map, start);
            if flips[0] {
                mask = mask.flipped_horizontally();
            }
            if flips[1] {
                mask = mask.flipped_vertically();
            }
            filled_map.fill_masked(&mask, Tile::Brick);
            filled_map
        };
        prop_assert_eq!(fill_from(start), expected);
        prop_assert_eq!(&fill_from(map.size()), &map);
    }

    #[test]
    fn generated_floor_is_connected(size in any_cell(1..70), fraction in -0.1..1.1, number in 0..14, seed: u64) {
        assert_floor_connected(Generator::Maze { loop_fraction: fraction }, size, seed);
        assert_floor_connected(Generator::Rooms { max_room_size: number, loop_fraction: fraction }, size, seed);
        assert_floor_connected(Generator::Caves { wall_fraction: fraction, smoothing_passes: number as u32 }, size, seed);
    }
}

#[test]
fn outline_is_closed_boundary_of_filled_shape() {
    for size in CellRect::from_corners(Cell::ONE, Cell::splat(24)).cells() {
        let rect = CellRect::from_min_size(Cell::new(-5, 3), size);
        for rasterise in [rasterise::rasterise_rectangle, rasterise::rasterise_ellipse] {
            let shape = collect_span_cells(&rasterise(rect, FillMode::Filled));
            let outline = collect_span_cells(&rasterise(rect, FillMode::Outline));
            let is_edge = |cell: &&Cell| {
                list_3x3_offsets().iter().any(|&offset| !shape.contains(&(**cell + offset)))
            };
            assert_eq!(outline, shape.iter().filter(is_edge).copied().collect(), "{size}");
            let is_open = |cell| rect.expanded(1).contains(cell) && !outline.contains(&cell);
            assert!(
                find_reachable_cells(rect.min - 1, &list_3x3_offsets(), is_open)
                    .is_disjoint(&shape),
                "{size}"
            );
        }
        assert_eq!(
            collect_span_cells(&rasterise::rasterise_rectangle(rect, FillMode::Filled)),
            rect.cells().collect()
        );
    }
}

#[test]
fn ellipse_is_symmetric_and_matches_its_equation() {
    for size in CellRect::from_corners(Cell::ONE, Cell::splat(24)).cells() {
        let rasterise_ellipse = |size| {
            collect_span_cells(&rasterise::rasterise_ellipse(
                CellRect::from_min_size(Cell::ZERO, size),
                FillMode::Filled,
            ))
        };
        let shape = rasterise_ellipse(size);
        let transposed = rasterise_ellipse(Cell::new(size.y, size.x));
        for cell in CellRect::from_min_size(Cell::ZERO, size).cells() {
            let from_centre = (2 * cell + 1 - size).abs();
            let is_inside = (from_centre * Cell::new(size.y, size.x)).length_squared()
                <= size.element_product().pow(2);
            assert_eq!(
                shape.contains(&cell),
                is_inside || from_centre.min_element() <= 1,
                "{size} {cell}"
            );
            assert_eq!(shape.contains(&cell), transposed.contains(&Cell::new(cell.y, cell.x)));
        }
    }
}

#[test]
fn generators_support_every_small_size() {
    for size in CellRect::from_corners(Cell::ONE, Cell::splat(9)).cells() {
        Generator::DEFAULTS[..3]
            .iter()
            .for_each(|&generator| assert_floor_connected(generator, size, 1));
    }
}

#[test]
fn generated_map_is_determined_by_seed() {
    for generator in Generator::DEFAULTS {
        let [a, repeated, b] = [1, 1, 2].map(|seed| generator.generate(Cell::splat(40), seed));
        assert!(a == repeated && a != b, "{generator:?}");
    }
}

#[test]
fn maze_loops_range_from_tree_to_no_dead_ends() {
    let generate_maze =
        |loops| Generator::Maze { loop_fraction: loops }.generate(Cell::new(81, 61), 7);
    let count_dead_ends = |map: Map| {
        map.find_cells(Tile::Floor).filter(|&cell| count_floor_neighbours(&map, cell) == 1).count()
    };
    // A spanning tree of 40 × 30 = 1200 nodes has 1199 edges.
    assert_eq!(generate_maze(0.0).find_cells(Tile::Floor).count(), 1200 + 1199);
    let [tree_count, half_loops_count, all_loops_count] =
        [0.0, 0.5, 1.0].map(|loops| count_dead_ends(generate_maze(loops)));
    assert!(
        all_loops_count == 0 && (tree_count / 3..2 * tree_count / 3).contains(&half_loops_count),
        "{tree_count} {half_loops_count} {all_loops_count}"
    );
}

#[test]
fn scatter_wall_count_matches_fraction() {
    let map = Generator::Scatter { wall_fraction: 0.25 }.generate(Cell::splat(200), 3);
    // Four standard deviations of a binomial count are 346.
    assert!(map.find_cells(Tile::Wall).count().abs_diff(10_000) < 346);
}

#[test]
fn scatter_spawn_fills_only_free_floor_cells() {
    let mut level =
        Level::new(Generator::Scatter { wall_fraction: 0.3 }.generate(Cell::new(150, 5), 1));
    let mut free_cells: Vec<Cell> = level.map.find_cells(Tile::Floor).collect();
    level.map.set(free_cells.remove(9), Tile::Exit);
    let template = Actor {
        team: Some("Fish 2".into()),
        ..Actor::new("Fish", free_cells.remove(0).as_dvec2())
    };
    level.actors.push_back(Actor { team: None, ..template.clone() });

    let spawned = spawn::spawn_scattered(&level, &template, usize::MAX, 5);
    assert_eq!(spawned.len(), free_cells.len());
    assert_eq!(
        spawned.iter().map(|actor| round_to_cell(actor.at)).collect::<HashSet<_>>(),
        free_cells.into_iter().collect()
    );
    let names: HashSet<&str> = spawned.iter().map(|actor| actor.name.as_str()).collect();
    assert!(names.len() == spawned.len() && !names.contains("Fish") && !names.contains("Fish 2"));
    assert_eq!(spawn::spawn_scattered(&level, &template, 10, 5), spawned[..10]);
    assert_ne!(spawn::spawn_scattered(&level, &template, 10, 6), spawned[..10]);
}

#[test]
fn scatter_spawn_stops_at_actor_limit() {
    let mut level = Level::new(Map::new(Cell::splat(400)));
    level.actors.push_back(Actor::new("A", Point::ZERO));
    assert_eq!(
        spawn::spawn_scattered(&level, &level.actors[0], usize::MAX, 0).len(),
        limits::MAX_ACTORS - 1
    );
}

#[test]
fn ring_spawn_actors_face_and_chase_next_actor() {
    let level = Level::new(Map::new(Cell::splat(11)));
    let template = Actor { motion: MovementModel::Free, ..Actor::new("Mouse", Point::ZERO) };
    let actors = spawn::spawn_ring(&level, &template, 4, 2.5);
    let expected_positions = [(5.0, 2.5), (7.5, 5.0), (5.0, 7.5), (2.5, 5.0)].map(Point::from);
    assert_eq!(actors.iter().map(|actor| actor.at).collect::<Vec<_>>(), expected_positions);
    assert_eq!((actors[0].heading, actors[0].chases.as_deref()), (45.0, Some("Mouse 2")));
    assert_eq!(
        (&actors[3].behaviour, actors[3].chases.as_deref()),
        (&Behaviour::Direct, Some("Mouse"))
    );
    assert_eq!(spawn::spawn_ring(&level, &template, 1, f64::NAN)[0].chases, None);
}

#[test]
fn ring_spawn_in_maze_uses_centres_of_free_cells() {
    let level = Level::new(Generator::Maze { loop_fraction: 0.0 }.generate(Cell::splat(21), 1));
    let actors = spawn::spawn_ring(&level, &Actor::new("Dog", Point::ZERO), 30, 1e9);
    assert_eq!(
        actors.iter().map(|actor| round_to_cell(actor.at)).collect::<HashSet<_>>().len(),
        30
    );
    assert!(
        actors
            .iter()
            .all(|actor| actor.at == actor.at.round()
                && !level.map.is_solid(round_to_cell(actor.at)))
    );
}
