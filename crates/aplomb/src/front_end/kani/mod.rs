//! Turns Kani's harnesses into subjects. Those with the same stubs share one program.

mod attributes;
mod contracts;
mod effects;
mod harness;
mod marks;
mod paths;
mod probes;
mod stubs;

pub use harness::{Claim, Filter, Harness, Obligations};
pub use probes::Probe;

use super::instantiate::{confirm, instantiate};
use super::subject::{Names, Subject};
use crate::failure::Failure;
use crate::report::Functions;
use crate::session::Session;
use aplomb_ir::generic::{Item, Library};
use aplomb_ir::{Access, Blame, BlockId, CheckId, Entry, Operand, Program, Statement, StatementKind, path_ends_with};
use attributes::{Attributes, Found};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The function of our `kani` crate that returns any value.
pub const CHOICE: &str = "aplomb_choice";

pub fn no_harness(name: Option<&String>) -> Failure {
    let named = name.map(|name| format!(" named `{name}`")).unwrap_or_default();
    Failure::BadInput(format!("--kani: there is no `#[kani::proof]` harness{named}"))
}

/// Leaves the whole package unknown, since a report without the harness could pass.
fn cannot_start(name: &str) -> Failure {
    Failure::Unfinished(format!("aplomb cannot start a run at the harness `{name}`"))
}

fn is_chosen(names: &Names, harness: &str) -> bool {
    let Names { entries, harnesses: filter, .. } = names;
    entries.is_empty() && filter.patterns.is_empty()
        || entries.iter().any(|name| path_ends_with(harness, name))
        || filter.patterns.iter().any(|pattern| filter.matches(pattern, harness))
}

/// Harnesses that one program serves.
type Group<'l> = Vec<(&'l Item, Attributes)>;

/// Only the first subject counts the package's functions, and lists the checks that its harnesses do not reach.
pub fn subjects(session: &Session, library: &Library, names: &Names, blank: Subject) -> Result<Vec<Subject>, Failure> {
    let (mut plain, mut panicking, mut unsupported) = (BTreeMap::<_, Group>::new(), Vec::new(), Vec::new());
    for Found { item, attributes } in attributes::harnesses(library) {
        match attributes {
            _ if !is_chosen(names, &item.name) => {}
            Ok(attributes) if attributes.should_panic => panicking.push(vec![(item, attributes)]),
            Ok(attributes) => plain.entry(attributes.stubs.clone()).or_default().push((item, attributes)),
            Err(reason) => unsupported.push((item, reason)),
        }
    }
    let groups = Vec::from_iter(plain.into_values().chain(panicking));
    let (mut subjects, warnings) = (Vec::new(), unproved_contracts(library, &groups));
    for group in groups {
        let (mut changed, first) = (library.clone(), &group[0].1);
        match stubs::apply(&mut changed, &first.stubs, first.site) {
            Ok(()) => subjects.push(subject(session, (library, changed), &group, names, &blank, subjects.is_empty())?),
            Err(reason) => unsupported.extend(group.iter().map(|&(item, _)| (item, reason.clone()))),
        }
    }
    for (item, reason) in unsupported {
        subjects.push(without_code(library, item, reason, names, &blank)?);
    }
    for (index, subject) in subjects.iter_mut().enumerate() {
        if index == 0 {
            subject.warnings.extend(warnings.iter().cloned());
        } else {
            (subject.functions, subject.warnings) = (Functions::default(), Vec::new());
        }
    }
    Ok(subjects)
}

/// Warns of each contract that stands in for its function while the harness that proves it is left out.
fn unproved_contracts(library: &Library, groups: &[Group]) -> Vec<String> {
    let all = || groups.iter().flatten().map(|(_, attributes)| attributes);
    let mut assumed = BTreeSet::from_iter(all().flat_map(|it| &it.replaced));
    assumed.retain(|id| !all().any(|it| it.targets.contains(id)));
    let names = assumed.into_iter().map(|&id| &library.items[id].name);
    names
        .map(|name| format!("`stub_verified` assumes the contract of `{name}`, which this run does not prove"))
        .collect()
}

