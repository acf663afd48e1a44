//! Reads and writes the heap. A read from a short table at a position that depends on the inputs gives a formula
//! over all its entries; any other such position is pinned.

use super::Tracer;
use super::value::{Formula, Location, Scalar, Value, Window};
use aplomb_interp::scalar::Numeric;
use aplomb_ir::{self as ir, BinaryOp, Ty, TyKind};
use std::rc::Rc;
use std::sync::Arc;

const MAX_TABLE: usize = 256;

/// The part of `value` at the end of `path`, in this run.
fn follow<'v>(value: &'v Value, path: &[Scalar]) -> Option<&'v Value> {
    path.iter().try_fold(value, |value, position| match value {
        Value::Blank => Some(value),
        _ => value.parts().get(usize::try_from(position.word).ok()?),
    })
}

impl Tracer<'_> {
    pub(super) fn allocate(&mut self, content: Value) -> Location {
        self.heap.push(content);
        Location::whole(self.heap.len() - 1)
    }

    /// A new object with these elements, whose number follows `length`.
    pub(super) fn allocate_sequence(&mut self, elements: Vec<Value>, length: Scalar) -> Location {
        Location { window: Some(Window { start: self.size(0), length }), ..self.allocate(Value::sequence(elements)) }
    }

    pub(super) fn window(&self, sequence: &Location) -> Option<Window> {
        sequence.window.clone().or_else(|| {
            let length = follow(self.heap.get(sequence.object)?, &sequence.path)?.parts().len();
            Some(Window { start: self.size(0), length: self.size(length) })
        })
    }

    pub(super) fn element(&mut self, sequence: Location, index: Scalar) -> Option<Location> {
        let position = match &sequence.window {
            Some(Window { start, .. }) => self.binary(BinaryOp::Add, start, &index)?,
            None => index,
        };
        Some(sequence.part(position))
    }

    pub(super) fn read(&mut self, location: &Location) -> Option<Value> {
        if let Some(entry) = self.look_up(location) {
            return Some(Value::Scalar(entry));
        }
        location.path.iter().try_for_each(|position| self.pin(position).map(drop))?;
        let mut value = follow(self.heap.get(location.object)?, &location.path)?.clone();
        if let Some(Window { start, length }) = &location.window {
            let (start, length) = (self.pin(start)?, usize::try_from(length.word).ok()?);
            self.spend(length / 8)?;
            value = Value::sequence(value.parts().get(start..)?.get(..length)?.to_vec());
        }
        Some(match location.concrete {
            Some(ty) => Value::Erased(ty, value.into()),
            None => value,
        })
    }

    /// A scalar whose path has one open position, as a choice among the entries that it could be.
    fn look_up(&mut self, location: &Location) -> Option<Scalar> {
        let is_open = |position: &Scalar| position.formula.is_some();
        let level = location.path.iter().position(is_open)?;
        let (position, rest) = location.path[level..].split_first().filter(|(_, rest)| !rest.iter().any(is_open))?;
        let table = follow(self.heap.get(location.object)?, &location.path[..level])?.parts();
        if table.len() > MAX_TABLE {
            return None;
        }
        let entries = table.iter().map(|entry| follow(entry, rest)?.clone().scalar()).collect::<Option<Vec<_>>>()?;
        let actual = entries.get(usize::try_from(position.word).ok()?)?.clone();
        let formulas = entries.iter().map(|entry| self.formula(entry)).collect::<Option<Vec<_>>>()?;
        self.spend(entries.len())?;
        let is_inside = self.binary(BinaryOp::Lt, position, &self.size(entries.len()))?;
        self.require(self.formula(&is_inside)?);
        Some(actual.following(self.bisect(position, 0, &formulas)?))
    }

    /// The one of `entries`, numbered from `first`, that is at `position`. Equal neighbours fold into one.
    fn bisect(&mut self, position: &Scalar, first: usize, entries: &[Formula]) -> Option<Formula> {
        if let [only] = entries {
            return Some(only.clone());
        }
        let (low, high) = entries.split_at(entries.len() / 2);
        let is_low = self.binary(BinaryOp::Lt, position, &self.size(first + low.len()))?;
        Some(
            self.formula(&is_low)?
                .ite(&self.bisect(position, first, low)?, &self.bisect(position, first + low.len(), high)?),
        )
    }

    pub(super) fn write(&mut self, location: &Location, value: Value) -> Option<()> {
        match &location.window {
            Some(window) => {
                let start = self.pin(&window.start)?;
                self.spend(value.parts().len() / 8)?;
                let elements = self.parts_mut(location)?.get_mut(start..)?;
                elements.get_mut(..value.parts().len())?.clone_from_slice(value.parts());
            }
            None => *self.value_mut(location)? = value,
        }
        Some(())
    }

    /// All the elements of the sequence that `location` is a window on.
    pub(super) fn parts_mut(&mut self, location: &Location) -> Option<&mut Vec<Value>> {
        if let Value::Parts(_, parts) = self.value_mut(location)? { Some(Rc::make_mut(parts)) } else { None }
    }

    fn value_mut(&mut self, location: &Location) -> Option<&mut Value> {
        location.path.iter().try_for_each(|position| self.pin(position).map(drop))?;
        location.path.iter().try_fold(self.heap.get_mut(location.object)?, |value, position| {
            // A record may be written field by field.
            if matches!(value, Value::Blank) {
                *value = Value::sequence(Vec::new());
            }
            let (Value::Parts(_, parts), position) = (value, usize::try_from(position.word).ok()?) else { return None };
            let parts = Rc::make_mut(parts);
            if (parts.len()..MAX_TABLE).contains(&position) {
                parts.resize(position + 1, Value::Blank);
            }
            parts.get_mut(position)
        })
    }

    pub(super) fn constant(&mut self, ty: Ty, value: &ir::Value) -> Option<Value> {
        let program = self.program;
        // Only what is never written through a pointer can be shared between uses.
        let address = match value {
            ir::Value::Scalar(word) => return Some(Value::Scalar(Scalar::fixed(Numeric::of(program, ty)?, *word))),
            ir::Value::Sequence(items) if matches!(items.first(), Some(ir::Value::Scalar(_))) => {
                Some(items.as_ptr().cast())
            }
            ir::Value::Pointer(content) if matches!(program.types[ty], TyKind::Ref(..)) => {
                Some(Arc::as_ptr(content).cast())
            }
            _ => None,
        };
        if let Some(known) = address.and_then(|address| self.constants.get(&(ty, address))) {
            return Some(known.clone());
        }
        let converted = self.convert(ty, value)?;
        // What an arm of a merged branch allocates does not last.
        if let Some(address) = address.filter(|_| self.guard.is_none()) {
            self.constants.insert((ty, address), converted.clone());
        }
        Some(converted)
    }

    fn convert(&mut self, ty: Ty, value: &ir::Value) -> Option<Value> {
        let program = self.program;
        Some(match value {
            ir::Value::Scalar(_) => self.constant(ty, value)?,
            ir::Value::Record { variant, fields } => {
                let fields = program.fields(ty, *variant)?.iter().zip(&**fields);
                Value::Parts(
                    *variant,
                    Rc::new(fields.map(|(&ty, field)| self.constant(ty, field)).collect::<Option<_>>()?),
                )
            }
            ir::Value::Sequence(items) => {
                self.spend(items.len() / 8)?;
                let item_ty = program.types.element(ty)?;
                Value::sequence(items.iter().map(|item| self.constant(item_ty, item)).collect::<Option<_>>()?)
            }
            ir::Value::Pointer(content) => {
                let content = self.constant(program.types.pointee(ty)?, content)?;
                self.allocate(content).into()
            }
            ir::Value::Erased(concrete, erased) => match &**erased {
                ir::Value::Pointer(content) => {
                    let content = self.constant(*concrete, content)?;
                    Location { concrete: Some(*concrete), ..self.allocate(content) }.into()
                }
                _ => Value::Erased(*concrete, Rc::default()),
            },
        })
    }

    /// An unwritten value, with room for the elements of its arrays.
    pub(super) fn blank(&mut self, ty: Ty) -> Option<Value> {
        let program = self.program;
        if let TyKind::Array(element, _) = program.types[ty] {
            let element = self.blank(element)?;
            return self.filled_array(ty, element);
        }
        let fields = program.fields(ty, 0).unwrap_or_default();
        Some(Value::sequence(fields.iter().map(|&field| self.blank(field)).collect::<Option<_>>()?))
    }

    pub(super) fn filled_array(&mut self, ty: Ty, element: Value) -> Option<Value> {
        let TyKind::Array(_, length) = self.program.types[ty] else { return None };
        let TyKind::Const(length) = self.program.types[length] else { return None };
        Some(Value::sequence(self.copies(element, length)?))
    }

    pub(super) fn copies(&mut self, element: Value, count: u128) -> Option<Vec<Value>> {
        let count = usize::try_from(count).ok()?;
        self.spend(count / 2)?;
        Some(vec![element; count])
    }
}
