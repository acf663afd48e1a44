//! The values of a traced run. Their shapes are concrete; a scalar may also carry a term over the inputs.

use aplomb_interp::scalar::Numeric;
use aplomb_ir::{Integer, Ty};
use aplomb_smt::Term;
use std::rc::Rc;

/// A term, and a summary of the inputs in it: input `n` sets bit `n % 128`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Formula {
    pub term: Term,
    pub inputs: u128,
}

impl Formula {
    pub fn fixed(term: Term) -> Formula {
        Formula { term, inputs: 0 }
    }

    pub fn map(&self, change: impl FnOnce(&Term) -> Term) -> Formula {
        Formula { term: change(&self.term), inputs: self.inputs }
    }

    pub fn with(&self, other: &Formula, combine: impl FnOnce(&Term, &Term) -> Term) -> Formula {
        Formula { term: combine(&self.term, &other.term), inputs: self.inputs | other.inputs }
    }

    pub fn ite(&self, then: &Formula, otherwise: &Formula) -> Formula {
        Formula {
            term: self.term.ite(&then.term, &otherwise.term),
            inputs: self.inputs | then.inputs | otherwise.inputs,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Scalar {
    /// The value in this run.
    pub word: u128,
    pub numeric: Numeric,
    /// Never present for a float.
    pub formula: Option<Rc<Formula>>,
}

impl Scalar {
    pub fn fixed(numeric: Numeric, word: u128) -> Scalar {
        Scalar { word, numeric, formula: None }
    }

    pub fn following(self, formula: Formula) -> Scalar {
        Scalar { formula: (!formula.term.is_literal()).then(|| formula.into()), ..self }
    }
}

/// `None` for a float.
pub(super) fn integer(numeric: Numeric) -> Option<Integer> {
    match numeric {
        Numeric::Unbounded => Some(Integer::Unbounded),
        _ if numeric.is_float() => None,
        _ => Some(Integer::Machine { signed: numeric.is_signed(), bits: numeric.bits() }),
    }
}

/// Clones share their parts until one is written.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Value {
    /// Never written, as a value without data may be.
    #[default]
    Blank,
    Scalar(Scalar),
    /// A record of this variant, or a sequence.
    Parts(u32, Rc<Vec<Value>>),
    Pointer(Rc<Location>),
    /// A function pointer, or a trait object that was moved out of its box.
    Erased(Ty, Rc<Value>),
}

impl Value {
    pub fn sequence(parts: Vec<Value>) -> Value {
        Value::Parts(0, parts.into())
    }

    pub fn parts(&self) -> &[Value] {
        if let Value::Parts(_, parts) = self { parts } else { &[] }
    }

    pub fn scalar(self) -> Option<Scalar> {
        if let Value::Scalar(scalar) = self { Some(scalar) } else { None }
    }

    pub fn target(&self) -> Option<Location> {
        if let Value::Pointer(location) = self { Some(Location::clone(location)) } else { None }
    }
}

impl From<Location> for Value {
    fn from(location: Location) -> Value {
        Value::Pointer(location.into())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Location {
    /// An index in the heap.
    pub object: usize,
    /// The position of a field or an element, at each level.
    pub path: Vec<Scalar>,
    /// Present for a part of a sequence, and for one whose length is an input.
    pub window: Option<Window>,
    /// The type that a trait object hides.
    pub concrete: Option<Ty>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Window {
    pub start: Scalar,
    pub length: Scalar,
}

impl Location {
    pub fn whole(object: usize) -> Location {
        Location { object, path: Vec::new(), window: None, concrete: None }
    }

    pub fn part(mut self, position: Scalar) -> Location {
        self.path.push(position);
        Location { window: None, concrete: None, ..self }
    }

    pub fn field(self, index: usize) -> Location {
        self.part(Scalar::fixed(Numeric::Unsigned(64), index as u128))
    }
}
