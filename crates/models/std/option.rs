use crate::common::*;
use crate::{clone, cmp, default, fmt, hash};
use std::ops::{Deref, DerefMut};

/// Kept apart, so that the name means the real type in the rest of this file.
pub mod layout {
    pub enum Option<T> {
        None,
        Some(T),
    }
}

impl<T> Of<Option<T>> {
    pub fn as_slice(&self) -> &[T] {
        self.0.as_ref().map_or(&[], crate::slice::from_ref)
    }

    pub fn is_some(&self) -> bool {
        matches!(self.0, Some(_))
    }

    pub fn is_none(&self) -> bool {
        matches!(self.0, None)
    }

    pub fn is_some_and(self, f: impl FnOnce(T) -> bool) -> bool {
        if let Some(value) = self.0 {
            f(value)
        } else {
            false
        }
    }

    pub fn is_none_or(self, f: impl FnOnce(T) -> bool) -> bool {
        if let Some(value) = self.0 {
            f(value)
        } else {
            true
        }
    }

    pub fn as_ref(&self) -> Option<&T> {
        if let Some(value) = &self.0 {
            Some(value)
        } else {
            None
        }
    }

    pub fn as_mut(&mut self) -> Option<&mut T> {
        if let Some(value) = &mut self.0 {
            Some(value)
        } else {
            None
        }
    }

    pub fn as_deref(&self) -> Option<&T::Target>
    where
        T: Deref,
    {
        if let Some(value) = &self.0 {
            Some(T::deref(value))
        } else {
            None
        }
    }

    pub fn as_deref_mut(&mut self) -> Option<&mut T::Target>
    where
        T: DerefMut,
    {
        if let Some(value) = &mut self.0 {
            Some(T::deref_mut(value))
        } else {
            None
        }
    }

    pub fn unwrap(self) -> T {
        if let Some(value) = self.0 {
            return value;
        }
        check::unwrap(false);
        unreachable()
    }

    pub fn expect(self, _: &str) -> T {
        self.unwrap()
    }

    pub fn unwrap_unchecked(self) -> T {
        if let Some(value) = self.0 {
            value
        } else {
            unreachable()
        }
    }

    pub fn unwrap_or(self, default: T) -> T {
        if let Some(value) = self.0 {
            value
        } else {
            default
        }
    }

    pub fn unwrap_or_else<F: FnOnce() -> T>(self, f: F) -> T {
        if let Some(value) = self.0 {
            value
        } else {
            f()
        }
    }

    pub fn unwrap_or_default(self) -> T
    where
        T: Default,
    {
        if let Some(value) = self.0 {
            value
        } else {
            T::default()
        }
    }

    pub fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Option<U> {
        if let Some(value) = self.0 {
            Some(f(value))
        } else {
            None
        }
    }

    pub fn inspect<F: FnOnce(&T)>(self, f: F) -> Option<T> {
        if let Some(value) = &self.0 {
            f(value);
        }
        self.0
    }

    pub fn map_or<U, F: FnOnce(T) -> U>(self, default: U, f: F) -> U {
        if let Some(value) = self.0 {
            f(value)
        } else {
            default
        }
    }

    pub fn map_or_else<U, D: FnOnce() -> U, F: FnOnce(T) -> U>(self, default: D, f: F) -> U {
        if let Some(value) = self.0 {
            f(value)
        } else {
            default()
        }
    }

    pub fn ok_or<E>(self, error: E) -> Result<T, E> {
        if let Some(value) = self.0 {
            Ok(value)
        } else {
            Err(error)
        }
    }

    pub fn ok_or_else<E, F: FnOnce() -> E>(self, f: F) -> Result<T, E> {
        if let Some(value) = self.0 {
            Ok(value)
        } else {
            Err(f())
        }
    }

    pub fn iter(&self) -> Iter<'_, T> {
        Iter { inner: IntoIter(self.as_ref()) }
    }

    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        IterMut { inner: IntoIter(self.as_mut()) }
    }

    pub fn and<U>(self, other: Option<U>) -> Option<U> {
        if let Some(_) = self.0 {
            other
        } else {
            None
        }
    }

    pub fn and_then<U, F: FnOnce(T) -> Option<U>>(self, f: F) -> Option<U> {
        if let Some(value) = self.0 {
            f(value)
        } else {
            None
        }
    }

    pub fn filter<P: FnOnce(&T) -> bool>(self, predicate: P) -> Option<T> {
        let Some(value) = self.0 else { return None };
        if predicate(&value) {
            Some(value)
        } else {
            None
        }
    }

    pub fn or(self, other: Option<T>) -> Option<T> {
        if let Some(_) = self.0 {
            self.0
        } else {
            other
        }
    }

    pub fn or_else<F: FnOnce() -> Option<T>>(self, f: F) -> Option<T> {
        if let Some(_) = self.0 {
            self.0
        } else {
            f()
        }
    }

    pub fn xor(self, other: Option<T>) -> Option<T> {
        match (self.0, other) {
            (Some(value), None) | (None, Some(value)) => Some(value),
            _ => None,
        }
    }

    pub fn insert(&mut self, value: T) -> &mut T {
        self.0 = Some(value);
        if let Some(value) = &mut self.0 {
            value
        } else {
            unreachable()
        }
    }

    pub fn get_or_insert(&mut self, value: T) -> &mut T {
        self.get_or_insert_with(|| value)
    }

    pub fn get_or_insert_default(&mut self) -> &mut T
    where
        T: Default,
    {
        self.get_or_insert_with(T::default)
    }

    pub fn get_or_insert_with<F: FnOnce() -> T>(&mut self, f: F) -> &mut T {
        if let None = self.0 {
            self.0 = Some(f());
        }
        if let Some(value) = &mut self.0 {
            value
        } else {
            unreachable()
        }
    }

    pub fn take(&mut self) -> Option<T> {
        let old = read(&self.0);
        write(&mut self.0, None);
        old
    }

    pub fn take_if<P: FnOnce(&mut T) -> bool>(&mut self, predicate: P) -> Option<T> {
        let Some(value) = &mut self.0 else { return None };
        if predicate(value) {
            self.take()
        } else {
            None
        }
    }

    pub fn replace(&mut self, value: T) -> Option<T> {
        crate::mem::replace(&mut self.0, Some(value))
    }

    pub fn zip<U>(self, other: Option<U>) -> Option<(T, U)> {
        if let (Some(left), Some(right)) = (self.0, other) {
            Some((left, right))
        } else {
            None
        }
    }
}

