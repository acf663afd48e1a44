//! The types that an opaque type is known to stand for, besides the caller's own.
//!
//! An impl in the package or in a dependency is a choice of types that its author has made. After
//!
//! ```text
//! impl Source for File { type Lines = Vec<Line>; }
//! fn read<S: Source<Lines = L>, L: IntoIterator>(source: S)
//! ```
//!
//! `S` may be `File`, by its bound. So `L` may be `Vec<Line>`, since a *link* ties it to `S::Lines`. And `L::IntoIter`,
//! which is linked to `L`, may be `vec::IntoIter<Line>`.

use crate::Mono;
use crate::traits::Truth;
use aplomb_ir::generic::{ImplId, TraitId};
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// Beyond these, the candidates that are left count as one unknown type.
pub const MAX_DEPTH: u32 = 12;
const MAX_CANDIDATES: usize = 200;
/// A dependency's trait with more impls than this, as `Serialize` has, is for any type, so they are no choice of types.
const MAX_TELLING_IMPLS: usize = 64;

/// An opaque type is a part of `pattern`, which `bound` has as its associated type or as one of its arguments.
#[derive(Clone, PartialEq)]
struct Link {
    bound: TraitRef,
    member: Member,
    pattern: Ty,
}

#[derive(Clone, PartialEq)]
pub enum Member {
    /// With the associated type's own arguments.
    Type(String, Vec<Ty>),
    Argument(usize),
}

#[derive(Default)]
pub struct Candidates {
    links: FxHashMap<Ty, Vec<Link>>,
    /// The types of read dependencies that the bounds on each opaque type mention. With `T: Into<dep::Id>`, `T` may well
    /// be or hold a `dep::Id`.
    mentioned: FxHashMap<Ty, Vec<Ty>>,
    /// The opaque arguments of each impl that is looked at.
    impl_args: FxHashMap<ImplId, Vec<Ty>>,
    /// These only grow. Types may be linked in a circle, so they are found in rounds.
    found: FxHashMap<Ty, Vec<Ty>>,
    seen_this_round: FxHashSet<Ty>,
    headers_this_round: FxHashMap<TraitId, Rc<[TraitRef]>>,
    has_grown: bool,
}

impl Candidates {
    pub fn start_round(&mut self) {
        self.seen_this_round.clear();
        self.headers_this_round.clear();
        self.has_grown = false;
    }

    /// The types that `bound` gives its associated types, where those are written with opaque ones.
    pub fn linked_to(&self, bound: &TraitRef) -> impl Iterator<Item = Ty> {
        self.links.values().flatten().filter(move |link| link.bound == *bound).map(|link| link.pattern)
    }

    pub fn has_grown(&self) -> bool {
        self.has_grown
    }
}

