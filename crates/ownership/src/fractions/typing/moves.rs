//! Statements that copy, store, load and compare names.

use super::state::Walker;
use super::{Step, Use};
use crate::fractions::Failure;
use crate::fractions::aliases::{ABSENT, Name, Number};
use crate::fractions::positions::Path;
use crate::fractions::system::{Constraint, Reason, Var};
use crate::shapes::{cell_of, is_raw, places};
use aplomb_ir::*;
use std::collections::BTreeSet;

/// A place that is copied into the value of a statement, and the way to the copy.
type Part<'s> = (Path, &'s Place);

fn parts_of(statement: &StatementKind) -> Vec<Part<'_>> {
    match statement {
        StatementKind::Assign(_, Rvalue::Use(operand)) => Vec::from_iter(operand.place().map(|it| (Path::new(), it))),
        StatementKind::Assign(_, Rvalue::Borrow(_, place)) => vec![(vec![Projection::Deref], place)],
        StatementKind::Assign(_, Rvalue::Record { variant, fields }) => {
            let step = |index| vec![Projection::Field { variant: *variant, index }];
            (0..).zip(fields).filter_map(|(index, field)| Some((step(index), field.place()?))).collect()
        }
        StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Allocate | Intrinsic::BoxNew), args, .. } => {
            Vec::from_iter(args[0].place().map(|content| (vec![Projection::Deref], content)))
        }
        _ => Vec::new(),
    }
}

impl Walker<'_, '_> {
    /// `live` are the locals that are used afterwards. Tells whether a run goes on.
    pub fn statement(&mut self, statement: &StatementKind, live: &BTreeSet<Local>) -> Result<bool, Failure> {
        let program = &self.generator.prepared.program;
        let cell = places(statement).find_map(|place| cell_of(program, self.body, place));
        let (destination, parts) = (statement.destination(), parts_of(statement));
        let has_positions = destination.is_some_and(|it| !self.generator.layouts.of(self.ty(it)).is_empty());
        let copied = parts.iter().map(|part| part.1.local).filter(|_| has_positions);
        let passed = statement.operands().into_iter().filter_map(|arg| Some(arg.place()?.local));
        let passed = passed.filter(|_| matches!(statement, StatementKind::Call { callee: Callee::Function(_), .. }));
        if let Some(overwritten) = destination.and_then(Place::as_local) {
            self.retire(overwritten);
        }
        for it in BTreeSet::from_iter(cell.into_iter().chain(copied).chain(passed)) {
            self.gather(it);
        }
        let mut known = Use { share: cell.map(|cell| self.state.shares[&cell][0]), compares_aliases: false };
        match statement {
            StatementKind::Call { result, callee: Callee::Function(callee), args, .. }
                if self.generator.prepared.instances.contains_key(callee) =>
            {
                self.steps.push(Step::Statement(known));
                return self.call(*callee, args, result);
            }
            StatementKind::Call { callee, .. } => self.call_elsewhere(*callee),
            StatementKind::Assign(_, comparison @ Rvalue::Binary(..)) => {
                known.compares_aliases = self.compared(comparison).is_some_and(|[left, right]| left == right);
            }
            StatementKind::Check { condition, expected, .. } | StatementKind::Assume { condition, expected } => {
                self.learn(condition, *expected);
            }
            StatementKind::Assign(..) => {}
        }
        if let Some(destination) = destination.filter(|_| has_positions) {
            self.assign(statement, destination, &parts, live);
        }
        let written = match statement {
            StatementKind::Assign(_, Rvalue::Borrow(Mutability::Mutable, place)) if !has_positions => Some(place),
            _ => destination,
        };
        if let Some(cell) = written.and_then(|place| cell_of(program, self.body, place)) {
            let (share, class) = (self.state.shares[&cell][0], self.generator.prepared.classes.of(self.function, cell));
            let (parts, whole, span) = (vec![Var::ONE], vec![share], self.span);
            self.typing.system.constraints.push(Constraint {
                parts,
                whole,
                reason: Reason::Write,
                span,
                class: Some(class),
            });
        }
        self.steps.push(Step::Statement(known));
        Ok(true)
    }

    fn ty(&self, place: &Place) -> Ty {
        self.generator.prepared.program.place_ty(self.body, place)
    }

    /// The numbers of two pointers that are compared.
    fn compared(&mut self, value: &Rvalue) -> Option<[Number; 2]> {
        let Rvalue::Binary(_, left, right) = value else { return None };
        let pointers = [left.place()?.as_local()?, right.place()?.as_local()?];
        is_raw(&self.generator.prepared.program, self.body.locals[pointers[0]].ty).then(|| {
            pointers.map(|pointer| {
                self.introduce(pointer);
                self.state.aliases.number((pointer, 0))
            })
        })
    }

    /// The value that the statement before the current point gave to `operand`.
    pub fn just_computed(&self, operand: &Operand) -> Option<&Rvalue> {
        let (block, index) = self.point;
        match &self.body.blocks[block].statements.get(index.checked_sub(1)?)?.kind {
            StatementKind::Assign(place, value) if Some(place) == operand.place() => Some(value),
            _ => None,
        }
    }

