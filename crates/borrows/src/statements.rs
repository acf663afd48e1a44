//! Runs one statement.

use crate::machine::Machine;
use crate::state::*;
use crate::stop::{Step, Stop, unsupported};
use crate::types::Form;
use aplomb_ir::{self as ir, Callee, Cast, Mutability, Operand, Place, Rvalue, StatementKind, Ty, TyKind, UnaryOp};
use aplomb_pure::{Atom, Failure, ListOp, Op, Type};

impl Machine<'_, '_> {
    pub fn run(&mut self, block: ir::BlockId, position: usize) -> Step {
        let statement = &self.body.blocks[block].statements[position];
        (self.point, self.span) = ((block, position), statement.span.or(self.span));
        let (place, value) = match &statement.kind {
            StatementKind::Assume { condition, expected } => {
                return self.ensure(condition, *expected, Failure::Assumed);
            }
            StatementKind::Check { condition, expected, kind, .. } => {
                return self.ensure(condition, *expected, Failure::Panic(*kind));
            }
            StatementKind::Call { result, callee: Callee::Function(callee), args, site: site @ Some(_) }
                if *site == self.context.options.assumed_site =>
            {
                (result, self.call_assumed(*callee, args)?)
            }
            StatementKind::Assign(place, value) => (place, self.compute(value, self.place_ty(place))?),
            StatementKind::Call { result, callee, args, .. } => {
                (result, self.call(*callee, args, self.place_ty(result))?)
            }
        };
        self.hold(value);
        self.write(place)?;
        if self.context.options.checks_invariants {
            self.state.check_invariants();
        }
        Ok(())
    }

    fn ensure(&mut self, condition: &Operand, expected: bool, failure: Failure) -> Step {
        let mut holds = self.atom(condition)?;
        if !expected {
            holds = self.emit(Type::BOOL, Op::Unary(UnaryOp::Not), &[holds]);
        }
        self.emit(Type::unit(), Op::Ensure(failure), &[holds]);
        Ok(())
    }

    pub fn operand_ty(&self, operand: &Operand) -> Ty {
        self.context.program.operand_ty(self.body, operand)
    }

    /// Its value, with any borrows read through.
    pub fn atom(&mut self, operand: &Operand) -> Step<Atom> {
        match operand {
            Operand::Copy(place) | Operand::Move(place) => self.read(place),
            Operand::Constant(ty, value) => self.constant(value, *ty),
        }
    }

    pub fn operand(&mut self, operand: &Operand) -> Step<Value> {
        let ty = self.operand_ty(operand);
        match operand {
            Operand::Move(place) if self.is_unwritten(place) && self.dataless(ty)?.is_none() => Ok(Value::Bottom),
            _ if !self.context.holds_borrows(ty) => self.atom(operand).map(Value::Plain),
            Operand::Constant(_, value) => self.constant(value, ty).and_then(|atom| Ok(self.unfold(atom, ty)?.0)),
            // MIR copies a reference in order to go through it.
            Operand::Copy(place)
                if self.goes_through(place, |kind| matches!(kind, TyKind::Ref(Mutability::Shared, _))) =>
            {
                self.read(place).map(Value::Plain)
            }
            Operand::Copy(place) if let Form::Reference(_) = self.context.form(ty) => {
                self.borrow(&place.clone().deref())
            }
            Operand::Copy(place) | Operand::Move(place) => self.take(place),
        }
    }

    /// `MaybeUninit` is moved about before it has a value.
    fn is_unwritten(&self, place: &Place) -> bool {
        place.as_local().is_some_and(|local| self.state.locals[local] == Value::Bottom)
    }

    /// Their values, which have no loans if they are to be `settled`.
    pub fn operands(&mut self, operands: &[Operand], settled: bool) -> Step<Vec<Value>> {
        let first = self.state.transit.len();
        let held: Vec<Address> =
            operands.iter().map(|it| self.operand(it).map(|it| self.hold(it))).collect::<Step<_>>()?;
        held.iter().filter(|_| settled).try_for_each(|address| self.settle(address))?;
        Ok(self.state.transit.split_off(first))
    }

    /// A value without loans.
    pub fn settled(&mut self, operand: &Operand) -> Step<Value> {
        Ok(self.operands(std::slice::from_ref(operand), true)?.remove(0))
    }

