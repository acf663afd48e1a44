use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

trait Step {
    fn step(&mut self) -> u8;
}

struct Down(u8);

impl Step for Down {
    fn step(&mut self) -> u8 {
        self.0 = self.0.saturating_sub(1);
        self.0
    }
}

pub struct Tagged<T: ?Sized> {
    pub tag: u8,
    pub rest: T,
}

pub fn changed_under_another_name() -> u8 {
    let typed = Rc::new(RefCell::new(Down(1)));
    let erased: Rc<RefCell<dyn Step>> = typed.clone();
    typed.borrow_mut().0 = 1;
    erased.borrow_mut().step();
    let left = typed.borrow().0;
    8 / left //~ panics: changed_under_another_name()
}

pub fn borrowed_under_another_name() {
    let typed = Rc::new(RefCell::new(Down(1)));
    let erased: Rc<RefCell<dyn Step>> = typed.clone();
    let _held = erased.borrow();
    typed.borrow_mut().0 = 1; //~ panics: borrowed_under_another_name()
}

pub fn flag_behind_a_reference() {
    let typed = RefCell::new(Down(1));
    let erased: &RefCell<dyn Step> = &typed;
    let _held = typed.borrow();
    erased.borrow_mut().step(); //~ panics: flag_behind_a_reference()
}

pub fn through_a_mutable_reference() -> u8 {
    let mut typed = Tagged { tag: 1, rest: Down(1) };
    let erased: &mut Tagged<dyn Step> = &mut typed;
    erased.rest.step();
    8 / typed.rest.0 //~ panics: through_a_mutable_reference()
}

pub fn in_a_box() -> u8 {
    let mut erased: Box<Tagged<dyn Step>> = Box::new(Tagged { tag: 1, rest: Down(2) });
    erased.rest.step();
    8 / erased.rest.step() //~ panics: in_a_box()
}

pub fn header_of_a_slice() -> u8 {
    let mut typed = Tagged { tag: 1, rest: [1, 2] };
    let view: &mut Tagged<[u8]> = &mut typed;
    view.tag = 0;
    8 / typed.tag //~ panics: header_of_a_slice()
}

pub fn past_the_end() -> u8 {
    let boxed: Box<Tagged<[u8]>> = Box::new(Tagged { tag: 1, rest: [1, 2] });
    boxed.rest[2] //~ panics: past_the_end()
}

pub fn size_of_the_whole() -> usize {
    let boxed: Box<Tagged<[u8]>> = Box::new(Tagged { tag: 1, rest: [1, 2] });
    8 / (std::mem::size_of_val(&*boxed) - 3) //~ panics: size_of_the_whole()
}

struct Lent<'a>(&'a mut u8);

impl Step for Lent<'_> {
    fn step(&mut self) -> u8 {
        *self.0 = 0;
        1
    }
}

pub fn a_borrow_in_the_tail() -> u8 {
    let mut number = 1;
    {
        let erased: Box<RefCell<dyn Step + '_>> = Box::new(RefCell::new(Lent(&mut number)));
        erased.borrow_mut().step();
    }
    8 / number //~ panics: a_borrow_in_the_tail()
}

struct Inverse(u8);

impl Step for Inverse {
    fn step(&mut self) -> u8 {
        8 / self.0 //~ panics: behind_a_lock(0)
    }
}

pub fn behind_a_lock(x: u8) -> u8 {
    Inverse(1).step();
    let erased: Arc<Mutex<dyn Step>> = Arc::new(Mutex::new(Inverse(x)));
    erased.lock().map_or(0, |mut guard| guard.step())
}

struct Bomb(u8);

impl Drop for Bomb {
    fn drop(&mut self) {
        let _ = 8 / self.0; //~ panics: dropped_as_an_object(0)
    }
}

pub fn dropped_as_an_object(x: u8) {
    drop(Bomb(1));
    let _erased: Rc<Tagged<dyn Send>> = Rc::new(Tagged { tag: 0, rest: Bomb(x) });
}

pub fn handed_out() -> Rc<RefCell<dyn FnMut(u8) -> u8>> {
    let mut inverse = |x: u8| 8 / x; //~ panics: (handed_out().borrow_mut())(0)
    inverse(1);
    Rc::new(RefCell::new(inverse))
}

pub fn sizes_differ<T: ?Sized>(a: &T, b: &T) {
    assert!(size_of_val(a) == size_of_val(b)); //~ panics: sizes_differ("a", "bc")
}
