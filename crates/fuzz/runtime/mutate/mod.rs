//! Random changes to the leaves of a plan, after AFL's havoc stage.

mod hints;
mod sequences;

pub use hints::{Hint, MAX_OPERAND};

use crate::wire::{Kind, Leaf, MAX_BYTES};

/// A sequence is changed so many times as often as a scalar.
const SEQUENCE_WEIGHT: usize = 12;

/// SplitMix64.
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Rng {
        Rng(seed)
    }

    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// 0 if the bound is.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.word()) * bound as u128) >> 64) as usize
    }

    pub fn one_in(&mut self, n: usize) -> bool {
        self.below(n) == 0
    }

    pub fn pick<'i, T>(&mut self, items: &'i [T]) -> Option<&'i T> {
        items.get(self.below(items.len()))
    }

    fn among<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.below(N)]
    }

    /// The first position from a random one on, around the end, that passes `test`.
    fn find(&mut self, count: usize, test: impl Fn(usize) -> bool) -> Option<usize> {
        let start = self.below(count);
        (start..count).chain(0..start).find(|&position| test(position))
    }
}

pub struct Mutator<'a> {
    pub rng: &'a mut Rng,
    /// Short pieces to insert.
    pub tokens: &'a [Vec<u8>],
    /// Whole inputs to take parts from.
    pub donors: &'a [Vec<u8>],
    /// From a run of the leaves as they are.
    pub hints: &'a [Hint],
}

impl Mutator<'_> {
    /// Each leaf stays valid for its kind.
    pub fn mutate(&mut self, leaves: &mut [Leaf]) {
        if leaves.is_empty() {
            return;
        }
        for _ in 0..self.rng.among([1, 1, 1, 1, 2, 2, 3, 5]) {
            // Most hints fit no leaf.
            if self.rng.one_in(3) && (0..4).any(|_| self.follow_hint(leaves).is_some()) {
                continue;
            }
            let index = self.leaf(leaves);
            let length = leaves[index].bytes.len();
            match leaves[index].kind {
                Kind::Flag => leaves[index].bytes[0] ^= 1,
                Kind::Character => leaves[index].bytes = u32::from(self.character()).to_le_bytes().to_vec(),
                Kind::Number => self.change_number(&mut leaves[index].bytes),
                Kind::Array | Kind::Bytes | Kind::Text => {
                    // One argument often names what another declares.
                    let other = self.leaf(leaves);
                    if other != index && leaves[other].kind.is_open() && self.rng.one_in(12) {
                        let donor = leaves[other].bytes.clone();
                        self.splice(&mut leaves[index].bytes, &donor);
                    } else {
                        self.change_sequence(&mut leaves[index]);
                    }
                }
            }
            repair(&mut leaves[index], length);
        }
    }

    fn leaf(&mut self, leaves: &[Leaf]) -> usize {
        let weight = |leaf: &Leaf| if leaf.kind.is_open() || leaf.kind == Kind::Array { SEQUENCE_WEIGHT } else { 1 };
        let mut point = self.rng.below(leaves.iter().map(weight).sum());
        for (index, leaf) in leaves.iter().enumerate() {
            match point.checked_sub(weight(leaf)) {
                Some(rest) => point = rest,
                None => return index,
            }
        }
        0
    }

    fn change_number(&mut self, bytes: &mut [u8]) {
        let (old, bits) = (number_in(bytes), 8 * bytes.len());
        let new = match self.rng.below(6) {
            0 => old.wrapping_add_signed(self.rng.below(33) as i128 - 16),
            1 => old.wrapping_add_signed(self.rng.among([1, -1])),
            2 => old ^ 1 << self.rng.below(bits),
            _ => self.boundary(bits),
        };
        bytes.copy_from_slice(&new.to_le_bytes()[..bytes.len()]);
    }

    /// A number of that many bits at which code tends to go wrong. Higher bits may be set.
    fn boundary(&mut self, bits: usize) -> u128 {
        let nudge = self.rng.among([0, 0, -1, -1, 1, -2]);
        match self.rng.below(10) {
            0 | 1 => self.rng.below(3) as u128,
            2 | 3 => self.rng.below(40) as u128,
            4 | 5 => u128::MAX - self.rng.among([0, 0, 0, 1, 2, 7]),
            6 => (1u128 << (bits - 1)).wrapping_add_signed(nudge),
            7 => (1u128 << self.rng.below(bits)).wrapping_add_signed(nudge),
            8 => (1u128 << self.rng.among([7, 8, 15, 16, 31, 32, 63]).min(bits - 1)).wrapping_add_signed(nudge),
            _ => u128::from(self.rng.word() >> self.rng.below(64)),
        }
    }

    fn character(&mut self) -> char {
        // One of each length in UTF-8, and those that case conversion, trimming or line splitting treat specially.
        const ODD: [char; 16] = [
            'é', '€', '𝄞', 'ß', 'İ', 'ſ', '\u{212a}', '\u{a0}', '\u{2003}', '\u{301}', '\u{feff}', '²', '٣', '\0',
            '\r', '\t',
        ];
        match self.rng.below(8) {
            0 => self.rng.among(ODD),
            1 => self.rng.among(['é', '€', ' ', '\n']),
            2 => char::from(b'0' + self.rng.below(10) as u8),
            _ => char::from(b' ' + self.rng.below(95) as u8),
        }
    }
}

/// Least byte first; at most 16.
pub fn number_in(bytes: &[u8]) -> u128 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u128::from(byte))
}

/// Makes a changed leaf valid for its kind again. Unless that is open, it has this `length`.
pub fn repair(leaf: &mut Leaf, length: usize) {
    let bytes = &mut leaf.bytes;
    bytes.resize(if leaf.kind.is_open() { bytes.len().min(MAX_BYTES) } else { length }, 0);
    match leaf.kind {
        Kind::Flag => bytes[0] &= 1,
        Kind::Character if char::from_u32(number_in(bytes) as u32).is_none() => bytes[1..].fill(0),
        Kind::Text if std::str::from_utf8(bytes).is_err() => {
            *bytes = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().bytes()).collect();
        }
        _ => {}
    }
}
