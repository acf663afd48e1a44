//! Reads the lifetimes of a signature off its declaration.

use super::Builder;
use crate::instances::Instance;
use aplomb_ir::generic::ItemKind;
use aplomb_ir::parametric::Declaration;
use aplomb_ir::*;
use rustc_hash::FxHashMap;

/// Deeper references are never told apart.
const MAX_PROJECTIONS: usize = 8;

/// The lifetime arguments of the struct whose fields are being read.
type Renaming<'a> = Option<(&'a [String], &'a [Lifetime])>;

impl Builder<'_> {
    pub fn declaration(&self, function: FunctionId) -> Declaration {
        let library = self.mono.library;
        let (instance, signature) = self.mono.instances.get(function);
        let mut declaration = Declaration {
            is_fixed: matches!(instance, Instance::Method(_) | Instance::CallThroughPointer),
            is_fact: matches!(instance, Instance::Fact(_)),
            is_constant: self.mono.is_constant(function),
            returns_nothing: signature.output == Ty::UNIT && *instance != Instance::CallThroughPointer,
            ..Declaration::default()
        };
        let item = match instance {
            Instance::Item(item, _) => Some(*item),
            Instance::Method(ItemRef::OfTrait { bound, name, .. }) => library.traits[bound.id].item(name),
            _ => None,
        };
        if let Some(item) = item.map(|item| &library.items[item]).filter(|item| item.kind != ItemKind::Closure) {
            declaration.returns_nothing = item.output == Ty::UNIT;
            declaration.outlives = item.generics.outlives.clone();
            for (local, &ty) in [&item.output].into_iter().chain(&item.inputs).enumerate() {
                self.read_lifetimes(Local::new(local).into(), ty, None, &mut declaration.lifetimes);
            }
        }
        declaration
    }

    fn read_lifetimes(&self, place: Place, ty: Ty, renaming: Renaming, found: &mut FxHashMap<Place, Vec<Lifetime>>) {
        let rename = |lifetime: &Lifetime| match (lifetime, renaming) {
            (Lifetime::Named(name), Some((params, args))) => {
                let at = params.iter().position(|param| param == name);
                at.and_then(|at| args.get(at)).cloned().unwrap_or(Lifetime::Inferred)
            }
            _ => lifetime.clone(),
        };
        let (bare, own): (Ty, Vec<Lifetime>) = match self.mono.kind(ty) {
            TyKind::Generic(GenericTy::WithLifetimes(bare, own)) => (*bare, own.iter().map(rename).collect()),
            _ => (ty, Vec::new()),
        };
        match self.mono.kind(bare) {
            _ if place.projections.len() > MAX_PROJECTIONS => {}
            TyKind::Ref(Mutability::Mutable, target) => {
                found.insert(place.clone(), own);
                self.read_lifetimes(place.deref(), *target, renaming, found);
            }
            TyKind::Box(content) => self.read_lifetimes(place.deref(), *content, renaming, found),
            TyKind::Tuple(parts) => {
                for (index, &part) in (0..).zip(parts) {
                    self.read_lifetimes(place.clone().field(0, index), part, renaming, found);
                }
            }
            TyKind::Adt(id, _) if self.mono.program.adts[*id].kind == AdtKind::Struct => {
                let decl = &self.mono.library.adts[*id];
                for (index, &field) in (0..).zip(decl.variants.iter().flat_map(|variant| &variant.fields)) {
                    let renaming = Some((&decl.generics.lifetimes[..], &own[..]));
                    self.read_lifetimes(place.clone().field(0, index), field, renaming, found);
                }
            }
            TyKind::Adt(..) | TyKind::Array(..) | TyKind::Slice(_) => {
                let mut all = Vec::new();
                self.mutable_lifetimes(ty, &mut all);
                found.insert(place, all.iter().map(rename).collect());
            }
            _ => {}
        }
    }

    /// The lifetimes in a type that may be those of its outermost mutable references.
    fn mutable_lifetimes(&self, ty: Ty, all: &mut Vec<Lifetime>) {
        match self.mono.kind(ty) {
            TyKind::Generic(GenericTy::WithLifetimes(bare, own)) => {
                if !matches!(self.mono.kind(*bare), TyKind::Ref(Mutability::Shared, _)) {
                    all.extend(own.iter().cloned());
                }
                self.mutable_lifetimes(*bare, all);
            }
            TyKind::Ref(..) => {}
            kind => kind.children().into_iter().for_each(|child| self.mutable_lifetimes(child, all)),
        }
    }
}
