//! Finds the private items that the linker or assembly may reach.

use super::{Crate, LocalItem};
use crate::expanded::Symbol;
use aplomb_ir::generic::{Exposure, ItemKind};
use rustc_hash::FxHashSet;

impl Crate<'_> {
    /// The definitions that `global_asm!` names.
    pub(super) fn named_by_assembly(&self) -> FxHashSet<u32> {
        let assembly = self.owners.values().filter(|owner| owner.kind().is("GlobalAsm"));
        assembly.flat_map(|owner| owner.local_mentions.iter().copied()).collect()
    }

    pub(super) fn linkage(&self, item: &LocalItem, named_by_assembly: &FxHashSet<u32>) -> Exposure {
        let (owner, kind) = (item.owner, self.library.items[item.id].kind);
        // Neither a closure nor a constant has a symbol.
        if item.path != owner.path || kind == ItemKind::Constant {
            return Exposure::Private;
        }
        match self.written.symbol(owner.index) {
            Symbol::Certain if kind != (ItemKind::Function { is_unsafe: true }) => Exposure::Linked,
            Symbol::None if !named_by_assembly.contains(&owner.index) => Exposure::Private,
            _ => Exposure::Possible,
        }
    }
}
