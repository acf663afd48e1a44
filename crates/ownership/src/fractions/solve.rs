//! Finds the shares that keep most knowledge.
//!
//! The mean of two solutions is a solution, in which a share is positive if it is in either. So one solution has every
//! positive share that any has, and it serves all checks at once. To find it, ask that each share be at least δ. Where
//! that fails by δ alone, the shares in the way are 0 in every solution, and so are those nested in them. Where it fails
//! by more, some write cannot have its whole cell, and its class becomes *weak*: no name of it has a share.

use super::Failure;
use super::simplex::{Amount, Clash, Side, Simplex};
use super::system::{System, Var};
use crate::classes::Class;
use aplomb_ir::Deadline;
use num_rational::{BigRational, Rational64};
use num_traits::{One, Signed, Zero};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::rc::Rc;

/// A share that is raised may make room for one with a lower number.
const RAISING_ROUNDS: usize = 3;

pub struct Solution {
    pub shares: Vec<BigRational>,
    pub weak: BTreeSet<Class>,
    /// For each weak class, the numbers of some constraints that contradict each other.
    pub conflicts: Vec<BTreeSet<usize>>,
}

impl Solution {
    pub fn owns(&self, var: Var) -> bool {
        self.shares[var.0].is_positive()
    }
}

pub fn solve(system: &System, deadline: Deadline) -> Result<Solution, Failure> {
    let mut solution = Solution { shares: Vec::new(), weak: BTreeSet::new(), conflicts: Vec::new() };
    loop {
        let weak = solution.weak.len();
        let mut attempt = Attempt::new(system)?;
        solution.weak.iter().try_for_each(|&class| attempt.weaken(class))?;
        while let Some(clash) = attempt.simplex.repair(deadline)? {
            attempt.resolve(&clash, &mut solution)?;
        }
        // A write that has since become weak may have taken shares from others for nothing.
        if solution.weak.len() == weak {
            solution.shares = attempt.shares();
            raise(system, &mut solution.shares);
            return Ok(solution);
        }
    }
}

/// In the simplex, the sum of each constraint follows the shares.
struct Attempt<'a> {
    system: &'a System,
    simplex: Simplex,
    nested: FxHashMap<Var, Vec<Var>>,
    /// The shares that are 0, each with the constraints that make it so.
    zeros: FxHashMap<Var, Rc<BTreeSet<usize>>>,
}

impl Attempt<'_> {
    fn new(system: &System) -> Result<Attempt<'_>, Failure> {
        let (mut simplex, mut nested) = (Simplex::default(), FxHashMap::<_, Vec<_>>::default());
        (0..system.vars).for_each(|_| simplex.add_variable());
        for constraint in &system.constraints {
            let whole = constraint.whole.iter().map(|var| (var.0, -1));
            simplex.add_sum(constraint.parts.iter().map(|var| (var.0, 1)).chain(whole));
        }
        let (delta, one) = (Some(Amount::new(0, 1)), Some(Amount::new(1, 0)));
        simplex.set_bounds(Var::ONE.0, one, one)?;
        (Var::CONSTANTS..system.vars).try_for_each(|var| simplex.set_bounds(var, delta, one))?;
        let mut sums = system.vars..system.vars + system.constraints.len();
        sums.try_for_each(|sum| simplex.set_bounds(sum, None, Some(Amount::default())))?;
        system.nestings.iter().for_each(|&(outer, inner)| nested.entry(outer).or_default().push(inner));
        let mut attempt = Attempt { system, simplex, nested, zeros: FxHashMap::default() };
        [Var::ZERO].iter().chain(&system.spent).try_for_each(|&var| attempt.make_zero(var, &Rc::default()))?;
        Ok(attempt)
    }

    fn make_zero(&mut self, var: Var, cause: &Rc<BTreeSet<usize>>) -> Result<(), Failure> {
        if self.zeros.contains_key(&var) {
            return Ok(());
        }
        self.zeros.insert(var, cause.clone());
        self.simplex.set_bounds(var.0, Some(Amount::default()), Some(Amount::default()))?;
        self.nested.remove(&var).into_iter().flatten().try_for_each(|inner| self.make_zero(inner, cause))
    }

    fn weaken(&mut self, class: Class) -> Result<(), Failure> {
        let system = self.system;
        for (number, _) in system.constraints.iter().enumerate().filter(|(_, it)| it.class == Some(class)) {
            self.simplex.set_bounds(system.vars + number, None, None)?;
        }
        system.sources.iter().filter(|it| it.1 == class).try_for_each(|it| self.make_zero(it.0, &Rc::default()))
    }

    fn resolve(&mut self, clash: &Clash, solution: &mut Solution) -> Result<(), Failure> {
        let system = self.system;
        let own: BTreeSet<usize> = clash.bounds.iter().filter_map(|bound| bound.0.checked_sub(system.vars)).collect();
        let capped = clash.bounds.iter().filter(|bound| bound.1 == Side::High);
        let earlier = capped.filter_map(|bound| self.zeros.get(&Var(bound.0))).flat_map(|cause| cause.iter());
        let cause: BTreeSet<usize> = own.iter().chain(earlier).copied().collect();
        if clash.is_by_delta {
            let mut shares = clash.bounds.iter().filter(|&&(var, side)| side == Side::Low && var >= Var::CONSTANTS);
            let cause = Rc::new(cause);
            return shares.try_for_each(|bound| self.make_zero(Var(bound.0), &cause));
        }
        // Without a write, all shares could be 0.
        let class = own.iter().rev().find_map(|&number| system.constraints[number].class).ok_or(Failure::Rejected)?;
        solution.weak.insert(class);
        solution.conflicts.push(cause);
        self.weaken(class)
    }

    /// With the largest δ, up to a half, that keeps every bound.
    fn shares(&self) -> Vec<BigRational> {
        let big = |number: Rational64| BigRational::new((*number.numer()).into(), (*number.denom()).into());
        let mut delta = big(Rational64::new(1, 2));
        for variable in 0..self.system.vars + self.system.constraints.len() {
            let value = Some(self.simplex.value(variable));
            let [low, high] = [Side::Low, Side::High].map(|side| self.simplex.bound(variable, side));
            for (less, more) in low.zip(value).into_iter().chain(value.zip(high)) {
                if less.deltas > more.deltas {
                    delta = delta.min((big(more.real) - big(less.real)) / (big(less.deltas) - big(more.deltas)));
                }
            }
        }
        let share = |var| {
            let Amount { real, deltas } = self.simplex.value(var);
            big(real) + big(deltas) * &delta
        };
        (0..self.system.vars).map(share).collect()
    }
}

/// Gives each positive share what nothing else needs, so that none seems to be lost without a cause.
fn raise(system: &System, shares: &mut [BigRational]) {
    let mut limits = vec![Vec::new(); system.vars];
    system.constraints.iter().for_each(|it| it.parts.iter().for_each(|part| limits[part.0].push(it)));
    for var in (0..RAISING_ROUNDS).flat_map(|_| Var::CONSTANTS..system.vars) {
        if !shares[var].is_zero() && !shares[var].is_one() {
            let sum = |vars: &[Var]| vars.iter().map(|var| &shares[var.0]).sum::<BigRational>();
            let room = limits[var].iter().map(|it| sum(&it.whole) - sum(&it.parts));
            let room = room.fold(BigRational::one() - &shares[var], BigRational::min);
            shares[var] += room;
        }
    }
}
