//! A module of the recording copy, and no part of this program. It must compile in any edition, and under `no_std`.
//! A constant `PROBES` is added to it.

extern crate std;

use self::std::boxed::Box;
use self::std::io::Write;
use self::std::sync::atomic::Ordering::SeqCst;
use self::std::sync::atomic::{AtomicBool, AtomicU8};
use self::std::{env, fs, panic, thread};

/// For each probe, a bit for each line that has been written about it.
static LOGGED: [AtomicU8; PROBES] = [const { AtomicU8::new(0) }; PROBES];
static HAS_HOOK: AtomicBool = AtomicBool::new(false);
static AFTER_PANIC: AtomicBool = AtomicBool::new(false);
static AFTER_UNSAFE: AtomicBool = AtomicBool::new(false);

/// Each of the tests' own `unsafe` blocks starts with this.
pub fn enter_unsafe() {
    AFTER_UNSAFE.store(true, SeqCst);
}

pub fn hit(probe: usize) {
    log(probe, false);
}

pub fn hit_in_macro(probe: usize, module: &str) {
    log(probe, module.split("::").next() != module_path!().split("::").next());
}

fn log(probe: usize, is_expanded_outside: bool) {
    if thread::panicking() {
        AFTER_PANIC.store(true, SeqCst);
    } else if !HAS_HOOK.swap(true, SeqCst) {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            AFTER_PANIC.store(true, SeqCst);
            previous(info);
        }));
    }
    let (bit, way) = if AFTER_PANIC.load(SeqCst) {
        (1, "after-panic")
    } else if AFTER_UNSAFE.load(SeqCst) {
        (2, "after-unsafe")
    } else if is_expanded_outside {
        (4, "expansion")
    } else {
        (8, "call")
    };
    if LOGGED[probe].fetch_or(bit, SeqCst) & bit == 0 {
        // Written at once, since the test may yet abort or be stopped.
        if let Some(path) = env::var_os("APLOMB_PROBE_LOG") {
            let mut file = fs::OpenOptions::new().append(true).open(path).unwrap();
            file.write_all(self::std::format!("{} {}\n", probe, way).as_bytes()).unwrap();
        }
    }
}
