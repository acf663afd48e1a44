//! Code from outside the package that the package lets out to its callers.
//!
//! A failure in std or in a dependency belongs to the package's call that leads there. But in
//!
//! ```text
//! pub fn numbers(text: &str) -> impl Iterator<Item = u32> { text.lines().map(str::parse).map(Result::unwrap) }
//! ```
//!
//! it is the caller's `next` that runs `unwrap`, with none of the package on the stack. So such code gets a root of its
//! own, which calls it from a site at its *outlet*: the place where it got out. That is the function that returns it,
//! the conversion that erases its type, the call that passes it on, or the impl that inherits it.

use super::{Reach, subject};
use crate::Mono;
use crate::emitter::Emitter;
use crate::instances::Instance;
use crate::traits::Selection;
use aplomb_ir::generic::{Bound, Definition, ImplId, Item, ItemId, ItemKind, TraitId};
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

/// The traits of std whose provided methods only pass a call on, or fail for what their caller asks of them, as
/// `sum`, `step_by(0)` and `clamp` do. The others may panic if the impl breaks its contract, as `read_exact` does.
const CALLERS_OWN_USE: [&str; 8] = [
    "clone::",
    "cmp::",
    "error::Error",
    "fmt::",
    "hash::",
    "iter::DoubleEndedIterator",
    "iter::Iterator",
    "ops::RangeBounds",
];

/// The function of the models that formats a value with `{:?}`.
const PRINT_ERROR: &str = "witness::debug";

/// A bound may promise associated types with bounds of their own, and so on without end.
const MAX_HIDDEN_DEPTH: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Outlet {
    /// That of the function or impl which holds the place.
    holder: SiteId,
    span: Span,
}

impl Outlet {
    pub fn narrowed(self, span: Option<Span>) -> Outlet {
        Outlet { span: span.unwrap_or(self.span), ..self }
    }
}

#[derive(Default)]
pub struct Outlets {
    sites: FxHashMap<Outlet, SiteId>,
    /// For each function's name, the first ordinal that none of its sites has.
    free_ordinals: FxHashMap<String, u32>,
    hidden: FxHashSet<(TraitRef, Option<Outlet>)>,
    /// The erased types of values whose making we cannot see, while they have not got out.
    unseen_values: Vec<(Ty, Option<Outlet>)>,
}

