//! Names and what they name: sorts, variables and functions.

use crate::{Op, Term};
use std::fmt::{self, Write};
use std::sync::Arc;

/// A name as the solver sees it. Different texts give different symbols, and none means anything in SMT-LIB.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(Arc<str>);

impl Symbol {
    pub fn new(text: &str) -> Symbol {
        let mut name = String::from("$");
        for byte in text.bytes() {
            if byte.is_ascii_alphanumeric() || b"_.-*<>&".contains(&byte) {
                name.push(byte.into());
            } else {
                write!(name, "%{byte:02x}").expect("a string takes any text");
            }
        }
        Symbol(name.into())
    }

    /// A symbol that [`Symbol::new`] never gives, as long as `mark` is a character that it escapes.
    pub(crate) fn marked(&self, mark: char, number: usize) -> Symbol {
        Symbol(format!("{self}{mark}{number}").into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// Makes names that differ from each other and from every [`Symbol::new`].
#[derive(Clone, Debug, Default)]
pub struct Fresh(usize);

impl Fresh {
    pub fn symbol(&mut self, hint: &str) -> Symbol {
        self.0 += 1;
        Symbol::new(hint).marked('@', self.0)
    }

    pub fn var(&mut self, hint: &str, sort: Sort) -> Var {
        Var { name: self.symbol(hint), sort }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sort {
    Bool,
    Int,
    /// Of 1 to 128 bits.
    BitVec(u32),
    /// From the first sort to the second.
    Array(Arc<(Sort, Sort)>),
}

impl Sort {
    pub fn array(index: Sort, element: Sort) -> Sort {
        Sort::Array(Arc::new((index, element)))
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Sort::Bool => out.write_str("Bool"),
            Sort::Int => out.write_str("Int"),
            Sort::BitVec(bits) => write!(out, "(_ BitVec {bits})"),
            Sort::Array(sorts) => write!(out, "(Array {} {})", sorts.0, sorts.1),
        }
    }
}

/// Within one script, a name has one sort.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var {
    pub name: Symbol,
    pub sort: Sort,
}

impl Var {
    pub fn new(name: &str, sort: Sort) -> Var {
        Var { name: Symbol::new(name), sort }
    }

    pub fn term(&self) -> Term {
        Term::from(self.clone())
    }
}

/// The solver chooses its meaning. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    pub name: Symbol,
    pub params: Arc<[Sort]>,
    pub result: Sort,
}

impl Function {
    pub fn uninterpreted(name: Symbol, params: impl Into<Arc<[Sort]>>, result: Sort) -> Function {
        Function { name, params: params.into(), result }
    }

    pub fn predicate(name: Symbol, params: impl Into<Arc<[Sort]>>) -> Function {
        Function::uninterpreted(name, params, Sort::Bool)
    }

    pub fn apply(&self, args: impl IntoIterator<Item = Term>) -> Term {
        Term::apply(Op::Call(self.clone()), args)
    }
}
