//! The memory in which a run leaves its notes for the server. Only one thread runs at a time, so it needs no lock.

use crate::wire::Note;
use std::ffi::{c_int, c_void};

pub const MAX_EDGES: usize = 1 << 18;
/// The notes of a run get this much, and its end and its edges the rest.
const FOR_THE_RUN: usize = 1 << 18;
const CAPACITY: usize = FOR_THE_RUN + 5 * MAX_EDGES + (1 << 14);

extern "C" {
    fn mmap(at: *mut c_void, length: usize, rights: c_int, flags: c_int, file: c_int, offset: i64) -> *mut Shared;
    fn _exit(status: c_int) -> !;
}

#[repr(C)]
pub struct Shared {
    pub steps: u64,
    length: usize,
    pub hits: [u8; MAX_EDGES],
    notes: [u8; CAPACITY],
}

static mut SHARED: *mut Shared = std::ptr::null_mut();

#[inline]
pub unsafe fn shared() -> &'static mut Shared {
    const READ_AND_WRITE: c_int = 3;
    const SHARED_AND_ANONYMOUS: c_int = 0x21;
    if SHARED.is_null() {
        SHARED = mmap(std::ptr::null_mut(), size_of::<Shared>(), READ_AND_WRITE, SHARED_AND_ANONYMOUS, -1, 0);
    }
    &mut *SHARED
}

pub unsafe fn clear() {
    (shared().length, shared().steps) = (0, 0);
}

pub unsafe fn contents() -> &'static [u8] {
    &shared().notes[..shared().length]
}

/// Starts a record, which must then get just so many bytes.
pub unsafe fn begin(tag: Note, length: usize) {
    append(&[tag as u8]);
    append(&(length as u32).to_le_bytes());
}

pub unsafe fn append(bytes: &[u8]) {
    let shared = shared();
    shared.notes[shared.length..][..bytes.len()].copy_from_slice(bytes);
    shared.length += bytes.len();
}

/// It is dropped if there is no room.
pub unsafe fn note(tag: Note, parts: &[&[u8]]) {
    let length = parts.iter().map(|part| part.len()).sum();
    let is_vital = matches!(tag, Note::Status | Note::Panicked | Note::Refused | Note::Unfit);
    if shared().length + length <= FOR_THE_RUN + if is_vital { 1 << 13 } else { 0 } {
        begin(tag, length);
        parts.iter().for_each(|part| append(part));
    }
}

/// Ends the run.
pub unsafe fn end(tag: Note, parts: &[&[u8]]) -> ! {
    note(tag, parts);
    _exit(0)
}
