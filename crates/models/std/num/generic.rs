//! Integer operations, written once for all widths.

use super::Arithmetic;
use crate::common::*;

fn is_negative<T: Int>(value: T) -> bool {
    T::SIGNED && lt(value, T::ZERO)
}

/// Only `MIN / -1` does. Asking whether negating overflows keeps this false for unbounded integers.
pub(crate) fn division_overflows<T: Int>(a: T, b: T) -> bool {
    T::SIGNED && eq(b, cast(-1i8)) && sub_overflows(T::ZERO, a)
}

pub(crate) fn check_division<T: Int>(a: T, b: T) {
    check::divide(ne(b, T::ZERO));
    if division_overflows(a, b) {
        check::overflow(false);
    }
}

fn can_divide<T: Int>(a: T, b: T) -> bool {
    ne(b, T::ZERO) && !division_overflows(a, b)
}

macro_rules! checked {
    ($($checked:ident $overflowing:ident: $overflows:ident $exact:ident $wrapping:ident;)*) => {$(
        pub(crate) fn $checked<T: Int>(a: T, b: T) -> Option<T> {
            if $overflows(a, b) { None } else { Some($exact(a, b)) }
        }

        pub(crate) fn $overflowing<T: Int>(a: T, b: T) -> (T, bool) {
            if $overflows(a, b) { ($wrapping(a, b), true) } else { ($exact(a, b), false) }
        }
    )*};
}
checked! {
    checked_add overflowing_add: add_overflows add wrapping_add;
    checked_sub overflowing_sub: sub_overflows sub wrapping_sub;
    checked_mul overflowing_mul: mul_overflows mul wrapping_mul;
}

pub(crate) fn checked_div<T: Int>(a: T, b: T) -> Option<T> {
    if can_divide(a, b) {
        Some(div(a, b))
    } else {
        None
    }
}

pub(crate) fn checked_rem<T: Int>(a: T, b: T) -> Option<T> {
    if can_divide(a, b) {
        Some(rem(a, b))
    } else {
        None
    }
}

pub(crate) fn checked_shl<T: Int>(a: T, n: u32) -> Option<T> {
    if n < T::BITS {
        Some(shl(a, n))
    } else {
        None
    }
}

pub(crate) fn checked_shr<T: Int>(a: T, n: u32) -> Option<T> {
    if n < T::BITS {
        Some(shr(a, n))
    } else {
        None
    }
}

pub(crate) fn is_multiple_of<T: Int>(a: T, b: T) -> bool {
    eq(if eq(b, T::ZERO) { a } else { rem(a, b) }, T::ZERO)
}

/// Rounds towards zero.
pub(crate) fn midpoint<T: Int>(a: T, b: T) -> T {
    let floor = add(and(a, b), shr(xor(a, b), 1u32));
    let middle = if is_negative(floor) { add(floor, and(xor(a, b), T::ONE)) } else { floor };
    let (low, high) = if lt(a, b) { (a, b) } else { (b, a) };
    assume(le(low, middle));
    assume(le(middle, high));
    middle
}

pub(crate) fn saturating_add<T: Int>(a: T, b: T) -> T {
    if !add_overflows(a, b) {
        add(a, b)
    } else if is_negative(b) {
        T::MIN
    } else {
        T::MAX
    }
}

pub(crate) fn saturating_sub<T: Int>(a: T, b: T) -> T {
    if !sub_overflows(a, b) {
        sub(a, b)
    } else if is_negative(b) {
        T::MAX
    } else {
        T::MIN
    }
}

pub(crate) fn saturating_mul<T: Int>(a: T, b: T) -> T {
    if !mul_overflows(a, b) {
        mul(a, b)
    } else if is_negative(a) != is_negative(b) {
        T::MIN
    } else {
        T::MAX
    }
}

pub(crate) fn overflowing_div<T: Int>(a: T, b: T) -> (T, bool) {
    check::divide(ne(b, T::ZERO));
    if division_overflows(a, b) {
        (a, true)
    } else {
        (div(a, b), false)
    }
}

pub(crate) fn wrapping_div<T: Int>(a: T, b: T) -> T {
    overflowing_div(a, b).0
}

pub(crate) fn saturating_div<T: Int>(a: T, b: T) -> T {
    unless_wrapped(overflowing_div(a, b)).unwrap_or(T::MAX)
}

pub(crate) fn checked_div_euclid<T: Int>(a: T, b: T) -> Option<T> {
    if can_divide(a, b) {
        Some(div_euclid(a, b))
    } else {
        None
    }
}

