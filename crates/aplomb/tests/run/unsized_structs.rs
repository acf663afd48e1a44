//@ impure: mutation behind `&`
use std::cell::RefCell;
use std::fmt::Debug;
use std::rc::Rc;
use std::sync::{Arc, Mutex, RwLock};

trait Counter: Debug {
    fn bump(&mut self) -> u32;
}

#[derive(Debug)]
struct Plain(u32);

#[derive(Debug)]
struct Loud(u8, String);

impl Counter for Plain {
    fn bump(&mut self) -> u32 {
        self.0 += 1;
        self.0
    }
}

impl Counter for Loud {
    fn bump(&mut self) -> u32 {
        self.1.push('!');
        self.1.len() as u32 + u32::from(self.0)
    }
}

impl Drop for Loud {
    fn drop(&mut self) {
        println!("drop {}", self.1);
    }
}

#[derive(Debug)]
struct Tagged<T: ?Sized> {
    tag: u16,
    rest: T,
}

static TABLE: &Tagged<[u8]> = &Tagged { tag: 9, rest: [4, 5] };

fn cells() {
    let plain = Rc::new(RefCell::new(Plain(5)));
    let all: Vec<Rc<RefCell<dyn Counter>>> = vec![plain.clone(), Rc::new(RefCell::new(Loud(1, "a".into())))];
    for counter in &all {
        let count = counter.borrow_mut().bump();
        println!("{count} {:?} {}", counter.borrow(), Rc::strong_count(counter));
    }
    let held = plain.borrow();
    println!("{} {}", held.0, all[0].try_borrow_mut().is_err());
    let weak = Rc::downgrade(&all[1]);
    println!("{}", weak.upgrade().unwrap().borrow_mut().bump());
    drop(all);
    println!("{}", weak.upgrade().is_none());

    let mut total = 0;
    let callback: &RefCell<dyn FnMut(u8)> = &RefCell::new(|step| total += step);
    (callback.borrow_mut())(3);
    println!("{total}");
}

fn locks() {
    let shared: Arc<Mutex<dyn Counter + Send>> = Arc::new(Mutex::new(Loud(2, "b".into())));
    let other = Arc::clone(&shared);
    other.lock().unwrap().bump();
    println!("{}", shared.lock().unwrap().bump());
    let numbers: Arc<RwLock<[u8]>> = Arc::new(RwLock::new([1, 2, 3]));
    numbers.write().unwrap()[2] = 7;
    println!("{:?}", &*numbers.read().unwrap());
}

fn structs() {
    let mut boxed: Box<Tagged<[u8]>> = Box::new(Tagged { tag: 1, rest: [1, 2, 3] });
    boxed.rest[1] = 20;
    boxed.tag += boxed.rest.len() as u16;
    println!("{boxed:?} {TABLE:?}");

    let mut nested = Tagged { tag: 2, rest: Tagged { tag: 3, rest: Plain(0) } };
    let view: &mut Tagged<Tagged<dyn Counter>> = &mut nested;
    view.rest.tag += view.rest.rest.bump() as u16;
    println!("{nested:?}");

    let _dropped: Box<Tagged<[Loud]>> = Box::new(Tagged { tag: 0, rest: [Loud(0, "c".into()), Loud(0, "d".into())] });
    let _erased: Box<Tagged<dyn Counter>> = Box::new(Tagged { tag: 0, rest: Loud(0, "e".into()) });
}

pub fn main() {
    cells();
    locks();
    structs();
}
