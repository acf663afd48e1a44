//! Terms and facts against the interpreter's arithmetic.
//!
//! A test runs random operations on concrete inputs and on terms side by side, and assumes comparisons that are true
//! of that run. Whatever is then concluded about any term must allow its concrete value.

use super::*;
use crate::budget::Budget;
use crate::numeric::Interval;
use aplomb_fixpoint::Bounded;
use aplomb_interp::scalar::{self, Numeric};
use aplomb_ir::{BinaryOp, BinaryOp::*, Deadline, Integer, UnaryOp, UnaryOp::*};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const BINARY: [BinaryOp; 22] = [
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    WrappingAdd,
    WrappingSub,
    WrappingMul,
    AddOverflows,
    SubOverflows,
    MulOverflows,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
];
const UNARY: [UnaryOp; 7] = [Not, Neg, CountOnes, LeadingZeros, TrailingZeros, SwapBytes, ReverseBits];

#[derive(Clone, Debug)]
enum Action {
    Constant(u128),
    /// A variable with this value, whose range reaches so far below and above it.
    Input(u128, u128, u128),
    Binary(BinaryOp, Index, Index),
    Unary(UnaryOp, Index),
    /// To this type and back.
    Cast(Integer, Index),
    /// Assumes the true outcome of a comparison.
    Compare(BinaryOp, Index, Index),
}

fn integers() -> impl Strategy<Value = Integer> {
    (any::<bool>(), select(vec![8, 8, 16, 32, 64, 128])).prop_map(|(signed, bits)| Integer::Machine { signed, bits })
}

fn words() -> impl Strategy<Value = u128> {
    let near = (0..128u32, -1..=1i128, select(vec![1, -1]));
    let near = near.prop_map(|(power, offset, sign)| (1i128 << power).wrapping_add(offset).wrapping_mul(sign) as u128);
    prop_oneof![4 => (-9..20i128).prop_map(|small| small as u128), 2 => near, 1 => any::<u128>()]
}

fn inputs() -> impl Strategy<Value = Action> {
    (words(), words(), words()).prop_map(|(value, below, above)| Action::Input(value, below, above))
}

fn actions() -> impl Strategy<Value = Action> {
    let on_two = |ops: &'static [BinaryOp]| (select(ops), any::<Index>(), any::<Index>());
    prop_oneof![
        2 => words().prop_map(Action::Constant),
        1 => inputs(),
        6 => on_two(&BINARY).prop_map(|(op, a, b)| Action::Binary(op, a, b)),
        1 => (select(&UNARY[..]), any::<Index>()).prop_map(|(op, a)| Action::Unary(op, a)),
        1 => (integers(), any::<Index>()).prop_map(|(to, a)| Action::Cast(to, a)),
        4 => on_two(&BINARY[16..]).prop_map(|(op, a, b)| Action::Compare(op, a, b)),
    ]
}

struct Run {
    integer: Integer,
    terms: Terms,
    facts: Facts,
    budget: Budget,
    /// Each term with its concrete bits.
    values: Vec<(Term, u128)>,
}

impl Run {
    /// `None` where the interpreter gives the operation no result.
    fn perform(&mut self, action: &Action) -> Option<(Term, u128)> {
        let (integer, numeric) = (self.integer, Numeric::from(self.integer));
        let mut arithmetic = Arithmetic { terms: &mut self.terms, facts: &self.facts, budget: &self.budget };
        match *action {
            Action::Constant(bits) => {
                Some((self.terms.constant(decode(numeric.wrap(bits), integer)), numeric.wrap(bits)))
            }
            Action::Input(bits, below, above) => {
                let (value, whole) = (decode(numeric.wrap(bits), integer), Interval::of(integer));
                let (low, high) = (value - ethnum::I256::from(below), value + ethnum::I256::from(above));
                let range =
                    if below == above { whole } else { Interval::new(low.max(whole.low()), high.min(whole.high())) };
                Some((self.terms.variable(range, Moment(1), Source::Argument), numeric.wrap(bits)))
            }
            Action::Binary(op, a, b) | Action::Compare(op, a, b) => {
                let (a, b) = (*a.get(&self.values), *b.get(&self.values));
                let (bits, term) =
                    (scalar::binary(op, numeric, a.1, b.1).ok()?, arithmetic.binary(op, integer, a.0, b.0));
                if let Action::Compare(..) = action {
                    let mut reasoner = Reasoner::new(&self.terms, self.facts.clone(), Depth::Relations, &self.budget);
                    reasoner.assume(term, bits == 1);
                    self.facts = reasoner.into_facts();
                }
                Some((term, bits))
            }
            Action::Unary(op, a) => {
                let (term, bits) = *a.get(&self.values);
                let (bits, term) = (scalar::unary(op, numeric, bits).ok()?, arithmetic.unary(op, integer, term)?);
                Some((arithmetic.wrap(term, integer), numeric.wrap(bits)))
            }
            Action::Cast(to, a) => {
                let (term, bits) = *a.get(&self.values);
                let (there, bits) = (arithmetic.wrap(term, to), scalar::cast(numeric, to.into(), bits).ok()?);
                let is_exact = integer != Integer::Unbounded || decode(bits, to) == decode(bits, integer);
                is_exact.then(|| (arithmetic.wrap(there, integer), numeric.wrap(bits)))
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_concluded_allows_the_concrete_run(
        integer in prop_oneof![8 => integers(), 1 => Just(Integer::Unbounded)],
        inputs in vec(inputs(), 2),
        actions in vec(actions(), 1..16),
    ) {
        let budget = Budget::new(usize::MAX, Deadline::NEVER);
        let mut run = Run { integer, terms: Terms::default(), facts: Facts::top(), budget, values: Vec::new() };
        for action in inputs.iter().chain(&actions) {
            let value = run.perform(action);
            run.values.extend(value);
        }
        let mut reasoner = Reasoner::new(&run.terms, run.facts.clone(), Depth::Relations, &run.budget);
        for &(term, bits) in &run.values {
            let (value, concrete) = (reasoner.value_within(term, &Interval::EMPTY), decode(bits, integer));
            prop_assert!(value.contains(concrete), "{} is {concrete}, outside {value:?}", run.terms.text(term));
        }
    }
}
