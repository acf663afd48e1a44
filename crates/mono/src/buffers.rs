//! Keeps the writers of dependencies and of the caller from being suspected behind every `Formatter`. The model
//! `fmt/apart.rs` says how.

use crate::Mono;
use crate::traits::Selection;
use aplomb_ir::*;
use rustc_hash::FxHashSet;

impl Mono<'_> {
    /// The model that stands for `item`, if that is `write!` to a dependency's type which holds only plain data.
    pub fn write_to_buffer(&mut self, item: &ItemRef) -> Option<ItemRef> {
        let ItemRef::OfTrait { bound, name, .. } = item else { return None };
        if self.is_parametric || self.std_trait(bound.id) != Some(StdItem::FmtWrite) || name != "write_fmt" {
            return None;
        }
        let writer = bound.args[0];
        let is_foreign = self.program.adt(writer).is_some_and(|adt| adt.origin == Origin::Dependency);
        let Selection::Impl { id, .. } = self.select(bound) else { return None };
        let keeps_default = self.library.impls[id].item(name).is_none();
        let model = self.specials.find_item(StdItem::WriteApart)?;
        (is_foreign && keeps_default && self.shares_nothing(writer)).then(|| ItemRef::Direct(model, vec![writer]))
    }

    /// The model that stands for `item`, if that formats into an `io::Write` of the caller's.
    pub fn write_to_caller(&self, item: &ItemRef) -> Option<ItemRef> {
        let ItemRef::Direct(id, args) = item else { return None };
        if self.is_parametric || Some(*id) != self.specials.find_item(StdItem::WriteInPieces) {
            return None;
        }
        let is_witness = |adt: &Adt| adt.origin == Origin::Std && StdItem::WitnessModule.holds(&adt.name);
        let is_callers =
            matches!(self.kind(args[0]), TyKind::Opaque { .. }) || self.program.adt(args[0]).is_some_and(is_witness);
        let model = self.specials.find_item(StdItem::WriteToCaller)?;
        is_callers.then(|| ItemRef::Direct(model, args.clone()))
    }

    /// Whether a value can reach no cell and no code of the package, so that it does not matter when it is written to.
    fn shares_nothing(&mut self, ty: Ty) -> bool {
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            if !seen.insert(ty) {
                continue;
            }
            let is_shared = match self.kind(ty) {
                TyKind::Adt(id, _) => {
                    self.program.adts[*id].kind == AdtKind::Cell || self.program.adts[*id].origin == Origin::Package
                }
                kind => matches!(
                    kind,
                    TyKind::RawPtr(..) | TyKind::FnPtr { .. } | TyKind::FnItem(_) | TyKind::Closure { .. }
                ),
            };
            if is_shared || self.depth(ty) > crate::types::MAX_DEPTH {
                return false;
            }
            let Some(parts) = self.parts(ty) else { return false };
            pending.extend(parts.into_iter().chain(self.kind(ty).children()));
        }
        true
    }
}
