//! One run of a comparison on symbolic items, as far as the answers so far lead.

use super::symbol::{Operation, Side, Symbol};
use super::{Answers, Order};
use aplomb_interp::scalar::{self, Numeric};
use aplomb_ir::*;
use std::cmp::Ordering;

const MAX_STACK: usize = 24;
const MAX_SYMBOL: usize = 200;
/// The variants of a larger enum are not told apart.
const MAX_VARIANTS: usize = 24;

/// The symbols in it are about the left item.
#[derive(Clone, PartialEq)]
pub enum Question {
    /// How the left item's key stands to the right one's, as numbers of this type or by this order of sequences.
    Compare { key: Symbol, by: Measure, may_be_unordered: bool },
    /// In which of so many variants the two keys are.
    Variants(Symbol, u32),
    /// Which of so many ways is taken on a value that depends on neither item.
    Case(Symbol, u32),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Numbers(Ty),
    Sequences(FunctionId),
}

#[derive(Clone, Copy)]
pub enum Answer {
    Order(Option<Ordering>),
    Variants(u32, u32),
    Case(u32),
}

pub enum Stop {
    Asks(Question),
    /// It panics, which ends the sort.
    Fails,
    Unsupported,
}

impl Question {
    pub fn answers(&self) -> Vec<Answer> {
        match *self {
            Question::Compare { may_be_unordered, .. } => {
                let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].map(Some).into_iter();
                orders.chain(may_be_unordered.then_some(None)).map(Answer::Order).collect()
            }
            Question::Variants(_, count) => {
                (0..count).flat_map(|left| (0..count).map(move |right| Answer::Variants(left, right))).collect()
            }
            Question::Case(_, count) => (0..count).map(Answer::Case).collect(),
        }
    }
}

pub struct Run<'a> {
    pub order: &'a Order<'a>,
    pub answers: &'a Answers,
}

struct Frame<'a> {
    body: &'a Body,
    /// Absent where a `&mut` may have changed it.
    locals: IndexVec<Local, Option<Symbol>>,
}

