//! Who holds what, at one point of a symbolic run.
//!
//! A shared reference is a copy of its target, which cannot change while the reference lives. So only mutable borrows
//! are tracked. An enum or a sequence that holds some, and whose shape is not known, is a *bundle*: one borrow of the
//! whole, as if `Option<&mut T>` were `&mut Option<T>`.

use aplomb_ir::Local;
use aplomb_pure::{Atom, Type};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};

index_vec::define_index_type! { pub struct LoanId = u32; }
index_vec::define_index_type! { pub struct AbstractionId = u32; }

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Moved out, never written, or a borrow that has ended.
    #[default]
    Bottom,
    /// A value of the pure program. Any borrows in its type are pinned.
    Plain(Atom),
    Node(Shape, Vec<Value>),
    /// A mutable borrow or a bundle, with the value that it holds for now.
    Borrow(LoanId, Box<Value>),
    /// The hole that a borrow has left. A borrow has none if its lender is never read again.
    Loan(LoanId),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Variant(Type, u32),
    /// A mutable reference that stays where it is.
    Pinned,
    Items(Type),
    /// A list, and the item that is now at this position.
    Put(Atom),
    /// A list, and the part that now starts at this position.
    PutAll(Atom),
    Append,
}

/// Borrows that come back only after some loans have ended, with the function that says what they then hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Abstraction {
    /// The function, then its arguments.
    pub inputs: Vec<Value>,
    pub borrows: Vec<LoanId>,
}

/// A local that is not listed is [`Value::Bottom`]. Each arm of a `match` has a state and locals of its own, so states
/// that listed all would take quadratic room.
#[derive(Debug, Default)]
pub struct Locals(BTreeMap<Local, Value>);

impl Locals {
    /// Those that hold something, in order.
    pub fn iter(&self) -> impl Iterator<Item = (Local, &Value)> {
        self.0.iter().filter(|(_, value)| **value != Value::Bottom).map(|(&local, value)| (local, value))
    }
}

impl Clone for Locals {
    fn clone(&self) -> Locals {
        Locals(self.iter().map(|(local, value)| (local, value.clone())).collect())
    }
}

impl Index<Local> for Locals {
    type Output = Value;

    fn index(&self, local: Local) -> &Value {
        self.0.get(&local).unwrap_or(&Value::Bottom)
    }
}

impl IndexMut<Local> for Locals {
    fn index_mut(&mut self, local: Local) -> &mut Value {
        self.0.entry(local).or_default()
    }
}

#[derive(Clone, Debug, Default)]
pub struct State {
    pub locals: Locals,
    /// For each inward port, what the code outside has in its place.
    pub lenders: Vec<Value>,
    /// The operands of the statement that is running.
    pub transit: Vec<Value>,
    pub abstractions: BTreeMap<AbstractionId, Abstraction>,
    /// The borrows that the code outside holds, each with its port.
    pub outside: BTreeMap<LoanId, usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Root {
    Local(Local),
    Lender(usize),
    Transit(usize),
    Input(AbstractionId, usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub root: Root,
    /// The position of each child on the way.
    pub path: Vec<usize>,
}

impl From<Root> for Address {
    fn from(root: Root) -> Address {
        Address { root, path: Vec::new() }
    }
}

impl Address {
    pub fn child(&self, position: usize) -> Address {
        Address { root: self.root, path: [&self.path[..], &[position]].concat() }
    }
}

impl Value {
    pub fn borrow(loan: LoanId, content: Value) -> Value {
        Value::Borrow(loan, Box::new(content))
    }

    pub fn children(&self) -> &[Value] {
        match self {
            Value::Node(_, children) => children,
            Value::Borrow(_, content) => std::slice::from_ref(content),
            Value::Bottom | Value::Plain(_) | Value::Loan(_) => &[],
        }
    }

    pub fn children_mut(&mut self) -> &mut [Value] {
        match self {
            Value::Node(_, children) => children,
            Value::Borrow(_, content) => std::slice::from_mut(content),
            Value::Bottom | Value::Plain(_) | Value::Loan(_) => &mut [],
        }
    }

    pub fn walk(&self, visit: &mut impl FnMut(&Value)) {
        visit(self);
        for child in self.children().iter() {
            child.walk(visit);
        }
    }

    pub fn contains(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.contains(test))
    }

    pub fn has_borrows(&self) -> bool {
        self.contains(&|part| matches!(part, Value::Borrow(..)))
    }

    pub fn has_loans(&self) -> bool {
        self.contains(&|part| matches!(part, Value::Loan(_)))
    }

    pub fn loans(&self) -> Vec<LoanId> {
        let mut loans = Vec::new();
        self.walk(&mut |part| {
            if let Value::Loan(loan) = part {
                loans.push(*loan);
            }
        });
        loans
    }

    /// The way to a part that passes `test`, innermost step first.
    fn path_to(&self, test: &impl Fn(&Value) -> bool) -> Option<Vec<usize>> {
        if test(self) {
            return Some(Vec::new());
        }
        let (position, mut path) =
            self.children().iter().enumerate().find_map(|(position, child)| Some((position, child.path_to(test)?)))?;
        path.push(position);
        Some(path)
    }
}

impl State {
    pub fn roots(&self) -> impl Iterator<Item = (Root, &Value)> {
        let inputs = self.abstractions.iter().flat_map(|(&id, abstraction)| {
            abstraction.inputs.iter().enumerate().map(move |(at, input)| (Root::Input(id, at), input))
        });
        (self.transit.iter().enumerate().map(|(at, value)| (Root::Transit(at), value)))
            .chain(self.lenders.iter().enumerate().map(|(at, value)| (Root::Lender(at), value)))
            .chain(inputs)
            .chain(self.locals.iter().map(|(local, value)| (Root::Local(local), value)))
            .filter(|(_, value)| !matches!(value, Value::Bottom))
    }

