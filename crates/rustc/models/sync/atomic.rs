use crate::cell::Cell;
use crate::common::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ordering {
    Relaxed,
    Release,
    Acquire,
    AcqRel,
    SeqCst,
}

fn check_load(order: Ordering) {
    check::call(!matches!(order, Ordering::Release | Ordering::AcqRel))
}

pub fn fence(order: Ordering) {
    check::call(!matches!(order, Ordering::Relaxed))
}

pub fn compiler_fence(order: Ordering) {
    fence(order)
}

fn current<T>(cell: &Cell<T>) -> T {
    if executing() {
        cell.get()
    } else {
        any()
    }
}

/// Gives the old value.
fn update<T: Copy>(cell: &Cell<T>, f: impl FnOnce(T) -> T) -> T {
    let old = current(cell);
    cell.set(f(old));
    old
}

/// A weak exchange may fail for no reason.
fn exchange<T: Copy>(cell: &Cell<T>, expected: T, new: T, failure: Ordering, weak: bool) -> Result<T, T> {
    check_load(failure);
    let old = current(cell);
    if ne(old, expected) || (weak && !executing() && any()) {
        return Err(old);
    }
    cell.set(new);
    Ok(old)
}

macro_rules! atomics {
    ($updates:tt: $($name:ident $ty:ty),*) => { $(atomics!($name $ty, $updates);)* };
    ($name:ident $ty:ty, [$($update:ident $f:path),*]) => {
        #[derive(Default)]
        pub struct $name(Cell<$ty>);

        impl $name {
            pub fn new(value: $ty) -> Self { $name(Cell::new(value)) }
            pub fn into_inner(self) -> $ty { current(&self.0) }
            pub fn swap(&self, value: $ty, _: Ordering) -> $ty { update(&self.0, |_| value) }
            $(pub fn $update(&self, value: $ty, _: Ordering) -> $ty { update(&self.0, |old| $f(old, value)) })*

            pub fn load(&self, order: Ordering) -> $ty {
                check_load(order);
                current(&self.0)
            }

            pub fn store(&self, value: $ty, order: Ordering) {
                check::call(!matches!(order, Ordering::Acquire | Ordering::AcqRel));
                self.0.set(value)
            }

            pub fn compare_exchange(&self, old: $ty, new: $ty, _: Ordering, failure: Ordering) -> Result<$ty, $ty> {
                exchange(&self.0, old, new, failure, false)
            }

            pub fn compare_exchange_weak(&self, old: $ty, new: $ty, _: Ordering, failure: Ordering)
                -> Result<$ty, $ty> {
                exchange(&self.0, old, new, failure, true)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(&current(&self.0), f)
            }
        }
    };
}

atomics!([fetch_and and, fetch_or or, fetch_xor xor]: AtomicBool bool);
atomics! {
    [fetch_add wrapping_add, fetch_sub wrapping_sub, fetch_and and, fetch_or or, fetch_max Ord::max]:
    AtomicU8 u8, AtomicU16 u16, AtomicU32 u32, AtomicU64 u64, AtomicUsize usize,
    AtomicI32 i32, AtomicI64 i64, AtomicIsize isize
}
