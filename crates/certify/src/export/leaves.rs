//! The *leaves* of a value: the integers, lengths and discriminants that every value of its type has.

use super::Writer;
use super::exposure::{Pointing, is_sequence, pointing};
use crate::language::*;
use aplomb_dataflow::graph::Selector;
use aplomb_ir::{AdtKind, Program, Ty, TyKind};

/// How many parts of one value are looked at.
const MOST_PARTS: usize = 48;

pub type Leaf = Vec<Selector>;

/// The fields of a struct, a tuple or a closure; or the target of a pointer that is a copy of it.
fn parts(program: &Program, ty: Ty) -> &[Ty] {
    match &program.types[ty] {
        TyKind::Ref(_, target) | TyKind::Box(target) if pointing(program, ty) == Pointing::Copy => {
            std::slice::from_ref(target)
        }
        TyKind::Adt(adt, _) if program.adts[*adt].kind != AdtKind::Struct => &[],
        _ => program.fields(ty, 0).unwrap_or_default(),
    }
}

impl Writer<'_> {
    pub(super) fn leaves(&self, ty: Ty) -> Vec<Leaf> {
        let (mut leaves, mut pending) = (Vec::new(), vec![(Leaf::new(), ty)]);
        for _ in 0..MOST_PARTS {
            let Some((path, ty)) = pending.pop() else { break };
            let further = |selector| [&path[..], &[selector]].concat();
            if self.program.integer(ty).is_some() {
                leaves.push(path);
            } else if is_sequence(self.program, ty) {
                leaves.push(further(Selector::Length));
            } else if self.discriminants(ty).is_some() {
                leaves.push(further(Selector::Discriminant));
            } else {
                let inner = parts(self.program, ty).iter().enumerate().rev();
                pending.extend(inner.map(|(index, &part)| (further(Selector::Field(index as u32)), part)));
            }
        }
        leaves
    }

    /// The integer, sequence or enum to which a leaf belongs, and its type.
    pub(super) fn owner_of(&self, value: Place, ty: Ty, leaf: &[Selector]) -> Option<(Place, Ty)> {
        let is_pointer = self.program.types.pointee(ty).is_some();
        match *leaf {
            [Selector::Field(index), ref rest @ ..] => {
                let part = *parts(self.program, ty).get(index as usize)?;
                let place = if is_pointer { self.pointee(value, ty) } else { self.field(value, ty, 0, index) };
                self.owner_of(place, part, rest)
            }
            // Dataflow gives a `&mut [T]` its target's length.
            [Selector::Length] if is_pointer => self.owner_of(value, ty, &[Selector::Field(0), Selector::Length]),
            _ => Some((value, ty)).filter(|_| leaf.len() <= 1),
        }
    }

    /// Reads a leaf, which is then known to be in the range of its type. `None` if this type does not have it.
    pub(super) fn read_leaf(&mut self, value: Place, ty: Ty, leaf: &[Selector]) -> Option<Sum> {
        let (owner, ty) = self.owner_of(value, ty, leaf)?;
        match leaf.last() {
            None | Some(Selector::Field(_)) => {
                let (integer, path) = (self.program.integer(ty)?, self.fetch(owner));
                self.typed(&path, integer);
                Some(Sum::atom(path))
            }
            Some(Selector::Length) if is_sequence(self.program, ty) => Some(self.length(owner, ty)),
            Some(Selector::Discriminant) => Some(self.stored_discriminant(owner, ty)?.0),
            _ => None,
        }
    }
}
