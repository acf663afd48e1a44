//! A program whose generic functions have one instance for all their uses.
//!
//! That instance has `Opaque` type arguments, and what its bounds promise is *given* to it: a record for each trait,
//! a function for each closure. `fn max<T: Ord>` is given the record `T: Ord`, its calls of `T::cmp` are a
//! [`Role::Member`] of that, and `max::<u8>` is an [`Role::Application`] of it to `u8` and the record `u8: Ord`.

use crate::generic::TraitId;
use crate::*;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

#[derive(Debug, Default)]
pub struct Parametric {
    /// It has no roots, and only a function with [`Role::Body`] has a body worth reading.
    pub program: Program,
    /// The package's functions and constants, in the order of the source.
    pub exports: Vec<Export>,
    /// Every function that they reach.
    pub functions: IndexMap<FunctionId, Meaning, FxBuildHasher>,
    /// For each ADT, its instance with opaque arguments.
    pub generic_adts: FxHashMap<AdtId, Ty>,
    /// The functions that stand for a trait's record.
    pub records: FxHashMap<FunctionId, Record>,
    pub objects: FxHashMap<Ty, Object>,
    /// For a type and what it is erased to: its functions for the object's methods, or the pointer's one target.
    pub erasures: FxHashMap<(Ty, Ty), Vec<FunctionId>>,
    /// For each opaque length of an array that is filled with copies, the function that gives it.
    pub lengths: FxHashMap<Ty, FunctionId>,
    /// The erased types whose drop runs code.
    pub destructed: FxHashSet<Ty>,
}

#[derive(Clone, Debug)]
pub struct Export {
    pub name: String,
    pub item: generic::ItemId,
    pub function: FunctionId,
    pub is_constant: bool,
    /// Whether entries were chosen, and none of them reaches it. It has no body then, but it keeps its name.
    pub is_left_out: bool,
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Meaning {
    pub role: Role,
    /// What to call it, outermost name first.
    pub path: Vec<String>,
    /// The opaque types that it may depend on.
    pub types: Vec<Ty>,
    /// The functions with [`Role::Given`] that it depends on.
    pub given: Vec<FunctionId>,
    pub declaration: Declaration,
    /// The item of which it is an instance.
    pub item: Option<generic::ItemId>,
    /// The path of the package's module that it is written in.
    pub module: String,
    pub list: Option<ListMeaning>,
}

/// What a function of std does to a list. It is all that the function's model does.
#[derive(Clone, Debug)]
pub enum ListMeaning {
    /// `next`, or `next_back` if the listing is reversed: it takes away the first item, and cannot fail.
    Step(Listing),
    Reverse,
    RotateLeft,
    /// Of elements that are equal only if they are the same value.
    Equal,
    /// Of other elements, by the one function that the model calls, which is their `ne`.
    EqualBy,
    /// Of integers, `bool`s or `char`s.
    Sort,
    /// It makes the iterator.
    Windows,
    FromLeBytes,
    ToLeBytes,
}

/// How the items that an iterator has left are read off its fields. To make them runs no code of the package's.
#[derive(Clone, Debug)]
pub enum Listing {
    /// Of a slice or a vector.
    Elements,
    Range,
    RangeInclusive,
    Chunks,
    ChunksExact,
    Windows,
    /// Those of its first field.
    Inner(Box<Listing>),
    /// Its own, from the last to the first.
    Reversed(Box<Listing>),
    Enumerate(Box<Listing>),
    Skip(Box<Listing>),
    Take(Box<Listing>),
    StepBy(Box<Listing>),
    Zip(Box<[Listing; 2]>),
    Chain(Box<[Listing; 2]>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Body,
    /// Its body is one constant.
    Value,
    /// A parameter of whatever depends on it.
    Given,
    /// A member of a record that is given.
    Member {
        record: FunctionId,
        index: usize,
    },
    /// The record of an impl.
    Record,
    /// A method of a trait object, which is its first argument.
    Virtual {
        object: Ty,
        index: usize,
    },
    /// A generic function, with something for each of its `types` and `given`.
    Application {
        of: FunctionId,
        types: FxHashMap<Ty, Ty>,
        given: FxHashMap<FunctionId, FunctionId>,
    },
    /// It gives this, which no function decides. A call whose result is not used does no harm.
    Unspecified(&'static str),
    /// For this reason.
    Unsupported(String),
}

/// What the source says about a signature beyond its types.
#[derive(Clone, Debug, Default)]
pub struct Declaration {
    /// Whether other functions can stand in its place, so that its shape must not depend on its body.
    pub is_fixed: bool,
    /// Whether it is a number or a flag rather than code: a const generic argument, or a size.
    pub is_fact: bool,
    pub is_constant: bool,
    /// Whether its result is written as `()`, and is not a parameter that happens to be that.
    pub returns_nothing: bool,
    /// The lifetimes of the mutable references, enums and sequences in the parameters and the result, where known.
    pub lifetimes: FxHashMap<Place, Vec<Lifetime>>,
    /// The first of each pair outlives the second.
    pub outlives: Vec<(Lifetime, Lifetime)>,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub id: TraitId,
    /// The record of the same trait with opaque arguments.
    pub generic: FunctionId,
    /// The required methods and constants that have no parameters of their own.
    pub members: Vec<(String, FunctionId)>,
}

#[derive(Clone, Debug)]
pub struct Object {
    /// The same trait object with opaque arguments.
    pub generic: Ty,
    /// Those that the program calls on an object of this trait.
    pub methods: Vec<(String, FunctionId)>,
}

impl Program {
    /// The type that a cast forgets, and the one that it leaves. One trait object is erased to become another.
    pub fn erasure(&self, cast: Cast, from: Ty, to: Ty) -> Option<(Ty, Ty)> {
        let (from, to) = self.types.pointee(from).zip(self.types.pointee(to)).unwrap_or((from, to));
        let is_upcast = cast == Cast::Pointer && from != to && matches!(self.types[to], TyKind::Dyn(_));
        (cast == Cast::Erase || is_upcast).then_some((from, to))
    }

    /// The types of what a value holds: its fields, captures, elements, or what it points to.
    pub fn contents(&self, ty: Ty) -> Vec<Ty> {
        match &self.types[ty] {
            TyKind::Adt(_, args) => match self.variants(ty) {
                Some(variants) => variants.iter().flat_map(|variant| variant.fields.iter().copied()).collect(),
                None => args.clone(),
            },
            TyKind::Tuple(parts) | TyKind::Closure { captures: parts, .. } => parts.clone(),
            TyKind::Array(inner, _) | TyKind::Slice(inner) | TyKind::Box(inner) | TyKind::Ref(_, inner) => vec![*inner],
            _ => Vec::new(),
        }
    }

    /// Whether a mutable reference in it leads to another.
    pub fn has_nested_borrows(&self, ty: Ty) -> bool {
        let is_outer = |kind: &TyKind| matches!(*kind, TyKind::Ref(Mutability::Mutable, to) if self.holds_borrows(to));
        self.types.mentions(ty, &is_outer)
    }

    /// Whether a value may hold a mutable reference that can be written through.
    pub fn holds_borrows(&self, ty: Ty) -> bool {
        let mut seen = FxHashSet::from_iter([ty]);
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            match self.types[ty] {
                TyKind::Ref(Mutability::Mutable, _) => return true,
                TyKind::Ref(Mutability::Shared, _) => {}
                _ => pending.extend(self.contents(ty).into_iter().filter(|&part| seen.insert(part))),
            }
        }
        false
    }
}
