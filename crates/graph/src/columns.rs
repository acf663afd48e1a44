//! The integers in the items of a sequence that are worth bounds of their own.

use crate::graph::{LeafPath, Selector};
use aplomb_ir::{AdtKind, Integer, Program, StdItem, Ty, TyKind};

pub const MAX_COLUMNS: usize = 4;
const MAX_PATH: usize = 6;

/// One integer of each item, such as `next` in a `[Node]`, or all the integers in each, as in a `[Vec<usize>]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub path: LeafPath,
    /// That of the integer, or of the items if the path ends in a length.
    pub ty: Ty,
}

impl Column {
    /// Whether it may lie in a box of the item's.
    pub fn may_be_boxed(&self) -> bool {
        self.path.windows(2).any(|steps| matches!(steps, [Selector::Field(_), Selector::Item]))
    }

    /// Whether only the items of some variant have it.
    pub fn is_payload(&self) -> bool {
        self.path.iter().any(|it| matches!(it, Selector::Variant(_)))
    }
}

/// For items that are no integers themselves: what could be an index, the lengths of nested sequences, and the
/// numbers in nested arrays.
pub fn columns(program: &Program, item: Ty) -> Vec<Column> {
    let mut found = Vec::new();
    add_columns(program, Column { path: LeafPath::new(), ty: item }, &mut found);
    found
}

fn add_columns(program: &Program, column: Column, found: &mut Vec<Column>) {
    let ty = column.ty;
    let below = |steps: &[Selector], ty| Column { path: column.path.iter().chain(steps).copied().collect(), ty };
    let is_opaque = |adt: &aplomb_ir::Adt| {
        !matches!(adt.kind, AdtKind::Struct | AdtKind::Enum) || adt.std_item() == Some(StdItem::String)
    };
    if found.len() == MAX_COLUMNS || column.path.len() > MAX_PATH || program.adt(ty).is_some_and(is_opaque) {
        return;
    }
    match program.types[ty] {
        TyKind::Int(_) => {
            let is_index = matches!(program.integer(ty), Some(Integer::Machine { signed: false, bits: 16..=64 }));
            if is_index || column.path.iter().all(|&it| it == Selector::Item) {
                found.push(column);
            }
        }
        TyKind::Box(slice) if matches!(program.types[slice], TyKind::Slice(_)) => {
            add_columns(program, below(&[Selector::Field(0)], slice), found);
        }
        TyKind::Slice(item) | TyKind::Array(item, _) if !column.is_payload() => {
            let items = below(&[Selector::Item], item);
            if matches!(program.types[ty], TyKind::Slice(_)) {
                found.push(below(&[Selector::Length], item));
            }
            add_columns(program, items, found);
        }
        TyKind::Adt(..) | TyKind::Tuple(_) => {
            let variants = program.variants(ty).unwrap_or_default();
            for variant in 0..variants.len().max(1) as u32 {
                for (index, &field) in program.fields(ty, variant).unwrap_or_default().iter().enumerate() {
                    let steps = [Selector::Variant(variant), Selector::Field(index as u32)];
                    add_columns(program, below(&steps[usize::from(variants.len() <= 1)..], field), found);
                }
            }
        }
        _ => {}
    }
}
