//! A closed, monomorphic program: what the engines read.

use crate::*;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

ids! {
    FunctionId;
    EntryId;
    ExternalId;
    DispatchId;
    StaticId;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Overflow {
    /// Arithmetic that overflows fails, as in a debug build.
    #[default]
    Check,
    /// It wraps, as in a release build. Bodies say so themselves: an engine need not look at this mode.
    Wrap,
    /// Every integer type, the unsigned ones too, is the mathematical integers. See [`Program::integer`].
    Unbounded,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Language {
    #[default]
    Rust,
    /// It has no threads and never frees a cell, so two cells never have one address.
    Imp,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub language: Language,
    pub types: Types,
    pub adts: IndexVec<AdtId, Adt>,
    /// The variants of each ADT instance that the program mentions; read it through [`Program::variants`].
    pub layouts: FxHashMap<Ty, Vec<VariantLayout>>,
    /// Names for the traits and items that types mention.
    pub trait_names: IndexVec<generic::TraitId, Names>,
    pub item_names: IndexVec<generic::ItemId, String>,

    pub functions: IndexVec<FunctionId, Function>,
    pub externals: IndexVec<ExternalId, External>,
    pub dispatches: IndexVec<DispatchId, Dispatch>,
    pub statics: IndexVec<StaticId, Static>,

    pub entries: IndexVec<EntryId, Entry>,
    /// Every function that may start with arbitrary arguments, at any time: the entries, and whatever code that we
    /// cannot see may call (closures and impls handed to it or returned to the caller). A proof must cover every run
    /// from every root. Functions that no root reaches serve constants or `api`, and do not matter to a proof.
    pub roots: Vec<FunctionId>,
    /// Whether the roots hold every way in which outside code can get or change a value of the package's types, the
    /// public constants and statics included. They do not when the user chose entries that need no support.
    pub roots_cover_api: bool,
    /// What a counterexample may call.
    pub api: Api,

    pub files: IndexVec<FileId, PathBuf>,
    pub sites: IndexVec<SiteId, Site>,
    /// Every check of the package, those that no root reaches included.
    pub checks: BTreeSet<CheckId>,
    /// The sites at which code from outside the package gets out to its callers, with the functions that may fail.
    pub outlets: BTreeMap<SiteId, BTreeSet<String>>,
    /// For each unknown type in a root's signature, the site of a check that stays open for it.
    pub unrevealed: BTreeMap<Ty, SiteId>,
    /// The sites that call trusted code. Each has a check of kind `Call`, and a proof of it rests on that trust.
    pub trusted_calls: BTreeMap<SiteId, BTreeSet<Assumption>>,
    /// The checks that hold by these assumptions, whatever the engines can show.
    pub granted: BTreeMap<CheckId, BTreeSet<Assumption>>,

    pub overflow: Overflow,
    pub pointer_bits: u32,
    pub big_endian: bool,
}

#[derive(Clone, Debug, Hash)]
pub struct Names {
    pub name: String,
    pub origin: Origin,
    /// How code outside the crate names it, if it can.
    pub public_path: Option<String>,
}

#[derive(Clone, Debug, Hash)]
pub struct VariantLayout {
    /// Encoded as a [`Value::Scalar`] is; 0 for a struct.
    pub discriminant: u128,
    pub fields: Vec<Ty>,
}

#[derive(Clone, Debug, Hash)]
pub struct Function {
    pub name: String,
    /// `Std` also for code that no one wrote, such as drop glue.
    pub origin: Origin,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Function(FunctionId),
    Intrinsic(Intrinsic),
    Dispatch(DispatchId),
    External(ExternalId),
}

/// A call whose target depends on the type that [`Cast::Erase`] remembered in its first argument: a function pointer,
/// a pointer to a trait object, or a trait object moved out of its box.
#[derive(Clone, Debug, Default, Hash)]
pub struct Dispatch {
    /// Each target takes the same arguments, the first with its concrete type in place of the erased one.
    pub targets: Vec<(Ty, FunctionId)>,
    /// Present if the value may also come from code that we cannot see.
    pub otherwise: Option<ExternalId>,
}

/// Code that we cannot see. It returns any value, and may write anything to whatever its arguments let it reach, to
/// every static that can change, and to every shared cell. It may keep the raw pointers and cells that it is given,
/// return raw pointers into its arguments, and call any root.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct External {
    pub kind: ExternalKind,
    /// A function's path, or a description of the construct.
    pub name: String,
    /// Whether a call is a check of kind [`CheckKind::Call`] that fails on some runs, for all that we know.
    pub may_panic: bool,
    /// What the interpreter does for it, rather than stop.
    pub meaning: Option<crate::RawOperation>,
    /// Present if it is the code of a trusted crate.
    pub trust: Option<Trust>,
    /// For a function of a crate that was read: why we do not follow its body.
    pub why_unseen: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExternalKind {
    /// Supplied by the caller of an entry; its panics are not the package's.
    Caller,
    /// A method of a type that the caller chooses, where that may be a type of std or of a dependency.
    Chosen,
    /// A function of the standard library or of a dependency that has no model.
    Unmodelled,
    /// One operation that the IR cannot express, such as a transmute.
    Unsupported,
    /// A body that could not be read. Unlike the others, it has access to the package's private fields.
    Unreadable,
}

impl External {
    pub fn new(kind: ExternalKind, name: String, may_panic: bool) -> External {
        External { kind, name, may_panic, meaning: None, trust: None, why_unseen: None }
    }

    /// Why a check that depends on this call is undecided, for the user.
    pub fn reason(&self) -> String {
        match &self.trust {
            Some(Trust::Relied(_)) => return format!("`{}` is trusted, and may return any value", self.name),
            Some(Trust::Documented) => {
                return format!("`{}` is trusted, but its docs say that it can panic", self.name);
            }
            Some(Trust::CallsBack(ty)) => {
                return format!("`{}` is trusted, but may run the code of `{ty}`, which is not", self.name);
            }
            None => {}
        }
        if let Some(why) = &self.why_unseen {
            return format!("the body of `{}` is not followed: {why}", self.name);
        }
        match self.kind {
            ExternalKind::Caller => format!("`{}` is supplied by the caller", self.name),
            ExternalKind::Chosen => {
                format!("the caller may choose a type of std or of a dependency for which `{}` can panic", self.name)
            }
            ExternalKind::Unmodelled if self.name.starts_with("<dyn ") => {
                format!("no model for `{}` on a value that may come from unseen code", self.name)
            }
            ExternalKind::Unmodelled => format!("no model for `{}`", self.name),
            ExternalKind::Unsupported => format!("unsupported: {}", self.name),
            ExternalKind::Unreadable => format!("cannot read the body: {}", self.name),
        }
    }
}

/// A static that can change. Those that cannot are constants.
#[derive(Clone, Debug, Hash)]
pub struct Static {
    pub name: String,
    pub ty: Ty,
    /// Takes nothing and gives the first value. It runs at compile time, so it cannot fail.
    pub initializer: Option<FunctionId>,
    /// Only the package's own Rust code can name it.
    pub is_private: bool,
}

#[derive(Clone, Debug, Hash)]
pub struct Entry {
    pub name: String,
    /// The entry's own type parameters are `Opaque` here. One with a sealed bound has an instance for each type.
    pub functions: Vec<FunctionId>,
    pub access: Access,
    /// A run calls it once and nothing else, as it does `main` or a harness.
    pub is_whole_run: bool,
    /// The user did not choose it. It only builds the arguments of those that they chose, and has no checks.
    pub is_support: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Outside code can call it.
    Public,
    /// The `main` of the binary crate with this name.
    Main(String),
    /// Chosen by name, and out of reach for outside code.
    Private,
}

/// The values of an integer type, `bool` (one unsigned bit) or `char` (21 unsigned bits).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Integer {
    Machine {
        signed: bool,
        bits: u32,
    },
    /// Nothing overflows or wraps, casts keep the value, and a scalar is encoded as an `i128`. Lengths are still
    /// not negative.
    Unbounded,
}

impl Program {
    pub fn integer(&self, ty: Ty) -> Option<Integer> {
        Some(match self.types[ty] {
            TyKind::Bool => Integer::Machine { signed: false, bits: 1 },
            TyKind::Char => Integer::Machine { signed: false, bits: 21 },
            TyKind::Int(_) if self.overflow == Overflow::Unbounded => Integer::Unbounded,
            TyKind::Int(int) => Integer::Machine { signed: int.signed, bits: self.bits(int) },
            _ => return None,
        })
    }

    pub fn bits(&self, int: IntTy) -> u32 {
        match int.width {
            Width::Bits(bits) => bits,
            Width::Pointer => self.pointer_bits,
        }
    }

    pub fn adt(&self, ty: Ty) -> Option<&Adt> {
        match self.types[ty] {
            TyKind::Adt(id, _) => Some(&self.adts[id]),
            _ => None,
        }
    }

    /// The variants of a struct or enum; `None` for a foreign ADT and for any other type.
    pub fn variants(&self, ty: Ty) -> Option<&[VariantLayout]> {
        self.layouts.get(&ty).map(Vec::as_slice)
    }

    /// The fields of one variant of a record: a struct, enum, tuple, closure or function item.
    pub fn fields(&self, ty: Ty, variant: u32) -> Option<&[Ty]> {
        match &self.types[ty] {
            TyKind::Tuple(fields) | TyKind::Closure { captures: fields, .. } if variant == 0 => Some(fields),
            TyKind::FnItem(_) if variant == 0 => Some(&[]),
            _ => Some(&self.variants(ty)?.get(variant as usize)?.fields),
        }
    }

    /// The last field of a struct, the last field of that, and so on. `ty` has a size unless this has none.
    pub fn tail(&self, mut ty: Ty) -> Ty {
        while let Some([only]) = self.variants(ty)
            && let Some(&last) = only.fields.last()
        {
            ty = last;
        }
        ty
    }

    /// Whether it is a struct that ends in a slice, a `str` or a trait object.
    pub fn has_unsized_tail(&self, ty: Ty) -> bool {
        self.adt(ty).is_some() && self.types.is_unsized(self.tail(ty))
    }

    pub fn project(&self, ty: Ty, projection: Projection) -> Option<Ty> {
        match projection {
            Projection::Deref => self.types.pointee(ty),
            Projection::Field { variant, index } => self.fields(ty, variant)?.get(index as usize).copied(),
            Projection::Index(_) => self.types.element(ty),
        }
    }

    /// `None` if the place is ill-typed, which the validator rules out.
    pub fn try_place_ty<C>(&self, body: &Body<C>, place: &Place) -> Option<Ty> {
        let base = body.locals.get(place.local)?.ty;
        place.projections.iter().try_fold(base, |ty, &projection| self.project(ty, projection))
    }

    pub fn place_ty(&self, body: &Body, place: &Place) -> Ty {
        self.try_place_ty(body, place).expect("places are validated")
    }

    pub fn operand_ty(&self, body: &Body, operand: &Operand) -> Ty {
        match operand {
            Operand::Copy(place) | Operand::Move(place) => self.place_ty(body, place),
            Operand::Constant(ty, _) => *ty,
        }
    }

    /// A lower bound on `size_of`, which bounds the length of a sequence: `len * size <= isize::MAX`.
    pub fn min_size(&self, ty: Ty) -> u128 {
        self.min_size_knowing(ty, &mut FxHashMap::default())
    }

    /// A type may hold another in exponentially many places, so `known` remembers each.
    fn min_size_knowing(&self, ty: Ty, known: &mut FxHashMap<Ty, u128>) -> u128 {
        let mut sum = |fields: &[Ty]| {
            fields.iter().fold(0u128, |sum, &field| {
                let size = known.get(&field).copied().unwrap_or_else(|| self.min_size_knowing(field, known));
                known.insert(field, size);
                sum.saturating_add(size)
            })
        };
        match &self.types[ty] {
            TyKind::Bool => 1,
            TyKind::Char | TyKind::Float(FloatTy::F32) => 4,
            TyKind::Float(FloatTy::F64) => 8,
            TyKind::Int(int) => (self.bits(*int) / 8).into(),
            TyKind::Box(_) | TyKind::Ref(..) | TyKind::RawPtr(..) | TyKind::FnPtr { .. } => {
                (self.pointer_bits / 8).into()
            }
            TyKind::Array(element, length) => match self.types[*length] {
                TyKind::Const(length) => sum(&[*element]).saturating_mul(length),
                _ => 0,
            },
            TyKind::Tuple(fields) | TyKind::Closure { captures: fields, .. } => sum(fields),
            TyKind::Adt(id, _) => match self.variants(ty).unwrap_or_default() {
                // A model's fields need not be the real type's, so they only tell that it holds something.
                [only] if self.adts[*id].origin == Origin::Std => sum(&only.fields).min(1),
                [only] => sum(&only.fields),
                // A variant without values need not take room. Two others need a byte to be told apart.
                variants => {
                    let is_inhabited = |fields: &&[Ty]| fields.iter().all(|&field| self.is_inhabited(field, 6));
                    let inhabited = Vec::from_iter(variants.iter().map(|it| &it.fields[..]).filter(is_inhabited));
                    let is_real = self.adts[*id].origin != Origin::Std;
                    let largest = inhabited.iter().map(|fields| sum(fields)).max().unwrap_or(0);
                    (if is_real { largest } else { largest.min(1) }).max((inhabited.len() > 1).into())
                }
            },
            _ => 0,
        }
    }

    /// Whether it surely has a value, looking so deep.
    fn is_inhabited(&self, ty: Ty, depth: usize) -> bool {
        let all = |fields: &[Ty]| fields.iter().all(|&field| depth > 0 && self.is_inhabited(field, depth - 1));
        match &self.types[ty] {
            TyKind::Bool | TyKind::Char | TyKind::Int(_) | TyKind::Float(_) => true,
            TyKind::Box(_) | TyKind::Ref(..) | TyKind::RawPtr(..) | TyKind::FnPtr { .. } => true,
            TyKind::Array(element, _) => all(&[*element]),
            TyKind::Tuple(fields) => all(fields),
            TyKind::Adt(..) => self.variants(ty).unwrap_or_default().iter().any(|variant| all(&variant.fields)),
            _ => false,
        }
    }

    /// Whether some run could tell an address or a capacity.
    pub fn observes_layout(&self) -> bool {
        use crate::{Intrinsic, RoomOperation, StatementKind};
        let observes = |statement: &StatementKind| match *statement {
            StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Room(operation)), .. } => {
                operation != RoomOperation::Reserve
            }
            StatementKind::Call { callee: Callee::External(id), .. } => {
                self.externals[id].meaning.is_some_and(|meaning| meaning != RawOperation::UnsizeTail)
            }
            _ => false,
        };
        self.functions.iter().any(|function| function.body.statements().any(observes))
    }

    /// The functions that a call may enter.
    pub fn targets(&self, callee: Callee) -> Vec<FunctionId> {
        match callee {
            Callee::Function(function) => vec![function],
            Callee::Dispatch(id) => self.dispatches[id].targets.iter().map(|&(_, function)| function).collect(),
            Callee::Intrinsic(_) | Callee::External(_) => Vec::new(),
        }
    }

    /// The unseen code that a call may enter.
    pub fn external(&self, callee: Callee) -> Option<&External> {
        match callee {
            Callee::External(id) => Some(&self.externals[id]),
            Callee::Dispatch(id) => self.dispatches[id].otherwise.map(|id| &self.externals[id]),
            Callee::Function(_) | Callee::Intrinsic(_) => None,
        }
    }
}
