//! Calls: inlined, summarised by a predicate, or left to unseen code.

use super::value::Value;
use super::{Encoder, Frame};
use crate::shape::Shape;
use crate::unit::{Atom, Call, Charge, Origin, Predicate};
use crate::{Detail, Reason};
use aplomb_ir::{Callee, CheckKind, DispatchId, ExternalId, FunctionId, Local, SiteId, Ty};
use aplomb_smt::{Sort, Term};
use std::collections::BTreeMap;

pub type Argument = (Value, Ty);

impl<'a> Encoder<'a> {
    /// Runs the unit's function on arbitrary arguments.
    pub(super) fn run_unit(&mut self) -> Result<(), Reason> {
        let (function, body) = (self.function, &self.program.functions[self.function].body);
        if self.survey.detail == Detail::Slots {
            self.watched = Some(self.variable("i", Sort::Int, |_| Term::bool(true)));
        }
        let declared = body.params().map(|param| &body.locals[param]);
        let args: Vec<_> = declared.map(|it| self.fresh(it.ty, it.name.as_deref().unwrap_or_default())).collect();
        // A function that is inlined wherever it is called gets a unit only as a root.
        let has_callers = !self.survey.is_inlined(function);
        if has_callers {
            self.unit.inputs = self.flattened(&args, &body.inputs());
        }
        self.unit.inputs.extend(self.watched.clone());
        self.pinned = super::loops::variables(&self.unit.inputs);
        let charge = if has_callers { Charge::Caller } else { Charge::Nobody };
        let result = self.inline(Frame { function, body, charge, covers_sites: true }, args)?;
        if has_callers {
            let stand_in = self.fresh(body.output(), "result");
            self.unit.outputs = self.flattened(&[stand_in], &[body.output()]);
        }
        if has_callers && !self.state.is_dead {
            let args = [self.unit.inputs.clone(), self.flattened(&[result], &[body.output()])].concat();
            self.imply(Atom::new(Predicate::Returns(function), args));
        }
        Ok(())
    }

    /// Adds the clause that the runs of the current state satisfy `head`.
    pub(super) fn imply(&mut self, head: Atom) {
        if !self.state.is_dead {
            self.unit.clauses.push((self.state.path.clone(), head));
        }
    }

    pub(super) fn call(
        &mut self,
        callee: Callee,
        args: Vec<Argument>,
        result: Ty,
        site: Option<SiteId>,
    ) -> Result<Value, Reason> {
        match callee {
            Callee::Function(function) => self.enter(function, args.into_iter().map(|arg| arg.0).collect(), site),
            Callee::Intrinsic(intrinsic) => Ok(self.intrinsic(intrinsic, &args, result)),
            Callee::External(external) => Ok(self.call_unseen(external, site)),
            Callee::Dispatch(dispatch) => self.dispatch(dispatch, args, site),
        }
    }

    /// The borrows among the arguments never end, so their lenders may hold anything.
    fn call_unseen(&mut self, external: ExternalId, site: Option<SiteId>) -> Value {
        if self.program.externals[external].may_panic {
            self.fail_if(Term::bool(true), CheckKind::Call, site, Some(external));
        }
        Value::Unknown
    }

