//! The positions of a type: the places in a value where a pointer with a share of its own can be.
//!
//! A recursive type is unrolled once. Where a type of pointer comes round again, one *deep* position stands for that
//! pointer and for all that lie behind it. Pointers in a sequence, or in a type that recurs without a cell in between,
//! have no position and so no share.

use crate::Prepared;
use crate::shapes::{ELEMENT, inside, is_raw, parts};
use aplomb_ir::*;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

pub const MOST_POSITIONS: usize = 96;

pub type Path = Vec<Projection>;

pub struct Position {
    pub path: Path,
    /// The pointer to the cell that it lies in.
    pub parent: Option<usize>,
    pub is_deep: bool,
    /// The positions inside its cell.
    pub inner: Range<usize>,
    pub ty: Ty,
}

/// Each position comes before those inside its cell.
pub type Layout = Rc<[Position]>;

/// A pointer that two values of one type have: the way to it, and the position that stands for it on each side.
pub struct Pair {
    pub path: Path,
    pub positions: [usize; 2],
}

type Steps = Rc<[(Projection, Ty)]>;

pub struct Layouts<'a> {
    prepared: &'a Prepared,
    layouts: RefCell<FxHashMap<Ty, Layout>>,
    steps: RefCell<FxHashMap<Ty, Steps>>,
}

impl<'a> Layouts<'a> {
    pub fn new(prepared: &'a Prepared) -> Layouts<'a> {
        Layouts { prepared, layouts: RefCell::default(), steps: RefCell::default() }
    }

    /// The parts of a type in which positions may be.
    fn steps(&self, ty: Ty) -> Steps {
        let Prepared { program, holders, .. } = self.prepared;
        let find = || {
            let recurs = inside(program, ty, |it| !is_raw(program, it) && program.types.element(it).is_none());
            let is_followed =
                |&(step, part): &_| step != ELEMENT && !recurs.contains(&ty) && holders.holds(program, part);
            parts(program, ty).into_iter().filter(is_followed).collect()
        };
        self.steps.borrow_mut().entry(ty).or_insert_with(find).clone()
    }

    /// One with more than [`MOST_POSITIONS`] is cut short, and must not be used.
    pub fn of(&self, ty: Ty) -> Layout {
        let find = || {
            let mut found = Vec::new();
            self.collect(ty, &mut Path::new(), None, &mut found);
            found.into()
        };
        self.layouts.borrow_mut().entry(ty).or_insert_with(find).clone()
    }

    fn collect(&self, ty: Ty, path: &mut Path, parent: Option<usize>, found: &mut Vec<Position>) {
        let types = &self.prepared.program.types;
        let own = is_raw(&self.prepared.program, ty).then_some(found.len());
        if let Some(own) = own {
            let mut around = std::iter::successors(parent, |&outer| found[outer].parent);
            let is_deep = around.any(|outer| types.pointee(found[outer].ty) == types.pointee(ty));
            found.push(Position { path: path.clone(), parent, is_deep, inner: own + 1..own + 1, ty });
            if is_deep {
                return;
            }
        }
        for &(step, part) in self.steps(ty).iter() {
            if found.len() <= MOST_POSITIONS {
                path.push(step);
                self.collect(part, path, own.or(parent), found);
                path.pop();
            }
        }
        if let Some(own) = own {
            found[own].inner.end = found.len();
        }
    }

    /// The pointers of a value of type `ty` that lies at a path in each of two layouts. Once both sides are deep, one
    /// pair stands for all that is further in.
    pub fn pairs(&self, ty: Ty, sides: [(&[Position], &[Projection]); 2]) -> Vec<Pair> {
        let (mut pending, mut pairs) = (vec![(ty, Path::new())], Vec::new());
        while let Some((ty, path)) = pending.pop() {
            if is_raw(&self.prepared.program, ty) {
                let [Some(first), Some(second)] =
                    sides.map(|(layout, start)| covering(layout, &[start, &path].concat()))
                else {
                    continue;
                };
                pairs.push(Pair { path: path.clone(), positions: [first, second] });
                if sides[0].0[first].is_deep && sides[1].0[second].is_deep {
                    continue;
                }
            }
            pending.extend(self.steps(ty).iter().rev().map(|&(step, part)| (part, [&path[..], &[step]].concat())));
        }
        pairs
    }
}

fn covering(layout: &[Position], path: &[Projection]) -> Option<usize> {
    layout.iter().position(|it| if it.is_deep { path.starts_with(&it.path) } else { path == it.path })
}
