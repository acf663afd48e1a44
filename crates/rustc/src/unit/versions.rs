//! Decides which version of a crate a body means by that crate's name.
//!
//! Declarations print a mark after the name, but bodies do not. So we find every crate that a type in the body can come
//! from: those that the body names, those that the signatures and the impls of these name, and so on. If that leaves one version, the
//! body means it. With `old::parse(text).len()`, that is the version of `parse`, unless its result holds a type of the
//! other one.

use super::demand::{Build, CrateId, Demand, Place, Reach};
use crate::hir::Mark;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Version {
    Read(Mark),
    Unread,
    /// It may be either of two.
    Unclear,
}

/// What the bodies of one crate mean by each name that several crates of the build have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Versions {
    everywhere: BTreeMap<String, Version>,
    /// By the index of an owner, for the other names.
    in_owner: FxHashMap<u32, BTreeMap<String, Version>>,
}

impl Versions {
    pub fn meant(&self, owner: u32, name: &str) -> Version {
        let in_owner = || self.in_owner.get(&owner)?.get(name);
        self.everywhere.get(name).or_else(in_owner).copied().unwrap_or(Version::Unclear)
    }

    /// The names whose meaning some body leaves open.
    pub fn unclear_names(&self) -> impl Iterator<Item = &String> {
        let all = self.in_owner.values().flatten().chain(&self.everywhere);
        all.filter(|(_, version)| **version == Version::Unclear).map(|(name, _)| name)
    }
}

impl Demand {
    pub fn versions(&self, user: CrateId, shared_names: &BTreeSet<String>) -> Versions {
        let (build, mut versions) = (&self.build, Versions::default());
        if shared_names.is_empty() {
            return versions;
        }
        let reached = self.sources_of_types.get_or_init(|| self.reach.of_all_types(build).crates(build));
        let mut open_names = Vec::new();
        for name in shared_names {
            match build.version_among(reached, user, name) {
                Version::Unclear => open_names.push(name),
                version => {
                    versions.everywhere.insert(name.clone(), version);
                }
            }
        }
        for &place in self.reach.live.iter().filter(|(id, _)| *id == user) {
            let printed = Vec::from_iter(open_names.iter().filter(|name| build.may_print(place, name)));
            if !printed.is_empty() {
                let reached = Reach::of_one_body(build, place).crates(build);
                let meant = printed.into_iter().map(|&name| (name.clone(), build.version_among(&reached, user, name)));
                versions.in_owner.insert(build.index(user).owner(place.1).index, meant.collect());
            }
        }
        versions
    }
}

impl Reach {
    /// Those with live code. A crate whose unit we lack may hand out the types of any that it depends on.
    fn crates(&self, build: &Build) -> BTreeSet<CrateId> {
        let mut crates = BTreeSet::from_iter(self.live.iter().map(|&(id, _)| id));
        let names = BTreeSet::from_iter(self.missing.iter().map(|(user, mention)| (*user, &mention.krate)));
        for id in names.into_iter().flat_map(|(user, name)| build.lacking(user, name)) {
            crates.insert(id);
            crates.extend(&build.members[id].upstream);
        }
        crates
    }
}

impl Build {
    fn version_among(&self, reached: &BTreeSet<CrateId>, user: CrateId, name: &str) -> Version {
        let mark = |id: CrateId| self.indices[id].as_ref().and_then(|index| index.mark);
        let versions = Vec::from_iter(self.versions(user, name).filter(|id| reached.contains(id)));
        // Two marks may be equal by chance.
        let namesakes = (0..self.members.len()).filter(|&id| self.members[id].name == name);
        let marks = Vec::from_iter(namesakes.filter_map(mark));
        match versions[..] {
            _ if versions.iter().all(|&id| mark(id).is_none()) => Version::Unread,
            [only] if BTreeSet::from_iter(&marks).len() == marks.len() => {
                mark(only).map_or(Version::Unread, Version::Read)
            }
            _ => Version::Unclear,
        }
    }

    /// Whether a path in the owner's bodies may lead into a crate of this name. If we miss one, that body is unread.
    fn may_print(&self, (id, position): Place, name: &str) -> bool {
        let (index, prefix) = (self.index(id), format!("{name}::"));
        let is_named = index.owner(position).foreign_mentions.iter().any(|mention| mention.krate == name);
        let is_reexported = index.unit.reexports.leads_elsewhere_into(name);
        index.texts(position).any(|text| is_named || is_reexported || text.contains(&prefix))
    }
}
