//! Operations whose result is known, or has a shorter name.

use super::rewrite::{Lets, Rewriter};
use crate::*;
use aplomb_ir::{BinaryOp, UnaryOp};

/// A literal list that is longer than this, and has one item throughout, is a repetition.
const MAX_REPEATED: usize = 8;

fn literal(atom: &Atom) -> Option<(Scalar, u128)> {
    if let Atom::Scalar(ty, value) = *atom { Some((ty, value)) } else { None }
}

fn opposite(comparison: BinaryOp) -> Option<BinaryOp> {
    use BinaryOp::*;
    [(Eq, Ne), (Lt, Ge), (Le, Gt)]
        .into_iter()
        .find_map(|(a, b)| (comparison == a).then_some(b).or((comparison == b).then_some(a)))
}

impl Rewriter<'_> {
    pub fn op(&mut self, lets: &mut Lets, op: Op, args: Vec<Atom>, ty: Type) -> Atom {
        let effect = self.module.effect_of_op(&self.vars, &op, &args);
        if ty.is_unit() && effect != Effect::Real {
            return Atom::Unit;
        }
        let computed = args.iter().map(literal).collect::<Option<Vec<_>>>().zip(ty.scalar());
        let computed = computed.and_then(|(args, ty)| Some(Atom::Scalar(ty, self.module.compute(&op, &args, ty)?)));
        let known = computed.or_else(|| self.facts.computed(&op, &args, &ty));
        if let Some(known) = known.or_else(|| self.identity(lets, &op, &args, &ty)) {
            return known;
        }
        let value = self.bind(lets, ty.clone(), Expr::Op(op.clone(), args.clone()));
        match op {
            // A call may print.
            Op::Call(..) | Op::Apply | Op::Print | Op::Fold | Op::Traverse(_) if effect == Effect::Real => {
                return value;
            }
            Op::Checked(exact) => self.facts.note_computed(Op::Binary(exact), args.clone(), ty.clone(), value),
            Op::List(ListOp::Index) => self.facts.note_computed(Op::List(ListOp::Get), args.clone(), ty.clone(), value),
            _ => {}
        }
        self.facts.note_computed(op, args, ty, value);
        value
    }

    fn identity(&mut self, lets: &mut Lets, op: &Op, args: &[Atom], ty: &Type) -> Option<Atom> {
        let first = *args.first()?;
        let inner = self.definition(first).map(|(op, args)| (op.clone(), args.to_vec()));
        let inner = inner.as_ref().map(|(op, args)| (op, &args[..]));
        let is_float = matches!(self.type_of(first), Type::Scalar(Scalar::Float(_)));
        match (op, inner) {
            (Op::Convert, _) => (self.type_of(first) == *ty).then_some(first),
            (Op::Unary(UnaryOp::Not), Some((Op::Unary(UnaryOp::Not), &[original]))) => Some(original),
            (Op::Unary(UnaryOp::Not), Some((&Op::Binary(comparison), sides))) => {
                let is_ordered = !matches!(self.type_of(sides[0]), Type::Scalar(Scalar::Float(_)));
                let opposite = opposite(comparison).filter(|_| is_ordered)?;
                Some(self.op(lets, Op::Binary(opposite), sides.to_vec(), Type::BOOL))
            }
            (Op::Unary(UnaryOp::SwapBytes), Some((Op::List(ListOp::FromLeBytes), &[bytes]))) => {
                let reversed = self.op(lets, Op::List(ListOp::Reverse), vec![bytes], self.type_of(bytes));
                Some(self.op(lets, Op::List(ListOp::FromLeBytes), vec![reversed], ty.clone()))
            }
            (Op::List(ListOp::ToLeBytes), Some((Op::Unary(UnaryOp::SwapBytes), &[number]))) => {
                let bytes = self.op(lets, op.clone(), vec![number], ty.clone());
                Some(self.op(lets, Op::List(ListOp::Reverse), vec![bytes], ty.clone()))
            }
            (Op::Binary(BinaryOp::And) | Op::AndAlso, _) if *ty == Type::BOOL => connective(args, 0),
            (Op::Binary(BinaryOp::Or) | Op::OrElse, _) if *ty == Type::BOOL => connective(args, 1),
            (Op::Binary(op) | Op::Checked(op), _) if !is_float => arithmetic(*op, self.type_of(first), first, args[1]),
            (Op::Field(index), Some((Op::Construct(_), fields))) => Some(fields[*index as usize]),
            (Op::Payload { variant, index } | Op::PayloadOr { variant, index }, Some((Op::Construct(own), fields))) => {
                if own == variant {
                    Some(fields[*index as usize])
                } else {
                    args.get(1).copied()
                }
            }
            (&Op::PayloadOr { variant, index }, _) => {
                self.facts.computed(&Op::Payload { variant, index }, &[first], ty)
            }
            (Op::Discriminant, _) => {
                let variants = &self.module.data_of(&self.type_of(first))?.variants;
                Some(Atom::Scalar(ty.scalar()?, variants[self.case_of(first)? as usize].discriminant))
            }
            (Op::Construct(_), _) => self.taken_apart(args, ty),
            (Op::List(op), _) => self.list_identity(lets, *op, args, inner, ty),
            _ => None,
        }
    }

    /// The record of which these are the fields.
    fn taken_apart(&self, fields: &[Atom], ty: &Type) -> Option<Atom> {
        let source = |(at, &field): (u32, &Atom)| match self.definition(field) {
            Some((Op::Field(index), &[whole])) if *index == at => Some(whole),
            _ => None,
        };
        let mut sources = (0..).zip(fields).filter(|(_, field)| **field != Atom::Unit).map(source);
        let whole = sources.next()??;
        (sources.all(|other| other == Some(whole)) && self.type_of(whole) == *ty).then_some(whole)
    }

    /// Whether `count` is `list.len - list.len % size`.
    fn is_whole_runs(&self, count: Atom, list: Atom, size: Atom) -> bool {
        let Some((Op::Binary(BinaryOp::Sub), &[length, rest])) = self.definition(count) else { return false };
        self.definition(length) == Some((&Op::List(ListOp::Length), &[list]))
            && self.definition(rest) == Some((&Op::Binary(BinaryOp::Rem), &[length, size]))
    }

    fn list_identity(
        &mut self,
        lets: &mut Lets,
        op: ListOp,
        args: &[Atom],
        inner: Option<(&Op, &[Atom])>,
        ty: &Type,
    ) -> Option<Atom> {
        use ListOp::*;
        let is = |atom: Atom, op: ListOp, start: &[Atom]| {
            self.definition(atom).is_some_and(|(own, args)| *own == Op::List(op) && args.starts_with(start))
        };
        let is_empty = |atom| self.definition(atom) == Some((&Op::List(Literal), &[]));
        let inner = match inner {
            Some((Op::Text(text), _)) if op == Length => return Some(Atom::usize(text.len() as u128)),
            Some((Op::List(op), args)) => Some((*op, args)),
            _ => None,
        };
        let (op, args) = match (op, args, inner) {
            (Length, _, Some((Literal, items))) => return Some(Atom::usize(items.len() as u128)),
            (Length, _, Some((Repeat, &[_, count]))) => return Some(count),
            (Length, _, Some((Put | Update | Reverse | Sort, &[list, ..]))) => (Length, vec![list]),
            (Length, _, Some((ToLeBytes, &[number]))) => {
                return Some(Atom::usize(self.module.numeric(self.type_of(number).scalar()?).bits() as u128 / 8));
            }
            (Reverse, _, Some((Reverse, &[list]))) => return Some(list),
            (Reverse, _, Some((Literal, items))) => (Literal, items.iter().rev().copied().collect()),
            (ChunksExact, &[_, size], Some((Take, &[list, count]))) if self.is_whole_runs(count, list, size) => {
                (ChunksExact, vec![list, size])
            }
            (Part, &[list, Atom::Scalar(_, 0), Atom::Scalar(_, count)], Some((Literal, items)))
                if items.len() as u128 == count =>
            {
                return Some(list);
            }
            (Get | GetOr | Index, &[_, Atom::Scalar(_, at), ..], Some((Literal, items))) => {
                return items.get(at as usize).copied();
            }
            (Get, &[_, at], Some((Put, &[_, own, item]))) if at == own => return Some(item),
            (Put, &[list, at, item], _) if is(item, Get, &[list, at]) || is(item, Index, &[list, at]) => {
                return Some(list);
            }
            (Put, &[_, at, item], Some((Put, &[list, own, _]))) if at == own => (Put, vec![list, at, item]),
            (PutAll, &[list, start, part], _) if is(part, Part, &[list, start]) => return Some(list),
            (Part, &[list, Atom::Scalar(_, 0), count], _) if is(count, Length, &[list]) => return Some(list),
            (Append, &[front, back], _) if is_empty(back) => return Some(front),
            (Append, &[front, back], _) if is_empty(front) => return Some(back),
            (Append, &[_, back], Some((Take, cut))) if is(back, Drop, cut) => return Some(cut[0]),
            (Insert, &[list, _, item], _) if is_empty(list) => (Literal, vec![item]),
            (Insert, &[list, at, item], _) if is(at, Length, &[list]) => {
                (Append, vec![list, self.op(lets, Op::List(Literal), vec![item], ty.clone())])
            }
            (Literal, items, _) if items.len() > MAX_REPEATED && items.iter().all(|&item| item == items[0]) => {
                (Repeat, vec![items[0], Atom::usize(items.len() as u128)])
            }
            _ => return None,
        };
        Some(self.op(lets, Op::List(op), args, ty.clone()))
    }
}

