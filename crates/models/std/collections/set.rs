//! What the two sets share. Each is a map to `()`.

/// `$key` is the bound on elements, and `$more` names the set's parameters after `T`.
macro_rules! set {
    ($name:ident $map:ident [$($more:ident: $more_bound:ident)?] [$($key:tt)*] $order:ident) => {
        impl<T $(, $more)?> $name<T $(, $more)?> {
            pub fn len(&self) -> usize { self.0.len() }
            pub fn is_empty(&self) -> bool { self.0.is_empty() }
            pub fn clear(&mut self) { self.0.clear() }
            pub fn iter(&self) -> Iter<'_, T> { Iter { inner: slice::Iter::new(&self.0.pairs) } }
            pub fn retain<F: FnMut(&T) -> bool>(&mut self, mut keep: F) { self.0.retain(|item, _| keep(item)) }
        }

        impl<T: $($key)* $(, $more: $more_bound)?> $name<T $(, $more)?> {
            pub fn insert(&mut self, item: T) -> bool { self.0.insert(item, ()).is_none() }

            pub fn contains<Q: ?Sized + $($key)*>(&self, item: &Q) -> bool where T: Borrow<Q> {
                self.0.contains_key(item)
            }

            pub fn get<Q: ?Sized + $($key)*>(&self, item: &Q) -> Option<&T> where T: Borrow<Q> {
                Some(self.0.get_key_value(item)?.0)
            }

            pub fn remove<Q: ?Sized + $($key)*>(&mut self, item: &Q) -> bool where T: Borrow<Q> {
                self.0.remove(item).is_some()
            }

            pub fn take<Q: ?Sized + $($key)*>(&mut self, item: &Q) -> Option<T> where T: Borrow<Q> {
                Some(self.0.remove_entry(item)?.0)
            }

            pub fn is_superset(&self, other: &Self) -> bool { other.is_subset(self) }
        }

        impl<T $(, $more: Default)?> Default for $name<T $(, $more)?> {
            fn default() -> Self { $name($map::default()) }
        }

        impl<T: $($key)* $(, $more: $more_bound)?> Extend<T> for $name<T $(, $more)?> {
            fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
                self.0.extend(items.into_iter().map(|item| (item, ())))
            }
        }

        impl<'a, T: Copy + $($key)* $(, $more: $more_bound)?> Extend<&'a T> for $name<T $(, $more)?> {
            fn extend<I: IntoIterator<Item = &'a T>>(&mut self, items: I) {
                self.0.extend(items.into_iter().cloned::<T>().map(|item| (item, ())))
            }
        }

        impl<T $(, $more)?> FromIterator<T> for $name<T $(, $more)?>
            where $map<T, () $(, $more)?>: FromIterator<(T, ())> {
            fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
                $name(items.into_iter().map(|item| (item, ())).collect())
            }
        }

        impl<T, const N: usize> crate::convert::From<[T; N]> for $name<T> where Self: FromIterator<T> {
            fn from(items: [T; N]) -> Self { Self::from_iter(items) }
        }

        impl<T $(, $more)?> cmp::PartialEq for $name<T $(, $more)?> where $map<T, () $(, $more)?>: cmp::PartialEq {
            fn eq(&self, other: &Self) -> bool { cmp::PartialEq::eq(&self.0, &other.0) }
        }

        impl<T $(, $more)?> cmp::Eq for $name<T $(, $more)?> where $map<T, () $(, $more)?>: cmp::Eq {}

        impl<T: crate::fmt::Debug $(, $more)?> crate::fmt::Debug for $name<T $(, $more)?> {
            fn fmt(&self, f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
                f.debug_set().entries(self.iter()).finish()
            }
        }

        super::iterators! {
            Iter['a, T] slice::Iter<'a, (T, ())> => &'a T, |pair| &pair.0, $order;
            IntoIter[T] vec::IntoIter<(T, ())> => T, |pair| pair.0;
        }

        crate::iter::into_iterator! {
            [T $(, $more)?] $name<T $(, $more)?> => IntoIter<T>, |set| IntoIter { inner: set.0.pairs.into_iter() };
            ['a, T $(, $more)?] &'a $name<T $(, $more)?> => Iter<'a, T>, |set| set.iter();
        }
    };
}
pub(super) use set;
