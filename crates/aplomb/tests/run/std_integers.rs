#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::Random;
use std::num::{NonZeroU32, NonZeroU8, Wrapping};

macro_rules! common {
    ($T:ident, $a:ident, $b:ident, $n:ident) => {
        show!($a, $b, $n, $T::MIN, $T::MAX, $T::BITS, $a.cmp(&$b), $a.min($b), $a.max($b), $a.abs_diff($b));
        show!($a.checked_add($b), $a.checked_sub($b), $a.checked_mul($b), $a.checked_div($b), $a.checked_rem($b));
        show!($a.checked_neg(), $a.checked_shl($n), $a.checked_shr($n), $a.checked_pow($n), $a.checked_ilog10());
        show!($a.saturating_add($b), $a.saturating_sub($b), $a.saturating_mul($b), $a.saturating_pow($n));
        show!($a.wrapping_add($b), $a.wrapping_sub($b), $a.wrapping_mul($b), $a.wrapping_neg(), $a.wrapping_pow($n));
        show!($a.overflowing_add($b), $a.overflowing_sub($b), $a.overflowing_mul($b), $a.overflowing_shl($n));
        show!($a.wrapping_shl($n), $a.wrapping_shr($n), $a.rotate_left($n), $a.rotate_right($n), $a.checked_ilog2());
        show!($a.count_ones(), $a.count_zeros(), $a.leading_zeros(), $a.trailing_ones(), $a.reverse_bits());
        show!($a.to_be_bytes(), $T::from_be_bytes($b.to_le_bytes()), $a.to_be(), $a.midpoint($b), &$a & &$b, !&$a);
        show!(u8::try_from($a), i8::try_from($a), u32::try_from($a), i64::try_from($a), usize::try_from($a));
        show!(u128::try_from($a), i128::try_from($a), $b.to_string().parse::<$T>(), $a.to_string().parse::<i16>());
        show!($a.checked_div_euclid($b), $a.checked_rem_euclid($b), $a.unbounded_shl($n), $a.unbounded_shr($n));
        if $a.checked_div($b).is_some() {
            show!($a.div_euclid($b), $a.rem_euclid($b), $a.wrapping_div($b), &$a / $b, $a % &$b);
        }
    };
}

macro_rules! widths {
    ($($name:ident $U:ident $S:ident;)*) => {$(
        fn $name(random: &mut Random) {
            let n = [0, 1, 2, 3, 7, 8, 31, 64, 130][random.below(9)];
            let (a, b, s) = (random.bits() as $U, random.bits() as $U, random.bits() as $S);
            common!($U, a, b, n);
            show!(a.is_power_of_two(), a.checked_next_power_of_two(), a.checked_next_multiple_of(b), a.isqrt());
            show!(a.checked_add_signed(s), a.saturating_add_signed(s), a.div_ceil(b.max(1)));
            let t = b as $S;
            common!($S, s, t, n);
            show!(s.checked_abs(), s.wrapping_abs(), s.saturating_abs(), s.unsigned_abs(), s.signum());
            show!(s.checked_add_unsigned(a), s.saturating_add_unsigned(a), s.saturating_neg());
        }
    )*};
}
widths! {
    narrow u8 i8;
    word usize isize;
    wide u128 i128;
}

pub fn main() {
    let mut random = Random(1);
    for _ in 0..25 {
        narrow(&mut random);
        word(&mut random);
        wide(&mut random);
        let text = random.text(&["-", "+", "0", "1", "9", "f", "Z", "12"]);
        show!(text, text.parse::<i8>(), text.parse::<u16>(), i32::from_str_radix(&text, 36), text.parse::<NonZeroU8>());
        let (a, b) = (Wrapping(random.bits() as u32), Wrapping(random.bits() as u32 | 1));
        show!(a + b, a - b, a * b, a / b, a ^ b, a << 33, -a, NonZeroU32::new(a.0).map(|n| (n.get(), b.0 % n)));
    }
    show!([1u8, 2, 3].iter().sum::<u8>(), (1..6).product::<i32>(), u64::from(7u8), 5.clamp(1, 3), 2u32.pow(31));
}
//@ since: 1.89
