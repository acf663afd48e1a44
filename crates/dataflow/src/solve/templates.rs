//! Chooses the linear forms to bound at each node with parameters (templates: Sankaranarayanan, Sipma and Manna,
//! 2005). A poor choice loses proofs and can never make a false one.
//!
//! Each parameter alone is a template. The others come from two directions.
//!
//! - **What is asked later.** A form that is tested, and that mentions a parameter, is a template. Its value on each
//!   edge is then asked of the nodes before. An atom that does not exist yet is eliminated with another form.
//! - **How a loop moves.** If `i` grows by 3 and `j` by 4 on each round, `4i - 3j` keeps its first value. If `sum`
//!   grows by at most 255 while `i` grows by 1, `sum - 255i` never grows.

use super::problem::Link;
use crate::budget::Budget;
use crate::framework::Lattice;
use crate::graph::Graph;
use crate::numeric::{Interval, Number, Operator, small};
use crate::symbolic::{Atom, Definition, Depth, Form, Linear, Moment, Term};
use aplomb_ir::IndexVec;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// The most sums that are tried for one parameter.
const MAX_ASKED: usize = 24;
const MAX_PARTS: usize = 7;
const MAX_DEFINITIONS: usize = 3;
/// The most parameters of one loop that are tried in pairs, and in threes.
const MAX_PAIRED: usize = 10;
const MAX_TRIPLED: usize = 5;

/// The most templates with several atoms, at a loop's head and at any other node.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    at_loop: usize,
    at_join: usize,
}

impl Room {
    pub const AMPLE: Room = Room { at_loop: 72, at_join: 24 };
    /// For a graph on which the budget does not last with more.
    pub const SCANT: Room = Room { at_loop: 16, at_join: 6 };
}

pub struct Templates<'a> {
    room: Room,
    graph: &'a mut Graph,
    is_active: &'a [bool],
    budget: &'a Budget,
    /// For each node, those of its parameters that matter.
    parameters: Vec<Vec<Atom>>,
    /// For each node, a moment by which whatever all its edges share is defined.
    common_past: Vec<Moment>,
    owners: FxHashMap<Atom, usize>,
    chosen: Vec<IndexSet<Form, FxBuildHasher>>,
    asked: FxHashSet<Form>,
    asked_about: FxHashMap<Atom, Vec<Form>>,
    thresholds: FxHashMap<Form, Vec<Number>>,
}

/// How a parameter of a loop moves.
struct Motion {
    parameter: Linear,
    /// The parameter less its first value.
    distance: Linear,
    /// What one round adds to it.
    step: Interval,
}

