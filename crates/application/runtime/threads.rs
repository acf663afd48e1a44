//! Runs one thread at a time, on a clock of our own, so that the same inputs always give the same run.
//!
//! A thread runs until it must wait: on a futex or a semaphore, for another's end, for input or for a time. It then hands the
//! turn to the next that can go on. If none can, the clock jumps to the earliest time that one waits for. Say that `main`
//! spawns a worker and joins it, and the worker sleeps for a second:
//!
//! ```text
//! main runs, waits for the worker's end  ->  the worker runs, waits for 1 s  ->  nobody can go on: the clock is 1 s
//!     ->  the worker runs and ends  ->  main runs
//! ```

use crate::log;
use crate::system::{errno, fail_with};
use crate::wire::Note;
use std::ffi::{c_char, c_int, c_long, c_uint, c_void};
use std::sync::atomic::{AtomicU32, Ordering};

const MAX_THREADS: usize = 128;
const SECOND: u64 = 1_000_000_000;
/// When a run starts, on every clock.
const START: u64 = 1_750_000_000 * SECOND;
/// A run that would take longer is not worth replaying.
const LATEST: u64 = START + 2 * SECOND;
/// Looking at the clock takes this long, so that a loop which watches it ends.
const GLANCE: u64 = 20_000;
/// What starting a thread and changing to another count as.
const STEPS_PER_SWITCH: u64 = 500;
/// The C library calls the destructors of a thread's keys in up to four rounds.
const DESTRUCTOR_ROUNDS: usize = 4;

const EAGAIN: c_int = 11;
const ETIMEDOUT: c_int = 110;
const SYS_FUTEX: c_long = if cfg!(target_arch = "x86_64") { 202 } else { 98 };
const SYS_GETRANDOM: c_long = if cfg!(target_arch = "x86_64") { 318 } else { 278 };
const FUTEX_WAIT: usize = 0;
const FUTEX_WAKE: usize = 1;
const FUTEX_WAIT_UNTIL: usize = 9;
const FUTEX_OPERATION: usize = 0x7f;

type Start = unsafe extern "C" fn(*mut c_void) -> *mut c_void;

extern "C" {
    fn __real_syscall(number: c_long, ...) -> c_long;
    fn __real_dlsym(library: *mut c_void, name: *const c_char) -> *const c_void;
    fn __real_pthread_join(handle: usize, result: *mut c_void) -> c_int;
    fn __real_epoll_wait(file: c_int, events: *mut c_void, room: c_int, milliseconds: c_int) -> c_int;
    fn poll(files: *mut Polled, count: usize, milliseconds: c_int) -> c_int;
    fn __real_sem_wait(address: usize) -> c_int;
    fn sem_getvalue(address: usize, value: *mut c_int) -> c_int;
    fn fcntl(file: c_int, command: c_int, ...) -> c_int;
    fn pthread_key_create(key: *mut c_uint, destructor: unsafe extern "C" fn(usize)) -> c_int;
    fn pthread_setspecific(key: c_uint, value: usize) -> c_int;
}

#[repr(C)]
struct Polled(c_int, i16, i16);

#[repr(C)]
struct Time(i64, i64);

