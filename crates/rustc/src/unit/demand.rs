//! Finds which dependencies must be dumped, and which of their bodies must be lowered.
//!
//! This is rapid type analysis (Bacon and Sweeney), on declarations. All of the package is *live*, and so is whatever
//! live code names. A call of a method names no definition, so a member of an impl is live once the impl's types and
//! trait are, and some live body has the member's name. The models may call any member of std's traits.
//!
//! Say that the package calls `dep::open().size()`. It names `dep::open`, so `dep` is dumped. The signature of `open`
//! names `File`. With that, `impl File` applies, and its `size` is live, but not its `sync`. If only `sync` names the
//! crate `libc`, that is never dumped.
//!
//! A mistake here cannot give a wrong answer: a body that is not lowered counts as unread.

use super::Unit;
use super::index::{Index, Target, names_in};
use crate::hir::{self, Mention};
use crate::link::{implemented_trait, is_std};
use rustc_hash::FxHashSet;
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

/// A position among the crates of a build.
pub(crate) type CrateId = usize;

/// A crate of the build, be it dumped or not.
pub(crate) struct Member {
    pub name: String,
    /// The libraries that it is given.
    pub direct: BTreeSet<CrateId>,
    /// Those, and all below them.
    pub upstream: BTreeSet<CrateId>,
}

/// The owners whose bodies are lowered, by the index of their definition.
#[derive(Clone, Debug, Default)]
pub(crate) enum Wanted {
    #[default]
    All,
    Only(FxHashSet<u32>),
}

impl Wanted {
    pub fn includes(&self, owner: u32) -> bool {
        match self {
            Wanted::All => true,
            Wanted::Only(owners) => owners.contains(&owner),
        }
    }
}

/// An owner, by its crate and its position there.
pub(super) type Place = (CrateId, usize);

/// The crates, with the units that we have.
pub(super) struct Build {
    pub members: Vec<Member>,
    pub indices: Vec<Option<Index>>,
}

/// How far the analysis has come.
#[derive(Default)]
pub(super) struct Reach {
    pub live: FxHashSet<Place>,
    /// Whether the bodies of live code count, or only its signatures.
    follows_bodies: bool,
    /// What live bodies may call methods.
    names: FxHashSet<String>,
    /// The traits that the package shares with its callers. They may choose any impl, and call any method.
    open_traits: FxHashSet<Place>,
    pending: Vec<Place>,
    /// What the live code of each crate names in a crate whose unit we lack.
    pub missing: BTreeSet<(CrateId, Mention)>,
}

pub(crate) struct Demand {
    pub(super) build: Build,
    pub(super) reach: Reach,
    own: Vec<CrateId>,
    /// The crates that a type in a live body can come from, once the analysis has ended and that is needed.
    pub(super) sources_of_types: OnceCell<BTreeSet<CrateId>>,
}

impl Demand {
    /// `own` are the package's crates.
    pub fn new(members: Vec<Member>, own: Vec<(CrateId, Arc<Unit>)>) -> Demand {
        let build = Build { indices: members.iter().map(|_| None).collect(), members };
        let reach = Reach { follows_bodies: true, ..Reach::default() };
        let ids = own.iter().map(|&(id, _)| id).collect();
        let mut demand = Demand { build, reach, own: ids, sources_of_types: OnceCell::new() };
        for (id, unit) in own {
            demand.add(id, unit);
            demand.want_all_of(id);
        }
        demand
    }

    pub fn add(&mut self, id: CrateId, unit: Arc<Unit>) {
        self.build.indices[id] = Some(Index::new(unit));
    }

    pub fn want_all_of(&mut self, id: CrateId) {
        for position in 0..self.build.index(id).holders.len() {
            self.reach.enliven((id, position));
        }
    }

    /// Goes as far as the units allow. Gives the crates that could take it further, each with a crate that names it.
    /// `tried` are those that have been asked for already.
    pub fn advance(&mut self, tried: &BTreeSet<CrateId>) -> BTreeSet<(CrateId, CrateId)> {
        for (user, mention) in std::mem::take(&mut self.reach.missing) {
            self.reach.follow(&self.build, user, Target::Foreign(mention));
        }
        self.open_traits_of_package();
        for &(id, position) in &self.reach.open_traits {
            let index = self.build.index(id);
            let names = index.members(position).map(|member| hir::plain_name(&index.owner(member).path).to_owned());
            self.reach.names.extend(names.filter(|_| !self.own.contains(&id)));
        }
        self.reach.close(&self.build);
        let mut needed = BTreeSet::new();
        for (user, mention) in &self.reach.missing {
            let untried = self.build.lacking(*user, &mention.krate).filter(|id| !tried.contains(id));
            // Only its unit tells which version a mark means. The one that the user is given is the likeliest.
            let likeliest = untried.max_by_key(|id| self.build.members[*user].direct.contains(id));
            needed.extend(likeliest.map(|id| (id, *user)));
        }
        needed
    }

