//! Three choices of std's that only some types can tell. A function that makes one with such a type is skipped.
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
