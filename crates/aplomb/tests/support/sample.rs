//! Seeded inputs for the programs under `run` that compare the models with the standard library.
#![allow(dead_code, reason = "each program uses a part")]

/// Prints values on one line, after the number of the line that asks.
macro_rules! show {
    ($($value:expr),* $(,)?) => {{
        print!("{}:", line!());
        $(print!(" {:?}", $value);)*
        println!();
    }};
}

/// Marsaglia's xorshift.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.next() >> 8) as usize % limit
    }

    /// Bits to be cut to any width: mostly near zero or a power of two, of either sign.
    pub fn bits(&mut self) -> u128 {
        let size = match self.below(4) {
            0 => self.below(12) as u128,
            1 => (1u128 << [7, 8, 15, 16, 31, 32, 63, 64, 127][self.below(9)]) - self.below(2) as u128,
            2 => self.next() as u128 >> self.below(64),
            _ => (self.next() as u128) << 64 | self.next() as u128,
        };
        if self.below(3) == 0 { size.wrapping_neg() } else { size }
    }

    /// Up to eight small numbers, often with repeats.
    pub fn numbers(&mut self) -> Vec<u8> {
        (0..self.below(9)).map(|_| self.below(6) as u8).collect()
    }

    /// Up to seven pieces.
    pub fn text(&mut self, pieces: &[&str]) -> String {
        (0..self.below(8)).map(|_| pieces[self.below(pieces.len())]).collect()
    }
}

/// What an iterator yields when it is asked from both ends in turn.
pub fn both_ends<I: DoubleEndedIterator>(mut iter: I) -> Vec<I::Item> {
    let mut items = Vec::new();
    while let Some(item) = if items.len() % 2 == 0 { iter.next() } else { iter.next_back() } {
        items.push(item);
    }
    items
}

pub fn all<I: Iterator>(iter: I) -> Vec<I::Item> {
    iter.collect()
}
