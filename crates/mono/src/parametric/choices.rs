//! Four choices of std's that only some types can tell. A function that makes one with such a type is skipped.
//!
//! A `HashMap<u8, V>` gives the same result whichever keys it compares, so it is translated. With a key whose `==` is
//! written by hand, a comparison may panic or disagree with the hash, so that table is not.

use super::paths::last_segment;
use super::{Builder, KeptDefault};
use crate::Mono;
use crate::traits::Selection;
use aplomb_ir::generic::ItemId;
use aplomb_ir::parametric::Role;
use aplomb_ir::*;

/// Stands among the kept defaults for "the keys cannot tell what a table compares". Its bound is `K: Borrow<Q>`.
pub const QUIET_KEYS: &str = "model_quiet_keys";

/// Whether the adaptor ends only when its first argument does. Any other argument is a closure that it keeps.
fn empties_its_source(adaptor: StdItem) -> bool {
    use StdItem::*;
    matches!(adaptor, Enumerate | Filter | FilterMap | Inspect | Map | Rev)
}

/// Whether the adaptor ends for good if its first argument does.
fn ends_with_its_source(adaptor: StdItem) -> bool {
    use StdItem::*;
    empties_its_source(adaptor)
        || matches!(adaptor, Cloned | Copied | FlatMap | Flatten | Fuse | Peekable)
        || matches!(adaptor, Skip | SkipWhile | StepBy | Take | TakeWhile)
}

/// Whether the iterator never ends, or ends for good.
fn is_source(iterator: &Adt) -> bool {
    use StdItem::*;
    let modules = [ArrayModule, OptionModule, ResultModule, SliceModule, VecDequeModule, VecModule];
    modules.into_iter().any(|module| iterator.is_in(module))
        || iterator.std_item().is_some_and(|special| {
            matches!(
                special,
                BTreeIter | BTreeIntoIter | Bytes | CharIndices | Chars | Range | RangeFrom | RangeInclusive
            ) || matches!(special, Empty | Once | OnceWith | Repeat | RepeatN | RepeatWith | Successors)
        })
}

impl Builder<'_> {
    /// Its role, if it makes a choice that its types can tell.
    pub fn visible_choice(&mut self, function: FunctionId, item: ItemId, inputs: &[Ty]) -> Option<Role> {
        if self.mono.library.items[item].origin != Origin::Std {
            return None;
        }
        let receiver = self.mono.program.types.pointee(*inputs.first()?)?;
        let choice = match (self.mono.std_item(item), &self.mono.kind(receiver).children()[..]) {
            (Some(StdItem::HashSearch), &[key, ..]) => {
                let sought = self.mono.program.types.pointee(inputs[1])?;
                let bound = TraitRef { id: self.mono.specials.find_trait(StdItem::Borrow)?, args: vec![key, sought] };
                if self.accepts_keys(function, bound) {
                    return None;
                }
                "which keys a hash table compares, which their `==` or `borrow` can tell"
            }
            (Some(StdItem::BufferAccess), _) => "when a `BufWriter` writes, which this call can tell",
            (Some(StdItem::BufferPassOn), &[writer]) if !self.mono.is_quiet_writer(writer) => {
                "when a `BufWriter` writes, which its writer can tell"
            }
            (Some(StdItem::StepFused), &[iterator]) => {
                if !self.mono.may_outlive_its_end(iterator) {
                    return None;
                }
                "when `fuse`, `flatten` or `flat_map` drops an iterator that has ended, which a destructor can tell"
            }
            _ if self.mono.may_fold(item, receiver) && self.mono.holds_unsteady_take(receiver) => {
                "whether `take` counts a step that finds nothing, which its hint or a later step can tell"
            }
            _ => return None,
        };
        Some(Role::Unsupported(choice.to_owned()))
    }

    /// Whether the keys of `K: Borrow<Q>` are quiet. A type parameter is taken to be, so another use needs a copy of its own.
    pub fn accepts_keys(&mut self, function: FunctionId, bound: TraitRef) -> bool {
        if !self.mono.are_quiet_keys(&bound) {
            return false;
        }
        if self.mono.mentions_opaque(&bound.args) {
            self.keep_defaults(function, [KeptDefault { bound, name: QUIET_KEYS.to_owned() }]);
        }
        true
    }
}

