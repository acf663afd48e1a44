//! Questions about types and the call graph.

pub use aplomb_analyses::is_raw;

use aplomb_analyses::{CallGraph, places_read};
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::collections::BTreeSet;

/// In a path through a type: any element of a sequence.
pub const ELEMENT: Projection = Projection::Index(Local::RESULT);

/// The fields of every variant, the pointee, or the element.
pub fn parts(program: &Program, ty: Ty) -> Vec<(Projection, Ty)> {
    let variants = (0..).map_while(|variant| Some((variant, program.fields(ty, variant)?)));
    let fields = variants.flat_map(|(variant, fields)| {
        (0..).zip(fields).map(move |(index, &field)| (Projection::Field { variant, index }, field))
    });
    let pointee = program.types.pointee(ty).map(|target| (Projection::Deref, target));
    fields.chain(pointee).chain(program.types.element(ty).map(|element| (ELEMENT, element))).collect()
}

/// The types of the parts of `ty`, of their parts and so on, going on only inside those that pass `enters`.
pub fn inside(program: &Program, ty: Ty, enters: impl Fn(Ty) -> bool) -> FxHashSet<Ty> {
    let (mut found, mut pending) = (FxHashSet::default(), vec![ty]);
    while let Some(ty) = pending.pop() {
        if enters(ty) {
            pending.extend(parts(program, ty).into_iter().map(|part| part.1).filter(|&part| found.insert(part)));
        }
    }
    found
}

/// Whether `ty`, or anything that it owns or points to, passes `test`.
pub fn reaches(program: &Program, ty: Ty, test: impl Fn(Ty) -> bool) -> bool {
    test(ty) || inside(program, ty, |_| true).into_iter().any(test)
}

pub fn is_mutable_reference(program: &Program, ty: Ty) -> bool {
    matches!(program.types[ty], TyKind::Ref(Mutability::Mutable, _))
}

/// `UnsafeCell`. In normal form its one field points to the content.
pub fn is_inline_cell(program: &Program, ty: Ty) -> bool {
    program.adt(ty).is_some_and(|adt| adt.kind == AdtKind::Cell)
}

pub fn std_name(program: &Program, ty: Ty) -> Option<&str> {
    program.adt(ty).filter(|adt| adt.origin == Origin::Std)?.name.strip_prefix("std::")
}

/// Each projection of a place, with the type to which it applies.
pub fn steps<'a>(program: &'a Program, ty: Ty, path: &'a [Projection]) -> impl Iterator<Item = (Ty, Projection)> + 'a {
    path.iter().scan(ty, |ty, &step| Some((std::mem::replace(ty, program.project(*ty, step)?), step)))
}

/// In normal form, the pointer to the cell that a place lies in.
pub fn cell_of(program: &Program, body: &Body, place: &Place) -> Option<Local> {
    (!place.projections.is_empty() && is_raw(program, body.locals[place.local].ty)).then_some(place.local)
}

/// The places that a statement reads or writes.
pub fn places(statement: &StatementKind) -> impl Iterator<Item = &Place> {
    places_read(statement).chain(statement.destination())
}

/// Remembers which types can hold the name of a cell.
#[derive(Default)]
pub struct Holders(RefCell<FxHashMap<Ty, bool>>);

impl Holders {
    pub fn holds(&self, program: &Program, ty: Ty) -> bool {
        let is_name = |ty| is_raw(program, ty) || is_inline_cell(program, ty);
        *self.0.borrow_mut().entry(ty).or_insert_with(|| reaches(program, ty, is_name))
    }
}

/// Below the roots, the functions that pass `test` and all that call them, directly or not.
pub fn callers_of(program: &Program, test: impl Fn(FunctionId) -> bool) -> BTreeSet<FunctionId> {
    let calls = CallGraph::new(program);
    let reached = calls.below(program.roots.iter().copied());
    &calls.above(reached.iter().copied().filter(|&function| test(function))) & &reached
}
