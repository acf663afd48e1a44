//! Resolves the types and paths of a body. MIR prints names, so where one name could mean two things we decide by
//! what the declarations say that the body mentions, or else refuse the body. A type can get there unmentioned.

use super::{Lowering, Outcome};
use crate::Unreadable;
use crate::hir::{self, DefId};
use crate::link::{Def, Space, is_std};
use crate::mir::syntax::{self, Path, Segment, Type};
use aplomb_ir::generic::{Bound, ItemId, Parent, anonymous_type_name};
use aplomb_ir::{GenericTy, ItemRef, Match, TraitRef, Ty, TyKind};

/// What a path names.
enum Target {
    Known(Def),
    /// In a crate that we have not read, or in std without a model. The crate's name comes first.
    Foreign(Vec<String>),
}

/// The `0` of `::{opaque#0}`.
pub fn hidden_index(suffix: &str) -> Option<u32> {
    suffix.strip_prefix("::{opaque#")?.strip_suffix('}')?.parse().ok()
}

fn unresolved<T>(path: &Path) -> Outcome<T> {
    Err(Unreadable(format!("cannot tell what `{}` names", syntax::join(&path.segments))))
}

fn without_last(path: &Path) -> Option<(Path, &Segment)> {
    let (last, rest) = path.segments.split_last()?;
    Some((Path { qualifier: path.qualifier.clone(), segments: rest.to_vec() }, last))
}

impl Lowering<'_, '_> {
    pub(super) fn tys(&mut self, types: &[Type]) -> Outcome<Vec<Ty>> {
        types.iter().map(|ty| self.ty(ty)).collect()
    }

    pub(super) fn ty(&mut self, ty: &Type) -> Outcome<Ty> {
        let kind = match &*self.with_own_name(ty)? {
            Type::Never => TyKind::Never,
            Type::Tuple(fields) => TyKind::Tuple(self.tys(fields)?),
            Type::Array(element, length) => TyKind::Array(self.ty(element)?, self.ty(length)?),
            Type::Slice(element) => TyKind::Slice(self.ty(element)?),
            Type::Ref(mutability, target) => TyKind::Ref(*mutability, self.ty(target)?),
            Type::RawPtr(mutability, target) => TyKind::RawPtr(*mutability, self.ty(target)?),
            Type::Path(path) => return self.path_ty(path),
            Type::Fn { item: Some(path), .. } => TyKind::FnItem(self.item(path)?),
            Type::Fn { inputs, output, item: None } => {
                TyKind::FnPtr { inputs: self.tys(inputs)?, output: self.ty(output)? }
            }
            Type::Closure { path, captures } => {
                let body = self.unnamed_item(path)?;
                TyKind::Closure { body, args: self.own_args(), captures: self.tys(captures)? }
            }
            Type::Coroutine { closure, output } => {
                let (closure, output) = (self.ty(closure)?, self.ty(output)?);
                return self.coroutine_ty(closure, output);
            }
            Type::Witness => TyKind::Unknown("the state of an `async` block".into()),
            Type::Dyn(traits) => {
                let bounds = traits.iter().map(|path| self.bound(Ty::UNIT, path)).collect::<Outcome<_>>()?;
                return Ok(self.krate.trait_object(bounds));
            }
            Type::Hidden { def_id, args } => match DefId::parse(def_id).and_then(|id| self.hidden(id)) {
                Some((owner, index)) => TyKind::Generic(GenericTy::Hidden { owner, index, args: self.tys(args)? }),
                None => return Ok(self.krate.foreign_hidden_type(DefId::parse(def_id).filter(|_| args.is_empty()))),
            },
            Type::Unevaluated { def_id } => match DefId::parse(def_id).and_then(|id| self.krate.constant(id)) {
                Some(constant) => return Ok(constant),
                None => TyKind::Unknown("a constant argument".into()),
            },
            Type::Const(bits, ty) => {
                let ty = self.ty(ty)?;
                TyKind::Const(self.extend(*bits, ty))
            }
        };
        Ok(self.krate.intern(kind))
    }

