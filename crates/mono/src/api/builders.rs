//! The functions that build the entries' arguments, and those that act on their results.

use super::{ApiBuilder, template};
use crate::instances::{Instance, Signature};
use crate::shims::ShimEmitter;
use crate::traits::Truth;
use aplomb_ir::*;
use rustc_hash::FxHashSet;

const TYPES_PER_OBJECT: usize = 4;
/// Bounds the types that builders ask for in turn, as `From` impls may without end.
const MAX_DEPTH: u32 = 6;

/// A function that stands for an expression of the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shim {
    /// From a pointer to one to a trait object.
    Unsize,
    /// From a closure to a function pointer.
    Erase,
    /// Takes a mutable reference to a struct, and a new value for this field.
    AssignField(u32),
    /// Calls the first function, and has the second poll its future. Its body is written where it is made.
    Drive(FunctionId, FunctionId),
}

impl Shim {
    pub fn emit(self, out: &mut ShimEmitter) -> Option<()> {
        let (first, mut params) = (Place::from(Local::new(1)), out.params());
        match self {
            Shim::Unsize => out.call(Local::RESULT, generic::Callee::Unsize, params, None),
            Shim::Erase => out.assign(Local::RESULT, Rvalue::Cast(Cast::Erase, params.remove(0))),
            Shim::AssignField(index) => out.assign(first.deref().field(0, index), Rvalue::Use(params.remove(1))),
            Shim::Drive(..) => return None,
        }
        Some(())
    }
}

impl ApiBuilder<'_, '_> {
    pub(super) fn add_builders(&mut self, entries: &IndexVec<EntryId, generic::ItemId>) {
        let (mut results, mut needed) = (FxHashSet::default(), FxHashSet::default());
        let mut leaked = FxHashSet::default();
        // The loop also meets the callables that it adds.
        let mut next = 0;
        while let Some(callable) = self.mono.program.api.callables.get(next) {
            next += 1;
            let body = &self.mono.program.functions[callable.function].body;
            let (mut inputs, mut outputs) = (body.inputs(), Vec::from_iter(callable.entry.map(|_| body.output())));
            let held = inputs.iter().zip(&callable.holds).filter(|&(_, &hold)| hold == Hold::Static);
            let mut statics = Vec::from_iter(held.map(|(&ty, _)| ty));
            while let Some(ty) = outputs.pop() {
                if results.insert(ty) {
                    outputs.extend(self.mono.kind(ty).children());
                    self.add_actions_on(ty);
                }
            }
            while let Some(ty) = inputs.pop() {
                if self.mono.depth(ty) <= MAX_DEPTH && needed.insert(ty) {
                    let parts = self.written_parts(ty);
                    if matches!(self.mono.kind(ty), TyKind::Adt(id, _) if self.mono.program.api.static_holders.contains(id))
                    {
                        statics.extend(&parts);
                    }
                    inputs.extend(parts);
                    self.add_generic_makers(ty, entries);
                    for builder in self.builders_of(ty).into_iter().chain(self.file_as(ty)) {
                        self.add(builder);
                    }
                }
            }
            for ty in statics.into_iter().filter(|&ty| leaked.insert(ty)) {
                if let Some(leak) = self.leak(ty) {
                    self.add(leak);
                }
            }
        }
    }

    /// What makes a `'static` reference of this type to a value that is no constant.
    fn leak(&mut self, reference: Ty) -> Option<Callable> {
        let TyKind::Ref(mutability, referent) = *self.mono.kind(reference) else { return None };
        let path = format!("Box{}::leak", self.turbofish(&[referent])?);
        match mutability {
            Mutability::Mutable => self.witness("leak", vec![referent], Spelling::Function(path)),
            // A literal is as good.
            Mutability::Shared if !self.mono.mentions_adt(&[referent], |_| true) => None,
            Mutability::Shared => {
                self.witness("leak_shared", vec![referent], template(&[&format!("(&*{path}("), "))"]))
            }
        }
    }

    /// The types of what a literal of this type holds.
    fn written_parts(&mut self, ty: Ty) -> Vec<Ty> {
        let program = &self.mono.program;
        let is_open = |adt: &Adt| {
            let all_public = adt.variants.iter().flat_map(|variant| &variant.fields).all(|field| field.public);
            adt.origin == Origin::Package || adt.kind == AdtKind::Enum || all_public
        };
        match program.types.pointee(ty) {
            Some(pointee) => vec![pointee],
            None if program.adt(ty).is_none_or(is_open) => self.mono.parts(ty).unwrap_or_default(),
            None => Vec::new(),
        }
    }