pub(crate) fn checked_rem_euclid<T: Int>(a: T, b: T) -> Option<T> {
    if can_divide(a, b) {
        Some(rem_euclid(a, b))
    } else {
        None
    }
}

pub(crate) fn unbounded_shr<T: Int>(a: T, n: u32) -> T {
    if n < T::BITS {
        shr(a, n)
    } else {
        shr(shr(a, T::BITS - 1), 1u32)
    }
}

pub(crate) fn wrapping_rem<T: Int>(a: T, b: T) -> T {
    check::divide(ne(b, T::ZERO));
    if division_overflows(a, b) {
        T::ZERO
    } else {
        rem(a, b)
    }
}

pub(crate) fn div_euclid<T: Int>(a: T, b: T) -> T {
    check_division(a, b);
    let quotient = div(a, b);
    if !is_negative(rem(a, b)) {
        quotient
    } else if is_negative(b) {
        add(quotient, T::ONE)
    } else {
        sub(quotient, T::ONE)
    }
}

pub(crate) fn rem_euclid<T: Int>(a: T, b: T) -> T {
    check_division(a, b);
    let remainder = rem(a, b);
    if !is_negative(remainder) {
        remainder
    } else if is_negative(b) {
        sub(remainder, b)
    } else {
        add(remainder, b)
    }
}

pub(crate) fn div_ceil<T: Int>(a: T, b: T) -> T {
    check::divide(ne(b, T::ZERO));
    let quotient = if eq(rem(a, b), T::ZERO) { div(a, b) } else { add(div(a, b), T::ONE) };
    assume(le(quotient, a));
    quotient
}

pub(crate) fn next_multiple_of<T: Int>(a: T, b: T) -> T {
    check::divide(ne(b, T::ZERO));
    let remainder = rem(a, b);
    if eq(remainder, T::ZERO) {
        a
    } else {
        a.plus(sub(b, remainder))
    }
}

pub(crate) fn checked_next_multiple_of<T: Int>(a: T, b: T) -> Option<T> {
    if eq(b, T::ZERO) {
        return None;
    }
    let missing = rem(sub(b, rem(a, b)), b);
    if add_overflows(a, missing) {
        None
    } else {
        Some(add(a, missing))
    }
}

/// The wrapped power, and whether it wrapped.
pub(crate) fn overflowing_pow<T: Int>(base: T, exponent: u32) -> (T, bool) {
    // The commonest powers have closed forms, which provers follow better than the loop.
    if exponent == 2 {
        return if mul_overflows(base, base) { (wrapping_mul(base, base), true) } else { (mul(base, base), false) };
    }
    if eq(base, cast(2u8)) && exponent < T::BITS - T::SIGNED as u32 {
        return (shl(T::ONE, exponent), false);
    }
    if !computing() {
        return bounded_pow(base, exponent);
    }
    let (mut power, mut square, mut bits, mut wrapped) = (T::ONE, base, exponent, false);
    while bits > 0 {
        if bits & 1 == 1 {
            wrapped |= mul_overflows(power, square);
            power = wrapping_mul(power, square);
        }
        bits >>= 1;
        if bits > 0 {
            wrapped |= mul_overflows(square, square);
            square = wrapping_mul(square, square);
        }
    }
    (power, wrapped)
}

