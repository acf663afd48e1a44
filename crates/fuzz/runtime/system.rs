//! What we ask of the C library, and the parts of it that we replace so that a run is repeatable and its work counted.

use crate::{comparisons, trace};
use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::{c_int, c_long, c_uint, c_ulong, c_void};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// What an allocation costs, and how many of its bytes cost one more.
const ALLOCATION_COST: usize = 10;
const BYTES_PER_WORK: usize = 32;
/// Of the pipes and files that `std` opens for a program.
const SPAWN_COST: usize = 20_000;
/// A day in 2023.
const EPOCH: u64 = 1_700_000_000;

unsafe extern "C" {
    safe fn _exit(status: c_int) -> !;
    safe fn dup2(from: c_int, to: c_int) -> c_int;
    fn fork() -> c_int;
    fn waitpid(process: c_int, status: *mut c_int, options: c_int) -> c_int;
    fn poll(descriptors: *mut c_void, count: c_ulong, milliseconds: c_int) -> c_int;
    fn mmap(at: *mut c_void, size: usize, protection: c_int, flags: c_int, file: c_int, offset: c_long) -> *mut c_void;
    fn pthread_create(thread: *mut usize, settings: *const c_void, start: ThreadStart, value: *mut c_void) -> c_int;
}

type ThreadStart = extern "C" fn(*mut c_void) -> *mut c_void;

#[cold]
pub fn die() -> ! {
    _exit(1)
}

/// Runs `work` in a copy of this process, and waits for that to end. The caller's must be the only busy thread.
pub fn in_child(work: impl FnOnce()) {
    // SAFETY: no other thread holds a lock that the child could need.
    match unsafe { fork() } {
        0 => {
            work();
            die()
        }
        ..0 => die(),
        child => {
            // SAFETY: the status may be null.
            unsafe { waitpid(child, null_mut(), 0) };
        }
    }
}

/// Zeroed memory that children share.
pub fn map_shared(size: usize) -> *mut c_void {
    const READ_WRITE: c_int = 3;
    const SHARED_ANONYMOUS: c_int = 0x21;
    // SAFETY: it asks for a new mapping, anywhere.
    let memory = unsafe { mmap(null_mut(), size, READ_WRITE, SHARED_ANONYMOUS, -1, 0) };
    if memory.addr() == usize::MAX { die() } else { memory }
}

/// Unlike a thread of `std`'s, it allocates nothing, which would count as a run's work.
pub fn start_thread(start: ThreadStart) {
    // SAFETY: the settings may be null, and `start` ignores its argument.
    if unsafe { pthread_create(&mut 0, null(), start, null_mut()) } != 0 {
        crate::shared::get().is_finished.store(true, Relaxed);
        die();
    }
}

pub fn pause(milliseconds: c_int) {
    // SAFETY: there are no descriptors to read.
    unsafe { poll(null_mut(), 0, milliseconds) };
}

/// Standard input and output, for us alone. The code under test gets `/dev/null`.
pub fn take_standard_streams() -> io::Result<(File, File)> {
    let (input, output) = (io::stdin().as_fd().try_clone_to_owned()?, io::stdout().as_fd().try_clone_to_owned()?);
    let nothing = File::options().read(true).write(true).open("/dev/null")?;
    if (0..3).any(|stream| dup2(nothing.as_raw_fd(), stream) < 0) {
        return Err(io::Error::last_os_error());
    }
    Ok((input.into(), output.into()))
}

/// Otherwise each run that allocates much would get its pages from the system anew.
pub fn keep_freed_memory() {
    #[cfg(target_env = "gnu")]
    {
        unsafe extern "C" {
            safe fn mallopt(setting: c_int, value: c_int) -> c_int;
        }
        const TRIM_THRESHOLD: c_int = -1;
        const MMAP_THRESHOLD: c_int = -3;
        const ARENA_MAX: c_int = -8;
        for (setting, value) in [(TRIM_THRESHOLD, 1 << 28), (MMAP_THRESHOLD, 1 << 25), (ARENA_MAX, 1)] {
            mallopt(setting, value);
        }
    }
}

