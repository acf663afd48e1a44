//! The symbolic machine: it changes a [`State`], and writes down the pure code that goes with each change.

use crate::Context;
use crate::state::*;
use crate::stop::{Step, Stop};
use aplomb_analyses::Liveness;
use aplomb_ir::{BlockId, Body, FunctionId, IndexVec, Span, Ty};
use aplomb_pure::{Atom, Block, End, Expr, ListOp, Op, Type, Var, VarDecl, Vars};
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub type Name = Option<Arc<str>>;

pub struct Machine<'m, 'p> {
    pub context: &'m mut Context<'p>,
    /// The one that is being written.
    pub function: aplomb_pure::FunctionId,
    pub body: &'m Body,
    pub liveness: Liveness,
    /// The block and the position of the statement that is running.
    pub point: (BlockId, usize),
    pub state: State,
    /// The code since the last branch.
    pub lets: Vec<(Var, Expr)>,
    pub vars: Vars,
    /// The parameter for each function that is given.
    pub given: FxHashMap<FunctionId, Atom>,
    /// For each loan, the type and the name of what comes back.
    pub loans: IndexVec<LoanId, VarDecl>,
    /// Of the last statement that had one.
    pub span: Option<Span>,
    /// The functions that it has called, each with the place of the call.
    pub calls: Vec<(aplomb_pure::FunctionId, Option<Span>)>,
    abstraction_count: usize,
}

impl<'m, 'p> Machine<'m, 'p> {
    pub fn new(context: &'m mut Context<'p>, function: aplomb_pure::FunctionId, body: &'m Body) -> Self {
        Machine {
            context,
            function,
            body,
            state: State::default(),
            liveness: Liveness::new(body),
            point: (BlockId::START, 0),
            lets: Vec::new(),
            vars: Vars::new(),
            given: FxHashMap::default(),
            loans: IndexVec::new(),
            span: None,
            calls: Vec::new(),
            abstraction_count: 0,
        }
    }

    pub fn lower(&mut self, ty: Ty) -> Step<Type> {
        self.context.lower(ty)
    }

    pub fn var(&mut self, ty: Type, name: Name) -> Var {
        self.vars.push(VarDecl { ty, name })
    }

    pub fn loan(&mut self, ty: Type, name: Name) -> LoanId {
        self.loans.push(VarDecl { ty, name })
    }

    pub fn type_of(&self, atom: Atom) -> Type {
        aplomb_pure::type_of(&self.vars, atom)
    }

    pub fn name_of(&self, atom: Atom) -> Name {
        self.vars[atom.var()?].name.clone()
    }

    /// Names it, unless it has a name.
    pub fn suggest_name(&mut self, atom: Atom, name: &Name) {
        if let Atom::Var(var) = atom
            && self.vars[var].name.is_none()
        {
            self.vars[var].name = name.clone();
        }
    }

    pub fn bind(&mut self, ty: Type, expr: Expr) -> Atom {
        let var = self.var(ty, None);
        self.lets.push((var, expr));
        var.into()
    }

    pub fn emit(&mut self, ty: Type, op: Op, args: &[Atom]) -> Atom {
        self.bind(ty, Expr::Op(op, args.to_vec()))
    }

    /// An operation that gives a list like its first operand.
    pub fn list(&mut self, op: ListOp, args: &[Atom]) -> Atom {
        self.emit(self.type_of(args[0]), Op::List(op), args)
    }

    pub fn length(&mut self, list: Atom) -> Atom {
        self.emit(Type::USIZE, Op::List(ListOp::Length), &[list])
    }

    /// An operation that gives an item of its first operand.
    pub fn item(&mut self, op: ListOp, args: &[Atom]) -> Step<Atom> {
        let element = self.type_of(args[0]).element().ok_or(Stop::Imprecise)?.clone();
        Ok(self.emit(element, Op::List(op), args))
    }

    pub fn tuple(&mut self, parts: &[Atom]) -> Atom {
        match parts {
            [] => Atom::Unit,
            [only] => *only,
            _ => {
                self.emit(Type::tuple(parts.iter().map(|&part| self.type_of(part)).collect()), Op::Construct(0), parts)
            }
        }
    }

    /// The inverse of [`Machine::tuple`].
    pub fn untuple(&mut self, tuple: Atom, count: usize) -> Step<Vec<Atom>> {
        if count == 1 { Ok(vec![tuple]) } else { (0..count as u32).map(|index| self.field(tuple, 0, index)).collect() }
    }

