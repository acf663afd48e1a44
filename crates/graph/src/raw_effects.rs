//! What a function that is not inlined may do to its caller's memory with raw pointers.

use aplomb_analyses::{RawUse, bases, raw_uses, types_inside};
use aplomb_ir::{Body, External, Mutability, Program, RawOperation, StatementKind, Ty, TyKind};
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub struct RawEffects {
    /// The types of the mutable places to which it may make a raw pointer.
    addressed: BTreeSet<Ty>,
    /// It may make one to anything that it is lent.
    addresses_anything: bool,
    /// It may write through one, or let unseen code do so.
    writes: bool,
}

impl RawEffects {
    pub fn add_statement(&mut self, program: &Program, body: &Body, statement: &StatementKind) {
        // What lies behind such a pointer is not followed, or cannot change.
        let is_inert = |ty: Ty| matches!(program.types[ty], TyKind::RawPtr(..) | TyKind::Ref(Mutability::Shared, _));
        for usage in raw_uses(program, body, statement) {
            match usage {
                RawUse::Address(place) => {
                    self.add_target(program, program.place_ty(body, place), bases(program, body, place).any(is_inert));
                }
                RawUse::Cast(operand) => self.add_pointer(program, program.operand_ty(body, operand)),
                RawUse::Kept(external, args)
                    if makes_slice_of_one(program, external, args.first().map(|it| program.operand_ty(body, it))) => {}
                RawUse::Kept(_, args) => {
                    args.iter().for_each(|it| self.add_pointer(program, program.operand_ty(body, it)))
                }
                RawUse::Computed => self.addresses_anything = true,
                RawUse::Given if only_computes(program, body, statement) => {}
                RawUse::Given | RawUse::Write => self.writes = true,
            }
        }
    }

    /// For a value that becomes a raw pointer, or that unseen code may turn into one.
    fn add_pointer(&mut self, program: &Program, ty: Ty) {
        match program.types[ty] {
            TyKind::Ref(Mutability::Mutable, target) | TyKind::Box(target) => self.add_target(program, target, false),
            _ => self.add_target(program, ty, true),
        }
    }

    fn add_target(&mut self, program: &Program, ty: Ty, is_inert: bool) {
        let is_borrow = |&ty: &Ty| matches!(program.types[ty], TyKind::Ref(Mutability::Mutable, _) | TyKind::Dyn(_));
        self.addresses_anything |= types_inside(program, ty).iter().any(is_borrow);
        self.addressed.extend((!is_inert).then_some(ty));
    }

    pub fn add_callee(&mut self, callee: &RawEffects) {
        self.addressed.extend(&callee.addressed);
        self.addresses_anything |= callee.addresses_anything;
        self.writes |= callee.writes;
    }

    pub fn keeps_pointers(&self) -> bool {
        self.addresses_anything || !self.addressed.is_empty()
    }

    pub fn may_change_boxes(&self) -> bool {
        self.writes || self.keeps_pointers()
    }

    /// Whether it may keep a pointer into a `ty` that it is lent. What that only borrows does not count.
    pub fn may_point_into(&self, program: &Program, ty: Ty) -> bool {
        let types = &program.types;
        let is_addressed = |part: Ty| {
            let is_like =
                |&it: &Ty| it == part || (types.element(it).is_some() && types.element(it) == types.element(part));
            self.addressed.iter().any(is_like) || matches!(types[part], TyKind::Dyn(_) | TyKind::Unknown(_))
        };
        let (mut seen, mut pending) = (BTreeSet::new(), vec![ty]);
        while let Some(part) = pending.pop() {
            if self.addresses_anything || is_addressed(part) {
                return true;
            } else if seen.insert(part) && !matches!(types[part], TyKind::Ref(..) | TyKind::RawPtr(..)) {
                let variants = program.variants(part).unwrap_or_default();
                pending.extend(variants.iter().flat_map(|variant| &variant.fields));
                pending.extend(if variants.is_empty() { types[part].children() } else { Vec::new() });
            }
        }
        false
    }
}

/// Whether it is what `slice::from_ref` and `from_mut` do, which takes no raw pointer. No other model slices a reference.
pub fn makes_slice_of_one(program: &Program, external: &External, first_input: Option<Ty>) -> bool {
    external.meaning == Some(RawOperation::Slice)
        && first_input.is_some_and(|ty| matches!(program.types[ty], TyKind::Ref(..)))
}

/// Whether it makes a raw pointer or a number from raw pointers, and lets nobody else write through them.
fn only_computes(program: &Program, body: &Body, statement: &StatementKind) -> bool {
    let StatementKind::Call { result, callee, .. } = statement else { return false };
    match program.external(*callee).and_then(|external| external.meaning) {
        Some(RawOperation::Order | RawOperation::Offset | RawOperation::Distance) => true,
        Some(RawOperation::Cast | RawOperation::Slice) => {
            let ty = program.place_ty(body, result);
            matches!(program.types[ty], TyKind::RawPtr(..) | TyKind::Ref(Mutability::Shared, _))
        }
        _ => false,
    }
}
