//! What each module offers under which name, and from that the shortest public path of each definition.

use super::hir_types::implemented_trait;
use super::symbols::{Export, std_key};
use super::{Crate, Def, Role, Space};
use crate::expanded::Visibility;
use crate::hir::{self, DefId, Node, Owner};
use aplomb_ir::Origin;
use aplomb_ir::generic::Documented;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// What outside code can name.
#[derive(Default)]
pub(super) struct Exports {
    pub certain: FxHashSet<Def>,
    /// Those that a glob offers under a name which another glob offers too. rustc may let either through.
    pub ambiguous: FxHashSet<Def>,
    /// What `main` may mean at the crate's root.
    pub mains: Vec<Def>,
}

/// `use source::*` in `module`.
struct Glob {
    module: usize,
    source: usize,
    public: bool,
}

impl<'a> Crate<'a> {
    pub(super) fn resolve_exports(&mut self) -> Exports {
        let mut globs = Vec::new();
        for owner in self.owners.values().copied().collect::<Vec<_>>() {
            let holder = self.parents.get(&owner.index).copied();
            let member = holder.filter(|holder| holder.kind().is("ForeignMod")).unwrap_or(owner);
            let Some(Def::Module(module)) = self.parent_def(member) else { continue };
            if !owner.kind().is("Use") {
                self.offer_definition(module, owner);
            } else if owner.imported_name() == Some("*") {
                self.note_glob(module, owner, &mut globs);
            } else {
                self.offer_import(module, owner);
            }
        }
        let mains = self.values_called_main(&globs);
        let ambiguous = self.expand_globs(&globs);
        if self.dump.role == Role::Binary {
            return Exports { mains, ..Exports::default() };
        }
        if self.dump.role == Role::Library {
            self.adopt_dependency_exports();
        }
        let mut certain = self.assign_public_paths();
        certain.extend(self.enums_with_exported_variants());
        self.name_ambiguous_traits(&ambiguous);
        Exports { certain, ambiguous, mains }
    }

    /// A trait without a public path counts as sealed, so one that may get through a glob needs a path.
    fn name_ambiguous_traits(&mut self, ambiguous: &FxHashSet<Def>) {
        let (mut pending, mut seen) = (Vec::from_iter(ambiguous.iter().copied()), ambiguous.clone());
        while let Some(def) = pending.pop() {
            match def {
                Def::Module(module) => {
                    let offered = self.namespace.modules[module].values().filter(|export| export.public);
                    pending.extend(offered.filter_map(|export| export.def).filter(|&def| seen.insert(def)));
                }
                Def::Trait(id) if self.origin() != Origin::Dependency => {
                    self.set_public_path(def, format!("{}::{}", self.dump.extern_name, self.library.traits[id].name));
                }
                _ => {}
            }
        }
    }

    /// True also for a member of a trait or of a trait's impl, which has no visibility of its own.
    pub(super) fn is_public(&self, owner: &Owner) -> bool {
        let is_of_trait = |holder: &&Owner| holder.kind().is("Trait") || implemented_trait(holder).is_some();
        let is_member = owner.node.is("TraitItem") || owner.node.is("ImplItem");
        (is_member && self.parents.get(&owner.index).is_some_and(is_of_trait))
            || self.written.visibility(owner.index) == Visibility::Public
    }

    fn offer(&mut self, module: usize, space: Space, name: &str, export: Export) {
        let names = &mut self.namespace.modules[module];
        // `use Trait as _` may be repeated, and hides nothing.
        let name = if name == "_" { format!("_#{module}#{}", names.len()) } else { name.to_owned() };
        names.entry((space, name)).or_insert(export);
    }

