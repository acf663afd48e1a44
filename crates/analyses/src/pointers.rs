//! Where a program exposes memory to raw pointers.
//!
//! Each prover follows memory through references, and is right only while no raw pointer can reach that memory behind
//! its back. [`raw_uses`] lists every way in which a statement makes, uses or gives away such a pointer. Which of these
//! do harm depends on what a prover follows, so each decides that for itself.
//!
//! ```text
//! let p = &raw mut x;     Address(x)
//! *p = 1;                 Write
//! unseen(p);              Given
//! let q = keep(&mut x);   Kept, if `q` can hold a pointer
//! ```

use crate::bases;
use aplomb_ir::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RawUse<'a> {
    /// It makes a raw pointer to this place.
    Address(&'a Place),
    /// It casts this to a raw pointer.
    Cast(&'a Operand),
    /// It computes one in another way than by copying it.
    Computed,
    /// It writes through one, or makes a `&mut` from one.
    Write,
    /// It passes one to unseen code.
    Given,
    /// It calls unseen code that [may keep pointers](may_keep_pointers) to what these arguments lend.
    Kept(&'a External, &'a [Operand]),
}

pub fn raw_uses<'a>(program: &'a Program, body: &Body, statement: &'a StatementKind) -> Vec<RawUse<'a>> {
    let mut uses = Vec::new();
    let Some(destination) = statement.destination() else { return uses };
    let is_behind_raw = |place: &Place| bases(program, body, place).any(|ty| is_raw(program, ty));
    if is_behind_raw(destination) {
        uses.push(RawUse::Write);
    }
    let written = program.place_ty(body, destination);
    match statement {
        StatementKind::Assign(_, value) if is_raw(program, written) => match value {
            Rvalue::Use(_) => {}
            Rvalue::Borrow(_, place) => uses.push(RawUse::Address(place)),
            Rvalue::Cast(_, operand) => uses.push(RawUse::Cast(operand)),
            _ => uses.push(RawUse::Computed),
        },
        StatementKind::Assign(_, Rvalue::Borrow(Mutability::Mutable, place)) if is_behind_raw(place) => {
            uses.push(RawUse::Write);
        }
        StatementKind::Call { callee, args, .. } if let Some(external) = program.external(*callee) => {
            if args.iter().any(|arg| mentions_raw_pointer(program, program.operand_ty(body, arg))) {
                uses.push(RawUse::Given);
            }
            if may_keep_pointers(program, external, written) {
                uses.push(RawUse::Kept(external, args));
            }
        }
        _ => {}
    }
    uses
}

pub fn is_raw(program: &Program, ty: Ty) -> bool {
    matches!(program.types[ty], TyKind::RawPtr(..))
}

pub fn mentions_raw_pointer(program: &Program, ty: Ty) -> bool {
    program.types.mentions(ty, &|kind| match *kind {
        TyKind::Adt(id, _) => program.adts[id].name == "std::ptr::NonNull",
        _ => matches!(kind, TyKind::RawPtr(..)),
    })
}

/// Whether unseen code may turn a `&mut` argument into a pointer that outlives the borrow.
pub fn may_keep_pointers(program: &Program, external: &External, output: Ty) -> bool {
    matches!(external.kind, ExternalKind::Unsupported | ExternalKind::Unreadable)
        || mentions_raw_pointer(program, output)
        || program.adt(output).is_some_and(|adt| adt.kind == AdtKind::Foreign)
}