    pub fn field_type(&self, whole: Atom, variant: u32, index: u32) -> Step<Type> {
        let fields = self.context.module.fields(&self.type_of(whole), variant);
        fields.and_then(|fields| fields.into_iter().nth(index as usize)).ok_or(Stop::Imprecise)
    }

    pub fn field(&mut self, whole: Atom, variant: u32, index: u32) -> Step<Atom> {
        let is_record = self.context.module.is_record(&self.type_of(whole));
        let op = if is_record { Op::Field(index) } else { Op::Payload { variant, index } };
        Ok(self.emit(self.field_type(whole, variant, index)?, op, &[whole]))
    }

    pub fn apply(&mut self, function: Atom, args: &[Atom]) -> Step<Atom> {
        let output = self.type_of(function).arrow().ok_or(Stop::Imprecise)?.output.clone();
        Ok(self.emit(output, Op::Apply, &[&[function], args].concat()))
    }

    /// The code that `write` emits, apart from the rest, and the type of its value.
    pub fn block(&mut self, write: impl FnOnce(&mut Self) -> Step<Atom>) -> Step<(Block, Type)> {
        let outer = std::mem::take(&mut self.lets);
        let result = write(self);
        let lets = std::mem::replace(&mut self.lets, outer);
        result.map(|result| (Block { lets, end: End::Return(result) }, self.type_of(result)))
    }

    pub fn lambda(
        &mut self,
        inputs: Vec<Type>,
        fallible: bool,
        write: impl FnOnce(&mut Self, &[Atom]) -> Step<Atom>,
    ) -> Step<Atom> {
        let params: Vec<Var> = inputs.iter().map(|ty| self.var(ty.clone(), None)).collect();
        let atoms: Vec<Atom> = params.iter().map(|&param| param.into()).collect();
        let (body, output) = self.block(|this| write(this, &atoms))?;
        Ok(self.bind(Type::function(inputs, output, fallible), Expr::Lambda(params, Box::new(body))))
    }

    pub fn add_abstraction(&mut self, function: Value, mut inputs: Vec<Value>, borrows: Vec<LoanId>) {
        inputs.insert(0, function);
        self.state.abstractions.insert(AbstractionId::new(self.abstraction_count), Abstraction { inputs, borrows });
        self.abstraction_count += 1;
    }

    /// An address is stale if a borrow on the way to it has ended.
    pub fn at(&self, address: &Address) -> Step<&Value> {
        self.state.get(address).ok_or(Stop::Imprecise)
    }

    pub fn replace(&mut self, address: &Address, value: Value) -> Step<Value> {
        Ok(std::mem::replace(self.state.get_mut(address).ok_or(Stop::Imprecise)?, value))
    }

    /// The pure value of something without loans, with any borrows read through.
    pub fn snapshot(&mut self, value: &Value) -> Step<Atom> {
        let (shape, children) = match value {
            Value::Bottom | Value::Loan(_) => return Err(Stop::Imprecise),
            Value::Plain(atom) => return Ok(*atom),
            Value::Borrow(_, content) => return self.snapshot(content),
            Value::Node(shape, children) => (shape, children),
        };
        let parts: Vec<Atom> = children.iter().map(|child| self.snapshot(child)).collect::<Step<_>>()?;
        Ok(self.assemble(shape, &parts))
    }

    pub fn assemble(&mut self, shape: &Shape, parts: &[Atom]) -> Atom {
        match shape {
            Shape::Variant(ty, _) if ty.is_unit() => Atom::Unit,
            Shape::Variant(ty, variant) => self.emit(ty.clone(), Op::Construct(*variant), parts),
            Shape::Pinned => parts[0],
            Shape::Items(ty) => self.emit(ty.clone(), Op::List(ListOp::Literal), parts),
            Shape::Put(position) => self.list(ListOp::Put, &[parts[0], *position, parts[1]]),
            Shape::PutAll(start) => self.list(ListOp::PutAll, &[parts[0], *start, parts[1]]),
            Shape::Append => self.list(ListOp::Append, parts),
        }
    }

    /// The pure value of something that has no loans, and no borrows but pinned ones.
    pub fn term(&mut self, value: &Value) -> Step<Atom> {
        if value.has_borrows() { Err(Stop::Moved(None)) } else { self.snapshot(value) }
    }
}
