//! Has Z3's Spacer solve a slice, and believes the solution only once a fresh solver has confirmed each clause.

use crate::Reason;
use crate::lemmas::{Lemmas, instantiate, parameter};
use crate::rules::Rule;
use crate::slice::Slice;
use crate::unit::{Atom, Predicate};
use aplomb_smt::{Answer, Function, Solver, Symbol, Term};
use std::collections::BTreeMap;

pub type Options = &'static [(&'static str, &'static str)];

/// A formula over its [`parameter`]s for each predicate.
pub type Solution = BTreeMap<Predicate, Term>;

pub struct Query<'a> {
    slice: &'a Slice<'a>,
    functions: BTreeMap<Predicate, Function>,
    /// Proved already, and added wherever a predicate is a premise.
    known: BTreeMap<Predicate, Vec<Term>>,
}

impl<'a> Query<'a> {
    pub fn new(slice: &'a Slice<'a>, lemmas: &Lemmas) -> Query<'a> {
        let (mut functions, mut known) = (BTreeMap::new(), BTreeMap::new());
        for (&predicate, signature) in &slice.predicates {
            // Its number in the slice, unlike its function's, outlasts an edit elsewhere.
            let name = match predicate {
                Predicate::Cut(..) => format!("cut{}", functions.len()),
                Predicate::Pool(_) => format!("pool{}", functions.len()),
                Predicate::Returns(_) => format!("returns{}", functions.len()),
                Predicate::Fails(..) => format!("fails{}", functions.len()),
            };
            let sorts = Vec::from_iter(signature.values().cloned());
            functions.insert(predicate, Function::predicate(Symbol::new(&name), sorts));
            known.insert(predicate, lemmas.within(predicate, signature));
        }
        Query { slice, functions, known }
    }

    /// `None` if the clauses have no solution. The solver must have been started on a script of Horn clauses.
    pub fn solve(&self, solver: &mut Solver, steps: usize) -> Result<Option<Solution>, Reason> {
        let apply = |atom: &Atom| {
            let args = self.slice.predicates[&atom.predicate].keys().map(|&position| atom.args[position].term.clone());
            self.functions[&atom.predicate].apply(args)
        };
        for rule in &self.slice.rules {
            solver.script.assert(&self.clause(rule, apply).closed());
            // Spacer takes far more than a step for each byte, and does not count those that go into reading.
            if solver.script.text().len() > steps / 2 {
                return Err(Reason::Budget);
            }
        }
        let model = match solver.check()? {
            Answer::Sat => solver.model()?,
            Answer::Unsat => return Ok(None),
            // That is all that it says when it has reached its last level.
            Answer::Unknown(reason) if reason == "unknown" => return Err(Reason::Budget),
            Answer::Unknown(reason) => return Err(Reason::GaveUp(reason)),
        };
        let meaning = |(predicate, function): (&Predicate, &Function)| {
            let params = self.slice.predicates[predicate].iter().map(|(&at, sort)| parameter(at, sort).term());
            let defined = model.get(&function.name).map(|definition| definition.apply(&Vec::from_iter(params)));
            (*predicate, defined.unwrap_or(Term::bool(true)))
        };
        Ok(Some(self.functions.iter().map(meaning).collect()))
    }

    pub fn confirm(&self, solution: &Solution, solver: &mut Solver) -> Result<(), Reason> {
        for rule in &self.slice.rules {
            let clause = self.clause(rule, |atom| Term::all(instantiate([&solution[&atom.predicate]], atom)));
            solver.script.push();
            solver.script.assert(&clause.not());
            if solver.check()? != Answer::Unsat {
                return Err(Reason::Unconfirmed);
            }
            solver.script.pop();
        }
        Ok(())
    }

    fn clause(&self, rule: &Rule, meaning: impl Fn(&Atom) -> Term) -> Term {
        let head = rule.head.as_ref().map_or(Term::bool(false), &meaning);
        let known = rule.atoms.iter().flat_map(|atom| instantiate(&self.known[&atom.predicate], atom));
        let body = rule.body(rule.atoms.iter().map(&meaning).chain(known), &head);
        body.implies(&head)
    }
}
