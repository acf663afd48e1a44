//! Finds Kani's harnesses, by the calls that our version of its attributes leaves in them.

use super::{Names, Subject, instantiate};
use crate::report::Functions;
use crate::session::{Failure, Session};
use aplomb_ir::generic::{Callee, Definition, Item, Library};
use aplomb_ir::{ItemRef, Origin, Program, SiteId, StatementKind, path_ends_with};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

/// The function of our `kani` crate that returns any value.
const CHOICE: &str = "aplomb_choice";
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

pub fn no_harness(name: Option<&String>) -> Failure {
    let named = name.map(|name| format!(" named `{name}`")).unwrap_or_default();
    Failure::BadInput(format!("--kani: there is no `#[kani::proof]` harness{named}"))
}

fn marks<'l>(library: &'l Library, item: &Item) -> Vec<&'l str> {
    let Definition::Body(body) = &item.definition else { return Vec::new() };
    let mark = |statement: &StatementKind<Callee>| match statement {
        StatementKind::Call { callee: Callee::Item(ItemRef::Direct(id, _)), .. } => {
            library.items[*id].name.strip_prefix("aplomb_marks::")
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

/// One subject for the plain harnesses, and one for each of the others. Only the first counts the package's functions.
pub fn subjects(
    session: &Session,
    library: &Library,
    names: &Names,
    mut blank: Subject,
) -> Result<Vec<Subject>, Failure> {
    let (mut plain, mut groups, mut contracts) = (Vec::new(), VecDeque::new(), BTreeMap::new());
    let mut has_cover = false;
    for item in library.items.iter().filter(|item| item.origin == Origin::Package) {
        let (marks, Some(site)) = (marks(library, item), item.site) else { continue };
        has_cover |= marks.contains(&"cover");
        if let Some(mark) = CONTRACTS.iter().find(|mark| marks.contains(mark)) {
            contracts.insert(item.name.as_str(), Harness { site, claim: lacking(mark) });
        }
        let is_wanted = names.entries.is_empty() || names.entries.iter().any(|name| path_ends_with(&item.name, name));
        let claim = match (&item.definition, LACKING.iter().find(|mark| marks.contains(mark))) {
            _ if !is_wanted => continue,
            // Its attributes went with its body.
            (Definition::Unreadable { reason, .. }, _) if item.inputs.is_empty() => {
                Claim::Unsupported(format!("this may be a harness, but cannot be read: {reason}"))
            }
            (_, Some(mark)) => lacking(mark),
            _ if !marks.contains(&"proof") => continue,
            _ if marks.contains(&"should_panic") => Claim::ShouldPanic,
            _ => {
                plain.push(item.name.clone());
                continue;
            }
        };
        groups.push_back((vec![item.name.clone()], Some(Harness { site, claim })));
    }
    blank.warnings.extend(has_cover.then(|| "aplomb does not support `kani::cover!`, and ignores it".to_owned()));
    if !plain.is_empty() {
        groups.push_front((plain, None));
    }
    let mut subjects = Vec::new();
    while let Some((entries, harness)) = groups.pop_front() {
        let any = names.any.iter().cloned().chain([CHOICE.to_owned()]).collect();
        let names = Names { entries, any, ..Names::default() };
        let Some((mut program, mut names)) = instantiate(session, library.clone(), names, false)? else { continue };
        if let Some(Harness { claim: Claim::Unsupported(_), .. }) = harness {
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