    pub fn get(&self, address: &Address) -> Option<&Value> {
        let root = match address.root {
            Root::Local(local) => Some(&self.locals[local]),
            Root::Lender(at) => self.lenders.get(at),
            Root::Transit(at) => self.transit.get(at),
            Root::Input(id, at) => self.abstractions.get(&id)?.inputs.get(at),
        };
        address.path.iter().try_fold(root?, |value, &position| value.children().get(position))
    }

    pub fn get_mut(&mut self, address: &Address) -> Option<&mut Value> {
        let root = match address.root {
            Root::Local(local) => Some(&mut self.locals[local]),
            Root::Lender(at) => self.lenders.get_mut(at),
            Root::Transit(at) => self.transit.get_mut(at),
            Root::Input(id, at) => self.abstractions.get_mut(&id)?.inputs.get_mut(at),
        };
        address.path.iter().try_fold(root?, |value, &position| value.children_mut().get_mut(position))
    }

    fn find(&self, test: impl Fn(&Value) -> bool) -> Option<Address> {
        let (root, mut path) = self.roots().find_map(|(root, value)| Some((root, value.path_to(&test)?)))?;
        path.reverse();
        Some(Address { root, path })
    }

    pub fn hole(&self, loan: LoanId) -> Option<Address> {
        self.find(|value| matches!(value, Value::Loan(own) if *own == loan))
    }

    pub fn borrow(&self, loan: LoanId) -> Option<Address> {
        self.find(|value| matches!(value, Value::Borrow(own, _) if *own == loan))
    }

    pub fn holder(&self, loan: LoanId) -> Option<AbstractionId> {
        self.abstractions.iter().find(|(_, abstraction)| abstraction.borrows.contains(&loan)).map(|(&id, _)| id)
    }

    /// Panics unless each hole has exactly one borrow, no borrow has two holes, and abstractions take only pure values.
    pub fn check_invariants(&self) {
        let held = self.abstractions.values().flat_map(|abstraction| &abstraction.borrows);
        let (mut borrows, mut loans): (Vec<LoanId>, _) =
            (held.chain(self.outside.keys()).copied().collect(), Vec::new());
        for (root, value) in self.roots() {
            value.walk(&mut |part| {
                if let Value::Borrow(loan, _) = part {
                    borrows.push(*loan);
                }
            });
            loans.extend(value.loans());
            assert!(!(matches!(root, Root::Input(..)) && value.has_borrows()), "a borrow in an abstraction: {self:?}");
        }
        let distinct = |ids: &[LoanId]| ids.iter().collect::<BTreeSet<_>>().len() == ids.len();
        assert!(distinct(&borrows) && distinct(&loans), "a borrow or a loan occurs twice: {self:?}");
        assert!(loans.iter().all(|loan| borrows.contains(loan)), "a loan without a borrow: {self:?}");
    }
}
