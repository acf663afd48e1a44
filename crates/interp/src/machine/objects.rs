//! Building and inspecting values in a machine's memory, from outside a run.

use super::Machine;
use crate::Stuck;
use crate::layout::{array_length, extra_after_cast};
use crate::memory::{Address, Pointer};
use aplomb_ir::{Ty, TyKind};

/// A typed place in a machine's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object {
    pub ty: Ty,
    pub(super) pointer: Pointer,
}

impl Object {
    pub(super) fn at(ty: Ty, address: Address) -> Object {
        Object { ty, pointer: Pointer::thin(address) }
    }

    pub(super) fn address(self) -> Address {
        self.pointer.address
    }
}

/// Every new object can become the content of a box.
impl Machine<'_> {
    /// A new object of a sized type, to be written before it is read.
    pub fn allocate(&mut self, ty: Ty) -> Result<Object, Stuck> {
        Ok(Object::at(ty, self.memory.allocate_box(self.layouts.words(ty))?))
    }

    /// A new slice or `str`, to be written before it is read.
    pub fn allocate_sequence(&mut self, ty: Ty, length: u64) -> Result<Object, Stuck> {
        let words = self.layouts.stride(ty).ok_or(Stuck::Malformed)?.saturating_mul(length);
        Ok(Object { ty, pointer: Pointer { address: self.memory.allocate_box(words)?, extra: length } })
    }

    /// A new sequence of type `ty`, with copies of `element`. It takes little memory however long it is.
    pub fn repeat(&mut self, ty: Ty, element: Object, count: u64) -> Result<Object, Stuck> {
        let address = self.memory.allocate_repeated(element.address(), self.layouts.words(element.ty), count)?;
        let extra = if self.layouts.of(ty).is_unsized { count } else { 0 };
        let sequence = Object { ty, pointer: Pointer { address, extra } };
        self.unshare(sequence)?;
        Ok(sequence)
    }

    pub fn scalar(&self, object: Object) -> Result<u128, Stuck> {
        self.memory.read(object.address())
    }

    pub fn set_scalar(&mut self, object: Object, value: u128) -> Result<(), Stuck> {
        self.memory.write(object.address(), value)
    }

    /// Writes the first elements of a sequence of scalars.
    pub fn set_scalars(&mut self, sequence: Object, values: impl IntoIterator<Item = u128>) -> Result<(), Stuck> {
        self.memory.effort += self.length(sequence) / 2;
        (0..).zip(values).try_for_each(|(index, value)| self.memory.write(sequence.pointer.at(index), value))
    }

    pub fn variant(&mut self, record: Object) -> Result<u32, Stuck> {
        if !self.layouts.of(record.ty).is_tagged {
            return Ok(0);
        }
        let (tag, variants) = (self.scalar(record)?, self.program.variants(record.ty).unwrap_or_default());
        Ok(variants.iter().position(|variant| variant.discriminant == tag).ok_or(Stuck::Malformed)? as u32)
    }

    pub fn set_variant(&mut self, record: Object, variant: u32) -> Result<(), Stuck> {
        self.layouts.tag(record.ty, variant).map_or(Ok(()), |tag| self.set_scalar(record, tag))
    }

    pub fn field(&mut self, record: Object, variant: u32, index: u32) -> Result<Object, Stuck> {
        let offset = self.layouts.offset(record.ty, variant, index).ok_or(Stuck::Malformed)?;
        let ty = self.program.fields(record.ty, variant).ok_or(Stuck::Malformed)?[index as usize];
        let extra = if self.layouts.of(ty).is_unsized { record.pointer.extra } else { 0 };
        Ok(Object { ty, pointer: Pointer { address: record.pointer.at(offset), extra } })
    }

    pub fn length(&self, sequence: Object) -> u64 {
        array_length(self.program, sequence.ty).unwrap_or(sequence.pointer.extra)
    }

    pub fn element(&mut self, sequence: Object, index: u64) -> Result<Object, Stuck> {
        let ty = self.program.types.element(sequence.ty).filter(|_| index < self.length(sequence));
        let ty = ty.ok_or(Stuck::Malformed)?;
        Ok(Object::at(ty, sequence.pointer.at(index.wrapping_mul(self.layouts.words(ty)))))
    }

    /// What a reference, box or raw pointer leads to. A trait object comes with its concrete type.
    pub fn target(&self, pointer: Object) -> Result<Object, Stuck> {
        let (ty, pointer) = (self.pointee(pointer.ty)?, Pointer::from(self.scalar(pointer)?));
        match self.program.types[ty] {
            _ if pointer.address == 0 => Err(Stuck::WildPointer),
            TyKind::Dyn(_) => Ok(Object::at(self.erased_type(pointer)?, pointer.address)),
            _ => Ok(Object { ty, pointer }),
        }
    }

    /// Makes a reference, box or raw pointer lead to `target`, which it may see as a slice or a trait object.
    pub fn set_target(&mut self, pointer: Object, target: Object) -> Result<(), Stuck> {
        let extra = extra_after_cast(self.program, target.ty, self.pointee(pointer.ty)?);
        self.set_scalar(pointer, Pointer { extra: extra.unwrap_or(target.pointer.extra), ..target.pointer }.word())
    }

    /// Makes a function pointer lead to the function item or closure of type `function`.
    pub(super) fn set_function(&mut self, pointer: Object, function: Ty) -> Result<(), Stuck> {
        self.set_scalar(pointer, Pointer { address: 0, extra: function.raw().into() }.word())
    }

    /// Moves a value of a sized type. The two share its boxes, so only one may be used from now on, if it has any.
    pub fn assign(&mut self, to: Object, from: Object) -> Result<(), Stuck> {
        self.memory.copy(to.address(), from.address(), self.layouts.words(to.ty))
    }

    pub(super) fn pointee(&self, ty: Ty) -> Result<Ty, Stuck> {
        self.program.types.pointee(ty).ok_or(Stuck::Malformed)
    }

    pub(super) fn erased_type(&self, pointer: Pointer) -> Result<Ty, Stuck> {
        u32::try_from(pointer.extra).map(Ty::from_raw).map_err(|_| Stuck::Malformed)
    }

    /// The fields of a record, or the elements of a sequence unless they are more than memory could store.
    pub(crate) fn parts(&mut self, object: Object) -> Result<Vec<Object>, Stuck> {
        if self.program.types.element(object.ty).is_some() {
            let length = Some(self.length(object)).filter(|&length| length <= self.limits.words / 4);
            return (0..length.ok_or(Stuck::OutOfMemory)?).map(|index| self.element(object, index)).collect();
        }
        let variant = self.variant(object)?;
        let count = self.program.fields(object.ty, variant).ok_or(Stuck::Malformed)?.len();
        (0..count as u32).map(|index| self.field(object, variant, index)).collect()
    }

    /// Replaces each box in `object` by a copy, since a box owns its content.
    pub(super) fn unshare(&mut self, object: Object) -> Result<(), Stuck> {
        let mut pending = vec![object];
        while let Some(object) = pending.pop() {
            self.memory.effort += 1;
            if !self.layouts.of(object.ty).holds_box {
                continue;
            }
            if !matches!(self.program.types[object.ty], TyKind::Box(_)) {
                pending.extend(self.parts(object)?);
            } else if let Ok(content) = self.target(object) {
                let words = match self.layouts.stride(content.ty) {
                    Some(stride) => stride.saturating_mul(self.length(content)),
                    None => self.layouts.words(content.ty),
                };
                let address = self.memory.allocate_box(words)?;
                self.memory.copy(address, content.address(), words)?;
                let copy = Object { pointer: Pointer { address, ..content.pointer }, ..content };
                self.set_target(object, copy)?;
                pending.push(copy);
            }
        }
        Ok(())
    }
}
