use crate::common::*;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseIntError {
    pub(super) kind: IntErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IntErrorKind {
    Empty,
    InvalidDigit,
    PosOverflow,
    NegOverflow,
    Zero,
}

impl ParseIntError {
    pub fn kind(&self) -> &IntErrorKind {
        &self.kind
    }
}

impl fmt::Display for ParseIntError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self.kind {
            IntErrorKind::Empty => "cannot parse integer from empty string",
            IntErrorKind::InvalidDigit => "invalid digit found in string",
            IntErrorKind::PosOverflow => "number too large to fit in target type",
            IntErrorKind::NegOverflow => "number too small to fit in target type",
            IntErrorKind::Zero => "number would be zero for non-zero type",
        })
    }
}

impl std::error::Error for ParseIntError {}

impl<T: Int> crate::str::FromStr for T {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<T, ParseIntError> {
        parse(cast_pointer(text), 10)
    }
}

pub(super) fn from_str_radix<T: Int>(text: &str, radix: u32) -> Result<T, ParseIntError> {
    check::call(radix >= 2);
    check::call(radix <= 36);
    parse(cast_pointer(text), radix)
}

fn parse<T: Int>(text: &[u8], radix: u32) -> Result<T, ParseIntError> {
    let fail = |kind| Err(ParseIntError { kind });
    if len(text) == 0 {
        return fail(IntErrorKind::Empty);
    }
    if !computing() {
        return any();
    }
    let negative = T::SIGNED && text[0] == b'-';
    let mut position = (len(text) > 1 && (negative || text[0] == b'+')) as usize;
    let mut value = T::ZERO;
    while position < len(text) {
        let Some(digit) = crate::char::digit_value(text[position] as char, radix) else {
            return fail(IntErrorKind::InvalidDigit);
        };
        let next = match super::checked_mul(value, cast(radix)) {
            Some(shifted) if negative => super::checked_sub(shifted, cast(digit)),
            Some(shifted) => super::checked_add(shifted, cast(digit)),
            None => None,
        };
        let Some(next) = next else {
            return fail(if negative { IntErrorKind::NegOverflow } else { IntErrorKind::PosOverflow });
        };
        value = next;
        position += 1;
    }
    Ok(value)
}
