//! Calls: inlined, summarised, dispatched on a type, or into code that we cannot see.

use super::contracts::plain;
use super::forget::Fate;
use super::memory::Spot;
use super::unknown::Traits;
use super::value::{Hop, Pointer, Root, Val};
use super::{Charge, Flattener, Frame, Halt, State};
use crate::graph::{Contract, Instance, Step};
use crate::raw_effects::makes_slice_of_one;
use crate::symbolic::{Source, Term};
use aplomb_analyses::{may_keep_pointers, mentions_raw_pointer};
use aplomb_ir::{Callee, Dispatch, ExternalId, FunctionId, Operand, Place, Ty, TyKind};

const MAX_STACK: usize = 48;
/// How often a function may be on the stack, if it is entered again at all.
const MAX_NESTING: usize = 3;
/// When the type is not known and there are more targets than this, each is summarised.
const MAX_INLINED_TARGETS: usize = 3;

/// A value with its type.
pub type Typed = (Val, Ty);
type Outcomes = Result<Vec<(State, Val)>, Halt>;

impl Flattener<'_> {
    /// Runs a function on arbitrary arguments, as the whole of the graph.
    pub(super) fn run_unit(&mut self, function: FunctionId, summarised: bool, mut state: State) -> Result<(), Halt> {
        let body = &self.program.functions[function].body;
        let traits = Traits { described: summarised, ..self.traits(Source::Argument) };
        let mut arguments: Vec<Typed> = Vec::new();
        for ty in body.inputs() {
            let mut argument = self.unknown(ty, traits);
            if self.program.types.pointee(ty).is_some() {
                argument = self.open(&mut state, argument);
            }
            let mut content = argument.part(0);
            if let Some(pointer) = argument.as_pointer() {
                content = self.root_value(&mut state, pointer.path.root);
                state.memory.insert(pointer.path.root, content.clone());
            }
            // An invariant may bound a const parameter, which code can use without looking at the struct.
            let pointee = self.program.types.pointee(ty).filter(|&it| self.survey.guarded_struct(it).is_some());
            if pointee.is_some_and(|it| self.program.types.mentions(it, &|kind| matches!(kind, TyKind::Opaque { .. })))
            {
                self.open(&mut state, content);
            }
            arguments.push((argument, ty));
        }
        let inputs = if summarised { self.argument_leaves(&mut state, function, &arguments) } else { Vec::new() };
        self.arguments = plain(&inputs);
        let initialized = self.survey.homes.initializers.get(&function);
        if !self.survey.roots.contains(&function) && initialized.is_none() {
            let contract = Contract::Precondition(function);
            self.emit(&state, Step::Rely(Instance { contract, guard: Term::ONE, leaves: inputs.clone() }));
        }
        for (mut state, result) in
            self.inline(function, arguments.iter().map(|it| it.0.clone()), state, Charge::default())?
        {
            let result = (result, body.output());
            let outputs = if summarised { self.result_leaves(&mut state, &result) } else { Vec::new() };
            if let Some(&id) = initialized {
                self.write_shared(&mut state, &result.0, result.1, self.survey.homes.of_static(id));
            }
            if summarised || initialized.is_none() {
                self.hand_back(&mut state, &result);
            }
            if summarised {
                let promise = self.postcondition(&mut state, function, &inputs, outputs, &arguments);
                self.emit(&state, Step::Guarantee(promise));
            }
        }
        Ok(())
    }

    /// The caller gets the result, and all that it lent. Borrows go first, since it may write through them.
    fn hand_back(&mut self, state: &mut State, (result, ty): &Typed) {
        let released = Fate::Released(Source::Untracked);
        self.forget(state, result, *ty, released);
        for fate in [released, Fate::Shown] {
            for root in state.memory.keys().copied().collect::<Vec<Root>>() {
                let ty = self.root_ty(root);
                if fate == Fate::Shown || self.holdings(ty).pointers {
                    let content = self.read(state, &root.into(), ty);
                    self.forget(state, &content, ty, fate);
                }
            }
        }
    }

    /// The states after a call statement.
    pub(super) fn call(
        &mut self,
        frame: &Frame,
        mut state: State,
        result: &Place,
        callee: Callee,
        args: &[Operand],
        charge: Charge,
    ) -> Result<Vec<State>, Halt> {
        let arguments: Vec<Typed> = args.iter().map(|arg| self.operand(frame, &mut state, arg)).collect();
        let output = self.program.place_ty(frame.body, result);
        let depth = self.call_sites.len();
        self.call_sites.extend(charge.site);
        let outcomes = match callee {
            Callee::Function(function) => self.call_function(state, function, arguments, charge),
            Callee::Dispatch(id) => self.dispatch(state, &self.program.dispatches[id], &arguments, output, charge),
            Callee::External(external) if self.is_followed_coercion(external, output) => {
                let (pointer, ty) = arguments[0].clone();
                let value = self.unsize_tail(&mut state, pointer, ty, output);
                Ok(vec![(state, value)])
            }
            Callee::External(id)
                if self.prophecies.is_none()
                    && makes_slice_of_one(
                        self.program,
                        &self.program.externals[id],
                        arguments.first().map(|it| it.1),
                    ) =>
            {
                let value = self.slice_of_one(&mut state, &arguments[0], output);
                Ok(vec![(state, value)])
            }
            Callee::External(external) => match self.compute_address(&mut state, external, &arguments, output) {
                Some(number) => Ok(vec![(state, Val::Integer(number))]),
                None => Ok(vec![self.call_unseen(state, external, &arguments, output, charge)]),
            },
            Callee::Intrinsic(intrinsic) => {
                let value = self.intrinsic(&mut state, intrinsic, &arguments, output);
                Ok(vec![(state, value)])
            }
        };
        self.call_sites.truncate(depth);
        let finish = |(mut state, value): (State, Val)| {
            self.assign(frame, &mut state, result, value);
            state
        };
        Ok(outcomes?.into_iter().map(finish).filter(|state| !state.is_dead()).collect())
    }

    fn call_function(&mut self, state: State, function: FunctionId, arguments: Vec<Typed>, charge: Charge) -> Outcomes {
        let depth = self.stack.iter().filter(|&&it| it == function).count();
        let may_enter = depth == 0 || (depth < MAX_NESTING && self.policies.reenters(self.program, function));
        if self.stack.len() < MAX_STACK && may_enter && self.policy().inlines(function) {
            let charge =
                Charge { covers_callee: charge.covers_callee || self.is_covered(function, &arguments), ..charge };
            return self.inline(function, arguments.into_iter().map(|(value, _)| value), state, charge);
        }
        Ok(vec![self.summarise(state, function, &arguments, charge)])
    }

    /// Whether the callee is a root whose own graph covers these arguments.
    pub(super) fn is_covered(&self, function: FunctionId, arguments: &[Typed]) -> bool {
        let mut guarded = arguments.iter().flat_map(|(_, ty)| self.survey.guarded_inside(*ty));
        self.survey.roots.contains(&function) && !guarded.any(|adt| self.is_at_stake(adt))
    }

    fn summarise(
        &mut self,
        mut state: State,
        function: FunctionId,
        arguments: &[Typed],
        charge: Charge,
    ) -> (State, Val) {
        if self.prophecies.is_some() {
            let result = self.call_relation(&mut state, function, arguments, charge);
            return (state, result);
        }
        let inputs = self.argument_leaves(&mut state, function, arguments);
        if !self.survey.roots.contains(&function) {
            let contract = Contract::Precondition(function);
            self.emit(&state, Step::Guarantee(Instance { contract, guard: Term::ONE, leaves: inputs.clone() }));
        }
        let source = Source::Summary(function);
        let raw = &self.survey.effects[function].raw;
        let fate = if raw.keeps_pointers() { Fate::Lent(function) } else { Fate::Released(source) };
        match arguments {
            [(value, ty), rest @ ..] if self.only_prints(function, *ty) => {
                self.forget_parts(&mut state, value, *ty, fate, Term::ONE);
                self.hand_over(&mut state, rest, fate);
            }
            _ => self.hand_over(&mut state, arguments, fate),
        }
        state.boxes_exposed |= raw.may_change_boxes();
        self.emit_in_context(&state, Step::Call { function, site: charge.site, arguments: plain(&inputs) }, false);
        let output = self.program.functions[function].body.output();
        let result = (self.unknown(output, Traits { described: true, ..self.traits(source) }), output);
        let outputs = self.result_leaves(&mut state, &result);
        let promise = self.postcondition(&mut state, function, &inputs, outputs, arguments);
        self.emit(&state, Step::Rely(promise));
        (state, result.0)
    }

    fn hand_over(&mut self, state: &mut State, arguments: &[Typed], fate: Fate) {
        arguments.iter().for_each(|(value, ty)| self.forget(state, value, *ty, fate));
    }

    fn call_unseen(
        &mut self,
        mut state: State,
        id: ExternalId,
        arguments: &[Typed],
        output: Ty,
        charge: Charge,
    ) -> (State, Val) {
        let (external, source) = (&self.program.externals[id], Source::External(id));
        let lends = arguments.iter().any(|(_, ty)| self.holdings(*ty).pointers);
        let keeps_pointers = lends && may_keep_pointers(self.program, external, output);
        self.hand_over(&mut state, arguments, if keeps_pointers { Fate::Exposed } else { Fate::Released(source) });
        state.boxes_exposed |=
            keeps_pointers || arguments.iter().any(|(_, ty)| mentions_raw_pointer(self.program, *ty));
        if external.may_panic {
            self.emit_in_context(&state, Step::Unseen { external: id, site: charge.site }, charge.is_covered);
        }
        let result = self.unknown(output, self.traits(source));
        let result = self.place_result(&mut state, id, arguments, (result, output));
        (state, result)
    }

    fn dispatch(
        &mut self,
        mut state: State,
        dispatch: &Dispatch,
        arguments: &[Typed],
        output: Ty,
        charge: Charge,
    ) -> Outcomes {
        if let Some((concrete, receiver)) = self.concrete_receiver(&mut state, &arguments[0])
            && let Some(&(_, function)) = dispatch.targets.iter().find(|target| target.0 == concrete)
        {
            return self.call_function(state, function, self.with_receiver(function, receiver, arguments), charge);
        }
        let mut outcomes = Vec::new();
        for &(_, function) in &dispatch.targets {
            let mut state = self.fork(&state);
            self.forget(&mut state, &arguments[0].0, arguments[0].1, Fate::Exposed);
            let receiver = self.arbitrary(self.program.functions[function].body.inputs()[0], Source::Untracked);
            let arguments = self.with_receiver(function, receiver, arguments);
            if dispatch.targets.len() <= MAX_INLINED_TARGETS {
                outcomes.extend(self.call_function(state, function, arguments, charge)?);
            } else {
                outcomes.push(self.summarise(state, function, &arguments, charge));
            }
        }
        if let Some(external) = dispatch.otherwise {
            let state = self.fork(&state);
            outcomes.push(self.call_unseen(state, external, arguments, output, charge));
        }
        Ok(outcomes)
    }

    fn with_receiver(&self, function: FunctionId, receiver: Val, arguments: &[Typed]) -> Vec<Typed> {
        let values = [receiver].into_iter().chain(arguments[1..].iter().map(|(value, _)| value.clone()));
        values.zip(self.program.functions[function].body.inputs()).collect()
    }

    /// The type that an erased argument came from, and the argument at that type.
    fn concrete_receiver(&mut self, state: &mut State, typed @ (receiver, ty): &Typed) -> Option<(Ty, Val)> {
        if self.borrowed_ty(*ty).is_some() {
            return self.borrow_concrete(state, typed);
        }
        let unwrapped = |value: &Val| match value {
            Val::Erased(concrete, inner) => Some((*concrete, Val::clone(inner))),
            _ => None,
        };
        let Some(pointee) = self.program.types.pointee(*ty) else { return unwrapped(receiver) };
        let Some(pointer) = receiver.as_pointer() else {
            return unwrapped(&receiver.part(0)).map(|(concrete, inner)| (concrete, inner.boxed()));
        };
        if let Some(concrete) = pointer.erased {
            return Some((concrete, Pointer { erased: None, ..pointer.clone() }.into()));
        }
        let (concrete, _) = unwrapped(&self.read(state, pointer, pointee))?;
        let spot = self.hop(state, Spot::At(pointer.clone()), Hop::Concrete(concrete));
        Some((concrete, self.lend(state, spot, concrete).into()))
    }
}
