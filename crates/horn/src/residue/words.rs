//! Writes the clauses of a struct's invariant in the source's own names.

use super::belief::Clause;
use super::question::{Leaves, Question};
use aplomb_dataflow::{comparisons, field_name, variant_claim};
use aplomb_fixpoint::Bounded;
use aplomb_graph::graph::Selector;
use aplomb_graph::numeric::Interval;
use aplomb_graph::symbolic::{Atom, Linear};
use aplomb_ir::{AdtId, Program};
use indexmap::IndexSet;

pub struct Words<'a> {
    pub program: &'a Program,
    pub adt: AdtId,
    pub questions: &'a IndexSet<Question>,
    pub leaves: &'a Leaves,
}

impl Words<'_> {
    pub fn clause(&self, (first, second): Clause) -> Option<String> {
        Some(if first == second {
            self.answer(first)?
        } else {
            format!("{} || {}", self.answer(first)?, self.answer(second)?)
        })
    }

    fn answer(&self, answer: usize) -> Option<String> {
        let is_yes = answer.is_multiple_of(2);
        match &self.questions[answer / 2] {
            Question::Within(sum, interval)
                if let [(atom, 1)] = sum.parts[..]
                    && let path @ [.., Selector::Discriminant] = &self.leaves[atom.index()][..] =>
            {
                variant_claim(self.program, self.adt, path, |value| interval.contains(value) == is_yes)
            }
            Question::Within(sum, interval) if is_yes => self.within(sum, interval),
            Question::Within(sum, interval) if !interval.has_high() => {
                self.within(sum, &Interval::at_most(interval.low() - 1))
            }
            Question::Within(sum, interval) => Some(format!("!({})", self.within(sum, interval)?)),
            Question::Boundary { content, index, .. } => {
                let text = self.name(&self.leaves[content.id as usize])?;
                let part = |&(atom, factor): &(Atom, i64)| {
                    let name = self.name(&self.leaves[atom.index()])?;
                    Some(if factor == 1 { name } else { format!("{factor} * {name}") })
                };
                let constant = (index.constant != 0).then(|| Some(index.constant.to_string()));
                let index = index.parts.iter().map(part).chain(constant).collect::<Option<Vec<_>>>()?.join(" + ");
                Some(format!(
                    "{}{}.is_char_boundary({index})",
                    if is_yes { "" } else { "!" },
                    text.strip_suffix(".len()")?
                ))
            }
        }
    }

    fn name(&self, path: &[Selector]) -> Option<String> {
        field_name(self.program, self.adt, path)
    }

    fn within(&self, sum: &Linear, interval: &Interval) -> Option<String> {
        let combination = sum.parts.iter().map(|&(atom, factor)| (self.leaves[atom.index()].clone(), factor)).collect();
        Some(comparisons(&combination, interval, &Interval::top(), |path| self.name(path))?.join(" && "))
    }
}
