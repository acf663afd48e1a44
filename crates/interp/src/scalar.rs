//! The IR's operators, as pure functions on scalars encoded as [`Value::Scalar`](aplomb_ir::Value::Scalar) is.

use aplomb_ir::{BinaryOp, FloatFunction, FloatTy, Integer, Program, Ty, TyKind, UnaryOp};
use std::cmp::Ordering;

/// The values of a scalar type. `bool` is `Unsigned(1)` and `char` is `Unsigned(21)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Numeric {
    Unsigned(u8),
    Signed(u8),
    /// The mathematical integers, as far as an `i128` holds them.
    Unbounded,
    F32,
    F64,
}

/// Why an operation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Undefined {
    #[error("an exact operation overflows")]
    Overflow,
    #[error("an exact operation divides by zero")]
    ZeroDivisor,
    #[error("an unbounded integer needs more than 128 bits")]
    TooLarge,
    #[error("an operator has no meaning for its operands")]
    Meaningless,
}

impl From<Integer> for Numeric {
    fn from(integer: Integer) -> Numeric {
        match integer {
            Integer::Machine { signed: true, bits } => Numeric::Signed(bits as u8),
            Integer::Machine { signed: false, bits } => Numeric::Unsigned(bits as u8),
            Integer::Unbounded => Numeric::Unbounded,
        }
    }
}

impl Numeric {
    pub fn of(program: &Program, ty: Ty) -> Option<Numeric> {
        match program.types[ty] {
            TyKind::Float(FloatTy::F32) => Some(Numeric::F32),
            TyKind::Float(FloatTy::F64) => Some(Numeric::F64),
            _ => program.integer(ty).map(Numeric::from),
        }
    }

    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Numeric::Unsigned(bits) | Numeric::Signed(bits) => bits.into(),
            Numeric::Unbounded => 128,
            Numeric::F32 => 32,
            Numeric::F64 => 64,
        }
    }

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Numeric::F32 | Numeric::F64)
    }

    /// Whether it is an integer type with negative values.
    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Numeric::Signed(_) | Numeric::Unbounded)
    }

    /// The value of this type that has the same low bits.
    #[inline]
    pub fn wrap(self, value: u128) -> u128 {
        let spare = 128 - self.bits();
        if self.is_signed() { ((value << spare) as i128 >> spare) as u128 } else { value << spare >> spare }
    }

    /// The least value of an integer type.
    pub fn min(self) -> u128 {
        if self.is_signed() { !self.max() } else { 0 }
    }

    /// The greatest value of an integer type.
    pub fn max(self) -> u128 {
        u128::MAX >> (128 - self.bits()) >> u32::from(self.is_signed())
    }

    /// The nearest `f64`.
    #[inline]
    pub fn to_float(self, value: u128) -> f64 {
        match self {
            Numeric::Unsigned(_) => value as f64,
            Numeric::Signed(_) | Numeric::Unbounded => value as i128 as f64,
            Numeric::F32 => f32::from_bits(value as u32).into(),
            Numeric::F64 => f64::from_bits(value as u64),
        }
    }

    /// What `as` makes of an `f64`.
    pub fn from_float(self, value: f64) -> u128 {
        match self {
            Numeric::Unsigned(_) => (value as u128).min(self.max()),
            Numeric::Signed(_) | Numeric::Unbounded => {
                (value as i128).clamp(self.min() as i128, self.max() as i128) as u128
            }
            Numeric::F32 => (value as f32).to_bits().into(),
            Numeric::F64 => value.to_bits().into(),
        }
    }

    /// `None` if either is NaN.
    #[inline]
    pub fn compare(self, left: u128, right: u128) -> Option<Ordering> {
        match self {
            Numeric::Unsigned(_) => Some(left.cmp(&right)),
            Numeric::Signed(_) | Numeric::Unbounded => Some((left as i128).cmp(&(right as i128))),
            Numeric::F32 | Numeric::F64 => self.to_float(left).partial_cmp(&self.to_float(right)),
        }
    }
}

pub fn unary(op: UnaryOp, numeric: Numeric, value: u128) -> Result<u128, Undefined> {
    let spare = 128 - numeric.bits();
    let at_top = value << spare;
    Ok(match op {
        UnaryOp::Neg if numeric.is_float() => value ^ (1 << (numeric.bits() - 1)),
        _ if numeric.is_float() => return Err(Undefined::Meaningless),
        UnaryOp::Not => numeric.wrap(!value),
        UnaryOp::Neg => binary(BinaryOp::WrappingSub, numeric, 0, value)?,
        _ if numeric == Numeric::Unbounded => return Err(Undefined::Meaningless),
        UnaryOp::CountOnes => at_top.count_ones().into(),
        UnaryOp::LeadingZeros => at_top.leading_zeros().min(numeric.bits()).into(),
        UnaryOp::TrailingZeros => value.trailing_zeros().min(numeric.bits()).into(),
        UnaryOp::SwapBytes => numeric.wrap(at_top.swap_bytes()),
        UnaryOp::ReverseBits => numeric.wrap(at_top.reverse_bits()),
    })
}

