//! Lowers the types and bounds of declarations. What we cannot read becomes [`TyKind::Unknown`].

use super::{Crate, Def, Space};
use crate::hir::{DefId, Node, Owner};
use aplomb_ir::generic::{Bound, Parent, TraitId};
use aplomb_ir::{GenericTy, ItemRef, Lifetime, Mutability, TraitRef, Ty, TyKind};

/// Elided lifetimes are all called `'_`, so the index makes a name unique.
pub(super) fn lifetime_name(id: DefId) -> String {
    format!("{}/{}", id.name(), id.index)
}

pub(super) fn lifetime(node: &Node) -> Lifetime {
    match node.def_id("kind.0") {
        Some(id) => Lifetime::Named(lifetime_name(id)),
        None if node.head_at("kind") == "Static" => Lifetime::Static,
        None => Lifetime::Inferred,
    }
}

/// The `WhereBoundPredicate`s of a declaration, those written beside a parameter included.
pub(super) fn predicates(owner: &Owner) -> impl Iterator<Item = &Node> {
    owner
        .generics()
        .into_iter()
        .flat_map(|generics| generics.list("predicates"))
        .filter_map(|clause| clause.at("kind.0"))
}

/// The `PolyTraitRef`s in a list of bounds.
pub(super) fn trait_bounds(bounds: &[Node]) -> impl Iterator<Item = &Node> {
    bounds.iter().filter_map(|bound| bound.child("PolyTraitRef"))
}

/// The list of bounds in the header of a trait or of an associated type.
pub(super) fn header_bounds(owner: &Owner) -> impl Iterator<Item = &Node> {
    owner.kind().children.iter().flat_map(|list| trait_bounds(&list.children))
}

fn generic_args(segment: &Node) -> &[Node] {
    segment.list("args.0.args")
}

impl<'a> Crate<'a> {
    pub(super) fn unknown(&mut self, what: &str) -> Ty {
        self.intern(TyKind::Unknown(what.to_owned()))
    }

    /// With its lifetimes.
    pub(super) fn declared_ty(&mut self, owner: &'a Owner, node: &Node) -> Ty {
        self.try_ty(owner, node)
            .unwrap_or_else(|| self.unknown(&format!("a type of the form {}", node.head_at("kind"))))
    }

    pub(super) fn erased_ty(&mut self, owner: &'a Owner, node: &Node) -> Ty {
        let ty = self.declared_ty(owner, node);
        self.library.types.substitute(ty, &[])
    }

    fn try_ty(&mut self, owner: &'a Owner, node: &Node) -> Option<Ty> {
        let kind = node.field("kind")?;
        let mutability =
            |pointee: &Node| if pointee.head_at("mutbl") == "Mut" { Mutability::Mutable } else { Mutability::Shared };
        let lowered = match &*kind.head {
            "Never" => TyKind::Never,
            "Slice" => TyKind::Slice(self.declared_ty(owner, kind.at("0")?)),
            "Array" => TyKind::Array(self.declared_ty(owner, kind.at("0")?), self.const_arg(owner, kind.at("1")?)),
            "Tup" => TyKind::Tuple(kind.list("0").iter().map(|field| self.declared_ty(owner, field)).collect()),
            "Ptr" => TyKind::RawPtr(mutability(kind.at("0")?), self.declared_ty(owner, kind.at("0.ty")?)),
            "Ref" => {
                let reference = TyKind::Ref(mutability(kind.at("1")?), self.declared_ty(owner, kind.at("1.ty")?));
                TyKind::Generic(GenericTy::WithLifetimes(self.intern(reference), vec![lifetime(kind.at("0")?)]))
            }
            "FnPtr" | "BareFn" => {
                let (inputs, output) = self.signature(owner, kind.at("0.decl")?);
                TyKind::FnPtr { inputs, output }
            }
            "TraitObject" => {
                let bounds = kind.list("0").iter().filter_map(|bound| self.bound(owner, Ty::UNIT, bound)).collect();
                let region = kind.at("1.pointer").or(kind.at("1"))?;
                TyKind::Generic(GenericTy::WithLifetimes(self.trait_object(bounds), vec![lifetime(region)]))
            }
            "OpaqueDef" => {
                let Def::Item(item) = *self.defs.get(&owner.index)? else { return None };
                let index = crate::lower::hidden_index(kind.def_id("0.def_id")?.path.strip_prefix(&owner.path)?)?;
                let args = self.identity_args(self.library.items[item].generics.params.len());
                TyKind::Generic(GenericTy::Hidden { owner: item, index, args })
            }
            "Path" => return self.qualified_path(owner, kind.at("0")?),
            _ => return None,
        };
        Some(self.intern(lowered))
    }

    /// The inputs and output of a `FnDecl`.
    pub(super) fn signature(&mut self, owner: &'a Owner, declaration: &Node) -> (Vec<Ty>, Ty) {
        let inputs = declaration.list("inputs").iter().map(|input| self.declared_ty(owner, input)).collect();
        let output = declaration.field("output").and_then(|output| output.child("Ty"));
        (inputs, output.map_or(Ty::UNIT, |output| self.declared_ty(owner, output)))
    }

