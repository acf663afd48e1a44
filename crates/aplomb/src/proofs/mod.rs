//! `aplomb check --proofs`: counts the goals that the user has proved in Lean.
//!
//! The package is translated anew, and its goals are stated anew. Of the user's folder only their own files are read, and
//! those are compiled against that translation. `Auditor.lean` then decides each goal, and [`verdict`] each check.

mod audit;
mod lean;
mod verdict;

use crate::excuses::Excuses;
use crate::failure::Failure;
use crate::finding::{Finding, Outcome, Proof};
use crate::options::CheckOptions;
use crate::session::Session;
use crate::settings::Settings;
use crate::translate::goals::Inquiry;
use crate::translate::goals::folder::{Record, Written};
use crate::translate::project::{self, Difference};
use aplomb_ir::{Deadline, Overflow};
use aplomb_pure::lean::{File, goals_module, library_files};
use aplomb_rustc::Supervisor;
use audit::Trusted;
use lean::{AUDITOR, Build, Lean};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use verdict::{Verdict, Verdicts};

/// More of the errors in the user's files are not shown.
const MOST_ERRORS: usize = 3;

pub struct Proofs {
    /// By package. That under `None` is for all others.
    folders: BTreeMap<Option<String>, PathBuf>,
    lean: Lean,
    is_anew: bool,
}

impl Proofs {
    /// `None` if no proofs are to count. The first build of the library does not count against `--timeout`.
    pub fn new(options: &CheckOptions, settings: &Settings) -> Result<Option<Proofs>, Failure> {
        let folders = match (&options.proofs, conflict(options)) {
            (Some(_), Some(other)) => return Err(Failure::BadInput(format!("--proofs does not go with {other}"))),
            (Some(folder), None) => BTreeMap::from([(None, folder.clone())]),
            (None, None) if !options.no_proofs => settings.proofs(),
            (None, _) => BTreeMap::new(),
        };
        if folders.is_empty() {
            return Ok(None);
        } else if let Some(folder) = folders.values().find(|folder| !folder.is_dir()) {
            return Err(Failure::BadInput(format!("there is no folder {} for the proofs", folder.display())));
        }
        let supervisor = Supervisor::new(Deadline::NEVER)?;
        let (lean, library) = (Lean::find(&supervisor)?, Trusted::new(library_files(usize::BITS)));
        let mut sources = library.sources("Aplomb")?;
        sources.extend(library.sources(AUDITOR)?);
        Build::new(&lean, &supervisor, Deadline::NEVER)?.cache_library(&sources)?;
        Ok(Some(Proofs { folders, lean, is_anew: options.no_cache }))
    }

    /// Proves those of a package's unknown checks that the theorems do, and tells the others why not.
    pub fn count(&self, session: &Arc<Session>, excuses: &Excuses, outcome: &mut Outcome, deadline: Deadline) {
        let (name, inquiry) = (&excuses.subject.name, Inquiry::new(excuses, outcome));
        let folder = self.folders.get(&Some(name.clone())).or(self.folders.get(&None));
        let Some(folder) = folder.filter(|_| !inquiry.open.is_empty()) else { return };
        session.progress.step("Proving", name);
        let open = inquiry.open.clone();
        if let Err(failure) = self.apply(session, inquiry, folder, outcome, deadline) {
            outcome.warnings.push(format!("the proofs of `{name}` do not count: {}", failure.reason()));
            for id in open {
                if let Some(Finding::Unknown(unknown)) = outcome.findings.get_mut(&id) {
                    unknown.notes.push(format!("not proved in Lean: {}", failure.reason()));
                }
            }
        }
    }

    fn apply(
        &self,
        session: &Arc<Session>,
        inquiry: Inquiry,
        folder: &Path,
        outcome: &mut Outcome,
        deadline: Deadline,
    ) -> Result<(), Failure> {
        let (written, record) = (Written::read(folder)?, Record::read(folder, &goals_module(&inquiry.subject.name))?);
        let goals = session.stage("the goals", deadline, move |it| inquiry.goals(it, &written, record.as_ref()))?;
        let difference = difference(folder, &goals.files(Some(folder))?)?;
        let mut build = Build::new(&self.lean, &session.supervisor, deadline)?;
        let audit = audit::audit(&mut build, &goals, folder, self.is_anew)?;
        outcome.warnings.extend(goals.warnings.iter().cloned());
        outcome.warnings.extend(difference.iter().map(|it| format!("{it}; run `aplomb translate --goals` again")));
        outcome.warnings.extend(audit.errors.iter().take(MOST_ERRORS).map(|it| folder.join(it).display().to_string()));

        let verdicts = Verdicts::new(&goals, &audit, difference.as_deref());
        let is_proved = |id| matches!(verdicts.of(id), Verdict::Proved { .. });
        if outcome.findings.iter().any(|(&id, finding)| matches!(finding, Finding::Refuted(_)) && is_proved(id)) {
            return Err(Failure::Unfinished("internal error: they would prove a check that is refuted".to_owned()));
        }
        for (&id, finding) in &mut outcome.findings {
            let Finding::Unknown(unknown) = finding else { continue };
            match verdicts.of(id) {
                Verdict::Proved { trusts_compiler } => *finding = Finding::Proved(Proof::Lean { trusts_compiler }),
                Verdict::Open(reason) => unknown.notes.extend(reason),
            }
        }
        Ok(())
    }
}

/// The option, if any, under which the engines do not read the code that is translated.
fn conflict(options: &CheckOptions) -> Option<&'static str> {
    let common = &options.common;
    let conflicts = [
        (common.imp_file().is_some(), "an .imp file"),
        (common.kani, "--kani"),
        (!options.any.is_empty(), "--any"),
        (common.overflow() == Overflow::Unbounded, "--overflow unbounded"),
    ];
    conflicts.into_iter().find(|(applies, _)| *applies).map(|(_, what)| what)
}

/// How the user's copies differ from `files`. An edit comes first, since it is the greater surprise.
fn difference(folder: &Path, files: &[File]) -> Result<Option<String>, Failure> {
    let mut found = Vec::new();
    for file in files.iter().filter(|file| file.path.ends_with(".lean")) {
        found.extend(project::difference(folder, file)?.map(|difference| (difference, &file.path)));
    }
    let is_library = |path: &str| library_files(usize::BITS).iter().any(|file| file.path == path);
    Ok(found.into_iter().min_by_key(|&(difference, path)| (difference, is_library(path))).map(|(difference, path)| {
        match difference {
            Difference::Edited => format!("{path} has been edited"),
            Difference::Outdated if is_library(path) => format!("{path} is of another aplomb or target"),
            Difference::Outdated => {
                format!("the Rust or its options have changed since {path} was written")
            }
            Difference::Unsealed => format!("{path} was written by an earlier aplomb"),
        }
    }))
}