    fn offer_definition(&mut self, module: usize, owner: &Owner) {
        let Some(&def) = self.defs.get(&owner.index) else { return };
        let (name, public) = (hir::last_segment(&owner.path), self.is_public(owner));
        let space = if matches!(def, Def::Item(_)) { Space::Value } else { Space::Type };
        self.offer(module, space, name, Export { def: Some(def), public });
        // A constructor is a value, so it may get through a glob where its type is hidden.
        if let Def::Adt(id) = def
            && owner.kind().child("Tuple").or(owner.kind().child("Unit")).is_some()
        {
            let mut fields = self.library.adts[id].adt.variants.iter().flat_map(|variant| &variant.fields);
            let public = public && fields.all(|field| field.public);
            self.offer(module, Space::Value, name, Export { def: Some(def), public });
        }
    }

    fn offer_import(&mut self, module: usize, import: &Owner) {
        let (Some(name), public) = (import.imported_name(), self.is_public(import)) else { return };
        for target in import.imported() {
            let Some(id) = target.def_id("1") else { continue };
            let (space, def) = match (target.head_at("0"), target.head_at("0.0")) {
                ("Macro", _) => continue,
                ("Ctor", "Struct") => (Space::Value, self.adt_around(id)),
                ("Fn" | "Const" | "Static" | "Ctor" | "AssocFn" | "AssocConst", _) => {
                    (Space::Value, self.def_of(Space::Value, id))
                }
                _ => (Space::Type, self.def_of(Space::Type, id)),
            };
            // A model may import the real item, and offer its own under that name.
            if def.is_some() || self.dump.role != Role::Models {
                self.offer(module, space, name, Export { def, public });
            }
        }
    }

    fn note_glob(&mut self, module: usize, import: &Owner, globs: &mut Vec<Glob>) {
        let public = self.is_public(import);
        match import.imported().first().and_then(|source| self.def_of(Space::Type, source.def_id("1")?)) {
            Some(Def::Module(source)) => globs.push(Glob { module, source, public }),
            _ => self.namespace.has_unlisted_exports |= public,
        }
    }

    /// A definition of this crate, or of one that we have read; other crates' modules are not followed.
    fn def_of(&self, space: Space, id: DefId) -> Option<Def> {
        if id.is_local {
            return self.defs.get(&id.index).copied();
        }
        self.linked(space, id).filter(|def| !matches!(def, Def::Module(_)))
    }

    /// The local type that declares this variant or constructor.
    fn adt_around(&self, id: DefId) -> Option<Def> {
        let declares = |owner: &&&Owner| {
            let is_it = |node: &Node| node.children.iter().any(|child| DefId::parse(&child.head) == Some(id));
            id.path.starts_with(&owner.path)
                && ["Variant", "Tuple", "Unit"].iter().any(|head| owner.kind().all(head).into_iter().any(is_it))
        };
        let mut holders = self.owners.values().filter(declares).filter_map(|owner| self.defs.get(&owner.index));
        holders.find(|def| matches!(def, Def::Adt(_))).copied()
    }

    /// `pub use Mode::*` and `pub use Mode::Fast` hand out values of `Mode`.
    fn enums_with_exported_variants(&self) -> Vec<Def> {
        let mut enums = Vec::new();
        for import in self.owners.values().filter(|owner| owner.kind().is("Use") && self.is_public(owner)) {
            for target in import.imported() {
                let Some(id) = target.def_id("1").filter(|id| id.is_local) else { continue };
                match (target.head_at("0"), target.head_at("0.0")) {
                    ("Enum", _) if import.imported_name() == Some("*") => enums.extend(self.defs.get(&id.index)),
                    ("Variant", _) | ("Ctor", "Variant") => enums.extend(self.adt_around(id)),
                    _ => {}
                }
            }
        }
        enums
    }

    /// The root's own `main`, or else each that its globs may bring, the private ones too.
    fn values_called_main(&self, globs: &[Glob]) -> Vec<Def> {
        let (mut mains, mut pending, mut seen) = (Vec::new(), vec![0], FxHashSet::default());
        while let Some(module) = pending.pop() {
            if !seen.insert(module) {
                continue;
            }
            match self.namespace.modules[module].get(&(Space::Value, "main".to_owned())) {
                Some(main) => mains.extend(main.def),
                None => pending.extend(globs.iter().filter(|glob| glob.module == module).map(|glob| glob.source)),
            }
        }
        mains
    }

