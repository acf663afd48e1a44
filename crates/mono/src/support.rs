//! `--entry` for a function that takes a struct with private fields, which only the rest of the API can build.
//!
//! That rest becomes *support*: roots and entries like any other, so that the provers infer the struct's invariant and
//! search finds the calls that make a value. But its own failures were not asked about. So it runs on copies of the
//! functions in which each check is an assumption: a run that fails there never gets to the chosen entry.

use crate::escape::Reach;
use crate::instances::Instance;
use crate::{Error, Mono};
use aplomb_ir::generic::{ItemId, ItemKind, Parent};
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

impl Mono<'_> {
    /// Whether outside code calls the chosen entries, and needs other functions to build their arguments.
    pub fn needs_support(&mut self) -> bool {
        let entries = &self.program.entries;
        if self.program.roots_cover_api || self.has_harnesses || entries.iter().any(|it| it.access != Access::Public) {
            return false;
        }
        let has_private_field = |adt: &Adt| adt.variants.iter().flat_map(|it| &it.fields).any(|it| !it.public);
        let inside = self.types_in_arguments().into_iter();
        inside.filter_map(|ty| self.program.adt(ty)).any(|adt| adt.origin == Origin::Package && has_private_field(adt))
    }

    /// Of the entries so far, at any depth.
    fn types_in_arguments(&mut self) -> FxHashSet<Ty> {
        let functions = self.program.entries.iter().flat_map(|entry| &entry.functions);
        let mut pending = Vec::from_iter(functions.flat_map(|&it| self.program.functions[it].body.inputs()));
        let mut seen = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            if seen.insert(ty) {
                pending.extend(self.kind(ty).children());
                pending.extend(self.parts(ty).unwrap_or_default());
            }
        }
        seen
    }

    /// Whether only the caller can call this root: no trait object and no function pointer leads to it.
    fn is_only_called_by_name(&self, root: FunctionId) -> bool {
        let Instance::Item(id, _) = self.instances.get(root).0 else { return false };
        let item = &self.library.items[id];
        let is_in_no_trait = match item.parent {
            Parent::Module => true,
            Parent::Impl(block) => self.library.impls[block].trait_ref.is_none(),
            _ => false,
        };
        let is_its_value = |kind: &TyKind| matches!(kind, TyKind::FnItem(ItemRef::Direct(it, _)) if *it == id);
        matches!(item.kind, ItemKind::Function { .. })
            && is_in_no_trait
            && !self.escapes.types().any(|ty| self.program.types.mentions(ty, &is_its_value))
    }

    /// Adds the rest of the API to `entries`, and returns the roots that only it needs.
    pub fn add_support(&mut self, entries: &mut IndexVec<EntryId, ItemId>) -> Result<Vec<FunctionId>, Error> {
        let (own_roots, chosen) = (self.program.roots.clone(), entries.clone());
        let is_erased = |kind: &TyKind| matches!(kind, TyKind::Dyn(_) | TyKind::FnPtr { .. });
        let takes_code = self.types_in_arguments().into_iter().any(|ty| is_erased(self.kind(ty)));
        self.program.roots_cover_api = true;
        self.find_forgeable_types();
        // What has escaped so far brings more with it now, such as its destructor.
        self.escapes.forget_what_escaped();
        for &root in &own_roots {
            let types = self.instances.get(root).1.types();
            self.at(self.instances.outlets[root], |this| this.escape(&types, Reach::Interface));
        }
        for id in self.exposed_functions() {
            let (functions, access) = (self.roots_for(id), self.access(id));
            if access == Access::Public && !entries.contains(&id) {
                let name = self.library.items[id].name.clone();
                self.program.entries.push(Entry { name, functions, access, is_whole_run: false, is_support: true });
                entries.push(id);
            }
        }
        self.let_public_types_out();
        self.find_all_roots()?;
        // A generic entry gains an instance for each type at which the API hands out its arguments.
        let is_chosen = |root| matches!(self.instances.get(root).0, Instance::Item(id, _) if chosen.contains(&id));
        // Code that the support stores in an argument may become a root because the chosen entry lets it out.
        let is_supports_own = |root| !is_chosen(root) && (!takes_code || self.is_only_called_by_name(root));
        Ok(self.program.roots[own_roots.len()..].iter().copied().filter(|&root| is_supports_own(root)).collect())
    }
}