    pub(super) fn const_arg(&mut self, owner: &'a Owner, node: &Node) -> Ty {
        let lowered = match node.head_at("kind") {
            "Path" => node.at("kind.0").and_then(|path| self.qualified_path(owner, path)),
            _ => node.def_id("kind.0.def_id").and_then(|id| self.constant(id)),
        };
        lowered.unwrap_or_else(|| self.unknown("a constant argument"))
    }

    pub fn constant(&mut self, id: DefId) -> Option<Ty> {
        let Def::Item(item) = self.namespace.defined(Space::Value, id.path).filter(|_| id.is_local)? else {
            return None;
        };
        // One written in a generic function has its parameters, though it cannot use them.
        let scope = if let Parent::Item(parent) = self.library.items[item].parent { parent } else { item };
        let unused_args = vec![Ty::UNIT; self.library.items[scope].generics.params.len()];
        let kind = match crate::lower::literal_constant(self, id.path) {
            Some(value) => TyKind::Const(value),
            None => TyKind::Generic(GenericTy::Unevaluated(ItemRef::Direct(item, unused_args))),
        };
        Some(self.intern(kind))
    }

    fn arguments(&mut self, owner: &'a Owner, segment: &Node) -> Vec<Ty> {
        let lower = |arg: &Node| match &*arg.head {
            "Type" => Some(self.declared_ty(owner, arg.at("0")?)),
            "Const" => Some(self.const_arg(owner, arg.at("0")?)),
            _ => None,
        };
        generic_args(segment).iter().filter_map(lower).collect()
    }

    fn qualified_path(&mut self, owner: &'a Owner, path: &Node) -> Option<Ty> {
        let (bound, segment) = if path.is("TypeRelative") {
            (self.bound_that_declares(owner, path.at("0")?, path.at("1.ident")?.ident())?, path.at("1")?)
        } else if let Some(self_ty) = path.at("0.0") {
            let [.., trait_segment, segment] = path.list("1.segments") else { return None };
            let self_ty = self.declared_ty(owner, self_ty);
            (self.applied_trait(owner, self_ty, trait_segment.def_id("res.1")?, trait_segment)?, segment)
        } else {
            return self.resolved_path(owner, path.at("1")?);
        };
        let (name, args) = (segment.field("ident")?.ident().to_owned(), self.arguments(owner, segment));
        Some(self.intern(TyKind::Generic(GenericTy::Projection { bound, name, args })))
    }

    fn resolved_path(&mut self, owner: &'a Owner, path: &Node) -> Option<Ty> {
        let resolution = path.field("res")?;
        match &*resolution.head {
            "PrimTy" => return self.primitive(&resolution.at("0.0").or(resolution.at("0"))?.head.to_lowercase()),
            "SelfTyParam" => return Some(self.param(0)),
            "SelfTyAlias" => return self.self_ty(resolution.def_id("alias_to")?),
            _ => {}
        }
        let id = resolution.def_id("1")?;
        let segment = path.list("segments").last()?;
        let def = match resolution.head_at("0") {
            "TyParam" | "ConstParam" => return Some(self.param(*self.param_positions.get(&id.index)? as usize)),
            "Const" => return self.constant(id),
            "TyAlias" => match self.type_def(id) {
                Some(def) => def,
                None => return Some(self.unknown(&format!("the alias `{}::{}`", id.krate, id.name()))),
            },
            _ => self
                .type_def(id)
                .unwrap_or_else(|| Def::Adt(self.foreign_adt(id.krate, &id.path.split("::").collect::<Vec<_>>()))),
        };
        let args = self.arguments(owner, segment);
        let ty = self.symbols.apply(self.library, def, args)?;
        let lifetimes: Vec<_> =
            generic_args(segment).iter().filter_map(|arg| arg.child("Lifetime")).map(lifetime).collect();
        let has_lifetimes = !lifetimes.is_empty() && matches!(def, Def::Adt(_));
        Some(if has_lifetimes { self.intern(TyKind::Generic(GenericTy::WithLifetimes(ty, lifetimes))) } else { ty })
    }

    /// A type, trait or alias that we have read, ready to be applied.
    fn type_def(&mut self, id: DefId) -> Option<Def> {
        let def = match id.is_local {
            true => *self.defs.get(&id.index)?,
            false => self.linked(Space::Type, id)?,
        };
        self.prepare(def);
        Some(def)
    }

    /// What `Self` means in an impl or in a type's own definition.
    fn self_ty(&mut self, id: DefId) -> Option<Ty> {
        let owner = *self.owners.get(&id.index)?;
        match *self.defs.get(&id.index)? {
            Def::Adt(adt) => {
                let args = self.identity_args(self.library.adts[adt].generics.params.len());
                Some(self.intern(TyKind::Adt(adt, args)))
            }
            _ => Some(self.declared_ty(owner, owner.kind().at("0.self_ty")?)),
        }
    }

