//! Turns a plan into the code and leaves that a driver runs, and puts changed leaves back.

use super::glue::{Glue, Purpose, closure_maker, part_operand};
use crate::borrows::Borrows;
use crate::catalogue::{Catalogue, Shape};
use crate::generate::text_items;
use crate::plan::{Access, Expr, Form, Plan};
use crate::run::text_of;
use aplomb_fuzz::mutate::number_in;
use aplomb_fuzz::wire::{Code, Kind, Leaf, MAX_BYTES, Op, Run, Step};
use aplomb_ir::{Hold, Ty, TyKind};

/// A longer plan is left to the interpreter.
const MAX_OPS: usize = 2048;

#[derive(Clone)]
pub(super) struct Encoded {
    /// With each repetition spelt out, so that every item can change.
    pub plan: Plan,
    pub code: Code,
    pub leaves: Vec<Leaf>,
}

struct Encoder<'a> {
    catalogue: &'a Catalogue<'a>,
    glue: &'a Glue,
    ops: Vec<Op>,
    leaves: Vec<Leaf>,
    leaks: bool,
}

/// Whether a sequence of this type is one leaf.
pub(super) fn is_bytes(catalogue: &Catalogue, ty: Ty) -> bool {
    catalogue.program.types.element(ty) == Some(Ty::U8)
}

/// `None` if the plan would not compile, or needs what the glue lacks.
pub(super) fn encode(catalogue: &Catalogue, glue: &Glue, mut plan: Plan) -> Option<Encoded> {
    let mut room = 2 * MAX_BYTES;
    plan.steps.iter_mut().try_for_each(|step| spell_out(&mut step.value, &mut room))?;
    let borrows = Borrows::after(catalogue, &plan.steps).filter(|_| plan.choices.is_empty())?;
    let mut encoder = Encoder { catalogue, glue, ops: Vec::new(), leaves: Vec::new(), leaks: false };
    let mut steps = Vec::new();
    for step in &plan.steps {
        match step.callable() {
            Some(callable) => encoder.call(&step.value, callable, part_operand(catalogue, callable, &step.path)?)?,
            None => encoder.expr(&step.value)?,
        }
        steps.push(Step { ops: std::mem::take(&mut encoder.ops), variable: step.variable.0, times: step.times });
    }
    let variables = plan.steps.iter().rev().filter(|step| step.times == 1).map(|step| step.variable);
    let drops = variables.filter(|&it| borrows.alive.has(it) && !borrows.outliving().has(it)).map(|it| it.0).collect();
    Some(Encoded { code: Code { steps, drops, leaks: encoder.leaks }, leaves: encoder.leaves, plan })
}

/// `None` if that would add more parts than there is `room` for.
fn spell_out(expr: &mut Expr, room: &mut usize) -> Option<()> {
    expr.parts.iter_mut().try_for_each(|part| spell_out(part, room))?;
    if let Form::Repeat(count) = expr.form {
        let (count, item) = (usize::try_from(count).ok()?, expr.parts.first()?.clone());
        *room = room.checked_sub(count.checked_mul(item.size())?)?;
        (expr.form, expr.parts) = (Form::Items, vec![item; count]);
    }
    Some(())
}

