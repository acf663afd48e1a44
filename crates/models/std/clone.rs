pub trait Clone: Sized {
    fn clone(&self) -> Self;

    fn clone_from(&mut self, source: &Self) {
        *self = source.clone();
    }
}

macro_rules! copied {
    ($([$($params:tt)*] $ty:ty),*) => {$(
        impl<$($params)*> Clone for $ty {
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
    ($($ty:ty),*) => { copied!($([] $ty),*); };
}
copied!([T: ?Sized] &T, [T: ?Sized] *const T, [T: ?Sized] *mut T);
copied!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, bool, char, ());
