//! One run of a plan: its fuel, and its panic.

use crate::machine::{Glue, Machine};
use crate::wire::{Code, Leaf};
use crate::{shared, system, trace, watchdog};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// What a run costs besides its edges, what each distinct edge adds, and what unwinding does.
const RUN_COST: u64 = 120;
const COST_PER_EDGE: u64 = 2;
const PANIC_COST: u64 = 5_000;
/// Once runs have leaked this much, the next is made by a new process.
const MAX_LIVE_BYTES: usize = 96 << 20;
/// A run that costs this much more than a few usual ones may have initialised a static.
const COSTLY_START: u64 = 50_000;
const MAX_CHECKPOINTS: u32 = 12;
const MAX_REPORT_BYTES: usize = 1 << 16;

/// Of the run's first panic, on any thread; zero without one.
static SIGNATURE: AtomicU64 = AtomicU64::new(0);
static WANTS_REPORT: AtomicBool = AtomicBool::new(false);
static REPORT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

pub struct Runner {
    machine: Machine,
    /// A moving average.
    usual_cost: u64,
    has_initialised: bool,
    checkpoints: u32,
}

#[derive(Clone, Copy)]
pub struct Outcome {
    pub steps: u32,
    pub cost: u64,
    /// The signature of its panic.
    pub panic: Option<u64>,
}

impl Runner {
    /// There is one in a process.
    ///
    /// # Safety
    /// All the code and leaves that it will be given meet the conditions of [`Machine::run`].
    pub unsafe fn new(glue: &'static [Glue]) -> Runner {
        panic::set_hook(Box::new(note_panic));
        Runner { machine: Machine::new(glue), usual_cost: 0, has_initialised: false, checkpoints: 0 }
    }

    /// Leaves the run's edges in [`trace`]. The process dies if the fuel is not enough.
    pub fn run(&mut self, code: &Code, leaves: &[Leaf], fuel: u64) -> Outcome {
        let mut outcome = self.run_once(code, leaves, fuel);
        if outcome.cost > COSTLY_START + 4 * self.usual_cost && outcome.panic.is_none() && self.may_checkpoint() {
            let first_cost = outcome.cost;
            outcome = self.run_once(code, leaves, fuel);
            self.has_initialised |= first_cost > outcome.cost + COSTLY_START;
        }
        self.usual_cost = (7 * self.usual_cost + outcome.cost) / 8;
        outcome
    }

    fn run_once(&mut self, code: &Code, leaves: &[Leaf], fuel: u64) -> Outcome {
        with_fuel(fuel, || self.machine.clear());
        trace::clear();
        SIGNATURE.store(0, Relaxed);
        shared::get().runs.fetch_add(1, Relaxed);
        // SAFETY: as the caller of `new` promised.
        let used = with_fuel(fuel, || unsafe { self.machine.run(code, leaves) });
        let panic = Some(SIGNATURE.load(Relaxed)).filter(|&signature| signature != 0);
        let cost = used + RUN_COST + COST_PER_EDGE * trace::touched().len() as u64;
        shared::get().charge(cost + if panic.is_some() { PANIC_COST } else { 0 });
        Outcome { steps: self.machine.steps, cost, panic }
    }

    /// Also gives what `std` would print of a panic, with a backtrace.
    pub fn run_with_report(&mut self, code: &Code, leaves: &[Leaf], fuel: u64) -> (Outcome, Vec<u8>) {
        WANTS_REPORT.store(true, Relaxed);
        let outcome = self.run(code, leaves, fuel);
        WANTS_REPORT.store(false, Relaxed);
        (outcome, REPORT.lock().map(|mut report| std::mem::take(&mut *report)).unwrap_or_default())
    }

    fn may_checkpoint(&self) -> bool {
        self.checkpoints < MAX_CHECKPOINTS && system::live_bytes() < MAX_LIVE_BYTES / 2
    }

    /// Whether this process has done work that a new one would have to do again.
    pub fn wants_checkpoint(&self) -> bool {
        self.has_initialised && self.may_checkpoint()
    }

    /// Whether one was wanted.
    pub fn take_checkpoint(&mut self) -> bool {
        let is_wanted = self.wants_checkpoint();
        self.has_initialised = false;
        self.checkpoints += u32::from(is_wanted);
        is_wanted
    }

    pub fn has_leaked_much(&self) -> bool {
        system::live_bytes() > MAX_LIVE_BYTES
    }
}

/// How much of the fuel `work` used.
fn with_fuel(fuel: u64, work: impl FnOnce()) -> u64 {
    watchdog::next_phase();
    trace::set_fuel(fuel as i64);
    // A payload's destructor is the package's code too.
    drop(panic::catch_unwind(AssertUnwindSafe(work)));
    let left = trace::fuel();
    trace::set_fuel(trace::UNLIMITED);
    watchdog::next_phase();
    fuel.saturating_sub(left as u64)
}

fn note_panic(info: &PanicHookInfo) {
    let mut hasher = DefaultHasher::new();
    (info.location(), trace::last_edge()).hash(&mut hasher);
    let is_first = SIGNATURE.compare_exchange(0, hasher.finish() | 1, Relaxed, Relaxed).is_ok();
    if is_first && WANTS_REPORT.load(Relaxed) {
        let fuel = trace::fuel();
        trace::set_fuel(trace::UNLIMITED);
        let message: String = info.to_string().chars().take(MAX_REPORT_BYTES / 16).collect();
        let backtrace = std::backtrace::Backtrace::force_capture();
        if let Ok(mut report) = REPORT.lock() {
            *report = format!("thread {message}\nstack backtrace:\n{backtrace:#}").into_bytes();
            report.truncate(MAX_REPORT_BYTES);
        }
        trace::set_fuel(fuel);
    }
}
