//! The models' intrinsics.

use super::calls::Typed;
use super::memory::Spot;
use super::relations::instance;
use super::value::{Hop, Pointer, Sequence, Val, Window};
use super::{Flattener, State};
use crate::graph::{Relation, Step};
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
            Intrinsic::Any | Intrinsic::Room(_) => self.arbitrary(output, Source::Untracked),
            Intrinsic::Withdraw(pool) => {
                let value = self.arbitrary(output, Source::Untracked);
                let leaves = self.scalars(state, &value, output, Term::ONE);
                self.emit(state, Step::Rely(instance(Relation::Pool(pool), leaves)));
                value
            }
            Intrinsic::Deposit(pool) => {
                let leaves = self.scalars(state, &arguments[0].0, arguments[0].1, Term::ONE);
                self.emit(state, Step::Guarantee(instance(Relation::Pool(pool), leaves)));
                Val::unit()
            }
            Intrinsic::Executing { .. } => Val::Integer(Term::ZERO),
            Intrinsic::Uninit => Val::Absent,
            Intrinsic::ConstParam(argument) => self
                .const_param(argument, output)
                .map_or_else(|| self.arbitrary(output, Source::Argument), Val::Integer),
            Intrinsic::Static(id) => self
                .survey
                .homes
                .of_static(id)
                .map_or_else(|| self.arbitrary(output, Source::SharedMemory), Val::Shared),
            Intrinsic::Allocate => {
                let cell = self.new_cell(state, &arguments[0].0, arguments[0].1);
                cell.unwrap_or_else(|| self.arbitrary(output, Source::SharedMemory))
            }
            Intrinsic::Observe if self.prophecies.is_some() => self.arbitrary(output, Source::Untracked),
            Intrinsic::Observe => {
                let (spot, ty) = self.pointee(state, &arguments[0]);
                let cell = self.load(state, spot, ty);
                self.observe(state, cell, output)
            }
            Intrinsic::BoxNew => arguments[0].0.clone().boxed(),
            Intrinsic::Print => Val::unit(),
            Intrinsic::Float(function) => self.float_function(state, function, &arguments[0]),
            Intrinsic::Subslice => {
                let window = Window { start: index(self, 1), len: index(self, 2) };
                self.subslices(state, &arguments[0], &[window]).remove(0)
            }
            Intrinsic::SplitAt => {
                let (middle, (spot, ty)) = (index(self, 1), self.pointee(state, &arguments[0]));
                let len = self.length_at(state, spot, ty);
                let halves = [Window::whole(middle), Window { start: middle, len: self.terms.subtract(len, middle) }];
                Val::Record(self.subslices(state, &arguments[0], &halves).into())
            }
            Intrinsic::CopyInto => {
                let source = self.pointed(state, &arguments[1]);
                self.write_through(state, &arguments[0], source.into());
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

    /// Uses up a `&mut` for one write.
    fn write_through(&mut self, state: &mut State, reference: &Typed, value: Val) {
        if self.prophecies.is_some() {
            return self.end_with(state, reference, value);
        }
        let (spot, ty) = self.pointee(state, reference);
        self.store(state, spot, value, ty);
    }

    /// A copy of the sequence behind a reference.
    pub(super) fn pointed(&mut self, state: &mut State, reference: &Typed) -> Sequence {
        let (spot, ty) = self.pointee(state, reference);
        let value = self.load(state, spot, ty);
        Sequence { address: None, ..self.sequence(state, value, ty) }
    }

    /// The sequence in a box.
    fn unboxed(&mut self, state: &mut State, (boxed, ty): Typed) -> Sequence {
        let slice = self.program.types.pointee(ty).expect("the argument is a box");
        let content = self.part(state, boxed, Hop::Content(slice));
        self.sequence(state, content, slice)
    }

    fn subslices(&mut self, state: &mut State, reference: &Typed, windows: &[Window]) -> Vec<Val> {
        for window in windows {
            let is_natural = self.terms.at_most(Term::ZERO, window.len);
            self.assume(state, is_natural);
        }
        if self.borrowed_ty(reference.1).is_some() {
            return self.borrow_windows(state, reference, windows);
        }
        windows.iter().map(|&window| self.subslice(state, reference, window)).collect()
    }

    fn subslice(&mut self, state: &mut State, reference: &Typed, Window { start, len }: Window) -> Val {
        let (spot, ty) = self.pointee(state, reference);
        match spot {
            Spot::At(pointer) => {
                let start = self.terms.add(pointer.window.map_or(Term::ZERO, |window| window.start), start);
                Pointer { window: Some(Window { start, len }), ..pointer }.into()
            }
            Spot::Frozen(whole) => {
                let mut whole = self.sequence(state, whole, ty);
                // A model may put an empty part elsewhere than std does.
                whole.address = whole.address.filter(|_| !self.value_of(state, len).interval.contains(0));
                Val::from(self.window(&whole, Window { start, len })).boxed()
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
                if position == old.len || self.prophecies.is_none() {
                    (self.concatenate(state, [&old, &item], position == old.len), Val::unit())
                } else {
                    let front = self.concatenate(state, [&Sequence { len: position, ..old.clone() }, &item], true);
                    let back = self.tail(&old, position);
                    (self.concatenate(state, [&front, &back], true), Val::unit())
                }
            }
            (Intrinsic::SeqAppend, _) => {
                let more = self.unboxed(state, arguments[1].clone());
                (self.concatenate(state, [&old, &more], true), Val::unit())
            }
            (Intrinsic::SeqRemove, position) => {
                let (item, len) = (self.item(state, &old, position), self.terms.subtract(old.len, Term::ONE));
                let count = self.tally_without(&old, &item);
                if position == len {
                    (Sequence { len, ..old }.with_tally(count), item)
                } else if self.prophecies.is_some() {
                    let next = self.terms.add(position, Term::ONE);
                    let back = self.tail(&old, next);
                    (self.concatenate(state, [&Sequence { len: position, ..old }, &back], true), item)
                } else {
                    (self.summarised(state, &[&old], len).with_tally(count), item)
                }
            }
            (_, position) => {
                let back = self.tail(&old, position);
                self.assume_length(state, back.len, old.element);
                (Sequence { len: position, ..old }, Val::from(back).boxed())
            }
        };
        self.assume_length(state, new.len, new.element);
        self.write_through(state, &arguments[0], Val::from(new).boxed());
        result
    }

    fn tail(&mut self, whole: &Sequence, start: Term) -> Sequence {
        let len = self.terms.subtract(whole.len, start);
        self.window(whole, Window { start, len })
    }
}
