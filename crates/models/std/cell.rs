use crate::common::*;
use crate::{fmt, mem};

#[derive(Default)]
pub struct UnsafeCell<T: ?Sized> {
    value: T,
}

impl<T> UnsafeCell<T> {
    pub fn new(value: T) -> Self {
        UnsafeCell { value }
    }

    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T: ?Sized> UnsafeCell<T> {
    pub fn get(&self) -> *mut T {
        &raw const self.value as *mut T
    }

    pub fn get_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

#[derive(Default)]
pub struct Cell<T: ?Sized> {
    pub(crate) value: UnsafeCell<T>,
}

impl<T> Cell<T> {
    pub const fn new(value: T) -> Self {
        Cell { value: UnsafeCell { value } }
    }

    pub fn into_inner(self) -> T {
        self.value.value
    }

    pub fn get(&self) -> T {
        read(dereference(self.value.get()))
    }

    pub fn set(&self, value: T) {
        self.replace(value);
    }

    pub fn replace(&self, value: T) -> T {
        mem::replace(dereference(self.value.get()), value)
    }

    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.replace(T::default())
    }

    pub fn update(&self, f: impl FnOnce(T) -> T) {
        self.set(f(self.get()))
    }

    /// The two may be one cell, but must not overlap in part. They cannot if a `T` is no larger than its alignment.
    pub fn swap(&self, other: &Self) {
        if max_size_of::<T>() > align_of::<T>() && !executing() {
            check::call(any());
        }
        let (mine, theirs) = (self.get(), other.get());
        write(dereference(self.value.get()), theirs);
        write(dereference(other.value.get()), mine);
    }
}

impl<T: ?Sized> Cell<T> {
    pub fn from_mut(value: &mut T) -> &Cell<T> {
        raw::cast(value)
    }

    pub fn as_ptr(&self) -> *mut T {
        self.value.get()
    }

    pub fn get_mut(&mut self) -> &mut T {
        &mut self.value.value
    }
}

impl<T> Cell<[T]> {
    pub fn as_slice_of_cells(&self) -> &[Cell<T>] {
        crate::slice::from_raw_parts(raw::cast(self), len(&self.value.value))
    }
}

impl<T> Clone for Cell<T> {
    fn clone(&self) -> Self {
        Cell::new(self.get())
    }
}

impl<T: PartialEq> PartialEq for Cell<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<T: Eq> Eq for Cell<T> {}

impl<T: PartialOrd> PartialOrd for Cell<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.get().partial_cmp(&other.get())
    }

    fn lt(&self, other: &Self) -> bool {
        self.get() < other.get()
    }

    fn le(&self, other: &Self) -> bool {
        self.get() <= other.get()
    }

    fn gt(&self, other: &Self) -> bool {
        self.get() > other.get()
    }

    fn ge(&self, other: &Self) -> bool {
        self.get() >= other.get()
    }
}

impl<T: fmt::Debug> fmt::Debug for Cell<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct_field1_finish("Cell", "value", &self.get())
    }
}

#[derive(Default)]
pub struct RefCell<T: ?Sized> {
    /// The number of shared borrows, or minus that of the mutable ones.
    borrows: Cell<isize>,
    value: UnsafeCell<T>,
}

fixed_error!(BorrowError, "RefCell already mutably borrowed");
fixed_error!(BorrowMutError, "RefCell already borrowed");

impl<T> RefCell<T> {
    pub fn new(value: T) -> Self {
        RefCell { borrows: Cell::new(0), value: UnsafeCell { value } }
    }

    pub fn into_inner(self) -> T {
        self.value.value
    }

    pub fn replace(&self, value: T) -> T {
        mem::replace(&mut self.borrow_mut(), value)
    }

    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.replace(T::default())
    }

    pub fn swap(&self, other: &Self) {
        mem::swap::<T>(&mut self.borrow_mut(), &mut other.borrow_mut())
    }

    pub fn replace_with<F: FnOnce(&mut T) -> T>(&self, f: F) -> T {
        let mut guard = self.borrow_mut();
        let value = f(&mut guard);
        mem::replace(&mut guard, value)
    }
}

