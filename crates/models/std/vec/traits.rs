use crate::common::*;
use crate::convert::{self, conversions, views};
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

impl<T> Deref for Vec<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Vec<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

impl<T: Clone> Clone for Vec<T> {
    fn clone(&self) -> Self {
        Vec::cloned_from(&self.items)
    }

    fn clone_from(&mut self, source: &Self) {
        self.overwrite_with(&source.items)
    }
}

impl<T> Default for Vec<T> {
    fn default() -> Self {
        Vec::new()
    }
}

impl<T: Hash> Hash for Vec<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        <[T]>::hash(&self.items, state)
    }
}

views!(mut [T] Vec<T> => [T]);

impl<T> convert::AsRef<Vec<T>> for Vec<T> {
    fn as_ref(&self) -> &Vec<T> {
        self
    }
}

impl<T> convert::AsMut<Vec<T>> for Vec<T> {
    fn as_mut(&mut self) -> &mut Vec<T> {
        self
    }
}

conversions! {
    [T: Clone] &[T] => Vec<T>, |items| Vec::cloned_from(items);
    [T: Clone] &mut [T] => Vec<T>, |items| Vec::cloned_from(items);
    [T: Clone, const N: usize] &[T; N] => Vec<T>, |items| Vec::cloned_from(items);
    [T, const N: usize] [T; N] => Vec<T>, |items| Vec { items: cast_pointer(box_new(items)) };
    [T] Box<[T]> => Vec<T>, |items| Vec { items };
    [] &str => Vec<u8>, |text| Vec::cloned_from(cast_pointer(text));
    [] String => Vec<u8>, |text| text.into_bytes();
}
