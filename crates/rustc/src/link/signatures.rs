//! Fills in the declarations: fields, impl headers, bounds, signatures and names.

use super::declare::variants_of;
use super::hir_types::{header_bounds, implemented_trait, lifetime, predicates, resolution_of, trait_bounds};
use super::{Crate, Def, Space};
use crate::hir::{self, Node, Owner};
use aplomb_ir::generic::*;
use aplomb_ir::{AdtId, GenericTy, TraitRef, Ty, TyKind};

impl<'a> Crate<'a> {
    pub(super) fn lower_signatures(&mut self) {
        let own = self.owners.values().filter(|owner| !self.overlay.borrowed.contains(&owner.index));
        let defs: Vec<(&Owner, Def)> = own.filter_map(|owner| Some((*owner, *self.defs.get(&owner.index)?))).collect();
        self.unprepared = defs.iter().map(|&(owner, def)| (def, owner)).collect();
        for &(owner, def) in &defs {
            if let Def::Trait(id) = def {
                self.list_supertraits(owner, id);
            }
        }
        for &(owner, def) in &defs {
            self.prepare(def);
            match def {
                Def::Adt(id) => self.lower_adt(owner, id),
                Def::Trait(id) => self.lower_trait(owner, id),
                Def::Impl(id) => self.lower_impl(owner, id),
                _ => {}
            }
        }
        // Closures follow the named items, whose generics they take.
        for item in self.items.clone() {
            if let Parent::Item(parent) = self.library.items[item.id].parent {
                self.library.items[item.id].generics = self.library.items[parent].generics.clone();
            } else if item.path == item.owner.path {
                self.lower_item(item.owner, item.id);
            }
            if self.library.items[item.id].name == item.path {
                self.library.items[item.id].name = self.readable_name(&item.path);
            }
        }
    }

    fn list_supertraits(&mut self, owner: &Owner, id: TraitId) {
        let on_self = |predicate: &&Node| {
            predicate.field("bounded_ty").and_then(resolution_of).is_some_and(|(kind, _)| kind == "SelfTyParam")
        };
        let in_where_clause =
            predicates(owner).filter(on_self).flat_map(|predicate| trait_bounds(predicate.list("bounds")));
        let named =
            header_bounds(owner).chain(in_where_clause).filter_map(|bound| bound.def_id("trait_ref.path.res.1"));
        // A model may extend the real trait, which is itself.
        let supertraits = named.map(|parent| self.trait_id(parent)).filter(|&parent| parent != id).collect();
        self.symbols.supertraits.insert(id, supertraits);
    }

    /// Lowers what applying `def` to arguments needs: its parameters' defaults, and an alias's meaning.
    pub(super) fn prepare(&mut self, def: Def) {
        let Some(owner) = self.unprepared.remove(&def) else { return };
        for param in owner.generics().map_or(&[][..], |generics| generics.list("params")) {
            let (Some(id), Some(default)) = (param.def_id("def_id"), param.at("kind.default.0")) else { continue };
            let default =
                if default.is("Ty") { self.erased_ty(owner, default) } else { self.const_arg(owner, default) };
            let params = match def {
                Def::Adt(id) => &mut self.library.adts[id].generics.params,
                Def::Trait(id) => &mut self.library.traits[id].generics.params,
                Def::Alias(alias) => &mut self.symbols.aliases[alias].params,
                _ => return,
            };
            params[self.param_positions[&id.index] as usize].default = Some(default);
        }
        if let (Def::Alias(alias), Some(ty)) = (def, owner.kind().child("Ty")) {
            self.symbols.aliases[alias].ty = self.declared_ty(owner, ty);
        }
    }

    /// Adds the bounds that `owner` writes, and the types of its const parameters.
    fn complete_generics(&mut self, owner: &'a Owner, mut generics: Generics) -> Generics {
        for param in owner.generics().map_or(&[][..], |generics| generics.list("params")) {
            if let (Some(id), Some(ty)) = (param.def_id("def_id"), param.at("kind.ty")) {
                generics.params[self.param_positions[&id.index] as usize].kind =
                    ParamKind::Const(self.erased_ty(owner, ty));
            }
        }
        for predicate in predicates(owner) {
            if let Some(subject) = predicate.field("bounded_ty") {
                let subject = self.erased_ty(owner, subject);
                self.add_bounds(owner, subject, trait_bounds(predicate.list("bounds")), &mut generics);
                let mut outlived = predicate.list("bounds").iter().filter_map(|bound| bound.child("Lifetime"));
                if outlived.any(|outlived| lifetime(outlived) == aplomb_ir::Lifetime::Static) {
                    generics.statics.push(subject);
                }
            } else if let Some(longer) = predicate.field("lifetime") {
                let shorter = predicate.list("bounds").iter().filter_map(|bound| bound.child("Lifetime"));
                generics.outlives.extend(shorter.map(|shorter| (lifetime(longer), lifetime(shorter))));
            }
        }
        generics
    }

