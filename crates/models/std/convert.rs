use crate::common::*;
use std::convert as real;

pub trait From<T>: Sized {
    fn from(value: T) -> Self;
}

pub trait Into<T>: Sized {
    fn into(self) -> T;
}

pub trait TryFrom<T>: Sized {
    type Error;
    fn try_from(value: T) -> Result<Self, Self::Error>;
}

pub trait TryInto<T>: Sized {
    type Error;
    fn try_into(self) -> Result<T, Self::Error>;
}

pub trait AsRef<T: ?Sized> {
    fn as_ref(&self) -> &T;

    /// Not in std: the text, if the value is a string. Provers lose its content once it is an `OsStr`.
    fn model_as_text(&self) -> Option<&str> {
        None
    }
}

pub trait AsMut<T: ?Sized> {
    fn as_mut(&mut self) -> &mut T;
}

pub fn identity<T>(value: T) -> T {
    value
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Infallible {}

impl std::fmt::Display for Infallible {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        unreachable()
    }
}

impl std::error::Error for Infallible {}

impl<T> From<T> for T {
    fn from(value: T) -> T {
        value
    }
}

impl<T, U: real::From<T>> Into<U> for T {
    fn into(self) -> U {
        U::from(self)
    }
}

impl<T, U: real::TryFrom<T>> TryInto<U> for T {
    type Error = U::Error;
    fn try_into(self) -> Result<U, U::Error> {
        U::try_from(self)
    }
}

impl<T, U: real::Into<T>> TryFrom<U> for Of<T> {
    type Error = real::Infallible;
    fn try_from(value: U) -> Result<Self, real::Infallible> {
        Ok(Of(value.into()))
    }
}

impl<T: AsRef<U> + ?Sized, U: ?Sized> AsRef<U> for &T {
    fn as_ref(&self) -> &U {
        T::as_ref(self)
    }

    fn model_as_text(&self) -> Option<&str> {
        T::model_as_text(self)
    }
}

impl<T: real::AsRef<U> + ?Sized, U: ?Sized> AsRef<U> for &mut T {
    fn as_ref(&self) -> &U {
        T::as_ref(self)
    }
}

impl<T: real::AsMut<U> + ?Sized, U: ?Sized> AsMut<U> for &mut T {
    fn as_mut(&mut self) -> &mut U {
        T::as_mut(self)
    }
}

/// Implements `AsRef` and `Borrow`, or with `mut` their mutable forms too, by a coercion.
macro_rules! views {
    ([$($params:tt)*] $ty:ty => $target:ty) => {
        impl<$($params)*> crate::convert::AsRef<$target> for $ty {
            fn as_ref(&self) -> &$target {
                self
            }
        }

        impl<$($params)*> crate::borrow::Borrow<$target> for $ty {
            fn borrow(&self) -> &$target {
                self
            }

            fn model_is_steady() -> bool {
                true
            }
        }
    };
    (mut [$($params:tt)*] $ty:ty => $target:ty) => {
        crate::convert::views!([$($params)*] $ty => $target);

        impl<$($params)*> crate::convert::AsMut<$target> for $ty {
            fn as_mut(&mut self) -> &mut $target {
                self
            }
        }

        impl<$($params)*> crate::borrow::BorrowMut<$target> for $ty {
            fn borrow_mut(&mut self) -> &mut $target {
                self
            }
        }
    };
}
pub(crate) use views;

/// Implements `From`, one conversion to a line.
macro_rules! conversions {
    ($([$($params:tt)*] $from:ty => $to:ty, |$value:pat_param| $body:expr;)*) => {$(
        impl<$($params)*> crate::convert::From<$from> for $to {
            fn from($value: $from) -> Self {
                $body
            }
        }
    )*};
}
pub(crate) use conversions;
