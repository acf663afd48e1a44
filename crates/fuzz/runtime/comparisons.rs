//! Notes the operands that one run compares, as hints for its mutants.

use crate::mutate::{Hint, MAX_OPERAND};
use crate::{shared, trace};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

const MAX_HINTS: usize = 1024;
/// A comparison in a loop is noted so many times.
const HINTS_PER_EDGE: u32 = 3;
/// So many of the last are noted in any case: they tell why a parser gave up.
const LAST_HINTS: usize = 32;
/// A hint at a value that no run has had there is noted so many times, to be drawn more often.
const COPIES_IF_UNMET: usize = 4;
const MAX_CASES: usize = 64;
const CLEARED_BYTES: usize = 32 << 10;

static IS_ON: AtomicBool = AtomicBool::new(false);
static LOG: Mutex<Log> = Mutex::new(Log { first: Vec::new(), last: Vec::new(), count: 0 });

struct Log {
    first: Vec<Hint>,
    /// A ring.
    last: Vec<Hint>,
    count: usize,
}

/// The hints of what `work` runs.
pub fn noted_during(work: impl FnOnce()) -> Vec<Hint> {
    if let Ok(mut log) = LOG.lock() {
        // Growing would spend the run's fuel.
        *log = Log { first: Vec::with_capacity(MAX_HINTS), last: Vec::with_capacity(LAST_HINTS), count: 0 };
    }
    IS_ON.store(true, Relaxed);
    clear_stack();
    work();
    IS_ON.store(false, Relaxed);
    let Ok(mut log) = LOG.lock() else { return Vec::new() };
    let mut hints = std::mem::take(&mut log.first);
    for _ in 0..1 + hints.len() / (3 * LAST_HINTS) {
        hints.extend_from_slice(&log.last);
    }
    hints
}

pub fn are_noted() -> bool {
    IS_ON.load(Relaxed)
}

/// Optimised code compares bytes that it has not written, and ignores the result. They must not differ between processes.
#[inline(never)]
fn clear_stack() {
    std::hint::black_box(&mut [0u8; CLEARED_BYTES]);
}

fn note(hint: Hint, is_met: bool, wanted: u64) {
    let edge = trace::last_edge();
    let was_met = shared::get().met(u64::from(edge) << 40 ^ wanted);
    if is_met {
        return was_met.store(true, Relaxed);
    }
    let Ok(mut log) = LOG.try_lock() else { return };
    let copies = if was_met.load(Relaxed) { 1 } else { COPIES_IF_UNMET };
    if trace::count(edge) <= HINTS_PER_EDGE && log.first.len() + copies <= MAX_HINTS {
        log.first.extend(std::iter::repeat_n(hint, copies));
    }
    let position = log.count % LAST_HINTS;
    log.count += 1;
    match log.last.get_mut(position) {
        Some(slot) => *slot = hint,
        None => log.last.push(hint),
    }
}

/// Addresses differ from one process to the next, so nothing may depend on them.
fn may_be_address(value: u64) -> bool {
    (1 << 44..1 << 48).contains(&value)
}

#[cold]
fn note_numbers(seen: u64, wanted: u64, width: u8, is_constant: bool) {
    if may_be_address(seen) || !is_constant && may_be_address(wanted) {
        return;
    }
    note(Hint::Number { seen, wanted, width }, seen == wanted, if is_constant { wanted } else { 0 });
    if !is_constant {
        note(Hint::Number { seen: wanted, wanted: seen, width }, seen == wanted, 0);
    }
}

#[inline]
pub fn note_bytes(left: &[u8], right: &[u8], are_equal: bool) {
    if IS_ON.load(Relaxed) && left.len() <= MAX_OPERAND {
        for (seen, wanted) in [(left, right), (right, left)] {
            let digest = wanted.iter().fold(0u64, |digest, &byte| digest.rotate_left(7) ^ u64::from(byte));
            note(Hint::of_bytes(seen, wanted), are_equal, digest);
        }
    }
}

macro_rules! callbacks {
    ($($ty:ident: $of_variables:ident, $of_constant:ident;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $of_variables(left: $ty, right: $ty) {
            if IS_ON.load(Relaxed) {
                note_numbers(left.into(), right.into(), size_of::<$ty>() as u8, false);
            }
        }

        #[unsafe(no_mangle)]
        extern "C" fn $of_constant(constant: $ty, value: $ty) {
            if IS_ON.load(Relaxed) {
                note_numbers(value.into(), constant.into(), size_of::<$ty>() as u8, true);
            }
        }
    )*};
}

callbacks! {
    u8: __sanitizer_cov_trace_cmp1, __sanitizer_cov_trace_const_cmp1;
    u16: __sanitizer_cov_trace_cmp2, __sanitizer_cov_trace_const_cmp2;
    u32: __sanitizer_cov_trace_cmp4, __sanitizer_cov_trace_const_cmp4;
    u64: __sanitizer_cov_trace_cmp8, __sanitizer_cov_trace_const_cmp8;
}

/// The table holds the number of cases, their width in bits, and the cases.
#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_trace_switch(value: u64, table: *const u64) {
    if IS_ON.load(Relaxed) {
        // SAFETY: LLVM makes the table so.
        let (bits, cases) = unsafe { (*table.add(1), std::slice::from_raw_parts(table.add(2), *table as usize)) };
        for &case in cases.iter().take(MAX_CASES) {
            note_numbers(value, case, bits.div_ceil(8) as u8, true);
        }
    }
}
