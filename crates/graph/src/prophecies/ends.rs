//! Makes the end of each borrow explicit.
//!
//! A borrow ends when the last value that holds it goes away: its variable dies, or it is overwritten. A drop is a call
//! that borrows the variable, so the variable dies only afterwards. A move ends nothing, since it leaves the variable
//! empty and the borrow lives on elsewhere.
//!
//! ```text
//! a = &mut x
//! b = move a        a dies, empty
//! *b = 1            b dies: the borrow of x ends
//! ```
//!
//! Ending a borrow too early, or twice, would make real runs look impossible, so two patterns need care. The models'
//! `mem::replace` *copies* a `&mut` out of a place and then overwrites the place, which must not end it. And nothing may
//! read a place between a borrow and its first use, as a two-phase borrow would.

use super::shapes::{Shape, Shapes};
use aplomb_analyses::{Liveness, places_read};
use aplomb_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct BorrowEnds {
    /// The holders of borrows that die in each statement. The others die on the way into a block.
    deaths: IndexVec<BlockId, Vec<Vec<Local>>>,
    /// Whether overwriting a place ends the borrows that it held.
    pub at_overwrites: bool,
}

impl BorrowEnds {
    pub fn new(program: &Program, shapes: &Shapes, body: &Body, liveness: &Liveness) -> BorrowEnds {
        let deaths_in = |(id, block): (BlockId, &Block)| {
            let mut live = liveness.before(body, id, block.statements.len()).0;
            let mut deaths = Vec::new();
            for statement in block.statements.iter().rev().map(|statement| &statement.kind) {
                let places = places_read(statement).chain(statement.destination());
                let holders = places.map(|place| place.local).filter(|&it| shapes.holds_borrow(body.locals[it].ty));
                deaths.push(holders.filter(|local| !live.contains(local)).collect());
                match statement.destination() {
                    Some(place) if place.projections.is_empty() => {
                        live.remove(&place.local);
                    }
                    written => live.extend(written.map(|place| place.local)),
                }
                live.extend(places_read(statement).map(|place| place.local));
            }
            deaths.reverse();
            deaths
        };
        let deaths = body.blocks.iter_enumerated().map(deaths_in).collect();
        BorrowEnds { deaths, at_overwrites: copied_borrows(program, shapes, body).next().is_none() }
    }

    pub fn dying_in(&self, block: BlockId, statement: usize) -> &[Local] {
        &self.deaths[block][statement]
    }
}

/// The places out of which the body copies a `&mut`.
fn copied_borrows<'b>(program: &Program, shapes: &Shapes, body: &'b Body) -> impl Iterator<Item = &'b Place> {
    body.statements().flat_map(StatementKind::operands).filter_map(move |operand| match operand {
        Operand::Copy(place) if shapes.holds_borrow(program.place_ty(body, place)) => Some(place),
        _ => None,
    })
}

/// Whether the body copies a `&mut` out of a place that is followed, and leaves the original there.
pub fn duplicates_borrow(program: &Program, shapes: &Shapes, body: &Body) -> bool {
    let copies: Vec<&Place> = copied_borrows(program, shapes, body).collect();
    if copies.is_empty() {
        return false;
    }
    let pointers = Pointers::new(body);
    let written: Vec<Place> =
        body.statements().filter_map(StatementKind::destination).map(|place| pointers.trace(place)).collect();
    copies.into_iter().map(|copied| pointers.trace(copied)).any(|source| {
        let mut ty = body.locals[source.local].ty;
        let is_followed = source.projections.iter().all(|&projection| {
            let shape = shapes.of(ty);
            ty = program.project(ty, projection).unwrap_or(ty);
            !matches!(shape, Shape::Untracked | Shape::Sequence(_))
        });
        is_followed && !(source.projections.contains(&Projection::Deref) && written.contains(&source))
    })
}

/// What each variable that is assigned just once, by a borrow, points to.
struct Pointers<'b>(FxHashMap<Local, Option<&'b Place>>);

impl<'b> Pointers<'b> {
    fn new(body: &'b Body) -> Pointers<'b> {
        let mut targets: FxHashMap<_, _> = body.params().map(|param| (param, None)).collect();
        for statement in body.statements() {
            let Some(local) = statement.destination().and_then(Place::as_local) else { continue };
            let target = match statement {
                StatementKind::Assign(_, Rvalue::Borrow(_, target)) => Some(target),
                _ => None,
            };
            targets.entry(local).and_modify(|known| *known = None).or_insert(target);
        }
        Pointers(targets)
    }

    fn trace(&self, place: &Place) -> Place {
        let mut place = place.clone();
        // Unreachable code may hold a cycle.
        for _ in 0..self.0.len() {
            let (Some(Some(target)), [Projection::Deref, rest @ ..]) =
                (self.0.get(&place.local), &place.projections[..])
            else {
                break;
            };
            place = Place { local: target.local, projections: [&target.projections, rest].concat() };
        }
        place
    }
}

/// Whether some place is read after it is mutably borrowed, and before that borrow is first used.
pub fn reads_reserved_place(body: &Body) -> bool {
    let statements = body.blocks.iter_enumerated().flat_map(|(id, block)| {
        block.statements.iter().enumerate().map(move |(position, statement)| (id, position, &statement.kind))
    });
    statements.into_iter().any(|(block, position, statement)| match statement {
        StatementKind::Assign(holder, Rvalue::Borrow(Mutability::Mutable, place)) => {
            holder.as_local().is_some_and(|holder| {
                body.locals[holder].name.is_none() && is_read_before_use(body, (block, position + 1), holder, place)
            })
        }
        _ => false,
    })
}

fn is_read_before_use(body: &Body, start: (BlockId, usize), holder: Local, borrowed: &Place) -> bool {
    let overlaps = |place: &Place| {
        let mut pairs = place.projections.iter().zip(&borrowed.projections);
        place.local == borrowed.local && pairs.all(|(a, b)| a == b || !matches!(a, Projection::Field { .. }))
    };
    let mut seen = FxHashSet::default();
    let mut pending = vec![(start.0, start.1, false)];
    'paths: while let Some((block, first, mut was_read)) = pending.pop() {
        let block = &body.blocks[block];
        for statement in block.statements[first..].iter().map(|statement| &statement.kind) {
            if places_read(statement).any(|place| place.local == holder) {
                // A closure's arguments go into a tuple, and a call of a constructor is its record.
                let is_call =
                    matches!(statement, StatementKind::Call { .. } | StatementKind::Assign(_, Rvalue::Record { .. }));
                if was_read && is_call {
                    return true;
                }
                continue 'paths;
            }
            was_read |= places_read(statement).any(overlaps);
            if statement.destination().is_some_and(|place| place.as_local() == Some(holder)) {
                continue 'paths;
            }
        }
        was_read |=
            matches!(&block.terminator, Terminator::Switch { value, .. } if value.place().is_some_and(overlaps));
        let next = block.terminator.successors().filter(|&next| seen.insert((next, was_read)));
        pending.extend(next.map(|next| (next, 0, was_read)));
    }
    false
}
