use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

trait Shape {
    fn sides(&self) -> u8;
}

struct Polygon(u8);

impl Shape for Polygon {
    fn sides(&self) -> u8 {
        self.0
    }
}

pub struct Tagged<T: ?Sized> {
    pub tag: u8,
    pub rest: T,
}

pub fn in_a_box() -> u8 {
    let shape: Box<Tagged<dyn Shape>> = Box::new(Tagged { tag: 1, rest: Polygon(3) });
    let bytes: Box<Tagged<[u8]>> = Box::new(Tagged { tag: 1, rest: [1, 2, 3] });
    let last = bytes.rest[2]; //~ proved index
    last / shape.rest.sides() //~ proved divide
}

pub fn behind_a_lock(sides: u8) -> u8 {
    let shape: Arc<Mutex<dyn Shape>> = Arc::new(Mutex::new(Polygon(sides)));
    let Ok(guard) = shape.lock() else { return 0 };
    guard.sides()
}

pub fn in_a_cell(sides: u8) -> u8 {
    let shape: Rc<RefCell<dyn Shape>> = Rc::new(RefCell::new(Polygon(sides)));
    let Ok(shape) = shape.try_borrow() else { return 0 };
    8 / shape.sides() //~ refuted divide
}

pub fn solved(x: u32) {
    let numbers: &Tagged<[u32]> = &Tagged { tag: 0, rest: [x.wrapping_mul(77_777)] };
    assert!(numbers.rest.first() != Some(&0x1234_5677)); //~ refuted assert
}

pub fn given_slice(bytes: &Tagged<[u8]>) -> u8 {
    bytes.rest[1] //~ refuted index
}

pub trait Source {
    fn get(&self) -> u8;
}

pub fn given_object(source: Rc<RefCell<dyn Source>>) -> u8 {
    let Ok(source) = source.try_borrow() else { return 0 };
    8 / source.get() //~ refuted divide
}
