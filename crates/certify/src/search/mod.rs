//! Finds a certificate. Nothing here is trusted: a mistake gives a certificate that the checker rejects.
//!
//! Each function that is called apart, and each root, is run on symbolic values, through all the calls that are
//! followed. Paths stay apart while they are few; `merge` joins them and `loops` closes them, in invariants. Each fact
//! remembers its derivation, and `record` turns the paths into the checker's scripts. `units` does this again for
//! each function until all the `promises` between them are kept.

mod facts;
mod flow;
mod guess;
mod loops;
mod merge;
mod operators;
mod pointers;
mod promises;
mod record;
mod shape;
mod step;
mod summaries;
mod tree;
mod units;

pub use units::search;

use crate::certificate::{Caller, Position};
use crate::language::{Statement, Terminator};
use aplomb_dataflow::Budget;
use aplomb_fixpoint::{Element, Order};
use aplomb_numeric::Number;
use facts::{Facts, Knowledge};
use loops::Loop;
use pointers::Pointers;
use promises::{Observation, Promises};
use record::{EventId, Record};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use tree::{Term, Tree, Var, Vars};
use units::Overview;

/// The most work for one function with all that it follows.
const MOST_WORK: usize = 6_000_000;

/// How much precision to pay for. It falls as the work on one function mounts up, so that it gets finished.
struct Effort {
    until: usize,
    paths: usize,
    /// Before a call of more statements than this, half as many paths are kept.
    large_call: usize,
    unrolls: bool,
    /// After so many rounds of a loop a bound that fails is dropped, not weakened.
    patient_rounds: usize,
}

const EFFORTS: [Effort; 3] = [
    Effort { until: 400_000, paths: 8, large_call: 400, unrolls: true, patient_rounds: 14 },
    Effort { until: 1_500_000, paths: 4, large_call: 100, unrolls: false, patient_rounds: 14 },
    Effort { until: usize::MAX, paths: 2, large_call: 50, unrolls: false, patient_rounds: 0 },
];

/// Why a function gets no summary of its own, and is outlined.
#[derive(Clone, Copy, Debug)]
enum Halt {
    Budget,
    Irreducible,
    Pointers,
    Unstable,
    HugeNumber,
}

/// One path.
#[derive(Clone)]
struct State {
    memory: Tree,
    pointers: Pointers,
    known: Knowledge,
    /// The first symbol that is not in use.
    fresh: u32,
    /// The symbols that stand for a term divided by a number.
    quotients: Vec<(Term, Number, Var)>,
    last: EventId,
    /// Taken since `last`.
    steps: usize,
}

/// The paths at the start of each block, and at [`EXIT`].
type Waiting = BTreeMap<usize, Vec<State>>;
const EXIT: usize = usize::MAX;

struct Explorer<'e> {
    overview: &'e Overview<'e>,
    promises: &'e Promises,
    /// The entry from which the paths start.
    function: usize,
    budget: &'e Budget,
    /// Whether callers rely on what the function returns.
    is_summarised: bool,
    vars: Vars,
    facts: Facts<'e>,
    record: Record,
    /// The outermost first.
    callers: Vec<Caller>,
    observations: Vec<Observation>,
    /// The conditions that paths have branched on.
    guards: Vec<Term>,
    live: FxHashMap<Position, BTreeSet<u32>>,
    /// The loops that could not be unrolled.
    endless: FxHashSet<(Position, Vec<Caller>)>,
}

impl Explorer<'_> {
    fn effort(&self) -> &'static Effort {
        &EFFORTS[EFFORTS.partition_point(|effort| effort.until <= self.budget.spent())]
    }

    /// Gives the paths that are about to return.
    fn run_function(&mut self, function: usize, states: Vec<State>) -> Result<Vec<State>, Halt> {
        let mut waiting = Waiting::from([(0, states)]);
        self.run_order(function, &self.overview.flow(function).order, &mut waiting)?;
        let exits = waiting.remove(&EXIT).unwrap_or_default();
        if waiting.is_empty() { Ok(exits) } else { Err(Halt::Irreducible) }
    }

    fn run_order(&mut self, function: usize, order: &Order, waiting: &mut Waiting) -> Result<(), Halt> {
        for element in &order.0 {
            let (Element::Node(block) | Element::Loop { head: block, .. }) = *element;
            let Some(states) = waiting.remove(&block) else { continue };
            match element {
                Element::Node(_) => self.run_block(function, block, states, waiting)?,
                Element::Loop { body, .. } => {
                    let exits =
                        self.run_loop(Loop { head: Position { function, block, statement: 0 }, body }, states)?;
                    for (block, states) in exits {
                        waiting.entry(block).or_default().extend(states);
                    }
                }
            }
        }
        Ok(())
    }

    fn run_block(
        &mut self,
        function: usize,
        block: usize,
        mut states: Vec<State>,
        waiting: &mut Waiting,
    ) -> Result<(), Halt> {
        let code = &self.overview.program.functions[function][block];
        let mut are_meeting = true;
        for index in 0..=code.statements.len() {
            let (position, statement) = (Position { function, block, statement: index }, code.statements.get(index));
            let Effort { paths, large_call, .. } = *self.effort();
            let limit = match statement {
                Some(&Statement::Call { function, .. }) if self.overview.size(function) > large_call => paths / 2,
                _ if are_meeting => paths,
                // Joining just after a test would lose what its result means.
                _ => 4 * paths,
            };
            states = self.limit(states, position, limit)?;
            self.budget.spend(states.len());
            if self.budget.is_exhausted() {
                return Err(Halt::Budget);
            }
            are_meeting = matches!(statement, Some(Statement::Call { .. }));
            states = match statement {
                _ if states.is_empty() => return Ok(()),
                Some(&Statement::Call { function, frame, result, site }) => {
                    let resume = Position { statement: index + 1, ..position };
                    self.follow_call(function, frame, Caller { resume, result, site }, states)?
                }
                Some(statement) => {
                    let mut after = Vec::with_capacity(states.len());
                    for state in states {
                        self.step(state, statement, &mut after)?;
                    }
                    after
                }
                None => states,
            };
        }
        for state in states {
            let Terminator::Branch { targets } = &code.terminator else {
                waiting.entry(EXIT).or_default().push(state);
                continue;
            };
            let guards = targets.iter().map(|(condition, _)| self.guard(&state, condition)).collect();
            for (arm, state) in self.fork(state, guards) {
                waiting.entry(targets[arm].1).or_default().push(state);
            }
        }
        Ok(())
    }

    fn follow_call(
        &mut self,
        function: usize,
        frame: u32,
        caller: Caller,
        mut states: Vec<State>,
    ) -> Result<Vec<State>, Halt> {
        for state in &mut states {
            self.enter(state, frame);
        }
        self.callers.push(caller);
        let mut states = self.run_function(function, states)?;
        self.callers.pop();
        for state in &mut states {
            self.leave(state, caller);
        }
        Ok(states)
    }
}
