//! Gives each definition of a crate its id, its names and its parameters. Types come later, as they refer to ids.

use super::symbols::{Alias, Module};
use super::{Crate, Def, LocalItem, Role, Space};
use crate::expanded::Visibility;
use crate::hir::{self, Node, Owner};
use aplomb_ir::generic::*;
use aplomb_ir::{Adt, AdtKind, Field, Ty, Variant};

impl<'a> Crate<'a> {
    pub(super) fn declare(&mut self) {
        let (members, outer): (Vec<&Owner>, Vec<&Owner>) =
            self.owners.values().partition(|owner| owner.node.is("TraitItem") || owner.node.is("ImplItem"));
        for owner in outer.into_iter().chain(members) {
            if !self.is_left_to_models(owner)
                && let Some(def) = self.declare_owner(owner)
            {
                self.defs.insert(owner.index, def);
                self.keep_docs_and_path(owner, def);
                self.namespace.define(
                    if matches!(def, Def::Item(_)) { Space::Value } else { Space::Type },
                    &owner.path,
                    def,
                );
            }
        }
        self.declare_unnamed_items();
    }

    fn keep_docs_and_path(&mut self, owner: &Owner, def: Def) {
        let documented = match def {
            Def::Item(id) => Documented::Item(id),
            Def::Impl(id) => Documented::Impl(id),
            Def::Adt(id) => Documented::Adt(id),
            Def::Trait(id) => Documented::Trait(id),
            _ => return,
        };
        if self.dump.role == Role::Dependency {
            self.library.dependency_paths.insert(documented, [format!("{}::{}", self.dump.name, owner.path)].into());
        }
        let docs = self.written.declaration(owner.index).map_or("", |it| &it.attributes.docs);
        if !matches!(self.dump.role, Role::Models | Role::Core) && !docs.trim().is_empty() {
            self.library.docs.insert(documented, docs.to_owned());
        }
    }

    fn declare_owner(&mut self, owner: &'a Owner) -> Option<Def> {
        let kind = owner.kind();
        let generics = self.declare_params(owner);
        let (name, origin) = (owner.path.clone(), self.origin());
        Some(match &*kind.head {
            "Mod" => {
                self.namespace.modules.push(Module::default());
                Def::Module(self.namespace.modules.len() - 1)
            }
            "Struct" if self.dump.role == Role::Models && name == "Of" => Def::Transparent,
            "Struct" | "Enum" | "Union" => {
                let adt = self.declare_adt(owner);
                // The types of `core` may have niches that only its own attributes tell of.
                let is_of_std = matches!(self.dump.role, Role::Models | Role::Core);
                let repr = (!is_of_std).then(|| self.written.repr(owner.index)).flatten();
                let private_to = self.private_to(owner).to_owned();
                let def =
                    Def::Adt(self.library.adts.push(AdtDecl { adt, generics, variants: Vec::new(), repr, private_to }));
                if kind.child("Tuple").is_some() {
                    self.namespace.define(Space::Value, &name, def);
                }
                def
            }
            "Trait" => {
                let (types, items) = Default::default();
                let declared = Trait { name, origin, public_path: None, declared: true, generics, types, items };
                Def::Trait(self.library.traits.push(declared))
            }
            "TyAlias" => {
                let ty = self.unknown("an alias that names itself");
                self.symbols.aliases.push(Alias { params: generics.params, ty });
                Def::Alias(self.symbols.aliases.len() - 1)
            }
            "Impl" => {
                let (types, items) = Default::default();
                Def::Impl(self.library.impls.push(Impl {
                    origin,
                    generics,
                    self_ty: Ty::UNIT,
                    trait_ref: None,
                    is_unsafe: ["0.safety", "0.of_trait.0.safety"].iter().any(|at| kind.head_at(at) == "Unsafe"),
                    site: None,
                    types,
                    items,
                }))
            }
            "Type" => {
                if let Some(Def::Trait(id)) = self.parent_def(owner) {
                    self.library.traits[id].types.push(hir::last_segment(&name).to_owned());
                }
                return None;
            }
            "ExternCrate" => {
                let (_, written) = extern_crate(owner)?;
                let real_name = self.dump.upstream.real_names.get(written).map_or(written, String::as_str);
                if real_name != "self" {
                    self.namespace.extern_crates.push((name.clone(), real_name.to_owned()));
                }
                return None;
            }
            "Fn" => self.declare_item(owner, ItemKind::Function { is_unsafe: is_unsafe_function(owner) }, generics),
            "Const" => self.declare_item(owner, ItemKind::Constant, generics),
            "Static" => self.declare_item(owner, ItemKind::Static { mutable: kind.child("Mut").is_some() }, generics),
            _ => return None,
        })
    }