    /// Finds the traits in the package's signatures, and those in theirs.
    fn open_traits_of_package(&mut self) {
        let (build, reach) = (&self.build, &mut self.reach);
        let mut pending = Vec::new();
        for &id in &self.own {
            let index = build.index(id);
            pending.extend((0..index.holders.len()).filter(|&at| !index.owner(at).kind().is("Use")).map(|at| (id, at)));
        }
        reach.open_traits.clear();
        while let Some((id, position)) = pending.pop() {
            for target in build.index(id).named_by_signature(position) {
                for place @ (id, position) in build.places(id, &target) {
                    let index = build.index(id);
                    if index.owner(position).kind().is("Trait") && reach.open_traits.insert(place) {
                        pending.push(place);
                        pending.extend(index.members(position).map(|member| (id, member)));
                    }
                }
            }
        }
    }

    /// Each crate with live code, after all that it depends on.
    pub fn live_crates(&self) -> Vec<(CrateId, Arc<Unit>, Wanted)> {
        let mut live = vec![FxHashSet::default(); self.build.members.len()];
        for &(id, position) in &self.reach.live {
            live[id].insert(self.build.index(id).owner(position).index);
        }
        let mut crates = Vec::new();
        for (id, owners) in live.into_iter().enumerate().filter(|(_, owners)| !owners.is_empty()) {
            crates.push((id, self.build.index(id).unit.clone(), Wanted::Only(owners)));
        }
        crates.sort_by_key(|(id, ..)| self.build.members[*id].upstream.len());
        crates
    }
}

impl Build {
    /// For a crate whose unit we have.
    pub fn index(&self, id: CrateId) -> &Index {
        self.indices[id].as_ref().expect("only a crate with a unit has live code")
    }

    /// The crates of this name that `user` depends on.
    pub fn versions(&self, user: CrateId, name: &str) -> impl Iterator<Item = CrateId> {
        self.members[user].upstream.iter().copied().filter(move |&id| self.members[id].name == name)
    }

    /// Those of them whose units we lack.
    pub fn lacking(&self, user: CrateId, name: &str) -> impl Iterator<Item = CrateId> {
        self.versions(user, name).filter(|&id| self.indices[id].is_none())
    }

    /// The owners that `user` means by `target`. None if we lack their unit.
    fn places(&self, user: CrateId, target: &Target) -> Vec<Place> {
        let mention = match target {
            Target::Local(position) => return vec![(user, *position)],
            Target::Foreign(mention) => mention,
        };
        let (versions, mut places) = (Vec::from_iter(self.versions(user, &mention.krate)), Vec::new());
        for &id in &versions {
            if let Some(index) = &self.indices[id]
                && (versions.len() == 1 || index.mark == Some(mention.mark))
            {
                places.extend(index.owners_of(&mention.path).iter().map(|&position| (id, position)));
            }
        }
        places
    }
}

impl Reach {
    /// All that the types in the body of one owner can come from.
    pub fn of_one_body(build: &Build, place: Place) -> Reach {
        let mut reach = Reach::default();
        reach.enliven(place);
        reach.follow_body(build, place);
        reach.close(build);
        reach
    }

    /// The same for all the live bodies together.
    pub fn of_all_types(&self, build: &Build) -> Reach {
        let (live, names, missing) = (self.live.clone(), self.names.clone(), self.missing.clone());
        let mut reach = Reach { live, names, missing, ..Reach::default() };
        reach.close(build);
        reach
    }

    fn enliven(&mut self, place: Place) {
        if self.live.insert(place) {
            self.pending.push(place);
        }
    }

    fn follow(&mut self, build: &Build, user: CrateId, target: Target) {
        let places = build.places(user, &target);
        if let (Target::Foreign(mention), true) = (target, places.is_empty()) {
            self.missing.insert((user, mention));
        }
        for place in places {
            self.enliven(place);
        }
    }

