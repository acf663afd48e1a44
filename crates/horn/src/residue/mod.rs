//! Takes up what dataflow left open, with its graphs, its facts as seeds, and invariants that have cases.
//!
//! Each loop's head and each contract (a struct's invariant, a function's summary) is a predicate, and each way into
//! one is a Horn clause. The solution is sought among the conjunctions of "this or that", where each side answers a
//! question that the code itself asks. Start from all of them, and strike out those that some run contradicts
//! (Houdini: Flanagan and Leino, FME 2001). For a session whose `user()` unwraps in the state `Active`:
//!
//! ```text
//! questions   A: state is Active    L: state is Locked    U: user is Some
//! new()       gives  !A !L !U       login()  gives  A !L U
//! lock()      gives  !A  L  U       logout() gives !A !L !U
//! remain      !A || U    !L || U    !A || !L    and the first proves the unwrap
//! ```

mod atoms;
mod belief;
mod goals;
mod harvest;
mod paths;
mod question;
mod session;
mod words;

use aplomb_dataflow::graph::{Contract, Graph, StepId};
use aplomb_dataflow::{Goal, Residue, Seeds, TypeInvariant};
use aplomb_ir::{AdtId, CheckId, Deadline, Program};
use aplomb_smt::{Cancel, Error, Limits, Script, Z3};
use belief::{Belief, Clause};
use harvest::{Harvest, harvest};
use rayon::prelude::*;
use session::{Beliefs, Session};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;
use std::time::Duration;

/// For inferring all contracts.
const CONTRACTS_LIMIT: Duration = Duration::from_secs(4);
/// For one visit of one graph.
const GRAPH_LIMIT: Duration = Duration::from_secs(3);
const MEMORY_MIB: u32 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Predicate {
    /// By the number of its graph, and its node.
    Head(usize, usize),
    Contract(Contract),
}

#[derive(Default)]
pub struct Refinement {
    pub proved: BTreeSet<CheckId>,
    /// The clauses about structs that the proofs use.
    pub invariants: Vec<TypeInvariant>,
}

struct Refiner<'a> {
    residue: &'a Residue,
    graphs: Vec<&'a Graph>,
    seeds: Vec<OnceLock<Seeds>>,
    z3: &'a Z3,
}

/// Those of `wanted` that it proves. It uses rayon's current pool.
pub fn refine(
    program: &Program,
    residue: &Residue,
    wanted: &BTreeSet<CheckId>,
    z3: &Z3,
    deadline: Deadline,
) -> Refinement {
    let graphs: Vec<&Graph> = residue.graphs().collect();
    let refiner = Refiner { residue, seeds: graphs.iter().map(|_| OnceLock::new()).collect(), graphs, z3 };
    let mut open: BTreeMap<CheckId, Vec<Goal>> =
        wanted.iter().filter_map(|&it| Some((it, residue.goals(it)?))).collect();
    let mut refinement = Refinement::default();
    for (with_contracts, share) in [(false, 0.7), (true, 1.0)] {
        let deadline = deadline.portion(share);
        let goals: Vec<Goal> = BTreeSet::from_iter(open.values().flatten().copied()).into_iter().collect();
        let harvest = harvest(residue, &refiner.graphs, &goals, with_contracts);
        let contracts =
            refiner.infer_contracts(&harvest, Deadline::after(CONTRACTS_LIMIT.min(deadline.portion(0.6).remaining())));
        let outcome = refiner.try_goals(&open, &harvest, (&contracts, with_contracts), deadline);
        open.values_mut().for_each(|goals| goals.retain(|goal| !outcome.proved.contains(goal)));
        refinement.proved.extend(open.extract_if(.., |_, goals| goals.is_empty()).map(|(check, _)| check));
        refinement.invariants.extend(describe(program, &harvest, &outcome.used));
        tracing::debug!(
            with_contracts,
            goals = goals.len(),
            contracts = contracts.len(),
            proved = refinement.proved.len()
        );
    }
    refinement
}

