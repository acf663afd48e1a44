//! What a method of an opaque type can do if the caller chooses a type that is not its own.
//!
//! A panic in the caller's own code is not the package's. But `a / b` on a `T: Div` divides by zero for `T = u32`, where
//! the caller has written no code at all. So before such a call goes a call of its *choice*: a function that fails in
//! each way in which the method can, for some type of std or of a dependency that meets the bounds.
//!
//! With `T: Div` alone any integer will do, and a table gives the failures. With `T: Div + Real`, and `Real` a trait of
//! the package that `f32` and `f64` implement, no other type of std can meet the bounds: the orphan rule forbids it. Those
//! two are the *candidates*, `<f32 as Div>::div` and `<f64 as Div>::div` cannot fail, and the choice is empty.

use crate::Mono;
use crate::emitter::Emitter;
use crate::instances::{Instance, Signature};
use crate::traits::{Selection, Truth};
use aplomb_ir::generic::{ImplId, ItemId, ItemKind};
use aplomb_ir::*;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Choices {
    known: FxHashMap<(TraitRef, String), Option<FunctionId>>,
    all: IndexMap<FunctionId, Choice, FxBuildHasher>,
    /// The opaque arguments of each impl whose types are candidates.
    impl_args: FxHashMap<ImplId, Vec<Ty>>,
    witnesses: FxHashMap<(ItemId, Vec<Option<Ty>>), FunctionId>,
}

#[derive(Default)]
struct Choice {
    /// The failures that are known without looking.
    kinds: BTreeSet<CheckKind>,
    /// The method at each type that may be chosen.
    witnesses: BTreeSet<FunctionId>,
    /// The trait object that it is called on. Only one that unseen code can supply has a choice.
    object: Option<Ty>,
}

/// How the methods of a trait of std can fail for their operands, on std's own types.
///
/// A value that panics whatever is done to it, such as a `RefCell` that the caller keeps borrowed or an iterator that
/// overflows, counts as the caller's own code.
fn failures_in_std(trait_name: &str, method: &str) -> &'static [CheckKind] {
    match trait_name.strip_suffix("Assign").unwrap_or(trait_name) {
        "ops::Add" | "ops::Sub" | "ops::Mul" | "ops::Neg" | "ops::Shl" | "ops::Shr" | "iter::Sum" | "iter::Product" => {
            &[CheckKind::Overflow]
        }
        "ops::Div" | "ops::Rem" => &[CheckKind::Divide, CheckKind::Overflow],
        "ops::Index" | "ops::IndexMut" => &[CheckKind::Index, CheckKind::Range],
        "slice::SliceIndex" if method.starts_with("index") => &[CheckKind::Index, CheckKind::Range],
        "io::BufRead" if method == "consume" => &[CheckKind::Range],
        // They may ask for too much room, or for too many digits.
        "iter::FromIterator" | "iter::Extend" | "fmt::LowerExp" | "fmt::UpperExp" => &[CheckKind::Call],
        _ => &[],
    }
}

