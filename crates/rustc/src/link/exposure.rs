//! Finds what outside code can reach, which is more than it can name: a `pub` type in a private module is reached
//! through any signature that mentions it, and brings its methods along.
//!
//! The search runs twice. The first follows only the ways that a counterexample can take, and finds the entries. The
//! second also follows every way that we cannot rule out, and finds more roots. An item that neither finds is private
//! for one of these reasons, unless it has a symbol:
//!
//! - it is not `pub`, and belongs to no trait;
//! - it stands in a module, and no public path leads to it;
//! - its trait, or a type in its impl's header, has no public path, is in no interface that is reached, and cannot be
//!   inferred.

use super::exports::Exports;
use super::inference::is_inferable;
use super::{Crate, Def, Role};
use crate::expanded::Visibility;
use crate::hir::{DefId, Node, Owner};
use aplomb_ir::generic::{Exposure, Impl, ItemId, ItemKind};
use aplomb_ir::{GenericTy, Origin, Ty, TyKind};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ways {
    Certain,
    Possible,
}

struct Search<'c, 'a> {
    krate: &'c Crate<'a>,
    ways: Ways,
    reached: FxHashSet<Def>,
    /// The private traits that an interface mentions. Nobody outside can call their methods, but their associated
    /// types get out, as in `pub fn get() -> <Host as Arch>::Word`.
    leaked_traits: FxHashSet<Def>,
    /// The types and traits that are `pub`, wherever they are. rustc lets no other be inferred outside the crate.
    declared_public: FxHashSet<Def>,
}

impl Crate<'_> {
    pub(super) fn expose(&mut self, exports: Exports) {
        if self.origin() != Origin::Package {
            return self.expose_foreign_members();
        }
        let certain = Search::run(self, Ways::Certain, exports.certain);
        let possible = Search::run(self, Ways::Possible, &certain | &exports.ambiguous);
        let named_by_assembly = self.named_by_assembly();
        for item in self.items.clone() {
            let def = Def::Item(item.id);
            let is_unsafe = self.library.items[item.id].kind == (ItemKind::Function { is_unsafe: true });
            self.library.items[item.id].exposure = if exports.mains.contains(&def) && self.can_be_main(item.id) {
                Exposure::Main(self.dump.name.clone())
            } else if certain.contains(&def) {
                Exposure::Public
            } else if possible.contains(&def) && !is_unsafe {
                Exposure::Possible
            } else {
                self.linkage(&item, &named_by_assembly)
            };
        }
    }

    /// A file is compiled as a library, in which anything may be called `main`.
    fn can_be_main(&self, id: ItemId) -> bool {
        let item = &self.library.items[id];
        let has_other_name = item.public_path.as_ref().is_some_and(|path| !path.ends_with("::main"));
        let has_signature = item.kind == (ItemKind::Function { is_unsafe: false })
            && item.inputs.is_empty()
            && item.generics.params.is_empty();
        matches!(self.dump.role, Role::Binary | Role::File) && has_signature && !has_other_name
    }

    /// Outside the package, exposure only tells which functions can build a counterexample's arguments.
    fn expose_foreign_members(&mut self) {
        for item in self.items.clone() {
            if self.is_public(item.owner) {
                self.library.items[item.id].exposure = Exposure::Public;
            }
        }
    }
}

impl<'c, 'a> Search<'c, 'a> {
    /// All that can be reached from `reached`.
    fn run(krate: &'c Crate<'a>, ways: Ways, reached: FxHashSet<Def>) -> FxHashSet<Def> {
        let mut waiting: Vec<(&Owner, Def)> =
            krate.owners.values().filter_map(|owner| Some((*owner, *krate.defs.get(&owner.index)?))).collect();
        let public = waiting.iter().filter(|(owner, _)| krate.is_public(owner));
        let declared_public = public.map(|&(_, def)| def).collect();
        let mut search = Search { krate, ways, reached, leaked_traits: FxHashSet::default(), declared_public };
        loop {
            let ready: Vec<_> = waiting.extract_if(.., |(_, def)| search.is_ready(*def)).collect();
            if ready.is_empty() {
                return search.reached;
            }
            for (owner, def) in ready {
                search.reach_through(owner, def);
            }
        }
    }

    fn is_ready(&self, def: Def) -> bool {
        match def {
            Def::Impl(id) => self.is_of_leaked_trait(def) || self.impl_is_reached(&self.krate.library.impls[id]),
            _ => self.reached.contains(&def) || self.leaked_traits.contains(&def),
        }
    }

