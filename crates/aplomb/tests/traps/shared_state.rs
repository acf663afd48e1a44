use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex};

pub static PUBLIC: AtomicU8 = AtomicU8::new(1);

pub fn by_public() -> u8 {
    8 / PUBLIC.load(Relaxed) //~ panics: { PUBLIC.store(0, std::sync::atomic::Ordering::Relaxed); by_public() }
}

static HIDDEN: AtomicU8 = AtomicU8::new(1);
pub static ALIAS: &AtomicU8 = &HIDDEN;

pub fn by_alias() -> u8 {
    8 / HIDDEN.load(Relaxed) //~ panics: { ALIAS.store(0, std::sync::atomic::Ordering::Relaxed); by_alias() }
}

static FIRST: AtomicU8 = AtomicU8::new(0);

pub fn by_first_value() -> u8 {
    8 / FIRST.swap(1, Relaxed) //~ panics: by_first_value()
}

pub struct Lent(Cell<u8>);

impl Lent {
    pub fn new() -> Lent {
        Lent(Cell::new(1))
    }

    pub fn cell(&self) -> &Cell<u8> {
        &self.0
    }

    pub fn get(&self) -> u8 {
        8 / self.0.get() //~ panics: { let it = Lent::new(); it.cell().set(0); it.get() }
    }
}

pub struct Twice {
    read: Rc<Cell<u8>>,
    written: Rc<Cell<u8>>,
}

impl Twice {
    pub fn new() -> Twice {
        let cell = Rc::new(Cell::new(1));
        Twice { read: cell.clone(), written: cell }
    }

    pub fn clear(&self) {
        self.written.set(0)
    }

    pub fn get(&self) -> u8 {
        8 / self.read.get() //~ panics: { let it = Twice::new(); it.clear(); it.get() }
    }
}

pub struct Early(Cell<u8>);

impl Early {
    pub fn new(first: u8) -> Early {
        let cell = Cell::new(1);
        cell.set(first);
        Early(cell)
    }

    pub fn get(&self) -> u8 {
        8 / self.0.get() //~ panics: Early::new(0).get()
    }
}

pub struct Local(Cell<u8>);

impl Local {
    pub fn new() -> Local {
        Local(Cell::new(1))
    }

    pub fn get(&self) -> u8 {
        8 / self.0.get() //~ panics: changes_its_own()
    }
}

pub fn changes_its_own() -> u8 {
    let local = Local::new();
    local.0.set(0);
    local.get()
}

pub struct Guarded(Mutex<u8>);

impl Guarded {
    pub fn new() -> Guarded {
        Guarded(Mutex::new(1))
    }

    pub fn lock(&self) -> std::sync::MutexGuard<'_, u8> {
        self.0.lock().unwrap()
    }

    pub fn get(&self) -> u8 {
        8 / *self.lock() //~ panics: { let it = Guarded::new(); *it.lock() = 0; it.get() }
    }
}

pub struct Spawning(Arc<AtomicU8>);

impl Spawning {
    pub fn new() -> Spawning {
        let shared = Arc::new(AtomicU8::new(1));
        let other = shared.clone();
        let _ = std::thread::spawn(move || other.store(0, Relaxed)).join();
        Spawning(shared)
    }

    pub fn get(&self) -> u8 {
        8 / self.0.load(Relaxed) //~ panics: Spawning::new().get()
    }
}

pub fn after_waiting() -> u8 {
    let shared = Arc::new((Mutex::new(1u8), Condvar::new()));
    let (other, mut guard) = (shared.clone(), shared.0.lock().unwrap());
    *guard = 1;
    std::thread::spawn(move || {
        *other.0.lock().unwrap() = 0;
        other.1.notify_all()
    });
    let last = *shared.1.wait_while(guard, |it| *it == 1).unwrap();
    8 / last //~ panics: after_waiting()
}

pub fn after_a_leak() -> u8 {
    let mutex = Mutex::new(1u16);
    let mut guard = mutex.lock().unwrap();
    *guard = 0;
    std::mem::forget(guard);
    (8 / mutex.into_inner().unwrap()) as u8 //~ panics: after_a_leak()
}
