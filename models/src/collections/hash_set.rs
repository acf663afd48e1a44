use super::HashMap;
use crate::common::*;
use crate::hash::RandomState;
use crate::{cmp, slice, vec};
use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

#[derive(Clone)]
pub struct HashSet<T, S = RandomState>(HashMap<T, (), S>);

super::set::set!(HashSet HashMap [S: BuildHasher] [Eq + Hash]);

impl<T> HashSet<T> {
    pub fn new() -> Self {
        HashSet(HashMap::new())
    }
    pub fn with_capacity(capacity: usize) -> Self {
        HashSet(HashMap::with_capacity(capacity))
    }
}

impl<T, S> HashSet<T, S> {
    pub fn with_hasher(hasher: S) -> Self {
        HashSet(HashMap::with_hasher(hasher))
    }
    pub fn reserve(&mut self, more: usize) {
        self.0.reserve(more)
    }
}
