//! The calls that the models leave to instantiation, because their meaning depends on which type is which. The models'
//! `typed.rs` declares them.
//!
//! A downcast is a dispatch. If the program turns a `u8` and a `String` into a `dyn Any`, then `downcast_ref::<u8>` has
//! two targets: that for `u8` gives `Some` of its argument, and that for `String` gives `None`.

use crate::Mono;
use crate::calls::Call;
use crate::emitter::Emitter;
use crate::escape::Reach;
use crate::instances::Signature;
use crate::shims::ShimEmitter;
use aplomb_ir::generic::ItemId;
use aplomb_ir::*;

pub enum TypedCall {
    Downcast,
    TypeNumber(Ty),
    SurelyNeedsDrop(Ty),
    MayDropLater(Ty),
    OtherThreads,
}

impl Mono<'_> {
    pub fn typed_call(&self, item: &ItemRef) -> Option<TypedCall> {
        let ItemRef::Direct(id, args) = item else { return None };
        Some(match (self.std_item(*id)?, &args[..]) {
            (StdItem::Downcast, _) => TypedCall::Downcast,
            (StdItem::OtherThreads, _) => TypedCall::OtherThreads,
            (StdItem::TypeNumber, &[ty]) => TypedCall::TypeNumber(ty),
            (StdItem::SurelyNeedsDrop, &[ty]) => TypedCall::SurelyNeedsDrop(ty),
            (StdItem::MayDropLater, &[ty]) => TypedCall::MayDropLater(ty),
            _ => return None,
        })
    }

    /// `None` if the call is ill-formed.
    pub fn lower_typed_call(&mut self, out: &mut Emitter, call: Call, typed: TypedCall) -> Option<()> {
        let constant = |value| Rvalue::Use(Operand::scalar(call.signature.output, value));
        match typed {
            TypedCall::Downcast if self.is_parametric => {
                let callee = Callee::External(self.external(ExternalKind::Unsupported, "a downcast".into(), false));
                out.call(call.result, callee, call.args, call.site);
            }
            TypedCall::Downcast => {
                let callee = self.downcast_dispatch(&call.signature)?;
                out.call(call.result, callee, call.args, call.site);
            }
            TypedCall::TypeNumber(ty) if self.is_exact(ty) => out.assign(call.result, constant(ty.index() as u128)),
            TypedCall::TypeNumber(ty) => {
                let what = format!("the `TypeId` of `{}`", self.program.ty_name(ty));
                let callee = Callee::External(self.external(ExternalKind::Unsupported, what, false));
                out.call(call.result, callee, Vec::new(), call.site);
            }
            TypedCall::SurelyNeedsDrop(ty) => out.assign(call.result, constant(self.surely_needs_drop(ty).into())),
            TypedCall::OtherThreads => {
                self.escape(&call.signature.types(), Reach::Caller);
                let name = "other threads".to_owned();
                let callee = Callee::External(self.external(ExternalKind::Unmodelled, name, false));
                out.call(call.result, callee, call.args, call.site);
            }
            TypedCall::MayDropLater(ty) => {
                self.escape(&[ty], Reach::Drop);
                out.assign(call.result, Rvalue::Record { variant: 0, fields: Vec::new() });
            }
        }
        Some(())
    }

    /// The model, if `item` is what `is_x86_feature_detected!` or one of its kin calls.
    pub fn feature_test(&self, item: &ItemRef) -> Option<ItemId> {
        let ItemRef::Foreign { path, .. } = item else { return None };
        self.specials.find_item(StdItem::IsFeatureDetected).filter(|_| StdItem::FeatureTests.holds(path))
    }

    /// The target of a downcast for one concrete type, which the signature's input points to.
    pub fn downcast_target(&mut self, out: &mut ShimEmitter, signature: &Signature) -> Option<()> {
        let (given, wanted) = (signature.inputs[0], *self.program.fields(signature.output, 1)?.first()?);
        let (actual, asked) = (self.program.types.pointee(given)?, self.program.types.pointee(wanted)?);
        if !self.program.types.may_be_equal(actual, asked, &|kind| self.is_vague(kind)) {
            out.assign(Local::RESULT, Rvalue::Record { variant: 0, fields: Vec::new() });
        } else if self.is_exact(actual) && self.is_exact(asked) {
            out.assign(Local::RESULT, Rvalue::Record { variant: 1, fields: out.params() });
        } else {
            // If they are one type, whoever can use the one can use the other.
            self.escape(&[actual, asked], Reach::Unmodelled);
            let (actual, asked) = (self.program.ty_name(actual), self.program.ty_name(asked));
            let what = format!("a downcast of `{actual}` to `{asked}`");
            out.call(Local::RESULT, generic::Callee::Unsupported { what, mentions: Vec::new() }, out.params(), None);
        }
        Some(())
    }

    /// Whether it stands for just one type of Rust, for which no other exact type stands.
    fn is_exact(&self, ty: Ty) -> bool {
        !self.program.types.mentions(ty, &|kind| self.is_vague(kind))
    }

    fn is_vague(&self, kind: &TyKind) -> bool {
        match kind {
            // What has no model may be an alias.
            TyKind::Adt(id, _) => self.program.adts[*id].kind == AdtKind::Foreign,
            // We keep neither their auto traits, their lifetimes, their ABI nor their `unsafe`.
            TyKind::Dyn(_) | TyKind::FnPtr { .. } => true,
            TyKind::Closure { .. } | TyKind::FnItem(_) => true,
            TyKind::Opaque { .. } | TyKind::Unknown(_) | TyKind::Generic(_) => true,
            _ => false,
        }
    }

    fn surely_needs_drop(&mut self, ty: Ty) -> bool {
        let parts = match self.kind(ty).clone() {
            TyKind::Box(_) => return true,
            TyKind::Tuple(fields) => fields,
            TyKind::Array(element, _) if self.array_length(ty).is_some_and(|length| length > 0) => vec![element],
            TyKind::Adt(id, args) => {
                use StdItem::*;
                match self.std_adt(id) {
                    // These hold their one argument in place, and drop it.
                    Some(Cell | OnceCell | Option | RefCell | UnsafeCell) => args,
                    Some(Arc | BTreeMap | BTreeSet | HashMap | HashSet | Rc | String | Vec | VecDeque) => return true,
                    _ if self.program.adts[id].origin == Origin::Std => return false,
                    _ if self.solver.has_destructor.contains(&id) => return true,
                    _ => self.parts(ty).unwrap_or_default(),
                }
            }
            _ => return false,
        };
        parts.into_iter().any(|part| self.surely_needs_drop(part))
    }
}
