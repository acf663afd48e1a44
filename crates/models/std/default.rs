pub trait Default: Sized {
    fn default() -> Self;
}

macro_rules! defaults {
    ($($value:expr => $($ty:ty),*;)*) => {$($(
        impl Default for $ty {
            fn default() -> Self {
                $value
            }
        }
    )*)*};
}
defaults! {
    0 => u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize;
    0.0 => f32, f64;
    false => bool;
    '\0' => char;
    "" => &str;
}

impl Default for () {
    fn default() {}
}

impl<T> Default for &[T] {
    fn default() -> Self {
        &[]
    }
}

impl<T> Default for &mut [T] {
    fn default() -> Self {
        &mut []
    }
}