    pub(super) fn trait_id(&mut self, id: DefId) -> TraitId {
        let segments: Vec<&str> = id.path.split("::").collect();
        let known = if id.is_local { self.defs.get(&id.index).copied() } else { self.linked(Space::Type, id) };
        match known {
            Some(Def::Trait(id)) => id,
            _ => self.foreign_trait(id.krate, &segments),
        }
    }

    fn applied_trait(&mut self, owner: &'a Owner, self_ty: Ty, id: DefId, segment: &Node) -> Option<TraitRef> {
        let id = self.trait_id(id);
        self.prepare(Def::Trait(id));
        let args = [self_ty].into_iter().chain(self.arguments(owner, segment)).collect::<Vec<_>>();
        let args = args.into_iter().map(|arg| self.library.types.substitute(arg, &[])).collect();
        Some(self.trait_ref(id, args))
    }

    /// From a `TraitRef` node.
    pub(super) fn hir_trait_ref(&mut self, owner: &'a Owner, self_ty: Ty, node: &Node) -> Option<TraitRef> {
        self.applied_trait(owner, self_ty, node.def_id("path.res.1")?, node.list("path.segments").last()?)
    }

    /// From a `PolyTraitRef` node.
    pub(super) fn bound(&mut self, owner: &'a Owner, self_ty: Ty, node: &Node) -> Option<Bound> {
        let trait_ref = self.hir_trait_ref(owner, self_ty, node.field("trait_ref")?)?;
        let binding = |constraint: &Node| {
            Some((constraint.field("ident")?.ident().to_owned(), self.erased_ty(owner, constraint.at("kind.term.0")?)))
        };
        let bindings =
            node.list("trait_ref.path.segments").last()?.list("args.0.constraints").iter().filter_map(binding);
        Some(Bound { bindings: bindings.collect(), trait_ref })
    }

    /// Resolves `T::Item`, which leaves the trait unsaid, to the bound on `T` that has such a type.
    fn bound_that_declares(&mut self, owner: &'a Owner, base: &Node, name: &str) -> Option<TraitRef> {
        let self_ty = self.erased_ty(owner, base);
        let subject = resolution_of(base);
        let mut candidates: Vec<(TraitId, Option<&Node>)> = Vec::new();
        for scope in [self.parents.get(&owner.index).copied(), Some(owner)].into_iter().flatten() {
            match (self.defs.get(&scope.index), subject) {
                (Some(&Def::Trait(id)), Some(("SelfTyParam", _))) => candidates.push((id, None)),
                (Some(Def::Impl(_)), Some(("SelfTyAlias", _))) => {
                    candidates.extend(self.candidate(implemented_trait(scope)))
                }
                _ => {}
            }
            for predicate in
                predicates(scope).filter(|predicate| predicate.field("bounded_ty").and_then(resolution_of) == subject)
            {
                for bound in trait_bounds(predicate.list("bounds")) {
                    candidates.extend(self.candidate(bound.field("trait_ref")));
                }
            }
        }
        let declares = |id: TraitId| self.library.traits[id].types.iter().any(|declared| declared == name);
        let is_unread = |id: TraitId| !self.library.traits[id].declared && !self.library.traits[id].is_marker();
        let mut found: Vec<_> = candidates.iter().filter(|(id, _)| self.inherits(*id, &declares)).collect();
        if found.is_empty() {
            found.extend(candidates.iter().filter(|(id, _)| self.inherits(*id, &is_unread)));
            found.dedup_by_key(|(id, _)| *id);
            found.truncate(if found.len() == 1 { 1 } else { 0 });
        }
        match **found.first()? {
            (_, Some(node)) => self.hir_trait_ref(owner, self_ty, node),
            (id, None) => {
                Some(TraitRef { id, args: self.identity_args(self.library.traits[id].generics.params.len()) })
            }
        }
    }

    fn candidate<'n>(&mut self, trait_ref: Option<&'n Node>) -> Option<(TraitId, Option<&'n Node>)> {
        Some((self.trait_id(trait_ref?.def_id("path.res.1")?), trait_ref))
    }

    /// Whether the trait or one of its supertraits passes `test`.
    fn inherits(&self, id: TraitId, test: &impl Fn(TraitId) -> bool) -> bool {
        let supertraits = self.symbols.supertraits.get(&id).into_iter().flatten();
        test(id) || supertraits.copied().any(|parent| self.inherits(parent, test))
    }
}

/// The `TraitRef` node of an impl.
pub fn implemented_trait(owner: &Owner) -> Option<&Node> {
    let header = owner.kind().at("0.of_trait.0")?;
    Some(header.field("trait_ref").unwrap_or(header))
}

/// What a type that is a plain path resolves to, in a form that can be compared.
pub(super) fn resolution_of(ty: &Node) -> Option<(&str, Option<u32>)> {
    let resolution = ty.at("kind.0.1.res")?;
    Some((&resolution.head, resolution.def_id("1").map(|id| id.index)))
}