    pub(super) fn own_args(&mut self) -> Vec<Ty> {
        self.krate.identity_args(self.params.len())
    }

    fn hidden(&self, id: DefId) -> Option<(ItemId, u32)> {
        let owner = hir::parent_path(id.path);
        let def = match id.is_local {
            true => self.krate.namespace.defined(Space::Value, owner),
            false => self.krate.linked(Space::Value, DefId { path: owner, ..id }),
        };
        let Def::Item(item) = def.filter(|_| !is_std(id.krate) || id.is_local)? else { return None };
        Some((item, hidden_index(&id.path[owner.len()..])?))
    }

    /// The position of the parameter that `path` names. It prints as a namesake at the crate's root does.
    pub(super) fn param_position(&self, path: &Path, space: Space) -> Outcome<Option<usize>> {
        let Some(name) = path.as_name() else { return Ok(None) };
        let Some(position) = self.params.iter().position(|param| param.name == name) else { return Ok(None) };
        match self.krate.namespace.defined(space, name) {
            Some(Def::Adt(_)) if space == Space::Type => unresolved(path),
            Some(namesake) if self.krate.mentions(self.item.owner, namesake) => unresolved(path),
            _ => Ok(Some(position)),
        }
    }

    fn path_ty(&mut self, path: &Path) -> Outcome<Ty> {
        if let Some(position) = self.param_position(path, Space::Type)? {
            return Ok(self.krate.param(position));
        }
        if let Some(name) = path.as_name()
            && let Some(primitive) = self.krate.primitive(name)
        {
            return match self.krate.namespace.defined(Space::Type, name) {
                Some(Def::Adt(_)) => unresolved(path),
                _ => Ok(primitive),
            };
        }
        let Some(last) = path.segments.last() else { return unresolved(path) };
        let args = self.tys(&last.args)?;
        let anonymous = last.name.strip_prefix("{anon_assoc#").and_then(|rest| rest.strip_suffix('}')?.parse().ok());
        if let (Some(qualifier), true) = (&path.qualifier, path.segments.len() == 1 || anonymous.is_some()) {
            let Some(trait_path) = &qualifier.as_trait else { return unresolved(path) };
            let bound = self.qualified_trait(&qualifier.self_ty, trait_path)?;
            let name = anonymous.map_or(last.name.clone(), |index| anonymous_type_name(&path.segments[0].name, index));
            return Ok(self.krate.intern(TyKind::Generic(GenericTy::Projection { bound, name, args })));
        }
        let def = match self.locate(Space::Type, path)? {
            Target::Known(def) => def,
            // One of this crate's, from inside a method that is not around this body.
            Target::Foreign(names) if self.is_local_root(&names[0]) => return unresolved(path),
            Target::Foreign(names) => {
                let names: Vec<&str> = names.iter().map(String::as_str).collect();
                Def::Adt(self.krate.foreign_adt(names[0], &names[1..]))
            }
        };
        self.krate.symbols.apply(self.krate.library, def, args).map_or_else(|| unresolved(path), Ok)
    }

    fn qualified_trait(&mut self, self_ty: &Type, path: &Path) -> Outcome<TraitRef> {
        let self_ty = self.ty(self_ty)?;
        Ok(self.bound(self_ty, path)?.trait_ref)
    }

    fn bound(&mut self, self_ty: Ty, path: &Path) -> Outcome<Bound> {
        let (id, last) = match (self.locate(Space::Type, path)?, path.segments.last()) {
            (Target::Known(Def::Trait(id)), Some(last)) => (id, last),
            (Target::Foreign(names), Some(last)) => {
                let names: Vec<&str> = names.iter().map(String::as_str).collect();
                (self.krate.foreign_trait(names[0], &names[1..]), last)
            }
            _ => return unresolved(path),
        };
        let args = [self_ty].into_iter().chain(self.tys(&last.args)?).collect();
        let bindings =
            last.bindings.iter().map(|(name, ty)| Ok((name.clone(), self.ty(ty)?))).collect::<Outcome<_>>()?;
        Ok(Bound { trait_ref: self.krate.trait_ref(id, args), bindings })
    }

