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

fn check_store(order: Ordering) {
    check::call(!matches!(order, Ordering::Acquire | Ordering::AcqRel))
}

pub fn fence(order: Ordering) {
    check::call(!matches!(order, Ordering::Relaxed))
}

pub fn compiler_fence(order: Ordering) {
    fence(order)
}

fn current<T>(cell: &Cell<T>) -> T {
    if computing() {
        cell.get()
    } else {
        read(observe(&cell.value))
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
    if ne(old, expected) || (weak && perhaps()) {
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
                check_store(order);
                self.0.set(value)
            }

            pub fn compare_exchange(&self, old: $ty, new: $ty, _: Ordering, failure: Ordering) -> Result<$ty, $ty> {
                exchange(&self.0, old, new, failure, false)
            }

            pub fn compare_exchange_weak(&self, old: $ty, new: $ty, _: Ordering, failure: Ordering)
                -> Result<$ty, $ty> {
                exchange(&self.0, old, new, failure, true)
            }

            pub fn get_mut(&mut self) -> &mut $ty {
                self.0.set(current(&self.0));
                self.0.get_mut()
            }

            pub fn fetch_update<F: FnMut($ty) -> Option<$ty>>(&self, success: Ordering, failure: Ordering, mut f: F)
                -> Result<$ty, $ty> {
                loop {
                    let old = self.load(failure);
                    let Some(new) = f(old) else { return Err(old) };
                    if self.compare_exchange_weak(old, new, success, failure).is_ok() {
                        return Ok(old);
                    }
                }
            }
        }

        crate::convert::conversions!([] $ty => $name, |value| $name::new(value););

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(&current(&self.0), f)
            }
        }
    };
}

atomics!([fetch_and and, fetch_or or, fetch_xor xor]: AtomicBool bool);
atomics! {
    [fetch_add wrapping_add, fetch_sub wrapping_sub, fetch_and and, fetch_or or, fetch_xor xor,
        fetch_max Ord::max, fetch_min Ord::min]:
    AtomicU8 u8, AtomicU16 u16, AtomicU32 u32, AtomicU64 u64, AtomicUsize usize,
    AtomicI8 i8, AtomicI16 i16, AtomicI32 i32, AtomicI64 i64, AtomicIsize isize
}

pub struct AtomicPtr<T>(Cell<*mut T>);

/// Other threads may use what the pointer leads to. To provers the cast is unseen code, which may do the same, and may
/// give any pointer.
fn shared<T>(pointer: *mut T) -> *mut T {
    raw::cast(pointer)
}

impl<T> AtomicPtr<T> {
    pub fn new(pointer: *mut T) -> Self {
        AtomicPtr(Cell::new(pointer))
    }

    pub fn into_inner(self) -> *mut T {
        shared(self.0.get())
    }

    pub fn get_mut(&mut self) -> &mut *mut T {
        self.0.set(shared(self.0.get()));
        self.0.get_mut()
    }

    pub fn load(&self, order: Ordering) -> *mut T {
        check_load(order);
        shared(self.0.get())
    }

    pub fn store(&self, pointer: *mut T, order: Ordering) {
        check_store(order);
        self.0.set(shared(pointer))
    }

    pub fn swap(&self, pointer: *mut T, _: Ordering) -> *mut T {
        shared(self.0.replace(shared(pointer)))
    }

    pub fn compare_exchange(
        &self,
        expected: *mut T,
        new: *mut T,
        _: Ordering,
        failure: Ordering,
    ) -> Result<*mut T, *mut T> {
        let old = self.load(failure);
        if old != expected {
            return Err(old);
        }
        self.0.set(shared(new));
        // Only the addresses are equal: it may have been derived from another pointer than `expected`.
        Ok(shared(old))
    }

    pub fn compare_exchange_weak(
        &self,
        expected: *mut T,
        new: *mut T,
        success: Ordering,
        failure: Ordering,
    ) -> Result<*mut T, *mut T> {
        if perhaps() {
            return Err(self.load(failure));
        }
        self.compare_exchange(expected, new, success, failure)
    }
}

impl<T> Default for AtomicPtr<T> {
    fn default() -> Self {
        AtomicPtr::new(crate::ptr::null_mut())
    }
}

crate::convert::conversions!([T] *mut T => AtomicPtr<T>, |pointer| AtomicPtr::new(pointer););
