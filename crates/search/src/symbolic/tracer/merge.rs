//! Runs every arm of a short branch, and merges what they leave (veritesting: Avgerinos et al., ICSE 2014).
//!
//! `if crc & 1 == 1 { crc = crc >> 1 ^ K } else { crc >>= 1 }`, followed one way, fixes a bit of the input, and a loop
//! of it fixes them all. Merged, it leaves `crc = ite(crc & 1 == 1, crc >> 1 ^ K, crc >> 1)` and fixes nothing.
//!
//! The arms must meet again soon, and leave values that differ in their scalars only.

use super::execute::{Arm, Frame};
use super::value::{Formula, Value};
use super::{Goal, Point, Tracer, View};
use aplomb_ir::{
    BlockId, Body, FunctionId, Local, Operand, Place, Program, Projection, Rvalue, StatementKind, Terminator,
};
use aplomb_smt::Term;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

const MAX_ARMS: usize = 12;
/// How many blocks after a branch are tried as the place where its arms meet.
const MAX_DISTANCE: usize = 48;
/// The work allowed on one arm.
const ARM_FUEL: u64 = 1500;
/// By how many the failures to merge a branch may outnumber the successes.
const MAX_FAILURES: i32 = 4;

/// What is known of the program's branches and frames, kept from trace to trace.
#[derive(Default)]
pub(crate) struct Joins {
    joins: FxHashMap<(FunctionId, BlockId), Option<Rc<Join>>>,
    failures: FxHashMap<Point, i32>,
    borrows: FxHashMap<FunctionId, bool>,
}

struct Join {
    block: BlockId,
    /// The locals that may be read from there on.
    live: FxHashSet<Local>,
}

impl Joins {
    pub(super) fn borrows_a_local(&mut self, program: &Program, function: FunctionId) -> bool {
        let borrows = || program.functions[function].body.statements().any(|it| borrowed_local(it).is_some());
        *self.borrows.entry(function).or_insert_with(borrows)
    }
}

impl<'a> Tracer<'a> {
    /// Gives the block where the run goes on. With `None` nothing has changed.
    pub(super) fn merge(&mut self, frame: &Frame<'a>, point: Point, actual: &Arm, others: &[Arm]) -> Option<BlockId> {
        let failures = self.joins.failures.get(&point).copied().unwrap_or(0);
        if self.view != View::Data || others.len() >= MAX_ARMS || failures >= MAX_FAILURES {
            return None;
        }
        let known = self.joins.joins.entry((point.function, point.block));
        let join = known.or_insert_with(|| find_join(frame.body, point.block).map(Rc::new)).clone()?;
        let (heap, constraints, forks) = (self.heap.clone(), self.trace.constraints.len(), self.trace.forks.len());
        let merged = self.merge_arms(frame, point, &join, actual, others);
        *self.joins.failures.entry(point).or_default() += if merged.is_some() { -1 } else { 1 };
        self.point = point;
        if merged.is_none() {
            self.trace.constraints.truncate(constraints);
            self.trace.forks.truncate(forks);
        }
        let block = merged.is_some().then_some(join.block);
        self.heap = merged.unwrap_or(heap);
        block
    }

    /// The merged heap. An arm that cannot be merged stays a way not taken.
    fn merge_arms(
        &mut self,
        frame: &Frame<'a>,
        point: Point,
        join: &Join,
        actual: &Arm,
        others: &[Arm],
    ) -> Option<Vec<Value>> {
        let mut heap = self.run_arm(frame, actual, join)?;
        let (old_objects, mut has_merged) = (self.heap.len(), false);
        for arm @ (target, condition) in others {
            let merged = self.run_arm(frame, arm, join).and_then(|other| {
                let pairs = other.iter().zip(&heap).take(old_objects);
                pairs.map(|(other, own)| self.blend(condition, other, own)).collect::<Option<Vec<_>>>()
            });
            has_merged |= merged.is_some();
            match merged {
                Some(merged) => heap[..merged.len()].clone_from_slice(&merged),
                None => {
                    self.fork(Goal::Arm(point, *target), condition.clone());
                    self.require(condition.map(Term::not));
                }
            }
        }
        has_merged.then_some(heap)
    }

    /// The heap that the arm leaves, without the dead locals. Our own heap stays as it is.
    fn run_arm(&mut self, frame: &Frame<'a>, (start, condition): &Arm, join: &Join) -> Option<Vec<Value>> {
        self.spend(self.heap.len() / 4)?;
        let (heap, guard, limit) = (self.heap.clone(), self.guard.clone(), self.limit);
        self.guard = Some(guard.as_ref().map_or(condition.clone(), |guard| guard.with(condition, Term::and)));
        self.limit = limit.min(self.trace.work + ARM_FUEL);
        let ended = self.run(frame, *start, Some(join.block));
        (self.guard, self.limit) = (guard, limit);
        let mut left = std::mem::replace(&mut self.heap, heap);
        let locals = left[frame.object].parts().iter().enumerate();
        let live = locals
            .map(|(local, value)| if join.live.contains(&Local::new(local)) { value.clone() } else { Value::Blank });
        left[frame.object] = Value::sequence(live.collect());
        ended.map(|()| left)
    }

