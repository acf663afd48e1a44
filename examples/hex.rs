//! Table look-ups, loops and arithmetic, none of which can panic.

const DIGITS: [u8; 16] = *b"0123456789abcdef";

pub fn encode(byte: u8) -> [u8; 2] {
    [DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]]
}

pub fn digit_value(digit: u8) -> Option<u8> {
    match digit {
        b'0'..=b'9' => Some(digit - b'0'),
        b'a'..=b'f' => Some(digit - b'a' + 10),
        _ => None,
    }
}

pub fn decode(high: u8, low: u8) -> Option<u8> {
    Some(digit_value(high)? * 16 + digit_value(low)?)
}

pub fn count_leading_digits(text: &[u8]) -> usize {
    let mut count = 0;
    while count < text.len() && digit_value(text[count]).is_some() {
        count += 1;
    }
    count
}
