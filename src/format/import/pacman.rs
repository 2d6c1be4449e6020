//! The layouts of the Berkeley Pac-Man projects.

use strum::IntoEnumIterator;

use super::entities::{Entity, EntityKind};
use super::imported_map::{ImportedMap, check_actor_count};
use super::text_rows;
use crate::format::Diagnostic;
use crate::level::{Colour, GhostKind, MovementModel, Tile};

pub fn read_pacman(text: &str) -> Result<ImportedMap, Diagnostic> {
    let rows = text_rows::trim_blank_rows(
        text_rows::number_lines(text).map(|(line, row)| (line, row.trim())),
    )?;
    text_rows::check_width(&rows, rows.first().map_or(0, |(_, row)| row.chars().count()))?;
    let mut agents = Vec::new();
    let mut dot_count = 0;
    let mut capsule_count = 0;
    let mut unknown_count = 0;
    let map = text_rows::build_map(&rows, |symbol, cell| {
        match symbol {
            '%' => return Ok(Tile::Wall),
            'P' | 'G' | '1'..='4' => agents.push((symbol, cell)),
            '.' => dot_count += 1,
            'o' => capsule_count += 1,
            ' ' => {}
            // The format specifies that other characters are ignored.
            _ => unknown_count += 1,
        }
        check_actor_count(agents.len()).map(|()| Tile::Floor)
    })?;
    if map.find_cells(Tile::Wall).next().is_none() {
        return Err(Diagnostic::new(
            "a Pac-Man layout draws its walls with %; for a plain grid, end the file's name in .txt",
        ));
    }

    let mut imported_map = ImportedMap::new(map);
    // A digit is a ghost's sort key, and `G` counts as 1.
    agents.sort_by_key(|&(symbol, _)| symbol.to_digit(10).unwrap_or(1));
    let mut ghosts = GhostKind::iter().cycle();
    for (symbol, cell) in agents {
        let entity = if symbol == 'P' {
            Entity::new("Pac-Man", EntityKind::Player, cell)
        } else {
            let ghost = ghosts.next().unwrap_or_default();
            let entity = Entity::new(&format!("{ghost:?}"), EntityKind::Ghost(ghost), cell);
            Entity { colour: Some(get_ghost_colour(ghost)), ..entity }
        };
        imported_map.entities.push(Entity { motion: MovementModel::Grid4, ..entity });
    }
    for (count, item_name) in
        [(dot_count, "dot"), (capsule_count, "capsule"), (unknown_count, "unknown character")]
    {
        if count > 0 {
            imported_map.warnings.push(format!("{count} × {item_name}: now plain floor"));
        }
    }
    Ok(imported_map)
}

fn get_ghost_colour(ghost: GhostKind) -> Colour {
    Colour::from_hex(match ghost {
        GhostKind::Blinky => 0xe5484d,
        GhostKind::Pinky => 0xf48fcf,
        GhostKind::Inky => 0x3ec7e0,
        GhostKind::Clyde => 0xf5a03c,
    })
}
