//! Every collection is a vector.

pub mod binary_heap;
pub mod btree_map;
pub mod btree_set;
pub mod hash_map;
pub mod hash_set;
mod map;
mod set;
pub mod vec_deque;

pub use binary_heap::BinaryHeap;
pub use btree_map::BTreeMap;
pub use btree_set::BTreeSet;
pub use hash_map::HashMap;
pub use hash_set::HashSet;
pub use vec_deque::VecDeque;

crate::common::fixed_error!(TryReserveError, "memory allocation failed");

/// Declares iterators that wrap those of a vector.
macro_rules! iterators {
    ($($name:ident[$($params:tt)*] $inner:ty => $item:ty, |$from:pat_param| $convert:expr;)*) => {$(
        pub struct $name<$($params)*> {
            inner: $inner,
        }
        wrap_iterator!([$($params)*] $name<$($params)*> => $item, |$from| $convert);

        impl<$($params)*> Clone for $name<$($params)*> where $inner: Clone {
            fn clone(&self) -> Self {
                $name { inner: self.inner.clone() }
            }
        }
    )*};
}
use iterators;
