//! The statements of each function that can bear on a run.
//!
//! The models of std leave many choices open, but most cannot matter. One may be behind a constant, as in
//! `is_plain::<T>() || perhaps()`. It may decide nothing, as in `if perhaps() { let _ = a == b; }` on integers. Or it may only
//! shape the message of a panic. This sets all three kinds aside.

use aplomb_analyses::Liveness;
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::rc::Rc;

/// How many assignments are followed back to find a constant.
const MAX_DEPTH: usize = 12;

/// A scalar, or the discriminant of an enum, if it is the same in every run.
type Constant = Option<u128>;
/// A function, with what is known of its arguments.
pub type Call = (FunctionId, Vec<Constant>);
type Blocks = BTreeSet<BlockId>;

pub struct Live<'p> {
    program: &'p Program,
    summaries: FxHashMap<Call, Rc<Summary<'p>>>,
}

#[derive(Default)]
pub struct Summary<'p> {
    pub statements: Vec<&'p StatementKind>,
    /// Those that the statements make.
    pub calls: Vec<Call>,
    result: Constant,
    /// Whether it cannot fail, and changes nothing that its caller sees.
    is_inert: bool,
}

/// One body, as far as its blocks can be reached.
struct Frame<'a> {
    body: &'a Body,
    arguments: &'a [Constant],
    blocks: Blocks,
    /// The statements that write each local. `None` for one that can change in some other way.
    writes: FxHashMap<Local, Option<Vec<&'a StatementKind>>>,
}

impl<'p> Live<'p> {
    pub fn new(program: &'p Program) -> Live<'p> {
        Live { program, summaries: FxHashMap::default() }
    }

    pub fn of(&mut self, call: &Call) -> Rc<Summary<'p>> {
        if let Some(known) = self.summaries.get(call) {
            return known.clone();
        }
        // A recursive call finds no constant here, and is not inert.
        self.summaries.insert(call.clone(), Rc::default());
        let body = &self.program.functions[call.0].body;
        let frame = self.frame(body, &call.1);
        let takes_borrows = body.inputs().into_iter().any(|ty| self.program.holds_borrows(ty));
        // The package's own code might go on for ever after one choice, and not after another.
        let is_model = self.program.functions[call.0].origin == Origin::Std;
        let is_inert =
            is_model && !takes_borrows && statements(body, &frame.blocks).all(|it| self.is_inert(it, &frame));
        let mut idle = FxHashSet::default();
        for &block in &frame.blocks {
            let found = self.idle_choice(block, &frame).into_iter().chain(self.message(block, &frame));
            idle.extend(found.map(std::ptr::from_ref));
        }
        let statements =
            Vec::from_iter(statements(body, &frame.blocks).filter(|&it| !idle.contains(&std::ptr::from_ref(it))));
        let calls = statements.iter().flat_map(|statement| self.calls(statement, &frame)).collect();
        let result = self.constant(&Local::RESULT.into(), &frame, MAX_DEPTH);
        let summary = Rc::new(Summary { statements, calls, result, is_inert });
        self.summaries.insert(call.clone(), summary.clone());
        summary
    }

    /// Each round finds constants in the blocks that are left, and those may rule out more.
    fn frame<'a>(&mut self, body: &'a Body, arguments: &'a [Constant]) -> Frame<'a> {
        let mut frame = Frame::new(body, arguments, body.blocks.indices().collect());
        loop {
            let reached = reach(BlockId::START, |block| match &body.blocks[block].terminator {
                Terminator::Switch { value, cases, otherwise }
                    if let Some(value) = self.operand(value, &frame, MAX_DEPTH) =>
                {
                    vec![cases.iter().find(|(case, _)| *case == value).map_or(*otherwise, |(_, target)| *target)]
                }
                terminator => terminator.successors().collect(),
            });
            let left = &reached & &frame.blocks;
            if left.len() == frame.blocks.len() {
                return frame;
            }
            frame = Frame::new(body, arguments, left);
        }
    }

