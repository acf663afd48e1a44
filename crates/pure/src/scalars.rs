//! The operations on scalars, which the simplifier and the evaluator share.

use crate::*;
use aplomb_interp::scalar::{self, Numeric};
use aplomb_ir::{BinaryOp, FloatTy, Width};

impl Module {
    pub fn numeric(&self, ty: Scalar) -> Numeric {
        match ty {
            Scalar::Bool => Numeric::Unsigned(1),
            Scalar::Char => Numeric::Unsigned(21),
            Scalar::Float(FloatTy::F32) => Numeric::F32,
            Scalar::Float(FloatTy::F64) => Numeric::F64,
            Scalar::Int(int) => {
                let bits = if let Width::Bits(bits) = int.width { bits } else { self.pointer_bits } as u8;
                if int.signed { Numeric::Signed(bits) } else { Numeric::Unsigned(bits) }
            }
        }
    }

    /// `None` if it is no operation on scalars, or has no result for these.
    pub fn compute(&self, op: &Op, args: &[(Scalar, u128)], result: Scalar) -> Option<u128> {
        let (&(ty, first), second) = (args.first()?, args.get(1).map_or(0, |&(_, value)| value));
        let numeric = self.numeric(ty);
        match *op {
            Op::Unary(op) => scalar::unary(op, numeric, first).ok(),
            Op::Binary(op) | Op::Checked(op) => scalar::binary(op, numeric, first, second).ok(),
            Op::AndAlso => Some(first & second),
            Op::OrElse => Some(first | second),
            Op::Convert => scalar::cast(numeric, self.numeric(result), first).ok(),
            Op::Bits => Some(first),
            Op::Float(function) if let Scalar::Float(float) = ty => {
                Some(scalar::float_function(function, float, first, second))
            }
            _ => None,
        }
    }
}

/// The exact operation whose overflow this one tells.
pub fn exact_of(overflows: BinaryOp) -> Option<BinaryOp> {
    match overflows {
        BinaryOp::AddOverflows => Some(BinaryOp::Add),
        BinaryOp::SubOverflows => Some(BinaryOp::Sub),
        BinaryOp::MulOverflows => Some(BinaryOp::Mul),
        _ => None,
    }
}
