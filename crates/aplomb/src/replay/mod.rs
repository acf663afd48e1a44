//! Native replay: a failing run on the interpreter counts only once the compiled code has panicked at the same check.

pub mod application;
mod backtrace;
mod batch;
mod drivers;
mod executable;
mod running;
mod suspects;
mod whole_file;

pub use drivers::Drivers;

use crate::failure::Failure;
use crate::finding::{BinaryRun, Refutation};
use crate::front_end::Subject;
use crate::report::{self, wording};
use crate::session::Session;
use aplomb_ir::{Access, CheckId, Deadline, Overflow};
use aplomb_process::{Input, NativeRun};
use aplomb_rustc::{Error, Native, Wanted};
use aplomb_search::Counterexample;
use backtrace::{Panic, Sources};
use executable::{Executable, Outcome};
use rayon::prelude::*;
use running::{TIME_LIMIT, panic_of, unfinished};
use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError};
use std::thread::JoinHandle;

/// How often a run that may depend on the order of a hash table is started, before it counts as not confirmed.
const HASH_ORDERS: usize = 64;

/// One that runs in the background.
pub struct Replay(JoinHandle<Replayed>);

pub struct Replayed {
    pub outcomes: Vec<(CheckId, Outcome<Refutation>)>,
    /// False if the native build was needed, and gave no result.
    pub was_built: bool,
}

impl Replay {
    pub fn start(session: &Arc<Session>, subject: &Subject, counterexamples: Vec<Counterexample>) -> Replay {
        let (session, subject) = (session.clone(), subject.clone());
        Replay(std::thread::spawn(move || {
            let _alone = session.native_build.lock().unwrap_or_else(PoisonError::into_inner);
            let guessed =
                BTreeSet::from_iter(counterexamples.iter().filter(|it| it.is_from_backtrace).map(|it| it.check));
            let mut replayed = replay(&session, &subject, counterexamples);
            // The backtraces of optimised code can mislead, so such a run that does not replay says nothing of its check.
            replayed.outcomes.retain(|(id, outcome)| outcome.is_ok() || !guessed.contains(id));
            // The report has the last word on what a harness's failure means.
            for (id, _) in replayed.outcomes.iter().filter(|(_, outcome)| outcome.is_ok() && !session.options.kani) {
                let place = subject.place(*id);
                let (failure, path) = (wording::failure(id.kind), place.short_path());
                session.progress.found(format!("{failure} in `{}` ({path}:{})", place.function, place.line));
            }
            replayed
        }))
    }

    pub fn finish(self) -> Replayed {
        self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

fn replay(session: &Arc<Session>, subject: &Subject, counterexamples: Vec<Counterexample>) -> Replayed {
    let mut was_built = true;
    let (mut native, mut outcomes) = (Vec::new(), Vec::new());
    for mut counterexample in counterexamples {
        let access = &subject.program.entries[counterexample.entry].access;
        if counterexample.chooses_results
            || session.options.kani
            || subject.program.overflow == Overflow::Unbounded
            || *access == Access::Private
        {
            counterexample.program = None;
            outcomes.push((counterexample.check, unreplayed(counterexample)));
        } else {
            native.push(counterexample);
        }
    }
    if let Some(package) = subject.package.clone().filter(|_| !native.is_empty()) {
        let (checks, subject): (Vec<_>, _) = (native.iter().map(|each| each.check).collect(), subject.clone());
        let replayed = session.stage("the native replay", session.deadline(), move |session| {
            let is_main = |each: &Counterexample| binary_of(&subject, each).is_some();
            let wanted = Wanted { library: !native.iter().all(is_main), binary: native.iter().any(is_main) };
            let build = session.driver().build(&package, wanted).map_err(|error| match error {
                Error::Timeout => Failure::timeout("the native build"),
                error => Failure::Unfinished(format!("the native build fails: {error}")),
            })?;
            Ok(replay_natively(session, &subject, &build, native))
        });
        was_built = replayed.is_ok();
        match replayed {
            Ok(replayed) => outcomes.extend(checks.into_iter().zip(replayed)),
            Err(failure) => outcomes.extend(checks.into_iter().map(|check| (check, Err(failure.reason())))),
        }
    }
    Replayed { outcomes, was_built }
}

/// For a run that no compiled program can make.
fn unreplayed(counterexample: Counterexample) -> Outcome<Refutation> {
    if counterexample.chooses_layout || counterexample.is_from_backtrace {
        return Err("that may rest on addresses or capacities, and no compiled program can confirm it".to_owned());
    }
    Ok(refutation(counterexample, None))
}

fn refutation(counterexample: Counterexample, panic: Option<Panic>) -> Refutation {
    Refutation {
        entry: counterexample.entry,
        sites: counterexample.sites,
        replayed: if panic.is_some() { report::Replayed::Native } else { report::Replayed::Interpreter },
        program: counterexample.program,
        inputs: counterexample.inputs,
        run: None,
        message: panic.map(|panic| panic.message),
        false_proof: None,
    }
}

/// The binary whose `main` the counterexample runs.
fn binary_of<'s>(subject: &'s Subject, counterexample: &Counterexample) -> Option<&'s str> {
    match &subject.program.entries[counterexample.entry].access {
        Access::Main(name) => Some(name),
        Access::Public | Access::Private => None,
    }
}

