//! Iterators.
//!
//! A package's own iterator may override `fold`, `nth`, `size_hint` and the like, and those bodies hold checks. So
//! each adaptor and consumer calls the same methods of the iterator beneath it as the real one does.

mod collect;
mod combine;
mod extent;
mod flatten;
mod iterator;
mod lookahead;
mod mapping;
mod nature;
mod range;
mod select;
mod sources;
mod step;
pub(crate) mod steps;
mod traits;
mod window;

pub use collect::*;
pub use combine::*;
pub use flatten::*;
pub use iterator::Iterator;
pub use lookahead::*;
pub use mapping::*;
pub use select::*;
pub use sources::*;
pub use step::Step;
pub use traits::*;
pub use window::*;

pub(crate) use extent::{count_on, Extent};
pub(crate) use nature::{leaves_out_items, Nature, Shortcuts};

/// Implements `IntoIterator`, one type to a line.
macro_rules! into_iterator {
    ($([$($params:tt)*] $ty:ty => $iter:ty, $(of $length:ident,)? |$this:ident| $body:expr;)*) => {$(
        impl<$($params)*> IntoIterator for $ty {
            type Item = <$iter as Iterator>::Item;
            type IntoIter = $iter;

            fn into_iter(self) -> $iter {
                let $this = self;
                $body
            }

            $(const model_fixed_length: Option<usize> = Some($length);)?
        }
    )*};
}
pub(crate) use into_iterator;
