//! Finds the roots: the functions that code out of our sight may call.
//!
//! Rust code can call only what it can name, or reach through a type that it is given. So whenever a type meets
//! unseen code, it *escapes*: a closure or function in it becomes a root, as do the trait impls and the drop glue of
//! each of the package's types in it, and its trait objects and function pointers are *exposed*. For
//!
//! ```text
//! struct Key(u8);   impl Ord for Key { .. }   unmodelled_sort(&mut keys, |key| key.0 + 1)
//! ```
//!
//! the closure and `Key::cmp` become roots, so their checks must hold for all arguments. A root's own signature
//! escapes in turn, since its caller sees it.

mod foreign_methods;
mod handed_out;
mod impls;
mod outlets;
mod reliance;
mod roots;
mod unreached;

use crate::Mono;
use crate::instances::Instance;
use aplomb_ir::generic::{ImplId, ItemId, Library, TraitId};
use aplomb_ir::*;
use indexmap::IndexSet;
pub use outlets::Outlet;
pub use reliance::Reliance;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// Who meets a type. For an exposed type, a later one is the worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reach {
    /// Unseen code that only drops it.
    Drop,
    /// The caller of a root, whose calls of public functions are the entries' business.
    Interface,
    /// Code that the caller supplies, or a safe function of std that cannot panic.
    Caller,
    /// A trusted crate.
    Trusted,
    /// Any other function of std that runs no unread dependency.
    Std,
    /// Any other code, such as the part of a dependency that the package does not call.
    Unmodelled,
    /// An operation such as a transmute, which calls nothing but ignores privacy.
    Representation,
}

impl Reach {
    pub fn of_dependency(is_trusted: bool) -> Reach {
        if is_trusted { Reach::Trusted } else { Reach::Unmodelled }
    }
}

/// A part of an impl's header that belongs to the package.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Adt(AdtId),
    Object(TraitId),
}

#[derive(Default)]
pub struct Escapes {
    /// The place in the package that answers for what escapes now.
    pub outlet: Option<Outlet>,
    pending: Vec<(Ty, Reach, Option<Outlet>)>,
    seen: FxHashSet<(Ty, Reach, Option<Outlet>)>,
    exposed: FxHashMap<Ty, Reach>,
    given_to_caller: FxHashSet<Ty>,
    /// Set by a body that we cannot read, which may erase any type.
    all_exposed: bool,
    /// Whether some code handles the bytes of a type that may be any.
    pub has_opaque_bytes: bool,
    /// The package's trait impls, each with all its subjects.
    impls_of: FxHashMap<Subject, Vec<(ImplId, Vec<Subject>)>>,
    escaped: FxHashSet<Subject>,
    /// Those that escaped as a generic associated type, with no instance.
    declared: FxHashSet<(Subject, Reach)>,
    projected: FxHashSet<(TraitId, String)>,
    /// The generic instance of each item that is a root with opaque arguments.
    generic_roots: FxHashMap<ItemId, FunctionId>,
    covering_roots: FxHashMap<ItemId, Vec<FunctionId>>,
    roots: FxHashSet<FunctionId>,
    signatures_let_out: FxHashSet<FunctionId>,
    overrides_rooted: FxHashSet<TraitRef>,
    methods_rooted: FxHashSet<(TraitRef, String, Option<Outlet>)>,
    method_functions: FxHashMap<(TraitRef, String), FunctionId>,
    /// The opaque types that stand for the own parameters of those methods.
    method_arguments: FxHashSet<Ty>,
    hidden_rooted: FxHashSet<(TraitRef, Option<Outlet>)>,
    /// Stands for the arguments of a generic associated type.
    any_argument: Option<Ty>,
    inherited_rooted: FxHashSet<ImplId>,
    /// The functions with an `impl Trait` whose type we could not find.
    unrevealed: IndexSet<ItemId, FxBuildHasher>,
    /// Two names for the type of one value, which differ where one has an unknown part.
    conversions: IndexSet<([Ty; 2], Option<Outlet>), FxBuildHasher>,
    handed_out: handed_out::HandedOut,
    outlets: outlets::Outlets,
    reliances: indexmap::IndexSet<(Reliance, Option<Outlet>)>,
    frozen: bool,
}

