//! Symbolic values of any type.

use super::unknown::UnknownId;
use crate::columns::MAX_COLUMNS;
use crate::homes::Home;
use crate::numeric::Interval;
use crate::symbolic::Term;
use aplomb_ir::{Local, Ty};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub enum Val {
    /// No run reads it: it is not initialised, or belongs to another variant.
    Absent,
    /// Any value of a type other than an integer. Its parts get names when they are first needed.
    Unknown(UnknownId),
    /// Also the address in a raw pointer.
    Integer(Term),
    Float(Float),
    /// A struct, tuple or closure; or a box or shared reference, whose one field is what it points to.
    Record(Rc<[Val]>),
    /// The discriminant, and a record for each variant.
    Enum(Term, Rc<[Val]>),
    Sequence(Rc<Sequence>),
    /// A `&mut`, as a path.
    Pointer(Rc<Pointer>),
    /// A `&mut`, under prophecies: what it points to now, and what it will point to when the borrow ends.
    Borrow(Rc<[Val; 2]>),
    /// A cell, or a raw pointer to the whole content of one, whose home is known.
    Shared(Home),
    /// A trait object or function pointer, with the type that it came from.
    Erased(Ty, Rc<Val>),
}

/// Its rank, twice: a NaN is above every other in one, and below every other in the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Float {
    pub above: Term,
    pub below: Term,
}

/// The `len` items from position `start` on.
#[derive(Clone, Debug)]
pub struct Sequence {
    pub element: Ty,
    pub start: Term,
    pub len: Term,
    pub items: Items,
    /// That of position 0, while the items are seen where they lie: through a shared reference to a slice.
    pub address: Option<Term>,
}

#[derive(Clone, Debug)]
pub enum Items {
    Listed(Rc<[Val]>),
    Summary(Summary),
    /// This and the next are made only under prophecies.
    Repeated(Rc<Val>),
    Patched(Rc<Patch>),
}

/// The items of one sequence, laid over those of another.
#[derive(Debug)]
pub struct Patch {
    /// The lower one first.
    pub layers: [Val; 2],
    pub extent: Extent,
    /// Of the patches that a read may go through, this one included.
    pub count: usize,
}

/// What a patch covers.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
    Window(Window),
    /// Everything or nothing.
    If(Term),
}

/// Two reads of one `content` at one position agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    pub content: UnknownId,
    pub bounds: ColumnBounds,
    pub tally: Option<Tally>,
}

/// For each of the [columns](crate::columns) of the items, if anything is known of it.
pub type ColumnBounds = [Option<Bounds>; MAX_COLUMNS];

/// Of the first `len` items of a content, `count` are true or in their second variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally {
    pub count: Term,
    pub len: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub least: Term,
    pub greatest: Term,
}

impl Bounds {
    /// The values of `greatest` for items in `range`. Without items it is -1, so that all are below the length 0.
    pub fn greatest_range(range: Interval) -> Interval {
        Interval::new(range.low() - 1, range.high())
    }
}