    fn add_actions_on(&mut self, ty: Ty) {
        let mut actions = Vec::new();
        match self.mono.kind(ty).clone() {
            TyKind::Ref(Mutability::Mutable, referent) if !self.mono.is_unsized(referent) => {
                let path = self.turbofish(&[referent]).map(|args| format!("std::mem::replace{args}"));
                actions
                    .extend(path.and_then(|path| self.witness("overwrite", vec![referent], Spelling::Function(path))));
            }
            TyKind::Adt(id, _) if self.mono.program.adts[id].origin == Origin::Package => {
                actions.extend(self.field_assignments(ty, id));
                if self.mono.needs_drop(ty) {
                    actions.extend(self.discard(ty));
                }
            }
            TyKind::Adt(id, _) if self.mono.solver.has_destructor.contains(&id) => actions.extend(self.discard(ty)),
            _ => {}
        }
        for action in actions {
            self.add(action);
        }
    }

    /// For the public fields of a struct that also has private ones, and so cannot be written as a literal.
    fn field_assignments(&mut self, ty: Ty, id: AdtId) -> Vec<Callable> {
        let adt = &self.mono.library.adts[id].adt;
        let (AdtKind::Struct, [only]) = (adt.kind, &adt.variants[..]) else { return Vec::new() };
        if only.fields.iter().all(|field| field.public) && !only.non_exhaustive {
            return Vec::new();
        }
        let mut assignments = Vec::new();
        for ((index, field), field_ty) in (0..).zip(&only.fields).zip(self.mono.parts(ty).unwrap_or_default()) {
            if field.public && !self.mono.needs_drop(field_ty) && !self.mono.is_unsized(field_ty) {
                let inputs = vec![self.mono.intern(TyKind::Ref(Mutability::Mutable, ty)), field_ty];
                let spelling = template(&["(", &format!(").{} = ", source_identifier(&field.name)), ""]);
                assignments.push(self.shim(Shim::AssignField(index), inputs, Ty::UNIT, spelling));
            }
        }
        assignments
    }

    fn shim(&mut self, shim: Shim, inputs: Vec<Ty>, output: Ty, spelling: Spelling) -> Callable {
        let function = self.mono.function(Instance::Api(shim), Signature { inputs, output });
        self.helper(function, spelling)
    }

    fn builders_of(&mut self, ty: Ty) -> Vec<Callable> {
        match self.mono.kind(ty).clone() {
            TyKind::Ref(Mutability::Shared, target) if let Some((witness, path)) = self.made_from_text(target) => {
                Vec::from_iter(self.witness(witness, Vec::new(), Spelling::Function(path.into())))
            }
            _ if let Some(coercions) = self.coercions_to(ty) => coercions,
            TyKind::Closure { .. } => self.closures.get(&ty).cloned().into_iter().collect(),
            TyKind::FnPtr { inputs, output } => {
                let closure = self.constant_closure(&inputs, output);
                Vec::from_iter(closure.map(|closure| self.shim(Shim::Erase, vec![closure], ty, template(&["", ""]))))
            }
            mut pointer @ (TyKind::Ref(_, pointee) | TyKind::Box(pointee)) => {
                let TyKind::Dyn(object) = self.mono.kind(pointee).clone() else { return Vec::new() };
                let concrete_types = self.concrete_types(&object);
                let coerce = |concrete: Ty| {
                    pointer.for_each_child(|pointee| *pointee = concrete);
                    let input = self.mono.intern(pointer.clone());
                    self.shim(Shim::Unsize, vec![input], ty, template(&["", ""]))
                };
                concrete_types.into_iter().map(coerce).collect()
            }
            TyKind::Adt(id, args) if self.mono.program.adts[id].origin == Origin::Std => {
                let method = |name: &str| Spelling::Method(name.into());
                let (witness, spelling) = match self.mono.std_adt(id) {
                    Some(StdItem::Vec) => ("vector", Spelling::Function("Vec::from".into())),
                    Some(StdItem::String) => ("string", Spelling::Function("String::from".into())),
                    Some(StdItem::VecIntoIter) => ("elements", method("into_iter")),
                    Some(StdItem::SliceIter) => ("references", method("iter")),
                    Some(StdItem::Chars) => ("characters", method("chars")),
                    Some(StdItem::BufReader) => return Vec::from_iter(self.small_buffer(args[0])),
                    Some(StdItem::SystemTime) => {
                        let moment = |(witness, sign): (&str, &str)| {
                            let start = format!("(std::time::UNIX_EPOCH {sign} ");
                            self.witness(witness, Vec::new(), template(&[&start, ")"]))
                        };
                        return [("moment", "+"), ("early_moment", "-")].into_iter().filter_map(moment).collect();
                    }
                    _ if self.mono.program.adts[id].kind == AdtKind::Enum => return Vec::new(),
                    _ => return self.std_constructors(ty),
                };
                self.witness(witness, args, spelling).into_iter().collect()
            }
            TyKind::Adt(id, _) if self.mono.program.adts[id].origin == Origin::Dependency => {
                self.dependency_constructors(ty)
            }
            _ => Vec::new(),
        }
    }

