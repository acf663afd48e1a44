//! Unsigned LEB128: seven bits to a byte, the lowest first, with the top bit set on all bytes but the last.
//! `lean/Proofs.lean` shows that `read` gives back what `write` wrote.

pub fn write(mut number: u64, out: &mut Vec<u8>) {
    while number > 0x7f {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// The number that the bytes start with, and how many it takes. `None` if it has no end, or is too large.
pub fn read(bytes: &[u8]) -> Option<(u64, usize)> {
    let mut length = 1;
    while *bytes.get(length - 1)? & 0x80 != 0 {
        length += 1;
    }
    let mut number = 0u64;
    for i in (0..length).rev() {
        if number >> 57 != 0 {
            return None;
        }
        number = number << 7 | u64::from(bytes[i] & 0x7f);
    }
    Some((number, length))
}
