//@ with sources
//@ since: 1.95
//@ until: 1.95
// None of these functions has a model.

use std::num::{NonZero, Saturating, Wrapping};

pub fn strict(x: u8) -> u8 {
    x.strict_add(1) //~ refuted panic
}

pub fn guarded(x: u8) -> u8 {
    if x < 200 { x.strict_add(1) } else { 0 } //~ proved panic
}

pub fn root(x: i32) -> i32 {
    x.checked_isqrt().unwrap_or(0)
}

pub fn remainder(x: i8, y: i8) -> i8 {
    x.wrapping_rem_euclid(y) //~ refuted divide
}

pub fn saturating(x: u8) -> u8 {
    (Saturating(x) - Saturating(1)).0 + 1 //~ proved overflow
}

pub fn saturating_quotient(x: u8, y: u8) -> u8 {
    (Saturating(x) / Saturating(y)).0 //~ refuted divide
}

pub fn total(items: &[Wrapping<u8>]) -> u8 {
    items.iter().product::<Wrapping<u8>>().0
}

pub fn magnitude(x: i8) -> Option<i8> {
    Some(NonZero::new(x)?.is_positive() as i8 + 1)
}
