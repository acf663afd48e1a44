//! The meaning of each [`Intrinsic`].

use super::{Machine, Object};
use crate::code::Argument;
use crate::memory::{Address, Pointer};
use crate::{Host, Stuck, scalar};
use aplomb_ir::{Intrinsic, Ty, TyKind};

/// One call of an intrinsic.
pub(super) struct Use {
    at: usize,
    pub base: usize,
    call: usize,
    pub result: Address,
    pub result_ty: Ty,
}

/// A slice, or the content of a boxed one.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub start: Address,
    pub length: u64,
    pub stride: u64,
}

impl Run {
    fn at(self, position: u64) -> Address {
        self.start.wrapping_add(position.wrapping_mul(self.stride))
    }

    fn words(self) -> u64 {
        self.length.saturating_mul(self.stride)
    }

    pub(super) fn word(self) -> u128 {
        Pointer { address: self.start, extra: self.length }.word()
    }

    fn split(self, middle: u64) -> (Run, Run) {
        (Run { length: middle, ..self }, Run { start: self.at(middle), length: self.length - middle, ..self })
    }
}

impl Machine<'_> {
    pub(super) fn start_use(&mut self, at: usize, base: usize, call: u32) -> Use {
        self.memory.effort += 4;
        let decoded = &self.code.calls[call as usize];
        let (result, result_ty) = ((base + decoded.result as usize) as Address, decoded.result_ty);
        Use { at, base, call: call as usize, result, result_ty }
    }

    pub(super) fn intrinsic(
        &mut self,
        at: usize,
        base: usize,
        intrinsic: Intrinsic,
        call: u32,
        host: &mut impl Host,
    ) -> Result<(), Stuck> {
        let this = self.start_use(at, base, call);
        let (result, result_ty) = (this.result, this.result_ty);
        match intrinsic {
            Intrinsic::Deposit(_) => Ok(()),
            Intrinsic::Any | Intrinsic::Withdraw(_) | Intrinsic::ConstParam(_) => {
                let function = self.code.provenances[at].function;
                let value = if let Intrinsic::ConstParam(_) = intrinsic { None } else { host.any(result_ty, function) };
                let value = value.ok_or_else(|| Stuck::NoValue { function: self.function_name(at) })?;
                self.import_into(Object::at(result_ty, result), &value)
            }
            Intrinsic::Print => {
                let text = self.slice_argument(&this, 0)?;
                let bytes = (0..text.length).map(|position| self.memory.read(text.at(position)).map(|byte| byte as u8));
                host.print(&bytes.collect::<Result<Vec<_>, _>>()?);
                Ok(())
            }
            _ => self.closed_intrinsic(&this, intrinsic),
        }
    }

    /// Those that need no host.
    fn closed_intrinsic(&mut self, this: &Use, intrinsic: Intrinsic) -> Result<(), Stuck> {
        let word = match intrinsic {
            // Zeros, so that no stale word passes for a pointer.
            Intrinsic::Uninit => return self.memory.fill(this.result, 0, 1, self.layouts.words(this.result_ty)),
            Intrinsic::Allocate | Intrinsic::BoxNew => {
                let content = self.argument(this, 0)?;
                let address = self.memory.allocate_box(content.words.into())?;
                self.put(address, this.base, content.source, content.words)?;
                address.into()
            }
            Intrinsic::Subslice => {
                let whole = self.slice_argument(this, 0)?;
                let rest = whole.split(self.position(this, 1, whole.length)?).1;
                rest.split(self.position(this, 2, rest.length)?).0.word()
            }
            Intrinsic::SplitAt => {
                let whole = self.slice_argument(this, 0)?;
                let (front, back) = whole.split(self.position(this, 1, whole.length)?);
                self.memory.write(this.result + 1, back.word())?;
                front.word()
            }
            Intrinsic::CopyInto => {
                let (to, from) = (self.slice_argument(this, 0)?, self.slice_argument(this, 1)?);
                if to.length != from.length {
                    return Err(self.broken(this.at, "slices of different lengths are copied"));
                }
                return self.memory.copy(to.start, from.start, from.words());
            }
            Intrinsic::SeqNew => self.memory.allocate_box(0)?.into(),
            Intrinsic::SeqRepeat => self.repeated(this)?,
            Intrinsic::SeqCopy => {
                let original = self.slice_argument(this, 0)?;
                self.boxed_copy(original, original.words())?.word()
            }
            Intrinsic::SeqInsert | Intrinsic::SeqRemove | Intrinsic::SeqAppend | Intrinsic::SeqSplitOff => {
                let owner = self.argument(this, 0)?;
                let (address, boxed) = (self.get(this.base, owner.source) as Address, self.pointee(owner.ty)?);
                let before = self.run(self.memory.read(address)?, boxed)?;
                let after = self.resize(this, intrinsic, before)?;
                return self.memory.write(address, after.word());
            }
            Intrinsic::Float(function) => {
                let TyKind::Float(float) = self.program.types[this.result_ty] else { return Err(Stuck::Malformed) };
                let [first, second] = [0, 1].map(|index| self.word_argument(this, index));
                let result = scalar::float_function(function, float, first?, second.unwrap_or(0));
                // `abs` only clears a bit.
                if function != aplomb_ir::FloatFunction::Abs {
                    self.note_nan(scalar::Numeric::of(self.program, this.result_ty).ok_or(Stuck::Malformed)?, result);
                }
                result
            }
            Intrinsic::Room(operation) => return self.use_room(this, operation),
            // Decoded or run elsewhere.
            Intrinsic::Any
            | Intrinsic::Withdraw(_)
            | Intrinsic::Deposit(_)
            | Intrinsic::ConstParam(_)
            | Intrinsic::Print => return Err(Stuck::Malformed),
            Intrinsic::Executing { .. } | Intrinsic::Observe | Intrinsic::Static(_) => return Err(Stuck::Malformed),
        };
        self.memory.write(this.result, word)
    }

    fn repeated(&mut self, this: &Use) -> Result<u128, Stuck> {
        let (element, count) = (self.argument(this, 0)?, self.position(this, 1, u64::MAX)?);
        let pattern = self.allocate(element.ty)?;
        self.put(pattern.address(), this.base, element.source, element.words)?;
        Ok(self.repeat(self.pointee(this.result_ty)?, pattern, count)?.pointer.word())
    }

    /// Gives what the box holds afterwards.
    fn resize(&mut self, this: &Use, intrinsic: Intrinsic, run: Run) -> Result<Run, Stuck> {
        match intrinsic {
            Intrinsic::SeqInsert => {
                let (position, element) = (self.position(this, 1, run.length)?, self.argument(this, 2)?);
                let grown = self.grow(run, 1)?;
                self.memory.copy(grown.at(position + 1), grown.at(position), run.split(position).1.words())?;
                self.put(grown.at(position), this.base, element.source, element.words)?;
                Ok(grown)
            }
            Intrinsic::SeqRemove => {
                let last = run.length.checked_sub(1).ok_or_else(|| self.out_of_bounds(this))?;
                let position = self.position(this, 1, last)?;
                self.memory.copy(this.result, run.at(position), run.stride)?;
                if position == 0 {
                    // A queue takes from the front, so move the start rather than the rest.
                    self.memory.copy(run.at(1).wrapping_sub(1), run.start.wrapping_sub(1), 1)?;
                    return Ok(run.split(1).1);
                }
                self.memory.copy(run.at(position), run.at(position + 1), run.split(position + 1).1.words())?;
                Ok(run.split(last).0)
            }
            Intrinsic::SeqAppend => {
                let more = self.slice_argument(this, 1)?;
                if run.length == 0 {
                    return Ok(more);
                }
                let grown = self.grow(run, more.length)?;
                self.memory.copy(grown.at(run.length), more.start, more.words())?;
                Ok(grown)
            }
            _ => {
                let (front, back) = run.split(self.position(this, 1, run.length)?);
                let (front, back) = match front.length {
                    0 => (self.boxed_copy(front, 0)?, back),
                    _ => (front, self.boxed_copy(back, back.words())?),
                };
                self.memory.write(this.result, back.word())?;
                Ok(front)
            }
        }
    }

    /// A boxed sequence with `more` elements, not yet written, at its end.
    fn grow(&mut self, run: Run, more: u64) -> Result<Run, Stuck> {
        let grown = Run { length: run.length.checked_add(more).ok_or(Stuck::OutOfMemory)?, ..run };
        if grown.words() <= self.room(run)? {
            return Ok(grown);
        }
        Ok(Run { length: grown.length, ..self.boxed_copy(run, grown.words().saturating_mul(2))? })
    }

    /// The words that a boxed sequence can take without moving.
    pub(super) fn room(&self, run: Run) -> Result<u64, Stuck> {
        Ok((self.memory.read(run.start.wrapping_sub(1))? as Address).saturating_sub(run.start))
    }

    pub(super) fn boxed_copy(&mut self, run: Run, room: u64) -> Result<Run, Stuck> {
        let start = self.memory.allocate_box(room)?;
        self.memory.copy(start, run.start, run.words())?;
        Ok(Run { start, ..run })
    }

    pub(super) fn argument(&self, this: &Use, index: usize) -> Result<Argument, Stuck> {
        self.code.calls[this.call].args.get(index).copied().ok_or(Stuck::Malformed)
    }

    pub(super) fn word_argument(&self, this: &Use, index: usize) -> Result<u128, Stuck> {
        Ok(self.get(this.base, self.argument(this, index)?.source))
    }

    fn position(&self, this: &Use, index: usize, greatest: u64) -> Result<u64, Stuck> {
        let position = self.word_argument(this, index)?;
        if position <= greatest.into() { Ok(position as u64) } else { Err(self.out_of_bounds(this)) }
    }

    fn out_of_bounds(&self, this: &Use) -> Stuck {
        self.broken(this.at, "a position in a sequence is out of bounds")
    }

    fn slice_argument(&mut self, this: &Use, index: usize) -> Result<Run, Stuck> {
        self.run(self.word_argument(this, index)?, self.argument(this, index)?.ty)
    }

    /// What a pointer of type `ty` leads to.
    pub(super) fn run(&mut self, word: u128, ty: Ty) -> Result<Run, Stuck> {
        let sequence = Object { ty: self.pointee(ty)?, pointer: word.into() };
        let stride = self.layouts.stride(sequence.ty).ok_or(Stuck::Malformed)?;
        Ok(Run { start: sequence.address(), length: self.length(sequence), stride })
    }
}