    fn frame_for(&self, function: FunctionId, site: Option<SiteId>) -> Frame<'a> {
        let covers_sites = self.frame().covers_sites && !self.survey.is_root(function);
        Frame { function, body: &self.program.functions[function].body, charge: self.charge(site), covers_sites }
    }

    fn enter(&mut self, function: FunctionId, args: Vec<Value>, site: Option<SiteId>) -> Result<Value, Reason> {
        let frame @ Frame { body, charge, covers_sites, .. } = self.frame_for(function, site);
        if self.survey.is_inlined(function) {
            return self.inline(frame, args);
        }
        let mut args = self.flattened(&args, &body.inputs());
        args.extend(self.watched.clone());
        let result = self.fresh(body.output(), "");
        let outputs = self.flattened(std::slice::from_ref(&result), &[body.output()]);
        let returns = Atom::new(Predicate::Returns(function), args.iter().cloned().chain(outputs));
        if !self.state.is_dead {
            self.unit.calls.push(Call { path: self.state.path.clone(), callee: function, args, charge, covers_sites });
        }
        self.state.path.routes.iter_mut().for_each(|route| route.atoms.push(returns.clone()));
        Ok(result)
    }

    fn inline(&mut self, frame: Frame<'a>, args: Vec<Value>) -> Result<Value, Reason> {
        self.stack.push(frame);
        self.state.frames.push(frame.body.params().zip(args).collect());
        self.run_body()?;
        Ok(self.leave())
    }

    fn leave(&mut self) -> Value {
        self.stack.pop();
        self.state.frames.pop().and_then(|mut locals| locals.remove(&Local::RESULT)).unwrap_or(Value::Unknown)
    }

    fn dispatch(&mut self, id: DispatchId, args: Vec<Argument>, site: Option<SiteId>) -> Result<Value, Reason> {
        let dispatch = &self.program.dispatches[id];
        let (receiver, receiver_ty) = args[0].clone();
        let mut args: Vec<Value> = args.into_iter().map(|arg| arg.0).collect();
        if let Some((function, receiver)) = self.known_target(id, &receiver, receiver_ty) {
            args[0] = receiver;
            return self.enter(function, args, site);
        }
        let Some(&(_, first)) = dispatch.targets.first() else {
            return Ok(dispatch.otherwise.map_or(Value::Unknown, |external| self.call_unseen(external, site)));
        };
        let choice = self.variable("", Sort::Int, |_| Term::bool(true));
        let (start, mut ends) = (self.take_state(), Vec::new());
        let targets = dispatch.targets.iter().map(|&(_, function)| Ok(function)).chain(dispatch.otherwise.map(Err));
        for (index, target) in targets.enumerate() {
            self.state = start.clone();
            self.assume(choice.equals(&Term::int(index)), Origin::Branch);
            let result = match target {
                Ok(function) => {
                    args[0] = self.fresh(self.program.functions[function].body.inputs()[0], "");
                    self.enter(function, args.clone(), site)?
                }
                Err(external) => self.call_unseen(external, site),
            };
            if !self.state.is_dead {
                self.state.frames.push(BTreeMap::from([(Local::RESULT, result)]));
                ends.push(self.take_state());
            }
        }
        // The results meet in a frame of the first target, which has their type.
        self.stack.push(self.frame_for(first, site));
        self.merge_all(ends);
        Ok(self.leave())
    }

    /// The target and its first argument, if the concrete type of the receiver is known.
    fn known_target(&mut self, id: DispatchId, receiver: &Value, ty: Ty) -> Option<(FunctionId, Value)> {
        let (object, last) = match self.survey.shapes.of(ty) {
            Shape::Borrow(target) => {
                let [current, last] = self.pair(receiver, ty);
                (current, Some((last, target)))
            }
            _ => (receiver.clone(), None),
        };
        let Value::Erased(concrete, content) = self.follow(&object) else { return None };
        let &(_, function) = self.program.dispatches[id].targets.iter().find(|(ty, _)| *ty == concrete)?;
        let expected = self.program.functions[function].body.inputs()[0];
        let receiver = match (last, self.survey.shapes.of(expected)) {
            (Some((last, object_ty)), Shape::Borrow(target)) if target == concrete => {
                let (borrow, lent) = self.lend(Value::clone(&content), concrete);
                self.equate(&last, &self.erased(lent, concrete), object_ty, &Term::bool(true));
                borrow
            }
            (None, _) if self.peel(expected).0 == self.peel(concrete).0 => Value::clone(&content),
            _ => Value::Unknown,
        };
        Some((function, self.fixed(receiver, expected)))
    }
}
