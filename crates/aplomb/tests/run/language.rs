//! Patterns, casts, constants, statics, closures and traits.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
#[repr(i8)]
enum Level {
    Low = -128,
    Next,
    High = 1 << 6,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Point {
    x: i32,
    tags: [u8; 2],
}

fn describe(number: i64, letter: char, text: &str, bytes: &[u8]) -> (u8, u8, u8, usize) {
    let size = match number {
        i64::MIN..=-2 => 0,
        small @ (-1 | 1) if small > 0 => 1,
        -1..10 => 2,
        _ => 3,
    };
    let class = match letter {
        'a'..='z' | '_' => 0,
        '\u{80}'.. => 1,
        _ => 2,
    };
    let word = match text {
        "" => 0,
        "é" | "two" => 1,
        _ => 2,
    };
    let shape = match bytes {
        b"ok" => 100,
        [] | [_] => 0,
        [first, .., last] if first == last => 1,
        [_, rest @ ..] => 10 + rest.len(),
    };
    (size, class, word, shape)
}

fn patterns() {
    println!("{:?}", describe(-9, 'q', "", b"ok"));
    println!("{:?}", describe(1, 'é', "two", &[7, 0, 7]));
    println!("{:?}", describe(-1, '!', "tw", &[1, 2, 3]));
    let mut nested = (Some(Point::default()), [[1, 2], [3, 4]]);
    if let (Some(Point { x, tags: [_, tag] }), [.., [corner, _]]) = &mut nested {
        (*x, *tag, *corner) = (*corner, 9, -1);
    }
    let (Some(point), grid) = nested else { return };
    let mut pair = (1, 2);
    pair = (pair.1, pair.0);
    println!("{point:?} {grid:?} {pair:?}");
}

fn casts(wide: i64, real: f64) {
    println!("{} {} {} {}", wide as u8, wide as i16 as u128, wide as u64 >> 60, wide >> 60);
    println!("{} {} {} {}", real as u8, real as i32, (real * 1e300) as i64, wide as f32 as i64);
    println!("{} {} {}", wide as u8 as char, '€' as u8, (wide < 0) as i8 - 1);
    println!("{} {} {}", wide / 7, wide % 7, -wide << 3);
    let [low, next, high] = [Level::Low, Level::Next, Level::High];
    println!("{} {} {}", next as i64, high as u8, low < high);
}

const fn squares() -> [u16; 8] {
    let (mut table, mut index) = ([0; 8], 0);
    while index < table.len() {
        table[index] = (index * index) as u16;
        index += 1;
    }
    table
}

const SQUARES: [u16; 8] = squares();
const NAMES: &[(&str, fn(i32) -> i32)] = &[("double", |x| x * 2), ("absolute", i32::abs)];
const FRESH: Cell<u8> = Cell::new(1);
const EMPTY: Vec<u8> = Vec::new();
const SHAPE: &dyn Shape = &Square(3);
static LINKED: (&u16, &[u16]) = (&SQUARES[3], &squares());
static COUNTER: AtomicU32 = AtomicU32::new(5);
static ALIAS: &AtomicU32 = &COUNTER;
static mut TOTAL: [u64; 2] = [1, 2];

fn promoted(first: bool) -> &'static [i32] {
    if first { &[1, 2 + 3] } else { &[SQUARES.len() as i32; 0] }
}

fn overwrite_stack(depth: u32) -> u32 {
    let filler = [depth; 16];
    if depth == 0 { 0 } else { filler[15] + overwrite_stack(depth - 1) }
}

fn constants() {
    let (some, none) = (promoted(true), promoted(false));
    println!("{} {some:?} {none:?} {:?}", overwrite_stack(4), LINKED);
    NAMES.iter().for_each(|(name, function)| println!("{name} {}", function(-4)));
    FRESH.set(2);
    let mut lists = [EMPTY; 3];
    lists[1].push(FRESH.get());
    lists[2].push(SHAPE.area() as u8);
    ALIAS.fetch_add(2, Ordering::Relaxed);
    unsafe { TOTAL[1] += 40 };
    println!("{lists:?} {} {}", COUNTER.load(Ordering::Relaxed), unsafe { TOTAL[1] });
}

fn huge_sequences() {
    let nothing = [(); usize::MAX];
    let mut sparse = vec![7u8; 1 << 22];
    sparse[4_000_000] = 1;
    sparse[10..13].copy_from_slice(&[1, 2, 3]);
    println!("{} {:?} {:?}", nothing[5..].len(), &sparse[3_999_999..][..3], &sparse[9..14]);
}

fn adder(step: i32) -> impl FnMut() -> i32 {
    let mut total = 0;
    move || {
        total += step;
        total
    }
}

fn closures() {
    let mut counters: Vec<Box<dyn FnMut() -> i32>> = vec![Box::new(adder(2)), Box::new(|| 7), Box::new(i32::default)];
    counters[0]();
    println!("{:?}", counters.iter_mut().map(|counter| counter()).collect::<Vec<_>>());
    let mut point = Point::default();
    let tags = &mut point.tags;
    let mut shift = |by| point.x += by;
    shift(3);
    tags[0] = 1;
    let wrap: fn(Point) -> Option<Point> = Some;
    println!("{:?}", wrap(point));
}

trait Named {
    fn name(&self) -> &'static str {
        "shape"
    }
}

trait Shape: Named {
    fn area(&self) -> u32;
}

struct Square(u32);
struct Scaled<S, const BY: u32>(S);

impl Named for Square {}

impl Shape for Square {
    fn area(&self) -> u32 {
        self.0 * self.0
    }
}

impl<S, const BY: u32> Named for Scaled<S, BY> {
    fn name(&self) -> &'static str {
        "scaled"
    }
}

impl<S: Shape, const BY: u32> Shape for Scaled<S, BY> {
    fn area(&self) -> u32 {
        self.0.area() * BY
    }
}

trait Width {
    const BITS: u32;
    type Wider: From<u8> + std::fmt::Debug;
}

impl Width for u8 {
    const BITS: u32 = 8;
    type Wider = u16;
}

impl<T: Width> Width for [T; 2] {
    const BITS: u32 = 2 * T::BITS;
    type Wider = f32;
}

fn widen<T: Width>() -> T::Wider {
    (T::BITS as u8).into()
}

fn traits() {
    for shape in [SHAPE, &Scaled::<_, 4>(Scaled::<_, 2>(Square(1)))] {
        let named: &dyn Named = shape;
        println!("{} {}", named.name(), shape.area());
    }
    println!("{:?} {:?}", widen::<u8>(), widen::<[[u8; 2]; 2]>());
}

pub fn main() {
    patterns();
    casts(-1_000_000_007, -300.7);
    casts(0x7fff_ffff_ffff_ff41, f64::NAN);
    constants();
    huge_sequences();
    closures();
    traits();
}

//@ impure: mutation behind `&`
//@ since: 1.89
