//! Has a package's binaries searched, and replays what is found on their ordinary build.

use super::backtrace::{Panic, Sources};
use super::drivers;
use super::executable::Outcome;
use super::running::{TIME_LIMIT, panic_of};
use super::suspects::likeliest;
use crate::failure::Failure;
use crate::finding::{BinaryRun, Refutation};
use crate::front_end::Subject;
use crate::report::Replayed;
use crate::session::Session;
use aplomb_application::{Binary, Inputs, RUNTIME, WRAPPED};
use aplomb_ir::{Access, CheckId, EntryId};
use aplomb_process::{Input, NativeRun};
use aplomb_rustc::{Error, Runtime, Wanted};
use aplomb_work::{Allowance, Effort};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::PoisonError;
use std::{fs, io};

/// Threads and hash tables make runs differ, so a panic must come this many times out of as many.
const REPLAYS: usize = 5;
/// Of the time that is left after the builds, what the search may use. The rest is for shrinking and replaying.
const SHARE: f64 = 0.7;
/// How std words the errors with which confinement refuses a call. Unconfined, the run would not have that panic.
const REFUSALS: [&str; 2] = ["Permission denied", "Function not implemented"];

pub struct Quest {
    pub wanted: BTreeSet<CheckId>,
    pub proved: BTreeSet<CheckId>,
    pub seeds: Vec<Vec<u8>>,
}

#[derive(Default)]
pub struct Searched {
    pub refutations: BTreeMap<CheckId, Refutation>,
    /// Why it saw only a part of some binary, or none of it.
    pub notes: Vec<String>,
}

pub fn search(session: &Session, subject: &Subject, quest: &Quest, allowance: &Allowance) -> Result<Searched, Failure> {
    let mut searched = Searched::default();
    let Some(package) = &subject.package else { return Ok(searched) };
    let unbuilt = |error| match error {
        Error::Timeout => Failure::timeout("the build of the binaries"),
        error => {
            tracing::warn!("the build of the binaries fails:\n{error}");
            Failure::Unfinished("no binary was searched, as a build for that fails".to_owned())
        }
    };
    let _alone = session.native_build.lock().unwrap_or_else(PoisonError::into_inner);
    let build = session.driver().build(package, Wanted { library: false, binary: true }).map_err(unbuilt)?;
    if !build.runs_here() {
        return Ok(searched);
    }
    let runtime = Runtime { sources: &RUNTIME, wrapped: WRAPPED };
    let applications = session.driver().applications(package, &build, &runtime).map_err(unbuilt)?;
    let sources = Sources::of(&subject.program, &build);
    // The work on all binaries together grows with the square root of their number.
    let count = subject.program.entries.iter().filter(|it| matches!(it.access, Access::Main(_))).count();
    let effort = Effort(allowance.effort.0 / (count as f64).sqrt());
    for (entry, declared) in subject.program.entries.iter_enumerated() {
        let Access::Main(name) = &declared.access else { continue };
        let Some(ordinary) = build.binary(name) else {
            searched.notes.push(format!("the binary `{name}` was not searched, as it does not link"));
            continue;
        };
        let instrumented = applications.instrument(name).map_err(unbuilt)?;
        let (name, deadline) = (binary_name(ordinary), allowance.deadline);
        let new_run = || server_run(session, &instrumented);
        let binary =
            Binary { name: &name, entry, children: session.supervisor.children(), new_run: &new_run, deadline };
        let allowance = Allowance { effort, deadline: deadline.portion(SHARE), ..allowance.clone() };
        match aplomb_application::search(&subject.program, &binary, &quest.seeds, &allowance) {
            Ok(found) => {
                if !found.refused.is_empty() {
                    let refused = Vec::from_iter(found.refused).join(", or ");
                    searched.notes.push(format!("runs of `{name}` were ended where they would use {refused}"));
                }
                let replayer = Replayer { session, sources: &sources, quest, executable: ordinary, entry };
                replayer.confirm_all(found.panics, &mut searched.refutations);
            }
            Err(problem) => searched.notes.push(format!("the binary `{name}` was not searched, as {problem}")),
        }
    }
    Ok(searched)
}

/// As Cargo has it, with any dashes.
pub fn binary_name(executable: &Path) -> String {
    executable.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn server_run(session: &Session, executable: &Path) -> io::Result<NativeRun> {
    Ok(NativeRun {
        executable: executable.to_owned(),
        args: Vec::new(),
        variables: BTreeMap::new(),
        input: Input::Piped,
        folder: session.supervisor.scratch_folder("run").map_err(io::Error::other)?,
        time_limit: drivers::TIME_LIMIT,
        is_confined: true,
    })
}

struct Replayer<'a> {
    session: &'a Session,
    sources: &'a Sources<'a>,
    quest: &'a Quest,
    executable: &'a Path,
    entry: EntryId,
}

impl Replayer<'_> {
    /// Each check gets the smallest of the inputs that always fail there.
    fn confirm_all(&self, mut candidates: Vec<Inputs>, refutations: &mut BTreeMap<CheckId, Refutation>) {
        candidates.sort_by_key(Inputs::size);
        let first_runs = candidates.par_iter().map(|inputs| self.failure(inputs)).collect::<Vec<_>>();
        for (inputs, first_run) in candidates.into_iter().zip(first_runs) {
            let Some((check, panic)) = first_run else { continue };
            let is_sought = self.quest.wanted.contains(&check) || self.quest.proved.contains(&check);
            let fails_again = |_| self.failure(&inputs).is_some_and(|(again, _)| again == check);
            if !is_sought || refutations.contains_key(&check) || !(1..REPLAYS).into_par_iter().all(fails_again) {
                continue;
            }
            let refutation = Refutation {
                entry: self.entry,
                sites: [check.site].into_iter().chain(self.sources.callers(&panic)).collect(),
                replayed: Replayed::Native,
                program: None,
                inputs: Vec::new(),
                run: Some(BinaryRun { binary: binary_name(self.executable), inputs }),
                message: Some(panic.message),
                false_proof: None,
            };
            refutations.insert(check, refutation);
        }
    }

    fn failure(&self, inputs: &Inputs) -> Option<(CheckId, Panic)> {
        let panic = self.run(inputs).inspect_err(|problem| tracing::info!(problem, ?inputs)).ok()?;
        let check = likeliest(self.sources.suspects(&panic), &self.quest.proved);
        tracing::debug!(?check, panic.message, ?inputs);
        let is_refusal = REFUSALS.iter().any(|words| panic.message.contains(words));
        check.filter(|&check| !is_refusal && self.sources.confirm(&panic, check).is_ok()).zip(Some(panic))
    }

    fn run(&self, inputs: &Inputs) -> Outcome<Panic> {
        let root = self.session.supervisor.scratch_folder("run").map_err(|error| error.to_string())?;
        let (folder, stdin) = (root.join("work"), root.join("stdin"));
        let write =
            |path: &Path, bytes| fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, bytes));
        fs::create_dir(&folder).and_then(|()| write(&stdin, &inputs.stdin)).map_err(|error| error.to_string())?;
        for (path, contents) in &inputs.files {
            write(&folder.join(path), contents).map_err(|error| error.to_string())?;
        }
        let run = NativeRun {
            executable: self.executable.to_owned(),
            args: inputs.args.clone(),
            variables: inputs.env.clone(),
            input: Input::File(stdin),
            folder,
            time_limit: TIME_LIMIT,
            is_confined: true,
        };
        panic_of(self.session, &run)
    }
}
