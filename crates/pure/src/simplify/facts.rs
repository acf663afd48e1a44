//! What is known on the way to one point of a function.

use crate::*;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Question {
    /// The variable that has this value.
    Computed(Op, Vec<Atom>, Type),
    /// A condition's value, or the number of an enum's variant.
    Case(Var),
}

#[derive(Default)]
pub struct Facts(IndexMap<Question, Atom, FxBuildHasher>);

impl Facts {
    /// To go back to with [`Facts::forget_since`].
    pub fn mark(&self) -> usize {
        self.0.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        self.0.truncate(mark);
    }

    pub fn computed(&self, op: &Op, args: &[Atom], ty: &Type) -> Option<Atom> {
        self.0.get(&Question::Computed(op.clone(), args.to_vec(), ty.clone())).copied()
    }

    pub fn note_computed(&mut self, op: Op, args: Vec<Atom>, ty: Type, value: Atom) {
        self.0.entry(Question::Computed(op, args, ty)).or_insert(value);
    }

    pub fn case(&self, atom: Atom) -> Option<u128> {
        match atom.var().and_then(|var| self.0.get(&Question::Case(var))).unwrap_or(&atom) {
            Atom::Scalar(_, case) => Some(*case),
            _ => None,
        }
    }

    pub fn note_case(&mut self, atom: Atom, case: u128) {
        if let Atom::Var(var) = atom {
            self.0.entry(Question::Case(var)).or_insert(Atom::usize(case));
        }
    }
}
