//! rustc stops printing at a static that names itself inside a closure. The rest of the crate is still read.

static AGAIN: fn(bool) -> u8 = |again| if again { AGAIN(false) } else { 1 };

pub fn repeat(again: bool) -> u8 {
    AGAIN(again)
}

pub fn next(x: u8) -> u8 {
    x + 1 //~ refuted overflow
}
