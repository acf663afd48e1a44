//! Each encoding of each operator agrees with the interpreter, at every width.
//!
//! An operation is encoded with each operand as a variable or as a constant. Z3 then gets the variables' values, and
//! must find that an exact term has the interpreter's result, and that an approximate one can have it.

use aplomb_interp::scalar::{self, Numeric};
use aplomb_ir::{BinaryOp, BinaryOp::*, Integer, UnaryOp};
use aplomb_smt::{Answer, Encoder, Encoding, Script, Solver, Term, Var};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use rustc_hash::FxHashMap;

const SAMPLES: usize = 24;
const BOOL: Integer = Integer::Machine { signed: false, bits: 1 };
const CHAR: Integer = Integer::Machine { signed: false, bits: 21 };
const U32: Integer = Integer::Machine { signed: false, bits: 32 };
const COMPARISONS: [BinaryOp; 6] = [Eq, Ne, Lt, Le, Gt, Ge];
const LOGIC: [BinaryOp; 3] = [And, Or, Xor];
const ARITHMETIC: [BinaryOp; 11] =
    [Add, Sub, Mul, Div, Rem, WrappingAdd, WrappingSub, WrappingMul, AddOverflows, SubOverflows, MulOverflows];

fn machine_types() -> Vec<Integer> {
    [8, 16, 32, 64, 128]
        .iter()
        .flat_map(|&bits| [false, true].map(|signed| Integer::Machine { signed, bits }))
        .collect()
}

fn values(ty: Integer) -> impl Strategy<Value = u128> {
    let numeric = Numeric::from(ty);
    let landmark = prop_oneof![Just(0), Just(numeric.max()), (0..numeric.bits()).prop_map(|bit| 1 << bit)];
    let near = (landmark, -2..3i128, any::<bool>()).prop_map(|(landmark, offset, negate): (u128, _, _)| {
        (if negate { landmark.wrapping_neg() } else { landmark }).wrapping_add_signed(offset)
    });
    let any_size = (any::<u128>(), 0..numeric.bits()).prop_map(|(bits, size)| bits >> (127 - size));
    prop_oneof![2 => near, 1 => any_size].prop_map(move |value| numeric.wrap(value))
}

struct Bench {
    encoder: Encoder,
    solver: Solver,
    runner: TestRunner,
}

impl Bench {
    fn new(encoding: Encoding) -> Bench {
        let (solver, runner) = (crate::start(Script::default()), TestRunner::deterministic());
        Bench { encoder: Encoder::new(encoding), solver, runner }
    }

    /// `interpret` gives `None` where the IR gives no result.
    fn compare(
        &mut self,
        what: impl std::fmt::Debug,
        (inputs, output): (&[Integer], Integer),
        interpret: impl Fn(&[u128]) -> Option<u128>,
        encode: impl Fn(&mut Encoder, &[Term]) -> Term,
    ) {
        let encoding = self.encoder.encoding;
        let mut compared = 0;
        for sample in 0..SAMPLES {
            let words: Vec<_> =
                inputs.iter().map(|&ty| values(ty).new_tree(&mut self.runner).unwrap().current()).collect();
            let Some(expected) = interpret(&words) else { continue };
            let (mut operands, mut known) = (Vec::new(), FxHashMap::default());
            for (position, (&ty, &word)) in inputs.iter().zip(&words).enumerate() {
                let var = Var::new(&format!("operand {position}"), encoding.sort(ty));
                assert_eq!(Encoding::scalar(ty, &encoding.constant(ty, word)), Some(word));
                operands.push(if compared >> position & 1 == 0 { var.term() } else { encoding.constant(ty, word) });
                known.insert(var, encoding.constant(ty, word));
            }
            compared += 1;
            let approximations = self.encoder.approximations;
            let agrees = encode(&mut self.encoder, &operands).equals(&encoding.constant(output, expected));
            let is_exact = self.encoder.approximations == approximations;
            assert!(is_exact || encoding != Encoding::BitVectors);
            let context = format!("{what:?} on {inputs:?} {words:?} in {encoding:?}, sample {sample}");
            // Our own folding is tried on the same case.
            assert_ne!(agrees.substitute(&known).as_bool(), Some(false), "{context}");

            let claim = Term::all(self.encoder.constraints.drain(..).chain([agrees]));
            let given = Term::all(known.iter().map(|(var, value)| var.term().equals(value)));
            self.solver.script.push();
            self.solver.script.assert(&given);
            self.solver.script.assert(&claim);
            assert_eq!(self.solver.check(), Ok(Answer::Sat), "{context}");
            self.solver.script.pop();
            assert!(!is_exact || claim.free_vars().iter().all(|var| known.contains_key(var)), "{context}");
        }
        assert!(compared >= 3, "too few samples of {what:?} on {inputs:?} have a result");
    }

    fn binary(&mut self, op: BinaryOp, left: Integer, right: Integer) {
        let types = (&[left, right][..], if op.gives_bool() { BOOL } else { left });
        let interpret = |words: &[u128]| scalar::binary(op, left.into(), words[0], words[1]).ok();
        self.compare(op, types, interpret, |encoder, terms| encoder.binary(op, left, &terms[0], &terms[1]));
    }

