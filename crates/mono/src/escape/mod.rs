//! Finds the roots: the package's functions that code out of our sight may call.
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

mod impls;

use crate::Mono;
use crate::instances::Instance;
use crate::traits::Selection;
use aplomb_ir::generic::{Definition, Exposure, ImplId, ItemId, ItemKind, Library, TraitId};
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Who meets a type. For an exposed type, a later one is the worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reach {
    /// Unseen code that only drops it.
    Drop,
    /// The caller of a root, whose calls of public functions are the entries' business.
    Interface,
    /// Code that the caller supplies, or a safe function of std that cannot panic.
    Caller,
    /// Any other function of std that runs no unread dependency.
    Std,
    Unmodelled,
    /// An operation such as a transmute, which calls nothing but ignores privacy.
    Representation,
}

/// A part of an impl's header that belongs to the package.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Adt(AdtId),
    Object(TraitId),
}

#[derive(Default)]
pub struct Escapes {
    pending: Vec<(Ty, Reach)>,
    seen: FxHashSet<(Ty, Reach)>,
    exposed: FxHashMap<Ty, Reach>,
    /// Set by a body that we cannot read, which may erase any type.
    all_exposed: bool,
    /// The package's trait impls, each with all its subjects.
    impls_of: FxHashMap<Subject, Vec<(ImplId, Vec<Subject>)>>,
    escaped: FxHashSet<Subject>,
    /// Those that escaped as a generic associated type, with no instance.
    declared: FxHashSet<(Subject, Reach)>,
    /// The generic instance of each item that is a root with opaque arguments.
    generic_roots: FxHashMap<ItemId, FunctionId>,
    covering_roots: FxHashMap<ItemId, Vec<FunctionId>>,
    roots: FxHashSet<FunctionId>,
    overrides_rooted: FxHashSet<TraitRef>,
    frozen: bool,
}

impl Escapes {
    pub fn new(library: &Library, types: &Types) -> Escapes {
        let mut impls_of: FxHashMap<Subject, Vec<_>> = FxHashMap::default();
        for (id, block) in library.impls.iter_enumerated().filter(|(_, block)| block.origin == Origin::Package) {
            let mut subjects = Vec::new();
            let mut pending = block.trait_ref.as_ref().map_or(Vec::new(), |implemented| implemented.args.clone());
            while let Some(ty) = pending.pop() {
                subjects.extend(subject(library, &types[ty]));
                pending.extend(types[ty].children());
            }
            subjects.iter().for_each(|&subject| impls_of.entry(subject).or_default().push((id, subjects.clone())));
        }
        Escapes { impls_of, ..Escapes::default() }
    }

    /// The roots are complete. What is instantiated from now on only serves counterexamples.
    pub fn freeze(&mut self) {
        self.frozen = true;
    }

