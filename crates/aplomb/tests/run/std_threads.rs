#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use std::cell::{Cell, LazyCell, RefCell};
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::sync::atomic::{AtomicI16, AtomicPtr, Ordering::SeqCst};
use std::sync::{Once, OnceLock};

#[derive(Debug)]
struct Loud(u8);

impl Drop for Loud {
    fn drop(&mut self) {
        print!("drop {} ", self.0);
    }
}

fn noisy(value: u8) -> u8 {
    print!("init {value} ");
    value
}

thread_local! {
    static LAZY: Cell<u8> = Cell::new(noisy(1));
    static NEVER_INITIALISED: Cell<u8> = Cell::new(noisy(2));
    static EAGER: Cell<u8> = const { Cell::new(3) };
    static PLAIN: u8 = const { 4 };
    static LIST: RefCell<Vec<u8>> = RefCell::new(vec![noisy(5)]);
    static TEXT: RefCell<String> = const { RefCell::new(String::new()) };
}

#[allow(deprecated)]
static ONCE: Once = std::sync::ONCE_INIT;

fn thread_locals() {
    show!(LAZY.get(), LAZY.replace(6), LAZY.take(), LAZY.try_with(Cell::get), PLAIN.with(|plain| *plain));
    show!(NEVER_INITIALISED.set(7), NEVER_INITIALISED.get(), EAGER.get(), EAGER.set(8), EAGER.get());
    show!(LIST.with_borrow_mut(|list| list.push(9)), LIST.with_borrow(Vec::len), LIST.take(), LIST.set(vec![1]));
    show!(LIST.replace(Vec::new()), TEXT.with(|text| text.borrow_mut().push('a')), TEXT.take());
}

fn atomics() {
    let mut number = AtomicI16::from(5);
    show!(number.fetch_min(-3, SeqCst), number.fetch_xor(6, SeqCst), *number.get_mut());
    show!(number.fetch_update(SeqCst, SeqCst, |old| Some(old * 2)), number.fetch_update(SeqCst, SeqCst, |_| None));

    let (mut first, mut second) = (1u8, 2u8);
    let (first, second) = (&raw mut first, &raw mut second);
    let pointer = AtomicPtr::<u8>::default();
    show!(pointer.load(SeqCst).is_null(), pointer.store(first, SeqCst), pointer.swap(second, SeqCst) == first);
    show!(pointer.compare_exchange(first, first, SeqCst, SeqCst) == Err(second), unsafe { *pointer.load(SeqCst) });
    show!(pointer.compare_exchange(second, first, SeqCst, SeqCst) == Ok(second), unsafe { *pointer.into_inner() });
}

fn heaps() {
    let mut heap = BinaryHeap::from(vec![3, 9, 5, 7]);
    *heap.peek_mut().unwrap() = 4;
    show!(heap.peek().copied(), PeekMut::pop(heap.peek_mut().unwrap()), heap.len());
    let mut top = heap.peek_mut().unwrap();
    *top = 0;
    show!(*top, PeekMut::pop(top), heap.clone().into_sorted_vec());
    let mut top = heap.peek_mut().unwrap();
    *top += 1;
    std::mem::forget(top);
    show!(heap.into_sorted_vec());
}

pub fn main() {
    let lazy = LazyCell::new(|| noisy(10));
    show!(*lazy, *lazy, OnceLock::from(1).clone().get());
    show!(ONCE.is_completed(), ONCE.call_once(|| print!("once")), ONCE.call_once(|| print!("twice")));
    show!(std::thread::sleep(std::time::Duration::ZERO), std::thread::panicking());
    #[cfg(target_arch = "x86_64")]
    show!(size_of::<std::arch::x86_64::__m128i>(), size_of::<(u8, std::arch::x86_64::__m256)>());
    #[cfg(target_arch = "aarch64")]
    show!(size_of::<std::arch::aarch64::uint8x16_t>(), size_of::<std::arch::aarch64::float32x2x3_t>());
    thread_locals();
    atomics();
    heaps();
}

//@ impure: mutation behind `&`
