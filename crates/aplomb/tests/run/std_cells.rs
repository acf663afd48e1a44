#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, RwLock};

#[derive(Clone, Debug)]
struct Loud(u8);

impl Drop for Loud {
    fn drop(&mut self) {
        print!("drop {} ", self.0);
    }
}

static COUNT: AtomicU8 = AtomicU8::new(254);
static LAZY: LazyLock<u8> = LazyLock::new(|| COUNT.fetch_add(3, SeqCst));

pub fn main() {
    let (a, b) = (Cell::new(1), Cell::from(2));
    show!(a.swap(&b), a.swap(&a), a.replace(5), b.take(), a, a == b, std::ptr::eq(&a, &a), std::ptr::eq(&a, &b));

    let cell = RefCell::new(vec![1]);
    cell.borrow_mut().push(2);
    let first = Ref::map(cell.borrow(), |items| &items[0]);
    show!(first, cell.try_borrow().is_ok(), cell.try_borrow_mut().is_ok(), cell.clone());
    drop(first);
    let guard = cell.borrow_mut();
    show!(cell, cell.try_borrow().is_ok(), drop(guard), cell.replace_with(|old| old.repeat(2)), cell.take());

    let mut shared = Rc::new(Loud(1));
    let (other, weak) = (shared.clone(), Rc::downgrade(&shared));
    show!(Rc::strong_count(&shared), Rc::weak_count(&shared), Rc::ptr_eq(&shared, &other), Rc::get_mut(&mut shared));
    Rc::make_mut(&mut shared).0 = 2;
    show!(weak.upgrade(), Rc::try_unwrap(other), weak.upgrade(), Weak::<u8>::new().upgrade(), shared);
    let erased: Rc<dyn std::fmt::Debug> = Rc::new(Loud(3));
    show!(erased.clone(), drop(erased), Rc::<str>::from("text"), Arc::<[u8]>::from(vec![1, 2]).len());

    let (mutex, lock) = (Arc::new(Mutex::new(1)), RwLock::new(2));
    *mutex.lock().unwrap() += *lock.read().unwrap();
    let reader = lock.read().unwrap();
    show!(mutex, lock.try_write().is_ok(), lock.try_read().is_ok(), reader);

    let (once, shared_once, flag) = (OnceCell::new(), OnceLock::new(), AtomicBool::new(false));
    show!(once.get(), once.get_or_init(|| 1), once.set(2), shared_once.set(3), shared_once.get_or_init(|| 4));
    show!(
        *LAZY,
        *LAZY,
        COUNT,
        COUNT.compare_exchange(1, 9, SeqCst, SeqCst),
        flag.swap(true, SeqCst),
        flag.load(SeqCst)
    );
}

//@ impure: mutation behind `&`
