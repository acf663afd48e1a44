//! The types of the pure language, and the declarations of its data.

use crate::{DataId, Module, Path, TypeParam};
use aplomb_ir::{FloatTy, IntTy, Width};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Char,
    Int(IntTy),
    Float(FloatTy),
}

impl Scalar {
    pub const U8: Scalar = Scalar::Int(IntTy { signed: false, width: Width::Bits(8) });
    pub const U32: Scalar = Scalar::Int(IntTy { signed: false, width: Width::Bits(32) });
    pub const USIZE: Scalar = Scalar::Int(IntTy { signed: false, width: Width::Pointer });
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Scalar(Scalar),
    Never,
    /// Never of one part.
    Tuple(Arc<[Type]>),
    List(Arc<Type>),
    Data(DataId, Arc<[Type]>),
    Param(TypeParam),
    Function(Arc<Arrow>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Arrow {
    pub inputs: Vec<Type>,
    pub output: Type,
    /// Whether a call may fail or never end.
    pub fallible: bool,
}

#[derive(Clone, Debug)]
pub struct Data {
    pub path: Path,
    pub doc: Option<String>,
    pub params: Vec<TypeParam>,
    pub kind: DataKind,
    pub variants: Vec<Variant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataKind {
    Struct,
    Enum,
    /// Rust's `Option`, which a prover's library has too.
    Option,
    /// Rust's `Result`.
    Result,
    /// `next` or `leave`: how a loop or a branch ends.
    Flow,
    /// Nothing is known about its values.
    Opaque,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: String,
    pub discriminant: u128,
    /// A field of a tuple struct or tuple variant is named by its number.
    pub fields: Vec<(String, Type)>,
}

impl Type {
    pub const BOOL: Type = Type::Scalar(Scalar::Bool);
    pub const USIZE: Type = Type::Scalar(Scalar::USIZE);

    pub fn unit() -> Type {
        Type::tuple(Vec::new())
    }

    /// The tuple of one part is that part.
    pub fn tuple(mut parts: Vec<Type>) -> Type {
        if parts.len() == 1 { parts.remove(0) } else { Type::Tuple(parts.into()) }
    }

    pub fn list(element: Type) -> Type {
        Type::List(Arc::new(element))
    }

    pub fn function(inputs: Vec<Type>, output: Type, fallible: bool) -> Type {
        Type::Function(Arc::new(Arrow { inputs, output, fallible }))
    }

    pub fn is_unit(&self) -> bool {
        matches!(self, Type::Tuple(parts) if parts.is_empty())
    }

    pub fn scalar(&self) -> Option<Scalar> {
        if let Type::Scalar(scalar) = self { Some(*scalar) } else { None }
    }

    pub fn element(&self) -> Option<&Type> {
        if let Type::List(element) = self { Some(element) } else { None }
    }

    pub fn arrow(&self) -> Option<&Arrow> {
        if let Type::Function(arrow) = self { Some(arrow) } else { None }
    }

    /// The types written directly inside this one.
    pub fn children(&self) -> Vec<&Type> {
        match self {
            Type::Scalar(_) | Type::Never | Type::Param(_) => Vec::new(),
            Type::Tuple(parts) | Type::Data(_, parts) => parts.iter().collect(),
            Type::List(element) => vec![element],
            Type::Function(arrow) => arrow.inputs.iter().chain([&arrow.output]).collect(),
        }
    }

    /// Visits this type and all that are written inside it.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Type)) {
        visit(self);
        for child in self.children() {
            child.walk(visit);
        }
    }

    pub fn mentions(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.mentions(test))
    }

    pub fn substitute(&self, params: &[TypeParam], args: &[Type]) -> Type {
        let each = |types: &[Type]| types.iter().map(|ty| ty.substitute(params, args)).collect::<Vec<_>>();
        match self {
            _ if params.is_empty() => self.clone(),
            Type::Scalar(_) | Type::Never => self.clone(),
            Type::Param(param) => params.iter().position(|own| own == param).map_or(self, |at| &args[at]).clone(),
            Type::Tuple(parts) => Type::Tuple(each(parts).into()),
            Type::List(element) => Type::list(element.substitute(params, args)),
            Type::Data(id, own) => Type::Data(*id, each(own).into()),
            Type::Function(arrow) => {
                Type::function(each(&arrow.inputs), arrow.output.substitute(params, args), arrow.fallible)
            }
        }
    }
}

impl Module {
    /// The type `Flow`, which is declared at the first call.
    pub(crate) fn flow(&mut self) -> DataId {
        if let Some(flow) = self.data.position(|data| data.kind == DataKind::Flow) {
            return flow;
        }
        let params: Vec<TypeParam> = ["A", "B"].map(|name| self.type_params.push(name.to_owned())).into();
        let variant = |(at, name): (usize, &str)| Variant {
            name: name.to_owned(),
            discriminant: at as u128,
            fields: vec![("0".to_owned(), Type::Param(params[at]))],
        };
        let variants = ["next", "leave"].into_iter().enumerate().map(variant).collect();
        self.data.push(Data { path: Path::default(), doc: None, params, kind: DataKind::Flow, variants })
    }

    pub fn data_of(&self, ty: &Type) -> Option<&Data> {
        if let Type::Data(id, _) = ty { Some(&self.data[*id]) } else { None }
    }

    /// The types of the fields of a tuple, or of one variant of a data type.
    pub fn fields(&self, ty: &Type, variant: u32) -> Option<Vec<Type>> {
        match ty {
            Type::Tuple(parts) if variant == 0 => Some(parts.to_vec()),
            Type::Data(id, args) => {
                let data = &self.data[*id];
                let fields = &data.variants.get(variant as usize)?.fields;
                Some(fields.iter().map(|(_, field)| field.substitute(&data.params, args)).collect())
            }
            _ => None,
        }
    }

    /// Whether its fields can be read without asking for the variant.
    pub fn is_record(&self, ty: &Type) -> bool {
        matches!(ty, Type::Tuple(_)) || self.data_of(ty).is_some_and(|data| data.kind == DataKind::Struct)
    }
}