    fn add_bounds(
        &mut self,
        owner: &'a Owner,
        subject: Ty,
        bounds: impl Iterator<Item = &'a Node>,
        generics: &mut Generics,
    ) {
        for node in bounds {
            if node.head_at("modifiers.polarity") == "Maybe" {
                if let TyKind::Generic(GenericTy::Param(position)) = self.library.types[subject]
                    && let Some(Param { kind: ParamKind::Type { sized }, .. }) =
                        generics.params.get_mut(position as usize)
                {
                    *sized = false;
                }
            } else if let Some(bound) = self.bound(owner, subject, node) {
                // `Iterator<Item: Copy>`
                let constraints =
                    node.list("trait_ref.path.segments").last().map_or(&[][..], |last| last.list("args.0.constraints"));
                for constraint in constraints.iter().filter(|constraint| constraint.head_at("kind") == "Bound") {
                    let name = constraint.field("ident").map_or("", Node::ident);
                    let subject = self.associated(bound.trait_ref.clone(), name, Vec::new());
                    self.add_bounds(
                        owner,
                        subject,
                        trait_bounds(constraint.list("kind.bounds")).collect::<Vec<_>>().into_iter(),
                        generics,
                    );
                }
                generics.bounds.push(bound);
            }
        }
    }

    fn associated(&mut self, bound: TraitRef, name: &str, args: Vec<Ty>) -> Ty {
        self.intern(TyKind::Generic(GenericTy::Projection { bound, name: name.to_owned(), args }))
    }

    fn lower_adt(&mut self, owner: &'a Owner, id: AdtId) {
        self.library.adts[id].generics = self.complete_generics(owner, self.library.adts[id].generics.clone());
        for variant in variants_of(owner) {
            let discriminant =
                variant.discriminant.and_then(|id| match self.namespace.defined(Space::Value, id.path)? {
                    Def::Item(item) => Some(item),
                    _ => None,
                });
            // Without its discriminants we could not tell its variants apart.
            if discriminant.is_some() != variant.discriminant.is_some() {
                self.library.adts[id].adt.kind = aplomb_ir::AdtKind::Foreign;
            }
            let fields = variant
                .fields
                .iter()
                .map(|field| self.declared_ty(owner, field.field("ty").unwrap_or(field)))
                .collect();
            self.library.adts[id].variants.push(VariantDecl { discriminant, fields });
        }
    }

