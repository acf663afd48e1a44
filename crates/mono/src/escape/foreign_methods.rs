//! The methods from outside the package that its callers can run on what it gives them: those that its impls inherit,
//! and those of the foreign types that it hides behind a bound. Each becomes a root at an [outlet](super::outlets).

use super::{Reach, Reliance, subject};
use crate::Mono;
use crate::instances::Instance;
use crate::traits::Selection;
use aplomb_ir::generic::{Bound, Definition, ImplId, ItemId, ItemKind, TraitId};
use aplomb_ir::*;
use rustc_hash::FxHashSet;

/// Whether the trait's provided methods only pass a call on, or fail for what their caller asks of them, as `sum`,
/// `step_by(0)` and `clamp` do. Those of the others may panic if the impl breaks its contract, as `read_exact` does.
fn is_callers_own_use(special: StdItem) -> bool {
    use StdItem::*;
    special.is_format_trait()
        || matches!(special, Clone | Eq | Ord | PartialEq | PartialOrd | BuildHasher | Hash | Hasher)
        || matches!(special, Error | FmtWrite | DoubleEndedIterator | Iterator | RangeBounds)
}

/// A bound may promise associated types with bounds of their own, and so on without end.
const MAX_HIDDEN_DEPTH: u32 = 4;
/// Beyond this many, the methods of a dependency's trait count as unseen.
const MAX_METHOD_FUNCTIONS: usize = 4_000;

