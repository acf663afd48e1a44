//! Walks through types.

use aplomb_ir::{Body, Place, Program, Ty};
use rustc_hash::FxHashSet;

/// `ty`, its arguments, its fields' types, and so on.
pub fn types_inside(program: &Program, ty: Ty) -> FxHashSet<Ty> {
    types_inside_any(program, [ty])
}

pub fn types_inside_any(program: &Program, types: impl IntoIterator<Item = Ty>) -> FxHashSet<Ty> {
    let (mut found, mut pending) = (FxHashSet::default(), Vec::from_iter(types));
    while let Some(ty) = pending.pop() {
        if found.insert(ty) {
            pending.extend(program.types[ty].children());
            pending.extend(program.variants(ty).unwrap_or_default().iter().flat_map(|variant| &variant.fields));
        }
    }
    found
}

/// The type to which each projection of a place applies.
pub fn bases(program: &Program, body: &Body, place: &Place) -> impl Iterator<Item = Ty> {
    place.projections.iter().scan(body.locals[place.local].ty, |ty, &projection| {
        Some(std::mem::replace(ty, program.project(*ty, projection)?))
    })
}
