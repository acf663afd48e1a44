//! How a method can fail if the caller [chooses](crate::choices) one of std's own types.

use crate::Mono;
use aplomb_ir::generic::TraitId;
use aplomb_ir::*;
use rustc_hash::FxHashSet;

/// How the methods of a trait of std can fail for their operands, on std's own types.
///
/// A value that panics whatever is done to it, such as a `RefCell` that the caller keeps borrowed or an iterator that
/// overflows, counts as the caller's own code.
pub fn failures_in_std(of_trait: Option<StdItem>, method: &str) -> &'static [CheckKind] {
    use StdItem::*;
    let Some(of_trait) = of_trait else { return &[] };
    match (of_trait, method) {
        (OverflowingOperator | Sum | Product, _) => &[CheckKind::Overflow],
        (DividingOperator, _) => &[CheckKind::Divide, CheckKind::Overflow],
        (IndexOperator, _) | (SliceIndex, "index" | "index_mut") => &[CheckKind::Index, CheckKind::Range],
        (BufRead, "consume") => &[CheckKind::Range],
        // It may have completed already.
        (Future, "poll") => &[CheckKind::Panic],
        // That of `repeat`.
        (Iterator, "last") => &[CheckKind::Panic],
        // That of a `BufReader`, if what it reads from cannot seek.
        (Seek, "stream_position") => &[CheckKind::Unwrap],
        // They may ask for too much room, or for too many digits.
        (FromIterator | Extend | LowerExp | UpperExp, _) => &[CheckKind::Call],
        _ => &[],
    }
}

impl Mono<'_> {
    /// A failure for which the package itself must have set the stage.
    pub fn failure_in_context(&mut self, bound: &TraitRef, method: &str) -> Option<CheckKind> {
        let this = self.program.types.pointee(bound.args[0]).unwrap_or(bound.args[0]);
        match self.std_trait(bound.id)? {
            // A `Cursor<Vec<u8>>` asks for room up to wherever it was moved.
            StdItem::IoWrite if !matches!(method, "flush" | "by_ref") && self.can_seek(this) => Some(CheckKind::Call),
            // A `HashSet` asks for room for each item, even if the items have no size.
            StdItem::From if bound.args.iter().any(|&arg| self.may_be_huge_array(arg)) => Some(CheckKind::Call),
            StdItem::Into if self.may_be_huge_array(bound.args[0]) => Some(CheckKind::Call),
            // The value may be the very `RefCell` that the package has borrowed.
            StdItem::Clone | StdItem::ToOwned | StdItem::PartialEq | StdItem::PartialOrd | StdItem::Ord
                if self.borrows_callers_cell() =>
            {
                Some(CheckKind::Borrow)
            }
            _ => None,
        }
    }

    /// Whether the bounds let the package move `ty`, or something that `ty` leads to.
    fn can_seek(&self, ty: Ty) -> bool {
        let has_seek = |id: TraitId| self.ancestors(id).into_iter().any(|id| self.std_trait(id) == Some(StdItem::Seek));
        if let TyKind::Dyn(DynTy { principal: Some(id), .. }) = *self.kind(ty) {
            return has_seek(id);
        }
        let pointers =
            [Mutability::Shared, Mutability::Mutable].map(|it| self.program.types.find(&TyKind::Ref(it, ty)));
        let mut related = Vec::from_iter(pointers.into_iter().flatten().chain([ty]));
        let mut bounds: Vec<&TraitRef> = Vec::new();
        let mut seen = FxHashSet::default();
        while let Some(ty) = related.pop() {
            if !seen.insert(ty) {
                continue;
            }
            for bound in self.solver.bounds_on.get(&ty).into_iter().flatten() {
                bounds.push(bound);
                related.extend(&bound.args);
                related.extend(self.candidates.linked_to(bound));
            }
            let projections = self.solver.projected.iter().filter(|(_, (bound, ..))| bound.args[0] == ty);
            related.extend(projections.map(|(&projection, _)| projection));
        }
        let is_seekable = |&ty: &Ty| match *self.kind(ty) {
            TyKind::Dyn(DynTy { principal: Some(id), .. }) => has_seek(id),
            _ => self.mentions_adt(&[ty], |adt| adt.std_item() == Some(StdItem::Cursor)),
        };
        bounds.iter().any(|bound| has_seek(bound.id)) || seen.iter().any(is_seekable)
    }

    fn may_be_huge_array(&self, ty: Ty) -> bool {
        let TyKind::Array(item, length) = *self.kind(ty) else { return false };
        let is_short = matches!(*self.kind(length), TyKind::Const(length) if length <= u16::MAX.into());
        !is_short && self.program.min_size(item) == 0
    }

    /// Whether the package takes a `RefMut`, and its callers can get at a `RefCell` by itself.
    fn borrows_callers_cell(&mut self) -> bool {
        let functions = self.program.functions.iter().filter(|function| function.origin == Origin::Package);
        let mut locals = functions.flat_map(|function| &function.body.locals);
        if !locals.any(|local| self.std_type(local.ty) == Some(StdItem::RefMut)) {
            return false;
        }
        let roots = self.program.roots.iter().flat_map(|&root| self.instances.get(root).1.types());
        let mut pending = Vec::from_iter(roots);
        let mut seen = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            if !seen.insert(ty) {
                continue;
            }
            pending.extend(self.kind(ty).children());
            pending.extend(self.solver.bounds_on.get(&ty).into_iter().flatten().flat_map(|bound| &bound.args));
            let Some(adt) = self.program.adt(ty) else { continue };
            if self.std_type(ty) == Some(StdItem::RefCell) {
                return true;
            }
            for (variant, layout) in adt.variants.iter().zip(self.program.variants(ty).unwrap_or_default()) {
                let fields = variant.fields.iter().zip(&layout.fields);
                pending
                    .extend(fields.filter(|(field, _)| field.public || adt.origin != Origin::Package).map(|it| it.1));
            }
        }
        false
    }
}
