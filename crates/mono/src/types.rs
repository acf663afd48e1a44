//! Makes types concrete: substitutes parameters, resolves associated and hidden types, and lays out ADTs.

use crate::Mono;
use crate::escape::Reach;
use aplomb_ir::generic::{Definition, Generics, ItemId, ParamKind, Parent, anonymous_type_name};
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Deeper types come only from recursion that never ends, such as `f::<T>` calling `f::<Box<T>>`.
pub const MAX_DEPTH: u32 = 48;

#[derive(Default)]
pub struct Normalizer {
    done: FxHashMap<Ty, Ty>,
    depths: FxHashMap<Ty, u32>,
    laid_out: FxHashSet<Ty>,
    nesting: u32,
    opaque_count: u32,
}

impl Mono<'_> {
    pub fn kind(&self, ty: Ty) -> &TyKind {
        &self.program.types[ty]
    }

    /// The concrete type of this kind, whose parts are concrete.
    pub fn intern(&mut self, kind: TyKind) -> Ty {
        let ty = self.program.types.intern(kind);
        self.normalize(ty)
    }

    pub fn unknown(&mut self, what: String) -> Ty {
        self.program.types.intern(TyKind::Unknown(what))
    }

    pub fn concrete(&mut self, ty: Ty, args: &[Ty]) -> Ty {
        if self.normalizer.done.get(&ty) == Some(&ty) {
            return ty;
        }
        let ty = self.program.types.substitute(ty, args);
        self.normalize(ty)
    }

    pub fn concrete_all(&mut self, types: &[Ty], args: &[Ty]) -> Vec<Ty> {
        types.iter().map(|&ty| self.concrete(ty, args)).collect()
    }

    pub fn concrete_bound(&mut self, bound: &TraitRef, args: &[Ty]) -> TraitRef {
        TraitRef { id: bound.id, args: self.concrete_all(&bound.args, args) }
    }

    pub fn normalize(&mut self, ty: Ty) -> Ty {
        if let Some(&known) = self.normalizer.done.get(&ty) {
            return known;
        }
        if self.normalizer.nesting > 4 * MAX_DEPTH {
            return self.unknown("a type that nests too deeply, or is defined by itself".into());
        }
        self.normalizer.nesting += 1;
        let mut kind = self.kind(ty).clone();
        kind.for_each_child(|child| *child = self.normalize(*child));
        let normal = match kind {
            TyKind::Generic(generic) => self.resolve_generic(generic),
            kind => self.program.types.intern(kind),
        };
        self.normalizer.nesting -= 1;
        self.normalizer.done.insert(normal, normal);
        self.normalizer.done.insert(ty, normal);
        normal
    }

    fn resolve_generic(&mut self, generic: GenericTy) -> Ty {
        match generic {
            GenericTy::Param(_) => self.unknown("a parameter without an argument".into()),
            GenericTy::WithLifetimes(inner, _) => inner,
            GenericTy::Projection { bound, name, args } => self.project(bound, &name, &args),
            GenericTy::Hidden { owner, index, args } => self.reveal(owner, index, &args),
            GenericTy::Unevaluated(item) => match self.evaluate_now(&item) {
                Some(value) => self.program.types.intern(TyKind::Const(value)),
                None => self.unknown(format!("the constant {}", self.program.item_name(&item))),
            },
        }
    }

    fn reveal(&mut self, id: ItemId, index: u32, args: &[Ty]) -> Ty {
        let owner = &self.library.items[id];
        match owner.hidden.iter().find(|(defined, _)| *defined == index) {
            Some(&(_, ty)) => self.concrete(ty, args),
            None if self.is_parametric
                && let Parent::Trait(id) = owner.parent =>
            {
                let (of_trait, own) = args.split_at(self.library.traits[id].generics.params.len().min(args.len()));
                let name = anonymous_type_name(owner.name.rsplit("::").next().unwrap_or_default(), index);
                self.project(TraitRef { id, args: of_trait.to_vec() }, &name, own)
            }
            None => {
                if matches!(owner.definition, Definition::Body(_)) && owner.origin == Origin::Package {
                    self.escapes.note_unrevealed(id);
                }
                // It may be made of any of these.
                self.escape(args, Reach::Unmodelled);
                self.unknown(format!("the result of {}", owner.name))
            }
        }
    }

    pub fn depth(&mut self, ty: Ty) -> u32 {
        if let Some(&depth) = self.normalizer.depths.get(&ty) {
            return depth;
        }
        let depth = 1 + self.kind(ty).children().into_iter().map(|child| self.depth(child)).max().unwrap_or(0);
        self.normalizer.depths.insert(ty, depth);
        depth
    }

    pub fn opaque(&mut self, name: String) -> Ty {
        self.normalizer.opaque_count += 1;
        self.intern(TyKind::Opaque { name, id: self.normalizer.opaque_count })
    }

    /// A fresh opaque type for each parameter, of which we know the bounds and nothing else.
    pub fn opaque_args(&mut self, generics: &Generics) -> Vec<Ty> {
        self.opaque_args_but(generics, &[])
    }

    /// The same, but for the parameters that are `chosen`.
    pub fn opaque_args_but(&mut self, generics: &Generics, chosen: &[Option<Ty>]) -> Vec<Ty> {
        let mut args: Vec<Ty> = Vec::new();
        for param in &generics.params {
            if let Some(&Some(ty)) = chosen.get(args.len()) {
                args.push(ty);
                continue;
            }
            // MIR prints two `impl Copy` alike. They have the same bounds, so one type can stand for both.
            let twin = generics.params.iter().zip(&args).find(|(earlier, _)| earlier.name == param.name);
            let arg = twin.map(|(_, &arg)| arg).unwrap_or_else(|| self.opaque(param.name.clone()));
            if param.kind == (ParamKind::Type { sized: false }) {
                self.solver.maybe_unsized.insert(arg);
            }
            args.push(arg);
        }
        self.assume_all(&generics.bounds, &args);
        args
    }

    /// Lays out the ADTs in a type and in their fields. This is done on demand, since a field's type may depend on a
    /// bound that is not assumed yet, or on a constant whose body has types of its own.
    pub fn lay_out(&mut self, ty: Ty) {
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            if self.normalizer.laid_out.insert(ty) {
                pending.extend(self.kind(ty).children());
                if let Some(layout) = self.layout(ty) {
                    pending.extend(layout.iter().flat_map(|variant| &variant.fields));
                    self.program.layouts.insert(ty, layout);
                }
            }
        }
    }

    fn layout(&mut self, ty: Ty) -> Option<Vec<VariantLayout>> {
        let TyKind::Adt(id, args) = self.kind(ty).clone() else { return None };
        let decl = &self.library.adts[id];
        if decl.adt.kind == AdtKind::Foreign || self.depth(ty) > MAX_DEPTH + 8 {
            return None;
        }
        let mut variants: Vec<VariantLayout> = Vec::new();
        for variant in &decl.variants {
            let discriminant = match variant.discriminant {
                Some(constant) => self.evaluate_now(&ItemRef::Direct(constant, Vec::new()))?,
                None => variants.last().map_or(0, |previous| previous.discriminant.wrapping_add(1)),
            };
            variants.push(VariantLayout { discriminant, fields: self.concrete_all(&variant.fields, &args) });
        }
        Some(variants)
    }

    /// The types of what a value holds in place: fields, captures or elements. `None` if we cannot tell.
    pub fn parts(&mut self, ty: Ty) -> Option<Vec<Ty>> {
        self.lay_out(ty);
        Some(match self.kind(ty) {
            TyKind::Adt(..) => self.program.variants(ty)?.iter().flat_map(|variant| variant.fields.clone()).collect(),
            TyKind::Tuple(parts) | TyKind::Closure { captures: parts, .. } => parts.clone(),
            TyKind::Array(element, _) | TyKind::Slice(element) => vec![*element],
            TyKind::Dyn(_) | TyKind::Opaque { .. } | TyKind::Unknown(_) | TyKind::Generic(_) => return None,
            _ => Vec::new(),
        })
    }

    /// Whether it is a slice, a `str` or a trait object, or a struct that ends in one. It lays nothing out, so that a bound
    /// can ask.
    pub fn is_unsized(&mut self, mut ty: Ty) -> bool {
        // A damaged dump may have a struct that holds itself.
        for _ in 0..MAX_DEPTH {
            let TyKind::Adt(id, args) = self.kind(ty) else { break };
            let [only] = &self.library.adts[*id].variants[..] else { break };
            let Some(&last) = only.fields.last() else { break };
            let args = args.clone();
            ty = self.program.types.substitute(last, &args);
        }
        self.program.types.is_unsized(ty)
    }

    pub fn mentions_opaque(&self, types: &[Ty]) -> bool {
        types.iter().any(|&ty| self.program.types.mentions(ty, &|kind| matches!(kind, TyKind::Opaque { .. })))
    }

    pub fn mentions_unknown(&self, ty: Ty) -> bool {
        self.program.types.mentions(ty, &|kind| matches!(kind, TyKind::Unknown(_)))
    }

    /// Whether cloning a value is copying it, with no code to run.
    pub fn is_plain(&self, ty: Ty) -> bool {
        match self.kind(ty) {
            TyKind::Bool | TyKind::Char | TyKind::Int(_) | TyKind::Float(_) | TyKind::Never => true,
            TyKind::Ref(Mutability::Shared, _) | TyKind::RawPtr(..) | TyKind::FnItem(_) | TyKind::FnPtr { .. } => true,
            TyKind::Tuple(parts) | TyKind::Closure { captures: parts, .. } => {
                parts.iter().all(|&part| self.is_plain(part))
            }
            TyKind::Array(element, _) => self.is_plain(*element),
            TyKind::Adt(id, args) => {
                self.std_adt(*id) == Some(StdItem::Option) && args.iter().all(|&arg| self.is_plain(arg))
            }
            _ => false,
        }
    }

    pub fn array_length(&self, ty: Ty) -> Option<u128> {
        let TyKind::Array(_, length) = *self.kind(ty) else { return None };
        if let TyKind::Const(length) = *self.kind(length) { Some(length) } else { None }
    }
}
