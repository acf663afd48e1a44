//! Counts the edges that a run takes, and ends the process when its fuel is used up.
//!
//! LLVM's SanitizerCoverage gives each edge a word, its guard, and calls us with it. The guard holds the edge's count
//! in this run. A list of those that are not zero makes a run's cost independent of the size of the program.

use crate::wire::RANGES;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicPtr, AtomicU32, AtomicUsize};

const MAX_TOUCHED: usize = 1 << 16;
/// The fuel between runs.
pub const UNLIMITED: i64 = i64::MAX / 2;

static FUEL: AtomicI64 = AtomicI64::new(UNLIMITED);
static GRANTED: AtomicI64 = AtomicI64::new(UNLIMITED);
static GUARDS: AtomicPtr<AtomicU32> = AtomicPtr::new(std::ptr::null_mut());
static EDGES: AtomicUsize = AtomicUsize::new(0);
static LAST: AtomicPtr<AtomicU32> = AtomicPtr::new(std::ptr::null_mut());
static TOUCHED: [AtomicU32; MAX_TOUCHED] = [const { AtomicU32::new(0) }; MAX_TOUCHED];
static TOUCHED_COUNT: AtomicUsize = AtomicUsize::new(0);

/// The linker gathers all guards in one section, so each call gives the same two ends.
#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_trace_pc_guard_init(start: *mut AtomicU32, end: *mut AtomicU32) {
    GUARDS.store(start, Relaxed);
    EDGES.store((end.addr() - start.addr()) / size_of::<u32>(), Relaxed);
}

// A load and a store cost far less than an atomic addition, and a count that another thread spoils does no harm.
#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_trace_pc_guard(guard: &AtomicU32) {
    let count = guard.load(Relaxed);
    guard.store(count.wrapping_add(1), Relaxed);
    LAST.store(std::ptr::from_ref(guard).cast_mut(), Relaxed);
    if count == 0 {
        let position = TOUCHED_COUNT.load(Relaxed);
        if let Some(slot) = TOUCHED.get(position) {
            slot.store(last_edge(), Relaxed);
            TOUCHED_COUNT.store(position + 1, Relaxed);
        }
    }
    spend(1);
}

#[inline]
pub fn spend(work: usize) {
    let left = FUEL.load(Relaxed).saturating_sub_unsigned(work as u64);
    if left < 0 {
        run_out();
    }
    FUEL.store(left, Relaxed);
}

#[cold]
fn run_out() -> ! {
    crate::shared::get().charge(GRANTED.load(Relaxed).abs_diff(fuel()).min(u32::MAX.into()));
    crate::system::die()
}

pub fn fuel() -> i64 {
    FUEL.load(Relaxed)
}

pub fn set_fuel(fuel: i64) {
    GRANTED.store(fuel, Relaxed);
    FUEL.store(fuel, Relaxed);
}

pub fn edges() -> usize {
    EDGES.load(Relaxed)
}

#[inline]
pub fn last_edge() -> u32 {
    (LAST.load(Relaxed).addr().wrapping_sub(GUARDS.load(Relaxed).addr()) / size_of::<u32>()) as u32
}

fn guard(edge: u32) -> Option<&'static AtomicU32> {
    // SAFETY: the section holds `edges()` guards, and lasts as long as the process.
    ((edge as usize) < edges()).then(|| unsafe { &*GUARDS.load(Relaxed).add(edge as usize) })
}

/// How often the last run took the edge.
pub fn count(edge: u32) -> u32 {
    guard(edge).map_or(0, |guard| guard.load(Relaxed))
}

/// The edges of the last run, in the order in which it first took them.
pub fn touched() -> impl ExactSizeIterator<Item = u32> {
    TOUCHED[..TOUCHED_COUNT.load(Relaxed)].iter().map(|edge| edge.load(Relaxed))
}

/// For each edge of the last run, that edge with the range of its count, as in AFL.
pub fn features() -> impl Iterator<Item = u32> {
    touched().map(|edge| {
        let range = match count(edge) {
            count @ 0..=3 => count.saturating_sub(1),
            count @ 4..=31 => count.ilog2() + 1,
            32..=127 => 6,
            _ => 7,
        };
        edge * RANGES + range
    })
}

pub fn clear() {
    touched().filter_map(guard).for_each(|guard| guard.store(0, Relaxed));
    TOUCHED_COUNT.store(0, Relaxed);
}
