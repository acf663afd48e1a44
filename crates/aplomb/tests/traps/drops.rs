//! Each way in which a value comes to be dropped.

macro_rules! bombs {
    ($($name:ident)*) => {$(
        struct $name(u8);

        impl Drop for $name {
            fn drop(&mut self) {
                self.explode()
            }
        }
    )*};
}
bombs!(Scoped Overwritten Unmoved Remainder Element Erased Shared Captured Returned Cleared Queued Skipped);

macro_rules! explode {
    ($name:ident, $this:ident, $body:expr) => {
        impl $name {
            fn explode(&self) {
                let $this = self.0;
                $body
            }
        }
    };
}

explode!(Scoped, x, assert!(x != 1)); //~ panics: scoped(1)
explode!(Overwritten, x, assert!(x != 1)); //~ panics: overwritten(1)
explode!(Unmoved, x, assert!(x != 1)); //~ panics: unmoved(1, false)
explode!(Remainder, x, assert!(x != 1)); //~ panics: remainder(1)
explode!(Element, x, assert!(x != 1)); //~ panics: element(1)
explode!(Erased, x, assert!(x != 1)); //~ panics: erased(1)
explode!(Shared, x, assert!(x != 1)); //~ panics: shared(1)
explode!(Captured, x, assert!(x != 1)); //~ panics: captured(1)
explode!(Returned, x, assert!(x != 1)); //~ panics: returned(1)
explode!(Cleared, x, assert!(x != 1)); //~ panics: cleared(1)
explode!(Queued, x, assert!(x != 1)); //~ panics: queued(1)
explode!(Skipped, x, assert!(x != 1)); //~ panics: skipped(1)

pub fn scoped(x: u8) {
    let _guard = Scoped(x);
}

pub fn overwritten(x: u8) {
    let mut slot = Overwritten(x);
    slot = Overwritten(0);
    std::mem::forget(slot);
}

pub fn unmoved(x: u8, forget: bool) {
    let value = Unmoved(x);
    if forget {
        std::mem::forget(value);
    }
}

pub fn remainder(x: u8) {
    let pair = (Remainder(0), Remainder(x));
    std::mem::forget(pair.0);
}

pub fn element(x: u8) {
    let _nested = vec![Some(Box::new([Element(x)]))];
}

pub fn erased(x: u8) {
    let _boxed: Box<dyn Send> = Box::new(Erased(x));
}

pub fn shared(x: u8) {
    let first = std::rc::Rc::new(Shared(x));
    let _second = first.clone();
}

pub fn captured(x: u8) {
    let value = Captured(x);
    let _never_called = move || std::mem::forget(value);
}

pub struct Wrapper(Returned);

pub fn returned(x: u8) -> Wrapper {
    Wrapper(Returned(x))
}

pub fn cleared(x: u8) {
    let mut values = vec![Cleared(x)];
    values.clear();
    std::mem::forget(values);
}

pub fn queued(x: u8) {
    std::collections::LinkedList::new().push_back(Queued(x));
}

pub fn skipped(x: u8) {
    let mut values = [Skipped(0), Skipped(x)].into_iter();
    std::mem::forget(values.next());
}

struct Reset<'a>(&'a mut u8);

impl Drop for Reset<'_> {
    fn drop(&mut self) {
        *self.0 = 0;
    }
}

pub fn written_by_a_drop() -> u8 {
    let mut divisor = 1;
    {
        let _reset = Reset(&mut divisor);
    }
    8 / divisor //~ panics: written_by_a_drop()
}
