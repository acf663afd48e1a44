//! Turns a function into a [`Unit`] of Horn clauses, by running it on symbolic values.
//!
//! Calls are inlined and paths are merged where they meet, so a clause spans everything between two loop heads. No
//! memory is left: a `&mut` is a pair of its current value and a prophecy of its last one, as in RustHorn (Matsushita,
//! Tsukada and Kobayashi, ESOP 2020). The lender takes the prophecy at once, and the two meet where the borrow ends.
//!
//! ```text
//! let r = if c { &mut a } else { &mut b };    a = ite(c, p, a0)   b = ite(c, b0, q)   r = (ite(c, a0, b0), ite(c, p, q))
//! *r += 1;                                    r dies, so ite(c, p, q) = ite(c, a0, b0) + 1
//! assert!(a + b == a0 + b0 + 1);              follows
//! ```
//!
//! Most borrows end before any path meets another, and their prophecies never become variables: see [`prophecy`].

mod calls;
mod control;
mod folds;
mod fresh;
mod intrinsics;
mod loops;
mod merge;
mod places;
mod prophecy;
mod sequences;
mod statements;
mod value;

pub use loops::variables;

use crate::Reason;
use crate::shape::Shape;
use crate::survey::Survey;
use crate::unit::*;
use aplomb_ir::{BinaryOp, Body, CheckId, Deadline, FunctionId, Integer, Local, Program, Ty};
use aplomb_smt::{Encoding, Op, Term, Var};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use value::{Bindings, Value};

/// The most statements that are run for one unit, counting each attempt at a loop.
const MOST_STEPS: usize = 150_000;

/// Only failures at the `wanted` checks, and those that are charged to the caller, are recorded.
pub fn encode(
    survey: &Survey,
    function: FunctionId,
    wanted: &BTreeSet<CheckId>,
    deadline: Deadline,
) -> Result<Unit, Reason> {
    if let Some(obstacle) = survey.obstacle(function) {
        return Err(obstacle);
    }
    let mut encoder = Encoder {
        program: survey.program,
        survey,
        wanted,
        deadline,
        function,
        unit: Unit::default(),
        state: State::start(),
        stack: Vec::new(),
        operators: aplomb_smt::Encoder::new(Encoding::LinearIntegers),
        approximated: FxHashMap::default(),
        const_params: FxHashMap::default(),
        prophecies: 0,
        watched: None,
        pinned: Vec::new(),
        now: 0,
        epoch: 0,
        steps: 0,
    };
    encoder.run_unit()?;
    Ok(encoder.unit)
}

type Operation = (BinaryOp, Integer, Term, Term);

/// The runs that have reached one point, and the values that they have there.
#[derive(Clone)]
struct State {
    path: Path,
    /// The live variables of each inlined call.
    frames: Vec<BTreeMap<Local, Value>>,
    bindings: Bindings,
    /// The index of the last read since the last cut.
    last_index: Option<Term>,
    is_dead: bool,
}

impl State {
    fn start() -> State {
        let routes = vec![Route { condition: Term::bool(true), atoms: Vec::new() }];
        let path = Path { branches: Vec::new(), facts: Vec::new(), routes };
        State { path, frames: Vec::new(), bindings: Bindings::default(), last_index: None, is_dead: false }
    }

    fn settle(&mut self) {
        let bindings = std::mem::take(&mut self.bindings);
        if !bindings.is_empty() {
            self.frames.iter_mut().flat_map(BTreeMap::values_mut).for_each(|value| *value = value.settled(&bindings));
        }
    }
}

/// One inlined call.
#[derive(Clone, Copy)]
struct Frame<'a> {
    function: FunctionId,
    body: &'a Body,
    /// For the failures that have no site here.
    charge: Charge,
    /// Whether this unit answers for the sites here.
    covers_sites: bool,
}

