//! The causes of `unknown`, ranked by how many checks each costs.

use super::{CauseKind, Check};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Tally {
    pub kind: CauseKind,
    pub checks: usize,
    /// The same checks by the cause's subject, or where it has none by their function.
    pub parts: Vec<Part>,
}

#[derive(Serialize)]
pub struct Part {
    pub name: String,
    pub checks: usize,
    /// The first of them, as `file:line`.
    pub first: String,
}

pub fn rank(checks: &[Check]) -> Vec<Tally> {
    let mut kinds: BTreeMap<CauseKind, BTreeMap<&str, Part>> = BTreeMap::new();
    for (cause, place) in checks.iter().filter_map(|check| Some((check.cause.as_ref()?, &check.place))) {
        let name = cause.subject.as_ref().unwrap_or(&place.function);
        let new = || Part { name: name.clone(), checks: 0, first: format!("{}:{}", place.file, place.line) };
        kinds.entry(cause.kind).or_default().entry(name).or_insert_with(new).checks += 1;
    }
    let tally = |(kind, parts): (CauseKind, BTreeMap<&str, Part>)| {
        let mut parts: Vec<Part> = parts.into_values().collect();
        parts.sort_by_key(|part| Reverse(part.checks));
        Tally { kind, checks: parts.iter().map(|part| part.checks).sum(), parts }
    };
    let mut tallies: Vec<Tally> = kinds.into_iter().map(tally).collect();
    tallies.sort_by_key(|tally| Reverse(tally.checks));
    tallies
}
