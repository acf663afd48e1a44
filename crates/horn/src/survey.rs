//! What is decided about each function before any is encoded: whether to inline it, and whether prophecies apply.

use crate::ends::{self, BorrowEnds};
use crate::shape::Shapes;
use crate::{Detail, Reason};
use aplomb_dataflow::framework::{Direction, Flow, Order};
use aplomb_dataflow::{may_keep_pointers, mentions_raw_pointer, types_inside};
use aplomb_ir::*;
use petgraph::graph::{DiGraph, NodeIndex};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

/// The largest function that is inlined, in statements, counting what is inlined into it.
const INLINE_LIMIT: usize = 2500;

pub struct Survey<'p> {
    pub program: &'p Program,
    pub detail: Detail,
    pub shapes: Shapes<'p>,
    pub blame: Blame<'p>,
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
            roots: program.roots.iter().copied().collect(),
            is_inlined: program.functions.iter().map(|_| false).collect(),
            sizes: program.functions.iter().map(|_| 0).collect(),
            effects: program.functions.iter().map(|_| Effects::default()).collect(),
            outlines: program.functions.iter().map(|_| OnceLock::new()).collect(),
        };
        for members in components(program) {
            let (mut effects, mut pools) = (Effects::default(), BTreeSet::new());
            for &function in &members {
                let body = &program.functions[function].body;
                effects.add(survey.own_effects(body));
                callees(program, function).for_each(|callee| effects.add(survey.effects[callee]));
                pools.extend(body.statements().filter_map(|statement| match statement {
                    StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Deposit(pool)), .. } => Some(*pool),
                    _ => None,
                }));
                pools.extend(callees(program, function).filter_map(|callee| survey.pools.get(&callee)).flatten());
                let inlined = callees(program, function).filter(|&callee| survey.is_inlined[callee]);
                survey.sizes[function] =
                    body.statements().count() + inlined.map(|callee| survey.sizes[callee]).sum::<usize>();
            }
            for &function in &members {
                let is_recursive = members.len() > 1 || callees(program, function).any(|callee| callee == function);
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
        let (mut reached, mut pending) = (BTreeSet::from([root]), vec![root]);
        while let Some(function) = pending.pop() {
            pending.extend(callees(self.program, function).filter(|&it| !self.is_root(it) && reached.insert(it)));
        }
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
        let is_raw = |ty: Ty| matches!(program.types[ty], TyKind::RawPtr(..));
        let has_borrow = |ty: Ty| {
            types_inside(program, ty).iter().any(|&it| matches!(program.types[it], TyKind::Ref(Mutability::Mutable, _)))
        };
        for statement in body.statements() {
            let Some(destination) = statement.destination() else { continue };
            let written = program.place_ty(body, destination);
            effects.writes_raw |= bases(program, body, destination).any(is_raw);
            match statement {
                StatementKind::Assign(_, Rvalue::Borrow(_, place)) if is_raw(written) => {
                    let is_cell = |ty| program.adt(ty).is_some_and(|adt| adt.kind == AdtKind::Cell);
                    let is_shared = |ty| matches!(program.types[ty], TyKind::Ref(Mutability::Shared, _));
                    let is_followed = !bases(program, body, place).any(|ty| is_raw(ty) || is_cell(ty));
                    let is_frozen = bases(program, body, place).any(is_shared);
                    effects.aliases |= is_followed && (!is_frozen || has_borrow(program.place_ty(body, place)));
                }
                StatementKind::Assign(_, Rvalue::Borrow(Mutability::Mutable, place)) => {
                    effects.writes_raw |= bases(program, body, place).any(is_raw);
                }
                StatementKind::Assign(_, Rvalue::Cast(_, operand)) if is_raw(written) => {
                    let source = program.operand_ty(body, operand);
                    effects.aliases |= !is_raw(source) && has_borrow(source);
                }
                StatementKind::Call { callee, args, .. } => {
                    if let Some(external) = program.external(*callee) {
                        let inputs = || args.iter().map(|arg| program.operand_ty(body, arg));
                        effects.writes_raw |= inputs().any(|ty| mentions_raw_pointer(program, ty));
                        if may_keep_pointers(program, external, written) && inputs().any(has_borrow) {
                            effects.aliases = true;
                            effects.keeper = effects.keeper.or(program.externals.position(|it| it == external));
                        }
                    }
                }
                _ => {}
            }
        }
        effects
    }
}

/// The type to which each projection of a place applies.
fn bases(program: &Program, body: &Body, place: &Place) -> impl Iterator<Item = Ty> {
    place.projections.iter().scan(body.locals[place.local].ty, |ty, &projection| {
        Some(std::mem::replace(ty, program.project(*ty, projection)?))
    })
}

fn callees(program: &Program, function: FunctionId) -> impl Iterator<Item = FunctionId> {
    program.functions[function].body.statements().flat_map(|statement| match statement {
        StatementKind::Call { callee, .. } => program.targets(*callee),
        _ => Vec::new(),
    })
}

/// The strongly connected components of the call graph below the roots, callees first.
fn components(program: &Program) -> Vec<Vec<FunctionId>> {
    let reached = Vec::from_iter(program.reachable_from(&program.roots));
    let mut calls = DiGraph::<FunctionId, ()>::new();
    reached.iter().for_each(|&function| _ = calls.add_node(function));
    for (from, &caller) in reached.iter().enumerate() {
        for to in callees(program, caller).filter_map(|callee| reached.binary_search(&callee).ok()) {
            calls.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }
    }
    let functions = |nodes: Vec<NodeIndex>| nodes.into_iter().map(|node| calls[node]).collect();
    petgraph::algo::kosaraju_scc(&calls).into_iter().map(functions).collect()
}
