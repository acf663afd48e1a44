//! Settles the models' questions about the shortcuts that std may take with an iterator.
//!
//! A model asks `if Shortcuts::<A>::SHOWS_INDEXING && leaves_out_items()`, and a function that can reach the second
//! half is skipped. So the constant must be in the body before the body is pruned.

use super::{Builder, KeptDefault};
use crate::Mono;
use crate::instances::Instance;
use crate::traits::Selection;
use aplomb_ir::generic::Parent;
use aplomb_ir::*;

/// The associated constant of the models' `Iterator` from which the answers come.
pub const NATURE: &str = "model_nature";

/// The methods to which std's adaptors pass some calls, and not others.
const SEARCHES: [(StdItem, &[&str]); 2] =
    [(StdItem::Iterator, &["nth", "find", "find_map"]), (StdItem::DoubleEndedIterator, &["nth_back", "rfind"])];

impl Builder<'_> {
    pub fn answer_shortcuts(&mut self, function: FunctionId) {
        let mut body = self.mono.program.functions[function].body.clone();
        for statement in body.blocks.iter_mut().flat_map(|block| &mut block.statements) {
            if let StatementKind::Call { result, callee: Callee::Function(callee), .. } = &statement.kind
                && let Some(answer) = self.answer(function, *callee)
            {
                statement.kind = StatementKind::Assign(result.clone(), Rvalue::Use(Operand::boolean(answer)));
            }
        }
        self.mono.program.functions[function].body = body;
    }

    /// `None` if `callee` is no such question.
    fn answer(&mut self, asker: FunctionId, callee: FunctionId) -> Option<bool> {
        let Instance::Item(id, args) = self.instance(callee) else { return None };
        let Parent::Impl(block) = self.mono.library.items[id].parent else { return None };
        if self.mono.std_type(self.mono.library.impls[block].self_ty) != Some(StdItem::Shortcuts) {
            return None;
        }
        let iterator = self.mono.specials.find_trait(StdItem::Iterator)?;
        let parts = self.mono.types_within(*args.first()?);
        // A type parameter is taken for a type outside std, so a use with one of std's needs a copy of its own.
        for &part in &parts {
            if matches!(self.mono.kind(part), TyKind::Opaque { .. }) {
                let bound = TraitRef { id: iterator, args: vec![part] };
                self.keep_defaults(asker, [KeptDefault { bound, name: NATURE.to_owned() }]);
            }
        }
        let Value::Scalar(answer) = self.mono.evaluate(callee)? else { return None };
        // The models say yes for any type outside std, since they cannot see its impl.
        if self.mono.std_item(id) == Some(StdItem::ShortcutsOverrides)
            && !parts.into_iter().any(|part| self.mono.has_own_search(part))
        {
            return Some(false);
        }
        Some(answer != 0)
    }
}

impl Mono<'_> {
    /// `ty`, its arguments, theirs, and so on.
    pub(super) fn types_within(&self, ty: Ty) -> Vec<Ty> {
        let mut all = super::Ordered::from_iter([ty]);
        let mut next = 0;
        while let Some(&part) = all.get_index(next) {
            all.extend(self.kind(part).children());
            next += 1;
        }
        all.into_iter().collect()
    }

    /// Whether a run may tell one of its [`SEARCHES`] from steps of `next`.
    pub fn has_own_search(&mut self, ty: Ty) -> bool {
        let TyKind::Adt(id, args) = self.kind(ty) else { return false };
        let adt = &self.program.adts[*id];
        if adt.origin == Origin::Std {
            let clones = matches!(self.std_adt(*id), Some(StdItem::Repeat | StdItem::RepeatN));
            return clones && !args.iter().all(|&element| self.is_plain(element));
        }
        SEARCHES.iter().any(|&(special, methods)| {
            let Some(id) = self.specials.find_trait(special) else { return false };
            let Selection::Impl { id, .. } = self.select(&TraitRef { id, args: vec![ty] }) else { return false };
            methods.iter().any(|method| self.library.impls[id].item(method).is_some())
        })
    }
}