impl Escapes {
    pub fn new(library: &Library, types: &Types) -> Escapes {
        let mut impls_of: FxHashMap<Subject, Vec<_>> = FxHashMap::default();
        for (id, block) in library.impls.iter_enumerated().filter(|(_, block)| block.origin == Origin::Package) {
            let subjects = subjects_of(library, types, id);
            for &subject in subjects.iter().filter(|_| block.trait_ref.is_some()) {
                impls_of.entry(subject).or_default().push((id, subjects.clone()));
            }
        }
        Escapes { impls_of, ..Escapes::default() }
    }

    /// The roots are complete. What is instantiated from now on only serves counterexamples.
    pub fn freeze(&mut self) {
        self.frozen = true;
    }

    /// Lets each type escape afresh.
    pub fn forget_what_escaped(&mut self) {
        self.seen.clear();
        self.declared.clear();
    }

    /// All that have escaped.
    pub fn types(&self) -> impl Iterator<Item = Ty> {
        self.seen.iter().map(|&(ty, ..)| ty)
    }

    pub fn exposure(&self, erased: Ty) -> Option<Reach> {
        if self.all_exposed { Some(Reach::Unmodelled) } else { self.exposed.get(&erased).copied() }
    }

    pub fn note_conversion(&mut self, types: [Ty; 2]) {
        self.conversions.insert((types, self.outlet));
    }

    pub fn note_unrevealed(&mut self, owner: ItemId) {
        self.unrevealed.insert(owner);
    }
}

fn subject(library: &Library, kind: &TyKind) -> Option<Subject> {
    match *kind {
        TyKind::Adt(id, _) if library.adts[id].adt.origin == Origin::Package => Some(Subject::Adt(id)),
        TyKind::Dyn(DynTy { principal: Some(id), .. }) if library.traits[id].origin == Origin::Package => {
            Some(Subject::Object(id))
        }
        _ => None,
    }
}

fn subjects_of(library: &Library, types: &Types, block: ImplId) -> Vec<Subject> {
    let mut subjects = Vec::new();
    let mut pending = library.impls[block].trait_ref.as_ref().map_or(Vec::new(), |header| header.args.clone());
    while let Some(ty) = pending.pop() {
        subjects.extend(subject(library, &types[ty]));
        pending.extend(types[ty].children());
    }
    subjects
}