/// `&&` or `||` with a literal operand; `decisive` is the one that settles it.
fn connective(args: &[Atom], decisive: u128) -> Option<Atom> {
    let at = args.iter().position(|arg| literal(arg).is_some())?;
    Some(if literal(&args[at])?.1 == decisive { args[at] } else { args[1 - at] })
}

/// Not for floats.
fn arithmetic(op: BinaryOp, ty: Type, left: Atom, right: Atom) -> Option<Atom> {
    use BinaryOp::*;
    let is_unsigned = matches!(ty, Type::Scalar(Scalar::Int(int)) if !int.signed);
    let value = |atom| literal(&atom).map(|(_, value)| value);
    match (op, value(left), value(right)) {
        (Add | Sub | WrappingAdd | WrappingSub | Or | Xor | Shl | Shr, _, Some(0)) | (Mul | Div, _, Some(1)) => {
            Some(left)
        }
        (Add | WrappingAdd | Or | Xor, Some(0), _) => Some(right),
        (AddOverflows | SubOverflows, _, Some(0)) | (AddOverflows, Some(0), _) => Some(Atom::boolean(false)),
        (Le, Some(0), _) | (Ge, _, Some(0)) if is_unsigned => Some(Atom::boolean(true)),
        (Gt, Some(0), _) | (Lt, _, Some(0)) if is_unsigned => Some(Atom::boolean(false)),
        (Eq | Le | Ge | Ne | Lt | Gt, ..) if left == right => Some(Atom::boolean(matches!(op, Eq | Le | Ge))),
        _ => None,
    }
}
