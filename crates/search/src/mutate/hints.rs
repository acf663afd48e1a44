//! Changes that aim to flip a comparison, by finding one of its operands among the inputs, as Redqueen does.

use super::Mutator;
use super::sequences::numbers;
use crate::catalogue::Shape;
use crate::feedback::Hint;
use crate::generate::text_items;
use crate::plan::{Expr, Form, Plan};
use crate::sample::fit;
use aplomb_ir::Ty;

impl Mutator<'_, '_> {
    pub(super) fn follow_hint(&mut self, plan: &mut Plan) -> Option<()> {
        self.generator.isolate();
        let Hint { seen, wanted, .. } = *self.generator.sampler.pick(self.hints)?;
        let wanted = wanted.wrapping_add_signed(self.generator.sampler.nudge());
        if seen == wanted {
            return None;
        }
        let start = self.roll(4);
        let mut direct = (start..start + 4).take(if self.one_in(6) { 0 } else { 4 });
        let replaced = direct.find_map(|way| match way % 4 {
            0 => self.set_scalar(plan, &|word| word == seen, |_| wanted),
            1 => self.set_length(plan, Some(seen), |_| wanted),
            2 => self.set_number_in_text(plan, Some(seen), |_| wanted),
            _ => self.set_number_in_bytes(plan, seen, wanted),
        });
        // Else the operand may be an input that was scaled, had something added, or had some bits flipped.
        let ratio = wanted.checked_div(seen).filter(|_| self.one_in(3));
        let shift = |value: u128| match ratio {
            Some(ratio) => value.wrapping_mul(ratio),
            None => value.wrapping_add(wanted).wrapping_sub(seen),
        };
        let in_text =
            |this: &mut Self, plan: &mut Plan| this.one_in(2).then(|| this.set_number_in_text(plan, None, shift))?;
        replaced.or_else(|| in_text(self, plan)).or_else(|| match self.roll(6) {
            0 | 1 => self.set_scalar(plan, &|_| true, shift),
            2 => self.set_scalar(plan, &|_| true, |word| word.wrapping_add(seen).wrapping_sub(wanted)),
            3 => self.set_scalar(plan, &|_| true, |word| word ^ seen ^ wanted),
            4 => self.set_length(plan, None, shift),
            _ => {
                let position = self.changeable_step(plan);
                let times = shift(plan.steps[position].times.into());
                self.set_times(plan, position, times)
            }
        })
    }

    /// Changes one of the scalars that pass `test`. The items of a sequence together count as one.
    pub(super) fn set_scalar(
        &mut self,
        plan: &mut Plan,
        test: &impl Fn(u128) -> bool,
        new: impl Fn(u128) -> u128,
    ) -> Option<()> {
        let passes = |expr: &Expr| expr.word().is_some_and(test);
        let has_one = |expr: &Expr| expr.parts.iter().any(passes);
        let in_choices = plan.choices.iter().any(passes) && (self.one_in(2) || plan.count(self.first, &has_one) == 0);
        let (sequence, scalars) = if in_choices {
            (Ty::UNIT, &mut plan.choices)
        } else {
            let owner = self.pick(plan, &has_one)?;
            if owner.length().is_some_and(|length| length > 0) && self.one_in(2) {
                owner.expand()?;
            }
            (owner.length().map_or(Ty::UNIT, |_| owner.ty), &mut owner.parts)
        };
        let scalar = self.generator.sampler.pick_from(scalars.iter_mut().filter(|expr| passes(expr)))?;
        let numeric = self.generator.item_numeric(sequence, scalar.ty).filter(|numeric| !numeric.is_float())?;
        scalar.form = Form::Scalar(fit(numeric, new(scalar.word()?))?);
        Some(())
    }

    fn set_length(&mut self, plan: &mut Plan, seen: Option<u128>, new: impl Fn(u128) -> u128) -> Option<()> {
        let catalogue = self.generator.catalogue;
        let fits = |expr: &Expr| {
            expr.length().is_some_and(|length| seen.is_none_or(|seen| seen == length.into()))
                && catalogue.is_unsized(expr.ty)
        };
        let sequence = self.pick(plan, &fits)?;
        let Shape::Sequence { item, .. } = catalogue[sequence.ty].shape else { return None };
        let length = new(sequence.length()?.into()).try_into().ok()?;
        let mut resized = sequence.clone();
        self.resize(&mut resized, item, length)?;
        *sequence = resized;
        Some(())
    }

    fn set_number_in_text(&mut self, plan: &mut Plan, seen: Option<u128>, new: impl Fn(u128) -> u128) -> Option<()> {
        let value = |digits: &[Expr]| {
            digits.iter().try_fold(0u128, |value, digit| value.checked_mul(10)?.checked_add(digit.word()? & 15))
        };
        let catalogue = self.generator.catalogue;
        let is_text = |ty| catalogue.program.types.element(ty) == Some(Ty::U8) && catalogue.is_unsized(ty);
        let text = self.pick(plan, &|expr| expr.form == Form::Items && is_text(expr.ty))?;
        let all = numbers(&text.parts).filter_map(|digits| Some((value(&text.parts[digits.clone()])?, digits)));
        let (old, digits) =
            self.generator.sampler.pick_from(all.filter(|(old, _)| seen.is_none_or(|seen| seen == *old)))?;
        let width = if self.one_in(2) { digits.len() } else { 1 };
        let number = text_items(text.ty, text.parts[0].ty, format!("{:0width$}", new(old) as i128).as_bytes());
        text.parts.splice(digits, number);
        Some(())
    }

    /// In either byte order.
    fn set_number_in_bytes(&mut self, plan: &mut Plan, seen: u128, wanted: u128) -> Option<()> {
        let width = (seen | wanted).max(256).ilog2() as usize / 8 + 1;
        let [mut seen, mut wanted] = [seen, wanted].map(|word| word.to_le_bytes()[..width].to_vec());
        if self.one_in(2) {
            seen.reverse();
            wanted.reverse();
        }
        let is_bytes = |expr: &Expr| expr.form == Form::Items && expr.parts.first().is_some_and(|it| it.ty == Ty::U8);
        let bytes = self.pick(plan, &is_bytes)?;
        let is_seen = |window: &[Expr]| window.iter().map(Expr::word).eq(seen.iter().map(|&byte| Some(byte.into())));
        let starts = bytes.parts.windows(width).enumerate().filter(|(_, window)| is_seen(window));
        let (start, _) = self.generator.sampler.pick_from(starts)?;
        bytes.parts[start..start + width].clone_from_slice(&text_items(bytes.ty, Ty::U8, &wanted));
        Some(())
    }
}
