use std::any::Any;
use std::cell::{Cell, Ref, RefCell};
use std::fmt::Debug;
use std::rc::{Rc, Weak};

pub fn callback(cell: &Cell<u8>, run: impl Fn()) {
    cell.set(1);
    run();
    assert!(cell.get() == 1); //~ panics: let c = std::cell::Cell::new(0); callback(&c, || c.set(2))
}

pub fn kept_by_callback(mut keep: impl FnMut(Option<Rc<Cell<u8>>>)) {
    let cell = Rc::new(Cell::new(0));
    keep(Some(cell.clone()));
    cell.set(1);
    keep(None);
    assert!(cell.get() == 1); //~ panics: let mut k = None; kept_by_callback(|c| match c { Some(c) => k = Some(c), None => k.take().unwrap().set(2) })
}

pub fn returned_by_callback(echo: impl Fn(Rc<Cell<u8>>) -> Rc<Cell<u8>>) {
    let cell = Rc::new(Cell::new(0));
    let other = echo(cell.clone());
    cell.set(1);
    other.set(2);
    assert!(cell.get() == 1); //~ panics: returned_by_callback(|c| c)
}

pub fn dropped_outside(take: impl Fn(Rc<u8>)) {
    let counted = Rc::new(0);
    take(counted.clone());
    assert!(Rc::strong_count(&counted) == 2); //~ panics: dropped_outside(drop)
}

pub fn guard_leaked_outside(take: impl Fn(Ref<u8>)) {
    let cell = RefCell::new(0);
    take(cell.borrow());
    *cell.borrow_mut() = 1; //~ panics: guard_leaked_outside(|guard| std::mem::forget(guard))
}

pub fn guard_dropped_outside(take: impl Fn(Ref<u8>)) {
    let cell = RefCell::new(0);
    take(cell.borrow());
    assert!(cell.try_borrow_mut().is_err()); //~ panics: guard_dropped_outside(|_| ())
}

pub fn drop_of_a_parameter<T>(cell: &Cell<u8>, value: T) {
    cell.set(1);
    drop(value);
    assert!(cell.get() == 1); //~ panics: let c = std::cell::Cell::new(0); drop_of_a_parameter(&c, Resets(&c))
}

pub struct Resets<'a>(pub &'a Cell<u8>);

impl Drop for Resets<'_> {
    fn drop(&mut self) {
        self.0.set(0);
    }
}

pub fn part_and_whole(whole: &Cell<[u8; 2]>, part: &Cell<u8>) {
    part.set(1);
    whole.set([2, 2]);
    assert!(part.get() == 1); //~ panics: let c = std::cell::Cell::new([0; 2]); part_and_whole(&c, &(&c as &std::cell::Cell<[u8]>).as_slice_of_cells()[0])
}

pub fn slice_of_cells() {
    let mut values = [1u8, 2];
    Cell::from_mut(&mut values[..]).as_slice_of_cells()[0].set(5);
    assert!(values[0] == 1); //~ panics: slice_of_cells()
}

pub fn from_mut() {
    let mut value = 1u8;
    Cell::from_mut(&mut value).set(5);
    assert!(value == 1); //~ panics: from_mut()
}

pub fn get_mut() {
    let mut cell = Cell::new(1u8);
    *cell.get_mut() = 2;
    assert!(cell.get() == 1); //~ panics: get_mut()
}

pub fn as_ptr() {
    let cell = Cell::new(1u8);
    unsafe { *cell.as_ptr() = 2 };
    assert!(cell.get() == 1); //~ panics: as_ptr()
}

const FRESH: Cell<u8> = Cell::new(1);

pub fn constant() {
    let (first, second) = (FRESH, FRESH);
    first.set(2);
    assert!(second.get() == 2); //~ panics: constant()
}

pub fn repeated(i: usize) {
    let cells = [FRESH; 3];
    cells[0].set(2);
    assert!(cells[i % 3].get() == 2); //~ panics: repeated(1)
}

pub fn cloned_cell() {
    let first = Cell::new(1u8);
    let second = first.clone();
    first.set(2);
    assert!(second.get() == 2); //~ panics: cloned_cell()
}

pub fn vector_of_one_cell(n: u8) {
    let cells = vec![Rc::new(Cell::new(n)); 2];
    cells[0].set(1);
    cells[1].set(2);
    assert!(cells[0].get() == 1); //~ panics: vector_of_one_cell(0)
}

