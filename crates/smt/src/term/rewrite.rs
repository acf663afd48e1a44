//! Walks over terms, which meet each distinct subterm once.

use crate::{Kind, Term, Var};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

impl Term {
    /// Each distinct subterm, after its arguments. It does not look inside those for which `enter` is false.
    pub fn subterms(&self, enter: impl Fn(&Term) -> bool) -> Vec<&Term> {
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = vec![(self, false)];
        while let Some((term, is_expanded)) = pending.pop() {
            if is_expanded {
                order.push(term);
            } else if seen.insert(term) {
                pending.push((term, true));
                if enter(term) {
                    pending.extend(term.args().iter().rev().map(|arg| (arg, false)));
                }
            }
        }
        order
    }

    /// The subterms that are not inside a quantifier.
    pub(super) fn scope(&self) -> Vec<&Term> {
        self.subterms(|term| !matches!(term.kind(), Kind::Quantified(..)))
    }

    /// In the order of their first use.
    pub fn free_vars(&self) -> Vec<Var> {
        let mut free = IndexSet::<Var, FxBuildHasher>::default();
        for term in self.scope() {
            match term.kind() {
                Kind::Var(var) => free.extend([var.clone()]),
                Kind::Quantified(_, bound) => {
                    let bound: FxHashSet<&Var> = bound.iter().collect();
                    free.extend(term.args()[0].free_vars().into_iter().filter(|var| !bound.contains(var)));
                }
                _ => {}
            }
        }
        free.into_iter().collect()
    }

    /// Replaces free variables, all at once. A bound variable is renamed where it would capture one.
    pub fn substitute(&self, values: &FxHashMap<Var, Term>) -> Term {
        rebuild(self.scope(), |term| match term.kind() {
            Kind::Var(var) => values.get(var).cloned().unwrap_or(term),
            Kind::Quantified(quantifier, bound) => {
                let free = term.free_vars();
                let mut inner: FxHashMap<Var, Term> =
                    free.iter().filter_map(|var| Some((var.clone(), values.get(var)?.clone()))).collect();
                let incoming: FxHashSet<Var> = inner.values().flat_map(Term::free_vars).collect();
                let is_taken = |var: &Var| incoming.contains(var) || free.contains(var) || bound.contains(var);
                let mut renamed = bound.clone();
                for var in renamed.iter_mut().filter(|var| incoming.contains(var)) {
                    let mut names = (0..).map(|number| Var { name: var.name.marked('~', number), ..var.clone() });
                    let unused = names.find(|name| !is_taken(name)).expect("there is no end of names");
                    inner.insert(var.clone(), unused.term());
                    *var = unused;
                }
                Term::quantified(*quantifier, renamed, &term.args()[0].substitute(&inner))
            }
            _ => term,
        })
    }

    /// Rebuilds from the leaves up, inside quantifiers too. `change` sees each subterm with its new arguments, and
    /// must keep its sort and bring in no variable that a quantifier around it binds.
    pub fn rewrite(&self, change: &mut dyn FnMut(Term) -> Term) -> Term {
        rebuild(self.scope(), |term| {
            let term = match term.kind() {
                Kind::Quantified(quantifier, bound) => {
                    Term::quantified(*quantifier, bound.clone(), &term.args()[0].rewrite(change))
                }
                _ => term,
            };
            change(term)
        })
    }
}

fn rebuild(order: Vec<&Term>, mut change: impl FnMut(Term) -> Term) -> Term {
    let mut rebuilt = FxHashMap::<&Term, Term>::default();
    for &term in &order {
        let updated = match term.op() {
            Some(op) if term.args().iter().any(|arg| rebuilt[arg] != *arg) => {
                Term::apply(op.clone(), term.args().iter().map(|arg| rebuilt[arg].clone()))
            }
            _ => term.clone(),
        };
        rebuilt.insert(term, change(updated));
    }
    rebuilt[order[order.len() - 1]].clone()
}
