//! Methods that move or copy elements.

use crate::borrow::Borrow;
use crate::common::*;
use crate::ops::{resolve, RangeBounds};

pub(crate) fn swap<T>(items: &mut [T], a: usize, b: usize) {
    let (at_a, at_b) = (read(&items[a]), read(&items[b]));
    write(&mut items[a], at_b);
    write(&mut items[b], at_a);
}

pub(crate) fn reverse<T>(items: &mut [T]) {
    let (mut front, mut back) = (0, len(items));
    while front + 1 < back {
        back -= 1;
        swap(items, front, back);
        front += 1;
    }
}

pub(crate) fn rotate_left<T>(items: &mut [T], middle: usize) {
    let (front, back) = split_at(&mut *items, middle);
    reverse(front);
    reverse(back);
    reverse(items);
}

/// Of two slices of one length.
pub(crate) fn clone_each<T: Clone>(target: &mut [T], source: &[T]) {
    if clones_by_copying::<T>() {
        return copy_into(target, source);
    }
    for index in 0..len(source) {
        target[index].clone_from(&source[index]);
    }
}

impl<T> Of<[T]> {
    pub fn swap(&mut self, a: usize, b: usize) {
        check::index(a < len(&self.0));
        check::index(b < len(&self.0));
        swap(&mut self.0, a, b)
    }

    pub fn reverse(&mut self) {
        reverse(&mut self.0)
    }

    pub fn rotate_left(&mut self, count: usize) {
        check::range(count <= len(&self.0));
        rotate_left(&mut self.0, count)
    }

    pub fn rotate_right(&mut self, count: usize) {
        let length = len(&self.0);
        check::range(count <= length);
        rotate_left(&mut self.0, length - count)
    }

    pub fn fill(&mut self, value: T)
    where
        T: Clone,
    {
        let length = len(&self.0);
        if clones_by_copying::<T>() {
            copy_into(&mut self.0, &seq_repeat(value, length));
        } else if length > 0 {
            for index in 0..length - 1 {
                self.0[index].clone_from(&value);
            }
            self.0[length - 1] = value;
        }
    }

    pub fn fill_with<F: FnMut() -> T>(&mut self, mut f: F) {
        for index in 0..len(&self.0) {
            self.0[index] = f();
        }
    }

    pub fn copy_from_slice(&mut self, source: &[T]) {
        check::call(len(&self.0) == len(source));
        copy_into(&mut self.0, source)
    }

    pub fn clone_from_slice(&mut self, source: &[T])
    where
        T: Clone,
    {
        check::call(len(&self.0) == len(source));
        clone_each(&mut self.0, source)
    }

    pub fn swap_with_slice(&mut self, other: &mut [T]) {
        check::call(len(&self.0) == len(other));
        for index in 0..len(other) {
            crate::mem::swap(&mut self.0[index], &mut other[index]);
        }
    }

    pub fn copy_within<R: RangeBounds<usize>>(&mut self, source: R, destination: usize) {
        let (start, end) = resolve(&source, len(&self.0));
        let count = end - start;
        check::range(destination <= len(&self.0) - count);
        let copy = seq_copy(subslice(&self.0, start, count));
        copy_into(subslice(&mut self.0, destination, count), &copy)
    }

    pub fn repeat(&self, count: usize) -> Vec<T> {
        repeat(&self.0, count)
    }

    pub fn concat<Item: ?Sized>(&self) -> <[T] as Concat<Item>>::Output
    where
        [T]: Concat<Item>,
    {
        Concat::concat(&self.0)
    }

    pub fn connect<Separator>(&self, separator: Separator) -> <[T] as Join<Separator>>::Output
    where
        [T]: Join<Separator>,
    {
        self.join(separator)
    }

    pub fn join<Separator>(&self, separator: Separator) -> <[T] as Join<Separator>>::Output
    where
        [T]: Join<Separator>,
    {
        Join::join(&self.0, separator)
    }
}

/// Of elements that are `Copy`.
pub(crate) fn repeat<T>(items: &[T], count: usize) -> Vec<T> {
    check::call(!mul_overflows(len(items), count));
    let total = len(items) * count;
    crate::vec::check_capacity::<T>(total);
    let mut result = Vec::new();
    if len(items) == 1 {
        result.items = seq_repeat(read(&items[0]), count);
    }
    while len(&*result.items) < total {
        seq_append(&mut result.items, seq_copy(items));
    }
    assume(len(&*result.items) == total);
    result
}

pub trait Concat<Item: ?Sized> {
    type Output;
    fn concat(parts: &Self) -> Self::Output;
}

pub trait Join<Separator> {
    type Output;
    fn join(parts: &Self, separator: Separator) -> Self::Output;
}

/// std borrows each part once to measure it, and again to copy it. Tells whether the two may differ.
fn measure<B: ?Sized, V: Borrow<B>>(parts: &[V]) -> bool {
    let may_differ = !executing() && !V::model_is_steady();
    while may_differ && any() {
        V::borrow(&parts[any_below(len(parts))]);
    }
    may_differ && any()
}

/// std makes room for the whole result at once. The parts may all be one slice, or take no room themselves, so the sum
/// of their lengths is not bounded by what is in memory.
fn check_joined<V>(parts: &[V]) {
    let may_overflow = usize::BITS < 64 || may_be_zero_sized::<V>();
    if may_overflow && len(parts) > 1 {
        check::call(!perhaps());
    }
}

fn join<T: Clone, V: Borrow<[T]>>(parts: &[V], separate: impl Fn(&mut Vec<T>)) -> Vec<T> {
    let mut result = Vec::new();
    measure(parts);
    check_joined(parts);
    for index in 0..len(parts) {
        if index > 0 {
            separate(&mut result);
        }
        result.extend_from_slice(V::borrow(&parts[index]));
    }
    result
}

impl<T: Clone, V: Borrow<[T]>> Concat<T> for [V] {
    type Output = Vec<T>;
    fn concat(parts: &[V]) -> Vec<T> {
        join(parts, |_| {})
    }
}

impl<T: Clone, V: Borrow<[T]>> Join<&T> for [V] {
    type Output = Vec<T>;
    fn join(parts: &[V], separator: &T) -> Vec<T> {
        join(parts, |result| result.push(separator.clone()))
    }
}

impl<T: Clone, V: Borrow<[T]>> Join<&[T]> for [V] {
    type Output = Vec<T>;
    fn join(parts: &[V], separator: &[T]) -> Vec<T> {
        join(parts, |result| result.extend_from_slice(separator))
    }
}

impl<S: Borrow<str>> Concat<str> for [S] {
    type Output = String;
    fn concat(parts: &[S]) -> String {
        Join::join(parts, "")
    }
}

impl<S: Borrow<str>> Join<&str> for [S] {
    type Output = String;

    fn join(parts: &[S], separator: &str) -> String {
        let mut result = String::new();
        check::call(!measure(parts));
        check_joined(parts);
        for index in 0..len(parts) {
            if index > 0 {
                result.push_str(separator);
            }
            result.push_str(S::borrow(&parts[index]));
        }
        result
    }
}
