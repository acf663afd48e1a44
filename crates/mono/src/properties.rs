//! What the models may ask about a type or the platform: sizes, alignments and the like.

use crate::Mono;
use aplomb_ir::generic::{Property, Repr, TypeFact};
use aplomb_ir::*;

#[derive(Clone, Copy)]
struct Shape {
    size: u128,
    /// Absent where platforms of one pointer width differ.
    alignment: Option<u128>,
}

/// The shape of one of the processors' vector types, by its name in `std::arch`.
fn vector_shape(name: &str) -> Option<Shape> {
    let x86 = |size| Some(Shape { size, alignment: Some(size) });
    match name {
        "__m128" | "__m128d" | "__m128i" => x86(16),
        "__m256" | "__m256d" | "__m256i" => x86(32),
        "__m512" | "__m512d" | "__m512i" => x86(64),
        "v128" => Some(Shape { size: 16, alignment: None }),
        // Arm's, as `uint8x16_t` and `float32x4x2_t`: the bits of a lane, the lanes, and perhaps a number of vectors.
        _ => {
            let factors = ["int", "uint", "float", "poly"].into_iter().find_map(|lane| name.strip_prefix(lane))?;
            let bits: Option<u128> = factors.strip_suffix("_t")?.split('x').map(|it| it.parse::<u128>().ok()).product();
            Some(Shape { size: bits? / 8, alignment: None })
        }
    }
}