impl Mono<'_> {
    /// Does `work` with `outlet`, if there is one, answering for what escapes.
    pub fn at<T>(&mut self, outlet: Option<Outlet>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.escapes.outlet;
        self.escapes.outlet = outlet.or(outer);
        let result = work(self);
        self.escapes.outlet = outer;
        result
    }

    pub fn outlet_of(&self, item: ItemId) -> Option<Outlet> {
        self.library.items[item].site.map(|site| self.outlet_at(site))
    }

    fn outlet_at(&self, holder: SiteId) -> Outlet {
        Outlet { holder, span: self.program.sites[holder].span }
    }

    pub fn site_of(&mut self, outlet: Outlet) -> SiteId {
        let (outlets, sites) = (&mut self.escapes.outlets, &mut self.program.sites);
        if outlets.free_ordinals.is_empty() {
            for site in sites.iter() {
                let free = outlets.free_ordinals.entry(site.function.clone()).or_default();
                *free = (*free).max(site.ordinal + 1);
            }
        }
        *outlets.sites.entry(outlet).or_insert_with(|| {
            let function = sites[outlet.holder].function.clone();
            let free = outlets.free_ordinals.entry(function.clone()).or_default();
            *free += 1;
            sites.push(Site { function, ordinal: *free - 1, span: outlet.span })
        })
    }

    /// Makes a root that calls `function` from the current outlet. With no outlet, the audit rejects any failure of it.
    pub(super) fn root_at_outlet(&mut self, function: FunctionId) {
        let Some(outlet) = self.escapes.outlet else {
            self.add_root(function);
            return;
        };
        let (site, signature) = (self.site_of(outlet), self.instances.get(function).1.clone());
        let root = self.function(Instance::Outlet(function, site), signature);
        if self.instances.claim(root) {
            let mut out = Emitter::new(&mut self.program.functions[root].body);
            out.call(Local::RESULT, Callee::Function(function), out.params(), Some(site));
            out.terminate(Terminator::Return);
            self.add_root(root);
        }
    }

    /// Code that we know only by this name gets out at the current outlet.
    pub(super) fn let_unseen_code_out(&mut self, name: String) {
        let external = self.external(ExternalKind::Unmodelled, name, true);
        let site = self.escapes.outlet.map(|outlet| self.site_of(outlet));
        self.add_gap(external, site);
    }

    /// Only calls that the source writes come with a site. Any other statement of the package that can fail, such as the
    /// use of a constant that we know nothing of, gets one here.
    pub fn add_missing_sites(&mut self) {
        let (blame, mut missing) = (Blame::new(&self.program), Vec::new());
        for (id, function) in self.program.functions.iter_enumerated() {
            let is_own = function.origin == Origin::Package && !blame.passed_up(id).is_empty();
            let Some(outlet) = self.instances.outlets[id].filter(|_| is_own) else { continue };
            for (block, statements) in function.body.blocks.iter_enumerated() {
                for (position, statement) in statements.statements.iter().enumerate() {
                    if matches!(blame.failures(&statement.kind), (None, kinds) if !kinds.is_empty()) {
                        missing.push((id, block, position, outlet.narrowed(statement.span)));
                    }
                }
            }
        }
        for (function, block, position, outlet) in missing {
            let new = Some(self.site_of(outlet));
            let statement = &mut self.program.functions[function].body.blocks[block].statements[position];
            if let StatementKind::Check { site, .. } | StatementKind::Call { site, .. } = &mut statement.kind {
                *site = new;
            }
        }
    }

    /// What the runtime does with the result of `main`: it prints an error with `{:?}`, and drops it.
    pub(super) fn root_termination(&mut self, result: Ty) {
        let TyKind::Adt(id, args) = self.kind(result).clone() else { return };
        let adt = &self.library.adts[id].adt;
        match (adt.origin, adt.name.as_str(), &args[..]) {
            (Origin::Std, "std::result::Result", &[value, error]) => {
                self.root_termination(value);
                self.escape(&[error], Reach::Drop);
                let is_it = |item: &Item| item.origin == Origin::Std && item.name.ends_with(PRINT_ERROR);
                match self.library.items.position(is_it) {
                    Some(print) => {
                        let print = self.item_function(print, vec![error]);
                        self.root_at_outlet(print);
                    }
                    None => self.let_unseen_code_out("std::process::Termination".to_owned()),
                }
            }
            (Origin::Std, ..) => {}
            (Origin::Package, ..) => self.escape(&[result], Reach::Caller),
            (Origin::Dependency, ..) => {
                self.escape(&[result], Reach::Unmodelled);
                self.let_unseen_code_out(format!("<{} as std::process::Termination>::report", adt.name));
            }
        }
    }

    /// An operation that we cannot follow, such as the use of an unread constant, makes a value of type `output`. The
    /// trait objects and function pointers in it may be any code, which gets out if their types do.
    pub fn note_unseen_value(&mut self, inputs: &[Ty], output: Ty) {
        let (mut pending, mut seen) = (vec![output], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            let kind = self.kind(ty).clone();
            if !seen.insert(ty) || inputs.iter().any(|&input| self.program.types.mentions(input, &|it| *it == kind)) {
                continue;
            }
            if matches!(kind, TyKind::Dyn(_) | TyKind::FnPtr { .. }) {
                self.escapes.outlets.unseen_values.push((ty, self.escapes.outlet));
            } else if self.program.adt(ty).is_none_or(|adt| adt.origin != Origin::Std) {
                pending.extend(self.parts(ty).unwrap_or_default());
            }
            pending.extend(kind.children());
        }
    }

    pub(super) fn let_unseen_values_out(&mut self) {
        for (erased, outlet) in std::mem::take(&mut self.escapes.outlets.unseen_values) {
            if self.erasures.views_of(erased).iter().any(|view| self.escapes.given_to_caller.contains(view)) {
                self.at(outlet, |this| this.let_unseen_code_out(this.program.ty_name(erased)));
            } else {
                self.escapes.outlets.unseen_values.push((erased, outlet));
            }
        }
    }

    /// For each outlet, the functions that can fail there.
    pub fn describe_outlets(&self, blame: &Blame) -> BTreeMap<SiteId, BTreeSet<String>> {
        let mut outlets: BTreeMap<SiteId, BTreeSet<String>> = BTreeMap::new();
        let sites: FxHashSet<SiteId> = self.escapes.outlets.sites.values().copied().collect();
        for &root in &self.program.roots {
            let (site, name) = match self.instances.get(root).0 {
                Instance::Outlet(function, site) if !blame.passed_up(function).is_empty() => {
                    (site, self.short_name(function))
                }
                Instance::Gap(external, Some(site)) if sites.contains(&site) => {
                    (site, self.program.externals[external].name.clone())
                }
                _ => continue,
            };
            outlets.entry(site).or_default().insert(name);
        }
        outlets
    }

    /// A method goes without its `Self`, which may fill lines.
    fn short_name(&self, function: FunctionId) -> String {
        match &self.instances.get(function).0 {
            Instance::Item(item, _) if self.library.items[*item].name.ends_with(PRINT_ERROR) => {
                "std::process::Termination::report".to_owned()
            }
            Instance::Forward(ItemRef::OfTrait { bound, name, .. }) => {
                format!("{}::{name}", self.library.traits[bound.id].name)
            }
            Instance::Forward(ItemRef::Direct(item, _)) | Instance::Item(item, _) => {
                self.library.items[*item].name.clone()
            }
            Instance::DropGlue => "drop".to_owned(),
            _ => self.program.functions[function].name.clone(),
        }
    }

    /// The provided methods that an impl of a foreign trait leaves as they are.
    pub(super) fn root_inherited_methods(&mut self, id: ImplId) {
        let block = &self.library.impls[id];
        let Some(header) = &block.trait_ref else { return };
        let declared = &self.library.traits[header.id];
        if declared.origin == Origin::Package || !self.escapes.inherited_rooted.insert(id) {
            return;
        }
        self.at(block.site.map(|site| self.outlet_at(site)), |this| {
            if declared.origin == Origin::Dependency && !declared.declared {
                return this.let_unseen_code_out(declared.name.clone());
            }
            let mut inherited = this.answerable_methods(header.id);
            inherited.retain(|&(name, _)| block.item(name).is_none());
            let is_display = declared.std_name() == Some("fmt::Display");
            if inherited.is_empty() && !is_display {
                return;
            }
            let args = this.opaque_args(&block.generics);
            let bound = this.concrete_bound(header, &args);
            for (name, method) in inherited {
                this.root_method(&bound, name, method);
            }
            if is_display {
                this.root_to_string(bound.args[0]);
            }
        });
    }

    /// It panics if `fmt` fails of its own accord.
    fn root_to_string(&mut self, ty: Ty) {
        let Some(id) = self.library.traits.position(|it| it.std_name() == Some("string::ToString")) else { return };
        for (name, method) in self.answerable_methods(id) {
            self.root_method(&TraitRef { id, args: vec![ty] }, name, method);
        }
    }

    /// What outside code can call on the types behind the `impl Trait`s that an instance of `item` returns.
    pub(super) fn root_hidden_results(&mut self, item: ItemId, args: &[Ty]) {
        // The types that may be behind the inner one of `impl Iterator<Item = impl Display>`, which has no name.
        let mut inner_types = Vec::new();
        let mut inner_bounds = Vec::new();
        for promise in &self.library.items[item].promises {
            let bound = self.concrete_bound(&promise.trait_ref, args);
            if self.mentions_unknown(promise.trait_ref.args[0]) {
                inner_bounds.push((bound, promise));
                continue;
            }
            inner_types.extend(self.unnamed_bindings(&bound, promise));
            self.escape(&bound.args[..1], Reach::Drop);
            self.root_hidden_methods(bound);
        }
        let mut seen = FxHashSet::default();
        while let Some(ty) = inner_types.pop() {
            if !seen.insert(ty) || self.depth(ty) > crate::types::MAX_DEPTH {
                continue;
            }
            inner_types.extend(self.kind(ty).children());
            for (bound, promise) in &inner_bounds {
                let bound = TraitRef { id: bound.id, args: [&[ty], &bound.args[1..]].concat() };
                if !matches!(self.select(&bound), Selection::Unresolved(_)) {
                    inner_types.extend(self.unnamed_bindings(&bound, promise));
                    self.root_hidden_methods(bound);
                }
            }
        }
    }

    /// The associated types of `bound` where `promise` writes an `impl Trait`.
    fn unnamed_bindings(&mut self, bound: &TraitRef, promise: &Bound) -> Vec<Ty> {
        let mut types = Vec::new();
        for (name, written) in &promise.bindings {
            if self.mentions_unknown(*written) {
                types.push(self.project(bound.clone(), name, &[]));
            }
        }
        types
    }

    /// The caller's implementation of a generic method knows the method's own type arguments only by their bounds.
    pub fn root_hidden_arguments(&mut self, method: ItemId, args: &[Ty], first_own: usize) {
        let is_own = |kind: &TyKind| matches!(*kind, TyKind::Generic(GenericTy::Param(at)) if at as usize >= first_own);
        for bound in &self.library.items[method].generics.bounds {
            if bound.trait_ref.args.iter().any(|&arg| self.program.types.mentions(arg, &is_own)) {
                let bound = self.concrete_bound(&bound.trait_ref, args);
                self.root_hidden_methods(bound);
            }
        }
    }

    /// Outside code has a value of a type that it knows only by this bound, so it cannot tell what may panic.
    pub(super) fn root_hidden_methods(&mut self, bound: TraitRef) {
        if self.escapes.frozen || !self.escapes.outlets.hidden.insert((bound.clone(), self.escapes.outlet)) {
            return;
        }
        for (bound, is_cut_short) in self.with_implied_bounds(bound) {
            let declared = &self.library.traits[bound.id];
            if declared.is_marker() || !self.has_foreign_methods(&bound) {
                continue;
            }
            // An unmodelled trait of std has no list of methods.
            if !declared.declared || is_cut_short {
                self.let_unseen_code_out(declared.name.clone());
                continue;
            }
            for (name, method) in self.answerable_methods(bound.id) {
                self.root_method(&bound, name, method);
            }
        }
    }

    /// `bound` first, then its supertraits and the bounds of its associated types, and so on. Each comes with whether
    /// the search was cut short there.
    pub(super) fn with_implied_bounds(&mut self, bound: TraitRef) -> Vec<(TraitRef, bool)> {
        let (mut found, mut pending) = (Vec::<(TraitRef, bool)>::new(), vec![(bound, 0)]);
        while let Some((bound, depth)) = pending.pop() {
            if found.iter().any(|(known, _)| *known == bound) {
                continue;
            }
            found.push((bound.clone(), depth > MAX_HIDDEN_DEPTH));
            if depth > MAX_HIDDEN_DEPTH || matches!(self.kind(bound.args[0]), TyKind::Opaque { .. }) {
                continue;
            }
            for implied in self.implied_bounds(bound.id) {
                let implied = self.concrete_bound(&implied.trait_ref, &bound.args);
                let is_same_type = implied.args[0] == bound.args[0];
                pending.push((implied, if is_same_type { depth } else { depth + 1 }));
            }
        }
        found
    }

    /// The package's own impls, and closures and functions, become roots as their types escape.
    fn has_foreign_methods(&mut self, bound: &TraitRef) -> bool {
        let declared = &self.library.traits[bound.id];
        let is_callers = matches!(self.kind(bound.args[0]), TyKind::Opaque { .. });
        if is_callers || declared.origin == Origin::Package || declared.std_name() == Some("any::Any") {
            return false;
        }
        match self.select(bound) {
            Selection::Impl { id, .. } => self.library.impls[id].origin != Origin::Package,
            Selection::Callable | Selection::Object | Selection::Assumed => false,
            Selection::Unresolved(_) => {
                !self.mentions_unknown(bound.args[0])
                    && (declared.origin != Origin::Std || subject(self.library, self.kind(bound.args[0])).is_none())
            }
        }
    }

    fn root_method(&mut self, bound: &TraitRef, name: &str, method: ItemId) {
        let generics = &self.library.items[method].generics;
        let chosen: Vec<Option<Ty>> = bound.args.iter().copied().map(Some).collect();
        let Some(args) = self.completed_args(generics, chosen) else { return };
        let method =
            ItemRef::OfTrait { bound: bound.clone(), name: name.to_owned(), args: args[bound.args.len()..].to_vec() };
        if let Some(signature) = self.declared_signature(&method) {
            let function = self.function(Instance::Forward(method), signature);
            self.root(function);
        }
    }
}

