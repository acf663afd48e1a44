//! Statements, branches and calls.

use super::value::{Formula, Location, Scalar, Value, integer};
use super::{Goal, Point, Tracer};
use aplomb_interp::scalar::{self, Numeric};
use aplomb_ir::{
    BinaryOp, BlockId, Body, Callee, Cast, CheckId, FunctionId, Local, Operand, Place, Projection, RawOperation,
    Rvalue, SiteId, StatementKind, Terminator, Ty, TyKind, UnaryOp,
};
use aplomb_smt::Term;
use std::rc::Rc;

/// Each call takes some of our own stack.
const MAX_DEPTH: usize = 100;

pub(super) struct Frame<'p> {
    pub function: FunctionId,
    pub body: &'p Body,
    /// The object whose parts are the locals.
    pub object: usize,
    /// The innermost site among the calls that led here.
    context: Option<SiteId>,
}

/// A successor of a branch, and when the branch goes there.
pub(super) type Arm = (BlockId, Formula);

impl<'a> Tracer<'a> {
    pub(super) fn call(&mut self, function: FunctionId, args: Vec<Value>, context: Option<SiteId>) -> Option<Value> {
        let body = &self.program.functions[function].body;
        self.spend(1 + body.locals.len() / 4).filter(|()| self.depth < MAX_DEPTH)?;
        let mut locals: Vec<_> = [Value::Blank].into_iter().chain(args).collect();
        locals.resize(body.locals.len(), Value::Blank);
        let frame = Frame { function, body, object: self.allocate(Value::sequence(locals)).object, context };
        let point = self.point;
        self.depth += 1;
        let ended = self.run(&frame, BlockId::START, None);
        (self.depth, self.point) = (self.depth - 1, point);
        ended?;
        let result = self.heap[frame.object].parts()[Local::RESULT.index()].clone();
        // A reference to a local may outlive the call.
        if !self.joins.borrows_a_local(self.program, function) {
            self.heap[frame.object] = Value::Blank;
            self.heap.truncate(self.heap.len() - usize::from(frame.object + 1 == self.heap.len()));
        }
        Some(result)
    }

    /// Runs from `block` until it reaches `end`, or else until the function returns.
    pub(super) fn run(&mut self, frame: &Frame<'a>, mut block: BlockId, end: Option<BlockId>) -> Option<()> {
        while Some(block) != end {
            let code = &frame.body.blocks[block];
            self.point = Point { function: frame.function, block, context: frame.context };
            self.spend(1 + code.statements.len())?;
            code.statements.iter().try_for_each(|statement| self.statement(frame, &statement.kind))?;
            block = match &code.terminator {
                Terminator::Goto(target) => *target,
                Terminator::Switch { value, cases, otherwise } => {
                    let value = self.operand(frame, value)?.scalar()?;
                    self.switch(frame, &value, cases, *otherwise)?
                }
                Terminator::Return => return end.is_none().then_some(()),
                Terminator::Unreachable => return None,
            };
        }
        Some(())
    }

    fn switch(
        &mut self,
        frame: &Frame<'a>,
        value: &Scalar,
        cases: &[(u128, BlockId)],
        otherwise: BlockId,
    ) -> Option<BlockId> {
        let point = self.point;
        let taken = cases.iter().find(|(case, _)| *case == value.word).map_or(otherwise, |&(_, target)| target);
        if let Some(formula) = &value.formula {
            let mut arms = self.arms(formula, value.numeric, cases, otherwise)?;
            let actual = arms.remove(arms.iter().position(|(target, _)| *target == taken)?);
            if let Some(join) = self.merge(frame, point, &actual, &arms) {
                return Some(join);
            }
            arms.into_iter().for_each(|(target, condition)| self.fork(Goal::Arm(point, target), condition));
            self.require(actual.1);
        }
        if self.guard.is_none() {
            *self.trace.visits.entry(Goal::Arm(point, taken)).or_default() += 1;
        }
        Some(taken)
    }

    fn arms(
        &mut self,
        value: &Formula,
        numeric: Numeric,
        cases: &[(u128, BlockId)],
        otherwise: BlockId,
    ) -> Option<Vec<Arm>> {
        self.spend(cases.len())?;
        let mut tests = std::collections::BTreeMap::<BlockId, Vec<Term>>::new();
        for &(case, target) in cases.iter().filter(|(_, target)| *target != otherwise) {
            tests.entry(target).or_default().push(value.term.equals(&self.literal(numeric, case)?));
        }
        let mut arms: Vec<Arm> =
            tests.into_iter().map(|(target, tests)| (target, value.map(|_| Term::any(tests)))).collect();
        arms.push((otherwise, value.map(|_| Term::all(arms.iter().map(|(_, taken)| taken.term.not())))));
        Some(arms)
    }

