use crate::common::*;
use crate::convert::conversions;
use crate::{clone, convert, default, fmt};

pub trait Borrow<Borrowed: ?Sized> {
    fn borrow(&self) -> &Borrowed;

    /// Not in std: whether `borrow` runs none of the package's code, and so gives the same each time.
    fn model_is_steady() -> bool {
        false
    }
}

pub trait BorrowMut<Borrowed: ?Sized>: Borrow<Borrowed> {
    fn borrow_mut(&mut self) -> &mut Borrowed;
}

impl<T: ?Sized> Borrow<T> for T {
    fn borrow(&self) -> &T {
        self
    }

    fn model_is_steady() -> bool {
        true
    }
}

impl<T: ?Sized> BorrowMut<T> for T {
    fn borrow_mut(&mut self) -> &mut T {
        self
    }
}

impl<T: ?Sized> Borrow<T> for &T {
    fn borrow(&self) -> &T {
        self
    }

    fn model_is_steady() -> bool {
        true
    }
}

impl<T: ?Sized> Borrow<T> for &mut T {
    fn borrow(&self) -> &T {
        self
    }

    fn model_is_steady() -> bool {
        true
    }
}

impl<T: ?Sized> BorrowMut<T> for &mut T {
    fn borrow_mut(&mut self) -> &mut T {
        self
    }
}

pub trait ToOwned {
    type Owned: Borrow<Self>;

    fn to_owned(&self) -> Self::Owned;

    fn clone_into(&self, target: &mut Self::Owned) {
        *target = Self::to_owned(self);
    }
}

impl<T: Clone> ToOwned for T {
    type Owned = T;

    fn to_owned(&self) -> T {
        self.clone()
    }

    fn clone_into(&self, target: &mut T) {
        target.clone_from(self)
    }
}

impl<T: Clone> ToOwned for [T] {
    type Owned = Vec<T>;

    fn to_owned(&self) -> Vec<T> {
        Vec::cloned_from(self)
    }

    fn clone_into(&self, target: &mut Vec<T>) {
        target.overwrite_with(self)
    }
}

impl ToOwned for str {
    type Owned = String;

    fn to_owned(&self) -> String {
        String::copied_from(self)
    }
}

pub enum Cow<'a, B: ?Sized + ToOwned> {
    Borrowed(&'a B),
    Owned(B::Owned),
}

impl<B: ?Sized + ToOwned> Cow<'_, B> {
    pub fn into_owned(self) -> B::Owned {
        match self {
            Cow::Borrowed(borrowed) => B::to_owned(borrowed),
            Cow::Owned(owned) => owned,
        }
    }

    pub fn to_mut(&mut self) -> &mut B::Owned {
        if let Cow::Borrowed(borrowed) = *self {
            *self = Cow::Owned(B::to_owned(borrowed));
        }
        match self {
            Cow::Borrowed(_) => unreachable(),
            Cow::Owned(owned) => owned,
        }
    }
}

impl<B: ?Sized + ToOwned> std::ops::Deref for Cow<'_, B> {
    type Target = B;

    fn deref(&self) -> &B {
        match self {
            Cow::Borrowed(borrowed) => borrowed,
            Cow::Owned(owned) => owned.borrow(),
        }
    }
}

impl<B: ?Sized + ToOwned> clone::Clone for Cow<'_, B> {
    fn clone(&self) -> Self {
        match self {
            Cow::Borrowed(borrowed) => Cow::Borrowed(borrowed),
            Cow::Owned(owned) => Cow::Owned(B::to_owned(owned.borrow())),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        match (self, source) {
            (Cow::Owned(target), Cow::Owned(owned)) => B::clone_into(owned.borrow(), target),
            (target, source) => *target = clone::Clone::clone(source),
        }
    }
}

impl<B: ?Sized + ToOwned<Owned: Default>> default::Default for Cow<'_, B> {
    fn default() -> Self {
        Cow::Owned(Default::default())
    }
}

convert::views!([B: ?Sized + ToOwned] Cow<'_, B> => B);
transparent!([B: ?Sized + ToOwned] Cow<'_, B> => B, |this| &**this, [;], never_identical);

/// Unlike comparison, formatting goes to the owned value's own impl.
macro_rules! formatted {
    ($($trait:ident)*) => {$(
        impl<B: ?Sized + fmt::$trait + ToOwned<Owned: fmt::$trait>> fmt::$trait for Cow<'_, B> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    Cow::Borrowed(borrowed) => B::fmt(borrowed, f),
                    Cow::Owned(owned) => fmt::$trait::fmt(owned, f),
                }
            }

            fn model_is_builtin(&self) -> bool {
                match self {
                    Cow::Borrowed(borrowed) => B::model_is_builtin(borrowed),
                    Cow::Owned(owned) => fmt::$trait::model_is_builtin(owned),
                }
            }
        }
    )*};
}
formatted!(Debug Display);

conversions! {
    ['a] &'a str => Cow<'a, str>, |text| Cow::Borrowed(text);
    ['a] &'a String => Cow<'a, str>, |text| Cow::Borrowed(text);
    [] String => Cow<'_, str>, |text| Cow::Owned(text);
    [] Cow<'_, str> => String, |text| text.into_owned();
    [] Cow<'_, str> => Box<str>, |text| text.into_owned().into_boxed_str();
    ['a, T: Clone] &'a [T] => Cow<'a, [T]>, |items| Cow::Borrowed(items);
    ['a, T: Clone, const N: usize] &'a [T; N] => Cow<'a, [T]>, |items| Cow::Borrowed(items);
    ['a, T: Clone] &'a Vec<T> => Cow<'a, [T]>, |items| Cow::Borrowed(items);
    [T: Clone] Vec<T> => Cow<'_, [T]>, |items| Cow::Owned(items);
    [T: Clone] Cow<'_, [T]> => Vec<T>, |items| items.into_owned();
}

impl<T: Clone> FromIterator<T> for Cow<'_, [T]> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Cow::Owned(Vec::from_iter(items))
    }
}

crate::str::equal_as_text! {
    Cow<'_, str>, str;
    Cow<'_, str>, &str;
    Cow<'_, str>, String;
}

crate::slice::equal_as_slices! {
    [T: Clone + PartialEq<U>, U] Cow<'_, [T]>, &[U];
    [T: Clone + PartialEq<U>, U] Cow<'_, [T]>, Vec<U>;
}
