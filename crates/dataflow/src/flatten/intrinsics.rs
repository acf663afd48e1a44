//! The models' intrinsics.

use super::calls::Typed;
use super::forget::Fate;
use super::memory::Spot;
use super::value::{Hop, Pointer, Sequence, Val, Window};
use super::{Flattener, State};
use crate::symbolic::{Source, Term};
use aplomb_ir::{Intrinsic, Ty};
use std::rc::Rc;

impl Flattener<'_> {
    pub(super) fn intrinsic(
        &mut self,
        state: &mut State,
        intrinsic: Intrinsic,
        arguments: &[Typed],
        output: Ty,
    ) -> Val {
        let types = &self.program.types;
        let index = |this: &mut Self, position: usize| this.integer(&arguments[position].0, Ty::USIZE);
        let element = || types.pointee(output).and_then(|it| types.element(it)).expect("the result is a boxed slice");
        match intrinsic {
            Intrinsic::Any | Intrinsic::Room(_) | Intrinsic::Withdraw(_) => self.arbitrary(output, Source::Untracked),
            Intrinsic::Executing => Val::Integer(Term::ZERO),
            Intrinsic::Uninit => Val::Absent,
            Intrinsic::ConstParam(argument) => self
                .const_param(argument, output)
                .map_or_else(|| self.arbitrary(output, Source::Argument), Val::Integer),
            Intrinsic::Static(_) | Intrinsic::Allocate => {
                arguments.iter().for_each(|(value, ty)| self.forget(state, value, *ty, Fate::Exposed));
                self.arbitrary(output, Source::SharedMemory)
            }
            Intrinsic::BoxNew => arguments[0].0.clone().boxed(),
            Intrinsic::Print | Intrinsic::Deposit(_) => Val::unit(),
            Intrinsic::Float(_) => self.arbitrary(output, Source::Float),
            Intrinsic::Subslice => {
                let window = Window { start: index(self, 1), len: index(self, 2) };
                self.subslice(state, &arguments[0], window)
            }
            Intrinsic::SplitAt => {
                let (middle, (spot, ty)) = (index(self, 1), self.pointee(state, &arguments[0]));
                let len = self.length_at(state, spot, ty);
                let halves = [Window::whole(middle), Window { start: middle, len: self.terms.subtract(len, middle) }];
                Val::Record(halves.iter().map(|&half| self.subslice(state, &arguments[0], half)).collect())
            }
            Intrinsic::CopyInto => {
                let (source, (spot, ty)) = (self.pointed(state, &arguments[1]), self.pointee(state, &arguments[0]));
                self.store(state, spot, source.into(), ty);
                Val::unit()
            }
            Intrinsic::SeqNew => Val::from(self.listed(element(), Rc::new([]))).boxed(),
            Intrinsic::SeqRepeat => {
                let len = index(self, 1);
                self.assume_length(state, len, element());
                Val::from(self.repeat(state, arguments[0].0.clone(), element(), len)).boxed()
            }
            Intrinsic::SeqCopy => Val::from(self.pointed(state, &arguments[0])).boxed(),
            Intrinsic::SeqInsert | Intrinsic::SeqRemove | Intrinsic::SeqAppend | Intrinsic::SeqSplitOff => {
                self.resize(state, intrinsic, arguments)
            }
        }
    }

    fn pointee(&mut self, state: &mut State, (reference, ty): &Typed) -> (Spot, Ty) {
        let pointee = self.program.types.pointee(*ty).expect("the argument is a reference");
        (self.dereference(state, reference.clone(), pointee), pointee)
    }

    /// The sequence behind a reference.
    fn pointed(&mut self, state: &mut State, reference: &Typed) -> Sequence {
        let (spot, ty) = self.pointee(state, reference);
        let value = self.load(state, spot, ty);
        self.sequence(state, value, ty)
    }

    /// The sequence in a box.
    fn unboxed(&mut self, state: &mut State, (boxed, ty): Typed) -> Sequence {
        let slice = self.program.types.pointee(ty).expect("the argument is a box");
        let content = self.part(state, boxed, Hop::Content(slice));
        self.sequence(state, content, slice)
    }

    fn subslice(&mut self, state: &mut State, reference: &Typed, Window { start, len }: Window) -> Val {
        let (spot, ty) = self.pointee(state, reference);
        let is_natural = self.terms.at_most(Term::ZERO, len);
        self.assume(state, is_natural);
        match spot {
            Spot::At(pointer) => {
                let start = self.terms.add(pointer.window.map_or(Term::ZERO, |window| window.start), start);
                Pointer { window: Some(Window { start, len }), ..pointer }.into()
            }
            Spot::Frozen(whole) => {
                let whole = self.sequence(state, whole, ty);
                Val::from(Sequence { start: self.terms.add(whole.start, start), len, ..whole }).boxed()
            }
        }
    }

    /// The intrinsics that change the length of the `&mut Box<[T]>` that is their first argument.
    fn resize(&mut self, state: &mut State, intrinsic: Intrinsic, arguments: &[Typed]) -> Val {
        let (spot, ty) = self.pointee(state, &arguments[0]);
        let boxed = self.load(state, spot, ty);
        let old = self.unboxed(state, (boxed, ty));
        let (new, result) = match (intrinsic, self.integer(&arguments[1].0, Ty::USIZE)) {
            (Intrinsic::SeqInsert, position) => {
                let item = self.listed(old.element, Rc::new([arguments[2].0.clone()]));
                (self.concatenate(state, [&old, &item], position == old.len), Val::unit())
            }
            (Intrinsic::SeqAppend, _) => {
                let more = self.unboxed(state, arguments[1].clone());
                (self.concatenate(state, [&old, &more], true), Val::unit())
            }
            (Intrinsic::SeqRemove, position) => {
                let (item, len) = (self.item(state, &old, position), self.terms.subtract(old.len, Term::ONE));
                if position == len {
                    (Sequence { len, ..old }, item)
                } else {
                    let bounds = self.dissolve(state, &[&old]);
                    (self.summary(old.element, len, bounds), item)
                }
            }
            (_, position) => {
                let (start, len) = (self.terms.add(old.start, position), self.terms.subtract(old.len, position));
                self.assume_length(state, len, old.element);
                (Sequence { len: position, ..old.clone() }, Val::from(Sequence { start, len, ..old }).boxed())
            }
        };
        self.assume_length(state, new.len, new.element);
        let (spot, _) = self.pointee(state, &arguments[0]);
        self.store(state, spot, Val::from(new).boxed(), ty);
        result
    }
}
