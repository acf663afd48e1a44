//! What the compiler supplies to `core`'s own code, under the names that `core::intrinsics` and `core::ub_checks` have.
//! A body of `core` that calls any other intrinsic is left out.

#![allow(dead_code, reason = "the linker finds these by their names")]

use crate::intrinsics as ours;
use std::cmp::Ordering;

macro_rules! forward {
    ($(fn $name:ident<$($param:ident),*>($($arg:ident: $input:ty),*) -> $output:ty = $($meaning:ident)::*;)*) => {$(
        pub fn $name<$($param),*>($($arg: $input),*) -> $output {
            ours::$($meaning)::*($($arg),*)
        }
    )*};
}

// The preconditions of the unchecked ones hold, as those of every `unsafe fn` do.
forward! {
    fn wrapping_add<T>(left: T, right: T) -> T = wrapping_add;
    fn wrapping_sub<T>(left: T, right: T) -> T = wrapping_sub;
    fn wrapping_mul<T>(left: T, right: T) -> T = wrapping_mul;
    fn unchecked_add<T>(left: T, right: T) -> T = wrapping_add;
    fn unchecked_sub<T>(left: T, right: T) -> T = wrapping_sub;
    fn unchecked_mul<T>(left: T, right: T) -> T = wrapping_mul;
    fn unchecked_div<T>(left: T, right: T) -> T = div;
    fn unchecked_rem<T>(left: T, right: T) -> T = rem;
    fn exact_div<T>(left: T, right: T) -> T = div;
    fn unchecked_shl<T, U>(value: T, count: U) -> T = shl;
    fn unchecked_shr<T, U>(value: T, count: U) -> T = shr;
    fn disjoint_bitor<T>(left: T, right: T) -> T = or;
    fn ctpop<T>(value: T) -> u32 = count_ones;
    fn ctlz<T>(value: T) -> u32 = leading_zeros;
    fn ctlz_nonzero<T>(value: T) -> u32 = leading_zeros;
    fn cttz<T>(value: T) -> u32 = trailing_zeros;
    fn cttz_nonzero<T>(value: T) -> u32 = trailing_zeros;
    fn bswap<T>(value: T) -> T = swap_bytes;
    fn bitreverse<T>(value: T) -> T = reverse_bits;
    fn float_to_int_unchecked<F, I>(value: F) -> I = cast;
    fn transmute_unchecked<A, B>(value: A) -> B = raw::transmute;
}

pub fn add_with_overflow<T: Copy>(left: T, right: T) -> (T, bool) {
    (ours::wrapping_add(left, right), ours::add_overflows(left, right))
}

pub fn sub_with_overflow<T: Copy>(left: T, right: T) -> (T, bool) {
    (ours::wrapping_sub(left, right), ours::sub_overflows(left, right))
}

pub fn mul_with_overflow<T: Copy>(left: T, right: T) -> (T, bool) {
    (ours::wrapping_mul(left, right), ours::mul_overflows(left, right))
}

pub fn three_way_compare<T: Copy>(left: T, right: T) -> Ordering {
    if ours::lt(left, right) {
        Ordering::Less
    } else if ours::eq(left, right) {
        Ordering::Equal
    } else {
        Ordering::Greater
    }
}

pub fn likely(condition: bool) -> bool {
    condition
}

pub fn unlikely(condition: bool) -> bool {
    condition
}

pub fn cold_path() {}

pub fn assume(_: bool) {}

pub fn unreachable() -> ! {
    ours::unreachable()
}

/// Both answers must lead to the same result.
pub fn is_val_statically_known<T: Copy>(_: T) -> bool {
    false
}

pub fn overflow_checks() -> bool {
    ours::overflow_checks()
}

// These guard tests for undefined behaviour, which abort.

pub fn ub_checks() -> bool {
    false
}

pub fn check_language_ub() -> bool {
    false
}
