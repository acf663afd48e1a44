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

/// The tracked places, each with its flag.
#[derive(Default)]
struct Flags(Vec<(Place, Local)>);

fn contains(whole: &Place, part: &Place) -> bool {
    whole.local == part.local && part.projections.starts_with(&whole.projections)
}

impl Flags {
    /// The flag of the smallest tracked place that holds `place`.
    fn nearest(&self, place: &Place) -> Option<Local> {
        self.0
            .iter()
            .filter(|(whole, _)| contains(whole, place))
            .max_by_key(|(whole, _)| whole.projections.len())
            .map(|&(_, flag)| flag)
    }

    fn has_parts(&self, place: &Place) -> bool {
        self.0.iter().any(|(part, _)| contains(place, part) && part != place)
    }

    fn set(&self, out: &mut ShimEmitter, place: &Place, holds: bool) {
        for (_, flag) in self.0.iter().filter(|(part, _)| contains(place, part)) {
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
        if flags.0.is_empty() {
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
                moved.iter().for_each(|place| flags.set(out, place, false));
                written.iter().for_each(|place| flags.set(out, place, true));
            }
            out.terminate(terminator);
        }
        let out = &mut Emitter::new(body);
        for (place, flag) in &flags.0 {
            let is_param = out.body.params().any(|param| param == place.local);
            out.assign(*flag, Rvalue::Use(Operand::boolean(is_param)));
        }
        out.terminate(Terminator::Goto(first));
        Ok(())
    }

    fn track(&mut self, body: &mut GenericBody) -> Result<Flags, String> {
        let mut matters = |body: &GenericBody, place: &Place| {
            self.is_owned(body, place) && self.program.try_place_ty(body, place).is_some_and(|ty| self.needs_drop(ty))
        };
        let locals: Vec<Local> = body
            .statements()
            .filter_map(dropped)
            .filter(|place| matters(body, place))
            .map(|place| place.local)
            .collect();
        let mut places: Vec<Place> = locals.iter().map(|&local| local.into()).collect();
        for statement in body.statements() {
            for place in
                moved(statement).into_iter().filter(|place| locals.contains(&place.local) && matters(body, place))
            {
                let is_element = place.projections.iter().any(|projection| matches!(projection, Projection::Index(_)));
                match (is_element, dropped(statement)) {
                    (false, _) => places.push(place),
                    (true, Some(_)) => {}
                    (true, None) => return Err("it moves a value with a destructor out of an array".into()),
                }
            }
        }
        let mut flags = Flags::default();
        for place in places {
            if flags.0.iter().all(|(known, _)| *known != place) {
                flags.0.push((place, body.add_local(Ty::BOOL)));
            }
        }
        Ok(flags)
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
        } else {
            out.switch(if_held.0, if_held.1, |out, ()| {
                self.each_field(out, &place, ty, &mut |this, out, field, _| {
                    this.drop_what_remains(out, flags, field, site)
                });
            });
        }
    }
}
