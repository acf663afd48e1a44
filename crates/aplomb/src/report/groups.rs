//! Gathers the findings that have one cause, and puts the groups in the order in which to read them.

use super::scenario::Scenario;
use super::topics::Topic;
use super::triage::Needs;
use super::{Check, Status};
use aplomb_ir::CheckKind;
use serde::Serialize;
use std::collections::BTreeMap;

/// Fewer checks that rest on one fact are quicker to read one by one.
const FEWEST_SHARERS: usize = 3;

#[derive(Serialize)]
pub struct Group {
    pub id: String,
    pub section: Section,
    /// What its checks are, to follow their number.
    pub title: String,
    pub advice: String,
    /// Positions among the report's checks, with the one to read first in front.
    pub checks: Vec<usize>,
}

/// The parts of a report, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Section {
    Refuted,
    /// The package's own unknown arithmetic, indexing and unwraps.
    OwnCode,
    Other,
}

impl Group {
    /// Its findings that nothing excuses.
    pub fn open<'r>(&self, checks: &'r [Check]) -> Vec<&'r Check> {
        self.checks.iter().map(|&index| &checks[index]).filter(|check| check.is_open()).collect()
    }
}

/// Also tells each finding its group. It uses nothing that the JSON lacks.
pub fn gather(checks: &mut [Check]) -> Vec<Group> {
    let mut members: BTreeMap<(Section, String, Topic), Vec<usize>> = BTreeMap::new();
    let mut sharers = BTreeMap::<(String, Topic), usize>::new();
    let fact = |check: &Check| Some((check.place.package.clone(), Topic::of_fact(check)?));
    checks.iter().filter_map(fact).for_each(|fact| *sharers.entry(fact).or_default() += 1);
    for (index, check) in checks.iter_mut().enumerate() {
        let (section, topic) = match check.status {
            Status::Proved => continue,
            Status::Refuted => {
                let scenario = check.counterexample.as_ref().map(Scenario::of);
                check.triage.needs = scenario.as_ref().map(|scenario| scenario.needs);
                (Section::Refuted, Topic::of_refuted(check, scenario))
            }
            Status::Unknown => {
                let shared = fact(check).filter(|fact| sharers[fact] >= FEWEST_SHARERS);
                let topic = shared.map_or_else(|| Topic::of_unknown(check), |(_, topic)| topic);
                (if topic.is_own_code() { Section::OwnCode } else { Section::Other }, topic)
            }
        };
        check.triage.group = Some(format!("{}/{}/{}", check.place.package, check.status.name(), topic.key()));
        members.entry((section, check.place.package.clone(), topic)).or_default().push(index);
    }
    let mut ranked = Vec::new();
    for ((section, _, topic), mut indices) in members {
        indices.sort_by_key(|&index| urgency(&checks[index]));
        let first = &checks[indices[0]];
        let order = (section, (section == Section::Other).then(|| (!first.fails, topic.clone())), urgency(first));
        let id = first.triage.group.clone().unwrap_or_default();
        let (title, advice) = (topic.title(), topic.advice(first));
        ranked.push(((order, indices[0]), Group { id, section, title, advice, checks: indices }));
    }
    ranked.sort_by(|left, right| left.0.cmp(&right.0));
    ranked.into_iter().map(|(_, group)| group).collect()
}

/// The least comes first. Equals stay in the order of the source.
fn urgency(check: &Check) -> impl Ord + use<> {
    let needs = check.triage.needs.unwrap_or(Needs::Unclear);
    // An unknown overflow is most often a bound that we failed to find, and wraps in a release build anyway.
    let kind = match check.place.kind {
        _ if check.status == Status::Refuted => 0,
        CheckKind::Divide | CheckKind::Index => 0,
        CheckKind::Range | CheckKind::Unwrap => 1,
        CheckKind::Overflow => 3,
        _ => 2,
    };
    (!check.is_unread(), !check.is_open(), !check.fails, needs.is_contrived(), check.documented, needs, kind)
}
