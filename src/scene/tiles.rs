//! Draws the map's tiles, grid and rulers.

use image::RgbaImage;

use super::{ColourScheme, DisplayList, Fill, ImageSource, RgbaColour, Shape};
use crate::level::{Appearance, Cell, CellRect, Level, Map, MapLayer, Point, Sprite, Tile};

/// The tiles that are drawn over the floor, in the order of [`Shape::DownsampledMap`]'s colours.
const TILES: [Tile; 3] = [Tile::Wall, Tile::Brick, Tile::Exit];

pub(super) fn draw(display_list: &mut DisplayList, level: &Level, map: &Map) {
    const MAX_DETAILED_CELLS: i32 = 30_000;
    let colour_scheme = display_list.colour_scheme;
    let resolve_fill = |layer, default_colour: RgbaColour, fallback| match level.looks.get(&layer) {
        None | Some(Appearance::Unknown(_)) => Fill::Colour(default_colour),
        Some(Appearance::Colour(colour)) => Fill::Colour((*colour).into()),
        appearance => Fill::Image(ImageSource::from_appearance(
            appearance,
            fallback,
            default_colour.to_colour(),
        )),
    };
    display_list.shapes.push(Shape::Background {
        rect: map.bounds(),
        fill: resolve_fill(MapLayer::Background, colour_scheme.floor, Sprite::Sand),
    });

    let colours = get_tile_colours(&colour_scheme);
    let fills = [
        resolve_fill(MapLayer::Wall, colours[0], Sprite::Stone),
        resolve_fill(MapLayer::Brick, colours[1], Sprite::Brick),
        resolve_fill(MapLayer::Exit, colours[2], Sprite::Door),
    ];
    let visible = display_list.viewport.cell_rect().intersect(map.bounds());
    if visible.size().element_product() > MAX_DETAILED_CELLS {
        let colours = std::array::from_fn(|i| {
            if let Fill::Colour(colour) = fills[i] { colour } else { colours[i] }
        });
        return display_list.shapes.push(Shape::DownsampledMap { map: map.clone(), colours });
    }
    for (tile, fill) in TILES.into_iter().zip(fills) {
        // Default bricks and exits differ from walls by pattern as well as colour, if the scale is
        // large enough.
        let fill = match (tile, level.looks.contains_key(&to_map_layer(tile))) {
            (Tile::Brick, false) if display_list.viewport.scale >= 10.0 => {
                Fill::Image(ImageSource::Sprite(Sprite::Brick, colours[1].to_colour()))
            }
            (Tile::Exit, false) if display_list.viewport.scale >= 10.0 => {
                Fill::Image(ImageSource::Sprite(Sprite::Door, colours[2].to_colour()))
            }
            _ => fill,
        };
        let rects: Vec<CellRect> = map.find_spans(tile, visible).collect();
        if !rects.is_empty() {
            display_list.shapes.push(Shape::Cells { rects, fill });
        }
    }
}

fn to_map_layer(tile: Tile) -> MapLayer {
    match tile {
        Tile::Floor => MapLayer::Background,
        Tile::Wall => MapLayer::Wall,
        Tile::Brick => MapLayer::Brick,
        Tile::Exit => MapLayer::Exit,
    }
}

/// Returns the colours of wall, brick and exit.
pub fn get_tile_colours(colour_scheme: &ColourScheme) -> [RgbaColour; 3] {
    TILES.map(|tile| get_tile_colour(colour_scheme, tile))
}

pub fn get_tile_colour(colour_scheme: &ColourScheme, tile: Tile) -> RgbaColour {
    match tile {
        Tile::Floor => colour_scheme.floor,
        Tile::Wall => colour_scheme.wall,
        Tile::Brick => colour_scheme.brick,
        Tile::Exit => colour_scheme.exit,
    }
}

