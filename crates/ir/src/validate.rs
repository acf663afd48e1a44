//! The type checker for programs. Engines may take for granted whatever it checks.

use crate::*;

#[derive(Debug, thiserror::Error)]
#[error("{problem} in `{text}`")]
pub struct Invalid {
    pub problem: &'static str,
    /// The statement or terminator at fault.
    pub text: String,
}

pub fn validate(program: &Program) -> Result<(), Invalid> {
    program.functions.iter().try_for_each(|function| {
        validate_body(program, &function.body)
            .map_err(|invalid| Invalid { text: format!("{}: {}", function.name, invalid.text), ..invalid })
    })
}

pub fn validate_body(program: &Program, body: &Body) -> Result<(), Invalid> {
    let validator = Validator { program, body };
    if body.blocks.is_empty() || body.locals.len() <= body.param_count {
        return Err(Invalid { problem: "no first block, or too few locals", text: String::new() });
    }
    if let Some(local) = body.locals.iter().find(|local| matches!(program.types[local.ty], TyKind::Generic(_))) {
        return Err(Invalid { problem: "a generic type", text: program.ty_name(local.ty) });
    }
    for block in &body.blocks {
        for statement in &block.statements {
            let at_fault = |problem| Invalid { problem, text: program.statement_text(&statement.kind) };
            validator.statement(&statement.kind).map_err(at_fault)?;
        }
        let at_fault = |problem| Invalid { problem, text: format!("{:?}", block.terminator) };
        validator.terminator(&block.terminator).map_err(at_fault)?;
    }
    Ok(())
}

type Outcome<T = ()> = Result<T, &'static str>;

fn require(condition: bool, problem: &'static str) -> Outcome {
    condition.then_some(()).ok_or(problem)
}

struct Validator<'a> {
    program: &'a Program,
    body: &'a Body,
}

