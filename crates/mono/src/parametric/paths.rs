//! Names for functions that are paths of plain words: `<Ring<T> as From<u8>>::from` is `Ring.From_u8.from`.
//!
//! Many instances may have one path. A number for each would change whenever another is added, so each gets a *tag*, which
//! is a hash of its own types and of nothing else.

use super::Builder;
use crate::instances::Instance;
use aplomb_ir::generic::{Generics, Item, ItemId, ItemKind, Parent, Property, TypeFact};
use aplomb_ir::*;

pub fn last_segment(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// Whether the source names it, as it does not name `const _` or the length of an array.
pub fn has_name(item: &Item) -> bool {
    let last = last_segment(&item.name);
    last != "_" && last.trim_start_matches("r#").chars().all(|char| char == '_' || char.is_alphanumeric())
}

fn segments(name: &str, origin: Origin) -> Vec<String> {
    let name = if origin == Origin::Std { last_segment(name) } else { name };
    name.split("::").map(str::to_owned).collect()
}

/// What tells one function's `T` from another's.
pub fn setting(program: &Program, generics: &Generics) -> String {
    let mut words: Vec<String> = generics.params.iter().map(|param| param.name.clone()).collect();
    for bound in &generics.bounds {
        words.push(program.trait_names[bound.trait_ref.id].name.clone());
        let types = bound.trait_ref.args.iter().chain(bound.bindings.iter().map(|(_, ty)| ty));
        words.extend(types.map(|&ty| program.ty_name(ty)));
    }
    words.join(" ")
}

/// FNV-1a, folded to 16 bits. It is the same on every platform.
fn short_hash(text: &str) -> u16 {
    let hash = text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (hash ^ (hash >> 16)) as u16
}

impl Builder<'_> {
    /// `None` if no other instance has its path, or if it is the one that the package's item stands for.
    pub fn tag(&mut self, function: FunctionId) -> Option<u16> {
        let (instance, signature) = self.mono.instances.get(function).clone();
        let is_simple = |kind: &TyKind| kind.children().is_empty() && !matches!(kind, TyKind::Opaque { .. });
        let mut types = signature.types();
        match instance {
            Instance::Item(id, args) => {
                let item = &self.mono.library.items[id];
                let is_alone = args.is_empty() && (item.origin != Origin::Std || matches!(item.parent, Parent::Module));
                if is_alone || (item.origin == Origin::Package && self.opaque_args(&item.generics) == args) {
                    return None;
                }
                types.extend(args);
            }
            Instance::Record(bound) if bound.args.iter().all(|&arg| is_simple(self.mono.kind(arg))) => return None,
            Instance::Record(bound) => types.extend(bound.args),
            Instance::StaticValue(_) => return None,
            _ => {}
        }
        let mut text = self.mono.program.functions[function].name.clone();
        for part in types.into_iter().flat_map(|ty| self.mono.types_within(ty)) {
            text += &self.mono.program.ty_name(part);
            let owners = std::iter::successors(Some(part), |ty| Some(self.mono.solver.projected.get(ty)?.0.args[0]));
            text.extend(owners.filter_map(|owner| self.settings.get(&owner).cloned()));
        }
        Some(short_hash(&text))
    }

    pub fn path(&mut self, function: FunctionId) -> Vec<String> {
        let (instance, signature) = self.mono.instances.get(function).clone();
        let on = |ty: Ty, action: &str| [self.type_path(ty), vec![action.to_owned()]].concat();
        let on_first =
            |action| on(self.mono.program.types.pointee(signature.inputs[0]).unwrap_or(signature.inputs[0]), action);
        match instance {
            Instance::Item(id, args) => {
                let mut path = self.item_path(id);
                let item = &self.mono.library.items[id];
                let is_generic = item.origin == Origin::Package && self.opaque_args(&item.generics) == args;
                if let Some(last) = path.last_mut().filter(|_| !is_generic && item.kind != ItemKind::Closure) {
                    for &arg in args.iter().take(2) {
                        *last += &format!("_{}", self.head(arg));
                    }
                }
                path
            }
            Instance::StaticValue(id) => [self.item_path(id), vec!["address".to_owned()]].concat(),
            Instance::Method(ItemRef::OfTrait { bound, .. }) if self.mono.is_fn_trait(bound.id) => {
                on(bound.args[0], "call")
            }
            Instance::Method(ItemRef::OfTrait { bound, name, .. }) => [self.impl_path(&bound), vec![name]].concat(),
            Instance::Record(bound) => self.impl_path(&bound),
            Instance::Fact(Property::Value(ty)) => self.type_path(ty),
            Instance::Fact(Property::OfType(TypeFact::MinSize, ty)) => on(ty, "least_size"),
            Instance::Fact(Property::OfType(_, ty)) => on(ty, "size"),
            Instance::Copy | Instance::CloneCaptures(_) => on_first("copy"),
            Instance::DropGlue => on_first("drop_glue"),
            Instance::Unsize => on_first("unsize"),
            Instance::CallWithTuple | Instance::CallThroughPointer | Instance::CallThrough(_) => on_first("call"),
            _ => vec!["forward".to_owned()],
        }
    }

    fn item_path(&self, id: ItemId) -> Vec<String> {
        let library = self.mono.library;
        let item = &library.items[id];
        let mut path = match item.parent {
            Parent::Module if item.origin == Origin::Std => {
                return item.name.split("::").skip(1).map(str::to_owned).collect();
            }
            Parent::Module => return segments(&item.name, item.origin),
            // The parent of a closure inside another is the function around both.
            Parent::Item(parent) if item.kind == ItemKind::Closure => {
                let outer = item.name.rsplit("::").skip(1).take_while(|segment| segment.starts_with("{closure"));
                let mut outer: Vec<String> = outer.map(str::to_owned).collect();
                outer.reverse();
                let function =
                    self.item_path(parent).into_iter().take_while(|segment| !segment.starts_with("{closure"));
                function.chain(outer).collect()
            }
            Parent::Item(parent) => self.item_path(parent),
            Parent::Trait(id) => segments(&library.traits[id].name, library.traits[id].origin),
            Parent::Impl(id) => match &library.impls[id].trait_ref {
                Some(bound) => self.impl_path(bound),
                None => self.type_path(library.impls[id].self_ty),
            },
        };
        path.push(last_segment(&item.name).to_owned());
        path
    }

    fn impl_path(&self, bound: &TraitRef) -> Vec<String> {
        let mut name = last_segment(&self.mono.library.traits[bound.id].name).to_owned();
        let is_telling =
            |&&arg: &&Ty| arg != bound.args[0] && !matches!(self.mono.kind(arg), TyKind::Generic(_) | TyKind::Tuple(_));
        for &arg in bound.args[1..].iter().filter(is_telling) {
            name += &format!("_{}", self.head(arg));
        }
        [self.type_path(bound.args[0]), vec![name]].concat()
    }

    fn type_path(&self, ty: Ty) -> Vec<String> {
        match self.mono.kind(ty) {
            TyKind::Adt(id, _) => segments(&self.mono.program.adts[*id].name, self.mono.program.adts[*id].origin),
            _ => vec![self.head(ty)],
        }
    }

    /// One word for a type.
    fn head(&self, ty: Ty) -> String {
        let program = &self.mono.program;
        match self.mono.kind(ty) {
            TyKind::Adt(id, _) => last_segment(&program.adts[*id].name).to_owned(),
            TyKind::Ref(Mutability::Shared, target) => format!("ref_{}", self.head(*target)),
            TyKind::Ref(Mutability::Mutable, target) => format!("mut_{}", self.head(*target)),
            TyKind::Generic(GenericTy::WithLifetimes(bare, _)) => self.head(*bare),
            TyKind::Dyn(DynTy { principal: Some(id), .. }) => {
                format!("dyn_{}", last_segment(&program.trait_names[*id].name))
            }
            TyKind::Tuple(parts) if parts.is_empty() => "unit".to_owned(),
            TyKind::Tuple(_) => "tuple".to_owned(),
            TyKind::Array(..) => "array".to_owned(),
            TyKind::Slice(_) => "slice".to_owned(),
            TyKind::Box(_) => "Box".to_owned(),
            TyKind::RawPtr(..) => "pointer".to_owned(),
            TyKind::Never => "never".to_owned(),
            TyKind::Closure { .. } => "closure".to_owned(),
            TyKind::FnItem(_) | TyKind::FnPtr { .. } => "fn".to_owned(),
            TyKind::Generic(_) | TyKind::Unknown(_) | TyKind::Dyn(_) => "any".to_owned(),
            TyKind::Opaque { name, .. } => {
                name.split(['<', '(', '+']).next().filter(|it| !it.is_empty()).unwrap_or(name).to_owned()
            }
            _ => program.ty_name(ty),
        }
    }
}
