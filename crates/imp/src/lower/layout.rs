//! The IR type of each `.imp` type.
//!
//! ```text
//! int                              i64, in a program whose integers are unbounded
//! ref T                            *mut T
//! ref T, if null or recursive      enum { Null, Cell(*mut T) }
//! [T]                              struct { length: i64, slots: *mut Box<[T]> }
//! ```

use crate::types::{Shape, Type, Types};
use aplomb_ir::*;
use rustc_hash::FxHashMap;

pub const NULL: u32 = 0;
pub const CELL: u32 = 1;
pub const LENGTH: u32 = 0;
pub const SLOTS: u32 = 1;

pub struct Layouts<'a> {
    types: &'a Types,
    known: FxHashMap<Type, Ty>,
    pub integer: Ty,
}

impl<'a> Layouts<'a> {
    pub fn new(types: &'a Types, program: &mut Program) -> Layouts<'a> {
        let integer = program.types.intern(TyKind::Int(IntTy { signed: true, width: Width::Bits(64) }));
        Layouts { types, known: FxHashMap::default(), integer }
    }

    pub fn of(&mut self, program: &mut Program, ty: Type) -> Ty {
        let ty = self.types.representative(ty);
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let lowered = match *self.types.shape(ty) {
            Shape::Open | Shape::Integer => self.integer,
            Shape::Tuple(ref parts) => {
                let parts = parts.iter().map(|&part| self.of(program, part)).collect();
                program.types.intern(TyKind::Tuple(parts))
            }
            Shape::Reference { content, may_be_null: false } if !self.types.contains(ty, ty, true) => {
                let content = self.of(program, content);
                pointer_to(program, content)
            }
            Shape::Reference { content, .. } => {
                let nullable = self.declare(program, ty, AdtKind::Enum, &[("null", &[]), ("ref", &["0"])]);
                let content = self.of(program, content);
                let cell = pointer_to(program, content);
                define(program, nullable, vec![Vec::new(), vec![cell]])
            }
            Shape::Array(element) => {
                let array = self.declare(program, ty, AdtKind::Struct, &[("array", &["length", "slots"])]);
                let element = self.of(program, element);
                let slice = program.types.intern(TyKind::Slice(element));
                let slots = program.types.intern(TyKind::Box(slice));
                let slots = pointer_to(program, slots);
                define(program, array, vec![vec![self.integer, slots]])
            }
        };
        self.known.insert(ty, lowered);
        lowered
    }

    fn declare(&mut self, program: &mut Program, ty: Type, kind: AdtKind, variants: &[(&str, &[&str])]) -> Ty {
        let variant = |&(name, fields): &(&str, &[&str])| {
            let fields = fields.iter().map(|&name| Field { name: name.into(), public: true }).collect();
            Variant { name: name.into(), non_exhaustive: false, fields }
        };
        let (name, variants) = (self.types.name(ty), variants.iter().map(variant).collect());
        let id = program.adts.push(Adt {
            name,
            origin: Origin::Package,
            kind,
            public_path: None,
            is_forgeable: false,
            variants,
        });
        let declared = program.types.intern(TyKind::Adt(id, Vec::new()));
        self.known.insert(ty, declared);
        declared
    }
}

fn pointer_to(program: &mut Program, content: Ty) -> Ty {
    program.types.intern(TyKind::RawPtr(Mutability::Mutable, content))
}

fn define(program: &mut Program, ty: Ty, variants: Vec<Vec<Ty>>) -> Ty {
    let variants = (0..).zip(variants).map(|(discriminant, fields)| VariantLayout { discriminant, fields });
    program.layouts.insert(ty, variants.collect());
    ty
}
