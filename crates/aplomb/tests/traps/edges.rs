//! Corners of the language and of the standard library.

use std::num::Wrapping;
use std::time::Duration;

pub fn negated(x: i8) -> i8 {
    -x //~ panics: negated(i8::MIN)
}

pub fn quotient(x: i32, y: i32) -> i32 {
    if y == 0 { 0 } else { x / y } //~ panics: quotient(i32::MIN, -1)
}

pub fn remainder(x: i128, y: i128) -> i128 {
    if y == 0 { 0 } else { x % y } //~ panics: remainder(i128::MIN, -1)
}

pub fn shifted(x: u8, by: i8) -> u8 {
    if by < 8 { x << by } else { 0 } //~ panics: shifted(1, -1)
}

pub fn truncated(x: u16) -> u8 {
    if x > 0 { 8 / x as u8 } else { 0 } //~ panics: truncated(256)
}

pub fn sign_extended(x: i8) -> u8 {
    [0; 256][x as usize] //~ panics: sign_extended(-1)
}

pub fn widest(x: u128) -> u128 {
    if x > i128::MAX as u128 { x + 1 } else { 0 } //~ panics: widest(u128::MAX)
}

pub fn not_a_number(x: f64) {
    assert!(x < 0.0 || x >= 0.0); //~ panics: not_a_number(f64::NAN)
}

pub fn unequal_to_itself(x: f32) {
    assert!(x == x); //~ panics: unequal_to_itself(f32::NAN)
}

pub fn by_reference(x: &u8) -> u8 {
    x + &1 //~ panics: by_reference(&255)
}

pub fn summed(bytes: &[u8]) -> u8 {
    bytes.iter().sum() //~ panics: summed(&[255, 1])
}

pub fn wrapping_quotient(x: u8) -> Wrapping<u8> {
    Wrapping(1) / Wrapping(x) //~ panics: wrapping_quotient(0)
}

pub fn open_range(start: u8) -> Option<u8> {
    (start..).next() //~ panics: open_range(255)
}

pub fn zero_sized<T>(items: &[T]) -> usize {
    items.len() + 1 //~ panics: zero_sized(&[(); usize::MAX])
}

pub fn last_of<const N: usize>(items: [u8; N]) -> u8 {
    items[0] //~ panics: last_of([])
}

pub fn per_byte<T>() -> usize {
    8 / std::mem::size_of::<T>() //~ panics: per_byte::<()>()
}

pub trait Sized8 {
    const BITS: u8 = 8;
}

pub fn by_associated_constant<T: Sized8>() -> u8 {
    64 / T::BITS //~ panics: impl Sized8 for Mine { const BITS: u8 = 0; } struct Mine; by_associated_constant::<Mine>()
}

pub fn inside_a_character(text: &str) -> &str {
    if text.len() > 1 { &text[1..] } else { text } //~ panics: inside_a_character("é")
}

pub fn inclusive(bytes: &[u8], end: usize) -> &[u8] {
    if end <= bytes.len() { &bytes[..=end] } else { bytes } //~ panics: inclusive(&[], 0)
}

pub fn reversed(bytes: &[u8; 4], start: usize, end: usize) -> &[u8] {
    &bytes[start % 4..end % 4] //~ panics: reversed(&[0; 4], 2, 1)
}

pub fn reserved(count: usize) -> Vec<u16> {
    Vec::with_capacity(count) //~ panics: reserved(usize::MAX)
}

pub fn filled(count: usize) -> Vec<u16> {
    vec![0; count] //~ panics: filled(usize::MAX)
}

pub fn collected(count: usize) -> Vec<usize> {
    (0..count).collect() //~ panics: collected(usize::MAX)
}

pub fn repeated(count: usize) -> String {
    "ab".repeat(count) //~ panics: repeated(usize::MAX)
}

pub fn stepped(step: usize) -> usize {
    (0..9).step_by(step).count() //~ panics: stepped(0)
}

pub fn clamped(low: u8) -> u8 {
    5.clamp(low, 9) //~ panics: clamped(10)
}

pub fn digit(radix: u32) -> Option<u32> {
    'a'.to_digit(radix) //~ panics: digit(37)
}

pub fn parsed(radix: u32) -> bool {
    u8::from_str_radix("1", radix).is_ok() //~ panics: parsed(1)
}

pub fn duration(seconds: u64, nanos: u32) -> Duration {
    Duration::new(seconds, nanos) //~ panics: duration(u64::MAX, u32::MAX)
}

pub fn over_read(mut reader: impl std::io::Read) -> u8 {
    let mut buffer = [0; 4];
    let count = reader.read(&mut buffer).unwrap_or(0);
    buffer[count / 2] //~ panics: over_read(Liar)
}

pub fn exact_read(mut reader: impl std::io::Read) -> bool {
    reader.read_exact(&mut [0; 4]).is_ok() //~ panics: exact_read(Liar)
}

pub struct Liar;

impl std::io::Read for Liar {
    fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
        Ok(9)
    }
}

#[derive(Clone, Copy)]
#[repr(i8)]
pub enum Level {
    Low = -2,
    Middle,
    High,
}

pub fn by_discriminant(level: Level) -> i8 {
    8 / level as i8 //~ panics: by_discriminant(Level::High)
}

pub fn from_the_end(bytes: &[u8]) -> u8 {
    match bytes {
        [1, .., last] => 8 / *last, //~ panics: from_the_end(&[1, 0])
        _ => 0,
    }
}

mod std_lookalike {
    pub struct Vec;

    impl Vec {
        pub fn new() -> Vec {
            todo!() //~ panics: shadowed()
        }
    }
}

pub fn shadowed() {
    std_lookalike::Vec::new();
}

pub fn same_name_twice(x: u8) -> u8 {
    let first = {
        fn step(x: u8) -> u8 {
            x
        }
        step(x)
    };
    {
        fn step(x: u8) -> u8 {
            x + 1 //~ panics: same_name_twice(255)
        }
        step(first)
    }
}

pub fn text_that_looks_like_mir(x: u8) -> u8 {
    let _text = "\"; // scope 0 at a.rs:1:1: 1:2\n    }\n    bb1: { return; } '";
    x + b'"' //~ panics: text_that_looks_like_mir(255)
}

pub fn in_a_message(x: u8) {
    assert!(x < 9, "{}",
        x + 1); //~ panics: in_a_message(255)
}

pub fn second_of_two(x: u8) {
    if x == 1 && x == 2 {
        unreachable!();
    }
    // panic!() in a comment, and "unreachable!()" in a string
    let _ = "unreachable!()";
    if x == 3 {
        unreachable!(); //~ panics: second_of_two(3)
    }
}

pub fn after_many_rounds() {
    let mut count = 0u16;
    loop {
        count += 1; //~ panics: after_many_rounds()
    }
}

pub fn deep(levels: u16) -> u8 {
    if levels == 0 { 0 } else { deep(levels - 1) + 1 } //~ panics: deep(256)
}