impl Run<'_> {
    fn program(&self) -> &Program {
        &self.order.mono.program
    }

    fn ask(&self, question: Question) -> Result<Answer, Stop> {
        let known = self.answers.iter().find(|(asked, _)| *asked == question);
        known.map(|&(_, answer)| answer).ok_or(Stop::Asks(question))
    }

    pub fn enter(&self, function: FunctionId, arguments: Vec<Symbol>, depth: usize) -> Result<Symbol, Stop> {
        let body = &self.program().functions[function].body;
        if depth > MAX_STACK || has_raw_pointer(self.program(), body) {
            return Err(Stop::Unsupported);
        }
        let mut frame = Frame { body, locals: body.locals.iter().map(|_| None).collect() };
        body.params().zip(arguments).for_each(|(param, argument)| frame.locals[param] = Some(argument));
        let mut block = BlockId::START;
        loop {
            let Block { statements, terminator } = &body.blocks[block];
            let fuel = self.order.fuel;
            fuel.set(fuel.get().checked_sub(1 + statements.len()).ok_or(Stop::Unsupported)?);
            for statement in statements {
                self.execute(&mut frame, &statement.kind, depth)?;
            }
            block = match terminator {
                Terminator::Goto(next) => *next,
                Terminator::Return if body.output() == Ty::UNIT => return Ok(Symbol::Record(0, [].into())),
                Terminator::Return => return frame.locals[Local::RESULT].take().ok_or(Stop::Unsupported),
                Terminator::Unreachable => return Err(Stop::Fails),
                Terminator::Switch { value, cases, otherwise } => {
                    let value = self.operand(&mut frame, value)?;
                    self.choose(value, cases)?.unwrap_or(*otherwise)
                }
            };
        }
    }

    fn choose(&self, value: Symbol, cases: &[(u128, BlockId)]) -> Result<Option<BlockId>, Stop> {
        if let Symbol::Scalar(bits) = value {
            return Ok(cases.iter().find(|case| case.0 == bits).map(|case| case.1));
        } else if value.mentions(Side::Left) || value.mentions(Side::Right) {
            return Err(Stop::Unsupported);
        }
        let values = cases.iter().map(|case| Symbol::Scalar(case.0));
        let switch = Symbol::Record(0, values.chain([value]).collect());
        let Answer::Case(case) = self.ask(Question::Case(switch, cases.len() as u32 + 1))? else {
            return Err(Stop::Unsupported);
        };
        Ok(cases.get(case as usize).map(|case| case.1))
    }

    fn execute(&self, frame: &mut Frame, statement: &StatementKind, depth: usize) -> Result<(), Stop> {
        let (target, value) = match statement {
            StatementKind::Assign(target, value) => {
                (target, self.evaluate(frame, value, self.program().place_ty(frame.body, target))?)
            }
            StatementKind::Call { result, callee: Callee::Function(callee), args, .. } => {
                let arguments = args.iter().map(|arg| self.operand(frame, arg)).collect::<Result<_, _>>()?;
                (result, self.call(*callee, arguments, depth)?)
            }
            StatementKind::Call {
                result, callee: Callee::Intrinsic(Intrinsic::Executing { is_exact: true }), ..
            } => (result, Symbol::Scalar(1)),
            StatementKind::Call { .. } => return Err(Stop::Unsupported),
            StatementKind::Check { condition, expected, .. } => {
                let fails = self.operand(frame, condition)? == Symbol::Scalar(u128::from(!expected));
                return if fails { Err(Stop::Fails) } else { Ok(()) };
            }
            StatementKind::Assume { .. } => return Ok(()),
        };
        let local = target.as_local().filter(|_| value.size() <= MAX_SYMBOL).ok_or(Stop::Unsupported)?;
        frame.locals[local] = Some(value);
        Ok(())
    }

    fn call(&self, function: FunctionId, arguments: Vec<Symbol>, depth: usize) -> Result<Symbol, Stop> {
        let all = Symbol::Apply(Operation::Call(function), arguments.as_slice().into());
        // What it says of a variant that the run has assumed must agree with that.
        let is_split =
            |key: Symbol| self.answers.iter().any(|it| matches!(&it.0, Question::Variants(split, _) if *split == key));
        let is_about_variant = arguments.iter().filter_map(Symbol::key).any(|(_, key)| is_split(key));
        if all.key().is_some() && !is_about_variant && only_computes(self.program(), function) {
            return Ok(all);
        }
        match (self.order.mono.std_function(function), &arguments[..]) {
            (Some((StdItem::CompareSequences, _)), [a, b, _]) if self.order.orders_items(function) => {
                self.compare(a, b, Measure::Sequences(function), false).map(Symbol::ordering)
            }
            _ => self.enter(function, arguments, depth + 1),
        }
    }

    fn compare(&self, a: &Symbol, b: &Symbol, by: Measure, may_be_unordered: bool) -> Result<Option<Ordering>, Stop> {
        let (side, key) = a.key().filter(|_| a.mirrored() == *b).ok_or(Stop::Unsupported)?;
        let Answer::Order(order) = self.ask(Question::Compare { key, by, may_be_unordered })? else {
            return Err(Stop::Unsupported);
        };
        Ok(if side == Side::Left { order } else { order.map(Ordering::reverse) })
    }

    fn evaluate(&self, frame: &mut Frame, value: &Rvalue, ty: Ty) -> Result<Symbol, Stop> {
        let (program, body) = (self.program(), frame.body);
        let numeric = |ty| Numeric::of(program, ty).ok_or(Stop::Unsupported);
        let known = |result: Result<u128, _>| result.map(Symbol::Scalar).map_err(|_| Stop::Unsupported);
        match value {
            Rvalue::Use(operand) | Rvalue::Cast(Cast::Pointer, operand) => self.operand(frame, operand),
            Rvalue::Borrow(mutability, place) => {
                let content = self.read(frame, place)?;
                if *mutability == Mutability::Mutable && self.may_change(ty) {
                    // Whoever gets it may change the variable, which is then of no more use.
                    frame.locals[place.local] = None;
                    if place.projections.contains(&Projection::Deref) {
                        return Err(Stop::Unsupported);
                    }
                }
                Ok(content)
            }
            Rvalue::Record { variant, fields } => {
                Ok(Symbol::Record(*variant, fields.iter().map(|it| self.operand(frame, it)).collect::<Result<_, _>>()?))
            }
            Rvalue::Discriminant(place) => {
                self.discriminant(self.read(frame, place)?, program.place_ty(body, place), numeric(ty)?)
            }
            Rvalue::Length(place) => Ok(Symbol::Apply(Operation::Length, [self.read(frame, place)?].into())),
            Rvalue::Unary(op, operand) => match (self.operand(frame, operand)?, program.operand_ty(body, operand)) {
                (Symbol::Scalar(bits), from) => known(scalar::unary(*op, numeric(from)?, bits)),
                (value, from) => Ok(Symbol::Apply(Operation::Unary(*op, from), [value].into())),
            },
            Rvalue::Cast(cast, operand) => match (self.operand(frame, operand)?, program.operand_ty(body, operand)) {
                (Symbol::Scalar(bits), from) if *cast == Cast::Numeric => {
                    known(scalar::cast(numeric(from)?, numeric(ty)?, bits))
                }
                (value, from) => Ok(Symbol::Apply(Operation::Cast(*cast, from, ty), [value].into())),
            },
            Rvalue::Binary(op, left, right) => {
                let from = program.operand_ty(body, left);
                match [self.operand(frame, left)?, self.operand(frame, right)?] {
                    [Symbol::Scalar(a), Symbol::Scalar(b)] => known(scalar::binary(*op, numeric(from)?, a, b)),
                    [a, b] if a.key().is_some() && a.mirrored() == b => {
                        holds(*op, self.compare(&a, &b, Measure::Numbers(from), numeric(from)?.is_float())?)
                    }
                    operands => Ok(Symbol::Apply(Operation::Binary(*op, from), operands.into())),
                }
            }
            Rvalue::Array(_) | Rvalue::Repeat(_) => Err(Stop::Unsupported),
        }
    }

    fn discriminant(&self, value: Symbol, of: Ty, result: Numeric) -> Result<Symbol, Stop> {
        let variants = self.program().variants(of).ok_or(Stop::Unsupported)?;
        let has_fields = variants.len() <= MAX_VARIANTS && variants.iter().any(|it| !it.fields.is_empty());
        let variant = match (&value, value.key()) {
            (Symbol::Record(variant, _), _) => *variant,
            (_, Some((side, key))) if has_fields => {
                match (self.ask(Question::Variants(key, variants.len() as u32))?, side) {
                    (Answer::Variants(variant, _), Side::Left) | (Answer::Variants(_, variant), Side::Right) => variant,
                    _ => return Err(Stop::Unsupported),
                }
            }
            _ => return Ok(Symbol::Apply(Operation::Discriminant, [value].into())),
        };
        Ok(Symbol::Scalar(result.wrap(variants[variant as usize].discriminant)))
    }

    /// Whether it is a `&mut` to anything but code. A closure's own body shows whether it changes what it captures.
    fn may_change(&self, ty: Ty) -> bool {
        matches!(self.program().types[ty], TyKind::Ref(Mutability::Mutable, _)) && !is_code(self.program(), ty)
    }

    fn operand(&self, frame: &mut Frame, operand: &Operand) -> Result<Symbol, Stop> {
        let place = match operand {
            Operand::Constant(ty, value) => return Ok(Symbol::of(*ty, value)),
            Operand::Copy(place) | Operand::Move(place) => place,
        };
        let value = self.read(frame, place)?;
        if self.may_change(self.program().place_ty(frame.body, place)) {
            frame.locals[place.as_local().ok_or(Stop::Unsupported)?] = None;
        }
        Ok(value)
    }

    fn read(&self, frame: &Frame, place: &Place) -> Result<Symbol, Stop> {
        let local = |local: Local| frame.locals[local].clone().ok_or(Stop::Unsupported);
        place.projections.iter().try_fold(local(place.local)?, |value, &projection| {
            Ok(match (projection, &value) {
                (Projection::Deref, _) => value,
                (Projection::Field { index, .. }, Symbol::Record(_, fields)) => {
                    fields.get(index as usize).cloned().ok_or(Stop::Unsupported)?
                }
                (Projection::Field { .. }, _) => Symbol::Apply(Operation::Field(projection), [value].into()),
                (Projection::Index(index), _) => Symbol::Apply(Operation::Index, [value, local(index)?].into()),
            })
        })
    }
}