    fn follow_body(&mut self, build: &Build, (id, position): Place) {
        let index = build.index(id);
        for target in index.named_anywhere(position) {
            self.follow(build, id, target);
        }
        let mut has_code = false;
        for text in index.texts(position) {
            has_code = true;
            for name in names_in(&text) {
                if !self.names.contains(name) {
                    self.names.insert(name.to_owned());
                }
            }
        }
        // The traits that are in scope there may have the methods that it calls.
        let holders = std::iter::successors(index.holders[position], |&inner| index.holders[inner]);
        for holder in holders.take(index.holders.len()).filter(|_| has_code) {
            self.enliven((id, holder));
            if index.owner(holder).kind().is("Mod") {
                break;
            }
        }
    }

    fn close(&mut self, build: &Build) {
        loop {
            while let Some(place @ (id, position)) = self.pending.pop() {
                let index = build.index(id);
                for target in index.named_by_signature(position) {
                    self.follow(build, id, target);
                }
                if let Some(holder) = index.holders[position].filter(|&holder| !index.owner(holder).kind().is("Mod")) {
                    self.enliven((id, holder));
                }
                if self.follows_bodies {
                    self.follow_body(build, place);
                }
            }
            for id in BTreeSet::from_iter(self.live.iter().map(|&(id, _)| id)) {
                self.enliven_unnamed(build, id);
            }
            if self.pending.is_empty() {
                return;
            }
        }
    }

    /// Finds what live code may use without naming its definition.
    fn enliven_unnamed(&mut self, build: &Build, id: CrateId) {
        let index = build.index(id);
        for (position, holder) in index.holders.iter().enumerate() {
            let Some(holder) = holder.filter(|_| !self.live.contains(&(id, position))) else { continue };
            let (owner, is_in_scope) = (index.owner(position), self.live.contains(&(id, holder)));
            let is_called = || owner.kind().is("Type") || self.names.contains(hir::plain_name(&owner.path));
            let is_live = if owner.node.is("ImplItem") {
                let block = index.owner(holder);
                let of_trait = implemented_trait(block).and_then(|implemented| implemented.def_id("path.res.1"));
                let models_may_call = self.follows_bodies && of_trait.is_some_and(|id| is_std(id.krate));
                (models_may_call || is_called()) && (is_in_scope || self.applies(build, (id, holder)))
            } else if owner.kind().is("Impl") {
                !self.follows_bodies && self.may_be_inferred(build, (id, position))
            } else if owner.node.is("TraitItem") || owner.kind().is("Trait") {
                is_in_scope && is_called()
            } else if owner.kind().is("Use") && is_in_scope {
                let traits = owner.imported().into_iter().filter(|target| target.head_at("0") == "Trait");
                let mut names = traits.filter_map(|target| target.def_id("1")).map(|id| id.name());
                let brought = owner.imported_name().unwrap_or_default();
                brought == "*" || names.any(|name| self.names.contains(name) || self.names.contains(brought))
            } else {
                false
            };
            if is_live {
                self.enliven((id, position));
            }
        }
    }

    /// Whether rustc may fill in the other types of its header, given only its trait and the outer type that it is for.
    fn may_be_inferred(&self, build: &Build, (id, position): Place) -> bool {
        let (index, block) = (build.index(id), build.index(id).owner(position));
        let outer = block.kind().at("0.self_ty.kind.0.1.res").filter(|it| it.head_at("0") != "TyAlias");
        let of_trait = implemented_trait(block).and_then(|implemented| implemented.at("path.res"));
        let is_type_parameter = |resolution: &&hir::Node| resolution.head_at("0") == "TyParam";
        let named = outer.into_iter().filter(|it| !is_type_parameter(it)).chain(of_trait);
        let given = Vec::from_iter(named.filter_map(|it| index.target(it.def_id("1")?)));
        given.iter().all(|target| {
            let places = build.places(id, target);
            places.is_empty() || places.iter().any(|place| self.live.contains(place))
        })
    }

    /// Whether live code may select this impl.
    fn applies(&self, build: &Build, (id, position): Place) -> bool {
        let index = build.index(id);
        let mut are_all_live = true;
        for subject in index.subjects(index.owner(position)) {
            let places = build.places(id, &subject);
            if places.iter().any(|place| self.open_traits.contains(place)) {
                return true;
            }
            // We cannot tell what is live in a crate whose unit we lack, only whether something is.
            let is_missed = |mention: &Mention| self.missing.iter().any(|(_, missed)| missed.krate == mention.krate);
            are_all_live &= places.iter().any(|place| self.live.contains(place))
                || matches!(&subject, Target::Foreign(mention) if places.is_empty() && is_missed(mention));
        }
        are_all_live
    }
}
