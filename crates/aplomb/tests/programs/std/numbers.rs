//! Each function of the number types that can panic, then the same call under its guard.

use std::time::{Duration, UNIX_EPOCH};

pub fn abs(a: i32) {
    let _ = a.abs(); //~ refuted overflow
}

pub fn guarded_abs(a: i32) {
    if a != i32::MIN {
        let _ = a.abs(); //~ proved overflow
    }
}

pub fn pow(n: u32) {
    let _ = 10u32.pow(n); //~ refuted overflow
}

pub fn guarded_pow(n: u32) {
    if n <= 9 {
        let _ = 10u32.pow(n); //~ proved overflow
    }
}

pub fn square(a: u16) {
    let _ = a.pow(2); //~ refuted overflow
}

pub fn guarded_square(a: u16) {
    if a < 256 {
        let _ = a.pow(2); //~ proved overflow
    }
}

pub fn power_of_two(n: u32) {
    let _ = 2u64.pow(n); //~ refuted overflow
}

pub fn guarded_power_of_two(n: u32) {
    if n < 64 {
        let _ = 2u64.pow(n); //~ proved overflow
    }
}

pub fn next_power_of_two(a: u8) {
    let _ = a.next_power_of_two(); //~ refuted overflow
}

pub fn guarded_next_power_of_two(a: u8) {
    if a <= 128 {
        let _ = a.next_power_of_two(); //~ proved overflow
    }
}

pub fn add_references(a: u8, b: u8) {
    let _ = &a + &b; //~ refuted overflow
}

pub fn guarded_add_references(a: u8, b: u8) {
    if a < 100 && b < 100 {
        let _ = &a + &b; //~ proved overflow
    }
}

pub fn negate_reference(a: i8) {
    let _ = -&a; //~ refuted overflow
}

pub fn guarded_negate_reference(a: i8) {
    if a > -128 {
        let _ = -&a; //~ proved overflow
    }
}

pub fn shift_reference(a: u8, n: i32) {
    let _ = &a << n; //~ refuted overflow
}

pub fn guarded_shift_reference(a: u8, n: i32) {
    if (0..8).contains(&n) {
        let _ = &a << n; //~ proved overflow
    }
}

pub fn div_ceil(a: u32, b: u32) {
    let _ = a.div_ceil(b); //~ refuted divide
}

pub fn guarded_div_ceil(a: u32, b: u32) {
    if b != 0 {
        let _ = a.div_ceil(b); //~ proved divide
    }
}

pub fn wrapping_rem(a: i32, b: i32) {
    let _ = a.wrapping_rem(b); //~ refuted divide
}

pub fn guarded_wrapping_rem(a: i32, b: i32) {
    if b > 0 {
        let _ = a.wrapping_rem(b); //~ proved divide
    }
}

pub fn rem_euclid(a: i32) {
    let _ = a.rem_euclid(-1); //~ refuted overflow
}

pub fn guarded_rem_euclid(a: i32) {
    if a > i32::MIN {
        let _ = a.rem_euclid(-1); //~ proved overflow
    }
}

pub fn next_multiple_of(a: u8) {
    let _ = a.next_multiple_of(8); //~ refuted overflow
}

pub fn guarded_next_multiple_of(a: u8) {
    if a < 200 {
        let _ = a.next_multiple_of(8); //~ proved overflow
    }
}

pub fn ilog2(a: u32) {
    let _ = a.ilog2(); //~ refuted call
}

pub fn guarded_ilog2(a: u32) {
    if a > 0 {
        let _ = a.ilog2(); //~ proved call
    }
}

pub fn ilog10(a: i64) {
    let _ = a.ilog10(); //~ refuted call
}

pub fn guarded_ilog10(a: i64) {
    if a > 0 {
        let _ = a.ilog10(); //~ proved call
    }
}

pub fn isqrt(a: i32) {
    let _ = a.isqrt(); //~ refuted call
}

pub fn guarded_isqrt(a: i32) {
    if a >= 0 {
        let _ = a.isqrt(); //~ proved call
    }
}

pub fn clamp(a: u8, low: u8, high: u8) {
    let _ = a.clamp(low, high); //~ refuted call
}

pub fn guarded_clamp(a: u8, low: u8, high: u8) {
    if low <= high {
        let _ = a.clamp(low, high); //~ proved call
    }
}

pub fn from_str_radix(text: &str, radix: u32) {
    let _ = u8::from_str_radix(text, radix); //~ refuted call
}

pub fn guarded_from_str_radix(text: &str, radix: u32) {
    if (2..=36).contains(&radix) {
        let _ = u8::from_str_radix(text, radix); //~ proved call
    }
}

pub fn to_digit(c: char, radix: u32) {
    let _ = c.to_digit(radix); //~ refuted call
}

pub fn guarded_to_digit(c: char, radix: u32) {
    if (2..=36).contains(&radix) {
        let _ = c.to_digit(radix); //~ proved call
    }
}

pub fn from_digit(digit: u32) {
    let _ = char::from_digit(digit, 16).unwrap(); //~ refuted unwrap
}

pub fn guarded_from_digit(digit: u32) {
    if digit < 16 {
        let _ = char::from_digit(digit, 16).unwrap(); //~ proved unwrap
    }
}

pub fn try_from(a: i32) {
    let _ = u8::try_from(a).unwrap(); //~ refuted unwrap
}

pub fn guarded_try_from(a: i32) {
    if a >= 0 && a < 256 {
        let _ = u8::try_from(a).unwrap(); //~ proved unwrap
    }
}

pub fn checked_sub(a: usize, b: usize) {
    let _ = a.checked_sub(b).unwrap(); //~ refuted unwrap
}

pub fn guarded_checked_sub(a: usize, b: usize) {
    if b <= a {
        let _ = a.checked_sub(b).unwrap(); //~ proved unwrap
    }
}

pub fn duration_new(secs: u64, nanos: u32) {
    let _ = Duration::new(secs, nanos); //~ refuted overflow
}

pub fn guarded_duration_new(secs: u64, nanos: u32) {
    if nanos < 1_000_000_000 {
        let _ = Duration::new(secs, nanos); //~ proved overflow
    }
}

pub fn duration_add(a: Duration) {
    let _ = a + Duration::from_millis(1500); //~ refuted overflow
}

pub fn guarded_duration_add(a: Duration) {
    if a.as_secs() < 1 << 60 {
        let _ = a + Duration::from_millis(1500); //~ proved overflow
    }
}

pub fn duration_div(a: Duration, n: u32) {
    let _ = a / n; //~ refuted divide
}

pub fn guarded_duration_div(a: Duration, n: u32) {
    if n != 0 {
        let _ = a / n; //~ proved divide
    }
}

pub fn time_add(secs: u64) {
    let _ = UNIX_EPOCH + Duration::from_secs(secs); //~ refuted overflow
}

pub fn guarded_time_add(secs: u64) {
    if secs < 1 << 62 {
        let _ = UNIX_EPOCH + Duration::from_secs(secs); //~ proved overflow
    }
}
