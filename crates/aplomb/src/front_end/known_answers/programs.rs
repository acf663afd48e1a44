// Programs with known answers. This file is no module: the user's compiler reads it, once.
//
// A module called `operator_*` applies one operator to its arguments, and a wrong answer there withholds the code with
// that operator. A wrong answer of any other withholds all code, so those use no operator that they can do without.

// Known: 3 4 => 7; 254 1 => 255; 255 1 => a panic
pub mod operator_add { pub fn run(a: u8, b: u8) -> u8 { a + b } }
// Known: 7 3 => 4; -127 1 => -128; -128 1 => a panic
pub mod operator_subtract { pub fn run(a: i8, b: i8) -> i8 { a - b } }
// Known: 3 5 => 15; 255 257 => 65535; 256 256 => a panic
pub mod operator_multiply { pub fn run(a: u16, b: u16) -> u16 { a * b } }
// Known: -7 2 => -3; 1 0 => a panic; -128 -1 => a panic
pub mod operator_divide { pub fn run(a: i8, b: i8) -> i8 { a / b } }
// Known: -7 4 => -3; 1 0 => a panic; -128 -1 => a panic
pub mod operator_remainder { pub fn run(a: i8, b: i8) -> i8 { a % b } }
// Known: 5 => -5; -128 => a panic
pub mod operator_negate { pub fn run(a: i8) -> i8 { -a } }
// Known: 3 7 => 128; 1 8 => a panic
pub mod operator_shift_left { pub fn run(a: u8, b: u32) -> u8 { a << b } }
// Known: -8 1 => -4; 1 8 => a panic; 1 -1 => a panic
pub mod operator_shift_right { pub fn run(a: i8, b: i32) -> i8 { a >> b } }
// Known: 12 10 => 8
pub mod operator_and { pub fn run(a: u8, b: u8) -> u8 { a & b } }
// Known: 12 10 => 14
pub mod operator_or { pub fn run(a: u8, b: u8) -> u8 { a | b } }
// Known: 12 10 => 6
pub mod operator_xor { pub fn run(a: u8, b: u8) -> u8 { a ^ b } }
// Known: 12 => 243
pub mod operator_not { pub fn run(a: u8) -> u8 { !a } }
// Known: -1 1 => false; 1 1 => true; 1 -1 => false
pub mod operator_equal { pub fn run(a: i8, b: i8) -> bool { a == b } }
// Known: -1 1 => true; 1 1 => false; 1 -1 => true
pub mod operator_unequal { pub fn run(a: i8, b: i8) -> bool { a != b } }
// Known: -1 1 => true; 1 1 => false; 1 -1 => false
pub mod operator_less { pub fn run(a: i8, b: i8) -> bool { a < b } }
// Known: -1 1 => true; 1 1 => true; 1 -1 => false
pub mod operator_at_most { pub fn run(a: i8, b: i8) -> bool { a <= b } }
// Known: -1 1 => false; 1 1 => false; 1 -1 => true
pub mod operator_greater { pub fn run(a: i8, b: i8) -> bool { a > b } }
// Known: -1 1 => false; 1 1 => true; 1 -1 => true
pub mod operator_at_least { pub fn run(a: i8, b: i8) -> bool { a >= b } }
// Known: 300 => 44; -1 => 255
pub mod operator_narrow { pub fn run(a: i16) -> u8 { a as u8 } }
// Known: -1 => 65535
pub mod operator_widen { pub fn run(a: i8) -> u16 { a as u16 } }
// Known: 2.75 => 2; 300.5 => 255
pub mod operator_float_to_integer { pub fn run(a: f64) -> u8 { a as u8 } }
// Known: -3 => -3.0
pub mod operator_integer_to_float { pub fn run(a: i8) -> f64 { a as f64 } }
// Without overflow checks, rustc prints the arithmetic of integers as it does that of floats.
// Known: 3.5 0.25 => 3.75
pub mod operator_plain_add { pub fn run(a: f64, b: f64) -> f64 { a + b } }
// Known: 3.5 0.25 => 3.25
pub mod operator_plain_subtract { pub fn run(a: f64, b: f64) -> f64 { a - b } }
// Known: 3.5 0.25 => 0.875
pub mod operator_plain_multiply { pub fn run(a: f64, b: f64) -> f64 { a * b } }
// Known: 3.5 0.25 => 14.0
pub mod operator_plain_divide { pub fn run(a: f64, b: f64) -> f64 { a / b } }
// An index is compared with the length, so these two show an operator too.
// Known: 0 => 5; 2 => 7; 3 => a panic
pub mod operator_index_array { pub fn run(at: usize) -> u8 { [5, 6, 7][at] } }
// Known: 1 => 6; 2 => a panic
pub mod operator_index_slice { pub fn run(at: usize) -> u8 { let items: &[u8] = &[5, 6]; items[at] } }

