//! Reduces a stack of calls to the way that it stands for.

use super::preconditions::{Preconditions, holder};
use crate::report::{Standing, Way};
use aplomb_ir::{CheckId, CheckKind, Program, SiteId};
use std::collections::BTreeMap;

/// As much of a stack as can matter to the way into any check below it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Trail<'p> {
    pub root: Option<&'p str>,
    last: Option<SiteId>,
    root_call: Option<SiteId>,
    last_call: Option<SiteId>,
    /// The calls of functions that have preconditions, the outermost first.
    guarded_calls: Vec<(SiteId, &'p str)>,
}

#[derive(Clone, Copy)]
pub struct Tracer<'p> {
    pub program: &'p Program,
    pub preconditions: &'p Preconditions,
}

impl<'p> Tracer<'p> {
    /// The trail after one more call or check.
    pub fn through(self, trail: &Trail<'p>, site: SiteId) -> Trail<'p> {
        let function = holder(self.program, site);
        let Some(last) = trail.last.filter(|_| !self.is_at_outlet(trail)) else {
            return Trail { root: Some(function), last: Some(site), ..Trail::default() };
        };
        let mut trail = Trail { last: Some(site), ..trail.clone() };
        if holder(self.program, last) != function {
            trail.root_call.get_or_insert(last);
            trail.last_call = Some(last);
            if self.preconditions.has_any(function) && trail.guarded_calls.iter().all(|call| call.1 != function) {
                trail.guarded_calls.push((last, function));
            }
        }
        trail
    }

    /// There it is outside code that calls, so a new trail starts.
    pub fn is_at_outlet(self, trail: &Trail) -> bool {
        trail.root_call.is_none() && trail.last.is_some_and(|last| self.program.outlets.contains_key(&last))
    }

    pub fn along(self, trail: &Trail<'p>, sites: impl IntoIterator<Item = SiteId>) -> Trail<'p> {
        sites.into_iter().fold(trail.clone(), |trail, site| self.through(&trail, site))
    }

    /// The way of a failure at the trail's last site.
    pub fn way(self, trail: &Trail, kind: CheckKind) -> Option<Way> {
        let (check, root) = (CheckId { site: trail.last?, kind }, trail.root?);
        let way = |call, standing| {
            let is_free = matches!(standing, Standing::Announced | Standing::Plain);
            let last_call = trail.last_call.filter(|&last| is_free && Some(last) != call);
            Some(Way { check, root: root.to_owned(), call, last_call, standing })
        };
        if self.preconditions.documents(root, check) {
            return way(trail.root_call, Standing::Announced);
        }
        for &(call, function) in &trail.guarded_calls {
            if self.preconditions.documents(function, check) {
                return way(Some(call), Standing::AgainstDocs);
            } else if self.preconditions.excuses(function, check) {
                return way(Some(call), Standing::AgainstExcusedGuard);
            }
        }
        way(trail.root_call, Standing::Plain)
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
