//! The ways in which outside code can come by a value of each type, and what it can do with one.

use crate::borrows::Borrows;
use crate::plan::{Expr, Form, MAX_ITEMS, Part, Plan};
use aplomb_interp::scalar::Numeric;
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The rank of a type that cannot be built.
pub(crate) const NEVER: u32 = u32::MAX;
/// A longer array would not fit the stack of the compiled program.
const MAX_ARRAY_BYTES: u128 = 1 << 17;
/// A value that cannot be written with fewer parts is never built. Each nested struct may double their number.
const MAX_SIZE: u32 = 1 << 15;

/// How a type is written as a literal.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    /// With the values of the declared type, even if the program's integers are unbounded.
    Scalar(Numeric),
    /// The variants that may be written.
    Record(Vec<u32>),
    /// The length is fixed for an array. The items of a `str` are characters.
    Sequence {
        item: Ty,
        length: Option<u64>,
    },
    Pointer(Ty),
    Opaque,
}

/// A call that yields a value, in the part of its result that `path` leads to.
#[derive(Clone, Debug)]
pub(crate) struct Producer {
    pub callable: usize,
    pub path: Vec<Part>,
    pub ty: Ty,
}

#[derive(Clone, Debug)]
pub(crate) struct Facts {
    pub shape: Shape,
    pub producers: Vec<Producer>,
    /// The least depth of nested literals and calls that builds a value.
    pub rank: u32,
    /// The fewest parts of an expression that builds one.
    size: u32,
    /// It may hold a reference.
    pub borrows: bool,
    /// Something may change it through a shared reference.
    pub has_cell: bool,
    /// Dropping it runs an impl of `Drop`.
    pub has_destructor: bool,
    /// The borrow checker takes its drop as a use.
    pub has_drop_glue: bool,
    pub is_zero_sized: bool,
}

pub(crate) struct Signature {
    pub inputs: Vec<Ty>,
    pub output: Ty,
    /// The parts of its result that are worth keeping.
    pub yields: Vec<Producer>,
}

pub(crate) struct Catalogue<'p> {
    pub program: &'p Program,
    pub signatures: Vec<Signature>,
    /// The type of the items of a `str`: `char`, or a stand-in if the program has no such type.
    pub character: Ty,
    facts: FxHashMap<Ty, Facts>,
    /// For a type without its outer reference, the callables that take one, each with that parameter's position.
    consumers: FxHashMap<Ty, Vec<(usize, usize)>>,
    /// No entry is public, so the callers are in the package and see every field.
    is_inside: bool,
}

impl std::ops::Index<Ty> for Catalogue<'_> {
    type Output = Facts;

    fn index(&self, ty: Ty) -> &Facts {
        &self.facts[&ty]
    }
}

