//! What the oldest compiler that aplomb reads does not accept, or does not panic at.
//@ since: 1.92

trait Base {
    fn base(&self) -> u8;
}

trait Derived: Base {}

impl Base for u8 {
    fn base(&self) -> u8 {
        self + 1 //~ panics: by_upcast(255)
    }
}

impl Derived for u8 {}

pub fn by_upcast(x: u8) -> u8 {
    (&x as &dyn Derived as &dyn Base).base()
}

pub fn wide(width: usize) -> String {
    format!("{:width$}", 1) //~ panics: wide(1 << 20)
}

pub fn zipped(a: &[u8]) -> usize {
    let (mut calls, none) = (0usize, [0u8; 0]);
    if a.is_empty() {
        return 0;
    }
    a.iter().map(|_| calls = 1).zip(none.iter()).next();
    calls - 1 //~ panics: zipped(&[1])
}

pub fn compared() -> usize {
    let mut calls = 0usize;
    (0..2)
        .map(|it| {
            calls = 1;
            it
        })
        .eq(0..3);
    calls - 1 //~ panics: compared()
}

pub fn rounded_towards_zero() {
    assert!((-3i8).midpoint(0) != -1) //~ panics: rounded_towards_zero()
}

pub fn zipped_with(other: impl Iterator) {
    let mut is_called = false;
    for _ in [0].iter().map(|_| is_called = true).zip(other) {}
    assert!(is_called) //~ panics: zipped_with([0u8; 0].iter())
}
