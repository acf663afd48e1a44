//! Random changes to a plan. A changed plan has yet to pass the borrow checker.

mod hints;
mod sequences;
mod steps;

use crate::catalogue::Shape;
use crate::feedback::Hint;
use crate::generate::Generator;
use crate::plan::{Expr, Form, Plan};

pub(crate) struct Mutator<'m, 'a> {
    pub generator: &'m mut Generator<'a>,
    /// The steps before this one stay as they are.
    pub first: usize,
    pub hints: &'m [Hint],
    /// Another plan to take parts from.
    pub donor: &'m Plan,
    /// A callable that leads to an open check.
    pub target: usize,
    /// For each callable, whether it leads to one.
    pub is_target: &'m [bool],
}

impl Mutator<'_, '_> {
    /// `None` if the change that it drew does not apply; the plan is then of no use.
    pub fn mutate(&mut self, plan: &mut Plan) -> Option<()> {
        match self.roll(100) {
            0..42 => self.change_value(plan),
            42..65 => self.follow_hint(plan),
            65..68 => self.relate_values(plan),
            68..76 => self.graft(plan),
            76..88 => self.insert_calls(plan),
            88..92 => self.call_target(plan),
            92..95 => self.remove_step(plan),
            95..98 => self.repeat_step(plan),
            _ => self.copy_step(plan),
        }
    }

    fn roll(&mut self, sides: usize) -> usize {
        self.generator.sampler.rng.usize(..sides)
    }

    fn one_in(&mut self, n: u32) -> bool {
        self.generator.sampler.one_in(n)
    }

    /// A random expression that passes `test`.
    fn pick<'p>(&mut self, plan: &'p mut Plan, test: &impl Fn(&Expr) -> bool) -> Option<&'p mut Expr> {
        let count = Some(plan.count(self.first, test)).filter(|&count| count > 0)?;
        plan.nth_mut(self.first, test, self.roll(count))
    }

    fn change_value(&mut self, plan: &mut Plan) -> Option<()> {
        if !plan.choices.is_empty() && !self.one_in(4) {
            return self.change_choice(plan);
        }
        let steps = plan.steps.iter().enumerate().skip(self.first);
        let changeable = steps.filter(|(_, step)| step.callable().is_none() || !step.value.parts.is_empty());
        let (position, _) = self.generator.sampler.pick_from(changeable)?;
        self.generator.move_to(plan, position)?;
        let step = &mut plan.steps[position];
        if step.callable().is_some() {
            let arg = self.roll(step.value.parts.len());
            self.change(&mut step.value.parts[arg])?;
        } else {
            self.change(&mut step.value)?;
        }
        if !self.generator.steps.is_empty() {
            plan.steps.splice(position..position, self.generator.steps.drain(..));
            self.remove_orphans(plan);
        }
        Some(())
    }

    fn change_choice(&mut self, plan: &mut Plan) -> Option<()> {
        self.generator.isolate();
        let position = self.roll(plan.choices.len());
        match self.roll(12) {
            0 => plan.choices.truncate(position),
            1 => drop(plan.choices.remove(position)),
            2 => {
                let end = plan.choices.len().min(position + 1 + self.roll(4));
                let copies = plan.choices[position..end].to_vec();
                for _ in 0..1 << self.roll(5) {
                    plan.choices.splice(position..position, copies.iter().cloned());
                }
            }
            _ => self.change(&mut plan.choices[position])?,
        }
        Some(())
    }

    fn change(&mut self, expr: &mut Expr) -> Option<()> {
        let odds_of_afresh = match (expr.form, &self.generator.catalogue[expr.ty].shape) {
            (Form::Scalar(word), &Shape::Scalar(numeric)) => {
                expr.form = Form::Scalar(self.generator.sampler.near(numeric, word));
                return Some(());
            }
            (Form::Items | Form::Repeat(_), &Shape::Sequence { item, length }) if !self.one_in(12) => {
                return self.change_sequence(expr, item, length.is_some());
            }
            (Form::Items | Form::Repeat(_), _) => 1,
            _ if expr.parts.is_empty() => 1,
            (Form::Pointer, _) => 20,
            _ => 6,
        };
        if self.one_in(odds_of_afresh) {
            *expr = self.generator.value(expr.ty)?;
            return Some(());
        }
        let part = self.roll(expr.parts.len());
        self.change(&mut expr.parts[part])
    }

    /// Makes one scalar equal, or nearly, to another or to a length.
    fn relate_values(&mut self, plan: &mut Plan) -> Option<()> {
        let model = if self.one_in(2) {
            self.pick(plan, &|expr| expr.length().is_some())?.length()?.into()
        } else {
            self.pick(plan, &|expr| expr.word().is_some())?.word()?
        };
        let word = model.wrapping_add_signed(self.generator.sampler.nudge());
        self.set_scalar(plan, &|_| true, |_| word)
    }

    /// Puts a part of the donor, or of the plan itself, in place of one of the same type.
    fn graft(&mut self, plan: &mut Plan) -> Option<()> {
        let is_loose = |expr: &Expr| !matches!(expr.form, Form::Call(_) | Form::Scalar(_)) && !expr.uses_variables();
        let mut loose = Vec::new();
        let donor = if self.one_in(3) { &*plan } else { self.donor };
        donor.roots(0).for_each(|root| root.walk(&mut |expr| loose.extend(is_loose(expr).then_some(expr))));
        let scion = (*self.generator.sampler.pick(&loose)?).clone();
        let stock = self.pick(plan, &|expr| expr.ty == scion.ty && is_loose(expr))?;
        let is_open = matches!(self.generator.catalogue[scion.ty].shape, Shape::Sequence { length: None, .. });
        if is_open && (stock.form, scion.form) == (Form::Items, Form::Items) && !self.one_in(3) {
            self.cross(&mut stock.parts, &scion.parts);
        } else {
            *stock = scion;
        }
        Some(())
    }
}
