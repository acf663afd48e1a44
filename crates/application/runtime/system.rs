//! The rest of what a run may ask of the system: its streams and variables, random numbers, and what it is refused.

use crate::log;
use crate::wire::Note;
use std::ffi::{c_char, c_int, c_void, CStr};

pub const ENOENT: c_int = 2;
const EACCES: c_int = 13;
const ENOSYS: c_int = 38;
/// So much of the output is kept, which is enough for a page of help.
const MAX_OUTPUT: usize = 1 << 14;
/// Printing this many bytes counts as one step.
const BYTES_PER_STEP: usize = 4;

extern "C" {
    fn __errno_location() -> *mut c_int;
    fn __real_getenv(name: *const c_char) -> *const c_char;
    fn __real_read(file: c_int, buffer: *mut u8, length: usize) -> isize;
    fn __real_write(file: c_int, bytes: *const u8, length: usize) -> isize;
    fn __real_writev(file: c_int, pieces: *const Piece, count: c_int) -> isize;
    fn __real_dlsym(library: *mut c_void, name: *const c_char) -> *const c_void;
}

#[repr(C)]
struct Piece(*const u8, usize);

/// False in the server, and while a run is being set up.
static mut IS_WATCHED: bool = false;
static mut HAS_READ_STDIN: bool = false;
static mut OUTPUT: usize = 0;
static mut RANDOM: u64 = 0x243f_6a88_85a3_08d3;

pub unsafe fn watch() {
    IS_WATCHED = true;
    fail_with(0);
}

pub unsafe fn is_watched() -> bool {
    IS_WATCHED
}

pub unsafe fn errno() -> c_int {
    *__errno_location()
}

/// Gives the -1 that goes with it.
pub unsafe fn fail_with(code: c_int) -> c_int {
    *__errno_location() = code;
    -1
}

/// Whether this thread's last error is one that confinement gives.
pub unsafe fn was_just_refused() -> bool {
    matches!(errno(), EACCES | ENOSYS)
}

#[no_mangle]
unsafe extern "C" fn __wrap_getenv(name: *const c_char) -> *const c_char {
    if IS_WATCHED {
        log::note(Note::ReadVariable, &[CStr::from_ptr(name).to_bytes()]);
    }
    __real_getenv(name)
}

#[no_mangle]
unsafe extern "C" fn __wrap_read(file: c_int, buffer: *mut u8, length: usize) -> isize {
    if file == 0 && !std::mem::replace(&mut HAS_READ_STDIN, true) {
        log::note(Note::ReadStdin, &[]);
    }
    crate::threads::await_input(file);
    __real_read(file, buffer, length)
}

#[no_mangle]
unsafe extern "C" fn __wrap_write(file: c_int, bytes: *const u8, length: usize) -> isize {
    if !matches!(file, 1 | 2) {
        return __real_write(file, bytes, length);
    }
    let kept = length.min(MAX_OUTPUT - OUTPUT);
    if kept > 0 {
        OUTPUT += kept;
        log::note(Note::Output, &[std::slice::from_raw_parts(bytes, kept)]);
    }
    log::shared().steps += (length / BYTES_PER_STEP) as u64;
    length as isize
}

#[no_mangle]
unsafe extern "C" fn __wrap_writev(file: c_int, pieces: *const Piece, count: c_int) -> isize {
    if !matches!(file, 1 | 2) {
        return __real_writev(file, pieces, count);
    }
    std::slice::from_raw_parts(pieces, count as usize).iter().map(|piece| __wrap_write(file, piece.0, piece.1)).sum()
}

pub unsafe fn reseed() {
    RANDOM = !RANDOM;
}

#[no_mangle]
pub unsafe extern "C" fn __wrap_getrandom(buffer: *mut u8, length: usize) -> isize {
    for at in 0..length {
        RANDOM = RANDOM.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        *buffer.add(at) = (RANDOM >> 56) as u8;
    }
    length as isize
}

/// The crate `getrandom` looks that function up by its name.
#[no_mangle]
unsafe extern "C" fn __wrap_dlsym(library: *mut c_void, name: *const c_char) -> *const c_void {
    if CStr::from_ptr(name) == c"getrandom" {
        __wrap_getrandom as *const c_void
    } else {
        __real_dlsym(library, name)
    }
}

/// Every machine seems to have two processors.
#[no_mangle]
unsafe extern "C" fn __wrap_sched_getaffinity(_process: c_int, length: usize, set: *mut u8) -> c_int {
    set.write_bytes(0, length);
    *set = 0b11;
    0
}

macro_rules! refused {
    ($($what:literal: $($name:ident)*;)*) => {$($(
        #[export_name = concat!("__wrap_", stringify!($name))]
        unsafe extern "C" fn $name() -> ! {
            log::end(Note::Refused, &[$what])
        }
    )*)*};
}

refused! {
    b"the network": socket getaddrinfo;
    b"another program": fork posix_spawn posix_spawnp execvp;
    b"a call that native runs may not make": chmod fchmod flock futimens inotify_init1 kill linkat symlink;
}
