//! The constraints on shares, and the checker that a solution must pass.

use super::Failure;
use crate::classes::Class;
use aplomb_ir::Span;
use num_rational::BigRational;
use num_traits::{One, Zero};
use std::collections::BTreeSet;

/// A share, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub usize);

impl Var {
    pub const ZERO: Var = Var(0);
    pub const ONE: Var = Var(1);
    pub const CONSTANTS: usize = 2;
}

/// What a constraint comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Write,
    /// A name is copied, and the two divide its share.
    Split,
    /// Two names of one cell trade shares.
    Shuffle,
    /// Paths meet, and a name keeps no more than it has on each.
    Join,
    /// An argument has what the callee's signature asks for.
    Call,
    /// A function has what its signature gives back.
    Return,
    /// The arguments of an entry may name one cell.
    Entry,
}

/// The parts add up to at most the whole. A share may always be lost.
#[derive(Clone, Debug)]
pub struct Constraint {
    pub parts: Vec<Var>,
    pub whole: Vec<Var>,
    pub reason: Reason,
    pub span: Option<Span>,
    /// For a write. It needs no share if its class is weak.
    pub class: Option<Class>,
}

#[derive(Clone, Default)]
pub struct System {
    pub vars: usize,
    pub constraints: Vec<Constraint>,
    /// A name in a cell has a share only if the name of that cell has one: each is `(outer, inner)`.
    pub nestings: Vec<(Var, Var)>,
    /// The shares that come into being, with new cells or from an entry's caller. Those of a weak class are 0.
    pub sources: Vec<(Var, Class)>,
    /// The shares that names are left with when they die, and which may as well be 0.
    pub spent: Vec<Var>,
}

impl System {
    pub fn append(&mut self, other: &System) {
        self.constraints.extend_from_slice(&other.constraints);
        self.nestings.extend(&other.nestings);
        self.sources.extend(&other.sources);
        self.spent.extend(&other.spent);
    }

    pub fn check(&self, shares: &[BigRational], weak: &BTreeSet<Class>) -> Result<(), Failure> {
        let sum = |vars: &[Var]| vars.iter().map(|var| &shares[var.0]).sum::<BigRational>();
        let is_zero = |var: Var| shares[var.0].is_zero();
        let is_met =
            |it: &Constraint| it.class.is_some_and(|it| weak.contains(&it)) || sum(&it.parts) <= sum(&it.whole);
        let holds = shares.len() == self.vars
            && is_zero(Var::ZERO)
            && shares[Var::ONE.0].is_one()
            && shares.iter().all(|share| (BigRational::zero()..=BigRational::one()).contains(share))
            && self.constraints.iter().all(is_met)
            && self.nestings.iter().all(|&(outer, inner)| !is_zero(outer) || is_zero(inner))
            && self.sources.iter().all(|(var, class)| !weak.contains(class) || is_zero(*var));
        holds.then_some(()).ok_or(Failure::Rejected)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn system() -> System {
        let constraint = |parts: &[Var], whole: &[Var]| Constraint {
            parts: parts.to_vec(),
            whole: whole.to_vec(),
            reason: Reason::Split,
            span: None,
            class: None,
        };
        let constraints = vec![constraint(&[Var(2), Var(3)], &[Var::ONE])];
        System { vars: 5, constraints, nestings: vec![(Var(3), Var(4))], ..System::default() }
    }

    fn check(thirds: [i32; 3]) -> Result<(), Failure> {
        let shares = [0, 3].iter().chain(&thirds).map(|&count| BigRational::new(count.into(), 3.into()));
        system().check(&Vec::from_iter(shares), &BTreeSet::new())
    }

    #[test]
    fn the_checker_accepts_only_solutions() {
        assert_eq!(check([1, 2, 3]), Ok(()));
        assert_eq!(check([3, 0, 0]), Ok(()));
        for wrong in [[2, 2, 0], [3, 0, 1], [-1, 3, 0], [0, 3, 4]] {
            assert_eq!(check(wrong), Err(Failure::Rejected), "{wrong:?}");
        }
    }
}
