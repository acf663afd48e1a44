//! What futures need beyond their models, whose `future::coroutine` explains the design.

use crate::Mono;
use crate::emitter::Emitter;
use crate::escape::Outlet;
use crate::instances::Signature;
use aplomb_ir::generic::{Item, TraitId};
use aplomb_ir::*;
use rustc_hash::FxHashSet;

/// A caller who polls a future of the package after it has completed has only itself to blame. So such a `poll` is a root
/// only if the package polls that type too, and so may hand out one that has completed already.
#[derive(Default)]
pub struct Polls {
    /// The types whose `poll` is called, other than by an `await` that owns the future.
    polled: FxHashSet<Ty>,
    /// The futures that get out, each with the type in it that fails once it has completed.
    deferred: Vec<(TraitRef, Ty, Option<Outlet>)>,
}

pub fn is_about_coroutines(item: &Item) -> bool {
    item.origin == Origin::Std && StdItem::at(&item.module) == Some(StdItem::CoroutineModule)
}

impl Mono<'_> {
    pub fn is_future_trait(&self, id: TraitId) -> bool {
        self.std_trait(id) == Some(StdItem::Future)
    }

    pub fn is_coroutine(&self, ty: Ty) -> bool {
        self.std_type(ty) == Some(StdItem::Coroutine)
    }

    /// The body of a function that the models leave to us, or why there is none.
    pub fn supplied_body(&mut self, function: FunctionId) -> Option<Result<Body, String>> {
        let (special, &[closure, ..]) = self.std_function(function)? else { return None };
        let TyKind::Closure { body, args, .. } = self.kind(closure).clone() else { return None };
        match special {
            StdItem::Resume => {
                let straight = self.item_function(body, args);
                Some(self.state_machine(function, straight).ok_or_else(|| "its `async` body is unread".to_owned()))
            }
            StdItem::ContinueForeseen if self.library.items[body].origin != Origin::Package => {
                let name = format!("the rest of `{}`, once it has been polled", self.library.items[body].name);
                let rest = Callee::External(self.external(ExternalKind::Unsupported, name, true));
                let mut body = Body::new(&[], Ty::UNIT);
                let mut out = Emitter::new(&mut body);
                out.call(Local::RESULT, rest, Vec::new(), None);
                out.terminate(Terminator::Return);
                Some(Ok(body))
            }
            _ => None,
        }
    }

    pub fn note_poll(&mut self, future: Ty) {
        self.polls.polled.insert(future);
    }

    /// A function that polls a trait object, whose receiver no dispatch can see into.
    pub fn poll_of_object(&mut self, object: Ty, signature: &Signature) -> Option<Callee> {
        let poll = self.specials.find_item(StdItem::PollObject)?;
        Some(self.resolve(&ItemRef::Direct(poll, vec![object]), signature))
    }

    /// Whether the `poll` of a future that gets out need be no root, at least for now. The body of a coroutine is a root
    /// in any case, as its closure escapes; and what is behind a trait object gets out by itself.
    pub fn defer_poll(&mut self, bound: &TraitRef) -> bool {
        if !self.is_future_trait(bound.id) {
            return false;
        }
        let mut inner = bound.args[0];
        while self.std_type(inner) == Some(StdItem::Pin) || matches!(self.kind(inner), TyKind::Box(_)) {
            inner = self.kind(inner).children()[0];
        }
        if matches!(self.kind(inner), TyKind::Dyn(DynTy { principal: Some(id), .. }) if self.is_future_trait(*id)) {
            return true;
        }
        let can_wait = matches!(self.std_type(inner), Some(StdItem::Coroutine | StdItem::Ready));
        if !can_wait || self.polls.polled.contains(&inner) {
            return false;
        }
        self.polls.deferred.push((bound.clone(), inner, self.escapes.outlet));
        true
    }

    /// A `Ready` can be named, so it may get out with no bound that speaks of its `poll`.
    pub fn let_ready_out(&mut self, ty: Ty) {
        if self.std_type(ty) == Some(StdItem::Ready)
            && let Some(id) = self.specials.find_trait(StdItem::Future)
        {
            self.polls.deferred.push((TraitRef { id, args: vec![ty] }, ty, self.escapes.outlet));
        }
    }

    pub fn root_deferred_polls(&mut self) {
        for (bound, inner, outlet) in std::mem::take(&mut self.polls.deferred) {
            if self.polls.polled.iter().any(|&polled| self.may_be_one_future(polled, inner)) {
                self.at(outlet, |this| this.root_method(&bound, "poll"));
            } else {
                self.polls.deferred.push((bound, inner, outlet));
            }
        }
    }

    /// Each root has opaque types of its own, and one may hand out what another has polled.
    fn may_be_one_future(&self, left: Ty, right: Ty) -> bool {
        let is_vague = |kind: &TyKind| matches!(kind, TyKind::Opaque { .. } | TyKind::Unknown(_));
        self.program.adt(left).is_some() && self.program.types.may_be_equal(left, right, &is_vague)
    }

    /// Whether a call of `closure` may give a future that borrows what the closure owns. When such a call consumes an
    /// `async` closure, rustc runs another body, in which the future owns it.
    pub fn may_lend_to_future(&self, closure: Ty, result: Ty) -> bool {
        let captures = |closure: Ty| self.program.fields(closure, 0).unwrap_or_default().iter();
        let is_reference = |&ty: &Ty| matches!(self.kind(ty), TyKind::Ref(..));
        self.is_coroutine(result)
            && captures(self.kind(result).children()[0]).any(is_reference)
            && !captures(closure).all(is_reference)
    }
}
