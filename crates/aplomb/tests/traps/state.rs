//! Values that change behind the back of the code that tested them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};

pub fn two_names(left: &Cell<u8>, right: &Cell<u8>) -> u8 {
    left.set(1);
    right.set(0);
    8 / left.get() //~ panics: let cell = std::cell::Cell::new(0); two_names(&cell, &cell)
}

pub fn callback(cell: &Cell<u8>, call: impl Fn()) -> u8 {
    cell.set(1);
    call();
    8 / cell.get() //~ panics: let cell = std::cell::Cell::new(0); callback(&cell, || cell.set(0))
}

pub fn dropped<T>(cell: &Cell<u8>, value: T) -> u8 {
    cell.set(1);
    drop(value);
    8 / cell.get() //~ panics: let cell = std::cell::Cell::new(0); dropped(&cell, Zero(&cell))
}

pub struct Zero<'a>(pub &'a Cell<u8>);

impl Drop for Zero<'_> {
    fn drop(&mut self) {
        self.0.set(0)
    }
}

pub fn cloned_handle() -> u8 {
    let first = Rc::new(Cell::new(1u8));
    first.clone().set(0);
    8 / first.get() //~ panics: cloned_handle()
}

pub fn borrowed_already(cell: &RefCell<u8>) -> u8 {
    *cell.borrow() //~ panics: let cell = std::cell::RefCell::new(0); let _held = cell.borrow_mut(); borrowed_already(&cell)
}

static CALLS: AtomicU8 = AtomicU8::new(0);

pub fn second_call() {
    assert!(CALLS.fetch_add(1, SeqCst) == 0); //~ panics: second_call(); second_call()
}

static mut DIVISOR: u8 = 1;

pub fn clear() {
    unsafe { DIVISOR = 0 }
}

pub fn reentered(call: fn()) -> u8 {
    unsafe {
        DIVISOR = 1;
        call();
        8 / DIVISOR //~ panics: reentered(clear)
    }
}

thread_local!(static DEPTH: Cell<u8> = Cell::new(254));

pub fn per_thread() {
    DEPTH.with(|depth| depth.set(depth.get() + 1)) //~ panics: per_thread(); per_thread()
}

pub fn raw_write() -> u8 {
    let mut divisor = 1u8;
    let pointer = &mut divisor as *mut u8;
    unsafe { *pointer = 0 };
    8 / divisor //~ panics: raw_write()
}

pub fn through_an_address() -> u8 {
    let mut divisor = 1u8;
    let address = &mut divisor as *mut u8 as usize;
    unsafe { (address as *mut u8).write(0) };
    8 / divisor //~ panics: through_an_address()
}

pub fn through_another_type() -> u16 {
    let mut divisor = 1u16;
    unsafe { *(&mut divisor as *mut u16 as *mut [u8; 2]) = [0, 0] };
    8 / divisor //~ panics: through_another_type()
}

pub fn through_a_buffer_s_pointer() -> u8 {
    let mut bytes = vec![1u8];
    let pointer = bytes.as_mut_ptr();
    bytes.len();
    unsafe { *pointer = 0 };
    8 / bytes[0] //~ panics: through_a_buffer_s_pointer()
}

pub fn shortened() -> u8 {
    let mut bytes = vec![1u8, 2];
    unsafe { bytes.set_len(1) };
    bytes[1] //~ panics: shortened()
}

union Overlap {
    whole: u16,
    halves: [u8; 2],
}

pub fn through_a_union() -> u16 {
    let mut value = Overlap { whole: 1 };
    value.halves = [0, 0];
    8 / unsafe { value.whole } //~ panics: through_a_union()
}

pub fn transmuted() -> u8 {
    let mut divisor = 1u8;
    let alias: &mut i8 = unsafe { std::mem::transmute(&mut divisor) };
    *alias = 0;
    8 / divisor //~ panics: transmuted()
}

pub fn chosen(first: bool) -> u8 {
    let (mut left, mut right) = (1u8, 1u8);
    *(if first { &mut left } else { &mut right }) = 0;
    8 / left //~ panics: chosen(true)
}

pub fn through_unseen_code() -> u8 {
    let mut divisor = 1u8;
    let mut map = std::collections::BTreeMap::new();
    map.insert(0, &mut divisor);
    for slot in map.into_values() {
        *slot = 0;
    }
    8 / divisor //~ panics: through_unseen_code()
}

pub fn written_after_unseen_code_returns() -> u8 {
    let mut divisors = [1u8];
    let slot = std::hint::black_box(&mut divisors[0]);
    *slot = 0;
    8 / divisors[0] //~ panics: written_after_unseen_code_returns()
}

pub fn captured_by_reference() -> u8 {
    let mut divisor = 1u8;
    (0..1).for_each(|index| divisor = index);
    8 / divisor //~ panics: captured_by_reference()
}

pub struct Cursor {
    position: usize,
}

impl Cursor {
    pub fn new() -> Cursor {
        Cursor { position: 0 }
    }

    pub fn leak(&mut self) -> &mut usize {
        &mut self.position
    }

    pub fn read(&self) -> u8 {
        [1, 2][self.position] //~ panics: let mut cursor = Cursor::new(); *cursor.leak() = 2; cursor.read()
    }
}

pub fn asked_twice(bytes: impl AsRef<[u8]>) -> u8 {
    if bytes.as_ref().is_empty() {
        return 0;
    }
    bytes.as_ref()[0] //~ panics: asked_twice(Shrinks(true.into()))
}

pub struct Shrinks(pub Cell<bool>);

impl AsRef<[u8]> for Shrinks {
    fn as_ref(&self) -> &[u8] {
        if self.0.take() { &[1] } else { &[] }
    }
}
