//! Has Z3's Spacer solve a slice, and believes the solution only once a fresh solver has confirmed each clause.

use crate::Reason;
use crate::lemmas::{Lemmas, instantiate, parameter};
use crate::rules::Rule;
use crate::slice::Slice;
use crate::unit::{Atom, Predicate};
use aplomb_smt::{Answer, Function, Limits, Script, Symbol, Term, Z3};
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
            let name = match predicate {
                Predicate::Cut(function, index) => format!("f{}.cut{index}", function.index()),
                Predicate::Pool(pool) => format!("pool{}", pool.0),
                Predicate::Returns(function) => format!("f{}.returns", function.index()),
                Predicate::Fails(function, None) => format!("f{}.fails", function.index()),
                Predicate::Fails(function, Some(kind)) => format!("f{}.fails.{}", function.index(), kind.name()),
            };
            let sorts = Vec::from_iter(signature.values().cloned());
            functions.insert(predicate, Function::predicate(Symbol::new(&name), sorts));
            known.insert(predicate, lemmas.within(predicate, signature));
        }
        Query { slice, functions, known }
    }

    /// `None` if the clauses have no solution.
    pub fn solve(&self, z3: &Z3, options: Options, limits: &Limits) -> Result<Option<Solution>, Reason> {
        let apply = |atom: &Atom| {
            let args = self.slice.predicates[&atom.predicate].keys().map(|&position| atom.args[position].term.clone());
            self.functions[&atom.predicate].apply(args)
        };
        let mut script = Script::horn();
        self.slice.rules.iter().for_each(|rule| script.assert(&self.clause(rule, apply).closed()));
        let mut solver = z3.start("horn", script, options, limits)?;
        let model = match solver.check()? {
            Answer::Sat => solver.model()?,
            Answer::Unsat => return Ok(None),
            Answer::Unknown(reason) => return Err(Reason::GaveUp(reason)),
        };
        let meaning = |(predicate, function): (&Predicate, &Function)| {
            let params = self.slice.predicates[predicate].iter().map(|(&at, sort)| parameter(at, sort).term());
            let defined = model.get(&function.name).map(|definition| definition.apply(&Vec::from_iter(params)));
            (*predicate, defined.unwrap_or(Term::bool(true)))
        };
        Ok(Some(self.functions.iter().map(meaning).collect()))
    }

    pub fn confirm(&self, solution: &Solution, z3: &Z3, limits: &Limits) -> Result<(), Reason> {
        let mut solver = z3.start("confirm", Script::default(), &[], limits)?;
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
