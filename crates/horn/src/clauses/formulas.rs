//! Writes the terms of a graph for Spacer.
//!
//! An atom is written out down to variables wherever linear arithmetic can say it exactly. Any other gets a variable of
//! its own, with a definition that the clauses which mention it take along. A variable that is 0 or 1 is a boolean.

use crate::operators::{self, Operand, number, within};
use crate::unit::{Expression, Fact, Moment, Origin, Variables};
use aplomb_dataflow::Seed;
use aplomb_graph::graph::{Content, Graph, Read};
use aplomb_graph::numeric::Interval;
use aplomb_graph::symbolic::{self, Atom, Definition, Linear};
use aplomb_smt::{Op, Sort, Term, Var};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

/// With how many earlier reads of a content a new one is compared.
const COMPARED_READS: usize = 8;

pub struct Formulas<'g> {
    graph: &'g Graph,
    reads: FxHashMap<Atom, &'g Read>,
    /// Of each atom so far, as an integer.
    values: FxHashMap<Atom, Term>,
    /// Those that have a variable of their own.
    own: FxHashMap<Atom, Var>,
    /// The items of each content so far, with their positions.
    items: FxHashMap<Content, Vec<(Atom, Linear)>>,
    pub variables: Variables,
    pub now: Moment,
}

fn as_integer(value: &Term) -> Term {
    if *value.sort() == Sort::Bool { value.ite(&Term::int(1), &Term::int(0)) } else { value.clone() }
}

