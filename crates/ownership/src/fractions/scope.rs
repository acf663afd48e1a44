//! Which roots fractions can describe.
//!
//! A reference to a value with positions becomes a copy of that value, so nothing but cells may be written through it.

use super::positions::{Layouts, MOST_POSITIONS};
use crate::Prepared;
use crate::shapes::*;
use aplomb_ir::*;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsupported {
    #[error("it uses a cell that is shared between threads, is unsized, or has names that unsafe code made")]
    Untracked,
    #[error("it changes a value with cells inside through a `&mut`, or keeps a `&mut` beside a cell")]
    MutableBorrow,
    #[error("it hands a cell to a trait object or to code that cannot be seen")]
    Unseen,
    #[error("one of its values holds more than {MOST_POSITIONS} names of cells")]
    TooWide,
}

pub struct Scope {
    /// Those that handle cells, and that fractions can describe.
    pub roots: Vec<FunctionId>,
    pub unsupported: Vec<(FunctionId, Unsupported)>,
}

impl Scope {
    pub fn new(prepared: &Prepared, layouts: &Layouts) -> Scope {
        let Prepared { program, instances, .. } = prepared;
        let obstacle = |&function| Some((function, ObstacleFinder { prepared, layouts, function }.obstacle()?));
        let obstacles: FxHashMap<FunctionId, Unsupported> = instances.keys().filter_map(obstacle).collect();
        let mut scope = Scope { roots: Vec::new(), unsupported: Vec::new() };
        for &root in program.roots.iter().filter(|root| instances.contains_key(root)) {
            match program.reachable_from(&[root]).iter().find_map(|function| obstacles.get(function)) {
                Some(&obstacle) => scope.unsupported.push((root, obstacle)),
                None => scope.roots.push(root),
            }
        }
        scope
    }
}

/// Looks in one function for what fractions cannot describe.
struct ObstacleFinder<'a> {
    prepared: &'a Prepared,
    layouts: &'a Layouts<'a>,
    function: FunctionId,
}

impl ObstacleFinder<'_> {
    fn body(&self) -> &Body {
        &self.prepared.program.functions[self.function].body
    }

    fn has_positions(&self, ty: Ty) -> bool {
        !self.layouts.of(ty).is_empty()
    }

    fn obstacle(&self) -> Option<Unsupported> {
        let in_locals = self.body().locals.indices().find_map(|local| self.in_local(local));
        in_locals.or_else(|| self.body().statements().find_map(|statement| self.in_statement(statement)))
    }

    fn in_local(&self, local: Local) -> Option<Unsupported> {
        let (Prepared { program, classes, .. }, ty) = (self.prepared, self.body().locals[local].ty);
        let layout = self.layouts.of(ty);
        let mut own = layout.iter().filter_map(|position| classes.at(self.function, local, &position.path));
        let is_true_borrow = |ty| is_mutable_reference(program, ty) && !self.has_positions(ty);
        if layout.len() > MOST_POSITIONS {
            Some(Unsupported::TooWide)
        } else if own.any(|class| classes.facts(class).is_untracked) {
            Some(Unsupported::Untracked)
        } else {
            (!layout.is_empty() && reaches(program, ty, is_true_borrow)).then_some(Unsupported::MutableBorrow)
        }
    }

    fn in_statement(&self, statement: &StatementKind) -> Option<Unsupported> {
        let (Prepared { program, holders, instances, .. }, body) = (self.prepared, self.body());
        let destination = statement.destination()?;
        let result = program.place_ty(body, destination);
        let inputs = || statement.operands().into_iter().map(|operand| program.operand_ty(body, operand));
        let is_copied = |ty| matches!(program.types[ty], TyKind::Ref(..)) && self.has_positions(ty);
        let is_in_copy = |place: &Place| {
            steps(program, body.locals[place.local].ty, &place.projections).any(|(ty, _)| is_copied(ty))
        };
        let (is_changed, is_hidden) = match statement {
            StatementKind::Assign(_, Rvalue::Borrow(Mutability::Mutable, place)) => {
                (!self.has_positions(result) && is_in_copy(place), false)
            }
            StatementKind::Assign(_, Rvalue::Cast(..)) => {
                (false, inputs().chain([result]).any(|it| self.has_positions(it)))
            }
            StatementKind::Call { callee: Callee::Intrinsic(intrinsic), .. } => {
                (!matches!(intrinsic, Intrinsic::BoxNew | Intrinsic::Allocate) && inputs().any(is_copied), false)
            }
            StatementKind::Call { callee: callee @ (Callee::Dispatch(_) | Callee::External(_)), .. } => {
                let is_involved = program.targets(*callee).iter().any(|target| instances.contains_key(target));
                (false, is_involved || inputs().any(|ty| holders.holds(program, ty)))
            }
            _ => (false, false),
        };
        let is_changed = is_changed || is_in_copy(destination);
        is_changed.then_some(Unsupported::MutableBorrow).or(is_hidden.then_some(Unsupported::Unseen))
    }
}
