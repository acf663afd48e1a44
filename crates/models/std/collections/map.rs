//! What the two maps share.
//!
//! Each has a field `pairs`, and methods `locate` and `locate_entry` that give a key's position or else where to insert it.
//! Before a pair may be added, `rearrange` changes the order as far as the real map might.

/// `$key` is the bound on keys, and `$more` names the map's parameters after `K` and `V`.
macro_rules! map {
    ($name:ident [$($more:ident: $more_bound:ident)?] [$($key:tt)*] $order:ident $keys:ident $values:ident) => {
        impl<K, V $(, $more)?> $name<K, V $(, $more)?> {
            pub fn len(&self) -> usize { self.pairs.len() }
            pub fn is_empty(&self) -> bool { self.pairs.is_empty() }
            pub fn clear(&mut self) { self.pairs.clear() }
            pub fn iter(&self) -> Iter<'_, K, V> { Iter { inner: slice::Iter::new(&self.pairs) } }
            pub fn keys(&self) -> Keys<'_, K, V> { Keys { inner: slice::Iter::new(&self.pairs) } }
            pub fn values(&self) -> Values<'_, K, V> { Values { inner: slice::Iter::new(&self.pairs) } }
            pub fn iter_mut(&mut self) -> IterMut<'_, K, V> { IterMut { inner: slice::IterMut::new(&mut self.pairs) } }

            pub fn values_mut(&mut self) -> ValuesMut<'_, K, V> {
                ValuesMut { inner: slice::IterMut::new(&mut self.pairs) }
            }

            pub fn into_keys(self) -> IntoKeys<K, V> { IntoKeys { inner: self.pairs.into_iter() } }
            pub fn into_values(self) -> IntoValues<K, V> { IntoValues { inner: self.pairs.into_iter() } }

            pub fn retain<F: FnMut(&K, &mut V) -> bool>(&mut self, mut keep: F) {
                self.pairs.retain_mut(|pair| keep(&pair.0, &mut pair.1))
            }
        }

        impl<K: $($key)*, V $(, $more: $more_bound)?> $name<K, V $(, $more)?> {
            /// For the methods that do not hash the key if the map is empty. Provers allow for that in `locate`.
            fn look_up<Q: ?Sized + $($key)*>(&self, key: &Q) -> Result<usize, usize> where K: Borrow<Q> {
                if executing() && self.is_empty() { Err(0) } else { self.locate(key) }
            }

            pub fn contains_key<Q: ?Sized + $($key)*>(&self, key: &Q) -> bool where K: Borrow<Q> {
                self.look_up(key).is_ok()
            }

            pub fn get<Q: ?Sized + $($key)*>(&self, key: &Q) -> Option<&V> where K: Borrow<Q> {
                if let Ok(index) = self.look_up(key) { Some(&self.pairs.items[index].1) } else { None }
            }

            pub fn get_key_value<Q: ?Sized + $($key)*>(&self, key: &Q) -> Option<(&K, &V)> where K: Borrow<Q> {
                let pair = &self.pairs.items[self.look_up(key).ok()?];
                Some((&pair.0, &pair.1))
            }

            pub fn get_mut<Q: ?Sized + $($key)*>(&mut self, key: &Q) -> Option<&mut V> where K: Borrow<Q> {
                if let Ok(index) = self.look_up(key) { Some(&mut self.pairs.items[index].1) } else { None }
            }

            pub fn remove<Q: ?Sized + $($key)*>(&mut self, key: &Q) -> Option<V> where K: Borrow<Q> {
                Some(self.remove_entry(key)?.1)
            }

            pub fn remove_entry<Q: ?Sized + $($key)*>(&mut self, key: &Q) -> Option<(K, V)> where K: Borrow<Q> {
                let index = self.locate(key).ok()?;
                Some(seq_remove(&mut self.pairs.items, index))
            }

            pub fn insert(&mut self, key: K, value: V) -> Option<V> {
                self.rearrange();
                match self.locate(&key) {
                    Ok(index) => Some(crate::mem::replace(&mut self.pairs.items[index].1, value)),
                    Err(index) => {
                        seq_insert(&mut self.pairs.items, index, (key, value));
                        None
                    }
                }
            }

            pub fn entry(&mut self, key: K) -> Entry<'_, K, V> {
                self.rearrange();
                match self.locate_entry(&key) {
                    Ok(index) => Entry::Occupied(OccupiedEntry { pairs: &mut self.pairs.items, index }),
                    Err(index) => Entry::Vacant(VacantEntry { pairs: &mut self.pairs.items, index, key }),
                }
            }
        }

        impl<K: Borrow<Q> + $($key)*, Q: ?Sized + $($key)*, V $(, $more: $more_bound)?> std::ops::Index<&Q>
            for $name<K, V $(, $more)?> {
            type Output = V;

            fn index(&self, key: &Q) -> &V {
                let value = self.get(key);
                check::index(value.is_some());
                Of(value).unwrap_unchecked()
            }
        }

        impl<K: crate::fmt::Debug, V: crate::fmt::Debug $(, $more)?> crate::fmt::Debug for $name<K, V $(, $more)?> {
            fn fmt(&self, f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
                f.debug_map().finish_with(self.iter())
            }
        }

        impl<K, V, const N: usize> crate::convert::From<[(K, V); N]> for $name<K, V> where Self: FromIterator<(K, V)> {
            fn from(pairs: [(K, V); N]) -> Self { Self::from_iter(pairs) }
        }

        impl<'a, K: Copy, V: Copy $(, $more)?> Extend<(&'a K, &'a V)> for $name<K, V $(, $more)?>
            where Self: Extend<(K, V)> {
            fn extend<I: IntoIterator<Item = (&'a K, &'a V)>>(&mut self, pairs: I) {
                <Self as Extend<(K, V)>>::extend(self, pairs.into_iter().map(|(&key, &value)| (key, value)))
            }
        }

        super::iterators! {
            Iter['a, K, V] slice::Iter<'a, (K, V)> => (&'a K, &'a V), |pair| (&pair.0, &pair.1), $order;
            Keys['a, K, V] slice::Iter<'a, (K, V)> => &'a K, |pair| &pair.0, $order;
            Values['a, K, V] slice::Iter<'a, (K, V)> => &'a V, |pair| &pair.1;
            IterMut['a, K, V] slice::IterMut<'a, (K, V)> => (&'a K, &'a mut V), |pair| (&pair.0, &mut pair.1), $order;
            ValuesMut['a, K, V] slice::IterMut<'a, (K, V)> => &'a mut V, |pair| &mut pair.1;
            IntoIter[K, V] vec::IntoIter<(K, V)> => (K, V), |pair| pair;
            IntoKeys[K, V] vec::IntoIter<(K, V)> => K, |pair| pair.0, $keys;
            IntoValues[K, V] vec::IntoIter<(K, V)> => V, |pair| pair.1, $values;
        }

        crate::iter::into_iterator! {
            [K, V $(, $more)?] $name<K, V $(, $more)?> => IntoIter<K, V>,
                |map| IntoIter { inner: map.pairs.into_iter() };
            ['a, K, V $(, $more)?] &'a $name<K, V $(, $more)?> => Iter<'a, K, V>, |map| map.iter();
            ['a, K, V $(, $more)?] &'a mut $name<K, V $(, $more)?> => IterMut<'a, K, V>, |map| map.iter_mut();
        }

        super::map::entries!();
    };
}
pub(super) use map;

/// Each map declares its own `Entry`, as their variants come in different orders.
macro_rules! entries {
    () => {
        pub struct OccupiedEntry<'a, K, V> {
            pairs: &'a mut Box<[(K, V)]>,
            index: usize,
        }

        impl<'a, K, V> OccupiedEntry<'a, K, V> {
            pub fn key(&self) -> &K {
                &self.pairs[self.index].0
            }

            pub fn get(&self) -> &V {
                &self.pairs[self.index].1
            }

            pub fn get_mut(&mut self) -> &mut V {
                &mut self.pairs[self.index].1
            }

            pub fn into_mut(self) -> &'a mut V {
                &mut self.pairs[self.index].1
            }

            pub fn insert(&mut self, value: V) -> V {
                crate::mem::replace(self.get_mut(), value)
            }

            pub fn remove(self) -> V {
                self.remove_entry().1
            }

            pub fn remove_entry(self) -> (K, V) {
                seq_remove(self.pairs, self.index)
            }
        }

        pub struct VacantEntry<'a, K, V> {
            pairs: &'a mut Box<[(K, V)]>,
            index: usize,
            key: K,
        }

        impl<'a, K, V> VacantEntry<'a, K, V> {
            pub fn key(&self) -> &K {
                &self.key
            }

            pub fn into_key(self) -> K {
                self.key
            }

            pub fn insert(self, value: V) -> &'a mut V {
                seq_insert(self.pairs, self.index, (self.key, value));
                &mut self.pairs[self.index].1
            }
        }

        impl<'a, K, V> Entry<'a, K, V> {
            pub fn or_insert(self, value: V) -> &'a mut V {
                self.or_insert_with(|| value)
            }

            pub fn or_default(self) -> &'a mut V
            where
                V: Default,
            {
                self.or_insert_with(V::default)
            }

            pub fn or_insert_with<F: FnOnce() -> V>(self, f: F) -> &'a mut V {
                match self {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(f()),
                }
            }

            pub fn or_insert_with_key<F: FnOnce(&K) -> V>(self, f: F) -> &'a mut V {
                match self {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => {
                        let value = f(&entry.key);
                        entry.insert(value)
                    }
                }
            }

            pub fn key(&self) -> &K {
                match self {
                    Entry::Occupied(entry) => entry.key(),
                    Entry::Vacant(entry) => entry.key(),
                }
            }

            pub fn and_modify<F: FnOnce(&mut V)>(mut self, f: F) -> Self {
                if let Entry::Occupied(entry) = &mut self {
                    f(entry.get_mut());
                }
                self
            }
        }
    };
}
pub(super) use entries;
