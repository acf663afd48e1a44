//! Types, interned so that comparing two is comparing two numbers.

use crate::generic::{ItemId, TraitId};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

crate::ids! {
    /// A type, or the value of a const generic argument, in a [`Types`] table.
    Ty;
    /// A struct, enum or union.
    AdtId;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Mutability {
    Shared,
    Mutable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Width {
    Bits(u32),
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct IntTy {
    pub signed: bool,
    pub width: Width,
}

impl IntTy {
    /// Reads `u8`, `isize` and the like.
    pub fn from_name(name: &str) -> Option<IntTy> {
        let (sign, width) = name.split_at_checked(1).filter(|(sign, _)| matches!(*sign, "i" | "u"))?;
        let width = match width {
            "size" => Width::Pointer,
            "8" | "16" | "32" | "64" | "128" => Width::Bits(width.parse().ok()?),
            _ => return None,
        };
        Some(IntTy { signed: sign == "i", width })
    }
}

impl std::fmt::Display for IntTy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sign = if self.signed { 'i' } else { 'u' };
        match self.width {
            Width::Bits(bits) => write!(f, "{sign}{bits}"),
            Width::Pointer => write!(f, "{sign}size"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FloatTy {
    F32,
    F64,
}

/// A trait with its arguments, `Self` first.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TraitRef {
    pub id: TraitId,
    pub args: Vec<Ty>,
}

/// A function, constant or static with its generic arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ItemRef {
    /// The arguments of the enclosing impl or trait come first.
    Direct(ItemId, Vec<Ty>),
    /// A trait's method or constant, whichever impl provides it; `args` are the method's own.
    OfTrait { bound: TraitRef, name: String, args: Vec<Ty> },
    /// A tuple struct or tuple variant used as a function.
    Constructor { adt: Ty, variant: u32 },
    /// A function without a declaration here, named by its path; `args` are all the types that the path mentions.
    Foreign { path: String, args: Vec<Ty> },
}

/// What a trait object promises. Auto traits are left out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DynTy {
    pub principal: Option<TraitId>,
    /// The trait's arguments, without `Self`.
    pub args: Vec<Ty>,
    /// Associated types, sorted by name.
    pub bindings: Vec<(String, Ty)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Lifetime {
    Static,
    /// A parameter, elided or written, under a name that is unique in its signature or type definition.
    Named(String),
    Inferred,
}

/// Generic argument lists hold types and constants, never lifetimes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TyKind {
    Bool,
    Char,
    Int(IntTy),
    Float(FloatTy),
    Never,
    Tuple(Vec<Ty>),
    Adt(AdtId, Vec<Ty>),
    /// A record of its captures; `args` instantiate its body.
    Closure {
        body: ItemId,
        args: Vec<Ty>,
        captures: Vec<Ty>,
    },
    /// The element and the length, which is a `Const`, or `Opaque` where the caller chooses it.
    Array(Ty, Ty),
    Slice(Ty),
    /// A sequence of `u8`.
    Str,
    /// Owns its content, as a struct owns a field.
    Box(Ty),
    Ref(Mutability, Ty),
    /// The name of a cell that may have other names: a raw pointer, or the inside of an `Rc`.
    RawPtr(Mutability, Ty),
    /// The zero-sized type of one function: a record with no fields.
    FnItem(ItemRef),
    FnPtr {
        inputs: Vec<Ty>,
        output: Ty,
    },
    Dyn(DynTy),
    /// A const generic argument, encoded as a [`Value::Scalar`](crate::Value::Scalar).
    Const(u128),
    /// A type or constant that the caller of an entry chooses. It may be zero-sized and may hold shared cells,
    /// borrows and code. `id` tells apart those of one name.
    Opaque {
        name: String,
        id: u32,
    },
    /// Something that we do not understand, described for the user. Nothing is known about its values.
    Unknown(String),
    /// Occurs only in a [`Library`](crate::generic::Library).
    Generic(GenericTy),
}

/// The types that instantiation removes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum GenericTy {
    Param(u32),
    /// An associated type; `args` are its own.
    Projection {
        bound: TraitRef,
        name: String,
        args: Vec<Ty>,
    },
    /// The type behind the `index`th `impl Trait` in the result of `owner`.
    Hidden {
        owner: ItemId,
        index: u32,
        args: Vec<Ty>,
    },
    /// A const generic argument that has yet to be evaluated.
    Unevaluated(ItemRef),
    /// A reference, ADT or trait object with its lifetime arguments, as a declaration writes it.
    WithLifetimes(Ty, Vec<Lifetime>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Types(IndexSet<TyKind, FxBuildHasher>);

impl std::hash::Hash for Types {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.0.as_slice().hash(hasher);
    }
}

impl Ty {
    pub const UNIT: Ty = Ty::from_raw_unchecked(0);
    pub const BOOL: Ty = Ty::from_raw_unchecked(1);
    pub const NEVER: Ty = Ty::from_raw_unchecked(2);
    pub const U8: Ty = Ty::from_raw_unchecked(3);
    pub const U32: Ty = Ty::from_raw_unchecked(4);
    pub const USIZE: Ty = Ty::from_raw_unchecked(5);
    pub const STR: Ty = Ty::from_raw_unchecked(6);
    /// Stands for an impl's argument that only its bounds fix, as `K` in `impl<I: Iterator<Item = K>, K> Groups<I>`.
    pub const INFERRED: Ty = Ty::from_raw_unchecked(7);
}

impl Default for Types {
    fn default() -> Types {
        let unsigned = |width| TyKind::Int(IntTy { signed: false, width });
        // In the order of the constants on `Ty`.
        Types(IndexSet::from_iter([
            TyKind::Tuple(Vec::new()),
            TyKind::Bool,
            TyKind::Never,
            unsigned(Width::Bits(8)),
            unsigned(Width::Bits(32)),
            unsigned(Width::Pointer),
            TyKind::Str,
            TyKind::Unknown("an inferred type".into()),
        ]))
    }
}

impl std::ops::Index<Ty> for Types {
    type Output = TyKind;

    fn index(&self, ty: Ty) -> &TyKind {
        &self.0[ty.index()]
    }
}

impl Types {
    pub fn intern(&mut self, kind: TyKind) -> Ty {
        Ty::new(self.0.insert_full(kind).0)
    }

    pub fn find(&self, kind: &TyKind) -> Option<Ty> {
        self.0.get_index_of(kind).map(Ty::new)
    }

    /// What a reference, box or raw pointer points to.
    pub fn pointee(&self, ty: Ty) -> Option<Ty> {
        match self[ty] {
            TyKind::Box(inner) | TyKind::Ref(_, inner) | TyKind::RawPtr(_, inner) => Some(inner),
            _ => None,
        }
    }

    /// What an array, slice or `str` is a sequence of.
    pub fn element(&self, ty: Ty) -> Option<Ty> {
        match self[ty] {
            TyKind::Array(element, _) | TyKind::Slice(element) => Some(element),
            TyKind::Str => Some(Ty::U8),
            _ => None,
        }
    }

    /// A struct that ends in such a type is not counted: see [`Program::tail`](crate::Program::tail).
    pub fn is_unsized(&self, ty: Ty) -> bool {
        matches!(self[ty], TyKind::Slice(_) | TyKind::Str | TyKind::Dyn(_))
    }

    /// Whether `ty`, or any type written inside it, passes `test`. Fields of ADTs are not entered.
    pub fn mentions(&self, ty: Ty, test: &impl Fn(&TyKind) -> bool) -> bool {
        test(&self[ty]) || self[ty].children().into_iter().any(|child| self.mentions(child, test))
    }

    /// Puts `args` in place of the parameters of `ty`, and drops its lifetimes.
    pub fn substitute(&mut self, ty: Ty, args: &[Ty]) -> Ty {
        match self[ty] {
            TyKind::Generic(GenericTy::Param(index)) => args.get(index as usize).copied().unwrap_or(ty),
            TyKind::Generic(GenericTy::WithLifetimes(inner, _)) => self.substitute(inner, args),
            _ => {
                let mut kind = self[ty].clone();
                kind.for_each_child(|child| *child = self.substitute(*child, args));
                self.intern(kind)
            }
        }
    }
}

/// The outcome of matching types with parameters against types whose parameters, if any, are fixed.
#[derive(Clone, Debug)]
pub struct Match {
    pub args: Vec<Option<Ty>>,
    /// Pairs that agree only if the first, once evaluated, equals the second.
    pub deferred: Vec<(Ty, Ty)>,
}

impl Match {
    pub fn new(param_count: usize) -> Match {
        Match { args: vec![None; param_count], deferred: Vec::new() }
    }

    /// Binds the parameters in `pattern` so that it becomes `ty`; false if that cannot be.
    pub fn unify(&mut self, types: &Types, pattern: Ty, ty: Ty) -> bool {
        match &types[pattern] {
            TyKind::Generic(GenericTy::Param(index)) => {
                self.args.get_mut(*index as usize).is_some_and(|arg| *arg.get_or_insert(ty) == ty)
            }
            TyKind::Generic(_) => {
                self.deferred.push((pattern, ty));
                true
            }
            _ => types.zip(pattern, ty).is_some_and(|pairs| pairs.into_iter().all(|(a, b)| self.unify(types, a, b))),
        }
    }
}

impl Types {
    /// Whether two types are equal except where one has a wildcard.
    pub fn may_be_equal(&self, left: Ty, right: Ty, is_wildcard: &impl Fn(&TyKind) -> bool) -> bool {
        let parts_agree = |pairs: Vec<(Ty, Ty)>| pairs.into_iter().all(|(a, b)| self.may_be_equal(a, b, is_wildcard));
        left == right
            || is_wildcard(&self[left])
            || is_wildcard(&self[right])
            || self.zip(left, right).is_some_and(parts_agree)
    }

    /// If two types differ at most in the types inside them, those, in pairs.
    pub fn zip(&self, left: Ty, right: Ty) -> Option<Vec<(Ty, Ty)>> {
        if std::mem::discriminant(&self[left]) != std::mem::discriminant(&self[right]) {
            return None;
        }
        let outline = |ty: Ty| {
            let mut kind = self[ty].clone();
            let mut children = Vec::new();
            kind.for_each_child(|child| children.push(std::mem::replace(child, Ty::UNIT)));
            (kind, children)
        };
        let ((left, left_children), (right, right_children)) = (outline(left), outline(right));
        (left == right).then(|| left_children.into_iter().zip(right_children).collect())
    }
}

impl ItemRef {
    pub fn for_each_ty(&mut self, visit: impl FnMut(&mut Ty)) {
        match self {
            ItemRef::Direct(_, args) | ItemRef::Foreign { args, .. } => args.iter_mut().for_each(visit),
            ItemRef::OfTrait { bound, args, .. } => bound.args.iter_mut().chain(args).for_each(visit),
            ItemRef::Constructor { adt, .. } => std::iter::once(adt).for_each(visit),
        }
    }
}

impl TyKind {
    /// The types written directly inside this one.
    pub fn children(&self) -> Vec<Ty> {
        let mut children = Vec::new();
        self.clone().for_each_child(|child| children.push(*child));
        children
    }

    pub fn for_each_child(&mut self, mut visit: impl FnMut(&mut Ty)) {
        use TyKind::*;
        match self {
            Bool | Char | Int(_) | Float(_) | Never | Str | Const(_) | Opaque { .. } | Unknown(_) => {}
            Generic(GenericTy::Param(_)) => {}
            Slice(ty) | Box(ty) | Ref(_, ty) | RawPtr(_, ty) | Generic(GenericTy::WithLifetimes(ty, _)) => visit(ty),
            Tuple(args) | Adt(_, args) | Generic(GenericTy::Hidden { args, .. }) => args.iter_mut().for_each(visit),
            Array(element, length) => [element, length].into_iter().for_each(visit),
            Closure { args, captures, .. } => args.iter_mut().chain(captures).for_each(visit),
            FnItem(item) | Generic(GenericTy::Unevaluated(item)) => item.for_each_ty(visit),
            FnPtr { inputs, output } => inputs.iter_mut().chain([output]).for_each(visit),
            Dyn(DynTy { args, bindings, .. }) => {
                args.iter_mut().chain(bindings.iter_mut().map(|(_, ty)| ty)).for_each(visit)
            }
            Generic(GenericTy::Projection { bound, args, .. }) => bound.args.iter_mut().chain(args).for_each(visit),
        }
    }
}

/// Where a definition comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Origin {
    /// The package under verification.
    Package,
    Dependency,
    /// The standard library, whether or not it has a model.
    Std,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AdtKind {
    Struct,
    Enum,
    /// `UnsafeCell`: a struct whose one field may change behind a shared reference.
    Cell,
    /// `ManuallyDrop` and `MaybeUninit`: a struct whose one field is never dropped.
    Undropped,
    /// It has a variant for each field, and is in that of the field last written. No field is ever dropped.
    Union,
    /// A type without a model. It has no variants, and may hold shared cells, borrows and code.
    Foreign,
}

/// A struct or enum. The types of its fields are in [`Program::variants`](crate::Program::variants) for an
/// instance, and in [`AdtDecl`](crate::generic::AdtDecl) for the declaration.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Adt {
    /// For a type of the standard library, its usual path: `std::vec::Vec`.
    pub name: String,
    pub origin: Origin,
    pub kind: AdtKind,
    /// How code outside the crate names it, if it can.
    pub public_path: Option<String>,
    /// Code that we do not follow may make or change one: an unread body, or unsafe code that trusts a trait like `Pod`.
    pub is_forgeable: bool,
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    /// Outside code cannot write it as a literal, even if every field is public.
    pub non_exhaustive: bool,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Field {
    /// A number in a tuple struct or tuple variant.
    pub name: String,
    pub public: bool,
}