impl<'a> Templates<'a> {
    pub fn new(
        graph: &'a mut Graph,
        is_active: &'a [bool],
        last_use: &IndexVec<Atom, Option<usize>>,
        dominators: &[usize],
        room: Room,
        budget: &'a Budget,
    ) -> Templates<'a> {
        let used = |atoms: &[Atom]| atoms.iter().copied().filter(|&atom| last_use[atom].is_some()).collect::<Vec<_>>();
        let parameters: Vec<Vec<Atom>> = graph.nodes.iter().map(|node| used(&node.parameters)).collect();
        let owners = parameters.iter().enumerate().flat_map(|(node, atoms)| atoms.iter().map(move |&it| (it, node)));
        let mut first_child = vec![Moment(u32::MAX); graph.nodes.len()];
        for (node, &parent) in graph.nodes.iter().zip(dominators).skip(1) {
            first_child[parent] = first_child[parent].min(node.birth);
        }
        Templates {
            room,
            is_active,
            budget,
            common_past: dominators.iter().map(|&parent| first_child[parent]).collect(),
            owners: owners.collect(),
            chosen: parameters.iter().map(|it| it.iter().map(|&atom| graph.terms.atoms[atom].form).collect()).collect(),
            parameters,
            graph,
            asked: FxHashSet::default(),
            asked_about: FxHashMap::default(),
            thresholds: FxHashMap::default(),
        }
    }

    pub fn choose(&mut self, uses: impl Iterator<Item = Term>, depth: Depth) {
        for term in uses {
            self.ask(term);
            for (form, interval) in self.graph.terms.tests(term) {
                let bounds = [interval.low() - 1, interval.low(), interval.high(), interval.high() + 1];
                self.thresholds.entry(form).or_default().extend(bounds);
                let tested = self.graph.terms.of_form(form);
                self.ask(tested);
            }
        }
        let joins: Vec<usize> =
            (0..self.parameters.len()).rev().filter(|&it| !self.parameters[it].is_empty()).collect();
        let has_loops = joins.iter().any(|&node| self.graph.loop_end(node).is_some());
        // What a loop's head asks of its body is only seen there on a second pass.
        for pass in (0..1 + usize::from(has_loops)).filter(|_| depth == Depth::Relations) {
            for &node in &joins {
                // In order of worth, since there is room for only so many.
                let is_loop = self.graph.loop_end(node).is_some();
                let motions = if is_loop && pass == 0 { self.motions(node) } else { Vec::new() };
                motions.iter().for_each(|motion| self.add(node, Some(motion.distance.clone())));
                let asked = self.add_asked(node);
                self.add_pairs(node, motions);
                if !is_loop {
                    self.add_arguments(node);
                }
                self.add_eliminated(node, &asked);
                for position in 0..self.graph.nodes[node].incoming.len() {
                    self.bindings(node, position).into_iter().for_each(|(_, term)| self.ask(term));
                }
            }
        }
    }

    /// The edges into the active nodes, in the order of those, and each form's thresholds.
    pub fn finish(mut self) -> (Vec<Link>, FxHashMap<Form, Vec<Number>>) {
        let mut links = Vec::new();
        for to in (0..self.graph.nodes.len()).filter(|&node| self.is_active[node]) {
            for position in 0..self.graph.nodes[to].incoming.len() {
                let bindings = self.bindings(to, position);
                let alone = bindings.iter().take(self.parameters[to].len()).map(|&(form, argument)| {
                    let parameter = self.graph.terms.of_form(form);
                    self.graph.terms.subtract(parameter, argument)
                });
                links.push(Link { to, position, equations: alone.collect(), bindings });
            }
        }
        for thresholds in self.thresholds.values_mut() {
            thresholds.sort_unstable();
            thresholds.dedup();
        }
        (links, self.thresholds)
    }

    fn ask(&mut self, term: Term) {
        self.ask_within(term, MAX_DEFINITIONS);
    }

    /// Asks about `term`, and about what its atoms are defined from.
    fn ask_within(&mut self, term: Term, fuel: usize) {
        let Some(form) = self.graph.terms[term].form.filter(|&form| self.asked.insert(form)) else { return };
        for atom in self.graph.terms.form_atoms(Some(form)).collect::<Vec<_>>() {
            self.asked_about.entry(atom).or_default().push(form);
            let terms = &mut self.graph.terms;
            let (Definition::Apply(operator, left, right), 1..) = (terms.atoms[atom].definition, fuel) else {
                continue;
            };
            if matches!(operator, Operator::Min | Operator::Max) && terms.forms[form].parts.len() > 1 {
                // The form is one of the two that have an operand in its place.
                let sum = terms.form_linear(form);
                let (factor, extreme) = (sum.coefficient(atom), Linear::atom(atom));
                let cases =
                    [left, right].map(|it| Linear::sum([(1, &sum), (-factor, &extreme), (factor, &terms.linear(it))]));
                for case in cases.into_iter().flatten() {
                    let case = self.graph.terms.intern(case);
                    if let Some(form) = self.graph.terms[case].form {
                        self.thresholds.entry(form).or_default().extend([-1, 0, 1].map(Number::from));
                    }
                    self.ask_within(case, fuel - 1);
                }
            }
            let terms = &mut self.graph.terms;
            let is_division = matches!(operator, Operator::FloorDivide | Operator::Divide);
            let divisor = terms.as_constant(right).and_then(small).filter(|_| is_division);
            let rest = divisor.and_then(|by| terms.linear(left).plus(by.checked_neg()?, &Linear::atom(atom)));
            for operand in [left, rest.map_or(right, |rest| terms.intern(rest))] {
                self.ask_within(operand, fuel - 1);
            }
        }
    }

    /// `sum` with the arguments of an edge in place of the node's parameters.
    fn substitute(&self, sum: &Linear, node: usize, position: usize) -> Option<Linear> {
        let node = &self.graph.nodes[node];
        sum.parts.iter().try_fold(Linear::constant(sum.constant), |result, &(atom, coefficient)| {
            let argument =
                node.parameters.iter().position(|&it| it == atom).map(|at| node.incoming[position].arguments[at]);
            result.plus(coefficient, &argument.map_or(Linear::atom(atom), |it| self.graph.terms.linear(it)))
        })
    }

    fn bindings(&mut self, node: usize, position: usize) -> Vec<(Form, Term)> {
        self.budget.spend(self.chosen[node].len());
        let forms: Vec<Form> = self.chosen[node].iter().copied().collect();
        let bind = |form: Form| {
            let sum = self.substitute(&self.graph.terms.form_linear(form), node, position)?;
            Some((form, self.graph.terms.intern(sum)))
        };

        forms.into_iter().filter_map(bind).collect()
    }

    /// Whether `atom` has its value by the time that `node` starts.
    fn exists_at(&self, atom: Atom, node: usize) -> bool {
        self.owners.get(&atom) == Some(&node) || self.graph.terms.atom_birth(atom) < self.graph.nodes[node].birth
    }

    fn add(&mut self, node: usize, sum: Option<Linear>) {
        let limit = if self.graph.loop_end(node).is_some() { self.room.at_loop } else { self.room.at_join };
        if let Some(sum) = sum
            && self.chosen[node].len() < self.parameters[node].len() + limit
            && sum.parts.len() <= MAX_PARTS
            && sum.atoms().all(|atom| self.exists_at(atom, node))
            && sum.atoms().any(|atom| self.owners.get(&atom) == Some(&node))
        {
            let term = self.graph.terms.intern(sum);
            self.chosen[node].extend(self.graph.terms[term].form);
        }
    }

    /// The first few sums of several atoms that are asked about and mention `atom`.
    fn sums_with(&self, atom: Atom, limit: usize) -> Vec<Linear> {
        let sums = self.asked_about.get(&atom).into_iter().flatten().map(|&form| self.graph.terms.form_linear(form));
        sums.filter(|sum| sum.parts.len() > 1).take(limit).collect()
    }

    /// Gives all that it tried.
    fn add_asked(&mut self, node: usize) -> Vec<Linear> {
        let asked: Vec<Linear> = self.parameters[node].iter().flat_map(|&it| self.sums_with(it, MAX_ASKED)).collect();
        self.budget.spend(asked.len());
        asked.iter().for_each(|sum| self.add(node, Some(sum.clone())));
        asked
    }

    fn add_eliminated(&mut self, node: usize, asked: &[Linear]) {
        for sum in asked {
            let missing: Vec<Atom> = sum.atoms().filter(|&atom| !self.exists_at(atom, node)).collect();
            let [atom] = missing[..] else { continue };
            for other in self.sums_with(atom, MAX_PARTS) {
                self.add(node, Linear::sum([(other.coefficient(atom), sum), (-sum.coefficient(atom), &other)]));
            }
        }
    }

    /// The minimum of two values is no greater than either.
    fn add_arguments(&mut self, node: usize) {
        for parameter in self.parameters[node].clone().into_iter().map(Linear::atom) {
            for position in 0..self.graph.nodes[node].incoming.len().min(MAX_PARTS) {
                let is_common = |atom| self.graph.terms.atom_birth(atom) < self.common_past[node];
                let argument = self.substitute(&parameter, node, position).filter(|it| it.atoms().all(is_common));
                self.add(node, argument.and_then(|argument| parameter.clone().plus(-1, &argument)));
            }
        }
    }

    fn motions(&mut self, head: usize) -> Vec<Motion> {
        let is_wide =
            |&atom: &Atom| self.graph.terms.forms[self.graph.terms.atoms[atom].form].range.interval.width() > 8;
        let wide: Vec<Atom> = self.parameters[head].iter().copied().filter(is_wide).collect();
        let extremes = self.running_extremes(head);
        wide.into_iter().filter(|atom| !extremes.contains(atom)).filter_map(|atom| self.motion(head, atom)).collect()
    }

    /// The parameters that a round replaces by a minimum or a maximum with themselves. They move at no pace.
    fn running_extremes(&self, head: usize) -> FxHashSet<Atom> {
        let (terms, mut found) = (&self.graph.terms, FxHashSet::default());
        let mut pending = Vec::new();
        for edge in &self.graph.nodes[head].incoming[1..] {
            pending.extend(self.graph.nodes[head].parameters.iter().copied().zip(edge.arguments.iter().copied()));
        }
        let mut seen = FxHashSet::default();
        while let Some((parameter, argument)) = pending.pop() {
            let Some(atom) = terms.as_atom(argument).filter(|&atom| seen.insert((parameter, atom))) else { continue };
            if let Definition::Apply(Operator::Min | Operator::Max, left, right) = terms.atoms[atom].definition {
                if [left, right].iter().any(|&operand| terms.as_atom(operand) == Some(parameter)) {
                    found.insert(parameter);
                }
                pending.extend([(parameter, left), (parameter, right)]);
            } else if let Some(join) = self.owners.get(&atom).filter(|&&it| it > head).map(|&it| &self.graph.nodes[it])
                && let Some(at) = join.parameters.iter().position(|&it| it == atom)
            {
                pending.extend(join.incoming.iter().map(|edge| (parameter, edge.arguments[at])));
            }
        }
        found
    }

    fn add_pairs(&mut self, head: usize, mut motions: Vec<Motion>) {
        motions.sort_by_key(|motion| motion.step.width());
        motions.truncate(MAX_PAIRED);
        for (index, counter) in motions.iter().enumerate() {
            for other in &motions[index + 1..] {
                let pace = small(if counter.step.low() > 0 { counter.step.low() } else { counter.step.high() });
                let slopes = [other.step.low(), other.step.high()].map(small);
                let is_steady = !counter.step.contains(0);
                for (pace, slope) in slopes.iter().filter_map(|&slope| pace.zip(slope)).filter(|_| is_steady) {
                    self.add(head, Linear::sum([(pace, &other.distance), (slope.saturating_neg(), &counter.distance)]));
                }
                if other.step.as_point().is_none() {
                    for sign in [-1, 1] {
                        let is_opposed = |a: &Motion, b: &Motion| a.step.scaled(sign).low() > 0 && b.step.low() >= 0;
                        if !is_opposed(counter, other) {
                            self.add(head, counter.distance.clone().plus(sign, &other.distance));
                        }
                    }
                    self.add(head, counter.parameter.clone().plus(-1, &other.parameter));
                }
            }
        }
        let (steady, fitful): (Vec<_>, Vec<_>) =
            motions.iter().take(MAX_TRIPLED).partition(|motion| motion.step.as_point().is_some());
        for total in steady {
            for (a, b) in fitful.iter().enumerate().flat_map(|(at, a)| fitful[..at].iter().map(move |b| (a, b))) {
                self.add(head, Linear::sum([(1, &total.distance), (-1, &a.distance), (-1, &b.distance)]));
            }
        }
    }

    fn motion(&mut self, head: usize, atom: Atom) -> Option<Motion> {
        let parameter = Linear::atom(atom);
        let distance = parameter.clone().plus(-1, &self.substitute(&parameter, head, 0)?)?;
        let (mut step, mut fuel) = (Interval::EMPTY, 64);
        for position in 1..self.graph.nodes[head].incoming.len() {
            let change = self.substitute(&parameter, head, position)?.plus(-1, &parameter)?;
            step = step.join(&self.range_through_joins(change, head, &mut fuel));
        }
        Some(Motion { parameter, distance, step })
    }

    /// The range of `sum`, case by case at the joins that follow `head`. Inner loops count as moving any distance.
    fn range_through_joins(&mut self, sum: Linear, head: usize, fuel: &mut usize) -> Interval {
        let inner = sum.atoms().filter_map(|atom| self.owners.get(&atom).copied()).max().filter(|&node| node > head);
        let Some(node) = inner.filter(|&node| *fuel > 0 && self.graph.loop_end(node).is_none()) else {
            let term = self.graph.terms.intern(sum);
            return self.graph.terms.range(term);
        };
        (0..self.graph.nodes[node].incoming.len()).fold(Interval::EMPTY, |range, position| {
            *fuel = fuel.saturating_sub(1);
            let case = self.substitute(&sum, node, position);
            range.join(&case.map_or(Interval::ALL, |case| self.range_through_joins(case, head, fuel)))
        })
    }
}
