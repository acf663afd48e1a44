//! Trait objects and function pointers.
//!
//! An object is a record of its methods, closed over the value that was erased. A method that takes `&mut self` would
//! have to give a new record, whose methods give new records, and so on without end. So such an object also lists the
//! calls that it has had, and each method first replays those on the erased value:
//!
//! ```text
//! let w: &mut dyn Write = &mut s;    w = { calls := [], write := fun calls text => write (replay s calls) text }
//! w.write("a");                      w.write w.calls "a";  w = { w with calls := [.write "a"] }
//! return s;                          replay s w.calls
//! ```

use crate::Context;
use crate::exchange::Split;
use crate::machine::Machine;
use crate::protocol::{Layout, Protocol};
use crate::state::*;
use crate::stop::{Step, Stop, unsupported};
use crate::types::{Declared, Form, structure};
use aplomb_ir::{DynTy, FunctionId, Operand, Ty, TyKind};
use aplomb_pure::{Atom, Block, DataKind, End, Expr, ListOp, Op, Path, Pattern, Type, Variant};

struct Method {
    name: String,
    protocol: Protocol,
    /// If it takes `&mut self`: its variant among the calls, and which of the parts that it returns is the new `self`.
    mutation: Option<(u32, usize)>,
}

impl Context<'_> {
    fn methods(&mut self, object: Ty) -> Step<Vec<Method>> {
        let mut methods: Vec<Method> = Vec::new();
        for (name, function) in &self.source.objects[&object].methods {
            let protocol = self.protocol(*function)?;
            let mutation = match protocol.params.first() {
                Some((_, Layout::Port(port, _))) if protocol.root.gives.first() == Some(port) => {
                    let variant = methods.iter().filter(|method| method.mutation.is_some()).count();
                    Some((variant as u32, protocol.has_result.into()))
                }
                Some((_, Layout::Plain)) => None,
                _ => return unsupported(format!("`{name}` on a trait object, since it lends a part of that")),
            };
            methods.push(Method { name: name.clone(), protocol, mutation });
        }
        Ok(methods)
    }

    fn object_path(&self, object: Ty, last: &str) -> Path {
        let mut path = match self.program.types[object] {
            TyKind::Dyn(DynTy { principal: Some(id), .. }) => self.trait_path(id),
            _ => Path::default(),
        };
        path.segments.push(last.to_owned());
        path
    }

    pub fn object_type(&mut self, object: Ty) -> Step<Type> {
        let generic = self.source.objects[&object].generic;
        self.instance((Declared::Type(generic), self.object_path(generic, "Dyn")), (&[generic], &[object]), |this| {
            let methods = this.methods(generic)?;
            let calls = methods.iter().any(|method| method.mutation.is_some()).then(|| this.calls_type(generic));
            let calls = calls.transpose()?;
            let field = |Method { name, protocol: Protocol { inputs, mut parts, .. }, mutation }| {
                if let Some((_, position)) = mutation {
                    parts.remove(position);
                }
                let inputs = calls.iter().chain(&inputs[1..]).cloned().collect();
                (name, Type::function(inputs, Type::tuple(parts), true))
            };
            let history = calls.clone().map(|calls| ("calls".to_owned(), calls));
            Ok(structure(history.into_iter().chain(methods.into_iter().map(field)).collect()))
        })
    }

    fn calls_type(&mut self, generic: Ty) -> Step<Type> {
        let declared = (Declared::Calls(generic), self.object_path(generic, "Call"));
        let call = self.instance(declared, (&[generic], &[generic]), |this| {
            let variant = |method: Method| {
                let fields = (0..).map(|at: u32| at.to_string()).zip(method.protocol.inputs[1..].to_vec()).collect();
                Some(Variant { name: method.name, discriminant: method.mutation?.0.into(), fields })
            };
            Ok((DataKind::Enum, this.methods(generic)?.into_iter().filter_map(variant).collect()))
        });
        call.map(Type::list)
    }
}

impl Machine<'_, '_> {
    pub fn call_virtual(&mut self, object: Ty, index: usize, args: &[Atom]) -> Step<Atom> {
        let methods = self.context.methods(object)?;
        let (this, has_calls) = (args[0], methods.iter().any(|method| method.mutation.is_some()));
        let mut fields = self.untuple_record(this, methods.len() + usize::from(has_calls))?;
        let (history, functions) = fields.split_at(has_calls.into());
        let returned = self.apply(functions[index], &[history, &args[1..]].concat())?;
        let Method { protocol, mutation: Some((variant, position)), .. } = &methods[index] else { return Ok(returned) };
        let calls = self.type_of(fields[0]);
        let call = self.emit(calls.element().ok_or(Stop::Imprecise)?.clone(), Op::Construct(*variant), &args[1..]);
        let latest = self.emit(calls, Op::List(ListOp::Literal), &[call]);
        fields[0] = self.list(ListOp::Append, &[fields[0], latest]);
        let mut parts = self.untuple(returned, protocol.parts.len() - 1)?;
        parts.insert(*position, self.emit(self.type_of(this), Op::Construct(0), &fields));
        Ok(self.tuple(&parts))
    }

