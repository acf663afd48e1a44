//! Makes a cell of each variable to which a raw pointer is taken.
//!
//! ```text
//! r = &mut x; p = &raw mut *r; x = 1       c = Allocate(..); p = &raw mut *c; *c = 1
//! ```

use crate::edit;
use crate::shapes::{is_mutable_reference, is_raw, places};
use aplomb_ir::*;
use std::collections::BTreeMap;

/// For each place of which a raw pointer is taken and that is a whole variable, that variable.
pub fn targets(program: &Program, body: &Body) -> Vec<(Place, Local)> {
    let borrows = || {
        body.statements().filter_map(|statement| match statement {
            StatementKind::Assign(holder, Rvalue::Borrow(_, place)) => Some((holder, place)),
            _ => None,
        })
    };
    let variable = |place: &Place| {
        let mut place = place;
        // A reference that is used for anything else could hold a value that the cell has yet to get.
        let is_only_passed_on = |reference: Local| {
            let mentions = body.statements().flat_map(places).filter(|place| place.local == reference);
            is_mutable_reference(program, body.locals[reference].ty)
                && reference.index() > body.param_count
                && mentions.count() == 2
        };
        for _ in 0..body.locals.len() {
            if place.projections != [Projection::Deref] || !is_only_passed_on(place.local) {
                break;
            }
            place = borrows().find(|(holder, _)| holder.as_local() == Some(place.local))?.1;
        }
        place.as_local().filter(|&local| local != Local::RESULT)
    };
    let raw = borrows().filter(|(holder, _)| is_raw(program, program.place_ty(body, holder)));
    raw.filter_map(|(_, place)| Some((place.clone(), variable(place)?))).collect()
}

pub fn promote(program: &mut Program, function: FunctionId) {
    let targets = targets(program, &program.functions[function].body);
    if targets.is_empty() {
        return;
    }
    let (mut body, mut cells) = (program.functions[function].body.clone(), BTreeMap::new());
    for &(_, variable) in &targets {
        let LocalDecl { ty, name } = body.locals[variable].clone();
        let ty = program.types.intern(TyKind::RawPtr(Mutability::Mutable, ty));
        cells.entry(variable).or_insert_with(|| body.locals.push(LocalDecl { ty, name }));
    }
    body.for_each_place(|place| {
        if let Some((_, variable)) = targets.iter().find(|(target, _)| target == place) {
            *place = Place::from(*variable);
        }
        if let Some(&cell) = cells.get(&place.local) {
            place.local = cell;
            place.projections.insert(0, Projection::Deref);
        }
    });
    program.functions[function].body = edit::prepend(body, |code| {
        for (&variable, &cell) in &cells {
            if variable.index() > code.body.param_count {
                code.call(variable, Callee::Intrinsic(Intrinsic::Uninit), Vec::new());
            }
            code.call(cell, Callee::Intrinsic(Intrinsic::Allocate), vec![Operand::Move(variable.into())]);
        }
    });
}
