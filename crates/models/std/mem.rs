use crate::common::{self, check, discriminant as variant_of, read, uninit, write};

pub fn drop<T>(_: T) {}
pub fn forget<T>(value: T) {
    // Provers tell by this type that a `T` may be leaked.
    common::forget(None::<ManuallyDrop<T>>);
    common::forget(value)
}

pub fn size_of<T>() -> usize {
    let size = common::size_of::<T>();
    common::assume(size >= common::min_size_of::<T>());
    common::assume(size <= common::max_size_of::<T>());
    size
}

/// The interpreter must not guess: provers rely on the constants that it evaluates.
pub fn needs_drop<T: ?Sized>() -> bool {
    crate::typed::surely_needs_drop::<T>() || (common::may_need_drop::<T>() && common::any())
}

pub fn zeroed<T>() -> T {
    let mut value = uninit();
    common::raw::fill(&raw mut value, 0, 1);
    value
}

pub fn transmute_copy<A, B>(source: &A) -> B {
    check::call(size_of::<A>() >= size_of::<B>());
    common::raw::read(common::raw::cast(source))
}

pub fn size_of_val<T: ?Sized + Measured>(value: &T) -> usize {
    value.size()
}

/// How `size_of_val` tells sized types from sequences.
pub(crate) trait Measured {
    fn size(&self) -> usize;
}

impl<T> Measured for T {
    fn size(&self) -> usize {
        // This impl is also chosen for a type parameter that may be unsized, whose values differ in size.
        if common::size_of::<&T>() == common::size_of::<usize>() {
            return common::size_of::<T>();
        }
        let size: usize = common::any();
        common::assume(size <= isize::MAX as usize);
        size
    }
}

impl<T> Measured for [T] {
    fn size(&self) -> usize {
        common::len(self) * common::size_of::<T>()
    }
}

impl Measured for str {
    fn size(&self) -> usize {
        common::len(self)
    }
}

pub fn align_of<T>() -> usize {
    if common::align_of::<T>() > 0 {
        return common::align_of::<T>();
    }
    let alignment: usize = common::any();
    common::assume(alignment >= 1);
    common::assume(alignment <= 1 << 29);
    alignment
}

pub fn replace<T>(place: &mut T, value: T) -> T {
    let old = read(place);
    write(place, value);
    old
}

pub fn take<T: Default>(place: &mut T) -> T {
    replace(place, T::default())
}

pub fn swap<T>(a: &mut T, b: &mut T) {
    let old = read(a);
    write(a, read(b));
    write(b, old);
}

pub struct Discriminant<T>(i128, std::marker::PhantomData<T>);

pub fn discriminant<T>(value: &T) -> Discriminant<T> {
    Discriminant(variant_of(value), std::marker::PhantomData)
}

impl<T> Clone for Discriminant<T> {
    fn clone(&self) -> Self {
        read(self)
    }
}

impl<T> PartialEq for Discriminant<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Discriminant<T> {}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ManuallyDrop<T: ?Sized> {
    pub(crate) value: T,
}

impl<T> ManuallyDrop<T> {
    pub fn new(value: T) -> Self {
        ManuallyDrop { value }
    }

    pub fn into_inner(slot: Self) -> T {
        read(&slot.value)
    }

    pub fn take(slot: &mut Self) -> T {
        read(&slot.value)
    }
}

impl<T: ?Sized> ManuallyDrop<T> {
    pub fn drop(slot: &mut Self) {
        common::drop_in_place(&mut slot.value)
    }
}

impl<T: ?Sized> std::ops::Deref for ManuallyDrop<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: ?Sized> std::ops::DerefMut for ManuallyDrop<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

pub struct MaybeUninit<T> {
    pub(crate) value: T,
}

impl<T> MaybeUninit<T> {
    pub fn new(value: T) -> Self {
        MaybeUninit { value }
    }

    pub fn uninit() -> Self {
        MaybeUninit { value: uninit() }
    }

    pub fn zeroed() -> Self {
        zeroed()
    }

    pub fn write(&mut self, value: T) -> &mut T {
        write(&mut self.value, value);
        &mut self.value
    }

    pub fn assume_init(self) -> T {
        read(&self.value)
    }

    pub fn assume_init_read(&self) -> T {
        read(&self.value)
    }

    pub fn assume_init_ref(&self) -> &T {
        &self.value
    }

    pub fn assume_init_mut(&mut self) -> &mut T {
        &mut self.value
    }

    pub fn assume_init_drop(&mut self) {
        common::drop_in_place(&mut self.value)
    }

    pub fn as_ptr(&self) -> *const T {
        &raw const self.value
    }

    pub fn as_mut_ptr(&mut self) -> *mut T {
        &raw mut self.value
    }
}

impl<T> Clone for MaybeUninit<T> {
    fn clone(&self) -> Self {
        read(self)
    }
}
