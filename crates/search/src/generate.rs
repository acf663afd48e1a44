//! Random expressions of a given type, with the steps that they need before them.

use crate::borrows::{Borrows, access_for, is_repeatable};
use crate::catalogue::{Catalogue, NEVER, Producer, Shape};
use crate::plan::{Expr, Form, MAX_ITEMS, MAX_STEPS, Plan, Step, Variable};
use crate::sample::{CHAR, Sampler};
use aplomb_interp::scalar::Numeric;
use aplomb_ir::{Hold, Mutability, Ty};

/// How much deeper than it must a value may nest.
const SLACK: u32 = 4;
/// The longest repetition of items that take memory.
const MAX_REPEAT: u64 = 1 << 20;
/// After this many parts, a value grows no more than it must.
const MAX_PARTS: u32 = 200;
/// The most items of arrays that are spelt out in one value. Nested arrays would multiply their lengths.
const MAX_ARRAY_ITEMS: u64 = 1 << 14;

pub(crate) struct Generator<'a> {
    pub catalogue: &'a Catalogue<'a>,
    pub sampler: Sampler<'a>,
    /// New steps, to go before the expressions generated.
    pub steps: Vec<Step>,
    scope: Vec<(Variable, Ty)>,
    /// One bit for each variable that no step defines. With none, expressions are self-contained.
    unused: u32,
    parts: u32,
    array_items: u64,
}

impl<'a> Generator<'a> {
    pub fn new(catalogue: &'a Catalogue<'a>, sampler: Sampler<'a>) -> Generator<'a> {
        Generator { catalogue, sampler, steps: Vec::new(), scope: Vec::new(), unused: 0, parts: 0, array_items: 0 }
    }

    /// Prepares for expressions and steps that go at `position` in `plan`.
    pub fn move_to(&mut self, plan: &Plan, position: usize) -> Option<()> {
        self.isolate();
        self.scope.extend(Borrows::after(self.catalogue, &plan.steps[..position])?.variables());
        let all = u32::MAX >> (u32::BITS as usize - MAX_STEPS);
        self.unused = plan.steps.iter().fold(all, |unused, step| unused & !(1 << step.variable.0));
        Some(())
    }

    /// Prepares for expressions that use no variable.
    pub fn isolate(&mut self) {
        self.steps.clear();
        self.scope.clear();
        (self.unused, self.parts, self.array_items) = (0, 0, 0);
    }

    pub fn scope(&self) -> &[(Variable, Ty)] {
        &self.scope
    }

    pub fn value(&mut self, ty: Ty) -> Option<Expr> {
        self.within(ty, self.catalogue[ty].rank.checked_add(SLACK)?)
    }

    /// Adds a step that calls `callable`, with `given` as the argument at its position.
    pub fn call_step(&mut self, callable: usize, given: Option<(usize, Variable)>) -> Option<Variable> {
        let signature = &self.catalogue.signatures[callable];
        let given = given.and_then(|(at, variable)| Some((at, self.use_of(variable, signature.inputs[at])?)));
        let mut parts = Vec::new();
        for (position, &ty) in signature.inputs.iter().enumerate() {
            parts.push(match &given {
                Some((at, expr)) if *at == position => expr.clone(),
                _ if self.catalogue.callable(callable).holds[position] == Hold::Static => {
                    self.lasting(ty, self.catalogue[ty].rank.checked_add(SLACK)?)?
                }
                _ => self.value(ty)?,
            });
        }
        let value = Expr { ty: signature.output, form: Form::Call(callable), parts };
        // Taking the result apart may end the run, so only do that for something that can be passed on.
        let useful = signature.yields.iter().filter(|it| !self.catalogue.consumers(it.ty).is_empty());
        let useful = useful.filter(|it| it.path.is_empty() || self.catalogue.literal_rank(it.ty) > 1);
        let kept = self.sampler.pick_from(useful).filter(|_| !self.sampler.one_in(4));
        self.add_step(value, kept)
    }

    fn add_step(&mut self, value: Expr, kept: Option<&Producer>) -> Option<Variable> {
        let variable = (self.unused != 0).then(|| Variable(self.unused.trailing_zeros() as u8))?;
        self.unused &= self.unused - 1;
        let (path, ty) = kept.map_or((Vec::new(), value.ty), |kept| (kept.path.clone(), kept.ty));
        self.scope.push((variable, ty));
        self.steps.push(Step { variable, value, path, ty, times: 1 });
        Some(variable)
    }

    /// A variable that is moved goes out of scope. Other conflicts are left for the borrow checker to find.
    fn use_of(&mut self, variable: Variable, ty: Ty) -> Option<Expr> {
        let position = self.scope.iter().position(|&(known, _)| known == variable)?;
        let access = access_for(self.catalogue, self.scope[position].1, ty)?;
        if self.catalogue.reference(ty).is_none() && !self.catalogue.is_copy(ty) {
            self.scope.remove(position);
        }
        Some(Expr::leaf(ty, Form::Use(variable, access)))
    }

    /// A value whose rank is at most `depth`.
    fn within(&mut self, ty: Ty, mut depth: u32) -> Option<Expr> {
        let catalogue = self.catalogue;
        if let Shape::Scalar(numeric) = catalogue[ty].shape {
            return Some(Expr::scalar(ty, self.sampler.scalar(numeric)));
        }
        self.parts += 1;
        if self.parts > MAX_PARTS {
            depth = depth.min(catalogue[ty].rank);
        }
        let referent = catalogue.referent(ty);
        let has_state = catalogue[referent].shape == Shape::Opaque || catalogue[referent].has_cell;
        let known = self.scope.iter().filter(|&&(_, own)| access_for(catalogue, own, ty).is_some());
        if let Some(&(variable, _)) = self.sampler.pick_from(known)
            && self.sampler.rng.u32(..4) < if has_state { 2 } else { 1 }
        {
            return self.use_of(variable, ty);
        }

        let is_shared_cell = catalogue[referent].has_cell && catalogue.is_copy(ty);
        let as_variable = referent != ty && self.unused != 0 && !catalogue.is_unsized(referent);
        if as_variable && (is_shared_cell || self.sampler.one_in(16)) && catalogue[referent].rank < depth {
            let value = self.within(referent, depth - 1)?;
            let variable = self.variable_for(value)?;
            return self.use_of(variable, ty);
        }
        let by_literal = catalogue.literal_rank(ty) <= depth;
        if (!by_literal || self.sampler.one_in(24))
            && let Some(producer) = self.producer(ty, depth)
        {
            return self.produce(producer, ty, depth);
        }
        if by_literal { self.literal(ty, depth) } else { None }
    }

    /// As `within`, where a reference must be `'static`. Unless it is to a constant, only a builder gives that.
    fn lasting(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        let catalogue = self.catalogue;
        let builders = catalogue[ty].producers.iter().filter(|it| catalogue.is_builder(it));
        let builder = self.sampler.pick_from(builders.filter(|it| catalogue.call_rank(it.callable) <= depth));
        match builder.filter(|_| catalogue.reference(ty).is_some()) {
            Some(builder) if !catalogue.is_copy(ty) || self.sampler.one_in(2) => self.produce(builder, ty, depth),
            _ => self.within(ty, depth),
        }
    }

    fn variable_for(&mut self, value: Expr) -> Option<Variable> {
        match value.form {
            Form::Use(variable, _) if self.catalogue.reference(value.ty).is_none() => {
                self.scope.push((variable, value.ty));
                Some(variable)
            }
            _ => self.add_step(value, None),
        }
    }

    /// Prefers what builds a value from plain data, and the cheaper of two.
    fn producer(&mut self, ty: Ty, depth: u32) -> Option<&'a Producer> {
        let catalogue = self.catalogue;
        let in_place = self.unused == 0 || self.sampler.rng.u32(..4) > 0;
        let within = catalogue[ty].producers.iter().filter(|it| catalogue.call_rank(it.callable) <= depth);
        let builder = self.sampler.pick_from(within.clone().filter(|it| in_place && catalogue.is_builder(it)));
        let is_std = catalogue.program.adt(ty).is_none_or(|adt| adt.origin == aplomb_ir::Origin::Std);
        if self.unused == 0 || is_std && builder.is_some() {
            return builder;
        }
        let two = [self.sampler.pick_from(within.clone())?, self.sampler.pick_from(within)?];
        two.into_iter().min_by_key(|producer| catalogue.call_rank(producer.callable))
    }