    /// `other` if `condition` holds, which in this run it does not, and else `own`.
    fn blend(&self, condition: &Formula, other: &Value, own: &Value) -> Option<Value> {
        match (other, own) {
            (Value::Parts(_, left), Value::Parts(_, right)) if Rc::ptr_eq(left, right) => Some(own.clone()),
            (Value::Parts(other_variant, others), Value::Parts(variant, owns)) => {
                let fits = other_variant == variant && others.len() == owns.len();
                let parts = others.iter().zip(&**owns).map(|(other, own)| self.blend(condition, other, own));
                Some(Value::Parts(*variant, Rc::new(fits.then(|| parts.collect::<Option<_>>())??)))
            }
            (Value::Scalar(left), Value::Scalar(right)) if left != right && left.numeric == right.numeric => {
                Some(Value::Scalar(right.clone().following(condition.ite(&self.formula(left)?, &self.formula(right)?))))
            }
            (Value::Blank, _) | (_, Value::Blank) => Some(own.clone()),
            _ => (other == own).then(|| own.clone()),
        }
    }
}

/// The nearest block that every run from `branch` passes before it returns or comes back.
fn find_join(body: &Body, branch: BlockId) -> Option<Join> {
    let ends = |block: BlockId| block == branch || body.blocks[block].terminator == Terminator::Return;
    let is_unavoidable = |&join: &BlockId| {
        join != branch && !reachable(body, branch, |block| block != join).into_iter().any(|it| it != join && ends(it))
    };
    let block = reachable(body, branch, |_| true).into_iter().take(MAX_DISTANCE).find(is_unavoidable)?;
    Some(Join { block, live: live_at(body, block) })
}

/// The blocks after `start`, nearest first, going on only from those that `passes` lets through.
fn reachable(body: &Body, start: BlockId, passes: impl Fn(BlockId) -> bool) -> Vec<BlockId> {
    let (mut order, mut seen, mut next) = (vec![start], FxHashSet::default(), 0);
    while let Some(&block) = order.get(next) {
        if passes(block) {
            order.extend(body.blocks[block].terminator.successors().filter(|&successor| seen.insert(successor)));
        }
        next += 1;
    }
    order.split_off(1)
}

/// The locals that some path from `start` reads before it overwrites them, and those that are ever borrowed.
fn live_at(body: &Body, start: BlockId) -> FxHashSet<Local> {
    let (mut reads, mut writes) = (FxHashSet::default(), FxHashSet::default());
    for (id, block) in body.blocks.iter_enumerated() {
        let mut access = |place: &Place, is_written: bool| {
            let indices = place
                .projections
                .iter()
                .filter_map(|it| if let Projection::Index(index) = it { Some(*index) } else { None });
            if is_written && place.projections.is_empty() {
                writes.insert((id, place.local));
            }
            reads.extend(indices.chain([place.local]).map(|local| (id, local)).filter(|it| !writes.contains(it)));
        };
        for statement in block.statements.iter().map(|statement| &statement.kind) {
            statement.operands().into_iter().filter_map(Operand::place).for_each(|place| access(place, false));
            if let StatementKind::Assign(
                _,
                Rvalue::Borrow(_, place) | Rvalue::Discriminant(place) | Rvalue::Length(place),
            ) = statement
            {
                access(place, false);
            }
            statement.destination().into_iter().for_each(|place| access(place, true));
        }
        match &block.terminator {
            Terminator::Switch { value, .. } => value.place().into_iter().for_each(|place| access(place, false)),
            Terminator::Return => access(&Local::RESULT.into(), false),
            Terminator::Goto(_) | Terminator::Unreachable => {}
        }
    }
    let is_live = |&local: &Local| {
        let later = reachable(body, start, |block| !writes.contains(&(block, local)));
        later.into_iter().chain([start]).any(|block| reads.contains(&(block, local)))
    };
    let read_somewhere: FxHashSet<Local> = reads.iter().map(|&(_, local)| local).collect();
    read_somewhere.into_iter().filter(is_live).chain(body.statements().filter_map(borrowed_local)).collect()
}

fn borrowed_local(statement: &StatementKind) -> Option<Local> {
    let StatementKind::Assign(_, Rvalue::Borrow(_, place)) = statement else { return None };
    (!place.projections.contains(&Projection::Deref)).then_some(place.local)
}
