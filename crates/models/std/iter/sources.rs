//! Iterators that are made from values and closures.

use crate::common::*;
use crate::option;

pub struct Empty<T>(std::marker::PhantomData<T>);

pub fn empty<T>() -> Empty<T> {
    Empty(std::marker::PhantomData)
}

impl<T> Iterator for Empty<T> {
    type Item = T;
    const model_nature: Nature = Nature::OPTIONAL;

    fn next(&mut self) -> Option<T> {
        None
    }

    exact_size!();

    fn model_extent(&self) -> Extent {
        Extent::Stored
    }
}

impl<T> DoubleEndedIterator for Empty<T> {
    fn next_back(&mut self) -> Option<T> {
        None
    }
}

exact_size!([T] Empty<T>, |_this| 0);

impl<T> Default for Empty<T> {
    fn default() -> Self {
        empty()
    }
}

#[derive(Clone, Debug)]
pub struct Once<T> {
    inner: option::IntoIter<T>,
}
wrap_iterator!([T] Once<T> => T, |item| item, Nature::OPTIONAL, {});

pub fn once<T>(value: T) -> Once<T> {
    Once { inner: option::IntoIter(Some(value)) }
}

/// Items that are passed over are not cloned.
const fn repeated<A>() -> Nature {
    Nature { quiet: is_plain::<A>(), counted: true, overrides: !is_plain::<A>(), ..Nature::COMPUTED }
}

#[derive(Clone, Debug)]
pub struct Repeat<A> {
    element: A,
}

pub fn repeat<T>(element: T) -> Repeat<T> {
    Repeat { element }
}

impl<A: Clone> Iterator for Repeat<A> {
    type Item = A;
    const model_nature: Nature = repeated::<A>();

    fn next(&mut self) -> Option<A> {
        Some(self.element.clone())
    }

    fn size_hint(&self) -> SizeHint {
        (usize::MAX, None)
    }

    fn model_extent(&self) -> Extent {
        Extent::Endless
    }

    fn model_pass_over(&mut self) -> bool {
        true
    }

    fn nth(&mut self, _: usize) -> Option<A> {
        self.next()
    }

    fn last(self) -> Option<A> {
        check::call(false);
        unreachable()
    }

    fn count(self) -> usize {
        check::call(false);
        unreachable()
    }
}

#[derive(Clone, Debug)]
pub struct RepeatN<A> {
    count: usize,
    element: Option<A>,
}

pub fn repeat_n<T>(element: T, count: usize) -> RepeatN<T> {
    RepeatN { count, element: if count > 0 { Some(element) } else { None } }
}

impl<A: Clone> Iterator for RepeatN<A> {
    type Item = A;
    const model_nature: Nature = repeated::<A>();

    fn next(&mut self) -> Option<A> {
        if self.count == 0 {
            return None;
        }
        self.count -= 1;
        if self.count == 0 {
            self.element.take()
        } else {
            self.element.clone()
        }
    }

    exact_size!();

    fn model_extent(&self) -> Extent {
        Extent::Countable
    }

    fn model_pass_over(&mut self) -> bool {
        if self.count == 0 {
            return false;
        }
        self.count -= 1;
        if self.count == 0 {
            self.element = None;
        }
        true
    }

    fn nth(&mut self, n: usize) -> Option<A> {
        if n >= self.count {
            (self.count, self.element) = (0, None);
            return None;
        }
        self.count -= n;
        self.next()
    }

    fn last(self) -> Option<A> {
        self.element
    }

    fn count(self) -> usize {
        self.count
    }
}

exact_size!([A: Clone] RepeatN<A>, |this| this.count);

#[derive(Clone)]
pub struct RepeatWith<F>(F);

pub fn repeat_with<A, F: FnMut() -> A>(f: F) -> RepeatWith<F> {
    RepeatWith(f)
}

impl<A, F: FnMut() -> A> Iterator for RepeatWith<F> {
    type Item = A;
    const model_nature: Nature = Nature { counted: true, ..Nature::COMPUTED };

    fn next(&mut self) -> Option<A> {
        Some(self.0())
    }

    fn size_hint(&self) -> SizeHint {
        (usize::MAX, None)
    }

    fn model_extent(&self) -> Extent {
        Extent::Endless
    }
}

#[derive(Clone)]
pub struct FromFn<F>(F);

pub fn from_fn<T, F: FnMut() -> Option<T>>(f: F) -> FromFn<F> {
    FromFn(f)
}

impl<T, F: FnMut() -> Option<T>> Iterator for FromFn<F> {
    type Item = T;
    const model_nature: Nature = Nature::COMPUTED;

    fn next(&mut self) -> Option<T> {
        self.0()
    }

    fn model_extent(&self) -> Extent {
        Extent::Endless
    }
}

#[derive(Clone)]
pub struct Successors<T, F> {
    next: Option<T>,
    successor: F,
}

pub fn successors<T, F: FnMut(&T) -> Option<T>>(first: Option<T>, successor: F) -> Successors<T, F> {
    Successors { next: first, successor }
}

impl<T, F: FnMut(&T) -> Option<T>> Iterator for Successors<T, F> {
    type Item = T;
    const model_nature: Nature = Nature::COMPUTED;

    fn next(&mut self) -> Option<T> {
        let Some(item) = self.next.take() else { return None };
        self.next = (self.successor)(&item);
        Some(item)
    }

    fn size_hint(&self) -> SizeHint {
        if self.next.is_some() {
            (1, None)
        } else {
            (0, Some(0))
        }
    }

    fn model_extent(&self) -> Extent {
        Extent::Endless
    }
}