    fn locate(&self, space: Space, path: &Path) -> Outcome<Target> {
        let joined = syntax::join(&path.segments);
        if self.is_ambiguous(space, path) {
            return unresolved(path);
        }
        let local = if path.qualifier.is_none() { self.krate.namespace.defined(space, &joined) } else { None };
        let names = self.absolute(&joined);
        match local.or_else(|| self.nested_in_method(space, path)) {
            Some(Def::Ambiguous) => return unresolved(path),
            // A body mentions each function, constant and static that it uses. So this one is another crate's.
            Some(def @ Def::Item(_)) if self.may_be_foreign(path) && !self.krate.mentions(self.item.owner, def) => {}
            Some(def) => return Ok(Target::Known(def)),
            None if path.qualifier.is_some() || names.len() == 1 => return unresolved(path),
            None => {}
        }
        let inside: Vec<&str> = names[1..].iter().map(String::as_str).collect();
        // The models call each other by std's names too, before they are linked.
        let own_model = || {
            (self.is_model() && is_std(&names[0]) && space == Space::Value)
                .then(|| self.krate.namespace.find(space, &inside))?
        };
        let linked = self.krate.printed(self.item.owner, space, &names[0], &inside)?;
        Ok(linked.or_else(own_model).map_or(Target::Foreign(names.clone()), Target::Known))
    }

    /// The dependency that has the item at `path`, or else its `Self` or its trait. This only serves a report.
    pub(super) fn dependency_in(&self, path: &Path) -> Option<String> {
        let Some(qualifier) = &path.qualifier else {
            let root = self.absolute(&syntax::join(&path.segments)).into_iter().next()?;
            let is_local = self.krate.namespace.defined(Space::Type, &root).is_some();
            return (!is_local && !is_std(&root) && self.krate.is_upstream(&root)).then_some(root);
        };
        let of_self = if let Type::Path(ty) = &qualifier.self_ty { self.dependency_in(ty) } else { None };
        of_self.or_else(|| self.dependency_in(qualifier.as_trait.as_ref()?))
    }

    fn may_be_foreign(&self, path: &Path) -> bool {
        let names: Vec<&str> = path.segments.iter().map(|segment| segment.name.as_str()).collect();
        path.qualifier.is_none() && !self.is_core() && self.krate.may_be_foreign(self.item.owner, &names)
    }

    /// Whether `path` may mean another crate's item, and also one that is reached through a module or an `extern crate`
    /// with the name of that crate.
    fn is_ambiguous(&self, space: Space, path: &Path) -> bool {
        if !self.may_be_foreign(path) {
            return false;
        }
        let (joined, root, owner) = (syntax::join(&path.segments), &path.segments[0].name, self.item.owner);
        match self.krate.namespace.defined(space, &joined).or_else(|| self.nested_in_method(space, path)) {
            Some(Def::Module(_)) => false,
            Some(def @ Def::Item(_)) => {
                // Any other crate may re-export an item under a new name.
                let may_be_it = |mention: &hir::Mention| match is_std(root) {
                    true => is_std(&mention.krate) && hir::last_segment(&mention.path) == path.name(),
                    false => !is_std(&mention.krate),
                };
                self.krate.mentions(owner, def) && owner.foreign_mentions.iter().any(may_be_it)
            }
            Some(_) => true,
            None => {
                let real_name = self.absolute(&joined).swap_remove(0);
                let is_renamed = real_name != *root && !(is_std(&real_name) && is_std(root));
                // Derives put their `extern crate` into a `const _`, which no other crate's path goes through.
                is_renamed && !path.segments.iter().any(|segment| hir::plain_name(&segment.name) == "_")
            }
        }
    }

