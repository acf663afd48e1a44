//! How outside code writes a call, and what the borrow checker then asks of its arguments.

use super::ApiBuilder;
use crate::traits::Truth;
use aplomb_ir::generic::{Definition, ItemId, ParamKind, Parent};
use aplomb_ir::*;

fn member_name(item: &generic::Item) -> &str {
    item.name.rsplit("::").next().unwrap_or_default()
}

/// Whether a declared type mentions the lifetime.
pub(super) fn names(types: &Types, ty: Ty, lifetime: &Lifetime) -> bool {
    types.mentions(
        ty,
        &|kind| matches!(kind, TyKind::Generic(GenericTy::WithLifetimes(_, all)) if all.contains(lifetime)),
    )
}

impl ApiBuilder<'_, '_> {
    pub(super) fn spelling(&mut self, id: ItemId, args: &[Ty]) -> Option<Spelling> {
        let item = &self.mono.library.items[id];
        if self.is_plain_method(id, args) {
            return Some(Spelling::Method(source_identifier(member_name(item))));
        }
        let path = self.path(id, args)?;
        let is_unnamed = |(param, arg): (&generic::Param, &Ty)| {
            param.kind == ParamKind::Anonymous && !self.closures.contains_key(arg)
        };
        let infers = item.generics.params.iter().zip(args).any(is_unnamed);
        Some(if infers { Spelling::Inferring(path) } else { Spelling::Function(path) })
    }

    /// Whether `receiver.name(..)` surely calls it, and fixes the types of its parameters.
    fn is_plain_method(&mut self, id: ItemId, args: &[Ty]) -> bool {
        let library = self.mono.library;
        let item = &library.items[id];
        let (Parent::Impl(block), Definition::Body(body)) = (item.parent, &item.definition) else { return false };
        let block = &library.impls[block];
        let Some(receiver) = body.params().next().map(|first| &body.locals[first]) else { return false };
        let own_args = &args[block.generics.params.len().min(args.len())..];
        let has_own_args = own_args.iter().any(|arg| !self.closures.contains_key(arg));
        if block.trait_ref.is_some() || receiver.name.as_deref() != Some("self") || has_own_args {
            return false;
        }
        let (this, receiver) = (self.mono.concrete(block.self_ty, args), self.mono.concrete(receiver.ty, args));
        // A trait's method comes first if it takes its receiver in an earlier way: by value, or by `&` before `&mut`.
        let mut rivals = library.traits.iter_enumerated().filter(|(_, declared)| declared.origin == Origin::Std);
        receiver == this
            || matches!(*self.mono.kind(receiver), TyKind::Ref(_, referent) if referent == this)
                && !rivals.any(|(id, declared)| {
                    let bound = TraitRef { id, args: vec![this; declared.generics.params.len().max(1)] };
                    declared.item(member_name(item)).is_some() && self.mono.holds(&bound) == Truth::Yes
                })
    }

    /// The path of an instance of a function, constant or static.
    pub(super) fn path(&mut self, id: ItemId, args: &[Ty]) -> Option<String> {
        let library = self.mono.library;
        let item = &library.items[id];
        let name = source_identifier(member_name(item));
        let (path, inherited) = match item.parent {
            Parent::Module | Parent::Item(_) => (item.public_path.clone()?, 0),
            Parent::Trait(id) => {
                let count = library.traits[id].generics.params.len();
                let owner = self.mono.program.trait_ref_source(&TraitRef { id, args: args.get(..count)?.to_vec() })?;
                (format!("{owner}::{name}"), count)
            }
            Parent::Impl(id) => {
                let block = &library.impls[id];
                let owner = match &block.trait_ref {
                    Some(implemented) => {
                        let implemented = self.mono.concrete_bound(implemented, args);
                        self.mono.program.trait_ref_source(&implemented)?
                    }
                    None => {
                        let this = self.mono.concrete(block.self_ty, args);
                        self.type_in_path(this)?
                    }
                };
                (format!("{owner}::{name}"), block.generics.params.len())
            }
        };
        let own = item.generics.params.iter().zip(args).skip(inherited);
        let own: Vec<Ty> = own.filter(|(param, _)| param.kind != ParamKind::Anonymous).map(|(_, &arg)| arg).collect();
        Some(path + &self.turbofish(&own)?)
    }

    fn type_in_path(&self, ty: Ty) -> Option<String> {
        match self.mono.kind(ty) {
            TyKind::Adt(id, args) => Some(self.mono.program.adts[*id].public_path.clone()? + &self.turbofish(args)?),
            _ => Some(format!("<{}>", self.mono.program.ty_source(ty)?)),
        }
    }

    /// A closure's type is left to be inferred.
    pub(super) fn turbofish(&self, args: &[Ty]) -> Option<String> {
        let source = |&arg: &Ty| self.closures.get(&arg).map_or(self.mono.program.ty_source(arg), |_| Some("_".into()));
        let args: Vec<String> = args.iter().map(source).collect::<Option<_>>()?;
        Some(if args.is_empty() { String::new() } else { format!("::<{}>", args.join(", ")) })
    }

    /// A reference is held only during the call if nothing else in the signature can name its lifetime.
    pub(super) fn holds(&self, id: ItemId) -> Vec<Hold> {
        let (item, types) = (&self.mono.library.items[id], &self.mono.program.types);
        let is_vague =
            |kind: &TyKind| matches!(kind, TyKind::Generic(GenericTy::Hidden { .. } | GenericTy::Projection { .. }));
        let is_bounded = |lifetime: &Lifetime| item.generics.outlives.iter().any(|(longer, _)| longer == lifetime);
        let is_inherited = |lifetime: &Lifetime| match (item.parent, lifetime) {
            (Parent::Impl(block), Lifetime::Named(name)) => {
                self.mono.library.impls[block].generics.lifetimes.contains(name)
            }
            (_, lifetime) => *lifetime == Lifetime::Inferred,
        };
        let hold = |(position, &input): (usize, &Ty)| {
            let TyKind::Generic(GenericTy::WithLifetimes(reference, lifetimes)) = &types[input] else {
                return if names(types, input, &Lifetime::Static) { Hold::Static } else { Hold::Longer };
            };
            let others = item.inputs.iter().enumerate().filter(|&(other, _)| other != position).map(|(_, &ty)| ty);
            let mut rest = others.chain([item.output, *reference]);
            match (&types[*reference], &lifetimes[..]) {
                _ if lifetimes.contains(&Lifetime::Static) => Hold::Static,
                (TyKind::Ref(..), [own]) if !is_bounded(own) && !is_inherited(own) => {
                    let is_named = rest.any(|ty| names(types, ty, own)) || types.mentions(item.output, &is_vague);
                    if is_named { Hold::Longer } else { Hold::Call }
                }
                _ => Hold::Longer,
            }
        };
        let count = if let Definition::Body(body) = &item.definition { body.param_count } else { item.inputs.len() };
        item.inputs.iter().enumerate().map(hold).chain(std::iter::repeat(Hold::Longer)).take(count).collect()
    }
}
