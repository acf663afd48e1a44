//! Random scalars, lengths and texts, biased towards boundaries and the program's own constants.

use crate::dictionary::Dictionary;
use aplomb_interp::scalar::Numeric;
use fastrand::Rng;

pub(crate) const BOOL: Numeric = Numeric::Unsigned(1);
pub(crate) const CHAR: Numeric = Numeric::Unsigned(21);

/// One of each length in UTF-8, and those that case conversion, trimming or line splitting treat specially.
const ODD_CHARACTERS: &str = "é€𝄞ß中İ\u{a0}\u{2003}\u{301}\u{80}\u{10ffff}\0\n\r\t\u{7f}²٣";
/// The greatest length of a sequence that is not long.
const SHORT: u64 = 72;
const PUNCTUATION: &str = " -+.,:/_=#%*\"'\\()[]{}<>&;@!?~^$|";

pub(crate) struct Sampler<'a> {
    pub rng: &'a mut Rng,
    pub dictionary: &'a Dictionary,
    /// Texts that the program has produced or its documentation shows, which its parsers are likely to accept.
    pub outputs: &'a [Vec<u8>],
    /// Whether sequences may grow long.
    pub is_lavish: bool,
}

impl Sampler<'_> {
    pub fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    pub fn pick<'i, T>(&mut self, items: &'i [T]) -> Option<&'i T> {
        (!items.is_empty()).then(|| &items[self.rng.usize(..items.len())])
    }

    /// One of `items`, without collecting them.
    pub fn pick_from<T>(&mut self, items: impl Iterator<Item = T>) -> Option<T> {
        (1..).zip(items).filter(|&(seen, _)| seen == 1 || self.one_in(seen)).last().map(|(_, item)| item)
    }

    pub fn scalar(&mut self, numeric: Numeric) -> u128 {
        match numeric {
            BOOL => self.rng.bool().into(),
            CHAR => self.character().into(),
            _ if numeric.is_float() => numeric.from_float(self.float()),
            _ => self.integer(numeric),
        }
    }

    fn integer(&mut self, numeric: Numeric) -> u128 {
        let (near, bits) = (self.nudge(), numeric.bits());
        let constant = self.pick(&self.dictionary.integers).copied();
        numeric.wrap(match (self.rng.u32(..20), constant) {
            (0..=4, _) => self.rng.u128(..3),
            (5..=7, _) => self.rng.u128(..17),
            (8..=9, _) => numeric.max().wrapping_sub(near.unsigned_abs()),
            (10, _) => numeric.min().wrapping_add(near.unsigned_abs()),
            (11, _) => self.rng.u128(1..4).wrapping_neg(),
            (12, _) => (1u128 << (8 << self.rng.u32(..4)).min(bits - 1) >> self.rng.u32(..2)).wrapping_add_signed(near),
            (13, _) => (1u128 << self.rng.u32(..bits)).wrapping_add_signed(near),
            (14..=17, Some(constant)) => constant.wrapping_add_signed(near),
            (18, _) => self.rng.u128(..),
            _ => self.rng.u128(..) >> (127 - self.rng.u32(..bits)),
        })
    }

    /// 0, or at times 1 or -1.
    pub fn nudge(&mut self) -> i128 {
        [0, 0, 0, 1, -1][self.rng.usize(..5)]
    }

    fn float(&mut self) -> f64 {
        const EDGES: [f64; 9] =
            [0.0, 1.0, 0.5, f64::INFINITY, f64::MAX, f32::MAX as f64, f64::MIN_POSITIVE, 1e-40, 1e19];
        let sign = if self.one_in(3) { -1.0 } else { 1.0 };
        match (self.rng.u32(..10), self.pick(&self.dictionary.floats)) {
            (0, _) => f64::NAN,
            (1..=4, _) => sign * EDGES[self.rng.usize(..EDGES.len())],
            (5..=6, Some(&constant)) if !constant.is_nan() => constant + self.nudge() as f64,
            (7, _) => sign * self.rng.f64(),
            _ => sign * self.integer(Numeric::Unsigned(64)) as f64,
        }
    }

    pub fn character(&mut self) -> char {
        let picked = match self.rng.u32(..16) {
            0..=4 => self.pick(&self.dictionary.characters).copied(),
            5..=6 => self.pick_from(ODD_CHARACTERS.chars()),
            7 => self.pick_from(ODD_CHARACTERS.chars().take(3)),
            8..=9 => Some(self.rng.digit(10)),
            10 => Some(self.rng.alphanumeric()),
            11 => self.pick_from(PUNCTUATION.chars()),
            12 => Some(' '),
            _ => None,
        };
        picked.unwrap_or_else(|| self.rng.char('a'..='f'))
    }

    /// A neighbour of `word`, or at times any value.
    pub fn near(&mut self, numeric: Numeric, word: u128) -> u128 {
        if numeric == BOOL {
            return word ^ 1;
        }
        if numeric.is_float() {
            let value = numeric.to_float(word);
            let moved = [-value, value * 2.0, value / 2.0, value + 1.0, value - 1.0, self.float(), self.float()];
            let moved = moved[self.rng.usize(..moved.len())];
            return numeric.from_float(if moved.is_nan() { f64::NAN } else { moved });
        }
        let bit = 1 << self.rng.u32(..numeric.bits());
        let moved = match self.rng.u32(..12) {
            0 => word.wrapping_add(1),
            1 => word.wrapping_sub(1),
            2 => word.wrapping_add_signed(self.rng.i128(-16..=16)),
            3 => word ^ bit,
            4 => [word.wrapping_add(bit), word.wrapping_sub(bit)][self.rng.usize(..2)],
            5 => [word << 1, (word as i128 >> 1) as u128, word.wrapping_neg()][self.rng.usize(..3)],
            _ => return self.scalar(numeric),
        };
        fit(numeric, moved).unwrap_or_else(|| self.scalar(numeric))
    }

    /// `greatest`, or less if sequences may not grow long.
    pub fn allowed(&self, greatest: u64) -> u64 {
        if self.is_lavish { greatest } else { greatest.min(SHORT) }
    }

    /// The length of a sequence, mostly short.
    pub fn length(&mut self, greatest: u64) -> u64 {
        let greatest = self.allowed(greatest);
        let constant = self.pick(&self.dictionary.integers).map(|&constant| constant.wrapping_add_signed(self.nudge()));
        let length = match (self.rng.u32(..40), constant) {
            (0..=4, Some(constant)) if constant <= greatest.into() => constant as u64,
            (5..=6, _) => {
                (1u64 << self.rng.u32(3..=greatest.clamp(8, 512).ilog2())).wrapping_add_signed(self.nudge() as i64)
            }
            (7..=9, _) => self.rng.u64(..40),
            (10..=18, _) => self.rng.u64(..12),
            _ => self.rng.u64(..5),
        };
        length.min(greatest)
    }

    /// As `length`, but at times enough to overflow a counter of 8 or 16 bits.
    pub fn long_length(&mut self) -> u64 {
        match self.rng.u32(..64) {
            _ if !self.is_lavish => self.length(SHORT),
            0 => (1 << 16) + self.rng.u64(..2),
            1..10 => self.rng.u64(256..600),
            10..20 => self.pick(&self.dictionary.integers).map_or(0, |&constant| constant as u16).into(),
            _ => self.length(1 << 13),
        }
    }

    /// A piece of text: a literal of the program, one of its outputs, a number or a character.
    pub fn token(&mut self) -> Vec<u8> {
        let Dictionary { tokens, short_tokens, .. } = self.dictionary;
        let picked = match self.rng.u32(..16) {
            0..=5 => self.pick(&tokens[..*short_tokens]).cloned(),
            6 => self.pick(tokens).cloned(),
            7 => self.pick(self.outputs).cloned(),
            8..=11 => Some(self.number().into_bytes()),
            _ => None,
        };
        picked.unwrap_or_else(|| self.character().to_string().into_bytes())
    }

    pub fn number(&mut self) -> String {
        let bits = [8, 16, 32, 32, 64, 64, 128][self.rng.usize(..7)];
        let numeric = if self.one_in(4) { Numeric::Signed(bits) } else { Numeric::Unsigned(bits) };
        let value = if self.one_in(4) { numeric.max() } else { self.integer(numeric) };
        match self.rng.u32(..16) {
            0 => format!("{value:x}"),
            1 => "9".repeat(self.rng.usize(1..42)),
            2 => format!("1{}", "0".repeat(self.rng.usize(1..22))),
            3 => format!("{:02}", value % 100),
            _ if numeric.is_signed() => (value as i128).to_string(),
            _ => value.to_string(),
        }
    }
}

/// The value of this integer type that has the low bits of `word`, unless that is no `char`.
pub(crate) fn fit(numeric: Numeric, word: u128) -> Option<u128> {
    Some(numeric.wrap(word)).filter(|&word| numeric != CHAR || char::from_u32(word as u32).is_some())
}
