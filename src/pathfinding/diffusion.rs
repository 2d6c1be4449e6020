//! Diffusion of scent from source cells.
//!
//! A source is fixed at 1, and walls and sinks at 0. Every other cell is repeatedly set to s + ¼
//! Σ(neighbour − s), the mean of its four neighbours. Cells start at 0 and never exceed that mean,
//! so the sources are the only local maxima.

use std::cmp::Ordering;
use std::fmt;

use rustc_hash::FxHashSet;

use crate::geometry::Connectivity;
use crate::level::{Cell, Map};

/// A field covers this many cells, nearest first, and grows further until it covers every sample
/// cell.
const MIN_CELLS: usize = 1 << 12;
/// The upper limit on the cells of a field.
const MAX_CELLS: usize = 1 << 18;
/// A large field gets fewer diffusion iterations, so it falls off more steeply.
const MAX_CELL_UPDATES: usize = 1 << 17;
const MAX_ITERATIONS: usize = 128;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BoundaryCells {
    pub sources: Vec<Cell>,
    pub sinks: Vec<Cell>,
    /// The cells at which the field will be read.
    pub sample_cells: Vec<Cell>,
}

pub struct DiffusionField {
    /// In breadth-first order from the sources.
    cells: Vec<Cell>,
    indices: CellIndexMap,
    concentrations: Vec<Concentration>,
    /// Whether the field reached its size limit before it covered every sample cell.
    pub is_truncated: bool,
}

impl DiffusionField {
    /// The work limits are divided by `field_count`.
    pub fn new(map: &Map, boundary: &BoundaryCells, field_count: usize) -> Self {
        let divide_limit = |limit: usize| limit / field_count.clamp(1, 256);
        let cells = Vec::new();
        let indices = CellIndexMap::new(map);
        let concentrations = Vec::new();
        let mut field = Self { cells, indices, concentrations, is_truncated: false };
        boundary.sources.iter().for_each(|&cell| _ = field.insert_cell(cell));
        let source_count = field.len();
        let neighbours =
            field.discover_cells(map, boundary, divide_limit(MIN_CELLS), divide_limit(MAX_CELLS));

        field.concentrations = vec![Concentration::ZERO; field.len()];
        field.concentrations[..source_count].fill(Concentration::ONE);
        for _ in 0..(divide_limit(MAX_CELL_UPDATES) / field.len().max(1)).clamp(1, MAX_ITERATIONS) {
            for (index, neighbour_indices) in neighbours.iter().enumerate().skip(source_count) {
                field.concentrations[index] = Concentration::mean(
                    neighbour_indices.map(|index| field.concentration_by_index(index)),
                );
            }
        }
        field
    }

    /// Finds the cells breadth first, and returns the indices of each cell's neighbours.
    fn discover_cells(
        &mut self,
        map: &Map,
        boundary: &BoundaryCells,
        min_cells: usize,
        max_cells: usize,
    ) -> Vec<[u32; 4]> {
        let sinks: FxHashSet<Cell> = boundary.sinks.iter().copied().collect();
        let is_pending = |sample: &Cell| self.indices.get(*sample) == NO_INDEX;
        let mut pending: FxHashSet<Cell> =
            boundary.sample_cells.iter().copied().filter(is_pending).collect();
        let mut neighbours = Vec::new();
        while let Some(&cell) = self.cells.get(neighbours.len()) {
            let can_grow = self.len() < if pending.is_empty() { min_cells } else { max_cells };
            let mut neighbour_indices = [NO_INDEX; 4];
            for (index, direction) in
                neighbour_indices.iter_mut().zip(Connectivity::Four.directions())
            {
                let next = cell + direction.offset();
                *index = self.indices.get(next);
                if *index == NO_INDEX && can_grow && !map.is_solid(next) {
                    pending.remove(&next);
                    if !sinks.contains(&next) {
                        *index = self.insert_cell(next);
                    }
                }
            }
            neighbours.push(neighbour_indices);
        }
        self.is_truncated = self.len() >= max_cells;
        neighbours
    }

    fn insert_cell(&mut self, cell: Cell) -> u32 {
        if self.indices.get(cell) == NO_INDEX {
            self.indices.set(cell, self.cells.len() as u32);
            self.cells.push(cell);
        }
        self.indices.get(cell)
    }

