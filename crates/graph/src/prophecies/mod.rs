//! What must be known of a program before its borrows can be read as prophecies: which values own a borrow, where each
//! borrow ends, and which functions go beyond what Rust's ownership accounts for.

mod detail;
mod ends;
mod shapes;

use aplomb_analyses::{CallGraph, Liveness, RawUse, bases, is_raw, raw_uses, types_inside};
use aplomb_ir::{AdtKind, Body, ExternalId, FunctionId, IndexVec, Mutability, Program, Ty, TyKind};
pub use detail::Detail;
pub(crate) use ends::BorrowEnds;
use shapes::Shapes;
use std::sync::OnceLock;

pub struct Prophecies<'p> {
    program: &'p Program,
    pub(crate) detail: Detail,
    pub(crate) shapes: Shapes<'p>,
    effects: IndexVec<FunctionId, Effects>,
    ends: IndexVec<FunctionId, OnceLock<BorrowEnds>>,
}

/// Why prophecies would not describe the runs of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// Memory that they follow gets a second name.
    Aliasing,
    /// This unseen code may keep a mutable reference.
    KeptBorrow(ExternalId),
    TwoPhaseBorrow,
}

/// What a function does, itself or through its callees.
#[derive(Clone, Copy, Default)]
struct Effects {
    aliases: bool,
    keeper: Option<ExternalId>,
    /// It writes through a raw pointer.
    writes_raw: bool,
    has_two_phase_borrow: bool,
}

impl Effects {
    fn add(&mut self, other: Effects) {
        self.aliases |= other.aliases;
        self.keeper = self.keeper.or(other.keeper);
        self.writes_raw |= other.writes_raw;
        self.has_two_phase_borrow |= other.has_two_phase_borrow;
    }
}

impl<'p> Prophecies<'p> {
    pub(crate) fn new(program: &'p Program, calls: &CallGraph, detail: Detail) -> Prophecies<'p> {
        let shapes = Shapes::new(program);
        let mut effects: IndexVec<FunctionId, Effects> = program.functions.iter().map(|_| Effects::default()).collect();
        for members in calls.components(&program.roots) {
            let mut all = Effects::default();
            for &function in &members {
                all.add(own_effects(program, &shapes, &program.functions[function].body));
                for &callee in calls.callees(function) {
                    all.add(effects[callee]);
                }
            }
            for &function in &members {
                effects[function] = all;
            }
        }
        // A raw pointer that one root made may be written through by another.
        if program.roots.iter().any(|&root| effects[root].aliases) {
            for effects in &mut effects {
                effects.aliases |= effects.writes_raw;
            }
        }
        let ends = program.functions.iter().map(|_| OnceLock::new()).collect();
        Prophecies { program, detail, shapes, effects, ends }
    }

    pub(crate) fn obstacle(&self, function: FunctionId) -> Option<Obstacle> {
        let effects = self.effects[function];
        match effects.keeper {
            Some(keeper) => Some(Obstacle::KeptBorrow(keeper)),
            None if effects.aliases => Some(Obstacle::Aliasing),
            None => effects.has_two_phase_borrow.then_some(Obstacle::TwoPhaseBorrow),
        }
    }

    pub(crate) fn ends(&self, function: FunctionId, liveness: &Liveness) -> &BorrowEnds {
        let body = &self.program.functions[function].body;
        self.ends[function].get_or_init(|| BorrowEnds::new(self.program, &self.shapes, body, liveness))
    }
}

fn own_effects(program: &Program, shapes: &Shapes, body: &Body) -> Effects {
    let mut effects = Effects {
        aliases: ends::duplicates_borrow(program, shapes, body),
        keeper: None,
        writes_raw: false,
        has_two_phase_borrow: ends::reads_reserved_place(body),
    };
    let has_borrow = |ty: Ty| {
        types_inside(program, ty).iter().any(|&it| matches!(program.types[it], TyKind::Ref(Mutability::Mutable, _)))
    };
    for raw_use in body.statements().flat_map(|statement| raw_uses(program, body, statement)) {
        match raw_use {
            RawUse::Write | RawUse::Given => effects.writes_raw = true,
            RawUse::Address(place) => {
                let is_cell = |ty| program.adt(ty).is_some_and(|adt| adt.kind == AdtKind::Cell);
                let is_shared = |ty| matches!(program.types[ty], TyKind::Ref(Mutability::Shared, _));
                let is_followed = !bases(program, body, place).any(|ty| is_raw(program, ty) || is_cell(ty));
                let is_frozen = bases(program, body, place).any(is_shared);
                effects.aliases |= is_followed && (!is_frozen || has_borrow(program.place_ty(body, place)));
            }
            RawUse::Cast(operand) => {
                let source = program.operand_ty(body, operand);
                effects.aliases |= !is_raw(program, source) && has_borrow(source);
            }
            RawUse::Kept(external, args) if args.iter().any(|arg| has_borrow(program.operand_ty(body, arg))) => {
                effects.aliases = true;
                effects.keeper = effects.keeper.or(program.externals.position(|it| it == external));
            }
            RawUse::Kept(..) | RawUse::Computed => {}
        }
    }
    effects
}
