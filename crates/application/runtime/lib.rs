//! What is linked into the user's binary, so that the search can run it many times. The user's compiler builds it.
//!
//! The linker sends each call of a C function `f` that is listed in `WRAPPED` to our `__wrap_f`, and `__real_f` to the C
//! library. So we get `main` first, and make it a fork server, as AFL does: for each request on standard input, a copy
//! of the process sets up its inputs and runs the real `main`. What it does is noted in memory that both share.

#![cfg(target_os = "linux")]
#![allow(static_mut_refs, reason = "only one thread runs at a time")]

mod coverage;
mod files;
mod log;
mod system;
mod threads;
mod wire;

use std::ffi::{c_char, c_int, c_void, CString, OsStr};
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{env, fs, io, panic};
use wire::{Note, Order};

/// Where the server keeps its pipes, out of the program's way.
const REQUESTS: c_int = 200;
const REPLIES: c_int = 201;
/// A run that is stuck outside instrumented code, where no steps are counted, ends after this long.
const PATIENCE_SECONDS: u32 = 4;

extern "C" {
    fn __real_main(count: c_int, args: *const *const c_char, variables: *const *const c_char) -> c_int;
    fn __real_fork() -> c_int;
    fn __real_read(file: c_int, buffer: *mut u8, length: usize) -> isize;
    fn __real_write(file: c_int, bytes: *const u8, length: usize) -> isize;
    fn waitpid(child: c_int, status: *mut c_int, options: c_int) -> c_int;
    fn dup2(old: c_int, new: c_int) -> c_int;
    fn clearenv() -> c_int;
    fn sleep(seconds: u32) -> u32;
    fn _exit(status: c_int) -> !;
    static environ: *const *const c_char;
}

/// The server allocates nothing, so each run starts with the same heap.
static mut REQUEST: [u8; wire::MAX_REQUEST] = [0; wire::MAX_REQUEST];

#[no_mangle]
unsafe extern "C" fn __wrap_main() -> c_int {
    dup2(0, REQUESTS);
    dup2(1, REPLIES);
    let Ok(nowhere) = fs::File::options().write(true).open("/dev/null") else { return 1 };
    let nowhere = nowhere.into_raw_fd();
    dup2(nowhere, 1);
    dup2(nowhere, 2);
    if fs::create_dir("work").and_then(|()| env::set_current_dir("work")).is_err() {
        return 1;
    }
    coverage::prepare_unwinder();
    loop {
        let mut length = [0; 4];
        receive(&mut length);
        let request = &mut REQUEST[..u32::from_le_bytes(length) as usize];
        receive(request);
        log::clear();
        let mut status = 0;
        match __real_fork() {
            0 => return run(request),
            -1 => return 1,
            child => waitpid(child, &mut status, 0),
        };
        log::note(Note::Status, &[&status.to_le_bytes()]);
        coverage::note_hits();
        send(&(log::contents().len() as u32).to_le_bytes());
        send(log::contents());
    }
}

unsafe fn receive(mut buffer: &mut [u8]) {
    while !buffer.is_empty() {
        match __real_read(REQUESTS, buffer.as_mut_ptr(), buffer.len()) {
            count @ 1.. => buffer = &mut buffer[count as usize..],
            _ => _exit(0),
        }
    }
}

unsafe fn send(mut bytes: &[u8]) {
    while !bytes.is_empty() {
        match __real_write(REPLIES, bytes.as_ptr(), bytes.len()) {
            count @ 1.. => bytes = &bytes[count as usize..],
            _ => _exit(0),
        }
    }
}

unsafe fn run(request: &[u8]) -> c_int {
    let Ok(args) = set_up(request) else { log::end(Note::Unfit, &[]) };
    let pointers = Vec::from_iter(args.iter().map(|arg| arg.as_ptr()).chain([std::ptr::null()])).leak();
    panic::set_hook(Box::new(|info| unsafe { panicked(info.location()) }));
    threads::start_unscheduled(give_up_in_time);
    system::watch();
    __real_main(args.leak().len() as c_int, pointers.as_ptr(), environ)
}

/// Gives the arguments.
unsafe fn set_up(request: &[u8]) -> io::Result<Vec<CString>> {
    for entry in fs::read_dir(".")? {
        let path = entry?.path();
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path))?;
    }
    clearenv();
    let (mut args, mut name) = (Vec::new(), OsStr::new(""));
    for (tag, bytes) in wire::records(request) {
        match Order::ALL[usize::from(tag)] {
            Order::Argument => args.push(CString::new(bytes)?),
            Order::Name => name = OsStr::from_bytes(bytes),
            Order::Variable => env::set_var(name, OsStr::from_bytes(bytes)),
            Order::File => {
                fs::create_dir_all(Path::new(name).parent().unwrap_or(Path::new("")))?;
                fs::write(name, bytes)?;
            }
            Order::Stdin if bytes.is_empty() => {
                dup2(fs::File::open("/dev/null")?.into_raw_fd(), 0);
            }
            Order::Stdin => {
                // Writing over an old file would make some file systems wait for the disk.
                fs::write("../stdin", bytes)?;
                dup2(fs::File::open("../stdin")?.into_raw_fd(), 0);
                fs::remove_file("../stdin")?;
            }
            Order::NoteComparisons => coverage::note_comparisons(),
            Order::OtherChances => {
                threads::switch_eagerly();
                system::reseed();
            }
        }
    }
    Ok(args)
}

/// Panics with the same place and the same calls are taken to be one.
unsafe fn panicked(location: Option<&panic::Location>) -> ! {
    if system::was_just_refused() {
        log::end(Note::Refused, &[b"a call that native runs may not make"]);
    }
    let place = location.map_or(String::new(), ToString::to_string);
    log::end(Note::Panicked, &[&coverage::stack_digest().to_le_bytes(), place.as_bytes()])
}

unsafe extern "C" fn give_up_in_time(_: *mut c_void) -> *mut c_void {
    sleep(PATIENCE_SECONDS);
    _exit(wire::STUCK_STATUS)
}
