//! Runs a plan once more, and notes how each decision on the way depends on the plan's scalars and lengths.
//!
//! It is only a guide: whatever comes of a trace is run on the interpreter. So where the run leaves what this can
//! follow, a method gives `None`, and the trace so far is still of use.

mod execute;
mod inputs;
mod intrinsics;
mod memory;
mod merge;
mod value;

pub(crate) use inputs::Input;
pub(crate) use merge::Joins;
pub(crate) use value::Formula;

use crate::catalogue::Catalogue;
use crate::plan::Plan;
use aplomb_interp::scalar::{self, Numeric};
use aplomb_ir::{BinaryOp, BlockId, CheckId, FunctionId, Overflow, Program, SiteId, StaticId, Ty};
use aplomb_smt::{Encoder, Encoding, Term, Var};
use rustc_hash::FxHashMap;
use value::{Scalar, Value, integer};

/// The statements after which a trace is cut off.
const FUEL: u64 = 150_000;
const MAX_CONSTRAINTS: usize = 4000;

/// Two views of one run, which keep different things open to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    /// Lengths are inputs too, and each branch is a decision.
    Paths,
    /// Lengths stay, and short branches that meet again are merged into one formula.
    Data,
}

/// A block, as reached from one call in the package.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Point {
    pub function: FunctionId,
    pub block: BlockId,
    pub context: Option<SiteId>,
}

/// What another input might achieve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Goal {
    Fail(CheckId),
    /// To go from a branch to this block.
    Arm(Point, BlockId),
    /// To use another position in a sequence.
    Move(Point),
}

/// A way not taken: with the first `prefix` constraints and `condition`, a run reaches `goal`.
#[derive(Clone, Debug)]
pub(crate) struct Fork {
    pub goal: Goal,
    pub prefix: usize,
    pub condition: Formula,
    /// How often the run had reached the goal by then.
    pub visits: u32,
}

#[derive(Default)]
pub(crate) struct Trace {
    /// What an input must satisfy to make the same run, in order.
    pub constraints: Vec<Formula>,
    pub forks: Vec<Fork>,
    /// How often the run took each arm.
    pub visits: FxHashMap<Goal, u32>,
    pub inputs: FxHashMap<Var, Input>,
    work: u64,
    /// Whether it multiplies or divides an input, other than in a way that may wrap.
    scales: bool,
    /// Whether it does something to the bits of an input that integers express badly.
    mixes_bits: bool,
}

struct Tracer<'a> {
    catalogue: &'a Catalogue<'a>,
    program: &'a Program,
    plan: &'a Plan,
    view: View,
    joins: &'a mut Joins,
    encoder: Encoder,
    trace: Trace,
    /// Frames, boxes and statics.
    heap: Vec<Value>,
    statics: FxHashMap<StaticId, usize>,
    /// Constants that are costly to convert, by their type and address.
    constants: FxHashMap<(Ty, *const ()), Value>,
    nodes: inputs::Nodes,
    choices_made: usize,
    depth: usize,
    /// The work at which to stop.
    limit: u64,
    point: Point,
    /// While a branch is merged: the condition under which the current arm runs.
    guard: Option<Formula>,
}

/// Uses bit-vectors, unless the run is plain arithmetic, such as that of dates or decimal digits: a solver finds
/// products and quotients far easier over integers.
pub(crate) fn trace(catalogue: &Catalogue, plan: &Plan, view: View, joins: &mut Joins) -> Trace {
    if catalogue.program.overflow != Overflow::Unbounded {
        let trace = trace_in(Encoding::BitVectors, catalogue, plan, view, joins);
        if trace.mixes_bits || !trace.scales {
            return trace;
        }
    }
    trace_in(Encoding::Integers, catalogue, plan, view, joins)
}

