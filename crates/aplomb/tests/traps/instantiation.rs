//! Code that runs though no resolved call leads to it.

use std::cmp::Ordering;

struct Countdown(u8);

impl Iterator for Countdown {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::from(10 / self.0), None) //~ panics: collect_countdown(1)
    }
}

pub fn collect_countdown(from: u8) -> Vec<u8> {
    Countdown(from).collect()
}

#[derive(PartialEq, Eq)]
struct Rank(u8);

impl Ord for Rank {
    fn cmp(&self, other: &Rank) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for Rank {
    fn partial_cmp(&self, other: &Rank) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    fn lt(&self, other: &Rank) -> bool {
        self.0 + 1 <= other.0 //~ panics: lowest(255, 255)
    }
}

pub fn lowest(a: u8, b: u8) -> u8 {
    let mut ranks = [Rank(a), Rank(b)];
    ranks.sort();
    ranks[0].0
}

trait Stage<T> {
    fn run(&self, input: T) -> u8;
}

struct Halve(u8);

impl<T> Stage<T> for Halve {
    fn run(&self, _: T) -> u8 {
        100 / self.0 //~ panics: Pipeline::new(0).feed(())
    }
}

/// Each method sees the stored objects under a type of its own.
pub struct Pipeline<T> {
    stage: Box<dyn Stage<T>>,
    last: fn(&T, u8) -> u8,
}

impl<T> Pipeline<T> {
    pub fn new(divisor: u8) -> Self {
        Pipeline {
            stage: Box::new(Halve(divisor)),
            last: |_, level| level + 1, //~ panics: Pipeline::new(1).finish(&(), 255)
        }
    }

    pub fn feed(&self, input: T) -> u8 {
        let level = self.stage.run(input);
        level + 200 //~ panics: Pipeline::new(1).feed(())
    }

    pub fn finish(&self, input: &T, level: u8) -> u8 {
        (self.last)(input, level)
    }
}

pub trait Weight {
    fn weight(&self) -> u8;
}

impl<T> Weight for T {
    fn weight(&self) -> u8 {
        1
    }
}

impl Weight for str {
    fn weight(&self) -> u8 {
        0
    }
}

pub fn share<T: Weight + ?Sized>(item: &T) -> u8 {
    100 / T::weight(item) //~ panics: share("")
}

mod modes {
    pub enum Mode {
        Fast,
        Slow,
    }

    impl Mode {
        pub fn delay(&self, base: u8) -> u8 {
            base * 2 //~ panics: Slow.delay(200)
        }
    }

    pub mod swap {
        pub fn twice(level: u8) -> u8 {
            level * 2 //~ panics: subject::swap::twice(200)
        }
    }
}

pub use modes::Mode::{Fast, Slow};
pub use only_swap::*;
use std::mem::swap;

mod only_swap {
    pub use crate::modes::swap;
}

pub struct Parts {
    pub low: u8,
    pub high: u8,
    pub name: String,
}

/// rustc prints only the first capture of each of these closures.
pub fn captures(mut parts: Parts) -> u8 {
    let mut reset = || (parts.low, parts.high) = (1, 0);
    reset();
    let ratio = move || parts.name.len() as u8 ^ (parts.low / parts.high); //~ panics: captures(Parts { low: 1, high: 1, name: String::new() })
    ratio()
}

fn second_of<A: Into<u32>, B: Into<u32>>(b: B, a: A) -> u32 {
    let _ = b.into();
    1 / a.into() //~ panics: swapped_twins(1u8, 0u16)
}

pub fn swapped_twins(first: impl Into<u32>, second: impl Into<u32>) -> u32 {
    second_of(first, second)
}
