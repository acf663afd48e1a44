//! What is decided about each function before any is encoded: whether to inline it, and whether prophecies apply.

use crate::ends::{self, BorrowEnds};
use crate::shape::Shapes;
use crate::{Detail, Reason};
use aplomb_analyses::{CallGraph, RawUse, bases, is_raw, raw_uses, types_inside};
use aplomb_fixpoint::{Direction, Flow, Order};
use aplomb_ir::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

/// The largest function that is inlined, in statements, counting what is inlined into it.
const INLINE_LIMIT: usize = 2500;

pub struct Survey<'p> {
    pub program: &'p Program,
    pub detail: Detail,
    pub shapes: Shapes<'p>,
    pub blame: Blame<'p>,
    calls: CallGraph,
    roots: BTreeSet<FunctionId>,
    is_inlined: IndexVec<FunctionId, bool>,
    /// In statements, counting what is inlined.
    sizes: IndexVec<FunctionId, usize>,
    effects: IndexVec<FunctionId, Effects>,
    /// The pools to which each function adds, itself or through its callees.
    pools: BTreeMap<FunctionId, BTreeSet<Pool>>,
    outlines: IndexVec<FunctionId, OnceLock<Outline>>,
}

pub struct Outline {
    pub order: Order,
    pub ends: BorrowEnds,
}

/// What a function does, itself or through its callees, that Rust's ownership does not account for.
#[derive(Clone, Copy, Default)]
struct Effects {
    /// It gives a second name to memory that the clauses follow.
    aliases: bool,
    /// The unseen code, if any, that may do so by keeping a mutable reference.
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

impl<'p> Survey<'p> {
    pub fn new(program: &'p Program, detail: Detail) -> Survey<'p> {
        let mut survey = Survey {
            program,
            detail,
            pools: BTreeMap::new(),
            shapes: Shapes::new(program),
            blame: Blame::new(program),
            calls: CallGraph::new(program),
            roots: program.roots.iter().copied().collect(),
            is_inlined: program.functions.iter().map(|_| false).collect(),
            sizes: program.functions.iter().map(|_| 0).collect(),
            effects: program.functions.iter().map(|_| Effects::default()).collect(),
            outlines: program.functions.iter().map(|_| OnceLock::new()).collect(),
        };
        for members in survey.calls.components(&program.roots) {
            let (mut effects, mut pools) = (Effects::default(), BTreeSet::new());
            for &function in &members {
                let body = &program.functions[function].body;
                effects.add(survey.own_effects(body));
                let callees = survey.calls.callees(function);
                for &callee in callees {
                    effects.add(survey.effects[callee]);
                }
                pools.extend(body.statements().filter_map(|statement| match statement {
                    StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Deposit(pool)), .. } => Some(*pool),
                    _ => None,
                }));
                pools.extend(callees.iter().filter_map(|callee| survey.pools.get(callee)).flatten());
                let inlined = callees.iter().copied().filter(|&callee| survey.is_inlined[callee]);
                survey.sizes[function] =
                    body.statements().count() + inlined.map(|callee| survey.sizes[callee]).sum::<usize>();
            }
            let is_recursive = survey.calls.is_recursive(&members);
            for &function in &members {
                survey.is_inlined[function] = !is_recursive && survey.sizes[function] <= INLINE_LIMIT;
                survey.effects[function] = effects;
                survey.pools.insert(function, pools.clone());
            }
        }
        // A raw pointer that one root made may be written through by another.
        if program.roots.iter().any(|&root| survey.effects[root].aliases) {
            survey.effects.iter_mut().for_each(|effects| effects.aliases |= effects.writes_raw);
        }
        survey
    }

    pub fn is_root(&self, function: FunctionId) -> bool {
        self.roots.contains(&function)
    }

    pub fn size(&self, function: FunctionId) -> usize {
        self.sizes[function]
    }

    pub fn is_inlined(&self, function: FunctionId) -> bool {
        self.is_inlined[function]
    }

    /// The functions whose units may add to a pool.
    pub fn depositors(&self, pool: Pool) -> Vec<FunctionId> {
        let has_unit = |function| self.is_root(function) || !self.is_inlined(function);
        self.pools
            .iter()
            .filter(|(function, pools)| pools.contains(&pool) && has_unit(**function))
            .map(|it| *it.0)
            .collect()
    }

    /// Why prophecies would not describe the runs of a function, if so.
    pub fn obstacle(&self, function: FunctionId) -> Option<Reason> {
        let effects = self.effects[function];
        match effects.keeper {
            Some(keeper) => Some(Reason::KeptBorrow(self.program.externals[keeper].clone())),
            None if effects.aliases => Some(Reason::Aliasing),
            None => effects.has_two_phase_borrow.then_some(Reason::TwoPhaseBorrow),
        }
    }

    pub fn outline(&self, function: FunctionId) -> &Outline {
        self.outlines[function].get_or_init(|| {
            let body = &self.program.functions[function].body;
            let order = Order::new(&Flow::of_body(body), Direction::Forward);
            Outline { order, ends: BorrowEnds::new(self.program, &self.shapes, body) }
        })
    }

    /// The checks that `root` answers for: those in it and in its callees. A callee that is a root answers for its
    /// own, with arguments that are no less general.
    pub fn charge_of(&self, root: FunctionId) -> BTreeSet<CheckId> {
        let reached = self.calls.below_through(root, |callee| !self.is_root(callee));
        reached.into_iter().flat_map(|function| self.blame.checks_in(function)).collect()
    }

    fn own_effects(&self, body: &Body) -> Effects {
        let program = self.program;
        let mut effects = Effects {
            aliases: ends::duplicates_borrow(program, &self.shapes, body),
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
}
