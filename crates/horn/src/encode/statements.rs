//! Runs the statements of a block.

use super::Encoder;
use super::value::{Items, Source, Value};
use crate::Reason;
use crate::shape::Shape;
use crate::unit::{Charge, Failure, Origin};
use aplomb_ir::{
    BinaryOp, BlockId, Cast, CheckId, CheckKind, ExternalId, Integer, Local, Mutability, Operand, Place, Rvalue,
    SiteId, StatementKind, Ty, TyKind,
};
use aplomb_smt::{Encoding, Term};
use std::rc::Rc;

impl Encoder<'_> {
    pub(super) fn run_statements(&mut self, block: BlockId) -> Result<(), Reason> {
        let frame = self.frame();
        let (statements, ends) = (&frame.body.blocks[block].statements, &self.survey.outline(frame.function).ends);
        self.spend(statements.len() + 1)?;
        for (position, statement) in statements.iter().enumerate() {
            let dying = ends.dying_in(block, position);
            match &statement.kind {
                StatementKind::Assign(place, rvalue) => {
                    let value = self.rvalue(rvalue, self.place_ty(place));
                    self.assign(place, value);
                }
                StatementKind::Call { result, callee, args, site } => {
                    let args: Vec<_> = args.iter().map(|arg| (self.operand(arg), self.operand_ty(arg))).collect();
                    if result.projections.is_empty() {
                        dying.iter().for_each(|&local| self.end_local(local));
                    }
                    let value = self.call(*callee, args, self.place_ty(result), *site)?;
                    if !self.state.is_dead {
                        self.assign(result, value);
                    }
                }
                StatementKind::Check { condition, expected, kind, site } => {
                    let holds = self.term(condition).equals(&Term::bool(*expected));
                    self.fail_if(holds.not(), *kind, *site, None);
                    self.assume(
                        holds,
                        if *kind == CheckKind::Overflow { Origin::NoOverflow } else { Origin::Assumption },
                    );
                }
                StatementKind::Assume { condition, expected } => {
                    let holds = self.term(condition).equals(&Term::bool(*expected));
                    self.assume(holds, Origin::Assumption);
                }
            }
            if self.state.is_dead {
                break;
            }
            dying.iter().for_each(|&local| self.end_local(local));
        }
        Ok(())
    }

    pub(super) fn end_local(&mut self, local: Local) {
        if let Some(value) = self.locals().remove(&local) {
            self.end_borrows(&value, self.frame().body.locals[local].ty, &Term::bool(true));
        }
    }

    fn assign(&mut self, place: &Place, value: Value) {
        let (frame, ty) = (self.frame(), self.place_ty(place));
        let value = self.fixed(value, ty);
        if let (Value::Scalar(term), Some(name)) = (&value, &frame.body.locals[place.local].name)
            && let (Some(var), []) = (term.as_var(), &place.projections[..])
            && self.program.functions[frame.function].origin == aplomb_ir::Origin::Package
        {
            self.unit.names.entry(var.clone()).or_insert_with(|| name.to_string());
        }
        let old = self.replace(place, value);
        if self.survey.outline(frame.function).ends.at_overwrites {
            self.end_borrows(&old, ty, &Term::bool(true));
        }
    }

    /// Who is to blame for what fails at a statement of the running function.
    pub(super) fn charge(&self, site: Option<SiteId>) -> Charge {
        let frame = self.frame();
        site.map_or(frame.charge, |site| if frame.covers_sites { Charge::Site(site) } else { Charge::Nobody })
    }

    pub(super) fn fail_if(
        &mut self,
        condition: Term,
        kind: CheckKind,
        site: Option<SiteId>,
        unseen: Option<ExternalId>,
    ) {
        let charge = self.charge(site);
        let matters = match charge {
            Charge::Site(site) => self.wanted.contains(&CheckId { site, kind }),
            Charge::Caller => true,
            Charge::Nobody => false,
        };
        if matters && !self.state.is_dead && self.decided(&condition) != Some(false) {
            self.steps += self.state.path.facts.len() / 16;
            let is_watched =
                self.state.last_index.iter().zip(&self.watched).map(|(last, watched)| last.equals(watched));
            let condition = Term::all([condition].into_iter().chain(is_watched));
            self.unit.failures.push(Failure { path: self.state.path.clone(), condition, charge, kind, unseen });
        }
    }

    fn rvalue(&mut self, rvalue: &Rvalue, ty: Ty) -> Value {
        let shape = self.survey.shapes.of(ty);
        match rvalue {
            Rvalue::Use(operand) => self.operand(operand),
            Rvalue::Unary(op, operand) => {
                let Some(integer) = self.program.integer(self.operand_ty(operand)) else { return Value::Unknown };
                let operand = self.term(operand);
                let result = self.operators.unary(*op, integer, &operand);
                let known = Term::all(self.operators.constraints.drain(..));
                self.assume(known, Origin::Assumption);
                Value::Scalar(result)
            }
            Rvalue::Binary(op, left, right) => {
                let Some(integer) = self.program.integer(self.operand_ty(left)) else { return Value::Unknown };
                let (left, right) = (self.term(left), self.term(right));
                Value::Scalar(self.binary(*op, integer, left, right))
            }
            Rvalue::Cast(cast, operand) => self.cast(*cast, operand, ty),
            Rvalue::Borrow(_, place) => match shape {
                Shape::Borrow(target) => self.update(place, |this, current| this.lend(current, target)),
                Shape::Transparent(_) => self.read(place),
                _ => Value::Unknown,
            },
            Rvalue::Record { variant, fields } => {
                let fields = fields.iter().map(|field| self.operand(field)).collect();
                if let Shape::Record(variants) = shape {
                    Value::record(variants, *variant, fields)
                } else {
                    Value::Unknown
                }
            }
            Rvalue::Array(elements) => {
                let elements: Vec<Value> = elements.iter().map(|element| self.operand(element)).collect();
                Value::Sequence(Term::int(elements.len()), Items::from(Source::Listed(elements)))
            }
            Rvalue::Repeat(element) => {
                let element = self.operand(element);
                Value::Sequence(self.sequence(&Value::Unknown, ty).0, Items::from(Source::Repeated(element)))
            }
            Rvalue::Discriminant(place) => self.discriminant(place, ty),
            Rvalue::Length(place) => {
                let value = self.read(place);
                Value::Scalar(self.sequence(&value, self.place_ty(place)).0)
            }
        }
    }

    fn binary(&mut self, op: BinaryOp, ty: Integer, left: Term, right: Term) -> Term {
        if op == BinaryOp::MulOverflows {
            return Encoding::in_range(ty, &self.binary(BinaryOp::Mul, ty, left, right)).not();
        }
        let key = (op, ty, left.clone(), right.clone());
        let (result, known) = self.approximated.get(&key).cloned().unwrap_or_else(|| {
            (self.operators.binary(op, ty, &left, &right), std::mem::take(&mut self.operators.constraints))
        });
        if !known.is_empty() {
            self.assume(Term::all(known.iter().cloned()), Origin::Assumption);
            let mut exact = aplomb_smt::Encoder::new(Encoding::Integers);
            let definition = result.equals(&exact.binary(op, ty, &left, &right));
            if exact.approximations == 0 {
                self.assume(definition, Origin::Nonlinear);
            }
            self.approximated.insert(key, (result.clone(), known));
        }
        // The models subtract without a check where they know the order.
        if let (BinaryOp::Sub, Integer::Machine { signed: false, .. }) = (op, ty) {
            self.assume(right.le(&left), Origin::NoOverflow);
        }
        result
    }

    fn discriminant(&mut self, place: &Place, result: Ty) -> Value {
        let (value, ty) = (self.read(place), self.place_ty(place));
        let (Some(variants), Value::Record(tag, _)) = (self.program.variants(ty), self.open(&value, ty)) else {
            return Value::Unknown;
        };
        let integer = self.integer(result);
        let values = variants.iter().map(|variant| Encoding::Integers.constant(integer, variant.discriminant));
        let mut cases: Vec<(Term, Term)> = (0u32..).map(Term::int).zip(values).collect();
        if cases.iter().all(|(index, value)| index == value) {
            return Value::Scalar(tag);
        }
        let (_, last) = cases.pop().expect("a record has a variant");
        Value::Scalar(cases.iter().rev().fold(last, |later, (index, value)| tag.equals(index).ite(value, &later)))
    }

    fn cast(&mut self, cast: Cast, operand: &Operand, to: Ty) -> Value {
        let (value, from) = (self.operand(operand), self.operand_ty(operand));
        let (types, shapes) = (&self.program.types, &self.survey.shapes);
        let is_object = |ty| matches!(types[ty], TyKind::Dyn(_));
        let is_alike = |from, to| {
            from == to
                || (is_object(from) && is_object(to))
                || types.element(from).is_some_and(|element| types.element(to) == Some(element))
        };
        match (cast, shapes.of(from), shapes.of(to)) {
            (Cast::Numeric, Shape::Scalar, Shape::Scalar) => {
                let value = self.scalar(&value, from);
                Value::Scalar(self.operators.cast(self.integer(from), self.integer(to), &value))
            }
            (Cast::Pointer, Shape::Transparent(source), Shape::Transparent(target)) if is_alike(source, target) => {
                self.force(&value, from)
            }
            (Cast::Pointer, Shape::Borrow(source), Shape::Borrow(target)) if is_alike(source, target) => {
                let [current, last] = self.pair(&value, from).map(|side| self.force(&side, source));
                Value::borrow(current, last)
            }
            (Cast::Erase, Shape::Transparent(concrete), Shape::Transparent(target)) if is_object(target) => {
                self.erased(value, concrete)
            }
            // The lender does not learn what becomes of the object.
            (Cast::Erase, Shape::Borrow(concrete), Shape::Borrow(target)) if is_object(target) => {
                let [current, _] = self.pair(&value, from);
                Value::borrow(self.erased(current, concrete), Value::Unknown)
            }
            (Cast::Erase, ..) if matches!(types[to], TyKind::FnPtr { .. }) => self.erased(value, from),
            (Cast::Pointer, Shape::Borrow(source), _) if types[to] == TyKind::Ref(Mutability::Shared, source) => {
                self.pair(&value, from)[0].clone()
            }
            _ => Value::Unknown,
        }
    }

    /// The borrows inside a trait object are not followed.
    pub(super) fn erased(&self, value: Value, concrete: Ty) -> Value {
        Value::Erased(concrete, Rc::new(if self.survey.shapes.holds_borrow(concrete) { Value::Unknown } else { value }))
    }
}
