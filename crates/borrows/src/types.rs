//! Rust's types as pure ones: references and boxes vanish, and every sequence is a list.

use crate::stop::{Step, unsupported};
use crate::{Context, protocol::Spec};
use aplomb_ir::{AdtKind, FunctionId, Mutability, Origin, Ty, TyKind};
use aplomb_pure::{Data, DataId, DataKind, Path, Scalar, Type, TypeParam, Variant};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// How the values of a type are taken apart.
#[derive(Clone, Debug)]
pub enum Form {
    /// They are not, or only to be read.
    Leaf,
    /// A mutable reference.
    Reference(Ty),
    /// It has the values of the one thing that it holds.
    Wrapper(Ty),
    Record(Vec<Ty>),
    Enum,
    Sequence(Ty),
}

/// What a data type is declared for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Declared {
    /// The generic instance of an ADT or a trait object.
    Type(Ty),
    /// The calls that may have changed such a trait object.
    Calls(Ty),
    /// The generic record of a trait.
    Record(FunctionId),
}

#[derive(Default)]
pub struct Types {
    lowered: FxHashMap<Ty, Type>,
    supported: FxHashSet<Ty>,
    holds_borrows: FxHashMap<Ty, bool>,
    params: FxHashMap<Ty, TypeParam>,
    /// With the opaque types that are its parameters.
    declared: FxHashMap<Declared, (DataId, Vec<Ty>)>,
}

const WRAPPERS: [&str; 4] = ["std::vec::Vec", "std::string::String", "std::mem::ManuallyDrop", "std::mem::MaybeUninit"];

pub fn path_of(name: &str, origin: Origin) -> Path {
    let segments = name.split("::").map(str::to_owned).collect();
    Path { segments, is_own: origin == Origin::Package, module: String::new() }
}

pub fn form_of(program: &aplomb_ir::Program, ty: Ty) -> Form {
    let record = |fields: &[Ty]| if let [only] = fields { Form::Wrapper(*only) } else { Form::Record(fields.into()) };
    match &program.types[ty] {
        TyKind::Ref(Mutability::Mutable, target) => Form::Reference(*target),
        TyKind::Box(content) => Form::Wrapper(*content),
        TyKind::Tuple(fields) | TyKind::Closure { captures: fields, .. } => record(fields),
        TyKind::FnItem(_) => Form::Record(Vec::new()),
        TyKind::Array(element, _) | TyKind::Slice(element) => Form::Sequence(*element),
        TyKind::Str => Form::Sequence(Ty::U8),
        TyKind::Adt(id, _) => match (&program.adts[*id], program.fields(ty, 0)) {
            (adt, _) if adt.kind == AdtKind::Enum => Form::Enum,
            (adt, Some(fields)) if adt.origin == Origin::Std && WRAPPERS.contains(&&*adt.name) => record(fields),
            (_, Some(fields)) => Form::Record(fields.into()),
            (_, None) => Form::Leaf,
        },
        _ => Form::Leaf,
    }
}