struct Encoder<'a> {
    program: &'a Program,
    survey: &'a Survey<'a>,
    wanted: &'a BTreeSet<CheckId>,
    deadline: Deadline,
    function: FunctionId,
    unit: Unit,
    /// The state that is being run.
    state: State,
    stack: Vec<Frame<'a>>,
    operators: aplomb_smt::Encoder,
    /// Each operation without a linear term keeps one result, with what is known of it.
    approximated: FxHashMap<Operation, (Term, Vec<Term>)>,
    const_params: FxHashMap<Ty, Term>,
    prophecies: usize,
    /// Under [`Detail::Slots`](crate::Detail::Slots), the index whose elements the predicates know. It is the same
    /// in all units, and a failure counts only if it is the index that was read last: some choice of it always is.
    watched: Option<Term>,
    /// The variables that every cut must pass on: the unit's inputs, and what the loops around it keep.
    pinned: Vec<Var>,
    now: Moment,
    /// The number of cuts so far, those of abandoned attempts included.
    epoch: usize,
    steps: usize,
}

impl<'a> Encoder<'a> {
    fn frame(&self) -> Frame<'a> {
        *self.stack.last().expect("a function is running")
    }

    fn locals(&mut self) -> &mut BTreeMap<Local, Value> {
        self.state.frames.last_mut().expect("a function is running")
    }

    fn take_state(&mut self) -> State {
        std::mem::replace(&mut self.state, State { is_dead: true, ..State::start() })
    }

    /// The type behind any boxes and shared references, and its shape.
    fn peel(&self, mut ty: Ty) -> (Ty, Shape) {
        loop {
            match self.survey.shapes.of(ty) {
                Shape::Transparent(target) => ty = target,
                shape => return (ty, shape),
            }
        }
    }

    fn field_types(&self, ty: Ty, variant: u32) -> &'a [Ty] {
        self.program.fields(ty, variant).expect("a record has its variants")
    }

    fn spend(&mut self, steps: usize) -> Result<(), Reason> {
        self.steps += steps;
        if self.steps > MOST_STEPS {
            Err(Reason::TooLarge(self.program.functions[self.function].name.clone()))
        } else if self.deadline.has_passed() {
            Err(Reason::Deadline(self.deadline.limit()))
        } else {
            Ok(())
        }
    }

    fn fact(&mut self, body: Term, origin: Origin) -> Arc<Fact> {
        self.now += 1;
        Arc::new(Fact { guards: Vec::new(), body: Expression::new(body), origin, moment: self.now })
    }

    /// Keeps only the runs in which `condition` holds.
    fn assume(&mut self, condition: Term, origin: Origin) {
        match self.decided(&condition) {
            Some(holds) => self.state.is_dead |= !holds,
            None if condition.op() == Some(&Op::And) => {
                condition.args().iter().for_each(|part| self.assume(part.clone(), origin));
            }
            None => {
                let fact = self.fact(condition, origin);
                let path = &mut self.state.path;
                if origin == Origin::Branch { &mut path.branches } else { &mut path.facts }.push(fact);
            }
        }
    }

    /// Whether the branches that were taken plainly settle a condition.
    fn decided(&self, condition: &Term) -> Option<bool> {
        if let Some(value) = condition.as_bool() {
            return Some(value);
        }
        if let (Some(Op::Not), [negated]) = (condition.op(), condition.args()) {
            return self.decided(negated).map(|holds| !holds);
        }
        let taken = || self.state.path.branches.iter().map(|branch| &branch.body.term);
        let is_opposite = |branch: &Term| branch.op() == Some(&Op::Not) && branch.args()[0] == *condition;
        let holds = |part: &Term| taken().any(|branch| branch == part);
        if holds(condition) || (condition.op() == Some(&Op::And) && condition.args().iter().all(holds)) {
            Some(true)
        } else {
            taken().any(is_opposite).then_some(false)
        }
    }

    /// Drops the outer choices that the branches have settled.
    fn specialise(&self, mut term: Term) -> Term {
        while let (Some(Op::Ite), [condition, then, otherwise]) = (term.op(), term.args())
            && let Some(holds) = self.decided(condition)
        {
            term = if holds { then } else { otherwise }.clone();
        }
        term
    }
}
