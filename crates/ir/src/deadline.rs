use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The moment at which a stage must stop and hand back what it has. Once passed, it stays so.
#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    end: Option<Instant>,
    watch: Option<&'static Watch>,
}

/// What all the copies of one run's deadline share.
#[derive(Debug, Default)]
struct Watch {
    is_out_of_memory: AtomicBool,
    has_cut: AtomicBool,
}

/// What has ended a run. It prints as the end of a sentence about a stage that was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Timeout,
    Memory,
}

impl std::fmt::Display for Limit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Limit::Timeout => "did not finish within --timeout",
            Limit::Memory => "did not finish within --memory",
        })
    }
}

impl Deadline {
    pub const NEVER: Deadline = Deadline { end: None, watch: None };

    pub fn after(duration: Duration) -> Deadline {
        Deadline { end: Instant::now().checked_add(duration), watch: None }
    }

    /// The deadline of a whole run, which remembers whether it has cut anything short.
    pub fn of_run(duration: Duration) -> Deadline {
        // Two bytes for each run keep the type `Copy`.
        Deadline { watch: Some(Box::leak(Box::default())), ..Deadline::after(duration) }
    }

    pub fn limit(self) -> Limit {
        let is_out_of_memory = self.watch.is_some_and(|watch| watch.is_out_of_memory.load(Ordering::Relaxed));
        if is_out_of_memory { Limit::Memory } else { Limit::Timeout }
    }

    pub fn remaining(self) -> Duration {
        if self.limit() == Limit::Memory {
            return Duration::ZERO;
        }
        self.end.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()))
    }

    /// Whoever is told yes gives up some work, so that counts as a cut.
    pub fn has_passed(self) -> bool {
        let has_passed = self.remaining().is_zero();
        if has_passed {
            self.note_cut();
        }
        has_passed
    }

    /// Records that some work was given up for lack of time.
    pub fn note_cut(self) {
        if let Some(watch) = self.watch {
            watch.has_cut.store(true, Ordering::Relaxed);
        }
    }

    /// Whether this deadline, or a portion of it, has made any stage give up.
    pub fn has_cut(self) -> bool {
        self.watch.is_some_and(|watch| watch.has_cut.load(Ordering::Relaxed))
    }

    /// Makes the run's deadline pass at once.
    pub fn note_lack_of_memory(self) {
        if let Some(watch) = self.watch {
            watch.is_out_of_memory.store(true, Ordering::Relaxed);
        }
    }

    /// An earlier deadline that takes `share` (0 to 1) of the time left, so that a run which is cut still has a report.
    pub fn portion(self, share: f64) -> Deadline {
        if self.end.is_none() || share >= 1.0 {
            return self;
        }
        Deadline { watch: self.watch, ..Deadline::after(self.remaining().mul_f64(share)) }
    }
}

#[test]
fn a_run_knows_whether_and_why_it_was_cut() {
    let run = Deadline::of_run(Duration::from_secs(1000));
    assert!(!run.portion(0.5).has_passed() && !run.has_cut());
    assert!(run.portion(0.0).has_passed() && run.has_cut() && !run.has_passed());
    assert_eq!(run.limit(), Limit::Timeout);

    let part = run.portion(0.5);
    run.note_lack_of_memory();
    assert!(part.has_passed());
    assert_eq!(part.limit(), Limit::Memory);
}