pub fn one_site_many_cells(n: u8) {
    let mut last = Rc::new(Cell::new(0));
    for i in 0..n {
        let next = Rc::new(Cell::new(i));
        assert!(i < 2 || last.get() == next.get()); //~ panics: one_site_many_cells(3)
        last = next;
    }
}

pub fn swapped_handles() {
    let (mut a, mut b) = (Rc::new(Cell::new(1u8)), Rc::new(Cell::new(2u8)));
    let kept = a.clone();
    std::mem::swap(&mut a, &mut b);
    b.set(3);
    assert!(kept.get() == 1); //~ panics: swapped_handles()
}

pub fn weak() {
    let strong = Rc::new(Cell::new(1u8));
    let weak: Weak<_> = Rc::downgrade(&strong);
    if let Some(again) = weak.upgrade() {
        again.set(2);
    }
    assert!(strong.get() == 1); //~ panics: weak()
}

pub fn make_mut() {
    let mut first = Rc::new(1u8);
    let second = first.clone();
    *Rc::make_mut(&mut first) = 2;
    assert!(*second == 2); //~ panics: make_mut()
}

pub fn boxed_closure() {
    let cell = Rc::new(Cell::new(1u8));
    let captured = cell.clone();
    let run: Box<dyn Fn()> = Box::new(move || captured.set(2));
    run();
    assert!(cell.get() == 1); //~ panics: boxed_closure()
}

pub fn hidden_in_any(look: impl Fn(&dyn Any)) {
    let cell = Cell::new(1u8);
    look(&cell);
    assert!(cell.get() == 1); //~ panics: hidden_in_any(|it| it.downcast_ref::<std::cell::Cell<u8>>().unwrap().set(2))
}

pub fn closure_given_away(run: impl Fn(&dyn Fn())) {
    let cell = Cell::new(1u8);
    run(&|| cell.set(2));
    assert!(cell.get() == 1); //~ panics: closure_given_away(|it| it())
}

struct Counting(Cell<u8>);

impl Debug for Counting {
    fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.set(2);
        Ok(())
    }
}

pub fn formatted() {
    let counting = Counting(Cell::new(1));
    let _ = format!("{counting:?}");
    assert!(counting.0.get() == 1); //~ panics: formatted()
}

thread_local!(static CURRENT: Cell<Option<Rc<Cell<u8>>>> = const { Cell::new(None) });

pub fn through_a_thread_local() {
    let cell = Rc::new(Cell::new(1u8));
    CURRENT.set(Some(cell.clone()));
    cell.set(1);
    CURRENT.take().inspect(|it| it.set(2));
    assert!(cell.get() == 1); //~ panics: through_a_thread_local()
}

pub fn through_an_address() {
    let cell = Cell::new(1u8);
    let address = &cell as *const Cell<u8> as usize;
    unsafe { (*(address as *const Cell<u8>)).set(2) };
    assert!(cell.get() == 1); //~ panics: through_an_address()
}

pub fn raw_arguments(a: *mut u8, b: *mut u8) {
    unsafe {
        (*a, *b) = (1, 2);
        assert!(*a == 1); //~ panics: let mut v = 0; let p = &raw mut v; raw_arguments(p, p)
    }
}

pub fn raw_field() {
    let mut pair = (1u8, 1u8);
    let whole = &raw mut pair;
    unsafe {
        let field = &raw mut (*whole).1;
        *field = 2;
        assert!((*whole).1 == 1); //~ panics: raw_field()
    }
}

pub fn written_under_a_guard() {
    let cell = RefCell::new(1u8);
    let mut guard = cell.borrow_mut();
    let inner = &mut *guard;
    *inner = 2;
    drop(guard);
    assert!(*cell.borrow() == 1); //~ panics: written_under_a_guard()
}

pub struct Level(Cell<u8>);

impl Level {
    pub fn new() -> Level {
        Level(Cell::new(1))
    }

    pub fn lowered_during(&self, run: impl Fn()) {
        self.0.set(0);
        run();
        self.0.set(1);
    }

    pub fn share(&self) -> u8 {
        100 / self.0.get() //~ panics: let l = Level::new(); l.lowered_during(|| { l.share(); })
    }
}
