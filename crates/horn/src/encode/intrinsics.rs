//! The intrinsics, which are mostly operations on sequences.

use super::Encoder;
use super::calls::Argument;
use super::value::{Items, Source, Value};
use crate::shape::Shape;
use crate::unit::{Atom, Predicate};
use aplomb_ir::{Intrinsic, Ty};
use aplomb_smt::Term;

type Sequence = (Term, Items);

fn value((length, items): Sequence) -> Value {
    Value::Sequence(length, items)
}

impl Encoder<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Argument], result: Ty) -> Value {
        use Intrinsic::*;
        match intrinsic {
            Any | Uninit | Static(_) | Allocate | Print | Float(_) | Room(_) => Value::Unknown,
            Deposit(pool) => {
                let scalars = self.flattened(std::slice::from_ref(&args[0].0), &[args[0].1]);
                self.imply(Atom::new(Predicate::Pool(pool), scalars));
                Value::Unknown
            }
            Withdraw(pool) => {
                let value = self.fresh(result, "");
                let atom = Atom::new(Predicate::Pool(pool), self.flattened(std::slice::from_ref(&value), &[result]));
                self.state.path.routes.iter_mut().for_each(|route| route.atoms.push(atom.clone()));
                value
            }
            Executing => Value::Scalar(Term::bool(false)),
            ConstParam(param) if self.program.integer(result).is_some() => {
                Value::Scalar(self.const_param(param, result))
            }
            ConstParam(_) => Value::Unknown,
            BoxNew => args[0].0.clone(),
            SeqNew => value((Term::int(0), Items::arbitrary())),
            SeqRepeat => value((self.number(&args[1]), Items::from(Source::Repeated(args[0].0.clone())))),
            SeqCopy => value(self.contents(&args[0])),
            Subslice => self.subslice(&args[0], &args[1], &args[2]),
            SplitAt => self.split_at(&args[0], &args[1]),
            CopyInto => {
                let (_, source) = self.contents(&args[1]);
                self.modify(&args[0], |_, (length, _)| ((length, source), Value::Unknown))
            }
            SeqInsert => {
                let (at, element) = (self.number(&args[1]), args[2].0.clone());
                self.modify(&args[0], |_, (length, items)| {
                    let moved = if at == length { items } else { items.followed_by(&next(&at), &items.shifted(&at)) };
                    ((next(&length), Items::from(Source::Stored(moved, at, element))), Value::Unknown)
                })
            }
            SeqRemove => {
                let at = self.number(&args[1]);
                self.modify(&args[0], |this, (length, items)| {
                    let (removed, length) = (this.element(&items, &at, result), length.minus(&Term::int(1)));
                    let rest = if at == length { items } else { items.followed_by(&at, &items.shifted(&next(&at))) };
                    ((length, rest), removed)
                })
            }
            SeqAppend => {
                let (added, tail) = self.contents(&args[1]);
                self.modify(&args[0], |_, (length, items)| {
                    ((length.plus(&added), items.followed_by(&length, &tail)), Value::Unknown)
                })
            }
            SeqSplitOff => {
                let at = self.number(&args[1]);
                self.modify(&args[0], |_, (length, items)| {
                    let tail = value((length.minus(&at), items.shifted(&at)));
                    ((at, items), tail)
                })
            }
        }
    }

    fn number(&mut self, (value, ty): &Argument) -> Term {
        self.scalar(value, *ty)
    }

    /// The sequence that a box or a reference of either kind points to.
    fn contents(&mut self, (value, ty): &Argument) -> Sequence {
        match self.survey.shapes.of(*ty) {
            Shape::Borrow(target) => {
                let [current, _] = self.pair(value, *ty);
                self.sequence(&current, target)
            }
            _ => self.sequence(value, *ty),
        }
    }

    /// Uses up a `&mut` to a sequence. `change` gives its last value, and the result.
    fn modify(&mut self, borrow: &Argument, change: impl FnOnce(&mut Self, Sequence) -> (Sequence, Value)) -> Value {
        let borrow = (self.open(&borrow.0, borrow.1), borrow.1);
        let current = self.contents(&borrow);
        let (changed, result) = change(self, current);
        let [_, last] = self.pair(&borrow.0, borrow.1);
        self.end_borrows(&Value::borrow(value(changed), last), borrow.1, &Term::bool(true));
        result
    }

    fn is_mutable(&self, (_, ty): &Argument) -> bool {
        matches!(self.survey.shapes.of(*ty), Shape::Borrow(_))
    }

    /// A `&mut` to part of a sequence, and the elements that the part ends up with.
    fn lend_part(&mut self, length: Term, items: Items) -> (Value, Items) {
        let last = Items::from(Source::Lent(self.new_prophecy()));
        (Value::borrow(value((length.clone(), items)), value((length, last.clone()))), last)
    }

    fn subslice(&mut self, whole: &Argument, start: &Argument, count: &Argument) -> Value {
        let (start, count) = (self.number(start), self.number(count));
        if !self.is_mutable(whole) {
            return value((count, self.contents(whole).1.shifted(&start)));
        }
        self.modify(whole, |this, (length, items)| {
            let end = start.plus(&count);
            let (part, last) = this.lend_part(count, items.shifted(&start));
            let spliced = Source::Joined(items.followed_by(&start, &last), end, items);
            ((length, Items::from(spliced)), part)
        })
    }

    fn split_at(&mut self, whole: &Argument, middle: &Argument) -> Value {
        let middle = self.number(middle);
        if !self.is_mutable(whole) {
            let (length, items) = self.contents(whole);
            let back = value((length.minus(&middle), items.shifted(&middle)));
            return Value::record(1, 0, vec![value((middle, items)), back]);
        }
        self.modify(whole, |this, (length, items)| {
            let (back, back_last) = this.lend_part(length.minus(&middle), items.shifted(&middle));
            let (front, front_last) = this.lend_part(middle.clone(), items);
            ((length, front_last.followed_by(&middle, &back_last)), Value::record(1, 0, vec![front, back]))
        })
    }
}

fn next(position: &Term) -> Term {
    position.plus(&Term::int(1))
}
