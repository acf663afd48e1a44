//! Makes each drop unconditional, by tracking what has been moved.
//!
//! A generic body drops a variable at the end of its scope whether or not it still holds a value. We give a flag to
//! each dropped variable, and to each part of one that is moved by itself:
//!
//! ```text
//! pair = (a, b)               pair = (a, b); holds(pair) = holds(pair.0) = true
//! if c { eat(move pair.0) }   if c { eat(move pair.0); holds(pair.0) = false }
//! drop(pair)                  if holds(pair.0) { drop(pair.0) }; if holds(pair) { drop(pair.1) }
//! ```
//!
//! Only types whose drop runs code count, so most bodies need no flag.

use crate::Mono;
use crate::bodies::GenericBody;
use crate::emitter::Emitter;
use crate::shims::ShimEmitter;
use aplomb_ir::generic::Callee;
use aplomb_ir::*;

#[derive(Default)]
struct Flags {
    /// The tracked places, each with its flag.
    tracked: Vec<(Place, Local)>,
    /// A local for each position in an array that a pattern takes apart, so that equal places look equal.
    positions: Vec<Local>,
}

/// The longest array that a pattern may move an element out of.
const MAX_ELEMENTS: u128 = 64;

fn contains(whole: &Place, part: &Place) -> bool {
    whole.local == part.local && part.projections.starts_with(&whole.projections)
}

impl Flags {
    /// The flag of the smallest tracked place that holds `place`.
    fn nearest(&self, place: &Place) -> Option<Local> {
        self.tracked
            .iter()
            .filter(|(whole, _)| contains(whole, place))
            .max_by_key(|(whole, _)| whole.projections.len())
            .map(|&(_, flag)| flag)
    }

    fn has_parts(&self, place: &Place) -> bool {
        self.tracked.iter().any(|(part, _)| contains(place, part) && part != place)
    }

    fn set(&self, out: &mut ShimEmitter, place: &Place, holds: bool) {
        for (_, flag) in self.tracked.iter().filter(|(part, _)| contains(place, part)) {
            out.assign(*flag, Rvalue::Use(Operand::boolean(holds)));
        }
    }
}

fn dropped(statement: &StatementKind<Callee>) -> Option<&Place> {
    match statement {
        StatementKind::Call { callee: Callee::Drop, args, .. } => args.first()?.place(),
        _ => None,
    }
}

fn moved(statement: &StatementKind<Callee>) -> Vec<Place> {
    statement
        .operands()
        .into_iter()
        .filter_map(|operand| if let Operand::Move(place) = operand { Some(place.clone()) } else { None })
        .collect()
}

