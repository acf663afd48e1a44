//! The operations on lists.
//!
//! `(0..u64::MAX).rev().take(3)` goes through a list that no memory holds. Such a list is kept as its length and a
//! function from a position to the item there.

use super::{Evaluator, Step, Stop, Value};
use crate::*;
use aplomb_interp::scalar::Numeric;
use std::rc::Rc;

/// How many items are written out at most.
const MAX_LENGTH: u128 = 1 << 16;

#[derive(Clone)]
pub struct Long<'m> {
    length: u128,
    item: Rc<dyn Fn(u128) -> Value<'m> + 'm>,
}

impl std::fmt::Debug for Long<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} items", self.length)
    }
}

impl<'m> Long<'m> {
    fn of(list: &Value<'m>) -> Step<Long<'m>> {
        match list.clone() {
            Value::Long(long) => Ok((*long).clone()),
            Value::List(items) => {
                Ok(Long { length: items.len() as u128, item: Rc::new(move |at| items[at as usize].clone()) })
            }
            _ => Err(Stop::IllTyped),
        }
    }
}

fn pair<'m>(first: Value<'m>, second: Value<'m>) -> Value<'m> {
    Value::Record(0, Rc::new([first, second]))
}

pub fn operate<'m>(
    module: &Module,
    op: ListOp,
    args: Vec<Value<'m>>,
    types: &[Type],
    result: &Type,
) -> Step<Value<'m>> {
    use ListOp::*;
    let numeric = |ty: Option<&Type>| ty.and_then(Type::scalar).map(|it| module.numeric(it)).ok_or(Stop::IllTyped);
    // A negative number has all its high bits set, so flipping the highest puts the numbers in order.
    let flip = |numeric: Numeric| if let Numeric::Signed(_) = numeric { 1 << 127 } else { 0 };
    match op {
        Interval | IntervalTo => {
            let (start, end, flip) = (args[0].scalar()?, args[1].scalar()?, flip(numeric(types.first())?));
            let distance = (end ^ flip).checked_sub(start ^ flip);
            let length =
                distance.map_or(Some(0), |it| it.checked_add((op == IntervalTo).into())).ok_or(Stop::OutOfFuel)?;
            Ok(tabulate(length, MAX_LENGTH, move |at| Value::Scalar(start.wrapping_add(at))))
        }
        Take | Drop | Reverse | StepBy | Enumerate | Zip | Append => select(op, &args),
        Sort => {
            let flip = flip(numeric(result.element())?);
            let mut numbers: Vec<u128> = args[0].items()?.iter().map(Value::scalar).collect::<Step<_>>()?;
            numbers.sort_by_key(|number| number ^ flip);
            Ok(Value::list(numbers.into_iter().map(Value::Scalar)))
        }
        FromLeBytes => {
            let number = args[0].items()?.iter().rev().try_fold(0, |high, byte| Ok(high << 8 | byte.scalar()?))?;
            let number = aplomb_interp::scalar::cast(Numeric::Unsigned(128), numeric(Some(result))?, number);
            number.map(Value::Scalar).map_err(|_| Stop::IllTyped)
        }
        ToLeBytes => {
            let (bytes, count) = (args[0].scalar()?.to_le_bytes(), numeric(types.first())?.bits() as usize / 8);
            Ok(Value::list(bytes[..count].iter().map(|&byte| Value::Scalar(byte.into()))))
        }
        _ => rearrange(op, args),
    }
}

/// It is written out if it has at most `room` items.
fn tabulate<'m>(length: u128, room: u128, item: impl Fn(u128) -> Value<'m> + 'm) -> Value<'m> {
    if length <= room {
        Value::list((0..length).map(item))
    } else {
        Value::Long(Rc::new(Long { length, item: Rc::new(item) }))
    }
}

/// The operations that make each item from one position of their operands.
fn select<'m>(op: ListOp, args: &[Value<'m>]) -> Step<Value<'m>> {
    let Long { length, item } = Long::of(&args[0])?;
    let room = if args.iter().any(|arg| matches!(arg, Value::Long(_))) { MAX_LENGTH } else { u128::MAX };
    Ok(match (op, args.get(1)) {
        (ListOp::Reverse, _) => tabulate(length, room, move |at| item(length - 1 - at)),
        (ListOp::Take, Some(&Value::Scalar(count))) => tabulate(length.min(count), room, move |at| item(at)),
        (ListOp::Drop, Some(&Value::Scalar(count))) => {
            tabulate(length.saturating_sub(count), room, move |at| item(count + at))
        }
        (ListOp::StepBy, Some(&Value::Scalar(step @ 1..))) => {
            tabulate(length.div_ceil(step), room, move |at| item(at * step))
        }
        (ListOp::Enumerate, Some(&Value::Scalar(first))) => {
            tabulate(length, room, move |at| pair(Value::Scalar(first + at), item(at)))
        }
        (ListOp::Zip, Some(other)) => {
            let other = Long::of(other)?;
            tabulate(length.min(other.length), room, move |at| pair(item(at), (other.item)(at)))
        }
        (ListOp::Append, Some(other)) => {
            let other = Long::of(other)?;
            let total = length.checked_add(other.length).ok_or(Stop::OutOfFuel)?;
            tabulate(total, room, move |at| if at < length { item(at) } else { (other.item)(at - length) })
        }
        _ => return Err(Stop::IllTyped),
    })
}

