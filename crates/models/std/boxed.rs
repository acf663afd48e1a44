use crate::common::*;
use crate::convert::{conversions, views};
use crate::mem::MaybeUninit;
use crate::{clone, convert, default, ops};

impl<T> Of<Box<T>> {
    pub fn new(value: T) -> Box<T> {
        box_new(value)
    }

    pub fn new_uninit() -> Box<MaybeUninit<T>> {
        crate::intrinsics::box_new(MaybeUninit { value: uninit() })
    }
}

impl<T: ?Sized> Of<Box<T>> {
    pub fn into_raw(boxed: Box<T>) -> *mut T {
        raw::cast(boxed)
    }

    pub fn from_raw(pointer: *mut T) -> Box<T> {
        raw::cast(pointer)
    }

    pub fn leak<'a>(boxed: Box<T>) -> &'a mut T {
        dereference::<_, &mut Box<T>>(allocate(boxed))
    }
}

/// What `vec![a, b]` ends with.
pub fn box_assume_init_into_vec_unsafe<T, const N: usize>(boxed: Box<MaybeUninit<[T; N]>>) -> Vec<T> {
    Vec { items: cast_pointer(box_new(read(&boxed.value))) }
}

/// What `vec![a, b]` starts with on older toolchains.
pub fn box_new<T>(value: T) -> Box<T> {
    crate::intrinsics::box_new(value)
}

impl<T: ?Sized> ops::Deref for Box<T> {
    type Target = T;
    fn deref(&self) -> &T {
        self
    }
}

impl<T: ?Sized> ops::DerefMut for Box<T> {
    fn deref_mut(&mut self) -> &mut T {
        self
    }
}

impl<T: Clone> clone::Clone for Box<T> {
    fn clone(&self) -> Self {
        box_new(if clones_by_copying::<T>() { read::<T>(self) } else { T::clone(self) })
    }

    fn clone_from(&mut self, source: &Self) {
        T::clone_from(self, source)
    }
}

impl<T: Clone> clone::Clone for Box<[T]> {
    fn clone(&self) -> Self {
        Vec::cloned_from(self).items
    }

    fn clone_from(&mut self, source: &Self) {
        if len(&**self) == len(&**source) {
            crate::slice::clone_each(self, source)
        } else {
            *self = Vec::cloned_from(source).items
        }
    }
}

impl clone::Clone for Box<str> {
    fn clone(&self) -> Self {
        String::copied_from(self).into_boxed_str()
    }
}

impl<T: Default> default::Default for Box<T> {
    fn default() -> Self {
        box_new(T::default())
    }
}

impl<T> default::Default for Box<[T]> {
    fn default() -> Self {
        seq_new()
    }
}

impl default::Default for Box<str> {
    fn default() -> Self {
        cast_pointer(seq_new::<u8>())
    }
}

views!(mut [T: ?Sized] Box<T> => T);
transparent!([T: ?Sized] Box<T> => T, |this| &**this, [ne; lt le gt ge], never_identical);
crate::fmt::forward!([T: ?Sized] Box<T> => T, |this| &**this, Debug Display);

conversions! {
    [T] T => Box<T>, |value| box_new(value);
    [T: Clone] &[T] => Box<[T]>, |items| Vec::cloned_from(items).items;
    [T, const N: usize] [T; N] => Box<[T]>, |items| cast_pointer(box_new(items));
    [T: Clone] crate::borrow::Cow<'_, [T]> => Box<[T]>, |items| items.into_owned().items;
    [T] Vec<T> => Box<[T]>, |vec| vec.items;
    [] &str => Box<str>, |text| String::copied_from(text).into_boxed_str();
    [] String => Box<str>, |text| text.into_boxed_str();
    [] Box<str> => Box<[u8]>, |text| cast_pointer(text);
}

impl<T> FromIterator<T> for Box<[T]> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).items
    }
}

impl<T> FromIterator<T> for Box<str>
where
    String: FromIterator<T>,
{
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        String::from_iter(items).into_boxed_str()
    }
}

impl<T, const N: usize> convert::TryFrom<Box<[T]>> for Box<[T; N]> {
    type Error = Box<[T]>;

    fn try_from(items: Box<[T]>) -> Result<Self, Box<[T]>> {
        if len(&*items) == N {
            Ok(cast_pointer(items))
        } else {
            Err(items)
        }
    }
}

impl<T, const N: usize> convert::TryFrom<Vec<T>> for Box<[T; N]> {
    type Error = Vec<T>;

    fn try_from(vec: Vec<T>) -> Result<Self, Vec<T>> {
        if vec.len() == N {
            Ok(cast_pointer(vec.items))
        } else {
            Err(vec)
        }
    }
}
