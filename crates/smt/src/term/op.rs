//! The operators of SMT-LIB that we use, with their names and sorts.

use crate::{Function, Sort, Term};
use std::fmt;

macro_rules! ops {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($(#[$doc])* $variant,)*
            /// The bits from the first position down to the second, both included.
            Extract(u32, u32),
            /// By this many bits.
            ZeroExtend(u32),
            SignExtend(u32),
            /// The low bits of an integer, as a bit-vector of this width.
            IntToBv(u32),
            /// The array with indices of this sort that holds its argument everywhere.
            ConstArray(Sort),
            Call(Function),
        }

        impl Op {
            pub(crate) fn named(name: &str) -> Option<Op> {
                match name {
                    $($name => Some(Op::$variant),)*
                    _ => None,
                }
            }

            pub(super) fn write(&self, result: &Sort, out: &mut fmt::Formatter) -> fmt::Result {
                match self {
                    $(Op::$variant => out.write_str($name),)*
                    Op::Extract(high, low) => write!(out, "(_ extract {high} {low})"),
                    Op::ZeroExtend(bits) => write!(out, "(_ zero_extend {bits})"),
                    Op::SignExtend(bits) => write!(out, "(_ sign_extend {bits})"),
                    Op::IntToBv(bits) => write!(out, "(_ int2bv {bits})"),
                    Op::ConstArray(_) => write!(out, "(as const {result})"),
                    Op::Call(function) => out.write_str(function.name.as_str()),
                }
            }
        }
    };
}

ops! {
    Not "not",
    /// `And`, `Or`, `Add` and `Mul` take any number of arguments.
    And "and",
    Or "or",
    Xor "xor",
    Implies "=>",
    Eq "=",
    Ite "ite",
    Add "+",
    /// Negates its one argument, or subtracts the second from the first.
    Sub "-",
    Mul "*",
    /// Euclidean, as is `Mod`: the remainder is never negative.
    Div "div",
    Mod "mod",
    Le "<=",
    Lt "<",
    Ge ">=",
    Gt ">",
    Select "select",
    Store "store",
    BvNot "bvnot",
    BvNeg "bvneg",
    BvAdd "bvadd",
    BvSub "bvsub",
    BvMul "bvmul",
    BvUdiv "bvudiv",
    BvUrem "bvurem",
    BvSdiv "bvsdiv",
    BvSrem "bvsrem",
    BvAnd "bvand",
    BvOr "bvor",
    BvXor "bvxor",
    BvShl "bvshl",
    BvLshr "bvlshr",
    BvAshr "bvashr",
    BvUle "bvule",
    BvUlt "bvult",
    BvSle "bvsle",
    BvSlt "bvslt",
    /// Whether the unsigned product overflows.
    BvUmulo "bvumulo",
    /// The first argument gives the high bits.
    Concat "concat",
    /// The unsigned value.
    BvToInt "bv2nat",
}

impl Op {
    /// `None` if the arguments do not fit.
    pub(super) fn result(&self, args: &[Term]) -> Option<Sort> {
        use Op::*;
        use Sort::{Array, BitVec, Bool, Int};
        let sorts: Vec<&Sort> = args.iter().map(Term::sort).collect();
        let all = |sort: Sort| sorts.iter().all(|&each| *each == sort);
        let bit_vec = |bits: u32| (1..=128).contains(&bits).then_some(BitVec(bits));
        match (self, &sorts[..]) {
            (Not, [Bool]) | (Xor | Implies, [Bool, Bool]) | (Le | Lt | Ge | Gt, [Int, Int]) => Some(Bool),
            (And | Or, _) if all(Bool) => Some(Bool),
            (Eq, [left, right]) if left == right => Some(Bool),
            (Ite, [Bool, then, otherwise]) if then == otherwise => Some((*then).clone()),
            (Add | Mul, _) if all(Int) => Some(Int),
            (Sub, [Int]) | (Sub | Div | Mod, [Int, Int]) | (BvToInt, [BitVec(_)]) => Some(Int),
            (Select, [Array(array), index]) if array.0 == **index => Some(array.1.clone()),
            (Store, [Array(array), index, element]) if (&array.0, &array.1) == (index, element) => {
                Some(Array(array.clone()))
            }
            (ConstArray(index), [element]) => Some(Sort::array(index.clone(), (*element).clone())),
            (BvNot | BvNeg, [BitVec(bits)]) | (IntToBv(bits), [Int]) => bit_vec(*bits),
            (
                BvAdd | BvSub | BvMul | BvUdiv | BvUrem | BvSdiv | BvSrem | BvAnd | BvOr | BvXor | BvShl | BvLshr
                | BvAshr,
                [BitVec(left), BitVec(right)],
            ) if left == right => bit_vec(*left),
            (BvUle | BvUlt | BvSle | BvSlt | BvUmulo, [BitVec(left), BitVec(right)]) if left == right => Some(Bool),
            (Concat, [BitVec(high), BitVec(low)]) => bit_vec(high + low),
            (Extract(high, low), [BitVec(bits)]) if low <= high && high < bits => bit_vec(high - low + 1),
            (ZeroExtend(more) | SignExtend(more), [BitVec(bits)]) => bit_vec(bits.checked_add(*more)?),
            (Call(function), _) if function.params.iter().eq(sorts.iter().copied()) => Some(function.result.clone()),
            _ => None,
        }
    }
}
