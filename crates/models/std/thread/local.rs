//! Thread-locals, on the platforms where `thread_local!` expands to a `#[thread_local]` static.
//!
//! Such a static is an ordinary one to us: the interpreter stops if a second thread uses one, and provers know nothing of
//! what a static holds.

use super::schedule::{needs_another_schedule, IS_IN_SPAWNED_THREAD};
use crate::cell::{Cell, RefCell};
use crate::common::*;

/// `locate` gives the address of this thread's value. If there is none yet, it takes the one that it is offered.
pub struct LocalKey<T> {
    locate: fn(Option<&mut Option<T>>) -> *const T,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AccessError;

error_message!(AccessError, "already destroyed");

/// Any function may be called from a destructor while its thread ends, and then find that the value is gone.
fn is_destroyed<T>() -> bool {
    may_need_drop::<T>() && perhaps()
}

impl<T> LocalKey<T> {
    #[allow(dead_code, reason = "only std's macro calls it")]
    fn new(locate: fn(Option<&mut Option<T>>) -> *const T) -> Self {
        LocalKey { locate }
    }

    fn value(&self, offer: Option<&mut Option<T>>) -> &T {
        check::call(!is_destroyed::<T>());
        self.find(offer)
    }

    fn find(&self, offer: Option<&mut Option<T>>) -> &T {
        if executing() && IS_IN_SPAWNED_THREAD.get() {
            needs_another_schedule();
        }
        dereference((self.locate)(offer))
    }

    pub fn with<F: FnOnce(&T) -> R, R>(&self, f: F) -> R {
        f(self.value(None))
    }

    pub fn try_with<F: FnOnce(&T) -> R, R>(&self, f: F) -> Result<R, AccessError> {
        if is_destroyed::<T>() {
            return Err(AccessError);
        }
        Ok(f(self.find(None)))
    }
}

impl<T> LocalKey<Cell<T>> {
    pub fn get(&self) -> T {
        self.value(None).get()
    }

    pub fn set(&self, value: T) {
        let mut offer = Some(Cell::new(value));
        let cell = self.value(Some(&mut offer));
        if let Some(declined) = offer {
            cell.set(declined.into_inner());
        }
    }

    pub fn replace(&self, value: T) -> T {
        self.value(None).replace(value)
    }

    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.value(None).take()
    }
}

impl<T> LocalKey<RefCell<T>> {
    pub fn with_borrow<F: FnOnce(&T) -> R, R>(&self, f: F) -> R {
        f(&self.value(None).borrow())
    }

    pub fn with_borrow_mut<F: FnOnce(&mut T) -> R, R>(&self, f: F) -> R {
        f(&mut self.value(None).borrow_mut())
    }

    pub fn set(&self, value: T) {
        let mut offer = Some(RefCell::new(value));
        let cell = self.value(Some(&mut offer));
        if let Some(declined) = offer {
            *cell.borrow_mut() = declined.into_inner();
        }
    }

    pub fn replace(&self, value: T) -> T {
        self.value(None).replace(value)
    }

    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.value(None).take()
    }
}

/// What the macro's expansion names.
pub mod local_impl {
    use crate::cell::{Cell, UnsafeCell};
    use crate::common::*;
    use crate::typed::may_drop_later;

    pub struct LazyStorage<T, D> {
        value: Cell<Option<T>>,
        _destroyed: std::marker::PhantomData<D>,
    }

    impl<T, D> LazyStorage<T, D> {
        pub fn new() -> Self {
            LazyStorage { value: Cell::new(None), _destroyed: std::marker::PhantomData }
        }

        fn current(&self) -> Option<&T> {
            dereference::<_, &Option<T>>(self.value.as_ptr()).as_ref()
        }

        pub fn get_or_init(&self, offer: Option<&mut Option<T>>, init: impl FnOnce() -> T) -> *const T {
            may_drop_later::<T>();
            if self.current().is_none() {
                let value = match offer.and_then(Option::take) {
                    Some(offered) => offered,
                    None => init(),
                };
                // This drops the value that `init` has put there, if it has used the key.
                self.value.set(Some(value));
            }
            Of(self.current()).unwrap_unchecked()
        }
    }

    pub struct EagerStorage<T>(UnsafeCell<T>);

    impl<T> EagerStorage<T> {
        pub fn new(value: T) -> Self {
            EagerStorage(UnsafeCell::new(value))
        }

        pub fn get(&self) -> *const T {
            may_drop_later::<T>();
            self.0.get()
        }
    }
}