    fn produce(&mut self, producer: &Producer, ty: Ty, depth: u32) -> Option<Expr> {
        let signature = &self.catalogue.signatures[producer.callable];
        let parts = signature.inputs.iter().map(|&input| self.within(input, depth - 1)).collect::<Option<_>>()?;
        let call = Expr { ty: signature.output, form: Form::Call(producer.callable), parts };
        if self.catalogue.is_builder(producer) {
            return Some(call);
        }
        let variable = self.add_step(call, Some(producer))?;
        self.use_of(variable, ty)
    }

    fn literal(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        let catalogue = self.catalogue;
        let (form, parts) = match catalogue[ty].shape {
            Shape::Record(ref variants) => {
                let fitting = variants.iter().filter(|&&it| catalogue.rank_above(catalogue.fields(ty, it)) <= depth);
                let variant = *self.sampler.pick_from(fitting)?;
                let fields = catalogue.fields(ty, variant).iter().map(|&field| {
                    if catalogue.needs_statics(ty) {
                        self.lasting(field, depth - 1)
                    } else {
                        self.within(field, depth - 1)
                    }
                });
                (Form::Record(variant), fields.collect::<Option<_>>()?)
            }
            Shape::Pointer(inner) => {
                let content = self.within(inner, depth - 1)?;
                // A borrow of the variable, rather than a move, leaves it for later calls.
                if matches!(content.form, Form::Use(..)) && catalogue.reference(ty).is_some() {
                    let variable = self.variable_for(content)?;
                    return self.use_of(variable, ty);
                }
                (Form::Pointer, vec![content])
            }
            Shape::Sequence { item, length } => return self.sequence(ty, item, length, depth),
            Shape::Scalar(_) | Shape::Opaque => return None,
        };
        Some(Expr { ty, form, parts })
    }

