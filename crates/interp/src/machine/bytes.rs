//! Memory seen as bytes, though each scalar takes a word.
//!
//! The *grain* of a type is what remains without arrays and one-field structs: `u8` for `[MaybeUninit<u8>; 4]`. Types
//! of one grain lie alike in our words, so a cast between pointers to them changes nothing. Any other cast gives a
//! *punned* pointer, which remembers the grain that is really there and a byte within it:
//!
//! ```text
//! let words = [1u32, 2];                       at words 70 and 71
//! let p = words.as_ptr().cast::<u8>().add(5);  Spot { word: 71, grain: u32, byte: 1 }
//! p.sub(1).cast::<u32>()                       an ordinary pointer to word 71 again
//! ```
//!
//! A punned pointer cannot be dereferenced, but its bytes can be copied if the grain is a number.

use super::Machine;
use crate::Stuck;
use crate::memory::{Address, PUNNED, Pointer};
use crate::scalar::Numeric;
use aplomb_ir::{Ty, TyKind};

/// Where a pointer leads.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub word: Address,
    pub grain: Ty,
    pub byte: u64,
}

impl Spot {
    /// The spot of a thin pointer whose type has this grain.
    pub fn of(pointer: Pointer, grain: Ty) -> Spot {
        match pointer.extra as u32 {
            0 => Spot { word: pointer.address, grain, byte: 0 },
            real => Spot { word: pointer.address ^ PUNNED, grain: Ty::from_raw(real - 1), byte: pointer.extra >> 32 },
        }
    }

    pub fn holds(self, grain: Ty) -> bool {
        self.grain == grain && self.byte == 0
    }

    /// The inverse of [`Spot::of`]. Null is the same for every type.
    pub fn pointer(self, grain: Ty) -> Pointer {
        if self.holds(grain) || self.word == 0 {
            return Pointer::thin(self.word);
        }
        Pointer { address: self.word ^ PUNNED, extra: self.byte << 32 | u64::from(self.grain.raw() + 1) }
    }
}

impl Machine<'_> {
    pub(super) fn grain(&mut self, ty: Ty) -> Ty {
        let program = self.program;
        if let Some(element) = program.types.element(ty) {
            return self.grain(element);
        }
        let fields = program.fields(ty, 0).filter(|_| !self.layouts.of(ty).is_tagged).unwrap_or_default();
        let mut filled = fields.iter().filter(|&&field| {
            let layout = self.layouts.of(field);
            layout.words > 0 || layout.is_unsized
        });
        match (filled.next(), filled.next()) {
            (Some(&only), None) => self.grain(only),
            _ => ty,
        }
    }

    /// The size of a grain whose word is a number. A pointer to bytes is one.
    pub(super) fn grain_bytes(&self, grain: Ty) -> Result<u64, Stuck> {
        let is_number = match self.program.types[grain] {
            TyKind::RawPtr(_, target) => target == Ty::U8,
            _ => Numeric::of(self.program, grain).is_some_and(|numeric| numeric != Numeric::Unbounded),
        };
        if is_number { Ok(self.program.min_size(grain) as u64) } else { Err(Stuck::Punned) }
    }

    /// The size of a type whose grain is a number, but for padding.
    pub(super) fn bytes_of(&mut self, ty: Ty) -> Result<u64, Stuck> {
        let grain = self.grain(ty);
        Ok(self.grain_bytes(grain)?.saturating_mul(self.layouts.words(ty)))
    }

    pub(super) fn moved_by_bytes(&self, spot: Spot, bytes: i128) -> Result<Spot, Stuck> {
        let (size, bytes) = (i128::from(self.grain_bytes(spot.grain)?), bytes.wrapping_add(spot.byte.into()));
        let word = spot.word.wrapping_add(bytes.div_euclid(size) as u64);
        Ok(Spot { word, grain: spot.grain, byte: bytes.rem_euclid(size) as u64 })
    }

    /// The word that holds a byte, and how far up in it that byte is.
    fn locate_byte(&self, start: Spot, index: u64) -> Result<(Address, u64), Stuck> {
        let Spot { word, grain, byte } = self.moved_by_bytes(start, index.into())?;
        Ok((word, 8 * if self.program.big_endian { self.grain_bytes(grain)? - 1 - byte } else { byte }))
    }

    pub(super) fn read_bytes(&mut self, from: Spot, count: u64) -> Result<Vec<u8>, Stuck> {
        self.spend_on_bytes(count)?;
        let byte = |index| {
            let (word, shift) = self.locate_byte(from, index)?;
            Ok((self.memory.read(word)? >> shift) as u8)
        };
        (0..count).map(byte).collect()
    }

    pub(super) fn write_bytes(&mut self, to: Spot, bytes: impl IntoIterator<Item = u8>) -> Result<(), Stuck> {
        let width = 8 * self.grain_bytes(to.grain)? as u32;
        let is_signed = matches!(Numeric::of(self.program, to.grain), Some(Numeric::Signed(_)));
        let numeric = if is_signed { Numeric::Signed(width as _) } else { Numeric::Unsigned(width as _) };
        (0..).zip(bytes).try_for_each(|(index, byte)| {
            let (word, shift) = self.locate_byte(to, index)?;
            let others = self.memory.read(word)? & !(0xff << shift);
            self.memory.write(word, numeric.wrap(others | u128::from(byte) << shift))
        })
    }

    pub(super) fn spend_on_bytes(&mut self, count: u64) -> Result<(), Stuck> {
        (count <= self.limits.words).then(|| self.memory.effort += count).ok_or(Stuck::OutOfMemory)
    }
}
