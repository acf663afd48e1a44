//! Drop glue: what dropping a whole value of each type runs.

use crate::Mono;
use crate::escape::Reach;
use crate::instances::{Instance, Signature};
use crate::shims::ShimEmitter;
use aplomb_ir::generic::{self, TraitId};
use aplomb_ir::*;

/// Whether it is a type of std that does nothing to what it holds but drop it.
fn is_plain_owner(adt: &Adt) -> bool {
    use StdItem::*;
    matches!(adt.std_item(), Some(AssertUnwindSafe | LinkedList | Weak))
        || [ChannelModule, LinkedListModule, ThreadModule].into_iter().any(|module| adt.is_in(module))
}

impl Mono<'_> {
    /// The `Drop` trait, if the ADT implements it. An impl always covers every instance of its type.
    fn drop_trait_of(&self, id: AdtId) -> Option<TraitId> {
        self.solver.drop_trait.filter(|_| self.solver.has_destructor.contains(&id))
    }

    fn only_drops_contents(&self, id: AdtId) -> bool {
        self.std_adt(id) == Some(StdItem::VecIntoIter)
    }

    /// For a type of std that has no model: `LineWriter<W>` writes to its `W`, and panics if that miscounts.
    fn may_use_contents_when_dropped(&self, id: AdtId, args: &[Ty]) -> bool {
        let has_code = |kind: &TyKind| match *kind {
            TyKind::Adt(id, _) => self.program.adts[id].origin != Origin::Std,
            TyKind::Opaque { .. } | TyKind::Dyn(_) | TyKind::Unknown(_) => true,
            TyKind::Closure { .. } | TyKind::FnItem(_) | TyKind::FnPtr { .. } => true,
            _ => false,
        };
        !is_plain_owner(&self.program.adts[id]) && args.iter().any(|&arg| self.program.types.mentions(arg, &has_code))
    }

    /// Whether dropping a value may run code. Freeing memory is none.
    pub fn needs_drop(&mut self, ty: Ty) -> bool {
        if let Some(&known) = self.needs_drop.get(&ty) {
            return known;
        }
        // A search, and not a recursion on the answers, since types may be recursive.
        let mut seen = rustc_hash::FxHashSet::from_iter([ty]);
        let mut pending = vec![ty];
        let mut needs_drop = false;
        while let Some(ty) = pending.pop().filter(|_| !needs_drop) {
            let owned = match self.kind(ty).clone() {
                TyKind::Box(content) => Some(vec![content]),
                // A type with a destructor gets an instance of its own, and is not erased.
                TyKind::Opaque { .. } | TyKind::Dyn(_) if self.is_parametric => Some(Vec::new()),
                TyKind::Adt(id, args) if self.is_parametric && self.only_drops_contents(id) => Some(args),
                TyKind::Adt(id, _) if self.drop_trait_of(id).is_some() => None,
                TyKind::Adt(id, args) => match (self.program.adts[id].kind, self.program.adts[id].origin) {
                    (AdtKind::Undropped | AdtKind::Union, _) | (AdtKind::Foreign, Origin::Package) => Some(Vec::new()),
                    (AdtKind::Foreign, Origin::Std) if self.may_use_contents_when_dropped(id, &args) => None,
                    // What std drops of its own is invisible to us, and cannot panic.
                    (AdtKind::Foreign, Origin::Std) => Some(args),
                    _ => self.parts(ty),
                },
                TyKind::Const(_) => Some(Vec::new()),
                _ => self.parts(ty),
            };
            needs_drop = owned.is_none();
            pending.extend(owned.into_iter().flatten().filter(|&part| seen.insert(part)));
        }
        self.needs_drop.insert(ty, needs_drop);
        needs_drop
    }

    /// What to call with a mutable reference to a value to drop it.
    pub fn dropper(&mut self, ty: Ty) -> Callee {
        self.lay_out(ty);
        let name = format!("drop of {}", self.program.ty_name(ty));
        if let Some(conduct) = self.trusted_drop(ty) {
            self.escape(&[ty], conduct.reach);
            return Callee::External(self.unmodelled(name, conduct));
        }
        match self.kind(ty) {
            TyKind::Dyn(_) => self.drop_dispatch(ty),
            TyKind::Opaque { .. } => Callee::External(self.external(ExternalKind::Caller, name, false)),
            TyKind::Adt(id, _) if self.drop_trait_of(*id).is_some() => Callee::Function(self.drop_glue(ty)),
            TyKind::Adt(..) | TyKind::Unknown(_) if self.program.variants(ty).is_none() => {
                let args = self.kind(ty).children();
                let only_drops_args = matches!(*self.kind(ty), TyKind::Adt(id, _)
                    if self.program.adts[id].origin == Origin::Std && !self.may_use_contents_when_dropped(id, &args));
                self.escape(&args, if only_drops_args { Reach::Drop } else { Reach::Unmodelled });
                let may_panic = !only_drops_args;
                Callee::External(self.external(ExternalKind::Unmodelled, name, may_panic))
            }
            _ => Callee::Function(self.drop_glue(ty)),
        }
    }

    pub fn drop_glue(&mut self, ty: Ty) -> FunctionId {
        let reference = self.intern(TyKind::Ref(Mutability::Mutable, ty));
        self.function(Instance::DropGlue, Signature { inputs: vec![reference], output: Ty::UNIT })
    }

    /// The body of the glue for `ty`: its destructor, then its parts in order.
    pub fn drop_contents(&mut self, out: &mut ShimEmitter, place: Place, ty: Ty) -> Option<()> {
        let drop = |out: &mut ShimEmitter, place| {
            out.compute(Ty::UNIT, generic::Callee::Drop, vec![Operand::Move(place)]);
        };
        match self.kind(ty).clone() {
            _ if !self.needs_drop(ty) => {}
            _ if self.trusted_drop(ty).is_some() => drop(out, place),
            TyKind::Box(_) => drop(out, place.deref()),
            TyKind::Array(..) | TyKind::Slice(_) => each_element(out, place, drop),
            TyKind::Adt(id, _) if self.program.variants(ty).is_some() || self.drop_trait_of(id).is_some() => {
                if let Some(id) = self.drop_trait_of(id) {
                    let method = ItemRef::OfTrait {
                        bound: TraitRef { id, args: vec![ty] },
                        name: "drop".into(),
                        args: Vec::new(),
                    };
                    let this = out.temporary(out.body.inputs()[0], Rvalue::Borrow(Mutability::Mutable, place.clone()));
                    out.compute(Ty::UNIT, generic::Callee::Item(method), vec![this]);
                }
                self.each_field(out, &place, ty, &mut |_, out, field, _| {
                    drop(out, field);
                });
            }
            TyKind::Tuple(_) | TyKind::Closure { .. } => {
                self.each_field(out, &place, ty, &mut |_, out, field, _| drop(out, field))
            }
            _ => drop(out, place),
        }
        Some(())
    }

    /// Emits something for each field that needs dropping, of the variant that is there.
    pub fn each_field(
        &mut self,
        out: &mut ShimEmitter,
        place: &Place,
        ty: Ty,
        emit: &mut dyn FnMut(&mut Self, &mut ShimEmitter, Place, Ty),
    ) {
        let variants = match self.program.variants(ty) {
            Some(variants) => variants.to_vec(),
            None => Vec::from_iter(
                self.program.fields(ty, 0).map(|fields| VariantLayout { discriminant: 0, fields: fields.to_vec() }),
            ),
        };
        let is_enum = variants.len() > 1;
        let mut cases = Vec::new();
        for (variant, layout) in (0..).zip(variants) {
            let fields = (0..).zip(layout.fields).filter(|&(_, field)| self.needs_drop(field));
            let fields: Vec<_> = fields.map(|(index, field)| (place.clone().field(variant, index), field)).collect();
            if !fields.is_empty() {
                cases.push((layout.discriminant, fields));
            }
        }
        let widest = self.intern(TyKind::Int(IntTy { signed: true, width: Width::Bits(128) }));
        let mut emit_case = |out: &mut ShimEmitter, fields: Vec<(Place, Ty)>| {
            fields.into_iter().for_each(|(field, ty)| emit(self, out, field, ty))
        };
        if is_enum {
            let discriminant = out.temporary(widest, Rvalue::Discriminant(place.clone()));
            out.switch(discriminant, cases, emit_case);
        } else {
            for (_, fields) in cases {
                emit_case(out, fields);
            }
        }
    }
}

fn each_element(out: &mut ShimEmitter, sequence: Place, emit: impl Fn(&mut ShimEmitter, Place)) {
    let index = out.body.add_local(Ty::USIZE);
    let [head, step, after] = [(); 3].map(|()| out.body.add_block());
    out.assign(index, Rvalue::Use(Operand::scalar(Ty::USIZE, 0)));
    out.terminate(Terminator::Goto(head));
    out.block = head;
    let length = out.temporary(Ty::USIZE, Rvalue::Length(sequence.clone()));
    let has_more = out.temporary(Ty::BOOL, Rvalue::Binary(BinaryOp::Lt, Operand::Copy(index.into()), length));
    out.terminate(Terminator::branch(has_more, step, after));
    out.block = step;
    emit(out, sequence.project(Projection::Index(index)));
    out.assign(index, Rvalue::Binary(BinaryOp::Add, Operand::Copy(index.into()), Operand::scalar(Ty::USIZE, 1)));
    out.terminate(Terminator::Goto(head));
    out.block = after;
}