    pub fn exposure(&self, erased: Ty) -> Option<Reach> {
        if self.all_exposed { Some(Reach::Unmodelled) } else { self.exposed.get(&erased).copied() }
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

impl Mono<'_> {
    pub fn escape(&mut self, types: &[Ty], reach: Reach) {
        let escapes = &mut self.escapes;
        if !escapes.frozen {
            escapes.pending.extend(types.iter().map(|&ty| (ty, reach)).filter(|&escape| escapes.seen.insert(escape)));
        }
    }

    pub fn root(&mut self, function: FunctionId) {
        if !self.escapes.frozen && self.escapes.roots.insert(function) {
            self.program.roots.push(function);
            self.escape(&self.instances.get(function).1.types(), Reach::Interface);
        }
    }

    /// The item with opaque arguments, which stands for all its instances.
    pub fn generic_instance(&mut self, id: ItemId) -> FunctionId {
        if let Some(&known) = self.escapes.generic_roots.get(&id) {
            return known;
        }
        let item = &self.library.items[id];
        let args = self.opaque_args(&item.generics);
        let function = match item.kind {
            // Read through a call, which becomes its value.
            ItemKind::Constant | ItemKind::Static { .. } => {
                let mut signature = self.item_signature(id, &args);
                if let ItemKind::Static { mutable } = item.kind {
                    let mutability = if mutable { Mutability::Mutable } else { Mutability::Shared };
                    signature.output = self.intern(TyKind::Ref(mutability, signature.output));
                }
                self.function(Instance::Forward(ItemRef::Direct(id, args)), signature)
            }
            ItemKind::Function { .. } | ItemKind::Closure => self.item_function(id, args),
        };
        self.escapes.generic_roots.insert(id, function);
        function
    }

    /// Makes a root of one of the package's items. Other code matters only through the types that it is given.
    pub fn root_item(&mut self, id: ItemId) {
        let item = &self.library.items[id];
        if item.origin == Origin::Package && !matches!(item.definition, Definition::Absent) && !self.escapes.frozen {
            self.roots_for(id);
        }
    }

    /// Roots that together cover every call of an item.
    pub fn roots_for(&mut self, id: ItemId) -> Vec<FunctionId> {
        if let Some(known) = self.escapes.covering_roots.get(&id) {
            return known.clone();
        }
        let functions = self.covering_instances(id);
        functions.iter().for_each(|&function| self.root(function));
        self.escapes.covering_roots.insert(id, functions.clone());
        functions
    }

    /// For a call of a trait's method where we cannot tell the impl. Those for a type of the package are left to
    /// that type's escape, unless unseen code could not name the trait.
    pub fn root_implementations(&mut self, id: TraitId, name: &str) {
        let declared = &self.library.traits[id];
        if declared.origin == Origin::Package {
            let provided: Vec<_> =
                self.impls_of(id).into_iter().map(|block| self.library.impls[block].item(name)).collect();
            provided.into_iter().chain([declared.item(name)]).flatten().for_each(|item| self.root_item(item));
        }
    }

    /// The same for a type that seems to be the caller's. If the trait is private it cannot be: it is one of the
    /// package's, which we lost sight of.
    pub fn root_hidden_implementations(&mut self, id: TraitId, name: &str) {
        if self.library.traits[id]
            .item(name)
            .is_some_and(|method| self.library.items[method].exposure != Exposure::Public)
        {
            self.root_implementations(id, name);
        }
    }

    /// A model uses one of std's traits on a type of the package. The real code may call other methods than the model
    /// does: `fold` where it calls `next`, or `lt` where it calls `cmp`.
    pub fn root_overrides(&mut self, bound: &TraitRef) {
        let declared = &self.library.traits[bound.id];
        if declared.origin != Origin::Std || !self.escapes.overrides_rooted.insert(bound.clone()) {
            return;
        }
        let Selection::Impl { id, args, .. } = self.select(bound) else { return };
        let block = &self.library.impls[id];
        if block.origin != Origin::Package {
            return;
        }
        for (name, item) in &block.items {
            let is_required = declared
                .item(name)
                .is_some_and(|method| matches!(self.library.items[method].definition, Definition::Absent));
            if !is_required || name == "partial_cmp" {
                self.root_item(*item);
                self.escape(&args, Reach::Unmodelled);
            }
        }
        for parent in self.supertraits(bound.id) {
            let parent = self.concrete_bound(&parent.trait_ref, &bound.args);
            self.root_overrides(&parent);
        }
    }

    /// We cannot see what this body of the package does.
    pub fn unread(&mut self, id: ItemId) {
        if self.escapes.frozen {
            return;
        }
        self.escapes.all_exposed = true;
        match &self.library.items[id].definition {
            Definition::Unreadable { mentions, .. } => mentions.iter().for_each(|&item| self.root_item(item)),
            Definition::Body(body) => self.used_by(body).into_iter().for_each(|item| self.root_item(item)),
            Definition::Absent => {}
        }
    }

    /// The items that a body names, and every trait's methods.
    fn used_by(&self, body: &Body<generic::Callee>) -> Vec<ItemId> {
        let mut used = Vec::new();
        let mut types = Vec::new();
        body.clone().for_each_ty(|ty| types.push(*ty));
        for statement in body.statements() {
            match statement {
                StatementKind::Call { callee: generic::Callee::Item(item), .. } => {
                    used.extend(if let ItemRef::Direct(id, _) = item { Some(*id) } else { None });
                    item.clone().for_each_ty(|ty| types.push(*ty));
                }
                StatementKind::Call { callee: generic::Callee::Unsupported { mentions, .. }, .. } => {
                    used.extend(mentions)
                }
                _ => {}
            }
        }
        while let Some(ty) = types.pop() {
            if let TyKind::Closure { body: id, .. } | TyKind::FnItem(ItemRef::Direct(id, _)) = self.kind(ty) {
                used.push(*id);
            }
            types.extend(self.kind(ty).children());
        }
        let members = self.library.impls.iter().filter(|block| block.trait_ref.is_some()).map(|block| &block.items);
        used.extend(
            members.chain(self.library.traits.iter().map(|declared| &declared.items)).flatten().map(|&(_, item)| item),
        );
        used
    }

    /// Returns whether anything escaped.
    pub fn process_escapes(&mut self) -> bool {
        self.expose_lookalikes();
        for (from, to) in self.erasures.upcasts.clone() {
            self.escapes.exposure(from).into_iter().for_each(|reach| self.escape(&[to], reach));
        }
        for (erased, sources) in self.erasures.sources.clone() {
            if let Some(reach) = self.escapes.exposure(erased) {
                self.escape(&Vec::from_iter(sources), reach.clamp(Reach::Caller, Reach::Unmodelled));
            }
        }
        let changed = !self.escapes.pending.is_empty();
        while let Some((ty, reach)) = self.escapes.pending.pop() {
            match reach {
                Reach::Drop => self.let_drop(ty),
                Reach::Representation => self.lay_open(ty),
                _ => self.let_use(ty, reach),
            }
        }
        changed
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
        }
    }

