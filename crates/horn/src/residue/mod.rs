//! Takes up what dataflow left open, with its graphs, its facts as seeds, and invariants that have cases.
//!
//! Each loop's head and each contract (a struct's invariant, a function's summary) is a predicate, and each way into
//! one is a Horn clause. The solution is sought among the conjunctions of "this or that", where each side answers a
//! question that the code itself asks. Start from all of them, and [strike out](crate::houdini) those that some
//! run contradicts. For a session whose `user()` unwraps in the state `Active`:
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

use aplomb_dataflow::{Goal, Residue, Seeds, TypeInvariant};
use aplomb_graph::graph::{Contract, Graph, StepId};
use aplomb_ir::{AdtId, CheckId, Program};
use aplomb_smt::{Error, Limits, Script, Z3};
use aplomb_work::Allowance;
use belief::{Belief, Clause};
use harvest::{Harvest, harvest};
use rayon::prelude::*;
use session::{Beliefs, Session};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

/// In Z3's steps: for inferring all contracts, for one visit of one graph, and for one query.
const CONTRACTS_STEPS: usize = 24_000_000;
const GRAPH_STEPS: usize = 9_000_000;
const QUERY_STEPS: usize = 1_200_000;
/// About what the visits of a graph take while contracts are inferred, and what each of its nodes adds.
const STEPS_PER_GRAPH: usize = 200_000;
const STEPS_PER_NODE: usize = 3_000;
/// In a graph with more nodes on the way, each of Z3's steps takes several times as long.
const MOST_NODES: usize = 2_000;
/// So many graphs are visited at a time. A fixed number keeps the result independent of the number of threads.
const WAVE: usize = 4;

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
    allowance: &'a Allowance,
}

