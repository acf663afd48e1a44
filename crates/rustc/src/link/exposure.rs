//! Finds what outside code can reach, which is more than it can name: a `pub` type in a private module is reached
//! through any signature that mentions it, and brings its methods along.

use super::inference::is_inferable;
use super::{Crate, Def, Role};
use crate::hir::{DefId, Node, Owner};
use aplomb_ir::generic::{Exposure, Impl, ItemId, ItemKind};
use aplomb_ir::{Origin, TyKind};
use rustc_hash::FxHashSet;

impl<'a> Crate<'a> {
    pub(super) fn expose(&mut self, exported: FxHashSet<Def>) {
        if self.origin() != Origin::Package {
            return self.expose_foreign_members();
        }
        let exported = exported.into_iter().chain(self.enums_with_exported_variants()).collect();
        let reached = self.reach(exported, &|_| false);
        let declared_public = self.declared_public();
        let inferred = self.reach(reached.clone(), &|def| declared_public.contains(&def));
        let mentions = self.collect_mentions();
        for item in self.items.clone() {
            let is_unsafe = self.library.items[item.id].kind == (ItemKind::Function { is_unsafe: true });
            self.library.items[item.id].exposure = if self.is_main(item.id) {
                Exposure::Main(self.dump.name.clone())
            } else if reached.contains(&Def::Item(item.id)) {
                Exposure::Public
            } else if inferred.contains(&Def::Item(item.id)) && !is_unsafe {
                Exposure::Possible
            } else {
                self.linkage(&item, &mentions)
            };
        }
    }

    /// The types and traits that are `pub`, wherever they are. rustc lets no other be inferred outside the crate.
    fn declared_public(&mut self) -> FxHashSet<Def> {
        let owners: Vec<&Owner> = self.owners.values().copied().collect();
        let public = owners.into_iter().filter_map(|owner| {
            let def = *self.defs.get(&owner.index)?;
            (matches!(def, Def::Adt(_) | Def::Trait(_)) && self.is_public(owner)).then_some(def)
        });
        public.collect()
    }

    /// `pub use Mode::*` hands out values of `Mode`.
    fn enums_with_exported_variants(&mut self) -> Vec<Def> {
        let mut enums = Vec::new();
        for import in self.owners.values().copied().filter(|owner| owner.kind().is("Use")).collect::<Vec<_>>() {
            if self.dump.role != Role::Binary && self.is_public(import) {
                let segments = import.kind().list("0.segments");
                let through =
                    &segments[..segments.len().saturating_sub(usize::from(import.kind().head_at("1") != "Glob"))];
                let ids = through
                    .iter()
                    .filter(|segment| segment.head_at("res.0") == "Enum")
                    .filter_map(|segment| segment.def_id("res.1"));
                enums.extend(ids.filter(|id| id.is_local).filter_map(|id| self.defs.get(&id.index)));
            }
        }
        enums
    }

    /// `main` may be imported.
    fn is_main(&self, id: ItemId) -> bool {
        let item = &self.library.items[id];
        let main = self.namespace.modules[0].get(&(super::Space::Value, "main".to_owned()));
        matches!(self.dump.role, Role::Binary | Role::File)
            && main.is_some_and(|main| main.def == Some(Def::Item(id)))
            && item.kind == (ItemKind::Function { is_unsafe: false })
            && item.inputs.is_empty()
            && item.generics.params.is_empty()
    }

    /// Outside the package, exposure only tells which functions can build a counterexample's arguments.
    fn expose_foreign_members(&mut self) {
        for item in self.items.clone() {
            if self.is_public(item.owner) {
                self.library.items[item.id].exposure = Exposure::Public;
            }
        }
    }

    fn reach(&mut self, mut reached: FxHashSet<Def>, can_be_inferred: &dyn Fn(Def) -> bool) -> FxHashSet<Def> {
        let mut waiting: Vec<(&Owner, Def)> =
            self.owners.values().filter_map(|owner| Some((*owner, *self.defs.get(&owner.index)?))).collect();
        loop {
            let is_ready = |(_, def): &mut (&Owner, Def)| match *def {
                Def::Impl(id) => self.impl_is_reached(&self.library.impls[id], &reached, can_be_inferred),
                def => reached.contains(&def),
            };
            let ready: Vec<_> = waiting.extract_if(.., is_ready).collect();
            if ready.is_empty() {
                return reached;
            }
            for (owner, def) in ready {
                self.reach_through(owner, def, &mut reached);
            }
        }
    }

    fn reach_through(&mut self, owner: &Owner, def: Def, reached: &mut FxHashSet<Def>) {
        let mut interface: Vec<&Node> = Vec::new();
        match def {
            Def::Module(_) => {}
            Def::Adt(_) => {
                interface.extend(owner.generics());
                let is_enum = owner.kind().is("Enum");
                owner.kind().visit(&mut |node| {
                    if node.is("FieldDef") && (is_enum || self.sources.is_public(node.head_at("vis_span"))) {
                        interface.push(node);
                    }
                });
            }
            Def::Impl(_) | Def::Trait(_) => {
                interface.push(&owner.node);
                let is_inherent = matches!(def, Def::Impl(id) if self.library.impls[id].trait_ref.is_none());
                for member in
                    owner.members().iter().filter_map(|index| self.owners.get(index).copied()).collect::<Vec<_>>()
                {
                    if !is_inherent || self.is_public(member) {
                        reached.extend(self.defs.get(&member.index));
                        interface.push(&member.node);
                    }
                }
            }
            _ => interface.push(&owner.node),
        }
        let mut mentioned = Vec::new();
        for node in interface {
            node.visit(&mut |node| mentioned.extend(DefId::parse(&node.head).filter(|id| id.is_local)));
        }
        for id in mentioned {
            let (Some(&def), Some(&owner)) = (self.defs.get(&id.index), self.owners.get(&id.index)) else { continue };
            if matches!(def, Def::Alias(_)) || (matches!(def, Def::Adt(_) | Def::Trait(_)) && self.is_public(owner)) {
                reached.insert(def);
            }
        }
    }

    /// Inference may supply the arguments of one of the package's own traits, so there they need not be reached.
    fn impl_is_reached(&self, block: &Impl, reached: &FxHashSet<Def>, can_be_inferred: &dyn Fn(Def) -> bool) -> bool {
        let library = &*self.library;
        let unreached = |kind: &TyKind| {
            let (def, origin) = match kind {
                TyKind::Adt(id, _) => (Def::Adt(*id), library.adts[*id].adt.origin),
                TyKind::Dyn(object) => object.principal.map(|id| (Def::Trait(id), library.traits[id].origin))?,
                _ => return None,
            };
            (origin == Origin::Package && !reached.contains(&def)).then_some(def)
        };
        let header = match &block.trait_ref {
            _ if self.dump.role == Role::Binary => return false,
            Some(bound) if library.traits[bound.id].origin != Origin::Package => &bound.args[..],
            Some(bound) if !reached.contains(&Def::Trait(bound.id)) => return false,
            _ => &[block.self_ty],
        };
        let has = |test: &dyn Fn(&TyKind) -> bool| header.iter().any(|&ty| library.types.mentions(ty, &test));
        let is_hidden = |kind: &TyKind| unreached(kind).is_some();
        let is_private = |kind: &TyKind| unreached(kind).is_some_and(|def| !can_be_inferred(def));
        !has(&is_hidden) || (!has(&is_private) && is_inferable(library, block, &is_hidden))
    }
}
