//! Statements other than calls, and their operands.

use super::forget::Fate;
use super::memory::Spot;
use super::value::{Path, Pointer, Root, Sequence, Val};
use super::{Flattener, Frame, State};
use crate::graph::Step;
use crate::numeric::Floats;
use crate::symbolic::{Source, Term, decode};
use aplomb_analyses::is_raw;
use aplomb_fixpoint::Lattice;
use aplomb_ir::{BinaryOp, Cast, ExternalId, Integer, Mutability, Operand, Place, RawOperation, Rvalue};
use aplomb_ir::{StatementKind, Ty, TyKind, UnaryOp, Value};
use std::rc::Rc;

/// A longer table of integers is known only by its bounds.
const MAX_TABLE: usize = 256;

impl Flattener<'_> {
    pub(super) fn execute(&mut self, frame: &Frame, state: &mut State, statement: &StatementKind) {
        match statement {
            StatementKind::Assign(place, rvalue) => {
                let value = self.evaluate(frame, state, rvalue, self.program.place_ty(frame.body, place));
                self.assign(frame, state, place, value);
            }
            StatementKind::Check { condition, expected, kind, site } => {
                let condition = self.condition(frame, state, condition, *expected);
                let charge = frame.charge(*site);
                if self.may_be_false(state, condition) {
                    let tested = self.at_watched_index(state, condition);
                    let step = Step::Check { condition: tested, kind: *kind, site: charge.site };
                    self.emit_in_context(state, step, charge.is_covered);
                    if tested != condition {
                        self.emit(state, Step::Assume(condition));
                    }
                    self.learn(state, condition);
                }
            }
            StatementKind::Assume { condition, expected } => {
                let condition = self.condition(frame, state, condition, *expected);
                self.assume(state, condition);
            }
            StatementKind::Call { .. } => unreachable!("a call may split the state, so the block runs it"),
        }
    }

    pub(super) fn assign(&mut self, frame: &Frame, state: &mut State, place: &Place, value: Val) {
        let (spot, ty) = self.locate(frame, state, place, true);
        let ends_borrows = self.holds_borrow(ty) && self.borrow_ends(frame).is_some_and(|ends| ends.at_overwrites);
        let old = if ends_borrows { self.load(state, spot.clone(), ty) } else { Val::Absent };
        self.store(state, spot, value, ty);
        self.end_borrows(state, &old, ty, Term::ONE);
    }

    /// That `condition` holds if the watched index is the one that was read last.
    fn at_watched_index(&mut self, state: &State, condition: Term) -> Term {
        let Some((last, watched)) = state.last_index.zip(self.watched) else { return condition };
        let (is_watched, fails) = (self.terms.equal(last, watched), self.terms.not(condition));
        let counts = self.terms.both(is_watched, fails);
        self.terms.not(counts)
    }

    fn condition(&mut self, frame: &Frame, state: &mut State, operand: &Operand, expected: bool) -> Term {
        let (term, _) = self.integer_operand(frame, state, operand);
        if expected { term } else { self.terms.not(term) }
    }

    fn place(&mut self, frame: &Frame, state: &mut State, place: &Place) -> (Val, Ty) {
        let (spot, ty) = self.locate(frame, state, place, false);
        let value = self.load(state, spot, ty);
        self.recall_bounds(state, &value);
        (value, ty)
    }

    pub(super) fn operand(&mut self, frame: &Frame, state: &mut State, operand: &Operand) -> (Val, Ty) {
        let (ty, value) = match operand {
            Operand::Copy(place) => return self.place(frame, state, place),
            Operand::Move(place) => {
                let (value, ty) = self.place(frame, state, place);
                if self.holds_borrow(ty) {
                    // The place is left with borrows of nothing, which may end without harm.
                    let ((spot, _), void) =
                        (self.locate(frame, state, place, true), self.arbitrary(ty, Source::Untracked));
                    self.store(state, spot, void, ty);
                }
                return (value, ty);
            }
            Operand::Constant(ty, value) => (*ty, value),
        };
        // What a constant points to may have several copies, so its addresses are new at each use. So are its cells.
        if !matches!(self.program.types[ty], TyKind::Int(_) | TyKind::Bool) && self.holdings(ty).may_differ() {
            return (self.constant(state, ty, value), ty);
        }
        let key = (ty, std::ptr::from_ref(value));
        if let Some(known) = self.constants.get(&key) {
            return (known.clone(), ty);
        }
        // Whatever names it gets stand for the same thing from the start of the run.
        let now = std::mem::take(&mut self.now);
        let converted = self.constant(state, ty, value);
        self.now = now;
        // A struct in a cell must meet its invariant on each path that makes the cell.
        if matches!(value, Value::Scalar(_) | Value::Pointer(_)) || !self.holdings(ty).invariants {
            self.constants.insert(key, converted.clone());
        }
        (converted, ty)
    }

    pub(super) fn integer_operand(&mut self, frame: &Frame, state: &mut State, operand: &Operand) -> (Term, Ty) {
        let (value, ty) = self.operand(frame, state, operand);
        (self.integer(&value, ty), ty)
    }

    fn constant(&mut self, state: &mut State, ty: Ty, value: &Value) -> Val {
        let (program, types) = (self.program, &self.program.types);
        let known = match value {
            Value::Scalar(bits) if let Some(format) = self.float_ty(ty) => {
                Some(self.some_float(Floats::of_bits(format, *bits as u64), self.now))
            }
            Value::Scalar(bits) => program.integer(ty).map(|it| Val::Integer(self.terms.constant(decode(*bits, it)))),
            Value::Record { variant, fields } => program.fields(ty, *variant).map(|types| {
                let fields = fields.iter().zip(types).map(|(field, &ty)| self.constant(state, ty, field)).collect();
                self.record(state, ty, *variant, fields)
            }),
            Value::Sequence(items) => types.element(ty).map(|element| {
                self.budget.spend(items.len() / 8);
                let listed = items.iter().map(|item| self.constant(state, element, item)).collect();
                let table = self.listed(element, listed);
                match items.len() > MAX_TABLE && self.range_of(element).is_some() {
                    true => self.summarised(state, &[&table], table.len).into(),
                    false => table.into(),
                }
            }),
            Value::Pointer(content) => self.record_fields(ty).map(|it| self.constant(state, it[0], content).boxed()),
            Value::Erased(concrete, inner) => Some(match &**inner {
                Value::Pointer(it) => Val::Erased(*concrete, Rc::new(self.constant(state, *concrete, it))).boxed(),
                _ => Val::Erased(*concrete, Rc::new(Val::unit())),
            }),
        };
        known.unwrap_or_else(|| self.arbitrary(ty, Source::Untracked))
    }

    fn record(&mut self, state: &mut State, ty: Ty, variant: u32, fields: Rc<[Val]>) -> Val {
        if let Some(variants) = self.enum_variants(ty) {
            let tag = self.discriminant(&variants[variant as usize]);
            return Val::Enum(tag, Val::Absent.parts_with(variants.len(), variant as usize, Val::Record(fields)));
        } else if !self.is_cell(ty) {
            return Val::Record(fields);
        }
        let cell = match (&fields[..], self.program.fields(ty, 0)) {
            ([content], Some(&[content_ty])) if self.prophecies.is_none() => self.new_cell(state, content, content_ty),
            _ => None,
        };
        cell.unwrap_or_else(|| self.arbitrary(ty, Source::SharedMemory))
    }

    fn operands(&mut self, frame: &Frame, state: &mut State, operands: &[Operand]) -> Rc<[Val]> {
        operands.iter().map(|operand| self.operand(frame, state, operand).0).collect()
    }

    fn evaluate(&mut self, frame: &Frame, state: &mut State, rvalue: &Rvalue, ty: Ty) -> Val {
        let types = &self.program.types;
        let element = || types.element(ty).expect("the result is an array");
        match rvalue {
            Rvalue::Use(operand) => self.operand(frame, state, operand).0,
            Rvalue::Unary(op, operand) => {
                let (value, from) = self.operand(frame, state, operand);
                if let (UnaryOp::Neg, Some(format)) = (op, self.float_ty(from)) {
                    return self.negate_float(state, value, format);
                }
                let result = self.program.integer(from).and_then(|integer| {
                    let term = self.integer(&value, from);
                    self.arithmetic(state).unary(*op, integer, term)
                });
                result.map_or_else(|| self.arbitrary(ty, Source::Float), Val::Integer)
            }
            Rvalue::Binary(op, left, right) => self.binary(frame, state, *op, [left, right], ty),
            Rvalue::Cast(cast, operand) => {
                let (value, from) = self.operand(frame, state, operand);
                self.cast(state, *cast, value, from, ty)
            }
            Rvalue::Borrow(_, place) => {
                let may_write = matches!(types[ty], TyKind::Ref(Mutability::Mutable, _));
                let (spot, pointee) = self.locate(frame, state, place, may_write);
                let pointer = self.point_to(state, spot, pointee, ty, None);
                let is_address = is_raw(self.program, ty) && !matches!(pointer, Val::Shared(_));
                let address = if is_address { self.address_of(frame, state, place) } else { None };
                address.map_or(pointer, Val::Integer)
            }
            Rvalue::Record { variant, fields } => {
                let fields = self.operands(frame, state, fields);
                self.record(state, ty, *variant, fields)
            }
            Rvalue::Array(items) => {
                let items = self.operands(frame, state, items);
                self.listed(element(), items).into()
            }
            Rvalue::Repeat(item) => {
                let (item, len) = (self.operand(frame, state, item).0, self.sequence(state, Val::Absent, ty).len);
                self.repeat(state, item, element(), len).into()
            }
            Rvalue::Discriminant(place) => {
                let (value, of) = self.place(frame, state, place);
                let tag = match (self.program.variants(of), self.open(state, value)) {
                    (_, Val::Enum(tag, _)) => tag,
                    (Some([only]), _) => self.discriminant(only),
                    _ => return self.arbitrary(ty, Source::Untracked),
                };
                self.convert(state, tag, ty)
            }
            Rvalue::Length(place) => {
                let (spot, of) = self.locate(frame, state, place, false);
                let len = self.length_at(state, spot, of);
                self.assume_length(state, len, types.element(of).unwrap_or(Ty::UNIT));
                Val::Integer(len)
            }
        }
    }

    pub(super) fn length_at(&mut self, state: &mut State, spot: Spot, ty: Ty) -> Term {
        if let Spot::At(Pointer { window: Some(window), .. }) = spot {
            return window.len;
        }
        let value = self.load(state, spot, ty);
        self.sequence(state, value, ty).len
    }

    /// Recalls that `len` is the length of a sequence, which fits in memory.
    pub(super) fn assume_length(&mut self, state: &mut State, len: Term, element: Ty) {
        let fits = self.terms.test(len, &self.length_range(element));
        self.assume(state, fits);
    }

    /// A pointer of type `ty` to a spot that holds a `pointee`, which is seen as a trait object if it is `erased`.
    fn point_to(&mut self, state: &mut State, spot: Spot, pointee: Ty, ty: Ty, erased: Option<Ty>) -> Val {
        match (&self.program.types[ty], spot) {
            (TyKind::Ref(Mutability::Mutable, _), spot) if self.prophecies.is_some() => {
                let borrow = self.borrow(state, spot, pointee);
                return if erased.is_some() { self.arbitrary(ty, Source::Untracked) } else { borrow };
            }
            (TyKind::RawPtr(..), Spot::Frozen(value)) => self.forget(state, &value, pointee, Fate::Exposed),
            (
                TyKind::RawPtr(_, target),
                Spot::At(Pointer { path: Path { root: Root::Shared(home, content), hops }, .. }),
            ) if hops.is_empty() && *target == content && !self.program.types.is_unsized(content) => {
                return Val::Shared(home);
            }
            (TyKind::RawPtr(..), Spot::At(pointer)) => {
                state.boxes_exposed |= pointer.path.is_followed();
                self.expose(state, &pointer.path);
            }
            (TyKind::Ref(Mutability::Mutable, _), spot) => {
                let pointer = self.lend(state, spot, pointee);
                return Pointer { erased: erased.or(pointer.erased), ..pointer }.into();
            }
            (_, spot) => {
                let content = self.load(state, spot, pointee);
                let object = erased.and(self.program.types.pointee(ty));
                return object.map_or(content.clone(), |object| self.object(pointee, content, object)).boxed();
            }
        }
        self.arbitrary(ty, Source::SharedMemory)
    }

    fn binary(&mut self, frame: &Frame, state: &mut State, op: BinaryOp, operands: [&Operand; 2], ty: Ty) -> Val {
        let [(left, left_ty), (right, right_ty)] = operands.map(|operand| self.operand(frame, state, operand));
        if let Some(format) = self.float_ty(left_ty) {
            return self.float_binary(state, op, [left, right], format);
        }
        let Some(integer) = self.program.integer(left_ty) else {
            if let Some(order) = self.order(&(left, left_ty), &(right, right_ty)) {
                return Val::Integer(self.arithmetic(state).binary(op, Integer::Unbounded, order, Term::ZERO));
            }
            let is_float = matches!(self.program.types[left_ty], TyKind::Float(_));
            return self.arbitrary(ty, if is_float { Source::Float } else { Source::SharedMemory });
        };
        let (left, right) = (self.integer(&left, left_ty), self.integer(&right, right_ty));
        let result = self.arithmetic(state).binary(op, integer, left, right);
        if matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div) {
            let fits = self.arithmetic(state).fits(op, integer, result);
            self.assume(state, fits);
        }
        Val::Integer(result)
    }

    /// Rust's `as`, from an integer.
    fn convert(&mut self, state: &mut State, term: Term, ty: Ty) -> Val {
        let (Some(integer), Some(range)) = (self.program.integer(ty), self.range_of(ty)) else {
            return self.arbitrary(ty, Source::Float);
        };
        if matches!(self.program.types[ty], TyKind::Int(_)) || self.terms.range(term).leq(&range) {
            return Val::Integer(self.arithmetic(state).wrap(term, integer));
        } else if self.program.integer(Ty::USIZE) == Some(Integer::Unbounded) {
            return self.arbitrary(ty, Source::Untracked);
        }
        let is_valid = self.terms.test(term, &range);
        self.assume(state, is_valid);
        Val::Integer(term)
    }

    /// Whether it is the coercion of a box or a shared reference to a struct without a size. A `&mut` is not followed
    /// through one, since a path names the type of each struct on it.
    pub(super) fn is_followed_coercion(&self, external: ExternalId, output: Ty) -> bool {
        self.program.externals[external].meaning == Some(RawOperation::UnsizeTail)
            && self.record_fields(output).is_some()
    }

    /// A value of type `concrete` as the trait object `object`.
    fn object(&mut self, concrete: Ty, value: Val, object: Ty) -> Val {
        self.erase_cells(&value, concrete, object);
        self.erased(concrete, value)
    }

    /// A value of type `from` as one of type `to`, whose last field, at some depth, is a slice or a trait object.
    pub(super) fn unsize_tail(&mut self, state: &mut State, value: Val, from: Ty, to: Ty) -> Val {
        if !matches!(self.program.types[to], TyKind::Dyn(_)) {
            // Its cells will be seen at other types.
            self.move_into(&value, from, None);
        }
        match (&self.program.types[from], &self.program.types[to]) {
            (TyKind::Dyn(_), _) | (_, TyKind::Slice(_)) => return value,
            (_, TyKind::Dyn(_)) => return self.object(from, value, to),
            _ => {}
        }
        match (self.open(state, value), self.record_fields(from), self.record_fields(to)) {
            (Val::Record(fields), Some(&[.., old]), Some(&[.., new])) => {
                let mut fields = fields.to_vec();
                let last = fields.len() - 1;
                fields[last] = self.unsize_tail(state, fields[last].clone(), old, new);
                Val::Record(fields.into())
            }
            (value, ..) => {
                self.forget(state, &value, from, Fate::Exposed);
                self.arbitrary(to, Source::SharedMemory)
            }
        }
    }

    fn cast(&mut self, state: &mut State, cast: Cast, value: Val, from: Ty, to: Ty) -> Val {
        let types = &self.program.types;
        let pointee = match (cast, types.pointee(from)) {
            (Cast::Numeric, _) if self.float_ty(from).or(self.float_ty(to)).is_some() => {
                return self.cast_float(state, value, from, to);
            }
            (Cast::Numeric, _) if self.range_of(from).is_some() => {
                let term = self.integer(&value, from);
                return self.convert(state, term, to);
            }
            (Cast::Numeric | Cast::Bits, _) => return self.arbitrary(to, Source::Float),
            (_, None) => return Val::Erased(from, Rc::new(value)),
            (_, Some(pointee)) => pointee,
        };
        if self.borrowed_ty(from).is_some() && self.borrowed_ty(to).is_some() {
            let pair = self.revealed(&value, from);
            let sides = [0, 1].map(|side| pair.part(side));
            return Val::Borrow(Rc::new(if cast == Cast::Erase {
                sides.map(|it| self.erased(pointee, it))
            } else {
                sides
            }));
        }
        let [is_from_raw, is_to_raw] = [from, to].map(|ty| is_raw(self.program, ty));
        if is_from_raw && is_to_raw && self.address_range().is_some() {
            return if types.pointee(to) == Some(pointee) { value } else { Val::Integer(self.integer(&value, from)) };
        }
        state.boxes_exposed |= is_from_raw && !is_to_raw;
        let value = if is_from_raw { Val::Integer(self.integer(&value, from)) } else { value };
        let mut spot = self.dereference(state, value, pointee);
        // An array can be copied to elsewhere.
        if let (Spot::Frozen(items), Some(TyKind::Array(..))) = (&spot, types.pointee(to).map(|it| &types[it]))
            && self.is_slice(pointee)
        {
            spot = Spot::Frozen(Sequence { address: None, ..self.sequence(state, items.clone(), pointee) }.into());
        }
        let pointer = self.point_to(state, spot, pointee, to, (cast == Cast::Erase).then_some(pointee));
        let is_address = is_to_raw && !matches!(pointer, Val::Shared(_));
        let address = if is_address { self.some_address(Source::Untracked) } else { None };
        address.map_or(pointer, Val::Integer)
    }
}
