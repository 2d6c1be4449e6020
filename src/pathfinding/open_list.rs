//! The open list of a jump point search: a bucket queue whose allocations are reused.

use super::canonical_ordering::{Cost, STRAIGHT_COST};
use crate::geometry::Direction;
use crate::level::Cell;

/// The range of priorities that count as equal. Expanding cells slightly out of order causes a few
/// re-expansions, which is cheaper than sorting.
const BUCKET_WIDTH: Cost = STRAIGHT_COST / 4;

/// An index into the list of nodes.
pub type NodeId = u32;
pub const NO_NODE: NodeId = 0;

/// A cell, with the cost, direction and parent of one path to it.
#[derive(Clone, Copy)]
pub struct JpsNode {
    pub cell: Cell,
    pub cost: Cost,
    pub direction: Direction,
    pub parent: NodeId,
}

struct Entry {
    node: JpsNode,
    index: u32,
    next_in_bucket: NodeId,
}

#[derive(Default)]
pub struct OpenList {
    entries: Vec<Entry>,
    /// The cheapest node at each index of the bit grid.
    best_nodes: Vec<NodeId>,
    /// The most recently pushed node in each bucket.
    buckets: Vec<NodeId>,
    current_bucket: usize,
}

impl OpenList {
    pub fn reset(&mut self, cell_count: usize) {
        for entry in self.entries.drain(..) {
            self.best_nodes[entry.index as usize] = NO_NODE;
        }
        if self.best_nodes.len() < cell_count {
            self.best_nodes = vec![NO_NODE; cell_count];
        }
        let node = JpsNode {
            cell: Cell::ZERO,
            cost: Cost::MAX,
            direction: Direction::East,
            parent: NO_NODE,
        };
        self.entries.push(Entry { node, index: 0, next_in_bucket: NO_NODE });
        self.buckets.clear();
        self.current_bucket = 0;
    }

    /// The number of nodes of the latest search.
    pub fn node_count(&self) -> usize {
        self.entries.len()
    }

    /// Returns whether it is small enough to pool. A search across the largest map allocates too
    /// much to retain.
    pub fn is_reusable(&self) -> bool {
        self.entries.len() < 1 << 19
    }

    /// The cost of [`NO_NODE`] is `Cost::MAX`.
    #[inline]
    pub fn get(&self, id: NodeId) -> JpsNode {
        self.entries[id as usize].node
    }

    #[inline]
    pub fn best_node(&self, index: usize) -> NodeId {
        self.best_nodes[index]
    }

    /// `priority` must not be less than that of the last node popped.
    #[inline]
    pub fn push(&mut self, index: usize, node: JpsNode, priority: Cost) {
        let id = self.entries.len() as NodeId;
        let bucket = (priority / BUCKET_WIDTH) as usize;
        if bucket >= self.buckets.len() {
            self.buckets.resize(bucket + 64, NO_NODE);
        }
        let next_in_bucket = std::mem::replace(&mut self.buckets[bucket], id);
        self.entries.push(Entry { node, index: index as u32, next_in_bucket });
        self.best_nodes[index] = id;
    }

    /// Pops the next node that is not stale. Returns `None` once no node can have a priority below
    /// `limit`.
    #[inline]
    pub fn pop_below(&mut self, limit: Cost) -> Option<NodeId> {
        loop {
            self.current_bucket +=
                self.buckets[self.current_bucket..].iter().position(|&id| id != NO_NODE)?;
            if self.current_bucket as Cost * BUCKET_WIDTH >= limit {
                return None;
            }
            let id = self.buckets[self.current_bucket];
            let entry = &self.entries[id as usize];
            self.buckets[self.current_bucket] = entry.next_in_bucket;
            if self.best_nodes[entry.index as usize] == id {
                return Some(id);
            }
        }
    }
}
