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

use super::Reach;
use crate::Mono;
use crate::emitter::Emitter;
use crate::infallible::Conduct;
use crate::instances::Instance;
use aplomb_ir::generic::ItemId;
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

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

    pub(super) fn outlet_at(&self, holder: SiteId) -> Outlet {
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
            sites.push(Site { function, ordinal: *free - 1, span: outlet.span, expansion: None, callee_crate: None })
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

    /// The same for the methods of a trait that we have not read.
    pub(super) fn let_unseen_methods_out(&mut self, bound: &TraitRef) {
        let name = self.library.traits[bound.id].name.clone();
        let Some(trust) = self.trusted_methods(bound) else { return self.let_unseen_code_out(name) };
        let external = self.unmodelled(name, Conduct::of(trust));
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
        match (adt.origin, self.std_adt(id), &args[..]) {
            (Origin::Std, Some(StdItem::Result), &[value, error]) => {
                self.root_termination(value);
                self.escape(&[error], Reach::Drop);
                match self.specials.find_item(StdItem::PrintError) {
                    _ if self.arbitrary.has_printed("std::process::Termination::report", true) => {}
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
            Instance::Item(item, _) if self.std_item(*item) == Some(StdItem::PrintError) => {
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
}
