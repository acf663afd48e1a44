//! Leaves a function with its type and no body, so that its callers are translated though it is not.
//!
//! The user may ask for that. It also happens to a function that is skipped, as one with `unsafe` code is, if there is no
//! sign that its outcome depends on more than its arguments.

use crate::machine::Machine;
use crate::protocol::Spec;
use crate::stop::{Step, unsupported};
use crate::{Context, Unknown};
use aplomb_ir::parametric::{Parametric, Role};
use aplomb_ir::*;
use aplomb_pure as pure;
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

/// The functions that may reach a static, a shared cell, an address, a choice of std's, or code that we cannot see.
pub fn worldly_functions(source: &Parametric) -> FxHashSet<FunctionId> {
    let (program, all) = (&source.program, &source.functions);
    let is_worldly = |statement: &StatementKind| match statement {
        StatementKind::Call { callee: Callee::Intrinsic(intrinsic), .. } => {
            use Intrinsic::*;
            matches!(intrinsic, Any | Static(_) | Allocate | Room(RoomOperation::Capacity))
        }
        StatementKind::Call { callee: Callee::External(id), .. } => match &program.externals[*id] {
            External { meaning: Some(operation), .. } => *operation == RawOperation::Address,
            External { kind, name, .. } => *kind != ExternalKind::Unmodelled || !crate::externals::is_pure(name),
        },
        StatementKind::Call { callee: Callee::Dispatch(_), .. } => true,
        _ => false,
    };
    let callees = |at: usize| -> Vec<usize> {
        let callees = all.get_index(at).map(|(&function, meaning)| match &meaning.role {
            Role::Body => program.functions[function].body.statements().filter_map(crate::functions::callee).collect(),
            Role::Application { of, given, .. } => given.values().chain([of]).copied().collect(),
            Role::Record => source.records[&function].members.iter().map(|&(_, member)| member).collect(),
            _ => Vec::new(),
        });
        callees.iter().flatten().filter_map(|callee| all.get_index_of(callee)).collect()
    };
    let mut found = FxHashSet::default();
    for group in pure::components(all.len(), callees) {
        let members = || group.iter().filter_map(|&at| all.get_index(at));
        let is_so_itself = members().any(|(&function, meaning)| match meaning.role {
            Role::Body => program.functions[function].body.statements().any(is_worldly),
            Role::Virtual { .. } | Role::Unspecified(_) | Role::Unsupported(_) => true,
            _ => false,
        });
        let mut reached = group.iter().flat_map(|&at| callees(at)).filter_map(|at| all.get_index(at));
        if is_so_itself || reached.any(|(callee, _)| found.contains(callee)) {
            found.extend(members().map(|(&function, _)| function));
        }
    }
    found
}

impl Context<'_> {
    /// For a function whose translation has been tried, and whose signature will not change any more.
    pub fn consider_opaque(&mut self, function: FunctionId) {
        let id = self.function_id(function);
        let (declared, name) = (&self.module.functions[id], &self.program.functions[function].name);
        let is_named = declared.fallible && matches!(declared.role, pure::Role::Exported | pure::Role::Named);
        if self.source.functions[&function].item.is_some_and(|item| self.options.opaque.contains(&item)) {
            if self.obstacles.contains_key(&id) && self.declare(function).is_err() {
                return;
            }
            let declared = &mut self.module.functions[id];
            (declared.body, declared.doc) = (None, Some(format!("`{name}`, taken to be a function of its arguments.")));
            self.obstacles.remove(&id);
            self.inlinable.remove(&function);
            self.loop_heads.remove(&function);
            self.unknowns.insert(id, Unknown::Opaque(name.clone()));
        } else if is_named
            && declared.path.is_own
            && !self.worldly.contains(&function)
            && self.is_told_by_its_type(function)
        {
            if self.obstacles.contains_key(&id) && self.declare(function).is_err() {
                return;
            }
            self.separable.insert(id, function);
        }
    }

    /// Whether its pure arguments are all that it is handed, and it would have the same type with any other body.
    fn is_told_by_its_type(&mut self, function: FunctionId) -> bool {
        let (mut parts, mut next): (IndexSet<Ty>, _) = (self.signature(function).into_iter().collect(), 0);
        while let Some(&part) = parts.get_index(next) {
            let hides_more =
                matches!(self.program.types[part], TyKind::RawPtr(..) | TyKind::FnPtr { .. } | TyKind::Dyn(_));
            if hides_more || self.program.has_nested_borrows(part) {
                return false;
            }
            parts.extend(self.constituents(part));
            next += 1;
        }
        let mut unseen = Spec::default();
        unseen.give_up();
        let arrows = [self.protocol(function), self.protocol_with(function, &unseen)].map(|it| it.map(|it| it.arrow()));
        arrows[0].is_ok() && arrows[0] == arrows[1]
    }

    /// Gives its parameters to a function whose body could not be run.
    fn declare(&mut self, function: FunctionId) -> Step {
        if self.signature(function).into_iter().any(|ty| self.program.has_nested_borrows(ty)) {
            return unsupported("a borrow behind another, of which only the body tells whether it stays");
        }
        let (id, protocol, program) = (self.function_id(function), self.protocol(function)?, self.program);
        let mut machine = Machine::new(self, id, &program.functions[function].body);
        let params = [machine.take_given(function)?, machine.begin(&protocol)?].concat();
        let vars = machine.vars;
        let declared = &mut self.module.functions[id];
        (declared.params, declared.output, declared.vars) = (params, protocol.output, vars);
        Ok(())
    }
}