    /// Whether it is a leaked trait, or an impl of one.
    fn is_of_leaked_trait(&self, def: Def) -> bool {
        let implemented = if let Def::Impl(id) = def { self.krate.library.impls[id].trait_ref.as_ref() } else { None };
        self.leaked_traits.contains(&implemented.map_or(def, |implemented| Def::Trait(implemented.id)))
    }

    fn reach_through(&mut self, owner: &'a Owner, def: Def) {
        let krate = self.krate;
        let members = owner.members().into_iter().filter_map(|index| krate.owners.get(&index).copied());
        match def {
            Def::Module(module) => {
                let exports = krate.namespace.modules[module].values().filter(|export| export.public);
                self.reached.extend(exports.filter_map(|export| export.def));
            }
            Def::Adt(_) => {
                if let Some(generics) = owner.generics() {
                    self.reach_mentions(generics);
                }
                for field in owner.kind().all("FieldDef") {
                    if owner.kind().is("Enum") || krate.written.field_visibility(field) == Visibility::Public {
                        self.reach_mentions(field);
                    }
                }
            }
            Def::Impl(_) | Def::Trait(_) if self.is_of_leaked_trait(def) => {
                // A trait's header has its supertraits.
                if matches!(def, Def::Trait(_)) {
                    self.reach_mentions(&owner.node);
                }
                for member in members.filter(|member| member.kind().is("Type")) {
                    self.reach_mentions(&member.node);
                }
            }
            Def::Impl(_) | Def::Trait(_) => {
                self.reach_mentions(&owner.node);
                for member in members.filter(|member| krate.is_public(member)) {
                    self.reached.extend(krate.defs.get(&member.index));
                    self.reach_mentions(&member.node);
                }
            }
            _ => self.reach_mentions(&owner.node),
        }
    }

    /// Reaches the types and traits that a part of an interface names.
    fn reach_mentions(&mut self, interface: &Node) {
        let mut mentioned = Vec::new();
        interface.visit(&mut |node| mentioned.extend(DefId::parse(&node.head).filter(|id| id.is_local)));
        for def in mentioned.into_iter().filter_map(|id| self.krate.defs.get(&id.index).copied()) {
            let found = match def {
                Def::Alias(_) => &mut self.reached,
                Def::Adt(_) | Def::Trait(_) if self.declared_public.contains(&def) => &mut self.reached,
                // Outside code cannot touch a value of a private type, but the generic code that it calls can.
                Def::Adt(_) if self.ways == Ways::Possible => &mut self.reached,
                Def::Trait(_) if self.ways == Ways::Possible => &mut self.leaked_traits,
                _ => continue,
            };
            found.insert(def);
        }
    }

    /// Inference may supply the arguments of one of the package's own traits, so there they need not be reached.
    fn impl_is_reached(&self, block: &Impl) -> bool {
        let library = &*self.krate.library;
        let header = match &block.trait_ref {
            _ if self.krate.dump.role == Role::Binary => return false,
            Some(bound) if library.traits[bound.id].origin != Origin::Package => &bound.args[..],
            Some(bound) if !self.reached.contains(&Def::Trait(bound.id)) => return false,
            _ => &[block.self_ty],
        };
        let mut hidden = Vec::new();
        for &ty in header.iter() {
            self.collect_unreached(ty, &mut hidden);
        }
        let may_be_inferred = || {
            hidden.iter().all(|def| self.declared_public.contains(def))
                && is_inferable(library, block, &|kind| self.unreached(kind).is_some())
        };
        hidden.is_empty() || (self.ways == Ways::Possible && may_be_inferred())
    }

    fn collect_unreached(&self, ty: Ty, found: &mut Vec<Def>) {
        let kind = &self.krate.library.types[ty];
        // `<Host as Arch>::Word` may be any type, however private `Host` is.
        if self.ways == Ways::Possible && matches!(kind, TyKind::Generic(GenericTy::Projection { .. })) {
            return;
        }
        found.extend(self.unreached(kind));
        for part in kind.children() {
            self.collect_unreached(part, found);
        }
    }

    /// The package's type, or the trait of a trait object, if it is not reached.
    fn unreached(&self, kind: &TyKind) -> Option<Def> {
        let library = &*self.krate.library;
        let (def, origin) = match kind {
            TyKind::Adt(id, _) => (Def::Adt(*id), library.adts[*id].adt.origin),
            TyKind::Dyn(object) => object.principal.map(|id| (Def::Trait(id), library.traits[id].origin))?,
            _ => return None,
        };
        (origin == Origin::Package && !self.reached.contains(&def) && !self.leaked_traits.contains(&def)).then_some(def)
    }
}