    fn unary(&mut self, op: UnaryOp, from: Integer, to: Integer) {
        let interpret = |words: &[u128]| scalar::unary(op, from.into(), words[0]).ok();
        self.compare(op, (&[from], to), interpret, |encoder, terms| encoder.unary(op, from, &terms[0]));
    }

    fn cast(&mut self, from: Integer, to: Integer) {
        let is_valid = |word: u128| to != BOOL || word < 2;
        let interpret =
            |words: &[u128]| scalar::cast(from.into(), to.into(), words[0]).ok().filter(|_| is_valid(words[0]));
        self.compare("a cast", (&[from], to), interpret, |encoder, terms| encoder.cast(from, to, &terms[0]));
    }
}

fn machine_integers_agree(encoding: Encoding) {
    let mut bench = Bench::new(encoding);
    for (position, &ty) in machine_types().iter().enumerate() {
        COMPARISONS.iter().chain(&LOGIC).chain(&ARITHMETIC).for_each(|&op| bench.binary(op, ty, ty));
        for amount in [U32, machine_types()[(position + 3) % 10]] {
            [Shl, Shr].into_iter().for_each(|op| bench.binary(op, ty, amount));
        }
        for op in [UnaryOp::Not, UnaryOp::Neg, UnaryOp::SwapBytes, UnaryOp::ReverseBits] {
            bench.unary(op, ty, ty);
        }
        for op in [UnaryOp::CountOnes, UnaryOp::LeadingZeros, UnaryOp::TrailingZeros] {
            bench.unary(op, ty, U32);
        }
        machine_types().into_iter().chain([CHAR]).for_each(|to| bench.cast(ty, to));
        [BOOL, CHAR].into_iter().for_each(|from| bench.cast(from, ty));
    }
    COMPARISONS.into_iter().chain(LOGIC).for_each(|op| bench.binary(op, BOOL, BOOL));
    COMPARISONS.into_iter().for_each(|op| bench.binary(op, CHAR, CHAR));
    bench.unary(UnaryOp::Not, BOOL, BOOL);
    bench.cast(machine_types()[0], BOOL);
}

#[test]
fn bit_vectors_agree_with_the_interpreter() {
    machine_integers_agree(Encoding::BitVectors);
}

#[test]
fn integers_agree_with_the_interpreter() {
    machine_integers_agree(Encoding::Integers);
}

#[test]
fn unbounded_integers_agree_with_the_interpreter() {
    let ty = Integer::Unbounded;
    let mut bench = Bench::new(Encoding::Integers);
    COMPARISONS.iter().chain(&LOGIC).chain(&ARITHMETIC).for_each(|&op| bench.binary(op, ty, ty));
    [Shl, Shr].into_iter().for_each(|op| bench.binary(op, ty, Integer::Machine { signed: false, bits: 6 }));
    bench.binary(Shr, ty, ty);
    [UnaryOp::Not, UnaryOp::Neg].into_iter().for_each(|op| bench.unary(op, ty, ty));
    [(BOOL, ty), (CHAR, ty), (ty, CHAR)].into_iter().for_each(|(from, to)| bench.cast(from, to));
}

/// Sampling could miss a constraint that is wrong for one pair of operands, so small types are tried in full.
#[test]
fn no_approximation_rules_out_a_true_result() {
    for ty in [false, true].map(|signed| Integer::Machine { signed, bits: 4 }) {
        let (encoding, numeric) = (Encoding::Integers, Numeric::from(ty));
        let mut solver = crate::start(Script::default());
        for op in [And, Or, Xor] {
            let (mut encoder, mut claims) = (Encoder::new(encoding), Vec::new());
            for [left, right] in (0..256).map(|both| [both >> 4, both].map(|bits| numeric.wrap(bits))) {
                let Ok(expected) = scalar::binary(op, numeric, left, right) else { continue };
                let [left, right] = [left, right].map(|word| {
                    let operand = encoder.fresh.var("operand", encoding.sort(ty)).term();
                    claims.push(operand.equals(&encoding.constant(ty, word)));
                    operand
                });
                claims.push(encoder.binary(op, ty, &left, &right).equals(&encoding.constant(ty, expected)));
            }
            solver.script.reset();
            solver.script.assert(&Term::all(claims.into_iter().chain(encoder.constraints)));
            assert_eq!(solver.check(), Ok(Answer::Sat), "{op:?} on {ty:?}");
        }
    }
}

#[test]
fn constant_masks_shifts_and_divisors_are_exact() {
    let mut encoder = Encoder::new(Encoding::Integers);
    for ty in machine_types().into_iter().chain([Integer::Unbounded]) {
        for op in [And, Or, Xor, Shl, Shr, Mul, Div, Rem] {
            encoder.binary(op, ty, &crate::int("x"), &Term::int(0b101));
        }
    }
    assert_eq!(encoder.approximations, 0);
}
