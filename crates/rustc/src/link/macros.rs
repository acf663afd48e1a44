//! Lists the exported macros that may panic. Outside code expands them with its own arguments, so what they do inside
//! the crate proves nothing.

use super::macro_body::{Scope, has_unsafe};
use super::{Crate, Def, LinkError, Role, Space};
use crate::hir::{self, Owner};
use aplomb_ir::generic::{Definition, ExportedMacro, Exposure, ItemId, ItemKind};
use aplomb_ir::{AdtId, GenericTy, Origin, Span, TyKind};
use proc_macro2::TokenStream;
use rustc_hash::FxHashSet;

impl Crate<'_> {
    pub(super) fn list_fallible_macros(&mut self) -> Result<(), LinkError> {
        if !matches!(self.dump.role, Role::Library | Role::File) {
            return Ok(());
        }
        let is_exported = |owner: &&Owner| owner.kind().is("Macro") && self.written.is_exported_macro(owner.index);
        let mut safe: Vec<&Owner> = self.owners.values().copied().filter(is_exported).collect();
        let mut fallible = Vec::new();
        // Macros may call each other in a circle. So all start as safe, until no more are found to be fallible.
        loop {
            let safe_names = safe.iter().map(|owner| hir::plain_name(&owner.path)).collect();
            let found: Vec<&Owner> = safe.extract_if(.., |owner| !self.cannot_panic(owner, &safe_names)).collect();
            if found.is_empty() {
                break;
            }
            fallible.extend(found);
        }
        fallible.sort_by_key(|owner| owner.index);
        for owner in fallible {
            let name = hir::plain_name(&owner.path);
            let span = self.extent(owner).ok_or_else(|| LinkError::Undeclared(format!("{name}!")))?;
            let source = self.source(span.file);
            let start = source.and_then(|source| source.macro_name(name, span.start..span.end)).unwrap_or(span.start);
            let site = self.site_at_start(format!("{name}!"), Span { start, ..span });
            tracing::debug!("`{name}!` may panic");
            let has_unsafe = self.rules(owner).is_none_or(|rules| has_unsafe(&rules));
            self.library.fallible_macros.push(ExportedMacro { site, span, has_unsafe });
        }
        Ok(())
    }

    /// `None` in doubt, and for nightly's `pub macro`.
    fn rules(&self, owner: &Owner) -> Option<TokenStream> {
        self.written.declaration(owner.index).filter(|it| it.attributes.macro_export)?.rules.as_ref()?.parse().ok()
    }

    fn cannot_panic(&self, owner: &Owner, safe_names: &FxHashSet<&str>) -> bool {
        let scope = Scope {
            is_own_item: &|path| self.is_own_item(&path.iter().map(String::as_str).collect::<Vec<_>>()),
            is_safe_macro: &|name| safe_names.contains(name),
        };
        self.rules(owner).is_some_and(|rules| scope.cannot_panic(&rules))
    }

    /// Whether the path names one of the package's types, variants or entries.
    fn is_own_item(&self, path: &[&str]) -> bool {
        let own_type = |def| match def {
            Def::Adt(id) if self.library.adts[id].adt.origin == Origin::Package => Some(id),
            _ => None,
        };
        let Some((name, parent)) = path.split_last() else { return false };
        if let Some(export) = self.namespace.export(Space::Value, path).or(self.namespace.export(Space::Type, path)) {
            return match export.def {
                Some(Def::Item(id)) => self.is_entry(id),
                other => other.and_then(own_type).is_some() && !self.namespace.has_unlisted_exports,
            };
        }
        let Some(adt) = self.namespace.export(Space::Type, parent).and_then(|export| own_type(export.def?)) else {
            return false;
        };
        let blocks = self.symbols.inherent.get(*name).into_iter().flatten().map(|&id| &self.library.impls[id]);
        let blocks =
            blocks.filter(|block| matches!(self.library.types[block.self_ty], TyKind::Adt(id, _) if id == adt));
        let members: Vec<ItemId> = blocks.filter_map(|block| block.item(name)).collect();
        self.library.adts[adt].adt.variants.iter().any(|variant| variant.name == *name)
            || (!members.is_empty() && members.into_iter().all(|id| self.is_entry(id)))
    }

    /// One whose panics are all reported there. With a bound, the macro might choose the type that runs.
    fn is_entry(&self, id: ItemId) -> bool {
        let item = &self.library.items[id];
        item.origin == Origin::Package
            && item.exposure == Exposure::Public
            && matches!(item.kind, ItemKind::Function { is_unsafe: false } | ItemKind::Constant)
            && !matches!(item.definition, Definition::Absent)
            && item.generics.bounds.iter().all(|bound| self.library.traits[bound.trait_ref.id].is_marker())
            && !self.library.types.mentions(item.output, &|kind| self.has_foreign_code(kind))
    }

    fn has_deref(&self, adt: AdtId) -> bool {
        self.library.impls.iter().any(|block| {
            matches!(self.library.types[block.self_ty], TyKind::Adt(id, _) if id == adt)
                && block
                    .trait_ref
                    .as_ref()
                    .is_some_and(|it| self.library.traits[it.id].std_item() == Some(aplomb_ir::StdItem::Deref))
        })
    }

    /// The macro would run such a type's code if it dropped the value or dereferenced it.
    fn has_foreign_code(&self, kind: &TyKind) -> bool {
        const PLAIN: [&str; 4] = ["std::option::Option", "std::result::Result", "std::string::String", "std::vec::Vec"];
        match *kind {
            TyKind::Adt(id, _) => {
                let adt = &self.library.adts[id].adt;
                if adt.origin == Origin::Package { self.has_deref(id) } else { !PLAIN.contains(&adt.name.as_str()) }
            }
            _ => matches!(kind, TyKind::Unknown(_) | TyKind::Generic(GenericTy::Projection { .. })),
        }
    }
}
