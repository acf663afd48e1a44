//! Evaluates a plan's expressions, with a variable for each integer and each length in them.

use super::value::{Formula, Location, Scalar, Value, integer};
use super::{Tracer, View};
use crate::catalogue::Shape;
use crate::plan::{Access, Expr, Form, MAX_STEPS, Plan};
use crate::sample::CHAR;
use aplomb_interp::scalar::Numeric;
use aplomb_ir::{BinaryOp, Integer, Ty, TyKind};
use aplomb_smt::{Encoding, Term, Var};
use rustc_hash::FxHashMap;

/// Later scalars keep their values.
const MAX_INPUTS: usize = 512;
/// The greatest length that the solver may choose for a list of items, and for a repetition of one scalar.
const MAX_LENGTHS: (u128, u128) = (1 << 10, 1 << 20);

/// The position of each expression of a plan, by its address, in the order of [`Expr::walk`].
pub(super) type Nodes = FxHashMap<*const Expr, usize>;
type Variables = [Option<(Ty, Location)>; MAX_STEPS];

/// A variable that stands for a scalar, or for the length of a sequence.
pub(crate) struct Input {
    pub var: Var,
    pub node: usize,
    pub ty: Integer,
    /// What its values must satisfy.
    pub domain: Term,
    /// What they had better satisfy: that a sequence grows little.
    pub modest: Term,
}

impl Input {
    pub fn satisfies(&self, value: &Term, condition: &Term) -> bool {
        condition.substitute(&[(self.var.clone(), value.clone())].into_iter().collect()).as_bool() == Some(true)
    }
}

pub(super) fn number_nodes(plan: &Plan) -> Nodes {
    let mut nodes = Nodes::default();
    for root in plan.roots(0) {
        root.walk(&mut |expr| {
            nodes.insert(expr, nodes.len());
        });
    }
    nodes
}

