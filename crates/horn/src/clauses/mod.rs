//! Reads a [`Unit`] of Horn clauses off a graph.
//!
//! Only loops, summarised calls and pools get predicates, so a clause spans everything between two of those. One pass
//! over the nodes carries a [`Path`] along each edge. Where paths meet they become one, and a parameter of the join
//! becomes a choice by the branches that were taken.
//!
//! ```text
//! n0:
//! n1(i):  from n0 with 0, from n4 with i + step          Cut(n, 0)
//! n2:     from n1 if i < n                               Cut(n, i) && i < n  =>  Cut(n, i + ite(c, 1, 2))
//! n3, n3' from n2 if c, if !c
//! n4(step): from n3 with 1, from n3' with 2
//! ```

mod formulas;
mod merge;
mod plan;

use crate::unit::*;
use aplomb_dataflow::Seeds;
use aplomb_graph::graph::{Contract, Edge, Graph, Instance, Leaf, Relation, Step, StepId};
use aplomb_graph::symbolic;
use aplomb_ir::{CheckId, CheckKind, ExternalId, SiteId};
use aplomb_smt::{Op, Term};
use formulas::Formulas;
use merge::Arrival;
use plan::Plan;
use std::collections::{BTreeMap, BTreeSet};

/// Each fact counts once for each node that it is passed through.
const MOST_FACTS: usize = 20_000_000;

/// The steps that clauses must speak of: failures that are asked about, calls, and what relations must allow.
pub fn targets(graph: &Graph, id: UnitId, wanted: &BTreeSet<CheckId>) -> BTreeSet<StepId> {
    let is_asked = |step: StepId, site: Option<SiteId>, kind| match site {
        Some(site) => !graph.contexts[&step].is_covered && wanted.contains(&CheckId { site, kind }),
        None => id.is_summary,
    };
    let matters = |&(id, step): &(StepId, &Step)| match *step {
        Step::Check { site, kind, .. } => is_asked(id, site, kind),
        Step::Unseen { site, .. } => is_asked(id, site, CheckKind::Call),
        Step::Call { .. } | Step::Guarantee(_) => true,
        Step::Assume(_) | Step::Bound(..) | Step::Rely(_) | Step::Probe(_) => false,
    };
    graph.steps().filter(matters).map(|(id, _)| id).collect()
}

/// `None` if the clauses would be too large. The `seeds` must have been proved of this graph.
pub fn clauses(graph: &Graph, id: UnitId, targets: &BTreeSet<StepId>, seeds: &Seeds) -> Option<Unit> {
    let plan = Plan::new(graph, targets);
    let mut reader =
        Reader { graph, id, targets, seeds, plan: &plan, formulas: Formulas::new(graph), unit: Unit::default() };
    reader.unit.inputs = reader.leaves(&graph.arguments);
    reader.unit.outputs = reader.leaves(&graph.labels.result);
    let (mut waiting, mut facts) = (BTreeMap::from([(0, vec![Arrival::start()])]), 0);
    while let Some((node, arrivals)) = waiting.pop_first() {
        let mut path = reader.enter(node, arrivals);
        for (position, step) in graph.nodes[node].steps.iter().enumerate() {
            reader.step(&mut path, (node, position), step);
        }
        facts += (1 + plan.exits[node].len()) * (path.facts.len() + path.branches.len());
        if facts > MOST_FACTS {
            return None;
        }
        for (target, arrival) in reader.leave(node, path) {
            if target > node {
                waiting.entry(target).or_default().push(arrival);
            } else {
                reader.reach_cut(target, arrival);
            }
        }
    }
    Some(Unit { variables: reader.formulas.variables, ..reader.unit })
}

struct Reader<'a> {
    graph: &'a Graph,
    id: UnitId,
    targets: &'a BTreeSet<StepId>,
    seeds: &'a Seeds,
    plan: &'a Plan<'a>,
    formulas: Formulas<'a>,
    unit: Unit,
}

