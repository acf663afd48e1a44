//! Finds, in the finished program, the checks that rest on trust.

use crate::Mono;
use crate::instances::Instance;
use aplomb_ir::*;
use std::collections::{BTreeMap, BTreeSet};

/// What a call can run before a site of the package takes the blame.
#[derive(Default)]
struct Below {
    functions: BTreeSet<FunctionId>,
    externals: BTreeSet<ExternalId>,
    has_dispatch: bool,
}

impl Below {
    fn of(program: &Program, callee: Callee) -> Below {
        let (mut below, mut pending) = (Below::default(), vec![callee]);
        while let Some(callee) = pending.pop() {
            match callee {
                Callee::External(id) => below.externals.extend([id]),
                Callee::Dispatch(id) => {
                    below.has_dispatch = true;
                    below.externals.extend(program.dispatches[id].otherwise);
                }
                Callee::Function(_) | Callee::Intrinsic(_) => {}
            }
            for function in program.targets(callee).into_iter().filter(|&it| below.functions.insert(it)) {
                for statement in program.functions[function].body.statements() {
                    if let StatementKind::Call { callee, site: None, .. } = *statement {
                        pending.push(callee);
                    }
                }
            }
        }
        below
    }
}

impl Mono<'_> {
    /// The panic that a function documents may come from any code below it, so none of that is taken on trust.
    pub fn distrust_below_documented_panics(&mut self) {
        for function in self.trusting.documented.clone() {
            for id in Below::of(&self.program, Callee::Function(function)).externals {
                let external = &mut self.program.externals[id];
                if matches!(external.trust, Some(Trust::Relied(_))) {
                    (external.may_panic, external.trust) = (true, None);
                }
            }
        }
    }

    /// Lists each call that is taken on trust as a check, and grants the checks in the code of trusted macros.
    pub fn record_trust(&mut self) {
        if self.library.trusted.is_empty() {
            return;
        }
        let (program, blame) = (&self.program, Blame::new(&self.program));
        let mut trusted_calls: BTreeMap<SiteId, BTreeSet<Assumption>> = BTreeMap::new();
        let (mut granted, mut refused) = (BTreeMap::new(), BTreeSet::new());
        for function in program.reachable_from(&program.roots) {
            let body = &program.functions[function].body;
            for statement in body.statements() {
                let (Some(site), kinds) = blame.failures(statement) else { continue };
                if let StatementKind::Call { callee, args, .. } = statement {
                    let below = Below::of(program, *callee);
                    for &id in &below.externals {
                        if let Some(Trust::Relied(crates)) = &program.externals[id].trust {
                            trusted_calls
                                .entry(site)
                                .or_default()
                                .extend(crates.iter().cloned().map(Assumption::Trust));
                        }
                    }
                    let is_given_function = |arg| self.names_foreign_function(program.operand_ty(body, arg));
                    if !self.is_std_or_trusted(&below) || args.iter().any(is_given_function) {
                        refused.insert(site);
                    }
                }
                if let Some(crates) = self.trusted_authors(site) {
                    granted.extend(kinds.into_iter().map(|kind| (CheckId { site, kind }, crates.clone())));
                }
            }
        }
        granted.retain(|check, _| !refused.contains(&check.site));
        self.program.checks.extend(trusted_calls.keys().map(|&site| CheckId { site, kind: CheckKind::Call }));
        (self.program.trusted_calls, self.program.granted) = (trusted_calls, granted);
    }

    /// The trusted crates whose macro wrote the code at a site.
    fn trusted_authors(&self, site: SiteId) -> Option<BTreeSet<Assumption>> {
        let expansion =
            self.program.sites[site].expansion.as_ref().filter(|it| it.is_macros_own && !it.crates.is_empty())?;
        let mut authors = BTreeSet::new();
        for name in &expansion.crates {
            let path = format!("{name}::{}", expansion.name);
            let krate = self.library.trusted.iter().find(|krate| krate.covers(&path))?;
            // Which call of a macro a site comes from is only a guess, so any call that documents a panic counts.
            if !expansion.is_derive && !krate.panicking_macros.is_disjoint(&self.library.called_macros) {
                return None;
            }
            authors.insert(Assumption::Trust(krate.name.clone()));
        }
        Some(authors)
    }

    /// False if a failure may come from the code of another crate, or from what the macro's user has given it.
    fn is_std_or_trusted(&self, below: &Below) -> bool {
        let is_vouched_for = |&function: &FunctionId| match self.instances.get(function).0 {
            Instance::Item(id, _) if self.library.items[id].origin == Origin::Dependency => {
                self.vouchers_for_item(id).is_some()
            }
            Instance::Choice(..) => false,
            _ => true,
        };
        let is_harmless = |&id: &ExternalId| {
            let external = &self.program.externals[id];
            !external.may_panic || external.trust == Some(Trust::Documented)
        };
        !below.has_dispatch && below.functions.iter().all(is_vouched_for) && below.externals.iter().all(is_harmless)
    }

    /// As in `Option::unwrap`, passed for a closure.
    fn names_foreign_function(&self, ty: Ty) -> bool {
        self.program.types.mentions(ty, &|kind| match kind {
            TyKind::FnItem(ItemRef::Direct(id, _)) => self.library.items[*id].origin != Origin::Package,
            TyKind::FnItem(item) => !matches!(item, ItemRef::Constructor { .. }),
            _ => false,
        })
    }
}
