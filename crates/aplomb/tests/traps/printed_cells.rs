use std::cell::Cell;
use std::fmt::{self, Debug};
use std::sync::Mutex;

struct Clearing<'a>(&'a Cell<u8>);

impl Debug for Clearing<'_> {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        self.0.set(0);
        Ok(())
    }
}

pub struct Shown(Cell<u8>);

impl Shown {
    pub fn new() -> Shown {
        Shown(Cell::new(1))
    }

    pub fn show(&self, to: fn(&dyn Debug)) -> &Shown {
        to(&Clearing(&self.0));
        self
    }

    pub fn get(&self) -> u8 {
        8 / self.0.get() //~ panics: Shown::new().show(|it| drop(format!("{it:?}"))).get()
    }
}

pub struct Wrapping(Cell<u8>);

impl Debug for Wrapping {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Wrapping").field(&Clearing(&self.0)).finish()
    }
}

impl Wrapping {
    pub fn new() -> Wrapping {
        Wrapping(Cell::new(1))
    }

    pub fn get(&self) -> u8 {
        8 / self.0.get() //~ panics: { let it = Wrapping::new(); let _ = format!("{it:?}"); it.get() }
    }
}

pub struct Locked(Mutex<u8>);

impl Locked {
    pub fn new() -> Locked {
        Locked(Mutex::new(1))
    }

    pub fn hold(&self) -> Box<dyn Debug + '_> {
        let mut guard = self.0.lock().unwrap();
        *guard = 0;
        Box::new(guard)
    }

    pub fn get(&self) -> u8 {
        8 / *self.0.lock().unwrap() //~ panics: { let it = Locked::new(); drop(it.hold()); it.get() }
    }
}
