//! The types and traits of unread crates, which we cannot always tell apart.

use crate::Mono;
use aplomb_ir::*;

impl Mono<'_> {
    /// Whether an unread crate's own impl may be the one that runs, though one that we know seems to fit.
    pub fn may_be_namesake(&self, bound: &TraitRef) -> bool {
        let is_shared = |path: &str| self.library.namesakes.iter().any(|name| path_ends_with(path, name));
        let is_shared_type = |kind: &TyKind| matches!(*kind, TyKind::Adt(id, _) if self.program.adts[id].kind == AdtKind::Foreign && is_shared(&self.program.adts[id].name));
        let declared = &self.library.traits[bound.id];
        (declared.origin == Origin::Dependency && !declared.declared)
            && (is_shared(&declared.name)
                || bound.args.iter().any(|&arg| self.program.types.mentions(arg, &is_shared_type)))
    }

    /// Whether no other type looks like it. The namesakes in an unread dependency do.
    pub fn is_told_apart(&self, ty: Ty) -> bool {
        let is_unread = |kind: &TyKind| matches!(*kind, TyKind::Adt(id, _) if self.program.adts[id].kind == AdtKind::Foreign && self.program.adts[id].origin == Origin::Dependency);
        !self.mentions_unknown(ty) && !self.program.types.mentions(ty, &is_unread)
    }
}
