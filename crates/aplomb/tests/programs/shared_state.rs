//@ flags: --engines dataflow
use std::cell::Cell;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, RwLock};

static LEVEL: AtomicUsize = AtomicUsize::new(0);
static LAST: AtomicUsize = AtomicUsize::new(0);

pub fn set_level(level: usize) {
    LAST.store(level, Relaxed);
    LEVEL.store(level.min(2), Relaxed);
}

pub fn level() -> &'static str {
    ["quiet", "normal", "loud"][LEVEL.load(Relaxed)] //~ proved index
}

pub fn last() -> &'static str {
    ["quiet", "normal", "loud"][LAST.load(Relaxed)] //~ unknown index
}

static MODE: AtomicU8 = AtomicU8::new(0);

pub fn start() -> u8 {
    match MODE.compare_exchange(0, 2, Relaxed, Relaxed) {
        Ok(_) => 0,
        Err(2) => 1,
        Err(_) => unreachable!(), //~ proved panic
    }
}

pub fn square(byte: u8) -> u32 {
    static TABLE: OnceLock<Vec<u32>> = OnceLock::new();
    TABLE.get_or_init(|| vec![1; 256])[usize::from(byte)] //~ proved index
}

pub fn lazily(byte: u8) -> u16 {
    static TABLE: LazyLock<Vec<u16>> = LazyLock::new(|| (0..256).collect());
    TABLE[usize::from(byte)] //~ proved index
}

struct Log {
    flushed: usize,
    bytes: Vec<u8>,
}

static LOG: Mutex<Log> = Mutex::new(Log { flushed: 0, bytes: Vec::new() });

pub fn reset(byte: u8) {
    let mut log = LOG.lock().unwrap();
    log.bytes.clear();
    log.bytes.push(byte);
    log.flushed = 1;
}

pub fn unflushed() -> usize {
    let log = LOG.lock().unwrap();
    log.bytes[log.flushed..].len() //~ proved range
}

pub fn while_locked(shared: &Mutex<Vec<u8>>, at: usize) -> u8 {
    let bytes = shared.lock().unwrap();
    if at < bytes.len() { bytes[at] } else { 0 } //~ proved index
}

#[derive(Clone, Debug)]
pub struct Wheel {
    at: Cell<usize>,
    turns: Cell<usize>,
    divisor: Arc<RwLock<u32>>,
}

impl Wheel {
    pub fn new() -> Wheel {
        Wheel { at: Cell::new(0), turns: Cell::new(0), divisor: Arc::new(RwLock::new(1)) }
    }

    pub fn set(&self, turns: usize, divisor: u32) {
        self.turns.set(turns);
        *self.divisor.write().unwrap() = divisor.max(1);
    }

    pub fn turn(&self, slots: &[u32; 8]) -> u32 {
        let at = self.at.replace((self.at.get() + 1) % 8); //~ proved overflow
        slots[at] / *self.divisor.read().unwrap() //~ proved index, proved divide
    }
}
