//! Finds the functions of std that are operations on lists, and the iterators whose items are a list.

use super::paths::last_segment;
use crate::Mono;
use crate::instances::Instance;
use aplomb_ir::generic::Parent;
use aplomb_ir::parametric::{ListMeaning, Listing};
use aplomb_ir::*;

impl Mono<'_> {
    pub fn list_meaning(&mut self, function: FunctionId) -> Option<ListMeaning> {
        let Some((special, args)) = self.std_function(function) else { return self.step(function) };
        Some(match (special, args) {
            _ if args.iter().any(|&arg| self.program.holds_borrows(arg)) => return None,
            (StdItem::SliceReverse, _) => ListMeaning::Reverse,
            (StdItem::SliceRotateLeft, _) => ListMeaning::RotateLeft,
            (StdItem::SliceWindows, _) => ListMeaning::Windows,
            (StdItem::SliceSort, &[element]) if self.is_discrete(element) => ListMeaning::Sort,
            (StdItem::SliceEqual, &[left, right]) if left == right && self.is_compared_by_value(left) => {
                ListMeaning::Equal
            }
            (StdItem::SliceEqual, _) => ListMeaning::EqualBy,
            (StdItem::StrEqual, _) => ListMeaning::Equal,
            (StdItem::FromLeBytes, _) => ListMeaning::FromLeBytes,
            (StdItem::ToLeBytes, _) => ListMeaning::ToLeBytes,
            _ => return None,
        })
    }

    /// Whether the trait's default is to run in the place of an iterator's own method. No run can tell the two apart if
    /// the items are a list, and the default is a plain loop over `next`.
    pub fn goes_by_steps(&mut self, bound: &TraitRef, name: &str) -> bool {
        self.is_parametric
            && matches!(self.std_trait(bound.id), Some(StdItem::Iterator | StdItem::DoubleEndedIterator))
            && matches!(name, "fold" | "rfold" | "position")
            && self.listing(bound.args[0]).is_some()
    }

    fn is_discrete(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), TyKind::Bool | TyKind::Char | TyKind::Int(_))
    }

    /// Whether its `==` is std's, and holds just between a value and itself.
    fn is_compared_by_value(&self, ty: Ty) -> bool {
        match self.kind(ty) {
            TyKind::Str => true,
            TyKind::Array(inner, _) | TyKind::Slice(inner) | TyKind::Ref(_, inner) => self.is_compared_by_value(*inner),
            TyKind::Tuple(parts) => parts.iter().all(|&part| self.is_compared_by_value(part)),
            _ => match self.std_instance(ty) {
                Some((StdItem::String, _)) => true,
                Some((StdItem::Vec | StdItem::Option, &[inner])) => self.is_compared_by_value(inner),
                _ => self.is_discrete(ty),
            },
        }
    }

    fn step(&mut self, function: FunctionId) -> Option<ListMeaning> {
        let (Instance::Item(id, _), signature) = self.instances.get(function) else { return None };
        let item = &self.library.items[*id];
        let Parent::Impl(block) = item.parent else { return None };
        let implemented = self.std_trait(self.library.impls[block].trait_ref.as_ref()?.id)?;
        let iterator = self.program.types.pointee(*signature.inputs.first()?)?;
        match (implemented, last_segment(&item.name)) {
            (StdItem::Iterator, "next") => self.listing(iterator),
            (StdItem::DoubleEndedIterator, "next_back") => Some(Listing::Reversed(Box::new(self.listing(iterator)?))),
            _ => None,
        }
        .map(ListMeaning::Step)
    }

    /// `None` if a step may fail, run the package's code, or hand out a mutable borrow.
    fn listing(&mut self, iterator: Ty) -> Option<Listing> {
        let (special, args) = self.std_instance(iterator)?;
        let args = args.to_vec();
        let mut inner = |ty: Ty| self.listing(ty).map(Box::new);
        Some(match (special, &args[..]) {
            (StdItem::SliceIter, _) => Listing::Elements,
            (StdItem::Bytes, _) => Listing::Inner(Box::new(Listing::Elements)),
            (StdItem::Chunks, _) => Listing::Chunks,
            (StdItem::ChunksExact, _) => Listing::ChunksExact,
            (StdItem::Windows, _) => Listing::Windows,
            (StdItem::Copied, &[original]) => Listing::Inner(inner(original)?),
            (StdItem::Rev, &[original]) => Listing::Reversed(Box::new(Listing::Inner(inner(original)?))),
            (StdItem::Skip, &[original]) => Listing::Skip(inner(original)?),
            (StdItem::Take, &[original]) => Listing::Take(inner(original)?),
            (StdItem::StepBy, &[original]) => Listing::StepBy(inner(original)?),
            (StdItem::Zip, &[a, b]) => Listing::Zip(Box::new([*inner(a)?, *inner(b)?])),
            (StdItem::Chain, &[a, b]) => Listing::Chain(Box::new([*inner(a)?, *inner(b)?])),
            (StdItem::Enumerate, &[original]) => {
                Listing::Enumerate(inner(original).filter(|_| self.is_countable(original))?)
            }
            (StdItem::Cloned, &[original]) => Listing::Inner(inner(original).filter(|_| self.lends_plain(original))?),
            (StdItem::VecIntoIter | StdItem::ArrayIntoIter, &[element, ..]) => {
                self.lay_out(element);
                if self.program.holds_borrows(element) || self.needs_drop(element) {
                    return None;
                }
                if special == StdItem::VecIntoIter {
                    Listing::Elements
                } else {
                    Listing::Inner(Box::new(Listing::Elements))
                }
            }
            // With a shorter `usize`, the `len` of a range may fail, and adaptors ask for it.
            (StdItem::Range | StdItem::RangeInclusive, &[index])
                if self.bits_of(index).is_some() && self.program.pointer_bits >= 32 =>
            {
                if special == StdItem::Range {
                    Listing::Range
                } else {
                    Listing::RangeInclusive
                }
            }
            _ => return None,
        })
    }

    /// For an integer type.
    fn bits_of(&self, ty: Ty) -> Option<u32> {
        let TyKind::Int(int) = self.kind(ty) else { return None };
        Some(if let Width::Bits(bits) = int.width { bits } else { self.program.pointer_bits })
    }

    /// Whether an iterator that has a listing has at most `usize::MAX` items, so that `enumerate` cannot overflow.
    fn is_countable(&self, iterator: Ty) -> bool {
        let is_below = |index, limit| self.bits_of(index).is_some_and(|bits| bits < limit);
        match self.std_instance(iterator) {
            Some((StdItem::Range, &[index])) => is_below(index, self.program.pointer_bits + 1),
            Some((StdItem::RangeInclusive, &[index])) => is_below(index, self.program.pointer_bits),
            Some((StdItem::Zip, &[a, b])) => self.is_countable(a) || self.is_countable(b),
            Some((StdItem::Cloned | StdItem::Copied | StdItem::Rev | StdItem::Skip | StdItem::StepBy, &[original])) => {
                self.is_countable(original)
            }
            Some((StdItem::Chain, _)) | None => false,
            Some(_) => true,
        }
    }

    /// Whether its items are references to what is cloned by copying.
    fn lends_plain(&mut self, iterator: Ty) -> bool {
        let Some(id) = self.specials.find_trait(StdItem::Iterator) else { return false };
        let item = self.project(TraitRef { id, args: vec![iterator] }, "Item", &[]);
        self.program.types.pointee(item).is_some_and(|target| self.is_plain(target))
    }
}
