//! Functions that have neither a body nor a model. Each becomes a function of which only the type is known.

use crate::Context;
use crate::protocol::Protocol;
use crate::stop::{Step, Stop};
use crate::types::path_of;
use aplomb_ir::{ExternalId, ExternalKind, Origin, RawOperation, Ty, TyKind};
use aplomb_pure::{Function, FunctionId, Role, VarDecl, Vars};

/// The parts of std whose results depend on more than their arguments.
const WORLDLY: [&str; 16] = [
    "::alloc::",
    "::any::",
    "::backtrace::",
    "::cell::",
    "::env::",
    "::fs::",
    "::hint::",
    "::intrinsics::",
    "::io::",
    "::os::",
    "::panic::",
    "::process::",
    "::ptr::",
    "::sync::",
    "::thread::",
    "::time::",
];
const SOCKETS: [&str; 3] = ["::net::Tcp", "::net::Udp", "::net::ToSocketAddrs"];

impl Context<'_> {
    /// Whether it casts among raw pointers and `usize`, which are all one pure type.
    pub fn keeps_address(&mut self, id: ExternalId, inputs: &[Ty], output: Ty) -> bool {
        use RawOperation::{Address, AtAddress, Cast};
        let is_address = |ty: &Ty| *ty == Ty::USIZE || matches!(self.program.types[*ty], TyKind::RawPtr(..));
        matches!(self.program.externals[id].meaning, Some(Cast | Address | AtAddress))
            && inputs.iter().chain([&output]).all(is_address)
            && self.lower(output).is_ok()
    }

    pub fn external(&mut self, id: ExternalId, inputs: &[Ty], output: Ty) -> Step<(FunctionId, Protocol)> {
        let (program, external) = (self.program, &self.program.externals[id]);
        let is_foreign = |kind: &TyKind| matches!(*kind, TyKind::Adt(id, _) if program.adts[id].variants.is_empty());
        let takes_borrows = inputs.iter().any(|&input| self.holds_borrows(input));
        let hides_more = |kind: &TyKind| {
            use TyKind::*;
            matches!(kind, Closure { .. } | FnItem(_) | FnPtr { .. } | RawPtr(..) | Opaque { .. } | Dyn(_))
        };
        if external.kind != ExternalKind::Unmodelled
            || inputs.is_empty()
            || WORLDLY.iter().chain(&SOCKETS).any(|part| external.name.contains(part))
            // Its result may keep a borrow where we cannot see it.
            || (takes_borrows && program.types.mentions(output, &is_foreign))
            // Their pure values say nothing of the code or the memory that it may reach through them.
            || inputs.iter().chain([&output]).any(|&ty| program.types.mentions(ty, &hides_more))
        {
            return Err(Stop::Unsupported(external.reason()));
        }
        let protocol = self.pointer_protocol(inputs, output)?;
        let known = self.externals.entry((id, protocol.arrow())).or_insert_with(|| {
            let vars: Vars = protocol.inputs.iter().map(|ty| VarDecl { ty: ty.clone(), name: None }).collect();
            let words = external.name.split(|char: char| !char.is_alphanumeric() && char != '_');
            let words: Vec<&str> = words.filter(|word| !matches!(*word, "" | "as" | "std" | "mut")).collect();
            self.module.functions.push(Function {
                path: path_of(&words.join("::"), Origin::Dependency),
                doc: Some(format!("`{}`, taken to be a function of its arguments.", external.name)),
                role: Role::Named,
                type_params: Vec::new(),
                params: vars.indices().collect(),
                output: protocol.output.clone(),
                fallible: true,
                vars,
                body: None,
            })
        });
        Ok((*known, protocol))
    }
}
