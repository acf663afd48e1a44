//! Finds Kani's harnesses, by the calls that our version of its attributes leaves in them.

use super::{Names, Subject, instantiate};
use crate::report::Functions;
use crate::session::{Failure, Session};
use aplomb_ir::generic::{Callee, Definition, Item, ItemKind, Library};
use aplomb_ir::{FunctionId, ItemRef, Origin, Program, SiteId, StatementKind, path_ends_with};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

/// The function of our `kani` crate that returns any value.
const CHOICE: &str = "aplomb_choice";
/// The module of that crate whose functions the attributes call.
const MARKS: &str = "aplomb_marks::";
/// With one of these, a harness would mean something else if we ran it.
const LACKING: [&str; 3] = ["stub", "stub_verified", "proof_for_contract"];
const CONTRACTS: [&str; 2] = ["requires", "ensures"];

#[derive(Clone)]
pub struct Harness {
    pub site: SiteId,
    pub claim: Claim,
}

#[derive(Clone)]
pub enum Claim {
    ShouldPanic,
    /// It cannot be run, for this reason.
    Unsupported(String),
}

impl Harness {
    fn of(item: &Item, claim: Claim) -> Result<Harness, Failure> {
        Ok(Harness { site: item.site.ok_or_else(|| cannot_start(&item.name))?, claim })
    }
}

pub fn no_harness(name: Option<&String>) -> Failure {
    let named = name.map(|name| format!(" named `{name}`")).unwrap_or_default();
    Failure::BadInput(format!("--kani: there is no `#[kani::proof]` harness{named}"))
}

fn marks<'l>(library: &'l Library, item: &'l Item) -> Vec<&'l str> {
    let Definition::Body(body) = &item.definition else { return Vec::new() };
    let mark = |statement: &'l StatementKind<Callee>| match statement {
        StatementKind::Call { callee: Callee::Item(ItemRef::Direct(id, _)), .. } => {
            library.items[*id].name.strip_prefix(MARKS)
        }
        // Our `kani` crate could not be read.
        StatementKind::Call { callee: Callee::Item(ItemRef::Foreign { path, .. }), .. } => {
            path.split_once(MARKS).map(|(_, mark)| mark)
        }
        _ => None,
    };
    body.statements().filter_map(mark).collect()
}

fn lacking(mark: &str) -> Claim {
    Claim::Unsupported(format!("aplomb does not support `#[kani::{mark}]`"))
}

/// The package's functions that the entries may call, of those that make a call themselves, as each marked one does.
fn reached(program: &Program) -> BTreeSet<&str> {
    let starts = Vec::from_iter(program.entries.iter().flat_map(|entry| entry.functions.iter().copied()));
    let functions = program.reachable_from(&starts).into_iter();
    let caller = |statement: &StatementKind| match statement {
        StatementKind::Call { site: Some(site), .. } => Some(program.sites[*site].function.as_str()),
        _ => None,
    };
    functions.flat_map(|id| program.functions[id].body.statements()).filter_map(caller).collect()
}

/// The entries that may call a function of a dependency that has a contract, which we could not report in its place.
fn reaching_foreign_contracts(program: &Program) -> Vec<String> {
    let is_mark = |id: FunctionId| {
        program.functions[id].name.split_once(MARKS).is_some_and(|(_, mark)| CONTRACTS.contains(&mark))
    };
    let calls_mark = |statement: &StatementKind| matches!(statement, StatementKind::Call { callee: aplomb_ir::Callee::Function(id), .. } if is_mark(*id));
    let has_contract = |id: FunctionId| {
        program.functions[id].origin == Origin::Dependency && program.functions[id].body.statements().any(calls_mark)
    };
    let entries = program.entries.iter();
    let reaching = entries.filter(|entry| program.reachable_from(&entry.functions).into_iter().any(has_contract));
    reaching.map(|entry| entry.name.clone()).collect()
}

/// What a function is to Kani.
enum Role {
    NoHarness,
    /// A harness that must not panic.
    Plain,
    Special(Claim),
}