fn replay_natively(
    session: &Session,
    subject: &Subject,
    build: &Native,
    mut counterexamples: Vec<Counterexample>,
) -> Vec<Outcome<Refutation>> {
    let binary_of = |counterexample: &Counterexample| binary_of(subject, counterexample);
    counterexamples.iter_mut().filter(|each| binary_of(each).is_some()).for_each(|each| each.program = None);
    let programs =
        counterexamples.iter().enumerate().filter_map(|(index, each)| Some((index, each.program.as_deref()?)));
    let mut compiled = batch::compile(&session.supervisor, build, programs.collect());
    let sources = Sources::of(&subject.program, build);

    let executables =
        counterexamples.iter().enumerate().map(|(index, counterexample)| match binary_of(counterexample) {
            Some(_) if !build.runs_here() => None,
            Some(name) => Some(match build.binary(name) {
                Some(path) => Ok(Executable { path: path.to_owned(), argument: None }),
                None => Err(format!("the binary `{name}` does not link")),
            }),
            None if counterexample.program.is_none() => {
                Some(Err("its inputs cannot be written as a program".to_owned()))
            }
            None => compiled.remove(&index),
        });
    let executables: Vec<_> = executables.collect();
    let replay_one = |(mut counterexample, executable): (Counterexample, Option<Outcome<Executable>>)| {
        let Some(executable) = executable else { return unreplayed(counterexample) };
        let confirmed = executable.and_then(|executable| confirm(session, &sources, &executable, &counterexample));
        let panic = confirmed.inspect_err(|problem| tracing::info!(problem, program = counterexample.program))?;
        // A `main` cannot be repeated from outside, so it is no program that is sure to panic.
        if binary_of(&counterexample).is_some()
            && !counterexample.depends_on_hashes
            && let Some((program, executable)) = whole_file::compile(session, build)
            && confirm(session, &sources, &executable, &counterexample).is_ok()
        {
            counterexample.program = Some(program);
        }
        let is_of_cargo = subject.package.as_ref().is_some_and(|package| package.id().is_some());
        let binary = binary_of(&counterexample).and_then(|name| build.binary(name)).map(application::binary_name);
        let binary = binary.filter(|_| is_of_cargo && !counterexample.depends_on_hashes);
        let run = binary.map(|binary| BinaryRun { binary, inputs: Default::default() });
        Ok(Refutation { run, ..refutation(counterexample, Some(panic)) })
    };
    counterexamples.into_par_iter().zip(executables).map(replay_one).collect()
}

/// The panic of a run that fails at the counterexample's check.
///
/// Each process hashes with other keys, and one order of a table may lead to another panic, or to none. So such a run
/// is started several times, within the time limit of one.
fn confirm(
    session: &Session,
    sources: &Sources,
    executable: &Executable,
    counterexample: &Counterexample,
) -> Outcome<Panic> {
    let deadline = Deadline::after(TIME_LIMIT);
    let mut runs_left = if counterexample.depends_on_hashes { HASH_ORDERS } else { 1 };
    loop {
        let outcome = run(session, executable);
        let outcome = outcome.and_then(|panic| {
            sources.confirm(&panic, counterexample.check)?;
            if counterexample.is_from_backtrace && !sources.suspects(&panic).contains(&counterexample.check) {
                return Err("the compiled program panics at another check on that line".to_owned());
            }
            Ok(panic)
        });
        runs_left -= 1;
        if outcome.is_ok() || runs_left == 0 || deadline.has_passed() {
            return outcome;
        }
    }
}

fn run(session: &Session, executable: &Executable) -> Outcome<Panic> {
    let is_confined = session.native_runs.must_be_confined()?;
    let run = NativeRun {
        executable: executable.path.clone(),
        args: Vec::from_iter(executable.argument.clone()),
        variables: Default::default(),
        input: Input::Empty,
        folder: session.supervisor.scratch_folder("run").map_err(unfinished)?,
        time_limit: TIME_LIMIT,
        is_confined,
    };
    panic_of(session, &run)
}
