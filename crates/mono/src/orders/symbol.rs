//! The values of a comparison, in terms of its two items. A reference is what it points to.

use aplomb_ir::{BinaryOp, Cast, FunctionId, Projection, Ty, UnaryOp, Value};
use std::cmp::Ordering;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

#[derive(Clone, PartialEq)]
pub enum Symbol {
    Scalar(u128),
    Record(u32, Rc<[Symbol]>),
    Constant(Ty, Value),
    Item(Side),
    /// What the comparison captures. It does not change during the sort.
    State,
    Apply(Operation, Rc<[Symbol]>),
}

/// Each gives the same whenever its operands are the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Field(Projection),
    Index,
    Discriminant,
    Length,
    Unary(UnaryOp, Ty),
    Binary(BinaryOp, Ty),
    Cast(Cast, Ty, Ty),
    Call(FunctionId),
}

impl Symbol {
    pub fn of(ty: Ty, value: &Value) -> Symbol {
        match value {
            Value::Scalar(bits) => Symbol::Scalar(*bits),
            Value::Record { variant, fields } => {
                Symbol::Record(*variant, fields.iter().map(|field| Symbol::of(ty, field)).collect())
            }
            Value::Pointer(content) => Symbol::of(ty, content),
            _ => Symbol::Constant(ty, value.clone()),
        }
    }

    /// An `Option<Ordering>`.
    pub fn ordering(order: Option<Ordering>) -> Symbol {
        match order {
            Some(order) => Symbol::Record(1, Rc::new([Symbol::Record((order as i32 + 1) as u32, Rc::new([]))])),
            None => Symbol::Record(0, Rc::new([])),
        }
    }

    fn parts(&self) -> &[Symbol] {
        if let Symbol::Record(_, parts) | Symbol::Apply(_, parts) = self { parts } else { &[] }
    }

    pub fn size(&self) -> usize {
        1 + self.parts().iter().map(Symbol::size).sum::<usize>()
    }

    pub fn mentions(&self, side: Side) -> bool {
        *self == Symbol::Item(side) || self.parts().iter().any(|part| part.mentions(side))
    }

    /// The same, of the other item.
    pub fn mirrored(&self) -> Symbol {
        let mirror = |parts: &[Symbol]| parts.iter().map(Symbol::mirrored).collect();
        match self {
            Symbol::Item(Side::Left) => Symbol::Item(Side::Right),
            Symbol::Item(Side::Right) => Symbol::Item(Side::Left),
            Symbol::Record(variant, parts) => Symbol::Record(*variant, mirror(parts)),
            Symbol::Apply(operation, parts) => Symbol::Apply(*operation, mirror(parts)),
            _ => self.clone(),
        }
    }

    /// If it is about one item: which, and the same of the left one.
    pub fn key(&self) -> Option<(Side, Symbol)> {
        match (self.mentions(Side::Left), self.mentions(Side::Right)) {
            (true, false) => Some((Side::Left, self.clone())),
            (false, true) => Some((Side::Right, self.mirrored())),
            _ => None,
        }
    }
}