#[derive(Clone, Debug)]
pub struct Pointer {
    pub path: Path,
    /// The part of a sequence that it points to.
    pub window: Option<Window>,
    /// The type of what it points to, if it is seen as a trait object.
    pub erased: Option<Ty>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub start: Term,
    pub len: Term,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    pub root: Root,
    pub hops: Vec<Hop>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Root {
    /// What an unknown `&mut` points to, named by its first content. No other root overlaps it.
    Heap(UnknownId),
    /// Memory that is not followed: each read gives a new unknown.
    Nowhere(Ty),
    /// The same, but what is read and written keeps the contract of the home.
    Shared(Home, Ty),
    Local {
        frame: u32,
        local: Local,
        ty: Ty,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hop {
    Field {
        of: Ty,
        variant: u32,
        index: u32,
    },
    /// Into a box with content of this type.
    Content(Ty),
    /// To the current value of a [`Val::Borrow`].
    Current(Ty),
    /// To an element of this type.
    Element(Ty, Term),
    /// From a value to a slice of this type that holds just it.
    Alone(Ty),
    /// Into a trait object that is known to come from this type.
    Concrete(Ty),
}

impl From<Root> for Pointer {
    fn from(root: Root) -> Pointer {
        Pointer { path: Path { root, hops: Vec::new() }, window: None, erased: None }
    }
}

impl From<Pointer> for Val {
    fn from(pointer: Pointer) -> Val {
        Val::Pointer(Rc::new(pointer))
    }
}

impl From<Sequence> for Val {
    fn from(sequence: Sequence) -> Val {
        Val::Sequence(Rc::new(sequence))
    }
}

impl Window {
    pub fn whole(len: Term) -> Window {
        Window { start: Term::ZERO, len }
    }
}

impl Root {
    /// The first of the roots of a frame and of its callees, which are the last in order.
    pub fn first_of_frame(frame: u32) -> Root {
        Root::Local { frame, local: Local::RESULT, ty: Ty::new(0) }
    }
}

impl Path {
    /// Whether one path leads into the other.
    pub fn overlaps(&self, other: &Path) -> bool {
        self.root == other.root && self.hops.iter().zip(&other.hops).all(|(a, b)| a == b)
    }

    pub fn is_followed(&self) -> bool {
        !matches!(self.root, Root::Nowhere(_) | Root::Shared(..))
    }
}

impl Val {
    pub fn unit() -> Val {
        Val::Record(Rc::new([]))
    }

    /// A box of, or a shared reference to, this value.
    pub fn boxed(self) -> Val {
        Val::Record(Rc::new([self]))
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Val::Absent)
    }

    /// An integer's term, or an enum's discriminant.
    pub fn term(&self) -> Option<Term> {
        if let Val::Integer(term) | Val::Enum(term, _) = self { Some(*term) } else { None }
    }

    pub fn as_sequence(&self) -> Option<&Sequence> {
        if let Val::Sequence(sequence) = self { Some(sequence) } else { None }
    }

    pub fn as_pointer(&self) -> Option<&Pointer> {
        if let Val::Pointer(pointer) = self { Some(pointer) } else { None }
    }

    /// A quick test, which may miss equal values that were built apart.
    pub fn is(&self, other: &Val) -> bool {
        match (self, other) {
            (Val::Absent, Val::Absent) => true,
            (Val::Unknown(a), Val::Unknown(b)) => a == b,
            (Val::Integer(a), Val::Integer(b)) => a == b,
            (Val::Float(a), Val::Float(b)) => a == b,
            (Val::Shared(a), Val::Shared(b)) => a == b,
            (Val::Record(a), Val::Record(b)) => Rc::ptr_eq(a, b),
            (Val::Enum(s, a), Val::Enum(t, b)) => s == t && Rc::ptr_eq(a, b),
            (Val::Sequence(a), Val::Sequence(b)) => Rc::ptr_eq(a, b),
            (Val::Pointer(a), Val::Pointer(b)) => Rc::ptr_eq(a, b),
            (Val::Borrow(a), Val::Borrow(b)) => Rc::ptr_eq(a, b),
            (Val::Erased(s, a), Val::Erased(t, b)) => s == t && Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// Whether both are built in the same way at the top.
    pub fn is_like(&self, other: &Val) -> bool {
        match (self, other) {
            (Val::Erased(a, _), Val::Erased(b, _)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Adds the root that each `&mut` in this value points into.
    pub fn collect_targets(&self, targets: &mut Vec<Root>) {
        match self {
            Val::Pointer(pointer) => targets.push(pointer.path.root),
            _ => self.parts().iter().for_each(|part| part.collect_targets(targets)),
        }
    }

    /// The values directly inside this one.
    pub fn parts(&self) -> &[Val] {
        match self {
            Val::Record(parts) | Val::Enum(_, parts) => parts,
            Val::Sequence(sequence) => match &sequence.items {
                Items::Listed(items) => items,
                Items::Summary(_) => &[],
                Items::Repeated(item) => std::slice::from_ref(item),
                Items::Patched(patch) => &patch.layers,
            },
            Val::Borrow(pair) => &pair[..],
            Val::Erased(_, inner) => std::slice::from_ref(inner),
            _ => &[],
        }
    }

    pub fn part(&self, index: usize) -> Val {
        self.parts().get(index).cloned().unwrap_or(Val::Absent)
    }

    /// `count` values: `new` at `index`, and elsewhere this one's parts.
    pub fn parts_with(&self, count: usize, index: usize, new: Val) -> Rc<[Val]> {
        (0..count).map(|position| if position == index { new.clone() } else { self.part(position) }).collect()
    }
}

/// One part of each value.
pub fn column(values: &[Val], index: usize) -> Vec<Val> {
    values.iter().map(|value| value.part(index)).collect()
}