    /// Paths into another crate may go through an `extern crate` item, under its name.
    fn absolute(&self, path: &str) -> Vec<String> {
        let through = |(item, krate): &(String, String)| {
            Some(format!("{krate}::{}", path.strip_prefix(item)?.strip_prefix("::")?))
        };
        let path = self.krate.namespace.extern_crates.iter().find_map(through).unwrap_or_else(|| path.to_owned());
        let mut names: Vec<String> = path.split("::").map(str::to_owned).collect();
        // What `core` leaves to the models is a part of std to it as well.
        if self.is_core() && matches!(self.krate.namespace.defined(Space::Type, &names[0]), Some(Def::Module(_))) {
            names.insert(0, "std".to_owned());
        }
        names
    }

    /// An item inside a method prints as `Ring::<T>::push::helper`, which does not say which impl it is in. Only code
    /// in that method can name it, so we look in the impls around this body.
    fn nested_in_method(&self, space: Space, path: &Path) -> Option<Def> {
        let own = &self.item.path;
        let mut found = own.match_indices("{impl#").flat_map(|(start, _)| {
            let (block, rest) = own.split_at(start + own[start..].find("::").unwrap_or(0));
            let method = rest.split("::").nth(1);
            let starts = (0..path.segments.len().saturating_sub(1))
                .filter(move |&at| Some(&*path.segments[at].name) == method && self.may_be_in_impl(block, path, at));
            starts.filter_map(move |at| {
                let def =
                    self.krate.namespace.defined(space, &format!("{block}::{}", syntax::join(&path.segments[at..])));
                def.map(|def| if self.may_be_of_another_impl(space, block, path, at) { Def::Ambiguous } else { def })
            })
        });
        found.next().map(|first| if found.next().is_some() { Def::Ambiguous } else { first })
    }

    /// Whether a method of another impl than `block` has a type that prints as `path` too, and that may have got out.
    fn may_be_of_another_impl(&self, space: Space, block: &str, path: &Path, at: usize) -> bool {
        self.krate.leaking_methods.iter().any(|method| {
            let other = hir::parent_path(method);
            let namesake = || format!("{other}::{}", syntax::join(&path.segments[at..]));
            other != block
                && hir::last_segment(method) == path.segments[at].name
                && self.krate.namespace.defined(space, &namesake()).is_some()
                && self.may_be_in_impl(other, path, at)
        })
    }

    /// False if what `path` has before the method at position `at` is another type than the impl's.
    fn may_be_in_impl(&self, block: &str, path: &Path, at: usize) -> bool {
        let printed = match (at.checked_sub(1), path.qualifier.as_deref()) {
            (Some(before), _) => &path.segments[before].name,
            (None, Some(syntax::Qualifier { self_ty: Type::Path(self_ty), .. })) => self_ty.name(),
            _ => return true,
        };
        let Some(Def::Impl(id)) = self.krate.namespace.defined(Space::Type, block) else { return true };
        let own = self.adt(self.krate.library.impls[id].self_ty).filter(|adt| adt.origin == self.krate.origin());
        own.is_none_or(|adt| self.is_model() || hir::last_segment(&adt.name) == printed)
    }

    /// A closure or inline constant, which can only be one of this function's own.
    fn unnamed_item(&self, path: &Path) -> Outcome<ItemId> {
        let named = path.segments.iter().rposition(|segment| !segment.name.starts_with('{')).map_or(0, |last| last + 1);
        let mut enclosing = &*self.item.path;
        while hir::last_segment(enclosing).starts_with("{c") {
            enclosing = hir::parent_path(enclosing);
        }
        match self
            .krate
            .namespace
            .defined(Space::Value, &format!("{enclosing}::{}", syntax::join(&path.segments[named..])))
        {
            Some(Def::Item(id)) => Ok(id),
            _ => unresolved(path),
        }
    }