// Known: => (258, -3, 'é', true, 1.5, 340282366920938463463374607431768211454)
pub mod literals {
    pub fn run() -> (u16, i32, char, bool, f32, u128) { (258, -3, 'é', true, 1.5, 0xffff_ffff_ffff_ffff_ffff_ffff_ffff_fffe) }
}
// Known: => ("añb", [1, 2])
pub mod texts { pub fn run() -> (&'static str, [u8; 2]) { ("añb", *b"\x01\x02") } }
// Known: => (7, 8, 9)
pub mod constants {
    const SEVEN: u8 = 7;
    static EIGHT: u8 = 8;
    fn parameter<const N: u8>() -> u8 { N }
    pub fn run() -> (u8, u8, u8) { (SEVEN, EIGHT, parameter::<9>()) }
}
// Known: 1 2 => ([1, 2], [2, 2, 2])
pub mod arrays { pub fn run(a: u8, b: u8) -> ([u8; 2], [u8; 3]) { ([a, b], [b; 3]) } }
// Known: 1 2 => (1, 2)
pub mod array_patterns { pub fn run(a: u8, b: u8) -> (u8, u8) { let [first, .., last] = [a, 0, 0, b]; (first, last) } }
// Known: true => 1; false => 2
pub mod branches { pub fn run(test: bool) -> u8 { if test { 1 } else { 2 } } }
// Known: -1 true => 1; 3 true => 2; 3 false => 3; 4 true => 4
pub mod matches {
    pub fn run(a: i8, guard: bool) -> u8 { match a { -1 => 1, 3 if guard => 2, 3 => 3, _ => 4 } }
}
// Known: => 3
pub mod loops {
    pub fn run() -> u8 { let mut step = 0; loop { step = match step { 0 => 2, 2 => 3, _ => break step } } }
}
// Known: 1 2 => (1, 2)
pub mod fields {
    struct Pair { first: u8, second: u8 }
    pub fn run(a: u8, b: u8) -> (u8, u8) { let pair = Pair { second: b, first: a }; (pair.first, pair.second) }
}
// Known: 0 => 10; 1 => 11; 2 => 12
pub mod variants {
    enum Shape { Empty, One(u8), Two { first: u8, second: u8 } }
    pub fn run(which: u8) -> u8 {
        let shape = match which { 0 => Shape::Empty, 1 => Shape::One(11), _ => Shape::Two { first: 0, second: 12 } };
        match shape { Shape::Empty => 10, Shape::One(value) | Shape::Two { second: value, .. } => value }
    }
}
// Known: true => 1; false => 2
pub mod discriminants {
    enum Level { Low = 1, High = 0 }
    pub fn run(low: bool) -> u8 { match if low { Level::Low } else { Level::High } { Level::Low => 1, Level::High => 2 } }
}
// Known: 1 2 => (2, 1)
pub mod borrows {
    fn set(target: &mut u8, source: &u8) { *target = *source }
    pub fn run(mut a: u8, b: u8) -> (u8, u8) { let copy = a; set(&mut a, &b); (a, copy) }
}
// Known: 1 2 => (2, 1)
pub mod closures {
    pub fn run(mut a: u8, b: u8) -> (u8, u8) { let old = move || a; let mut set = |to| a = to; set(b); (a, old()) }
}
// Known: => (1, 2, 2, 1)
pub mod dispatch {
    trait Named { fn name(&self) -> u8 { 1 } }
    impl Named for u8 {}
    impl Named for bool { fn name(&self) -> u8 { 2 } }
    fn generic<T: Named>(value: T) -> u8 { value.name() }
    pub fn run() -> (u8, u8, u8, u8) {
        let (object, pointer): (&dyn Named, fn(u8) -> u8) = (&true, generic);
        (generic(0u8), generic(true), object.name(), pointer(0))
    }
}
// Known: true => 1; false => 0
pub mod drops {
    struct Guard<'a>(&'a mut u8);
    impl Drop for Guard<'_> { fn drop(&mut self) { *self.0 = 1 } }
    pub fn run(keep: bool) -> u8 {
        let mut dropped = 0;
        { let guard = Guard(&mut dropped); if keep {} else { std::mem::forget(guard) } }
        dropped
    }
}
// Known: 0 => a panic; 1 => a panic; 2 => a panic; 3 => a panic; 4 => 4
pub mod panics {
    pub fn run(which: u8) -> u8 {
        let never = false;
        match which { 0 => panic!("text"), 1 => unreachable!(), 2 => assert!(never), 3 => None.unwrap(), _ => {} }
        which
    }
}
// Known: true => 1; false => 2
pub mod impls_from_macros {
    trait Number { fn get() -> u8; }
    macro_rules! number { ($t:ty, $n:expr) => { impl Number for $t { fn get() -> u8 { $n } } } }
    number!(bool, 1);
    impl Number for char { fn get() -> u8 { 2 } }
    pub fn run(first: bool) -> u8 { if first { bool::get() } else { char::get() } }
}

mod declarations {
    #[no_mangle]
    fn exported() {}
    fn with_unsafe_block(pointer: *const u8) -> u8 { unsafe { *pointer } }
}