impl<'g> Formulas<'g> {
    pub fn new(graph: &'g Graph) -> Formulas<'g> {
        let reads = graph.reads.iter().map(|read| (read.item, read)).collect();
        let (values, own, items, variables) = Default::default();
        Formulas { graph, reads, values, own, items, variables, now: 0 }
    }

    pub fn fact(&mut self, body: Term, origin: Origin) -> Arc<Fact> {
        self.now += 1;
        Arc::new(Fact { guards: Vec::new(), body: Expression::new(body), origin, moment: self.now })
    }

    /// A new boolean, for a branch that may go either way.
    pub fn choice(&mut self) -> Term {
        self.now += 1;
        Var::new(&format!("choice{}", self.now), Sort::Bool).term()
    }

    pub fn is_flag(&self, atom: Atom) -> bool {
        self.graph.terms.range(self.graph.terms.atoms[atom].term) == Interval::BOOLEAN
    }

    /// Lets `value` stand for a parameter.
    pub fn replace(&mut self, parameter: Atom, value: &Term) {
        self.values.insert(parameter, as_integer(value));
    }

    /// That of a parameter which is not replaced.
    pub fn variable(&mut self, parameter: Atom) -> Term {
        self.own_variable(parameter).expect("the parameter is not replaced")
    }

    pub fn own_variable(&mut self, atom: Atom) -> Option<Term> {
        self.atom(atom);
        self.own.get(&atom).map(Var::term)
    }

    pub fn holds(&mut self, condition: symbolic::Term) -> Term {
        self.value(condition).equals(&Term::int(1))
    }

    pub fn scalar(&mut self, term: symbolic::Term, is_flag: bool) -> Term {
        if is_flag { self.holds(term) } else { self.value(term) }
    }

    pub fn seed(&mut self, seed: &Seed) -> Term {
        let bounded = self.compare(&seed.sum, &seed.values.interval);
        let congruent = operators::congruent(&self.sum(&seed.sum), &seed.values);
        self.holds(seed.guard).implies(&bounded.and(&congruent))
    }

    fn value(&mut self, term: symbolic::Term) -> Term {
        self.sum(&self.graph.terms.linear(term))
    }

    fn sum(&mut self, sum: &Linear) -> Term {
        let parts = Vec::from_iter(sum.parts.iter().map(|&(atom, factor)| self.atom(atom).times(&Term::int(factor))));
        // A multiple of a condition stays a choice between two numbers, so that a test of it folds to the condition.
        if let [(atom, factor)] = sum.parts[..]
            && let (Some(Op::Ite), [condition, then, otherwise]) = (self.values[&atom].op(), self.values[&atom].args())
            && then.is_literal()
            && otherwise.is_literal()
        {
            let [then, otherwise] =
                [then, otherwise].map(|it| it.times(&Term::int(factor)).plus(&number(sum.constant)));
            return condition.ite(&then, &otherwise);
        }
        Term::sum(parts.into_iter().chain([number(sum.constant)]))
    }

    /// That a sum lies in an interval, with each summand on the side where it is positive.
    fn compare(&mut self, sum: &Linear, interval: &Interval) -> Term {
        let side = |sign: i64, constant| {
            let parts = sum.parts.iter().map(|&(atom, factor)| (atom, sign * factor)).filter(|part| part.1 > 0);
            Linear { parts: parts.collect(), constant }
        };
        let (left, right) = (self.sum(&side(1, sum.constant)), self.sum(&side(-1, 0.into())));
        within(&left, &right, interval)
    }

    fn atom(&mut self, atom: Atom) -> Term {
        // An atom is numbered after those that it depends on. A long chain of them must not become a deep recursion.
        let (mut missing, mut pending) = (BTreeSet::new(), vec![atom]);
        while let Some(next) = pending.pop() {
            if !self.values.contains_key(&next) && missing.insert(next) {
                pending.extend(self.graph.terms.operands(next));
            }
        }
        for next in missing {
            if !self.values.contains_key(&next) {
                self.define(next);
            }
        }
        self.values[&atom].clone()
    }

    fn define(&mut self, atom: Atom) {
        let terms = &self.graph.terms;
        match terms.atoms[atom].definition {
            Definition::Variable(_) => {
                self.declare(atom);
                self.compare_reads(atom);
            }
            Definition::Test(form, interval) => {
                let holds = self.compare(&terms.form_linear(form), &interval);
                self.values.insert(atom, as_integer(&holds));
            }
            Definition::Apply(operator, left, right) => {
                let [left, right] = [left, right].map(|it| Operand { value: self.value(it), range: terms.range(it) });
                if let Some(value) = operators::linear(operator, &left, &right) {
                    self.values.insert(atom, value);
                    return;
                }
                let result = self.declare(atom);
                let mut facts =
                    vec![self.fact(operators::consequences(operator, &left, &right, &result), Origin::Assumption)];
                if let Some(meaning) = operators::nonlinear(operator, &left.value, &right.value, &result) {
                    facts.push(self.fact(meaning, Origin::Nonlinear));
                }
                self.variables.definitions.insert(self.own[&atom].clone(), facts);
            }
        }
    }

    fn declare(&mut self, atom: Atom) -> Term {
        let (terms, is_flag) = (&self.graph.terms, self.is_flag(atom));
        let var = Var::new(&format!("v{}", atom.index()), if is_flag { Sort::Bool } else { Sort::Int });
        let value = as_integer(&var.term());
        if !is_flag {
            self.variables
                .ranges
                .insert(var.clone(), within(&value, &Term::int(0), &terms.range(terms.atoms[atom].term)));
        }
        if let Some(name) = self.graph.labels.names.get(&atom) {
            self.variables.names.insert(var.clone(), name.clone());
        }
        self.own.insert(atom, var);
        self.values.insert(atom, value.clone());
        value
    }

    /// Ackermann's reduction: items at equal positions are equal.
    fn compare_reads(&mut self, item: Atom) {
        let (terms, Some(&read)) = (&self.graph.terms, self.reads.get(&item)) else { return };
        let Some(position) = terms.linear(read.view.start).plus(1, &terms.linear(read.index)) else { return };
        let earlier = self.items.entry(read.view.content).or_default();
        let may_be_equal = earlier.iter().rev().filter(|(_, other)| other.parts != position.parts);
        let others = Vec::from_iter(may_be_equal.take(COMPARED_READS).cloned());
        earlier.push((item, position.clone()));
        for (other, other_position) in others {
            let is_same = self.sum(&position).equals(&self.sum(&other_position));
            let agrees = is_same.implies(&self.own[&item].term().equals(&self.own[&other].term()));
            let comparison = (self.own[&other].clone(), self.fact(agrees, Origin::Assumption));
            self.variables.comparisons.entry(self.own[&item].clone()).or_default().push(comparison);
        }
    }
}