    fn associated_types(&self, owner: &Owner) -> Vec<&'a Owner> {
        owner
            .members()
            .iter()
            .filter_map(|index| self.owners.get(index).copied())
            .filter(|member| member.kind().is("Type"))
            .collect()
    }

    /// A trait's associated types and the `impl Trait`s that its methods return, with their names and bounds.
    fn promised_types(&self, owner: &Owner) -> Vec<(&'a Owner, String, Vec<&'a Node>)> {
        let mut promised = Vec::new();
        for member in owner.members().iter().filter_map(|index| self.owners.get(index).copied()) {
            let name = hir::last_segment(&member.path);
            if member.kind().is("Type") {
                promised.push((member, name.to_owned(), header_bounds(member).collect()));
            }
            member.kind().visit(&mut |node| {
                let suffix = node
                    .def_id("def_id")
                    .filter(|_| node.is("OpaqueTy"))
                    .and_then(|id| id.path.strip_prefix(&member.path));
                if let Some(index) = suffix.and_then(crate::lower::hidden_index) {
                    promised.push((
                        member,
                        anonymous_type_name(name, index),
                        trait_bounds(node.list("bounds")).collect(),
                    ));
                }
            });
        }
        promised
    }

    fn lower_trait(&mut self, owner: &'a Owner, id: TraitId) {
        let mut generics = self.complete_generics(owner, self.library.traits[id].generics.clone());
        let this = TraitRef { id, args: self.identity_args(generics.params.len()) };
        self.add_bounds(owner, this.args[0], header_bounds(owner), &mut generics);
        for (member, name, bounds) in self.promised_types(owner) {
            let params = member.generics().map_or(&[][..], |generics| generics.list("params"));
            let own = params.iter().filter(|param| param.head_at("kind") != "Lifetime").count();
            let args = self.identity_args(this.args.len() + own).split_off(this.args.len());
            let subject = self.associated(this.clone(), &name, args);
            self.add_bounds(member, subject, bounds.into_iter(), &mut generics);
        }
        generics.bounds.retain(|bound| bound.trait_ref != this);
        self.library.traits[id].generics = generics;
    }

    fn lower_impl(&mut self, owner: &'a Owner, id: ImplId) {
        let self_ty = self.erased_ty(owner, owner.kind().at("0.self_ty").unwrap_or(&owner.node));
        let trait_ref = implemented_trait(owner).and_then(|node| self.hir_trait_ref(owner, self_ty, node));
        let mut generics = self.complete_generics(owner, self.library.impls[id].generics.clone());
        let mut types = Vec::new();
        for member in self.associated_types(owner) {
            let ty = self.erased_ty(member, member.kind().child("Ty").unwrap_or(&member.node));
            types.push((hir::last_segment(&member.path).to_owned(), ty));
        }
        // Stable Rust cannot move out of a `Box<F>` with an unsized `F`, as calling one does.
        let is_call = |implemented: &TraitRef| {
            self.library.traits[implemented.id].std_item().is_some_and(aplomb_ir::StdItem::is_fn_trait)
        };
        if trait_ref.as_ref().is_some_and(is_call) {
            for param in generics.params.iter_mut() {
                param.kind = ParamKind::Type { sized: false };
            }
        }
        let block = &mut self.library.impls[id];
        if trait_ref.is_none() {
            for (name, _) in block.items.iter() {
                self.symbols.inherent.entry(name.clone()).or_default().push(id);
            }
        }
        (block.self_ty, block.trait_ref, block.generics, block.types) = (self_ty, trait_ref, generics, types);
    }

    fn lower_item(&mut self, owner: &'a Owner, id: ItemId) {
        let mut generics = self.library.items[id].generics.clone();
        match self.library.items[id].parent {
            Parent::Impl(parent) => {
                let inherited = self.library.impls[parent].generics.clone();
                generics.params.splice(..inherited.params.len(), inherited.params);
                (generics.bounds, generics.outlives) = (inherited.bounds, inherited.outlives);
                generics.statics = inherited.statics;
            }
            Parent::Trait(parent) => {
                let args = self.identity_args(self.library.traits[parent].generics.params.len());
                generics.bounds.push(Bound { trait_ref: TraitRef { id: parent, args }, bindings: Vec::new() });
            }
            Parent::Module | Parent::Item(_) => {}
        }
        let generics = self.complete_generics(owner, generics);
        let (inputs, output) = match owner.kind().child("FnSig").and_then(|signature| signature.field("decl")) {
            Some(declaration) => self.signature(owner, declaration),
            None => (Vec::new(), self.declared_ty(owner, owner.kind().child("Ty").unwrap_or(&owner.node))),
        };
        let promises = self.promises(owner);
        let item = &mut self.library.items[id];
        (item.generics, item.inputs, item.output, item.promises) = (generics, inputs, output, promises);
    }

    /// The bounds of each `impl Trait` in a function's result.
    fn promises(&mut self, owner: &'a Owner) -> Vec<Bound> {
        let mut opaque_types = Vec::new();
        owner.kind().visit(&mut |node| {
            if node.is("Ty") && node.head_at("kind") == "OpaqueDef" {
                opaque_types.push(node);
            }
        });
        let mut promised = Generics::default();
        for node in opaque_types {
            let subject = self.erased_ty(owner, node);
            self.add_bounds(owner, subject, trait_bounds(node.list("kind.0.bounds")), &mut promised);
        }
        promised.bounds
    }

    /// `ring::{impl#2}::push` becomes `ring::Ring::push`.
    fn readable_name(&self, path: &str) -> String {
        let block = path.rfind("{impl#").and_then(|start| {
            let (block, member) = path.split_at(start + path[start..].find('}')? + 1);
            Some((self.namespace.defined(Space::Type, block)?, member))
        });
        match block {
            Some((Def::Impl(id), member)) => self.library.impl_name(&self.library.impls[id]) + member,
            _ => path.to_owned(),
        }
    }
}