const POWERS_OF_TEN: [u128; 39] = {
    let (mut powers, mut exponent) = ([1; 39], 1);
    while exponent < 39 {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// What provers know of a power: those of ten exactly, and that a base of `n` bits gives at most `n * exponent`.
fn bounded_pow<T: Int>(base: T, exponent: u32) -> (T, bool) {
    let room = T::BITS - T::SIGNED as u32;
    // 0.301 is just below the logarithm of two.
    if eq(base, cast(10u8)) && exponent <= room * 301 / 1000 {
        return (cast(POWERS_OF_TEN[exponent as usize]), false);
    }
    let power = any();
    if is_negative(base) {
        return (power, any());
    }
    let bits = if le(base, T::ONE) { 0 } else { (T::BITS - leading_zeros(base)) as u64 * exponent as u64 };
    if bits < room as u64 {
        assume(le(power, shl(T::ONE, bits)));
    } else if bits > room as u64 && any() {
        return (power, true);
    }
    assume(ge(power, if eq(base, T::ZERO) { T::ZERO } else { T::ONE }));
    (power, false)
}

pub(crate) fn power<T: Int>(base: T, exponent: u32) -> T {
    let (power, wrapped) = overflowing_pow(base, exponent);
    if overflow_checks() {
        check::overflow(!wrapped);
    }
    power
}

pub(crate) fn saturating_pow<T: Int>(base: T, exponent: u32) -> T {
    match overflowing_pow(base, exponent) {
        (power, false) => power,
        _ if is_negative(base) && exponent & 1 == 1 => T::MIN,
        _ => T::MAX,
    }
}

pub(crate) fn unless_wrapped<T>((value, wrapped): (T, bool)) -> Option<T> {
    if wrapped {
        None
    } else {
        Some(value)
    }
}

pub(crate) fn checked_ilog<T: Int>(mut value: T, base: T) -> Option<u32> {
    if le(value, T::ZERO) || le(base, T::ONE) {
        return None;
    }
    let mut logarithm = if computing() { 0 } else { any() };
    while computing() && ge(value, base) {
        value = div(value, base);
        logarithm += 1;
    }
    assume(logarithm <= if ge(base, cast(10u8)) { T::BITS * 302 / 1000 } else { T::BITS - 1 });
    Some(logarithm)
}

pub(crate) fn ilog<T: Int>(value: T, base: T) -> u32 {
    check::call(gt(value, T::ZERO));
    check::call(gt(base, T::ONE));
    if let Some(logarithm) = checked_ilog(value, base) {
        logarithm
    } else {
        unreachable()
    }
}

pub(crate) fn ilog2<T: Int>(value: T) -> u32 {
    check::call(gt(value, T::ZERO));
    T::BITS - 1 - leading_zeros(value)
}

/// Of a value that is not negative.
pub(crate) fn isqrt<T: Int>(value: T) -> T {
    let mut root = if computing() { T::ZERO } else { any() };
    let mut bit = T::BITS / 2;
    while computing() && bit > 0 {
        bit -= 1;
        let larger = or(root, shl(T::ONE, bit));
        if !mul_overflows(larger, larger) && le(mul(larger, larger), value) {
            root = larger;
        }
    }
    assume(ge(root, T::ZERO));
    assume(le(root, value));
    assume(lt(root, shl(T::ONE, T::BITS / 2)));
    root
}

pub(crate) fn rotate_left<T: Int, Unsigned: Int>(value: T, amount: u32) -> T {
    let bits: Unsigned = cast(value);
    cast(or(shl(bits, amount), shr(bits, wrapping_sub(0, amount))))
}

pub(crate) fn checked_next_power_of_two<T: Int>(value: T) -> Option<T> {
    if le(value, T::ONE) {
        return Some(T::ONE);
    }
    if gt(value, shl(T::ONE, T::BITS - 1)) {
        return None;
    }
    let power = shl(T::ONE, T::BITS - leading_zeros(sub(value, T::ONE)));
    assume(ge(power, value));
    Some(power)
}

pub(crate) fn next_power_of_two<T: Int>(value: T) -> T {
    if let Some(power) = checked_next_power_of_two(value) {
        return power;
    }
    if overflow_checks() {
        check::overflow(false);
    }
    T::ZERO
}

pub(crate) fn abs_diff<T: Int, Unsigned: Int>(a: T, b: T) -> Unsigned {
    let (low, high) = if lt(a, b) { (a, b) } else { (b, a) };
    if sub_overflows(high, low) {
        cast(wrapping_sub(high, low))
    } else {
        cast(sub(high, low))
    }
}

/// Adds a number of the same width and the other signedness.
pub(crate) fn overflowing_add_mixed<T: Int, U: Int>(a: T, b: U) -> (T, bool) {
    let same_bits: T = cast(b);
    (wrapping_add(a, same_bits), add_overflows(a, same_bits) != (is_negative(b) || is_negative(same_bits)))
}

pub(crate) fn saturating_add_mixed<T: Int, U: Int>(a: T, b: U) -> T {
    match overflowing_add_mixed(a, b) {
        (sum, false) => sum,
        _ if is_negative(b) => T::MIN,
        _ => T::MAX,
    }
}

pub(crate) fn to_le_bytes<T: Int, const N: usize>(value: T) -> [u8; N] {
    if !computing() {
        return any();
    }
    let (mut bytes, mut index) = ([0; N], 0);
    while index < N {
        bytes[index] = cast(shr(value, 8 * index));
        index += 1;
    }
    bytes
}

pub(crate) fn from_le_bytes<T: Int, const N: usize>(bytes: [u8; N]) -> T {
    if !computing() {
        return any();
    }
    let (mut value, mut index) = (T::ZERO, 0);
    while index < N {
        value = or(value, shl(cast(bytes[index]), 8 * index));
        index += 1;
    }
    value
}

/// Converts between the target's byte order and little-endian.
pub(crate) fn little_endian<T: Int>(value: T) -> T {
    if cfg!(big_endian) {
        swap_bytes(value)
    } else {
        value
    }
}
