//! Where a provided method of std may stand for whatever a type does in its place.
//!
//! Unless the package overrides `count`, `fn total<I: Iterator>(items: I) { items.count() }` runs the default, which
//! calls `next`, and is not given a `count`. That is wrong for `total::<RepeatN<T>>`, since std's `count` for that type
//! clones nothing. So each function knows the defaults that it keeps, and such a use gets an instance of its own.

use crate::Mono;
use crate::traits::Selection;
use aplomb_ir::generic::{Definition, ImplId};
use aplomb_ir::*;

/// std's overrides in these traits only pass the call on. A default is kept only if no impl outside std overrides it, and
/// then no run can tell them from it.
const AGREEING_TRAITS: [&str; 7] = [
    "cmp::PartialEq",
    "cmp::PartialOrd",
    "cmp::Ord",
    "clone::Clone",
    "hash::Hash",
    "fmt::Write",
    "iter::ExactSizeIterator",
];

/// Nor those of these types.
const AGREEING_TYPES: [&str; 6] = [
    "std::ops::Range",
    "std::ops::RangeInclusive",
    "std::slice::Iter",
    "std::slice::IterMut",
    "std::str::Chars",
    "std::vec::Vec",
];

/// A provided method whose default runs, on a type parameter or a trait object.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct KeptDefault {
    pub bound: TraitRef,
    pub name: String,
}

impl Mono<'_> {
    /// Whether generic code runs the default of a provided method, and is not given the method.
    pub fn keeps_default(&mut self, bound: &TraitRef, name: &str) -> bool {
        let declared = &self.library.traits[bound.id];
        let Some(method) = declared.item(name) else { return false };
        if declared.origin != Origin::Std || matches!(self.library.items[method].definition, Definition::Absent) {
            return false;
        }
        if self.cannot_be_overridden(method) {
            return true;
        }
        let is_overridden = (self.impls_of(bound.id).iter())
            .any(|&id| self.library.impls[id].origin != Origin::Std && self.library.impls[id].item(name).is_some());
        // A trait object has no instance for each type behind it.
        let skips_items = matches!(name, "nth" | "nth_back") && matches!(self.select(bound), Selection::Object);
        !(is_overridden || skips_items || matches!(name, "size_hint" | "source"))
    }

    /// Whether a run may tell this impl's method from the default.
    pub fn departs_from_default(&self, id: ImplId, KeptDefault { bound, name }: &KeptDefault) -> bool {
        if self.library.impls[id].item(name).is_none() {
            return false;
        }
        if name == super::shortcuts::NATURE {
            return true;
        }
        (!name.starts_with("model_") || name == "model_pass_over")
            && !self.std_trait(bound.id).is_some_and(|name| AGREEING_TRAITS.contains(&name))
            && !self.program.adt(bound.args[0]).is_some_and(|adt| AGREEING_TYPES.contains(&&*adt.name))
    }
}
