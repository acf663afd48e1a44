//! Changes that aim to flip a comparison, by finding one operand in the input and putting the other there (Redqueen).
//!
//! A parser that reads `[7, 0, 0, 0]` and compares 7 with 12346 gives the hint `seen: 7, wanted: 12346`. The 7 is found
//! as four bytes, least first, and the mutant is `[0x3a, 0x30, 0, 0]`.

use super::{Mutator, repair};
use crate::wire::{Kind, Leaf, MAX_BYTES};

pub const MAX_OPERAND: usize = 24;

/// Had `seen` been `wanted`, the run might have gone another way.
#[derive(Clone, Copy)]
pub enum Hint {
    /// The width is in bytes.
    Number {
        seen: u64,
        wanted: u64,
        width: u8,
    },
    Bytes {
        seen: [u8; MAX_OPERAND],
        wanted: [u8; MAX_OPERAND],
        length: u8,
    },
}

impl Hint {
    /// Both have one length, of at most [`MAX_OPERAND`].
    pub fn of_bytes(seen: &[u8], wanted: &[u8]) -> Hint {
        let padded = |bytes: &[u8]| std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0));
        Hint::Bytes { seen: padded(seen), wanted: padded(wanted), length: seen.len() as u8 }
    }
}

impl Mutator<'_> {
    /// `None`, with nothing changed, if the hint that it drew does not fit the leaf that it drew.
    pub(super) fn follow_hint(&mut self, leaves: &mut [Leaf]) -> Option<()> {
        let hint = *self.rng.pick(self.hints)?;
        let leaf = &mut leaves[self.leaf(leaves)];
        let length = leaf.bytes.len();
        match hint {
            Hint::Bytes { seen, wanted, length } => {
                let (seen, wanted) = (&seen[..length.into()], &wanted[..length.into()]);
                if self.replace(&mut leaf.bytes, seen, wanted).is_none() {
                    self.add(leaf, wanted)?;
                }
            }
            Hint::Number { seen, wanted, width } => {
                let extended = |value: u64| {
                    let unused = 64 - 8 * u32::from(width.clamp(1, 8));
                    (value << unused) as i64 >> unused
                };
                let (seen, wanted) =
                    if self.rng.one_in(4) { (extended(seen), extended(wanted)) } else { (seen as i64, wanted as i64) };
                let nudge = self.rng.among([0, 0, 0, 0, 1, -1]);
                self.follow_number(leaf, seen, wanted.wrapping_add(nudge))?;
            }
        }
        repair(leaf, length);
        Some(())
    }

    fn follow_number(&mut self, leaf: &mut Leaf, seen: i64, wanted: i64) -> Option<()> {
        if !leaf.kind.is_open() && leaf.kind != Kind::Array {
            // The operand may be the input with something added.
            let old = super::number_in(&leaf.bytes);
            if old as u32 != seen as u32 && !self.rng.one_in(8) {
                return None;
            }
            let new = old.wrapping_add_signed(i128::from(wanted) - i128::from(seen));
            leaf.bytes = new.to_le_bytes()[..leaf.bytes.len()].to_vec();
            return Some(());
        }
        let is_length = seen == leaf.bytes.len() as i64;
        match self.rng.below(12) {
            0..6 if is_length => self.lengthen(leaf, wanted.checked_sub(seen)?),
            // It may be what is left of the input.
            0 if (0..leaf.bytes.len() as i64).contains(&seen) => self.lengthen(leaf, wanted.checked_sub(seen)?),
            1 | 2 => self.replace(&mut leaf.bytes, seen.to_string().as_bytes(), wanted.to_string().as_bytes()),
            3 if (1..128).contains(&wanted) => self.add(leaf, &[wanted as u8]),
            _ => self.replace_binary(leaf, seen, wanted),
        }
    }

    /// In the widest form that occurs, mostly, and in either byte order.
    fn replace_binary(&mut self, leaf: &mut Leaf, seen: i64, wanted: i64) -> Option<()> {
        let widest = self.rng.among([8, 8, 4, 2, 1]);
        let is_reversed = self.rng.one_in(2);
        for width in [8, 4, 3, 2, 1].into_iter().filter(|&width| width <= widest) {
            let fits = |value: i64| width == 8 || matches!(value >> (8 * width), 0 | -1);
            if !fits(seen) || !fits(wanted) {
                break;
            }
            for is_reversed in [is_reversed, !is_reversed] {
                let (mut seen, mut wanted) = (seen.to_le_bytes(), wanted.to_le_bytes());
                if is_reversed {
                    seen[..width].reverse();
                    wanted[..width].reverse();
                }
                if self.replace(&mut leaf.bytes, &seen[..width], &wanted[..width]).is_some() {
                    return Some(());
                }
            }
        }
        None
    }

    /// One occurrence, often the last, which is where a parser gave up. Code may have changed the case of a word.
    fn replace(&mut self, bytes: &mut Vec<u8>, old: &[u8], new: &[u8]) -> Option<()> {
        let count = (bytes.len() + 1).checked_sub(old.len())?;
        let is_at = |start: usize| bytes[start..start + old.len()].eq_ignore_ascii_case(old);
        let start =
            if self.rng.one_in(4) { (0..count).rfind(|&start| is_at(start)) } else { self.rng.find(count, is_at) }?;
        bytes.splice(start..start + old.len(), new.iter().copied());
        Some(())
    }

    fn add(&mut self, leaf: &mut Leaf, piece: &[u8]) -> Option<()> {
        if !leaf.kind.is_open() {
            return None;
        }
        let at = self.gap(&leaf.bytes);
        leaf.bytes.splice(at..at, piece.iter().copied());
        Some(())
    }

    fn lengthen(&mut self, leaf: &mut Leaf, by: i64) -> Option<()> {
        let length = leaf.bytes.len().checked_add_signed(by as isize)?;
        if length > MAX_BYTES || !leaf.kind.is_open() {
            return None;
        }
        self.resize(leaf, length);
        Some(())
    }
}
