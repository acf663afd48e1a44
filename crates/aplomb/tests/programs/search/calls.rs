//@ flags: --engines search
//! Failures that take several calls, in programs that must pass the borrow checker.

use std::cell::Cell;
use std::sync::atomic::{AtomicU8, Ordering};

#[derive(Default)]
pub struct Options {
    width: u8,
    wraps: bool,
}

pub struct Page(u8);

impl Options {
    pub fn width(self, width: u8) -> Options {
        Options { width, ..self }
    }

    pub fn wrapping(&mut self) -> &mut Options {
        self.wraps = true;
        self
    }

    pub fn build(&self) -> Result<(Page, bool), Options> {
        if self.wraps && self.width > 0 { Ok((Page(self.width), true)) } else { Err(Options::default()) }
    }
}

impl Page {
    pub fn margin(&self) -> u8 {
        self.0 - 8 //~ refuted overflow
    }
}

pub struct Writer<'a> {
    buffer: &'a mut [u8],
    full: bool,
}

impl<'a> Writer<'a> {
    pub fn new(buffer: &'a mut [u8]) -> Writer<'a> {
        Writer { buffer, full: false }
    }

    pub fn fill(&mut self, from: &mut [u8]) {
        self.full = from.len() > self.buffer.len();
    }

    pub fn swap(&mut self, buffer: &'a mut [u8]) {
        assert!(!self.full || self.buffer.is_empty()); //~ refuted assert
        self.buffer = buffer;
    }
}

pub struct Door {
    state: u8,
}

pub struct Visit<'a>(&'a mut Door);

impl Door {
    pub const SHUT: Door = Door { state: 0 };

    pub fn enter(&mut self) -> Visit<'_> {
        self.state = 1;
        Visit(self)
    }

    pub fn after_forgetting(&self) {
        assert!(self.state != 1); //~ refuted assert
    }

    pub fn after_dropping(&self) {
        assert!(self.state != 2); //~ refuted assert
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        self.0.state = 2;
    }
}

pub struct Fuse(bool);

impl Fuse {
    pub fn new(lit: bool) -> Fuse {
        Fuse(lit)
    }
}

impl Drop for Fuse {
    fn drop(&mut self) {
        assert!(!self.0); //~ refuted assert
    }
}

#[derive(Default)]
pub struct Gauge {
    pub scale: u8,
    level: u8,
    ticks: u8,
}

impl Gauge {
    pub fn level_mut(&mut self) -> &mut u8 {
        &mut self.level
    }

    pub fn reading(&self) -> u8 {
        self.scale * self.level //~ refuted overflow
    }

    pub fn tick(&mut self) {
        self.ticks += 1; //~ refuted overflow
    }
}

impl std::fmt::Display for Gauge { //~ unknown call
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        assert!(f.width() != Some(9)); //~ refuted assert
        Ok(())
    }
}

pub fn one_cell_twice(first: &Cell<bool>, second: &Cell<bool>) {
    first.set(true);
    second.set(false);
    assert!(first.get()); //~ refuted assert
}

static TICKETS: AtomicU8 = AtomicU8::new(0);

pub fn ticket() {
    assert!(TICKETS.fetch_add(1, Ordering::Relaxed) < 40); //~ refuted assert
}
