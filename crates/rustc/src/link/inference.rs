//! Decides whether outside code can select an impl whose header has a type that it cannot reach.
//!
//! With `impl AsRef<hidden::Key> for Lock`, `lock.as_ref()` compiles, and gives a `Key`: the caller leaves the type
//! open, and rustc fills it in from the one impl that fits. `Lock::from(..)` cannot find `impl From<hidden::Key> for Lock`
//! in that way, since `impl<T> From<T> for T` fits `Lock: From<_>` too.

use aplomb_ir::generic::{Generics, Impl, Library, ParamKind};
use aplomb_ir::{AdtKind, GenericTy, Ty, TyKind};

/// `is_hidden` tells the types that the caller must leave open.
pub(super) fn is_inferable(library: &Library, block: &Impl, is_hidden: &impl Fn(&TyKind) -> bool) -> bool {
    let is_rival = |other: &Impl| !std::ptr::eq(block, other) && fits_too(library, block, other, is_hidden);
    !is_hidden(&library.types[block.self_ty]) && !library.impls.iter().any(is_rival)
}

/// Whether `other` is certain to fit whatever the caller can say of `block`.
fn fits_too(library: &Library, block: &Impl, other: &Impl, is_hidden: &impl Fn(&TyKind) -> bool) -> bool {
    let (Some(own), Some(rival)) = (&block.trait_ref, &other.trait_ref) else { return false };
    if own.id != rival.id {
        return false;
    }
    let types = &library.types;
    let mut settled: Vec<(Ty, Ty)> = Vec::new();
    let mut pending: Vec<(Ty, Ty)> = own.args.iter().copied().zip(rival.args.iter().copied()).collect();
    while let Some((said, pattern)) = pending.pop() {
        match types[pattern] {
            _ if is_hidden(&types[said]) => {}
            TyKind::Generic(GenericTy::Param(_)) => {
                let needs_size = is_sized(library, &other.generics, pattern);
                if settled.iter().any(|&(param, value)| param == pattern && value != said)
                    || (needs_size && !is_sized(library, &block.generics, said))
                {
                    return false;
                }
                settled.push((pattern, said));
            }
            TyKind::Generic(_) | TyKind::Unknown(_) => return false,
            _ => match types.zip(said, pattern) {
                Some(parts) => pending.extend(parts),
                None => return false,
            },
        }
    }
    // A bound rules an impl out only once its subject is known.
    let is_open = |ty: Ty| {
        matches!(types[ty], TyKind::Generic(GenericTy::Param(_))) && settled.iter().all(|&(param, _)| param != ty)
    };
    other.generics.bounds.iter().all(|bound| is_open(bound.trait_ref.args[0]))
}

/// Whether `ty`, which is written under `generics`, is certain to have a size.
fn is_sized<'l>(library: &'l Library, mut generics: &'l Generics, mut ty: Ty) -> bool {
    // Follows the last field of each struct. The bound is for damaged dumps, where a struct may hold itself.
    for _ in 0..=library.adts.len() * 2 {
        ty = match &library.types[ty] {
            TyKind::Generic(GenericTy::Param(at)) => {
                let param = generics.params.get(*at as usize);
                return param.is_some_and(|param| param.kind != (ParamKind::Type { sized: false }));
            }
            TyKind::Generic(GenericTy::WithLifetimes(inner, _)) => *inner,
            TyKind::Adt(id, _) => {
                let declared = &library.adts[*id];
                match declared.variants.first().and_then(|variant| variant.fields.last()) {
                    Some(&last) if declared.adt.kind != AdtKind::Enum => {
                        generics = &declared.generics;
                        last
                    }
                    _ => return declared.adt.kind != AdtKind::Foreign,
                }
            }
            TyKind::Generic(_) | TyKind::Unknown(_) => return false,
            _ => return !library.types.is_unsized(ty),
        };
    }
    false
}