    pub(super) fn parent_def(&self, owner: &Owner) -> Option<Def> {
        self.defs.get(&self.parents.get(&owner.index)?.index).copied()
    }

    fn declare_params(&mut self, owner: &Owner) -> Generics {
        let mut generics = match self.parent_def(owner) {
            Some(Def::Trait(id)) => self.library.traits[id].generics.clone(),
            Some(Def::Impl(id)) => self.library.impls[id].generics.clone(),
            _ => Generics::default(),
        };
        if self.dump.role == Role::Models && owner.path == "marker::PhantomData" {
            generics.params.push(Param { name: "T".into(), kind: ParamKind::Type { sized: false }, default: None });
        }
        if owner.kind().is("Trait") {
            generics.params.push(Param { name: "Self".into(), kind: ParamKind::Type { sized: false }, default: None });
        }
        for param in owner.generics().map_or(&[][..], |generics| generics.list("params")) {
            let Some(id) = param.def_id("def_id") else { continue };
            let kind = match param.head_at("kind") {
                "Type" if param.head_at("kind.synthetic") == "true" => ParamKind::Anonymous,
                "Type" => ParamKind::Type { sized: true },
                "Const" => ParamKind::Const(Ty::USIZE),
                _ => {
                    generics.lifetimes.push(super::hir_types::lifetime_name(id));
                    continue;
                }
            };
            self.param_positions.insert(id.index, generics.params.len() as u32);
            let name = param.at("name.0").map_or("", Node::ident).to_owned();
            generics.params.push(Param { name, kind, default: None });
        }
        generics
    }

    fn declare_adt(&mut self, owner: &Owner) -> Adt {
        let is_model = self.dump.role == Role::Models;
        let kind = match (&*owner.kind().head, hir::last_segment(&owner.path)) {
            ("Union", _) => AdtKind::Union,
            ("Enum", _) => AdtKind::Enum,
            (_, "UnsafeCell") if is_model => AdtKind::Cell,
            (_, "ManuallyDrop" | "MaybeUninit") if is_model => AdtKind::Undropped,
            _ => AdtKind::Struct,
        };
        let mut variants = Vec::new();
        for variant in variants_of(owner) {
            let field = |field: &Node| Field {
                name: field.field("ident").map_or("", Node::ident).to_owned(),
                public: kind == AdtKind::Enum || self.written.field_visibility(field) == Visibility::Public,
            };
            let fields = variant.fields.iter().map(field).collect();
            let non_exhaustive = variant.index.is_none_or(|index| self.written.is_non_exhaustive(index));
            variants.push(Variant { name: variant.name.to_owned(), non_exhaustive, fields });
        }
        Adt { name: owner.path.clone(), origin: self.origin(), kind, public_path: None, is_forgeable: false, variants }
    }

