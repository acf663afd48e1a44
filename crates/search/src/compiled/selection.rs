//! Which callables a driver gets. Each takes time to compile, so those that do nothing for an open check stay out.

use super::glue;
use crate::aim::Aim;
use crate::catalogue::{Catalogue, NEVER, Shape};
use aplomb_ir::{Mutability, Ty, TyKind};
use aplomb_work::Effort;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

const MAX_TARGETS: usize = 150;
/// For a type that the targets need: the callables that give one, and those that change one.
const PRODUCERS_PER_TYPE: usize = 8;
const MUTATORS_PER_TYPE: usize = 16;
/// What reads text or bytes deserves this many times the effort. The interpreter is nearly as good at numbers.
const PARSER_WEIGHT: f64 = 6.0;

pub(super) fn select(catalogue: &Catalogue, aim: &Aim, effort: Effort) -> BTreeSet<usize> {
    let is_usable = |&callable: &usize| catalogue.call_rank(callable) != NEVER && glue::can_call(catalogue, callable);
    let mut targets = Vec::from_iter(aim.targets.iter().copied().filter(is_usable));
    // Instances of one entry are much alike, so each later one counts for less.
    let mut priorities = vec![0.0; aim.shares.len()];
    for instances in targets.chunk_by(|&a, &b| catalogue.callable(a).entry == catalogue.callable(b).entry) {
        for (position, &callable) in instances.iter().enumerate() {
            priorities[callable] = aim.shares[callable] * weight(catalogue, callable) / (1 + position) as f64;
        }
    }
    targets.sort_by(|&a, &b| priorities[b].total_cmp(&priorities[a]));
    targets.truncate(effort.scale(MAX_TARGETS).max(MAX_TARGETS));

    let (mut selected, mut needed) = (BTreeSet::new(), FxHashSet::default());
    let mut pending = targets;
    while let Some(callable) = pending.pop() {
        let mut types =
            if selected.insert(callable) { catalogue.signatures[callable].inputs.clone() } else { Vec::new() };
        while let Some(ty) = types.pop() {
            if !needed.insert(ty) {
                continue;
            }
            types.extend(parts(catalogue, ty));
            let is_literal = catalogue.literal_rank(ty) != NEVER;
            let producers = catalogue[ty].producers.iter().filter(|it| !is_literal || catalogue.is_builder(it));
            let mut producers = Vec::from_iter(producers.map(|it| it.callable).filter(is_usable));
            producers.sort_by_key(|&callable| catalogue.call_rank(callable));
            let parsers = producers.iter().filter(|&&callable| is_parser(catalogue, callable));
            pending.extend(producers.iter().take(PRODUCERS_PER_TYPE).chain(parsers.take(PRODUCERS_PER_TYPE / 2)));
            if catalogue[ty].shape == Shape::Opaque && catalogue.program.adt(ty).is_some() {
                let changes =
                    |&&(callable, position): &&(usize, usize)| position == 0 && changes(catalogue, callable, ty);
                let mutators = catalogue.consumers(ty).iter().filter(changes).map(|&(callable, _)| callable);
                pending.extend(mutators.filter(is_usable).take(MUTATORS_PER_TYPE));
            }
        }
    }
    selected
}

/// The types of what a literal of this type holds.
pub(super) fn parts(catalogue: &Catalogue, ty: Ty) -> Vec<Ty> {
    match catalogue[ty].shape {
        Shape::Record(ref variants) => variants.iter().flat_map(|&it| catalogue.fields(ty, it)).copied().collect(),
        Shape::Sequence { item: inner, .. } | Shape::Pointer(inner) => vec![inner],
        Shape::Scalar(_) | Shape::Opaque => Vec::new(),
    }
}

/// Whether it changes its first argument, or is a builder's method, which gives another in its place.
fn changes(catalogue: &Catalogue, callable: usize, ty: Ty) -> bool {
    let signature = &catalogue.signatures[callable];
    match catalogue.reference(signature.inputs[0]) {
        Some((mutability, _)) => mutability == Mutability::Mutable || catalogue[ty].has_cell,
        None => {
            signature.output == ty
                && catalogue.program.functions[catalogue.callable(callable).function].body.param_count > 1
        }
    }
}

pub(super) fn weight(catalogue: &Catalogue, callable: usize) -> f64 {
    if is_parser(catalogue, callable) { PARSER_WEIGHT } else { 1.0 }
}

/// Whether it takes text or bytes, as most instances of its entry do. A container's may hold them only by chance.
pub(crate) fn is_parser(catalogue: &Catalogue, callable: usize) -> bool {
    let entry = catalogue.callable(callable).entry;
    let is_instance = |&other: &usize| other == callable || entry.is_some() && catalogue.callable(other).entry == entry;
    let instances = Vec::from_iter((0..catalogue.signatures.len()).filter(is_instance));
    takes_text(catalogue, callable)
        && 2 * instances.iter().filter(|&&it| takes_text(catalogue, it)).count() > instances.len()
}

/// Whether an argument is text or bytes, or has them in its type, as a reader of a slice does.
fn takes_text(catalogue: &Catalogue, callable: usize) -> bool {
    let program = catalogue.program;
    let is_text = |kind: &TyKind| match kind {
        TyKind::Str | TyKind::Slice(Ty::U8) => true,
        TyKind::Adt(id, args) => {
            let name = program.adts[*id].name.as_str();
            name == "std::string::String" || name == "std::vec::Vec" && args.first() == Some(&Ty::U8)
        }
        _ => false,
    };
    catalogue.signatures[callable].inputs.iter().any(|&ty| program.types.mentions(ty, &is_text))
}
