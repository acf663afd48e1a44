//! Changes to the sequence of calls.

use super::Mutator;
use crate::borrows::access_for;
use crate::plan::{Plan, Step, Variable};
use aplomb_ir::{Mutability, Ty};

const MAX_TIMES: u64 = 70_000;

impl Mutator<'_, '_> {
    pub(super) fn changeable_step(&mut self, plan: &Plan) -> usize {
        self.first + self.roll(plan.steps.len() - self.first)
    }

    /// At times several in a row, since a call that only sets something up shows nothing new by itself.
    pub(super) fn insert_calls(&mut self, plan: &mut Plan) -> Option<()> {
        let later = if self.one_in(2) { 0 } else { self.roll(plan.steps.len() + 1 - self.first) };
        for _ in 0..[1, 1, 1, 2, 2, 3][self.roll(6)] {
            self.insert_call(plan, plan.steps.len() - later)?;
        }
        Some(())
    }

    /// Passes a variable to one more call: at the end to a target if possible, elsewhere to one that changes it.
    fn insert_call(&mut self, plan: &mut Plan, position: usize) -> Option<()> {
        let (catalogue, end) = (self.generator.catalogue, plan.steps.len());
        if position > self.first {
            self.keep_another_part(plan, position - 1);
        }
        self.generator.move_to(plan, position)?;
        let has_state = |ty: Ty| {
            let is_window = matches!(catalogue.reference(ty), Some((Mutability::Mutable, _)));
            is_window || catalogue.literal_rank(catalogue.referent(ty)) > 1 || catalogue[ty].has_cell
        };
        let any_will_do = self.one_in(8);
        let is_usable = |ty: Ty| !catalogue.consumers(ty).is_empty() && (any_will_do || has_state(ty));
        let scope = self.generator.scope().to_vec();
        let (variable, ty) = self.generator.sampler.pick_from(scope.into_iter().filter(|&(_, ty)| is_usable(ty)))?;

        let mut consumer = None;
        for _ in 0..4 {
            let &(callable, index) = self.generator.sampler.pick(catalogue.consumers(ty))?;
            let parameter = catalogue.signatures[callable].inputs[index];
            let is_apt = if position == end { self.is_target[callable] } else { self.generator.may_change(parameter) };
            if access_for(catalogue, ty, parameter).is_some() {
                consumer = Some((callable, index));
                if is_apt {
                    break;
                }
            }
        }
        let (callable, index) = consumer?;
        let result = self.generator.call_step(callable, Some((index, variable)))?;
        // A builder's method consumes the variable and gives another like it, which the later steps should get.
        let is_gone = self.generator.scope().iter().all(|&(known, _)| known != variable);
        if self.generator.steps.last()?.ty == ty && (is_gone || self.one_in(2)) {
            plan.rename(position, variable, result);
        }
        plan.steps.splice(position..position, self.generator.steps.drain(..));
        Some(())
    }

    /// Lets a step whose variable is not used keep another part of its result.
    fn keep_another_part(&mut self, plan: &mut Plan, position: usize) {
        let catalogue = self.generator.catalogue;
        let Some(callable) = plan.steps[position].callable() else { return };
        let useful = catalogue.signatures[callable].yields.iter().filter(|it| !catalogue.consumers(it.ty).is_empty());
        if !plan.is_used(plan.steps[position].variable)
            && let Some(kept) = self.generator.sampler.pick_from(useful)
        {
            (plan.steps[position].path, plan.steps[position].ty) = (kept.path.clone(), kept.ty);
        }
    }

    /// Ends the plan with a call of the target, if it can depend on the steps before.
    pub(super) fn call_target(&mut self, plan: &mut Plan) -> Option<()> {
        let catalogue = self.generator.catalogue;
        if plan.steps.len() > self.first.max(1) && self.one_in(2) {
            plan.steps.pop();
        }
        self.generator.move_to(plan, plan.steps.len())?;
        let inputs = catalogue.signatures[self.target].inputs.iter().enumerate();
        let scope = self.generator.scope().to_vec();
        let pairs = inputs.flat_map(|(index, &input)| {
            let fitting = scope.iter().filter(move |&&(_, ty)| access_for(catalogue, ty, input).is_some());
            fitting.map(move |&(variable, _)| (index, variable))
        });
        let given: Option<(usize, Variable)> = self.generator.sampler.pick_from(pairs);
        if given.is_none() && catalogue.program.statics.is_empty() {
            return None;
        }
        self.generator.call_step(self.target, given)?;
        plan.steps.append(&mut self.generator.steps);
        Some(())
    }

    pub(super) fn remove_step(&mut self, plan: &mut Plan) -> Option<()> {
        plan.remove(self.changeable_step(plan));
        (plan.steps.len() > self.first).then_some(())
    }

    /// Removes the steps that nothing after them can depend on, short of a static.
    pub(super) fn remove_orphans(&mut self, plan: &mut Plan) {
        for position in (self.first..plan.steps.len() - 1).rev() {
            if !plan.is_used(plan.steps[position].variable) && !plan.steps[position].value.uses_variables() {
                plan.steps.remove(position);
            }
        }
    }

    pub(super) fn repeat_step(&mut self, plan: &mut Plan) -> Option<()> {
        let position = self.changeable_step(plan);
        let times = match self.roll(4) {
            0 => u64::from(plan.steps[position].times) * 2,
            1 => 2 + self.roll(8) as u64,
            _ => self.generator.sampler.long_length() + self.roll(2) as u64,
        };
        self.set_times(plan, position, times.into())
    }

    pub(super) fn set_times(&mut self, plan: &mut Plan, position: usize, times: u128) -> Option<()> {
        let step = &mut plan.steps[position];
        step.times = times as u32;
        (self.may_have_effect(step) && (1..=self.generator.sampler.allowed(MAX_TIMES).into()).contains(&times))
            .then_some(())
    }

    pub(super) fn copy_step(&mut self, plan: &mut Plan) -> Option<()> {
        let original = self.roll(plan.steps.len());
        let earliest = self.first.max(original + 1);
        let position = earliest + self.roll(plan.steps.len() + 1 - earliest);
        let copy = Step { variable: plan.unused_variable()?, ..plan.steps[original].clone() };
        self.may_have_effect(&copy).then(|| plan.steps.insert(position, copy))
    }

    fn may_have_effect(&self, step: &Step) -> bool {
        let has_statics = !self.generator.catalogue.program.statics.is_empty();
        step.callable().is_some() && (has_statics || step.value.uses_variables())
    }
}