    fn statement(&mut self, frame: &Frame<'a>, statement: &StatementKind) -> Option<()> {
        let (place, value) = match statement {
            StatementKind::Assign(place, rvalue) => (place, self.rvalue(frame, place, rvalue)?),
            StatementKind::Call { result, callee, args, site } => {
                let mut args = self.operands(frame, args)?;
                let function = match *callee {
                    Callee::Function(function) => function,
                    Callee::Dispatch(id) => {
                        let concrete = reveal(args.first_mut()?)?;
                        self.program.dispatches[id].targets.iter().find(|(ty, _)| *ty == concrete)?.1
                    }
                    Callee::Intrinsic(intrinsic) => {
                        let value = self.intrinsic(intrinsic, &args, self.program.place_ty(frame.body, result))?;
                        return self.assign(frame, result, value);
                    }
                    Callee::External(id) if self.program.externals[id].meaning == Some(RawOperation::UnsizeTail) => {
                        let value = self.unsize_tail(args.first()?.target()?, frame, statement)?;
                        return self.assign(frame, result, value.into());
                    }
                    Callee::External(_) => return None,
                };
                (result, self.call(function, args, site.or(frame.context))?)
            }
            StatementKind::Check { condition, expected, kind, site } => {
                let check = site.or(frame.context).map(|site| CheckId { site, kind: *kind });
                return self.test(frame, condition, *expected, check);
            }
            StatementKind::Assume { condition, expected } => return self.test(frame, condition, *expected, None),
        };
        self.assign(frame, place, value)
    }

    fn test(&mut self, frame: &Frame, condition: &Operand, expected: bool, check: Option<CheckId>) -> Option<()> {
        let condition = self.operand(frame, condition)?.scalar()?;
        let holds = (condition.word != 0) == expected;
        if condition.formula.is_some() || !holds {
            let passes = self.formula(&condition)?.map(|term| term.equals(&Term::bool(expected)));
            if let Some(check) = check {
                self.fork(Goal::Fail(check), passes.map(Term::not));
            }
            if !holds {
                // What lies behind a check that this run fails is worth a visit too.
                self.fork(Goal::Arm(self.point, self.point.block), passes.clone());
            }
            self.require(passes);
        }
        holds.then_some(())
    }

    fn assign(&mut self, frame: &Frame, place: &Place, value: Value) -> Option<()> {
        if let (Some(local), Value::Parts(_, locals)) = (place.as_local(), &mut self.heap[frame.object]) {
            Rc::make_mut(locals)[local.index()] = value;
            return Some(());
        }
        let location = self.locate(frame, place)?;
        self.write(&location, value)
    }

    fn locate(&mut self, frame: &Frame, place: &Place) -> Option<Location> {
        let mut location = Location::whole(frame.object).field(place.local.index());
        for (depth, projection) in place.projections.iter().enumerate() {
            location = match *projection {
                Projection::Deref => self.read(&location)?.target()?,
                Projection::Field { index, .. } => {
                    // The type behind a trait object goes with the field that ends in it.
                    let concrete = location.concrete.filter(|_| self.is_unsized_at(frame, place, depth));
                    Location { concrete, ..location.field(index as usize) }
                }
                Projection::Index(index) => self.element(location, self.local(frame, index).scalar()?)?,
            };
        }
        Some(location)
    }

    /// Whether the part of `place` up to and with the projection at `depth` has no size.
    fn is_unsized_at(&self, frame: &Frame, place: &Place, depth: usize) -> bool {
        let part = Place { local: place.local, projections: place.projections[..=depth].to_vec() };
        self.program.types.is_unsized(self.program.tail(self.program.place_ty(frame.body, &part)))
    }

    /// What the coercion in `call` makes of a pointer to `target`.
    fn unsize_tail(&self, target: Location, frame: &Frame, call: &StatementKind) -> Option<Location> {
        let (program, types) = (self.program, &self.program.types);
        let mut from = types.pointee(program.operand_ty(frame.body, call.operands().first()?))?;
        let mut to = types.pointee(program.place_ty(frame.body, call.destination()?))?;
        while !types.is_unsized(to) {
            (from, to) = (*program.fields(from, 0)?.last()?, *program.fields(to, 0)?.last()?);
        }
        let is_erased = matches!(types[to], TyKind::Dyn(_));
        Some(Location { concrete: target.concrete.or(is_erased.then_some(from)), ..target })
    }

    fn local(&self, frame: &Frame, local: Local) -> Value {
        self.heap[frame.object].parts()[local.index()].clone()
    }

