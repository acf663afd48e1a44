//! Keeps different things apart that the dumps print alike.
//!
//! Declarations name a foreign item by its definition, and so do bodies once `reexports` has rewritten their paths. It
//! cannot where two crates have one name, or a module has a crate's. So the types and traits of unread crates are keyed
//! by their last name, and where one name is met under several paths, it goes into
//! [`Library::namesakes`](aplomb_ir::generic::Library::namesakes), for which no impl is chosen.

use super::symbols::std_key;
use super::{Crate, is_std};
use crate::hir::{self, DefId, Owner};
use aplomb_ir::generic::{AdtDecl, Documented, Generics, Trait, TraitId};
use aplomb_ir::{Adt, AdtId, AdtKind, Origin, Ty, TyKind};
use std::collections::BTreeSet;

/// The modules at the root of `std`, `core` and `alloc`.
const STD_MODULES: &str = "alloc any arch array ascii assert_matches async_iter autodiff backtrace borrow boxed bstr \
    cell char clone cmp collections contracts convert core_arch core_simd default env error escape f128 f16 f32 f64 \
    ffi fmt from fs future hash hint i128 i16 i32 i64 i8 index intrinsics io isize iter marker mem net num ops option \
    os panic panicking pat path pin prelude primitive process ptr random range raw_vec rc result rt simd slice str \
    string sync sys task thread time tuple u128 u16 u32 u64 u8 ub_checks unicode unit usize vec";

/// A type that is declared in a method gets out only through an impl there for a type from outside, as its associated
/// type or by inference.
pub(super) fn leaking_methods(owners: &[Owner]) -> BTreeSet<&str> {
    let mut methods = BTreeSet::new();
    for block in owners.iter().filter(|owner| owner.kind().is("Impl")) {
        let self_ty = block.kind().at("0.self_ty.kind.0.1.res").filter(|res| res.head_at("0") != "TyAlias");
        let declared_at = self_ty.and_then(|res| res.def_id("1")).filter(|id| id.is_local).map_or("", |id| id.path);
        let mut around = hir::parent_path(&block.path);
        while !around.is_empty() {
            let is_method = hir::last_segment(hir::parent_path(around)).starts_with("{impl#");
            let is_inside = declared_at.strip_prefix(around).is_some_and(|rest| rest.starts_with("::"));
            // The parameter of `impl<T> Trait for T` is declared inside the impl.
            if is_method && (!is_inside || declared_at.starts_with(&block.path)) {
                methods.insert(around);
            }
            around = hir::parent_path(around);
        }
    }
    methods
}

