//! The findings that a project has accepted. An entry is a check, known by its expression, and the ways into it.

mod code;
mod expression;
mod file;
mod route;
mod unseen;

pub use code::Code;

use crate::digest::Digest;
use crate::failure::Failure;
use crate::finding::Findings;
use crate::report::{Accepted, Check, Novelty, Place, Report, Status, Suppression, Way, WayIn};
use crate::ways::Need;
use aplomb_ir::{CheckId, enclosing_function};
use code::{Located, last_name};
use file::{Entry, File, WayStatus};
use route::{Route, Step};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

const OLD_ENTRIES: &str = "the baseline has entries of format 1, which also excuse new callers, and another `unwrap` \
                           in the same function; --update-baseline narrows them";

pub struct Baseline {
    path: PathBuf,
    file: File,
    is_to_be_updated: bool,
}

impl Baseline {
    /// `None` if there is none, and none is to be made.
    pub fn open(path: PathBuf, must_exist: bool, is_to_be_updated: bool) -> Result<Option<Baseline>, Failure> {
        let file = match must_exist || path.exists() {
            true => File::read(&path, is_to_be_updated)?,
            false if is_to_be_updated => File::default(),
            false => return Ok(None),
        };
        Ok(Some(Baseline { path, file, is_to_be_updated }))
    }

    /// Whether it matters to it how the checks are reached.
    pub fn knows_ways(&self) -> bool {
        self.is_to_be_updated || self.file.findings.iter().any(|entry| entry.identity.is_some())
    }

    /// Tells whether the engines should decide the ways into one check from one root.
    pub fn needs<'a>(&'a self, code: &'a Code, findings: &Findings) -> impl Fn(&[&Way]) -> Option<Need> + use<'a> {
        let mut entries = BTreeMap::new();
        for (&id, finding) in findings.iter().filter(|(_, finding)| finding.status() != Status::Proved) {
            let (place, located) = (code.subject.place(id), code.locate(id));
            let fitting = Vec::from_iter(self.file.findings.iter().filter(|it| self.fits(it, code, &place, &located)));
            entries.insert(id, (finding.status(), fitting));
        }
        move |ways| {
            let (status, entries) = entries.get(&ways.first()?.check)?;
            let routes = Vec::from_iter(ways.iter().map(|way| (code.route(way), None)));
            let need = |entry: &&Entry| {
                let recorded = self.recorded_for(entry, code, &routes);
                if recorded.contains(&None) {
                    return Some(Need::New);
                }
                (*status == Status::Refuted && recorded.contains(&Some(WayStatus::Unknown))).then_some(Need::Record)
            };
            if self.is_to_be_updated { Some(Need::Record) } else { entries.iter().filter_map(need).min() }
        }
    }

    /// Replaces the entries of the functions that the report `covers`, and keeps the others.
    pub fn update(
        &mut self,
        report: &Report,
        codes: &[Code],
        covers: impl Fn(&Accepted) -> bool,
    ) -> Result<(), Failure> {
        if let Some(cut) = report.warnings.first().filter(|_| !report.complete) {
            return Err(Failure::BadInput(format!("the baseline is left as it was: {cut}")));
        }
        if let Some(reason) = report.checks.iter().find(|check| check.is_unread()).and_then(|it| it.reason.as_ref()) {
            return Err(Failure::BadInput(format!(
                "the baseline is left as it was, since some code was not read: {reason}"
            )));
        }
        // A run from a few entries does not show that another finding is gone, nor another way.
        let pairs = self.pair(report, codes, false);
        let mut entries = Vec::new();
        for (position, check) in report.checks.iter().enumerate().filter(|(_, check)| needs_entry(check)) {
            let Some((code, id)) = origin(check, codes) else { continue };
            let mut entry = entry_for(check, code, id);
            let shapes = self.file.functions.entry(check.place.package.clone()).or_default();
            shapes.extend(entry.functions().map(|function| (function.to_owned(), code.shape(function))));
            if let Some(old) = pairs.get(&position).map(|&old| &self.file.findings[old])
                && !covers(&old.accepted)
            {
                entry.keep_what_it_lacks_of(old);
            }
            entries.push(entry);
        }
        let replaced = BTreeSet::from_iter(pairs.into_values());
        let old = std::mem::take(&mut self.file.findings).into_iter().enumerate();
        let kept = old.filter(|(position, entry)| !replaced.contains(position) && !covers(&entry.accepted));
        self.file.findings = kept.map(|(_, entry)| entry).chain(entries).collect();
        self.file.write(&self.path)
    }

