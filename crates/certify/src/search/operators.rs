//! The results of operators that are not linear, by the rules of `lean/Checker/Operators.lean`.

use super::facts::{Origin, Reach};
use super::record::{Application, Event};
use super::tree::Term;
use super::{Explorer, State};
use crate::certificate::Lemma;
use crate::language::Operator;
use aplomb_numeric::{Exact, Interval, Number, fits, floor_div, power_of_two};

/// A remainder by a larger number gets bounds only: its quotient would have coefficients too large to be of use.
const LARGEST_DIVISOR_BITS: u32 = 31;

/// A lemma, with its premises and its conclusions.
type Instance = (Lemma, Vec<Term>, Vec<Term>);

impl Explorer<'_> {
    pub(super) fn compute(&mut self, state: &mut State, operator: Operator, left: &Term, right: &Term) -> Term {
        if let Some(value) = self.exact(state, operator, left, right) {
            return value;
        }
        let result = Term::atom(self.vars.symbol(state.fresh));
        state.fresh += 1;
        let ranges = [left, right].map(|operand| self.facts.range(&state.known, operand, Reach::Simplex));
        let mut applications = Vec::new();
        for (lemma, premises, conclusions) in instances(operator, [left, right], ranges, &result) {
            let Some(premises) = self.facts.prove_all(&state.known, &premises) else { continue };
            let conclude = |term| self.facts.add(term, Origin::Lemma(premises.clone()));
            let conclusions = conclusions.into_iter().map(conclude).collect();
            applications.push(Application { lemma, premises, conclusions });
        }
        for &fact in applications.iter().flat_map(|it| &it.conclusions) {
            self.facts.learn(&mut state.known, fact);
        }
        self.note(state, Event::Bound(applications));
        result
    }

    fn exact(&mut self, state: &mut State, operator: Operator, left: &Term, right: &Term) -> Option<Term> {
        let (dividend, by) = match (left.as_number(), right.as_number()) {
            (Some(left), Some(right)) => return self.conclude(state, Term::constant(fold(operator, left, right)?)),
            (None, Some(right)) => (left, right),
            (Some(left), None) if matches!(operator, Operator::Multiply | Operator::And) => (right, left),
            _ => return None,
        };
        let power = || power_of(by);
        let (divisor, is_remainder, needs_sign) = match operator {
            Operator::Multiply | Operator::ShiftLeft => {
                let factor = if operator == Operator::Multiply { by } else { power()? };
                let is_safe = fits(factor, 80) && dividend.is_modest();
                return self.conclude(state, Some(dividend.scaled(factor)).filter(|_| is_safe)?);
            }
            Operator::Divide => (by, false, true),
            Operator::Remainder => (by, true, true),
            Operator::Modulo => (by, true, false),
            Operator::ShiftRight => (power()?, false, false),
            Operator::And if by >= 0 && (by + 1).count_ones() == 1 => (by + 1, true, true),
            Operator::And | Operator::Or | Operator::Xor => return None,
        };
        let mut premises = Vec::new();
        if needs_sign {
            premises.push(self.facts.prove(&state.known, dividend, Reach::Simplex)?);
        }
        let quotient = self.quotient(state, dividend, Some(divisor).filter(|&it| it > 0)?, is_remainder)?;
        let remainder = dividend.clone().plus(-divisor, &quotient);
        premises.extend(self.facts.prove_all(&state.known, &[remainder.clone(), (-&remainder).offset(divisor - 1)])?);
        self.note(state, Event::Exact(quotient.clone(), premises));
        Some(if is_remainder { remainder } else { quotient })
    }

    /// For a result that needs no premises.
    fn conclude(&mut self, state: &mut State, value: Term) -> Option<Term> {
        value.is_modest().then(|| self.note(state, Event::Exact(Term::constant(0), Vec::new())))?;
        Some(value)
    }

    /// The quotient rounded down: a constant if it can be, or a multiple, or an earlier one, or else a new symbol.
    fn quotient(&mut self, state: &mut State, dividend: &Term, divisor: Number, is_remainder: bool) -> Option<Term> {
        for reach in [Reach::Lookup, Reach::Simplex] {
            let range = self.facts.range(&state.known, dividend, reach);
            if range.is_finite() && floor_div(range.low(), divisor) == floor_div(range.high(), divisor) {
                return Some(Term::constant(floor_div(range.low(), divisor)));
            }
        }
        if dividend.common_factor() % divisor == 0 {
            return Some(dividend.clone().divided(divisor));
        } else if let Some(earlier) = state.quotients.iter().find(|it| (&it.0, it.1) == (dividend, divisor)) {
            return Some(Term::atom(earlier.2));
        } else if !fits(divisor, if is_remainder { LARGEST_DIVISOR_BITS } else { 80 }) || !dividend.is_modest() {
            return None;
        }
        let symbol = self.vars.symbol(state.fresh);
        state.fresh += 1;
        state.quotients.push((dividend.clone(), divisor, symbol));
        self.note(state, Event::Divide(dividend.clone(), divisor));
        let remainder = dividend.clone().plus(-divisor, &Term::atom(symbol));
        self.give(state, (-&remainder).offset(divisor - 1));
        self.give(state, remainder);
        Some(Term::atom(symbol))
    }
}

fn power_of(shift: Number) -> Option<Number> {
    (Number::ZERO..Number::new(128)).contains(&shift).then(|| power_of_two(shift.as_u32()))
}

