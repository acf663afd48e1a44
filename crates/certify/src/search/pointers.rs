//! Where each `&mut` points, as in `lean/Core/Control.lean`.

use crate::language::{Path, Place, joined};
use std::rc::Rc;

/// Sorted. Clones share the list.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Pointers(pub Rc<Vec<(Path, Path)>>);

impl Pointers {
    fn inside<'a>(&'a self, base: &'a [u32]) -> impl Iterator<Item = &'a (Path, Path)> {
        self.0.iter().filter(move |entry| entry.0.starts_with(base))
    }

    pub fn remove(&mut self, base: &[u32]) {
        if self.inside(base).next().is_some() {
            Rc::make_mut(&mut self.0).retain(|entry| !entry.0.starts_with(base));
        }
    }

    pub fn add(&mut self, pointer: Path, pointee: Path) {
        let position = self.0.partition_point(|entry| entry.0 < pointer);
        Rc::make_mut(&mut self.0).insert(position, (pointer, pointee));
    }

    pub fn copy(&mut self, target: &[u32], source: &[u32]) {
        let moved = |(pointer, pointee): &(Path, Path)| (joined(target, &pointer[source.len()..]), pointee.clone());
        let copies: Vec<_> = self.inside(source).map(moved).collect();
        self.remove(target);
        for (pointer, pointee) in copies {
            self.add(pointer, pointee);
        }
    }

    fn reach(&self, base: &[u32]) -> Vec<Path> {
        let mut rest = self.clone();
        rest.remove(base);
        self.inside(base).flat_map(|(_, pointee)| [pointee.clone()].into_iter().chain(rest.reach(pointee))).collect()
    }

    /// Gives the paths that become arbitrary, in order.
    pub fn release(&mut self, base: &[u32]) -> Vec<Path> {
        let reached = self.reach(base);
        self.remove(base);
        for path in &reached {
            self.remove(path);
        }
        reached
    }

    /// `None` for a place outside.
    pub fn locate(&self, depth: u32, place: &Place) -> Option<Path> {
        match place {
            Place::Direct { path } => Some(joined(&[depth], path)),
            Place::Through { pointer, parts } => {
                let pointer = self.locate(depth, pointer)?;
                self.0.iter().find(|entry| entry.0 == pointer).map(|entry| joined(&entry.1, parts))
            }
            Place::Outside => None,
        }
    }
}
