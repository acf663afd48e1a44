//! Ends a run that has stopped taking edges, and so would never use up its fuel: in a deadlock, or in foreign code.
//!
//! It goes by the thread's state and processor time, so a busy machine makes no difference.

use crate::{files, shared, system, trace};
use std::ffi::c_void;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const MILLISECONDS_PER_LOOK: i32 = 40;
const LOOKS_ASLEEP: u32 = 2;
/// In hundredths of a second.
const MOST_PROCESSOR_TIME: u64 = 100;

/// Odd during a run.
static PHASE: AtomicU64 = AtomicU64::new(0);

pub fn next_phase() {
    PHASE.store(PHASE.load(Relaxed) + 1, Relaxed);
}

pub fn start() {
    system::start_thread(watch);
}

extern "C" fn watch(_: *mut c_void) -> *mut c_void {
    let (mut before, mut looks_asleep, mut time_at_first_look) = ((0, 0), 0, None);
    loop {
        system::pause(MILLISECONDS_PER_LOOK);
        let now = (PHASE.load(Relaxed), trace::fuel());
        let is_still = std::mem::replace(&mut before, now) == now && now.0 % 2 == 1;
        let Some(Status { is_asleep, time, .. }) = is_still.then(status).flatten() else {
            (looks_asleep, time_at_first_look) = (0, None);
            continue;
        };
        looks_asleep = if is_asleep { looks_asleep + 1 } else { 0 };
        if looks_asleep == LOOKS_ASLEEP || time - *time_at_first_look.get_or_insert(time) > MOST_PROCESSOR_TIME {
            shared::get().has_stalled.store(true, Relaxed);
            system::die();
        }
    }
}

/// Besides the one that makes the runs.
pub fn is_only_other_thread() -> bool {
    status().is_some_and(|status| status.threads == 2)
}

struct Status {
    /// Of the first thread, which makes the runs.
    is_asleep: bool,
    time: u64,
    threads: u64,
}

fn status() -> Option<Status> {
    let mut buffer = [0; 400];
    let bytes = files::read_for_free(c"/proc/self/stat", &mut buffer)?;
    // The fields follow the name, which is in parentheses. Comparing texts would spend the run's fuel.
    let name_end = bytes.iter().rposition(|&byte| byte == b')')?;
    let mut fields = bytes[name_end + 1..].split(|&byte| byte == b' ').skip(1);
    let is_asleep = fields.next()?.first() == Some(&b'S');
    let number = |digits: &[u8]| digits.iter().fold(0, |number, digit| number * 10 + u64::from(digit & 15));
    let time = fields.by_ref().skip(10).take(2).map(number).sum();
    Some(Status { is_asleep, time, threads: number(fields.nth(4)?) })
}