impl<'l> Mono<'l> {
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
                return this.let_unseen_methods_out(header);
            }
            let mut inherited = this.answerable_methods(header.id);
            inherited.retain(|name| block.item(name).is_none());
            let is_display = this.std_trait(header.id) == Some(StdItem::Display);
            if inherited.is_empty() && !is_display {
                return;
            }
            let args = this.opaque_args(&block.generics);
            let bound = this.concrete_bound(header, &args);
            for name in inherited {
                this.root_method(&bound, name);
            }
            if is_display {
                this.root_to_string(bound.args[0]);
            }
        });
    }

    /// It panics if `fmt` fails of its own accord.
    fn root_to_string(&mut self, ty: Ty) {
        let Some(id) = self.specials.find_trait(StdItem::ToString) else { return };
        self.root_method(&TraitRef { id, args: vec![ty] }, "to_string");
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
            self.root_hidden_methods(bound);
        }
        let mut seen = FxHashSet::default();
        while let Some(ty) = inner_types.pop() {
            if !seen.insert(ty) || self.depth(ty) > crate::types::MAX_DEPTH {
                continue;
            }
            self.escape(&[ty], Reach::Drop);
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
        self.escape(args.get(first_own..).unwrap_or_default(), Reach::Drop);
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
        if self.escapes.frozen || !self.escapes.hidden_rooted.insert((bound.clone(), self.escapes.outlet)) {
            return;
        }
        for (bound, is_cut_short) in self.with_implied_bounds(bound) {
            self.escape(&bound.args[..1], Reach::Drop);
            let declared = &self.library.traits[bound.id];
            // `nth` and `last` drop the items that they skip.
            if self.std_trait(bound.id) == Some(StdItem::Iterator) {
                let item = self.project(bound.clone(), "Item", &[]);
                if self.mentions_adt(&[item], |adt| adt.origin == Origin::Dependency) {
                    self.escape(&[item], Reach::Drop);
                }
            }
            if declared.is_marker() || !self.has_foreign_methods(&bound) || self.defer_poll(&bound) {
                continue;
            }
            // An unmodelled trait of std has no list of methods.
            if is_cut_short || self.may_go_on_for_ever(&bound) {
                self.let_unseen_code_out(declared.name.clone());
                continue;
            } else if !declared.declared {
                self.let_unseen_methods_out(&bound);
                continue;
            }
            for name in self.answerable_methods(bound.id) {
                self.root_method(&bound, name);
            }
            self.root_overrides_of_dependencies(&bound);
        }
    }

    /// A dependency's traits may hand each other new types in every method, as a `Deserializer` and a `Visitor` do. So the
    /// methods of a type are followed only if no earlier step of that kind has made it.
    fn may_go_on_for_ever(&self, bound: &TraitRef) -> bool {
        let is_made_for_a_method = |&opaque: &Ty| {
            let mut sources = std::iter::successors(Some(opaque), |ty| Some(self.solver.projected.get(ty)?.0.args[0]));
            sources.any(|ty| self.escapes.method_arguments.contains(&ty))
        };
        let declared = &self.library.traits[bound.id];
        let is_generic = |&(_, method): &(String, ItemId)| {
            self.library.items[method].generics.params.len() > declared.generics.params.len()
        };
        declared.origin == Origin::Dependency
            && declared.items.iter().any(is_generic)
            && (self.escapes.method_functions.len() > MAX_METHOD_FUNCTIONS
                || self.opaque_parts(&bound.args).iter().any(is_made_for_a_method))
    }

    /// What a dependency writes in an impl is its own code, whichever method it is. std's adaptors pass such calls on.
    fn root_overrides_of_dependencies(&mut self, bound: &TraitRef) {
        let mut pending = vec![bound.args[0]];
        while let Some(part) = pending.pop() {
            if subject(self.library, self.kind(part)).is_none() && !matches!(self.kind(part), TyKind::Closure { .. }) {
                pending.extend(self.kind(part).children());
            }
            let bound = TraitRef { id: bound.id, args: [&[part], &bound.args[1..]].concat() };
            if self.program.adt(part).is_some_and(|adt| adt.origin == Origin::Dependency)
                && let Selection::Impl { id, .. } = self.select(&bound)
            {
                for (name, item) in &self.library.impls[id].items {
                    if self.library.items[*item].kind == (ItemKind::Function { is_unsafe: false }) {
                        self.root_method(&bound, name);
                    }
                }
                if self.std_trait(bound.id) == Some(StdItem::Display) {
                    self.root_to_string(part);
                }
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
            for implied in self.implied_bounds(&bound) {
                let is_same_type = implied.args[0] == bound.args[0];
                pending.push((implied, if is_same_type { depth } else { depth + 1 }));
            }
        }
        found
    }

    /// The package's own impls, and closures and functions, become roots as their types escape. But a generic impl is
    /// then a root only at the caller's types.
    fn has_foreign_methods(&mut self, bound: &TraitRef) -> bool {
        let declared = &self.library.traits[bound.id];
        let is_opaque = matches!(self.kind(bound.args[0]), TyKind::Opaque { .. });
        if is_opaque && self.candidates(bound.args[0]).is_empty() {
            self.rely_on(Reliance::CallersOwn(bound.clone()));
            return false;
        }
        if self.std_trait(bound.id) == Some(StdItem::Any) {
            return false;
        }
        match self.select(bound) {
            _ if is_opaque => declared.origin != Origin::Package,
            Selection::Impl { id, args, .. } => {
                self.library.impls[id].origin != Origin::Package
                    || args.iter().any(|&arg| self.brings_foreign_code(arg))
            }
            Selection::Unresolved(_) if declared.origin == Origin::Package => false,
            Selection::Callable | Selection::Object | Selection::Assumed => false,
            Selection::Unresolved(_) => {
                !self.mentions_unknown(bound.args[0])
                    && (declared.origin != Origin::Std || subject(self.library, self.kind(bound.args[0])).is_none())
            }
        }
    }

    pub fn root_method(&mut self, bound: &TraitRef, name: &str) {
        if self.escapes.methods_rooted.insert((bound.clone(), name.to_owned(), self.escapes.outlet))
            && let Some(function) = self.method_function(bound, name)
        {
            self.root(function);
        }
    }

    /// A function that calls the method, with opaque types for its own parameters. `None` if its bounds cannot hold.
    pub fn method_function(&mut self, bound: &TraitRef, name: &str) -> Option<FunctionId> {
        let key = (bound.clone(), name.to_owned());
        if let Some(&known) = self.escapes.method_functions.get(&key) {
            return Some(known);
        }
        let generics = &self.library.items[self.library.traits[bound.id].item(name)?].generics;
        let args = self.completed_args(generics, bound.args.iter().copied().map(Some).collect())?;
        let own_args = args.get(bound.args.len()..)?.to_vec();
        let given = self.opaque_parts(&bound.args);
        let made = self.opaque_parts(&own_args).into_iter().filter(|opaque| !given.contains(opaque));
        self.escapes.method_arguments.extend(made);
        let method = ItemRef::OfTrait { bound: bound.clone(), name: name.to_owned(), args: own_args };
        let signature = self.declared_signature(&method)?;
        let function = self.function(Instance::Forward(method), signature);
        self.escapes.method_functions.insert(key, function);
        Some(function)
    }

    /// The safe methods of a trait whose failure is the fault of whoever chose the type, and not of their caller.
    fn answerable_methods(&self, id: TraitId) -> Vec<&'l str> {
        let declared = &self.library.traits[id];
        let only_required = self.std_trait(id).is_some_and(is_callers_own_use);
        let mut methods = Vec::new();
        for (name, method) in &declared.items {
            let item = &self.library.items[*method];
            let is_required = matches!(item.definition, Definition::Absent);
            // `write_fmt` panics for the caller's own `Display`.
            let is_excluded =
                matches!((self.std_trait(id), &**name), (Some(StdItem::FmtWrite | StdItem::IoWrite), "write_fmt"))
                    || self.std_item(*method).is_some_and(StdItem::is_added_member);
            if item.kind == (ItemKind::Function { is_unsafe: false }) && (is_required || !only_required) && !is_excluded
            {
                methods.push(name.as_str());
            }
        }
        methods
    }

    /// The bounds that a trait puts on `Self` and on its associated types.
    fn implied_bounds(&mut self, bound: &TraitRef) -> Vec<TraitRef> {
        let any = self.escapes.any_argument.unwrap_or_else(|| self.opaque("_".to_owned()));
        self.escapes.any_argument = Some(any);
        let mut implied = Vec::new();
        for written in &self.library.traits[bound.id].generics.bounds {
            let own_count = match self.kind(written.trait_ref.args[0]) {
                TyKind::Generic(GenericTy::Param(0)) => 0,
                TyKind::Generic(GenericTy::Projection { args, .. }) => args.len(),
                _ => continue,
            };
            implied.push(self.concrete_bound(&written.trait_ref, &[bound.args.clone(), vec![any; own_count]].concat()));
        }
        implied
    }
}
