use std::mem::{ManuallyDrop, forget};
use std::sync::{Mutex, RwLock};

struct Divisor(u8);

impl Drop for Divisor {
    fn drop(&mut self) {
        let _ = 8 / self.0; //~ panics: Slot::new().fill()
    }
}

pub struct Slot(Mutex<Option<Divisor>>);

impl Slot {
    pub fn new() -> Slot {
        Slot(Mutex::new(None))
    }

    pub fn fill(&self) {
        let mut guard = self.0.lock().unwrap();
        *guard = Some(Divisor(0));
        forget(guard);
    }
}

pub fn borrow_comes_back() -> u8 {
    let (mut count, mutex) = (1u8, Mutex::new(None));
    let mut guard = mutex.lock().unwrap();
    *guard = Some(&mut count);
    forget(guard);
    mutex.into_inner().unwrap().into_iter().for_each(|count| *count = 0);
    8 / count //~ panics: borrow_comes_back()
}

pub fn leaked_in_a_box() -> u16 {
    let (mut count, mut lock) = (1u16, RwLock::new(None));
    **Box::leak(Box::new(lock.write().unwrap())) = Some(&mut count);
    lock.get_mut().unwrap().iter_mut().for_each(|count| **count = 0);
    8 / count //~ panics: leaked_in_a_box()
}

struct Named {
    divisor: u32,
}

impl Drop for Named {
    fn drop(&mut self) {
        let _ = 8 / self.divisor; //~ panics: never_returns()
    }
}

pub fn never_returns() {
    let mutex = Mutex::new(Named { divisor: 1 });
    ManuallyDrop::new(mutex.lock().unwrap()).divisor = 0;
    drop(mutex);
    std::process::exit(0)
}
