//! Finds Kani's harnesses, by the calls that our version of its attributes leaves in them.

use super::{Names, Subject, instantiate};
use crate::report::Functions;
use crate::session::{Failure, Session};
use aplomb_ir::generic::{Callee, Definition, Item, Library};
use aplomb_ir::{ItemRef, Origin, SiteId, StatementKind};
use std::collections::BTreeSet;
use std::sync::Arc;

/// The function of our `kani` crate that returns any value.
const CHOICE: &str = "aplomb_choice";
/// With one of these, a harness would mean something else if we ran it.
const LACKING: [&str; 3] = ["stub", "stub_verified", "proof_for_contract"];
const IGNORED: [(&str, &str); 3] =
    [("requires", "`#[kani::requires]`"), ("ensures", "`#[kani::ensures]`"), ("cover", "`kani::cover!`")];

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

pub fn ends_in(path: &str, name: &str) -> bool {
    path.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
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

/// One subject for the plain harnesses, and one for each of the others. Only the first counts the package's functions.
pub fn subjects(
    session: &Session,
    library: &Library,
    names: &Names,
    mut blank: Subject,
) -> Result<Vec<Subject>, Failure> {
    let (mut plain, mut groups, mut used) = (Vec::new(), Vec::new(), BTreeSet::new());
    for item in library.items.iter().filter(|item| item.origin == Origin::Package) {
        let (marks, Some(site)) = (marks(library, item), item.site) else { continue };
        used.extend(marks.iter().copied());
        let is_wanted = names.entries.is_empty() || names.entries.iter().any(|name| ends_in(&item.name, name));
        let claim = match (&item.definition, LACKING.iter().find(|mark| marks.contains(mark))) {
            _ if !is_wanted => continue,
            // Its attributes went with its body.
            (Definition::Unreadable { reason, .. }, _) if item.inputs.is_empty() => {
                Claim::Unsupported(format!("this may be a harness, but cannot be read: {reason}"))
            }
            (_, Some(mark)) => Claim::Unsupported(format!("aplomb does not support `#[kani::{mark}]`")),
            _ if !marks.contains(&"proof") => continue,
            _ if marks.contains(&"should_panic") => Claim::ShouldPanic,
            _ => {
                plain.push(item.name.clone());
                continue;
            }
        };
        groups.push((vec![item.name.clone()], Some(Harness { site, claim })));
    }
    let ignored = IGNORED.iter().filter(|(mark, _)| used.contains(mark));
    blank.warnings.extend(ignored.map(|(_, feature)| format!("aplomb does not support {feature}, and ignores it")));
    let mut subjects = Vec::new();
    for (entries, harness) in Some((plain, None)).filter(|it| !it.0.is_empty()).into_iter().chain(groups) {
        let any = names.any.iter().cloned().chain([CHOICE.to_owned()]).collect();
        let names = Names { entries, any, ..Names::default() };
        let Some((mut program, mut names)) = instantiate(session, library.clone(), names, false)? else { continue };
        if let Some(Harness { claim: Claim::Unsupported(_), .. }) = harness {
            program.checks.clear();
        }
        names.any.retain(|name| name != CHOICE);
        subjects.push(Subject { program: Arc::new(program), names, harness, ..blank.clone() });
        (blank.functions, blank.warnings) = (Functions::default(), Vec::new());
    }
    Ok(subjects)
}