    /// Lets each entry excuse one finding that is no worse than it was, and lists those that are left over.
    pub fn apply(&self, report: &mut Report, codes: &[Code], covers: impl Fn(&Accepted) -> bool) {
        // The entry of a finding that has become worse is not stale.
        let (pairs, fitting) = (self.pair(report, codes, true), self.pair(report, codes, false));
        for (&position, &entry) in &pairs {
            let (check, entry) = (&mut report.checks[position], &self.file.findings[entry]);
            let Some((code, _)) = origin(check, codes) else { continue };
            self.excuse_ways(entry, code, check);
            // A function that has become a root has no call to stand for it.
            let new_ways = Vec::from_iter(ways_to_record(check).filter(|it| it.novelty != Novelty::Recorded));
            let is_new_root = new_ways.iter().any(|it| it.way.call.is_none());
            let has_lost_docs = entry.documented && !check.documented && new_ways.is_empty();
            if check.is_open() && !is_new_root && !has_lost_docs {
                check.suppressed = Some(Suppression::Baseline);
            }
        }
        let worse = fitting.into_iter().filter(|(check, _)| !pairs.contains_key(check)).map(|(_, entry)| entry);
        let used = BTreeSet::from_iter(worse.chain(pairs.values().copied()));
        let unused = self.file.findings.iter().enumerate().filter(|(position, _)| !used.contains(position));
        report.stale = unused.map(|(_, entry)| entry.accepted.clone()).filter(&covers).collect();
        if self.file.findings.iter().any(|entry| entry.identity.is_none() && covers(&entry.accepted)) {
            report.warnings.push(OLD_ENTRIES.to_owned());
        }
    }

    /// By the positions of the checks, those of their entries. A function's own entries go before a former name's.
    fn pair(&self, report: &Report, codes: &[Code], must_be_no_worse: bool) -> BTreeMap<usize, usize> {
        let mut candidates = Vec::new();
        for (position, check) in report.checks.iter().enumerate().filter(|(_, check)| needs_entry(check)) {
            let Some((code, id)) = origin(check, codes) else { continue };
            let located = code.locate(id);
            let mut routes = Vec::from_iter(ways_to_record(check).map(|it| (code.route(&it.way), it.status)));
            routes.sort_by_key(|(_, status)| Reverse(*status));
            for (number, entry) in self.file.findings.iter().enumerate() {
                let is_worse = must_be_no_worse && check.is_open() && check.status > entry.accepted.status;
                let fits = match entry.identity {
                    Some(_) => self.fits(entry, code, &check.place, &located),
                    None => entry.accepted.fingerprint == check.fingerprint,
                };
                if fits && !is_worse {
                    let (old, new) = (entry.function(), enclosing_function(&check.place.function));
                    let distance = (old != new, last_name(old) != last_name(new));
                    // Equal expressions in one function differ only in their ways.
                    let old_ways = self.recorded_for(entry, code, &routes).into_iter().flatten().count();
                    let misfit = (routes.len() - old_ways, entry.routes().count() - old_ways);
                    let order = (distance, Reverse(check.status), misfit, entry.accepted.status);
                    candidates.push((order, position, number));
                }
            }
        }
        candidates.sort();
        let (mut pairs, mut used) = (BTreeMap::new(), BTreeSet::new());
        for (_, check, entry) in candidates {
            if !pairs.contains_key(&check) && used.insert(entry) {
                pairs.insert(check, entry);
            }
        }
        pairs
    }

    fn fits(&self, entry: &Entry, code: &Code, place: &Place, located: &Located) -> bool {
        let (old, new) = (entry.function(), enclosing_function(&place.function));
        entry.accepted.package == place.package
            && entry.accepted.kind == place.kind
            && self.has_become(code, old, new)
            && entry.identity.as_ref().is_some_and(|identity| located.was(identity, self.has_shape(code, old, new)))
    }

    /// Whether `new` is the function that the baseline calls `old`: it has that name, or has been moved or renamed.
    fn has_become(&self, code: &Code, old: &str, new: &str) -> bool {
        let is_replaced = || !code.has(old) && self.shape(code, new).is_none();
        old == new || (is_replaced() && (last_name(old) == last_name(new) || self.has_shape(code, old, new)))
    }