    #[inline]
    fn concentration_by_index(&self, index: u32) -> Concentration {
        self.concentrations.get(index as usize).copied().unwrap_or(Concentration::ZERO)
    }

    pub fn concentration_at(&self, cell: Cell) -> Concentration {
        self.concentration_by_index(self.indices.get(cell))
    }

    /// The number of cells with a non-zero concentration.
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Returns log₁₀ of the concentration in each cell: 0 at a source, and negative elsewhere.
    pub fn to_log10_values(&self) -> Vec<(Cell, f64)> {
        self.cells
            .iter()
            .zip(&self.concentrations)
            .map(|(&cell, concentration)| (cell, concentration.log10()))
            .collect()
    }
}

const NO_INDEX: u32 = u32::MAX;

/// Maps a cell to its index in a field's vectors. Only the blocks that the field reaches are
/// allocated.
struct CellIndexMap {
    size: Cell,
    blocks: Vec<Option<Box<[u32; 64 * 64]>>>,
}

impl CellIndexMap {
    fn new(map: &Map) -> Self {
        let size = map.size();
        Self { size, blocks: vec![None; ((size + 63) / 64).element_product() as usize] }
    }

    /// Returns the block index of a cell, and its index within the block.
    #[inline]
    fn locate_cell(&self, Cell { x, y }: Cell) -> Option<(usize, usize)> {
        let is_inside = (x as u32) < self.size.x as u32 && (y as u32) < self.size.y as u32;
        let block = (y >> 6) * ((self.size.x + 63) >> 6) + (x >> 6);
        is_inside.then_some((block as usize, ((y & 63) * 64 + (x & 63)) as usize))
    }

    #[inline]
    fn get(&self, cell: Cell) -> u32 {
        let lookup = |(block, index): (usize, usize)| Some(self.blocks[block].as_ref()?[index]);
        self.locate_cell(cell).and_then(lookup).unwrap_or(NO_INDEX)
    }

    fn set(&mut self, cell: Cell, value: u32) {
        if let Some((block, index)) = self.locate_cell(cell) {
            self.blocks[block].get_or_insert_with(|| Box::new([NO_INDEX; 64 * 64]))[index] = value;
        }
    }
}

/// `mantissa` × 10^(−100 × `scale`). An `f64` would underflow after 540 cells of a corridor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Concentration {
    mantissa: f64,
    scale: u32,
}

impl Concentration {
    const ONE: Self = Self { mantissa: 1.0, scale: 0 };
    const ZERO: Self = Self { mantissa: 0.0, scale: u32::MAX };
    const SCALE_FACTOR: f64 = 1e-100;

    #[inline]
    fn mean(values: [Self; 4]) -> Self {
        let scale = values
            .iter()
            .fold(u32::MAX, |min_scale, concentration| min_scale.min(concentration.scale));
        let rescale = |concentration: &Self| match concentration.scale - scale {
            0 => concentration.mantissa,
            1 => concentration.mantissa * Self::SCALE_FACTOR,
            _ => 0.0,
        };
        match values.iter().map(rescale).sum::<f64>() / 4.0 {
            0.0 => Self::ZERO,
            mantissa if mantissa < Self::SCALE_FACTOR => {
                Self { mantissa: mantissa / Self::SCALE_FACTOR, scale: scale + 1 }
            }
            mantissa => Self { mantissa, scale },
        }
    }

    pub fn is_zero(self) -> bool {
        self == Self::ZERO
    }

    pub fn compare(self, other: Self) -> Ordering {
        other.scale.cmp(&self.scale).then(self.mantissa.total_cmp(&other.mantissa))
    }

    fn log10(self) -> f64 {
        libm::log10(self.mantissa) - 100.0 * f64::from(self.scale)
    }
}

/// "0.268", "3.1e-412".
impl fmt::Display for Concentration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_zero() {
            return f.write_str("0");
        }
        // Rounded first, so that 9.99 is not formatted as 10.0.
        let exponent = (self.log10() + 0.0022).floor();
        if exponent >= -2.0 {
            write!(f, "{:.3}", self.mantissa)
        } else {
            write!(f, "{:.1}e{exponent}", libm::exp10(self.log10() - exponent))
        }
    }
}
