//! What the package's instrumented code calls at each edge and each comparison.

use crate::log::{self, MAX_EDGES};
use crate::wire::Note;
use std::ffi::{c_int, c_void};

/// A run ends after so many edges.
const MAX_STEPS: u64 = 4_000_000;
/// How many of the innermost calls tell one place from another. The first few are always std's.
const FRAMES: usize = 16;
const MAX_COMPARED_BYTES: usize = 24;
const COMPARISON_SLOTS: usize = 1 << 12;

extern "C" {
    fn __real_memcmp(left: *const u8, right: *const u8, length: usize) -> c_int;
    fn _Unwind_Backtrace(visit: unsafe extern "C" fn(*mut c_void, *mut Walk) -> c_int, walk: *mut Walk) -> c_int;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    static __executable_start: u8;
    static etext: u8;
}

static mut EDGES: usize = 0;
static mut NOTES_COMPARISONS: bool = false;
/// By a digest of its operands, whether a comparison has been noted.
static mut IS_NOTED: [bool; COMPARISON_SLOTS] = [false; COMPARISON_SLOTS];

#[no_mangle]
unsafe extern "C" fn __sanitizer_cov_trace_pc_guard_init(start: *mut u32, end: *mut u32) {
    let guards = std::slice::from_raw_parts_mut(start, end.offset_from(start) as usize);
    for guard in guards.iter_mut().take_while(|guard| **guard == 0) {
        EDGES += 1;
        *guard = EDGES as u32;
    }
}

#[no_mangle]
unsafe extern "C" fn __sanitizer_cov_trace_pc_guard(guard: *const u32) {
    let shared = log::shared();
    let hits = &mut shared.hits[*guard as usize % MAX_EDGES];
    *hits = hits.saturating_add(1);
    shared.steps += 1;
    if shared.steps > MAX_STEPS {
        log::end(Note::Unfit, &[]);
    }
}

/// In the server, after a run. It also clears them.
pub unsafe fn note_hits() {
    let hits = &mut log::shared().hits[..MAX_EDGES.min(EDGES + 1)];
    log::begin(Note::Hits, 8 + 5 * hits.iter().filter(|&&count| count != 0).count());
    log::append(&log::shared().steps.to_le_bytes());
    for (edge, count) in hits.iter_mut().enumerate().filter(|(_, count)| **count != 0) {
        log::append(&(edge as u32).to_le_bytes());
        log::append(&[std::mem::take(count)]);
    }
}

pub unsafe fn note_comparisons() {
    NOTES_COMPARISONS = true;
}

fn mix(digest: u64, value: u64) -> u64 {
    (digest ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

unsafe fn note_comparison(tag: Note, left: &[u8], right: &[u8]) {
    let digest = left.iter().chain(right).fold(1, |digest, &byte| mix(digest, byte.into()));
    if !std::mem::replace(&mut IS_NOTED[digest as usize % COMPARISON_SLOTS], true) {
        log::note(tag, &[left, right]);
    }
}

#[inline]
unsafe fn compared(left: u64, right: u64, width: usize) {
    // These differ from one server to the next.
    let is_address = |value: u64| (1 << 40..1 << 48).contains(&value);
    if NOTES_COMPARISONS && left != right && !is_address(left) && !is_address(right) {
        note_comparison(Note::ComparedNumbers, &left.to_le_bytes()[..width], &right.to_le_bytes()[..width]);
    }
}

macro_rules! comparisons {
    ($($ty:ty: $($name:ident)*;)*) => {$($(
        #[no_mangle]
        unsafe extern "C" fn $name(left: $ty, right: $ty) {
            compared(left.into(), right.into(), size_of::<$ty>());
        }
    )*)*};
}

comparisons! {
    u8: __sanitizer_cov_trace_cmp1 __sanitizer_cov_trace_const_cmp1;
    u16: __sanitizer_cov_trace_cmp2 __sanitizer_cov_trace_const_cmp2;
    u32: __sanitizer_cov_trace_cmp4 __sanitizer_cov_trace_const_cmp4;
    u64: __sanitizer_cov_trace_cmp8 __sanitizer_cov_trace_const_cmp8;
}

/// `cases` has their count, their width in bits, and then the values.
#[no_mangle]
unsafe extern "C" fn __sanitizer_cov_trace_switch(value: u64, cases: *const u64) {
    if NOTES_COMPARISONS {
        for &case in std::slice::from_raw_parts(cases.add(2), *cases as usize) {
            compared(value, case, (*cases.add(1) as usize).div_ceil(8).min(8));
        }
    }
}

/// This also sees the comparisons in dependencies, which are not instrumented.
#[no_mangle]
unsafe extern "C" fn __wrap_memcmp(left: *const u8, right: *const u8, length: usize) -> c_int {
    let order = __real_memcmp(left, right, length);
    if NOTES_COMPARISONS && order != 0 && length <= MAX_COMPARED_BYTES {
        let [left, right] = [left, right].map(|start| std::slice::from_raw_parts(start, length));
        note_comparison(Note::ComparedBytes, left, right);
    }
    order
}

#[no_mangle]
unsafe extern "C" fn __wrap_bcmp(left: *const u8, right: *const u8, length: usize) -> c_int {
    __wrap_memcmp(left, right, length)
}

#[repr(C)]
struct Walk {
    digest: u64,
    frames: usize,
}

/// Of the innermost calls, wherever the binary is loaded.
pub unsafe fn stack_digest() -> u64 {
    unsafe extern "C" fn visit(frame: *mut c_void, walk: *mut Walk) -> c_int {
        let (walk, address) = (&mut *walk, _Unwind_GetIP(frame));
        let code = &raw const __executable_start as usize..&raw const etext as usize;
        if code.contains(&address) {
            walk.digest = mix(walk.digest, (address - code.start) as u64);
        }
        walk.frames += 1;
        c_int::from(walk.frames == FRAMES)
    }
    let mut walk = Walk { digest: 0, frames: 0 };
    _Unwind_Backtrace(visit, &mut walk);
    walk.digest
}

/// Its first use is slow, so the server makes that.
pub unsafe fn prepare_unwinder() {
    stack_digest();
}
