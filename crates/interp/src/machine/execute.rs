//! The loop that runs operations.

use super::{Frame, Machine, Object};
use crate::code::{Fault, Label, Op, Routine, Slot, Source};
use crate::memory::{Address, Pointer};
use crate::scalar::{self, Undefined};
use crate::{Failure, Host, Probe, Stop, Stuck};
use aplomb_ir::BinaryOp;
use aplomb_ir::{CheckKind, DispatchId, Intrinsic, SiteId, StaticId};

/// The steps between two looks at the limits.
const SLICE: u64 = 1 << 16;

/// Where the run is.
pub(super) struct Cursor {
    /// The operation after the current one.
    next: usize,
    pub base: usize,
    /// The innermost site among the suspended calls.
    context: Option<SiteId>,
}

impl Machine<'_> {
    /// Runs the routine at `start`, whose arguments are in the frame at `base`, until it returns.
    pub(super) fn execute(&mut self, start: Label, base: usize, host: &mut impl Host) -> Result<(), Stop> {
        let mut cursor = Cursor { next: start as usize, base, context: None };
        loop {
            self.fuel_used += std::mem::take(&mut self.memory.effort);
            let slice = self.limits.fuel.saturating_sub(self.fuel_used).min(SLICE);
            if slice == 0 {
                return Err(Stuck::OutOfFuel.into());
            }
            let mut steps = 0;
            while steps + self.memory.effort < slice {
                steps += 1;
                match self.step(&mut cursor, host) {
                    Ok(true) => {}
                    ended => {
                        self.fuel_used += steps;
                        return ended.map(|_| ()).map_err(|stop| *stop);
                    }
                }
            }
            self.fuel_used += steps;
            if self.limits.deadline.has_passed() {
                return Err(Stuck::OutOfTime.into());
            }
        }
    }

    /// Whether the run goes on. The error is boxed to keep the result in registers.
    #[inline(always)]
    fn step(&mut self, cursor: &mut Cursor, host: &mut impl Host) -> Result<bool, Box<Stop>> {
        let (at, base) = (cursor.next, cursor.base);
        cursor.next += 1;
        let address = |slot: Slot| (base + slot as usize) as Address;
        macro_rules! set {
            ($slot:expr, $word:expr) => {{
                let word = $word;
                self.memory.words[base + $slot as usize] = word;
            }};
        }
        match self.code.ops[at] {
            Op::Copy { to, from } => set!(to, self.get(base, from)),
            Op::CopyMany { to, from, words } => self.memory.copy(address(to), address(from), words.into())?,
            Op::Load { to, pointer, offset, words } => {
                let from = self.pointer(base, pointer).at(offset.into());
                match words {
                    1 => set!(to, self.memory.read(from)?),
                    _ => self.memory.copy(address(to), from, words.into())?,
                }
            }
            Op::Store { pointer, offset, from, words } => {
                self.put(self.pointer(base, pointer).at(offset.into()), base, from, words)?;
            }
            Op::AddressOf { to, slot } => set!(to, address(slot).into()),
            Op::Offset { to, pointer, offset, keeps_extra } => {
                let pointer = self.pointer(base, pointer);
                let extra = if keeps_extra { pointer.extra } else { 0 };
                set!(to, Pointer { address: pointer.at(offset.into()), extra }.word());
            }
            Op::Element { to, pointer, offset, index, stride, length } => {
                let (pointer, index) = (self.pointer(base, pointer), self.get(base, index));
                if index >= length.map_or(pointer.extra.into(), |length| self.get(base, length)) {
                    return Err(self.broken(at, "an index is out of bounds").into());
                }
                set!(to, pointer.at((index as u64).wrapping_mul(stride.into()).wrapping_add(offset.into())).into());
            }
            Op::Length { to, pointer } => set!(to, self.pointer(base, pointer).extra.into()),
            Op::SetExtra { to, pointer, extra } => {
                set!(
                    to,
                    Pointer { address: self.get(base, pointer) as u64, extra: self.get(base, extra) as u64 }.word()
                );
            }
            Op::Allocate { to, words } => set!(to, self.memory.allocate(words.into())?.into()),
            Op::Constant { to, index } => set!(to, self.constant(index)?.into()),
            Op::Unshare { slot, ty } => self.unshare(Object::at(ty, address(slot)))?,
            Op::Repeat { to, from, stride, count } => {
                self.memory.fill(address(to), address(from), stride.into(), count.into())?;
            }

            Op::Unary { op, numeric, to, from } => {
                set!(to, self.defined(at, scalar::unary(op, numeric, self.get(base, from)))?);
            }
            Op::Binary { op, numeric, to, left, right } => {
                let result =
                    self.defined(at, scalar::binary(op, numeric, self.get(base, left), self.get(base, right)))?;
                self.note_nan(numeric, result);
                set!(to, result);
            }
            Op::Compare { op, numeric, to, left, right } => {
                let (left, right) = (self.get(base, left), self.get(base, right));
                host.compared(self.probe(at, cursor), op, numeric, left, right);
                set!(to, self.defined(at, scalar::binary(op, numeric, left, right))?);
            }
            Op::Cast { from_numeric, to_numeric, to, from } => {
                let result = self.defined(at, scalar::cast(from_numeric, to_numeric, self.get(base, from)))?;
                self.note_nan(to_numeric, result);
                set!(to, result);
            }

            Op::Check { condition, expected, kind } => {
                if (self.get(base, condition) != 0) != expected {
                    return Err(self.failure(at, kind));
                }
            }
            Op::Assume { condition, expected } => {
                if (self.get(base, condition) != 0) != expected {
                    return Err(self.broken(at, "an assumption does not hold").into());
                }
            }
            Op::Jump(target) => cursor.next = target as usize,
            Op::Branch { condition, if_true, if_false } => {
                let holds = self.get(base, condition) != 0;
                host.branched(self.probe(at, cursor), holds.into());
                cursor.next = if holds { if_true } else { if_false } as usize;
            }
            Op::Switch { value, index, is_discriminant } => {
                let (value, switch) = (self.get(base, value), &self.code.switches[index as usize]);
                let arm = switch.cases.binary_search(&value).unwrap_or(switch.cases.len());
                if !is_discriminant {
                    host.matched(self.probe(at, cursor), value, &switch.cases);
                }
                host.branched(self.probe(at, cursor), arm);
                cursor.next = switch.targets[arm] as usize;
            }
            Op::Call { routine, call } => {
                let routine = self.routine(routine);
                self.enter_with_arguments(cursor, routine, call, None)?;
            }
            Op::Dispatch { dispatch, call } => self.dispatch(cursor, dispatch, call)?,
            Op::Intrinsic { intrinsic: Intrinsic::Static(id), call } => self.static_address(cursor, id, call)?,
            Op::Raw { operation, call } => {
                let this = self.start_use(at, base, call);
                self.raw_operation(&this, operation)?
            }
            Op::Intrinsic { intrinsic, call } => self.intrinsic(at, base, intrinsic, call, host)?,
            Op::Return => {
                let Some(frame) = self.frames.pop() else { return Ok(false) };
                self.put(frame.result, base, Source::slot(0), frame.result_words)?;
                *cursor = Cursor { next: frame.resume as usize, base: frame.base, context: frame.context };
            }
            Op::External(id) => return Err(Stuck::External(self.program.externals[id].clone()).into()),
            Op::Broken(Fault::Unreachable) => return Err(self.broken(at, "unreachable code is reached").into()),
            Op::Broken(Fault::IllTyped) => return Err(self.broken(at, "an operation does not suit its types").into()),
            Op::Broken(Fault::Inexact) => return Err(Stuck::Inexact { function: self.function_name(at) }.into()),
            Op::Broken(Fault::TooLarge) => return Err(Stuck::OutOfMemory.into()),
        }
        Ok(true)
    }

    #[inline(always)]
    pub(super) fn note_nan(&mut self, numeric: scalar::Numeric, result: u128) {
        if numeric.is_float() {
            self.has_computed_nan |= scalar::binary(BinaryOp::Ne, numeric, result, result) == Ok(1);
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, base: usize, source: Source) -> u128 {
        match source.as_slot() {
            Some(slot) => self.memory.words[base + slot as usize],
            None => self.code.literals[source.literal_index()],
        }
    }

    #[inline(always)]
    fn pointer(&self, base: usize, slot: Slot) -> Pointer {
        self.memory.words[base + slot as usize].into()
    }

    /// Copies a value from the frame at `base`.
    #[inline(always)]
    pub(super) fn put(&mut self, to: Address, base: usize, from: Source, words: u32) -> Result<(), Stuck> {
        match from.as_slot() {
            _ if words == 0 => Ok(()),
            Some(slot) if words > 1 => self.memory.copy(to, (base + slot as usize) as Address, words.into()),
            _ => self.memory.write(to, self.get(base, from)),
        }
    }

    #[inline(always)]
    fn probe(&self, at: usize, cursor: &Cursor) -> Probe {
        let provenance = self.code.provenances[at];
        let context = cursor.context.map_or(0, |site| site.raw().wrapping_add(1).wrapping_mul(0x85eb_ca6b));
        Probe { id: provenance.hash ^ context, site: provenance.site.or(cursor.context) }
    }

    /// Suspends the current frame and moves the cursor to a new one, whose arguments are yet to be written.
    #[inline(always)]
    fn enter(&mut self, cursor: &mut Cursor, routine: Routine, result: Address) -> Result<(), Stuck> {
        let Cursor { next, base, context } = *cursor;
        self.frames.push(Frame { resume: next as Label, base, context, result, result_words: routine.result_words });
        let context = self.code.provenances[next - 1].site.or(context);
        *cursor = Cursor { next: routine.start as usize, base: self.frame_room(routine)?, context };
        Ok(())
    }

    /// With `skipped`, the first argument is left out, and takes that many words.
    #[inline(always)]
    fn enter_with_arguments(
        &mut self,
        cursor: &mut Cursor,
        routine: Routine,
        call: u32,
        skipped: Option<u64>,
    ) -> Result<(), Stuck> {
        let (caller, call) = (cursor.base, call as usize);
        self.enter(cursor, routine, (caller + self.code.calls[call].result as usize) as Address)?;
        let mut next = cursor.base as Address + u64::from(routine.result_words) + skipped.unwrap_or(0);
        for index in usize::from(skipped.is_some())..self.code.calls[call].args.len() {
            let arg = self.code.calls[call].args[index];
            self.put(next, caller, arg.source, arg.words)?;
            next += u64::from(arg.words);
        }
        Ok(())
    }

    fn dispatch(&mut self, cursor: &mut Cursor, id: DispatchId, call: u32) -> Result<(), Stuck> {
        let (program, at) = (self.program, cursor.next - 1);
        let receiver = *self.code.calls[call as usize].args.first().ok_or(Stuck::Malformed)?;
        let erased = Pointer::from(self.get(cursor.base, receiver.source));
        let target = program.dispatches[id].targets.iter().find(|(ty, _)| u64::from(ty.raw()) == erased.extra);
        let Some(&(concrete, function)) = target else {
            return Err(match program.dispatches[id].otherwise {
                Some(external) => Stuck::External(program.externals[external].clone()),
                None => self.broken(at, "a dynamic call has no target for its receiver"),
            });
        };
        let routine = self.routine_of(function);
        let by_pointer = program.types.pointee(receiver.ty).is_some();
        let words = if by_pointer { 1 } else { self.layouts.words(concrete) };
        self.enter_with_arguments(cursor, routine, call, Some(words))?;
        let first = cursor.base as Address + u64::from(routine.result_words);
        if by_pointer {
            self.memory.write(first, erased.address.into())
        } else {
            self.memory.copy(first, erased.address, words)
        }
    }

    /// The first use of a static also calls its initializer.
    fn static_address(&mut self, cursor: &mut Cursor, id: StaticId, call: u32) -> Result<(), Stuck> {
        let result = cursor.base + self.code.calls[call as usize].result as usize;
        if !self.statics.contains_key(&id) {
            let declared = &self.program.statics[id];
            let initializer = declared.initializer.ok_or_else(|| Stuck::UnknownStatic(declared.name.clone()))?;
            let (routine, address) = (self.routine_of(initializer), self.allocate(declared.ty)?.address());
            self.statics.insert(id, address);
            self.enter(cursor, routine, address)?;
        }
        self.memory.write(result as Address, self.statics[&id].into())
    }

    #[inline(always)]
    fn defined(&self, at: usize, result: Result<u128, Undefined>) -> Result<u128, Box<Stop>> {
        result.map_err(|cause| Stuck::Arithmetic { cause, function: self.function_name(at) }.into())
    }

    #[cold]
    fn failure(&self, at: usize, kind: CheckKind) -> Box<Stop> {
        let calls = self.frames.iter().rev().map(|frame| frame.resume as usize - 1);
        let sites = [at].into_iter().chain(calls).filter_map(|at| self.code.provenances[at].site).collect();
        Box::new(Stop::Failed(Failure { kind, sites }))
    }

    #[cold]
    pub(super) fn broken(&self, at: usize, what: &'static str) -> Stuck {
        Stuck::BrokenPromise { what, function: self.function_name(at) }
    }

    #[cold]
    pub(super) fn function_name(&self, at: usize) -> String {
        self.program.functions[self.code.provenances[at].function].name.clone()
    }
}

impl From<Stuck> for Box<Stop> {
    #[cold]
    fn from(stuck: Stuck) -> Box<Stop> {
        Box::new(stuck.into())
    }
}
