use crate::common::*;
use crate::convert::{self, views};
use crate::mem::MaybeUninit;
use crate::{clone, default, hash, vec};

fixed_error!(TryFromSliceError, "could not convert slice to array");

/// Of a vector with `N` elements.
pub(crate) fn from_vec<T, const N: usize>(vec: Vec<T>) -> [T; N] {
    *cast_pointer::<_, Box<[T; N]>>(vec.items)
}

pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(mut f: F) -> [T; N] {
    let mut items = Vec::new();
    let mut index = 0;
    while index < N {
        items.put(f(index));
        index += 1;
    }
    from_vec(items)
}

impl<T, const N: usize> Of<[T; N]> {
    pub fn as_slice(&self) -> &[T] {
        &self.0
    }

    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.0
    }

    pub fn each_ref(&self) -> [&T; N] {
        from_fn(|index| &self.0[index])
    }

    pub fn each_mut(&mut self) -> [&mut T; N] {
        let mut items = crate::slice::IterMut::new(&mut self.0);
        from_fn(|_| Of(items.next()).unwrap_unchecked())
    }

    pub fn map<F: FnMut(T) -> U, U>(self, mut f: F) -> [U; N] {
        let moved = MaybeUninit { value: self.0 };
        from_fn(|index| f(read(&moved.value[index])))
    }
}

impl<T: Clone, const N: usize> clone::Clone for [T; N] {
    fn clone(&self) -> Self {
        if clones_by_copying::<T>() {
            read(self)
        } else {
            from_fn(|index| self[index].clone())
        }
    }

    fn clone_from(&mut self, source: &Self) {
        crate::slice::clone_each(self, source)
    }
}

impl<T: Default, const N: usize> default::Default for [T; N] {
    fn default() -> Self {
        from_fn(|_| T::default())
    }
}

impl<T: std::hash::Hash, const N: usize> hash::Hash for [T; N] {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        <[T] as std::hash::Hash>::hash(self, state)
    }
}

views!(mut [T, const N: usize] [T; N] => [T]);

macro_rules! from_slices {
    ($($from:ty => $to:ty, |$items:ident| $convert:expr;)*) => {$(
        impl<'a, T, const N: usize> convert::TryFrom<$from> for $to {
            type Error = TryFromSliceError;

            fn try_from($items: $from) -> Result<Self, TryFromSliceError> {
                if len($items) == N { Ok($convert) } else { Err(TryFromSliceError(())) }
            }
        }
    )*};
}
from_slices! {
    &'a [T] => [T; N], |items| read(cast_pointer(items));
    &'a mut [T] => [T; N], |items| read(cast_pointer(&*items));
    &'a [T] => &'a [T; N], |items| cast_pointer(items);
    &'a mut [T] => &'a mut [T; N], |items| cast_pointer(items);
}

impl<T, const N: usize> convert::TryFrom<Vec<T>> for [T; N] {
    type Error = Vec<T>;

    fn try_from(vec: Vec<T>) -> Result<Self, Vec<T>> {
        if vec.len() == N {
            Ok(from_vec(vec))
        } else {
            Err(vec)
        }
    }
}

#[derive(Clone)]
pub struct IntoIter<T, const N: usize> {
    inner: vec::IntoIter<T>,
}
wrap_iterator!([T, const N: usize] IntoIter<T, N> => T, |item| item);

impl<T, const N: usize> IntoIter<T, N> {
    pub fn as_slice(&self) -> &[T] {
        self.inner.as_slice()
    }
}

crate::iter::into_iterator! {
    [T, const N: usize] [T; N] => IntoIter<T, N>, of N,
        |items| IntoIter { inner: vec::IntoIter::new(cast_pointer(box_new(items))) };
}
