//! Random generation of maps and actors. The same seed gives the same result.

mod caves;
mod dense_grid;
mod maze;
mod rooms;
mod scatter;
mod spanning_tree;
pub mod spawn;

use strum::{EnumMessage, IntoStaticStr};

use crate::level::{Cell, Map};
use crate::util::RandomStream;

/// A map generation algorithm. Each variant's doc comment is UI text. Fractions range from 0 to 1,
/// and an out-of-range parameter is clamped.
#[derive(Clone, Copy, Debug, PartialEq, EnumMessage, IntoStaticStr)]
pub enum Generator {
    /// Winding corridors, one cell wide.
    Maze {
        /// The fraction of dead ends that are opened. At 0, exactly one path connects any two
        /// cells.
        loop_fraction: f64,
    },
    /// Rooms joined by corridors.
    Rooms {
        /// The longest side of a room.
        max_room_size: i32,
        /// The fraction of rooms with one corridor that get a second.
        loop_fraction: f64,
    },
    /// Rounded caverns, all joined up.
    Caves {
        /// The fraction of cells that start as wall.
        wall_fraction: f64,
        /// The number of cellular automaton passes.
        smoothing_passes: u32,
    },
    /// Single walls, dropped at random.
    Scatter {
        /// The fraction of cells that are wall.
        wall_fraction: f64,
    },
}

impl Generator {
    /// Every variant, with its default parameters.
    pub const DEFAULTS: [Self; 4] = [
        Self::Maze { loop_fraction: 0.3 },
        Self::Rooms { max_room_size: 8, loop_fraction: 0.5 },
        Self::Caves { wall_fraction: 0.45, smoothing_passes: 4 },
        Self::Scatter { wall_fraction: 0.2 },
    ];

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Selects the random stream. Changing a key changes every map of that generator.
    fn stream_key(self) -> &'static str {
        match self {
            Self::Maze { .. } => "Maze",
            Self::Rooms { .. } => "Rooms",
            Self::Caves { .. } => "Caves",
            Self::Scatter { .. } => "Scatter",
        }
    }

    pub fn description(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }

    /// Except with `Scatter`, the map has a border wall if `size` allows one, and its floor is
    /// 4-connected.
    pub fn generate(self, size: Cell, seed: u64) -> Map {
        let empty_map = Map::new(size);
        let size = empty_map.size();
        let rng = &mut RandomStream::new(seed, self.stream_key());
        match self {
            Self::Scatter { wall_fraction } => scatter::generate_map(size, wall_fraction, rng),
            _ if size.min_element() < 3 => empty_map,
            Self::Maze { loop_fraction } => maze::generate_map(size, loop_fraction, rng),
            Self::Rooms { max_room_size, loop_fraction } => {
                rooms::generate_map(size, max_room_size, loop_fraction, rng)
            }
            Self::Caves { wall_fraction, smoothing_passes } => {
                caves::generate_map(size, wall_fraction, smoothing_passes, rng)
            }
        }
    }
}
