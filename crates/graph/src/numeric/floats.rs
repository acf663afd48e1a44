//! Sets of floats: an interval, which may reach the infinities, and perhaps NaN. The two zeros count as one value.
//!
//! Rounding to nearest is monotone, so the ends of a result are found by computing with the ends of the operands.

use super::{Interval, Number};
use aplomb_fixpoint::Lattice;
use aplomb_ir::{BinaryOp, FloatFunction, FloatTy};

const INFINITY: f64 = f64::INFINITY;
/// No logarithm of a finite, positive float is further from 0.
const LARGEST_LOGARITHM: f64 = 1100.0;

#[derive(Clone, Copy, Debug)]
pub struct Floats {
    pub format: FloatTy,
    /// The least and the greatest, which the format holds exactly. Without any, the first is the greater.
    ends: [f64; 2],
    pub may_be_nan: bool,
}

/// A float's position among those of its format, counted from zero. It must not be a NaN.
pub fn rank(format: FloatTy, value: f64) -> Number {
    let size = match format {
        FloatTy::F32 => u64::from((value.abs() as f32).to_bits()),
        FloatTy::F64 => value.abs().to_bits(),
    };
    if value < 0.0 { -Number::from(size) } else { Number::from(size) }
}

/// One more than the rank of infinity.
pub fn nan_rank(format: FloatTy) -> Number {
    rank(format, INFINITY) + 1
}

fn from_bits(format: FloatTy, bits: u64) -> f64 {
    match format {
        FloatTy::F32 => f32::from_bits(bits as u32).into(),
        FloatTy::F64 => f64::from_bits(bits),
    }
}

impl Floats {
    /// The least interval that holds each of `values` once it is rounded. For the basic operations, rounding an `f64`
    /// result gives what `f32` arithmetic does.
    fn spanning(format: FloatTy, values: impl IntoIterator<Item = f64>, may_be_nan: bool) -> Floats {
        let mut ends = [INFINITY, -INFINITY];
        for value in values.into_iter().filter(|value| !value.is_nan()) {
            let value = if format == FloatTy::F32 { f64::from(value as f32) } else { value };
            ends = [ends[0].min(value), ends[1].max(value)];
        }
        Floats { format, ends, may_be_nan }
    }

    pub fn all(format: FloatTy) -> Floats {
        Floats::spanning(format, [-INFINITY, INFINITY], true)
    }

    pub fn of_bits(format: FloatTy, bits: u64) -> Floats {
        let value = from_bits(format, bits);
        Floats::spanning(format, [value], value.is_nan())
    }

    pub fn of_ranks(format: FloatTy, ranks: &Interval, may_be_nan: bool) -> Floats {
        let ranks = ranks.meet(&Floats::all(format).ranks());
        let value = |rank: Number| from_bits(format, rank.abs().as_u64()) * if rank < 0 { -1.0 } else { 1.0 };
        let ends = (!ranks.is_bottom()).then(|| [value(ranks.low()), value(ranks.high())]);
        Floats::spanning(format, ends.into_iter().flatten(), may_be_nan)
    }

    /// What `as` makes of these integers.
    pub fn of_integers(format: FloatTy, integers: &Interval) -> Floats {
        let value = |integer: Number| {
            let size = match (u128::try_from(integer.abs()), format) {
                (Ok(size), FloatTy::F32) => f64::from(size as f32),
                (Ok(size), FloatTy::F64) => size as f64,
                (Err(_), _) => INFINITY,
            };
            if integer < 0 { -size } else { size }
        };
        let ends = (!integers.is_bottom()).then(|| [value(integers.low()), value(integers.high())]);
        Floats::spanning(format, ends.into_iter().flatten(), false)
    }

    fn numbers(self) -> Option<[f64; 2]> {
        Some(self.ends).filter(|[low, high]| low <= high)
    }

    pub fn ranks(self) -> Interval {
        self.numbers()
            .map_or(Interval::EMPTY, |[low, high]| Interval::new(rank(self.format, low), rank(self.format, high)))
    }

    pub fn contains(self, value: f64) -> bool {
        if value.is_nan() { self.may_be_nan } else { self.ends[0] <= value && value <= self.ends[1] }
    }

    fn may_be_infinite(self) -> bool {
        self.contains(INFINITY) || self.contains(-INFINITY)
    }

    pub fn converted(self, format: FloatTy) -> Floats {
        Floats::spanning(format, self.numbers().into_iter().flatten(), self.may_be_nan)
    }

    /// What `as` makes of them in an integer type with this range.
    pub fn truncated(self, range: &Interval) -> Interval {
        let integer = |value: f64| {
            let integer = if value < 0.0 { Number::from(value as i128) } else { Number::from(value as u128) };
            integer.clamp(range.low(), range.high())
        };
        let numbers = self.numbers().map_or(Interval::EMPTY, |[low, high]| Interval::new(integer(low), integer(high)));
        if self.may_be_nan { numbers.join(&Interval::point(0)) } else { numbers }
    }

