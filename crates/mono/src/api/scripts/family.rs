//! The traits that a script must implement, and its associated types.

use aplomb_ir::generic::{Bound, Impl, Library, TraitId};
use aplomb_ir::*;

/// A trait with more supertraits than this gets no script.
const MAX_TRAITS: usize = 12;

pub struct Family {
    /// The script's type, which is yet to be declared.
    pub this: Ty,
    /// The package's trait, and then all that it extends.
    pub traits: Vec<TraitRef>,
    types: Vec<(TraitRef, String, Ty)>,
}

impl Family {
    /// `None` if outside code cannot implement them all, or we do not know how.
    pub fn of(library: &Library, program: &mut Program, id: TraitId) -> Option<Family> {
        let this = program.types.intern(TyKind::Adt(library.adts.next_idx(), Vec::new()));
        let mut family = Family { this, traits: vec![TraitRef { id, args: vec![this] }], types: Vec::new() };
        // As `trait Source: Iterator<Item = u8>` fixes `Item`.
        let mut fixed = Vec::new();
        let mut next = 0;
        while let Some(implemented) = family.traits.get(next).cloned() {
            next += 1;
            if next > MAX_TRAITS || !is_open(library, program, implemented.id) {
                return None;
            }
            for bound in &library.traits[implemented.id].generics.bounds {
                let bound = substitute(program, bound, &implemented.args);
                if bound.trait_ref.args[0] == this && !is_given(library, bound.trait_ref.id) {
                    fixed.extend(bound.bindings);
                    if !family.traits.contains(&bound.trait_ref) {
                        family.traits.push(bound.trait_ref);
                    }
                }
            }
        }
        for implemented in &family.traits {
            for name in &library.traits[implemented.id].types {
                let ty =
                    generic::named(&fixed, name).or_else(|| choose_type(library, program, &family.traits, name))?;
                family.types.push((implemented.clone(), name.clone(), ty));
            }
        }
        Some(family)
    }

    pub fn types_of(&self, implemented: &TraitRef) -> Vec<(String, Ty)> {
        self.types.iter().filter(|(of, ..)| of == implemented).map(|(_, name, ty)| (name.clone(), *ty)).collect()
    }

    /// What a type in the declaration of `implemented` is for the script.
    pub fn resolve(&self, program: &mut Program, declared: Ty, implemented: &TraitRef) -> Option<Ty> {
        let ty = program.types.substitute(declared, &implemented.args);
        let ty = self.project(program, ty);
        (!program.types.mentions(ty, &|kind| matches!(kind, TyKind::Generic(_)))).then_some(ty)
    }

    fn project(&self, program: &mut Program, ty: Ty) -> Ty {
        let mut kind = program.types[ty].clone();
        if let TyKind::Generic(GenericTy::Projection { bound, name, args }) = &kind {
            let known = self.types.iter().find(|(_, own, _)| own == name);
            return known.filter(|_| bound.args[0] == self.this && args.is_empty()).map_or(ty, |&(.., ty)| ty);
        }
        kind.for_each_child(|child| *child = self.project(program, *child));
        program.types.intern(kind)
    }
}

fn substitute(program: &mut Program, bound: &Bound, args: &[Ty]) -> Bound {
    let mut bound = bound.clone();
    for ty in bound.trait_ref.args.iter_mut().chain(bound.bindings.iter_mut().map(|(_, ty)| ty)) {
        *ty = program.types.substitute(*ty, args);
    }
    bound
}

/// Whether a struct of plain data has the trait without an impl.
fn is_given(library: &Library, id: TraitId) -> bool {
    library.traits[id].is_auto() || matches!(library.traits[id].std_item(), Some(StdItem::Sized | StdItem::Any))
}

fn impls_of(library: &Library, id: TraitId) -> impl Iterator<Item = &Impl> {
    library.impls.iter().filter(move |block| block.trait_ref.as_ref().is_some_and(|it| it.id == id))
}

/// Whether outside code can implement it. A blanket impl might overlap with that, and an `unsafe` one promises something.
fn is_open(library: &Library, program: &Program, id: TraitId) -> bool {
    let declared = &library.traits[id];
    let is_rival = |block: &Impl| block.is_unsafe || block.origin != Origin::Std && is_blanket(program, block);
    let is_special = declared.std_item().is_some_and(|it| it.is_fn_trait() || it == StdItem::Drop);
    declared.declared
        && declared.public_path.is_some()
        && declared.generics.lifetimes.is_empty()
        && !is_special
        && !impls_of(library, id).any(is_rival)
}

/// In the models, such an impl mostly stands for those of the integers.
fn is_blanket(program: &Program, block: &Impl) -> bool {
    matches!(program.types[block.self_ty], TyKind::Generic(GenericTy::Param(_)))
}

/// Whether some impl of a trait is for just this type.
pub fn has_impl(library: &Library, ty: Ty, id: TraitId) -> bool {
    impls_of(library, id).any(|block| block.self_ty == ty)
}

/// A type with impls for all the bounds of an associated type: `u8`, `fmt::Error`, or one that those impls are for.
fn choose_type(library: &Library, program: &mut Program, family: &[TraitRef], name: &str) -> Option<Ty> {
    let is_it =
        |ty: Ty| matches!(&program.types[ty], TyKind::Generic(GenericTy::Projection { name: it, .. }) if it == name);
    let bounds = family.iter().flat_map(|it| &library.traits[it.id].generics.bounds);
    let bounds = bounds.filter(|bound| is_it(bound.trait_ref.args[0]) && !is_given(library, bound.trait_ref.id));
    let needed = Vec::from_iter(bounds.map(|bound| bound.trait_ref.id));

    let error = library.adts.position(|decl| decl.adt.origin == Origin::Std && decl.adt.name == "std::fmt::Error");
    let mut candidates = vec![Ty::U8];
    candidates.extend(error.map(|id| program.types.intern(TyKind::Adt(id, Vec::new()))));
    for &id in needed.iter().filter(|&&id| library.traits[id].origin == Origin::Package) {
        let types = impls_of(library, id).map(|block| block.self_ty);
        candidates.extend(types.filter(|&ty| program.ty_source(ty).is_some_and(|source| !source.contains('&'))));
    }
    let is_of_integers = |id: TraitId| {
        library.traits[id].std_item() == Some(StdItem::Copy)
            || impls_of(library, id).any(|block| block.origin == Origin::Std && is_blanket(program, block))
    };
    let meets = |ty: Ty, id: TraitId| ty == Ty::U8 && is_of_integers(id) || has_impl(library, ty, id);
    candidates.into_iter().find(|&ty| needed.iter().all(|&id| meets(ty, id)))
}
