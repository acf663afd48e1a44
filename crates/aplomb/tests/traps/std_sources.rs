//@ with sources
//@ since: 1.95
//@ until: 1.95
// What core's own code does for a function without a model.

use std::num::Saturating;

pub fn strict_sub(x: u32) -> u32 {
    x.strict_sub(1) //~ panics: strict_sub(0)
}

pub fn strict_shift(x: u32) -> u32 {
    1u32.strict_shl(x) //~ panics: strict_shift(32)
}

pub fn signed_division(x: i8) -> i8 {
    x.strict_div(-1) //~ panics: signed_division(-128)
}

pub fn inherited_check(x: i8) -> i8 {
    Saturating(x).abs().0 + 1 //~ panics: inherited_check(-128)
}

pub fn remainder(x: i8) -> i8 {
    (Saturating(x) % Saturating(-1)).0 //~ panics: remainder(-128)
}

pub fn callback(item: Option<u8>) -> Option<u8> {
    item.inspect(|x| assert!(*x != 7)) //~ panics: callback(Some(7))
}

pub fn carried(x: u8) -> u8 {
    x.carrying_add(1, true).0 + 1 //~ panics: carried(253)
}