impl<'p> Catalogue<'p> {
    pub fn new(program: &'p Program) -> Catalogue<'p> {
        let mut catalogue = Catalogue {
            program,
            signatures: Vec::new(),
            character: program.types.find(&TyKind::Char).unwrap_or(Ty::U32),
            facts: FxHashMap::default(),
            consumers: FxHashMap::default(),
            is_inside: program.entries.iter().all(|entry| entry.access != Access::Public),
        };
        for (index, callable) in program.api.callables.iter().enumerate() {
            let body = &program.functions[callable.function].body;
            let mut signature = Signature { inputs: body.inputs(), output: body.output(), yields: Vec::new() };
            signature.inputs.iter().chain([&signature.output]).for_each(|&ty| catalogue.learn(ty));
            catalogue.add_yields(Producer { callable: index, path: Vec::new(), ty: body.output() }, &mut signature);
            for (position, &input) in signature.inputs.iter().enumerate() {
                let changes_it = matches!(program.types[input], TyKind::Ref(..)) && position == 0;
                if callable.entry.is_some() || changes_it && signature.output != input {
                    catalogue.consumers.entry(catalogue.referent(input)).or_default().push((index, position));
                }
            }
            catalogue.signatures.push(signature);
        }
        for statement in program.functions.iter().flat_map(|it| it.body.statements().map(move |s| (&it.body, s))) {
            if let (body, StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Any), result, .. }) = statement {
                catalogue.learn(program.place_ty(body, result));
            }
        }
        catalogue.rank_types();
        catalogue
    }

    /// Forgets that the other callables give or take anything.
    pub fn keep_only(&mut self, is_kept: impl Fn(usize) -> bool) {
        self.consumers.values_mut().for_each(|consumers| consumers.retain(|&(callable, _)| is_kept(callable)));
        for facts in self.facts.values_mut() {
            facts.producers.retain(|producer| is_kept(producer.callable));
            (facts.rank, facts.size) = (NEVER, u32::MAX);
        }
        self.rank_types();
    }

    pub fn callable(&self, index: usize) -> &'p Callable {
        &self.program.api.callables[index]
    }

    /// Whether a run calls it once and nothing else, as it does `main` or a harness.
    pub fn is_whole_run(&self, callable: usize) -> bool {
        self.callable(callable).entry.is_some_and(|entry| self.program.entries[entry].is_whole_run)
    }

    /// Whether the plan is a run that can happen: it would compile, and a call that is a whole run stands alone.
    pub fn allows(&self, plan: &Plan) -> bool {
        let is_whole_run = |expr: &Expr| matches!(expr.form, Form::Call(callable) if self.is_whole_run(callable));
        let stands_alone = match plan.count(0, &is_whole_run) {
            0 => true,
            1 => matches!(&plan.steps[..], [only] if only.times == 1 && is_whole_run(&only.value)),
            _ => false,
        };
        stands_alone && Borrows::after(self, &plan.steps).is_some()
    }

    pub fn knows(&self, ty: Ty) -> bool {
        self.facts.contains_key(&ty)
    }

    pub fn consumers(&self, ty: Ty) -> &[(usize, usize)] {
        self.consumers.get(&self.referent(ty)).map_or(&[], Vec::as_slice)
    }

    /// What a reference refers to; any other type itself.
    pub fn referent(&self, ty: Ty) -> Ty {
        self.reference(ty).map_or(ty, |(_, referent)| referent)
    }

    pub fn reference(&self, ty: Ty) -> Option<(Mutability, Ty)> {
        match self.program.types[ty] {
            TyKind::Ref(mutability, referent) => Some((mutability, referent)),
            _ => None,
        }
    }

    /// Only what is surely `Copy`.
    pub fn is_copy(&self, ty: Ty) -> bool {
        matches!(self[ty].shape, Shape::Scalar(_)) || matches!(self.reference(ty), Some((Mutability::Shared, _)))
    }

    pub fn is_unsized(&self, ty: Ty) -> bool {
        matches!(self.program.types[ty], TyKind::Slice(_) | TyKind::Str | TyKind::Dyn(_))
    }

    /// Whether a literal of the type may hold only `'static` references.
    pub fn needs_statics(&self, ty: Ty) -> bool {
        matches!(self.program.types[ty], TyKind::Adt(id, _) if self.program.api.static_holders.contains(&id))
    }

    /// Whether a call of it may stand inside an expression: it runs none of the package's entries.
    pub fn is_builder(&self, producer: &Producer) -> bool {
        producer.path.is_empty() && self.callable(producer.callable).entry.is_none()
    }

    /// The greatest rank among `types`, and one more for what is made of them.
    pub fn rank_above(&self, types: &[Ty]) -> u32 {
        if self.size_above(types) > MAX_SIZE {
            return NEVER;
        }
        types.iter().map(|&ty| self[ty].rank).max().unwrap_or(0).saturating_add(1)
    }

    fn size_above(&self, types: &[Ty]) -> u32 {
        types.iter().fold(1, |size: u32, &ty| size.saturating_add(self[ty].size))
    }

    fn literal_size(&self, ty: Ty) -> u32 {
        match self[ty].shape {
            Shape::Scalar(_) | Shape::Sequence { length: None | Some(0), .. } => 1,
            Shape::Record(ref variants) => {
                variants.iter().map(|&variant| self.size_above(self.fields(ty, variant))).min().unwrap_or(u32::MAX)
            }
            Shape::Sequence { item: inner, .. } | Shape::Pointer(inner) => self.size_above(&[inner]),
            Shape::Opaque => u32::MAX,
        }
    }

    pub fn call_rank(&self, callable: usize) -> u32 {
        self.rank_above(&self.signatures[callable].inputs)
    }

    pub fn fields(&self, ty: Ty, variant: u32) -> &'p [Ty] {
        self.program.fields(ty, variant).unwrap_or_default()
    }

    pub fn literal_rank(&self, ty: Ty) -> u32 {
        match self[ty].shape {
            Shape::Scalar(_) | Shape::Sequence { length: None | Some(0), .. } => 0,
            Shape::Record(ref variants) => {
                variants.iter().map(|&variant| self.rank_above(self.fields(ty, variant))).min().unwrap_or(NEVER)
            }
            Shape::Sequence { item: inner, .. } | Shape::Pointer(inner) => self.rank_above(&[inner]),
            Shape::Opaque => NEVER,
        }
    }

    fn rank_types(&mut self) {
        let types: Vec<Ty> = self.facts.keys().copied().collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &ty in &types {
                let by_calls = self[ty].producers.iter().map(|producer| self.call_rank(producer.callable));
                let rank = by_calls.fold(self.literal_rank(ty), u32::min);
                let inputs = self[ty].producers.iter().map(|producer| &self.signatures[producer.callable].inputs);
                let size = inputs.map(|inputs| self.size_above(inputs)).fold(self.literal_size(ty), u32::min);
                if let Some(facts) = self.facts.get_mut(&ty).filter(|facts| rank < facts.rank || size < facts.size) {
                    (facts.rank, facts.size, changed) = (rank, size, true);
                }
            }
        }
    }

    /// Records `producer`, and those that take its value apart.
    fn add_yields(&mut self, producer: Producer, signature: &mut Signature) {
        let ty = producer.ty;
        self.learn(ty);
        if matches!(self[ty].shape, Shape::Scalar(_)) || ty == Ty::UNIT || ty == Ty::NEVER {
            return;
        }
        for part in self.open_parts(ty).into_iter().filter(|_| producer.path.len() < 3) {
            let path = producer.path.iter().copied().chain([part]).collect();
            let field = self.fields(ty, part.variant)[part.index as usize];
            // A crate's enum may have hundreds of fields, and only those that no literal gives are worth a match.
            if !self.is_crate_enum(ty) || self.is_handle(field) {
                self.add_yields(Producer { path, ty: field, ..producer }, signature);
            }
        }
        self.facts.entry(ty).and_modify(|facts| facts.producers.push(producer.clone()));
        signature.yields.push(producer);
    }

    /// Whether it is an enum that is not std's.
    pub fn is_crate_enum(&self, ty: Ty) -> bool {
        self.program.adt(ty).is_some_and(|adt| adt.kind == AdtKind::Enum && adt.origin != Origin::Std)
    }

    /// Whether it is, or refers to, a crate's type that only calls can make.
    fn is_handle(&self, ty: Ty) -> bool {
        let referent = self.referent(ty);
        self.program.adt(referent).is_some_and(|adt| adt.origin != Origin::Std) && self.shape(referent) == Shape::Opaque
    }

    /// The parts that an expression can move out of a value.
    fn open_parts(&self, ty: Ty) -> Vec<Part> {
        let first = |variant| Part { variant, index: 0 };
        let fields = (0..self.fields(ty, 0).len() as u32).map(|index| Part { variant: 0, index });
        match (&self.program.types[ty], self.program.adt(ty)) {
            (TyKind::Tuple(_), _) => fields.collect(),
            (_, Some(adt)) if is_std(adt, "std::option::Option") => vec![first(1)],
            (_, Some(adt)) if is_std(adt, "std::result::Result") => vec![first(0), first(1)],
            (_, Some(adt)) if adt.kind == AdtKind::Struct && adt.origin != Origin::Std && !self[ty].has_destructor => {
                fields.filter(|part| adt.variants[0].fields[part.index as usize].public).collect()
            }
            (&TyKind::Adt(id, _), Some(adt))
                if self.is_crate_enum(ty)
                    && adt.public_path.is_some()
                    && !self.program.api.destructors.contains(&id) =>
            {
                let count = |variant| self.fields(ty, variant).len() as u32;
                let parts = |variant| (0..count(variant)).map(move |index| Part { variant, index });
                // The fields that stay behind would be dropped at once, where the interpreter drops nothing.
                let is_clean = |part: &Part| count(part.variant) == 1 || !self[ty].has_destructor;
                (0..adt.variants.len() as u32).flat_map(parts).filter(is_clean).collect()
            }
            _ => Vec::new(),
        }
    }

    fn learn(&mut self, ty: Ty) {
        if self.knows(ty) {
            return;
        }
        let shape = self.shape(ty);
        let inner = match shape {
            Shape::Record(ref variants) => variants.iter().flat_map(|&it| self.fields(ty, it)).copied().collect(),
            Shape::Sequence { item: inner, .. } | Shape::Pointer(inner) => vec![inner],
            Shape::Scalar(_) | Shape::Opaque => Vec::new(),
        };
        let (program, types) = (self.program, &self.program.types);
        let (owned, reachable) = (contents(program, ty, false), contents(program, ty, true));
        let has_kind = |ty: Ty, kind| program.adt(ty).is_some_and(|adt| adt.kind == kind);
        let is_hidden = |ty: Ty| matches!(types[ty], TyKind::Dyn(_)) || has_kind(ty, AdtKind::Foreign);
        let drops = |ty: Ty| matches!(types[ty], TyKind::Adt(id, _) if program.api.destructors.contains(&id));
        let is_reference = |kind: &TyKind| matches!(kind, TyKind::Ref(..));
        let is_empty = |ty: Ty| match types[ty] {
            TyKind::Adt(..) => matches!(program.variants(ty), Some([_])),
            ref kind => matches!(kind, TyKind::Tuple(_) | TyKind::Array(..)),
        };
        let facts = Facts {
            shape,
            producers: Vec::new(),
            rank: NEVER,
            size: u32::MAX,
            borrows: reachable.iter().any(|&ty| is_hidden(ty) || types.mentions(ty, &is_reference)),
            has_cell: reachable.iter().any(|&ty| has_kind(ty, AdtKind::Cell)),
            has_destructor: owned.iter().any(|&ty| drops(ty)),
            has_drop_glue: owned.iter().any(|&ty| drops(ty) || is_hidden(ty) || matches!(types[ty], TyKind::Box(_))),
            is_zero_sized: owned.iter().all(|&ty| is_empty(ty)),
        };
        self.facts.insert(ty, facts);
        inner.into_iter().for_each(|inner| self.learn(inner));
    }

    fn shape(&self, ty: Ty) -> Shape {
        let program = self.program;
        match program.types[ty] {
            TyKind::Int(int) if int.signed => Shape::Scalar(Numeric::Signed(program.bits(int) as u8)),
            TyKind::Int(int) if program.overflow == Overflow::Unbounded => {
                Shape::Scalar(Numeric::Unsigned(program.bits(int).min(127) as u8))
            }
            TyKind::Tuple(_) => Shape::Record(vec![0]),
            TyKind::Str => Shape::Sequence { item: self.character, length: None },
            TyKind::Slice(item) => Shape::Sequence { item, length: None },
            TyKind::Array(item, length) => match program.types[length] {
                TyKind::Const(length)
                    if length <= MAX_ITEMS.into()
                        || Numeric::of(program, item).is_some() && program.min_size(ty) <= MAX_ARRAY_BYTES =>
                {
                    Shape::Sequence { item, length: Some(length as u64) }
                }
                _ => Shape::Opaque,
            },
            TyKind::Ref(_, inner) | TyKind::Box(inner) => Shape::Pointer(inner),
            // Only a coercion makes one.
            TyKind::Adt(..) if program.has_unsized_tail(ty) => Shape::Opaque,
            TyKind::Adt(id, _) if program.variants(ty).is_some() => {
                let adt = &program.adts[id];
                let variants = (0..).zip(&adt.variants).filter(|(_, variant)| self.is_writable(adt, variant));
                let variants: Vec<u32> = variants.map(|(index, _)| index).collect();
                if variants.is_empty() { Shape::Opaque } else { Shape::Record(variants) }
            }
            _ => Numeric::of(program, ty).map_or(Shape::Opaque, Shape::Scalar),
        }
    }

    fn is_writable(&self, adt: &Adt, variant: &Variant) -> bool {
        // A model may leave out private fields that it has no use for.
        const UNIT_STRUCTS: [&str; 3] = ["std::ops::RangeFull", "std::marker::PhantomData", "std::fmt::Error"];
        let is_doubtful = adt.origin == Origin::Std && adt.kind != AdtKind::Enum && variant.fields.is_empty();
        let is_public = adt.public_path.is_some()
            && !variant.non_exhaustive
            && (adt.kind == AdtKind::Enum || variant.fields.iter().all(|field| field.public));
        self.is_inside && adt.origin == Origin::Package
            || is_public && (!is_doubtful || UNIT_STRUCTS.contains(&adt.name.as_str()))
    }
}

pub(crate) fn is_std(adt: &Adt, name: &str) -> bool {
    adt.origin == Origin::Std && adt.name == name
}

/// `ty` and the types of all that a value of it owns, or also of all that it points to.
fn contents(program: &Program, ty: Ty, through_pointers: bool) -> FxHashSet<Ty> {
    let mut found = FxHashSet::default();
    let mut pending = vec![ty];
    while let Some(ty) = pending.pop() {
        if found.insert(ty) {
            let follows = through_pointers || matches!(program.types[ty], TyKind::Box(_));
            pending.extend(program.types.pointee(ty).filter(|_| follows).or(program.types.element(ty)));
            pending.extend((0..).map_while(|variant| program.fields(ty, variant)).flatten());
        }
    }
    found
}