/// Those of `wanted` that it proves. It uses rayon's current pool.
pub fn refine(
    program: &Program,
    residue: &Residue,
    wanted: &BTreeSet<CheckId>,
    z3: &Z3,
    allowance: &Allowance,
) -> Refinement {
    let graphs: Vec<&Graph> = residue.graphs().collect();
    let refiner = Refiner { residue, seeds: graphs.iter().map(|_| OnceLock::new()).collect(), graphs, z3, allowance };
    let mut open: BTreeMap<CheckId, Vec<Goal>> =
        wanted.iter().filter_map(|&it| Some((it, residue.goals(it)?))).collect();
    let mut refinement = Refinement::default();
    for with_contracts in [false, true] {
        let goals: Vec<Goal> = BTreeSet::from_iter(open.values().flatten().copied()).into_iter().collect();
        let harvest = harvest(residue, &refiner.graphs, &goals, with_contracts);
        let contracts = refiner.infer_contracts(&harvest);
        let outcome = refiner.try_goals(&open, &harvest, (&contracts, with_contracts));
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
    /// Adds the graph's loops to `beliefs`, widens those until the graph keeps them, and `then` goes on. Gives them
    /// unless it fails, and the work that it took.
    fn visit(
        &self,
        number: usize,
        goals: &BTreeSet<StepId>,
        (harvest, mut beliefs): (&Harvest, Beliefs),
        then: impl FnOnce(&mut Session, &Beliefs) -> Result<(), Error>,
    ) -> (Option<Beliefs>, usize) {
        let _span = tracing::debug_span!("visit", number, nodes = self.graphs[number].nodes.len()).entered();
        let (effort, mut work) = (self.allowance.effort, 0);
        let ends = goals
            .iter()
            .copied()
            .chain(session::guarantees(self.graphs[number], &beliefs).map(|(id, _)| id).filter(|_| goals.is_empty()));
        if self.graphs[number].ancestors(ends.map(|(node, _)| node)).len() > effort.scale(MOST_NODES) {
            return (None, 0);
        }
        let limits = Limits::new(self.allowance, effort.scale(GRAPH_STEPS));
        let Ok(solver) = self.z3.start("refine", Script::default(), &[], &limits) else { return (None, 0) };
        for (&head, questions) in harvest.questions.range(Predicate::Head(number, 0)..Predicate::Head(number + 1, 0)) {
            beliefs.entry(head).or_insert_with(|| Belief::impossible(questions.len()));
        }
        let seeds = self.seeds[number].get_or_init(|| {
            let seeds;
            (seeds, work) = self.residue.seeds(number, self.allowance);
            seeds
        });
        let solver = (solver, effort.scale(QUERY_STEPS));
        let mut session = Session::new(solver, (number, self.graphs[number]), seeds, goals, (harvest, &beliefs));
        let finished = session.settle(&mut beliefs).and_then(|()| then(&mut session, &beliefs));
        tracing::debug!(?finished, goals = goals.len(), work, steps = session.solver.spent());
        for (predicate, belief) in &beliefs {
            tracing::trace!(?predicate, questions = ?harvest.questions[predicate], clauses = ?belief.essential());
        }
        (finished.is_ok().then_some(beliefs), work + session.solver.spent())
    }

    /// Of the contracts that are asked about, those that are likely to settle within the budget; the cheap first.
    fn affordable(&self, harvest: &Harvest) -> Vec<Predicate> {
        let mut guarantors: BTreeMap<Predicate, BTreeSet<usize>> = BTreeMap::new();
        for &predicate in harvest.questions.keys().filter(|it| matches!(it, Predicate::Contract(_))) {
            guarantors.insert(predicate, BTreeSet::new());
        }
        for (number, graph) in self.graphs.iter().enumerate() {
            for instance in graph.guaranteed() {
                guarantors.entry(Predicate::Contract(instance.contract)).and_modify(|graphs| graphs.extend([number]));
            }
        }
        let cost = |&number: &usize| STEPS_PER_GRAPH + STEPS_PER_NODE * self.graphs[number].nodes.len();
        let mut guarantors = Vec::from_iter(guarantors);
        guarantors.sort_by_cached_key(|(_, graphs)| graphs.iter().map(cost).sum::<usize>());
        let (mut chosen, mut visited, mut left) =
            (Vec::new(), BTreeSet::new(), self.allowance.effort.scale(CONTRACTS_STEPS));
        for (predicate, graphs) in guarantors {
            if let Some(less) = left.checked_sub(graphs.difference(&visited).map(cost).sum()) {
                left = less;
                chosen.push(predicate);
                visited.extend(graphs);
            }
        }
        chosen
    }

    /// Beliefs about contracts that every graph keeps, with those about the loops on the way.
    fn infer_contracts(&self, harvest: &Harvest) -> Beliefs {
        let impossible = |predicate| (predicate, Belief::impossible(harvest.questions[&predicate].len()));
        let mut beliefs: Beliefs = self.affordable(harvest).into_iter().map(impossible).collect();
        let (mut stale, mut work): (BTreeSet<usize>, _) = ((0..self.graphs.len()).collect(), 0);
        while !stale.is_empty() {
            let before = beliefs.clone();
            let mut visited = Vec::from_iter(stale);
            visited.sort_by_key(|&number| self.graphs[number].nodes.len());
            visited.retain(|&number| session::guarantees(self.graphs[number], &before).next().is_some());
            for wave in visited.chunks(WAVE) {
                let is_spent = work > self.allowance.effort.scale(CONTRACTS_STEPS);
                let visit = |&number: &usize| match is_spent {
                    true => (None, 0),
                    false => self.visit(number, &BTreeSet::new(), (harvest, before.clone()), |_, _| Ok(())),
                };
                for (&number, (own, spent)) in wave.iter().zip(wave.par_iter().map(visit).collect::<Vec<_>>()) {
                    work += spent;
                    for (_, instance) in session::guarantees(self.graphs[number], &before).filter(|_| own.is_none()) {
                        beliefs.insert(Predicate::Contract(instance.contract), Belief::of(Vec::new()));
                    }
                    for (predicate, belief) in own.into_iter().flatten() {
                        beliefs.entry(predicate).and_modify(|known| known.widen(&belief)).or_insert(belief);
                    }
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
            beliefs.retain(|it, belief| {
                belief.is_inhabited || !matches!(it, Predicate::Contract(it) if it.is_invariant())
            });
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
