//! A term as SMT-LIB. A subterm that is used twice within one quantifier is written once, in a `let`.

use crate::{Kind, Quantifier, Sort, Term};
use num_traits::Signed;
use rustc_hash::FxHashMap;
use std::fmt::{self, Debug, Display, Formatter};

/// A subterm this deep gets a `let` too, which bounds the recursion.
const MAX_NESTING: usize = 32;

type Names<'t> = FxHashMap<&'t Term, usize>;

impl Display for Term {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let scope = self.scope();
        let mut uses = FxHashMap::<&Term, usize>::default();
        for arg in scope.iter().filter(|term| term.op().is_some()).flat_map(|term| term.args()) {
            *uses.entry(arg).or_default() += 1;
        }
        let (mut names, mut depths) = (Names::default(), FxHashMap::<&Term, usize>::default());
        for &term in scope[..scope.len() - 1].iter().filter(|term| !term.args().is_empty()) {
            let depth = 1 + term.args().iter().filter_map(|arg| depths.get(arg)).max().unwrap_or(&0);
            if uses[term] > 1 || depth >= MAX_NESTING {
                write!(out, "(let ((?{} ", names.len())?;
                write_term(term, &names, out)?;
                out.write_str(")) ")?;
                names.insert(term, names.len());
            } else {
                depths.insert(term, depth);
            }
        }
        write_term(self, &names, out)?;
        out.write_str(&")".repeat(names.len()))
    }
}

impl Debug for Term {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        Display::fmt(self, out)
    }
}

fn write_term(term: &Term, names: &Names, out: &mut Formatter) -> fmt::Result {
    if let Some(name) = names.get(term) {
        return write!(out, "?{name}");
    }
    match term.kind() {
        Kind::Bool(value) => write!(out, "{value}"),
        Kind::Int(value) if value.is_negative() => write!(out, "(- {})", value.magnitude()),
        Kind::Int(value) => write!(out, "{value}"),
        Kind::BitVec(value) => {
            let Sort::BitVec(bits) = term.sort() else { unreachable!("a bit-vector literal has a width") };
            write!(out, "(_ bv{value} {bits})")
        }
        Kind::Var(var) => out.write_str(var.name.as_str()),
        Kind::Apply(op) if term.args().is_empty() => op.write(term.sort(), out),
        Kind::Apply(op) => {
            out.write_str("(")?;
            op.write(term.sort(), out)?;
            for arg in term.args() {
                out.write_str(" ")?;
                write_term(arg, names, out)?;
            }
            out.write_str(")")
        }
        Kind::Quantified(quantifier, vars) => {
            let keyword = if *quantifier == Quantifier::Forall { "forall" } else { "exists" };
            let vars: Vec<_> = vars.iter().map(|var| format!("({} {})", var.name, var.sort)).collect();
            write!(out, "({keyword} ({}) {})", vars.join(" "), term.args()[0])
        }
    }
}
