//! Finds the shares that keep most knowledge.
//!
//! The mean of two solutions is a solution, in which a share is positive if it is in either. So one solution has every
//! positive share that any has, and it serves all checks at once. To find it, ask that each share be at least δ. Where
//! that fails by δ alone, the shares in the way are 0 in every solution, and so are those nested in them. Where it fails
//! by more, some write cannot have its whole cell, and its class becomes *weak*: no name of it has a share.

use super::Failure;
use super::fuel::Fuel;
use super::system::{Constraint, System, Var};
use crate::classes::Class;
use aplomb_numeric::simplex::{Amount, Clash, Feasibility, Overflow, Side};
use num_rational::BigRational;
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

impl From<Overflow> for Failure {
    fn from(_: Overflow) -> Failure {
        Failure::Overflow
    }
}

pub fn solve(system: &System, fuel: &Fuel) -> Result<Solution, Failure> {
    let mut solution = Solution { shares: Vec::new(), weak: BTreeSet::new(), conflicts: Vec::new() };
    loop {
        fuel.spend(system.vars + system.constraints.len())?;
        let weak = solution.weak.len();
        let mut attempt = Attempt::new(system)?;
        for &class in &solution.weak {
            attempt.weaken(class);
        }
        while let Some(clash) = attempt.simplex.repair(|steps| fuel.spend(steps))? {
            attempt.resolve(&clash, &mut solution)?;
        }
        // A write that has since become weak may have taken shares from others for nothing.
        if solution.weak.len() == weak {
            solution.shares = attempt.shares()?;
            raise(system, &mut solution.shares);
            return Ok(solution);
        }
    }
}

/// In the simplex, the sum of each constraint follows the shares.
struct Attempt<'a> {
    system: &'a System,
    simplex: Feasibility,
    nested: FxHashMap<Var, Vec<Var>>,
    /// The shares that are 0, each with the constraints that make it so.
    zeros: FxHashMap<Var, Rc<BTreeSet<usize>>>,
}

impl Attempt<'_> {
    fn new(system: &System) -> Result<Attempt<'_>, Overflow> {
        let excess = |constraint: &Constraint| {
            let whole = constraint.whole.iter().map(|var| (var.0, -1));
            Vec::from_iter(constraint.parts.iter().map(|var| (var.0, 1)).chain(whole))
        };
        let mut simplex = Feasibility::new(system.vars, system.constraints.iter().map(excess))?;
        let (delta, one) = (Some(Amount::new(0, 1)), Some(Amount::new(1, 0)));
        simplex.set_bounds(Var::ONE.0, one, one);
        for var in Var::CONSTANTS..system.vars {
            simplex.set_bounds(var, delta, one);
        }
        for sum in system.vars..system.vars + system.constraints.len() {
            simplex.set_bounds(sum, None, Some(Amount::default()));
        }
        let mut attempt = Attempt { system, simplex, nested: FxHashMap::default(), zeros: FxHashMap::default() };
        for &(outer, inner) in &system.nestings {
            attempt.nested.entry(outer).or_default().push(inner);
        }
        for &var in [Var::ZERO].iter().chain(&system.spent) {
            attempt.make_zero(var, &Rc::default());
        }
        Ok(attempt)
    }

    fn make_zero(&mut self, var: Var, cause: &Rc<BTreeSet<usize>>) {
        if self.zeros.contains_key(&var) {
            return;
        }
        self.zeros.insert(var, cause.clone());
        self.simplex.set_bounds(var.0, Some(Amount::default()), Some(Amount::default()));
        for inner in self.nested.remove(&var).unwrap_or_default() {
            self.make_zero(inner, cause);
        }
    }

    fn weaken(&mut self, class: Class) {
        let system = self.system;
        for (number, _) in system.constraints.iter().enumerate().filter(|(_, it)| it.class == Some(class)) {
            self.simplex.set_bounds(system.vars + number, None, None);
        }
        for &(source, _) in system.sources.iter().filter(|it| it.1 == class) {
            self.make_zero(source, &Rc::default());
        }
    }

    fn resolve(&mut self, clash: &Clash, solution: &mut Solution) -> Result<(), Failure> {
        let system = self.system;
        let own: BTreeSet<usize> = clash.bounds.iter().filter_map(|bound| bound.0.checked_sub(system.vars)).collect();
        let capped = clash.bounds.iter().filter(|bound| bound.1 == Side::High);
        let earlier = capped.filter_map(|bound| self.zeros.get(&Var(bound.0))).flat_map(|cause| cause.iter());
        let cause: BTreeSet<usize> = own.iter().chain(earlier).copied().collect();
        if clash.is_by_delta {
            let cause = Rc::new(cause);
            for &(var, side) in &clash.bounds {
                if side == Side::Low && var >= Var::CONSTANTS {
                    self.make_zero(Var(var), &cause);
                }
            }
            return Ok(());
        }
        // Without a write, all shares could be 0.
        let class = own.iter().rev().find_map(|&number| system.constraints[number].class).ok_or(Failure::Rejected)?;
        solution.weak.insert(class);
        solution.conflicts.push(cause);
        self.weaken(class);
        Ok(())
    }

    /// With the largest δ, up to a half, that keeps every bound.
    fn shares(&self) -> Result<Vec<BigRational>, Overflow> {
        let ratio = |numerator: i64, denominator: i64| BigRational::new(numerator.into(), denominator.into());
        let parts = |amount: Amount, denominator| (ratio(amount.real, denominator), ratio(amount.deltas, denominator));
        let (mut delta, mut values) = (ratio(1, 2), Vec::new());
        for variable in 0..self.system.vars + self.system.constraints.len() {
            let (amount, denominator) = self.simplex.value(variable)?;
            let value = parts(amount, denominator);
            for side in [Side::Low, Side::High] {
                let Some(bound) = self.simplex.bound(variable, side) else { continue };
                let (real, deltas) = parts(bound, 1);
                let nears_bound = if side == Side::Low { value.1 < deltas } else { value.1 > deltas };
                if nears_bound {
                    delta = delta.min((&value.0 - real) / (deltas - &value.1));
                }
            }
            values.push(value);
        }
        Ok(values.into_iter().take(self.system.vars).map(|(real, deltas)| real + deltas * &delta).collect())
    }
}

/// Gives each positive share what nothing else needs, so that none seems to be lost without a cause.
fn raise(system: &System, shares: &mut [BigRational]) {
    let mut limits = vec![Vec::new(); system.vars];
    for constraint in &system.constraints {
        for part in &constraint.parts {
            limits[part.0].push(constraint);
        }
    }
    for var in (0..RAISING_ROUNDS).flat_map(|_| Var::CONSTANTS..system.vars) {
        if !shares[var].is_zero() && !shares[var].is_one() {
            let sum = |vars: &[Var]| vars.iter().map(|var| &shares[var.0]).sum::<BigRational>();
            let room = limits[var].iter().map(|it| sum(&it.whole) - sum(&it.parts));
            let room = room.fold(BigRational::one() - &shares[var], BigRational::min);
            shares[var] += room;
        }
    }
}