impl Mono<'_> {
    /// Its value, or what to call for it.
    pub fn property(&mut self, property: Property) -> Result<u128, Callee> {
        match property {
            Property::OverflowChecks => Ok((self.program.overflow == Overflow::Check).into()),
            Property::OfType(fact, ty) => self.type_fact(fact, ty),
            Property::Value(ty) => match self.kind(ty) {
                TyKind::Const(value) => Ok(*value),
                TyKind::Opaque { .. } => Err(Callee::Intrinsic(Intrinsic::ConstParam(ty))),
                _ => Err(Callee::External(self.external(ExternalKind::Unsupported, self.program.ty_name(ty), false))),
            },
        }
    }

    fn type_fact(&mut self, fact: TypeFact, ty: Ty) -> Result<u128, Callee> {
        self.lay_out(ty);
        let largest = (1 << (self.program.pointer_bits - 1)) - 1;
        Ok(match fact {
            TypeFact::Size => match self.shape(ty) {
                Some(shape) => shape.size,
                None => self.measure(ty).ok_or_else(|| self.unknown_size(ty))?.size,
            },
            TypeFact::MinSize => self.shape(ty).map_or(self.program.min_size(ty), |shape| shape.size),
            TypeFact::MaxSize => self.max_size_of(ty).map_or(largest, |size| size.min(largest)),
            TypeFact::Alignment => match self.shape(ty).and_then(|shape| shape.alignment) {
                Some(alignment) => alignment,
                None => self.measure(ty).map_or(0, |measured| measured.alignment),
            },
            TypeFact::IsPlain => self.is_plain(ty).into(),
            TypeFact::MayBeZeroSized => (self.type_fact(TypeFact::MinSize, ty)? == 0).into(),
            TypeFact::MayNeedDrop => self.may_need_drop(ty).into(),
        })
    }

    /// Whatever the size is, it is the same each time, unless `ty` stands for several types.
    fn unknown_size(&mut self, ty: Ty) -> Callee {
        let name = format!("the size of `{}`", self.program.ty_name(ty));
        if !matches!(self.kind(ty), TyKind::Opaque { name, .. } if !name.starts_with("impl ")) {
            return Callee::External(self.external(ExternalKind::Unsupported, name, false));
        }
        let known = self.unknown_sizes.get(&ty).copied();
        let constant = known.unwrap_or_else(|| self.opaque(name));
        self.unknown_sizes.insert(ty, constant);
        Callee::Intrinsic(Intrinsic::ConstParam(constant))
    }

    /// False for a model whose fields need not take the room that those of the real type take.
    fn is_faithful(&self, id: AdtId) -> bool {
        use StdItem::*;
        self.program.adts[id].origin != Origin::Std
            || matches!(self.std_adt(id), Some(Cell | UnsafeCell | ManuallyDrop | MaybeUninit | PhantomData))
            || matches!(self.std_adt(id), Some(NonNull | NonZero | Range | Reverse | Wrapping))
    }

    fn may_need_drop(&mut self, ty: Ty) -> bool {
        match *self.kind(ty) {
            TyKind::Box(_) => return true,
            TyKind::Adt(id, _) if self.program.adts[id].kind == AdtKind::Undropped => return false,
            TyKind::Adt(id, _) => {
                let is_container = matches!(self.std_adt(id), Some(StdItem::Option | StdItem::RefCell));
                if self.solver.has_destructor.contains(&id) || !(self.is_faithful(id) || is_container) {
                    return true;
                }
            }
            _ => {}
        }
        self.parts(ty).is_none_or(|parts| parts.into_iter().any(|part| self.may_need_drop(part)))
    }

    fn max_size_of(&mut self, ty: Ty) -> Option<u128> {
        // Where we do not see the `repr`, any field may be padded to the largest alignment that there is.
        const MAX_ALIGNMENT: u128 = 1 << 29;
        match self.kind(ty).clone() {
            _ if let Some(shape) = self.shape(ty) => Some(shape.size),
            TyKind::Box(_) | TyKind::Ref(..) | TyKind::RawPtr(..) => Some(2 * self.program.min_size(ty)),
            TyKind::Array(element, _) => self.max_size_of(element)?.checked_mul(self.array_length(ty)?),
            TyKind::Const(_) => None,
            // The real one holds its locals in place.
            _ if self.is_coroutine(ty) => None,
            // No type of std without a model holds a large buffer in place, or its argument more than a few times.
            TyKind::Adt(id, args)
                if self.program.adts[id].origin == Origin::Std && self.program.adts[id].kind == AdtKind::Foreign =>
            {
                args.into_iter()
                    .try_fold(2 * MAX_ALIGNMENT, |sum, arg| self.max_size_of(arg)?.checked_mul(64)?.checked_add(sum))
            }
            _ => (self.parts(ty)?.into_iter()).try_fold(2 * MAX_ALIGNMENT, |sum, part| {
                self.max_size_of(part)?.checked_add(sum)?.checked_add(MAX_ALIGNMENT)
            }),
        }
    }

    pub fn is_size_known(&mut self, ty: Ty) -> bool {
        self.lay_out(ty);
        self.shape(ty).is_some()
    }

    /// False in doubt.
    pub fn is_zero_sized(&mut self, ty: Ty) -> bool {
        self.lay_out(ty);
        self.shape(ty).is_some_and(|shape| shape.size == 0)
    }

    /// The shape where rustc has no choice, so that it need not be [asked](crate::standalone).
    fn shape(&self, ty: Ty) -> Option<Shape> {
        let word = u128::from(self.program.pointer_bits / 8);
        match self.kind(ty) {
            TyKind::Bool | TyKind::Char | TyKind::Int(_) | TyKind::Float(_) | TyKind::FnPtr { .. } => {
                Some(self.scalar_shape(self.program.min_size(ty)))
            }
            TyKind::Never | TyKind::FnItem(_) => Some(Shape { size: 0, alignment: Some(1) }),
            TyKind::Box(target) | TyKind::Ref(_, target) | TyKind::RawPtr(_, target) => {
                let words = if self.is_sized(*target)? { 1 } else { 2 };
                Some(Shape { size: words * word, ..self.scalar_shape(word) })
            }
            TyKind::Array(element, _) => {
                let element = self.shape(*element)?;
                Some(Shape { size: element.size.checked_mul(self.array_length(ty)?)?, ..element })
            }
            TyKind::Tuple(fields) => self.record_shape(fields, Repr::default()),
            TyKind::Adt(id, _)
                if self.program.adts[*id].origin == Origin::Std
                    && let Some(name) = StdItem::ArchModule.path_within(&self.program.adts[*id].name) =>
            {
                vector_shape(name)
            }
            TyKind::Adt(id, args) => self.adt_shape(*id, args, self.program.variants(ty)?),
            _ => None,
        }
    }

    fn scalar_shape(&self, size: u128) -> Shape {
        let bits = self.program.pointer_bits;
        Shape { size, alignment: (size == 1 || (bits >= 32 && size * 8 <= bits.into())).then_some(size) }
    }

    pub fn is_sized(&self, ty: Ty) -> Option<bool> {
        match self.kind(ty) {
            TyKind::Opaque { .. } if !self.solver.maybe_unsized.contains(&ty) => Some(true),
            TyKind::Opaque { .. } | TyKind::Unknown(_) => None,
            TyKind::Adt(..) | TyKind::Tuple(_)
                if self.program.variants(ty).is_none_or(|variants| variants.len() == 1) =>
            {
                let fields = self.program.fields(ty, 0)?;
                // The model of a `BufReader` has its reader first, and the real one last.
                let is_model = self.program.adt(ty).is_some_and(|adt| adt.origin == Origin::Std);
                if is_model && fields.iter().rev().skip(1).any(|&field| self.may_lack_size(field)) {
                    return None;
                }
                fields.last().map_or(Some(true), |&last| self.is_sized(last))
            }
            _ => Some(!self.program.types.is_unsized(ty)),
        }
    }

    /// For a field that is not the last, where only a type argument can lack one.
    fn may_lack_size(&self, field: Ty) -> bool {
        self.solver.maybe_unsized.contains(&field) || self.is_sized(field) == Some(false)
    }

    fn adt_shape(&self, id: AdtId, args: &[Ty], variants: &[VariantLayout]) -> Option<Shape> {
        let (adt, word) = (&self.program.adts[id], u128::from(self.program.pointer_bits / 8));
        let repr = match self.std_adt(id) {
            Some(StdItem::Vec | StdItem::String) => return Some(Shape { size: 3 * word, ..self.scalar_shape(word) }),
            Some(StdItem::Option) => return self.option_shape(*args.first()?),
            _ if adt.origin == Origin::Std => self.is_faithful(id).then(Repr::default)?,
            _ => self.library.adts[id].repr?,
        };
        let fits_a_byte = || {
            let values = || variants.iter().map(|variant| variant.discriminant as i128);
            values().all(|value| u8::try_from(value).is_ok()) || values().all(|value| i8::try_from(value).is_ok())
        };
        match (repr.is_c, repr.int) {
            _ if repr.packed.is_some() || repr.align.is_some() || adt.kind == AdtKind::Union => None,
            _ if adt.kind != AdtKind::Enum => self.record_shape(&variants.first()?.fields, repr),
            _ if variants.iter().any(|variant| !variant.fields.is_empty()) => None,
            (false, Some(int)) => Some(self.scalar_shape((self.program.bits(int) / 8).into())),
            (false, None) if variants.len() > 1 && fits_a_byte() => Some(self.scalar_shape(1)),
            _ => None,
        }
    }

    fn option_shape(&self, content: Ty) -> Option<Shape> {
        let shape = self.shape(content)?;
        match self.kind(content) {
            TyKind::Bool | TyKind::Char | TyKind::Box(_) | TyKind::Ref(..) | TyKind::FnPtr { .. } => Some(shape),
            TyKind::Int(_) | TyKind::Float(_) => Some(Shape { size: shape.size + shape.alignment?, ..shape }),
            _ => matches!(self.std_type(content), Some(StdItem::NonNull | StdItem::NonZero)).then_some(shape),
        }
    }

    /// Without `repr(C)`, rustc may reorder the fields to save padding, so the size is known only where there is none to
    /// save.
    fn record_shape(&self, fields: &[Ty], repr: Repr) -> Option<Shape> {
        let shapes: Vec<Shape> = fields.iter().map(|&field| self.shape(field)).collect::<Option<_>>()?;
        let total = shapes.iter().try_fold(0u128, |sum, shape| sum.checked_add(shape.size))?;
        if fields.windows(2).all(|pair| pair[0] == pair[1]) {
            return Some(Shape { size: total, alignment: shapes.first().map_or(Some(1), |shape| shape.alignment) });
        }
        let alignment = shapes.iter().try_fold(1, |most, shape| Some(shape.alignment?.max(most)))?;
        let after = |end: u128, shape: &Shape| end.checked_next_multiple_of(shape.alignment?)?.checked_add(shape.size);
        let in_order = shapes.iter().try_fold(0, after)?.checked_next_multiple_of(alignment)?;
        let packed = total.checked_next_multiple_of(alignment)?;
        (repr.is_c || in_order == packed).then_some(Shape { size: in_order, alignment: Some(alignment) })
    }
}