    fn compute(&mut self, value: &Rvalue, ty: Ty) -> Step<Value> {
        let lowered = self.lower(ty)?;
        let is_raw = |ty: Ty| matches!(self.context.program.types[ty], TyKind::RawPtr(..));
        let op = match value {
            Rvalue::Borrow(..) | Rvalue::Cast(Cast::Erase, _) if is_raw(ty) => {
                return unsupported("the address of a place");
            }
            Rvalue::Cast(Cast::Pointer, operand) if is_raw(ty) != is_raw(self.operand_ty(operand)) => {
                return unsupported("a cast of a raw pointer");
            }
            Rvalue::Use(operand) => return self.operand(operand),
            Rvalue::Borrow(_, place) if let Form::Reference(_) = self.context.form(ty) => return self.borrow(place),
            Rvalue::Borrow(_, place) => return self.read(place).map(Value::Plain),
            Rvalue::Cast(cast, operand)
                if self.context.program.erasure(*cast, self.operand_ty(operand), ty).is_some() =>
            {
                return self.erase(operand, ty);
            }

            Rvalue::Cast(Cast::Pointer | Cast::Erase, operand) => return self.cast_pointer(operand, ty),
            Rvalue::Record { variant, fields } => return self.aggregate(Shape::Variant(lowered, *variant), fields, ty),
            Rvalue::Array(items) => return self.aggregate(Shape::Items(lowered), items, ty),
            Rvalue::Repeat(item) => return self.repeat(item, ty),
            Rvalue::Discriminant(place) => return self.discriminant(place, lowered).map(Value::Plain),
            Rvalue::Length(place) => return self.place_length(place).map(Value::Plain),
            Rvalue::Unary(op, _) => Op::Unary(*op),
            Rvalue::Binary(op, ..) => Op::Binary(*op),
            Rvalue::Cast(Cast::Numeric, _) => Op::Convert,
            Rvalue::Cast(Cast::Bits, _) => Op::Bits,
        };
        let args: Vec<Atom> = value.operands().into_iter().map(|operand| self.atom(operand)).collect::<Step<_>>()?;
        Ok(Value::Plain(self.emit(lowered, op, &args)))
    }

    fn aggregate(&mut self, shape: Shape, parts: &[Operand], ty: Ty) -> Step<Value> {
        let mut values = self.operands(parts, false)?;
        if let Form::Wrapper(_) = self.context.form(ty) {
            return Ok(values.remove(0));
        }
        // A variant that is known saves branches, so an enum keeps its node.
        Ok(Value::Node(shape, values))
    }

    pub fn cast_pointer(&mut self, operand: &Operand, ty: Ty) -> Step<Value> {
        let from = self.operand_ty(operand);
        if self.lower(from)? != self.lower(ty)? {
            return unsupported(format!("the coercion to `{}`", self.context.program.ty_name(ty)));
        }
        if self.context.holds_borrows(ty) { self.operand(operand) } else { self.atom(operand).map(Value::Plain) }
    }

    pub fn array_length(&mut self, ty: Ty) -> Step<Option<Atom>> {
        let TyKind::Array(_, length) = self.context.program.types[ty] else { return Ok(None) };
        Ok(match self.context.program.types[length] {
            TyKind::Const(length) => Some(Atom::usize(length)),
            _ => self.context.source.lengths.get(&length).and_then(|fact| self.given.get(fact)).copied(),
        })
    }

    fn repeat(&mut self, item: &Operand, ty: Ty) -> Step<Value> {
        let (lowered, item) = (self.lower(ty)?, self.atom(item)?);
        let Some(count) = self.array_length(ty)? else { return unsupported("an array of this length") };
        let list = self.emit(lowered, Op::List(ListOp::Repeat), &[item, count]);
        // What is copied holds no borrow, whatever its type.
        Ok(self.unfold(list, ty)?.0)
    }

    fn place_length(&mut self, place: &Place) -> Step<Atom> {
        if let Some(length) = self.array_length(self.place_ty(place))? {
            return Ok(length);
        }
        let mut outline = self.outline(place)?;
        while let Some(Value::Node(Shape::Put(_) | Shape::PutAll(_), parts)) = &outline {
            outline = Some(parts[0].clone());
        }
        let list = if let Some(Value::Plain(list)) = outline { list } else { self.read(place)? };
        Ok(self.length(list))
    }

    fn discriminant(&mut self, place: &Place, result: Type) -> Step<Atom> {
        let (ty, scalar) = (self.place_ty(place), result.scalar().ok_or(Stop::Imprecise)?);
        let variants = self.context.program.variants(ty).unwrap_or_default();
        Ok(match (self.context.form(ty), self.outline(place)?) {
            (Form::Enum, Some(Value::Node(Shape::Variant(_, variant), _))) => {
                Atom::Scalar(scalar, variants[variant as usize].discriminant)
            }
            (Form::Enum, _) => self.read(place).map(|value| self.emit(result, Op::Discriminant, &[value]))?,
            _ => Atom::Scalar(scalar, 0),
        })
    }
}
