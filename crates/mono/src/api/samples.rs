//! Chooses types for the generic parameters of an entry.

use super::ApiBuilder;
use crate::traits::Truth;
use aplomb_ir::generic::{Bound, Generics, ItemId, ParamKind};
use aplomb_ir::*;

const SAMPLES_PER_ENTRY: usize = 4;
/// Bounds on the work for one entry: the types tried, and the solutions to choose from.
const MAX_ATTEMPTS: usize = 600;
const MAX_SOLUTIONS: usize = 16;

/// A depth-first search for arguments that meet the bounds.
struct Solving<'l> {
    item: ItemId,
    generics: &'l Generics,
    /// The parameters, those whose bounds name others last.
    order: Vec<usize>,
    chosen: Vec<Option<Ty>>,
    attempts: usize,
    solutions: Vec<Vec<Ty>>,
}

impl<'l> ApiBuilder<'_, 'l> {
    pub(super) fn std_type(&mut self, special: StdItem, args: Vec<Ty>) -> Option<Ty> {
        let id = self.mono.specials.find_adt(special)?;
        Some(self.mono.intern(TyKind::Adt(id, args)))
    }

    pub(super) fn common_samples(&mut self) -> Vec<Ty> {
        let bytes = self.mono.intern(TyKind::Slice(Ty::U8));
        let mut samples = vec![Ty::U8, self.mono.intern(TyKind::Ref(Mutability::Shared, bytes)), Ty::UNIT];
        samples.push(self.mono.intern(TyKind::Ref(Mutability::Shared, Ty::STR)));
        samples.extend(self.std_type(StdItem::Vec, vec![Ty::U8]));
        samples.push(self.mono.intern(TyKind::Ref(Mutability::Mutable, bytes)));
        samples.extend(self.std_type(StdItem::String, Vec::new()));
        for int in ["i32", "u64", "i64", "usize", "u32"].into_iter().filter_map(IntTy::from_name) {
            samples.push(self.mono.intern(TyKind::Int(int)));
        }
        samples.extend([TyKind::Char, TyKind::Float(FloatTy::F64)].map(|kind| self.mono.intern(kind)));
        samples.extend(self.std_type(StdItem::VecIntoIter, vec![Ty::U8]));
        samples.extend(self.std_type(StdItem::Chars, Vec::new()));
        samples.extend(self.std_type(StdItem::Range, vec![Ty::USIZE]));
        samples.extend([bytes, Ty::STR]);
        for (id, decl) in self.mono.library.adts.iter_enumerated() {
            if decl.adt.origin == Origin::Package && decl.adt.public_path.is_some() && decl.generics.params.is_empty() {
                samples.push(self.mono.intern(TyKind::Adt(id, Vec::new())));
            }
        }
        samples
    }

    /// A few argument lists that meet the bounds, as unlike as can be.
    pub(super) fn sample_args(&mut self, item: ItemId) -> Vec<Vec<Ty>> {
        let generics = &self.mono.library.items[item].generics;
        let mut order: Vec<usize> = (0..generics.params.len()).collect();
        let names_others = |&param: &usize| {
            let is_other =
                |kind: &TyKind| matches!(kind, TyKind::Generic(GenericTy::Param(it)) if *it as usize != param);
            self.bounds_on(generics, param).flat_map(types_in).any(|ty| self.mono.program.types.mentions(ty, &is_other))
        };
        order.sort_by_key(names_others);
        let chosen = vec![None; order.len()];
        let mut solving = Solving { item, generics, order, chosen, attempts: 0, solutions: Vec::new() };
        self.solve(&mut solving, 0);

        let mut picked: Vec<Vec<Ty>> = Vec::new();
        while picked.len() < SAMPLES_PER_ENTRY {
            let novelty =
                |args: &Vec<Ty>| (0..args.len()).filter(|&at| picked.iter().all(|it| it[at] != args[at])).count();
            let Some((best, _)) = solving.solutions.iter().enumerate().rev().max_by_key(|(_, args)| novelty(args))
            else {
                break;
            };
            picked.push(solving.solutions.remove(best));
        }
        picked
    }

    fn solve(&mut self, solving: &mut Solving<'l>, depth: usize) {
        let Some(&param) = solving.order.get(depth) else {
            return solving.solutions.push(solving.chosen.iter().flatten().copied().collect());
        };
        // Each choice may take only a part of the solutions, so that the earlier parameters vary too.
        let enough = solving.solutions.len() + (MAX_SOLUTIONS >> (2 * depth).min(4));
        for candidate in self.candidates(solving, param) {
            if solving.attempts >= MAX_ATTEMPTS || solving.solutions.len() >= enough {
                break;
            }
            solving.attempts += 1;
            solving.chosen[param] = Some(candidate);
            if self.meets_bounds(solving) {
                self.solve(solving, depth + 1);
            }
        }
        solving.chosen[param] = None;
    }

    /// Tests the bounds that name only parameters already chosen.
    fn meets_bounds(&mut self, solving: &Solving) -> bool {
        let is_open = |kind: &TyKind| match *kind {
            TyKind::Generic(GenericTy::Param(at)) => solving.chosen.get(at as usize) == Some(&None),
            _ => false,
        };
        let mut ready = solving.generics.clone();
        ready.bounds.retain(|bound| !types_in(bound).any(|ty| self.mono.program.types.mentions(ty, &is_open)));
        let args = solving.chosen.iter().map(|chosen| chosen.or(Some(Ty::U8))).collect();
        self.mono.satisfy(&ready, Match { args, deferred: Vec::new() }).is_some_and(|(_, truth)| truth == Truth::Yes)
    }

    fn bounds_on(&self, generics: &'l Generics, param: usize) -> impl Iterator<Item = &'l Bound> {
        let kind = TyKind::Generic(GenericTy::Param(param as u32));
        generics.bounds.iter().filter(move |bound| *self.mono.kind(bound.trait_ref.args[0]) == kind)
    }

    fn candidates(&mut self, solving: &Solving<'l>, param: usize) -> Vec<Ty> {
        if let ParamKind::Const(ty) = solving.generics.params[param].kind {
            let is_number = matches!(self.mono.kind(ty), TyKind::Int(_));
            let values = [4, 0, 1].into_iter().filter(|_| is_number);
            return values.map(|value| self.mono.intern(TyKind::Const(value))).collect();
        }
        let known: Vec<Ty> = solving.chosen.iter().map(|chosen| chosen.unwrap_or(Ty::U8)).collect();
        let bounds = Vec::from_iter(self.bounds_on(solving.generics, param));
        let traits = Vec::from_iter(bounds.iter().flat_map(|bound| self.mono.ancestors(bound.trait_ref.id)));
        let std_traits = Vec::from_iter(traits.into_iter().filter_map(|id| self.mono.std_trait(id)));
        let is_it = |&ty: &Ty| *self.mono.kind(ty) == TyKind::Generic(GenericTy::Param(param as u32));
        let is_static = solving.generics.statics.iter().any(is_it) || std_traits.contains(&StdItem::Any);
        let mut candidates = self.streams_for(&std_traits, is_static);
        for bound in bounds {
            let args = self.mono.concrete_all(&bound.trait_ref.args[1..], &known);
            let binding = bound.bindings.first().map(|&(_, ty)| self.mono.concrete(ty, &known));
            match (self.mono.std_trait(bound.trait_ref.id), &args[..], binding) {
                (Some(kind @ (StdItem::Fn | StdItem::FnMut | StdItem::FnOnce)), &[inputs], output) => {
                    let inputs = self.mono.program.fields(inputs, 0).unwrap_or_default().to_vec();
                    let output = output.unwrap_or(Ty::UNIT);
                    let mut closures = self.closures_for(kind, &inputs, output);
                    if inputs.is_empty() && output == Ty::UNIT && !is_static {
                        closures.extend(self.reentering_closures(solving.item));
                    }
                    return closures;
                }
                (Some(StdItem::RangeBounds), &[end], _) => {
                    for range in
                        [StdItem::Range, StdItem::RangeInclusive, StdItem::RangeFrom, StdItem::RangeToInclusive]
                    {
                        candidates.extend(self.std_type(range, vec![end]));
                    }
                    let bound = self.std_type(StdItem::Bound, vec![end]);
                    candidates.splice(..0, bound.map(|bound| self.mono.intern(TyKind::Tuple(vec![bound, bound]))));
                }
                (Some(StdItem::Future | StdItem::IntoFuture), _, output) => {
                    return Vec::from_iter(self.later(output.unwrap_or(Ty::U8)));
                }
                (Some(StdItem::AsyncFn), &[inputs], output) => {
                    let inputs = self.mono.program.fields(inputs, 0).unwrap_or_default().to_vec();
                    let future = self.later(output.unwrap_or(Ty::UNIT));
                    return Vec::from_iter(future.and_then(|future| self.answering_closure(&inputs, future)));
                }
                (Some(StdItem::Into), &[target], _) => candidates.push(target),
                (Some(StdItem::AsRef | StdItem::Borrow), &[target], _) => {
                    candidates.push(self.mono.intern(TyKind::Ref(Mutability::Shared, target)));
                }
                (Some(StdItem::IntoIterator), _, Some(item)) => {
                    candidates.extend(self.std_type(StdItem::Vec, vec![item]))
                }
                _ if !self.mono.is_std_trait(bound.trait_ref.id) => {
                    candidates.extend(self.implementors(bound.trait_ref.id))
                }
                (_, _, Some(item)) => candidates.extend(self.std_type(StdItem::VecIntoIter, vec![item])),
                _ => {}
            }
        }
        candidates.extend(&self.samples);
        let mut seen = rustc_hash::FxHashSet::default();
        let is_anonymous = solving.generics.params[param].kind == ParamKind::Anonymous;
        candidates.retain(|&ty| !(is_anonymous && self.mono.is_unsized(ty)) && seen.insert(ty));
        candidates.retain(|&ty| !(is_static && self.has_lifetime(ty)));
        candidates
    }

    fn has_lifetime(&self, ty: Ty) -> bool {
        self.mono.program.types.mentions(ty, &|kind| match kind {
            TyKind::Adt(id, _) => !self.mono.library.adts[*id].generics.lifetimes.is_empty(),
            _ => matches!(kind, TyKind::Ref(..)),
        })
    }

    /// The types that outside code can name and that may implement a trait, the last declared first: a script is
    /// last, and for integers that tends to be the widest.
    pub(super) fn implementors(&mut self, id: generic::TraitId) -> Vec<Ty> {
        let library = self.mono.library;
        let blocks = self.mono.impls_of(id).into_iter().rev().map(|block| &library.impls[block]);
        let blocks = blocks.filter(|block| block.origin != Origin::Std);
        let mut found = Vec::new();
        for block in blocks {
            let params = &block.generics.params;
            for (arg, number) in [(Ty::U8, 4), (Ty::USIZE, 1)].into_iter().take(params.len() + 1) {
                let number = self.mono.intern(TyKind::Const(number));
                let args = params.iter().map(|it| if matches!(it.kind, ParamKind::Const(_)) { number } else { arg });
                let ty = self.mono.concrete(block.self_ty, &args.collect::<Vec<_>>());
                found.extend(self.mono.program.ty_source(ty).map(|_| ty));
            }
        }
        // A crate may list arrays by the dozen, and a short one is soonest full.
        found.sort_by_key(|&ty| self.mono.array_length(ty).map_or(0, |length| length.abs_diff(2)));
        found
    }
}

fn types_in(bound: &Bound) -> impl Iterator<Item = Ty> {
    bound.trait_ref.args.iter().copied().chain(bound.bindings.iter().map(|&(_, ty)| ty))
}
