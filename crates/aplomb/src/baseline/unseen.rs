//! The code behind a check that we could not see into. An entry for such a check holds only while that code stays.

use crate::digest::Digest;
use crate::sources::read_text;
use aplomb_ir::{Callee, ExternalKind, Origin, Program, SiteId, StatementKind};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

#[derive(Default)]
pub struct Unseen {
    /// Whether it stands for a body of the package's own.
    pub is_own: bool,
    /// Whether it is in a dependency that was read, whose items' names do not say which.
    pub is_in_some_dependency: bool,
    /// The words of the paths that name the rest, among which are its crates.
    pub crates: BTreeSet<String>,
}

/// For each call that may end in such code without passing another site.
pub fn by_site(program: &Program) -> BTreeMap<SiteId, Unseen> {
    let mut found: BTreeMap<SiteId, Unseen> = BTreeMap::new();
    let blame = aplomb_ir::Blame::new(program);
    for (id, function) in program.functions.iter_enumerated() {
        for statement in function.body.statements() {
            let StatementKind::Call { callee, site: Some(site), .. } = *statement else { continue };
            let (mut pending, mut seen): (Vec<(_, Callee)>, _) = (vec![(id, callee)], BTreeSet::new());
            while let Some((caller, callee)) = pending.pop() {
                if let Some(external) = program.external(callee).filter(|external| external.may_panic) {
                    let (unseen, caller) = (found.entry(site).or_default(), &program.functions[caller]);
                    unseen.is_own |= external.kind == ExternalKind::Unreadable && caller.origin == Origin::Package;
                    unseen.is_in_some_dependency |= caller.origin == Origin::Dependency;
                    let words = external.name.split(|it: char| !it.is_alphanumeric() && it != '_');
                    unseen.crates.extend(words.map(str::to_owned));
                }
                for target in program.targets(callee) {
                    if blame.passed_up(target).contains(&aplomb_ir::CheckKind::Call) && seen.insert(target) {
                        let calls = program.functions[target].body.statements().filter_map(|it| match *it {
                            StatementKind::Call { callee, site: None, .. } => Some((target, callee)),
                            _ => None,
                        });
                        pending.extend(calls);
                    }
                }
            }
        }
    }
    found
}

/// Of the Rust files in a folder, whatever ends their lines.
pub fn sources_in(folder: &Path) -> Digest {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| !entry.path().join("CACHEDIR.TAG").exists()).flatten();
    let files = entries.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "rs"));
    Digest::of(files.map(|file| Digest::of(read_text(file.path()).unwrap_or_default().lines())))
}
