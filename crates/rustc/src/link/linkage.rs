//! Finds the private items that the linker or assembly may reach. The dumps have no attributes, so we read the source.

use super::{Crate, LocalItem};
use crate::hir::Owner;
use aplomb_ir::generic::{Exposure, ItemKind, Parent};
use rustc_hash::FxHashSet;

const LINKER_ATTRIBUTES: [&str; 6] =
    ["no_mangle", "export_name", "link_section", "panic_handler", "global_allocator", "[used"];

pub(super) struct Mentions {
    by_others: FxHashSet<u32>,
    by_assembly: FxHashSet<u32>,
}

fn has_foreign_abi(owner: &Owner) -> bool {
    owner.kind().child("FnSig").and_then(|signature| signature.at("header.abi")).is_some_and(|abi| !abi.is("Rust"))
}

impl Crate<'_> {
    pub(super) fn collect_mentions(&self) -> Mentions {
        let mentioned_by = |test: fn(&Owner) -> bool| {
            let owners = self.owners.values().filter(|owner| test(owner));
            owners.flat_map(|owner| owner.local_mentions.iter().copied().filter(|&it| it != owner.index)).collect()
        };
        Mentions {
            by_others: mentioned_by(|owner| owner.members().is_empty()),
            by_assembly: mentioned_by(|owner| owner.kind().is("GlobalAsm")),
        }
    }

    pub(super) fn linkage(&mut self, item: &LocalItem, mentions: &Mentions) -> Exposure {
        let (owner, declared) = (item.owner, &self.library.items[item.id]);
        let span = owner.node.head_at("span");
        if item.path != owner.path {
            return Exposure::Private;
        }
        if self.sources.has_attribute(span, &LINKER_ATTRIBUTES) {
            let is_unsafe = declared.kind == (ItemKind::Function { is_unsafe: true });
            return if is_unsafe { Exposure::Possible } else { Exposure::Linked };
        }
        // A macro may have added the attribute. Then nothing else would explain the item.
        let is_unused = declared.parent == Parent::Module && !mentions.by_others.contains(&owner.index);
        let can_have_symbol = declared.kind != ItemKind::Constant && declared.generics.params.is_empty();
        let may_have_symbol =
            can_have_symbol && (is_unused || has_foreign_abi(owner)) && self.sources.may_hide_attributes(span);
        if may_have_symbol || mentions.by_assembly.contains(&owner.index) {
            Exposure::Possible
        } else {
            Exposure::Private
        }
    }
}
