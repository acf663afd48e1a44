//! Counts the work of reading and writing files, which takes no edges but much time.
//!
//! We replace the C functions that `std` calls, and pass each call on to a sibling that does the same.

use crate::trace;
use std::ffi::{CStr, c_char, c_int, c_long, c_uint};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::sync::OnceLock;

const OPEN_COST: usize = 10_000;
const TRANSFER_COST: usize = 500;
const BYTES_PER_WORK: usize = 16;
const SEEK_COST: usize = 150;
const CURRENT_FOLDER: c_int = -100;
const CREATE_AND_TRUNCATE: c_int = 0o1100;

/// The folder in which the driver started, which is its own.
static SCRATCH: OnceLock<File> = OnceLock::new();

#[repr(C)]
struct Buffer(*const u8, usize);

unsafe extern "C" {
    fn openat(folder: c_int, path: *const c_char, flags: c_int, ...) -> c_int;
    fn readv(file: c_int, buffers: &Buffer, count: c_int) -> isize;
    fn writev(file: c_int, buffers: &Buffer, count: c_int) -> isize;
    safe fn lseek(file: c_int, offset: c_long, origin: c_int) -> c_long;
    fn close(file: c_int) -> c_int;
    fn unlinkat(folder: c_int, path: *const c_char, flags: c_int) -> c_int;
}

pub fn note_scratch_folder() -> std::io::Result<()> {
    let folder = File::open(".")?;
    SCRATCH.get_or_init(|| folder);
    Ok(())
}

/// The start of a file. It spends no fuel, so another thread may call it during a run.
pub fn read_for_free<'b>(path: &CStr, buffer: &'b mut [u8]) -> Option<&'b [u8]> {
    // SAFETY: the path ends in a zero, the buffer has that length, and the file is ours to close.
    let length = unsafe {
        let file = openat(CURRENT_FOLDER, path.as_ptr(), 0);
        let length = readv(file, &Buffer(buffer.as_mut_ptr(), buffer.len()), 1);
        close(file);
        length
    };
    buffer.get(..usize::try_from(length).ok()?)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn open64(path: *const c_char, flags: c_int, mode: c_uint) -> c_int {
    trace::spend(OPEN_COST);
    // ext4 writes a truncated file to the disk when it is closed, which takes thirty times as long as making a new one.
    if let Some(scratch) = SCRATCH.get().filter(|_| flags & CREATE_AND_TRUNCATE == CREATE_AND_TRUNCATE) {
        // SAFETY: the caller gives a path that ends in a zero.
        unsafe {
            if !CStr::from_ptr(path).to_bytes().contains(&b'/') {
                unlinkat(scratch.as_raw_fd(), path, 0);
            }
        }
    }
    // SAFETY: the caller's promises are the same.
    unsafe { openat(CURRENT_FOLDER, path, flags, mode) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn read(file: c_int, buffer: *mut u8, size: usize) -> isize {
    // SAFETY: the caller's promises are the same.
    let count = unsafe { readv(file, &Buffer(buffer, size), 1) };
    trace::spend(TRANSFER_COST + count.unsigned_abs() / BYTES_PER_WORK);
    count
}

#[unsafe(no_mangle)]
unsafe extern "C" fn write(file: c_int, buffer: *const u8, size: usize) -> isize {
    trace::spend(TRANSFER_COST + size / BYTES_PER_WORK);
    // SAFETY: the caller's promises are the same.
    unsafe { writev(file, &Buffer(buffer, size), 1) }
}

#[unsafe(no_mangle)]
extern "C" fn lseek64(file: c_int, offset: c_long, origin: c_int) -> c_long {
    trace::spend(SEEK_COST);
    lseek(file, offset, origin)
}