impl Context<'_> {
    pub fn holds_borrows(&mut self, ty: Ty) -> bool {
        *self.types.holds_borrows.entry(ty).or_insert_with(|| self.program.holds_borrows(ty))
    }

    pub fn form(&self, ty: Ty) -> Form {
        form_of(self.program, ty)
    }

    /// The form of what is inside any wrappers, and its type.
    pub fn bare(&self, ty: Ty) -> (Ty, Form) {
        match self.form(ty) {
            Form::Wrapper(inner) => self.bare(inner),
            form => (ty, form),
        }
    }

    pub fn signature(&self, function: FunctionId) -> Vec<Ty> {
        let body = &self.program.functions[function].body;
        body.inputs().into_iter().chain([body.output()]).collect()
    }

    /// The types that its pure type is made of.
    pub fn constituents(&self, ty: Ty) -> Vec<Ty> {
        match &self.program.types[ty] {
            kind @ (TyKind::FnPtr { .. } | TyKind::Dyn(_)) => kind.children(),
            _ => self.program.contents(ty),
        }
    }

    fn is_thin(&self, target: Ty) -> bool {
        let last = self.program.fields(target, 0).and_then(|fields| fields.last());
        !self.program.types.is_unsized(target) && last.is_none_or(|&last| self.is_thin(last))
    }

    fn check_support(&mut self, ty: Ty) -> Step {
        let mut seen = IndexSet::<Ty, FxBuildHasher>::from_iter([ty]);
        let mut next = 0;
        while let Some(&part) = seen.get_index(next) {
            next += 1;
            if self.types.supported.contains(&part) {
                continue;
            }
            let within = || format!("`{}`", self.program.ty_name(ty));
            match &self.program.types[part] {
                // It is only ever an address, and for any other target it would have more to it.
                &TyKind::RawPtr(_, target) if !self.is_thin(target) => {
                    return unsupported(format!("a raw pointer, in {}", within()));
                }
                TyKind::Unknown(what) => return unsupported(format!("a type that aplomb cannot read ({what})")),
                TyKind::Adt(id, _) => match (self.program.adts[*id].kind, self.program.adts[*id].origin) {
                    (AdtKind::Cell, _) => return unsupported(format!("mutation behind `&`, in {}", within())),
                    (AdtKind::Union, _) => return unsupported(format!("a union, in {}", within())),
                    (AdtKind::Foreign, Origin::Std | Origin::Dependency) if !self.program.holds_borrows(part) => {}
                    _ if self.program.variants(part).is_none() => {
                        return unsupported(format!("the type `{}`", self.program.adts[*id].name));
                    }
                    _ => {}
                },
                _ => {}
            }
            let methods = self.source.objects.get(&part).into_iter().flat_map(|object| &object.methods);
            seen.extend(methods.flat_map(|&(_, method)| self.signature(method)));
            seen.extend(self.constituents(part));
        }
        self.types.supported.extend(seen);
        Ok(())
    }

    pub fn type_param(&mut self, ty: Ty) -> TypeParam {
        *self.types.params.entry(ty).or_insert_with(|| self.module.type_params.push(self.program.ty_name(ty)))
    }

    pub fn lower_all(&mut self, types: &[Ty]) -> Step<Vec<Type>> {
        types.iter().map(|&ty| self.lower(ty)).collect()
    }

    pub fn lower(&mut self, ty: Ty) -> Step<Type> {
        if let Some(known) = self.types.lowered.get(&ty) {
            return Ok(known.clone());
        }
        self.check_support(ty)?;
        let lowered = match (&self.program.types[ty], self.form(ty)) {
            (TyKind::Bool, _) => Type::BOOL,
            (TyKind::Char, _) => Type::Scalar(Scalar::Char),
            (TyKind::Int(int), _) => Type::Scalar(Scalar::Int(*int)),
            (TyKind::Float(float), _) => Type::Scalar(Scalar::Float(*float)),
            (TyKind::RawPtr(..), _) => Type::USIZE,
            (TyKind::Never, _) => Type::Never,
            (TyKind::Opaque { .. }, _) => Type::Param(self.type_param(ty)),
            (&TyKind::Ref(_, inner), _) | (_, Form::Wrapper(inner)) => self.lower(inner)?,
            (_, Form::Sequence(element)) => Type::list(self.lower(element)?),
            (TyKind::FnPtr { inputs, output }, _) => self.pointer_protocol(inputs, *output)?.arrow(),
            (TyKind::Dyn(_), _) => self.object_type(ty)?,
            (TyKind::Adt(id, _), _) if self.program.adts[*id].name == "std::marker::PhantomData" => Type::unit(),
            (TyKind::Adt(id, _), _) => self.adt_type(self.source.generic_adts[id], ty)?,
            (_, Form::Record(fields)) => Type::tuple(self.lower_all(&fields)?),
            _ => Type::unit(),
        };
        self.types.lowered.insert(ty, lowered.clone());
        Ok(lowered)
    }

    /// Pairs each opaque type that the values of `generic` depend on with what `actual` has in its place.
    fn correspondence(&self, generic: &[Ty], actual: &[Ty]) -> Vec<(Ty, Ty)> {
        let mut pairs: IndexSet<(Ty, Ty), FxBuildHasher> =
            generic.iter().copied().zip(actual.iter().copied()).collect();
        let (mut next, mut found) = (0, Vec::new());
        while let Some(&(generic, actual)) = pairs.get_index(next) {
            next += 1;
            match self.program.types[generic] {
                TyKind::Opaque { .. } => found.push((generic, actual)),
                _ => pairs.extend(self.constituents(generic).into_iter().zip(self.constituents(actual))),
            }
        }
        found.sort();
        found.dedup_by_key(|(generic, _)| *generic);
        found
    }

    /// The instance for `actual` of a data type, which `define` declares the first time. Its parameters are the opaque
    /// types in `generic`.
    pub fn instance(
        &mut self,
        (declared, path): (Declared, Path),
        (generic, actual): (&[Ty], &[Ty]),
        define: impl FnOnce(&mut Self) -> Step<(DataKind, Vec<Variant>)>,
    ) -> Step<Type> {
        if !self.types.declared.contains_key(&declared) {
            generic.iter().try_for_each(|&ty| self.check_support(ty))?;
            let opaque: Vec<Ty> = self.correspondence(generic, generic).into_iter().map(|(ty, _)| ty).collect();
            let params = opaque.iter().map(|&ty| self.type_param(ty)).collect();
            let doc = self.options.docs.get(&path.segments.join("::")).filter(|_| path.is_own).cloned();
            let id = self.module.data.push(Data { path, doc, params, kind: DataKind::Opaque, variants: Vec::new() });
            self.types.declared.insert(declared, (id, opaque));
            let defined = define(self).inspect_err(|_| {
                self.types.declared.remove(&declared);
            })?;
            (self.module.data[id].kind, self.module.data[id].variants) = defined;
        }
        let (id, params) = self.types.declared[&declared].clone();
        let args: Vec<Ty> = self.correspondence(generic, actual).into_iter().map(|(_, ty)| ty).collect();
        if args.len() != params.len() {
            return unsupported(format!("this use of `{}`", self.module.data[id].path.segments.join("::")));
        }
        Ok(Type::Data(id, self.lower_all(&args)?.into()))
    }

    fn adt_type(&mut self, generic: Ty, actual: Ty) -> Step<Type> {
        let program = self.program;
        let adt = program.adt(generic).expect("it is the instance of an ADT");
        let mut path = path_of(&adt.name, adt.origin);
        if adt.origin == Origin::Std {
            path.segments.remove(0);
        }
        self.instance((Declared::Type(generic), path), (&[generic], &[actual]), |this| {
            let mut variants = Vec::new();
            for (variant, layout) in adt.variants.iter().zip(program.variants(generic).unwrap_or_default()) {
                let names = variant.fields.iter().map(|field| field.name.clone());
                let fields = names.zip(this.lower_all(&layout.fields)?).collect();
                variants.push(Variant { name: variant.name.clone(), discriminant: layout.discriminant, fields });
            }
            let kind = match (adt.kind, adt.origin, &*adt.name) {
                (_, Origin::Std, "std::option::Option") => DataKind::Option,
                (_, Origin::Std, "std::result::Result") => DataKind::Result,
                (AdtKind::Enum, ..) => DataKind::Enum,
                (AdtKind::Foreign, ..) => DataKind::Opaque,
                _ => DataKind::Struct,
            };
            Ok((kind, variants))
        })
    }

    pub fn trait_path(&self, id: aplomb_ir::generic::TraitId) -> Path {
        let name = &self.program.trait_names[id].name;
        match name.strip_prefix("std::") {
            Some(name) => path_of(name, Origin::Std),
            None => path_of(name, Origin::Package),
        }
    }

    /// The type of a function as a value: a record, a number, or something to call.
    pub fn value_type(&mut self, function: FunctionId) -> Step<Type> {
        let Some(record) = self.source.records.get(&function) else {
            let protocol = self.protocol_with(function, &Spec::default())?;
            let is_fact = self.source.functions[&function].declaration.is_fact;
            return Ok(if is_fact { protocol.output } else { protocol.arrow() });
        };
        let generic = &self.source.records[&record.generic].members;
        let types = |members: &[(String, FunctionId)]| -> Vec<Ty> {
            members.iter().flat_map(|&(_, member)| self.signature(member)).collect()
        };
        let declared = (Declared::Record(record.generic), self.trait_path(record.id));
        self.instance(declared, (&types(generic), &types(&record.members)), |this| {
            let field = |(name, member): &(String, FunctionId)| Ok((name.clone(), this.value_type(*member)?));
            Ok(structure(generic.iter().map(field).collect::<Step<_>>()?))
        })
    }
}

pub fn structure(fields: Vec<(String, Type)>) -> (DataKind, Vec<Variant>) {
    (DataKind::Struct, vec![Variant { name: String::new(), discriminant: 0, fields }])
}
