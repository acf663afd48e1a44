//! Each operator agrees with the compiled one, at every width.

use aplomb_interp::scalar::{Numeric, Undefined, binary, cast, unary};
use aplomb_ir::{BinaryOp::*, UnaryOp::*};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn config() -> ProptestConfig {
    ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// Any bits, or those near a power of two or its negation.
fn bits() -> impl Strategy<Value = u128> {
    let near = (0..128u32, -2..=2i128, any::<bool>()).prop_map(|(power, offset, negate)| {
        let value = (1i128 << power).wrapping_add(offset);
        (if negate { value.wrapping_neg() } else { value }) as u128
    });
    prop_oneof![any::<u128>(), near]
}

fn floats() -> impl Strategy<Value = f64> {
    prop_oneof![
        prop::num::f64::ANY,
        prop::num::f32::ANY.prop_map(f64::from),
        bits().prop_map(|bits| bits as i128 as f64)
    ]
}

macro_rules! casts_agree {
    ($from:expr, $word:expr, $value:expr) => {
        casts_agree!($from, $word, $value, u8, i8, u16, i16, u32, i32, u64, i64, u128, i128);
        let [narrow, wide] = [Numeric::F32, Numeric::F64].map(|to| cast($from, to, $word).unwrap());
        prop_assert_eq!(format!("{:?}", f32::from_bits(narrow as u32)), format!("{:?}", $value as f32));
        prop_assert_eq!(format!("{:?}", f64::from_bits(wide as u64)), format!("{:?}", $value as f64));
    };
    ($from:expr, $word:expr, $value:expr, $($to:ty),*) => {
        $(prop_assert_eq!(cast($from, numeric!($to), $word), Ok($value as $to as u128));)*
    };
}

macro_rules! numeric {
    ($int:ty) => {
        if <$int>::MIN == 0 { Numeric::Unsigned(<$int>::BITS as u8) } else { Numeric::Signed(<$int>::BITS as u8) }
    };
}

macro_rules! integer_tests {
    ($($name:ident: $int:ty),*) => {$(proptest! {
        #![proptest_config(config())]
        #[test]
        fn $name(left in bits(), right in bits()) {
            let (numeric, a, b) = (numeric!($int), left as $int, right as $int);
            prop_assert_eq!((numeric.min(), numeric.max()), (<$int>::MIN as u128, <$int>::MAX as u128));
            let values = [
                (Add, a.checked_add(b)), (Sub, a.checked_sub(b)), (Mul, a.checked_mul(b)), (Div, a.checked_div(b)),
                (WrappingAdd, Some(a.wrapping_add(b))), (WrappingSub, Some(a.wrapping_sub(b))),
                (WrappingMul, Some(a.wrapping_mul(b))), (And, Some(a & b)), (Or, Some(a | b)), (Xor, Some(a ^ b)),
                (Shl, Some(a.wrapping_shl(b as u32))), (Shr, Some(a.wrapping_shr(b as u32))),
            ];
            let remainder = a.checked_rem(b).map(|remainder| (Rem, Some(remainder)));
            for (op, expected) in values.into_iter().chain(remainder) {
                prop_assert_eq!(binary(op, numeric, a as u128, b as u128).ok(), expected.map(|it| it as u128), "{:?}", op);
            }
            let truths = [
                (AddOverflows, a.overflowing_add(b).1), (SubOverflows, a.overflowing_sub(b).1),
                (MulOverflows, a.overflowing_mul(b).1), (Eq, a == b), (Ne, a != b), (Lt, a < b), (Le, a <= b),
                (Gt, a > b), (Ge, a >= b),
            ];
            for (op, expected) in truths {
                prop_assert_eq!(binary(op, numeric, a as u128, b as u128), Ok(expected.into()), "{:?}", op);
            }
            let of_one = [
                (Not, !a as u128), (Neg, a.wrapping_neg() as u128), (CountOnes, a.count_ones().into()),
                (LeadingZeros, a.leading_zeros().into()), (TrailingZeros, a.trailing_zeros().into()),
                (SwapBytes, a.swap_bytes() as u128), (ReverseBits, a.reverse_bits() as u128),
            ];
            for (op, expected) in of_one {
                prop_assert_eq!(unary(op, numeric, a as u128), Ok(expected), "{:?}", op);
            }
            casts_agree!(numeric, a as u128, a);
        }
    })*};
}
integer_tests!(of_u8: u8, of_i8: i8, of_u16: u16, of_i16: i16, of_u32: u32, of_i32: i32);
integer_tests!(of_u64: u64, of_i64: i64, of_u128: u128, of_i128: i128);

macro_rules! float_tests {
    ($($name:ident: $float:ty = $numeric:expr),*) => {$(proptest! {
        #![proptest_config(config())]
        #[test]
        fn $name(left in floats(), right in floats()) {
            let (a, b) = (left as $float, right as $float);
            let (left, right) = (a.to_bits().into(), b.to_bits().into());
            for (op, expected) in [(Add, a + b), (Sub, a - b), (Mul, a * b), (Div, a / b), (Rem, a % b)] {
                let result = <$float>::from_bits(binary(op, $numeric, left, right).unwrap() as _);
                prop_assert_eq!(format!("{result:?}"), format!("{expected:?}"), "{:?}", op);
            }
            for (op, expected) in [(Eq, a == b), (Ne, a != b), (Lt, a < b), (Le, a <= b), (Gt, a > b), (Ge, a >= b)] {
                prop_assert_eq!(binary(op, $numeric, left, right), Ok(expected.into()), "{:?}", op);
            }
            prop_assert_eq!(unary(Neg, $numeric, left), Ok((-a).to_bits().into()));
            casts_agree!($numeric, left, a);
        }
    })*};
}
float_tests!(of_f32: f32 = Numeric::F32, of_f64: f64 = Numeric::F64);

#[test]
fn unbounded_integers_never_wrap() {
    let apply = |op, left: i128, right: i128| binary(op, Numeric::Unbounded, left as u128, right as u128);
    assert_eq!(apply(WrappingSub, 0, 1), Ok(-1i128 as u128));
    assert_eq!(apply(AddOverflows, i128::MAX, 1), Ok(0));
    assert_eq!(apply(Shl, -3, 100), Ok((-3i128 << 100) as u128));
    assert_eq!(apply(Shr, -3, 200), Ok(-1i128 as u128));
    for (op, right) in [(Add, 1), (WrappingAdd, 1), (Mul, 2), (Shl, 1), (Shl, 128)] {
        assert_eq!(apply(op, i128::MAX, right), Err(Undefined::TooLarge));
    }
}