impl Time {
    fn nanoseconds(&self) -> u64 {
        (self.0 as u64).saturating_mul(SECOND).saturating_add(self.1 as u64)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Awaited {
    Nothing,
    Futex(usize),
    EndOf(usize),
    Semaphore(usize),
    Event(c_int),
    Time,
    /// The thread has ended.
    Never,
}

struct Thread {
    has_turn: AtomicU32,
    awaited: Awaited,
    deadline: Option<u64>,
    handle: usize,
    work: Option<(Start, *mut c_void)>,
}

#[allow(clippy::declare_interior_mutable_const, reason = "each use is to be a new thread")]
const NEW: Thread =
    Thread { has_turn: AtomicU32::new(0), awaited: Awaited::Nothing, deadline: None, handle: 0, work: None };

// Only the thread whose turn it is uses these.
static mut THREADS: [Thread; MAX_THREADS] = [NEW; MAX_THREADS];
static mut COUNT: usize = 1;
static mut CURRENT: usize = 0;
static mut NOW: u64 = START;
static mut IS_EAGER: bool = false;
static mut END_KEY: c_uint = 0;

/// From now on, a thread that starts or wakes another lets that one go first.
pub unsafe fn switch_eagerly() {
    IS_EAGER = true;
}

/// GCC's library has a `__wrap_pthread_create` of its own. So we take the function's very name, and look for the real one.
unsafe fn create_thread(handle: *mut usize, options: *const c_void, start: Start, data: *mut c_void) -> c_int {
    type Create = unsafe extern "C" fn(*mut usize, *const c_void, Start, *mut c_void) -> c_int;
    const NEXT_LIBRARY: isize = -1;
    let real = __real_dlsym(NEXT_LIBRARY as *mut c_void, c"pthread_create".as_ptr());
    std::mem::transmute::<*const c_void, Option<Create>>(real).map_or(EAGAIN, |real| real(handle, options, start, data))
}

/// A thread of our own.
pub unsafe fn start_unscheduled(start: Start) {
    pthread_key_create(&raw mut END_KEY, leave);
    create_thread(&mut 0, std::ptr::null(), start, std::ptr::null_mut());
}

unsafe fn can_go_on(thread: &Thread) -> bool {
    const READABLE: i16 = 1;
    match thread.awaited {
        Awaited::Nothing => true,
        Awaited::EndOf(other) => THREADS[other].awaited == Awaited::Never,
        _ if thread.deadline.is_some_and(|deadline| deadline <= NOW) => true,
        Awaited::Event(file) => poll(&mut Polled(file, READABLE, 0), 1, 0) > 0,
        Awaited::Semaphore(address) => {
            let mut value = 0;
            sem_getvalue(address, &mut value) != 0 || value > 0
        }
        Awaited::Futex(_) | Awaited::Time | Awaited::Never => false,
    }
}

unsafe fn next_thread() -> usize {
    loop {
        let mut in_turn = (1..=COUNT).map(|distance| (CURRENT + distance) % COUNT);
        if let Some(next) = in_turn.find(|&index| can_go_on(&THREADS[index])) {
            return next;
        }
        match THREADS[..COUNT].iter().filter_map(|thread| thread.deadline).min() {
            Some(earliest) if earliest <= LATEST => NOW = earliest,
            _ => log::end(Note::Unfit, &[]),
        }
    }
}

unsafe fn give_turn(next: usize) {
    log::shared().steps += STEPS_PER_SWITCH;
    CURRENT = next;
    THREADS[next].has_turn.store(1, Ordering::SeqCst);
    __real_syscall(SYS_FUTEX, THREADS[next].has_turn.as_ptr(), FUTEX_WAKE, 1);
}

unsafe fn await_turn(index: usize) {
    while THREADS[index].has_turn.swap(0, Ordering::SeqCst) == 0 {
        __real_syscall(SYS_FUTEX, THREADS[index].has_turn.as_ptr(), FUTEX_WAIT, 0, 0usize);
    }
}

/// Lets the others run until this thread can go on. Gives `Nothing` if one of them has woken it.
unsafe fn wait(awaited: Awaited, deadline: Option<u64>) -> Awaited {
    let (own, code) = (CURRENT, errno());
    (THREADS[own].awaited, THREADS[own].deadline) = (awaited, deadline);
    let next = next_thread();
    if next != own {
        give_turn(next);
        await_turn(own);
    }
    fail_with(code);
    THREADS[own].deadline = None;
    std::mem::replace(&mut THREADS[own].awaited, Awaited::Nothing)
}

unsafe extern "C" fn enter(index: *mut c_void) -> *mut c_void {
    await_turn(index as usize);
    fail_with(0);
    pthread_setspecific(END_KEY, 1);
    THREADS[index as usize].work.map_or(std::ptr::null_mut(), |(start, data)| start(data))
}

/// The thread keeps its turn until the last round, since the destructors of its thread-locals are the program's code.
unsafe extern "C" fn leave(round: usize) {
    if round < DESTRUCTOR_ROUNDS {
        pthread_setspecific(END_KEY, round + 1);
        return;
    }
    THREADS[CURRENT].awaited = Awaited::Never;
    give_turn(next_thread());
}

#[no_mangle]
unsafe extern "C" fn pthread_create(
    handle: *mut usize,
    options: *const c_void,
    start: Start,
    data: *mut c_void,
) -> c_int {
    let (index, code) = (COUNT, errno());
    if index == MAX_THREADS {
        log::end(Note::Unfit, &[]);
    }
    THREADS[index].work = Some((start, data));
    // A lack of room for its stack may be confinement's doing.
    if create_thread(handle, options, enter, index as *mut c_void) != 0 {
        log::end(Note::Unfit, &[]);
    }
    fail_with(code);
    log::shared().steps += STEPS_PER_SWITCH;
    (THREADS[index].handle, COUNT) = (*handle, index + 1);
    if IS_EAGER {
        wait(Awaited::Nothing, None);
    }
    0
}

#[no_mangle]
unsafe extern "C" fn __wrap_pthread_join(handle: usize, result: *mut c_void) -> c_int {
    // A handle may be used again, so the latest thread with it is meant.
    if let Some(other) = THREADS[..COUNT].iter().rposition(|thread| thread.handle == handle) {
        wait(Awaited::EndOf(other), None);
    }
    __real_pthread_join(handle, result)
}

#[no_mangle]
unsafe extern "C" fn __wrap_syscall(
    number: c_long,
    a: usize,
    b: usize,
    c: usize,
    d: usize,
    e: usize,
    f: usize,
) -> c_long {
    let timeout = || (d as *const Time).as_ref().map(Time::nanoseconds);
    match (number, b & FUTEX_OPERATION) {
        (SYS_FUTEX, FUTEX_WAIT) => futex_wait(a, c as u32, timeout().map(|time| NOW.saturating_add(time))),
        (SYS_FUTEX, FUTEX_WAIT_UNTIL) => futex_wait(a, c as u32, timeout()),
        (SYS_FUTEX, FUTEX_WAKE) => futex_wake(a, c as u32),
        (SYS_GETRANDOM, _) => crate::system::__wrap_getrandom(a as *mut u8, b) as c_long,
        _ => __real_syscall(number, a, b, c, d, e, f),
    }
}

unsafe fn futex_wait(address: usize, expected: u32, deadline: Option<u64>) -> c_long {
    if (address as *const u32).read_volatile() != expected {
        return fail_with(EAGAIN).into();
    }
    if wait(Awaited::Futex(address), deadline) == Awaited::Nothing {
        0
    } else {
        fail_with(ETIMEDOUT).into()
    }
}

unsafe fn futex_wake(address: usize, most: u32) -> c_long {
    let mut woken = 0;
    for thread in THREADS[..COUNT].iter_mut().filter(|it| it.awaited == Awaited::Futex(address)).take(most as usize) {
        thread.awaited = Awaited::Nothing;
        woken += 1;
    }
    if IS_EAGER && woken > 0 {
        wait(Awaited::Nothing, None);
    }
    woken
}

#[no_mangle]
unsafe extern "C" fn __wrap_epoll_wait(file: c_int, events: *mut c_void, room: c_int, milliseconds: c_int) -> c_int {
    let deadline = u64::try_from(milliseconds).ok().map(|time| NOW + time * (SECOND / 1000));
    wait(Awaited::Event(file), deadline);
    __real_epoll_wait(file, events, room, 0)
}

/// Before a read that could block, as that of a thread which listens for signals does.
pub unsafe fn await_input(file: c_int) {
    const GET_FLAGS: c_int = 3;
    const NONBLOCKING: c_int = 0o4000;
    let thread = Thread { awaited: Awaited::Event(file), ..NEW };
    if COUNT > 1 && !can_go_on(&thread) && fcntl(file, GET_FLAGS) & NONBLOCKING == 0 {
        wait(thread.awaited, None);
    }
}

#[no_mangle]
unsafe extern "C" fn __wrap_sem_wait(address: usize) -> c_int {
    wait(Awaited::Semaphore(address), None);
    __real_sem_wait(address)
}

#[no_mangle]
unsafe extern "C" fn __wrap_sched_yield() -> c_int {
    NOW += GLANCE;
    wait(Awaited::Nothing, None);
    0
}

#[no_mangle]
unsafe extern "C" fn __wrap_nanosleep(time: *const Time) -> c_int {
    __wrap_clock_nanosleep(0, 0, time)
}

#[no_mangle]
unsafe extern "C" fn __wrap_clock_nanosleep(_clock: c_int, is_absolute: c_int, time: *const Time) -> c_int {
    let time = (*time).nanoseconds();
    wait(Awaited::Time, Some(if is_absolute != 0 { time } else { NOW.saturating_add(time) }));
    0
}

#[no_mangle]
unsafe extern "C" fn __wrap_clock_gettime(_clock: c_int, time: *mut Time) -> c_int {
    NOW += GLANCE;
    *time = Time((NOW / SECOND) as i64, (NOW % SECOND) as i64);
    0
}
