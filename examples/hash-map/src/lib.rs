//! A hash map with chained buckets, whose behaviour `lean/Proofs.lean` proves.

use std::mem;

/// The entries of one bucket.
enum Chain<V> {
    End,
    Link(usize, V, Box<Chain<V>>),
}

impl<V> Chain<V> {
    fn get(&self, key: usize) -> Option<&V> {
        let mut chain = self;
        while let Chain::Link(own, value, rest) = chain {
            if *own == key {
                return Some(value);
            }
            chain = rest;
        }
        None
    }

    fn get_mut(&mut self, key: usize) -> Option<&mut V> {
        let mut chain = self;
        while let Chain::Link(own, value, rest) = chain {
            if *own == key {
                return Some(value);
            }
            chain = rest;
        }
        None
    }

    fn insert(&mut self, key: usize, value: V) -> Option<V> {
        match self {
            Chain::Link(own, old, _) if *own == key => Some(mem::replace(old, value)),
            Chain::Link(_, _, rest) => rest.insert(key, value),
            Chain::End => {
                *self = Chain::Link(key, value, Box::new(Chain::End));
                None
            }
        }
    }

    fn remove(&mut self, key: usize) -> Option<V> {
        let Chain::Link(own, value, mut rest) = mem::replace(self, Chain::End) else { return None };
        if own == key {
            *self = *rest;
            return Some(value);
        }
        let removed = rest.remove(key);
        *self = Chain::Link(own, value, rest);
        removed
    }
}

/// A map from numbers, each of which is its own hash.
pub struct Map<V> {
    buckets: Vec<Chain<V>>,
    /// How many more keys may be added before the buckets are doubled.
    room: usize,
}

impl<V> Default for Map<V> {
    fn default() -> Self {
        Map::empty(8)
    }
}

impl<V> Map<V> {
    fn empty(count: usize) -> Self {
        let mut buckets = Vec::new();
        while buckets.len() < count {
            buckets.push(Chain::End);
        }
        Map { buckets, room: count / 2 }
    }

    fn bucket(&mut self, key: usize) -> &mut Chain<V> {
        let position = key % self.buckets.len();
        &mut self.buckets[position]
    }

    /// The value of a key, if it has one.
    pub fn get(&self, key: usize) -> Option<&V> {
        self.buckets[key % self.buckets.len()].get(key)
    }

    /// The same, to be changed in place.
    pub fn get_mut(&mut self, key: usize) -> Option<&mut V> {
        self.bucket(key).get_mut(key)
    }

    /// Gives the key's old value, if it had one.
    pub fn insert(&mut self, key: usize, value: V) -> Option<V> {
        if self.room == 0 {
            self.grow();
        }
        let old = self.bucket(key).insert(key, value);
        if old.is_none() && self.room > 0 {
            self.room -= 1;
        }
        old
    }

    /// Gives the key's value, if it had one.
    pub fn remove(&mut self, key: usize) -> Option<V> {
        self.bucket(key).remove(key)
    }

    fn grow(&mut self) {
        let count = self.buckets.len();
        if count <= usize::MAX / 2 {
            let mut old = mem::replace(self, Map::empty(2 * count)).buckets;
            while let Some(chain) = old.pop() {
                self.absorb(chain);
            }
        }
    }

    fn absorb(&mut self, mut chain: Chain<V>) {
        while let Chain::Link(key, value, rest) = chain {
            self.bucket(key).insert(key, value);
            chain = *rest;
        }
    }
}