    fn has_shape(&self, code: &Code, old: &str, new: &str) -> bool {
        self.shape(code, old).is_some_and(|shape| *shape != Digest::default() && *shape == code.shape(new))
    }

    fn shape(&self, code: &Code, function: &str) -> Option<&Digest> {
        self.file.functions.get(&code.subject.name)?.get(function)
    }

    fn excuse_ways(&self, entry: &Entry, code: &Code, check: &mut Check) {
        let is_open = check.is_open();
        let mut ways = Vec::from_iter(check.ways.iter_mut().filter(|way| way.counts(is_open)));
        ways.sort_by_key(|way| Reverse(way.status));
        let routes = Vec::from_iter(ways.iter().map(|it| (code.route(&it.way), it.status)));
        for ((way, (route, _)), recorded) in ways.into_iter().zip(&routes).zip(self.recorded_for(entry, code, &routes))
        {
            let has_its_call = |(_, old): (_, &Route)| self.is_same_step(code, (&old.root, &route.root), true);
            way.novelty = match recorded {
                _ if entry.identity.is_none() => Novelty::Recorded,
                Some(_) => Novelty::Recorded,
                None if entry.routes().any(has_its_call) => Novelty::NewBelow,
                None => Novelty::New,
            };
        }
    }

    /// For each of today's ways, the status of the recorded one that excuses it. That goes through the same functions,
    /// is no better, and excuses no other. Calls that have not been edited are paired first.
    fn recorded_for(&self, entry: &Entry, code: &Code, ways: &[(Route, Option<Status>)]) -> Vec<Option<WayStatus>> {
        let (mut unused, mut paired) = (Vec::from_iter(entry.routes()), vec![None; ways.len()]);
        for must_be_unedited in [true, false] {
            for ((new, status), pair) in ways.iter().zip(&mut paired).filter(|(_, pair)| pair.is_none()) {
                let excuses = |&(recorded, old): &(WayStatus, &Route)| {
                    (*status != Some(Status::Refuted) || recorded != WayStatus::Unknown)
                        && old.caller.is_some() == new.caller.is_some()
                        && old.steps().zip(new.steps()).all(|steps| self.is_same_step(code, steps, must_be_unedited))
                };
                *pair = unused.iter().position(excuses).map(|position| unused.remove(position).0);
            }
        }
        paired
    }

    fn is_same_step(&self, code: &Code, (old, new): (&Step, &Step), must_be_unedited: bool) -> bool {
        (!must_be_unedited || old.hint == new.hint) && self.has_become(code, &old.function, &new.function)
    }
}

fn origin<'c>(check: &Check, codes: &'c [Code<'c>]) -> Option<(&'c Code<'c>, CheckId)> {
    check.origin.map(|(subject, id)| (&codes[subject], id))
}

/// A guard that is excused otherwise still has one, for its bad callers.
fn needs_entry(check: &Check) -> bool {
    check.is_open() || ways_to_record(check).next().is_some()
}

fn ways_to_record(check: &Check) -> impl Iterator<Item = &WayIn> {
    check.ways.iter().filter(|way| way.counts(check.is_open()))
}

fn entry_for(check: &Check, code: &Code, id: CheckId) -> Entry {
    let mut ways: BTreeMap<WayStatus, Vec<Route>> = BTreeMap::new();
    for way in ways_to_record(check) {
        ways.entry(WayStatus::of(way.status)).or_default().push(code.route(&way.way));
    }
    ways.values_mut().for_each(|routes| routes.sort());
    let Located { identity, text, .. } = code.locate(id);
    let accepted = Accepted { code: text, ..Accepted::of(check) };
    Entry { accepted, identity: Some(identity), documented: check.documented, ways }
}

impl Entry {
    fn keep_what_it_lacks_of(&mut self, old: &Entry) {
        if old.identity.is_none() {
            (self.identity, self.ways) = (None, BTreeMap::new());
        }
        self.accepted.status = self.accepted.status.max(old.accepted.status);
        let seen = BTreeSet::from_iter(self.routes().map(|(_, route)| route.root.function.clone()));
        for (status, route) in old.routes().filter(|(_, route)| !seen.contains(&route.root.function)) {
            self.ways.entry(status).or_default().push(route.clone());
        }
    }
}
