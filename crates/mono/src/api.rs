//! Instantiates what a counterexample may call: the entries at sample types, and the constructors of std's types.

use crate::Mono;
use crate::traits::Truth;
use aplomb_ir::generic::{Definition, Exposure, Generics, ItemId, ItemKind, ParamKind, Parent};
use aplomb_ir::*;
use rustc_hash::FxHashSet;

const SAMPLES_PER_ENTRY: usize = 3;
const ATTEMPTS_PER_ENTRY: usize = 400;

impl Mono<'_> {
    pub fn add_api(&mut self, entries: &IndexVec<EntryId, ItemId>) {
        let samples = self.sample_types();
        for (entry, &item) in entries.iter_enumerated() {
            for args in self.sample_args(&self.library.items[item].generics, &samples) {
                let is_public = self.program.entries[entry].access == Access::Public;
                let path = self.call_path(item, &args).filter(|_| is_public);
                if path.is_some() || !is_public {
                    let function = self.item_function(item, args);
                    self.program.api.push(Callable { function, path, entry: Some(entry) });
                }
            }
        }
        self.add_std_constructors();
    }

    fn std_type(&mut self, name: &str, args: Vec<Ty>) -> Option<Ty> {
        let id = self.program.adts.position(|adt| adt.origin == Origin::Std && adt.name == name)?;
        Some(self.intern(TyKind::Adt(id, args)))
    }

    fn sample_types(&mut self) -> Vec<Ty> {
        let bytes = self.intern(TyKind::Slice(Ty::U8));
        let mut samples = vec![
            Ty::U8,
            self.intern(TyKind::Ref(Mutability::Shared, bytes)),
            self.intern(TyKind::Ref(Mutability::Shared, Ty::STR)),
        ];
        samples.extend(self.std_type("std::vec::Vec", vec![Ty::U8]));
        samples.extend(self.std_type("std::string::String", Vec::new()));
        samples.extend(self.std_type("std::vec::IntoIter", vec![Ty::U8]));
        samples.extend(
            ["i32", "u64", "i64"]
                .into_iter()
                .filter_map(IntTy::from_name)
                .map(|int| self.intern(TyKind::Int(int)))
                .collect::<Vec<_>>(),
        );
        samples.extend([bytes, Ty::STR, Ty::UNIT]);
        for (id, decl) in self.library.adts.iter_enumerated() {
            if decl.adt.origin == Origin::Package && decl.adt.public_path.is_some() && decl.generics.params.is_empty() {
                samples.push(self.intern(TyKind::Adt(id, Vec::new())));
            }
        }
        samples
    }

    /// A few argument lists that meet the bounds.
    fn sample_args(&mut self, generics: &Generics, samples: &[Ty]) -> Vec<Vec<Ty>> {
        let constants = [0, 1, 4].map(|value| self.intern(TyKind::Const(value)));
        let mut found = Vec::new();
        let mut pending = vec![Vec::new()];
        for _ in 0..ATTEMPTS_PER_ENTRY {
            let Some(chosen): Option<Vec<Ty>> = pending.pop().filter(|_| found.len() < SAMPLES_PER_ENTRY) else {
                break;
            };
            match generics.params.get(chosen.len()) {
                Some(param) => {
                    let options = if matches!(param.kind, ParamKind::Const(_)) { &constants[..] } else { samples };
                    pending.extend(options.iter().rev().map(|&option| [&chosen[..], &[option]].concat()));
                }
                None => {
                    let matched = Match { args: chosen.into_iter().map(Some).collect(), deferred: Vec::new() };
                    found.extend(
                        self.satisfy(generics, matched).filter(|(_, truth)| *truth == Truth::Yes).map(|(args, _)| args),
                    );
                }
            }
        }
        found
    }

    /// How outside code names this instance.
    fn call_path(&mut self, id: ItemId, args: &[Ty]) -> Option<String> {
        let item = &self.library.items[id];
        let name = source_identifier(item.name.rsplit("::").next()?);
        let (path, inherited) = match item.parent {
            Parent::Module | Parent::Item(_) => (item.public_path.clone()?, 0),
            Parent::Trait(id) => {
                let count = self.library.traits[id].generics.params.len();
                (
                    format!(
                        "{}::{name}",
                        self.program.trait_ref_source(&TraitRef { id, args: args[..count].to_vec() })?
                    ),
                    count,
                )
            }
            Parent::Impl(id) => {
                let block = &self.library.impls[id];
                let owner = match &block.trait_ref {
                    Some(implemented) if self.std_trait(implemented.id) == Some("ops::Drop") => return None,
                    Some(implemented) => {
                        let implemented = self.concrete_bound(implemented, args);
                        self.program.trait_ref_source(&implemented)?
                    }
                    None => {
                        let self_ty = self.concrete(block.self_ty, args);
                        format!("<{}>", self.program.ty_source(self_ty)?)
                    }
                };
                (format!("{owner}::{name}"), block.generics.params.len())
            }
        };
        let own = item
            .generics
            .params
            .iter()
            .zip(args)
            .skip(inherited)
            .filter(|(param, _)| param.kind != ParamKind::Anonymous);
        let own: Vec<String> = own.map(|(_, &arg)| self.program.ty_source(arg)).collect::<Option<_>>()?;
        Some(if own.is_empty() { path } else { format!("{path}::<{}>", own.join(", ")) })
    }

    /// For each std type among the callables' parameters, its public functions that give one and take none.
    fn add_std_constructors(&mut self) {
        let mut seen = FxHashSet::default();
        let mut pending: Vec<Ty> = self
            .program
            .api
            .iter()
            .flat_map(|callable| self.program.functions[callable.function].body.inputs())
            .collect();
        while let Some(ty) = pending.pop() {
            if !seen.insert(ty) {
                continue;
            }
            pending.extend(self.kind(ty).children());
            match self.program.adt(ty).map(|adt| (adt.origin, adt.kind)) {
                Some((Origin::Package, _)) => pending.extend(self.parts(ty).unwrap_or_default()),
                Some((_, AdtKind::Struct)) => {
                    for (item, args) in self.constructors_of(ty) {
                        if let Some(path) = self.call_path(item, &args) {
                            let function = self.item_function(item, args);
                            pending.extend(self.program.functions[function].body.inputs());
                            self.program.api.push(Callable { function, path: Some(path), entry: None });
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn constructors_of(&mut self, ty: Ty) -> Vec<(ItemId, Vec<Ty>)> {
        let library = self.library;
        let mut found = Vec::new();
        for block in &library.impls {
            let is_conversion = block
                .trait_ref
                .as_ref()
                .is_some_and(|implemented| self.std_trait(implemented.id) == Some("convert::From"));
            let mut matched = Match::new(block.generics.params.len());
            let is_for_it = matches!(self.kind(block.self_ty), TyKind::Adt(..))
                && matched.unify(&self.program.types, block.self_ty, ty);
            if !is_for_it || (block.trait_ref.is_some() && !is_conversion) || matched.args.contains(&None) {
                continue;
            }
            let Some((args, Truth::Yes)) = self.satisfy(&block.generics, matched) else { continue };
            for (name, id) in &block.items {
                let item = &library.items[*id];
                let is_candidate = item.exposure == Exposure::Public
                    && matches!(
                        (item.kind, &item.definition),
                        (ItemKind::Function { is_unsafe: false }, Definition::Body(_))
                    )
                    && (name == "new" || name == "from")
                    && item.generics.params.len() == args.len();
                if is_candidate && !self.item_signature(*id, &args).inputs.contains(&ty) {
                    found.push((*id, args.clone()));
                }
            }
        }
        found
    }
}