    fn lay_open(&mut self, ty: Ty) {
        self.expose(ty, Reach::Representation);
        let inside = [self.parts(ty).unwrap_or_default(), self.kind(ty).children()].concat();
        self.escape(&inside, Reach::Representation);
    }

    fn let_drop(&mut self, ty: Ty) {
        if !self.needs_drop(ty) {
            return;
        }
        self.lay_out(ty);
        match self.kind(ty).clone() {
            TyKind::Adt(_, args)
                if self.program.variants(ty).is_none() && subject(self.library, self.kind(ty)).is_none() =>
            {
                // A dependency's destructor may use its parameters' impls.
                let is_std = self.program.adt(ty).is_some_and(|adt| adt.origin == Origin::Std);
                self.escape(&args, if is_std { Reach::Drop } else { Reach::Unmodelled });
            }
            TyKind::Opaque { .. } | TyKind::Unknown(_) => {}
            _ => {
                let glue = self.drop_glue(ty);
                if self.escapes.roots.insert(glue) {
                    self.program.roots.push(glue);
                }
            }
        }
    }

    fn let_use(&mut self, ty: Ty, reach: Reach) {
        self.expose(ty, reach);
        let kind = self.kind(ty).clone();
        match &kind {
            TyKind::Closure { body, args, captures } => {
                let closure = self.item_function(*body, args.clone());
                if self.library.items[*body].origin == Origin::Package {
                    self.root(closure);
                    self.root_clone(ty, captures);
                } else {
                    self.escape(&kind.children(), reach);
                }
                return self.escape(&[ty], Reach::Drop);
            }
            TyKind::FnItem(item) => match self.declared_signature(item) {
                Some(signature) => {
                    let function = self.function(Instance::Forward(item.clone()), signature);
                    self.root(function);
                }
                None => self.escape(&kind.children(), Reach::Unmodelled),
            },
            TyKind::Adt(id, _) => {
                self.lay_out(ty);
                let adt = &self.program.adts[*id];
                let declared = adt.variants.iter().flat_map(|variant| &variant.fields);
                let fields = self.program.variants(ty).unwrap_or_default().iter().flat_map(|variant| &variant.fields);
                let visible = fields.zip(declared).filter(|(_, field)| field.public || adt.origin != Origin::Package);
                // A formatter's writer always comes from the caller of a `fmt`, and std's own errors never panic.
                let is_harmless = adt.origin == Origin::Std
                    && (adt.name == "std::fmt::Formatter" || adt.name == "std::io::Error" && reach == Reach::Std);
                let reach = if is_harmless { reach.min(Reach::Caller) } else { reach };
                self.escape(&visible.map(|(&ty, _)| ty).collect::<Vec<_>>(), reach);
            }
            _ => {}
        }
        self.escape(&kind.children(), reach);
        if let Some(subject) = subject(self.library, &kind) {
            self.root_impls_of(subject, reach);
            self.root_instances_of_impls(subject, ty);
            if reach != Reach::Interface || self.program.roots_cover_api {
                self.escape(&[ty], Reach::Drop);
            }
        }
    }
}
