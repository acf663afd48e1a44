//! Decides which calls are taken on trust. `docs/trust.md` has the rules.
//!
//! Such a call is unseen code like any other, so what it is given escapes and keeps its checks. It differs in that it
//! cannot panic. For that the function must be a trusted crate's, its docs must not announce a panic, and none of its
//! type arguments may bring the code of a crate that is not trusted.

mod grants;

use crate::Mono;
use crate::escape::Reach;
use crate::infallible::{Conduct, is_fallible_type};
use crate::instances::{Instance, Signature};
use aplomb_ir::generic::{Documented, ItemId, ItemKind, Parent};
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// Positions in the library's list of trusted crates. Never empty.
pub type Vouchers = BTreeSet<usize>;

/// For a method of std that passes the work on: the names by which a crate's docs know the trait and the method that do it.
fn forwarded_to(of_trait: StdItem, method: &str) -> Option<(&'static str, &'static str)> {
    Some(match (of_trait, method) {
        (StdItem::Into, "into") => ("From", "from"),
        (StdItem::TryInto, "try_into") => ("TryFrom", "try_from"),
        (StdItem::ToString, "to_string") => ("Display", "fmt"),
        (StdItem::ToOwned, "to_owned") => ("Clone", "clone"),
        (StdItem::Iterator, "collect") => ("FromIterator", "from_iter"),
        (StdItem::Iterator, "unzip" | "partition") => ("Extend", "extend"),
        _ => return None,
    })
}

#[derive(Default)]
pub struct Trusting {
    /// Whether the body that is being built runs as it is written, even where it calls trusted code. So it is with a
    /// constant, and with a trusted function that documents a panic, which may come from any of its helpers.
    pub keeps_bodies: bool,
    /// The instances of such functions.
    documented: BTreeSet<FunctionId>,
    /// The associated types of trusted impls that we have not read.
    projections: FxHashMap<Ty, Vouchers>,
}

fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

