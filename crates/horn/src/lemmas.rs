//! What has been proved of each predicate. A lemma found for one check serves all the others.

use crate::slice::Signature;
use crate::unit::{Atom, Predicate};
use aplomb_smt::{Kind, Op, Sort, Term, Var};
use indexmap::IndexSet;
use std::collections::BTreeMap;

/// Stands for an argument in a formula about a predicate.
pub fn parameter(position: usize, sort: &Sort) -> Var {
    Var::new(&format!("argument{position}"), sort.clone())
}

/// Formulas over [`parameter`]s, said of an atom's arguments.
pub fn instantiate<'t>(formulas: impl IntoIterator<Item = &'t Term>, atom: &Atom) -> Vec<Term> {
    let args = atom.args.iter().enumerate();
    let values = args.map(|(position, arg)| (parameter(position, arg.term.sort()), arg.term.clone())).collect();
    formulas.into_iter().map(|formula| formula.substitute(&values)).collect()
}

pub fn conjuncts(formula: &Term) -> Vec<Term> {
    match formula.op() {
        Some(Op::And) => formula.args().iter().flat_map(conjuncts).collect(),
        _ => Vec::from_iter((formula.as_bool() != Some(true)).then(|| formula.clone())),
    }
}

#[derive(Clone, Default)]
pub struct Lemmas(BTreeMap<Predicate, IndexSet<Term>>);

impl Lemmas {
    /// `formula` must hold of every tuple that the predicate's rules derive.
    pub fn add(&mut self, predicate: Predicate, formula: &Term) {
        // Such a predicate means something else for each check.
        if matches!(predicate, Predicate::Fails(..)) {
            return;
        }
        let is_quantified = |term: &&Term| matches!(term.kind(), Kind::Quantified(..));
        let plain = conjuncts(formula).into_iter().filter(|it| !it.subterms(|_| true).iter().any(is_quantified));
        self.0.entry(predicate).or_default().extend(plain);
    }

    pub fn merge(&mut self, other: Lemmas) {
        for (predicate, lemmas) in other.0 {
            self.0.entry(predicate).or_default().extend(lemmas);
        }
    }

    pub fn of(&self, predicate: Predicate) -> Vec<Term> {
        self.0.get(&predicate).into_iter().flatten().cloned().collect()
    }

    /// Those that speak only of the arguments in `signature`.
    pub fn within(&self, predicate: Predicate, signature: &Signature) -> Vec<Term> {
        let kept: Vec<Var> = signature.iter().map(|(&position, sort)| parameter(position, sort)).collect();
        let mut lemmas = self.of(predicate);
        lemmas.retain(|lemma| lemma.free_vars().iter().all(|var| kept.contains(var)));
        lemmas
    }
}