    fn load(&mut self, frame: &Frame, place: &Place) -> Option<Value> {
        match place.as_local() {
            Some(local) => Some(self.local(frame, local)),
            None => self.locate(frame, place).and_then(|location| self.read(&location)),
        }
    }

    fn operand(&mut self, frame: &Frame, operand: &Operand) -> Option<Value> {
        match operand {
            Operand::Copy(place) | Operand::Move(place) => self.load(frame, place),
            Operand::Constant(ty, value) => self.constant(*ty, value),
        }
    }

    fn operands(&mut self, frame: &Frame, operands: &[Operand]) -> Option<Vec<Value>> {
        operands.iter().map(|operand| self.operand(frame, operand)).collect()
    }

    fn rvalue(&mut self, frame: &Frame, assigned: &Place, rvalue: &Rvalue) -> Option<Value> {
        let program = self.program;
        let result_ty = || program.place_ty(frame.body, assigned);
        Some(match rvalue {
            Rvalue::Use(operand) => self.operand(frame, operand)?,
            Rvalue::Unary(op, operand) => {
                let value = self.operand(frame, operand)?.scalar()?;
                let word = scalar::unary(*op, value.numeric, value.word).ok()?;
                let result = Scalar::fixed(Numeric::of(program, result_ty())?, word);
                Value::Scalar(match value.formula.zip(integer(value.numeric)) {
                    Some((formula, ty)) => {
                        self.trace.mixes_bits |= !matches!(op, UnaryOp::Not | UnaryOp::Neg);
                        let formula = formula.map(|term| self.encoder.unary(*op, ty, term));
                        self.encoded(result, formula)
                    }
                    None => result,
                })
            }
            Rvalue::Binary(op, left, right) => match (self.operand(frame, left)?, self.operand(frame, right)?) {
                (Value::Scalar(left), Value::Scalar(right)) => Value::Scalar(self.binary(*op, &left, &right)?),
                (left, right) => Value::Scalar(Scalar::fixed(
                    Numeric::Unsigned(1),
                    ((left == right) == (*op == BinaryOp::Eq)).into(),
                )),
            },
            Rvalue::Cast(cast, operand) => {
                let value = self.operand(frame, operand)?;
                self.cast(*cast, value, program.operand_ty(frame.body, operand), result_ty())?
            }
            Rvalue::Borrow(_, place) => self.locate(frame, place)?.into(),
            Rvalue::Record { variant, fields } => Value::Parts(*variant, self.operands(frame, fields)?.into()),
            Rvalue::Array(elements) => Value::sequence(self.operands(frame, elements)?),
            Rvalue::Repeat(element) => {
                let element = self.operand(frame, element)?;
                self.filled_array(result_ty(), element)?
            }
            Rvalue::Discriminant(place) => {
                let variant = if let Value::Parts(variant, _) = self.load(frame, place)? { variant } else { 0 };
                let layout = program.variants(program.place_ty(frame.body, place))?.get(variant as usize)?;
                let numeric = Numeric::of(program, result_ty())?;
                Value::Scalar(Scalar::fixed(numeric, numeric.wrap(layout.discriminant)))
            }
            Rvalue::Length(place) => {
                let sequence = self.locate(frame, place)?;
                Value::Scalar(self.window(&sequence)?.length)
            }
        })
    }

    fn cast(&mut self, cast: Cast, value: Value, from: Ty, to: Ty) -> Option<Value> {
        let types = &self.program.types;
        Some(match cast {
            Cast::Pointer => value,
            Cast::Erase if matches!(types[to], TyKind::FnPtr { .. }) => Value::Erased(from, value.into()),
            Cast::Erase => Location { concrete: types.pointee(from), ..value.target()? }.into(),
            Cast::Bits => Value::Scalar(Scalar::fixed(Numeric::of(self.program, to)?, value.scalar()?.word)),
            Cast::Numeric => {
                let (value, numeric) = (value.scalar()?, Numeric::of(self.program, to)?);
                let result = Scalar::fixed(numeric, scalar::cast(value.numeric, numeric, value.word).ok()?);
                Value::Scalar(match (value.formula, integer(value.numeric), integer(numeric)) {
                    (Some(formula), Some(from), Some(to)) => {
                        result.following(formula.map(|term| self.encoder.cast(from, to, term)))
                    }
                    _ => result,
                })
            }
        })
    }
}

/// Undoes [`Cast::Erase`], and gives the type that was hidden.
fn reveal(receiver: &mut Value) -> Option<Ty> {
    let (concrete, revealed) = match &*receiver {
        Value::Erased(concrete, value) => (*concrete, Value::clone(value)),
        Value::Pointer(target) => (target.concrete?, Location { concrete: None, ..Location::clone(target) }.into()),
        _ => return None,
    };
    *receiver = revealed;
    Some(concrete)
}
