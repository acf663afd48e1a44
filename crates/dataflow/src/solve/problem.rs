//! Prepares a graph for solving: cuts away what cannot bear on the goals, and builds every term that will be needed.

use super::goal::Goal;
use super::templates::{Room, Templates};
use crate::budget::Budget;
use crate::contracts::{Clause, Contracts, sum};
use crate::framework::Flow;
use crate::graph::{Graph, Step, StepId};
use crate::numeric::Number;
use crate::symbolic::{Atom, Depth, Form, Term};
use aplomb_ir::IndexVec;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

pub struct Problem<'a> {
    pub graph: &'a Graph,
    pub contracts: &'a Contracts,
    pub depth: Depth,
    pub budget: &'a Budget,
    /// The edges into the nodes that lead to a goal.
    pub flow: Flow,
    pub links: Vec<Link>,
    /// The terms of each contract's rows, at the steps that rely on it and the goals that guarantee it.
    pub clauses: FxHashMap<StepId, Vec<Option<Clause>>>,
    /// For each goal, the conditions with the values that they have if it fails. With none, to get there is to fail.
    pub claims: Vec<Vec<(Term, bool)>>,

    pub thresholds: FxHashMap<Form, Vec<Number>>,
    /// The last node that uses each atom.
    pub last_use: IndexVec<Atom, Option<usize>>,
    /// Whether a node lies between a loop's head and its end, the head excluded.
    pub is_inside_loop: Vec<bool>,
    pub dominators: Vec<usize>,
}

/// An edge of the graph.
pub struct Link {
    pub to: usize,
    /// Its position among the edges into that node.
    pub position: usize,
    /// Each of the target's templates, with what it is on this edge.
    pub bindings: Vec<(Form, Term)>,
    /// Each parameter less its argument.
    pub equations: Vec<Term>,
}

impl<'a> Problem<'a> {
    pub fn new(
        graph: &'a mut Graph,
        contracts: &'a Contracts,
        goals: &[Goal],
        (depth, room): (Depth, Room),
        budget: &'a Budget,
    ) -> Problem<'a> {
        let claims = Vec::from_iter(goals.iter().map(|goal| claims(graph, goal)));
        let mut at_calls = Vec::new();
        for (goal, claims) in goals.iter().zip(&claims).filter(|(goal, _)| !goal.when.0.is_empty()) {
            at_calls.extend(claims.iter().map(|claim| (goal.step.0, claim.0)));
        }
        let goals = &BTreeSet::from_iter(goals.iter().map(|goal| goal.step));
        let (is_active, is_relied) = (leading_to(graph, goals), graph.contracts());
        let mut clauses = FxHashMap::default();
        // The terms that matter, each with its node: the goals first.
        let (mut uses, mut conditions) = (Vec::new(), Vec::new());
        for (index, node) in graph.nodes.iter().enumerate().filter(|&(index, _)| is_active[index]) {
            conditions.extend(node.incoming.iter().flat_map(|edge| &edge.guards).map(|&guard| (index, guard)));
            for (id, step) in node.steps.iter().enumerate().map(|(position, step)| ((index, position), step)) {
                match step {
                    Step::Check { condition, .. } if goals.contains(&id) => uses.push((index, *condition)),
                    Step::Assume(condition) | Step::Check { condition, .. } => conditions.push((index, *condition)),
                    Step::Probe(probe) => uses.extend(probe.values.iter().map(|value| (index, value.1))),
                    Step::Rely(instance) => {
                        _ = clauses.insert(id, contracts.relied_clauses(instance, &mut graph.terms))
                    }
                    Step::Guarantee(instance) if goals.contains(&id) => {
                        let rows =
                            contracts.guaranteed_clauses(instance, is_relied[&instance.contract], &mut graph.terms);
                        uses.extend(rows.iter().flatten().flat_map(|it| [(index, it.term), (index, it.guard)]));
                        uses.push((index, instance.guard));
                        clauses.insert(id, rows);
                    }
                    _ => {}
                }
            }
        }
        uses.extend(at_calls);
        uses.extend(conditions);
        let (mut last_use, dominators) = (last_uses(graph, &uses), graph.dominators());
        let mut templates = Templates::new(graph, &is_active, &last_use, &dominators, room, budget);
        templates.choose(uses.iter().map(|&(_, term)| term), depth);
        let (links, thresholds) = templates.finish();