/// It spends fuel, so a huge allocation ends the process before it is made.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

pub fn live_bytes() -> usize {
    LIVE_BYTES.load(Relaxed)
}

fn count(allocated: usize, freed: usize) {
    trace::spend(ALLOCATION_COST + allocated / BYTES_PER_WORK);
    LIVE_BYTES.store(live_bytes().saturating_add(allocated).saturating_sub(freed), Relaxed);
}

// SAFETY: each method passes its call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        // What was there before could become a hint.
        // SAFETY: the caller's promises are the same.
        unsafe { if comparisons::are_noted() { System.alloc_zeroed(layout) } else { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        count(0, layout.size());
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(memory, layout) }
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        // SAFETY: the caller's promises are the same.
        unsafe { System.realloc(memory, layout, size) }
    }
}

/// The C library's would send a signal, and the system might spend time on a core dump.
#[unsafe(no_mangle)]
extern "C" fn abort() -> ! {
    die()
}

/// `std` takes the keys of its hash tables from here.
#[unsafe(no_mangle)]
unsafe extern "C" fn getrandom(buffer: *mut u8, size: usize, _flags: c_uint) -> isize {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let mut rng = crate::mutate::Rng::new(CALLS.fetch_add(1, Relaxed));
    for offset in 0..size {
        // SAFETY: the caller gives a buffer of that size.
        unsafe { buffer.add(offset).write(rng.word() as u8) };
    }
    size as isize
}

/// Every clock moves by a millisecond each time that one is read. Clock 0 tells the date.
#[unsafe(no_mangle)]
extern "C" fn clock_gettime(clock: c_int, time: &mut std::mem::MaybeUninit<[c_long; 2]>) -> c_int {
    static TICKS: AtomicU64 = AtomicU64::new(0);
    let ticks = TICKS.fetch_add(1, Relaxed);
    let seconds = ticks / 1000 + if clock == 0 { EPOCH } else { 0 };
    time.write([seconds as c_long, (ticks % 1000 * 1_000_000) as c_long]);
    0
}

#[unsafe(no_mangle)]
extern "C" fn nanosleep(_duration: *const c_void, _left: *mut c_void) -> c_int {
    0
}

#[unsafe(no_mangle)]
extern "C" fn clock_nanosleep(_clock: c_int, _flags: c_int, _duration: *const c_void, _left: *mut c_void) -> c_int {
    0
}

/// No name resolves. The real resolver's answers depend on the machine.
#[unsafe(no_mangle)]
extern "C" fn getaddrinfo(_name: *const u8, _service: *const u8, _hints: *const c_void, _found: *mut c_void) -> c_int {
    const NO_SUCH_NAME: c_int = -2;
    NO_SUCH_NAME
}

/// No program starts, since its work could not be counted.
#[unsafe(no_mangle)]
extern "C" fn posix_spawnp(
    _process: *mut c_int,
    _name: *const u8,
    _actions: *const c_void,
    _settings: *const c_void,
    _arguments: *const c_void,
    _variables: *const c_void,
) -> c_int {
    const NO_SUCH_FILE: c_int = 2;
    trace::spend(SPAWN_COST);
    NO_SUCH_FILE
}

/// Strings and slices are compared with these two, and their operands are hints.
#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, size: usize) -> c_int {
    if size == 0 {
        return 0;
    }
    // SAFETY: the caller gives two buffers of that size.
    let (left, right) = unsafe { (std::slice::from_raw_parts(left, size), std::slice::from_raw_parts(right, size)) };
    let difference = left.iter().zip(right).position(|(left, right)| left != right);
    trace::spend(difference.unwrap_or(size) / 4);
    comparisons::note_bytes(left, right, difference.is_none());
    difference.map_or(0, |at| c_int::from(left[at]) - c_int::from(right[at]))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bcmp(left: *const u8, right: *const u8, size: usize) -> c_int {
    // SAFETY: the caller's promises are the same.
    unsafe { memcmp(left, right, size) }
}
