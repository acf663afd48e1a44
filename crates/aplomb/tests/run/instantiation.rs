//! Types and impls that only inference or evaluation reveals.

use std::fmt::Debug;

trait Source {
    fn bytes<T: Debug>(&self, tag: T) -> impl Iterator<Item = u8>;

    fn first(&self) -> Option<impl Debug> {
        self.bytes("first").next()
    }
}

struct UpTo(u8);

impl Source for UpTo {
    fn bytes<T: Debug>(&self, tag: T) -> impl Iterator<Item = u8> {
        println!("{tag:?}");
        1..self.0
    }
}

fn total(source: &impl Source) -> u8 {
    println!("{:?}", source.first());
    source.bytes(7).sum()
}

struct Pairs<I>(I);

impl<I: Iterator<Item = (K, V)>, K: Debug, V: Debug> Pairs<I> {
    fn show(self) {
        self.0.for_each(|(key, value)| println!("{key:?} {value:?}"));
    }
}

struct Header {
    kind: u8,
    length: u32,
}

/// We cannot compute this length, but the bodies show it.
struct Packet {
    raw: [u8; size_of::<Header>()],
}

const WIDTH: usize = 2;

struct Grid<T> {
    cells: [[T; WIDTH + 1]; WIDTH],
}

fn adder(step: u8) -> Result<impl Fn(u8) -> u8, ()> {
    Ok(move |level| level + step)
}

struct Add(u8, u8);

struct Span {
    low__bound: u8,
    ends: (u8, String),
}

mod core {
    pub fn min(left: u8, _: u8) -> u8 {
        left
    }
}

impl UpTo {
    fn nested(&self) -> u8 {
        struct Local(u8);
        impl Local {
            fn get(&self) -> u8 {
                fn one() -> u8 {
                    1
                }
                self.0 + one()
            }
        }
        Local(self.0).get()
    }
}

struct Loud(u8);

impl Drop for Loud {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

fn middle<T>(items: [T; 3], take: bool) -> Option<T> {
    match items {
        [_, item, _] if take => Some(item),
        _ => None,
    }
}

#[repr(i8)]
enum Level {
    Lowest = -128,
    Next,
    Top = i8::MAX - 1,
}

pub fn main() {
    println!("{} {} {}", Level::Next as i64, Level::Top as u8, std::cmp::Ordering::Less as i8);
    for take in [true, false] {
        println!("{:?}", middle([Loud(1), Loud(2), Loud(3)], take).map(|loud| loud.0));
    }
    println!("{}", total(&UpTo(5)));
    Pairs([(1, 'a'), (2, 'b')].into_iter()).show();
    println!("{}", Packet { raw: [0; size_of::<Header>()] }.raw.len());
    println!("{}", Grid { cells: [[1, 2, 3], [4, 5, 6]] }.cells[1][2]);
    println!("{:?}", adder(2).map(|add| add(3)));
    let sum = Add(1, 2);
    println!("{} {}", sum.0 + sum.1, core::min(9, 1));
    println!("{}", UpTo(4).nested());

    let mut span = Span { low__bound: 1, ends: (2, "end".to_owned()) };
    let mut widen = || (span.low__bound, span.ends.0) = (span.low__bound - 1, span.ends.0 + 1);
    widen();
    let describe = move || format!("{} {} {}", span.low__bound, span.ends.1, span.ends.0);
    println!("{} {}", describe(), span.ends.0);

    let mut lengths = vec![0];
    lengths.push(lengths.len());
    println!("{lengths:?}");
}
//@ since: 1.89