/// The operations that need all of a list at hand.
fn rearrange<'m>(op: ListOp, args: Vec<Value<'m>>) -> Step<Value<'m>> {
    use ListOp::*;
    let number = |at: usize| {
        args.get(at).and_then(|it| it.scalar().ok()).map_or(0, |it| usize::try_from(it).unwrap_or(usize::MAX))
    };
    let (items, position) = (if matches!(op, Literal | Repeat) { &[] } else { args[0].items()? }, number(1));
    let runs = |runs: &mut dyn Iterator<Item = &[Value<'m>]>| Value::list(runs.map(|run| Value::list(run.to_vec())));
    let cut =
        |items: &[Value<'m>], at: usize| (items[..at.min(items.len())].to_vec(), items[at.min(items.len())..].to_vec());
    let missing = Stop::Fails(Failure::Panic(aplomb_ir::CheckKind::Index));
    let parts = match op {
        Literal => return Ok(Value::list(args)),
        Repeat if position > 1 << 24 => return Err(Stop::OutOfFuel),
        Repeat => return Ok(Value::list(vec![args[0].clone(); position])),
        Length => return Ok(Value::Scalar(items.len() as u128)),
        Chunks if position > 0 => return Ok(runs(&mut items.chunks(position))),
        ChunksExact if position > 0 => return Ok(runs(&mut items.chunks_exact(position))),
        Windows if position > 0 => return Ok(runs(&mut items.windows(position))),
        Get | Index | GetOr => return items.get(position).or(args.get(2)).cloned().ok_or(missing),
        Update if position >= items.len() => return Err(missing),
        Put | Remove if position >= items.len() => return Ok(args[0].clone()),
        Insert if position > items.len() => return Ok(args[0].clone()),
        Put | Update => [cut(items, position).0, vec![args[2].clone()], cut(items, position + 1).1],
        Insert => [cut(items, position).0, vec![args[2].clone()], cut(items, position).1],
        Remove => [cut(items, position).0, Vec::new(), cut(items, position + 1).1],
        PutAll => [
            cut(items, position).0,
            args[2].items()?.to_vec(),
            cut(items, position.saturating_add(args[2].items()?.len())).1,
        ],
        Part => return Ok(Value::list(items.iter().skip(position).take(number(2)).cloned())),
        _ => return Err(Stop::IllTyped),
    };
    Ok(Value::list(parts.into_iter().flatten()))
}

pub fn are_equal(one: &Value, other: &Value) -> Step<bool> {
    let (one, other) = match (one, other) {
        (Value::Scalar(one), Value::Scalar(other)) => return Ok(one == other),
        (Value::Record(one, _), Value::Record(other, _)) if one != other => return Ok(false),
        (Value::Record(_, one), Value::Record(_, other)) => (&**one, &**other),
        _ => (one.items()?, other.items()?),
    };
    one.iter()
        .zip(other)
        .try_fold(one.len() == other.len(), |so_far, (one, other)| Ok(so_far && are_equal(one, other)?))
}

impl<'m> Evaluator<'m> {
    pub(super) fn traverse(&mut self, traversal: Traversal, args: &[Value<'m>]) -> Step<Value<'m>> {
        use Traversal::*;
        let (list, mut state, mut kept) = (Long::of(&args[1])?, args[2..].to_vec(), Vec::new());
        for item in (0..list.length).map(|at| (list.item)(at)) {
            let given = self.apply(&args[0], [&state[..], std::slice::from_ref(&item)].concat())?;
            match (traversal, &given) {
                (Fold, _) => state = vec![given],
                (TryFold, Value::Record(0, next)) => state = next.to_vec(),
                (Map, _) => kept.push(given),
                (Filter, Value::Scalar(1)) => kept.push(item),
                (FilterMap, Value::Record(_, fields)) => kept.extend_from_slice(fields),
                (Find, Value::Scalar(1)) => return Ok(Value::Record(1, Rc::new([item]))),
                (All, Value::Scalar(0)) | (Any, Value::Scalar(1)) | (TryFold | FindMap, Value::Record(1, _)) => {
                    return Ok(given);
                }
                _ => {}
            }
        }
        Ok(match traversal {
            Fold => state.pop().ok_or(Stop::IllTyped)?,
            TryFold | Find | FindMap => Value::Record(0, state.into()),
            Map | Filter | FilterMap => Value::list(kept),
            All | Any => Value::Scalar((traversal == All).into()),
        })
    }
}
