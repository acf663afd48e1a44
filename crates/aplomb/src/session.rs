//! One run of a command: its limits, its threads, its children and its progress bar.

use crate::failure::Failure;
use crate::memory;
use crate::native_runs::NativeRuns;
use crate::options::CommonOptions;
use crate::output::create_folder;
use crate::progress::Progress;
use crate::z3::{LazyZ3, Usage};
use aplomb_ir::{Deadline, Limit};
use aplomb_rustc::{Driver, Supervisor};
use aplomb_smt::Z3;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

/// The readers and the engines recurse over the user's types and calls. Untouched stack costs no memory.
const STACK_BYTES: usize = 256 << 20;
/// How long a stage may take to hand back what it has, once its deadline has passed.
const GRACE: Duration = Duration::from_secs(1);
/// How often the memory is measured.
const POLL: Duration = Duration::from_millis(40);
/// What a shell reports for a command that Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;

pub struct Session {
    pub options: CommonOptions,
    pub supervisor: Supervisor,
    pub progress: Progress,
    lazy_z3: LazyZ3,
    pub native_runs: NativeRuns,
    /// Held during a replay, whose build must not be disturbed by another.
    pub native_build: Mutex<()>,
    /// In bytes, with those of a program that embeds us.
    memory_limit: u64,
    is_interrupted: AtomicBool,
}

impl Session {
    /// Runs `work`, then sees to it that no child, scratch file or progress bar is left; so does Ctrl-C.
    pub fn with<T>(
        options: &CommonOptions,
        work: impl FnOnce(&Arc<Session>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        if let Some(folder) = &options.save_queries {
            create_folder(folder)?;
        }
        let session = Arc::new(Session {
            options: options.clone(),
            supervisor: Supervisor::new(Deadline::of_run(options.timeout))?,
            progress: if options.is_embedded { Progress::hidden() } else { Progress::start() },
            lazy_z3: LazyZ3::default(),
            native_runs: NativeRuns::on_this_system(options.unconfined),
            native_build: Mutex::default(),
            memory_limit: options.memory.saturating_add(if options.is_embedded { memory::resident(&[]) } else { 0 }),
            is_interrupted: AtomicBool::new(false),
        });
        let for_handler = session.clone();
        let interrupt = move || {
            for_handler.is_interrupted.store(true, Ordering::SeqCst);
            for_handler.end();
        };
        let listening = if options.is_embedded { Ok(()) } else { on_ctrl_c(interrupt) };
        let outcome = listening.and_then(|()| work(&session));
        session.end();
        outcome
    }

    fn end(&self) {
        self.supervisor.stop();
        self.progress.clear();
        if self.is_interrupted.load(Ordering::SeqCst) {
            std::process::exit(INTERRUPTED.into());
        }
    }

    pub fn deadline(&self) -> Deadline {
        self.supervisor.deadline()
    }

    pub fn driver(&self) -> Driver<'_> {
        Driver { reuses_units: !self.options.reads_anew, ..Driver::new(&self.supervisor, self.options.overflow()) }
    }

    /// The error says why there is none, for the user.
    pub fn z3(&self) -> Result<&Z3, String> {
        self.lazy_z3.get(&self.options, &self.supervisor, &self.progress)
    }

    pub fn recall_z3(&self, version: &str) {
        self.lazy_z3.recall(version);
    }

    pub fn z3_usage(&self) -> Usage {
        self.lazy_z3.usage()
    }

    /// Runs one stage on a pool of its own. One that panics, or that overruns its deadline and is left behind, costs
    /// only its own result.
    pub fn stage<T: Send + 'static>(
        self: &Arc<Session>,
        name: &'static str,
        deadline: Deadline,
        work: impl FnOnce(&Session) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let _stage = tracing::info_span!("stage", name).entered();
        if deadline.has_passed() {
            return Err(Failure::stopped(name, deadline.limit()));
        }
        let threads = self.options.jobs.map_or(0, usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|error| Failure::BadInput(format!("cannot start threads: {error}")))?;
        let (session, (sender, receiver)) = (self.clone(), mpsc::channel());
        pool.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| work(&session))))));
        match self.wait(&receiver, deadline) {
            // To the front end, a deadline that has passed is a timeout.
            Some(Ok(Err(Failure::Unfinished(_)))) if deadline.limit() == Limit::Memory => {
                deadline.note_cut();
                Err(Failure::stopped(name, Limit::Memory))
            }
            Some(Ok(outcome)) => outcome,
            Some(Err(panic)) => Err(Failure::Unfinished(format!("internal error in {name}: {}", message(&*panic)))),
            None => {
                deadline.note_cut();
                Err(Failure::stopped(name, deadline.limit()))
            }
        }
    }

    /// Watches the memory until a stage has a result, or has overrun its deadline.
    fn wait<T>(&self, receiver: &mpsc::Receiver<T>, deadline: Deadline) -> Option<T> {
        let mut late_since = None;
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(result) => return Some(result),
                Err(mpsc::RecvTimeoutError::Disconnected) => return None,
                Err(mpsc::RecvTimeoutError::Timeout) => {}
            }
            let resident = memory::resident(&self.lazy_z3.running());
            if resident > self.memory_limit {
                self.deadline().note_lack_of_memory();
            }
            // A stage that goes on growing is not waited for.
            let is_runaway = resident > self.memory_limit.saturating_add(self.memory_limit / 8);
            if deadline.remaining().is_zero()
                && (is_runaway || late_since.get_or_insert_with(Instant::now).elapsed() > GRACE)
            {
                return None;
            }
        }
    }
}

/// A process may do this once.
pub fn on_ctrl_c(handler: impl FnMut() + Send + 'static) -> Result<(), Failure> {
    ctrlc::set_handler(handler).map_err(|error| Failure::BadInput(format!("cannot listen for Ctrl-C: {error}")))
}

fn message(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stage_that_panics_or_hangs_costs_only_its_own_result() {
        let options =
            CommonOptions { timeout: Duration::from_secs(120), jobs: 1.try_into().ok(), ..Default::default() };
        let outcome = Session::with(&options, |session| {
            let crashed = session.stage::<()>("one", Deadline::NEVER, |_| panic!("on purpose"));
            assert_eq!(crashed.unwrap_err().reason(), "internal error in one: on purpose");

            let (_never_sent, receiver) = mpsc::channel::<()>();
            let hung = session.stage("two", Deadline::after(Duration::from_millis(50)), move |_| Ok(receiver.recv()));
            assert_eq!(hung.unwrap_err().reason(), "two did not finish within --timeout");

            session.stage("three", Deadline::NEVER, |_| Ok(3))
        });
        assert_eq!(outcome.unwrap(), 3);
    }
}
