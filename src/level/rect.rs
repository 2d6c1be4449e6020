use super::Cell;

/// A rectangle of cells that includes both corners. It is empty where `max` is less than `min`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellRect {
    pub min: Cell,
    pub max: Cell,
}

impl CellRect {
    /// The rectangle between any two opposite corners.
    pub fn from_corners(a: Cell, b: Cell) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    pub fn from_min_size(min: Cell, size: Cell) -> Self {
        Self { min, max: min + size - 1 }
    }

    pub fn size(self) -> Cell {
        (self.max - self.min + 1).max(Cell::ZERO)
    }

    pub fn is_empty(self) -> bool {
        self.max.cmplt(self.min).any()
    }

    pub fn contains(self, cell: Cell) -> bool {
        cell.cmpge(self.min).all() && cell.cmple(self.max).all()
    }

    pub fn intersect(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The smallest rectangle that contains both. Neither may be empty.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn expanded(self, margin: i32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Iterates in row-major order.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (self.min.y..=self.max.y)
            .flat_map(move |y| (self.min.x..=self.max.x).map(move |x| Cell::new(x, y)))
    }
}
