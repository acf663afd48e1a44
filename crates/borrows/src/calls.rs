//! Calls. The callee's body is never read: its protocol says which borrows it keeps, and until when.

use crate::exchange::Wiring;
use crate::machine::Machine;
use crate::protocol::Protocol;
use crate::state::Value;
use crate::stop::{Step, Stop, unsupported};
use aplomb_ir::parametric::Role;
use aplomb_ir::{Callee, FunctionId, Operand, RawOperation, Ty, TyKind};
use aplomb_pure::{Atom, Op};

impl Machine<'_, '_> {
    pub fn call(&mut self, callee: Callee, args: &[Operand], output: Ty) -> Step<Value> {
        let inputs: Vec<Ty> = args.iter().map(|arg| self.operand_ty(arg)).collect();
        match callee {
            Callee::Intrinsic(intrinsic) => self.intrinsic(intrinsic, args, output),
            Callee::Function(function) => {
                let protocol = self.context.protocol(function)?;
                self.exchange(&protocol, args, |this, args| this.invoke(function, args))
            }
            Callee::Dispatch(_) if let TyKind::FnPtr { .. } = self.context.program.types[inputs[0]] => {
                let (protocol, pointer) = (self.context.pointer_protocol(&inputs[1..], output)?, self.atom(&args[0])?);
                self.exchange(&protocol, &args[1..], |this, args| this.apply(pointer, args))
            }
            Callee::Dispatch(_) => unsupported("this call on a trait object"),
            Callee::External(external) if self.context.keeps_address(external, &inputs, output) => {
                self.atom(&args[0]).map(Value::Plain)
            }
            // A struct that ends in an array has the same pure type as one that ends in a slice.
            Callee::External(external)
                if self.context.program.externals[external].meaning == Some(RawOperation::UnsizeTail)
                    && self.lower(inputs[0])? == self.lower(output)? =>
            {
                self.cast_pointer(&args[0], output)
            }
            Callee::External(external) => {
                let (id, protocol) = self.context.external(external, &inputs, output)?;
                self.exchange(&protocol, args, |this, args| {
                    Ok(this.emit(protocol.output.clone(), Op::Call(id, Vec::new()), args))
                })
            }
        }
    }

    /// The same, where a failure of the callee ends the run.
    pub fn call_assumed(&mut self, function: FunctionId, args: &[Operand]) -> Step<Value> {
        let protocol = self.context.protocol(function)?;
        self.exchange(&protocol, args, |this, args| {
            let run = this.lambda(Vec::new(), true, |this, _| this.invoke(function, args))?;
            Ok(this.emit(protocol.output.clone(), Op::Assumed, &[run]))
        })
    }

    fn exchange(
        &mut self,
        protocol: &Protocol,
        args: &[Operand],
        emit: impl FnOnce(&mut Self, &[Atom]) -> Step<Atom>,
    ) -> Step<Value> {
        let mut wiring = Wiring::new();
        let mut atoms = Vec::new();
        for (value, (ty, layout)) in self.operands(args, true)?.into_iter().zip(&protocol.params) {
            atoms.push(self.surrender(value, *ty, layout, &mut wiring)?);
        }
        let returned = emit(self, &atoms)?;
        let mut parts = self.untuple(returned, protocol.parts.len())?;
        let result = if protocol.has_result { parts.remove(0) } else { Atom::Unit };
        let value = self.receive(result, protocol.result.0, &protocol.result.1, &mut wiring)?;
        self.accept(&protocol.root, &protocol.ports, &parts, &wiring)?;
        Ok(value)
    }

    /// Calls a function on pure values, and gives all that it returns.
    pub fn invoke(&mut self, function: FunctionId, args: &[Atom]) -> Step<Atom> {
        let source = self.context.source;
        let meaning = &source.functions[&function];
        let (callee, types, given) = match &meaning.role {
            Role::Unsupported(what) => return unsupported(what),
            Role::Given if self.context.is_data(function) => return self.function_value(function),
            Role::Given | Role::Member { .. } => {
                return self.function_value(function).and_then(|it| self.apply(it, args));
            }
            &Role::Virtual { object, index } => return self.call_virtual(object, index, args),
            Role::Body | Role::Value | Role::Record | Role::Unspecified(_) => {
                (function, meaning.types.clone(), meaning.given.clone())
            }
            Role::Application { of, types, given } => {
                let generic = &source.functions[of];
                (
                    *of,
                    generic.types.iter().map(|ty| types[ty]).collect(),
                    generic.given.iter().map(|it| given[it]).collect(),
                )
            }
        };
        let output = match self.context.is_data(function) {
            true => self.context.value_type(function)?,
            false => self.context.protocol(function)?.output,
        };
        let (id, types) = (self.context.function_id(callee), self.context.lower_all(&types)?);
        let mut all: Vec<Atom> = given.into_iter().map(|given| self.function_value(given)).collect::<Step<_>>()?;
        all.extend(args);
        self.calls.push((id, self.span));
        Ok(self.emit(output, Op::Call(id, types), &all))
    }

    /// A record, a number, or something to call.
    pub fn function_value(&mut self, function: FunctionId) -> Step<Atom> {
        match self.context.source.functions[&function].role {
            Role::Given => self.given.get(&function).copied().ok_or(Stop::Imprecise),
            Role::Member { record, index } => {
                self.function_value(record).and_then(|it| self.field(it, 0, index as u32))
            }
            _ if self.context.is_data(function) => self.invoke(function, &[]),
            _ => {
                let inputs = self.context.protocol(function)?.inputs;
                self.lambda(inputs, true, |this, args| this.invoke(function, args))
            }
        }
    }
}