/// `numeric` is the type of `left`. A `bool` result is 0 or 1.
#[inline(always)]
pub fn binary(op: BinaryOp, numeric: Numeric, left: u128, right: u128) -> Result<u128, Undefined> {
    use BinaryOp::*;
    let unbounded = numeric == Numeric::Unbounded;
    let too_large = if unbounded { Undefined::TooLarge } else { Undefined::Overflow };
    let fitting = |op| exact(op, numeric, left, right);
    Ok(match op {
        Eq => (numeric.compare(left, right) == Some(Ordering::Equal)).into(),
        Ne => (numeric.compare(left, right) != Some(Ordering::Equal)).into(),
        Lt => numeric.compare(left, right).is_some_and(Ordering::is_lt).into(),
        Le => numeric.compare(left, right).is_some_and(Ordering::is_le).into(),
        Gt => numeric.compare(left, right).is_some_and(Ordering::is_gt).into(),
        Ge => numeric.compare(left, right).is_some_and(Ordering::is_ge).into(),
        _ if numeric.is_float() => float_arithmetic(op, numeric, left, right)?,
        Div | Rem if right == 0 => return Err(Undefined::ZeroDivisor),
        Add => fitting(Add).ok_or(too_large)?,
        Sub => fitting(Sub).ok_or(too_large)?,
        Mul => fitting(Mul).ok_or(too_large)?,
        Div => fitting(Div).ok_or(too_large)?,
        Rem => fitting(Rem).ok_or(too_large)?,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        _ if unbounded => without_width(op, left as i128, right as i128)? as u128,
        WrappingAdd => numeric.wrap(left.wrapping_add(right)),
        WrappingSub => numeric.wrap(left.wrapping_sub(right)),
        WrappingMul => numeric.wrap(left.wrapping_mul(right)),
        AddOverflows => fitting(Add).is_none().into(),
        SubOverflows => fitting(Sub).is_none().into(),
        MulOverflows => fitting(Mul).is_none().into(),
        Shl => numeric.wrap(left << (right as u32 % numeric.bits())),
        Shr if numeric.is_signed() => (left as i128 >> (right as u32 % numeric.bits())) as u128,
        Shr => left >> (right as u32 % numeric.bits()),
    })
}

/// The result of one of `Add` to `Rem`, if it fits.
#[inline(always)]
fn exact(op: BinaryOp, numeric: Numeric, left: u128, right: u128) -> Option<u128> {
    macro_rules! checked {
        ($left:expr, $right:expr) => {
            match op {
                BinaryOp::Add => $left.checked_add($right),
                BinaryOp::Sub => $left.checked_sub($right),
                BinaryOp::Mul => $left.checked_mul($right),
                BinaryOp::Div => $left.checked_div($right),
                _ => $left.checked_rem($right),
            }
        };
    }
    let result =
        if numeric.is_signed() { checked!(left as i128, right as i128)? as u128 } else { checked!(left, right)? };
    (numeric.wrap(result) == result).then_some(result)
}

/// The operators that depend on a width, on unbounded integers.
fn without_width(op: BinaryOp, left: i128, right: i128) -> Result<i128, Undefined> {
    use BinaryOp::*;
    let result = match op {
        WrappingAdd => left.checked_add(right),
        WrappingSub => left.checked_sub(right),
        WrappingMul => left.checked_mul(right),
        Shl | Shr if right < 0 => return Err(Undefined::Meaningless),
        Shl if left == 0 => Some(0),
        Shl => (right < 128).then(|| left << right).filter(|shifted| shifted >> right == left),
        Shr => Some(left >> right.min(127)),
        _ => Some(0),
    };
    result.ok_or(Undefined::TooLarge)
}

/// An `f64` has over twice the digits of an `f32`, so rounding its result again gives the `f32` result exactly.
fn float_arithmetic(op: BinaryOp, numeric: Numeric, left: u128, right: u128) -> Result<u128, Undefined> {
    let (left, right) = (numeric.to_float(left), numeric.to_float(right));
    Ok(numeric.from_float(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::Div => left / right,
        BinaryOp::Rem => left % right,
        _ => return Err(Undefined::Meaningless),
    }))
}

/// [`Cast::Numeric`](aplomb_ir::Cast::Numeric).
#[inline]
pub fn cast(from: Numeric, to: Numeric, value: u128) -> Result<u128, Undefined> {
    Ok(match to {
        _ if from == to => value,
        Numeric::Unbounded if from.is_float() && from.to_float(value).abs() >= i128::MAX as f64 => {
            return Err(Undefined::TooLarge);
        }
        _ if from.is_float() => to.from_float(from.to_float(value)),
        // Going through `f64` would round twice.
        Numeric::F32 if from.is_signed() => (value as i128 as f32).to_bits().into(),
        Numeric::F32 => (value as f32).to_bits().into(),
        Numeric::F64 => from.to_float(value).to_bits().into(),
        _ => to.wrap(value),
    })
}

/// Only `Pow` reads `second`.
pub fn float_function(function: FloatFunction, float: FloatTy, first: u128, second: u128) -> u128 {
    macro_rules! apply {
        ($float:ty) => {{
            let (first, second) = (<$float>::from_bits(first as _), <$float>::from_bits(second as _));
            let result = match function {
                FloatFunction::Floor => first.floor(),
                FloatFunction::Ceil => first.ceil(),
                FloatFunction::Round => first.round(),
                FloatFunction::Trunc => first.trunc(),
                FloatFunction::Sqrt => first.sqrt(),
                FloatFunction::Exp => first.exp(),
                FloatFunction::Ln => first.ln(),
                FloatFunction::Log2 => first.log2(),
                FloatFunction::Abs => first.abs(),
                FloatFunction::Log10 => first.log10(),
                FloatFunction::Sin => first.sin(),
                FloatFunction::Cos => first.cos(),
                FloatFunction::Tan => first.tan(),
                FloatFunction::Pow => first.powf(second),
            };
            result.to_bits().into()
        }};
    }
    match float {
        FloatTy::F32 => apply!(f32),
        FloatTy::F64 => apply!(f64),
    }
}
