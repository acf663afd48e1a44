//! Four choices of std's that only some types can tell. A function that makes one with such a type is skipped.
//!
//! A `HashMap<u8, V>` gives the same result whichever keys it compares, so it is translated. With a key whose `==` is
//! written by hand, a comparison may panic or disagree with the hash, so that table is not.

use super::{Builder, KeptDefault};
use crate::Mono;
use crate::traits::Selection;
use aplomb_ir::generic::{Item, Parent};
use aplomb_ir::parametric::Role;
use aplomb_ir::*;

/// Stands among the kept defaults for "the keys cannot tell what a table compares". Its bound is `K: Borrow<Q>`.
pub const QUIET_KEYS: &str = "model_quiet_keys";

/// The provided methods that std runs through `try_fold`, and the models by steps of `next`.
const FOLDING: [&str; 8] = ["try_fold", "all", "any", "find", "find_map", "position", "nth", "model_pass_over"];

/// The adaptors that end for good if their first argument does.
const ADAPTORS: &str = "Cloned Copied Enumerate Filter FilterMap FlatMap Flatten Fuse Inspect Map Peekable Rev Skip \
                        SkipWhile StepBy Take TakeWhile";

/// How the names start of iterators that never end, or end for good.
const SOURCES: &str = "array:: collections::btree_map::I collections::btree_map::Keys collections::btree_map::Values \
                       collections::btree_set::I collections::vec_deque:: iter::Empty iter::Once iter::Repeat \
                       iter::Successors ops::Range option:: result:: slice:: str::Bytes str::Char vec::";

/// The adaptors that end only when their first argument does. Any other argument is a closure that they keep.
const EMPTYING: [&str; 6] =
    ["iter::Enumerate", "iter::Filter", "iter::FilterMap", "iter::Inspect", "iter::Map", "iter::Rev"];

/// These take every byte and run none of the package's code.
const QUIET_WRITERS: [&str; 6] =
    ["vec::Vec", "io::Sink", "io::Stdout", "io::StdoutLock", "io::Stderr", "io::StderrLock"];

impl Builder<'_> {
    /// Its role, if it makes a choice that its types can tell.
    pub fn visible_choice(&mut self, function: FunctionId, item: &Item, inputs: &[Ty]) -> Option<Role> {
        if item.origin != Origin::Std {
            return None;
        }
        let method = item.name.rsplit("::").next()?;
        let receiver = self.mono.program.types.pointee(*inputs.first()?)?;
        let choice = match (self.mono.std_type(receiver), method) {
            (Some(("collections::HashMap", &[key, ..])), "search") => {
                let sought = self.mono.program.types.pointee(inputs[1])?;
                let bound = TraitRef { id: self.mono.std_trait_named("borrow::Borrow")?, args: vec![key, sought] };
                if self.accepts_keys(function, bound) {
                    return None;
                }
                "which keys a hash table compares, which their `==` or `borrow` can tell"
            }
            (Some(("io::BufWriter", _)), "get_ref" | "get_mut") => {
                "when a `BufWriter` writes, which this call can tell"
            }
            (Some(("io::BufWriter", &[writer])), "pass_on") if !self.mono.is_quiet_writer(writer) => {
                "when a `BufWriter` writes, which its writer can tell"
            }
            (Some(("option::Option", &[iterator])), "step_fused") => {
                if !self.mono.may_outlive_its_end(iterator) {
                    return None;
                }
                "when `fuse`, `flatten` or `flat_map` drops an iterator that has ended, which a destructor can tell"
            }
            _ if self.mono.may_fold(item, method, receiver) && self.mono.holds_unsteady_take(receiver) => {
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
    /// The name after `std::`, and the arguments.
    fn std_type(&self, ty: Ty) -> Option<(&str, &[Ty])> {
        let TyKind::Adt(id, args) = self.kind(ty) else { return None };
        let adt = &self.program.adts[*id];
        Some((adt.name.strip_prefix("std::").filter(|_| adt.origin == Origin::Std)?, args))
    }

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
                TyKind::Adt(..) if self.std_type(part).is_none() => {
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
        let Some(id) = self.std_trait_named("marker::StructuralPartialEq") else { return false };
        matches!(self.select(&TraitRef { id, args: vec![ty] }), Selection::Impl { .. })
    }

    /// Whether std may keep it in a `Fuse` after its end, with a destructor still to run. std keeps one that is a
    /// `FusedIterator`, but the models cannot ask that of a type, and drop each at once.
    fn may_outlive_its_end(&mut self, iterator: Ty) -> bool {
        let is_own = self.program.adt(iterator).is_some_and(|adt| adt.origin == Origin::Package);
        if is_own && let Some(id) = self.std_trait_named("iter::FusedIterator") {
            let is_it =
                |ty| matches!((self.kind(ty), self.kind(iterator)), (TyKind::Adt(a, _), TyKind::Adt(b, _)) if a == b);
            let mut impls = self.library.impls.iter();
            if !impls.any(|block| block.trait_ref.as_ref().is_some_and(|it| it.id == id) && is_it(block.self_ty)) {
                return false;
            }
        }
        match self.std_type(iterator).map(|(name, args)| (name.to_owned(), args.to_vec())) {
            Some((name, _)) if name.ends_with("::IntoIter") => false,
            Some((name, args)) if EMPTYING.contains(&name.as_str()) => {
                self.may_outlive_its_end(args[0]) || args[1..].iter().any(|&closure| self.needs_drop(closure))
            }
            _ => self.needs_drop(iterator),
        }
    }

    fn is_quiet_writer(&self, ty: Ty) -> bool {
        match *self.kind(ty) {
            TyKind::Ref(_, writer) | TyKind::Box(writer) => self.is_quiet_writer(writer),
            _ => self.std_type(ty).is_some_and(|(name, _)| QUIET_WRITERS.contains(&name)),
        }
    }

    /// Whether std may use `try_fold` where this model takes a step, and leave the iterator to be used again.
    fn may_fold(&self, item: &Item, method: &str, receiver: Ty) -> bool {
        let is_provided = matches!(item.parent, Parent::Trait(_));
        (is_provided && FOLDING.contains(&method))
            || (method == "next" && matches!(self.kind(receiver), TyKind::Ref(..)))
    }

    /// Whether there is a `Take` in it whose count still matters once the original has ended.
    pub fn holds_unsteady_take(&self, ty: Ty) -> bool {
        let is_unsteady =
            |part| matches!(self.std_type(part), Some(("iter::Take", &[original])) if !self.ends_for_good(original));
        self.types_within(ty).into_iter().any(is_unsteady)
    }

    /// Whether, after its first `None`, it yields nothing and its hint says so.
    fn ends_for_good(&self, iterator: Ty) -> bool {
        if let TyKind::Ref(_, original) | TyKind::Box(original) = *self.kind(iterator) {
            return self.ends_for_good(original);
        }
        match self.std_type(iterator) {
            Some(("iter::Chain" | "iter::Zip", &[a, b])) => self.ends_for_good(a) && self.ends_for_good(b),
            Some(("iter::Cycle", &[original])) => self.is_source(original),
            Some((name, &[original, ..])) if ADAPTORS.split(' ').any(|it| name.strip_prefix("iter::") == Some(it)) => {
                self.ends_for_good(original)
            }
            _ => self.is_source(iterator),
        }
    }

    fn is_source(&self, iterator: Ty) -> bool {
        self.std_type(iterator).is_some_and(|(name, _)| SOURCES.split(' ').any(|start| name.starts_with(start)))
    }
}
