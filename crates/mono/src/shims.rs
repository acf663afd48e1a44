//! The bodies that no one wrote. They are generic bodies with concrete types, and are lowered like any other.

use crate::Mono;
use crate::bodies::GenericBody;
use crate::emitter::Emitter;
use crate::instances::{Instance, Signature};
use aplomb_ir::generic::Callee;
use aplomb_ir::*;

pub type ShimEmitter<'b> = Emitter<'b, Callee>;

impl Mono<'_> {
    /// `None` if the signature does not suit the shim.
    pub fn shim(&mut self, instance: &Instance, signature: &Signature) -> Option<GenericBody> {
        let mut body = Body::new(&signature.inputs, signature.output);
        let out = &mut Emitter::new(&mut body);
        let first = Place::from(Local::new(1));
        match instance {
            Instance::Item(..) | Instance::Record(_) | Instance::Outlet(..) | Instance::Gap(..) => return None,
            // Its checks are added once the rest is built.
            Instance::Choice(..) => {}
            Instance::Forward(item) | Instance::Method(item) => {
                out.call(Local::RESULT, Callee::Item(item.clone()), out.params(), None)
            }
            Instance::Fact(property) => out.call(Local::RESULT, Callee::Property(*property), Vec::new(), None),
            Instance::CallThrough(method) => {
                let wanted = *self.declared_signature(method)?.inputs.first()?;
                let TyKind::Ref(mutability, callable) = *self.kind(wanted) else { return None };
                let place = if signature.inputs[0] == callable { first } else { first.deref() };
                let mut args = out.params();
                args[0] = out.temporary(wanted, Rvalue::Borrow(mutability, place));
                out.call(Local::RESULT, Callee::Item(method.clone()), args, None);
            }
            Instance::Copy => out.assign(Local::RESULT, Rvalue::Use(Operand::Copy(first.deref()))),
            Instance::CloneCaptures(id) => {
                let captures = self.program.fields(signature.output, 0)?.to_vec();
                let clone = |(index, ty): (u32, Ty)| {
                    let shared = self.intern(TyKind::Ref(Mutability::Shared, ty));
                    let capture = out
                        .temporary(shared, Rvalue::Borrow(Mutability::Shared, first.clone().deref().field(0, index)));
                    let bound = TraitRef { id: *id, args: vec![ty] };
                    out.compute(
                        ty,
                        Callee::Item(ItemRef::OfTrait { bound, name: "clone".into(), args: Vec::new() }),
                        vec![capture],
                    )
                };
                let fields = (0..).zip(captures).map(clone).collect();
                out.assign(Local::RESULT, Rvalue::Record { variant: 0, fields });
            }
            Instance::DropGlue => {
                self.drop_contents(out, first.deref(), self.program.types.pointee(signature.inputs[0])?)?
            }
            Instance::CallThroughPointer => self.call_callable(out, out.params().split_off(1))?,
            Instance::CallWithTuple => {
                let count = self.program.fields(*signature.inputs.get(1)?, 0)?.len() as u32;
                self.call_callable(
                    out,
                    (0..count).map(|index| Operand::Move(Place::from(Local::new(2)).field(0, index))).collect(),
                )?;
            }
            Instance::MaybeOverridden { default, name } => {
                let is_overridden = out.compute(Ty::BOOL, Callee::Intrinsic(Intrinsic::Any), Vec::new());
                let cases = vec![(0, Callee::Item(default.clone())), (1, Callee::Supplied(name.clone()))];
                out.switch(is_overridden, cases, |out, callee| {
                    out.call(Local::RESULT, callee, out.params(), None);
                    out.terminate(Terminator::Return);
                    out.block = out.body.add_block();
                });
                return Some(body);
            }
            Instance::Unsize => self.unsize_fields(out, signature)?,
            Instance::Api(shim) => shim.emit(out)?,
            Instance::Downcast => self.downcast_target(out, signature)?,
            Instance::StaticValue(item) => {
                let ty = self.program.types.pointee(signature.output)?;
                let value = out.compute(ty, Callee::Initializer(*item), Vec::new());
                out.assign(Local::RESULT, Rvalue::Borrow(Mutability::Shared, value.place()?.clone()));
            }
        }
        out.terminate(Terminator::Return);
        Some(body)
    }

    /// Calls the first parameter, which is a closure, function item or function pointer, or a reference to one.
    fn call_callable(&mut self, out: &mut ShimEmitter, mut args: Vec<Operand>) -> Option<()> {
        let receiver = Local::new(1);
        let (place, ty) = match *self.kind(out.body.locals[receiver].ty) {
            TyKind::Ref(_, ty) => (Place::from(receiver).deref(), ty),
            _ => (receiver.into(), out.body.locals[receiver].ty),
        };
        let mut is_left_to_drop = false;
        let callee = match self.kind(ty).clone() {
            TyKind::FnItem(item) => Callee::Item(item),
            TyKind::FnPtr { .. } => {
                args.insert(0, Operand::Copy(place.clone()));
                Callee::Pointer
            }
            TyKind::Closure { body, args: closure_args, .. } => {
                let wanted = self.item_signature(body, &closure_args).inputs.first().copied().unwrap_or(ty);
                let this = match *self.kind(wanted) {
                    TyKind::Ref(mutability, _) => {
                        is_left_to_drop = place.projections.is_empty();
                        if is_left_to_drop && self.may_lend_to_future(ty, out.body.output()) {
                            return None;
                        }
                        out.temporary(wanted, Rvalue::Borrow(mutability, place.clone()))
                    }
                    _ => Operand::Move(place.clone()),
                };
                args.insert(0, this);
                Callee::Item(ItemRef::Direct(body, closure_args))
            }
            _ => return None,
        };
        out.call(Local::RESULT, callee, args, None);
        if is_left_to_drop {
            out.compute(Ty::UNIT, Callee::Drop, vec![Operand::Move(place)]);
        }
        Some(())
    }

    fn unsize_fields(&mut self, out: &mut ShimEmitter, signature: &Signature) -> Option<()> {
        let (from, to) = (self.program.fields(signature.inputs[0], 0)?, self.program.fields(signature.output, 0)?);
        let coerce = |(index, (&from, &to)): (usize, (&Ty, &Ty))| {
            let field = Operand::Move(Place::from(Local::new(1)).field(0, index as u32));
            if from == to { field } else { out.compute(to, Callee::Unsize, vec![field]) }
        };
        let fields = from.iter().zip(to).enumerate().map(coerce).collect();
        out.assign(Local::RESULT, Rvalue::Record { variant: 0, fields });
        Some(())
    }
}
