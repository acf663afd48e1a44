//! Where links may be, and which functions must do without them because a raw pointer may outlive a borrow.

use super::constants::is_shared;
use aplomb_analyses::{RawUse, raw_uses, types_inside};
use aplomb_ir::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

pub fn is_sequence(program: &Program, ty: Ty) -> bool {
    program.types.element(ty).is_some()
}

/// How the core represents a pointer type.
#[derive(Clone, Copy, PartialEq)]
pub enum Pointing {
    /// By a copy of what it points to.
    Copy,
    Link,
    Outside,
}

pub fn pointing(program: &Program, ty: Ty) -> Pointing {
    match program.types[ty] {
        TyKind::Ref(Mutability::Shared, _) => Pointing::Copy,
        TyKind::Ref(_, inner) | TyKind::Box(inner) if is_sequence(program, inner) => Pointing::Copy,
        TyKind::Ref(..) => Pointing::Link,
        _ => Pointing::Outside,
    }
}

pub struct Exposure {
    /// These may turn a link into a raw pointer or lose sight of one, or pass one to a function that may. They make no links.
    volatile: BTreeSet<FunctionId>,
    holds_links: Mutex<FxHashMap<Ty, bool>>,
}

impl Exposure {
    pub fn new(program: &Program) -> Exposure {
        let mut exposure = Exposure { volatile: BTreeSet::new(), holds_links: Mutex::default() };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (id, Function { body, .. }) in program.functions.iter_enumerated().rev() {
                if !exposure.is_volatile(id) && body.statements().any(|it| exposure.exposes(program, body, it)) {
                    changed = exposure.volatile.insert(id);
                }
            }
        }
        exposure
    }

    pub fn is_volatile(&self, function: FunctionId) -> bool {
        self.volatile.contains(&function)
    }

    pub fn holds_links(&self, program: &Program, ty: Ty) -> bool {
        let search = || types_inside(program, ty).into_iter().any(|ty| pointing(program, ty) == Pointing::Link);
        *self.holds_links.lock().unwrap_or_else(PoisonError::into_inner).entry(ty).or_insert_with(search)
    }

    fn exposes(&self, program: &Program, body: &Body, statement: &StatementKind) -> bool {
        let holds_links = |operand| self.holds_links(program, program.operand_ty(body, operand));
        let is_harmful = |raw_use| match raw_use {
            RawUse::Address(place) => is_changeable(program, body, place),
            RawUse::Cast(operand) => pointing(program, program.operand_ty(body, operand)) == Pointing::Link,
            RawUse::Kept(_, args) => args.iter().any(holds_links),
            RawUse::Computed | RawUse::Write | RawUse::Given => false,
        };
        if raw_uses(program, body, statement).into_iter().any(is_harmful) {
            return true;
        }
        match statement {
            // So `mem::replace` takes a value out, and the copy behind a shared reference has no links.
            StatementKind::Assign(_, Rvalue::Use(operand @ Operand::Copy(place))) => {
                place.projections == [Projection::Deref]
                    && is_shared(program, body.locals[place.local].ty)
                    && !is_shared(program, program.operand_ty(body, operand))
                    && holds_links(operand)
            }
            StatementKind::Call { callee, args, .. } => {
                program.targets(*callee).into_iter().any(|it| self.is_volatile(it)) && args.iter().any(holds_links)
            }
            _ => false,
        }
    }

    /// In a volatile function, the locals to which there may be a pointer that can write.
    pub fn outside_locals(&self, program: &Program, function: FunctionId) -> BTreeSet<Local> {
        if self.is_volatile(function) {
            lent_locals(program, &program.functions[function].body)
        } else {
            BTreeSet::new()
        }
    }
}

/// Whether a pointer to the place could change something that the core keeps.
fn is_changeable(program: &Program, body: &Body, place: &Place) -> bool {
    let mut ty = body.locals[place.local].ty;
    for &projection in &place.projections {
        let leaves = match projection {
            Projection::Deref => pointing(program, ty) != Pointing::Link,
            Projection::Field { .. } => program.adt(ty).is_some_and(|adt| adt.kind == AdtKind::Cell),
            Projection::Index(_) => true,
        };
        if leaves {
            return false;
        }
        ty = program.project(ty, projection).expect("places are validated");
    }
    !is_sequence(program, ty)
}

/// The locals that a link or a raw pointer may point into.
pub fn lent_locals(program: &Program, body: &Body) -> BTreeSet<Local> {
    let lent = |statement: &StatementKind| match statement {
        StatementKind::Assign(target, Rvalue::Borrow(_, place))
            if pointing(program, program.place_ty(body, target)) != Pointing::Copy
                && !place.projections.contains(&Projection::Deref)
                && is_changeable(program, body, place) =>
        {
            Some(place.local)
        }
        _ => None,
    };
    body.statements().filter_map(lent).collect()
}
