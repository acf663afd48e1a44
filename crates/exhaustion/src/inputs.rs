//! Numbers all the values of small types.

use aplomb_ir::{AdtKind, Integer, Mutability, Origin, Program, StdItem, Ty, TyKind, Value};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// Deeper types are not numbered, which also ends a recursive one.
const MOST_DEPTH: usize = 6;
const MOST_ITEMS: u128 = 16;

/// Every choice of one value for each of some types. There is at least one.
pub struct Inputs {
    parts: Vec<Values>,
    count: usize,
}

/// Those of one type.
enum Values {
    Integers(RangeInclusive<i128>),
    /// For each variant, its fields.
    Records(Vec<Inputs>),
    Array(Inputs),
    Reference(Box<Values>),
}

impl Inputs {
    /// `None` if there are more than `limit`, or we cannot be sure to have them all.
    pub fn of(program: &Program, types: &[Ty], limit: usize) -> Option<Inputs> {
        Inputs::at_depth(program, types, limit, 0)
    }

    fn at_depth(program: &Program, types: &[Ty], limit: usize, depth: usize) -> Option<Inputs> {
        let mut inputs = Inputs { parts: Vec::new(), count: 1 };
        for &ty in types {
            let part = Values::of(program, ty, limit, depth)?;
            inputs.count = inputs.count.checked_mul(part.count()).filter(|count| (1..=limit).contains(count))?;
            inputs.parts.push(part);
        }
        Some(inputs)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn nth(&self, mut number: usize) -> Vec<Value> {
        let mut values = Vec::new();
        for part in &self.parts {
            values.push(part.nth(number % part.count()));
            number /= part.count();
        }
        values
    }
}

impl Values {
    fn of(program: &Program, ty: Ty, limit: usize, depth: usize) -> Option<Values> {
        let inside = |types: &[Ty]| Inputs::at_depth(program, types, limit, depth + 1);
        Some(match program.types[ty] {
            _ if depth >= MOST_DEPTH => return None,
            TyKind::Bool => Values::Integers(0..=1),
            TyKind::Int(_) => match program.integer(ty)? {
                Integer::Machine { bits: bits @ ..=16, signed: false } => Values::Integers(0..=(1 << bits) - 1),
                Integer::Machine { bits: bits @ ..=16, .. } => {
                    Values::Integers(-(1 << (bits - 1))..=(1 << (bits - 1)) - 1)
                }
                _ => return None,
            },
            TyKind::Ref(Mutability::Shared, target) => {
                Values::Reference(Box::new(Values::of(program, target, limit, depth + 1)?))
            }
            TyKind::Array(item, length) => match program.types[length] {
                TyKind::Const(length @ ..=MOST_ITEMS) => Values::Array(inside(&vec![item; length as usize])?),
                _ => return None,
            },
            TyKind::Tuple(ref fields) => Values::Records(vec![inside(fields)?]),
            TyKind::Adt(id, _) => {
                // The model of any other type of std may have fewer values than the real one.
                let adt = &program.adts[id];
                let is_whole =
                    adt.origin != Origin::Std || matches!(adt.std_item(), Some(StdItem::Option | StdItem::Result));
                let variants =
                    program.variants(ty).filter(|_| is_whole && matches!(adt.kind, AdtKind::Struct | AdtKind::Enum))?;
                Values::Records(variants.iter().map(|variant| inside(&variant.fields)).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    fn count(&self) -> usize {
        match self {
            Values::Integers(range) => (range.end() - range.start() + 1) as usize,
            Values::Records(variants) => variants.iter().map(Inputs::count).sum(),
            Values::Array(items) => items.count(),
            Values::Reference(target) => target.count(),
        }
    }

    fn nth(&self, mut number: usize) -> Value {
        match self {
            Values::Integers(range) => Value::Scalar((range.start() + number as i128) as u128),
            Values::Records(variants) => {
                let mut variant = 0;
                while number >= variants[variant].count() {
                    number -= variants[variant].count();
                    variant += 1;
                }
                Value::Record { variant: variant as u32, fields: variants[variant].nth(number).into() }
            }
            Values::Array(items) => Value::Sequence(items.nth(number).into()),
            Values::Reference(target) => Value::Pointer(Arc::new(target.nth(number))),
        }
    }
}
