//! The traits of tuples, which go field by field.

use crate::common::*;
use crate::{clone, cmp, default, fmt, hash};

/// The first fields that differ by `partial_cmp` decide. The last fields meet the operator itself.
macro_rules! lexicographic {
    ($operator:ident $a:ident $b:ident [$last:tt]) => {
        PartialOrd::$operator(&$a.$last, &$b.$last)
    };
    ($operator:ident $a:ident $b:ident [$first:tt $($rest:tt)+]) => {
        match $a.$first.partial_cmp(&$b.$first) {
            Some(Ordering::Equal) => lexicographic!($operator $a $b [$($rest)+]),
            Some(order) => PartialOrd::$operator(&(order as i8), &0),
            None => false,
        }
    };
}

macro_rules! operators {
    ([$($operator:ident)*] $fields:tt) => {$(
        fn $operator(&self, other: &Self) -> bool {
            lexicographic!($operator self other $fields)
        }
    )*};
}

macro_rules! tuples {
    ($(($($name:ident $index:tt),*))*) => {$(
        impl<$($name: Clone),*> clone::Clone for ($($name,)*) {
            fn clone(&self) -> Self {
                ($(self.$index.clone(),)*)
            }
        }

        impl<$($name: Default),*> default::Default for ($($name,)*) {
            fn default() -> Self {
                ($($name::default(),)*)
            }
        }

        impl<$($name: PartialEq),*> cmp::PartialEq for ($($name,)*) {
            fn eq(&self, other: &Self) -> bool {
                $(self.$index == other.$index)&&*
            }

            fn ne(&self, other: &Self) -> bool {
                $(self.$index != other.$index)||*
            }
        }

        impl<$($name: Eq),*> cmp::Eq for ($($name,)*) {}

        impl<$($name: PartialOrd),*> cmp::PartialOrd for ($($name,)*) {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                $(match self.$index.partial_cmp(&other.$index) {
                    Some(Ordering::Equal) => {}
                    decided => return decided,
                })*
                Some(Ordering::Equal)
            }

            operators!([lt le gt ge] [$($index)*]);
        }

        impl<$($name: Ord + cmp::Ord),*> cmp::Ord for ($($name,)*) {
            fn cmp(&self, other: &Self) -> Ordering {
                $(match Ord::cmp(&self.$index, &other.$index) {
                    Ordering::Equal => {}
                    decided => return decided,
                })*
                Ordering::Equal
            }

            fn model_is_total() -> bool {
                $($name::model_is_total())&*
            }
        }

        impl<$($name: std::hash::Hash),*> hash::Hash for ($($name,)*) {
            fn hash<S: std::hash::Hasher>(&self, state: &mut S) {
                $(self.$index.hash(state);)*
            }
        }

        impl<$($name: fmt::Debug),*> fmt::Debug for ($($name,)*) {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple("")$(.field(&self.$index))*.finish()
            }

            fn model_is_builtin(&self) -> bool {
                $(self.$index.model_is_builtin())&*
            }
        }
    )*};
}
tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