impl<T: ?Sized> RefCell<T> {
    pub fn as_ptr(&self) -> *mut T {
        self.value.get()
    }

    pub fn get_mut(&mut self) -> &mut T {
        &mut self.value.value
    }

    pub fn borrow(&self) -> Ref<'_, T> {
        Ref { value: self.value.get(), loan: Loan::shared(&self.borrows) }
    }

    pub fn borrow_mut(&self) -> RefMut<'_, T> {
        check::borrow(self.borrows.get() == 0);
        self.borrows.set(-1);
        RefMut { value: self.value.get(), loan: Loan { borrows: &self.borrows, step: -1 } }
    }

    pub fn try_borrow(&self) -> Result<Ref<'_, T>, BorrowError> {
        let borrows = self.borrows.get();
        if borrows < 0 || borrows == isize::MAX {
            return Err(BorrowError(()));
        }
        self.borrows.set(borrows + 1);
        Ok(Ref { value: self.value.get(), loan: Loan { borrows: &self.borrows, step: 1 } })
    }

    pub fn try_borrow_mut(&self) -> Result<RefMut<'_, T>, BorrowMutError> {
        if self.borrows.get() != 0 {
            return Err(BorrowMutError(()));
        }
        self.borrows.set(-1);
        Ok(RefMut { value: self.value.get(), loan: Loan { borrows: &self.borrows, step: -1 } })
    }
}

impl<T: Clone> Clone for RefCell<T> {
    fn clone(&self) -> Self {
        RefCell::new(T::clone(&self.borrow()))
    }

    fn clone_from(&mut self, source: &Self) {
        T::clone_from(self.get_mut(), &source.borrow())
    }
}

impl<T: ?Sized + PartialEq> PartialEq for RefCell<T> {
    fn eq(&self, other: &Self) -> bool {
        *self.borrow() == *other.borrow()
    }
}

impl<T: ?Sized + Eq> Eq for RefCell<T> {}

impl<T: ?Sized + fmt::Debug> fmt::Debug for RefCell<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.try_borrow() {
            Ok(value) => f.debug_struct_field1_finish("RefCell", "value", &value),
            Err(_) => f.write_str("RefCell { value: <borrowed> }"),
        }
    }
}

/// One borrow of a `RefCell`, which changed its count by `step`.
struct Loan<'b> {
    borrows: &'b Cell<isize>,
    step: isize,
}

impl<'b> Loan<'b> {
    fn shared(borrows: &'b Cell<isize>) -> Self {
        let count = borrows.get();
        check::borrow(count >= 0);
        check::borrow(count < isize::MAX);
        borrows.set(count + 1);
        Loan { borrows, step: 1 }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.borrows.set(self.borrows.get() - self.step)
    }
}

pub struct Ref<'b, T: ?Sized> {
    value: *const T,
    loan: Loan<'b>,
}

impl<'b, T: ?Sized> Ref<'b, T> {
    pub fn clone(original: &Self) -> Self {
        Ref { value: original.value, loan: Loan::shared(original.loan.borrows) }
    }

    pub fn map<U: ?Sized, F: FnOnce(&T) -> &U>(original: Self, f: F) -> Ref<'b, U> {
        Ref { value: f(&original), loan: original.loan }
    }

    pub fn filter_map<U: ?Sized, F: FnOnce(&T) -> Option<&U>>(original: Self, f: F) -> Result<Ref<'b, U>, Self> {
        match f(dereference(original.value)) {
            Some(value) => Ok(Ref { value, loan: original.loan }),
            None => Err(original),
        }
    }
}

pub struct RefMut<'b, T: ?Sized> {
    value: *mut T,
    loan: Loan<'b>,
}

impl<'b, T: ?Sized> RefMut<'b, T> {
    pub fn map<U: ?Sized, F: FnOnce(&mut T) -> &mut U>(mut original: Self, f: F) -> RefMut<'b, U> {
        RefMut { value: f(&mut original), loan: original.loan }
    }

    pub fn filter_map<U: ?Sized, F>(original: Self, f: F) -> Result<RefMut<'b, U>, Self>
    where
        F: FnOnce(&mut T) -> Option<&mut U>,
    {
        match f(dereference(original.value)) {
            Some(value) => Ok(RefMut { value, loan: original.loan }),
            None => Err(original),
        }
    }
}