        last_use.resize(graph.terms.atoms.len(), None);
        let mut is_inside_loop = vec![false; graph.nodes.len()];
        for head in 0..graph.nodes.len() {
            graph.loop_end(head).into_iter().for_each(|end| is_inside_loop[head + 1..end + 1].fill(true));
        }
        let edges = links.iter().map(|link| (graph.nodes[link.to].incoming[link.position].from, link.to));
        let flow = Flow::new(graph.nodes.len(), edges.collect());
        Problem {
            graph,
            contracts,
            depth,
            budget,
            flow,
            links,
            clauses,
            claims,
            thresholds,
            last_use,
            is_inside_loop,
            dominators,
        }
    }
}

fn claims(Graph { nodes, terms, .. }: &mut Graph, goal: &Goal) -> Vec<(Term, bool)> {
    let mut claims = Vec::new();
    match &nodes[goal.step.0].steps[goal.step.1] {
        Step::Check { condition, .. } if *condition != Term::ZERO => claims.push((*condition, false)),
        Step::Call { arguments, .. } => {
            for (combination, bounds) in &goal.when.0 {
                // To leave a bound out only allows more failures.
                let Some(sum) = sum(terms, arguments, combination) else { continue };
                let sum = terms.intern(sum);
                claims.push((terms.test(sum, bounds), true));
            }
        }
        _ => {}
    }
    claims
}

/// Whether each node has a path to a goal.
fn leading_to(graph: &Graph, goals: &BTreeSet<StepId>) -> Vec<bool> {
    let (mut leads, mut pending) =
        (vec![false; graph.nodes.len()], goals.iter().map(|goal| goal.0).collect::<Vec<_>>());
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut leads[node], true) {
            pending.extend(graph.nodes[node].incoming.iter().map(|edge| edge.from));
        }
    }
    leads
}

/// For each atom that `uses` depend on, through definitions and arguments, the last node that needs it.
fn last_uses(graph: &Graph, uses: &[(usize, Term)]) -> IndexVec<Atom, Option<usize>> {
    let terms = &graph.terms;
    let nodes = graph.nodes.iter();
    let parameters: FxHashMap<Atom, _> =
        nodes.flat_map(|node| node.parameters.iter().enumerate().map(move |(at, &it)| (it, (node, at)))).collect();
    let atoms_of = |node: usize, term: Term| terms.form_atoms(terms[term].form).map(move |atom| (node, atom));
    let mut bounds: FxHashMap<Atom, Vec<(usize, Term)>> = FxHashMap::default();
    for ((node, _), step) in graph.steps() {
        if let Step::Bound(atom, condition) = *step {
            bounds.entry(atom).or_default().push((node, condition));
        }
    }
    let mut pending: std::collections::BinaryHeap<_> = uses.iter().flat_map(|&(node, it)| atoms_of(node, it)).collect();
    let mut last_use: IndexVec<Atom, Option<usize>> = terms.atoms.iter().map(|_| None).collect();
    while let Some((node, atom)) = pending.pop() {
        if last_use[atom] < Some(node) {
            last_use[atom] = Some(node);
            pending.extend(terms.operands(atom).map(|operand| (node, operand)));
            pending.extend(bounds.remove(&atom).into_iter().flatten().flat_map(|(node, it)| atoms_of(node, it)));
            if let Some(&(join, position)) = parameters.get(&atom) {
                pending.extend(join.incoming.iter().flat_map(|edge| atoms_of(edge.from, edge.arguments[position])));
            }
        }
    }
    last_use
}
