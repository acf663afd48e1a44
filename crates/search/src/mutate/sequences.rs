//! Changes to arrays, slices and strings.

use super::Mutator;
use crate::borrows::is_repeatable;
use crate::catalogue::NEVER;
use crate::generate::text_items;
use crate::plan::{Expr, Form, MAX_ITEMS};
use aplomb_ir::Ty;
use std::ops::Range;

/// The runs of decimal digits in a text.
pub(super) fn numbers(items: &[Expr]) -> impl Iterator<Item = Range<usize>> {
    let is_digit = |item: &Expr| item.word().is_some_and(|word| (u128::from(b'0')..=b'9'.into()).contains(&word));
    let mut end = 0;
    items.chunk_by(move |a, b| is_digit(a) == is_digit(b)).filter_map(move |run| {
        end += run.len();
        is_digit(&run[0]).then_some(end - run.len()..end)
    })
}

impl Mutator<'_, '_> {
    pub(super) fn change_sequence(&mut self, sequence: &mut Expr, item: Ty, is_fixed: bool) -> Option<()> {
        if let Form::Repeat(count) = sequence.form {
            match self.roll(5) {
                0 if !is_fixed => return self.resize(sequence, item, count.saturating_mul(2)),
                1 if !is_fixed => return self.resize_at_random(sequence, item),
                2 => return self.change_item(sequence, 0),
                _ => sequence.expand()?,
            }
        }
        let length = sequence.parts.len();
        if length == 0 && is_fixed || self.generator.catalogue[item].rank == NEVER {
            return None;
        }
        let (span, gap) = (self.span(length), self.gap(length));
        let is_textual = self.generator.is_textual(sequence.ty);
        let items = &mut sequence.parts;
        match if length == 0 { 5 + self.roll(4) } else { self.roll(if is_textual { 19 } else { 14 }) } {
            0..4 => self.change_item(sequence, span.start)?,
            4 => {
                let model = items[self.roll(length)].clone();
                let span = if self.one_in(2) { 0..length } else { span };
                items[span].fill(model);
            }
            5 | 6 => items.insert(gap, self.new_item(sequence.ty, item)?),
            7 | 14 | 15 if is_textual => drop(items.splice(gap..gap, self.generator.token(sequence.ty, item))),
            7 | 8 if !is_fixed => return self.resize_at_random(sequence, item),
            7..=10 => drop(items.drain(span)),
            11 | 12 => {
                let copies = if self.one_in(2) { 1 } else { self.generator.sampler.length(300) as usize };
                let most = self.generator.sampler.allowed(MAX_ITEMS) as usize;
                let copies = items[span.clone()].iter().cycle().take(most.min(span.len() * copies));
                let (copies, at) = (copies.cloned().collect::<Vec<_>>(), if self.one_in(2) { span.end } else { gap });
                items.splice(at..at, copies);
            }
            13 => match self.roll(3) {
                0 => items.swap(span.start, span.end - 1),
                1 => items.reverse(),
                _ => items.sort_by_key(|item| item.word().map(|word| word as i128)),
            },
            16 => {
                let token = self.generator.token(sequence.ty, item);
                let end = if self.one_in(2) { span.end } else { length.min(span.start + token.len()) };
                items.splice(span.start..end, token);
            }
            _ => {
                let number = self.generator.sampler.pick_from(numbers(items)).unwrap_or(gap..gap);
                items.splice(number, text_items(sequence.ty, item, self.generator.sampler.number().as_bytes()));
            }
        }
        if is_fixed && sequence.parts.len() < length {
            self.resize(sequence, item, length as u64)?;
        }
        sequence.parts.truncate(if is_fixed { length } else { MAX_ITEMS as usize });
        Some(())
    }

    fn new_item(&mut self, sequence: Ty, item: Ty) -> Option<Expr> {
        self.generator.item(sequence, item, self.generator.catalogue[item].rank.checked_add(2)?)
    }

    fn change_item(&mut self, sequence: &mut Expr, index: usize) -> Option<()> {
        let (is_textual, item) = (self.generator.is_textual(sequence.ty), &mut sequence.parts[index]);
        let (Some(numeric), Some(word)) = (self.generator.item_numeric(sequence.ty, item.ty), item.word()) else {
            return self.change(item);
        };
        let sampler = &mut self.generator.sampler;
        let as_character = is_textual && sampler.one_in(2);
        let word = if as_character { numeric.wrap(sampler.character().into()) } else { sampler.near(numeric, word) };
        item.form = Form::Scalar(word);
        Some(())
    }

    fn resize_at_random(&mut self, sequence: &mut Expr, item: Ty) -> Option<()> {
        let may_be_long = sequence.form != Form::Items || self.one_in(4);
        let length = if may_be_long { self.generator.repetitions(item) } else { self.generator.sampler.length(80) };
        self.resize(sequence, item, length)
    }

    /// Cuts a sequence, or fills it up with new items or with copies of those that it has.
    pub(super) fn resize(&mut self, sequence: &mut Expr, item: Ty, length: u64) -> Option<()> {
        if length > self.generator.longest(item).max(sequence.length()?)
            && self.generator.catalogue.is_unsized(sequence.ty)
        {
            return None;
        }
        if sequence.parts.is_empty() {
            sequence.parts.push(self.new_item(sequence.ty, item)?);
        }
        if sequence.form != Form::Items || length > MAX_ITEMS {
            sequence.parts.truncate(1);
            sequence.form = Form::Repeat(length);
            return is_repeatable(self.generator.catalogue, &sequence.parts[0]).then_some(());
        }
        let period = [0, 1, sequence.parts.len()][self.roll(3)];
        for index in sequence.parts.len()..length as usize {
            let copy = (period > 0).then(|| sequence.parts[index - period].clone());
            sequence.parts.push(copy.or_else(|| self.new_item(sequence.ty, item))?);
        }
        sequence.parts.truncate(length as usize);
        Some(())
    }

    /// Joins two sequences, whole or in part.
    pub(super) fn cross(&mut self, items: &mut Vec<Expr>, other: &[Expr]) {
        let at = self.gap(items.len());
        let end = if self.one_in(3) { items.len() } else { at };
        let taken = if self.one_in(2) { other } else { &other[self.roll(other.len() + 1)..] };
        items.splice(at..end, taken.iter().cloned());
        items.truncate(MAX_ITEMS as usize);
    }

    /// A place between two items, often the end or the start.
    fn gap(&mut self, length: usize) -> usize {
        [length, length, 0].get(self.roll(6)).copied().unwrap_or_else(|| self.roll(length + 1))
    }

    /// Some neighbouring items, mostly few; at least one unless there are none.
    fn span(&mut self, length: usize) -> Range<usize> {
        if length == 0 {
            return 0..0;
        }
        let start = self.roll(length);
        let most = [1, 4, length][self.roll(3)].min(length - start);
        start..start + 1 + self.roll(most)
    }
}