    fn calls(&mut self, statement: &StatementKind, frame: &Frame) -> Vec<Call> {
        match statement {
            StatementKind::Call { callee: Callee::Function(callee), args, .. } => {
                vec![self.call(*callee, args, frame, MAX_DEPTH)]
            }
            StatementKind::Call { callee, .. } => {
                self.program.targets(*callee).into_iter().map(|it| (it, Vec::new())).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Only the models are told their arguments, which keeps the calls few.
    fn call(&mut self, callee: FunctionId, args: &[Operand], frame: &Frame, depth: usize) -> Call {
        let args = if self.program.functions[callee].origin == Origin::Std { args } else { &[] };
        (callee, args.iter().map(|arg| self.operand(arg, frame, depth)).collect())
    }

    fn operand(&mut self, operand: &Operand, frame: &Frame, depth: usize) -> Constant {
        match operand {
            Operand::Constant(ty, Value::Scalar(value)) => self.program.integer(*ty).map(|_| *value),
            Operand::Constant(ty, Value::Record { variant, .. }) => self.discriminant(*ty, *variant),
            _ => self.constant(operand.place()?, frame, depth.checked_sub(1)?),
        }
    }

    fn discriminant(&self, ty: Ty, variant: u32) -> Constant {
        let variants = self.program.variants(ty).filter(|variants| variants.len() > 1)?;
        // It may be read as an integer of any type.
        Some(variants[variant as usize].discriminant).filter(|&it| it <= i8::MAX as u128)
    }

    /// The value that every write gives to a local, or to a field of a tuple.
    fn constant(&mut self, place: &Place, frame: &Frame, depth: usize) -> Constant {
        let ty = frame.body.locals[place.local].ty;
        if let Some(position) = frame.body.params().position(|param| param == place.local) {
            let is_unchanged = !frame.writes.contains_key(&place.local) && place.projections.is_empty();
            return frame.arguments.get(position).copied().flatten().filter(|_| is_unchanged);
        }
        let mut values =
            frame.writes.get(&place.local)?.as_ref()?.iter().map(|write| match (write, &place.projections[..]) {
                (StatementKind::Assign(_, Rvalue::Record { fields, .. }), &[Projection::Field { index, .. }])
                    if matches!(self.program.types[ty], TyKind::Tuple(_)) =>
                {
                    self.operand(fields.get(index as usize)?, frame, depth)
                }
                (StatementKind::Assign(_, value), []) => self.value(value, ty, frame, depth),
                (StatementKind::Call { callee: Callee::Function(callee), args, .. }, []) => {
                    let call = self.call(*callee, args, frame, depth);
                    self.of(&call).result
                }
                (
                    StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Executing { is_exact: true }), .. },
                    [],
                ) => Some(1),
                _ => None,
            });
        let first = values.next()??;
        values.all(|value| value == Some(first)).then_some(first)
    }

    fn value(&mut self, value: &Rvalue, ty: Ty, frame: &Frame, depth: usize) -> Constant {
        match value {
            Rvalue::Use(operand) => self.operand(operand, frame, depth),
            Rvalue::Record { variant, .. } => self.discriminant(ty, *variant),
            Rvalue::Discriminant(place) => self.constant(place, frame, depth.checked_sub(1)?),
            Rvalue::Unary(UnaryOp::Not, operand) if ty == Ty::BOOL => Some(1 - self.operand(operand, frame, depth)?),
            Rvalue::Cast(Cast::Numeric, operand)
                if let Some(Integer::Machine { bits, .. }) = self.program.integer(ty) =>
            {
                self.operand(operand, frame, depth).filter(|&it| it >> (bits - 1) == 0)
            }
            Rvalue::Binary(op, left, right) if op.is_comparison() => {
                // A negative number has its top bit set.
                let mut number = |operand| self.operand(operand, frame, depth).filter(|&it| it as i128 >= 0);
                let order = number(left)?.cmp(&number(right)?);
                Some(u128::from(match op {
                    BinaryOp::Eq => order.is_eq(),
                    BinaryOp::Ne => order.is_ne(),
                    BinaryOp::Lt => order.is_lt(),
                    BinaryOp::Le => order.is_le(),
                    BinaryOp::Gt => order.is_gt(),
                    _ => order.is_ge(),
                }))
            }
            _ => None,
        }
    }

    fn is_inert(&mut self, statement: &StatementKind, frame: &Frame) -> bool {
        let writes_through = statement.destination().is_some_and(|it| it.projections.contains(&Projection::Deref));
        match statement {
            _ if writes_through => false,
            StatementKind::Assign(..) | StatementKind::Assume { .. } => true,
            StatementKind::Call { callee: Callee::Function(_), .. } => {
                self.calls(statement, frame).iter().all(|call| self.of(call).is_inert)
            }
            StatementKind::Call { callee: Callee::Intrinsic(intrinsic), .. } => {
                matches!(intrinsic, Intrinsic::Executing { .. } | Intrinsic::Any)
            }
            StatementKind::Call { .. } | StatementKind::Check { .. } => false,
        }
    }

    /// The statements of a block that goes straight on to a panic, if nothing on the way can fail first.
    fn message<'a>(&mut self, block: BlockId, frame: &Frame<'a>) -> Vec<&'a StatementKind> {
        let (mut next, mut seen) = (block, Blocks::new());
        while seen.insert(next) {
            let Block { statements: own, terminator } = &frame.body.blocks[next];
            match (own.iter().find(|statement| !self.is_inert(&statement.kind, frame)), terminator) {
                (None, Terminator::Goto(target)) => next = *target,
                (Some(Statement { kind: StatementKind::Check { condition, expected, .. }, .. }), _)
                    if *condition == Operand::boolean(!expected) =>
                {
                    return statements(frame.body, &[block].into()).collect();
                }
                _ => break,
            }
        }
        Vec::new()
    }

    /// If the block ends in `if call() { … }` and none of that makes a difference: the call, and the statements of the arms.
    fn idle_choice<'a>(&mut self, block: BlockId, frame: &Frame<'a>) -> Vec<&'a StatementKind> {
        let Frame { body, blocks, .. } = frame;
        let Block { statements: own, terminator } = &body.blocks[block];
        // A call ends its block, and the next has only the switch.
        let (Some(Statement { kind: call @ StatementKind::Call { result, .. }, .. }), &Terminator::Goto(fork)) =
            (own.last(), terminator)
        else {
            return Vec::new();
        };
        let Block { statements: between, terminator: Terminator::Switch { value, cases, otherwise } } =
            &body.blocks[fork]
        else {
            return Vec::new();
        };
        if !between.is_empty() || cases.len() != 1 || value.place() != Some(result) || !self.is_inert(call, frame) {
            return Vec::new();
        }
        let successors = |block: BlockId| Vec::from_iter(body.blocks[block].terminator.successors());
        let arms = &(&reach(cases[0].1, successors) ^ &reach(*otherwise, successors)) & blocks;
        let exits = &(&arms.iter().chain([&fork]).flat_map(|&it| successors(it)).collect::<Blocks>() & blocks) - &arms;
        let ends = arms.iter().any(|&arm| successors(arm).is_empty());
        let Some(&exit) = exits.first().filter(|_| exits.len() == 1 && !ends && !arms.contains(&fork)) else {
            return Vec::new();
        };
        let idle = Vec::from_iter(statements(body, &arms).chain([call]));
        if !idle.iter().all(|statement| self.is_inert(statement, frame)) {
            return Vec::new();
        }
        let liveness = Liveness::new(body);
        let is_read_later =
            |local: Local| body.locals[local].ty != Ty::UNIT && liveness.at_start(exit).0.contains(&local);
        let matters =
            idle.iter().filter_map(|statement| statement.destination()).any(|place| is_read_later(place.local));
        if matters { Vec::new() } else { idle }
    }
}

impl<'a> Frame<'a> {
    fn new(body: &'a Body, arguments: &'a [Constant], blocks: Blocks) -> Frame<'a> {
        let mut writes = FxHashMap::default();
        for statement in statements(body, &blocks) {
            if let StatementKind::Assign(_, Rvalue::Borrow(Mutability::Mutable, place)) = statement {
                writes.insert(place.local, None);
            }
            let Some(place) = statement.destination() else { continue };
            match writes.entry(place.local).or_insert(Some(Vec::new())) {
                Some(earlier) if place.projections.is_empty() => earlier.push(statement),
                other => *other = None,
            }
        }
        Frame { body, arguments, blocks, writes }
    }
}

fn statements<'p>(body: &'p Body, blocks: &Blocks) -> impl Iterator<Item = &'p StatementKind> {
    blocks.iter().flat_map(|&block| &body.blocks[block].statements).map(|statement| &statement.kind)
}

fn reach(start: BlockId, mut successors: impl FnMut(BlockId) -> Vec<BlockId>) -> Blocks {
    let (mut reached, mut pending) = (Blocks::from([start]), vec![start]);
    while let Some(block) = pending.pop() {
        pending.extend(successors(block).into_iter().filter(|&next| reached.insert(next)));
    }
    reached
}
