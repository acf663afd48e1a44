//! Builds a [`Parametric`] program: the package's generic functions stay generic, and the rest is instantiated.
//!
//! What a function must be given is found by demand. `fn sum<I: Iterator<Item = u8>>` reaches `I::next`, so it is given
//! the record `I: Iterator`. Its caller `sum::<Bytes>` then reaches the record `Bytes: Iterator`, which reaches
//! `Bytes::next`, and so on until nothing new is reached.

mod choices;
mod declarations;
mod defaults;
mod inexact;
mod interfaces;
mod lists;
mod paths;
mod prune;
mod roles;
mod shortcuts;

use crate::entries::functions_named;
use crate::instances::{Instance, Signature};
use crate::{Error, Mono, Options};
use aplomb_ir::generic::{Bound, Definition, ItemId, ItemKind, Library, TraitId};
use aplomb_ir::parametric::*;
use aplomb_ir::*;
pub use defaults::KeptDefault;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub type Ordered<T> = IndexSet<T, FxBuildHasher>;

struct Builder<'l> {
    mono: Mono<'l>,
    out: Parametric,
    /// Items with the same parameters and bounds share their opaque types, and so their instances of std's functions.
    shared_args: FxHashMap<(Vec<String>, Vec<Bound>), Vec<Ty>>,
    /// For each of those types, the parameters and bounds that it stands among, as text.
    settings: FxHashMap<Ty, String>,
    generic_records: FxHashMap<TraitId, FunctionId>,
    /// By the outline of the trait object.
    generic_objects: FxHashMap<Ty, Ty>,
    /// For each trait, the methods that are called on its objects: a position among its supertraits, and a name.
    virtual_methods: FxHashMap<Option<TraitId>, Ordered<(usize, String)>>,
    /// The opaque types that a type depends on.
    free_types: FxHashMap<Ty, Vec<Ty>>,
    const_params: FxHashSet<Ty>,
    changed: bool,
}

/// With entries among the options, only what they reach has a meaning.
pub fn parametrize(mut library: Library, options: &Options, deadline: Deadline) -> Result<Parametric, Error> {
    let program = crate::empty_program(&mut library, options);
    let mut mono = Mono::new(&library, program, options, deadline);
    mono.is_parametric = true;
    mono.escapes.freeze();
    let mut builder = Builder {
        mono,
        out: Parametric::default(),
        shared_args: FxHashMap::default(),
        settings: FxHashMap::default(),
        generic_records: FxHashMap::default(),
        generic_objects: FxHashMap::default(),
        virtual_methods: FxHashMap::default(),
        free_types: FxHashMap::default(),
        const_params: FxHashSet::default(),
        changed: true,
    };
    let named = |name: &String| functions_named(&library, name, Origin::Package);
    let entries: FxHashSet<ItemId> = options.entries.iter().flat_map(named).collect();
    builder.add_exports(|item| options.entries.is_empty() || entries.contains(&item));
    while std::mem::take(&mut builder.changed) {
        builder.visit_all(deadline)?;
    }
    builder.leave_out_unreached();
    builder.order_given();
    Ok(Parametric { program: builder.mono.program, ..builder.out })
}