impl Mono<'_> {
    fn vouchers_where(&self, test: impl Fn(&TrustedCrate) -> bool) -> Option<Vouchers> {
        let all = self.library.trusted.iter().enumerate();
        Some(Vouchers::from_iter(all.filter(|(_, krate)| test(krate)).map(|(at, _)| at))).filter(|it| !it.is_empty())
    }

    /// For a type or a trait. One that we have not read may stand for several namesakes, and each must be trusted.
    fn vouchers_for_paths(&self, definition: Documented, public_path: Option<&str>) -> Option<Vouchers> {
        let mut vouchers = Vouchers::new();
        for path in self.library.dependency_paths.get(&definition)? {
            let covers =
                |krate: &TrustedCrate| krate.covers_type(path) || public_path.is_some_and(|it| krate.covers(it));
            vouchers.extend(self.vouchers_where(covers)?);
        }
        Some(vouchers)
    }

    pub fn vouchers_for_trait(&self, id: generic::TraitId) -> Option<Vouchers> {
        self.vouchers_for_paths(Documented::Trait(id), self.library.traits[id].public_path.as_deref())
    }

    /// For the type itself, whatever its arguments are.
    pub fn vouchers_for_type(&self, kind: &TyKind) -> Option<Vouchers> {
        match *kind {
            _ if self.library.trusted.is_empty() => None,
            TyKind::Adt(id, _) => {
                self.vouchers_for_paths(Documented::Adt(id), self.program.adts[id].public_path.as_deref())
            }
            TyKind::Unknown(_) => {
                let ty = self.program.types.find(kind)?;
                match self.library.hidden_types.get(&ty) {
                    Some(name) => self.vouchers_where(|krate| krate.whole.contains(name)),
                    None => self.trusting.projections.get(&ty).cloned(),
                }
            }
            TyKind::Generic(GenericTy::WithLifetimes(inner, _)) => self.vouchers_for_type(self.kind(inner)),
            _ => None,
        }
    }

    /// For an item of a crate that we have read.
    pub fn vouchers_for_item(&self, id: ItemId) -> Option<Vouchers> {
        let item = &self.library.items[id];
        if let Parent::Item(outer) = item.parent {
            return self.vouchers_for_item(outer);
        }
        let path_of = |definition| self.library.dependency_paths.get(&definition)?.first();
        let path = path_of(Documented::Item(id))?;
        let covers =
            |krate: &TrustedCrate| krate.covers(path) || item.public_path.as_ref().is_some_and(|it| krate.covers(it));
        self.vouchers_where(covers).or_else(|| match item.parent {
            Parent::Trait(holder) => self.vouchers_for_trait(holder),
            Parent::Impl(block) => {
                // A re-exported type or trait brings the impls of its own crate.
                let block = &self.library.impls[block];
                let is_beside =
                    |definition| path_of(definition).is_some_and(|it| it.split("::").next() == path.split("::").next());
                let of_trait = block.trait_ref.as_ref().map(|it| it.id).filter(|&it| is_beside(Documented::Trait(it)));
                match self.head(block.self_ty) {
                    kind @ &TyKind::Adt(adt, _) if is_beside(Documented::Adt(adt)) => self.vouchers_for_type(kind),
                    _ => self.vouchers_for_trait(of_trait?),
                }
            }
            Parent::Module | Parent::Item(_) => None,
        })
    }

    /// What is behind any references.
    fn head(&self, ty: Ty) -> &TyKind {
        match *self.kind(ty) {
            TyKind::Ref(_, inner) | TyKind::Generic(GenericTy::WithLifetimes(inner, _)) => self.head(inner),
            ref kind => kind,
        }
    }

    /// For whichever impl of `bound` there is, if it is not the package's.
    fn vouchers_for_impl(&self, bound: &TraitRef) -> Option<Vouchers> {
        use StdItem::{From, Into, PartialEq, PartialOrd, TryFrom, TryInto};
        let holders = match self.std_trait(bound.id) {
            // Their impl may come with the type of their second argument.
            Some(From | TryFrom | Into | TryInto | PartialEq | PartialOrd) => &bound.args[..],
            _ => &bound.args[..1],
        };
        let mut vouchers = match self.library.traits[bound.id].origin {
            Origin::Package => return None,
            Origin::Std => Vouchers::new(),
            Origin::Dependency => self.vouchers_for_trait(bound.id)?,
        };
        vouchers.extend(holders.iter().filter_map(|&ty| self.vouchers_for_type(self.head(ty))).flatten());
        (!vouchers.is_empty()).then_some(vouchers)
    }

    /// The type that has `path` as an inherent member, if one has.
    fn owner_of(&self, path: &str, args: &[Ty]) -> Option<Ty> {
        let (owner, _) = path.rsplit_once("::")?;
        args.first()
            .copied()
            .filter(|&ty| self.program.adt(ty).is_some_and(|adt| last_name(&adt.name) == last_name(owner)))
    }

    fn vouchers_for_call(&self, item: &ItemRef) -> Option<Vouchers> {
        match item {
            _ if self.library.trusted.is_empty() => None,
            ItemRef::Direct(id, _) => self.vouchers_for_item(*id),
            ItemRef::OfTrait { bound, name, .. } if self.is_at_callers_risk(bound, name) => None,
            ItemRef::OfTrait { bound, .. } => self.vouchers_for_impl(bound),
            ItemRef::Foreign { path, args } => match self.owner_of(path, args) {
                Some(owner) => self.vouchers_for_type(self.kind(owner)),
                None => self.vouchers_where(|krate| krate.covers(path)),
            },
            ItemRef::Constructor { .. } => None,
        }
    }

    /// Whether it is a method of std that fails for what its caller asks, whoever implements the trait.
    fn is_at_callers_risk(&self, bound: &TraitRef, method: &str) -> bool {
        use StdItem::*;
        matches!(
            (self.std_trait(bound.id), method),
            (Some(Iterator | Sum | Product), "sum" | "product")
                | (Some(Ord), "clamp")
                | (Some(FmtWrite | IoWrite), "write_fmt")
        )
    }

    /// Whether a method of a trusted type that we have not read is best taken to be std's default, with its checks.
    pub fn keeps_std_default(&self, bound: &TraitRef, method: &str) -> bool {
        self.is_at_callers_risk(bound, method) && self.vouchers_for_impl(bound).is_some()
    }

    fn type_name(&self, ty: Ty) -> Option<&str> {
        if let TyKind::Adt(id, _) = *self.head(ty) { Some(last_name(&self.program.adts[id].name)) } else { None }
    }

    fn is_documented(&self, item: &ItemRef) -> bool {
        let trait_name = |id: generic::TraitId| last_name(&self.library.traits[id].name);
        let mut called = FunctionName::default();
        let mut forwarded = Vec::new();
        match item {
            ItemRef::Direct(id, _) => {
                let item = &self.library.items[*id];
                // Where we have its own docs, those of its namesakes do not matter.
                let own_docs = self.library.docs.get(&Documented::Item(*id));
                if self.implemented_trait(item).is_none()
                    && own_docs.is_some_and(|docs| !docs.to_lowercase().contains("panic"))
                {
                    return false;
                }
                called.name = last_name(&item.name);
                match item.parent {
                    Parent::Trait(id) => (called.types, called.of_trait) = (vec![None], Some(trait_name(id))),
                    Parent::Impl(block) => {
                        let block = &self.library.impls[block];
                        called.types.push(self.type_name(block.self_ty));
                        called.of_trait = block.trait_ref.as_ref().map(|it| trait_name(it.id));
                    }
                    Parent::Module | Parent::Item(_) => {}
                }
            }
            ItemRef::OfTrait { bound, name, args } => {
                let of_trait = Some(trait_name(bound.id));
                called = FunctionName { name, types: vec![self.type_name(bound.args[0])], of_trait };
                if self.is_std_trait(bound.id) {
                    let types = Vec::from_iter(bound.args.iter().chain(args).map(|&ty| self.type_name(ty)));
                    if let Some((of_trait, name)) = self.std_trait(bound.id).and_then(|it| forwarded_to(it, name)) {
                        forwarded.push(FunctionName { name, types, of_trait: Some(of_trait) });
                    }
                    // A provided method calls the required ones.
                    let declared = &self.library.traits[bound.id];
                    let is_required =
                        |id: ItemId| matches!(self.library.items[id].definition, generic::Definition::Absent);
                    if !declared.item(name).is_some_and(is_required) {
                        let required = declared.items.iter().filter(|&&(_, id)| is_required(id));
                        forwarded.extend(required.map(|(name, _)| FunctionName { name, ..called.clone() }));
                    }
                }
            }
            ItemRef::Foreign { path, args } => {
                called.name = last_name(path);
                called.types.extend(self.owner_of(path, args).map(|owner| self.type_name(owner)));
                // A type whose name is in lower case looks like a module.
                forwarded.push(FunctionName { types: vec![path.rsplit("::").nth(1)], ..called.clone() });
            }
            ItemRef::Constructor { .. } => return false,
        }
        // The impl may be in another trusted crate than the trait.
        let mut crates = self.vouchers_for_call(item).unwrap_or_default();
        crates.extend(self.vouchers_among(&type_arguments(item)));
        forwarded.push(called);
        forwarded.iter().any(|called| crates.iter().any(|&at| self.library.trusted[at].documents_panic(called)))
    }

    /// Those for all the trusted types that `types` mention.
    pub fn vouchers_among(&self, types: &[Ty]) -> Vouchers {
        let (mut vouchers, mut pending) = (Vouchers::new(), types.to_vec());
        while let Some(ty) = pending.pop() {
            vouchers.extend(self.vouchers_for_type(self.kind(ty)).into_iter().flatten());
            pending.extend(self.kind(ty).children());
        }
        vouchers
    }

    /// A type whose code may panic, has no checks of its own, and can be run by whoever has `types`.
    fn untrusted_part(&self, types: &[Ty]) -> Option<Ty> {
        let (mut pending, mut seen) = (types.to_vec(), FxHashSet::default());
        while let Some(ty) = pending.pop() {
            let kind = self.kind(ty);
            match kind {
                _ if !seen.insert(ty) => continue,
                // These become roots as they escape.
                TyKind::FnItem(_) => continue,
                TyKind::Closure { args, .. } => {
                    pending.extend(args);
                    continue;
                }
                TyKind::Adt(id, _) => match &self.program.adts[*id] {
                    Adt { origin: Origin::Package, .. } => pending.extend(self.associated_types_of(*id)),
                    Adt { origin: Origin::Dependency, .. } if self.vouchers_for_type(kind).is_none() => {
                        return Some(ty);
                    }
                    _ if self.std_adt(*id) == Some(StdItem::RangeFrom) && self.counts_in_few_bits(ty) => {
                        return Some(ty);
                    }
                    _ if self.std_adt(*id).is_some_and(is_fallible_type) => return Some(ty),
                    _ => {}
                },
                TyKind::Unknown(_) if ty != Ty::INFERRED && self.vouchers_for_type(kind).is_none() => return Some(ty),
                _ => {}
            }
            pending.extend(kind.children());
        }
        None
    }

    /// Whether an endless range overflows soon. `1..` of `usize` is mostly a bound, and no iterator.
    fn counts_in_few_bits(&self, range: Ty) -> bool {
        let is_wide = |&ty: &Ty| matches!(self.program.integer(ty), Some(Integer::Machine { bits: 64.., .. }));
        !self.kind(range).children().iter().all(is_wide)
    }

    fn associated_types_of(&self, adt: AdtId) -> impl Iterator<Item = Ty> {
        let is_for_it =
            move |block: &&generic::Impl| matches!(*self.head(block.self_ty), TyKind::Adt(id, _) if id == adt);
        let own = self.library.impls.iter().filter(|block| block.origin == Origin::Package && !block.types.is_empty());
        own.filter(is_for_it).flat_map(|block| block.types.iter().map(|&(_, ty)| ty))
    }

    pub fn relied(&self, vouchers: impl IntoIterator<Item = usize>) -> Trust {
        Trust::Relied(vouchers.into_iter().map(|at| self.library.trusted[at].name.clone()).collect())
    }

    /// What a call may do if it goes into a trusted crate. `candidates` are what its opaque types may stand for.
    pub fn trusted_conduct(&self, item: &ItemRef, candidates: &[Ty]) -> Option<Conduct> {
        let vouchers = self.vouchers_for_call(item)?;
        let given = [&type_arguments(item), candidates].concat();
        Some(match self.untrusted_part(&given) {
            Some(ty) => Conduct::of(Trust::CallsBack(self.program.ty_name(ty))),
            None if self.is_documented(item) => Conduct::of(Trust::Documented),
            None => Conduct::of(self.relied(&vouchers | &self.vouchers_among(&given))),
        })
    }

    /// What stands in for a trusted function that we have read. One that documents a panic keeps its body, which tells
    /// a careful caller from a careless one.
    pub fn trusted_callee(&mut self, id: ItemId, args: &[Ty], signature: &Signature) -> Option<Callee> {
        let is_function = matches!(self.library.items[id].kind, ItemKind::Function { .. });
        if self.library.trusted.is_empty() || self.trusting.keeps_bodies || !is_function {
            return None;
        }
        self.vouchers_for_item(id)?;
        let item = ItemRef::Direct(id, args.to_vec());
        if !self.is_documented(&item) {
            return Some(self.unresolved(&item, signature));
        }
        let function = self.item_function(id, args.to_vec());
        self.trusting.documented.insert(function);
        None
    }

    pub fn keeps_bodies_in(&self, function: FunctionId) -> bool {
        let is_trusted =
            matches!(self.instances.get(function).0, Instance::Item(id, _) if self.vouchers_for_item(id).is_some());
        is_trusted || self.is_constant(function)
    }

    /// What dropping a value may do, if its type is a trusted crate's.
    pub fn trusted_drop(&self, ty: Ty) -> Option<Conduct> {
        self.vouchers_for_type(self.kind(ty))?;
        let bound = TraitRef { id: self.solver.drop_trait?, args: vec![ty] };
        let conduct = self.trusted_conduct(&ItemRef::OfTrait { bound, name: "drop".to_owned(), args: Vec::new() }, &[]);
        // Otherwise its glue may still be known.
        conduct.filter(|conduct| !conduct.may_panic)
    }

    /// What the methods of a trait that we have not read may do, on a value that the package lets out.
    pub fn trusted_methods(&self, bound: &TraitRef) -> Option<Trust> {
        let vouchers = self.vouchers_for_impl(bound)?;
        self.untrusted_part(&bound.args).is_none().then(|| self.relied(vouchers))
    }

    /// What a call does that goes to an object or a function pointer from a trusted crate.
    pub fn trusted_target(&self, method: Option<(&TraitRef, &str)>) -> Trust {
        let is_documented = method.is_some_and(|(bound, name)| {
            let of_trait = Some(last_name(&self.library.traits[bound.id].name));
            let called = FunctionName { name, types: vec![None], of_trait };
            self.library.trusted.iter().any(|krate| krate.documents_panic(&called))
        });
        if is_documented { Trust::Documented } else { self.relied(0..self.library.trusted.len()) }
    }

    /// `ty` is an associated type of `bound`, whose impl we cannot see.
    pub fn note_unknown_projection(&mut self, bound: &TraitRef, own_args: &[Ty], ty: Ty) {
        if let Some(vouchers) = self.vouchers_for_impl(bound)
            && self.untrusted_part(&[&bound.args, own_args].concat()).is_none()
        {
            self.trusting.projections.insert(ty, vouchers);
        }
    }
}

fn type_arguments(item: &ItemRef) -> Vec<Ty> {
    TyKind::FnItem(item.clone()).children()
}

impl Conduct {
    pub fn of(trust: Trust) -> Conduct {
        let reach = if matches!(trust, Trust::CallsBack(_)) { Reach::Unmodelled } else { Reach::Trusted };
        Conduct { reach, may_panic: !matches!(trust, Trust::Relied(_)), trust: Some(trust) }
    }
}
