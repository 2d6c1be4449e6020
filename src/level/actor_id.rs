use std::ops::{Index, IndexMut};

/// An actor's index in `Level::actors`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActorId(u32);

impl ActorId {
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl<T> Index<ActorId> for Vec<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: ActorId) -> &T {
        &self[id.index()]
    }
}

impl<T> IndexMut<ActorId> for Vec<T> {
    #[inline]
    fn index_mut(&mut self, id: ActorId) -> &mut T {
        &mut self[id.index()]
    }
}