    /// A name that a module defines or imports singly hides the one from a glob, in that namespace alone.
    /// Returns the definitions that lost their name to another glob.
    fn expand_globs(&mut self, globs: &[Glob]) -> FxHashSet<Def> {
        let modules = &mut self.namespace.modules;
        let own_name_counts: Vec<usize> = modules.iter().map(|module| module.len()).collect();
        let (mut changed, mut ambiguous) = (true, FxHashSet::default());
        while std::mem::take(&mut changed) {
            for glob in globs.iter().filter(|glob| glob.public) {
                let offered = modules[glob.source].clone().into_iter().filter(|(_, export)| export.public);
                for (name, export) in offered {
                    match modules[glob.module].get_full(&name) {
                        None => {
                            modules[glob.module].insert(name, export);
                            changed = true;
                        }
                        Some((position, _, known)) if position >= own_name_counts[glob.module] => {
                            if known.def != export.def {
                                ambiguous.extend(export.def);
                            }
                        }
                        Some(_) => {}
                    }
                }
            }
        }
        ambiguous
    }

    fn assign_public_paths(&mut self) -> FxHashSet<Def> {
        let root = if self.dump.role == Role::Models { "std" } else { &self.dump.extern_name };
        let mut exported = FxHashSet::from_iter([Def::Module(0)]);
        let mut pending = VecDeque::from([(0, root.to_owned())]);
        while let Some((module, prefix)) = pending.pop_front() {
            for ((space, name), export) in self.namespace.modules[module].clone() {
                let Some(def) = export.def.filter(|_| export.public) else { continue };
                let mut path = format!("{prefix}::{}", aplomb_ir::source_identifier(&name));
                let is_new = exported.insert(def);
                if self.dump.role == Role::Models && space == Space::Type && !matches!(def, Def::Module(_)) {
                    // A model may sit in an inner module that std does not have.
                    let key = std_key(&path.split("::").skip(1).collect::<Vec<_>>());
                    path = format!("std::{key}");
                    self.symbols.std_types.entry(key).or_insert(def);
                }
                match def {
                    Def::Module(inner) if is_new => pending.push_back((inner, path)),
                    _ if name.starts_with("_#") => {}
                    Def::Adt(_) if space == Space::Value => {}
                    _ if self.origin() == Origin::Dependency => self.note_dependency_export(def, path),
                    _ => self.set_public_path(def, path),
                }
            }
        }
        exported
    }

    fn note_dependency_export(&mut self, def: Def, path: String) {
        let definition = match def {
            Def::Adt(id) => Documented::Adt(id),
            Def::Trait(id) => Documented::Trait(id),
            _ => return,
        };
        if self.dump.role == Role::Dependency {
            self.symbols.dependency_exports.push((definition, path));
        }
    }

    /// A counterexample may be pasted into the package's tests, so it can name only the crates that those can.
    fn adopt_dependency_exports(&mut self) {
        let upstream = &self.dump.upstream;
        let is_direct = |name: &str| {
            upstream.real_names.get(name).is_some_and(|real| real == name) && !upstream.shared_names.contains(name)
        };
        for (definition, path) in &self.symbols.dependency_exports {
            if path.split_once("::").is_some_and(|(krate, _)| is_direct(krate)) {
                self.library.dependency_exports.entry(*definition).or_insert_with(|| path.clone());
            }
        }
    }

    fn set_public_path(&mut self, def: Def, path: String) {
        let (name, public_path) = match def {
            Def::Adt(id) => {
                let adt = &mut self.library.adts[id].adt;
                (&mut adt.name, &mut adt.public_path)
            }
            Def::Trait(id) => {
                let declared = &mut self.library.traits[id];
                (&mut declared.name, &mut declared.public_path)
            }
            Def::Item(id) => {
                let item = &mut self.library.items[id];
                (&mut item.name, &mut item.public_path)
            }
            _ => return,
        };
        if public_path.is_none() {
            if self.dump.role == Role::Models {
                name.clone_from(&path);
            }
            *public_path = Some(path);
        }
    }
}