impl Mono<'_> {
    /// Whether equal keys are the same value. Then comparing them cannot fail, and any `Hash` agrees with it.
    fn are_quiet_keys(&mut self, borrow: &TraitRef) -> bool {
        if matches!(self.select(borrow), Selection::Impl { id, .. } if self.library.impls[id].origin != Origin::Std) {
            return false;
        }
        let mut all = super::Ordered::from_iter(borrow.args.iter().copied());
        let mut next = 0;
        while let Some(&part) = all.get_index(next) {
            next += 1;
            match self.kind(part) {
                TyKind::Float(_) | TyKind::Dyn(_) | TyKind::Unknown(_) => return false,
                TyKind::Adt(id, _) if self.program.adts[*id].origin != Origin::Std => {
                    let Some(fields) = self.parts(part) else { return false };
                    if !self.derives_equality(part) || self.depth(part) > crate::types::MAX_DEPTH {
                        return false;
                    }
                    all.extend(fields);
                }
                kind => all.extend(kind.children()),
            }
        }
        true
    }

    /// Only `#[derive(PartialEq)]` implements this trait on a stable compiler.
    fn derives_equality(&mut self, ty: Ty) -> bool {
        let Some(id) = self.specials.find_trait(StdItem::StructuralPartialEq) else { return false };
        matches!(self.select(&TraitRef { id, args: vec![ty] }), Selection::Impl { .. })
    }

    /// Whether std may keep it in a `Fuse` after its end, with a destructor still to run. std keeps one that is a
    /// `FusedIterator`, but the models cannot ask that of a type, and drop each at once.
    fn may_outlive_its_end(&mut self, iterator: Ty) -> bool {
        let is_own = self.program.adt(iterator).is_some_and(|adt| adt.origin == Origin::Package);
        if is_own && let Some(id) = self.specials.find_trait(StdItem::FusedIterator) {
            let is_it =
                |ty| matches!((self.kind(ty), self.kind(iterator)), (TyKind::Adt(a, _), TyKind::Adt(b, _)) if a == b);
            let mut impls = self.library.impls.iter();
            if !impls.any(|block| block.trait_ref.as_ref().is_some_and(|it| it.id == id) && is_it(block.self_ty)) {
                return false;
            }
        }
        match self.std_type(iterator) {
            Some(StdItem::ArrayIntoIter | StdItem::BTreeIntoIter | StdItem::OtherIntoIter | StdItem::VecIntoIter) => {
                false
            }
            Some(adaptor) if empties_its_source(adaptor) => {
                let args = self.kind(iterator).children();
                self.may_outlive_its_end(args[0]) || args[1..].iter().any(|&closure| self.needs_drop(closure))
            }
            _ => self.needs_drop(iterator),
        }
    }

    /// Whether it takes every byte and runs none of the package's code.
    fn is_quiet_writer(&self, ty: Ty) -> bool {
        match *self.kind(ty) {
            TyKind::Ref(_, writer) | TyKind::Box(writer) => self.is_quiet_writer(writer),
            _ => matches!(self.std_type(ty), Some(StdItem::Vec | StdItem::Sink | StdItem::StandardStream)),
        }
    }

    /// Whether std may use `try_fold` where this model takes a step, and leave the iterator to be used again.
    fn may_fold(&self, item: ItemId, receiver: Ty) -> bool {
        let is_next_of_borrow =
            matches!(self.kind(receiver), TyKind::Ref(..)) && last_segment(&self.library.items[item].name) == "next";
        is_next_of_borrow || matches!(self.std_item(item), Some(StdItem::Folding | StdItem::ModelPassOver))
    }

    /// Whether there is a `Take` in it whose count still matters once the original has ended.
    pub fn holds_unsteady_take(&self, ty: Ty) -> bool {
        let is_unsteady = |part| match self.std_instance(part) {
            Some((StdItem::Take, &[original])) => !self.ends_for_good(original),
            _ => false,
        };
        self.types_within(ty).into_iter().any(is_unsteady)
    }

    /// Whether, after its first `None`, it yields nothing and its hint says so.
    fn ends_for_good(&self, iterator: Ty) -> bool {
        if let TyKind::Ref(_, original) | TyKind::Box(original) = *self.kind(iterator) {
            return self.ends_for_good(original);
        }
        match self.std_instance(iterator) {
            Some((StdItem::Chain | StdItem::Zip, &[a, b])) => self.ends_for_good(a) && self.ends_for_good(b),
            Some((StdItem::Cycle, &[original])) => self.program.adt(original).is_some_and(is_source),
            Some((adaptor, &[original, ..])) if ends_with_its_source(adaptor) => self.ends_for_good(original),
            _ => self.program.adt(iterator).is_some_and(is_source),
        }
    }
}