impl Mono<'_> {
    pub fn elaborate_drops(&mut self, body: &mut GenericBody) -> Result<(), String> {
        let flags = self.track(body)?;
        if flags.tracked.is_empty() {
            return Ok(());
        }
        // The first block may be a loop's head, so the flags start in a block before it.
        let first = body.add_block();
        body.blocks.swap(BlockId::START, first);
        for target in body
            .blocks
            .iter_mut()
            .flat_map(|block| block.terminator.successors_mut())
            .filter(|target| **target == BlockId::START)
        {
            *target = first;
        }
        for id in body.blocks.indices().skip(1) {
            let (statements, terminator) =
                (std::mem::take(&mut body.blocks[id].statements), body.blocks[id].terminator.clone());
            let out = &mut Emitter { body, block: id, span: None };
            for Statement { kind, span } in statements {
                out.span = span;
                let (moved, written) = (moved(&kind), kind.destination().cloned());
                match (
                    dropped(&kind).filter(|place| flags.nearest(place).is_some() && self.is_owned(out.body, place)),
                    &kind,
                ) {
                    (Some(place), StatementKind::Call { site, .. }) => {
                        self.drop_what_remains(out, &flags, place.clone(), *site)
                    }
                    _ => out.emit(kind),
                }
                for place in moved.iter() {
                    flags.set(out, place, false);
                }
                for place in written.iter() {
                    flags.set(out, place, true);
                }
            }
            out.terminate(terminator);
        }
        let out = &mut Emitter::new(body);
        for (place, flag) in &flags.tracked {
            let is_param = out.body.params().any(|param| param == place.local);
            out.assign(*flag, Rvalue::Use(Operand::boolean(is_param)));
        }
        for (position, &local) in (0..).zip(&flags.positions) {
            out.assign(local, Rvalue::Use(Operand::scalar(Ty::USIZE, position)));
        }
        out.terminate(Terminator::Goto(first));
        Ok(())
    }

    /// Whether moving or dropping the place changes what a later drop runs.
    fn matters(&mut self, body: &GenericBody, place: &Place) -> bool {
        self.is_owned(body, place) && self.program.try_place_ty(body, place).is_some_and(|ty| self.needs_drop(ty))
    }

    fn track(&mut self, body: &mut GenericBody) -> Result<Flags, String> {
        let locals: Vec<Local> = body
            .statements()
            .filter_map(dropped)
            .filter(|place| self.matters(body, place))
            .map(|place| place.local)
            .collect();
        let mut places: Vec<Place> = locals.iter().map(|&local| local.into()).collect();
        let mut flags = Flags::default();
        for block in body.blocks.indices() {
            for at in 0..body.blocks[block].statements.len() {
                let statement = body.blocks[block].statements[at].kind.clone();
                for place in moved(&statement).into_iter().filter(|place| locals.contains(&place.local)) {
                    // Assigning to an element drops the old one, and leaves the array whole.
                    let is_element =
                        place.projections.iter().any(|projection| matches!(projection, Projection::Index(_)));
                    if !self.matters(body, &place) || (is_element && dropped(&statement).is_some()) {
                        continue;
                    }
                    let fixed = self.with_fixed_positions(body, block, &place, &mut flags.positions);
                    let fixed = fixed.ok_or("it moves a value with a destructor out of a long array")?;
                    let operands = body.blocks[block].statements[at].kind.operands_mut().into_iter();
                    operands
                        .filter(|operand| operand.place() == Some(&place))
                        .for_each(|operand| *operand = Operand::Move(fixed.clone()));
                    places.push(fixed);
                }
            }
        }
        for place in places {
            if flags.tracked.iter().all(|(known, _)| *known != place) {
                flags.tracked.push((place, body.add_local(Ty::BOOL)));
            }
        }
        Ok(flags)
    }

    /// The place with each index, which `block` sets to a constant, replaced by the local for that position.
    fn with_fixed_positions(
        &self,
        body: &mut GenericBody,
        block: BlockId,
        place: &Place,
        positions: &mut Vec<Local>,
    ) -> Option<Place> {
        let mut fixed = Place::from(place.local);
        for &projection in &place.projections {
            let Projection::Index(index) = projection else {
                fixed.projections.push(projection);
                continue;
            };
            let position = body.blocks[block].statements.iter().find_map(|statement| match &statement.kind {
                StatementKind::Assign(target, Rvalue::Use(Operand::Constant(_, Value::Scalar(position))))
                    if *target == index.into() =>
                {
                    Some(*position)
                }
                _ => None,
            })?;
            let length =
                self.array_length(self.program.try_place_ty(body, &fixed)?).filter(|&length| length <= MAX_ELEMENTS)?;
            positions.resize_with(positions.len().max(length as usize), || body.add_local(Ty::USIZE));
            fixed.projections.push(Projection::Index(*positions.get(position as usize)?));
        }
        Some(fixed)
    }

    /// Whether the place is part of its local. What lies behind a reference always holds a value.
    fn is_owned(&self, body: &GenericBody, place: &Place) -> bool {
        let step = |ty: Ty, &projection: &Projection| match self.kind(ty) {
            TyKind::Ref(..) | TyKind::RawPtr(..) => None,
            _ => self.program.project(ty, projection),
        };
        place.projections.iter().try_fold(body.locals[place.local].ty, step).is_some()
    }

    fn drop_what_remains(&mut self, out: &mut ShimEmitter, flags: &Flags, place: Place, site: Option<SiteId>) {
        let (Some(ty), Some(flag)) = (self.program.try_place_ty(out.body, &place), flags.nearest(&place)) else {
            return;
        };
        let if_held = (Operand::Copy(flag.into()), vec![(1, ())]);
        if !flags.has_parts(&place) {
            out.switch(if_held.0, if_held.1, |out, ()| {
                let result = out.body.add_local(Ty::UNIT);
                out.call(result, Callee::Drop, vec![Operand::Move(place.clone())], site);
            });
        } else if let TyKind::Box(_) = self.kind(ty) {
            self.drop_what_remains(out, flags, place.deref(), site);
        } else if let Some(length) = self.array_length(ty) {
            let element = |&position: &Local| place.clone().project(Projection::Index(position));
            let elements: Vec<Place> = flags.positions[..length as usize].iter().map(element).collect();
            let is_whole = |element: &Place| flags.tracked.iter().all(|(part, _)| !contains(element, part));
            // As rustc does it: each stretch between moved elements in order, but the last stretch first.
            for element in elements.chunk_by(|left, right| is_whole(left) && is_whole(right)).rev().flatten() {
                self.drop_what_remains(out, flags, element.clone(), site);
            }
        } else {
            out.switch(if_held.0, if_held.1, |out, ()| {
                self.each_field(out, &place, ty, &mut |this, out, field, _| {
                    this.drop_what_remains(out, flags, field, site)
                });
            });
        }
    }
}