fn trace_in(encoding: Encoding, catalogue: &Catalogue, plan: &Plan, view: View, joins: &mut Joins) -> Trace {
    let program = catalogue.program;
    let mut tracer = Tracer {
        catalogue,
        program,
        plan,
        view,
        joins,
        encoder: Encoder::new(encoding),
        trace: Trace::default(),
        heap: Vec::new(),
        statics: FxHashMap::default(),
        constants: FxHashMap::default(),
        nodes: inputs::number_nodes(plan),
        choices_made: 0,
        depth: 0,
        limit: FUEL,
        point: Point { function: FunctionId::new(0), block: BlockId::START, context: None },
        guard: None,
    };
    tracer.run_plan();
    tracer.trace
}

impl Tracer<'_> {
    fn spend(&mut self, work: usize) -> Option<()> {
        self.trace.work = self.trace.work.saturating_add(work as u64);
        (self.trace.work <= self.limit && self.trace.constraints.len() < MAX_CONSTRAINTS).then_some(())
    }

    fn formula(&self, scalar: &Scalar) -> Option<Formula> {
        match &scalar.formula {
            Some(formula) => Some(Formula::clone(formula)),
            None => Some(Formula::fixed(self.literal(scalar.numeric, scalar.word)?)),
        }
    }

    fn literal(&self, numeric: Numeric, word: u128) -> Option<Term> {
        Some(self.encoder.encoding.constant(integer(numeric)?, word))
    }

    fn size(&self, size: usize) -> Scalar {
        Scalar::fixed(Numeric::of(self.program, Ty::USIZE).expect("`usize` is a number"), size as u128)
    }

    fn binary(&mut self, op: BinaryOp, left: &Scalar, right: &Scalar) -> Option<Scalar> {
        let numeric = if op.gives_bool() { Numeric::Unsigned(1) } else { left.numeric };
        let result = Scalar::fixed(numeric, scalar::binary(op, left.numeric, left.word, right.word).ok()?);
        if left.formula.is_none() && right.formula.is_none() {
            return Some(result);
        }
        let ty = integer(left.numeric)?;
        let are_both_open = left.formula.is_some() && right.formula.is_some();
        match op {
            BinaryOp::Mul | BinaryOp::MulOverflows | BinaryOp::Div | BinaryOp::Rem => self.trace.scales = true,
            BinaryOp::And | BinaryOp::Or => self.trace.mixes_bits |= are_both_open && numeric.bits() > 1,
            BinaryOp::Xor => self.trace.mixes_bits |= numeric.bits() > 1,
            BinaryOp::Shl | BinaryOp::Shr => self.trace.mixes_bits |= right.formula.is_some(),
            _ => {}
        }
        let formula =
            self.formula(left)?.with(&self.formula(right)?, |left, right| self.encoder.binary(op, ty, left, right));
        Some(self.encoded(result, formula))
    }

    /// An approximation would mislead the solver, so the value of this run stands in for it.
    fn encoded(&mut self, result: Scalar, formula: Formula) -> Scalar {
        self.encoder.constraints.clear();
        if std::mem::take(&mut self.encoder.approximations) > 0 { result } else { result.following(formula) }
    }

    /// Notes that the run goes on as it does only if `condition` holds.
    fn require(&mut self, condition: Formula) {
        let guarded = self.guard.as_ref().map(|guard| guard.with(&condition, Term::implies));
        self.trace.constraints.extend(Some(guarded.unwrap_or(condition)).filter(|it| !it.term.is_literal()));
    }

    fn fork(&mut self, goal: Goal, condition: Formula) {
        let condition = self.guard.as_ref().map(|guard| guard.with(&condition, Term::and)).unwrap_or(condition);
        if !condition.term.is_literal() {
            let (prefix, visits) = (self.trace.constraints.len(), self.trace.visits.get(&goal).copied().unwrap_or(0));
            self.trace.forks.push(Fork { goal, prefix, condition, visits });
        }
    }

    /// Gives the position that this run uses, and makes the use of another one a goal.
    fn pin(&mut self, position: &Scalar) -> Option<usize> {
        if let Some(formula) = &position.formula {
            let literal = self.literal(position.numeric, position.word)?;
            let stays = formula.map(|term| term.equals(&literal));
            self.fork(Goal::Move(self.point), stays.map(Term::not));
            self.require(stays);
        }
        position.word.try_into().ok()
    }
}
