use crate::common::*;
use crate::{clone, cmp, default, fmt, hash};

pub trait Copy: Clone {}

/// Has no fields. Only the real one may leave a parameter unused, so the linker adds that to ours.
pub struct PhantomData;

type Real<T> = std::marker::PhantomData<T>;

impl<T: ?Sized> clone::Clone for Real<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> default::Default for Real<T> {
    fn default() -> Self {
        std::marker::PhantomData
    }
}

impl<T: ?Sized> cmp::PartialEq for Real<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T: ?Sized> cmp::Eq for Real<T> {}

impl<T: ?Sized> cmp::PartialOrd for Real<T> {
    fn partial_cmp(&self, _: &Self) -> Option<Ordering> {
        Some(Ordering::Equal)
    }
}

impl<T: ?Sized> cmp::Ord for Real<T> {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl<T: ?Sized> hash::Hash for Real<T> {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl<T: ?Sized> fmt::Debug for Real<T> {
    /// The real text names `T`, which a model cannot.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if executing() { "PhantomData<_>" } else { any() })
    }
}