    /// The module outside which no code can name those fields of a struct that are not `pub`.
    fn private_to(&self, owner: &Owner) -> &'a str {
        let fields = owner.kind().all("FieldDef").into_iter().map(|field| self.written.field_visibility(field));
        let module = match fields.filter(|&visibility| visibility != Visibility::Public).max() {
            Some(Visibility::Module) => self.modules_around(owner).next(),
            Some(Visibility::Parent) => self.modules_around(owner).nth(1),
            _ => None,
        };
        module.map_or("", |module| &module.path)
    }

    fn declare_item(&mut self, owner: &'a Owner, kind: ItemKind, generics: Generics) -> Def {
        let member = (hir::last_segment(&owner.path).to_owned(), self.library.items.next_idx());
        let parent = match self.parent_def(owner) {
            Some(Def::Trait(id)) => {
                self.library.traits[id].items.push(member);
                Parent::Trait(id)
            }
            Some(Def::Impl(id)) => {
                self.library.impls[id].items.push(member);
                Parent::Impl(id)
            }
            _ => Parent::Module,
        };
        // Bodies name the items of an `extern` block as if they stood in its module.
        if owner.node.is("ForeignItem") {
            let path = owner.path.split("::").filter(|segment| !segment.starts_with("{extern"));
            let def = Def::Item(self.library.items.next_idx());
            self.namespace.define(Space::Value, &path.collect::<Vec<_>>().join("::"), def);
        }
        Def::Item(self.push_item(owner, owner.path.clone(), kind, parent, generics))
    }

    fn push_item(
        &mut self,
        owner: &'a Owner,
        path: String,
        kind: ItemKind,
        parent: Parent,
        generics: Generics,
    ) -> ItemId {
        let module = self.modules_around(owner).next().map(|module| module.path.clone()).unwrap_or_default();
        let id = self.library.items.push(Item {
            name: path.clone(),
            origin: self.origin(),
            kind,
            parent,
            generics,
            inputs: Vec::new(),
            output: Ty::UNIT,
            promises: Vec::new(),
            module,
            may_use_unsafe: owner.has_unsafe_block || is_unsafe_function(owner),
            exposure: Exposure::Private,
            public_path: None,
            site: None,
            hidden: Vec::new(),
            value: None,
            definition: Definition::Absent,
        });
        self.items.push(LocalItem { id, path, owner });
        id
    }

    /// Closures and anonymous constants, which we know by their bodies alone.
    fn declare_unnamed_items(&mut self) {
        let by_path: rustc_hash::FxHashMap<&str, &Owner> =
            self.owners.values().map(|owner| (&*owner.path, *owner)).collect();
        for path in self.dump.unit.bodies.keys() {
            let kind = match hir::last_segment(path) {
                name if name.starts_with("{closure") => ItemKind::Closure,
                name if name.starts_with("{constant") => ItemKind::Constant,
                _ => continue,
            };
            let mut ancestors =
                std::iter::successors(Some(&**path), |path| (!path.is_empty()).then(|| hir::parent_path(path)));
            let Some((enclosing, owner)) = ancestors.find_map(|path| by_path.get_key_value(path)) else { continue };
            if self.is_left_to_models(owner) {
                continue;
            }
            let (owner, parent) = match self.namespace.defined(Space::Value, enclosing) {
                Some(Def::Item(id)) => (self.local_item(id).owner, Parent::Item(id)),
                _ => (*owner, Parent::Module),
            };
            let id = self.push_item(owner, path.clone(), kind, parent, Generics::default());
            self.namespace.define(Space::Value, path, Def::Item(id));
        }
    }
}

/// For `extern crate a as b`, the names `b` and `a`.
pub fn extern_crate(owner: &Owner) -> Option<(&str, &str)> {
    let name = owner.kind().is("ExternCrate").then(|| hir::plain_name(&owner.path))?;
    Some((name, owner.kind().at("0.0").map_or(name, |original| original.head.trim_matches('"'))))
}

fn is_unsafe_function(owner: &Owner) -> bool {
    let header = owner.kind().child("FnSig").and_then(|signature| signature.at("header.safety"));
    header.is_some_and(|safety| safety.is("Unsafe") || safety.child("Unsafe").is_some())
}

pub(super) struct VariantNode<'a> {
    name: &'a str,
    index: Option<u32>,
    pub fields: &'a [Node],
    pub discriminant: Option<hir::DefId<'a>>,
}

/// The variants of an enum, the one of a struct, or one for each field of a union.
pub(super) fn variants_of(owner: &Owner) -> Vec<VariantNode<'_>> {
    // `Tuple([..], ..)`, `Struct { fields: [..], .. }` or `Unit(..)`.
    fn fields_of(data: Option<&Node>) -> &[Node] {
        data.map_or(&[], |data| data.list("0"))
    }
    let kind = owner.kind();
    match kind.child("EnumDef") {
        Some(definition) => (definition.list("variants").iter())
            .map(|variant| VariantNode {
                name: variant.field("ident").map_or("", Node::ident),
                index: variant.def_id("def_id").map(|id| id.index),
                fields: fields_of(variant.field("data")),
                discriminant: variant.def_id("disr_expr.0.def_id"),
            })
            .collect(),
        None if kind.is("Struct") => vec![VariantNode {
            name: hir::last_segment(&owner.path),
            index: Some(owner.index),
            fields: fields_of(kind.child("Tuple").or(kind.child("Struct"))),
            discriminant: None,
        }],
        None => (fields_of(kind.child("Struct")).chunks(1))
            .map(|fields| VariantNode {
                name: hir::last_segment(&owner.path),
                index: Some(owner.index),
                fields,
                discriminant: None,
            })
            .collect(),
    }
}
