//! Makes roots of the trait impls that come with a type when it escapes.

use super::{Reach, Subject, subject, subjects_of};
use crate::Mono;
use crate::instances::{Instance, Signature};
use crate::traits::Truth;
use aplomb_ir::generic::{Exposure, Impl, ImplId, ItemId, Library, TraitId};
use aplomb_ir::*;

fn can_be_named(library: &Library, block: &Impl) -> bool {
    block.trait_ref.as_ref().map(|implemented| &library.traits[implemented.id]).is_some_and(|declared| {
        let is_exposed = |&(_, item): &(String, ItemId)| library.items[item].exposure != Exposure::Private;
        declared.origin != Origin::Package || declared.items.is_empty() || declared.items.iter().any(is_exposed)
    })
}

impl Mono<'_> {
    /// Whoever holds a closure may clone it, and so what it captures.
    pub(super) fn root_clone(&mut self, closure: Ty, captures: &[Ty]) {
        let clone = self.specials.find_trait(StdItem::Clone);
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

    /// Whether outside code has all the package's types in the impl's header, and can use its trait.
    fn is_at_hand(&self, block: ImplId, subjects: &[Subject]) -> bool {
        let has = |subject: &Subject| match *subject {
            Subject::Adt(id) => {
                self.escapes.escaped.contains(subject) || self.library.adts[id].adt.public_path.is_some()
            }
            Subject::Object(_) => true,
        };
        can_be_named(self.library, &self.library.impls[block]) && subjects.iter().all(has)
    }

    /// Outside code has the types that it can name, even if no signature mentions them.
    pub fn let_public_types_out(&mut self) {
        for decl in &self.library.adts {
            if decl.adt.origin == Origin::Package && decl.adt.public_path.is_some() {
                let fields = decl.adt.variants.iter().flat_map(|variant| &variant.fields);
                for (field, &ty) in fields.zip(decl.variants.iter().flat_map(|variant| &variant.fields)) {
                    if field.public {
                        self.note_declared_instances(ty);
                    }
                }
            }
        }
        for (id, block) in self.library.impls.iter_enumerated() {
            if block.origin == Origin::Package
                && self.is_at_hand(id, &subjects_of(self.library, &self.program.types, id))
            {
                self.root_inherited_methods(id);
                for &(_, ty) in block.types.iter() {
                    self.note_declared_instances(ty);
                }
            }
        }
    }

    /// A declaration that names an instance of a generic type hands that out.
    fn note_declared_instances(&mut self, declared: Ty) {
        let kind = self.kind(declared).clone();
        let ty = self.program.types.substitute(declared, &[]);
        if let Some(subject) = subject(self.library, &kind)
            && !self.program.types.mentions(ty, &|kind| matches!(kind, TyKind::Generic(_)))
        {
            self.note_handed_out(subject, ty);
        }
        for part in kind.children() {
            self.note_declared_instances(part);
        }
    }

    pub(super) fn root_impls_of(&mut self, subject: Subject, reach: Reach) {
        self.escapes.escaped.insert(subject);
        let library = self.library;
        for (id, subjects) in self.escapes.impls_of.get(&subject).cloned().unwrap_or_default() {
            if !self.is_at_hand(id, &subjects) {
                continue;
            }
            let block = &library.impls[id];
            for &(_, item) in &block.items {
                if reach != Reach::Interface || library.items[item].exposure != Exposure::Public {
                    self.root_item(item);
                }
            }
            if reach != Reach::Interface || self.program.roots_cover_api {
                self.root_inherited_methods(id);
            }
            // The impl's associated types come with it: a `Deserialize` may name its visitor there and nowhere else.
            for &(_, ty) in block.types.iter() {
                self.escape_declared(ty, reach);
            }
        }
    }

    /// An associated type of a type that the caller chooses may be what any of the package's impls makes it, and that
    /// may be private. The impls of a foreign trait are left to the escape of their types.
    pub fn let_associated_types_out(&mut self, id: TraitId, name: &str) {
        if self.escapes.frozen || self.library.traits[id].origin != Origin::Package {
            return;
        }
        for block in self.impls_of(id) {
            let block = &self.library.impls[block];
            if let Some(ty) = generic::named(&block.types, name) {
                self.escape_declared(ty, Reach::Interface);
            } else if let Some(method) = generic::anonymous_type(name).and_then(|(method, _)| block.item(method)) {
                self.root_item(method);
            }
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
            if let Subject::Adt(id) = subject {
                // Its destructor and its public fields come with it.
                let args = self.opaque_args(&self.library.adts[id].generics);
                let instance = self.intern(TyKind::Adt(id, args));
                self.escape(&[instance], reach);
            }
        }
        // `Self::Inner::Key` may be whatever an impl of that trait makes it.
        if let TyKind::Generic(GenericTy::Projection { bound, name, .. }) = &kind
            && self.escapes.projected.insert((bound.id, name.clone()))
        {
            self.let_associated_types_out(bound.id, name);
        }
        for part in kind.children() {
            self.escape_declared(part, reach);
        }
    }
}
