//! A raw pointer is its address. What it points to is not followed.
//!
//! Among references only a shared one to a slice has an address here. A pointer made from any other is a new number.
//! Pointers that are computed from each other keep their distances, since leaving an allocation is undefined behaviour and so nothing wraps.
//!
//! ```text
//! let start = data.as_ptr();          a new variable `a`, with 1 <= a and a + len <= usize::MAX
//! let end = start.add(data.len());    a + len
//! end as usize - start as usize       len, which cannot overflow
//! ```

use super::calls::Typed;
use super::memory::Spot;
use super::value::{Sequence, Val};
use super::{Flattener, Frame, State};
use crate::numeric::{Interval, Number};
use crate::symbolic::{Source, Term};
use aplomb_analyses::is_raw;
use aplomb_ir::{ExternalId, Integer, Mutability, Place, Projection, RawOperation, Ty, TyKind};

impl Flattener<'_> {
    /// `None` where addresses are not followed.
    pub(super) fn address_range(&self) -> Option<Interval> {
        let usize = self.program.integer(Ty::USIZE).filter(|&it| it != Integer::Unbounded);
        usize.filter(|_| self.prophecies.is_none()).map(Interval::of)
    }

    /// The address in a raw pointer.
    fn address(&mut self, (value, ty): &Typed) -> Option<Term> {
        (is_raw(self.program, *ty) && self.address_range().is_some()).then(|| self.integer(value, *ty))
    }

    /// Any address but null.
    pub(super) fn some_address(&mut self, source: Source) -> Option<Term> {
        let range = Interval::new(1, self.address_range()?.high());
        Some(self.terms.variable(range, self.now, source))
    }

    /// What `&raw` gives, unless nothing is known of that.
    pub(super) fn address_of(&mut self, frame: &Frame, state: &mut State, place: &Place) -> Option<Term> {
        let mut bases = aplomb_analyses::bases(self.program, frame.body, place);
        if !bases.any(|ty| is_raw(self.program, ty)) {
            return self.some_address(Source::Untracked);
        }
        let [Projection::Deref] = place.projections[..] else { return None };
        let ty = frame.body.locals[place.local].ty;
        let pointer = self.read(state, &frame.root(place.local).into(), ty);
        self.address(&(pointer, ty))
    }

    /// The result of an operation that only computes with addresses.
    pub(super) fn compute_address(
        &mut self,
        state: &mut State,
        id: ExternalId,
        arguments: &[Typed],
        output: Ty,
    ) -> Option<Term> {
        let (operation, range) = (self.program.externals[id].meaning?, self.address_range()?);
        match (operation, arguments) {
            (RawOperation::Cast | RawOperation::Slice, [pointer, ..]) if is_raw(self.program, output) => {
                self.address(pointer)
            }
            (RawOperation::Address, [pointer]) => {
                let (address, integer) = (self.address(pointer)?, self.program.integer(output)?);
                // Unseen code that gets the number may write there.
                state.boxes_exposed = true;
                Some(self.arithmetic(state).wrap(address, integer))
            }
            (RawOperation::AtAddress, [(number, ty)]) if is_raw(self.program, output) => {
                let (number, usize) = (self.integer(number, *ty), self.program.integer(Ty::USIZE)?);
                Some(self.arithmetic(state).wrap(number, usize))
            }
            (RawOperation::Order, [left, right]) => self.order(left, right),
            (RawOperation::Offset, [pointer, (count, ty)]) => {
                let (address, count) = (self.address(pointer)?, self.integer(count, *ty));
                let Some(size) = self.stride(pointer.1) else {
                    return Some(self.terms.variable(range, self.now, Source::External(id)));
                };
                let bytes = self.terms.scale(count, size);
                let moved = self.terms.add(address, bytes);
                let fits = self.terms.test(moved, &range);
                self.assume(state, fits);
                Some(moved)
            }
            (RawOperation::Distance, [pointer, origin]) => {
                let (address, start, size) = (self.address(pointer)?, self.address(origin)?, self.stride(pointer.1)?);
                let counts = Interval::of(self.program.integer(output)?);
                let bytes = self.terms.subtract(address, start);
                let count = if size == 1 { bytes } else { self.terms.variable(counts, self.now, Source::Untracked) };
                let scaled = self.terms.scale(count, size);
                for promise in [self.terms.equal(scaled, bytes), self.terms.test(bytes, &counts)] {
                    self.assume(state, promise);
                }
                Some(count)
            }
            _ => None,
        }
    }

    /// A number with the sign of `left - right`.
    pub(super) fn order(&mut self, left: &Typed, right: &Typed) -> Option<Term> {
        let (a, b) = (self.address(left)?, self.address(right)?);
        let difference = self.terms.subtract(a, b);
        if self.is_thin(left.1) || self.is_thin(right.1) {
            return Some(difference);
        }
        // At one address, the lengths or the vtables decide.
        let tie = self.terms.variable(Interval::new(-1, 1), self.now, Source::Untracked);
        let doubled = self.terms.scale(difference, 2.into());
        Some(self.terms.add(doubled, tie))
    }

    /// Where the slice behind a shared reference starts, if that is known.
    fn start_of_slice(&mut self, state: &mut State, (reference, ty): &Typed) -> Option<Term> {
        let TyKind::Ref(Mutability::Shared, slice) = self.program.types[*ty] else { return None };
        let Spot::Frozen(items) = self.dereference(state, reference.clone(), slice) else { return None };
        let Val::Sequence(sequence) = self.open(state, items) else { return None };
        let size = if sequence.start == Term::ZERO { Number::ZERO } else { self.size(sequence.element)? };
        let skipped = self.terms.scale(sequence.start, size);
        Some(self.terms.add(sequence.address?, skipped))
    }

    /// Adds to the `result` of an operation that unseen code stands for what is known of its address.
    pub(super) fn place_result(
        &mut self,
        state: &mut State,
        id: ExternalId,
        arguments: &[Typed],
        result: Typed,
    ) -> Val {
        match (self.program.externals[id].meaning, &self.program.types[result.1]) {
            (Some(RawOperation::Cast), TyKind::RawPtr(..)) => {
                let pointer = self.start_of_slice(state, &arguments[0]).map_or(result.0, Val::Integer);
                self.assume_allocated(state, &arguments[0], &(pointer.clone(), result.1));
                pointer
            }
            (Some(RawOperation::Slice), &TyKind::Ref(Mutability::Shared, slice)) if self.prophecies.is_none() => {
                let items = self.open(state, result.0).part(0);
                Val::from(Sequence { address: self.address(&arguments[0]), ..self.sequence(state, items, slice) })
                    .boxed()
            }
            _ => result.0,
        }
    }

    /// Recalls that `pointer` was cast from a reference or a box, whose target lies in memory.
    fn assume_allocated(&mut self, state: &mut State, (reference, ty): &Typed, pointer: &Typed) {
        let (Some(address), Some(range)) = (self.address(pointer), self.address_range()) else { return };
        let (TyKind::Ref(_, pointee) | TyKind::Box(pointee)) = self.program.types[*ty] else { return };
        let mut end = address;
        if let (TyKind::Ref(..), Some(element)) = (&self.program.types[*ty], self.program.types.element(pointee)) {
            let spot = self.dereference(state, reference.clone(), pointee);
            let len = self.length_at(state, spot, pointee);
            let bytes = self.terms.scale(len, self.program.min_size(element).into());
            end = self.terms.add(address, bytes);
        }
        for promise in [self.terms.at_most(Term::ONE, address), self.terms.test(end, &Interval::at_most(range.high()))]
        {
            self.assume(state, promise);
        }
    }

    /// The field of a `NonNull` that has just been unfolded.
    pub(super) fn exclude_null(&mut self, record: &Val) {
        if let Some(address) = record.part(0).term() {
            self.terms.bound(address, &Interval::at_least(1));
        }
    }

    /// Whether a pointer of this type is surely no more than an address.
    fn is_thin(&self, pointer: Ty) -> bool {
        self.program.types.pointee(pointer).is_some_and(|pointee| {
            pointee == Ty::UNIT
                || self.program.integer(pointee).is_some()
                || matches!(self.program.types[pointee], TyKind::Array(..) | TyKind::Float(_) | TyKind::Char)
        })
    }

    /// The bytes that a pointer of this type moves by, if they are known and not 0.
    fn stride(&self, pointer: Ty) -> Option<Number> {
        self.size(self.program.types.pointee(pointer)?)
    }

    fn size(&self, ty: Ty) -> Option<Number> {
        let mut part = ty;
        while let TyKind::Array(element, _) = self.program.types[part] {
            part = element;
        }
        let is_exact =
            matches!(self.program.types[part], TyKind::Int(_) | TyKind::Float(_) | TyKind::Bool | TyKind::Char);
        Some(self.program.min_size(ty)).filter(|&size| is_exact && size > 0).map(Number::from)
    }
}