    pub fn binary(self, op: BinaryOp, other: Floats) -> Floats {
        let (format, is_given_nan) = (self.format, self.may_be_nan || other.may_be_nan);
        let (Some([a, b]), Some([c, d])) = (self.numbers(), other.numbers()) else {
            return Floats::spanning(format, [], true);
        };
        let corners = |operate: fn(f64, f64) -> f64| [operate(a, c), operate(a, d), operate(b, c), operate(b, d)];
        // Beside `0 * inf` and `inf / inf` lie results of 0.
        let or_zero = |value: f64| if value.is_nan() { 0.0 } else { value };
        let (values, makes_nan) = match op {
            BinaryOp::Add | BinaryOp::Sub => {
                let sums = if op == BinaryOp::Add { corners(|x, y| x + y) } else { corners(|x, y| x - y) };
                (sums, sums.iter().any(|sum| sum.is_nan()))
            }
            BinaryOp::Mul => {
                let clashes = |x: Floats, y: Floats| x.contains(0.0) && y.may_be_infinite();
                (corners(|x, y| x * y).map(or_zero), clashes(self, other) || clashes(other, self))
            }
            BinaryOp::Div if !other.contains(0.0) => {
                (corners(|x, y| x / y).map(or_zero), self.may_be_infinite() && other.may_be_infinite())
            }
            BinaryOp::Rem => {
                let size = c.abs().max(d.abs());
                ([a.clamp(-size, 0.0), b.clamp(0.0, size), 0.0, 0.0], self.may_be_infinite() || other.contains(0.0))
            }
            _ => return Floats::all(format),
        };
        Floats::spanning(format, values, is_given_nan || makes_nan)
    }

    /// Rust does not promise the precision of the transcendental functions, so their bounds are loose.
    pub fn apply(self, function: FloatFunction) -> Floats {
        use FloatFunction::*;
        let Some([low, high]) = self.numbers().filter(|_| function != Pow) else { return Floats::all(self.format) };
        let (ends, makes_nan) = match function {
            Floor => ([low.floor(), high.floor()], false),
            Ceil => ([low.ceil(), high.ceil()], false),
            Round => ([low.round(), high.round()], false),
            Trunc => ([low.trunc(), high.trunc()], false),
            Abs => ([0.0, low.abs().max(high.abs())], false),
            Sqrt => ([low.max(0.0).sqrt(), high.max(0.0).sqrt()], low < 0.0),
            Exp => ([0.0, INFINITY], false),
            Sin | Cos => ([-1.0, 1.0], self.may_be_infinite()),
            Ln | Log2 | Log10 => {
                let least = if low > 0.0 { -LARGEST_LOGARITHM } else { -INFINITY };
                ([least, if high < INFINITY { LARGEST_LOGARITHM } else { INFINITY }], low < 0.0)
            }
            Tan | Pow => ([-INFINITY, INFINITY], true),
        };
        Floats::spanning(self.format, ends, self.may_be_nan || makes_nan)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLES: [f64; 6] = [0.0, 1e-40, 0.1, 2.5, f64::MAX, INFINITY];

    /// Each interval between two samples, with the samples inside it.
    fn sets(format: FloatTy) -> Vec<(Floats, Vec<f64>)> {
        let rounded = SAMPLES.map(|it| if format == FloatTy::F32 { f64::from(it as f32) } else { it });
        let values = Vec::from_iter(rounded.iter().rev().map(|it| -it).chain(rounded));
        let spans = (0..values.len()).flat_map(|low| (low..values.len()).map(move |high| low..=high));
        spans
            .map(|span| (Floats::spanning(format, values[span.clone()].to_vec(), false), values[span].to_vec()))
            .collect()
    }

    #[test]
    fn arithmetic_covers_what_compiled_code_computes() {
        macro_rules! cases {
            ($($op:ident $sign:tt)*) => {[$(
                (BinaryOp::$op, [|x, y| f64::from(x as f32 $sign y as f32), |x, y| x $sign y] as [fn(f64, f64) -> f64; 2])
            ),*]};
        }
        for (op, natives) in cases!(Add + Sub - Mul * Div / Rem %) {
            for (format, native) in [FloatTy::F32, FloatTy::F64].into_iter().zip(natives) {
                let sets = sets(format);
                for ((left, xs), (right, ys)) in sets.iter().flat_map(|a| sets.iter().map(move |b| (a, b))) {
                    let result = left.binary(op, *right);
                    for (&x, &y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
                        assert!(result.contains(native(x, y)), "{op:?} of {x} in {left:?} and {y} in {right:?}");
                    }
                }
            }
        }
    }

    #[test]
    fn functions_and_casts_cover_what_compiled_code_computes() {
        use FloatFunction::*;
        let natives =
            [f64::floor, f64::ceil, f64::round, f64::trunc, f64::abs, f64::sqrt, f64::exp, f64::sin, f64::log2];
        for (floats, values) in sets(FloatTy::F64) {
            assert_eq!(Floats::of_ranks(FloatTy::F64, &floats.ranks(), false).ends, floats.ends);
            for x in values {
                for (function, native) in
                    [Floor, Ceil, Round, Trunc, Abs, Sqrt, Exp, Sin, Log2].into_iter().zip(natives)
                {
                    assert!(floats.apply(function).contains(native(x)), "{function:?} of {x} in {floats:?}");
                }
                assert!(floats.converted(FloatTy::F32).contains(f64::from(x as f32)));
                assert!(floats.truncated(&Interval::new(-128, 127)).contains(x as i8));
                assert!(floats.truncated(&Interval::new(0, u128::MAX)).contains(x as u128));
                let integer = x as i64;
                assert!(
                    Floats::of_integers(FloatTy::F32, &Interval::point(integer)).contains(f64::from(integer as f32))
                );
            }
        }
    }
}