impl Validator<'_> {
    fn kind(&self, ty: Ty) -> &TyKind {
        &self.program.types[ty]
    }

    fn is_int(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), TyKind::Int(_))
    }

    fn is_float(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), TyKind::Float(_))
    }

    fn is_scalar(&self, ty: Ty) -> bool {
        self.is_float(ty) || self.program.integer(ty).is_some()
    }

    fn place(&self, place: &Place) -> Outcome<Ty> {
        for projection in &place.projections {
            if let Projection::Index(index) = projection {
                require(self.body.locals.get(*index).is_some_and(|index| index.ty == Ty::USIZE), "a bad index")?;
            }
        }
        self.program.try_place_ty(self.body, place).ok_or("an ill-typed place")
    }

    fn operand(&self, operand: &Operand) -> Outcome<Ty> {
        match operand {
            Operand::Copy(place) | Operand::Move(place) => self.place(place),
            Operand::Constant(ty, value) => {
                require(self.is_scalar(*ty) == matches!(value, Value::Scalar(_)), "an ill-typed constant")?;
                Ok(*ty)
            }
        }
    }

    fn operands(&self, operands: &[Operand]) -> Outcome<Vec<Ty>> {
        operands.iter().map(|operand| self.operand(operand)).collect()
    }

    fn terminator(&self, terminator: &Terminator) -> Outcome {
        require(terminator.successors().all(|target| target < self.body.blocks.len()), "a missing block")?;
        match terminator {
            Terminator::Switch { value, .. } => {
                require(self.program.integer(self.operand(value)?).is_some(), "a switch on no integer")
            }
            Terminator::Goto(_) | Terminator::Return | Terminator::Unreachable => Ok(()),
        }
    }

    fn statement(&self, statement: &StatementKind) -> Outcome {
        match statement {
            StatementKind::Assign(place, value) => require(self.fits(value, self.place(place)?)?, "mismatched types"),
            StatementKind::Check { condition, .. } | StatementKind::Assume { condition, .. } => {
                require(self.operand(condition)? == Ty::BOOL, "a condition that is no `bool`")
            }
            StatementKind::Call { result, callee, args, .. } => {
                let (inputs, output) = (self.operands(args)?, self.place(result)?);
                // A dispatch's targets take the concrete type in place of the first.
                let skipped = usize::from(matches!(callee, Callee::Dispatch(_)));
                for target in self.program.targets(*callee) {
                    let body = &self.program.functions.get(target).ok_or("a missing function")?.body;
                    let agrees = body.inputs().get(skipped..) == inputs.get(skipped..) && body.output() == output;
                    require(agrees, "a call that does not fit its callee")?;
                }
                Ok(())
            }
        }
    }

    fn fits(&self, value: &Rvalue, ty: Ty) -> Outcome<bool> {
        let program = self.program;
        Ok(match value {
            Rvalue::Use(operand) => self.operand(operand)? == ty,
            Rvalue::Unary(op, operand) => self.unary(*op, self.operand(operand)?) == Some(ty),
            Rvalue::Binary(op, left, right) => self.binary(*op, self.operand(left)?, self.operand(right)?) == Some(ty),
            Rvalue::Cast(cast, operand) => self.casts(*cast, self.operand(operand)?, ty),
            Rvalue::Borrow(mutability, place) => match *self.kind(ty) {
                TyKind::Ref(own, target) | TyKind::RawPtr(own, target) => {
                    own == *mutability && target == self.place(place)?
                }
                _ => false,
            },
            Rvalue::Record { variant, fields } => program.fields(ty, *variant) == Some(&self.operands(fields)?),
            Rvalue::Array(items) => match *self.kind(ty) {
                TyKind::Array(element, length) => {
                    *self.kind(length) == TyKind::Const(items.len() as u128)
                        && self.operands(items)?.iter().all(|&item| item == element)
                }
                _ => false,
            },
            Rvalue::Repeat(item) => {
                matches!(*self.kind(ty), TyKind::Array(element, _) if element == self.operand(item)?)
            }
            Rvalue::Discriminant(place) => program.variants(self.place(place)?).is_some() && self.is_int(ty),
            Rvalue::Length(place) => program.types.element(self.place(place)?).is_some() && ty == Ty::USIZE,
        })
    }

    fn unary(&self, op: UnaryOp, ty: Ty) -> Option<Ty> {
        match op {
            UnaryOp::Not => (self.is_int(ty) || ty == Ty::BOOL).then_some(ty),
            UnaryOp::Neg => (self.is_int(ty) || self.is_float(ty)).then_some(ty),
            UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros => self.is_int(ty).then_some(Ty::U32),
            UnaryOp::SwapBytes | UnaryOp::ReverseBits => self.is_int(ty).then_some(ty),
        }
    }

    fn binary(&self, op: BinaryOp, left: Ty, right: Ty) -> Option<Ty> {
        use BinaryOp::*;
        let applies = match op {
            Shl | Shr => return (self.is_int(left) && self.is_int(right)).then_some(left),
            Add | Sub | Mul | Div | Rem => self.is_int(left) || self.is_float(left),
            WrappingAdd | WrappingSub | WrappingMul | AddOverflows | SubOverflows | MulOverflows => self.is_int(left),
            And | Or | Xor => self.is_int(left) || left == Ty::BOOL,
            Eq | Ne => self.is_scalar(left) || matches!(self.kind(left), TyKind::RawPtr(..)),
            Lt | Le | Gt | Ge => self.is_scalar(left),
        };
        (applies && left == right).then_some(if op.gives_bool() { Ty::BOOL } else { left })
    }

    fn casts(&self, cast: Cast, from: Ty, to: Ty) -> bool {
        let types = &self.program.types;
        let is_dyn = |ty: Ty| matches!(types[ty], TyKind::Dyn(_));
        let pointees = types.pointee(from).zip(types.pointee(to));
        match cast {
            Cast::Numeric => self.is_scalar(from) && self.is_scalar(to),
            Cast::Bits => (self.is_float(from) && self.is_int(to)) || (self.is_int(from) && self.is_float(to)),
            Cast::Pointer => pointees.is_some_and(|(from, to)| {
                let same_elements = types.element(from).is_some() && types.element(from) == types.element(to);
                from == to || same_elements || (is_dyn(from) && is_dyn(to))
            }),
            Cast::Erase => {
                let is_code = matches!(types[from], TyKind::FnItem(_) | TyKind::Closure { .. });
                (is_code && matches!(types[to], TyKind::FnPtr { .. }))
                    || pointees.is_some_and(|(from, to)| !is_dyn(from) && is_dyn(to))
            }
        }
    }
}