    /// After a test that two pointers are equal, they are.
    pub fn learn(&mut self, condition: &Operand, holds: bool) {
        let equal = if holds { BinaryOp::Eq } else { BinaryOp::Ne };
        let test = self.just_computed(condition).filter(|it| matches!(it, Rvalue::Binary(op, ..) if *op == equal));
        if let Some([left, right]) = test.cloned().and_then(|test| self.compared(&test)) {
            self.state.aliases.merge(left, right);
            self.state.aliases.close();
        }
    }

    fn assign(&mut self, statement: &StatementKind, destination: &Place, parts: &[Part], live: &BTreeSet<Local>) {
        let (local, layout) = (destination.local, self.layout(destination.local));
        if !self.introduce(local) {
            return;
        }
        let is_inside =
            |path: &Path| path.len() >= destination.projections.len() && path.starts_with(&destination.projections);
        let replaced: Vec<usize> = (0..layout.len()).filter(|&position| is_inside(&layout[position].path)).collect();
        let mut gained: Vec<(Option<Var>, Option<Number>)> = vec![(None, None); layout.len()];
        for (way, source) in parts {
            let is_last_use = !live.contains(&source.local)
                && !self.is_parameter(source.local)
                && parts.iter().filter(|part| part.1.local == source.local).count() == 1;
            if self.introduce(source.local) {
                self.split((local, &[&destination.projections[..], way].concat()), source, is_last_use, &mut gained);
            }
        }
        match statement {
            StatementKind::Call { callee: Callee::Intrinsic(Intrinsic::Allocate), .. } => {
                let (share, class) = (self.generator.fresh(), self.generator.prepared.classes.of(self.function, local));
                self.typing.system.sources.push((share, class));
                gained[0].0 = Some(share);
            }
            StatementKind::Assign(_, Rvalue::Record { variant, .. }) => {
                for (position, (_, number)) in layout.iter().zip(&mut gained) {
                    if matches!(position.path[0], Projection::Field { variant: other, .. } if other != *variant) {
                        *number = Some(ABSENT);
                    }
                }
            }
            _ => {}
        }
        if cell_of(&self.generator.prepared.program, self.body, destination).is_some() {
            self.overwrite(local, &destination.projections);
        }
        let mut shares = self.state.shares[&local].clone();
        for position in replaced {
            let (share, number) = gained[position];
            shares[position] = share.unwrap_or(Var::ZERO);
            let number = number.unwrap_or_else(|| self.state.aliases.fresh());
            self.state.aliases.set((local, position), number);
        }
        self.set_shares(local, shares);
        self.state.aliases.close();
    }

    /// Divides the shares in `source` between it and its copy at `target`.
    fn split(
        &mut self,
        target: (Local, &Path),
        source: &Place,
        is_last_use: bool,
        gained: &mut [(Option<Var>, Option<Number>)],
    ) {
        let (layout, own) = (self.layout(target.0), self.layout(source.local));
        let pairs = self.generator.layouts.pairs(self.ty(source), [(&layout, target.1), (&own, &source.projections)]);
        let before = self.state.shares[&source.local].clone();
        let is_one_to_one = pairs.len() == own.len()
            && pairs.iter().all(|pair| layout[pair.positions[0]].is_deep == own[pair.positions[1]].is_deep);
        // The copy can then take the place of its source, which saves most of the variables.
        let is_moved = is_last_use && is_one_to_one && source.local != target.0;
        let mut after = before.clone();
        for pair in &pairs {
            let [to, from] = pair.positions;
            if layout[to].path.len() == target.1.len() + pair.path.len()
                && own[from].path.len() == source.projections.len() + pair.path.len()
            {
                gained[to].1 = Some(self.state.aliases.number((source.local, from)));
            }
            let share =
                *gained[to].0.get_or_insert_with(|| if is_moved { before[from] } else { self.generator.fresh() });
            if !is_moved {
                if after[from] == before[from] {
                    after[from] = self.generator.fresh();
                }
                self.constrain(vec![after[from], share], vec![before[from]], Reason::Split);
            }
        }
        if is_moved { self.remove(source.local) } else { self.set_shares(source.local, after) }
    }

    /// Forgets what was known of the pointers at `path` in a cell, under each of its names.
    fn overwrite(&mut self, pointer: Local, path: &[Projection]) {
        let (aliases, cell) = (&self.state.aliases, self.state.aliases.number((pointer, 0)));
        let names: Vec<Name> = aliases.names().filter(|it| it.1 == cell).map(|it| it.0).collect();
        self.disturb(|name| names.contains(&name));
        for (local, outer) in names {
            let layout = self.layout(local);
            for inner in layout[outer].inner.clone() {
                if layout[inner].path[layout[outer].path.len()..].starts_with(path) {
                    self.state.aliases.forget((local, inner));
                }
            }
        }
    }
}
