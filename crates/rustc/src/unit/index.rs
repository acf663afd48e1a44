//! What each declaration of a unit refers to, for [`demand`](super::demand).

use super::Unit;
use crate::hir::{self, DefId, Mark, Mention, Node, Owner};
use crate::link::{implemented_trait, is_std};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// A definition that some declaration names.
#[derive(Clone)]
pub(super) enum Target {
    /// The position of its owner.
    Local(usize),
    Foreign(Mention),
}

/// Owners are known by their position in the unit.
pub(super) struct Index {
    pub unit: Arc<Unit>,
    pub mark: Option<Mark>,
    /// The module, impl, trait, `extern` block or body that each stands in.
    pub holders: Vec<Option<usize>>,
    /// By the index of a definition. A variant, a field or a parameter leads to the owner that declares it.
    positions: FxHashMap<u32, usize>,
    by_path: FxHashMap<String, Vec<usize>>,
}

impl Index {
    pub fn new(unit: Arc<Unit>) -> Index {
        let (mut positions, mut by_path) = (FxHashMap::default(), FxHashMap::<String, Vec<usize>>::default());
        for (position, owner) in unit.owners().iter().enumerate() {
            positions.insert(owner.index, position);
            by_path.entry(owner.path.clone()).or_default().push(position);
        }
        let mut holders = vec![None; unit.owners().len()];
        for (position, owner) in unit.owners().iter().enumerate() {
            for inner in owner.members().iter().chain(&owner.nested).filter_map(|index| positions.get(index)) {
                holders[*inner] = Some(position);
            }
        }
        for (position, owner) in unit.owners().iter().enumerate().filter(|(_, owner)| is_type(owner)) {
            for part in ids_in(&owner.node).into_iter().filter(|id| id.is_local && id.path.starts_with(&owner.path)) {
                positions.entry(part.index).or_insert(position);
            }
        }
        Index { mark: unit.mark(), unit, holders, positions, by_path }
    }

    pub fn owner(&self, position: usize) -> &Owner {
        &self.unit.owners()[position]
    }

    pub fn members(&self, position: usize) -> impl Iterator<Item = usize> {
        self.owner(position).members().into_iter().filter_map(|index| self.positions.get(&index).copied())
    }

    /// Those that declare what has this path. A module and a function may share one.
    pub fn owners_of(&self, mut path: &str) -> &[usize] {
        while !self.by_path.contains_key(path) && !path.is_empty() {
            path = hir::parent_path(path);
        }
        self.by_path.get(path).map_or(&[], Vec::as_slice)
    }

    /// What its declaration names, apart from its own members.
    pub fn named_by_signature(&self, position: usize) -> Vec<Target> {
        let owner = self.owner(position);
        let members = FxHashSet::from_iter(owner.members());
        let ids = ids_in(&owner.node).into_iter().filter(|id| !id.is_local || !members.contains(&id.index));
        ids.filter_map(|id| self.target(id)).collect()
    }

    /// The same, with what its body names.
    pub fn named_anywhere(&self, position: usize) -> Vec<Target> {
        let owner = self.owner(position);
        let members = FxHashSet::from_iter(owner.members());
        let local = owner.local_mentions.difference(&members).filter_map(|index| self.positions.get(index));
        let foreign = owner.foreign_mentions.iter().filter(|mention| !is_std(&mention.krate));
        local.map(|&position| Target::Local(position)).chain(foreign.cloned().map(Target::Foreign)).collect()
    }

    /// The types and traits, other than std's, for which an impl is written.
    pub fn subjects(&self, block: &Owner) -> Vec<Target> {
        let mut subjects = Vec::new();
        for part in block.kind().at("0.self_ty").into_iter().chain(implemented_trait(block)) {
            for resolution in part.all("Def") {
                if matches!(resolution.head_at("0"), "Struct" | "Enum" | "Union" | "Trait") {
                    subjects.extend(resolution.def_id("1").and_then(|id| self.target(id)));
                }
            }
        }
        subjects
    }

    /// `None` for what is std's.
    pub fn target(&self, id: DefId) -> Option<Target> {
        if id.is_local {
            self.positions.get(&id.index).copied().map(Target::Local)
        } else {
            (!is_std(id.krate)).then(|| Target::Foreign(id.into()))
        }
    }

    /// The MIR that is written in it. A module, an impl or a trait has none but that of the constants in its header.
    pub fn texts(&self, position: usize) -> impl Iterator<Item = String> {
        let owner = self.owner(position);
        let has_members = matches!(&*owner.kind().head, "Mod" | "Impl" | "Trait");
        let is_own = move |path: &str| !has_members || path[owner.path.len()..].starts_with("::{constant");
        self.unit.bodies_in(&owner.path).filter(move |(path, _)| is_own(path)).filter_map(|(_, body)| body.text())
    }
}

fn is_type(owner: &Owner) -> bool {
    matches!(&*owner.kind().head, "Struct" | "Enum" | "Union")
}

fn ids_in(node: &Node) -> Vec<DefId<'_>> {
    let mut ids = Vec::new();
    node.visit(&mut |inner| ids.extend(DefId::parse(&inner.head)));
    ids
}

/// Each name that follows a `::` in the code of a body.
pub(super) fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter(|line| !line.trim_ascii_start().starts_with(['/', '|']));
    code.flat_map(|line| line.split(':').skip(1)).filter(|rest| !rest.is_empty() && !rest.starts_with(' ')).filter_map(
        |rest| {
            rest.trim_start_matches("r#").split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_').next()
        },
    )
}
