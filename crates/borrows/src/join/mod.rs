//! Finds one state that covers several, and the pure values that take each of them there.
//!
//! The states are laid over one another. Where they hold different data, the joined state has a parameter. A borrow and
//! its hole that lie at the same two places in every state stay linked. Every other borrow and hole is a port, and
//! whatever lies between those, differently in each state, is reduced and collapsed to backward functions, just as the
//! body of a function is:
//!
//! ```text
//! if c { p = &mut x }      x = loan a   y = 2        p = borrow a (1)        gives (1, fun v => (v, 2))
//! else { p = &mut y }      x = 1        y = loan b   p = borrow b (2)        gives (2, fun v => (1, v))
//! joined                   x = loan i   y = loan j   p = borrow o (s)        {back, loan o → i, j}
//! ```
//!
//! An abstraction that all the states have alike is *fixed*, and kept as it is.

mod align;
mod boundary;
mod links;
mod merge;

use crate::machine::Machine;
use crate::rounds::Port;
use crate::state::*;
use crate::stop::{Step, Stop};
use aplomb_ir::Ty;
use aplomb_pure::{Atom, Expr, Var};
use std::collections::BTreeSet;

/// A state, with the code that has led to it since the last branch.
#[derive(Clone, Default)]
pub struct Side {
    pub state: State,
    pub lets: Vec<(Var, Expr)>,
}

pub struct Joined {
    pub state: State,
    pub params: Vec<Var>,
    /// For each side.
    pub args: Vec<Vec<Atom>>,
    pub outline: Outline,
    /// Whether it has given up a value that only some sides had.
    pub is_lossy: bool,
}

/// A joined state but for the names of what is new in it.
#[derive(PartialEq)]
pub struct Outline {
    spots: Vec<Spot>,
    links: Vec<Link>,
    fixed: BTreeSet<AbstractionId>,
    pub ports: Vec<Port>,
}

/// The type of each lender of the function, and its region group.
pub struct Lenders {
    pub types: Vec<Ty>,
    pub groups: Vec<usize>,
}

#[derive(Clone, PartialEq)]
struct Spot {
    address: Address,
    role: Role,
    /// Absent inside an abstraction.
    ty: Option<Ty>,
}

#[derive(Clone, PartialEq)]
enum Role {
    Kept(Value),
    Data,
    Borrow,
    /// Some side has a loan here, or further in.
    Hole,
}

/// What becomes of a spot.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    None,
    /// Every side has this loan there, and it stays.
    Same(LoanId),
    /// It is linked to the spot with this number.
    To(usize),
    Port(usize),
    /// A borrow whose lender no side reads again.
    Orphan,
}

/// How often the sides may be adjusted before they fit.
const MAX_REPAIRS: usize = 200;

struct Overlay<'a, 'm, 'p> {
    machine: &'a mut Machine<'m, 'p>,
    sides: &'a mut [Side],
    spots: Vec<Spot>,
    /// Whether a side has changed in a way that may show elsewhere.
    is_stale: bool,
    is_lossy: bool,
}

impl Machine<'_, '_> {
    pub fn on<T>(&mut self, side: &mut Side, work: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let swap = |this: &mut Self, side: &mut Side| {
            std::mem::swap(&mut this.state, &mut side.state);
            std::mem::swap(&mut this.lets, &mut side.lets);
        };
        swap(self, side);
        let result = work(self);
        swap(self, side);
        result
    }

    /// With `merges`, the borrows that lead to one region group of the function end together.
    pub fn join(&mut self, sides: &mut [Side], lenders: &Lenders, merges: bool) -> Step<Joined> {
        let mut overlay = Overlay { machine: self, sides, spots: Vec::new(), is_stale: false, is_lossy: false };
        for _ in 0..MAX_REPAIRS {
            overlay.lay_over(lenders)?;
            if !overlay.is_stale {
                let fixed = overlay.fix_abstractions();
                let links = overlay.links(&fixed);
                if !overlay.pin_behind_ports(&links)? {
                    return overlay.finish(fixed, links, merges.then_some(lenders));
                }
            }
        }
        Err(Stop::Imprecise)
    }
}

impl Overlay<'_, '_, '_> {
    fn values(&self, address: &Address) -> Step<Vec<Value>> {
        self.sides.iter().map(|side| side.state.get(address).cloned().ok_or(Stop::Imprecise)).collect()
    }

    fn on_each(&mut self, mut work: impl FnMut(&mut Machine) -> Step) -> Step {
        self.sides.iter_mut().try_for_each(|side| self.machine.on(side, |machine| work(machine)))
    }
}