impl Mono<'_> {
    pub fn escape(&mut self, types: &[Ty], reach: Reach) {
        if self.escapes.frozen {
            return;
        }
        let outlet = self.escapes.outlet;
        for &ty in types {
            let key = (ty, reach, outlet.filter(|_| self.is_charged_at_each_outlet(ty, reach)));
            if self.escapes.seen.insert(key) {
                self.escapes.pending.push((ty, reach, outlet));
            }
        }
    }

    /// So it is with a function such as `Option::unwrap`, and with a dependency's destructor. What comes with one of the
    /// package's own types is charged to the first outlet alone.
    fn is_charged_at_each_outlet(&self, ty: Ty, reach: Reach) -> bool {
        let has_adt_of = |origin| self.mentions_adt(&[ty], |adt| adt.origin == origin);
        self.program.types.mentions(ty, &|kind| matches!(kind, TyKind::FnItem(_)))
            || (reach == Reach::Drop && has_adt_of(Origin::Dependency) && !has_adt_of(Origin::Package))
    }

    /// Returns whether anything escaped.
    pub fn process_escapes(&mut self) -> bool {
        if self.escapes.frozen {
            return false;
        }
        let root_count = self.program.roots.len();
        for owner in std::mem::take(&mut self.escapes.unrevealed) {
            self.unread(owner);
        }
        self.expose_lookalikes();
        for (from, to) in self.erasures.upcasts.clone() {
            if let Some(reach) = self.escapes.exposure(from) {
                self.escape(&[to], reach);
            }
        }
        self.let_erased_types_out();
        let has_escapes = !self.escapes.pending.is_empty();
        while let Some((ty, reach, outlet)) = self.escapes.pending.pop() {
            self.escapes.outlet = outlet;
            match reach {
                Reach::Drop => self.let_drop(ty),
                Reach::Representation => self.lay_open(ty),
                _ => self.let_use(ty, reach),
            }
        }
        self.let_converted_values_out();
        self.root_handed_out_instances();
        self.root_deferred_polls();
        self.let_unseen_values_out();
        has_escapes || !self.escapes.pending.is_empty() || self.program.roots.len() > root_count
    }

    /// Code that met a value under an unknown type has met it under the other name too. That may be any code, unless it
    /// is known to be a trusted crate's, as with the output of one of its futures.
    fn let_converted_values_out(&mut self) {
        if self.escapes.conversions.is_empty() {
            return;
        }
        let mut worst = FxHashMap::<TyKind, Reach>::default();
        for &(ty, reach, _) in self.escapes.seen.iter().filter(|it| matches!(self.kind(it.0), TyKind::Unknown(_))) {
            worst.entry(self.kind(ty).clone()).and_modify(|known| *known = reach.max(*known)).or_insert(reach);
        }
        let is_untrusted =
            |kind: &TyKind| matches!(kind, TyKind::Unknown(_)) && worst.get(kind) != Some(&Reach::Trusted);
        for (types, outlet) in self.escapes.conversions.clone() {
            let is_trusted = !types.iter().any(|&ty| self.program.types.mentions(ty, &is_untrusted));
            self.escapes.outlet = outlet;
            self.escape(&types, Reach::of_dependency(is_trusted));
        }
    }

    /// Whoever holds a trait object or function pointer can run what is behind it.
    fn let_erased_types_out(&mut self) {
        for (concrete, erased, outlet) in self.erasures.made.clone() {
            for view in self.erasures.views_of(erased) {
                let Some(reach) = self.escapes.exposure(view) else { continue };
                self.escapes.outlet = outlet;
                self.escape(&[concrete], reach.clamp(Reach::Caller, Reach::Unmodelled));
                if let TyKind::Dyn(DynTy { principal, args, .. }) = self.kind(view).clone() {
                    self.escape(&[concrete], Reach::Drop);
                    if let Some(id) = principal {
                        self.root_hidden_methods(TraitRef { id, args: [vec![concrete], args].concat() });
                    }
                }
            }
        }
    }

    /// One entry may store a `dyn Fn(T)` that another calls as a `dyn Fn(U)` or a `dyn Fn(u8)`, since each has its own
    /// opaque types. To each, the other's is unseen code.
    fn expose_lookalikes(&mut self) {
        let mut erased: Vec<Ty> = self.erasures.types().chain(self.escapes.exposed.keys().copied()).collect();
        erased.sort();
        erased.dedup();
        let is_vague = |kind: &TyKind| matches!(kind, TyKind::Opaque { .. } | TyKind::Unknown(_));
        for &vague in erased.iter().filter(|&&ty| self.program.types.mentions(ty, &is_vague)).collect::<Vec<_>>() {
            for &other in &erased {
                if other != vague && self.program.types.may_be_equal(vague, other, &is_vague) {
                    let known = self.escapes.exposure(vague).max(self.escapes.exposure(other));
                    self.escape(&[vague, other], known.map_or(Reach::Caller, |known| known.max(Reach::Caller)));
                }
            }
        }
    }

    fn expose(&mut self, ty: Ty, reach: Reach) {
        if matches!(self.kind(ty), TyKind::Dyn(_) | TyKind::FnPtr { .. }) {
            let known = self.escapes.exposed.entry(ty).or_insert(reach);
            *known = reach.max(*known);
            self.link_object(ty);
            if reach <= Reach::Caller {
                self.escapes.given_to_caller.insert(ty);
            }
        }
    }

    fn lay_open(&mut self, ty: Ty) {
        self.expose(ty, Reach::Representation);
        if matches!(self.kind(ty), TyKind::Opaque { .. }) && !self.forge_candidates(ty) {
            self.escapes.has_opaque_bytes = true;
        }
        let inside = [self.parts(ty).unwrap_or_default(), self.kind(ty).children()].concat();
        self.escape(&inside, Reach::Representation);
    }

    fn let_drop(&mut self, ty: Ty) {
        if self.needs_drop(ty) && !matches!(self.kind(ty), TyKind::Opaque { .. } | TyKind::Unknown(_)) {
            let glue = self.drop_glue(ty);
            self.root_at_outlet(glue);
        }
    }

    fn let_use(&mut self, ty: Ty, reach: Reach) {
        self.expose(ty, reach);
        let kind = self.kind(ty).clone();
        match &kind {
            TyKind::Closure { body, args, captures } => {
                let closure = self.item_function(*body, args.clone());
                let origin = self.library.items[*body].origin;
                // A model hands its own closures only to methods that it also runs itself, unless it returns them.
                if origin != Origin::Std || reach == Reach::Interface {
                    self.root(closure);
                    self.root_clone(ty, captures);
                }
                if origin != Origin::Package {
                    self.escape(&kind.children(), reach);
                }
                return self.escape(&[ty], Reach::Drop);
            }
            TyKind::FnItem(item) => match self.declared_signature(item) {
                Some(signature) => {
                    let function = self.function(Instance::Forward(item.clone()), signature);
                    self.root(function);
                }
                None => {
                    self.escape(&kind.children(), Reach::Unmodelled);
                    if self.conduct(item, &kind.children()).may_panic {
                        self.let_unseen_code_out(self.program.item_name(item));
                    }
                }
            },
            TyKind::Adt(id, _) => {
                self.let_fields_out(ty, *id, reach);
                self.let_ready_out(ty);
            }
            _ => {}
        }
        self.escape(&kind.children(), reach);
        if let Some(subject) = subject(self.library, &kind) {
            self.root_impls_of(subject, reach);
            self.note_handed_out(subject, ty);
            if reach != Reach::Interface || self.program.roots_cover_api {
                self.escape(&[ty], Reach::Drop);
            }
        }
    }

    fn let_fields_out(&mut self, ty: Ty, id: AdtId, reach: Reach) {
        self.lay_out(ty);
        let decl = &self.library.adts[id];
        let adt = &decl.adt;
        // A formatter's writer always comes from the caller of a `fmt`, and std's own errors never panic.
        let is_harmless = match self.std_adt(id) {
            Some(StdItem::Formatter) => true,
            Some(StdItem::IoError) => reach == Reach::Std,
            _ => false,
        };
        let reach = if is_harmless { reach.min(Reach::Caller) } else { reach };
        let fields = adt.variants.iter().flat_map(|variant| &variant.fields);
        let declared_types = decl.variants.iter().flat_map(|variant| &variant.fields);
        let args = self.kind(ty).children();
        for (field, &declared) in fields.zip(declared_types) {
            if !field.public && adt.origin == Origin::Package || self.depth(ty) > crate::types::MAX_DEPTH {
                continue;
            }
            let field_ty = self.concrete(declared, &args);
            self.escape(&[field_ty], reach);
            // A dependency fills it with its own code too, in functions that we never look at.
            if adt.origin == Origin::Dependency {
                self.expose_to_dependency(
                    field_ty,
                    Reach::of_dependency(self.vouchers_for_type(self.kind(ty)).is_some()),
                );
            }
        }
    }

    /// The trait objects and function pointers that `ty` names may hold any code of a dependency.
    pub fn expose_to_dependency(&mut self, ty: Ty, reach: Reach) {
        match self.kind(ty).clone() {
            TyKind::Dyn(_) | TyKind::FnPtr { .. } => self.escape(&[ty], reach),
            // It holds a `dyn Error`.
            TyKind::Adt(id, _) if self.std_adt(id) == Some(StdItem::IoError) => self.escape(&[ty], reach),
            kind => kind.children().into_iter().for_each(|part| self.expose_to_dependency(part, reach)),
        }
    }
}
