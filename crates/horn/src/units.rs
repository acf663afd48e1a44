//! Makes the unit of each function when it is first needed, and knows which checks it answers for.

use crate::Reason;
use crate::clauses::{clauses, targets};
use crate::unit::{Unit, UnitId};
use aplomb_dataflow::{Residue, Seeds};
use aplomb_graph::budget::Budget;
use aplomb_graph::flatten::{Halt, Inlining, Policies, Watches, flatten};
use aplomb_graph::prophecies::{Detail, Obstacle};
use aplomb_graph::survey::Survey;
use aplomb_ir::{Blame, Callee, CheckId, FunctionId, IndexVec, Intrinsic, Pool, Program};
use aplomb_work::Allowance;
use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

/// The most work for flattening one function.
const MOST_WORK: usize = 600_000;

/// What the clauses take from dataflow.
#[derive(Clone, Copy)]
pub enum Background<'a> {
    Nothing,
    /// The facts that it finds at the heads of loops.
    Loops,
    /// Also the invariants of structs, which it has proved of this very program.
    Program(&'a Residue),
}

/// One for a root, and one for a summary.
type Lazy<T> = IndexVec<FunctionId, [OnceLock<T>; 2]>;

pub struct Units<'a> {
    pub program: &'a Program,
    survey: Survey<'a>,
    policies: Policies,
    blame: Blame<'a>,
    background: Background<'a>,
    allowance: &'a Allowance,
    units: Lazy<Result<Unit, Reason>>,
    charges: Lazy<BTreeSet<CheckId>>,
    /// The functions that add to each pool, themselves or through their callees.
    depositors: OnceLock<BTreeMap<Pool, BTreeSet<FunctionId>>>,
}

impl<'a> Units<'a> {
    pub fn new(
        program: &'a Program,
        wanted: &'a BTreeSet<CheckId>,
        (detail, background): (Detail, Background<'a>),
        allowance: &'a Allowance,
    ) -> Units<'a> {
        let guarded = match background {
            Background::Program(residue) => residue.structs_with_invariants(),
            Background::Nothing | Background::Loops => BTreeSet::new(),
        };
        let survey = Survey::under_prophecies(program, wanted, guarded, detail);
        Units {
            program,
            policies: Policies::new(&survey, Inlining::ForSolver),
            survey,
            blame: Blame::new(program),
            background,
            allowance,
            units: program.functions.iter().map(|_| Default::default()).collect(),
            charges: program.functions.iter().map(|_| Default::default()).collect(),
            depositors: OnceLock::new(),
        }
    }

    /// In statements, counting what is inlined.
    pub fn size(&self, function: FunctionId) -> usize {
        self.policies.after(0).size(function)
    }

    pub fn unit(&self, id: UnitId) -> Result<&Unit, Reason> {
        let unit = self.units[id.function][usize::from(id.is_summary)].get_or_init(|| {
            let name = &self.program.functions[id.function].name;
            let _span = tracing::debug_span!("unit", name).entered();
            catch_unwind(AssertUnwindSafe(|| self.build(id, name)))
                .unwrap_or_else(|_| Err(Reason::Internal(name.clone())))
        });
        unit.as_ref().map_err(Reason::clone)
    }

    fn build(&self, id: UnitId, name: &str) -> Result<Unit, Reason> {
        let Allowance { effort, deadline, .. } = *self.allowance;
        let budget = Budget::new(effort.scale(MOST_WORK), deadline);
        let flattened = flatten(&self.survey, &self.policies, id.function, id.is_summary, &Watches::new(), &budget);
        let graph = flattened.map_err(|halt| match halt {
            Halt::Budget if deadline.has_passed() => Reason::Deadline(deadline.limit()),
            Halt::Budget => Reason::TooLarge(name.to_owned()),
            Halt::Irreducible => Reason::Irreducible(name.to_owned()),
            Halt::Obstacle(Obstacle::Aliasing) => Reason::Aliasing,
            Halt::Obstacle(Obstacle::KeptBorrow(keeper)) => Reason::KeptBorrow(self.program.externals[keeper].clone()),
            Halt::Obstacle(Obstacle::TwoPhaseBorrow) => Reason::TwoPhaseBorrow,
        })?;
        tracing::debug!(work = budget.spent(), nodes = graph.nodes.len(), "flattened");
        tracing::trace!("the graph of {name}:\n{graph}");
        let targets = targets(&graph, id, self.survey.checks);
        let seeds = match self.background {
            Background::Nothing => Seeds::default(),
            Background::Loops => Seeds::of(&graph, &targets, None, self.allowance),
            Background::Program(residue) => Seeds::of(&graph, &targets, Some(residue), self.allowance),
        };
        clauses(&graph, id, &targets, &seeds).ok_or_else(|| Reason::TooLarge(name.to_owned()))
    }

    /// The wanted checks that a unit answers for: those in its function and below it. A callee that is a root answers for
    /// its own, unless it may be given a struct whose invariant is broken.
    pub fn charge_of(&self, id: UnitId) -> &BTreeSet<CheckId> {
        self.charges[id.function][usize::from(id.is_summary)].get_or_init(|| {
            let survey = &self.survey;
            let mut at_stake = if id.is_summary { survey.guarded.clone() } else { BTreeSet::new() };
            loop {
                let may_get_broken = |callee: FunctionId| {
                    let inputs = self.program.functions[callee].body.inputs();
                    !at_stake.is_empty()
                        && inputs.into_iter().any(|ty| !survey.guarded_inside(ty).is_disjoint(&at_stake))
                };
                let reached =
                    survey.calls.below_through(id.function, |it| !survey.roots.contains(&it) || may_get_broken(it));
                let before = at_stake.len();
                at_stake.extend(reached.iter().flat_map(|&function| &survey.effects[function].own_shapes));
                if at_stake.len() == before {
                    let checks = reached.into_iter().flat_map(|function| self.blame.checks_in(function));
                    return checks.filter(|check| survey.checks.contains(check)).collect();
                }
            }
        })
    }

    /// The units that may add to a pool. `None` if one of them could not be made.
    pub fn depositors(&self, pool: Pool) -> Option<Vec<&Unit>> {
        let Some(functions) = self.depositors.get_or_init(|| self.find_depositors()).get(&pool) else {
            return Some(Vec::new());
        };
        let mut pending = Vec::from_iter(functions.intersection(&self.survey.roots).map(|&root| UnitId::root(root)));
        let (mut units, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(id) = pending.pop() {
            let unit = self.unit(id).ok()?;
            let callees = unit.calls.iter().map(|call| call.callee);
            pending.extend(callees.filter(|&it| functions.contains(&it) && seen.insert(it)).map(UnitId::summary));
            units.push(unit);
        }
        Some(units)
    }

    fn find_depositors(&self) -> BTreeMap<Pool, BTreeSet<FunctionId>> {
        let mut direct: BTreeMap<Pool, Vec<FunctionId>> = BTreeMap::new();
        for &function in &self.survey.reached {
            for callee in aplomb_analyses::callees(&self.program.functions[function].body) {
                if let Callee::Intrinsic(Intrinsic::Deposit(pool)) = callee {
                    direct.entry(pool).or_default().push(function);
                }
            }
        }
        direct.into_iter().map(|(pool, functions)| (pool, self.survey.calls.above(functions))).collect()
    }
}
