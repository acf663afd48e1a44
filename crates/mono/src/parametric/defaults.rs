//! Where a provided method of std may stand for whatever a type does in its place.
//!
//! Unless the package overrides `count`, `fn total<I: Iterator>(items: I) { items.count() }` runs the default, which
//! calls `next`, and is not given a `count`. That is wrong for `total::<RepeatN<T>>`, since std's `count` for that type
//! clones nothing. So each function knows the defaults that it keeps, and such a use gets an instance of its own.

use crate::Mono;
use crate::traits::Selection;
use aplomb_ir::generic::{Definition, ImplId};
use aplomb_ir::*;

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
        use StdItem::*;
        let is_added = self.std_member(bound.id, name).is_some_and(|it| it.is_added_member() && it != ModelPassOver);
        // std's overrides in these traits, and for these types, only pass the call on. A default is kept only if no impl
        // outside std overrides it, and then no run can tell them from it.
        let trait_agrees = matches!(
            self.std_trait(bound.id),
            Some(PartialEq | PartialOrd | Ord | Clone | Hash | FmtWrite | ExactSizeIterator)
        );
        let type_agrees = matches!(
            self.std_type(bound.args[0]),
            Some(Range | RangeInclusive | SliceIter | SliceIterMut | Chars | Vec)
        );
        !(is_added || trait_agrees || type_agrees)
    }
}