    /// The witness that makes a reference to `ty` from a `&str`, and the function that it stands for.
    fn made_from_text(&self, ty: Ty) -> Option<(&'static str, &'static str)> {
        match self.mono.std_type(ty)? {
            StdItem::Path => Some(("path", "std::path::Path::new")),
            StdItem::OsStr => Some(("os_str", "std::ffi::OsStr::new")),
            _ => None,
        }
    }

    /// For a pointer to a struct that ends in a trait object or a slice: its coercions from a few pointers to sized ones.
    fn coercions_to(&mut self, pointer: Ty) -> Option<Vec<Callable>> {
        let target = match (self.mono.kind(pointer), self.mono.std_instance(pointer)) {
            (&(TyKind::Ref(_, target) | TyKind::Box(target)), _)
            | (_, Some((StdItem::Rc | StdItem::Arc, &[target]))) => target,
            _ => return None,
        };
        self.mono.lay_out(target);
        let (program, tail) = (&self.mono.program, self.mono.program.tail(target));
        let is_argument = program.types.mentions(target, &|kind| *kind == program.types[tail]);
        if !program.has_unsized_tail(target) || !is_argument {
            return None;
        }
        let sized_tails = match self.mono.kind(tail).clone() {
            TyKind::Dyn(object) => self.concrete_types(&object),
            TyKind::Slice(element) => {
                let lengths = [0, 1, 4].map(|length| self.mono.intern(TyKind::Const(length)));
                lengths.map(|length| self.mono.intern(TyKind::Array(element, length))).to_vec()
            }
            _ => return None,
        };
        let mut coercions = Vec::new();
        for sized in sized_tails {
            let input = self.mono.exchange(pointer, tail, sized);
            let spelling = template(&["(", &format!(" as {})", self.mono.program.ty_source(pointer)?)]);
            coercions.push(self.shim(Shim::Unsize, vec![input], pointer, spelling));
        }
        Some(coercions)
    }

    /// A few types that can stand behind a trait object.
    ///
    /// They become targets of the package's own calls, so one whose code can fail would give those calls new checks.
    fn concrete_types(&mut self, object: &DynTy) -> Vec<Ty> {
        let Some(id) = object.principal else { return Vec::new() };
        let callable = self.mono.std_trait(id).filter(|it| it.is_fn_trait());
        if let (Some(kind), &[inputs], &[(_, output)]) = (callable, &object.args[..], &object.bindings[..]) {
            let inputs = self.mono.program.fields(inputs, 0).unwrap_or_default().to_vec();
            let is_plain = |adt: &Adt| {
                matches!(adt.std_item(), Some(StdItem::String | StdItem::Vec | StdItem::Option | StdItem::Result))
            };
            let is_erased = |kind: &TyKind| matches!(kind, TyKind::Dyn(_) | TyKind::Unknown(_));
            if self.mono.mentions_adt(&[output], |adt| !is_plain(adt))
                || self.mono.program.types.mentions(output, &is_erased)
            {
                return Vec::from_iter(self.constant_closure(&inputs, output));
            }
            return self.closures_for(kind, &inputs, output);
        }
        let mut found = Vec::new();
        let traits = Vec::from_iter(self.mono.ancestors(id).into_iter().filter_map(|id| self.mono.std_trait(id)));
        let mut candidates = [self.implementors(id), self.samples.clone()].concat();
        let exports = &self.mono.library.dependency_exports;
        let is_exported =
            |kind: &TyKind| matches!(*kind, TyKind::Adt(id, _) if exports.contains_key(&generic::Documented::Adt(id)));
        candidates.retain(|&ty| !self.mono.program.types.mentions(ty, &is_exported));
        if traits.contains(&StdItem::Seek) && !traits.contains(&StdItem::IoWrite) {
            candidates.extend(self.streams_for(&traits, false).first());
        }
        candidates.extend(self.std_type(StdItem::Claiming, Vec::new()));
        for ty in candidates {
            let bound = TraitRef { id, args: [&[ty], &object.args[..]].concat() };
            let fits = found.len() < TYPES_PER_OBJECT
                && !found.contains(&ty)
                && !self.mono.is_unsized(ty)
                && self.mono.holds(&bound) == Truth::Yes
                && object
                    .bindings
                    .iter()
                    .all(|(name, bound_ty)| self.mono.project(bound.clone(), name, &[]) == *bound_ty);
            if fits {
                found.push(ty);
            }
        }
        found
    }
}
