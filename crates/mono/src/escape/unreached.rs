//! The net under the search for roots: a body that no root reaches becomes one, unless it is plainly dead.
//!
//! A body is dead if it has no symbol, nothing live names it, and it is in no trait impl. An `unsafe fn` in an impl of
//! the package's own trait is dead too if nothing live names that method.

use super::{Reach, Subject};
use crate::Mono;
use crate::instances::Instance;
use aplomb_ir::generic::{self, Definition, Item, ItemId, ItemKind, Parent};
use aplomb_ir::*;
use std::collections::BTreeSet;

impl Mono<'_> {
    pub fn items_reached_from(&self, starts: &[FunctionId]) -> BTreeSet<ItemId> {
        let mut items = BTreeSet::new();
        for function in self.program.reachable_from(starts) {
            if let Instance::Item(item, _) = self.instances.get(function).0 {
                items.insert(item);
            }
        }
        items
    }

    /// Returns whether there were any.
    pub fn root_unreached_bodies(&mut self) -> bool {
        let library = self.library;
        let initializers = self.program.statics.iter().filter_map(|it| it.initializer);
        let starts: Vec<FunctionId> = self.program.roots.iter().copied().chain(initializers).collect();
        let live = self.items_reached_from(&starts);
        let live_in_package = live.iter().filter(|&&id| library.items[id].origin == Origin::Package);
        let named: BTreeSet<ItemId> = live_in_package.flat_map(|&id| self.items_named_by(id)).collect();

        let root_count = self.program.roots.len();
        for (id, item) in library.items.iter_enumerated() {
            let is_code = matches!(item.kind, ItemKind::Function { .. } | ItemKind::Closure)
                && !matches!(item.definition, Definition::Absent);
            if item.origin != Origin::Package || !is_code || live.contains(&id) {
                continue;
            }
            let is_alive = match item.parent {
                // If the user chose the entries, the other public methods are meant to be left out.
                Parent::Trait(_) => self.program.roots_cover_api && named.contains(&id),
                _ => named.contains(&id) || self.program.roots_cover_api && self.may_be_selected(id, item, &named),
            };
            if is_alive && !self.arbitrary.has_item(id) {
                tracing::debug!("no root reaches `{}`, which is not plainly dead", item.name);
                self.at(self.outlet_of(id), |this| this.root_unreached(id));
            }
        }
        self.program.roots.len() > root_count
    }

    /// The package's own types do not escape by such a root. Else the unused `Clone` that nearly every private type
    /// derives would make roots of its other impls, which have their callers.
    fn root_unreached(&mut self, id: ItemId) {
        let function = self.generic_instance(id);
        self.add_root(function);
        let mut pending = self.instances.get(function).1.types();
        while let Some(ty) = pending.pop() {
            let is_own =
                |kind: &TyKind| super::subject(self.library, kind).is_some_and(|it| matches!(it, Subject::Adt(_)));
            if self.program.types.mentions(ty, &is_own)
                && !matches!(self.kind(ty), TyKind::Dyn(_) | TyKind::FnPtr { .. })
            {
                pending.extend(self.kind(ty).children());
            } else {
                self.escape(&[ty], Reach::Interface);
            }
        }
    }

    /// Whether the item is in a trait impl, where a call can reach it without naming it.
    fn may_be_selected(&self, id: ItemId, item: &Item, named: &BTreeSet<ItemId>) -> bool {
        let Parent::Impl(block) = item.parent else { return false };
        let block = &self.library.impls[block];
        let Some(implemented) = &block.trait_ref else { return false };
        if item.kind != (ItemKind::Function { is_unsafe: true }) || self.implements_foreign_trait(item) {
            return true;
        }
        let name = block.items.iter().find(|&&(_, member)| member == id).map(|(name, _)| name);
        name.and_then(|name| self.library.traits[implemented.id].item(name)).is_none_or(|it| named.contains(&it))
    }

    /// The functions, closures, constants and members of traits that a body names.
    pub(super) fn items_named_by(&self, id: ItemId) -> Vec<ItemId> {
        let body = match &self.library.items[id].definition {
            Definition::Body(body) => body,
            Definition::Unreadable { mentions, .. } => return mentions.clone(),
            Definition::Absent => return Vec::new(),
        };
        let (mut named, mut types) = (Vec::new(), BTreeSet::new());
        body.clone().for_each_ty(|ty| {
            types.insert(*ty);
        });
        for statement in body.statements() {
            match statement {
                StatementKind::Call { callee: generic::Callee::Item(item), .. } => {
                    named.extend(self.declaration_of(item));
                    types.extend(TyKind::FnItem(item.clone()).children());
                }
                StatementKind::Call { callee: generic::Callee::Unsupported { mentions, .. }, .. } => {
                    named.extend(mentions)
                }
                _ => {}
            }
        }
        let mut pending = Vec::from_iter(types.iter().copied());
        while let Some(ty) = pending.pop() {
            match self.kind(ty) {
                TyKind::Closure { body, .. } => named.push(*body),
                TyKind::FnItem(item) => named.extend(self.declaration_of(item)),
                _ => {}
            }
            pending.extend(self.kind(ty).children().into_iter().filter(|&part| types.insert(part)));
        }
        named
    }

    fn declaration_of(&self, item: &ItemRef) -> Option<ItemId> {
        match item {
            ItemRef::Direct(id, _) => Some(*id),
            ItemRef::OfTrait { bound, name, .. } => self.library.traits[bound.id].item(name),
            ItemRef::Constructor { .. } | ItemRef::Foreign { .. } => None,
        }
    }
}
