//! Keeps only those bodies of `core` and `alloc` that can be followed to their end.
//!
//! Half a body would be worse than none: without one, a call is judged by what is known of the function itself, and is
//! reported under the name that the user wrote.

use crate::link::overflow::inherit_checks;
use crate::link::{Crate, Def, Space};
use aplomb_ir::generic::{Callee, Definition, Exposure, Generics, ItemId, ItemKind, Parent};
use aplomb_ir::{Body, GenericTy, ItemRef, Origin, StatementKind, TraitRef, Ty, TyKind};
use rustc_hash::{FxHashMap, FxHashSet};

impl Crate<'_> {
    pub(super) fn finish_overlay(&mut self) {
        let mut users: FxHashMap<ItemId, Vec<ItemId>> = FxHashMap::default();
        let mut broken = Vec::new();
        for id in Vec::from_iter(self.items.iter().map(|item| item.id)) {
            match self.adapt(id) {
                Ok(used) => used.into_iter().for_each(|used| users.entry(used).or_default().push(id)),
                Err(reason) => broken.push((id, reason)),
            }
        }
        let mut incomplete = FxHashSet::default();
        while let Some((id, reason)) = broken.pop() {
            if incomplete.insert(id) {
                tracing::trace!("`{}` is left out: {reason}", self.library.items[id].name);
                let callers = users.get(&id).into_iter().flatten();
                broken.extend(callers.map(|&user| (user, format!("it uses `{}`", self.library.items[id].name))));
                self.library.items[id].definition = Definition::Unreadable { reason, mentions: Vec::new() };
            }
        }
        for (_, id) in self.own_impls() {
            let block = &self.library.impls[id];
            // Nothing calls the unstable methods that the model of a trait lacks.
            let declared =
                block.trait_ref.as_ref().map(|header| &self.library.traits[header.id]).filter(|it| it.declared);
            let members = block.items.iter().filter(|(name, _)| declared.is_none_or(|it| it.item(name).is_some()));
            let missing = Vec::from_iter(members.map(|&(_, item)| item).filter(|item| incomplete.contains(item)));
            if block.trait_ref.is_none() {
                for item in missing {
                    self.replace(item);
                }
            } else if !missing.is_empty() && !self.is_for_own_type(block) {
                self.remove_impl(id);
            }
        }
        self.offer_types();
        self.name_or_blank_items();
    }

    pub(super) fn has_body(&self, id: ItemId) -> bool {
        matches!(self.library.items[id].definition, Definition::Body(_))
    }

    /// Fits the item's body to the models, and gives the items that it uses. The error says why it cannot be followed.
    fn adapt(&mut self, id: ItemId) -> Result<Vec<ItemId>, String> {
        let mut body = match std::mem::replace(&mut self.library.items[id].definition, Definition::Absent) {
            Definition::Body(body) => body,
            Definition::Unreadable { reason, .. } => return Err(reason),
            Definition::Absent if matches!(self.library.items[id].parent, Parent::Trait(_)) => return Ok(Vec::new()),
            Definition::Absent => return Err("it is not written in Rust".to_owned()),
        };
        self.choose_run_time_code(&mut body);
        if !inherit_checks(&mut body, &self.library.types) {
            return Err("its overflow checks cannot be told apart".to_owned());
        }
        let used = self.items_used(&mut body)?;
        self.library.items[id].definition = Definition::Body(body);
        Ok(used)
    }

    /// `const_eval_select(args, in_a_constant, at_run_time)` becomes `at_run_time.call_once(args)`.
    fn choose_run_time_code(&self, body: &mut Body<Callee>) {
        let Some(Def::Trait(id)) = self.symbols.in_std(Space::Type, &["ops", "FnOnce"]) else { return };
        for statement in body.blocks.iter_mut().flat_map(|block| &mut block.statements) {
            if let StatementKind::Call { callee: Callee::Item(item), args: operands, .. } = &mut statement.kind
                && let ItemRef::Foreign { path, args } = &*item
                && path == "std::intrinsics::const_eval_select"
                && let (&[inputs, _, function, _], [arguments, _, chosen]) = (&args[..], &operands[..])
            {
                let bound = TraitRef { id, args: vec![function, inputs] };
                *operands = vec![chosen.clone(), arguments.clone()];
                *item = ItemRef::OfTrait { bound, name: "call_once".to_owned(), args: Vec::new() };
            }
        }
    }

    fn items_used(&self, body: &mut Body<Callee>) -> Result<Vec<ItemId>, String> {
        let (mut types, mut used, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        body.for_each_ty(|ty| types.push(*ty));
        for statement in body.statements() {
            match statement {
                StatementKind::Call { callee: Callee::Item(item), .. } => {
                    used.extend(self.item_meant(item)?);
                    item.clone().for_each_ty(|ty| types.push(*ty));
                }
                StatementKind::Call { callee: Callee::Unsupported { what, .. }, .. } => return Err(what.clone()),
                _ => {}
            }
        }
        while let Some(ty) = types.pop() {
            match &self.library.types[ty] {
                _ if ty == Ty::INFERRED || !seen.insert(ty) => continue,
                TyKind::Unknown(what) => return Err(what.clone()),
                TyKind::Closure { body, .. } => used.push(*body),
                TyKind::FnItem(item) | TyKind::Generic(GenericTy::Unevaluated(item)) => {
                    used.extend(self.item_meant(item)?)
                }
                _ => {}
            }
            types.extend(self.library.types[ty].children());
        }
        // What `core` could not keep is of no use to `alloc` either.
        let is_lost = |&&id: &&ItemId| id < self.items[0].id && !self.has_body(id);
        used.iter().find(is_lost).map_or(Ok(used.clone()), |_| Err("it uses a function without a body".to_owned()))
    }

    /// `None` for what only instantiation can decide.
    fn item_meant(&self, item: &ItemRef) -> Result<Option<ItemId>, String> {
        let library = &*self.library;
        match item {
            ItemRef::Direct(id, _) => {
                let declared = &library.items[*id];
                // A private function of core's may have the name of a helper in the models.
                let is_helper = declared.origin == Origin::Std && declared.exposure != Exposure::Public;
                if is_helper { Err(format!("the model `{}` is private", declared.name)) } else { Ok(Some(*id)) }
            }
            ItemRef::OfTrait { bound, name, .. } => {
                let declared = &library.traits[bound.id];
                if self.overlay.specialised.contains(&bound.id) {
                    return Err(format!("`{}` is specialised", declared.name));
                }
                let is_missing = declared.declared && declared.item(name).is_none();
                if is_missing { Err(format!("the model of `{}` lacks `{name}`", declared.name)) } else { Ok(None) }
            }
            ItemRef::Constructor { adt, variant } => {
                let TyKind::Adt(id, _) = library.types[*adt] else { return Err("a constructor".to_owned()) };
                let adt = &library.adts[id].adt;
                let is_open =
                    adt.variants.get(*variant as usize).is_some_and(|it| it.fields.iter().all(|it| it.public));
                if is_open || adt.origin != Origin::Std { Ok(None) } else { Err(format!("a value of `{}`", adt.name)) }
            }
            ItemRef::Foreign { path, .. } => Err(format!("no model for `{path}`")),
        }
    }

    /// Ids cannot be taken back, but what nothing can reach need not be loaded in every run.
    fn name_or_blank_items(&mut self) {
        for local in &self.items {
            let item = &mut self.library.items[local.id];
            let is_lost = item.parent == Parent::Module
                && matches!(item.kind, ItemKind::Function { .. })
                && !matches!(item.definition, Definition::Body(_));
            if is_lost || self.overlay.replaced.contains(&local.owner.index) {
                (item.name, item.module, item.inputs, item.promises) = Default::default();
                (item.generics, item.parent, item.definition) =
                    (Generics::default(), Parent::Module, Definition::Absent);
            } else if item.parent == Parent::Module {
                item.name.insert_str(0, "std::");
            }
        }
        self.symbols.inherent.retain(|_, blocks| !blocks.is_empty());
    }
}