impl<'a> Refiner<'a> {
    /// Adds the graph's loops to `beliefs`, and widens those until the graph keeps them.
    fn visit(
        &self,
        number: usize,
        goals: &BTreeSet<StepId>,
        (harvest, beliefs): (&Harvest, &mut Beliefs),
        deadline: Deadline,
    ) -> Result<Session<'a>, Error> {
        let _span = tracing::debug_span!("visit", number, nodes = self.graphs[number].nodes.len()).entered();
        (!deadline.has_passed()).then_some(()).ok_or(Error::Timeout)?;
        for (&head, questions) in harvest.questions.range(Predicate::Head(number, 0)..Predicate::Head(number + 1, 0)) {
            beliefs.entry(head).or_insert_with(|| Belief::impossible(questions.len()));
        }
        let seeds = self.seeds[number].get_or_init(|| self.residue.seeds(number, deadline));
        let deadline = Deadline::after(GRAPH_LIMIT.min(deadline.remaining()));
        let limits = Limits { deadline, memory_mib: MEMORY_MIB, cancel: Cancel::default() };
        let solver = self.z3.start("refine", Script::default(), &[], &limits)?;
        let mut session = Session::new(solver, (number, self.graphs[number]), seeds, goals, (harvest, beliefs));
        session.settle(beliefs)?;
        for (predicate, belief) in beliefs.iter() {
            tracing::trace!(?predicate, questions = ?harvest.questions[predicate], clauses = ?belief.essential());
        }
        Ok(session)
    }

    /// Beliefs about contracts that every graph keeps, with those about the loops on the way.
    fn infer_contracts(&self, harvest: &Harvest, deadline: Deadline) -> Beliefs {
        let contracts = harvest.questions.iter().filter(|(predicate, _)| matches!(predicate, Predicate::Contract(_)));
        let mut beliefs: Beliefs =
            contracts.map(|(&it, questions)| (it, Belief::impossible(questions.len()))).collect();
        let mut stale: BTreeSet<usize> = (0..self.graphs.len()).collect();
        while !stale.is_empty() {
            let before = beliefs.clone();
            let has_duties = |&number: &usize| session::guarantees(self.graphs[number], &before).next().is_some();
            let mut visited = Vec::from_iter(stale.into_iter().filter(has_duties));
            visited.sort_by_key(|&number| self.graphs[number].nodes.len());
            let visit = |number: usize| {
                let mut own = before.clone();
                (number, self.visit(number, &BTreeSet::new(), (harvest, &mut own), deadline).is_ok().then_some(own))
            };
            for (number, own) in visited.into_iter().par_bridge().map(visit).collect::<Vec<_>>() {
                for (_, instance) in session::guarantees(self.graphs[number], &before).filter(|_| own.is_none()) {
                    beliefs.insert(Predicate::Contract(instance.contract), Belief::of(Vec::new()));
                }
                for (predicate, belief) in own.into_iter().flatten() {
                    beliefs.entry(predicate).and_modify(|known| known.widen(&belief)).or_insert(belief);
                }
            }
            stale = self.stale_graphs(&before, &mut beliefs);
        }
        beliefs
    }

    /// The graphs that rely on a belief that has changed. It drops the beliefs that say nothing, or too much.
    fn stale_graphs(&self, before: &Beliefs, beliefs: &mut Beliefs) -> BTreeSet<usize> {
        let stale = |beliefs: &Beliefs| -> BTreeSet<usize> {
            let has_changed =
                |contract| beliefs.get(&Predicate::Contract(contract)) != before.get(&Predicate::Contract(contract));
            (0..self.graphs.len())
                .filter(|&number| self.graphs[number].relied().any(|it| has_changed(it.contract)))
                .collect()
        };
        beliefs.retain(|predicate, belief| !belief.is_trivial() || matches!(predicate, Predicate::Head(..)));
        if stale(beliefs).is_empty() {
            // That no struct of a kind is ever made would prove all its methods, which is too much to rest on that.
            beliefs
                .retain(|it, belief| belief.is_inhabited || !matches!(it, Predicate::Contract(Contract::Invariant(_))));
        }
        stale(beliefs)
    }
}

fn describe(program: &Program, harvest: &Harvest, used: &BTreeSet<(AdtId, Clause)>) -> Vec<TypeInvariant> {
    let mut facts: BTreeMap<AdtId, Vec<String>> = BTreeMap::new();
    for &(adt, clause) in used {
        let contract = Contract::Invariant(adt);
        let (questions, leaves) = (&harvest.questions[&Predicate::Contract(contract)], &harvest.leaves[&contract]);
        facts.entry(adt).or_default().extend(words::Words { program, adt, questions, leaves }.clause(clause));
    }
    facts
        .into_iter()
        .map(|(adt, facts)| TypeInvariant { name: program.adts[adt].name.clone(), facts, claims: Vec::new() })
        .collect()
}
