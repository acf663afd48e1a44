//! A term as text, which knows when it needs parentheses.

use std::fmt::{self, Display};

const ATOM: u32 = 1024;
const APPLICATION: u32 = 1000;

#[derive(Clone)]
pub struct Term {
    text: String,
    /// As Lean numbers it.
    precedence: u32,
}

impl Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

pub fn separated(terms: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    terms.into_iter().map(|term| term.to_string()).collect::<Vec<_>>().join(separator)
}

impl Term {
    pub fn atom(text: impl Into<String>) -> Term {
        Term { text: text.into(), precedence: ATOM }
    }

    /// One that runs on as far as it can, as `fun` and `if` do.
    pub fn open(text: String) -> Term {
        Term { text, precedence: 0 }
    }

    pub fn tuple(parts: impl IntoIterator<Item = Term>) -> Term {
        Term::atom(format!("({})", separated(parts, ", ")))
    }

    fn at(&self, precedence: u32) -> String {
        if self.precedence >= precedence { self.text.clone() } else { format!("({})", self.text) }
    }

    /// With parentheses if it is open.
    pub fn closed(&self) -> String {
        self.at(1)
    }

    pub fn apply(self, args: impl IntoIterator<Item = Term>) -> Term {
        let with = |function: Term, arg: Term| Term {
            text: format!("{} {}", function.at(APPLICATION), arg.at(ATOM)),
            precedence: APPLICATION,
        };
        args.into_iter().fold(self, with)
    }

    pub fn dot(&self, member: &str) -> Term {
        Term::atom(format!("{}.{member}", self.at(ATOM)))
    }

    pub fn prefix(operator: &str, operand: &Term) -> Term {
        Term { text: format!("{operator}{}", operand.at(ATOM)), precedence: 40 }
    }

    /// It associates to the left.
    pub fn infix(left: &Term, operator: &str, right: &Term, precedence: u32) -> Term {
        Term { text: format!("{} {operator} {}", left.at(precedence), right.at(precedence + 1)), precedence }
    }

    /// For an operator that does not associate, or whose precedence few know.
    pub fn non_associative(left: &Term, operator: &str, right: &Term, precedence: u32, operands: u32) -> Term {
        Term { text: format!("{} {operator} {}", left.at(operands), right.at(operands)), precedence }
    }

    /// With an operator between each two; `None` if there are no parts.
    pub fn chain(parts: Vec<Term>, operator: &str, precedence: u32) -> Option<Term> {
        if parts.len() <= 1 {
            return parts.into_iter().next();
        }
        let text = separated(parts.iter().map(|part| part.at(precedence + 1)), &format!(" {operator} "));
        Some(Term { text, precedence })
    }

    pub fn typed(&self, ty: &Term) -> Term {
        Term::atom(format!("({self} : {ty})"))
    }
}
