//! Private impls that come with a type which gets out.

pub trait Maker {
    type Made: Default;
}

pub fn make<M: Maker>(_: M) {
    M::Made::default();
}

struct Plain;
struct Product;

impl Maker for Plain {
    type Made = Product;
}

impl Default for Product {
    fn default() -> Product {
        panic!() //~ panics: make(plain())
    }
}

pub fn plain() -> impl Maker {
    Plain
}

struct Generic<T>(T);
struct Batch<T>(Option<T>);

impl<T> Maker for Generic<T> {
    type Made = Batch<T>;
}

impl<T> Default for Batch<T> {
    fn default() -> Batch<T> {
        panic!() //~ panics: make(generic())
    }
}

pub fn generic() -> impl Maker {
    Generic(1u8)
}

struct Ratios<T>(T);

impl<T: std::ops::Div + Copy> Iterator for Ratios<T> {
    type Item = T::Output;

    fn next(&mut self) -> Option<T::Output> {
        Some(self.0 / self.0) //~ panics: ratios(0).next()
    }
}

pub fn ratios(x: u8) -> impl Iterator {
    Ratios(x)
}

mod seal {
    pub trait Sealed {}
}

pub trait Unit: seal::Sealed {
    fn is_metric(&self) -> bool;
}

impl seal::Sealed for u8 {}
impl seal::Sealed for i8 {}

impl Unit for u8 {
    fn is_metric(&self) -> bool {
        true
    }
}

impl Unit for i8 {
    fn is_metric(&self) -> bool {
        false
    }
}

pub fn of_one_kind<U: Unit + ?Sized>(left: &U, right: &U) {
    assert!(left.is_metric() == right.is_metric()); //~ panics: of_one_kind::<dyn Unit>(&1u8, &1i8)
}

/// # Safety
/// Zeros are a value of the type.
pub unsafe trait Zeroable {}

pub fn zeroed<T: Zeroable>() -> T {
    unsafe { std::mem::zeroed() }
}

pub struct Divisor(u8);

unsafe impl Zeroable for Divisor {}

impl Divisor {
    pub fn one() -> Divisor {
        Divisor(1)
    }

    pub fn share(&self) -> u8 {
        8 / self.0 //~ panics: zeroed::<Divisor>().share()
    }
}

struct Deep<T, Tag>(T, Option<Tag>);

impl<T: std::ops::Div + Copy, Tag> Iterator for Deep<T, Tag> {
    type Item = ();

    fn next(&mut self) -> Option<()> {
        let _ = self.0 / self.0; //~ panics: deep(0).next()
        None
    }
}

pub fn deep(x: u8) -> impl Iterator {
    Deep(x, None::<&&&&&&&&&u8>)
}

struct Compared<T>(T);

impl<T: std::ops::Div + Copy, Other: Copy> PartialEq<Other> for Compared<T> {
    fn eq(&self, _: &Other) -> bool {
        let _ = self.0 / self.0; //~ panics: let _ = compared(0) == 1
        true
    }
}

pub fn compared(x: u8) -> impl PartialEq<u8> {
    Compared(x)
}
