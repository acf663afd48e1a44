//! Holds aplomb's report against what the tests reached.

use super::reach::{Probe, Reach, Way};
use super::{list, text};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Verdict {
    /// A fault: it is reached, and proved.
    Proved,
    /// A fault: it is reached, and the report says nothing of it.
    Missing,
    /// It is proved or missing, and reached only after a panic. A proof assumes that a run ends at its first.
    AfterPanic,
    /// It is proved or missing, and reached only after the test's own `unsafe`. A proof is about safe callers.
    AfterUnsafe,
    /// It is reached, and its check is not proved.
    Open,
    /// It is reached, and one open check stands for the whole unread function or exported macro around it.
    OpenAsWhole,
    UnreachedProved,
    /// No test reaches it, and it is open or was not compiled.
    Unreached,
}

impl Verdict {
    pub fn is_fault(self) -> bool {
        matches!(self, Verdict::Proved | Verdict::Missing)
    }

    pub fn is_reached(self) -> bool {
        !matches!(self, Verdict::UnreachedProved | Verdict::Unreached)
    }
}

struct Check {
    position: (usize, usize),
    is_open: bool,
    is_unread: bool,
}

/// One for each probe, in their order.
pub fn verdicts(reach: &Reach, report: &Value) -> Result<Vec<Verdict>, String> {
    let mut files = BTreeMap::<PathBuf, Vec<Check>>::new();
    for check in list(&report["checks"]) {
        // An engine that stops early proves nothing, and would pass for sound.
        if check["cause"]["kind"] == "unfinished" {
            return Err(format!("aplomb did not finish: {}", text(&check["reason"])));
        }
        let [line, column] = ["line", "column"].map(|it| check[it].as_u64().unwrap_or(0) as usize);
        let (is_open, is_unread) = (check["status"] != "proved", check["cause"]["kind"] == "unread");
        let checks = files.entry(normal(text(&check["file"]))).or_default();
        checks.push(Check { position: (line, column), is_open, is_unread });
    }
    let positions = BTreeSet::from_iter(reach.probes.iter().map(|it| (it.file.as_str(), (it.line, it.column))));
    let verdict = |probe: &Probe| {
        let checks = files.get(Path::new(&probe.file)).map_or(&[][..], Vec::as_slice);
        verdict(probe, checks, |check| positions.contains(&(probe.file.as_str(), check.position)))
    };
    Ok(reach.probes.iter().map(verdict).collect())
}

fn verdict(probe: &Probe, checks: &[Check], is_probe: impl Fn(&Check) -> bool) -> Verdict {
    let own = Vec::from_iter(checks.iter().filter(|it| it.position == (probe.line, probe.column)));
    let is_open = own.iter().any(|it| it.is_open);
    let is_proved = !own.is_empty() && !is_open;
    let around = Vec::from_iter(checks.iter().filter(|it| it.is_open && probe.item.contains(&it.position.0)));
    let is_unread = own.is_empty() && around.iter().any(|it| it.is_unread);

    // The ways are ordered by how much they ask of aplomb.
    match probe.visits.keys().next() {
        None if is_proved => Verdict::UnreachedProved,
        None => Verdict::Unreached,
        Some(_) if is_open => Verdict::Open,
        Some(_) if is_unread => Verdict::OpenAsWhole,
        Some(Way::Expansion) if around.iter().any(|it| !is_probe(it)) => Verdict::OpenAsWhole,
        Some(Way::Call | Way::Expansion) if is_proved => Verdict::Proved,
        Some(Way::Call | Way::Expansion) => Verdict::Missing,
        Some(Way::AfterPanic) => Verdict::AfterPanic,
        Some(Way::AfterUnsafe) => Verdict::AfterUnsafe,
    }
}

/// Without the `..` that `#[path]` and `include!` leave in a file's name.
fn normal(file: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for part in Path::new(file).components() {
        match part {
            Component::ParentDir => {
                path.pop();
            }
            Component::CurDir => {}
            _ => path.push(part),
        }
    }
    path
}