    /// A function, constructor, constant or static.
    pub(super) fn item(&mut self, path: &Path) -> Outcome<ItemRef> {
        let Some((parent, last)) = without_last(path) else { return unresolved(path) };
        if let Some(discriminant) = self.discriminant_constant(&parent).filter(|_| last.name.starts_with("{constant")) {
            return Ok(discriminant);
        } else if last.name.starts_with('{') {
            return Ok(ItemRef::Direct(self.unnamed_item(path)?, self.own_args()));
        }
        let args = self.tys(&last.args)?;
        if let (Some(qualifier), true) = (&path.qualifier, parent.segments.is_empty()) {
            return Ok(match &qualifier.as_trait {
                Some(trait_path) => ItemRef::OfTrait {
                    bound: self.qualified_trait(&qualifier.self_ty, trait_path)?,
                    name: last.name.clone(),
                    args,
                },
                None => {
                    let self_ty = self.ty(&qualifier.self_ty)?;
                    self.member(self_ty, &last.name, args)?
                }
            });
        }
        if self.is_ambiguous(Space::Type, &parent) {
            return unresolved(&parent);
        }
        let is_type = |this: &Self| match this.locate(Space::Type, &parent) {
            Ok(Target::Known(def)) => !matches!(def, Def::Module(_) | Def::Trait(_)),
            Ok(Target::Foreign(names)) => this.is_foreign_type(&names, &last.name),
            Err(_) => false,
        };
        match self.locate(Space::Value, path) {
            Ok(Target::Known(Def::Item(id))) if self.krate.library.items[id].parent == Parent::Module => {
                Ok(ItemRef::Direct(id, args))
            }
            Ok(Target::Known(Def::Adt(_))) => Ok(ItemRef::Constructor { adt: self.path_ty(path)?, variant: 0 }),
            _ if is_type(self) => {
                let self_ty = self.path_ty(&parent)?;
                self.member(self_ty, &last.name, args)
            }
            Ok(Target::Foreign(_)) if matches!(self.locate(Space::Type, path), Ok(Target::Known(Def::Adt(_)))) => {
                Ok(ItemRef::Constructor { adt: self.path_ty(path)?, variant: 0 })
            }
            Ok(Target::Foreign(names)) if self.is_core() || !self.is_local_module(&parent) => {
                Ok(ItemRef::Foreign { path: foreign_path(names), args })
            }
            _ => unresolved(path),
        }
    }

    /// `Level::High as u8` reads `Level::High::{constant#0}`, the constant after the variant's `=`.
    fn discriminant_constant(&self, variant: &Path) -> Option<ItemRef> {
        let (parent, variant) = without_last(variant).filter(|(parent, _)| !parent.segments.is_empty())?;
        match self.locate(Space::Type, &parent).ok()? {
            Target::Known(Def::Adt(id)) => {
                let decl = &self.krate.library.adts[id];
                let position = decl.adt.variants.iter().position(|declared| declared.name == variant.name)?;
                Some(ItemRef::Direct(decl.variants.get(position)?.discriminant?, Vec::new()))
            }
            Target::Foreign(names) if self.is_foreign_type(&names, &variant.name) => {
                Some(ItemRef::Foreign { path: format!("{}::{}", foreign_path(names), variant.name), args: Vec::new() })
            }
            _ => None,
        }
    }

    /// Whether the path of something that we have not read is a type's and not a module's, given that `member` follows it.
    fn is_foreign_type(&self, names: &[String], member: &str) -> bool {
        let [krate, .., name] = names else { return false };
        if is_std(krate) {
            // Its own lints see to that. Other crates may name things as they like.
            return name.starts_with(char::is_uppercase);
        }
        let (reexports, inside) = (&self.krate.dump.unit.reexports, names[1..].join("::"));
        let is_in_module = reexports.is_module(krate, &inside)
            || reexports.is_type(krate, &format!("{inside}::{member}"))
            || self.item.owner.foreign_values.iter().any(|value| hir::plain_name(&value.path) == member);
        reexports.is_type(krate, &inside) || !is_in_module
    }

