//! What names mean across crates.
//!
//! The two dumps name a foreign item differently: declarations use the path of its definition
//! (`core::iter::traits::iterator::Iterator`), and bodies a path that the user could write (`std::iter::Iterator`).
//! A linked crate knows both. For the standard library both reduce to one [`std_key`].

use super::Role;
use crate::Unreadable;
use crate::hir::{DefId, Mark, Owner};
use crate::unit::Version;
use aplomb_ir::generic::{Definition, ImplId, ItemId, Library, Param, TraitId};
use aplomb_ir::{AdtId, AdtKind, GenericTy, Ty, TyKind};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    Type,
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Def {
    /// A position in [`Namespace::modules`].
    Module(usize),
    /// Among values, its constructor.
    Adt(AdtId),
    Trait(TraitId),
    /// A position in [`Symbols::aliases`].
    Alias(usize),
    Impl(ImplId),
    Item(ItemId),
    Box,
    /// The models' `Of<T>`, which stands for `T`.
    Transparent,
    /// Two definitions print alike, as those in `mod f` and in `fn f` do.
    Ambiguous,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Export {
    /// Absent for a name that we need not follow.
    pub def: Option<Def>,
    pub public: bool,
}

pub type Module = IndexMap<(Space, String), Export, FxBuildHasher>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Namespace {
    pub name: String,
    mark: Option<Mark>,
    /// By the path of the definition.
    pub defs: FxHashMap<(Space, String), Def>,
    /// The root comes first.
    pub modules: Vec<Module>,
    /// For each `extern crate`, its path and the crate's real name.
    pub extern_crates: Vec<(String, String)>,
    /// Whether a public glob imports from an enum or from another crate. `modules` lack those names.
    pub has_unlisted_exports: bool,
}

impl Namespace {
    pub fn new(name: &str, mark: Option<Mark>) -> Namespace {
        Namespace { name: name.to_owned(), mark, ..Namespace::default() }
    }

    pub fn define(&mut self, space: Space, path: &str, def: Def) {
        self.defs.entry((space, path.to_owned())).and_modify(|known| *known = Def::Ambiguous).or_insert(def);
    }

    pub fn defined(&self, space: Space, path: &str) -> Option<Def> {
        self.defs.get(&(space, path.to_owned())).copied()
    }

    /// Follows a path that outside code could write.
    pub fn export(&self, space: Space, segments: &[&str]) -> Option<Export> {
        let member = |module: usize, space, name: &str| {
            self.modules[module].get(&(space, name.to_owned())).filter(|export| export.public).copied()
        };
        let (name, modules) = segments.split_last()?;
        let module = modules.iter().try_fold(0, |module, name| match member(module, Space::Type, name)?.def? {
            Def::Module(inner) => Some(inner),
            _ => None,
        });
        member(module?, space, name)
    }

    /// Follows a path that outside code could write, or else takes it as the path of a definition.
    pub fn find(&self, space: Space, segments: &[&str]) -> Option<Def> {
        let exported = self.export(space, segments).and_then(|export| export.def);
        exported.or_else(|| self.defined(space, &segments.join("::")))
    }

    /// False if no path into the crate starts with `name`.
    pub fn may_have(&self, name: &str) -> bool {
        self.has_unlisted_exports
            || self.modules[0].keys().any(|(_, own)| own == name)
            || self.extern_crates.iter().any(|(item, _)| item == name)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Alias {
    pub params: Vec<Param>,
    pub ty: Ty,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Symbols {
    /// The models come first.
    pub crates: Vec<Namespace>,
    /// `core` and `alloc`, if their sources were read.
    pub overlays: Vec<Namespace>,
    /// The types and traits of the models and of those, by [`std_key`].
    pub std_types: FxHashMap<String, Def>,
    pub aliases: Vec<Alias>,
    /// The inherent impls that have a member of each name.
    pub inherent: FxHashMap<String, Vec<ImplId>>,
    pub supertraits: FxHashMap<TraitId, Vec<TraitId>>,
    /// The public paths of the dependencies' types and traits, the shortest of each crate first.
    pub(super) dependency_exports: Vec<(aplomb_ir::generic::Documented, String)>,
    /// The types and traits that we have not read, by [`std_key`] or by their last name.
    pub(super) foreign_adts: FxHashMap<String, AdtId>,
    pub(super) foreign_traits: FxHashMap<String, TraitId>,
    /// For each of those names, the path by which it was first met.
    pub(super) first_paths: FxHashMap<String, String>,
}

pub fn is_std(krate: &str) -> bool {
    matches!(krate, "std" | "core" | "alloc")
}

/// What all the paths of a type or trait of std have in common: the outermost module and the name, and between them
/// the inner module where that tells namesakes apart. The segments come without the crate.
pub fn std_key(segments: &[&str]) -> String {
    const INNER: [&str; 10] = [
        "hash_map",
        "hash_set",
        "btree_map",
        "btree_set",
        "vec_deque",
        "linked_list",
        "binary_heap",
        "atomic",
        "mpsc",
        "mpmc",
    ];
    const COLLECTIONS: [&str; 7] =
        ["HashMap", "HashSet", "BTreeMap", "BTreeSet", "VecDeque", "LinkedList", "BinaryHeap"];
    let [outer, middle @ .., name] = segments else { return segments.join("::") };
    // Bodies print it by a forgotten re-export.
    if (*outer, *name) == ("collections", "Bound") {
        return "ops::Bound".into();
    }
    let (outer, middle) = (if *outer == "core_arch" { "arch" } else { outer }, middle.join("_"));
    match INNER.iter().find(|inner| middle.starts_with(**inner)) {
        Some(inner) if !COLLECTIONS.contains(name) => format!("{outer}::{inner}::{name}"),
        _ => format!("{outer}::{name}"),
    }
}

impl Symbols {
    /// A definition of the standard library. The segments come without the crate.
    pub(super) fn in_std(&self, space: Space, segments: &[&str]) -> Option<Def> {
        match space {
            Space::Type => match std_key(segments).as_str() {
                "boxed::Box" => Some(Def::Box),
                key => self.std_types.get(key).copied(),
            },
            Space::Value => self.crates.first()?.find(space, segments),
        }
    }

    /// The model of the function or constant that has this public path.
    pub(super) fn public_model(&self, segments: &[&str]) -> Option<Def> {
        self.crates.first()?.export(Space::Value, segments)?.def.filter(|def| matches!(def, Def::Item(_)))
    }

    /// Of a crate other than the models, if we have read it. Without a `mark`, no other crate may have its name.
    fn namespace(&self, krate: &str, mark: Option<Mark>) -> Option<&Namespace> {
        self.crates.iter().skip(1).find(|it| it.name == krate && (mark.is_none() || it.mark == mark))
    }

    /// The type that `def` names with these arguments, the omitted ones at their defaults.
    pub fn apply(&self, library: &mut Library, def: Def, args: Vec<Ty>) -> Option<Ty> {
        Some(match def {
            Def::Adt(id)
                if library.adts[id].adt.kind == AdtKind::Foreign && library.adts[id].generics.params.is_empty() =>
            {
                library.types.intern(TyKind::Adt(id, args))
            }
            Def::Adt(id) => {
                let args = with_defaults(&mut library.types, &library.adts[id].generics.params, args);
                library.types.intern(TyKind::Adt(id, args))
            }
            Def::Alias(alias) => {
                let args = with_defaults(&mut library.types, &self.aliases[alias].params, args);
                library.types.substitute(self.aliases[alias].ty, &args)
            }
            Def::Box => library.types.intern(TyKind::Box(*args.first()?)),
            Def::Transparent => *args.first()?,
            Def::Module(_) | Def::Trait(_) | Def::Impl(_) | Def::Item(_) | Def::Ambiguous => return None,
        })
    }
}

/// One argument for each parameter. Surplus ones are the allocators that the models leave out.
fn with_defaults(types: &mut aplomb_ir::Types, params: &[Param], mut args: Vec<Ty>) -> Vec<Ty> {
    args.truncate(params.len());
    for param in &params[args.len()..] {
        args.push(match param.default {
            Some(default) => types.substitute(default, &args),
            None => types.intern(TyKind::Unknown(format!("the omitted argument `{}`", param.name))),
        });
    }
    args
}

impl super::Crate<'_> {
    /// What a declaration names in another crate, if we have read that.
    pub fn linked(&self, space: Space, id: DefId) -> Option<Def> {
        let segments: Vec<&str> = id.path.split("::").collect();
        if is_std(id.krate) && self.dump.role == Role::Core {
            return self.symbols.overlays.first()?.defined(space, id.path);
        } else if is_std(id.krate) {
            return self.symbols.in_std(space, &segments);
        }
        let mark = self.dump.upstream.shared_names.contains(id.krate).then_some(id.mark);
        self.symbols.namespace(id.krate, mark)?.defined(space, id.path)
    }

    /// The same for a path in a body of `owner`.
    pub fn printed(
        &self,
        owner: &Owner,
        space: Space,
        krate: &str,
        segments: &[&str],
    ) -> Result<Option<Def>, Unreadable> {
        if is_std(krate) && self.dump.role == Role::Core {
            return Ok(self.model_for_core(space, segments));
        } else if is_std(krate) {
            let has_body = |def: &Def| match *def {
                Def::Item(id) => matches!(self.library.items[id].definition, Definition::Body(_)),
                _ => false,
            };
            let mut real = self.symbols.overlays.iter().filter_map(|overlay| overlay.export(space, segments)?.def);
            return Ok(self.symbols.in_std(space, segments).or_else(|| real.find(has_body)));
        }
        Ok(self.namespace_meant(owner, krate)?.and_then(|namespace| namespace.find(space, segments)))
    }

    /// The crate that a body of `owner` means by this name, if we have read it.
    pub fn namespace_meant(&self, owner: &Owner, krate: &str) -> Result<Option<&Namespace>, Unreadable> {
        let upstream = &self.dump.upstream;
        if !upstream.names.contains(krate) || upstream.confused_names.contains(krate) {
            return Ok(None);
        } else if !upstream.shared_names.contains(krate) {
            return Ok(self.symbols.namespace(krate, None));
        }
        match self.dump.versions.meant(owner.index, krate) {
            Version::Read(mark) => Ok(self.symbols.namespace(krate, Some(mark))),
            Version::Unread => Ok(None),
            Version::Unclear => {
                Err(Unreadable(format!("it may use two versions of `{krate}`, which rustc prints alike")))
            }
        }
    }

    /// `args` start with `Self`.
    pub fn trait_ref(&mut self, id: TraitId, args: Vec<Ty>) -> aplomb_ir::TraitRef {
        let Library { types, traits, .. } = &mut *self.library;
        let args = if traits[id].declared { with_defaults(types, &traits[id].generics.params, args) } else { args };
        aplomb_ir::TraitRef { id, args }
    }

    /// The trait object with these bounds, whose `Self` is a placeholder.
    pub fn trait_object(&mut self, bounds: Vec<aplomb_ir::generic::Bound>) -> Ty {
        let principal = bounds.into_iter().find(|bound| !self.library.traits[bound.trait_ref.id].is_auto());
        let mut object = aplomb_ir::DynTy { principal: None, args: Vec::new(), bindings: Vec::new() };
        if let Some(mut bound) = principal {
            bound.bindings.sort();
            (object.principal, object.bindings) = (Some(bound.trait_ref.id), bound.bindings);
            object.args = bound.trait_ref.args.split_off(1);
        }
        self.intern(TyKind::Dyn(object))
    }

    pub fn intern(&mut self, kind: TyKind) -> Ty {
        self.library.types.intern(kind)
    }

    pub fn param(&mut self, position: usize) -> Ty {
        self.intern(TyKind::Generic(GenericTy::Param(position as u32)))
    }

    /// The first `count` parameters, as arguments.
    pub fn identity_args(&mut self, count: usize) -> Vec<Ty> {
        (0..count).map(|position| self.param(position)).collect()
    }

    pub fn primitive(&mut self, name: &str) -> Option<Ty> {
        let kind = match name {
            "bool" => TyKind::Bool,
            "char" => TyKind::Char,
            "str" => TyKind::Str,
            "f32" => TyKind::Float(aplomb_ir::FloatTy::F32),
            "f64" => TyKind::Float(aplomb_ir::FloatTy::F64),
            _ => TyKind::Int(aplomb_ir::IntTy::from_name(name)?),
        };
        Some(self.intern(kind))
    }
}

#[cfg(test)]
mod tests {
    use super::std_key;

    #[test]
    fn definition_and_visible_paths_share_a_key() {
        let key = |path: &str| std_key(&path.split("::").collect::<Vec<_>>());
        assert_eq!(key("iter::traits::iterator::Iterator"), key("iter::Iterator"));
        assert_eq!(key("collections::hash::map::HashMap"), key("collections::HashMap"));
        assert_eq!(key("collections::btree::map::entry::Entry"), key("collections::btree_map::Entry"));
        assert_ne!(key("collections::hash_map::Iter"), key("collections::btree_map::Iter"));
        assert_ne!(key("sync::atomic::Ordering"), key("cmp::Ordering"));
    }
}
