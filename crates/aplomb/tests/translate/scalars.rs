//! The operators, each of which Lean's library must get right too.

macro_rules! integers {
    ($($name:ident: $T:ty),*) => {$(
        fn $name(a: u8, b: u8, c: u8) -> u32 {
            let spread = |byte: u8| (byte as i8 as $T).rotate_right(u32::from(c) % 3);
            let (x, y, amount) = (spread(a), spread(b), u32::from(c));
            let result = match c % 16 {
                0 => x + y,
                1 => x - y,
                2 => x * y,
                3 => x / y,
                4 => x % y,
                5 => x << b,
                6 => x >> (b as i8),
                7 => (x & y) ^ !(x | 5),
                8 => x.wrapping_mul(y).wrapping_sub(y).wrapping_neg(),
                9 => x.wrapping_shl(amount) ^ y.wrapping_shr(amount),
                10 => x.swap_bytes() ^ y.reverse_bits(),
                11 => (x.count_ones() + 3 * y.leading_zeros() + 7 * x.trailing_zeros()) as $T,
                12 => x.saturating_add(y).max(x.checked_mul(y).unwrap_or(<$T>::MIN)),
                13 => (x as f32 / 3.0) as $T,
                14 => (x as f64 * y as f64 % 1000.5) as $T,
                _ => (x < y) as $T + (x >= <$T>::MAX / 2) as $T,
            };
            let wide = result as u128;
            (wide ^ wide >> 32 ^ wide >> 71 ^ wide >> 96) as u32
        }
    )*};
}
integers!(of_u8: u8, of_i8: i8, of_i32: i32, of_usize: usize, of_i128: i128);

pub fn check_u8(a: u8, b: u8, c: u8) -> u32 {
    of_u8(a, b, c.wrapping_add(a))
}

pub fn check_i8(a: u8, b: u8, c: u8) -> u32 {
    of_i8(a, b, c.wrapping_add(a))
}

pub fn check_i32(a: u8, b: u8, c: u8) -> u32 {
    of_i32(a, b, c.wrapping_add(b))
}

pub fn check_usize(a: u8, b: u8, c: u8) -> u32 {
    of_usize(a, b, c.wrapping_mul(3).wrapping_add(b))
}

pub fn check_i128(a: u8, b: u8, c: u8) -> u32 {
    of_i128(a, b, c.wrapping_mul(5).wrapping_add(a))
}

pub fn check_floats(a: u8, b: u8, c: u8) -> u32 {
    let (x, y) = (f64::from(a as i8) / f64::from(b), c as f32 * 0.1 - 0.25);
    let rounded = [x.floor(), x.ceil(), x.round(), x.trunc(), x.abs().sqrt(), -x % 0.75, f64::from(y)];
    let flags = u32::from(x < 0.5) + 2 * u32::from(x != x) + 4 * u32::from(!(x >= 1.0));
    rounded.iter().fold(flags + y.to_bits() / 2, |sum, &each| sum.wrapping_mul(31).wrapping_add((each * 1e3) as i32 as u32))
}

#[derive(Clone, Copy, PartialEq)]
#[repr(i16)]
enum Level {
    Low = -3,
    Middle,
    High = 400,
}

pub fn check_others(a: u8, b: u8, c: u8) -> u32 {
    let level = |byte: u8| [Level::Low, Level::Middle, Level::High][usize::from(byte % 3)];
    let letter = char::from_u32(u32::from(a) << (c % 14)).unwrap_or('\'');
    let truth = (a > b) ^ (level(a) == level(c)) | ((a < 2) < (b < 2)) & matches!(letter, '\0'..='\\' | 'é');
    let text = "tab\t \"quoted\" \\ é\u{7f}\n";
    level(b) as u32 ^ letter as u32 ^ u32::from(truth) ^ u32::from(text.as_bytes()[usize::from(c % 20)]) << 8
}

static TABLE: [[u16; 150]; 5] = {
    let (mut table, mut at) = ([[0; 150]; 5], 0);
    while at < 450 {
        table[at / 150][at % 150] = (at * at % 1009) as u16;
        at += 1;
    }
    table
};

pub fn check_large_table(a: u8, b: u8, c: u8) -> u32 {
    TABLE[usize::from(a % 6)][usize::from(b.wrapping_mul(c))].into()
}
