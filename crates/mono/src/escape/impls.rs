//! Makes roots of the trait impls that come with a type when it escapes.

use super::{Reach, Subject, subject};
use crate::Mono;
use crate::instances::{Instance, Signature};
use crate::traits::Truth;
use aplomb_ir::generic::{Exposure, Impl, ItemId, ItemKind, Library};
use aplomb_ir::*;

/// A method may return its receiver wrapped, and so on without end.
const MAX_INSTANCE_DEPTH: u32 = 8;

fn can_be_named(library: &Library, block: &Impl) -> bool {
    block.trait_ref.as_ref().map(|implemented| &library.traits[implemented.id]).is_some_and(|declared| {
        let is_exposed = |&(_, item): &(String, ItemId)| library.items[item].exposure != Exposure::Private;
        declared.origin != Origin::Package || declared.items.is_empty() || declared.items.iter().any(is_exposed)
    })
}

impl Mono<'_> {
    /// Whoever holds a closure may clone it, and so what it captures.
    pub(super) fn root_clone(&mut self, closure: Ty, captures: &[Ty]) {
        let clone = self.library.traits.position(|declared| declared.std_name() == Some("clone::Clone"));
        let Some(id) = clone.filter(|_| !self.is_plain(closure)) else { return };
        let can_be_cloned = |capture| {
            !matches!(self.kind(capture), TyKind::Ref(Mutability::Mutable, _))
                && self.holds(&TraitRef { id, args: vec![capture] }) != Truth::No
        };
        if captures.iter().copied().all(can_be_cloned) {
            let inputs = vec![self.intern(TyKind::Ref(Mutability::Shared, closure))];
            let function = self.function(Instance::CloneCaptures(id), Signature { inputs, output: closure });
            self.root(function);
        }
    }

    pub(super) fn root_impls_of(&mut self, subject: Subject, reach: Reach) {
        self.escapes.escaped.insert(subject);
        let library = self.library;
        for (block, subjects) in self.escapes.impls_of.get(&subject).cloned().unwrap_or_default() {
            let block = &library.impls[block];
            let is_at_hand = |subject: &Subject| match *subject {
                Subject::Adt(id) => {
                    self.escapes.escaped.contains(subject) || library.adts[id].adt.public_path.is_some()
                }
                Subject::Object(_) => true,
            };
            if !can_be_named(library, block) || !subjects.iter().all(is_at_hand) {
                continue;
            }
            for &(_, item) in &block.items {
                if reach != Reach::Interface || library.items[item].exposure != Exposure::Public {
                    self.root_item(item);
                }
            }
            // The impl's associated types come with it: a `Deserialize` may name its visitor there and nowhere else.
            block.types.iter().for_each(|&(_, ty)| self.escape_declared(ty, reach));
        }
    }

    /// A generic root takes its parameters for the caller's types, whose panics are not ours. In an impl that is no entry
    /// the package chose them: `Ratio<u8>` divides by zero where `Ratio<T>` only calls a `div`.
    /// Where we cannot tell a parameter it is an unknown type, whose methods may panic.
    pub(super) fn root_instances_of_impls(&mut self, subject: Subject, ty: Ty) {
        let library = self.library;
        for (block, _) in self.escapes.impls_of.get(&subject).cloned().unwrap_or_default() {
            let block = &library.impls[block];
            let is_entry = |&(_, item): &(String, ItemId)| library.items[item].exposure == Exposure::Public;
            if block.generics.bounds.is_empty() || block.items.iter().all(is_entry) || !can_be_named(library, block) {
                continue;
            }
            let header = block.trait_ref.as_ref().map_or(&[][..], |implemented| &implemented.args);
            let mut parts = header.to_vec();
            while let Some(pattern) = parts.pop() {
                parts.extend(self.kind(pattern).children());
                if super::subject(library, self.kind(pattern)) == Some(subject) {
                    self.root_instance(block, header, pattern, ty);
                }
            }
        }
    }

    /// Roots the impl's methods where `pattern`, a part of its header, is `ty`.
    fn root_instance(&mut self, block: &Impl, header: &[Ty], pattern: Ty, ty: Ty) {
        let mut matched = Match::new(block.generics.params.len());
        let is_chosen = |arg: &Ty, types: &Types| !matches!(types[*arg], TyKind::Opaque { .. });
        if !matched.unify(&self.program.types, pattern, ty)
            || !matched.args.iter().flatten().any(|arg| is_chosen(arg, &self.program.types))
        {
            return;
        }
        let unknown = self.intern(TyKind::Unknown("a type argument".into()));
        for (position, arg) in (0..).zip(&mut matched.args) {
            let is_it = |kind: &TyKind| *kind == TyKind::Generic(GenericTy::Param(position));
            if arg.is_none() && header.iter().any(|&part| self.program.types.mentions(part, &is_it)) {
                *arg = Some(unknown);
            }
        }
        let satisfied = match self.depth(ty) > MAX_INSTANCE_DEPTH {
            true => Some((Vec::new(), Truth::Maybe)),
            false => self.satisfy(&block.generics, matched),
        };
        let Some((known, truth)) = satisfied else { return };
        let library = self.library;
        for &(_, id) in block.items.iter().filter(|&&(_, id)| library.items[id].kind != ItemKind::Constant) {
            let generics = &library.items[id].generics;
            // Opaque arguments come with the impl's bounds assumed, so those must hold.
            let mut args = match truth == Truth::Yes && generics.params.len() > known.len() {
                true => self.opaque_args_but(generics, &known.iter().copied().map(Some).collect::<Vec<_>>()),
                false => known.clone(),
            };
            args.resize(generics.params.len(), unknown);
            let function = self.item_function(id, args);
            self.root(function);
        }
    }

    /// What a declaration's type names. Its parameters escape with the type that has them as arguments.
    fn escape_declared(&mut self, ty: Ty, reach: Reach) {
        if !self.program.types.mentions(ty, &|kind| matches!(kind, TyKind::Generic(_))) {
            let ty = self.concrete(ty, &[]);
            return self.escape(&[ty], reach);
        }
        let kind = self.kind(ty).clone();
        if let Some(subject) = subject(self.library, &kind)
            && self.escapes.declared.insert((subject, reach))
        {
            self.root_impls_of(subject, reach);
        }
        kind.children().into_iter().for_each(|part| self.escape_declared(part, reach));
    }
}
