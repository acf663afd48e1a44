//! Ways into a type with private fields that its own methods do not show.

pub struct Gauge<T> {
    level: T,
}

impl Gauge<u8> {
    pub fn half_full() -> Self {
        Gauge { level: 5 }
    }

    pub fn ratio(&self) -> u8 {
        10 / self.level //~ panics: Gauge::at(0u8).ratio()
    }
}

impl<T> Gauge<T> {
    pub fn at(level: T) -> Self {
        Gauge { level }
    }
}

pub struct Dial<T> {
    level: T,
}

impl Dial<u8> {
    pub fn new() -> Self {
        Dial { level: 5 }
    }

    pub fn ratio(&self) -> u8 {
        10 / self.level //~ panics: let mut dial = Dial::new(); *dial.level_mut() = 0; dial.ratio()
    }
}

impl<T> Dial<T> {
    pub fn level_mut(&mut self) -> &mut T {
        &mut self.level
    }
}

pub struct Ring<const N: usize> {
    slots: [u8; N],
    at: usize,
}

impl<const N: usize> Ring<N> {
    pub fn new() -> Self {
        Ring { slots: [0; N], at: 0 }
    }

    pub fn current(&self) -> u8 {
        self.slots[self.at] //~ panics: Ring::<0>::new().current()
    }
}

pub struct Step(u8);

impl Step {
    pub const NONE: [Option<&'static Step>; 1] = [Some(&Step(0))];

    pub fn one() -> Step {
        Step(1)
    }

    pub fn count(&self, total: u8) -> u8 {
        total / self.0 //~ panics: Step::NONE[0].unwrap().count(1)
    }
}

pub struct Pace(u8);

impl Pace {
    pub fn one() -> Pace {
        Pace(1)
    }

    pub fn all() -> impl Iterator<Item = Pace> {
        (0..2).map(Pace)
    }

    pub fn count(&self, total: u8) -> u8 {
        total / self.0 //~ panics: Pace::all().next().unwrap().count(1)
    }
}

pub struct Stride(u8);

impl Stride {
    pub fn one() -> Stride {
        Stride(1)
    }

    pub fn setter(&mut self) -> impl FnMut(u8) + '_ {
        |to| self.0 = to
    }

    pub fn count(&self, total: u8) -> u8 {
        total / self.0 //~ panics: let mut stride = Stride::one(); stride.setter()(0); stride.count(1)
    }
}

pub struct Widths(Vec<u8>);

impl Widths {
    pub fn new() -> Widths {
        Widths(vec![1])
    }

    pub fn each(&mut self) -> std::slice::IterMut<'_, u8> {
        self.0.iter_mut()
    }

    pub fn count(&self, total: u8) -> u8 {
        total / self.0[0] //~ panics: let mut widths = Widths::new(); *widths.each().next().unwrap() = 0; widths.count(1)
    }
}

pub struct Shared(u8);

impl Shared {
    pub fn one() -> Shared {
        Shared(1)
    }

    pub fn empty_in(cell: &std::cell::RefCell<Shared>) {
        cell.borrow_mut().0 = 0;
    }

    pub fn count(&self, total: u8) -> u8 {
        total / self.0 //~ panics: let cell = std::cell::RefCell::new(Shared::one()); Shared::empty_in(&cell); cell.borrow().count(1)
    }
}

pub struct Sent(u8);

impl Sent {
    pub fn one() -> Sent {
        Sent(1)
    }

    pub fn from_thread() -> Sent {
        std::thread::spawn(|| Sent(0)).join().unwrap_or(Sent(1))
    }

    pub fn count(&self, total: u8) -> u8 {
        total / self.0 //~ panics: Sent::from_thread().count(1)
    }
}

pub struct Stored(u8);

impl Stored {
    pub fn one() -> Stored {
        Stored(1)
    }

    pub fn empty_all(map: &std::sync::Mutex<Stored>) {
        if let Ok(mut stored) = map.lock() {
            stored.0 = 0;
        }
    }

    pub fn count(&self, total: u8) -> u8 {
        total / self.0 //~ panics: let lock = std::sync::Mutex::new(Stored::one()); Stored::empty_all(&lock); lock.lock().unwrap().count(1)
    }
}

pub struct Wide(u8);

impl Wide {
    pub fn one() -> Wide {
        Wide(1)
    }

    pub fn raw(&mut self) -> &mut dyn std::any::Any {
        &mut self.0
    }

    pub fn count(&self, total: u8) -> u8 {
        total / self.0 //~ panics: let mut wide = Wide::one(); *wide.raw().downcast_mut().unwrap() = 0u8; wide.count(1)
    }
}