impl<T, U> Of<Option<(T, U)>> {
    pub fn unzip(self) -> (Option<T>, Option<U>) {
        if let Some((left, right)) = self.0 {
            (Some(left), Some(right))
        } else {
            (None, None)
        }
    }
}

macro_rules! of_references {
    ($($ty:ty),*) => {$(
        impl<T> Of<Option<$ty>> {
            pub fn copied(self) -> Option<T> where T: Copy {
                if let Some(value) = self.0 { Some(*value) } else { None }
            }

            pub fn cloned(self) -> Option<T> where T: Clone {
                if let Some(value) = self.0 { Some(T::clone(value)) } else { None }
            }
        }
    )*};
}
of_references!(&T, &mut T);

impl<T> Of<Option<Option<T>>> {
    pub fn flatten(self) -> Option<T> {
        if let Some(inner) = self.0 {
            inner
        } else {
            None
        }
    }
}

impl<T, E> Of<Option<Result<T, E>>> {
    pub fn transpose(self) -> Result<Option<T>, E> {
        match self.0 {
            Some(Ok(value)) => Ok(Some(value)),
            Some(Err(error)) => Err(error),
            None => Ok(None),
        }
    }
}

impl<T: Clone> clone::Clone for Option<T> {
    fn clone(&self) -> Self {
        if let Some(value) = self {
            Some(T::clone(value))
        } else {
            None
        }
    }

    fn clone_from(&mut self, source: &Self) {
        match (self, source) {
            (Some(target), Some(source)) => T::clone_from(target, source),
            (target, source) => *target = Clone::clone(source),
        }
    }
}

impl<T> default::Default for Option<T> {
    fn default() -> Self {
        None
    }
}

impl<T: PartialEq> cmp::PartialEq for Option<T> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Some(left), Some(right)) => *left == *right,
            (None, None) => true,
            _ => false,
        }
    }
}

impl<T: Eq> cmp::Eq for Option<T> {}

impl<T: PartialOrd> cmp::PartialOrd for Option<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Some(left), Some(right)) => T::partial_cmp(left, right),
            _ => Some(Ord::cmp(&self.is_some(), &other.is_some())),
        }
    }
}

impl<T: Ord + cmp::Ord> cmp::Ord for Option<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Some(left), Some(right)) => Ord::cmp(left, right),
            _ => Ord::cmp(&self.is_some(), &other.is_some()),
        }
    }

    fn model_is_total() -> bool {
        T::model_is_total()
    }
}

impl<T: std::hash::Hash> hash::Hash for Option<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_isize(self.is_some() as isize);
        if let Some(value) = self {
            T::hash(value, state);
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for Option<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(value) = self {
            f.debug_tuple_field1_finish("Some", value)
        } else {
            f.write_str("None")
        }
    }

    fn model_is_builtin(&self) -> bool {
        if let Some(value) = self {
            value.model_is_builtin()
        } else {
            true
        }
    }
}

crate::convert::conversions! {
    [T] T => Option<T>, |value| Some(value);
    ['a, T] &'a Option<T> => Option<&'a T>, |option| option.as_ref();
}

#[derive(Clone, Debug)]
pub struct IntoIter<T>(pub(crate) Option<T>);

impl<T> Iterator for IntoIter<T> {
    type Item = T;
    const model_nature: Nature = Nature::OPTIONAL;

    fn next(&mut self) -> Option<T> {
        self.0.take()
    }

    exact_size!();

    fn model_extent(&self) -> Extent {
        Extent::Stored
    }
}

impl<T> DoubleEndedIterator for IntoIter<T> {
    fn next_back(&mut self) -> Option<T> {
        self.0.take()
    }
}

exact_size!([T] IntoIter<T>, |this| if let Some(_) = this.0 { 1 } else { 0 });

pub struct Iter<'a, T> {
    inner: IntoIter<&'a T>,
}
wrap_iterator!(['a, T] Iter<'a, T> => &'a T, |item| item, Nature::OPTIONAL, {});

pub struct IterMut<'a, T> {
    inner: IntoIter<&'a mut T>,
}
wrap_iterator!(['a, T] IterMut<'a, T> => &'a mut T, |item| item, Nature::OPTIONAL, {});

crate::iter::into_iterator! {
    [T] Option<T> => IntoIter<T>, |option| IntoIter(option);
    ['a, T] &'a Option<T> => Iter<'a, T>, |option| Iter { inner: IntoIter(option.as_ref()) };
    ['a, T] &'a mut Option<T> => IterMut<'a, T>, |option| IterMut { inner: IntoIter(option.as_mut()) };
}
