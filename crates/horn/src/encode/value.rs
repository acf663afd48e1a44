//! Symbolic values. A box or a shared reference is the value that it points to.

use aplomb_ir::Ty;
use aplomb_smt::Term;
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// Contents with a longer history than this are forgotten, since reading goes through all of it.
const LONGEST_HISTORY: usize = 150;

pub type ProphecyId = usize;

/// What some prophecies have turned out to be.
pub type Bindings = FxHashMap<ProphecyId, Value>;

#[derive(Clone, PartialEq)]
pub enum Value {
    /// Each read may give anything. It is also what a move leaves behind.
    Unknown,
    Scalar(Term),
    /// The index of the variant, and the fields of each variant that it may be.
    Record(Term, Rc<[Option<Vec<Value>>]>),
    Sequence(Term, Items),
    /// A `&mut`: what it points to now, and what it will point to when the borrow ends.
    Borrow(Rc<[Value; 2]>),
    Folded(Shared<Folded>),
    /// A trait object or function pointer whose concrete type is known.
    Erased(Ty, Rc<Value>),
    /// The last value of a borrow, which nothing has had to look at yet.
    Prophecy(ProphecyId),
}

/// Equal only to its own clones.
pub struct Shared<T>(Rc<T>);

/// A value of a recursive type, known by its measures.
pub struct Folded {
    pub measures: Vec<Term>,
    /// Its outermost record, once something has looked at it.
    pub unfolded: OnceCell<Value>,
}

/// The elements of a sequence, as a function of the index. The solver never sees it, only the elements that are read.
pub type Items = Shared<History>;

pub struct History {
    pub source: Source,
    size: usize,
    has_prophecy: bool,
}

pub enum Source {
    /// With each read so far.
    Arbitrary(RefCell<Vec<Read>>),
    Listed(Vec<Value>),
    Constant(std::sync::Arc<[aplomb_ir::Value]>),
    Repeated(Value),
    /// Element `i` is the other's element `i + offset`.
    Shifted(Items, Term),
    /// The first below this index, and the second from it on.
    Joined(Items, Term, Items),
    Stored(Items, Term, Value),
    /// The first if the condition holds, and else the second.
    Either(Term, Items, Items),
    /// The elements of a prophecy.
    Lent(ProphecyId),
}

pub struct Read {
    pub index: Term,
    pub value: Value,
    /// The number of cuts that had been made.
    pub epoch: usize,
}

