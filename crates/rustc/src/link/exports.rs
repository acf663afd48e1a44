//! What each module offers under which name, and from that the shortest public path of each definition.

use super::symbols::{Export, std_key};
use super::{Crate, Def, Role, Space};
use crate::hir::{self, DefId, Node, Owner};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// `use source::*` in `module`.
struct Glob {
    module: usize,
    source: usize,
    public: bool,
}

impl Crate<'_> {
    /// Returns the definitions that outside code can name.
    pub(super) fn resolve_exports(&mut self) -> FxHashSet<Def> {
        let mut globs = Vec::new();
        for owner in self.owners.values().copied().collect::<Vec<_>>() {
            let holder = self.parents.get(&owner.index).copied();
            let member = holder.filter(|holder| holder.kind().is("ForeignMod")).unwrap_or(owner);
            if let Some(Def::Module(module)) = self.parent_def(member) {
                self.offer(module, owner, &mut globs);
            }
        }
        self.expand_globs(&globs);
        if self.dump.role == Role::Binary { FxHashSet::default() } else { self.assign_public_paths() }
    }

    /// True also for a member of a trait or of a trait's impl, which has no visibility of its own.
    pub(super) fn is_public(&mut self, owner: &Owner) -> bool {
        owner.visibility_span().is_none_or(|span| self.sources.is_public(span))
    }

    fn offer(&mut self, module: usize, owner: &Owner, globs: &mut Vec<Glob>) {
        let public = self.is_public(owner);
        let kind = owner.kind();
        let mut names = Vec::new();
        if !kind.is("Use") {
            names.extend(self.defs.get(&owner.index).map(|&def| (hir::last_segment(&owner.path), Some(def))));
        } else {
            let mut targets = Vec::new();
            if let Some(resolutions) = kind.at("0.res") {
                resolutions.visit(&mut |node| targets.extend(DefId::parse(&node.head)));
            }
            let name = kind.at("1.0").or(owner.node.field("ident")).map_or("", Node::ident);
            for target in targets {
                match (kind.head_at("1"), self.def_of(target)) {
                    ("Glob", Some(Def::Module(source))) => globs.push(Glob { module, source, public }),
                    ("Single", def) => names.push((name, def)),
                    _ => {}
                }
            }
        }
        for (name, def) in names {
            let space = if matches!(def, Some(Def::Item(_))) { Space::Value } else { Space::Type };
            let export =
                self.namespace.modules[module].entry((space, name.to_owned())).or_insert(Export { def, public });
            // `use Trait as _` may be repeated, and a constructor comes with its struct.
            if name == "_" || export.def.is_none() {
                *export = Export { def, public };
            }
            if name == "_" {
                self.namespace.modules[module].insert((space, format!("_#{}", owner.index)), Export { def, public });
            }
        }
    }

    /// A definition of this crate, or of one that we have read; other crates' modules are not followed.
    fn def_of(&self, id: DefId) -> Option<Def> {
        if id.is_local {
            return self.defs.get(&id.index).copied();
        }
        let segments: Vec<&str> = id.path.split("::").collect();
        let def =
            [Space::Type, Space::Value].into_iter().find_map(|space| self.symbols.linked(space, id.krate, &segments));
        def.filter(|def| !matches!(def, Def::Module(_)))
    }

    /// A name that a module defines or imports singly hides the one from a glob.
    fn expand_globs(&mut self, globs: &[Glob]) {
        let modules = &mut self.namespace.modules;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for glob in globs.iter().filter(|glob| glob.public) {
                for (name, export) in modules[glob.source].clone() {
                    if export.public
                        && export.def.is_some()
                        && modules[glob.module].get(&name).is_none_or(|own| own.def.is_none())
                    {
                        modules[glob.module].insert(name, export);
                        changed = true;
                    }
                }
            }
        }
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
                    // A counterexample cannot count on naming a dependency.
                    _ if self.dump.role == Role::Dependency || name == "_" || name.starts_with("_#") => {}
                    _ => self.set_public_path(def, path),
                }
            }
        }
        exported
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
