//! From what is known of each way: which checks are documented, and which calls are findings of their own.

use super::preconditions::{holder, is_entry};
use super::trail::{Tracer, group};
use crate::finding::{Finding, Findings, OpenWay, Ways};
use crate::report::{Standing, Status, Way};
use aplomb_ir::CheckId;
use std::collections::{BTreeMap, BTreeSet};

pub fn conclude(
    tracer: &Tracer,
    findings: &mut Findings,
    checks: &BTreeSet<CheckId>,
    ways: &BTreeSet<Way>,
    decided: BTreeMap<Way, Finding>,
) -> Ways {
    let status = |way: &Way| decided.get(way).map_or(Status::Unknown, Finding::status);
    let mut open = group(ways.iter().filter(|way| status(way) != Status::Proved), |way| way.check);
    let mut concluded = Ways::default();
    for &check in checks {
        let (into, function) = (open.remove(&check).unwrap_or_default(), holder(tracer.program, check.site));
        let plain = Vec::from_iter(into.iter().copied().filter(|way| way.standing == Standing::Plain));
        let is_refuted = |way: &&&Way| status(way) == Status::Refuted;
        // The check's counterexample should be one that nothing announces.
        let shown = plain.iter().find(is_refuted).or(into.iter().find(is_refuted));
        if let Some(way) = shown
            && (way.standing == Standing::Plain || findings[&check].status() != Status::Refuted)
        {
            findings.insert(check, decided[*way].clone());
        }

        let is_announced = tracer.preconditions.documents(function, check)
            || into.iter().any(|way| matches!(way.standing, Standing::Announced | Standing::AgainstDocs));
        // A panic that is announced must not pass for one that is not, so doubts about other ways go to their calls.
        let can_stand_alone = |way: &&Way| shown.is_some() && way.call.is_some() && status(way) == Status::Unknown;
        let is_documented = is_announced && plain.iter().all(can_stand_alone);
        if is_documented {
            concluded.documented.insert(check);
        }
        for way in into {
            let stands_alone = match way.standing {
                Standing::Announced => false,
                Standing::AgainstDocs => true,
                // A private guard may be excluded for the very reason that its callers cannot be proved to keep it.
                Standing::AgainstExcusedGuard => status(way) == Status::Refuted || is_entry(tracer.program, function),
                Standing::Plain => is_documented,
            };
            let finding = decided.get(way).cloned();
            concluded.open.entry(check).or_default().push(OpenWay { way: way.clone(), finding, stands_alone });
        }
    }
    concluded
}
