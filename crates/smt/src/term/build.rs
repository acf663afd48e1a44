//! Shorthands for [`Term::apply`].

use crate::{Op, Quantifier, Term, Var};

macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident $op:ident,)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(&self, other: &Term) -> Term {
            self.with(Op::$op, other)
        }
    )*};
}

impl Term {
    binary! {
        and And,
        or Or,
        implies Implies,
        equals Eq,
        plus Add,
        minus Sub,
        times Mul,
        /// Euclidean, as is [`Term::modulo`].
        quotient Div,
        modulo Mod,
        le Le,
        lt Lt,
        ge Ge,
        gt Gt,
        select Select,
    }

    /// Applies an operator of two arguments.
    #[track_caller]
    pub fn with(&self, op: Op, other: &Term) -> Term {
        Term::apply(op, [self.clone(), other.clone()])
    }

    /// Applies an operator of one argument.
    #[track_caller]
    pub fn under(&self, op: Op) -> Term {
        Term::apply(op, [self.clone()])
    }

    #[track_caller]
    pub fn not(&self) -> Term {
        self.under(Op::Not)
    }

    #[track_caller]
    pub fn negated(&self) -> Term {
        self.under(Op::Sub)
    }

    #[track_caller]
    pub fn ite(&self, then: &Term, otherwise: &Term) -> Term {
        Term::apply(Op::Ite, [self.clone(), then.clone(), otherwise.clone()])
    }

    #[track_caller]
    pub fn store(&self, index: &Term, element: &Term) -> Term {
        Term::apply(Op::Store, [self.clone(), index.clone(), element.clone()])
    }

    #[track_caller]
    pub fn all(terms: impl IntoIterator<Item = Term>) -> Term {
        Term::apply(Op::And, terms)
    }

    #[track_caller]
    pub fn any(terms: impl IntoIterator<Item = Term>) -> Term {
        Term::apply(Op::Or, terms)
    }

    #[track_caller]
    pub fn sum(terms: impl IntoIterator<Item = Term>) -> Term {
        Term::apply(Op::Add, terms)
    }

    pub fn forall(vars: Vec<Var>, body: &Term) -> Term {
        Term::quantified(Quantifier::Forall, vars, body)
    }

    pub fn exists(vars: Vec<Var>, body: &Term) -> Term {
        Term::quantified(Quantifier::Exists, vars, body)
    }

    /// This formula for all values of its free variables, as a Horn clause is stated.
    pub fn closed(&self) -> Term {
        Term::forall(self.free_vars(), self)
    }
}