impl Builder<'_> {
    fn add_exports(&mut self, is_chosen: impl Fn(ItemId) -> bool) {
        let library = self.mono.library;
        for (id, item) in library.items.iter_enumerated() {
            if item.origin != Origin::Package || matches!(item.definition, Definition::Absent) {
                continue;
            }
            let is_constant = match item.kind {
                ItemKind::Function { .. } => false,
                ItemKind::Constant | ItemKind::Static { mutable: false } if paths::has_name(item) => true,
                _ => continue,
            };
            let function = self.generic_instance(id);
            let span = item.site.map(|site| library.sites[site].span);
            let name = item.name.clone();
            self.out.exports.push(Export { name, item: id, function, is_constant, is_left_out: false, span });
            if is_chosen(id) {
                self.reach(function);
            }
        }
        self.out.exports.sort_by_key(|export| export.span.map(|span| (span.file, span.start)));
    }

    fn leave_out_unreached(&mut self) {
        for at in 0..self.out.exports.len() {
            let function = self.out.exports[at].function;
            if !self.out.functions.contains_key(&function) {
                self.out.exports[at].is_left_out = true;
                self.add(function, Role::Unsupported("a function that no entry reaches".to_owned()));
            }
        }
    }

    /// By name, since the order in which they were first asked for depends on the other functions.
    fn order_given(&mut self) {
        for at in 0..self.out.functions.len() {
            let mut given = std::mem::take(&mut self.out.functions[at].given);
            given.sort_by_key(|it| (&self.out.functions[it].path, &self.mono.program.functions[*it].name));
            self.out.functions[at].given = given;
        }
    }

    fn opaque_args(&mut self, generics: &generic::Generics) -> Vec<Ty> {
        let names = generics.params.iter().map(|param| format!("{} {:?}", param.name, param.kind)).collect();
        let key = (names, generics.bounds.clone());
        let args = self.shared_args.entry(key).or_insert_with(|| self.mono.opaque_args(generics)).clone();
        for &arg in &args {
            self.settings.entry(arg).or_insert_with(|| paths::setting(&self.mono.program, generics));
        }
        let is_const = |(param, _): &(&generic::Param, &Ty)| matches!(param.kind, generic::ParamKind::Const(_));
        self.const_params.extend(generics.params.iter().zip(&args).filter(is_const).map(|(_, &arg)| arg));
        args
    }

    fn generic_instance(&mut self, item: ItemId) -> FunctionId {
        let args = self.opaque_args(&self.mono.library.items[item].generics);
        self.mono.item_function(item, args)
    }

    fn add(&mut self, function: FunctionId, role: Role) {
        let (path, declaration) = (self.path(function), self.declaration(function));
        let item = if let Instance::Item(item, _) = self.instance(function) { Some(item) } else { None };
        let own = item.map(|item| &self.mono.library.items[item]).filter(|item| item.origin == Origin::Package);
        let module = own.map(|item| item.module.clone()).unwrap_or_default();
        let (types, given) = (Vec::new(), Vec::new());
        self.out
            .functions
            .insert(function, Meaning { role, path, types, given, declaration, item, module, list: None });
    }

    fn reach(&mut self, function: FunctionId) {
        if !self.out.functions.contains_key(&function) {
            self.add(function, Role::Body);
            let role = self.role(function);
            let tag = if matches!(role, Role::Given | Role::Member { .. }) { None } else { self.tag(function) };
            let list = if role == Role::Body { self.mono.list_meaning(function) } else { None };
            let meaning = &mut self.out.functions[&function];
            if let (Some(last), Some(tag)) = (meaning.path.last_mut(), tag) {
                *last += &format!("_{tag:04x}");
            }
            (meaning.role, meaning.list) = (role, list);
            self.changed = true;
        }
    }

    /// One round over all that is reached, and all that this reaches.
    fn visit_all(&mut self, deadline: Deadline) -> Result<(), Error> {
        let mut edges = Vec::new();
        while let Some((&function, _)) = self.out.functions.get_index(edges.len()) {
            if deadline.has_passed() {
                return Err(Error::Timeout);
            }
            let (mentioned, callees) = self.direct_uses(function);
            for &callee in callees.iter() {
                self.reach(callee);
            }
            let types: Ordered<Ty> = mentioned.into_iter().flat_map(|ty| self.free_types(ty)).collect();
            let is_given = self.out.functions[&function].role == Role::Given;
            self.depend(function, types, is_given.then_some(function));
            edges.push((function, callees));
        }
        self.extend_objects();
        let mut changed = std::mem::replace(&mut self.changed, true);
        while std::mem::take(&mut self.changed) {
            for (function, callees) in edges.iter().rev() {
                for callee in callees {
                    let Meaning { types, given, .. } = &self.out.functions[callee];
                    self.depend(*function, types.clone(), given.clone());
                    self.keep_defaults(*function, self.mono.kept_defaults.get(callee).cloned().into_iter().flatten());
                }
            }
            changed |= self.changed;
        }
        self.changed = changed;
        Ok(())
    }

    fn depend(
        &mut self,
        function: FunctionId,
        types: impl IntoIterator<Item = Ty>,
        given: impl IntoIterator<Item = FunctionId>,
    ) {
        fn insert_all<T: Ord>(sorted: &mut Vec<T>, items: impl IntoIterator<Item = T>, changed: &mut bool) {
            for item in items {
                if let Err(at) = sorted.binary_search(&item) {
                    sorted.insert(at, item);
                    *changed = true;
                }
            }
        }
        let meaning = &mut self.out.functions[&function];
        insert_all(&mut meaning.types, types, &mut self.changed);
        insert_all(&mut meaning.given, given, &mut self.changed);
    }

    /// The types that it mentions, and the functions whose needs are its own.
    fn direct_uses(&mut self, function: FunctionId) -> (Vec<Ty>, Vec<FunctionId>) {
        let mut types = self.mono.instances.get(function).1.types();
        if let Role::Application { of, .. } = self.out.functions[&function].role {
            self.apply(function, of);
        }
        let callees = match self.out.functions[&function].role.clone() {
            Role::Body | Role::Value => {
                self.mono.program.functions[function].body.for_each_ty(|ty| types.push(*ty));
                self.callees_in_body(function)
            }
            Role::Given | Role::Record => self.members(function),
            Role::Member { record, .. } => vec![record],
            Role::Application { types: args, given, .. } => {
                types.extend(args.into_values());
                let mut given: Vec<FunctionId> = given.into_values().collect();
                given.sort();
                given
            }
            Role::Virtual { .. } | Role::Unspecified(_) | Role::Unsupported(_) => Vec::new(),
        };
        (types, callees)
    }

    fn callees_in_body(&mut self, function: FunctionId) -> Vec<FunctionId> {
        let program = &self.mono.program;
        let body = &program.functions[function].body;
        let (mut callees, mut erasures, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
        for statement in body.statements() {
            match statement {
                StatementKind::Call { callee: Callee::Function(callee), .. } => callees.push(*callee),
                StatementKind::Assign(place, Rvalue::Cast(cast, operand)) => {
                    erasures.extend(program.erasure(
                        *cast,
                        program.operand_ty(body, operand),
                        program.place_ty(body, place),
                    ));
                }
                StatementKind::Assign(place, Rvalue::Repeat(_)) => {
                    if let TyKind::Array(_, length) = program.types[program.place_ty(body, place)]
                        && self.mono.mentions_opaque(&[length])
                    {
                        lengths.push(length);
                    }
                }
                _ => {}
            }
        }
        for length in lengths {
            let signature = Signature { inputs: Vec::new(), output: Ty::USIZE };
            callees.push(self.mono.function(Instance::Fact(generic::Property::Value(length)), signature));
            self.out.lengths.extend(callees.last().map(|&fact| (length, fact)));
        }
        callees.extend(erasures.into_iter().flat_map(|(concrete, erased)| self.erase(concrete, erased)));
        callees
    }

    /// Also declares the ADTs and trait objects in it.
    fn free_types(&mut self, ty: Ty) -> Vec<Ty> {
        if let Some(known) = self.free_types.get(&ty) {
            return known.clone();
        }
        self.free_types.insert(ty, Vec::new());
        self.mono.lay_out(ty);
        let (mut seen, mut free) = (Ordered::from_iter([ty]), Vec::new());
        let mut next = 0;
        while let Some(&part) = seen.get_index(next) {
            next += 1;
            match self.mono.kind(part).clone() {
                TyKind::Opaque { .. } if !self.const_params.contains(&part) => free.push(part),
                TyKind::Adt(id, _) => self.declare_adt(id),
                TyKind::Dyn(_) => self.declare_object(part),
                _ => {}
            }
            if matches!(self.mono.kind(part), TyKind::Dyn(_) | TyKind::FnPtr { .. }) {
                seen.extend(self.mono.kind(part).children());
            }
            seen.extend(self.mono.program.contents(part));
        }
        self.free_types.insert(ty, free.clone());
        free
    }

    fn declare_adt(&mut self, id: AdtId) {
        if !self.out.generic_adts.contains_key(&id) {
            let args = self.opaque_args(&self.mono.library.adts[id].generics);
            let generic = self.mono.intern(TyKind::Adt(id, args));
            self.out.generic_adts.insert(id, generic);
            self.free_types(generic);
        }
    }

    fn instance(&self, function: FunctionId) -> Instance {
        self.mono.instances.get(function).0.clone()
    }
}
