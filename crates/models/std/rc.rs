use crate::common::*;

/// Declares a counted pointer and its weak form. If they are `$shared`, other threads may change the counts.
macro_rules! counted {
    ($name:ident, $shared:literal) => {
        pub struct $name<T: ?Sized> {
            counts: *mut crate::rc::Counts,
            value: *mut T,
        }

        /// A dangling one has counts of its own, and a value that is never read.
        pub struct Weak<T: ?Sized> {
            counts: *mut crate::rc::Counts,
            value: *mut T,
        }

        impl<T> $name<T> {
            pub fn new(value: T) -> Self {
                $name { counts: allocate(crate::rc::Counts { strong: 1, weak: 0 }), value: allocate(value) }
            }

            pub fn pin(value: T) -> crate::pin::Pin<Self> {
                crate::pin::Pin::new($name::new(value))
            }

            pub fn try_unwrap(this: Self) -> Result<T, Self> {
                if $name::strong_count(&this) != 1 {
                    return Err(this);
                }
                this.counts().strong = 0;
                let value = read::<T>(&this);
                forget(this);
                Ok(value)
            }

            pub fn into_inner(this: Self) -> Option<T> {
                $name::try_unwrap(this).ok()
            }

            pub fn unwrap_or_clone(this: Self) -> T where T: Clone {
                $name::try_unwrap(this).unwrap_or_else(|shared| T::clone(&shared))
            }

            pub fn make_mut(this: &mut Self) -> &mut T where T: Clone {
                if $name::get_mut(this).is_none() {
                    let unique = $name::new($name::try_unwrap(read(this)).unwrap_or_else(|shared| {
                        if clones_by_copying::<T>() { read::<T>(&shared) } else { T::clone(&shared) }
                    }));
                    write(this, unique);
                }
                dereference(this.value)
            }
        }

        impl<T: ?Sized> $name<T> {
            pub(crate) fn from_box(boxed: Box<T>) -> Self {
                let kept: &mut Box<T> = dereference(allocate(boxed));
                $name { counts: allocate(crate::rc::Counts { strong: 1, weak: 0 }), value: &raw mut **kept }
            }

            fn counts<'a>(&self) -> &'a mut crate::rc::Counts {
                let counts = crate::rc::current(self.counts, $shared);
                assume(counts.strong >= 1);
                counts
            }

            pub fn strong_count(this: &Self) -> usize {
                this.counts().strong
            }

            pub fn weak_count(this: &Self) -> usize {
                this.counts().weak
            }

            pub fn as_ptr(this: &Self) -> *const T {
                this.value
            }

            #[allow(ambiguous_wide_pointer_comparisons, reason = "in the IR, pointers to one value are equal")]
            pub fn ptr_eq(this: &Self, other: &Self) -> bool {
                let is_same = this.counts == other.counts;
                if !executing() {
                    assume(is_same == (this.value == other.value));
                }
                is_same
            }

            /// std does not compare a value with itself if its type is `Eq`.
            fn is_taken_for_equal(this: &Self, other: &Self) -> bool {
                !executing() && $name::ptr_eq(this, other) && any()
            }

            pub fn downgrade(this: &Self) -> Weak<T> {
                this.counts().weak += 1;
                Weak { counts: this.counts, value: this.value }
            }

            pub fn get_mut(this: &mut Self) -> Option<&mut T> {
                let counts = this.counts();
                if counts.strong == 1 && counts.weak == 0 { Some(dereference(this.value)) } else { None }
            }
        }

        impl<T: ?Sized> Clone for $name<T> {
            fn clone(&self) -> Self {
                self.counts().strong += 1;
                $name { counts: self.counts, value: self.value }
            }
        }

        impl<T: ?Sized> Drop for $name<T> {
            fn drop(&mut self) {
                let counts = self.counts();
                counts.strong -= 1;
                if counts.strong == 0 {
                    drop_in_place::<T>(dereference(self.value));
                }
            }
        }

        impl<T: ?Sized> std::ops::Deref for $name<T> {
            type Target = T;

            fn deref(&self) -> &T {
                dereference(self.value)
            }
        }

        impl<T: Default> Default for $name<T> {
            fn default() -> Self {
                $name::new(T::default())
            }
        }

        impl<T> FromIterator<T> for $name<[T]> {
            fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
                let items = items.into_iter();
                // The counts take room too, so std may refuse a little earlier than for a vector.
                if !items.model_extent().fits_memory::<I::IntoIter, T>() {
                    crate::vec::check_capacity_at_most::<T>(items.size_hint().0.saturating_add(16));
                }
                $name::from_box(Vec::from_iter(items).items)
            }
        }

        crate::convert::views!([T: ?Sized] $name<T> => T);
        transparent!([T: ?Sized] $name<T> => T, |this| this, [ne; lt le gt ge], $name::is_taken_for_equal);
        crate::fmt::forward!([T: ?Sized] $name<T> => T, |this| this, Debug Display);

        crate::convert::conversions! {
            [T] T => $name<T>, |value| $name::new(value);
            [T: ?Sized] Box<T> => $name<T>, |boxed| $name::from_box(boxed);
            [T] Vec<T> => $name<[T]>, |vec| $name::from_box(vec.items);
            [T: Clone] &[T] => $name<[T]>, |items| $name::from_box(Vec::cloned_from(items).items);
            [T, const N: usize] [T; N] => $name<[T]>, |items| $name::from_box(cast_pointer(box_new(items)));
            [] crate::borrow::Cow<'_, str> => $name<str>, |text| $name::from_box(text.into_owned().into_boxed_str());
            [] String => $name<str>, |text| $name::from_box(text.into_boxed_str());
            [] &str => $name<str>, |text| $name::from_box(String::copied_from(text).into_boxed_str());
        }

        impl<T> Weak<T> {
            pub fn new() -> Self {
                Weak { counts: allocate(crate::rc::Counts { strong: 0, weak: 1 }), value: allocate(uninit()) }
            }
        }

        impl<T> Default for Weak<T> {
            fn default() -> Self {
                Weak::new()
            }
        }

        impl<T: ?Sized> Weak<T> {
            pub fn strong_count(&self) -> usize {
                crate::rc::current(self.counts, $shared).strong
            }

            pub fn weak_count(&self) -> usize {
                let counts = crate::rc::current(self.counts, $shared);
                if counts.strong == 0 { 0 } else { counts.weak }
            }

            pub fn upgrade(&self) -> Option<$name<T>> {
                let counts = crate::rc::current(self.counts, $shared);
                if counts.strong == 0 {
                    return None;
                }
                counts.strong += 1;
                Some($name { counts: self.counts, value: self.value })
            }
        }

        impl<T: ?Sized> Clone for Weak<T> {
            fn clone(&self) -> Self {
                crate::rc::current(self.counts, $shared).weak += 1;
                Weak { counts: self.counts, value: self.value }
            }
        }

        impl<T: ?Sized> Drop for Weak<T> {
            fn drop(&mut self) {
                crate::rc::current(self.counts, $shared).weak -= 1;
            }
        }

        impl<T: ?Sized> crate::fmt::Debug for Weak<T> {
            fn fmt(&self, f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
                f.write_str("(Weak)")
            }
        }
    };
}
pub(crate) use counted;

/// One that overflows aborts the process, which is no panic.
pub(crate) struct Counts {
    pub(crate) strong: usize,
    pub(crate) weak: usize,
}

pub(crate) fn current<'a>(counts: *mut Counts, shared: bool) -> &'a mut Counts {
    let counts: &mut Counts = dereference(counts);
    if shared && !computing() {
        write(counts, any());
    }
    counts
}

counted!(Rc, false);
