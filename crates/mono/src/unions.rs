//! Unions. To the engines a union is an enum with a variant for each field, and is in that of the field last written.
//!
//! So a use of that field is exact. A use of another is unseen code, which the interpreter can run on numbers. For
//! `union Word { whole: u16, halves: [u8; 2] }`, a read of `word.whole` goes through
//!
//! ```text
//! match &word { Whole(it) => it, Halves(it) => overlay::<&[u8; 2], &u16>(it) }
//! ```
//!
//! Before a field is changed in part, or mutably borrowed, the union is put into its variant in the same way.

use crate::Mono;
use crate::calls::Call;
use crate::emitter::Emitter;
use crate::escape::Reach;
use aplomb_ir::generic::UnionAccess;
use aplomb_ir::*;

impl Mono<'_> {
    /// `None` if the call is ill-formed.
    pub fn access_union(&mut self, out: &mut Emitter, call: Call, access: UnionAccess) -> Option<()> {
        match access {
            // It writes no byte, so the other fields keep theirs.
            UnionAccess::Write if self.is_zero_sized(*call.signature.inputs.first()?) => {}
            UnionAccess::Make | UnionAccess::Write => {
                let field = *call.signature.inputs.first()?;
                let variant = self.parts(call.signature.output)?.iter().position(|&declared| declared == field);
                match variant.filter(|_| self.is_told_apart(field)) {
                    Some(variant) => {
                        out.assign(call.result, Rvalue::Record { variant: variant as u32, fields: call.args })
                    }
                    None => {
                        let what = format!("a value of `{}`", self.program.ty_name(call.signature.output));
                        out.call(call.result, self.unsupported(what, &call.signature), call.args, None);
                    }
                }
            }
            UnionAccess::Activate(wanted) => {
                let (union, fields) = (call.result, self.parts(call.signature.output)?);
                let to = *fields.get(wanted as usize)?;
                self.each_variant(out, &union, fields.len(), |this, out, written| {
                    if written != wanted {
                        let (place, from) = (union.clone().field(written, 0), fields[written as usize]);
                        let field = this.overlay(out, Mutability::Mutable, place, from, to);
                        let field = out.temporary(to, Rvalue::Use(Operand::Move(field)));
                        out.assign(union.clone(), Rvalue::Record { variant: wanted, fields: vec![field] });
                    }
                });
            }
            UnionAccess::Borrow(wanted) => {
                let (union, fields) = (call.args.first()?.place()?, self.parts(call.signature.inputs[0])?);
                let to = *fields.get(wanted as usize)?;
                self.each_variant(out, union, fields.len(), |this, out, written| {
                    let mut field = union.clone().field(written, 0);
                    if written != wanted {
                        field = this.overlay(out, Mutability::Shared, field, fields[written as usize], to);
                    }
                    out.assign(call.result.clone(), Rvalue::Borrow(Mutability::Shared, field));
                });
            }
        }
        Some(())
    }

    /// Branches on the field last written, in the middle of a block.
    fn each_variant(
        &mut self,
        out: &mut Emitter,
        union: &Place,
        count: usize,
        mut emit: impl FnMut(&mut Self, &mut Emitter, u32),
    ) {
        let (start, after) = (out.block, out.body.add_block());
        let value = out.temporary(Ty::U32, Rvalue::Discriminant(union.clone()));
        let mut cases = Vec::new();
        for variant in 0..count as u32 {
            out.block = out.body.add_block();
            cases.push((variant.into(), out.block));
            emit(self, out, variant);
            out.terminate(Terminator::Goto(after));
        }
        let otherwise = cases.pop().map_or(after, |(_, last)| last);
        let switch = Terminator::Switch { value, cases, otherwise };
        out.body.blocks[after].terminator = std::mem::replace(&mut out.body.blocks[start].terminator, switch);
        out.block = after;
    }

    /// The bytes of `written`, which is a `from`, as a place of type `to`.
    fn overlay(&mut self, out: &mut Emitter, access: Mutability, written: Place, from: Ty, to: Ty) -> Place {
        if from == to && self.is_told_apart(to) {
            return written;
        }
        let (is_from_nothing, is_to_nothing) = (self.is_zero_sized(from), self.is_zero_sized(to));
        // Only with bytes on both sides can code get from one type to another.
        if !is_from_nothing && !is_to_nothing {
            self.escape(&[from, to], Reach::Representation);
            self.note_unseen_value(&[from], to);
        }
        // The interpreter would forget bytes that it then takes for never written.
        let loses_bytes = access == Mutability::Mutable && is_to_nothing && !is_from_nothing;
        let external = External {
            meaning: (!loses_bytes).then_some(RawOperation::Overlay),
            ..External::new(ExternalKind::Unsupported, RawOperation::Overlay.description().to_owned(), false)
        };
        let [given, seen] = [from, to].map(|target| self.intern(TyKind::Ref(access, target)));
        let (given, seen) = (out.temporary(given, Rvalue::Borrow(access, written)), out.body.add_local(seen));
        out.call(seen, Callee::External(self.intern_external(external)), vec![given], None);
        Place::from(seen).deref()
    }
}