fn holds(op: BinaryOp, order: Option<Ordering>) -> Result<Symbol, Stop> {
    let test = match op {
        BinaryOp::Eq => Ordering::is_eq,
        BinaryOp::Ne => return Ok(Symbol::Scalar(order.is_none_or(Ordering::is_ne).into())),
        BinaryOp::Lt => Ordering::is_lt,
        BinaryOp::Le => Ordering::is_le,
        BinaryOp::Gt => Ordering::is_gt,
        BinaryOp::Ge => Ordering::is_ge,
        _ => return Err(Stop::Unsupported),
    };
    Ok(Symbol::Scalar(order.is_some_and(test).into()))
}

/// Whether it is a closure or a function, or leads to one.
fn is_code(program: &Program, ty: Ty) -> bool {
    let target = std::iter::successors(Some(ty), |&it| program.types.pointee(it)).last().unwrap_or(ty);
    matches!(program.types[target], TyKind::Closure { .. } | TyKind::FnItem(_))
}

/// Every cell and every static is reached through one.
fn has_raw_pointer(program: &Program, body: &Body) -> bool {
    body.locals.iter().any(|local| matches!(program.types[local.ty], TyKind::RawPtr(..)))
}

/// Whether its result depends on its arguments alone, and it changes nothing that it is not lent.
fn only_computes(program: &Program, function: FunctionId) -> bool {
    program.reachable_from(&[function]).into_iter().all(|function| {
        let Function { body, origin, .. } = &program.functions[function];
        // std changes only what it is lent, and so only what the other code borrows mutably.
        let may_change_state = |place: &Place| *origin != Origin::Std && place.projections.contains(&Projection::Deref);
        // Code is lent freely, so not even std may put other code in its place.
        let replaces_code = |place: &Place| {
            place.projections.contains(&Projection::Deref) && is_code(program, program.place_ty(body, place))
        };
        let is_harmless = |statement: &StatementKind| match statement {
            StatementKind::Call { callee: Callee::External(_) | Callee::Dispatch(_), .. } => false,
            StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Any | Intrinsic::Observe), .. } => false,
            StatementKind::Assign(_, Rvalue::Borrow(Mutability::Mutable, place)) if may_change_state(place) => false,
            _ => !statement.destination().is_some_and(|place| may_change_state(place) || replaces_code(place)),
        };
        !has_raw_pointer(program, body) && body.statements().all(is_harmless)
    })
}
