//! Reduces a stack of calls to the way that it stands for.

use super::preconditions::{Preconditions, holder};
use crate::report::{Standing, Way};
use aplomb_ir::{CheckId, CheckKind, IndexVec, Program, SiteId};
use std::collections::{BTreeMap, BTreeSet};

/// As much of a stack as can matter to the way into any check below it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Trail {
    root: Option<HolderId>,
    last: Option<SiteId>,
    root_call: Option<SiteId>,
    last_call: Option<SiteId>,
    /// The calls of functions with preconditions that no call before them has, the outermost first.
    guarded_calls: Vec<(SiteId, HolderId)>,
}

impl Trail {
    pub fn last(&self) -> Option<SiteId> {
        self.last
    }

    pub fn has_guarded_calls(&self) -> bool {
        !self.guarded_calls.is_empty()
    }

    /// It then serves only for the checks in other functions than that of its last site.
    pub fn without_last_call(&self) -> Trail {
        Trail { last_call: None, ..self.clone() }
    }

    /// It then serves only for the checks whose preconditions it did not break.
    pub fn forget_guarded_calls(&mut self) {
        self.guarded_calls.clear();
    }
}

pub type HolderId = usize;

/// A function that sites are written in, with its preconditions.
struct Holder<'p> {
    name: &'p str,
    documented: Option<&'p BTreeSet<CheckId>>,
    excused: Option<&'p BTreeSet<CheckId>>,
}

impl Holder<'_> {
    fn documents(&self, check: &CheckId) -> bool {
        self.documented.is_some_and(|checks| checks.contains(check))
    }

    fn excuses(&self, check: &CheckId) -> bool {
        self.excused.is_some_and(|checks| checks.contains(check))
    }
}

pub struct Tracer<'p> {
    pub program: &'p Program,
    pub preconditions: &'p Preconditions,
    holders: Vec<Holder<'p>>,
    holder_of: IndexVec<SiteId, HolderId>,
}

impl<'p> Tracer<'p> {
    pub fn new(program: &'p Program, preconditions: &'p Preconditions) -> Tracer<'p> {
        let (mut holders, mut numbers, mut holder_of) = (Vec::new(), BTreeMap::new(), IndexVec::new());
        for name in program.sites.indices().map(|site| holder(program, site)) {
            holder_of.push(*numbers.entry(name).or_insert_with(|| {
                let (documented, excused) = (preconditions.documented_by(name), preconditions.excused_by(name));
                holders.push(Holder { name, documented, excused });
                holders.len() - 1
            }));
        }
        Tracer { program, preconditions, holders, holder_of }
    }

    pub fn holder_of(&self, site: SiteId) -> HolderId {
        self.holder_of[site]
    }

    pub fn root(&self, trail: &Trail) -> Option<&'p str> {
        Some(self.holders[trail.root?].name)
    }

    /// Takes the trail through one more call or check.
    fn advance(&self, trail: &mut Trail, site: SiteId) {
        let function = self.holder_of[site];
        let Some(last) = trail.last.filter(|_| !self.is_at_outlet(trail)) else {
            *trail = Trail { root: Some(function), last: Some(site), ..Trail::default() };
            return;
        };
        trail.last = Some(site);
        if self.holder_of[last] != function {
            trail.root_call.get_or_insert(last);
            trail.last_call = Some(last);
            let Holder { documented, excused, .. } = self.holders[function];
            if documented.into_iter().chain(excused).flatten().any(|check| self.guard(trail, check).is_none()) {
                trail.guarded_calls.push((last, function));
            }
        }
    }

    /// The outermost function on the trail that has the check as a precondition: its call, and what that makes the way.
    fn guard(&self, trail: &Trail, check: &CheckId) -> Option<(Option<SiteId>, Standing)> {
        if self.holders[trail.root?].documents(check) {
            return Some((trail.root_call, Standing::Announced));
        }
        for &(call, function) in &trail.guarded_calls {
            if self.holders[function].documents(check) {
                return Some((Some(call), Standing::AgainstDocs));
            } else if self.holders[function].excuses(check) {
                return Some((Some(call), Standing::AgainstExcusedGuard));
            }
        }
        None
    }

    /// There it is outside code that calls, so a new trail starts.
    pub fn is_at_outlet(&self, trail: &Trail) -> bool {
        trail.root_call.is_none() && trail.last.is_some_and(|last| self.program.outlets.contains_key(&last))
    }

    pub fn along(&self, trail: &Trail, sites: impl IntoIterator<Item = SiteId>) -> Trail {
        let mut trail = trail.clone();
        sites.into_iter().for_each(|site| self.advance(&mut trail, site));
        trail
    }

    /// The way of a failure at the trail's last site.
    pub fn way(&self, trail: &Trail, kind: CheckKind) -> Option<Way> {
        self.way_into(trail, CheckId { site: trail.last?, kind })
    }

    /// If so, the check has one way below the trail, however that goes on.
    pub fn breaks_precondition(&self, trail: &Trail, check: CheckId) -> bool {
        self.guard(trail, &check).is_some_and(|(_, standing)| standing != Standing::Announced)
    }

    /// The trail must end at the check, or break its precondition.
    pub fn way_into(&self, trail: &Trail, check: CheckId) -> Option<Way> {
        let root = self.root(trail)?;
        let (call, standing) = self.guard(trail, &check).unwrap_or((trail.root_call, Standing::Plain));
        let is_free = matches!(standing, Standing::Announced | Standing::Plain);
        let last_call = trail.last_call.filter(|&last| is_free && Some(last) != call);
        Some(Way { check, root: root.to_owned(), call, last_call, standing })
    }
}

pub fn group<'w, Key: Ord>(
    ways: impl Iterator<Item = &'w Way>,
    key: impl Fn(&'w Way) -> Key,
) -> BTreeMap<Key, Vec<&'w Way>> {
    let mut groups: BTreeMap<Key, Vec<&Way>> = BTreeMap::new();
    for way in ways {
        groups.entry(key(way)).or_default().push(way);
    }
    groups
}