/// Puts copies that cannot fail in the place of the `support` roots, and of all that a counterexample may call on its
/// way to a chosen entry.
pub fn silence(program: &mut Program, support: &[FunctionId]) {
    let mut copier =
        Copier { program, functions: FxHashMap::default(), callees: FxHashMap::default(), pending: Vec::new() };
    for at in 0..copier.program.roots.len() {
        if support.contains(&copier.program.roots[at]) {
            copier.program.roots[at] = copier.function(copier.program.roots[at]);
        }
    }
    for id in copier.program.entries.indices() {
        if copier.program.entries[id].is_support {
            let functions = copier.program.entries[id].functions.clone();
            copier.program.entries[id].functions = functions.into_iter().map(|it| copier.function(it)).collect();
        }
    }
    for at in 0..copier.program.api.callables.len() {
        let Callable { function, entry, .. } = copier.program.api.callables[at];
        if entry.is_none_or(|entry| copier.program.entries[entry].is_support) {
            copier.program.api.callables[at].function = copier.function(function);
        }
    }
    while let Some(copy) = copier.pending.pop() {
        copier.remove_checks(copy);
    }
    // The places where only the support lets code out are no checks of this run.
    let reached = Blame::new(program).checks_from(&program.roots);
    program.checks.retain(|check| !program.outlets.contains_key(&check.site) || reached.contains(check));
}

struct Copier<'p> {
    program: &'p mut Program,
    functions: FxHashMap<FunctionId, FunctionId>,
    /// The copies of dispatches and of externals.
    callees: FxHashMap<Callee, Callee>,
    /// The copies that still have their checks.
    pending: Vec<FunctionId>,
}

impl Copier<'_> {
    fn function(&mut self, original: FunctionId) -> FunctionId {
        *self.functions.entry(original).or_insert_with(|| {
            let copy = self.program.functions.push(self.program.functions[original].clone());
            self.pending.push(copy);
            copy
        })
    }

    fn external(&mut self, original: ExternalId) -> ExternalId {
        let harmless = External { may_panic: false, ..self.program.externals[original].clone() };
        let known = self.program.externals.position(|external| *external == harmless);
        known.unwrap_or_else(|| self.program.externals.push(harmless))
    }

    fn callee(&mut self, original: Callee) -> Callee {
        if let Some(&copy) = self.callees.get(&original) {
            return copy;
        }
        let copy = match original {
            Callee::Function(function) => return Callee::Function(self.function(function)),
            Callee::Intrinsic(_) => return original,
            Callee::External(id) => Callee::External(self.external(id)),
            Callee::Dispatch(id) => {
                let Dispatch { targets, otherwise } = self.program.dispatches[id].clone();
                let targets = targets.into_iter().map(|(ty, function)| (ty, self.function(function))).collect();
                let otherwise = otherwise.map(|id| self.external(id));
                Callee::Dispatch(self.program.dispatches.push(Dispatch { targets, otherwise }))
            }
        };
        self.callees.insert(original, copy);
        copy
    }

    fn remove_checks(&mut self, copy: FunctionId) {
        let mut blocks = std::mem::take(&mut self.program.functions[copy].body.blocks);
        for statement in blocks.iter_mut().flat_map(|block| &mut block.statements) {
            match &mut statement.kind {
                StatementKind::Check { condition, expected, .. } => {
                    statement.kind = StatementKind::Assume { condition: condition.clone(), expected: *expected };
                }
                StatementKind::Call { callee, site, .. } => (*callee, *site) = (self.callee(*callee), None),
                StatementKind::Assign(..) | StatementKind::Assume { .. } => {}
            }
        }
        self.program.functions[copy].body.blocks = blocks;
    }
}