    fn sequence(&mut self, ty: Ty, item: Ty, fixed: Option<u64>, depth: u32) -> Option<Expr> {
        let facts = &self.catalogue[item];
        let is_scalar = matches!(facts.shape, Shape::Scalar(_));
        if facts.rank == NEVER || facts.rank >= depth && !is_scalar && fixed.is_none() {
            return Some(Expr::leaf(ty, Form::Items));
        }
        let depth = depth.saturating_sub(1).max(facts.rank);
        if let Some(known) = self.sampler.pick(self.sampler.outputs).filter(|_| fixed.is_none() && self.is_textual(ty))
            && self.sampler.one_in(6)
        {
            return Some(Expr { ty, form: Form::Items, parts: text_items(ty, item, known) });
        }
        if fixed.is_none() && self.is_textual(ty) && self.sampler.rng.u32(..6) < if ty == Ty::STR { 4 } else { 2 } {
            let parts = (0..self.sampler.rng.u32(1..5)).flat_map(|_| self.token(ty, item)).collect();
            return Some(Expr { ty, form: Form::Items, parts });
        }
        let is_too_long = fixed.is_some_and(|length| self.array_items + length > MAX_ARRAY_ITEMS);
        if is_too_long
            || fixed.is_some_and(|length| length > MAX_ITEMS)
            || self.sampler.one_in(if facts.is_zero_sized { 2 } else { 4 })
        {
            let first = self.within(item, depth)?;
            if is_repeatable(self.catalogue, &first) {
                let count = fixed.unwrap_or_else(|| self.repetitions(item));
                return Some(Expr { ty, form: Form::Repeat(count), parts: vec![first] });
            }
        }
        if is_too_long {
            return None;
        }
        self.array_items += fixed.unwrap_or(0);
        let length = fixed.unwrap_or_else(|| self.sampler.length(if is_scalar { 80 } else { 4 }));
        let mut parts: Vec<Expr> = Vec::new();
        for _ in 0..length {
            let again = parts.last().filter(|last| !last.uses_variables() && self.sampler.one_in(6)).cloned();
            parts.push(again.or_else(|| self.item(ty, item, depth))?);
        }
        Some(Expr { ty, form: Form::Items, parts })
    }

    pub fn item(&mut self, sequence: Ty, item: Ty, depth: u32) -> Option<Expr> {
        match self.item_numeric(sequence, item) {
            Some(numeric) => Some(Expr::scalar(item, self.sampler.scalar(numeric))),
            None => self.within(item, depth),
        }
    }

    pub fn item_numeric(&self, sequence: Ty, item: Ty) -> Option<Numeric> {
        match self.catalogue[item].shape {
            _ if sequence == Ty::STR => Some(CHAR),
            Shape::Scalar(numeric) => Some(numeric),
            _ => None,
        }
    }

    /// The greatest length of a repetition of `item`.
    pub fn longest(&self, item: Ty) -> u64 {
        match self.catalogue[item].shape {
            Shape::Scalar(_) => self.sampler.allowed(MAX_REPEAT),
            _ if self.catalogue[item].is_zero_sized => u64::MAX >> (64 - self.catalogue.program.pointer_bits),
            _ => self.sampler.allowed(MAX_ITEMS),
        }
    }

    pub fn repetitions(&mut self, item: Ty) -> u64 {
        let longest = self.longest(item);
        let is_free = longest > MAX_REPEAT && self.sampler.one_in(2);
        longest.min(if is_free {
            self.sampler.scalar(Numeric::Unsigned(64)) as u64
        } else {
            self.sampler.long_length()
        })
    }

    /// Whether it is a `str` or a sequence of bytes.
    pub fn is_textual(&self, sequence: Ty) -> bool {
        self.catalogue.program.types.element(sequence) == Some(Ty::U8)
    }

    /// Items for a textual sequence.
    pub fn token(&mut self, sequence: Ty, item: Ty) -> Vec<Expr> {
        text_items(sequence, item, &self.sampler.token())
    }

    /// Whether a call with the variable as this argument can change it.
    pub fn may_change(&self, parameter: Ty) -> bool {
        self.catalogue
            .reference(parameter)
            .is_none_or(|(mutability, referent)| mutability == Mutability::Mutable || self.catalogue[referent].has_cell)
    }
}

pub(crate) fn text_items(sequence: Ty, item: Ty, text: &[u8]) -> Vec<Expr> {
    if sequence == Ty::STR {
        String::from_utf8_lossy(text).chars().map(|character| Expr::scalar(item, character.into())).collect()
    } else {
        text.iter().map(|&byte| Expr::scalar(item, byte.into())).collect()
    }
}