impl<T> Shared<T> {
    pub fn new(content: T) -> Shared<T> {
        Shared(Rc::new(content))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Shared<T> {
        Shared(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Shared<T>) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> std::ops::Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl Value {
    pub fn record(variants: u32, variant: u32, fields: Vec<Value>) -> Value {
        let mut all = vec![None; variants as usize];
        all[variant as usize] = Some(fields);
        Value::Record(Term::int(variant), all.into())
    }

    pub fn borrow(current: Value, last: Value) -> Value {
        Value::Borrow(Rc::new([current, last]))
    }

    fn children(&self) -> impl Iterator<Item = &Value> {
        let (variants, direct): (&[_], &[_]) = match self {
            Value::Record(_, variants) => (variants, &[]),
            Value::Borrow(pair) => (&[], &pair[..]),
            Value::Erased(_, inner) => (&[], std::slice::from_ref(&**inner)),
            _ => (&[], &[]),
        };
        variants.iter().flatten().flatten().chain(direct)
    }

    /// Whether a prophecy in it passes the test.
    pub fn mentions(&self, test: &impl Fn(ProphecyId) -> bool) -> bool {
        match self {
            Value::Prophecy(id) => test(*id),
            Value::Sequence(_, items) => items.mentions(test),
            _ => self.children().any(|child| child.mentions(test)),
        }
    }

    /// With each bound prophecy replaced.
    pub fn settled(&self, bindings: &Bindings) -> Value {
        if !self.mentions(&|id| bindings.contains_key(&id)) {
            return self.clone();
        }
        let all = |values: &Vec<Value>| values.iter().map(|value| value.settled(bindings)).collect();
        match self {
            Value::Prophecy(id) => bindings[id].settled(bindings),
            Value::Record(tag, variants) => {
                Value::Record(tag.clone(), variants.iter().map(|fields| fields.as_ref().map(all)).collect())
            }
            Value::Sequence(length, items) => Value::Sequence(length.clone(), items.settled(bindings)),
            Value::Borrow(pair) => Value::borrow(pair[0].settled(bindings), pair[1].settled(bindings)),
            Value::Erased(ty, inner) => Value::Erased(*ty, Rc::new(inner.settled(bindings))),
            Value::Unknown | Value::Scalar(_) | Value::Folded(_) => self.clone(),
        }
    }

    /// Adds the terms that it is made of, less those deep in a sequence's history.
    pub fn collect_terms(&self, terms: &mut Vec<Term>) {
        match self {
            Value::Scalar(term) | Value::Record(term, _) => terms.push(term.clone()),
            Value::Folded(folded) => terms.extend(folded.measures.iter().cloned()),
            Value::Sequence(length, items) => {
                terms.push(length.clone());
                items.source.parts().1.into_iter().for_each(|element| element.collect_terms(terms));
            }
            _ => {}
        }
        self.children().for_each(|child| child.collect_terms(terms));
    }
}

impl Source {
    fn parts(&self) -> (Vec<&Items>, Vec<&Value>) {
        match self {
            Source::Arbitrary(_) | Source::Constant(_) | Source::Lent(_) => (Vec::new(), Vec::new()),
            Source::Listed(elements) => (Vec::new(), elements.iter().collect()),
            Source::Repeated(element) => (Vec::new(), vec![element]),
            Source::Shifted(items, _) => (vec![items], Vec::new()),
            Source::Joined(first, _, second) | Source::Either(_, first, second) => (vec![first, second], Vec::new()),
            Source::Stored(items, _, element) => (vec![items], vec![element]),
        }
    }
}

impl Items {
    pub fn from(source: Source) -> Items {
        let (inner, elements) = source.parts();
        let size = 1 + inner.iter().map(|items| items.size).sum::<usize>();
        if size > LONGEST_HISTORY {
            return Items::arbitrary();
        }
        let has_prophecy = matches!(source, Source::Lent(_))
            || inner.iter().any(|items| items.has_prophecy)
            || elements.iter().any(|element| element.mentions(&|_| true));
        Shared::new(History { source, size, has_prophecy })
    }

    pub fn arbitrary() -> Items {
        Items::from(Source::Arbitrary(RefCell::default()))
    }

    pub fn shifted(&self, offset: &Term) -> Items {
        match &self.source {
            _ if *offset == Term::int(0) => self.clone(),
            Source::Shifted(inner, first) => Items::from(Source::Shifted(inner.clone(), first.plus(offset))),
            _ => Items::from(Source::Shifted(self.clone(), offset.clone())),
        }
    }

    /// These up to `position`, and then `rest` from its start.
    pub fn followed_by(&self, position: &Term, rest: &Items) -> Items {
        if *position == Term::int(0) {
            return rest.clone();
        }
        Items::from(Source::Joined(self.clone(), position.clone(), rest.shifted(&position.negated())))
    }

    fn mentions(&self, test: &impl Fn(ProphecyId) -> bool) -> bool {
        self.has_prophecy && {
            let (inner, elements) = self.source.parts();
            matches!(self.source, Source::Lent(id) if test(id))
                || inner.iter().any(|items| items.mentions(test))
                || elements.iter().any(|element| element.mentions(test))
        }
    }

    pub fn settled(&self, bindings: &Bindings) -> Items {
        if !self.mentions(&|id| bindings.contains_key(&id)) {
            return self.clone();
        }
        Items::from(match &self.source {
            Source::Lent(id) => match bindings[id].settled(bindings) {
                Value::Sequence(_, items) => return items,
                _ => return Items::arbitrary(),
            },
            Source::Listed(elements) => Source::Listed(elements.iter().map(|it| it.settled(bindings)).collect()),
            Source::Repeated(element) => Source::Repeated(element.settled(bindings)),
            Source::Shifted(items, offset) => Source::Shifted(items.settled(bindings), offset.clone()),
            Source::Joined(first, at, second) => {
                Source::Joined(first.settled(bindings), at.clone(), second.settled(bindings))
            }
            Source::Stored(items, at, element) => {
                Source::Stored(items.settled(bindings), at.clone(), element.settled(bindings))
            }
            Source::Either(condition, first, second) => {
                Source::Either(condition.clone(), first.settled(bindings), second.settled(bindings))
            }
            Source::Arbitrary(_) | Source::Constant(_) => return self.clone(),
        })
    }
}