impl Mono<'_> {
    pub fn link(&mut self, bound: &TraitRef, member: Member, pattern: Ty) {
        let mut pending = if self.is_fn_trait(bound.id) { Vec::new() } else { vec![pattern] };
        while let Some(part) = pending.pop() {
            pending.extend(self.kind(part).children());
            let is_read = self
                .program
                .adt(part)
                .is_some_and(|adt| adt.origin == Origin::Dependency && adt.kind != AdtKind::Foreign);
            let mentioned = self.candidates.mentioned.entry(bound.args[0]).or_default();
            if is_read && !mentioned.contains(&part) {
                mentioned.push(part);
            }
        }
        let link = Link { bound: bound.clone(), member, pattern };
        for opaque in self.opaque_parts(&[pattern]) {
            let links = self.candidates.links.entry(opaque).or_default();
            if !links.contains(&link) {
                links.push(link.clone());
            }
        }
    }

    pub fn link_arguments(&mut self, bound: &TraitRef) {
        let is_bare = matches!(self.kind(bound.args[0]), TyKind::Opaque { .. } | TyKind::Dyn(_));
        for (position, &arg) in bound.args.iter().enumerate().skip(is_bare.into()) {
            self.link(bound, Member::Argument(position), arg);
        }
    }

    pub fn link_object(&mut self, object: Ty) {
        let TyKind::Dyn(DynTy { bindings, .. }) = self.kind(object).clone() else { return };
        for bound in self.bounds_on(object) {
            self.link_arguments(&bound);
            for (name, ty) in &bindings {
                self.link(&bound, Member::Type(name.clone(), Vec::new()), *ty);
            }
        }
    }

    pub fn opaque_parts(&self, types: &[Ty]) -> Vec<Ty> {
        let (mut pending, mut parts) = (types.to_vec(), Vec::new());
        while let Some(ty) = pending.pop() {
            if matches!(self.kind(ty), TyKind::Opaque { .. }) && !parts.contains(&ty) {
                parts.push(ty);
            }
            if !matches!(self.kind(ty), TyKind::Generic(_)) {
                pending.extend(self.kind(ty).children());
            }
        }
        parts
    }

    fn bounds_on(&self, ty: Ty) -> Vec<TraitRef> {
        match self.kind(ty) {
            TyKind::Dyn(DynTy { principal: Some(id), args, .. }) => {
                vec![TraitRef { id: *id, args: [&[ty], &args[..]].concat() }]
            }
            _ => self.solver.bounds_on.get(&ty).cloned().unwrap_or_default(),
        }
    }

    /// Those on `ty` whose trait is not std's, and whose impls we have read and take for a list of types.
    fn listed_bounds_on(&self, ty: Ty) -> Vec<TraitRef> {
        let mut bounds = self.bounds_on(ty);
        bounds.retain(|bound| {
            let declared = &self.library.traits[bound.id];
            declared.origin != Origin::Std && declared.declared && !self.is_for_any_type(bound.id)
        });
        bounds
    }

    fn is_for_any_type(&self, id: TraitId) -> bool {
        let foreign =
            self.impls_of(id).into_iter().filter(|&block| self.library.impls[block].origin != Origin::Package);
        self.library.traits[id].origin == Origin::Dependency && foreign.count() > MAX_TELLING_IMPLS
    }

    /// Whether no type of std can meet the bounds but for the candidates. The orphan rule keeps the caller from giving
    /// it another crate's trait, unless it has an argument of its own to put in.
    pub fn has_only_candidates(&mut self, ty: Ty) -> bool {
        self.listed_bounds_on(ty).into_iter().any(|bound| {
            let is_wildcard = |header: &TraitRef, types: &Types| {
                let this = types.pointee(header.args[0]).unwrap_or(header.args[0]);
                matches!(types[this], TyKind::Opaque { .. } | TyKind::Unknown(_))
            };
            !self.mentions_opaque(&bound.args[1..])
                && !self.headers(&bound).iter().any(|header| is_wildcard(header, &self.program.types))
        })
    }

    /// What an opaque type, or the type behind a trait object, is known to stand for.
    pub fn candidates(&mut self, ty: Ty) -> Vec<Ty> {
        let mut found = self.candidates.found.get(&ty).cloned().unwrap_or_default();
        if !self.candidates.seen_this_round.insert(ty) {
            return found;
        }
        let mentioned = self.candidates.mentioned.get(&ty).cloned().unwrap_or_default();
        let mut named = self.concrete_all(&mentioned, &[]);
        for bound in self.listed_bounds_on(ty) {
            named.extend(self.headers(&bound).iter().map(|header| header.args[0]));
        }
        for link in self.candidates.links.get(&ty).cloned().unwrap_or_default() {
            for actual in self.values_of(&link) {
                self.find_parts(link.pattern, actual, ty, &mut named);
            }
        }
        for candidate in named {
            let is_opaque = matches!(self.kind(candidate), TyKind::Opaque { .. });
            for candidate in if is_opaque { self.candidates(candidate) } else { vec![candidate] } {
                if found.contains(&candidate) || !self.may_meet_listed_bounds(ty, candidate) {
                    continue;
                }
                let is_too_much = self.depth(candidate) > MAX_DEPTH || found.len() >= MAX_CANDIDATES;
                let candidate = if is_too_much { self.unknown("a type argument".into()) } else { candidate };
                if !found.contains(&candidate) {
                    found.push(candidate);
                    self.candidates.has_grown = true;
                }
            }
        }
        self.candidates.found.insert(ty, found.clone());
        found
    }

    /// What the impls make the member of a link.
    fn values_of(&mut self, Link { bound, member, .. }: &Link) -> Vec<Ty> {
        let mut implemented = if !self.is_std_trait(bound.id) { self.headers(bound).to_vec() } else { Vec::new() };
        let (name, own_args) = match member {
            Member::Argument(position) => {
                return implemented.iter().filter_map(|it| it.args.get(*position).copied()).collect();
            }
            Member::Type(name, own_args) => (name, own_args),
        };
        if self.is_std_trait(bound.id) {
            implemented.extend(self.at_candidates(bound));
        }
        let mut values = Vec::new();
        let mut named = self.named_impls(bound);
        if named.len() > MAX_TELLING_IMPLS && self.is_for_any_type(bound.id) {
            named.clear();
        }
        for (block, args) in named {
            let written = self.impl_args(block);
            let args = Vec::from_iter(args.iter().zip(written).map(|(arg, written)| arg.unwrap_or(written)));
            if let Some(ty) = generic::named(&self.library.impls[block].types, name) {
                values.push(self.concrete(ty, &[&args[..], own_args].concat()));
            }
        }
        for bound in implemented {
            if self.holds(&bound) != Truth::No {
                values.push(self.project(bound, name, own_args));
            }
        }
        values
    }

    /// The foreign impls that may be the one for an assumed bound, each with the arguments that the bound fixes. They
    /// count only if the bound names something of a dependency, or for std's if it says what `Self` is.
    pub fn named_impls(&mut self, bound: &TraitRef) -> Vec<(ImplId, Vec<Option<Ty>>)> {
        let this = self.program.types.pointee(bound.args[0]).unwrap_or(bound.args[0]);
        let names_self = !matches!(self.kind(this), TyKind::Opaque { .. } | TyKind::Dyn(_) | TyKind::Unknown(_));
        let names_foreign_type = self.mentions_adt(&bound.args, |adt| adt.origin == Origin::Dependency);
        let mut named = Vec::new();
        for id in self.impls_of(bound.id) {
            let block = &self.library.impls[id];
            let counts = match block.origin {
                Origin::Std => names_self || names_foreign_type,
                Origin::Dependency => names_foreign_type || self.library.traits[bound.id].origin == Origin::Dependency,
                Origin::Package => false,
            };
            let Some(header) = block.trait_ref.as_ref().filter(|_| counts) else { continue };
            let mut matched = Match::new(block.generics.params.len());
            let is_object = |position: usize| position == 0 && matches!(self.kind(bound.args[0]), TyKind::Dyn(_));
            let mut pairs =
                header.args.iter().zip(&bound.args).enumerate().filter(|&(position, _)| !is_object(position));
            if pairs.all(|(_, (&pattern, &ty))| self.may_match(&mut matched, pattern, ty)) {
                // The impl's own bounds say more of a parameter than an opaque type from elsewhere does.
                let is_telling = |arg: &Ty| !matches!(self.kind(*arg), TyKind::Opaque { .. });
                named.push((id, matched.args.into_iter().map(|arg| arg.filter(is_telling)).collect()));
            }
        }
        named
    }

    pub fn mentions_adt(&self, types: &[Ty], test: impl Fn(&Adt) -> bool) -> bool {
        let passes = |kind: &TyKind| matches!(*kind, TyKind::Adt(id, _) if test(&self.program.adts[id]));
        types.iter().any(|&ty| self.program.types.mentions(ty, &passes))
    }

    /// `bound` with a candidate in place of one of its opaque types, or of its trait object, in every way.
    pub fn at_candidates(&mut self, bound: &TraitRef) -> Vec<TraitRef> {
        let chosen = match self.kind(bound.args[0]) {
            TyKind::Dyn(_) => vec![bound.args[0]],
            // The inputs of a closure do not choose its code.
            _ if self.is_fn_trait(bound.id) => self.opaque_parts(&bound.args[..1]),
            _ => self.opaque_parts(&bound.args),
        };
        let mut bounds = Vec::new();
        for ty in chosen {
            for candidate in self.candidates(ty) {
                let args = bound.args.iter().map(|&arg| self.exchange(arg, ty, candidate)).collect();
                bounds.push(TraitRef { id: bound.id, args });
            }
        }
        bounds
    }

    /// Adds what `actual` has wherever `pattern` has `opaque`.
    fn find_parts(&mut self, pattern: Ty, actual: Ty, opaque: Ty, found: &mut Vec<Ty>) {
        if !self.opaque_parts(&[pattern]).contains(&opaque) {
            return;
        }
        if pattern == opaque || matches!(self.kind(actual), TyKind::Unknown(_)) {
            return found.push(actual);
        }
        let is_opaque = matches!(self.kind(actual), TyKind::Opaque { .. });
        for actual in if is_opaque { self.candidates(actual) } else { vec![actual] } {
            if matches!(self.kind(actual), TyKind::Unknown(_)) {
                found.push(actual);
            }
            for (pattern, actual) in self.program.types.zip(pattern, actual).unwrap_or_default() {
                self.find_parts(pattern, actual, opaque, found);
            }
        }
    }

    fn may_meet_listed_bounds(&mut self, ty: Ty, candidate: Ty) -> bool {
        let is_vague = |kind: &TyKind| matches!(kind, TyKind::Opaque { .. } | TyKind::Unknown(_));
        self.listed_bounds_on(ty).into_iter().all(|bound| {
            let headers = self.headers(&bound);
            self.mentions_opaque(&bound.args[1..])
                || headers.iter().any(|header| self.program.types.may_be_equal(header.args[0], candidate, &is_vague))
        })
    }

    /// What the impls of the bound's trait implement, as they are written and at the types that are handed out.
    fn headers(&mut self, bound: &TraitRef) -> Rc<[TraitRef]> {
        if let Some(known) = self.candidates.headers_this_round.get(&bound.id) {
            return known.clone();
        }
        let (mut headers, mut impls) = (Vec::new(), self.impls_of(bound.id));
        if self.is_for_any_type(bound.id) {
            impls.retain(|&id| self.library.impls[id].origin == Origin::Package);
        }
        for id in impls {
            let Some(header) = &self.library.impls[id].trait_ref else { continue };
            let written = self.impl_args(id);
            for args in [vec![written.clone()], self.handed_out_args(id, &written)].concat() {
                let header = self.concrete_bound(header, &args);
                if !headers.contains(&header) {
                    headers.push(header);
                }
            }
        }
        self.candidates.headers_this_round.entry(bound.id).or_insert(headers.into()).clone()
    }

    fn impl_args(&mut self, block: ImplId) -> Vec<Ty> {
        if let Some(args) = self.candidates.impl_args.get(&block) {
            return args.clone();
        }
        let args = self.opaque_args(&self.library.impls[block].generics);
        self.candidates.impl_args.insert(block, args.clone());
        args
    }

    /// `ty` with `new` wherever it has `old`.
    pub fn exchange(&mut self, ty: Ty, old: Ty, new: Ty) -> Ty {
        if ty == old {
            return new;
        }
        let mut kind = self.kind(ty).clone();
        kind.for_each_child(|child| *child = self.exchange(*child, old, new));
        self.intern(kind)
    }
}