impl Encoder<'_> {
    fn expr(&mut self, expr: &Expr) -> Option<()> {
        let catalogue = self.catalogue;
        self.leaks |= catalogue.needs_statics(expr.ty);
        match expr.form {
            _ if self.ops.len() > MAX_OPS => return None,
            Form::Scalar(word) => {
                let Shape::Scalar(numeric) = catalogue[expr.ty].shape else { return None };
                let (kind, width) = match catalogue.program.types[expr.ty] {
                    TyKind::Bool => (Kind::Flag, 1),
                    TyKind::Char => (Kind::Character, 4),
                    _ => (Kind::Number, numeric.bits() as usize / 8),
                };
                self.leaf(kind, word.to_le_bytes()[..width].to_vec())?;
            }
            Form::Items if expr.ty == Ty::STR => self.leaf(Kind::Text, text_of(expr).into_bytes())?,
            Form::Items if is_bytes(catalogue, expr.ty) => {
                let bytes = expr.parts.iter().map(|item| Some(item.word()? as u8)).collect::<Option<_>>()?;
                self.leaf(if catalogue.is_unsized(expr.ty) { Kind::Bytes } else { Kind::Array }, bytes)?;
            }
            Form::Items => self.literal(expr, expr.parts.len() as u32)?,
            Form::Record(variant) => self.literal(expr, variant)?,
            // What has no size is built in a box.
            Form::Pointer => match (catalogue.reference(expr.ty), catalogue.is_unsized(expr.parts[0].ty)) {
                (None, false) => self.literal(expr, 0)?,
                (None, true) => self.expr(&expr.parts[0])?,
                (Some(_), is_boxed) => {
                    self.expr(&expr.parts[0])?;
                    self.ops.push(if is_boxed { Op::Lend } else { Op::Refer });
                }
            },
            Form::Call(callable) => self.call(expr, callable, 0)?,
            Form::Use(variable, Access::Borrow) => self.ops.push(Op::Borrow(variable.0)),
            Form::Use(variable, Access::Value | Access::Reborrow) => self.ops.push(Op::Use(variable.0)),
            Form::Repeat(_) => return None,
        }
        Some(())
    }

    fn leaf(&mut self, kind: Kind, bytes: Vec<u8>) -> Option<()> {
        self.ops.push(Op::Leaf(self.leaves.len() as u32));
        (bytes.len() <= MAX_BYTES).then(|| self.leaves.push(Leaf { kind, bytes }))
    }

    fn literal(&mut self, expr: &Expr, operand: u32) -> Option<()> {
        let function = self.glue.function(Purpose::Literal(expr.ty), operand)?;
        expr.parts.iter().try_for_each(|part| self.expr(part))?;
        self.ops.push(Op::Glue { function, operand });
        Some(())
    }

    fn call(&mut self, call: &Expr, callable: usize, operand: u32) -> Option<()> {
        let function = self.glue.function(Purpose::Call(callable), operand)?;
        self.leaks |= self.catalogue.callable(callable).holds.contains(&Hold::Static);
        self.arguments(call)?;
        self.ops.push(Op::Glue { function, operand });
        Some(())
    }

    fn arguments(&mut self, call: &Expr) -> Option<()> {
        for arg in &call.parts {
            match closure_maker(self.catalogue, arg.ty) {
                Some(maker) if arg.form == Form::Call(maker) => self.arguments(arg)?,
                Some(_) => return None,
                None => self.expr(arg)?,
            }
        }
        Some(())
    }
}

impl Encoded {
    /// The plan of a run with other leaves, as far as that came. `None` if they do not fit: the code under test may
    /// have spoilt the driver's memory.
    pub fn plan_of(&self, catalogue: &Catalogue, run: &Run) -> Option<Plan> {
        let fits = |(new, old): (&Leaf, &Leaf)| {
            new.kind == old.kind && (old.kind.is_open() || new.bytes.len() == old.bytes.len())
        };
        if run.leaves.len() != self.leaves.len() || !run.leaves.iter().zip(&self.leaves).all(fits) || run.steps == 0 {
            return None;
        }
        let (mut plan, mut leaves) = (self.plan.clone(), run.leaves.iter());
        plan.steps.truncate(run.steps as usize);
        plan.steps.iter_mut().try_for_each(|step| put_back(catalogue, &mut step.value, &mut leaves))?;
        Some(plan)
    }
}

/// It meets the leaves in the order in which the encoder does.
fn put_back(catalogue: &Catalogue, expr: &mut Expr, leaves: &mut std::slice::Iter<Leaf>) -> Option<()> {
    match (expr.form, &catalogue[expr.ty].shape) {
        (Form::Scalar(_), &Shape::Scalar(numeric)) => {
            let word = number_in(&leaves.next()?.bytes);
            expr.form = Form::Scalar(if numeric.is_float() { word } else { numeric.wrap(word) });
        }
        (Form::Items, &Shape::Sequence { item, .. }) if is_bytes(catalogue, expr.ty) => {
            expr.parts = text_items(expr.ty, item, &leaves.next()?.bytes);
        }
        _ => expr.parts.iter_mut().try_for_each(|part| put_back(catalogue, part, leaves))?,
    }
    Some(())
}
