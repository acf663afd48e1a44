use crate::common::*;
use crate::{fmt, option};
use std::ops::Deref;

/// Kept apart, so that the name means the real type in the rest of this file.
pub mod layout {
    #[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Result<T, E> {
        Ok(T),
        Err(E),
    }

    impl<T: Clone, E: Clone> Clone for Result<T, E> {
        fn clone(&self) -> Self {
            match self {
                Result::Ok(value) => Result::Ok(value.clone()),
                Result::Err(error) => Result::Err(error.clone()),
            }
        }

        fn clone_from(&mut self, source: &Self) {
            match (self, source) {
                (Result::Ok(target), Result::Ok(source)) => target.clone_from(source),
                (Result::Err(target), Result::Err(source)) => target.clone_from(source),
                (target, source) => *target = source.clone(),
            }
        }
    }

    impl<T: Copy, E: Copy> Copy for Result<T, E> {}
}

impl<T, E> Of<Result<T, E>> {
    pub fn is_ok(&self) -> bool {
        matches!(self.0, Ok(_))
    }

    pub fn is_err(&self) -> bool {
        matches!(self.0, Err(_))
    }

    pub fn is_ok_and(self, f: impl FnOnce(T) -> bool) -> bool {
        if let Ok(value) = self.0 {
            f(value)
        } else {
            false
        }
    }

    pub fn is_err_and(self, f: impl FnOnce(E) -> bool) -> bool {
        if let Err(error) = self.0 {
            f(error)
        } else {
            false
        }
    }

    pub fn ok(self) -> Option<T> {
        if let Ok(value) = self.0 {
            Some(value)
        } else {
            None
        }
    }

    pub fn err(self) -> Option<E> {
        if let Err(error) = self.0 {
            Some(error)
        } else {
            None
        }
    }

    pub fn as_ref(&self) -> Result<&T, &E> {
        match &self.0 {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }

    pub fn as_mut(&mut self) -> Result<&mut T, &mut E> {
        match &mut self.0 {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }

    pub fn as_deref(&self) -> Result<&T::Target, &E>
    where
        T: Deref,
    {
        self.as_ref().map(T::deref)
    }

    pub fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Result<U, E> {
        match self.0 {
            Ok(value) => Ok(f(value)),
            Err(error) => Err(error),
        }
    }

    pub fn map_or<U, F: FnOnce(T) -> U>(self, default: U, f: F) -> U {
        if let Ok(value) = self.0 {
            f(value)
        } else {
            default
        }
    }

    pub fn map_or_else<U, D: FnOnce(E) -> U, F: FnOnce(T) -> U>(self, default: D, f: F) -> U {
        match self.0 {
            Ok(value) => f(value),
            Err(error) => default(error),
        }
    }

    pub fn map_err<F, O: FnOnce(E) -> F>(self, f: O) -> Result<T, F> {
        match self.0 {
            Ok(value) => Ok(value),
            Err(error) => Err(f(error)),
        }
    }

    pub fn inspect<F: FnOnce(&T)>(self, f: F) -> Result<T, E> {
        if let Ok(value) = &self.0 {
            f(value);
        }
        self.0
    }

    pub fn inspect_err<F: FnOnce(&E)>(self, f: F) -> Result<T, E> {
        if let Err(error) = &self.0 {
            f(error);
        }
        self.0
    }

    pub fn iter(&self) -> Iter<'_, T> {
        Iter { inner: option::IntoIter(self.as_ref().ok()) }
    }

    pub fn unwrap(self) -> T {
        if let Ok(value) = self.0 {
            return value;
        }
        check::unwrap(false);
        unreachable()
    }

    pub fn unwrap_err(self) -> E {
        if let Err(error) = self.0 {
            return error;
        }
        check::unwrap(false);
        unreachable()
    }

    pub fn expect(self, _: &str) -> T {
        self.unwrap()
    }

    pub fn expect_err(self, _: &str) -> E {
        self.unwrap_err()
    }

    pub fn unwrap_unchecked(self) -> T {
        if let Ok(value) = self.0 {
            value
        } else {
            unreachable()
        }
    }

    pub fn unwrap_err_unchecked(self) -> E {
        if let Err(error) = self.0 {
            error
        } else {
            unreachable()
        }
    }

    pub fn unwrap_or(self, default: T) -> T {
        if let Ok(value) = self.0 {
            value
        } else {
            default
        }
    }

    pub fn unwrap_or_else<F: FnOnce(E) -> T>(self, f: F) -> T {
        match self.0 {
            Ok(value) => value,
            Err(error) => f(error),
        }
    }

    pub fn unwrap_or_default(self) -> T
    where
        T: Default,
    {
        if let Ok(value) = self.0 {
            value
        } else {
            T::default()
        }
    }

    pub fn and<U>(self, other: Result<U, E>) -> Result<U, E> {
        if let Err(error) = self.0 {
            Err(error)
        } else {
            other
        }
    }

    pub fn and_then<U, F: FnOnce(T) -> Result<U, E>>(self, f: F) -> Result<U, E> {
        match self.0 {
            Ok(value) => f(value),
            Err(error) => Err(error),
        }
    }

    pub fn or<F>(self, other: Result<T, F>) -> Result<T, F> {
        if let Ok(value) = self.0 {
            Ok(value)
        } else {
            other
        }
    }

    pub fn or_else<F, O: FnOnce(E) -> Result<T, F>>(self, f: O) -> Result<T, F> {
        match self.0 {
            Ok(value) => Ok(value),
            Err(error) => f(error),
        }
    }
}

impl<T, E> Of<Result<&T, E>> {
    pub fn copied(self) -> Result<T, E>
    where
        T: Copy,
    {
        self.map(|value| *value)
    }

    pub fn cloned(self) -> Result<T, E>
    where
        T: Clone,
    {
        self.map(T::clone)
    }
}

impl<T, E> Of<Result<Result<T, E>, E>> {
    pub fn flatten(self) -> Result<T, E> {
        self.0?
    }
}

impl<T, E> Of<Result<Option<T>, E>> {
    pub fn transpose(self) -> Option<Result<T, E>> {
        match self.0 {
            Ok(Some(value)) => Some(Ok(value)),
            Ok(None) => None,
            Err(error) => Some(Err(error)),
        }
    }
}

impl<T: fmt::Debug, E: fmt::Debug> fmt::Debug for Result<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ok(value) => f.debug_tuple_field1_finish("Ok", value),
            Err(error) => f.debug_tuple_field1_finish("Err", error),
        }
    }
}

pub struct IntoIter<T> {
    inner: option::IntoIter<T>,
}
wrap_iterator!([T] IntoIter<T> => T, |item| item, Nature::OPTIONAL, {});

pub struct Iter<'a, T> {
    inner: option::IntoIter<&'a T>,
}
wrap_iterator!(['a, T] Iter<'a, T> => &'a T, |item| item, Nature::OPTIONAL, {});

crate::iter::into_iterator! {
    [T, E] Result<T, E> => IntoIter<T>, |result| IntoIter { inner: option::IntoIter(result.ok()) };
}
