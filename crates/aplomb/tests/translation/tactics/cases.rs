#[derive(Clone, Copy)]
pub enum Unit {
    Second = 1,
    Minute = 60,
}

const OFFSETS: [u8; 4] = [0, 3, 9, 20];

pub fn per(amount: u16, unit: Unit) -> u16 {
    amount / unit as u16
}

pub fn gap(at: u8) -> u8 {
    (OFFSETS[at as usize % 3 + 1] - OFFSETS[at as usize % 3]) * 20
}

pub fn hex(byte: u8) -> u8 {
    b"0123456789abcdef"[usize::from(byte >> 4)]
}

pub fn area(width: u8, height: u8) -> u16 {
    width as u16 * height as u16
}

pub fn total(bytes: &[u8; 100]) -> u16 {
    bytes.iter().map(|&byte| byte as u16).sum()
}

pub fn fill(bytes: &mut [u8], value: u8) {
    for i in 0..bytes.len() {
        bytes[i] = value;
    }
}

pub fn halve(bytes: &mut [u8]) {
    for byte in bytes {
        *byte = *byte / 2 + 1;
    }
}

pub fn digits(mut number: u8) -> u8 {
    let mut count = 1;
    while number >= 10 {
        number /= 10;
        count += 1;
    }
    count
}

pub fn factorial(n: u8) -> u8 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

pub fn call(n: u8, adjust: impl Fn(u8) -> u8) -> u8 {
    adjust(n) / 2 + 1
}

pub fn zigzag(n: i16) -> u16 {
    ((n << 1) ^ (n >> 15)) as u16
}

pub fn unzigzag(n: u16) -> i16 {
    (n >> 1) as i16 ^ -((n & 1) as i16)
}

pub fn bit(word: usize, at: u32) -> usize {
    word >> (at % 64) & 1
}

pub fn last<T>(items: &[T]) -> Option<&T> {
    let mut found = None;
    for item in items {
        found = Some(item);
    }
    found
}
