//! Must-alias analysis: which positions surely name the same cell.
//!
//! Each position has a number, and positions with one number hold the same pointer, or are all absent because their
//! enums are in other variants. The numbers are closed under congruence: the same part of the same cell is the same.

use super::positions::Layout;
use aplomb_ir::Local;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

pub type Number = u32;
/// The number of the positions that are surely absent, as the pointer of a `null` is.
pub const ABSENT: Number = 0;

/// A position of a local.
pub type Name = (Local, usize);

#[derive(Clone, Default)]
pub struct Aliases {
    locals: BTreeMap<Local, (Layout, Vec<Number>)>,
    last: Number,
}

impl Aliases {
    pub fn locals(&self) -> impl Iterator<Item = Local> {
        self.locals.keys().copied()
    }

    pub fn contains(&self, local: Local) -> bool {
        self.locals.contains_key(&local)
    }

    pub fn layout(&self, local: Local) -> &Layout {
        &self.locals[&local].0
    }

    pub fn number(&self, (local, position): Name) -> Number {
        self.locals[&local].1[position]
    }

    pub fn names(&self) -> impl Iterator<Item = (Name, Number)> {
        let of_local = |(&local, (_, numbers)): (&Local, &(Layout, Vec<Number>))| {
            numbers.clone().into_iter().enumerate().map(move |(position, number)| ((local, position), number))
        };
        self.locals.iter().flat_map(of_local)
    }

    pub fn fresh(&mut self) -> Number {
        self.last += 1;
        self.last
    }

    /// Adds the local, with nothing known of it.
    pub fn insert(&mut self, local: Local, layout: Layout) {
        let numbers = layout.iter().map(|_| self.fresh()).collect();
        self.locals.insert(local, (layout, numbers));
    }

    pub fn remove(&mut self, local: Local) {
        self.locals.remove(&local);
    }

    /// Call [`Aliases::close`] after this and the next two.
    pub fn set(&mut self, (local, position): Name, number: Number) {
        self.locals.entry(local).and_modify(|(_, numbers)| numbers[position] = number);
    }

    pub fn forget(&mut self, name: Name) {
        let fresh = self.fresh();
        self.set(name, fresh);
    }

    pub fn merge(&mut self, first: Number, second: Number) {
        let numbers = self.locals.values_mut().flat_map(|(_, numbers)| numbers);
        for number in numbers.filter(|number| **number == first.max(second)) {
            *number = first.min(second);
        }
    }

    pub fn close(&mut self) {
        while let Some((first, second)) = self.incongruence() {
            self.merge(first, second);
        }
    }

    fn incongruence(&self) -> Option<(Number, Number)> {
        let mut parts = FxHashMap::default();
        for (layout, numbers) in self.locals.values() {
            for (position, &number) in layout.iter().zip(numbers) {
                let Some(parent) = position.parent else { continue };
                let key = (numbers[parent], &position.path[layout[parent].path.len()..]);
                let expected = if key.0 == ABSENT { ABSENT } else { *parts.entry(key).or_insert(number) };
                if expected != number {
                    return Some((expected, number));
                }
            }
        }
        None
    }

    fn parent_number(&self, (local, position): Name) -> Option<Number> {
        Some(self.number((local, self.layout(local)[position].parent?)))
    }

    /// Whether one is the other or lies in its cell.
    fn are_nested(&self, first: Name, second: Name) -> bool {
        let (outer, inner) = (first.1.min(second.1), first.1.max(second.1));
        first.0 == second.0 && inner < self.layout(first.0)[outer].inner.end
    }

    /// The pairs of a position of `local` and another name of its cell, less those that follow from their parents'.
    pub fn outermost_pairs(&self, local: Local) -> Vec<[Name; 2]> {
        let step = |(local, position): Name| {
            let layout = self.layout(local);
            layout[position].parent.map(|parent| &layout[position].path[layout[parent].path.len()..])
        };
        let is_outermost = |&[own, other]: &[Name; 2]| {
            let follows =
                step(own).is_some() && (self.parent_number(own), step(own)) == (self.parent_number(other), step(other));
            !follows && !self.are_nested(own, other) && (other.0 != local || own < other)
        };
        let pairs_of = |own: Name| {
            let number = self.number(own);
            self.names()
                .filter(move |&(_, other)| other == number && number != ABSENT)
                .map(move |(other, _)| [own, other])
        };
        (0..self.layout(local).len()).flat_map(|position| pairs_of((local, position))).filter(is_outermost).collect()
    }

    /// Whether only this local shows that one named cell holds the name of another.
    pub fn is_only_link(&self, local: Local) -> bool {
        let others = || self.names().filter(|(name, _)| name.0 != local);
        let is_link = |own: Name| {
            let (number, Some(parent)) = (self.number(own), self.parent_number(own)) else { return false };
            number != ABSENT
                && others().any(|(_, other)| other == parent)
                && others().any(|(_, other)| other == number)
                && !others().any(|(name, other)| other == number && self.parent_number(name) == Some(parent))
        };
        (0..self.layout(local).len()).any(|position| is_link((local, position)))
    }

    /// Whether anything is known of the position.
    pub fn is_known(&self, name: Name) -> bool {
        let (number, parent) = (self.number(name), self.parent_number(name));
        number == ABSENT || self.names().any(|(other, its)| its == number && self.parent_number(other) != parent)
    }

    /// The facts about some locals, each under a new name.
    pub fn select(&self, locals: impl Iterator<Item = (Local, Local)>) -> Aliases {
        let chosen = locals.filter_map(|(old, new)| Some((new, self.locals.get(&old)?.clone())));
        Aliases { locals: chosen.collect(), last: self.last }
    }

    /// Keeps what also holds in `other`. Tells whether anything was lost.
    pub fn keep_common(&mut self, other: &Aliases) -> bool {
        let size = |aliases: &Aliases| {
            let numbers = rustc_hash::FxHashSet::from_iter(aliases.names().map(|it| it.1).chain([ABSENT]));
            (aliases.locals.len(), numbers.len(), aliases.names().filter(|it| it.1 == ABSENT).count())
        };
        let (before, mut numbers) = (size(self), FxHashMap::from_iter([((ABSENT, ABSENT), ABSENT)]));
        self.locals.retain(|local, _| other.contains(*local));
        for (local, (_, own)) in &mut self.locals {
            for (own, &other) in own.iter_mut().zip(&other.locals[local].1) {
                let next = numbers.len() as Number;
                *own = *numbers.entry((*own, other)).or_insert(next);
            }
        }
        self.last = numbers.len() as Number;
        size(self) != before
    }
}
