//! The [candidates](crate::candidates) of an opaque type grow while the program is built. What was concluded from them
//! is concluded again in each round, so that nothing rests on a list that was not yet whole.

use super::Outlet;
use crate::Mono;
use aplomb_ir::*;

/// A conclusion from the candidates of some opaque types.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Reliance {
    /// These are all the types that may be made from bytes as this one.
    Forged(Ty),
    /// The type in this bound is the caller's own, so its methods are no roots.
    CallersOwn(TraitRef),
    /// This call without a model, which involves these types, cannot panic or reaches no further than it was said to.
    Call(ItemRef, Vec<Ty>, ExternalId),
}

impl Mono<'_> {
    pub fn rely_on(&mut self, reliance: Reliance) {
        self.escapes.reliances.insert((reliance, self.escapes.outlet));
    }

    /// Returns whether more has escaped.
    pub fn revise_reliances(&mut self) -> bool {
        let root_count = self.program.roots.len();
        for (reliance, outlet) in self.escapes.reliances.clone() {
            self.at(outlet, |this| this.revise(reliance, outlet));
        }
        !self.escapes.pending.is_empty() || self.program.roots.len() > root_count
    }

    fn revise(&mut self, reliance: Reliance, outlet: Option<Outlet>) {
        match &reliance {
            &Reliance::Forged(ty) => {
                if !self.forge_candidates(ty) {
                    self.escapes.has_opaque_bytes = true;
                }
            }
            Reliance::CallersOwn(bound) => {
                if !self.candidates(bound.args[0]).is_empty() {
                    self.escapes.hidden_rooted.remove(&(bound.clone(), outlet));
                    self.root_hidden_methods(bound.clone());
                    self.escapes.reliances.shift_remove(&(reliance, outlet));
                }
            }
            Reliance::Call(item, types, external) => {
                let conduct = self.conduct_at_candidates(item, types);
                self.escape(types, conduct.reach);
                let external = &mut self.program.externals[*external];
                if conduct.may_panic && !external.may_panic {
                    (external.may_panic, external.trust) = (true, conduct.trust);
                }
            }
        }
    }
}