impl Crate<'_> {
    /// Why no body can be read, if a dependency has the name of one of the standard library's crates.
    pub(super) fn namesake_of_std(&self) -> Option<String> {
        let name = self.dump.upstream.names.iter().find(|name| is_std(name))?;
        Some(format!(
            "rustc prints the dependency `{name}` as it does the standard library; give its library another name"
        ))
    }

    /// Whether a crate of this name is linked, other than the standard library.
    pub fn is_upstream(&self, name: &str) -> bool {
        // Cargo does not list `proc_macro` and `test`, which come with the compiler.
        self.dump.upstream.names.contains(name) || self.namespace.extern_crates.iter().any(|(_, real)| real == name)
    }

    /// Whether another crate may have an item that prints as `path`. A local one prints without its crate's name, so
    /// `log::Entry` may be of `mod log` or of the crate `log`.
    pub fn may_be_foreign(&self, owner: &Owner, path: &[&str]) -> bool {
        let [krate, inner, rest @ ..] = path else { return false };
        if is_std(krate) {
            let Some(name) = rest.last() else { return false };
            // Where std is linked, the types of `core` and `alloc` print as its own, but for the internals of `format!`.
            let has_std = self.namespace.extern_crates.iter().any(|(_, real_name)| real_name == "std");
            let is_type = name.starts_with(char::is_uppercase);
            let prints_as_std = has_std && *krate != "std" && is_type && (*inner, rest[0]) != ("fmt", "rt");
            return !prints_as_std && STD_MODULES.split_whitespace().any(|module| module == *inner);
        }
        let namespace = self.namespace_meant(owner, krate).ok().flatten();
        self.is_upstream(krate) && namespace.is_none_or(|namespace| namespace.may_have(hir::plain_name(inner)))
    }

    /// A type that we have not read, by a path of it.
    pub fn foreign_adt(&mut self, krate: &str, segments: &[&str]) -> AdtId {
        let (mut key, name, origin) = self.identify(krate, segments);
        // Nearly every crate has an `Error`, and one that is not trusted must not spoil those that are. Should this make
        // two types of one, they are still namesakes, and a body that mixes them fails its type check.
        if self.library.trusted.iter().any(|trusted| !is_std(krate) && trusted.sources.contains(krate)) {
            key.insert_str(0, "trusted ");
        }
        let id = *self.symbols.foreign_adts.entry(key).or_insert_with(|| {
            let (kind, variants) = (AdtKind::Foreign, Vec::new());
            self.library.adts.push(AdtDecl {
                adt: Adt { name, origin, kind, public_path: None, is_forgeable: false, variants },
                generics: Generics::default(),
                variants: Vec::new(),
                repr: None,
                private_to: String::new(),
            })
        });
        self.note_path(Documented::Adt(id), krate, segments);
        self.name_all_namesakes(id);
        id
    }

    /// A type that stands for those of several crates must not print as the first of them: `{clap | serde_json}::Error`.
    fn name_all_namesakes(&mut self, id: AdtId) {
        let paths = self.library.dependency_paths.get(&Documented::Adt(id)).into_iter().flatten();
        let crates = BTreeSet::from_iter(paths.filter_map(|path| Some(path.split_once("::")?.0)));
        if crates.len() > 1 {
            let name = &mut self.library.adts[id].adt.name;
            *name = format!("{{{}}}::{}", Vec::from_iter(crates).join(" | "), hir::last_segment(name));
        }
    }

    /// A trait that we have not read, by a path of it.
    pub fn foreign_trait(&mut self, krate: &str, segments: &[&str]) -> TraitId {
        let (key, name, origin) = self.identify(krate, segments);
        let id = *self.symbols.foreign_traits.entry(key).or_insert_with(|| {
            let public_path = (origin == Origin::Std).then(|| name.clone());
            let (generics, types, items) = Default::default();
            self.library.traits.push(Trait { name, origin, public_path, declared: false, generics, types, items })
        });
        self.note_path(Documented::Trait(id), krate, segments);
        id
    }

    /// The type behind an `impl Trait` of a crate that we have not read. `id` is absent if its type arguments may bring
    /// another crate's code.
    pub fn foreign_hidden_type(&mut self, id: Option<DefId>) -> Ty {
        let Some(id) = id.filter(|id| !id.is_local) else {
            return self.intern(TyKind::Unknown("an `impl Trait` of another crate".into()));
        };
        let ty = self.intern(TyKind::Unknown(format!("an `impl Trait` of `{}`", id.krate)));
        self.library.hidden_types.insert(ty, id.krate.to_owned());
        ty
    }

    fn note_path(&mut self, definition: Documented, krate: &str, segments: &[&str]) {
        if !is_std(krate) {
            let path = format!("{krate}::{}", segments.join("::"));
            self.library.dependency_paths.entry(definition).or_default().insert(path);
        }
    }

    /// Its key, its name and its origin. Notes it among the namesakes if the key may stand for something else too.
    fn identify(&mut self, krate: &str, segments: &[&str]) -> (String, String, Origin) {
        if is_std(krate) {
            let name = format!("std::{}", std_key(segments));
            return (name.clone(), name, Origin::Std);
        }
        let (key, path) = (*segments.last().unwrap_or(&krate), format!("{krate}::{}", segments.join("::")));
        let first_path = self.symbols.first_paths.entry(key.to_owned()).or_insert_with(|| path.clone());
        if *first_path != path || self.dump.upstream.shared_names.contains(krate) {
            self.library.namesakes.insert(key.to_owned());
        }
        (key.to_owned(), format!("{krate}::{key}"), Origin::Dependency)
    }
}
