//! The constants that a piece of code mentions, which are the values most likely to matter to it.

use aplomb_ir::*;
use std::collections::BTreeSet;

/// Of a table, only so many elements are taken.
const MAX_TABLE_ELEMENTS: usize = 8;
const MAX_TOKEN_BYTES: usize = 128;
/// A longer token is more likely a message than a part of an input.
const SHORT_TOKEN_BYTES: usize = 12;

#[derive(Default)]
pub(crate) struct Dictionary {
    pub integers: Vec<u128>,
    pub floats: Vec<f64>,
    /// The integers that may be meant as characters.
    pub characters: Vec<char>,
    /// String and byte-string literals, the short ones first.
    pub tokens: Vec<Vec<u8>>,
    pub short_tokens: usize,
}

#[derive(Default)]
struct Found {
    integers: BTreeSet<u128>,
    floats: BTreeSet<u64>,
    characters: BTreeSet<char>,
    tokens: BTreeSet<Vec<u8>>,
}

impl Dictionary {
    /// Leaves out the std models, whose constants tell nothing about the package.
    pub fn of(program: &Program, function: &Function) -> Dictionary {
        if function.origin == Origin::Std {
            return Dictionary::default();
        }
        let mut found = Found::default();
        for operand in function.body.statements().flat_map(StatementKind::operands) {
            if let Operand::Constant(ty, value) = operand {
                found.add(program, *ty, value);
            }
        }
        for block in &function.body.blocks {
            if let Terminator::Switch { value, cases, .. } = &block.terminator {
                let ty = program.operand_ty(&function.body, value);
                cases.iter().for_each(|&(case, _)| found.add(program, ty, &Value::Scalar(case)));
            }
        }
        for local in &function.body.locals {
            if let TyKind::Array(_, length) = program.types[local.ty]
                && let TyKind::Const(length) = program.types[length]
            {
                found.integers.insert(length);
            }
        }
        found.into()
    }

    pub fn union<'d>(dictionaries: impl IntoIterator<Item = &'d Dictionary>) -> Dictionary {
        let mut found = Found::default();
        for dictionary in dictionaries {
            found.integers.extend(&dictionary.integers);
            found.floats.extend(dictionary.floats.iter().map(|float| float.to_bits()));
            found.characters.extend(&dictionary.characters);
            found.tokens.extend(dictionary.tokens.iter().cloned());
        }
        found.into()
    }
}

impl From<Found> for Dictionary {
    fn from(found: Found) -> Dictionary {
        let mut tokens: Vec<_> = found.tokens.into_iter().collect();
        tokens.sort_by_key(Vec::len);
        Dictionary {
            integers: found.integers.into_iter().collect(),
            floats: found.floats.into_iter().map(f64::from_bits).collect(),
            characters: found.characters.into_iter().collect(),
            short_tokens: tokens.partition_point(|token| token.len() <= SHORT_TOKEN_BYTES),
            tokens,
        }
    }
}

impl Found {
    fn add(&mut self, program: &Program, ty: Ty, value: &Value) {
        match (value, &program.types[ty]) {
            (&Value::Scalar(bits), TyKind::Float(FloatTy::F32)) => {
                self.floats.insert(f64::from(f32::from_bits(bits as u32)).to_bits());
            }
            (&Value::Scalar(bits), TyKind::Float(FloatTy::F64)) => {
                self.floats.insert(bits as u64);
            }
            (&Value::Scalar(word), kind) => {
                self.integers.insert(word);
                if *kind == TyKind::Char || ty == Ty::U8 && (9..127).contains(&word) {
                    self.characters.extend(char::from_u32(word as u32));
                }
            }
            (Value::Record { variant, fields }, _) => {
                let types = program.fields(ty, *variant).unwrap_or_default();
                types.iter().zip(fields.iter()).for_each(|(&ty, field)| self.add(program, ty, field));
            }
            (Value::Sequence(elements), _) => {
                let Some(element) = program.types.element(ty) else { return };
                if element == Ty::U8 && (1..=MAX_TOKEN_BYTES).contains(&elements.len()) {
                    self.tokens.extend(bytes_of(elements));
                }
                if ty != Ty::STR || elements.len() == 1 {
                    self.integers.insert(elements.len() as u128);
                    let is_table = matches!(elements.first(), Some(Value::Scalar(_)));
                    let taken = if is_table { MAX_TABLE_ELEMENTS } else { MAX_TOKEN_BYTES };
                    elements.iter().take(taken).for_each(|value| self.add(program, element, value));
                }
            }
            (Value::Pointer(inner), _) => {
                program.types.pointee(ty).into_iter().for_each(|ty| self.add(program, ty, inner))
            }
            (Value::Erased(..), _) => {}
        }
    }
}

pub(crate) fn bytes_of(elements: &[Value]) -> Option<Vec<u8>> {
    let byte = |element: &Value| match element {
        Value::Scalar(word) => u8::try_from(*word).ok(),
        _ => None,
    };
    elements.iter().map(byte).collect()
}
