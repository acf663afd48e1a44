//! The findings that a project has accepted. An entry is a check, known by its expression, and the ways into it.

mod code;
mod expression;
mod file;
mod unseen;

pub use code::Code;

use crate::digest::Digest;
use crate::failure::Failure;
use crate::report::{Accepted, Check, Place, Report, Status, Suppression, WayIn};
use crate::schedule::Findings;
use crate::ways::Need;
use aplomb_ir::{CheckId, enclosing_function};
use code::{Located, last_name};
use file::{Entry, File, WayStatus};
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

    /// Tells whether the engines should decide the ways into a check from a root, given how many there are.
    pub fn needs<'a>(
        &'a self,
        code: &'a Code,
        findings: &Findings,
    ) -> impl Fn(CheckId, &str, usize) -> Option<Need> + use<'a> {
        let mut entries = BTreeMap::new();
        for (&id, finding) in findings.iter().filter(|(_, finding)| finding.status() != Status::Proved) {
            let (place, located) = (Place::new(code.subject, id), code.locate(id));
            let fitting = Vec::from_iter(self.file.findings.iter().filter(|it| self.fits(it, code, &place, &located)));
            entries.insert(id, (finding.status(), fitting));
        }
        move |check, root, count| {
            let (status, entries) = entries.get(&check)?;
            let need = |entry: &&Entry| {
                let ways = entry.ways.iter().flat_map(|(status, roots)| roots.iter().map(move |old| (*status, old)));
                let recorded = Vec::from_iter(ways.filter(|(_, old)| self.has_become(code, old, root)).map(|it| it.0));
                if count > recorded.len() {
                    return Some(Need::New);
                }
                (*status == Status::Refuted && recorded.contains(&WayStatus::Unknown)).then_some(Need::Record)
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
            let mut entry = entry_for(check, code.locate(id));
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
        let pairs = self.pair(report, codes, true);
        for (&position, &entry) in &pairs {
            let (check, entry) = (&mut report.checks[position], &self.file.findings[entry]);
            let Some((code, _)) = origin(check, codes) else { continue };
            self.excuse_ways(entry, code, check);
            // A function that has become a root has no call to stand for it.
            let is_new_root = check.ways.iter().any(|way| way.at_call.is_none() && !way.is_in_baseline);
            if check.is_open() && !is_new_root {
                check.suppressed = Some(Suppression::Baseline);
            }
        }
        let used = BTreeSet::from_iter(pairs.into_values());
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
            for (number, entry) in self.file.findings.iter().enumerate() {
                let is_worse = must_be_no_worse && check.is_open() && check.status > entry.accepted.status;
                let fits = match entry.identity {
                    Some(_) => self.fits(entry, code, &check.place, &located),
                    None => entry.accepted.fingerprint == check.fingerprint,
                };
                if fits && !is_worse {
                    let is_moved = entry.function() != enclosing_function(&check.place.function);
                    let new_ways = ways_to_record(check).filter(|way| !entry.functions().any(|it| it == way.root));
                    let order = (is_moved, Reverse(check.status), new_ways.count(), entry.accepted.status);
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

    /// Each recorded way excuses one from the same root that is no worse.
    fn excuse_ways(&self, entry: &Entry, code: &Code, check: &mut Check) {
        let recorded = entry.ways.iter().flat_map(|(status, roots)| roots.iter().map(move |root| (*status, root)));
        let mut unused = Vec::from_iter(recorded);
        let is_open = check.is_open();
        let mut ways = Vec::from_iter(check.ways.iter_mut().filter(|way| way.counts(is_open)));
        ways.sort_by_key(|way| Reverse(way.status));
        for way in ways {
            let is_no_worse = |status| way.status != Some(Status::Refuted) || status != WayStatus::Unknown;
            let fitting = unused.iter().position(|&(it, old)| is_no_worse(it) && self.has_become(code, old, &way.root));
            way.is_in_baseline = fitting.map(|position| unused.remove(position)).is_some() || entry.identity.is_none();
        }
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

fn entry_for(check: &Check, located: Located) -> Entry {
    let mut ways: BTreeMap<WayStatus, Vec<String>> = BTreeMap::new();
    for way in ways_to_record(check) {
        ways.entry(WayStatus::of(way.status)).or_default().push(way.root.clone());
    }
    ways.values_mut().for_each(|roots| roots.sort());
    Entry { accepted: Accepted { code: located.text, ..Accepted::of(check) }, identity: Some(located.identity), ways }
}

impl Entry {
    fn keep_what_it_lacks_of(&mut self, old: &Entry) {
        if old.identity.is_none() {
            (self.identity, self.ways) = (None, BTreeMap::new());
        }
        self.accepted.status = self.accepted.status.max(old.accepted.status);
        let seen = BTreeSet::from_iter(self.ways.values().flatten().cloned());
        for (status, roots) in &old.ways {
            for root in roots.iter().filter(|root| !seen.contains(*root)) {
                self.ways.entry(*status).or_default().push(root.clone());
            }
        }
    }
}
