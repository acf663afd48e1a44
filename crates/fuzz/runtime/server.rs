//! Answers aplomb's requests, in a child that is replaced whenever it dies.
//!
//! A panic is caught. Any other bad end kills the child: an abort, a stack overflow, or an endless loop or a huge
//! allocation, which use up the fuel. The next child finds the request in shared memory, and goes on with it.
//!
//! A child that has initialised a costly static, such as a regular expression, becomes the parent of the later ones.

use crate::explore::Exploration;
use crate::machine::Glue;
use crate::run::Runner;
use crate::wire::{self, Reply, Request, Run, Wire};
use crate::{files, shared, system, trace, watchdog};
use std::fs::File;
use std::io;
use std::sync::atomic::Ordering::Relaxed;

/// Less than a replay has, whose frames are also larger.
const STACK_BYTES: usize = 2 << 20;
/// Of a new process.
const DEATH_COST: u64 = 200_000;

/// # Safety
/// Standard input brings only plans that pass aplomb's checks, encoded for this glue.
pub unsafe fn serve(glue: &'static [Glue]) -> io::Result<()> {
    let (input, output) = system::take_standard_streams()?;
    system::keep_freed_memory();
    files::note_scratch_folder()?;
    if trace::edges() > shared::MAX_EDGES {
        return Err(io::ErrorKind::Unsupported.into());
    }
    // SAFETY: as the caller promises.
    let serve = move || supervise(&mut unsafe { Runner::new(glue) }, &input, &output);
    // The system moves the first thread's stack by odd amounts, and some code goes by the alignment of its buffers.
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(serve)?;
    thread.join().map_err(|_| io::ErrorKind::Other.into())
}

fn supervise(runner: &mut Runner, input: &File, output: &File) {
    while !shared::get().is_finished.load(Relaxed) {
        system::in_child(|| {
            watchdog::start();
            if answer_all(runner, input, output).is_err() {
                shared::get().is_finished.store(true, Relaxed);
            }
        });
    }
}

fn answer_all(runner: &mut Runner, mut input: &File, output: &File) -> io::Result<()> {
    let shared = shared::get();
    if let Some(request) = shared.unfinished() {
        shared.deaths.fetch_add(1, Relaxed);
        shared.charge(DEATH_COST);
        answer(runner, &request, output)?;
    }
    while !runner.has_leaked_much() {
        // A copy of this process would lack the threads of the code under test.
        if runner.take_checkpoint() && watchdog::is_only_other_thread() {
            supervise(runner, input, output);
            break;
        }
        let request = wire::receive(&mut input)?;
        shared.begin(&request);
        answer(runner, &request, output)?;
    }
    Ok(())
}

fn answer(runner: &mut Runner, mut request: &[u8], mut output: &File) -> io::Result<()> {
    let shared = shared::get();
    let has_died = shared.deaths.load(Relaxed) > 0;
    match Request::get(&mut request).ok_or(io::ErrorKind::InvalidData)? {
        Request::Learn { features, panics } => {
            features.into_iter().for_each(|feature| shared.see(feature));
            for signature in panics {
                shared.add_panic(signature);
            }
            shared.end();
            return Ok(());
        }
        Request::Explore(task) => {
            let is_hopeless = has_died && !shared.has_run_plan.load(Relaxed) || shared.has_stalled.load(Relaxed);
            if !is_hopeless {
                Exploration::new(runner, &task, output).go()?;
            }
        }
        Request::Try { .. } if has_died => {}
        Request::Try { task, wants_report } => {
            let (outcome, report) = match wants_report {
                true => runner.run_with_report(&task.code, &task.leaves, task.fuel),
                false => (runner.run(&task.code, &task.leaves, task.fuel), Vec::new()),
            };
            if let Some(signature) = outcome.panic {
                let run = Run { leaves: task.leaves, steps: outcome.steps, cost: outcome.cost };
                wire::send(&Reply::Panicked { run, signature, report }, &mut output)?;
            }
        }
    }
    let [work, runs, deaths] = [&shared.work, &shared.runs, &shared.deaths].map(|count| count.load(Relaxed));
    shared.end();
    wire::send(&Reply::Done { work, runs, deaths, has_stalled: shared.has_stalled.load(Relaxed) }, &mut output)
}
