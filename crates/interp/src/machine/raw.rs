//! The meaning of each [`RawOperation`]. Bounds are not tested: leaving them is undefined behaviour.

use super::Machine;
use super::bytes::Spot;
use super::intrinsics::Use;
use crate::Stuck;
use crate::layout::extra_after_cast;
use crate::memory::{Address, Pointer};
use aplomb_ir::{Mutability, RawOperation, Ty, TyKind};

/// Stands two words before allocated memory, until a cast gives that memory a type.
const UNTYPED: u128 = 0x756e_7479_7065_6420_6d65_6d6f_7279_2e2e;
/// The address of allocated memory is a multiple of this.
const ALIGNMENT: u64 = 64;

impl Machine<'_> {
    pub(super) fn raw_operation(&mut self, this: &Use, operation: RawOperation) -> Result<(), Stuck> {
        self.has_chosen_layout |= operation != RawOperation::UnsizeTail;
        let first = self.argument(this, 0)?;
        let [second, third] = [1, 2].map(|index| self.word_argument(this, index).unwrap_or(0));
        let word = match operation {
            RawOperation::Cast => self.cast_pointer(self.word_argument(this, 0)?.into(), first.ty, this.result_ty)?,
            RawOperation::UnsizeTail => {
                let pointer = Pointer::from(self.word_argument(this, 0)?);
                let extra = extra_after_cast(self.program, self.pointee(first.ty)?, self.pointee(this.result_ty)?);
                Pointer { extra: extra.unwrap_or(pointer.extra), ..pointer }.word()
            }
            RawOperation::Overlay => self.overlay(this)?.into(),
            RawOperation::Transmute => return self.transmute(this),
            RawOperation::Offset => {
                let (spot, element) = self.spot_argument(this, 0)?;
                let grain = self.grain(element);
                self.offset(spot, element, second as i64)?.pointer(grain).word()
            }
            RawOperation::Distance => self.distance(this)? as u128,
            RawOperation::Order => {
                let [left, right] = [self.spot_argument(this, 0)?.0, self.spot_argument(this, 1)?.0];
                (left.word, left.byte).cmp(&(right.word, right.byte)) as i128 as u128
            }
            RawOperation::Address => {
                let (spot, _) = self.spot_argument(this, 0)?;
                self.address_of(spot)?.into()
            }
            RawOperation::AtAddress => self.at_address(self.word_argument(this, 0)? as u64, this.result_ty)?,
            RawOperation::Slice => self.slice(this, second as u64)?,
            RawOperation::Copy => {
                let ((from, element), (to, _)) = (self.spot_argument(this, 0)?, self.spot_argument(this, 1)?);
                return self.copy_elements(from, to, element, third as u64);
            }
            RawOperation::Fill => return self.fill_elements(this, second as u8, third as u64),
            RawOperation::Allocate => self.allocate_untyped(this, second as u64, third as u64)?.into(),
            RawOperation::Read => {
                let (from, ty) = self.spot_argument(this, 0)?;
                let to = Spot { word: this.result, grain: self.grain(ty), byte: 0 };
                return self.copy_elements(from, to, ty, 1);
            }
            RawOperation::Write => {
                let (to, ty) = self.spot_argument(this, 0)?;
                let from = self.stored_argument(this, 1)?;
                return self.copy_elements(from, to, ty, 1);
            }
        };
        self.memory.write(this.result, word)
    }

    /// Where a pointer argument leads, and the type that it claims is there.
    fn spot_argument(&mut self, this: &Use, index: usize) -> Result<(Spot, Ty), Stuck> {
        self.spot(self.word_argument(this, index)?.into(), self.argument(this, index)?.ty)
    }

    /// A copy of an argument, which has an address.
    fn stored_argument(&mut self, this: &Use, index: usize) -> Result<Spot, Stuck> {
        let value = self.argument(this, index)?;
        let word = self.memory.allocate(value.words.into())?;
        self.put(word, this.base, value.source, value.words)?;
        Ok(Spot { word, grain: self.grain(value.ty), byte: 0 })
    }

    fn spot(&mut self, pointer: Pointer, ty: Ty) -> Result<(Spot, Ty), Stuck> {
        let target = match self.pointee(ty)? {
            object if matches!(self.program.types[object], TyKind::Dyn(_)) => self.erased_type(pointer)?,
            target => target,
        };
        let is_fat = self.layouts.of(self.pointee(ty)?).is_unsized;
        Ok((Spot::of(if is_fat { Pointer::thin(pointer.address) } else { pointer }, self.grain(target)), target))
    }

    fn cast_pointer(&mut self, pointer: Pointer, from: Ty, to: Ty) -> Result<u128, Stuck> {
        let (mut spot, _) = self.spot(pointer, from)?;
        let (from, to) = (self.pointee(from)?, self.pointee(to)?);
        let grain = self.grain(to);
        if self.layouts.of(to).is_unsized {
            let keeps_length = self.layouts.of(from).is_unsized;
            let extra = if keeps_length { None } else { extra_after_cast(self.program, from, to) };
            let fits = !keeps_length || self.grain(from) == grain;
            return fits
                .then(|| Pointer { extra: extra.unwrap_or(pointer.extra), ..pointer }.word())
                .ok_or(Stuck::Punned);
        }
        let mark = spot.word.wrapping_sub(2);
        if spot.holds(Ty::U8) && grain != Ty::U8 && self.layouts.words(to) > 0 && self.memory.read(mark) == Ok(UNTYPED)
        {
            self.memory.write(mark, 0)?;
            spot.grain = grain;
        }
        Ok(spot.pointer(grain).word())
    }

    fn transmute(&mut self, this: &Use) -> Result<(), Stuck> {
        let value = self.argument(this, 0)?;
        let (from, to) = (self.grain(value.ty), self.grain(this.result_ty));
        let words = self.layouts.words(this.result_ty);
        let is_pointer = |grain: Ty| self.program.types.pointee(grain).is_some();
        if from == to && words == u64::from(value.words) {
            self.put(this.result, this.base, value.source, value.words)
        } else if is_pointer(from) && is_pointer(to) && (words, value.words) == (1, 1) {
            let pointer = self.cast_pointer(self.word_argument(this, 0)?.into(), from, to)?;
            self.memory.write(this.result, pointer)
        } else {
            let size = self.bytes_of(value.ty)?;
            (size == self.bytes_of(this.result_ty)?).then_some(()).ok_or(Stuck::Punned)?;
            let stored = self.stored_argument(this, 0)?;
            let bytes = self.read_bytes(stored, size)?;
            self.write_bytes(Spot { word: this.result, grain: to, byte: 0 }, bytes)
        }
    }

    /// A union keeps only the field last written, so a larger one cannot be read, unless nothing at all was written.
    fn overlay(&mut self, this: &Use) -> Result<Address, Stuck> {
        let ((spot, from), to) = (self.spot_argument(this, 0)?, self.pointee(this.result_ty)?);
        let (have, want, grain) = (self.layouts.words(from), self.layouts.words(to), self.grain(to));
        if want == 0 || (spot.holds(grain) && want <= have) {
            return Ok(spot.word);
        }
        // A write through a shared reference would change only the copy.
        let is_shared = matches!(self.program.types[this.result_ty], TyKind::Ref(Mutability::Shared, _));
        if is_shared && self.layouts.of(to).holds_cell {
            return Err(Stuck::Punned);
        }
        let copy = self.memory.allocate(want)?;
        let is_pointer = |grain: Ty| self.program.types.pointee(grain).is_some();
        if have == 0 {
            self.memory.fill(copy, 0, 1, want)?;
        } else if is_pointer(spot.grain) && is_pointer(grain) && (have, want) == (1, 1) {
            let pointer = self.cast_pointer(self.memory.read(spot.word)?.into(), spot.grain, grain)?;
            self.memory.write(copy, pointer)?;
        } else {
            let size = self.bytes_of(to)?;
            if size > self.bytes_of(from)? {
                return Err(Stuck::Punned);
            }
            let bytes = self.read_bytes(spot, size)?;
            self.write_bytes(Spot { word: copy, grain, byte: 0 }, bytes)?;
        }
        Ok(copy)
    }

    /// Whether the words at `spot` are those of an `element`.
    fn lies_as(&mut self, spot: Spot, element: Ty) -> bool {
        spot.holds(self.grain(element)) || self.layouts.words(element) == 0
    }

    fn offset(&mut self, spot: Spot, element: Ty, count: i64) -> Result<Spot, Stuck> {
        if self.lies_as(spot, element) {
            let words = self.layouts.words(element).wrapping_mul(count as u64);
            return Ok(Spot { word: spot.word.wrapping_add(words), ..spot });
        }
        let bytes = i128::from(self.bytes_of(element)?) * i128::from(count);
        self.moved_by_bytes(spot, bytes)
    }

    fn distance(&mut self, this: &Use) -> Result<i128, Stuck> {
        let ((to, element), (from, _)) = (self.spot_argument(this, 0)?, self.spot_argument(this, 1)?);
        let (difference, size) = match self.lies_as(to, element) && self.lies_as(from, element) {
            true => (to.word.wrapping_sub(from.word), self.layouts.words(element)),
            false => (self.address_of(to)?.wrapping_sub(self.address_of(from)?), self.bytes_of(element)?),
        };
        i128::from(difference as i64).checked_div(size.into()).ok_or(Stuck::Punned)
    }

    fn address_of(&self, spot: Spot) -> Result<u64, Stuck> {
        let size = if spot.word == 0 { 0 } else { self.grain_bytes(spot.grain)? };
        let address = spot.word.checked_mul(size).map(|start| start + spot.byte);
        address.filter(|&address| u128::from(address) >> self.program.pointer_bits == 0).ok_or(Stuck::Punned)
    }

    /// A number does not say what lies there, so the pointer is punned unless it is to bytes.
    fn at_address(&mut self, address: u64, ty: Ty) -> Result<u128, Stuck> {
        let grain = self.grain(self.pointee(ty)?);
        Ok(Spot { word: address, grain: Ty::U8, byte: 0 }.pointer(grain).word())
    }

    /// A shared reference cannot tell a copy from the original, so punned memory is copied for it.
    fn slice(&mut self, this: &Use, length: u64) -> Result<u128, Stuck> {
        let (spot, element) = self.spot_argument(this, 0)?;
        let mut start = spot.word;
        if length > 0 && !self.lies_as(spot, element) {
            if !matches!(self.program.types[this.result_ty], TyKind::Ref(Mutability::Shared, _)) {
                return Err(Stuck::Punned);
            }
            start = self.memory.allocate(self.layouts.words(element).saturating_mul(length))?;
            let copy = Spot { word: start, grain: self.grain(element), byte: 0 };
            self.copy_elements(spot, copy, element, length)?;
        }
        Ok(Pointer { address: start, extra: length }.word())
    }

    fn copy_elements(&mut self, from: Spot, to: Spot, element: Ty, count: u64) -> Result<(), Stuck> {
        if count == 0 {
            return Ok(());
        } else if self.lies_as(from, element) && self.lies_as(to, element) {
            return self.memory.copy(to.word, from.word, self.layouts.words(element).saturating_mul(count));
        }
        let size = self.bytes_of(element)?.saturating_mul(count);
        let bytes = self.read_bytes(from, size)?;
        self.write_bytes(to, bytes)
    }

    fn fill_elements(&mut self, this: &Use, byte: u8, count: u64) -> Result<(), Stuck> {
        let (spot, element) = self.spot_argument(this, 0)?;
        if byte == 0 && self.lies_as(spot, element) && self.is_zero_as_words(element) {
            return self.memory.fill(spot.word, 0, 1, self.layouts.words(element).saturating_mul(count));
        }
        let size = self.bytes_of(element)?.saturating_mul(count);
        self.spend_on_bytes(size)?;
        self.write_bytes(spot, (0..size).map(|_| byte))
    }

    /// An enum may have a niche, so that zero bytes mean another variant than a zero word does.
    fn is_zero_as_words(&mut self, ty: Ty) -> bool {
        let program = self.program;
        match (program.types.element(ty), program.fields(ty, 0)) {
            (Some(element), _) => self.is_zero_as_words(element),
            (_, Some(fields)) => !self.layouts.of(ty).is_tagged && fields.iter().all(|&it| self.is_zero_as_words(it)),
            _ => true,
        }
    }

    /// No type of known size takes more words than bytes.
    fn allocate_untyped(&mut self, this: &Use, old_size: u64, size: u64) -> Result<Address, Stuck> {
        let (old, _) = self.spot_argument(this, 0)?;
        let start = (self.memory.allocate(size.saturating_add(ALIGNMENT + 2))? + 2).next_multiple_of(ALIGNMENT);
        self.memory.write(start - 2, UNTYPED)?;
        self.memory.write(start - 1, (start + size).into())?;
        self.memory.fill(start, 0, 1, size)?;
        self.memory.copy(start, old.word, old_size.min(size).min(self.memory.top.saturating_sub(old.word)))?;
        Ok(start)
    }
}
