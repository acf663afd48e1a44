//! How much of a value of each type prophecies follow.

use aplomb_ir::{AdtKind, Mutability, Program, Ty, TyKind};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::RwLock;

/// A type with more scalars than this is not followed.
const WIDEST: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// An integer, a `bool` or a `char`.
    Scalar,
    /// A struct, enum, tuple or closure, with this many variants.
    Record(u32),
    /// An array, slice or `str`, with the type of its elements.
    Sequence(Ty),
    /// A box or a shared reference, which is as good as the value that it points to.
    Transparent(Ty),
    /// A `&mut` to this type.
    Borrow(Ty),
    /// Each read may give anything: cells, raw pointers, floats, and types that we cannot see into.
    Untracked,
}

#[derive(Clone, Copy)]
struct Traits {
    shape: Shape,
    holds_borrow: bool,
    is_recursive: bool,
}

pub struct Shapes<'p> {
    program: &'p Program,
    known: RwLock<FxHashMap<Ty, Traits>>,
}

impl<'p> Shapes<'p> {
    pub fn new(program: &'p Program) -> Shapes<'p> {
        Shapes { program, known: RwLock::default() }
    }

    pub fn of(&self, ty: Ty) -> Shape {
        self.traits(ty).shape
    }

    /// Whether a value owns a `&mut` that is followed, and so may end a borrow when it dies. One in a sequence, in a
    /// cell, in a `ManuallyDrop` or in a union is not followed, because values are copied out of those.
    pub fn holds_borrow(&self, ty: Ty) -> bool {
        self.traits(ty).holds_borrow
    }

    /// Whether the type contains a pointer to itself, other than through a sequence.
    pub fn is_recursive(&self, ty: Ty) -> bool {
        self.traits(ty).is_recursive
    }

    /// Whether it is a record that is not followed: it is too wide, or holds a borrow whose end we could not tell.
    pub fn is_hidden(&self, ty: Ty) -> bool {
        matches!(self.outline(ty), Shape::Record(_)) && self.of(ty) == Shape::Untracked
    }

    fn traits(&self, ty: Ty) -> Traits {
        if let Some(&traits) = self.known.read().expect("no writer panics").get(&ty) {
            return traits;
        }
        let traits = self.classify(ty);
        self.known.write().expect("no writer panics").insert(ty, traits);
        traits
    }

    fn classify(&self, ty: Ty) -> Traits {
        let shape = self.outline(ty);
        let inside = self.inside(ty);
        let is_recursive =
            matches!(shape, Shape::Record(_)) && inside.iter().any(|&it| self.program.types.pointee(it) == Some(ty));
        let reaches_borrow = inside.iter().any(|&it| matches!(self.outline(it), Shape::Borrow(_)));
        let is_undropped =
            self.program.adt(ty).is_some_and(|adt| matches!(adt.kind, AdtKind::Undropped | AdtKind::Union));
        let is_too_wide = matches!(shape, Shape::Record(_)) && self.width(ty, &mut Vec::new()) > WIDEST;
        if is_too_wide || (reaches_borrow && (is_recursive || is_undropped)) {
            return Traits { shape: Shape::Untracked, holds_borrow: false, is_recursive: false };
        }
        let holds_borrow = match self.program.types[ty] {
            TyKind::Ref(mutability, _) => mutability == Mutability::Mutable,
            _ => reaches_borrow && self.parts(ty).into_iter().any(|part| self.holds_borrow(part)),
        };
        Traits { shape, holds_borrow, is_recursive }
    }

    /// The shape, going by the outermost constructor alone.
    fn outline(&self, ty: Ty) -> Shape {
        match self.program.types[ty] {
            TyKind::Bool | TyKind::Char | TyKind::Int(_) => Shape::Scalar,
            TyKind::Tuple(_) | TyKind::Closure { .. } | TyKind::FnItem(_) => Shape::Record(1),
            TyKind::Adt(id, _) if self.program.adts[id].kind != AdtKind::Cell => match self.program.variants(ty) {
                None | Some([]) => Shape::Untracked,
                Some(variants) => Shape::Record(variants.len() as u32),
            },
            TyKind::Array(element, _) | TyKind::Slice(element) => Shape::Sequence(element),
            TyKind::Str => Shape::Sequence(Ty::U8),
            TyKind::Box(target) | TyKind::Ref(Mutability::Shared, target) => Shape::Transparent(target),
            TyKind::Ref(Mutability::Mutable, target) => Shape::Borrow(target),
            _ => Shape::Untracked,
        }
    }

    /// The fields of every variant, or the pointee.
    fn parts(&self, ty: Ty) -> Vec<Ty> {
        match self.outline(ty) {
            Shape::Record(variants) => {
                (0..variants).filter_map(|variant| self.program.fields(ty, variant)).flatten().copied().collect()
            }
            Shape::Transparent(target) | Shape::Borrow(target) => vec![target],
            Shape::Scalar | Shape::Sequence(_) | Shape::Untracked => Vec::new(),
        }
    }

    /// The parts, their parts, and so on.
    fn inside(&self, ty: Ty) -> FxHashSet<Ty> {
        let (mut found, mut pending) = (FxHashSet::default(), self.parts(ty));
        while let Some(part) = pending.pop() {
            if found.insert(part) {
                pending.extend(self.parts(part));
            }
        }
        found
    }

    /// Roughly the number of scalars, or any number above [`WIDEST`].
    fn width(&self, ty: Ty, open: &mut Vec<Ty>) -> usize {
        if open.contains(&ty) {
            return 1;
        }
        open.push(ty);
        let copies = if matches!(self.outline(ty), Shape::Borrow(_)) { 2 } else { 1 };
        let mut width = 0;
        for part in self.parts(ty) {
            if width <= WIDEST {
                width += copies * self.width(part, open);
            }
        }
        open.pop();
        width.max(1)
    }
}