impl<'l> Mono<'l> {
    /// The safe methods of a trait whose failure is the fault of whoever chose the type, and not of their caller.
    fn answerable_methods(&self, id: TraitId) -> Vec<(&'l str, ItemId)> {
        let declared = &self.library.traits[id];
        let std_name = declared.std_name();
        let only_required = std_name.is_some_and(|name| CALLERS_OWN_USE.iter().any(|start| name.starts_with(start)));
        let mut methods = Vec::new();
        for (name, method) in &declared.items {
            let item = &self.library.items[*method];
            let is_required = matches!(item.definition, Definition::Absent);
            // `write_fmt` panics for the caller's own `Display`, and std has no methods named `model_*`.
            let is_excluded = std_name.is_some() && (name == "write_fmt" || name.starts_with("model_"));
            if item.kind == (ItemKind::Function { is_unsafe: false }) && (is_required || !only_required) && !is_excluded
            {
                methods.push((name.as_str(), *method));
            }
        }
        methods
    }

    /// Those that hold of `Self` or of an associated type without parameters of its own.
    fn implied_bounds(&self, id: TraitId) -> Vec<&'l Bound> {
        let generics = &self.library.traits[id].generics;
        let is_foreign_param = |kind: &TyKind| matches!(*kind, TyKind::Generic(GenericTy::Param(at)) if at as usize >= generics.params.len());
        let is_implied = |bound: &&Bound| {
            let on_self = matches!(
                self.kind(bound.trait_ref.args[0]),
                TyKind::Generic(GenericTy::Param(0) | GenericTy::Projection { .. })
            );
            on_self && !bound.trait_ref.args.iter().any(|&arg| self.program.types.mentions(arg, &is_foreign_param))
        };
        generics.bounds.iter().filter(is_implied).collect()
    }
}