/// `None` if the result is too large, or of no interest.
fn fold(operator: Operator, left: Number, right: Number) -> Option<Number> {
    let power = || power_of(right);
    let naturals = Some((left, right)).filter(|_| left >= 0 && right >= 0);
    match operator {
        Operator::Multiply => left.checked_mul(right),
        Operator::Divide => left.checked_div(right),
        Operator::Remainder => left.checked_rem(right),
        Operator::Modulo => left.checked_rem_euclid(right),
        Operator::ShiftLeft => left.checked_mul(power()?),
        Operator::ShiftRight => Some(floor_div(left, power()?)),
        Operator::And => naturals.map(|(left, right)| left & right),
        Operator::Or => naturals.map(|(left, right)| left | right),
        Operator::Xor => naturals.map(|(left, right)| left ^ right),
    }
}

/// The lemmas that may apply to `r`, the result for `a` and `b`, which are in these ranges.
fn instances(operator: Operator, [a, b]: [&Term; 2], [of_a, of_b]: [Interval; 2], r: &Term) -> Vec<Instance> {
    let number = |value: Number| Term::constant(value);
    let natural = |value: Number, bits| Some(value).filter(|&value| value >= 0 && fits(value, bits));
    let (least, most) = (natural(of_b.low(), 80), natural(of_b.high(), 80));
    let positive = b.clone().offset(-1);
    let within_left = (Lemma::Left, vec![a.clone()], vec![r.clone(), a - r]);
    let magnitude = natural(of_a.high().max(-of_a.low()), 130).map(|it| {
        let around = |term: &Term| vec![(-term).offset(it), term.clone().offset(it)];
        (Lemma::Magnitude { bound: Exact(it) }, around(a), around(r))
    });
    let at_least =
        |k: Number, conclusions| (Lemma::AtLeast { bound: Exact(k) }, vec![a.clone(), b - &number(k)], conclusions);
    let width = natural(of_a.high().max(of_b.high()), 130).map(|largest| {
        let bits = 256 - largest.leading_zeros();
        let below = |term: &Term| (-term).offset(power_of_two(bits) - 1);
        (Lemma::Width { bits }, vec![below(a), below(b)], vec![below(r)])
    });
    let shift = |amount: Option<Number>| amount.map(|it| it.min(79.into())).map(|it| (it, power_of_two(it.as_u32())));
    let candidates = match operator {
        Operator::Multiply => {
            let corners = [(of_a.low(), 1), (of_a.high(), -1)].into_iter().flat_map(|(x, s)| {
                [(of_b.low(), 1), (of_b.high(), -1)].map(|(y, t)| {
                    let premises = vec![(a - &number(x)).scaled(s), (b - &number(y)).scaled(t)];
                    let product = || r.clone().plus(-y, a).plus(-x, b).offset(x * y).scaled(s * t);
                    (fits(x, 80) && fits(y, 80))
                        .then(|| (Lemma::Corner { x: Exact(x), y: Exact(y), s, t }, premises, vec![product()]))
                })
            });
            corners.chain([(a == b).then(|| (Lemma::Square, Vec::new(), vec![r.clone()]))]).collect()
        }
        Operator::Divide => vec![
            magnitude,
            least.map(|k| at_least(k, vec![r.clone(), a - &r.scaled(k)])),
            most.map(|k| {
                let premises = vec![a.clone(), positive.clone(), &number(k) - b];
                (Lemma::AtMost { bound: Exact(k) }, premises, vec![(&r.scaled(k) - a).offset(k - 1)])
            }),
            least.filter(|_| least == most).map(|k| {
                let (premises, rest) = (vec![positive.clone(), b - &number(k), &number(k) - b], a - &r.scaled(k));
                (Lemma::Exactly { bound: Exact(k) }, premises, vec![(-&rest).offset(k - 1), rest.offset(k - 1)])
            }),
        ],
        Operator::Remainder => {
            vec![
                magnitude,
                Some(within_left),
                Some((Lemma::Right, vec![positive.clone()], vec![&positive - r, &positive + r])),
            ]
        }
        Operator::Modulo => vec![
            Some((Lemma::Right, vec![positive.clone()], vec![r.clone(), &positive - r])),
            Some((Lemma::Left, vec![a.clone()], vec![a - r])),
        ],
        Operator::And => vec![Some(within_left), Some((Lemma::Right, vec![b.clone()], vec![r.clone(), b - r]))],
        Operator::Or => vec![width, Some((Lemma::Left, vec![a.clone(), b.clone()], vec![r - a, r - b, &(a + b) - r]))],
        Operator::Xor => vec![width, Some((Lemma::Left, vec![a.clone(), b.clone()], vec![r.clone(), &(a + b) - r]))],
        Operator::ShiftLeft => vec![
            shift(least).map(|(k, power)| at_least(k, vec![r - &a.scaled(power)])),
            shift(most).map(|(k, power)| {
                (Lemma::AtMost { bound: Exact(k) }, vec![a.clone(), &number(k) - b], vec![&a.scaled(power) - r])
            }),
        ],
        Operator::ShiftRight => vec![shift(least).map(|(k, power)| at_least(k, vec![r.clone(), a - &r.scaled(power)]))],
    };
    candidates.into_iter().flatten().collect()
}