impl Mono<'_> {
    /// The choice for a call of `item`, if the caller has one.
    pub fn choice_behind(&mut self, item: &ItemRef) -> Option<FunctionId> {
        let ItemRef::OfTrait { bound, name, .. } = item else { return None };
        let declared = &self.library.traits[bound.id];
        let method = &self.library.items[declared.item(name)?];
        // The package's own impls have their own checks.
        if declared.origin == Origin::Package || method.kind == ItemKind::Constant {
            return None;
        }
        let object = match self.select(bound) {
            Selection::Assumed => None,
            Selection::Object => Some(bound.args[0]),
            Selection::Impl { .. } | Selection::Callable | Selection::Unresolved(_) => return None,
        };
        self.choice_function(bound, name, object)
    }

    /// The choice for dropping a value of an opaque type.
    pub fn choice_behind_drop(&mut self, ty: Ty) -> Option<FunctionId> {
        let id = self.solver.drop_trait.filter(|_| matches!(self.kind(ty), TyKind::Opaque { .. }))?;
        self.choice_function(&TraitRef { id, args: vec![ty] }, "drop", None)
    }

    fn choice_function(&mut self, bound: &TraitRef, name: &str, object: Option<Ty>) -> Option<FunctionId> {
        if self.is_parametric {
            return None;
        }
        let key = (bound.clone(), name.to_owned());
        if let Some(&known) = self.choices.known.get(&key) {
            return known;
        }
        let choice = Choice { object, ..self.choice(bound, name) };
        // What an associated type may be depends on what the package hands out, which is not all known yet.
        let may_grow = self.own_projection(self.chosen_type(bound)).is_some();
        let function = (may_grow || !choice.kinds.is_empty() || !choice.witnesses.is_empty()).then(|| {
            let signature = Signature { inputs: Vec::new(), output: Ty::UNIT };
            let function = self.function(Instance::Choice(bound.clone(), name.to_owned()), signature);
            self.choices.all.insert(function, choice);
            function
        });
        self.choices.known.insert(key, function);
        function
    }

    /// The `T` of `T: Add` and of `&T: Add`.
    fn chosen_type(&self, bound: &TraitRef) -> Ty {
        self.program.types.pointee(bound.args[0]).unwrap_or(bound.args[0])
    }

    /// Adds the witnesses that the complete roots call for. Returns whether there were any.
    pub fn extend_choices(&mut self) -> bool {
        let mut has_grown = false;
        for function in Vec::from_iter(self.choices.all.keys().copied()) {
            let Instance::Choice(bound, name) = self.instances.get(function).0.clone() else { continue };
            let Choice { kinds, witnesses, .. } = self.choice(&bound, &name);
            let known = &mut self.choices.all[&function];
            has_grown |= !witnesses.is_subset(&known.witnesses);
            known.kinds.extend(kinds);
            known.witnesses.extend(witnesses);
        }
        has_grown
    }

    fn choice(&mut self, bound: &TraitRef, name: &str) -> Choice {
        let mut choice = Choice::default();
        let Some(std_name) = self.std_trait(bound.id) else {
            for block in self.impls_of(bound.id).into_iter().map(|block| &self.library.impls[block]) {
                if let Some(method) = block.item(name).filter(|_| block.origin == Origin::Dependency) {
                    choice.witnesses.insert(self.generic_instance(method));
                }
            }
            return choice;
        };
        let this = self.chosen_type(bound);
        let candidates = self.candidates(this);
        if candidates.is_none() {
            choice.kinds.extend(failures_in_std(std_name, name));
            // A `Cursor<Vec<u8>>` asks for room up to wherever it was moved.
            if std_name == "io::Write" && name.starts_with("write") && self.can_seek(this) {
                choice.kinds.insert(CheckKind::Call);
            }
        }
        for candidate in candidates.unwrap_or_else(|| self.known_associated_types(this)) {
            if self.program.adt(candidate).is_some_and(|adt| adt.origin == Origin::Package) {
                continue;
            }
            let args = bound.args.iter().map(|&arg| self.exchange(arg, this, candidate)).collect();
            match self.witness(TraitRef { id: bound.id, args }, name) {
                Witness::Function(function) => {
                    choice.witnesses.insert(function);
                }
                Witness::Unresolved => choice.kinds.extend(failures_in_std(std_name, name)),
                Witness::None => {}
            }
        }
        choice
    }

    fn can_seek(&mut self, ty: Ty) -> bool {
        let seek = self.library.traits.position(|declared| declared.std_name() == Some("io::Seek"));
        seek.is_some_and(|id| self.holds(&TraitRef { id, args: vec![ty] }) == Truth::Yes)
    }

    fn witness(&mut self, bound: TraitRef, name: &str) -> Witness {
        if Some(bound.id) == self.solver.drop_trait {
            let ty = bound.args[0];
            return if self.needs_drop(ty) { Witness::Function(self.drop_glue(ty)) } else { Witness::None };
        }
        let provided = match self.select(&bound) {
            Selection::Impl { id, args, .. } => self.library.impls[id].item(name).map(|method| (method, args)),
            Selection::Unresolved(Truth::No) => None,
            _ => return Witness::Unresolved,
        };
        // The call itself covers a default that the type keeps.
        let Some((method, args)) = provided else { return Witness::None };
        let chosen: Vec<Option<Ty>> = args.into_iter().map(Some).collect();
        let key = (method, chosen.clone());
        if let Some(&known) = self.choices.witnesses.get(&key) {
            return Witness::Function(known);
        }
        let Some(args) = self.completed_args(&self.library.items[method].generics, chosen) else {
            return Witness::None;
        };
        let function = self.item_function(method, args);
        self.choices.witnesses.insert(key, function);
        Witness::Function(function)
    }

    /// If the bounds of an opaque type allow only a few types besides the caller's own, those.
    pub fn candidates(&mut self, ty: Ty) -> Option<Vec<Ty>> {
        let bounds = match self.kind(ty) {
            TyKind::Opaque { .. } => self.solver.bounds_on.get(&ty).cloned().unwrap_or_default(),
            TyKind::Dyn(DynTy { principal: Some(id), args, .. }) => {
                vec![TraitRef { id: *id, args: [&[ty], &args[..]].concat() }]
            }
            _ => return None,
        };
        let lists: Vec<Vec<Ty>> = bounds.iter().filter_map(|bound| self.implementors(bound)).collect();
        lists.into_iter().min_by_key(Vec::len)
    }

    /// The types that have a trait of the package or of a dependency, if nobody else can give it to a foreign type.
    fn implementors(&mut self, bound: &TraitRef) -> Option<Vec<Ty>> {
        let declared = &self.library.traits[bound.id];
        // With an argument of its own, the caller may implement a generic trait for any type.
        if declared.origin == Origin::Std || !declared.declared || self.mentions_opaque(&bound.args[1..]) {
            return None;
        }
        let mut types = Vec::new();
        for block in self.impls_of(bound.id) {
            let args = self.impl_args(block);
            let ty = self.concrete(self.library.impls[block].self_ty, &args);
            if self.is_wildcard(ty) {
                return None;
            }
            types.push(ty);
        }
        Some(types)
    }

    /// If `ty` is an associated type of a trait of the package or of a dependency: the trait, the name and its arguments.
    fn own_projection(&self, ty: Ty) -> Option<(TraitRef, String, Vec<Ty>)> {
        self.solver
            .projected
            .get(&ty)
            .filter(|(bound, ..)| self.library.traits[bound.id].origin != Origin::Std)
            .cloned()
    }

    /// For such a type, what the trait's impls make it, as they are written and at the types that are handed out.
    pub fn known_associated_types(&mut self, ty: Ty) -> Vec<Ty> {
        let Some((bound, name, own_args)) = self.own_projection(ty) else { return Vec::new() };
        let mut types = Vec::new();
        for id in self.impls_of(bound.id) {
            let Some(header) = &self.library.impls[id].trait_ref else { continue };
            let written = self.impl_args(id);
            for args in [vec![written.clone()], self.handed_out_args(id, &written)].concat() {
                let implemented = self.concrete_bound(header, &args);
                types.push(self.project(implemented, &name, &own_args));
            }
        }
        types.retain(|&ty| !self.is_wildcard(ty));
        types
    }

    fn is_wildcard(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), TyKind::Opaque { .. } | TyKind::Unknown(_))
    }

    fn impl_args(&mut self, block: ImplId) -> Vec<Ty> {
        if let Some(args) = self.choices.impl_args.get(&block) {
            return args.clone();
        }
        let args = self.opaque_args(&self.library.impls[block].generics);
        self.choices.impl_args.insert(block, args.clone());
        args
    }

    /// Gives each choice its checks. A witness may have choices of its own, so this repeats until none grows.
    pub fn fill_choices(&mut self) {
        let mut choices = std::mem::take(&mut self.choices.all);
        choices.retain(|_, choice| choice.object.is_none_or(|object| self.escapes.exposure(object).is_some()));
        let mut has_grown = !choices.is_empty();
        while has_grown {
            for (&function, choice) in choices.iter().filter(|(_, choice)| !choice.kinds.is_empty()) {
                let name = self.program.functions[function].name.clone();
                let condition = Callee::External(self.external(ExternalKind::Chosen, name, false));
                let mut body = Body::new(&[], Ty::UNIT);
                let mut out = Emitter::new(&mut body);
                choice.kinds.iter().for_each(|&kind| out.may_fail(kind, None, condition));
                out.terminate(Terminator::Return);
                self.program.functions[function].body = body;
            }
            let blame = Blame::new(&self.program);
            has_grown = false;
            for choice in choices.values_mut() {
                for &kind in choice.witnesses.iter().flat_map(|&witness| blame.passed_up(witness)) {
                    has_grown |= choice.kinds.insert(kind);
                }
            }
        }
    }
}

enum Witness {
    Function(FunctionId),
    /// The type has the method, for all that we know.
    Unresolved,
    None,
}