    fn untuple_record(&mut self, record: Atom, count: usize) -> Step<Vec<Atom>> {
        (0..count as u32).map(|index| self.field(record, 0, index)).collect()
    }

    pub fn erase(&mut self, operand: &Operand, to: Ty) -> Step<Value> {
        let (from, source) = (self.operand_ty(operand), self.context.source);
        let types = &source.program.types;
        let Some((concrete, object)) = types.pointee(from).zip(types.pointee(to)) else {
            let (code, arrow) = (self.atom(operand)?, self.lower(to)?);
            let (target, inputs) =
                (source.erasures[&(from, to)][0], arrow.arrow().ok_or(Stop::Imprecise)?.inputs.clone());
            return self
                .lambda(inputs, true, |this, args| this.invoke(target, &[&[code], args].concat()))
                .map(Value::Plain);
        };
        let functions = &source.erasures[&(concrete, object)];
        if let TyKind::Box(_) = types[to]
            && (self.context.holds_borrows(concrete) || source.destructed.contains(&concrete))
        {
            return unsupported("a boxed trait object that holds a mutable borrow or has a destructor");
        }
        let Form::Reference(_) = self.context.form(to) else {
            return self.atom(operand).and_then(|first| Ok(Value::Plain(self.object(first, object, functions)?.0)));
        };
        let (loan, first) = self.settled(operand).and_then(|value| self.lend_plainly(value, from))?;
        let (record, step) = self.object(first, object, functions)?;
        let lent = self.loan(self.type_of(record), None);
        self.derive(vec![(Value::Loan(lent), self.type_of(record))], vec![Split::Loan(loan)], |this, last| {
            let replayed = this.lambda(Vec::new(), true, |this, _| match step {
                Some(step) => this.field(last[0], 0, 0).map(|calls| this.replay(step, calls, first)),
                None => Ok(first),
            })?;
            Ok(vec![this.emit(this.type_of(first), Op::Attempt, &[replayed, first])])
        })?;
        Ok(Value::borrow(lent, Value::Plain(record)))
    }

    fn replay(&mut self, step: Atom, calls: Atom, first: Atom) -> Atom {
        self.emit(self.type_of(first), Op::Fold, &[step, calls, first])
    }

    /// The record, and the function that replays one call, if any call can change the value.
    fn object(&mut self, first: Atom, object: Ty, functions: &[FunctionId]) -> Step<(Atom, Option<Atom>)> {
        let (ty, methods) = (self.lower(object)?, self.context.methods(object)?);
        let types = self.context.module.fields(&ty, 0).ok_or(Stop::Imprecise)?;
        let (history, arrows) = types.split_at(types.len() - methods.len());
        let step = history.first().map(|calls| self.step(first, calls, &methods, functions)).transpose()?;
        let mut fields: Vec<Atom> =
            history.iter().map(|it| self.emit(it.clone(), Op::List(ListOp::Literal), &[])).collect();
        for ((method, &function), arrow) in methods.iter().zip(functions).zip(arrows) {
            fields.push(self.lambda(arrow.arrow().ok_or(Stop::Imprecise)?.inputs.clone(), true, |this, args| {
                let now = step.map_or(first, |step| this.replay(step, args[0], first));
                let returned = this.invoke(function, &[&[now], &args[history.len()..]].concat())?;
                let mut parts = this.untuple(returned, method.protocol.parts.len())?;
                if let Some((_, position)) = method.mutation {
                    parts.remove(position);
                }
                Ok(this.tuple(&parts))
            })?);
        }
        Ok((self.emit(ty, Op::Construct(0), &fields), step))
    }

    fn step(&mut self, first: Atom, calls: &Type, methods: &[Method], functions: &[FunctionId]) -> Step<Atom> {
        let (state, call) = (self.type_of(first), calls.element().ok_or(Stop::Imprecise)?.clone());
        let step = self.lambda(vec![state.clone(), call], true, |this, args| {
            let mut arms = Vec::new();
            for (method, &function) in methods.iter().zip(functions) {
                let Some((variant, position)) = method.mutation else { continue };
                let fields: Vec<_> = method.protocol.inputs[1..].iter().map(|ty| this.var(ty.clone(), None)).collect();
                let inputs: Vec<Atom> = [args[0]].into_iter().chain(fields.iter().map(|&it| it.into())).collect();
                let (arm, _) = this.block(|this| {
                    let returned = this.invoke(function, &inputs)?;
                    Ok(this.untuple(returned, method.protocol.parts.len())?[position])
                })?;
                arms.push((Pattern::Variant(variant, fields), arm));
            }
            let choice = Block::from(End::Match { value: args[1], arms, otherwise: None });
            Ok(this.bind(state, Expr::Block(Box::new(choice))))
        })?;
        self.suggest_name(step, &Some("replay".into()));
        Ok(step)
    }
}
