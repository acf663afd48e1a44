//! When a compiled search is worth its build, and the step that makes it.

use super::audit;
use super::switch::Switch;
use super::task::Task;
use crate::failure::Failure;
use crate::front_end::Subject;
use crate::replay::Drivers;
use crate::session::Session;
use aplomb_ir::{Access, CheckId, Overflow};
use aplomb_rustc::{Error, Instrumented};
use aplomb_search::{Counterexample, Quest, Searched};
use aplomb_work::{Allowance, Key};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread::JoinHandle;

/// So many checks that the interpreter could reach and did not refute are worth a build, even if it was not held back.
const MANY_CHECKS: usize = 50;
/// In bytes of metadata, the dependencies that any search is worth, and those that each check adds.
const BUILD_SIZE: (usize, usize) = (20_000_000, 400_000);
/// Of the time that is left, what it may use. One that is cut short must still have its finds replayed.
const SHARE: f64 = 0.85;

/// `None` unless compiled code may run, and can call the package as it was read.
pub fn seeds(session: &Arc<Session>, subject: &Subject) -> Option<Arc<Vec<Vec<u8>>>> {
    let (package, program) = (subject.package.as_ref()?, &subject.program);
    let is_as_compiled =
        !session.options.kani && program.overflow != Overflow::Unbounded && subject.names.any.is_empty();
    let has_way_in = program.entries.iter().any(|entry| entry.access != Access::Private);
    if Switch::read() == Switch::Off || !is_as_compiled || !has_way_in || !session.native_runs.are_allowed() {
        return None;
    }
    // The folder of a single file may hold anything.
    if package.id().is_none() {
        return Some(Arc::new(program.api.examples.clone()));
    }
    let root = package.root.clone();
    session.stage("seeds", session.deadline(), move |_| Ok(Arc::new(aplomb_rustc::seeds(&root)))).ok()
}

/// A search that is due, with its build under way.
pub struct Compiled {
    session: Arc<Session>,
    subject: Subject,
    searched: Searched,
    seeds: Arc<Vec<Vec<u8>>>,
    build: JoinHandle<Result<Option<Instrumented>, Failure>>,
}

impl Compiled {
    /// Starts the build, beside the later steps, if what the interpreter's search has left is worth it.
    pub fn start(session: &Arc<Session>, task: &Task, searched: Searched) -> Option<Compiled> {
        let (seeds, package) = (task.seeds.clone()?, task.subject.package.clone()?);
        let Allowance { effort, deadline, .. } = task.allowance;
        let left = searched.left.len();
        let is_promising = effort.scale(left) >= MANY_CHECKS || left > 0 && searched.was_held_back;
        let is_affordable = package.build_size() <= effort.scale(BUILD_SIZE.0 + left * BUILD_SIZE.1) as u64;
        tracing::debug!(left, searched.was_held_back, is_promising, is_affordable);
        if !(is_promising && is_affordable || Switch::read() == Switch::Audit) {
            return None;
        }
        let instrument = move |session: &Session| {
            session.driver().instrument(&package).map_err(|error| match error {
                Error::Timeout => Failure::timeout("the instrumented build"),
                error => Failure::Rejected(error.to_string()),
            })
        };
        let own = session.clone();
        let build = std::thread::spawn(move || own.stage("the instrumented build", deadline, instrument));
        Some(Compiled { session: session.clone(), subject: task.subject.clone(), searched, seeds, build })
    }

    pub fn can_reach(&self, check: &CheckId) -> bool {
        self.searched.left.contains(check)
    }

    /// `None` if there is no driver. That costs only what it might have found, so it is no check's reason.
    pub fn search(
        self,
        program_key: Key,
        mut wanted: BTreeSet<CheckId>,
        proved: BTreeSet<CheckId>,
        allowance: Allowance,
    ) -> Result<Option<Vec<Counterexample>>, Failure> {
        let Compiled { session, subject, searched, seeds, build } = self;
        let audited = if audit::is_possible(&subject.program) { proved.clone() } else { BTreeSet::new() };
        if Switch::read() == Switch::Audit {
            wanted.extend(&audited);
        }
        let quest = Quest { wanted, audited, plans: searched.plans, seeds: seeds.to_vec() };
        let key = Key::of(("compiled search", program_key, &quest, allowance.effort));
        if let Some(known) = allowance.memo.get(key) {
            return Ok(Some(known));
        }
        let build = match build.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            Ok(Some(build)) => build,
            Ok(None) => return Ok(Some(Vec::new())),
            Err(Failure::Rejected(errors)) => {
                tracing::warn!("the instrumented build fails:\n{errors}");
                return Ok(None);
            }
            Err(failure) => return Err(failure),
        };
        let deadline = allowance.deadline;
        let allowance = Allowance { deadline: deadline.portion(SHARE), ..allowance };
        session.stage("compiled search", deadline, move |session| {
            let drivers = Drivers::new(session, &build, &subject.program, &proved);
            let found = aplomb_search::search_compiled(&subject.program, &quest, &drivers, &allowance);
            if let Some(found) = found.as_ref().ok().filter(|_| !allowance.deadline.has_passed()) {
                allowance.memo.put(key, found);
            }
            Ok(found.inspect_err(|problem| tracing::warn!(problem)).ok())
        })
    }
}