    /// Whether a path that starts with `name` can only be of this crate.
    fn is_local_root(&self, name: &str) -> bool {
        self.krate.namespace.defined(Space::Type, name).is_some() && !is_std(name) && !self.krate.is_upstream(name)
    }

    fn is_local_module(&self, path: &Path) -> bool {
        matches!(self.locate(Space::Type, path), Ok(Target::Known(Def::Module(_))))
            && self.krate.namespace.defined(Space::Type, &syntax::join(&path.segments)).is_some()
            && path.segments.first().is_some_and(|first| self.is_local_root(&first.name))
    }

    /// A variant's constructor, or a member of an inherent impl.
    fn member(&mut self, self_ty: Ty, name: &str, own_args: Vec<Ty>) -> Outcome<ItemRef> {
        if let Some(variant) = self.variant_named(self_ty, name) {
            return Ok(ItemRef::Constructor { adt: self_ty, variant });
        }
        let library = &*self.krate.library;
        let candidates = self.krate.symbols.inherent.get(name).into_iter().flatten().filter_map(|&id| {
            let block = &library.impls[id];
            let mut matched = Match::new(block.generics.params.len());
            matched.unify(&library.types, block.self_ty, self_ty).then_some((block, matched.args))
        });
        let mut candidates: Vec<_> = candidates.collect();
        // `impl<T> Box<T>` is not for a `Box<[T]>`, though it matches.
        if candidates.len() > 1 {
            candidates.retain(|(_, args)| !args.iter().flatten().any(|&arg| library.types.is_unsized(arg)));
        }
        let is_own = matches!(library.types[self_ty], TyKind::Adt(id, _) if library.adts[id].adt.origin == aplomb_ir::Origin::Package);
        match &candidates[..] {
            [(block, args)] if let Some(item) = block.item(name) => {
                let args: Vec<Ty> = args.iter().map(|arg| arg.unwrap_or(Ty::INFERRED)).collect();
                let mut args = [args, own_args].concat();
                // The models leave out allocators.
                args.truncate(library.items[item].generics.params.len());
                Ok(ItemRef::Direct(item, args))
            }
            _ if is_own || candidates.iter().any(|(block, _)| block.origin == aplomb_ir::Origin::Package) => {
                Err(Unreadable(format!("cannot tell which impl has `{name}`")))
            }
            _ => {
                let path = format!("{}::{name}", library.type_head(self_ty));
                Ok(ItemRef::Foreign { path, args: [vec![self_ty], own_args].concat() })
            }
        }
    }

    pub(super) fn variant_named(&self, ty: Ty, name: &str) -> Option<u32> {
        let adt = self.adt(ty).filter(|adt| adt.kind == aplomb_ir::AdtKind::Enum)?;
        adt.variants.iter().position(|variant| variant.name == name).map(|position| position as u32)
    }

    /// The type that an aggregate's path builds: `Point::<u8>`, or `Option::<u8>::Some`.
    pub(super) fn constructed_ty(&mut self, path: &Path) -> Outcome<Ty> {
        let Some((parent, _)) = without_last(path) else { return unresolved(path) };
        if self.is_ambiguous(Space::Type, &parent) {
            return unresolved(&parent);
        }
        let is_variant = match self.locate(Space::Type, &parent) {
            Ok(Target::Known(def)) => matches!(def, Def::Adt(_)),
            Ok(Target::Foreign(names)) => self.is_foreign_type(&names, path.name()),
            Err(_) => false,
        };
        self.path_ty(if is_variant { &parent } else { path })
    }
}

fn foreign_path(mut names: Vec<String>) -> String {
    if is_std(&names[0]) {
        "std".clone_into(&mut names[0]);
    }
    names.join("::")
}