/// Implements `Deref` and formatting for a guard with a raw pointer `value`.
macro_rules! guard {
    ($name:ident) => {
        impl<T: ?Sized> std::ops::Deref for $name<'_, T> {
            type Target = T;

            fn deref(&self) -> &T {
                dereference(self.value)
            }
        }

        crate::fmt::forward!([T: ?Sized] $name<'_, T> => T, |this| this, Debug Display);
    };
    (mut $name:ident) => {
        guard!($name);

        impl<T: ?Sized> std::ops::DerefMut for $name<'_, T> {
            fn deref_mut(&mut self) -> &mut T {
                dereference(self.value)
            }
        }
    };
}
guard!(Ref);
guard!(mut RefMut);

/// Declares a cell that is set once. If it is `$shared`, another thread may set it at any time.
macro_rules! once {
    ($name:ident, $shared:literal) => {
        pub struct $name<T>(crate::cell::UnsafeCell<Option<T>>);

        impl<T> $name<T> {
            pub fn new() -> Self {
                $name(crate::cell::UnsafeCell::new(None))
            }

            pub fn get(&self) -> Option<&T> {
                if $shared && !computing() && self.slot().is_none() {
                    write(dereference(self.0.get()), read(observe(&self.0)));
                }
                self.slot().as_ref()
            }

            fn slot(&self) -> &Option<T> {
                dereference(self.0.get())
            }

            pub fn get_mut(&mut self) -> Option<&mut T> {
                self.0.get_mut().as_mut()
            }

            pub fn into_inner(self) -> Option<T> {
                self.0.into_inner()
            }

            pub fn take(&mut self) -> Option<T> {
                self.0.get_mut().take()
            }

            pub fn set(&self, value: T) -> Result<(), T> {
                if self.get().is_some() {
                    return Err(value);
                }
                write(dereference(self.0.get()), Some(value));
                Ok(())
            }

            pub fn get_or_init<F: FnOnce() -> T>(&self, f: F) -> &T {
                if self.get().is_none() {
                    let was_empty = self.set(f()).is_ok();
                    // If `f` sets it, a cell panics, and a lock waits for ever where it can wait.
                    if !$shared || IS_BARE_WASM {
                        check::call(was_empty);
                    }
                }
                Of(self.slot().as_ref()).unwrap_unchecked()
            }
        }

        impl<T> Default for $name<T> {
            fn default() -> Self {
                $name::new()
            }
        }

        impl<T: Clone> Clone for $name<T> {
            fn clone(&self) -> Self {
                $name(crate::cell::UnsafeCell::new(self.get().cloned()))
            }
        }

        impl<T: crate::fmt::Debug> crate::fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
                match self.get() {
                    Some(value) => f.debug_tuple_field1_finish(stringify!($name), value),
                    None => f.write_str(concat!(stringify!($name), "(<uninit>)")),
                }
            }
        }

        crate::convert::conversions!([T] T => $name<T>, |value| $name(crate::cell::UnsafeCell::new(Some(value))););
    };
}
pub(crate) use once;
once!(OnceCell, false);

pub struct LazyCell<T, F = fn() -> T> {
    value: OnceCell<T>,
    init: Cell<Option<F>>,
}

impl<T, F: FnOnce() -> T> LazyCell<T, F> {
    pub fn new(init: F) -> Self {
        LazyCell { value: OnceCell::new(), init: Cell::new(Some(init)) }
    }

    pub fn force(this: &Self) -> &T {
        this.value.get_or_init(|| {
            // It is gone if it is running.
            let init = this.init.replace(None);
            check::call(init.is_some());
            Of(init).unwrap_unchecked()()
        })
    }
}

impl<T, F: FnOnce() -> T> std::ops::Deref for LazyCell<T, F> {
    type Target = T;

    fn deref(&self) -> &T {
        LazyCell::force(self)
    }
}

crate::convert::conversions! {
    [T] T => Cell<T>, |value| Cell::new(value);
    [T] T => UnsafeCell<T>, |value| UnsafeCell::new(value);
    [T] T => RefCell<T>, |value| RefCell::new(value);
}