impl Tracer<'_> {
    pub(super) fn run_plan(&mut self) -> Option<()> {
        let mut variables = Variables::default();
        for step in &self.plan.steps {
            for _ in 1..step.times {
                self.evaluate(&step.value, &variables)?;
            }
            let mut value = self.evaluate(&step.value, &variables)?;
            for part in &step.path {
                let is_other_variant = matches!(value, Value::Parts(variant, _) if variant != part.variant);
                value = value.parts().get(part.index as usize).filter(|_| !is_other_variant)?.clone();
            }
            variables[step.variable.index()] = Some((step.ty, self.allocate(value)));
        }
        Some(())
    }

    /// The plan has been run, so its choices are in the order in which they are asked for.
    pub(super) fn next_choice(&mut self, ty: Ty) -> Option<Value> {
        let choice = self.plan.choices.get(self.choices_made).filter(|it| it.ty == ty && self.guard.is_none())?;
        self.choices_made += 1;
        self.evaluate(choice, &Variables::default())
    }

    fn evaluate(&mut self, expr: &Expr, variables: &Variables) -> Option<Value> {
        self.spend(1)?;
        Some(match expr.form {
            Form::Scalar(word) => {
                let Shape::Scalar(declared) = self.catalogue[expr.ty].shape else { return None };
                let actual = Scalar::fixed(Numeric::of(self.program, expr.ty)?, word);
                let ranges = match declared {
                    CHAR => vec![(0, 0xd7ff), (0xe000, char::MAX.into())],
                    _ => vec![(declared.min(), declared.max())],
                };
                Value::Scalar(self.input(expr, actual, &ranges, None)?)
            }
            Form::Record(variant) => Value::Parts(variant, self.evaluate_parts(expr, variables)?.into()),
            Form::Items | Form::Repeat(_) => Value::sequence(self.elements(expr, variables)?),
            Form::Pointer => {
                let content = &expr.parts[0];
                let target = match self.catalogue[content.ty].shape {
                    Shape::Sequence { item, length: None } if content.length().is_some() => {
                        let elements = self.elements(content, variables)?;
                        let length = self.length(content, item, elements.len())?;
                        self.allocate_sequence(elements, length)
                    }
                    _ => self.evaluate(content, variables).map(|content| self.allocate(content))?,
                };
                self.pointer(expr.ty, content.ty, target)?
            }
            Form::Call(callable) => {
                let args = self.evaluate_parts(expr, variables)?;
                self.call(self.catalogue.callable(callable).function, args, None)?
            }
            Form::Use(variable, access) => {
                let (ty, location) = variables[variable.index()].clone()?;
                if access == Access::Borrow { self.pointer(expr.ty, ty, location)? } else { self.read(&location)? }
            }
        })
    }

    fn evaluate_parts(&mut self, expr: &Expr, variables: &Variables) -> Option<Vec<Value>> {
        expr.parts.iter().map(|part| self.evaluate(part, variables)).collect()
    }

    fn pointer(&self, ty: Ty, target_ty: Ty, target: Location) -> Option<Value> {
        let is_erased = matches!(self.program.types[self.program.types.pointee(ty)?], TyKind::Dyn { .. });
        Some(Location { concrete: is_erased.then_some(target_ty), ..target }.into())
    }

    fn elements(&mut self, expr: &Expr, variables: &Variables) -> Option<Vec<Value>> {
        let once = if expr.ty == Ty::STR { self.bytes(expr)? } else { self.evaluate_parts(expr, variables)? };
        let Form::Repeat(count) = expr.form else { return Some(once) };
        let total = usize::try_from(count).ok()?.checked_mul(once.len())?;
        self.spend(total / 2)?;
        Some(once.into_iter().cycle().take(total).collect())
    }

    /// An ASCII character may become any other; the rest stay, so the text stays UTF-8.
    fn bytes(&mut self, text: &Expr) -> Option<Vec<Value>> {
        let numeric = Numeric::of(self.program, Ty::U8)?;
        let mut bytes = Vec::new();
        for part in &text.parts {
            for byte in char::from_u32(part.word()? as u32)?.to_string().bytes() {
                let actual = Scalar::fixed(numeric, byte.into());
                bytes.push(Value::Scalar(if byte.is_ascii() {
                    self.input(part, actual, &[(0, 0x7f)], None)?
                } else {
                    actual
                }));
            }
        }
        Some(bytes)
    }

    /// Only a sequence of scalars can grow, as we can make up its items.
    fn length(&mut self, sequence: &Expr, item: Ty, elements: usize) -> Option<Scalar> {
        let is_plain = sequence.ty == Ty::STR || matches!(self.catalogue[item].shape, Shape::Scalar(_));
        let actual = self.size(elements);
        if self.view != View::Paths || !is_plain || sequence.length() != Some(elements as u64) {
            return Some(actual);
        }
        let longest = if sequence.form == Form::Items { MAX_LENGTHS.0 } else { MAX_LENGTHS.1 };
        self.input(sequence, actual, &[(0, longest)], Some(elements + 8))
    }

    /// `actual` as a variable that lies in one of `ranges`. A length has a `modest` bound too.
    fn input(&mut self, expr: &Expr, actual: Scalar, ranges: &[(u128, u128)], modest: Option<usize>) -> Option<Scalar> {
        let node = *self.nodes.get(&std::ptr::from_ref(expr))?;
        let Some(ty) = integer(actual.numeric).filter(|_| self.trace.inputs.len() < MAX_INPUTS) else {
            return Some(actual);
        };
        let var = Var::new(&format!("input{node}"), self.encoder.encoding.sort(ty));
        let (term, encoding) = (var.term(), self.encoder.encoding);
        let mut within = |&(low, high): &(u128, u128)| {
            // Only a bit-vector is kept within its type by its sort.
            let is_implied = encoding == Encoding::BitVectors
                && ty != Integer::Unbounded
                && (low, high) == (actual.numeric.min(), actual.numeric.max());
            // An unbounded integer holds less than a `u128` here.
            let high = if actual.numeric.is_signed() { high.min(i128::MAX as u128) } else { high };
            let above = self.encoder.binary(BinaryOp::Le, ty, &encoding.constant(ty, low), &term);
            let below = self.encoder.binary(BinaryOp::Le, ty, &term, &encoding.constant(ty, high));
            above.and(&below).or(&Term::bool(is_implied))
        };
        let modest = modest.map_or(Term::bool(true), |modest| within(&(0, modest as u128)));
        let domain = Term::any(ranges.iter().map(within));
        self.trace.inputs.insert(var.clone(), Input { var, node, ty, domain, modest });
        Some(actual.following(Formula { term, inputs: 1 << (node % 128) }))
    }
}
