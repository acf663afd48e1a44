//! The operator traits. One impl of each serves every primitive type and the references to it.

use crate::common::*;
use crate::num::{Arithmetic, Operand};

fn check_shift<T: Int, U: Int>(amount: U) {
    if overflow_checks() {
        check::overflow(ge(amount, U::ZERO));
        check::overflow(le(amount, cast(T::BITS - 1)));
    }
}

fn shift_left<T: Int, U: Int>(value: T, amount: U) -> T {
    check_shift::<T, U>(amount);
    shl(value, amount)
}

fn shift_right<T: Int, U: Int>(value: T, amount: U) -> T {
    check_shift::<T, U>(amount);
    shr(value, amount)
}

macro_rules! binary {
    ($([$($bounds:tt)*] $trait:ident $method:ident $assign_trait:ident $assign:ident $apply:path;)*) => {$(
        pub trait $trait<Rhs = Self> {
            type Output;
            fn $method(self, rhs: Rhs) -> Self::Output;
        }

        pub trait $assign_trait<Rhs = Self> {
            fn $assign(&mut self, rhs: Rhs);
        }

        impl<A: Operand, B: Operand> $trait<B> for A where $($bounds)* {
            type Output = A::Value;
            fn $method(self, rhs: B) -> A::Value {
                $apply(self.value(), rhs.value())
            }
        }

        impl<A: Operand<Value = A> + Copy, B: Operand> $assign_trait<B> for A where $($bounds)* {
            fn $assign(&mut self, rhs: B) {
                *self = $apply(*self, rhs.value());
            }
        }
    )*};
}
binary! {
    [A::Value: Arithmetic, B: Operand<Value = A::Value>] Add add AddAssign add_assign Arithmetic::plus;
    [A::Value: Arithmetic, B: Operand<Value = A::Value>] Sub sub SubAssign sub_assign Arithmetic::minus;
    [A::Value: Arithmetic, B: Operand<Value = A::Value>] Mul mul MulAssign mul_assign Arithmetic::times;
    [A::Value: Arithmetic, B: Operand<Value = A::Value>] Div div DivAssign div_assign Arithmetic::quotient;
    [A::Value: Arithmetic, B: Operand<Value = A::Value>] Rem rem RemAssign rem_assign Arithmetic::remainder;
    [B: Operand<Value = A::Value>] BitAnd bitand BitAndAssign bitand_assign and;
    [B: Operand<Value = A::Value>] BitOr bitor BitOrAssign bitor_assign or;
    [B: Operand<Value = A::Value>] BitXor bitxor BitXorAssign bitxor_assign xor;
    [A::Value: Int, B::Value: Int] Shl shl ShlAssign shl_assign shift_left;
    [A::Value: Int, B::Value: Int] Shr shr ShrAssign shr_assign shift_right;
}

pub trait Neg {
    type Output;
    fn neg(self) -> Self::Output;
}

impl<A: Operand> Neg for A
where
    A::Value: Arithmetic,
{
    type Output = A::Value;
    fn neg(self) -> A::Value {
        self.value().negated()
    }
}

pub trait Not {
    type Output;
    fn not(self) -> Self::Output;
}

impl<A: Operand> Not for A {
    type Output = A::Value;
    fn not(self) -> A::Value {
        not(self.value())
    }
}