/// Renders `rect` of `map` with one pixel per `block_size` × `block_size` cells. Floor is
/// transparent. `block_size` must be a power of two up to 64, and `rect` must start on a multiple
/// of 64.
pub fn downsample_map(
    map: &Map,
    rect: CellRect,
    block_size: i32,
    colours: [RgbaColour; 3],
) -> RgbaImage {
    let size = (rect.size() + block_size - 1) / block_size;
    let mut image = RgbaImage::new(size.x as u32, size.y as u32);
    let mask = u64::MAX >> (64 - block_size);
    let pixels_per_word = 64 / block_size;
    for (y, row) in (0..).zip(image.as_chunks_mut::<4>().0.chunks_mut(size.x.max(1) as usize)) {
        for (column, pixels) in (rect.min.x / 64..).zip(row.chunks_mut(pixels_per_word as usize)) {
            for (tile, RgbaColour([red, green, blue, _])) in TILES.into_iter().zip(colours) {
                let mut counts = [0_u32; 64];
                let rows = (0..block_size)
                    .map(|row| map.read_tile_mask(tile, column, rect.min.y + y * block_size + row));
                let mut has_tiles = false;
                for word in rows.filter(|&word| word != 0) {
                    has_tiles = true;
                    for (index, count) in (0..pixels_per_word).zip(&mut counts) {
                        *count += (word >> (index * block_size) & mask).count_ones();
                    }
                }
                for (pixel, count) in
                    pixels.iter_mut().zip(counts).filter(|&(_, count)| has_tiles && count > 0)
                {
                    // A minimum alpha keeps a single wall in a block visible.
                    let alpha = (80 + 175 * count / (block_size * block_size) as u32) as u8;
                    *pixel = [red, green, blue, alpha.max(pixel[3])];
                }
            }
        }
    }
    image
}

pub(super) fn draw_grid(display_list: &mut DisplayList, map: &Map) {
    let opacity = ((display_list.viewport.scale - 6.0) / 14.0).min(1.0);
    if opacity <= 0.0 {
        return;
    }
    let stroke = display_list
        .create_stroke(1.0, display_list.colour_scheme.text.with_opacity(0.11 * opacity));
    let visible = display_list.viewport.cell_rect().intersect(map.bounds());
    let min = visible.min.as_dvec2() - 0.5;
    let max = visible.max.as_dvec2() + 0.5;
    for x in (visible.min.x.max(1)..=visible.max.x).map(|x| f64::from(x) - 0.5) {
        display_list.draw_polyline([min.with_x(x), max.with_x(x)], stroke);
    }
    for y in (visible.min.y.max(1)..=visible.max.y).map(|y| f64::from(y) - 0.5) {
        display_list.draw_polyline([min.with_y(y), max.with_y(y)], stroke);
    }
}

/// Draws coordinates along the top and left of the map, or of the viewport where the map extends
/// beyond it.
pub(super) fn draw_rulers(display_list: &mut DisplayList, map: &Map, theme: &ColourScheme) {
    let viewport = display_list.viewport;
    let visible = viewport.cell_rect().intersect(map.bounds());
    let digit_count = f64::from(visible.max.max_element().max(1).ilog10() + 1);
    let steps = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];
    let step = steps
        .into_iter()
        .find(|&step| f64::from(step) >= viewport.points_to_cells(digit_count * 7.0 + 9.0))
        .unwrap_or(2000);
    let padding = Point::new(
        viewport.points_to_cells(digit_count * 3.5 + 8.0),
        viewport.points_to_cells(12.0),
    );
    let outside_origin = Point::splat(-0.5) - padding;
    let origin = outside_origin.max(viewport.min + padding * 0.8);
    for axis in 0..2 {
        for index in (visible.min[axis]..=visible.max[axis])
            .filter(|index| index % step == 0 && !visible.is_empty())
        {
            let mut position = origin;
            position[axis] = index.into();
            if origin[1 - axis] <= -0.5 - padding[1 - axis] / 2.0 {
                display_list.draw_text(index.to_string(), position, 12.0, theme.muted_text);
            } else if position[axis] > origin[axis] + padding[axis] * 1.5 {
                display_list.draw_tag(
                    index.to_string(),
                    position,
                    display_list.colour_scheme.muted_text,
                );
            }
        }
    }
}

/// Returns the side in cells, a power of two, that one pixel of a downsampled map should cover.
pub fn choose_block_size(pixels_per_cell: f64) -> i32 {
    1 << (pixels_per_cell.recip().log2().round().clamp(0.0, 6.0) as u32)
}

/// Returns the minimum and maximum corners of the outer edge of `rect`.
pub fn compute_corners(rect: CellRect) -> [Point; 2] {
    [rect.min.as_dvec2() - 0.5, (rect.max + Cell::ONE).as_dvec2() - 0.5]
}