/// `stubbed` is `library` with the group's stubs in place.
fn subject(
    session: &Session,
    (library, mut stubbed): (&Library, Library),
    group: &Group,
    names: &Names,
    blank: &Subject,
    is_first: bool,
) -> Result<Subject, Failure> {
    contracts::prepare(&mut stubbed, &group.iter().flat_map(|(_, it)| it.replaced.clone()).collect());
    let entries = group.iter().map(|(item, _)| item.name.clone()).collect();
    let any = names.any.iter().cloned().chain([CHOICE.to_owned()]).collect();
    let (mut program, mut names) =
        instantiate(session, blank, stubbed, Names { entries, any, ..Names::default() }, false)?
            .ok_or_else(|| cannot_start(&group[0].0.name))?;
    names.any.retain(|name| name != CHOICE);
    let mut harnesses = Vec::new();
    for (item, attributes) in group {
        let entry = program.entries.position(|entry| entry.name == item.name);
        harnesses.push((entry.ok_or_else(|| cannot_start(&item.name))?, attributes));
    }
    let mut doubts = BTreeMap::from_iter(contracts::apply(&mut program, library, &harnesses));
    let (mut harness, mut obligations) = (None, Obligations::default());
    if let [(item, Attributes { should_panic: true, .. })] = &group[..] {
        let claim = doubts.pop_first().map_or(Claim::ShouldPanic, |(_, reason)| Claim::Unsupported(reason));
        harness = Some(Harness { site: item.site.ok_or_else(|| cannot_start(&item.name))?, claim });
    } else {
        let mut to_probe = BTreeSet::new();
        for (entry, attributes) in harnesses {
            let check = probes::check_at(attributes.site);
            if let Some(reason) = doubts.remove(&entry) {
                obligations.doubts.insert(check, reason);
            } else if attributes.targets.is_empty() {
                continue;
            } else {
                to_probe.insert(attributes.site);
            }
            add_check(&mut program, entry, check);
        }
        obligations.probes = probes::of(&program, &to_probe);
    }
    if !is_first || harness.is_some() {
        program.checks = Blame::new(&program).checks_from(&program.roots);
    }
    confirm(&program)?;
    Ok(Subject { program: Arc::new(program), names, harness, obligations, ..blank.clone() })
}

/// Starts a harness with a check that cannot fail, so that a doubt about the harness has a place in the report.
fn add_check(program: &mut Program, entry: aplomb_ir::EntryId, check: CheckId) {
    let (condition, CheckId { site, kind }) = (Operand::boolean(true), check);
    let kind = StatementKind::Check { condition, expected: true, kind, site: Some(site) };
    for &function in &program.entries[entry].functions {
        let start = &mut program.functions[function].body.blocks[BlockId::START];
        start.statements.insert(0, Statement { kind: kind.clone(), span: None });
    }
    program.checks.insert(check);
}

/// For a harness that cannot be run, the report needs only its name and its place.
fn without_code(
    library: &Library,
    item: &Item,
    reason: String,
    names: &Names,
    blank: &Subject,
) -> Result<Subject, Failure> {
    let site = item.site.ok_or_else(|| cannot_start(&item.name))?;
    let entry = Entry {
        name: item.name.clone(),
        functions: Vec::new(),
        access: Access::Private,
        is_whole_run: true,
        is_support: false,
    };
    let program = Program {
        entries: [entry].into_iter().collect(),
        files: library.files.clone(),
        sites: library.sites.clone(),
        pointer_bits: library.pointer_bits,
        ..Program::default()
    };
    let names = Names { entries: vec![item.name.clone()], any: names.any.clone(), ..Names::default() };
    let harness = Some(Harness { site, claim: Claim::Unsupported(reason) });
    Ok(Subject { program: Arc::new(program), names, harness, ..blank.clone() })
}
