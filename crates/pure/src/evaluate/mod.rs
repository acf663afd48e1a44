//! Runs pure functions, so that they can be compared with the Rust that they came from.

mod lists;

use crate::*;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub enum Value<'m> {
    Scalar(u128),
    /// A tuple, or a variant of a data type.
    Record(u32, Rc<[Value<'m>]>),
    List(Rc<Vec<Value<'m>>>),
    /// A list that is too long to write out.
    Long(Rc<lists::Long<'m>>),
    Closure(Rc<Closure<'m>>),
}

#[derive(Debug)]
pub struct Closure<'m> {
    params: &'m [Var],
    body: &'m Block,
    frame: Frame<'m>,
}

#[derive(Clone, Debug)]
struct Frame<'m> {
    function: &'m Function,
    values: FxHashMap<Var, Value<'m>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Fails(Failure),
    OutOfFuel,
    /// It calls a function of which only the type is known.
    External(FunctionId),
    /// The type checker rules this out.
    IllTyped,
}

type Step<T> = Result<T, Stop>;

/// How a block ends.
enum Exit<'m> {
    Value(Value<'m>),
    Jump(Label, Vec<Value<'m>>),
    /// With the value of this call, which needs no room on the stack.
    Call(FunctionId, Vec<Value<'m>>),
}

pub struct Evaluator<'m> {
    module: &'m Module,
    /// How many more blocks it may run.
    pub fuel: u64,
    pub printed: Vec<u8>,
}

impl<'m> Value<'m> {
    fn unit() -> Value<'m> {
        Value::Record(0, Rc::new([]))
    }

    fn list(items: impl IntoIterator<Item = Value<'m>>) -> Value<'m> {
        Value::List(Rc::new(items.into_iter().collect()))
    }

    pub fn scalar(&self) -> Step<u128> {
        if let Value::Scalar(value) = self { Ok(*value) } else { Err(Stop::IllTyped) }
    }

    fn items(&self) -> Step<&[Value<'m>]> {
        match self {
            Value::List(items) => Ok(items),
            Value::Long(_) => Err(Stop::OutOfFuel),
            _ => Err(Stop::IllTyped),
        }
    }

    fn record(&self) -> Step<(u32, &[Value<'m>])> {
        if let Value::Record(variant, fields) = self { Ok((*variant, fields)) } else { Err(Stop::IllTyped) }
    }
}

impl<'m> Frame<'m> {
    fn get(&self, atom: Atom) -> Step<Value<'m>> {
        match atom {
            Atom::Var(var) => self.values.get(&var).cloned().ok_or(Stop::IllTyped),
            Atom::Scalar(_, value) => Ok(Value::Scalar(value)),
            Atom::Unit => Ok(Value::unit()),
        }
    }

    fn all(&self, atoms: &[Atom]) -> Step<Vec<Value<'m>>> {
        atoms.iter().map(|&atom| self.get(atom)).collect()
    }

    fn bind(&mut self, vars: &[Var], values: impl IntoIterator<Item = Value<'m>>) {
        self.values.extend(vars.iter().copied().zip(values));
    }
}

impl<'m> Evaluator<'m> {
    pub fn new(module: &'m Module, fuel: u64) -> Evaluator<'m> {
        Evaluator { module, fuel, printed: Vec::new() }
    }

    pub fn call(&mut self, id: FunctionId, args: Vec<Value<'m>>) -> Step<Value<'m>> {
        self.finish(Exit::Call(id, args))
    }

    pub fn apply(&mut self, function: &Value<'m>, args: Vec<Value<'m>>) -> Step<Value<'m>> {
        let Value::Closure(closure) = function else { return Err(Stop::IllTyped) };
        let mut frame = closure.frame.clone();
        frame.bind(closure.params, args);
        self.block(&mut frame, closure.body).and_then(|exit| self.finish(exit))
    }

    fn finish(&mut self, mut exit: Exit<'m>) -> Step<Value<'m>> {
        while let Exit::Call(id, args) = exit {
            let mut frame = Frame { function: &self.module.functions[id], values: FxHashMap::default() };
            frame.bind(&frame.function.params, args);
            let body = frame.function.body.as_ref().ok_or(Stop::External(id))?;
            exit = self.block(&mut frame, body)?;
        }
        if let Exit::Value(value) = exit { Ok(value) } else { Err(Stop::IllTyped) }
    }

    fn block(&mut self, frame: &mut Frame<'m>, block: &'m Block) -> Step<Exit<'m>> {
        self.fuel = self.fuel.checked_sub(1).ok_or(Stop::OutOfFuel)?;
        for (at, (var, expr)) in block.lets.iter().enumerate() {
            let value = match expr {
                Expr::Op(Op::Call(id, _), args)
                    if at + 1 == block.lets.len() && block.end == End::Return((*var).into()) =>
                {
                    return Ok(Exit::Call(*id, frame.all(args)?));
                }
                Expr::Atom(atom) => frame.get(*atom)?,
                Expr::Op(op, args) => self.op(frame, op, args, &frame.function.vars[*var].ty)?,
                Expr::Lambda(params, body) => Value::Closure(Rc::new(Closure { params, body, frame: frame.clone() })),
                Expr::Block(inner) => self.block(frame, inner).and_then(|exit| self.finish(exit))?,
            };
            frame.values.insert(*var, value);
        }
        match &block.end {
            End::Return(value) => frame.get(*value).map(Exit::Value),
            End::Fail(failure) => Err(Stop::Fails(*failure)),
            End::Jump(label, args) => Ok(Exit::Jump(*label, frame.all(args)?)),
            End::Match { value, arms, otherwise } => {
                let value = frame.get(*value)?;
                let matches = |(pattern, _): &&(Pattern, Block)| match (pattern, &value) {
                    (Pattern::Scalars(cases), Value::Scalar(value)) => cases.contains(value),
                    (Pattern::Variant(own, _), Value::Record(variant, _)) => own == variant,
                    (Pattern::Variants(own), Value::Record(variant, _)) => own.contains(variant),
                    _ => false,
                };
                let arm = arms.iter().find(matches);
                if let (Some((pattern, _)), Value::Record(_, fields)) = (arm, &value) {
                    frame.bind(pattern.vars(), fields.iter().cloned());
                }
                self.block(frame, arm.map(|(_, arm)| arm).or(otherwise.as_deref()).ok_or(Stop::IllTyped)?)
            }
            End::Join { label, params, body, scope } => match self.block(frame, scope)? {
                Exit::Jump(target, args) if target == *label => {
                    frame.bind(params, args);
                    self.block(frame, body)
                }
                exit => Ok(exit),
            },
            End::Loop { label, params, args, body } => {
                let mut exit = Exit::Jump(*label, frame.all(args)?);
                while let Exit::Jump(target, args) = &mut exit
                    && target == label
                {
                    frame.bind(params, std::mem::take(args));
                    exit = self.block(frame, body)?;
                }
                Ok(exit)
            }
        }
    }

    fn op(&mut self, frame: &Frame<'m>, op: &Op, atoms: &[Atom], ty: &Type) -> Step<Value<'m>> {
        let mut args = frame.all(atoms)?;
        let type_of = |atom| type_of(&frame.function.vars, atom);
        Ok(match op {
            Op::Ensure(failure) => {
                return if args[0].scalar()? == 1 { Ok(Value::unit()) } else { Err(Stop::Fails(*failure)) };
            }
            Op::Construct(variant) => Value::Record(*variant, args.into()),
            Op::Field(index) => args[0].record()?.1[*index as usize].clone(),
            Op::Payload { variant, index } | Op::PayloadOr { variant, index } => match args[0].record()? {
                (own, fields) if own == *variant => fields[*index as usize].clone(),
                _ => args.get(1).cloned().ok_or(Stop::Fails(Failure::Impossible))?,
            },
            Op::Discriminant => {
                let data = self.module.data_of(&type_of(atoms[0])).ok_or(Stop::IllTyped)?;
                Value::Scalar(data.variants[args[0].record()?.0 as usize].discriminant)
            }
            Op::List(op) => {
                let types: Vec<Type> = atoms.iter().map(|&atom| type_of(atom)).collect();
                lists::operate(self.module, *op, args, &types, ty)?
            }
            Op::Binary(op) if type_of(atoms[0]).element().is_some() => {
                Value::Scalar((lists::are_equal(&args[0], &args[1])? == (*op == aplomb_ir::BinaryOp::Eq)).into())
            }
            Op::Traverse(traversal) => self.traverse(*traversal, &args)?,
            Op::Text(text) => Value::list(text.bytes().map(|byte| Value::Scalar(byte.into()))),
            Op::Print => {
                self.printed.extend(args[0].items()?.iter().filter_map(|byte| Some(byte.scalar().ok()? as u8)));
                Value::unit()
            }
            Op::Call(id, _) => self.call(*id, args)?,
            Op::Apply => self.apply(&args.remove(0), args)?,
            Op::Fold => {
                // It replays calls, which have printed already.
                let printed = self.printed.len();
                let last = args[1]
                    .items()?
                    .iter()
                    .try_fold(args[2].clone(), |it, call| self.apply(&args[0], vec![it, call.clone()]));
                self.printed.truncate(printed);
                last?
            }
            Op::Assumed => self
                .apply(&args[0], Vec::new())
                .map_err(|stop| if let Stop::Fails(_) = stop { Stop::Fails(Failure::Assumed) } else { stop })?,
            Op::Attempt => self
                .apply(&args[0], Vec::new())
                .or_else(|it| if let Stop::Fails(_) = it { Ok(args.remove(1)) } else { Err(it) })?,
            _ => {
                let typed = |(&atom, value): (&Atom, &Value)| Some((type_of(atom).scalar()?, value.scalar().ok()?));
                let args: Vec<_> = atoms.iter().zip(&args).map(typed).collect::<Option<_>>().ok_or(Stop::IllTyped)?;
                match self.module.compute(op, &args, ty.scalar().ok_or(Stop::IllTyped)?) {
                    None if matches!(op, Op::Checked(_)) => {
                        return Err(Stop::Fails(Failure::Panic(aplomb_ir::CheckKind::Overflow)));
                    }
                    // It was computed ahead of the condition that guards it, and is not used.
                    result => Value::Scalar(result.unwrap_or(0)),
                }
            }
        })
    }
}
