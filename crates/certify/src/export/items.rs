//! Which sequences have their items in the core. There are two kinds, and in both no write can go unnoticed.
//!
//! - What a shared reference shows. It gets its items as the reference is made: a copy, or else arbitrary ones.
//! - A short array of a type that the whole program uses as it would a tuple.

use super::Writer;
use super::constants::{Constants, is_shared, lent_to_write};
use super::exposure::is_sequence;
use aplomb_analyses::{bases, places_read};
use aplomb_ir::*;
use rustc_hash::FxHashSet;

pub const LONGEST_ARRAY: u128 = 16;

/// The types of the sequences that may change other than by an assignment at a constant index.
pub fn changed_unnoticed(program: &Program) -> FxHashSet<Ty> {
    let mut changed = FxHashSet::default();
    for Function { body, .. } in &program.functions {
        let constants = Constants::new(program, body);
        for statement in body.statements() {
            if let Some(place) = lent_to_write(program, body, statement) {
                changed.extend(bases(program, body, place).chain([program.place_ty(body, place)]));
            }
            if let Some(place) = statement.destination() {
                for (ty, projection) in bases(program, body, place).zip(&place.projections) {
                    if matches!(projection, Projection::Index(index) if constants.scalar(*index).is_none()) {
                        changed.insert(ty);
                    }
                }
            }
            // Any other pointer to a sequence is a copy too, but there may be writes through it.
            for place in places_read(statement).chain(statement.destination()) {
                let pointers = bases(program, body, place).filter(|&ty| !is_shared(program, ty));
                changed.extend(pointers.filter_map(|ty| program.types.pointee(ty)));
            }
        }
    }
    changed.retain(|&ty| is_sequence(program, ty));
    changed
}

impl Writer<'_> {
    /// The length of an array that is kept as a tuple.
    pub(super) fn tuple_length(&self, ty: Ty) -> Option<u32> {
        let TyKind::Array(_, length) = self.program.types[ty] else { return None };
        let TyKind::Const(length @ ..=LONGEST_ARRAY) = self.program.types[length] else { return None };
        let is_tuple =
            !self.exporter.changed_unnoticed.contains(&ty) && !self.holds_links(ty) && !self.holds_pooled(ty);
        is_tuple.then_some(length as u32)
    }

    /// Whether a sequence's items are in the core. `holder` is the type of what it is a part or the target of.
    pub(super) fn has_items(&self, sequence: Ty, holder: Option<Ty>) -> bool {
        match holder.filter(|&it| self.program.types.pointee(it).is_some()) {
            Some(pointer) => is_shared(self.program, pointer) && !self.holds_pooled(sequence),
            None => self.tuple_length(sequence).is_some(),
        }
    }
}
