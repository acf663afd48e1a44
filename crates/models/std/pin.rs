use crate::common::*;
use crate::ops;
use std::ops::{Deref, DerefMut};

/// Older releases of `pin!` write the field, which nothing else may.
#[non_exhaustive]
pub struct Pin<P> {
    pub pointer: P,
}

impl<P> Pin<P> {
    pub fn new(pointer: P) -> Pin<P> {
        Pin { pointer }
    }

    pub fn new_unchecked(pointer: P) -> Pin<P> {
        Pin { pointer }
    }

    pub fn into_inner(pin: Pin<P>) -> P {
        pin.pointer
    }

    pub fn into_inner_unchecked(pin: Pin<P>) -> P {
        pin.pointer
    }
}

impl<P: Deref> Pin<P> {
    pub fn as_ref(&self) -> Pin<&P::Target> {
        Pin { pointer: &*self.pointer }
    }
}

impl<P: DerefMut> Pin<P> {
    pub fn as_mut(&mut self) -> Pin<&mut P::Target> {
        Pin { pointer: &mut *self.pointer }
    }

    pub fn set(&mut self, value: P::Target)
    where
        P::Target: Sized,
    {
        *self.pointer = value;
    }
}

impl<'a, T: ?Sized> Pin<&'a T> {
    pub fn get_ref(self) -> &'a T {
        self.pointer
    }

    pub fn map_unchecked<U: ?Sized, F: FnOnce(&T) -> &U>(self, part: F) -> Pin<&'a U> {
        Pin { pointer: part(self.pointer) }
    }
}

impl<'a, T: ?Sized> Pin<&'a mut T> {
    pub fn into_ref(self) -> Pin<&'a T> {
        Pin { pointer: self.pointer }
    }

    pub fn get_mut(self) -> &'a mut T {
        self.pointer
    }

    pub fn get_unchecked_mut(self) -> &'a mut T {
        self.pointer
    }

    pub fn map_unchecked_mut<U: ?Sized, F: FnOnce(&mut T) -> &mut U>(self, part: F) -> Pin<&'a mut U> {
        Pin { pointer: part(self.pointer) }
    }
}

impl<P: Deref> ops::Deref for Pin<P> {
    type Target = P::Target;
    fn deref(&self) -> &P::Target {
        &self.pointer
    }
}

impl<P: DerefMut> ops::DerefMut for Pin<P> {
    fn deref_mut(&mut self) -> &mut P::Target {
        &mut self.pointer
    }
}

impl<T> Of<Box<T>> {
    pub fn pin(value: T) -> Pin<Box<T>> {
        Pin { pointer: box_new(value) }
    }
}

impl<T: ?Sized> Of<Box<T>> {
    pub fn into_pin(boxed: Box<T>) -> Pin<Box<T>> {
        Pin { pointer: boxed }
    }
}

impl<T> Of<Option<T>> {
    pub fn as_pin_mut(option: Pin<&mut Option<T>>) -> Option<Pin<&mut T>> {
        option.pointer.as_mut().map(Pin::new)
    }
}

crate::convert::conversions!([T: ?Sized] Box<T> => Pin<Box<T>>, |pointer| Pin { pointer };);
crate::fmt::forward!([P] Pin<P> => P, |this| &this.pointer, Debug Display);
