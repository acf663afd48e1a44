//! The `fmt` of a trusted type, or of a type of std without a model.
//!
//! Unseen code returns any value, and `format!` panics if a `fmt` fails of its own accord. These keep the trait's
//! contract: they fail only if the writer does.

use crate::Mono;
use crate::calls::Call;
use crate::emitter::Emitter;
use aplomb_ir::*;

impl Mono<'_> {
    /// Whether `bound` is a trait of `std::fmt` on such a type, with no other code inside that could fail.
    pub fn formats_plainly(&self, bound: &TraitRef) -> bool {
        let is_formatting = self.std_trait(bound.id).is_some_and(StdItem::is_format_trait);
        let this = bound.args[0];
        let is_unmodelled = |adt: &Adt| adt.origin == Origin::Std && adt.kind == AdtKind::Foreign;
        let is_other_code = |kind: &TyKind| match *kind {
            TyKind::Adt(id, _) => {
                self.program.adts[id].origin == Origin::Package
                    || (self.program.adts[id].origin == Origin::Std && self.may_hide_code(id))
            }
            TyKind::Opaque { .. } | TyKind::Dyn(_) | TyKind::FnPtr { .. } => true,
            _ => matches!(kind, TyKind::Closure { .. } | TyKind::FnItem(_)),
        };
        let method = || ItemRef::OfTrait { bound: bound.clone(), name: "fmt".to_owned(), args: Vec::new() };
        is_formatting
            && !self.is_parametric
            && !self.trusting.keeps_bodies
            && (self.vouchers_for_type(self.kind(this)).is_some() || self.program.adt(this).is_some_and(is_unmodelled))
            && !self.program.types.mentions(this, &is_other_code)
            && !self.conduct(&method(), &bound.args).may_panic
    }

    /// Whether the fields of a type hold a trait object or a function pointer, as those of an `io::Error` do.
    fn may_hide_code(&self, adt: AdtId) -> bool {
        let fields = |id: AdtId| self.library.adts[id].variants.iter().flat_map(|variant| &variant.fields).copied();
        let (mut pending, mut seen) = (Vec::from_iter(fields(adt)), rustc_hash::FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match *self.kind(ty) {
                _ if !seen.insert(ty) => continue,
                TyKind::Dyn(_) | TyKind::FnPtr { .. } => return true,
                TyKind::Adt(id, _) => pending.extend(fields(id)),
                _ => {}
            }
            pending.extend(self.kind(ty).children());
        }
        false
    }

    /// Emits a call of `fmt` for such a bound, or answers the models' question whether it is one of their own.
    pub fn format_plainly(&mut self, out: &mut Emitter, call: Call, method: &ItemRef) -> Option<()> {
        let [value, formatter] = &call.args[..] else {
            out.assign(call.result, Rvalue::Use(Operand::boolean(true)));
            return Some(());
        };
        let (unseen, ignored) = (self.unresolved(method, &call.signature), out.body.add_local(Ty::UNIT));
        out.call(ignored, unseen, vec![value.clone()], call.site);
        let write = self.item_function(self.specials.find_item(StdItem::WriteAnything)?, Vec::new());
        out.call(call.result, Callee::Function(write), vec![formatter.clone()], call.site);
        Some(())
    }
}