fn role(library: &Library, item: &Item) -> Role {
    let unsupported = |reason: String| Role::Special(Claim::Unsupported(reason));
    // Its attributes went with its body.
    if let Definition::Unreadable { reason, .. } = &item.definition
        && matches!(item.kind, ItemKind::Function { .. })
        && item.inputs.is_empty()
    {
        return unsupported(format!("this may be a harness, but cannot be read: {reason}"));
    }
    let marks = marks(library, item);
    if let Some(mark) = LACKING.iter().find(|mark| marks.contains(mark)) {
        return Role::Special(lacking(mark));
    }
    if !marks.contains(&"proof") {
        return Role::NoHarness;
    }
    if marks.contains(&"asynchronous") {
        return unsupported("aplomb cannot read the body of an `async` harness".to_owned());
    }
    // An entry is chosen by its name, so a namesake's panic would count as this one's.
    if own_items(library).any(|other| other.name == item.name && self::marks(library, other) != marks) {
        return unsupported("another function of the package has the same name and other attributes".to_owned());
    }
    if marks.contains(&"should_panic") { Role::Special(Claim::ShouldPanic) } else { Role::Plain }
}

fn own_items(library: &Library) -> impl Iterator<Item = &Item> {
    library.items.iter().filter(|item| item.origin == Origin::Package)
}

/// Leaves the whole package unknown, since a report without the harness could pass.
fn cannot_start(name: &str) -> Failure {
    Failure::Unfinished(format!("aplomb cannot start a run at `{name}`, which may be a harness"))
}

/// One subject for the plain harnesses, and one for each of the others. Only the first counts the package's functions.
pub fn subjects(
    session: &Session,
    library: &Library,
    names: &Names,
    mut blank: Subject,
) -> Result<Vec<Subject>, Failure> {
    let (mut plain, mut groups, mut contracts) = (Vec::new(), VecDeque::new(), BTreeMap::new());
    let mut has_cover = false;
    for item in own_items(library) {
        let marks = marks(library, item);
        has_cover |= marks.contains(&"cover");
        if let Some(mark) = CONTRACTS.iter().find(|mark| marks.contains(mark)) {
            contracts.insert(item.name.as_str(), Harness::of(item, lacking(mark))?);
        }
        if !names.entries.is_empty() && !names.entries.iter().any(|name| path_ends_with(&item.name, name)) {
            continue;
        }
        match role(library, item) {
            Role::NoHarness => {}
            Role::Plain => plain.push(item.name.clone()),
            Role::Special(claim) => groups.push_back((vec![item.name.clone()], Some(Harness::of(item, claim)?))),
        }
    }
    if has_cover {
        blank.warnings.push("aplomb does not support `kani::cover!`, and ignores it".to_owned());
    }
    if !plain.is_empty() {
        groups.push_front((plain, None));
    }
    let mut subjects = Vec::new();
    while let Some((entries, harness)) = groups.pop_front() {
        let any = names.any.iter().cloned().chain([CHOICE.to_owned()]).collect();
        let names = Names { entries: entries.clone(), any, ..Names::default() };
        let Some((mut program, mut names)) = instantiate(session, &blank, library.clone(), names, false)? else {
            return Err(cannot_start(&entries[0]));
        };
        if let Some(lost) = entries.iter().find(|name| !names.entries.contains(name)) {
            return Err(cannot_start(lost));
        }
        let is_unsupported = matches!(harness, Some(Harness { claim: Claim::Unsupported(_), .. }));
        let doubtful = reaching_foreign_contracts(&program);
        let (open, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|name| doubtful.contains(name));
        if !is_unsupported && !open.is_empty() {
            // Each of these gets a subject of its own, and the others start again without them.
            for item in own_items(library).filter(|item| open.contains(&item.name)) {
                let reason = "it reaches a contract in a dependency, and aplomb does not support contracts";
                let harness = Harness::of(item, Claim::Unsupported(reason.to_owned()))?;
                groups.push_back((vec![item.name.clone()], Some(harness)));
            }
            if !others.is_empty() {
                groups.push_front((others, harness));
            }
            continue;
        }
        if is_unsupported {
            program.checks.clear();
        } else {
            // Kani asserts a contract at each call, so one that a harness reaches is left open.
            let reached = reached(&program);
            groups.extend(
                contracts
                    .extract_if(.., |name, _| reached.contains(name))
                    .map(|(name, contract)| (vec![name.to_owned()], Some(contract))),
            );
        }
        names.any.retain(|name| name != CHOICE);
        subjects.push(Subject { program: Arc::new(program), names, harness, ..blank.clone() });
        (blank.functions, blank.warnings) = (Functions::default(), Vec::new());
    }
    Ok(subjects)
}
