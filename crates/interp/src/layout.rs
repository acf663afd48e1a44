//! Where the parts of a value lie among its words.

use aplomb_ir::{AdtKind, Program, Ty, TyKind};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// Of an unsized type, only the part before its tail.
    pub words: u64,
    pub is_unsized: bool,
    /// Whether the first word is the discriminant.
    pub is_tagged: bool,
    /// For each variant, the offsets of its fields.
    pub offsets: Vec<Vec<u64>>,
    // These three do not look behind pointers.
    pub holds_pointer: bool,
    pub holds_box: bool,
    pub holds_cell: bool,
}

pub(crate) struct Layouts<'p> {
    program: &'p Program,
    known: FxHashMap<Ty, Layout>,
}

impl<'p> Layouts<'p> {
    pub fn new(program: &'p Program) -> Layouts<'p> {
        Layouts { program, known: FxHashMap::default() }
    }

    pub fn of(&mut self, ty: Ty) -> &Layout {
        if !self.known.contains_key(&ty) {
            // Stands in while the fields are measured, so that a type that holds itself ends.
            self.known.insert(ty, Layout::default());
            let layout = self.compute(ty);
            self.known.insert(ty, layout);
        }
        &self.known[&ty]
    }

    pub fn words(&mut self, ty: Ty) -> u64 {
        self.of(ty).words
    }

    pub fn offset(&mut self, ty: Ty, variant: u32, index: u32) -> Option<u64> {
        self.of(ty).offsets.get(variant as usize)?.get(index as usize).copied()
    }

    /// The words of one element of a sequence.
    pub fn stride(&mut self, sequence: Ty) -> Option<u64> {
        Some(self.words(self.program.types.element(sequence)?))
    }

    /// What the first word holds when the value is in `variant`, if the type needs that word.
    pub fn tag(&mut self, ty: Ty, variant: u32) -> Option<u128> {
        let variants = self.program.variants(ty).filter(|_| self.of(ty).is_tagged)?;
        variants.get(variant as usize).map(|variant| variant.discriminant)
    }

    fn compute(&mut self, ty: Ty) -> Layout {
        let program = self.program;
        let one_word = Layout { words: 1, ..Layout::default() };
        match &program.types[ty] {
            TyKind::Never | TyKind::FnItem(_) => Layout::default(),
            TyKind::Ref(..) | TyKind::RawPtr(..) => Layout { holds_pointer: true, ..one_word },
            TyKind::Box(_) => Layout { holds_pointer: true, holds_box: true, ..one_word },
            TyKind::Str => Layout { is_unsized: true, ..Layout::default() },
            TyKind::Dyn(_) => Layout { is_unsized: true, ..Layout::default() },
            TyKind::Slice(element) => Layout { words: 0, is_unsized: true, ..self.sequence(*element, 0) },
            TyKind::Array(element, _) => self.sequence(*element, array_length(program, ty).unwrap_or(0)),
            TyKind::Tuple(fields) | TyKind::Closure { captures: fields, .. } => self.record(&[fields]),
            TyKind::Adt(id, _) if program.variants(ty).is_some() => {
                let variants = program.variants(ty).unwrap_or_default();
                let mut layout = self.record(&variants.iter().map(|variant| &variant.fields).collect::<Vec<_>>());
                layout.holds_cell |= program.adts[*id].kind == AdtKind::Cell;
                layout
            }
            _ => one_word,
        }
    }

    fn sequence(&mut self, element: Ty, length: u64) -> Layout {
        let Layout { words, holds_pointer, holds_box, holds_cell, .. } = *self.of(element);
        Layout { words: words.saturating_mul(length), holds_pointer, holds_box, holds_cell, ..Layout::default() }
    }

    fn record(&mut self, variants: &[&Vec<Ty>]) -> Layout {
        let mut layout = Layout { is_tagged: variants.len() > 1, ..Layout::default() };
        for fields in variants {
            let mut end = u64::from(layout.is_tagged);
            let mut offsets = Vec::new();
            for &field in *fields {
                let field = self.of(field);
                offsets.push(end);
                end = end.saturating_add(field.words);
                layout.is_unsized |= field.is_unsized;
                layout.holds_pointer |= field.holds_pointer;
                layout.holds_box |= field.holds_box;
                layout.holds_cell |= field.holds_cell;
            }
            layout.words = layout.words.max(end);
            layout.offsets.push(offsets);
        }
        layout
    }
}

pub(crate) fn array_length(program: &Program, ty: Ty) -> Option<u64> {
    let TyKind::Array(_, length) = program.types[ty] else { return None };
    let TyKind::Const(length) = program.types[length] else { return None };
    length.try_into().ok()
}

/// What a pointer to `from` must carry, besides its address, to become a pointer to `to`: a length, the concrete
/// type behind a trait object, or 0. `None` if it keeps what it has.
pub(crate) fn extra_after_cast(program: &Program, mut from: Ty, mut to: Ty) -> Option<u64> {
    let tail = |ty| program.fields(ty, 0).and_then(|fields| fields.last().copied());
    loop {
        match (&program.types[from], &program.types[to]) {
            _ if from == to => return None,
            (TyKind::Dyn(_), TyKind::Dyn(_)) | (TyKind::Slice(_) | TyKind::Str, TyKind::Slice(_) | TyKind::Str) => {
                return None;
            }
            (_, TyKind::Dyn(_)) => return Some(from.raw().into()),
            (_, TyKind::Slice(_) | TyKind::Str) => return array_length(program, from),
            _ => match (tail(from), tail(to)) {
                (Some(from_tail), Some(to_tail)) => (from, to) = (from_tail, to_tail),
                _ => return Some(0),
            },
        }
    }
}