impl Reader<'_> {
    fn enter(&mut self, node: usize, arrivals: Vec<Arrival>) -> Path {
        let arrival = merge::merge_all(arrivals, &mut self.formulas);
        if self.plan.cuts.contains_key(&node) {
            return self.cut(node, arrival);
        }
        let Arrival { mut path, arguments } = arrival;
        for ((position, parameter), argument) in self.plan.parameters(node).zip(arguments) {
            if self.plan.may_replace(node, position) {
                self.formulas.replace(parameter, &argument);
            } else {
                let equation = self.formulas.variable(parameter).equals(&argument);
                self.assume(&mut path, equation, Origin::Assumption);
            }
        }
        path
    }

    /// Makes a predicate that the arriving runs satisfy, and goes on from any values that satisfy it.
    fn cut(&mut self, node: usize, arrival: Arrival) -> Path {
        let kept = Vec::from_iter(self.plan.cuts[&node].iter().filter_map(|&atom| self.formulas.own_variable(atom)));
        let varying = self.plan.parameters(node).map(|(_, parameter)| self.formulas.variable(parameter));
        let params = Vec::from_iter(kept.iter().cloned().chain(varying));
        let seeds = self.seeds.at_nodes.get(&node).into_iter().flatten();
        let mut known = Vec::from_iter(seeds.map(|seed| self.formulas.seed(seed)));
        known.retain(|fact| fact.free_vars().iter().all(|var| params.contains(&var.term())));
        let place = self.graph.loop_end(node).map(|_| self.graph.labels.loops[&node]);

        let atoms = vec![Atom::new(Predicate::Cut(self.id, node), params.iter().cloned())];
        let mut path = Path { routes: vec![Route { condition: Term::bool(true), atoms }], ..arrival.path.clone() };
        let moment = self.formulas.now;
        for fact in &known {
            self.assume(&mut path, fact.clone(), Origin::Aside);
        }
        self.unit.cuts.insert(node, Cut { moment, params, kept: kept.len(), known, place });
        self.reach_cut(node, arrival);
        path
    }

    fn reach_cut(&mut self, node: usize, Arrival { path, arguments }: Arrival) {
        let cut = &self.unit.cuts[&node];
        let head = Atom::new(Predicate::Cut(self.id, node), cut.params[..cut.kept].iter().cloned().chain(arguments));
        self.unit.clauses.push((path, head));
    }

    fn step(&mut self, path: &mut Path, id: StepId, step: &Step) {
        match *step {
            Step::Assume(condition) | Step::Bound(_, condition) => {
                let holds = self.formulas.holds(condition);
                self.assume(path, holds, Origin::Assumption);
            }
            Step::Check { condition, kind, site } => {
                let holds = self.formulas.holds(condition);
                self.fail(path, id, holds.not(), (site, kind), None);
                self.assume(path, holds, if kind == CheckKind::Overflow { Origin::Aside } else { Origin::Assumption });
            }
            Step::Unseen { external, site } => {
                self.fail(path, id, Term::bool(true), (site, CheckKind::Call), Some(external));
            }
            Step::Call { function, site, ref arguments } => {
                let (args, covers_sites) = (self.leaves(arguments), !self.graph.contexts[&id].is_covered);
                self.unit.calls.push(Call { path: path.clone(), callee: function, args, site, covers_sites });
            }
            Step::Rely(Instance { contract: Contract::Relation(relation), ref leaves, .. }) => {
                let atom = self.atom(relation, leaves);
                path.routes.iter_mut().for_each(|route| route.atoms.push(atom.clone()));
            }
            Step::Guarantee(Instance { contract: Contract::Relation(relation), ref leaves, .. }) => {
                let head = self.atom(relation, leaves);
                self.unit.clauses.push((path.clone(), head));
            }
            Step::Rely(_) => {
                for seed in self.seeds.at_steps.get(&id).into_iter().flatten() {
                    let fact = self.formulas.seed(seed);
                    self.assume(path, fact, Origin::Assumption);
                }
            }
            Step::Guarantee(_) | Step::Probe(_) => {}
        }
    }

    fn fail(
        &mut self,
        path: &Path,
        id: StepId,
        condition: Term,
        (site, kind): (Option<SiteId>, CheckKind),
        unseen: Option<ExternalId>,
    ) {
        if self.targets.contains(&id) && condition.as_bool() != Some(false) {
            self.unit.failures.push(Failure { path: path.clone(), condition, site, kind, unseen });
        }
    }

    /// The runs along each edge out of a node. Those of the edges exclude each other by a chain of two-way branches,
    /// whose sides cancel when they meet again.
    fn leave(&mut self, node: usize, mut rest: Path) -> Vec<(usize, Arrival)> {
        let (exits, mut arrivals) = (&self.plan.exits[node], Vec::new());
        for (index, &(target, edge)) in exits.iter().enumerate() {
            let is_last = index + 1 == exits.len();
            let mut guards = Vec::from_iter(edge.guards.iter().map(|&guard| self.formulas.holds(guard)));
            if guards.is_empty() && !is_last {
                guards.push(self.formulas.choice());
            }
            let passed = &rest.branches[rest.branches.len() - index..];
            guards.retain(|guard| passed.iter().all(|branch| branch.body.term != *guard));
            let mut path = rest.clone();
            if !(is_last && guards.is_empty()) {
                let taken = Term::all(guards);
                rest.branches.push(self.formulas.fact(taken.not(), Origin::Branch));
                path.branches.push(self.formulas.fact(taken, Origin::Branch));
            }
            arrivals.push((target, Arrival { path, arguments: self.arguments(target, edge) }));
        }
        arrivals
    }

    fn arguments(&mut self, target: usize, edge: &Edge) -> Vec<Term> {
        let argument = |(position, parameter): (usize, symbolic::Atom)| {
            let is_flag = self.formulas.is_flag(parameter);
            self.formulas.scalar(edge.arguments[position], is_flag)
        };
        self.plan.parameters(target).map(argument).collect()
    }

    fn leaves(&mut self, leaves: &[Leaf]) -> Vec<Term> {
        leaves.iter().map(|leaf| self.formulas.scalar(leaf.term, leaf.is_flag)).collect()
    }

    fn atom(&mut self, relation: Relation, leaves: &[Leaf]) -> Atom {
        let predicate = match relation {
            Relation::Returns(function) => Predicate::Returns(function),
            Relation::Pool(pool) => Predicate::Pool(pool),
        };
        Atom::new(predicate, self.leaves(leaves))
    }

    fn assume(&mut self, path: &mut Path, condition: Term, origin: Origin) {
        if condition.op() == Some(&Op::And) {
            condition.args().iter().for_each(|part| self.assume(path, part.clone(), origin));
        } else if condition.as_bool() != Some(true) {
            path.facts.push(self.formulas.fact(condition, origin));
        }
    }
}
